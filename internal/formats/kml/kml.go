// Package kml reads and writes KML. GDAL's drivers are not used, because they settle on a field's type too early and
// then change values without a word.
package kml

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/schemaless"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// container is a Document or Folder that holds placemarks itself, which makes it a layer.
type container struct {
	// number counts containers in the order in which they start; 0 is outside them all.
	number int
	name   string
	filled bool
}

// parser is one pass over a KML document.
type parser struct {
	folders []*container
	// types maps the names of the schemas' fields to their declared types.
	types map[string]string
	// visit is nil where only the folders are wanted.
	visit func(folder int, placemark *placemark, progress float64) error
}

const (
	linkMark      = "NetworkLink>"
	placemarkMark = "Placemark"
)

func normalise(s *driver.Source) (path string, oneFolder bool, err error) {
	path, counts, err := s.NormaliseXML(s.Path, linkMark, placemarkMark, "Overlay>")
	if err != nil {
		return "", false, err
	}
	switch {
	case counts[linkMark] > 0 && counts[placemarkMark] == 0:
		return "", false, driver.RefersElsewhere(s.Name, "holds only NetworkLinks to other files or URLs")
	case counts[linkMark] > 0:
		s.Notes.Add(note.ValuesUnread,
			"%s has NetworkLinks to other files or URLs. They were not followed: only its own placemarks were read.",
			s.Name)
	}
	if counts["Overlay>"] > 0 {
		s.Notes.Add(note.ValuesUnread, "%s has image overlays, which were not read.", s.Name)
	}
	oneFolder, err = hasOneRunOfPlacemarks(path)
	return path, oneFolder, s.ReadError(err)
}

// hasOneRunOfPlacemarks tells without parsing that no container starts or ends between two placemarks.
func hasOneRunOfPlacemarks(path string) (bool, error) {
	started, interrupted, one := false, false, true
	err := driver.EachChunk(path, ">", func(chunk []byte) {
		for i, between := range strings.Split(string(chunk), placemarkMark) {
			if i > 0 {
				one, started = one && !interrupted, true
			}
			interrupted = interrupted ||
				started && (strings.Contains(between, "Folder") || strings.Contains(between, "Document"))
		}
	})
	return one, err
}

// List names the folders that hold placemarks. With only one, the file is one dataset.
func List(s *driver.Source) ([]layer.Entry, error) {
	path, oneFolder, err := normalise(s)
	if err != nil {
		return nil, err
	}
	entries, _, err := listFolders(s, path, oneFolder)
	return entries, err
}

func listFolders(s *driver.Source, path string, oneFolder bool) ([]layer.Entry, []*container, error) {
	var w parser
	if !oneFolder {
		if err := w.run(path); err != nil {
			return nil, nil, s.ReadError(err)
		}
	}
	if len(w.folders) <= 1 {
		return []layer.Entry{{Kind: layer.Vector}}, nil, nil
	}
	var entries []layer.Entry
	names := driver.NameSet{}
	for _, folder := range w.folders {
		name := strings.ReplaceAll(strings.Join(strings.Fields(folder.name), " "), "/", "_")
		if name == "" {
			name = "unnamed"
		}
		entries = append(entries, layer.Entry{Name: names.Claim(name), Kind: layer.Vector})
	}
	return entries, w.folders, nil
}

// Open reads the placemarks of a folder.
func Open(s *driver.Source) (layer.Reader, error) {
	path, oneFolder, err := normalise(s)
	if err != nil {
		return nil, err
	}
	entries, folders, err := listFolders(s, path, oneFolder)
	if err != nil {
		return nil, err
	}
	picked, err := s.SelectEntry(entries)
	if err != nil {
		return nil, err
	}
	r, err := schemaless.NewReader(s, "kml_", func(withGeometry bool, visit func(schemaless.Record) error) error {
		var w parser
		w.visit = func(folder int, p *placemark, progress float64) (err error) {
			if folders != nil && folder != folders[picked].number {
				return nil
			}
			rec := schemaless.Record{Properties: p.properties(w.types), Progress: progress}
			if withGeometry {
				if rec.WKB, err = p.wkb(); err != nil {
					return fmt.Errorf("the placemark %.40q has %w", p.Name, err)
				}
			}
			return visit(rec)
		}
		return w.run(path)
	})
	if err != nil {
		return nil, err
	}
	r.SetCRS(driver.WGS84)
	return r, nil
}

func (w *parser) run(path string) error {
	file, size, err := driver.OpenSized(path)
	if err != nil {
		return err
	}
	defer driver.CloseQuietly(file)
	decoder := xml.NewDecoder(bufio.NewReaderSize(file, 1<<16))
	decoder.Entity = xml.HTMLEntity
	w.types = map[string]string{}
	open, started, isKML := []*container{{}}, 0, false
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && isKML {
			return nil
		}
		if errors.Is(err, io.EOF) {
			return errors.New("it has no kml element")
		}
		if err != nil {
			return err
		}
		if end, ok := token.(xml.EndElement); ok && isContainer(end.Name.Local) {
			open = open[:len(open)-1]
		}
		start, ok := token.(xml.StartElement)
		switch name := start.Name.Local; {
		case !ok:
		case name == "kml":
			isKML = true
		case isContainer(name):
			started++
			open, isKML = append(open, &container{number: started}), true
		default:
			if err := w.element(decoder, start, open[len(open)-1], size); err != nil {
				return err
			}
		}
	}
}

func isContainer(name string) bool { return name == "Document" || name == "Folder" }

// element consumes a child of a container.
func (w *parser) element(decoder *xml.Decoder, start xml.StartElement, folder *container, size int64) error {
	switch start.Name.Local {
	case "name":
		return decoder.DecodeElement(&folder.name, &start)
	case "Schema":
		var schema struct {
			Fields []struct {
				Name string `xml:"name,attr"`
				Type string `xml:"type,attr"`
			} `xml:"SimpleField"`
		}
		err := decoder.DecodeElement(&schema, &start)
		for _, field := range schema.Fields {
			w.types[field.Name] = strings.TrimPrefix(field.Type, "xsd:")
		}
		return err
	case "Placemark":
		if !folder.filled {
			folder.filled, w.folders = true, append(w.folders, folder)
		}
		if w.visit == nil {
			break
		}
		var placemark placemark
		if err := decoder.DecodeElement(&placemark, &start); err != nil {
			return err
		}
		return w.visit(folder.number, &placemark, driver.Fraction(decoder.InputOffset(), size))
	}
	return decoder.Skip()
}
