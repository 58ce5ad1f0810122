package ops_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/ops"
	"github.com/alidade-gis/alidade/internal/ops/toolbox"
	"github.com/alidade-gis/alidade/internal/testkit/geomtest"
)

// keep runs an operation into a name.
func (b *bench) keep(name, operation, params string) {
	call := b.call(operation, params)
	call["save_as"] = name
	b.Call("run_operation", call)
}

// same checks that two measures agree to a millionth.
func (b *bench) same(left, right string) {
	b.SQL(fmt.Sprintf("SELECT abs(l - r) <= 1e-6 * r AND r > 0, l, r FROM (SELECT (%s) AS l, (%s) AS r)", left, right)).
		Says(`"rows":[[true,`)
}

func total(measure string, names ...string) string {
	var terms []string
	for _, name := range names {
		terms = append(terms, fmt.Sprintf("(SELECT coalesce(sum(%s(geom)), 0) FROM %s)", measure, name))
	}
	return strings.Join(terms, " + ")
}

func TestOverlayIdentities(t *testing.T) {
	b := newBench(t)
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 3))
		// The layers take turns in lon/lat, so that some runs mix CRSs.
		for i, name := range []string{"stars", "others", "paths"} {
			sql := onGrid("id, class, amount", scatter(random, []string{"POLYGON", "POLYGON", "LINESTRING"}[i], 15)...)
			if seed%3 == 2 || seed%3 == 1 && i == 1 {
				sql = "SELECT * REPLACE (ST_Transform(geom, 4490) AS geom) FROM (" + sql + ")"
			}
			b.Save(name, sql)
		}
		for input, measure := range map[string]string{"stars": "ST_Area", "paths": "ST_Length"} {
			b.keep("inside", "clip", `{"overlay":"others","input":"`+input+`"}`)
			b.keep("outside", "erase", `{"overlay":"others","input":"`+input+`"}`)
			b.same(total(measure, "inside", "outside"), total(measure, input))
			b.run("erase", `{"input":"inside","overlay":"others"}`).Is(`{"rows":0}`)
			b.run("clip", `{"input":"outside","overlay":"others"}`).Is(`{"rows":0}`)
		}
		b.keep("a", "dissolve", `{"input":"stars","single_part":true}`)
		b.keep("b", "dissolve", `{"input":"others","single_part":true}`)
		for _, operation := range []string{
			"intersect", "union", "identity", "symmetrical_difference", "update_features",
		} {
			b.keep("by_"+operation, operation, `{"input":"a","overlay":"b"}`)
		}
		b.same(total("ST_Area", "by_identity"), total("ST_Area", "a"))
		b.same(total("ST_Area", "by_union", "by_intersect"), total("ST_Area", "a", "b"))
		b.same(total("ST_Area", "by_symmetrical_difference", "by_intersect"), total("ST_Area", "by_union"))
		b.same(total("ST_Area", "by_update_features"), total("ST_Area", "by_union"))
		b.run("check_topology", `{"input":"by_union"}`).Is(`{"values":{"overlaps":0}}`)
		b.keep("cells", "square_grid", `{"input":"stars","size":170}`)
		b.run("apportion", `{"input":"stars","overlay":"cells","fields":"amount"}`)
		b.same("SELECT sum(amount) FROM r", "SELECT sum(amount) FROM stars")
	}
}

