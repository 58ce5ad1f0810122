package mapdoc

import (
	"cmp"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/carto/tiles"
	"github.com/alidade-gis/alidade/internal/graphics/chart"
	"github.com/alidade-gis/alidade/internal/graphics/marks"
)

// The kinds of grid and of inset, and the frames.
const (
	Graticule      = "graticule"
	CoordinateGrid = "grid"

	Locator = "locator"
	Detail  = "detail"

	SingleFrame = "single"
	DoubleFrame = "double"
	NoFrame     = "none"
)

// The built-in templates.
const (
	Report   = "report"
	Journal  = "journal"
	Poster   = "poster"
	Planning = "planning"
)

// SheetTemplates lists those.
func SheetTemplates() []string { return []string{Report, Journal, Poster, Planning} }

// The places of a panel that are not Corners.
const (
	Beside  = "right"
	Beneath = "bottom"
)

// MaxSheets bounds a series.
const MaxSheets = 200

// Grid is labelled lines over a printed map. The zero value is none.
type Grid struct {
	Kind     string  `json:"kind,omitempty" jsonschema:"graticule, or grid for projected coordinates."`
	Interval float64 `json:"interval,omitempty" jsonschema:"Degrees or metres."`
	// Ticks leaves only the marks at the frame.
	Ticks bool `json:"ticks,omitempty"`
}

// Inset is a small map on the sheet.
type Inset struct {
	Kind string    `json:"kind" jsonschema:"locator, or detail with bbox."`
	Box  []float64 `json:"bbox,omitempty"`
	// Layer is what a locator shows the place in. It may be hidden.
	Layer    string  `json:"layer,omitempty" jsonschema:"Or a dataset: a locator's surroundings."`
	Title    string  `json:"title,omitempty"`
	Position string  `json:"position,omitempty"`
	Width    float64 `json:"width_mm,omitempty"`
}

// Series makes a sheet for each feature of a layer. The zero value is none.
type Series struct {
	Layer string `json:"layer,omitempty"`
	// Name is the field that goes in the title, in place of NameMark if it has one.
	Name string `json:"name,omitempty"`
}

// NameMark stands for a feature's name in the texts of a series.
const NameMark = "{name}"

// Sheet is the rarer settings of a printed map. list_catalog shows their descriptions.
type Sheet struct {
	Template   string   `json:"template,omitempty" jsonschema:"report (160 mm wide), journal (140 mm, no title), poster (A1), or planning (China's planning sheet, A3)."`
	Frame      string   `json:"frame,omitempty" jsonschema:"single, double or none."`
	RoundScale *bool    `json:"round_scale,omitempty" jsonschema:"Draw at the next round scale at which the subject fits, and print it."`
	Margin     *float64 `json:"margin,omitempty" jsonschema:"Room around the subject, in percent of the frame."`
	Mask       string   `json:"mask,omitempty" jsonschema:"A layer or dataset of polygons, outside which the map fades."`
	MaskFade   float64  `json:"mask_opacity,omitempty" jsonschema:"1 blanks the outside. By default 0.7."`
	Plan       string   `json:"plan,omitempty" jsonschema:"The plan's name, at the left above the frame. The title then goes to the right."`
	SignLeft   string   `json:"sign_left,omitempty" jsonschema:"The signature below the frame: who compiled it, and when."`
	SignRight  string   `json:"sign_right,omitempty" jsonschema:"Likewise, who drew it."`
	Logo       string   `json:"logo,omitempty" jsonschema:"The path of a PNG, JPEG or SVG."`
	Winds      string   `json:"winds,omitempty" jsonschema:"A table of 8 or 16 directions and their frequencies, for a wind rose in place of the north arrow."`

	Texts  []TextBox    `json:"texts,omitempty" jsonschema:"Boxes of text: [{text, title?, position?}]. A position is a corner such as top-left, or right; by default one that covers no data."`
	Charts []SheetChart `json:"charts,omitempty" jsonschema:"[{dataset, kind, x, y: [fields], title?, x_title?, y_title?, bins?, fit?, position?}], as for the operation chart."`
}

