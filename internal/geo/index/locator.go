package index

import (
	"math"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/planar"
)

// Locator answers as Locate does, for many points. A point in a cell that no edge comes near has that cell's answer,
// and any other is tested against the edges of its row alone.
type Locator struct {
	grid
	cells     []planar.Location
	edges     []planar.Edge
	rowStarts []int32
	// prepared takes the place of the rows in a huge area.
	prepared *planar.Prepared
}

// HugeArea is the number of vertices from which a row of a grid has too many edges to test them all.
const HugeArea = 10_000

// NewLocator prepares a valid polygon or multipolygon that is not empty.
func NewLocator(area geom.Geometry) *Locator {
	vertices := area.NumPoints()
	l := &Locator{grid: newGrid(area.Bounds(), min(1024, 4*int(math.Sqrt(float64(vertices)))))}
	if vertices < HugeArea {
		l.edges, l.rowStarts = l.appendBands(nil, area, window{0, 0, l.side, l.side})
	} else {
		l.prepared = planar.Prepare(area)
	}
	l.cells = l.classify(area, window{0, 0, l.side, l.side})
	return l
}

// Locate finds a point's place in the area.
func (l *Locator) Locate(x, y float64) planar.Location {
	if !l.holds(x, y) {
		return planar.Outside
	}
	row := l.row(y)
	switch where := l.cells[row*l.side+l.column(x)]; {
	case where != planar.Boundary:
		return where
	case l.prepared != nil:
		return l.prepared.Locate(x, y)
	}
	return planar.LocateAmong(l.edges[l.rowStarts[row]:l.rowStarts[row+1]], x, y)
}
