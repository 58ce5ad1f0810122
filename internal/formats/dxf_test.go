package formats

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// drawing makes a DXF file from groups that are written with spaces for line breaks.
func drawing(header, blocks, entities string) string {
	return strings.Join(strings.Fields(fmt.Sprintf(
		"0 SECTION 2 HEADER %s 0 ENDSEC 0 SECTION 2 BLOCKS %s 0 ENDSEC 0 SECTION 2 ENTITIES %s 0 ENDSEC 0 EOF",
		header, blocks, entities)), "\n") + "\n"
}

func plot(x, y, width, height float64) string {
	return fmt.Sprintf(
		" 0 LWPOLYLINE 8 LOT 90 4 70 1 10 %[1]f 20 %[2]f 10 %[3]f 20 %[2]f 10 %[3]f 20 %[4]f 10 %[1]f 20 %[4]f ",
		x,
		y,
		x+width,
		y+height,
	)
}

func geometriesOf(got dataset) (all []geom.Geometry) {
	for _, row := range got.rows {
		g, _, err := geom.ParseText(row[strings.LastIndex(row, "|")+1:])
		all = append(all, must(g, err))
	}
	return all
}

func wantArea(t *testing.T, got dataset, want float64) {
	t.Helper()
	var area float64
	for _, g := range geometriesOf(got) {
		area += g.Area()
	}
	if math.Abs(area-want) > 1e-4*want {
		t.Errorf("the area is %v, want %v", area, want)
	}
}

func TestDXFInGBK(t *testing.T) {
	dxf := drawing("9 $DWGCODEPAGE 3 ANSI_936", "", "0 POINT 8 界址点 10 1 20 2 0 CIRCLE 8 0 10 0 20 0 40 5")
	got := mustRead(t, put(t, "a.dxf", encode(strings.ReplaceAll(dxf, "\n", "\r\n"), "GBK")), "")
	equal(t, "layers", columnOf(got, "Layer"), []string{"界址点", "0"})
	wantArea(t, got, 25*math.Pi)
	wantNotes(t, got.notes, note.CurvesLinearised)
}

func TestDXFWithPaddedLines(t *testing.T) {
	dxf := strings.ReplaceAll(drawing("", "", plot(500000, 3400000, 10, 20)), "\n", "  \n")
	wantArea(t, mustRead(t, put(t, "a.dxf", dxf), ""), 200)
}

func TestDXFStackedFraction(t *testing.T) {
	got := mustRead(t, put(t, "a.dxf", drawing("", "", `0 MTEXT 8 0 10 1 20 2 1 1\S1/2;m`)), "")
	equal(t, "text", columnOf(got, "Text"), []string{"1 1/2m"})
}

func TestDXFUnits(t *testing.T) {
	for name, c := range map[string]struct {
		header, entities, crs, says string
		area                        float64
	}{
		"a plan in millimetres":         {"9 $INSUNITS 70 4", plot(0, 0, 200000, 300000), "local", "converted", 60000},
		"a yard in metres":              {"9 $INSUNITS 70 6", plot(10, 10, 20, 30), "local", "", 600},
		"a yard in feet":                {"9 $INSUNITS 70 2", plot(0, 0, 100, 100), "local", "feet", 929.0304},
		"an architect's inches":         {"9 $INSUNITS 70 1 9 $LUNITS 70 4", plot(0, 0, 1000, 1000), "local", "inches", 645.16},
		"metres with default inches":    {"9 $INSUNITS 70 1", plot(0, 0, 1000, 1000), "", "nothing bears", 1e6},
		"metres with the default unit":  {"9 $INSUNITS 70 4", plot(0, 0, 200, 300), "", "nothing bears", 60000},
		"a survey with the default":     {"9 $INSUNITS 70 4", plot(39500000, 3400000, 20, 30), "", "EPSG:4527", 600},
		"millimetres on a map grid":     {"9 $INSUNITS 70 4", plot(5e8, 3.4e9, 20000, 30000), "", "converted", 600},
		"feet on a state plane":         {"9 $INSUNITS 70 2", plot(980000, 200000, 20, 30), "", "left as they are", 600},
		"degrees with the default unit": {"9 $INSUNITS 70 1", plot(116.4071, 39.9042, 0.002, 0.003), "", "", 6e-6},
		"no unit":                       {"", plot(0, 0, 20, 30), "", "", 600},
		"a survey with a stray point": {
			"9 $INSUNITS 70 4",
			"0 POINT 8 0 10 0 20 0" + plot(5e5, 3.4e6, 20, 30) + plot(5.1e5, 3.4e6, 20, 30) + plot(5.2e5, 3.4e6, 20, 30),
			"", "left as they are", 1800,
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := mustRead(t, put(t, "a.dxf", drawing(c.header, "", c.entities)), "")
			wantArea(t, got, c.area)
			equal(t, "CRS", got.schema.CRS, c.crs)
			if c.says == "" {
				wantNotes(t, got.notes)
			}
			wantSaid(t, got.notes, c.says)
		})
	}
}

