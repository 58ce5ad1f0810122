package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// sliver is the share of a feature that is as good as none. Two copies of one border differ by less.
const sliver = 1e-6

// groundTolerance is the change in a total under which a share or an overlap is not worth a note: 1 m² in 10 ha.
const groundTolerance = 1e-5

// findUndivided finds the sums that take the whole amount of features of which only a part counts.
func (c *checker) findUndivided() (findings []finding) {
	sums := slices.DeleteFunc(c.totalsAndKeyedSums(), func(t *total) bool {
		input := t.input()
		return t.function != "sum" || input == nil || t.value.Only() == nil || !isUsers(input) || !isAmount(t.value) ||
			c.standsBesideItsPart(t) || isNamedWhole(t)
	})
	var divided []*total
	if !c.FieldsOnly {
		findings, divided = c.findStraddling(sums)
	}
	for _, t := range sums {
		if slices.Contains(divided, t) {
			continue
		}
		input := t.input()
		f := c.partlyInZone(t, input)
		if f == nil {
			f = cmp.Or(c.partlyBehind(t, input), c.cutInQuery(t), c.cutBefore(t, input))
		}
		if f != nil {
			f.tolerance = groundTolerance
			findings, divided = append(findings, *f), append(divided, t)
		}
	}
	if !c.FieldsOnly {
		findings = append(findings, c.findRemainders(sums, divided)...)
	}
	return findings
}

var wholeName = regexp.MustCompile(`(?i)(^|[_ ])(whole|entire)|^full_(len|area|size)|整宗|整块|全长`)

// isNamedWhole reports whether the column that a sum is in says that it is of whole features.
func isNamedWhole(t *total) bool {
	return slices.ContainsFunc(t.rows.Block.Columns, func(column *bind.Column) bool {
		return wholeName.MatchString(column.Expression.Text("alias")) &&
			column.Expression.Any(func(n node) bool { return sqltree.Same(n, t.call) })
	})
}

// standsBesideItsPart reports whether a sum of whole amounts is compared with a sum of their parts, as in the share of
// some parcels' area that a project takes. The whole is then what is meant.
func (c *checker) standsBesideItsPart(whole *total) bool {
	core := whole.value.Product().Single()
	if core == nil {
		return false
	}
	power := core.Unit().Power
	if field := core.Field(); field != nil && areaName.MatchString(field.Name) {
		power = 2
	}
	origin := originOf(whole.value)
	return slices.ContainsFunc(whole.rows.Terms(whole.rows.Block.Aggregates), func(other *bind.Term) bool {
		if other.WrittenAs(whole.call) || len(other.Args) == 0 {
			return false
		}
		value, _ := other.Args[0].Guarded()
		isPart := isCut(other) || origin.Cut && value.Only() != nil && originOf(value).Share == ""
		// A stored area may well be meant as the area inside, so it must be set against the other in one expression.
		isCompared := core.Unit().Power > 0 || inOneColumn(whole.rows.Block, whole.call, other.Node)
		isAlike := other.Is("ST_Union", "ST_Collect") || value.Unit().Power == power
		return isPart && (value.Any(core.Same) || power > 0 && isAlike && isCompared)
	})
}

// isCut reports whether a term takes a part of a feature.
func isCut(t *bind.Term) bool {
	return t.Any(func(part *bind.Term) bool {
		return part.Is("ST_Intersection", "ST_Difference", "ST_Share", functions.SumApportioned)
	})
}

// inOneColumn reports whether two expressions are in the same item of a block's select list.
func inOneColumn(b *bind.Block, first, second node) bool {
	has := func(column *bind.Column, part node) bool {
		return column.Expression.Any(func(n node) bool { return sqltree.Same(n, part) })
	}
	return slices.ContainsFunc(b.Columns, func(column *bind.Column) bool {
		return has(column, first) && has(column, second)
	})
}

