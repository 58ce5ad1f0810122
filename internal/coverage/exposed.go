package coverage

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/alidade-gis/alidade/internal/geom"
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

// Unpaired is a quick Exposed that needs no mesh, and may mark too many. Vertices count as one if they fall in one
// cell of a grid. It also gives the share of the edges that have a partner.
func Unpaired(shapes []geom.Geometry, cell float64) (marked []bool, paired float64) {
	// Each edge adds its hash to a slot, or takes it away if it runs the other way, so partners leave nothing.
	slots := make([]uint32, 2*geom.Geometry{Kind: geom.Collection, Parts: shapes}.NumPoints()+1)
	place := func(v []float64) uint64 {
		return mix(mix(uint64(int64(math.Round(v[0]/cell)))) + uint64(int64(math.Round(v[1]/cell))))
	}
	each := func(visit func(shape int, slot *uint32, amount uint32)) {
		for i, shape := range shapes {
			for _, polygon := range shape.Simple() {
				for k, ring := range polygon.Parts {
					forward, from := ring.SignedArea() > 0 == (k == 0), place(ring.Vertex(0))
					for v := 1; v < ring.Len(); v++ {
						if to := place(ring.Vertex(v)); to != from {
							hash := mix(from + to)
							at, _ := bits.Mul64(hash, uint64(len(slots)))
							amount := uint32(hash) | 1
							if from < to != forward {
								amount = -amount
							}
							visit(i, &slots[at], amount)
							from = to
						}
					}
				}
			}
		}
	}
	each(func(_ int, slot *uint32, amount uint32) { *slot += amount })
	marked, edges := make([]bool, len(shapes)), 0.0
	each(func(shape int, slot *uint32, _ uint32) {
		if edges++; *slot == 0 {
			paired++
		} else {
			marked[shape] = true
		}
	})
	return marked, paired / max(1, edges)
}

// mix is SplitMix64's finaliser.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
