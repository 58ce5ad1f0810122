package spatial

import (
	"math"

	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
	"github.com/alidade-gis/alidade/internal/geo/planar"
)

// rulerBetween prepares two values for measuring between them: valid, and in the ruler's coordinates.
// The grid is used only if it is true for both.
func (e *Evaluator) rulerBetween(a, b *Value) (r ruler, _, _ *Value, err error) {
	if a, b, err = e.InCommonCRS(a, b); err != nil {
		return r, nil, nil, err
	}
	if a.CRS == nil {
		if a.MayBeLonLat() {
			a = b
		}
		return r, nil, nil, missingCRS(a)
	}
	r = ruler{a.CRS, a.OnGrid() && b.OnGrid()}
	e.noteMeasure(Frame{a.CRS, max(a.Method, b.Method)}, r.grid)
	if r.grid {
		return r, a, b, nil
	}
	if a, err = e.InLonLat(a); err != nil {
		return r, nil, nil, err
	}
	b, err = e.InLonLat(b)
	return r, a, b, err
}

// CheckMeasurable notes how the distance between two values would be measured, and fails if it cannot be.
func (e *Evaluator) CheckMeasurable(a, b *Value) error {
	_, _, _, err := e.rulerBetween(a, b)
	return err
}

// InLonLat moves a valid value to the longitude and latitude of its own CRS.
func (e *Evaluator) InLonLat(v *Value) (*Value, error) {
	if err := onEarth(v); err != nil {
		return nil, err
	}
	return e.carry(v, v.CRS.LonLat)
}

func (v *Value) edgeTree(r ruler) *index.EdgeTree {
	memo := v.memo()
	return once(memo, &memo.edgeTree, func() *index.EdgeTree {
		g := v.Geometry
		if !r.grid && g.Dimension() == 2 && g.AnyEdge(isLong) {
			g = g.Subdivide(func(coords, a, b []float64) []float64 {
				if !isLong(a, b) {
					return coords
				}
				return geom.AppendSteps(coords, a, b, math.Ceil(10*math.Abs(b[0]-a[0])))
			})
		}
		return index.NewEdgeTree(g, r.surface())
	})
}

// WithRounding widens a search distance, so that no pair at exactly that distance is lost to rounding. The 1e-6 is over
// a hundred times the 7e-9 that a float64 resolves at an easting of 40,000 km, and the 1e-9 is a hundred times the
// error of geodesy's series. Too much costs only time, since the measured distance decides.
func WithRounding(distance float64) float64 { return distance*(1+1e-9) + 1e-6 }

// nearest finds the closest pair of points on the outlines of two values, unless they are clearly more than limit
// apart.
func (r ruler) nearest(a, b *Value, limit float64) (onA, onB [2]float64, found bool) {
	if a.IsPoint() && b.IsPoint() {
		return [2]float64(a.Geometry.Coords), [2]float64(b.Geometry.Coords), true
	}
	if r.grid {
		limit /= r.crs.MetresPerUnit
	}
	limit = WithRounding(limit)
	surface := r.surface()
	switch {
	case a.IsPoint():
		return r.nearestTo(a, b, limit)
	case b.IsPoint():
		onB, onA, found = r.nearestTo(b, a, limit)
		return onA, onB, found
	}
	p, q, found := index.Nearest(a.edgeTree(r), b.edgeTree(r), limit)
	onA[0], onA[1] = surface.Locate(p)
	onB[0], onB[1] = surface.Locate(q)
	return onA, onB, found
}

func (r ruler) nearestTo(point, v *Value, limit float64) (from, to [2]float64, found bool) {
	var on index.Vector
	if r.grid && v.isShortLine() {
		on, found = index.NearestOnPath(v.Geometry, point.position(r), limit)
	} else {
		on, found = v.edgeTree(r).NearestTo(point.position(r), limit)
	}
	if found {
		to[0], to[1] = r.surface().Locate(on)
	}
	return [2]float64(point.Geometry.Coords), to, found
}

// isShortLine reports whether a value is a line whose edges are sooner gone through than looked up.
func (v *Value) isShortLine() bool {
	return v.Geometry.Kind == geom.LineString && v.Geometry.Len() <= 32
}

// position is where a point is on a ruler's surface. A probe is asked for it by each of its candidates.
func (v *Value) position(r ruler) index.Vector {
	if v.decoder == nil || r.grid {
		return r.surface().Place(v.Geometry.Coords)
	}
	if !v.decoder.placed {
		v.decoder.position, v.decoder.placed = r.crs.Ellipsoid.Place(v.Geometry.Coords), true
	}
	return v.decoder.position
}

// clearlyWithin reports whether a point is well within a distance of one vertex of a value.
func (r ruler) clearlyWithin(point, v *Value, metres float64) bool {
	if !point.IsPoint() || v.IsPoint() || metres <= 0 || r.grid && v.isShortLine() {
		return false
	}
	chord := v.edgeTree(r).Start().Minus(point.position(r)).Norm()
	if r.grid {
		chord *= r.crs.MetresPerUnit
	}
	// Up to 1,000 km, a geodesic is longer than its chord by c²/24R² of it, which is at most 0.00104. The millimetre
	// is for rounding.
	return chord*1.002+1e-3 < min(metres, 1e6)
}

