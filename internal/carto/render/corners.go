package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// fillCorners places what stands inside the frame. It gives the first panel that found no free corner, or nil.
func (p *planner) fillCorners(l *layout) *panel {
	data := slices.Clone(p.data)
	// A close view has data everywhere, and only its subject must stay clear.
	isClose := p.view.Center != nil || p.view.Box != nil || p.view.Layer != ""
	isFull := isClose && p.hasAreas()
	if isFull || p.focus != nil && p.count > 0 {
		data = slices.Clone(p.fitted)
	}
	l.frames[0].toPage(data)
	covered := func(each *panel, corner string) (count int) {
		box := l.boxAt(each, corner).Expand(each.padding+4, each.padding+4)
		for place := range slices.Chunk(data, 2) {
			if box.Holds(place[0], place[1]) {
				count++
			}
		}
		return count
	}
	wanted := l.panels
	l.panels = slices.DeleteFunc(slices.Clone(wanted), func(each *panel) bool { return !isOutside(each.position) })
	for _, each := range p.orientationPanels(l) {
		// Each goes to the other side if that is clear and its own is not.
		other := strings.NewReplacer("left", "right", "right", "left").Replace(each.position)
		isTaken := slices.ContainsFunc(wanted, func(w *panel) bool { return w.position == each.position })
		isSwapped := isTaken || covered(each, each.position) > 0 && covered(each, other) == 0
		if isSwapped && len(l.frames) == 1 && p.count == 0 && l.stacked[each.position] == 0 {
			each.position = other
		}
		l.stack(each, each.position)
	}
	for _, each := range wanted {
		if each.position != "" && !isOutside(each.position) {
			l.stack(each, each.position)
		}
	}
	// The largest have the least choice.
	for _, each := range slices.SortedStableFunc(slices.Values(wanted), func(a, b *panel) int {
		return cmp.Compare(b.width*b.height, a.width*a.height)
	}) {
		if each.position != "" {
			continue
		}
		corners := mapdoc.Corners()
		slices.SortStableFunc(corners, func(a, b string) int { return cmp.Compare(l.stacked[a], l.stacked[b]) })
		at := slices.IndexFunc(corners, func(corner string) bool {
			return covered(each, corner) == 0 && l.hasRoom(each, corner) && (!isFull || each != l.legend)
		})
		if at < 0 || each.width > (l.area.MaxX-l.area.MinX)/2.5 {
			return each
		}
		l.stack(each, corners[at])
	}
	return nil
}

func (p *planner) hasAreas() bool {
	return slices.ContainsFunc(p.Shown(), func(l *mapdoc.Layer) bool {
		return l.Has(2) && l.ID != p.view.Layer || l.Kind == mapdoc.Raster
	})
}

// boxAt is where a panel would go in a corner, past those that are there.
func (l *layout) boxAt(each *panel, corner string) geom.Box {
	within := l.frames[0].box
	if corner == "top-right" || corner == "bottom-right" {
		within = l.frames[len(l.frames)-1].box
	}
	within = within.Expand(-each.padding, -each.padding-l.stacked[corner])
	return inCorner(within, corner, each.width, each.height)
}

func (l *layout) hasRoom(each *panel, corner string) bool {
	box := l.boxAt(each, corner).Expand(each.padding+3, each.padding+3)
	return l.area.Covers(box) && !slices.ContainsFunc(l.panels, func(other *panel) bool {
		return other.box.Expand(other.padding, other.padding).Intersects(box)
	})
}

func (l *layout) stack(each *panel, corner string) {
	each.box = l.boxAt(each, corner)
	l.overflows = l.overflows || !l.area.Covers(each.box) && each.padding > 0
	l.stacked[corner] += each.height + 2*each.padding + 8
	l.panels = append(l.panels, each)
}
