package mapedit

import (
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/stylefiles"
	"github.com/alidade-gis/alidade/internal/carto/symbology"
)

// importStyle gives a layer the symbols and labels of another program's file. Its filter and popup stay.
func importStyle(s *mapsource.Session, m *mapdoc.Map, l *mapdoc.Layer, path string) error {
	file, err := readFile(s, path, stylefiles.Extensions()...)
	if err != nil {
		return err
	}
	read, err := stylefiles.Read(path, file, l)
	if err != nil {
		return err
	}
	was := l.Style
	l.Style = read.Style
	style := &l.Style
	style.Filter, style.Where, style.FilterOf = was.Filter, was.Where, was.FilterOf
	style.Popup, style.NoData = was.Popup, was.NoData
	if style.Color == "" && l.HasFeatures() {
		style.Color = m.FirstColor(l)
	}
	err = settleSymbols(s, style, "")
	if err == nil {
		err = symbology.CheckColumns(s, l)
	}
	if err == nil {
		err = symbology.Update(s, m, l, true)
	}
	if err != nil {
		return fault.Within("With the style in "+path, err)
	}
	if read.OpenEnds(style) {
		s.Notes.Add(note.Lossy, "%s has values beyond the ranges in %s. The first or last class takes them, "+
			"and its label says so.", l.Name, path)
	}
	if style.OthersHidden && l.Kind == mapdoc.Vector {
		undrawn := l.Data.Rows
		for _, class := range style.Classes {
			undrawn -= class.Count
		}
		if undrawn > 0 {
			s.Notes.Add(note.NotDrawn, "%s has no symbol for %s of %s. more: {hide_others: false} draws them.",
				path, note.Count(undrawn, "row"), l.Name)
		}
	}
	if read.LeftOut != nil {
		s.Notes.Add(note.LeftOut, "Of %s, this is left out: %s.", path, strings.Join(read.LeftOut, "; "))
	}
	return nil
}
