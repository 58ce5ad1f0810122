package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/bind"
)

// findPairsBothWays finds a total of what the features of one dataset share, such as their borders, over a join that
// has each pair in both orders.
func (c *checker) findPairsBothWays() (findings []finding) {
	for _, t := range c.totals {
		if t.function != "sum" || len(t.keys) > 0 || t.isWindow() || len(t.rows.Block.OuterRefs) > 0 ||
			t.value.Product().Single() == nil || isHalved(t) {
			continue
		}
		a, b := t.value.Product().Single().SharedSize()
		if a == nil || a.Bare().Field() == nil || a.Bare().Field() != b.Bare().Field() || a.Only() == b.Only() {
			continue
		}
		var differ *bind.Term
		symmetric := true
		for _, condition := range t.allConditions() {
			switch {
			case condition.Is("COMPARE_NOTEQUAL") && condition.Args[0].Field() != nil &&
				condition.Args[0].Field() == condition.Args[1].Field():
				differ = condition.Term
			case condition.Test() == nil:
				symmetric = false
			}
		}
		if differ == nil || !symmetric {
			continue
		}
		findings = append(findings, finding{
			says: fmt.Sprintf("The join has each pair of %s in both orders, so %s takes what they share twice.",
				a.Only().Label(), t.label()),
			advice: "It takes each pair once.",
			fix:    func(e *bind.Edit) { e.At(differ.Node)["type"] = "COMPARE_LESSTHAN" },
		})
	}
	return findings
}

// isHalved reports whether the query may already divide a total by 2, alone or with a change of unit, as / 2000 does.
func isHalved(t *total) bool {
	return slices.ContainsFunc(t.rows.Block.Query().Blocks, func(b *bind.Block) (halves bool) {
		b.Expressions(func(n node) {
			if n.Function() == "/" || n.Function() == "*" {
				powerOfTen := math.Log10(2 * b.Rows().Term(n).Product().Scale)
				halves = halves || math.Abs(powerOfTen-math.Round(powerOfTen)) < 1e-9
			}
		})
		return halves
	})
}
