package render

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// Labels are placed in rounds. In the first each gets a place only if that is a good one, in the second a smaller or
// overhanging one, and in the third one at the end of a leader line. So a label that has to make do never takes the
// good place of another. The most important labels have all their rounds before the rest have any.

// label is text that wants a place.
type label struct {
	text     string
	geometry geom.Geometry
	// area is the polygon that geometry is the middle of, if any.
	area  geom.Geometry
	size  float64
	color paint.Color
	halo  paint.Pen
	// anchors are the sides of the text that may touch the point, gap away from it, once it is moved by offset.
	anchors []string
	gap     float64
	offset  [2]float64
	// mayLead allows a leader line. isAside says that it is no loss: it lies under the mask, or a detail has it.
	mayLead, isAside bool

	// These are worked out on first use.
	interior *interior
	line     *paint.Line
	tracks   []*track
}

type labelLayer struct {
	labels []*label
	into   *paint.Group
	owner  string
	glstyle.LabelRules
	bold, alongway bool
	// width is the ems at which text wraps, and spacing the least distance between two equal labels of lines.
	width, spacing float64
	blocks         map[setText][]block
}

// collectLabels only gathers, since the top layer chooses its places first.
func (c *canvas) collectLabels(layer *glstyle.Layer, p *glstyle.Properties, found features, into *paint.Group) {
	gathered := &labelLayer{
		into:       into,
		blocks:     map[setText][]block{},
		owner:      mapdoc.Owner(layer.ID),
		LabelRules: layer.Metadata.Labels,
		bold:       strings.Contains(fmt.Sprint(p.Value("text-font")()), "Bold"),
		alongway:   strings.HasPrefix(glstyle.Text(p.Value("symbol-placement")()), "line"),
		width:      p.Number("text-max-width", 10)(),
		spacing:    p.Number("symbol-spacing", 250)(),
	}
	text := p.Value("text-field")
	transform := p.Value("text-transform")
	size := p.Number("text-size", 16)
	opacity := p.Number("text-opacity", 1)
	color := p.Color("text-color", black)
	halo := p.Color("text-halo-color", paint.Color{})
	haloWidth := p.Number("text-halo-width", 0)
	anchor := p.Value("text-anchor")
	gap := p.Number("text-radial-offset", 0)
	offset := p.Value("text-offset")
	mayLead := p.Of(gathered.Leaders)
	areas := c.areasOf(layer)
	var anchors []string
	for _, name := range p.Layout("text-variable-anchor") {
		anchors = append(anchors, glstyle.Text(name))
	}
	for g := range found {
		l := &label{
			text:     glstyle.Text(text()),
			geometry: g,
			size:     min(size(), 200),
			color:    paint.Fade(color(), opacity()),
			halo:     paint.Pen{Color: paint.Fade(halo(), opacity()), Width: min(haloWidth(), 8)},
			anchors:  anchors,
			mayLead:  mayLead() == true,
		}
		if transform() == "uppercase" {
			l.text = strings.ToUpper(l.text)
		}
		l.gap = gap() * l.size
		if anchors == nil {
			l.anchors = []string{glstyle.Text(anchor())}
		}
		l.area = areas[p.Feature.ID]
		if !c.isInset && slices.Contains(c.inDetail, [2]string{gathered.owner, l.text}) {
			l.isAside, l.mayLead = true, false
		}
		if ems, _ := offset().([]any); len(ems) == 2 {
			x, _ := ems[0].(float64)
			y, _ := ems[1].(float64)
			l.offset = [2]float64{x * l.size, y * l.size}
		}
		if strings.TrimSpace(l.text) != "" && l.size > 0 && c.mask.fade(l) && c.box.Intersects(g.Bounds()) {
			gathered.labels = append(gathered.labels, l)
		}
	}
	c.labels = append(c.labels, gathered)
}

// areasOf gives the polygons that a layer's points are the middles of.
func (c *canvas) areasOf(layer *glstyle.Layer) map[int64]geom.Geometry {
	owner, hasMiddles := strings.CutSuffix(layer.Source, mapdoc.LabelPointSuffix)
	areas := map[int64]geom.Geometry{}
	drawn := c.projected[sourceKey{name: owner}]
	for i, g := range drawn.placed {
		if hasMiddles && !g.IsEmpty() && g.Dimension() == 2 {
			areas[drawn.features[i].ID] = g
		}
	}
	return areas
}

// placer finds places in one frame.
type placer struct {
	*canvas
	*labelLayer
	inside geom.Box
	taken  *occupancy
	// written has the places of each text that follows a line.
	written map[string][][]float64
}

