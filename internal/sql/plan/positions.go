package plan

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/join"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// The plans in this file need no copy of a dataset's rows, since they go by each row's position in its file.

// position has a stored leaf give its rows' positions in a further column, and names that. It gives "" if it cannot.
func (p *Planner) position(l *leaf) string {
	s := l.stored()
	if s == nil || l.positions != "" {
		return l.positions
	}
	view, err := s.Cache.PositionedView()
	if err != nil {
		return ""
	}
	l.positions, l.origin = p.newName("row"), s
	items := []node{starWithout(RowNumber, Place), sqltree.As(sqltree.Column(RowNumber), l.positions)}
	unread := l.table[unreadKey]
	l.become(sqltree.Derived(sqltree.Select(items, sqltree.Table(view, "")), ""))
	l.table[unreadKey] = unread
	l.hide(l.positions)
	return l.positions
}

// skipBeyondBoxes has a leaf that has no Hilbert-sorted copy drop the rows outside its boxes, before their geometry is
// made.
func (p *Planner) skipBeyondBoxes(l *leaf) {
	s := l.stored()
	var windows [][]geom.Box
	for _, box := range l.boxes {
		if shareOf(box, s.Extent) < mostOfExtent {
			windows = append(windows, []geom.Box{box})
		}
	}
	if l.spots != nil {
		windows = [][]geom.Box{l.spots}
	}
	if windows == nil {
		return
	}
	view, err := s.Cache.PositionedView()
	if err != nil {
		return
	}
	var conditions []node
	for _, boxes := range windows {
		number, err := s.Cache.Window(boxes)
		if err != nil {
			return
		}
		conditions = append(conditions, sqltree.Call(InWindow, sqltree.Column(Place), integer(number)))
	}
	unread := l.table[unreadKey]
	l.become(sqltree.Derived(
		sqltree.Select([]node{starWithout(RowNumber, Place)}, sqltree.Table(view, ""), conditions...), ""))
	l.table[unreadKey] = unread
	p.Skips++
}

// mostOfExtent is the part of a dataset's extent from which a box spares too little to be worth testing.
const mostOfExtent = 0.5

// shareOf is the part of an extent that is in a box. It is NaN for an extent with no area.
func shareOf(box, extent geom.Box) float64 { return areaOf(box.Intersection(extent)) / areaOf(extent) }

// matchAhead matches all the points of a leaf with an index at once, and gives the call that looks a row's matches up.
// It gives nil where that cannot be done, or would not pay.
func (p *Planner) matchAhead(l *leaf, geometry, distance node, ix *join.Index, number int, function string) node {
	s := l.origin
	if s == nil {
		s = l.stored()
	}
	metres, isConstant := numberOf(distance)
	if s == nil || geometry.Class() != "COLUMN_REF" || !isConstant || len(l.filters()) > 0 ||
		function != functions.Matches && function != functions.MatchesOrNone ||
		l.block.query.Modifier("LIMIT_MODIFIER") != nil && !l.block.ignoresOrder() ||
		slices.ContainsFunc(l.boxes, func(box geom.Box) bool { return shareOf(box, s.Extent) < smallShare }) {
		return nil
	}
	points, held := s.Cache.Points(columnName(geometry))
	if !held || !s.Cache.IsLarge() || ix.Size() < p.AheadFrom {
		return nil
	}
	if ix.MatchAhead(p.Session, points, metres) != nil {
		// The query may never come to the row that failed, and will say so if it does.
		_ = p.Session.TakeFailure()
		return nil
	}
	positions := p.position(l)
	if positions == "" {
		return nil
	}
	p.Skips++
	// The next query can do better with the sorted copy, for which this asks.
	s.Cache.SortedView()
	keepsProbe := sqltree.Constant("BOOLEAN", "false")
	if function == functions.MatchesOrNone {
		keepsProbe = sqltree.Constant("BOOLEAN", "true")
	}
	return sqltree.Call(functions.MatchesOf, integer(number), sqltree.Column(positions), keepsProbe)
}

// maxSparseRows bounds a dataset that is indexed by position, since the rows that fail the filters take memory too.
const maxSparseRows = 1_000_000

// sparseSide is buildSide for some of the lines or polygons of a large dataset, which it numbers by their positions.
// The rows that are left out are in it as NULL. The side is nil for any other leaf.
func (p *Planner) sparseSide(l *leaf, geometry node, filters []node) (n numbered, side *join.BuildSide, err error) {
	source := l
	if l.table.IsTable("SUBQUERY") {
		source = p.onlySource(l)
	}
	isSpatial := func(filter node) bool { return filter.Any(isSpatialCall) }
	if source == nil || source.stored() == nil || source.stored().Points || !source.stored().Cache.IsLarge() ||
		source.rows > maxSparseRows || l.boxes != nil || slices.ContainsFunc(filters, isSpatial) {
		return n, nil, nil
	}
	key := p.sideKey(l, geometry, filters)
	n = numbered{leaf: l, column: p.position(source), count: source.rows}
	if n.column == "" {
		return n, nil, nil
	}
	if source != l {
		query := source.block.query
		query["select_list"] = append(query.List("select_list"), sqltree.Column(n.column))
		l.hide(n.column)
	}
	if len(filters) > 0 {
		l.become(sqltree.Derived(sqltree.SelectAll(l.self(), filters...), ""))
	}
	// Its rows are no longer all of the dataset's.
	l.origin, l.positions = nil, ""
	side = p.sides[key]
	if side == nil {
		side, err = p.fill(n, geometry, nil)
	}
	if key != "" && err == nil {
		p.sides[key] = side
	}
	return n, side, err
}

// onlySource gives the one table of a leaf that is a subquery, if that only picks its rows and columns, or else nil.
func (p *Planner) onlySource(l *leaf) *leaf {
	query := l.table.Subquery()
	if query.Type() != "SELECT_NODE" || len(query.Child("cte_map").List("map")) > 0 || l.table.Child("sample") != nil ||
		len(l.table.List("column_name_alias")) > 0 || !isStored(query.Child("from_table")) || query.Any(isSpatialCall) {
		return nil
	}
	inner := p.newBlock(query, l.block.scope)
	isComputed := func(item node) bool { return item.Class() != "COLUMN_REF" && item.Class() != "STAR" }
	if inner.exotic || !inner.onlyFilters() || slices.ContainsFunc(query.Children("select_list"), isComputed) ||
		len(inner.leaves[0].filters()) != len(query.Child("where_clause").Conjuncts()) {
		return nil
	}
	return inner.leaves[0]
}

// sideKey is the same text for two leaves that give the same build side, whatever they are called. It may be "".
func (p *Planner) sideKey(l *leaf, geometry node, filters []node) string {
	const name = "side"
	rows := sqltree.Select([]node{geometry}, nil, filters...).Clone()
	rows.WalkOwn(func(n node) {
		if path := n.List("column_names"); len(path) > 1 && sqltree.SameName(path[0].(string), l.alias()) {
			path[0] = name
		}
	})
	rows["from_table"] = sqltree.As(l.table, name)
	sql, _ := p.print(rows, l.block.scope)
	return sql
}
