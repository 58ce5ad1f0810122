package raster

import (
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
)

// Sources is the edges of some features, from which distances are measured.
type Sources struct {
	ground Ground
	edges  []sourceEdge
	tree   *index.Tree
}

// sourceEdge has the same place at both ends for a point.
type sourceEdge struct {
	from, to index.Vector
	feature  int
}

// NewSources takes shapes in the grid's CRS if the ground is flat. Otherwise they are in its longitude and latitude,
// and their edges must be short.
func NewSources(ground Ground, shapes []geom.Geometry) *Sources {
	s := &Sources{ground: ground}
	var items []index.Item
	for feature, shape := range shapes {
		for path := range shape.Paths() {
			var places []index.Vector
			for vertex := range slices.Chunk(path.Coords, 2) {
				if ground.Flat {
					places = append(places, index.Vector{X: vertex[0], Y: vertex[1]}.Times(ground.CRS.MetresPerUnit))
				} else {
					places = append(places, ground.CRS.Ellipsoid.Place(vertex))
				}
			}
			for i := min(1, len(places)-1); i >= 0 && i < len(places); i++ {
				edge := sourceEdge{places[max(0, i-1)], places[i], feature}
				box := index.Box{Min: edge.from, Max: edge.from}
				box.Add(edge.to)
				items = append(items, index.Item{Box: box, ID: int32(len(s.edges))})
				s.edges = append(s.edges, edge)
			}
		}
	}
	s.tree = index.NewTree(items)
	return s
}

func (e *sourceEdge) distanceTo(p index.Vector) float64 {
	along, to := e.to.Minus(e.from), p.Minus(e.from)
	if squared := along.Dot(along); squared > 0 {
		to = to.Minus(along.Times(max(0, min(1, to.Dot(along)/squared))))
	}
	return to.Norm()
}

// nearest starts from the edge that was nearest to the cell before, which rules most others out at once.
func (s *Sources) nearest(p index.Vector, guess int32) (edge int32, metres float64) {
	edge, metres = guess, s.edges[guess].distanceTo(p)
	s.tree.ByGap(&index.Box{Min: p, Max: p}, func(id int32) float64 {
		if d := s.edges[id].distanceTo(p); d < metres || d == metres && id < edge {
			edge, metres = id, d
		}
		return metres
	})
	if !s.ground.Flat {
		// That was the chord, and the way is over the surface.
		radius := p.Norm()
		metres = 2 * radius * math.Asin(min(1, metres/(2*radius)))
	}
	return edge, metres
}

// Measure gives each cell what value makes of its centre's nearest feature and the metres to that. inside has the
// number of the polygon that holds a centre, and nodata elsewhere.
func (s *Sources) Measure(band Band, inside *Raster, value func(feature int, metres float64) float64) *Raster {
	outside := s.ground.surface(band, func(centres []index.Vector, cells []float64) {
		var edge int32
		for i, centre := range centres {
			if math.IsNaN(centre.Norm()) || math.IsInf(centre.Norm(), 0) {
				cells[i] = math.NaN()
				continue
			}
			var metres float64
			edge, metres = s.nearest(centre, edge)
			cells[i] = value(s.edges[edge].feature, metres)
		}
	})
	return outside.Map(outside.Bands, func(w Window, cells []float64) error {
		holders, err := inside.Read(0, w)
		for i, holder := range holders {
			if !math.IsNaN(holder) {
				cells[i] = value(int(holder), 0)
			}
		}
		return err
	})
}
