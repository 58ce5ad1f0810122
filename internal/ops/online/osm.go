package online

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/base/redact"
	"github.com/alidade-gis/alidade/internal/base/settings"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/formats/osmpbf"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/ops"
	"github.com/alidade-gis/alidade/internal/ops/online/overpass"
	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/project/history"
)

func init() {
	ops.Define(ImageryAndPlaces, downloadOSM, ops.Operation{
		Name:   "download_osm",
		ArcGIS: "Download, Extract and Symbolize OSM Data",
		QGIS:   "QuickOSM",
		Summary: "Fetch OpenStreetMap's features with some tags, in a place or a box, from the user's Overpass server. " +
			"Points, lines and polygons come together, since a school may be mapped as either. " +
			"For routing, ask for highway with shapes: lines.",
		Chinese: "下载 OSM 数据：通过用户配置的 Overpass 服务器，按地名或范围和标签获取 OpenStreetMap 要素。",
		Words: "get roads, streets, buildings, shops, POI or amenities for a city that has no data; OSMnx; " +
			"开放街道地图 获取路网 建筑轮廓 兴趣点",
		Example:  `{"tags": ["amenity=school|kindergarten"], "area": "project_boundary"}`,
		IsOnline: true,
	})
}

type downloadOSMParams struct {
	Tags   []string     `doc:"Any of these: highway, amenity=school, or shop=bakery|butcher."`
	Place  string       `or:"" doc:"The name of an administrative area, or relation/ and its number."`
	Area   *ops.Dataset `or:"" is:"geometry" doc:"In place of place: polygons to meet, or other geometry for its extent."`
	Bbox   []float64    `or:"" doc:"In place of place: west, south, east and north, in degrees."`
	Shapes string       `or:"all" one_of:"all points lines polygons"`
}

const maxTags = 20

func downloadOSM(r *ops.Run, p *downloadOSMParams) (ops.Output, error) {
	query, err := p.query(r)
	if err != nil {
		return nil, err
	}
	user, err := settings.ReadUser()
	if err != nil {
		return nil, err
	}
	server, err := overpass.Open(user)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	r.Catalog.Report("Asking " + server.URL.Host)
	if p.Place != "" {
		place, err := server.FindPlace(context.Background(), strings.TrimSpace(p.Place))
		if err != nil {
			return nil, err
		}
		query.Place, r.Values["place"] = &place, place.String()
	}
	folder, err := r.Catalog.NewFolder()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(folder, "download.osm")
	if err := server.Download(context.Background(), query, path); err != nil {
		return nil, err
	}
	fingerprint, err := project.Fingerprint(path)
	if err != nil {
		return nil, err
	}
	r.Record(catalog.Remote(history.FromOSM+redact.URL(server.URL.String()), fingerprint))
	r.NameStem = ""
	r.WhyEmpty = "Check the spelling of the tags. OpenStreetMap may also lack these features here."
	r.Note(note.Advisory, "The data is © OpenStreetMap contributors, under the ODbL, and may be incomplete. "+
		"Features that cross the edge are whole.")
	features, err := readOSM(r, path, query, p.Shapes)
	if err != nil || p.Area == nil || !p.Area.HasOnly(ops.Polygons) {
		return features, err
	}
	return r.Materialize(
		"SELECT %s FROM %s a WHERE EXISTS (FROM %s b WHERE ST_Intersects(a.geom, b.geom)) ORDER BY a.__row",
		r.SelectList(features.SelectAll("a")), features, p.Area)
}

func (p *downloadOSMParams) query(r *ops.Run) (query overpass.Query, err error) {
	for _, text := range p.Tags {
		tag, ok := overpass.ParseTag(text)
		if !ok {
			return query, r.Refuse("Write each as key, key=value or key=one|other, and narrow the result with run_sql.",
				"%.100q is not a tag.", text)
		}
		query.Tags = append(query.Tags, tag)
	}
	switch {
	case len(p.Tags) == 0 || len(p.Tags) > maxTags:
		err = r.Refuse("", "download_osm takes 1 to %d tags.", maxTags)
	case (p.Place == "") == (p.Area == nil && p.Bbox == nil):
		err = r.Refuse("", "download_osm needs one of place, area and bbox.")
	case p.Place == "":
		query.Box, err = imageryOf{Area: p.Area, Bbox: p.Bbox}.box(r)
	}
	return query, err
}

// osmLayers are those that GDAL makes of the elements.
var osmLayers = []struct{ name, element, shapes string }{
	{"points", "node", "points"},
	{"lines", "way", "lines"},
	{"multilinestrings", "relation", "lines"},
	{"multipolygons", "relation", "polygons"},
}

