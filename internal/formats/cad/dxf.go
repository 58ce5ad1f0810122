// Package cad reads and writes drawings in DXF.
package cad

import (
	"bytes"
	"math"
	"regexp"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/schemaless"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

var (
	dxfVersion  = regexp.MustCompile(`\$ACADVER\s+1\s+(AC\d+)`)
	dxfCodePage = regexp.MustCompile(`(?i)\$DWGCODEPAGE\s+3\s+(?:ANSI_|DOS)(\d+)`)
)

// firstUTF8DXF is the version of AutoCAD 2007, since which the code page no longer applies.
const firstUTF8DXF = "AC1021"

// OpenDXF reads the model space of an ASCII drawing as one layer, with a feature for each entity.
func OpenDXF(s *driver.Source) (layer.Reader, error) {
	head, _, err := driver.ReadHead(s.Path, 1<<12)
	if err != nil {
		return nil, s.ReadError(err)
	}
	if bytes.HasPrefix(head, []byte("AutoCAD Binary DXF")) || bytes.HasPrefix(head, []byte("AC10")) {
		return nil, fault.New(fault.Unreadable, "%s is a binary drawing, which cannot be read.", s.Name).
			WithHint("Save it as ASCII DXF.")
	}
	declared := ""
	if version := dxfVersion.FindSubmatch(head); version != nil && string(version[1]) >= firstUTF8DXF {
		declared = charset.UTF8
	} else if page := dxfCodePage.FindSubmatch(head); page != nil {
		declared = "cp" + string(page[1])
	}
	path, err := s.AsUTF8(s.Path, declared)
	if err != nil {
		return nil, err
	}
	d, model, err := copyModelSpace(s, path)
	if err != nil {
		return nil, err
	}
	found, err := d.surveyFeatures(s, model)
	if err != nil {
		return nil, s.ReadError(err)
	}
	scale, system := d.place(s, &found.spread)
	d.noteChanges(s, found)
	r, err := schemaless.NewReader(s, "cad_", func(_ bool, visit func(schemaless.Record) error) error {
		return d.eachFeature(s, model, func(f *feature) error {
			g, ok := f.geometry()
			if !ok || found.isFill(f.position) {
				return nil
			}
			g = g.MapVertices(func(vertex []float64) {
				for i := range vertex {
					vertex[i] *= scale
				}
			})
			progress := driver.Fraction(int64(f.position), int64(len(d.entities)))
			return visit(schemaless.Record{Properties: f.properties(), WKB: g.WKB(), Progress: progress})
		})
	})
	if err != nil {
		return nil, err
	}
	r.SetCRS(system)
	return r, nil
}

// survey is what a first pass over the features shows.
type survey struct {
	spread
	// outlines has the footprints of the closed outlines, and hatches those of the hatches by position.
	outlines map[footprint]bool
	hatches  map[int]footprint
	// given says which entities GDAL made something of.
	given []bool
}

// footprint tells polygons apart. It is rounded, since a hatch has its own copy of its outline's arcs.
type footprint [5]int64

func footprintOf(polygon geom.Geometry) footprint {
	box := polygon.Bounds()
	step := math.Pow(10, math.Floor(math.Log10(sizeOf(box)))-2)
	var rounded footprint
	for i, value := range []float64{box.MinX, box.MinY, box.MaxX, box.MaxY, math.Sqrt(polygon.Area())} {
		rounded[i] = int64(math.Round(value / step))
	}
	return rounded
}

// isFill reports whether an entity is a hatch that only fills an outline, whose area would then count twice.
func (found *survey) isFill(position int) bool {
	hatch, isHatch := found.hatches[position]
	return isHatch && found.outlines[hatch]
}

func (d *drawing) surveyFeatures(s *driver.Source, model string) (*survey, error) {
	found := &survey{
		spread:   spread{extent: geom.EmptyBox()},
		outlines: map[footprint]bool{}, hatches: map[int]footprint{}, given: make([]bool, len(d.entities)),
	}
	return found, d.eachFeature(s, model, func(f *feature) error {
		found.given[f.position] = true
		g, ok := f.geometry()
		if !ok {
			return nil
		}
		found.add(g)
		switch {
		case g.Kind != geom.Polygon || g.IsEmpty():
		case f.kind == "HATCH":
			found.hatches[f.position] = footprintOf(geom.NewPolygon(g.Parts[0]))
		default:
			found.outlines[footprintOf(g)] = true
		}
		return nil
	})
}

func (d *drawing) noteChanges(s *driver.Source, found *survey) {
	var fills, lost int
	var kinds []string
	for position, e := range d.entities {
		if found.isFill(position) {
			fills++
		}
		if !found.given[position] {
			lost++
			if !slices.Contains(kinds, e.kind) {
				kinds = append(kinds, e.kind)
			}
		}
	}
	if d.onPaper > 0 {
		s.Notes.Add(note.LayoutGuessed, "Paper space is not on the ground, so it was left out: %s of %s.",
			note.Count(d.onPaper, "object"), s.Name)
	}
	if d.symbols > 0 {
		s.Notes.Add(note.LayoutGuessed, "In %s, a block that is repeated or has attributes is read as its insertion "+
			"point (%d in all). To measure what it draws, explode it in the CAD program.", s.Name, d.symbols)
	}
	if fills > 0 {
		s.Notes.Add(note.LayoutGuessed, "A hatch that only fills an outline is left out (%d in %s).", fills, s.Name)
	}
	if d.curved {
		s.Notes.Add(note.CurvesLinearised,
			"The arcs, circles and splines of %s were replaced by short straight edges.", s.Name)
	}
	if lost > 0 {
		s.Notes.Add(
			note.ValuesUnread,
			"%s has %s that could not be read, of type %s. Explode those in the CAD program.",
			s.Name,
			note.Count(lost, "object"),
			fault.List(kinds, 5),
		)
	}
	if d.hasOutside {
		s.Notes.Add(note.ValuesUnread, "%s refers to other drawings, which were not read.", s.Name)
	}
}
