package query_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/note"
)

// box is a rectangle on a metric grid, given from a local origin.
func box(x0, y0, x1, y1 int) string {
	return fmt.Sprintf("ST_MakeEnvelope(%d, %d, %d, %d, 4547)", 500000+x0, 3400000+y0, 500000+x1, 3400000+y1)
}

func spot(x, y int) string { return fmt.Sprintf("ST_Point(%d, %d, 4547)", 500000+x, 3400000+y) }

func stretch(x0, y0, x1, y1 int) string {
	return fmt.Sprintf("ST_MakeLine(%s, %s)", spot(x0, y0), spot(x1, y1))
}

// newTown has three tracts of 100 m by 100 m in a row, and datasets that each hold one trap or are its clean twin.
func newTown(t testing.TB) *fixture {
	f := newFixture(t)
	table := func(name, columns string, rows ...string) {
		f.save(t, name, fmt.Sprintf("FROM (VALUES (%s)) t(%s)", strings.Join(rows, "), ("), columns))
	}
	table("tracts", "tract, county, people, geom",
		"1, 'W', 1000, "+box(0, 0, 100, 100), "2, 'W', 500, "+box(100, 0, 200, 100),
		"3, 'E', 60, "+box(200, 0, 300, 100))
	table("site", "n, geom", "1, "+box(-10, -10, 30, 110))
	table("whole", "n, geom", "1, "+box(-10, -10, 310, 110))
	table("middle", "n, geom", "1, "+box(100, 0, 200, 100))
	table("halves", "half, geom", "1, "+box(-10, -10, 150, 110), "2, "+box(150, -10, 310, 110))
	table("leases", "lease, area_ha, floor_area, geom", "1, 1.0, 700, "+box(0, 0, 100, 100),
		"2, 1.0, 9000, "+box(60, 0, 160, 100))
	table("floods", "flood, geom", "1, "+box(-10, -10, 40, 110), "2, "+box(20, -10, 60, 110))
	table("owners", "tract, owner, tax", "1, 'a', 5", "2, 'b', 7", "2, 'c', 11", "3, 'a', 13")
	table("owner", "tract, owner", "1, 'a'", "2, 'b'", "3, 'c'", "4, 'd'")
	table("gaps", "tract, income", "1, 30", "2, 40")
	table("picked", "tract", "1", "2")
	table("coded", "fips, jobs", "'001', 3", "'002', 4")
	table("uncoded", "fips, homes", "'1', 10", "'002', 20")
	table("pumps", "n, flow, geom", "1, 1, "+spot(100, 5), "2, 2, "+spot(100, 15), "3, 4, "+spot(20, 20),
		"4, 8, "+spot(150, 60))
	table("wells", "n, depth, geom", "1, 1, "+spot(30, 20), "2, 2, "+spot(80, 20), "3, 4, "+spot(150, 60))
	table("taps", "n, geom", "1, "+spot(10, 10), "2, "+spot(20, 10), "3, "+spot(120, 10))
	table("trail", "km, geom", "0.2, "+stretch(10, 50, 210, 50))
	table("bent", "n, geom", "1, ST_Difference("+box(50, 0, 250, 100)+", "+box(55, 10, 251, 101)+")")
	table("heights", "n, elev, income", "1, 800, 100", "2, 820, -666666666", "3, -9999, 300", "4, 840, -999999999")
	table("depths", "n, elev, people", "1, -9999, 9999", "2, -8000, 4000", "3, -10500, 300")
	table("towns", "name, pop", "'a', '900'", "'b', '12000'", "'c', '3000'")
	table("levels", "fips, pop", "'01000', 617", "'01001', 104", "'01003', 211", "'01005', 302", "'02000', 95",
		"'02013', 43", "'02016', 52")
	table("runs", "name, pop", "'North', 30", "'a', 12", "'b', 18", "'South', 70", "'c', 45", "'d', 25")
	table("chance", "n, pop", "1, 10", "2, 20", "3, 30")
	table("shops", "lon, geom", "-87.0, ST_Point(-87, 41)", "-88.0, ST_Point(-88, 42)", "0.0, ST_Point(0, 0)")
	table("pegs", "n, geom", "1, ST_Point(0, 0, 4547)", "2, ST_Point(50, 80, 4547)", "3, ST_Point(90, 10, 4547)")
	f.checked = true
	const inSite = " FROM tracts t JOIN site s ON ST_Intersects(t.geom, s.geom)"
	f.save(t, "cut", "SELECT people, people / 2 AS women, ST_Intersection(t.geom, s.geom) AS geom"+inSite)
	f.save(t, "met", "SELECT t.*"+inSite)
	f.save(t, "uncut", "SELECT people, ST_Intersection(t.geom, s.geom) AS geom FROM tracts t "+
		"JOIN whole s ON ST_Intersects(t.geom, s.geom)")
	f.save(t, "halved", "SELECT half, people, ST_Intersection(t.geom, h.geom) AS geom FROM tracts t "+
		"JOIN halves h ON ST_Intersects(t.geom, h.geom)")
	f.save(t, "recut", "SELECT people, ST_Intersection(c.geom, "+box(0, 0, 100, 50)+") AS geom FROM cut c")
	f.save(t, "copied", "SELECT people AS residents, geom FROM cut WHERE people > 0")
	f.save(t, "merged", "SELECT people FROM cut UNION ALL SELECT people FROM uncut")
	f.save(t, "owned", "SELECT * FROM tracts JOIN owners USING (tract)")
	f.save(t, "reowned", "SELECT DISTINCT tract, people FROM owned")
	f.save(t, "flooded", "SELECT w.n, flood FROM wells w JOIN floods f ON ST_Within(w.geom, f.geom)")
	f.save(t, "centres", "SELECT n, ST_Centroid(geom) AS geom FROM bent")
	f.save(t, "sized", "SELECT ST_Area(geom) AS size, geom FROM leases")
	return f
}