// clearlyBeyond rules out most pairs of points on the ellipsoid without a geodesic.
func (r ruler) clearlyBeyond(a, b *Value, metres float64) bool {
	// A degree of latitude is at least 110,574 m.
	if math.Abs(a.Bounds.MinY-b.Bounds.MinY)*110_000 > metres {
		return true
	}
	// A chord is no longer than its geodesic, and is worth finding where that would be too long for a series.
	return math.Abs(a.Bounds.MinX-b.Bounds.MinX) > 0.5 && !math.IsInf(metres, 1) &&
		a.position(r).Minus(b.position(r)).Norm() > WithRounding(metres)
}

// DistanceUpTo is the distance in metres. It may be 0 for one that is clearly less than enough,
// and is infinity for one that is clearly more than limit, or if a value is empty.
func (e *Evaluator) DistanceUpTo(a, b *Value, enough, limit float64) (float64, error) {
	r, a, b, err := e.rulerBetween(a, b)
	if err != nil || a.IsEmpty() || b.IsEmpty() {
		return math.Inf(1), err
	}
	if !r.grid && a.IsPoint() && b.IsPoint() && r.clearlyBeyond(a, b, limit) {
		return math.Inf(1), nil
	}
	if r.clearlyWithin(a, b, enough) || r.clearlyWithin(b, a, enough) {
		return 0, nil
	}
	if r.grid && (a.IsPoint() || b.IsPoint()) && a.Geometry.Dimension()+b.Geometry.Dimension() < 2 {
		// Only a point that is within rounding of a line can be on it.
		if metres := r.between(a, b, limit); metres > Hairline {
			return metres, nil
		}
	}
	if touch, err := e.test(geos.Intersects, a, b); touch || err != nil {
		return 0, err
	}
	return r.between(a, b, limit), nil
}

// between is the distance in metres between two outlines, or infinity if that is clearly more than limit.
func (r ruler) between(a, b *Value, limit float64) float64 {
	onA, onB, found := r.nearest(a, b, limit)
	if !found {
		return math.Inf(1)
	}
	return r.length(onA[:], onB[:])
}

// Distance is the least distance in metres. ok is false when a value is empty.
func (e *Evaluator) Distance(a, b *Value) (metres float64, ok bool, err error) {
	metres, err = e.DistanceUpTo(a, b, 0, math.Inf(1))
	return metres, err == nil && !math.IsInf(metres, 1), err
}

// UnionToMeasure is as far from anything as UnionAll is. It leaves lines uncut where they cross, which is nearly all of
// the work of a union.
func (e *Evaluator) UnionToMeasure(values []*Value) (*Value, error) {
	var lines []geom.Geometry
	frame := values[0].Frame
	// A union cuts an edge where it is drawn, which is within a Hairline of its geodesic up to this many degrees.
	bows := func(a, b []float64) bool { return math.Abs(b[0]-a[0])+math.Abs(b[1]-a[1]) > 0.002 }
	for _, v := range values {
		valid, err := e.MakeValid(v)
		if err != nil {
			return nil, err
		}
		g := valid.Geometry
		if v.Frame != frame || g.Kind != geom.LineString && g.Kind != geom.MultiLineString ||
			frame.Method != Grid && (frame.Method != PerValue || !frame.CRS.IsLonLat() || g.AnyEdge(bows)) {
			return e.UnionAll(values)
		}
		lines = append(lines, g.Simple()...)
	}
	return values[0].WithValid(geom.Collect(lines)), nil
}

// DWithin is the Relation "at most that far apart".
func DWithin(e *Evaluator, a, b *Value, metres float64) (bool, error) {
	e.SuspectDistance(metres, a, b)
	distance, err := e.DistanceUpTo(a, b, metres, metres)
	return distance <= metres && !math.IsInf(distance, 1), err
}

// Closer is the Relation "less than that far apart".
func Closer(e *Evaluator, a, b *Value, metres float64) (bool, error) {
	distance, err := e.DistanceUpTo(a, b, metres, metres)
	return distance < metres, err
}

// ShortestLine runs from a to b, in the CRS of a. It is nil when either is empty.
func (e *Evaluator) ShortestLine(a, b *Value) (*Value, error) {
	a, b, err := e.adopt(a, b)
	if err != nil {
		return nil, err
	}
	r, from, to, err := e.rulerBetween(a, b)
	if err != nil || from.IsEmpty() || to.IsEmpty() {
		return nil, err
	}
	onA, onB, _ := r.nearest(from, to, math.Inf(1))
	if inside, ok := vertexInside(to, from); ok {
		onA, onB = inside, inside
	} else if inside, ok := vertexInside(from, to); ok {
		onA, onB = inside, inside
	}
	line, err := from.CRS.Transform(geom.NewLine(onA[0], onA[1], onB[0], onB[1]), a.CRS)
	return a.With(line), err
}

