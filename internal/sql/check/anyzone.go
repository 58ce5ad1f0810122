package check

import (
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// "Near a clinic or not" is also written as a cross join with a test in a FILTER, a CASE or a GROUP BY. Each village is
// then far once for every clinic but its own. What is meant is one test against all the clinics, which their union gives.

// crossedZones is an input that some rows are paired with in full, and of which nothing but spatial tests is asked.
type crossedZones struct {
	rows  *bind.Rows
	input *bind.Input
	// shape is the input's geometry, and features is what that is tested against.
	shape    *bind.Term
	features *bind.Input
	// asksApart says that failing a test does more than drop a row.
	asksApart bool
}

// findCrossedZones finds the queries that ask of each zone in turn whether a feature is outside it.
func (c *checker) findCrossedZones() (findings []finding) {
	for _, b := range c.Query.Blocks {
		if b.Node.Type() != "SELECT_NODE" || !b.Grouped && !b.IsDistinct() {
			continue
		}
		rows := b.Rows()
		if z := c.crossedZonesOf(rows); z != nil && !hasApartJoin(rows) {
			findings = append(findings, finding{
				says: fmt.Sprintf("The query tests each row of %s against each of %s, so one that is at one of those "+
					"also counts as away from the others.", z.features.Label(), z.input.Label()),
				advice: "It tests each row once, against all of them.",
				fix:    func(e *bind.Edit) { c.uniteZones(e, z) },
			})
		}
	}
	return findings
}

// crossedZonesOf gives nil for rows of any other form.
func (c *checker) crossedZonesOf(rows *bind.Rows) *crossedZones {
	inputs := joined(rows)
	if len(inputs) < 2 || !rows.Block.Grouped && !rows.Block.IsDistinct() {
		return nil
	}
	// People name the features first.
	for _, input := range slices.Backward(inputs) {
		table := input.Table()
		if input.Nullable || input.Dependent() || table != nil && table.Rows <= 1 && !table.Live {
			continue
		}
		z := &crossedZones{rows: rows, input: input}
		if z.readConditions() && z.readResults() && z.asksApart && !c.countsZones(rows, z.features) {
			return z
		}
	}
	return nil
}

// countsZones reports whether a block has a count for each feature, which can only be one of zones.
func (c *checker) countsZones(rows *bind.Rows, features *bind.Input) bool {
	return slices.ContainsFunc(c.totals, func(t *total) bool {
		return t.rows.Block == rows.Block && len(t.keys) > 0 && t.input() == nil &&
			!slices.Contains(c.undetermined(t.rows, nil, t.keys), t.sameInput(rows, features))
	})
}

// sameInput gives the total's own input for one of another reading of its rows.
func (t *total) sameInput(rows *bind.Rows, input *bind.Input) *bind.Input {
	return t.rows.Inputs[slices.Index(rows.Inputs, input)]
}

// readConditions reports whether each condition on the zones is a filter of theirs alone, or asks to be apart.
func (z *crossedZones) readConditions() bool {
	for _, condition := range z.rows.Conditions {
		isFilter := condition.Only() == z.input && condition.RefFrame == z.input.Frame
		joinsThem := condition.Test() != nil && !isApart(condition.Term) &&
			slices.Contains(bind.Inputs(condition.Term), z.input)
		if !isFilter && (joinsThem || !z.read(condition.Term, false)) {
			return false
		}
	}
	return true
}

// readResults reports whether all that the block gives of the zones comes through spatial tests.
func (z *crossedZones) readResults() bool {
	b := z.rows.Block
	fit := !b.Open
	given := slices.Concat(b.GroupKeys(), b.Node.Child("having").Conjuncts(), b.Node.Child("qualify").Conjuncts())
	for _, column := range b.Columns {
		if column.Expression == nil || pairsName.MatchString(column.Name) {
			return false
		}
		given = append(given, column.Expression)
	}
	for _, order := range b.Node.Modifier("ORDER_MODIFIER").Children("orders") {
		given = append(given, order.Child("expression"))
	}
	for _, t := range z.rows.Terms(given) {
		fit = fit && t.IsKnown() && z.read(t, false)
	}
	for _, call := range b.Aggregates {
		if filter := call.Child("filter"); filter != nil {
			for _, condition := range bind.Conjuncts(z.rows.Term(filter)) {
				fit = fit && z.read(condition, true)
			}
		}
	}
	return fit
}

// read reports whether a term has the zones only in tests against the features. filters says that it is a condition
// whose failing only drops a row.
func (z *crossedZones) read(t *bind.Term, filters bool) bool {
	if !slices.Contains(bind.Inputs(t), z.input) {
		return true
	}
	if call := pairTest(t); call != nil {
		z.asksApart = z.asksApart || !filters || isApart(t)
		if inner := innerSide(call); inner != nil && inner.Only() == z.input {
			// To hold the union of some things is not to hold any of them.
			return false
		}
		return z.readPair(call.Args[0], call.Args[1]) || z.readPair(call.Args[1], call.Args[0])
	}
	if value, condition := t.Guarded(); condition != nil {
		return z.read(value, false) &&
			!slices.ContainsFunc(bind.Conjuncts(condition), func(part *bind.Term) bool { return !z.read(part, true) })
	}
	// These pass over the rows that fail their argument.
	filters = t.Is("bool_or", "max", "sum", "count_if", "countif") ||
		filters && t.Is("CONJUNCTION_AND", "OPERATOR_CAST")
	return t.Input == nil && t.Subquery() == nil &&
		!slices.ContainsFunc(t.Args, func(part *bind.Term) bool { return !z.read(part, filters) })
}

// pairTest gives the call of two geometries in a test of whether they meet or are near, or of the opposite.
func pairTest(t *bind.Term) *bind.Term {
	if call := apartCall(t); call != nil {
		return call
	}
	test := t.Test()
	if test == nil || test.Relation == bind.OtherRelation ||
		test.Distance != nil && len(bind.Inputs(test.Distance)) > 0 {
		return nil
	}
	return test.Call
}

func (z *crossedZones) readPair(feature, zone *bind.Term) bool {
	shape := zone.Bare()
	if shape.Is("ST_Buffer") && len(shape.Args) > 1 && len(bind.Inputs(shape.Args[1:]...)) == 0 {
		shape = shape.Args[0].Bare()
	}
	features := feature.Only()
	if shape.Column == nil || shape.Input != z.input || features == nil || features == z.input ||
		ofOneDataset(feature, zone) {
		return false
	}
	if z.shape == nil {
		z.shape, z.features = shape, features
	}
	return z.shape.Same(shape) && z.features == features
}

// uniteZones puts one row in the zones' place, which has all of their ground.
func (c *checker) uniteZones(e *bind.Edit, z *crossedZones) {
	s := z.input.Source
	from, filters, _ := e.Among(s.Block, []*bind.Source{s}, nil)
	name := z.shape.Column.Name
	items := []node{sqltree.As(c.expression("ST_Union($1)", sqltree.Column(name)), name)}
	// The query may name further columns that it makes no use of, and its filters must still find theirs.
	named := []string{name}
	s.Block.Expressions(func(n node) {
		if ref, known := c.Query.Ref(n); known && ref.Source == s && !slices.Contains(named, ref.Column.Name) {
			named = append(named, ref.Column.Name)
			items = append(items, sqltree.As(sqltree.Call("first", sqltree.Column(ref.Column.Name)), ref.Column.Name))
		}
	})
	at := e.At(s.Node)
	at.Become(sqltree.Derived(sqltree.Select(items, from, filters...), ""))
	at["alias"] = from.Text("alias")
}
