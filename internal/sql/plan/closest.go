package plan

import (
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// nearestKey holds, on a SELECT, that only the nearest pairs of two of its tables matter. Its members are:
//
//	distance   the call of ST_Distance
//	searched   which argument's table is searched, for each row of the other's, or either
//	k, slack   how many rows are wanted, and join.Condition's Slack
//	ties       whether it matters which of several rows at one distance are taken
//	classes    conditions on the searched table, for each of which the nearest rows are wanted too
const nearestKey = "@nearest"

// either is a side of a pair, if it does not matter which.
const either = -1

// ranking is a use of a distance to keep the first few rows of each of some groups.
type ranking struct {
	// frame is where rows are ranked, and keys make the groups.
	frame    *bind.Frame
	keys     []*bind.Term
	distance *scaledDistance
	k        int64
	ties     bool
	// classes has the conditions of each aggregate that takes only some rows.
	classes [][]*bind.Term
}

// findNearest marks the joins of which a block wants only the nearest pairs.
func (n *normaliser) findNearest(b *bind.Block) {
	top := b.Rows().Frames[0]
	if b.Grouped {
		if hasKnownKeys(b) {
			n.markNearest(leastOfGroups(top))
		}
		return
	}
	if len(windowsOf(b)) == 0 {
		n.markNearest(firstRows(top))
	}
	for _, condition := range b.Node.Child("qualify").Conjuncts() {
		if r := rankedBy(top.Term(condition)); r != nil && r.frame == top {
			n.markNearest(r)
		}
	}
	for _, condition := range b.Where() {
		r := rankedBy(top.Term(condition))
		if r != nil && r.frame != top && isPlainSubquery(r.frame) && !r.frame.Via.Nullable &&
			passesUp(r.frame.Parent, top, nil) {
			n.markNearest(r)
		}
	}
}

// sortedByDistance reads the keys of an ORDER BY. Those before the distance split the rows further, as a partition
// does.
func sortedByDistance(f *bind.Frame, partition, orders []node, k int64) *ranking {
	r := &ranking{frame: f, k: k}
	for _, key := range partition {
		r.keys = append(r.keys, f.Term(key))
	}
	for i, order := range orders {
		key := f.Term(order.Child("expression"))
		if r.distance = readDistance(key); r.distance == nil {
			r.keys = append(r.keys, key)
			continue
		}
		if order.Type() == "DESCENDING" || strings.HasSuffix(order.Text("null_order"), "FIRST") || k < 1 {
			return nil
		}
		r.ties = i+1 < len(orders)
		return r
	}
	return nil
}

// firstRows reads DISTINCT ON, or ORDER BY with a LIMIT.
func firstRows(f *bind.Frame) *ranking {
	query := f.Block.Node
	orders := query.Modifier("ORDER_MODIFIER").Children("orders")
	if distinct := query.Modifier("DISTINCT_MODIFIER"); distinct != nil {
		if f.Block.IsDistinct() {
			return nil
		}
		return sortedByDistance(f, distinct.Children("distinct_on_targets"), orders, 1)
	}
	count, limited := f.Block.Limit()
	offset := query.Modifier("LIMIT_MODIFIER").Child("offset")
	skipped, isConstant := numberOf(offset)
	if !limited || offset != nil && !isConstant || slices.ContainsFunc(f.Rows.Inputs, isParts) {
		return nil
	}
	return sortedByDistance(f, nil, orders, count+int64(skipped+0.5))
}

// isParts reports whether an input is what unnest makes, which may be no rows for the nearest pair.
func isParts(input *bind.Input) bool { return input.Source == nil }

// rankedBy reads a condition on a window: row_number() <= k and its like, or distance = min(distance) OVER (...).
func rankedBy(condition *bind.Term) *ranking {
	if len(condition.Args) < 2 {
		return nil
	}
	window, limit := condition.Args[0], condition.Args[len(condition.Args)-1]
	isUpperLimit := condition.Is("COMPARE_EQUAL", "COMPARE_LESSTHAN", "COMPARE_LESSTHANOREQUALTO", "COMPARE_BETWEEN")
	if limit.Node.Class() == "WINDOW" && len(condition.Args) == 2 {
		window, limit = limit, window
		isUpperLimit = condition.Is("COMPARE_EQUAL", "COMPARE_GREATERTHAN", "COMPARE_GREATERTHANOREQUALTO")
	}
	f, call := window.Frame, window.Node
	if call.Class() != "WINDOW" || !isUpperLimit || len(windowsOf(f.Block)) != 1 || call.Child("filter_expr") != nil ||
		len(call.List("arg_orders")) > 0 {
		return nil
	}
	k, isConstant := constantOf(limit)
	var r *ranking
	switch {
	case window.Is("min") && condition.Is("COMPARE_EQUAL") && len(window.Args) == 1 && window.Args[0].Same(limit) &&
		len(call.List("orders")) == 0 && call.Text("start") == "UNBOUNDED_PRECEDING" &&
		call.Text("end") == "CURRENT_ROW_RANGE":
		r = sortedByDistance(f, call.Children("partitions"), []node{{"expression": call.Args()[0]}}, 1)
	case isConstant && k < 1e9 && (window.Is("row_number", "rank") || window.Is("dense_rank") && k == 1):
		r = sortedByDistance(f, call.Children("partitions"), call.Children("orders"), int64(k))
	}
	if r != nil {
		r.ties = r.ties || !window.Is("row_number")
	}
	return r
}

// leastOfGroups reads a block whose aggregates all look at the nearest row, or else at none of the searched table.
func leastOfGroups(f *bind.Frame) *ranking {
	r := &ranking{frame: f, k: 1, keys: f.Rows.Terms(f.Block.GroupKeys())}
	for _, call := range f.Block.Aggregates {
		if call.Class() == "WINDOW" {
			continue
		}
		one := leastIn(f, call)
		if one == nil && takesAnyRow(call) {
			r.keys = append(r.keys, f.Rows.Terms(call.Args())...)
			continue
		}
		if one == nil || r.distance != nil && !r.distance.call.Same(one.distance.call) {
			return nil
		}
		// The coarsest rounding decides which rows are wanted.
		own, _ := one.distance.slack()
		if r.distance == nil {
			r.distance = one.distance
		} else if known, ok := r.distance.slack(); ok && own > known {
			r.distance = one.distance
		}
		if _, grows := one.distance.slack(); !grows {
			return nil
		}
		r.k, r.ties = max(r.k, one.k), r.ties || one.ties
		r.keys, r.classes = append(r.keys, one.keys...), append(r.classes, one.classes...)
	}
	if r.distance == nil {
		return nil
	}
	return r
}

// takesAnyRow reports whether an aggregate gives the same however often a row comes.
func takesAnyRow(call node) bool {
	return call.Child("filter") == nil && len(call.Child("order_bys").List("orders")) == 0 &&
		(call.Flag("distinct") && call.Function() == "count" ||
			slices.Contains([]string{"min", "max", "any_value", "first"}, call.Function()))
}

// leastIn reads one aggregate: min(d), arg_min(x, d), either with a count, or first(x ORDER BY d).
func leastIn(f *bind.Frame, call node) *ranking {
	args := f.Rows.Terms(call.Args())
	orders := call.Child("order_bys").Children("orders")
	r := &ranking{k: 1}
	var class []*bind.Term
	switch name := call.Function(); {
	case call.Flag("distinct") || len(args) == 0:
		return nil
	case name == "first" && len(orders) > 0:
		r = sortedByDistance(f, nil, orders, 1)
	case len(orders) > 0:
		return nil
	case name == "min":
		value, condition := args[0].Guarded()
		if condition != nil && !args[0].Bare().Args[2].IsNull() || args[0].Bare() != args[0] && condition != nil {
			return nil
		}
		r.distance, class, args = readDistance(value), bind.Conjuncts(condition), args[1:]
	case slices.Contains([]string{"arg_min", "argmin", "min_by"}, name) && len(args) >= 2:
		// It passes over the rows whose value is NULL.
		if !args[0].Is("struct_pack", "row", "list_value") && !args[0].Same(args[1]) {
			class = []*bind.Term{{Name: isPresent, Args: args[:1]}}
		}
		r.distance, args = readDistance(args[1]), args[2:]
	default:
		return nil
	}
	if r == nil || r.distance == nil {
		return nil
	}
	if call.Function() != "first" && len(args) > 0 {
		count, isConstant := constantOf(args[0])
		if !isConstant || count > 1e9 {
			return nil
		}
		r.k = int64(count)
	}
	if filter := call.Child("filter"); filter != nil {
		class = append(class, bind.Conjuncts(f.Term(filter))...)
		// Without any distance, first still takes a row of its class.
		r.ties = r.ties || call.Function() == "first"
	}
	if len(class) > 0 {
		r.classes = [][]*bind.Term{class}
	}
	return r
}

// isPresent names a term, made here, that is true if its operand is not NULL.
const isPresent = "is present"

// markNearest tells the planner of a ranking, if it is one of the pairs of a join, within groups that each have all the
// rows of one side.
func (n *normaliser) markNearest(r *ranking) {
	if r == nil {
		return
	}
	m := meetingOf(r.distance.call)
	slack, grows := r.distance.slack()
	if m == nil || !grows || m.frame != r.frame && slices.ContainsFunc(r.frame.Rows.Inputs, isParts) {
		return
	}
	searched, ok := m.searchedSide(r.keys)
	if searched == either && (len(r.classes) > 0 || m.frame != r.frame) {
		searched = 1
	}
	classes, spelled := n.spellClasses(m, max(searched, 0), r.classes)
	if !ok || !spelled || !n.gather(m, max(searched, 0), r.frame) {
		return
	}
	if !r.ties {
		// The nearest row is then as good as any that rounds to the same distance.
		slack = 0
	}
	n.editing().At(m.frame.Block.Node)[nearestKey] = node{
		"distance": n.callOn(m, "ST_Distance", r.distance.call),
		"searched": searched,
		"k":        r.k,
		"slack":    slack,
		"ties":     r.ties,
		"classes":  classes,
	}
}

// searchedSide gives the side that no key reads. The rows of an outer query cannot be searched, but are keys
// themselves.
func (m *meeting) searchedSide(keys []*bind.Term) (side int, ok bool) {
	var free [2]bool
	for i, s := range m.sources {
		free[i] = s.Block == m.frame.Block && !m.reads(i, keys...)
	}
	switch {
	case free[0] && free[1]:
		return either, true
	case free[0]:
		return 0, true
	}
	return 1, free[1]
}

// spellClasses gives a condition for each class, on the searched side alone.
func (n *normaliser) spellClasses(m *meeting, searched int, classes [][]*bind.Term) (spelled []any, ok bool) {
	own := m.frame.Under(m.sources[searched])
	for _, class := range classes {
		var conditions []node
		for _, t := range class {
			if !m.reads(searched, t) {
				continue
			}
			if slices.ContainsFunc(bind.Inputs(t), func(input *bind.Input) bool {
				return !slices.Contains(own, input)
			}) {
				return nil, false
			}
			condition := n.spellClass(m, t)
			if condition == nil {
				return nil, false
			}
			conditions = append(conditions, condition)
		}
		if len(conditions) > 0 {
			spelled = append(spelled, sqltree.And(conditions...))
		}
	}
	return spelled, true
}

func (n *normaliser) spellClass(m *meeting, t *bind.Term) node {
	if t.Name == isPresent {
		if value := n.spell(t.Args[0], m.frame); value != nil {
			return node{"class": "OPERATOR", "type": "OPERATOR_IS_NOT_NULL", "children": []any{value}}
		}
		return nil
	}
	// Types has to rewrite a comparison of these, and it does not look into what the planner is told.
	isSpecial := t.Any(func(part *bind.Term) bool {
		return part.Column != nil &&
			(part.Field() == nil || part.Field().Zone != "" || !isPlainSubtype(part.Field().Subtype))
	})
	if isSpecial {
		return nil
	}
	return n.spell(t, m.frame)
}

func isPlainSubtype(subtype string) bool {
	return !slices.Contains([]string{layer.Enum, layer.Citext, layer.Padded}, subtype)
}
