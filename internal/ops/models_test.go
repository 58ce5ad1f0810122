package ops_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// models is what testdata/models.py wrote: SciPy's, scikit-image's, Shapely's, PyKrige's, statsmodels' and PySAL's.
type models struct {
	Points, Grid [][]float64
	Cells        map[string][]float64
	Regression   json.RawMessage
	LocalI       []float64 `json:"local_i"`
	LocalP       []float64 `json:"local_p"`
	MedianSites  []int     `json:"median_sites"`
	CoveredShare float64   `json:"covered_share"`
}

// newModels has the inputs as samples and grid.tif.
func newModels(t *testing.T) (b *bench, m models) {
	t.Helper()
	text, err := os.ReadFile("testdata/models.json")
	if err != nil || json.Unmarshal(text, &m) != nil {
		t.Fatal("models.json cannot be read", err)
	}
	b = newBench(t)
	var rows []string
	for i, p := range m.Points {
		rows = append(
			rows,
			fmt.Sprintf("(%d, %v, %v, %v, ST_Point(%f, %f, 4547))", i, p[2], p[3], p[4], 500000+p[0], 3400000+p[1]),
		)
	}
	b.Save("samples", "FROM (VALUES "+strings.Join(rows, ", ")+") t(id, a, b, v, geom)")
	tiff(
		t,
		b.App,
		"grid.tif",
		rowsOf(12, 9, func(x, y float64) float64 { return m.Grid[8-int(y)][int(x)] }),
		onZone(120, 90),
	)
	return b, m
}

func (b *bench) hasCells(t *testing.T, dataset string, want []float64) {
	t.Helper()
	b.Call("export_data", args{"dataset": dataset, "path": "out/last.tif", "overwrite": true})
	_, cells := cellsOf(t, b.Path("out/last.tif"))
	for i := range max(len(want), len(cells)) {
		if !(math.Abs(cells[i]-want[i]) < 1e-4) {
			t.Fatalf("cell %d of %s is %v, want %v", i, dataset, cells[i], want[i])
		}
	}
}

func (b *bench) saveOnZone(name string, shapes ...string) {
	var rows []string
	for i, text := range shapes {
		shape, _, _ := geom.ParseText(text)
		shape = shape.MapVertices(func(v []float64) { v[0], v[1] = v[0]+500000, v[1]+3400000 })
		rows = append(rows, fmt.Sprintf("(%d, ST_GeomFromText('%s', 4547))", i+1, shape.WKT()))
	}
	b.Save(name, "FROM (VALUES "+strings.Join(rows, ", ")+") t(i, geom)")
}

func TestRasterModelsAgreeWithOtherPrograms(t *testing.T) {
	b, want := newModels(t)
	for _, statistic := range []string{"mean", "sum", "max", "std", "median"} {
		b.run("focal_statistics", `{"raster":"grid.tif","radius":25,"statistic":"`+statistic+`"}`)
		b.hasCells(t, "r", want.Cells[statistic])
	}
	b.saveOnZone("things", "POLYGON((12 13,58 21,31 66,12 13))", "LINESTRING(-40 120,170 71)", "POINT(99 -7)")
	b.run("distance_raster", `{"input":"things","like":"grid.tif","field":"i"}`)
	b.hasCells(t, "r", want.Cells["distance"])
	b.saveOnZone("corners", "POINT(5 5)", "POINT(115 85)", "POINT(115 5)")
	b.run("sample_raster", `{"raster":"r_nearest","points":"corners"}`)
	b.SQL("SELECT #2 FROM r").Rows(`[[1],[2],[3]]`)

	b.saveOnZone("start", "POINT(5 5)")
	b.run("cost_distance", `{"cost":"grid.tif","sources":"start","destinations":"corners"}`)
	b.hasCells(t, "r", want.Cells["cost"])
	b.SQL("SELECT cost, ST_X(ST_StartPoint(geom)), ST_X(ST_EndPoint(geom)) FROM r_paths WHERE i = 2").
		Near(fmt.Sprintf(`{"rows":[[%v,500115,500005]]}`, want.Cells["cost"][11]), 1e-4)

	b.run("interpolate", `{"input":"samples","field":"v","method":"kriging","like":"grid.tif",
		"variogram":{"model":"exponential","partial_sill":30,"range":70,"nugget":2}}`)
	b.hasCells(t, "r", want.Cells["kriged"])
	b.hasCells(t, "r_variance", want.Cells["variance"])
}

func TestAFittedVariogramBeatsInverseDistanceOnASmoothField(t *testing.T) {
	b, _ := newModels(t)
	b.Save("smooth", "SELECT sin(ST_X(geom) / 30) + cos(ST_Y(geom) / 25) AS v, geom FROM samples")
	miss := func(method string) float64 {
		reply := b.run("interpolate", `{"input":"smooth","field":"v","like":"grid.tif","method":"`+method+`"}`)
		return reply.Value["values"].(map[string]any)["leave_one_out_rmse"].(float64)
	}
	if kriged, weighted := miss("kriging"), miss("idw"); kriged > 0.8*weighted {
		t.Errorf("kriging misses by %g, and inverse distance by %g", kriged, weighted)
	}
}

