package geodesy

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

var earths = []*Ellipsoid{
	NewEllipsoid(6378137, 1/298.257223563), NewEllipsoid(6378249.2, 1/293.466), NewEllipsoid(6371000, 0),
}

func TestShortLengthsAgreeWithPROJ(t *testing.T) {
	random, short := rand.New(rand.NewPCG(1, 1)), 0
	for i := range 60_000 {
		e := earths[i%len(earths)]
		a := []float64{
			random.Float64()*360 - 180, []float64{random.Float64()*180 - 90, 90 - random.Float64(), -90, 0}[i%4],
		}
		lon, lat := e.Direct(a[0], a[1], random.Float64()*360, math.Pow(10, random.Float64()*8.3-3))
		b := []float64{lon, lat}
		want, _ := e.Inverse(a[0], a[1], lon, lat)
		if got := e.Length(a, b); math.Abs(got-want) > 2e-8+1e-11*want || got != e.Length(b, a) {
			t.Fatalf("%v to %v: %.9f, and PROJ %.9f", a, b, got, want)
		}
		if _, ok := e.shortLength(a, b); ok {
			short++
		}
	}
	if short < 50_000 {
		t.Errorf("only %d lengths came from the series", short)
	}
}

func TestSmallAreasAgreeWithPROJ(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for i := range 20_000 {
		e, lon, lat, size := earths[i%len(earths)], random.Float64()*358-179, random.Float64()*178-89,
			math.Pow(10, random.Float64()*4-4.7)
		var xy []float64
		for corner, corners := 0.0, float64(3+i%9); corner < corners; corner++ {
			sin, cos := math.Sincos(2 * math.Pi * (corner + random.Float64()/3) / corners)
			xy = append(xy, lon+size*cos, lat+size*sin)
		}
		ring := geom.NewLine(append(xy, xy[0], xy[1])...)
		// PROJ's own rounding is about a square centimetre.
		if got, want := e.Area(geom.NewPolygon(ring)), e.RingArea(ring.Coords, 2); math.Abs(got-want) > 3e-4+3e-9*want {
			t.Fatalf("%s: %.6f, and PROJ %.6f", ring.WKT(), got, want)
		}
	}
}

func TestSincos(t *testing.T) {
	for degrees := -181.0; degrees < 181; degrees += 0.0625 {
		wantSin, wantCos := math.Sincos(degrees * radian)
		if sin, cos := sincos(degrees); math.Abs(sin-wantSin) > 6e-16 || math.Abs(cos-wantCos) > 6e-16 {
			t.Fatalf("%v°: %v and %v, want %v and %v", degrees, sin, cos, wantSin, wantCos)
		}
	}
}

func TestMediumAreasAgreeWithPROJ(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	for i := range 20_000 {
		e, size := earths[i/15%len(earths)], 10*math.Pow(0.004, random.Float64())
		lon, lat := random.Float64()*340-175, random.Float64()*(170-size)-85
		var xy []float64
		for range 3 + i%3 {
			xy = append(xy, lon+size*random.Float64(), lat+size*random.Float64())
		}
		// Some edges run along a meridian or a parallel.
		if i%5 < 2 {
			xy[2+i%5] = xy[i%5]
		}
		xy = append(xy, xy[0], xy[1])
		got, want := e.Area(geom.NewPolygon(geom.NewLine(xy...))), math.Abs(e.RingArea(xy, 2))
		if !(math.Abs(got-want) <= 0.002+0.002*size*size) {
			t.Fatalf("%v has %.3f m², and by PROJ %.3f", xy, got, want)
		}
	}
}
