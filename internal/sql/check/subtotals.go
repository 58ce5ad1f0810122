package check

import (
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/bind"
)

// subtotal is a sum or a count for each zone, that another total adds up.
type subtotal struct {
	*total
	// beside gives a further aggregate of the subtotal's rows, in the block of the other total.
	beside func(e *bind.Edit, aggregate node) node
}

// repeatedInSubtotals finds a sum of subtotals, which takes a row once for each of them that it is in.
func (c *checker) repeatedInSubtotals(t *total) *finding {
	inner := c.subtotalOf(t)
	if inner == nil || pairsName.MatchString(t.call.Text("alias")) {
		return nil
	}
	subject := subjectOfSubtotals(inner.total)
	if subject == nil || len(inner.rows.Block.OuterRefs) == 0 && c.onceEach(inner.rows, []*bind.Input{subject}, nil) {
		return nil
	}
	ungrouped := *inner.total
	ungrouped.keys, ungrouped.acrossOuterRows = nil, true
	found := c.probeRepeats(&ungrouped, grain{inputs: []*bind.Input{subject}})
	if found.clears() {
		return nil
	}
	f := finding{
		says: fmt.Sprintf("The join puts %s of %s into several subtotals, and %s takes each as often as it comes.",
			found.of("row"), subject.Label(), t.label()),
		advice: "It takes each row once.",
		proven: found.known,
	}
	f.fix = func(e *bind.Edit) {
		key := e.RowOf(subject)
		member, total := key, "len(list_distinct(flatten($1)))"
		if inner.function == "sum" {
			member = c.expression("{'amount': $1, 'key': $2}", e.Lift(inner.rows, inner.value), key)
			total = "list_sum(list_transform(list_distinct(flatten($1)), lambda member: member.amount))"
		}
		listed := inner.recast(e, "list", []node{member}, append(inner.argumentConditions(e), notNull(key))...)
		all := t.recast(e, "list", []node{inner.beside(e, listed)}, t.caseConditions(e)...)
		t.become(e, c.scaled(c.expression(total, all), scaleOfSubtotals(t)))
	}
	return new(t.limitLists(f, found.rows))
}

// subjectOfSubtotals gives the input whose rows some subtotals are of, if one may be in several. It is nil otherwise.
func subjectOfSubtotals(t *total) *bind.Input {
	subject := t.input()
	switch {
	case countsPairs(t):
		return nil
	case t.counts() && (subject == nil || subject == pointsInZones(t)):
		subject = pointsInZones(t)
	case t.counts() || t.value.Only() == nil:
		// Such a value is worked out for each pair, as a length inside a zone is.
		return nil
	}
	// Subtotals for each point are of its zones.
	isOther := func(input *bind.Input) bool { return input != subject }
	isByZone := len(t.rows.Block.OuterRefs) > 0 || slices.ContainsFunc(bind.Inputs(t.keys...), isOther)
	if subject == nil || subject.Frame.Rows != t.rows || !isByZone {
		return nil
	}
	return subject
}

// scaleOfSubtotals gives the constant by which a total multiplies each subtotal, there and where that is worked out.
func scaleOfSubtotals(t *total) float64 {
	outer := t.value.Product()
	return outer.Scale * outer.Single().Definitions()[0].Product().Scale
}

// subtotalOf gives nil unless a total adds up the sums or the counts of groups, or of a correlated subquery.
func (c *checker) subtotalOf(t *total) *subtotal {
	if t.function != "sum" || t.isWindow() || c.FieldsOnly {
		return nil
	}
	column := t.value.Product().Single()
	if column == nil || len(column.Definitions()) != 1 {
		return nil
	}
	call := column.Definitions()[0].Product().Single()
	at := slices.IndexFunc(c.totals, func(inner *total) bool { return call != nil && call.WrittenAs(inner.call) })
	if at < 0 {
		return nil
	}
	inner, b := c.totals[at], c.totals[at].rows.Block
	if inner.isWindow() || inner.function != "sum" && inner.function != "count" || !b.Extensible() || b.Open ||
		len(inner.keys)+len(b.OuterRefs) == 0 {
		return nil
	}
	if column.Subquery() == b {
		return &subtotal{inner, func(e *bind.Edit, aggregate node) node {
			subquery := e.Copy(column.Node)
			subquery.Subquery()["select_list"] = []any{aggregate}
			return e.Carry(column.Frame, "members", subquery)
		}}
	}
	if column.Column == nil || column.Input.Source.Query != b {
		return nil
	}
	return &subtotal{inner, func(e *bind.Edit, aggregate node) node {
		return e.Widen(column.Input, "members", func(int, *bind.Block) node { return aggregate })
	}}
}

// pointsInZones gives the input of points that a total's rows put in the polygons of another dataset, or nil. What lies
// within a distance of each feature is left out, since the sum of those counts is the usual way to count pairs.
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
