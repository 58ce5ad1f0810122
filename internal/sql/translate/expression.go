package translate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/functions"
)

var comparisons = map[string]string{
	"COMPARE_EQUAL":                "=",
	"COMPARE_NOTEQUAL":             "<>",
	"COMPARE_LESSTHAN":             "<",
	"COMPARE_GREATERTHAN":          ">",
	"COMPARE_LESSTHANOREQUALTO":    "<=",
	"COMPARE_GREATERTHANOREQUALTO": ">=",
	"COMPARE_DISTINCT_FROM":        "IS DISTINCT FROM",
	"COMPARE_NOT_DISTINCT_FROM":    "IS NOT DISTINCT FROM",
}

func (t *translator) expression(n node, s *scope) value {
	if isConstant(n) {
		return t.constant(n)
	}
	switch n.Class() {
	case "COLUMN_REF":
		return t.column(n, s)
	case "COMPARISON":
		return t.compare(comparisons[n.Type()], t.expression(n.Child("left"), s), t.expression(n.Child("right"), s))
	case "BETWEEN":
		all := t.comparable("BETWEEN", t.each([]node{n.Child("input"), n.Child("lower"), n.Child("upper")}, s))
		return derive(Bool, "(%s BETWEEN %s AND %s)", t.ordered(all[0], "BETWEEN"), all[1], all[2])
	case "CONJUNCTION":
		word := strings.TrimPrefix(n.Type(), "CONJUNCTION_")
		parts := t.each(n.Children("children"), s)
		for i, part := range parts {
			parts[i] = t.as(Bool, part, word)
		}
		return derive(Bool, "("+places(len(parts), " "+word+" ")+")", parts...)
	case "OPERATOR":
		return t.operator(n, t.each(n.Children("children"), s))
	case "CASE":
		return t.choice(n, s)
	case "CAST":
		return t.cast(n, t.expression(n.Child("child"), s))
	case "SUBQUERY":
		return t.subquery(n, s)
	case "WINDOW":
		return t.window(n, s)
	case "FUNCTION":
		return t.call(n, s)
	}
	refuse("%s", strings.ReplaceAll(n.Class(), "_", " "))
	return value{}
}

func (t *translator) each(nodes []node, s *scope) []value {
	values := make([]value, len(nodes))
	for i, n := range nodes {
		values[i] = t.expression(n, s)
	}
	return values
}

func (t *translator) call(n node, s *scope) value {
	only(n, "arguments", "qualified_name", "filter")
	name := n.Function()
	if args := n.Args(); name == "unnest" && len(args) > 0 && functions.Find(args[0].Function()) != nil {
		// This is how (ST_Dump(geom)).* is parsed.
		refuse("the function %s", functions.Find(args[0].Function()).Name)
	}
	named := slices.ContainsFunc(n.Children("arguments"), func(argument node) bool {
		return argument.Text("name") != ""
	})
	path := n.Child("qualified_name").Texts("path")
	if named || n.Flag("export_state") || len(path) > 1 && path[0] != "main" {
		refuseFor("Call it plainly, with its arguments in order.", "%s in this form", name)
	}
	f := functions.Find(name)
	if f != nil {
		name = f.Name
	}
	switch args := t.each(n.Args(), s); {
	case slices.Contains(aggregates, name) && len(args) <= 1:
		s.aggregates = true
		v := t.aggregate(name, n, args, "", s)
		v.aggregated = true
		return v
	case slices.Contains(keyedAggregates, name) && len(args) == 2:
		s.aggregates = true
		v := t.keyed(name, n, args[0], args[1], s)
		v.aggregated = true
		return v
	case name == "row" && len(args) > 0 && !slices.ContainsFunc(args, func(v value) bool { return v.kind != Row }):
		return derive(Rows, fmt.Sprintf(t.Dialect.array, places(len(args), ", ")), args...)
	case f != nil:
		return t.spatial(name, args)
	default:
		return t.scalar(name, args)
	}
}

