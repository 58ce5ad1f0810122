package mapexport

import (
	"cmp"
	"encoding/json"
	"io"
	"reflect"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/carto/geolibre"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/mapview"
)

func writeGeoLibre(s *mapsource.Session, m *mapdoc.Map, file io.Writer) (held []LayerFields, err error) {
	var origin *geolibre.Origin
	if m.Origin != 0 {
		data, err := s.Catalog.Attachment(m.Origin)
		if err = cmp.Or(err, json.Unmarshal(data, &origin)); err != nil {
			return nil, err
		}
	}
	src := mapview.NewSupplier(s, m, nil)
	defer src.Close()
	contents := map[string]geolibre.Content{}
	for _, l := range m.Layers {
		if !isAsOpened(l, origin) {
			if contents[l.ID], err = content(src, l); err != nil {
				return nil, err
			}
		}
	}
	if err := setCameras(src); err != nil {
		return nil, err
	}
	written, err := geolibre.Write(m, contents, origin)
	if err != nil {
		return nil, err
	}
	if len(written.Project) > geolibre.MaxBytes {
		return nil, geolibre.TooLarge("The project")
	}
	if m.Basemap == mapdoc.Land {
		s.Notes.Add(note.Lossy, "GeoLibre has no offline land, so the project's basemap is blank.")
	}
	notePrintLayout(s, m)
	for _, l := range m.Layers {
		if l.Style.IsOrnamented() {
			s.Notes.Add(note.Lossy, "The project draws %s without its markers, hatches, casings or diagrams.", l.Name)
		}
	}
	if written.HadComments {
		s.Notes.Add(note.LeftOut, "The comments of the project that was opened are for review, and are left out.")
	}
	for _, removal := range written.Removed {
		noteRemoved(s, removal.From, removal.Parts)
	}
	for _, inline := range written.Inline {
		held = append(held, LayerFields(inline))
	}
	_, err = file.Write(written.Project)
	return held, err
}

// isAsOpened reports whether a layer still has the rows and fields that the project gave it.
func isAsOpened(l *mapdoc.Layer, origin *geolibre.Origin) bool {
	if origin == nil || l.Style.Filter != "" || l.Style.Label.IsFiltered() {
		return false
	}
	version := func(l *mapdoc.Layer) string { return cmp.Or(l.Data, &mapdoc.Data{}).Version }
	return slices.ContainsFunc(origin.Map.Layers, func(was *mapdoc.Layer) bool {
		return was.ID == l.ID && was.Picture == l.Picture && version(was) == version(l) &&
			reflect.DeepEqual(was.Style.Popup, l.Style.Popup)
	})
}

// setCameras gives every view a centre and a zoom, which is all that GeoLibre knows.
func setCameras(s *mapview.Supplier) (err error) {
	main := s.Map.View
	views := []*mapdoc.View{&s.Map.View}
	for _, stops := range [][]mapdoc.Stop{s.Map.Story, s.Map.Bookmarks} {
		for i := range stops {
			views = append(views, &stops[i].View)
		}
	}
	for _, view := range views {
		if *view, err = s.Camera(viewOr(*view, main), 1024, 768); err != nil {
			return err
		}
	}
	return nil
}

func content(s *mapview.Supplier, l *mapdoc.Layer) (content geolibre.Content, err error) {
	switch {
	case l.Picture != 0:
		data, err := s.Session.Catalog.Attachment(l.Picture)
		return geolibre.Content{Picture: dataURL(data), Corners: l.Corners}, err
	case l.Data == nil:
		return content, nil
	case l.Kind == mapdoc.Raster:
		data, corners, err := webPicture(s, l)
		s.Session.Notes.Add(note.Lossy,
			"%s is a picture in the project, since GeoLibre reads rasters only from URLs.", l.Name)
		return geolibre.Content{Picture: dataURL(data), Corners: corners}, err
	}
	d, err := s.Session.Dataset(l)
	if err != nil {
		return content, err
	}
	t, err := s.Session.TableWith(l, append(mapsource.ColumnNames(mapsource.PopupColumns(l, d)), l.Style.Fields()...))
	if err == nil {
		content.Features = mapsource.FeatureCollection(t.Features, 8)
	}
	return content, err
}
