package formats

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

var writable = []string{".gpkg", ".shp", ".gdb", ".geojson", ".fgb", ".kml"}

// columnOf is one field of every row, by name.
func columnOf(got dataset, name string) (values []string) {
	at := slices.IndexFunc(got.schema.Fields, func(f layer.Field) bool { return f.Name == name })
	for _, row := range got.rows {
		values = append(values, strings.Split(row, "|")[at])
	}
	return values
}

func isLossyAbout(notes note.List, word string) bool {
	return slices.ContainsFunc(notes, func(n note.Note) bool {
		return n.Code == note.Lossy && strings.Contains(n.Message, word)
	})
}

// Every value reads back the same, or a note names its field.
func TestValuesAreKeptOrReported(t *testing.T) {
	moment := time.Date(1969, 12, 31, 23, 59, 58, 0, time.UTC)
	for name, c := range map[string]struct {
		field  layer.Field
		values []any
		// lossy lists the formats that cannot keep it.
		lossy string
	}{
		"text":      {layer.Field{Type: layer.Text, Width: 2}, []any{"白云村 <&\"é\\>", nil}, ""},
		"long text": {layer.Field{Type: layer.Text}, []any{strings.Repeat("地", 30_000)}, ".shp"},
		"integers":  {layer.Field{Type: layer.Int, Subtype: "int16", Width: 2}, []any{int64(-100_000), nil}, ""},
		"64 bits":   {layer.Field{Type: layer.Int}, []any{int64(math.MaxInt64), int64(math.MinInt64)}, ".gdb .kml"},
		"doubles": {layer.Field{Type: layer.Float, Width: 4, Precision: 1},
			[]any{math.Pi, -1e-20, 1e21, 0.1 + 0.2, 5.0, nil}, ""},
		"extremes":     {layer.Field{Type: layer.Float}, []any{1e300, 1e-300}, ".shp"},
		"infinity":     {layer.Field{Type: layer.Float}, []any{math.Inf(1), 1.5}, ".shp .geojson .kml"},
		"float32":      {layer.Field{Type: layer.Float, Subtype: "float32"}, []any{0.1}, ""},
		"past float32": {layer.Field{Type: layer.Float, Subtype: "float32"}, []any{0.123456789012}, ""},
		"booleans":     {layer.Field{Type: layer.Bool}, []any{true, false, nil}, ".shp .gdb"},
		"dates":        {layer.Field{Type: layer.Date}, []any{moment.Truncate(24 * time.Hour), nil}, ".gdb .fgb .kml"},
		"times":        {layer.Field{Type: layer.Time}, []any{90 * time.Minute}, ".gpkg .shp .gdb .fgb .geojson .kml"},
		"timestamps":   {layer.Field{Type: layer.Timestamp}, []any{moment}, ".shp .gdb .geojson .kml"},
		"instants":     {layer.Field{Type: layer.TimestampTZ}, []any{moment}, ".shp .gdb .geojson .kml"},
		"microseconds": {layer.Field{Type: layer.Timestamp}, []any{moment.Add(time.Microsecond)},
			".gpkg .shp .gdb .fgb .geojson .kml"},
		"bytes": {layer.Field{Type: layer.Blob}, []any{[]byte{0, 255}}, ".shp .geojson .kml"},
	} {
		for _, ext := range writable {
			t.Run(name+ext, func(t *testing.T) {
				c.field.Name = "subject"
				var rows [][]any
				var want []string
				for i, value := range c.values {
					rows, want = append(rows, []any{value, "POINT(1 2)"}), append(want, "NULL")
					if value != nil {
						want[i] = driver.TextOf(value, c.field.Type)
					}
				}
				path, notes := mustWrite(t, "o"+ext, output([]layer.Field{c.field}, rows...))
				got := mustRead(t, path, "")
				kept := slices.Equal(columnOf(got, "subject"), want) &&
					strings.HasSuffix(got.fields(), string(c.field.Type))
				reported := isLossyAbout(notes, "subject")
				if !kept && !reported || reported && !strings.Contains(c.lossy, ext) {
					t.Errorf("read back %s %.200q with the notes %v", got.fields(), got.rows, notes)
				}
			})
		}
	}
}

