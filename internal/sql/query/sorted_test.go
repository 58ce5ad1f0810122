package query_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alidade-gis/alidade/internal/base/note"
)

// writeSortedCopy misses a dataset's sorted copy, and then gives the engine time to make it.
func (f *fixture) writeSortedCopy(t *testing.T, name string) {
	t.Helper()
	f.MissSortedCopy(f.datasets[name])
	f.WriteSortedCopies(t.Context())
}

func (f *fixture) copies() []string {
	files, _ := filepath.Glob(filepath.Join(f.folder, "*.arranged"))
	return files
}

func TestSortedCopiesGiveTheSameRowsInTheSameOrder(t *testing.T) {
	for name, s := range stages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, random := newFixture(t), rand.New(rand.NewPCG(3, uint64(s.x)+*extraSeed))
			// A row far away makes each place a small part of the whole, which is when a copy is read in order.
			far := fmt.Sprintf(" UNION ALL SELECT -1, 0, 0, ST_Transform(ST_Point(%v, %v, %d), %d)",
				s.x-150*s.unit, s.y-150*s.unit, s.srid, s.a)
			f.save(t, "shapes", s.table(random, 150, s.a)+far)
			f.save(t, "points", "SELECT * REPLACE (ST_PointOnSurface(geom) AS geom), geom AS shape FROM shapes "+
				"WHERE NOT ST_IsEmpty(geom) OR geom IS NULL")
			f.writeSortedCopy(t, "shapes")
			f.writeSortedCopy(t, "points")
			rows, used := 0, 0
			for i, predicate := range predicates {
				place := fmt.Sprintf("ST_Transform(ST_GeomFromText(%s, %d), %d)", s.randomGeometry(random), s.srid, s.b)
				if i%3 == 0 {
					place = "(SELECT " + place + ")"
				}
				list, table := []string{
					"*", "count(*), sum(id)", "list(id), first(kind)",
				}[random.IntN(3)], []string{"shapes", "points"}[random.IntN(2)]
				sql := "SELECT " + list + " FROM " + table + " a WHERE " +
					strings.NewReplacer("b.geom", place, "b.reach", "$D").Replace(predicate)
				sql = strings.ReplaceAll(sql, "$D", fmt.Sprint(2*s.metres))
				got := f.run(t, sql)
				want, err := finish(f.prepareUnindexed(sql))
				if err != nil || !slices.Equal(got.rows, want.rows) {
					t.Fatalf("%s\nsorted:   %q\nplain:    %q %v", sql, got.rows, want.rows, err)
				}
				rows, used = rows+len(got.rows), used+got.copies
			}
			if rows < 20 || used < 5 {
				t.Errorf("only %d rows were compared, and %d queries read a copy", rows, used)
			}
		})
	}
}

const lattice = "SELECT i AS id, ST_Point(10 + i %% 200 / 200, 50 + i // 200 / 2000, 4326) AS geom FROM range(%d) t(i)"

func TestSortedCopiesKeepNotesAndComeAndGo(t *testing.T) {
	f := newFixture(t)
	d := f.save(t, "wells", fmt.Sprintf(lattice, 400_000))
	const inDegrees, near = "SELECT count(*) FROM wells WHERE ST_DWithin(geom, ST_Point(10.5025, 50.5), 0.01)",
		"SELECT count(*) FROM wells WHERE ST_DWithin(geom, ST_Point(10.5, 50.5), 120)"
	check := func(copies int) {
		t.Helper()
		if r := f.run(t, near); r.rows[0] != "5" || r.copies != copies {
			t.Fatalf("found %v in %d copies, want 5 in %d", r.rows, r.copies, copies)
		}
	}
	check(0)
	hurried, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	f.WriteSortedCopies(hurried)
	if left, _ := filepath.Glob(filepath.Join(f.folder, "*arrang*")); len(left) > 0 {
		t.Fatalf("an interruption left %v", left)
	}
	if budget, err := f.DB().All("SELECT current_setting('memory_limit')"); fmt.Sprint(budget) != "[[1.0 GiB]]" {
		t.Errorf("an interruption left the budget at %v, %v", budget, err)
	}
	check(0)
	f.WriteSortedCopies(t.Context())
	check(1)
	r := f.run(t, inDegrees)
	if r.rows[0] != "0" || r.copies != 1 || !r.notes.Has(note.DegreesSuspect) || !r.notes.Has(note.Measure) ||
		!r.notes.Has(note.CRSAssumed) {
		t.Errorf("with no row in reach: %+v", r)
	}
	if err := os.Remove(f.copies()[0]); err != nil {
		t.Fatal(err)
	}
	check(0)
	f.WriteSortedCopies(t.Context())
	if err := os.Remove(d.File); err != nil {
		t.Fatal(err)
	}
	f.save(t, "other", fmt.Sprintf(lattice, 10))
	f.writeSortedCopy(t, "other")
	if len(f.copies()) != 1 {
		t.Errorf("the copy of a deleted file was kept: %v", f.copies())
	}
}

