package tools_test

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/testkit/apptest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestNames(t *testing.T) {
	app := sample(t)
	app.Call("export_data", args{"dataset": "plots", "path": "city.gpkg/land"})
	app.SQL(`SELECT count(*) FROM city, land, "city.gpkg", "city.gpkg/LAND"`).Rows(`[[16]]`)
	app.Call("export_data", args{"dataset": "towns", "path": "city.gpkg/towns"})
	for _, name := range []string{"city", "city.gpkg"} {
		app.Refuse(fault.Ambiguous, "describe_data", args{"dataset": name}).Says("city.gpkg/land", "city.gpkg/towns")
	}
	app.Call("describe_data", args{"dataset": "towns"}).Is(`{"dataset":"towns.csv"}`)
	app.Refuse(fault.NotFound, "describe_data", args{"dataset": "city.gpkg/lands"}).Says("city.gpkg/land")
	app.Write("plots.txt", "Notes on the plots.\n\nThey were surveyed in spring, and again later.\n")
	app.Write("plan.dgn", "V8")
	app.Write("it's \"odd\" [1]/a b.csv", "x\n7\n")
	app.Save("land", "SELECT 5 AS n").Noted(note.NameShadowed)
	app.Call("list_data", nil).Says("plan.dgn", "DXF").
		Is(`{"datasets":[{"name":"land","path":"land@1","kind":"table","saved":true},
		{"name":"city.gpkg/land","kind":"vector"},{"name":"city.gpkg/towns"},{"name":"a b","kind":"table"},{"name":"plots"},{"name":"towns"}]}`)
	app.SQL(`FROM land, "it's ""odd"" [1]/a b.csv"`).Rows(`[[5,7]]`)
	app.Call("describe_data", args{"dataset": app.Path("towns.csv")}).Is(`{"dataset":"towns.csv"}`)
	app.Refuse(fault.Unreadable, "describe_data", args{"dataset": "plan.dgn"}).Says("DXF")
}

func TestListingIsPagedAndFiltered(t *testing.T) {
	t.Parallel()
	app := apptest.New(t, map[string]string{"broken.gpkg": "not a database"})
	for i := range 250 {
		app.Write(fmt.Sprintf("year%d/table_%03d.csv", i%3, i), towns)
	}
	seen := map[any]bool{}
	for offset := any(0); offset != nil; {
		page := app.Call("list_data", args{"offset": offset})
		for _, d := range page.Value["datasets"].([]any) {
			seen[d.(map[string]any)["name"]] = true
		}
		offset = page.Value["next_offset"]
	}
	if len(seen) != 250 {
		t.Errorf("%d datasets were listed", len(seen))
	}
	app.Call("list_data", args{"filter": "TABLE_007"}).
		Is(`{"datasets":[{"path":"year1/table_007.csv"}],"unreadable":null}`)
	app.Refuse(fault.Unreadable, "describe_data", args{"dataset": "broken"})
}

func TestPathsStayInTheRoots(t *testing.T) {
	app := sample(t)
	outside := filepath.Dir(app.Root)
	must(t, os.WriteFile(filepath.Join(outside, "secret.csv"), []byte(towns), 0o644))
	app.Call("export_data", args{"dataset": "plots", "path": "parts.shp"})
	must(t, os.Rename(app.Path("parts.dbf"), filepath.Join(outside, "parts.dbf")))
	for link, target := range map[string]string{
		"link.csv":      "../secret.csv",
		"up":            "..",
		"parts.dbf":     "../parts.dbf",
		"dangling.gpkg": "../new.gpkg",
		"near.csv":      "towns.csv",
	} {
		must(t, os.Symlink(target, app.Path(link)))
	}
	must(t, syscall.Mkfifo(app.Path("pipe.csv"), 0o644))
	for _, name := range []string{
		"../secret.csv", "../missing.csv", filepath.Join(outside, "secret.csv"), "link.csv", "link", "up/secret.csv",
		"parts.shp", `..\secret.csv`,
	} {
		app.Refuse(fault.OutsideRoot, "describe_data", args{"dataset": name})
	}
	for _, path := range []string{"../x.gpkg", "up/x.csv", "dangling.gpkg", app.Root + "-twin/x.csv"} {
		app.Refuse(fault.OutsideRoot, "export_data", args{"dataset": "towns", "path": path})
	}
	app.Refuse(fault.Unreadable, "describe_data", args{"dataset": "pipe.csv"})
	app.Refuse(fault.OutsideRoot, "use_project", args{"folder": "up"})
	app.SQL("SELECT count(*) FROM near").Rows(`[[2]]`)
	app.Call("list_data", nil).Lacks("secret")
}

