package mapedit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/carto/geolibre"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/mapstore"
	"github.com/alidade-gis/alidade/internal/project/history"
)

// Template is a map without its data: each layer has only the name of its dataset.
func Template(m *mapdoc.Map) (*mapdoc.Map, error) {
	text, _ := json.Marshal(m)
	template := &mapdoc.Map{}
	err := json.Unmarshal(text, template)
	template.Origin, template.Contents = 0, mapdoc.Contents{}
	for _, l := range template.Layers {
		if l.Picture != 0 || l.Data != nil && l.Data.Source == "" && !mapstore.HasNumber(l.Data.Version) {
			return nil, fault.New(fault.InvalidArgument,
				"The data of the layer %s is kept inside the map, so it cannot be read again.", l.Name).
				WithHint("Remove that layer, or give it a dataset with update_layer.")
		}
		if l.Data != nil {
			l.Data = &mapdoc.Data{Source: cmp.Or(l.Data.Source, l.Data.Version)}
		}
		if l.Style.Scheme != mapdoc.Rules && l.Style.Scheme != mapdoc.Palette {
			l.Style.Classes = nil
		}
	}
	return template, err
}

// FillTemplate reads the datasets of a template as they are now, and classifies them afresh.
func FillTemplate(s *mapsource.Session, m *mapdoc.Map) error {
	for _, l := range m.Layers {
		if l == nil {
			return fault.New(fault.InvalidArgument, "The map has an empty layer.").WithHint("Save it again from a map.")
		}
		if l.ID == "" {
			l.ID = newID(m)
			l.Kind = cmp.Or(l.Kind, mapdoc.Vector)
			l.Opacity = cmp.Or(l.Opacity, 1)
		}
	}
	for _, l := range m.Layers {
		if l.Data == nil {
			continue
		}
		if err := Repin(s, m, l, ""); err != nil {
			return fault.Within("The layer "+l.Name, err)
		}
	}
	return readContents(s, m, func(string) bool { return true })
}

// Design is a Template that is also free of the places which its data happened to cover.
func Design(m *mapdoc.Map) (*mapdoc.Map, error) {
	design, err := Template(m)
	if err != nil {
		return nil, err
	}
	design.View.Box = nil
	design.View.Center = nil
	design.View.Zoom = nil
	design.Insets = slices.DeleteFunc(design.Insets, func(i mapdoc.Inset) bool { return i.Box != nil })
	design.Story = nil
	design.Bookmarks = nil
	return design, nil
}

// KeepTemplate stores the Design of a map under a name.
func KeepTemplate(s *mapsource.Session, name, from string, design *mapdoc.Map, reason string) error {
	document, err := json.Marshal(design)
	if err != nil {
		return err
	}
	return s.Catalog.History.SaveTemplate(history.Template{
		Name:     name,
		Document: document,
		Map:      from,
		Caller:   s.Catalog.Caller(),
	},
		fmt.Sprintf("%.2000s", reason))
}

// ApplyTemplate fills the template that source names. datasets go from a layer to what it shows in place of its own,
// and make any map serve as a template. It gives nil for a source that is only to be copied or opened.
func ApplyTemplate(s *mapsource.Session, source string, datasets map[string]string) (*mapdoc.Map, error) {
	m, err := findDesign(s, source, len(datasets) > 0)
	if m == nil {
		return nil, err
	}
	for name, dataset := range datasets {
		l, err := m.Layer(name)
		if err != nil {
			return nil, err
		}
		if l.Data == nil || strings.TrimSpace(dataset) == "" {
			return nil, fault.New(fault.InvalidArgument,
				"The layer %s comes from a server, or was given no dataset.", l.Name).
				WithHint("Leave it out of datasets, and it stays as it is.")
		}
		// The credit was for the other data.
		if dataset != l.Data.Source && !isSame(s, dataset, l.Data.Source) {
			l.Credit, l.License = "", ""
		}
		l.Data.Source = dataset
	}
	if err := FillTemplate(s, m); err != nil {
		problem := *fault.From(err)
		return nil, problem.WithHint("%s In datasets, give that layer data with the columns that its style uses.",
			problem.Hint)
	}
	return m, nil
}

func isSame(s *mapsource.Session, dataset, other string) bool {
	a, problem := s.Catalog.Find(dataset)
	b, err := s.Catalog.Find(other)
	return problem == nil && err == nil && a.Label == b.Label
}

func findDesign(s *mapsource.Session, source string, needed bool) (*mapdoc.Map, error) {
	name, explicit := strings.CutPrefix(source, history.TemplatePrefix)
	if source == "" || geolibre.IsProjectFile(source) {
		if needed {
			return nil, fault.New(fault.InvalidArgument, "datasets needs a template or a map as source.").
				WithHint("list_library shows the templates.")
		}
		return nil, nil
	}
	_, noMap := mapstore.Open(s.Catalog.History, source)
	if !explicit && noMap == nil {
		if !needed {
			return nil, nil
		}
		d, err := OpenForCaller(s, source)
		if err != nil {
			return nil, err
		}
		return Design(d.Map)
	}
	all, err := s.Catalog.History.Templates()
	if at := slices.IndexFunc(all, func(t history.Template) bool { return strings.EqualFold(t.Name, name) }); at >= 0 {
		m := &mapdoc.Map{}
		if err := json.Unmarshal(all[at].Document, m); err != nil {
			return nil, err
		}
		return m, nil
	}
	names := mapdoc.SheetTemplates()
	if slices.Contains(names, name) && err == nil {
		return &mapdoc.Map{Sheet: mapdoc.Sheet{Template: name}}, nil
	}
	if !explicit {
		return nil, cmp.Or(err, noMap)
	}
	for _, t := range all {
		names = append(names, t.Name)
	}
	return nil, cmp.Or[error](err, fault.New(fault.NotFound, "There is no map template %.200s.", name).
		WithHint("%s update_map with save_template makes one.", fault.Suggest(name, names)))
}
