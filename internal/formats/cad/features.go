package cad

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/ogr"
	"github.com/alidade-gis/alidade/internal/formats/schemaless"
	"github.com/alidade-gis/alidade/internal/formats/typing"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// feature is an entity with all the geometry that GDAL made of it.
type feature struct {
	*entity
	position int
	// fields has GDAL's, by name.
	fields map[string]string
	// shapes are what is drawn, and labels are where its texts are.
	shapes, labels []geom.Geometry
	// text is that of the first label.
	text string
}

// annotations are the entities whose lines only point at something, and have no length on the ground.
var annotations = []string{"DIMENSION", "LEADER", "MULTILEADER", "MLEADER"}

// eachFeature reads the copy that copyModelSpace made.
func (d *drawing) eachFeature(s *driver.Source, path string, visit func(*feature) error) error {
	from := gdal.Source{Path: path, Driver: gdal.DXF, Config: []string{"DXF_ENCODING=UTF-8"}}
	dataset, err := ogr.OpenDataset(s, from, gdal.OpenVector)
	if err != nil {
		return err
	}
	defer driver.CloseQuietly(dataset)
	entities, err := dataset.Layer("entities")
	if err != nil {
		return s.ReadError(err)
	}
	var current *feature
	var failure error
	err = ogr.EachFeature(entities, func(part gdal.Feature) bool {
		fields := map[string]string{}
		for i, value := range part.Values {
			fields[entities.Fields[i].Name], _ = value.(string)
		}
		position, err := strconv.Atoi(fields["EntityHandle"])
		if err != nil || position < 0 || position >= len(d.entities) {
			failure = s.Damaged("a part of it belongs to no entity")
			return false
		}
		if current != nil && current.position != position {
			failure = visit(current)
			current = nil
		}
		if current == nil {
			current = &feature{entity: &d.entities[position], position: position, fields: fields}
		}
		if failure == nil {
			failure = current.add(part.WKB, fields["Text"])
		}
		return failure == nil
	})
	switch {
	case err != nil:
		return s.ReadError(err)
	case failure != nil || current == nil:
		return failure
	}
	return visit(current)
}

func (f *feature) add(wkb []byte, text string) error {
	if wkb == nil {
		return nil
	}
	wkb, err := gdal.LineariseWKB(wkb)
	if err != nil {
		return err
	}
	g, err := geom.ParseWKB(wkb)
	if err != nil {
		return err
	}
	// A hatch has the name of its pattern for a text.
	if text != "" && g.Kind == geom.Point {
		f.labels = append(f.labels, g)
		f.text = cmp.Or(f.text, text)
		return nil
	}
	for _, part := range g.Simple() {
		f.shapes = append(f.shapes, outlined(part))
	}
	return nil
}

// outlined makes a polygon of a line that ends where it began.
func outlined(g geom.Geometry) geom.Geometry {
	if g.Kind != geom.LineString || g.Len() < 4 {
		return g
	}
	// The end of a circle is worked out from its angle, and may miss the start by a rounding error.
	const rounding = 1e-9
	first, last := g.Vertex(0), g.Vertex(g.Len()-1)
	box := g.Bounds()
	if geom.PlanarLength(first, last) > rounding*math.Max(box.MaxX-box.MinX, box.MaxY-box.MinY) {
		return g
	}
	copy(last, first)
	if g.SignedArea() == 0 {
		return g
	}
	return geom.NewPolygon(g)
}

// geometry gives false if the entity has nothing on the ground.
func (f *feature) geometry() (geom.Geometry, bool) {
	parts := f.shapes
	if len(parts) == 0 || slices.Contains(annotations, f.kind) {
		parts = f.labels
	}
	switch len(parts) {
	case 0:
		return geom.Geometry{}, false
	case 1:
		return parts[0], true
	}
	var layout geom.Layout
	for _, part := range parts {
		layout |= part.Layout
	}
	for i, part := range parts {
		parts[i] = part.WithLayout(layout)
	}
	return geom.Collect(parts), true
}

func (f *feature) properties() (properties []schemaless.Property) {
	for _, field := range [][2]string{
		{"Layer", unescape(f.fields["Layer"])},
		{"Entity", f.kind},
		{"SubClasses", f.fields["SubClasses"]},
		{"Linetype", f.fields["Linetype"]},
		{"EntityHandle", f.handle},
		{"Text", unescape(f.text)},
		{"Block", f.block},
	} {
		if field[1] != "" {
			cell := typing.Cell{Kind: typing.Declared, Text: field[1]}
			properties = append(properties, schemaless.Property{Name: field[0], Cell: cell, BuiltIn: true})
		}
	}
	return append(properties, f.attributes...)
}
