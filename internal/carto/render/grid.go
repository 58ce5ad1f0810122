package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// gridLine is a meridian, a parallel, or a line of one easting or northing.
type gridLine struct {
	lonLat geom.Geometry
	label  string
	// isUpright says that it runs north, and so is labelled at the top and the bottom.
	isUpright bool
}

const (
	// gutter is the room for a grid's labels, and between the lines of a double frame.
	gutter = 15
	// gridSpacing is about the pixels between lines, and maxGridLines bounds an interval that was given.
	gridSpacing, maxGridLines = 170, 150
)

// gridSystem is the CRS of a coordinate grid: that of the map if it has one, or else the UTM zone of its middle.
func (p *planner) gridSystem() *crs.CRS {
	if system := cmp.Or(p.system, p.grid); system != nil && !system.IsLonLat() {
		return system
	}
	longitude, latitude := p.extent.Centre()
	code := 32601 + int(math.Mod(longitude+540, 360)/6)
	if latitude < 0 {
		code += 100
	}
	// Every zone has a code.
	system, _ := crs.FromSRID(code)
	return system
}

func (p *planner) gridLines(f *frame) (lines []gridLine) {
	bounds := f.Box
	toLonLat := func([]float64) {}
	step, name := p.degreeStep(f), p.angleName
	if p.Grid.Kind == mapdoc.CoordinateGrid {
		system := p.gridSystem()
		places := BoxFootprint(f.Box)
		crs.WGS84().Move(places, system)
		bounds = boundsOf(places)
		toLonLat = func(xy []float64) { system.Move(xy, crs.WGS84()) }
		step = cmp.Or(p.Grid.Interval/system.MetresPerUnit,
			mapdoc.RoundDown(1.3*gridSpacing*f.groundInPixel()/system.MetresPerUnit))
		name = func(value, _ float64, _ bool) string { return strconv.FormatFloat(value, 'f', -1, 64) }
	}
	if count := max(bounds.MaxX-bounds.MinX, bounds.MaxY-bounds.MinY) / step; !(count <= maxGridLines) {
		p.omit(fmt.Sprintf("The grid would have %.0f lines across", count),
			fmt.Sprintf("give an interval of %.2g or more, or none", step*count/maxGridLines))
		return nil
	}
	for _, isUpright := range []bool{true, false} {
		low, high := bounds.MinY, bounds.MaxY
		if isUpright {
			low, high = bounds.MinX, bounds.MaxX
		}
		for n := math.Ceil(low / step); n*step <= high; n++ {
			value := math.Round(n*step*1e9)/1e9 + 0
			line := geom.NewLine(bounds.MinX, value, bounds.MaxX, value)
			if isUpright {
				line = geom.NewLine(value, bounds.MinY, value, bounds.MaxY)
			}
			line = line.Densify(line.SumEdges(geom.PlanarLength) / 32)
			toLonLat(line.Coords)
			for vertex := range slices.Chunk(line.Coords, 2) {
				vertex[0] = f.meridian + math.Remainder(vertex[0]-f.meridian, 360)
			}
			label := name(value, step, isUpright)
			// The meridians of a world map crowd together at its foot, and a pole is no line.
			if isWorld(p.extent) && (isUpright && math.Mod(n, 2) != 0 || !isUpright && math.Abs(value) == 90) {
				label = ""
			}
			lines = append(lines, gridLine{line, label, isUpright})
		}
	}
	return lines
}

// degreeStep is a whole number of degrees, minutes or seconds.
func (p *planner) degreeStep(f *frame) float64 {
	least := 0.75 * gridSpacing * max((f.Box.MaxY-f.Box.MinY)/(f.box.MaxY-f.box.MinY+2*overhang),
		0.7*(f.Box.MaxX-f.Box.MinX)/(f.box.MaxX-f.box.MinX+2*overhang))
	for _, unit := range []float64{1.0 / 3600, 1.0 / 60, 1} {
		for _, count := range []float64{1, 2, 5, 10, 15, 20, 30} {
			if count*unit >= least {
				return cmp.Or(p.Grid.Interval, count*unit)
			}
		}
	}
	return cmp.Or(p.Grid.Interval, 30)
}

