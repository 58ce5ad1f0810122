// Package geodesy measures lon/lat geometry on an ellipsoid. Coordinates are degrees and results are metres.
package geodesy

import (
	"math"

	"github.com/alidade-gis/alidade/internal/clib/proj"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
)

const radian = math.Pi / 180

// maxRadius, times the semi-major axis, bounds the radii of curvature, and so the length of a radian in any direction.
// The largest is a²/b at the poles, which is 1.0034 a on WGS 84.
const maxRadius = 1.01

// Ellipsoid is a figure of the earth.
type Ellipsoid struct {
	*proj.Geodesic
	// e2 and second2 are the squares of its two eccentricities.
	a, b, e2, second2 float64
}

// NewEllipsoid prepares an ellipsoid from its semi-major axis in metres and its flattening.
func NewEllipsoid(semiMajor, flattening float64) *Ellipsoid {
	e2 := flattening * (2 - flattening)
	return &Ellipsoid{
		proj.NewGeodesic(semiMajor, flattening), semiMajor, semiMajor * (1 - flattening), e2, e2 / (1 - e2),
	}
}

// Length is the geodesic distance between two vertices.
func (e *Ellipsoid) Length(a, b []float64) float64 {
	metres, ok := e.shortLength(a, b)
	if !ok {
		metres, _ = e.Inverse(a[0], a[1], b[0], b[1])
	}
	return metres
}

// AppendBetween appends the vertex that lies the share t along the geodesic from a to b.
func (e *Ellipsoid) AppendBetween(coords, a, b []float64, t float64) []float64 {
	at := len(coords)
	coords = geom.AppendBetween(coords, a, b, t)
	metres, azimuth := e.Inverse(a[0], a[1], b[0], b[1])
	coords[at], coords[at+1] = e.Direct(a[0], a[1], azimuth, metres*t)
	if math.Abs(b[0]-a[0]) <= 180 {
		// An edge that does not jump must not start to, as where longitudes run on past 180.
		coords[at] += Turns(coords[at], a[0])
	}
	return coords
}

// Densify splits every edge longer than most into equal pieces along its geodesic.
func (e *Ellipsoid) Densify(g geom.Geometry, most float64) geom.Geometry {
	return g.Subdivide(func(coords, a, b []float64) []float64 {
		if geom.PlanarLength(a, b)*radian*e.a*maxRadius <= most {
			return coords
		}
		pieces := math.Ceil(e.Length(a, b) / most)
		for step := 1.0; step < pieces; step++ {
			coords = e.AppendBetween(coords, a, b, step/pieces)
		}
		return coords
	})
}

// Area is the area of the polygons in g, with geodesic edges.
func (e *Ellipsoid) Area(g geom.Geometry) float64 {
	return g.SumRings(func(ring geom.Geometry) float64 {
		sum, xy, stride := AreaSum{Ellipsoid: e}, ring.Coords, ring.Layout.Stride()
		for i := 0; i < len(xy) && !sum.Long; i += stride {
			next := (i + stride) % len(xy)
			sum.addUpToMedium(xy[i], xy[i+1], xy[next], xy[next+1])
		}
		if sum.Long {
			return e.RingArea(xy, stride)
		}
		return sum.Area
	})
}

// DrawnArea is the area of the polygons in g, with edges that are straight in lon/lat. It is −∮ F dλ, as
// in AreaSum, by Simpson's rule over pieces of at most 1°. The error of a piece is under 25 m², and 0 along a parallel
// or a meridian.
func (e *Ellipsoid) DrawnArea(g geom.Geometry) float64 {
	return g.SumRings(func(ring geom.Geometry) float64 {
		from := e.areaFromEquator(ring.Bounds().MinY)
		return ring.Densify(1).SumEdges(func(a, b []float64) float64 {
			simpson := (e.areaFromEquator(a[1]) + 4*e.areaFromEquator((a[1]+b[1])/2) + e.areaFromEquator(b[1])) / 6
			return (b[0] - a[0]) * radian * (simpson - from)
		})
	})
}

// areaFromEquator is the area between the equator and a parallel, for one radian of longitude.
func (e *Ellipsoid) areaFromEquator(lat float64) float64 {
	sin, _ := sincos(lat)
	if e.e2 == 0 || e.isEarthLike() {
		return e.areaBelow(sin)
	}
	eccentricity := math.Sqrt(e.e2)
	return e.b * e.b / 2 * (sin/(1-e.e2*sin*sin) + math.Atanh(eccentricity*sin)/eccentricity)
}

// MetresPerDegree gives the length of a degree of longitude and of latitude.
func (e *Ellipsoid) MetresPerDegree(lat float64) (east, north float64) {
	sin, cos := math.Sincos(lat * radian)
	w := 1 - e.e2*sin*sin
	return e.a * cos / math.Sqrt(w) * radian, e.a * (1 - e.e2) / (w * math.Sqrt(w)) * radian
}

// Azimuthal returns an equidistant projection about a point and its inverse. Both work in place on a vertex.
func (e *Ellipsoid) Azimuthal(lon, lat float64) (forward, inverse func(vertex []float64)) {
	forward = func(v []float64) {
		metres, azimuth := e.Inverse(lon, lat, v[0], v[1])
		sin, cos := math.Sincos(azimuth * radian)
		v[0], v[1] = metres*sin, metres*cos
	}
	inverse = func(v []float64) {
		v[0], v[1] = e.Direct(lon, lat, math.Atan2(v[0], v[1])/radian, math.Hypot(v[0], v[1]))
	}
	return forward, inverse
}

// Middle is a point amid the vertices of g, right across the antimeridian and the poles, and its reach:
// roughly the distance from there to the farthest vertex.
func (e *Ellipsoid) Middle(g geom.Geometry) (lon, lat, reach float64) {
	box := index.EmptyBox()
	var points []index.Vector
	for path := range g.Paths() {
		for i := range path.Len() {
			points = append(points, e.Place(path.Vertex(i)))
			box.Add(points[len(points)-1])
		}
	}
	middle := box.Min.Plus(box.Max)
	if middle.Dot(middle) < 1 {
		middle = points[0]
	}
	middle = e.toSurface(middle)
	for _, p := range points {
		reach = max(reach, p.Minus(middle).Norm())
	}
	lon, lat = e.Locate(middle)
	return lon, lat, reach
}