// A coverage from an overlay has slivers, holes, islands, and corners that only one neighbour has.
func TestNeighboursStayTogether(t *testing.T) {
	b := newBench(t)
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 4))
		b.Save("stars", onGrid("id, class, amount", scatter(random, "POLYGON", 25)...))
		b.Save("frame", onGrid("id", "1, "+box(-200, -200, 1200, 1200)))
		b.keep("land", "dissolve", `{"input":"stars"}`)
		b.keep("cells", "square_grid", `{"input":"frame","size":200}`)
		b.keep("cut", "identity", `{"input":"cells","overlay":"land"}`)
		b.keep("parts", "multipart_to_singlepart", `{"input":"cut"}`)
		b.Save("cover",
			"SELECT 1 AS amount, CASE WHEN part % 2 = 0 THEN ST_Segmentize(geom, 17) ELSE geom END AS geom FROM parts")
		for _, c := range [][2]string{
			{"simplify", `"tolerance":8`},
			{"simplify", `"tolerance":500`},
			{"smooth", `"tolerance":10`},
			{"smooth", `"tolerance":null`},
			{"eliminate", `"max_area":"0.5 ha","sums":"amount"`},
		} {
			b.keep("changed", c[0], `{"input":"cover",`+c[1]+`}`)
			b.run("check_topology", `{"input":"changed"}`).Is(`{"rows":0}`)
			b.same(total("ST_Area", "changed"), "SELECT ST_Area(ST_Union(geom)) FROM changed")
			b.SQL("SELECT bool_and(ST_IsValid(geom) AND ST_NumGeometries(geom) = 1 AND ST_Area(geom) > 0), " +
				"sum(amount) = (SELECT count(*) FROM cover) FROM changed").Rows(`[[true,true]]`)
		}
		b.SQL("SELECT min(ST_Area(geom)) >= 5000, round(sum(ST_Area(geom))) FROM changed").Rows(`[[true,1960000]]`)
		for operation, change := range map[string]string{"simplify": "<", "smooth": ">"} {
			b.run(operation, `{"input":"cover","tolerance":8}`)
			b.SQL("SELECT max(ST_HausdorffDistance(a, b)) <= 8.1, sum(ST_NPoints(a)) " + change +
				" sum(ST_NPoints(b)) " +
				"FROM (SELECT unnest((SELECT list(geom) FROM r)) AS a, unnest((SELECT list(geom) FROM cover)) AS b)").
				Rows(`[[true,true]]`)
		}
	}
}

// further has the parameters that an operation needs beyond its datasets.
var further = map[string]string{
	"regression":              `"field":"n","predictors":["kind"]`,
	"local_morans_i":          `"field":"n","neighbours":2`,
	"locate_facilities":       `"count":2`,
	"distance_raster":         `"like":"ground.tif"`,
	"chart":                   `"kind":"histogram","x":"n"`,
	"apportion":               `"fields":"n","by":"kind"`,
	"buffer":                  `"distance":[30,60]`,
	"h3_grid":                 `"resolution":2`,
	"square_grid":             `"size":"300 km"`,
	"select":                  `"where":"n > 1"`,
	"delete_features":         `"duplicates":"geom"`,
	"sort":                    `"by":"n desc"`,
	"calculate_fields":        `"fields":{"size":"ST_Area(geom)"}`,
	"delete_field":            `"fields":"n"`,
	"alter_field":             `"field":"n","type":"text"`,
	"join_table":              `"on":"n"`,
	"frequency":               `"fields":"kind"`,
	"project":                 `"crs":4490`,
	"define_projection":       `"crs":4490`,
	"xy_table_to_point":       `"x":"n","y":"n"`,
	"dissolve":                `"by":"kind"`,
	"simplify":                `"tolerance":40`,
	"densify":                 `"distance":"100 km"`,
	"eliminate":               `"max_area":9000`,
	"cluster_points":          `"distance":90`,
	"hot_spots":               `"field":"n","neighbours":2`,
	"morans_i":                `"field":"n","neighbours":2`,
	"write_boundary_points":   `"path":"out.txt"`,
	"add_geometry_attributes": `"attributes":["xy","lonlat","z","extent","parts"]`,
	"create_dataset":          `"crs":4326`,
	"edit_row":                `"row":1,"values":{"n":5},"geometry":"POINT(114 30)"`,
	"kernel_density":          `"radius":"3000 km","cell_size":"500 km"`,
	"interpolate":             `"field":"n","cell_size":"500 km"`,
	"polygon_to_raster":       `"field":"n","cell_size":"500 km"`,
	"shortest_path":           `"start":[114,30.72],"end":[114,30.72],"max_snap":"50 km"`,
	"service_area":            `"distance":300`,
	"geocode":                 `"query":"x"`,
	"viewshed":                `"max_distance":500`,
}

