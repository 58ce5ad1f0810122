package formats

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// netCDF has the format's own library write a file of a kind: nc3, nc6, nc5 or nc4.
func netCDF(t *testing.T, kind, cdl string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.nc")
	run(t, "ncgen", "-k", kind, "-o", path, put(t, "a.cdl", "netcdf a {\n"+cdl+"\n}"))
	return path
}

// gridText gives a raster as operations see it: its extent, and each band's name, unit and cells from the north-west.
func gridText(t *testing.T, path, name string) string {
	t.Helper()
	file, err := OpenRaster(path, layer.ReadOptions{Layer: name, Confine: func(string) error { return nil }})
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	system, _ := crs.Parse(file.CRS)
	r := file.Cells(system)
	text := fmt.Sprintf("%.7g", r.Bounds().Slice())
	for i, band := range r.Bands {
		text += strings.Join(strings.Fields(
			fmt.Sprintf("; %s %s %.6g", band.Description, band.Unit, must(r.Read(i, r.Whole())))), " ")
	}
	return text
}

const lonLat = `double lon(lon); lon:units = "degrees_east"; double lat(lat); lat:units = "degrees_north";`

const packedSeries = `dimensions: time = UNLIMITED; lat = 2; lon = 3; nv = 2;
variables: ` + lonLat + `
 int time(time); time:units = "hours since 2020-02-28 18:00:0.0"; time:bounds = "time_bnds"; int time_bnds(time, nv);
 short t(time, lat, lon); t:units = "K"; t:scale_factor = 0.01f; t:add_offset = 273.;
  t:_FillValue = -32767s; t:missing_value = 32766s; t:valid_range = 150.f, 350.f;
data: lon = 10, 11, 12; lat = 40, 41; time = 6, 36; time_bnds = 0, 6, 6, 36;
 t = 100, 200, 300, 400, _, 32766, -100, 0, 0, 0, 0, 1;`

func TestNetCDFSeries(t *testing.T) {
	for _, kind := range []string{"nc3", "nc6", "nc5", "nc4"} {
		path := netCDF(t, kind, packedSeries)
		equal(t, kind, entryNames(t, path), "t:raster")
		equal(
			t,
			kind,
			gridText(t, path, ""),
			"[9.5 39.5 12.5 41.5]; 2020-02-29 K [277 NaN NaN 274 275 276]; 2020-03-01 06:00 K [273 273 273.01 272 273 273]",
		)
		content := contentOf(path)
		for _, kept := range []int{len(content) - 4, len(content) / 2, 20} {
			_, err := List(put(t, "cut.nc", content[:kept]), layer.ReadOptions{})
			wantFault(t, err, fault.Unreadable)
		}
	}
}

func TestNetCDFLayouts(t *testing.T) {
	for name, c := range map[string]struct{ cdl, want string }{
		"longitude first": {
			`dimensions: lon = 3; lat = 2; variables: ` + lonLat + ` float v(lon, lat);
			data: lon = 10, 11, 12; lat = 41, 40; v = 1, 4, 2, 5, 3, 6;`,
			"[9.5 39.5 12.5 41.5]; v [1 2 3 4 5 6]",
		},
		"0 to 360, with the first column again": {
			`dimensions: lon = 5; lat = 1; variables: ` + lonLat + ` float v(lat, lon);
			data: lon = 0, 90, 180, 270, 360; lat = 0; v = 1, 2, 3, 4, 1;`,
			"[-135 -45 225 45]; v [4 1 2 3]",
		},
		"the western half": {
			`dimensions: lon = 2; lat = 1; variables: ` + lonLat + ` float v(lat, lon);
			data: lon = 359.5, 0.5; lat = 50; v = 1, 2;`,
			"[-1 49.5 1 50.5]; v [1 2]",
		},
		"levels and unwritten cells": {
			`dimensions: level = 2; lat = 1; lon = 2; variables: ` + lonLat + ` int level(level); level:units = "hPa";
			float v(level, lat, lon); data: lon = 1, 2; lat = 0; level = 850, 500; v = 1, 2, 3, _;`,
			"[0.5 -0.5 2.5 0.5]; level=850 hPa [1 2]; level=500 hPa [3 NaN]",
		},
		"unsigned": {
			`dimensions: lat = 1; lon = 2; variables: ` + lonLat + ` short v(lat, lon); v:_Unsigned = "true";
			v:_FillValue = -1s; data: lon = 1, 2; lat = 0; v = -2, -1;`,
			"[0.5 -0.5 2.5 0.5]; v [65534 NaN]",
		},
		"kilometres": {
			`dimensions: y = 1; x = 2; variables: float x(x); x:units = "km"; float y(y); y:units = "km";
			float v(y, x); v:crs = "EPSG:3035"; data: x = 4000.5, 4001.5; y = 3000.5; v = 1, 2;`,
			"[4000000 3000000 4002000 3001000]; v [1 2]",
		},
	} {
		t.Run(name, func(t *testing.T) { equal(t, "grid", gridText(t, netCDF(t, "nc3", c.cdl), ""), c.want) })
	}
}

