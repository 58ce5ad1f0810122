package formats

import (
	"bytes"
	"compress/gzip"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

func gzipOf(content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write([]byte(content)))
	must(0, w.Close())
	return packed.String()
}

func TestCompressedFiles(t *testing.T) {
	const stops = "name,lon,lat\nMill,10,50\n"
	wantRows(t, mustRead(t, put(t, "a.geojson.GZ", gzipOf(places)), ""), placeRows...)
	wantRows(t, mustRead(t, put(t, "a.csv.gz", gzipOf(stops)+gzipOf("Ford,11,50\n")), ""),
		"Mill|10|50|POINT(10 50)", "Ford|11|50|POINT(11 50)")
	plain := put(t, "a.csv", stops)
	run(t, "bzip2", plain)
	equal(t, "entries", entryNames(t, plain+".bz2"), ":vector")
	wantRows(t, mustRead(t, plain+".bz2", ""), "Mill|10|50|POINT(10 50)")
	equal(t, "short name", Stem(plain+".bz2"), "a")

	for name := range strings.FieldsSeq("a.tar.gz a.gz a.zip.gz a.parquet.gz a.csv.gz.gz") {
		known, _ := Recognise(name, false)
		equal(t, name, known, false)
	}
	whole := gzipOf(stops)
	for _, content := range []string{whole[:len(whole)-3], whole[:20], stops, ""} {
		_, err := read(put(t, "a.csv.gz", content), layer.ReadOptions{})
		wantFault(t, err, fault.Unreadable)
	}
	_, err := read(put(t, "a.csv.gz", gzipOf(strings.Repeat("0", driver.ArchiveRatioFloor+1))), layer.ReadOptions{})
	wantFault(t, err, fault.Limit)
}

func TestTablesInAZip(t *testing.T) {
	feed := put(t, "feed.zip", zipOf(map[string]string{
		"stops.txt":  "stop_id,stop_lat,stop_lon\nA,50,10\n",
		"trips.txt":  "trip_id,route_id\nt,r\n",
		"README.txt": "A feed.",
	}))
	equal(t, "entries", entryNames(t, feed), "stops:vector trips:table")
	wantRows(t, mustRead(t, feed, "stops"), "A|50|10|POINT(10 50)")

	mixed := put(t, "a.zip", zipOf(filesIn(filepath.Dir(convert(t, places, "p.shp")), ""),
		map[string]string{"p.csv": "code,label\n1,one\n", "notes.txt": "a,b\n1,2\n"}))
	equal(t, "entries", entryNames(t, mixed), "p:vector p.csv:table")
	wantRows(t, mustRead(t, mixed, ""), placeRows...)
	wantRows(t, mustRead(t, mixed, "p.csv"), "1|one")
}

func TestCensusLabelsAreNoData(t *testing.T) {
	got := mustRead(t, put(t, "a.csv", "GEO_ID,NAME,S0101_C01_002E\n"+
		"Geography,Geographic Area Name,Estimate!!Total!!Under 5 years\n05US1,A,900\n05US3,B,12000\n"), "")
	equal(t, "fields", got.fields(), "GEO_ID VARCHAR, NAME VARCHAR, S0101_C01_002E BIGINT")
	equal(t, "rows", len(got.rows), 2)
}
