package mapedit

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
)

// styled is a layer as an edit has left it.
type styled struct {
	*mapdoc.Layer
	m *mapdoc.Map
}

// layerKinds is a set of the kinds of layer that an argument is for.
type layerKinds int

const (
	features layerKinds = 1 << iota
	cells
	pictures
)

// styleArgument says where an argument of style_layer takes effect.
type styleArgument struct {
	name  string
	kinds layerKinds
	// shows is nil for one that always does. needs says what it asks for.
	shows func(styled) bool
	needs string
}

// styleArguments has every member of StyleEdit and MoreStyle.
var styleArguments = []styleArgument{
	{"column", features, styled.hasColumn, "a scheme other than single"},
	{"scheme", features | cells, nil, ""},
	{"classes", features | cells, styled.countsClasses, "a scheme that picks its own classes, and no breaks or preset"},
	{"breaks", features | cells, nil, ""},
	{"ramp", features | cells, styled.usesRamp, "one band or column whose colours no preset, categories or rules give"},
	{"preset", features | cells, nil, ""},
	{"categories", features | cells, styled.showsSymbols,
		"symbols that suit the layer: a marker for points, a hatch for polygons, a casing for lines"},
	{"lookup", features | cells, nil, ""},
	{"color", features, styled.hasOneColor, "a layer of one colour. With a column, give ramp or categories"},
	{"fill_opacity", features, styled.isFlat,
		"a layer that is no heat map or extrusion. update_layer sets its opacity"},
	{"outline", features, styled.hasOutline, "points or flat polygons, with an outline_width above 0. " +
		"A line has only color and size"},
	{"outline_width", features, styled.hasOutline, "points or flat polygons. A line's width is size"},
	{"size", features, styled.hasSize, "points, lines or size_column. Polygons take outline_width"},
	{"dashed", features, styled.hasStroke, "lines, or flat polygons with an outline"},
	{"size_column", features, styled.canBeSized, "a dataset that is not drawn as a heat map"},
	{"height_column", features, nil, ""},
	{"height_scale", features, styled.isExtruded, "height_column"},
	{"radius", features, styled.isHeatMap, "the scheme heatmap. A point's radius is size"},
	{"label", features, nil, ""},
	{"label_filter", features, styled.hasLabels, "label, the field to write"},
	{"label_size", features, styled.hasLabels, "label, the field to write"},
	{"label_color", features, styled.hasLabels, "label, the field to write"},
	{"filter", features, nil, ""},
	{"popup", features, nil, ""},
	{"min_zoom", features | cells | pictures, styled.hasZooms, "to be less than max_zoom"},
	{"max_zoom", features | cells | pictures, styled.hasZooms, "to be more than min_zoom"},
	{"bands", cells, nil, ""},
	{"range", cells, styled.isStretched, "the scheme stretch. Classes take breaks"},
	{"hillshade", cells, nil, ""},
	{"nodata", cells, nil, ""},
	{"file", features | cells, nil, ""},
	{"marker", features, styled.hasPoints, "points or size_column, and no heat map or diagram"},
	{"hatch", features, styled.hasFill, "flat polygons"},
	{"dash", features, styled.hasStroke, "lines, or flat polygons with an outline"},
	{"casing", features, styled.hasLines, "lines"},
	{"arrows", features, styled.hasLines, "lines"},
	{"band", features, func(l styled) bool { return l.hasLines() || l.hasFill() }, "lines or flat polygons"},
	{"hatch_color", features, styled.hasHatches, "hatch"},
	{"rotation", features, styled.hasMarkers, "a marker other than a circle"},
	{"rotation_column", features, styled.hasMarkers, "a marker other than a circle"},
	{"class_symbols", features | cells, styled.usesLooks, "ranges, with no more symbols than there are classes"},
	{"hide_others", features | cells, styled.hasGivenClasses, "categories or a preset"},
	{"second_column", features, styled.isBivariate, "a dataset, column, and no scheme"},
	{"axis_titles", features, styled.isBivariate, "second_column"},
	{"diagram", features, styled.isDataset, "a dataset"},
	{"label_below", features, styled.hasFractions, "label, on a dataset of points or polygons"},
	{"label_priority", features, styled.hasLabels, "label, the field to write"},
	{"label_bold", features, styled.hasLabels, "label, the field to write"},
}

// given has the edit's members by name.
func (e *StyleEdit) given() (members map[string]any) {
	text, _ := json.Marshal(e)
	_ = json.Unmarshal(text, &members)
	maps.Copy(members, e.More)
	return members
}

// checkKind refuses an argument that is for another kind of layer.
func (e *StyleEdit) checkKind(l *mapdoc.Layer) error {
	given := e.given()
	for _, argument := range styleArguments {
		name, kinds := argument.name, argument.kinds
		if given[name] == nil {
			continue
		}
		if name == "scheme" && e.Scheme == mapdoc.Stretch {
			name, kinds = "The scheme stretch", cells
		} else if name == "scheme" && (e.Scheme == mapdoc.HeatMap || e.Scheme == mapdoc.Single) {
			name = "The scheme " + string(e.Scheme)
			kinds = features
		}
		switch {
		case l.Kind == mapdoc.Raster && kinds&cells == 0:
			return fault.New(fault.InvalidArgument, "%s is for points, lines and polygons, and %s is a raster.",
				name, l.Name).
				WithHint("Style it with bands, range, ramp, hillshade, scheme, classes, breaks, preset or categories.")
		case l.HasFeatures() && kinds&features == 0:
			return fault.New(fault.InvalidArgument, "%s is for rasters, and %s is not one.", name, l.Name).
				WithHint("Colour it by a column.")
		case l.Kind != mapdoc.Raster && !l.HasFeatures() && kinds&pictures == 0:
			return fault.New(fault.InvalidArgument, "%s is %s, which comes styled.", l.Name, l.Kind).
				WithHint("update_layer sets its opacity.")
		}
	}
	return nil
}

