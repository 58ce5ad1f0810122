package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// relation is a translated query, whose columns are called c0, c1 and so on.
type relation struct {
	sql        string
	columns    []column
	correlated bool
}

func (t *translator) query(n node, outer *scope) relation {
	for _, entry := range n.Child("cte_map").Children("map") {
		outer = &scope{outer: outer, with: map[string]definition{sqltree.Fold(entry.Text("key")): {entry, outer}}}
	}
	for _, modifier := range n.Children("modifiers") {
		if !slices.Contains([]string{"DISTINCT_MODIFIER", "ORDER_MODIFIER", "LIMIT_MODIFIER"}, modifier.Type()) ||
			cmp.Or(modifier.Text("limit_type"), "ROW_COUNT") != "ROW_COUNT" {
			refuse("a LIMIT in per cent")
		}
	}
	switch n.Type() {
	case "SELECT_NODE":
		return t.selection(n, &scope{outer: outer})
	case "SET_OPERATION_NODE":
		return t.setOperation(n, outer)
	}
	refuse("WITH RECURSIVE")
	return relation{}
}

func (t *translator) selection(n node, s *scope) relation {
	only(n, "modifiers", "cte_map", "select_list", "from_table", "where_clause", "group_expressions", "having")
	rows := ""
	if !n.Child("from_table").IsTable("EMPTY") {
		rows = " FROM " + t.from(n.Child("from_table"), s)
	}
	for _, item := range n.Children("select_list") {
		t.item(item, s)
	}
	if where := n.Child("where_clause"); where != nil {
		rows, t.Filters = rows+" WHERE "+t.joinCondition(where, s), true
	}
	tail := t.grouping(n, s)
	if having := n.Child("having"); having != nil {
		tail += " HAVING " + t.as(Bool, t.expression(having, s), "HAVING").sql
	}
	shown, head := slices.Clone(s.items), "SELECT "
	keys, hidden := t.orderKeys(n, shown, s)
	if distinct := n.Modifier("DISTINCT_MODIFIER"); distinct != nil {
		head += "DISTINCT "
		if len(distinct.List("distinct_on_targets")) > 0 || len(hidden) > 0 {
			refuseFor("Use row_number().", "DISTINCT ON, or DISTINCT in the order of something that is not selected")
		}
		for _, c := range shown {
			t.ordered(c.value, "DISTINCT")
		}
	}
	t.Reduces = t.Reduces || head != "SELECT " || isGrouped(n) || s.aggregates
	var items []string
	for i, c := range slices.Concat(shown, hidden) {
		items = append(items, fmt.Sprintf("%s AS c%d", c.sql, i))
	}
	return t.finish(n, relation{head + strings.Join(items, ", ") + rows + tail, shown, s.correlated}, keys)
}

func isGrouped(n node) bool {
	return len(n.List("group_sets")) > 0 || n.Text("aggregate_handling") != "STANDARD_HANDLING"
}

func (t *translator) item(n node, s *scope) {
	if n.Class() != "STAR" {
		s.items = append(s.items, column{value: t.expression(n, s), name: itemName(n)})
		return
	}
	only(n, "qualified_exclude_list")
	if n.Flag("columns") {
		refuse("COLUMNS")
	}
	of := n.Text("relation_name")
	for _, c := range s.columns {
		excluded := slices.ContainsFunc(n.Texts("exclude_list"), func(name string) bool {
			return sqltree.SameName(name, c.name)
		})
		excluded = excluded || slices.ContainsFunc(n.Children("qualified_exclude_list"), func(entry node) bool {
			return sqltree.SameName(entry.Text("table"), c.table) && sqltree.SameName(entry.Text("column"), c.name)
		})
		if !excluded && (of == "" && !c.merged || of != "" && sqltree.SameName(of, c.table)) {
			s.items = append(s.items, column{value: c.value, name: c.name})
		}
	}
}

func itemName(n node) string {
	alias := n.Text("alias")
	for n.Class() == "CAST" {
		n = n.Child("child")
	}
	switch path, f := n.Texts("column_names"), functions.Find(n.Function()); {
	case alias != "":
		return alias
	case len(path) > 0:
		return path[len(path)-1]
	case f != nil:
		return f.Name
	case n.Function() == "count_star" && n.Child("filter") == nil:
		return "count"
	}
	return ""
}

// position is that of the item which a number in GROUP BY or ORDER BY means, or -1.
func position(n node, items []column) int {
	text, ok := n.Literal("INTEGER")
	if at, _ := strconv.Atoi(text); ok && at >= 1 && at <= len(items) {
		return at - 1
	}
	return -1
}

func (t *translator) grouping(n node, s *scope) string {
	var keys []string
	add := func(v value) {
		t.ordered(v, "GROUP BY")
		if at := slices.IndexFunc(s.items, func(c column) bool { return c.sql == v.sql }); at >= 0 {
			v.sql = strconv.Itoa(at + 1)
		}
		keys = append(keys, v.sql)
	}
	if len(n.List("group_sets")) > 1 {
		refuseFor("Use UNION ALL.", "ROLLUP, CUBE or GROUPING SETS")
	}
	for _, key := range n.Children("group_expressions") {
		if at := position(key, s.items); at >= 0 {
			add(s.items[at].value)
		} else {
			add(t.expression(key, s))
		}
	}
	for _, c := range s.items {
		if n.Text("aggregate_handling") == "FORCE_AGGREGATES" && !c.aggregated && c.constant == nil {
			add(c.value)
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
func (t *translator) orderKeys(n node, shown []column, s *scope) (keys []string, hidden []column) {
	for _, order := range n.Modifier("ORDER_MODIFIER").Children("orders") {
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
		at := position(key, shown)
		if path := key.Texts("column_names"); len(path) == 1 {
			if at = find(shown, path); at >= 0 && find(shown[at+1:], path) >= 0 {
				refuseFor("Order by its number.", "ORDER BY %s, which names two columns", path[0])
			}
		}
		if at < 0 && s == nil {
			refuse("ORDER BY an expression after UNION")
		} else if at < 0 {
			v := t.expression(key, s)
			if at = slices.IndexFunc(shown, func(c column) bool { return c.sql == v.sql }); at < 0 {
				at, hidden = len(shown)+len(hidden), append(hidden, column{value: v})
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

func (t *translator) setOperation(n node, outer *scope) relation {
	only(n, "modifiers", "cte_map", "children", "left", "right")
	word := n.Text("setop_type")
	if !slices.Contains([]string{"UNION", "EXCEPT", "INTERSECT"}, word) {
		refuse("UNION BY NAME")
	} else if n.Flag("setop_all") {
		word += " ALL"
	}
	children := n.Children("children")
	if len(children) == 0 {
		children = []node{n.Child("left"), n.Child("right")}
	}
	var out relation
	sides := make([][]value, len(children))
	parts := make([]string, len(children))
	for i, child := range children {
		r, alias := t.query(child, outer), t.alias()
		for j, c := range r.columns {
			sides[i] = append(sides[i], value{sql: fmt.Sprintf("c%d", j), kind: c.kind})
		}
		parts[i], out.correlated = " FROM ("+r.sql+") "+alias, out.correlated || r.correlated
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
			items[i], out.columns[j].value = append(items[i], fmt.Sprintf("%s AS c%d", v.sql, j)), value{kind: v.kind}
		}
	}
	for i := range parts {
		parts[i] = "SELECT " + strings.Join(items[i], ", ") + parts[i]
	}
	out.sql = strings.Join(parts, " "+word+" ")
	keys, _ := t.orderKeys(n, out.columns, nil)
	return t.finish(n, out, keys)
}
