package query_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// boundWordings are conditions on a and b that imply a spatial test. $M is their distance, and $D a number of metres.
var boundWordings = []string{
	"$M / 1000 < $D / 1000", "$M * 2 <= $D * 2", "$D / 1000.0 > $M / 1000", "$M BETWEEN $D / 2 AND $D",
	"round($M) <= round($D)", "round($M / 1000, 1) < $D / 1000 + 0.05", "$M::BIGINT <= $D", "floor($M / $D) = 0",
	"$M - b.reach < $D", "a.reach + $M < $D * 2", "$M / 2 < a.reach", "$M = 0", "NOT $M > $D", "($M < $D) IS TRUE",
	"ST_Distance(a.geom::geography, b.geom::geography) / 1000 <= $D / 1000",
	"ST_Intersects(a.geom, b.geom) = true", "true = ST_Contains(b.geom, a.geom)", "ST_Touches(a.geom, b.geom) IS TRUE",
	"NOT ST_Disjoint(a.geom, b.geom)", "ST_Disjoint(a.geom, b.geom) = false", "ST_Equals(a.geom, b.geom) = true",
	"ST_Length(ST_Intersection(a.geom, b.geom)) > 0", "0 < ST_Area(ST_Intersection(b.geom, a.geom)) / 1e4",
	"NOT ST_IsEmpty(ST_Intersection(a.geom, b.geom))", "ST_Relate(a.geom, b.geom, 'T********')",
	"ST_Area(ST_Intersection(a.geom, b.geom)) / nullif(ST_Area(a.geom), 0) >= 0.5",
	"(ST_Touches(a.geom, b.geom) OR ST_Overlaps(b.geom, a.geom))",
	"(ST_Contains(a.geom, b.geom) OR $M < $D OR ST_Equals(a.geom, b.geom))",
	"(a.kind = 0 AND $M < $D OR b.kind = 1 AND ST_DWithin(a.geom, b.geom, a.reach))",
	"(ST_Intersects(a.geom, ST_Centroid(b.geom)) OR ST_Intersects(ST_Centroid(a.geom), b.geom))",
	"NOT ($M > $D OR a.kind = b.kind)",
}

// boundShapes must be given an index with any of those as $P.
var boundShapes = []string{
	"SELECT a.id, b.id FROM a JOIN b ON $P",
	"SELECT * FROM a, b WHERE a.id <> b.id AND $P",
	"SELECT a.id, b.id FROM a LEFT JOIN b ON $P",
	"SELECT a.id FROM a ANTI JOIN b ON $P",
	"SELECT a.id, (SELECT count(*) FROM b WHERE $P) FROM a",
	"SELECT a.id FROM a WHERE NOT EXISTS (FROM b WHERE $P)",
	"SELECT a.id, b.id, $P AS passes FROM a, b WHERE passes",
	"WITH p AS (SELECT a.id, b.id AS other, $P AS passes FROM a CROSS JOIN b) SELECT * FROM p WHERE passes",
	"SELECT a.id, sum(CASE WHEN $P THEN 1 ELSE 0 END), count(*) FILTER (WHERE $P) FROM a, b GROUP BY 1",
}

