package postgis_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/project/access"
	"github.com/alidade-gis/alidade/internal/remote"
	"github.com/alidade-gis/alidade/internal/testkit/apptest"
	"github.com/alidade-gis/alidade/internal/testkit/traptest"
)

// tableAt matches a name where a query of the town may have a table, with what comes before it.
// After the alias p comes a column.
var tableAt = regexp.MustCompile(`(FROM |JOIN |\b[a-oq-z], )(\w+)`)

// onServer gives a query of the town with some of its tables read from the source.
func onServer(sql string, tables []string) string {
	return tableAt.ReplaceAllStringFunc(sql, func(found string) string {
		parts := tableAt.FindStringSubmatch(found)
		if !slices.Contains(tables, parts[2]) {
			return found
		}
		return parts[1] + `"db/` + parts[2] + `"`
	})
}

func TestTrapsAreFoundInTablesAsInFiles(t *testing.T) {
	var setup string
	var names []string
	traptest.Tables(func(name, sql string) {
		setup += "CREATE TABLE " + name + " AS " + sql + ";"
		names = append(names, name)
	})
	s := newSite(t, setup+`ALTER TABLE wells ALTER geom TYPE geometry(Point, 4547);
		ALTER TABLE owners RENAME TO owner_rows; CREATE VIEW owners AS SELECT * FROM owner_rows`)
	traptest.Tables(func(name, sql string) { s.Save(name, sql) })
	for place, tables := range map[string][]string{
		"all on the server":  names,
		"some on the server": {"tracts", "floods", "uncoded", "whole"},
	} {
		traptest.Results(func(name, sql string) { s.Save(name, onServer(sql, tables)) })
		for _, trap := range slices.Sorted(maps.Keys(traptest.Cases)) {
			t.Run(place+"/"+trap, func(t *testing.T) {
				for _, c := range traptest.Cases[trap] {
					c.SQL = onServer(c.SQL, tables)
					c.Verify(t, func(sql string) note.List { return s.In(t).SQL(sql).Notes })
				}
			})
		}
	}
}

// gauges has a code for a missing value in the east only, and the west has two rows with one key.
const gauges = `CREATE TABLE gauges AS SELECT id, level, ST_Point(x, 29, 4326)::geometry(Point, 4326) AS geom
		FROM (VALUES (1, 10, 116.1), (2, 20, 116.2), (3, 60, 117.1), (4, -9999, 117.2)) t(id, level, x);
	CREATE TABLE visits AS SELECT id, ST_Point(x, 29, 4326)::geometry(Point, 4326) AS geom
		FROM (VALUES (1, 116.1), (1, 116.1), (2, 116.2), (3, 117.1), (3, 117.1), (777, 117.3)) t(id, x);`

func figure(t *testing.T, r *apptest.Reply, code note.Code) float64 {
	t.Helper()
	for _, n := range r.Notes {
		if n.Code == code && n.Figure != nil {
			return *n.Figure
		}
	}
	t.Fatalf("no figure for %s: %s", code, r.Text)
	return 0
}

// statements counts the Execute messages of PostgreSQL's protocol, for the unnamed portal and all its rows.
func statements(sent string) int { return strings.Count(sent, "E\x00\x00\x00\x09\x00\x00\x00\x00\x00") }

