package tools_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

func TestShapefileInGBK(t *testing.T) {
	app := sample(t)
	app.Save("land", `SELECT use AS 权属单位名, code AS 权属单位名称, repeat('地', 128) AS 备注, geom FROM plots`)
	app.Call("export_data", args{"dataset": "land", "path": "utf.shp"}).Says("→ 权属单,", "encoding: GBK")
	app.Call("export_data", args{"dataset": "land", "path": "gbk.shp", "encoding": "cp936"}).
		Says("权属单位名称 → 权属单位_2", "cannot hold some values exactly: 2 of 备注")
	app.SQL(`SELECT 权属单位名, 权属单位_2, length(备注) FROM "gbk.shp" LIMIT 1`).Rows(`[["林地", "01", 127]]`).Noted()
	// The bytes are those of iconv's GBK.
	if !strings.Contains(app.Read("gbk.dbf"), "\xc8\xa8\xca\xf4\xb5\xa5\xce\xbb\xc3\xfb\x00C") {
		t.Error("the .dbf does not have the name in GBK")
	}
	app.Save("rare", "SELECT '𠮷田' AS owner, geom FROM plots")
	app.Refuse(fault.InvalidArgument, "export_data", args{"dataset": "rare", "path": "rare.shp", "encoding": "GBK"}).
		Says("owner", "GBK lacks")
	app.Refuse(fault.InvalidArgument, "export_data", args{"dataset": "land", "path": "a.gpkg", "encoding": "GBK"})
	app.Refuse(fault.InvalidArgument, "export_data", args{"dataset": "land", "path": "a.shp", "encoding": "Big5"})
}

func TestFeatureDataset(t *testing.T) {
	app := sample(t)
	app.Call("export_data", args{"dataset": "plots", "path": "out.gdb/规划/plots"}).Is(`{"path": "out.gdb/规划/plots"}`)
	app.Refuse(fault.InvalidArgument, "export_data", args{"dataset": "towns", "path": "out.gdb/规划/towns"}).
		Says("another CRS")
	app.Call("export_data", args{"dataset": "towns", "path": "out.gdb/规划/towns", "crs": "EPSG:4547"})
	app.Call("export_data", args{"dataset": "plots.geojson", "path": "out.gdb/规划/plots", "overwrite": true})
	app.Call("export_data", args{"dataset": "towns.csv", "path": "out.gdb/loose"})
	app.SQL(`SELECT count(*) FROM "out.gdb/规划/plots"`).Rows("[[2]]")
	app.Refuse(fault.InvalidArgument, "export_data", args{"dataset": "plots", "path": "out.gpkg/group/plots"})
	app.Refuse(fault.InvalidArgument, "export_data", args{"dataset": "plots", "path": `out.gdb/a b/more`})

	listing, err := exec.Command("ogrinfo", "-ro", "-q", app.Path("out.gdb")).CombinedOutput()
	_, group, _ := strings.Cut(string(listing), "Group 规划:")
	if err != nil || !strings.Contains(group, "  Layer: plots") || !strings.Contains(group, "  Layer: towns") ||
		strings.Contains(group, "  Layer: loose") {
		t.Errorf("ogrinfo lists %s (%v)", listing, err)
	}
}
