package ops_test

import (
	"slices"
	"testing"

	"github.com/alidade-gis/alidade/internal/ops/toolbox"
)

const area, length = "round(ST_Area(geom), 4)", "round(ST_Length(geom), 4)"

// byHand holds results that are worked out by arithmetic: the items selected from the result, their rows, and its
// warnings.
var byHand = []struct{ operation, params, items, rows, warnings string }{
	{"intersect", `{"input":"zones","overlay":"flood"}`, "name, name_2, " + area,
		`[["A","low",2500],["A","high",2500],["B","low",2500],["B","high",2500]]`, "fields_renamed overlap undivided"},
	{"intersect", `{"input":"flood","overlay":"zones"}`, "sum(ST_Area(geom))", `[[10000]]`,
		"fields_renamed overlap undivided"},
	{"intersect", `{"input":"site","overlay":"zones"}`, "code, GeometryType(geom), " + area,
		`[["01","POLYGON",2500],["02","POLYGON",10000]]`, "fields_renamed undivided"},
	{"intersect", `{"input":"zones","overlay":"roads"}`, "name, road, " + length,
		`[["A","east",100],["A","north",100],["B","east",100],["C","north",100]]`, "undivided"},
	{"intersect", `{"input":"roads","overlay":"roads","output":"points"}`, xy, `[[60,40],[60,40]]`,
		"fields_renamed undivided"},
	{"intersect", `{"input":"wells","overlay":"zones"}`, "well, name", `[[1,"A"],[2,"A"],[2,"B"],[3,"B"]]`,
		"on_boundary undivided"},
	{"intersect", `{"input":"zones","overlay":"site_wgs"}`, "code, ST_SRID(geom), round(ST_Area(geom))",
		`[["01",4547,2500],["02",4547,10000],["03",4547,1250]]`, "fields_renamed undivided"},
	{"intersect", `{"input":"zones","overlay":"far"}`, "count(*)", `[[0]]`, "empty fields_renamed"},
	{"union", `{"input":"zones","overlay":"site"}`, "name, name_2, " + area,
		`[["A","site",2500],["A",null,7500],["B","site",10000],["C",null,10000],[null,"site",5000]]`,
		"fields_renamed undivided"},
	{"union", `{"input":"zones","overlay":"site_wgs"}`, "round(sum(ST_Area(geom))), max(ST_SRID(geom))",
		`[[51250,4547]]`, "fields_renamed undivided"},
	{"identity", `{"input":"roads","overlay":"site"}`, "road, name, " + length,
		`[["east","site",175],["east",null,125],["north",null,300]]`, "undivided"},
	{"symmetrical_difference", `{"input":"zones","overlay":"site"}`, "name, name_2, " + area,
		`[["A",null,7500],["C",null,10000],[null,"site",5000]]`, "fields_renamed undivided"},
	{"clip", `{"input":"zones","overlay":"flood"}`, "name, " + area, `[["A",3750],["B",3750]]`, "undivided"},
	{"clip", `{"input":"roads","overlay":"flood"}`, "road, " + length, `[["east",100],["north",75]]`, "undivided"},
	{"clip", `{"input":"wells","overlay":"zones"}`, "well", `[[1],[2],[3]]`, ""},
	{"clip", `{"input":"zones","overlay":"askew"}`, "name, " + area, `[["A",5],["B",10000]]`, "slivers undivided"},
	{"erase", `{"input":"zones","overlay":"flood"}`, "name, " + area, `[["A",6250],["B",6250],["C",10000]]`,
		"undivided"},
	{"erase", `{"input":"broken","overlay":"far"}`, "id, " + area, `[[1,100],[2,50],[3,null]]`,
		"invalid_geometry lossy unmatched"},
	{"update_features", `{"input":"zones","overlay":"site"}`, "name, pop, " + area,
		`[["A",100,7500],["C",300,10000],["site",null,17500]]`, "undivided unmatched"},
	{"apportion", `{"input":"zones","overlay":"site","fields":["pop"],"areas":"pop","area_unit":"亩"}`,
		"name, pop, pop_mu, area_mu, percent", `[["site",225,0.3375,18.75,71.4286]]`, "unmatched"},
	{"apportion", `{"input":"zones","overlay":"site","averages":"pop"}`, "pop", `[[180]]`, ""},
	{"apportion", `{"input":"zones","overlay":"flood","fields":"pop","by":"code"}`, "name, code, pop, " + area,
		`[["low","01",25,2500],["low","02",50,2500],["high","01",25,2500],["high","02",50,2500]]`, "overlap unmatched"},
	{"apportion", `{"input":"roads","overlay":"zones","fields":"width"}`, "name, length_m, round(width, 3)",
		`[["A",200,1.667],["B",100,1.667],["C",100,null]]`, "unmatched values_unread"},
	{"apportion", `{"input":"zones","overlay":"far","fields":"pop"}`, "pop, area_m2", `[[0,0]]`, "unmatched"},

	{"buffer", `{"input":"roads","distance":"0.01 km","ends":"flat"}`, "road, " + area,
		`[["east",6000],["north",6000]]`, "overlap"},
	{"buffer", `{"input":"roads","distance":10,"ends":"flat","dissolve":true}`, area, `[[11600]]`, ""},
	{"buffer", `{"input":"roads","distance":[20,10],"ends":"flat","dissolve":true}`, "from_m, to_m, " + area,
		`[[0,10,11600],[10,20,10800]]`, ""},
	{"buffer", `{"input":"roads","field":"width","field_unit":"feet","ends":"flat"}`, "road, " + area,
		`[["east",914.4]]`, "lossy"},
	{"buffer", `{"input":"roads","distance":10,"side":"left"}`,
		"round(ST_XMin(geom) - 500000), round(ST_YMax(geom) - 3400000)", `[[-50,50],[50,250]]`, "overlap"},
	{"buffer", `{"input":"zones","distance":"-10米","by":"kind"}`, "kind, " + area, `[["a",12800],["b",6400]]`, ""},
	{"buffer", `{"input":"site","distance":10,"side":"outside"}`, "round(ST_Area(geom))", `[[5814]]`, ""},
	{"buffer", `{"input":"world_dots","distance":100}`, "round(ST_Area(geom) / 31415.93, 3)",
		`[[0.998],[0.998],[0.998]]`, ""},
	{"near", `{"input":"wells","near":"roads","max_distance":100}`, "well, near_road, distance_m",
		`[[1,"east",30],[2,"east",10],[3,"east",10],[4,null,null]]`, "unmatched"},
	{"near", `{"input":"wells","near":"wells","count":2,"fields":"well"}`,
		"list(near_well ORDER BY near_rank) FILTER (well = 2), min(distance_m), count(*)", `[[[3,1],40,8]]`,
		"join_fanout"},
	{"voronoi", `{"input":"wells","boundary":"site"}`, "well, " + area, `[[2,4500],[3,13000]]`, "unmatched"},
	{"spatial_join", `{"input":"site","join":"zones","fields":"code"}`, "code, join_count", `[["02",3]]`,
		"on_boundary overlap"},
	{"spatial_join", `{"input":"wells","join":"zones","matches":"all","keep_unmatched":false}`, "well, name",
		`[[1,"A"],[2,"A"],[2,"B"],[3,"B"]]`, "join_fanout on_boundary unmatched"},
	{"spatial_join", `{"input":"zones","join":"wells","relation":"contains","statistics":{"yield":["sum","mean"]}}`,
		"join_count, sum_yield, mean_yield", `[[1,1,1],[1,4,4],[0,0,null]]`, "unmatched"},
	{"spatial_join", `{"input":"wells","join":"roads","distance":45}`, "road, join_count",
		`[["east",1],["east",2],["east",1],[null,0]]`, "overlap unmatched"},
	{"select_by_location", `{"input":"zones","overlay":"site"}`, "name, " + area,
		`[["A",10000],["B",10000],["C",10000]]`, "on_boundary"},
	{"select_by_location", `{"input":"zones","overlay":"site","relation":"overlaps"}`, "name", `[["A"],["B"]]`, ""},
	{"select_by_location", `{"input":"zones","overlay":"site","relation":"center_in"}`, "name", `[["B"]]`, ""},
	{"select_by_location", `{"input":"wells","overlay":"roads","distance":10,"invert":true}`, "well", `[[1],[4]]`, ""},
	{"count_points", `{"input":"zones","points":"wells","statistics":{"yield":"sum","best":"max(yield) * 2"}}`,
		"count, sum_yield, best", `[[2,3,4],[1,4,8],[0,0,null]]`, "on_boundary unmatched"},
	{"count_points", `{"input":"zones","points":"wells","density":true}`, "round(per_km2 * ST_Area(geom) / 1e6, 6)",
		`[[2],[1],[0]]`, "on_boundary unmatched"},
	{"count_points", `{"input":"flood","points":"wells","name":"wells"}`, "wells", `[[0],[2]]`, "unmatched"},
	{"h3_grid", `{"input":"wells","resolution":12,"statistics":{"yield":"sum"}}`,
		"count(*), sum(sum_yield), bool_and(h3 = h3_lat_lng_to_cell(ST_Centroid(geom), 12))", `[[4,15,true]]`, ""},
	{"h3_grid", `{"input":"zones","resolution":11}`,
		"round(ST_Area(ST_Intersection((FROM zones SELECT ST_Union(geom)), ST_Union(geom))))", `[[30000]]`,
		"join_fanout"},
	{"h3_grid", `{"input":"wells","resolution":10,"keep_empty":true}`,
		"sum(count), ST_Covers(ST_Union(geom), (FROM wells SELECT ST_Extent(geom)))", `[[4,true]]`, ""},
	{"square_grid", `{"input":"wells","size":100}`, "grid_x, grid_y, count, " + area,
		`[[1,1,1,10000],[2,1,2,10000],[6,6,1,10000]]`, ""},
	{"square_grid", `{"input":"zones","size":50,"keep_empty":true}`, "count(*), sum(count)", `[[16,12]]`,
		"join_fanout"},
	{"square_grid", `{"input":"world_dots","size":"1 km"}`, "sum(count), max(ST_SRID(geom)), max(ST_Area(geom))",
		`[[3,32632,1e6]]`, ""},

	{"select", `{"input":"zones","where":"pop > 100 -- the large ones","fields":"name"}`, "* EXCLUDE (geom)",
		`[["B"],["C"]]`, ""},
	{"select", `{"input":"zones","where":"EXISTS (FROM \"wells\" w WHERE ST_Contains(input.geom, w.geom))"}`, "name",
		`[["A"],["B"]]`, ""},
	{"delete_features", `{"input":"roads","where":"width < 10"}`, "road", `[["north"]]`, ""},
	{"delete_features", `{"input":"twice","duplicates":"kind"}`, "*", `[["a",1],["b",3]]`, ""},
	{"sort", `{"input":"zones","by":["kind desc","pop"],"limit":2}`, "name", `[["C"],["A"]]`, ""},
	{"copy_features", `{"input":"broken"}`, "id, ST_IsValid(geom)", `[[1,true],[2,false],[3,null],[4,false]]`, ""},
	{
		"merge",
		`{"inputs":["zones","site_wgs"]}`,
		"name, pop, source, ST_SRID(geom), round(ST_Area(geom))",
		`[["A",100,"zones@1",4547,10000],["B",200,"zones@1",4547,10000],["C",300,"zones@1",4547,10000],["site",null,"site_wgs@1",4547,35000]]`,
		"overlap unmatched",
	},
	{"append", `{"input":"twice","add":"census","field_map":{"kind":"code","rate":"homes"}}`, "*",
		`[["a",1],["a",2],["b",3],["01",10],["2",20],["09",0]]`, "lossy"},
	{
		"create_dataset",
		`{"fields":{"b":"text","a":"date","n":"integer"},"crs":4326,"rows":[{"b":"it's","a":"2026-02-03","n":7,"geom":{"type":"Point","coordinates":[114,30]}},{}]}`,
		"* REPLACE (ST_AsEWKT(geom) AS geom)",
		`[["it's","2026-02-03",7,"SRID=4326;POINT(114 30)"],[null,null,null,null]]`,
		"",
	},

	{"calculate_fields",
		`{"input":"zones","fields":{"pop":"pop * 2","per_ha":"pop / (ST_Area(geom) / 1e4)","half":"per_ha / 2"}}`,
		"pop, per_ha, half", `[[200,100,50],[400,200,100],[600,300,150]]`, ""},
	{"calculate_fields",
		`{"input":"zones","fields":{"kind":"'c'","share":"pop / sum(pop) OVER ()"},"where":"pop = 300"}`, "kind, share",
		`[["a",null],["a",null],["c",0.5]]`, ""},
	{"calculate_fields", `{"input":"census","fields":{"each":"number / homes"}}`, "each", `[[0.1],[0.1],[null]]`,
		"not_finite"},
	{"delete_field", `{"input":"zones","fields":["code","KIND"]}`, "* EXCLUDE (geom)",
		`[["A",100],["B",200],["C",300]]`, ""},
	{"delete_field", `{"input":"site","fields":"geom"}`, "*", `[["site"]]`, ""},
	{"alter_field", `{"input":"census","field":"amount","name":"say \"so\"","type":"double"}`, `"say ""so"""`,
		`[[1.5],[7],[null]]`, ""},
	{"alter_field", `{"input":"census","field":"code","type":"integer"}`, "code", `[[1],[2],[9]]`, "lossy"},
	{"add_geometry_attributes", `{"input":"site","area_unit":["公顷","mu"],"length_unit":"km"}`,
		"area_ha, area_mu, perimeter_km", `[[1.75,26.25,0.55]]`, ""},
	{"add_geometry_attributes", `{"input":"roads","attributes":["length","xy","vertices"]}`, "length_m, x, y, vertices",
		`[[300,500100,3400040,2],[300,500060,3400100,2]]`, ""},
	{"join_table", `{"input":"zones","table":"census","on":"code","fields":"homes"}`, "homes", `[[10],[null],[null]]`,
		"unmatched"},
	{"join_table",
		`{"input":"zones","table":"census","on":"code","table_on":"number","fields":"homes","keep_unmatched":false}`,
		"name, homes", `[["A",10],["B",20]]`, "layout_guessed unmatched"},
	{"join_table", `{"input":"zones","table":"twice","on":"kind","duplicates":"all"}`, "name, rate",
		`[["A",1],["A",2],["B",1],["B",2],["C",3]]`, "join_fanout"},
	{"join_table", `{"input":"zones","table":"twice","on":"kind","duplicates":"first"}`, "rate", `[[1],[1],[3]]`,
		"join_fanout lossy unmatched"},
	{
		"summary_statistics",
		`{"input":"zones","by":"kind","statistics":{"pop":["sum","mean","median","range"],"name":["first","list"]},"area_unit":"ha"}`,
		"*",
		`[["a",2,300,150,150,100,"A","A, B",2],["b",1,300,300,300,0,"C","C",1]]`,
		"",
	},
	{"summary_statistics", `{"input":"flood"}`, "*", `[[2,10000]]`, "overlap"},
	{"summary_statistics", `{"input":"roads","statistics":{"width":"sum"},"length_unit":"km"}`, "*", `[[2,5,0.6]]`,
		"values_unread"},
	{"frequency", `{"input":"twice","fields":"kind"}`, "kind, count, round(percent, 2)",
		`[["a",2,66.67],["b",1,33.33]]`, ""},

	{"project", `{"input":"wells","crs":"EPSG:4526"}`, "ST_X(geom) LIMIT 1", `[[38500010]]`, ""},
	{"project", `{"input":"wells","crs":"EPSG:2383"}`, "count(*)", `[[4]]`, "datum_unknown"},
	{"define_projection", `{"input":"unplaced","crs":"EPSG:4547"}`, "ST_XMin(geom), " + area, `[[500000,200]]`, ""},
	{"define_projection", `{"input":"site","crs":4548}`, "ST_XMin(geom), ST_SRID(geom)", `[[500075,4548]]`,
		"crs_assumed"},
	{"xy_table_to_point", `{"input":"census","x":"east","y":"north"}`, "ST_AsEWKT(geom)",
		`[["SRID=4326;POINT(114 30)"],["SRID=4326;POINT(114.5 30.5)"],[null]]`, "crs_assumed values_unread"},

	{"check_geometry", `{"input":"broken"}`, "row, problem, problem_x - 500000 LIMIT 2",
		`[[2,"Self-intersection",25],[3,"No geometry",null]]`, ""},
	{"repair_geometry", `{"input":"broken","drop_empty":true}`, "id, ST_IsValid(geom), " + area,
		`[[1,true,100],[2,true,50]]`, "invalid_geometry lossy unmatched"},
	{"check_topology", `{"input":"flood","id":"name"}`, "problem, first, second, area_m2",
		`[["overlap","low","high",2500]]`, ""},
	{"check_topology", `{"input":"zones"}`, "count(*)", `[[0]]`, "empty"},

	{"dissolve", `{"input":"zones","by":"kind","statistics":{"pop":"sum"}}`, "kind, count, sum_pop, ST_Perimeter(geom)",
		`[["a",2,300,600],["b",1,300,400]]`, ""},
	{"dissolve", `{"input":"flood"}`, area, `[[7500]]`, ""},
	{"dissolve", `{"input":"bent","single_part":true}`, "count(*), sum(ST_Area(geom))", `[[3,3300]]`, ""},
	{"feature_to_point", `{"input":"bent"}`, "ST_Contains((FROM bent b SELECT geom WHERE b.id = r.id), geom)",
		`[[true],[true]]`, ""},
	{"feature_to_point", `{"input":"bent","location":"centroid"}`, xy, `[[37.142857,50],[289,9]]`, ""},
	{"feature_to_point", `{"input":"bent","location":"vertices"}`, "count(*), max(vertex)", `[[16,8]]`, "join_fanout"},
	{"feature_to_line", `{"input":"zones"}`, "sum(ST_Length(geom))", `[[1200]]`, "overlap"},
	{"feature_to_line", `{"input":"zones","split":true}`, "sum(ST_Length(geom))", `[[1000]]`, ""},
	{"minimum_bounding_geometry", `{"input":"zones","all":true}`, "count, " + area, `[[3,35000]]`, ""},
	{"minimum_bounding_geometry", `{"input":"wells","shape":"envelope"}`, area, `[[240100]]`, ""},
	{"minimum_bounding_geometry", `{"input":"zones","shape":"circle"}`, "round(ST_Area(geom) / pi(), -1) LIMIT 1",
		`[[5000]]`, ""},
	{"multipart_to_singlepart", `{"input":"bent"}`, "id, part, " + area, `[[1,1,2800],[2,1,100],[2,2,400]]`,
		"join_fanout"},

	{"simplify", `{"input":"site","tolerance":"10 km"}`, "ST_NPoints(geom), " + area, `[[4,8750]]`, ""},
	// A parabola cuts off a third of the triangle that it lies in, whose legs are twice the tolerance.
	{"smooth", `{"input":"site","tolerance":15}`, "round(ST_Area(geom), -2)", `[[16900]]`, ""},
	{"densify", `{"input":"roads","distance":70}`, "ST_NPoints(geom), " + length, `[[6,300],[6,300]]`, ""},
	{"eliminate", `{"input":"zones","where":"name <> 'B'","sums":"pop"}`, "name, pop, " + area,
		`[["B",600,30000]]`, ""},
	{"eliminate", `{"input":"zones","where":"name <> 'B'","within":"kind"}`, "name, " + area,
		`[["B",20000],["C",10000]]`, "lossy unmatched"},
	{"cluster_points", `{"input":"wells","distance":40,"min_points":2}`, "cluster, cluster_size",
		`[[null,null],[1,2],[1,2],[null,null]]`, ""},
}

