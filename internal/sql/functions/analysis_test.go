package functions_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

const (
	onePoint = "a_name = 'point inside'"
	// strewn is 300 points within some 300 m of the point a, as g, and the same on any grid in both databases.
	strewn = "(SELECT n, ST_SetSRID(ST_MakePoint(ST_X(a) + (n * n * 31 %% 293) * %[1]v, " +
		"ST_Y(a) + (n * n * n %% 283) * %[1]v), ST_SRID(a)) AS g FROM generate_series(1, 300) s(n)) strewn"
	// knots is four knots of points that lie well apart.
	knots = "(SELECT n, ST_SetSRID(ST_MakePoint(ST_X(a) + (n %% 4 * 400 + n * n %% 29) * %[1]v, " +
		"ST_Y(a) + (n %% 2 * 300 + n %% 23) * %[1]v), ST_SRID(a)) AS g FROM generate_series(1, 90) s(n)) knots"
)

// grouping lists the rows n by the first row of their cluster, so that it does not matter how clusters are numbered.
func grouping(window, from string) string {
	return "(SELECT string_agg(coalesce(head, -1)::text, ' ' ORDER BY n) " +
		"FROM (SELECT n, CASE WHEN c IS NOT NULL THEN " +
		"min(n) OVER (PARTITION BY part, c) END AS head FROM (SELECT n, n % 3 * " +
		fmt.Sprint(strings.Count(window, "PARTITION")) + " AS part, " + window + " AS c FROM " + from + ") x) y)"
}

// clustered compares a window function of g with PostGIS's on a true map. rows is made for a unit of about a metre.
func clustered(window, rows string) (all []comparison) {
	for _, p := range everywhere {
		from := rows
		if strings.Contains(rows, "%[1]v") {
			from = fmt.Sprintf(rows, fmt.Sprintf("%.10f", 1/p.metres))
		}
		reference := grouping(strings.Replace(window, "(g,", "(flat(g),", 1), from)
		all = append(all, same(grouping(window, from)).as(reference).in(p).where(onePoint))
	}
	return all
}

