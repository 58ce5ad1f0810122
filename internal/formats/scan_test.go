package formats

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// cells is a layer.Sink that spells its values as read does.
type cells struct {
	kind  layer.Type
	texts []string
}

func (c *cells) SetInt(row int, value int64)     { c.Set(row, value) }
func (c *cells) SetFloat(row int, value float64) { c.Set(row, value) }

func (c *cells) SetBytes(row int, value []byte) {
	switch c.kind {
	case "":
		c.texts[row] = must(geom.ParseWKB(value)).WKT()
	case layer.Text:
		c.Set(row, string(value))
	default:
		c.Set(row, value)
	}
}

func (c *cells) Set(row int, value any) {
	if value != nil {
		c.texts[row] = driver.TextOf(value, c.kind)
	} else if c.kind != "" {
		c.texts[row] = "NULL"
	}
}

// scan is read through a scanner. It goes backwards, in steps that fit no page.
func scan(path string) (dataset, error) {
	s, err := Scan(path, layer.ReadOptions{})
	if err != nil {
		return dataset{}, err
	}
	defer driver.CloseQuietly(s)
	got, cursor := dataset{s.Schema(), make([]string, s.Rows()), s.Notes()}, s.NewCursor()
	const step = 37
	for end := len(got.rows); end > 0; end -= step {
		first := max(0, end-step)
		sinks := make([]layer.Sink, got.schema.Width())
		for i := range sinks {
			column := &cells{texts: make([]string, step)}
			if i < len(got.schema.Fields) {
				column.kind = got.schema.Fields[i].Type
			}
			sinks[i] = column
		}
		if err := cursor.Read(int64(first), end-first, sinks); err != nil {
			return dataset{}, err
		}
		for row := range end - first {
			var texts []string
			for _, sink := range sinks {
				if column := sink.(*cells); column.kind != "" || column.texts[row] != "" {
					texts = append(texts, column.texts[row])
				}
			}
			got.rows[first+row] = strings.Join(texts, "|")
		}
	}
	return got, nil
}

func wantScannedAsRead(t *testing.T, path string) {
	t.Helper()
	got, err := scan(path)
	if err != nil {
		t.Fatal(err)
	}
	want := mustRead(t, path, "")
	equal(t, "schema", got.schema, want.schema)
	equal(t, "notes", fmt.Sprint(got.notes), fmt.Sprint(want.notes))
	equal(t, "rows", len(got.rows), len(want.rows))
	for i := 0; i < len(want.rows) && !t.Failed(); i++ {
		equal(t, fmt.Sprint("row ", i), got.rows[i], want.rows[i])
	}
}

// varied has ogr2ogr write some rows of every type, whose lengths run from a few bytes to several pages.
func varied(t *testing.T, name string, rows int, shapes ...string) string {
	t.Helper()
	random := rand.New(rand.NewPCG(3, 3))
	var text strings.Builder
	text.WriteString("WKT,small,whole,large,single,real,flag,day,zoned,local,words\n")
	for i := range rows {
		if i%11 == 10 {
			text.WriteString(",,,,,,,,,,\n")
			continue
		}
		length := random.IntN(20)
		if i%7 == 0 && Extension(name) == ".gpkg" {
			length = random.IntN(5000)
		}
		moment := time.Unix(random.Int64N(4e9)-1e9, int64(i%3)*125e6).UTC()
		fmt.Fprintf(&text, "%q,%d,%d,%d,%g,%g,%d,%s,%s%s,%[9]s,%[11]s\n", shapes[i%len(shapes)],
			i%300-150, random.Int32()>>(i%32), random.Int64N(1e17)>>(i%60)*int64(1-i%3),
			float32(i)/10, math.Round(random.NormFloat64()*1e4)/[]float64{1, 100, 7}[i%3], i%2,
			moment.Format(time.DateOnly), moment.Format("2006-01-02T15:04:05.999"), []string{"Z", "+05:45"}[i%2],
			strings.Repeat([]string{"ab", "é"}[i%2], length))
	}
	csv := put(t, "v.csv", text.String())
	put(t, csv+"t",
		"WKT,Integer(Int16),Integer,Integer64,Real(Float32),Real,Integer(Boolean),Date,DateTime,DateTime,String")
	path := filepath.Join(t.TempDir(), name)
	run(t, "ogr2ogr", path, csv, "-oo", "KEEP_GEOM_COLUMNS=NO", "-a_srs", "EPSG:4547", "-lco",
		"SPATIAL_INDEX=NO")
	return path
}

