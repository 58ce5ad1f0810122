package ops_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/formats/rasterfile"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/testkit/apptest"
)

func output(t *testing.T, folder, program string, arguments ...string) string {
	t.Helper()
	command := exec.Command(program, arguments...)
	var complaints strings.Builder
	command.Dir, command.Stderr = folder, &complaints
	printed, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v %s", program, err, &complaints)
	}
	return string(printed)
}

func python(t *testing.T, arguments ...string) string {
	return output(t, ".", "../../.tools/python/bin/python", arguments...)
}

// onZone places a raster of so many metres east and north of the fixtures' origin.
func onZone(east, north int) string {
	return fmt.Sprintf("-a_srs EPSG:4547 -a_ullr 500000 %d %d 3400000", 3400000+north, 500000+east)
}

// tiff has GDAL's own program make a raster from rows of numbers with semicolons between.
func tiff(t *testing.T, app *apptest.App, name, rows, options string) {
	t.Helper()
	lines, grid := strings.Split(rows, ";"), t.TempDir()+"/grid.asc"
	text := fmt.Sprintf("ncols %d\nnrows %d\nxllcorner 0\nyllcorner 0\ncellsize 1\n%s\n",
		len(strings.Fields(lines[0])), len(lines), strings.Join(lines, "\n"))
	if err := os.WriteFile(grid, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	output(t, app.Root, "gdal_translate", append(strings.Fields(options), "-q", grid, name)...)
}

func rowsOf(width, height int, value func(x, y float64) float64) string {
	var text strings.Builder
	for i := range width * height {
		if i > 0 && i%width == 0 {
			text.WriteString(";")
		}
		fmt.Fprintf(&text, "%.6f ", value(float64(i%width)+0.5, float64(height-i/width)-0.5))
	}
	return text.String()
}

func cellsOf(t *testing.T, path string) (*rasterfile.Raster, []float64) {
	t.Helper()
	file, err := formats.OpenRaster(path, layer.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	cells, err := file.Sample(0, gdal.Window{Width: file.Width, Height: file.Height}, file.Width, file.Height)
	if err != nil {
		t.Fatal(err)
	}
	return file, cells
}

// has checks the cells of the last result, row by row.
func (b *bench) has(t *testing.T, want string) {
	t.Helper()
	b.Call("export_data", args{"dataset": "r", "path": "out/last.tif", "overwrite": true})
	file, cells := cellsOf(t, b.Path("out/last.tif"))
	var got strings.Builder
	for i, v := range cells {
		fmt.Fprintf(&got, "%s%.5g", map[bool]string{true: "; ", false: " "}[i%file.Width == 0], v)
	}
	if text := strings.ReplaceAll(got.String()[2:], "NaN", "-"); text != want {
		t.Fatalf("the cells are %s, want %s", text, want)
	}
}

func warned(t *testing.T, r *apptest.Reply, want string) *apptest.Reply {
	t.Helper()
	if warnings(r) != want {
		t.Fatalf("want the notes %q in %s", want, r.Text)
	}
	return r
}

func TestRastersAgreeWithExactextractAndGdaldem(t *testing.T) {
	app := openDemo(t)
	b := &bench{app, map[string]bool{}}
	app.Call("export_data", args{"dataset": "townships", "path": "zones.gpkg"})
	b.run("zonal_statistics", `{"raster":"dem","zones":"townships"}`).Noted(note.Measure)
	app.SQL("SELECT count, sum, mean, min, max, std FROM r").
		Near(`{"rows":`+python(t, "testdata/zonal.py", app.Path("dem.tif"), app.Path("zones.gpkg"))+"}", 1e-6)
	for operation, tolerance := range map[string]float64{"slope": 1e-3, "aspect": 0.1, "hillshade": 1} {
		b.run(operation, `{"raster":"dem"}`)
		app.Call("export_data", args{"dataset": "r", "path": operation + ".tif"})
		output(t, app.Root, "gdaldem", operation, "-q", "dem.tif", "theirs.tif")
		_, ours := cellsOf(t, app.Path(operation+".tif"))
		_, theirs := cellsOf(t, app.Path("theirs.tif"))
		compared := 0
		for i, want := range theirs {
			// Where the ground is nearly level, gdaldem's single precision decides the direction.
			if off := math.Abs(math.Remainder(ours[i]-want, 360)); off <= tolerance {
				compared++
			} else if !math.IsNaN(want) && operation != "aspect" {
				t.Fatalf("%s of cell %d is %v, want %v", operation, i, ours[i], want)
			}
		}
		if compared < len(ours)*97/100 {
			t.Errorf("%s agrees in %d of %d cells", operation, compared, len(ours))
		}
	}
	if info := output(t, app.Root, "gdalinfo", "slope.tif"); !strings.Contains(info, "LAYOUT=COG") {
		t.Error(info)
	}
	app.Call("lineage", args{"dataset": "slope.tif"}).Says("(a raster) was made with slope from the original dem.tif")
	app.Call("show_map", args{"dataset": "r"})
}

func TestEveryKindOfGridGivesTheSameZonalFigures(t *testing.T) {
	b := newBench(t)
	const cells, nodata = "1 2 -9 4; 5 6 7 8; 9 10 11 12", " -a_nodata -9"
	tiff(t, b.App, "plain.tif", cells, onZone(200, 150)+nodata)
	tiff(t, b.App, "south_up.tif", "9 10 11 12; 5 6 7 8; 1 2 -9 4",
		"-a_srs EPSG:4547 -a_ullr 500000 3400000 500200 3400150"+nodata)
	tiff(t, b.App, "point.tif", cells, onZone(200, 150)+nodata+" -mo AREA_OR_POINT=Point")
	tiff(t, b.App, "packed.tif", "0 2 -9 6; 8 10 12 14; 16 18 20 22",
		onZone(200, 150)+nodata+" -ot Int16 -a_scale 0.5 -a_offset 1")
	tiff(t, b.App, "single.tif", strings.Replace(cells, "-9", "-9999.9", 1), onZone(200, 150)+" -a_nodata -9999.9")
	tiff(t, b.App, "sidecar.png", strings.Replace(cells, "-9", "99", 1),
		onZone(200, 150)+" -a_nodata 99 -ot Byte -of PNG -co WORLDFILE=YES")
	tiff(t, b.App, "rotated.tif", "9 5 1; 10 6 2; 11 7 -9; 12 8 4", "-a_srs EPSG:4547"+nodata)
	b.Write("rotated.tif.aux.xml", "<PAMDataset><GeoTransform>500000,0,50,3400000,50,0</GeoTransform></PAMDataset>")
	b.Save("patch", onGrid("id", "1, "+box(25, 50, 125, 150)))
	for _, name := range []string{
		"plain.tif", "south_up.tif", "point.tif", "packed.tif", "single.tif", "sidecar.png", "rotated.tif",
	} {
		codes := "nodata"
		if name == "rotated.tif" {
			// Its sidecar overrides the place that the file has.
			codes = "crs_suspect nodata"
		}
		warned(t, b.run("zonal_statistics", `{"raster":"`+name+`","zones":"patch","statistics":"ranks"}`), codes)
		b.SQL("SELECT count, sum, min, max, median, majority, variety, coverage FROM r").
			Rows(`[[3.5,14.5,1,7,5,2,5,0.875]]`)
	}
	warned(t, b.run("zonal_statistics", `{"raster":"plain","zones":"far"}`), "unmatched").
		Says("The raster covers longitude 114.000")
	b.SQL("SELECT count, sum, mean, coverage FROM r").Rows(`[[null,null,null,0]]`)
	// The zone's far side is where this grid folds up.
	b.Save("world", "SELECT ST_MakeEnvelope(-170, -80, 170, 80, 4326) AS geom")
	b.run("zonal_statistics", `{"raster":"plain","zones":"world"}`)
	b.SQL("SELECT count, sum FROM r").Rows(`[[11,75]]`)
	b.run("sample_raster", `{"raster":"south_up","points":"wells"}`).Says("1 point is outside")
	b.SQL("SELECT value FROM r").Rows(`[[9],[11],[11],[null]]`)
	b.run("sample_raster", `{"raster":"plain","points":"wells","method":"bilinear"}`)
	b.SQL("SELECT value FROM r WHERE well = 2").Rows(`[[8.5]]`)
	for cells, says := range map[string]string{"1 x\n": "not a number", "1\n": "has 1"} {
		b.Write("typed.asc", "ncols 2\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n"+cells)
		b.Refuse(fault.Unreadable, "run_operation", b.call("raster_to_point", `{"raster":"typed"}`)).Says(says)
	}
	tiff(t, b.App, "undeclared.tif", "1 -9999", onZone(200, 100))
	b.run("zonal_statistics", `{"raster":"undeclared","zones":"zones"}`).Says("1 cell of -9999")
}

func TestCellsInDegreesFeetAndMercatorAreMeasuredOnTheGround(t *testing.T) {
	b := newBench(t)
	ramp := rowsOf(4, 4, func(x, y float64) float64 { return 3*x + 4*y })
	tiff(t, b.App, "degrees.tif", ramp, "-a_srs EPSG:4326 -a_ullr 10 60.002 10.004 59.998")
	tiff(t, b.App, "feet.tif", ramp, "-a_srs EPSG:2263 -a_ullr 1000000 200040 1000040 200000")
	tiff(t, b.App, "mercator.tif", ramp, "-a_srs EPSG:3857 -a_ullr 0 8399778 80 8399698")
	// At 60°, a thousandth of a degree is 55.8 by 111.412 m, and 20 m of Mercator are 10.025 by 10.008.
	for params, want := range map[string]float64{
		`"degrees"`:           math.Hypot(3/55.8, 4/111.412),
		`"feet"`:              0.5,
		`"feet","z_unit":"m"`: 0.5 / 0.3048,
		`"mercator"`:          math.Hypot(3/10.025, 4/10.008),
	} {
		b.run("slope", `{"unit":"percent","raster":`+params+`}`).
			Near(fmt.Sprintf(`{"raster":{"bands":[{"min":%v,"max":%[1]v}]},"values":{"cells_with_data":16}}`, 100*want),
				2e-4)
	}
	b.run("aspect", `{"raster":"degrees"}`).
		Near(fmt.Sprintf(`{"raster":{"bands":[{"mean":%v}]}}`, 180+math.Atan2(3/55.8, 4/111.412)*180/math.Pi), 1e-4)

	tiff(t, b.App, "globe.tif", rowsOf(360, 180, func(x, y float64) float64 {
		return math.Floor(x/180) + 2*math.Floor(y/150)
	}), "-ot Byte -a_srs EPSG:4326 -a_ullr 0 90 360 -90")
	b.Save("west", "SELECT ST_MakeEnvelope(-10, 0, 5, 90, 4326) AS geom")
	b.run("zonal_statistics", `{"raster":"globe","zones":"west"}`).Says("use area_weighted_mean")
	b.SQL("SELECT mean, area_weighted_mean FROM r").Near(`{"rows":[[1.33333,0.9366]]}`, 1e-3)
	b.Save("fiji", "SELECT ST_MakeEnvelope(770000, 8100000, 870000, 8200000, 32760) AS geom")
	b.run("zonal_statistics", `{"raster":"globe","zones":"fiji","statistics":"classes"}`)
	b.SQL("SELECT count(*), sum(area_m2) FROM r").Near(`{"rows":[[2,1e10]]}`, 0.005)
	b.run("raster_attribute_table", `{"raster":"globe"}`)
	b.SQL("SELECT sum(area_m2), sum(count) FROM r").Near(`{"rows":[[5.100656e14,64800]]}`, 1e-4)

	tiff(t, b.App, "nowhere.tif", ramp, "-a_ullr 500000 3400100 500100 3400000")
	b.Refuse(fault.CRSMissing, "run_operation", b.call("slope", `{"raster":"nowhere"}`)).Says("import_data")
	b.Refuse(fault.CRSMissing, "run_operation", b.call("zonal_statistics", `{"raster":"nowhere","zones":"zones"}`))
	b.Call("import_data", args{
		"source":  "nowhere",
		"crs":     "+proj=eqearth +lon_0=105 +datum=WGS84",
		"save_as": "placed",
	}).Is(`{"kind":"raster"}`)
	b.run("slope", `{"raster":"placed"}`)
	b.Refuse(fault.Limit, "run_operation", b.call("resample", `{"raster":"degrees","cell_size":0.001}`)).
		Says("in metres")
	b.Refuse(fault.InvalidArgument, "run_operation", b.call("slope", `{"raster":"zones"}`)).Says("must be a raster")
	b.Refuse(fault.InvalidArgument, "run_sql", args{"sql": "FROM placed"}).Says("zonal_statistics")
}

func TestAlgebraAndGrids(t *testing.T) {
	b := newBench(t)
	tiff(t, b.App, "a.tif", "0 100; 200 255", onZone(200, 200)+" -ot Byte")
	tiff(t, b.App, "fine.tif", "1 1 2 2; 1 1 2 2; 3 3 4 4; 3 3 4 4", onZone(200, 200))
	tiff(t, b.App, "east.tif", "7 -300", "-a_srs EPSG:4547 -a_ullr 500100 3400200 500300 3400100")
	warned(t, b.run("raster_calculator", `{"rasters":{"a":"a"},"expression":"100 / a"}`), "not_finite")
	b.has(t, "- 1; 0.5 0.39216")
	warned(t, b.run("raster_calculator", `{"rasters":{"a":"a","b":"fine"},"expression":"b - a * 1000"}`), "resampled")
	b.has(t, "1 -99998; -2e+05 -2.55e+05")
	warned(t, b.run("raster_calculator", `{"rasters":{"a":"a","b":"east"},"expression":"a + b"}`), "")
	b.has(t, "- 107; - -")
	warned(t, b.run("mosaic", `{"rasters":["a","east"],"overlap":"mean"}`), "overlap")
	b.has(t, "0 53.5 -300; 200 255 -")
	warned(t, b.run("reclassify", `{"raster":"a","breaks":[100,250]}`), "on_boundary")
	b.has(t, "1 2; 2 3")
	b.Refuse(fault.InvalidArgument, "run_operation",
		b.call("resample", `{"raster":"r","cell_size":200,"method":"mean"}`)).Says("stand for classes")
	b.run("zonal_statistics", `{"raster":"r","zones":"flood"}`)
	b.SQL("SELECT name, value, label, area_m2, share FROM r WHERE depth = 1").
		Rows(`[["low",2,"100 – 250",2500,0.5],["low",3,"≥ 250",2500,0.5]]`)
	warned(t,
		b.run("reclassify",
			`{"raster":"a","closed":"upper","rules":[{"to":100,"value":9},{"values":[255],"value":null}]}`),
		"on_boundary unmatched")
	b.has(t, "9 9; - -")
	b.run("extract_by_mask", `{"raster":"a","mask":"zones"}`)
	b.has(t, "0 -; 200 255")
	b.run("extract_by_mask", `{"raster":"fine","mask":"site_wgs","invert":true,"all_touched":true}`).
		Is(`{"raster":{"width":4}}`)
	b.Refuse(fault.InvalidArgument, "run_operation", b.call("extract_by_mask", `{"raster":"a","mask":"far"}`)).
		Says("does not meet")
	b.run("resample", `{"raster":"a","cell_size":50}`)
	b.has(t, "0 0 100 100; 0 0 100 100; 200 200 255 255; 200 200 255 255")
	b.run("resample", `{"raster":"fine","like":"a","method":"sum"}`)
	b.has(t, "4 8; 12 16")
	b.run("resample", `{"raster":"fine","cell_size":200,"method":"mean"}`)
	b.has(t, "2.5")
	b.run("project_raster", `{"raster":"fine","crs":32649,"cell_size":37,"method":"sum"}`).
		Near(`{"crs":"EPSG:32649","values":{"sum_before":40,"sum_after":40}}`, 1e-6)
	b.run("project_raster", `{"raster":"fine","crs":4326}`)
	b.run("sample_raster", `{"raster":"r","points":"wells"}`)
	b.SQL("SELECT value FROM r WHERE well IN (1, 3)").Rows(`[[3],[4]]`)
}

func TestBetweenFeaturesAndCells(t *testing.T) {
	b := newBench(t)
	b.run("polygon_to_raster", `{"input":"zones","field":"kind","cell_size":50}`)
	b.has(t, "2 2 - -; 2 2 - -; 1 1 1 1; 1 1 1 1")
	b.Call("show_map", args{"dataset": "r"})
	b.run("raster_to_polygon", `{"raster":"r"}`)
	b.SQL("SELECT value, label, ST_Area(geom) FROM r").Rows(`[[1,"a",20000],[2,"b",10000]]`)
	warned(t, b.run("polygon_to_raster", `{"input":"zones","field":"pop","cell_size":100,"background":0}`), "undivided")
	b.run("raster_to_point", `{"raster":"r"}`)
	b.SQL("SELECT value, " + xy + " FROM r").Rows(`[[300,50,150],[0,150,150],[100,50,50],[200,150,50]]`)

	b.run("polygon_to_raster", `{"input":"wells","field":"yield","cell_size":500}`).Says("2 points were painted over")
	b.run("polygon_to_raster", `{"input":"wells","field":"yield","cell_size":500,"overlap":"sum"}`)
	b.has(t, "- 8; 7 -")

	tiff(t, b.App, "cone.tif", rowsOf(100, 100, func(x, y float64) float64 { return 100 - math.Hypot(x-50, y-50) }),
		onZone(1000, 1000))
	b.keep("facing", "aspect", `{"raster":"cone"}`)
	b.run("resample", `{"raster":"facing","cell_size":25}`).Says("nearest")
	b.Refuse(fault.InvalidArgument, "run_operation",
		b.call("resample", `{"raster":"facing","cell_size":25,"method":"mean"}`)).Says("directions")
	b.run("zonal_statistics", `{"raster":"facing","zones":"zones"}`).Lacks(`"mean"`)
	b.run("contours", `{"raster":"cone","levels":[60,80]}`)
	b.SQL("SELECT value, ST_Length(geom) / 2 / pi() FROM r").Near(`{"rows":[[60,400],[80,200]]}`, 1e-3)

	b.run("kernel_density", `{"input":"wells","field":"yield","radius":100,"cell_size":10}`)
	b.run("raster_to_point", `{"raster":"r"}`)
	b.SQL("SELECT sum(value) / 1e4 FROM r").Near(`{"rows":[[15]]}`, 1e-3)
	b.run("kernel_density", `{"input":"world_dots","radius":"1 km","cell_size":100}`)
	b.run("raster_to_point", `{"raster":"r"}`)
	b.SQL("SELECT sum(value) / 100 FROM r").Near(`{"rows":[[3]]}`, 1e-3)

	b.Save("gauges",
		onGrid("rain", "0, 'POINT(0 0)'", "30, 'POINT(300 0)'", "50, 'POINT(0 300)'", "70, 'POINT(0 300)'"))
	b.run("interpolate", `{"input":"gauges","field":"rain","cell_size":100,"method":"linear"}`)
	b.has(t, "60 - - -; 40 50 - -; 20 30 40 -; 0 10 20 30")
	b.run("interpolate", `{"input":"gauges","field":"rain","cell_size":300}`).Says("leave_one_out_rmse")
	b.has(t, "60 36; 0 30")

	// A wall 10 m high, 100 m from an eye at 20 m, hides the ground up to 200 m.
	tiff(t, b.App, "wall.tif", rowsOf(30, 3, func(x, _ float64) float64 {
		return 1 + map[bool]float64{true: 10.1}[x == 10.5]
	}), onZone(300, 30))
	b.Save("eye", onGrid("id", "1, 'POINT(5 15)'"))
	b.run("viewshed", `{"raster":"wall","observers":"eye","observer_height":20,"max_distance":245}`)
	b.run("raster_to_point", `{"raster":"r"}`)
	b.SQL("SELECT string_agg(value, '' ORDER BY ST_X(geom)) FROM r WHERE ST_Y(geom) = 3400015").
		Rows(`[["1111111111100000000001111"]]`)
	// On a plain the horizon of an eye at 2 m is 5.45 km away.
	tiff(t, b.App, "plain.tif", rowsOf(100, 1, func(_, _ float64) float64 { return 1 }), onZone(10000, 100))
	b.run("viewshed", `{"raster":"plain","observers":"eye","observer_height":2}`).
		Near(`{"values":{"visible_m2":550000}}`, 0.03)
}

func TestAttributeTablesAndExports(t *testing.T) {
	b := newBench(t)
	tiff(t, b.App, "cover.tif", "1 1; 2 0", onZone(200, 200)+" -ot Byte -a_nodata 0")
	b.Write("classes.csv", "Value,Count,Class_Name,Cost\n1,99,林地,2.5\n2,99,水域,4\n")
	output(t, b.Root, "ogr2ogr", "-oo", "AUTODETECT_TYPE=YES", "-lco", "ENCODING=CP936", "cover.tif.vat.dbf",
		"classes.csv")
	b.Call("describe_data", args{"dataset": "cover.tif"}).Says(`"2":"水域"`)
	b.run("raster_attribute_table", `{"raster":"cover.tif"}`)
	b.SQL("SELECT value, label, count, area_m2, Cost FROM r").Rows(`[[1,"林地",2,20000,2.5],[2,"水域",1,10000,4]]`)
	tiff(t, b.App, "soil.tif", "5 6", onZone(200, 100))
	b.Write(
		"soil.tif.aux.xml",
		`<PAMDataset><PAMRasterBand band="1"><GDALRasterAttributeTable><FieldDefn index="0"><Name>VALUE</Name><Type>0</Type><Usage>0</Usage></FieldDefn>
		<FieldDefn index="1"><Name>SOIL</Name><Type>2</Type><Usage>0</Usage></FieldDefn><Row index="0"><F>6</F><F>clay</F></Row></GDALRasterAttributeTable></PAMRasterBand></PAMDataset>`,
	)
	b.run("sample_raster", `{"raster":"soil","points":"wells"}`)
	b.SQL("SELECT value, label FROM r LIMIT 2").Rows(`[[5,null],[6,"clay"]]`)
	for _, extension := range []string{"tif", "img", "asc", "gpkg", "png", "jp2"} {
		path := "out/copy_" + extension + "." + extension
		b.Call("export_data", args{"dataset": "cover.tif", "path": path})
		b.run("raster_calculator", `{"rasters":{"a":"`+path+`"},"expression":"a"}`).
			Is(`{"raster":{"cell_size":[100,100]}}`).Says("4547")
		b.has(t, "1 1; 2 -")
	}
	b.run("raster_calculator", `{"rasters":{"a":"cover.tif"},"expression":"a / 3"}`)
	b.Refuse(fault.InvalidArgument, "export_data", args{"dataset": "r", "path": "out/thirds.png"}).Says("cannot hold")
	b.Refuse(fault.InvalidArgument, "export_data", args{"dataset": "r", "path": "out/thirds.shp"}).Says(".tif")
	b.Refuse(fault.InvalidArgument, "export_data", args{"dataset": "classes", "path": "out/table.tif"})
	b.Refuse(fault.Forbidden, "export_data", args{"dataset": "r", "path": "cover.tif", "overwrite": true})

	tiff(t, b.App, "photo.tif", "0 255; 9 9", onZone(200, 200)+" -ot Byte -b 1 -b 1 -b 1 -colorinterp red,green,blue")
	b.run("extract_by_mask", `{"raster":"photo","mask":"site"}`).Is(`{"raster":{"bands":[{"type":"Byte"},{},{}]}}`)
	b.run("extract_by_mask", `{"raster":"photo","mask":"zones"}`)
	b.has(t, "0 -; 9 9")
}
