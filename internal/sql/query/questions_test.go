package query_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
)

// dice makes random data, questions and wordings.
type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) pick(options ...string) string { return options[d.IntN(len(options))] }

func (d dice) records(count int, shape func(i int) rect) []*record {
	records := make([]*record, count)
	for i := range records {
		// There are few values, so that different rows often have the same.
		records[i] = &record{id: i + 1, class: d.IntN(3), value: 10 * d.IntN(6), shape: shape(i)}
	}
	return records
}

// boxes have their edges on even lines, or with an offset of 1 on odd ones, so that the two kinds never just touch.
func (d dice) boxes(offset, longest int) func(int) rect {
	return func(int) rect {
		x, y := offset+2*d.IntN(6), offset+2*d.IntN(6)
		return rect{x, y, x + 2 + 2*d.IntN(longest), y + 2 + 2*d.IntN(longest)}
	}
}

// tiles are different squares of a board of 3 by 3.
func (d dice) tiles(offset, side int) func(int) rect {
	order := d.Perm(9)
	return func(i int) rect {
		x, y := offset+order[i]%3*side, offset+order[i]/3*side
		return rect{x, y, x + side, y + side}
	}
}

func (d dice) points(int) rect {
	x, y := 2*d.IntN(9), 2*d.IntN(9)
	return rect{x, y, x, y}
}

// areasOnOddLines are tiles, or boxes that may overlap.
func (d dice) areasOnOddLines(q *question) {
	q.disjoint = d.oneIn(2)
	q.areas = d.records(1+d.IntN(4), d.boxes(-1, 7))
	if q.disjoint {
		q.areas = d.records(1+d.IntN(5), d.tiles(-1, 8))
	}
}

// A scenario completes a question, with data that may or may not hold some traps.
type scenario func(dice, *question)

var scenarios = map[string]scenario{
	"a join on keys":       dice.onKeys,
	"keys with no match":   dice.lostKeys,
	"codes for no value":   dice.codes,
	"points in areas":      dice.pointsInAreas,
	"points on borders":    dice.pointsOnBorders,
	"tiles that touch":     dice.touchingTiles,
	"amounts in areas":     dice.amountsInAreas,
	"inside and outside":   dice.insideAndOutside,
	"the ground of lots":   dice.groundOfLots,
	"the ground of pieces": dice.groundOfPieces,
	"areas with no lots":   dice.emptyAreas,
}

func (d dice) question(complete scenario) *question {
	q := &question{
		join:      d.pick("inner", "inner", "inner", "semi"),
		function:  d.pick("sum", "sum", "avg", "count"),
		group:     d.pick("", "", "a.kind", "b.sort", "b.bid"),
		value:     "a.amount",
		valueOf:   func(m match) float64 { return float64(m.lot.value) },
		someLots:  d.oneIn(4),
		someAreas: d.oneIn(4),
		oddLots:   d.oneIn(4),
		traps:     map[note.Code]func(*question) figures{note.JoinFanout: (*question).withEachLotOnce},
	}
	complete(d, q)
	// A count of lots by their own kind may as well be meant as one of their matches.
	if q.join == "semi" && q.group != "a.kind" || q.function == "count" && q.group == "a.kind" {
		q.group = ""
	}
	return q
}

// keyed gives each lot a key that some area has, and each area one that some lot has.
func (d dice) keyed(q *question, shape func(int) rect) {
	keys := 2 + d.IntN(3)
	q.lots = d.records(5+d.IntN(3), shape)
	q.areas = d.records(keys+2*d.IntN(2), func(int) rect { return rect{} })
	for _, records := range [][]*record{q.lots, q.areas} {
		for i, r := range records {
			r.key = 1 + i%keys
		}
	}
	q.on = "a.k = b.k"
	q.matches = func(lot, area *record) bool { return lot.key != 0 && lot.key == area.key }
}

