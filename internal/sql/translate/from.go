package translate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// from translates an item of FROM, and adds its columns to the scope.
func (t *translator) from(n node, s *scope) string {
	switch n.Type() {
	case "JOIN":
		return t.join(n, s)
	case "SUBQUERY":
		only(n, "subquery")
		r := t.query(n.Subquery(), &scope{outer: s.outer, columns: s.columns, sideways: true})
		s.correlated = s.correlated || r.correlated
		return t.enter(r, n, n.Text("alias"), s)
	case "BASE_TABLE":
		only(n, "qualified_name")
		name := n.Text("table_name")
		if d, ok := s.definition(name); ok {
			r := t.query(sqltree.CTE{Entry: d.entry}.Query(), d.scope)
			rename(r.columns, d.entry.Child("value").Texts("aliases"))
			if r.correlated {
				refuse("a WITH that uses a column from outside it")
			}
			if n.Text("alias") != "" {
				name = n.Text("alias")
			}
			return t.enter(r, n, name, s)
		}
		return t.enter(t.scan(t.Tables[name]), n, n.Text("alias"), s)
	case "TABLE_FUNCTION":
		refuse("%s in FROM", n.Child("function").Function())
	case "EXPRESSION_LIST":
		refuseFor("Use IN, CASE or UNION ALL.", "VALUES")
	}
	refuse("%s", n.Type())
	return ""
}

func rename(columns []column, names []string) {
	for i, name := range names[:min(len(names), len(columns))] {
		columns[i].name = name
	}
}

func (t *translator) scan(table *Table) (r relation) {
	var items []string
	add := func(name, sql string, v value) {
		items, r.columns = append(items, fmt.Sprintf("%s AS c%d", sql, len(items))),
			append(r.columns, column{value: v, name: name})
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
	return r
}

// enter makes a relation a table of the scope.
func (t *translator) enter(r relation, n node, name string, s *scope) string {
	alias := t.alias()
	rename(r.columns, n.Texts("column_name_alias"))
	for i, c := range r.columns {
		c.table, c.sql, c.aggregated, c.constant = name, fmt.Sprintf("%s.c%d", alias, i), false, nil
		c.implies = ""
		if c.kind == Null || c.kind == Decimal {
			c.kind = Other
		}
		s.columns = append(s.columns, c)
	}
	return "(" + r.sql + ") " + alias
}

func (t *translator) join(n node, s *scope) string {
	only(n, "left", "right", "condition")
	word := map[string]string{
		"INNER": "JOIN",
		"LEFT":  "LEFT JOIN",
		"RIGHT": "RIGHT JOIN",
		"FULL":  "FULL JOIN",
		"OUTER": "FULL JOIN",
	}[n.Text("join_type")]
	if kind := n.Text("ref_type"); kind != "REGULAR" && kind != "CROSS" {
		refuseFor("Join with ON.", "a %s join", kind)
	} else if word == "" || n.Text("alias") != "" {
		refuseFor("Use EXISTS or a subquery.", "a %s join of this form", n.Text("join_type"))
	}
	t.Reduces = true
	first := len(s.columns)
	left := t.from(n.Child("left"), s)
	middle := len(s.columns)
	right := t.from(n.Child("right"), s)
	if n.Child("right").IsTable("JOIN") {
		right = "(" + right + ")"
	}
	var conditions []string
	for _, name := range n.Texts("using_columns") {
		a, b := find(s.columns[first:middle], []string{name}), find(s.columns[middle:], []string{name})
		if a < 0 || b < 0 || word != "JOIN" && word != "LEFT JOIN" {
			refuseFor("Join with ON.", "USING in a %s", word)
		}
		s.columns[middle+b].merged = true
		conditions = append(conditions, t.compare("=", s.columns[first+a].value, s.columns[middle+b].value).sql)
	}
	if condition := n.Child("condition"); condition != nil {
		// A name in ON means a column of this join, even if an earlier table has one like it.
		own := &scope{outer: s.outer, columns: slices.Concat(s.columns[first:], s.columns[:first])}
		conditions, t.Filters = append(conditions, t.joinCondition(condition, own)), true
		s.correlated = s.correlated || own.correlated
	}
	if conditions == nil {
		return left + " CROSS JOIN " + right
	}
	return fmt.Sprintf("%s %s %s ON %s", left, word, right, strings.Join(conditions, " AND "))
}

// joinCondition is a condition in ON or WHERE, with what its parts imply.
func (t *translator) joinCondition(n node, s *scope) string {
	var parts []string
	for _, v := range t.each(n.Conjuncts(), s) {
		parts = append(parts, t.as(Bool, v, "a condition").sql+v.implies)
	}
	return strings.Join(parts, " AND ")
}
