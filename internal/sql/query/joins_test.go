package query_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// stage is where the test's small grid of whole numbers is laid on the earth, and in which CRSs the two tables are
// held.
type stage struct {
	x, y, unit float64
	srid       int
	a, b       int
	// metres is about one unit on the ground.
	metres float64
}

var stages = map[string]stage{
	"a survey grid":         {500_000, 3_400_000, 10, 4547, 4547, 4547, 10},
	"feet":                  {980_000, 200_000, 100, 2263, 2263, 2263, 30},
	"lon/lat":               {10, 60, 0.125, 4326, 4326, 4326, 9000},
	"over the antimeridian": {178.5, -17, 0.125, 4326, 4326, 4326, 13_000},
	"near the pole":         {-12, 77.5, 0.5, 4326, 4326, 4326, 30_000},
	"Web Mercator":          {1_000_000, 8_000_000, 1000, 3857, 3857, 3857, 500},
	"a grid and lon/lat":    {500_000, 3_400_000, 500, 4547, 4547, 4326, 500},
	"two grids":             {640_000, 3_400_000, 100, 4547, 4547, 4548, 100},
}

// randomGeometry has few distinct coordinates, so that things often touch, coincide and tie.
func (s stage) randomGeometry(random *rand.Rand) string {
	x, y := random.IntN(16), random.IntN(16)
	at := func(dx, dy int) string {
		lon := s.x + float64(x+dx)*s.unit
		if s.srid == 4326 && lon > 180 {
			lon -= 360
		}
		return fmt.Sprint(lon, s.y+float64(y+dy)*s.unit)
	}
	w, h := 1+random.IntN(6), 1+random.IntN(6)
	path := func(xy ...int) string {
		var vertices []string
		for i := 0; i < len(xy); i += 2 {
			vertices = append(vertices, at(xy[i], xy[i+1]))
		}
		return "(" + strings.Join(vertices, ",") + ")"
	}
	shapes := []string{
		"POINT" + path(0, 0), "POINT" + path(1, 1), "POINT" + path(2, 0), "MULTIPOINT" + path(0, 0, w, h),
		"LINESTRING" + path(0, 0, w, 0), "LINESTRING" + path(0, 0, w, h, 0, h),
		"POLYGON(" + path(0, 0, w, 0, w, h, 0, h, 0, 0) + ")", "POLYGON(" + path(0, 0, w, 0, 0, h, 0, 0) + ")",
		"POLYGON(" + path(0, 0, 6, 0, 6, 6, 0, 6, 0, 0) + "," + path(2, 2, 4, 2, 4, 4, 2, 4, 2, 2) + ")",
		"POLYGON(" + path(0, 0, 4, 4, 4, 0, 0, 4, 0, 0) + ")",
		"GEOMETRYCOLLECTION(POINT" + path(7, 7) + ",POLYGON(" + path(0, 0, w, 0, 0, h, 0, 0) + "))",
		"POLYGON EMPTY", "",
	}
	if shape := shapes[random.IntN(len(shapes))]; shape != "" {
		return "'" + shape + "'"
	}
	return "NULL"
}

func (s stage) table(random *rand.Rand, rows, srid int) string {
	values := make([]string, rows)
	for i := range values {
		reach := fmt.Sprint(float64(random.IntN(4)) * s.metres)
		if random.IntN(8) == 0 {
			reach = "NULL"
		}
		values[i] = fmt.Sprintf("(%d, %d, %s::DOUBLE, %s::VARCHAR)", i, random.IntN(3), reach, s.randomGeometry(random))
	}
	return fmt.Sprintf("SELECT id, kind, reach, ST_Transform(ST_GeomFromText(wkt, %d), %d) AS geom "+
		"FROM (VALUES %s) t(id, kind, reach, wkt)", s.srid, srid, strings.Join(values, ", "))
}

