package stylefiles

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/graphics/marks"
)

// The pixels in a millimetre and in a point.
const millimetre, point = 96 / 25.4, 96.0 / 72

// symbol is a stack of fills, strokes and marks, as far as one symbol of a map can show it. Readers add them from the
// bottom up.
type symbol struct {
	dimension                       int
	fill, stroke, casing            string
	width, radius, rotation         float64
	marker, dash, hatch, hatchColor string
}

func (y *symbol) addStroke(color string, width float64, dash string) {
	// A hairline has no width in the file.
	width = min(50, max(width, 0.3))
	if y.dimension == 1 && y.stroke != "" && width < y.width {
		y.casing = y.stroke
	}
	y.stroke, y.width, y.dash = color, width, dash
}

// addHatch takes the degrees by which its lines rise from the horizontal.
func (y *symbol) addHatch(degrees float64, color string) {
	eighths := int(math.Round(math.Mod(math.Mod(degrees, 180)+180, 180)/45)) % 4
	hatch := []string{"horizontal", "diagonal", "vertical", "back-diagonal"}[eighths]
	if y.hatch != "" && y.hatch != hatch {
		hatch = []string{"grid", "cross"}[eighths%2]
	}
	y.hatch, y.hatchColor = hatch, color
}

// shape gives the marker of that name, or a circle.
func (d *design) shape(name string) string {
	name = cmp.Or(map[string]string{
		"rectangle": "square", "equilateral_triangle": "triangle", "regular_star": "star", "cross_fill": "cross",
		"cross2": "x",
	}[name], name, marks.Circle)
	if !marks.IsShape(name) {
		d.leaveOut("the marker %.60s, which is a circle here", name)
		return marks.Circle
	}
	return name
}

// dashLike names the pattern that is most like some lengths of line and gap.
func dashLike(lengths []float64, width float64) string {
	switch {
	case len(lengths) < 2 || slices.Max(lengths) == 0:
		return ""
	case len(lengths) >= 6:
		return "dash-dot-dot"
	case len(lengths) >= 4:
		return "dash-dot"
	case lengths[0] <= 1.5*max(width, 1):
		return "dotted"
	case lengths[0] > 7*max(width, 1):
		return "long-dash"
	}
	return "dashed"
}

// hex takes channels from 0 to 255, and an opacity from 0 to 1.
func hex(r, g, b, opacity float64) string {
	channel := func(v float64) uint8 { return uint8(math.Round(max(0, min(255, v)))) }
	return mapdoc.Hex(color.NRGBA{channel(r), channel(g), channel(b), channel(255 * opacity)})
}

// suits reports whether a symbol is for the layer's kind of feature. A line can outline polygons.
func (d *design) suits(y symbol) bool {
	l := d.layer
	return !l.HasFeatures() || len(l.Dimensions()) == 0 || l.Has(y.dimension) || y.dimension == 1 && l.Has(2)
}

func (d *design) add(r rule) {
	if d.suits(r.symbol) {
		d.rules = append(d.rules, r)
	} else {
		d.leaveOut("its symbols for %s", []string{"points", "lines", "polygons"}[r.symbol.dimension])
	}
}

func (d *design) isLine(y symbol) bool { return y.dimension == 1 && d.layer.Has(1) }

// takeShared gives the layer the parts of a symbol that its classes cannot differ in.
func (d *design) takeShared(y symbol) {
	s := &d.Style
	if !d.layer.HasFeatures() {
		return
	}
	s.FillOpacity, s.Rotation = new(1.0), math.Remainder(y.rotation, 360)
	if !d.isLine(y) {
		s.Outline, s.OutlineWidth = y.stroke, new(y.width)
	}
	for _, r := range d.rules {
		if r.symbol.fill != "" {
			s.HatchColor = cmp.Or(s.HatchColor, r.symbol.hatchColor)
		}
	}
}

