package stylefiles

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/xmltemplate"
	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/graphics/marks"
)

//go:embed style.qml.xml
var qmlSource string

var qmlTemplate = xmltemplate.MustParse(qmlSource)

// qmlStyle is what that template is filled with.
type qmlStyle struct {
	Renderer, Column, SymbolType string
	Classes                      []qmlClass
	Label                        qmlOptions
}

type qmlClass struct {
	Label, Lower, Upper string
	Values              []string
	Opacity             float64
	Layers              []qmlLayer
}

type qmlLayer struct {
	Class   string
	Options qmlOptions
}

// WriteQML writes a layer's symbols and labels as QGIS reads them, and names what it cannot write.
func WriteQML(file io.Writer, m *mapdoc.Map, l *mapdoc.Layer) (leftOut []string, err error) {
	s := &l.Style
	isPlain := s.Scheme == "" && s.Expression == nil
	if !l.HasFeatures() || !isPlain && s.Scheme != mapdoc.Categories && !s.Scheme.IsGraduated() {
		return nil, fault.New(fault.InvalidArgument, "The style of %s cannot be written as a .qml.", l.Name).
			WithHint("That takes points, lines or polygons in one colour, in categories or in ranges.")
	}
	dimension := slices.Max(append([]int{0}, l.Dimensions()...))
	out := qmlStyle{
		Renderer:   "singleSymbol",
		Column:     s.Column,
		SymbolType: []string{"marker", "line", "fill"}[dimension],
	}
	look := m.Symbolizer(l, dimension)
	describe := func(c mapdoc.Class, label string) qmlClass {
		return qmlClass{Label: label, Values: c.Values, Opacity: l.Opacity, Layers: qmlLayers(l, c, look, dimension)}
	}
	if isPlain {
		out.Classes = []qmlClass{describe(mapdoc.Class{Color: s.Color}, "")}
	} else if s.Scheme == mapdoc.Categories {
		out.Renderer = "categorizedSymbol"
	} else {
		out.Renderer = "graduatedSymbol"
	}
	for i, c := range s.Classes {
		class := describe(c, m.LayerKeys(l)[0].Entries[i].Label)
		switch {
		case c.Role != "" && s.Scheme.IsGraduated():
			leftOut = append(leftOut, "the symbol for missing values")
			continue
		case c.Role == mapdoc.Missing && s.Classes[max(0, i-1)].Role == mapdoc.Other:
			// QGIS has one class for both.
			continue
		}
		// QGIS puts a value on a break in the class below, and leaves undrawn those beyond the ends.
		class.Lower, class.Upper = formatted(c.From), formatted(math.Nextafter(c.To, math.Inf(-1)))
		if i == 0 {
			class.Lower = formatted(-math.MaxFloat32)
		}
		if i == len(s.Classes)-1 || s.Classes[i+1].Role != "" {
			class.Upper = formatted(math.MaxFloat32)
		}
		out.Classes = append(out.Classes, class)
	}
	if s.Label != nil && s.Label.Column != "" {
		out.Label = qmlLabel(s.Label, dimension)
	}
	_, err = file.Write(qmlTemplate.Fill(out))
	return append(leftOut, unwritten(l)...), err
}

func unwritten(l *mapdoc.Layer) (parts []string) {
	s, label := &l.Style, cmp.Or(l.Style.Label, &mapdoc.Label{})
	isPicture := func(y mapdoc.Symbol) bool { return y.Marker != "" && !marks.IsShape(y.Marker) }
	for part, has := range map[string]bool{
		"the filter":                        s.Filter != "" || s.Where != nil || s.FilterOf != nil,
		"sizes, heights or angles by field": s.SizeBy != nil || s.HeightColumn+s.RotationColumn != "",
		"the diagrams":                      s.Diagram != nil,
		"the arrows":                        s.Arrows,
		"the band":                          s.Band != "",
		"the icons, which are circles":      slices.ContainsFunc(s.Symbols(), isPicture),
		"the labels' expression or filter":  label.SQL+label.Below != "" || label.IsFiltered(),
		"the range of zooms":                s.MinZoom+s.MaxZoom > 0,
		"the symbols of its other shapes":   len(l.Dimensions()) > 1,
	} {
		if has {
			parts = append(parts, part)
		}
	}
	slices.Sort(parts)
	return parts
}

func formatted(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }

func inMillimetres(pixels float64) string { return fmt.Sprintf("%.3f", pixels/millimetre) }

func qtColor(text string, opacity float64) string {
	c, _ := glstyle.ParseColor(text)
	return fmt.Sprintf("%d,%d,%d,%.0f", c.R, c.G, c.B, float64(c.A)*opacity)
}

// qtName finds Qt's name for a dash or a hatch.
func qtName(names map[string]string, own, otherwise string) string {
	for name, meaning := range names {
		if meaning == strings.Replace(own, "long-dash", "dashed", 1) {
			return name
		}
	}
	return otherwise
}

// qmlLayers stacks a class's symbol from the bottom up.
func qmlLayers(l *mapdoc.Layer, c mapdoc.Class, look mapdoc.Symbolizer, dimension int) (layers []qmlLayer) {
	s, y := &l.Style, l.Style.SymbolOf(c)
	opacity, size := look.Opacity/cmp.Or(l.Opacity, 1), cmp.Or(y.Size, look.Size)
	pen := qtName(qtPens, y.Dash, "solid")
	line := func(color string, width float64, pen string) qmlLayer {
		return qmlLayer{"SimpleLine", qmlOptions{
			"line_color": qtColor(color, opacity), "line_width": inMillimetres(width), "line_style": pen,
			"capstyle": "round", "joinstyle": "round",
		}}
	}
	if dimension == 1 && y.Casing != "" {
		layers = append(layers, line(y.Casing, size+2*mapdoc.CasingWidth, "solid"))
	}
	if dimension == 1 {
		return append(layers, line(c.Color, size, pen))
	}
	options := qmlOptions{
		"color": qtColor(c.Color, opacity), "outline_color": qtColor(look.Outline, 1),
		"outline_width": inMillimetres(look.OutlineWidth), "outline_style": pen,
	}
	if look.OutlineWidth == 0 {
		options["outline_style"] = "no"
	}
	if dimension == 0 {
		options["name"], options["size"], options["angle"] = marks.Circle, inMillimetres(2*size), formatted(s.Rotation)
		if marks.IsShape(y.Marker) {
			options["name"] = cmp.Or(map[string]string{"cross": "cross_fill", "x": "cross2"}[y.Marker], y.Marker)
		}
		return []qmlLayer{{"SimpleMarker", options}}
	}
	options["style"] = "solid"
	if y.Hatch != "" && s.HatchColor != "" {
		layers = append(
			layers,
			qmlLayer{"SimpleFill", qmlOptions{"color": options["color"], "style": "solid", "outline_style": "no"}},
		)
	}
	if y.Hatch != "" {
		options["color"], options["style"] = qtColor(
			cmp.Or(s.HatchColor, c.Color),
			1,
		), qtName(
			qtBrushes,
			y.Hatch,
			"dense6",
		)
	}
	return append(layers, qmlLayer{"SimpleFill", options})
}

func qmlLabel(label *mapdoc.Label, dimension int) qmlOptions {
	options := qmlOptions{
		"field": label.Column, "size": formatted(cmp.Or(label.Size, 10.5) / point), "weight": "50",
		"color": qtColor(cmp.Or(label.Color, "#23272e"), 1),
		// Around the point, curved along the line, and level inside the polygon.
		"placement": []string{"0", "3", "4"}[dimension],
	}
	if label.Bold {
		options["weight"] = "75"
	}
	return options
}
