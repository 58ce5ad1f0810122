package geolibre

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
)

func describeLayer(m *mapdoc.Map, l *mapdoc.Layer, content Content) object {
	out := object{
		"id":                  projectID(l.ID),
		"name":                l.Name,
		"visible":             !l.Hidden,
		"opacity":             l.Opacity,
		"style":               describeStyle(m, l),
		"descriptiveMetadata": object{"title": l.Title, "attribution": l.Credit, "license": l.License},
	}
	out["type"], out["source"], out["metadata"] = describeSource(l, content)
	if content.Features == nil && content.Picture == "" &&
		!slices.Contains([]mapdoc.Kind{mapdoc.XYZ, mapdoc.WMS, mapdoc.WMTS, mapdoc.VectorTiles, mapdoc.CZML}, l.Kind) &&
		l.URL != "" {
		out["sourcePath"] = l.URL
	}
	if l.Style.Where != nil {
		out["filterExpression"] = l.Style.Where
	}
	if l.Style.Popup != nil {
		fields := []object{}
		for _, name := range *l.Style.Popup {
			fields = append(fields, object{"field": name})
		}
		out["popup"] = object{"click": len(fields) > 0, "fields": fields}
	}
	return out
}

func describeSource(l *mapdoc.Layer, content Content) (kind string, source, metadata object) {
	id, tiled := projectID(l.ID), l.Source()
	external := func(sourceKind string, more object) object {
		more["sourceKind"] = sourceKind
		more["externalNativeLayer"] = true
		more["identifiable"] = sourceKind == "czml"
		if more["nativeLayerIds"] == nil {
			more["nativeLayerIds"] = []string{id}
		}
		return more
	}
	switch {
	case content.Picture != "":
		return "image", object{
			"type":        "image",
			"url":         content.Picture,
			"coordinates": content.Corners,
		}, object{"sourceKind": "kml-ground-overlay"}
	case l.Kind == mapdoc.Image:
		return "image", object{
			"type":        "image",
			"url":         l.URL,
			"coordinates": l.Corners,
		}, object{"sourceKind": "kml-ground-overlay"}
	case l.Kind == mapdoc.Vector && (content.Features != nil || l.URL == ""):
		return "geojson", object{"type": "geojson"}, object{}
	case l.Kind == mapdoc.Vector:
		return "geojson", object{"type": "geojson", "url": l.URL}, external("maplibre-gl-vector",
			object{
				"controlOwnsPaint": true,
				"nativeLayerIds":   []any{},
				"sourceIds":        []string{id + "-source"},
				"vectorSource":     "url",
				"vectorState":      object{"renderMode": "geojson"},
			})
	case l.Kind == mapdoc.Raster:
		state := object{
			"bands":    l.Style.Bands,
			"mode":     map[bool]string{true: "rgb", false: "single"}[len(l.Style.Bands) == 3],
			"colormap": l.Style.Ramp,
			"rescale":  l.Style.Ranges,
		}
		return "cog", object{"type": "raster", "url": l.URL}, external("maplibre-gl-raster",
			object{
				"customLayerType":   "raster",
				"externalDeckLayer": true,
				"sourceIds":         []any{},
				"panelCollapsed":    true,
				"rasterOverlayMode": "interleaved",
				"rasterSource":      "url",
				"rasterState":       state,
			})
	case l.Kind == mapdoc.PMTiles:
		sublayers := append([]string{}, l.Sublayers...)
		return "pmtiles", object{
				"type":         tiled.Type,
				"url":          l.URL,
				"sourceId":     id,
				"sourceLayers": sublayers,
				"tileType":     tiled.Type,
			}, external("pmtiles-url",
				object{
					"sourceId":       id,
					"tileType":       tiled.Type,
					"sourceLayers":   sublayers,
					"nativeLayerIds": []string{id + map[string]string{"raster": "-raster"}[tiled.Type]},
				})
	case l.Kind == mapdoc.Tiles3D:
		return "3d-tiles", object{"type": "3d-tiles", "url": l.URL, "sourceId": id, "altitudeOffset": l.Altitude},
			external("3d-tiles-url", object{
				"customLayerType": "3d-tiles",
				"sourceId":        id,
				"altitudeOffset":  l.Altitude,
				"panelCollapsed":  true,
				"status":          "loading",
			})
	case l.Kind == mapdoc.Lidar:
		return "lidar", object{"type": "lidar", "url": l.URL, "sourceId": id}, external("lidar-url",
			object{"customLayerType": "lidar", "sourceId": id})
	case l.Kind == mapdoc.CZML:
		return "3d-tiles", object{"type": "3d-tiles", "url": l.URL, "sourceId": id}, external("czml",
			object{"sourceId": id})
	case l.Kind == mapdoc.VectorTiles:
		source = asObject(plain(tiled))
		source["sourceLayers"] = l.Sublayers
		return string(l.Kind), source, object{}
	case l.Kind == mapdoc.Foreign:
		return string(l.Kind), object{}, object{}
	}
	source = asObject(plain(tiled))
	metadata = object{"service": l.Kind}
	source["url"] = l.URL
	source["attribution"] = html.EscapeString(l.Credit)
	if l.Kind == mapdoc.XYZ {
		metadata = object{"sourceKind": "xyz-url"}
	}
	endpoint, query, _ := strings.Cut(l.URL, "?")
	if l.Kind == mapdoc.WMS {
		parameters, _ := url.ParseQuery(query)
		source["url"], source["transparent"] = endpoint, true
		for _, name := range []string{"layers", "styles", "format", "version"} {
			source[name] = parameters.Get(strings.ToUpper(name))
		}
	}
	return string(l.Kind), source, metadata
}

