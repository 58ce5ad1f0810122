package mapedit

import (
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/base/redact"
	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/mapstore"
	"github.com/alidade-gis/alidade/internal/carto/mapview"
	"github.com/alidade-gis/alidade/internal/catalog/provenance"
	"github.com/alidade-gis/alidade/internal/project"
)

// Review is what a person needs to know before approving a revision.
type Review struct {
	Approved   bool   `json:"approved"`
	ApprovedBy string `json:"approved_by,omitempty"`
	ApprovedAt string `json:"approved_at,omitempty"`
	// Required says that the project exports only approved revisions.
	Required bool         `json:"required"`
	Items    []ReviewItem `json:"items"`
}

// ReviewItem is one thing to look at.
type ReviewItem struct {
	Kind string `json:"kind" jsonschema:"written, legend_misses, labels_dropped, mixed_language, empty_layer, no_credit, stale_data or doubtful_data"`
	Text string `json:"text"`
}

// Assess lists the written items, and then the automatic ones of the layers that are used.
func Assess(s *mapsource.Session, d *mapstore.Revision) (*Review, error) {
	settings, err := project.ReadSettings(s.Catalog.Project.Roots)
	if err != nil {
		return nil, err
	}
	r := &Review{d.ApprovedBy != "", d.ApprovedBy, d.ApprovedAt, settings.Maps.RequireReview, []ReviewItem{}}
	add := func(kind, format string, args ...any) {
		r.Items = append(r.Items, ReviewItem{kind, fmt.Sprintf(format, args...)})
	}
	for _, text := range d.ReviewItems {
		add("written", "%s", text)
	}
	var uncredited []string
	for _, l := range d.Used() {
		if l.Credit == "" && d.Credit == "" {
			uncredited = append(uncredited, l.Name)
		}
		if l.Data == nil {
			continue
		}
		if l.Kind == mapdoc.Vector && len(l.Data.Dimensions) == 0 {
			add("empty_layer", "%s has no features.", l.Name)
		}
		for _, text := range missedValues(s, l) {
			add("legend_misses", "%s", text)
		}
		if why := WhyStale(s, l); why != "" {
			add("stale_data", "%s shows data as it was: %s. update_layer with refresh brings it up to date.",
				l.Name, why)
		}
		if data, err := s.Dataset(l); err == nil && data.Notes.Has(note.CRSSuspect) {
			add("doubtful_data", "The coordinates of %s may not be what its CRS says.", l.Name)
		}
	}
	for _, source := range d.Contents.Sources {
		if why := WhyStale(s, &mapdoc.Layer{Data: &source}); why != "" {
			add("stale_data", "A chart or the wind rose shows data as it was: %s. "+
				"Give the sheet's charts or winds again to bring it up to date.", why)
		}
	}
	if words := d.LatinInLegend(); words != nil {
		add("mixed_language", "The sheet is Chinese, and its legend has %s. Give those layers a title, or their "+
			"categories labels.", fault.List(words, 6))
	}
	if uncredited != nil {
		add("no_credit", "No source is credited for %s.", fault.List(uncredited, 10))
	}
	return r, nil
}

// AssessWithLabels is Assess for a reviewer. It also lays out the labels, which a drawing tells of by itself.
func AssessWithLabels(s *mapsource.Session, d *mapstore.Revision) (*Review, error) {
	r, err := Assess(s, d)
	if err != nil {
		return nil, err
	}
	for _, text := range mapview.DroppedLabels(s, d.Map) {
		r.Items = append(r.Items, ReviewItem{"labels_dropped", text + "."})
	}
	return r, nil
}

func missedValues(s *mapsource.Session, l *mapdoc.Layer) (texts []string) {
	style := &l.Style
	at := slices.IndexFunc(style.Classes, func(c mapdoc.Class) bool {
		return c.Role == mapdoc.Other && c.Label == "" && !l.IsSampled()
	})
	if at >= 0 {
		texts = append(texts,
			fmt.Sprintf("The legend of %s does not name the values of %d of its rows or cells, "+
				"which are drawn alike as Other.", l.Name, style.Classes[at].Count))
	}
	if style.Expression != nil {
		texts = append(texts,
			fmt.Sprintf("The colours of %s come from an expression, which the legend does not explain.", l.Name))
	}
	if style.SizeBy == nil {
		return texts
	}
	unsized := 0
	if t, err := s.Table(l); err == nil {
		t.EachRow(func(f *glstyle.Feature) {
			if v, ok := f.Get(style.SizeBy.Column).(float64); !ok || v < 0 {
				unsized++
			}
		})
	}
	if unsized > 0 {
		texts = append(texts, fmt.Sprintf("In %s, %s got no symbol, because %s is missing or negative.",
			l.Name, note.Count(unsized, "row"), style.SizeBy.Column))
	}
	return texts
}

// WhyStale says how a layer's source has moved on, or is empty. A download is not checked, since that would mean
// fetching it again.
func WhyStale(s *mapsource.Session, l *mapdoc.Layer) string {
	pinned, err := s.Catalog.Find(l.Data.Version)
	switch {
	case err != nil || l.Data.Source == "" || l.Data.Live:
		return ""
	case pinned.Snapshot != nil && s.Catalog.Changed(pinned.Snapshot.Of):
		return redact.URL(l.Data.Source) + " has changed or gone"
	case pinned.Version == nil:
		return ""
	}
	if current, _ := s.Catalog.History.Current(pinned.Version); current == nil {
		return pinned.Version.Name + " has been deleted"
	} else if current.Fingerprint != pinned.Version.Fingerprint {
		return fmt.Sprintf("it has %s, and the current version is %s", pinned.Label, current)
	}
	lineage, err := provenance.Walk(s.Catalog, pinned.Label, false, -1)
	for i := 0; err == nil && i < len(lineage.Steps); i++ {
		if at := slices.IndexFunc(lineage.Steps[i].Inputs, s.Catalog.Changed); at >= 0 {
			return fmt.Sprintf("%s was made from %s, which has changed since, so make it again first",
				pinned.Label, lineage.Steps[i].Inputs[at].Dataset)
		}
	}
	return ""
}

// NoteReview tells the caller of the automatic items. An approval settles all but stale data, which may have come after
// it.
func NoteReview(s *mapsource.Session, r *Review) {
	for _, item := range r.Items {
		if item.Kind != "written" && (!r.Approved || item.Kind == "stale_data") {
			s.Notes.Add(note.Review, "%s", item.Text)
		}
	}
}
