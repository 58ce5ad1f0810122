package mapdoc

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/graphics/marks"
)

// symbolCompiler adds the style's layers for one dimension of a map's layer.
type symbolCompiler struct {
	*compiler
	l         *Layer
	s         *Style
	dimension int
	look      Symbolizer
	template  glstyle.Layer
}

func (c *compiler) symbols(l *Layer, dimension int, template glstyle.Layer) {
	s := &l.Style
	y := &symbolCompiler{c, l, s, dimension, c.Symbolizer(l, dimension), template}
	y.hideOthers()
	switch {
	case s.Scheme == HeatMap:
		c.add(y.part("heat", "heatmap", l.heatPaint(), nil))
	case dimension == 2 && s.HeightColumn != "":
		c.add(y.part("block", "fill-extrusion", properties{
			"fill-extrusion-color":   s.ColorExpression(),
			"fill-extrusion-opacity": l.Opacity,
			"fill-extrusion-height":  []any{"max", 0, []any{"*", number(s.HeightColumn), cmp.Or(s.HeightScale, 1)}},
		}, nil))
	case dimension == 2:
		y.polygons()
	case dimension == 1:
		y.lines()
	}
	if dimension == 2 && s.Diagram != nil && s.Diagram.Kind == Dots {
		y.dots()
	}
	if dimension == 2 && l.Kind == Vector && (s.SizeBy != nil || s.Label != nil || s.HasDiagrams()) {
		y.template.Source, y.template.Filter = l.ID+LabelPointSuffix, nil
		y.hideOthers()
		c.style.Sources[y.template.Source] = &glstyle.Source{Type: "geojson"}
	}
	switch {
	case s.HasDiagrams() && dimension != 1:
		y.diagrams()
	case s.Scheme != HeatMap && (dimension == 0 || dimension == 2 && s.SizeBy != nil):
		y.look = c.Symbolizer(l, 0)
		y.points()
	}
	if s.Label != nil {
		c.labels = append(c.labels, new(y.label()))
	}
}

// hideOthers takes their outlines and labels too from the features that have no class.
func (y *symbolCompiler) hideOthers() {
	if y.s.OthersHidden {
		hasClass := y.s.test(func(_ int, c Class) any { return c.Role == "" })
		y.template.Filter = []any{"all", cmp.Or[any](y.template.Filter, true), hasClass}
	}
}

func (y *symbolCompiler) part(name, kind string, paint, layout properties) glstyle.Layer {
	out := y.template
	out.ID = fmt.Sprint(out.ID, name, y.dimension, "/", out.SourceLayer)
	out.Type, out.Paint, out.Layout = kind, paint, layout
	return out
}

// only narrows a layer to the classes for which a value holds.
func (y *symbolCompiler) only(layer glstyle.Layer, holds func(Class, Symbol) bool) {
	test := y.s.byClass(func(c Class, symbol Symbol) any { return holds(c, symbol) })
	switch {
	case test == false:
		return
	case test != true && layer.Filter != nil:
		layer.Filter = []any{"all", layer.Filter, test}
	case test != true:
		layer.Filter = test
	}
	y.add(layer)
}

func (y *symbolCompiler) line(name string, color, width, opacity any) glstyle.Layer {
	return y.part(name, "line", properties{"line-color": color, "line-width": width, "line-opacity": opacity},
		properties{"line-join": "round", "line-cap": "round"})
}

// strokes has a layer for each dash pattern, the solid one on top. Within one, a wider line lies over a narrower.
func (y *symbolCompiler) strokes(color, width, opacity any) {
	for _, dash := range append(DashNames()[1:], "") {
		layer := y.line("line"+dash, color, width, opacity)
		if dash != "" {
			layer.Paint["line-dasharray"], layer.Layout["line-cap"] = DashOf(dash), "butt"
		}
		if _, varies := width.([]any); varies && y.s.SizeBy == nil {
			layer.Layout["line-sort-key"] = width
		}
		y.only(layer, func(_ Class, symbol Symbol) bool { return symbol.Dash == dash })
	}
}

// The halo along a boundary. Its width is in pixels.
const (
	BandWidth   = 7
	BandOpacity = 0.45
)

func (y *symbolCompiler) band() {
	if y.s.Band == "" {
		return
	}
	band := y.line("band", y.s.Band, BandWidth, BandOpacity*y.l.Opacity)
	if y.dimension == 2 {
		band.Paint["line-offset"] = -BandWidth / 2.0
	}
	y.add(band)
}

