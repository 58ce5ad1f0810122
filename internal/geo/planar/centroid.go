package planar

import "github.com/alidade-gis/alidade/internal/geo/geom"

// Centroid is the centre of mass of a valid polygon. ok is false if it has no area.
//
// It adds up a fan of triangles from the first vertex, in the order in which GEOS does, so that a centroid which falls
// on a border is rounded to the same side of it. The conversions keep a compiler from fusing two roundings into one.
func Centroid(polygon geom.Geometry) (x, y float64, ok bool) {
	if len(polygon.Parts) == 0 || len(polygon.Parts[0].Coords) == 0 {
		return 0, 0, false
	}
	x0, y0, total := polygon.Parts[0].Coords[0], polygon.Parts[0].Coords[1], 0.0
	for at, ring := range polygon.Parts {
		sign := 1.0
		if ring.SignedArea() < 0 == (at == 0) {
			sign = -1
		}
		for xy, stride := ring.Coords, ring.Layout.Stride(); len(xy) > stride+1; xy = xy[stride:] {
			x1, y1, x2, y2 := xy[0], xy[1], xy[stride], xy[stride+1]
			weight := sign * (float64((x1-x0)*(y2-y0)) - float64((x2-x0)*(y1-y0)))
			x += float64(weight * (x0 + x1 + x2))
			y += float64(weight * (y0 + y1 + y2))
			total += weight
		}
	}
	return x / 3 / total, y / 3 / total, total > 0
}
