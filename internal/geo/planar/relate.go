package planar

import "github.com/alidade-gis/alidade/internal/geo/geom"

// Relation is a set of facts about an area and another geometry. Every topological predicate follows from them.
type Relation uint8

// The facts.
const (
	// OnOutline says that the area's outline meets the other's outline, lines or points.
	OnOutline Relation = 1 << iota
	// InteriorsMeet says that they share more than boundary.
	InteriorsMeet
	// AreaSticksOut says that some of the area lies outside the other, and OtherSticksOut the reverse.
	AreaSticksOut
	OtherSticksOut
)

// Has reports whether all of some facts hold.
func (r Relation) Has(facts Relation) bool { return r&facts == facts }

// Relate finds the facts about an area and any geometry, exactly. It may stop once it has one of enough. sure is false
// if the other passes through a point where two rings touch, and then only OnOutline is known to hold.
//
// An outline changes sides only where it meets the other. So it is enough to see which way each edge leaves such a
// point, and where one vertex of each path lies.
func Relate(area, other *Prepared, enough Relation) (facts Relation, sure bool) {
	r := relating{area: area, other: other}
	if other.dimension < 2 || !other.bounds.Covers(area.bounds) {
		r.facts |= AreaSticksOut
	}
	if !area.bounds.Covers(other.bounds) {
		r.facts |= OtherSticksOut
	}
	var first, second [2 * fewEdges]int32
	ofArea, ofOther := area.near(first[:0], other.bounds), other.near(second[:0], area.bounds)
	// A crossing proves nothing if another ring touches just there, which a later pair would show.
	mayStop := !area.hasManyRings() && !other.hasManyRings() || enough.Has(OnOutline)
	finished := other.dimension == 0 || eachPair(area, other, ofArea, ofOther, func(i, j int32) bool {
		r.compare(i, j)
		return !r.doubt && (!mayStop || r.facts&enough == 0)
	})
	if !finished {
		return r.facts, !r.doubt
	}
	other.eachPathOf(ofOther, func(x, y float64) {
		if r.facts&enough == 0 {
			r.add(area.Locate(x, y), OtherSticksOut, AreaSticksOut)
		}
	})
	if other.dimension == 2 {
		area.eachPathOf(ofArea, func(x, y float64) {
			if r.facts&enough == 0 {
				r.add(other.Locate(x, y), AreaSticksOut, OtherSticksOut)
			}
		})
	}
	return r.facts, true
}

func (r *Prepared) hasManyRings() bool { return r.dimension == 2 && len(r.ends) > 1 }

type relating struct {
	area, other *Prepared
	facts       Relation
	doubt       bool
}

// add notes where some of one side's outline lies in the opposite side. Beside an outline there is always ground that
// is outside it.
func (r *relating) add(where Location, ownSticksOut, oppositeSticksOut Relation) {
	switch where {
	case Inside:
		r.facts |= InteriorsMeet | oppositeSticksOut
	case Outside:
		r.facts |= ownSticksOut
	default:
		r.facts |= OnOutline
	}
}

// compare looks at an edge of each whose boxes meet. A vertex counts with the edge that starts there, so that it is
// seen once.
func (r *relating) compare(i, j int32) {
	e, f := &r.area.edges[i], &r.other.edges[j]
	start, end := orientation(e, f.X1, f.Y1), orientation(e, f.X2, f.Y2)
	if start*end > 0 {
		return
	}
	from, to := orientation(f, e.X1, e.Y1), orientation(f, e.X2, e.Y2)
	if from*to > 0 {
		return
	}
	r.facts |= OnOutline
	if start*end*from*to != 0 {
		r.facts |= InteriorsMeet | AreaSticksOut | OtherSticksOut
		return
	}
	if start == 0 && e.leadsFrom(f.X1, f.Y1) {
		r.leave(i, j, f.X1, f.Y1)
	}
	if from == 0 && f.leadsFrom(e.X1, e.Y1) && (e.X1 != f.X1 || e.Y1 != f.Y1) {
		r.leave(i, j, e.X1, e.Y1)
	}
}

// leadsFrom reports whether a point in line with the edge is on it, short of its end.
func (e *Edge) leadsFrom(x, y float64) bool {
	return e.meets(&geom.Box{MinX: x, MinY: y, MaxX: x, MaxY: y}) != 0 && (x != e.X2 || y != e.Y2)
}

// leave notes which way two edges go from a point that they share.
func (r *relating) leave(i, j int32, x, y float64) {
	if r.area.ringsTouchAt(i, x, y) || r.other.ringsTouchAt(j, x, y) {
		r.doubt = true
		return
	}
	e, f := &r.area.edges[i], &r.other.edges[j]
	where, together := r.area.heading(i, x, y, f.X2, f.Y2)
	r.add(where, OtherSticksOut, AreaSticksOut)
	switch {
	case r.other.dimension < 2:
	case together:
		r.facts |= InteriorsMeet
	default:
		if where == Boundary {
			// The outlines run against each other, so each has its inside where the other has its outside.
			r.facts |= AreaSticksOut | OtherSticksOut
		}
		where, _ = r.other.heading(j, x, y, e.X2, e.Y2)
		r.add(where, AreaSticksOut, OtherSticksOut)
	}
}

// ringsTouchAt reports whether a point on an edge is on another ring too.
func (r *Prepared) ringsTouchAt(at int32, x, y float64) bool {
	if !r.hasManyRings() {
		return false
	}
	var buffer [fewEdges]int32
	start, end := r.path(at)
	for _, i := range r.near(buffer[:0], geom.Box{MinX: x, MinY: y, MaxX: x, MaxY: y}) {
		if (i < start || i >= end) && orientation(&r.edges[i], x, y) == 0 {
			return true
		}
	}
	return false
}

// heading says where a step towards a target leads, from a point on an area's edge that is not its end. together says
// that it follows the outline forwards.
func (r *Prepared) heading(at int32, x, y, targetX, targetY float64) (_ Location, together bool) {
	out := &r.edges[at]
	in := out
	if x == out.X1 && y == out.Y1 {
		start, end := r.path(at)
		if at == start {
			at = end
		}
		in = &r.edges[at-1]
	}
	towards := func(endX, endY float64) bool {
		return (endX > x) == (targetX > x) && (endX < x) == (targetX < x) &&
			(endY > y) == (targetY > y) && (endY < y) == (targetY < y)
	}
	ofOut, ofIn := orientation(out, targetX, targetY), orientation(in, targetX, targetY)
	switch {
	case ofOut == 0 && towards(out.X2, out.Y2):
		return Boundary, true
	case ofIn == 0 && towards(in.X1, in.Y1):
		return Boundary, false
	case ofOut > 0 && ofIn > 0:
		return Inside, false
	case (ofOut > 0 || ofIn > 0) && orientation(in, out.X2, out.Y2) < 0:
		// At a reflex corner it is enough to be left of one edge.
		return Inside, false
	}
	return Outside, false
}

// EdgesMeet reports whether the outlines, lines or points of two geometries share a point. It is exact.
func EdgesMeet(a, b *Prepared) bool {
	var first, second [2 * fewEdges]int32
	return !eachPair(a, b, a.near(first[:0], b.bounds), b.near(second[:0], a.bounds), func(i, j int32) bool {
		return !a.edges[i].touches(&b.edges[j])
	})
}

// touches reports whether two edges whose boxes meet share a point.
func (e *Edge) touches(f *Edge) bool {
	return orientation(f, e.X1, e.Y1)*orientation(f, e.X2, e.Y2) <= 0 &&
		orientation(e, f.X1, f.Y1)*orientation(e, f.X2, f.Y2) <= 0
}
