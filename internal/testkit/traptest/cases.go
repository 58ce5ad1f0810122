package traptest

import "math"

// Case is a query, the codes of its warnings, and the figure of the first if it must have one.
type Case struct {
	SQL, Codes string
	Figure     float64
}

const (
	tractOwners = " FROM tracts JOIN owners USING (tract)"
	tractsSite  = " FROM tracts t JOIN site s ON ST_Intersects(t.geom, s.geom)"
	tractWells  = " FROM tracts t JOIN wells w ON ST_Within(w.geom, t.geom)"
	wellsFloods = " FROM wells w JOIN floods f ON ST_Within(w.geom, f.geom)"
	twoJoins    = " FROM tracts t LEFT JOIN wells w ON ST_Within(w.geom, t.geom) " +
		"LEFT JOIN taps v ON ST_Within(v.geom, t.geom)"
	tractsOrSite = " FROM tracts t LEFT JOIN site s ON ST_Intersects(t.geom, s.geom)"
	tractsGaps   = " FROM gaps g JOIN tracts t ON t.tract = g.tract"
	hedgesTracts = " FROM hedges h JOIN tracts t ON ST_Intersects(h.geom, t.geom)"
	neighbours   = " FROM tracts a JOIN tracts b ON a.tract <> b.tract AND ST_Intersects(a.geom, b.geom)"
	noFigure     = math.MaxFloat64
)

// inside and outside pick one figure from a query with the columns inside and n.
func inside(sql string) string  { return "SELECT n FROM (" + sql + ") WHERE inside" }
func outside(sql string) string { return "SELECT n FROM (" + sql + ") WHERE NOT inside" }

