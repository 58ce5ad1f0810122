package tools_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/demo"
	"github.com/alidade-gis/alidade/internal/project/history"
	"github.com/alidade-gis/alidade/internal/testkit/apptest"
)

func TestOnlyWhatChangedIsRecomputed(t *testing.T) {
	f := newFlow(t)
	f.totals()
	f.step("places", args{
		"operation":  "buffer",
		"params":     args{"input": "towns", "distance": "$reach"},
		"parameters": args{"reach": 100},
	})
	f.stands("totals:not_run big:not_run places:not_run")
	f.run("totals:ran big:ran places:ran").Is(`{"delivered":["deliverables/w_big.csv"]}`)
	f.SQL("SELECT round(sum(ST_Area(geom)) / pi() / 2, -3) FROM w_places").Rows(`[[10000]]`)
	f.run("totals:reused big:reused places:reused")
	f.run("totals:reused big:ran places:reused", args{"parameters": args{"least": 1}})
	f.SQL("FROM w_big ORDER BY 1").Rows(`[["A",30],["B",5]]`)
	f.run("totals:reused big:reused places:reused")
	if got := f.Read("deliverables/w_big.csv"); !strings.Contains(got, "A,30") || strings.Contains(got, "B,5") {
		t.Errorf("the deliverable is that of the other run: %q", got)
	}

	f.Write("sales.csv", sales+"C,50\n")
	f.stands("totals:stale big:stale places:current").Says("sales.csv has changed")
	f.Call("list_data", args{"filter": "w_"}).Says(`"path":"w_big@1","kind":"table","saved":true,"stale":true`,
		`"path":"w_places@1","kind":"vector","saved":true}`)
	for tool, given := range map[string]args{
		"describe_data": {"dataset": "w_big"},
		"run_sql":       {"sql": "FROM w_big"},
		"export_data":   {"dataset": "w_big", "path": "big.csv"},
		"run_operation": {"operation": "select", "params": args{"input": "w_big", "where": "true"}},
	} {
		f.Call(tool, given).Says("w_big@1 is stale: sales.csv has changed")
	}
	f.SQL("FROM w_places").Lacks("stale")
	f.run("totals:ran big:ran places:reused")
	f.Call("lineage", args{"dataset": "deliverables/w_big.csv"}).
		Says("passed 1 check", `"name":"Nothing is lost","passed":true,"found":"total = 85"`, `"values":{"least":10}`)
	f.Call("describe_workflow", args{"workflow": "w", "run": 1, "step": "big"}).
		Says(`"dataset":"w_totals@1"`, "total > $least")

	f.Write("later.csv", "shop,amount\nZ,99\n")
	f.run("totals:ran big:ran places:reused", args{"inputs": args{"sales": "later"}})
	f.SQL("FROM w_big").Rows(`[["Z",99]]`)
	f.stands("totals:current big:current places:current")
	f.Call("undo", nil).Says("w_totals@3", "w_big@4", "exporting")
	f.SQL("SELECT (SELECT count(*) FROM w_totals), (SELECT count(*) FROM \"deliverables/w_big.csv\")").Rows(`[[3,2]]`)
}

func TestAnotherLayerOfTheSameFileIsAnotherInput(t *testing.T) {
	f := newFlow(t)
	f.Call("export_data", args{"dataset": "sales", "path": "both.gpkg/three"})
	f.Call("export_data", args{"dataset": "towns", "path": "both.gpkg/two"})
	f.step("count", args{
		"script": `save("result", "SELECT count(*) FROM " + quote(inputs["rows"]))`,
		"inputs": args{"rows": "three"},
	})
	f.run("count:ran")
	f.run("count:ran", args{"inputs": args{"rows": "two"}})
	f.SQL("FROM w_count").Rows(`[[2]]`)
	f.step("today", args{"sql": "SELECT current_date AS day"})
	f.run("count:reused today:ran")
	f.run("count:reused today:ran")
}

