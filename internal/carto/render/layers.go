package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

const basemapName = "The basemap"

var black = paint.Color{A: 255}

// canvas draws a style in a frame.
type canvas struct {
	*drawing
	*frame
	style     *glstyle.Style
	projected map[sourceKey]shapes
	labels    []*labelLayer
	// symbols are those that labels keep off, by layer.
	symbols map[string]*occupancy
	// mask is nil if the whole frame is the subject.
	mask    *mask
	isInset bool
	// groups holds what each map layer drew, without its labels.
	groups map[string]*paint.Group
}

type sourceKey struct {
	name, sublayer string
	outlines       bool
}

// shapes are a source's features, and each one's geometry on the page.
type shapes struct {
	features []glstyle.Feature
	placed   []geom.Geometry
}

// drawOptions are what a sheet adds to a map.
type drawOptions struct {
	// taken are the boxes that labels keep out of.
	taken []geom.Box
	// focus, grid and outlines may be nil. The last are those of the details.
	outlines *paint.Group
	focus    *focus
	grid     *paint.Group
	isInset  bool
}

// drawMap draws some layers over the basemap, inside clip.
func (d *drawing) drawMap(f *frame, layers []*mapdoc.Layer, clip geom.Box, options drawOptions) (*paint.Group, error) {
	f.Scale = d.scale
	c := &canvas{
		drawing:   d,
		frame:     f,
		style:     d.sources.Style(layers),
		projected: map[sourceKey]shapes{},
		symbols:   map[string]*occupancy{},
		mask:      f.maskOf(options.focus),
		isInset:   options.isInset,
		groups:    map[string]*paint.Group{},
	}
	all := &paint.Group{Name: "map", Clip: &clip}
	// The labels of the map's own layers lie over the mask and the grid.
	var labels []paint.Item
	for _, layer := range c.style.Layers {
		owner := mapdoc.Owner(layer.ID)
		name := basemapName
		if l, err := d.Layer(owner); err == nil {
			name = l.Name
		}
		if !layer.ShowsAt(f.Zoom) || d.labelsOnly && (owner == mapdoc.BaseID || layer.Type == "raster") {
			continue
		}
		group := &paint.Group{Name: name}
		if err := c.draw(layer, group); err != nil {
			return nil, err
		}
		if layer.Layout["text-field"] != nil && owner != mapdoc.BaseID {
			labels = append(labels, group)
			continue
		}
		all.Add(group)
		if layer.ID == mapdoc.BaseID+"/coast" && span(f.Box) > 40 && d.Grid.Kind == "" {
			all.Add(c.graticule())
		}
		if len(group.Items) > 0 {
			c.groups[owner] = cmp.Or(c.groups[owner], &paint.Group{Clip: &clip})
			c.groups[owner].Add(group)
		}
	}
	if c.mask != nil {
		all.Add(c.mask.draw(f.box))
	}
	for _, lines := range []*paint.Group{options.grid, options.outlines} {
		if lines != nil {
			all.Add(lines)
		}
	}
	all.Add(labels...)
	c.placeLabels(f.box, options.taken)
	c.inspect(layers)
	return all, nil
}

func (c *canvas) draw(layer *glstyle.Layer, into *paint.Group) error {
	p := layer.At(c.Zoom)
	source := c.style.Sources[layer.Source]
	defer func() {
		if p.Err != nil {
			c.omit(into.Name+" has a default in place of part of its style", p.Err.Error())
		}
	}()
	switch {
	case layer.Type == "background":
		into.Add(paint.NewShape(c.worldOutline(),
			paint.Fade(p.Color("background-color", black)(), p.Number("background-opacity", 1)()), paint.Pen{}))
		return nil
	case source == nil || layer.Paint["line-pattern"] != nil:
		return nil
	case layer.Type == "raster":
		located, err := c.sources.Image(layer.Source, source, c.Window)
		if located != nil {
			into.Add(c.warp(located, p.Number("raster-opacity", 1)(), layer.Paint["raster-resampling"] != "nearest"))
		}
		return err
	}
	draw := c.drawerOf(layer)
	if draw == nil {
		return nil
	}
	found, err := c.features(p, layer, source)
	if err == nil {
		draw(p, found, into)
	}
	return err
}

