package spatial

import (
	"math"

	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// precision is a grid that an overlay rounds to: one of that size, once the coordinates are multiplied by scale.
// Its zero value rounds nothing.
type precision struct {
	size  float64
	scale [2]float64
}

// smallestGrid is the metres under which a grid's size in lon/lat was surely meant as degrees. A millimetre is usual.
const smallestGrid = 1e-4

// precisionAround gives a grid of that many metres: the CRS's own where that is true. Elsewhere snap rounding still
// needs straight rows and columns, so they run along the axes, at most that far apart and about 4 % less at the least.
// That allowance gives neighbouring values the same grid, except across a few parallels.
func (e *Evaluator) precisionAround(v *Value, metres float64) (precision, error) {
	if metres <= 0 {
		return precision{}, nil
	}
	if metres < smallestGrid {
		e.SuspectDistance(metres, v, v)
	}
	v, unit, err := e.editing(v, 0)
	if err != nil || unit != 0 {
		return precision{metres / unit, [2]float64{1, 1}}, err
	}
	// The edges of the map are nodes, so that nothing is rounded over them.
	edges := []float64{180, 90}
	if !v.CRS.IsLonLat() {
		edges = []float64{180, 0}
		v.CRS.LonLat.Move(edges, v.CRS)
		if !endsAtAntimeridian(v.CRS) {
			edges = []float64{0, 0}
		}
	}
	p := precision{size: 1}
	_, most := v.CRS.UnitSize(v.Bounds)
	for axis, edge := range edges {
		p.scale[axis] = math.Exp2(math.Ceil(16*math.Log2(max(most[axis], minUnit)))/16) / metres
		if edge > 1 {
			p.scale[axis] = math.Ceil(p.scale[axis]*edge) / edge
		}
	}
	return p, nil
}

func (p precision) enlarge(g geom.Geometry) geom.Geometry {
	return g.MapVertices(func(v []float64) { v[0], v[1] = v[0]*p.scale[0], v[1]*p.scale[1] })
}

func (p precision) shrink(g geom.Geometry) geom.Geometry {
	return g.MapVertices(func(v []float64) {
		v[0], v[1] = v[0]/p.scale[0], v[1]/p.scale[1]
		if p.scale[0] != 1 && math.Abs(math.Abs(v[0])-180) < 1e-12 {
			// The division may miss the antimeridian by a last digit.
			v[0] = math.Round(v[0])
		}
	})
}

var roundedOverlays = [...]func(a, b *geos.Shape, size float64) (geom.Geometry, error){
	(*geos.Shape).RoundedIntersection, (*geos.Shape).RoundedDifference, (*geos.Shape).RoundedSymDifference,
	(*geos.Shape).RoundedUnion,
}

// overlayOn combines two valid geometries that are not collections.
func (e *Evaluator) overlayOn(p precision, op Overlay, a, b geom.Geometry) (geom.Geometry, error) {
	if p.size == 0 {
		return planarPair(e, a, b, overlays[op])
	}
	g, err := planarPair(e, p.enlarge(a), p.enlarge(b), func(a, b *geos.Shape) (geom.Geometry, error) {
		return roundedOverlays[op](a, b, p.size)
	})
	return p.shrink(g), err
}

// dissolveOn unites valid geometries.
func (e *Evaluator) dissolveOn(p precision, members []geom.Geometry) (geom.Geometry, error) {
	if p.size == 0 {
		return e.dissolve(members)
	}
	all := p.enlarge(geom.Collect(members))
	g, err := Planar(e, all, func(s *geos.Shape) (geom.Geometry, error) { return s.RoundedUnaryUnion(p.size) })
	return p.shrink(g), err
}

// RoundedOverlay is Overlay by snap rounding to a grid of that many metres, or exactly if that is not above 0.
func (e *Evaluator) RoundedOverlay(op Overlay, a, b *Value, metres float64) (*Value, error) {
	if metres <= 0 {
		return e.Overlay(op, a, b)
	}
	return e.together(a, b, func(a, b *Value) (geom.Geometry, error) {
		around := a
		if a.IsEmpty() {
			around = b
		}
		p, err := e.precisionAround(around, metres)
		if err != nil {
			return geom.Geometry{}, err
		}
		overlay := func(a, b *Value) (geom.Geometry, error) {
			if a.Geometry.Kind == geom.Collection || b.Geometry.Kind == geom.Collection {
				return e.overlayMixed(p, op, a.Geometry, b.Geometry)
			}
			return e.overlayOn(p, op, a.Geometry, b.Geometry)
		}
		if a.ReachesSeam() && b.ReachesSeam() {
			return e.buildAcrossSeam(a, b, overlay)
		}
		return overlay(a, b)
	})
}
