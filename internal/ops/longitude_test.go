package ops_test

import (
	"encoding/json"
	"fmt"
	"image"
	"math"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/ops/toolbox"
	"github.com/alidade-gis/alidade/internal/testkit/apptest"
	"github.com/alidade-gis/alidade/internal/testkit/geomtest"
)

// tiles cover the ground around the meridian, but for a gap that lies across it. One is a sliver along it.
var tiles = []geomtest.Straddler{
	{Name: "west", WKT: "POLYGON((-4 0,-1 0,-1 1,-1 2,-1 3,-4 3,-4 0))"},
	{Name: "east", WKT: "POLYGON((2 0,5 0,5 3,2 3,2 2,2 1,2 0))"},
	{
		Name: "south", WKT: "POLYGON((-1 0,0 0,2 0,2 1,0 1,-1 1,-1 0))",
		Cut: "MULTIPOLYGON(((-1 0,0 0,0 1,-1 1,-1 0)),((0 0,2 0,2 1,0 1,0 0)))",
	},
	{Name: "sliver", WKT: "POLYGON((-1 2,-0.125 2,0 2,0 3,-1 3,-1 2))"},
	{Name: "north", WKT: "POLYGON((0 2,2 2,2 3,0 3,0 2))"},
}

// streets meet on the meridian, and cross it.
var streets = []geomtest.Straddler{
	{Name: "west", WKT: "LINESTRING(-5 1,-2 1.25,0 1.5)"},
	{Name: "east", WKT: "LINESTRING(0 1.5,2 3,4 3)"},
	{Name: "back", WKT: "LINESTRING(4 3,3 6,0 6,-2 5.5)", Cut: "MULTILINESTRING((4 3,3 6,0 6),(0 6,-2 5.5))"},
}

