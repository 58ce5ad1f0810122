package plan

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// People and models word one search in many ways. Normalise reads them all on the bound tree, where aliases and
// subqueries no longer matter, and reduces them to the three that the planner has an index for:
//
//   - A bound. "ST_Distance(a, b) / 1000 BETWEEN 1 AND 2" implies ST_Distance(a, b) <= 2000, and that is added to the
//     join. See bounds.go.
//   - The nearest few. min(), row_number(), DISTINCT ON and LIMIT over a distance need only the nearest rows to each
//     row of one table. See closest.go.
//   - The matches, and one failure. sum(CASE WHEN ST_Contains(a, b) ...) over a cross join needs no more. See guarded.go.
//
// Each only narrows down the pairs. All that the user wrote stays in the query, and decides.

// Normalise gives the query with those additions, or nil if it needs none.
func Normalise(q *bind.Query) node {
	n := &normaliser{query: q}
	for _, b := range q.Blocks {
		if len(b.Sources) == 0 || !b.Node.Any(isSpatialCall) && !slices.ContainsFunc(b.Sources, isSubquery) {
			continue
		}
		n.spellFusedAliases(b)
		n.addBounds(b)
		n.findNearest(b)
		n.findGuarded(b)
	}
	if n.edit == nil || q.Exhausted() {
		return nil
	}
	return n.edit.Tree
}

// standaloneKey marks a subquery that reads no column from outside itself and gives the same each time, and so can be
// worked out anywhere.
const standaloneKey = "@standalone"

// MarkStandalone tells the planner of those.
func MarkStandalone(q *bind.Query, e *bind.Edit) {
	for _, b := range q.Blocks {
		if b.Holder != nil && b.StandsAlone() && !mayVary(q, b) {
			e.At(b.Holder)[standaloneKey] = true
		}
	}
}

// mayVary reports whether a block could give other rows a second time, as with a tie under its LIMIT.
func mayVary(q *bind.Query, b *bind.Block) bool {
	// Which CTEs it reads is not followed, so it is enough that any of the query's may vary.
	return b.Node.Any(picksRows) || slices.ContainsFunc(q.Blocks, func(other *bind.Block) bool {
		isCTE := slices.ContainsFunc(other.Readers, func(s *bind.Source) bool { return s.Node.IsTable("BASE_TABLE") })
		return isCTE && other.Node.Any(picksRows)
	})
}

func picksRows(n node) bool {
	name := n.Function()
	isOrderless := slices.Contains(orderless, name) || !bind.IsAggregateName(name)
	return !isOrderless || slices.Contains(volatile, name) || n.Class() == "WINDOW" || n.Child("sample") != nil ||
		n.Type() == "LIMIT_MODIFIER" || len(n.List("distinct_on_targets")) > 0
}

func isSpatialCall(n node) bool      { return functions.Find(n.Function()) != nil }
func isSubquery(s *bind.Source) bool { return s.Query != nil }

type normaliser struct {
	query *bind.Query
	// edit is nil until something changes.
	edit *bind.Edit
}

func (n *normaliser) editing() *bind.Edit {
	if n.edit == nil {
		n.edit = n.query.Edit()
	}
	return n.edit
}

// addCondition adds to the ON of a join, or for nil to the WHERE of a block.
func (n *normaliser) addCondition(b *bind.Block, join *bind.Join, condition node) {
	holder, key := n.editing().At(b.Node), "where_clause"
	if join != nil {
		holder, key = n.edit.At(join.Node), "condition"
	}
	holder[key] = sqltree.And(append(holder.Child(key).Conjuncts(), condition)...)
}