// readOSM makes one dataset of the elements that match, each with the geometry that GDAL builds for it.
func readOSM(r *ops.Run, path string, query overpass.Query, shapes string) (*ops.Dataset, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	wanted, err := osmpbf.FindInXML(file, query.Matches)
	if err != nil {
		return nil, fault.New(fault.Unreachable, "The server's answer is not OpenStreetMap's XML: %.100v.", err).
			WithHint("Nothing was saved. Try again.")
	}
	table := newOSMTable(query)
	var rows []layer.Row
	otherShapes := 0
	for _, source := range osmLayers {
		err := eachOSMRow(r, path, source.name, func(value func(field string) any, wkb []byte) {
			id := osmpbf.ElementID{Kind: source.element}
			number := value("osm_id")
			if number == nil {
				id.Kind, number = "way", value("osm_way_id")
			}
			id.Number, _ = strconv.ParseInt(fmt.Sprint(number), 10, 64)
			tags, isWanted := wanted[id]
			delete(wanted, id)
			isSquare := shapes == "lines" && source.shapes == "polygons" && query.WantsRoads() && tags["highway"] != ""
			if isSquare {
				wkb = outlineOf(wkb)
			}
			if isWanted && shapes != "all" && shapes != source.shapes && !isSquare {
				otherShapes++
			} else if isWanted {
				rows = append(rows, layer.Row{Values: table.values(id, tags, value), WKB: wkb})
			}
		})
		if err != nil {
			return nil, err
		}
	}
	if otherShapes > 0 {
		r.Note(note.LeftOut, "%s with these tags {is|are} not mapped as %s, and {was|were} left out.",
			ops.Plural(otherShapes, "feature"), shapes)
	}
	noteShapeless(r, wanted)
	return r.FromRows(table.fields(), ops.Definition(crs.WGS84()), rows)
}

// outlineOf makes a line of a square, without which a path that ends at it would be a dead end.
func outlineOf(wkb []byte) []byte {
	// GDAL wrote it.
	polygon, _ := geom.ParseWKB(wkb)
	var rings []geom.Geometry
	for ring := range polygon.Paths() {
		rings = append(rings, geom.NewLine(ring.Coords...))
	}
	return geom.Collect(rings).WKB()
}

func noteShapeless(r *ops.Run, elements map[osmpbf.ElementID]map[string]string) {
	var names []string
	for id := range elements {
		names = append(names, fmt.Sprintf("%s/%d", id.Kind, id.Number))
	}
	slices.Sort(names)
	if len(names) > 0 {
		r.Note(
			note.LeftOut,
			"%s with these tags {makes|make} no point, line or polygon, as a site or a broken outline "+
				"does not, and {was|were} left out: %s.",
			ops.Plural(len(names), "element"),
			ops.ShortList(names),
		)
	}
}

func eachOSMRow(r *ops.Run, path, name string, visit func(value func(field string) any, wkb []byte)) error {
	scratch, err := r.Catalog.NewFolder()
	if err != nil {
		return err
	}
	reader, err := formats.Open(path, layer.ReadOptions{Layer: name, Scratch: scratch})
	if err != nil {
		return err
	}
	defer reader.Close()
	positions := map[string]int{}
	for i, field := range reader.Schema().Fields {
		positions[field.Name] = i
	}
	for {
		row, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		visit(func(field string) any {
			if at, has := positions[field]; has {
				return row.Values[at]
			}
			return nil
		}, slices.Clone(row.WKB))
	}
}

// osmTable lays the elements out as the lines of an OSM file are, so that the routing reads both alike.
type osmTable struct {
	// keys are the tags that have fields of their own, and rules the fields that come from GDAL's row.
	keys, rules []string
}

func newOSMTable(query overpass.Query) osmTable {
	t := osmTable{keys: []string{"name"}}
	for _, tag := range query.Tags {
		if !slices.Contains(t.keys, tag.Key) {
			t.keys = append(t.keys, tag.Key)
		}
	}
	if query.WantsRoads() {
		t.rules = []string{osmpbf.BarriersField, osmpbf.RestrictionsField}
	}
	return t
}

func (t osmTable) fields() (fields []layer.Field) {
	for _, name := range slices.Concat([]string{"osm_type", "osm_id"}, t.keys, []string{"other_tags"}, t.rules) {
		fields = append(fields, layer.Field{Name: name, Type: layer.Text})
	}
	return fields
}

func (t osmTable) values(id osmpbf.ElementID, tags map[string]string, value func(field string) any) []any {
	values := []any{id.Kind, strconv.FormatInt(id.Number, 10)}
	for _, key := range t.keys {
		values = append(values, textOrNull(tags[key]))
		delete(tags, key)
	}
	var others []byte
	if len(tags) > 0 {
		others, _ = json.Marshal(tags)
	}
	values = append(values, textOrNull(string(others)))
	for _, field := range t.rules {
		values = append(values, value(field))
	}
	return values
}

func textOrNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}
