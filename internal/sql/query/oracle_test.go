package query_test

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/alidade-gis/alidade/internal/base/note"
)

// This file answers questions about rows on a grid of whole numbers by brute force, with nothing of the product's.

// rect is a rectangle. With no height it is a line, and with no width either it is a point.
type rect struct{ x0, y0, x1, y1 int }

func (r rect) meets(o rect) bool { return r.x0 <= o.x1 && o.x0 <= r.x1 && r.y0 <= o.y1 && o.y0 <= r.y1 }

// enters reports whether any of it is in the interior of a rectangle.
func (r rect) enters(o rect) bool { return r.x0 < o.x1 && o.x0 < r.x1 && r.y0 < o.y1 && o.y0 < r.y1 }

// cells lists the unit squares of a rectangle, or the unit steps of a line, that lie in a zone.
func (r rect) cells(zone rect) (cells []rect) {
	height := min(1, r.y1-r.y0)
	for x := max(r.x0, zone.x0); x < min(r.x1, zone.x1); x++ {
		for y := max(r.y0, zone.y0); y+height <= min(r.y1, zone.y1); y++ {
			cells = append(cells, rect{x, y, x + 1, y + height})
		}
	}
	return cells
}

func (r rect) size() int { return len(r.cells(r)) }

// record is a row of a generated table. A key, a class or a value of 0 is NULL.
type record struct {
	id, key, class, value int
	shape                 rect
}

// match is a row of a join. Either side is nil where an outer join found none.
type match struct{ lot, area *record }

// figures has a number for each group. NULL is 0.
type figures map[string]float64

func (f figures) equal(other figures) bool {
	return maps.EqualFunc(f, other, func(a, b float64) bool { return math.Abs(a-b) <= 1e-7*math.Abs(a) })
}

// missingCode stands for no value.
const missingCode = -9999

// question is an aggregate over a join of lots with areas, and perhaps with tags.
type question struct {
	lots, areas, tags []*record
	// on is the join's condition over a and b, and matches is the same in Go.
	on      string
	matches func(lot, area *record) bool
	// join is inner, left, semi, or right if it is the areas that are all kept.
	join string
	// function is sum, avg or count. value is its argument, and valueOf the same in Go.
	function, value string
	valueOf         func(match) float64
	// group is the column that it groups by, or "".
	group string
	// someLots and someAreas filter the rows, and oddLots filters the aggregate alone.
	someLots, someAreas, oddLots bool
	// disjoint says that no two areas overlap, and lossy that the join may drop lots whose keys have no match.
	disjoint, lossy bool
	// needsRests says that the correction adds rows, which only some wordings allow.
	needsRests bool
	// traps has the answer without each trap that the question can fall into. It gives nil if no row does.
	traps map[note.Code]func(*question) figures
	// shown has the groups that the wording gives even if they have no rows.
	shown []string
}

func (q *question) rows() (rows []match) {
	for _, lot := range q.lots {
		var found []match
		for _, area := range q.areas {
			if q.matches(lot, area) && (!q.someAreas || area.id != 2) {
				found = append(found, match{lot, area})
			}
		}
		if found == nil && q.join == "left" {
			found = []match{{lot: lot}}
		}
		copies := 1
		if q.tags != nil {
			copies = len(slices.DeleteFunc(slices.Clone(q.tags), func(tag *record) bool { return tag.key != lot.id }))
		}
		if !q.someLots || lot.id%3 != 0 {
			rows = append(rows, slices.Repeat(found, copies)...)
		}
	}
	for _, area := range q.areas {
		if q.join == "right" && !slices.ContainsFunc(rows, func(m match) bool { return m.area == area }) {
			rows = append(rows, match{area: area})
		}
	}
	return rows
}

func (q *question) groupOf(m match) string {
	label := 0
	switch {
	case q.group == "a.kind":
		label = m.lot.class
	case q.group == "b.sort" && m.area != nil:
		label = m.area.class
	case q.group == "b.bid" && m.area != nil:
		label = m.area.id
	}
	return strconv.Itoa(label)
}

// each works a figure out for every group of some rows.
func (q *question) each(rows []match, figure func([]match) float64) figures {
	groups := map[string][]match{}
	for _, label := range q.shown {
		groups[label] = nil
	}
	for _, m := range rows {
		members := groups[q.groupOf(m)]
		if !q.oddLots || m.lot.id%2 == 1 {
			members = append(members, m)
		}
		groups[q.groupOf(m)] = members
	}
	found := figures{}
	for label, members := range groups {
		found[label] = figure(members)
	}
	return found
}