// TextBox is a note on the sheet.
type TextBox struct {
	Title    string `json:"title,omitempty"`
	Text     string `json:"text"`
	Position string `json:"position,omitempty"`
}

// SheetChart asks for a chart on the sheet.
type SheetChart struct {
	Dataset string `json:"dataset"`
	chart.Request
	Position string `json:"position,omitempty"`
}

// Contents is what was read for a Sheet, so that a revision always prints the same.
type Contents struct {
	// Logo is a PNG, unless it is in LogoParts.
	Logo      []byte       `json:"logo,omitempty"`
	LogoParts []marks.Part `json:"logo_parts,omitempty"`
	// Winds are frequencies, clockwise from north.
	Winds []float64 `json:"winds,omitempty"`
	// Charts has one for each of the sheet's.
	Charts []chart.Chart `json:"charts,omitempty"`
	// Sources are the datasets of those two, as they were.
	Sources []Data `json:"sources,omitempty"`
}

// Group puts some layers together in the legend, in its order. One without a title only orders them.
type Group struct {
	Title  string   `json:"title,omitempty"`
	Layers []string `json:"layers"`
}

// Templated is the map with its template's settings wherever it has none of its own.
func (m *Map) Templated() *Map {
	out := *m
	switch m.Sheet.Template {
	case Journal:
		out.Page.DPI = cmp.Or(m.Page.DPI, 600)
		out.Grid = cmp.Or(m.Grid, Grid{Kind: Graticule, Ticks: true})
	case Poster:
		out.Page.Paper = cmp.Or(m.Page.Paper, "a1")
		out.Page.DPI = cmp.Or(m.Page.DPI, 200)
	case Planning:
		out.Page.Paper = cmp.Or(m.Page.Paper, "a3")
		out.Sheet.Frame = cmp.Or(m.Sheet.Frame, DoubleFrame)
		out.Sheet.RoundScale = cmp.Or(m.Sheet.RoundScale, new(true))
	}
	if m.Series.Layer != "" {
		out.Page.Paper = cmp.Or(out.Page.Paper, "a4")
		out.Page.Orientation = cmp.Or(m.Page.Orientation, "landscape")
		out.Sheet.RoundScale = cmp.Or(m.Sheet.RoundScale, new(true))
		if !slices.ContainsFunc(m.Insets, func(i Inset) bool { return i.Kind == Locator }) {
			out.Insets = slices.Concat([]Inset{{Kind: Locator}}, m.Insets)
		}
	}
	return &out
}

// ZoomToScale gives a view that has only a centre the zoom of the map's scale, for a browser.
func (m *Map) ZoomToScale() {
	const metresInPixel = 0.0254 / 96
	if v := &m.View; len(v.Center) == 2 && v.Zoom == nil && m.Scale > 0 {
		ground := tiles.Equator * math.Cos(v.Center[1]*math.Pi/180)
		v.Zoom = new(max(0, min(24, math.Log2(ground/512/metresInPixel/m.Scale))))
	}
}

// HasPrintLayout reports whether the map has parts that only a sheet shows.
func (m *Map) HasPrintLayout() bool {
	s := m.Sheet
	return m.Scale > 0 || m.Grid.Kind != "" || len(m.Insets)+len(s.Texts)+len(s.Charts) > 0 ||
		m.Series.Layer+s.Template+s.Mask+s.Plan+s.SignLeft+s.SignRight+s.Logo+s.Winds != ""
}

// sheetMentions are the places that name a layer for the sheet's sake, and not to show it.
func (m *Map) sheetMentions() []*string {
	names := []*string{&m.Series.Layer, &m.Sheet.Mask}
	for i := range m.Insets {
		names = append(names, &m.Insets[i].Layer)
	}
	for _, group := range m.Legend.Groups {
		for i := range group.Layers {
			names = append(names, &group.Layers[i])
		}
	}
	return names
}