// Each operation runs over each kind of awkward geometry. It may refuse a kind, but only in its own words.
func TestAwkwardGeometries(t *testing.T) {
	for name, place := range map[string]func() (cases []geom.Geometry, srid int){
		"grid": func() (all []geom.Geometry, _ int) {
			for _, c := range geomtest.Awkward() {
				all = append(all, c.At(500000, 3400000, 16))
			}
			return all, 4547
		},
		"globe": func() (all []geom.Geometry, _ int) {
			for _, c := range geomtest.Global() {
				all = append(all, c.Geometry())
			}
			return all, 4326
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			cases, srid := place()
			var rows []string
			for n, g := range cases {
				rows = append(rows, fmt.Sprintf("(%d, %d, '%s')", n, n%3, g.WKT()))
			}
			b.Save("everything",
				fmt.Sprintf("SELECT n, kind, ST_GeomFromText(wkt, %d) AS geom "+
					"FROM (VALUES %s, (99, NULL, NULL)) t(n, kind, wkt)", srid, strings.Join(rows, ", ")))
			for dimension, kind := range []string{"points", "lines", "polygons"} {
				b.Save(kind, fmt.Sprintf("FROM everything WHERE coalesce(ST_Dimension(geom) = %d, true)", dimension))
			}
			b.Save("singles", "FROM points WHERE coalesce(ST_NPoints(geom) < 2, true)")
			b.Save("nothing", "FROM everything WHERE false")
			tiff(t, b.App, "ground.tif", rowsOf(20, 20, func(x, y float64) float64 { return x + y }),
				"-a_srs EPSG:4547 -a_ullr 499000 3401000 501000 3399000")
			for _, o := range toolbox.All() {
				if !slices.ContainsFunc(o.Params(), func(p ops.Param) bool {
					return strings.Contains(p.Type, "dataset") && !p.Optional
				}) && o.Name != "create_dataset" {
					continue
				}
				t.Run(o.Name, func(t *testing.T) { runOverKinds(t, b.in(t), o, name == "grid") })
			}
		})
	}
}

func runOverKinds(t *testing.T, b *bench, o *ops.Operation, mustRun bool) {
	ran := o.Name == "read_boundary_points" || !mustRun
	inputs := []string{"everything", "points", "lines", "polygons", "nothing"}
	for turn := 0; turn < len(inputs); turn++ {
		input := inputs[turn]
		params := map[string]any{}
		if err := json.Unmarshal([]byte("{"+further[o.Name]+"}"), &params); err != nil {
			t.Fatal(err)
		}
		for i, p := range o.Params() {
			if p.Type == "raster" && !p.Optional {
				params[p.Name] = "ground.tif"
			}
			if !strings.Contains(p.Type, "dataset") || p.Optional {
				continue
			}
			params[p.Name] = input
			if i > 0 && strings.Contains(p.Type, "(p") {
				params[p.Name] = strings.Trim(strings.Fields(p.Type)[1], "()")
			}
		}
		for name, value := range params {
			if value == "points" &&
				slices.Contains(
					strings.Fields(
						"sample_raster viewshed kernel_density interpolate closest_facility od_matrix service_area"),
					o.Name) {
				params[name] = "singles"
			}
		}
		reply := b.Try("run_operation", b.call(o.Name, encode(t, params)))
		if problem := reply.Error; problem != nil {
			ownWords := strings.Contains(problem.Hint, "For example")
			if !ownWords && problem.Code != fault.Limit && problem.Code != fault.Unreachable &&
				o.Name != "write_boundary_points" {
				t.Errorf("on %s: %+v", input, *problem)
			}
			continue
		}
		// On the grid each kind is also tried alone.
		ran = ran || input != "nothing"
		if !mustRun && input == "everything" {
			inputs = inputs[:1]
		}
		builds := strings.Contains("intersect union erase clip identity symmetrical_difference buffer voronoi "+
			"h3_grid square_grid dissolve simplify smooth repair_geometry check_topology", o.Name)
		if builds {
			b.SQL("SELECT count(*) FROM r WHERE NOT ST_IsValid(geom)").Rows(`[[0]]`)
		}
	}
	if !ran {
		t.Error("it refused every kind")
	}
}

