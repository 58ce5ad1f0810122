package tools_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/project"
)

// largeFiles has ogr2ogr and DuckDB write the same 12,000 plots in each format that is read in place. Among them are
// bow ties, holes, missing geometry and a code for a missing value. The Parquet file also has NaN, and a false bbox.
func largeFiles(t *testing.T) (folder string) {
	t.Helper()
	folder = t.TempDir()
	db, err := duckdb.Open(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const plots = `SELECT i AS id, ['farm', 'wood', 'town'][i % 3 + 1] AS use,
		CASE WHEN i % 100 = 0 THEN -9999 ELSE i % 50 + 0.5 END::DOUBLE AS value, 100.5 AS area,
		format(CASE
			WHEN i % 1000 = 1 THEN 'POLYGON(({0} {1},{2} {3},{2} {1},{0} {3},{0} {1}))'
			WHEN i % 1000 = 2 THEN 'POLYGON(({0} {1},{0} {3},{2} {3},{2} {1},{0} {1}),({0}.2 {1}.2,{0}.8 {1}.2,{0}.8 {1}.8,{0}.2 {1}.2))'
			WHEN i % 1000 <> 3 THEN 'POLYGON(({0} {1},{0} {3},{2} {3},{2} {1},{0} {1}))' END,
			x, y, x + 10 + 5 * (i > 999 AND i % 10 = 4)::INT, y + 10) AS WKT
		FROM (SELECT range AS i, 500000 + i % 100 * 10 AS x, 3400000 + i // 100 * 10 AS y FROM range(12000))`
	const geo = `{"primary_column":"geom","columns":{"geom":{"encoding":"WKB","crs":%s,"bbox":[0,0,1,1]}}}`
	csv := filepath.Join(t.TempDir(), "plots.csv")
	statements := fmt.Sprintf("COPY (%s) TO %s;", plots, duckdb.Text(csv))
	for name, system := range map[string]string{"plots.parquet": `"EPSG:4547"`, "mislabelled.parquet": `"EPSG:4326"`} {
		statements += fmt.Sprintf(
			`COPY (SELECT id, use, value, CASE WHEN id %% 2 = 0 THEN 'NaN'::DOUBLE ELSE 1 END AS odd,
			ST_AsWKB(WKT::GEOMETRY) AS geom FROM (%s)) TO %s (COMPRESSION uncompressed, GEOPARQUET_VERSION 'NONE',
			KV_METADATA {geo: %s});`, plots, duckdb.Text(filepath.Join(folder, name)),
			duckdb.Text(fmt.Sprintf(geo, system)))
	}
	// These are too many vertices for their one row group, so they are read through a copy in shorter groups.
	statements += fmt.Sprintf(`COPY (SELECT range AS id, ST_AsWKB(format('LINESTRING({}500000 {})',
		repeat('500000 3400000,', 59), 3400001 + range)::GEOMETRY) AS geom FROM range(40000))
		TO %s (COMPRESSION uncompressed, GEOPARQUET_VERSION 'NONE', KV_METADATA {geo: %s})`,
		duckdb.Text(filepath.Join(folder, "lines.parquet")), duckdb.Text(fmt.Sprintf(geo, `"EPSG:4547"`)))
	if err := db.Exec(statements); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"plots.gpkg", "plots.shp"} {
		output, err := exec.Command("ogr2ogr", filepath.Join(folder, name), csv, "-a_srs", "EPSG:4547",
			"-oo", "AUTODETECT_TYPE=YES", "-oo", "KEEP_GEOM_COLUMNS=NO").CombinedOutput()
		if err != nil {
			t.Fatalf("ogr2ogr: %v\n%s", err, output)
		}
	}
	return folder
}

