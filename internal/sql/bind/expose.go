package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// This file has the edits that make a value visible in a block which could not name it.

// Lift gives an expression for a term that can stand in the block of some rows, wherever the term is written.
func (e *Edit) Lift(rows *Rows, t *Term) node {
	if _, isNumber := t.Node.Literal("INTEGER", "NUMERIC"); isNumber {
		return t.Node.Clone().Detach()
	}
	if t.isElse {
		isTrue := sqltree.Equal(e.Lift(rows, t.Args[0]), sqltree.Constant("BOOLEAN", "true"))
		isTrue["type"] = "COMPARE_DISTINCT_FROM"
		return isTrue
	}
	if t.RefFrame.Rows != rows || t.RefFrame.Parent == nil {
		return e.Copy(t.Ref)
	}
	name := strings.ToLower(t.Name)
	if t.Column != nil {
		name = t.Input.Source.Alias + "_" + t.Column.Name
	}
	return e.expose(exposure{t.RefFrame, idOf(t.Ref)}, name, func() node { return e.Copy(t.Ref) })
}

// Carry gives an expression that stands, in the block of a frame's Rows, for one that is written for the frame.
func (e *Edit) Carry(f *Frame, name string, expression node) node {
	return e.expose(exposure{f, idOf(expression)}, name, func() node { return expression })
}

// RowOf gives an expression that tells the rows of an input apart, in the block of its Rows.
// The input must not be Dependent.
func (e *Edit) RowOf(input *Input) node {
	s := input.Source
	return e.expose(exposure{input.Frame, input}, s.Alias+"_row", func() node { return e.RowOfSource(s) })
}

// RowOfSource is RowOf for a source, in its own block.
func (e *Edit) RowOfSource(s *Source) node {
	key := exposure{what: s}
	if e.exposed[key] != nil {
		return e.exposed[key].Clone()
	}
	alias := e.alias(s)
	name := RowID
	if own := findColumn(s.Columns, RowID); own == nil || !own.isHidden() {
		name = e.NewName(alias + "_row")
		e.Surround(s, []node{sqltree.As(RowNumber(), name)})
	}
	e.exposed[key] = sqltree.Column(alias, name)
	return e.exposed[key].Clone()
}

// RowNumber builds row_number() OVER ().
func RowNumber() node {
	number := sqltree.Call("row_number")
	number["class"], number["type"] = "WINDOW", "WINDOW_ROW_NUMBER"
	number["start"], number["end"] = "UNBOUNDED_PRECEDING", "CURRENT_ROW_RANGE"
	return number
}

// Widen adds a column to each of the Selects of the query that an input is, and gives a reference to it in the block
// of the input's Rows. value gives the expression for each, by its position.
func (e *Edit) Widen(input *Input, name string, value func(int, *Block) node) node {
	s := input.Source
	name = e.NewName(name)
	for i, b := range s.Query.Selects() {
		e.Select(b, value(i, b), name)
	}
	for _, reader := range s.Query.Readers {
		e.hide(reader, name)
	}
	return e.Carry(input.Frame, name, sqltree.Column(e.alias(s), name))
}

// AddColumn gives a source a further column, which * leaves out, and gives a reference to it.
// The expression may read the source's own columns.
func (e *Edit) AddColumn(s *Source, name string, expression node) node {
	name = e.NewName(name)
	e.Surround(s, []node{sqltree.As(expression, name)})
	return sqltree.Column(e.alias(s), name)
}

// KeepHidden has all of a source's hidden fields stay within reach when it gets further columns, and not only those
// that the query names.
func (e *Edit) KeepHidden(s *Source) { e.keepsHidden = append(e.keepsHidden, s) }