// The dates are cftime's.
func TestNetCDFCalendars(t *testing.T) {
	for _, c := range []struct{ unit, calendar, count, want string }{
		{"days since 1850-01-01", "noleap", "60000.5", "2014-05-21 12:00"},
		{"days since 1850-01-01", "360_day", "59", "1850-02-30"},
		{"days since 2000-03-01", "360_day", "-61", "1999-12-30"},
		{"days since 1901-02-28", "all_leap", "367", "1902-02-29"},
		{"days since 1900-01-01", "julian", "59", "1900-02-29"},
		{"hours since 1-1-1 00:00:0.0", "standard", "17067072", "1948-01-01"},
		{"days since 0001-01-01", "proleptic_gregorian", "730119", "2000-01-01"},
		{"seconds since 1970-01-01T00:00:00Z", "gregorian", "1600000000", "2020-09-13 12:26:40"},
		{"hours since 2020-01-01 08:00:00 +08:00", "standard", "1", "2020-01-01 01:00"},
		{"months since 1960-01-01", "360", "12.5", "1961-01"},
	} {
		path := netCDF(t, "nc3", fmt.Sprintf(`dimensions: time = 1; lat = 1; lon = 2; variables: `+lonLat+
			` double time(time); time:units = %q; time:calendar = %q; float v(time, lat, lon);
			data: lon = 1, 2; lat = 0; time = %s; v = 1, 2;`, c.unit, c.calendar, c.count))
		equal(t, c.unit+" "+c.calendar, gridText(t, path, ""), "[0.5 -0.5 2.5 0.5]; "+c.want+" [1 2]")
	}
}

func TestNetCDFOffAGridIsPoints(t *testing.T) {
	stations := netCDF(t, "nc3", `dimensions: station = 2; time = 2; name_strlen = 4;
		variables: float lon(station); float lat(station); char name(station, name_strlen); name:cf_role = "timeseries_id";
		int time(time); time:units = "days since 2020-01-01"; float rain(station, time); rain:coordinates = "lat lon";
		data: lon = 350.5, 8; lat = 40, 47; name = "Lis", "Bern"; time = 0, 1; rain = 0.1, _, 3, 4;`)
	equal(t, "entries", entryNames(t, stations), "rain:vector")
	wantRows(t, mustRead(t, stations, ""), "1|2020-01-01T00:00:00|Lis|0.1|POINT(-9.5 40)",
		"2|2020-01-01T00:00:00|Bern|3|POINT(8 47)", "2|2020-01-02T00:00:00|Bern|4|POINT(8 47)")

	uneven := netCDF(t, "nc3", `dimensions: lat = 1; lon = 3; variables: `+lonLat+` float v(lat, lon);
		data: lon = 1, 2, 9; lat = 5; v = 1, 2, 3;`)
	wantRows(t, mustRead(t, uneven, ""), "5|1|1|POINT(1 5)", "5|2|2|POINT(2 5)", "5|9|3|POINT(9 5)")

	rotated := netCDF(t, "nc3", `dimensions: rlat = 1; rlon = 2;
		variables: float rlon(rlon); rlon:standard_name = "grid_longitude"; rlon:units = "degrees_east";
		float rlat(rlat); rlat:standard_name = "grid_latitude"; float lon(rlat, rlon); float lat(rlat, rlon);
		float v(rlat, rlon); v:coordinates = "lon lat"; data: rlon = 0, 1; rlat = 0; lon = 18, 19; lat = 50, 51; v = 1, 2;`)
	wantRows(t, mustRead(t, rotated, ""), "0|0|1|POINT(18 50)", "0|1|2|POINT(19 51)")
}

