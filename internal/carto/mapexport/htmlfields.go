package mapexport

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/mapview"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// embedFeatures puts in a page the values that it draws, and those of the layer's popup.
func embedFeatures(s *mapview.Supplier, p *WebPage, l *mapdoc.Layer, described *pageLayer) error {
	d, err := s.Session.Dataset(l)
	if err != nil {
		return err
	}
	t, err := s.Session.Table(l)
	if err != nil {
		return err
	}
	unseen := rowsWithoutSymbol(&l.Style, t)
	seen := func(features []glstyle.Feature) []glstyle.Feature {
		if len(unseen) == 0 {
			return features
		}
		return slices.DeleteFunc(slices.Clone(features), func(f glstyle.Feature) bool { return unseen[f.ID] })
	}
	p.embedSource(l, l.ID, asDrawn(&l.Style, seen(t.Features)))
	if p.Style.Sources[l.ID+mapdoc.LabelPointSuffix] != nil {
		p.embedSource(l, l.ID+mapdoc.LabelPointSuffix, asDrawn(&l.Style, seen(t.LabelPoints())))
	}
	if p.Style.Sources[l.ID+mapdoc.DotSuffix] != nil {
		p.embedSource(l, l.ID+mapdoc.DotSuffix, seen(t.Dots(l.Style.Diagram)))
	}

	drawn := slices.Concat(l.Style.SymbolFields(), l.Style.LabelFields())
	popup := columnsAmong(d, drawn)
	if l.Style.Popup != nil {
		popup = mapsource.PopupColumns(l, d)
		if t, err = s.Session.TableWith(l, mapsource.ColumnNames(popup)); err != nil {
			return err
		}
	} else if l.Style.Label.IsFiltered() {
		// A click must not tell the text of a label that is not written.
		popup = columnsAmong(d, l.Style.SymbolFields())
	}
	held := columnsAmong(d, slices.Concat(drawn, mapsource.ColumnNames(popup)))
	fields := append([]string{}, mapsource.ColumnNames(held)...)
	if l.Style.Label != nil && l.Style.Label.SQL != "" {
		fields = append(fields, l.Style.Label.SQL)
	}
	p.held = append(p.held, LayerFields{Layer: l.Name, Fields: fields})
	return p.embedPopup(described, popup, &mapsource.Table{Features: seen(t.Features)})
}

// rowsWithoutSymbol gives the IDs of those that a layer hides for having no class.
func rowsWithoutSymbol(style *mapdoc.Style, t *mapsource.Table) map[int64]bool {
	unseen := map[int64]bool{}
	if classes, classOf, err := style.Classifier(); err == nil && style.OthersHidden {
		t.EachRow(func(f *glstyle.Feature) { unseen[f.ID] = classes[classOf(f)].Role != "" })
	}
	return unseen
}

func columnsAmong(d *query.Dataset, names []string) []query.Column {
	return slices.DeleteFunc(mapsource.Attributes(d), func(c query.Column) bool {
		return !slices.Contains(names, c.Name)
	})
}

// asDrawn copies features with only the values that their symbols and labels show. A field that a filter has read
// is left out, and so is the text of a label that is not written.
func asDrawn(style *mapdoc.Style, features []glstyle.Feature) []glstyle.Feature {
	unlabelled := style.SymbolFields()
	labelled := slices.Concat(unlabelled, style.LabelFields())
	drawn := slices.Clone(features)
	for i := range features {
		f, wanted := &features[i], labelled
		if style.Label.IsFiltered() && f.Get(mapdoc.LabelledField) != true {
			wanted = unlabelled
		}
		drawn[i].Keys, drawn[i].Values = nil, nil
		for at, key := range f.Keys {
			if slices.Contains(wanted, key) {
				drawn[i].Keys = append(drawn[i].Keys, key)
				drawn[i].Values = append(drawn[i].Values, f.Values[at])
			}
		}
	}
	return drawn
}

func (p *WebPage) embedPopup(described *pageLayer, columns []query.Column, t *mapsource.Table) error {
	described.Fields = &[]string{}
	if len(columns) == 0 {
		return nil
	}
	rows := map[int64][]any{}
	for _, column := range columns {
		*described.Fields = append(*described.Fields, cmp.Or(column.Alias, column.Name))
		t.EachRow(func(f *glstyle.Feature) {
			rows[f.ID] = append(rows[f.ID], mapsource.PopupValue(column, f.Get(column.Name)))
		})
	}
	text, err := json.Marshal(rows)
	described.Rows = new(p.add(gzipped(text)))
	return err
}
