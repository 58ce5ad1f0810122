package formats

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

const asciiGrid = "ncols 2\nnrows 2\nxllcorner 500000\nyllcorner 100\ncellsize 10\nNODATA_value 255\n10 20\n60 255\n"

func translate(t *testing.T, name string, options ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if !slices.Contains(options, "-ot") {
		options = append(options, "-ot", "Byte")
	}
	run(t, "gdal_translate",
		append([]string{"-a_srs", "EPSG:32632", put(t, "grid.asc", asciiGrid), path}, options...)...)
	return path
}

func TestDescribeRaster(t *testing.T) {
	for name, options := range map[string][]string{
		"a.tif": nil, "a.img": nil, "a.asc": nil, "a.png": {"-co", "WORLDFILE=YES"}, "a.gpkg": {"-ot", "Float32"},
		"a.jp2": {"-co", "REVERSIBLE=YES", "-co", "QUALITY=100"},
	} {
		t.Run(name, func(t *testing.T) {
			path := translate(t, name, options...)
			before := filesIn(filepath.Dir(path), "")
			info := must(describeRaster(path))
			band := info.Bands[0]
			equal(t, "extent", info.Extent, []float64{500000, 100, 500020, 120})
			equal(t, "cell size and statistics", []float64{info.CellSize[1], *band.Min, *band.Max, *band.Mean},
				[]float64{10, 10, 60, 30})
			equal(t, info.CRS, strings.Contains(info.CRS, "32632") || strings.Contains(info.CRS, "UTM zone 32N"), true)
			equal(t, "folder unchanged", maps.Equal(filesIn(filepath.Dir(path), ""), before), true)
			_, err := Open(path, layer.ReadOptions{})
			wantFault(t, err, fault.InvalidArgument)
		})
	}
}

func TestRasterScaleAndOffset(t *testing.T) {
	zipped := put(t, "a.zip",
		zipOf(filesIn(filepath.Dir(translate(t, "a.tif", "-a_scale", "-0.5", "-a_offset", "100")), "")))
	equal(t, "band", string(must(json.Marshal(must(describeRaster(zipped)).Bands[0]))),
		`{"type":"Byte","nodata":"255","scale":-0.5,"offset":100,"min":70,"max":95,"mean":85}`)
}

func TestLargeRasterIsSampled(t *testing.T) {
	band := must(describeRaster(translate(t, "a.tif", "-outsize", "8000", "8000", "-co", "COMPRESS=PACKBITS"))).Bands[0]
	if !band.Sampled || *band.Min != 10 || *band.Max != 60 || *band.Mean < 29 || *band.Mean > 31 {
		t.Errorf("the band is %s", must(json.Marshal(band)))
	}
}

func TestCutRasters(t *testing.T) {
	for _, name := range []string{"a.tif", "a.img", "a.asc", "a.png", "a.jpg", "a.jp2"} {
		t.Run(name, func(t *testing.T) {
			path := translate(t, name, "-outsize", "300", "300", "-r", "bilinear", "-co", "WORLDFILE=YES")
			content := contentOf(path)
			_, err := describeRaster(put(t, path, content[:len(content)*3/4]))
			wantFault(t, err, fault.Unreadable)
		})
	}
}

func TestPictureWithoutWorldFile(t *testing.T) {
	path := translate(t, "a.png", "-co", "WORLDFILE=YES")
	must(0, os.Remove(driver.Stem(path)+".wld"))
	equal(t, "entries", entryNames(t, path), "")
	_, err := describeRaster(path)
	wantFault(t, err, fault.Unreadable)
}

func describeRaster(path string) (layer.RasterInfo, error) {
	r, err := OpenRaster(path, layer.ReadOptions{})
	if err != nil {
		return layer.RasterInfo{}, err
	}
	defer r.Close()
	return r.Describe()
}

func firstCells(t *testing.T, path string) ([]float64, int) {
	t.Helper()
	r := must(OpenRaster(path, layer.ReadOptions{}))
	defer r.Close()
	return must(r.Read(0, r.Whole()))[:2], len(r.Cells(nil).Bands)
}

