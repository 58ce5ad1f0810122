package bind

import (
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// These bound the work of seeing through one query. The manual's longest query takes a few hundred terms. Each check
// reads an expression anew, so a query that is only long, as with a list of many keys, gets more.
const (
	maxTerms     = 50_000
	termsPerNode = 16
)

// Bind resolves the names in a guarded tree, which must not change afterwards. tables has the dataset for each name.
func Bind(tree node, tables map[string]*Table) *Query {
	q := &Query{tree: tree, refs: map[nodeID]Ref{}, blocks: map[nodeID]*Block{}, budget: maxTerms}
	q.tables = tables
	binder := &binder{Query: q}
	q.Root = binder.bindQuery(tree, nil, nil)
	return q
}

type binder struct {
	*Query
}

// bindQuery binds a query that can see some CTEs, and the columns of an outer block.
func (r *binder) bindQuery(query node, scope sqltree.Scope, outer *Block) *Block {
	for _, entry := range query.Child("cte_map").Children("map") {
		cte := sqltree.CTE{Name: entry.Text("key"), Entry: entry}
		r.bindQuery(cte.Query(), scope, outer)
		scope = append(slices.Clip(scope), cte)
	}
	b := &Block{Node: query, Outer: outer, query: r.Query, scope: scope}
	r.blocks[idOf(query)] = b
	switch query.Type() {
	case "SELECT_NODE":
		r.bindSelect(b)
		r.Blocks = append(r.Blocks, b)
	case "SET_OPERATION_NODE":
		r.bindSetOperation(b)
		r.Blocks = append(r.Blocks, b)
	case "RECURSIVE_CTE_NODE":
		// The later rows of a recursion come from its earlier ones, so only the names of its columns are known.
		first := r.bindQuery(query.Child("left"), scope, outer)
		r.bindQuery(query.Child("right"), append(slices.Clip(scope), sqltree.CTE{Name: query.Text("cte_name")}), outer)
		b.takeNames(first)
	default:
		b.Open = true
	}
	return b
}

func (b *Block) takeNames(other *Block) {
	b.Open = b.Open || other.Open
	for _, column := range other.Columns {
		if findColumn(b.Columns, column.Name) == nil || len(b.Branches) <= 1 {
			b.Columns = append(b.Columns, &Column{Name: column.Name})
		}
	}
}

func (r *binder) bindSetOperation(b *Block) {
	for i, child := range b.Node.Children("children") {
		branch := r.bindQuery(child, b.scope, b.Outer)
		b.Branches = append(b.Branches, branch)
		b.OuterRefs = append(b.OuterRefs, branch.OuterRefs...)
		if i == 0 || b.unitesByName() {
			b.takeNames(branch)
		}
	}
	for _, key := range b.Node.Modifier("ORDER_MODIFIER").Children("orders") {
		r.bindSelected(key.Child("expression"), b)
	}
}

func (b *Block) unitesByName() bool { return b.Node.Text("setop_type") == "UNION_BY_NAME" }

func (r *binder) bindSelect(b *Block) {
	query := b.Node
	if from := query.Child("from_table"); !from.IsTable("EMPTY") {
		r.bindFrom(from, b)
	}
	for _, item := range query.Children("select_list") {
		if item.Class() == "STAR" {
			r.expandStar(item, b)
			continue
		}
		r.bindExpression(item, b, nil)
		b.Columns = append(b.Columns, &Column{Name: nameOf(item), Expression: item})
		// Only DuckDB knows how many columns COLUMNS(*) or the unnesting of a struct makes.
		b.Open = b.Open || unnestsStruct(item) || item.Any(func(n node) bool { return n.Flag("columns") })
	}
	for _, key := range query.Children("group_expressions") {
		if key.Class() != "CONSTANT" || !r.bindSelected(key, b) {
			r.bindExpression(key, b, nil)
		}
	}
	for _, clause := range []string{"where_clause", "having", "qualify"} {
		r.bindExpression(query.Child(clause), b, nil)
	}
	keys := query.Modifier("DISTINCT_MODIFIER").Children("distinct_on_targets")
	for _, order := range query.Modifier("ORDER_MODIFIER").Children("orders") {
		keys = append(keys, order.Child("expression"))
	}
	for _, key := range keys {
		if !r.bindSelected(key, b) && key.Class() != "STAR" {
			r.bindExpression(key, b, nil)
		}
	}
	b.Grouped = len(query.List("group_sets")) > 0 || query.Text("aggregate_handling") != "STANDARD_HANDLING" ||
		query.Child("having") != nil || slices.ContainsFunc(b.Aggregates, isAggregate)
}

// unnestsStruct reports whether a select item may make a column of each field of a struct. With a name, it is taken to
// unnest a list.
func unnestsStruct(item node) bool {
	return item.Function() == "unnest" && (item.Text("alias") == "" || len(item.Args()) > 1)
}

// nameOf is the name by which an outer query can read a select item, or "".
func nameOf(item node) string {
	inner := item
	for inner.Class() == "CAST" {
		inner = inner.Child("child")
	}
	switch f := functions.Find(inner.Function()); {
	case item.Text("alias") != "":
		return item.Text("alias")
	case f != nil:
		return strings.ToLower(f.Name)
	case functions.IsKeyedAggregate(inner.Function()):
		return inner.Function()
	case inner.Class() == "COLUMN_REF":
		path := inner.Texts("column_names")
		return path[len(path)-1]
	case inner.Type() == "STRUCT_EXTRACT":
		name, _ := inner.Children("children")[1].Literal("STRING")
		return name
	case item.Function() == "count_star":
		return "count"
	}
	return ""
}

// maxColumns bounds the columns of a block that are known by name.
const maxColumns = 5000

// expandStar adds the columns that a * in the select list stands for.
func (r *binder) expandStar(star node, b *Block) {
	if star.Flag("columns") || star.Child("expr") != nil {
		b.Open = true
		b.readsWholeRows = true
		return
	}
	for _, s := range b.Sources {
		if !covers(star, s) {
			continue
		}
		b.Open = b.Open || s.Open
		// CTEs that each select all of the last one twice double the columns every time.
		if len(b.Columns)+len(s.Columns) > maxColumns {
			b.Open = true
			return
		}
		for _, column := range s.Columns {
			skipped := column.merged && star.Text("relation_name") == "" || column.isHidden()
			if !skipped && !excludes(star, s, column.Name) {
				b.Columns = append(b.Columns, r.starColumn(star, s, column))
			}
		}
	}
}

// covers reports whether a * selects the columns of a source.
func covers(star node, s *Source) bool {
	of := star.Text("relation_name")
	return star.Class() == "STAR" && !s.Filtering && (of == "" || sqltree.SameName(of, s.Alias))
}

func excludes(star node, s *Source, name string) bool {
	isName := func(other string) bool { return sqltree.SameName(other, name) }
	return slices.ContainsFunc(star.Texts("exclude_list"), isName) ||
		slices.ContainsFunc(star.Children("qualified_exclude_list"), func(entry node) bool {
			return isName(entry.Text("column")) && sqltree.SameName(entry.Text("table"), s.Alias)
		})
}

func (r *binder) starColumn(star node, s *Source, column *Column) *Column {
	selected := &Column{Name: column.Name, Expression: r.refTo(s, column)}
	if other := column.yieldsTo; other != nil && star.Text("relation_name") == "" {
		selected.Expression = r.refTo(other.Source, other.Column)
	}
	for _, replacement := range star.Children("replace_list") {
		if sqltree.SameName(replacement.Text("key"), column.Name) {
			selected.Expression = replacement.Child("value")
			r.bindExpression(selected.Expression, s.Block, nil)
		}
	}
	for _, renaming := range star.Children("rename_list") {
		of := renaming.Child("key").Text("table")
		if sqltree.SameName(renaming.Child("key").Text("column"), column.Name) &&
			(of == "" || sqltree.SameName(of, s.Alias)) {
			selected.Name = renaming.Text("value")
		}
	}
	return selected
}

// refTo makes a bound reference to a column that the query reads without naming it.
func (q *Query) refTo(s *Source, column *Column) node {
	ref := sqltree.Column(column.Name)
	if s.Alias != "" {
		ref = sqltree.Column(s.Alias, column.Name)
	}
	q.refs[idOf(ref)] = Ref{Source: s, Column: column}
	return ref
}
