package formats

import (
	"compress/gzip"
	"io"
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// needProgram is for those that only conda-forge packages, which `make test` installs where it can.
func needProgram(t *testing.T, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		t.Skip(name, "is not installed")
	}
}

func TestLAS(t *testing.T) {
	for name, rest := range map[string]string{"old.las": "|0|0|0", "new.las": "", "new.laz": ""} {
		t.Run(name, func(t *testing.T) {
			if name == "new.laz" {
				needProgram(t, "laszip")
			}
			got := mustRead(t, "testdata/"+name, "")
			wantRows(t, got, "12.34|2|100|1|1|7|0"+rest+"|POINT Z (500000.07 3400000.5 12.34)",
				"30|6|200|2|3|7|0"+rest+"|POINT Z (500010 3400010 30)")
			equal(t, "CRS", got.schema.CRS, "EPSG:32650")
			wantSaid(t, got.notes, "1 point as withheld")

			content := contentOf("testdata/" + name)
			_, err := read(put(t, name, content[:len(content)-40]), layer.ReadOptions{})
			wantFault(t, err, fault.Unreadable)
		})
	}
}

func TestDWG(t *testing.T) {
	needProgram(t, "dwg2dxf")
	got := mustRead(t, "testdata/plot.dwg", "")
	wantArea(t, got, 5000)
	equal(t, "text", columnOf(got, "Text")[1], "Lot 7")
	equal(t, "layer", columnOf(got, "Layer")[0], "JZD")
	for _, content := range []string{contentOf("testdata/plot.dwg")[:2000], "not a drawing"} {
		_, err := read(put(t, "a.dwg", content), layer.ReadOptions{})
		wantFault(t, err, fault.Unreadable)
	}
}

func personalGeodatabase() string {
	return string(must(io.ReadAll(must(gzip.NewReader(strings.NewReader(contentOf("testdata/survey.mdb.gz")))))))
}

func TestPersonalGeodatabase(t *testing.T) {
	path := put(t, "a.mdb", personalGeodatabase())
	equal(t, "entries", entryNames(t, path), "地类图斑:vector --version:table owners:table")
	got := mustRead(t, path, "地类图斑")
	equal(t, "fields", got.fields(), "OBJECTID BIGINT, DLBM VARCHAR, 面积 DOUBLE, checked BOOLEAN, surveyed TIMESTAMP")
	equal(t, "CRS", strings.Contains(got.schema.CRS, "114E") || got.schema.CRS == "EPSG:4547", true)
	equal(t, "alias and code", []string{got.schema.Fields[1].Alias, got.schema.Fields[1].Domain.Codes[0].Label},
		[]string{"地类编码", "水田"})
	equal(t, "first", strings.Split(got.rows[0], "|POLYGON")[0], "1|0101|9900.125|true|2019-12-31T08:30:00")
	equal(t, "last", got.rows[2], "3|NULL|0|false|NULL")
	got.rows = got.rows[:2]
	wantArea(t, got, 9900+10000+math.Pi*50*50/2)
	wantNotes(t, got.notes, note.CurvesLinearised)
	wantRows(t, mustRead(t, path, "owners"), "张三, \"甲\"\n乙")
	equal(t, "files", len(filesIn(filepath.Dir(path), "")), 1)

	_, err := read(path, layer.ReadOptions{Layer: "--version"})
	wantFault(t, err, fault.Unreadable)
	for _, kept := range []int{len(personalGeodatabase()) - 2*4096, 20 * 4096, 5000} {
		_, err := read(put(t, "a.mdb", personalGeodatabase()[:kept]), layer.ReadOptions{Layer: "地类图斑"})
		wantFault(t, err, fault.Unreadable)
	}
}

func TestAMissingConverterIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for path, advice := range map[string]string{
		"testdata/plot.dwg": "LibreDWG", "testdata/new.laz": "LASzip", put(t, "a.mdb", personalGeodatabase()): "mdbtools",
	} {
		_, err := List(path, layer.ReadOptions{})
		wantFault(t, err, fault.Unavailable)
		equal(t, path, strings.Contains(fault.From(err).Hint, advice), true)
	}
}
