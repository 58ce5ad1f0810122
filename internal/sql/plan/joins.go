package plan

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// indexJoins handles the predicates between two leaves of one block: in each ON from the bottom up, then in WHERE.
func (p *Planner) indexJoins(b *block) error {
	for at, join := range slices.Backward(b.joins) {
		if err := p.indexClause(b, join, "condition", at); err != nil {
			return err
		}
	}
	if err := p.indexClause(b, b.query, "where_clause", -1); err != nil {
		return err
	}
	for _, join := range b.joins {
		b.shield(join.Child("condition"))
	}
	b.shield(b.query.Child("where_clause"))
	return nil
}

// shield keeps DuckDB from joining on a.id <> b.id first, where indexes pair both with a third leaf. That would try
// every pair of rows.
func (b *block) shield(clause node) {
	for _, condition := range clause.Conjuncts() {
		leaves, ok := uses(condition, b, nil)
		if ok && len(leaves) == 2 && condition.Class() == "COMPARISON" && condition.Type() != "COMPARE_EQUAL" &&
			slices.ContainsFunc(leaves[0].partners, func(l *leaf) bool {
				return slices.Contains(leaves[1].partners, l)
			}) {
			condition.Become(node{
				"class":    "OPERATOR",
				"type":     "OPERATOR_COALESCE",
				"children": []any{condition.Detach(), sqltree.Constant("BOOLEAN", "false")},
			})
		}
	}
}

// indexClause handles the ON of the join numbered at, or for -1 the WHERE.
func (p *Planner) indexClause(b *block, holder node, key string, at int) error {
	conditions := holder.Child(key).Conjuncts()
	// && is tried last, since it usually stands beside a test that says more.
	for _, boxes := range []bool{false, true} {
		for i, condition := range conditions {
			pred := recognise(condition, b, nil)
			if pred == nil || boxes != (functions.Find(condition.Function()) == functions.Find("&&")) ||
				slices.Contains(pred.leaves[0].partners, pred.leaves[1]) {
				continue
			}
			plan, ok := p.planJoin(pred, at, slices.Delete(slices.Clone(conditions), i, i+1))
			if !ok {
				continue
			}
			equality, err := p.link(pred, plan)
			if err != nil {
				return err
			}
			holder[key] = sqltree.And(append(plan.remaining, equality)...)
			return p.indexClause(b, holder, key, at)
		}
	}
	return nil
}

// joinPlan says how one predicate is indexed.
type joinPlan struct {
	// indexed is the side of the predicate that gets the index.
	indexed int
	// filters are applied to that side first, and remaining are the clause's other conditions.
	filters, remaining []node
	// keepProbes says that a probe without a match must stay, for an outer join.
	keepProbes bool
	// repeats is false for a semi or anti join, which cannot repeat a row.
	repeats bool
}

// planJoin picks the side to index. The probing side's rows are repeated before the join and dropped if they have no
// match, so a side that the join must keep can probe only when the index decides the whole ON.
func (p *Planner) planJoin(pred *predicate, at int, others []node) (joinPlan, bool) {
	b, kind, depth := pred.leaves[0].block, "INNER", 0
	var onLeft [2]bool
	if at >= 0 {
		kind = b.joins[at].Text("join_type")
		for i, l := range pred.leaves {
			step := slices.IndexFunc(l.above, func(step branch) bool { return step.join == at })
			if step < 0 {
				return joinPlan{}, false
			}
			depth, onLeft[i] = step+1, l.above[step].left
		}
	}
	if !pred.survivesNulls(0, depth) || !pred.survivesNulls(1, depth) || kind != "INNER" && onLeft[0] == onLeft[1] {
		return joinPlan{}, false
	}
	smaller := 0
	if pred.leaves[1].rows < pred.leaves[0].rows {
		smaller = 1
	}
	if p.shrinksBelow(pred.leaves[1-smaller], pred.leaves[smaller], pred.geometries[smaller]) {
		smaller = 1 - smaller
	}
	// A few points are best looked up among many polygons, whose index is then kept. A first query does not wait for
	// that, if they are very few.
	few, many := pred.leaves[smaller], pred.leaves[1-smaller]
	if many.keptColumn(pred.geometries[1-smaller]) != "" && !many.stored().Points &&
		pred.distanceFrom != many && len(many.filters()) == 0 && pred.geometries[smaller].Class() == "COLUMN_REF" &&
		few.looksLikePoints() && (!many.stored().InPlace || few.rows*20 > many.rows) {
		smaller = 1 - smaller
	}
	for _, indexed := range []int{smaller, 1 - smaller} {
		l := pred.leaves[indexed]
		kept := func(side int) bool {
			return kind != "INNER" && (kind == "FULL" || kind == "OUTER" || onLeft[side] != (kind == "RIGHT"))
		}
		plan := joinPlan{
			indexed:    indexed,
			filters:    l.filters(),
			keepProbes: kept(1 - indexed),
			repeats:    kind != "SEMI" && kind != "ANTI",
		}
		for _, condition := range others {
			if at >= 0 && !kept(indexed) && !l.nullable(depth) && usesOnly(condition, l) {
				plan.filters = append(plan.filters, condition)
			} else {
				plan.remaining = append(plan.remaining, condition)
			}
		}
		if !plan.keepProbes ||
			len(pred.alternatives) == 0 && plan.repeats && len(plan.remaining) == 0 && len(l.above) == depth {
			return plan, true
		}
	}
	return joinPlan{}, false
}

// worthCounting is the number of rows from which an index costs more than counting the rows that pass some filters.
const worthCounting = 20_000

// shrinksBelow reports whether the filters on the larger of two leaves leave it much the smaller.
func (p *Planner) shrinksBelow(larger, smaller *leaf, geometry node) bool {
	filters := slices.DeleteFunc(larger.filters(), func(filter node) bool { return filter.Any(isSpatialCall) })
	if len(filters) == 0 || larger.stored() == nil || smaller.rows < worthCounting || len(smaller.filters()) > 0 {
		return false
	}
	margin := int64(2)
	if smaller.keptColumn(geometry) != "" {
		// Its index is kept for the next query, and so is worth more.
		margin = 20
	}
	left, err := p.countRows(larger, filters...)
	return err == nil && left*margin < smaller.rows
}

// link indexes one leaf, makes the other probe it, and gives the equality that replaces the predicate.
func (p *Planner) link(pred *predicate, plan joinPlan) (node, error) {
	function := functions.Matches
	if plan.keepProbes {
		function = functions.MatchesOrNone
	}
	rows, probe, err := p.build(pred, plan.indexed, plan.filters, function)
	if err != nil {
		return nil, err
	}
	indexed, probing := rows.leaf, pred.leaves[1-plan.indexed]
	indexed.partners, probing.partners = append(indexed.partners, probing), append(probing.partners, indexed)
	return sqltree.Equal(p.expand(probing, probe), sqltree.Column(rows.column)), nil
}