// probeShares counts the rows of a total that stand for less than a whole feature, but for more than least.
func (c *checker) probeShares(t *total, share func(*bind.Edit) node, least float64) tally {
	e := c.Query.Edit()
	partial := c.expression("$1 BETWEEN $2 AND $3", share(e), number(least), number(1-sliver))
	rows, _ := t.rowsOf(e, hit(partial))
	return c.sample(rows)
}

// zonesOfSum gives the zones that features must meet for their amounts to be in a sum.
func (c *checker) zonesOfSum(t *total) []zone {
	return c.confirmed(zonesOf(c.DB, t.rows, c.ownerOf(t.rows, t.input()), t.allConditions()))
}

// amountOf gives what a sum has to share out of a value. A piece that was saved has only its share of the stored one.
func (c *checker) amountOf(e *bind.Edit, t *total, value node) node {
	if origin := originOf(t.value); origin.Cut {
		return c.expression("$1 * $2", value, e.Lift(t.rows, t.input().Column(origin.Share)))
	}
	return value
}

func (c *checker) partlyInZone(t *total, input *bind.Input) *finding {
	if c.FieldsOnly {
		return nil
	}
	zones := c.zonesOfSum(t)
	if len(zones) == 0 {
		return nil
	}
	feature := zones[0].feature
	// Features that only touch the zone are another trap.
	found := c.probeShares(t, func(e *bind.Edit) node {
		return c.expression("ST_Share($1, $2)", e.Lift(t.rows, feature), liftZones(c.DB, e, zones))
	}, sliver)
	if found.clears() {
		return nil
	}
	f := partlyFinding(t, feature, found)
	if c.sharesAddUp(t.rows, t.keys, input, zones) {
		f.fix = func(e *bind.Edit) {
			amount := c.amountOf(e, t, e.Copy(t.call.Args()[0]))
			shared := c.expression("$1 * ST_Share($2, $3)", amount, e.Lift(t.rows, feature), liftZones(c.DB, e, zones))
			t.become(e, t.recast(e, "sum", []node{shared}))
		}
		return &f
	}
	f.costly = found.partial
	f.fix = func(e *bind.Edit) {
		amount := c.amountOf(e, t, e.Lift(t.rows, t.value))
		args := []node{amount, e.Lift(t.rows, feature), liftZones(c.DB, e, zones), e.RowOf(input)}
		t.become(e, t.recast(e, functions.SumApportioned, args, t.caseConditions(e)...))
	}
	return new(t.limitLists(f, found.all, shapesOf(zones)...))
}

func partlyFinding(t *total, feature *bind.Term, found tally) finding {
	return finding{
		says: fmt.Sprintf("In %s, a feature of %s lies only partly in the zone, but %s takes its whole amount.",
			found.of("row"), feature.Bare().Input.Label(), t.label()),
		advice: sharingAdvice(feature.Dimensions()) + ` If whole features are meant, put "whole" in the column's name.`,
		proven: found.known,
	}
}

// shapesOf lists the geometries that sharing a feature out among some zones reads.
func shapesOf(zones []zone) []*bind.Term {
	shapes := []*bind.Term{zones[0].feature}
	for _, z := range zones {
		if z.area != nil {
			shapes = append(shapes, z.area)
		}
	}
	return shapes
}

func sharingAdvice(of bind.Dimensions) string {
	measure := map[bind.Dimensions]string{bind.Lines: "length", bind.Polygons: "area"}[of]
	return fmt.Sprintf("It shares each amount out by %s, as if that were spread evenly.",
		cmp.Or(measure, "area or length"))
}

// sharesAddUp reports whether no ground of a feature comes into a group twice, so that its shares can simply be added.
func (c *checker) sharesAddUp(rows *bind.Rows, keys []*bind.Term, input *bind.Input, zones []zone) bool {
	given := []*bind.Input{input}
	if c.onceEach(rows, given, keys) {
		return true
	}
	// A line along the border of two zones is in both.
	if zones[0].feature.Dimensions() != bind.Polygons {
		return false
	}
	for _, z := range zones {
		if z.area == nil {
			continue
		}
		if z.area.Dimensions() != bind.Polygons || z.buffered || !c.isDisjoint(z.area, nil) {
			return false
		}
		given = append(given, bind.Inputs(z.area)...)
	}
	return c.onceEach(rows, given, keys)
}

