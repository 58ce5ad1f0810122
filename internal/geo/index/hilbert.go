package index

import (
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/planar"
)

// Hilbert gives a point's position along a Hilbert curve through a box, on which neighbours are close on the ground.
func Hilbert(bounds geom.Box) func(x, y float64) int64 {
	const bits = 24
	g := newGrid(bounds, 1<<bits)
	return func(x, y float64) int64 { return int64(planar.Hilbert(uint32(g.column(x)), uint32(g.row(y)), bits)) }
}
