package spatial

import (
	"math/rand/v2"
	"testing"

	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

func TestWhatSkipsGEOSIsValid(t *testing.T) {
	e, random, skipped := newEvaluator(), rand.New(rand.NewPCG(1, 1)), 0
	for range 200_000 {
		var coords []float64
		for range 2 * (3 + random.IntN(6)) {
			coords = append(coords, 500000+float64(random.IntN(7))/10)
		}
		g := geom.NewPolygon(geom.NewLine(append(coords, coords[:2]...)...))
		if !isStar(g) {
			continue
		}
		skipped++
		if valid, err := Planar(e, g, (*geos.Shape).IsValid); !valid {
			t.Fatal(g.WKT(), err)
		}
	}
	if skipped < 1000 {
		t.Errorf("only %d rings were skipped", skipped)
	}
}

func TestSimpleRingsAreThoseThatGEOSFindsValid(t *testing.T) {
	e, random, simple := newEvaluator(), rand.New(rand.NewPCG(2, 2)), 0
	for range 200_000 {
		// A walk on a small lattice often touches itself, doubles back or runs straight on.
		coords, step := []float64{0, 0}, []float64{1, 0.1}[random.IntN(2)]
		for range 2 + random.IntN(9) {
			dx, dy := float64(random.IntN(7)-3), float64(random.IntN(7)-3)
			coords = append(coords, coords[len(coords)-2]+dx*step, coords[len(coords)-1]+dy*step)
		}
		g := geom.NewPolygon(geom.NewLine(append(coords, 0, 0)...))
		valid, err := Planar(e, g, (*geos.Shape).IsValid)
		repeats := g.AnyEdge(func(a, b []float64) bool { return !hasLength(a, b) })
		if isOneSimpleRing(g) != (valid && !repeats) {
			t.Fatal(g.WKT(), valid, err)
		}
		if valid {
			simple++
		}
	}
	if simple < 10_000 {
		t.Errorf("only %d rings were simple", simple)
	}
}
