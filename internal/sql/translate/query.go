package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// relation is a translated query, whose columns are called c0, c1 and so on.
type relation struct {
	sql     string
	columns []value
}

// query translates a block. A CTE is translated wherever it is read.
func (t *translator) query(b *bind.Block, outer *scope) relation {
	n := b.Node
	for _, modifier := range n.Children("modifiers") {
		if !slices.Contains([]string{"DISTINCT_MODIFIER", "ORDER_MODIFIER", "LIMIT_MODIFIER"}, modifier.Type()) ||
			cmp.Or(modifier.Text("limit_type"), "ROW_COUNT") != "ROW_COUNT" {
			refuse("a LIMIT in per cent")
		}
	}
	switch n.Type() {
	case "SELECT_NODE":
		return t.selection(b, &scope{outer: outer, values: map[*bind.Column]value{}})
	case "SET_OPERATION_NODE":
		return t.setOperation(b, outer)
	}
	refuse("WITH RECURSIVE")
	return relation{}
}

func (t *translator) selection(b *bind.Block, s *scope) relation {
	n := b.Node
	only(n, "modifiers", "cte_map", "select_list", "from_table", "where_clause", "group_expressions", "having")
	rows := ""
	if !n.Child("from_table").IsTable("EMPTY") {
		rows = " FROM " + t.from(n.Child("from_table"), b, s)
	}
	shown := t.selectList(b, s)
	if where := b.Where(); where != nil {
		rows, t.Filters = rows+" WHERE "+t.joinConditions(where, s), true
	}
	tail := t.grouping(b, shown, s)
	if having := n.Child("having"); having != nil {
		tail += " HAVING " + t.as(Bool, t.expression(having, s), "HAVING").sql
	}
	head := "SELECT "
	keys, hidden := t.orderKeys(b, shown, s)
	if distinct := n.Modifier("DISTINCT_MODIFIER"); distinct != nil {
		head += "DISTINCT "
		if len(distinct.List("distinct_on_targets")) > 0 || len(hidden) > 0 {
			refuseFor("Use row_number().", "DISTINCT ON, or DISTINCT in the order of something that is not selected")
		}
		for _, c := range shown {
			t.ordered(c, "DISTINCT")
		}
	}
	t.Reduces = t.Reduces || head != "SELECT " || isGrouped(n) || s.aggregates
	var items []string
	for i, c := range slices.Concat(shown, hidden) {
		items = append(items, fmt.Sprintf("%s AS c%d", c.sql, i))
	}
	return t.finish(n, relation{head + strings.Join(items, ", ") + rows + tail, shown}, keys)
}

func isGrouped(n node) bool {
	return len(n.List("group_sets")) > 0 || n.Text("aggregate_handling") != "STANDARD_HANDLING"
}

func (t *translator) selectList(b *bind.Block, s *scope) (shown []value) {
	for _, item := range b.Node.Children("select_list") {
		if item.Flag("columns") {
			refuse("COLUMNS")
		} else if item.Class() == "STAR" {
			only(item, "qualified_exclude_list")
		}
	}
	for _, column := range b.Columns {
		s.values[column] = t.expression(column.Expression, s)
		shown = append(shown, s.values[column])
	}
	if b.Open {
		refuse("a select list whose columns are not all known")
	}
	return shown
}

func (t *translator) grouping(b *bind.Block, shown []value, s *scope) string {
	n := b.Node
	var keys []string
	add := func(v value) {
		t.ordered(v, "GROUP BY")
		if at := slices.IndexFunc(shown, func(c value) bool { return c.sql == v.sql }); at >= 0 {
			v.sql = strconv.Itoa(at + 1)
		}
		keys = append(keys, v.sql)
	}
	if len(n.List("group_sets")) > 1 {
		refuseFor("Use UNION ALL.", "ROLLUP, CUBE or GROUPING SETS")
	}
	for _, key := range n.Children("group_expressions") {
		if at := t.position(key, b); at >= 0 {
			add(shown[at])
		} else {
			add(t.expression(key, s))
		}
	}
	for _, c := range shown {
		if b.GroupsByAll() && !c.aggregated && c.constant == nil {
			add(c)
		}
	}
	if keys == nil && isGrouped(n) && !s.aggregates {
		refuse("GROUP BY without a key or an aggregate")
	} else if keys == nil {
		return ""
	}
	return " GROUP BY " + strings.Join(keys, ", ")
}

