package planar

import (
	"cmp"
	"math"
	"slices"
)

// minSine2 is the least squared sine of an angle at which two edges are cut. Rounding moves a crossing by about ε/sine
// of an edge's length, where ε = 2⁻⁵³, so at a sine of 1e-5 it is still right to 1e-11 of that.
const minSine2 = 1e-10

// cut is where an edge goes into the other polygon, or out of it.
type cut struct {
	edge        int32
	enters      bool
	share, x, y float64
}

func inOrder(p, q cut) int { return cmp.Or(int(p.edge-q.edge), cmp.Compare(p.share, q.share)) }

// crossing cuts two edges whose boxes meet. Where they touch, or all but run together, there is no telling the place to
// cut them, and clean is false.
func crossing(a, b *Prepared, i, j int32) (onA, onB cut, meet, clean bool) {
	e, f := &a.edges[i], &b.edges[j]
	from, to := orientation(f, e.X1, e.Y1), orientation(f, e.X2, e.Y2)
	if from*to > 0 {
		return onA, onB, false, true
	}
	start, end := orientation(e, f.X1, f.Y1), orientation(e, f.X2, f.Y2)
	if start*end > 0 {
		return onA, onB, false, true
	}
	ex, ey := e.X2-e.X1, e.Y2-e.Y1
	fx, fy := f.X2-f.X1, f.Y2-f.Y1
	dx, dy := f.X1-e.X1, f.Y1-e.Y1
	turn := ex*fy - ey*fx
	clean = from*to*start*end != 0 && turn*turn > minSine2*(ex*ex+ey*ey)*(fx*fx+fy*fy)
	share := (dx*fy - dy*fx) / turn
	x, y := e.X1+share*ex, e.Y1+share*ey
	return cut{i, to > 0, share, x, y}, cut{j, end > 0, (dx*ey - dy*ex) / turn, x, y}, true, clean
}

// Overlap visits the edges around the ground that two areas share, each with that ground on its left, and without
// building it. It gives false, and may have visited some, unless their outlines cross cleanly or not at all.
func Overlap(a, b *Prepared, visit func(x1, y1, x2, y2 float64)) bool {
	var first, second [2 * fewEdges]int32
	ofA, ofB := a.near(first[:0], b.bounds), b.near(second[:0], a.bounds)
	cutsOfA, cutsOfB := make([]cut, 0, 8), make([]cut, 0, 8)
	clean := eachPair(a, b, ofA, ofB, func(i, j int32) bool {
		onA, onB, meet, clean := crossing(a, b, i, j)
		if meet {
			cutsOfA, cutsOfB = append(cutsOfA, onA), append(cutsOfB, onB)
		}
		return clean
	})
	return clean && a.within(b, ofA, cutsOfA, visit) && b.within(a, ofB, cutsOfB, visit)
}

// within visits the parts of the area's outline that lie in another. near are its edges that are near that.
func (r *Prepared) within(other *Prepared, near []int32, cuts []cut, visit func(x1, y1, x2, y2 float64)) bool {
	slices.SortFunc(cuts, inOrder)
	var start, end int32
	for _, at := range near {
		if at < end {
			continue
		}
		start, end = r.path(at)
		count, _ := slices.BinarySearchFunc(cuts, end, func(c cut, end int32) int { return int(c.edge - end) })
		if count == 0 && other.Locate(r.edges[at].X1, r.edges[at].Y1) == Inside {
			for _, e := range r.edges[start:end] {
				visit(e.X1, e.Y1, e.X2, e.Y2)
			}
		}
		for i, in := range cuts[:count] {
			out := cuts[(i+1)%count]
			if in.enters == out.enters {
				return false
			}
			if !in.enters {
				continue
			}
			steps := out.edge - in.edge
			if i == count-1 {
				steps += end - start
			}
			x, y := in.x, in.y
			for step := range steps {
				e := &r.edges[start+(in.edge-start+step)%(end-start)]
				visit(x, y, e.X2, e.Y2)
				x, y = e.X2, e.Y2
			}
			visit(x, y, out.x, out.y)
		}
		cuts = cuts[count:]
	}
	return true
}

