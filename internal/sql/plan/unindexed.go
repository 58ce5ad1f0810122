package plan

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
)

// manyPairs is the number of pairs from which a missing index is worth a note.
const manyPairs = 20_000_000

// noteUnindexed finds a spatial test or a distance between two large tables whose rows nothing pairs. With an outer
// block, one of the two is that block's.
func (p *Planner) noteUnindexed(b, outer *block) {
	groups := b.pairedGroups(outer)
	b.query.WalkOwn(func(n node) {
		if !relatesTwo(n) {
			return
		}
		leaves, _ := uses(n, b, outer)
		if len(leaves) != 2 || groups.find(leaves[0]) == groups.find(leaves[1]) ||
			outer != nil && leaves[0].block == leaves[1].block {
			return
		}
		if pairs := float64(leaves[0].rows) * float64(leaves[1].rows); pairs > manyPairs {
			p.slowest.Add(note.Unindexed,
				"No index can pair %s with %s, so each of up to %.0f million pairs is tested. It is faster to join "+
					"ON ST_Intersects(a.geom, b.geom) or ST_DWithin(a.geom, b.geom, metres), or for the nearest to "+
					"use LATERAL (... ORDER BY a.geom <-> b.geom LIMIT k).",
				leaves[0].label, leaves[1].label, pairs/1e6)
		}
	})
}

// leafGroups is a disjoint-set forest of leaves.
type leafGroups map[*leaf]*leaf

func (g leafGroups) find(l *leaf) *leaf {
	for g[l] != nil {
		l = g[l]
	}
	return l
}

func (g leafGroups) unite(leaves []*leaf) {
	for _, l := range leaves {
		if a, b := g.find(leaves[0]), g.find(l); a != b {
			g[b] = a
		}
	}
}

// pairedGroups puts together the leaves that an equality pairs, whether it is the user's or that of an index.
func (b *block) pairedGroups(outer *block) leafGroups {
	groups := leafGroups{}
	conditions := b.query.Child("where_clause").Conjuncts()
	for at, join := range b.joins {
		conditions = append(conditions, join.Child("condition").Conjuncts()...)
		if len(join.List("using_columns")) > 0 ||
			!slices.Contains([]string{"REGULAR", "CROSS"}, join.Text("ref_type")) {
			groups.unite(slices.DeleteFunc(slices.Clone(b.leaves), func(l *leaf) bool {
				return !slices.ContainsFunc(l.above, func(step branch) bool { return step.join == at })
			}))
		}
	}
	for _, condition := range conditions {
		left, _ := uses(condition.Child("left"), b, outer)
		right, _ := uses(condition.Child("right"), b, outer)
		if condition.Type() == "COMPARE_EQUAL" && len(left) == 1 && len(right) == 1 {
			groups.unite(append(left, right...))
		}
	}
	return groups
}