// trapCase is a query, the codes of its warnings, and the figure of the first if it must have one.
type trapCase struct {
	sql, codes string
	figure     float64
}

const (
	tractOwners = " FROM tracts JOIN owners USING (tract)"
	tractsSite  = " FROM tracts t JOIN site s ON ST_Intersects(t.geom, s.geom)"
	tractWells  = " FROM tracts t JOIN wells w ON ST_Within(w.geom, t.geom)"
	wellsFloods = " FROM wells w JOIN floods f ON ST_Within(w.geom, f.geom)"
	twoJoins    = " FROM tracts t LEFT JOIN wells w ON ST_Within(w.geom, t.geom) " +
		"LEFT JOIN taps v ON ST_Within(v.geom, t.geom)"
	noFigure = math.MaxFloat64
)

var trapCases = map[string][]trapCase{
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
		{"SELECT sum(people) FROM owned", "join_fanout", 1560},
		{"SELECT avg(people) FROM owned WHERE county = 'W'", "join_fanout", 750},
		{"SELECT count(*) FROM flooded", "join_fanout", 1},

		{sql: "SELECT sum(people) FROM tracts JOIN owner USING (tract)"},
		{sql: "SELECT sum(tax), count(*)" + tractOwners},
		{sql: "SELECT count(*) FROM owners JOIN tracts USING (tract)"},
		{sql: "SELECT sum(people * tax), max(people), count(DISTINCT tract)" + tractOwners},
		{sql: "SELECT owner, sum(people)" + tractOwners + " GROUP BY 1"},
		{sql: "SELECT tract, avg(people), count(*)" + tractOwners + " GROUP BY 1"},
		{sql: "SELECT sum(people)" + tractOwners + " WHERE owner <> 'c'"},
		{sql: "SELECT sum(people) FROM (SELECT DISTINCT tract, people" + tractOwners + ")"},
		{sql: "SELECT sum(people) FROM (SELECT DISTINCT ON (tract) people" + tractOwners + ")"},
		{
			sql: "SELECT sum(people) FROM (SELECT people" + tractOwners +
				" QUALIFY row_number() OVER (PARTITION BY tract) = 1)",
		},
		{
			sql: "SELECT sum(people / n) FROM (SELECT people, count(*) OVER (PARTITION BY tract) AS n" +
				tractOwners + ")",
		},
		{sql: "SELECT sum(people) FROM tracts SEMI JOIN owners USING (tract)"},
		{sql: "SELECT sum_distinct(people, t.rowid) FROM tracts t JOIN owners USING (tract)"},
		{sql: "SELECT count(*), sum(depth), count(DISTINCT t.tract)" + tractWells},
		{sql: "SELECT t.tract, count(t.tract)" + tractWells + " GROUP BY 1"},
		{sql: "SELECT t.county, count(*)" + tractWells + " GROUP BY 1"},
		{sql: "SELECT f.flood, count(*), sum(depth)" + wellsFloods + " GROUP BY 1"},
		{sql: "SELECT w.n, count(*)" + wellsFloods + " GROUP BY 1"},
		{sql: "SELECT count(*) AS pairs" + wellsFloods},
		{sql: "SELECT count(*), count(t.tract) FROM wells w LEFT JOIN tracts t ON ST_Within(w.geom, t.geom)"},
		{sql: "SELECT count(*) FROM wells a JOIN wells b ON a.n < b.n AND ST_DWithin(a.geom, b.geom, 500)"},
		{sql: "SELECT count(*) FROM tracts a JOIN tracts b ON a.tract <> b.tract AND ST_Intersects(a.geom, b.geom)"},
		{sql: "SELECT count(*) FROM wells, tracts"},
		{
			sql: "SELECT count(*), sum(m) FROM wells w, LATERAL (SELECT t.geom <-> w.geom AS m FROM tracts t " +
				"ORDER BY m LIMIT 2)",
		},
		{sql: "SELECT t.tract, count(DISTINCT w.n), count(DISTINCT v.n)" + twoJoins + " GROUP BY 1"},
		{sql: "SELECT sum(tax) FROM owned"},
		{sql: "SELECT sum(people) FROM reowned"},
		{sql: "SELECT owner, sum(people) FROM owned GROUP BY 1"},
		{sql: "SELECT flood, count(*) FROM flooded GROUP BY 1"},
		{sql: "SELECT n, count(*) FROM flooded GROUP BY 1"},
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

		{sql: "SELECT sum(people) FROM tracts t JOIN whole s ON ST_Intersects(t.geom, s.geom)"},
		{sql: "SELECT sum(people * ST_Area(ST_Intersection(t.geom, s.geom)) / ST_Area(t.geom))" + tractsSite},
		{sql: "SELECT sum(people * ST_Share(t.geom, s.geom)), count(*), avg(people)" + tractsSite},
		{sql: "SELECT sum(ST_Area(ST_Intersection(t.geom, s.geom)))" + tractsSite},
		{
			sql: "SELECT sum(people)" + tractsSite +
				" WHERE ST_Area(ST_Intersection(t.geom, s.geom)) / ST_Area(t.geom) > 0.2",
		},
		{sql: "SELECT sum(people) FROM tracts t JOIN halves s ON ST_Within(t.geom, s.geom)"},
		{sql: "SELECT a.tract, sum(b.people) FROM tracts a JOIN tracts b ON ST_DWithin(a.geom, b.geom, 10) GROUP BY 1"},
		{sql: "SELECT sum(people) FROM uncut"},
		{sql: "SELECT sum(ST_Area(geom)), count(*), avg(people) FROM cut"},
		{sql: "SELECT sum(ST_Area(geom)) FROM met"},
		{sql: "SELECT sum(people) FROM halved WHERE people = 1000"},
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

		{sql: "SELECT sum(ST_Area(geom)) FROM tracts"},
		{sql: "SELECT lease, sum(ST_Area(geom)) FROM leases GROUP BY 1"},
		{sql: "SELECT sum(ST_Area(geom)) FROM leases WHERE lease = 1"},
		{sql: "SELECT ST_Area(ST_Union(geom)), avg(ST_Area(geom)), sum(floor_area) FROM leases"},
		{sql: "SELECT sum(ST_Area(ST_Expand(geom, 2))) FROM taps"},
		{sql: "SELECT sum(ST_Area(geom)) FROM (SELECT ST_Union(geom) AS geom FROM tracts GROUP BY county)"},
		{
			sql: "SELECT flood, sum(ST_Area(ST_Intersection(t.geom, f.geom))) FROM tracts t " +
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

		{sql: "SELECT count(*)" + tractWells},
		{sql: "SELECT count(*) FROM pumps p JOIN middle m ON ST_Intersects(p.geom, m.geom)"},
		{sql: "SELECT count(DISTINCT p.n) FROM pumps p JOIN tracts t ON ST_Intersects(p.geom, t.geom)"},
		{
			sql: "SELECT sum(people) FROM tracts t " +
				"JOIN middle m ON ST_Intersects(t.geom, m.geom) AND NOT ST_Touches(t.geom, m.geom)",
		},
		{
			sql: "SELECT tract, sum(ST_Area(ST_Intersection(t.geom, m.geom))) FROM tracts t " +
				"JOIN middle m ON ST_Intersects(t.geom, m.geom) GROUP BY 1",
		},
		{sql: "SELECT tract FROM tracts WHERE ST_Intersects(geom, (SELECT geom FROM tracts WHERE tract = 1))"},
	},
	"centroids": {
		{"SELECT count(*) FROM bent b JOIN whole w ON ST_Contains(w.geom, ST_Centroid(b.geom))", "centroid_outside", 1},
		{"WITH c AS (SELECT ST_Centroid(geom) AS mid FROM bent) SELECT tract FROM c " +
			"JOIN tracts t ON ST_Within(mid, t.geom)", "centroid_outside", 1},
		{"SELECT tract FROM centres c JOIN tracts t ON ST_Within(c.geom, t.geom)", "centroid_outside", 1},
		{"SELECT tract FROM (SELECT ST_Centroid(ST_Union(geom)) AS mid FROM bent) " +
			"JOIN tracts t ON ST_Within(mid, t.geom)", "centroid_outside", 1},

		{sql: "SELECT count(*) FROM tracts b JOIN whole w ON ST_Contains(w.geom, ST_Centroid(b.geom))"},
		{sql: "SELECT count(*) FROM bent b JOIN whole w ON ST_Contains(w.geom, ST_PointOnSurface(b.geom))"},
		{sql: "SELECT n, ST_Centroid(geom) FROM bent WHERE NOT ST_Contains(geom, ST_Centroid(geom))"},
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

		{sql: "SELECT tract, count(w.n) FROM tracts t LEFT JOIN wells w ON ST_Within(w.geom, t.geom) GROUP BY 1"},
		{sql: "SELECT flood, count(*) FROM wells w LEFT JOIN floods f ON ST_Within(w.geom, f.geom) GROUP BY 1"},
		{sql: "SELECT count(*) FROM tracts t LEFT JOIN wells w ON ST_Within(w.geom, t.geom) WHERE w.n IS NULL"},
		{
			sql: "SELECT county, count(*), avg(income) FROM tracts LEFT JOIN gaps USING (tract) GROUP BY 1 " +
				"HAVING county = 'W'",
		},
		{sql: "SELECT count(*), avg(income) FROM tracts LEFT JOIN gaps USING (tract)"},
		{sql: "SELECT sum(people) FROM tracts JOIN picked USING (tract)"},
		{sql: "SELECT sum(people) FROM tracts JOIN (FROM owner WHERE owner = 'a') USING (tract)"},
		{sql: "SELECT sum(people) FROM tracts JOIN gaps USING (tract) WHERE county = 'W'"},
	},
	"feet": {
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
			sql: "SELECT ST_Area(geom) / 4046.856, ST_Area(geom) * 10.7639 / 43560, ST_Area(geom) / 43560 * 10.7639 " +
				"FROM middle",
		},
		{sql: "SELECT ft / 5280 FROM (SELECT ST_Length(geom) / 0.3048 AS ft FROM trail)"},
		{sql: "SELECT floor_area / 43560, ST_Buffer(geom, 100 * 0.3048) FROM leases"},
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

		{sql: "SELECT avg(elev) FROM heights WHERE elev <> -9999"},
		{sql: "SELECT avg(elev) FROM heights WHERE elev > 0"},
		{sql: "SELECT avg(nullif(elev, -9999)), max(elev), count(elev) FROM heights"},
		{sql: "SELECT avg(CASE WHEN elev < -9000 THEN NULL ELSE elev END) FROM heights"},
		{sql: "SELECT sum(CASE WHEN elev = -9999 THEN 1 ELSE 0 END) FROM heights"},
		{sql: "SELECT * FROM heights ORDER BY elev"},
		{sql: "SELECT avg(elev), sum(people) FROM depths"},
	},
	"layout": {
		{"SELECT max(pop) FROM towns", "layout_guessed", 12000},
		{"SELECT * FROM towns ORDER BY 2 DESC", "layout_guessed", noFigure},

		{"SELECT count(*) FROM towns WHERE pop < '1000'", "layout_guessed", 1},
		{"SELECT sum(pop) FROM levels", "layout_guessed", 712},
		{"SELECT sum(pop) FROM runs", "layout_guessed", 100},

		{sql: "SELECT max(pop::INT), max(name) FROM towns"},
		{sql: "SELECT * FROM levels ORDER BY fips"},
		{sql: "SELECT sum(pop) FROM levels WHERE fips LIKE '%000'"},
		{sql: "SELECT sum(pop) FROM levels WHERE fips NOT LIKE '%000'"},
		{sql: "SELECT fips LIKE '%000', sum(pop) FROM levels GROUP BY 1"},
		{sql: "SELECT sum(pop) FROM chance"},
	},
	"points at 0, 0": {
		{"SELECT ST_X(ST_Centroid(ST_Collect(geom))) FROM shops", "crs_suspect", noFigure},
		{"SELECT max(ST_X(geom)) FROM (SELECT * FROM shops)", "crs_suspect", -87},
		{"SELECT avg(lon) FROM shops", "crs_suspect", -87.5},

		{sql: "SELECT avg(ST_X(geom)) FROM shops WHERE lon <> 0"},
		{sql: "SELECT count(*) FROM shops"},
		{sql: "SELECT avg(ST_X(geom)) FROM pegs"},
	},
}