func TestAKeptIndexRepeatsItsNotes(t *testing.T) {
	f := newFixture(t)
	f.save(t, "zones", "SELECT 'SRID=4547;POLYGON((500000 3400000,500100 3400100,500100 3400000,500000 "+
		"3400100,500000 3400000))'::geometry AS geom")
	f.save(t, "wells", "SELECT ST_Transform(ST_Point(500010 + 40 * i, 3400060, 4547), 4490) AS geom FROM range(3) t(i)")
	const sql = "SELECT count(*) FROM zones z JOIN wells w ON ST_Intersects(z.geom, w.geom)"
	first, second := f.run(t, sql), f.run(t, sql)
	if second.rows[0] != "2" || !second.notes.Has(note.InvalidGeometry) || !slices.Equal(first.notes, second.notes) {
		t.Errorf("first %+v, and then %+v", first, second)
	}
}

func TestAFusedHullEqualsItsParts(t *testing.T) {
	f, random := newFixture(t), rand.New(rand.NewPCG(6, *extraSeed))
	for name, s := range stages {
		f.save(t, "shapes", s.table(random, 120, s.a))
		f.save(t, "points", "SELECT id, ST_PointOnSurface(geom) AS geom FROM shapes WHERE NOT ST_IsEmpty(geom)")
		for _, table := range []string{"shapes", "points"} {
			// The groups have from one member to many. A subquery's column is not fused.
			const groups = " GROUP BY floor(sqrt(id))"
			fused := f.run(t, "SELECT ST_ConvexHull(ST_Collect(geom ORDER BY id)) FROM "+table+groups)
			plain := f.run(
				t,
				"SELECT ST_ConvexHull(g) FROM (SELECT ST_Collect(geom ORDER BY id) AS g FROM "+table+groups+")",
			)
			if len(fused.rows) < 10 || !slices.Equal(fused.sorted(), plain.sorted()) {
				t.Errorf("%s in %s:\nfused: %q\nplain: %q", table, name, fused.sorted(), plain.sorted())
			}
		}
	}
}