// analysisComparisons covers clusters, grids, and the constructions that go with them.
func analysisComparisons() (all []comparison) {
	const shapes = "(SELECT id AS n, geom AS g FROM shapes WHERE ST_IsValid(geom) AND NOT ST_IsEmpty(geom) AND " +
		"GeometryType(geom) <> 'GEOMETRYCOLLECTION' AND (id < 22 OR id = 27)) valid"
	for _, c := range [][2]string{
		{"ST_ClusterDBSCAN(g, 14.5, 1) OVER ()", strewn},
		{"ST_ClusterDBSCAN(g, eps := 16.5, minpoints := 4) OVER (ORDER BY n)", strewn},
		{"ST_ClusterDBSCAN(g, minpoints => 3, eps => 27.5) OVER (PARTITION BY n % 3 ORDER BY n DESC)", strewn},
		{"ST_ClusterDBSCAN(g, 3.3, 2) OVER ()", shapes},
		{"ST_ClusterKMeans(g, 4) OVER ()", knots},
		{"ST_ClusterKMeans(g, 1, max_radius => 100) OVER ()", knots},
	} {
		all = append(all, clustered(c[0], c[1])...)
	}
	for _, name := range []string{"ST_SquareGrid", "ST_HexagonGrid"} {
		cells := "(SELECT ST_Collect(geom ORDER BY h.i, h.j) FROM " + name + "(37.3, %s) h%s)"
		const inZone = "ST_Transform(a, 32632)"
		all = append(all,
			builtOnFlat(fmt.Sprintf(cells, "a", "")).in(grid, feet).except(strayHole),
			same("(SELECT string_agg(h.i || ' ' || h.j, ',' ORDER BY h.i, h.j) FROM "+name+"(37.3, a) h)").
				except(strayHole),
			same(fmt.Sprintf(cells, "a", " WHERE ST_Intersects(geom, a)")).in(lonLat, mercator).repaired().
				as("ST_Transform("+fmt.Sprintf(cells, inZone, " WHERE ST_Intersects(geom, "+inZone+")")+
					", ST_SRID(a))").
				where("a_name IN ('point inside', 'line', 'square', 'concave')"))
	}
	for _, name := range []string{"ST_Intersection", "ST_Difference", "ST_SymDifference", "ST_Union"} {
		const plain = "a_name IN ('line', 'square', 'concave', 'holes', 'sliver', 'bow tie') AND " +
			"b_name IN ('line', 'neighbour', 'holes', 'bow tie', 'point inside')"
		all = append(all, same(name+"(a, b, 7)").repaired().byGround().where(plain),
			same(name+"(a, b, gridSize => -1)").repaired().byGround().where(plain),
			// Elsewhere the nodes are others, so the outline may differ by as much as they are apart.
			builtOnFlat(name+"(a, b, 0.25)").repaired().byGround().within(0.4).
				where("a_name = 'concave' AND b_name = 'holes'"))
	}
	const (
		simple    = "ST_IsValid(a) AND GeometryType(a) <> 'GEOMETRYCOLLECTION' AND NOT ST_IsEmpty(a)"
		flatOnes  = "NOT ST_IsEmpty(a) AND ST_NDims(a) = 2"
		isPolygon = "GeometryType(a) LIKE '%POLYGON%' AND a_name <> 'flat polygon' AND NOT ST_IsEmpty(a)"
		irregular = "a_name IN ('line', 'line z', 'closed line', 'multiline end to end', 'polygon z', 'point inside')"
		box       = "ST_MakeEnvelope(500013, 5000005, 500067, 5000059, 32633)"
	)
	return append(all,
		same("ST_UnaryUnion(a, 7)").repaired().byGround().where(simple),
		same("(SELECT ST_Union(g, 7) "+group+")").byGround().where(
			simple+" AND ST_NDims(a) = 2 AND b_name IN ('neighbour', 'NULL')"),
		same("(SELECT ST_Union(piece) FROM ST_Subdivide(a, gridSize => 7) piece)").byGround().where(
			isPolygon).repaired().
			as("ST_UnaryUnion(a, 7)"),
		same("(SELECT bool_and(ST_NPoints(piece) <= 8 AND ST_Equals(piece, ST_SnapToGrid(piece, 3))) "+
			"FROM ST_Subdivide(a, 8, 3) piece)").where("a_name IN ('concave', 'holes')").as("true"),

		// Random points differ, so these ask how many there are, where, and how evenly they lie.
		same("ST_NPoints(ST_GeneratePoints(a, 25))").repaired().everywhere().where(isPolygon),
		same("ST_Covers(a, ST_GeneratePoints(a, 200, 7))").repaired().everywhere().where(isPolygon),
		same("ST_Distance(ST_Centroid(ST_GeneratePoints(a, 20000, 7)), ST_Centroid(a))").repaired().everywhere().
			as("ST_Distance(ST_Centroid(ST_GeneratePoints(flat(a), 20000, 7)), ST_Centroid(flat(a)))").within(1.5).
			where("a_name IN ('concave', 'holes', 'parts touching at a corner')"),

		same("ST_DelaunayTriangles(a)").as("ST_DelaunayTriangles(without_m(a))").byGround(),
		builtOnFlat("ST_DelaunayTriangles(a, 30)").byGround().where(irregular),
		builtOnFlat("ST_DelaunayTriangles(a, flags => 1)").byGround().where(irregular),
		same(dumped("ST_DumpSegments(a)")).where("a_name <> 'collection with empty'"),
		onFlat("ST_FrechetDistance(a, b)").where(isLine+" AND b_name LIKE 'line%' AND "+bothFilled),
		onFlat("ST_FrechetDistance(a, b, 0.25)").where(isLine+" AND b_name LIKE 'line%' AND "+bothFilled),
		same("ST_ChaikinSmoothing(a)").except(lostMeasures),
		same("ST_ChaikinSmoothing(a, 3)").everywhere().except(lostMeasures),
		same("ST_ChaikinSmoothing(a, 2, true)").except(lostMeasures),
		// The island's corners make equal triangles, of which rounding picks one.
		builtOnFlat("ST_SimplifyVW(a, 470)").where(flatOnes+" AND a_name <> 'island in hole'"),
		builtOnFlat("ST_SimplifyVW(a, 1e6)").where(flatOnes+" AND a_name IN ('line', 'neighbour', 'concave')"),
		// By default PostGIS stops some centimetres short.
		builtOnFlat("ST_GeometricMedian(ST_Points(a))").as("home(ST_GeometricMedian(ST_Points(flat(a)), 1e-12))").
			where("a_name IN ('line', 'closed line', 'concave', "+
				"'point inside', 'multipoint with repeat', 'holes')").within(0.003),
		same("ST_GeometricMedian(ST_Points(a), 0.0001)").as("ST_GeometricMedian(ST_Points(a), 1e-12)").
			where("a_name = 'concave'").within(0.01),
		same("ST_GeometricMedian(ST_Points(a), max_iter => 5000)").as("ST_GeometricMedian(ST_Points(a), 1e-12)").
			where("a_name = 'concave'").within(0.001),
		same("ST_GeometricMedian(ST_Points(a), NULL, 2, true)").where("a_name IN ('concave', 'point inside')"),
		same("ST_GeometricMedian('SRID=32633;MULTIPOINT M(500000 5000000 1,500100 5000000 2,"+
			"500000 5000100 2.5)'::geometry, 1e-9)").
			where(onePoint).within(0.001),
		onFlat("ST_Angle(a, b)").where("a_name IN ('line', 'line m') AND b_name IN ('line on border', 'line z')").
			within(1e-4),
		onFlat("ST_Angle(ST_PointN(a, 1), ST_PointN(a, 2), ST_PointN(a, 3))").where("a_name LIKE 'line%'").within(1e-4),
		onFlat("ST_Angle(ST_PointN(a, 1), ST_PointN(a, 2), ST_PointN(a, 3), b)").within(1e-4).
			where("a_name IN ('line', 'closed line') AND b_name = 'point outside'"),
		onFlat("ST_Length(ST_LongestLine(a, b))").repaired().where(simple+" AND b_name IN ('line', 'point outside')"),
		builtOnFlat("ST_LongestLine(a, b)").where("a_name IN ('line', 'concave') AND b_name = 'point outside'"),
		same("ST_ClipByBox2D(a, "+box+")").byGround().where(simple),
		same("ST_MakeBox2D(a, b)").as("ST_SetSRID(ST_MakeBox2D(a, b)::geometry, 32633)").
			where("a_name = 'point inside' AND b_name = 'point on vertex'"),
		same("ST_TileEnvelope(0, 0, 0)").where(onePoint), same("ST_TileEnvelope(12, 3430, 1673)").where(onePoint),
		same("ST_TileEnvelope(3, 2, 0, margin => 0.125)").where(onePoint),
		same("ST_TileEnvelope(2, 1, 3, a)").where("a_name IN ('line', 'concave')"),
		same("ST_SetPoint(a, 1, b)").as("ST_SetPoint(single(a), 1, single(b))").where(fewPairs+" AND "+bothFilled),
		same("ST_SetPoint(a, -1, b)").where("a_name LIKE 'line%' AND b_name = 'point z'"),
		same("ST_SetPoint(a, 3, b)").where("a_name LIKE 'line%' AND b_name = 'point z'"),
		ofSingle("ST_RemovePoint(%s, 0)"), ofSingle("ST_RemovePoint(%s, 3)"),
		same("ST_IsPolygonCW(a)"), same("ST_IsPolygonCCW(a)"), same("ST_IsPolygonCW(ST_Reverse(a))"),

		same("ST_GeomFromGeoHash(ST_GeoHash(a, 9))").as("ST_SetSRID(ST_GeomFromGeoHash(ST_GeoHash(a, 9)), 4326)").
			in(world).where("GeometryType(a) = 'POINT'"),
		same("ST_Box2dFromGeoHash('WTW3SJ', 4)").as("ST_SetSRID(ST_Box2dFromGeoHash('WTW3SJ', 4)::geometry, 4326)").
			where(onePoint),
		same("ST_PointFromGeoHash('wtw3sj')").as("ST_SetSRID(ST_PointFromGeoHash('wtw3sj'), 4326)").where(onePoint),
		same("ST_PointFromGeoHash('wtw3sj', 3)").as("ST_SetSRID(ST_PointFromGeoHash('wtw3sj', 3), 4326)").
			where(onePoint),
		same("ST_AsEncodedPolyline(a)").as("ST_AsEncodedPolyline(ST_Transform(single(a), 4326))").in(grid, world).
			where("GeometryType(a) NOT LIKE 'MULTIP%' AND "+notEmpty),
		same("ST_AsEncodedPolyline(a, 6)").in(world).where("GeometryType(a) IN ('LINESTRING', 'MULTIPOINT')"),
		same("ST_LineFromEncodedPolyline(ST_AsEncodedPolyline(a))").in(world).where("GeometryType(a) = 'LINESTRING'").
			except(oneVertex),
		same("ST_LineFromEncodedPolyline(ST_AsEncodedPolyline(a, 6), 6)").in(world).
			where("GeometryType(a) = 'LINESTRING'").except(oneVertex),
		same("ST_AsGeoJSON(a)").except(nestedGeoJSON),
		same("ST_AsGeoJSON(a, 2, 0)").except(nestedGeoJSON),
		same("ST_AsGeoJSON(a, maxdecimaldigits => 3, options => 3)").in(grid, lonLat).where(simple),
		same("ST_AsGeoJSON(a, options => 4)").in(grid, lonLat).where(simple),
	)
}