func (y *symbolCompiler) register(name string, image *marks.Image) any {
	if image != nil {
		y.style.Metadata.Images[name] = image
	}
	return name
}

func (y *symbolCompiler) polygons() {
	y.band()
	fill := y.s.Expression
	if fill == nil {
		fill = y.s.byClass(func(c Class, _ Symbol) any { return y.s.fillOf(c) })
	}
	y.add(y.part("fill", "fill", properties{"fill-color": fill, "fill-opacity": y.look.Opacity}, nil))
	pattern := y.s.byClass(func(c Class, _ Symbol) any { return y.register(y.l.hatchOf(c, y.look)) })
	y.only(y.part("hatch", "fill", properties{"fill-pattern": pattern, "fill-opacity": y.l.Opacity}, nil),
		func(_ Class, symbol Symbol) bool { return symbol.Hatch != "" })
	if y.look.OutlineWidth > 0 {
		y.strokes(y.look.Outline, y.look.OutlineWidth, y.l.outlineOpacity(y.look))
	}
}

// CasingWidth is how far a casing shows on each side of its line.
const CasingWidth = 0.6

func (y *symbolCompiler) lines() {
	y.band()
	width := y.l.scaled(
		y.s.byClass(func(_ Class, symbol Symbol) any { return cmp.Or(symbol.Size, y.look.Size) }),
		false,
	)
	casing := y.s.byClass(func(_ Class, symbol Symbol) any { return cmp.Or(symbol.Casing, Clear) })
	// All casings lie under all lines, so that roads flow into each other.
	y.only(y.line("casing", casing, []any{"+", width, 2 * CasingWidth}, y.look.Opacity),
		func(_ Class, symbol Symbol) bool { return symbol.Casing != "" })
	y.strokes(y.s.ColorExpression(), width, y.look.Opacity)
	if y.s.Arrows {
		arrow := y.s.byClass(func(c Class, _ Symbol) any { return y.register(y.l.arrowOf(c)) })
		y.add(y.part("arrow", "symbol", properties{"icon-opacity": y.look.Opacity}, properties{
			"icon-image":            arrow,
			"icon-rotate":           90,
			"icon-size":             []any{"+", 0.6, []any{"/", width, 4}},
			"symbol-placement":      "line",
			"symbol-spacing":        110,
			"icon-allow-overlap":    true,
			"icon-ignore-placement": true,
		}))
	}
}

func (l *Layer) arrowOf(c Class) (string, *marks.Image) {
	return l.ID + "/arrow" + c.Color, marks.Marker("arrow", nil, marks.Look{Fill: c.Color, Radius: 3.5})
}

// icon is a layer of images that are all drawn, however close they lie.
func (y *symbolCompiler) icon(name string, image, opacity any) glstyle.Layer {
	return y.part(name, "symbol", properties{"icon-opacity": opacity},
		properties{"icon-image": image, "icon-allow-overlap": true, "icon-ignore-placement": true})
}

// radius is that of each point's symbol.
func (y *symbolCompiler) radius() any {
	if y.s.HasDiagrams() {
		return []any{"*", y.l.diagram().Radius, y.diagramShare()}
	}
	return y.l.scaled(y.s.byClass(func(_ Class, symbol Symbol) any { return y.look.radiusOf(y.s, symbol) }), true)
}

func (y *symbolCompiler) points() {
	colors, layout := y.s.ColorExpression(), properties{}
	if y.dimension == 2 {
		colors = SymbolColor
	}
	layer := y.part("dot", "circle", properties{
		"circle-color":          colors,
		"circle-radius":         y.radius(),
		"circle-opacity":        y.look.Opacity,
		"circle-stroke-color":   y.look.Outline,
		"circle-stroke-width":   y.look.OutlineWidth,
		"circle-stroke-opacity": y.l.Opacity,
	}, layout)
	if y.s.HasMarkers() {
		layer = y.icon("marker", y.s.byClass(func(c Class, _ Symbol) any {
			if y.dimension == 2 {
				c.Color = SymbolColor
			}
			return y.register(y.l.markerOf(c, y.look))
		}), y.look.Opacity)
		layer.Layout["icon-size"], layer.Layout["icon-rotate"] = y.l.scaled(1, true), y.s.Rotation
		if y.s.RotationColumn != "" {
			layer.Layout["icon-rotate"] = []any{"+", y.s.Rotation, number(y.s.RotationColumn)}
			layer.Layout["icon-rotation-alignment"] = "map"
		}
	}
	if y.s.SizeBy != nil {
		layer.Layout[layer.Type+"-sort-key"] = []any{"-", number(y.s.SizeBy.Column)}
	}
	y.add(layer)
}

