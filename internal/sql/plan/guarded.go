package plan

import (
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// guardedKey holds, on a SELECT, that the pairs of two of its tables that fail a test are all alike to its reader.
// Its members are the test, and searched as for nearestKey.
const guardedKey = "@guarded"

// findGuarded marks a cross join whose aggregates each take only the pairs that pass a spatial test.
// The other pairs cannot simply be dropped, because a group that has only those still has a row, with 0.
func (n *normaliser) findGuarded(b *bind.Block) {
	if !b.Grouped || !hasKnownKeys(b) {
		return
	}
	top := b.Rows().Frames[0]
	keys := top.Rows.Terms(b.GroupKeys())
	var bounds []bound
	for _, call := range b.Aggregates {
		if call.Class() == "WINDOW" {
			continue
		}
		own := n.guardOf(top, call)
		if own == nil && !takesAnyRow(call) {
			return
		}
		if own == nil {
			keys = append(keys, top.Rows.Terms(call.Args())...)
		}
		bounds = append(bounds, own...)
	}
	widest, ok := widestOf(bounds)
	if !ok || slices.ContainsFunc(top.Rows.Inputs, isParts) {
		return
	}
	searched, ok := widest.searchedSide(keys)
	if searched == either && widest.frame != top {
		searched = 1
	}
	if ok && n.gather(widest.meeting, max(searched, 0), top) {
		n.editing().At(widest.frame.Block.Node)[guardedKey] = node{"test": n.testOf(widest), "searched": searched}
	}
}

// guardOf gives the bounds outside which all pairs add the same to an aggregate, and add that only once.
func (n *normaliser) guardOf(f *bind.Frame, call node) []bound {
	if filter := call.Child("filter"); filter != nil {
		return n.boundsOf(f.Term(filter), true)
	}
	if len(call.Args()) != 1 || len(call.Child("order_bys").List("orders")) > 0 {
		return nil
	}
	name, value := call.Function(), f.Term(call.Args()[0])
	isSum := slices.Contains([]string{"sum", "fsum", "kahan_sum"}, name)
	isExtreme := slices.Contains([]string{"min", "max", "bool_or", "bool_and"}, name)
	skipsNull := isSum || isExtreme || slices.Contains([]string{"count", "avg", "mean", "median"}, name)
	switch test := value.Bare(); {
	case value.Is("CASE_EXPR", "if") && len(value.Args) == 3:
		otherwise, isNumber := constantOf(value.Args[2])
		if skipsNull && value.Args[2].IsNull() || isSum && isNumber && otherwise == 0 ||
			isExtreme && value.Args[2].Node.Class() == "CONSTANT" {
			return n.boundsOf(value.Args[0], true)
		}
	case isSum || isExtreme || name == "count_if" || name == "countif":
		// The test is the value, so false and NULL differ. They go by the kind of row only if nothing else is read.
		if bounds := n.boundsOf(test, true); len(bounds) == 1 && bounds[0].metres.expression == nil &&
			(test == bounds[0].call || strings.Contains(test.Name, "THAN") && isNumberOnOneSide(test)) {
			return bounds
		}
	}
	return nil
}

func isNumberOnOneSide(comparison *bind.Term) bool {
	return slices.ContainsFunc(comparison.Args, func(operand *bind.Term) bool { return readDistance(operand) != nil })
}

// widestOf gives one bound that every pair passes which passes any of some, if they are all on the same geometries.
func widestOf(bounds []bound) (widest bound, ok bool) {
	for i, b := range bounds {
		if i == 0 {
			widest = b
			continue
		}
		a, other := widest.call.Args, b.call.Args
		straight := a[0].Same(other[0]) && a[1].Same(other[1])
		swapped := a[0].Same(other[1]) && a[1].Same(other[0])
		if widest.frame != b.frame || !straight && !swapped ||
			widest.metres.expression != nil || b.metres.expression != nil ||
			widest.function != b.function && (isBoxOrEquals(widest.function) || isBoxOrEquals(b.function)) {
			return widest, false
		}
		switch isDistance := b.function == "ST_Distance"; {
		case isDistance && (widest.function != b.function || b.metres.constant > widest.metres.constant):
			b.metres.constant = max(b.metres.constant, 0)
			widest = b
		case widest.function != "ST_Distance" && !isBoxOrEquals(b.function) &&
			(widest.function != b.function || !straight):
			widest.function = "ST_Intersects"
		}
	}
	return widest, len(bounds) > 0
}

// isBoxOrEquals reports whether a predicate can hold for two shapes that do not intersect, as two empty ones are equal.
func isBoxOrEquals(function string) bool {
	return function == "ST_Equals" || function == "ST_Intersects_Extent"
}

// indexGuarded pairs each row of one table with its matches in another, and with a few rows that stand for the rest.
func (p *Planner) indexGuarded(b *block) error {
	hint := b.query.Child(guardedKey)
	if hint == nil {
		return nil
	}
	pred := recognise(hint.Child("test"), b, nil)
	if pred == nil || pred.distanceFrom != nil {
		return nil
	}
	searched := pred.sideFor(hint)
	own, other := pred.leaves[searched], pred.leaves[1-searched]
	filters, correlated, at, ok := b.conditionsOn(own, other)
	if !ok || len(correlated) > 0 || at >= 0 {
		return nil
	}
	rows, probe, err := p.build(pred, searched, filters, functions.MatchesAndOthers)
	if err == nil {
		b.pair(own, other, at, sqltree.Equal(p.expand(other, probe), sqltree.Column(rows.column)))
	}
	return err
}
