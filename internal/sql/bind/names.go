package bind

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// bindExpression resolves the names in an expression of a block. parameters are those of the lambdas around it.
func (r *binder) bindExpression(n node, b *Block, parameters []string) {
	r.budget += termsPerNode
	switch {
	case n == nil:
		return
	case n.IsQuery():
		r.bindQuery(n, b.scope, b)
		return
	case n.Class() == "COLUMN_REF":
		if !slices.Contains(parameters, sqltree.Fold(n.Texts("column_names")[0])) {
			r.bindName(n, b)
		}
		return
	case n.Class() == "LAMBDA":
		n.Child("lhs").Walk(func(parameter node) bool {
			for _, name := range parameter.Texts("column_names") {
				parameters = append(slices.Clip(parameters), sqltree.Fold(name))
			}
			return true
		})
	case n.Class() == "STAR" || n.Class() == "POSITIONAL_REFERENCE":
		b.readsWholeRows = true
	case callsAggregate(n):
		b.Aggregates = append(b.Aggregates, n)
	}
	n.EachChild(func(_ string, child node) { r.bindExpression(child, b, parameters) })
	if inner := r.Subquery(n); n.Class() == "SUBQUERY" && inner != nil {
		inner.Holder = n
	}
}

// bindName looks for a column in the block, and then in each block around it.
func (r *binder) bindName(n node, b *Block) {
	path := n.Texts("column_names")
	for holder := b; holder != nil; holder = holder.Outer {
		ref, found := holder.find(path)
		if !found && holder == b && len(path) == 1 {
			ref.Column = findColumn(b.Columns, path[0])
			found = ref.Column != nil
		}
		if !found && len(path) == 1 && findColumn(holder.Columns, path[0]) != nil {
			// It may be an alias of a block around this one, which only DuckDB knows the rules for.
			b.query.doubtful = append(b.query.doubtful, n)
		}
		if !found && len(path) == 1 && holder.named(path[0]) != nil {
			holder.readsWholeRows = true
			return
		}
		if !found {
			continue
		}
		if ref.Source == nil && b.Outer.sees(path) {
			b.query.doubtful = append(b.query.doubtful, n)
		}
		r.refs[idOf(n)] = ref
		ref.Column.named = true
		for inner := b; inner != holder; inner = inner.Outer {
			inner.OuterRefs = append(inner.OuterRefs, n)
		}
		return
	}
	for inner := b; inner != nil; inner = inner.Outer {
		inner.guesses = true
	}
	// Nothing that is in sight has it, so it is from the one source whose columns are not all known, or else hidden.
	holders := slices.DeleteFunc(slices.Clone(b.Sources), func(s *Source) bool { return !s.Open })
	if len(holders) == 0 {
		holders = slices.DeleteFunc(slices.Clone(b.Sources), func(s *Source) bool { return s.column(path[0]) == nil })
	}
	if len(holders) == 1 {
		column := holders[0].column(path[0])
		column.named = true
		r.refs[idOf(n)] = Ref{Source: holders[0], Column: column, Part: len(path) > 1}
	}
}

// bindSelected resolves a key that is the position or the name of one of the block's own columns.
func (r *binder) bindSelected(key node, b *Block) bool {
	var column *Column
	text, isNumber := key.Literal("INTEGER")
	if position, _ := strconv.Atoi(text); isNumber && !b.Open && position >= 1 && position <= len(b.Columns) {
		column = b.Columns[position-1]
	} else if path := key.Texts("column_names"); len(path) == 1 {
		column = findColumn(b.Columns, path[0])
	}
	if column != nil {
		r.refs[idOf(key)] = Ref{Column: column}
	}
	return column != nil
}

// find looks for a column among the block's sources.
func (b *Block) find(path []string) (Ref, bool) {
	if s := b.named(path[0]); s != nil && len(path) > 1 {
		if column := s.column(path[1]); column != nil {
			return Ref{Source: s, Column: column, Part: len(path) > 2}, true
		}
	}
	// A name in ON means a column of its own join, even if an earlier table has one like it.
	visible := slices.Concat(b.Sources[b.joinStart:], b.Sources[:b.joinStart])
	visible = slices.DeleteFunc(visible, func(s *Source) bool { return s.Filtering })
	ref, found := findAmong(visible, path[0])
	ref.Part = len(path) > 1
	return ref, found
}

// sees reports whether the block, which may be nil, or one around it has a column.
func (b *Block) sees(path []string) bool {
	for ; b != nil; b = b.Outer {
		if _, found := b.find(path); found {
			return true
		}
	}
	return false
}

func (b *Block) named(alias string) *Source {
	for _, s := range b.Sources {
		if sqltree.SameName(s.Alias, alias) {
			return s
		}
	}
	return nil
}

// findAmong gives the leftmost column with a name that is not hidden.
func findAmong(sources []*Source, name string) (Ref, bool) {
	for _, s := range sources {
		if column := findColumn(s.Columns, name); column != nil && !column.isHidden() {
			return *cmp.Or(column.yieldsTo, &Ref{Source: s, Column: column}), true
		}
	}
	return Ref{}, false
}

func (c *Column) isHidden() bool { return c.Field != nil && c.Field.Hidden }

// column finds a column of the source. If not all are known, it takes the query's word that there is one.
func (s *Source) column(name string) *Column {
	column := findColumn(s.Columns, name)
	if column == nil && s.Open {
		column = &Column{Name: name}
		s.Columns = append(s.Columns, column)
	}
	return column
}

func findColumn(columns []*Column, name string) *Column {
	for _, column := range columns {
		if sqltree.SameName(column.Name, name) {
			return column
		}
	}
	return nil
}
