package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// grain is the thing that a total should take once: a row of each of some inputs, or what a stored key stands for.
type grain struct {
	inputs []*bind.Input
	// stored is set if the one input is a saved result whose own rows repeat those of another dataset.
	stored bind.Facts
	// sides is set if the one input is a UNION ALL. It has, for each of its Selects, the input that a join may repeat
	// there, or nil.
	sides []*bind.Input
}

func (g grain) label() string {
	if at := slices.IndexFunc(g.sides, func(input *bind.Input) bool { return input != nil }); at >= 0 {
		return g.sides[at].Label()
	}
	var labels []string
	for _, input := range g.inputs {
		labels = append(labels, input.Label())
	}
	return cmp.Or(g.stored.From, strings.Join(labels, " with "))
}

// keys gives the expressions that tell one such thing from another.
func (g grain) keys(e *bind.Edit, rows *bind.Rows) (keys []node) {
	if g.stored.Key != "" {
		return []node{e.Lift(rows, g.inputs[0].Column(g.stored.Key))}
	}
	if g.sides != nil {
		return []node{keyOfSides(e, g.inputs[0], g.sides)}
	}
	for _, input := range g.inputs {
		keys = append(keys, e.RowOf(input))
	}
	return keys
}

// key is keys as one expression.
func (g grain) key(e *bind.Edit, rows *bind.Rows) node {
	keys := g.keys(e, rows)
	if len(keys) == 1 {
		return keys[0]
	}
	return sqltree.Call("row", keys...)
}

// repeats is how often the things of a grain come into a total.
type repeats struct {
	// tally counts those that come more than once into a group, of all that come.
	tally
	groups, rows int64
}

func (c *checker) probeRepeats(t *total, g grain) repeats {
	e := c.Query.Edit()
	keys := g.keys(e, t.rows)
	items, things := numbered("thing", keys)
	var conditions []node
	for _, key := range keys {
		conditions = append(conditions, notNull(key))
	}
	rows, groups := t.rowsOf(e, items, conditions...)
	found := c.ask(fmt.Sprintf(`SELECT sum(repeated), sum(things), count(*), sum(n) FROM (
		SELECT count(*) FILTER (WHERE n > 1) AS repeated, count(*) AS things, sum(n) AS n
		FROM (SELECT %s FROM "$1" r%s) things%s) groups`,
		strings.Join(append([]string{"count(*) AS n"}, groups...), ", "),
		groupBy(slices.Concat(groups, things)...), groupBy(groups...)), rows)
	if found == nil {
		return repeats{}
	}
	return repeats{tallyOf(found), whole(found[2]), whole(found[3])}
}

// findFanout finds the totals that take a row several times because a join repeated it.
func (c *checker) findFanout() (findings []finding) {
	for _, t := range c.totals {
		if !c.FieldsOnly && (hasApartJoin(t.rows) || c.crossedZonesOf(t.rows) != nil) {
			continue
		}
		find := c.repeatedValues
		if t.counts() {
			find = c.repeatedCount
		}
		if g, found := find(t); g.inputs != nil && !found.clears() {
			findings = append(findings, c.fanoutFinding(t, g, found))
		} else if f := cmp.Or(
			c.repeatedInSubtotals(t), c.repeatedInSaved(t), c.repeatedWhole(t), c.mergedByDistinct(t),
		); f != nil {
			findings = append(findings, *f)
		}
	}
	return append(findings, c.equalValuesMerged()...)
}

// repeatedValues gives the grain of a sum or an average, unless it is certain that nothing is repeated.
func (c *checker) repeatedValues(t *total) (grain, repeats) {
	g := grain{inputs: t.rows.Own(bind.Inputs(t.value))}
	if len(g.inputs) == 0 || !t.value.IsKnown() || slices.ContainsFunc(g.inputs, (*bind.Input).Dependent) {
		return grain{}, repeats{}
	}
	if slices.ContainsFunc(t.value.Product().Divisors, isCount) {
		// Dividing by the number of repeats is one way to undo them.
		return grain{}, repeats{}
	}
	if origin := originOf(t.value); origin.Key != "" && isUsers(g.inputs[0]) {
		g.stored = origin
		return g, c.probeRepeats(t, g)
	}
	if c.FieldsOnly {
		return grain{}, repeats{}
	}
	g.sides = c.repeatedSides(t.value)
	if g.sides == nil && c.onceEach(t.rows, g.inputs, t.keys) {
		return grain{}, repeats{}
	}
	return g, c.probeRepeats(t, g)
}

