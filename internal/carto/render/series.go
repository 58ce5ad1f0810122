package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
)

// sheetOfSeries is one row of a series' layer. A mixed collection is several features.
type sheetOfSeries struct {
	name     string
	features []glstyle.Feature
}

// seriesSheets leaves out the rows that have no place.
func seriesSheets(m *mapdoc.Map, sources Sources) (sheets []sheetOfSeries, err error) {
	l, err := m.Layer(m.Series.Layer)
	if err != nil {
		return nil, err
	}
	features, nameOf, err := sources.Named(l, m.Series.Name)
	if err != nil {
		return nil, err
	}
	for i, f := range features {
		switch last := len(sheets) - 1; {
		case f.Bounds.IsEmpty():
		case last >= 0 && sheets[last].features[0].ID == f.ID:
			sheets[last].features = append(sheets[last].features, f)
		default:
			sheets = append(
				sheets,
				sheetOfSeries{cmp.Or(nameOf(&features[i]), fmt.Sprint(last+2)), []glstyle.Feature{f}},
			)
		}
	}
	if len(sheets) == 0 || len(sheets) > mapdoc.MaxSheets {
		return nil, fault.New(fault.Limit, "A series has 1 to %d sheets, and %s has %d features.",
			mapdoc.MaxSheets, l.Name, len(sheets)).
			WithHint("Choose some with style_layer's filter on that layer, and export them in parts.")
	}
	return sheets, nil
}

// focusOn makes one sheet of the series the subject. number is from 1.
func (p *planner) focusOn(number int) error {
	sheets, err := seriesSheets(p.Map, p.sources)
	if err != nil {
		return err
	}
	if err := mapdoc.CheckRange("sheet", float64(number), 1, float64(len(sheets))); err != nil {
		return err
	}
	sheet := sheets[number-1]
	p.name, p.number, p.count = sheet.name, number, len(sheets)
	p.focus = &focus{features: sheet.features, opacity: cmp.Or(p.Sheet.MaskFade, 0.55), isHighlighted: true}
	p.fitted, p.exact = FootprintOf(sheet.features).padded(), false
	p.extent = p.fitted.Extent()
	p.view = mapdoc.View{Layer: p.Series.Layer, Bearing: p.view.Bearing}
	// Layers are off most sheets, and that is no news.
	p.inspecting = false
	if !strings.Contains(p.Title+p.Subtitle, mapdoc.NameMark) {
		p.Title = strings.TrimPrefix(p.Title+p.Say(": ", "："), p.Say(": ", "：")) + mapdoc.NameMark
	}
	return nil
}

// named puts the name of a series' feature in a text.
func (p *planner) named(text string) string {
	if p.count == 0 {
		return text
	}
	return strings.ReplaceAll(text, mapdoc.NameMark, p.name)
}
