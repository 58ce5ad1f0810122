package index

import (
	"math"

	"github.com/alidade-gis/alidade/internal/geo/planar"
)

// PointTree searches as a Tree does, among millions of points. It takes a third of the memory and a fifth of the time
// to build, because it rounds the points and sorts them along a curve. So it may give some that are a little too far.
type PointTree struct {
	// runs has a box for each pointsPerRun points.
	runs   *Tree
	points []roundedPoint
	// Points are kept as their offsets from origin, and each is within slack of its true place.
	origin Vector
	slack  float64
}

type roundedPoint struct {
	x, y, z float32
	id      int32
}

const pointsPerRun = 16

// NewPointTree indexes at least one point. flat gives where each is on some map, and place where it is in space.
func NewPointTree(ids []int32, flat func(id int32) (x, y float64), place func(id int32) Vector) *PointTree {
	order := planar.HilbertOrder(len(ids), func(at int32) (x, y float64) { return flat(ids[at]) })
	t := &PointTree{points: make([]roundedPoint, len(ids)), origin: place(ids[0])}
	// Placing the points in their own order reads memory in order, and nothing waits for the scattered writes.
	ranks := make([]int32, len(ids))
	for rank, at := range order {
		ranks[at] = int32(rank)
	}
	for at, id := range ids {
		offset := place(id).Minus(t.origin)
		t.points[ranks[at]] = roundedPoint{float32(offset.X), float32(offset.Y), float32(offset.Z), id}
	}
	items, all := make([]Item, (len(ids)+pointsPerRun-1)/pointsPerRun), EmptyBox()
	for i := range items {
		box := EmptyBox()
		for _, p := range t.run(int32(i)) {
			box.Add(p.vector())
		}
		items[i] = Item{box, int32(i)}
		all.Join(box)
	}
	// A float32 is within 6e-8 of its number, and a float64 within 2e-16.
	t.slack = 1e-7*(all.Min.Norm()+all.Max.Norm()) + 1e-15*t.origin.Norm() + math.SmallestNonzeroFloat32
	t.runs = NewTree(items)
	return t
}

func (p *roundedPoint) vector() Vector { return Vector{float64(p.x), float64(p.y), float64(p.z)} }

func (t *PointTree) run(i int32) []roundedPoint {
	return t.points[int(i)*pointsPerRun : min(len(t.points), int(i+1)*pointsPerRun)]
}

// offset gives a query as the rounded points must be compared with it.
func (t *PointTree) offset(query *Box) Box {
	return Box{query.Min.Minus(t.origin), query.Max.Minus(t.origin)}.Expand(t.slack)
}

// Search appends the IDs of the points in query.
func (t *PointTree) Search(found []int32, query *Box) []int32 {
	box := t.offset(query)
	var buffer [64]int32
	for _, i := range t.runs.Search(buffer[:0], &box) {
		for _, p := range t.run(i) {
			if v := p.vector(); box.meets(&Box{v, v}) {
				found = append(found, p.id)
			}
		}
	}
	return found
}

// ByGap visits points roughly from the nearest to the farthest. visit returns the gap past which nothing is wanted.
func (t *PointTree) ByGap(query *Box, visit func(id int32) (limit float64)) {
	box, limit := t.offset(query), math.Inf(1)
	t.runs.ByGap(&box, func(i int32) float64 {
		var buffer [pointsPerRun]float64
		points := t.run(i)
		gaps := buffer[:len(points)]
		for at := range points {
			v := points[at].vector()
			gaps[at] = box.Gap(&Box{v, v})
		}
		for range points {
			nearest := 0
			for at, gap := range gaps {
				if gap < gaps[nearest] {
					nearest = at
				}
			}
			if gaps[nearest] > limit {
				break
			}
			limit = visit(points[nearest].id)
			gaps[nearest] = math.Inf(1)
		}
		return limit
	})
}
