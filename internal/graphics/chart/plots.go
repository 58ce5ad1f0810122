package chart

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/marks"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// plot draws the data of an upright chart between its axes.
func (v *canvas) plot(along, values axis) {
	switch v.Kind {
	case Column:
		v.columns(along, values)
	case Histogram:
		for i, count := range v.Series[0].Values {
			bar := geom.Box{
				MinX: v.x(
					along,
					v.X.Values[i],
				),
				MinY: v.y(values, count),
				MaxX: v.x(along, v.X.Values[i+1]),
				MaxY: v.box.MaxY,
			}
			v.into.Add(paint.Rectangle(bar, v.colors[0], paint.Pen{Color: paint.White, Width: 0.6}))
		}
	case Box:
		v.boxes(along, values)
	case Scatter:
		v.scatter(along, values)
	default:
		v.lines(along, values)
	}
}

func (v *canvas) columns(along, values axis) {
	width, format := 0.72/float64(len(v.Series)), figures(v.Series...)
	low, high := v.valueRange()
	hasRoom := max(v.set(format(low)).Width, v.set(format(high)).Width)*0.9 < (v.x(along, width)-v.x(along, 0))*1.2
	for n, s := range v.Series {
		for i, value := range s.Values {
			if math.IsNaN(value) {
				continue
			}
			left := float64(i) - 0.36 + float64(n)*width
			bar := geom.NewLine(v.x(along, left), v.y(values, 0), v.x(along, left+width), v.y(values, value)).Bounds()
			v.into.Add(paint.Rectangle(bar, v.colors[n], paint.Pen{}))
			if hasRoom {
				v.write(v.set(format(value)).Resized(v.size*0.9), (bar.MinX+bar.MaxX)/2, bar.MinY-0.65*v.size, 0.5, ink)
			}
		}
	}
}

func (v *canvas) dot(x, y, radius float64, color paint.Color) {
	v.into.Add(&paint.Circle{X: float32(x), Y: float32(y), Radius: float32(radius), Fill: color})
}

// lines breaks a line where a value is missing.
func (v *canvas) lines(along, values axis) {
	const fewPoints = 40
	for n, s := range v.Series {
		var run []float64
		finish := func() {
			if v.Kind == Profile && len(run) > 2 {
				ground := append([]float64{run[len(run)-2], v.box.MaxY, run[0], v.box.MaxY}, run...)
				ground = append(ground, ground[0], ground[1])
				v.into.Add(
					paint.NewShape(
						geom.NewPolygon(geom.NewLine(ground...)),
						paint.Fade(v.colors[n], 0.25),
						paint.Pen{},
					),
				)
			}
			if len(run) > 2 {
				v.into.Add(paint.Stroke(paint.Pen{Color: v.colors[n], Width: 1.6}, run...))
			}
			for i := 0; i < len(run) && (len(run) == 2 || v.Kind == Line && len(s.Values) <= fewPoints); i += 2 {
				v.dot(run[i], run[i+1], 2.3, v.colors[n])
			}
			run = nil
		}
		for i, value := range s.Values {
			at := float64(i)
			if v.X != nil {
				at = v.X.Values[i]
			}
			if math.IsNaN(value) {
				finish()
			} else {
				run = append(run, v.x(along, at), v.y(values, value))
			}
		}
		finish()
	}
}

