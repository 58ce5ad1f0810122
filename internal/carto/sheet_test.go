package carto_test

import (
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

var svgText = regexp.MustCompile(`>([^<>]+)</text>`)

// texts are all that is written on the sheet, in the order of drawing.
func (b board) texts() (texts []string) {
	b.t.Helper()
	for _, found := range svgText.FindAllStringSubmatch(b.export("m.svg"), -1) {
		texts = append(texts, found[1])
	}
	return slices.Compact(texts)
}

func (b board) wantTexts(wanted ...string) {
	b.t.Helper()
	texts := b.texts()
	for _, want := range wanted {
		text, isUnwanted := strings.CutPrefix(want, "!")
		if slices.Contains(texts, text) == isUnwanted {
			b.t.Errorf("want %q among %q", want, texts)
		}
	}
}

// addPlot adds a red square of a kilometre in UTM.
func (b board) addPlot() {
	b.Save("plot", "SELECT ST_SetSRID(ST_MakeEnvelope(500000, 3000000, 501000, 3001000), 32650) AS geom")
	b.do("add_layer", `"dataset": "plot"`)
	b.do("style_layer", `"layer": "plot", "color": "#ff0000", "outline_width": 0`)
}

func TestAFixedScaleMeasuresTrueOnPaper(t *testing.T) {
	b := newBoard(t)
	b.addPlot()
	for _, paper := range []string{"a4", "a2", ""} {
		b.do(
			"update_map",
			`"scale": 10000, "legend": {"position": "none"}, "page": {"paper": %q, "dpi": 127}`,
			paper,
		).Noted()
		_, box := patch(decode(t, b.export("m.png")), "#ff0000")
		if math.Abs(float64(box.Dx())-500) > 2 || math.Abs(float64(box.Dy())-500) > 2 {
			t.Errorf("on %q, 100 mm at 5 dots each is %v", paper, box.Size())
		}
	}
	b.wantTexts("1:10,000")
	b.do("update_map", `"scale": 0, "page": {"paper": "a4"}, "sheet": {"round_scale": true}`)
	b.do("show_map", `"map": "m"`).Is(`{"scale": 6000}`)
	b.do("update_map", `"scale": 2000`).Says("does not fit", "It fits at 1:6,000")
	b.Refuse(fault.InvalidArgument, "export_map", b.members(`"path": "m.pdf"`)).Says("1:6,000")
}

func TestGDALPlacesAnExportedSheet(t *testing.T) {
	b := newBoard(t)
	b.addPlot()
	for _, settings := range []string{`"view": {}`, `"view": {"bearing": 30}`, `"projection": "albers"`, `"projection": "mercator"`} {
		b.do("update_map", `"title": "A plot", "page": {"paper": "a4", "dpi": 96}, %s`, settings)
		for _, name := range []string{"m.png", "m.pdf"} {
			b.export(name)
			// Ten metres inside a corner, and ten outside.
			for place, isRed := range map[[2]string]bool{
				{"500990", "3000990"}: true, {"501010", "3000990"}: false, {"500010", "3000010"}: true, {"500010", "2999990"}: false,
			} {
				got := command(
					t,
					"gdallocationinfo",
					"-valonly",
					"-l_srs",
					"EPSG:32650",
					b.Path(name),
					place[0],
					place[1],
				)
				if strings.HasPrefix(got, "255\n0\n0\n") != isRed {
					t.Errorf("with %s, %s has %q at %v", settings, name, got, place)
				}
			}
		}
	}
	if pdf := b.Read("m.pdf"); !strings.Contains(pdf, "/FontFile3") || strings.Contains(pdf, "/Type3") {
		t.Error("the PDF has no real font")
	}
}

func TestGridsAreLabelled(t *testing.T) {
	b := newBoard(t)
	b.addPlot()
	b.do("update_map", `"grid": {"kind": "grid", "interval": 500}`)
	b.wantTexts("500500", "3000500", "!500200")
	b.do("update_map", `"grid": {"kind": "graticule"}`)
	if texts := strings.Join(b.texts(), " "); !strings.Contains(texts, "117°") || !strings.Contains(texts, "27°07′") {
		t.Errorf("the graticule has %s", texts)
	}
}

func TestAGraticuleInAConicProjection(t *testing.T) {
	b := newBoard(t)
	b.Save("city", "SELECT ST_Transform(ST_MakeEnvelope(-74.25, 40.5, -73.7, 40.9, 4326), 2263) AS geom")
	b.do("add_layer", `"dataset": "city"`)
	b.do("update_map", `"grid": {"kind": "graticule", "interval": 0.25}`)
	b.wantTexts("74°00′W", "40°45′N")
	b.do("update_map", `"scale": 50000, "view": {"center": [-74, 40.75]}, "page": {"paper": "a4"}`).Noted()
	b.wantTexts("1:50,000", "74°00′W", "!73°45′W")
}

func TestASmallFigureOfTheWorldIsDrawn(t *testing.T) {
	b := newBoard(t)
	b.Save("zones", "SELECT i, ST_MakeEnvelope(i, -60, i + 60, 60, 4326) AS geom FROM range(-180, 180, 60) t(i)")
	b.do("add_layer", `"dataset": "zones"`)
	b.do("style_layer", `"layer": "zones", "column": "i", "title": "A heading that takes room"`)
	b.do("update_map", `"sheet": {"template": "journal"}, "legend": {"position": "right"}`)
	b.do("show_map", `"map": "m"`).Says(`"zoom":-0.`).Lacks("not_drawn")
}

func TestPanelsThatAreTooTallTakeASecondColumn(t *testing.T) {
	b := newBoard(t, "strips")
	b.Save("many", "SELECT 'Row ' || i AS name, i FROM range(20) t(i)")
	b.do("update_map", `"series": {"dataset": "strips"}, "insets": [{"kind": "detail", "bbox": [11, 0, 12, 1]}],
		"sheet": {"charts": [{"dataset": "many", "kind": "bar", "x": "name", "y": ["i"]}]}`)
	b.do("show_map", `"map": "m"`).Lacks("overflows")
}

func TestASeriesHasAPageForEachFeature(t *testing.T) {
	b := newBoard(t, "towns")
	b.do("update_map", `"title": "Strip {name}", "series": {"dataset": "strips"}`).Is(`{"layers": ["towns", "strips"]}`)
	b.do("show_map", `"sheet": 3`).Is(`{"sheets": 5}`).Near(`{"bbox": [12, 0, 13, 1]}`, 0.01)
	b.Refuse(fault.InvalidArgument, "show_map", b.members(`"sheet": 6`))
	b.Refuse(fault.InvalidArgument, "export_map", b.members(`"path": "m.png"`)).Says(".pdf")
	b.export("m.pdf")
	if info := command(
		t,
		"gdalinfo",
		b.Path("m.pdf"),
	); !strings.Contains(info, "Page 5 of") ||
		strings.Contains(info, "Page 6") {
		t.Errorf("the PDF is %s", info)
	}
	b.Call("lineage", args{"dataset": "m.pdf"}).Says("strips")
	b.Save("many", "SELECT ST_Point(i / 100, 0, 4326) AS geom FROM range(201) t(i)")
	b.Refuse(fault.Limit, "update_map", b.members(`"series": {"dataset": "many"}`)).Says("200", "201")
	b.do("update_layer", `"layer": "strips", "remove": true`)
	b.export("m.png")
}

func TestAMaskFadesTheOutsideAlone(t *testing.T) {
	b := newBoard(t, "strips")
	b.do("style_layer", `"layer": "strips", "color": "#ff0000", "outline_width": 0`)
	b.do("update_map", bare+`, "view": {"bbox": [10, 0, 15, 1]}`)
	whole, _ := patch(decode(t, b.export("m.png")), "#ff0000")
	b.Save("site", "SELECT geom FROM strips WHERE name = 'B'")
	b.do("update_map", `"sheet": {"mask": "site", "mask_opacity": 1}`)
	if left, _ := patch(decode(t, b.export("m.png")), "#ff0000"); math.Abs(float64(left)/float64(whole)-0.2) > 0.01 {
		t.Errorf("the mask leaves %d of %d dots", left, whole)
	}
}

func TestALegendHasWhatIsOnTheSheetInItsOrder(t *testing.T) {
	b := newBoard(t, "strips", "towns")
	b.do("style_layer", `"layer": "strips", "column": "kind"`)
	b.do("update_map", `"legend": {"groups": [{"title": "Ground", "layers": ["strips"]}]}`)
	if texts := b.texts(); !slices.Contains(texts, "Ground") ||
		slices.Index(texts, "farm") > slices.Index(texts, "towns") {
		t.Errorf("the legend is %q", texts)
	}
	b.do("update_map", `"view": {"bbox": [11.7, 0.2, 12.3, 0.8]}`)
	b.wantTexts("farm", "wood", "!town", "!towns", "!No data")
	b.Save(
		"many",
		"SELECT repeat('A long name ', 3) || i AS name, ST_Point(12, 0.5, 4326) AS geom FROM range(100) t(i)",
	)
	b.do("add_layer", `"dataset": "many"`)
	b.do("style_layer", `"layer": "many", "column": "name", "classes": 100`)
	b.do("update_map", `"page": {"paper": "a4"}`)
	b.do("show_map", `"map": "m"`).Says("overflows", "it fits on a")
}

const winds = "风向,频率\n北,9\n东北,12\n东,16\n东南,21\n南,10\n西南,5\n西,7\n西北,14\n静风,6\n"

func TestAPlanningSheetIsChineseThroughout(t *testing.T) {
	b := newBoard(t)
	b.Write("winds.csv", winds)
	b.Save("site", "SELECT 1 AS value, ST_MakeEnvelope(121.2, 31.1, 121.5, 31.3, 4490) AS geom")
	b.do("create_map", `"source": "template:planning", "title": "用地现状图", "overwrite": true`)
	b.do("add_layer", `"dataset": "site", "name": "规划范围"`)
	b.do("style_layer", `"layer": "规划范围", "column": "value"`)
	b.do("update_map", `"grid": {"kind": "graticule"}, "insets": [{"kind": "locator"}],
		"sheet": {"plan": "总体规划", "winds": "winds", "sign_left": "编制单位"}`)
	b.wantTexts("总体规划", "用地现状图", "编制单位", "图例", "北", "2000国家大地坐标系，高斯-克吕格投影（3度分带，中央经线120°）")
	if texts := strings.Join(b.texts(), " "); regexp.MustCompile(`[A-Za-z]`).MatchString(texts) {
		t.Errorf("the sheet has %s", texts)
	}
	b.do("add_layer", `"dataset": "site", "name": "Sites"`)
	b.do("describe_map", `"map": "m"`).Says("mixed_language", "Sites").Lacks(`"contents"`)
	for says, table := range map[string]string{
		"NW is missing": strings.Replace(winds, "西北,14\n", "", 1), "no direction": winds + "上,3\n",
	} {
		b.Write("wrong.csv", table)
		b.Refuse(fault.InvalidArgument, "update_map", b.members(`"sheet": {"winds": "wrong"}`)).Says(says)
	}
}

func TestASheetKeepsWhatItRead(t *testing.T) {
	b := newBoard(t, "towns")
	b.Write("logo.svg", `<svg viewBox="0 0 9 9"><rect width="9" height="9" fill="#12ab34"/></svg>`)
	b.do("update_map", `"sheet": {"logo": "logo.svg", "texts": [{"text": "<b> & note"}]}`)
	b.do(
		"update_map",
		`"sheet": {"charts": [{"dataset": "strips", "kind": "bar", "x": "name", "y": ["pop"], "title": "People"}]}`,
	)
	b.Write("logo.svg", "gone")
	b.Write("strips.csv", strings.Replace(strips, "C,25", "C,77", 1))
	b.wantTexts("People", "25", "!77", "&lt;b&gt; &amp; note")
	if count, _ := patch(b.do("show_map", `"map": "m"`).Says("shows data as it was").Picture, "#12ab34"); count == 0 {
		t.Error("the logo is missing")
	}
	b.Call("lineage", args{"dataset": "m.svg"}).Says("strips")
	b.do("export_map", `"path": "m.html"`).Says("parts of a sheet")
	for says, sheet := range map[string]string{
		"margin": `{"margn": 5}`, "cannot be string": `{"margin": "wide"}`, "colour": `{"texts": [{"colour": "red"}]}`,
	} {
		b.Refuse(fault.InvalidArgument, "update_map", b.members(`"sheet": %s`, sheet)).Says(says)
	}
	b.do("update_map", `"sheet": {}`)
	b.wantTexts("!People")
}

func TestEveryTemplateHasItsSize(t *testing.T) {
	b := newBoard(t, "strips")
	for template, millimetres := range map[string]float64{"report": 160, "journal": 140, "poster": 841, "planning": 420} {
		b.do("update_map", `"sheet": {"template": %q}`, template)
		box := regexp.MustCompile(`MediaBox \[0 0 ([\d.]+)`).FindStringSubmatch(b.export("m.pdf"))
		if points, _ := strconv.ParseFloat(box[1], 64); math.Abs(points/72*25.4-millimetres) > 0.5 {
			t.Errorf("%s is %s points wide", template, box[1])
		}
	}
}

func TestADetailShowsItsPlaceLarger(t *testing.T) {
	b := newBoard(t, "strips")
	b.do("style_layer", `"layer": "strips", "column": "kind", "categories": [{"value": "wood", "color": "#00ff00"}]`)
	b.do("update_map", bare)
	alone, _ := patch(decode(t, b.export("m.png")), "#00ff00")
	inset, _ := json.Marshal(args{"kind": "detail", "bbox": []float64{12.2, 0.3, 12.8, 0.7}, "title": "The wood"})
	b.do("update_map", `"insets": [%s]`, inset)
	if both, _ := patch(decode(t, b.export("m.png")), "#00ff00"); both < 2*alone {
		t.Errorf("the wood has %d dots alone, and %d with its detail", alone, both)
	}
	b.wantTexts("The wood")
	b.Refuse(fault.InvalidArgument, "update_map", b.members(`"insets": [{"kind": "detail"}]`)).Says("bbox")
}