// plannedWordings must each be given an index.
var plannedWordings = []string{
	"WITH d AS (SELECT a.id, b.id AS other, $M AS m FROM a, b) SELECT * FROM d WHERE m / 1000 < $D / 1000",
	"SELECT a.id, b.id, $M / 1000 AS km FROM a, b WHERE km < $D / 1000",
	"SELECT * FROM (SELECT id, m * 2 AS twice FROM (SELECT a.id, b.reach, $M AS m FROM a, b)) WHERE twice <= $D",
	"SELECT * FROM (SELECT a.id, b.reach, $M AS m FROM a, b) WHERE m < reach",
	"SELECT id FROM (SELECT a.id, a.geom AS here, b.geom AS there FROM a, b) WHERE ST_Within(here, there)",
	"SELECT a.id, n.id FROM a, LATERAL (SELECT id, $M AS m FROM b) n WHERE m < $D",
	"SELECT a.id, b.id FROM a, b, LATERAL (SELECT $M AS m) WHERE m < $D",
	"SELECT c.id, d.other FROM a c LEFT JOIN (SELECT a.id, b.id AS other, $M AS m " +
		"FROM a, b) d ON d.id = c.id AND m < $D",
	"SELECT a.id, ST_Area(ST_Intersection(a.geom, b.geom)) AS shared, shared / 2 AS half FROM a " +
		"JOIN b ON ST_Intersects(a.geom, b.geom) WHERE half > 1 ORDER BY shared",
	"SELECT a.id, b.id, $D AS far FROM a, b WHERE ST_DWithin(a.geom, b.geom, far)",

	"SELECT a.id, sum(CASE WHEN ST_Contains(a.geom, b.geom) THEN b.reach ELSE 0 END) FROM a, b GROUP BY 1",
	"SELECT b.kind, sum(CASE WHEN $M < $D AND a.kind = 1 THEN a.reach END), max(b.id) FROM a CROSS JOIN b GROUP BY ALL",
	"SELECT sum(ST_Intersects(a.geom, b.geom)::INT) FROM a, b WHERE b.kind > 0",
	"SELECT a.id, bool_or($M < $D), count_if($M < $D / 2) FROM a, b GROUP BY 1",
	"SELECT a.id, bool_or(ST_Within(a.geom, b.geom)), max(CASE WHEN ST_Touches(a.geom, " +
		"b.geom) THEN b.id ELSE -1 END) " +
		"FROM a, b GROUP BY 1",
	"SELECT id, count(*) FILTER (WHERE m < $D), avg(m) FILTER (WHERE m < 2 * $D) " +
		"FROM (SELECT a.id, b.kind, $M AS m FROM a, b) WHERE kind <> 1 GROUP BY 1",
	"SELECT a.id, count(*) FILTER (WHERE $M < $D) FROM a, b WHERE b.id < 0 GROUP BY 1",

	"SELECT a.id, min($M) FROM a, b GROUP BY 1",
	"SELECT a.kind, min($M) / 1000, min(round($M / 1000)), count(DISTINCT a.id) FROM a CROSS JOIN b GROUP BY ALL",
	"SELECT min($M) FROM a, b",
	"SELECT a.id, min($M) FROM a, b WHERE b.id IN (SELECT id FROM a WHERE kind = 1) GROUP BY 1",
	"WITH p AS (SELECT $D AS r) SELECT a.id, b.id FROM a JOIN b ON ST_DWithin(a.geom, b.geom, (SELECT r FROM p))",
	"SELECT a.id, b.id FROM a, b WHERE $M / 2 < (SELECT max(reach) FROM a) AND b.kind = (SELECT min(kind) FROM a)",
	"SELECT a.id, min($M) FROM a JOIN a b ON a.id <> b.id GROUP BY 1",
	"SELECT a.id, min($M) FROM a LEFT JOIN b ON b.kind = 1 AND b.id > a.id GROUP BY 1",
	"SELECT a.id, min($M) FROM a LEFT JOIN b ON b.id < 0 GROUP BY 1",
	"SELECT a.id, min($M) FILTER (WHERE b.kind = 1), min(CASE WHEN b.kind = 2 THEN $M END), min($M, 3) FROM a, b " +
		"GROUP BY 1",
	"SELECT a.id, arg_min(b.reach, $M) IS NULL, arg_min($M, $M) FROM a, b GROUP BY 1",
	"SELECT a.id, first(b.id ORDER BY $M, b.id) FROM a, b GROUP BY 1",
	"WITH d AS (SELECT a.id, b.kind, $M AS m FROM a, b) SELECT id, min(m) FROM d WHERE kind = 0 AND m > 0 GROUP BY 1",
	"SELECT a.id, b.id FROM a, b QUALIFY row_number() OVER (PARTITION BY a.id ORDER BY $M, b.id) <= 2",
	"SELECT a.id, $M AS m FROM a, b WHERE m > 0 QUALIFY row_number() OVER (PARTITION BY a.id ORDER BY m) = 1",
	"SELECT a.id, b.id, rank() OVER (PARTITION BY a.kind ORDER BY round($M / $D)) AS r FROM a, b QUALIFY r < 4",
	"SELECT a.id, b.id FROM a, b QUALIFY $M = min($M) OVER (PARTITION BY b.id)",
	"WITH d AS (SELECT a.id, b.id AS other, $M AS m FROM a, b WHERE a.id <> b.id), " +
		"r AS (SELECT *, row_number() OVER (PARTITION BY id ORDER BY round(m / $D), other DESC) AS n FROM d) " +
		"SELECT * FROM r WHERE n = 1",
	"SELECT DISTINCT ON (a.id) a.id, b.id FROM a, b ORDER BY a.id, $M, b.id",
	"SELECT DISTINCT ON (b.id) b.id, $M AS m FROM a JOIN b ON a.kind < 2 ORDER BY m",
	"SELECT a.id, b.id FROM a, b ORDER BY $M, a.id, b.id LIMIT 40 OFFSET 3",
	"SELECT a.id, n.* FROM a, LATERAL (SELECT id, round($M / $D) AS m FROM b ORDER BY m, id LIMIT 2) n",
	"SELECT a.id, n.m FROM a, LATERAL (SELECT round($M / 1000, 2) AS m FROM b ORDER BY 1 LIMIT 1) n",
	"SELECT a.id, (SELECT min($M / 1000) FROM b WHERE b.kind = a.kind) FROM a",
}

