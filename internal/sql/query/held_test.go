package query_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/sql/query"
)

// readInPlace opens the file of a saved dataset as if it were a user's, under another name.
func (f *fixture) readInPlace(t *testing.T, saved, name string) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("Parquet is read in place on Linux only")
	}
	d, err := f.OpenParquet(f.datasets[saved].File, query.Origin{Name: name})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Release(d, nil) })
	d.Unchanged = func() error { return nil }
	afresh := func(_ string, find func() ([]byte, error)) ([]byte, error) { return find() }
	if err := f.Survey(d, func(string) bool { return true }, afresh); err != nil {
		t.Fatal(err)
	}
	f.datasets[name] = d
}

// Points that are held in memory, matched ahead or tested against a box give what a plain join of stored ones does.
func TestHeldPointsEqualStoredOnes(t *testing.T) {
	for turn, name := range slices.Sorted(maps.Keys(stages)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, s := newFixture(t), stages[name]
			random := rand.New(rand.NewPCG(uint64(turn)+*extraSeed, 7))
			f.save(t, "b", s.table(random, 12, s.b))
			f.save(t, "stored", "SELECT * REPLACE (ST_PointOnSurface(geom) AS geom) FROM ("+s.table(random, 40, s.a)+
				") WHERE NOT ST_IsEmpty(geom) OR geom IS NULL")
			f.readInPlace(t, "stored", "a")
			f.save(t, "stored_shapes", s.table(random, 100, s.b))
			f.readInPlace(t, "stored_shapes", "shapes")
			stored := maps.Clone(f.datasets)
			stored["a"], stored["shapes"] = stored["stored"], stored["stored_shapes"]
			rows, skips := 0, 0
			check := func(shape, predicate string) {
				sql := strings.ReplaceAll(strings.ReplaceAll(shape, "$P", predicate), "$D", fmt.Sprint(2*s.metres))
				got := f.run(t, sql)
				compiled, err := f.compile(sql, stored)
				if err != nil {
					t.Fatal(err)
				}
				want, err := finish(compiled.Unindexed())
				if err != nil || !slices.Equal(got.sorted(), want.sorted()) ||
					!slices.Equal(got.columns, want.columns) {
					t.Fatalf("%s\nheld:   %q\nstored: %q %v", sql, got.sorted(), want.sorted(), err)
				}
				rows, skips = rows+len(got.rows), skips+got.skips
			}
			for _, predicate := range predicates {
				check(indexedShapes["inner"], predicate)
				check("SELECT a.id, b.id FROM (FROM a ORDER BY id LIMIT 4) a JOIN shapes b ON $P", predicate)
				check("SELECT id FROM a WHERE "+strings.ReplaceAll(strings.ReplaceAll(predicate, "b.reach", "$D"),
					"b.geom", "(SELECT geom FROM b WHERE geom IS NOT NULL ORDER BY id LIMIT 1)"), "")
			}
			for _, shape := range slices.Sorted(maps.Values(indexedShapes)) {
				check(shape, predicates[random.IntN(len(predicates))])
			}
			check("SELECT * FROM a WHERE ST_X(geom) > 0 ORDER BY id DESC LIMIT 3", "")
			check("FROM a EXCEPT FROM stored", "")
			if rows < 500 || skips < 15 {
				t.Errorf("only %d rows were compared, and %d tables were skipped through", rows, skips)
			}
		})
	}
}

// The points are in several chunks and slabs, and one whole row group of them is NULL.
func TestManyHeldPoints(t *testing.T) {
	f := newFixture(t)
	f.save(
		t,
		"zones",
		`SELECT i AS id, ST_Expand(ST_Point(500000 + i % 5 * 30, 3400000 + i // 5 * 30, 4547), 14 + i % 4)
		AS geom FROM range(25) t(i)`,
	)
	f.save(t, "stored", `SELECT i AS id, CASE WHEN i >= 125000 AND i % 97 > 0
		THEN ST_Point(499980 + i * 7919 % 170, 3399980 + i // 170 % 170, 4547) END AS geom FROM range(150000) t(i)`)
	f.readInPlace(t, "stored", "held")
	for _, predicate := range []string{"ST_Intersects(z.geom, p.geom)", "ST_DWithin(z.geom, p.geom, 40)"} {
		sql := "SELECT z.id, count(*), sum(p.id) FROM %s p LEFT JOIN zones z ON " + predicate + " GROUP BY 1"
		got, want := f.run(t, fmt.Sprintf(sql, "held")), f.run(t, fmt.Sprintf(sql, "stored"))
		if got.skips != 1 || !slices.Equal(got.sorted(), want.sorted()) {
			t.Errorf("%s, with %d skips:\nheld:   %q\nstored: %q", predicate, got.skips, got.sorted(), want.sorted())
		}
	}
}