// Surround puts a subquery in a source's place, which has further columns and only the rows that pass some conditions.
func (e *Edit) Surround(s *Source, added []node, conditions ...node) {
	// What is inside the source stays the same nodes, so that it can still be edited.
	inner := sqltree.As(e.At(s.Node), e.alias(s))
	items := append([]node{sqltree.Star()}, added...)
	for _, column := range s.Columns {
		if column.isHidden() && (column.named || slices.Contains(e.keepsHidden, s)) {
			items = append(items, sqltree.As(sqltree.Column(e.alias(s), column.Name), column.Name))
		}
	}
	at := e.At(s.Node)
	if at.Flag(surroundedKey) {
		// The hidden fields are ordinary columns of the subquery that is there.
		items = items[:1+len(added)]
	}
	at.Become(sqltree.Derived(sqltree.Select(items, inner, conditions...), ""))
	at["alias"], at[surroundedKey] = e.alias(s), true
	for _, item := range items[1:] {
		e.hide(s, item.Text("alias"))
	}
}

const surroundedKey = "@surrounded"

// Table gives a source as it now stands, with its alias, to be read in another FROM.
func (e *Edit) Table(s *Source) node {
	alias := e.alias(s)
	table := e.At(s.Node).Clone()
	table["alias"] = alias
	return table
}

// alias gives a source a name if it has none.
func (e *Edit) alias(s *Source) string {
	at := e.At(s.Node)
	if s.Alias == "" && at.Text("alias") == "" {
		at["alias"] = e.NewName("sub")
	}
	return cmp.Or(s.Alias, at.Text("alias"))
}

// expose carries a value up from a frame, through each select list on the way, and gives a reference to it.
func (e *Edit) expose(key exposure, name string, value func() node) node {
	if e.exposed[key] != nil {
		return e.exposed[key].Clone()
	}
	expression := value()
	if key.frame.Parent != nil {
		name = e.NewName(name)
	}
	selected := false
	for f := key.frame; f.Parent != nil; f = f.Parent {
		if !selected {
			e.Select(f.Block, expression, name)
		}
		// A * that would select the new column saves naming it, except in the last block, whose result must not change.
		selected = f.Parent.Parent != nil && len(e.stars(f.Via)) == 1
		e.spellOutNatural(f.Via.Block)
		for _, reader := range f.Block.Readers {
			if reader != f.Via || !selected {
				e.hide(reader, name)
			}
		}
		expression = sqltree.Column(e.alias(f.Via), name)
	}
	e.exposed[key] = expression
	return expression.Clone()
}

// Select adds a column to the end of a block's.
func (e *Edit) Select(b *Block, expression node, name string) {
	at := e.At(b.Node)
	at["select_list"] = append(at.List("select_list"), sqltree.As(expression, name))
}

// GroupByAll words a SELECT DISTINCT as GROUP BY ALL, so that it can also select aggregates.
func (e *Edit) GroupByAll(b *Block) {
	at := e.At(b.Node)
	at["aggregate_handling"] = "FORCE_AGGREGATES"
	at["modifiers"] = slices.DeleteFunc(at.List("modifiers"), func(modifier any) bool {
		return modifier.(node).Type() == "DISTINCT_MODIFIER"
	})
}

// stars gives the copy of each * that selects a source's columns.
func (e *Edit) stars(s *Source) (stars []node) {
	for _, item := range s.Block.Node.Children("select_list") {
		walkOwn(item, func(n node) {
			if covers(n, s) && (idOf(n) == idOf(item) || n.Flag("columns")) {
				stars = append(stars, e.At(n))
			}
		})
	}
	return stars
}

// hide keeps a column that has been added to a source out of its block's *.
func (e *Edit) hide(s *Source, name string) {
	e.spellOutNatural(s.Block)
	for _, star := range e.stars(s) {
		if !excludes(star, s, name) {
			entry := node{"table": e.alias(s), "column": name}
			star["qualified_exclude_list"] = append(star.List("qualified_exclude_list"), entry)
		}
	}
}

// spellOutNatural gives a block's NATURAL joins a USING, so that they do not match columns that are added.
func (e *Edit) spellOutNatural(b *Block) {
	for _, join := range b.Joins {
		isOpen := slices.ContainsFunc(slices.Concat(join.Left, join.Right), func(s *Source) bool { return s.Open })
		if at := e.At(join.Node); at.Text("ref_type") == "NATURAL" && len(join.using) > 0 && !isOpen {
			at["ref_type"], at["using_columns"] = "REGULAR", slices.Clone(join.using)
		}
	}
}
