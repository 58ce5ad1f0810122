// Package glstyle is the MapLibre style: its document, and an evaluator for its expressions. A browser and Alidade's
// own renderer both draw from this one description.
package glstyle

import (
	"image/color"
	"math"
	"slices"

	"github.com/mazznoer/csscolorparser"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/marks"
)

// Style is the part of a MapLibre style that Alidade writes or draws.
type Style struct {
	Version int                `json:"version"`
	Sources map[string]*Source `json:"sources"`
	Layers  []*Layer           `json:"layers"`
	// Metadata has what a sprite sheet would. MapLibre leaves it alone, and web/src/shared/images.ts reads it.
	Metadata Images `json:"metadata,omitzero"`
}

// Images are those that layers name, and the diagrams by how their names start. A feature's values follow, each with
// a comma after it.
type Images struct {
	Images   map[string]*marks.Image  `json:"alidade:images,omitempty"`
	Diagrams map[string]marks.Diagram `json:"alidade:diagrams,omitempty"`
}

// LabelRules are for placing labels on a sheet, which tries harder than a browser does.
type LabelRules struct {
	// Shrinks lets all the labels be smaller, if few would fit.
	Shrinks bool `json:"shrinks,omitempty"`
	// Fraction draws a rule between the first line and the rest.
	Fraction bool `json:"fraction,omitempty"`
	// Leaders is an expression that says which labels may stand off at the end of a line.
	Leaders any `json:"leaders,omitempty"`
}

// Source is where layers get features or pictures.
type Source struct {
	Type        string       `json:"type"`
	URL         string       `json:"url,omitempty"`
	Tiles       []string     `json:"tiles,omitempty"`
	TileSize    int          `json:"tileSize,omitempty"`
	Scheme      string       `json:"scheme,omitempty"`
	MinZoom     float64      `json:"minzoom,omitempty"`
	MaxZoom     *float64     `json:"maxzoom,omitempty"`
	Bounds      []float64    `json:"bounds,omitempty"`
	Coordinates [][2]float64 `json:"coordinates,omitempty"`
}

// Layer draws a source in one way.
type Layer struct {
	ID          string         `json:"id"`
	Type        string         `json:"type"`
	Source      string         `json:"source,omitempty"`
	SourceLayer string         `json:"source-layer,omitempty"`
	MinZoom     float64        `json:"minzoom,omitempty"`
	MaxZoom     float64        `json:"maxzoom,omitempty"`
	Filter      any            `json:"filter,omitempty"`
	Layout      map[string]any `json:"layout,omitempty"`
	Paint       map[string]any `json:"paint,omitempty"`
	Metadata    struct {
		Labels LabelRules `json:"alidade:labels,omitzero"`
	} `json:"metadata,omitzero"`
}

// ShowsAt reports whether the layer is drawn at a zoom.
func (l *Layer) ShowsAt(zoom float64) bool {
	// A small picture of the world has a zoom below 0.
	return l.Layout["visibility"] != "none" && max(0, zoom) >= l.MinZoom && (l.MaxZoom == 0 || zoom < l.MaxZoom)
}

// Feature is 2D points, lines or polygons in longitude and latitude, with values that are nil, bool, float64 or string.
type Feature struct {
	Geometry geom.Geometry
	Bounds   geom.Box
	// Outline is set for a polygon that a tile has cut. It is the edges that the cut did not make.
	Outline *geom.Geometry
	ID      int64
	Keys    []string
	Values  []any
}

// Get is the value of a property, or nil.
func (f *Feature) Get(key string) any {
	if i := slices.Index(f.Keys, key); i >= 0 {
		return f.Values[i]
	}
	return nil
}

// ParseColor reads any CSS colour.
func ParseColor(text string) (color.NRGBA, bool) {
	parsed, err := csscolorparser.Parse(text)
	r, g, b, a := parsed.RGBA255()
	return color.NRGBA{r, g, b, a}, err == nil
}

// Mix is the colour at a share of the way from one to another.
func Mix(from, to color.NRGBA, share float64) color.NRGBA {
	mix := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + (float64(b)-float64(a))*share)) }
	return color.NRGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), mix(from.A, to.A)}
}
