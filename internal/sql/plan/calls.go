package plan

import (
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// argumentsInOrder gives the arguments of a call of a spatial function by position, whether they were written so, by
// name, or as in geom.ST_Area().
func argumentsInOrder(call node, f *functions.Function) ([]node, error) {
	var args []node
	var names []string
	path := call.Child("qualified_name").Texts("path")
	if len(path) > 1 && !slices.Contains([]string{"public", "postgis", "main"}, sqltree.Fold(path[0])) {
		args, names = []node{sqltree.Column(path[:len(path)-1]...)}, []string{""}
	}
	for _, argument := range call.Children("arguments") {
		argument.Child("expression")["alias"] = ""
		args = append(args, argument.Child("expression"))
		names = append(names, argument.Text("name"))
	}
	named := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	if len(named) == 0 {
		return args, nil
	}
	sources, ok := f.Arrange(names)
	if !ok {
		return nil, fault.New(fault.InvalidArgument, "%s has no form that takes %s with the other arguments given.",
			f.Name, strings.Join(named, " and ")).WithHint("Call it as %s.", strings.Join(f.Usage(), ", or "))
	}
	ordered := make([]node, len(sources))
	for i, source := range sources {
		// DuckDB casts a literal text to whatever the parameter is.
		ordered[i] = sqltree.Constant("STRING", source.Default)
		if source.Argument >= 0 {
			ordered[i] = args[source.Argument]
		}
	}
	return ordered, nil
}

// gathersRows reports whether a call of ST_Union or its like is the aggregate. args are in order. No types are known
// yet, so ST_Union(geom, 0.01) is told from ST_Union(a, b) by how it is written.
func gathersRows(call node, f *functions.Function, args []node) bool {
	if !f.GathersWith(len(args)) || isList(args[0]) {
		return false
	}
	isNamed := slices.ContainsFunc(call.Children("arguments"), func(argument node) bool {
		return strings.HasPrefix(sqltree.Fold(argument.Text("name")), "grid")
	})
	return len(args) == 1 || isNamed || isEvidentNumber(args[1])
}

func isEvidentNumber(n node) bool {
	if n.Class() == "CAST" {
		return !sqltree.SameName(n.Child("type_expr").Text("type_name"), "GEOM")
	}
	_, isLiteral := n.Literal("INTEGER", "NUMERIC")
	return isLiteral || slices.Contains([]string{"+", "-", "*", "/", "^", "**", "pow", "power"}, n.Function())
}

// translateWindow turns f(geom, ...) OVER w into f(geom, ..., gather(geom, key) OVER w). The aggregate sees the whole
// partition, as these functions do in PostGIS, and the window's order goes into its key.
func translateWindow(call node, f *functions.Function, args []node) error {
	if call.Class() != "WINDOW" || call.Flag("distinct") || call.Child("filter_expr") != nil ||
		len(call.List("arg_orders")) > 0 || len(args) == 0 {
		return fault.New(fault.InvalidArgument,
			"%s is a window function: it takes OVER, and no DISTINCT or FILTER.", f.Name).
			WithHint("Call it as %s. OVER () takes all the rows together.", f.Usage()[0])
	}
	text := func(s string) node { return sqltree.Constant("STRING", s) }
	var key []node
	for _, order := range call.Children("orders") {
		direction, nulls := "ASC", " NULLS LAST"
		if order.Type() == "DESCENDING" {
			direction = "DESC"
		}
		if strings.HasSuffix(order.Text("null_order"), "FIRST") {
			nulls = " NULLS FIRST"
		}
		key = append(key, order.Child("expression"), text(direction+nulls))
	}
	// The settings are in the key too, so that DuckDB does not give two different calls one partition.
	for _, setting := range append([]node{text(f.Name)}, args[1:]...) {
		key = append(key, setting.Clone(), text("ASC NULLS LAST"))
	}
	gather := call.Detach()
	gather.Rename(functions.Gather)
	gather.SetArgs(args[0].Clone(), sqltree.Call("create_sort_key", key...))
	gather["orders"], gather["exclude_clause"] = []any{}, "NO_OTHER"
	gather["start"], gather["end"] = "UNBOUNDED_PRECEDING", "UNBOUNDED_FOLLOWING"
	delete(gather, "start_expr")
	delete(gather, "end_expr")
	call.Become(sqltree.Call(f.Internal(), append(args, gather)...))
	return nil
}