func TestAFailedCheckPublishesNothing(t *testing.T) {
	f := newFlow(t)
	f.totals()
	f.step("after", args{"sql": `SELECT count(*) FROM w_big`})
	f.Refuse(fault.CheckFailed, "run_workflow", args{"workflow": "w", "parameters": args{"least": 100}}).
		Says("Step big", "Some are left", "shops = 0", "Nothing was published")
	f.Call("list_data", nil).Lacks("w_totals", "w_big")
	if _, err := os.Stat(f.Path("deliverables")); err == nil {
		t.Error("something was delivered")
	}
	f.stands("totals:unpublished big:failed after:not_run")
	f.Call("lineage", args{"dataset": "w_big@1"}).Says("failed a check")
	f.run("totals:reused big:ran after:ran")
	for sql, says := range map[string]string{
		"SELECT true WHERE false":              "no rows",
		"SELECT NULL::BOOLEAN":                 "NULL",
		"SELECT total > 5, shop FROM w_totals": `shop = \"B\"`,
	} {
		f.step("after", args{"checks": []args{{"name": "c", "sql": sql}}})
		f.Refuse(fault.CheckFailed, "run_workflow", args{"workflow": "w"}).Says(says)
	}
	f.step("after", args{"checks": []args{{"name": "c", "sql": "SELECT count(*) FROM result"}}})
	f.Refuse(fault.InvalidArgument, "run_workflow", args{"workflow": "w"}).Says("not true or false")
}

func TestABadGraphIsRefusedBeforeAnythingRuns(t *testing.T) {
	f := newFlow(t)
	f.totals()
	f.step("trial", args{"sql": `FROM "@big"`, "draft": true})
	for _, c := range []struct {
		code       fault.Code
		step, says string
		more       args
	}{
		{fault.InvalidArgument, "totals", "cycle: totals reads big reads totals", args{"sql": `FROM "@big"`}},
		{fault.NotFound, "x", "Step x: There is no dataset sails", args{"sql": "FROM sails"}},
		{fault.NotFound, "x", `write \"@big\"`, args{"sql": "FROM big"}},
		{fault.NotFound, "x", "no output other", args{"sql": `FROM "@big.other"`}},
		{fault.InvalidArgument, "x", "Step x: It is final, and reads the draft trial",
			args{"sql": "FROM t", "inputs": args{"t": "@trial"}}},
		{fault.InvalidArgument, "big", "A draft has no deliverables", args{"draft": true}},
		{fault.InvalidArgument, "x", "$most", args{"sql": "SELECT $most"}},
		{fault.InvalidArgument, "x", "Step x, line 2: undefined: open", args{"script": "a = 1\nopen('f')"}},
		{fault.InvalidArgument, "x", "Did you mean distance",
			args{"operation": "buffer", "params": args{"input": "towns", "distanse": 1}}},
		{fault.InvalidArgument, "x", "no path", args{"sql": "SELECT 1", "outputs": []string{"out/x.gpkg"}}},
		{fault.ReadOnly, "x", "Step x", args{"sql": "DROP TABLE sales"}},
		{fault.Conflict, "totals", "Step big reads totals", args{"remove": true}},
	} {
		f.Refuse(c.code, "save_step", stepArgs(c.step, c.more)).Says(c.says)
	}
	f.Refuse(fault.InvalidArgument, "run_workflow", args{"workflow": "w", "parameters": args{"least": "1; DROP"}}).
		Says("least must be a number")
	f.Refuse(fault.NotFound, "run_workflow", args{"workflow": "w", "inputs": args{"sales": "gone"}}).Says("Step totals")
	f.Save("w_totals", "SELECT 1")
	f.Refuse(fault.Exists, "run_workflow", args{"workflow": "w"}).Says("not this workflow's")
}

func TestDraftsAreScratch(t *testing.T) {
	f := newFlow(t)
	f.step("trial", args{"sql": "FROM sales", "draft": true})
	f.run("trial:ran")
	f.Call("list_data", nil).Lacks("w_trial")
	f.SQL(`SELECT count(*) FROM "w_trial@1"`).Rows(`[[3]]`)
	f.step("sneak", args{"sql": `FROM "w_trial@1"`})
	f.Refuse(fault.InvalidArgument, "run_workflow", args{"workflow": "w"}).Says("reads the draft")
	f.Call("undo", args{"target": "w"}).Says("changing the step sneak")
	f.Call("run_workflow", args{"workflow": "w", "clean": true}).Is(`{"cleaned":{"count":1}}`)
	f.Refuse(fault.NotFound, "run_sql", args{"sql": `FROM "w_trial@1"`}).Says("cleared")
	f.step("trial", args{"draft": false})
	f.run("trial:ran")
	f.SQL(`SELECT count(*) FROM w_trial`).Rows(`[[3]]`)
}

