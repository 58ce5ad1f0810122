package render

import (
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/geom"
	"github.com/alidade-gis/alidade/internal/glstyle"
)

// Trace is places that outline some data, as pairs of longitude and latitude. A view is fitted to them, and a legend avoids them.
type Trace []float64

// TraceFeatures keeps one vertex in each cell of a fine grid, and fills in long edges.
func TraceFeatures(features []glstyle.Feature) (trace Trace) {
	const side = 512
	bounds := geom.EmptyBox()
	for i := range features {
		bounds = bounds.Union(features[i].Bounds)
	}
	cell, taken := max(bounds.MaxX-bounds.MinX, bounds.MaxY-bounds.MinY, 1e-9)/side, make([]bool, (side+1)*(side+1))
	add := func(x, y float64) {
		if at := &taken[min(side, int((y-bounds.MinY)/cell))*(side+1)+min(side, int((x-bounds.MinX)/cell))]; !*at {
			*at, trace = true, append(trace, x, y)
		}
	}
	for i := range features {
		g := features[i].Geometry
		if b := features[i].Bounds; b.MaxX-b.MinX+b.MaxY-b.MinY > 8*cell {
			g = g.Densify(8 * cell)
		}
		for path := range g.Paths() {
			for at := 0; at < len(path.Coords); at += 2 {
				add(path.Coords[at], path.Coords[at+1])
			}
		}
	}
	return trace
}

// TraceBox covers a box. One whose east is less than its west runs over the antimeridian.
func TraceBox(box geom.Box) (trace Trace) {
	const steps = 60
	if box.MaxX < box.MinX {
		box.MaxX += 360
	}
	for row := range steps + 1 {
		for column := range steps + 1 {
			trace = append(trace, box.MinX+(box.MaxX-box.MinX)*float64(column)/steps, box.MinY+(box.MaxY-box.MinY)*float64(row)/steps)
		}
	}
	return trace
}

// Extent is the box around the places. It runs past 180 degrees where that makes it much narrower, as for Fiji or Russia.
func (t Trace) Extent() geom.Box {
	if len(t) == 0 {
		return geom.Box{MinX: -180, MinY: -90, MaxX: 180, MaxY: 90}
	}
	atlantic, pacific := geom.EmptyBox(), geom.EmptyBox()
	for place := range slices.Chunk(t, 2) {
		longitude := math.Remainder(place[0], 360)
		atlantic.Add(longitude, place[1])
		pacific.Add(math.Mod(longitude+360, 360), place[1])
	}
	if width := pacific.MaxX - pacific.MinX; width < 240 && width < atlantic.MaxX-atlantic.MinX-1 {
		return pacific
	}
	return atlantic
}

// roomy widens the trace of a lone point, to which no view can be fitted.
func (t Trace) roomy() Trace {
	const leastDegrees = 0.004
	if extent := t.Extent(); span(extent) < leastDegrees/10 {
		return TraceBox(extent.Expand(leastDegrees, leastDegrees))
	}
	return t
}
