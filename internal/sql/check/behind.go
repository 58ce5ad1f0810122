package check

import (
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// Rows do not reach a total one for one through UNION ALL, DISTINCT or GROUP BY, so its terms end there. This file
// looks one step further. Its corrections add a column to the query that is in the way.

// handedOn gives each of the Selects of the query that a value reads, with the terms there of the columns that it
// reads. Both are nil unless its one input is such a query.
func handedOn(value *bind.Term) (selects []*bind.Block, terms map[*bind.Block][]*bind.Term) {
	input := value.Only()
	if input == nil || input.Dependent() || input.Source.Query == nil {
		return nil, nil
	}
	terms = map[*bind.Block][]*bind.Term{}
	value.Walk(func(part *bind.Term) bool {
		for _, definition := range part.Definitions() {
			terms[definition.RefFrame.Block] = append(terms[definition.RefFrame.Block], definition)
		}
		return true
	})
	return input.Source.Query.Selects(), terms
}

// onlyInput gives the one input that some terms depend on, if its rows have an identity. It is nil otherwise.
func onlyInput(terms []*bind.Term) *bind.Input {
	inputs := bind.Inputs(terms...)
	if len(inputs) != 1 || inputs[0].Dependent() ||
		slices.ContainsFunc(terms, func(t *bind.Term) bool { return !t.IsKnown() }) {
		return nil
	}
	return inputs[0]
}

// repeatedSides gives grain.sides for a value, or nil if no side of a union may repeat it.
func (c *checker) repeatedSides(value *bind.Term) []*bind.Input {
	selects, terms := handedOn(value)
	if len(selects) < 2 || slices.ContainsFunc(selects, func(b *bind.Block) bool {
		// GROUP BY ALL would take the number of a row for a further key.
		return b.IsDistinct() || b.GroupsByAll()
	}) {
		return nil
	}
	sides := make([]*bind.Input, len(selects))
	found := false
	for i, b := range selects {
		input := onlyInput(terms[b])
		if input != nil && b.KeepsRows() && !c.onceEach(b.Rows(), []*bind.Input{input}, nil) {
			sides[i], found = input, true
		}
	}
	if !found {
		return nil
	}
	return sides
}

// keyOfSides numbers the things in a union, so that no two of its sides have a number in common.
func keyOfSides(e *bind.Edit, union *bind.Input, sides []*bind.Input) node {
	return e.Widen(union, "source_row", func(i int, _ *bind.Block) node {
		row := bind.RowNumber()
		if sides[i] != nil {
			row = e.RowOf(sides[i])
		}
		return sqltree.Call("add", sqltree.Call("multiply", row, number(float64(len(sides)))), number(float64(i)))
	})
}

// partlyBehind is partlyInZone for features that a zone chose inside a query with UNION ALL, DISTINCT or GROUP BY.
func (c *checker) partlyBehind(t *total, input *bind.Input) *finding {
	selects, terms := handedOn(t.value)
	if c.FieldsOnly {
		return nil
	}
	chosen := map[*bind.Block][]zone{}
	var first []zone
	for _, b := range selects {
		zones := c.zonesBehind(b, terms[b])
		if zones == nil && b.IsDistinct() {
			return nil
		}
		chosen[b] = zones
		if first == nil {
			first = zones
		}
	}
	if first == nil {
		return nil
	}
	share := func(e *bind.Edit) node {
		return e.Widen(input, "share", func(_ int, b *bind.Block) node { return c.shareBehind(e, b, chosen[b]) })
	}
	found := c.probeShares(t, share, sliver)
	if found.clears() {
		return nil
	}
	f := partlyFinding(t, first[0].feature, found)
	f.fix = func(e *bind.Edit) {
		t.become(e, t.recast(e, "sum", []node{c.expression("$1 * $2", e.Copy(t.call.Args()[0]), share(e))}))
	}
	return &f
}

// zonesBehind gives the zones that chose the features whose amounts some terms of a block are. It gives nil unless the
// shares in the block's rows could be added up.
func (c *checker) zonesBehind(b *bind.Block, amounts []*bind.Term) []zone {
	input, rows := onlyInput(amounts), b.Rows()
	if input == nil || slices.ContainsFunc(amounts, func(t *bind.Term) bool {
		isKept := !b.Grouped || t.Is("any_value", "first") || slices.ContainsFunc(rows.Terms(b.GroupKeys()), t.Same)
		return !isKept || !isAmount(t) || originOf(t).Share != ""
	}) {
		return nil
	}
	zones := zonesOf(c.DB, rows, input, rows.Conditions)
	if len(zones) == 0 || b.Node.Child("qualify") != nil || len(b.Node.List("group_sets")) > 1 {
		return nil
	}
	keys := b.GroupKeys()
	if b.IsDistinct() && !b.Grouped {
		for _, column := range b.Columns {
			keys = append(keys, column.Expression)
		}
	}
	isOncePerFeature := onlyInput(rows.Terms(keys)) == input
	if isOncePerFeature && (!b.IsDistinct() || !b.Grouped) || b.KeepsRows() && c.sharesAddUp(rows, nil, input, zones) {
		return zones
	}
	return nil
}

// shareBehind gives how much of its feature a row of a block stands for. It makes a DISTINCT a GROUP BY to do so.
func (c *checker) shareBehind(e *bind.Edit, b *bind.Block, zones []zone) node {
	if zones == nil {
		return number(1)
	}
	feature, area := e.Lift(b.Rows(), zones[0].feature), liftZones(c.DB, e, zones)
	if b.KeepsRows() {
		return c.expression("ST_Share($1, $2)", feature, area)
	}
	if b.IsDistinct() {
		e.GroupByAll(b)
	}
	// Features that are alike in all that is selected make one row, which gets their mean share.
	return c.expression("sum_apportioned(1, $1, $2, $3) / count(DISTINCT $3)",
		feature, area, e.RowOf(zones[0].feature.Bare().Input))
}

// repeatedInSubtotals finds a sum of the subtotals of zones, which takes a point once for each zone that it is in.
func (c *checker) repeatedInSubtotals(t *total) *finding {
	inner, groups := c.subtotalOf(t)
	if inner == nil || countsPairs(inner) || pairsName.MatchString(t.call.Text("alias")) {
		return nil
	}
	points := pointsInZones(inner)
	if points == nil {
		return nil
	}
	isOfPoints := inner.input() == points || inner.counts() && inner.input() == nil
	// Subtotals for each point are of its zones.
	isByZone := slices.ContainsFunc(bind.Inputs(inner.keys...), func(input *bind.Input) bool { return input != points })
	if !isOfPoints || !isByZone || c.onceEach(inner.rows, []*bind.Input{points}, nil) {
		return nil
	}
	ungrouped := *inner
	ungrouped.keys = nil
	found := c.probeRepeats(&ungrouped, grain{inputs: []*bind.Input{points}})
	if found.clears() {
		return nil
	}
	f := finding{
		says: fmt.Sprintf("The join puts %s of %s into several subtotals, and %s takes each as often as it comes.",
			found.of("row"), points.Label(), t.label()),
		advice: "It takes each row once.",
		proven: found.known,
	}
	f.fix = func(e *bind.Edit) {
		key := e.RowOf(points)
		member, total := key, "len(list_distinct(flatten($1)))"
		if inner.function == "sum" {
			member = c.expression("{'amount': $1, 'key': $2}", e.Lift(inner.rows, inner.value), key)
			total = "list_sum(list_transform(list_distinct(flatten($1)), lambda member: member.amount))"
		}
		members := e.Widen(groups, "members", func(int, *bind.Block) node {
			return inner.recast(e, "list", []node{member}, append(inner.argumentConditions(e), notNull(key))...)
		})
		t.become(e, c.expression(total, t.recast(e, "list", []node{members}, t.caseConditions(e)...)))
	}
	return new(t.limitLists(f, found.rows))
}

// subtotalOf gives the sum or the count that a total adds up, and the input whose groups it is of. Both are nil if it
// adds up anything else.
func (c *checker) subtotalOf(t *total) (*total, *bind.Input) {
	if t.function != "sum" || t.isWindow() || c.FieldsOnly {
		return nil, nil
	}
	unscaled := func(term *bind.Term) *bind.Term {
		if product := term.Product(); product.Scale == 1 {
			return product.Single()
		}
		return nil
	}
	column := unscaled(t.value)
	if column == nil || column.Column == nil {
		return nil, nil
	}
	selects, terms := handedOn(column)
	if len(selects) != 1 || selects[0].IsDistinct() || len(terms[selects[0]]) != 1 {
		return nil, nil
	}
	call := unscaled(terms[selects[0]][0])
	for _, inner := range c.totals {
		if call != nil && call.WrittenAs(inner.call) && inner.rows.Block == selects[0] && len(inner.keys) > 0 &&
			!inner.isWindow() && (inner.function == "sum" || inner.function == "count") {
			return inner, column.Input
		}
	}
	return nil, nil
}

// pointsInZones gives the input of points that a total's rows put in the polygons of another dataset, or nil. What lies
// within a distance of each feature is left out, since the sum of that is the usual way to count pairs.
func pointsInZones(t *total) *bind.Input {
	for _, condition := range t.allConditions() {
		test := condition.Test()
		points := pointsIn(test)
		if points != nil &&
			slices.Contains([]bind.Relation{bind.Intersects, bind.Within, bind.Covered}, test.Relation) &&
			(test.A.Dimensions() | test.B.Dimensions()).Has(bind.Polygons) && !ofOneDataset(test.A, test.B) {
			return onlyInput([]*bind.Term{points})
		}
	}
	return nil
}
