package mapdoc

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/graphics/marks"
)

// Symbol is what a class has of its own beside its colour. What it leaves out is the layer's.
type Symbol struct {
	Marker string  `json:"marker,omitempty"`
	Hatch  string  `json:"hatch,omitempty"`
	Dash   string  `json:"dash,omitempty"`
	Casing string  `json:"casing,omitempty"`
	Size   float64 `json:"size,omitempty"`
}

// ClassLook gives one class of a graduated layer its label, colour or symbol.
type ClassLook struct {
	Label string `json:"label,omitempty"`
	Color string `json:"color,omitempty"`
	Symbol
}

// The dash and the hatch of a class that is not to have its layer's.
const (
	Solid   = "solid"
	NoHatch = "none"
)

// dashes are lengths of line and gap, in widths of the line.
var dashes = map[string][]float64{
	"dashed": {4, 2.5}, "long-dash": {9, 3}, "dotted": {1, 1.6}, "dash-dot": {7, 2, 1, 2},
	"dash-dot-dot": {7, 2, 1, 2, 1, 2},
}

// DashNames lists the dash patterns.
func DashNames() []string { return append([]string{Solid}, slices.Sorted(maps.Keys(dashes))...) }

// DashOf gives a pattern's lengths, or nil for a solid line.
func DashOf(name string) []float64 { return dashes[name] }

// IsOwnMarker reports whether a marker is the path of the user's drawing.
func IsOwnMarker(name string) bool { return strings.HasSuffix(strings.ToLower(name), ".svg") }

// Check refuses what is not known, and rewrites names and colours as the document keeps them.
func (s *Symbol) Check() error {
	var marker error
	if !IsOwnMarker(s.Marker) {
		marker = normalise("marker", &s.Marker, append(marks.Shapes(), marks.Icons()...)...)
	}
	return cmp.Or(marker, normalise("hatch", &s.Hatch, append(marks.Hatches(), NoHatch)...),
		normalise("dash", &s.Dash, DashNames()...), CheckColor(&s.Casing), CheckRange("size", s.Size, 0, 100))
}

// SymbolOf is a class's symbol, with the layer's in its gaps. Size stays 0 unless the class has its own.
func (s *Style) SymbolOf(c Class) Symbol {
	dash := s.Dash
	if s.Dashed {
		dash = cmp.Or(dash, "dashed")
	}
	return Symbol{
		Marker: cmp.Or(c.Marker, s.Marker),
		Hatch:  strings.TrimPrefix(cmp.Or(c.Hatch, s.Hatch), NoHatch),
		Dash:   strings.TrimPrefix(cmp.Or(c.Dash, dash), Solid),
		Casing: cmp.Or(c.Casing, s.Casing),
		Size:   c.Size,
	}
}

// drawnClasses has one of the layer's colour if it has no classes.
func (s *Style) drawnClasses() []Class {
	if !s.IsClassed() {
		return []Class{{Color: s.Color}}
	}
	return s.withFallbacks()
}

// Symbols lists those of every class.
func (s *Style) Symbols() (all []Symbol) {
	for _, c := range s.drawnClasses() {
		all = append(all, s.SymbolOf(c))
	}
	return all
}

// IsOrnamented reports whether the layer's symbols are more than colours, one size and one dash.
func (s *Style) IsOrnamented() bool {
	return s.Diagram != nil || s.Arrows || s.Band+s.Marker+s.Hatch+s.Casing != "" ||
		slices.ContainsFunc(s.Classes, func(c Class) bool { return c.Symbol != Symbol{} })
}

// HasMarkers reports whether any point is drawn as something other than a circle.
func (s *Style) HasMarkers() bool {
	return slices.ContainsFunc(s.Symbols(), func(y Symbol) bool { return y.Marker != "" && y.Marker != marks.Circle })
}