var predicates = []string{
	"ST_Intersects(a.geom, b.geom)", "ST_Contains(a.geom, b.geom)", "ST_Contains(b.geom, a.geom)",
	"ST_Within(a.geom, b.geom)", "ST_Covers(a.geom, b.geom)",
	"ST_CoveredBy(a.geom, b.geom)", "ST_ContainsProperly(a.geom, b.geom)", "ST_Touches(a.geom, b.geom)",
	"ST_Crosses(a.geom, b.geom)",
	"ST_Overlaps(a.geom, b.geom)", "ST_Equals(a.geom, b.geom)", "a.geom && b.geom",
	"a.geom && b.geom AND ST_Intersects(b.geom, a.geom)",
	"ST_DWithin(a.geom, b.geom, $D)", "ST_DWithin(a.geom, b.geom, 0)",
	"ST_DWithin(a.geom::geography, b.geom::geography, $D)",
	"ST_DWithin(a.geom, b.geom, a.reach)", "ST_DWithin(a.geom, b.geom, b.reach * 2)",
	"ST_Distance(a.geom, b.geom) < $D", "ST_Distance(b.geom, a.geom) <= $D",
	"$D > a.geom <-> b.geom", "ST_Distance(a.geom, b.geom) < b.reach",
	"ST_Intersects(ST_Centroid(a.geom), ST_Envelope(b.geom))",
}

