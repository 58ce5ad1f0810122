package render

import (
	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
	"github.com/alidade-gis/alidade/internal/geo/planar"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// focus is what a sheet is about, where the rest fades.
type focus struct {
	features []glstyle.Feature
	opacity  float64
	// isHighlighted outlines it.
	isHighlighted bool
	// band is the colour of the halo that its layer has, if any.
	band string
}

var highlight = paint.Color{R: 200, G: 30, B: 45, A: 255}

// mask is a focus in a frame.
type mask struct {
	*focus
	shapes geom.Geometry
	// locator is nil if the focus has no polygons.
	area    geom.Geometry
	locator *index.Locator
}

// grown is the union of some polygons of the page, with a margin. It also mends those that cutting made invalid.
func grown(polygons []geom.Geometry, margin float64) (area geom.Geometry) {
	for i, polygon := range polygons {
		polygons[i] = polygon.Simplify(0.05, false)
	}
	// A shape that GEOS fails on is left without its mask or band.
	_ = spatial.WithEvaluator(func(e *spatial.Evaluator) (err error) {
		area, err = spatial.Planar(e, geom.Geometry{Kind: geom.Collection, Parts: polygons},
			func(s *geos.Shape) (geom.Geometry, error) { return s.Buffer(margin, geos.RoundBuffer()) })
		return err
	})
	return area.Orient(true)
}

func (f *frame) maskOf(subject *focus) *mask {
	if subject == nil {
		return nil
	}
	m := &mask{focus: subject, shapes: geom.Collect(f.project(subject.features, false)).WithoutEmptyMembers()}
	if polygons := m.shapes.Only(geom.Polygon).Simple(); len(polygons) > 0 {
		// The margin closes the cracks between neighbours, and spares the half of an outline that lies outside.
		m.area = grown(polygons, 0.8)
		m.locator = index.NewLocator(m.area)
	}
	return m
}

// outside is one shape of all that lies in the first area and not in the second, which must be within it.
func outside(outer, inner geom.Geometry) geom.Geometry {
	shape := geom.Geometry{Kind: geom.Polygon}
	for _, rings := range []geom.Geometry{outer.Orient(true), inner.Orient(false)} {
		for ring := range rings.Paths() {
			shape.Parts = append(shape.Parts, ring)
		}
	}
	return shape
}

func (m *mask) draw(frame geom.Box) *paint.Group {
	group := &paint.Group{Name: "mask"}
	if m.locator != nil {
		everything := frame.Expand(2*overhang, 2*overhang).Polygon()
		group.Add(paint.NewShape(outside(everything, m.area), paint.Fade(paint.White, m.opacity), paint.Pen{}))
	}
	if m.locator != nil && m.band != "" {
		// The band lies outside, and this gives back what the mask took of it.
		group.Add(
			paint.NewShape(
				bandAround(m.area),
				paint.Fade(paint.ParseColor(m.band), mapdoc.BandOpacity*m.opacity),
				paint.Pen{},
			),
		)
	}
	if m.isHighlighted {
		outline(group, m.shapes, paint.Pen{Color: paint.White, Width: 3.6}, 9)
		outline(group, m.shapes, paint.Pen{Color: highlight, Width: 2}, 9)
	}
	return group
}

// outline draws the edges of some shapes, and a ring around each point.
func outline(into *paint.Group, shapes geom.Geometry, pen paint.Pen, radius float64) {
	for _, part := range shapes.Simple() {
		if part.Kind == geom.Point && !part.IsEmpty() {
			part = geom.Circle(part.Coords[0], part.Coords[1], radius, 32)
		}
		into.Add(paint.NewShape(part, paint.Color{}, pen))
	}
}

// fade pales a label that lies outside the focus, and reports whether any of it shows. A nil mask leaves it alone.
func (m *mask) fade(l *label) bool {
	if m != nil && m.locator != nil && m.locator.Locate(l.geometry.Middle()) == planar.Outside {
		share := min(1, 1.7*(1-m.opacity))
		l.color, l.halo.Color, l.isAside, l.mayLead = paint.Fade(
			l.color,
			share,
		), paint.Fade(
			l.halo.Color,
			share,
		), true, false
	}
	return l.color.A > 0
}

// bandAround is the halo outside a polygon.
func bandAround(polygon geom.Geometry) geom.Geometry {
	return outside(grown(polygon.Simple(), mapdoc.BandWidth), polygon)
}
