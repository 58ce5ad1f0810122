package bind

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// Edit is a copy of a query's tree that can be changed. Its methods take nodes and terms of the bound tree, and act on
// their copies.
type Edit struct {
	Tree node

	query  *Query
	copies map[nodeID]node
	// exposed has the references that Expose has given, and wrapped the nodes that Wrap has changed.
	exposed map[exposure]node
	wrapped map[nodeID]bool
	// taken has the folded names that the query uses.
	taken map[string]bool
}

type exposure struct {
	frame *Frame
	what  any
}

// Edit starts one.
func (q *Query) Edit() *Edit {
	e := &Edit{
		query:   q,
		copies:  map[nodeID]node{},
		exposed: map[exposure]node{},
		wrapped: map[nodeID]bool{},
	}
	e.Tree = e.duplicate(q.tree).(node)
	return e
}

func (e *Edit) duplicate(value any) any {
	switch value := value.(type) {
	case node:
		copied := make(node, len(value))
		for key, member := range value {
			copied[key] = e.duplicate(member)
		}
		e.copies[idOf(value)] = copied
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, member := range value {
			copied[i] = e.duplicate(member)
		}
		return copied
	}
	return value
}

// At gives the copy of a node, to be changed in place.
func (e *Edit) At(n node) node {
	if copied := e.copies[idOf(n)]; copied != nil {
		return copied
	}
	return n.Clone()
}

// Copy gives an expression as it now stands, to be used elsewhere in the same block. Each alias from the select list is
// spelled out, since not every clause can see those.
func (e *Edit) Copy(expression node) node { return e.copyOf(expression, false) }

// Qualified is Copy in which every column is named with its source, so that further sources cannot confuse it.
func (e *Edit) Qualified(expression node) node { return e.copyOf(expression, true) }

func (e *Edit) copyOf(expression node, qualify bool) node {
	type saved struct{ at, was node }
	var changed []saved
	// The names are changed where they stand and then put back, since only there is it known what each means.
	walkOwn(expression, func(n node) {
		ref, known := e.query.Ref(n)
		if !known || e.wrapped[idOf(n)] || idOf(n) == idOf(expression) {
			return
		}
		if spelled := e.spell(ref, qualify); spelled != nil {
			at := e.At(n)
			changed = append(changed, saved{at, at.Detach()})
			at.Become(spelled)
		}
	})
	copied := e.At(expression).Clone().Detach()
	for _, change := range changed {
		change.at.Become(change.was)
	}
	if ref, known := e.query.Ref(expression); known && !e.wrapped[idOf(expression)] {
		if spelled := e.spell(ref, qualify); spelled != nil {
			return spelled
		}
	}
	return copied
}

// spell gives another wording of a name, or nil if it can stay.
func (e *Edit) spell(ref Ref, qualify bool) node {
	switch {
	case ref.Source == nil && ref.Column.Expression != nil:
		return e.copyOf(ref.Column.Expression, qualify)
	case ref.Source != nil && qualify && !ref.Part:
		return sqltree.Column(e.alias(ref.Source), ref.Column.Name)
	}
	return nil
}

// Wrap puts something that is made of a term in the term's place, unless that place has been wrapped before.
func (e *Edit) Wrap(t *Term, around func(node) node) {
	if e.wrapped[idOf(t.Ref)] {
		return
	}
	at := e.At(t.Ref)
	inner := at.Detach()
	if at.Class() == "CONSTANT" && idOf(t.Ref) != idOf(t.Node) {
		// It is a position, as in ORDER BY 2.
		inner = e.Copy(t.Ref)
	}
	for _, column := range t.RefFrame.Block.Columns {
		if idOf(column.Expression) == idOf(t.Ref) && at.Class() == "COLUMN_REF" {
			at["alias"] = column.Name
		}
	}
	at.Become(around(inner))
	e.wrapped[idOf(t.Ref)] = true
}

