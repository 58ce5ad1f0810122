package mapexport

import (
	"cmp"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/mapview"
	"github.com/alidade-gis/alidade/internal/carto/render"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// printed lists the layers whose data a sheet shows. The tables of its charts and winds stand in it as layers do.
func printed(m *mapdoc.Map) []*mapdoc.Layer {
	layers := m.Printed()
	for _, source := range m.Contents.Sources {
		layers = append(layers, &mapdoc.Layer{Data: &mapdoc.Data{Version: source.Version}})
	}
	return layers
}

// drawSheet refuses a sheet whose scale would cut its subject off.
func drawSheet(s *mapsource.Session, m *mapdoc.Map, output render.Output) (*render.Picture, error) {
	picture, err := mapview.Draw(s, m, m.View, output)
	if err != nil {
		return nil, err
	}
	if !output.Vector {
		return picture, picture.Misfit
	}
	for _, name := range picture.Flatten() {
		s.Notes.Add(note.Lossy, "%s has too many features for a vector file, and is a picture inside it.", name)
	}
	return picture, picture.Misfit
}

// writePDF has a page for each sheet of a series.
func writePDF(s *mapsource.Session, m *mapdoc.Map, file *os.File) error {
	document := paint.NewPDF()
	for number, count := 1, 1; number <= count; number++ {
		picture, err := drawSheet(s, m, render.Output{Vector: true, Sheet: number})
		if err != nil {
			return err
		}
		count = max(1, picture.Sheets)
		s.Catalog.ReportShare(float64(number-1)/float64(count), "Writing")
		document.Add(picture.Page)
	}
	return document.Write(file, strings.ReplaceAll(m.Title, mapdoc.NameMark, "…"))
}

// writePicture writes a PNG or an SVG.
func writePicture(s *mapsource.Session, m *mapdoc.Map, file *os.File) error {
	if m.Series.Layer != "" {
		return fault.New(fault.InvalidArgument, "This map is a series, and only a PDF has pages.").
			WithHint("Export to .pdf, or clear it with update_map's series: {}.")
	}
	isVector := formats.Extension(file.Name()) == ".svg"
	picture, err := drawSheet(s, m, render.Output{Vector: isVector})
	if err != nil {
		return err
	}
	s.Catalog.Report("Writing")
	if isVector {
		return picture.SVG(file)
	}
	if picture.Place == nil {
		s.Notes.Add(note.LeftOut, "The picture has no world file, since its frame reaches off the earth.")
		return picture.PNG(file)
	}
	return cmp.Or(picture.PNG(file), writeWorldFile(picture.Page, file.Name()))
}

// writeWorldFile places a PNG. A world file has no CRS, so that goes in the .aux.xml that QGIS and ArcGIS read.
func writeWorldFile(page *paint.Page, png string) error {
	t, pixel := page.Place.Transform, 1/page.Scale
	// Its last two lines are the middle of the first pixel.
	lines := fmt.Appendf(
		nil,
		"%.12f\n%.12f\n%.12f\n%.12f\n%.6f\n%.6f\n",
		t[1]*pixel,
		t[4]*pixel,
		t[2]*pixel,
		t[5]*pixel,
		t[0]+(t[1]+t[2])*pixel/2,
		t[3]+(t[4]+t[5])*pixel/2,
	)
	system := fmt.Appendf(nil, "<PAMDataset>\n  <SRS>%s</SRS>\n</PAMDataset>\n", html.EscapeString(page.Place.WKT))
	return cmp.Or(os.WriteFile(strings.TrimSuffix(png, filepath.Ext(png))+".pgw", lines, 0o644),
		os.WriteFile(png+".aux.xml", system, 0o644))
}
