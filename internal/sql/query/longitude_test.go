package query_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
	"github.com/alidade-gis/alidade/internal/testkit/geomtest"
)

// invariant is an expression in the geometries a and b, and the meridian m that they lie around.
type invariant struct {
	sql string
	// uncut is for an expression that tells how a shape is stored, and so rightly differs when that is in two parts.
	uncut bool
	// slack is the relative difference allowed, where it is more than rounding.
	slack float64
}

func invariants(format string, names ...string) (all []invariant) {
	for _, name := range names {
		all = append(all, invariant{sql: fmt.Sprintf(format, name)})
	}
	return all
}

// rounding is the relative difference that is always allowed. An edge is measured as a geodesic, so a vertex that a cut
// adds to it changes the area a little.
const rounding = 5e-4

// both is the rows that an aggregate is given.
const both = "FROM (SELECT 1 AS n, a AS g UNION ALL SELECT 2, b) members"

func longitudeInvariants() []invariant {
	stored := slices.Concat(
		invariants("%s(a)", "GeometryType", "ST_GeometryType", "ST_IsCollection", "ST_NPoints", "ST_NRings",
			"ST_NumGeometries", "ST_Points"),
		invariants("%s", "ST_GeometryN(a, 1)", "(SELECT ST_Collect(geom) FROM ST_DumpPoints(a))",
			"(SELECT ST_Collect(geom) FROM ST_DumpRings(a))", "ST_PointN(ST_ExteriorRing(a), 2)",
			"ST_FrechetDistance(a, b)", "ST_SimplifyVW(a, 300000)"))
	for i := range stored {
		stored[i].uncut = true
	}
	return slices.Concat(stored,
		invariants("%s(a)", "ST_Multi", "ST_SRID", "ST_Y", "ST_YMin", "ST_YMax", "ST_ZMin", "ST_ZMax", "ST_Dimension",
			"ST_NDims", "ST_HasZ", "ST_HasM", "ST_IsEmpty", "ST_IsClosed", "ST_NumPoints", "ST_EndPoint",
			"ST_ExteriorRing",
			"ST_NumInteriorRings", "ST_Envelope", "ST_Boundary", "ST_IsSimple", "ST_IsRing", "ST_IsValid",
			"ST_IsValidReason", "ST_Area", "ST_Length", "ST_3DLength", "ST_Perimeter", "ST_3DPerimeter",
			"ST_UnaryUnion",
			"ST_Centroid", "ST_PointOnSurface", "ST_ConvexHull", "ST_MinimumBoundingCircle", "ST_VoronoiPolygons",
			"ST_MakeValid", "ST_LineMerge", "ST_Node", "ST_BuildArea", "ST_Force2D", "ST_Force3D", "ST_Reverse",
			"ST_RemoveRepeatedPoints", "ST_Normalize", "ST_CollectionExtract", "geography", "geometry"),
		invariants("%s(a, b)", "ST_Intersects", "ST_Contains", "ST_Within", "ST_Covers", "ST_CoveredBy",
			"ST_ContainsProperly", "ST_Touches", "ST_Crosses", "ST_Overlaps", "ST_Equals", "ST_Intersects_Extent",
			"ST_Disjoint", "ST_Relate", "ST_Distance", "ST_DistanceSpheroid", "ST_3DDistance", "ST_MaxDistance",
			"ST_HausdorffDistance", "ST_Azimuth", "ST_Share", "ST_Intersection", "ST_Difference", "ST_SymDifference",
			"ST_LineLocatePoint", "ST_AddPoint", "ST_MakeLine"),
		invariants("(SELECT %s(ST_Multi(g) ORDER BY n) "+both+")", "ST_Collect", "ST_Extent"),
		invariants("round(sin(radians(%s(a) - m)), 12)", "ST_X", "ST_XMin", "ST_XMax"),
		invariants("%s",
			"ST_XMax(a) - ST_XMin(a)", "ST_Area(a::geography)", "ST_Centroid(a::geography)",
			"ST_Perimeter(a::geography)",
			"ST_Centroid(ST_Collect(a, b))", "ST_ConvexHull(ST_Collect(a, b))", "ST_Area(ST_Intersection(a, b))",
			"ST_Area(ST_Union(a, b))", "(SELECT ST_Perimeter(ST_Union(g)) "+both+")", "ST_DWithin(a, b, 900)",
			"ST_OrderingEquals(a, a)", "ST_RelateMatch(ST_Relate(a, b), 'T********')",
			"ST_Length(ST_ShortestLine(a, b))", "ST_Distance(ST_ClosestPoint(a, b), b)",
			`ST_LengthSpheroid(a, 'SPHEROID["WGS 84",6378137,298.257223563]')`,

			"ST_Point(m + 0.5, -17, 4326)", "ST_Z(ST_PointZ(m, -17, 5, 4326))", "ST_M(ST_PointM(m, -17, 5, 4326))",
			"ST_SetSRID(ST_MakePoint(m - 0.5, -17), 4326)", "ST_MakePolygon(ST_ExteriorRing(a))",
			"ST_MakeEnvelope(m - 1, -17, CASE m WHEN 0 THEN 1 ELSE -179 END, -16, 4326)",
			"ST_MakeEnvelope(ST_XMin(a), ST_YMin(a), ST_XMax(a), ST_YMax(a) + 1, 4326)",
			"ST_GeomFromText(ST_AsText(a), 4326)", "ST_GeogFromText(ST_AsEWKT(a))",
			"ST_GeomFromWKB(ST_AsBinary(a), 4326)",
			"ST_GeomFromWKB(ST_AsEWKB(a))", "ST_GeomFromGeoJSON(ST_AsGeoJSON(a))",
			// Half a turn changes only the first bit of a geohash.
			"ST_GeoHash(ST_Translate(a, 10, 0), 7)[2:]",

			"CASE WHEN ST_Dimension(a) = 1 THEN ST_StartPoint(a) END", "ST_PointN(a, 4)", "ST_InteriorRingN(a, 1)",
			"(SELECT ST_Collect(geom) FROM ST_Dump(a))", "(SELECT ST_Area(ST_Union(p)) FROM ST_Subdivide(a, 5) t(p))",
			"ST_Split(a, b)", "ST_NumGeometries(ST_Split(a, b))", "(SELECT ST_Polygonize(g) FROM (SELECT a AS g))",
			"ST_NumGeometries(ST_VoronoiPolygons(a))", "ST_Area(ST_OrientedEnvelope(a))", "ST_Expand(a, 500)",
			"ST_Snap(a, b, 300)", "ST_Simplify(a, 1)", "ST_SimplifyPreserveTopology(a, 1)", "ST_ConcaveHull(a, 1)",
			"ST_Translate(a, 700, -300)", "ST_Perimeter(ST_Translate(a, -2700, 0))", "ST_SnapToGrid(a, 50)",
			"ST_ReducePrecision(a, 50)", "ST_Scale(a, 1, 0.5)", "ST_FlipCoordinates(ST_FlipCoordinates(a))",
			"ST_Rotate(a, 0.7, b)", "ST_ForcePolygonCW(a)", "ST_ForcePolygonCCW(a)", "ST_Project(a, 3000, 1.2)",
			"ST_LineInterpolatePoint(a, 0.7)", "ST_LineInterpolatePoints(a, 0.3)", "ST_LineSubstring(a, 0.2, 0.9)",
			"ST_Segmentize(a, 700)", "ST_Buffer(a, 100, 'endcap=square join=mitre')", "ST_OffsetCurve(a, 100)",

			"ST_IsPolygonCW(ST_ForcePolygonCW(a))", "ST_IsPolygonCCW(ST_ForcePolygonCW(a))", "ST_Angle(a, b)",
			"ST_Angle(a, b, ST_Point(m - 0.1, -17, 4326))", "ST_Length(ST_LongestLine(a, b))", "ST_SetPoint(a, 1, b)",
			"ST_MakeBox2D(a, b)", "ST_RemovePoint(a, 1)", "ST_ChaikinSmoothing(a, 2)", "ST_SimplifyVW(a, 1)",
			"ST_GeneratePoints(a, 20, 1)",
			"CASE WHEN ST_Dimension(a) < 2 AND ST_Dimension(b) < 2 THEN ST_FrechetDistance(a, b, 0.5) END",
			"CASE WHEN ST_Dimension(a) < 2 THEN ST_DelaunayTriangles(a) END", "ST_GeometricMedian(a)",
			"ST_ClipByBox2D(a, ST_Expand(b, 300))", "ST_Area(ST_Intersection(a, b, 0.001))",
			"ST_Perimeter(ST_Union(a, b, 0.001))", "(SELECT ST_Perimeter(ST_Union(g, 0.001)) "+both+")",
			"(SELECT sum(ST_Length(geom)) FROM ST_DumpSegments(ST_Boundary(a)))",
			"ST_LineFromEncodedPolyline(ST_AsEncodedPolyline(a, 7), 7)",
			"ST_Area(ST_GeomFromGeoHash(ST_GeoHash(a, 6)))", "ST_Y(ST_PointFromGeoHash(ST_GeoHash(a, 6)))",
			"ST_Area(ST_TileEnvelope(4, CASE m WHEN 0 THEN 7 ELSE 15 END, 8))",
			"(SELECT max(c) FROM (SELECT ST_ClusterDBSCAN(g, 1500, 1) OVER () AS c "+both+"))",
			"(SELECT list(c ORDER BY n)::text FROM (SELECT id AS n, ST_ClusterKMeans(geom, 3) OVER (ORDER BY id) AS c "+
				"FROM shapes))",
			"(SELECT ST_Collect(geom) FROM ST_HexagonGrid(700, a))",
			"(SELECT ST_Collect(geom) FROM ST_SquareGrid(700, a))",

			"ST_Contains(h3_cell_to_boundary_geometry(h3_lat_lng_to_cell(a, 4)), a)",
			"ST_DWithin(h3_cell_to_geometry(h3_lat_lng_to_cell(a, 7)), a, 2000)",
			"h3_get_resolution(h3_cell_to_parent(h3_lat_lng_to_cell(a, 7), 5))",
			"(SELECT count(*) FROM h3_grid_disk(h3_lat_lng_to_cell(a, 7)))"),
		[]invariant{
			// Arcs start from other vertices when a ring does.
			{sql: "ST_Buffer(a, 400)", slack: 2e-3}, {sql: "ST_Buffer(a, -200)", slack: 2e-3},
			{sql: "(ST_MaximumInscribedCircle(a)).radius", slack: 5e-3},
			// Hexagons differ from place to place, but fill the same area.
			{sql: "(SELECT sum(ST_Area(h3_cell_to_boundary(c))) FROM h3_polygon_to_cells(ST_Buffer(a, 2000), 9) " +
				"t(c))", slack: 0.06},
		},
		// Zones 31 and 1 start at the two meridians. Web Mercator ends at one of them, and 3832 goes on over both.
		invariants("%s(ST_Transform(a, CASE m WHEN 0 THEN 32731 ELSE 32701 END))", "ST_Area", "ST_Perimeter",
			"ST_IsValid"),
		invariants("%s(ST_Transform(a, 3857))", "ST_Area", "ST_Perimeter", "ST_Length"),
		invariants("ST_Area(ST_Transform(ST_Transform(a, %s), 3857))", "CASE m WHEN 0 THEN 32731 ELSE 32701 END"),
		[]invariant{
			{sql: "ST_Transform(ST_Centroid(ST_Transform(a, 3857)), 4326)", slack: 2e-3},
			{sql: "ST_Area(ST_ConvexHull(ST_Transform(a, 3857)))", slack: 1e-3},
			{sql: "ST_Area(ST_Envelope(ST_Transform(a, 3857)))", slack: 1e-3},
		})
}

