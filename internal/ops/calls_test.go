package ops_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/demo"
	"github.com/alidade-gis/alidade/internal/ops/toolbox"
	"github.com/alidade-gis/alidade/internal/testkit/apptest"
)

func TestBadCallsShowTheRightOne(t *testing.T) {
	b := newBench(t)
	for _, c := range []struct {
		code                    fault.Code
		operation, params, says string
	}{
		{fault.InvalidArgument, "clip", `{"input":"zones","overlay":"wells"}`,
			"overlay must have polygons, and wells@1 has points"},
		{fault.InvalidArgument, "clip", `{"input":"census","overlay":"zones"}`, "xy_table_to_point"},
		{fault.InvalidArgument, "clip", `{"input":"zones","overlya":"site"}`, "Did you mean overlay?"},
		{fault.InvalidArgument, "clip", `{"input":"zones"}`, "needs the parameter overlay"},
		{fault.InvalidArgument, "clip", `{"input":7,"overlay":"site"}`, "of the type dataset"},
		{fault.InvalidArgument, "buffer", `{"input":"wells","distance":"0.01 degrees"}`, "111 km"},
		{fault.InvalidArgument, "buffer", `{"input":"wells","distance":"3 ha"}`, "not a unit that fits"},
		{fault.InvalidArgument, "buffer", `{"input":"wells","distance":"1,500 m"}`, "thousands"},
		{fault.InvalidArgument, "buffer", `{"input":"wells","distance":"1 500 m"}`, "thousands"},
		{fault.InvalidArgument, "buffer", `{"input":"wells","distance":-5}`, "Only polygons can be shrunk"},
		{fault.InvalidArgument, "buffer", `{"input":"wells","distance":5,"dissolve":"yes"}`, "boolean"},
		{fault.InvalidArgument, "simplify", `{"input":"zones","tolerance":0}`, "above 0"},
		{fault.InvalidArgument, "h3_grid", `{"input":"wells","resolution":16}`, "from 0 to 15"},
		{fault.NotFound, "dissolve", `{"input":"zones","by":["knid"]}`, "Did you mean kind?"},
		{fault.InvalidArgument, "dissolve", `{"input":"zones","statistics":{"pop":"total"}}`, "median"},
		{fault.InvalidArgument, "apportion", `{"input":"zones","overlay":"site","fields":"code"}`, "must be a number"},
		{fault.InvalidArgument, "select", `{"input":"zones","where":"true) UNION ALL (FROM zones"}`, "SQL"},
		{fault.InvalidArgument, "select", `{"input":"zones","where":"（1+2）/（ST_Area(geom)/1000）"}`, "半角"},
		{fault.InvalidArgument, "select", `{"input":"zones","where":"true FROM zones"}`, "not one SQL expression"},
		{fault.InvalidArgument, "calculate_fields", `{"input":"zones","fields":{"n":"unnest([1, 2])"}}`,
			"number of rows"},
		{fault.InvalidArgument, "join_table", `{"input":"zones","table":"twice","on":"kind"}`,
			`2 rows of zones@1 match several rows`},
		{fault.InvalidArgument, "alter_field", `{"input":"census","field":"amount","type":"integer"}`, `1.5`},
		{fault.InvalidArgument, "append", `{"input":"twice","add":"census","field_map":{"rate":"east"}}`, "114.5"},
		{fault.InvalidArgument, "merge", `{"inputs":["zones","wells"]}`, "has points"},
		{fault.InvalidArgument, "project",
			`{"input":"zones","crs":4548,"seven_parameters":{"dx":1,"dy":1,"dz":1,"rx":1,"ry":1,"rz":1,"scale_ppm":1}}`,
			"convention"},
		{fault.InvalidArgument, "morans_i", `{"input":"wells","field":"yield"}`, "all the others"},
	} {
		b.Refuse(c.code, "run_operation", b.call(c.operation, c.params)).
			Says(c.says, c.operation+" takes ", "For example")
	}
	b.Refuse(fault.NotFound, "run_operation", b.call("Thiessen", `{}`)).Says("voronoi")
	b.Refuse(fault.NotFound, "run_operation", b.call("clip", `{"input":"zoness","overlay":"site"}`)).Says("zones")
	b.Refuse(fault.InvalidArgument, "run_operation", b.call("clip", `"zones"`)).Says("JSON object")
	b.Refuse(fault.Forbidden, "run_operation",
		b.call("select", `{"input":"zones","where":"EXISTS (FROM read_text('x'))"}`))
	b.Refuse(fault.CRSMissing, "run_operation", b.call("buffer", `{"input":"unplaced","distance":5}`)).
		Says("define_projection")
	b.Refuse(fault.CRSMissing, "run_operation", b.call("clip", `{"input":"unplaced","overlay":"zones"}`))
	b.Refuse(fault.Limit, "run_operation", b.call("square_grid", `{"input":"zones","size":"1 cm"}`))
	b.Refuse(fault.Limit, "run_operation", b.call("h3_grid", `{"input":"both_ends","resolution":15,"keep_empty":true}`))
	b.Refuse(fault.Limit, "run_operation", b.call("densify", `{"input":"zones","distance":1e-6}`))
	b.Refuse(fault.NotFound, "describe_data", args{"dataset": "r"})
}

