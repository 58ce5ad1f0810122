package formats

import (
	"archive/zip"
	"bytes"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats/archive"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// tripwire is the URL of a loopback server that nothing may call.
func tripwire(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("%s was fetched", r.URL)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestReferencesAreRefused(t *testing.T) {
	url, other := tripwire(t), put(t, "other.geojson", places)
	vrt := `<OGRVRTDataSource><OGRVRTLayer name="places"><SrcDataSource>` + other +
		`</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>`
	entity := `<!DOCTYPE x [<!ENTITY e SYSTEM "file://` + other + `">]>`
	for name, content := range map[string]string{
		"a.vrt": vrt, "vrt.shp": vrt, "vrt.geojson": vrt, "vrt.gpkg": vrt, "vrt.gml": vrt, "vrt.tif": vrt,
		"vrt.zip":       zipOf(map[string]string{"a.vrt": vrt}),
		"disguised.zip": zipOf(map[string]string{"a.shp": vrt}),
		"climbing.zip":  zipOf(map[string]string{`..\a.geojson`: places}),
		"link.kml":      kmlOf("<NetworkLink><Link><href>" + url + "</href></Link></NetworkLink>"),
		"entity.kml":    entity + kmlOf("<Placemark><name>&e;</name></Placemark>"),
		"entity.gml":    "\xff\xfe" + encode(entity+"<a>&e;</a>", "UTF-16LE"),
		"entity.gpx":    entity + "<gpx>&e;</gpx>",
		"crs.geojson": `{"type":"FeatureCollection","features":[],"crs":{"type":"link","properties":{"href":"` +
			url + `"}}}`,
		"view.tab": "!Table\n!Version 100\nOpen Table \"../other\" Hide\nCreate View v As Select * From other",
		"seamless.tab": "!table\nDefinition Table\n Type NATIVE\nbegin_metadata\n\"\\IsSeamless\" = \"TRUE\"\n" +
			"end_metadata",
	} {
		t.Run(name, func(t *testing.T) {
			_, err := read(put(t, name, content), layer.ReadOptions{})
			wantFault(t, err, fault.Forbidden)
		})
	}
}

func TestVirtualTablesAreRefused(t *testing.T) {
	for _, definition := range []string{
		`CREATE VIRTUAL TABLE v USING VirtualText(a)`, `create /**/ virtual table "v USING rtree(" USING VirtualOGR(a)`,
	} {
		path := convert(t, places, "a.gpkg")
		execSQL(path, `PRAGMA writable_schema = ON; INSERT INTO sqlite_master VALUES ('table', `+
			quote(map[bool]string{true: "v USING rtree(", false: "v"}[strings.Contains(definition, "rtree")], "'")+
			`, 'v', 0, '`+definition+`');
			UPDATE sqlite_master SET tbl_name = name WHERE tbl_name = 'v'`)
		_, err := List(path, layer.ReadOptions{})
		wantFault(t, err, fault.Forbidden)
	}
}

func TestLinksAreNotedAndNotFollowed(t *testing.T) {
	url := tripwire(t)
	kml := mustRead(t,
		put(t, "a.kml", kmlOf(kmlPoint+"<NetworkLink><Link><href>"+url+"</href></Link></NetworkLink>")), "")
	wantRows(t, kml, "a|POINT(1 2)")
	wantNotes(t, kml.notes, note.ValuesUnread)

	path := put(
		t,
		"a.gml",
		`<wfs:FeatureCollection xmlns:wfs="http://www.opengis.net/wfs" xmlns:gml="http://www.opengis.net/gml" xmlns:a="urn:a"
		xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
		xsi:schemaLocation="urn:a `+url+
			`?SERVICE=WFS&amp;VERSION=1.1.0&amp;REQUEST=DescribeFeatureType&amp;TYPENAME=a:well">
		<gml:featureMember><a:well><a:owner xlink:href="`+url+`/o.gml#o"/><a:depth>9</a:depth><a:at>
		<gml:Point srsName="urn:ogc:def:crs:EPSG::4547"><gml:pos>3400000 500000</gml:pos></gml:Point></a:at></a:well></gml:featureMember></wfs:FeatureCollection>`,
	)
	gml := mustRead(t, path, "")
	equal(t, gml.rows[0], strings.HasSuffix(gml.rows[0], "9|POINT(500000 3400000)"), true)
	wantNotes(t, gml.notes, note.ValuesUnread)

	put(t, driver.Stem(path)+".xsd",
		`<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:include schemaLocation="/vsicurl/`+url+
			`/a.xsd"/></xs:schema>`)
	wantSaid(t, mustRead(t, path, "").notes, "includes other files")
}

func TestRasterReferencesAreRefused(t *testing.T) {
	other := translate(t, "other.tif")
	vrt := contentOf(translate(t, "a.vrt"))
	for suffix, content := range map[string]string{
		"": vrt, ".ovr": vrt, ".msk": vrt,
		".aux.xml": `<PAMDataset><Metadata domain="OVERVIEWS"><MDI key="OVERVIEW_FILE">` + other +
			`</MDI></Metadata></PAMDataset>`,
	} {
		path := put(t, "a.tif", contentOf(other))
		put(t, path+suffix, content)
		_, err := describeRaster(path)
		wantFault(t, err, fault.Forbidden)
	}
}

func TestArchiveLimits(t *testing.T) {
	for name, c := range map[string]struct {
		members int
		size    uint64
	}{
		"size":    {2, driver.MaxArchiveBytes/2 + 1},
		"ratio":   {1, driver.ArchiveRatioFloor + 1},
		"members": {archive.MaxArchiveMembers + 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			var packed bytes.Buffer
			w := zip.NewWriter(&packed)
			for i := range c.members {
				must(w.CreateRaw(&zip.FileHeader{
					Name:               strconv.Itoa(i) + ".geojson",
					Method:             zip.Deflate,
					UncompressedSize64: c.size,
				}))
			}
			must(0, w.Close())
			_, err := List(put(t, "a.zip", packed.String()), layer.ReadOptions{})
			wantFault(t, err, fault.Limit)
		})
	}
}

func TestGDALPathsAreOnlyFileNames(t *testing.T) {
	_, err := Open("/vsicurl/"+tripwire(t)+"/a.fgb", layer.ReadOptions{})
	wantFault(t, err, fault.NotFound)
	path := put(t, filepath.Join(t.TempDir(), "a?b#c%20 d.gpkg"), contentOf(convert(t, places, "a.gpkg")))
	equal(t, "rows", len(mustRead(t, path, "").rows), 2)
}