// movedParams has the calls that try each operation. $W and $E stand for longitudes on each side, and $UTM for a zone.
var movedParams = map[string][]string{
	"intersect":              {`"input":"shapes","overlay":"tiles"`, `"input":"lines","overlay":"tiles"`},
	"union":                  {`"input":"shapes","overlay":"tiles"`},
	"erase":                  {`"input":"shapes","overlay":"tiles"`},
	"clip":                   {`"input":"lines","overlay":"tiles"`, `"input":"dots","overlay":"shapes"`},
	"identity":               {`"input":"lines","overlay":"tiles"`},
	"symmetrical_difference": {`"input":"shapes","overlay":"tiles"`},
	"update_features":        {`"input":"shapes","overlay":"tiles"`},
	"apportion":              {`"input":"shapes","overlay":"tiles","fields":"n"`},
	"buffer":                 {`"input":"tiles","distance":-200`, `"input":"lines","distance":[100,300],"ends":"flat"`},
	"near":                   {`"input":"dots","near":"streets","fields":"name"`},
	"voronoi":                {`"input":"sites"`, `"input":"sites","boundary":"tiles"`},
	"spatial_join":           {`"input":"tiles","join":"tiles","relation":"touches","matches":"all"`},
	"select_by_location":     {`"input":"dots","overlay":"shapes","relation":"within"`},
	"count_points":           {`"input":"shapes","points":"dots"`},
	"h3_grid":                {`"input":"sites","resolution":9`},
	"square_grid":            {`"input":"shapes","size":3000`, `"input":"dots","size":3000,"keep_empty":true`},

	"select":                  {`"input":"shapes","where":"ST_XMax(geom) - ST_XMin(geom) < 0.06"`},
	"delete_features":         {`"input":"shapes","duplicates":"geom"`},
	"sort":                    {`"input":"shapes","by":"n desc"`},
	"copy_features":           {`"input":"shapes"`},
	"merge":                   {`"inputs":["shapes","tiles"]`},
	"append":                  {`"input":"shapes","add":"tiles"`},
	"create_dataset":          {`"crs":4326,"rows":[{"geom":"POLYGON(($W -17,$E -17,$E -16.9,$W -17))"}]`},
	"edit_row":                {`"input":"lines","row":1,"geometry":"LINESTRING($W -17,$E -17)"`},
	"calculate_fields":        {`"input":"shapes","fields":{"hull":"ST_Area(ST_ConvexHull(geom))"}`},
	"delete_field":            {`"input":"shapes","fields":"n"`},
	"alter_field":             {`"input":"shapes","field":"n","type":"text"`},
	"add_geometry_attributes": {`"input":"shapes","attributes":["area","perimeter","xy","lonlat","extent","parts"]`},
	"join_table":              {`"input":"shapes","table":"tiles","on":"n"`},
	"summary_statistics":      {`"input":"shapes","statistics":{"outlines":"sum(ST_Perimeter(geom))"}`},
	"frequency":               {`"input":"shapes","fields":"name"`},
	"project":                 {`"input":"shapes","crs":$UTM`, `"input":"shapes","crs":3857`},
	"define_projection":       {`"input":"shapes","crs":4490`},
	"xy_table_to_point":       {`"input":"places","x":"lon","y":"lat","crs":"4326"`},

	"check_geometry":  {`"input":"shapes"`},
	"repair_geometry": {`"input":"shapes"`},
	"check_topology":  {`"input":"tiles"`, `"input":"shapes"`},
	"dissolve":        {`"input":"tiles","single_part":true`, `"input":"streets"`},
	"feature_to_point": {
		`"input":"shapes"`, `"input":"shapes","location":"centroid"`, `"input":"lines"`,
	},
	"feature_to_line":   {`"input":"shapes"`, `"input":"tiles","split":true`},
	"lines_to_polygons": {`"input":"tiles","labels":"sites"`},
	"minimum_bounding_geometry": {
		`"input":"shapes"`, `"input":"dots"`, `"input":"shapes","shape":"envelope"`, `"input":"dots","shape":"circle"`,
		`"input":"sites","shape":"rectangle"`, `"input":"sites","shape":"concave_hull"`,
	},
	"multipart_to_singlepart": {`"input":"shapes"`, `"input":"lines"`},
	"simplify":                {`"input":"tiles","tolerance":50`, `"input":"lines","tolerance":700`},
	"smooth":                  {`"input":"tiles","tolerance":100`},
	"densify":                 {`"input":"shapes","distance":500`, `"input":"lines","distance":500`},
	"eliminate": {`"input":"tiles","where":"name = 'sliver'","into":"largest_area"`,
		`"input":"tiles","where":"name IN ('north', 'east', 'south')"`},
	"cluster_points":    {`"input":"sites","distance":3000,"min_points":2`},
	"hot_spots":         {`"input":"tiles","field":"n"`, `"input":"shapes","field":"n","neighbours":2`},
	"morans_i":          {`"input":"tiles","field":"n"`},
	"local_morans_i":    {`"input":"tiles","field":"n"`},
	"locate_facilities": {`"demand":"sites","candidates":"tiles","count":2`},
	"distance_raster":   {`"input":"shapes","like":"dem.tif"`, `"input":"streets","like":"utm.tif"`},
	"cost_distance":     {`"cost":"dem.tif","sources":"sites"`},
	"focal_statistics":  {`"raster":"dem.tif","radius":2000`},

	"zonal_statistics": {`"raster":"dem.tif","zones":"shapes"`, `"raster":"utm.tif","zones":"shapes"`},
	"sample_raster":    {`"raster":"dem.tif","points":"sites"`, `"raster":"utm.tif","points":"sites"`},
	"raster_calculator": {
		`"rasters":{"a":"dem.tif","b":"east.tif"},"expression":"a + b"`,
		`"rasters":{"a":"east.tif","b":"dem.tif"},"expression":"a + b"`,
		`"rasters":{"a":"east.tif","b":"utm.tif"},"expression":"a + b"`,
	},
	"reclassify":             {`"raster":"dem.tif","breaks":[120,140]`},
	"raster_attribute_table": {`"raster":"east.tif"`},
	"extract_by_mask":        {`"raster":"dem.tif","mask":"tiles"`, `"raster":"utm.tif","mask":"tiles"`},
	"resample": {
		`"raster":"dem.tif","cell_size":700`, `"raster":"east.tif","like":"utm.tif"`,
		`"raster":"dem.tif","like":"utm.tif","method":"sum"`,
	},
	"project_raster":    {`"raster":"utm.tif","crs":4326`, `"raster":"dem.tif","crs":$UTM`},
	"mosaic":            {`"rasters":["west.tif","east.tif"]`, `"rasters":["east.tif","west.tif"]`},
	"raster_to_polygon": {`"raster":"dem.tif","dissolve":true`},
	"raster_to_point":   {`"raster":"east.tif"`},
	"polygon_to_raster": {`"input":"shapes","field":"n","cell_size":300`},
	"slope":             {`"raster":"dem.tif"`},
	"aspect":            {`"raster":"dem.tif"`},
	"hillshade":         {`"raster":"dem.tif"`},
	"contours":          {`"raster":"dem.tif","interval":10`},
	"viewshed":          {`"raster":"dem.tif","observers":"sites","max_distance":3000`},
	"kernel_density":    {`"input":"sites","radius":2000,"cell_size":500`},
	"interpolate": {`"input":"sites","field":"n","cell_size":500`,
		`"input":"sites","field":"n","cell_size":500,"method":"linear"`,
		`"input":"sites","field":"n","cell_size":500,"method":"kriging","variogram":{"partial_sill":1,"range":5000}`},

	"shortest_path": {
		`"network":"streets","start":[$W,-16.99],"end":[$E,-16.97]`,
		`"network":"osm","start":[$W,-16.99],"end":[$E,-16.97]`,
	},
	"closest_facility": {`"network":"streets","input":"sites","facilities":"sites","max_snap":5000,"routes":true`},
	"od_matrix":        {`"network":"streets","origins":"sites","destinations":"sites","max_snap":5000`},
	"service_area":     {`"network":"streets","facilities":"sites","distance":1500,"max_snap":5000`},
	"geocode":          {`"query":"island","datasets":["shapes"]`},
}

