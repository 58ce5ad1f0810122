package spatial

import (
	"hash/maphash"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/planar"
)

// ValidGeometry is the reason that a valid geometry has.
const ValidGeometry = "Valid Geometry"

// geographyStep is how closely, in metres, a geography's edges follow their geodesics in predicates and overlays.
// A piece of length L strays by L² tan φ/8R: 2 m at 45°, and 11 m at 80°.
const geographyStep = 10_000

// ValidReason says which simple-feature rule a geometry breaks and where, or ValidGeometry.
func (e *Evaluator) ValidReason(g geom.Geometry) (string, error) {
	if isStar(g) {
		return ValidGeometry, nil
	}
	_, malformed := g.WellFormed()
	switch {
	case !g.IsFinite():
		return "Invalid Coordinate", nil
	case malformed:
		return "Ring is not closed, or too few points in geometry component", nil
	case g.Dimension() == 0 || g.Kind == geom.LineString && g.AnyEdge(hasLength) || isOneSimpleRing(g):
		return ValidGeometry, nil
	}
	return Planar(e, g, (*geos.Shape).ValidReason)
}

func hasLength(a, b []float64) bool { return a[0] != b[0] || a[1] != b[1] }

// isOneSimpleRing spares GEOS most other polygons. The geometry must be finite and well formed.
func isOneSimpleRing(g geom.Geometry) bool {
	if g.Kind == geom.MultiPolygon && len(g.Parts) == 1 {
		g = g.Parts[0]
	}
	return g.Kind == geom.Polygon && len(g.Parts) == 1 && planar.IsSurelySimple(g.Parts[0])
}

// isStar spares GEOS most parcels and buildings: a ring that clearly goes once round its middle, and never turns back.
func isStar(g geom.Geometry) bool {
	if g.Kind == geom.MultiPolygon && len(g.Parts) == 1 {
		g = g.Parts[0]
	}
	if g.Kind != geom.Polygon || len(g.Parts) != 1 {
		return false
	}
	ring, turns, laps := g.Parts[0], 0, 0
	if ring.Len() < 4 || !ring.IsClosed() ||
		ring.Layout != geom.XY && !slices.Equal(ring.Vertex(0), ring.Vertex(ring.Len()-1)) {
		return false
	}
	x, y := ring.Bounds().Centre()
	for xy, stride := ring.Coords, ring.Layout.Stride(); len(xy) > stride+1; xy = xy[stride:] {
		left, right := (xy[0]-x)*(xy[stride+1]-y), (xy[1]-y)*(xy[stride]-x)
		// Rounding is under 5e-16 of the sum, so a turn of 1e-9 is beyond doubt. Any less leaves the ring to GEOS.
		if math.Abs(left-right) > 1e-9*(math.Abs(left)+math.Abs(right)) {
			turns += int(math.Copysign(1, left-right))
		}
		if xy[1] <= y && xy[stride+1] > y {
			laps++
		}
	}
	return laps == 1 && max(turns, -turns) == ring.Len()-1
}

// MakeValid gives the value as calculations need it: valid, and in lon/lat within ±180. A repair is noted.
func (e *Evaluator) MakeValid(v *Value) (*Value, error) {
	inRange := !v.CRS.IsLonLat() || v.Bounds.MinX >= -180 && v.Bounds.MaxX <= 180 && v.Bounds.MaxX-v.Bounds.MinX <= 180
	plain := v.Validity == Valid && v.Geometry.Kind != geom.Collection && v.Method != Geography
	if inRange && (plain || v.IsPoint() && v.Geometry.IsFinite()) {
		return v, nil
	}
	if known := v.memo().valid.Load(); known != nil {
		return known, nil
	}
	g, err := e.validGeometry(v)
	if err != nil {
		return nil, err
	}
	out := v.WithValid(g)
	out.memo().valid.Store(out)
	v.memo().valid.Store(out)
	return out, nil
}

func (e *Evaluator) validGeometry(v *Value) (g geom.Geometry, err error) {
	g = v.Geometry
	if v.CRS.IsLonLat() && !v.IsEmpty() && crs.IsOnEarth(v.Bounds) {
		crosses := v.crossesAntimeridian()
		if v.Validity != Valid && (crosses || !geodesy.Fits(v.Bounds)) {
			if g, err = e.Nest(g, v.CRS); err != nil {
				return g, err
			}
		}
		if v.Method == Geography {
			g = v.CRS.Ellipsoid.Densify(g, geographyStep)
		} else if crosses {
			e.findings.add(crossedAntimeridian, nil, nil)
			g = followJumps(g, v.CRS.Ellipsoid)
		}
		if crosses || !geodesy.Fits(v.Bounds) {
			return e.wrap(g, crosses)
		}
	}
	if v.Validity != Valid {
		reason, err := e.ValidReason(v.Geometry)
		if err != nil {
			return g, err
		}
		if reason != ValidGeometry {
			e.findings.repaired[maphash.Bytes(hashSeed, v.Geometry.WKB())] = true
			e.findings.example = max(e.findings.example, reason)
			if g, err = e.repair(g); err != nil {
				return g, err
			}
		}
	}
	if v.Method == Geography && g.NumPoints() != v.Geometry.NumPoints() {
		if g, err = e.revalidate(g, nil); err != nil {
			return g, err
		}
	}
	// GEOS cannot relate a collection whose members overlap.
	if g.Kind == geom.Collection {
		return e.dissolve(g.Simple())
	}
	return g, nil
}

// repair keeps all the ground that a polygon's shells enclose, and no stray lines.
func (e *Evaluator) repair(g geom.Geometry) (geom.Geometry, error) {
	g, err := e.Nest(g, nil)
	if err != nil {
		return g, err
	}
	return Planar(e, g, func(s *geos.Shape) (geom.Geometry, error) { return s.MakeValid(true, g.Dimension() < 2) })
}

// revalidate repairs, without a note, a geometry that was valid until it was moved into the CRS c.
func (e *Evaluator) revalidate(g geom.Geometry, c *crs.CRS) (geom.Geometry, error) {
	if c.IsLonLat() && g.AnyEdge(spansHalfTheGlobe) {
		if g.Kind == geom.Collection {
			return eachPart(g, func(member geom.Geometry) (geom.Geometry, error) { return e.revalidate(member, c) })
		}
		return e.wrap(g, true)
	}
	if g.Dimension() < 2 {
		return g, nil
	}
	if reason, err := e.ValidReason(g); err != nil || reason == ValidGeometry {
		return g, err
	}
	return e.repair(g)
}

// dissolve unites valid geometries.
func (e *Evaluator) dissolve(members []geom.Geometry) (geom.Geometry, error) {
	return Planar(e, geom.Collect(slices.DeleteFunc(members, geom.Geometry.IsEmpty)), (*geos.Shape).UnaryUnion)
}

// InWGS84 gives the valid form of a value in EPSG:4326.
func (e *Evaluator) InWGS84(v *Value) (*Value, error) {
	v, err := e.Placed(v)
	if err == nil {
		v, err = e.MakeValid(v)
	}
	if err == nil {
		v, err = e.moveValid(v, crs.WGS84())
	}
	if err != nil {
		return nil, err
	}
	return v, onEarth(v)
}

// FromRing makes a WGS 84 polygon from a ring whose edges all take the short way round.
func (e *Evaluator) FromRing(ring geom.Geometry) (*Value, error) {
	g, err := e.revalidate(geom.NewPolygon(ring), crs.WGS84())
	return New(g, Frame{CRS: crs.WGS84()}), err
}