// vertexInside finds a part of v that starts inside a polygon of area, where outlines alone would see a gap.
func vertexInside(v, area *Value) ([2]float64, bool) {
	if area.Geometry.Kind == geom.Collection {
		parts := area.byDimension()
		area = parts[len(parts)-1]
	}
	if !area.IsArea() {
		return [2]float64{}, false
	}
	if v.vertices() >= hugeVertices && v.Geometry.Kind != geom.Collection {
		for _, vertex := range v.prepared().VerticesNear(area.Bounds) {
			if area.locate(vertex[:]) != planar.Outside {
				return vertex, true
			}
		}
		return [2]float64{}, false
	}
	for path := range v.Geometry.Paths() {
		if area.locate(path.Coords) != planar.Outside {
			return [2]float64(path.Coords), true
		}
	}
	return [2]float64{}, false
}

// MaxDistance is the greatest distance in metres between a vertex of each. ok is false when a value is empty.
func (e *Evaluator) MaxDistance(a, b *Value) (metres float64, ok bool, err error) {
	r, a, b, err := e.rulerBetween(a, b)
	if err != nil || a.IsEmpty() || b.IsEmpty() {
		return 0, false, err
	}
	_, metres = r.farthest(a, b)
	return metres, true, nil
}

// LongestLine runs from a vertex of a to the farthest of b, in the CRS of a. It is nil when either is empty.
func (e *Evaluator) LongestLine(a, b *Value) (*Value, error) {
	a, b, err := e.adopt(a, b)
	if err != nil {
		return nil, err
	}
	r, from, to, err := e.rulerBetween(a, b)
	if err != nil || from.IsEmpty() || to.IsEmpty() {
		return nil, err
	}
	ends, _ := r.farthest(from, to)
	line, err := from.CRS.Transform(geom.NewLine(ends[:]...), a.CRS)
	return a.With(line), err
}

// farthest finds the pair of vertices that lie farthest apart.
func (r ruler) farthest(a, b *Value) (ends [4]float64, metres float64) {
	surface := r.surface()
	var vertices [][2]float64
	var places []index.Vector
	b.Geometry.MapVertices(func(v []float64) {
		vertices = append(vertices, [2]float64(v))
		places = append(places, surface.Place(v))
	})
	metres = -1
	a.Geometry.MapVertices(func(v []float64) {
		from, farthest, longest := surface.Place(v), 0, 0.0
		for i, to := range places {
			if step := to.Minus(from); step.Dot(step) > longest {
				farthest, longest = i, step.Dot(step)
			}
		}
		to := vertices[farthest]
		if length := r.length(v, to[:]); length > metres {
			ends, metres = [4]float64{v[0], v[1], to[0], to[1]}, length
		}
	})
	return ends, metres
}

// HausdorffDistance is the farthest, in metres, that a vertex of either lies from the other's outline.
func (e *Evaluator) HausdorffDistance(a, b *Value) (metres float64, ok bool, err error) {
	r, a, b, err := e.rulerBetween(a, b)
	if err != nil || a.IsEmpty() || b.IsEmpty() {
		return 0, false, err
	}
	if a, _, err = e.Border(a); err == nil {
		b, _, err = e.Border(b)
	}
	if err != nil {
		return 0, false, err
	}
	for _, pair := range [][2]*Value{{a, b}, {b, a}} {
		pair[0].Geometry.MapVertices(func(v []float64) {
			from, to, _ := r.nearest(a.With(geom.NewPoint(v[0], v[1])), pair[1], math.Inf(1))
			metres = max(metres, r.length(from[:], to[:]))
		})
	}
	return metres, true, nil
}

// Azimuth is the direction from one point to another. ok is false when they are the same.
func (e *Evaluator) Azimuth(a, b *Value) (radians float64, ok bool, err error) {
	r, a, b, err := e.rulerBetween(a, b)
	if err != nil || a.IsEmpty() || b.IsEmpty() || a.Bounds == b.Bounds {
		return 0, false, err
	}
	// A place has more than one longitude.
	if !r.grid && a.Bounds.MinY == b.Bounds.MinY && math.Remainder(a.Bounds.MinX-b.Bounds.MinX, 360) == 0 {
		return 0, false, nil
	}
	return r.azimuth(a.Geometry.Coords, b.Geometry.Coords), true, nil
}

// Angle is the turn in radians clockwise from the way between the first two of four points to the way between the
// others. ok is false when a way has no length.
func (e *Evaluator) Angle(points []*Value) (radians float64, ok bool, err error) {
	// Under one ruler, both directions are from the same north.
	_, points, err = e.underOneRuler(points)
	if err != nil {
		return 0, false, err
	}
	from, ok, err := e.Azimuth(points[0], points[1])
	if !ok {
		return 0, false, err
	}
	to, ok, err := e.Azimuth(points[2], points[3])
	return math.Mod(to-from+2*math.Pi, 2*math.Pi), ok, err
}
