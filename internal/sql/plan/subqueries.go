package plan

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// correlated gives the subqueries that may read a row of the block: EXISTS, scalar and lateral.
func (b *block) correlated() (holders []node) {
	for _, l := range b.leaves {
		if l.columns == nil && l.table.IsTable("SUBQUERY") {
			holders = append(holders, l.table)
		}
	}
	node{"list": b.query.List("select_list"), "where": b.query["where_clause"]}.WalkOwn(func(n node) {
		if n.Class() == "SUBQUERY" {
			holders = append(holders, n)
		}
	})
	return holders
}

func (p *Planner) indexSubqueries(b *block) error {
	for _, holder := range b.correlated() {
		query := holder.Subquery()
		if query.Type() != "SELECT_NODE" || len(query.Child("cte_map").List("map")) > 0 || !query.Any(relatesTwo) {
			continue
		}
		inner := p.newBlock(query, b.scope)
		if inner.exotic {
			continue
		}
		done, err := p.indexCorrelation(holder, inner, b)
		if !done && err == nil {
			err = p.indexNearest(inner, b)
		}
		if err != nil {
			return err
		}
		if !done {
			p.noteUnindexed(inner, b)
		}
	}
	return nil
}

// across finds which side of a predicate is the outer block's, when the other is the inner block's.
func (pred *predicate) across(outer *block) (side int, ok bool) {
	if pred.leaves[1].block == outer {
		side = 1
	}
	own := pred.leaves[1-side]
	return side, pred.leaves[side].block == outer && own.block != outer && !own.nullable(0) &&
		pred.survivesNulls(side, 0)
}

// indexCorrelation indexes the outer leaf and lets the inner one probe it, which is right for any subquery:
// the predicate becomes an equality, and DuckDB makes a hash join of that.
func (p *Planner) indexCorrelation(holder node, inner, outer *block) (bool, error) {
	conditions := inner.query.Child("where_clause").Conjuncts()
	for i, condition := range conditions {
		pred := recognise(condition, inner, outer)
		if pred == nil {
			continue
		}
		outside, ok := pred.across(outer)
		if !ok {
			continue
		}
		own, others := pred.leaves[1-outside], slices.Delete(slices.Clone(conditions), i, i+1)
		if holder.Text("subquery_type") == "EXISTS" && inner.onlyFilters() && len(own.filters()) == len(others) &&
			own.rows <= pred.leaves[outside].rows {
			_, probe, err := p.build(pred, 1-outside, others, functions.MatchesAny)
			if err == nil {
				holder.Become(probe)
			}
			return true, err
		}
		rows, probe, err := p.build(pred, outside, pred.leaves[outside].filters(), functions.Matches)
		if err != nil {
			return true, err
		}
		inner.query["where_clause"] = sqltree.And(
			append(others, sqltree.Equal(p.expand(own, probe), sqltree.Column(rows.column)))...)
		return true, nil
	}
	return false, nil
}

// keepsRows reports whether the block's rows are those of its one table, not groups or windows over them.
func (b *block) keepsRows() bool {
	mixes := false
	b.query.WalkOwn(func(n node) { mixes = mixes || n.Class() == "WINDOW" || n.Function() == "unnest" })
	return len(b.leaves) == 1 && !mixes && !b.groups() && b.query.Child("having") == nil &&
		b.query.Child("qualify") == nil
}

func (b *block) groups() bool {
	return len(b.query.List("group_sets")) > 0 || b.query.Text("aggregate_handling") != "STANDARD_HANDLING" ||
		b.query.Modifier("DISTINCT_MODIFIER") != nil
}

// onlyFilters reports whether the block has a row exactly when a row of its table passes WHERE.
func (b *block) onlyFilters() bool {
	return b.keepsRows() && len(b.query.List("modifiers")) == 0 &&
		!slices.ContainsFunc(b.query.Children("select_list"), func(item node) bool {
			return item.Class() != "CONSTANT" && item.Class() != "STAR" && item.Class() != "COLUMN_REF"
		})
}
