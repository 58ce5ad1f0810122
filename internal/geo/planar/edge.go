package planar

import (
	"cmp"
	"math"
	"math/big"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// Edge is a directed line segment.
type Edge struct{ X1, Y1, X2, Y2 float64 }

// cross is Inside when a ray going east from the point crosses the edge, and Boundary when the point is on it.
func cross(e *Edge, x, y float64) Location {
	if y < e.Y1 && y < e.Y2 || y > e.Y1 && y > e.Y2 || x > e.X1 && x > e.X2 {
		return Outside
	}
	straddles := (e.Y1 > y) != (e.Y2 > y)
	if x >= e.X1 || x >= e.X2 {
		side := orientation(e, x, y)
		if side == 0 {
			return Boundary
		}
		straddles = straddles && (side > 0) == (e.Y2 > e.Y1)
	}
	if straddles {
		return Inside
	}
	return Outside
}

// orientationError bounds the rounding in left − right below, as a share of |left| + |right|. Each product has three
// roundings of at most ε = 2⁻⁵³, two differences and a multiplication, and the last subtraction has one more. That is
// 4ε, or 4.4e-16, unless a product underflows.
const orientationError = 1e-15

// orientation is positive when the point is left of the edge. Doubtful cases are worked out without rounding.
func orientation(e *Edge, x, y float64) int {
	left, right := (e.X2-e.X1)*(y-e.Y1), (e.Y2-e.Y1)*(x-e.X1)
	switch doubt := orientationError * (math.Abs(left) + math.Abs(right)); {
	case left-right > doubt:
		return 1
	case right-left > doubt:
		return -1
	case doubt == 0:
		return 0
	}
	if x == e.X2 && y == e.Y2 {
		return 0
	}
	return exactOrientation(e, x, y)
}

func exactOrientation(e *Edge, x, y float64) int {
	// Nearby coordinates differ by a float64, and then each product is its rounded value plus what FMA finds was lost.
	if isExact(e.X2, e.X1) && isExact(y, e.Y1) && isExact(e.Y2, e.Y1) && isExact(x, e.X1) {
		left, right := float64((e.X2-e.X1)*(y-e.Y1)), float64((e.Y2-e.Y1)*(x-e.X1))
		return cmp.Or(cmp.Compare(left, right),
			cmp.Compare(math.FMA(e.X2-e.X1, y-e.Y1, -left), math.FMA(e.Y2-e.Y1, x-e.X1, -right)))
	}
	minus := func(a, b float64) *big.Rat {
		r := new(big.Rat).SetFloat64(a)
		return r.Sub(r, new(big.Rat).SetFloat64(b))
	}
	return new(big.Rat).Mul(minus(e.X2, e.X1), minus(y, e.Y1)).Cmp(new(big.Rat).Mul(minus(e.Y2, e.Y1), minus(x, e.X1)))
}

// isExact reports whether a − b needs no rounding, by Knuth's two-sum.
func isExact(a, b float64) bool {
	difference := a - b
	taken := a - difference
	return (a-(difference+taken))+(taken-b) == 0
}

// meets is 1 if the edge's own box meets a box, and 0 if not. It takes no branch.
func (e *Edge) meets(b *geom.Box) int {
	return (bit(e.X1 >= b.MinX) | bit(e.X2 >= b.MinX)) & (bit(e.X1 <= b.MaxX) | bit(e.X2 <= b.MaxX)) &
		(bit(e.Y1 >= b.MinY) | bit(e.Y2 >= b.MinY)) & (bit(e.Y1 <= b.MaxY) | bit(e.Y2 <= b.MaxY))
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (e *Edge) bounds() geom.Box {
	return geom.Box{MinX: min(e.X1, e.X2), MinY: min(e.Y1, e.Y2), MaxX: max(e.X1, e.X2), MaxY: max(e.Y1, e.Y2)}
}
