package spatial

import (
	"math"

	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/planar"
)

// hugeVertices is the size from which GEOS is given only the part of a value that matters.
const hugeVertices = 2000

// excerpt gives what can stand in for a valid value against another in its CRS, which may be the value itself. GEOS
// goes through all of a county's outline for each parcel, however little of it is near.
func (e *Evaluator) excerpt(v, against *Value) *Value {
	size := v.vertices()
	if size < hugeVertices || size < 4*against.vertices() || against.IsEmpty() || v.Geometry.Layout != geom.XY ||
		v.Geometry.Kind == geom.Collection {
		return v
	}
	g, ok := v.prepared().Excerpt(against.Bounds)
	if ok && v.IsArea() && !isStar(g) {
		g, ok = e.withRingsApart(g)
	}
	if !ok {
		return v
	}
	part := v.WithValid(g)
	part.passing = true
	return part
}

// withRingsApart makes an excerpt valid. Where two rings touched, it may have one that touches itself. ok is false if
// the repair changes the area by more than rounding.
func (e *Evaluator) withRingsApart(g geom.Geometry) (_ geom.Geometry, ok bool) {
	valid, err := Planar(e, g, func(s *geos.Shape) (geom.Geometry, error) {
		if isValid, err := s.IsValid(); isValid || err != nil {
			return g, err
		}
		return s.MakeValid(true, false)
	})
	return valid, err == nil && math.Abs(valid.Area()-g.Area()) <= 1e-11*g.Area()
}

// whollyApart spares the overlay for the difference of a polygon and a huge area whose outline is nowhere near it.
func whollyApart(a, b *Value) (rest geom.Geometry, ok bool) {
	if a.Geometry.Kind != geom.Polygon || a.Geometry.Layout != geom.XY || a.IsEmpty() || !b.IsArea() ||
		b.vertices() < hugeVertices {
		return rest, false
	}
	where := b.prepared().LocateBox(a.Bounds)
	if where == planar.Inside {
		return geom.Geometry{Kind: geom.Polygon}, true
	}
	return a.Geometry, where == planar.Outside
}
