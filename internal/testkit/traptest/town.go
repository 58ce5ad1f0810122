// Package traptest has a small town and queries on it, which each fall into a classic trap or are its clean twin.
// The checks must find the same in them wherever the town is stored.
package traptest

import (
	"fmt"
	"strings"
)

// box is a rectangle on a metric grid, given from a local origin.
func box(x0, y0, x1, y1 int) string {
	return fmt.Sprintf("ST_MakeEnvelope(%d, %d, %d, %d, 4547)", 500000+x0, 3400000+y0, 500000+x1, 3400000+y1)
}

func spot(x, y int) string { return fmt.Sprintf("ST_Point(%d, %d, 4547)", 500000+x, 3400000+y) }

func stretch(x0, y0, x1, y1 int) string {
	return fmt.Sprintf("ST_MakeLine(%s, %s)", spot(x0, y0), spot(x1, y1))
}

// Tables calls save with the name and the SQL of each dataset, in words that mean the same to Alidade and to PostGIS.
// There are three tracts of 100 m by 100 m in a row, and datasets that each hold one trap or are its clean twin.
func Tables(save func(name, sql string)) {
	table := func(name, columns string, rows ...string) {
		save(name, fmt.Sprintf("SELECT * FROM (VALUES (%s)) t(%s)", strings.Join(rows, "), ("), columns))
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
	// The first runs for 60 m between two tracts, and the second along the outline of them all.
	table("hedges", "n, cost, geom", "1, 6, "+stretch(100, 20, 100, 80), "2, 11, "+stretch(50, 0, 160, 0))
	table("prices", "price", "'900'", "'n/a'", "'12000'", "'3000'")
	table("homes", "tract, dwellings, tract_people", "2, 4, 500", "2, 4, 500", "2, 3, 500", "1, 1, 1000")
	table("squares", "shape_area, area_km2, geom", "1.0::FLOAT8, 12308.0::FLOAT8, ST_MakeEnvelope(0, 0, 1, 1, 4326)")
	table("bent", "n, geom", "1, ST_Difference("+box(50, 0, 250, 100)+", "+box(55, 10, 251, 101)+")")
	table("heights", "n, elev, income", "1, 800, 100", "2, 820, -666666666", "3, -9999, 300", "4, 840, -999999999")
	table("depths", "n, elev, people", "1, -9999, 9999", "2, -8000, 4000", "3, -10500, 300")
	table("towns", "name, pop", "'a', '900'", "'b', '12000'", "'c', '3000'")
	table("levels", "fips, pop", "'01000', 617", "'01001', 104", "'01003', 211", "'01005', 302", "'02000', 95",
		"'02013', 43", "'02016', 52")
	table("runs", "name, pop", "'North', 30", "'a', 12", "'b', 18", "'South', 70", "'c', 45", "'d', 25")
	table("grand", "town, pop", "'Ash', 12", "'Elm', 18", "'Oak', 45", "'Grand total', 75")
	table("grants", "owner, sum", "'d', 5", "'x', 6")
	table("chosen", "owner, since", "'A ', 2001", "'c', 2002")
	table("chance", "n, pop", "1, 10", "2, 20", "3, 30")
	table("shops", "lon, geom", "-87.0, ST_Point(-87, 41, 4326)", "-88.0, ST_Point(-88, 42, 4326)",
		"0.0, ST_Point(0, 0, 4326)")
	table("pegs", "n, geom", "1, ST_Point(0, 0, 3857)", "2, ST_Point(500, 800, 3857)", "3, ST_Point(900, 100, 3857)")
}

// Results calls save for each result that must remember how it was made from the Tables, or from an earlier one.
func Results(save func(name, sql string)) {
	const inSite = " FROM tracts t JOIN site s ON ST_Intersects(t.geom, s.geom)"
	save("cut", "SELECT people, people / 2 AS women, ST_Intersection(t.geom, s.geom) AS geom"+inSite)
	save("met", "SELECT t.*"+inSite)
	save("uncut", "SELECT people, ST_Intersection(t.geom, s.geom) AS geom FROM tracts t "+
		"JOIN whole s ON ST_Intersects(t.geom, s.geom)")
	save("halved", "SELECT half, people, ST_Intersection(t.geom, h.geom) AS geom FROM tracts t "+
		"JOIN halves h ON ST_Intersects(t.geom, h.geom)")
	save("recut", "SELECT people, ST_Intersection(c.geom, "+box(0, 0, 100, 50)+") AS geom FROM cut c")
	save("copied", "SELECT people AS residents, geom FROM cut WHERE people > 0")
	save("merged", "SELECT people FROM cut UNION ALL SELECT people FROM uncut")
	save("owned", "SELECT * FROM tracts JOIN owners USING (tract)")
	save("reowned", "SELECT DISTINCT tract, people FROM owned")
	save("flooded", "SELECT w.n, flood FROM wells w JOIN floods f ON ST_Within(w.geom, f.geom)")
	const inFloods = " FROM tracts t JOIN floods f ON ST_Intersects(t.geom, f.geom)"
	save("tagged", "SELECT t.*, s.n AS site FROM tracts t LEFT JOIN site s ON ST_Intersects(t.geom, s.geom)")
	save("retagged", "SELECT people FROM tagged WHERE site = 1")
	save("flagged", "SELECT people, EXISTS (FROM floods f WHERE ST_Intersects(t.geom, f.geom)) AS wet FROM tracts t")
	save("assigned", "SELECT people, half FROM tracts t LEFT JOIN halves h ON ST_Intersects(t.geom, h.geom)")
	save("once_distinct", "SELECT DISTINCT t.*"+inFloods+" ORDER BY tract")
	save("once_grouped", "SELECT tract, people, count(*) AS floods"+inFloods+" GROUP BY ALL")
	save("once_listed", "SELECT * FROM tracts WHERE tract IN (SELECT tract"+inFloods+")")
	save("once_behind", "SELECT people FROM (SELECT DISTINCT tract, people"+inFloods+")")
	save("wet_counties", "SELECT * FROM tracts WHERE county IN (SELECT county"+inFloods+")")
	save(
		"incomes_met",
		"SELECT income FROM gaps JOIN tracts t USING (tract) JOIN site s ON ST_Intersects(t.geom, s.geom)",
	)
	save(
		"by_tap",
		"SELECT v.n, sum(depth) AS depth FROM taps v JOIN wells w ON ST_DWithin(w.geom, v.geom, 65) GROUP BY 1",
	)
	save("by_tract", "SELECT tract, count(*) AS n FROM tracts t JOIN wells w ON ST_Within(w.geom, t.geom) GROUP BY 1")
	save("wet_areas", "SELECT tract, flood, ST_Area(ST_Intersection(t.geom, f.geom)) / 1e4 AS ha"+inFloods)
	save("centres", "SELECT n, ST_Centroid(geom) AS geom FROM bent")
	save("sized", "SELECT ST_Area(geom) AS size, geom FROM leases")
}