// spellFusedAliases replaces the aliases of measures that will be fused. DuckDB refuses an alias of a costly function
// anywhere but as a sort key, and the query would lose its whole plan.
func (n *normaliser) spellFusedAliases(b *bind.Block) {
	var keys []node
	for _, order := range b.Node.Modifier("ORDER_MODIFIER").Children("orders") {
		keys = append(keys, order.Child("expression"))
	}
	b.Expressions(func(name node) {
		ref, known := n.query.Ref(name)
		if !known || ref.Source != nil || name.Class() != "COLUMN_REF" {
			return
		}
		t := b.Rows().Term(name)
		isFused := t.Any(func(part *bind.Term) bool { return part.Is("ST_Intersection", "ST_MakeLine") })
		varies := t.Any(func(part *bind.Term) bool { return slices.Contains(volatile, part.Name) })
		if isFused && !varies &&
			!slices.ContainsFunc(keys, func(key node) bool { return sqltree.Same(key, name) }) {
			n.editing().Wrap(t, func(node) node { return n.edit.Copy(name) })
		}
	})
}

// meeting is the place where the rows of two geometries are paired.
type meeting struct {
	frame *bind.Frame
	// geometries are as they are written there, and sources are those that they read.
	geometries [2]node
	sources    [2]*bind.Source
}

// meetingOf finds where the first two arguments of a call come from two sources. It is nil if they do not.
func meetingOf(call *bind.Term) *meeting {
	a, b := call.Args[0], call.Args[1]
	if !isSteady(a) || !isSteady(b) {
		return nil
	}
	m := meetingIn(call.Frame, call.Node.Args()[0], call.Node.Args()[1])
	if m == nil && a.Frame == b.Frame {
		// A subquery has paired them already, and selects both.
		m = meetingIn(a.Frame, a.Node, b.Node)
	}
	return m
}

func meetingIn(f *bind.Frame, a, b node) *meeting {
	m := &meeting{frame: f, geometries: [2]node{a, b}}
	for i, geometry := range m.geometries {
		sources, known := f.Block.SourcesOf(geometry)
		if !known || len(sources) != 1 {
			return nil
		}
		m.sources[i] = sources[0]
	}
	// LATERAL (SELECT ST_Distance(a.geom, b.geom) AS d) only names a value of the rows outside it.
	for m.sources[0].Block != m.frame.Block && m.sources[1].Block != m.frame.Block && m.frame.Parent != nil {
		m.frame = m.frame.Parent
	}
	if m.sources[0] == m.sources[1] {
		return nil
	}
	return m
}

// isSteady reports whether a term has the same value if it is worked out again, further in.
func isSteady(t *bind.Term) bool {
	return t.IsKnown() && !t.Any(func(part *bind.Term) bool {
		return slices.Contains(volatile, part.Name) || part.Input != nil && part.Column == nil ||
			bind.IsAggregateName(part.Name)
	})
}

// spell gives a term as an expression for a frame's block, or nil if it cannot be written there.
func (n *normaliser) spell(t *bind.Term, f *bind.Frame) node {
	switch {
	case !isSteady(t):
		return nil
	case t.RefFrame == f:
		return n.editing().Qualified(t.Ref)
	case t.Frame == f, t.Node.Class() == "CONSTANT":
		return n.editing().Qualified(t.Node)
	case t.Column != nil || t.Subquery() != nil || t.Node.Class() == "CASE" || t.Name == "STRUCT_EXTRACT":
		return nil
	}
	// It is written further out, of parts that may each be written here.
	spelled := t.Node.Clone().Detach()
	operands := operandsIn(spelled)
	if len(operands) != len(t.Args) {
		return nil
	}
	for i, operand := range t.Args {
		part := n.spell(operand, f)
		if part == nil {
			return nil
		}
		operands[i].Become(part)
	}
	return spelled
}

// operandsIn lists a node's operands in the order of bind.Term's Args.
func operandsIn(n node) []node {
	operands := n.Args()
	for _, key := range []string{"child", "left", "right", "input", "lower", "upper"} {
		if operand := n.Child(key); operand != nil {
			operands = append(operands, operand)
		}
	}
	return append(operands, n.Children("children")...)
}

