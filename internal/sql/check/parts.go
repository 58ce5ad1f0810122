package check

import (
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// This file works out, for a Trace, how much of its feature each row of a saved result stands for.

// part is how a query's rows stand for parts of an input's features.
type part struct {
	// share gives how much of its feature a row stands for.
	share func() node
	// column is the result's, as for Hidden.Value, that holds the parts. It is empty if the features were not cut.
	column string
	// zones gives what tells the parts of one feature apart, if there is no such column.
	zones func() []node
	// divided is as for bind.Facts.
	divided bool
}

// partOf gives nil if the rows stand for the whole features that an amount is of.
func (t *Trace) partOf(amount *bind.Term) *part {
	if p := t.partOfFeatures(amount.Only(), nil); p != nil {
		return p
	}
	for _, key := range featureKeys(t.root.Rows(), amount.Only()) {
		if key.Field() == nil {
			continue
		}
		if p := t.partOfFeatures(key.Input, key); p != nil {
			return p
		}
	}
	if !t.ofUser || t.grouped {
		return nil
	}
	chosen := choiceOf(amount, func(b *bind.Block, owner *bind.Input) []zone {
		zones := zonesOf(t.db, b.Rows(), owner, b.Rows().Conditions)
		if !isOncePerFeature(b, owner) || slices.ContainsFunc(zones, func(z zone) bool { return z.key != nil }) {
			return nil
		}
		return zones
	})
	if chosen == nil {
		return nil
	}
	return &part{share: func() node { return chosen.share(t.db, t.edit) }, zones: func() []node { return nil }}
}

// partOfFeatures is partOf for the features of an input. key is set if the amounts are joined to them on that column.
func (t *Trace) partOfFeatures(input *bind.Input, key *bind.Term) *part {
	p := t.partInQuery(input)
	if p != nil && key != nil {
		share := p.share
		p.share = func() node { return t.ifUnique(key, share()) }
	}
	return p
}

// ifUnique gives a share that is NULL if several features have one value of a key, since it is then of no one feature.
func (t *Trace) ifUnique(key *bind.Term, share node) node {
	isUnique := expression(t.db, "count($1) = count(DISTINCT $1)", sqltree.Column(key.Column.Name))
	answer := sqltree.Scalar(sqltree.Select([]node{isUnique}, t.edit.Table(key.Input.Source)))
	return expression(t.db, "CASE WHEN $1 THEN $2 END", answer, share)
}

// partInQuery gives how the query's own block cuts or picks the features of an input, or nil.
func (t *Trace) partInQuery(input *bind.Input) *part {
	rows := t.root.Rows()
	for i, piece := range t.selected() {
		if whole := wholeOf(piece, input); whole != nil && !t.grouped {
			return &part{
				share:  func() node { return sqltree.Call(functions.Portion, t.lift(piece), t.lift(whole)) },
				column: fmt.Sprint("c", i),
				zones:  func() []node { return nil },
			}
		}
	}
	if !t.ofUser || t.grouped && !t.keepsFeatures(input) {
		return nil
	}
	if zones := zonesOf(t.db, rows, input, rows.Conditions); len(zones) > 0 {
		return t.partIn(zones)
	}
	if dividers := dividersOf(t.db, rows, input, t.selected()); len(dividers) > 0 {
		p := t.partIn([]zone{dividers[0].zone})
		inside := p.share
		p.share, p.divided = func() node { return expression(t.db, "coalesce($1, 1)", inside()) }, true
		return p
	}
	return nil
}

// selected gives the term of each of the query's columns.
func (t *Trace) selected() (terms []*bind.Term) {
	for _, column := range t.root.Columns {
		terms = append(terms, t.root.Rows().Term(column.Expression))
	}
	return terms
}

// partIn is for whole features that meet some zones.
func (t *Trace) partIn(zones []zone) *part {
	p := &part{}
	p.share = func() (share node) {
		if t.grouped {
			share = shareOfGroup(t.db, t.edit, t.root.Rows(), zones)
		} else {
			share = sqltree.Call(functions.PortionIn, t.lift(zones[0].feature), liftZones(t.db, t.edit, zones))
		}
		for _, z := range zones {
			if z.key != nil {
				share = t.ifUnique(z.key, share)
			}
		}
		return share
	}
	p.zones = func() (ids []node) {
		for _, z := range zones {
			if z.area != nil && z.area.Only() != nil && !z.area.Only().Dependent() {
				ids = append(ids, t.edit.RowOf(z.area.Only()))
			}
		}
		return ids
	}
	return p
}

// keepsFeatures reports whether the groups of a query are evidently an input's features, and no classes of them:
// it hands on several of the input's columns, and sums up none.
func (t *Trace) keepsFeatures(input *bind.Input) bool {
	kept := 0
	for _, value := range t.selected() {
		if handed := t.rowValue(value); handed != nil && handed.Only() == input {
			kept++
		}
	}
	sumsUp := slices.ContainsFunc(t.root.Rows().Terms(t.root.Aggregates), func(call *bind.Term) bool {
		return !call.Is("any_value", "first") && slices.Contains(bind.Inputs(call), input)
	})
	return kept > 1 && !sumsUp && len(t.root.Node.List("group_sets")) <= 1
}

// picksDistinctFeatures reports whether the query is a SELECT DISTINCT of features that meet a zone, which can be
// worded as GROUP BY to be traced.
func (t *Trace) picksDistinctFeatures() bool {
	b := t.root
	if !t.ofUser || !b.IsDistinct() || b.Grouped || b.Selects() == nil {
		return false
	}
	hasWindow := false
	b.Expressions(func(n node) { hasWindow = hasWindow || n.Class() == "WINDOW" })
	rows := b.Rows()
	if hasWindow || slices.ContainsFunc(rows.Inputs, func(input *bind.Input) bool { return input.Source == nil }) {
		return false
	}
	return slices.ContainsFunc(joined(rows), func(input *bind.Input) bool {
		zones := len(zonesOf(t.db, rows, input, rows.Conditions)) + len(dividersOf(t.db, rows, input, t.selected()))
		return zones > 0 && t.keepsFeatures(input)
	})
}

// tellsZone reports whether a column says which zone a feature meets, where no zone left any feature out.
func (t *Trace) tellsZone(column *bind.Term) bool {
	terms, rows := []*bind.Term{column}, column.RefFrame.Rows
	return readsZone(terms) || t.ofUser && slices.ContainsFunc(joined(rows), func(input *bind.Input) bool {
		return input.Source != nil && len(zonesOf(t.db, rows, input, rows.Conditions)) == 0 &&
			len(dividersOf(t.db, rows, input, terms)) > 0
	})
}