// aggregate is the question's function of a group. A semi join gives each lot once.
func (q *question) aggregate(rows []match) float64 {
	if q.join == "semi" {
		rows = onceEach(rows)
	}
	var sum, count float64
	for _, m := range rows {
		if value := q.valueOf(m); value != 0 {
			sum, count = sum+value, count+1
		}
	}
	return map[string]float64{"sum": sum, "count": count, "avg": sum / max(1, count)}[q.function]
}

func onceEach(rows []match) (distinct []match) {
	for _, m := range rows {
		if !slices.ContainsFunc(distinct, func(other match) bool { return other.lot == m.lot }) {
			distinct = append(distinct, m)
		}
	}
	return distinct
}

// asWritten is the answer that the SQL gives.
func (q *question) asWritten() figures { return q.each(q.rows(), q.aggregate) }

func (q *question) withEachLotOnce() figures {
	return q.each(q.rows(), func(rows []match) float64 { return q.aggregate(onceEach(rows)) })
}

func (q *question) withLostLots() figures {
	outer := *q
	outer.join = "left"
	return outer.asWritten()
}

func (q *question) withEmptyGroupsAsZero() figures {
	return q.each(q.rows(), func(rows []match) float64 {
		return q.aggregate(slices.DeleteFunc(rows, func(m match) bool { return m.lot == nil }))
	})
}

func (q *question) withoutCodes() figures {
	return q.each(q.rows(), func(rows []match) float64 {
		return q.aggregate(slices.DeleteFunc(rows, func(m match) bool { return m.lot.value == missingCode }))
	})
}

func (q *question) withoutTouching() figures {
	strict := *q
	strict.matches = func(lot, area *record) bool { return lot.shape.enters(area.shape) }
	return strict.asWritten()
}

// withOneAreaEach gives each point to the first area that it meets. No group may depend on which that is.
func (q *question) withOneAreaEach() figures {
	single := *q
	single.matches = func(lot, area *record) bool {
		first := slices.IndexFunc(q.areas, func(other *record) bool {
			return lot.shape.meets(other.shape) && (!q.someAreas || other.id != 2)
		})
		return first >= 0 && q.areas[first] == area
	}
	return single.asWritten()
}

// sharedOut gives each lot's amount times the share of its cells that its areas hold between them.
func (q *question) sharedOut() figures {
	partial := false
	found := q.each(q.rows(), func(rows []match) (sum float64) {
		held := map[*record]map[rect]bool{}
		for _, m := range rows {
			if held[m.lot] == nil {
				held[m.lot] = map[rect]bool{}
			}
			cells := m.lot.shape.cells(m.area.shape)
			for _, cell := range cells {
				held[m.lot][cell] = true
			}
			partial = partial || len(cells) < m.lot.shape.size()
		}
		for lot, cells := range held {
			sum += q.valueOf(match{lot: lot}) * float64(len(cells)) / float64(lot.shape.size())
		}
		return sum
	})
	if !partial {
		return nil
	}
	return found
}

// sharedOutWithRests is sharedOut after a left join, where the cells that no area holds go to the group of NULL.
func (q *question) sharedOutWithRests() figures {
	inner := *q
	inner.join = "inner"
	found := inner.sharedOut()
	if found == nil {
		return nil
	}
	for _, m := range onceEach(q.rows()) {
		lot := m.lot
		outside := lot.shape.cells(lot.shape)
		for _, other := range q.rows() {
			if other.lot == lot && other.area != nil {
				held := lot.shape.cells(other.area.shape)
				outside = slices.DeleteFunc(outside, func(cell rect) bool { return slices.Contains(held, cell) })
			}
		}
		amount := q.valueOf(m)
		if q.oddLots && lot.id%2 == 0 {
			amount = 0
		}
		if len(outside) > 0 {
			found["0"] += amount * float64(len(outside)) / float64(lot.shape.size())
		}
	}
	return found
}

// groundCovered counts the cells that the lots cover, or their pieces in the areas. A row that comes twice is no
// overlap.
func (q *question) groundCovered(pieces bool) figures {
	overlaps := false
	found := q.each(q.rows(), func(rows []match) float64 {
		covered := map[rect]match{}
		for _, m := range rows {
			zone := m.lot.shape
			if pieces {
				zone = m.area.shape
			} else {
				m.area = nil
			}
			for _, cell := range m.lot.shape.cells(zone) {
				before, taken := covered[cell]
				overlaps = overlaps || taken && before != m
				covered[cell] = m
			}
		}
		return float64(len(covered))
	})
	if !overlaps {
		return nil
	}
	return found
}
