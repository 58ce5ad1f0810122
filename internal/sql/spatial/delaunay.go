package spatial

import (
	"math"

	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// Delaunay triangulates a value's vertices as they lie on the ground, and gives the triangles or only their edges.
// Vertices within metres of each other count as one, and the others are kept exactly.
func (e *Evaluator) Delaunay(v *Value, metres float64, onlyEdges bool) (*Value, error) {
	v, unit, err := e.editing(v, metres)
	if err != nil {
		return nil, err
	}
	triangulate := func(g geom.Geometry, tolerance float64) (geom.Geometry, error) {
		return Planar(e, g.Points(), func(s *geos.Shape) (geom.Geometry, error) {
			return s.Delaunay(tolerance, onlyEdges)
		})
	}
	if unit != 0 {
		g, err := triangulate(v.Geometry, metres/unit)
		return v.With(g), err
	}
	return e.InOnePiece(v, func(flat *Value) (*Value, error) {
		_, degrees, err := newRuler(flat.Geometry, flat.CRS, false)
		if err != nil {
			return nil, err
		}
		lon, lat, _ := flat.CRS.Ellipsoid.Middle(degrees)
		forward, _ := flat.CRS.Ellipsoid.Azimuthal(lon, lat)
		mapped := degrees.MapVertices(func(p []float64) {
			forward(p)
			// This makes the equidistant map stereographic, on which circles stay circles, and so stay empty.
			if half := math.Hypot(p[0], p[1]) / (2 * earthRadius); half > 0 {
				stretch := math.Tan(min(half, 1.57)) / half
				p[0], p[1] = p[0]*stretch, p[1]*stretch
			}
		})
		originals, vertices := map[[2]float64][]float64{}, flat.Geometry.Points().Parts
		for i, point := range mapped.Points().Parts {
			originals[[2]float64(point.Coords)] = vertices[i].Coords[:2]
		}
		g, err := triangulate(mapped, metres)
		return flat.With(g.MapVertices(func(p []float64) { copy(p, originals[[2]float64(p)]) })), err
	})
}