func openFolder(t *testing.T, folder string) *catalog.Catalog {
	t.Helper()
	roots, err := project.NewRoots([]string{folder})
	if err != nil {
		t.Fatal(err)
	}
	c, err := catalog.Open(roots, project.Limits{MemoryMB: 1024, SpillMB: 64})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

// answerOf gives a query's rows, or its error, and then its notes.
func answerOf(c *catalog.Catalog, sql string) string {
	call := c.Begin(catalog.Request{})
	defer call.End()
	q, err := call.Prepare(sql)
	if err != nil {
		return err.Error()
	}
	rows, err := q.All()
	found := q.Close()
	for _, n := range found {
		// The last digits of a sum depend on which thread took which rows.
		if n.Figure != nil {
			*n.Figure = float64(float32(*n.Figure))
		}
	}
	notes, _ := json.Marshal(found)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%v %s", rows, notes)
}

func convertedFiles(folder string) int {
	files, _ := filepath.Glob(filepath.Join(folder, project.StateFolder, "cache", "*.parquet"))
	return len(files)
}

func TestFirstUseGivesWhatLaterUseDoes(t *testing.T) {
	folder := largeFiles(t)
	c := openFolder(t, folder)
	// Each has a part of its answer or its notes.
	questions := [][2]string{
		{`SELECT sum(odd), max(odd), count(odd) FROM "plots.parquet"`, "[[6000 1 6000]]"},
		{`SELECT count(*) FROM "mislabelled.parquet"`, "[[12000]] null"},
		{`SELECT count(geom) FROM "mislabelled.parquet"`, "crs_suspect"},
		{`SELECT sum(ST_Area(geom)) FROM "mislabelled.parquet"`, "no CRS"},
		{`SELECT count(*) FROM lines WHERE ST_Length(geom) = id + 1 AND rowid = id`, "[[40000]]"},
	}
	for _, file := range []string{`"plots.parquet"`, `"plots.gpkg"`, `"plots.shp"`} {
		for _, q := range [][2]string{
			{`SELECT count(*) FROM $`, "[[12000]]"},
			{`SELECT min(value) FROM $`, "-9999 in 120 of 12000 rows"},
			{`SELECT id FROM $ WHERE id % 4000 = 3999 OR id = 0`, "[[0] [3999] [7999] [11999]]"},
			{`SELECT count(*) FROM (SELECT id, row_number() OVER () AS n FROM $) WHERE n = id + 1`, "[[12000]]"},
			{`SELECT count(*) FILTER (NOT ST_IsValid(geom)), count(geom) FROM $`, "[[12 11988]]"},
			{`SELECT round(sum(ST_Area(geom)), 2) FROM $ WHERE id < 4`, "[[249.82]]"},
			{`SELECT id, ST_NPoints(geom) FROM $ WHERE rowid > 5 ORDER BY id LIMIT 1`, "[[6 5]]"},
			{`SELECT id, ST_Area(geom) FROM $ WHERE ST_Area(geom) < 60 ORDER BY id DESC LIMIT 1`, "[[11001 50]]"},
			{`SELECT id, ST_IsValid(geom), use FROM $ ORDER BY id LIMIT 2 OFFSET 1`, "[[1 false wood] [2 true town]]"},
			{`SELECT ST_Area(geom) FROM $ WHERE id = 1`, "invalid_geometry"},
			{`SELECT count(*) FROM $ a JOIN $ b ON ST_Touches(a.geom, b.geom) WHERE a.id = 505`, "[[8]]"},
			{`SELECT count(*) FROM (SELECT geom FROM $ EXCEPT SELECT geom FROM "plots.parquet")`, "[[0]]"},
			{`SELECT count(*) FROM $ a JOIN $ b USING (geom) WHERE a.id = 7`, "[[1]]"},
			{`SELECT count(*) FROM (FROM $ t WHERE id = 7) WHERE geom IS NOT NULL`, "[[1]]"},
		} {
			questions = append(questions, [2]string{strings.ReplaceAll(q[0], "$", file), q[1]})
		}
	}
	// The checks ask about geometry that these do not use, so they come before any query that does.
	questions = append([][2]string{
		{`SELECT sum(area) FROM "plots.gpkg"`, "overlap"},
		{`SELECT count(*) FROM "plots.shp" a JOIN "plots.parquet" b ON a.id // 3 = b.id // 3`, "join_fanout"},
	}, questions...)
	first := map[string]string{}
	for _, q := range questions {
		first[q[0]] = answerOf(c, q[0])
	}
	if n := convertedFiles(folder); n > 0 && runtime.GOOS == "linux" {
		t.Errorf("%d files were converted on the way to an answer", n)
	}
	c.Rest(t.Context())
	if n := convertedFiles(folder); n != 5 {
		t.Errorf("%d files were converted between calls, want 5", n)
	}
	for _, q := range questions {
		t.Run(q[0], func(t *testing.T) {
			if later := answerOf(c, q[0]); later != first[q[0]] || !strings.Contains(later, q[1]) {
				t.Errorf("want %s\nat first: %s\n   later: %s", q[1], first[q[0]], later)
			}
		})
	}
}

func TestAFileThatChangesWhileItIsReadInPlace(t *testing.T) {
	folder := largeFiles(t)
	c := openFolder(t, folder)
	for name, part := range map[string]string{
		"plots.parquet": "plots.parquet", "plots.gpkg": "plots.gpkg", "plots.shp": "plots.dbf",
	} {
		t.Run(name, func(t *testing.T) {
			if runtime.GOOS != "linux" && name == "plots.parquet" {
				t.Skip("it is copied on this system")
			}
			path, sql := filepath.Join(folder, part), fmt.Sprintf(`SELECT count(*) FROM %q WHERE use = 'farm'`, name)
			call := c.Begin(catalog.Request{})
			defer call.End()
			q, err := call.Prepare(sql)
			if err != nil {
				t.Fatal(err)
			}
			content, err := os.ReadFile(path)
			if err == nil {
				err = os.WriteFile(path, bytes.ReplaceAll(content, []byte("farm"), []byte("fern")), 0o644)
			}
			if err != nil {
				t.Fatal(err)
			}
			if rows, err := q.All(); !fault.Is(err, fault.Conflict) {
				t.Errorf("the query gave %v, %v", rows, err)
			}
			q.Close()
			if again := answerOf(c, sql); !strings.HasPrefix(again, "[[0]]") {
				t.Errorf("the next query gave %s", again)
			}
		})
	}
}

func TestADamagedPageIsBlamedOnItsFile(t *testing.T) {
	folder := largeFiles(t)
	path := filepath.Join(folder, "plots.parquet")
	content, err := os.ReadFile(path)
	if err == nil {
		// The header of the first column's first page follows the magic number.
		copy(content[4:], bytes.Repeat([]byte{0xff}, 100))
		err = os.WriteFile(path, content, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	got := answerOf(openFolder(t, folder), `SELECT sum(id) FROM "plots.parquet"`)
	if !strings.HasPrefix(got, "plots.parquet cannot be read") {
		t.Errorf("the query gave %s", got)
	}
}

func TestAJoinLeavesAnUnusedGeometryColumnUnread(t *testing.T) {
	original := t.TempDir()
	db, err := duckdb.Open(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const column = `{"encoding":"WKB","crs":"EPSG:4547"}`
	const geo = `{"primary_column":"geom","columns":{"geom":` + column + `,"dropoff":` + column + `}}`
	// The trips start a metre apart along a line.
	if err := db.Exec(fmt.Sprintf(`COPY (SELECT range AS id,
		ST_AsWKB(format('POINT({} 3400000)', 500000 + range)::GEOMETRY) AS geom,
		ST_AsWKB(format('POINT({} 3400500)', 500000 + range)::GEOMETRY) AS dropoff FROM range(30000))
		TO %s (COMPRESSION uncompressed, GEOPARQUET_VERSION 'NONE', KV_METADATA {geo: %s})`,
		duckdb.Text(filepath.Join(original, "trips.parquet")), duckdb.Text(geo))); err != nil {
		t.Fatal(err)
	}
	for sql, want := range map[string]string{
		`SELECT max(b.id) FROM trips a JOIN trips b ON ST_DWithin(a.geom, b.geom, 2.5) WHERE a.id = 9 AND b.id > 0`: "[[11]]",
		`SELECT max(n.id) FROM trips a, LATERAL (SELECT id FROM trips b ORDER BY b.geom <-> a.geom LIMIT 3) n
			WHERE a.id = 9`: "[[10]]",
		`SELECT max(id) FROM trips a WHERE EXISTS (
			SELECT 1 FROM trips b WHERE b.id = 9 AND ST_DWithin(a.geom, b.geom, 2.5))`: "[[11]]",
		`SELECT max(b.id) FROM trips a LEFT JOIN trips b
			ON ST_DWithin(a.geom, b.geom, 2.5) OR ST_Intersects(a.geom, b.geom) WHERE a.id = 9`: "[[11]]",
		`SELECT round(min(ST_Distance(a.geom, b.geom))) FROM trips a, trips b
			WHERE a.id = 9 AND b.id > 19 GROUP BY a.id`: "[[11]]",
		`SELECT b.id FROM trips a, trips b WHERE a.id = 9 AND b.id > 19
			QUALIFY row_number() OVER (PARTITION BY a.id ORDER BY ST_Distance(a.geom, b.geom)) = 1`: "[[20]]",
		`WITH t AS (SELECT * FROM trips WHERE id < 99)
			SELECT max(b.id) FROM t a JOIN t b ON ST_DWithin(a.geom, b.geom, 2.5) WHERE a.id = 9`: "[[11]]",
		`SELECT max(b.id) FROM (SELECT * FROM trips WHERE id = 9) a
			JOIN (SELECT * FROM trips) b ON ST_DWithin(a.geom, b.geom, 2.5)`: "[[11]]",
		`SELECT max(n.id) FROM trips a, LATERAL (SELECT * FROM trips b WHERE b.id > a.id + 500
			ORDER BY b.geom <-> a.geom LIMIT 1) n WHERE a.id = 9`: "[[510]]",
		`WITH t AS (SELECT id, geom FROM trips)
			SELECT max(b.id) FROM t a JOIN t b ON ST_DWithin(a.geom, b.geom, 2.5) WHERE a.id = 9`: "[[11]]",
	} {
		// Each has a project of its own, since a * surveys the column for the queries that follow.
		folder := t.TempDir()
		if err := os.CopyFS(folder, os.DirFS(original)); err != nil {
			t.Fatal(err)
		}
		if got := answerOf(openFolder(t, folder), sql); !strings.HasPrefix(got, want) {
			t.Errorf("%s gives %s, and should give %s", sql, got, want)
		}
		if n := convertedFiles(folder); n > 0 && runtime.GOOS == "linux" {
			t.Errorf("%s converted the file, so nothing was left unread", sql)
		}
	}
}
