package gis

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/fault"
	"github.com/alidade-gis/alidade/internal/formats/charset"
	"github.com/alidade-gis/alidade/internal/formats/layer"
	"github.com/alidade-gis/alidade/internal/gdal"
	"github.com/alidade-gis/alidade/internal/geom"
	"github.com/alidade-gis/alidade/internal/note"
)

const (
	wgs84 = "EPSG:4326"
	// featureIDKey stands for a feature's own id until the names of the properties are known.
	featureIDKey = "\xffid"
)

var geoJSONKinds = map[string]geom.Kind{
	"point": geom.Point, "linestring": geom.LineString, "polygon": geom.Polygon, "multipoint": geom.MultiPoint,
	"multilinestring": geom.MultiLineString, "multipolygon": geom.MultiPolygon, "geometrycollection": geom.Collection,
}

func isGeoJSONType(name string) bool {
	name = strings.ToLower(name)
	return name == "feature" || name == "featurecollection" || geoJSONKinds[name] != 0
}

// geoJSONWalk is one pass over a collection, a feature, a geometry, or a list or sequence of those.
type geoJSONWalk struct {
	jsonScanner
	source       *source
	size         int64
	withGeometry bool
	visit        func(record) error
	crsMembers   []string
	features     int64
	blankPoints  int
}

// geoJSONObject is any object of the format. Its members may come in any order.
type geoJSONObject struct {
	typeName    string
	id          cell
	properties  []property
	geometry    *geoJSONObject
	members     []*geoJSONObject
	coordinates coordinates
	hasFeatures bool
	// likeFeature says that it has a geometry or properties, even null ones.
	likeFeature bool
}

func openGeoJSON(s *source) (layer.Reader, error) {
	path, err := s.asUTF8(s.path, charset.UTF8)
	if err != nil {
		return nil, err
	}
	var crsMembers []string
	r, err := newDocumentReader(s, func(withGeometry bool, visit func(record) error) error {
		w := &geoJSONWalk{source: s, withGeometry: withGeometry, visit: visit}
		err := w.run(path)
		crsMembers = w.crsMembers
		return err
	})
	if err != nil {
		return nil, err
	}
	if i, found := r.position[featureIDKey]; found {
		r.schema.Fields[i].Name = "id"
		if names := namesOf(r.schema.Fields[:i], r.schema.Fields[i+1:]); names.has("id") {
			r.schema.Fields[i].Name = names.claim("feature_id", 0)
		}
		for k := range s.notes {
			s.notes[k].Message = strings.ReplaceAll(s.notes[k].Message, featureIDKey, r.schema.Fields[i].Name)
		}
	}
	if r.schema.CRS, err = s.geoJSONCRS(crsMembers); err != nil {
		closeQuietly(r)
		return nil, err
	}
	return r, nil
}

func namesOf(lists ...[]layer.Field) nameSet {
	names := nameSet{}
	for _, field := range slices.Concat(lists...) {
		names[strings.ToLower(field.Name)] = true
	}
	return names
}

func (w *geoJSONWalk) run(path string) error {
	file, size, err := openSized(path)
	if err != nil {
		return err
	}
	defer closeQuietly(file)
	w.in, w.size = file, size
	if c := w.peek(); c != '{' && c != '[' {
		return w.source.notGeoJSON()
	}
	for !w.atEnd() {
		if w.peek() == '[' {
			w.array(w.feature)
		} else {
			w.feature()
		}
		w.accept(',')
	}
	if w.blankPoints > 0 {
		w.source.notes.Add(note.ValuesUnread, "%s has %s with blank coordinates, read as having no geometry.", w.source.name, note.Count(w.blankPoints, "feature"))
	}
	return w.err
}

// feature reads an object and passes it on, unless it is a collection, whose features were passed on as they came.
func (w *geoJSONWalk) feature() {
	o := w.readObject()
	if w.err != nil || o == nil || o.hasFeatures {
		return
	}
	w.features++
	shape := o.geometry
	switch {
	case geoJSONKinds[o.typeName] != 0:
		shape = o
	case o.typeName == "featurecollection":
		w.fail(errors.New("its FeatureCollection has no list of features"))
	case o.typeName != "feature" && !o.likeFeature:
		w.fail(w.source.notGeoJSON())
	}
	rec := record{properties: o.properties, progress: share(w.offset(), w.size)}
	if o.id.kind != nullCell {
		rec.properties = slices.Insert(rec.properties, 0, property{featureIDKey, o.id})
	}
	if w.withGeometry && shape != nil && (shape.typeName != "" || shape.coordinates.depth > 0) {
		g, err := shape.build()
		switch {
		case errors.Is(err, errBlankPoint):
			w.blankPoints++
		case err != nil:
			w.fail(fmt.Errorf("feature %d has %w", w.features, err))
		default:
			rec.wkb = g.WKB()
		}
	}
	if w.err == nil {
		w.fail(w.visit(rec))
	}
}

