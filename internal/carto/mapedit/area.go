package mapedit

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/mapstore"
	"github.com/alidade-gis/alidade/internal/carto/symbology"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// confine gives a map that was made outside the caller's area as it may be seen there. Any value or place in its
// document may have come from the data outside, so this copies the parts that cannot, and works out the rest again.
func confine(s *mapsource.Session, d *mapstore.Revision) *mapdoc.Map {
	m := &mapdoc.Map{
		Title: d.Title, Subtitle: d.Subtitle, Credit: d.Credit,
		Basemap: d.Basemap, Projection: d.Projection, Globe: d.Globe, Renderer: d.Renderer,
		Page: d.Page, ScaleBar: d.ScaleBar, NorthArrow: d.NorthArrow, Swipe: d.Swipe, Panes: d.Panes,
		Legend:    mapdoc.Legend{Title: d.Legend.Title, Position: d.Legend.Position, Preset: d.Legend.Preset},
		View:      unplaced(d.View),
		Story:     unplacedStops(d.Story),
		Bookmarks: unplacedStops(d.Bookmarks),
		Grid:      mapdoc.Grid{Kind: d.Grid.Kind, Ticks: d.Grid.Ticks},
		Series:    d.Series,
		Sheet:     d.Sheet,
		Insets:    slices.DeleteFunc(d.Insets, func(i mapdoc.Inset) bool { return i.Box != nil }),
		Contents:  mapdoc.Contents{Logo: d.Contents.Logo, LogoParts: d.Contents.LogoParts},
	}
	m.Legend.Columns, m.Legend.Groups = d.Legend.Columns, d.Legend.Groups
	m.Sheet.Charts, m.Sheet.Texts, m.Sheet.Winds = nil, nil, ""
	for _, whole := range d.Layers {
		m.Layers = append(m.Layers, confinedLayer(whole, fmt.Sprintf("%s@%d", d.Name, d.Number)))
	}
	for i, l := range slices.Clone(m.Layers) {
		if !restyleWithin(s, m, l, &d.Layers[i].Style) {
			m.Remove(l)
			s.Notes.AddAbout(l.Name, note.AreaLimited,
				"%s cannot be limited to %s, and is left out.", l.Name, s.Catalog.Area().Name)
		}
	}
	return m
}

// unplaced is a view that fits what the caller sees.
func unplaced(view mapdoc.View) mapdoc.View {
	return mapdoc.View{Layer: view.Layer, Bearing: view.Bearing, Pitch: view.Pitch}
}

func unplacedStops(stops []mapdoc.Stop) (kept []mapdoc.Stop) {
	for _, stop := range stops {
		kept = append(kept,
			mapdoc.Stop{Title: stop.Title, Text: stop.Text, View: unplaced(stop.View), Layers: stop.Layers})
	}
	return kept
}

// confinedLayer has a layer's texts and plain symbol. Its filters still apply, by reference to the revision.
func confinedLayer(whole *mapdoc.Layer, revision string) *mapdoc.Layer {
	from := &whole.Style
	author := &mapdoc.LayerRef{Map: revision, Layer: whole.ID}
	l := &mapdoc.Layer{
		ID: whole.ID, Name: whole.Name, Kind: whole.Kind, Hidden: whole.Hidden, Opacity: whole.Opacity,
		Title: whole.Title, Credit: whole.Credit, License: whole.License,
		Style: mapdoc.Style{
			Color: from.Color, FillOpacity: from.FillOpacity, Outline: from.Outline, OutlineWidth: from.OutlineWidth,
			Size: from.Size, Dashed: from.Dashed, MinZoom: from.MinZoom, MaxZoom: from.MaxZoom,
			Popup: from.Popup, FilterOf: from.FilterOf, Ornament: from.Ornament,
		},
	}
	if data := whole.Data; data != nil {
		l.Data = &mapdoc.Data{Version: data.Version, Source: data.Source, Live: data.Live}
	}
	if from.Filter != "" || from.Where != nil {
		l.Style.FilterOf = author
	}
	if label := from.Label; label != nil {
		l.Style.Label = &mapdoc.Label{
			Column:   label.Column,
			Size:     label.Size,
			Color:    label.Color,
			Bold:     label.Bold,
			Priority: label.Priority,
			FilterOf: label.FilterOf,
		}
		if label.Filter != "" {
			l.Style.Label.FilterOf = author
		}
	}
	return l
}

