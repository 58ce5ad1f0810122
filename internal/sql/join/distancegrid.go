package join

import (
	"math"

	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// distanceGrid has a box around all that is within one distance of each row. Its BoxGrid is nil if some
// row's is not sure.
type distanceGrid struct {
	*index.BoxGrid
	tree   *classTree
	metres float64
	// globe is nil on a map grid. A chord under within is clearly short enough, and one over beyond clearly too long.
	globe          *geodesy.Ellipsoid
	within, beyond float64
	outlines       []outline
	vertices       []index.Vector
}

func (p *Prober) newDistanceGrid(t *classTree, metres float64) *distanceGrid {
	near := &distanceGrid{tree: t, metres: metres, beyond: t.span(metres)}
	if t.unit == 0 {
		// Up to 1,000 km, a geodesic is longer than its chord by at most 0.00104 of it.
		near.globe, near.within = p.groups[0].class.CRS.Ellipsoid, min(metres, 1e6)/1.002-1e-3
	} else {
		near.within = 2*metres/t.unit - near.beyond
	}
	if p.condition.RowDistances {
		near.within = 0
	}
	var boxes []geom.Box
	for _, row := range p.groups[0].members {
		v, err := p.Evaluator.MakeValid(p.value(&p.decoder, row))
		if err != nil || !(metres >= 0 && metres < 1e9) {
			return near
		}
		if v.IsEmpty() {
			continue
		}
		box, sure := v.Bounds.Expand(t.span(metres), t.span(metres)), true
		if t.unit == 0 {
			box, sure = v.CRS.Reach(v.Bounds, metres, v.CRS)
		}
		if !sure {
			return near
		}
		boxes = append(boxes, box)
		near.addOutline(row, v)
	}
	if len(boxes) > 0 {
		near.BoxGrid = index.NewBoxGrid(boxes)
	}
	return near
}

// outline is a chain of vertices. All of a row lies within radius of the chain, and some of it within radius of each
// place on the chain. So a point's distance from the chain settles most pairs, without reading the row.
type outline struct {
	row, from, to int32
	radius        float64
}

// addOutline takes a short line as it is, and anything else as a ball.
func (g *distanceGrid) addOutline(row int32, v *spatial.Value) {
	o := outline{row: row, from: int32(len(g.vertices))}
	for path := range v.Geometry.Paths() {
		for i := range path.Len() {
			g.vertices = append(g.vertices, g.place(path.Vertex(i)[0], path.Vertex(i)[1]))
		}
	}
	own, chord := g.vertices[o.from:], 0.0
	if v.Geometry.Kind == geom.LineString && len(own) <= 32 {
		for i := 1; i < len(own); i++ {
			chord = max(chord, own[i].Minus(own[i-1]).Norm())
		}
	} else {
		middle := g.place(v.Bounds.Centre())
		for _, vertex := range own {
			o.radius = max(o.radius, vertex.Minus(middle).Norm())
		}
		g.vertices, chord = append(g.vertices[:o.from], middle), 2*o.radius
	}
	if g.globe != nil {
		// An edge of length L rises L²/8R above its chord, and as drawn it strays L² tan φ/8R from its geodesic. Up to
		// 80°, and for a small shape, that is less than L²/R in all.
		o.radius += 4 * g.globe.Sag(chord)
		if b := v.Bounds; max(b.MaxY, -b.MinY) > 80 || max(b.MaxX-b.MinX, b.MaxY-b.MinY) > 0.5 {
			o.radius = math.Inf(1)
		}
	}
	o.to = int32(len(g.vertices))
	g.outlines = append(g.outlines, o)
}

func (g *distanceGrid) place(x, y float64) index.Vector {
	if g.globe != nil {
		return g.globe.Place([]float64{x, y})
	}
	return index.Vector{X: x, Y: y}
}

// At appends to an empty slice the rows that may be within the distance. The first sure of them clearly are.
func (g *distanceGrid) At(rows []int32, x, y float64) (_ []int32, sure int) {
	if rows = g.BoxGrid.At(rows, x, y); len(rows) == 0 {
		return rows, 0
	}
	p, kept := g.place(x, y), 0
	for _, at := range rows {
		o := &g.outlines[at]
		gap := index.GapToChain(p, g.vertices[o.from:o.to], g.within-o.radius)
		if gap-o.radius > g.beyond {
			continue
		}
		rows[kept] = o.row
		if gap+o.radius < g.within {
			rows[sure], rows[kept] = rows[kept], rows[sure]
			sure++
		}
		kept++
	}
	return rows[:kept], sure
}
