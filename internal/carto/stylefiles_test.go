package carto_test

import (
	"os"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/testkit/apptest"
)

// styleFrom uses a file of testdata, which QGIS 3.22 wrote for strips.
func (b board) styleFrom(name string) *apptest.Reply {
	b.t.Helper()
	file, err := os.ReadFile("testdata/" + name)
	if err != nil {
		b.t.Fatal(err)
	}
	b.Write(name, string(file))
	return b.do("style_layer", `"layer": "strips", "file": %q`, name)
}

func (b board) wantStrips(colors ...string) {
	b.t.Helper()
	for i, want := range colors {
		b.wantColor(want, 10.2+float64(i), 0.2, 8)
	}
}

func TestAValueOnABreakStaysInTheClassOfItsFile(t *testing.T) {
	for _, name := range []string{"ranges.qml", "rules.qml", "ranges.sld"} {
		t.Run(name, func(t *testing.T) {
			b := newBoard(t, "strips")
			b.styleFrom(name).Noted().
				Is(`{"legend": [{"label": "Few", "count": 2}, {"label": "Many", "count": 2}, {"label": "No data"}]}`)
			b.wantStrips("#110000", "#110000", "#220000")
			b.Save("more", "SELECT pop * 2 AS pop, geom FROM strips")
			b.do("update_layer", `"layer": "strips", "dataset": "more"`)
			b.do("style_layer", `"layer": "strips", "file": %q`, name).Noted(note.Lossy).Lacks("Many")
		})
	}
}

func TestCategoriesAndLabelsComeFromAFile(t *testing.T) {
	for name, leftOut := range map[string]string{"categories.qml": "CentroidFill", "categories.sld": "points"} {
		t.Run(name, func(t *testing.T) {
			b := newBoard(t, "strips")
			b.styleFrom(name).Says("Farms", "The rest", leftOut)
			b.wantTexts("A", "E")
			b.do("style_layer", `"layer": "strips", "label": ""`)
			b.wantStrips("#001100", "#001100", "#002200", "#003300", "#003300")
		})
	}
}

func cimFill(color string) string {
	return `{"symbol": {"type": "CIMPolygonSymbol", "symbolLayers": [
		{"type": "CIMSolidStroke", "enable": true, "width": 0.7, "color": {"type": "CIMRGBColor", "values": [0, 0, 0, 100]}},
		{"type": "CIMSolidFill", "enable": true, "color": ` + color + `},
		{"type": "CIMPictureFill", "enable": true}]}}`
}

func TestALayerFileOfArcGIS(t *testing.T) {
	b := newBoard(t, "strips")
	red, green := cimFill(`{"type": "CIMHSVColor", "values": [0, 100, 100, 100]}`),
		cimFill(`{"type": "CIMRGBColor", "values": [0, 128, 0, 100]}`)
	try := func(renderer string) *apptest.Reply {
		b.Write("s.lyrx", "\ufeff"+`{"layerDefinitions": [{"type": "CIMGroupLayer"}, {"renderer": {`+renderer+`}}]}`)
		return b.Try("style_layer", b.members(`"layer": "strips", "file": "s.lyrx"`))
	}
	breaks := `"type": "CIMClassBreaksRenderer", "field": "POP", "breaks": [
		{"label": "High", "upperBound": 100, "symbol": ` + green + `}, {"label": "Low", "upperBound": 10, "symbol": ` + red + `}]`
	try(breaks).Says("CIMPictureFill")
	b.wantStrips("#ff0000", "#ff0000", "#008000")
	try(breaks+`, "normalizationType": "Field"`).Says("unreadable", "normalization")
	try(`"type": "CIMUniqueValueRenderer", "fields": ["kind"], "groups": [{"classes": [{"label": "Green", "symbol": ` +
		green + `, "values": [{"fieldValues": ["farm"]}, {"fieldValues": ["wood"]}]}]}]`).
		Is(`{"legend": [{"label": "Green", "count": 3}]}`).Says("no symbol for 2 rows")
	b.wantStrips("#008000", "#008000", "#008000", "#ffffff", "#ffffff")
}