// restyleWithin styles a confined layer as its author did, from the rows in the area. It reports whether it could.
func restyleWithin(s *mapsource.Session, m *mapdoc.Map, l *mapdoc.Layer, authored *mapdoc.Style) bool {
	if l.Kind != mapdoc.Vector || l.Data == nil || l.IsLive() && s.RefreshLive(l, nil) != nil {
		return false
	}
	d, err := s.Dataset(l)
	if err != nil {
		return false
	}
	l.Style.Label = plainLabel(d, l.Style.Label, authored.Label)
	plain := l.Style
	if classifyWithin(s, m, l, authored) != nil {
		l.Style = plain
		if symbology.Update(s, m, l, true) != nil {
			return false
		}
	}
	isGiven := authored.Scheme == mapdoc.Manual || authored.Scheme == mapdoc.Rules || authored.Expression != nil
	if isGiven || authored.Label != nil && l.Style.Label == nil {
		s.Notes.Add(note.AreaLimited, "The breaks, rules or expressions that %s was given may tell of other places, "+
			"so it is styled afresh from the rows in %s.", l.Name, s.Catalog.Area().Name)
	}
	for _, n := range d.Notes {
		if n.Code == note.AreaLimited {
			s.Notes.Merge(n)
		}
	}
	return true
}

// plainLabel gives a label its text, if the author's was only a field. Any other expression may quote values.
func plainLabel(d *query.Dataset, label, authored *mapdoc.Label) *mapdoc.Label {
	if label == nil {
		return nil
	}
	column, err := mapsource.FindColumn(d, &label.Column, false)
	if err != nil {
		return nil
	}
	value := []any{"get", column.Name}
	text, _ := json.Marshal(authored.Text)
	for _, plain := range []any{symbology.LabelText(column), []any{"to-string", value}, value} {
		if plainText, _ := json.Marshal(plain); string(plainText) == string(text) {
			label.Text = plain
			return label
		}
	}
	return nil
}

// classifyWithin takes from the author's style the fields and the methods, and none of the values.
func classifyWithin(s *mapsource.Session, m *mapdoc.Map, l *mapdoc.Layer, authored *mapdoc.Style) error {
	style := &l.Style
	style.HeightColumn = authored.HeightColumn
	style.HeightScale = authored.HeightScale
	if authored.SizeBy != nil {
		style.SizeBy = &mapdoc.Proportion{Column: authored.SizeBy.Column}
	}
	style.Classing = mapdoc.Classing{
		Column: authored.Column, Scheme: authored.Scheme, Count: authored.Count,
		Ramp: authored.Ramp, Preset: authored.Preset,
	}
	if authored.Second != nil {
		style.Second = &mapdoc.Second{Column: authored.Second.Column}
	}
	if d := authored.Diagram; d != nil {
		style.Diagram = &mapdoc.Diagram{Kind: d.Kind, Columns: d.Columns, Labels: d.Labels, Colors: d.Colors}
	}
	if authored.Scheme == mapdoc.Manual {
		style.Scheme = mapdoc.NaturalBreaks
		style.Count = min(len(authored.Breaks)+1, symbology.MaxNaturalClasses)
	} else if authored.Scheme == mapdoc.Rules || authored.Expression != nil {
		style.Classing = mapdoc.Classing{}
		if fields := glstyle.Fields(authored.ColorExpression()); len(slices.Compact(fields)) == 1 {
			style.Column = fields[0]
		}
	}
	// A popup may name a field that only GeoLibre computes.
	popup := style.Popup
	style.Popup = nil
	err := symbology.CheckColumns(s, l)
	style.Popup = popup
	if err != nil {
		return err
	}
	t, err := s.Table(l)
	if err != nil {
		return err
	}
	present := map[string]bool{}
	t.EachRow(func(f *glstyle.Feature) { present[glstyle.Text(f.Get(style.Column))] = true })
	for _, category := range authored.Categories {
		if present[category.Value] {
			style.Categories, style.OthersHidden = append(style.Categories, category), authored.OthersHidden
		}
	}
	return symbology.Update(s, m, l, true)
}

// repinWithin pins a copied map's layers to what the caller sees of them, so that its legend is right for everyone.
func repinWithin(s *mapsource.Session, m *mapdoc.Map) error {
	for _, l := range m.Layers {
		ref, err := s.Catalog.Find(l.Data.Version)
		if err == nil {
			err = pin(s, l, ref, l.Data.Source)
		}
		if err == nil {
			err = symbology.Update(s, m, l, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