func (w *geoJSONWalk) readObject() *geoJSONObject {
	if w.peek() != '{' {
		if v := w.cell(); v.kind != nullCell {
			w.fail(fmt.Errorf("it has %.30q before byte %d, where an object belongs", v.text, w.offset()))
		}
		return nil
	}
	o := &geoJSONObject{}
	w.object(func(key string) { w.readMember(o, strings.ToLower(key)) })
	return o
}

func (w *geoJSONWalk) readMember(o *geoJSONObject, key string) {
	switch {
	case key == "type":
		o.typeName = strings.ToLower(w.cell().text)
	case key == "id":
		o.id = w.cell()
	case key == "features" && w.peek() == '[' && o.typeName != "feature":
		o.hasFeatures = true
		w.array(w.feature)
	case key == "properties" && w.peek() == '{':
		o.likeFeature = true
		w.object(func(name string) { o.properties = append(o.properties, property{name, w.cell()}) })
	case key == "geometry":
		o.likeFeature, o.geometry = true, w.readObject()
	case key == "geometries":
		w.array(func() { o.members = append(o.members, w.readObject()) })
	case key == "coordinates" && w.withGeometry && w.peek() == '[':
		o.coordinates = w.readCoordinates()
	case key == "coordinates" && w.withGeometry:
		if v := w.cell(); v.text != "" {
			w.fail(fmt.Errorf("it has %.30q before byte %d, where a list of coordinates belongs", v.text, w.offset()))
		}
	case key == "crs" && !w.withGeometry:
		if member := string(w.appendCompact(nil)); !slices.Contains(w.crsMembers, member) && len(w.crsMembers) < 100 {
			w.crsMembers = append(w.crsMembers, member)
		}
	default:
		w.skip()
	}
}

// coordinates is a position (depth 1), a line (depth 2), or a list of deeper ones. An empty list has depth 0.
type coordinates struct {
	geom.Geometry
	depth  int
	uneven bool
	blank  bool
}

var errBlankPoint = errors.New("a blank position")

func (w *geoJSONWalk) readCoordinates() (c coordinates) {
	w.array(func() {
		if w.peek() != '[' {
			w.readOrdinate(&c)
			return
		}
		c.add(w.readCoordinates())
	})
	if c.depth == 1 {
		c.Coords = c.Coords[:min(len(c.Coords), 4)]
		c.Kind, c.Layout = geom.Point, [...]geom.Layout{3: geom.XYZ, 4: geom.XYZM}[len(c.Coords)]
		c.uneven = c.uneven || len(c.Coords) < 2 && !c.blank
	}
	return c
}

func (w *geoJSONWalk) readOrdinate(c *coordinates) {
	c.uneven, c.depth = c.uneven || c.depth > 1, 1
	var number float64
	var err error
	if first := w.peek(); first == '-' || first >= '0' && first <= '9' {
		number, err = strconv.ParseFloat(string(w.word()), 64)
	} else if text := strings.TrimSpace(w.cell().text); text != "" {
		number, err = strconv.ParseFloat(text, 64)
	} else {
		c.blank = c.blank || len(c.Coords) < 2
		return
	}
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		w.fail(fmt.Errorf("the coordinate before byte %d is not a number", w.offset()))
	}
	if c.Coords == nil {
		c.Coords = make([]float64, 0, 4)
	}
	c.Coords = append(c.Coords, number)
}

func (c *coordinates) add(item coordinates) {
	c.blank = c.blank || item.blank
	c.uneven = c.uneven || item.uneven || c.depth == 1 || item.depth > 0 && c.depth > 0 && c.depth != item.depth+1
	if item.depth > 0 {
		c.depth = item.depth + 1
	}
	if c.uneven || c.blank {
		return
	}
	if item.depth != 1 {
		c.Parts, c.Layout = append(c.Parts, item.Geometry), c.Layout|item.Layout
		return
	}
	c.Kind = geom.LineString
	if layout := c.Layout | item.Layout; layout != c.Layout || layout != item.Layout {
		c.Geometry, item.Geometry = c.WithLayout(layout), item.WithLayout(layout)
	}
	c.Coords = append(c.Coords, item.Coords...)
}

