package mapedit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/symbology"
)

// StyleEdit changes those parts of a style that it gives. Empty text clears a part.
type StyleEdit struct {
	Column     *string           `json:"column,omitempty" jsonschema:"The field to colour by, or a heat map's weight."`
	Scheme     mapdoc.Scheme     `json:"scheme,omitempty" jsonschema:"single, categories, natural-breaks (the default for numbers), quantile, equal-interval, manual, heatmap, or stretch for a raster."`
	Classes    int               `json:"classes,omitempty"`
	Breaks     []float64         `json:"breaks,omitempty" jsonschema:"For manual. A value on a break is in the class above."`
	Ramp       *string           `json:"ramp,omitempty" jsonschema:"A name from list_catalog, with _r to reverse it, or colours between commas."`
	Preset     *string           `json:"preset,omitempty" jsonschema:"gbt21010 (China's land use), osm-roads, or another in list_catalog."`
	Categories []mapdoc.Category `json:"categories,omitempty"`
	Lookup     string            `json:"lookup,omitempty" jsonschema:"A table whose first columns are value, label and optionally colour."`

	Color        *string  `json:"color,omitempty" jsonschema:"One colour for all. none gives outlines only."`
	FillOpacity  *float64 `json:"fill_opacity,omitempty"`
	Outline      *string  `json:"outline,omitempty" jsonschema:"A colour."`
	OutlineWidth *float64 `json:"outline_width,omitempty"`
	Size         *float64 `json:"size,omitempty" jsonschema:"Point radius or line width in pixels; with size_column, the largest."`
	Dashed       *bool    `json:"dashed,omitempty"`
	Marker       *string  `json:"marker,omitempty" jsonschema:"A shape or icon in list_catalog, or an .svg file."`
	Hatch        *string  `json:"hatch,omitempty" jsonschema:"Such as diagonal."`
	SizeColumn   *string  `json:"size_column,omitempty" jsonschema:"For proportional symbols."`
	HeightColumn *string  `json:"height_column,omitempty" jsonschema:"Extrudes polygons, in metres."`
	HeightScale  *float64 `json:"height_scale,omitempty"`
	Radius       *float64 `json:"radius,omitempty" jsonschema:"Of a heat map, in metres."`

	Label       *string   `json:"label,omitempty" jsonschema:"A field, or a SQL expression."`
	LabelFilter *string   `json:"label_filter,omitempty" jsonschema:"A SQL condition: label only these."`
	LabelSize   *float64  `json:"label_size,omitempty"`
	LabelColor  *string   `json:"label_color,omitempty"`
	Filter      *string   `json:"filter,omitempty" jsonschema:"A SQL condition."`
	Popup       *[]string `json:"popup,omitempty" jsonschema:"Fields for a click. HTML holds only these and the styled and labelled ones."`
	MinZoom     *float64  `json:"min_zoom,omitempty"`
	MaxZoom     *float64  `json:"max_zoom,omitempty"`

	Bands     []int      `json:"bands,omitempty" jsonschema:"Raster: one, or red, green, blue."`
	Range     []float64  `json:"range,omitempty" jsonschema:"Raster: the min and max of the stretch."`
	Hillshade *bool      `json:"hillshade,omitempty"`
	NoData    *[]float64 `json:"nodata,omitempty" jsonschema:"Raster: values to leave out."`

	File string         `json:"file,omitempty" jsonschema:"Start from a .qml, .sld or .lyrx."`
	More map[string]any `json:"more,omitempty" jsonschema:"Casing, dashes, rotation, bivariate, dots, pies, fractions: see list_catalog."`
	more MoreStyle
}

// SetIfGiven copies a value that was given.
func SetIfGiven[T any](to, given *T) {
	if given != nil {
		*to = *given
	}
}

