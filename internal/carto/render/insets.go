package render

import (
	"cmp"
	"slices"

	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// insetMap is a small map whose place on the page is yet to be found.
type insetMap struct {
	mapdoc.Inset
	plane
	// bounds is what it must hold, in its plane.
	bounds geom.Box
	// context is what a locator shows the place in. Without it, that is the world's land.
	context *mapdoc.Layer
}

var (
	locatorWater = paint.Color{R: 219, G: 231, B: 239, A: 255}
	locatorLand  = paint.Color{R: 240, G: 239, B: 234, A: 255}
)

func boxOf(edges []float64) geom.Box {
	return geom.Box{MinX: edges[0], MinY: edges[1], MaxX: edges[2], MaxY: edges[3]}
}

// contextOf finds the polygons that the view is a part of: those of the series, or the lowest that reach well beyond.
func (p *planner) contextOf(wanted mapdoc.Inset) (*mapdoc.Layer, Footprint, error) {
	named := cmp.Or(wanted.Layer, p.Series.Layer)
	for _, l := range p.Printed() {
		if l.ID != named && (named != "" || l.Kind != mapdoc.Vector || !l.Has(2)) {
			continue
		}
		footprint, _, err := p.sources.Footprint(l)
		if err != nil || named != "" || span(footprint.Extent()) > 1.8*span(p.extent) {
			return l, footprint.padded(), err
		}
	}
	// Coasts are all that the offline land has, so it takes a wide view to be recognised.
	const leastReach = 14
	reach := max(leastReach, 1.5*span(p.extent))
	around := geom.NewPoint(p.extent.Centre()).Bounds().Expand(min(179, 1.5*reach), reach)
	around.MinY, around.MaxY = max(around.MinY, -89), min(around.MaxY, 89)
	return nil, BoxFootprint(around), nil
}

func (p *planner) insetPanel(wanted mapdoc.Inset, width float64) (*panel, error) {
	in := &insetMap{Inset: wanted, plane: p.plane}
	var footprint Footprint
	var err error
	if wanted.Kind == mapdoc.Locator {
		in.context, footprint, err = p.contextOf(wanted)
	}
	if wanted.Box != nil {
		footprint = BoxFootprint(boxOf(wanted.Box))
	}
	if wanted.Kind == mapdoc.Locator && err == nil {
		in.plane = plane{cos: 1}
		in.projection, err = choose("", footprint.Extent(), p.grid)
	}
	if err != nil {
		return nil, err
	}
	in.bounds = in.plane.bounds(footprint)
	aspect := max(0.8, min(2.4, (in.bounds.MaxX-in.bounds.MinX)/(in.bounds.MaxY-in.bounds.MinY)))
	title := paragraph{paint.Wrap(p.named(wanted.Title), 10, true, width, 2), ink}
	return &panel{
		width: width, height: width/aspect + title.height(), position: wanted.Position,
		draw: func(into *paint.Group, box geom.Box) error {
			into.Add(paint.Rectangle(box, paint.White, paint.Pen{}))
			box.MinY = p.setParagraph(into, title, box, 0, box.MinY)
			draw := p.drawDetail
			if wanted.Kind == mapdoc.Locator {
				draw = p.drawLocator
			}
			return draw(into, in, box)
		},
	}, nil
}

// drawDetail also outlines on the main map what the inset shows.
func (p *planner) drawDetail(into *paint.Group, in *insetMap, box geom.Box) error {
	f := fit(in.plane, in.bounds, box, 0)
	furniture := &paint.Group{Name: "furniture"}
	bar := p.scaleBarPanel(f, 0)
	bar.box = inCorner(box.Expand(4, 4), "bottom-left", bar.width, bar.height)
	if err := bar.draw(furniture, bar.box); err != nil {
		return err
	}
	drawn, err := p.drawMap(f, p.Sides()[0], box, drawOptions{taken: []geom.Box{bar.box}, isInset: true})
	pen := paint.Pen{Color: ink, Width: 1.1}
	into.Add(drawn, furniture, paint.Rectangle(box, paint.Color{}, pen))
	p.onMap.Add(paint.NewShape(f.outlineIn(p.main), paint.Color{}, pen))
	return err
}

// outlineIn is a frame's edge as another frame draws it.
func (f *frame) outlineIn(other *frame) geom.Geometry {
	edge := f.box.Polygon().Parts[0].Densify((f.box.MaxX - f.box.MinX) / 16)
	f.toLonLat(edge.Coords)
	other.toPage(edge.Coords)
	if !edge.IsFinite() {
		return geom.Geometry{}
	}
	return geom.NewPolygon(edge)
}

func (p *planner) drawLocator(into *paint.Group, in *insetMap, box geom.Box) error {
	source, padding, ground := mapdoc.LandSource, 0.0, locatorWater
	if in.context != nil {
		source, padding, ground = in.context.ID, 6, paint.White
	}
	f := fit(in.plane, in.bounds, box, padding)
	features, err := p.sources.Features(source, &glstyle.Source{Type: "geojson"}, "", f.Window)
	if err != nil {
		return err
	}
	group := &paint.Group{Name: "locator", Clip: &box}
	group.Add(paint.NewShape(f.worldOutline(), ground, paint.Pen{}))
	for _, g := range slices.DeleteFunc(f.project(features, false), geom.Geometry.IsEmpty) {
		if g.Dimension() == 2 {
			group.Add(paint.NewShape(g, locatorLand, paint.Pen{}))
		}
		outline(group, g, paint.Pen{Color: rule, Width: 0.45}, 1)
	}
	place := p.main.outlineIn(f)
	if p.focus != nil && p.focus.isHighlighted {
		place = geom.Collect(f.project(p.focus.features, false)).WithoutEmptyMembers()
	}
	if bounds := place.Bounds(); !bounds.IsEmpty() && max(bounds.MaxX-bounds.MinX, bounds.MaxY-bounds.MinY) < 5 {
		x, y := bounds.Centre()
		place = geom.Circle(x, y, 3, 24)
	}
	group.Add(paint.NewShape(place.Only(geom.Polygon), paint.Fade(highlight, 0.3), paint.Pen{}))
	outline(group, place, paint.Pen{Color: highlight, Width: 1.1}, 3)
	into.Add(group, paint.Rectangle(box, paint.Color{}, paint.Pen{Color: faintInk, Width: 0.8}))
	return nil
}
