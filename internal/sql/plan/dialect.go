// Package plan compiles a guarded parse tree into the one that runs: PostGIS's idioms become DuckDB's, dataset
// names become views, and spatial joins get an index. Its mistakes would look like answers, so it leaves alone any
// shape that it does not fully understand.
package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

type node = sqltree.Node

// Dialect turns PostGIS's idioms into calls that DuckDB can bind.
func Dialect(query node) error {
	query.Walk(func(n node) bool {
		if n.Type() == "SELECT_NODE" {
			for _, item := range n.Children("select_list") {
				nameLikePostgres(item)
			}
		}
		return true
	})
	return query.WalkUp(nil, func(n node, _ sqltree.Scope) error {
		switch {
		case n.Class() == "CAST":
			translateCast(n)
		case n.Type() == "COMPARE_EQUAL" || n.Type() == "COMPARE_NOTEQUAL":
			translateEquality(n)
		case n.IsTable("TABLE_FUNCTION"):
			translateTableFunction(n)
		case n.Function() == functions.Piece && len(n.Args()) > 0:
			// It has told the binder all that it has to say.
			n.Become(n.Args()[0])
		case functions.IsKeyedAggregate(n.Function()):
			return translateKeyed(n)
		case n.Function() == "*":
			useFloats(n)
		case n.Function() == "unnest" && len(n.Args()) > 0 && makesRows(n.Args()[0]):
			// DuckDB's habit is to unnest these by hand.
			n.Args()[0].Become(n.Args()[0].Args()[0])
		case n.Function() != "":
			return translateCall(n)
		}
		return nil
	})
}

// nameLikePostgres names the select items that would otherwise be named after their rewritten text.
func nameLikePostgres(item node) {
	if item.Text("alias") != "" {
		return
	}
	inner := item
	for inner.Class() == "CAST" {
		inner = inner.Child("child")
	}
	switch f := functions.Find(inner.Function()); {
	case f != nil:
		item["alias"] = strings.ToLower(f.Name)
	case functions.IsKeyedAggregate(inner.Function()):
		item["alias"] = inner.Function()
	case inner.Type() == "STRUCT_EXTRACT":
		item["alias"], _ = inner.Children("children")[1].Literal("STRING")
	case inner.Class() == "COLUMN_REF" && item.Class() == "CAST" && !isClockKeyword(inner):
		item["alias"] = columnName(inner)
	case item.Function() == "generate_series":
		item.Become(sqltree.Call("unnest", item.Detach()))
		item["alias"] = "generate_series"
	}
	if item.Function() == "count_star" && item.Child("filter") == nil {
		item["alias"] = "count"
	}
}

func columnName(ref node) string {
	path := ref.Texts("column_names")
	return path[len(path)-1]
}

func spatialCall(name string, args ...node) node {
	return sqltree.Call(functions.Find(name).Internal(), args...)
}

func translateCall(call node) error {
	f := functions.Find(call.Function())
	if f == nil {
		return nil
	}
	args, err := argumentsInOrder(call, f)
	switch {
	case err != nil:
		return err
	case f.Window:
		return translateWindow(call, f, args)
	case gathersRows(call, f, args):
		rows := call.Detach()
		rows.Rename("list")
		rows.SetArgs(args[0])
		call.Become(sqltree.Call(f.Internal(), append([]node{rows}, args[1:]...)...))
		return nil
	}
	call.SetArgs(args...)
	call.Rename(f.Internal())
	if f.MakesRows() {
		call.Become(sqltree.Call("unnest", call.Detach()))
	}
	return nil
}

// isList reports whether an expression is evidently a list, which makes ST_Union and its like plain functions.
func isList(n node) bool {
	switch name := n.Function(); {
	case n.Class() == "SUBQUERY":
		items := n.Subquery().Children("select_list")
		return len(items) == 1 && isList(items[0])
	case n.Class() == "CASE":
		return isList(n.Child("else_expr"))
	default:
		return n.Type() == "ARRAY_CONSTRUCTOR" ||
			slices.Contains([]string{"list", "array_agg", "list_value", "list_transform", "list_filter"}, name)
	}
}