// crowd is 200,000 points in 500 knots, which lie a kilometre apart and are each under 60 m across.
const crowd = `(SELECT range AS n, range % 500 AS knot, ST_Transform(
	ST_Point(500000 + knot % 25 * 1000 + hash(n) % 4001 / 100,
	5000000 + knot // 25 * 1000 + hash(n + 1e6) % 4001 / 100, 32633), %d) AS geom FROM range(200000))`

func TestClustersOfManyPoints(t *testing.T) {
	var facts []fact
	for _, srid := range []int{32633, 4326} {
		from := strings.Replace(crowd, "%d", fmt.Sprint(srid), 1)
		for window, want := range map[string]string{
			"ST_ClusterDBSCAN(geom, 60, 5) OVER ()":                                     "500 500 0",
			"ST_ClusterDBSCAN(geom, 100000, 5) OVER ()":                                 "1 500 0",
			"ST_ClusterDBSCAN(geom, 60, 401) OVER (PARTITION BY knot)":                  "0 500 200000",
			"ST_ClusterDBSCAN(geom, 60, 2) OVER (PARTITION BY n // 1000 ORDER BY knot)": "500 500 0",
			"ST_ClusterKMeans(geom, 500) OVER ()":                                       "500 500 0",
		} {
			facts = append(facts, fact{fmt.Sprint(window, " in ", srid), "concat_ws(' ', count(DISTINCT c), " +
				"count(DISTINCT (knot, c)), count(*) - count(c)) FROM (SELECT knot, " + window + " AS c FROM " +
				from + ")",
				want})
		}
	}
	checkFacts(t, grid, facts)
}