// tag joins a third table, which has a row or two for each lot.
func (d dice) tag(q *question) {
	if !d.oneIn(4) || q.join == "semi" || len(q.lots) == 0 {
		return
	}
	q.tags = d.records(len(q.lots)+d.IntN(2), d.points)
	for i, tag := range q.tags {
		tag.key = 1 + i%len(q.lots)
	}
}

func (d dice) onKeys(q *question) {
	d.keyed(q, d.points)
	if q.function != "count" && d.oneIn(3) {
		q.join = "left"
		q.lots[0].key, q.lots[1].key = 0, 9
		q.areas = q.areas[:d.IntN(len(q.areas)+1)]
	}
	d.tag(q)
}

func (d dice) lostKeys(q *question) {
	d.keyed(q, d.points)
	q.join, q.function, q.someAreas, q.lossy = "inner", d.pick("sum", "avg"), false, true
	if !d.oneIn(3) {
		q.lots[len(q.lots)-1].key = 9 * d.IntN(2)
	}
	q.traps[note.Unmatched] = (*question).withLostLots
}

func (d dice) codes(q *question) {
	d.keyed(q, d.points)
	q.function = d.pick("sum", "avg")
	for range d.IntN(3) {
		q.lots[d.IntN(len(q.lots))].value = missingCode
	}
	q.traps[note.NoData] = (*question).withoutCodes
}

func (d dice) inPlace(q *question, tests ...string) {
	q.on = d.pick(tests...)
	q.matches = func(lot, area *record) bool { return lot.shape.meets(area.shape) }
	if strings.HasPrefix(q.on, "ST_Within") || strings.HasPrefix(q.on, "ST_Contains") {
		q.matches = func(lot, area *record) bool { return lot.shape.enters(area.shape) }
	}
}

var (
	meetingTests = []string{"ST_Intersects(a.geom, b.geom)", "ST_Intersects(b.geom, a.geom)"}
	pointTests   = append([]string{
		"ST_Within(a.geom, b.geom)", "ST_Contains(b.geom, a.geom)", "ST_Covers(b.geom, a.geom)",
	}, meetingTests...)
)

func (d dice) pointsInAreas(q *question) {
	q.lots = d.records(d.IntN(10), d.points)
	d.areasOnOddLines(q)
	d.inPlace(q, pointTests...)
	if q.function == "count" && len(q.lots) > 0 && d.oneIn(2) {
		q.value, q.valueOf = "*", func(match) float64 { return 1 }
		return
	}
	d.tag(q)
}

func (d dice) pointsOnBorders(q *question) {
	q.lots = d.records(2+d.IntN(5), d.points)
	q.areas = d.records(3+d.IntN(7), d.tiles(0, 6))
	q.group = d.pick("", "a.kind")
	d.inPlace(q, pointTests...)
	q.traps[note.OnBoundary] = (*question).withOneAreaEach
}

func (d dice) touchingTiles(q *question) {
	q.lots = d.records(1+d.IntN(4), d.tiles(0, 4))
	q.areas = d.records(1+d.IntN(2), d.tiles(0, 4))
	d.inPlace(q, meetingTests...)
	q.traps[note.OnBoundary] = (*question).withoutTouching
}

func (d dice) amountsInAreas(q *question) {
	q.lots = d.records(1+d.IntN(4), d.boxes(0, 2))
	if d.oneIn(3) {
		for _, lot := range q.lots {
			lot.shape.y1 = lot.shape.y0
		}
	}
	d.areasOnOddLines(q)
	d.inPlace(q, meetingTests...)
	d.tag(q)
	q.function = "sum"
	q.traps[note.Undivided] = (*question).sharedOut
}

func (d dice) insideAndOutside(q *question) {
	d.amountsInAreas(q)
	q.join, q.group, q.needsRests = "left", d.pick("b.bid", "b.sort"), true
	q.traps[note.Undivided] = (*question).sharedOutWithRests
}

