package render

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// onSheet gives the layers as the legend should have them: without those that lie outside the frame, and without the
// categories that do. Ranges all stay, since a scale with steps missing cannot be read.
func (p *planner) onSheet(f *frame) (layers []*mapdoc.Layer, isAll bool, err error) {
	isAll = true
	for _, l := range p.Shown() {
		seen, err := p.seenOf(l, f)
		if err != nil {
			return nil, false, err
		}
		if seen != nil {
			layers = append(layers, seen)
		}
		isAll = isAll && seen == l
	}
	return layers, isAll, nil
}

// seenOf gives the layer itself if nothing of its legend is off the sheet, and nil if all is.
func (p *planner) seenOf(l *mapdoc.Layer, f *frame) (*mapdoc.Layer, error) {
	if l.Kind != mapdoc.Vector || l.IsSampled() || p.view.Center == nil && p.view.Box == nil && p.view.Layer == "" {
		return l, nil
	}
	features, err := p.sources.Features(l.ID, l.Source(), "", f.Window)
	if err != nil || len(features) == 0 {
		return l, err
	}
	classes, classOf, err := l.Style.Classifier()
	isCategorised := l.Style.IsClassed() && !l.Style.Scheme.IsGraduated() && l.Style.Scheme != mapdoc.Bivariate
	if err != nil && isCategorised {
		return nil, err
	}
	isSeen := map[int]bool{}
	for i := range features {
		class := 0
		if isCategorised {
			class = classOf(&features[i])
		}
		if !isSeen[class] && !f.cut(features[i].Geometry, features[i].Bounds).IsEmpty() {
			isSeen[class] = showsIn(f.project(features[i:i+1], false)[0], f.box)
		}
	}
	part := *l
	part.Style.Classes = nil
	for i, class := range classes {
		if isSeen[i] &&
			slices.ContainsFunc(l.Style.Classes, func(c mapdoc.Class) bool { return c.Role == class.Role }) {
			part.Style.Classes = append(part.Style.Classes, class)
		}
	}
	switch {
	case isCategorised && len(part.Style.Classes) == len(l.Style.Classes), !isCategorised && isSeen[0]:
		return l, nil
	case isCategorised && part.Style.Classes != nil:
		return &part, nil
	}
	return nil, nil
}

func showsIn(g geom.Geometry, box geom.Box) bool {
	if g.IsEmpty() {
		return false
	}
	part := g.Clip(box)
	return !part.IsEmpty() && (g.Dimension() < 2 || part.Area() > 0)
}
