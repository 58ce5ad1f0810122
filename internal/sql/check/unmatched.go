package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// findEmptyGroups finds count(*) after a left join, which counts the row of NULLs that stands for no match.
func (c *checker) findEmptyGroups() (findings []finding) {
	for _, t := range c.totals {
		optional, marker := optionalSide(t)
		if optional == nil {
			continue
		}
		e := c.Query.Edit()
		rows, _ := t.rowsOf(e, hit(c.expression("$1 IS NULL", marker(e))))
		found := tallyOf(c.ask(`SELECT count(*) FILTER (WHERE hit), count(*) FROM "$1" r`, rows))
		if found.clears() || !c.countsMatches(t, optional) {
			continue
		}
		empty := "some rows"
		if found.known {
			empty = note.Count(found.hit, "row")
		}
		findings = append(findings, finding{
			says: fmt.Sprintf("The outer join finds nothing in %s for %s, and %s gives each such row 1 in place of 0.",
				optional.Label(), empty, t.label()),
			advice: "It counts the matches.",
			proven: found.known,
			fix: func(e *bind.Edit) {
				count := t.recast(e, "count", []node{marker(e)}, t.argumentConditions(e)...)
				if t.function == "sum" {
					each, _ := t.value.Number()
					count = c.scaled(count, each)
				}
				t.become(e, count)
			},
		})
	}
	return findings
}

// findUndoneOuterJoins finds a WHERE on the optional side of a left join, which drops the very groups that the join
// was to keep.
func (c *checker) findUndoneOuterJoins() (findings []finding) {
	for _, b := range c.Query.Blocks {
		if len(b.Joins) != 1 || b.Joins[0].Kind != "LEFT" || b.Joins[0].Node.Child("condition") == nil ||
			len(b.GroupKeys()) == 0 || len(b.Aggregates) == 0 {
			continue
		}
		join := b.Joins[0]
		readsOptional := func(n node) bool {
			sources, _ := b.SourcesOf(n)
			return slices.Contains(sources, join.Right[0])
		}
		filters := slices.DeleteFunc(b.Where(), func(condition node) bool {
			sources, known := b.SourcesOf(condition)
			testsNull := condition.Any(func(n node) bool {
				return strings.Contains(n.Type(), "NULL") || strings.Contains(n.Type(), "DISTINCT") ||
					n.Type() == "OPERATOR_COALESCE"
			})
			return !known || len(sources) != 1 || sources[0] != join.Right[0] || testsNull
		})
		// A count(*) would give each group that comes back a 1.
		skipsEmpty := !slices.ContainsFunc(b.Aggregates, func(call node) bool { return !readsOptional(call) })
		if len(filters) == 0 || !skipsEmpty || slices.ContainsFunc(b.GroupKeys(), readsOptional) {
			continue
		}
		findings = append(findings, finding{
			says: fmt.Sprintf(
				"WHERE has a condition on %s, and so drops the groups with no such row that LEFT JOIN keeps.",
				join.Right[0].Label()),
			advice: "It has that condition in ON.",
			fix: func(e *bind.Edit) {
				conditions := e.At(join.Node).Child("condition").Conjuncts()
				var kept []node
				for _, condition := range b.Where() {
					if slices.ContainsFunc(filters, func(filter node) bool { return sqltree.Same(filter, condition) }) {
						conditions = append(conditions, e.Copy(condition))
					} else {
						kept = append(kept, e.At(condition))
					}
				}
				e.At(join.Node)["condition"] = sqltree.And(conditions...)
				delete(e.At(b.Node), "where_clause")
				if len(kept) > 0 {
					e.At(b.Node)["where_clause"] = sqltree.And(kept...)
				}
			},
		})
	}
	return findings
}

// optionalSide gives the input that a count takes even where an outer join found none of it, with an expression that
// is NULL just there. It is nil if the query shows that it knows of those rows.
func optionalSide(t *total) (optional *bind.Input, marker func(*bind.Edit) node) {
	inputs := slices.DeleteFunc(joined(t.rows), func(input *bind.Input) bool { return !input.Nullable })
	if !t.counts() || len(inputs) != 1 || inputs[0].Source == nil || len(joined(t.rows)) < 2 {
		return nil, nil
	}
	optional = inputs[0]
	reads := func(terms ...*bind.Term) bool { return slices.Contains(bind.Inputs(terms...), optional) }
	if t.argument != nil && reads(t.argument) || reads(t.keys...) {
		return nil, nil
	}
	for _, call := range t.rows.Block.Aggregates {
		// Beside a count of the matches, count(*) is meant to count all.
		if slices.Contains(counts, call.Function()) && reads(t.rows.Terms(call.Args())...) {
			return nil, nil
		}
	}
	var compared *bind.Term
	for _, condition := range t.allConditions() {
		if condition.Join == nil && (condition.Frame == optional.Frame && optional.Source.Nullable ||
			condition.RefFrame.Parent == nil) && reads(condition.Term) {
			return nil, nil
		}
		if condition.Join != nil && (condition.Is("COMPARE_EQUAL") || condition.Test() != nil) {
			for _, operand := range condition.Args {
				if operand.Input == optional && operand.RefFrame == condition.RefFrame {
					compared = operand
				}
			}
		}
	}
	switch {
	case compared != nil:
		return optional, func(e *bind.Edit) node { return e.Lift(t.rows, compared) }
	case optional.Dependent():
		return nil, nil
	}
	return optional, func(e *bind.Edit) node { return e.RowOf(optional) }
}

// countsMatches reports whether a count after an outer join is one of the optional side's rows.
// It is not if that side is only looked up, as the zone of each point is.
func (c *checker) countsMatches(t *total, optional *bind.Input) bool {
	kept := slices.DeleteFunc(joined(t.rows), func(input *bind.Input) bool { return input == optional })
	if slices.ContainsFunc(kept, (*bind.Input).Dependent) {
		return false
	}
	var points *bind.Input
	for _, condition := range t.rows.Conditions {
		if side := pointsIn(condition.Test()); side != nil && slices.Contains(bind.Inputs(condition.Term), optional) {
			points = side.Only()
		}
	}
	// With no groups, count(z.id) says that it is of the side that is kept.
	if len(t.keys) == 0 && t.input() != nil {
		return false
	}
	if points == optional {
		return true
	}
	found := c.probeRepeats(t, grain{inputs: kept})
	return len(t.keys) > 0 && found.areTheGroups() || points == nil && found.hit > 0
}
