package chart

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

var (
	ink      = paint.Color{R: 31, G: 36, B: 44, A: 255}
	faintInk = paint.Color{R: 96, G: 104, B: 114, A: 255}
	gridPen  = paint.Pen{Color: paint.Color{R: 226, G: 229, B: 233, A: 255}, Width: 0.7}
	axisPen  = paint.Pen{Color: faintInk, Width: 0.8}
)

// PageWidth is 160 mm, the text of an A4 page.
const PageWidth = 605

// Page draws the chart by itself, at 300 dots to the inch.
func (c Chart) Page() *paint.Page {
	const margin = 10
	page := &paint.Page{Width: PageWidth, Height: c.Height(PageWidth), Scale: 300.0 / 96}
	page.Name = c.Title
	whole := geom.Box{MaxX: page.Width, MaxY: page.Height}
	page.Add(paint.Rectangle(whole.Expand(1, 1), paint.White, paint.Pen{}), c.Draw(whole.Expand(-margin, -margin), 11))
	return page
}

// Height suits a width. A chart of horizontal bars grows with their number.
func (c Chart) Height(width float64) float64 {
	if !c.isHorizontal() {
		return math.Round(max(170, width*0.6))
	}
	bars := len(c.Categories)
	if c.Kind == Bar {
		bars = bars * (len(c.Series) + 1) / 2
	}
	return 95 + max(14, min(22, width/26))*float64(bars)
}

// canvas is a chart that is being drawn. Its parts take their room from the edges of box, and the plot gets the rest.
type canvas struct {
	Chart
	into *paint.Group
	box  geom.Box
	// size is that of the text.
	size   float64
	colors []paint.Color
}

// Draw fits the chart in a box, with text of a size.
func (c Chart) Draw(box geom.Box, size float64) *paint.Group {
	v := &canvas{Chart: c, into: &paint.Group{Name: "chart"}, box: box, size: size}
	for _, hex := range c.colours() {
		v.colors = append(v.colors, paint.ParseColor("#"+hex))
	}
	for _, line := range paint.Wrap(c.Title, size*1.25, true, box.MaxX-box.MinX, 2) {
		v.write(line, v.box.MinX, v.box.MinY+line.Size*0.6, 0, ink)
		v.box.MinY += line.Size * 1.35
	}
	v.box.MinY += size * 0.7
	switch {
	case c.Kind == Pie:
		v.pie()
	case c.isHorizontal():
		v.legend()
		v.bars()
	default:
		v.legend()
		v.upright()
	}
	return v.into
}

