package mapedit

import (
	"cmp"
	"os"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/graphics/marks"
)

// MoreStyle is the rarer parts of a StyleEdit.
type MoreStyle struct {
	Dash           *string  `json:"dash,omitempty" jsonschema:"One of the dashes, for lines and outlines."`
	Casing         *string  `json:"casing,omitempty" jsonschema:"The colour of a line's edges."`
	Arrows         *bool    `json:"arrows,omitempty" jsonschema:"true shows the direction of lines."`
	Band           *string  `json:"band,omitempty" jsonschema:"The colour of a halo band along a boundary."`
	HatchColor     *string  `json:"hatch_color,omitempty" jsonschema:"Draws the hatch in this colour, over the fill."`
	Rotation       *float64 `json:"rotation,omitempty" jsonschema:"Turns markers clockwise, in degrees."`
	RotationColumn *string  `json:"rotation_column,omitempty" jsonschema:"A field of degrees clockwise from north."`

	Looks        *[]mapdoc.ClassLook `json:"class_symbols,omitempty" jsonschema:"For ranges, from the lowest: [{label?, color?, size?, marker?, hatch?, dash?, casing?}]. Wider lines are drawn on top."`
	OthersHidden *bool               `json:"hide_others,omitempty" jsonschema:"true draws only the values in categories."`
	Second       *string             `json:"second_column,omitempty" jsonschema:"Bivariate colours: the thirds of column, crossed with the thirds of this."`
	AxisTitles   *[2]string          `json:"axis_titles,omitempty" jsonschema:"What a bivariate legend calls the two columns."`
	Diagram      *diagramEdit        `json:"diagram,omitempty" jsonschema:"{kind: pie, bar or dots, columns, labels?, colors?, per_dot?}. dots is a dot density map. size is the largest radius. {} clears it."`

	LabelBelow    *string `json:"label_below,omitempty" jsonschema:"A field that is written under label, as a fraction."`
	LabelPriority *string `json:"label_priority,omitempty" jsonschema:"A field whose greater values are labelled first. By default the field of size or colour."`
	LabelBold     *bool   `json:"label_bold,omitempty" jsonschema:"true for bold labels."`
}

type diagramEdit struct {
	Kind    string   `json:"kind,omitempty"`
	Columns []string `json:"columns,omitempty"`
	Labels  []string `json:"labels,omitempty"`
	Colors  []string `json:"colors,omitempty"`
	PerDot  float64  `json:"per_dot,omitempty"`
}

const maxDiagramColumns = 12

// diagram is nil for an empty edit.
func (e *diagramEdit) diagram() (_ *mapdoc.Diagram, err error) {
	if e.Kind == "" && e.Columns == nil && e.Labels == nil && e.Colors == nil && e.PerDot == 0 {
		return nil, nil
	}
	d := &mapdoc.Diagram{Columns: slices.Clone(e.Columns), Labels: e.Labels, Colors: e.Colors, PerDot: e.PerDot}
	d.Kind, err = mapdoc.Choose("kind of diagram", e.Kind, mapdoc.DiagramKinds())
	problems := []error{
		err,
		mapdoc.CheckRange("The number of a diagram's columns", float64(len(d.Columns)), 1, maxDiagramColumns),
	}
	for i := range d.Colors {
		problems = append(problems, mapdoc.CheckColor(&d.Colors[i]))
	}
	if max(len(d.Labels), len(d.Colors)) > len(d.Columns) || slices.Contains(slices.Concat(d.Columns, d.Colors), "") ||
		d.PerDot < 0 || d.PerDot > 0 && d.Kind != mapdoc.Dots {
		problems = append(problems, fault.New(fault.InvalidArgument, "The diagram's parts do not go together.").
			WithHint("labels and colors have one for each column, and per_dot is a positive number, for dots."))
	}
	return d, cmp.Or(problems...)
}

// edit changes all but the classes.
func (e *MoreStyle) edit(style *mapdoc.Style) (err error) {
	SetIfGiven(&style.Casing, e.Casing)
	SetIfGiven(&style.Arrows, e.Arrows)
	SetIfGiven(&style.Band, e.Band)
	SetIfGiven(&style.HatchColor, e.HatchColor)
	SetIfGiven(&style.Rotation, e.Rotation)
	SetIfGiven(&style.RotationColumn, e.RotationColumn)
	if e.Dash != nil {
		style.Dash, style.Dashed = *e.Dash, false
	}
	if label := style.Label; label != nil {
		SetIfGiven(&label.Priority, e.LabelPriority)
		SetIfGiven(&label.Bold, e.LabelBold)
		if e.LabelBelow != nil {
			label.Below, label.Text = *e.LabelBelow, nil
		}
	}
	if e.Diagram != nil {
		style.Diagram, err = e.Diagram.diagram()
	}
	return err
}

// settleSymbols checks every symbol of a style, and reads the user's drawings that they name.
func settleSymbols(s *mapsource.Session, style *mapdoc.Style, reread string) error {
	own := mapdoc.Symbol{Marker: style.Marker, Hatch: style.Hatch, Dash: style.Dash, Casing: style.Casing}
	symbols := []*mapdoc.Symbol{&own}
	problems := []error{
		mapdoc.CheckColor(&style.Band), mapdoc.CheckColor(&style.HatchColor),
		mapdoc.CheckRange("rotation", style.Rotation, -360, 360),
	}
	for i := range style.Categories {
		symbols = append(symbols, &style.Categories[i].Symbol)
	}
	for i := range style.Looks {
		symbols = append(symbols, &style.Looks[i].Symbol)
		problems = append(problems, mapdoc.CheckColor(&style.Looks[i].Color))
	}
	known := style.OwnMarkers
	delete(known, reread)
	style.OwnMarkers = map[string][]marks.Part{}
	for _, symbol := range symbols {
		err := symbol.Check()
		if name := symbol.Marker; mapdoc.IsOwnMarker(name) && style.OwnMarkers[name] == nil {
			style.OwnMarkers[name] = known[name]
			if known[name] == nil && err == nil {
				style.OwnMarkers[name], err = readDrawing(s, name)
			}
		}
		problems = append(problems, err)
	}
	style.Marker, style.Hatch, style.Dash, style.Casing = own.Marker, own.Hatch, own.Dash, own.Casing
	if len(style.OwnMarkers) == 0 {
		style.OwnMarkers = nil
	}
	return cmp.Or(problems...)
}

func readDrawing(s *mapsource.Session, path string) ([]marks.Part, error) {
	file, err := readFile(s, path, ".svg")
	if err != nil {
		return nil, err
	}
	parts, err := marks.ReadSVG(file)
	if err != nil {
		return nil, fault.New(fault.Unreadable, "%.200s cannot be used as a symbol: %.200v.", path, err).
			WithHint("Save it as a plain SVG of paths, with any text turned into outlines.")
	}
	return parts, nil
}

// maxFileBytes bounds a drawing, a logo or a style file.
const maxFileBytes = 16 << 20

func readFile(s *mapsource.Session, path string, extensions ...string) ([]byte, error) {
	copied, err := s.Catalog.NewFile()
	if err != nil {
		return nil, err
	}
	if _, err := s.Catalog.CopyFile(path, extensions, copied); err != nil {
		return nil, err
	}
	if info, err := os.Stat(copied); err == nil && info.Size() > maxFileBytes {
		return nil, fault.New(fault.Limit, "%.200s is larger than %d MB.", path, maxFileBytes>>20).
			WithHint("Save a smaller one.")
	}
	return os.ReadFile(copied)
}
