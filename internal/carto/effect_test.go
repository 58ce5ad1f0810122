package carto_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/carto/mapedit"
)

// samples has a value for each argument of a style, which no layer of the test starts with.
var samples = args{
	"column": "w", "scheme": "single", "classes": 2, "breaks": []int{2}, "ramp": "plasma", "preset": "esa-worldcover",
	"categories": []args{{"value": 10, "color": "red"}}, "lookup": "names", "color": "#123456", "fill_opacity": 0.37,
	"outline": "#654321", "outline_width": 3, "size": 11, "dashed": true, "size_column": "w", "height_column": "w",
	"height_scale": 7, "radius": 77000, "label": "w", "label_filter": "v > 10", "label_size": 20, "label_color": "red",
	"filter": "v > 10", "popup": []string{"w"}, "min_zoom": 3, "max_zoom": 20,
	"bands": []int{2}, "range": []int{1, 15}, "hillshade": true, "nodata": []int{10},
	"marker": "star", "hatch": "cross", "file": "style.sld", "more": args{"dash": "dotted"},
}

// moreSamples has the same for each member of more.
var moreSamples = args{
	"dash": "dash-dot", "casing": "red", "arrows": true, "band": "pink", "hatch_color": "blue", "rotation": 30,
	"rotation_column": "w", "class_symbols": []args{{"color": "#010203"}}, "hide_others": true, "second_column": "w",
	"diagram": args{"kind": "pie", "columns": []string{"v", "w"}}, "label_below": "w", "label_priority": "w",
	"label_bold": true, "axis_titles": []string{"One", "Two"},
}

// anySLD has a symbol for each kind of layer.
const anySLD = `<StyledLayerDescriptor><NamedLayer><UserStyle><FeatureTypeStyle>
<Rule><PointSymbolizer/></Rule><Rule><LineSymbolizer><Stroke/></LineSymbolizer></Rule>
<Rule><RasterSymbolizer><ColorMap><ColorMapEntry color="#ff0000" quantity="0"/><ColorMapEntry color="#0000ff" quantity="9"/>
</ColorMap></RasterSymbolizer></Rule></FeatureTypeStyle></UserStyle></NamedLayer></StyledLayerDescriptor>`

// page is an exported page, which has all that a map shows and nothing else of its document.
func (b board) page(name string) string {
	b.t.Helper()
	b.Call("export_map", args{"map": name, "path": "m.html", "overwrite": true})
	return b.Read("m.html")
}

func TestEveryStyleArgumentShowsOrIsRefused(t *testing.T) {
	var edits []args
	for name := range mapedit.DescribeOptions[mapedit.StyleEdit]() {
		edits = append(edits, args{name: samples[name]})
	}
	for name := range mapedit.DescribeOptions[mapedit.MoreStyle]() {
		edits = append(edits, args{"more": args{name: moreSamples[name]}})
	}
	const point, line, polygon = "ST_Centroid(geom)", "ST_ExteriorRing(geom)", "geom"
	for name, c := range map[string]struct{ geometry, style string }{
		"points":            {point, `"label": "v", "column": "v"`},
		"lines":             {line, `"column": "v", "scheme": "categories"`},
		"polygons":          {polygon, `"column": "v", "breaks": [15]`},
		"markers":           {point, `"marker": "arrow", "column": "v"`},
		"hatched polygons":  {polygon, `"hatch": "dots", "column": "v", "categories": [{"value": 20, "label": "B"}]`},
		"extruded polygons": {polygon, `"height_column": "v", "column": "v"`},
		"a heat map":        {point, `"scheme": "heatmap"`},
		"a stretch":         {"", `"ramp": "gray"`},
		"a classed raster":  {"", `"scheme": "quantile"`},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBoard(t)
			b.Write("names.csv", "code,label\n10,Ten\n")
			b.Write("style.sld", anySLD)
			if c.geometry == "" {
				b.addGrid("layer.tif", "10 20 30 40 / 50 60 20 10", "-b", "1", "-b", "1",
					"-scale_2", "0", "60", "90", "30")
			} else {
				b.Save("layer", "SELECT 10 * (ascii(name) - 64) AS v, 70 - ascii(name) AS w, "+
					c.geometry+" AS geom FROM strips")
			}
			b.do("add_layer", `"dataset": "layer"`)
			b.do("style_layer", `"layer": "layer", %s`, c.style)
			before := b.page("m")
			if b.page("m") != before {
				t.Fatal("two pages of one map differ")
			}
			for _, argument := range edits {
				if strings.Contains(fmt.Sprint(argument), "<nil>") {
					t.Fatalf("%v has no sample", argument)
				}
				call := args{"map": "m", "layer": "layer"}
				maps.Copy(call, argument)
				reply := b.Try("style_layer", call)
				if reply.Error != nil {
					if reply.Error.Code != fault.InvalidArgument {
						t.Errorf("%v failed with %v", argument, reply.Error)
					}
					continue
				}
				if b.page("m") == before {
					t.Errorf("%v was accepted, and changed nothing", argument)
				}
				b.Call("undo", args{"target": "m"})
			}
		})
	}
}