func (d dice) groundOfLots(q *question) {
	d.keyed(q, d.boxes(0, 2))
	q.function, q.value = "sum", "ST_Area(a.geom)"
	q.valueOf = func(m match) float64 { return float64(m.lot.shape.size()) }
	q.traps[note.Overlap] = func(q *question) figures { return q.groundCovered(false) }
}

func (d dice) groundOfPieces(q *question) {
	q.lots = d.records(2+d.IntN(4), d.boxes(0, 3))
	d.areasOnOddLines(q)
	d.inPlace(q, meetingTests...)
	q.join, q.function, q.value = "inner", "sum", "ST_Area(ST_Intersection(a.geom, b.geom))"
	q.valueOf = func(m match) float64 { return float64(len(m.lot.shape.cells(m.area.shape))) }
	q.traps = map[note.Code]func(*question) figures{
		note.Overlap: func(q *question) figures { return q.groundCovered(true) },
	}
}

func (d dice) emptyAreas(q *question) {
	if d.oneIn(2) {
		d.keyed(q, d.points)
		if d.oneIn(2) {
			q.areas = append(q.areas, &record{id: len(q.areas) + 1, key: 9})
		}
	} else {
		q.lots = d.records(1+d.IntN(12), d.points)
		d.areasOnOddLines(q)
		d.inPlace(q, pointTests...)
	}
	q.join, q.function, q.group = "right", "count", "b.bid"
	q.someLots, q.someAreas, q.oddLots = false, false, false
	q.value, q.valueOf = "*", func(match) float64 { return 1 }
	q.traps = map[note.Code]func(*question) figures{note.Unmatched: (*question).withEmptyGroupsAsZero}
}

// sql lays a shape on a metric grid.
func (r rect) sql() string {
	form := "ST_MakeEnvelope(%d, %d, %d, %d, 4547)"
	if r.x0 == r.x1 {
		form = "ST_Point(%[1]d, %[2]d, 4547)"
	} else if r.y0 == r.y1 {
		form = "ST_GeomFromText('LINESTRING(%d %d, %d %d)', 4547)"
	}
	return fmt.Sprintf(form, 500_000+r.x0, 3_400_000+r.y0, 500_000+r.x1, 3_400_000+r.y1)
}

// tableOf is a query for some records. columns names their id, key, class, value and shape, and kept picks among those.
func tableOf(records []*record, columns, kept string) string {
	rows := []string{"(0, 0, 0, 0, " + rect{}.sql() + ")"}
	for _, r := range records {
		orNull := func(n int) string { return map[bool]string{true: "NULL", false: strconv.Itoa(n)}[n == 0] }
		rows = append(rows,
			fmt.Sprintf("(%d, %s, %s, %s, %s)", r.id, orNull(r.key), orNull(r.class), orNull(r.value), r.shape.sql()))
	}
	// The first row only gives the columns their types, which an empty table needs too.
	return fmt.Sprintf("SELECT %s FROM (VALUES %s) t(%s) OFFSET 1", kept, strings.Join(rows, ", "), columns)
}

// tables has the query for each of a question's datasets.
func (q *question) tables() map[string]string {
	ofAreas := "bid, sort, geom"
	if q.isOnKeys() {
		ofAreas = "bid, k, sort"
	}
	tables := map[string]string{
		"lots":  tableOf(q.lots, "aid, k, kind, amount, geom", "*"),
		"areas": tableOf(q.areas, "bid, k, sort, unused, geom", ofAreas),
	}
	if q.tags != nil {
		tables["tags"] = tableOf(q.tags, "cid, lot, sort, unused, geom", "lot")
	}
	return tables
}

func (q *question) isOnKeys() bool { return q.on == "a.k = b.k" }

// mayFallOnlyInto reports whether a question has no traps but some.
func (q *question) mayFallOnlyInto(codes ...note.Code) bool {
	for code := range q.traps {
		if !slices.Contains(codes, code) {
			return false
		}
	}
	return true
}