func TestDeliverablesGoWhereTheProjectSays(t *testing.T) {
	for _, container := range []string{"out/plan.gpkg", "out/plan.gdb"} {
		t.Run(container, func(t *testing.T) {
			f := newFlow(t)
			f.Write("alidade.toml", "[workflows]\ndeliver_to = '"+container+"'\n")
			f.step("a", args{"sql": "FROM towns", "deliver": true})
			f.step("b", args{"sql": "FROM towns LIMIT $n", "parameters": args{"n": 1}, "deliver": true})
			f.run("a:ran b:ran")
			count := `SELECT (SELECT count(*) FROM "` + container + `/w_a"), (SELECT count(*) FROM "` +
				container + `/w_b")`
			f.SQL(count).Rows(`[[2,1]]`)
			f.run("a:reused b:ran", args{"parameters": args{"n": 2}})
			f.SQL(count).Rows(`[[2,2]]`)
			f.Call("lineage", args{"dataset": container + "/w_a"}).Says("step a of the workflow w")
		})
	}
}

func TestScripts(t *testing.T) {
	f := newFlow(t)
	script := func(source string) args { return args{"script": source} }
	f.Call("run_workflow", script(`
def total(shop):
    return sql("SELECT sum(amount) AS n FROM sales WHERE shop = $shop", shop = shop)[0]["n"]
rows = [{"shop": s, "half": total(s) / 2} for s in ["A", "B"]] + [{"shop": "' OR true --", "half": total("' OR true --")}]
save("halves", rows)
run_operation("buffer", {"input": "towns", "distance": 5}, save_as = "rings")
export_data("halves", "halves.csv")
print(len(sql("FROM range(5000)")))
result = round(sum([r["half"] for r in rows[:2]]), 1)`)).
		Is(`{"steps":[{"result":17.5,"log":["5000"]}],"delivered":["halves.csv"]}`)
	f.SQL("FROM halves").Rows(`[["A",15],["B",2.5],["' OR true --",null]]`)
	f.Call("lineage", args{"dataset": "halves"}).Says("the original sales.csv", "def total")
	f.Call("undo", nil)
	f.Call("list_data", nil).Lacks("halves", "rings")

	for source, want := range map[string]struct {
		code fault.Code
		says string
	}{
		"x = 1\nwhile True:\n  x = 1": {fault.Limit, "steps"},
		"x = []\nwhile True:\n  x.append('a' * 4000000)": {fault.Limit,
			"Line 3: The script held more than 256 MB"},
		"while True:\n  quote('a')":                              {fault.Limit, "calls"},
		"sum(range(1 << 40))":                                    {fault.Limit, "steps"},
		"save('kept', 'SELECT 1')\nfail('no')":                   {fault.InvalidArgument, "Line 2: no"},
		"export_data('sales', 'kept.csv')\n\nsql('FROM absent')": {fault.NotFound, "Line 3"},
		"load('x.star', 'y')":                                    {fault.InvalidArgument, "cannot load"},
		"sql('SELECT now()')":                                    {fault.Forbidden, "clock"},
		"import_data('http://127.0.0.1:1/a.csv', 'a')":           {fault.Forbidden, "no network"},
		"run_sql('FROM range(5000)')":                            {fault.Limit, "only a part"},
		"x = []\nx.append(x)\nresult = x":                        {fault.InvalidArgument, "holds itself"},
		"save('t', [{'a': 1}, {'a': 'b'}])":                      {fault.InvalidArgument, "row 2"},
	} {
		f.Refuse(want.code, "run_workflow", script(source)).Says(want.says, "Nothing was published")
	}
	f.Call("list_data", nil).Lacks("kept")

	f.step("split", args{"outputs": []string{"low", "high"}, "parameters": args{"at": 10}, "script": `
save("all", "FROM sales")
save("low", 'FROM "all" WHERE amount < $at')
save("high", 'FROM "all" WHERE amount >= $edge', edge = params["at"])`})
	f.step("high", args{"sql": `SELECT sum(amount) FROM "@split.high"`})
	f.run("split:ran high:ran")
	f.SQL("FROM w_high").Rows(`[[30]]`)
	f.Call("list_data", nil).Says("w_split_low").Lacks("w_split-all")
	f.step("file", args{"script": `export_data("sales", "../x.csv")`})
	f.Refuse(fault.Forbidden, "run_workflow", args{"workflow": "w"}).Says("Step file, line 1", "no output path")
}

