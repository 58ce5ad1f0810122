package index

import (
	"math"

	"github.com/alidade-gis/alidade/internal/geom"
)

// Area is a valid polygon or multipolygon that is not empty, and the caller's number for it.
type Area struct {
	Geometry *geom.Geometry
	Bounds   geom.Box
	ID       int32
}

// Mosaic is one grid over many areas. Each cell lists the areas that hold all of it and those whose edges come near,
// so that most points are placed by one look-up.
type Mosaic struct {
	grid
	// cells holds the position of each cell's first piece. Cells with the same areas share their pieces.
	cells  []int32
	pieces []piece
}

// piece is a link in a cell's list. Position 0 ends a list.
type piece struct {
	id, next int32
	where    Location
}

const (
	// cellsPerArea makes about one point in ten fall near an edge.
	cellsPerArea = 1000
	widestMosaic = 2048
	// mostMosaicWork bounds the cells visited in building, which overlapping areas multiply.
	mostMosaicWork = 4 * widestMosaic * widestMosaic
)

// NewMosaic lays a grid over at least one area.
func NewMosaic(areas []Area) *Mosaic {
	bounds, covered := geom.EmptyBox(), 0.0
	for _, a := range areas {
		bounds = bounds.Union(a.Bounds)
		covered += (a.Bounds.MaxX - a.Bounds.MinX) * (a.Bounds.MaxY - a.Bounds.MinY)
	}
	layers := covered / ((bounds.MaxX - bounds.MinX) * (bounds.MaxY - bounds.MinY))
	side := min(widestMosaic, math.Sqrt(min(cellsPerArea*float64(len(areas)), mostMosaicWork)/layers))
	m := &Mosaic{grid: newGrid(bounds, max(1, int(side))), pieces: make([]piece, 1)}
	m.cells = make([]int32, m.side*m.side)
	for _, a := range areas {
		m.add(a)
	}
	return m
}

func (m *Mosaic) add(a Area) {
	w := m.windowOf(a.Bounds)
	made := map[piece]int32{}
	var last piece
	var lastAt int32
	for i, where := range m.classify(*a.Geometry, w) {
		if where == Outside {
			continue
		}
		cell := &m.cells[(w.row+i/w.columns)*m.side+w.column+i%w.columns]
		if wanted := (piece{a.ID, *cell, where}); wanted != last {
			if last, lastAt = wanted, made[wanted]; lastAt == 0 {
				lastAt, m.pieces = int32(len(m.pieces)), append(m.pieces, wanted)
				made[wanted] = lastAt
			}
		}
		*cell = lastAt
	}
}

// At appends to an empty slice the areas that may hold a point. The first sure of them have it inside.
func (m *Mosaic) At(ids []int32, x, y float64) (_ []int32, sure int) {
	if !m.holds(x, y) {
		return ids, 0
	}
	for at := m.cells[m.row(y)*m.side+m.column(x)]; at != 0; at = m.pieces[at].next {
		if ids = append(ids, m.pieces[at].id); m.pieces[at].where == Inside {
			ids[sure], ids[len(ids)-1] = ids[len(ids)-1], ids[sure]
			sure++
		}
	}
	return ids, sure
}

// Warm reads the cells of points that At is about to be asked for. Done in one tight loop, the reads from memory
// overlap; one by one they would be most of a join's time. The result means nothing, and only keeps the reads alive.
func (m *Mosaic) Warm(points [][2]float64) (sum int32) {
	for _, p := range points {
		sum += m.cells[m.row(p[1])*m.side+m.column(p[0])]
	}
	return sum
}
