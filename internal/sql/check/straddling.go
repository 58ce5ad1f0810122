package check

import (
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// A query that adds up the amounts inside a zone and those outside it gives all of a straddling feature to the inside.
// The correction gives each feature a second row for its rest, which meets no zone. So that falls into the query's own
// group for the outside, whatever it is called, and the groups still add up to the whole.

// division is a divider, with the sums of one block that depend on it.
type division struct {
	*divider
	input *bind.Input
	sums  []*total
	// sorts says that some sum does not simply leave out what is outside.
	sorts bool
	// tangled says that some sum also depends on another zone.
	tangled bool
}

// groupTerms gives what makes a total's groups, at the finest level of a ROLLUP.
func (t *total) groupTerms() []*bind.Term {
	if t.isWindow() {
		return t.keys
	}
	return t.rows.Terms(t.rows.Block.GroupKeys())
}

// sortingTerms gives all that decides whether a row of an input is in a total, and in which of its groups.
func (t *total) sortingTerms(input *bind.Input) []*bind.Term {
	return slices.Concat(t.groupTerms(), filtersOf(input, t.allConditions()))
}

// divisionsOf groups some sums of whole amounts by the dividers that they depend on.
func (c *checker) divisionsOf(sums []*total) (divisions []*division) {
	for _, t := range sums {
		input, zones := c.ownerOf(t.rows, t.input()), len(c.zonesOfSum(t))
		for _, d := range dividersOf(c.DB, t.rows, input, t.sortingTerms(input)) {
			at := slices.IndexFunc(divisions, func(known *division) bool {
				return known.input == input && known.isSame(c.DB, d)
			})
			if at < 0 {
				at = len(divisions)
				divisions = append(divisions, &division{divider: d, input: input})
			}
			found := divisions[at]
			found.sums = append(found.sums, t)
			if c.onlyPicks(t, input, d) {
				found.tangled = found.tangled || zones > 1
			} else {
				found.sorts, found.tangled = true, found.tangled || zones > 0
			}
		}
	}
	return slices.DeleteFunc(divisions, func(d *division) bool { return !d.sorts })
}

// onlyPicks reports whether a sum takes only the features that meet a divider, which is then an ordinary zone.
func (c *checker) onlyPicks(t *total, input *bind.Input, d *divider) bool {
	filters := filtersOf(input, t.allConditions())
	return needsMatch(filters, d.found) || slices.ContainsFunc(filters, func(filter *bind.Term) bool {
		other := dividerAt(c.DB, t.rows, input, filter)
		return other != nil && filter.Node.Text("subquery_type") != "SCALAR" && other.isSame(c.DB, d)
	})
}

// findStraddling finds the sums that a zone divides with features across its edge. It also lists those sums.
func (c *checker) findStraddling(sums []*total) (findings []finding, divided []*total) {
	var crossed []*division
	var tallies []tally
	for _, d := range c.divisionsOf(sums) {
		for _, t := range d.sums {
			if found := c.probeStraddling(t, d.divider); !found.clears() {
				crossed, tallies = append(crossed, d), append(tallies, found)
				break
			}
		}
	}
	for i, d := range crossed {
		if slices.Contains(divided, d.sums[0]) {
			continue
		}
		divided = append(divided, d.sums...)
		d.tangled = d.tangled || slices.ContainsFunc(crossed, func(other *division) bool {
			return other != d && other.sums[0].rows == d.sums[0].rows
		})
		findings = append(findings, c.straddlingFinding(d, tallies[i]))
	}
	return findings, divided
}

// findRemainders finds the sums of what is outside a zone, in a query where a like sum of the inside is to be shared
// out. Alone, such a sum is a rule of whole features. Here the two must still add up.
func (c *checker) findRemainders(sums, shared []*total) (findings []finding) {
	others := slices.DeleteFunc(slices.Clone(sums), func(t *total) bool {
		return slices.Contains(shared, t) || !slices.ContainsFunc(shared, func(inside *total) bool {
			return inside.label() == t.label() && inside.input().Label() == t.input().Label()
		})
	})
	for _, d := range c.divisionsOf(others) {
		f := c.straddlingFinding(d, tally{})
		f.says = "The sum of the outside lacks the rest of those features."
		if f.fix != nil {
			f.advice = "The rest of each feature counts as outside."
		}
		findings = append(findings, f)
	}
	return findings
}

// probeStraddling counts the rows of a total whose feature lies across the edge of a divider, of those that meet it.
func (c *checker) probeStraddling(t *total, d *divider) tally {
	e := c.Query.Edit()
	var share node
	if d.looksUp() {
		greatest := c.expression("max(ST_Share($1, $2))", e.Qualified(d.sideOfFeature().Ref), d.writtenArea(c.DB, e))
		share = e.Carry(d.holder.Frame, "share", d.overZones(e, nil, greatest))
	} else {
		share = c.expression("ST_Share($1, $2)", e.Lift(t.rows, d.feature), d.lift(e))
	}
	rows, _ := t.rowsOf(e, []node{sqltree.As(share, "share")})
	if rows == nil {
		return tally{}
	}
	return c.sample(template(c.DB, `SELECT share BETWEEN $2 AND $3 AS hit FROM "$1" r WHERE share IS NOT NULL`,
		rows, number(sliver), number(1-sliver)))
}

// sideOfFeature is the operand of its test that is not the zone.
func (d *divider) sideOfFeature() *bind.Term {
	test := d.test.Test()
	if test.A == d.shape {
		return test.B
	}
	return test.A
}

func (c *checker) straddlingFinding(d *division, found tally) finding {
	first := d.sums[0]
	f := finding{
		says: fmt.Sprintf("In %s, a feature of %s lies across the edge of the zone, but %s takes all of it as inside.",
			found.of("pair"), d.input.Label(), first.label()),
		advice:    sumOverJoin(d.input.Label()),
		proven:    found.known,
		tolerance: groundTolerance,
	}
	frame, features := d.featureSource()
	tests := c.testsOf(d, features)
	if tests == nil || d.tangled || d.looksUp() || !takesFurtherRows(frame) || !c.hasGround(d, features) {
		return f
	}
	f.advice = sharingAdvice(d.feature.Dimensions()) + " The rest of each feature counts as outside."
	addUp := map[*total]bool{}
	for _, t := range d.sums {
		addUp[t] = c.onceEach(t.rows, []*bind.Input{t.input()}, t.keys) ||
			d.found != nil && c.sharesAddUp(t.rows, t.keys, t.input(), []zone{d.zone})
		if !addUp[t] {
			f.costly = f.costly || found.partial
			f = t.limitLists(f, found.all, shapesOf([]zone{d.zone})...)
		}
	}
	f.fix = func(e *bind.Edit) {
		if slices.ContainsFunc(d.sums, func(t *total) bool { return !addUp[t] || originOf(t.value).Cut }) {
			e.KeepHidden(features)
		}
		r := c.addRests(e, d, frame, features, tests)
		for _, call := range first.rows.Block.Aggregates {
			at := slices.IndexFunc(d.sums, func(t *total) bool { return sqltree.Same(t.call, call) })
			if at >= 0 {
				d.sums[at].become(e, c.sumOfParts(e, d, d.sums[at], r, addUp[d.sums[at]]))
			} else if call.Class() != "WINDOW" {
				filter := e.At(call).Child("filter")
				e.At(call)["filter"] = sqltree.And(append(filter.Conjuncts(), sqltree.Not(r.isRest.Clone()))...)
			}
		}
	}
	return f
}

func sumOverJoin(features string) string {
	return "Sum over the inner join of " + features + " with one dataset of zones, using GROUP BY, and the reply " +
		"will have the corrected query."
}

// featureSource gives the source from which a test reads its features, with the frame that has it in its FROM.
// Both are nil if that cannot be given further rows.
func (d *division) featureSource() (*bind.Frame, *bind.Source) {
	sources, known := d.block().SourcesOf(d.sideOfFeature().Ref)
	if !known || len(sources) != 1 || sources[0].Lateral || d.test.Test().Call.Frame != d.test.Frame {
		return nil, nil
	}
	for frame := d.input.Frame; frame != nil; frame = frame.Parent {
		if frame.Block == sources[0].Block {
			return frame, sources[0]
		}
	}
	return nil, nil
}

// testsOf lists each place where a divider's test is written. It gives nil unless all read the features from one source.
func (c *checker) testsOf(d *division, features *bind.Source) (tests []*bind.Term) {
	rows, written := d.sums[0].rows, d.test
	if d.holder != nil {
		written = d.holder
	}
	fit := features != nil
	for _, frame := range rows.Frames {
		frame.Block.Expressions(func(n node) {
			if n.Type() != written.Node.Type() || n.Function() != written.Node.Function() {
				return
			}
			if other := dividerAt(c.DB, rows, d.input, frame.Term(n)); other != nil && other.isSame(c.DB, d.divider) {
				_, source := (&division{divider: other, input: d.input}).featureSource()
				fit = fit && source == features
				tests = append(tests, other.test.Frame.Term(other.test.Node))
			}
		})
	}
	if !fit {
		return nil
	}
	return tests
}

// takesFurtherRows reports whether rows that are added in a frame reach nothing but the aggregates of its Rows.
func takesFurtherRows(frame *bind.Frame) bool {
	for ; frame.Parent != nil; frame = frame.Parent {
		b := frame.Block
		hasWindow := false
		b.Expressions(func(n node) { hasWindow = hasWindow || n.Class() == "WINDOW" })
		if hasWindow || len(b.Readers) > 1 || b.Node.Modifier("LIMIT_MODIFIER") != nil ||
			b.Node.Modifier("DISTINCT_MODIFIER") != nil {
			return false
		}
	}
	return frame.Block.Grouped
}

// hasGround reports whether the zones that a feature meets can be found from its row alone.
func (c *checker) hasGround(d *division, features *bind.Source) bool {
	zones := d.zoneSources(features)
	switch {
	case d.isInSubquery() || len(zones) == 0:
		return true
	case slices.ContainsFunc(zones, func(s *bind.Source) bool { return s.Lateral }):
		return false
	case d.join == nil:
		// With several zones in the rows of a feature, no one test says whether it is outside them all.
		all, features := &total{rows: d.sums[0].rows}, []*bind.Input{d.input}
		return c.onceEach(all.rows, features, nil) || c.probeRepeats(all, grain{inputs: features}).clears()
	}
	read, known := d.block().SourcesOf(sqltree.And(d.join.Conditions...))
	return known && len(zones) == 1 && len(read) == 2
}

// rests are the columns of the rows that stand for what is outside, as the block of a total sees them.
type rests struct {
	// isRest marks those rows. outside is the feature's share that is in no zone, and is in its other rows too.
	isRest, outside node
}

// addRests gives each feature that is not wholly inside a second row, which fails the divider's tests.
func (c *checker) addRests(e *bind.Edit, d *division, frame *bind.Frame, s *bind.Source, tests []*bind.Term) rests {
	share := c.expression("1 - coalesce(ST_Share($1, $2), 0)", e.Qualified(d.sideOfFeature().Ref), d.ground(c.DB, e, s))
	outside := e.AddColumn(s, "share_outside", share)
	isRest := e.AddColumn(s, "is_rest",
		c.expression("unnest(CASE WHEN $1 > $2 THEN [false, true] ELSE [false] END)", outside, number(sliver)))
	for _, test := range tests {
		e.Wrap(test, func(meets node) node { return sqltree.And(meets, sqltree.Not(isRest.Clone())) })
	}
	r := rests{e.Carry(frame, "is_rest", isRest), e.Carry(frame, "share_outside", outside)}
	if d.input.Nullable {
		r.isRest = c.expression("coalesce($1, false)", r.isRest)
	}
	return r
}

// sumOfParts words a sum over the parts of features and their rests. addUp says that no ground comes into a group twice.
func (c *checker) sumOfParts(e *bind.Edit, d *division, t *total, r rests, addUp bool) node {
	amount, conditions := c.amountOf(e, t, e.Lift(t.rows, t.value)), t.caseConditions(e)
	inside := c.expression("1 - $1", r.outside)
	var feature, area node
	if d.found != nil {
		feature, area = e.Lift(t.rows, d.feature), liftArea(c.DB, e, t.rows, d.test.Test(), d.shape)
		inside = c.expression("coalesce(ST_Share($1, $2), 0)", feature, area)
	}
	part := c.expression("$1 * CASE WHEN $2 THEN $3 ELSE $4 END", amount, r.isRest, r.outside, inside)
	if addUp {
		return t.recast(e, "sum", []node{part}, conditions...)
	}
	key := e.RowOf(t.input())
	if d.found == nil {
		return t.recast(e, keyedSum, []node{part, sqltree.Call("row", key, r.isRest)}, conditions...)
	}
	inZones := t.recast(e, functions.SumApportioned, []node{amount, feature, area, key}, conditions...)
	inNone := t.recast(e, keyedSum, []node{c.expression("$1 * $2", amount, r.outside), key},
		append(conditions, r.isRest)...)
	return c.expression("coalesce($1, 0) + coalesce($2, 0)", inZones, inNone)
}
