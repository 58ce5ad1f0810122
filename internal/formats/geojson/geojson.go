// Package geojson reads and writes GeoJSON, and hands Esri JSON and TopoJSON to GDAL. GDAL's GeoJSON driver is not
// used, because it settles on a field's type too early and then changes values without a word.
package geojson

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/schemaless"
	"github.com/alidade-gis/alidade/internal/formats/typing"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

var geometryKinds = map[string]geom.Kind{
	"point": geom.Point, "linestring": geom.LineString, "polygon": geom.Polygon, "multipoint": geom.MultiPoint,
	"multilinestring": geom.MultiLineString, "multipolygon": geom.MultiPolygon, "geometrycollection": geom.Collection,
}

func isGeoJSONType(name string) bool {
	name = strings.ToLower(name)
	return name == "feature" || name == "featurecollection" || geometryKinds[name] != 0
}

// parser is one pass over a collection, a feature, a geometry, or a list or sequence of those.
type parser struct {
	*decoder
	source       *driver.Source
	size         int64
	withGeometry bool
	visit        func(schemaless.Record) error
	crsMembers   []string
	features     int64
	blankPoints  int
	paging       paging
}

// object is any object of the format. Its members may come in any order.
type object struct {
	typeName    string
	id          typing.Cell
	properties  []schemaless.Property
	geometry    *object
	members     []*object
	coordinates coordinates
	hasFeatures bool
	// likeFeature says that it has a geometry or properties, even null ones.
	likeFeature bool
}

func openGeoJSON(s *driver.Source) (layer.Reader, error) {
	path, err := s.AsUTF8(s.Path, charset.UTF8)
	if err != nil {
		return nil, err
	}
	var crsMembers []string
	r, err := schemaless.NewReader(s, "feature_", func(withGeometry bool, visit func(schemaless.Record) error) error {
		p := &parser{source: s, withGeometry: withGeometry, visit: visit}
		err := p.run(path)
		crsMembers = p.crsMembers
		return err
	})
	if err != nil {
		return nil, err
	}
	crs, err := commonCRS(s, crsMembers)
	if err != nil {
		driver.CloseQuietly(r)
		return nil, err
	}
	r.SetCRS(crs)
	return r, nil
}

func (p *parser) run(path string) error {
	file, size, err := driver.OpenSized(path)
	if err != nil {
		return err
	}
	defer driver.CloseQuietly(file)
	p.decoder = newDecoder(file)
	p.size = size
	if kind := p.peek(); kind != '{' && kind != '[' {
		start := bytes.TrimSpace(p.tokens.UnreadBuffer())
		if len(start) == 0 {
			return p.source.Damaged("it is empty")
		}
		return p.source.Damaged("it begins with %.20q, where JSON begins with a bracket", start)
	}
	for !p.atEnd() {
		if p.peek() == '[' {
			p.array(p.feature)
		} else {
			p.feature()
		}
	}
	if p.blankPoints > 0 {
		p.source.Notes.Add(note.ValuesUnread, "%s has %s with blank coordinates, read as having no geometry.",
			p.source.Name, note.Count(p.blankPoints, "feature"))
	}
	return p.err
}

// feature reads an object and passes it on, unless it is a collection, whose features were passed on as they came.
func (p *parser) feature() {
	o := p.readObject()
	if p.err != nil || o == nil {
		return
	}
	if o.hasFeatures {
		if !p.withGeometry {
			p.notePage(o)
		}
		return
	}
	p.features++
	shape := o.geometry
	switch {
	case geometryKinds[o.typeName] != 0:
		shape = o
	case o.typeName == "featurecollection":
		p.fail(errors.New("its FeatureCollection has no list of features"))
	case o.typeName != "feature" && !o.likeFeature:
		p.fail(notGeoJSON(p.source))
	}
	rec := schemaless.Record{Properties: o.properties, Progress: driver.Fraction(p.offset(), p.size)}
	if o.id != (typing.Cell{}) {
		rec.Properties = slices.Insert(rec.Properties, 0, schemaless.Property{Name: "id", Cell: o.id, BuiltIn: true})
	}
	if p.withGeometry && shape != nil && (shape.typeName != "" || shape.coordinates.depth > 0) {
		g, err := shape.build()
		switch {
		case errors.Is(err, errBlankPoint):
			p.blankPoints++
		case err != nil:
			p.fail(fmt.Errorf("feature %d has %w", p.features, err))
		default:
			rec.WKB = g.WKB()
		}
	}
	if p.err == nil {
		p.fail(p.visit(rec))
	}
}

func (p *parser) readObject() *object {
	if p.peek() != '{' {
		if v := p.cell(); v != (typing.Cell{}) {
			p.fail(fmt.Errorf("it has %.30q before byte %d, where an object belongs", v.String(), p.offset()))
		}
		return nil
	}
	o := &object{}
	p.object(func(key string) { p.readMember(o, strings.ToLower(key)) })
	return o
}

func (p *parser) readMember(o *object, key string) {
	switch {
	case key == "type":
		o.typeName = strings.ToLower(p.cell().Text)
	case key == "id":
		o.id = p.cell()
	case key == "features" && p.peek() == '[' && o.typeName != "feature":
		o.hasFeatures = true
		p.array(p.feature)
	case key == "properties" && p.peek() == '{':
		o.likeFeature = true
		p.object(func(name string) {
			o.properties = append(o.properties, schemaless.Property{Name: name, Cell: p.cell()})
		})
	case key == "geometry":
		o.likeFeature, o.geometry = true, p.readObject()
	case key == "geometries":
		p.array(func() { o.members = append(o.members, p.readObject()) })
	case key == "coordinates" && p.withGeometry && p.peek() == '[':
		o.coordinates = p.readCoordinates()
	case key == "coordinates" && p.withGeometry:
		if v := p.cell(); !v.Empty() {
			p.fail(fmt.Errorf("it has %.30q before byte %d, where a list of coordinates belongs",
				v.String(), p.offset()))
		}
	case key == "crs" && !p.withGeometry:
		if member := p.compact(); !slices.Contains(p.crsMembers, member) && len(p.crsMembers) < 100 {
			p.crsMembers = append(p.crsMembers, member)
		}
	case key == "coordinates":
		// Passing over a value at once is much quicker than token by token, but holds all of it in memory.
		p.value()
	case p.tokens.StackDepth() == 1:
		p.readPaging(key)
	default:
		p.skip()
	}
}
