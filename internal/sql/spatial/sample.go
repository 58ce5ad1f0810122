package spatial

import (
	"math"
	"math/rand/v2"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/planar"
)

// densityStep is the degrees of latitude over which the area of a square degree is taken as linear. That is then off by
// under 1e-7 of its value at the equator: h²/8, with h in radians.
const densityStep = 0.05

// Scatter gives random points that are spread evenly over the ground of a value's polygons, or nil if those have no
// area.
func (e *Evaluator) Scatter(v *Value, count int, seed uint64) (*Value, error) {
	if count > MaxVertices {
		return nil, TooManyVertices()
	}
	area, unit, err := e.editing(v, 0)
	if err != nil {
		return nil, err
	}
	home := area
	if area, err = e.MakeValid(area); err == nil && unit == 0 {
		area, err = e.InLonLat(area)
	}
	if err == nil {
		area, err = e.Unwrapped(area)
	}
	if err != nil || area.Geometry.Area() == 0 {
		return nil, err
	}
	density, step := func(float64) float64 { return 1 }, math.Inf(1)
	if area.CRS.IsLonLat() {
		step = densityStep
		density = func(lat float64) float64 {
			east, north := area.CRS.Ellipsoid.MetresPerDegree(lat)
			return east * north
		}
	}
	random := rand.New(rand.NewPCG(seed, 0))
	return e.Rewrapped(area.With(planar.Scatter(area.Geometry.Only(geom.Polygon), count, random, density, step)), home)
}