// check refuses what is out of range, or does not apply to the layer, and rewrites colours and names.
func (e *StyleEdit) check(l *mapdoc.Layer) (err error) {
	if e.more, err = decodeOptions[MoreStyle]("more", e.More); err != nil {
		return err
	}
	if err := e.checkKind(l); err != nil {
		return err
	}
	switch {
	case e.Lookup != "" && e.Categories != nil:
		return fault.New(fault.InvalidArgument, "lookup takes the place of categories.").
			WithHint("Give one or the other.")
	case e.Range != nil && (len(e.Range) != 2 || e.Range[0] >= e.Range[1]):
		return fault.New(fault.InvalidArgument, "range is %v.", e.Range).
			WithHint("Give the least and the greatest value. Add _r to the ramp's name to reverse it.")
	case e.Breaks != nil && (len(e.Breaks) == 0 || len(e.Breaks) >= mapdoc.MaxClasses || !slices.IsSorted(e.Breaks) ||
		len(slices.Compact(slices.Clone(e.Breaks))) < len(e.Breaks)):
		return fault.New(fault.InvalidArgument, "breaks must be 1 to %d rising numbers.", mapdoc.MaxClasses-1).
			WithHint("For example [10, 50, 100].")
	}
	problems := []error{
		mapdoc.CheckRange("classes", float64(cmp.Or(e.Classes, 2)), 2, mapdoc.MaxClasses),
		mapdoc.CheckRange("The number of categories", float64(len(e.Categories)), 0, mapdoc.MaxClasses),
	}
	for _, color := range []*string{e.Color, e.Outline, e.LabelColor} {
		problems = append(problems, mapdoc.CheckColor(cmp.Or(color, new(""))))
	}
	for i := range e.Categories {
		problems = append(problems, mapdoc.CheckColor(&e.Categories[i].Color))
	}
	within := func(name string, value *float64, low, high float64) {
		problems = append(problems, mapdoc.CheckRange(name, *cmp.Or(value, &low), low, high))
	}
	within("fill_opacity", e.FillOpacity, 0, 1)
	within("outline_width", e.OutlineWidth, 0, 50)
	within("size", e.Size, 0, 100)
	within("label_size", e.LabelSize, 4, 100)
	within("radius", e.Radius, 1, 5e6)
	within("height_scale", e.HeightScale, 0, 1e9)
	within("min_zoom", e.MinZoom, 0, 24)
	within("max_zoom", e.MaxZoom, 0, 24)
	if e.Ramp != nil && *e.Ramp != "" {
		_, err = mapdoc.ParseRamp(*e.Ramp)
	}
	if e.Preset != nil && *e.Preset != "" && err == nil {
		*e.Preset, err = mapdoc.Choose("preset", strings.ReplaceAll(*e.Preset, "/", ""), PresetNames())
	}
	if e.Scheme != "" && err == nil {
		synonyms := map[mapdoc.Scheme]mapdoc.Scheme{
			"jenks":       mapdoc.NaturalBreaks,
			"categorized": mapdoc.Categories,
			"categorised": mapdoc.Categories,
			"categorical": mapdoc.Categories,
			"quantiles":   mapdoc.Quantile,
		}
		e.Scheme, err = mapdoc.Choose("scheme", cmp.Or(synonyms[e.Scheme], e.Scheme), mapdoc.Schemes())
	}
	return cmp.Or(append(problems, err)...)
}

// Restyle applies an edit to a layer, and works its classes out again if the edit bears on them.
func Restyle(s *mapsource.Session, m *mapdoc.Map, l *mapdoc.Layer, e StyleEdit) error {
	if err := e.check(l); err != nil {
		return err
	}
	if l.Kind == mapdoc.Vector && l.Data == nil {
		if err := pinSource(s, l, l.URL); err != nil {
			return err
		}
	}
	if e.File != "" {
		if err := importStyle(s, m, l, e.File); err != nil {
			return err
		}
	}
	street, err := streetEdit(s, m, l, e)
	if street != nil {
		e.Preset, err = nil, Restyle(s, m, l, *street)
	}
	if err != nil {
		return err
	}
	style := &l.Style
	reclass, err := editClassing(s, l, e)
	if err != nil {
		return err
	}
	e.editSymbol(style)
	if err := cmp.Or(e.more.edit(style), settleSymbols(s, style, *cmp.Or(e.Marker, new("")))); err != nil {
		return err
	}
	if e.Color != nil && *e.Color == "" {
		style.Color = m.FirstColor(l)
	}
	if e.Filter != nil {
		style.Filter = strings.TrimSpace(*e.Filter)
		style.Where = nil
		style.FilterOf = nil
		reclass = true
	}
	if l.Kind != mapdoc.Vector && style.Filter+*cmp.Or(e.LabelFilter, new("")) != "" {
		return fault.New(fault.InvalidArgument, "%s is read as tiles, so SQL cannot filter it.", l.Name).
			WithHint("Add only the sublayers that you want.")
	}
	SetIfGiven(&style.NoData, e.NoData)
	if e.Bands != nil {
		style.Bands = e.Bands
	}
	if e.Bands != nil || e.NoData != nil {
		style.Ranges, style.RangeGiven, reclass = nil, false, true
	}
	// A diverging ramp has other ends.
	if e.Ramp != nil && !style.RangeGiven {
		style.Ranges = nil
	}
	if e.Range != nil {
		style.Ranges = slices.Repeat([][2]float64{[2]float64(e.Range)},
			max(1, len(style.Bands)))
		style.RangeGiven = true
	}
	if err := symbology.CheckColumns(s, l); err != nil {
		return err
	}
	if err := symbology.Update(s, m, l, reclass); err != nil {
		return err
	}
	return e.checkEffect(m, l)
}