func TestHDFProducts(t *testing.T) {
	equal(t, "MODIS", gridText(t, "testdata/modis.hdf", ""), "[3000 3000 6000 5000]; NDVI [0.1 0.2 0.3 0.4 0.5 NaN]")
	equal(t, "VIIRS", gridText(t, "testdata/viirs.h5", ""), "[110 39 111.5 40]; lights [100 200 300 400 500 NaN]")
	r := must(OpenRaster("testdata/modis.hdf", layer.ReadOptions{}))
	defer r.Close()
	wantNotes(t, r.Notes("modis"), note.LayoutGuessed)
	equal(t, r.CRS, strings.Contains(r.CRS, "Sinusoidal"), true)

	for _, name := range []string{"modis.hdf", "viirs.h5"} {
		content := contentOf("testdata/" + name)
		_, err := List(put(t, name, content[:len(content)-100]), layer.ReadOptions{})
		wantFault(t, err, fault.Unreadable)
	}
}

func TestHDFThatKeepsDataElsewhereIsRefused(t *testing.T) {
	for _, name := range []string{"link.h5", "storage.h5", "virtual.h5", "element.hdf"} {
		for _, extension := range []string{filepath.Ext(name), ".nc"} {
			_, err := OpenRaster(put(t, "a"+extension, contentOf("testdata/"+name)), layer.ReadOptions{})
			wantFault(t, err, fault.Forbidden)
		}
	}
}

// gribField is one message of temperature, or with the category 1 of humidity, at an hour and a height.
func gribField(t *testing.T, category, hour, height int, grid string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.grib2")
	run(
		t,
		"gdal_translate",
		"-a_srs",
		"EPSG:4326",
		"-ot",
		"Float32",
		"-co",
		"DISCIPLINE=0",
		"-co",
		"INPUT_UNIT=K",
		"-co",
		"IDS=CENTER=7 MASTER_TABLE=2 REF_TIME=2024-07-01T00:00:00Z",
		"-co",
		"PDS_PDTN=0",
		"-co",
		fmt.Sprintf("PDS_TEMPLATE_ASSEMBLED_VALUES=%d 0 2 0 96 0 0 1 %d 103 0 %d 255 0 0", category, hour, height),
		put(t, "a.asc", grid),
		path,
	)
	return contentOf(path)
}

func TestGRIB(t *testing.T) {
	const west, east = "ncols 2\nnrows 2\nxllcorner -10\nyllcorner 40\ncellsize 1\n", "ncols 2\nnrows 2\nxllcorner 100\nyllcorner 0\ncellsize 2\n"
	content := gribField(
		t,
		0,
		0,
		2,
		west+"280 281\n282 283\n",
	) + "\x00\x00\r\n" + gribField(
		t,
		1,
		0,
		2,
		east+"1 2\n3 4\n",
	) +
		gribField(
			t,
			0,
			6,
			2,
			west+"290 291\n292 293\n",
		)
	path := put(t, "a.grb2", content)
	equal(t, "entries", entryNames(t, path), "TMP:raster SPFH:raster")
	equal(t, "temperature", gridText(t, path, "TMP"),
		"[-10 40 -8 42]; 2024-07-01 K [280 281 282 283]; 2024-07-01 06:00 K [290 291 292 293]")
	equal(t, "on a grid of its own", gridText(t, path, "SPFH"), "[100 0 104 4]; 2024-07-01 kg/kg [1 2 3 4]")

	_, err := List(put(t, "a.grb2", content[:len(content)-9]), layer.ReadOptions{})
	wantFault(t, err, fault.Unreadable)
}

func TestGaussianRowsLieAtTheirLatitudes(t *testing.T) {
	entries := must(List("testdata/gaussian.grib", layer.ReadOptions{}))
	equal(t, "editions", len(entries), 2)
	for _, entry := range entries {
		r := must(OpenRaster("testdata/gaussian.grib", layer.ReadOptions{Layer: entry.Name}))
		for i, latitude := range must(r.Read(0, r.Whole())) {
			centre := r.Transform[3] + (float64(i/r.Width)+0.5)*r.Transform[5]
			if math.Abs(centre-latitude) > 0.02*math.Abs(r.Transform[5]) {
				t.Fatalf("%s: the cell of latitude %v lies at %v", entry.Name, latitude, centre)
			}
		}
		r.Close()
	}
}
