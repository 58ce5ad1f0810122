package mapdoc

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/tiles"
	"github.com/alidade-gis/alidade/internal/graphics/marks"
)

// A style's layers and sources are named after a map layer's ID, or after BaseID. What follows a slash is the part.
const (
	BaseID = "(base)"
	// LandSource is the offline land.
	LandSource = BaseID + "/land"
	// LabelPointSuffix names the source that has a point inside each of a layer's polygons, the largest first.
	LabelPointSuffix = "/middle"
)

// Owner is the ID of the map layer that a style layer or a source belongs to.
func Owner(name string) string {
	owner, _, _ := strings.Cut(name, "/")
	return owner
}

// Compile gives the style for some of the map's layers, over the basemap. A remote style is not in it: whoever draws
// fetches that and puts it over the land. Sources of datasets have a type only, and whoever draws supplies their data.
func (m *Map) Compile(layers []*Layer) *glstyle.Style {
	c := &compiler{
		Map:   m,
		style: &glstyle.Style{Version: 8, Sources: map[string]*glstyle.Source{}, Layers: []*glstyle.Layer{}},
	}
	c.style.Metadata = glstyle.Images{Images: map[string]*marks.Image{}, Diagrams: map[string]marks.Diagram{}}
	c.basemap()
	for _, l := range layers {
		if l.IsDrawn() {
			c.layer(l)
		}
	}
	c.style.Layers = append(c.style.Layers, c.labels...)
	// Through JSON, the renderer gets just what a browser does.
	var plain glstyle.Style
	text, err := json.Marshal(c.style)
	if err = cmp.Or(err, json.Unmarshal(text, &plain)); err != nil {
		panic(err)
	}
	return &plain
}

type compiler struct {
	*Map
	style *glstyle.Style
	// labels go above every layer.
	labels []*glstyle.Layer
}

type properties = map[string]any

func (c *compiler) add(layer glstyle.Layer) { c.style.Layers = append(c.style.Layers, &layer) }

func (c *compiler) basemap() {
	base := c.Base()
	if base.Name == None {
		c.add(glstyle.Layer{
			ID:    BaseID + "/paper",
			Type:  "background",
			Paint: properties{"background-color": "#ffffff"},
		})
		return
	}
	// The coast is good to a kilometre or so. Closer in it would put streets in the sea, so the water fades away.
	const land, water, coast, nearest = "#f6f5f1", "#dbe7ef", "#b9cbd8", 8.9
	fade := func(from, to any) []any {
		return []any{"interpolate", []any{"linear"}, []any{"zoom"}, nearest - 0.4, from, nearest, to}
	}
	c.style.Sources[LandSource] = &glstyle.Source{Type: "geojson"}
	c.add(glstyle.Layer{
		ID:    BaseID + "/water",
		Type:  "background",
		Paint: properties{"background-color": fade(water, land)},
	})
	c.add(glstyle.Layer{
		ID:      LandSource,
		Type:    "fill",
		Source:  LandSource,
		MaxZoom: nearest,
		Paint:   properties{"fill-color": land},
	})
	c.add(glstyle.Layer{
		ID:      BaseID + "/coast",
		Type:    "line",
		Source:  LandSource,
		MaxZoom: nearest,
		Paint:   properties{"line-color": fade(coast, land), "line-width": 0.5},
	})
	for i, template := range base.Tiles {
		name := fmt.Sprintf("%s/tiles%d", BaseID, i)
		c.style.Sources[name] = &glstyle.Source{
			Type:     "raster",
			Tiles:    []string{template},
			TileSize: 256,
			MaxZoom:  &base.MaxZoom,
		}
		c.add(glstyle.Layer{ID: name, Type: "raster", Source: name})
	}
}

// Source is where the layer's features or pictures come from.
func (l *Layer) Source() *glstyle.Source {
	source := &glstyle.Source{Type: "raster", MaxZoom: l.MaxZoom, TileSize: cmp.Or(l.TileSize, 256)}
	if l.HasFeatures() {
		source.Type, source.TileSize = "vector", 0
	}
	switch {
	case l.Kind == Vector:
		return &glstyle.Source{Type: "geojson"}
	case l.Kind == Raster || l.Kind == Image:
		return &glstyle.Source{Type: "image", Coordinates: l.Corners}
	case l.Kind == PMTiles:
		source.URL = "pmtiles://" + l.URL
	case strings.Contains(l.URL, "{-y}"):
		source.Tiles = []string{strings.ReplaceAll(l.URL, "{-y}", "{y}")}
		source.Scheme = "tms"
	case strings.Contains(l.URL, "{"):
		source.Tiles = []string{l.URL}
	default:
		source.URL = l.URL
	}
	return source
}

