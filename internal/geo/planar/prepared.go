package planar

import (
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// Prepared is a valid geometry of one dimension with a tree over its edges, so that comparing it with another costs
// about as much as they have edges near each other. It is safe for concurrent use.
type Prepared struct {
	// edges have an area's inside on their left, and a point is an edge of no length. Those of a path follow each
	// other, and ends marks where each path stops.
	edges []Edge
	ends  []int32
	// levels[0] has a box for each fanOut edges, each further level one for as many boxes, and the last has at most
	// fanOut.
	levels    [][]geom.Box
	bounds    geom.Box
	dimension int
	// Most geometries are one short path, and have all but their edges here, where no further read from memory is
	// needed.
	firstEnd   [1]int32
	firstLevel [1][]geom.Box
	firstBoxes [4]geom.Box
}

const fanOut = 8

// Prepare prepares a geometry that is neither empty nor a collection.
func Prepare(g geom.Geometry) *Prepared {
	r := &Prepared{}
	r.Reset(g)
	return r
}

// Reset prepares another geometry in the same memory.
func (r *Prepared) Reset(g geom.Geometry) {
	r.edges, r.dimension = slices.Grow(r.edges[:0], g.NumPoints()), g.Dimension()
	r.ends, r.levels = r.firstEnd[:0], r.firstLevel[:0]
	type path struct {
		coords []float64
		stride int
		isHole bool
	}
	members := []geom.Geometry{g}
	if g.Kind.IsMulti() {
		members = g.Parts
	}
	paths := make([]path, 0, 4)
	for i := range members {
		if len(members[i].Coords) > 0 {
			paths = append(paths, path{members[i].Coords, members[i].Layout.Stride(), false})
		}
		for at := range members[i].Parts {
			if ring := &members[i].Parts[at]; len(ring.Coords) > 0 {
				paths = append(paths, path{ring.Coords, ring.Layout.Stride(), at > 0})
			}
		}
	}
	if len(paths) <= fanOut {
		for _, p := range paths {
			r.addPath(p.coords, p.stride, p.isHole)
		}
	} else {
		// Paths that follow each other share boxes, so they should be neighbours.
		start := func(i int32) (x, y float64) { return paths[i].coords[0], paths[i].coords[1] }
		for _, i := range HilbertOrder(len(paths), start) {
			r.addPath(paths[i].coords, paths[i].stride, paths[i].isHole)
		}
	}
	r.addLevels()
}

func (r *Prepared) addPath(coords []float64, stride int, isHole bool) {
	start := len(r.edges)
	for xy := coords; len(xy) > stride; xy = xy[stride:] {
		if e := (Edge{xy[0], xy[1], xy[stride], xy[stride+1]}); e.X1 != e.X2 || e.Y1 != e.Y2 {
			r.edges = append(r.edges, e)
		}
	}
	if len(r.edges) == start {
		x, y := coords[0], coords[1]
		r.edges = append(r.edges, Edge{x, y, x, y})
	}
	if ring := r.edges[start:]; r.dimension == 2 && isAnticlockwise(ring) == isHole {
		slices.Reverse(ring)
		for i, e := range ring {
			ring[i] = Edge{e.X2, e.Y2, e.X1, e.Y1}
		}
	}
	r.ends = append(r.ends, int32(len(r.edges)))
}

// isAnticlockwise looks at the turn at a ring's westernmost vertex. Unlike the sign of its area, that is exact for a
// sliver.
func isAnticlockwise(ring []Edge) bool {
	west := 0
	for i := range ring {
		if e, w := &ring[i], &ring[west]; e.X1 < w.X1 || e.X1 == w.X1 && e.Y1 < w.Y1 {
			west = i
		}
	}
	return orientation(&ring[(west+len(ring)-1)%len(ring)], ring[west].X2, ring[west].Y2) > 0
}

func (r *Prepared) addLevels() {
	count := (len(r.edges) + fanOut - 1) / fanOut
	level := slices.Grow(r.firstBoxes[:0], count)[:count]
	for i := range level {
		box := geom.EmptyBox()
		for _, e := range r.edges[i*fanOut : min(len(r.edges), (i+1)*fanOut)] {
			box = box.Union(e.bounds())
		}
		level[i] = box
	}
	r.levels = append(r.levels, level)
	for len(level) > fanOut {
		above := make([]geom.Box, (len(level)+fanOut-1)/fanOut)
		for i := range above {
			above[i] = around(level[i*fanOut : min(len(level), (i+1)*fanOut)])
		}
		level = above
		r.levels = append(r.levels, level)
	}
	r.bounds = around(level)
}

func around(boxes []geom.Box) geom.Box {
	all := boxes[0]
	for _, box := range boxes[1:] {
		all = all.Union(box)
	}
	return all
}

// near appends, in order, the positions of the edges whose boxes meet a box.
func (r *Prepared) near(found []int32, box geom.Box) []int32 {
	return r.nearUpTo(found, box, math.MaxInt)
}

// nearUpTo is near that may stop once found has that many.
func (r *Prepared) nearUpTo(found []int32, box geom.Box, enough int) []int32 {
	top := len(r.levels) - 1
	for level, i := top, 0; level < top || i < len(r.levels[top]); {
		boxes := r.levels[level]
		meets := i < len(boxes) && boxes[i].Intersects(box)
		if meets && level > 0 {
			level, i = level-1, i*fanOut
			continue
		}
		if meets {
			edges := r.edges[i*fanOut : min(len(r.edges), (i+1)*fanOut)]
			// Each is written, and kept only if it meets. No processor could foresee a branch on that.
			count := len(found)
			found = slices.Grow(found, fanOut)[:count+fanOut]
			for at := range edges {
				found[count] = int32(i*fanOut + at)
				count += edges[at].meets(&box)
			}
			found = found[:count]
			if len(found) >= enough {
				break
			}
		}
		// After a node's last child comes the node's next sibling.
		for i++; level < top && i%fanOut == 0; {
			level, i = level+1, i/fanOut
		}
	}
	return found
}

// path gives the stretch of edges of the path that has the edge at a position.
func (r *Prepared) path(at int32) (start, end int32) {
	if len(r.ends) == 1 {
		return 0, r.ends[0]
	}
	i, _ := slices.BinarySearch(r.ends, at+1)
	if i > 0 {
		start = r.ends[i-1]
	}
	return start, r.ends[i]
}

// fewEdges is how many edges are compared one by one sooner than looked up in the tree.
const fewEdges = 32

// eachPair visits the pairs of edges whose boxes meet, until visit returns false. ofA and ofB are the edges of each
// that are near the other.
func eachPair(a, b *Prepared, ofA, ofB []int32, visit func(i, j int32) (more bool)) (finished bool) {
	swapped := len(ofA) > len(ofB)
	if swapped {
		a, b, ofA, ofB = b, a, ofB, ofA
	}
	var buffer [fewEdges]int32
	for _, i := range ofA {
		box, others := a.edges[i].bounds(), ofB
		if len(ofB) > fewEdges {
			others = b.near(buffer[:0], box)
		}
		for _, j := range others {
			if b.edges[j].meets(&box) != 0 && (swapped && !visit(j, i) || !swapped && !visit(i, j)) {
				return false
			}
		}
	}
	return true
}

// Locate finds a point's place. For lines and points it is Boundary on them, and Outside elsewhere. It is exact.
//
// A ray across a large area would cross many edges. But the inside is left of each, so the first crossing decides, and
// the ray is lengthened only until one is clearly the first.
func (r *Prepared) Locate(x, y float64) Location {
	ray := geom.Box{MinX: x, MinY: y, MaxX: x, MaxY: y}
	if !r.bounds.Covers(ray) {
		return Outside
	}
	var buffer [fewEdges]int32
	if r.dimension < 2 {
		for _, at := range r.near(buffer[:0], ray) {
			if orientation(&r.edges[at], x, y) == 0 {
				return Boundary
			}
		}
		return Outside
	}
	reach := math.Inf(1)
	if len(r.levels) > 2 {
		reach = (r.bounds.MaxX - r.bounds.MinX) / math.Sqrt(float64(len(r.edges)))
	}
	// A crossing's x has six roundings of 2⁻⁵³, on numbers of at most twice the largest x. That is under 2e-15 of it.
	doubt := 1e-14 * max(-r.bounds.MinX, r.bounds.MaxX)
	for ; ; reach *= 4 {
		ray.MaxX = x + reach
		parity, byFirst := Outside, Outside
		first, second := math.Inf(1), ray.MaxX
		for _, at := range r.near(buffer[:0], ray) {
			e := &r.edges[at]
			switch cross(e, x, y) {
			case Boundary:
				return Boundary
			case Inside:
				parity ^= Inside
				crossing := e.X1 + (y-e.Y1)/(e.Y2-e.Y1)*(e.X2-e.X1)
				second = min(second, max(first, crossing))
				if crossing < first {
					first, byFirst = crossing, Outside
					if e.Y2 > e.Y1 {
						byFirst = Inside
					}
				}
			}
		}
		if !(ray.MaxX < r.bounds.MaxX && reach > 0) {
			return parity
		}
		if first+doubt < second {
			return byFirst
		}
	}
}

// LocateBox gives the place of a whole box, or Boundary if an edge may meet it.
func (r *Prepared) LocateBox(box geom.Box) Location {
	var buffer [2 * fanOut]int32
	if len(r.nearUpTo(buffer[:0], box, 1)) > 0 {
		return Boundary
	}
	return r.Locate(box.MinX, box.MinY)
}

// VerticesNear gives a vertex of each path that comes near a box.
func (r *Prepared) VerticesNear(box geom.Box) (vertices [][2]float64) {
	r.eachPathOf(r.near(nil, box), func(x, y float64) { vertices = append(vertices, [2]float64{x, y}) })
	return vertices
}

// eachPathOf visits one vertex of each path among some edges, which are in order.
func (r *Prepared) eachPathOf(edges []int32, visit func(x, y float64)) {
	var end int32
	for _, at := range edges {
		if at >= end {
			_, end = r.path(at)
			visit(r.edges[at].X1, r.edges[at].Y1)
		}
	}
}