func TestTheReplyAndTheLineage(t *testing.T) {
	b := newBench(t)
	call := b.call("clip", `{"input":"zones","overlay":"flood"}`)
	delete(call, "save_as")
	call["reason"] = "for the flood report"
	b.Call("run_operation", call).
		Is(
			`{"dataset":"zones_clip","version":1,"rows":2,"area_m2":7500,"preview":{"columns":["name","code","kind","pop","geom"],"truncated":false},
		"inputs":[{"dataset":"zones@1","rows":3,"area_m2":30000},{"dataset":"flood@1","rows":2,"area_m2":10000}]}`,
		)
	b.Call("run_operation", call).Is(`{"dataset":"zones_clip_2"}`)
	b.Call("lineage", args{"dataset": "zones_clip"}).Says("made with clip from zones@1, flood@1",
		"for the flood report", `"params":{"input":"zones","overlay":"flood"}`)
	b.Call("undo", args{"target": "zones_clip"})
	b.Refuse(fault.NotFound, "describe_data", args{"dataset": "zones_clip"})
	b.Refuse(fault.Exists, "run_operation",
		args{"operation": "copy_features", "params": args{"input": "flood"}, "save_as": "zones"})

	b.run("clip", `{"input":"zones","overlay":"far"}`).Is(`{"rows":0}`).Says("50 km apart")
	b.Call("describe_data", args{"dataset": "r"}).Is(`{"crs":"EPSG:4547"}`)
	b.run("select", `{"input":"zones","where":"pop < (SELECT count(*) * 100 FROM flood)"}`).Is(`{"rows":1}`)
	b.Call("lineage", args{"dataset": "r", "depth": 1}).Says("from zones@1, flood@1")
}

func TestNamesStayNames(t *testing.T) {
	b := newBench(t)
	b.Save("odd", `SELECT pop AS "count", pop AS "a""b %s {x|y}", name AS file_row_number, 'x' AS geom_2, geom FROM (`+
		fixtures["zones"]+")")
	b.run("count_points", `{"input":"odd","points":"wells"}`).Says("count of odd@1 is count_old")
	b.SQL("SELECT count, count_old, file_row_number FROM r").Rows(`[[2,100,"A"],[1,200,"B"],[0,300,"C"]]`)
	b.run("apportion", `{"input":"odd","overlay":"site","fields":"a\"b %s {x|y}"}`).
		Says(`"a\"b %s {x|y}":{"apportioned":225`).Lacks("%!")
	b.run("intersect", `{"input":"odd","overlay":"odd"}`).Is(`{"rows":3}`).Says(`a\"b %s {x|y}_2`).Lacks("%!")

	var wide []string
	for i := range 1500 {
		wide = append(wide, fmt.Sprintf("%d AS a_rather_long_field_name_%[1]d", i))
	}
	b.Save("wide", "SELECT "+strings.Join(wide, ", "))
	b.run("copy_features", `{"input":"wide"}`).Is(`{"rows":1}`)
}