func TestLineageBecomesAWorkflow(t *testing.T) {
	f := newFlow(t)
	f.Write("raw.csv", "name;east;north\nA;10;60\nB;11;60\n")
	f.Call("import_data", args{"source": "raw", "save_as": "shops", "x": "east", "y": "north", "crs": "EPSG:4326"})
	f.Save(
		"joined",
		`SELECT s.name, sum(amount) AS total, any_value(s.geom) AS geom FROM shops s JOIN "sales.csv" ON shop = s.name WHERE s.name IN (SELECT name FROM "shops@1") GROUP BY 1`,
	)
	f.Call("run_operation", args{
		"operation": "buffer",
		"params":    args{"input": "joined", "distance": 10},
		"save_as":   "joined",
		"overwrite": true,
	})
	f.Call("save_step", args{"workflow": "w", "from_dataset": "joined"}).Is(`{"steps":["shops","joined","joined_2"]}`)
	f.run("shops:ran joined:ran joined_2:ran")
	f.SQL("SELECT name, total, ST_Dimension(geom) FROM w_joined_2 ORDER BY 1").Rows(`[["A",30,2],["B",5,2]]`)
	f.Write("raw2.csv", "name;east;north\nC;10;60\n")
	f.Write("sales.csv", sales+"C,7\n")
	f.run("shops:ran joined:ran joined_2:ran", args{"inputs": args{"raw": "raw2"}})
	f.SQL("SELECT name, total FROM w_joined_2").Rows(`[["C",7]]`)
	f.Refuse(fault.InvalidArgument, "save_step", args{"workflow": "v", "from_dataset": "sales"}).Says("original")
	f.Call("export_data", args{"dataset": "shops", "path": "shops.gpkg", "crs": "EPSG:32632"})
	f.Call("save_step", args{"workflow": "v", "from_dataset": "shops.gpkg"}).Says("exported in EPSG:32632")
}

func TestAWorkflowAsAPacksTool(t *testing.T) {
	f := newFlow(t)
	f.totals()
	f.Call("export_workflow", args{"workflow": "w", "pack": "shops"}).Is(`{"path":"packs/shops.yaml","tool":"shops_w"}`)
	served := apptest.OpenAs(t, "client", nil, []string{"shops"}, f.Root)
	served.Call("shops_w", args{"least": 1, "limit": 1}).Is(`{"more":true}`)
	served.Call("shops_w", nil).Is(`{"results":[{"shop":"A","total":30}],"more":false}`)
	served.Refuse(fault.InvalidArgument, "shops_w", args{"least": "many"})
	served.Refuse(fault.CheckFailed, "shops_w", args{"least": 99})
	f.Call("lineage", args{"dataset": "sales", "downstream": true}).Is(`{"steps":[]}`)
	if left, _ := os.ReadDir(f.Path(".alidade/data")); len(left) > 0 {
		t.Errorf("the calls left %d files", len(left))
	}
}

func TestAMapStepWaitsForItsReview(t *testing.T) {
	f := newFlow(t)
	f.Write("alidade.toml", "[maps]\nrequire_review = true\n")
	f.step("some", args{"sql": "FROM towns"})
	f.run("some:ran")
	f.Call("create_map", args{"map": "m", "basemap": "none"})
	f.Call("add_layer", args{"map": "m", "dataset": "w_some"})
	f.step("map", args{"map": "m", "format": "svg"})
	f.Refuse(fault.ReviewRequired, "run_workflow", args{"workflow": "w"}).Says("Only the maps were published")
	p, err := f.Service.Project()
	if err != nil || history.Of(p).Approve("w_map", 1, "tester") != nil {
		t.Fatal("the map cannot be approved")
	}
	f.run("some:reused map:ran").Is(`{"delivered":["deliverables/w_map.svg"]}`).Lacks("as it was")
	f.run("some:reused map:reused")
}

func TestAReportFollowsItsMapAndTheFolderHasNoKey(t *testing.T) {
	f := newFlow(t)
	f.Call("create_map", args{"map": "m", "basemap": "none"})
	f.Call("add_layer", args{"map": "m", "dataset": "towns"})
	f.step("map", args{"map": "m", "format": "svg"})
	f.step("report", args{"document": fence("map Towns", "@map")})
	f.run("map:ran report:ran")
	f.run("map:reused report:reused")
	f.Call("add_layer",
		args{"map": "m", "dataset": "https://tiles.example/{z}/{x}/{y}.png?style=a&key=SECRET", "name": "Tiles"})
	f.Call("update_layer", args{"map": "m", "layer": "Tiles", "visible": false})
	f.step("map", args{"map": "m"})
	f.run("map:ran report:ran")
	f.Call("export_workflow", args{"workflow": "w", "path": "shared"}).Noted(note.CredentialsRemoved)
	steps, _ := filepath.Glob(f.Path("shared/steps/map.*"))
	text := f.Read("shared/steps/" + filepath.Base(steps[0]))
	if strings.Contains(text, "SECRET") || !strings.Contains(text, "{y}.png?style=a") {
		t.Error(text)
	}
}

