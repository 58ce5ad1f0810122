package sqltree

import "strconv"

// Call builds a function call.
func Call(name string, args ...Node) Node {
	call := Node{
		"class":        "FUNCTION",
		"type":         "FUNCTION",
		"order_bys":    Node{"type": "ORDER_MODIFIER"},
		"distinct":     false,
		"is_operator":  false,
		"export_state": false,
	}
	call.Rename(name)
	call.SetArgs(args...)
	return call
}

// Rename makes a function or window call that of another function.
func (n Node) Rename(name string) {
	n["function_name"], n["qualified_name"] = name, Node{"path": []any{name}}
	n["schema"], n["catalog"] = "", ""
	if n.Flag("is_operator") {
		n["is_operator"] = false
	}
}

// SetArgs replaces a call's arguments.
func (n Node) SetArgs(args ...Node) {
	arguments := make([]any, len(args))
	for i, arg := range args {
		arguments[i] = Node{"name": "", "expression": arg}
	}
	n["arguments"] = arguments
}

// Constant builds a literal of a kind such as INTEGER or STRING.
func Constant(kind, text string) Node {
	return Node{"class": "CONSTANT", "type": "VALUE_CONSTANT", "literal": Node{"kind": kind, "text": text}}
}

// Column builds a reference to a column.
func Column(path ...string) Node {
	names := make([]any, len(path))
	for i, name := range path {
		names[i] = name
	}
	return Node{"class": "COLUMN_REF", "type": "COLUMN_REF", "column_names": names}
}

// Cast builds CAST(value AS kind), for a type without parameters.
func Cast(value Node, kind string) Node {
	target := Node{"class": "TYPE", "type": "TYPE", "type_name": kind, "qualified_name": Node{"path": []any{kind}}}
	return Node{"class": "CAST", "type": "OPERATOR_CAST", "child": value, "try_cast": false, "type_expr": target}
}

// Equal builds a = b.
func Equal(a, b Node) Node {
	return Node{"class": "COMPARISON", "type": "COMPARE_EQUAL", "left": a, "right": b}
}

// And joins conditions; with none it is true.
func And(conditions ...Node) Node {
	switch len(conditions) {
	case 0:
		return Constant("BOOLEAN", "true")
	case 1:
		return conditions[0]
	}
	children := make([]any, len(conditions))
	for i, condition := range conditions {
		children[i] = condition
	}
	return Node{"class": "CONJUNCTION", "type": "CONJUNCTION_AND", "children": children}
}

// Or joins one or more conditions, of which any may hold.
func Or(conditions ...Node) Node {
	either := And(conditions...)
	if len(conditions) > 1 {
		either["type"] = "CONJUNCTION_OR"
	}
	return either
}

// Conjuncts splits a condition at its ANDs.
func (n Node) Conjuncts() []Node {
	if n == nil {
		return nil
	}
	if n.Type() != "CONJUNCTION_AND" {
		return []Node{n}
	}
	var all []Node
	for _, child := range n.Children("children") {
		all = append(all, child.Conjuncts()...)
	}
	return all
}

// Table builds a reference to a table or view.
func Table(name, alias string) Node {
	table := Node{"type": "BASE_TABLE", "alias": alias}
	table.Retarget(name)
	return table
}

// Retarget points a table reference at another table.
func (n Node) Retarget(name string) {
	n["table_name"], n["schema_name"], n["catalog_name"], n["qualified_name"] = name, "", "", Node{"path": []any{name}}
}

// Derived builds a subquery in FROM.
func Derived(query Node, alias string) Node {
	return Node{"type": "SUBQUERY", "alias": alias, "subquery": Node{"node": query}}
}

// Star builds *.
func Star() Node { return Node{"class": "STAR", "type": "STAR", "columns": false} }

// As gives a copy of an expression a name.
func As(expression Node, alias string) Node {
	named := expression.Detach()
	named["alias"] = alias
	return named
}

// Select builds a query. from may be nil, and where holds conditions that must all be true.
func Select(list []Node, from Node, where ...Node) Node {
	if from == nil {
		from = Node{"type": "EMPTY"}
	}
	items := make([]any, len(list))
	for i, item := range list {
		items[i] = item
	}
	query := Node{
		"type":               "SELECT_NODE",
		"cte_map":            Node{},
		"select_list":        items,
		"from_table":         from,
		"aggregate_handling": "STANDARD_HANDLING",
	}
	if len(where) > 0 {
		query["where_clause"] = And(where...)
	}
	return query
}

// SelectAll builds SELECT * FROM from WHERE where.
func SelectAll(from Node, where ...Node) Node { return Select([]Node{Star()}, from, where...) }

// Exists builds EXISTS (query).
func Exists(query Node) Node {
	return Node{
		"class":           "SUBQUERY",
		"type":            "SUBQUERY",
		"subquery_type":   "EXISTS",
		"subquery":        Node{"node": query},
		"comparison_type": "INVALID",
	}
}

// Scalar builds a subquery that gives one value.
func Scalar(query Node) Node {
	subquery := Exists(query)
	subquery["subquery_type"] = "SCALAR"
	return subquery
}

// Not builds NOT condition.
func Not(condition Node) Node {
	return Node{"class": "OPERATOR", "type": "OPERATOR_NOT", "children": []any{condition}}
}

// Bind puts constants in the places of the named parameters that have values. They are nodes, so no value is ever read
// as SQL.
func Bind(query Node, values map[string]any) {
	query.Walk(func(n Node) bool {
		value, given := values[n.Text("identifier")]
		if n.Class() != "PARAMETER" || !given {
			return true
		}
		switch v := value.(type) {
		case nil:
			n.Become(Constant("NULL_LITERAL", "NULL"))
		case bool:
			n.Become(Constant("BOOLEAN", strconv.FormatBool(v)))
		case int64:
			n.Become(Constant("INTEGER", strconv.FormatInt(v, 10)))
		case float64:
			n.Become(Constant("NUMERIC", strconv.FormatFloat(v, 'e', -1, 64)))
		case string:
			n.Become(Constant("STRING", v))
		}
		return false
	})
}
