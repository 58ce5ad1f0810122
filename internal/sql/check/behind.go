package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// Rows do not reach a total one for one through UNION ALL, DISTINCT or GROUP BY, so its terms end there. This file
// looks one step further. Its corrections add a column to the query that is in the way.

// handedOn gives each of the Selects of the query that a value reads, with the terms there of the columns that it
// reads. Both are nil unless its one input is such a query.
func handedOn(value *bind.Term) (selects []*bind.Block, terms map[*bind.Block][]*bind.Term) {
	input := value.Only()
	if input == nil || input.Dependent() || input.Source.Query == nil {
		return nil, nil
	}
	terms = map[*bind.Block][]*bind.Term{}
	value.Walk(func(part *bind.Term) bool {
		for _, definition := range part.Definitions() {
			terms[definition.RefFrame.Block] = append(terms[definition.RefFrame.Block], definition)
		}
		return true
	})
	return input.Source.Query.Selects(), terms
}

// onlyInput gives the one input that some terms depend on, if its rows have an identity. It is nil otherwise.
func onlyInput(terms []*bind.Term) *bind.Input {
	inputs := bind.Inputs(terms...)
	if len(inputs) != 1 || inputs[0].Dependent() ||
		slices.ContainsFunc(terms, func(t *bind.Term) bool { return !t.IsKnown() }) {
		return nil
	}
	return inputs[0]
}

// repeatedSides gives grain.sides for a value, or nil if no side of a union may repeat it.
func (c *checker) repeatedSides(value *bind.Term) []*bind.Input {
	selects, terms := handedOn(value)
	if len(selects) < 2 || slices.ContainsFunc(selects, func(b *bind.Block) bool {
		// GROUP BY ALL would take the number of a row for a further key.
		return b.IsDistinct() || b.GroupsByAll()
	}) {
		return nil
	}
	sides := make([]*bind.Input, len(selects))
	found := false
	for i, b := range selects {
		input := onlyInput(terms[b])
		if input != nil && b.KeepsRows() && !c.onceEach(b.Rows(), []*bind.Input{input}, nil) {
			sides[i], found = input, true
		}
	}
	if !found {
		return nil
	}
	return sides
}

// keyOfSides numbers the things in a union, so that no two of its sides have a number in common.
func keyOfSides(e *bind.Edit, union *bind.Input, sides []*bind.Input) node {
	return e.Widen(union, "source_row", func(i int, _ *bind.Block) node {
		row := bind.RowNumber()
		if sides[i] != nil {
			row = e.RowOf(sides[i])
		}
		return sqltree.Call("add", sqltree.Call("multiply", row, number(float64(len(sides)))), number(float64(i)))
	})
}

// mergedByDistinct finds a total over a SELECT DISTINCT that is meant to undo a join's repeats, and that also takes
// different rows as one because it has no key of theirs.
func (c *checker) mergedByDistinct(t *total) *finding {
	if t.counts() || c.FieldsOnly {
		return nil
	}
	selects, amounts := handedOn(t.value)
	if len(selects) != 1 || !selects[0].IsDistinct() || selects[0].Grouped || len(joined(selects[0].Rows())) < 2 {
		return nil
	}
	b, columns := selects[0], keysOfRows(selects[0])
	input := onlyInput(columns)
	if input == nil || input.Table() == nil || !slices.Contains(c.undetermined(b.Rows(), nil, columns), input) {
		return nil
	}
	labels := slices.DeleteFunc(slices.Clone(columns), func(column *bind.Term) bool {
		return slices.ContainsFunc(amounts[b], column.Same)
	})
	// Where the other columns decide the amount, it is theirs, as a village's population is in a table of its homes.
	e := c.Query.Edit()
	inner := &total{rows: b.Rows(), keys: labels}
	rows, groups := inner.rowsOf(e, []node{sqltree.As(e.Lift(b.Rows(), amounts[b][0]), "amount")})
	varies := tallyOf(c.ask(`SELECT count(*) FILTER (WHERE amounts > 1), count(*)
		FROM (SELECT count(DISTINCT amount) AS amounts FROM "$1" r`+groupBy(groups...)+`) groups`, rows))
	if varies.clears() || originOf(amounts[b][0]).Key != "" {
		return nil
	}
	return &finding{
		says: fmt.Sprintf("SELECT DISTINCT undoes the join's repeats, but also takes rows of %s that have the same "+
			"values as one, so %s lacks some.", input.Label(), t.label()),
		advice: "It takes each row once.",
		fix: func(e *bind.Edit) {
			e.Widen(t.value.Only(), "row", func(int, *bind.Block) node { return e.RowOf(input) })
		},
	}
}

// choice is how zones chose the features of a query with UNION ALL, DISTINCT or GROUP BY.
type choice struct {
	query *bind.Input
	// zones has those of each of its Selects, or nil for one that takes features whole.
	zones map[*bind.Block][]zone
	// feature is the geometry of the first that has any.
	feature *bind.Term
}

// choiceOf finds the zones of each Select of the query that an amount is read from. It gives nil if there are none.
// find gives the zones for the features of an input there, if their shares in the block's rows could be added up.
func choiceOf(amount *bind.Term, find func(*bind.Block, *bind.Input) []zone) *choice {
	selects, terms := handedOn(amount)
	chosen := &choice{query: amount.Only(), zones: map[*bind.Block][]zone{}}
	for _, b := range selects {
		if input := ownerOfAmounts(b, terms[b]); input != nil {
			chosen.zones[b] = find(b, input)
		}
		switch zones := chosen.zones[b]; {
		case len(zones) > 0:
			chosen.feature = cmp.Or(chosen.feature, zones[0].feature)
		case b.IsDistinct():
			return nil
		}
	}
	if chosen.feature == nil {
		return nil
	}
	return chosen
}