const (
	// A layer with more labels than this has no room for most, and gets only the first round.
	crowdOfLabels = 3000
	// maxLeaders is the most lines that a layer may have, before they make a thicket.
	maxLeaders = 30
	// smallestText is 5.6 points.
	smallestText = 7.5
)

// smaller gives a label's size in a later round. It never grows.
func smaller(size, share float64) float64 { return min(size, max(smallestText, size*share)) }

func (c *canvas) placeLabels(clip geom.Box, taken []geom.Box) {
	p := placer{canvas: c, inside: clip.Expand(-2, -2), taken: newOccupancy(), written: map[string][][]float64{}}
	for _, box := range taken {
		p.taken.add(box)
	}
	for _, p.labelLayer = range slices.Backward(c.labels) {
		var texts []string
		left := p.placeLayer()
		for _, l := range p.labelLayer.labels {
			if c.isInset && !p.alongway && len(p.labelLayer.labels) < crowdOfLabels && !slices.Contains(left, l) {
				c.inDetail = append(c.inDetail, [2]string{p.owner, l.text})
			}
		}
		for _, l := range left {
			if !l.isAside {
				texts = append(texts, strings.ReplaceAll(l.text, "\n", " "))
			}
		}
		if len(texts) > 0 && p.owner != mapdoc.BaseID && !c.isInset {
			c.dropped = append(c.dropped, fmt.Sprintf("%s of %s had no room (%.150s)",
				note.Count(len(texts), "label"), p.into.Name, fault.List(texts, 5)))
		}
	}
}

// placeLayer gives the labels that found no place, the most important first.
func (p *placer) placeLayer() []*label {
	all, rounds := p.labelLayer.labels, []func(*label) bool{p.wellAtPoint, p.anyhowAtPoint}
	if p.alongway {
		all, rounds = byText(all), []func(*label) bool{p.wellOnLine, p.anyhowOnLine}
	}
	if p.owner == mapdoc.BaseID || len(all) > crowdOfLabels {
		return slices.DeleteFunc(slices.Clone(all), rounds[0])
	}
	if p.Shrinks {
		p.shrinkToFit(all)
	}
	leaders := 0
	rounds = append(rounds, func(l *label) bool {
		isLed := l.mayLead && leaders < maxLeaders && p.withLeader(l)
		if isLed {
			leaders++
		}
		return isLed
	})
	important := min(len(all)/10, maxLeaders/2)
	// Where roads are classed, it is the main ones that may have a leader.
	if minor := slices.IndexFunc(
		all,
		func(l *label) bool { return !l.mayLead && !l.isAside },
	); p.alongway &&
		minor > 0 {
		important = minor
	}
	var left []*label
	for _, group := range [][]*label{all[:important], all[important:]} {
		group = slices.Clone(group)
		for _, round := range rounds {
			group = slices.DeleteFunc(group, round)
		}
		left = append(left, group...)
	}
	for _, l := range all {
		// A long road is named again.
		for p.alongway && p.wellOnLine(l) {
			continue
		}
	}
	return left
}

func (p *placer) isFree(boxes ...geom.Box) bool {
	return !slices.ContainsFunc(boxes, func(box geom.Box) bool { return !p.inside.Covers(box) || p.taken.hits(box) })
}

// middleToBaseline is in ems.
const middleToBaseline, lineHeight = 0.36, 1.18

// block is a label's lines of text.
type block []*paint.Line

// blocksOf gives a label as it wraps by default, and then any narrower form that cuts no word.
func (p *placer) blocksOf(l *label) []block {
	// Shaping is slow, and parcels often have the same text.
	key := setText{l.text, l.size}
	if p.blocks[key] == nil {
		p.blocks[key] = p.wrap(l)
	}
	return p.blocks[key]
}

type setText struct {
	text string
	size float64
}

func (p *placer) wrap(l *label) []block {
	width := p.width * l.size
	if p.Fraction {
		width *= 4
	}
	usual := block(paint.Wrap(l.text, l.size, p.bold, width, 4))
	// A number is not left alone on the last line.
	if last := len(usual) - 1; last > 0 && utf8.RuneCountInString(usual[last].Text) <= 2 {
		usual = paint.Wrap(l.text, l.size, p.bold, width+2.5*l.size, 4)
	}
	blocks := []block{usual}
	if p.owner == mapdoc.BaseID || p.Fraction || len(p.labelLayer.labels) > crowdOfLabels {
		return blocks
	}
	narrow := block(paint.Wrap(l.text, l.size, p.bold, max(2.2*l.size, 0.62*usual.width()), 4))
	isCut := slices.ContainsFunc(narrow, func(line *paint.Line) bool {
		return strings.HasSuffix(line.Text, "…") || utf8.RuneCountInString(line.Text) == 1
	})
	if !isCut && len(narrow) > len(usual) {
		blocks = append(blocks, narrow)
	}
	return blocks
}

