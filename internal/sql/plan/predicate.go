package plan

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/join"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// predicate is a condition that an index can answer, between the geometry of two leaves.
type predicate struct {
	condition  join.Condition
	geometries [2]node
	leaves     [2]*leaf
	// distance is a constant, or is read from the leaf distanceFrom.
	distance     node
	distanceFrom *leaf
	// location is that of the call in the text.
	location string
	// alternatives are further predicates between the same leaves, any of which will do as well.
	alternatives []*predicate
}

func isDistance(n node) bool {
	return n.Function() == functions.Find("ST_Distance").Internal() && plainArguments(n, 2)
}

// plainArguments reports whether a call has that many arguments, or a further one that is true or false.
func plainArguments(call node, count int) bool {
	args := call.Args()
	if len(args) == count+1 {
		_, isFlag := args[count].Literal("BOOLEAN")
		return isFlag
	}
	return len(args) == count
}

// recognise reads a condition as a predicate between two leaves of the blocks, or gives nil.
func recognise(condition node, inner, outer *block) *predicate {
	if condition.Type() == "CONJUNCTION_OR" {
		return recogniseAny(condition.Children("children"), inner, outer)
	}
	p := &predicate{distance: integer(0)}
	call := condition
	if f := functions.Find(call.Function()); f != nil && f.Join != nil {
		p.condition = *f.Join
		if p.condition.ByDistance {
			if !plainArguments(call, 3) {
				return nil
			}
			p.distance = call.Args()[2]
		}
	} else if call = p.readComparison(condition); call == nil {
		return nil
	}
	if !p.between(call, inner, outer) {
		return nil
	}
	readers, ok := uses(p.distance, inner, outer)
	if len(readers) > 0 {
		p.distanceFrom = readers[0]
	}
	if !ok || len(readers) > 1 || len(readers) == 1 && !slices.Contains(p.leaves[:], readers[0]) {
		return nil
	}
	return p
}

// recogniseAny reads the sides of an OR, if each is a predicate between the same two leaves.
func recogniseAny(conditions []node, inner, outer *block) (first *predicate) {
	for _, condition := range conditions {
		p := recognise(condition, inner, outer)
		switch {
		case p == nil:
			return nil
		case first == nil:
			first = p
		case slices.Contains(first.leaves[:], p.leaves[0]) && slices.Contains(first.leaves[:], p.leaves[1]):
			first.alternatives = append(append(first.alternatives, p), p.alternatives...)
		default:
			return nil
		}
	}
	return first
}

// readComparison reads ST_Distance(a, b) < d in any of its four spellings, and gives the call.
func (p *predicate) readComparison(comparison node) node {
	call, limit := comparison.Child("left"), comparison.Child("right")
	switch comparison.Type() {
	case "COMPARE_GREATERTHAN", "COMPARE_GREATERTHANOREQUALTO":
		call, limit = limit, call
	case "COMPARE_LESSTHAN", "COMPARE_LESSTHANOREQUALTO":
	default:
		return nil
	}
	if _, isText := limit.Literal("STRING"); isText || !isDistance(call) {
		return nil
	}
	p.distance, p.condition = limit, join.Condition{Relation: spatial.DWithin, ByDistance: true}
	if comparison.Type() == "COMPARE_LESSTHAN" || comparison.Type() == "COMPARE_GREATERTHAN" {
		p.condition.Relation = spatial.Closer
	}
	return call
}

// between takes a call's first two arguments, if each comes from one leaf of its own that can run alone.
func (p *predicate) between(call node, inner, outer *block) bool {
	p.location = call.Location()
	for i := range p.leaves {
		p.geometries[i] = call.Args()[i]
		leaves, ok := uses(p.geometries[i], inner, outer)
		if !ok || len(leaves) != 1 || leaves[0].columns == nil {
			return false
		}
		p.leaves[i] = leaves[0]
	}
	return p.leaves[0] != p.leaves[1]
}

// survivesNulls reports whether side i still fails to match when a join below depth fills its leaf with NULLs.
func (p *predicate) survivesNulls(i, depth int) bool {
	for _, other := range p.alternatives {
		if !other.survivesNulls(slices.Index(other.leaves[:], p.leaves[i]), depth) {
			return false
		}
	}
	return !p.leaves[i].nullable(depth) || !p.geometries[i].Any(func(n node) bool {
		return n.Class() != "" && n.Class() != "COLUMN_REF" && n.Class() != "CONSTANT" &&
			functions.Find(n.Function()) == nil
	})
}

// build indexes side i of the predicate, and gives the call of a probing function for the other side.
func (p *Planner) build(
	pred *predicate, i int, filters []node, function string,
) (numbered, node, error) {
	if len(pred.alternatives) > 0 {
		return p.buildAny(pred, pred.leaves[i], filters, function)
	}
	condition, own, distance := pred.from(i)
	rows, side, err := p.sideToMatch(pred.leaves[i], pred.geometries[i], own, filters, function)
	if err != nil {
		return rows, nil, err
	}
	ix := join.NewIndex(condition, side)
	p.Indexes++
	if function == functions.Matches || function == functions.MatchesOrNone {
		p.matched = append(p.matched, matching{ix, pred.location, i})
	}
	p.probeWith(pred.leaves[1-i], pred.geometries[1-i], distance, condition, ix, function == functions.Matches)
	number := p.Joins.Add(ix)
	if lookUp := p.matchAhead(pred.leaves[1-i], pred.geometries[1-i], distance, ix, number, function); lookUp != nil {
		return rows, lookUp, nil
	}
	return rows, sqltree.Call(function, integer(number), pred.geometries[1-i], distance), nil
}

// sideToMatch is buildSide for a probing function. Most take no notice of rows that are NULL, and can do with a
// sparseSide.
func (p *Planner) sideToMatch(
	l *leaf, geometry, distance node, filters []node, function string,
) (numbered, *join.BuildSide, error) {
	isWhole := len(filters) == 0 && l.keptColumn(geometry) != ""
	if function != functions.MatchesAndOthers && distance == nil && !isWhole {
		if rows, side, err := p.sparseSide(l, geometry, filters); side != nil || err != nil {
			return rows, side, err
		}
	}
	return p.buildSide(l, geometry, distance, filters)
}

// from gives the condition for an index of side i, with the distance of each indexed row, or nil, and that of a probe.
func (p *predicate) from(i int) (condition join.Condition, rowDistance, probeDistance node) {
	condition = p.condition
	condition.RowFirst, condition.RowDistances = i == 0, p.distanceFrom == p.leaves[i]
	if condition.RowDistances {
		return condition, p.distance, integer(0)
	}
	return condition, nil, p.distance
}

// buildAny is build for a predicate with alternatives. Each gets an index of the same numbered rows.
func (p *Planner) buildAny(pred *predicate, l *leaf, filters []node, function string) (numbered, node, error) {
	rows, err := p.number(l, filters)
	if err != nil {
		return rows, nil, err
	}
	var probes []node
	for _, one := range append([]*predicate{pred}, pred.alternatives...) {
		i := slices.Index(one.leaves[:], l)
		condition, own, distance := one.from(i)
		side, err := p.fill(rows, one.geometries[i], own)
		if err != nil {
			return rows, nil, err
		}
		p.Indexes++
		index := integer(p.Joins.Add(join.NewIndex(condition, side)))
		probes = append(probes, sqltree.Call(function, index, one.geometries[1-i], distance))
	}
	if function == functions.MatchesAny {
		return rows, sqltree.Or(probes...), nil
	}
	return rows, unionOf(probes), nil
}
