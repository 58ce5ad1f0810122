package spatial

import (
	"math"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/planar"
)

// onOneMap applies a planar construction to points and lines, on a map that is true over all of them.
// unit is the size of the map's unit in metres.
func (e *Evaluator) onOneMap(
	values []*Value, build func(flat []geom.Geometry, unit float64) (geom.Geometry, error),
) (*Value, error) {
	members, frame, err := e.Unify(values)
	if err != nil {
		return nil, err
	}
	all := New(geom.Geometry{Kind: geom.Collection, Parts: members}, frame)
	r, g, err := e.along(all)
	switch {
	case err != nil:
		return nil, err
	case r.grid || all.IsEmpty():
		g, err = build(g.Parts, GridUnit(r.crs))
		return all.With(g), err
	}
	if _, _, reach := r.crs.Ellipsoid.Middle(g); reach > 2*flatReach {
		return nil, fault.New(fault.Limit, "No flat map is true over a geometry more than %d km across.",
			4*flatReach/1000).
			WithHint("Work on one region at a time.")
	}
	g, err = e.flattened(g, r.crs.LonLat, func(flat geom.Geometry) (geom.Geometry, error) {
		return build(flat.Parts, 1)
	})
	if err != nil {
		return nil, err
	}
	return r.restore(g, all)
}

// OffsetCurve runs metres to the left of a line.
func (e *Evaluator) OffsetCurve(line *Value, metres float64, style geos.BufferStyle) (*Value, error) {
	e.SuspectDistance(metres, line, line)
	return e.onOneMap([]*Value{line}, func(flat []geom.Geometry, unit float64) (geom.Geometry, error) {
		return Planar(e, flat[0], func(s *geos.Shape) (geom.Geometry, error) {
			return s.OffsetCurve(metres/unit, style)
		})
	})
}

// Voronoi gives each vertex of sites the ground that is nearest to it, at least as far as extent reaches.
func (e *Evaluator) Voronoi(sites, extent *Value, metres float64) (*Value, error) {
	e.SuspectDistance(metres, sites, sites)
	values := []*Value{
		sites.With(sites.Geometry.WithLayout(geom.XY).Points()),
		extent.With(extent.Geometry.WithLayout(geom.XY).Points()),
	}
	return e.onOneMap(values, func(flat []geom.Geometry, unit float64) (geom.Geometry, error) {
		return planarPair(e, flat[0], flat[1], func(sites, extent *geos.Shape) (geom.Geometry, error) {
			return sites.Voronoi(extent, metres/unit)
		})
	})
}

// Rotate turns a value anticlockwise about a point, keeping its shape on the ground. Coordinates without a CRS turn as
// they are.
func (e *Evaluator) Rotate(v *Value, radians float64, origin *Value) (*Value, error) {
	v, origin, err := e.adopt(v, origin)
	if err == nil {
		origin, err = e.Into(origin, v.CRS)
	}
	if err == nil && v.isCut() {
		v, err = e.Unwrapped(v)
	}
	if err != nil {
		return nil, err
	}
	r, both := ruler{v.CRS, true}, geom.Geometry{
		Kind:  geom.Collection,
		Parts: []geom.Geometry{v.Geometry, origin.Geometry},
	}
	if v.CRS != nil {
		if r, both, err = newRuler(both, v.CRS, v.OnGrid()); err != nil {
			return nil, err
		}
	}
	x, y := both.Parts[1].Coords[0], both.Parts[1].Coords[1]
	forward, inverse := func(p []float64) {
		p[0], p[1] = p[0]-x, p[1]-y
	}, func(p []float64) { p[0], p[1] = p[0]+x, p[1]+y }
	if !r.grid {
		forward, inverse = v.CRS.Ellipsoid.Azimuthal(x, y)
	}
	sin, cos := math.Sincos(radians)
	return r.restore(both.Parts[0].MapVertices(func(p []float64) {
		forward(p)
		p[0], p[1] = p[0]*cos-p[1]*sin, p[0]*sin+p[1]*cos
		inverse(p)
	}), v)
}

// Centroid is the centre of mass in the value's coordinates, or on the ground for a geography.
func (e *Evaluator) Centroid(v *Value) (*Value, error) {
	if v.Method == Geography {
		e.contacts.StrayCentroid = true
		return e.OnTheGround(v, (*geos.Shape).Centroid)
	}
	polygon := v.Geometry
	if polygon.Kind == geom.MultiPolygon && len(polygon.Parts) == 1 {
		polygon = polygon.Parts[0]
	}
	if polygon.Kind == geom.Polygon && v.CRS != nil && v.isPlain() && !MayBeTorn(v.CRS, v.Bounds) {
		if x, y, ok := planar.Centroid(polygon); ok {
			e.contacts.StrayCentroid = e.contacts.StrayCentroid || planar.Locate(polygon, x, y) == planar.Outside
			return v.With(geom.NewPoint(x, y)), nil
		}
	}
	e.contacts.StrayCentroid = true
	return e.Derive(v, (*geos.Shape).Centroid)
}
