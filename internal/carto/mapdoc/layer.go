package mapdoc

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/graphics/marks"
)

// Kind is what a layer is made of.
type Kind string

// The kinds. Vector and Raster are datasets, or files at a URL.
const (
	Vector      Kind = "vector"
	Raster      Kind = "raster"
	XYZ         Kind = "xyz"
	WMS         Kind = "wms"
	WMTS        Kind = "wmts"
	VectorTiles Kind = "vector-tiles"
	PMTiles     Kind = "pmtiles"
	Image       Kind = "image"

	// The rest are only kept for GeoLibre.
	Tiles3D Kind = "3d-tiles"
	Lidar   Kind = "lidar"
	CZML    Kind = "czml"
	Foreign Kind = "foreign"
)

// Layer is one source with its style.
type Layer struct {
	ID      string  `json:"id"`
	Name    string  `json:"name"`
	Kind    Kind    `json:"kind"`
	Hidden  bool    `json:"hidden,omitempty"`
	Opacity float64 `json:"opacity"`
	// Title heads its part of the legend, in place of Name.
	Title   string `json:"title,omitempty"`
	Credit  string `json:"credit,omitempty"`
	License string `json:"license,omitempty"`

	// Data is nil for what is read from URL on each drawing.
	Data *Data  `json:"data,omitempty"`
	URL  string `json:"url,omitempty"`
	// Selection is the part of URL that Data was read from, and that a refresh reads again.
	Selection layer.Selection `json:"selection,omitzero"`
	Service
	Style Style `json:"style,omitzero"`
}

// Data is the state of a dataset that a layer is pinned to.
type Data struct {
	// Version is a name that always reads the same rows or cells: a saved version, or a snapshot.
	Version string `json:"version"`
	// Source is the name or path that a refresh reads again. It is empty for data that came inside a project.
	Source string `json:"source,omitempty"`
	// Live says that Source is a table in a database. Version is then its last reading, which Sampled says is only a
	// part of it.
	Live    bool `json:"live,omitempty"`
	Sampled bool `json:"sampled,omitempty"`
	// Rows counts those that pass the filter.
	Rows int64 `json:"rows,omitempty"`
	// Dimensions are those of its geometries: 0, 1 or 2.
	Dimensions []int `json:"dimensions,omitempty"`
	// Latitude is that of its middle, and Grain the width of a typical polygon in metres.
	Latitude float64 `json:"latitude,omitempty"`
	Grain    float64 `json:"grain,omitempty"`
}

// Service describes tiles or a picture.
type Service struct {
	// Sublayers are the layers drawn from vector tiles. A PMTiles archive without them holds pictures.
	Sublayers []string `json:"sublayers,omitempty"`
	TileSize  int      `json:"tile_size,omitempty"`
	MaxZoom   *float64 `json:"max_zoom,omitempty"`
	// Bounds is west, south, east, north, where the tiles say so.
	Bounds []float64 `json:"bounds,omitempty"`
	// Corners go clockwise from the top left of a picture, and Picture is the attachment that holds it.
	Corners [][2]float64 `json:"corners,omitempty"`
	Picture int64        `json:"picture,omitempty"`
	// Altitude lifts 3D Tiles, in metres.
	Altitude float64 `json:"altitude,omitempty"`
}

// IsLive reports whether a layer shows a table in a database as it is now.
func (l *Layer) IsLive() bool { return l.Data != nil && l.Data.Live }

// IsSampled reports whether a layer is live, and has too many rows to be read whole.
func (l *Layer) IsSampled() bool { return l.IsLive() && l.Data.Sampled }

// IsDrawn reports whether Alidade can draw the layer at all.
func (l *Layer) IsDrawn() bool {
	return !slices.Contains([]Kind{Tiles3D, Lidar, CZML, Foreign}, l.Kind)
}

// HasFeatures reports whether the layer is points, lines or polygons, and not pictures.
func (l *Layer) HasFeatures() bool {
	return l.Kind == Vector || l.Kind == VectorTiles || l.Kind == PMTiles && len(l.Sublayers) > 0
}

// Dimensions lists those that its features may have.
func (l *Layer) Dimensions() []int {
	if l.Data != nil {
		return l.Data.Dimensions
	}
	return []int{0, 1, 2}
}

// Has reports whether it may have features of a dimension.
func (l *Layer) Has(dimension int) bool {
	return l.HasFeatures() && slices.Contains(l.Dimensions(), dimension)
}

// Heading is what the legend calls it.
func (l *Layer) Heading() string { return cmp.Or(l.Title, l.Name) }

// Scheme is how values become colours.
type Scheme string