// angleName has as many of degrees, minutes and seconds as the step needs.
func (p *planner) angleName(degrees, step float64, isLongitude bool) string {
	degrees = math.Remainder(degrees, 360)
	isWhole := func(v float64) bool { return math.Abs(v-math.Round(v)) < 1e-6 }
	seconds := int(math.Round(math.Abs(degrees) * 3600))
	text := fmt.Sprintf("%d°", seconds/3600)
	switch {
	case !isWhole(step * 3600):
		text = strconv.FormatFloat(math.Abs(degrees), 'g', 9, 64) + "°"
	case !isWhole(step * 60):
		text += fmt.Sprintf("%02d′%02d″", seconds/60%60, seconds%60)
	case !isWhole(step):
		text += fmt.Sprintf("%02d′", seconds/60%60)
	}
	switch {
	case degrees == 0 || math.Abs(degrees) == 180:
		return text
	case degrees > 0 && isLongitude:
		return p.Say(text+"E", text)
	case isLongitude:
		return p.Say(text+"W", "西经"+text)
	case degrees > 0:
		return p.Say(text+"N", text)
	}
	return p.Say(text+"S", "南纬"+text)
}

// drawGrid gives the lines, which go under the labels of the map. It writes their own labels around the frame.
func (p *planner) drawGrid(into *paint.Group, f *frame, onAllSides bool) *paint.Group {
	group := &paint.Group{Name: "grid"}
	if p.Grid.Kind == "" {
		return group
	}
	written := newOccupancy()
	for _, line := range p.gridLines(f) {
		if !line.lonLat.IsFinite() {
			continue
		}
		placed := f.project([]glstyle.Feature{{Geometry: line.lonLat, Bounds: line.lonLat.Bounds()}}, false)[0].Clip(
			f.box,
		)
		if !p.Grid.Ticks && !placed.IsEmpty() {
			group.Add(paint.NewShape(placed, paint.Color{}, paint.Pen{Color: paint.Fade(faintInk, 0.45), Width: 0.45}))
		}
		for path := range placed.Paths() {
			for _, end := range [][]float64{path.Vertex(0), path.Vertex(path.Len() - 1)} {
				p.labelGridLine(into, f, line, end[0], end[1], onAllSides, written)
			}
		}
	}
	return group
}

func (p *planner) labelGridLine(
	into *paint.Group, f *frame, line gridLine, x, y float64, onAllSides bool, written *occupancy,
) {
	const size, tick = 8.5, 3
	// outward points away from the frame, along the axis that the line crosses it on.
	along, low, high := x, f.box.MinX, f.box.MaxX
	if line.isUpright {
		along, low, high = y, f.box.MinY, f.box.MaxY
	}
	outward := math.Copysign(1, 2*along-low-high)
	isUsualSide := line.isUpright == (outward > 0)
	isAtFrame := min(math.Abs(along-low), math.Abs(along-high)) < 0.01
	// On a world map the parallels end at the earth's edge.
	if !isAtFrame && (!f.edgeOfWorld || line.isUpright && math.Abs(along-high) > 3) || !isUsualSide && !onAllSides {
		return
	}
	text := &paint.Text{Line: paint.Set(line.label, size, false), Color: ink}
	dx, dy, box := outward, 0.0, geom.NewPoint(x+outward*gutter/2, y).Bounds().Expand(size/2, text.Width/2+4)
	text.X, text.Y, text.Angle = x+outward*(tick+1+size/2)+middleToBaseline*size, y, -math.Pi/2
	// Beside a slanting edge only level text stays clear.
	if level := x + outward*(tick+4+text.Width/2); !isAtFrame && level-text.Width/2 > f.box.MinX-gutter {
		text.X, text.Y, text.Angle = level, y+middleToBaseline*size, 0
	}
	if line.isUpright {
		dx, dy, box = 0, outward, geom.NewPoint(x, y+outward*gutter/2).Bounds().Expand(text.Width/2+4, size/2)
		text.X, text.Y, text.Angle = x, y+outward*(tick+1+size/2)+middleToBaseline*size, 0
	}
	into.Add(paint.Stroke(paint.Pen{Color: ink, Width: 0.6}, x, y, x+dx*tick, y+dy*tick))
	if line.label != "" && !written.hits(box) && f.box.Expand(gutter, gutter).Covers(box) {
		written.add(box)
		p.write(into, text)
	}
}
