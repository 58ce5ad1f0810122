package bind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// bindFrom adds the sources and joins of a FROM, or of one side of a join, to a block.
func (r *binder) bindFrom(table node, b *Block) {
	if !table.IsTable("JOIN") || table.Text("alias") != "" {
		b.Sources = append(b.Sources, r.bindSource(table, b))
		return
	}
	start := len(b.Sources)
	r.bindFrom(table.Child("left"), b)
	middle := len(b.Sources)
	r.bindFrom(table.Child("right"), b)
	join := &Join{
		Node:  table,
		Kind:  strings.Replace(table.Text("join_type"), "OUTER", "FULL", 1),
		Left:  slices.Clone(b.Sources[start:middle]),
		Right: slices.Clone(b.Sources[middle:]),
	}
	b.joinStart = start
	r.bindExpression(table.Child("condition"), b, nil)
	b.joinStart = 0
	join.Conditions = append(table.Child("condition").Conjuncts(), r.bindUsing(join, b)...)
	for _, s := range join.Left {
		s.Nullable = s.Nullable || join.Kind == "RIGHT" || join.Kind == "FULL"
	}
	for _, s := range join.Right {
		s.Nullable = s.Nullable || join.Kind == "LEFT" || join.Kind == "FULL"
		s.Filtering = s.Filtering || join.Kind == "SEMI" || join.Kind == "ANTI"
	}
	b.Joins = append(b.Joins, join)
}

// bindUsing gives the equalities of a USING or a NATURAL join.
func (r *binder) bindUsing(join *Join, b *Block) (equalities []node) {
	names := join.Node.Texts("using_columns")
	if join.Node.Text("ref_type") == "NATURAL" {
		// An Edit names the columns that are matched before it adds any, for which it must know them all.
		b.readsWholeRows = b.readsWholeRows || slices.ContainsFunc(b.Sources, func(s *Source) bool { return s.Open })
		for _, s := range join.Right {
			for _, column := range s.Columns {
				if !column.isHidden() && !column.merged {
					names = append(names, column.Name)
				}
			}
		}
	}
	for _, name := range names {
		left, foundLeft := findAmong(join.Left, name)
		right, foundRight := findAmong(join.Right, name)
		if foundLeft && foundRight {
			right.Column.merged = true
			if join.Kind == "RIGHT" {
				left.Column.yieldsTo = &right
			}
			join.using = append(join.using, name)
			equality := sqltree.Equal(r.refTo(left.Source, left.Column), r.refTo(right.Source, right.Column))
			equalities = append(equalities, equality)
		}
	}
	return equalities
}

func (r *binder) bindSource(table node, b *Block) *Source {
	s := &Source{Node: table, Block: b, Alias: table.Text("alias")}
	switch at := b.scope.Find(table); {
	case at >= 0:
		cte := b.scope[at]
		s.Alias = cmp.Or(s.Alias, cte.Name)
		s.read(r.blocks[idOf(cte.Query())])
		s.rename(cte.Entry.Child("value").Texts("aliases"))
	case table.IsTable("BASE_TABLE"):
		name := sqltree.TableName(table)
		s.Alias = cmp.Or(s.Alias, name)
		s.Table = r.tables[name]
		for _, field := range s.Table.Fields {
			s.Columns = append(s.Columns, &Column{Name: field.Name, Field: field})
		}
	case table.IsTable("SUBQUERY"):
		s.read(r.bindQuery(table.Subquery(), b.scope, b))
	default:
		// A table function, VALUES, a PIVOT or a join with a name of its own.
		s.Open = true
		s.Alias = cmp.Or(s.Alias, table.Child("function").Function())
		r.bindExpression(table.Child("function"), b, nil)
		read, known := b.SourcesOf(table.Child("function"))
		s.Lateral = len(read) > 0 || !known
		r.bindInside(table, b)
	}
	s.rename(table.Texts("column_name_alias"))
	return s
}

// bindInside binds the subqueries of a table whose own columns are unknown.
func (r *binder) bindInside(table node, b *Block) {
	table.Walk(func(n node) bool {
		if n.IsQuery() && r.blocks[idOf(n)] == nil {
			r.bindQuery(n, b.scope, b)
		}
		switch at := b.scope.Find(n); {
		case at >= 0 && b.scope[at].Entry != nil:
			r.blocks[idOf(b.scope[at].Query())].readUnseen = true
		case at < 0 && n.IsTable("BASE_TABLE"):
			r.unseen = append(r.unseen, r.bindSource(n, b))
		}
		return !n.IsQuery()
	})
}

// read gives a source the columns of a query, which is nil inside its own recursion.
func (s *Source) read(query *Block) {
	if query == nil {
		s.Open = true
		return
	}
	s.Query = query
	s.Open = query.Open
	s.Lateral = len(query.OuterRefs) > 0
	query.Readers = append(query.Readers, s)
	// DuckDB calls a second column of one name name_1, and so on.
	repeats := map[string]int{}
	for _, column := range query.Columns {
		name := column.Name
		for folded := sqltree.Fold(name); name != "" && repeats[sqltree.Fold(name)] > 0; repeats[folded]++ {
			name = fmt.Sprintf("%s_%d", column.Name, repeats[folded])
		}
		repeats[sqltree.Fold(name)]++
		s.Columns = append(s.Columns, &Column{Name: name, Of: column})
	}
}

// rename gives the first columns other names.
func (s *Source) rename(names []string) {
	if s.Open && len(names) > 0 {
		// There is no telling which columns those are.
		s.Columns = nil
	}
	for i, name := range names {
		if i == len(s.Columns) {
			s.Columns, s.Open = append(s.Columns, &Column{}), true
		}
		s.Columns[i].Name = name
	}
}
