package sqltree

import (
	"fmt"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

// MaxPivotColumns is how many columns a PIVOT may make from values that are not listed.
const MaxPivotColumns = 1000

// The members of a PIVOT's column that say that its values are yet to be found, and by which subquery if the user gave
// one. DuckDB ignores members that it does not know, and the guard does not.
const (
	unlistedKey = "@unlisted"
	valuesKey   = "@values"
)

// takeMarkers turns the markers of markPivots into those members.
func takeMarkers(query Node) {
	query.Walk(func(column Node) bool {
		entries := column.Children("entries")
		if len(entries) != 1 || entries[0].Child("star_expr").Function() != valuesMarker {
			return true
		}
		column["entries"], column[unlistedKey] = []any{}, true
		if args := entries[0].Child("star_expr").Args(); len(args) == 1 && args[0].Subquery() != nil {
			column[valuesKey] = args[0].Subquery()
		}
		return true
	})
}

// Unlisted is a column after the ON of a PIVOT, whose values must be found before the query can be compiled.
type Unlisted struct {
	// Values is a query for them, as text and in order. It has a column for each expression, as in ON (year, month).
	Values Node

	pivot, column Node
}

// NextUnlisted finds such a column that depends on no other, or gives nil.
func NextUnlisted(query Node) (next *Unlisted, err error) {
	err = query.WalkUp(nil, func(pivot Node, scope Scope) error {
		for _, column := range pivot.Children("pivots") {
			if next != nil || !column.Flag(unlistedKey) {
				continue
			}
			values := scope.Enclose(valuesQuery(pivot, column))
			if values == nil {
				return fault.New(fault.InvalidArgument, "A PIVOT of a recursion's own rows needs its values listed.").
					WithHint("Write ON column IN ('a', 'b'), or pivot the finished result.")
			}
			next = &Unlisted{Values: values.Clone(), pivot: pivot, column: column}
		}
		return nil
	})
	return next, err
}

func valuesQuery(pivot, column Node) Node {
	var keys, texts []Node
	var names, orders []any
	for i, expression := range column.Children("pivot_expressions") {
		name := fmt.Sprint("value", i)
		names = append(names, name)
		keys = append(keys, As(expression, name))
		texts = append(texts, As(asText(Column(name)), fmt.Sprint("text", i)))
		orders = append(orders, Node{"type": "ASCENDING", "null_order": "NULLS LAST", "expression": Column(name)})
	}
	distinct := Select(keys, pivot.Child("source"))
	if given := column.Child(valuesKey); given != nil {
		source := Derived(given, "given")
		source["column_name_alias"] = names
		distinct = SelectAll(source)
	}
	distinct["modifiers"] = []any{Node{"type": "DISTINCT_MODIFIER"}}
	query := Select(texts, Derived(distinct, "pivot_values"))
	query["modifiers"] = []any{
		Node{"type": "ORDER_MODIFIER", "orders": orders},
		Node{"type": "LIMIT_MODIFIER", "limit": Constant("INTEGER", fmt.Sprint(MaxPivotColumns+1))},
	}
	return query
}

func asText(value Node) Node {
	text := Node{
		"class":          "TYPE",
		"type":           "TYPE",
		"type_name":      "VARCHAR",
		"qualified_name": Node{"path": []any{"VARCHAR"}},
	}
	return Node{"class": "CAST", "type": "OPERATOR_CAST", "child": value, "type_expr": text, "try_cast": false}
}

// List takes the rows of Values. They become constants in the tree, so none is ever read as SQL. NULL gets a column
// too, so that the columns add up to the total.
func (u *Unlisted) List(rows [][]any) error {
	if len(rows) == 0 {
		// DuckDB needs one value.
		rows = [][]any{make([]any, len(u.column.List("pivot_expressions")))}
	}
	entries := make([]any, len(rows))
	for i, row := range rows {
		entries[i] = pivotEntry(row)
	}
	u.column["entries"] = entries
	delete(u.column, unlistedKey)
	delete(u.column, valuesKey)

	count := max(1, len(u.pivot.List("aggregates")))
	for _, column := range u.pivot.Children("pivots") {
		count *= max(1, len(column.List("entries")))
		if count > MaxPivotColumns {
			return fault.New(fault.Limit, "The PIVOT would make more than %d columns.", MaxPivotColumns).
				WithHint("It makes one for each aggregate and each combination of the values after ON. " +
					"Pivot on fewer values, list them with ON column IN ('a', 'b'), " +
					"or keep them as rows with GROUP BY.")
		}
	}
	return nil
}

func pivotEntry(row []any) Node {
	values := make([]Node, len(row))
	for i, cell := range row {
		values[i] = Constant("NULL_LITERAL", "NULL")
		if text, ok := cell.(string); ok {
			values[i] = Constant("STRING", text)
		}
	}
	if len(values) > 1 {
		return Node{"star_expr": Call("row", values...)}
	}
	entry := Node{"star_expr": values[0]}
	if row[0] == "" {
		// A column cannot be without a name.
		entry["alias"] = "(empty)"
	}
	return entry
}