type drawer func(*glstyle.Properties, features, *paint.Group)

// drawerOf gives nil for a type of layer that is not drawn.
func (c *canvas) drawerOf(layer *glstyle.Layer) drawer {
	with := func(draw func(*glstyle.Layer, *glstyle.Properties, features, *paint.Group)) drawer {
		return func(p *glstyle.Properties, found features, into *paint.Group) { draw(layer, p, found, into) }
	}
	switch {
	case layer.Paint["fill-pattern"] != nil:
		return c.hatches
	case layer.Type == "symbol" && layer.Layout["text-field"] == nil:
		return with(c.icons)
	}
	return map[string]drawer{
		"fill":           fills("fill"),
		"fill-extrusion": fills("fill-extrusion"),
		"line":           lines,
		"circle":         with(c.circles),
		"heatmap":        c.heat,
		"symbol":         with(c.collectLabels),
	}[layer.Type]
}

// features yields the page geometry of what passes a layer's filter, and sets the feature in the layer's properties.
type features func(yield func(geom.Geometry) bool)

func (c *canvas) features(p *glstyle.Properties, layer *glstyle.Layer, source *glstyle.Source) (features, error) {
	key := sourceKey{layer.Source, layer.SourceLayer, layer.Type == "line" && source.Type == "vector"}
	s, known := c.projected[key]
	if !known || layer.Type == "heatmap" {
		var err error
		if s.features, err = c.sources.Features(layer.Source, source, layer.SourceLayer, c.Window); err != nil {
			return nil, err
		}
		f := *c.frame
		if layer.Type == "heatmap" {
			radius := p.Number("heatmap-radius", 30)()
			f.box = f.box.Expand(radius, radius)
			f.findWindow()
		}
		s.placed = f.project(s.features, key.outlines)
		c.projected[key] = s
	}
	passes := p.Filter()
	order := make([]int, 0, len(s.placed))
	for i := range s.placed {
		p.Feature = &s.features[i]
		if !s.placed[i].IsEmpty() && passes() {
			order = append(order, i)
		}
	}
	if name := layer.Type + "-sort-key"; layer.Layout[name] != nil {
		sortKey := p.Number(name, 0)
		keys := make([]float64, len(s.placed))
		for _, i := range order {
			p.Feature = &s.features[i]
			keys[i] = sortKey()
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
	}
	return func(yield func(geom.Geometry) bool) {
		for _, i := range order {
			p.Feature = &s.features[i]
			if !yield(s.placed[i]) {
				return
			}
		}
	}, nil
}

// worldOutline is the part of the frame that is on the earth.
func (f *frame) worldOutline() geom.Geometry {
	if !f.edgeOfWorld {
		return f.box.Polygon()
	}
	return f.project([]glstyle.Feature{{Geometry: f.Box.Polygon(), Bounds: f.Box}}, false)[0]
}

func (f *frame) graticule() *paint.Group {
	step := 10.0
	lines := geom.Geometry{Kind: geom.MultiLineString}
	if span(f.Box) > 100 {
		step = 30
	}
	for degrees := -180.0; degrees < 180; degrees += step {
		lines.Parts = append(lines.Parts, geom.NewLine(degrees, -90, degrees, 90))
		if degrees > -90 && degrees < 90 {
			lines.Parts = append(lines.Parts, geom.NewLine(-180, degrees, 180, degrees))
		}
	}
	placed := f.project([]glstyle.Feature{{Geometry: lines, Bounds: lines.Bounds()}}, false)[0]
	return &paint.Group{
		Name: "graticule",
		Items: []paint.Item{
			paint.NewShape(placed, paint.Color{},
				paint.Pen{Color: paint.Color{R: 120, G: 145, B: 165, A: 60}, Width: 0.5}),
		},
	}
}

func fills(kind string) drawer {
	return func(p *glstyle.Properties, found features, into *paint.Group) {
		color := p.Color(kind+"-color", black)
		opacity := p.Number(kind+"-opacity", 1)
		into.Seamless = true
		for g := range found {
			if fill := paint.Fade(color(), opacity()); g.Dimension() == 2 && fill.A > 0 {
				into.Seamless = into.Seamless && fill.A == 255
				into.Add(paint.NewShape(g, fill, paint.Pen{}))
			}
		}
	}
}

func lines(p *glstyle.Properties, found features, into *paint.Group) {
	color := p.Color("line-color", black)
	opacity := p.Number("line-opacity", 1)
	width := p.Number("line-width", 1)
	dashes := p.Value("line-dasharray")
	isBand := p.Number("line-offset", 0)() == -mapdoc.BandWidth/2.0
	drawn := map[[4]float32]bool{}
	for g := range found {
		pen := paint.Pen{Color: paint.Fade(color(), opacity()), Width: min(width(), 200)}
		if isBand && g.Dimension() == 2 {
			into.Add(paint.NewShape(bandAround(g), pen.Color, paint.Pen{}))
			continue
		}
		lengths, _ := dashes().([]any)
		for _, length := range lengths {
			share, _ := length.(float64)
			pen.Dash = append(pen.Dash, max(0.2, share*pen.Width))
		}
		if pen.Dash != nil && g.Dimension() == 2 {
			g = newEdges(g, drawn)
		}
		if g.Dimension() > 0 && pen.Color.A > 0 && pen.Width > 0 {
			into.Add(paint.NewShape(g, paint.Color{}, pen))
		}
	}
}

// newEdges leaves out the borders that a neighbour has drawn, since two dashed lines fill each other's gaps.
func newEdges(g geom.Geometry, drawn map[[4]float32]bool) geom.Geometry {
	out := geom.Geometry{Kind: geom.MultiLineString}
	for ring := range g.Paths() {
		from := 0
		for i := 1; i <= ring.Len(); i++ {
			if i < ring.Len() {
				a, b := ring.Vertex(i-1), ring.Vertex(i)
				edge := [4]float32{
					float32(min(a[0], b[0])), float32(min(a[1], b[1])), float32(max(a[0], b[0])),
					float32(max(a[1], b[1])),
				}
				if !drawn[edge] {
					drawn[edge] = true
					continue
				}
			}
			if i-from > 1 {
				out.Parts = append(out.Parts, geom.NewLine(ring.Coords[2*from:2*i]...))
			}
			from = i
		}
	}
	return out
}

// maxAvoidedSymbols is the most symbols of one layer that labels try to avoid.
const maxAvoidedSymbols = 2000

func (c *canvas) circles(layer *glstyle.Layer, p *glstyle.Properties, found features, into *paint.Group) {
	color := p.Color("circle-color", black)
	opacity := p.Number("circle-opacity", 1)
	radius := p.Number("circle-radius", 5)
	rim := p.Color("circle-stroke-color", black)
	rimOpacity := p.Number("circle-stroke-opacity", 1)
	rimWidth := p.Number("circle-stroke-width", 0)
	for g := range found {
		circle := paint.Circle{
			Radius:   float32(min(radius(), 200)),
			RimWidth: float32(min(rimWidth(), 50)),
			Fill:     paint.Fade(color(), opacity()),
			Rim:      paint.Fade(rim(), rimOpacity()),
		}
		for path := range g.Paths() {
			circle.X = float32(path.Coords[0])
			circle.Y = float32(path.Coords[1])
			if circle.Radius > 0 {
				into.Add(new(circle))
			}
		}
	}
	// Strewn dots are a texture, which a label may cover.
	if strings.HasSuffix(layer.Source, mapdoc.DotSuffix) {
		return
	}
	for _, item := range into.Items[:min(len(into.Items), maxAvoidedSymbols)] {
		circle := item.(*paint.Circle)
		half := float64(circle.Radius) * 0.8
		c.occupy(
			mapdoc.Owner(layer.ID),
			geom.NewPoint(float64(circle.X), float64(circle.Y)).Bounds().Expand(half, half),
		)
	}
}
