package mapview

import (
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/render"
	"github.com/alidade-gis/alidade/internal/carto/tiles"
)

// Draw draws a map as a page.
func Draw(s *mapsource.Session, m *mapdoc.Map, view mapdoc.View, output render.Output) (*render.Picture, error) {
	src := NewSupplier(s, m, m.Shown())
	defer src.Close()
	s.Catalog.Report("Drawing")
	picture, err := render.Sheet(m, view, output, src)
	if err == nil {
		s.Notes.Merge(picture.Notes...)
	}
	return picture, err
}

// DroppedLabels has a sentence for each layer whose labels do not all have room on the map's first sheet.
func DroppedLabels(s *mapsource.Session, m *mapdoc.Map) []string {
	if !slices.ContainsFunc(m.Shown(), func(l *mapdoc.Layer) bool { return l.Style.Label != nil }) {
		return nil
	}
	picture, err := Rehearse(s, m)
	if err != nil {
		return nil
	}
	return picture.Dropped
}

// Rehearse lays out a map's first sheet and its labels. It reaches no server, and leaves no notes.
func Rehearse(s *mapsource.Session, m *mapdoc.Map) (*render.Picture, error) {
	notes := slices.Clone(s.Notes)
	defer func() { s.Notes = notes }()
	local := *m
	local.Basemap = mapdoc.None
	local.Layers = slices.DeleteFunc(slices.Clone(m.Layers), func(l *mapdoc.Layer) bool { return l.Data == nil })
	return Draw(s, &local, m.View, render.Output{Pixels: 200, LabelsOnly: true})
}

// Camera gives the centre and zoom at which a web map of that size shows a view.
func (s *Supplier) Camera(view mapdoc.View, width, height float64) (mapdoc.View, error) {
	if view.Center != nil {
		return view, nil
	}
	extent, err := render.Extent(s.Map, view, s)
	extent.MinY, extent.MaxY = max(extent.MinY, min(-60, extent.MaxY-10)), min(extent.MaxY, max(80, extent.MinY+10))
	box, room := tiles.MercatorBox(extent), 0.9
	if view.Box != nil {
		room = 1
	}
	x, y := box.Centre()
	centre := []float64{x, y}
	tiles.FromMercator(centre)
	zoom := math.Log2(room * min(width/(box.MaxX-box.MinX), height/(box.MaxY-box.MinY)) / 512)
	return mapdoc.View{
		Center:  []float64{math.Remainder(centre[0], 360), centre[1]},
		Zoom:    new(max(-2, min(20, zoom))),
		Bearing: view.Bearing,
		Pitch:   view.Pitch,
	}, err
}

// DrawScreen draws some layers as a web map of that size does. It also gives the view as a centre and zoom.
func DrawScreen(s *mapsource.Session,
	m *mapdoc.Map, layers []*mapdoc.Layer, view mapdoc.View, width, height, scale float64,
) (*render.Picture, mapdoc.View, error) {
	src := NewSupplier(s, m, layers)
	defer src.Close()
	view, err := src.Camera(view, width, height)
	if err != nil {
		return nil, view, err
	}
	picture, err := render.Screen(m, layers, render.Camera{
		Longitude: view.Center[0],
		Latitude:  view.Center[1],
		Zoom:      *view.Zoom,
		Width:     width,
		Height:    height,
		Scale:     scale,
	}, src)
	if err == nil {
		s.Notes.Merge(picture.Notes...)
	}
	return picture, view, err
}