// notMoved says why an operation has no call in movedParams.
var notMoved = map[string]string{
	"stac_search":           "it needs a server; TestImageryAcrossTheAntimeridian has one",
	"read_imagery":          "it needs a server; TestImageryAcrossTheAntimeridian has one",
	"download_osm":          "it needs a server; TestDownloadOSM has one",
	"chart":                 "it makes no dataset; TestAProfileFollowsItsLine crosses the antimeridian",
	"regression":            "its only measure is the neighbours of morans_i",
	"read_boundary_points":  "the format is for China's zones",
	"write_boundary_points": "the format is for China's zones",
}

func TestEveryOperationIsTriedAcrossTheAntimeridian(t *testing.T) {
	for _, o := range toolbox.All() {
		if (movedParams[o.Name] == nil) == (notMoved[o.Name] == "") {
			t.Errorf("add %s to movedParams", o.Name)
		}
	}
}

// moved is a project whose data lies around a meridian.
type moved struct {
	*bench
	geomtest.Storage
	places *strings.Replacer
}

func newMoved(t *testing.T, storage geomtest.Storage) moved {
	t.Helper()
	b := &bench{apptest.New(t, nil), map[string]bool{}}
	longitude := func(steps float64) float64 {
		return storage.Place(geomtest.Straddler{WKT: fmt.Sprintf("POINT(%v 0)", steps)}).Coords[0]
	}
	save := func(name string, shapes []geomtest.Straddler, condition string) {
		var rows []string
		for n, shape := range shapes {
			rows = append(rows, fmt.Sprintf("(%d, '%s', '%s')", n*n, shape.Name, storage.Place(shape).WKT()))
		}
		const sql = "SELECT n, name, ST_GeomFromText(wkt, 4326) AS geom FROM (VALUES %s) t(n, name, wkt) WHERE %s"
		b.Save(name, fmt.Sprintf(sql, strings.Join(rows, ", "), condition))
	}
	for name, kind := range map[string]string{"dots": "POINT", "lines": "LINESTRING", "shapes": "POLYGON"} {
		save(name, geomtest.Straddlers(), "GeometryType(geom) LIKE '%"+kind+"'")
	}
	save("tiles", tiles, "true")
	save("streets", streets, "true")
	b.Save("osm", "SELECT n AS osm_id, 'residential' AS highway, geom FROM streets")
	b.Save("sites", "SELECT n + d.path[1] AS n, d.geom FROM (SELECT n, ST_Dump(geom) AS d FROM dots WHERE name = "+
		"'points')")
	b.Save("places", "SELECT ST_X(geom) AS lon, ST_Y(geom) AS lat FROM sites")

	const step = 1.0 / 128
	heights := func(x, y float64) float64 { return 100.5 + 2*x + math.Abs(y-7) }
	for name, columns := range map[string][2]float64{"dem.tif": {-8, 16}, "west.tif": {-8, 8}, "east.tif": {0, 8}} {
		west := longitude(columns[0]+0.5) - step/2
		corners := fmt.Sprint(west, -17+10*step, west+columns[1]*step, -17-4*step)
		tiff(t, b.App, name, rowsOf(int(columns[1]), 14, heights), "-a_srs EPSG:4326 -a_ullr "+corners)
	}
	// Zones 31 and 1 start at the two meridians, which at this latitude are at an easting of 180.6 km.
	zone := map[float64]string{0: "32731", 180: "32701"}[storage.Meridian]
	tiff(t, b.App, "utm.tif", rowsOf(16, 14, heights), "-a_srs EPSG:"+zone+" -a_ullr 173000 8127000 189000 8113000")
	return moved{b, storage, strings.NewReplacer("$W", fmt.Sprint(longitude(-4)), "$E", fmt.Sprint(longitude(3)),
		"$UTM", zone)}
}

