// Package mapexport writes a revision of a map as PNG, PDF, SVG, a web page or a GeoLibre project, and a layer's style.
package mapexport

import (
	"encoding/json"
	"os"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/carto/geolibre"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapedit"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/mapstore"
	"github.com/alidade-gis/alidade/internal/carto/stylefiles"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/catalog/export"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/project/history"
)

// Extensions lists what a map can be exported as.
func Extensions() []string {
	return []string{".png", ".pdf", ".svg", ".html", ".geolibre.json", ".geolibre", ".qml"}
}

// LayerFields is the fields of one layer whose values are in an exported page or project.
type LayerFields struct {
	Layer  string   `json:"name"`
	Fields []string `json:"fields"`
	// Hidden is set for a layer that a project holds and does not show.
	Hidden bool `json:"hidden,omitempty"`
}

// Result is a file that was written from a map.
type Result struct {
	// Path is as callers see it.
	Path   string
	Fields []LayerFields
}

// Request says what to write.
type Request struct {
	Path      string
	Overwrite bool
	// Layer is the one whose style a .qml has.
	Layer string
}

// Write writes a revision to a file, and records it with the data that it shows.
func Write(s *mapsource.Session, d *mapstore.Revision, r Request, step history.Step) (out Result, err error) {
	review, err := permitExport(s, d)
	if err != nil {
		return out, err
	}
	d.DropReview()
	path, layers := r.Path, printed(d.Map)
	if formats.Extension(path) == ".qml" {
		if layers, err = styledLayer(d.Map, r.Layer); err != nil {
			return out, err
		}
	} else if r.Layer != "" {
		return out, fault.New(fault.InvalidArgument, "layer is for a .qml, and other formats have the whole map.").
			WithHint("Leave it out. update_layer hides a layer.")
	}
	if extension := formats.Extension(path); extension == ".html" {
		layers = d.Used()
	} else if geolibre.IsProjectFile(path) {
		layers = d.Layers
	}
	if err := mapsource.RefuseSampled(layers); err != nil &&
		(formats.Extension(path) == ".html" || geolibre.IsProjectFile(path)) {
		return out, err
	}
	inputs, rows, err := dataOf(s, layers)
	if err != nil {
		return out, err
	}
	step.Rows = rows
	err = export.Files(s.Catalog, path, Extensions(), r.Overwrite, &step, inputs, func(file *os.File) (err error) {
		if out.Fields, err = writeFormat(s, d.Map, layers, file); err != nil {
			return err
		}
		mapedit.NoteReview(s, review)
		step.Notes = s.Notes
		params := map[string]any{"map": d.Name, "revision": d.Number, "approved_by": d.ApprovedBy}
		// A workflow's export has no reply of its own, so lineage lists the fields too.
		if out.Fields != nil {
			params["layers"] = out.Fields
		}
		step.Params, err = json.Marshal(params)
		return err
	})
	out.Path = step.Output
	return out, err
}

// noteRemoved says what a file lacks of one layer or setting, and how its reader gets that to work.
func noteRemoved(s *mapsource.Session, owner string, parts []string) {
	s.Notes.Add(note.CredentialsRemoved, "The file leaves out what may be a key to %s: %s. "+
		"If the server needs that, it will not load until the reader puts their own back, with a text editor. "+
		"A .pdf or .png has the tiles drawn in, and needs no key.", owner, fault.List(parts, 8))
}

func permitExport(s *mapsource.Session, d *mapstore.Revision) (*mapedit.Review, error) {
	review, err := mapedit.Assess(s, d)
	if err == nil && review.Required && !review.Approved {
		err = fault.New(fault.ReviewRequired,
			"Revision %d of %s has not been approved, and this project exports only approved maps.", d.Number, d.Name).
			WithHint("Ask the user to run `alidade review %q` in their terminal. No tool can approve a map, "+
				"and you must not do it for them.", d.Name)
	}
	return review, err
}

// dataOf gives the datasets of some layers, and the rows that they show.
func dataOf(s *mapsource.Session, layers []*mapdoc.Layer) (inputs []*catalog.Ref, rows int64, err error) {
	for _, l := range layers {
		if l.Data != nil {
			ref, err := s.Catalog.Find(l.Data.Version)
			if err != nil {
				return nil, 0, err
			}
			inputs = append(inputs, ref)
			rows = rows + l.Data.Rows
		}
	}
	return inputs, rows, nil
}

func writeFormat(s *mapsource.Session, m *mapdoc.Map, layers []*mapdoc.Layer, file *os.File) ([]LayerFields, error) {
	switch extension := formats.Extension(file.Name()); {
	case extension == ".html":
		return writeHTML(s, m, file)
	case geolibre.IsProjectFile(strings.ToLower(file.Name())):
		return writeGeoLibre(s, m, file)
	case extension == ".qml":
		leftOut, err := stylefiles.WriteQML(file, m, layers[0])
		if leftOut != nil {
			s.Notes.Add(note.LeftOut, "The file lacks %s.", strings.Join(leftOut, ", "))
		}
		return nil, err
	case extension == ".pdf":
		return nil, writePDF(s, m, file)
	}
	return nil, writePicture(s, m, file)
}

// styledLayer gives the one layer whose style is asked for.
func styledLayer(m *mapdoc.Map, name string) ([]*mapdoc.Layer, error) {
	if name == "" && len(m.Shown()) == 1 {
		return m.Shown(), nil
	}
	if name == "" {
		return nil, fault.New(
			fault.InvalidArgument,
			"A .qml has the style of one layer.",
		).WithHint(
			"Name it with layer.",
		)
	}
	l, err := m.Layer(name)
	return []*mapdoc.Layer{l}, err
}

func notePrintLayout(s *mapsource.Session, m *mapdoc.Map) {
	if m.HasPrintLayout() {
		s.Notes.Add(note.LeftOut, "A map that the reader pans and zooms has no fixed scale, grid, insets, series or "+
			"other parts of a sheet. A .pdf has those.")
	}
}