func TestAStrangersStateFolderIsNotFollowed(t *testing.T) {
	app := sample(t)
	must(t, os.Symlink(t.TempDir(), app.Path(".alidade")))
	app.Refuse(fault.OutsideRoot, "list_data", nil)
}

func TestFurtherRootsAndProjects(t *testing.T) {
	library := sample(t)
	root := t.TempDir()
	must(t, os.Mkdir(filepath.Join(root, "east"), 0o755))
	app := apptest.Open(t, "tester", root, library.Root)
	app.Call("list_data", nil).
		Is(fmt.Sprintf(`{"datasets":[{"name":"plots"},{"name":"towns","path":%q}]}`, library.Path("towns.csv")))
	app.Save("mine", `FROM "towns.csv"`)
	app.Refuse(fault.ReadOnly, "export_data", args{"dataset": "mine", "path": library.Path("x.csv")})
	app.Refuse(fault.ReadOnly, "use_project", args{"folder": library.Root})
	app.Refuse(fault.NotFound, "use_project", args{"folder": "eats"}).Says("east")
	app.Call("use_project", args{"folder": "east"}).Is(`{"saved_datasets":0}`)
	app.Refuse(fault.NotFound, "describe_data", args{"dataset": "mine"})
	app.Call("export_data", args{"dataset": "towns", "path": "copy.csv"})
	app.Call("use_project", args{"folder": root}).Is(`{"saved_datasets":1}`)
	app.SQL(`SELECT count(*) FROM "east/copy.csv"`).Rows(`[[2]]`)
	if _, err := os.Stat(library.Path(".alidade")); err == nil {
		t.Error("a read-only root was written to")
	}
}

func TestFilesAreReadAgainWhenTheyChange(t *testing.T) {
	app := sample(t)
	const sql = "SELECT max(lon) FROM towns"
	app.SQL(sql).Rows(`[[11]]`)
	before, err := os.Stat(app.Path("towns.csv"))
	must(t, err)
	app.Write("towns.csv", "name,lon,lat\nA,10,60\nB,12,60\n")
	must(t, os.Chtimes(app.Path("towns.csv"), before.ModTime(), before.ModTime()))
	app.SQL(sql).Rows(`[[12]]`)
	must(t, os.RemoveAll(app.Path(".alidade/cache")))
	app.SQL(sql).Rows(`[[12]]`)
	must(t, os.Remove(app.Path("towns.csv")))
	app.Refuse(fault.NotFound, "run_sql", args{"sql": sql})
}