// The schemes. Rules come only from GeoLibre, and Palette from a scanned picture's colour table.
const (
	Single        Scheme = "single"
	Categories    Scheme = "categories"
	EqualInterval Scheme = "equal-interval"
	Quantile      Scheme = "quantile"
	NaturalBreaks Scheme = "natural-breaks"
	Manual        Scheme = "manual"
	HeatMap       Scheme = "heatmap"
	Stretch       Scheme = "stretch"
	Bivariate     Scheme = "bivariate"
	Rules         Scheme = "rules"
	Palette       Scheme = "palette"
)

// Schemes are those that can be asked for.
func Schemes() []Scheme {
	return []Scheme{Single, Categories, EqualInterval, Quantile, NaturalBreaks, Manual, HeatMap, Stretch}
}

// IsGraduated reports whether the scheme's classes are ranges of numbers.
func (s Scheme) IsGraduated() bool {
	return s == EqualInterval || s == Quantile || s == NaturalBreaks || s == Manual
}

// Style is how a layer looks. What is not set gets a default that suits the layer and its place in the map.
type Style struct {
	Classing
	// Classes are worked out from Classing and the data, and fixed until the next restyling.
	Classes []Class `json:"legend,omitempty"`
	// Caption is what the legend calls the column, and Whole says that its values are integers.
	Caption string `json:"caption,omitempty"`
	Whole   bool   `json:"whole,omitempty"`
	// Palette is the ramp that was picked for a layer that names none.
	Palette string `json:"palette,omitempty"`
	// Sampled says that the classes were counted on only some of the rows or cells.
	Sampled bool `json:"sampled,omitempty"`

	Color        string   `json:"color,omitempty"`
	FillOpacity  *float64 `json:"fill_opacity,omitempty"`
	Outline      string   `json:"outline,omitempty"`
	OutlineWidth *float64 `json:"outline_width,omitempty"`
	// Size is a point's radius or a line's width in pixels, and with SizeBy that of the largest.
	Size   float64     `json:"size,omitempty"`
	Dashed bool        `json:"dashed,omitempty"`
	SizeBy *Proportion `json:"size_by,omitempty"`
	Ornament
	Diagram *Diagram `json:"diagram,omitempty"`
	// HeightColumn times HeightScale is the metres to which polygons rise.
	HeightColumn string  `json:"height_column,omitempty"`
	HeightScale  float64 `json:"height_scale,omitempty"`
	// Radius is a heat map's in metres, and Peak the greatest sum of weights that it gives.
	Radius float64 `json:"radius,omitempty"`
	Peak   float64 `json:"peak,omitempty"`

	Label *Label `json:"label,omitempty"`
	// Popup lists the fields that a click shows. Nil is all of them, except in a page, which has only those drawn.
	Popup *[]string `json:"popup,omitempty"`
	// Filter is SQL, and Where a MapLibre expression. A feature must pass both.
	Filter string `json:"filter,omitempty"`
	Where  any    `json:"where,omitempty"`
	// FilterOf stands for both, where the reader may not see them: the filters are those of that layer.
	FilterOf *LayerRef `json:"filter_of,omitempty"`
	MinZoom  float64   `json:"min_zoom,omitempty"`
	MaxZoom  float64   `json:"max_zoom,omitempty"`

	// Bands count from 1. Ranges are the values at the ends of the ramp or channel, one for each band.
	Bands  []int        `json:"bands,omitempty"`
	Ranges [][2]float64 `json:"ranges,omitempty"`
	// RangeGiven keeps them when the layer gets other data.
	RangeGiven bool `json:"range_given,omitempty"`
	Hillshade  bool `json:"hillshade,omitempty"`
	// NoData are values that are left out, beside those that the file marks.
	NoData []float64 `json:"nodata,omitempty"`
}

// Ornament is the parts of a symbol that say nothing of the data. A class's Symbol takes the place of the first four.
type Ornament struct {
	Marker     string `json:"marker,omitempty"`
	Hatch      string `json:"hatch,omitempty"`
	Dash       string `json:"dash,omitempty"`
	Casing     string `json:"casing,omitempty"`
	HatchColor string `json:"hatch_color,omitempty"`
	// Band is the colour of a halo along a boundary.
	Band   string `json:"band,omitempty"`
	Arrows bool   `json:"arrows,omitempty"`
	// Rotation, plus any RotationColumn, is the degrees by which a marker turns clockwise.
	Rotation       float64 `json:"rotation,omitempty"`
	RotationColumn string  `json:"rotation_column,omitempty"`
	// OwnMarkers has the outlines of the user's drawings, by the paths that they were read from.
	OwnMarkers map[string][]marks.Part `json:"own_markers,omitempty"`
}