// IsChinese reports whether a chart with these words has its own in Chinese too.
func IsChinese(words string) bool {
	return strings.ContainsFunc(words, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

func (c Chart) say(english, chinese string) string {
	if IsChinese(c.Title + c.Axis + c.ValueAxis) {
		return chinese
	}
	return english
}

// write puts a line's middle at y. A share of its width lies left of x.
func (v *canvas) write(line *paint.Line, x, y, share float64, color paint.Color) {
	v.into.Add(&paint.Text{Line: line, X: x + (0.5-share)*line.Width, Y: y + 0.36*line.Size, Color: color})
}

func (v *canvas) set(text string) *paint.Line { return paint.Set(text, v.size, false) }

// cut sets text on one line, shortened to a width.
func (v *canvas) cut(text string, width float64) *paint.Line {
	return append(paint.Wrap(text, v.size, false, width, 1), v.set(""))[0]
}

func (v *canvas) swatch(x, y float64, color paint.Color) {
	v.into.Add(
		paint.Rectangle(geom.NewPoint(x+v.size/2, y).Bounds().Expand(v.size*0.45, v.size*0.45), color, paint.Pen{}),
	)
}

// legend names the series above the plot, if there are several.
func (v *canvas) legend() {
	if len(v.Series) < 2 {
		return
	}
	x := v.box.MinX
	for i, s := range v.Series {
		line := v.cut(s.Name, v.box.MaxX-v.box.MinX-2*v.size)
		if x > v.box.MinX && x+1.4*v.size+line.Width > v.box.MaxX {
			x, v.box.MinY = v.box.MinX, v.box.MinY+1.5*v.size
		}
		v.swatch(x, v.box.MinY, v.colors[i])
		v.write(line, x+1.4*v.size, v.box.MinY, 0, ink)
		x += line.Width + 3*v.size
	}
	v.box.MinY += 1.8 * v.size
}

func (v *canvas) valueTitle() string {
	switch {
	case v.ValueAxis != "":
		return v.ValueAxis
	case v.Kind == Histogram:
		return v.say("Count", "个数")
	case len(v.Series) == 1:
		return v.Series[0].Name
	}
	return ""
}

func (v *canvas) x(a axis, value float64) float64 {
	return v.box.MinX + a.share(value)*(v.box.MaxX-v.box.MinX)
}

func (v *canvas) y(a axis, value float64) float64 {
	return v.box.MaxY - a.share(value)*(v.box.MaxY-v.box.MinY)
}

// titleBelow takes its room from the bottom of the box, and gives what writes it once the plot's sides are known.
func (v *canvas) titleBelow(title string) (write func()) {
	y := v.box.MaxY - 0.6*v.size
	if title != "" {
		v.box.MaxY -= 1.6 * v.size
	}
	return func() { v.write(v.cut(title, v.box.MaxX-v.box.MinX), (v.box.MinX+v.box.MaxX)/2, y, 0.5, ink) }
}

// upright draws any chart whose values run up the page.
func (v *canvas) upright() {
	writeTitle := v.titleBelow(v.Axis)
	labels, isSlanted := v.categoryLabels()
	low, high := v.extent()
	values := numberAxis(low, high, (v.box.MaxY-v.box.MinY)/(3*v.size), true, v.Kind == Histogram)
	if title := v.cut(v.valueTitle(), v.box.MaxY-v.box.MinY); title.Width > 0 {
		v.into.Add(&paint.Text{
			Line: title, X: v.box.MinX + v.size*0.9, Y: (v.box.MinY + v.box.MaxY) / 2, Angle: -math.Pi / 2, Color: ink,
		})
		v.box.MinX += 1.7 * v.size
	}
	widest := 0.0
	for _, label := range values.labels {
		widest = max(widest, v.set(label).Width)
	}
	v.box.MinX += widest + 5
	var along axis
	if v.X != nil {
		along = v.positionAxis()
	}
	for i, tick := range values.ticks {
		y := v.y(values, tick)
		v.into.Add(paint.Stroke(gridPen, v.box.MinX, y, v.box.MaxX, y))
		v.write(v.set(values.labels[i]), v.box.MinX-5, y, 1, faintInk)
	}
	writeTitle()
	if v.X != nil {
		v.ticksBelow(along)
	} else {
		along = axis{low: -0.5, high: float64(len(v.Categories)) - 0.5}
		v.categoriesBelow(along, labels, isSlanted)
	}
	v.plot(along, values)
	base := v.y(values, max(values.low, min(values.high, 0)))
	v.into.Add(paint.Stroke(axisPen, v.box.MinX, base, v.box.MaxX, base))
}

// extent includes zero wherever a length stands for a value.
func (v *canvas) extent() (low, high float64) {
	if v.Kind == Column || v.Kind == Histogram {
		return v.valueRange()
	}
	var all []float64
	for _, s := range v.Series {
		all = append(all, known(slices.Clone(s.Values))...)
	}
	for _, b := range v.Boxes {
		all = append(append(all, b.Low, b.High), b.Outliers...)
	}
	return slices.Min(all), slices.Max(all)
}

func (v *canvas) positionAxis() axis {
	low, high := v.X.Values[0], v.X.Values[len(v.X.Values)-1]
	room := (v.box.MaxX - v.box.MinX) / v.size
	a := timeAxis(low, high, room/7.5, v.X.Scale)
	if v.X.Scale == Numbers {
		isWhole := !slices.ContainsFunc(v.X.Values, func(x float64) bool { return x != math.Trunc(x) })
		digits := float64(len(figure(max(high, -low), 0)))
		a = numberAxis(low, high, room/max(4.5, 0.6*digits+2), v.Kind == Scatter, isWhole)
	}
	if len(a.labels) > 0 {
		v.box.MaxX -= v.set(a.labels[len(a.labels)-1]).Width / 2
	}
	return a
}

func (v *canvas) ticksBelow(a axis) {
	for i, tick := range a.ticks {
		x := v.x(a, tick)
		v.into.Add(paint.Stroke(axisPen, x, v.box.MaxY, x, v.box.MaxY+3))
		v.write(v.set(a.labels[i]), x, v.box.MaxY+v.size, 0.5, faintInk)
	}
}

// categoryLabels takes the room for what stands under the plot. Labels that two lines cannot hold are slanted.
func (v *canvas) categoryLabels() (labels [][]*paint.Line, isSlanted bool) {
	room := (v.box.MaxX - v.box.MinX - 5*v.size) / float64(max(1, len(v.Categories)))
	lines, longest := 1, 0.0
	for _, text := range v.Categories {
		wrapped := paint.Wrap(text, v.size, false, room-3, 3)
		isSlanted = isSlanted || len(wrapped) > 2 || slices.ContainsFunc(wrapped, func(l *paint.Line) bool {
			return l.Width > room-3 || strings.HasSuffix(l.Text, "…")
		})
		labels, lines = append(labels, wrapped), max(lines, len(wrapped))
	}
	if !isSlanted {
		v.box.MaxY -= (1.2*float64(lines) + 0.5) * v.size
		return labels, false
	}
	for i, text := range v.Categories {
		labels[i] = []*paint.Line{v.cut(text, 9*v.size).Resized(min(v.size, room*0.75))}
		longest = max(longest, labels[i][0].Width)
	}
	v.box.MaxY -= longest*math.Sqrt(0.5) + 1.4*v.size
	return labels, true
}

func (v *canvas) categoriesBelow(a axis, labels [][]*paint.Line, isSlanted bool) {
	for i, lines := range labels {
		x := v.x(a, float64(i))
		for n, line := range lines {
			reach := line.Width / 2 * math.Sqrt(0.5)
			if isSlanted {
				v.into.Add(&paint.Text{
					Line: line, X: x - reach + 3, Y: v.box.MaxY + reach + v.size*0.8, Angle: -math.Pi / 4, Color: ink,
				})
			} else {
				v.write(line, x, v.box.MaxY+(1+1.2*float64(n))*v.size, 0.5, ink)
			}
		}
	}
}

// bars draws those that run across the page, with the first at the top.
func (v *canvas) bars() {
	writeTitle := v.titleBelow(v.valueTitle())
	v.box.MaxY -= 1.7 * v.size
	var labels []*paint.Line
	widest := 0.0
	for _, text := range v.Categories {
		labels = append(labels, v.cut(text, (v.box.MaxX-v.box.MinX)*0.4))
		widest = max(widest, labels[len(labels)-1].Width)
	}
	left, format := v.box.MinX+widest, figures(v.Series...)
	low, high := v.valueRange()
	if v.Kind == Stacked {
		high = v.longestStack()
	}
	v.box.MinX, v.box.MaxX = left+6, v.box.MaxX-v.set(format(high)).Width-4
	values := numberAxis(low, high, (v.box.MaxX-v.box.MinX)/(v.set(format(high)).Width+3*v.size), false, false)
	for _, tick := range values.ticks {
		v.into.Add(paint.Stroke(gridPen, v.x(values, tick), v.box.MinY, v.x(values, tick), v.box.MaxY))
	}
	v.ticksBelow(values)
	writeTitle()
	row := (v.box.MaxY - v.box.MinY) / float64(len(labels))
	for i, label := range labels {
		top, before := v.box.MinY+(float64(i)+0.15)*row, 0.0
		v.write(label, left, top+0.35*row, 1, ink)
		for n, s := range v.Series {
			value, thickness := s.Values[i], 0.7*row
			if v.Kind == Bar {
				thickness /= float64(len(v.Series))
			}
			from, to := v.x(values, before), v.x(values, before+value)
			if !math.IsNaN(value) {
				bar := geom.Box{MinX: min(from, to), MinY: top, MaxX: max(from, to), MaxY: top + thickness}
				v.into.Add(paint.Rectangle(bar, v.colors[n], paint.Pen{}))
			}
			if v.Kind == Stacked && !math.IsNaN(value) {
				before += value
			} else if v.Kind == Bar && !math.IsNaN(value) {
				v.write(
					v.set(format(value)).Resized(min(v.size*0.92, thickness+2)),
					max(from, to)+3,
					top+thickness/2,
					0,
					ink,
				)
			}
			if v.Kind == Bar {
				top += thickness
			}
		}
	}
	v.into.Add(paint.Stroke(axisPen, v.x(values, 0), v.box.MinY, v.x(values, 0), v.box.MaxY))
}

// orZero counts a missing value as nothing.
func orZero(value float64) float64 {
	if math.IsNaN(value) {
		return 0
	}
	return value
}