// indexedShapes must all be given an index. $P is a predicate between a and b, and $D a distance.
var indexedShapes = map[string]string{
	"inner":                 "SELECT a.id, b.id FROM a JOIN b ON $P",
	"comma":                 "SELECT a.id, b.id FROM a, b WHERE a.kind < 2 AND $P AND a.id <> b.id",
	"star":                  "SELECT * FROM a JOIN b ON $P",
	"qualified stars":       "SELECT DISTINCT b.*, a.* EXCLUDE (geom, id) FROM a JOIN b ON $P",
	"left":                  "SELECT a.id, b.id FROM a LEFT JOIN b ON $P",
	"left, other way":       "SELECT a.id, b.id FROM b LEFT JOIN a ON $P",
	"left, filter on right": "SELECT a.id, b.id FROM a LEFT JOIN b ON $P AND b.kind = 1",
	"left, filter on left":  "SELECT a.id, b.id FROM a LEFT JOIN b ON $P AND a.kind = 1",
	"left, filter on both":  "SELECT * FROM a LEFT JOIN b ON a.kind = b.kind AND $P",
	"left, unmatched":       "SELECT a.id FROM a LEFT JOIN b ON $P WHERE b.id IS NULL AND a.kind > 0",
	"left, then where":      "SELECT a.id, b.id FROM a LEFT JOIN b ON a.kind = b.kind WHERE $P",
	"right":                 "SELECT a.id, b.id FROM a RIGHT JOIN b ON $P AND a.kind <> 1 AND b.kind <> 2",
	"full":                  "SELECT a.id, b.id FROM a FULL JOIN b ON ST_DWithin(a.geom, b.geom, $D)",
	"semi":                  "SELECT * FROM a SEMI JOIN b ON $P AND b.kind = 1",
	"anti":                  "SELECT * FROM a ANTI JOIN b ON $P AND a.kind = 1",
	"grouped":               "SELECT a.kind, count(b.id), sum(b.kind) FROM a LEFT JOIN b ON $P GROUP BY 1",
	"three tables": "SELECT a.id, b.id, c.id FROM a JOIN b ON $P " +
		"LEFT JOIN a c ON ST_Intersects(c.geom, b.geom) AND c.id > a.id",
	"two sides of one": "SELECT a.id, b.id, c.id FROM a JOIN b ON $P JOIN b c ON ST_Intersects(a.geom, c.geom) " +
		"WHERE b.reach < c.reach",
	"two outer joins": "SELECT a.id, b.id, c.id FROM a LEFT JOIN b ON $P " +
		"LEFT JOIN b c ON ST_Touches(a.geom, c.geom)",
	"through a null side": "SELECT c.id, a.id, b.id FROM b c LEFT JOIN a ON a.id = c.id * 3 LEFT JOIN b ON $P",
	"nested join": "SELECT a.id, b.id, c.id FROM a LEFT JOIN (b " +
		"JOIN a c ON c.id = b.id AND c.kind = 0) ON $P",
	"using":     "SELECT * FROM a JOIN b USING (kind) WHERE $P",
	"self join": "SELECT a.id, b.id FROM a JOIN a b ON $P AND a.id < b.id",
	"subqueries": "SELECT a.id, b.id FROM (SELECT * FROM a WHERE kind > 0) a JOIN (FROM b " +
		"ORDER BY id LIMIT 9) b ON $P",
	"CTEs": "WITH x AS (SELECT * FROM b), b(id, k, reach, geom) AS (FROM x WHERE kind > 0) " +
		"SELECT a.id, k, (SELECT count(*) FROM b) FROM a JOIN b ON $P",
	"a join in a CTE": "WITH j AS (SELECT a.geom, b.id FROM a JOIN b ON $P) SELECT j.id, c.id FROM j " +
		"JOIN b c ON ST_Within(c.geom, j.geom)",
	"union":              "SELECT a.id FROM a JOIN b ON $P UNION ALL SELECT b.id FROM b JOIN a ON $P",
	"mixed CRSs":         "SELECT a.id, b.id FROM a JOIN (FROM b UNION ALL FROM a WHERE kind = 0) b ON $P",
	"exists":             "SELECT * FROM a WHERE EXISTS (SELECT 1 FROM b WHERE $P AND b.kind > 0)",
	"not exists":         "SELECT * FROM a WHERE NOT EXISTS (SELECT * FROM b WHERE $P)",
	"exists, correlated": "SELECT * FROM a WHERE a.kind = 0 OR EXISTS (SELECT 1 FROM b WHERE $P AND kind = a.kind)",
	"exists of a count":  "SELECT a.id FROM a WHERE EXISTS (SELECT count(*) FROM b WHERE $P)",
	"exists as a value":  "SELECT a.id, EXISTS (SELECT 1 FROM b WHERE $P) FROM a",
	"scalar": "SELECT a.id, (SELECT count(*) FROM b WHERE $P), (SELECT max(id) FROM b WHERE $P) " +
		"FROM a WHERE kind < 2",
	"in": "SELECT a.id FROM a WHERE a.kind NOT IN (SELECT b.kind FROM b WHERE $P)",
	"lateral": "SELECT * FROM a LEFT JOIN LATERAL (SELECT * FROM b WHERE $P " +
		"ORDER BY b.id LIMIT 2) n ON true",
	"nearest": "SELECT * FROM a CROSS JOIN LATERAL (SELECT * FROM b " +
		"ORDER BY a.geom <-> b.geom NULLS LAST, b.id LIMIT 3) n",
	"nearest other": "SELECT a.id, n.* FROM a, LATERAL (SELECT id, ST_Distance(b.geom, a.geom) AS m FROM a b " +
		"WHERE b.id <> a.id ORDER BY m, id LIMIT 1) n",
	"nearest of its kind": "SELECT a.id, n.id FROM a LEFT JOIN LATERAL (SELECT id FROM b " +
		"WHERE kind = a.kind AND id > 2 ORDER BY geom <-> a.geom, id DESC LIMIT 2 OFFSET 1) n ON true WHERE a.id > 1",
	"nearest, too few": "SELECT a.id, n.id FROM a, LATERAL (SELECT id, a.geom <-> b.geom FROM b WHERE kind = 0 " +
		"ORDER BY 2, 1 LIMIT 30) n",
	"nearest as a value": "SELECT a.id, (SELECT b.id FROM b " +
		"ORDER BY ST_Distance(a.geom, b.geom), b.id LIMIT 1), (SELECT min(ST_Distance(a.geom, b.geom)) FROM b) FROM a",
}

