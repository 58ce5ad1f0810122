package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/join"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// nearestWanted reads "ORDER BY distance LIMIT k" or "SELECT min(distance)", and gives the distance and k.
func (b *block) nearestWanted() (distance node, k int64) {
	items, orders := b.query.Children("select_list"), b.query.Modifier("ORDER_MODIFIER").Children("orders")
	if len(items) == 1 && len(orders) == 0 && items[0].Function() == "min" && len(items[0].Args()) == 1 &&
		items[0].Child("filter") == nil {
		return items[0].Args()[0], 1
	}
	limit := b.query.Modifier("LIMIT_MODIFIER")
	count, counted := numberOf(limit.Child("limit"))
	skipped, constant := numberOf(limit.Child("offset"))
	if len(orders) == 0 || !counted || limit.Text("limit_type") != "ROW_COUNT" ||
		limit.Child("offset") != nil && !constant ||
		orders[0].Type() == "DESCENDING" ||
		orders[0].Text("null_order") != "ORDER_DEFAULT" && orders[0].Text("null_order") != "NULLS LAST" {
		return nil, 0
	}
	distance = orders[0].Child("expression")
	names := distance.Texts("column_names")
	position, isPosition := numberOf(distance)
	for i, item := range items {
		isPosition = isPosition && item.Class() != "STAR"
		if len(names) == 1 && sqltree.SameName(item.Text("alias"), names[0]) || isPosition && int(position) == i+1 {
			distance = item
		}
	}
	return distance, int64(count + skipped + 0.5)
}

// sideFor gives the side of a predicate that a hint says to search. If either will do, that is the smaller.
func (pred *predicate) sideFor(hint node) int {
	if side, _ := hint["searched"].(int); side != either {
		return side
	}
	if pred.leaves[0].rows < pred.leaves[1].rows && !pred.leaves[1].nullable(0) {
		return 0
	}
	return 1
}

// conditionsOn lists all that decides which rows of a leaf a row of another is paired with: the filters on it alone,
// and the conditions on both. at numbers the left join that has them, or is -1 if there is none.
// ok is false if there is more to it than that, or if the two are paired by a key or an index already.
func (b *block) conditionsOn(own, other *leaf) (filters, correlated []node, at int, ok bool) {
	at = -1
	for depth, step := range own.above {
		join := b.joins[step.join]
		isLeft := join.Text("join_type") == "LEFT" && !step.left && depth == len(own.above)-1 &&
			slices.Contains(other.above, branch{step.join, true})
		if isLeft {
			at = step.join
		}
		if join.Text("join_type") != "INNER" && !isLeft || len(join.List("using_columns")) > 0 ||
			join.Text("ref_type") == "NATURAL" {
			return nil, nil, at, false
		}
	}
	ok = !other.nullable(0) && len(own.partners) == 0 &&
		!slices.ContainsFunc(b.leaves, func(l *leaf) bool { return l.columns == nil })
	var outer *block
	if other.block != b {
		outer = other.block
	}
	sort := func(conditions []node, join int) {
		for _, condition := range conditions {
			leaves, movable := uses(condition, b, outer)
			switch {
			case movable && !slices.Contains(leaves, own):
			case !movable || at >= 0 && join != at || len(leaves) > 2 ||
				len(leaves) == 2 && !slices.Contains(leaves, other):
				ok = false
			case len(leaves) == 1:
				filters = append(filters, condition)
			default:
				ok = ok && (condition.Type() != "COMPARE_EQUAL" || outer != nil)
				correlated = append(correlated, condition)
			}
		}
	}
	for i, join := range b.joins {
		sort(join.Child("condition").Conjuncts(), i)
	}
	sort(b.query.Child("where_clause").Conjuncts(), -1)
	return filters, correlated, at, ok
}

// pair adds the equality by which an index pairs two leaves to the ON numbered at, or for -1 to the WHERE.
func (b *block) pair(own, other *leaf, at int, equality node) {
	holder, key := b.query, "where_clause"
	if at >= 0 {
		holder, key = b.joins[at], "condition"
	}
	holder[key] = sqltree.And(append(holder.Child(key).Conjuncts(), equality)...)
	own.partners, other.partners = append(own.partners, other), append(other.partners, own)
}