// Clip visits the pieces of the edges of lines that lie in an area. It gives false, and may have visited some, unless
// the lines cross its outline cleanly or not at all, and meet themselves only at vertices. An overlay would count once
// what they run over twice.
func Clip(lines, area *Prepared, visit func(x1, y1, x2, y2 float64)) bool {
	var first, second [2 * fewEdges]int32
	ofLines, ofArea := lines.near(first[:0], area.bounds), area.near(second[:0], lines.bounds)
	cuts := make([]cut, 0, 8)
	clean := eachPair(lines, area, ofLines, ofArea, func(i, j int32) bool {
		onLine, _, meet, clean := crossing(lines, area, i, j)
		if meet {
			cuts = append(cuts, onLine)
		}
		return clean
	})
	if !clean || !lines.isNoded(ofLines) {
		return false
	}
	slices.SortFunc(cuts, inOrder)
	x, y, inside := math.NaN(), math.NaN(), false
	for _, at := range ofLines {
		e := &lines.edges[at]
		if x != e.X1 || y != e.Y1 {
			x, y = e.X1, e.Y1
			inside = area.Locate(x, y) == Inside
		}
		for ; len(cuts) > 0 && cuts[0].edge == at; cuts = cuts[1:] {
			c := cuts[0]
			if c.enters == inside || e.isSpeck(x, y, c.x, c.y) || e.isSpeck(c.x, c.y, e.X2, e.Y2) {
				return false
			}
			if inside {
				visit(x, y, c.x, c.y)
			}
			x, y, inside = c.x, c.y, c.enters
		}
		if inside {
			visit(x, y, e.X2, e.Y2)
		}
		x, y = e.X2, e.Y2
	}
	return true
}

// speck is a length on the edge that rounding could have made or lost. It is a hundred times the 1e-11 of the edge's
// length by which a cut may be off, and thousands of times what its coordinates resolve.
func (e *Edge) speck() float64 {
	return 1e-9*(math.Abs(e.X2-e.X1)+math.Abs(e.Y2-e.Y1)) + 1e-12*(math.Abs(e.X1)+math.Abs(e.Y1))
}

func (e *Edge) isSpeck(x1, y1, x2, y2 float64) bool {
	return math.Abs(x2-x1)+math.Abs(y2-y1) < e.speck()
}

// isNoded reports whether some edges meet only at their ends, and none doubles back along another.
func (r *Prepared) isNoded(edges []int32) bool {
	return eachPair(r, r, edges, edges, func(i, j int32) bool {
		if i >= j {
			return true
		}
		e, f := r.edges[i], r.edges[j]
		// Two that share an end are turned to start there.
		if e.X2 == f.X1 && e.Y2 == f.Y1 || e.X2 == f.X2 && e.Y2 == f.Y2 {
			e = Edge{e.X2, e.Y2, e.X1, e.Y1}
		}
		if e.X1 == f.X2 && e.Y1 == f.Y2 {
			f = Edge{f.X2, f.Y2, f.X1, f.Y1}
		}
		if e.X1 != f.X1 || e.Y1 != f.Y1 {
			return !e.touches(&f) && !e.isInLine(&f) && !f.isInLine(&e)
		}
		apart := (e.X2-e.X1)*(f.X2-f.X1)+(e.Y2-e.Y1)*(f.Y2-f.Y1) <= 0
		return apart || !e.isInLine(&f) && !f.isInLine(&e)
	})
}

// isInLine reports whether both ends of another edge are within a speck of the edge's line.
func (e *Edge) isInLine(f *Edge) bool {
	dx, dy := e.X2-e.X1, e.Y2-e.Y1
	limit := e.speck() * (math.Abs(dx) + math.Abs(dy))
	return math.Abs(dx*(f.Y1-e.Y1)-dy*(f.X1-e.X1)) <= limit && math.Abs(dx*(f.Y2-e.Y1)-dy*(f.X2-e.X1)) <= limit
}
