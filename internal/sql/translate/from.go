package translate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// from translates an item of a block's FROM, and adds its columns to the scope.
func (t *translator) from(n node, b *bind.Block, s *scope) string {
	if at := slices.IndexFunc(b.Joins, func(j *bind.Join) bool { return sqltree.Same(j.Node, n) }); at >= 0 {
		return t.join(b.Joins[at], b, s)
	}
	source := b.Sources[slices.IndexFunc(b.Sources, func(s *bind.Source) bool { return sqltree.Same(s.Node, n) })]
	only(n, "subquery", "qualified_name", "function")
	switch {
	case source.Table != nil:
		return t.scan(source, s)
	case n.IsTable("TABLE_FUNCTION"):
		refuse("%s in FROM", n.Child("function").Function())
	case n.IsTable("EXPRESSION_LIST"):
		refuseFor("Use IN, CASE or UNION ALL.", "VALUES")
	case source.Query == nil:
		refuse("%s", n.Type())
	case source.Lateral && !n.IsTable("SUBQUERY"):
		refuse("a WITH that uses a column from outside it")
	}
	for _, name := range source.Query.OuterRefs {
		if ref, _ := t.bound.Ref(name); ref.Source != nil && ref.Source.Block == b {
			refuseFor("Join within a distance, and keep the nearest with row_number().", "LATERAL")
		}
	}
	r := t.query(source.Query, s.outer)
	return t.enter(r, source.Columns, s)
}

// scan reads a dataset from the server's table.
func (t *translator) scan(source *bind.Source, s *scope) string {
	table := t.Tables[sqltree.TableName(source.Node)]
	var r relation
	var columns []*bind.Column
	var items []string
	add := func(name, sql string, v value) {
		at := slices.IndexFunc(source.Columns, func(c *bind.Column) bool {
			return c.Field != nil && c.Field.Name == name
		})
		if at >= 0 {
			items = append(items, fmt.Sprintf("%s AS c%d", sql, len(items)))
			columns, r.columns = append(columns, source.Columns[at]), append(r.columns, v)
		}
	}
	for i, field := range table.Fields {
		add(field.Name, table.Values[i], value{kind: kindOfField(field)})
	}
	if table.Geometry != "" {
		add("geom", table.Geometry, value{kind: Geometry, shape: table.Shape, tables: []*Table{table}, stored: true})
	}
	if table.Numbered {
		if table.RowID == "" {
			refuse("the %s of %s", bind.RowID, table.Label)
		}
		add(bind.RowID, table.RowID, value{kind: Row})
	}
	r.sql = "SELECT " + strings.Join(items, ", ") + " FROM " + table.From + " t"
	return t.enter(r, columns, s)
}

// enter makes a relation a table of the scope, whose values are those of some columns.
func (t *translator) enter(r relation, columns []*bind.Column, s *scope) string {
	alias := t.alias()
	for i, v := range r.columns[:min(len(r.columns), len(columns))] {
		v.sql, v.aggregated, v.constant, v.implies = fmt.Sprintf("%s.c%d", alias, i), false, nil, ""
		if v.kind == Null || v.kind == Decimal {
			v.kind = Other
		}
		s.values[columns[i]] = v
	}
	return "(" + r.sql + ") " + alias
}

func (t *translator) join(join *bind.Join, b *bind.Block, s *scope) string {
	n := join.Node
	only(n, "left", "right", "condition")
	word := map[string]string{"INNER": "JOIN", "LEFT": "LEFT JOIN", "RIGHT": "RIGHT JOIN", "FULL": "FULL JOIN"}[join.Kind]
	switch kind := n.Text("ref_type"); {
	case kind != "REGULAR" && kind != "CROSS":
		refuseFor("Join with ON.", "a %s join", kind)
	case word == "":
		refuseFor("Use EXISTS or a subquery.", "a %s join of this form", join.Kind)
	}
	if using := len(n.List("using_columns")); using > 0 &&
		(using != len(join.Conditions) || join.Kind != "INNER" && join.Kind != "LEFT") {
		refuseFor("Join with ON.", "USING in a %s", word)
	}
	t.Reduces = true
	left := t.from(n.Child("left"), b, s)
	right := t.from(n.Child("right"), b, s)
	if n.Child("right").IsTable("JOIN") {
		right = "(" + right + ")"
	}
	if len(join.Conditions) == 0 {
		return left + " CROSS JOIN " + right
	}
	t.Filters = t.Filters || n.Child("condition") != nil
	return fmt.Sprintf("%s %s %s ON %s", left, word, right, t.joinConditions(join.Conditions, s))
}

// joinConditions gives the parts of an ON or a WHERE, with what they imply.
func (t *translator) joinConditions(conditions []node, s *scope) string {
	var parts []string
	for _, v := range t.each(conditions, s) {
		parts = append(parts, t.as(Bool, v, "a condition").sql+v.implies)
	}
	return strings.Join(parts, " AND ")
}