func TestAnalysisInEachWording(t *testing.T) {
	const (
		square = "ST_MakeEnvelope(500010, 5000010, 500290, 5000190, 32633)"
		three  = "(SELECT x, ST_Point(500000 + x, 5000000, 32633) AS geom FROM unnest([90, 0, 5]) t(x))"
		globe  = "ST_MakeEnvelope(-180, -90, 180, 90, 4326)"
	)
	checkFacts(t, grid, []fact{
		{"a grid in the select list", "count(*) || ' ' || max(i) FROM (SELECT (ST_SquareGrid(100, " + square + ")).*)",
			"6 5002"},
		{"one field of it", "sum(ST_Area(g)) FROM (SELECT (ST_SquareGrid(100, " + square + ")).geom AS g)", "60000"},
		{"a lateral grid", "count(*) FROM " + three + " p, LATERAL ST_HexagonGrid(10, p.geom) h " +
			"WHERE ST_Intersects(h.geom, p.geom)", "3"},
		{"all the fields of a struct",
			"round(radius) FROM (SELECT (ST_MaximumInscribedCircle(" + square + ")).*)", "90"},
		{"cells tile the earth",
			"round(sum(ST_Area(geom)) / 510065621724089, 3) FROM ST_HexagonGrid(900000, " + globe + ")",
			"1"},
		{"cells over a continent", "bool_and(abs(ST_Area(geom) / 4e10 - 1) < 0.001) FROM ST_SquareGrid(200000, " +
			"ST_MakeEnvelope(73, 18, 135, 54, 4490))", "true"},
		{"cells leave no gaps",
			"ST_NRings(ST_Union(geom)) FROM ST_HexagonGrid(60000, ST_MakeEnvelope(8, 58, 12, 61, 4326))",
			"1"},
		{"a named window, and QUALIFY", "list(x ORDER BY x) FROM (FROM " + three + " WINDOW w AS (ORDER BY x ROWS 0 " +
			"PRECEDING) QUALIFY ST_ClusterDBSCAN(geom, 10, 2) OVER w = 0)", "[0 5]"},
		{"two calls", "list(p || q ORDER BY x) FROM (SELECT x, ST_ClusterDBSCAN(geom, 10, 1) OVER ()::text AS p, " +
			"ST_ClusterDBSCAN(geom, 1, 1) OVER ()::text AS q FROM " + three + ")", "[00 01 12]"},
		{"numbered in the window's order", "list(c ORDER BY x) FROM (SELECT x, ST_ClusterKMeans(geom, 9) OVER " +
			"(ORDER BY x DESC) AS c FROM " + three + ")", "[2 1 0]"},
		{"of groups", "max(c) FROM (SELECT ST_ClusterKMeans(ST_Collect(geom), 5) OVER () AS c FROM " + three +
			" GROUP BY x > 50)", "1"},
		{"nothing to cluster", "count(c) FROM (SELECT ST_ClusterKMeans(geom, 2) OVER () AS c FROM shapes " +
			"WHERE geom IS NULL OR ST_IsEmpty(geom))", "0"},
		{"the same points without a seed", "count(DISTINCT ST_AsText(ST_GeneratePoints(ST_Translate(" + square +
			", 0 * range, 0), 5))) FROM range(3)", "1"},
		{"other points for each seed", "count(DISTINCT ST_AsText(ST_GeneratePoints(" + square + ", 5, range))) " +
			"FROM range(3)", "3"},
		// Half of a hemisphere's area lies below 30° of authalic latitude, which is 30.11° of geodetic.
		{"points are even on the ground", "round(avg((ST_Y(geom) < 30.11)::int), 2) FROM " +
			"ST_Dump(ST_GeneratePoints(ST_MakeEnvelope(0, 0, 10, 90, 4326), 100000, 1))", "0.5"},
		{"a grid closes a gap in lon/lat", "ST_NumGeometries(ST_Union(g, 0.05)) FROM unnest([ST_MakeEnvelope(10, 60, " +
			"10.001, 60.001, 4326), ST_MakeEnvelope(10.00100001, 60.0002, 10.002, 60.0008, 4326)]) t(g)", "1"},
		{"a box across 180°", "ST_AsGeoJSON('SRID=4326;MULTIPOINT(179 1,-179 2)'::geometry, 0, 1)",
			`{"type":"MultiPoint","bbox":[179,1,-179,2],"coordinates":[[179,1],[-179,2]]}`},
	})
}