func TestValuesByHand(t *testing.T) {
	b := newBench(t)
	for _, c := range byHand {
		t.Run(c.operation+c.params, func(t *testing.T) {
			b := b.in(t)
			if reply := b.run(c.operation, c.params); warnings(reply) != c.warnings {
				t.Errorf("want the warnings %q in %v", c.warnings, reply.Notes)
			}
			b.SQL("FROM r SELECT " + c.items).Rows(c.rows)
		})
	}
}

func TestEveryOperationHasValues(t *testing.T) {
	// These have tests of their own.
	tested := []string{
		"chart",
		"edit_row",
		"hot_spots",
		"lines_to_polygons",
		"local_morans_i",
		"locate_facilities",
		"morans_i",
		"regression",
		"read_boundary_points",
		"write_boundary_points",
	}
	for _, group := range toolbox.Groups() {
		for _, o := range group.Operations {
			if slices.Contains([]string{"Rasters", "Terrain and surfaces", "Networks", "Imagery and places"},
				group.Title) {
				tested = append(tested, o.Name)
			}
		}
	}
	for _, c := range byHand {
		tested = append(tested, c.operation)
	}
	for _, o := range toolbox.All() {
		if !slices.Contains(tested, o.Name) {
			t.Errorf("%s has no test of its values", o.Name)
		}
	}
}