func TestAnArgumentThatAnotherLeavesUnusedIsRefused(t *testing.T) {
	b := newBoard(t, "strips", "towns")
	b.Save("edges", "SELECT ST_ExteriorRing(geom) AS geom FROM strips")
	b.do("add_layer", `"dataset": "edges"`)
	b.addGrid("grid.tif", "1 2 3 4 / 5 6 7 8")
	b.do("add_layer", `"dataset": "grid"`)
	const tiles = `"url": "http://127.0.0.1:1/{z}/{x}/{y}.png", `
	for says, c := range map[string]struct{ tool, members string }{
		"outline would":     {"style_layer", `"layer": "edges", "outline": "red"`},
		"color would":       {"style_layer", `"layer": "strips", "column": "pop", "color": "red"`},
		"column would":      {"style_layer", `"layer": "strips", "column": "pop", "scheme": "single"`},
		"classes would":     {"style_layer", `"layer": "strips", "column": "pop", "breaks": [5], "classes": 4`},
		"dashed would":      {"style_layer", `"layer": "strips", "outline_width": 0, "dashed": true`},
		"min_zoom would":    {"style_layer", `"layer": "towns", "min_zoom": 9, "max_zoom": 4`},
		"range would":       {"style_layer", `"layer": "grid", "breaks": [5], "range": [1, 4]`},
		"place of categ":    {"style_layer", `"layer": "strips", "lookup": "towns", "categories": [{"value": "A"}]`},
		"sublayers would":   {"add_layer", tiles + `"sublayers": ["a"]`},
		"bbox would":        {"add_layer", tiles + `"bbox": [0, 0, 1, 1]`},
		"altitude would":    {"add_layer", tiles + `"altitude": 5`},
		"also be changed":   {"update_layer", `"layer": "towns", "remove": true, "opacity": 0.5`},
		"swipe has no":      {"update_map", `"swipe": {"position": 30}`},
		"bookmark shows no": {"update_map", `"bookmarks": [{"title": "A", "text": "B"}]`},
		"layer needs map":   {"describe_map", `"map": "", "layer": "towns"`},
	} {
		t.Run(says, func(t *testing.T) {
			b.In(t).Refuse(fault.InvalidArgument, c.tool, b.members("%s", c.members)).Says(says)
		})
	}
}

func TestOrientationShapesATrimmedPage(t *testing.T) {
	b := newBoard(t, "strips")
	for orientation, wantWide := range map[string]bool{"portrait": false, "landscape": true} {
		b.do("update_map", `"page": {"orientation": %q}`, orientation)
		if size := b.do("show_map", ``).Picture.Bounds().Size(); size.X > size.Y != wantWide {
			t.Errorf("a %s page is %v", orientation, size)
		}
	}
}
