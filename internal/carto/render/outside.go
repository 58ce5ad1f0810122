package render

import (
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// outsidePadding is the room around the panels that a double frame encloses.
func (p *planner) outsidePadding() float64 {
	if p.Sheet.Frame == mapdoc.DoubleFrame {
		return 12
	}
	return 0
}

// sizeOutside lays the legend out in the room that is left for it. It gives the room that the panels outside the frame
// take from it, and the height of those beside it.
func (p *planner) sizeOutside(l *layout, legend *panel, width, height float64) (beside, beneath, stackHeight float64) {
	padding := p.outsidePadding()
	for _, each := range l.panels {
		if each.position == mapdoc.Beside {
			beside, stackHeight = max(beside, each.width), stackHeight+each.height+columnGap
		}
	}
	room := height - 2*(inset+legendPadding)
	if legend.position == mapdoc.Beside {
		room = max(height/3, height-stackHeight-2*padding)
	}
	if rows := p.layOutLegend(p.keys); rows != nil {
		switch {
		case p.Legend.Columns > 0:
			rows.flowIn(p.Legend.Columns)
		case legend.position == mapdoc.Beneath:
			rows.flowAcross(width - beside - 2*padding)
		default:
			rows.flowIn(rows.flow(room))
		}
		legend.width, legend.height, legend.draw = rows.width, rows.height, rows.draw
		l.legend, l.panels = legend, append(l.panels, legend)
	}
	if l.legend != nil && legend.position == mapdoc.Beside {
		beside, stackHeight = max(beside, legend.width), stackHeight+legend.height+columnGap
	} else if l.legend != nil && legend.position == mapdoc.Beneath {
		beneath = legend.height + columnGap + padding
	}
	if beside == 0 {
		return 0, beneath, 0
	}
	stackHeight += 2*padding - columnGap
	// A page without a paper size grows instead.
	if l.page.Height > 0 && stackHeight > height {
		beside, stackHeight = l.inColumns(height - 2*padding)
		stackHeight += 2 * padding
	}
	return beside + columnGap + padding, beneath, stackHeight
}

// inColumns lets the panels beside the frame run on into further columns. It gives the room that they then take.
func (l *layout) inColumns(room float64) (width, height float64) {
	x, y := 0.0, 0.0
	for _, each := range l.panels {
		if each.position != mapdoc.Beside {
			continue
		}
		if y > 0 && y+each.height > room {
			x, y = width+columnGap, 0
		}
		l.shifts[each] = x
		width, height = max(width, x+each.width), max(height, y+each.height)
		y += each.height + columnGap
	}
	return width, height
}

func (p *planner) placeOutside(l *layout, near, far float64) {
	padding := p.outsidePadding()
	// filled is the height that is taken of each column.
	filled := map[float64]float64{}
	for _, each := range l.panels {
		column := l.shifts[each]
		at := geom.Box{MinX: l.area.MaxX + far/2 + columnGap + column, MinY: l.area.MinY + padding/2 + filled[column]}
		switch {
		case each.position == mapdoc.Beneath:
			at = geom.Box{MinX: l.area.MinX + padding/2, MinY: l.area.MaxY + near/2 + columnGap}
			l.overflows = l.overflows || at.MinX+each.width > l.content.MaxX+1
		case each.position != mapdoc.Beside:
			continue
		case each == l.legend && padding == 0:
			at.MinY = max(at.MinY, l.area.MaxY-each.height)
		default:
			filled[column] += each.height + columnGap
		}
		each.box = geom.Box{MinX: at.MinX, MinY: at.MinY, MaxX: at.MinX + each.width, MaxY: at.MinY + each.height}
	}
}