// nearMisses look like those, and would be wrong if their pairs were narrowed in the same way.
var nearMisses = []string{
	"SELECT a.id, b.id FROM a, b WHERE $M * -1 < -$D",
	"SELECT a.id, b.id FROM a, b WHERE $D - $M < 0 OR $D / $M < 1",
	"SELECT a.id, b.id FROM a, b WHERE $M NOT BETWEEN 0 AND $D",
	"SELECT a.id, b.id FROM a, b WHERE ($M < $D) IS NOT TRUE",
	"SELECT a.id, b.id FROM a, b WHERE coalesce($M, 0) < $D",
	"SELECT a.id, b.id FROM a, b WHERE ST_Area(ST_Intersection(a.geom, b.geom)) >= 0",
	"SELECT a.id, b.id FROM a, b WHERE ST_Area(ST_Intersection(a.geom, b.geom)) / ST_Area(a.geom) > 0.5",
	"SELECT a.id, b.id FROM a, b WHERE ST_Relate(a.geom, b.geom, 'FF*FF****')",
	"SELECT * FROM (SELECT a.id, $M AS m, count(*) OVER () FROM a, b) WHERE m < $D",
	"SELECT * FROM (SELECT a.id, $M AS m FROM a, b ORDER BY a.id, b.id LIMIT 50) WHERE m < $D",
	"SELECT * FROM (SELECT DISTINCT ON (a.id) a.id, $M AS m FROM a, b ORDER BY a.id, b.id) WHERE m < $D",
	"WITH d AS (SELECT a.id, $M AS m FROM a, b) SELECT id, (SELECT count(*) FROM d) FROM d WHERE m < $D",
	"SELECT d.id, c.id FROM (SELECT a.id, $M AS m FROM a, b) d LEFT JOIN a c ON d.id = c.id AND m < $D",
	"SELECT c.id FROM a c LEFT JOIN (SELECT a.id, $M AS m FROM a, b) d ON d.id = c.id WHERE m < $D OR m IS NULL",
	"SELECT a.id, count(*), sum(CASE WHEN $M < $D THEN 1 ELSE 0 END) FROM a, b GROUP BY 1",
	"SELECT a.id, sum(CASE WHEN $M < $D THEN 1 ELSE 2 END) FROM a, b GROUP BY 1",
	"SELECT a.id, avg(CASE WHEN $M < $D THEN 1 ELSE 0 END), count(CASE WHEN $M < $D THEN 1 ELSE 0 END) FROM a, b " +
		"GROUP BY 1",
	"SELECT a.id, b.kind, count(*) FILTER (WHERE $M < $D) FROM a, b GROUP BY ALL",
	"SELECT a.id, count(*) FILTER (WHERE $M < $D) FROM a, b WHERE a.id < b.id GROUP BY 1",
	"SELECT a.id, min($M), max($M) FROM a, b GROUP BY 1",
	"SELECT a.id, min($M), count(*) FROM a, b GROUP BY 1",
	"SELECT a.id, min($M), max(b.id) FROM a, b GROUP BY 1",
	"SELECT a.id, b.kind, min($M) FROM a, b GROUP BY ALL",
	"SELECT a.id, min($M + b.reach), min($M * b.kind) FROM a, b GROUP BY 1",
	"SELECT a.id, min($M) FILTER (WHERE a.kind = b.kind) FROM a, b GROUP BY 1",
	"SELECT a.id, min($M) FROM a, b, a c WHERE c.id = b.id AND c.kind = 1 GROUP BY 1",
	"SELECT id, min(m) FROM (SELECT a.id, b.id AS other, $M AS m FROM a, b) JOIN (SELECT id AS other FROM a " +
		"WHERE kind = 1) " +
		"USING (other) GROUP BY 1",
	"SELECT a.id, min($M) FROM a, b WHERE b.id IN (SELECT id FROM a c WHERE kind = a.kind) GROUP BY 1",
	"SELECT a.id, min($M) FROM a RIGHT JOIN b ON a.id > b.id GROUP BY 1",
	"SELECT a.id, b.id FROM a, b QUALIFY row_number() OVER (PARTITION BY a.id ORDER BY $M, b.id) > 2",
	"SELECT a.id, b.id FROM a, b QUALIFY dense_rank() OVER (PARTITION BY a.id ORDER BY $M) <= 3",
	"SELECT a.id, b.id FROM a, b QUALIFY row_number() OVER (PARTITION BY a.id ORDER BY b.kind, $M, b.id) = 1",
	"SELECT a.id, b.id, avg(b.id) OVER () FROM a, b QUALIFY row_number() OVER (PARTITION BY a.id " +
		"ORDER BY $M, b.id) = 1",
	"SELECT a.id, b.id FROM a, b QUALIFY row_number() OVER (PARTITION BY a.id ORDER BY $M, b.id) = 1 OR b.id = 3",
	"SELECT DISTINCT ON (a.kind, b.kind) a.id, b.id FROM a, b ORDER BY $M, a.id, b.id",
	"SELECT DISTINCT a.id, $M AS m FROM a, b ORDER BY m, a.id LIMIT 30",
}

