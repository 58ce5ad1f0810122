package tools_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/testkit/apptest"
)

func TestAFileIsLonLatOnlyOnEvidence(t *testing.T) {
	plan := geom.Box{MaxX: 40, MaxY: 30}.Polygon()
	const dxf = "0\nSECTION\n2\nENTITIES\n0\nLINE\n8\n0\n10\n0\n20\n0\n11\n40\n21\n30\n0\nENDSEC\n0\nEOF\n"
	const topology = `{"type":"Topology","arcs":[[[0,0],[40,30]]],"objects":{"a":{"type":"GeometryCollection",` +
		`"geometries":[{"type":"LineString","arcs":[0]}]}}}`
	app := apptest.New(t, nil)
	for _, c := range []struct {
		file, content string
		lonLat        bool
	}{
		{"plan.shp", shapefileOf(plan.Parts), false},
		{"drawing.dxf", dxf, false},
		{"outline.csv", "n;wkt\n1;" + plan.WKT() + "\n", false},
		{"pegs.csv", "x,y\n0,0\n40,30\n", false},
		{"named.csv", "lon,lat\n0,0\n40,30\n", true},
		{"qualified.csv", "x_wgs84,y_wgs84\n0,0\n40,30\n", true},
		{"angles.csv", "x,y\n10°E,5°N\n40°E,30°N\n", true},
		{"fixes.csv", "x,y\n116.4074,39.9042\n121.4737,31.2304\n", true},
		{"field.shp", shapefileOf(geom.Box{MinX: 10, MinY: 50, MaxX: 10.01, MaxY: 50.01}.Polygon().Parts), true},
		{"topology.json", topology, true},
	} {
		t.Run(c.file, func(t *testing.T) {
			app := app.In(t)
			app.Write(c.file, c.content)
			sql := `SELECT sum(ST_Area(geom)) FROM "` + c.file + `"`
			if c.lonLat {
				app.SQL(sql).Says("crs_assumed", "EPSG:4326")
			} else {
				app.Refuse(fault.CRSMissing, "run_sql", args{"sql": sql}).Says("local")
			}
		})
	}
	t.Run("the user's word", func(t *testing.T) {
		app := app.In(t)
		app.Call("import_data", args{"source": "plan.shp", "crs": "local", "save_as": "site"})
		app.SQL("SELECT ST_Area(geom) FROM site").Rows(`[[1200]]`)
	})
	t.Run("Parquet", func(t *testing.T) {
		app := app.In(t)
		app.Call("export_data", args{"dataset": "plan.shp", "path": "copy.parquet"})
		app.Refuse(fault.CRSMissing, "run_sql", args{"sql": "SELECT ST_Area(geom) FROM copy"})
	})
	t.Run("columns of a saved table", func(t *testing.T) {
		app := app.In(t)
		app.Save("numbers", "SELECT a, b, a AS lon, b AS lat FROM (VALUES (0, 0), (40, 30)) t(a, b)")
		app.Call("import_data", args{"source": "numbers", "x": "a", "y": "b", "save_as": "imported"})
		app.Call("run_operation", args{
			"operation": "xy_table_to_point",
			"save_as":   "made",
			"params":    args{"input": "numbers", "x": "a", "y": "b"},
		})
		for _, name := range []string{"imported", "made"} {
			app.Refuse(fault.CRSMissing, "run_sql", args{"sql": "SELECT ST_Buffer(geom, 1) FROM " + name})
		}
		app.Call("import_data", args{"source": "numbers", "x": "lon", "y": "lat", "save_as": "degrees"})
		app.SQL("SELECT DISTINCT ST_SRID(geom) FROM degrees").Rows(`[[4326]]`)
	})
	t.Run("raster", func(t *testing.T) {
		app := app.In(t)
		app.Write("levels.asc", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 10\n1 2\n3 4\n")
		app.Refuse(fault.CRSMissing, "run_operation", args{"operation": "slope", "params": args{"raster": "levels"}})
	})
}

func TestHeightsAreInTheUnitThatTheCRSStates(t *testing.T) {
	const usFoot = 1200.0 / 3937
	app := apptest.New(t, nil)
	for i, c := range []struct {
		name, crs    string
		x, y         float64
		across, rise float64
	}{
		{"feet over metres", "EPSG:26915+6360", 500_000, 4_000_000, 1, usFoot},
		{"metres over feet", "EPSG:2263+5703", 1_000_000, 200_000, usFoot, 1},
		{"feet, as the grid is", "EPSG:2263", 1_000_000, 200_000, usFoot, usFoot},
		{"depths", "EPSG:26915+5715", 500_000, 4_000_000, 1, -1},
		{"a PROJ string", "+proj=utm +zone=15 +datum=WGS84 +vunits=ft", 500_000, 4_000_000, 1, 0.3048},
	} {
		t.Run(c.name, func(t *testing.T) {
			app, name := app.In(t), fmt.Sprint("pipe", i)
			// It runs 30 m and climbs 40 m.
			line := fmt.Sprintf("'LINESTRING Z(%f %f 0,%.9f %[2]f %.9[4]f)'", c.x, c.y, c.x+30/c.across, 40/c.rise)
			app.Save(name,
				fmt.Sprintf("SELECT ST_Transform(%s::geometry, %s, %[2]s) AS geom", line, duckdb.Text(c.crs)))
			app.SQL("SELECT ST_3DLength(geom), ST_3DDistance(ST_StartPoint(geom), ST_EndPoint(geom)) FROM " + name).
				Rows(`[[50,50]]`)
			app.SQL(`SELECT ST_3DLength(geom::geography), ST_3DLength(ST_Transform(geom, 4326)),
				ST_3DDistance(ST_StartPoint(geom), ST_Transform(ST_EndPoint(geom), 3857)),
				ST_ZMax(ST_Transform(geom, 4326)) FROM `+name).Near(`{"rows":[[50,50,50,40]]}`, 2e-4)
			for _, extension := range []string{"gpkg", "parquet", "kml"} {
				path := name + "_copy." + extension
				app.Call("export_data", args{"dataset": name, "path": path})
				app.SQL(`SELECT ST_3DLength(geom) FROM "`+path+`"`).Near(`{"rows":[[50]]}`, 2e-4)
			}
		})
	}
	t.Run("a join with 2D data stays on the grid", func(t *testing.T) {
		app.In(t).SQL("SELECT ST_Distance(geom, ST_Point(500000, 4001000, 26915)) FROM pipe0").Rows(`[[1000]]`)
	})
	t.Run("a raster's heights", func(t *testing.T) {
		app := app.In(t)
		row := fmt.Sprintf("0.0 %.9f %.9f\n", 10/usFoot, 20/usFoot)
		app.Write("ramp.asc",
			"ncols 3\nnrows 3\nxllcorner 500000\nyllcorner 4000000\ncellsize 10\n"+strings.Repeat(row, 3))
		app.Call("import_data", args{"source": "ramp.asc", "crs": "EPSG:26915+6360", "save_as": "dem"})
		app.Call("run_operation", args{"operation": "slope", "params": args{"raster": "dem"}, "save_as": "steep"})
		app.Call("describe_data", args{"dataset": "steep"}).Near(`{"raster":{"bands":[{"mean":45}]}}`, 1e-3)
	})
}

func TestARasterTakesTheDatumShiftThatAVectorTakes(t *testing.T) {
	// The middle cell is 25 by 33 m about (1.5, 41.2), and the shift is 72 m.
	cells := strings.Repeat("0 0 0 0 0 0 0 0 0\n", 4)
	app := apptest.New(t, map[string]string{"rome.asc": "ncols 9\nnrows 9\nxllcenter 1.4988\nyllcenter 41.1988\n" +
		"cellsize 0.0003\n" + cells + "0 0 0 0 7 0 0 0 0\n" + cells})
	app.Call("import_data", args{"source": "rome.asc", "crs": "EPSG:4806", "save_as": "old"})
	app.Save("spot", "SELECT ST_Point(13.952205086152848, 41.20064165804793, 4326) AS geom") // from pyproj
	for _, code := range []string{"4326", "32633", "4230"} {
		t.Run(code, func(t *testing.T) {
			app := app.In(t)
			app.Call("run_operation", args{
				"operation": "project_raster",
				"save_as":   "moved" + code,
				"params":    args{"raster": "old", "crs": code, "cell_size": 5, "method": "nearest"},
			}).
				Lacks("datum_unknown")
			app.Call("run_operation", args{
				"operation": "sample_raster",
				"save_as":   "value" + code,
				"params":    args{"raster": "moved" + code, "points": "spot"},
			})
			app.SQL("SELECT value FROM value" + code).Rows(`[[7]]`)
		})
	}
}

func TestAnSRIDInTheGeometryIsHeeded(t *testing.T) {
	point := geom.NewPoint(39_500_000, 3_400_000)
	app := apptest.New(t, map[string]string{
		"esri.csv": "n,wkt\n1,SRID=102003;POINT(0 0)\n",
		"json.csv": "n\tgeom\n1\t" + `{"type":"Point","coordinates":[39500000,3400000],` +
			`"crs":{"type":"name","properties":{"name":"EPSG:4527"}}}` + "\n",
	})
	app.Save("posts", "SELECT ST_Point(500100, 3400100, 4548) AS geom")
	for name, text := range map[string]string{
		"EWKT": "SRID=4527;" + point.WKT(),
		"EWKB": fmt.Sprintf("%x", point.EWKB(4527)),
	} {
		t.Run("edit_row with "+name, func(t *testing.T) {
			app := app.In(t)
			app.Call("run_operation", args{
				"operation": "edit_row",
				"save_as":   name,
				"params":    args{"input": "posts", "row": 1, "geometry": text},
			})
			// The two grids differ only in the zone's number before the easting.
			app.SQL("SELECT ST_X(geom), ST_Y(geom) FROM " + name).Rows(`[[500000,3400000]]`)
		})
	}
	t.Run("in a table", func(t *testing.T) {
		app := app.In(t)
		app.SQL("SELECT ST_SRID(geom) FROM esri").Rows(`[[102003]]`)
		app.SQL(`SELECT ST_SRID(geom) FROM "json.csv"`).Rows(`[[4527]]`)
	})
	t.Run("in GeoJSON text", func(t *testing.T) {
		app.In(t).SQL("SELECT ST_SRID(ST_GeomFromGeoJSON(ST_AsGeoJSON(geom))) FROM esri").Rows(`[[102003]]`)
	})
	t.Run("against an argument", func(t *testing.T) {
		app.In(t).SQL("SELECT ST_GeomFromText('SRID=4490;POINT(117 29)', 4326)").Says("relabelled")
	})
}

func TestAWorkersPastChangesNoCRS(t *testing.T) {
	const sql = "SELECT hash(ST_Point(0, 0, 3857))::VARCHAR"
	fresh, used := apptest.New(t, nil), apptest.New(t, nil)
	used.SQL("SELECT ST_SRID(ST_Transform(ST_Point(-96, 37.5, 4326), '102003'))").Rows(`[[102003]]`)
	if first, second := fresh.SQL(sql).Text, used.SQL(sql).Text; first != second {
		t.Errorf("a new worker gives %s, and a used one %s", first, second)
	}
}

func TestRowsOfSeveralZonesInOneCRS(t *testing.T) {
	t.Parallel()
	for zones, suspect := range map[[2]string]bool{{"32N", "33N"}: true, {"32", "32U"}: false, {"1", "2"}: false} {
		app := apptest.New(t, map[string]string{
			"sites.csv": "zone,easting,northing\n" + zones[0] + ",700000,5500000\n" + zones[1] + ",290000,5500000\n",
		})
		reply := app.Call("import_data", args{"source": "sites.csv", "crs": "EPSG:32632", "save_as": "placed"})
		if suspect {
			reply.Noted(note.CRSSuspect, note.LayoutGuessed).Says("32, 33")
		} else {
			reply.Lacks("names the zones")
		}
	}
}
