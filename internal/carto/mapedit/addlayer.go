package mapedit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/fetch"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/base/redact"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/symbology"
)

// NewLayer says what to add: a dataset, or what a URL serves.
type NewLayer struct {
	Dataset, URL string
	Kind         mapdoc.Kind
	Name         string
	// Sublayers are those of a WMS, a WMTS or vector tiles.
	Sublayers []string
	// Box places a picture. With Where, it selects from a file or a feature service.
	Box      []float64
	Where    string
	Altitude float64
}

// AddLayer puts a layer on top of a map, with a default style.
func AddLayer(s *mapsource.Session, m *mapdoc.Map, in NewLayer) (l *mapdoc.Layer, err error) {
	if fetch.IsURL(in.Dataset) && in.URL == "" {
		in.Dataset, in.URL = "", in.Dataset
	}
	if (in.Dataset == "") == (in.URL == "") {
		return nil, fault.New(fault.InvalidArgument, "A layer needs a dataset or a url, and not both.").
			WithHint("list_data shows the datasets.")
	}
	isForURL := in.Kind != "" || in.Sublayers != nil || in.Box != nil || in.Where != "" || in.Altitude != 0
	if in.Dataset != "" && isForURL {
		return nil, fault.New(fault.InvalidArgument, "type, sublayers, bbox, where and altitude are for a url.").
			WithHint("Leave them out. A layer in a file is named by its path, as in city.gdb/roads, " +
				"and style_layer filters one.")
	}
	l = &mapdoc.Layer{ID: newID(m), Name: in.Name, Opacity: 1}
	if in.Name != "" {
		if err := CheckName(m, l); err != nil {
			return nil, err
		}
	} else if in.Dataset != "" {
		l.Name = freeName(m, mapsource.DefaultName(in.Dataset))
	}
	if in.URL != "" && s.Catalog.Area() != nil {
		err = fault.New(fault.Forbidden, "A token that is limited to an area maps datasets only.").
			WithHint("Save what the URL gives with import_data, and add that.")
	} else if in.URL != "" {
		err = connect(s, l, in)
	} else {
		err = pinSource(s, l, in.Dataset)
	}
	if err != nil {
		return nil, err
	}
	if in.Name == "" && in.URL != "" {
		// A service has given the layer its title by now.
		l.Name = freeName(m, cmp.Or(l.Name, mapsource.DefaultName(redact.URL(in.URL))))
	}
	m.Layers = append(m.Layers, l)
	return l, applyDefaultStyle(s, m, l)
}

// applyDefaultStyle gives a new layer its default style.
func applyDefaultStyle(s *mapsource.Session, m *mapdoc.Map, l *mapdoc.Layer) error {
	if !l.IsDrawn() {
		s.Notes.Add(note.NotDrawn, "%s is kept for an export to GeoLibre. Alidade cannot draw %s.", l.Name, l.Kind)
	}
	if err := symbology.Update(s, m, l, true); err != nil {
		return err
	}
	creditSources(s, l)
	if l.HasFeatures() {
		l.Style.Color = m.FirstColor(l)
	}
	if l.Kind != mapdoc.Vector || l.Data == nil {
		return nil
	}
	d, err := s.Dataset(l)
	if err != nil {
		return err
	}
	l.Style.Column = symbology.ResultColumn(d)
	if l.Style.Column != "" {
		// A field of the user's own may have that name and other values.
		if cmp.Or(symbology.CheckColumns(s, l), symbology.Update(s, m, l, true)) != nil {
			l.Style.Classing, l.Style.Classes = mapdoc.Classing{}, nil
		}
	}
	return noteAssumptions(s, l)
}

// Preview is a map of one dataset that is not kept.
func Preview(s *mapsource.Session, dataset string) (*mapdoc.Map, error) {
	ref, err := s.Catalog.Find(dataset)
	if err != nil {
		return nil, err
	}
	l := &mapdoc.Layer{ID: "L1", Name: mapsource.DefaultName(dataset), Opacity: 1}
	setData(l, ref, "")
	if ref.Table != nil {
		l.Data.Live, l.Data.Source = true, ref.Label
	}
	m := &mapdoc.Map{Basemap: mapdoc.Land, Layers: []*mapdoc.Layer{l}}
	return m, applyDefaultStyle(s, m, l)
}

func newID(m *mapdoc.Map) string {
	for n := len(m.Layers) + 1; ; n++ {
		id := fmt.Sprintf("L%d", n)
		if !slices.ContainsFunc(m.Layers, func(l *mapdoc.Layer) bool { return l.ID == id || l.Name == id }) {
			return id
		}
	}
}

func freeName(m *mapdoc.Map, wanted string) string {
	l := &mapdoc.Layer{Name: wanted}
	for n := 2; CheckName(m, l) != nil && n < 2*mapdoc.MaxLayers; n++ {
		l.Name = fmt.Sprintf("%s %d", wanted, n)
	}
	return l.Name
}

// CheckName refuses a layer's name if it is blank, or would also mean another layer.
func CheckName(m *mapdoc.Map, l *mapdoc.Layer) error {
	if strings.TrimSpace(l.Name) == "" {
		return fault.New(fault.InvalidArgument, "A layer's name cannot be blank.").
			WithHint("It is what the legend shows, such as Primary schools.")
	}
	if slices.ContainsFunc(m.Layers, func(other *mapdoc.Layer) bool {
		return other != l && (strings.EqualFold(other.Name, l.Name) || other.ID == l.Name)
	}) {
		return fault.New(fault.Exists, "The map has a layer called %.200s.", l.Name).
			WithHint("Give another name, or change that layer with update_layer.")
	}
	return nil
}
