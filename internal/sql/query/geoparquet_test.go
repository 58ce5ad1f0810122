package query_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/clib/proj"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// foreign writes a Parquet file with a DuckDB that has none of Alidade's code in it.
func (f *fixture) foreign(t *testing.T, sql, options string) string {
	t.Helper()
	db, err := duckdb.Open(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	file := filepath.Join(f.folder, "foreign.parquet")
	if err := db.Exec(fmt.Sprintf("COPY (%s) TO %s (FORMAT parquet, %s)",
		sql, duckdb.Text(file), options)); err != nil {
		t.Fatal(err)
	}
	return file
}

func described(column string) string {
	return "GEOPARQUET_VERSION 'NONE', KV_METADATA {geo: " +
		duckdb.Text(`{"version":"1.1.0","primary_column":"shape","columns":{"shape":`+column+`}}`) + "}"
}

func TestGeoParquetAsOthersWriteIt(t *testing.T) {
	grid, err := proj.JSON("EPSG:4547")
	if err != nil {
		t.Fatal(err)
	}
	const (
		point     = "SELECT ST_AsWKB('POINT(500000 3400000)'::GEOMETRY) AS shape"
		lonLat    = "SELECT ST_AsWKB('POINT(1 2)'::GEOMETRY) AS shape"
		typed     = "SELECT ST_SetCRS('POINT(500000 3400000)'::GEOMETRY, %s) AS shape"
		vertex    = "{x: 1::DOUBLE, y: 2::DOUBLE}"
		ring      = "[{x: 0::DOUBLE, y: 0::DOUBLE}, {x: 1, y: 0}, {x: 1, y: 1}, {x: 0, y: 0}]"
		bigEndian = "SELECT unhex('00000000013FF00000000000004000000000000000') AS shape"
	)
	for name, c := range map[string]struct{ sql, options, want string }{
		"WKB with a CRS": {point, described(`{"encoding":"WKB","crs":` + grid + `}`),
			"4547|POINT(500000 3400000)"},
		"no crs member is lon/lat": {lonLat, described(`{"encoding":"WKB"}`), "4326|POINT(1 2)"},
		"a null crs is unknown": {point, described(`{"encoding":"WKB","crs":null}`),
			"0|POINT(500000 3400000)"},
		"big-endian": {bigEndian, described(`{"encoding":"WKB"}`), "4326|POINT(1 2)"},
		"version 2": {fmt.Sprintf(typed, duckdb.Text(grid)), "GEOPARQUET_VERSION 'V2'",
			"4547|POINT(500000 3400000)"},
		"Parquet's type alone": {fmt.Sprintf(typed, duckdb.Text(grid)), "GEOPARQUET_VERSION 'NONE'",
			"4547|POINT(500000 3400000)"},
		"native points with z": {"SELECT {x: 1::DOUBLE, y: 2::DOUBLE, z: 3::DOUBLE} AS shape",
			described(`{"encoding":"point"}`), "4326|POINT Z (1 2 3)"},
		"native multipoints": {"SELECT [" + vertex + "] AS shape",
			described(`{"encoding":"multipoint"}`), "4326|MULTIPOINT((1 2))"},
		"native lines": {"SELECT " + ring + " AS shape", described(`{"encoding":"linestring"}`),
			"4326|LINESTRING(0 0,1 0,1 1,0 0)"},
		"native multipolygons": {"SELECT [[" + ring + "]] AS shape",
			described(`{"encoding":"multipolygon"}`), "4326|MULTIPOLYGON(((0 0,1 0,1 1,0 0)))"},
		"a covering, and a field called geom": {lonLat + ", {xmin: 1} AS bbox, 'text' AS geom",
			described(`{"encoding":"WKB","covering":{"bbox":{"xmin":["bbox","xmin"]}}}`), "4326|POINT(1 2)|text"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			d := &query.Dataset{File: f.foreign(t, c.sql, c.options)}
			if d.Meta, err = f.Adopt(d.File, query.Origin{}); err != nil {
				t.Fatal(err)
			}
			f.datasets["d"] = d
			if got := f.run(t, "SELECT ST_SRID(geom), * FROM d").rows; !slices.Equal(got, []string{c.want}) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestBrokenGeoParquetIsUnreadable(t *testing.T) {
	for name, c := range map[string]struct {
		sql, options string
		cut          int64
	}{
		"not WKB":        {"SELECT 'nonsense here'::BLOB AS shape", described(`{"encoding":"WKB"}`), 0},
		"wrong encoding": {"SELECT [1, 2] AS shape", described(`{"encoding":"polygon"}`), 0},
		"bad metadata":   {"SELECT 1", "KV_METADATA {geo: '{'}", 0},
		"cut short":      {"FROM range(1000)", "COMPRESSION zstd", 200},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			file := f.foreign(t, c.sql, c.options)
			if c.cut > 0 {
				if err := os.Truncate(file, c.cut); err != nil {
					t.Fatal(err)
				}
			}
			if _, err := f.Adopt(file, query.Origin{}); !fault.Is(err, fault.Unreadable) {
				t.Errorf("got %v", err)
			}
		})
	}
}

// Behind the guard, DuckDB itself may touch nothing outside the engine's folders.
func TestTheEngineIsConfined(t *testing.T) {
	f, elsewhere := newFixture(t), newFixture(t)
	f.datasets["d"] = elsewhere.save(t, "d", "SELECT 1")
	if _, err := f.try("FROM d"); !fault.Is(err, fault.Forbidden) {
		t.Errorf("reading gave %v", err)
	}
	statement, err := f.prepare("SELECT 1", f.datasets)
	if err != nil {
		t.Fatal(err)
	}
	defer statement.Close()
	if _, _, err := statement.Store(filepath.Join(elsewhere.folder, "x.parquet")); !fault.Is(err, fault.Forbidden) {
		t.Errorf("writing gave %v", err)
	}
}

// Behind the guard, DuckDB itself can read a lent file and cannot change it, by any name.
func TestALentFileCannotBeWritten(t *testing.T) {
	f, elsewhere := newFixture(t), newFixture(t)
	original := elsewhere.foreign(t, "SELECT 42 AS n", "COMPRESSION snappy")
	before, err := os.ReadFile(original)
	if err != nil {
		t.Fatal(err)
	}
	for name, statement := range map[string]string{
		"copy over it":           "COPY (SELECT 1) TO %[1]s (FORMAT parquet, USE_TMP_FILE false)",
		"rename over it":         "COPY (SELECT 1) TO %[1]s (FORMAT parquet, USE_TMP_FILE true)",
		"append to it":           "COPY (SELECT 1) TO %[1]s (FORMAT csv, APPEND)",
		"replace it by a folder": "COPY (SELECT 1 AS a, 2) TO %[1]s (FORMAT parquet, PARTITION_BY a, OVERWRITE)",
		"attach it":              "ATTACH %[1]s AS lent (TYPE duckdb); CREATE TABLE lent.t AS SELECT 1",
		"use its own path":       "COPY (SELECT 1) TO %[2]s (FORMAT parquet, USE_TMP_FILE false)",
	} {
		t.Run(name, func(t *testing.T) {
			standIn, release, err := duckdb.Lend(original, f.folder)
			if errors.Is(err, errors.ErrUnsupported) {
				t.Skip("files are copied on this system")
			} else if err != nil {
				t.Fatal(err)
			}
			defer release()
			rows, err := f.DB().All("FROM read_parquet(" + duckdb.Text(standIn) + ")")
			if fmt.Sprint(rows) != "[[42]]" {
				t.Fatalf("reading gave %v, %v", rows, err)
			}
			paths := strings.NewReplacer("%[1]s", duckdb.Text(standIn), "%[2]s", duckdb.Text(original))
			err = f.DB().Exec(paths.Replace(statement))
			if after, _ := os.ReadFile(original); !slices.Equal(before, after) {
				t.Errorf("the original has changed; the statement gave %v", err)
			}
		})
	}
}

func TestParquetTimesHaveTheZoneOfTheArrowSchema(t *testing.T) {
	// From pyarrow: schema([("n", int8()), ("t", timestamp("us", "America/New_York"))]).serialize().
	const schema = "/////8gAAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAAAAIAAABkAAAABAAAALT///8AAAEK" +
		"EAAAABwAAAAEAAAAAAAAAAEAAAB0AAAACAAMAAYACAAIAAAAAAACAAQAAAAQAAAAQW1lcmljYS9OZXdfWW9yawAAAAAQABQACAAGAAcADAAA" +
		"ABAAEAAAAAAAAQIQAAAAHAAAAAQAAAAAAAAAAQAAAG4AAAAIAAwACAAHAAgAAAAAAAABCAAAAA=="
	for name, c := range map[string]struct{ kind, schema, want string }{
		"microseconds":     {"TIMESTAMPTZ", schema, "[[2023-12-31 20:30:00-05]]"},
		"nanoseconds":      {"TIMESTAMPTZ_NS", schema, "[[2023-12-31 20:30:00-05]]"},
		"a damaged schema": {"TIMESTAMPTZ", schema[:80], "[[2024-01-01 01:30:00+00]]"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			sql := "SELECT 1 AS n, '2024-01-01 01:30:00Z'::" + c.kind + " AS t"
			d := &query.Dataset{File: f.foreign(t, sql, "KV_METADATA {'ARROW:schema': '"+c.schema+"'}")}
			var err error
			if d.Meta, err = f.Adopt(d.File, query.Origin{}); err != nil {
				t.Fatal(err)
			}
			statement, err := f.prepare("SELECT t::VARCHAR FROM d", map[string]*query.Dataset{"d": d})
			if err != nil {
				t.Fatal(err)
			}
			defer statement.Close()
			if rows, err := statement.All(); fmt.Sprint(rows) != c.want {
				t.Errorf("got %v and %v, want %s", rows, err, c.want)
			}
		})
	}
}