// outcome is what a call gave, in terms that do not depend on the meridian: its values, its warnings, and then the
// fields, measures and place of each row, or for a raster those of its cells together.
func (m moved) outcome(t *testing.T, operation, params string) []any {
	t.Helper()
	b := m.in(t)
	reply := b.Call("run_operation", args{
		"operation": operation, "params": jsonText("{" + m.places.Replace(params) + "}"), "save_as": "r",
		"overwrite": true,
	})
	// Saying that an edge was taken the short way is right for one form of storage only.
	said := slices.DeleteFunc(strings.Fields(warnings(reply)),
		func(code string) bool { return code == string(note.LongEdges) })
	// A cut adds vertices.
	values, _ := reply.Value["values"].(map[string]any)
	delete(values, "vertices_before")
	delete(values, "vertices_after")
	all := []any{values, strings.Join(said, " "), reply.Value["rows"]}
	if reply.Value["dataset"] == nil {
		return all
	}
	east := func(longitude string) string {
		return fmt.Sprintf("(%s - %v + 540) %% 360 - 180", longitude, m.Meridian)
	}
	centre := "ST_Transform(ST_Centroid(geom), 4326)"
	if reply.Value["raster"] != nil {
		b.Call("run_operation", args{
			"operation": "raster_to_point",
			"params":    args{"raster": "r"},
			"save_as":   "c",
			"overwrite": true,
		})
		const sql = "SELECT count(*), sum(value), avg(%[1]s), avg(value * (%[1]s)), avg(ST_Y(%s)) FROM c"
		return append(all, b.SQL(fmt.Sprintf(sql, east("ST_X("+centre+")"), centre)).Value["rows"])
	}
	var items []string
	for _, name := range b.SQL("FROM r LIMIT 0").Value["columns"].([]any) {
		switch name := name.(string); {
		case operation == "h3_grid" && name != "count":
			// Hexagons differ from place to place.
		case name == "geom":
			items = append(items, "round(ST_Area(geom)) / 1e6", "round(ST_Perimeter(geom) + ST_Length(geom)) / 1e3",
				"round("+east("ST_X("+centre+")")+", 7)", "round(ST_Y("+centre+") + 17, 7)")
		case slices.Contains([]string{"x", "lon", "xmin", "xmax"}, name):
			items = append(items, east(name))
		case name != "line" && name != "part":
			items = append(items, `"`+name+`"`)
		}
	}
	return append(all, b.SQL("SELECT " + strings.Join(items, ", ") + " FROM r ORDER BY ALL").Value["rows"])
}

// difference names the first place where two outcomes differ by more than a cut's extra vertex explains, or gives "".
func difference(got, want any) string {
	switch want := want.(type) {
	case []any:
		list, _ := got.([]any)
		if len(list) != len(want) {
			return fmt.Sprintf("%.6v, want %.6v", got, want)
		}
		for i := range want {
			if found := difference(list[i], want[i]); found != "" {
				return fmt.Sprintf("[%d] %s", i, found)
			}
		}
		return ""
	case map[string]any:
		object, _ := got.(map[string]any)
		for key := range want {
			if found := difference(object[key], want[key]); found != "" {
				return key + " " + found
			}
		}
		return ""
	case float64:
		if number, ok := got.(float64); ok && math.Abs(number-want) <= 1e-3*math.Abs(want)+1e-5 {
			return ""
		}
	}
	if got == want {
		return ""
	}
	return fmt.Sprintf("%v, want %v", got, want)
}

func TestOperationsGiveTheSameAnswerAcrossTheAntimeridian(t *testing.T) {
	t.Parallel()
	home := newMoved(t, geomtest.AtGreenwich)
	var others []moved
	for _, storage := range geomtest.AcrossAntimeridian() {
		others = append(others, newMoved(t, storage))
	}
	for _, o := range toolbox.All() {
		for _, params := range movedParams[o.Name] {
			t.Run(o.Name+" "+params, func(t *testing.T) {
				want := home.outcome(t, o.Name, params)
				for _, other := range others {
					if found := difference(other.outcome(t, o.Name, params), want); found != "" {
						t.Errorf("%s: %s", other.Name, found)
					}
				}
			})
		}
	}
}