func (y *symbolCompiler) diagramValues() (values []any) {
	for _, column := range y.s.Diagram.Columns {
		values = append(values, []any{"max", 0, number(column)})
	}
	return values
}

// diagramShare is a diagram's size beside that of the largest.
func (y *symbolCompiler) diagramShare() any {
	if y.s.Diagram.Kind == marks.Bars {
		return 1
	}
	return []any{"sqrt", []any{"/", slices.Concat([]any{"+", 0}, y.diagramValues()), y.s.Diagram.Largest}}
}

func (y *symbolCompiler) diagrams() {
	prefix := y.l.imageName("diagram", y.l.diagram()) + "/"
	y.style.Metadata.Diagrams[prefix] = y.l.diagram()
	name := []any{"concat", prefix}
	for _, value := range y.diagramValues() {
		name = append(name, []any{"to-string", value}, ",")
	}
	layer := y.icon("diagram", name, y.l.Opacity)
	layer.Layout["symbol-sort-key"] = []any{"-", y.diagramShare()}
	y.add(layer)
}

func (y *symbolCompiler) dots() {
	color := []any{"match", number(DotField)}
	for i, c := range y.s.Diagram.Colors {
		color = append(color, i, c)
	}
	layer := y.part(
		"dots",
		"circle",
		properties{
			"circle-color":   append(color, Clear),
			"circle-radius":  y.l.dotRadius(),
			"circle-opacity": y.l.Opacity,
		},
		nil,
	)
	layer.Source, layer.Filter = y.l.ID+DotSuffix, nil
	y.style.Sources[layer.Source] = &glstyle.Source{Type: "geojson"}
	y.add(layer)
}

var labelAnchors = []string{"left", "right", "bottom", "top", "bottom-left", "top-left", "bottom-right", "top-right"}

func (y *symbolCompiler) label() glstyle.Layer {
	label := y.s.Label
	size := cmp.Or(label.Size, []float64{10.5, 10.5, 11.5}[y.dimension])
	layer := y.part("label", "symbol", properties{
		"text-color": cmp.Or(label.Color, "#23272e"), "text-halo-color": "#ffffffe6", "text-halo-width": 1.3,
	}, properties{
		"text-field":     label.Expression(),
		"text-size":      size,
		"text-font":      []string{"Noto Sans Regular"},
		"text-max-width": 8,
	})
	layer.Metadata.Labels = glstyle.LabelRules{Shrinks: label.Size == 0, Fraction: label.Below != "", Leaders: true}
	if label.Bold {
		layer.Layout["text-font"] = []string{"Noto Sans Bold"}
	}
	if importance := y.importance(); importance != nil {
		layer.Layout["symbol-sort-key"] = []any{"-", importance}
	}
	switch {
	case y.dimension == 1:
		layer.Layout["symbol-placement"] = "line"
		layer.Layout["symbol-spacing"] = 380
		layer.Layout["text-max-angle"] = 45
		// Of roads that differ in width, only the main ones are worth a leader line.
		const mainRoad = 3
		layer.Metadata.Labels.Leaders = y.s.byClass(func(_ Class, symbol Symbol) any {
			return symbol.Size >= mainRoad || !y.hasClassSizes()
		})
	case y.dimension == 0 || y.s.SizeBy != nil || y.s.HasDiagrams():
		layer.Layout["text-variable-anchor"] = slices.Clone(labelAnchors)
		layer.Layout["text-radial-offset"] = []any{"/", []any{"+", y.radius(), 3}, size}
	}
	return layer
}

func (y *symbolCompiler) hasClassSizes() bool {
	return slices.ContainsFunc(y.s.Classes, func(c Class) bool { return c.Size > 0 })
}

// importance says which labels get their places first. Without one, those of larger polygons do.
func (y *symbolCompiler) importance() any {
	switch s := y.s; {
	case s.Label.Priority != "":
		return number(s.Label.Priority)
	case s.SizeBy != nil:
		return number(s.SizeBy.Column)
	case y.hasClassSizes():
		return s.byClass(func(_ Class, symbol Symbol) any { return symbol.Size })
	case s.Scheme.IsGraduated():
		return number(s.Column)
	}
	return nil
}