func TestInfraredThatIsLabelledAlpha(t *testing.T) {
	image := func(fourth string) string {
		dir := t.TempDir()
		put(t, filepath.Join(dir, "a.hdr"), "NROWS 1\nNCOLS 3\nNBANDS 4\nNBITS 8\nLAYOUT BSQ\n")
		path := filepath.Join(dir, "a.tif")
		run(t, "gdal_translate", "-co", "PHOTOMETRIC=RGB", "-co", "ALPHA=YES", "-colorinterp", "red,green,blue,alpha",
			put(t, filepath.Join(dir, "a.bsq"), strings.Repeat("\x05\x06\x07", 3)+fourth), path)
		return path
	}
	red, bands := firstCells(t, image("\x00\x80\xc8"))
	equal(t, "infrared", fmt.Sprint(red, bands), "[5 6] 4")
	red, bands = firstCells(t, image("\x00\xff\xff"))
	equal(t, "alpha", fmt.Sprint(red, bands), "[NaN 6] 3")
}

func TestBareGrids(t *testing.T) {
	grid := put(t, "a.asc", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value -1\n-1 6\n7 8\n")
	bil := filepath.Join(t.TempDir(), "a.bil")
	run(t, "gdal_translate", "-of", "EHdr", grid, bil)
	cells, _ := firstCells(t, bil)
	equal(t, "BIL", fmt.Sprint(cells), "[NaN 6]")

	tile := strings.Repeat("\x80\x00\x01\x02", 1201*1201)[:2*1201*1201]
	cells, _ = firstCells(t, put(t, "tile.hgt.zip", zipOf(map[string]string{"N47E008.hgt": tile})))
	equal(t, "SRTM", fmt.Sprint(cells), "[NaN 258]")

	for _, path := range []string{put(t, bil, contentOf(bil)[:9]), put(t, "N47E008.hgt", tile[:5000]), put(t, "b.bil", "ab")} {
		r, err := OpenRaster(path, layer.ReadOptions{})
		if err == nil {
			_, err = r.Read(0, r.Whole())
			r.Close()
		}
		wantFault(t, err, fault.Unreadable)
	}
}

func TestACutFloatGridIsNoGridOfIntegers(t *testing.T) {
	dir := t.TempDir()
	put(t, filepath.Join(dir, "a.hdr"), "ncols 2\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\nbyteorder MSBFIRST\n")
	cells, _ := firstCells(t, put(t, filepath.Join(dir, "a.flt"), "\x3f\x80\x00\x00\x40\x00\x00\x00"))
	equal(t, "cells", cells, []float64{1, 2})
	_, err := OpenRaster(put(t, filepath.Join(dir, "a.flt"), "\x3f\x80\x00\x00"), layer.ReadOptions{})
	wantFault(t, err, fault.Unreadable)
}

func TestSidecarsThatPlaceARasterElsewhere(t *testing.T) {
	grid := put(t, "a.asc", "ncols 2\nnrows 2\nxllcorner 500000\nyllcorner 3400000\ncellsize 10\n1 2\n3 4\n")
	for _, c := range []struct{ sidecar, content, says string }{
		{"a.tif.aux.xml", "<PAMDataset><GeoTransform>505000,10,0,3400020,0,-10</GeoTransform></PAMDataset>", "500 cells"},
		{"a.tif.aux.xml", "<PAMDataset><SRS>EPSG:4548</SRS></PAMDataset>", "EPSG:4547"},
		{"a.tfw", "10\n0\n0\n-10\n500105\n3400015\n", "its world file"},
		{"a.tfw", "10\n0\n0\n-10\n500005\n3400015\n", ""},
		{"a.tif.aux.xml", "<PAMDataset/>", ""},
	} {
		dir := t.TempDir()
		run(t, "gdal_translate", "-a_srs", "EPSG:4547", grid, filepath.Join(dir, "a.tif"))
		put(t, filepath.Join(dir, c.sidecar), c.content)
		r := must(OpenRaster(filepath.Join(dir, "a.tif"), layer.ReadOptions{}))
		equal(t, c.content, len(r.Notes("a")) > 0, c.says != "")
		wantSaid(t, r.Notes("a"), c.says)
		r.Close()
	}
}