// makesRows reports whether an expression is a translated call of ST_Dump or its like.
func makesRows(n node) bool {
	if n.Function() != "unnest" || len(n.Args()) != 1 {
		return false
	}
	f := functions.Find(n.Args()[0].Function())
	return f != nil && f.MakesRows()
}

// translateTableFunction gives FROM ST_Dump(geom) the columns that it has in PostGIS.
func translateTableFunction(table node) {
	call := table.Child("function")
	if !makesRows(call) {
		return
	}
	f := functions.Find(call.Args()[0].Function())
	if table.Text("alias") == "" {
		table["alias"] = strings.ToLower(f.Name)
	}
	// The inner query keeps the new name geom from hiding the argument of that name.
	const row = functions.Prefix + "row"
	item := sqltree.As(sqltree.Column(row), table.Text("alias"))
	if f.MakesColumns() {
		item = sqltree.Call("unnest", sqltree.Column(row))
	}
	rows := sqltree.Derived(sqltree.Select([]node{sqltree.As(call, row)}, nil), "")
	derived := sqltree.Derived(sqltree.Select([]node{item}, rows), "")
	derived["column_name_alias"] = table.List("column_name_alias")
	table.Become(derived)
}

var longWhole = regexp.MustCompile(`^-?\d{16,38}$`)

func translateCast(cast node) {
	target, value := cast.Child("type_expr"), cast.Child("child")
	switch name := strings.ToLower(target.Text("type_name")); name {
	case "geometry", "geography":
		if _, isNull := value.Literal("NULL_LITERAL"); isNull {
			target["type_name"], target["qualified_name"], target["children"] = "GEOM",
				node{"path": []any{"GEOM"}}, []any{}
			return
		}
		call := spatialCall(name, value)
		if modifiers := target.Children("children"); len(modifiers) == 1 {
			code, _ := modifiers[0].Literal("STRING")
			call = spatialCall(name,
				spatialCall("ST_Transform", spatialCall("geometry", value), sqltree.Constant("STRING", code)))
			if _, isText := value.Literal("STRING"); isText {
				call = spatialCall(name, spatialCall("ST_Transform", value, sqltree.Constant("STRING", code),
					sqltree.Constant("STRING", code)))
			}
		}
		cast.Become(call)
	case "box2d":
		cast.Become(spatialCall("ST_Envelope", value))
	case "decimal", "float":
		// PostgreSQL's numeric keeps every digit and its float is a double. DuckDB's keep 3 decimals and 7 digits.
		if len(target.List("children")) > 0 {
			return
		}
		if text, ok := value.Literal("INTEGER", "STRING"); ok && name == "decimal" && longWhole.MatchString(text) {
			// A double would make an id equal to its neighbours.
			target["type_name"], target["qualified_name"] = "HUGEINT", node{"path": []any{"HUGEINT"}}
		} else {
			target["type_name"], target["qualified_name"] = "DOUBLE", node{"path": []any{"DOUBLE"}}
		}
	case "text", "varchar":
		if givesGeometry(value) || isGeomColumn(value) {
			cast.Become(spatialCall("ST_AsEWKT", value))
		}
	}
}

func givesGeometry(n node) bool {
	f := functions.Find(n.Function())
	return f != nil && f.Forms[0].Result() == "geometry"
}

func isGeomColumn(n node) bool {
	return n.Class() == "COLUMN_REF" && sqltree.SameName(columnName(n), "geom")
}

// translateEquality compares coordinates and CRS, and not the flags that a value carries with them.
func translateEquality(comparison node) {
	left, right := comparison.Child("left"), comparison.Child("right")
	if givesGeometry(left) || givesGeometry(right) || isGeomColumn(left) || isGeomColumn(right) {
		comparison["left"], comparison["right"] = sqltree.Call(functions.Comparable, left),
			sqltree.Call(functions.Comparable, right)
	}
}

// useFloats makes the decimal literals of a product doubles, since products of DECIMALs overflow.
func useFloats(product node) {
	for _, factor := range product.Args() {
		if text, ok := factor.Literal("NUMERIC"); ok && !strings.ContainsAny(text, "eE") {
			factor.Child("literal")["text"] = text + "e0"
		}
	}
}
