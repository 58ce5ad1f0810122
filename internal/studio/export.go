package studio

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/fault"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/maps"
	"github.com/alidade-gis/alidade/internal/note"
	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/render"
)

// Extensions lists what a map can be exported as.
func Extensions() []string {
	return []string{".png", ".pdf", ".svg", ".html", ".geolibre.json", ".geolibre"}
}

// Export writes a revision to a file, and records it with the data that it shows. It gives the file's path as callers see it.
func (s *Studio) Export(d *Draft, path string, overwrite bool, step project.Step) (string, error) {
	review, err := s.permitExport(d)
	if err != nil {
		return "", err
	}
	layers := d.Shown()
	if extension := formats.Extension(path); extension == ".html" {
		layers = d.Used()
	} else if isProjectFile(path) {
		layers = d.Layers
	}
	if err := checkWhole(layers); err != nil && (formats.Extension(path) == ".html" || isProjectFile(path)) {
		return "", err
	}
	inputs, rows, err := s.dataOf(layers)
	if step.Rows = rows; err != nil {
		return "", err
	}
	if step.Params, err = json.Marshal(map[string]any{"map": d.Name, "revision": d.Number, "approved_by": d.ApprovedBy}); err != nil {
		return "", err
	}
	err = s.Produce(path, Extensions(), overwrite, &step, inputs, func(file io.Writer) error {
		err := s.write(d.Map, strings.ToLower(path), file)
		s.NoteReview(review)
		step.Notes = s.Notes
		return err
	})
	return step.Output, err
}

func (s *Studio) permitExport(d *Draft) (*Review, error) {
	review, err := s.Review(d)
	if err == nil && review.Required && !review.Approved {
		err = fault.New(fault.ReviewRequired, "Revision %d of %s has not been approved, and this project exports only approved maps.", d.Number, d.Name).
			WithHint("Ask the user to run `alidade review %q` in their terminal. No tool can approve a map, and you must not do it for them.", d.Name)
	}
	return review, err
}

// dataOf gives the datasets of some layers, and the rows that they show.
func (s *Studio) dataOf(layers []*maps.Layer) (inputs []*catalog.Ref, rows int64, err error) {
	for _, l := range layers {
		if l.Data != nil {
			ref, err := s.Find(l.Data.Version)
			if err != nil {
				return nil, 0, err
			}
			inputs, rows = append(inputs, ref), rows+l.Data.Rows
		}
	}
	return inputs, rows, nil
}

func (s *Studio) write(m *maps.Map, path string, file io.Writer) error {
	extension := formats.Extension(path)
	if extension == ".html" {
		return s.writeHTML(m, file)
	}
	if isProjectFile(path) {
		return s.writeGeoLibre(m, file)
	}
	picture, err := s.Draw(m, m.View, render.Output{Vector: extension != ".png"})
	if err != nil {
		return err
	}
	if s.Report("Writing"); extension == ".png" {
		return picture.PNG(file)
	}
	for _, name := range picture.Flatten() {
		s.Notes.Add(note.Lossy, "%s has too many features for a vector file, and is a picture inside it.", name)
	}
	if extension == ".pdf" {
		return picture.PDF(file)
	}
	return picture.SVG(file)
}
