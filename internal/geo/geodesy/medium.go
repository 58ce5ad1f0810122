package geodesy

import "math"

// The area below an edge of up to some degrees, as of a province or a grid's cell. It costs a fraction of PROJ's general
// solution, to which short_test.go holds it. The symbols are those of short.go.
//
// A geodesic is a great circle on Bessel's auxiliary sphere, whose latitude β has tan β = (b/a) tan φ. With ω the
// longitude and σ the arc there, α₀ the azimuth at the equator, and v² = 1 − e² cos²β,
//
//	dλ = v dω,   dω = sin α₀ dσ / cos²β,   sin φ = sin β / v.
//
// So the longitude falls short of ω by e² sin α₀ ∫ dσ/(1 + v). With c² the value of F at a pole, the area below is
//
//	∫ F dλ = c² ∫ sin β dω + sin α₀ ∫ (F v − c² sin β)/cos²β dσ.
//
// The first integral is the excess of a spherical trapezoid. The others are smooth and of the order of e², so three
// points of Gauss's rule are enough.

const (
	// maxMediumSide is the most degrees, each way, that such an edge may span, and maxMediumLatitude how far from the
	// equator it may lie. A ring of a few such edges is within 0.2 m² of PROJ's area, and within 40 cm² up to 1°.
	maxMediumSide, maxMediumLatitude = 10, 85
)

// gaussWeights go with the middle of an arc, and with the places √(3/5) of its half to either side.
var gaussWeights = [3]float64{8. / 18, 5. / 18, 5. / 18}

// reduced is the sine and cosine of a latitude on the auxiliary sphere.
type reduced struct{ sin, cos float64 }

func (e *Ellipsoid) reduce(lat float64) reduced {
	sin, cos := sincos(lat)
	w := math.Sqrt(1 - e.e2*sin*sin)
	return reduced{e.b / e.a * sin / w, cos / w}
}

// arc is a great circle's between two latitudes of the auxiliary sphere.
type arc struct {
	// sweep is sin α₀ times the arc's length, and tanHalf is tan(ω/2).
	sweep, tanHalf float64
	// sin and v are sin β and v at Gauss's points.
	sin, v [3]float64
	// lon is the longitude that it spans on the ellipsoid, in radians.
	lon float64
}

func (e *Ellipsoid) arcBetween(from, to reduced, omega float64) (a arc) {
	sinHalfOmega, cosHalfOmega := sincos(omega / 2 / radian)
	rise, inward := to.sin-from.sin, to.cos-from.cos
	// Half of the chord is sin(σ/2).
	sinHalf := math.Sqrt((rise*rise+inward*inward)/4 + from.cos*to.cos*sinHalfOmega*sinHalfOmega)
	cosHalf, half := math.Sqrt(1-sinHalf*sinHalf), math.Asin(sinHalf)
	sinStep, cosStep := sincos(half * math.Sqrt(3./5) / radian)
	middle, slope := (from.sin+to.sin)/(2*cosHalf), rise/(2*sinHalf)

	a.sweep = from.cos * to.cos * sinHalfOmega * cosHalfOmega / (sinHalf * cosHalf) * 2 * half
	a.tanHalf = sinHalfOmega / cosHalfOmega
	a.sin = [3]float64{middle, middle*cosStep - slope*sinStep, middle*cosStep + slope*sinStep}
	a.lon = omega
	for i, sin := range a.sin {
		a.v[i] = math.Sqrt(1 - e.e2*(1-sin*sin))
		a.lon -= e.e2 * a.sweep * gaussWeights[i] / (1 + a.v[i])
	}
	return a
}

// areaBelowEdge is ∫ F dλ along a geodesic that runs some radians east.
func (e *Ellipsoid) areaBelowEdge(lat1, lat2, east float64) (area float64) {
	if east == 0 {
		return 0
	}
	from, to := e.reduce(lat1), e.reduce(lat2)
	// λ/ω hardly depends on ω, so the first guess is within 2e-5 and the second within 1e-9.
	omega := east / math.Sqrt(1-e.e2*from.cos*to.cos)
	a := e.arcBetween(from, to, omega*east/e.arcBetween(from, to, omega).lon)

	atPole := e.areaBelow(1)
	tan1, tan2 := from.sin/(1+from.cos), to.sin/(1+to.cos)
	area = atPole * 2 * math.Atan(a.tanHalf*(tan1+tan2)/(1+tan1*tan2))
	for i, sin := range a.sin {
		area += a.sweep * gaussWeights[i] * (e.areaBelow(sin/a.v[i])*a.v[i] - atPole*sin) / (1 - sin*sin)
	}
	// That takes out most of what the second guess has left.
	return area * east / a.lon
}

// addUpToMedium is Add that also takes an edge within maxMediumSide.
func (s *AreaSum) addUpToMedium(lon1, lat1, lon2, lat2 float64) {
	side := max(math.Abs(lon2-lon1), math.Abs(lat2-lat1))
	if !(side > maxSide && side <= maxMediumSide && max(math.Abs(lat1), math.Abs(lat2)) <= maxMediumLatitude) ||
		!s.isEarthLike() {
		s.Add(lon1, lat1, lon2, lat2)
		return
	}
	if !s.started {
		s.reach(lat1)
	}
	east := (lon2 - lon1) * radian
	s.Area -= s.areaBelowEdge(lat1, lat2, east) - s.base*east
}