func TestAnalysisRefusesBadInput(t *testing.T) {
	ours := grid.open(t)
	for sql, want := range map[string]struct {
		code fault.Code
		says string
	}{
		"ST_ClusterDBSCAN(geom, 5, 2)":                             {fault.InvalidArgument, "OVER"},
		"ST_ClusterDBSCAN(geom, 5, 2) FILTER (id > 1) OVER ()":     {fault.InvalidArgument, "FILTER"},
		"ST_ClusterDBSCAN(geom, 5) OVER ()":                        {fault.InvalidArgument, "minpoints"},
		"ST_ClusterDBSCAN(geom, radius := 5) OVER ()":              {fault.InvalidArgument, "radius"},
		"ST_ClusterDBSCAN(geom, id, 2) OVER ()":                    {fault.InvalidArgument, "different numbers"},
		"ST_ClusterDBSCAN(geom, -1, 2) OVER ()":                    {fault.InvalidArgument, "0 or more"},
		"ST_ClusterKMeans(id, 2) OVER ()":                          {fault.InvalidArgument, "ST_ClusterKMeans"},
		"ST_ClusterKMeans(ST_Point(random(), 1, 4326), 2) OVER ()": {fault.InvalidArgument, "subquery"},
		"__partition(geom, 'a') OVER ()":                           {fault.Forbidden, "not offered"},
		"ST_HexagonGrid(0.001, geom)":                              {fault.Limit, "2000000"},
		"ST_SquareGrid(1, ST_MakeEnvelope(0, 0, 9, 9, 4326))":      {fault.Limit, "metres"},
		"ST_SquareGrid(0, geom)":                                   {fault.InvalidArgument, "above 0"},
		"ST_GeneratePoints(ST_Buffer(geom, 1), 20000000)":          {fault.Limit, "vertices"},
		"ST_FrechetDistance(geom, geom, 1e-9)":                     {fault.Limit, "pairs"},
		"ST_GeomFromGeoHash('wtaw')":                               {fault.InvalidArgument, "not a geohash"},
		"ST_LineFromEncodedPolyline('_p~iF~ps|U_')":                {fault.InvalidArgument, "middle"},
		"ST_TileEnvelope(2, 4, 0)":                                 {fault.InvalidArgument, "0 to 3"},
		"ST_AsGeoJSON(geom, 5, 16)":                                {fault.InvalidArgument, "bbox"},
	} {
		t.Run(sql, func(t *testing.T) {
			_, err := ours.run("SELECT " + sql + " FROM shapes")
			if !fault.Is(err, want.code) || !strings.Contains(err.Error()+fault.From(err).Hint, want.says) {
				t.Errorf("got %v, want %s with %q", err, want.code, want.says)
			}
		})
	}
}
