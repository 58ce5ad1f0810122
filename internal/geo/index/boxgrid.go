package index

import (
	"math"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// BoxGrid lists the boxes that may hold a point. It is a grid whose crowded cells have grids of their own, since boxes
// gather in towns.
type BoxGrid struct {
	// Boxes are those that it was made from. They are finite, and not empty.
	Boxes []geom.Box
	grids []subgrid
	// cells are stretches of listed. One whose from is negative is divided by the grid at to.
	cells  []band
	listed []int32
}

type subgrid struct {
	grid
	firstCell int
}

const (
	crowdedCell     = 10
	maxBoxGridDepth = 3
	maxBoxGridSide  = 1024
	cellsPerBox     = 16
	listedPerItem   = 64
)

// NewBoxGrid indexes at least one box, and keeps the slice.
func NewBoxGrid(boxes []geom.Box) *BoxGrid {
	s, bounds, members := &BoxGrid{Boxes: boxes}, geom.EmptyBox(), make([]int32, len(boxes))
	for i, box := range boxes {
		bounds, members[i] = bounds.Union(box), int32(i)
	}
	s.divide(bounds, members, 1)
	return s
}

// fit gives the finest grid in which the members take a few cells each.
func (s *BoxGrid) fit(bounds geom.Box, members []int32) grid {
	for side := min(maxBoxGridSide, 2*int(math.Sqrt(float64(len(members))))); ; side = side * 2 / 3 {
		g, taken := newGrid(bounds, side), 0
		for _, i := range members {
			w := g.windowOf(s.Boxes[i])
			taken += w.columns * w.rows
		}
		if taken <= cellsPerBox*len(members) {
			return g
		}
	}
}

func (s *BoxGrid) divide(bounds geom.Box, members []int32, depth int) {
	g := subgrid{s.fit(bounds, members), len(s.cells)}
	s.grids, s.cells = append(s.grids, g), append(s.cells, make([]band, g.side*g.side)...)
	cells := s.cells[g.firstCell:]
	each := func(visit func(cell *band, member int32)) {
		for _, i := range members {
			w := g.windowOf(s.Boxes[i])
			for row := w.row; row < w.row+w.rows; row++ {
				for at := range w.columns {
					visit(&cells[row*g.side+w.column+at], i)
				}
			}
		}
	}
	each(func(cell *band, _ int32) { cell.to++ })
	end := int32(len(s.listed))
	for i, cell := range cells {
		cells[i], end = band{end, end}, end+cell.to
	}
	s.listed = append(s.listed, make([]int32, int(end)-len(s.listed))...)
	each(func(cell *band, member int32) {
		s.listed[cell.to] = member
		cell.to++
	})
	width, height := (bounds.MaxX-bounds.MinX)/float64(g.side), (bounds.MaxY-bounds.MinY)/float64(g.side)
	for i := 0; i < g.side*g.side && depth < maxBoxGridDepth && len(s.listed) < listedPerItem*len(s.Boxes); i++ {
		cell, small := s.cells[g.firstCell+i], 0
		if cell.to-cell.from <= crowdedCell {
			continue
		}
		for _, member := range s.listed[cell.from:cell.to] {
			if box := &s.Boxes[member]; box.MaxX-box.MinX < width || box.MaxY-box.MinY < height {
				small++
			}
		}
		x, y := bounds.MinX+float64(i%g.side)*width, bounds.MinY+float64(i/g.side)*height
		if small > crowdedCell/2 {
			s.cells[g.firstCell+i] = band{-1, int32(len(s.grids))}
			s.divide(geom.Box{MinX: x, MinY: y, MaxX: x + width, MaxY: y + height},
				s.listed[cell.from:cell.to], depth+1)
		}
	}
}

// At appends the positions of the boxes that hold a point, in order.
func (s *BoxGrid) At(found []int32, x, y float64) []int32 {
	if !s.grids[0].holds(x, y) {
		return found
	}
	cell := band{from: -1}
	for cell.from < 0 {
		g := &s.grids[cell.to]
		cell = s.cells[g.firstCell+g.row(y)*g.side+g.column(x)]
	}
	for _, i := range s.listed[cell.from:cell.to] {
		// One branch is cheaper than four, which no processor could foresee.
		if box := &s.Boxes[i]; bit(x >= box.MinX)&bit(x <= box.MaxX)&bit(y >= box.MinY)&bit(y <= box.MaxY) != 0 {
			found = append(found, i)
		}
	}
	return found
}

// Prefetch is PolygonGrid.Prefetch. It takes all the points down one level before the next.
func (s *BoxGrid) Prefetch(points [][2]float64) (sum float64) {
	var cells [PrefetchBatch]band
	var positions [PrefetchBatch]int
	for i := range points {
		cells[i].from = -1
	}
	for range maxBoxGridDepth {
		for i, p := range points {
			if cells[i].from < 0 {
				g := &s.grids[cells[i].to]
				positions[i] = g.firstCell + g.row(p[1])*g.side + g.column(p[0])
			}
		}
		for i := range points {
			cells[i] = s.cells[positions[i]]
		}
	}
	last := int32(len(s.listed) - 1)
	for _, cell := range cells[:len(points)] {
		sum += float64(s.listed[min(cell.from, last)])
	}
	for _, cell := range cells[:len(points)] {
		for _, i := range s.listed[cell.from:cell.to] {
			sum += s.Boxes[i].MinX
		}
	}
	return sum
}

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}
