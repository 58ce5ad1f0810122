package plan

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// bound is a test that an index can answer, and that every pair passes which passes some condition.
type bound struct {
	*meeting
	// call has the two geometries. function is the predicate to call on them, or ST_Distance for a bound in metres.
	call     *bind.Term
	function string
	metres   metres
	// exact says that the condition is this very test, as it stands.
	exact bool
}

// addBounds adds to each join the bounds that the conditions of a block imply.
func (n *normaliser) addBounds(b *bind.Block) {
	top := b.Rows().Frames[0]
	eachCondition(top, func(condition node, join *bind.Join) {
		if join != nil && join.Node.Child("condition") == nil {
			return
		}
		for _, part := range bind.Conjuncts(top.Term(condition)) {
			bounds := n.boundsOf(part, true)
			isCanonical := !slices.ContainsFunc(bounds, func(b bound) bool { return !b.exact || b.frame != top })
			if len(bounds) == 0 || isCanonical && part.WrittenAs(condition) {
				continue
			}
			switch place := bounds[0].frame; {
			case place == top:
				n.addCondition(b, join, n.anyOf(bounds))
			case passesUp(place, top, join) &&
				(join == nil || join.Kind == "INNER" || isDropped(outermost(place), join)):
				n.addCondition(place.Block, nil, n.anyOf(bounds))
			}
		}
	})
}

// outermost is the source of the first frame through which another is read.
func outermost(f *bind.Frame) *bind.Source {
	for f.Parent.Parent != nil {
		f = f.Parent
	}
	return f.Via
}

func (n *normaliser) anyOf(bounds []bound) node {
	tests := make([]node, len(bounds))
	for i, b := range bounds {
		tests[i] = n.testOf(b)
	}
	return sqltree.Or(tests...)
}

// callOn makes a call on the two geometries of a meeting, with any further arguments that the user's distance has.
func (n *normaliser) callOn(m *meeting, function string, like *bind.Term) node {
	e := n.editing()
	args := []node{e.Qualified(m.geometries[0]), e.Qualified(m.geometries[1])}
	if function == "ST_Distance" && len(like.Args) > 2 {
		last := like.Args[len(like.Args)-1].Node
		if _, isFlag := last.Literal("BOOLEAN"); isFlag {
			args = append(args, last.Clone())
		}
	}
	return sqltree.Call(function, args...)
}

func (n *normaliser) testOf(b bound) node {
	call := n.callOn(b.meeting, b.function, b.call)
	// The checks look up what the index saw by the place of the user's own call.
	call["query_location"] = b.call.Node["query_location"]
	if b.function != "ST_Distance" {
		return call
	}
	test := sqltree.Equal(call, b.metres.node())
	test["type"] = "COMPARE_LESSTHANOREQUALTO"
	return test
}

// negations has each comparison's opposite.
var negations = map[string]string{
	"COMPARE_GREATERTHAN": "COMPARE_LESSTHANOREQUALTO", "COMPARE_GREATERTHANOREQUALTO": "COMPARE_LESSTHAN",
	"COMPARE_LESSTHAN": "COMPARE_GREATERTHANOREQUALTO", "COMPARE_LESSTHANOREQUALTO": "COMPARE_GREATERTHAN",
	"COMPARE_NOTEQUAL": "COMPARE_EQUAL", "CONJUNCTION_OR": "CONJUNCTION_AND", "CONJUNCTION_AND": "CONJUNCTION_OR",
}

// boundsOf gives bounds, all at one meeting, of which a pair passes at least one if a condition has a truth value.
// It gives none if it knows of none.
func (n *normaliser) boundsOf(t *bind.Term, truth bool) []bound {
	name := t.Name
	if !truth {
		name = cmp.Or(negations[name], "not "+name)
	}
	if operand, value, ok := comparesTruth(t); ok && (truth || t.Is("COMPARE_EQUAL")) {
		return inexact(n.boundsOf(operand, value == truth))
	}
	switch name {
	case "OPERATOR_NOT", "not OPERATOR_NOT":
		return inexact(n.boundsOf(t.Args[0], !truth))
	case "CONJUNCTION_AND":
		for _, operand := range t.Args {
			if bounds := n.boundsOf(operand, truth); bounds != nil {
				return inexact(bounds)
			}
		}
	case "CONJUNCTION_OR":
		return n.boundsOfAny(t.Args, truth)
	case "COMPARE_LESSTHAN", "COMPARE_LESSTHANOREQUALTO":
		return n.boundsOfLess(t.Args[0], t.Args[1], name == "COMPARE_LESSTHAN", truth)
	case "COMPARE_GREATERTHAN", "COMPARE_GREATERTHANOREQUALTO":
		return n.boundsOfLess(t.Args[1], t.Args[0], name == "COMPARE_GREATERTHAN", truth)
	case "COMPARE_EQUAL":
		if bounds := n.boundsOfLess(t.Args[0], t.Args[1], false, false); bounds != nil {
			return bounds
		}
		return n.boundsOfLess(t.Args[1], t.Args[0], false, false)
	case "COMPARE_BETWEEN":
		if bounds := n.boundsOfLess(t.Args[0], t.Args[2], false, false); bounds != nil {
			return bounds
		}
		return n.boundsOfLess(t.Args[1], t.Args[0], false, false)
	case "not ST_Disjoint":
		return boundOn(t, "ST_Intersects", false)
	case "not ST_IsEmpty":
		return boundOnShared(t.Args[0])
	case "ST_Relate":
		// Only these four cells of the matrix say that the two meet.
		if pattern, _ := t.Args[len(t.Args)-1].Node.Literal("STRING"); len(pattern) == 9 &&
			strings.ContainsAny(pattern[:2]+pattern[3:5], "Tt012") {
			return boundOn(t, "ST_Intersects", false)
		}
	case "ST_DWithin":
		if plainArguments(t.Node, 3) {
			return n.boundOnDistance(&scaledDistance{call: t}, t.Args[2], true)
		}
	default:
		if f := functions.Find(name); f != nil && f.Join != nil {
			return boundOn(t, f.Name, true)
		}
	}
	return nil
}