// wording is one way to ask a question, for rows of a group and a number. saved, if any, is kept as j first.
type wording struct{ saved, sql string }

func (d dice) word(q *question) wording {
	q.shown = nil
	group, value, odd := cmp.Or(q.group, "0"), q.value, "a.aid % 2 = 1"
	if q.group == "b.bid" && q.join == "inner" && q.tags == nil && !q.lossy && d.oneIn(2) {
		return wording{sql: d.correlated(q, d.call(q, value, odd))}
	}
	var w wording
	with, from := "", d.from(q)
	if !d.oneIn(3) {
		if value == "*" {
			value = "1"
		}
		rows := fmt.Sprintf("SELECT %s AS g, %s AS v, %s AS odd %s", group, value, odd, from)
		group, value, odd = "g", "v", "odd"
		if q.value == "*" {
			value = "*"
		}
		with, from, w.saved = d.layers(q, rows)
	}
	call := d.call(q, value, odd)
	switch {
	case !q.needsRests && d.oneIn(5):
		w.sql = fmt.Sprintf("%sSELECT DISTINCT %s, %s OVER (PARTITION BY %[2]s) %[4]s", with, group, call, from)
	case q.group == "":
		q.shown = []string{"0"}
		w.sql = fmt.Sprintf("%sSELECT 0, %s %s", with, call, from)
	default:
		w.sql = fmt.Sprintf("%sSELECT %s AS label, %s %s GROUP BY %s",
			with, group, call, from, d.pick("1", "label", "ALL", group))
	}
	return w
}

func (d dice) call(q *question, value, odd string) string {
	switch {
	case value == "*" && q.oddLots:
		return fmt.Sprintf(d.pick("count(*) FILTER (WHERE %s)", "count_if(%s)", "count(CASE WHEN %s THEN 1 END)"), odd)
	case value == "*":
		return d.pick("count(*)", "count(1)", "sum(1)")
	case q.oddLots:
		form := d.pick("%s(%s) FILTER (WHERE %s)", "%[1]s(CASE WHEN %[3]s THEN %[2]s END)")
		return fmt.Sprintf(form, q.function, value, odd)
	}
	return fmt.Sprintf("%s(%s)", q.function, value)
}

// correlated asks once for each area.
func (d dice) correlated(q *question, call string) string {
	for _, area := range q.areas {
		if !q.someAreas || area.id != 2 {
			q.shown = append(q.shown, strconv.Itoa(area.id))
		}
	}
	inner := fmt.Sprintf("SELECT %s AS x FROM lots a WHERE %s", call, q.on)
	if q.someLots {
		inner += " AND a.aid % 3 <> 0"
	}
	sql := fmt.Sprintf(d.pick("SELECT b.bid, (%s) FROM areas b", "SELECT b.bid, x FROM areas b, LATERAL (%s)"), inner)
	if q.someAreas {
		sql += " WHERE b.bid <> 2"
	}
	return sql
}