// Lift gives an expression for a term that can stand in the block of some rows, wherever the term is written.
func (e *Edit) Lift(rows *Rows, t *Term) node {
	if _, isNumber := t.Node.Literal("INTEGER", "NUMERIC"); isNumber {
		return t.Node.Clone().Detach()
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

// Surround puts a subquery in a source's place, which has further columns and only the rows that pass some conditions.
func (e *Edit) Surround(s *Source, added []node, conditions ...node) {
	// What is inside the source stays the same nodes, so that it can still be edited.
	inner := sqltree.As(e.At(s.Node), e.alias(s))
	items := append([]node{sqltree.Star()}, added...)
	for _, column := range e.query.hiddenRead(s) {
		items = append(items, sqltree.As(sqltree.Column(e.alias(s), column), column))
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

var notInName = regexp.MustCompile(`[^\pL\pN]+`)

// NewName makes a name that nothing in the query has.
func (e *Edit) NewName(wish string) string {
	if e.taken == nil {
		e.taken = map[string]bool{}
		for _, b := range e.query.Blocks {
			for _, column := range b.Columns {
				e.taken[sqltree.Fold(column.Name)] = true
			}
			for _, s := range b.Sources {
				e.taken[sqltree.Fold(s.Alias)] = true
				for _, column := range s.Columns {
					e.taken[sqltree.Fold(column.Name)] = true
				}
			}
		}
	}
	stem := strings.Trim(notInName.ReplaceAllString(sqltree.Fold(wish), "_"), "_")
	name := stem
	for n := 2; e.taken[name]; n++ {
		name = fmt.Sprintf("%s_%d", stem, n)
	}
	e.taken[name] = true
	return name
}

// RowsOf gives a query of some expressions for each row that a block's FROM and WHERE give, and that passes further
// conditions. If the block is run for each row of an outer source, so is the query, and outer names its further column
// that tells those rows apart. The query is nil if it cannot run alone.
func (e *Edit) RowsOf(b *Block, items []node, conditions ...node) (query node, outer []string) {
	for _, condition := range b.Where() {
		conditions = append(conditions, e.Copy(condition))
	}
	query = sqltree.Select(items, e.At(b.Node).Child("from_table").Clone(), conditions...)
	if len(b.OuterRefs) == 0 {
		return e.Enclose(b, query), nil
	}
	sources, _ := b.SourcesOf(sqltree.And(b.OuterRefs...))
	if len(sources) != 1 || sources[0].Lateral {
		return nil, nil
	}
	s := sources[0]
	id := sqltree.As(e.RowOfSource(s), e.NewName("outer_row"))
	from, conditions, _ := e.Among(s.Block, sources, b.Node)
	star := sqltree.Star()
	star["relation_name"] = e.NewName("each")
	from = crossJoin(from, sqltree.Derived(query, star.Text("relation_name")))
	return e.Enclose(b, sqltree.Select([]node{star, id}, from, conditions...)), []string{id.Text("alias")}
}

func crossJoin(left, right node) node {
	return node{"type": "JOIN", "join_type": "INNER", "ref_type": "CROSS", "left": left, "right": right}
}

// SpellOutUsing gives a join that has USING or is NATURAL an ON instead. Each column that it made one of two is then
// the left side's.
func (e *Edit) SpellOutUsing(join *Join, condition node) {
	at := e.At(join.Node)
	at["ref_type"], at["using_columns"], at["condition"] = "REGULAR", []any{}, condition
	for _, s := range join.Right {
		for _, column := range s.Columns {
			if !column.merged {
				continue
			}
			for _, star := range e.stars(s) {
				if star.Text("relation_name") == "" {
					entry := node{"table": e.alias(s), "column": column.Name}
					star["qualified_exclude_list"] = append(star.List("qualified_exclude_list"), entry)
				}
			}
			s.Block.Expressions(func(n node) {
				if ref, known := e.query.Ref(n); known && ref.Source != nil &&
					sqltree.SameName(ref.Column.Name, column.Name) {
					e.At(n).Become(e.Qualified(n))
				}
			})
		}
	}
}

// Among gives a FROM of some sources of a block or of those around it, with the conditions that need no others.
// It leaves out any condition that has the given test in it. ok is false if they cannot stand alone.
func (e *Edit) Among(b *Block, sources []*Source, test node) (from node, conditions []node, ok bool) {
	for _, s := range sources {
		if s.Lateral {
			return nil, nil, false
		}
		if from == nil {
			from = e.Table(s)
		} else {
			from = crossJoin(from, e.Table(s))
		}
	}
	for _, condition := range b.ConditionsAmong(sources) {
		if !condition.Any(func(n node) bool { return idOf(n) == idOf(test) }) {
			conditions = append(conditions, e.Qualified(condition))
		}
	}
	return from, conditions, true
}

// Enclose wraps a query in the CTEs that a block can see and that it uses. It is nil if it needs a recursion's rows.
func (e *Edit) Enclose(b *Block, query node) node {
	scope := slices.Clone(b.scope)
	for i, cte := range scope {
		if cte.Entry != nil {
			scope[i].Entry = e.At(cte.Entry)
		}
	}
	return scope.Enclose(query)
}
