package plan

import (
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// translateKeyed turns sum_distinct, sum_apportioned and their like into functions of a list of rows.
func translateKeyed(call node) error {
	name, args := call.Function(), call.Args()
	usage, count := "value, key", 2
	if name == functions.SumApportioned {
		usage, count = "amount, geom, zone, key", 4
	}
	if len(args) != count {
		return fault.New(fault.InvalidArgument, "%s takes %d arguments.", name, count).
			WithHint("Write %s(%s), where the key tells one table's rows apart, as t.rowid does.", name, usage)
	}
	rows := call.Detach()
	rows.Rename("list")
	rows.SetArgs(sqltree.Call("row", args...))
	if name != functions.SumApportioned {
		rows["distinct"] = true
		values := eachRow(rows, func(member func(int) node) node { return member(1) })
		aggregate := sqltree.Constant("STRING", strings.TrimSuffix(name, functions.DistinctSuffix))
		call.Become(sqltree.Call("list_aggregate", values, aggregate))
		return nil
	}
	// The three lists must stay in step, so a row with any NULL goes into none of them.
	filterKey := "filter"
	if rows.Class() == "WINDOW" {
		filterKey = "filter_expr"
	}
	conditions := rows.Child(filterKey).Conjuncts()
	for _, arg := range args[:3] {
		conditions = append(conditions,
			node{"class": "OPERATOR", "type": "OPERATOR_IS_NOT_NULL", "children": []any{arg.Clone()}})
	}
	rows[filterKey] = sqltree.And(conditions...)
	pairs := eachRow(rows, func(member func(int) node) node { return sqltree.Call("list_value", member(2), member(3)) })
	amounts := eachRow(rows, func(member func(int) node) node {
		return sqltree.Call("+", member(1), sqltree.Constant("NUMERIC", "0e0"))
	})
	keys := eachRow(rows, func(member func(int) node) node {
		return sqltree.Cast(sqltree.Call(">>", sqltree.Call("hash", member(4)), integer(1)), "BIGINT")
	})
	call.Become(spatialCall(functions.Apportioned, sqltree.Call("flatten", pairs), amounts, keys))
	return nil
}

// eachRow maps a list of rows, whose members are numbered from 1.
func eachRow(rows node, value func(member func(int) node) node) node {
	const row = functions.Prefix + "member"
	member := func(at int) node { return sqltree.Call("struct_extract", sqltree.Column(row), integer(at)) }
	lambda := node{
		"class":       "LAMBDA",
		"type":        "LAMBDA",
		"syntax_type": "LAMBDA_KEYWORD",
		"lhs":         sqltree.Column(row),
		"expr":        value(member),
	}
	return sqltree.Call("list_transform", rows.Clone(), lambda)
}
