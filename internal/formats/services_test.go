package formats

import (
	"math"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// These tests read the answers of web services, as people save them.

func featureSet(kind, geometry, members string) string {
	return `{"geometryType":"esriGeometry` + kind + `","spatialReference":{"wkid":32632},` +
		`"fields":[{"name":"n","type":"esriFieldTypeInteger"}],` +
		`"features":[{"attributes":{"n":1},"geometry":` + geometry + `}]` + members + `}`
}

func TestEsriCurves(t *testing.T) {
	for name, c := range map[string]struct {
		ring string
		area float64
	}{
		"through a point": {`[0,0],{"c":[[20,0],[10,10]]},[0,0]`, 50 * math.Pi},
		"whole circle":    {`[0,0],{"a":[[0,0],[10,0],0,1]}`, 100 * math.Pi},
		"greater arc":     {`[10,0],{"a":[[0,10],[0,0],0,1]},[0,0],[10,0]`, 75 * math.Pi},
		"turned ellipse":  {`[0,10],{"a":[[0,10],[0,0],0,1,1.5707963267948966,10,0.5]}`, 50 * math.Pi},
		"Bézier":          {`[0,0],{"b":[[10,0],[0,10],[10,10]]},[0,0]`, 60},
		"with heights":    {`[0,0,5],{"c":[[20,0,7],[10,10]]},[0,0,5]`, 50 * math.Pi},
	} {
		t.Run(name, func(t *testing.T) {
			got := mustRead(t, put(t, "a.json", featureSet("Polygon", `{"curveRings":[[`+c.ring+`]]}`, "")), "")
			wantArea(t, got, c.area)
			wantNotes(t, got.notes, note.CurvesLinearised)
		})
	}
	for _, ring := range []string{`{"c":[[2,0],[1,1]]}`, `[0,0],{"z":1}`, `[0,0],{"a":[[50,0],[10,0],0,1]}`} {
		_, err := read(put(t, "a.json", featureSet("Polygon", `{"curveRings":[[`+ring+`]]}`, "")), layer.ReadOptions{})
		wantFault(t, err, fault.Unreadable)
	}
}

func TestEsriQuantisedCoordinates(t *testing.T) {
	const transform = `,"transform":{"originPosition":"upperLeft","scale":[10,2,0,0],"translate":[500,900,0,0]}`
	for _, c := range [][4]string{
		{"Point", `{"x":3,"y":4}`, transform, "POINT(530 892)"},
		{"Point", `{"x":3,"y":4}`, strings.Replace(transform, "upper", "lower", 1), "POINT(530 908)"},
		{"Multipoint", `{"points":[[3,4],[1,1]]}`, transform, "MULTIPOINT(530 892,540 890)"},
		{"Polyline", `{"paths":[[[0,0],[1,0]],[[5,5],[0,1]]]}`, transform,
			"MULTILINESTRING((500 900,510 900),(550 890,550 888))"},
	} {
		got := geometriesOf(mustRead(t, put(t, "a.json", featureSet(c[0], c[1], c[2])), ""))[0]
		equal(t, c[1], got.WKB(), geometriesOf(dataset{rows: c[3:]})[0].WKB())
	}
}

func TestEsriMeasuresAndEmptyPoints(t *testing.T) {
	for _, c := range [][4]string{
		{"Polyline", `{"paths":[[[0,0,7],[9,0,8]]]}`, `,"hasM":true`, "1|LINESTRING M (0 0 7,9 0 8)"},
		{"Polyline", `{"paths":[[[0,0,1,7],[9,0,2,8]]]}`, `,"hasM":true,"hasZ":true`, "1|LINESTRING ZM (0 0 1 7,9 0 2 8)"},
		{"Polyline", `{"paths":[[[0,0,1,7],[9,0,2,null]]]}`, `,"hasM":true,"hasZ":true`, "1|LINESTRING Z (0 0 1,9 0 2)"},
		{"Point", `{"x":1,"y":2,"m":null}`, "", "1|POINT(1 2)"},
		{"Point", `{"x":"NaN","y":"NaN"}`, "", "1"},
	} {
		got := mustRead(t, put(t, "a.json", featureSet(c[0], c[1], c[2])), "")
		wantRows(t, got, c[3])
		equal(t, "note", got.notes.Has(note.ValuesUnread), strings.Contains(c[1], "null]"))
	}
}

func TestEsriDates(t *testing.T) {
	got := mustRead(t, put(t, "a.json", `{"fields":[{"name":"day","type":"esriFieldTypeDate","length":8},
		{"name":"at","type":"esriFieldTypeDate"}],"features":[{"attributes":{"day":1525132800000,"at":1525136400000}},
		{"attributes":{"day":-86400000,"at":null}},{"attributes":{"day":"soon","at":0}}]}`), "")
	equal(t, "fields", got.fields(), "day DATE, at TIMESTAMPTZ")
	equal(t, "days", []string{columnOf(got, "day")[0][:10], columnOf(got, "day")[1][:10]},
		[]string{"2018-05-01", "1969-12-31"})
	equal(t, "time", columnOf(got, "at")[0][:16], "2018-05-01T01:00")
	wantSaid(t, got.notes, `"soon"`)
}

func TestOnePageOfAnAnswer(t *testing.T) {
	const features = `"features":[{"type":"Feature","properties":{"exceededTransferLimit":true},"geometry":null}]`
	for members, isPage := range map[string]bool{
		`"properties":{"exceededTransferLimit":true}`: true, `"exceededTransferLimit":true`: true,
		`"numberMatched":50`: true, `"totalFeatures":50`: true, `"links":[{"rel":"next","href":"x"}]`: true,
		`"numberMatched":1,"links":[{"rel":"next"}]`: false, `"totalFeatures":"unknown"`: false,
		`"exceededTransferLimit":false`: false, `"links":"none"`: false,
	} {
		got := mustRead(t, put(t, "a.geojson", `{"type":"FeatureCollection",`+features+`,`+members+`}`), "")
		equal(t, members, got.notes.Has(note.ValuesUnread), isPage)
	}
}

func TestGermanCadastre(t *testing.T) {
	answer := func(counts, system string) string {
		return put(t, "a.gml", `<wfs:FeatureCollection `+counts+` xmlns:wfs="http://www.opengis.net/wfs/2.0"
			xmlns:gml="http://www.opengis.net/gml/3.2" xmlns:x="urn:x"><wfs:member><x:site gml:id="s"><x:g>
			<gml:Point srsName="urn:adv:crs:`+system+`"><gml:pos>3500000 5600000</gml:pos></gml:Point>
			</x:g></x:site></wfs:member></wfs:FeatureCollection>`)
	}
	got := mustRead(t, answer(`numberMatched="9" numberReturned="1"`, "DE_DHDN_3GK3_HE100*DE_DHHN92_NH"), "")
	equal(t, "CRS", got.schema.CRS, "EPSG:31467")
	equal(t, "place", geometriesOf(got)[0].Coords, []float64{3500000, 5600000})
	wantSaid(t, got.notes, "1 of 9 features")
	got = mustRead(t, answer(`numberMatched="1" numberReturned="1"`, "ETRS89_UTM33"), "")
	equal(t, "CRS", got.schema.CRS, "EPSG:25833")
	wantNotes(t, got.notes)
}
