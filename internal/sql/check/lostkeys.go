package check

import (
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// findLostKeys finds joins that silently drop rows whose keys the other dataset does not have.
func (c *checker) findLostKeys() (findings []finding) {
	for _, b := range c.Query.Blocks {
		findings = append(findings, c.nearMissesInLists(b)...)
		for _, j := range keyJoins(b) {
			if f := c.lostKeys(j); f != nil {
				findings = append(findings, *f)
			}
		}
	}
	return findings
}

func (c *checker) lostKeys(j *keyJoin) *finding {
	first, firstOK := c.keySideOf(j.block.Rows().Terms(j.keys[0])...)
	second, secondOK := c.keySideOf(j.block.Rows().Terms(j.keys[1])...)
	if first.table != nil && second.table != nil && (first.table.Large || second.table.Large) {
		c.fail(fault.New(fault.Limit, "A table on the server is too large for that."))
	}
	if !firstOK || !secondOK || first.table == second.table || j.sides[1].Filtering {
		return nil
	}
	if j.isAudit() {
		return nil
	}
	sides := [2]keySide{first, second}
	var lost [2]mismatch
	for i, own := range sides {
		var ok bool
		if lost[i], ok = c.mismatchOf(own, sides[1-i]); !ok {
			return nil
		}
		if lost[i].Nearly > 0 {
			return nearMiss(lost[i], own, sides[1-i], func(e *bind.Edit) { c.loosen(e, j) })
		}
	}
	// The side whose amounts are added up loses the most by it.
	order := []int{0, 1}
	if c.addsUp(j, second) && !c.addsUp(j, first) {
		order = []int{1, 0}
	}
	for _, i := range order {
		own := sides[i]
		found, back, other := lost[i], lost[1-i], sides[1-i]
		says := found.describe(own, other)
		switch {
		case found.Lost == 0 || isSelection(found, back, other):
		case j.join != nil && j.join.Kind != "INNER":
			// Two datasets that are mostly of the same things each have keys that the other lacks.
			if j.sides[i].Nullable && back.Lost > 0 && !found.isMost() && !back.isMost() {
				return &finding{
					says:   says + " The join leaves them out, while rows of " + other.table.Name + " get NULL.",
					advice: "Look for keys that are spelled differently: a FULL JOIN lists both sides'.",
					proven: true,
				}
			}
		case back.Lost > 0 && isSelection(back, found, own):
			return &finding{says: says + " So they pick nothing.", advice: "Check their spelling.", proven: true}
		case c.isSubject(j, i, sides):
			return c.droppedRows(j, i, says)
		}
	}
	return nil
}

func (m mismatch) describe(own, other keySide) string {
	return fmt.Sprintf("%s has no match for %d of %s of %s, such as the key %s.",
		other.table.Name, m.Lost, note.Count(m.Rows, "row"), own.table.Name, m.Example)
}

func (m mismatch) isMost() bool { return 2*m.Lost > m.Rows }

func nearMiss(found mismatch, own, other keySide, fix func(*bind.Edit)) *finding {
	says := fmt.Sprintf("%s For %d, only case, spaces or leading zeros differ.",
		found.describe(own, other), found.Nearly)
	return &finding{says: says, advice: "It ignores those in the keys.", proven: true, fix: fix}
}

// isAudit reports whether a join is there to list the rows that have no match.
func (j *keyJoin) isAudit() bool {
	found := j.join != nil && j.join.Kind == "FULL"
	j.block.Expressions(func(n node) {
		if n.Type() == "OPERATOR_IS_NULL" {
			sources, _ := j.block.SourcesOf(n)
			found = found || len(sources) == 1 && sources[0].Nullable && slices.Contains(j.sides[:], sources[0])
		}
	})
	return found
}

// droppedRows is the finding for an inner join that loses rows of one side.
func (c *checker) droppedRows(j *keyJoin, side int, says string) *finding {
	const sayOrFind = "Say that the figures are without them, or find their keys in the other."
	f := &finding{says: says + " The join leaves them out.", advice: sayOrFind, proven: true}
	// An outer join would also keep the rows that a filter in ON, or in the other side's query, is there to drop.
	query := j.sides[1-side].Query
	if j.join == nil || len(j.join.Conditions) != len(j.equalities) ||
		query != nil && len(query.Rows().Conditions) > 0 {
		return f
	}
	f.fix = func(e *bind.Edit) { e.At(j.join.Node)["join_type"] = []string{"LEFT", "RIGHT"}[side] }
	f.advice = "It keeps them with an outer join."
	for _, t := range c.totals {
		for _, frame := range t.rows.Frames {
			isOther := func(input *bind.Input) bool { return slices.Contains(frame.Under(j.sides[1-side]), input) }
			if frame.Block == j.block && t.value != nil && slices.ContainsFunc(bind.Inputs(t.value), isOther) {
				// Those rows would be in one side's totals and not in the other's, which would bias any ratio.
				f.advice, f.withheld = sayOrFind, true
			}
		}
	}
	return f
}

// nearMissesInLists finds x IN (SELECT key FROM ...) where some keys differ only in case, spaces or leading zeros.
func (c *checker) nearMissesInLists(b *bind.Block) (findings []finding) {
	b.Expressions(func(n node) {
		inner := c.Query.Subquery(n)
		if n.Text("subquery_type") != "ANY" || n.Text("comparison_type") != "COMPARE_EQUAL" || inner == nil ||
			len(inner.Columns) != 1 || inner.Columns[0].Expression == nil {
			return
		}
		value, listed := b.Rows().Term(n.Child("child")), inner.Rows().Term(inner.Columns[0].Expression)
		own, ownOK := c.keySideOf(listed)
		other, otherOK := c.keySideOf(value)
		if !ownOK || !otherOK || own.table == other.table {
			return
		}
		if found, ok := c.mismatchOf(own, other); ok && found.Nearly > 0 {
			findings = append(findings, *nearMiss(found, own, other, func(e *bind.Edit) {
				for _, key := range []*bind.Term{value, listed} {
					e.Wrap(key, func(key node) node { return c.expression(looseKey, key) })
				}
			}))
		}
	})
	return findings
}

// loosen makes a join compare its keys by looseKey.
func (c *checker) loosen(e *bind.Edit, j *keyJoin) {
	var loose []node
	for i, equality := range j.equalities {
		loose = append(loose, sqltree.Equal(
			c.expression(looseKey, e.Qualified(j.keys[0][i])), c.expression(looseKey, e.Qualified(j.keys[1][i]))))
		e.At(equality).Become(loose[i])
	}
	if j.join != nil && j.join.Node.Child("condition") == nil {
		e.SpellOutUsing(j.join, sqltree.And(loose...))
	}
}

// addsUp reports whether some total over a join is of one side's values.
func (c *checker) addsUp(j *keyJoin, side keySide) bool {
	return slices.ContainsFunc(c.totals, func(t *total) bool {
		isHere := slices.ContainsFunc(t.rows.Frames, func(f *bind.Frame) bool { return f.Block == j.block })
		return isHere && t.input() != nil && t.input().Table() == side.table
	})
}

// isSubject reports whether the rows of one side are what the query is about, and not a table that it looks things up
// in, whose unused rows are no loss.
func (c *checker) isSubject(j *keyJoin, side int, sides [2]keySide) bool {
	if c.addsUp(j, sides[side]) {
		return true
	}
	if !c.isUnique(sides[1-side].fields) {
		return false
	}
	// Either its many rows each look up one, or the two match one to one.
	hasGeometry := func(s keySide) bool { return s.table.Field("geom") != nil }
	leads := hasGeometry(sides[side]) && !hasGeometry(sides[1-side]) ||
		side == 0 && hasGeometry(sides[0]) == hasGeometry(sides[1])
	return leads || !c.isUnique(sides[side].fields)
}

// isSelection reports whether a join is meant to pick some rows. It is if the other side picks a minority, or is a mere
// list of keys. back is how that side's own rows fare, most of which must match.
func isSelection(found, back mismatch, other keySide) bool {
	hasValues := slices.ContainsFunc(other.table.Fields, func(field *bind.Field) bool {
		return !field.Hidden && !slices.Contains(other.fields, field)
	})
	return !back.isMost() && (!hasValues || found.isMost())
}