// passesUp reports whether rows can be left out in a frame with no other effect, as far up as another, than that those
// very rows are missing there. join is the outer join there that may fill them with NULLs, or nil.
func passesUp(from, to *bind.Frame, join *bind.Join) bool {
	for f := from; f != to; f = f.Parent {
		if f.Parent == nil || len(windowsOf(f.Block)) > 0 || !isPlainSubquery(f) {
			return false
		}
		isOptional := f.Parent == to && join != nil && isDropped(f.Via, join)
		if (f.Via.Nullable || f.Via.Filtering) && !isOptional {
			return false
		}
	}
	return true
}

// isPlainSubquery reports whether a frame gives all its rows, and to its one reader alone.
func isPlainSubquery(f *bind.Frame) bool {
	query := f.Block.Node
	return len(f.Block.Readers) == 1 && query.Modifier("LIMIT_MODIFIER") == nil &&
		query.Modifier("DISTINCT_MODIFIER") == nil && !isSampled(f)
}

func isSampled(f *bind.Frame) bool {
	return f.Block.Node.Child("sample") != nil || f.Via != nil && f.Via.Node.Child("sample") != nil
}

// isDropped reports whether a source is the one table of the side of a join whose unmatched rows play no part.
func isDropped(s *bind.Source, join *bind.Join) bool {
	side := join.Right
	if join.Kind == "RIGHT" {
		side = join.Left
	}
	return join.Kind != "FULL" && join.Kind != "INNER" && len(side) == 1 && side[0] == s
}

// hasKnownKeys reports whether all that a block groups by is known. Under GROUP BY ALL it may not be.
func hasKnownKeys(b *bind.Block) bool {
	hasSubquery := slices.ContainsFunc(b.Node.Children("select_list"), func(item node) bool {
		return item.Any(node.IsQuery)
	})
	return b.Node.Text("aggregate_handling") == "STANDARD_HANDLING" || !b.Open && !hasSubquery
}

func windowsOf(b *bind.Block) (windows []node) {
	b.Expressions(func(n node) {
		if n.Class() == "WINDOW" {
			windows = append(windows, n)
		}
	})
	return windows
}

// eachCondition visits the parts of a frame's ONs and of its WHERE, for which join is nil.
func eachCondition(f *bind.Frame, visit func(condition node, join *bind.Join)) {
	for _, join := range f.Block.Joins {
		for _, condition := range join.Conditions {
			visit(condition, join)
		}
	}
	for _, condition := range f.Block.Where() {
		visit(condition, nil)
	}
}

// reads reports whether any of some terms reads a side of a meeting.
func (m *meeting) reads(side int, terms ...*bind.Term) bool {
	under := m.frame.Under(m.sources[side])
	return slices.ContainsFunc(terms, func(t *bind.Term) bool {
		return !t.IsKnown() || slices.ContainsFunc(bind.Inputs(t), func(input *bind.Input) bool {
			return slices.Contains(under, input)
		})
	})
}

// gather brings to a meeting the conditions on one of its sides that are written between there and a frame above, and
// spells out the aliases in its own. The planner can then see all that a pair must pass. It reports whether it could.
func (n *normaliser) gather(m *meeting, side int, top *bind.Frame) bool {
	if !passesUp(m.frame, top, nil) || isSampled(top) {
		return false
	}
	var moved []node
	possible := true
	for f := m.frame; f != top; {
		f = f.Parent
		eachCondition(f, func(condition node, join *bind.Join) {
			if t := f.Term(condition); m.reads(side, t) {
				spelled := n.spell(t, m.frame)
				possible = possible && spelled != nil && join == nil
				moved = append(moved, spelled)
			}
		})
	}
	if !possible {
		return false
	}
	for _, condition := range m.frame.Block.Where() {
		if isSteady(m.frame.Term(condition)) {
			n.editing().At(condition).Become(n.editing().Copy(condition))
		}
	}
	for _, condition := range moved {
		n.addCondition(m.frame.Block, nil, condition)
	}
	return true
}