func TestAnOpenClassIsTheLast(t *testing.T) {
	b := newBoard(t, "strips")
	b.addGrid("grid.tif", "1 2 30 40 / 60 70 80 90")
	b.do("add_layer", `"dataset": "grid"`)
	const sld = `<StyledLayerDescriptor><NamedLayer><UserStyle><FeatureTypeStyle><Rule><RasterSymbolizer>
		<ColorMap type="intervals"><ColorMapEntry color="#00ff00" quantity="10"/>
		<ColorMapEntry color="#ffff00" quantity="50"/><ColorMapEntry color="#ff0000" quantity="inf"/></ColorMap>
		</RasterSymbolizer></Rule></FeatureTypeStyle></UserStyle></NamedLayer></StyledLayerDescriptor>`
	b.Write("s.sld", sld)
	b.Write("s.qml", `<qgis><pipe><rasterrenderer band="1"><rastershader><colorrampshader colorRampType="DISCRETE">
		<item color="#00ff00" value="10"/><item color="#ffff00" value="50"/><item color="#ff0000" value="inf"/>
		</colorrampshader></rastershader></rasterrenderer></pipe></qgis>`)
	for _, file := range []string{"s.sld", "s.qml"} {
		b.do("style_layer", `"layer": "grid", "file": %q`, file).
			Is(`{"legend": [{"color": "#00ff00", "count": 2}, {"count": 2}, {"color": "#ff0000", "count": 4}]}`)
	}
	b.styleFrom("ranges.qml")
	b.Write("open.qml", strings.Replace(b.Read("ranges.qml"), `upper="100.000000000000000"`, `upper="inf"`, 1))
	b.do("style_layer", `"layer": "strips", "file": "open.qml"`).Noted().
		Is(`{"legend": [{"label": "Few", "count": 2}, {"label": "Many", "count": 2}, {"label": "No data"}]}`)
	b.Write("s.sld", strings.Replace(sld, "inf", "${top}", 1))
	b.Refuse(fault.Unreadable, "style_layer", b.members(`"layer": "grid", "file": "s.sld"`)).Says("no number")
}

func TestAnExportedStyleReadsBackTheSame(t *testing.T) {
	b := newBoard(t, "strips", "towns")
	b.do("style_layer", `"layer": "strips", "column": "pop", "breaks": [10, 50], "ramp": "#110000,#220000,#330000"`)
	b.Refuse(fault.InvalidArgument, "export_map", b.members(`"path": "s.qml"`)).Says("layer")
	b.do("export_map", `"path": "s.qml", "layer": "strips"`).Says("missing values")
	b.do("style_layer", `"layer": "strips", "color": "blue"`)
	b.do("style_layer", `"layer": "strips", "file": "s.qml"`).Noted()
	b.wantStrips("#110000", "#220000", "#220000", "#dcdcdc", "#330000")
}

func TestAWrongStyleFileChangesNothing(t *testing.T) {
	b := newBoard(t, "strips", "towns")
	b.styleFrom("ranges.qml")
	whole := b.Read("ranges.qml")
	for says, c := range map[string]struct{ layer, file string }{
		"not whole XML": {"strips", whole[:len(whole)/2]},
		"<html>":        {"strips", "<html/>"},
		"expression":    {"strips", strings.Replace(whole, `attr="pop"`, `attr="pop / 2"`, 1)},
		"polygons":      {"towns", whole},
	} {
		b.Write("s.qml", c.file)
		b.Refuse(fault.Unreadable, "style_layer", b.members(`"layer": %q, "file": "s.qml"`, c.layer)).Says(says)
	}
	b.Refuse(fault.OutsideRoot, "style_layer", b.members(`"layer": "strips", "file": "../s.qml"`))
	b.wantStrips("#110000")
}
