package cad

import (
	"bytes"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats/converter"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// ListDWG says so if the converter is missing.
func ListDWG(s *driver.Source) ([]layer.Entry, error) {
	return []layer.Entry{{Kind: layer.Vector}}, converter.DWG.Check(s)
}

// OpenDWG reads what LibreDWG makes of a drawing, as a DXF is read.
func OpenDWG(s *driver.Source) (layer.Reader, error) {
	head, _, err := driver.ReadHead(s.Path, 6)
	if err != nil {
		return nil, s.ReadError(err)
	}
	if !bytes.HasPrefix(head, []byte("AC1")) {
		return nil, s.Damaged("it does not begin as a DWG drawing does")
	}
	job, err := converter.NewJob(s, "drawing.dwg")
	if err != nil {
		return nil, err
	}
	_, said, err := job.Run(converter.DWG, "-o", "drawing.dxf", "drawing.dwg")
	if err != nil {
		return nil, err
	}
	if _, complaint, found := bytes.Cut([]byte(said), []byte("ERROR: ")); found {
		complaint, _, _ = bytes.Cut(complaint, []byte("\n"))
		s.Notes.Add(note.ValuesUnread, "LibreDWG could not read all of %s, so objects may be missing: %s. "+
			"A DXF that the CAD program saves is safer.", s.Name, s.CleanMessage(string(complaint)))
	}
	s.Path = job.Path("drawing.dxf")
	return OpenDXF(s)
}
