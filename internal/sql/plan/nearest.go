package plan

import (
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/join"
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

// indexNearest narrows a subquery that wants its k nearest rows down to candidates that surely include them.
// The subquery then sorts and limits those as it was written.
func (p *Planner) indexNearest(inner, outer *block) error {
	distance, k := inner.nearestWanted()
	pred := &predicate{condition: join.Condition{ByDistance: true}, distance: integer(0)}
	if k < 1 || !inner.keepsRows() || !isDistance(distance) || !pred.between(distance, inner, outer) {
		return nil
	}
	outside, ok := pred.across(outer)
	if !ok || pred.leaves[outside].nullable(0) {
		return nil
	}
	own, conditions := pred.leaves[1-outside], inner.query.Child("where_clause").Conjuncts()
	var correlated []node
	for _, condition := range conditions {
		leaves, movable := uses(condition, inner, outer)
		if !movable || slices.ContainsFunc(leaves, func(l *leaf) bool { return !slices.Contains(pred.leaves[:], l) }) {
			return nil
		}
		if !usesOnly(condition, own) {
			correlated = append(correlated, condition)
		}
	}
	pred.leaves[outside].probes = pred.leaves[outside].isMain(pred.geometries[outside])
	probes, err := p.number(pred.leaves[outside], pred.leaves[outside].filters())
	if err != nil {
		return err
	}
	rows, probe, err := p.build(pred, 1-outside, own.filters(), functions.Nearest)
	if err != nil {
		return err
	}
	search := nearestSearch{p, probes, rows, probe, correlated, p.newName("probe"), p.newName("match")}
	pairs, err := search.run(k)
	if err != nil {
		return err
	}
	join := node{
		"type":      "JOIN",
		"join_type": "INNER",
		"ref_type":  "REGULAR",
		"left":      own.self(),
		"right":     sqltree.Table(pairs, ""),
		"condition": sqltree.Equal(sqltree.Column(search.matchColumn), sqltree.Column(rows.column)),
	}
	own.table.Become(sqltree.Derived(sqltree.SelectAll(join), ""))
	own.hide(search.probeColumn)
	own.hide(search.matchColumn)
	inner.query["where_clause"] = sqltree.And(
		append(conditions, sqltree.Equal(sqltree.Column(search.probeColumn), sqltree.Column(probes.column)))...)
	order := inner.query.Modifier("ORDER_MODIFIER")
	if len(order.Children("orders")) == 1 && probes.count*k > maxNeighboursInMemory {
		order["orders"] = append(order.List("orders"),
			node{"type": "ASCENDING", "null_order": "ORDER_DEFAULT", "expression": sqltree.Column(search.matchColumn)})
	}
	return nil
}

// With one sort key DuckDB keeps a heap for each probe, which is faster but cannot spill. A second key makes it sort.
const maxNeighboursInMemory = 3_000_000

type nearestSearch struct {
	*Planner
	probes, rows numbered
	probe        node
	// correlated are the conditions on both sides, such as a.id <> b.id, which may reject the nearest rows.
	correlated               []node
	probeColumn, matchColumn string
}

// run fills a table of pairs. It asks for ever more neighbours of the probes that do not yet have k which pass.
func (s nearestSearch) run(k int64) (pairs string, err error) {
	pairs, _, err = s.create(fmt.Sprintf("SELECT 0::BIGINT AS %s, 0::BIGINT AS %s LIMIT 0",
		s.probeColumn, s.matchColumn))
	if err != nil {
		return "", err
	}
	for want := k + 2*int64(len(s.correlated)); ; want *= 8 {
		candidates, err := sqltree.Print(s.DB, s.candidates(pairs, want))
		if err != nil {
			return "", err
		}
		last := want >= s.rows.count || len(s.correlated) == 0
		enough := fmt.Sprintf("QUALIFY count(*) OVER (PARTITION BY %s) >= %d", s.probes.column, k)
		if last {
			enough = ""
		}
		if err := s.DB.Exec(fmt.Sprintf("INSERT INTO %s SELECT * FROM (%s) %s",
			pairs, candidates, enough)); err != nil || last {
			return pairs, err
		}
		served, err := s.DB.All(fmt.Sprintf("SELECT count(DISTINCT %s) FROM %s", s.probeColumn, pairs))
		if err != nil || served[0][0] == s.probes.count {
			return pairs, err
		}
	}
}

func (s nearestSearch) candidates(pairs string, want int64) node {
	probeRow, match := sqltree.Column(s.probes.column), sqltree.Column(s.matchColumn)
	served := sqltree.Exists(
		sqltree.SelectAll(sqltree.Table(pairs, ""), sqltree.Equal(sqltree.Column(s.probeColumn), probeRow)))
	pending := sqltree.Derived(sqltree.SelectAll(s.probes.self(), sqltree.Not(served)), s.probes.alias())
	args := s.probe.Args()
	listed := sqltree.As(sqltree.Call("unnest", sqltree.Call(functions.Nearest, args[0], args[1], integer(want))),
		s.matchColumn)
	expanded := sqltree.Derived(sqltree.Select([]node{sqltree.Star(), listed}, pending), s.probes.alias())
	if len(s.correlated) == 0 {
		return sqltree.Select([]node{probeRow, match}, expanded)
	}
	// EXISTS keeps the scopes of the names as they are in the user's subquery.
	passes := sqltree.Exists(sqltree.SelectAll(s.rows.self(),
		append(slices.Clip(s.correlated), sqltree.Equal(sqltree.Column(s.rows.column), match))...))
	return sqltree.Select([]node{probeRow, match}, expanded, passes)
}