var coordinateDepths = [...]int{geom.Point: 1, geom.LineString: 2, geom.MultiPoint: 2, geom.Polygon: 3, geom.MultiLineString: 3, geom.MultiPolygon: 4}

func (o *geoJSONObject) build() (geom.Geometry, error) {
	kind, c := geoJSONKinds[o.typeName], o.coordinates
	switch {
	case kind == 0:
		return geom.Geometry{}, fmt.Errorf("a geometry of the unknown type %q", o.typeName)
	case kind == geom.Collection:
		return o.buildCollection()
	case c.blank && kind == geom.Point:
		return geom.Geometry{}, errBlankPoint
	case c.depth == 0:
		return geom.Geometry{Kind: kind}, nil
	case c.blank || c.uneven || c.depth != coordinateDepths[kind] || c.depth == 2 && len(c.Parts) > 0:
		return geom.Geometry{}, fmt.Errorf("coordinates that do not make a %s", kind)
	}
	return asKind(c.Geometry, kind, c.Layout), nil
}

// asKind names the levels of nested coordinates, and gives them one layout.
func asKind(g geom.Geometry, kind geom.Kind, layout geom.Layout) geom.Geometry {
	switch kind {
	case geom.Point, geom.LineString:
		if g.Kind = kind; g.Layout != layout {
			g = g.WithLayout(layout)
		}
		return g
	case geom.MultiPoint:
		points := make([]geom.Geometry, g.Len())
		for i := range points {
			points[i] = g.PointAt(i)
		}
		return geom.Geometry{Kind: kind, Layout: layout, Parts: points}
	}
	partKind := geom.LineString
	if kind == geom.MultiPolygon {
		partKind = geom.Polygon
	}
	for i, part := range g.Parts {
		g.Parts[i] = asKind(part, partKind, layout)
	}
	g.Kind, g.Layout = kind, layout
	return g
}

func (o *geoJSONObject) buildCollection() (geom.Geometry, error) {
	var members []geom.Geometry
	for _, member := range o.members {
		if member == nil {
			continue
		}
		g, err := member.build()
		if errors.Is(err, errBlankPoint) {
			continue
		}
		if err != nil {
			return geom.Geometry{}, err
		}
		members = append(members, g)
	}
	g := geom.Collect(members)
	g.Kind = geom.Collection
	return g, nil
}

var crsName = regexp.MustCompile(`(?i)\b(EPSG|ESRI|IGNF|OGC)\b.*[:/#](\w+)$`)

// geoJSONCRS reads the crs members of the 2008 format, which must agree.
func (s *source) geoJSONCRS(members []string) (string, error) {
	crs := wgs84
	if len(members) > 1 {
		members = slices.DeleteFunc(members, func(member string) bool { return member == "null" })
	}
	for i, member := range members {
		named, err := s.namedCRS(member)
		if err != nil {
			return "", err
		}
		if i > 0 && named != crs {
			return "", fault.New(fault.Unreadable, "%s has features in more than one CRS.", s.name).WithHint("Split it into one file for each CRS.")
		}
		crs = named
	}
	return crs, nil
}

func (s *source) namedCRS(member string) (string, error) {
	var crs struct {
		Properties struct {
			Name, Href, URL, URN string
			Code                 json.Number
		}
	}
	p := &crs.Properties
	if member == "null" {
		return "", nil
	}
	if json.Unmarshal([]byte(member), &p.Name) != nil {
		_ = json.Unmarshal([]byte(member), &crs) // what is not understood is noted below
	}
	if p.Href+p.URL != "" {
		return "", fault.New(fault.Forbidden, "The crs member of %s is a link, and links are never followed.", s.name).
			WithHint(`Replace it with a name, such as {"type": "name", "properties": {"name": "EPSG:4326"}}.`)
	}
	name := strings.TrimSpace(p.Name + p.URN)
	if p.Code != "" {
		name = "EPSG:" + p.Code.String()
	}
	if match := crsName.FindStringSubmatch(name); match != nil {
		name = strings.ToUpper(match[1]) + ":" + match[2]
	}
	if strings.HasSuffix(name, "CRS84") || name == wgs84 {
		return wgs84, nil
	}
	normal, err := gdal.NormaliseCRS(name)
	if err != nil {
		s.notes.Add(note.CRSMissing, "The crs member of %s is not understood: %.100s.", s.name, member)
		return "", nil
	}
	return normal, nil
}