// editClassing reports whether the classes must be made again.
func editClassing(s *mapsource.Session, l *mapdoc.Layer, e StyleEdit) (changed bool, err error) {
	c := &l.Style.Classing
	before, _ := json.Marshal(c)
	if e.Lookup != "" {
		if e.Categories, err = readLookup(s, e.Lookup); err != nil {
			return false, err
		}
	}
	if e.Column != nil && !strings.EqualFold(*e.Column, c.Column) {
		was := *c
		*c = (mapdoc.Classing{Column: *e.Column})
		if was.Scheme == mapdoc.HeatMap {
			c.Scheme, c.Ramp = was.Scheme, was.Ramp
		}
	}
	second := e.more.Second
	switch {
	case second != nil && *second != "" && e.Scheme == "":
		e.Scheme = mapdoc.Bivariate
	case second != nil && c.Scheme == mapdoc.Bivariate && e.Scheme == "":
		e.Scheme = mapdoc.NaturalBreaks
	case e.Scheme == "" && e.Breaks != nil:
		e.Scheme = mapdoc.Manual
	case e.Scheme == "" && (e.Categories != nil || e.Preset != nil && *e.Preset != ""):
		e.Scheme = mapdoc.Categories
	case e.Scheme == "" && e.Range != nil:
		e.Scheme = mapdoc.Stretch
	case e.Scheme == "" && e.Classes != 0 && (c.Scheme == mapdoc.Stretch || c.Scheme == mapdoc.Manual):
		e.Scheme = mapdoc.NaturalBreaks
	case e.Scheme == mapdoc.Single || e.Scheme == "" && e.Color != nil && e.Column == nil:
		*c, e.Scheme = mapdoc.Classing{}, ""
	case e.Scheme == mapdoc.HeatMap && e.Column == nil && c.Scheme != mapdoc.HeatMap:
		*c = mapdoc.Classing{}
	}
	if e.Scheme != "" && e.Scheme != c.Scheme {
		if (e.Scheme == mapdoc.Categories) != (c.Scheme == mapdoc.Categories) {
			c.Ramp, c.Count = "", 0
		}
		c.Scheme = e.Scheme
		c.Breaks = nil
		c.Preset = ""
		c.Categories = nil
		c.Expression = nil
		c.Looks, c.Second, c.Others, c.OthersHidden = nil, nil, nil, false
	}
	if second != nil && *second != "" && c.Scheme == mapdoc.Bivariate {
		c.Second = &mapdoc.Second{Column: *second}
	}
	if c.Second != nil {
		SetIfGiven(&c.Second.Titles, e.more.AxisTitles)
	}
	// Labels and symbols were given for the ranges as they were.
	if e.Breaks != nil || e.Classes != 0 {
		c.Looks = nil
	}
	if e.Ramp != nil {
		for i := range c.Looks {
			c.Looks[i].Color = ""
		}
	}
	SetIfGiven(&c.Looks, e.more.Looks)
	SetIfGiven(&c.OthersHidden, e.more.OthersHidden)
	SetIfGiven(&c.Ramp, e.Ramp)
	SetIfGiven(&c.Preset, e.Preset)
	c.Count = cmp.Or(e.Classes, c.Count)
	if e.Breaks != nil {
		c.Breaks = e.Breaks
	}
	if e.Categories != nil {
		c.Categories = e.Categories
	}
	switch needsColumn := c.Scheme != mapdoc.HeatMap && c.Scheme != mapdoc.Rules &&
		(c.Scheme != "" || c.Ramp != "" || c.Count != 0); {
	case l.HasFeatures() && needsColumn && c.Column == "":
		return false, fault.New(fault.InvalidArgument, "A scheme, a ramp or classes need a column to colour by.").
			WithHint("Give column, or color for one colour.")
	case (c.Scheme == mapdoc.Manual) != (c.Breaks != nil):
		return false, fault.New(fault.InvalidArgument, "breaks and the scheme manual go together.").
			WithHint("Give breaks alone, such as [10, 50, 100], or another scheme alone.")
	case c.Scheme != mapdoc.Categories && (c.Preset != "" || c.Categories != nil):
		return false, fault.New(fault.InvalidArgument, "A preset or categories need the scheme categories.").
			WithHint("Leave scheme out.")
	}
	after, err := json.Marshal(c)
	return !bytes.Equal(before, after), err
}