// indexNearest narrows a block that wants only the nearest rows down to candidates that surely include them. The block
// then ranks those as it was written. outer is nil unless they are the nearest to the row of an outer block.
func (p *Planner) indexNearest(b, outer *block) error {
	hint := b.query.Child(nearestKey)
	pred := &predicate{distance: integer(0)}
	if hint == nil || !pred.between(hint.Child("distance"), b, outer) {
		return nil
	}
	searched := pred.sideFor(hint)
	own, other := pred.leaves[searched], pred.leaves[1-searched]
	filters, correlated, at, ok := b.conditionsOn(own, other)
	if !ok || own.block != b {
		return nil
	}
	delete(b.query, nearestKey)
	k, _ := hint["k"].(int64)
	pred.condition = join.Condition{
		Relation:   spatial.DWithin,
		ByDistance: true,
		RowFirst:   searched == 0,
		AnyTie:     !hint.Flag("ties"),
	}
	slack, _ := hint["slack"].(float64)
	geometry := pred.geometries[1-searched]
	other.probes = other.isMain(geometry)

	s := nearestSearch{Planner: p, k: k, geometry: geometry, correlated: correlated}
	if err := s.index(pred, searched, filters, hint.Children("classes"), slack); err != nil {
		return err
	}
	if outer == nil && len(correlated) == 0 && at < 0 {
		b.pair(own, other, at, sqltree.Equal(p.expand(other, s.probeAll()), sqltree.Column(s.rows.column)))
		return nil
	}
	var err error
	if s.probes, err = p.number(other, other.filters()); err != nil {
		return err
	}
	s.probeColumn, s.matchColumn = p.newName("probe"), p.newName("match")
	if len(s.classes) == 1 && len(correlated) == 0 && slack == 0 {
		s.metresColumn = p.newName("metres")
	}
	pairs, err := s.pairs()
	if err != nil {
		return err
	}
	join := node{
		"type":      "JOIN",
		"join_type": "INNER",
		"ref_type":  "REGULAR",
		"left":      own.self(),
		"right":     sqltree.Table(pairs, ""),
		"condition": sqltree.Equal(sqltree.Column(s.matchColumn), sqltree.Column(s.rows.column)),
	}
	own.table.Become(sqltree.Derived(sqltree.SelectAll(join), ""))
	own.hide(s.probeColumn)
	own.hide(s.matchColumn)
	if s.metresColumn != "" {
		own.hide(s.metresColumn)
		b.replaceDistance(hint.Child("distance"), sqltree.Column(own.alias(), s.metresColumn), outer)
	}
	b.pair(own, other, at, sqltree.Equal(sqltree.Column(s.probeColumn), sqltree.Column(s.probes.column)))
	order := b.query.Modifier("ORDER_MODIFIER")
	if outer != nil && !b.groups() && len(order.Children("orders")) == 1 && s.probes.count*k > maxNeighboursInMemory {
		order["orders"] = append(order.List("orders"),
			node{"type": "ASCENDING", "null_order": "ORDER_DEFAULT", "expression": sqltree.Column(s.matchColumn)})
	}
	return nil
}

// replaceDistance puts a column in the place of each call in a block that measures between the same two geometries as
// a distance, and in the same order.
func (b *block) replaceDistance(distance, column node, outer *block) {
	isSame := func(call node) bool {
		for i, arg := range call.Args() {
			own, _ := uses(arg, b, outer)
			other, _ := uses(distance.Args()[i], b, outer)
			if !isTwin(arg, distance.Args()[i]) || !slices.Equal(own, other) {
				return false
			}
		}
		return true
	}
	if len(b.query.List("group_sets")) > 0 {
		return
	}
	// The conditions are left, since they may be tested before the pairs are joined.
	later := node{
		"list":    b.query.List("select_list"),
		"order":   b.query.List("modifiers"),
		"qualify": b.query["qualify"],
	}
	later.WalkOwn(func(n node) {
		if isDistance(n) && len(n.Args()) == len(distance.Args()) && isSame(n) {
			n.Become(column.Clone())
		}
	})
}

// With one sort key DuckDB keeps a heap for each probe, which is faster but cannot spill. A second key makes it sort.
const maxNeighboursInMemory = 3_000_000

type nearestSearch struct {
	*Planner
	k int64
	// probes are the rows that look, with their geometry, and rows those that are searched.
	probes, rows numbered
	geometry     node
	// classes has the indexes of all the rows, and then those of each class.
	classes []nearestIndexes
	// correlated are the conditions on both sides, such as a.id <> b.id, which may reject the nearest rows.
	correlated               []node
	probeColumn, matchColumn string
	// metresColumn is set if the pairs also have their distances, which then need not be measured again.
	metresColumn string
}

// nearestIndexes are the numbers of two indexes of the same rows. The wide one also gives those within the slack.
type nearestIndexes struct{ exact, wide int }

// index numbers the searched rows, and indexes them once for each class.
func (s *nearestSearch) index(pred *predicate, searched int, filters, classes []node, slack float64) error {
	geometry := pred.geometries[searched]
	var side *join.BuildSide
	var err error
	if s.rows, side, err = s.buildSide(pred.leaves[searched], geometry, nil, filters); err != nil {
		return err
	}
	sides := []*join.BuildSide{side}
	for _, class := range classes {
		// A class that has every row, as that of arg_min usually has, needs no search of its own.
		outside, err := s.countRows(s.rows.leaf, sqltree.Not(node{
			"class":    "OPERATOR",
			"type":     "OPERATOR_COALESCE",
			"children": []any{class, sqltree.Constant("BOOLEAN", "false")},
		}))
		if err == nil && outside > 0 {
			side, err = s.fill(s.rows, geometry, nil, class)
			sides = append(sides, side)
		}
		if err != nil {
			return err
		}
	}
	for _, side := range sides {
		wide := pred.condition
		wide.Slack = slack
		exact := s.Joins.Add(join.NewIndex(pred.condition, side))
		indexes := nearestIndexes{exact, exact}
		if slack > 0 {
			indexes.wide = s.Joins.Add(join.NewIndex(wide, side))
		}
		s.classes = append(s.classes, indexes)
		s.Indexes++
	}
	return nil
}

