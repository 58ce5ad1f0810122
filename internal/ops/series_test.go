package ops_test

import (
	"os/exec"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

func TestBandsOfASeriesGoByTheirDates(t *testing.T) {
	b := newBench(t)
	b.Write("t.cdl", `netcdf t { dimensions: time = 3; lat = 2; lon = 3; nv = 2;
		variables: float lon(lon); lon:units = "degrees_east"; float lat(lat); lat:units = "degrees_north";
			double time(time); time:units = "days since 1999-12-01"; time:bounds = "ends"; double ends(time, nv);
			float t(time, lat, lon); t:units = "K"; t:cell_methods = "time: mean";
		data: lon = 0.1, 120.1, 240.1; lat = -30, 30; time = 15.5, 46.5, 76.5; ends = 0, 31, 31, 62, 62, 91;
			t = 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 9; }`)
	if said, err := exec.Command("ncgen", "-o", b.Path("t.nc"), b.Path("t.cdl")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	b.Call("describe_data", args{"dataset": "t.nc"}).
		Says("time: mean", "from 1999-12-01 to 2000-01-01").Is(`{"extent_lonlat": [-180, -60, 180, 60]}`)
	b.Save("west", "SELECT ST_Point(-120, 30, 4326) AS geom")
	for band, want := range map[string]string{"1999": "1", "2000-01": "2", "2000-02-15": "9", "2": "2"} {
		b.run("sample_raster", `{"raster": "t.nc", "points": "west", "band": "`+band+`"}`).Says("in K")
		b.SQL("SELECT * EXCLUDE (geom) FROM r").Rows("[[" + want + "]]")
	}
	b.Refuse(
		fault.InvalidArgument,
		"run_operation",
		b.call(
			"sample_raster",
			`{"raster": "t.nc", "points": "west", "band": "2000"}`,
		),
	).Says("2 2000-01-16").Lacks("1999")

	// Three months are not red, green and blue.
	b.Call("create_map", args{"map": "m"})
	b.Call("add_layer", args{"map": "m", "dataset": "t.nc"}).Says("the first of its 3 bands, 1999-12-16")
}
