package studio

import (
	"bytes"

	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/maps"
	"github.com/alidade-gis/alidade/internal/render"
)

// printDots is 300 dots to the inch across a page's text.
const printDots = 1900

// Print draws a map for a document, under the rules of an export. With refresh, layers whose data has moved on are first read again.
func (s *Studio) Print(name string, refresh bool) (d *Draft, png []byte, inputs []*catalog.Ref, err error) {
	if d, err = s.Open(name); err == nil && refresh && !numbered.MatchString(name) {
		d, err = s.Edit(Target{Map: name, Reason: "A document that shows it was rebuilt"}, func(m *maps.Map) (_ string, err error) {
			for _, l := range m.Shown() {
				if err == nil && l.Data != nil && s.staleness(l) != "" {
					err = s.Repin(m, l, "")
				}
			}
			return "refreshing the layers", err
		})
	}
	if err != nil {
		return nil, nil, nil, err
	}
	review, err := s.permitExport(d)
	if err == nil {
		inputs, _, err = s.dataOf(d.Shown())
	}
	if err != nil {
		return nil, nil, nil, err
	}
	picture, err := s.Draw(d.Map, d.View, render.Output{Dots: printDots})
	if err != nil {
		return nil, nil, nil, err
	}
	var file bytes.Buffer
	s.NoteReview(review)
	err = picture.PNG(&file)
	return d, file.Bytes(), inputs, err
}