// trickyShapes may run unindexed, and would be wrong under a careless rewrite.
var trickyShapes = map[string]string{
	"or":                 "SELECT a.id, b.id FROM a JOIN b ON $P OR a.id = b.id",
	"not":                "SELECT a.id, b.id FROM a JOIN b ON NOT ($P)",
	"full with a filter": "SELECT a.id, b.id FROM a FULL JOIN b ON $P AND a.kind = b.kind",
	"whole rows":         "SELECT count(DISTINCT a), count(DISTINCT b) FROM a JOIN b ON $P",
	"columns":            "SELECT count(COLUMNS(*)) FROM a JOIN b ON $P",
	"positions":          "SELECT #1, #5 FROM a JOIN b ON $P",
	"null made a geometry": "SELECT a.id, b.id FROM a c LEFT JOIN a ON a.id = c.id + 100 " +
		"JOIN b ON ST_Intersects(coalesce(a.geom, (SELECT geom FROM b WHERE id = 1)), b.geom)",
	"both on one side": "SELECT a.id, b.id, c.id FROM a JOIN b ON a.kind = b.kind " +
		"LEFT JOIN a c ON $P AND c.id = a.id",
	"grouped outside": "SELECT (SELECT count(*) FROM b WHERE ST_Intersects(a.geom, b.geom)) FROM a " +
		"GROUP BY a.geom",
	"farthest": "SELECT a.id, n.id FROM a, LATERAL (SELECT id FROM b " +
		"ORDER BY a.geom <-> b.geom DESC, id LIMIT 1) n",
	"nulls first": "SELECT a.id, n.id FROM a, LATERAL (SELECT id FROM b " +
		"ORDER BY a.geom <-> b.geom NULLS FIRST, id LIMIT 1) n",
	"nearest with a total": "SELECT a.id, n.* FROM a, LATERAL (SELECT id, count(*) OVER () FROM b " +
		"ORDER BY a.geom <-> b.geom, id LIMIT 1) n",
	"nearest kinds": "SELECT a.id, n.m FROM a, LATERAL (SELECT DISTINCT a.geom <-> b.geom AS m FROM b " +
		"ORDER BY m LIMIT 4) n",
	"recursion": "WITH RECURSIVE r AS (SELECT id, geom FROM a WHERE id = 0 UNION SELECT a.id, a.geom " +
		"FROM r JOIN a ON ST_Intersects(r.geom, a.geom)) SELECT id FROM r",
	"alias as distance": "SELECT a.id, b.id, $D AS far FROM a, b WHERE ST_DWithin(a.geom, b.geom, far)",
}

func (f *fixture) compare(t *testing.T, sql string) result {
	t.Helper()
	got := f.run(t, sql)
	want, err := finish(f.prepareUnindexed(sql))
	if err != nil {
		t.Fatalf("%s: unindexed: %v", sql, err)
	}
	if !slices.Equal(got.sorted(), want.sorted()) || !slices.Equal(got.columns, want.columns) {
		t.Fatalf("%s\nindexed:   %q %q\nunindexed: %q %q", sql, got.columns, got.sorted(), want.columns, want.sorted())
	}
	return got
}

func TestIndexedJoinsEqualUnindexed(t *testing.T) {
	for turn, name := range slices.Sorted(maps.Keys(stages)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The stages take turns at which table is the larger, and at reading sorted copies.
			turn := uint64(turn) + *extraSeed
			f, s, rows, sizes := newFixture(t), stages[name], 0, [][2]int{{14, 30}, {30, 14}}[turn%2]
			random := rand.New(rand.NewPCG(turn, uint64(s.x)))
			f.save(t, "a", s.table(random, sizes[0], s.a))
			f.save(t, "b", s.table(random, sizes[1], s.b))
			if turn%4 < 2 {
				f.writeSortedCopy(t, "a")
				f.writeSortedCopy(t, "b")
			}
			check := func(shape, predicate string, mustIndex bool) {
				sql := strings.ReplaceAll(strings.ReplaceAll(shape, "$P", predicate), "$D", fmt.Sprint(2*s.metres))
				got := f.compare(t, sql)
				rows += len(got.rows)
				if mustIndex && got.indexes == 0 {
					t.Errorf("no index for %s", sql)
				}
			}
			for _, predicate := range predicates {
				check(indexedShapes["inner"], predicate, true)
			}
			for _, shape := range slices.Sorted(maps.Values(indexedShapes)) {
				check(shape, predicates[random.IntN(len(predicates))], true)
			}
			for _, shape := range slices.Sorted(maps.Values(trickyShapes)) {
				check(shape, predicates[random.IntN(len(predicates))], false)
			}
			if rows < 1000 {
				t.Errorf("only %d rows were compared", rows)
			}
		})
	}
}