// cutInQuery finds a sum over a subquery that cut the features, with no test of whether they meet the zone.
func (c *checker) cutInQuery(t *total) *finding {
	if c.FieldsOnly {
		return nil
	}
	input := c.ownerOf(t.rows, t.input())
	for _, frame := range t.rows.Frames[1:] {
		for _, column := range frame.Block.Columns {
			piece := frame.Term(column.Expression)
			whole := wholeOf(piece, input)
			if whole == nil || slices.ContainsFunc(t.allConditions(), func(condition bind.Condition) bool {
				return weighsShare(condition.Term)
			}) {
				continue
			}
			measure := "ST_Area($1) / nullif(ST_Area($2), 0)"
			if whole.Dimensions() == bind.Lines {
				measure = "ST_Length($1) / nullif(ST_Length($2), 0)"
			} else if !piece.Dimensions().Has(bind.Polygons) {
				continue
			}
			share := func(e *bind.Edit) node {
				return c.expression(measure, e.Lift(t.rows, piece), e.Lift(t.rows, whole))
			}
			found := c.probeShares(t, share, 0)
			if found.clears() {
				return nil
			}
			return &finding{
				says: fmt.Sprintf("The query cuts %s of %s, but %s takes their whole amounts.",
					found.of("feature"), input.Label(), t.label()),
				advice: sharingAdvice(whole.Dimensions()),
				proven: found.known,
				fix: func(e *bind.Edit) {
					t.become(e,
						t.recast(e, "sum", []node{c.expression("$1 * ($2)", e.Copy(t.call.Args()[0]), share(e))}))
				},
			}
		}
	}
	return nil
}

// cutBefore finds a sum over a saved result whose rows are pieces.
func (c *checker) cutBefore(t *total, input *bind.Input) *finding {
	origin := originOf(t.value)
	if origin.Share == "" {
		return markedUndivided(t)
	}
	if origin.Divided && !readsZone(t.sortingTerms(input)) {
		// No feature was left out, and this sum does not ask where they are.
		return nil
	}
	share := func(e *bind.Edit) node { return e.Lift(t.rows, input.Column(origin.Share)) }
	found := c.probeShares(t, share, 0)
	if found.clears() {
		return nil
	}
	says := fmt.Sprintf("%s has a piece of a feature of %s in %s, but %s takes the whole amounts.",
		input.Label(), origin.From, found.of("row"), t.label())
	if !origin.Cut {
		says = fmt.Sprintf(
			"The zone that %s was chosen by holds only a part of %s of %s, but %s takes their whole amounts.",
			input.Label(), found.of("feature"), origin.From, t.label())
	}
	if c.FieldsOnly {
		says += " Share them out from " + origin.From + " with the operation apportion."
	}
	f := finding{says: says, advice: sharingAdvice(bind.AnyDimension), proven: found.known}
	if origin.Divided && c.losesRests(t, input, origin) {
		f.advice = "What lies outside the zones was not saved as rows of its own. " + sumOverJoin(origin.From)
		return &f
	}
	if c.partsMayOverlap(t, input, origin) {
		f.advice = "The parts of one feature may overlap, so their shares cannot be added up. Sum over the join of " +
			origin.From + " with the zones, and the reply will have the corrected query."
		return &f
	}
	f.fix = func(e *bind.Edit) {
		function, args := "sum", []node{c.expression("$1 * $2", e.Copy(t.call.Args()[0]), share(e))}
		if origin.Part != "" {
			function += functions.DistinctSuffix
			args = append(args, e.Lift(t.rows, input.Column(origin.Part)))
		}
		t.become(e, t.recast(e, function, args))
	}
	if origin.Part != "" {
		f = t.limitLists(f, found.all)
	}
	return &f
}