// Printed lists the layers whose data a sheet shows, hidden or not.
func (m *Map) Printed() []*Layer {
	shown := m.Shown()
	return slices.DeleteFunc(slices.Clone(m.Layers), func(l *Layer) bool {
		isLocator := slices.ContainsFunc(m.Insets, func(i Inset) bool { return i.Layer == l.ID })
		return !slices.Contains(shown, l) && !isLocator && l.ID != m.Series.Layer && l.ID != m.Sheet.Mask
	})
}

const maxPanels = 6

func (m *Map) checkSheet() error {
	s := &m.Sheet
	position := func(name *string) error { return normalise("position", name, append(Corners(), Beside)...) }
	problems := []error{
		normalise("template", &s.Template, SheetTemplates()...),
		normalise("frame", &s.Frame, SingleFrame, DoubleFrame, NoFrame),
		normalise("grid", &m.Grid.Kind, Graticule, CoordinateGrid),
		CheckRange("scale", cmp.Or(m.Scale, 100), 10, 1e9), CheckRange("The grid's interval", m.Grid.Interval, 0, 1e7),
		CheckRange("margin", *cmp.Or(s.Margin, new(0.0)), 0, 40), CheckRange("mask_opacity", s.MaskFade, 0, 1),
		checkLength("The plan's name", s.Plan, maxName), checkLength("A signature", s.SignLeft+s.SignRight, 2*maxName),
		checkCount("insets, texts and charts", len(m.Insets)+len(s.Texts)+len(s.Charts), maxPanels),
		CheckRange("The legend's columns", float64(m.Legend.Columns), 0, 12),
	}
	for _, name := range m.sheetMentions() {
		if *name != "" {
			problems = append(problems, m.toID(name))
		}
	}
	for i := range s.Texts {
		box := &s.Texts[i]
		problems = append(problems, position(&box.Position), checkLength("A text box", box.Title+box.Text, maxText/2))
	}
	for i := range s.Charts {
		problems = append(problems, position(&s.Charts[i].Position))
	}
	for i := range m.Insets {
		problems = append(problems, position(&m.Insets[i].Position), m.checkInset(&m.Insets[i]))
	}
	if err := cmp.Or(problems...); err != nil {
		return err
	}
	mask, _ := m.Layer(s.Mask)
	switch {
	case m.Grid.Kind == "" && m.Grid != Grid{}:
		return invalid("Give kind: graticule or grid.", "The grid has no kind.")
	case mask != nil && (mask.Kind != Vector || !mask.Has(2)):
		return invalid(
			"Add the boundary with add_layer, and name that.",
			"A mask needs polygons, and %s has none.",
			mask.Name,
		)
	case s.MaskFade > 0 && s.Mask+m.Series.Layer == "":
		return invalid("Give mask too.", "mask_opacity needs a mask or a series.")
	case m.Series.Layer != "" && len(m.Sides()) > 1:
		return invalid("Clear one of them.", "A series cannot have panes or a swipe.")
	}
	return nil
}

func (m *Map) checkInset(inset *Inset) error {
	err := cmp.Or(
		normalise("inset", &inset.Kind, Locator, Detail),
		checkLength("An inset's title", inset.Title, maxName),
		CheckRange("width_mm", cmp.Or(inset.Width, 40), 15, 400),
		m.CheckView(&View{Box: inset.Box}),
	)
	context, _ := m.Layer(inset.Layer)
	switch {
	case err != nil:
		return err
	case inset.Kind == "" || inset.Kind == Detail && (inset.Box == nil || inset.Layer != ""):
		return invalid("A detail has a bbox, and shows the map's own layers. A locator may have a bbox and a layer.",
			"An inset is a locator, or a detail of a bbox.")
	case context != nil && context.Kind != Vector:
		return invalid("Name one of boundaries.", "A locator shows features, and %s has none.", context.Name)
	}
	return nil
}

func invalid(hint, format string, args ...any) error {
	return fault.New(fault.InvalidArgument, format, args...).WithHint("%s", hint)
}