var extraSeed = flag.Uint64("joinseed", 0, "shifts the seeds of the join tests")

// Enough points to bring in the polygon grid, on a lattice that puts many of them on edges and corners.
func TestManyPointsInPolygons(t *testing.T) {
	f := newFixture(t)
	f.save(
		t,
		"a",
		`SELECT i AS id, ST_SnapToGrid(ST_Buffer(ST_Point(500000 + i % 5 * 30, 3400000 + i // 5 * 30, 4547), 14 + i % 4 * 3), 1) AS geom FROM range(25) t(i)`,
	)
	f.save(
		t,
		"b",
		`SELECT i AS id, CASE WHEN i % 97 > 0 THEN ST_Point(499980 + i % 170, 3399980 + i // 170, 4547) END AS geom FROM range(28900) t(i)`,
	)
	for _, predicate := range []string{
		"ST_Intersects(a.geom, b.geom)", "ST_Within(b.geom, a.geom)", "ST_Touches(a.geom, b.geom)",
		"ST_Contains(b.geom, a.geom)", "a.geom && b.geom",
		"ST_DWithin(a.geom, b.geom, 7)", "ST_Distance(b.geom, a.geom) < 5",
	} {
		f.compare(t, "SELECT a.id, count(b.id), sum(b.id) FROM a LEFT JOIN b ON "+predicate+" GROUP BY 1")
		f.compare(t, "SELECT count(*), sum(id) FROM b WHERE EXISTS (SELECT 1 FROM a WHERE "+predicate+")")
	}
}

// So many neighbours are sorted by another plan.
func TestMillionsOfNeighbours(t *testing.T) {
	f := newFixture(t)
	f.save(t, "a", `SELECT i AS id, ST_Point(500000 - i, 3400000, 4547) AS geom FROM range(6001) t(i)`)
	f.save(t, "b", `SELECT i AS id, ST_Point(500000 + i, 3400000, 4547) AS geom FROM range(600) t(i)`)
	got := f.run(t, "SELECT count(*), max(n.id), sum(n.m)::BIGINT FROM a, LATERAL (SELECT id, a.geom <-> b.geom AS m "+
		"FROM b ORDER BY m LIMIT 500) n")
	if want := fmt.Sprintf("%d|499|%d", 6001*500, 6001*500*(6000+499)/2); got.rows[0] != want {
		t.Errorf("got %v, want %s", got.rows[0], want)
	}
}

func FuzzRewrite(f *testing.F) {
	shapes := slices.Concat(slices.Sorted(maps.Values(indexedShapes)), slices.Sorted(maps.Values(trickyShapes)))
	names, engine := slices.Sorted(maps.Keys(stages)), newFixture(f)
	f.Add(uint64(1))
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := stages[names[random.IntN(len(names))]]
		for i, srid := range []int{s.a, s.b} {
			engine.save(t, "ab"[i:i+1], s.table(random, 8+random.IntN(25), srid))
			if random.IntN(2) == 0 {
				engine.writeSortedCopy(t, "ab"[i:i+1])
			}
		}
		for range 8 {
			sql := strings.ReplaceAll(shapes[random.IntN(len(shapes))], "$P", predicates[random.IntN(len(predicates))])
			engine.compare(t, strings.ReplaceAll(sql, "$D", fmt.Sprint(float64(1+random.IntN(4))*s.metres)))
		}
	})
}