func TestDescribeAndProfile(t *testing.T) {
	app := sample(t)
	app.Write("t.csv", "kind,size\na,1\nb,2\na,6\na,\n")
	app.Call("describe_data", args{"dataset": "t", "fields": []string{"KIND", "size"}}).
		Is(`{"kind":"table","rows":4,"crs":null,
		"fields":[{"name":"kind","type":"VARCHAR"},{"name":"size","type":"BIGINT"}],"sample":[{"kind":"a","size":1},{},{}],
		"profile":[{"distinct":2,"top":[{"value":"a","count":3},{"value":"b","count":1}]},{"nulls":1,"min":1,"max":6,"mean":3,"median":2,"sum":9}]}`)
	app.Call("describe_data", args{"dataset": "plots"}).
		Is(`{"crs":"EPSG:4547","extent":[500000,3400000,500300,3400200],"invalid":0,"geometry_types":["Polygon"]}`).
		Near(`{"extent_lonlat":[114,30.72,114.003,30.722]}`, 1e-4).Noted()
	app.Refuse(fault.NotFound, "describe_data", args{"dataset": "t", "fields": []string{"sise"}}).Says("size")
	app.Write("dem.asc", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 30\nNODATA_value -9\n1 2\n6 -9\n")
	app.Call("describe_data", args{"dataset": "dem"}).
		Is(`{"kind":"raster","extent":[0,0,60,60],"raster":{"width":2,"bands":[{"min":1,"max":6,"mean":3}]}}`)
	app.Refuse(fault.InvalidArgument, "run_sql", args{"sql": "FROM dem"}).Says("raster")
}

func TestCoordinatesWithoutACRS(t *testing.T) {
	app := sample(t)
	app.Write("grid.csv", "id,easting,northing\n1,500050,3400050\n2,500350,3400450\n")
	app.Write("swapped.csv", "id,lon,lat\n1,31.2,121.4\n2,31.3,121.5\n")
	app.Write("metres.geojson", collection(0, [2]string{`{}`, square(500000, 3400000, 100)}))
	const apart = "SELECT max(ST_Distance(a.geom, b.geom)) FROM %s a, %[1]s b"
	for name, code := range map[string]note.Code{
		"grid":    note.CRSMissing,
		"swapped": note.CRSSuspect,
		"metres":  note.CRSSuspect,
	} {
		app.Call("describe_data", args{"dataset": name}).Is(`{"crs":null}`).Says(string(code))
		app.Refuse(fault.CRSMissing, "run_sql", args{"sql": fmt.Sprintf(apart, name)}).Says("import_data")
		app.Refuse(fault.CRSMissing, "run_sql",
			args{"sql": "FROM plots p JOIN " + name + " g ON ST_Intersects(p.geom, g.geom)"})
		app.Refuse(fault.CRSMissing, "export_data", args{"dataset": name, "path": "x.kml"})
	}
	app.SQL("SELECT count(*) FROM metres m JOIN grid g ON ST_Contains(m.geom, g.geom)").Rows(`[[1]]`)
	for _, system := range []string{"EPSG:4547", "local"} {
		app.Call("import_data", args{"source": "grid", "crs": system, "save_as": "g", "overwrite": true}).
			Noted(note.LayoutGuessed)
		app.SQL(fmt.Sprintf(apart, "g")).Rows(`[[500]]`).Noted(note.Measure)
	}
	app.Call("import_data", args{"source": "swapped", "x": "lat", "y": "lon", "save_as": "s"}).
		Is(`{"crs":"EPSG:4326","extent":[121.4,31.2,121.5,31.3]}`)
	app.Call("import_data", args{"source": "towns", "crs": "3857", "save_as": "t"}).Noted(note.CRSSuspect)
	app.SQL("SELECT count(*) FROM t").Noted(note.CRSSuspect)
	app.Call("import_data",
		args{"source": "grid", "x": "northing", "y": "easting", "crs": "EPSG:4547", "save_as": "n"}).Says("swapped")
	app.Call("import_data", args{"source": "plots", "crs": "EPSG:4548", "save_as": "p"}).Says("relabelled").
		Is(`{"extent":[500000,3400000,500300,3400200]}`)
	app.Refuse(fault.InvalidArgument, "import_data", args{"source": "grid", "crs": "Beijing", "save_as": "x"})
	app.Refuse(fault.InvalidArgument, "import_data", args{"source": "grid", "x": "easting", "save_as": "x"})
	app.Refuse(fault.InvalidArgument, "import_data", args{"source": "plots", "separator": ";", "save_as": "x"})
}

func TestImportOverrides(t *testing.T) {
	app := sample(t)
	app.Write("amap.csv", "name,lng,lat\nA,116.410244,39.916404\n")
	app.Call("import_data", args{"source": "amap.csv", "crs": "GCJ-02", "save_as": "a"}).
		Near(`{"crs":"EPSG:4326","extent":[116.404,39.915,116.404,39.915]}`, 1e-7).Noted(note.CRSTransformed)
	app.Call("lineage", args{"dataset": "a"}).Is(`{"steps":[{"tool":"import_data","params":{"crs":"GCJ-02"}}]}`)
	app.Write("odd.csv", "id;amount\n1;1.234\n")
	app.Call("import_data", args{"source": "odd.csv", "decimal": ",", "types": args{"id": "varchar"}, "save_as": "o"})
	app.SQL("FROM o").Rows(`[["1",1234]]`)
	app.Save("plain", "SELECT 500050 AS e, 3400050 AS n")
	app.Call("import_data", args{"source": "plain", "x": "e", "y": "n", "crs": "EPSG:4547", "save_as": "placed"}).
		Is(`{"kind":"vector"}`).Noted()
	app.SQL("SELECT code FROM plots p JOIN placed q ON ST_Contains(p.geom, q.geom)").Rows(`[["01"]]`)
}