// repeatedWhole finds a sum of each feature's whole less its part in a zone, which has the whole once for every zone.
func (c *checker) repeatedWhole(t *total) *finding {
	if t.function != "sum" || c.FieldsOnly {
		return nil
	}
	product := t.value.Product()
	rest := product.Single()
	if rest == nil || !rest.Is("-") || len(rest.Args) != 2 || !isAmount(rest.Args[0]) || !isCut(rest.Args[1]) {
		return nil
	}
	input := onlyInput(rest.Args[:1])
	if input == nil || input.Frame.Rows != t.rows || c.onceEach(t.rows, []*bind.Input{input}, t.keys) {
		return nil
	}
	g := grain{inputs: []*bind.Input{input}}
	found := c.probeRepeats(t, g)
	if found.clears() {
		return nil
	}
	f := c.fanoutFinding(t, g, found)
	if f.fix != nil {
		f.fix = func(e *bind.Edit) {
			sides, conditions := t.lift(e, rest.Args...), t.caseConditions(e)
			wholes := t.recast(e, keyedSum, []node{sides[0], e.RowOf(input)}, conditions...)
			left := c.expression("$1 - coalesce($2, 0)", wholes, t.recast(e, "sum", sides[1:], conditions...))
			t.become(e, c.scaled(left, product.Scale))
		}
	}
	return &f
}

func isCount(t *bind.Term) bool {
	return t.Is(counts...) ||
		slices.ContainsFunc(t.Definitions(), func(inner *bind.Term) bool { return isCount(inner.Bare()) })
}

// equalValuesMerged finds sum(DISTINCT x) over a join. It is meant to take each row once, and also drops every row that
// has the same value as another.
func (c *checker) equalValuesMerged() (findings []finding) {
	for _, b := range c.Query.Blocks {
		for _, call := range b.Aggregates {
			if !call.Flag("distinct") || call.Class() == "WINDOW" || len(call.Args()) != 1 || c.FieldsOnly {
				continue
			}
			t := newTotal(b, call)
			if t == nil || t.counts() || t.input() == nil || len(joined(t.rows)) < 2 {
				continue
			}
			findings = append(findings, finding{
				says: fmt.Sprintf("DISTINCT in %s undoes the join's repeats, but also takes rows of %s that have the "+
					"same value as one.", t.label(), t.input().Label()),
				advice: "It takes each row once.",
				fix: func(e *bind.Edit) {
					args := []node{e.Copy(call.Args()[0]), e.RowOf(t.input())}
					keyed := t.recast(e, t.function+functions.DistinctSuffix, args)
					keyed["distinct"] = false
					t.become(e, keyed)
				},
			})
		}
	}
	return findings
}

func (c *checker) fanoutFinding(t *total, g grain, found repeats) finding {
	cause := "The join repeats"
	if g.stored.Key != "" {
		cause = g.inputs[0].Label() + " repeats"
	} else if slices.ContainsFunc(t.rows.Inputs, func(input *bind.Input) bool { return input.Source == nil }) {
		cause = "Splitting them into parts repeats"
	}
	f := finding{
		says: fmt.Sprintf("%s %s of %s, and %s takes each as often as it comes.",
			cause, found.of("row"), g.label(), t.label()),
		advice: "It takes each row once.",
		proven: found.known,
	}
	if c.FieldsOnly {
		f.says += " Work that out in " + g.label() + " itself."
	}
	if t.function != "count" {
		f.fix = func(e *bind.Edit) {
			args := []node{e.Copy(t.call.Args()[0]), c.keyOfValue(e, t, g)}
			t.become(e, t.recast(e, t.function+functions.DistinctSuffix, args))
		}
		return t.limitLists(f, found.rows)
	}
	f.advice = "It counts the rows of " + g.label() + ", each once."
	f.fix = func(e *bind.Edit) {
		count := t.recast(e, "count", []node{g.key(e, t.rows)}, t.argumentConditions(e)...)
		count["distinct"] = true
		t.become(e, count)
	}
	return f
}

// keyOfValue is the key of a grain, that also tells apart the rows in which an outer join found none of it, if the
// total's value is something there, as coalesce(income, 0) is.
func (c *checker) keyOfValue(e *bind.Edit, t *total, g grain) node {
	key := g.key(e, t.rows)
	others := grain{inputs: slices.DeleteFunc(joined(t.rows), func(input *bind.Input) bool {
		return input.Dependent() || slices.Contains(g.inputs, input)
	})}
	fillsIn := t.value.Any(func(part *bind.Term) bool { return part.Is("OPERATOR_COALESCE", "ifnull", "CASE_EXPR") })
	if !fillsIn || len(g.inputs) > 1 || !g.inputs[0].Nullable || len(others.inputs) == 0 {
		return key
	}
	return c.expression("row($1, CASE WHEN $1 IS NULL THEN $2 END)", key, others.key(e, t.rows))
}
