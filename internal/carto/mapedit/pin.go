package mapedit

import (
	"cmp"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/fetch"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/base/redact"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/mapstore"
	"github.com/alidade-gis/alidade/internal/carto/symbology"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// pinSource pins a layer to a dataset, or to what a URL gives, as it is now.
func pinSource(s *mapsource.Session, l *mapdoc.Layer, source string) error {
	if source != l.URL {
		l.Selection = layer.Selection{}
	}
	ref, err := s.FindOrDownload(source, l.Selection)
	if err != nil {
		return err
	}
	if err := checkFilteredSource(s, l, source, ref); err != nil {
		return err
	}
	l.Name = cmp.Or(l.Name, ref.Title)
	switch {
	case ref.Version != nil && !mapstore.HasNumber(source):
		source = ref.Version.Name
	case ref.Version != nil || ref.Snapshot != nil:
		source = "" // An exact version was asked for, and cannot go stale.
	case !fetch.IsURL(source):
		source = ref.Label
	}
	return pin(s, l, ref, source)
}

func pin(s *mapsource.Session, l *mapdoc.Layer, ref *catalog.Ref, source string) error {
	if ref.Table != nil {
		setData(l, ref, source)
		l.Data.Live = true
		if err := s.RefreshLive(l, nil); err != nil || s.Catalog.Area() == nil {
			return err
		}
		// Others would see more of a live table than this map was made for.
		if err := mapsource.RefuseSampled([]*mapdoc.Layer{l}); err != nil {
			return err
		}
		var err error
		if ref, err = s.Catalog.Find(l.Data.Version); err != nil {
			return err
		}
	}
	pinned, err := s.Catalog.Pin(ref)
	if err == nil {
		setData(l, pinned, source)
	}
	return err
}

func setData(l *mapdoc.Layer, ref *catalog.Ref, source string) {
	l.Kind = mapdoc.Vector
	l.Data = (&mapdoc.Data{Version: ref.Label, Source: source})
	if string(ref.Kind) == string(mapdoc.Raster) {
		l.Kind = mapdoc.Raster
	}
}

// Repin points a layer at another dataset, or with none at its own as it is now, and classifies it again.
func Repin(s *mapsource.Session, m *mapdoc.Map, l *mapdoc.Layer, dataset string) error {
	if dataset == "" && l.Data != nil {
		dataset = l.Data.Source
	}
	kind := l.Kind
	dataset = cmp.Or(dataset, l.URL)
	if dataset == "" || kind != mapdoc.Vector && kind != mapdoc.Raster {
		return fault.New(fault.InvalidArgument, "%s has no dataset to read again.", l.Name).
			WithHint("Name one with dataset, or remove the layer and add another.")
	}
	if err := pinSource(s, l, dataset); err != nil {
		return err
	}
	if l.Kind != kind {
		return fault.New(fault.InvalidArgument, "%s is a %s layer, and %.200s is not.",
			l.Name, kind, redact.URL(dataset)).
			WithHint("Add it as a layer of its own.")
	}
	if !fetch.IsURL(dataset) {
		l.URL = ""
	}
	creditSources(s, l)
	if !l.Style.RangeGiven {
		l.Style.Ranges = nil
	}
	if label := l.Style.Label; label != nil && label.Column != "" {
		label.Text = nil
	}
	return cmp.Or(symbology.CheckColumns(s, l), symbology.Update(s, m, l, true), noteAssumptions(s, l))
}

// checkFilteredSource keeps a withheld filter to its author's dataset. Rows of the caller's making would show
// which values pass.
func checkFilteredSource(s *mapsource.Session, l *mapdoc.Layer, source string, ref *catalog.Ref) error {
	if s.Catalog.Area() == nil {
		return nil
	}
	for _, filterOf := range mapstore.FilterRefs(&l.Style) {
		author, err := mapstore.AuthoredLayer(s.Catalog.History, filterOf)
		if err != nil {
			return err
		}
		isSame := author.Data != nil && source == cmp.Or(author.Data.Source, author.Data.Version)
		if !isSame || ref.Table == nil && s.Catalog.IsOwn(ref) {
			return fault.New(fault.Forbidden, "%s has a filter of its author's, which is for their data only.", l.Name).
				WithHint("%s", mapsource.ReplaceFilterHint)
		}
	}
	return nil
}

// noteAssumptions passes on what was guessed in reading a layer, and what may put it in the wrong place.
func noteAssumptions(s *mapsource.Session, l *mapdoc.Layer) error {
	if l.Kind != mapdoc.Vector || l.Data == nil {
		return nil
	}
	d, err := s.Dataset(l)
	if err != nil || d.Geometry() == nil {
		return err
	}
	for _, n := range d.Notes {
		if n.Code != note.Sampled {
			s.Notes.Merge(n.About(l.Name))
		}
	}
	x, y := d.Geometry().Bounds().Centre()
	system, _ := d.Geometry().System()
	if system != nil && d.Geometry().Extent != nil && system.Shift(crs.WGS84(), x, y).Ballpark {
		s.Notes.Add(note.DatumUnknown,
			"No datum shift from %s to WGS 84 is known, so %s may lie 100 m or more off other layers and the basemap.",
			system.LonLat.Name, l.Name)
	}
	return nil
}
