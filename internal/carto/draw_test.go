package carto_test

import (
	"encoding/xml"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/testkit/geomtest"
)

func (b board) export(path string) string {
	b.t.Helper()
	b.do("export_map", `"path": %q, "overwrite": true`, path)
	return b.Read(path)
}

func decode(t *testing.T, file string) image.Image {
	t.Helper()
	picture, err := png.Decode(strings.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

// bare leaves nothing on the page but the frame and the line below it.
const bare = `"legend": {"position": "none"}, "scale_bar": false, "north_arrow": false, "page": {"dpi": 96}`

func TestEachFeatureHasItsClassesColour(t *testing.T) {
	b := newBoard(t, "strips", "towns")
	b.do("style_layer", `"layer": "strips", "column": "pop", "breaks": [10, 50], "ramp": "#110000,#220000,#330000"`)
	for i, want := range []string{"#110000", "#220000", "#220000", "#dcdcdc", "#330000"} {
		b.wantColor(want, 10.2+float64(i), 0.2, 8)
	}
	b.wantColor("#ffffff", 9.5, 0.5, 8)
	b.do("style_layer", `"layer": "towns", "color": "#00ff00", "size_column": "size", "size": 30, "fill_opacity": 1`)
	radius := func(longitude float64) float64 {
		count, _ := patch(b.do("map_view", `"width": 100, "height": 100, "view": {"center": [%g, 0.5], "zoom": 8}`,
			longitude).Picture, "#00ff00")
		// The dots along the edge are blended, and not counted.
		return math.Sqrt(float64(count)/math.Pi) + 0.5
	}
	if small, large := radius(10.5), radius(14.5); math.Abs(large-30) > 0.3 || math.Abs(small-15) > 0.3 {
		t.Errorf("circles for 4 and 16 have radii of %g and %g", small, large)
	}
}

func TestEveryFormatShowsTheSame(t *testing.T) {
	b := newBoard(t, "strips", "towns")
	const title = `</title><script>东山 & "x"`
	b.do("style_layer", `"layer": "strips", "column": "kind", "categories": [{"value": "farm", "color": "#ff8000"}]`)
	b.do("style_layer", `"layer": "towns", "label": "name"`)
	b.do("update_map", `"title": %q, "page": {"paper": "a4", "dpi": 96}`, title)
	drawn := decode(t, b.export("m.png"))
	want, place := patch(drawn, "#ff8000")
	if size := drawn.Bounds().Size(); size != image.Pt(1123, 794) || want < 10_000 {
		t.Fatalf("A4 at 96 DPI is %v, with %d dots of farm", size, want)
	}

	b.export("m.pdf")
	command(t, "pdftoppm", "-png", "-r", "96", "-singlefile", b.Path("m.pdf"), b.Path("printed"))
	got, box := patch(decode(t, b.Read("printed.png")), "#ff8000")
	if math.Abs(float64(got)/float64(want)-1) > 0.03 || !box.Inset(2).In(place) || !place.Inset(2).In(box) {
		t.Errorf("the PDF has %d dots of farm in %v, and the PNG %d in %v", got, box, want, place)
	}
	if text := command(t, "pdftotext", b.Path("m.pdf"), "-"); !strings.Contains(text, title) ||
		!strings.Contains(text, "数据来源：Tests") {
		t.Errorf("the PDF says %q", text)
	}

	var svg struct {
		Title string `xml:"title"`
		Width string `xml:"width,attr"`
	}
	text := b.export("m.svg")
	err := xml.Unmarshal([]byte(text), &svg)
	if err != nil || svg.Title != title || svg.Width != "297.0mm" || strings.Contains(text, "<script") ||
		strings.Count(text, `fill="#ff8000"`) != 3 {
		t.Errorf("the SVG is %+v: %v", svg, err)
	}
}

func TestTheScaleBarAndAnExactBoxAreTrue(t *testing.T) {
	b := newBoard(t)
	b.Save("square", "SELECT ST_MakeEnvelope(500000, 6650000, 510000, 6660000, 32632) AS geom")
	b.do("add_layer", `"dataset": "square"`)
	b.do("style_layer", `"layer": "square", "color": "#00ff00", "outline_width": 0`)
	for _, projection := range []string{"auto", "mercator", "azimuthal", "EPSG:3035"} {
		b.do("update_map", `"projection": %q, %s, "scale_bar": true`, projection,
			strings.Replace(bare, `"scale_bar": false, `, "", 1))
		picture := decode(t, b.export("m.png"))
		count, _ := patch(picture, "#00ff00")
		// The bar's first and third quarters are dark, so they span three quarters of it.
		_, dark := patch(picture, "#1f242c")
		metres := 10_000 * (float64(dark.Dx()) / 0.75) / math.Sqrt(float64(count))
		if !strings.Contains(b.export("m.svg"), ">2 km<") || math.Abs(metres/2000-1) > 0.025 {
			t.Errorf("in %s the bar of 2 km is %.0f m long", projection, metres)
		}
	}
	b.do("add_layer", `"dataset": "strips"`)
	b.do("style_layer",
		`"layer": "strips", "color": "#0000ff", "fill_opacity": 1, "outline_width": 0, "filter": "name = 'B'"`)
	b.do("update_map", `"projection": "mercator", "view": {"bbox": [10, 0, 12, 1]}, %s`, bare)
	const margin, width = 18, 760
	_, box := patch(decode(t, b.export("m.png")), "#0000ff")
	if !box.In(image.Rect(margin+width/2, margin, margin+width, margin+width/2)) || box.Dx() < width/2-2 ||
		box.Dy() < width/2-2 {
		t.Errorf("the right half of the frame is %v", box)
	}
}

func TestTheProjectionSuitsTheExtent(t *testing.T) {
	b := newBoard(t)
	for places, want := range map[string]string{
		"-120 40, 0 50, 140 -30, 60 0, -60 -20": `{"projection":"Equal Earth projection"}`,
		"-124 48, -70 44, -81 25":               `{"projection":"Albers equal-area projection"}`,
		"0 70, 120 70, -120 70":                 `{"projection":"Lambert azimuthal equal-area projection","bbox":[-120,70,120,70]}`,
		"178 -17, -179 -16":                     `{"projection":"Lambert azimuthal equal-area projection","bbox":[178,-17,181,-16]}`,
		"10 10":                                 `{"bbox":[9.996,9.996,10.004,10.004]}`,
	} {
		b.Save("places", fmt.Sprintf("SELECT 'MULTIPOINT(%s)'::geometry AS geom", places))
		count, _ := patch(b.Call("show_map", args{"dataset": "places"}).Is(want).Lacks("not_drawn").Picture, "#d1344b")
		if count < 50*(2+strings.Count(places, ",")) {
			t.Errorf("%s has %d dots of its colour", places, count)
		}
	}
}

func TestTheOfflineBasemapKnowsLandFromWater(t *testing.T) {
	b := newBoard(t)
	b.do("update_map", `"basemap": "land"`)
	const land, water = "#f6f5f1", "#dbe7ef"
	for place, want := range map[[2]float64]string{
		{100, 35}:    land,
		{-100, 40}:   land,
		{-177, 66.5}: land,
		{20, -80}:    land,
		{-25, -35}:   water,
		{50.5, 42}:   water,
		{179.9, 5}:   water,
	} {
		b.wantColor(want, place[0], place[1], 5)
	}
}

func TestAPolygonOverTheAntimeridianTakesTheShortWay(t *testing.T) {
	b := newBoard(t)
	b.Save("reef", "SELECT 'POLYGON((170 0, -170 1, -170 10, 170 11, 170 0), (-175 4, -173 4, -173 6, -175 6, "+
		"-175 4))'::geometry AS geom")
	b.do("add_layer", `"dataset": "reef"`)
	b.do("style_layer", `"layer": "reef", "color": "#00ff00"`)
	for longitude, want := range map[float64]string{175: "#00ff00", -178: "#00ff00", -174: "#ffffff", 0: "#ffffff"} {
		b.wantColor(want, longitude, 5, 5)
	}
}

func TestAwkwardGeometriesAreDrawnAndExported(t *testing.T) {
	b := newBoard(t)
	var rows []string
	for _, sample := range append(geomtest.Awkward(), geomtest.Global()...) {
		rows = append(rows,
			fmt.Sprintf("('%s', ST_GeomFromText('%s', 4326))", strings.ReplaceAll(sample.Name, "'", ""), sample.WKT))
	}
	b.Save("awkward", "FROM (VALUES ('null', NULL), "+strings.Join(rows, ", ")+") t(name, geom)")
	b.do("add_layer", `"dataset": "awkward"`)
	b.do("style_layer", `"layer": "awkward", "column": "name", "label": "name", "dashed": true`).
		Is(fmt.Sprintf(`{"layer":{"rows":%d}}`, len(rows)+1))
	b.do("show_map", ``).Says("had no geometry")
	for _, path := range []string{"m.pdf", "m.svg", "m.html", "m.geolibre"} {
		text := b.export(path)
		if strings.Contains(text[:min(len(text), 50_000)], "NaN") && path != "m.pdf" && path != "m.html" {
			t.Errorf("%s has a NaN", path)
		}
	}
}

func TestNotesNameWhatIsNotDrawn(t *testing.T) {
	b := newBoard(t, "towns", "strips")
	b.do("show_map", ``).Noted(note.NotDrawn).Says("towns is hidden beneath strips")
	b.do("update_layer", `"layer": "strips", "index": 0`)
	b.do("show_map", ``).Noted()
	b.do("show_map", `"view": {"bbox": [12, 0, 13, 1]}`).Says("towns is off screen")
	b.do("style_layer", `"layer": "towns", "min_zoom": 15`)
	b.do("show_map", ``).Says("towns is not shown at zoom")
	b.do("style_layer", `"layer": "towns", "filter": "false", "min_zoom": 0`).Noted(note.Empty)
	b.do("update_map", `"title": "\udbff\udffd", "basemap": "osm"`)
	b.do("show_map", ``).Says("towns has no features", "No font", "The basemap is missing", "offline")
}

func TestLabelsDoNotCollide(t *testing.T) {
	b := newBoard(t)
	b.Save("crowd", "SELECT 'MMMM' AS name, ST_Point(10 + hash(i) % 1000 / 1000, "+
		"hash(i + 9999) % 1000 / 1000) AS geom FROM range(2000) t(i)")
	b.do("add_layer", `"dataset": "crowd"`)
	b.do("style_layer", `"layer": "crowd", "label": "name", "label_size": 12`)
	b.do("show_map", ``).Says("labels of crowd had no room")
	var places [][3]float64
	for line := range strings.Lines(b.export("m.svg")) {
		var x, y float64
		_, err := fmt.Sscanf(line, `<text transform="translate(%f %f)`, &x, &y)
		if err != nil || !strings.Contains(line, "MMMM") || strings.Contains(line, "aria-hidden") {
			continue
		}
		var size float64
		_, after, _ := strings.Cut(line, `font-size="`)
		if _, err := fmt.Sscanf(after, "%f", &size); err != nil {
			t.Fatal(err)
		}
		for _, other := range places {
			// Four Ms of 12 pixels are 40 wide.
			mean := (size + other[2]) / 2
			if math.Abs(x-other[0]) < mean*40/12 && math.Abs(y-other[1]) < mean {
				t.Fatalf("labels at %v and %v", other, [2]float64{x, y})
			}
		}
		places = append(places, [3]float64{x, y, size})
	}
	if len(places) < 120 {
		t.Errorf("only %d labels were placed", len(places))
	}
}

func TestWhichFeaturesAreLabelled(t *testing.T) {
	b := newBoard(t, "strips")
	b.do("style_layer", `"layer": "strips", "label": "name", "label_filter": "rank() OVER (ORDER BY pop DESC) <= 2"`)
	b.do("update_map", `"view": {"bbox": [10, 0, 14.3, 1]}`)
	// The middle of E is outside the view.
	svg := b.export("m.svg")
	if !strings.Contains(svg, ">C<") || !strings.Contains(svg, ">E<") || strings.Contains(svg, ">A<") {
		t.Error("the labels should be C and E")
	}
}

func TestSmallNeighboursLeaveNoSeams(t *testing.T) {
	b := newBoard(t)
	b.Save("cells", "SELECT ST_MakeEnvelope(x / 100, y / 100, (x + 1) / 100, (y + 1) / 100, 4326) AS geom "+
		"FROM range(100) a(x), range(100) b(y)")
	b.do("add_layer", `"dataset": "cells"`)
	b.do("style_layer", `"layer": "cells", "color": "#000080"`)
	count, _ := patch(
		b.do("map_view", `"width": 60, "height": 60, "view": {"center": [0.5, 0.5], "zoom": 6.1}`).Picture, "#000080")
	if count != 3600 {
		t.Errorf("%d of 3600 dots have the fill's own colour", count)
	}
}

func TestAHeatMapsLegendIsADensity(t *testing.T) {
	b := newBoard(t)
	// One point in each 100 m square is 100 in a square kilometre.
	b.Save("even",
		"SELECT ST_Point(500000 + x * 100, 100000 + y * 100, 32631) AS geom FROM range(100) a(x), range(100) b(y)")
	b.do("add_layer", `"dataset": "even"`)
	b.do("style_layer", `"layer": "even", "scheme": "heatmap", "radius": 2000, "ramp": "#0000ff,#ff0000"`).
		Is(`{"legend":[{"label":"0"},{"label":"20"},{"label":"40"},{"label":"60"},{"label":"80","color":"#cc0033ea"}]}`)
	// On the edge the density is half, at any zoom.
	for _, zoom := range []float64{10, 13} {
		var red, green, blue int
		_, _ = fmt.Sscanf(b.colorAt(2.99955, 0.95, zoom), "#%02x%02x%02x", &red, &green, &blue)
		if math.Abs(float64(red-blue)) > 20 || green > 30 {
			t.Errorf("at zoom %g the edge is %d, %d, %d", zoom, red, green, blue)
		}
	}
}

func TestRasters(t *testing.T) {
	b := newBoard(t)
	b.addGrid("cover.tif", "10 10 80 -9 / 10 50 80 7")
	b.do("add_layer", `"dataset": "cover"`)
	b.do("style_layer", `"layer": "cover", "ramp": "gray", "range": [0, 100]`)
	b.wantColor("#cccccc", 12.5, 1.5, 12)
	b.wantColor("#ffffff", 13.5, 1.5, 12)
	b.do("style_layer", `"layer": "cover", "preset": "esa-worldcover"`).
		Is(
			`{"legend":[{"label":"Tree cover","count":3},{"label":"Built-up","count":1},{"count":2},{"label":"Other","count":1}]}`,
		)
	b.addGrid("cover.tif", "0 0 0 0 / 0 0 0 0")
	b.wantColor("#fa0000", 11.9, 0.9, 8)
	b.do("map_identify", `"view": {"center": [11.5, 0.5], "zoom": 8}`).Is(`{"found":[{"fields":[["Band 1","50"]]}]}`)
	b.do("style_layer", `"layer": "cover", "breaks": [50], "nodata": [7]`).
		Is(`{"legend":[{"label":"< 50","count":3},{"label":"≥ 50","count":3}]}`)
	b.Refuse(fault.InvalidArgument, "style_layer", b.members(`"layer": "cover", "bands": [2]`)).Says("has 1 band")

	b.addGrid("dem.tif", "0 100 300 0 / 0 200 400 0", "-a_nodata", "none")
	b.do("add_layer", `"dataset": "dem"`).Says("cells of 0 are left out")
	b.addGrid("photo.tif", "1 1 1 1 / 200 1 1 1", "-ot", "Byte", "-a_nodata", "none", "-b", "1", "-b", "1", "-b", "1",
		"-scale_2", "0", "200", "0", "100", "-scale_3", "0", "200", "0", "50", "-scale_1", "0", "200", "0", "200")
	b.do("add_layer", `"dataset": "photo"`)
	b.wantColor("#c86432", 10.4, 0.4, 8)
}

func TestAStretchFollowsNewDataUnlessItWasGiven(t *testing.T) {
	b := newBoard(t)
	b.addGrid("cover.tif", "10 10 80 -9 / 10 50 80 7")
	b.do("add_layer", `"dataset": "cover"`)
	b.do("style_layer", `"layer": "cover", "ramp": "gray"`)
	b.addGrid("cover.tif", "1000 1000 1800 -9 / 1000 1500 1800 2000")
	b.do("update_layer", `"layer": "cover", "refresh": true`)
	b.wantColor("#cccccc", 12.5, 1.5, 12)
	b.do("style_layer", `"layer": "cover", "range": [0, 9000]`)
	b.do("update_layer", `"layer": "cover", "refresh": true`)
	b.wantColor("#333333", 12.5, 1.5, 12)
}

func TestPanesAndSwipe(t *testing.T) {
	b := newBoard(t, "strips", "strips")
	b.do("style_layer", `"layer": "strips", "color": "#ff0000", "fill_opacity": 1`)
	b.do("style_layer", `"layer": "strips 2", "color": "#0000ff", "fill_opacity": 1`)
	for _, comparison := range []string{
		`"swipe": {"left": ["L1"], "right": ["L2"]}`, `"swipe": {}, "panes": [{"layers": ["L1"]}, {"layers": ["L2"]}]`,
	} {
		b.do("update_map", `%s, %s`, comparison, bare)
		picture := b.do("show_map", ``).Noted().Picture
		reds, red := patch(picture, "#ff0000")
		blues, blue := patch(picture, "#0000ff")
		if red.Overlaps(blue) || reds < 10_000 || math.Abs(float64(reds)/float64(blues)-1) > 0.05 {
			t.Errorf("%s: %d red in %v, and %d blue in %v", comparison, reds, red, blues, blue)
		}
	}
}

func TestPanesWithTheSameBreaksShareALegend(t *testing.T) {
	b := newBoard(t, "strips", "strips")
	b.do("style_layer", `"layer": "L1", "column": "pop", "breaks": [5, 50], "title": "All"`)
	b.do("style_layer", `"layer": "L2", "column": "pop", "breaks": [5, 50], "title": "Small", "filter": "pop < 50"`)
	b.do("update_map", `"panes": [{"layers": ["L1"]}, {"layers": ["L2"]}]`)
	if svg := b.export("m.svg"); strings.Count(svg, "5 – 49") != 1 || !strings.Contains(svg, "All / Small") {
		t.Error("there should be one key")
	}
}

func TestExportsAreGuardedAndRecorded(t *testing.T) {
	b := newBoard(t, "strips")
	b.Write("photo.png", "mine")
	b.Refuse(fault.Forbidden, "export_map", b.members(`"path": "photo.png", "overwrite": true`))
	b.do("update_map", `"page": {"paper": "a0", "dpi": 1200}`)
	b.Refuse(fault.Limit, "export_map", b.members(`"path": "out/m.png"`)).Says("dpi")
	if _, err := os.Stat(b.Path("out")); err == nil {
		t.Error("a failed export left something behind")
	}
	b.do("export_map", `"path": "out/m.pdf", "reason": "For the board"`)
	b.Refuse(fault.Exists, "export_map", b.members(`"path": "out/m.pdf"`))
	b.do("export_map", `"map": "m@2", "path": "out/m.pdf", "overwrite": true`)
	b.do("describe_map", ``).Is(`{"exports":[{"path":"out/m.pdf","revision":2},{"revision":3}]}`)
	b.Call("undo", nil).Says("the export of m@3")
	b.Call("lineage", args{"dataset": "out/m.pdf"}).
		Is(
			`{"steps":[{"params":{"map":"m","revision":3},"reason":"For the board","inputs":[{"dataset":"strips.csv"}]}]}`,
		)
}

func TestAPageHoldsOnlyWhatItShows(t *testing.T) {
	b := newBoard(t, "strips", "towns")
	b.do("update_layer", `"layer": "towns", "visible": false`)
	b.do("add_layer", `"url": "http://me:PASSWORD@127.0.0.1:1/{z}/{x}/{y}.png?api_key=SECRET&style=dark"`).
		Lacks("SECRET", "PASSWORD")
	b.do("update_map", `"basemap": "tianditu"`)
	for _, path := range []string{"m.html", "m.geolibre"} {
		b.do("export_map", `"path": %q`, path).Says("credentials_removed")
		text := b.Read(path)
		if !strings.Contains(text, "127.0.0.1:1/{z}/{x}/{y}.png?style=dark") || strings.Contains(text, "SECRET") ||
			strings.Contains(text, "PASSWORD") || strings.Contains(text, "TIANDITU-KEY") {
			t.Errorf("%s has a secret, or lacks the layer", path)
		}
	}
	if strings.Contains(b.Read("m.html"), `"towns"`) {
		t.Error("the page has a hidden layer")
	}
}
