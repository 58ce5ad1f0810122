package ops_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

// Plots of 100 by 100 m in a row. The second's outline is 2 cm open, and the line that divides the third stops 3 cm
// short of one side and runs 20 cm past the other.
var plotLines = onGrid("line",
	"1, 'LINESTRING(0 0,100 0,100 100,0 100,0 0)'",
	"2, 'LINESTRING(200 0,300 0,300 100,200 100,200 0.02)'",
	"3, "+box(400, 0, 500, 100),
	"4, 'LINESTRING(440 0.03,440 100.2)'")

func TestLinesToPolygons(t *testing.T) {
	b := newBench(t)
	b.Save("lines", plotLines)
	b.Save(
		"numbers",
		onGrid("plot, homes", "'A', 1, 'POINT(50 50)'", "'B', 2, 'POINT(250 50)'", "'C', 3, 'POINT(420 50)'",
			"'D', 4, 'POINT(470 50)'"),
	)
	const result = "SELECT plot, homes, labels, round(ST_Area(geom), 3) FROM r ORDER BY plot"

	b.run("lines_to_polygons", `{"input": "lines", "labels": "numbers"}`).
		Is(`{"values": {"unclosed_ends": 3, "unclosed": "r_unclosed"}}`).
		Says("0.02 m at (500200 3400000", "1 label lies inside no polygon", "labels that differ")
	b.SQL(result).Rows(`[["A", 1, 1, 10000], ["C; D", null, 2, 10000]]`)
	b.SQL("SELECT line, round(gap_m, 6) FROM r_unclosed").Rows("[[2, 0.02], [2, 0.02], [4, 0.03]]")

	const closed = `[["A", 1, 1, 10000], ["B", 2, 1, 10000], ["C", 3, 1, 4000], ["D", 4, 1, 6000]]`
	reply := b.run("lines_to_polygons", `{"input": "lines", "labels": "numbers", "tolerance": "5 cm"}`).
		Is(`{"values": {"unclosed_ends": 0}}`).Says("2 gaps were closed, the widest of 0.03 m")
	if got := warnings(reply); got != "snapped" {
		t.Errorf("the warnings are %s", got)
	}
	b.SQL(result).Rows(closed)

	// In degrees the tolerance is still in metres, and no end lies exactly on another line.
	b.Save("degrees", "SELECT line, ST_Transform(geom, 4490) AS geom FROM lines")
	b.run("lines_to_polygons", `{"input": "degrees", "labels": "numbers", "tolerance": "2.5 cm"}`).Is(`{"rows": 3}`)
	b.run("lines_to_polygons", `{"input": "degrees", "labels": "numbers", "tolerance": "5 cm"}`)
	b.SQL(result).Near(`{"rows": `+closed+`}`, 1e-5)

	b.run("lines_to_polygons", `{"input": "lines", "where": "line = 1"}`).Is(`{"rows": 1}`)
	b.Refuse(fault.InvalidArgument, "run_operation", b.call("lines_to_polygons", `{"input": "numbers"}`))
}

func TestLinesToPolygonsWithAwkwardLines(t *testing.T) {
	b := newBench(t)
	for name, c := range map[string]struct {
		lines            []string
		tolerance, areas string
	}{
		"an island":            {[]string{box(0, 0, 100, 100), box(10, 10, 20, 20)}, "0.001", "100 9900"},
		"a border drawn twice": {[]string{box(0, 0, 10, 10), box(9.9995, 0, 20, 10)}, "0.001", "100 100"},
		"a corner that nearly touches": {
			[]string{box(0, 0, 10, 10), "'LINESTRING(0 10,5 0.0001,10 10)'"}, "0.001", "25 25 50",
		},
		"two ends that meet short of a line": {
			[]string{box(0, 0, 10, 10), "'LINESTRING(0 10,5 0.02)'", "'LINESTRING(5 0.02,10 10)'"}, "0.05", "25 25 50",
		},
		"an arc with steps under the tolerance": {
			[]string{"'LINESTRING(0 0,10 0,10 10,0 10,0 0.04,0 0.03,0 0.02)'"}, "0.05", "100",
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := b.in(t)
			b.Call("run_sql", args{"sql": onGrid("id", "1, "+strings.Join(c.lines, "), (1, ")), "save_as": "drawn",
				"overwrite": true})
			b.run("lines_to_polygons", fmt.Sprintf(`{"input": "drawn", "tolerance": %s}`, c.tolerance))
			b.SQL("SELECT string_agg(round(ST_Area(geom))::int, ' ' ORDER BY ST_Area(geom)) FROM r").
				Rows(fmt.Sprintf("[[%q]]", c.areas))
		})
	}
}

func TestLinesToPolygonsFromADrawing(t *testing.T) {
	b := newBench(t)
	b.Save("drawn", onGrid(`"Layer", "Text"`, "'JZX', NULL, "+box(0, 0, 100, 100),
		"'JZX', NULL, 'LINESTRING(30 0,30 100)'", "'ROAD', NULL, 'LINESTRING(-10 50,110 50)'",
		"'宗地号', '007', 'POINT(10 10)'", "'权利人', '张三', 'POINT(10 20)'", "'宗地号', '008', 'POINT(60 10)'"))
	b.Call("export_data", args{"dataset": "drawn", "path": "plots.dxf"})
	b.run("lines_to_polygons", `{"input": "plots.dxf"}`).Is(`{"rows": 4}`).Says("2 layers", "ROAD")
	b.run("lines_to_polygons", `{"input": "plots.dxf", "where": "Layer = 'JZX'"}`)
	b.SQL("SELECT * EXCLUDE (geom) FROM r").Is(`{"columns": ["polygon", "宗地号", "权利人", "labels"]}`).
		Rows(`[[1, "007", "张三", 2], [2, "008", null, 1]]`)
}
