package index

import (
	"math"
	"math/big"

	"github.com/alidade-gis/alidade/internal/geom"
)

// Location is where a point lies relative to an area.
type Location uint8

// The three locations.
const (
	Outside Location = iota
	Inside
	Boundary
)

// Locate finds a point's place in a valid polygon or multipolygon by looking at every edge. It is exact.
func Locate(area geom.Geometry, x, y float64) Location {
	where := Outside
	for ring := range area.Paths() {
		stride := ring.Layout.Stride()
		for i := stride; i < len(ring.Coords); i += stride {
			switch cross(&edge{ring.Coords[i-stride], ring.Coords[i-stride+1], ring.Coords[i], ring.Coords[i+1]}, x, y) {
			case Boundary:
				return Boundary
			case Inside:
				where ^= Inside
			}
		}
	}
	return where
}

type edge struct{ x1, y1, x2, y2 float64 }

// cross is Inside when a ray going east from the point crosses the edge, and Boundary when the point is on it.
func cross(e *edge, x, y float64) Location {
	if y < e.y1 && y < e.y2 || y > e.y1 && y > e.y2 || x > e.x1 && x > e.x2 {
		return Outside
	}
	straddles := (e.y1 > y) != (e.y2 > y)
	if x >= e.x1 || x >= e.x2 {
		side := orientation(e, x, y)
		if side == 0 {
			return Boundary
		}
		straddles = straddles && (side > 0) == (e.y2 > e.y1)
	}
	if straddles {
		return Inside
	}
	return Outside
}

// orientation is positive when the point is left of the edge. Doubtful cases are worked out without rounding.
func orientation(e *edge, x, y float64) int {
	left, right := (e.x2-e.x1)*(y-e.y1), (e.y2-e.y1)*(x-e.x1)
	switch doubt := 1e-15 * (math.Abs(left) + math.Abs(right)); {
	case left-right > doubt:
		return 1
	case right-left > doubt:
		return -1
	case doubt == 0:
		return 0
	}
	minus := func(a, b float64) *big.Rat {
		r := new(big.Rat).SetFloat64(a)
		return r.Sub(r, new(big.Rat).SetFloat64(b))
	}
	return new(big.Rat).Mul(minus(e.x2, e.x1), minus(y, e.y1)).Cmp(new(big.Rat).Mul(minus(e.y2, e.y1), minus(x, e.x1)))
}

// Locator answers as Locate does, for many points. It lays a grid over the area: a cell that no edge
// comes near has one answer for all its points, and in the others only the edges of that row are tested.
type Locator struct {
	bounds         geom.Box
	side           int
	scaleX, scaleY float64
	// cells holds Boundary where the edges must be tested.
	cells     []Location
	edges     []edge
	rowStarts []int32
}

// NewLocator prepares a valid polygon or multipolygon that is not empty.
func NewLocator(area geom.Geometry) *Locator {
	l := &Locator{bounds: area.Bounds(), side: min(1024, 2*int(math.Sqrt(float64(area.NumPoints()))))}
	l.scaleX, l.scaleY = float64(l.side)/(l.bounds.MaxX-l.bounds.MinX), float64(l.side)/(l.bounds.MaxY-l.bounds.MinY)
	l.cells, l.rowStarts = make([]Location, l.side*l.side), make([]int32, l.side+2)
	eachRow := func(visit func(e edge, row int)) {
		area.SumEdges(func(a, b []float64) float64 {
			for row, last := l.row(min(a[1], b[1])), l.row(max(a[1], b[1])); row <= last; row++ {
				visit(edge{a[0], a[1], b[0], b[1]}, row)
			}
			return 0
		})
	}
	eachRow(func(_ edge, row int) { l.rowStarts[row+2]++ })
	for row := 2; row < len(l.rowStarts); row++ {
		l.rowStarts[row] += l.rowStarts[row-1]
	}
	l.edges = make([]edge, l.rowStarts[l.side+1])
	eachRow(func(e edge, row int) {
		l.edges[l.rowStarts[row+1]] = e
		l.rowStarts[row+1]++
		for column, last := l.column(min(e.x1, e.x2)), l.column(max(e.x1, e.x2)); column <= last; column++ {
			l.cells[row*l.side+column] = Boundary
		}
	})
	l.classifyClearCells()
	return l
}

func (l *Locator) classifyClearCells() {
	for at := range l.cells {
		row, column := at/l.side, at%l.side
		switch {
		case l.cells[at] == Boundary:
		case column > 0 && l.cells[at-1] != Boundary:
			l.cells[at] = l.cells[at-1]
		default:
			x, y := l.bounds.MinX+(float64(column)+0.5)/l.scaleX, l.bounds.MinY+(float64(row)+0.5)/l.scaleY
			// In a sliver a few ulps wide, the centre may round into another cell.
			if l.cells[at] = Boundary; l.row(y) == row && l.column(x) == column {
				l.cells[at] = l.testEdges(row, x, y)
			}
		}
	}
}

func (l *Locator) row(y float64) int { return max(0, min(l.side-1, int((y-l.bounds.MinY)*l.scaleY))) }

func (l *Locator) column(x float64) int {
	return max(0, min(l.side-1, int((x-l.bounds.MinX)*l.scaleX)))
}

// Locate finds a point's place in the area.
func (l *Locator) Locate(x, y float64) Location {
	if x < l.bounds.MinX || x > l.bounds.MaxX || y < l.bounds.MinY || y > l.bounds.MaxY {
		return Outside
	}
	row := l.row(y)
	if where := l.cells[row*l.side+l.column(x)]; where != Boundary {
		return where
	}
	return l.testEdges(row, x, y)
}

func (l *Locator) testEdges(row int, x, y float64) Location {
	where := Outside
	edges := l.edges[l.rowStarts[row]:l.rowStarts[row+1]]
	for i := range edges {
		switch cross(&edges[i], x, y) {
		case Boundary:
			return Boundary
		case Inside:
			where ^= Inside
		}
	}
	return where
}
