package translate

import (
	"slices"
	"strings"
)

var aggregates = []string{"count_star", "count", "sum", "avg", "mean", "min", "max", "bool_and", "bool_or", "ST_Union"}

// aggregate takes in over the window, if the call has one.
func (t *translator) aggregate(name string, n node, args []value, over string, s *scope) value {
	v := value{sql: "1", kind: Int}
	if len(args) == 1 {
		v = args[0]
	}
	distinct := ""
	if n.Flag("distinct") {
		distinct = "DISTINCT "
		t.ordered(v, "DISTINCT")
	}
	filter := t.filter(n, s)
	call := func(kind Kind, function string, of value) value {
		return derive(kind, function+"("+distinct+"%s)%s%s", of, filter, value{sql: over})
	}
	switch {
	case name == "count" || name == "count_star":
		return call(Int, "count", v)
	case name == "sum" && v.kind == Int:
		return wide(call(Int, name, v))
	case name == "sum" && v.kind == Float:
		return call(Float, name, v)
	case name == "avg" || name == "mean":
		return call(Float, "avg", t.as(Float, v, name))
	case name == "min" || name == "max":
		return call(v.kind, name, t.ordered(v, name))
	case name == "bool_and" || name == "bool_or":
		return call(Bool, name, t.as(Bool, v, name))
	case name == "ST_Union" && v.kind == Geometry && filter.sql == "":
		v = t.makeValid(drawn(v, name), name)
		t.Unites = true
		out := derive(Geometry, t.Dialect.union, v)
		out.shape = v.shape
		// Members of several dimensions would unite into a collection, which the types of a column do not rule out.
		out.shape.Points, out.shape.Collections = false, !v.shape.Points
		return out
	}
	refuse("%s of %s", name, v.kind)
	return value{}
}

// filter is an aggregate's FILTER, which may be empty.
func (t *translator) filter(n node, s *scope) value {
	condition := n.Child("filter")
	if condition == nil {
		return value{}
	}
	return derive(Bool, " FILTER (WHERE %s)", t.as(Bool, t.expression(condition, s), "FILTER"))
}

var keyedAggregates = []string{"sum_distinct", "avg_distinct", "mean_distinct"}

// maxGathered bounds the tables of a keyed aggregate, for which the server holds 16 bytes or more of each row.
const maxGathered = 5_000_000

// keyed is one of the keyedAggregates, which take the value of each key once.
func (t *translator) keyed(name string, n node, v, key value, s *scope) value {
	if key.kind != Row || v.constant != nil || n.Flag("distinct") {
		refuseFor("Give it a column, and one table's rowid.", "%s with these arguments", name)
	}
	for _, table := range t.Tables {
		if table.Numbered && table.Rows > maxGathered {
			refuseFor("Use EXISTS, or sum over SELECT DISTINCT.", "%s on a table of over %d rows", name, maxGathered)
		}
	}
	format := t.Dialect.avgOnce
	if name == "sum_distinct" {
		format = t.Dialect.sumOnce
	}
	if name == "sum_distinct" && v.kind == Int {
		return wide(derive(Int, format, wide(v), key, t.filter(n, s), value{sql: t.typeName(Int)}))
	}
	return derive(Float, format, t.as(Float, v, name), key, t.filter(n, s), value{sql: t.typeName(Float)})
}

func (t *translator) window(n node, s *scope) value {
	only(n, "arguments", "qualified_name", "partitions", "orders")
	name := n.Function()
	if n.Text("start") != "UNBOUNDED_PRECEDING" || n.Text("end") != "CURRENT_ROW_RANGE" ||
		n.Text("exclude_clause") != "NO_OTHER" || n.Flag("distinct") || n.Flag("ignore_nulls") {
		refuse("a window with a frame or DISTINCT")
	}
	var partitions, keys []string
	for _, v := range t.each(n.Children("partitions"), s) {
		partitions = append(partitions, t.ordered(v, "PARTITION BY").sql)
	}
	for _, order := range n.Children("orders") {
		keys = append(keys, t.sortKey(t.expression(order.Child("expression"), s), order))
	}
	over := " OVER ("
	if partitions != nil {
		over += "PARTITION BY " + strings.Join(partitions, ", ")
	}
	if keys != nil {
		over += " ORDER BY " + strings.Join(keys, ", ")
	}
	over += ")"
	var out value
	switch args := t.each(n.Args(), s); {
	case slices.Contains([]string{"row_number", "rank", "dense_rank"}, name) && keys != nil:
		out = value{sql: name + "()" + over, kind: Int}
	case slices.Contains(aggregates, name) && len(args) <= 1:
		out = t.aggregate(name, n, args, over, s)
	default:
		refuse("the window function %s in this form", name)
	}
	out.aggregated = true
	return out
}