// orderKeys also gives what must be selected only to be sorted by. Without a scope, there can be none of that.
func (t *translator) orderKeys(b *bind.Block, shown []value, s *scope) (keys []string, hidden []value) {
	for _, order := range b.Node.Modifier("ORDER_MODIFIER").Children("orders") {
		add := func(at int, kind Kind) {
			keys = append(keys, t.sortKey(value{sql: fmt.Sprintf("c%d", at), kind: kind}, order))
		}
		key := order.Child("expression")
		if key.Class() == "STAR" {
			only(key)
			for i, c := range shown {
				add(i, c.kind)
			}
			continue
		}
		at := t.position(key, b)
		if at >= 0 && key.Class() == "COLUMN_REF" && slices.ContainsFunc(b.Columns[at+1:], func(c *bind.Column) bool {
			return sqltree.SameName(c.Name, b.Columns[at].Name)
		}) {
			refuseFor("Order by its number.", "ORDER BY %s, which names two columns", b.Columns[at].Name)
		}
		if at < 0 && s == nil {
			refuse("ORDER BY an expression after UNION")
		} else if at < 0 {
			v := t.expression(key, s)
			at = slices.IndexFunc(shown, func(c value) bool { return c.sql == v.sql })
			if at < 0 {
				at, hidden = len(shown)+len(hidden), append(hidden, v)
			}
		}
		add(at, slices.Concat(shown, hidden)[at].kind)
	}
	return keys, hidden
}

func (t *translator) sortKey(v value, order node) string {
	key := t.ordered(v, "ORDER BY").sql
	if order.Type() == "DESCENDING" {
		key += " DESC"
	}
	if order.Text("null_order") == "NULLS FIRST" {
		return key + " NULLS FIRST"
	}
	return key + " NULLS LAST"
}

// finish sorts and limits.
func (t *translator) finish(n node, r relation, keys []string) relation {
	if keys != nil {
		names := make([]string, len(r.columns))
		for i := range names {
			names[i] = fmt.Sprintf("c%d", i)
		}
		r.sql = fmt.Sprintf("SELECT %s FROM (%s) %s ORDER BY %s",
			strings.Join(names, ", "), r.sql, t.alias(), strings.Join(keys, ", "))
	}
	for _, word := range []string{"limit", "offset"} {
		if count := n.Modifier("LIMIT_MODIFIER").Child(word); count != nil {
			text, _ := count.Literal("INTEGER")
			rows, err := strconv.ParseUint(text, 10, 31)
			if err != nil {
				refuse("a LIMIT or OFFSET that is not a plain number")
			}
			r.sql, t.Filters = r.sql+fmt.Sprintf(" %s %d", strings.ToUpper(word), rows), t.Filters || keys == nil
			t.Reduces = t.Reduces || keys != nil
		}
	}
	return r
}

func (t *translator) setOperation(b *bind.Block, outer *scope) relation {
	n := b.Node
	only(n, "modifiers", "cte_map", "children", "left", "right")
	word := n.Text("setop_type")
	if !slices.Contains([]string{"UNION", "EXCEPT", "INTERSECT"}, word) {
		refuse("UNION BY NAME")
	} else if n.Flag("setop_all") {
		word += " ALL"
	}
	children := b.Branches
	var out relation
	sides := make([][]value, len(children))
	parts := make([]string, len(children))
	for i, child := range children {
		r, alias := t.query(child, outer), t.alias()
		for j, c := range r.columns {
			sides[i] = append(sides[i], value{sql: fmt.Sprintf("c%d", j), kind: c.kind})
		}
		parts[i] = " FROM (" + r.sql + ") " + alias
		if i == 0 {
			out.columns = r.columns
		}
	}
	items := make([][]string, len(children))
	for j := range out.columns {
		var values []value
		for _, side := range sides {
			values = append(values, side[j])
		}
		for i, v := range t.alike(word, values...) {
			items[i], out.columns[j] = append(items[i], fmt.Sprintf("%s AS c%d", v.sql, j)), value{kind: v.kind}
		}
	}
	for i := range parts {
		parts[i] = "SELECT " + strings.Join(items[i], ", ") + parts[i]
	}
	out.sql = strings.Join(parts, " "+word+" ")
	keys, _ := t.orderKeys(b, out.columns, nil)
	return t.finish(n, out, keys)
}
