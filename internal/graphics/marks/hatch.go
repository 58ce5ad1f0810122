package marks

import (
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// tile is the pixels after which a hatch repeats, across and down.
const tile = 8

// hatch is families of parallel lines, each of which runs along a step across the tile.
type hatch struct {
	steps [][2]float64
	// dash, unless it is 0, is the length that is drawn in the middle of each tile.
	dash, width float64
}

var (
	across, down, rising, falling = [2]float64{1, 0}, [2]float64{0, 1}, [2]float64{1, -1}, [2]float64{1, 1}

	hatches = map[string]hatch{
		"diagonal":      {steps: [][2]float64{rising}, width: 0.9},
		"back-diagonal": {steps: [][2]float64{falling}, width: 0.9},
		"horizontal":    {steps: [][2]float64{across}, width: 0.9},
		"vertical":      {steps: [][2]float64{down}, width: 0.9},
		"cross":         {steps: [][2]float64{rising, falling}, width: 0.7},
		"grid":          {steps: [][2]float64{across, down}, width: 0.7},
		"dots":          {steps: [][2]float64{across}, dash: 0.1, width: 2},
		"dashes":        {steps: [][2]float64{across}, dash: 3.5, width: 0.9},
		"crosses":       {steps: [][2]float64{across, down}, dash: 3.5, width: 0.7},
	}
)

// Hatches lists the patterns.
func Hatches() []string {
	return []string{"diagonal", "back-diagonal", "horizontal", "vertical", "cross", "grid", "dots", "dashes", "crosses"}
}

// Hatch makes one tile of a pattern.
func Hatch(name, color string) *Image {
	h := hatches[name]
	// The lines reach past the tile, so that their ends do not show.
	around := geom.Box{MinX: -tile, MinY: -tile, MaxX: tile, MaxY: tile}
	part := Part{Stroke: color, Width: h.width}
	for line := range h.within(around.Polygon()).Paths() {
		part.Paths = append(part.Paths, line.Coords)
	}
	return &Image{Size: tile, Parts: []Part{part}, Hatch: name}
}

// Fill draws a hatch's lines where they lie inside an area.
func (im *Image) Fill(into *paint.Group, area geom.Geometry, opacity float64) {
	part := im.Parts[0]
	pen := paint.Pen{Color: paint.Fade(paint.ParseColor(part.Stroke), opacity), Width: part.Width}
	if lines := hatches[im.Hatch].within(area); !lines.IsEmpty() {
		into.Add(paint.NewShape(lines, paint.Color{}, pen))
	}
}

// within finds where each line crosses the area's edges. The lines keep their places from one area to the next.
func (h hatch) within(area geom.Geometry) geom.Geometry {
	lines := geom.Geometry{Kind: geom.MultiLineString}
	for _, step := range h.steps {
		length := math.Hypot(step[0], step[1])
		dx, dy, spacing := step[0]/length, step[1]/length, tile/length
		crossings := map[int][]float64{}
		first, last := math.MaxInt, math.MinInt
		area.AnyEdge(func(a, b []float64) bool {
			fromLine, toLine := (a[1]*dx-a[0]*dy)/spacing, (b[1]*dx-b[0]*dy)/spacing
			from, to := a[0]*dx+a[1]*dy, b[0]*dx+b[1]*dy
			for n := int(math.Ceil(min(fromLine, toLine))); float64(n) < max(fromLine, toLine); n++ {
				crossings[n] = append(crossings[n], from+(to-from)*(float64(n)-fromLine)/(toLine-fromLine))
				first, last = min(first, n), max(last, n)
			}
			return false
		})
		for n := first; n <= last; n++ {
			offset := float64(n) * spacing
			add := func(from, to float64) {
				lines.Parts = append(lines.Parts,
					geom.NewLine(from*dx-offset*dy, from*dy+offset*dx, to*dx-offset*dy, to*dy+offset*dx))
			}
			slices.Sort(crossings[n])
			for inside := range slices.Chunk(crossings[n], 2) {
				h.eachDash(inside[0], inside[len(inside)-1], add)
			}
		}
	}
	return lines
}

func (h hatch) eachDash(from, to float64, add func(from, to float64)) {
	if h.dash == 0 {
		add(from, to)
		return
	}
	for middle := math.Round(from/tile) * tile; middle-h.dash/2 < to; middle += tile {
		if start, end := max(from, middle-h.dash/2), min(to, middle+h.dash/2); start < end {
			add(start, end)
		}
	}
}