func TestGeometryIsKeptOrReported(t *testing.T) {
	const triangle = "((0 0,0 1,1 0,0 0))"
	for _, c := range []struct {
		formats   string
		in, want  []string
		saysLossy string
	}{
		{".gpkg .shp .fgb .geojson .kml", []string{"POINT(0.12345678901234568 1e-9)"}, nil, ""},
		{".gpkg .shp .fgb", []string{"LINESTRING ZM (0 0 1 2,1 1 3 4)"}, nil, ""},
		{".gpkg .shp .fgb", []string{"POINT M (0 0 2)"}, nil, ""},
		{".geojson .kml", []string{"POINT ZM (0 0 1 2)"}, []string{"POINT Z (0 0 1)"}, "M values"},
		{".gpkg .fgb", []string{"POLYGON" + triangle, "MULTIPOLYGON(" + triangle + ")"},
			[]string{"MULTIPOLYGON(" + triangle + ")", "MULTIPOLYGON(" + triangle + ")"}, ""},
		{".gpkg .shp .fgb", []string{"POINT(1 2)", "MULTIPOINT((3 4))"},
			[]string{"MULTIPOINT((1 2))", "MULTIPOINT((3 4))"}, ""},
		{".gpkg .fgb .geojson .kml", []string{"POINT(9 9)", "LINESTRING(0 0,1 1)", "POINT(1 1)"}, nil, ""},
		{".gpkg .geojson .kml", []string{"POINT(1 2)", "POINT Z (1 2 3)"}, nil, ""},
		{".shp .fgb", []string{"POINT(1 2)", "POINT Z (1 2 3)"},
			[]string{"POINT Z (1 2 0)", "POINT Z (1 2 3)"}, "zeros"},
		{".gpkg .shp .geojson .kml", []string{"", "POINT(1 2)"}, nil, ""},
		{".gpkg .geojson", []string{"POINT EMPTY", "POINT(1 2)"}, nil, ""},
		{".shp .kml", []string{"POLYGON EMPTY", "POINT(1 2)"}, []string{"", "POINT(1 2)"}, "empty"},
	} {
		for ext := range strings.FieldsSeq(c.formats) {
			t.Run(fmt.Sprint(c.in, ext), func(t *testing.T) {
				path, notes := mustWrite(t, "o"+ext, shapes(c.in...))
				if c.want == nil {
					c.want = c.in
				}
				got := mustRead(t, path, "")
				equal(t, "rows", len(got.rows), len(c.want))
				for i, row := range got.rows {
					wkt := strings.Join(strings.Split(row, "|")[len(got.schema.Fields):], "")
					equal(t, "geometry", strings.Replace(wkt, "0.000000001", "1e-9", 1), c.want[i])
				}
				equal(t, fmt.Sprint(notes), isLossyAbout(notes, c.saysLossy), c.saysLossy != "")
			})
		}
	}
}

func TestRowsWithoutGeometry(t *testing.T) {
	for _, ext := range []string{".fgb", ".gdb"} {
		path, notes := mustWrite(t, "o"+ext, shapes("POINT(9 9)", "", "POINT(1 1)"))
		want := []string{"0", "1", "2"}
		if isLossyAbout(notes, "left out") {
			want = []string{"0", "2"}
		}
		equal(t, ext, columnOf(mustRead(t, path, ""), "n"), want)
	}
}

func TestEmptyDatasets(t *testing.T) {
	for _, ext := range writable {
		path, _ := mustWrite(t, "o"+ext, shapes())
		equal(t, ext, len(mustRead(t, path, "").rows), 0)
		path, _ = mustWrite(t, "o"+ext, output(nil, []any{"POINT(1 2)"}))
		equal(t, "no fields in "+ext, len(mustRead(t, path, "").rows), 1)
	}
}

func TestWhatAFormatCannotHold(t *testing.T) {
	plain := shapes("")
	plain.Schema.HasGeometry = false
	for _, c := range []struct {
		formats string
		out     layer.Output
	}{{".shp .gdb", shapes("POINT(1 2)", "LINESTRING(0 0,1 1)")}, {".shp .fgb .kml", plain}, {".dxf .gpx", shapes()}} {
		for ext := range strings.FieldsSeq(c.formats) {
			_, err := Write(filepath.Join(t.TempDir(), "o"+ext), c.out)
			wantFault(t, err, fault.InvalidArgument)
		}
	}
}

func TestShapefileNamesAndSize(t *testing.T) {
	var fields []layer.Field
	for name := range strings.FieldsSeq("population_2010 population_2020 population 地类名称一 地类名称二") {
		fields = append(fields, layer.Field{Name: name, Type: layer.Text, Width: 254})
	}
	out := output(fields, []any{"a", "b", "c", "d", "e", "POINT(1 2)"})
	path, notes := mustWrite(t, "o.shp", out)
	equal(t, "fields", strings.ReplaceAll(mustRead(t, path, "").fields(), " VARCHAR", ""),
		"populati_2, populati_3, population, 地类名, 地类_2")
	equal(t, "code page", contentOf(driver.Stem(path)+".cpg"), "UTF-8")
	wantSaid(t, notes, "population_2020 → populati_3")

	out.Each = func(yield func(layer.Row) error) error {
		for range 2_000_000 {
			must(0, yield(layer.Row{}))
		}
		return nil
	}
	_, err := Write(filepath.Join(t.TempDir(), "o.shp"), out)
	wantFault(t, err, fault.Limit)
}

