package planar

import (
	"cmp"
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// chain is a run of a ring's edges along which the vertices rise in x, or in y where x stays. Such a run cannot meet
// itself, and two of them can be compared in one pass.
type chain struct {
	// first and last are the positions in the ring of its least and its greatest vertex.
	first, last int
	box         geom.Box
}

// IsSurelySimple reports whether a closed ring of finite vertices neither crosses nor touches itself. It also says no
// for a ring that repeats a vertex, or that winds so much that an index would be faster.
func IsSurelySimple(ring geom.Geometry) bool {
	var room [32]chain
	r := ringWalk{coords: ring.Coords, stride: ring.Layout.Stride(), edges: ring.Len() - 1}
	chains := r.appendChains(room[:0])
	if r.edges < 3 || chains == nil {
		return false
	}
	slices.SortFunc(chains, func(a, b chain) int { return cmp.Compare(a.box.MinX, b.box.MinX) })
	const stepsForEachEdge = 100
	steps := stepsForEachEdge * r.edges
	for i := range chains {
		a := &chains[i]
		for j := i + 1; j < len(chains) && chains[j].box.MinX <= a.box.MaxX; j++ {
			b := &chains[j]
			steps--
			if b.box.MinY > a.box.MaxY || b.box.MaxY < a.box.MinY {
				continue
			}
			steps -= max(a.last-a.first, a.first-a.last) + max(b.last-b.first, b.first-b.last)
			if steps < 0 || r.chainsMeet(a, b) {
				return false
			}
		}
		if steps < 0 {
			return false
		}
	}
	return true
}

type ringWalk struct {
	coords        []float64
	stride, edges int
}

func (r *ringWalk) edge(from, to int) Edge {
	return Edge{r.coords[from*r.stride], r.coords[from*r.stride+1], r.coords[to*r.stride], r.coords[to*r.stride+1]}
}

func precedes(x1, y1, x2, y2 float64) bool { return x1 < x2 || x1 == x2 && y1 < y2 }

// appendChains gives nil if an edge has no length.
func (r *ringWalk) appendChains(chains []chain) []chain {
	var rising bool
	for i := range r.edges {
		e := r.edge(i, i+1)
		if e.X1 == e.X2 && e.Y1 == e.Y2 {
			return nil
		}
		if rises := precedes(e.X1, e.Y1, e.X2, e.Y2); i == 0 || rises != rising {
			rising = rises
			chains = append(chains, chain{i, i, geom.Box{MinX: e.X1, MinY: e.Y1, MaxX: e.X1, MaxY: e.Y1}})
		}
		c := &chains[len(chains)-1]
		c.box.Add(e.X2, e.Y2)
		if rising {
			c.last = i + 1
		} else {
			c.first = i + 1
		}
	}
	return chains
}

// chainsMeet walks along both chains at once. A point that they share lies on a pair of edges that the walk comes to.
func (r *ringWalk) chainsMeet(a, b *chain) bool {
	i, stepA := a.first, cmp.Compare(a.last, a.first)
	j, stepB := b.first, cmp.Compare(b.last, b.first)
	for i != a.last && j != b.last {
		e, f := r.edge(i, i+stepA), r.edge(j, j+stepB)
		if e.X2 >= f.X1 && f.X2 >= e.X1 {
			apart := min(i, i+stepA) - min(j, j+stepB)
			apart = max(apart, -apart)
			if risingEdgesMeet(&e, &f, apart == 1 || apart == r.edges-1) {
				return true
			}
		}
		if precedes(e.X2, e.Y2, f.X2, f.Y2) {
			i += stepA
		} else {
			j += stepB
		}
	}
	return false
}

// risingEdgesMeet reports whether two edges have a point in common, other than the vertex between neighbours.
func risingEdgesMeet(e, f *Edge, neighbours bool) bool {
	if e.Y1 < f.Y1 && e.Y1 < f.Y2 && e.Y2 < f.Y1 && e.Y2 < f.Y2 ||
		e.Y1 > f.Y1 && e.Y1 > f.Y2 && e.Y2 > f.Y1 && e.Y2 > f.Y2 {
		return false
	}
	start, end := orientation(e, f.X1, f.Y1), orientation(e, f.X2, f.Y2)
	switch {
	case start == 0 && end == 0 && neighbours:
		return precedes(e.X1, e.Y1, f.X2, f.Y2) && precedes(f.X1, f.Y1, e.X2, e.Y2)
	case start == 0 && end == 0:
		return !precedes(e.X2, e.Y2, f.X1, f.Y1) && !precedes(f.X2, f.Y2, e.X1, e.Y1)
	case neighbours || start == end:
		return false
	}
	return orientation(f, e.X1, e.Y1) != orientation(f, e.X2, e.Y2)
}