// LayerRef is a layer's ID in a revision, such as county@3.
type LayerRef struct {
	Map   string `json:"map"`
	Layer string `json:"layer"`
}

// Classing is what was asked for.
type Classing struct {
	Column     string     `json:"column,omitempty"`
	Scheme     Scheme     `json:"scheme,omitempty"`
	Count      int        `json:"classes,omitempty"`
	Breaks     []float64  `json:"breaks,omitempty"`
	Ramp       string     `json:"ramp,omitempty"`
	Preset     string     `json:"preset,omitempty"`
	Categories []Category `json:"categories,omitempty"`
	// Looks are for the ranges of a graduated scheme, from the lowest.
	Looks  []ClassLook `json:"class_symbols,omitempty"`
	Second *Second     `json:"second,omitempty"`
	// Others draws alike all the values that Categories lack, and OthersHidden leaves them undrawn.
	Others       *ClassLook `json:"others,omitempty"`
	OthersHidden bool       `json:"others_hidden,omitempty"`
	// Expression is a MapLibre colour expression from GeoLibre, which replaces the classes.
	Expression any `json:"expression,omitempty"`
}

// Category gives a value its label, colour or symbol. Those that are alike in all three are one class.
type Category struct {
	Value string `json:"value"`
	Label string `json:"label,omitempty"`
	Color string `json:"color,omitempty"`
	Symbol
}

// UnmarshalJSON also takes a number or a boolean as the value, since codes often are.
func (c *Category) UnmarshalJSON(data []byte) error {
	var given struct {
		Value        any
		Label, Color string
		Symbol
	}
	err := json.Unmarshal(data, &given)
	*c = Category{glstyle.Text(given.Value), given.Label, given.Color, given.Symbol}
	return err
}

// Role marks the two classes that take what no other does.
type Role string

// The roles.
const (
	Other   Role = "other"
	Missing Role = "missing"
)

// Class is one colour of a layer. It holds the values from From up to but without To, or those in Values, or the
// features for which When holds. The first range is open below, and the last above.
type Class struct {
	Label string  `json:"label,omitempty"`
	Color string  `json:"color"`
	Count int64   `json:"count"`
	From  float64 `json:"from,omitempty"`
	To    float64 `json:"to,omitempty"`
	// Held is the least and the greatest value that a range was last found to have.
	Held *[2]float64 `json:"held,omitempty"`
	// Open is Below or Above for a range that the legend gives one end only.
	Open   string   `json:"open,omitempty"`
	Values []string `json:"values,omitempty"`
	When   any      `json:"when,omitempty"`
	Role   Role     `json:"role,omitempty"`
	Symbol
}

// The signs of open ranges.
const (
	Below = "<"
	Above = "≥"
)

// Proportion makes a symbol's area, or a line's width, proportional to a column.
type Proportion struct {
	Column  string  `json:"column"`
	Caption string  `json:"caption,omitempty"`
	Largest float64 `json:"largest"`
	// Smallest is the least value that has a symbol.
	Smallest float64 `json:"smallest,omitempty"`
}

// Label writes Text, a MapLibre expression, at each feature.
type Label struct {
	Column string `json:"column,omitempty"`
	// SQL takes the place of Column. Its value is the feature's LabelField.
	SQL string `json:"sql,omitempty"`
	// Below is the column that is written under a rule, as the denominator of a fraction.
	Below string `json:"below,omitempty"`
	Text  any    `json:"text"`
	// Priority is the column whose greater values get their places first.
	Priority string `json:"priority,omitempty"`
	Bold     bool   `json:"bold,omitempty"`
	// Filter is SQL. Whether a row passes is the feature's LabelledField.
	Filter string `json:"filter,omitempty"`
	// FilterOf stands for Filter, as a Style's does.
	FilterOf *LayerRef `json:"filter_of,omitempty"`
	Size     float64   `json:"size,omitempty"`
	Color    string    `json:"color,omitempty"`
}

// LabelledField is the property that says whether a feature passes its label's filter.
const LabelledField = "(labelled)"

// LabelField is the property that has the value of a label's SQL.
const LabelField = "(label)"

// IsFiltered reports whether there are labels, and only some features get one.
func (l *Label) IsFiltered() bool { return l != nil && (l.Filter != "" || l.FilterOf != nil) }

// Expression is the text, which is empty for a feature that fails the filter.
func (l *Label) Expression() any {
	if !l.IsFiltered() {
		return l.Text
	}
	return []any{"case", []any{"==", []any{"get", LabelledField}, true}, l.Text, ""}
}