func TestNodataIsABarrierEvenOnADiagonal(t *testing.T) {
	b := newBench(t)
	tiff(t, b.App, "wall.tif", "0 1 1;1 0 1;1 1 0", onZone(30, 30)+" -a_nodata 0")
	b.saveOnZone("start", "POINT(5 5)")
	b.saveOnZone("beyond", "POINT(25 25)")
	b.run(
		"cost_distance",
		`{"cost":"wall.tif","sources":"start","destinations":"beyond"}`,
	).Says(
		"1 destination has no path",
	)
	b.has(t, "- - -; 10 - -; 0 10 -")
	b.run("focal_statistics", `{"raster":"wall.tif","radius":10,"statistic":"sum"}`)
	b.has(t, "- 2 3; 2 - 2; 3 2 -")
}

func TestDistancesOnALonLatGridAreOverTheSurface(t *testing.T) {
	b := newBench(t)
	tiff(t, b.App, "north.tif", "1 1;1 1", "-a_srs EPSG:4326 -a_ullr 0 70 40 50")
	b.Save("port", "SELECT ST_Transform(ST_Point(-20, 40, 4326), 3857) AS geom")
	b.run("distance_raster", `{"input":"port","like":"north.tif"}`)
	b.Call("run_operation", args{"operation": "raster_to_point", "params": args{"raster": "r"}, "save_as": "c"})
	b.SQL("SELECT max(abs(value / ST_Distance(geom, ST_Point(-20, 40, 4326)) - 1)) < 2e-4 FROM c").Rows(`[[true]]`)
}

func TestStatisticsAgreeWithOtherPrograms(t *testing.T) {
	b, want := newModels(t)
	b.run("regression", `{"input":"samples","field":"v","predictors":["a","b"]}`).
		Near(`{"values":`+string(want.Regression)+`}`, 1e-6)
	b.SQL("SELECT abs(sum(residual)) < 1e-8, max(abs(predicted + residual - v)) < 1e-9 FROM r").Rows(`[[true,true]]`)

	b.run("local_morans_i", `{"input":"samples","field":"v","permutations":99999}`)
	for i, row := range b.Call("run_sql", args{"sql": "SELECT local_i, local_p FROM r ORDER BY id", "limit": 40}).Value["rows"].([]any) {
		got := row.([]any)
		// The two programs draw other permutations.
		if math.Abs(got[0].(float64)-want.LocalI[i]) > 1e-6 || math.Abs(got[1].(float64)-want.LocalP[i]) > 0.02 {
			t.Errorf("row %d has %v, want %v and %v", i, got, want.LocalI[i], want.LocalP[i])
		}
	}

	const siting = `{"demand":"samples","weight":"a","candidates":"samples","count":3`
	b.run("locate_facilities", siting+`}`).Is(`{"values":{"optimal":true}}`)
	b.SQL(
		"SELECT id FROM r",
	).Rows(
		fmt.Sprintf("[[%d],[%d],[%d]]", want.MedianSites[0], want.MedianSites[1], want.MedianSites[2]),
	)
	b.Save("built", "FROM r LIMIT 2")
	b.run("locate_facilities", `{"demand":"samples","weight":"a","candidates":"samples","count":1,"existing":"built"}`)
	b.SQL("SELECT id FROM r").Rows(fmt.Sprintf("[[%d]]", want.MedianSites[2]))
	b.run(
		"locate_facilities",
		siting+`,"within":25}`,
	).Near(
		fmt.Sprintf(`{"values":{"covered_share":%v}}`, want.CoveredShare),
		1e-9,
	)
}

func TestManyCandidatesAreExchangedUntilEachTownHasOne(t *testing.T) {
	b := newBench(t)
	// Ten towns of nine places each, whose middles are the best sites.
	b.Save("homes", `SELECT i, ST_Point(500000 + 5000 * town + 10 * (i % 3), 3400000 + 10 * (i // 3), 4547) AS geom
		FROM range(10) a(town), range(9) b(i)`)
	b.run("locate_facilities", `{"demand":"homes","candidates":"homes","count":10}`).Is(`{"values":{"optimal":false}}`)
	b.SQL("SELECT i, served, count(*) FROM r GROUP BY ALL").Rows(`[[4,9,10]]`)
}

func TestModelsRefuseWhatTheyCannotDo(t *testing.T) {
	b, _ := newModels(t)
	b.Save("doubled", "SELECT *, 2 * a + 1 AS c FROM samples")
	tiff(t, b.App, "negative.tif", "1 -1", onZone(120, 90))
	for says, c := range map[string][2]string{
		"follows from the others": {"regression", `{"input":"doubled","field":"v","predictors":["a","c"]}`},
		"not in cells":            {"focal_statistics", `{"raster":"grid.tif","radius":3}`},
		"limit for median":        {"focal_statistics", `{"raster":"grid.tif","radius":900,"statistic":"median"}`},
		"negative":                {"cost_distance", `{"cost":"negative.tif","sources":"samples"}`},
		"only 40 candidates":      {"locate_facilities", `{"demand":"samples","candidates":"samples","count":41}`},
		"method kriging":          {"interpolate", `{"input":"samples","field":"v","variogram":{"model":"gaussian"}}`},
		"positive partial_sill":   {"interpolate", `{"input":"samples","field":"v","method":"kriging","variogram":{"range":5}}`},
	} {
		b.Refuse(fault.InvalidArgument, "run_operation", b.call(c[0], c[1])).Says(says)
	}
}
