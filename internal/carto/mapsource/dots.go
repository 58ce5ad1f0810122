package mapsource

import (
	"math"
	"math/rand/v2"

	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/geo/planar"
)

// Dots strews a dot density layer's dots over its polygons. A row's dots lie the same on every drawing.
func (t *Table) Dots(d *mapdoc.Diagram) (dots []glstyle.Feature) {
	keys := []string{mapdoc.DotField}
	ground := func(latitude float64) float64 { return math.Cos(latitude * math.Pi / 180) }
	for i := range t.Features {
		f := &t.Features[i]
		if f.Geometry.Dimension() < 2 || !(f.Geometry.Area() > 0) {
			continue
		}
		var own []glstyle.Feature
		random := rand.New(rand.NewPCG(uint64(f.ID), 0))
		for column, name := range d.Columns {
			amount, _ := f.Get(name).(float64)
			count := int(math.Round(amount / d.PerDot))
			if count <= 0 {
				continue
			}
			values := []any{float64(column)}
			for _, dot := range planar.Scatter(f.Geometry, count, random, ground, 1).Parts {
				own = append(
					own,
					glstyle.Feature{Geometry: dot, Bounds: dot.Bounds(), ID: f.ID, Keys: keys, Values: values},
				)
			}
		}
		// Otherwise the last column's colour would cover the others wherever dots crowd.
		random.Shuffle(len(own), func(a, b int) { own[a], own[b] = own[b], own[a] })
		dots = append(dots, own...)
	}
	return dots
}
