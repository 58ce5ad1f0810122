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
	if size < hugeVertices || size < 4*against.vertices() || against.IsEmpty() {
		return v
	}
	if v.Geometry.Kind == geom.Collection {
		var members []geom.Geometry
		for _, part := range v.byDimension() {
			members = append(members, e.excerpt(part, against).Geometry.Simple()...)
		}
		return v.WithValid(geom.Geometry{Kind: geom.Collection, Layout: v.Geometry.Layout, Parts: members})
	}
	height := v.levelHeight()
	if math.IsNaN(height) {
		return v
	}
	g, ok := v.prepared().Excerpt(against.Bounds)
	if ok && v.IsArea() && !isStar(g) {
		g, ok = e.withRingsApart(g)
	}
	if !ok {
		return v
	}
	if v.Geometry.Layout.HasZ() {
		g = g.WithLayout(geom.XYZ).MapVertices(func(vertex []float64) { vertex[2] = height })
	}
	part := v.WithValid(g)
	part.passing = true
	return part
}

// levelHeight is the height that all of a value's vertices have, or NaN if they differ. An excerpt keeps no heights,
// but those of an outline are mostly all 0.
func (v *Value) levelHeight() float64 {
	if !v.Geometry.Layout.HasZ() {
		return 0
	}
	memo := v.memo()
	return *once(memo, &memo.height, func() *float64 {
		low, high := math.Inf(1), math.Inf(-1)
		v.Geometry.MapVertices(func(vertex []float64) { low, high = min(low, vertex[2]), max(high, vertex[2]) })
		if low != high {
			low = math.NaN()
		}
		return &low
	})
}

// byDimension takes a valid collection apart into its points, its lines and its polygons, if it has those.
func (v *Value) byDimension() []*Value {
	memo := v.memo()
	return *once(memo, &memo.dimensions, func() *[]*Value {
		var parts []*Value
		for _, g := range byDimension(v.Geometry) {
			parts = append(parts, v.WithValid(g))
		}
		return &parts
	})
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
	if a.Geometry.Kind != geom.Polygon || a.Geometry.Layout|b.Geometry.Layout != geom.XY || a.IsEmpty() ||
		!b.IsArea() ||
		b.vertices() < hugeVertices {
		return rest, false
	}
	where := b.prepared().LocateBox(a.Bounds)
	if where == planar.Inside {
		return geom.Geometry{Kind: geom.Polygon}, true
	}
	return a.Geometry, where == planar.Outside
}
