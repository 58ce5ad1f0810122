package marks

import (
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// The kinds of diagram.
const (
	Pie  = "pie"
	Bars = "bar"
)

// BarFoot is how far below their feature's point bars stand, in radii. Any lower, a short one would seem a neighbour's.
const BarFoot = 0.25

// Diagram is a small chart at each feature. web/src/shared/images.ts draws the same.
type Diagram struct {
	Kind   string   `json:"kind"`
	Colors []string `json:"colors"`
	// Radius is that of a pie whose total is Largest, or half the height of a bar of that value.
	Radius  float64 `json:"radius"`
	Largest float64 `json:"largest"`
}

// Image draws some values, none of which is negative. A pie's area is proportional to their total.
func (d Diagram) Image(values []float64) *Image {
	image := &Image{Size: 2*math.Ceil(d.Radius) + 2}
	if d.Kind == Bars {
		image.Size *= 2
	}
	total := 0.0
	for _, v := range values {
		total += v
	}
	before := 0.0
	for i, v := range values {
		part := Part{Fill: d.Colors[i], Stroke: "#ffffff", Width: 0.6}
		if d.Kind == Bars {
			width := min(0.55, 2/float64(len(values))) * d.Radius
			left := (float64(i) - float64(len(values))/2) * width
			bar := geom.Box{
				MinX: left,
				MinY: d.Radius * (BarFoot - 2*v/d.Largest),
				MaxX: left + width,
				MaxY: d.Radius * BarFoot,
			}
			part.Paths = [][]float64{bar.Polygon().Parts[0].Coords}
		} else {
			part.Paths = [][]float64{Sector(d.Radius*math.Sqrt(total/d.Largest), before/total, (before+v)/total)}
		}
		if v > 0 {
			image.Parts = append(image.Parts, part)
		}
		before += v
	}
	return image
}

// Sector is a ring around a slice of a circle at the origin, between two shares of a turn clockwise from the top.
func Sector(radius, from, to float64) (ring []float64) {
	const edgesInTurn = 96
	steps := math.Ceil((to - from) * edgesInTurn)
	for step := 0.0; step <= steps; step++ {
		sin, cos := math.Sincos(2 * math.Pi * (from + (to-from)*step/steps))
		ring = append(ring, radius*sin, -radius*cos)
	}
	if to-from >= 1 {
		return ring
	}
	return slices.Concat([]float64{0, 0}, ring, []float64{0, 0})
}
