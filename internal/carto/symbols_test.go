package carto_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/graphics/marks"
)

// dotsOf counts those of a colour in a view of 200 pixels.
func (b board) dotsOf(color string, longitude, zoom float64) (count, width, height int) {
	b.t.Helper()
	count, box := patch(b.do("map_view", `"width": 200, "height": 200, "view": {"center": [%g, 0.5], "zoom": %g}`,
		longitude, zoom).Picture, color)
	return count, box.Dx(), box.Dy()
}

func TestEveryMarkerAndHatchIsDrawn(t *testing.T) {
	b := newBoard(t, "towns")
	for _, name := range append(marks.Shapes(), marks.Icons()...) {
		b.do("style_layer", `"layer": "towns", "marker": %q, "color": "#ff0000", "size": 40`, name)
		if count, width, height := b.dotsOf(
			"#ff0000",
			10.5,
			8,
		); count < 200 || max(width, height) < 50 ||
			max(width, height) > 125 {
			t.Errorf("%s has %d dots in %d by %d", name, count, width, height)
		}
	}
	b.do("add_layer", `"dataset": "strips"`)
	for _, name := range marks.Hatches() {
		b.do("style_layer", `"layer": "strips", "hatch": %q, "color": "#0000ff", "fill_opacity": 1`, name)
		if white, _, _ := b.dotsOf("#ffffff", 12.5, 9); white < 10_000 || white > 39_000 {
			t.Errorf("%s leaves %d of 40,000 dots white", name, white)
		}
	}
}

func TestAnOwnMarkerTurnsByAField(t *testing.T) {
	b := newBoard(t)
	b.Write("pin.svg", `<svg viewBox="0 0 10 10"><rect x="4" width="2" height="10"/></svg>`)
	b.Save("pins", "SELECT (size - 4) * 7.5 AS angle, geom FROM towns")
	b.do("add_layer", `"dataset": "pins"`)
	b.do(
		"style_layer",
		`"layer": "pins", "marker": "pin.svg", "color": "#ff0000", "size": 30, "more": {"rotation_column": "angle"}`,
	)
	b.Write("pin.svg", "no drawing")
	_, width, height := b.dotsOf("#ff0000", 10.5, 8)
	_, turnedWidth, turnedHeight := b.dotsOf("#ff0000", 14.5, 8)
	if height < 4*width || width == 0 || turnedWidth < 4*turnedHeight {
		t.Errorf("at 0° it is %d by %d, and at 90° %d by %d", width, height, turnedWidth, turnedHeight)
	}
	b.Refuse(fault.Unreadable, "style_layer", b.members(`"layer": "pins", "marker": "pin.svg"`))
	b.Refuse(fault.OutsideRoot, "style_layer", b.members(`"layer": "pins", "marker": "../pin.svg"`))
	b.Refuse(fault.NotFound, "style_layer", b.members(`"layer": "pins", "marker": "scool"`)).Says("school")
}

func TestDiagramsAreProportional(t *testing.T) {
	b := newBoard(t)
	b.Save("mix", "SELECT size AS a, 3 * size AS b, geom FROM towns")
	b.do("add_layer", `"dataset": "mix"`)
	for _, kind := range []string{"pie", "bar"} {
		b.do("style_layer", `"layer": "mix", "size": 50,
			"more": {"diagram": {"kind": %q, "columns": ["a", "b"], "colors": ["#ff0000", "#0000ff"]}}`, kind)
		small, _, _ := b.dotsOf("#0000ff", 10.5, 8)
		large, _, _ := b.dotsOf("#0000ff", 14.5, 8)
		other, _, _ := b.dotsOf("#ff0000", 14.5, 8)
		if math.Abs(float64(large)/float64(small)-4) > 0.4 || math.Abs(float64(large)/float64(other)-3) > 0.3 {
			t.Errorf("a %s has %d, %d and %d dots for 12, 48 and 16", kind, small, large, other)
		}
	}
}

func TestADotStandsForItsAmount(t *testing.T) {
	b := newBoard(t, "strips")
	b.do("update_map", bare)
	b.do(
		"style_layer",
		`"layer": "strips", "more": {"diagram": {"kind": "dots", "columns": ["pop"], "per_dot": 5}}`,
	).Says(
		"1 row",
	)
	first := b.export("m.svg")
	if dots := strings.Count(first, "<circle"); dots != 27 || b.export("m.svg") != first {
		t.Errorf("135 at 5 each has %d dots, or they move", dots)
	}
	b.Refuse(fault.Limit, "style_layer",
		b.members(`"layer": "strips", "more": {"diagram": {"kind": "dots", "columns": ["pop"], "per_dot": 1e-6}}`))
	b.Save("bowtie", "SELECT 9 AS n, ST_GeomFromText('POLYGON((10 0,11 1,11 0,10 0.9,10 0))', 4326) AS geom")
	b.do("add_layer", `"dataset": "bowtie"`)
	b.do("style_layer", `"layer": "bowtie", "more": {"diagram": {"kind": "dots", "columns": ["n"]}}`)
	if dots := strings.Count(b.export("m.svg"), "<circle"); dots != 36 {
		t.Errorf("with an invalid polygon of 9 there are %d dots", dots)
	}
}

