package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// total is a call of an aggregate that gives another answer if a row is taken twice.
type total struct {
	call node
	rows *bind.Rows
	// function is sum for any sum, count for any count, and else the aggregate's own name.
	function string
	// argument is nil for count(*). value is the argument without a CASE that only filters it.
	argument, value *bind.Term
	// conditions are those of FILTER and of that CASE.
	conditions []*bind.Term
	// keys make its groups, or its window's partitions.
	keys []*bind.Term
	// acrossOuterRows makes one group of all the runs of a correlated subquery.
	acrossOuterRows bool
}

const keyedSum = "sum" + functions.DistinctSuffix

var (
	sums   = []string{"sum", "fsum", "kahan_sum", "sumkahan", keyedSum}
	counts = []string{"count", "count_star", "count_if", "countif"}
)

// totalsOf lists a query's totals.
func totalsOf(q *bind.Query) (totals []*total) {
	for _, b := range q.Blocks {
		for _, call := range b.Aggregates {
			// A window in a block that has groups runs over those, and not over the rows of its FROM.
			if call.Flag("distinct") || call.Class() == "WINDOW" && b.Grouped || len(call.Args()) > 1 {
				continue
			}
			if t := newTotal(b, call); t != nil {
				totals = append(totals, t)
			}
		}
	}
	return totals
}

// totalsAndKeyedSums adds the calls of sum_distinct. They take each row once, and may have any other trap of a sum.
func (c *checker) totalsAndKeyedSums() []*total {
	totals := slices.Clone(c.totals)
	for _, b := range c.Query.Blocks {
		for _, call := range b.Aggregates {
			if call.Function() == keyedSum && (call.Class() != "WINDOW" || !b.Grouped) {
				totals = append(totals, newTotal(b, call))
			}
		}
	}
	return totals
}

func newTotal(b *bind.Block, call node) *total {
	t := &total{call: call, function: call.Function()}
	switch {
	case slices.Contains(sums, t.function):
		t.function = "sum"
	case slices.Contains(counts, t.function):
		t.function = "count"
	case !functions.IsKeyedAggregate(t.function + functions.DistinctSuffix):
		return nil
	}
	if len(call.Args()) == 0 && t.function != "count" {
		// DuckDB lets that pass in a CTE that nothing reads.
		return nil
	}
	t.rows = b.Rows()
	if t.isWindow() {
		t.keys = t.rows.Terms(call.Children("partitions"))
	} else if len(b.Node.List("group_sets")) <= 1 {
		// With ROLLUP or CUBE the coarsest groups decide, and those may be all rows.
		t.keys = t.rows.Terms(b.GroupKeys())
	}
	if filter := call.Child(t.filterKey()); filter != nil {
		t.conditions = bind.Conjuncts(t.rows.Term(filter))
	}
	if len(call.Args()) == 0 {
		return t
	}
	t.argument = t.rows.Term(call.Args()[0])
	t.value = t.argument
	value, condition := t.argument.Guarded()
	if condition == nil && t.function == "sum" {
		value, condition = t.argument.GuardedByNot()
	}
	switch {
	case strings.HasSuffix(call.Function(), "if"):
		t.value, condition = nil, t.argument
	case condition != nil && t.function != "sum" && !t.argument.Bare().Args[2].IsNull():
		// An ELSE 0 takes part in a count or an average.
		condition = nil
	default:
		t.value = value
	}
	t.conditions = append(t.conditions, bind.Conjuncts(condition)...)
	return t
}

func (t *total) isWindow() bool { return t.call.Class() == "WINDOW" }

func (t *total) filterKey() string {
	if t.isWindow() {
		return "filter_expr"
	}
	return "filter"
}

// counts reports whether it counts rows, as sum(1) does too.
func (t *total) counts() bool {
	if t.function == "sum" {
		_, isConstant := t.value.Number()
		return isConstant
	}
	return t.function == "count"
}

// input gives the one input of its own rows that its value depends on, or nil.
func (t *total) input() *bind.Input {
	if t.value == nil || !t.value.IsKnown() {
		return nil
	}
	if own := t.rows.Own(bind.Inputs(t.value)); len(own) == 1 && !own[0].Dependent() {
		return own[0]
	}
	return nil
}

// label is how a note names it, such as sum(people).
func (t *total) label() string {
	if t.value == nil {
		return "count(*)"
	}
	switch core := t.value.Product().Single(); {
	case core == nil:
	case core.Column != nil:
		return fmt.Sprintf("%s(%.60s)", t.function, core.Column.Name)
	case core.Is("ST_Area", "ST_Length"):
		return fmt.Sprintf("%s(%s(…))", t.function, core.Name)
	}
	return t.function + "(…)"
}

// allConditions lists what a row must pass to be in the total.
func (t *total) allConditions() []bind.Condition {
	all := slices.Clone(t.rows.Conditions)
	for _, condition := range t.conditions {
		all = append(all, bind.Condition{Term: condition})
	}
	return all
}

