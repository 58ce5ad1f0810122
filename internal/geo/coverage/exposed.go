package coverage

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// Exposed marks the polygons that have an edge with no neighbour on its other side. Any ground that is covered
// twice is bounded by such edges. The polygons' shells must all turn one way, and their holes the other.
func (m *Mesh) Exposed() []bool {
	net := map[link]int{}
	m.eachEdge(func(_ *path, a, b int32) {
		l := linkOf(a, b)
		if sum := net[l] + cmp.Compare(a, b); sum == 0 {
			delete(net, l)
		} else {
			net[l] = sum
		}
	})
	exposed := make([]bool, len(m.shapes))
	m.eachEdge(func(p *path, a, b int32) { exposed[p.shape] = exposed[p.shape] || net[linkOf(a, b)] != 0 })
	return exposed
}

const maxLeft = 200_000

// Unpaired is a quick Exposed that needs no mesh, and may mark too many. Vertices count as one if they fall in one
// cell of a grid. It also gives the share of the edges that have a partner.
func Unpaired(shapes []geom.Geometry, cell float64) (marked []bool, paired float64) {
	place := func(v []float64) uint64 {
		return mix(mix(uint64(int64(math.Floor(v[0]/cell+0.5)))) + uint64(int64(math.Floor(v[1]/cell+0.5))))
	}
	// Each edge adds its hash to a slot, or takes it away if it runs the other way, so partners leave nothing.
	type entry struct{ slot, amount uint32 }
	vertices := geom.Geometry{Kind: geom.Collection, Parts: shapes}.NumPoints()
	slots, entries, ends := make([]uint32, vertices+1), make([]entry, 0, vertices), make([]int, len(shapes))
	for i, shape := range shapes {
		for _, polygon := range shape.Simple() {
			for k, ring := range polygon.Parts {
				forward, from := ring.SignedArea() > 0 == (k == 0), place(ring.Coords)
				for v, stride := 1, ring.Layout.Stride(); v*stride < len(ring.Coords); v++ {
					if to := place(ring.Coords[v*stride:]); to != from {
						hash := mix(from + to)
						slot, _ := bits.Mul64(hash, uint64(len(slots)))
						e := entry{uint32(slot), uint32(hash) | 1}
						if from < to != forward {
							e.amount = -e.amount
						}
						entries, from = append(entries, e), to
					}
				}
			}
		}
		ends[i] = len(entries)
	}
	// In loops of their own, the reads of the slots overlap.
	for _, e := range entries {
		slots[e.slot] += e.amount
	}
	// Few slots are left with something, and their edges are then told apart from those that merely share the slot.
	size := func(e entry) entry { return entry{e.slot, min(e.amount, -e.amount)} }
	filled := 0
	for _, sum := range slots {
		filled += int(min(sum, 1))
	}
	left := map[entry]uint32{}
	for _, e := range entries {
		if filled < maxLeft && slots[e.slot] != 0 && len(left) < maxLeft {
			left[size(e)] += e.amount
		}
	}
	few := filled < maxLeft && len(left) < maxLeft
	marked, start := make([]bool, len(shapes)), 0
	for i, end := range ends {
		for _, e := range entries[start:end] {
			if slots[e.slot] == 0 || few && left[size(e)] == 0 {
				paired++
			} else {
				marked[i] = true
			}
		}
		start = end
	}
	return marked, paired / float64(max(1, len(entries)))
}

// mix is SplitMix64's finaliser.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