func TestEveryFunctionIsTriedAcrossTheAntimeridian(t *testing.T) {
	for _, section := range functions.Sections() {
		for _, f := range section.Functions {
			call := regexp.MustCompile(`\b` + f.Name + `\(`)
			if !slices.ContainsFunc(longitudeInvariants(), func(i invariant) bool { return call.MatchString(i.sql) }) {
				t.Errorf("add %s to longitudeInvariants", f.Name)
			}
		}
	}
}

// straddling has the table shapes in one form of storage.
func straddling(t *testing.T, storage geomtest.Storage) *fixture {
	t.Helper()
	var rows []string
	for id, shape := range geomtest.Straddlers() {
		rows = append(rows, fmt.Sprintf("(%d, '%s', '%s')", id, shape.Name, storage.Place(shape).WKT()))
	}
	f := newFixture(t)
	const sql = "SELECT id, name, %v::DOUBLE AS m, ST_GeomFromText(wkt, 4326) AS geom FROM (VALUES %s) t(id, name, wkt)"
	f.save(t, "shapes", fmt.Sprintf(sql, storage.Meridian, strings.Join(rows, ", ")))
	return f
}

// answers gives a label and a list of one value for each shape or pair. The list is NULL if the function refuses it.
func (i invariant) answers(t *testing.T, f *fixture) [][]any {
	t.Helper()
	partner, value := "y.id = 0", "TRY(["+i.sql+"])"
	if regexp.MustCompile(`\bb\b`).MatchString(i.sql) {
		partner = "true"
	}
	if strings.Contains(i.sql, "SELECT") {
		value = "[" + i.sql + "]"
	}
	if strings.Contains(i.sql, "h3_grid_disk") {
		partner += " AND GeometryType(x.geom) = 'POINT'"
	}
	statement, err := f.prepare(`SELECT label, `+value+` FROM (SELECT x.name || ' with ' || y.name AS label, x.m,
		x.geom AS a, y.geom AS b FROM shapes x, shapes y WHERE `+partner+`) pairs ORDER BY label`, f.datasets)
	if err != nil {
		t.Fatal(err)
	}
	defer statement.Close()
	rows, err := statement.All()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// outline describes a geometry by figures that do not depend on where it is cut: for each dimension its size and
// its box about the meridian, and then its measures on the ground, which also show an edge that goes the long way.
func outline(t *testing.T, encoded []byte, meridian float64) (figures []float64) {
	t.Helper()
	v, err := spatial.Decode(encoded)
	if err != nil {
		t.Fatal(err)
	}
	g := v.Geometry.MapVertices(func(p []float64) { p[0], p[1] = math.Remainder(p[0]-meridian, 360), p[1]+17 })
	for _, kind := range []geom.Kind{geom.Point, geom.LineString, geom.Polygon} {
		figures = append(figures, g.Only(kind).Bounds().Expand(0.1, 0.1).Slice()...)
	}
	figures = append(figures, float64(g.Only(geom.Point).NumPoints()), g.Area())
	err = spatial.WithEvaluator(func(e *spatial.Evaluator) error {
		area, _ := e.Area(v)
		length, err := e.Length(v, false)
		figures = append(figures, area/1e6, length/1e3)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return figures
}

func (i invariant) figures(t *testing.T, answer any, meridian float64) any {
	t.Helper()
	list, _ := answer.([]any)
	if list == nil {
		return "refused"
	}
	switch value := list[0].(type) {
	case duckdb.GeometryValue:
		return outline(t, value, meridian)
	case float64:
		return []float64{value}
	}
	return list[0]
}

func (i invariant) agree(got, want any) bool {
	numbers, isNumbers := want.([]float64)
	others, alsoNumbers := got.([]float64)
	if !isNumbers || !alsoNumbers {
		return !isNumbers && !alsoNumbers && got == want
	}
	return slices.EqualFunc(numbers, others, func(a, b float64) bool {
		return math.Abs(a-b) <= max(rounding, i.slack)*math.Abs(a)+1e-8
	})
}

func TestFunctionsGiveTheSameAnswerAcrossTheAntimeridian(t *testing.T) {
	home, moved := straddling(t, geomtest.AtGreenwich), map[geomtest.Storage]*fixture{}
	for _, storage := range geomtest.AcrossAntimeridian() {
		moved[storage] = straddling(t, storage)
	}
	for _, i := range longitudeInvariants() {
		t.Run(i.sql, func(t *testing.T) {
			wanted := i.answers(t, home)
			if !slices.ContainsFunc(wanted, func(row []any) bool { return row[1] != nil && row[1].([]any)[0] != nil }) {
				t.Fatal("no shape has an answer")
			}
			for _, storage := range geomtest.AcrossAntimeridian() {
				if i.uncut && storage.IsCut {
					continue
				}
				var wrong []string
				for n, row := range i.answers(t, moved[storage]) {
					got, want := i.figures(t, row[1], storage.Meridian), i.figures(t, wanted[n][1], 0)
					if !i.agree(got, want) {
						wrong = append(wrong, fmt.Sprintf("%s: %.7v, want %.7v", row[0], got, want))
					}
				}
				if wrong != nil {
					t.Errorf("%s, %d answers differ, such as %s", storage.Name, len(wrong), wrong[0])
				}
			}
		})
	}
}

func TestIndexedJoinsFindTheSamePairsAcrossTheAntimeridian(t *testing.T) {
	queries := []string{"SELECT a.id, n.id FROM %s a, LATERAL (FROM shapes b ORDER BY a.geom <-> b.geom, b.id LIMIT " +
		"1) n"}
	for _, section := range functions.Sections() {
		for _, f := range section.Functions {
			if f.Join == nil {
				continue
			}
			test := f.Name + "(a.geom, b.geom)"
			if f.Join.ByDistance {
				test = f.Name + "(a.geom, b.geom, 900)"
			}
			queries = append(queries, "SELECT a.id, b.id FROM %s a JOIN shapes b ON "+test,
				"SELECT a.id, b.id FROM areas b JOIN %s a ON "+test)
		}
	}
	open := func(storage geomtest.Storage) *fixture {
		f := straddling(t, storage)
		f.save(t, "areas", "FROM shapes WHERE GeometryType(geom) LIKE '%POLYGON'")
		// So many points are looked up in a grid, and no longer in a tree.
		f.save(t, "crowd", "SELECT id, geom FROM shapes, range(400) WHERE GeometryType(geom) = 'POINT'")
		return f
	}
	home := open(geomtest.AtGreenwich)
	for _, storage := range geomtest.AcrossAntimeridian() {
		t.Run(storage.Name, func(t *testing.T) {
			moved := open(storage)
			for _, query := range queries {
				for _, table := range []string{"shapes", "crowd"} {
					sql := "SELECT *, count(*) FROM (" + fmt.Sprintf(query, table) + ") GROUP BY ALL"
					got, want := moved.run(t, sql), home.run(t, sql)
					if got.indexes == 0 || !slices.Equal(got.sorted(), want.sorted()) {
						t.Errorf("%s used %d indexes and gave\n%v, want\n%v", sql, got.indexes, got.sorted(),
							want.sorted())
					}
				}
			}
		})
	}
}

func TestShapesAtTheEdgesOfTheMap(t *testing.T) {
	const (
		// shy is cut just short of the antimeridian, as spData's world is.
		shy = "'SRID=4326;MULTIPOLYGON(((179 0,179.99999 0,179.99999 1,179 1,179 0)),((-180 0,-179 0,-179 1,-180 " +
			"1,-180 0)))'"
		whole = "ST_Segmentize(ST_MakeEnvelope(-1, 0, 1, 1, 4326), 200000)"
		polar = "ST_MakeEnvelope(-180, -90, 180, -80, 4326)"
		// britain is stored from 0 to 360, and so lies at the edges of that map.
		britain = "'SRID=4326;MULTIPOINT(358 50,1 52)'"
	)
	f := newFixture(t)
	for name, c := range map[string][2]string{
		"a cut just short of 180": {"abs(ST_Perimeter(" + shy + ") - ST_Perimeter(" + whole + ")) < 1", "true"},
		"is one part":             {"op_count_parts(" + shy + ")", "1"},
		"0 to 360 at Greenwich":   {"ST_Centroid(" + britain + ")", "POINT(-0.5 51)"},
		"points without a CRS": {"ST_Extent(ST_Point(x, 5)) FROM unnest([179, -178]) t(x)",
			"LINESTRING(179 5,182 5)"},
		"the world stays as it is": {
			"ST_XMin(ST_Extent(ST_Point(x, 5, 4326))) FROM unnest([-170, -60, 20, 175]) t(x)", "-170",
		},
		"a cap holds a point on its cut": {"ST_Contains(" + polar + ", ST_Point(180, -85, 4326))", "true"},
		"a cap's cut is no boundary": {"ST_Intersects(ST_Boundary(" + polar + "), ST_Point(180, -85, 4326))",
			"false"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := f.run(t, "SELECT "+c[0]).rows[0]; got != c[1] {
				t.Errorf("%s gave %s, want %s", c[0], got, c[1])
			}
		})
	}
}