func (e *StyleEdit) editSymbol(style *mapdoc.Style) {
	SetIfGiven(&style.Color, e.Color)
	SetIfGiven(&style.Outline, e.Outline)
	SetIfGiven(&style.Size, e.Size)
	SetIfGiven(&style.Marker, e.Marker)
	SetIfGiven(&style.Hatch, e.Hatch)
	if e.Dashed != nil {
		style.Dashed, style.Dash = *e.Dashed, ""
	}
	SetIfGiven(&style.HeightColumn, e.HeightColumn)
	SetIfGiven(&style.HeightScale, e.HeightScale)
	SetIfGiven(&style.Radius, e.Radius)
	SetIfGiven(&style.MinZoom, e.MinZoom)
	SetIfGiven(&style.MaxZoom, e.MaxZoom)
	SetIfGiven(&style.Hillshade, e.Hillshade)
	style.FillOpacity = cmp.Or(e.FillOpacity, style.FillOpacity)
	style.OutlineWidth = cmp.Or(e.OutlineWidth, style.OutlineWidth)
	style.Popup = cmp.Or(e.Popup, style.Popup)
	if e.SizeColumn != nil {
		style.SizeBy = nil
		style.Size = *cmp.Or(e.Size, new(0.0))
		if *e.SizeColumn != "" {
			style.SizeBy = &mapdoc.Proportion{Column: *e.SizeColumn}
		}
	}
	if e.Label != nil {
		style.Label = new(*cmp.Or(style.Label, &mapdoc.Label{}))
		style.Label.Column, style.Label.SQL, style.Label.Text = *e.Label, "", nil
		if *e.Label == "" {
			style.Label = nil
		}
	}
	if style.Label != nil {
		if e.LabelFilter != nil {
			style.Label.Filter, style.Label.FilterOf = *e.LabelFilter, nil
		}
		SetIfGiven(&style.Label.Size, e.LabelSize)
		SetIfGiven(&style.Label.Color, e.LabelColor)
	}
}

func readLookup(s *mapsource.Session, dataset string) (categories []mapdoc.Category, err error) {
	ref, err := s.Catalog.Find(dataset)
	if err != nil {
		return nil, err
	}
	d, err := s.Catalog.Load(ref)
	if err != nil {
		return nil, err
	}
	const maxRows = 5000
	if len(d.Columns) < 2 || d.Rows > maxRows {
		return nil, fault.New(fault.InvalidArgument, "%s cannot be a lookup table.", ref.Label).
			WithHint("It needs a column of values and one of labels, in at most %d rows.", maxRows)
	}
	statement, err := s.Catalog.PrepareOver("SELECT #1, #2::VARCHAR"+
		strings.Repeat(", #3::VARCHAR", min(1, len(d.Columns)-2))+" FROM source", d)
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	rows, err := statement.All()
	for _, row := range rows {
		row = append(mapsource.StyleValues(row), nil)
		category := mapdoc.Category{
			Value: glstyle.Text(row[0]),
			Label: fmt.Sprintf("%.200s", glstyle.Text(row[1])),
			Color: glstyle.Text(row[2]),
		}
		// A third column may as well be a description, or a number that happens to read as hex.
		if strings.Trim(category.Color, "0123456789") == "" || mapdoc.CheckColor(&category.Color) != nil {
			category.Color = ""
		}
		categories = append(categories, category)
	}
	return categories, err
}