func TestCellsOnTheGlobeAreNearestToTheirPoints(t *testing.T) {
	b := newBench(t)
	b.Save("world", "SELECT ST_Segmentize(ST_MakeEnvelope(-180, -90, 180, 90, 4326), 1e6) AS geom")
	b.Save("probes", "SELECT i, ST_Point(hash(i) % 3599 / 10 - 179.9, hash(i + 7777) % 1799 / 10 - 89.9, "+
		"4326) AS geom FROM range(400) t(i)")
	for _, count := range []int{2, 3, 5, 300} {
		b.Save("sites",
			fmt.Sprintf("SELECT i AS id, ST_Point(hash(i, 1) %% 3600 / 10 - 180, hash(i, 2) %% 1700 / 10 - 85, "+
				"4326) AS geom FROM range(%d) t(i)", count))
		b.run("voronoi", `{"input":"sites","boundary":"world"}`).
			Near(fmt.Sprintf(`{"rows":%d,"area_m2":510065621724000}`, count), 1e-4)
		b.SQL(
			`SELECT count(*), max(ST_Distance(p.geom, s.geom) / (SELECT min(ST_Distance(p.geom, o.geom)) FROM sites o)) < 1.005
			FROM probes p JOIN r ON ST_Intersects(p.geom, r.geom) JOIN sites s USING (id)`,
		).Rows(
			`[[400,true]]`,
		)
	}
	b.Save("close", "SELECT ST_Point(121.4 + i % 7 * 1e-7, 31.2 + i // 7 * 1e-7, 4326) AS geom FROM range(49) t(i)")
	b.keep("tiny", "voronoi", `{"input":"close"}`)
	b.run("check_topology", `{"input":"tiny"}`).Is(`{"rows":0}`)
	b.Refuse(fault.InvalidArgument, "run_operation", b.call("union", `{"input":"zones","overlay":"world"}`)).
		Says("far outside")
}

func TestABorderThatWasDrawnTwiceBecomesOne(t *testing.T) {
	b := newBench(t)
	b.Save("sloppy", onGrid("id", "1, 'POLYGON((0 0,1000 0,1300 400,999 1000,1300 1600,1000 2000,0 2000,0 0))'",
		"2, 'POLYGON((1001 0,2000 0,2000 2000,1000 2000,1299 1601,1001 1000,1299 399,1001 0))'"))
	b.keep("plain", "simplify", `{"input":"sloppy","tolerance":400}`)
	b.run("check_topology", `{"input":"plain"}`).Is(`{"rows":0}`)
}

func TestApportioningKeepsTheTotal(t *testing.T) {
	b := newBench(t)
	b.Save("counties",
		"SELECT 1000 AS people, ST_GeomFromText('POLYGON((114 30,115.5 30.2,115 31.4,114 30))', 4490) AS geom")
	b.Save("routes", "SELECT people, ST_Boundary(geom) AS geom FROM counties")
	b.Save("gridded", "SELECT people, ST_Transform(geom, 4547) AS geom FROM counties")
	// The grid is true over the counties, and not over these zones.
	b.Save("wide", "SELECT ST_MakeEnvelope(x, 3e6, x + 6e5, 4e6, 4547) AS geom FROM range(0, 1800000, 600000) t(x)")
	b.keep("cells", "square_grid", `{"input":"counties","size":"20 km","keep_empty":true}`)
	for _, pair := range [][2]string{{"counties", "cells"}, {"routes", "cells"}, {"gridded", "wide"}} {
		b.run("apportion", fmt.Sprintf(`{"input":%q,"overlay":%q,"fields":"people"}`, pair[0], pair[1])).
			Lacks("lies outside")
		b.same("SELECT sum(people) FROM r", "1000")
	}
}

// So many polygons with corners that their neighbours lack are welded before they are tested.
func TestOneSmallOverlapAmongThousands(t *testing.T) {
	b := newBench(t)
	b.Save("bricks", `SELECT i, ST_MakeEnvelope(x, y, x + 10 + (i = 3333)::int * 0.5, y + 10, 4547) AS geom
		FROM (SELECT i, 500000 + i % 80 * 10 + i // 80 % 2 * 5 AS x, 3400000 + i // 80 * 10 AS y FROM range(6400) t(i))`)
	b.run("check_topology", `{"input":"bricks","id":"i"}`).Is(`{"rows":1,"values":{"overlap_m2":5,"gaps":0}}`).
		Says("3333,3334")
}
