package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/alidade-gis/alidade/internal/app/cli"
	"github.com/alidade-gis/alidade/internal/testkit/apptest"
	"github.com/alidade-gis/alidade/internal/tools/dispatch"
)

// TestMain lets the test binary stand in for the program, where a test needs a process to kill.
func TestMain(m *testing.M) {
	dispatch.ServeIfWorker()
	if os.Getenv("RUN_AS_ALIDADE") != "" {
		os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	apptest.Main(m)
}

func newRoot(t *testing.T) string {
	t.Helper()
	t.Parallel()
	root := t.TempDir()
	err := os.WriteFile(filepath.Join(root, "towns.csv"), []byte("name,lon,lat\n东山,10,60\n=B,11.5,60\n"), 0o644)
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func run(t *testing.T, root, stdin string, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	code = cli.Run(t.Context(), append(args, "--root", root), strings.NewReader(stdin), &out, &errs)
	return code, out.String(), errs.String()
}

func TestSQLPrintsTheCorrectedQuery(t *testing.T) {
	root := newRoot(t)
	// The list makes the query too long for a reply, which is no limit here.
	sql := "SELECT sum(t.lon) AS total FROM towns t JOIN (VALUES ('东山'), ('东山'), ('=B')) v(name) ON v.name = t.name " +
		"WHERE t.name NOT IN ('" + strings.Repeat("x", 6000) + "')"
	_, stdout, stderr := run(t, root, "", "sql", "--format", "csv", sql)
	warning, rest, _ := strings.Cut(stderr, "\n  corrected figure: 21.5\n  corrected query: ")
	corrected, method, _ := strings.Cut(rest, "\nnote ")
	if stdout != "total\n31.5\n" || !strings.HasPrefix(warning, "note (join_fanout)") ||
		!strings.HasPrefix(method, "(crs_assumed)") {
		t.Fatalf("%s%.1500s", stdout, stderr)
	}
	if _, stdout, stderr = run(t, root, corrected, "sql", "--format", "csv", "-"); stdout != "total\n21.5\n" {
		t.Errorf("%s%.1500s", stdout, stderr)
	}
}

func TestSQLFormats(t *testing.T) {
	root := newRoot(t)
	for format, want := range map[string]string{
		"table": "name   lon  geom\n----  ----  --------------\n东山    10  POINT(10 60)\n=B    11.5  POINT(11.5 60)\n",
		"csv":   "name,lon,geom\n东山,10,POINT(10 60)\n'=B,11.5,POINT(11.5 60)\n",
		"json": "[\n" + `{"name":"东山","lon":10,"geom":"POINT(10 60)"},` + "\n" +
			`{"name":"=B","lon":11.5,"geom":"POINT(11.5 60)"}` + "\n]\n",
	} {
		code, stdout, stderr := run(t, root, "SELECT name, lon, geom FROM towns", "sql", "-", "--format", format)
		if code != 0 || stdout != want || !strings.Contains(stderr, "note (crs_assumed)") {
			t.Errorf("%s: exit %d\n%s%s", format, code, stdout, stderr)
		}
	}
	_, stdout, _ := run(t, root, "", "sql", "--format", "geojson",
		"SELECT name, ST_Transform(geom, 32632) AS shape FROM towns")
	var collection struct {
		Features []struct {
			Geometry struct{ Coordinates [2]float32 }
		}
	}
	err := json.Unmarshal([]byte(stdout), &collection)
	if err != nil || len(collection.Features) != 2 ||
		collection.Features[1].Geometry.Coordinates != [2]float32{11.5, 60} {
		t.Errorf("geojson is not in WGS 84: %v\n%s", err, stdout)
	}
	if _, stdout, _ := run(t, root, "", "sql", "FROM range(30000)"); strings.Count(stdout, "\n") != 30002 ||
		strings.Count(stdout, "-----") != 1 {
		t.Errorf("%d lines were printed", strings.Count(stdout, "\n"))
	}
	if _, stdout, _ := run(t, root, "", "sql", "SELECT chr(27) || '[2J' AS s"); strings.Contains(stdout, "\x1b") {
		t.Error("an escape reached the terminal")
	}
}

func TestCommands(t *testing.T) {
	root := newRoot(t)
	for _, c := range []struct {
		args []string
		code int
		says string
	}{
		{[]string{"call"}, 0, "run_sql           Run SQL: sql, save_as?"},
		{[]string{"call", "undo", "--help"}, 0, "redo (boolean)"},
		{[]string{"call", "run_sql", `{"sql": "FROM towns", "save_as": "t"}`}, 0, `"row_count": 2`},
		{[]string{"call", "undo"}, 0, `"undone": "saving t@1"`},
		{[]string{"call", "run_sq"}, 1, "Did you mean run_sql"},
		{[]string{"call", "run_sql", "{"}, 1, `"code":"invalid_argument"`},
		{[]string{"sql", "FROM twons"}, 1, "error (not_found)"},
		{[]string{"sql", "--format", "xml", "SELECT 1"}, 1, "geojson"},
		{[]string{"overview"}, 0, "towns    vector     2  EPSG:4326"},
		{[]string{"doctor"}, 0, "ok    engine"},
		{[]string{"doctor", "--root", filepath.Join(root, "missing")}, 1, "is not a folder"},
	} {
		code, stdout, stderr := run(t, root, "", c.args...)
		if code != c.code || !strings.Contains(stdout+stderr, c.says) ||
			c.args[0] == "call" && stdout[0] == '{' && !json.Valid([]byte(stdout)) {
			t.Errorf("%q: exit %d\n%s%s", c.args, code, stdout, stderr)
		}
	}
}

func TestAJobWhoseProcessWasKilledSaysSo(t *testing.T) {
	root := newRoot(t)
	victim := exec.CommandContext(t.Context(), os.Args[0], "call", "run_sql",
		`{"sql": "SELECT sum(hash(i)) FROM range(1000000000000) t(i)", "save_as": "x"}`, "--root", root)
	victim.Env = append(os.Environ(), "RUN_AS_ALIDADE=1")
	if err := victim.Start(); err != nil {
		t.Fatal(err)
	}
	app := apptest.Open(t, "tester", root)
	for deadline := time.Now().Add(time.Minute); !strings.Contains(app.Call("get_job", nil).Text, "running") &&
		time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
	}
	job := app.Call("get_job", nil).
		Is(`{"jobs":[{"state":"running","caller":"cli"}]}`).Value["jobs"].([]any)[0].(map[string]any)
	_ = victim.Process.Kill()
	_ = victim.Wait()
	app.Call("get_job", apptest.Args{"job_id": job["job_id"]}).
		Is(`{"state":"failed","result":{"error":{"code":"unavailable"}}}`)
	app.Call("status", nil).Is(`{"saved_datasets":0}`)
}

func TestEveryUseOfAStaleResultSaysSo(t *testing.T) {
	root := newRoot(t)
	put(t, filepath.Join(root, "spots.csv"), "n,lon,lat\n1,10,60\n2,10.01,60.01\n")
	run(t, root, "", "call", "run_sql", `{"sql": "FROM spots", "save_as": "kept"}`)
	run(t, root, "", "call", "run_operation",
		`{"operation": "kernel_density", "params": {"input": "spots", "radius": 500}, "save_as": "heat"}`)
	put(t, filepath.Join(root, "spots.csv"), "n,lon,lat\n1,10,60\n")
	for _, command := range [][]string{
		{"sql", "FROM kept"},
		{"call", "export_data", `{"dataset": "heat", "path": "heat.tif"}`},
		{"call", "run_operation", `{"operation": "sample_raster", "params": {"points": "towns", "raster": "heat"}}`},
	} {
		_, stdout, stderr := run(t, root, "", command...)
		if !strings.Contains(stdout+stderr, "@1 is stale: spots.csv has changed") {
			t.Errorf("%v gives %s%s", command, stdout, stderr)
		}
	}
}