// comparesTruth reads "x = true" and "x IS FALSE".
func comparesTruth(t *bind.Term) (operand *bind.Term, value, ok bool) {
	if !t.Is("COMPARE_EQUAL", "COMPARE_NOT_DISTINCT_FROM") {
		return nil, false, false
	}
	for i, side := range t.Args {
		if text, isTruth := side.Bare().Node.Literal("BOOLEAN"); isTruth {
			return t.Args[1-i].Bare(), text == "true", true
		}
	}
	return nil, false, false
}

func inexact(bounds []bound) []bound {
	for i := range bounds {
		bounds[i].exact = false
	}
	return bounds
}

func (n *normaliser) boundsOfAny(alternatives []*bind.Term, truth bool) (all []bound) {
	for _, alternative := range alternatives {
		bounds := n.boundsOf(alternative, truth)
		if bounds == nil || all != nil && !all[0].joinsAs(bounds[0].meeting) {
			return nil
		}
		if alternative.IsAlias() || !truth {
			inexact(bounds)
		}
		all = append(all, bounds...)
	}
	return all
}

// joinsAs reports whether two meetings are of the same two sources.
func (m *meeting) joinsAs(other *meeting) bool {
	return m.frame == other.frame && slices.Contains(m.sources[:], other.sources[0]) &&
		slices.Contains(m.sources[:], other.sources[1])
}

func boundOn(call *bind.Term, function string, exact bool) []bound {
	if len(call.Args) < 2 {
		return nil
	}
	m := meetingOf(call)
	if m == nil {
		return nil
	}
	return []bound{{meeting: m, call: call, function: function, exact: exact}}
}

// boundOnShared is the bound for an intersection that is not empty.
func boundOnShared(geometry *bind.Term) []bound {
	for geometry.Is("ST_CollectionExtract") || geometry.Bare() != geometry {
		geometry = geometry.Args[0]
	}
	// With a grid size, shapes that are apart can be snapped together.
	if !geometry.Is("ST_Intersection") || len(geometry.Args) != 2 {
		return nil
	}
	return boundOnOverlay(geometry)
}

// boundOnOverlay is the bound for an overlay of two geometries that have some part in common.
func boundOnOverlay(call *bind.Term) []bound {
	if len(systemsOf(call, map[string]bool{})) <= 1 {
		return boundOn(call, "ST_Intersects", false)
	}
	// An overlay is made in the CRS of the first, and a test in lon/lat, so the two can differ where shapes touch.
	bounds := boundOn(call, "ST_Distance", false)
	for i := range bounds {
		bounds[i].metres.constant = 1
	}
	return bounds
}

// systemsOf adds to a set the CRSs that a term's geometry may be in.
func systemsOf(t *bind.Term, systems map[string]bool) map[string]bool {
	t.Walk(func(part *bind.Term) bool {
		if field := part.Field(); field != nil && field.Shape != nil {
			systems[field.Shape.CRS] = true
		}
		if part.Is("ST_Transform", "ST_SetSRID") {
			systems["another"] = true
		}
		for _, definition := range part.Definitions() {
			systemsOf(definition, systems)
		}
		return true
	})
	return systems
}

func (n *normaliser) boundOnDistance(d *scaledDistance, limit *bind.Term, exact bool) []bound {
	bounds := boundOn(d.call, "ST_Distance", exact && len(d.steps) == 0 && !limit.IsAlias())
	if bounds == nil {
		return nil
	}
	var ok bool
	if bounds[0].metres, ok = n.farthest(d, limit, bounds[0].frame); !ok {
		return nil
	}
	return bounds
}

// boundsOfLess is boundsOf for small <= large, or small < large.
func (n *normaliser) boundsOfLess(small, large *bind.Term, strictly, exact bool) []bound {
	if d := readDistance(small); d != nil {
		return n.boundOnDistance(d, large, exact && !small.IsAlias())
	}
	// Shapes that do not meet share a size of 0, and so does any multiple of that.
	least, isConstant := constantOf(small)
	if !isConstant || least < 0 || least == 0 && !strictly {
		return nil
	}
	product := large.Product()
	if len(product.Factors) != 1 {
		return nil
	}
	// A shape of no size gives 0 / 0, which is NaN and greater than any number, so a divisor must be guarded by nullif.
	if len(product.Divisors) > 1 || len(product.Divisors) == 1 && !product.Guarded || math.IsInf(product.Scale, 0) {
		return nil
	}
	switch factor := product.Factors[0]; {
	case factor.Is("ST_Share"):
		return boundOnOverlay(factor)
	case factor.Is("ST_Area", "ST_Length") && len(factor.Args) > 0:
		return boundOnShared(factor.Args[0])
	}
	return nil
}
