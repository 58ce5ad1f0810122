package spatial

import (
	"cmp"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/coverage"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// Shared is what two values have in common, of one dimension or, for -1, of the lower of theirs. It is nil for nothing.
func (e *Evaluator) Shared(a, b *Value, dimension int) (*Value, error) {
	if dimension < 0 {
		dimension = min(a.Geometry.Dimension(), b.Geometry.Dimension())
	}
	inside, err := e.LiesInside(a, b)
	if err != nil {
		return nil, err
	}
	if inside {
		a, err = e.MakeValid(a)
		return OfDimension(a, dimension, false), err
	}
	if dimension == 2 && a.IsArea() && b.IsArea() && a.CRS == b.CRS {
		// Neighbours share no ground, and an overlay takes long to find that.
		if touch, err := e.Test(geos.Touches, a, b); touch || err != nil {
			return nil, err
		}
	}
	shared, err := e.Overlay(Intersection, a, b)
	return OfDimension(shared, dimension, true), err
}

// LiesInside reports whether a value is wholly inside an area. Asking spares the overlay,
// which would also lose a line's measures and the stretches where it runs twice.
func (e *Evaluator) LiesInside(v, area *Value) (bool, error) {
	if !area.IsArea() {
		return false, nil
	}
	if v.IsPoint() {
		return e.Test(geos.Intersects, area, v)
	}
	return e.Test(geos.ContainsProperly, area, v)
}

// Hairline is the width in metres below which two borders are one. It is also ArcGIS's default tolerance.
const Hairline = 0.001

// hairlineOf is a Hairline in the coordinates of a value.
func hairlineOf(v *Value) float64 {
	if v.CRS == nil {
		return coverage.Rounding(v.Bounds)
	}
	return Hairline / cmp.Or(v.CRS.MetresPerUnit, 111_195)
}

// OfDimension keeps the members of one dimension, and gives nil for none. Dust is what is thinner than a hairline,
// as between two copies of a border that differ by rounding, or that have been in different CRSs.
func OfDimension(v *Value, dimension int, dropDust bool) *Value {
	if v == nil {
		return nil
	}
	least := hairlineOf(v)
	members := slices.DeleteFunc(v.Geometry.Simple(), func(m geom.Geometry) bool {
		switch {
		case m.Dimension() != dimension:
			return true
		case !dropDust || dimension == 0:
			return false
		case dimension == 1:
			return m.SumEdges(geom.PlanarLength) < least
		}
		return 2*math.Abs(m.Area()) < least*m.SumEdges(geom.PlanarLength)
	})
	switch {
	case len(members) == 0:
		return nil
	case len(members) == 1 && (dropDust || v.Geometry.Kind != members[0].Kind+3):
		return v.WithValid(members[0])
	}
	return v.WithValid(geom.Collect(members))
}

// Share is how much of a whole's area or length a piece of it has. Both are measured by the whole's method, and with
// edges as they were cut, straight in their coordinates, so that the shares of all the pieces add up to 1.
func (e *Evaluator) Share(piece, whole *Value) (float64, error) {
	measured, grid, err := e.measuring(whole)
	if err != nil {
		return 0, err
	}
	dimension := piece.Geometry.Dimension()
	part, err := e.drawnSize(piece, dimension, grid)
	if err != nil {
		return 0, err
	}
	// A county comes again for each of its thousands of pieces.
	isOwn := dimension == whole.Geometry.Dimension()
	if known := whole.memo().drawnSize.Load(); known != nil && isOwn {
		return min(1, part / *known), nil
	}
	size, err := e.drawnSize(measured, dimension, grid)
	if err == nil && isOwn {
		whole.memo().drawnSize.Store(&size)
	}
	return min(1, part/size), err
}

// drawnSize is an area or a length, in any unit, with edges that are straight in their coordinates.
func (e *Evaluator) drawnSize(v *Value, dimension int, grid bool) (float64, error) {
	v, err := e.MakeValid(v)
	if err == nil && !grid {
		v, err = e.carry(v, v.CRS.LonLat)
	}
	switch {
	case err != nil:
		return 0, err
	case dimension == 2 && grid:
		return v.Geometry.Area(), nil
	case dimension == 2:
		return v.CRS.Ellipsoid.DrawnArea(v.Geometry), nil
	case grid:
		return v.Geometry.Only(geom.LineString).SumEdges(geom.PlanarLength), nil
	}
	// Over 0.1° a geodesic is shorter than the drawn edge by about (Δλ sin φ)²/24 of it, or 1.3e-7.
	return v.Geometry.Only(geom.LineString).Densify(0.1).SumEdges(v.CRS.Ellipsoid.Length), nil
}