// ownerOfAmounts gives the input whose features' whole amounts some terms of a block are, or nil.
func ownerOfAmounts(b *bind.Block, amounts []*bind.Term) *bind.Input {
	isWhole := func(t *bind.Term) bool {
		isKept := !b.Grouped || t.Is("any_value", "first") || slices.ContainsFunc(b.Rows().Terms(b.GroupKeys()), t.Same)
		return isKept && isAmount(t) && originOf(t).Share == ""
	}
	if slices.ContainsFunc(amounts, func(t *bind.Term) bool { return !isWhole(t) }) ||
		b.Node.Child("qualify") != nil || len(b.Node.List("group_sets")) > 1 || b.IsDistinct() && b.Grouped {
		return nil
	}
	return onlyInput(amounts)
}

// keysOfRows gives what tells the rows of a block with DISTINCT or GROUP BY apart.
func keysOfRows(b *bind.Block) []*bind.Term {
	keys := b.GroupKeys()
	if b.IsDistinct() {
		for _, column := range b.Columns {
			keys = append(keys, column.Expression)
		}
	}
	return b.Rows().Terms(keys)
}

// isOncePerFeature reports whether a block has DISTINCT or GROUP BY on the columns of some inputs alone.
func isOncePerFeature(b *bind.Block, inputs ...*bind.Input) bool {
	keys := keysOfRows(b)
	return len(keys) > 0 && !slices.ContainsFunc(keys, func(key *bind.Term) bool {
		isOther := func(input *bind.Input) bool { return !slices.Contains(inputs, input) }
		return !key.IsKnown() || slices.ContainsFunc(bind.Inputs(key), isOther)
	})
}

// share gives how much of its feature a row of the query stands for. It makes a DISTINCT a GROUP BY to do so.
func (chosen *choice) share(db *duckdb.DB, e *bind.Edit) node {
	return e.Widen(chosen.query, "share", func(_ int, b *bind.Block) node {
		zones := chosen.zones[b]
		switch {
		case len(zones) == 0:
			return number(1)
		case b.KeepsRows():
			return expression(db, "ST_Share($1, $2)", e.Lift(b.Rows(), zones[0].feature), liftZones(db, e, zones))
		case b.IsDistinct():
			e.GroupByAll(b)
		}
		return shareOfGroup(db, e, b.Rows(), zones)
	})
}

// shareOfGroup gives an aggregate for how much of a feature is in the zones of its rows. Features that are alike in all
// that is selected make one group, which gets their mean share.
func shareOfGroup(db *duckdb.DB, e *bind.Edit, rows *bind.Rows, zones []zone) node {
	return expression(db, "sum_apportioned(1, $1, $2, $3) / count(DISTINCT $3)",
		e.Lift(rows, zones[0].feature), liftZones(db, e, zones), e.RowOf(zones[0].feature.Bare().Input))
}

// partlyBehind is partlyInZone for features that a zone chose inside a query with UNION ALL, DISTINCT or GROUP BY.
func (c *checker) partlyBehind(t *total, query *bind.Input) *finding {
	if c.FieldsOnly {
		return nil
	}
	// needsRest says that the groups of the sum tell the inside of a zone from the outside.
	needsRest := false
	chosen := choiceOf(t.value, func(b *bind.Block, amounts *bind.Input) []zone {
		rows := b.Rows()
		input := c.ownerOf(rows, amounts)
		zones := c.confirmed(zonesOf(c.DB, rows, input, rows.Conditions))
		switch {
		case len(zones) > 0 && isOncePerFeature(b, input, amounts),
			len(zones) > 0 && b.KeepsRows() && c.sharesAddUp(rows, nil, amounts, zones):
			return zones
		case len(zones) > 0 || b.KeepsRows():
			return nil
		}
		terms := append(definitionsIn(b, t.sortingTerms(query)), rows.Terms(b.Node.Child("having").Conjuncts())...)
		dividers := dividersOf(c.DB, rows, input, terms)
		if len(dividers) == 0 {
			return nil
		}
		needsRest = len(dividers) > 1 || len(dividersOf(c.DB, rows, input, definitionsIn(b, t.groupTerms()))) > 0
		return []zone{dividers[0].zone}
	})
	if chosen == nil {
		return nil
	}
	found := c.probeShares(t, func(e *bind.Edit) node { return chosen.share(c.DB, e) }, sliver)
	if found.clears() {
		return nil
	}
	f := partlyFinding(t, chosen.feature, found)
	if needsRest {
		f.advice = sumOverJoin(chosen.feature.Bare().Input.Label())
		return &f
	}
	f.fix = func(e *bind.Edit) {
		shared := c.expression("$1 * coalesce($2, 1)", e.Copy(t.call.Args()[0]), chosen.share(c.DB, e))
		t.become(e, t.recast(e, "sum", []node{shared}))
	}
	return &f
}

// definitionsIn gives the terms in a block of those of its columns that some terms read.
func definitionsIn(b *bind.Block, terms []*bind.Term) (definitions []*bind.Term) {
	for _, t := range terms {
		t.Walk(func(part *bind.Term) bool {
			for _, definition := range part.Definitions() {
				if definition.RefFrame.Block == b {
					definitions = append(definitions, definition)
				}
			}
			return true
		})
	}
	return definitions
}
