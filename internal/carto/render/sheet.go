package render

import (
	"cmp"
	"fmt"
	"math"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// Sheet draws a map as a page, with its title, legend, scale bar, north arrow and credits.
func Sheet(m *mapdoc.Map, view mapdoc.View, output Output, sources Sources) (*Picture, error) {
	p, err := newPlanner(m.Templated(), view, output, sources)
	if err != nil {
		return nil, err
	}
	l, err := p.planWithLegend()
	if err != nil {
		return nil, err
	}
	if p.scale, err = output.scale(p.Map, l.page); err != nil {
		return nil, err
	}
	p.main = l.frames[0]
	p.onMap = &paint.Group{Name: "insets", Clip: &p.main.box}
	furniture := &paint.Group{Name: "furniture"}
	var taken []geom.Box
	for _, each := range l.panels {
		taken = append(taken, each.box.Expand(each.padding, each.padding))
	}
	// The insets come first, since the map need not strain to name what they do.
	if err := p.furnish(l, furniture); err != nil {
		return nil, err
	}
	l.page.Add(paint.Rectangle(geom.Box{MaxX: l.page.Width + 1, MaxY: l.page.Height + 1}, paint.White, paint.Pen{}))
	for i, layers := range m.Sides() {
		f := l.frames[min(i, len(l.frames)-1)]
		options := drawOptions{taken: taken, focus: p.focus}
		if i < len(l.frames) {
			// Panes have no room between them for the grid's labels.
			labels := furniture
			if i > 0 {
				labels = &paint.Group{}
			}
			options.grid = p.drawGrid(labels, f, p.Sheet.Frame == mapdoc.DoubleFrame && len(l.frames) == 1)
		}
		if f == p.main {
			options.outlines = p.onMap
		}
		drawn, err := p.drawMap(f, layers, p.side(f, i), options)
		if err != nil {
			return nil, err
		}
		l.page.Add(drawn)
	}
	l.page.Add(furniture)
	p.noteSmall(l.frames[0])
	p.noteOverflow(l)
	if view.Pitch > 0 || m.Globe && span(p.extent) > 30 {
		p.omit("A picture is flat, and has no tilt or globe", "export to .html to see those")
	}
	p.Title = p.named(p.Title)
	picture := p.finish(l.page, l.frames[0], p.extent)
	picture.Misfit, picture.Sheets, picture.Denominator = p.misfit(l), p.count, l.scale
	// Only an export is placed.
	if output.Pixels == 0 {
		picture.Place = p.main.georeference()
	}
	return picture, nil
}

func newPlanner(m *mapdoc.Map, view mapdoc.View, output Output, sources Sources) (*planner, error) {
	// A masked map is about what the mask leaves.
	if view.Box == nil && view.Center == nil {
		view.Layer = cmp.Or(view.Layer, m.Sheet.Mask)
	}
	s, err := findSubject(m, view, sources)
	if err != nil {
		return nil, err
	}
	p := &planner{
		drawing: &drawing{Map: m, sources: sources, inspecting: !output.LabelsOnly, labelsOnly: output.LabelsOnly},
		subject: s,
		view:    view,
		output:  output,
		keys:    m.Keys(m.Shown()),
	}
	if m.Series.Layer != "" {
		err = p.focusOn(max(1, output.Sheet))
	} else if mask, none := m.Layer(m.Sheet.Mask); none == nil {
		p.focus = &focus{opacity: cmp.Or(m.Sheet.MaskFade, 0.7)}
		if !mask.Hidden {
			p.focus.band = mask.Style.Band
		}
		p.focus.features, _, err = sources.Named(mask, "")
	}
	if err != nil {
		return nil, err
	}
	if m.Sheet.Template == mapdoc.Planning && (p.grid == nil || !hasLowDistortion(p.grid, s.extent)) {
		// It is the zone of the whole subject, so that a series has one.
		p.grid = chinasZone(s.extent)
	}
	if p.projection, err = choose(m.Projection, p.extent, p.grid); err != nil {
		return nil, err
	}
	p.sin, p.cos = math.Sincos(view.Bearing * math.Pi / 180)
	fitted := p.fitted
	if p.view.Center != nil {
		fitted = BoxFootprint(p.extent)
	}
	p.bounds = p.plane.bounds(fitted)
	if p.bounds.IsEmpty() {
		return nil, fault.New(fault.InvalidArgument, "The view lies outside what %s can show.", p.english).
			WithHint("Set the map's projection to auto.")
	}
	return p, nil
}

// planWithLegend leaves out of the legend what is not on the sheet. A shorter legend may widen the frame and so bring
// more onto it, in which case the first layout stands, with the shorter legend in it.
func (p *planner) planWithLegend() (*layout, error) {
	first, err := p.plan()
	if err != nil || first.legend == nil {
		return first, err
	}
	layers, isAll, err := p.onSheet(first.frames[0])
	if err != nil || isAll {
		return first, err
	}
	p.keys = p.Keys(layers)
	second, err := p.plan()
	if err != nil {
		return nil, err
	}
	wider, _, err := p.onSheet(second.frames[0])
	if err != nil || entriesIn(p.Keys(wider)) == entriesIn(p.keys) {
		return second, err
	}
	rows := p.layOutLegend(p.keys)
	first.legend.draw = func(*paint.Group, geom.Box) error { return nil }
	if rows != nil {
		rows.flow(first.legend.height)
		first.legend.draw = rows.draw
	}
	return first, nil
}

func entriesIn(keys []mapdoc.Key) (labels string) {
	for _, key := range keys {
		for _, entry := range key.Entries {
			labels += key.Layer + entry.Label + "\n"
		}
	}
	return labels
}

// side is the part of a frame that one side of a swipe takes, and otherwise all of it.
func (p *planner) side(f *frame, number int) geom.Box {
	box := f.box
	share := cmp.Or(p.Swipe.Position, 50) / 100
	edges := [2]*float64{&box.MaxX, &box.MinX}
	if p.Swipe.Horizontal {
		edges = [2]*float64{&box.MaxY, &box.MinY}
	}
	if p.Swipe.IsOn() {
		*edges[number] = *edges[1] + share*(*edges[0]-*edges[1])
	}
	return box
}

// furnish draws all but the maps.
func (p *planner) furnish(l *layout, into *paint.Group) error {
	p.writeTexts(l, into)
	p.drawFrames(l, into)
	if p.Swipe.IsOn() {
		before, after := p.side(l.frames[0], 0), p.side(l.frames[0], 1)
		divider := []float64{after.MinX, after.MinY, before.MaxX, before.MaxY}
		into.Add(paint.Stroke(paint.Pen{Color: paint.White, Width: 3}, divider...),
			paint.Stroke(paint.Pen{Color: ink, Width: 1}, divider...))
	}
	for _, each := range l.panels {
		if each.padding > 0 && !isOutside(each.position) {
			into.Add(paint.Rectangle(each.box.Expand(each.padding, each.padding), paint.Fade(paint.White, 0.93),
				paint.Pen{Color: paint.Fade(rule, 0.7), Width: 0.6}))
		}
		if err := each.draw(into, each.box); err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) drawFrames(l *layout, into *paint.Group) {
	pen := paint.Pen{Color: rule, Width: 0.8}
	switch {
	case p.Sheet.Frame == mapdoc.NoFrame:
		pen = paint.Pen{}
	case p.Sheet.Frame == mapdoc.DoubleFrame:
		pen.Color = ink
		const thickness = 2.6
		into.Add(
			paint.Rectangle(
				l.body.Expand(thickness/2, thickness/2),
				paint.Color{},
				paint.Pen{Color: ink, Width: thickness},
			),
		)
	case p.Sheet.Frame == mapdoc.SingleFrame || p.Grid.Kind != "":
		pen.Color = ink
	}
	align := 0.0
	if p.IsChinese() {
		align = 0.5
	}
	for i, f := range l.frames {
		outline := f.box.Polygon()
		if f.edgeOfWorld {
			outline = f.worldOutline().Clip(f.box)
		}
		into.Add(paint.NewShape(outline, paint.Color{}, pen))
		if len(p.Panes) > 0 {
			p.setParagraph(into, paragraph{paint.Wrap(p.Panes[i].Title, 13, true, f.box.MaxX-f.box.MinX, 1), ink},
				f.box, align, f.box.MinY-paneTitle)
		}
	}
}

// noteOverflow names the first larger paper on which everything has room.
func (p *planner) noteOverflow(l *layout) {
	if !l.overflows {
		return
	}
	entries := 0
	for _, key := range p.keys {
		entries += len(key.Entries)
	}
	what, remedy := fmt.Sprintf("The legend of %d entries overflows its room", entries), "use fewer classes"
	if others := len(p.Insets) + len(p.Sheet.Charts) + len(p.Sheet.Texts); others > 0 {
		what += fmt.Sprintf(", with %d insets, charts or texts", others)
		remedy += ", or leave out some of those"
	}
	for _, paper := range []string{"a4", "a3", "a2", "a1", "a0"} {
		trial, larger := *p, *p.Map
		larger.Page.Paper = paper
		trial.drawing = &drawing{Map: &larger, sources: p.sources}
		if tried, err := trial.plan(); err == nil && !tried.overflows {
			remedy = "it fits on " + paper + "; or " + remedy
			break
		}
	}
	p.omit(what, remedy)
}

// noteSmall names a layer that a far larger one has shrunk to a speck.
func (p *planner) noteSmall(f *frame) {
	for _, l := range p.Shown() {
		footprint, _, _ := p.sources.Footprint(l)
		box := f.bounds(footprint)
		if p.inspecting && len(footprint) > 2 && max(box.MaxX-box.MinX, box.MaxY-box.MinY)*f.size < 12 &&
			!box.IsEmpty() {
			p.omit(l.Name+" is only a speck at this scale",
				fmt.Sprintf("if it is the subject, use view {layer: %q}", l.Name))
		}
	}
}