func (b block) width() (width float64) {
	for _, line := range b {
		width = max(width, line.Width)
	}
	return width
}

// around is the box that the block takes in a size, with its middle at x, y.
func (b block) around(x, y, size float64) geom.Box {
	return geom.NewPoint(x, y).Bounds().Expand(b.width()*size/b[0].Size/2+1, float64(len(b))*lineHeight*size/2)
}

// beside is the box of the block at a gap from a place, on a side such as (1, 0) for the right.
func (b block) beside(x, y, size, gap, dx, dy float64) geom.Box {
	half := b.around(0, 0, size)
	gap /= max(1, math.Hypot(dx, dy))
	return b.around(x+dx*(gap+half.MaxX), y+dy*(gap+half.MaxY), size)
}

func (p *placer) put(l *label, b block, box geom.Box, size float64) {
	p.taken.add(box.Expand(1.5, 0.5))
	x, _ := box.Centre()
	// Lines that stand beside their point are flush on its side.
	side := 0.0
	if pointX, _ := l.geometry.Middle(); l.gap > 0 && !p.Fraction && (pointX < box.MinX || pointX > box.MaxX) {
		side = math.Copysign(0.5, pointX-x)
	}
	for i, line := range b {
		p.write(p.into, &paint.Text{
			Line:  line.Resized(size),
			X:     x + side*(b.width()-line.Width)*size/line.Size,
			Y:     box.MinY + ((float64(i)+0.5)*lineHeight+middleToBaseline)*size,
			Color: l.color,
			Halo:  l.halo,
		})
	}
	y := box.MinY + lineHeight*size
	if p.Fraction && len(b) > 1 {
		p.into.Add(paint.Stroke(paint.Pen{Color: l.color, Width: size / 14}, box.MinX, y, box.MaxX, y))
	}
}

// withLeader looks ever farther out, and first for a place that covers no symbol.
func (p *placer) withLeader(l *label) bool {
	x, y := l.geometry.Middle()
	if p.alongway {
		if len(l.tracks) == 0 {
			return false
		}
		x, y = l.tracks[0].at(l.tracks[0].length() / 2)
	}
	// A dot that touches another label would read as that one's.
	if !l.area.IsEmpty() && l.gap == 0 {
		places := p.interiorOf(l).places
		at := slices.IndexFunc(places, func(at [2]float64) bool {
			return p.isFree(geom.NewPoint(at[0], at[1]).Bounds().Expand(1.5, 1.5))
		})
		if at < 0 {
			return false
		}
		x, y = places[at][0], places[at][1]
	}
	const directions = 12
	b, size, radius := p.blocksOf(l)[0], smaller(l.size, 0.9), max(0, l.gap-3)
	for _, avoided := range []*occupancy{p.symbols[""], nil} {
		for _, length := range []float64{10, 18, 28, 42, 60} {
			for i := range directions {
				dy, dx := math.Sincos(-math.Pi/6 + 2*math.Pi*float64(i)/directions)
				endX, endY := x+dx*(radius+length), y+dy*(radius+length)
				box := b.beside(endX, endY, size, 1, math.Round(dx*0.9), math.Round(dy*0.55))
				path := dotsAlong(x+dx*(radius+2), y+dy*(radius+2), endX, endY)
				if !p.isFree(box) || avoided.hits(box.Expand(2, 2)) || !p.isFree(path...) {
					continue
				}
				pen := paint.Pen{Color: l.color, Width: 0.55}
				p.into.Add(paint.Stroke(pen, x+dx*radius, y+dy*radius, endX, endY))
				if radius == 0 {
					p.into.Add(&paint.Circle{X: float32(x), Y: float32(y), Radius: 1.1, Fill: l.color})
				}
				for _, dot := range path {
					p.taken.add(dot)
				}
				p.put(l, b, box, size)
				return true
			}
		}
	}
	return false
}

// dotsAlong stands for a line among the boxes that are taken.
func dotsAlong(x, y, toX, toY float64) (dots []geom.Box) {
	steps := math.Ceil(math.Hypot(toX-x, toY-y) / 4)
	for step := 0.0; step < steps; step++ {
		dots = append(dots, geom.NewPoint(x+(toX-x)*step/steps, y+(toY-y)*step/steps).Bounds().Expand(0.5, 0.5))
	}
	return dots
}
