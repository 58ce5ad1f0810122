package formats

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

const asciiGridText = "[500000 100 500020 120]; [10 20 60 NaN]"

func TestENVI(t *testing.T) {
	for _, name := range []string{"a.dat", "a.img", "a.bsq", "a"} {
		path := translate(t, name, "-of", "ENVI", "-ot", "Int16", "--config", "GDAL_PAM_ENABLED", "NO")
		want := strings.Replace(asciiGridText, ";", "; Band 1", 1)
		equal(t, name, gridText(t, path, ""), want)
		equal(t, name+" zipped", gridText(t, put(t, "a.zip", zipOf(filesIn(filepath.Dir(path), "in/"))), ""), want)
		_, err := describeRaster(put(t, path, contentOf(path)[:6]))
		wantFault(t, err, fault.Unreadable)
	}
}

// arcInfoGrid has the files of a grid of 2 by 2 floats in one tile. No free program writes the format.
func arcInfoGrid() map[string]string {
	packed := func(values ...any) string {
		var out bytes.Buffer
		for _, value := range values {
			must(0, binary.Write(&out, binary.BigEndian, value))
		}
		return out.String()
	}
	withHeader := func(body string) string {
		return packed(int32(9994), uint32(0xfffffc14), [16]byte{}, int32(50+len(body)/2), [72]byte{}) + body
	}
	return map[string]string{
		"hdr.adf": "GRID1.2\x00" + packed([8]byte{}, int32(2), int32(1), [232]byte{}, 10.0, 10.0, [16]byte{},
			int32(1), int32(1), int32(2), int32(1), int32(2)),
		"dblbnd.adf":   packed(500000.0, 100.0, 500020.0, 120.0),
		"sta.adf":      packed(10.0, 60.0, 30.0, 26.5),
		"w001001x.adf": withHeader(packed(int32(50), int32(8))),
		"w001001.adf":  withHeader(packed(int16(8), []float32{10, 20, 60, -3.4028234663852886e38})),
		"prj.adf":      "Projection UTM\nZone 32\nDatum WGS84\nUnits METERS\nParameters\n",
	}
}

func TestArcInfoGrid(t *testing.T) {
	folder, zipped := filepath.Join(t.TempDir(), "dem"), map[string]string{"info/arc.dir": ""}
	must(0, os.Mkdir(folder, 0o700))
	for name, content := range arcInfoGrid() {
		put(t, filepath.Join(folder, name), content)
		zipped["dem/"+name] = content
	}
	for _, path := range []string{folder, put(t, "a.zip", zipOf(zipped)), put(t, "dem.zip", zipOf(arcInfoGrid()))} {
		equal(t, path, gridText(t, path, ""), asciiGridText)
	}
	system := must(describeRaster(folder)).CRS
	equal(t, system, strings.Contains(system, "32632") || strings.Contains(system, "UTM zone 32N"), true)

	put(t, filepath.Join(folder, "w001001.adf"), arcInfoGrid()["w001001.adf"][:110])
	_, err := describeRaster(folder)
	wantFault(t, err, fault.Unreadable)
}

func TestVRT(t *testing.T) {
	dir := t.TempDir()
	tile := func(name string, west, size int, cells string) string {
		grid := fmt.Sprintf(
			"ncols 2\nnrows 1\nxllcorner %d\nyllcorner 0\ncellsize %d\nNODATA_value -1\n%s\n",
			west,
			size,
			cells,
		)
		run(
			t,
			"gdal_translate",
			"-a_srs",
			"EPSG:32632",
			"-a_scale",
			"0.5",
			put(t, "a.asc", grid),
			filepath.Join(dir, name),
		)
		return filepath.Join(dir, name)
	}
	a, b, far := tile("a.tif", 0, 10, "2 4"), tile("b.tif", 10, 10, "-1 6"), tile("far.tif", 40, 10, "8 10")
	path := filepath.Join(dir, "a.vrt")
	for want, args := range map[string][]string{
		"[0 0 60 10]; [1 2 3 NaN 4 5]":        {path, a, b, far},
		"[0 0 30 10]; [1 2 NaN]; [NaN NaN 3]": {"-separate", path, a, b},
		"[0 0 20 10]; [1 1 2 2 1 1 2 2]":      {"-tr", "5", "5", path, a},
	} {
		run(t, "gdalbuildvrt", args...)
		equal(t, fmt.Sprint(args), gridText(t, path, ""), want)
	}
	anywhere := layer.ReadOptions{Confine: func(string) error { return nil }}
	equal(t, "parts", must(Parts(path, anywhere)), []string{a, path})

	_, err := OpenRaster(path, layer.ReadOptions{Confine: func(string) error { return errors.New("outside") }})
	wantFault(t, err, fault.Forbidden)
	_, err = OpenRaster(put(t, "a.zip", zipOf(map[string]string{"a.vrt": contentOf(path)})), anywhere)
	wantFault(t, err, fault.Forbidden)
	_, err = OpenRaster(
		put(t, "url.vrt", strings.Replace(contentOf(path), "a.tif", "/vsicurl/"+tripwire(t), 1)),
		anywhere,
	)
	wantFault(t, err, fault.Forbidden)

	_, err = OpenRaster(put(t, "moved.vrt", contentOf(path)), anywhere)
	wantFault(t, err, fault.Unreadable)
	run(t, "gdalwarp", "-overwrite", "-t_srs", "EPSG:4326", a, path)
	_, err = OpenRaster(path, anywhere)
	wantFault(t, err, fault.Unreadable)
}

func TestPlacementChoosesBetweenARasterAndItsSidecar(t *testing.T) {
	path := translate(t, "a.tif")
	put(t, path+".aux.xml", "<PAMDataset><GeoTransform>505000,10,0,120,0,-10</GeoTransform></PAMDataset>")
	for placement, west := range map[string]float64{"": 505000, "aux": 505000, "file": 500000} {
		r := must(OpenRaster(path, layer.ReadOptions{Placement: placement}))
		equal(
			t,
			placement,
			[]any{r.Transform[0], r.CRS, len(r.Notes("a")) > 0},
			[]any{west, "EPSG:32632", placement == ""},
		)
		r.Close()
	}
	for _, placement := range []string{"world_file", "other"} {
		_, err := OpenRaster(path, layer.ReadOptions{Placement: placement})
		wantFault(t, err, fault.InvalidArgument)
	}
}

func TestMBTiles(t *testing.T) {
	path := convert(t, places, "a.mbtiles", "-dsco", "MAXZOOM=14", "-nln", "places")
	equal(t, "entries", entryNames(t, path), "places:vector")
	got := mustRead(t, path, "places")
	equal(t, "names", len(columnOf(got, "name")), 2)
	equal(t, "CRS", got.schema.CRS, "EPSG:3857")
	wantNotes(t, got.notes, note.Lossy)
	execSQL(path, "UPDATE tiles SET tile_data = substr(tile_data, 1, 30)")
	_, err := read(path, layer.ReadOptions{})
	wantFault(t, err, fault.Unreadable)

	picture := filepath.Join(t.TempDir(), "b.mbtiles")
	run(t, "gdal_translate", "-outsize", "256", "256", "-a_nodata", "none", "-a_srs", "EPSG:3857",
		"-a_ullr", "0", "9783.939620502561", "9783.939620502561", "0", translate(t, "a.tif"), picture)
	band := must(describeRaster(picture)).Bands[0]
	equal(t, "mean", *band.Mean, (10+20+60+255)/4.0)
	equal(t, "files", len(filesIn(filepath.Dir(picture), "")), 1)
}