func TestExtentsAcrossTheAntimeridian(t *testing.T) {
	t.Parallel()
	for _, storage := range geomtest.AcrossAntimeridian() {
		t.Run(storage.Name, func(t *testing.T) {
			m := newMoved(t, storage)
			m.Save("zoned", "SELECT ST_Transform(geom, 32701) AS geom FROM shapes")
			m.Save("web", "SELECT ST_Transform(geom, 3857) AS geom FROM shapes")
			for _, name := range []string{"shapes", "zoned", "web"} {
				// The atoll reaches 6/128° west and 7/128° east.
				m.Call("describe_data", args{"dataset": name}).
					Is(`{"extent_lonlat":[179.9531,-17.0234,-179.9453,-16.9375]}`)
			}
			m.Call("describe_data", args{"dataset": "dem.tif"}).
				Is(`{"extent_lonlat":[179.9375,-17.0313,-179.9375,-16.9219]}`)
			m.Call("describe_data", args{"dataset": "utm.tif"}).
				Near(`{"extent_lonlat":[179.93,-17.05,-179.92,-16.92]}`, 1e-3)
		})
	}
}

func TestImageryAcrossTheAntimeridian(t *testing.T) {
	var asked atomic.Value
	var folder string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			http.ServeFile(w, r, filepath.Join(folder, "utm.tif"))
			return
		}
		var q struct{ Bbox []float64 }
		_ = json.NewDecoder(r.Body).Decode(&q)
		asked.Store(fmt.Sprintf("%.3f", q.Bbox))
		_, _ = w.Write([]byte(`{"type": "FeatureCollection", "features": [{"id": "east", "assets": {},
			"properties": {"datetime": "2026-07-01T03:00:00Z"},
			"geometry": {"type": "Polygon",
				"coordinates": [[[-180,-18],[-179,-18],[-179,-16],[-180,-16],[-180,-18]]]}}]}`))
	}))
	defer server.Close()
	configured(t, "[stac.earth-search]\nurl = '"+server.URL+"'")
	m := newMoved(t, geomtest.AcrossAntimeridian()[0])
	folder = m.Root
	m.run("stac_search", `{"area":"shapes"}`)
	if want := "[179.953 -17.023 -179.945 -16.937]"; asked.Load() != want {
		t.Errorf("it asked for %v, want %s", asked.Load(), want)
	}
	// 7 of the area's 13 steps lie east of the antimeridian.
	m.SQL("SELECT covers FROM r").Rows("[[0.538]]")
	// By PROJ, the box runs from (178.42, 8117.97) to (182.65, 8120.25) km, on cells of 1 km.
	m.run("read_imagery", `{"url":"`+server.URL+`/utm.tif","bbox":[179.98,-17,-179.98,-16.98]}`).
		Is(`{"raster":{"width":5,"height":4}}`)
}

// inked is the box around the red dots of a picture.
func inked(picture image.Image) geom.Box {
	box := geom.EmptyBox()
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if r, g, _, _ := picture.At(x, y).RGBA(); r > 2*g+0x4000 {
				box.Add(float64(x), float64(y))
			}
		}
	}
	return box
}

func TestMapsAreFramedAlikeAcrossTheAntimeridian(t *testing.T) {
	t.Parallel()
	draw := func(t *testing.T, storage geomtest.Storage) geom.Box {
		t.Helper()
		m := newMoved(t, storage)
		m.Call("create_map", args{"map": "m", "basemap": "none"})
		m.Call("add_layer", args{"map": "m", "dataset": "shapes", "name": "L"})
		m.Call("style_layer", args{"map": "m", "layer": "L", "color": "#ff0000"})
		return inked(m.Call("show_map", args{"map": "m"}).Picture)
	}
	want := draw(t, geomtest.AtGreenwich)
	for _, storage := range geomtest.AcrossAntimeridian() {
		t.Run(storage.Name, func(t *testing.T) {
			if got := draw(t, storage); want.IsEmpty() || !got.Expand(2, 2).Covers(want) || !want.Expand(2, 2).
				Covers(got) {
				t.Errorf("the shapes fill %v, want %v", got, want)
			}
		})
	}
}