func TestDXFBlocks(t *testing.T) {
	blocks := "0 BLOCK 8 0 2 TREE 70 2 10 0 20 0 0 CIRCLE 8 0 10 0 20 0 40 1 0 ENDBLK " +
		"0 BLOCK 8 0 2 SURVEY 70 0 10 0 20 0" + plot(0, 0, 2, 3) + "0 TEXT 8 0 10 1 20 1 1 A" + plot(5, 0, 1, 1) + "0 ENDBLK"
	got := mustRead(t, put(t, "a.dxf", drawing("", blocks,
		`0 INSERT 5 1A 8 TREES 66 1 2 TREE 10 7 20 8 0 ATTRIB 8 0 10 0 20 0 1 12.5 2 HEIGHT `+
			`0 ATTRIB 8 0 10 0 20 0 1 \U+6A1F 2 KIND 0 SEQEND `+
			"0 INSERT 5 1B 8 TREES 2 TREE 10 -9 20 8 210 0 220 0 230 -1 "+
			"0 INSERT 5 1C 8 PLOTS 2 SURVEY 10 100 20 100 41 10 42 10")), "")
	equal(t, "handles", columnOf(got, "EntityHandle"), []string{"1A", "1B", "1C"})
	equal(t, "blocks", columnOf(got, "Block"), []string{"TREE", "TREE", "SURVEY"})
	equal(t, "attributes", columnOf(got, "HEIGHT")[0]+columnOf(got, "KIND")[0], "12.5樟")
	shapes := geometriesOf(got)
	equal(t, "points", [][]float64{shapes[0].Coords[:2], shapes[1].Coords[:2]}, [][]float64{{7, 8}, {9, 8}})
	wantArea(t, got, 700)
}

func TestDXFLeavesOutWhatIsNotOnTheGround(t *testing.T) {
	hatch := func(x int) string {
		return fmt.Sprintf("0 HATCH 8 FILL 10 0 20 0 30 0 2 SOLID 70 1 71 0 91 1 92 2 72 0 73 1 93 4 "+
			"10 %[1]d 20 0 10 %[2]d 20 0 10 %[2]d 20 30 10 %[1]d 20 30 97 0 75 0 76 1 98 0 ", x, x+20)
	}
	got := mustRead(t, put(t, "a.dxf", drawing("", "", hatch(0)+plot(0, 0, 20, 30)+hatch(50)+
		"0 POLYLINE 8 FRAME 67 1 66 1 70 1 0 VERTEX 10 0 20 0 0 VERTEX 10 420 20 0 0 VERTEX 10 420 20 297 0 SEQEND "+
		"0 POLYLINE 8 PIPE 66 1 70 0 0 VERTEX 10 0 20 0 0 VERTEX 10 4 20 0 0 SEQEND "+
		`0 TEXT 8 NAMES 10 5 20 5 1 Mi\U+006cl 0 SPLINE 8 0 71 3 74 2 11 0 21 0 11 1 21 1 `+
		"0 ACAD_PROXY_ENTITY 8 ODD")), "")
	equal(t, "layers", columnOf(got, "Layer"), []string{"LOT", "FILL", "PIPE", "NAMES"})
	equal(t, "label", columnOf(got, "Text"), []string{"NULL", "NULL", "NULL", "Mill"})
	wantArea(t, got, 1200)
	wantSaid(t, got.notes, "Paper space", "hatch", "SPLINE", "ACAD_PROXY_ENTITY")
}

func TestDXFIsWrittenWithLayersAndLabels(t *testing.T) {
	out := output(
		[]layer.Field{
			{Name: "layer", Type: layer.Text},
			{Name: "text", Type: layer.Text},
			{Name: "n", Type: layer.Int},
		},
		[]any{"宗地", "一号\n0\nEOF", int64(1), "POLYGON((0 0,20 0,20 30,0 30,0 0),(1 1,2 1,2 2,1 1))"},
		[]any{"a/b", nil, int64(2), "LINESTRING Z(0 0 1,3 4 2)"},
		[]any{"a:b", nil, int64(3), "MULTIPOINT(1 2,3 4)"},
		[]any{nil, nil, int64(4), ""},
	)
	out.Geographic, out.Schema.CRS = false, "EPSG:4547"
	path, notes := mustWrite(t, "a.dxf", out)
	wantSaid(t, notes, "fields: n", "EPSG:4547", "hole", "1 row", "a/b → a_b")
	got := mustRead(t, path, "")
	equal(
		t,
		"entities",
		strings.Join(columnOf(got, "Entity"), " "),
		"POLYLINE POLYLINE TEXT TEXT TEXT POLYLINE POINT POINT",
	)
	layers := columnOf(got, "Layer")
	equal(t, "layers", []any{layers[0], layers[5], layers[6] != layers[5]}, []any{"宗地", "a_b", true})
	equal(t, "label", columnOf(got, "Text")[2:5], []string{"一号", "0", "EOF"})
	equal(t, "in GBK", strings.Contains(contentOf(path), encode("宗地", "GBK")), true)
	equal(t, "line", geometriesOf(got)[5].Coords, []float64{0, 0, 1, 3, 4, 2})
	wantArea(t, got, 600.5)
}