func (c *compiler) layer(l *Layer) {
	c.style.Sources[l.ID] = l.Source()
	template := glstyle.Layer{ID: l.ID + "/", Source: l.ID, MinZoom: l.Style.MinZoom, MaxZoom: l.Style.MaxZoom}
	if !l.HasFeatures() {
		template.ID = template.ID + "picture"
		template.Type = "raster"
		template.Paint = properties{
			"raster-opacity":       l.Opacity,
			"raster-fade-duration": 0,
		}
		if l.Style.IsClassed() {
			template.Paint["raster-resampling"] = "nearest"
		}
		c.add(template)
		return
	}
	sublayers := l.Sublayers
	if l.Kind == Vector {
		sublayers = []string{""}
	}
	for _, dimension := range []int{2, 1, 0} {
		for _, sublayer := range sublayers {
			if l.Has(dimension) {
				template.SourceLayer = sublayer
				template.Filter = l.filter(dimension)
				c.symbols(l, dimension, template)
			}
		}
	}
}

func (l *Layer) filter(dimension int) any {
	var tests []any
	if len(l.Dimensions()) > 1 {
		tests = append(tests,
			[]any{"==", []any{"geometry-type"}, []string{"Point", "LineString", "Polygon"}[dimension]})
	}
	if l.Style.Where != nil && l.Kind != Vector {
		tests = append(tests, glstyle.Modern(l.Style.Where))
	}
	if tests == nil {
		return nil
	}
	return append([]any{"all"}, tests...)
}

func number(column string) []any { return []any{"number", []any{"get", column}, 0} }

// zoomAt is the zoom at which a distance on the layer's ground takes so many pixels.
func (l *Layer) zoomAt(metres, pixels float64) float64 {
	return math.Log2(pixels * tiles.Equator * math.Cos(l.Data.Latitude*math.Pi/180) / 512 / metres)
}

// outlineOpacity fades the outlines of polygons that are too small on the screen to show their fill between them.
func (l *Layer) outlineOpacity(look Symbolizer) any {
	if l.Data == nil || l.Data.Grain == 0 || l.Style.OutlineWidth != nil || l.Data.Rows < 1000 || look.Opacity < 0.5 {
		return l.Opacity
	}
	return []any{
		"interpolate", []any{"linear"}, []any{"zoom"}, l.zoomAt(l.Data.Grain, 5), 0, l.zoomAt(l.Data.Grain, 40),
		l.Opacity,
	}
}

// scaled is a size, or with SizeBy each feature's share of it.
func (l *Layer) scaled(size any, byArea bool) any {
	by := l.Style.SizeBy
	if by == nil {
		return size
	}
	share := []any{"/", []any{"max", 0, number(by.Column)}, by.Largest}
	if byArea {
		share = []any{"sqrt", share}
	}
	return []any{"*", size, share}
}

// KernelPeak is the density that MapLibre gives a point of weight 1 at its own place.
const KernelPeak = 0.3989422804014327

// Kernel is the share of a point's weight that a heat map counts at a share of its radius away.
func Kernel(distance float64) float64 { return math.Exp(-4.5 * distance * distance) }

// HeatStops are a heat map's colours from no density to the peak. The thinnest fade out.
func (s *Style) HeatStops() (colors []string) {
	const steps = 16
	ramp, _ := ParseRamp(cmp.Or(s.Ramp, "#fed976,#feb24c,#fd8d3c,#f03b20,#bd0026,#67001f"))
	for i := range steps + 1 {
		c := ramp.At(float64(i) / steps)
		c.A = uint8(float64(c.A) * min(0.92, 0.6*math.Sqrt(float64(i))))
		colors = append(colors, Hex(c))
	}
	return colors
}

// heatPaint keeps the radius a distance on the ground, so that the colours mean the same at every zoom.
func (l *Layer) heatPaint() properties {
	s := &l.Style
	colors := []any{"interpolate", []any{"linear"}, []any{"heatmap-density"}}
	stops := l.Style.HeatStops()
	for i, color := range stops {
		colors = append(colors, float64(i)/float64(len(stops)-1), color)
	}
	paint := properties{
		"heatmap-color":     colors,
		"heatmap-opacity":   l.Opacity,
		"heatmap-intensity": 1 / (KernelPeak * cmp.Or(s.Peak, 1)),
		"heatmap-radius": []any{
			"interpolate", []any{"exponential", 2}, []any{"zoom"}, l.zoomAt(s.Radius, 1), 1,
			l.zoomAt(s.Radius, 1024), 1024,
		},
	}
	if s.Column != "" {
		paint["heatmap-weight"] = []any{"max", 0, number(s.Column)}
	}
	return paint
}