func (v *canvas) scatter(along, values axis) {
	crowd := math.Log10(float64(len(v.X.Values)))
	for n, s := range v.Series {
		for i, value := range s.Values {
			if !math.IsNaN(value) {
				color := paint.Fade(v.colors[n], max(0.25, 1.1-0.2*crowd))
				v.dot(v.x(along, v.X.Values[i]), v.y(values, value), max(1, 4-0.65*crowd), color)
			}
		}
	}
	f := v.Fit
	if f == nil {
		return
	}
	var ends []float64
	for _, x := range []float64{v.X.Values[0], v.X.Values[len(v.X.Values)-1]} {
		ends = append(ends, v.x(along, x), v.y(values, f.Intercept+f.Slope*x))
	}
	pen := paint.Pen{Color: paint.ParseColor("#" + palette[1]), Width: 1.6}
	v.into.Add(paint.NewShape(geom.NewLine(ends...).Clip(v.box), paint.Color{}, pen))
	short := func(n float64) string {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'g', 4, 64), 64)
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	text := fmt.Sprintf("y = %s x + %s,  R² = %.2f,  n = %d", short(f.Slope), short(f.Intercept), f.RSquared, f.Count)
	line := v.set(strings.NewReplacer("+ -", "− ", "-", "−").Replace(text))
	// A rising line leaves the top left empty.
	x := v.box.MinX + 6 + line.Width/2
	if f.Slope < 0 {
		x = v.box.MaxX - 6 - line.Width/2
	}
	v.into.Add(&paint.Text{
		Line: line, X: x, Y: v.box.MinY + 1.3*v.size, Color: pen.Color, Halo: paint.Pen{Color: paint.White, Width: 1.5},
	})
}

func (v *canvas) boxes(along, values axis) {
	color := paint.ParseColor("#" + palette[0])
	pen := paint.Pen{Color: color, Width: 1.1}
	half := min(28, 0.3*(v.x(along, 1)-v.x(along, 0)))
	for i, b := range v.Boxes {
		x := v.x(along, float64(i))
		y := func(value float64) float64 { return v.y(values, value) }
		v.into.Add(
			paint.Stroke(pen, x-half/2, y(b.Low), x+half/2, y(b.Low)), paint.Stroke(pen, x, y(b.Low), x, y(b.First)),
			paint.Stroke(pen, x-half/2, y(b.High), x+half/2, y(b.High)), paint.Stroke(pen, x, y(b.High), x, y(b.Third)),
			paint.Rectangle(geom.Box{MinX: x - half, MinY: y(b.Third), MaxX: x + half, MaxY: y(b.First)},
				paint.Fade(color, 0.25), pen),
			paint.Stroke(paint.Pen{Color: ink, Width: 1.6}, x-half, y(b.Median), x+half, y(b.Median)))
		for _, outlier := range b.Outliers {
			v.dot(x, y(outlier), 1.9, paint.Fade(color, 0.7))
		}
	}
}

// pie has the values in its legend, since thin slices have no room for them.
func (v *canvas) pie() {
	values, format := v.Series[0].Values, figures(v.Series[0])
	total := 0.0
	for _, value := range values {
		total += orZero(value)
	}
	width := v.box.MaxX - v.box.MinX
	radius := min(width*0.22, (v.box.MaxY-v.box.MinY)/2)
	x, y := v.box.MinX+radius+width*0.02, (v.box.MinY+v.box.MaxY)/2
	row, left := min(1.6*v.size, (v.box.MaxY-v.box.MinY)/float64(len(values))), x+radius+1.5*v.size
	before := 0.0
	for i, value := range values {
		share := 0.0
		if value > 0 {
			share = value / total
			slice := marks.Part{
				Paths: [][]float64{marks.Sector(radius, before, before+share)},
				Fill:  paint.Hex(v.colors[i]), Stroke: "#ffffff", Width: 1,
			}
			(&marks.Image{Parts: []marks.Part{slice}}).Draw(v.into, x, y, 1, 0, 1)
		}
		before += share
		amount := v.set("–")
		if !math.IsNaN(value) {
			amount = v.set(fmt.Sprintf(v.say("%s (%.1f %%)", "%s（%.1f%%）"), format(value), 100*share))
		}
		level := y + (float64(i)-float64(len(values)-1)/2)*row
		v.swatch(left, level, v.colors[i])
		v.write(v.cut(v.Categories[i], v.box.MaxX-left-2*v.size-amount.Width), left+1.4*v.size, level, 0, ink)
		v.write(amount, v.box.MaxX, level, 1, faintInk)
	}
}