func TestEveryWordingEqualsTheBruteForceAnswer(t *testing.T) {
	for turn, name := range slices.Sorted(maps.Keys(stages)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			turn := uint64(turn) + *extraSeed
			f, s, sizes := newFixture(t), stages[name], [][2]int{{14, 30}, {30, 14}}[turn%2]
			random := rand.New(rand.NewPCG(turn, 22))
			f.save(t, "a", s.table(random, sizes[0], s.a))
			f.save(t, "b", s.table(random, sizes[1], s.b))
			spell := strings.NewReplacer("$M", "ST_Distance(a.geom, b.geom)", "$D", fmt.Sprint(2*s.metres))
			rows := 0
			check := func(sql string, mustIndex bool) {
				sql = spell.Replace(sql)
				got := f.compare(t, sql)
				rows += len(got.rows)
				if mustIndex && got.indexes == 0 {
					t.Errorf("no index for %s", sql)
				}
			}
			for _, wording := range boundWordings {
				shape := boundShapes[random.IntN(len(boundShapes))]
				// Pairs that fail are stood in for by one, which must fail the whole of one test with one distance.
				isPlanned := !strings.Contains(shape, "FILTER") ||
					!strings.Contains(wording, " OR ") && !strings.Contains(wording, "reach")
				check(strings.ReplaceAll(shape, "$P", wording), isPlanned)
			}
			// Each stage takes every other one, so each is tried on four.
			for i, sql := range slices.Concat(plannedWordings, nearMisses) {
				if (uint64(i)+turn/2)%2 == 0 {
					check(sql, i < len(plannedWordings))
				}
			}
			if rows < 1000 {
				t.Errorf("only %d rows were compared", rows)
			}
		})
	}
}

func TestAJoinOfEveryPairSaysSoBeforeItRuns(t *testing.T) {
	f := newFixture(t)
	f.save(t, "a", "SELECT i AS id, ST_Point(500000 + i, 3400000, 4547) AS geom FROM range(5000) t(i)")
	for sql, want := range map[string]bool{
		"SELECT max(ST_Distance(a.geom, b.geom)) FROM a, a b":                                     true,
		"SELECT count(*) FROM a JOIN a c USING (id), a b WHERE ST_Distance(a.geom, b.geom) > 10":  true,
		"SELECT (SELECT avg(ST_Distance(a.geom, b.geom)) FROM a b) FROM a":                        true,
		"SELECT max(ST_Distance(a.geom, b.geom)) FROM a JOIN a b USING (id)":                      false,
		"SELECT count(*) FROM a, a b WHERE ST_Distance(a.geom, b.geom) / 1000 < 0.01":             false,
		"SELECT a.id, min(ST_Distance(a.geom, b.geom)) FROM a, a b WHERE a.id <> b.id GROUP BY 1": false,
		"SELECT (SELECT min(ST_Distance(a.geom, b.geom)) FROM a b) FROM a":                        false,
		"SELECT a.id, count_if(ST_Equals(a.geom, b.geom)) FROM a, a b GROUP BY 1":                 false,
	} {
		statement, err := f.prepare(sql, f.datasets)
		if err != nil {
			t.Fatal(err)
		}
		if got := statement.Warning(); strings.Contains(got, "25 million pairs") != want {
			t.Errorf("%s: the warning is %q", sql, got)
		}
		statement.Close()
	}
}