func (s *nearestSearch) probe(index int, want int64) node {
	return sqltree.Call(functions.Nearest, integer(index), s.geometry, integer(want))
}

// probeAll lists the nearest rows of every class.
func (s *nearestSearch) probeAll() node {
	var lists []node
	for _, class := range s.classes {
		lists = append(lists, s.probe(class.wide, s.k))
	}
	return unionOf(lists)
}

// pairs fills a table with the numbers of each probe and of its nearest rows.
func (s *nearestSearch) pairs() (table string, err error) {
	if s.metresColumn != "" {
		return s.measuredPairs()
	}
	var selects []string
	for _, class := range s.classes {
		if table, err = s.run(class); err != nil {
			return "", err
		}
		selects = append(selects, "FROM "+table)
	}
	if len(selects) > 1 {
		table, _, err = s.create(strings.Join(selects, " UNION "))
	}
	return table, err
}

// measuredPairs is pairs for a plain search, with their distances.
func (s *nearestSearch) measuredPairs() (string, error) {
	neighbours := sqltree.Call(functions.Neighbours, integer(s.classes[0].exact), s.geometry, integer(s.k))
	items := []node{sqltree.Column(s.probes.column), sqltree.As(sqltree.Call("unnest", neighbours), "neighbour")}
	sql, err := s.print(sqltree.Select(items, s.probes.self()), s.rows.block.scope)
	if err != nil {
		return "", err
	}
	table, _, err := s.create(fmt.Sprintf("SELECT %s AS %s, neighbour.row AS %s, neighbour.metres AS %s FROM (%s)",
		s.probes.column, s.probeColumn, s.matchColumn, s.metresColumn, sql))
	return table, err
}

// run gives the pairs of one class. It asks for ever more neighbours of the probes that do not yet have k which pass.
func (s *nearestSearch) run(class nearestIndexes) (pairs string, err error) {
	pairs, _, err = s.create(fmt.Sprintf("SELECT 0::BIGINT AS %s, 0::BIGINT AS %s LIMIT 0",
		s.probeColumn, s.matchColumn))
	if err != nil {
		return "", err
	}
	for want := s.k + 2*int64(len(s.correlated)); ; want *= 8 {
		candidates, err := s.print(s.candidates(class, pairs, want), s.rows.block.scope)
		if err != nil {
			return "", err
		}
		last := want >= s.rows.count || len(s.correlated) == 0
		// A row within the slack is no proof that all those near it have been seen.
		enough := fmt.Sprintf("QUALIFY count(*) FILTER (WHERE counts) OVER (PARTITION BY %s) >= %d",
			s.probes.column, s.k)
		if last {
			enough = ""
		}
		insert := fmt.Sprintf("INSERT INTO %s SELECT * EXCLUDE (counts) FROM (%s) %s", pairs, candidates, enough)
		if err := s.DB.Exec(insert); err != nil || last {
			return pairs, err
		}
		served, err := s.DB.All(fmt.Sprintf("SELECT count(DISTINCT %s) FROM %s", s.probeColumn, pairs))
		if err != nil || served[0][0] == s.probes.count {
			return pairs, err
		}
	}
}

func (s *nearestSearch) candidates(class nearestIndexes, pairs string, want int64) node {
	probeRow, match := sqltree.Column(s.probes.column), sqltree.Column(s.matchColumn)
	served := sqltree.Exists(
		sqltree.SelectAll(sqltree.Table(pairs, ""), sqltree.Equal(sqltree.Column(s.probeColumn), probeRow)))
	pending := sqltree.Derived(sqltree.SelectAll(s.probes.self(), sqltree.Not(served)), s.probes.alias())
	items := []node{sqltree.Star(), sqltree.As(sqltree.Call("unnest", s.probe(class.wide, want)), s.matchColumn)}
	counts := sqltree.Constant("BOOLEAN", "true")
	if class.wide != class.exact && len(s.correlated) > 0 {
		nearest := s.matchColumn + "_nearest"
		items = append(items, sqltree.As(s.probe(class.exact, want), nearest))
		counts = sqltree.Call("list_contains", sqltree.Column(nearest), match)
	}
	expanded := sqltree.Derived(sqltree.Select(items, pending), s.probes.alias())
	selected := []node{probeRow, match, sqltree.As(counts, "counts")}
	if len(s.correlated) == 0 {
		return sqltree.Select(selected, expanded)
	}
	// EXISTS keeps the scopes of the names as they are in the user's subquery.
	passes := sqltree.Exists(sqltree.SelectAll(s.rows.self(),
		append(slices.Clip(s.correlated), sqltree.Equal(sqltree.Column(s.rows.column), match))...))
	return sqltree.Select(selected, expanded, passes)
}