func TestFieldsNamedLikeTheFormatsOwn(t *testing.T) {
	for name, values := range map[string][]any{
		"rising":   {int64(3), int64(70)},
		"repeated": {int64(1), int64(1)},
		"falling":  {int64(2), int64(1)},
		"text":     {"a", "b"},
	} {
		for _, ext := range []string{".gpkg", ".gdb"} {
			t.Run(name+ext, func(t *testing.T) {
				var fields []layer.Field
				var first, second []any
				for field := range strings.FieldsSeq("fid OBJECTID Shape geom Shape_Area Shape_Length") {
					fields = append(fields, layer.Field{
						Name: field,
						Type: map[bool]layer.Type{true: layer.Text, false: layer.Int}[name == "text"],
					})
					first, second = append(first, values[0]), append(second, values[1])
				}
				const square = "POLYGON((0 0,0 1,1 1,1 0,0 0))"
				path, notes := mustWrite(t, "o"+ext, output(fields, append(first, square), append(second, square)))
				got := mustRead(t, path, "")
				for _, field := range fields {
					if _, after, renamed := strings.Cut(fmt.Sprint(notes), field.Name+" → "); renamed {
						field.Name = after[:strings.IndexAny(after, ",.")]
					}
					equal(t, field.Name, columnOf(got, field.Name),
						[]string{fmt.Sprint(values[0]), fmt.Sprint(values[1])})
				}
			})
		}
	}
}

func TestLayersAliasesAndDomains(t *testing.T) {
	landUse := func(name, label string) layer.Output {
		domain := &layer.Domain{Name: "uses", Codes: []layer.CodedValue{{Code: "01", Label: label}}}
		classes := &layer.Domain{
			Name:  "classes",
			Codes: []layer.CodedValue{{Code: "1", Label: "first"}, {Code: "2", Label: "second"}},
		}
		out := output([]layer.Field{
			{Name: "land", Type: layer.Text, Alias: "地类", Width: 12, Domain: domain},
			{Name: "class", Type: layer.Int, Subtype: "int16", Domain: classes},
		}, []any{"01", int64(2), ""})
		out.Name, out.Schema.HasGeometry = name, name == "plots"
		return out
	}
	for _, ext := range []string{".gpkg", ".gdb"} {
		t.Run(ext, func(t *testing.T) {
			path, _ := mustWrite(t, "o"+ext, landUse("plots", "forest"))
			for _, out := range []layer.Output{landUse("owners", "forest"), landUse("plots", "meadow")} {
				_, notes := mustWrite(t, path, out)
				wantNotes(t, notes)
			}
			equal(t, "entries", entryNames(t, path), "owners:table plots:vector")
			for name, label := range map[string]string{"owners": "forest", "plots": "meadow"} {
				got := mustRead(t, path, name)
				wantRows(t, got, "1|01|2")
				land, class := got.schema.Fields[1], got.schema.Fields[2]
				equal(t, name, []any{
					land.Alias, land.Width, land.Domain.Codes[0].Label, class.Subtype, len(class.Domain.Codes),
				}, []any{"地类", 12, label, "int16", 2})
			}
		})
	}
	_, notes := mustWrite(t, "o.shp", landUse("plots", "forest"))
	wantSaid(t, notes, "aliases of: land", "domains of: land, class")
}

func TestReplacingALayerThatWasRenamed(t *testing.T) {
	for _, name := range []string{"2020 plots", "order"} {
		out := shapes("POINT(1 2)")
		out.Name = name
		path, notes := mustWrite(t, "o.gdb", out)
		equal(t, "note", notes.Has(note.FieldsRenamed), true)
		mustWrite(t, path, out)
		equal(t, "layers", len(must(List(path, layer.ReadOptions{}))), 1)
	}
}

func TestOtherProgramsSeeTheCRSAndTheAxes(t *testing.T) {
	for _, ext := range writable {
		out := shapes("POINT(114 30)")
		if ext != ".kml" {
			out.Schema.CRS, out.Geographic = "EPSG:4547", false
		}
		path, _ := mustWrite(t, "o"+ext, out)
		equal(t, ext, mustRead(t, path, "").schema.CRS, out.Schema.CRS)
		report := run(t, "ogrinfo", "-ro", "-al", path)
		if !strings.Contains(report, "POINT (114") ||
			!strings.Contains(report, strings.Replace(out.Schema.CRS, ":", `",`, 1)) {
			t.Errorf("ogrinfo says of %s:\n%s", ext, report)
		}
	}
}

func TestFailuresAreErrors(t *testing.T) {
	stop := errors.New("the rows ran out")
	for _, ext := range writable {
		out := shapes("POINT(1 2)")
		_, err := Write(filepath.Join(t.TempDir(), "missing", "deeper", "o"+ext), out)
		wantFault(t, err, fault.Internal)
		out.Each = func(func(layer.Row) error) error { return stop }
		if _, err := Write(filepath.Join(t.TempDir(), "o"+ext), out); !errors.Is(err, stop) {
			t.Errorf("%s gives %v", ext, err)
		}
	}
	if _, err := os.Stat("/dev/full"); err == nil {
		path := filepath.Join(t.TempDir(), "o.geojson")
		must(0, os.Symlink("/dev/full", path))
		_, err := Write(path, shapes("POINT(1 2)"))
		wantFault(t, err, fault.Limit)
	}
}