func TestAKilledJobLeavesNothing(t *testing.T) {
	t.Parallel()
	app := apptest.New(t,
		map[string]string{"alidade.toml": "[limits]\njob_after_seconds = 1", "towns.csv": "name,lon,lat\nA,10,60\n"})
	job := args{
		"job_id": app.Call("run_operation", args{
			"operation": "calculate_fields",
			"save_as":   "half",
			"params": args{
				"input":  "towns",
				"fields": args{"n": "(SELECT sum(hash(i)) FROM range(1000000000000) t(i))"},
			},
		}).Value["job_id"],
		"wait_seconds": 30,
	}
	app.Call("cancel_job", job).Is(`{"state":"cancelled"}`)
	app.Await(app.Try("describe_data", args{"dataset": "half"})).Says(`"code":"not_found"`)
	if left, _ := filepath.Glob(app.Path(".alidade/data/*")); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func openDemo(t *testing.T) *apptest.App {
	t.Helper()
	t.Parallel()
	root := t.TempDir()
	if err := demo.Write(t.Context(), root); err != nil {
		t.Fatal(err)
	}
	return apptest.Open(t, "tester", root)
}

func TestEveryExampleRunsOnTheDemo(t *testing.T) {
	app := openDemo(t)
	for _, o := range toolbox.All() {
		if o.Name == "download_osm" {
			app.Refuse(fault.Unavailable, "run_operation", args{"operation": o.Name, "params": jsonText(o.Example)})
			continue
		}
		if o.IsOnline {
			app.Refuse(fault.Unreachable, "run_operation", args{"operation": o.Name, "params": jsonText(o.Example)}).
				Says("offline")
			continue
		}
		reply := app.Call("run_operation", args{"operation": o.Name, "params": jsonText(o.Example)}).Lacks("%!", "|")
		if reply.Notes.Has(note.Empty) != strings.HasPrefix(o.Name, "check_") || reply.Notes.Has(note.Unindexed) {
			t.Errorf("%s: %v", o.Name, reply.Notes)
		}
		if o.Summary == "" || !strings.Contains(o.Chinese, "：") || o.ArcGIS == "" || o.QGIS == "" {
			t.Errorf("%s needs Summary, ArcGIS, QGIS, and Chinese as 名称：说明", o.Name)
		}
	}
	// Aliases and coded domains come through, also under another name.
	app.Call("run_operation", args{
		"operation": "intersect",
		"params":    args{"input": "project_boundary", "overlay": "parcels"},
		"save_as":   "both",
	})
	app.Call("describe_data", args{"dataset": "both"}).
		Says(`"parcel_id_2","type":"VARCHAR","alias":"图斑编号"`, "Paddy field")
	app.Call("describe_data", args{"dataset": "roads_alter_field"}).Says("道路编号")
}

func TestTheTutorialRunsAsWritten(t *testing.T) {
	app := openDemo(t)
	page, err := os.ReadFile("../../docs/tutorials/land.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := strings.Split(string(page), "alidade call --root demo ")[1:]
	for _, block := range blocks {
		tool, rest, _ := strings.Cut(block, " '")
		text, _, _ := strings.Cut(rest, "'\n")
		if result, err := app.Session.CallTool(t.Context(),
			&mcp.CallToolParams{Name: tool, Arguments: jsonText(text)}); err != nil || result.IsError {
			t.Fatalf("%s: %v %v", text, err, result)
		}
	}
	// The page's table is checked against plain SQL.
	rows := app.SQL(
		`SELECT format('| {} | {} | {:.4f} | {:.2f} |', p.village_zh, p.land_use, m2 / 1e4, m2 * 0.0015) FROM (SELECT p.village_zh, p.land_use,
		sum(p.TBDLMJ * ST_Area(ST_Intersection(p.geom, b.geom)) / ST_Area(p.geom)) AS m2 FROM parcels p JOIN project_boundary b ON ST_Intersects(p.geom, b.geom) GROUP BY 1, 2) p ORDER BY 1`).Value["rows"].([]any)
	app.SQL(`SELECT format('| {} | {} | {:.4f} | {:.2f} |', village_zh, land_use, ha, mu) FROM land_table ORDER BY 1`).
		Rows(encode(t, rows))
	for _, row := range rows {
		if line := row.([]any)[0].(string); len(blocks) == 0 || !strings.Contains(string(page), line) {
			t.Errorf("the page lacks %s", line)
		}
	}
}

func TestASumOfUndividedAmountsIsWarnedOfLater(t *testing.T) {
	b := newBench(t)
	b.keep("pieces", "clip", `{"input":"zones","overlay":"flood"}`)
	b.Save("later", "SELECT *, pop / 2 AS half FROM pieces WHERE pop > 0")
	b.run("summary_statistics", `{"input":"later","statistics":{"pop":"sum"}}`).Says("takes the whole amounts")
	// The flood covers 37.5 % each of A, with 100 people, and of B, with 200.
	b.SQL("SELECT sum(l.pop * 2) FROM later l").Noted(note.Undivided).Says(`"figure":225`)
	b.SQL("SELECT max(pop), sum(ST_Area(geom)) FROM later").Noted(note.Measure)
	b.run("apportion", `{"input":"later","overlay":"site","fields":"pop"}`).Says("too much was shared out")

	for name, made := range map[string][2]string{
		"lines in zones": {"intersect", `{"input":"zones","overlay":"roads"}`},
		"points in them": {"spatial_join", `{"input":"wells","join":"zones"}`},
		"their rings":    {"buffer", `{"input":"zones","distance":[10,20]}`},
		"their vertices": {"feature_to_point", `{"input":"zones","location":"vertices"}`},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.keep("repeated", made[0], made[1])
			b.SQL("SELECT sum(pop) FROM repeated").Noted(note.JoinFanout)
		})
	}
	b.keep("tagged", "spatial_join", `{"input":"wells","join":"zones"}`)
	b.SQL("SELECT sum(yield) FROM tagged").Noted()
	b.keep("updated", "update_features", `{"input":"zones","overlay":"site"}`)
	b.SQL("SELECT sum(pop) FROM updated").Noted(note.Undivided)
}