func (t *total) lift(e *bind.Edit, terms ...*bind.Term) []node {
	lifted := make([]node, len(terms))
	for i, term := range terms {
		lifted[i] = e.Lift(t.rows, term)
	}
	return lifted
}

// rowsOf gives a query of some expressions for each row that goes into the total, with its keys. It also gives the
// names of those. The query is nil if the total's block cannot run alone.
func (t *total) rowsOf(e *bind.Edit, items []node, conditions ...node) (query node, keys []string) {
	keyItems, keys := numbered("key", t.lift(e, t.keys...))
	conditions = append(conditions, t.lift(e, t.conditions...)...)
	query, outer := e.RowsOf(t.rows.Block, append(items, keyItems...), conditions...)
	if t.acrossOuterRows {
		return query, keys
	}
	return query, append(keys, outer...)
}

// recast gives a copy of the total's call that is another aggregate, over the same groups or window.
// Rows must also pass the conditions.
func (t *total) recast(e *bind.Edit, function string, args []node, conditions ...node) node {
	call := e.At(t.call).Clone().Detach()
	call.Rename(function)
	call.SetArgs(args...)
	if len(conditions) > 0 {
		filter := call.Child(t.filterKey())
		call[t.filterKey()] = sqltree.And(append(filter.Conjuncts(), conditions...)...)
	}
	return call
}

// over is recast for the same aggregate, with its key if it has one, of another value.
func (t *total) over(e *bind.Edit, value node, conditions ...node) node {
	args := []node{value}
	for _, key := range t.call.Args()[1:] {
		args = append(args, e.Copy(key))
	}
	return t.recast(e, t.call.Function(), args, conditions...)
}

// caseConditions gives those of its conditions that are in its argument, and that a new argument would lose.
func (t *total) caseConditions(e *bind.Edit) []node {
	inFilter := 0
	if filter := t.call.Child(t.filterKey()); filter != nil {
		inFilter = len(bind.Conjuncts(t.rows.Term(filter)))
	}
	return t.lift(e, t.conditions[inFilter:]...)
}

// argumentConditions is caseConditions for a count, which also passes over the rows whose value is NULL.
func (t *total) argumentConditions(e *bind.Edit) []node {
	conditions := t.caseConditions(e)
	if t.value != nil && len(bind.Inputs(t.value)) > 0 {
		conditions = append(conditions, notNull(e.Lift(t.rows, t.value)))
	}
	return conditions
}

func notNull(value node) node {
	return node{"class": "OPERATOR", "type": "OPERATOR_IS_NOT_NULL", "children": []any{value}}
}

// become puts another expression in the total's place.
func (t *total) become(e *bind.Edit, other node) { e.At(t.call).Become(other) }

// maxListBytes bounds the lists that a correction gathers, whose copies DuckDB's memory limit does not count.
const maxListBytes = 256 << 20

// limitLists holds back a fix that gathers a list of some rows with their shapes, if that would take too much memory.
func (t *total) limitLists(f finding, rows int64, shapes ...*bind.Term) finding {
	const bytesPerRow, bytesPerVertex, verticesPerBuffer = 32, 16, 130
	if !f.proven {
		// The rows could not be counted.
		for _, input := range t.rows.Inputs {
			if table := input.Table(); table != nil {
				rows = max(rows, table.Rows)
			}
		}
	}
	var vertices float64
	for _, shape := range shapes {
		for _, field := range geometryFields(shape) {
			vertices += float64(field.Shape.Vertices) / float64(max(1, field.Table.Rows))
		}
		if shape.Any(func(part *bind.Term) bool { return part.Is("ST_Buffer") }) {
			vertices += verticesPerBuffer
		}
	}
	size := float64(rows) * (bytesPerRow + bytesPerVertex*vertices)
	f.costly = f.costly || size > maxListBytes
	// Over a window, each row gets a copy of the list.
	if t.isWindow() && size*float64(rows) > maxListBytes {
		f.fix = nil
		f.advice = "Work the total out with GROUP BY, and the reply will have the corrected query."
	}
	return f
}

// originOf gives what the stored facts say of the values in a term. They count only if it reads nothing else.
func originOf(t *bind.Term) (facts bind.Facts) {
	first, agree := true, true
	t.Walk(func(part *bind.Term) bool {
		if part.Input == nil {
			return true
		}
		var own bind.Facts
		if field := part.Field(); field != nil {
			own = field.Facts
			own.Inside, own.Ground, own.Total, own.Empty = "", "", "", ""
			own.Unit, own.TellsZone = bind.Unit{}, false
		}
		agree = agree && (first || own == facts)
		first, facts = false, own
		return true
	})
	if !agree || t.Only() == nil {
		return bind.Facts{}
	}
	return facts
}

// isUsers reports whether an input's fields are worth checking: they are, unless an operation has just made them.
func isUsers(input *bind.Input) bool { return input.Table() == nil || !input.Table().Interim }
