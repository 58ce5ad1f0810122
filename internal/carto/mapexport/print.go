package mapexport

import (
	"bytes"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapedit"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/mapstore"
	"github.com/alidade-gis/alidade/internal/carto/mapview"
	"github.com/alidade-gis/alidade/internal/carto/render"
	"github.com/alidade-gis/alidade/internal/catalog"
)

// printPixels is 300 dots to the inch across a page's text.
const printPixels = 1900

// Printed is a map as a document shows it.
type Printed struct {
	*mapstore.Revision
	PNG    []byte
	Inputs []*catalog.Ref
	// Stale says that a layer shows data that has moved on.
	Stale bool
}

// Print draws a map for a document, under the rules of an export, and without its title if the caption is empty or says
// the same. With refresh, layers whose data has moved on are first read again.
func Print(s *mapsource.Session, name, caption string, refresh bool) (*Printed, error) {
	d, err := mapedit.OpenForCaller(s, name)
	if err == nil && refresh && !mapstore.HasNumber(name) {
		d, err = mapedit.Edit(s, mapedit.Target{Map: name, Reason: "A document that shows it was rebuilt"},
			func(m *mapdoc.Map) (_ string, err error) {
				for _, l := range m.Shown() {
					if err == nil && l.Data != nil && mapedit.WhyStale(s, l) != "" {
						err = mapedit.Repin(s, m, l, "")
					}
				}
				return "refreshing the layers", err
			})
	}
	if err != nil {
		return nil, err
	}
	out := &Printed{Revision: d}
	review, err := permitExport(s, d)
	if err == nil {
		out.Inputs, _, err = dataOf(s, printed(d.Map))
	}
	if err != nil {
		return nil, err
	}
	untitled := caption == "" || strings.Contains(strings.ToLower(caption), strings.ToLower(d.Title))
	picture, err := mapview.Draw(
		s,
		d.Map,
		d.View,
		render.Output{Pixels: printPixels, Untitled: untitled, Resized: true},
	)
	if err != nil {
		return nil, err
	}
	if picture.Sheets > 1 {
		s.Notes.Add(
			note.LeftOut,
			"%s is a series, and the document shows the first of its %d sheets.",
			d.Name,
			picture.Sheets,
		)
	}
	var file bytes.Buffer
	mapedit.NoteReview(s, review)
	err = picture.PNG(&file)
	out.PNG, out.Stale = file.Bytes(), slices.ContainsFunc(d.Shown(), func(l *mapdoc.Layer) bool {
		return l.Data != nil && mapedit.WhyStale(s, l) != ""
	})
	return out, err
}