func TestAScriptsFiguresAreVerifiedBesideItsVersions(t *testing.T) {
	f := newFlow(t)
	f.step("sum",
		args{"script": `result = {"total": sql("SELECT sum(amount) AS n FROM sales")[0]["n"], "from": "sales@1"}`})
	f.run("sum:ran")
	f.Call("export_workflow", args{"workflow": "w", "path": "shared"})
	f.Write("sales.csv", sales+"B,65\n")
	f.Call("run_workflow", args{"workflow": "shared", "verify": true}).Is(`{"verified":{"match":false,"compared":1}}`)
}

func county(t *testing.T) *apptest.App {
	t.Helper()
	root := filepath.Join(t.TempDir(), "county")
	if err := demo.Write(t.Context(), root); err != nil {
		t.Fatal(err)
	}
	return apptest.Open(t, "tester", root)
}

// killWorkers ends this process's workers for a project, as a crash would.
func killWorkers(t *testing.T, root string) {
	t.Helper()
	children, _ := exec.Command("pgrep", "-P", strconv.Itoa(os.Getpid())).Output()
	for child := range strings.FieldsSeq(string(children)) {
		if environment, _ := os.ReadFile("/proc/" + child + "/environ"); strings.Contains(string(environment), root) {
			pid, _ := strconv.Atoi(child)
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}

func TestSiteSelectionTravelsAndSurvivesAKill(t *testing.T) {
	t.Parallel()
	home := county(t)
	home.Call("run_workflow", args{"workflow": "site-selection"}).Untrapped()
	home.Call("export_workflow", args{"workflow": "site-selection", "path": "method"}).
		Says("README.md", "diagram.svg", "steps/sites.sql").Noted()
	if page := home.Read("method/README.md"); !strings.Contains(page, "Area is conserved within 0.1 %. It passed") {
		t.Errorf("the method page lacks the checks:\n%s", page)
	}

	// The empty project has the county's files as a read-only root.
	away := apptest.Open(t, "tester", t.TempDir(), home.Root)
	method := args{"workflow": home.Path("method")}
	killed := make(chan *apptest.Reply)
	go func() { killed <- away.Try("run_workflow", method) }()
	p, err := away.Service.Project()
	for steps := 0; err == nil && steps < 4; time.Sleep(2 * time.Millisecond) {
		err = p.DB.QueryRow("SELECT count(*) FROM run_steps").Scan(&steps)
	}
	killWorkers(t, away.Root)
	if reply := <-killed; err != nil || reply.Error == nil {
		t.Fatalf("the run was not killed: %v", err)
	}
	away.Call("list_data", args{"filter": "site_selection_usable"}).Is(`{"datasets":[]}`)
	away.Call("describe_workflow", method).Says(`"state":"interrupted"`)
	away.Call("run_workflow", method).Says(`"step":"open_land","state":"reused"`, `"step":"map","state":"ran"`)
	const sites = "SELECT rank, hectares, slope_degrees, ST_NPoints(geom) FROM site_selection_sites ORDER BY 1"
	away.SQL(sites).Is(home.SQL(sites).Text)
	away.Call("export_workflow", args{"workflow": home.Path("method"), "path": "again"})
	results := func(text string) string { return text[strings.Index(text, "results:"):] }
	if results(away.Read("again/fingerprints.yaml")) != results(home.Read("method/fingerprints.yaml")) {
		t.Error("the resumed run has other results")
	}
	away.Call("run_workflow", args{"workflow": home.Path("method"), "verify": true}).
		Is(`{"verified":{"match":true,"compared":8}}`)

	away.Call("run_operation", args{
		"operation": "raster_calculator",
		"params":    args{"rasters": args{"a": "dem"}, "expression": "a * 2"},
		"save_as":   "steeper",
	})
	method["inputs"] = args{"dem": "steeper"}
	states(t, away.Call("run_workflow", method),
		"usable:reused keep_clear:reused open_land:reused blocks:reused slope:ran measured:ran sites:ran map:ran")
	method["verify"] = true
	away.Call("run_workflow", method).Is(`{"verified":{"match":false}}`).
		Says("measured.result has other values", "The input dem").Lacks("delivered")
}