// comparable is alike that also lets a decimal meet an integer, and a text constant a date.
func (t *translator) comparable(in string, values []value) []value {
	if !slices.ContainsFunc(values, func(v value) bool { return v.kind != Int && v.kind != Decimal }) {
		return values
	}
	if at := slices.IndexFunc(values, value.isDated); at >= 0 {
		for i, v := range values {
			if v.kind == Text && v.constant != nil {
				values[i] = t.moment(*v.constant.Text, values[at].kind)
			}
		}
	}
	return t.alike(in, values...)
}

func (t *translator) compare(operator string, a, b value) value {
	if operator == "" {
		refuse("this comparison")
	}
	both := t.comparable("a comparison", []value{a, b})
	if strings.ContainsAny(operator, "<>") && operator != "<>" {
		both[0] = t.ordered(both[0], "a comparison")
	}
	out := derive(Bool, "(%s "+operator+" %s)", both...)
	if !strings.HasPrefix(operator, "IS") {
		out.implies = a.implies + b.implies
	}
	return out
}

func (t *translator) operator(n node, operands []value) value {
	switch n.Type() {
	case "OPERATOR_NOT":
		return derive(Bool, "(NOT %s)", t.as(Bool, operands[0], "NOT"))
	case "OPERATOR_IS_NULL":
		return derive(Bool, "(%s IS NULL)", operands[0])
	case "OPERATOR_IS_NOT_NULL":
		return derive(Bool, "(%s IS NOT NULL)", operands[0])
	case "COMPARE_IN":
		return derive(Bool, "(%s IN ("+places(len(operands)-1, ", ")+"))", t.comparable("IN", operands)...)
	case "COMPARE_NOT_IN":
		return derive(Bool, "(%s NOT IN ("+places(len(operands)-1, ", ")+"))", t.comparable("IN", operands)...)
	case "OPERATOR_COALESCE":
		operands = t.alike("coalesce", operands...)
		return derive(operands[0].kind, "coalesce("+places(len(operands), ", ")+")", operands...)
	}
	refuse("%s", strings.ReplaceAll(strings.TrimPrefix(n.Type(), "OPERATOR_"), "_", " "))
	return value{}
}

func (t *translator) choice(n node, s *scope) value {
	only(n, "case_checks", "else_expr")
	var tests, results, operands []value
	for _, check := range n.Children("case_checks") {
		tests, results = append(tests, t.as(Bool, t.expression(check.Child("when_expr"), s), "WHEN")),
			append(results, t.expression(check.Child("then_expr"), s))
	}
	results = t.alike("CASE", append(results, t.expression(n.Child("else_expr"), s))...)
	for i, test := range tests {
		operands = append(operands, test, results[i])
	}
	return derive(results[0].kind, "(CASE"+strings.Repeat(" WHEN %s THEN %s", len(tests))+" ELSE %s END)",
		append(operands, results[len(tests)])...)
}

func (t *translator) subquery(n node, s *scope) value {
	b := t.bound.Subquery(n)
	r := t.query(b, s)
	kind := n.Text("subquery_type")
	if len(b.OuterRefs) > 0 && kind != "EXISTS" && t.Dialect.needsIndex {
		refuse("a subquery that runs for each row")
	}
	inner := r.columns[0]
	inner = value{sql: "(" + r.sql + ")", kind: inner.kind, shape: inner.shape, tables: inner.tables}
	switch {
	case kind == "EXISTS":
		return derive(Bool, "(EXISTS %s)", inner)
	case len(r.columns) > 1:
	case kind == "SCALAR":
		return inner
	case kind == "ANY" && n.Text("comparison_type") == "COMPARE_EQUAL":
		if outer := t.ordered(t.expression(n.Child("child"), s), "IN"); outer.kind == inner.kind && !outer.isRow() {
			return derive(Bool, "(%s IN %s)", outer, inner)
		}
	}
	refuseFor("Use EXISTS.", "ANY, ALL, or IN between different types")
	return value{}
}