func TestFactsOfATable(t *testing.T) {
	s := newSite(t, gauges)
	const mean = `SELECT avg(level) FROM "db/gauges"`
	t.Run("are kept for each area apart", func(t *testing.T) {
		west := &access.Area{
			ID:   "west",
			Name: "the west",
			CRS:  "EPSG:4326",
			WKB:  geom.Box{MinX: 116, MinY: 28, MaxX: 117, MaxY: 30}.Polygon().WKB(),
		}
		if err := remote.Share(s.Root, "db"); err != nil {
			t.Fatal(err)
		}
		limited := s.In(t).As(&access.Grant{Role: access.Viewer, Area: west})
		limited.SQL(mean).Rows(`[[15]]`).Noted(note.AreaLimited)
		if got := figure(t, s.In(t).SQL(mean), note.NoData); got != 30 {
			t.Errorf("the mean of all is %v", got)
		}
		limited.SQL(mean).Noted(note.AreaLimited)
		joined := limited.SQL(`SELECT sum(level) FROM "db/gauges" JOIN "db/visits" USING (id)`).
			Noted(note.AreaLimited, note.JoinFanout).Says("1 of 2 rows").Lacks("777")
		if got := figure(t, joined, note.JoinFanout); got != 30 {
			t.Errorf("the sum in the west is %v", got)
		}
	})
	t.Run("are not looked for again until it changes", func(t *testing.T) {
		app := s.In(t)
		app.SQL(mean).Noted(note.NoData, note.RanOnSource)
		s.db.Exec(t, "DELETE FROM gauges WHERE id = 4")
		app.SQL(mean).Noted(note.RanOnSource)
		s.tap.Take()
		app.SQL(`SELECT count(*) FROM "db/gauges"`)
		unchecked, _ := s.tap.Take()
		app.SQL(mean).Noted(note.RanOnSource)
		if sent, _ := s.tap.Take(); statements(sent) != statements(unchecked) || statements(sent) == 0 {
			t.Errorf("%d statements, against %d with nothing to check", statements(sent), statements(unchecked))
		}
	})
	t.Run("leave no mark in lineage", func(t *testing.T) {
		app := s.In(t)
		s.db.Exec(t, "UPDATE gauges SET level = level + 1")
		fingerprint := regexp.MustCompile(`"dataset":"db/public.gauges","fingerprint":"sha256:\w+`)
		var found []string
		// Only the first has facts to find.
		for _, name := range []string{"first", "second"} {
			app.Save(name, `SELECT median(level) FROM "db/gauges"`)
			found = append(found, fingerprint.FindString(app.Call("lineage", args{"dataset": name}).Text))
		}
		if found[0] == "" || found[0] != found[1] {
			t.Errorf("the fingerprints are %q", found)
		}
	})
	t.Run("number the rows alike at two places", func(t *testing.T) {
		s.In(t).SQL(`SELECT b.id FROM "db/gauges" a JOIN "db/gauges" b ON a.rowid = b.rowid WHERE a.id = 3`).
			Rows(`[[3]]`)
	})
}

func TestChecksSpareALargeTable(t *testing.T) {
	s := newSite(t, places+`CREATE TABLE tags AS SELECT i % 3 + 1 AS id FROM generate_series(1, 4) i;
		CREATE TABLE plots AS SELECT i AS id, 10 AS people,
			ST_MakeEnvelope(400000 + i, 3200000, 400002 + i, 3200001, 32650)::geometry(Polygon, 32650) AS geom
			FROM generate_series(1, 100001) i;
		CREATE INDEX ON plots USING gist (geom); ANALYZE plots`)
	const tagged = ` FROM "db/places" JOIN "db/tags" USING (id)`
	for name, c := range map[string]struct {
		sql    string
		code   note.Code
		figure float64
	}{
		"a repeat is corrected on the server": {`SELECT sum(kind)` + tagged, note.JoinFanout, 6},
		"and so is a mean":                    {`SELECT avg(kind * 1.5 * kind)` + tagged, note.JoinFanout, 7},
		"a few rows are fetched": {`SELECT sum(ST_Area(geom)) FROM "db/plots" WHERE id <= 3`,
			note.Overlap, 4},
		"all rows are not": {sql: `SELECT sum(ST_Area(geom)) FROM "db/plots"`, code: note.Unchecked},
	} {
		t.Run(name, func(t *testing.T) {
			s.tap.Take()
			r := s.In(t).SQL(c.sql).Says(string(c.code))
			if c.figure != 0 && figure(t, r, c.code) != c.figure {
				t.Errorf("want the figure %v: %s", c.figure, r.Text)
			}
			if sent, received := s.tap.Take(); received > 20_000 || strings.Contains(sent, "ST_Union") {
				t.Errorf("%d bytes came back for %q", received, sent)
			}
		})
	}
	t.Run("a saved result says what it cannot remember", func(t *testing.T) {
		s.In(t).Save("tagged", `SELECT score`+tagged).Says("cannot remember", string(note.RanOnSource))
	})
}

func TestACheckIsCancelledOnTheServerAtItsDeadline(t *testing.T) {
	// Only a probe reads the field that never comes.
	s := newSite(t, `CREATE FUNCTION slow(i int) RETURNS int STABLE LANGUAGE plpgsql AS
			'BEGIN IF i = 2 THEN PERFORM pg_sleep(600); END IF; RETURN i; END';
		CREATE TABLE ids AS SELECT generate_series(1, 2) AS id;
		CREATE VIEW readings AS SELECT id, slow(id) AS level FROM ids`)
	s.SQL(`SELECT sum(level) FROM "db/readings" WHERE id = 1`).Rows(`[[1]]`).
		Says(string(note.Unchecked), "several times as long")
	conn := s.db.Connect(t)
	// The source's own limit, of a minute, must not be what ends it.
	for sleeping, deadline := true, time.Now().Add(30*time.Second); sleeping; time.Sleep(50 * time.Millisecond) {
		const sql = "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep')"
		if err := conn.QueryRow(t.Context(), sql).Scan(&sleeping); err != nil || time.Now().After(deadline) {
			t.Fatalf("the probe still runs: %v", err)
		}
	}
}
