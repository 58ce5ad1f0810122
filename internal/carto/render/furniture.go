package render

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/marks"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// inset is the gap between the frame and what stands in its corners.
const inset = 10

var halo = paint.Pen{Color: paint.Fade(paint.White, 0.85), Width: 1.5}

// inCorner places a box in a corner of another.
func inCorner(outer geom.Box, corner string, width, height float64) geom.Box {
	x, y := outer.MinX+inset, outer.MinY+inset
	if strings.HasSuffix(corner, "right") {
		x = outer.MaxX - inset - width
	}
	if strings.HasPrefix(corner, "bottom") {
		y = outer.MaxY - inset - height
	}
	return geom.Box{MinX: x, MinY: y, MaxX: x + width, MaxY: y + height}
}

// orientationPanels are the north arrow or the wind rose, and the scale bar. Over a continent neither the scale nor
// the way north is the same everywhere, and they are left off.
func (p *planner) orientationPanels(l *layout) (panels []*panel) {
	size, last := span(p.extent), l.frames[len(l.frames)-1]
	north := last.northAt(last.box.Centre())
	if *cmp.Or(p.NorthArrow, new(size < 15)) && !math.IsNaN(north) {
		panels = append(panels, p.northPanel(north))
	}
	if !*cmp.Or(p.ScaleBar, new(size < 75 && !isPolar(p.extent) || l.scale > 0)) {
		return panels
	}
	bar := p.scaleBarPanel(l.frames[0], l.scale)
	if p.Sheet.Template == mapdoc.Planning && len(panels) > 0 {
		// A planning sheet has the bar under the rose.
		rose := panels[0]
		return []*panel{{
			width: max(rose.width, bar.width), height: rose.height + 8 + bar.height, position: rose.position,
			draw: func(into *paint.Group, box geom.Box) error {
				above, below := box.Expand(
					(rose.width-(box.MaxX-box.MinX))/2,
					0,
				), box.Expand(
					(bar.width-(box.MaxX-box.MinX))/2,
					0,
				)
				above.MaxY, below.MinY = above.MinY+rose.height, below.MaxY-bar.height
				return cmp.Or(rose.draw(into, above), bar.draw(into, below))
			},
		}}
	}
	return append(panels, bar)
}

// scaleBarPanel is true at the middle of the frame. It has the ratio above it, unless scale is 0.
func (p *planner) scaleBarPanel(f *frame, scale float64) *panel {
	made := &panel{position: "bottom-left", draw: func(*paint.Group, geom.Box) error { return nil }}
	ground, width := f.groundInPixel(), f.box.MaxX-f.box.MinX
	if !(ground > 0) {
		return made
	}
	longest := min(170, width/3)
	if p.Sheet.Template == mapdoc.Planning {
		longest = min(longest, max(110, width/7))
	}
	metres := mapdoc.RoundDown(ground * longest)
	length, figure, unit := metres/ground, metres, p.Say(" m", " 米")
	if metres >= 1000 {
		figure, unit = metres/1000, p.Say(" km", " 千米")
	}
	figures := p.Figures([]float64{0, figure / 2, figure})
	last := paint.Set(figures[2], 10, false)
	figures[2] += unit
	made.width, made.height = length+8+last.Width/2+paint.Set(unit, 10, false).Width+3, 21
	var ratio paragraph
	if scale > 0 && !p.output.Resized {
		ratio = paragraph{[]*paint.Line{paint.Set(p.ratio(scale), 10.5, false)}, ink}
		made.width, made.height = max(made.width, ratio.width()+8), made.height+ratio.height()
	}
	made.draw = func(into *paint.Group, box geom.Box) error {
		const parts = 4
		left := box.MinX + 4
		into.Add(paint.Rectangle(box.Expand(4, 3), paint.Fade(paint.White, 0.6), paint.Pen{}))
		p.setParagraph(into, ratio, geom.Box{MinX: left, MaxX: left + max(length, ratio.width())}, 0.5, box.MinY)
		for i := range parts {
			part := geom.Box{
				MinX: left + length*float64(
					i,
				)/parts,
				MinY: box.MaxY - 4.5,
				MaxX: left + length*float64(i+1)/parts,
				MaxY: box.MaxY,
			}
			into.Add(paint.Rectangle(part, []paint.Color{ink, paint.White}[i%2], paint.Pen{Color: ink, Width: 0.7}))
		}
		for i, text := range figures {
			line, x := paint.Set(text, 10, false), left+length*float64(i)/2
			if i == 2 {
				x += (line.Width - last.Width) / 2
			}
			if i != 1 || length > 2.5*(line.Width+last.Width)/2+10 {
				p.write(into, &paint.Text{Line: line, X: x, Y: box.MaxY - 8.5, Color: ink})
			}
		}
		return nil
	}
	return made
}