// from words the join and its filters.
func (d dice) from(q *question) string {
	lots := d.pick("lots a", "lots a", "(SELECT * FROM lots) a", "lots a(aid, k)")
	areas, on := d.pick("areas b", "areas b", "(FROM areas) b"), q.on
	var where []string
	switch {
	case q.someAreas && q.join == "inner" && d.oneIn(2):
		where = append(where, "b.bid <> 2")
	case q.someAreas && d.oneIn(2):
		on += " AND b.bid <> 2"
	case q.someAreas:
		areas = "(FROM areas WHERE bid <> 2) b"
	}
	link := "ON " + on
	if on == "a.k = b.k" && d.oneIn(2) {
		link = "USING (k)"
	}
	forms := map[string][]string{
		"inner": {lots + " JOIN " + areas + " " + link, areas + " JOIN " + lots + " " + link},
		"left":  {lots + " LEFT JOIN " + areas + " " + link, areas + " RIGHT JOIN " + lots + " " + link},
		"right": {areas + " LEFT JOIN " + lots + " " + link, lots + " RIGHT JOIN " + areas + " " + link},
		"semi":  {lots + " SEMI JOIN " + areas + " " + link},
	}
	from := d.pick(forms[q.join]...)
	switch {
	case q.join == "semi" && d.oneIn(4):
		from = fmt.Sprintf("(SELECT DISTINCT a.* FROM %s JOIN %s ON %s) a", lots, areas, on)
	case q.join == "semi" && d.oneIn(3):
		from, where = lots, append(where, fmt.Sprintf("EXISTS (FROM %s WHERE %s)", areas, on))
	case q.join == "semi" && d.oneIn(2):
		from, where = lots, append(where, fmt.Sprintf("a.aid IN (SELECT a.aid FROM lots a JOIN %s ON %s)", areas, on))
	case q.join != "inner":
	case on == "a.k = b.k" && d.oneIn(5):
		from = lots + " NATURAL JOIN " + areas
	case q.lossy:
		// Only a join that is spelled as one can be made an outer one.
	case d.oneIn(4):
		from, where = lots+", "+areas, append(where, on)
	case d.oneIn(6):
		from = fmt.Sprintf("%s, LATERAL (SELECT b.* FROM %s WHERE %s) b", lots, areas, on)
	}
	if q.tags != nil {
		from += " JOIN tags c ON c.lot = a.aid"
	}
	if q.someLots {
		where = append(where, "a.aid % 3 <> 0")
	}
	if len(where) > 0 {
		from += " WHERE " + strings.Join(where, " AND ")
	}
	return "FROM " + from
}

// layers hands the columns g, v and odd of some rows on, through subqueries, CTEs or a saved result.
func (d dice) layers(q *question, rows string) (with, from, saved string) {
	ofFields := q.value == "a.amount" && q.function != "count" && !strings.Contains(rows, " IN (") &&
		!strings.Contains(rows, "DISTINCT")
	isSavable := q.value == "a.amount" && q.function != "count" && !q.needsRests
	// What is saved has a share for each area, and shares of areas that overlap cannot be added up.
	canSave := q.mayFallOnlyInto(note.JoinFanout, note.NoData) ||
		q.mayFallOnlyInto(note.JoinFanout, note.Undivided) && q.disjoint
	switch {
	case isSavable && canSave && d.oneIn(3):
		return "", "FROM j", rows
	case ofFields && !q.needsRests && d.oneIn(4) && (q.mayFallOnlyInto(note.JoinFanout, note.NoData) ||
		canSave && q.tags == nil && q.lots[0].shape.y1 > q.lots[0].shape.y0):
		return "", "FROM (SELECT aid AS g, amount AS v, true AS odd FROM lots WHERE aid < 0 UNION ALL " + rows + ")", ""
	}
	forms := [][2]string{
		{"", "FROM (" + rows + ")"},
		{"WITH j AS (" + rows + "), l AS (SELECT odd, v, g FROM j) ", "FROM l"},
		{"WITH j(x, y, z) AS (" + rows + ") ", "FROM (FROM j) l(g, v, odd)"},
		{"WITH j AS (SELECT 1 AS one, * RENAME (v AS w) FROM (" + rows + ")) ",
			"FROM (SELECT * EXCLUDE (one, w), w AS v FROM j)"},
		{"WITH j AS (" + rows + ") ", "FROM (SELECT j.* REPLACE (v * 1 AS v) FROM j)"},
	}
	if !q.needsRests {
		forms = append(forms, [2]string{"WITH j AS (" + rows + ") ", "FROM j WHERE EXISTS (FROM j)"})
	}
	form := forms[d.IntN(len(forms))]
	return form[0], form[1], ""
}
