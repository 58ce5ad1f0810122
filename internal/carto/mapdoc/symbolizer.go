package mapdoc

import (
	"cmp"
	"image/color"
	"regexp"
	"slices"

	"github.com/alidade-gis/alidade/internal/carto/glstyle"
)

// Symbolizer is a layer's symbol for one dimension, with every default filled in.
type Symbolizer struct {
	// Opacity is that of the fill, line or dot, and includes the layer's.
	Opacity      float64
	Outline      string
	OutlineWidth float64
	// Size is a dot's radius or a line's width.
	Size float64
}

var watery = regexp.MustCompile(`(?i)river|stream|lake|water|canal|reservoir|河|湖|水系|水域|水库|溪`)

// FirstColor is the colour of a new layer. It differs from those of the layers of its kind that the map has.
func (m *Map) FirstColor(l *Layer) string {
	dimension := slices.Max(append([]int{0}, l.Dimensions()...))
	if dimension > 0 && watery.MatchString(l.Name) {
		return [3]string{1: "#4a90c9", 2: "#a5cdeb"}[dimension]
	}
	colors := [3][]string{
		{"#d1344b", "#f29d1f", "#222222", "#7b4fb0", "#1f6fb2", "#2e8b57"},
		{"#8a6a55", "#d9662b", "#5b5f97", "#2e8b57", "#c2437f", "#222222"},
		{"#dfe3c8", "#e8923f", "#9a7bc4", "#4fa6a0", "#d96b7c", "#6f9bd1"},
	}[dimension]
	if dimension == 2 && m.hasGroundUnder(l) {
		colors = colors[1:]
	}
	for _, c := range colors {
		if !slices.ContainsFunc(m.Layers, func(other *Layer) bool { return other != l && other.Style.Color == c }) {
			return c
		}
	}
	return colors[0]
}

// hasGroundUnder reports whether an opaque fill would hide something: a street map, a raster or other polygons.
func (m *Map) hasGroundUnder(l *Layer) bool {
	for _, side := range m.Sides() {
		at := slices.Index(side, l)
		if at > 0 && slices.ContainsFunc(side[:at], func(under *Layer) bool {
			return under.IsDrawn() && (!under.HasFeatures() || under.Has(2))
		}) {
			return true
		}
	}
	return m.Base().IsRemote()
}

// Darken gives a colour's deeper shade, for its outline.
func Darken(text string) string {
	c, _ := glstyle.ParseColor(text)
	c.A = 255
	return Hex(glstyle.Mix(c, color.NRGBA{30, 36, 46, 255}, 0.55))
}

// Symbolizer fills in what a layer's style leaves open.
func (m *Map) Symbolizer(l *Layer, dimension int) Symbolizer {
	s, rows := &l.Style, int64(1000)
	if l.Data != nil {
		rows = l.Data.Rows
	}
	crowd := slices.IndexFunc([]int64{150, 1500, 15_000, 1 << 62}, func(limit int64) bool { return rows <= limit })
	look := Symbolizer{Opacity: 1}
	switch classed := s.IsClassed() || s.Expression != nil; {
	case dimension == 0 && s.SizeBy != nil:
		look = Symbolizer{0.75, "#ffffff", 0.8, 20}
	case dimension == 0:
		look = Symbolizer{
			[]float64{1, 0.95, 0.8, 0.7}[crowd], "#ffffff", []float64{1, 0.5, 0.3, 0}[crowd],
			[]float64{4, 2.3, 1.7, 1.1}[crowd],
		}
		// The palest class of a ramp would be lost inside a white rim.
		if classed && s.Scheme != Categories && crowd < 2 {
			look.Outline = "#4a525c"
			look.OutlineWidth = []float64{0.8, 0.3}[crowd]
		}
	case dimension == 1 && s.SizeBy != nil:
		look.Size = 8
	case dimension == 1:
		look.Size = []float64{1.6, 1.1, 0.7, 0.4}[crowd]
	case !classed && s.Hatch != "" && s.HatchColor == "" && s.Color != Clear:
		look.Outline, look.OutlineWidth = s.Color, 1
	case s.Scheme == Bivariate:
		look.Outline, look.OutlineWidth = "#14171b", 0.3
	case s.Preset == HotSpots:
		// Hot spots are often the smallest areas, which a dark outline would hide.
		look.Outline, look.OutlineWidth = "#b4b9c0", 0.3
	case classed:
		look.Outline, look.OutlineWidth = "#79818c", 0.5
		if m.Base().IsRemote() {
			look.Opacity = 0.75
		}
	default:
		look.Outline = Darken(s.Color)
		look.OutlineWidth = []float64{0.9, 0.6, 0.4, 0.3}[crowd]
		if m.hasGroundUnder(l) {
			look.Opacity = 0.3
		}
	}
	// A crowd of dots has no rims, unless they were given a colour.
	if dimension == 0 && s.Outline != "" {
		look.OutlineWidth = cmp.Or(look.OutlineWidth, 0.3)
	}
	// The circles on a layer of polygons keep their own rim and opacity.
	if dimension > 0 || !l.Has(2) || s.SizeBy == nil {
		look.Opacity = *cmp.Or(s.FillOpacity, &look.Opacity)
		look.Outline = cmp.Or(s.Outline, look.Outline)
		look.OutlineWidth = *cmp.Or(s.OutlineWidth, &look.OutlineWidth)
	}
	look.Opacity = look.Opacity * l.Opacity
	look.Size = cmp.Or(s.Size, look.Size)
	return look
}

// SymbolColor is that of the circles that stand for polygons.
const SymbolColor = "#c8452f"