// northAt is the radians by which true north is clockwise of the top of the page, or NaN off the map.
func (f *frame) northAt(x, y float64) float64 {
	ends := []float64{x, y}
	f.toLonLat(ends)
	ends = []float64{ends[0], ends[1] - 0.001, ends[0], ends[1] + 0.001}
	f.toPage(ends)
	if !isFinite(ends) || !isFinite(ends[2:]) {
		return math.NaN()
	}
	return math.Atan2(ends[2]-ends[0], ends[1]-ends[3])
}

func (p *planner) northPanel(north float64) *panel {
	sin, cos := math.Sincos(north)
	dark := paint.Hex(ink)
	made := &panel{width: 28 + 20*math.Abs(sin), height: 48, position: "top-right"}
	arrow, letterAt := &marks.Image{Parts: []marks.Part{
		{Paths: [][]float64{{0, -9, -7, 20, 0, 13, 0, -9}}, Fill: dark, Stroke: dark, Width: 0.7},
		{Paths: [][]float64{{0, -9, 7, 20, 0, 13, 0, -9}}, Fill: "#ffffff", Stroke: dark, Width: 0.7},
	}}, 17.0
	if p.Contents.Winds != nil {
		arrow, letterAt = windRose(p.Contents.Winds), roseRadius+14
		made.width, made.height = 2*roseRadius+16, 2*roseRadius+44
	}
	made.draw = func(into *paint.Group, box geom.Box) error {
		x, y := box.Centre()
		arrow.Draw(into, x, y, 1, north*180/math.Pi, 1)
		p.write(into, &paint.Text{
			Line:  paint.Set(p.Say("N", "北"), 11.5, true),
			X:     x + letterAt*sin,
			Y:     y - letterAt*cos + middleToBaseline*11.5,
			Color: ink,
			Halo:  halo,
		})
		return nil
	}
	return made
}

const roseRadius = 38

// windRose reaches out towards each direction as far as the wind often blows from there. Its wedges are dark and
// light by turns, over a cross whose arrow points north.
func windRose(frequencies []float64) *marks.Image {
	const reach = roseRadius + 6
	dark, rose := paint.Hex(ink), &marks.Image{}
	tip := func(i int) []float64 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(frequencies)))
		radius := roseRadius * frequencies[i%len(frequencies)] / slices.Max(frequencies)
		return []float64{radius * sin, -radius * cos}
	}
	for i := range frequencies {
		rose.Parts = append(rose.Parts, marks.Part{
			Paths: [][]float64{slices.Concat([]float64{0, 0}, tip(i), tip(i+1), []float64{0, 0})},
			Fill:  []string{dark, "#ffffff"}[i%2], Stroke: dark, Width: 0.6,
		})
	}
	rose.Parts = append(rose.Parts,
		marks.Part{Paths: [][]float64{{0, -reach, 0, reach}, {-reach, 0, reach, 0}}, Stroke: dark, Width: 0.6},
		marks.Part{Paths: [][]float64{{0, -reach - 2, 2.5, -reach + 7, -2.5, -reach + 7, 0, -reach - 2}}, Fill: dark})
	return rose
}
