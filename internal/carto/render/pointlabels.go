package render

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
	"github.com/alidade-gis/alidade/internal/geo/planar"
)

// standsInArea is false for a polygon with a symbol, whose label stands beside that.
func (l *label) standsInArea() bool { return !l.area.IsEmpty() && l.gap == 0 }

func (p *placer) wellAtPoint(l *label) bool {
	x, y := l.geometry.Middle()
	// Shaping is slow, and in a crowd most labels have no room even for one letter.
	if l.gap == 0 && p.taken.hits(geom.NewPoint(x, y-l.size).Bounds()) &&
		p.taken.hits(geom.NewPoint(x, y+l.size).Bounds()) {
		return false
	}
	if !l.standsInArea() || len(p.labelLayer.labels) > crowdOfLabels {
		return p.byPoint(l, l.size, p.symbols[""])
	}
	return p.inArea(l, l.size, true, p.symbols[""]) || p.inArea(l, smaller(l.size, 0.88), true, p.symbols[""])
}

func (p *placer) anyhowAtPoint(l *label) bool {
	for _, avoided := range []*occupancy{p.symbols[""], nil} {
		for _, share := range []float64{1, 0.88, 0.76} {
			size := smaller(l.size, share)
			if !l.standsInArea() && p.byPoint(l, size, avoided) ||
				l.standsInArea() && p.inArea(l, size, false, avoided) {
				return true
			}
		}
	}
	return false
}

// byPoint keeps a label farther from every other symbol of its layer than from its own, so that it reads as no other's.
func (p *placer) byPoint(l *label, size float64, avoided *occupancy) bool {
	const clearance = 4.5
	x, y := l.geometry.Middle()
	x, y = x+l.offset[0], y+l.offset[1]
	for _, b := range p.blocksOf(l) {
		var choices []geom.Box
		for _, anchor := range l.anchors {
			side := func(before, after string) float64 {
				return float64(strings.Count(anchor, before) - strings.Count(anchor, after))
			}
			choices = append(choices, b.beside(x, y, size, l.gap, side("left", "right"), side("top", "bottom")))
		}
		if len(choices) == 1 && l.gap == 0 && p.owner != mapdoc.BaseID {
			choices = append(choices, b.around(x, y-0.6*size, size), b.around(x, y+0.6*size, size))
		}
		if !l.area.IsEmpty() && l.gap > 0 && len(p.labelLayer.labels) <= crowdOfLabels {
			in := p.interiorOf(l)
			slices.SortStableFunc(choices, func(a, b geom.Box) int { return cmp.Compare(in.share(b), in.share(a)) })
		}
		for _, box := range choices {
			isClear := !avoided.hitsOther(box, x, y) &&
				!p.symbols[p.owner].hitsOther(box.Expand(clearance, clearance), x, y)
			if p.isFree(box) && (isClear || p.owner == mapdoc.BaseID) {
				p.put(l, b, box, size)
				return true
			}
		}
	}
	return false
}

// interior is a polygon's part of the frame, with places in it from its middle outwards.
type interior struct {
	*index.Locator
	bounds geom.Box
	places [][2]float64
}

func (p *placer) interiorOf(l *label) *interior {
	if l.interior != nil {
		return l.interior
	}
	const steps = 9
	x, y := l.geometry.Middle()
	in := &interior{Locator: index.NewLocator(l.area), bounds: l.area.Bounds().Intersection(p.inside)}
	for i := range steps * steps {
		across, down := (float64(i%steps)+0.5)/steps, (float64(i/steps)+0.5)/steps
		at := [2]float64{
			in.bounds.MinX + across*(in.bounds.MaxX-in.bounds.MinX),
			in.bounds.MinY + down*(in.bounds.MaxY-in.bounds.MinY),
		}
		if in.holds(at[0], at[1]) {
			in.places = append(in.places, at)
		}
	}
	slices.SortStableFunc(in.places, func(a, b [2]float64) int {
		return cmp.Compare(math.Hypot(a[0]-x, a[1]-y), math.Hypot(b[0]-x, b[1]-y))
	})
	in.places = slices.Insert(in.places, 0, [2]float64{x, y})
	l.interior = in
	return in
}

func (in *interior) holds(x, y float64) bool { return in.Locate(x, y) != planar.Outside }

// share is how much of a box lies in the polygon, by places along its top and bottom.
func (in *interior) share(box geom.Box) (share float64) {
	const steps = 5
	box = box.Expand(-1, -1.5)
	for i := range 2 * steps {
		if in.holds(box.MinX+(box.MaxX-box.MinX)*float64(i/2)/(steps-1), []float64{box.MinY, box.MaxY}[i%2]) {
			share++
		}
	}
	return share / (2 * steps)
}

// inArea puts a label wholly in its polygon, or else where most of it is.
func (p *placer) inArea(l *label, size float64, wholly bool, avoided *occupancy) bool {
	in, least := p.interiorOf(l), 0.6
	if wholly {
		least = 1
	}
	var best geom.Box
	var chosen block
	for _, b := range p.blocksOf(l) {
		for _, at := range in.places {
			box := b.around(at[0], at[1], size)
			if least > 1 || wholly && !in.bounds.Expand(2, 2).Covers(box) || !p.isFree(box) || avoided.hits(box) {
				continue
			}
			if share := in.share(box); share >= least {
				best, chosen, least = box, b, share+0.05
			}
		}
	}
	if chosen != nil {
		p.put(l, chosen, best, size)
	}
	return chosen != nil
}

// shrinkToFit gives the labels of polygons one smaller size, if at their own most would spill over.
func (p *placer) shrinkToFit(all []*label) {
	const sampled, enough = 150, 0.7
	fits := func(l *label, size float64) bool {
		in := p.interiorOf(l)
		return slices.ContainsFunc(p.blocksOf(l), func(b block) bool {
			return slices.ContainsFunc(in.places[:min(len(in.places), 12)], func(at [2]float64) bool {
				return in.share(b.around(at[0], at[1], size)) >= 0.8
			})
		})
	}
	areas := slices.DeleteFunc(slices.Clone(all), func(l *label) bool { return l.area.IsEmpty() || l.isAside })
	share := 1.0
	for ; share > 0.75 && len(areas) > 0; share -= 0.09 {
		fitting, tried := 0.0, 0.0
		for i := 0; i < len(areas); i += 1 + len(areas)/sampled {
			tried++
			if fits(areas[i], smaller(areas[i].size, share)) {
				fitting++
			}
		}
		if fitting >= enough*tried {
			break
		}
	}
	for _, l := range all {
		if !l.area.IsEmpty() {
			l.size = smaller(l.size, share)
		}
	}
}