// Cases go by the kind of trap.
var Cases = map[string][]Case{
	"what is meant": {
		{"SELECT count(*) FROM floods f JOIN taps t ON ST_DWithin(f.geom, t.geom, 500)", "join_fanout", 3},
		{"SELECT count(*) FROM wells w JOIN (SELECT geom FROM pumps UNION ALL SELECT geom FROM taps) t " +
			"ON ST_DWithin(w.geom, t.geom, 500)", "join_fanout", 3},
		{"SELECT sum(DISTINCT area_ha) FROM leases l JOIN whole w ON ST_Within(l.geom, w.geom)", "join_fanout", 2},
		{"SELECT sum(people) FROM (SELECT people, unnest(ST_DumpPoints(geom)) AS d FROM tracts)", "join_fanout", 1560},
		{"SELECT sum(ST_Area(ST_Difference(t.geom, f.geom))) FROM tracts t " +
			"JOIN floods f ON ST_Intersects(t.geom, f.geom)",
			"overlap", 4000},
		{"PIVOT (SELECT county, people, 1 AS k" + tractOwners + ") ON county USING sum(people)", "join_fanout",
			noFigure},
		{"SELECT i, j, count(*) FROM ST_SquareGrid(40, (SELECT ST_Extent(geom) FROM wells)) g " +
			"LEFT JOIN wells w ON ST_Within(w.geom, g.geom) GROUP BY 1, 2", "unmatched", noFigure},
		{"SELECT t.tract, sum(depth) FROM tracts t LEFT JOIN wells w ON ST_Within(w.geom, t.geom) WHERE depth > 1 " +
			"GROUP BY 1", "unmatched", noFigure},
		{"SELECT sum(tax) FROM owners WHERE owner IN (SELECT owner FROM chosen)", "unmatched", 29},
		{"SELECT sum(tract) FROM owner JOIN grants USING (owner)", "unmatched", noFigure},
		{"SELECT sum(income) / sum(people) FROM tracts JOIN gaps USING (tract)", "unmatched", noFigure},
		{"SELECT sum(pop) FROM grand", "layout_guessed", 75},
		{"SELECT sum(ST_Length(ST_Intersection(a.geom, b.geom)))" + neighbours, "join_fanout", 200},

		{SQL: "SELECT sum(ST_Length(ST_Intersection(a.geom, b.geom))) / 2000" + neighbours},
		{SQL: "SELECT a.tract, sum(ST_Length(ST_Intersection(a.geom, b.geom)))" + neighbours + " GROUP BY 1"},
		{
			SQL: "SELECT count(v.n) / count(DISTINCT w.n) FROM wells w LEFT JOIN taps v ON ST_DWithin(w.geom, v.geom, 65)",
		},
		{SQL: "SELECT count(*) / (SELECT count(*) FROM wells) AS taps_per_well FROM wells w " +
			"JOIN taps v ON ST_DWithin(w.geom, v.geom, 65)"},
		{SQL: "SELECT sum(people) AS in_whole_tracts" + tractsSite},
		{SQL: "SELECT sum(ST_Area(ST_Intersection(t.geom, s.geom))) / sum(ST_Area(t.geom))" + tractsSite},
		{SQL: "SELECT sum(people), sum(people * ST_Share(t.geom, s.geom))" + tractsSite},
		{SQL: "SELECT sum(people / n)" + tractOwners +
			" JOIN (SELECT tract, count(*) AS n FROM owners GROUP BY 1) k USING (tract)"},
		{SQL: "SELECT c.fips FROM coded c LEFT JOIN uncoded u ON c.fips = u.fips WHERE u.fips IS NULL"},
		{SQL: "PIVOT (SELECT county, tax" + tractOwners + ") ON county USING sum(tax)"},
	},
	"repeated rows": {
		{"SELECT sum(people)" + tractOwners, "join_fanout", 1560},
		{"SELECT avg(people)" + tractOwners, "join_fanout", 520},
		{"SELECT median(people) FROM tracts t JOIN wells w ON ST_Within(w.geom, t.geom)", "join_fanout", 750},
		{"SELECT count(t.tract) FROM tracts t, owners o WHERE o.tract = t.tract", "join_fanout", 3},
		{"SELECT count(*)" + tractOwners, "join_fanout", 3},
		{"SELECT count(*) AS n_tracts FROM owners JOIN tracts USING (tract)", "join_fanout", 3},
		{"SELECT sum(ST_Area(geom)) / 1e4" + tractOwners, "join_fanout", 3},
		{"SELECT sum(people) FILTER (WHERE county = 'W') FROM tracts NATURAL JOIN owners", "join_fanout", 1500},
		{"SELECT sum(CASE WHEN tax > 6 THEN people ELSE 0 END)" + tractOwners, "join_fanout", 560},
		{"WITH j AS (SELECT people AS p, owner" + tractOwners + ") SELECT sum(p) FROM j", "join_fanout", 1560},
		{"WITH j(a, b) AS (SELECT people, owner" + tractOwners + "), k AS (FROM j) SELECT sum(a) FROM k",
			"join_fanout", 1560},
		{"SELECT sum(people) FROM (SELECT * FROM (SELECT *" + tractOwners + "))", "join_fanout", 1560},
		{"SELECT DISTINCT sum(people) OVER ()" + tractOwners, "join_fanout", 1560},
		{"SELECT *, sum(people) OVER (PARTITION BY county) FROM (SELECT *" + tractOwners + ")", "join_fanout",
			noFigure},
		{"SELECT (SELECT sum(people)" + tractOwners + ")", "join_fanout", 1560},
		{"SELECT county, sum(people)" + tractOwners + " GROUP BY ALL", "join_fanout", noFigure},
		{"SELECT county" + tractOwners + " GROUP BY 1 HAVING sum(people) > 1800", "join_fanout", noFigure},
		{"SELECT sum(n) FROM (SELECT county, count(*) AS n FROM tracts GROUP BY 1) c JOIN tracts USING (county)",
			"join_fanout", 3},
		{"SELECT sum(people)" + tractWells, "join_fanout", 1500},
		{"SELECT count(*)" + wellsFloods, "join_fanout", 1},
		{"SELECT sum(depth) FROM wells w, floods f WHERE ST_Distance(w.geom, f.geom) < 1", "join_fanout", 1},
		{"SELECT sum(CASE WHEN ST_Within(w.geom, f.geom) THEN 1 ELSE 0 END) FROM wells w, floods f", "join_fanout", 1},
		{"SELECT t.tract, count(w.geom), count(v.geom)" + twoJoins + " GROUP BY 1", "join_fanout", noFigure},
		{"SELECT sum(people) FROM (SELECT people, ST_DumpPoints(geom) AS corner FROM tracts)", "join_fanout", 1560},
		{"SELECT sum(near.people) FROM wells w, LATERAL (SELECT people FROM tracts t " +
			"ORDER BY t.geom <-> w.geom LIMIT 1) near", "join_fanout", 1500},
		{"SELECT sum(j.people) FROM (tracts JOIN owners USING (tract)) j", "join_fanout", 1560},
		{"SELECT sum(dwellings) FROM (SELECT DISTINCT tract, dwellings FROM homes JOIN owners USING (tract))",
			"join_fanout", 12},
		{
			SQL: "SELECT sum(tract_people) FROM (SELECT DISTINCT tract, tract_people FROM homes JOIN owners USING (tract))",
		},
		{"SELECT sum(people) FROM owned", "join_fanout", 1560},
		{"SELECT avg(people) FROM owned WHERE county = 'W'", "join_fanout", 750},
		{"SELECT count(*) FROM flooded", "join_fanout", 1},

		{SQL: "SELECT sum(people) FROM tracts JOIN owner USING (tract)"},
		{SQL: "SELECT sum(tax), count(*)" + tractOwners},
		{SQL: "SELECT count(*) FROM owners JOIN tracts USING (tract)"},
		{SQL: "SELECT sum(people * tax), max(people), count(DISTINCT tract)" + tractOwners},
		{SQL: "SELECT owner, sum(people)" + tractOwners + " GROUP BY 1"},
		{SQL: "SELECT tract, avg(people), count(*)" + tractOwners + " GROUP BY 1"},
		{SQL: "SELECT sum(people)" + tractOwners + " WHERE owner <> 'c'"},
		{SQL: "SELECT sum(people) FROM (SELECT DISTINCT tract, people" + tractOwners + ")"},
		{SQL: "SELECT sum(people) FROM (SELECT DISTINCT ON (tract) people" + tractOwners + ")"},
		{
			SQL: "SELECT sum(people) FROM (SELECT people" + tractOwners +
				" QUALIFY row_number() OVER (PARTITION BY tract) = 1)",
		},
		{
			SQL: "SELECT sum(people / n) FROM (SELECT people, count(*) OVER (PARTITION BY tract) AS n" +
				tractOwners + ")",
		},
		{SQL: "SELECT sum(people) FROM tracts SEMI JOIN owners USING (tract)"},
		{SQL: "SELECT sum_distinct(people, t.rowid) FROM tracts t JOIN owners USING (tract)"},
		{SQL: "SELECT count(*), sum(depth), count(DISTINCT t.tract)" + tractWells},
		{SQL: "SELECT t.tract, count(t.tract)" + tractWells + " GROUP BY 1"},
		{SQL: "SELECT t.county, count(*)" + tractWells + " GROUP BY 1"},
		{SQL: "SELECT f.flood, count(*), sum(depth)" + wellsFloods + " GROUP BY 1"},
		{SQL: "SELECT w.n, count(*)" + wellsFloods + " GROUP BY 1"},
		{SQL: "SELECT count(*) AS pairs" + wellsFloods},
		{SQL: "SELECT count(*), count(t.tract) FROM wells w LEFT JOIN tracts t ON ST_Within(w.geom, t.geom)"},
		{SQL: "SELECT count(*) FROM wells a JOIN wells b ON a.n < b.n AND ST_DWithin(a.geom, b.geom, 500)"},
		{SQL: "SELECT count(*) FROM tracts a JOIN tracts b ON a.tract <> b.tract AND ST_Intersects(a.geom, b.geom)"},
		{SQL: "SELECT count(*) FROM wells, tracts"},
		{
			SQL: "SELECT count(*), sum(m) FROM wells w, LATERAL (SELECT t.geom <-> w.geom AS m FROM tracts t " +
				"ORDER BY m LIMIT 2)",
		},
		{SQL: "SELECT t.tract, count(DISTINCT w.n), count(DISTINCT v.n)" + twoJoins + " GROUP BY 1"},
		{SQL: "SELECT sum(tax) FROM owned"},
		{SQL: "SELECT sum(people) FROM reowned"},
		{SQL: "SELECT owner, sum(people) FROM owned GROUP BY 1"},
		{SQL: "SELECT flood, count(*) FROM flooded GROUP BY 1"},
		{SQL: "SELECT n, count(*) FROM flooded GROUP BY 1"},
	},
	"whole amounts": {
		{"SELECT sum(people)" + tractsSite, "undivided", 300},
		{"SELECT sum(ST_Area(t.geom))" + tractsSite, "undivided", 3000},
		{"SELECT sum(people) FROM tracts WHERE ST_Intersects(geom, (SELECT geom FROM site))", "undivided", 300},
		{"SELECT sum(people) FROM tracts WHERE ST_Intersects(" + box(-5, -5, 50, 50) + ", geom) = true",
			"undivided", 250},
		{"SELECT sum(people) FROM tracts t WHERE EXISTS (FROM floods f WHERE ST_Intersects(t.geom, f.geom))",
			"undivided", 600},
		{"SELECT sum(people) FROM tracts t SEMI JOIN floods f ON ST_Intersects(t.geom, f.geom)", "undivided", 600},
		{"SELECT (SELECT sum(people) FROM tracts t WHERE ST_Intersects(t.geom, s.geom)) FROM site s", "undivided", 300},
		{"SELECT sum(people) FROM tracts t JOIN site s ON ST_DWithin(t.geom, s.geom, 20)", "undivided", 500},
		{"SELECT sum(people) FROM tracts t JOIN site s ON ST_Area(ST_Intersection(t.geom, s.geom)) > 0",
			"undivided", 300},
		{"WITH c AS (SELECT people AS p, ST_Intersection(t.geom, s.geom) AS geom" + tractsSite +
			") SELECT sum(p) FROM c", "undivided", 300},
		{"SELECT sum(people) FROM (SELECT people, ST_Difference(t.geom, s.geom) AS geom FROM tracts t, site s)",
			"undivided", 1260},
		{"SELECT sum(km) FROM trail t JOIN site s ON ST_Intersects(t.geom, s.geom)", "undivided", 0.02},
		{"SELECT sum(people) FROM tracts t JOIN floods f ON ST_Intersects(t.geom, f.geom)",
			"undivided join_fanout", 600},
		{"SELECT z.tract, sum(ST_Length(t.geom)) FROM trail t JOIN tracts z ON ST_Intersects(t.geom, z.geom) " +
			"GROUP BY 1", "undivided", noFigure},
		{"SELECT sum(people) FROM cut", "undivided", 300},
		{"SELECT sum(women) / 10 FROM (SELECT * FROM cut)", "undivided", 15},
		{"SELECT sum(people) FROM met", "undivided", 300},
		{"SELECT sum(people) FROM halved", "undivided", 1560},
		{"SELECT sum(people) FROM recut", "undivided", 150},
		{"SELECT sum(residents) FROM copied", "undivided", 300},
		{"SELECT sum(people) FROM merged", "undivided", noFigure},

		{SQL: "SELECT sum(people) FROM tracts t JOIN whole s ON ST_Intersects(t.geom, s.geom)"},
		{SQL: "SELECT sum(people * ST_Area(ST_Intersection(t.geom, s.geom)) / ST_Area(t.geom))" + tractsSite},
		{SQL: "SELECT sum(people * ST_Share(t.geom, s.geom)), count(*), avg(people)" + tractsSite},
		{SQL: "SELECT sum(ST_Area(ST_Intersection(t.geom, s.geom)))" + tractsSite},
		{
			SQL: "SELECT sum(people)" + tractsSite +
				" WHERE ST_Area(ST_Intersection(t.geom, s.geom)) / ST_Area(t.geom) > 0.2",
		},
		{SQL: "SELECT sum(people) FROM tracts t JOIN halves s ON ST_Within(t.geom, s.geom)"},
		{SQL: "SELECT a.tract, sum(b.people) FROM tracts a JOIN tracts b ON ST_DWithin(a.geom, b.geom, 10) GROUP BY 1"},
		{SQL: "SELECT sum(people) FROM uncut"},
		{SQL: "SELECT sum(ST_Area(geom)), count(*), avg(people) FROM cut"},
		{SQL: "SELECT sum(ST_Area(geom)) FROM met"},
		{SQL: "SELECT sum(people) FROM halved WHERE people = 1000"},
	},
	"inside and outside": {
		{"SELECT sum(people)" + tractsOrSite + " WHERE s.n IS NOT NULL", "undivided", 300},
		{"SELECT sum(people) FILTER (WHERE s.n = 1)" + tractsOrSite, "undivided", 300},
		{
			inside("SELECT s.geom IS NOT NULL AS inside, sum(people) AS n" + tractsOrSite + " GROUP BY 1"),
			"undivided",
			300,
		},
		{outside("SELECT s.geom IS NOT NULL AS inside, sum(people) AS n" + tractsOrSite + " GROUP BY 1"),
			"undivided", 1260},
		{
			outside("SELECT count(s.n) > 0 AS inside, sum(people) AS n" + tractsOrSite + " GROUP BY s.n"),
			"undivided",
			1260,
		},
		{
			outside(
				"SELECT coalesce(hit, false) AS inside, sum(people) AS n FROM (SELECT true AS hit, geom FROM site) s " +
					"RIGHT JOIN tracts t ON ST_Intersects(t.geom, s.geom) GROUP BY ALL",
			),
			"undivided",
			1260,
		},
		{outside("SELECT ST_Intersects(t.geom, s.geom) AS inside, sum(people) AS n FROM tracts t, site s " +
			"GROUP BY ST_Intersects(t.geom, s.geom)"), "undivided", 1260},
		{outside("SELECT EXISTS (FROM floods f WHERE ST_Intersects(t.geom, f.geom)) AS inside, sum(people) AS n " +
			"FROM tracts t GROUP BY 1"), "undivided", 960},
		{
			outside(
				"SELECT ST_DWithin(geom, (SELECT geom FROM site), 20) AS inside, sum(people) AS n FROM tracts GROUP BY 1",
			),
			"undivided",
			1060,
		},
		{outside("SELECT f.flood IS NOT NULL AS inside, sum(people) AS n FROM tracts t " +
			"LEFT JOIN LATERAL (FROM floods z WHERE ST_Intersects(t.geom, z.geom) AND flood = 1) f ON true GROUP BY 1"),
			"undivided", 1160},
		{outside("SELECT f.flood IS NOT NULL AS inside, sum(people) AS n FROM tracts t " +
			"LEFT JOIN floods f ON ST_Intersects(t.geom, f.geom) GROUP BY 1"), "undivided", 960},
		{outside("WITH j AS (SELECT people, s.n AS site FROM cut t LEFT JOIN (SELECT 1 AS n, " + box(0, 0, 100, 50) +
			" AS geom) s ON ST_Intersects(t.geom, s.geom)) SELECT site IS NOT NULL AS inside, sum(people) AS n FROM j " +
			"GROUP BY 1"), "undivided", 150},
		{"SELECT sum(people) FILTER (WHERE s.n IS NULL) - sum(people) FILTER (WHERE s.n IS NOT NULL), count(*), " +
			"sum(people)" + tractsOrSite, "undivided", 960},
		{outside("SELECT CASE WHEN EXISTS (FROM site s WHERE ST_Intersects(t.geom, s.geom)) THEN true ELSE false END " +
			"AS inside, sum(ST_Area(geom)) AS n FROM tracts t GROUP BY ALL"), "undivided", 27000},
		{"SELECT sum(people) FROM tracts t, site s WHERE county = 'E' OR ST_Intersects(t.geom, s.geom)",
			"undivided", 360},
		{
			"SELECT sum(people) FROM tracts t WHERE (SELECT count(*) FROM floods f WHERE ST_Intersects(t.geom, f.geom)) > 0",
			"undivided",
			600,
		},
		{"SELECT s.n, sum(people)" + tractsOrSite + " GROUP BY ROLLUP (s.n)", "undivided", noFigure},
		{"SELECT DISTINCT s.n, sum(people) OVER (PARTITION BY s.n)" + tractsOrSite, "undivided", noFigure},
		{"SELECT (SELECT half FROM halves h WHERE ST_Intersects(t.geom, h.geom) LIMIT 1), sum(people) FROM tracts t " +
			"GROUP BY 1", "undivided", noFigure},
		{"SELECT sum(people) FROM (SELECT tract, people, count(s.n) > 0 AS inside" + tractsOrSite +
			" GROUP BY ALL) WHERE inside", "undivided", 300},
		{"SELECT inside, sum(people) FROM (SELECT DISTINCT tract, people, s.n IS NOT NULL AS inside" + tractsOrSite +
			") GROUP BY 1", "undivided", noFigure},
		{"SELECT sum(CASE WHEN ST_Intersects(t.geom, s.geom) THEN 0 ELSE people END) - " +
			"sum(CASE WHEN ST_Intersects(t.geom, s.geom) THEN people ELSE 0 END) FROM tracts t, site s", "undivided", 960},
		{"SELECT (SELECT sum(people) FROM tracts t, site s WHERE NOT ST_Intersects(t.geom, s.geom)) - " +
			"(SELECT sum(people)" + tractsSite + ")", "undivided", 960},
		{"SELECT sum(people) FROM tagged WHERE site IS NOT NULL", "undivided", 300},
		{"SELECT site, sum(people) FROM tagged GROUP BY 1", "undivided", noFigure},
		{"SELECT sum(people) FROM retagged", "undivided", 300},
		{"SELECT sum(people) FROM flagged WHERE wet", "undivided", 600},
		{"SELECT max(n) FROM (SELECT half, sum(people) AS n FROM assigned GROUP BY 1)", "undivided", 1250},

		{SQL: "SELECT sum(people)" + tractsOrSite},
		{SQL: "SELECT county, sum(people), count(s.n)" + tractsOrSite + " GROUP BY 1"},
		{SQL: "SELECT sum(people)" + tractsOrSite + " WHERE s.n IS NULL"},
		{SQL: "SELECT sum(people) FROM tracts t WHERE NOT EXISTS (FROM site s WHERE ST_Intersects(t.geom, s.geom))"},
		{SQL: "SELECT s.n, sum(people) FROM tracts t LEFT JOIN whole s ON ST_Intersects(t.geom, s.geom) GROUP BY 1"},
		{
			SQL: "SELECT EXISTS (FROM halves h WHERE ST_Intersects(t.geom, h.geom)), sum(people) FROM tracts t GROUP BY 1",
		},
		{SQL: "SELECT ST_Share(t.geom, s.geom) > 0.5, sum(people)" + tractsOrSite + " GROUP BY 1"},
		{SQL: "SELECT ST_Within(t.geom, s.geom), sum(people)" + tractsOrSite + " GROUP BY 1"},
		{
			SQL: "SELECT sum(people) FROM tracts t LEFT JOIN LATERAL (FROM site z WHERE ST_Intersects(t.geom, z.geom)) ON true",
		},
		{SQL: "SELECT half, sum(people) FROM (SELECT half, people FROM tracts t JOIN halves h " +
			"ON ST_Intersects(t.geom, h.geom) QUALIFY row_number() OVER " +
			"(PARTITION BY tract ORDER BY ST_Area(ST_Intersection(t.geom, h.geom)) DESC, half) = 1) GROUP BY 1"},
		{SQL: "SELECT county, sum(people) FROM tagged GROUP BY 1"},
		{SQL: "SELECT sum(people) FROM tagged WHERE site IS NULL"},
		{SQL: "SELECT sum(people) FROM flagged"},
	},
	"amounts in a table of their own": {
		{"SELECT sum(income)" + tractsGaps + " JOIN site s ON ST_Intersects(t.geom, s.geom)", "undivided", 9},
		{"SELECT sum(tax) FROM owners o JOIN tracts t USING (tract) " +
			"WHERE EXISTS (FROM halves h WHERE half = 2 AND ST_Intersects(t.geom, h.geom))", "undivided", 22},
		{
			"SELECT sum(income * ST_Share(t.geom, f.geom))" + tractsGaps + " JOIN floods f ON ST_Intersects(t.geom, f.geom)",
			"overlap",
			18,
		},
		{"SELECT sum(income) FROM (SELECT DISTINCT t.tract, income" + tractsGaps +
			" JOIN floods f ON ST_Intersects(t.geom, f.geom))", "undivided", 18},
		{outside("SELECT s.n IS NOT NULL AS inside, sum(income) AS n" + tractsGaps +
			" LEFT JOIN site s ON ST_Intersects(t.geom, s.geom) GROUP BY 1"), "undivided", 61},
		{"SELECT sum(income) FROM incomes_met", "undivided", 9},

		{SQL: "SELECT sum(income)" + tractsGaps + " JOIN whole s ON ST_Intersects(t.geom, s.geom)"},
	},
	"wholes that are meant": {
		{"SELECT ST_Area(ST_Union(ST_Intersection(t.geom, f.geom))) / sum(ST_Area(t.geom)) FROM tracts t " +
			"JOIN floods f ON ST_Intersects(t.geom, f.geom)", "join_fanout", 0.6},
		{"SELECT sum(ST_Area(t.geom) - coalesce(ST_Area(ST_Intersection(t.geom, h.geom)), 0)) / 1e4 FROM tracts t " +
			"LEFT JOIN halves h ON ST_Intersects(t.geom, h.geom)", "join_fanout", 0},

		{
			SQL: "SELECT sum_distinct(ST_Area(t.geom), t.rowid) - sum_apportioned(ST_Area(t.geom), t.geom, f.geom, t.rowid) " +
				"FROM tracts t JOIN floods f ON ST_Intersects(t.geom, f.geom)",
		},
	},
	"being apart": {
		{"SELECT sum(depth) FROM wells w JOIN taps v ON NOT ST_DWithin(w.geom, v.geom, 45)", "join_fanout", 4},
		{"SELECT count(DISTINCT w.n) FROM taps v, wells w WHERE ST_Distance(w.geom, v.geom) > 20 AND v.n < 3",
			"join_fanout", 2},
		{"SELECT sum(depth) FROM wells w WHERE EXISTS (FROM tracts t WHERE ST_Disjoint(w.geom, t.geom) AND tract > 1)",
			"join_fanout", 3},
		{"SELECT sum(depth) FROM wells w, taps v WHERE 45 < ST_Distance(w.geom, v.geom)", "join_fanout", 4},
		{"SELECT sum(depth) FILTER (WHERE 45 <= ST_Distance(w.geom, v.geom)) FROM wells w, taps v", "join_fanout", 4},
		{"WITH d AS (SELECT depth, ST_Distance(w.geom, v.geom) AS m FROM wells w, taps v) " +
			"SELECT sum(depth) FROM d WHERE m > 45", "join_fanout", 4},
		{"SELECT sum(depth) FILTER (WHERE ST_Distance(w.geom, v.geom) > 45) FROM taps v, wells w", "join_fanout", 4},
		{"SELECT sum(CASE WHEN ST_DWithin(w.geom, v.geom, 45) THEN 0 ELSE depth END) FROM wells w, taps v",
			"join_fanout", 4},
		{outside("SELECT ST_DWithin(w.geom, v.geom, 45) AS inside, sum(depth) AS n FROM wells w, taps v GROUP BY 1"),
			"join_fanout", 4},
		{"SELECT sum(depth)" + tractWells + " JOIN taps v ON ST_Distance(w.geom, v.geom) > 45", "join_fanout", 4},

		{SQL: "SELECT w.n, count(*) FROM wells w JOIN taps v ON ST_Distance(w.geom, v.geom) > 45 GROUP BY 1"},
		{SQL: "SELECT sum(ST_Contains(t.geom, w.geom)::INT) FROM tracts t, wells w"},
		{SQL: "SELECT count(*) FROM tracts t, wells w WHERE NOT ST_Contains(t.geom, w.geom) AND tract = 2"},
		{SQL: "SELECT w.n, bool_or(ST_DWithin(w.geom, v.geom, 45)) FROM wells w, taps v GROUP BY 1"},
		{
			SQL: "SELECT v.n, sum(depth) FILTER (WHERE NOT ST_DWithin(w.geom, v.geom, 45)) FROM wells w, taps v GROUP BY 1",
		},
		{SQL: "SELECT sum(depth) FROM wells w JOIN site s ON NOT ST_Intersects(w.geom, s.geom)"},
		{SQL: "SELECT w.n, v.n FROM wells w JOIN taps v ON ST_Distance(w.geom, v.geom) > 45"},
		{SQL: "SELECT sum(depth) FROM wells w WHERE NOT EXISTS (FROM taps v WHERE ST_DWithin(w.geom, v.geom, 45))"},
	},
	"saved subtotals and areas": {
		{"SELECT sum(depth) * 10 FROM by_tap", "join_fanout", 70},
		{"SELECT sum(ha) FROM wet_areas WHERE tract = 1", "overlap", 0.6},
		{"SELECT avg(n) FROM by_tract", "unmatched", noFigure},

		{SQL: "SELECT max(depth), avg(depth) FROM by_tap"},
		{SQL: "SELECT sum(depth) FROM by_tap WHERE n = 1"},
		{SQL: "SELECT flood, sum(ha) FROM wet_areas GROUP BY 1"},
		{SQL: "SELECT sum(n), max(n) FROM by_tract"},
	},
	"features that were picked once and saved": {
		{"SELECT sum(people) FROM once_distinct", "undivided", 600},
		{"SELECT sum(people) FROM once_grouped", "undivided", 600},
		{"SELECT sum(people) FROM once_listed", "undivided", 600},
		{"SELECT sum(people) FROM once_behind", "undivided", 600},

		{SQL: "SELECT sum(people) FROM wet_counties"},
	},
	"lines along borders": {
		{"SELECT sum(ST_Length(ST_Intersection(h.geom, t.geom)))" + hedgesTracts, "on_boundary", 170},
		{"WITH p AS (SELECT ST_Intersection(t.geom, h.geom) AS piece" + hedgesTracts +
			") SELECT sum(ST_Length(piece) / 1000) FROM p", "on_boundary", 0.17},
		{"SELECT sum(cost * ST_Share(h.geom, t.geom))" + hedgesTracts, "on_boundary", 17},
		{"SELECT tract, sum(ST_Length(ST_Intersection(h.geom, t.geom)))" + hedgesTracts + " GROUP BY 1", "on_boundary",
			noFigure},
		{"SELECT sum((SELECT sum(ST_Length(ST_Intersection(h.geom, t.geom))) FROM hedges h " +
			"WHERE ST_Intersects(h.geom, t.geom))) FROM tracts t", "on_boundary", 170},

		{SQL: "SELECT sum(ST_Length(ST_Intersection(h.geom, t.geom)))" + hedgesTracts + " WHERE tract = 2"},
		{SQL: "SELECT sum(ST_Length(ST_Intersection(h.geom, t.geom)))" + hedgesTracts + " WHERE h.n = 2"},
	},
	"zones with nothing in them": {
		{"SELECT avg(n) FROM (SELECT tract, count(*) AS n" + tractWells + " GROUP BY 1)", "unmatched", 1},
		{"SELECT tract" + tractWells + " GROUP BY 1 ORDER BY sum(depth) LIMIT 1", "unmatched", 3},
		{"SELECT count(*) FROM (SELECT tract FROM wells w, tracts t WHERE ST_Within(w.geom, t.geom) AND depth < 3 " +
			"GROUP BY 1 HAVING count(*) < 2)", "unmatched", 2},
		{"WITH c AS (SELECT tract, count(1) / ST_Area(any_value(t.geom)) AS density" + tractWells +
			" GROUP BY 1) SELECT tract FROM c ORDER BY density LIMIT 1", "unmatched", 3},

		{SQL: "SELECT tract, count(*)" + tractWells + " GROUP BY 1 ORDER BY 2"},
		{SQL: "SELECT tract" + tractWells + " GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"},
		{SQL: "SELECT avg(n) FROM (SELECT tract, count(*) AS n" + tractWells + " WHERE county = 'W' GROUP BY 1)"},
		{SQL: "SELECT min(d) FROM (SELECT tract, avg(depth) AS d" + tractWells + " GROUP BY 1)"},
	},
	"overlaps": {
		{"SELECT sum(ST_Area(geom)) FROM leases", "overlap", 16000},
		{"SELECT sum(ha) FROM (SELECT ST_Area(geom) / 10000 AS ha FROM leases)", "overlap", 1.6},
		{"SELECT sum(CASE WHEN lease > 0 THEN ST_Area(geom) ELSE 0 END) FROM leases", "overlap", 16000},
		{"SELECT DISTINCT sum(ST_Area(geom)) OVER () FROM leases", "overlap", 16000},
		{"SELECT sum(area_ha) FROM leases", "overlap", 1.6},
		{"SELECT sum(size) FROM sized", "overlap", 16000},
		{"SELECT sum(ST_Area(ST_Expand(geom, 10))) FROM taps", "overlap", 1000},
		{"SELECT sum(ST_Area(ST_Intersection(t.geom, f.geom))) FROM tracts t " +
			"JOIN floods f ON ST_Intersects(t.geom, f.geom)", "overlap", 6000},
		{"SELECT sum(ST_Length(ST_Intersection(t.geom, f.geom))) FROM trail t " +
			"JOIN floods f ON ST_Intersects(t.geom, f.geom)", "overlap", 50},
		{"SELECT sum(people * ST_Area(ST_Intersection(t.geom, f.geom)) / ST_Area(t.geom)) FROM tracts t " +
			"JOIN floods f ON ST_Intersects(t.geom, f.geom)", "overlap", 600},

		{SQL: "SELECT sum(ST_Area(geom)) FROM tracts"},
		{SQL: "SELECT lease, sum(ST_Area(geom)) FROM leases GROUP BY 1"},
		{SQL: "SELECT sum(ST_Area(geom)) FROM leases WHERE lease = 1"},
		{SQL: "SELECT ST_Area(ST_Union(geom)), avg(ST_Area(geom)), sum(floor_area) FROM leases"},
		{SQL: "SELECT sum(ST_Area(ST_Expand(geom, 2))) FROM taps"},
		{SQL: "SELECT sum(ST_Area(geom)) FROM (SELECT ST_Union(geom) AS geom FROM tracts GROUP BY county)"},
		{
			SQL: "SELECT flood, sum(ST_Area(ST_Intersection(t.geom, f.geom))) FROM tracts t " +
				"JOIN floods f ON ST_Intersects(t.geom, f.geom) GROUP BY 1",
		},
	},
	"boundaries": {
		{"SELECT sum(people) FROM tracts t JOIN middle m ON ST_Intersects(t.geom, m.geom)", "on_boundary", 500},
		{"SELECT count(*) FROM tracts t WHERE EXISTS (FROM middle WHERE ST_Intersects(t.geom, geom))",
			"on_boundary", 1},
		{"SELECT tract FROM tracts WHERE ST_Intersects(geom, (SELECT geom FROM middle))", "on_boundary", 2},
		{"SELECT count(*) FROM pumps p JOIN tracts t ON ST_Within(p.geom, t.geom)", "on_boundary", 4},
		{"SELECT sum(flow) FROM tracts t, pumps p WHERE ST_Contains(t.geom, p.geom)", "on_boundary", 15},
		{"SELECT sum((SELECT count(*) FROM pumps WHERE ST_Within(geom, t.geom))) FROM tracts t", "on_boundary", 4},
		{"SELECT tract, count(p.geom) FROM tracts t LEFT JOIN pumps p ON ST_Intersects(t.geom, p.geom) GROUP BY 1",
			"on_boundary", noFigure},
		{"SELECT count(*) FROM pumps p JOIN tracts t ON ST_Intersects(p.geom, t.geom)", "on_boundary join_fanout", 4},

		{SQL: "SELECT count(*)" + tractWells},
		{SQL: "SELECT count(*) FROM pumps p JOIN middle m ON ST_Intersects(p.geom, m.geom)"},
		{SQL: "SELECT count(DISTINCT p.n) FROM pumps p JOIN tracts t ON ST_Intersects(p.geom, t.geom)"},
		{
			SQL: "SELECT sum(people) FROM tracts t " +
				"JOIN middle m ON ST_Intersects(t.geom, m.geom) AND NOT ST_Touches(t.geom, m.geom)",
		},
		{
			SQL: "SELECT tract, sum(ST_Area(ST_Intersection(t.geom, m.geom))) FROM tracts t " +
				"JOIN middle m ON ST_Intersects(t.geom, m.geom) GROUP BY 1",
		},
		{SQL: "SELECT tract FROM tracts WHERE ST_Intersects(geom, (SELECT geom FROM tracts WHERE tract = 1))"},
	},
	"centroids": {
		{"SELECT count(*) FROM bent b JOIN whole w ON ST_Contains(w.geom, ST_Centroid(b.geom))", "centroid_outside", 1},
		{"WITH c AS (SELECT ST_Centroid(geom) AS mid FROM bent) SELECT tract FROM c " +
			"JOIN tracts t ON ST_Within(mid, t.geom)", "centroid_outside", 1},
		{"SELECT tract FROM centres c JOIN tracts t ON ST_Within(c.geom, t.geom)", "centroid_outside", 1},
		{"SELECT tract FROM (SELECT ST_Centroid(ST_Union(geom)) AS mid FROM bent) " +
			"JOIN tracts t ON ST_Within(mid, t.geom)", "centroid_outside", 1},

		{SQL: "SELECT count(*) FROM tracts b JOIN whole w ON ST_Contains(w.geom, ST_Centroid(b.geom))"},
		{SQL: "SELECT count(*) FROM bent b JOIN whole w ON ST_Contains(w.geom, ST_PointOnSurface(b.geom))"},
		{SQL: "SELECT n, ST_Centroid(geom) FROM bent WHERE NOT ST_Contains(geom, ST_Centroid(geom))"},
	},
	"unmatched rows": {
		{"SELECT count(*) FROM tracts t LEFT JOIN wells w ON ST_Within(w.geom, t.geom)", "unmatched", 3},
		{"SELECT tract, count(*) FROM tracts t LEFT JOIN wells w ON ST_Within(w.geom, t.geom) GROUP BY 1", "unmatched",
			noFigure},
		{"SELECT tract, count(1) FROM (SELECT tract FROM tracts LEFT JOIN gaps USING (tract)) GROUP BY 1", "unmatched",
			noFigure},
		{"SELECT sum(people) FROM tracts JOIN gaps USING (tract)", "unmatched", 1560},
		{"SELECT tract, income FROM tracts JOIN gaps USING (tract)", "unmatched", noFigure},
		{"SELECT sum(homes) FROM coded JOIN uncoded USING (fips)", "unmatched", 30},
		{"SELECT * FROM coded LEFT JOIN uncoded USING (fips)", "unmatched", noFigure},

		{SQL: "SELECT tract, count(w.n) FROM tracts t LEFT JOIN wells w ON ST_Within(w.geom, t.geom) GROUP BY 1"},
		{SQL: "SELECT flood, count(*) FROM wells w LEFT JOIN floods f ON ST_Within(w.geom, f.geom) GROUP BY 1"},
		{SQL: "SELECT count(*) FROM tracts t LEFT JOIN wells w ON ST_Within(w.geom, t.geom) WHERE w.n IS NULL"},
		{
			SQL: "SELECT county, count(*), avg(income) FROM tracts LEFT JOIN gaps USING (tract) GROUP BY 1 " +
				"HAVING county = 'W'",
		},
		{SQL: "SELECT count(*), avg(income) FROM tracts LEFT JOIN gaps USING (tract)"},
		{SQL: "SELECT sum(people) FROM tracts JOIN picked USING (tract)"},
		{SQL: "SELECT sum(people) FROM tracts JOIN (FROM owner WHERE owner = 'a') USING (tract)"},
		{SQL: "SELECT sum(people) FROM tracts JOIN gaps USING (tract) WHERE county = 'W'"},
	},
	"feet": {
		{"SELECT round(sum(shape_area) / 1e9) FROM squares", "unit_suspect", 12},
		{SQL: "SELECT sum(area_km2) FROM squares"},
		{"SELECT ST_Area(geom) / 43560 FROM middle", "unit_suspect", 10000 / 4046.8564224},
		{"SELECT sum(ST_Length(geom)) * 0.3048 FROM trail", "unit_suspect", 200},
		{"SELECT round(m / 5280, 4) FROM (SELECT sum(ST_Length(geom)) AS m FROM trail)", "unit_suspect", 0.1243},
		{"SELECT 2 * acres FROM (SELECT ST_Area(geom) / 43560.0 AS acres FROM middle)", "unit_suspect",
			20000 / 4046.8564224},
		{"SELECT people / (ST_Area(geom) / 27878400) FROM tracts WHERE tract = 1", "unit_suspect",
			1000 / (10000 / 2589988.110336)},
		{"SELECT max(size) * 0.092903 FROM sized", "unit_suspect", 10000 * 0.092903 / 0.09290304},
		{"SELECT ST_XMax(ST_Expand(geom, 5280)) - 500200 FROM middle", "unit_suspect", 1609.344},
		{"SELECT count(*) FROM wells WHERE ST_DWithin(geom, " + spot(0, 20) + ", 50 * 3.28084)", "unit_suspect", 1},

		{
			SQL: "SELECT ST_Area(geom) / 4046.856, ST_Area(geom) * 10.7639 / 43560, ST_Area(geom) / 43560 * 10.7639 " +
				"FROM middle",
		},
		{SQL: "SELECT ft / 5280 FROM (SELECT ST_Length(geom) / 0.3048 AS ft FROM trail)"},
		{SQL: "SELECT floor_area / 43560, ST_Buffer(geom, 100 * 0.3048) FROM leases"},
	},
	"missing values": {
		{"SELECT avg(elev) FROM heights", "nodata", 820},
		{"SELECT min(elev) FROM heights", "nodata", 800},
		{"SELECT sum(income) FROM heights", "nodata", 400},
		{"SELECT count(*) FROM heights WHERE elev < 810", "nodata", 1},
		{"SELECT n FROM heights ORDER BY elev LIMIT 1", "nodata", 1},
		{"SELECT * FROM heights ORDER BY 2 LIMIT 1", "nodata", noFigure},
		{"WITH h AS (SELECT elev * 2 AS twice FROM heights) SELECT avg(twice) FROM h", "nodata", 1640},
		{"SELECT avg(e) FROM (SELECT elev AS e FROM heights UNION ALL SELECT depth FROM wells WHERE n = 3)",
			"nodata", 616},

		{SQL: "SELECT avg(elev) FROM heights WHERE elev <> -9999"},
		{SQL: "SELECT avg(elev) FROM heights WHERE elev > 0"},
		{SQL: "SELECT avg(nullif(elev, -9999)), max(elev), count(elev) FROM heights"},
		{SQL: "SELECT avg(CASE WHEN elev < -9000 THEN NULL ELSE elev END) FROM heights"},
		{SQL: "SELECT sum(CASE WHEN elev = -9999 THEN 1 ELSE 0 END) FROM heights"},
		{SQL: "SELECT * FROM heights ORDER BY elev"},
		{SQL: "SELECT avg(elev), sum(people) FROM depths"},
	},
	"layout": {
		{"SELECT max(pop) FROM towns", "layout_guessed", 12000},
		{"SELECT * FROM towns ORDER BY 2 DESC", "layout_guessed", noFigure},

		{"SELECT count(*) FROM towns WHERE pop < '1000'", "layout_guessed", 1},
		{"SELECT max(price) FROM prices", "layout_guessed", 12000},
		{"SELECT sum(pop) FROM levels", "layout_guessed", 712},
		{"SELECT sum(pop) FROM runs", "layout_guessed", 100},

		{SQL: "SELECT max(pop::INT), max(name) FROM towns"},
		{SQL: "SELECT * FROM levels ORDER BY fips"},
		{SQL: "SELECT sum(pop) FROM levels WHERE fips LIKE '%000'"},
		{SQL: "SELECT sum(pop) FROM levels WHERE fips NOT LIKE '%000'"},
		{SQL: "SELECT fips LIKE '%000', sum(pop) FROM levels GROUP BY 1"},
		{SQL: "SELECT sum(pop) FROM chance"},
	},
	"points at 0, 0": {
		{"SELECT ST_X(ST_Centroid(ST_Collect(geom))) FROM shops", "crs_suspect", noFigure},
		{"SELECT max(ST_X(geom)) FROM (SELECT * FROM shops)", "crs_suspect", -87},
		{"SELECT avg(lon) FROM shops", "crs_suspect", -87.5},

		{SQL: "SELECT avg(ST_X(geom)) FROM shops WHERE lon <> 0"},
		{SQL: "SELECT count(*) FROM shops"},
		{SQL: "SELECT avg(ST_X(geom)) FROM pegs"},
	},
}