// opaque is a colour as #rrggbb, which is all that GeoLibre takes, and its opacity.
func opaque(color string) (string, float64) {
	alpha := 255
	if len(color) > 7 {
		_, _ = fmt.Sscanf(color[7:], "%x", &alpha)
	}
	return color[:min(7, len(color))], float64(alpha) / 255
}

func describeStyle(m *mapdoc.Map, l *mapdoc.Layer) object {
	s := &l.Style
	out := object{"minZoom": s.MinZoom, "maxZoom": cmp.Or(s.MaxZoom, 24)}
	if !l.HasFeatures() {
		return out
	}
	solid := *l
	solid.Opacity = 1
	dimension := slices.Max(append([]int{0}, l.Dimensions()...))
	look := m.Symbolizer(&solid, dimension)
	point := m.Symbolizer(&solid, 0)
	if dimension == 1 {
		look.Outline, look.OutlineWidth = s.Color, look.Size
	}
	fill, opacity := opaque(s.Color)
	out["strokeColor"], out["strokeOpacity"] = opaque(look.Outline)
	out["fillColor"] = fill
	out["fillOpacity"] = opacity * look.Opacity
	out["strokeWidth"] = look.OutlineWidth
	out["circleRadius"] = point.Size
	out["strokeDash"] = []int{}
	if dash := mapdoc.DashOf(s.SymbolOf(mapdoc.Class{}).Dash); dash != nil {
		out["strokeDash"] = dash
	}
	describeClasses(m, l, out)
	out["proportionalSizeEnabled"] = s.SizeBy != nil
	if s.SizeBy != nil {
		out["proportionalSizeProperty"] = s.SizeBy.Column
		out["proportionalSizeMinValue"] = 0
		out["proportionalSizeMaxValue"] = s.SizeBy.Largest
		out["proportionalSizeMinRadius"] = point.Size / 6
		out["proportionalSizeMaxRadius"] = point.Size
	}
	out["extrusionEnabled"] = s.HeightColumn != ""
	if s.HeightColumn != "" {
		out["extrusionHeightProperty"] = s.HeightColumn
		out["extrusionHeightScale"] = cmp.Or(s.HeightScale, 1)
		out["extrusionColor"] = fill
	}
	out["pointRenderer"] = "single"
	if s.Scheme == mapdoc.HeatMap && m.View.Center != nil {
		out["pointRenderer"] = "heatmap"
		out["heatmapWeightProperty"] = s.Column
		out["heatmapColorRamp"] = cmp.Or(s.Ramp, "oranges")
		out["heatmapRadius"] = s.Radius / metresInPixel(m.View.Center[1], *m.View.Zoom)
		out["heatmapIntensity"] = 1 / (mapdoc.KernelPeak * cmp.Or(s.Peak, 1))
	}
	out["labels"] = (object{"enabled": false})
	if s.Label != nil {
		out["labels"] = object{
			"enabled":    true,
			"field":      s.Label.Column,
			"expression": asText(s.Label.Expression()),
			"size":       cmp.Or(s.Label.Size, 12),
			"color":      cmp.Or(s.Label.Color, "#23272e"),
			"placement":  map[bool]string{true: "line", false: "point"}[dimension == 1],
			"anchor":     map[bool]string{true: "left", false: "center"}[dimension == 0],
		}
	}
	return out
}

