package ops_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

// Overpass gives what was found, and then its parts without tags, of which one has come before.
const (
	osmHead    = `<?xml version="1.0" encoding="UTF-8"?><osm version="0.6" generator="Overpass API"><note>ODbL</note>`
	osmCorners = `<node id="1" lat="60" lon="10"/><node id="2" lat="60" lon="10.01"/><node id="3" lat="60.01" lon="10.01"/>`
	osmSchools = `<node id="1" lat="60" lon="10"><tag k="amenity" v="school"/><tag k="name" v="一中"/></node>
		<way id="1"><nd ref="1"/><nd ref="2"/><nd ref="3"/><nd ref="1"/><tag k="amenity" v="school"/><tag k="ele" v="9"/></way>
		<relation id="1"><member type="way" ref="2" role="outer"/><tag k="type" v="multipolygon"/>
			<tag k="amenity" v="college"/></relation>
		<relation id="2"><member type="node" ref="1" role=""/><tag k="type" v="site"/><tag k="amenity" v="school"/></relation>
		<way id="2"><nd ref="3"/><nd ref="2"/><nd ref="1"/><nd ref="3"/></way>` + osmCorners
	osmStreets = `<way id="1"><nd ref="1"/><nd ref="2"/><nd ref="3"/><tag k="highway" v="residential"/></way>
		<node id="4" lat="60" lon="10"><tag k="highway" v="bus_stop"/></node>` + osmCorners +
		`<node id="2" lat="60" lon="10.01"><tag k="barrier" v="bollard"/></node>`
)

func TestDownloadOSM(t *testing.T) {
	var asked, ending atomic.Value
	ending.Store("</osm>")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.PostFormValue("data")
		asked.Store(query)
		const place = `{"type": "relation", "id": %d, "center": {"lat": 60, "lon": 10}, "tags": {"name": "Ås"}}`
		switch {
		case strings.Contains(query, "out:json") && strings.Contains(query, "rel(7)"):
			_, _ = fmt.Fprintf(w, `{"elements": [`+place+`]}`, 7)
		case strings.Contains(query, `["name"="Ås"]`):
			_, _ = fmt.Fprintf(w, `{"elements": [`+place+`,`+place+`]}`, 7, 8)
		case strings.Contains(query, "out:json"):
			_, _ = fmt.Fprint(w, `{"elements": []}`)
		case strings.Contains(query, "highway"):
			_, _ = fmt.Fprint(w, osmHead, osmStreets, ending.Load())
		default:
			_, _ = fmt.Fprint(w, osmHead, osmSchools, ending.Load())
		}
	}))
	defer server.Close()
	b, change := configured(t, "")
	refuse := func(code fault.Code, params string, texts ...string) {
		t.Helper()
		b.Refuse(code, "run_operation", b.call("download_osm", params)).Says(texts...)
	}
	wasAsked := func(part string) {
		t.Helper()
		if !strings.Contains(asked.Load().(string), part) {
			t.Errorf("%s is not in %s", part, asked.Load())
		}
	}
	const inBox = `{"tags": ["amenity=school|college"], "bbox": [9.9, 59.9, 10.1, 60.1]}`
	refuse(fault.Unavailable, inBox, "[overpass]")
	change(fmt.Sprintf("[overpass]\nurl = %q", server.URL+"/api/interpreter"))

	ending.Store(`<remark> runtime error: Query timed out in "print" </remark></osm>`)
	refuse(fault.Unreachable, inBox, "timed out")
	ending.Store(`<node id="9`)
	refuse(fault.Unreachable, inBox, "cut short")
	b.Refuse(fault.NotFound, "describe_data", args{"dataset": "r"})
	ending.Store("</osm>")

	b.run("download_osm", inBox).Says("OpenStreetMap contributors", "relation/2")
	wasAsked(`nwr["amenity"="college"](59.9000000,9.9000000,60.1000000,10.1000000);`)
	b.SQL("SELECT osm_type, name, amenity, other_tags ->> 'ele', ST_Dimension(geom) FROM r ORDER BY 1").Rows(`[
		["node", "一中", "school", null, 0], ["relation", null, "college", null, 2], ["way", null, "school", "9", 2]]`)

	b.run("download_osm", `{"tags": ["shop"], "bbox": [179, -17, -179, -16]}`)
	wasAsked(`nwr["shop"](-17.0000000,179.0000000,-16.0000000,180.0000000);`)
	wasAsked(`nwr["shop"](-17.0000000,-180.0000000,-16.0000000,-179.0000000);`)

	refuse(fault.Ambiguous, `{"tags": ["highway"], "place": "Ås"}`, "relation/7", "relation/8")
	refuse(fault.NotFound, `{"tags": ["highway"], "place": "x\"];out;"}`)
	wasAsked(`["name"="x\"];out;"]`)
	refuse(fault.InvalidArgument, `{"tags": ["highway!=path"], "place": "Ås"}`)
	refuse(fault.InvalidArgument, `{"tags": ["highway"]}`)

	b.run("download_osm", `{"tags": ["highway"], "place": "relation/7", "shapes": "lines"}`).
		Is(`{"rows": 1}`).Says("1 feature with these tags is not mapped as lines")
	wasAsked("rel(7);\nmap_to_area->.place;")
	route := func(mode string) args {
		params := `{"network": "r", "start": [10, 60], "end": [10.01, 60.01], "mode": "` + mode + `"}`
		return args{"operation": "shortest_path", "params": jsonText(params)}
	}
	b.Call("run_operation", route("walk"))
	b.Try("run_operation", route("drive")).Says("barriers")
}
