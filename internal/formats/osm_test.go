package formats

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

func protoNumber(field int, n uint64) string {
	return string(binary.AppendUvarint([]byte{byte(field << 3)}, n))
}

func protoBytes(field int, content string) string {
	return string(binary.AppendUvarint([]byte{byte(field<<3 | 2)}, uint64(len(content)))) + content
}

func osmBlock(kind, content string) string {
	blob := protoBytes(1, content)
	header := protoBytes(1, kind) + protoNumber(3, uint64(len(blob)))
	return string(binary.BigEndian.AppendUint32(nil, uint32(len(header)))) + header + blob
}

// More tagged nodes come before the way than GDAL will hold back for a layer that nobody reads.
func TestOSM(t *testing.T) {
	const nodes = 120_000
	words := protoBytes(1,
		protoBytes(1, "")+protoBytes(1, "shop")+protoBytes(1, `"a"`)+protoBytes(1, "highway")+protoBytes(1, "path"))
	content := osmBlock("OSMHeader", protoBytes(4, "OsmSchema-V0.6"))
	var group strings.Builder
	for id := uint64(1); id <= nodes; id++ {
		group.WriteString(protoBytes(1,
			protoNumber(1, 2*id)+protoBytes(2, "\x01")+protoBytes(3, "\x02")+protoNumber(8, 2e7)+
				protoNumber(9, 2e7*min(id, 2))))
		if id%8000 == 0 {
			content += osmBlock("OSMData", words+protoBytes(2, group.String()))
			group.Reset()
		}
	}
	way := protoNumber(1, 7) + protoBytes(2, "\x03") + protoBytes(3, "\x04") + protoBytes(8, "\x02\x02")
	content += osmBlock("OSMData", words+protoBytes(2, protoBytes(3, way)))
	path := put(t, "a.osm.pbf", content)

	lines := mustRead(t, path, "lines")
	if len(lines.rows) != 1 || !strings.HasPrefix(lines.rows[0], "7|NULL|path|") ||
		!strings.HasSuffix(lines.rows[0], "LINESTRING(1 1,2 1)") {
		t.Errorf("the lines are %q", lines.rows)
	}
	points := mustRead(t, path, "points")
	equal(t, "points", len(points.rows), nodes)
	equal(t, "tags as JSON", strings.HasSuffix(points.rows[0], `{"shop":"\"a\""}|POINT(1 1)`), true)

	_, err := read(put(t, "cut.pbf", content[:len(content)-5]), layer.ReadOptions{Layer: "points"})
	wantFault(t, err, fault.Unreadable)
}

func TestOSMXML(t *testing.T) {
	const content = `<?xml version="1.0"?><osm version="0.6">
		<node id="2" lat="50" lon="10.1"><tag k="barrier" v="gate"/></node><node id="1" lat="50" lon="10"/>
		<way id="7"><nd ref="1"/><nd ref="2"/><tag k="highway" v="path"/></way>
		<relation id="9"><member type="way" ref="7" role="from"/><member type="node" ref="1" role="via"/>
		<member type="way" ref="7" role="to"/><tag k="type" v="restriction"/></relation></osm>`
	lines := mustRead(t, put(t, "a.osm.gz", gzipOf(content)), "lines")
	equal(t, "barriers", columnOf(lines, "barrier_nodes"), []string{`[{"at":[10.1,50],"tags":{"barrier":"gate"}}]`})
	equal(t, "restrictions", columnOf(lines, "turn_restrictions"),
		[]string{`[{"via_node":[10,50],"to":[7],"tags":{"type":"restriction"}}]`})
	equal(t, "line", geometriesOf(lines)[0].Coords, []float64{10, 50, 10.1, 50})
	stopped := strings.Replace(content, "</osm>", "<remark>runtime error</remark></osm>", 1)
	wantSaid(t, mustRead(t, put(t, "a.osm", stopped), "lines").notes, "cut short")

	const road, place = `<tag k="highway" v="path"/></way>`, `<node id="1" lat="50" lon="10"/>`
	for _, elements := range []string{
		`<way id="7"><nd ref="1"/><nd ref="2"/>` + road + place + `<node id="2" lat="50" lon="10.1"/>` + place,
		`<way id="7"><nd ref="1" lat="50" lon="10"/><nd ref="2" lat="50" lon="10.1"/>` + road +
			`<way id="8" action="delete"><nd ref="2"/><nd ref="1"/>` + road,
	} {
		got := mustRead(t, put(t, "a.osm", "<osm>"+elements+"</osm>"), "lines")
		equal(t, elements, geometriesOf(got), geometriesOf(lines))
		wantNotes(t, got.notes)
	}
	wantSaid(
		t,
		mustRead(t, put(t, "a.osm", strings.Replace(content, place, "", 1)), "lines").notes,
		"lacks nodes of 1 way",
	)

	for _, bad := range []string{content[:strings.Index(content, "<way")], "<html/>"} {
		_, err := read(put(t, "a.osm", bad), layer.ReadOptions{Layer: "points"})
		wantFault(t, err, fault.Unreadable)
	}
}