var (
	scannedLines    = []string{"LINESTRING(0 0,1 1,2 0.1)", "MULTILINESTRING((0 0,1 1),(2 2,3 3,4 2))"}
	scannedPolygons = []string{
		"POLYGON((0 0,0 1,1 1,0 0))", "POLYGON((0 0,2 2,2 0,0 2,0 0))",
		"POLYGON((0 0,0 9,9 9,9 0,0 0),(1 1,2 1,2 2,1 1))",
		"MULTIPOLYGON(((0 0,0 1,1 1,0 0)),((5 5,5 6,6 6,5 5)))",
	}
)

func TestScannersGiveWhatReadersDo(t *testing.T) {
	others := []string{"POINT(1 2)", "POINT ZM(1 2 3 4)", "MULTIPOINT Z(1 2 3,4 5 6)", "POINT EMPTY", "POLYGON EMPTY"}
	t.Run("GeoPackage", func(t *testing.T) {
		path := varied(t, "a.gpkg", 6000, slices.Concat(others, scannedLines, scannedPolygons)...)
		wantScannedAsRead(t, path)
		for _, edit := range []string{
			`DELETE FROM v WHERE fid % 5 = 0 OR fid BETWEEN 100 AND 900`,
			`ALTER TABLE v ADD COLUMN added BLOB`,
			`PRAGMA page_size = 512; VACUUM`,
			`PRAGMA page_size = 65536; VACUUM`,
			`DELETE FROM v`,
		} {
			t.Run(edit, func(t *testing.T) {
				execSQL(path, edit)
				wantScannedAsRead(t, path)
			})
		}
	})
	for name, shapes := range map[string][]string{
		"points": {"POINT(1 2)"}, "multipoints": {"MULTIPOINT(1 2,3 4)", "MULTIPOINT(1 2)"},
		"lines": scannedLines, "polygons": scannedPolygons,
	} {
		t.Run("a shapefile of "+name, func(t *testing.T) { wantScannedAsRead(t, varied(t, "a.shp", 500, shapes...)) })
	}
}

func TestScannersLeaveOddValuesToReaders(t *testing.T) {
	wantIrregular := func(t *testing.T, path string) {
		t.Helper()
		if _, err := scan(path); !errors.Is(err, layer.ErrIrregular) {
			t.Errorf("scanning gave %v", err)
		}
	}
	plain := contentOf(varied(t, "a.gpkg", 20, "POINT(1 2)"))
	for _, values := range []string{
		"(small) VALUES (40000)", "(whole) VALUES (1.5)", "(real) VALUES ('n/a')", "(flag) VALUES (2)",
		"(day) VALUES ('2023-02-29')", "(zoned) VALUES ('2024-01-01T00:00:00')", "(words) VALUES (CAST(x'ff' AS TEXT))",
		"(local) VALUES ('2024-01-01 00:00')",
	} {
		t.Run(values, func(t *testing.T) {
			path := put(t, "a.gpkg", plain)
			execSQL(path, "INSERT INTO v "+values)
			wantIrregular(t, path)
		})
	}
	t.Run("a default for older rows", func(t *testing.T) {
		path := put(t, "a.gpkg", plain)
		execSQL(path, "ALTER TABLE v ADD COLUMN added INTEGER DEFAULT 5")
		wantIrregular(t, path)
	})
	t.Run("a curve", func(t *testing.T) { wantIrregular(t, varied(t, "a.gpkg", 2, "CIRCULARSTRING(0 0,1 1,2 0)")) })
	t.Run("heights", func(t *testing.T) { wantIrregular(t, varied(t, "a.shp", 2, "POINT Z(1 2 3)")) })
	for name, table := range map[string]string{
		"a deleted record": strings.Replace(oneFieldDBF(0, "v", 'N', 4, "1", "2"), " 2", "*2", 1),
		"words in numbers": oneFieldDBF(0, "v", 'N', 4, "1", "n/a"),
	} {
		t.Run(name, func(t *testing.T) {
			path := varied(t, "a.shp", 2, "POINT(1 2)")
			put(t, strings.TrimSuffix(path, "shp")+"dbf", table)
			wantIrregular(t, path)
		})
	}
}

// A scanner may refuse a damaged file, and must not crash on one, or give other rows than the reader does.
func TestScannersOnDamagedFiles(t *testing.T) {
	for _, name := range []string{"a.gpkg", "a.shp"} {
		t.Run(name, func(t *testing.T) {
			path, random := varied(t, name, 40, scannedPolygons...), rand.New(rand.NewPCG(4, 4))
			whole, scanned := contentOf(path), 0
			for range 150 {
				damaged := []byte(whole)
				for range 1 + len(whole)/20_000 {
					damaged[len(whole)-1-random.IntN(len(whole)*2/3)] ^= 1 << random.IntN(8)
				}
				put(t, path, string(damaged))
				if _, err := scan(path); err == nil {
					scanned++
					wantScannedAsRead(t, path)
				}
			}
			if scanned == 0 || scanned == 150 {
				t.Errorf("%d of the files were scanned", scanned)
			}
		})
	}
}
