// Package mapview shows maps: it draws them as images, serves them to a browser as tiles, and finds what is under a
// click.
package mapview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/render"
	"github.com/alidade-gis/alidade/internal/carto/symbology"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// Supplier feeds the renderer one map. It must be closed.
type Supplier struct {
	Session *mapsource.Session
	Map     *mapdoc.Map

	outages *outages
	rasters map[string]*mapsource.Raster
	tiles   map[string]map[string][]glstyle.Feature
}

// NewSupplier readies a map for drawing. Layers that are read from a URL get what their styles lack, in memory only.
func NewSupplier(s *mapsource.Session, m *mapdoc.Map, layers []*mapdoc.Layer) *Supplier {
	src := &Supplier{
		Session: s,
		Map:     m,
		outages: newOutages(m, &s.Notes),
		rasters: map[string]*mapsource.Raster{},
		tiles:   map[string]map[string][]glstyle.Feature{},
	}
	for _, l := range layers {
		switch {
		case !l.IsDrawn():
			s.Notes.Add(note.NotDrawn, "%s is %s, which only GeoLibre can draw.",
				l.Name, strings.Replace(string(l.Kind), string(mapdoc.Foreign), "of a kind", 1))
		case l.Kind == mapdoc.Raster && l.Data == nil && l.Style.Scheme == "":
			_ = src.Tolerate(l.ID, symbology.UpdateRaster(s, m, l, true))
		}
	}
	return src
}

// Close closes the rasters.
func (s *Supplier) Close() {
	for _, r := range s.rasters {
		r.Close()
	}
}

// Tolerate turns the failure of a remote source into a note. That of a pinned dataset stays an error.
func (s *Supplier) Tolerate(name string, err error) error { return s.outages.note(name, err) }

// Failed implements render.Sources.
func (s *Supplier) Failed(id string) bool { return s.outages.failed[id] }

// Style implements render.Sources.
func (s *Supplier) Style(layers []*mapdoc.Layer) *glstyle.Style {
	return styleWithBasemap(s.Session.Remote, s.outages, layers)
}

// Features implements render.Sources.
func (s *Supplier) Features(
	name string, source *glstyle.Source, sublayer string, w render.Window,
) ([]glstyle.Feature, error) {
	if name == mapdoc.LandSource {
		return mapsource.LandAt(w.Box, w.Zoom, 0), nil
	}
	if source.Type == "vector" {
		// An inset looks at another place than the map does.
		key := fmt.Sprint(name, w)
		if s.tiles[key] == nil {
			s.Session.Catalog.Report("Fetching tiles")
			var err error
			s.tiles[key], err = s.Session.Remote.VectorTiles(source, w)
			_ = s.Tolerate(name, err)
		}
		return s.tiles[key][sublayer], nil
	}
	l, err := s.Map.Layer(mapdoc.Owner(name))
	if err != nil || s.Failed(l.ID) {
		return nil, nil
	}
	if l, err = s.Session.LiveRowsIn(l, w.Box); err != nil {
		return nil, s.Tolerate(name, err)
	}
	t, err := s.Session.Table(l)
	switch {
	case err != nil:
		return nil, s.Tolerate(name, err)
	case strings.HasSuffix(name, mapdoc.DotSuffix):
		return t.Dots(l.Style.Diagram), nil
	case strings.HasSuffix(name, mapdoc.LabelPointSuffix):
		if l.Style.SizeBy != nil || l.Style.HasDiagrams() {
			return t.LabelPoints(), nil
		}
		return t.LabelPointsIn(w.Box), nil
	case t.Unplaced > 0:
		s.Session.Notes.Add(note.NotDrawn,
			"%s of %s had no geometry, or none that is on the earth. The legend's counts include them.",
			note.Count(t.Unplaced, "row"), l.Name)
	}
	return t.Features, nil
}

// Named implements render.Sources.
func (s *Supplier) Named(l *mapdoc.Layer, column string) ([]glstyle.Feature, func(*glstyle.Feature) string, error) {
	if err := mapsource.RefuseSampled([]*mapdoc.Layer{l}); err != nil {
		return nil, nil, err
	}
	d, err := s.Session.Dataset(l)
	if err != nil {
		return nil, nil, err
	}
	var text any = ""
	fields := l.Style.Fields()
	if column != "" {
		found, err := mapsource.FindColumn(d, &column, false)
		if err != nil {
			return nil, nil, err
		}
		text, fields = symbology.LabelText(found), []string{column}
	}
	t, err := s.Session.TableWith(l, fields)
	if err != nil {
		return nil, nil, err
	}
	write, err := glstyle.Compile(text)
	return t.Features, func(f *glstyle.Feature) string { return glstyle.Text(write(&glstyle.Context{Feature: f})) }, err
}

// OpenedRaster opens a layer's raster once, until the supplier is closed.
func (s *Supplier) OpenedRaster(l *mapdoc.Layer) (r *mapsource.Raster, err error) {
	if r = s.rasters[l.ID]; r == nil {
		if r, err = s.Session.OpenRaster(l); err == nil {
			s.rasters[l.ID] = r
		}
	}
	return r, err
}

// Image implements render.Sources.
func (s *Supplier) Image(name string, source *glstyle.Source, w render.Window) (*render.GeoImage, error) {
	if s.Failed(mapdoc.Owner(name)) {
		return nil, nil
	}
	located, err := s.readImage(name, source, w)
	return located, s.Tolerate(name, err)
}

func (s *Supplier) readImage(name string, source *glstyle.Source, w render.Window) (*render.GeoImage, error) {
	l, _ := s.Map.Layer(name)
	if source.Type != "image" {
		s.Session.Catalog.Report("Fetching tiles")
		return s.Session.Remote.PictureTiles(source, w)
	}
	if l.Kind == mapdoc.Raster {
		r, err := s.OpenedRaster(l)
		if err != nil {
			return nil, err
		}
		return r.Image(&l.Style, w)
	}
	data, err := s.Session.ReadPicture(l)
	if err != nil {
		return nil, err
	}
	picture, err := mapsource.DecodePicture(data)
	if err != nil {
		return nil, err
	}
	return mapsource.Overlay(picture, l.Corners), nil
}

// Footprint implements render.Sources.
func (s *Supplier) Footprint(l *mapdoc.Layer) (render.Footprint, *crs.CRS, error) {
	switch {
	case s.Failed(l.ID):
	case l.Kind == mapdoc.Vector:
		t, err := s.Session.Table(l)
		if err != nil {
			return nil, nil, s.Tolerate(l.ID, err)
		}
		return t.Footprint(), t.System, nil
	case l.Kind == mapdoc.Raster:
		r, err := s.OpenedRaster(l)
		if err != nil {
			return nil, nil, s.Tolerate(l.ID, err)
		}
		return r.Footprint(), r.System, nil
	case l.Kind == mapdoc.Image:
		box := geom.EmptyBox()
		for _, corner := range l.Corners {
			box.Add(corner[0], corner[1])
		}
		return render.BoxFootprint(box), nil, nil
	case len(l.Bounds) == 4 &&
		!slices.ContainsFunc(s.Map.Shown(), func(other *mapdoc.Layer) bool { return other.Data != nil }):
		// An archive may well cover the world, so it frames only a map that has no data of its own.
		return render.BoxFootprint(geom.Box{
			MinX: l.Bounds[0],
			MinY: l.Bounds[1],
			MaxX: l.Bounds[2],
			MaxY: l.Bounds[3],
		}), nil, nil
	}
	return nil, nil, nil
}