func (d *design) takeSingle(y symbol) {
	d.takeShared(y)
	s, look := &d.Style, d.lookOf(rule{symbol: y}, y)
	s.Color, s.Size = look.Color, look.Size
	s.Marker, s.Hatch, s.Dash, s.Casing = look.Marker, look.Hatch, look.Dash, look.Casing
}

// lookOf is what a class keeps of its symbol. shared is the one that the layer's outline was taken from.
func (d *design) lookOf(r rule, shared symbol) mapdoc.ClassLook {
	y := r.symbol
	look := mapdoc.ClassLook{Label: r.label, Color: cmp.Or(y.fill, mapdoc.Clear)}
	switch {
	case !d.layer.HasFeatures():
		return look
	case d.isLine(y):
		look.Color, look.Symbol = cmp.Or(
			y.stroke,
			mapdoc.Clear,
		), mapdoc.Symbol{
			Size:   y.width,
			Dash:   y.dash,
			Casing: y.casing,
		}
		return look
	case y.dimension == 0:
		look.Marker, look.Size = y.marker, min(100, y.radius)
	default:
		look.Hatch, look.Dash = y.hatch, y.dash
	}
	if y.hatch != "" && y.fill == "" && d.Style.HatchColor == "" {
		look.Color = y.hatchColor
	} else if y.hatch != "" && y.hatchColor != d.Style.HatchColor {
		d.leaveOut("the differences between the colours of its hatches")
	}
	if y.stroke != shared.stroke || y.width != shared.width {
		d.leaveOut("the differences between its classes' outlines")
	}
	return look
}

// takeLabel takes labels that are one field. size is in pixels.
func (d *design) takeLabel(expression string, size float64, color string, isBold bool) {
	switch field := fieldIn(expression); {
	case field == "":
		d.leaveOut("the labels from the expression %.80s", expression)
	case d.Style.Label != nil:
		d.leaveOut("all but its first kind of label")
	default:
		d.Style.Label = &mapdoc.Label{Column: field, Color: color, Bold: isBold}
		if size >= 4 {
			d.Style.Label.Size = min(100, size)
		}
	}
}

// colorStop is a value of a raster, and its colour.
type colorStop struct {
	value        float64
	color, label string
}

// takeStops styles a raster's band by exact values, by ranges that end at them, or by a blend between them.
func (d *design) takeStops(kind string, stops []colorStop, endsInside bool) {
	if kind == blended && len(stops) > 1 && stops[0].value < stops[len(stops)-1].value {
		d.takeBlend(stops)
		return
	}
	for _, stop := range stops {
		r := newRule(stop.label)
		r.symbol.fill, r.column, r.high = stop.color, "value", stop.value
		if endsInside {
			r.high = justAbove(r.high)
		}
		if kind == exact {
			r.values = []string{unquoted(formatted(stop.value))}
		}
		d.add(r)
	}
}

// The ways in which stops colour a raster.
const exact, stepped, blended = "exact", "stepped", "blended"

// takeBlend resamples the stops, since a ramp's are evenly spaced.
func (d *design) takeBlend(stops []colorStop) {
	const steps = 32
	low, high := stops[0].value, stops[len(stops)-1].value
	s := &d.Style
	s.Scheme, s.Ranges, s.RangeGiven = mapdoc.Stretch, [][2]float64{{low, high}}, true
	for i, at := 0, 1; i <= steps; i++ {
		value := low + (high-low)*float64(i)/steps
		for at < len(stops)-1 && stops[at].value < value {
			at++
		}
		from, to := stops[at-1], stops[at]
		pair, _ := mapdoc.ParseRamp(cmp.Or(from.color, mapdoc.Clear) + "," + cmp.Or(to.color, mapdoc.Clear))
		if i > 0 {
			s.Ramp += ","
		}
		s.Ramp += mapdoc.Hex(pair.At((value - from.value) / cmp.Or(to.value-from.value, 1)))
	}
}