func TestBivariateClassesCrossTheThirds(t *testing.T) {
	b := newBoard(t)
	b.Save(
		"pairs",
		`SELECT i AS a, 10 * (8 - i) AS b, ST_MakeEnvelope(10 + i, 0, 11 + i, 1, 4326) AS geom FROM range(9) t(i)`,
	)
	b.do("add_layer", `"dataset": "pairs"`)
	b.do("style_layer", `"layer": "pairs", "column": "a", "more": {"second_column": "b"}`).Is(`{"legend": [
		{"count": 0}, {"count": 0}, {"count": 3, "label": "a ≥ 6, b < 30"}, {"count": 0}, {"count": 3}, {"count": 0},
		{"count": 3}, {"count": 0}, {"count": 0}]}`)
	b.wantColor("#d8702f", 10.5, 0.5, 8)
	b.wantColor("#3fa9c4", 18.5, 0.5, 8)
	b.do("export_map", `"path": "m.geolibre.json"`)
	b.do("create_map", `"source": "m.geolibre.json", "overwrite": true`)
	b.wantColor("#3fa9c4", 18.5, 0.5, 8)
}

func TestHotSpotsAreRedAndLayersDifferInPalette(t *testing.T) {
	b := newBoard(t)
	b.Save("hot", "SELECT (ascii(name) - 67) * 3 // 2 AS gi_bin, pop, kind, geom FROM strips")
	b.do("add_layer", `"dataset": "hot"`).Says("Not significant")
	b.wantStrips("#2166ac", "#d1e5f0", "#f7f7f7", "#fddbc7", "#b2182b")
	b.do("add_layer", `"dataset": "strips"`)
	for _, column := range []string{"pop", "kind"} {
		b.do("style_layer", `"layer": "hot", "column": %q`, column)
		b.do("style_layer", `"layer": "strips", "column": %q`, column)
		above := b.colorAt(14.5, 0.5, 8)
		b.do("update_layer", `"layer": "strips", "visible": false`)
		if b.colorAt(14.5, 0.5, 8) == above {
			t.Errorf("both layers of %s are %s", column, above)
		}
		b.do("update_layer", `"layer": "strips", "visible": true`)
	}
	b.do("style_layer", `"layer": "strips", "column": "pop", "breaks": [20]`).Says("#253494")
	b.do("style_layer", `"layer": "hot", "column": "pop", "breaks": [20]`).Says("#253494")
}

// avenue is a road in pieces of ten metres, a street that is too short for its name, and a fence.
const avenue = `SELECT 'primary' AS highway, 'Long Avenue' AS name,
		ST_SetSRID(ST_MakeLine(ST_Point(500000 + 10 * i, 3000000), ST_Point(500010 + 10 * i, 3000000)), 32650) AS geom FROM range(300) t(i)
	UNION ALL VALUES ('secondary', 'Stub', ST_GeomFromText('LINESTRING(501000 3000500,501015 3000500)', 32650)),
		(NULL, 'Fence', ST_GeomFromText('LINESTRING(500000 3000900,503000 3000900)', 32650))`

func TestARoadInPiecesIsNamedAlongItsLength(t *testing.T) {
	b := newBoard(t)
	b.Save("roads", avenue)
	b.do("add_layer", `"dataset": "roads"`)
	b.do("style_layer", `"layer": "roads", "preset": "osm-roads"`).
		Is(`{"legend": [{"label": "Primary road", "count": 300}, {"label": "Secondary road", "count": 1}]}`)
	b.do("update_map", `"page": {"paper": "a3"}`)
	b.wantTexts("Long Avenue", "Stub", "!Fence")
	if times := strings.Count(b.export("m.svg"), ">Long Avenue<"); times < 2 {
		t.Errorf("the avenue is named %d times", times)
	}
}

func TestLabelsOfExpressionsAndFractions(t *testing.T) {
	b := newBoard(t, "strips")
	b.do("style_layer", `"layer": "strips", "label": "name || '\\n' || pop * 2 || ' ha'"`)
	b.wantTexts("C", "50 ha", "!D")
	b.do("export_map", `"path": "m.html"`).Says("pop * 2")
	b.do("style_layer", `"layer": "strips", "label": "name", "more": {"label_below": "kind"}`)
	if texts := b.texts(); texts[slices.Index(texts, "C")+1] != "wood" {
		t.Errorf("the fractions are %q", texts)
	}
	b.Refuse(
		fault.InvalidArgument,
		"style_layer",
		b.members(`"layer": "strips", "label": "(SELECT min(name) FROM towns)"`),
	)
	b.Refuse(fault.NotFound, "style_layer", b.members(`"layer": "strips", "label": "nmae"`)).Says("name")
}

func TestTheLeastImportantLabelsGiveWay(t *testing.T) {
	b := newBoard(t, "strips")
	b.Save("crowd", "SELECT 'Place ' || i AS name, i, ST_Point(12.5 + i / 1e5, 0.5, 4326) AS geom FROM range(100) t(i)")
	b.do("add_layer", `"dataset": "crowd"`)
	b.do("style_layer", `"layer": "crowd", "label": "name", "more": {"label_priority": "i"}`)
	b.wantTexts("Place 99", "!Place 0")
	b.do("describe_map", `"map": "m"`).Says("labels_dropped", "of crowd had no room")
}

func TestOSMIsCreditedThroughAnySteps(t *testing.T) {
	b := newBoard(t)
	b.Write("town.osm", `<osm version="0.6"><node id="1" lat="0.5" lon="10.5"><tag k="name" v="Well"/></node></osm>`)
	b.Save("wells", `SELECT name, geom FROM "town.osm/points"`)
	b.Call(
		"run_operation",
		args{"operation": "buffer", "params": args{"input": "wells", "distance": 50}, "save_as": "near"},
	)
	b.Call("export_data", args{"dataset": "near", "path": "near.gpkg"})
	for _, dataset := range []string{"town.osm/points", "near", "near.gpkg"} {
		b.do("add_layer", `"dataset": %q, "name": %[1]q`, dataset).Says(mapdoc.OSMCredit)
	}
	b.do("update_layer", `"layer": "near", "dataset": "strips"`).Lacks("OpenStreetMap")
}