// byClass is the expression for a value that may differ from class to class. It is the value itself if none does.
func (s *Style) byClass(value func(c Class, y Symbol) any) any {
	classes := s.drawnClasses()
	of := func(c Class) any { return value(c, s.SymbolOf(c)) }
	if first := of(classes[0]); !slices.ContainsFunc(classes, func(c Class) bool { return of(c) != first }) {
		return first
	}
	return s.test(func(_ int, c Class) any { return of(c) })
}

// Clear is the colour of what is not drawn.
const Clear = "#00000000"

// imageName changes with all that an image is drawn from, since a browser keeps one for as long as its name stays.
func (l *Layer) imageName(kind string, parts ...any) string {
	return fmt.Sprintf("%s/%s/%.8x", l.ID, url.PathEscape(kind), sha256.Sum256(fmt.Append(nil, parts...)))
}

// markerOf names and makes the image of a class's points.
func (l *Layer) markerOf(c Class, look Symbolizer) (string, *marks.Image) {
	y := l.Style.SymbolOf(c)
	name := cmp.Or(y.Marker, marks.Circle)
	drawn := marks.Look{
		Fill:         c.Color,
		Outline:      look.Outline,
		Radius:       look.radiusOf(&l.Style, y),
		OutlineWidth: look.OutlineWidth,
	}
	return l.imageName(name, drawn, l.Style.OwnMarkers[name]), marks.Marker(
		name,
		l.Style.OwnMarkers[name],
		drawn,
	)
}

// radiusOf makes a picture larger than a dot, since it has detail to show.
func (look Symbolizer) radiusOf(s *Style, y Symbol) float64 {
	isPicture := y.Marker != "" && !marks.IsShape(y.Marker)
	if isPicture && s.Size == 0 && s.SizeBy == nil {
		return cmp.Or(y.Size, 1.8*look.Size)
	}
	return cmp.Or(y.Size, look.Size)
}

// hatchOf names and makes the tile of a class's hatch, which is in the class's colour unless the style has one for it.
func (l *Layer) hatchOf(c Class, look Symbolizer) (string, *marks.Image) {
	hatch, color := l.Style.SymbolOf(c).Hatch, cmp.Or(l.Style.HatchColor, c.Color)
	if hatch == "" {
		return "", nil
	}
	if color == Clear {
		color = look.Outline
	}
	return l.ID + "/" + hatch + color, marks.Hatch(hatch, color)
}

// fillOf is clear where the colour is that of a hatch.
func (s *Style) fillOf(c Class) string {
	if s.SymbolOf(c).Hatch != "" && s.HatchColor == "" {
		return Clear
	}
	return c.Color
}

// Diagram shows several numbers of each feature: as a pie, as bars, or as dots that are strewn over a polygon.
type Diagram struct {
	Kind    string   `json:"kind"`
	Columns []string `json:"columns"`
	Labels  []string `json:"labels,omitempty"`
	Colors  []string `json:"colors,omitempty"`
	// PerDot is what a dot stands for. IsAutomatic says that it follows the data.
	PerDot      float64 `json:"per_dot,omitempty"`
	IsAutomatic bool    `json:"automatic,omitempty"`
	// Captions name the columns, and Largest is the greatest total of a pie or value of a bar.
	Captions []string `json:"captions,omitempty"`
	Largest  float64  `json:"largest,omitempty"`
}

const (
	// Dots is the kind of diagram that is a dot density map.
	Dots = "dots"
	// DotSuffix names the source of its dots.
	DotSuffix = "/dots"
	// DotField has the number of a dot's column.
	DotField = "(dot)"
)

// DiagramKinds lists them.
func DiagramKinds() []string { return []string{marks.Pie, marks.Bars, Dots} }

func (l *Layer) diagram() marks.Diagram {
	d := l.Style.Diagram
	return marks.Diagram{Kind: d.Kind, Colors: d.Colors, Radius: cmp.Or(l.Style.Size, 20), Largest: d.Largest}
}

// HasDiagrams reports whether each feature has a pie or bars.
func (s *Style) HasDiagrams() bool { return s.Diagram != nil && s.Diagram.Kind != Dots }

func (l *Layer) dotRadius() float64 { return cmp.Or(l.Style.Size, 0.9) }
