package tools_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

func TestParquetPartsAreOneDataset(t *testing.T) {
	app := sample(t)
	part := func(path, crs string) {
		app.Call("export_data", args{"dataset": "towns", "path": "part.parquet", "crs": crs, "overwrite": true})
		app.Write(path, app.Read("part.parquet"))
	}
	part("trips/zone=01/part-0.parquet", "EPSG:4326")
	part("trips/zone=02/part-0.parquet", "EPSG:4326")
	app.Write("trips/_SUCCESS", "")
	app.SQL("SELECT zone, count(*), sum(ST_X(geom)) FROM trips GROUP BY 1 ORDER BY 1").
		Rows(`[["01", 2, 21], ["02", 2, 21]]`)
	part("trips/zone=02/part-1.parquet", "EPSG:4326")
	app.SQL("SELECT count(*) FROM trips").Rows("[[6]]")
	part("trips/zone=03/part-0.parquet", "EPSG:3857")
	app.Refuse(fault.Unreadable, "run_sql", args{"sql": "FROM trips"}).Says("CRS")

	part("layers/roads.parquet", "EPSG:4326")
	part("layers/rivers.parquet", "EPSG:4326")
	app.Call("list_data", args{"filter": "layers"}).Is(`{"datasets": [{"name": "rivers"}, {"name": "roads"}]}`)
}

func TestFileNamesInGBK(t *testing.T) {
	app := sample(t)
	// The bytes are those of 规划/地块.csv.
	app.Write("\xb9\xe6\xbb\xae/\xb5\xd8\xbf\xe9.csv", towns)
	app.Call("list_data", nil).Says("规划/地块.csv")
	app.Save("both", `SELECT count(*) AS n FROM 地块, "规划/地块.csv"`).Rows("[[4]]")
	app.Call("lineage", args{"dataset": "both"}).Says("规划/地块.csv")
}

func TestVRTKeepsToTheRoots(t *testing.T) {
	app := sample(t)
	const grid = "ncols 2\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 10\n"
	outside := filepath.Join(t.TempDir(), "outside.asc")
	app.Write("inside.asc", grid+"1 3\n")
	if err := os.WriteFile(outside, []byte(grid+"7 7\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(outside, app.Path("link.asc")); err != nil {
		t.Fatal(err)
	}
	for name, source := range map[string]string{"a": app.Path("inside.asc"), "b": outside, "c": app.Path("link.asc")} {
		if said, err := exec.Command("gdalbuildvrt", app.Path(name+".vrt"), source).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, said)
		}
	}
	app.Call("describe_data", args{"dataset": "a.vrt"}).Is(`{"raster": {"bands": [{"mean": 2}]}}`)
	app.Write("inside.asc", grid+"10 30\n")
	app.Call("describe_data", args{"dataset": "a.vrt"}).Is(`{"raster": {"bands": [{"mean": 20}]}}`)
	app.Refuse(fault.Forbidden, "describe_data", args{"dataset": "b.vrt"})
	app.Refuse(fault.Forbidden, "describe_data", args{"dataset": "c.vrt"})
}
