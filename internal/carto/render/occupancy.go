package render

import (
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// occupancy is the boxes of the page that are taken.
type occupancy struct{ cells map[[2]int][]geom.Box }

func newOccupancy() *occupancy { return &occupancy{map[[2]int][]geom.Box{}} }

func cellsOf(box geom.Box) (cells [][2]int) {
	const side = 48
	for y := int(box.MinY / side); y <= int(box.MaxY/side); y++ {
		for x := int(box.MinX / side); x <= int(box.MaxX/side); x++ {
			cells = append(cells, [2]int{x, y})
		}
	}
	return cells
}

func (o *occupancy) add(box geom.Box) {
	for _, cell := range cellsOf(box) {
		o.cells[cell] = append(o.cells[cell], box)
	}
}

func (o *occupancy) hits(box geom.Box) bool { return o.hitsOther(box, math.NaN(), math.NaN()) }

// hitsOther passes over the boxes that hold a place. A nil occupancy is empty.
func (o *occupancy) hitsOther(box geom.Box, x, y float64) bool {
	return o != nil && slices.ContainsFunc(cellsOf(box), func(cell [2]int) bool {
		return slices.ContainsFunc(o.cells[cell], func(taken geom.Box) bool {
			return box.Intersects(taken) && (math.IsNaN(x) || !taken.Holds(x, y))
		})
	})
}