func describeClasses(m *mapdoc.Map, l *mapdoc.Layer, out object) {
	s := &l.Style
	out["vectorStyleMode"] = "single"
	if s.Expression != nil {
		out["vectorStyleMode"] = "expression"
		out["vectorStyleExpression"] = asText(s.Expression)
	}
	if !s.IsClassed() {
		return
	}
	entries := m.LayerKeys(l)[0].Entries
	value := []any{"get", s.Column}
	stops := []object{}
	rules := []object{}
	needsRules := s.Scheme == mapdoc.Rules || s.Scheme == mapdoc.Bivariate || s.OthersHidden
	for i, c := range s.Classes {
		color, _ := opaque(c.Color)
		stop := func(value any) {
			stops = append(stops, object{"value": value, "color": color, "label": entries[i].Label})
		}
		test := c.When
		switch {
		case c.Role == mapdoc.Missing && s.Scheme == mapdoc.Bivariate:
			c.Role = mapdoc.Other
		case c.Role == mapdoc.Missing:
			// Stops would give rows without a value the colour of the lowest class.
			test = []any{"==", value, nil}
			needsRules = true
		case c.Role == mapdoc.Other:
			out["fillColor"] = color
		case s.Scheme.IsGraduated():
			// GeoLibre's first stop takes all that is below it too, and only has to differ from the second.
			stop(c.From - map[string]float64{mapdoc.Below: max(1, math.Abs(c.From))}[c.Open])
			bounds := []any{"all", []any{"==", []any{"typeof", value}, "number"}}
			if i > 0 {
				bounds = append(bounds, []any{">=", value, c.From})
			}
			if i+1 < len(s.Classes) && s.Classes[i+1].Role == "" {
				bounds = append(bounds, []any{"<", value, c.To})
			}
			test = bounds
		case s.Scheme == mapdoc.Categories:
			for _, v := range c.Values {
				stop(v)
			}
			test = []any{
				"all", []any{"!=", value, nil}, []any{"in", []any{"to-string", value}, []any{"literal", c.Values}},
			}
		}
		rules = append(rules, object{
			"id":     fmt.Sprintf("rule-%d", i+1),
			"label":  entries[i].Label,
			"filter": strings.TrimSuffix(asText(test), "null"),
			"color":  color,
			"isElse": c.Role == mapdoc.Other,
		})
	}
	out["vectorStyleMode"] = "categorized"
	out["vectorStyleProperty"] = s.Column
	out["vectorStyleStops"] = stops
	out["vectorStyleClassCount"] = len(stops)
	if s.Scheme.IsGraduated() {
		out["vectorStyleMode"] = "graduated"
		out["vectorStyleColorRamp"] = cmp.Or(s.Ramp, "viridis")
		out["vectorStyleClassificationScheme"] = s.Scheme
	}
	if needsRules || s.Scheme.IsGraduated() && len(stops) < 2 {
		out["vectorStyleMode"], out["vectorRules"] = "rule-based", rules
	}
}
