package spatial

import (
	"cmp"
	"math"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/cluster"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
)

// underOneRuler gives values that are not empty in the coordinates of one ruler, so that all pairs are measured alike.
func (e *Evaluator) underOneRuler(values []*Value) (r ruler, placed []*Value, err error) {
	members, frame, err := e.Unify(values)
	if err != nil {
		return r, nil, err
	}
	all, grid, err := e.measuring(New(geom.Geometry{Kind: geom.Collection, Parts: members}, frame))
	if err != nil {
		return r, nil, err
	}
	frame = DatasetFrame(all.CRS, all.Bounds)
	if all.Method != PerValue {
		frame = all.Frame
	}
	placed = make([]*Value, len(values))
	for i, v := range values {
		if v.Frame != frame {
			v = New(members[i], frame)
		}
		if v, err = e.MakeValid(v); err == nil && !grid {
			v, err = e.InLonLat(v)
		}
		if err != nil {
			return r, nil, err
		}
		placed[i] = v
	}
	return ruler{all.CRS, grid}, placed, nil
}

// unit is the metres in a unit of the ruler's surface.
func (r ruler) unit() float64 {
	if r.grid {
		return r.crs.MetresPerUnit
	}
	return 1
}

// DBSCAN labels values that are not empty as cluster.DBSCAN does. Neighbours are those for which DWithin holds.
func (e *Evaluator) DBSCAN(values []*Value, metres float64, minPoints int) ([]int, error) {
	e.SuspectDistance(metres, values[0], values[0])
	r, values, err := e.underOneRuler(values)
	if err != nil {
		return nil, err
	}
	boxes := make([]index.Box, len(values))
	for i, v := range values {
		switch {
		case v.IsEmpty():
			// Its repair has left nothing, so it is near nothing, wherever its box is.
		case r.grid:
			boxes[i] = index.Flat(v.Bounds)
		default:
			boxes[i] = r.crs.Ellipsoid.Enclose(v.Geometry, v.Bounds)
		}
	}
	// A chord is never longer than its geodesic, so the boxes of neighbours are within reach on the ellipsoid too.
	reach := WithRounding(metres / r.unit())
	labels := cluster.DBSCAN(boxes, reach, minPoints, func(i, j int32) bool {
		a, b := values[i], values[j]
		if a.IsPoint() && b.IsPoint() {
			return r.length(a.Geometry.Coords, b.Geometry.Coords) <= metres
		}
		e.TrimCache()
		distance, problem := e.DistanceUpTo(a, b, metres, metres)
		err = cmp.Or(err, problem)
		return distance <= metres
	})
	return labels, err
}

// earthRadius is the mean one, in metres.
const earthRadius = 6_371_000

// KMeans labels values that are not empty as cluster.KMeans does, by their centroids. A point's M is its weight.
func (e *Evaluator) KMeans(values []*Value, k int, maxRadius float64) (_ []int, err error) {
	e.SuspectDistance(maxRadius, values[0], values[0])
	centres := make([]*Value, len(values))
	for i, v := range values {
		centres[i] = v
		if v.IsPoint() {
			continue
		}
		if centres[i], err = e.Centroid(v); err != nil {
			return nil, err
		}
		if centres[i].IsEmpty() {
			// A polygon that encloses nothing has no centroid.
			centres[i] = v.With(v.Geometry.WithLayout(geom.XY).Points().Parts[0])
		}
	}
	r, placed, err := e.underOneRuler(centres)
	if err != nil {
		return nil, err
	}
	sites := make([]cluster.Site, len(placed))
	for i, v := range placed {
		sites[i].At = r.surface().Place(v.Geometry.Coords)
		if sites[i].Weight, err = weightOf(centres[i].Geometry); err != nil {
			return nil, err
		}
	}
	if !r.grid && maxRadius < earthRadius*math.Pi/2 {
		// A mean lies under the ground, and a site is no nearer to it than to the vertical through it.
		maxRadius = earthRadius * math.Sin(maxRadius/earthRadius)
	}
	return cluster.KMeans(sites, k, maxRadius/r.unit()), nil
}

// weightOf is a point's M, or 1 if it has none.
func weightOf(point geom.Geometry) (float64, error) {
	if !point.Layout.HasM() {
		return 1, nil
	}
	weight := point.Layout.M(point.Coords)
	if !(weight > 0) {
		return 0, fault.New(fault.InvalidArgument, "A point's M is its weight here, and %g is not above 0.", weight).
			WithHint("Leave such points out, or drop the weights with ST_Force2D.")
	}
	return weight, nil
}

// maxRecentrings bounds the maps on which a median is sought. Points within a country need two or three.
const maxRecentrings = 30

// GeometricMedian is the point from which the distances to some points add up to the least, with M as their weights.
// It is sought to within metres, in at most maxSteps.
func (e *Evaluator) GeometricMedian(v *Value, metres float64, maxSteps int) (_ *Value, converged bool, err error) {
	v, unit, err := e.editing(v, 0)
	if err != nil {
		return nil, false, err
	}
	r, g, err := newRuler(v.Geometry, v.CRS, unit != 0)
	if err != nil {
		return nil, false, err
	}
	sites := make([]cluster.Site, len(g.Simple()))
	for i, point := range g.Simple() {
		sites[i].At = index.Plane{}.Place(point.Coords)
		if sites[i].Weight, err = weightOf(point); err != nil {
			return nil, false, err
		}
	}
	if r.grid {
		median, converged := cluster.Median(sites, metres/unit, maxSteps)
		return v.With(geom.NewPoint(median.X, median.Y)), converged, nil
	}
	// An equidistant map is true in distance and direction from its middle, so a median that lies there is exact.
	lon, lat, _ := r.crs.Ellipsoid.Middle(g)
	for range maxRecentrings {
		forward, inverse := r.crs.Ellipsoid.Azimuthal(lon, lat)
		for i, point := range g.MapVertices(forward).Simple() {
			sites[i].At = index.Plane{}.Place(point.Coords)
		}
		var median index.Vector
		median, converged = cluster.Median(sites, metres, maxSteps)
		place := []float64{median.X, median.Y}
		inverse(place)
		lon, lat = place[0], place[1]
		if !converged || median.Norm() <= max(metres, 1e-3) {
			break
		}
	}
	v, err = r.restore(geom.NewPoint(lon, lat), v)
	return v, converged, err
}
