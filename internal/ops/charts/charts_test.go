package charts_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/testkit/apptest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

// table has Anscombe's first set, whose line is y = 3 + 0.5 x with an R² of 0.667.
const table = `name,day,x,y
a,2020-01-01,10,8.04
b,2020-02-01,8,6.95
c,2020-03-01,13,7.58
d,2020-04-01,9,8.81
e,2020-05-01,11,8.33
f,2020-06-01,14,9.96
g,2020-07-01,6,7.24
h,2020-08-01,4,4.26
i,2020-09-01,12,10.84
j,2020-10-01,7,4.82
<k>,2021-11-01,5,5.68
`

func chart(t *testing.T, params string) apptest.Args {
	t.Helper()
	var given apptest.Args
	if err := json.Unmarshal([]byte("{"+params+"}"), &given); err != nil {
		t.Fatal(err)
	}
	return apptest.Args{"operation": "chart", "params": given, "overwrite": true}
}

func TestAChartGivesItsFigures(t *testing.T) {
	app := apptest.New(t, map[string]string{"t.csv": table})
	for params, want := range map[string]string{
		`"kind": "scatter", "x": "x", "y": ["y"], "fit": true`: `{"fit": {"slope": 0.5, "intercept": 3, "r_squared": 0.667, "count": 11}}`,
		`"kind": "histogram", "x": "x", "bins": 2`:             `{"edges": [4, 9, 14], "counts": [5, 6]}`,
		`"kind": "box", "y": ["x"]`:                            `{"boxes": {"all": {"low": 4, "first_quartile": 6.5, "median": 9, "third_quartile": 11.5, "high": 14}}}`,
	} {
		reply := app.Call("run_operation", chart(t, `"input": "t", `+params)).Near(`{"values": `+want+`}`, 0.001)
		if reply.Picture == nil {
			t.Errorf("%s shows no picture", params)
		}
	}
}

func TestEveryKindIsWrittenInEveryFormat(t *testing.T) {
	app := apptest.New(t, map[string]string{"t.csv": table})
	for params, text := range map[string]string{
		`"kind": "bar", "x": "name", "y": ["y"], "y_title": "Up"`: ">&lt;k&gt;<",
		`"kind": "stacked", "x": "name", "y": ["x", "y"]`:         ">j<",
		`"kind": "column", "x": "name", "y": ["x", "y"]`:          ">14<",
		`"kind": "pie", "x": "name", "y": ["x"]`:                  "14.1",
		`"kind": "line", "x": "day", "y": ["y"]`:                  ">2021-01<",
		`"kind": "profile", "x": "x", "y": ["y"]`:                 ">12<",
	} {
		for path, want := range map[string]string{"c.svg": text, "c.pdf": "%PDF", "c.png": "PNG"} {
			app.Call("run_operation", chart(t, `"input": "t", "path": "`+path+`", `+params))
			if !strings.Contains(app.Read(path), want) {
				t.Errorf("with %s, %s lacks %s", params, path, want)
			}
		}
	}
	app.Call("lineage", apptest.Args{"dataset": "c.svg"}).Says("t.csv")
	for _, params := range []string{
		`"kind": "bar", "x": "name"`, `"kind": "bar", "x": "x", "y": ["name"]`, `"kind": "pie", "x": "name", "y": ["x"], "fit": true`,
		`"kind": "histogram", "x": "x", "path": "c.gif"`,
	} {
		app.Refuse(fault.InvalidArgument, "run_operation", chart(t, `"input": "t", `+params))
	}
}

func TestAProfileFollowsItsLine(t *testing.T) {
	app := apptest.New(t, map[string]string{
		"grid.tmp": "ncols 4\nnrows 2\nxllcorner 178\nyllcorner -1\ncellsize 1\n0 100 200 300\n0 100 200 300\n",
	})
	out, err := exec.Command(
		"gdal_translate",
		"-a_srs",
		"EPSG:4326",
		app.Path("grid.tmp"),
		app.Path("dem.tif"),
	).CombinedOutput()
	if err != nil {
		t.Fatal(err, string(out))
	}
	// Two degrees of the equator, across the antimeridian.
	app.Save("way", "SELECT ST_GeomFromText('LINESTRING(179 0,-179 0)', 4326) AS geom")
	app.Call("run_operation", chart(t, `"input": "way", "kind": "profile", "raster": "dem"`)).
		Near(`{"values": {"length_m": 222638.98, "lowest": 50, "highest": 250}}`, 0.01)
}
