package formats

import (
	"database/sql"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/mapinfo"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

func TestRecognise(t *testing.T) {
	for name, want := range map[string]string{
		"a/B.SHP":       "Shapefile",
		"a.dbf":         "dBASE",
		"x.osm.pbf":     "OSM PBF or XML",
		"city.GDB/":     "File Geodatabase",
		"a.dwg":         "DWG",
		"a.shx":         "",
		"a.prj":         "",
		"a.csv":         "CSV",
		"a.xlsx":        "Excel",
		"._a.shp":       "",
		"a.gdb":         "",
		"a.shp/":        "",
		"a.tif.vat.dbf": "",
		"a.tif.ovr":     "",
	} {
		got := ""
		if format := Lookup(strings.TrimSuffix(name, "/"), strings.HasSuffix(name, "/")); format != nil {
			got = format.Name
		}
		equal(t, name, got, want)
	}
	_, err := List(put(t, "plan.dgn", "V8"), layer.ReadOptions{})
	wantFault(t, err, fault.Unreadable)
}

func TestParts(t *testing.T) {
	dir := t.TempDir()
	for name := range strings.FieldsSeq("a.shp A.DBF a.Shx a.prj a.txt ab.dbf b.shp B.shp B.dbf r.tif r.TFW " +
		"r.tif.aux.xml r.tif.ovr r.tif.msk g.gpkg g.gpkg-wal g.gpkg-shm") {
		put(t, filepath.Join(dir, name), "x")
	}
	for name, want := range map[string]string{
		"a.shp":  "A.DBF a.Shx a.prj a.shp",
		"g.gpkg": "g.gpkg g.gpkg-wal",
		"r.tif":  "r.TFW r.tif r.tif.aux.xml r.tif.msk r.tif.ovr",
		"B.shp":  "B.dbf B.shp",
	} {
		equal(
			t,
			name,
			strings.ReplaceAll(
				strings.Join(must(Parts(filepath.Join(dir, name), layer.ReadOptions{})), " "),
				dir+"/",
				"",
			),
			want,
		)
	}
}

func TestFormatsReadAlikeAndLeaveNoTrace(t *testing.T) {
	withFID := []string{"1|" + placeRows[0], "2|" + placeRows[1]}
	for _, c := range []struct {
		name    string
		options []string
		want    []string
	}{
		{"a.shp", []string{"-lco", "ENCODING=UTF-8"}, placeRows},
		{"a.gpkg", nil, withFID},
		{"a.fgb", []string{"-lco", "SPATIAL_INDEX=NO"}, placeRows},
		{"a.geojsonl", nil, placeRows},
		{"a.kml", []string{"-f", "KML"}, placeRows},
		{"a.tab", []string{"-lco", "ENCODING=CP1252", "-lco", "BOUNDS=-1000,-1000,1000,1000"}, placeRows},
		{"a.mif", []string{"-lco", "ENCODING=CP1252"}, placeRows},
		{"a.gml", nil, []string{"places.0|" + placeRows[0], "places.1|" + placeRows[1]}},
		{"guessed.gml", []string{"-dsco", "XSISCHEMA=OFF"},
			[]string{"places.0|" + placeRows[0], "places.1|" + placeRows[1]}},
		{"old.gml", []string{"-dsco", "FORMAT=GML2"}, []string{"places.0|" + placeRows[0], "places.1|" + placeRows[1]}},
		{"a.gpx", []string{"-select", "name"}, []string{"Zürich|POINT(8.5 47.25)", "Genève|POINT(6 46)"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			path, scratch := convert(t, places, c.name, c.options...), t.TempDir()
			before := filesIn(filepath.Dir(path), "")
			equal(t, "entries", len(must(List(path, layer.ReadOptions{}))), 1)
			got := must(read(path, layer.ReadOptions{Scratch: scratch}))
			wantRows(t, got, c.want...)
			wantNotes(t, got.notes)
			if !strings.Contains(got.schema.CRS, "4326") && !strings.Contains(got.schema.CRS, "84") {
				t.Errorf("the CRS is %q", got.schema.CRS)
			}
			equal(t, "folder unchanged", maps.Equal(filesIn(filepath.Dir(path), ""), before), true)
			equal(t, "temporary files", len(must(os.ReadDir(scratch))), 0)
		})
	}
}

// Wherever a file is cut, it is an error or it still reads the same.
func TestCutFiles(t *testing.T) {
	var features []string
	for i := range 40 {
		features = append(features, fmt.Sprintf(`{"type":"Feature","properties":{"name":"line %d","number":%d},`+
			`"geometry":{"type":"LineString","coordinates":[[%d,1],[2,3.125],[4,15.125]]}}`, i, 1000+i, i))
	}
	lines := `{"type":"FeatureCollection","features":[` + strings.Join(features, ",") + `]}`
	for _, name := range strings.Fields(
		"a.shp a.gpkg a.fgb a.geojson a.kml a.gml a.gpx a.tab a.mif a.dxf a.gdb a.shp.zip") {
		t.Run(name, func(t *testing.T) {
			options := map[string][]string{
				"a.gdb": {"-f", "OpenFileGDB"},
				"a.kml": {"-f", "KML"},
				"a.dxf": {"-skipfailures"},
			}[name]
			path := convert(t, lines, name, options...)
			opts := layer.ReadOptions{Layer: must(List(path, layer.ReadOptions{}))[0].Name}
			whole := must(read(path, opts))
			equal(t, "rows", len(whole.rows), 40)
			for _, part := range must(Parts(path, layer.ReadOptions{})) {
				ext := driver.Extension(part)
				if ext == ".prj" || ext == ".xsd" || name == "a.gdb" && !strings.Contains(part, "a00000009") {
					continue
				}
				content := contentOf(part)
				for _, size := range cutSizes(len(content)) {
					put(t, part, content[:size])
					got, err := read(path, opts)
					if err != nil {
						wantFault(t, err, fault.Unreadable)
					} else if !slices.Equal(got.rows, whole.rows) && !got.notes.Has(note.ValuesUnread) {
						t.Errorf("%s cut to %d of %d bytes reads %d rows with no error",
							filepath.Base(part), size, len(content), len(got.rows))
					}
				}
				put(t, part, content)
			}
		})
	}
}

func cutSizes(size int) []int {
	sizes := []int{size - 1, size - 3, size - 9}
	for i := range 23 {
		sizes = append(sizes, size*i/23)
	}
	return slices.DeleteFunc(sizes, func(n int) bool { return n < 0 })
}

func TestGeoPackage(t *testing.T) {
	path := convert(t, places, "a.gpkg")
	run(t, "ogr2ogr", "-update", "-nln", "counts", "-nlt", "NONE", path, put(t, "p.geojson", places))
	run(t, "ogr2ogr", "-update", "-nln", "layer_styles", "-nlt", "NONE", path, put(t, "p.geojson", places))
	equal(t, "entries", entryNames(t, path), "places:vector counts:table")
	_, err := Open(path, layer.ReadOptions{})
	wantFault(t, err, fault.Ambiguous)
	_, err = Open(path, layer.ReadOptions{Layer: "plaecs"})
	wantFault(t, err, fault.NotFound)

	t.Run("values of another type than their column's", func(t *testing.T) {
		execSQL(path,
			`INSERT INTO counts (pop) VALUES ('n/a'), (1.5), (5000000000); UPDATE counts SET code = NULL, name = NULL`)
		got := mustRead(t, path, "counts")
		wantRows(t, got, "1|NULL|NULL|12", "2|NULL|NULL|30", "3|NULL|NULL|NULL", "4|NULL|NULL|1.5",
			"5|NULL|NULL|5000000000")
		wantSaid(t, got.notes, `"n/a"`)
	})
	t.Run("edits still in the log", func(t *testing.T) {
		editor := must(sql.Open("sqlite", path))
		defer driver.CloseQuietly(editor)
		must(editor.Exec(`PRAGMA journal_mode = WAL; DELETE FROM counts WHERE fid > 1`))
		wantRows(t, mustRead(t, path, "counts"), "1|NULL|NULL|12")
	})
	t.Run("WAL mode makes no files", func(t *testing.T) {
		r := must(Open(path, layer.ReadOptions{Layer: "places"}))
		defer driver.CloseQuietly(r)
		must(r.Next())
		equal(t, "files", len(filesIn(filepath.Dir(path), "")), 1)
	})
}

func TestCurvesFloatsAndZones(t *testing.T) {
	csv := put(t, "c.csv", "WKT,f,at\n"+`"CIRCULARSTRING(0 0,1 0,2 0)",0.1,2024-02-01T10:00:00+05:30`+"\n"+
		`"TIN Z(((0 0 1,0 1 1,1 0 1,0 0 1)))",,`)
	put(t, csv+"t", "WKT,Real(Float32),DateTime")
	path := filepath.Join(t.TempDir(), "c.gpkg")
	run(t, "ogr2ogr", path, csv, "-oo", "KEEP_GEOM_COLUMNS=NO")
	got := mustRead(t, path, "")
	wantRows(t, got, "1|0.1|2024-02-01T10:00:00+05:30|LINESTRING(0 0,1 0,2 0)",
		"2|NULL|NULL|MULTIPOLYGON Z (((0 0 1,0 1 1,1 0 1,0 0 1)))")
	equal(t, "CRS", got.schema.CRS, "")
	wantNotes(t, got.notes, note.CurvesLinearised)
}

func TestZip(t *testing.T) {
	shapefile := filepath.Dir(convert(t, places, "p.shp"))
	chinese := map[string]string{}
	for name, content := range filesIn(shapefile, "") {
		chinese[encode(`数据\土地利用现状`, "GBK")+driver.Extension(name)] = content
	}
	path := put(t, "a.zip",
		zipOf(filesIn(shapefile, "2020/"), filesIn(shapefile, "2021/"), filesIn(shapefile, "__MACOSX/"), chinese,
			filesIn(filepath.Dir(convert(t, places, "c.gdb", "-f", "OpenFileGDB")), "data/"),
			map[string]string{"p.lyr": "", "about.json": "{}"}))
	equal(t, "entries", entryNames(t, path), "2020/p.shp:vector 2021/p.shp:vector places:vector 土地利用现状:vector")
	wantRows(t, mustRead(t, path, "2021/p.shp"), placeRows...)
	wantRows(t, mustRead(t, path, "土地利用现状"), placeRows...)
	equal(t, "fields", mustRead(t, path, "places").fields(), "OBJECTID BIGINT, name VARCHAR, code VARCHAR, pop BIGINT")
	_, err := Open(path, layer.ReadOptions{})
	wantFault(t, err, fault.Ambiguous)
}

func TestGeodatabaseWithAMissingTable(t *testing.T) {
	path := convert(t, places, "c.gdb", "-f", "OpenFileGDB")
	run(t, "ogr2ogr", "-update", "-nln", "other", path, put(t, "p.geojson", places))
	must(0, os.Remove(filepath.Join(path, "a00000009.gdbtable")))
	_, err := Open(path, layer.ReadOptions{})
	wantFault(t, err, fault.Ambiguous)
	_, err = Open(path, layer.ReadOptions{Layer: "places"})
	wantFault(t, err, fault.Unreadable)
}

func TestGeodatabaseTimesBefore1970(t *testing.T) {
	path := convert(t, strings.Replace(places, `"pop":12`, `"built":"1950-06-01T00:00:00"`, 1), "c.gdb", "-f",
		"OpenFileGDB")
	equal(t, "time", strings.TrimSuffix(columnOf(mustRead(t, path, ""), "built")[0], "Z"), "1950-06-01T00:00:00")
}

func TestMultipatch(t *testing.T) {
	csv := put(t, "m.csv", "WKT,n\n"+`"TIN Z(((0 0 1,0 1 1,1 0 1,0 0 1)))",1`)
	path := driver.Stem(csv) + ".shp"
	run(t, "ogr2ogr", path, csv, "-select", "n", "-lco", "SHPT=MULTIPATCH")
	wantRows(t, mustRead(t, path, ""), "1|MULTIPOLYGON Z (((0 0 1,0 1 1,1 0 1,0 0 1)))")
}

func TestMapInfoInUndeclaredGBK(t *testing.T) {
	path := convert(t, strings.NewReplacer("Zürich", "乔木林地", "Genève", "白云村委会").Replace(places), "a.tab", "-lco",
		"ENCODING=CP936")
	put(t, path, mapinfo.MapInfoCharset.ReplaceAllString(contentOf(path), `Charset "Neutral"`))
	got := mustRead(t, path, "")
	wantRows(t, got, "乔木林地|007|12|POINT(8.5 47.25)", "白云村委会|012|30|POINT(6 46)")
	wantNotes(t, got.notes, note.EncodingGuessed)
}