func warnings(notes note.List) (found note.List) {
	for _, n := range notes {
		if !slices.Contains([]note.Code{note.Measure, note.CRSAssumed, note.CRSTransformed}, n.Code) {
			found = append(found, n)
		}
	}
	return found
}

func TestTrapsAndTheirCleanTwins(t *testing.T) {
	f := newTown(t)
	for name, cases := range trapCases {
		t.Run(name, func(t *testing.T) {
			for _, c := range cases {
				f.refused = nil
				found := warnings(f.run(t, c.sql).notes)
				for _, problem := range f.refused {
					t.Errorf("%s\n  made the invalid SQL %s", c.sql, problem)
				}
				var codes []string
				for _, n := range found {
					codes = append(codes, string(n.Code))
					t.Logf("%s\n    %s\n    %s", c.sql, n.Message, n.SQL)
				}
				want := strings.Fields(c.codes)
				if !slices.Equal(slices.Sorted(slices.Values(codes)), slices.Sorted(slices.Values(want))) {
					t.Errorf("%s\n  gives %v, and should give %v", c.sql, codes, want)
				} else if len(want) > 0 {
					checkCorrection(t, f, c, found[slices.Index(codes, want[0])])
				}
			}
		})
	}
}

// checkCorrection holds a note's figure against the case's, and sees that its query is free of the trap.
func checkCorrection(t *testing.T, f *fixture, c trapCase, n note.Note) {
	t.Helper()
	if c.figure != noFigure && (n.Figure == nil || math.Abs(*n.Figure-c.figure) > 1e-6*math.Abs(c.figure)) {
		t.Errorf("%s\n  should have the figure %v: %s", c.sql, c.figure, n.Message)
	}
	if n.SQL != "" && f.run(t, n.SQL).notes.Has(n.Code) {
		t.Errorf("%s\n  is corrected to SQL with the same trap: %s", c.sql, n.SQL)
	}
}