// readsZone reports whether any term reads a saved field that says which zone a feature meets.
func readsZone(terms []*bind.Term) bool {
	isZone := func(t *bind.Term) bool { return t.Field() != nil && t.Field().TellsZone }
	return slices.ContainsFunc(terms, func(t *bind.Term) bool { return t.Any(isZone) })
}

// losesRests reports whether a sum over saved features has a group for the outside of the zones, to which the shares
// in them would leave something.
func (c *checker) losesRests(t *total, input *bind.Input, origin bind.Facts) bool {
	if readsZone(filtersOf(input, t.allConditions())) {
		return false
	}
	e := c.Query.Edit()
	feature := grain{inputs: []*bind.Input{input}, stored: origin}.key(e, t.rows)
	rows, _ := t.rowsOf(e, []node{
		sqltree.As(feature, "thing"), sqltree.As(e.Lift(t.rows, input.Column(origin.Share)), "share"),
	})
	return !tallyOf(c.ask(`SELECT count(*) FILTER (WHERE inside < 0.999999), count(*)
		FROM (SELECT sum(share) AS inside FROM "$1" r GROUP BY thing) features`, rows)).clears()
}

// partsMayOverlap reports whether a group of a total may have some ground of one feature twice, as after a cut by zones
// that overlap.
func (c *checker) partsMayOverlap(t *total, input *bind.Input, origin bind.Facts) bool {
	feature := origin.Whole
	if !origin.Cut {
		feature = origin.Key
	}
	if feature == "" {
		return false
	}
	ofOneFeature := *t
	ofOneFeature.keys = append(slices.Clip(t.keys), input.Column(feature))
	pieces := input.Column("geom")
	if origin.Cut && pieces != nil && pieces.Dimensions() == bind.Polygons {
		return c.probeOverlaps(&ofOneFeature, pieces, grain{inputs: []*bind.Input{input}, stored: origin}).hit > 0
	}
	e := c.Query.Edit()
	items := []node{sqltree.As(e.Lift(t.rows, input.Column(origin.Share)), "share")}
	if origin.Part != "" {
		items = append(items, sqltree.As(e.Lift(t.rows, input.Column(origin.Part)), "part"))
	}
	// Without the parts' own geometry, only shares that make up the whole are known to lie side by side.
	doubtful := "count(*) > 1 AND abs(sum(share) - 1) > 1e-6"
	if origin.Cut && pieces != nil && pieces.Dimensions() == bind.Lines {
		items = append(items, sqltree.As(e.Lift(t.rows, pieces), "shape"))
		doubtful += " AND sum(ST_Length(shape)) > 1.000001 * ST_Length(ST_Union(shape))"
	}
	rows, groups := ofOneFeature.rowsOf(e, items)
	parts := `SELECT * FROM "$1" r WHERE share > 0`
	if origin.Part != "" {
		parts += " QUALIFY row_number() OVER (PARTITION BY part, " + strings.Join(groups, ", ") + ") = 1"
	}
	found := tallyOf(c.ask(fmt.Sprintf(`SELECT count(*) FILTER (WHERE hit), count(*)
		FROM (SELECT %s AS hit FROM (%s) parts%s) features`, doubtful, parts, groupBy(groups...)), rows))
	return !found.clears()
}

// markedUndivided warns of a field of which only the mark is left, as after a union, and in a project of format 8.
func markedUndivided(t *total) *finding {
	core := t.value.Product().Single()
	if core == nil {
		return nil
	}
	for _, field := range core.Fields() {
		// A key that is within reach gives a figure, under another trap.
		if field.Undivided && (field.Key == "" || core.Field() == nil) {
			return &finding{
				says: fmt.Sprintf("%s is added up, but each row has the amount of a whole feature that was cut or "+
					"repeated, so the sum is likely too high.", field.Name),
				advice: "Add it up in the dataset that it came from, or share it out from there with the operation " +
					"apportion.",
				proven: true,
			}
		}
	}
	return nil
}