func TestFusedMeasuresEqualTheirParts(t *testing.T) {
	f, random := newFixture(t), rand.New(rand.NewPCG(4, *extraSeed))
	for _, s := range []stage{
		stages["feet"], stages["two grids"], stages["over the antimeridian"], {10, 60, 0.001, 4326, 4326, 4326, 70},
	} {
		f.save(t, "a", s.table(random, 60, s.a))
		f.save(t, "b", fmt.Sprintf("SELECT id, ST_Translate(geom, id %% 2 * %v, id %% 2 * %v) AS geom FROM (%s)",
			0.37*s.metres, 0.29*s.metres, s.table(random, 60, s.b)))
		// A subquery's columns are not fused.
		r := f.run(t, `SELECT count(*) FILTER (WHERE area > 0), count(metres),
			count(*) FILTER (WHERE (area > 0) IS DISTINCT FROM (ST_Area(shared) > 0) OR abs(area - ST_Area(shared)) > 1e-6 * area OR metres IS DISTINCT FROM ST_Length(line))
			FROM (SELECT ST_Area(ST_Intersection(a.geom, b.geom)) AS area, ST_Intersection(a.geom, b.geom) AS shared,
			CASE WHEN ST_Dimension(a.geom) + ST_Dimension(b.geom) < 2 THEN ST_Length(ST_MakeLine(a.geom, b.geom)) END AS metres,
			CASE WHEN ST_Dimension(a.geom) + ST_Dimension(b.geom) < 2 THEN ST_MakeLine(a.geom, b.geom) END AS line FROM a, b)`)
		var areas, lines, differing int
		_, err := fmt.Sscanf(r.rows[0], "%d|%d|%d", &areas, &lines, &differing)
		if err != nil || areas < 20 || lines < 100 || differing > 0 {
			t.Errorf("in EPSG:%d, %d of %d areas and %d lines differ", s.a, differing, areas, lines)
		}
		r = f.run(t, `SELECT count(*) FILTER (WHERE metres > 0) > 20,
			count(*) FILTER (WHERE abs(metres - ST_Length(shared)) > 1e-6 * metres)
			FROM (SELECT ST_Length(ST_Intersection(a.geom, b.geom)) AS metres,
			ST_Intersection(a.geom, b.geom) AS shared FROM a, b)`)
		if r.rows[0] != "true|0" {
			t.Errorf("in EPSG:%d, enough shared lengths and those that differ are %s", s.a, r.rows[0])
		}
		r = f.run(t, `WITH roads AS (FROM b WHERE GeometryType(geom) = 'LINESTRING'),
			whole AS (SELECT ST_Union(geom) AS geom FROM roads)
			SELECT max(abs(ST_Distance(a.geom, (SELECT ST_Union(geom) FROM roads))
				- ST_Distance(a.geom, whole.geom))) < 0.001 FROM a, whole`)
		if r.rows[0] != "true" {
			t.Errorf("in EPSG:%d, distances to a union differ", s.a)
		}
	}
}

// The rows of three large outlines are mixed, over several chunks, with arguments that differ from row to row.
func TestRepeatedGeometriesKeepTheirOwnResults(t *testing.T) {
	f := newFixture(t)
	f.save(t, "counties", `SELECT i AS id, ST_Segmentize(ST_MakeEnvelope(500000, 0, 500000 + 100 * i, 100, 32651), 1)
		AS geom FROM range(1, 4) t(i)`)
	r := f.run(t, `SELECT count(*),
		count(*) FILTER (WHERE abs(ST_Area(geom) - 10000 * id) < 1e-3),
		count(*) FILTER (WHERE abs(ST_Length(ST_Boundary(geom)) - 200 * id - 200) < 1e-6),
		count(*) FILTER (WHERE ST_XMin(ST_Translate(geom, step, 0)) IS NOT DISTINCT FROM 500000 + step)
		FROM (SELECT i, nullif(i % 5, 0) AS step FROM range(6000) t(i)) JOIN counties ON id = 1 + i % 3`)
	if r.rows[0] != "6000|6000|6000|6000" {
		t.Errorf("the rows, and those that are right, number %s", r.rows[0])
	}
}

// Enough points for a vicinity, around the antimeridian and far from it.
func TestManyPointsNearShapesOnTheGlobe(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"lon/lat", "over the antimeridian"} {
		s := stages[name]
		f.save(t, "a", s.table(rand.New(rand.NewPCG(5, *extraSeed)), 12, 4326))
		f.save(t, "b",
			fmt.Sprintf("SELECT i AS id, ST_Point((%v + i %% 80 / 32 + 180) %% 360 - 180, %v + i // 80 / 32, "+
				"4326) AS geom FROM range(6400) t(i)", s.x, s.y))
		f.compare(t, "SELECT a.id, count(*), sum(b.id) FROM a JOIN b ON ST_DWithin(a.geom, b.geom, 20000) GROUP BY 1")
		r := f.run(t, "SELECT count(*) FROM a, b WHERE ST_DWithin(a.geom, b.geom, 20000) <> (ST_Distance(a.geom, "+
			"b.geom) + 0 <= 20000)")
		if r.rows[0] != "0" {
			t.Errorf("%s: ST_DWithin differs from ST_Distance %s times", name, r.rows[0])
		}
	}
}