// checkEffect refuses an argument that the layer, once edited, does not show. Anything may be cleared.
func (e *StyleEdit) checkEffect(m *mapdoc.Map, l *mapdoc.Layer) error {
	given := e.given()
	for _, argument := range styleArguments {
		switch text, _ := json.Marshal(given[argument.name]); string(text) {
		case "null", `""`, "false", "0", "[]", "{}":
			continue
		}
		if argument.shows != nil && !argument.shows(styled{l, m}) {
			return fault.New(fault.InvalidArgument, "%s would have no effect on %s.", argument.name, l.Name).
				WithHint("Leave it out: it needs %s.", argument.needs)
		}
	}
	return nil
}

// mayHave is also true of a layer without rows, which may get any.
func (l styled) mayHave(dimension int) bool { return l.Has(dimension) || len(l.Dimensions()) == 0 }

func (l styled) hasColumn() bool   { return l.Style.Column != "" }
func (l styled) hasLabels() bool   { return l.Style.Label != nil }
func (l styled) isHeatMap() bool   { return l.Style.Scheme == mapdoc.HeatMap }
func (l styled) isStretched() bool { return l.Style.Scheme == mapdoc.Stretch }
func (l styled) isExtruded() bool  { return l.Style.HeightColumn != "" }
func (l styled) canBeSized() bool  { return l.Kind == mapdoc.Vector && !l.isHeatMap() }
func (l styled) hasZooms() bool    { return l.Style.MaxZoom == 0 || l.Style.MinZoom < l.Style.MaxZoom }

func (l styled) hasOneColor() bool {
	return !l.Style.IsClassed() && l.Style.Expression == nil && !l.isHeatMap()
}

func (l styled) countsClasses() bool {
	return l.Style.IsClassed() && l.Style.Scheme != mapdoc.Manual && !l.isBivariate() && !l.Style.OthersHidden &&
		l.Style.Scheme != mapdoc.Rules &&
		l.Style.Preset == ""
}

func (l styled) usesRamp() bool {
	s := &l.Style
	if s.Scheme != mapdoc.Categories {
		return s.Scheme.IsGraduated() || l.isHeatMap() || l.isStretched() && len(s.Bands) == 1
	}
	takesRamp := func(class mapdoc.Class) bool {
		return class.Role == "" && !slices.ContainsFunc(s.Categories, func(given mapdoc.Category) bool {
			return given.Color != "" && given.Value == class.Values[0]
		})
	}
	return s.Preset == "" && (len(s.Classes) == 0 || slices.ContainsFunc(s.Classes, takesRamp))
}

func (l styled) isFlat() bool {
	return !l.isHeatMap() && (!l.isExtruded() || l.mayHave(0) || l.mayHave(1))
}

func (l styled) hasPolygonOutline() bool {
	return l.mayHave(2) && !l.isExtruded() && l.m.Symbolizer(l.Layer, 2).OutlineWidth > 0
}

func (l styled) hasOutline() bool {
	return l.hasPolygonOutline() || l.mayHave(0) && !l.isHeatMap() && l.m.Symbolizer(l.Layer, 0).OutlineWidth > 0
}

func (l styled) hasStroke() bool { return l.mayHave(1) || l.hasPolygonOutline() }

func (l styled) hasSize() bool {
	return !l.isHeatMap() && (l.mayHave(0) || l.mayHave(1) || l.Style.SizeBy != nil || l.Style.Diagram != nil)
}

func (l styled) isDataset() bool       { return l.Kind == mapdoc.Vector }
func (l styled) isBivariate() bool     { return l.Style.Scheme == mapdoc.Bivariate }
func (l styled) hasLines() bool        { return l.mayHave(1) }
func (l styled) hasFill() bool         { return l.mayHave(2) && !l.isExtruded() }
func (l styled) hasMarkers() bool      { return l.hasPoints() && l.Style.HasMarkers() }
func (l styled) hasGivenClasses() bool { return l.Style.Categories != nil || l.Style.Preset != "" }
func (l styled) hasFractions() bool {
	return l.hasLabels() && l.isDataset() && (l.mayHave(0) || l.mayHave(2))
}

func (l styled) hasPoints() bool {
	return !l.isHeatMap() && !l.Style.HasDiagrams() && (l.mayHave(0) || l.mayHave(2) && l.Style.SizeBy != nil)
}

func (l styled) hasHatches() bool {
	return l.hasFill() && slices.ContainsFunc(l.Style.Symbols(), func(y mapdoc.Symbol) bool { return y.Hatch != "" })
}

// showsSymbols reports whether the layer can draw all that its classes have of their own.
func (l styled) showsSymbols() bool {
	return !slices.ContainsFunc(l.Style.Classes, func(c mapdoc.Class) bool {
		return c.Symbol != mapdoc.Symbol{} && !l.HasFeatures() || c.Marker != "" && !l.hasPoints() ||
			c.Hatch != "" && !l.hasFill() || c.Casing != "" && !l.hasLines() || c.Dash != "" && !l.hasStroke() ||
			c.Size > 0 && !l.hasSize()
	})
}

func (l styled) usesLooks() bool {
	s := &l.Style
	return s.Scheme.IsGraduated() && l.showsSymbols() && len(s.Looks) <= max(len(s.Classes), len(s.Breaks)+1)
}
