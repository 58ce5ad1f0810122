// Package render draws a map without a browser. It follows the same MapLibre style that a browser is given, and adds a
// projection that suits the extent, and the furniture of a printed page.
package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// Sources supply a map's data. A remote source that fails gives nothing, and is reported by whoever supplies it.
type Sources interface {
	// Style is the map's style for some layers, with its basemap's.
	Style(layers []*mapdoc.Layer) *glstyle.Style
	Features(name string, source *glstyle.Source, sublayer string, w Window) ([]glstyle.Feature, error)
	// Image gives nil if the source has nothing in the window.
	Image(name string, source *glstyle.Source, w Window) (*GeoImage, error)
	// Footprint outlines a layer, and gives the CRS that its data is kept in. It is empty for one that has no known
	// extent.
	Footprint(l *mapdoc.Layer) (Footprint, *crs.CRS, error)
	// Named gives all of a layer's features, and what writes the value of one of its columns. That may be "".
	Named(l *mapdoc.Layer, column string) ([]glstyle.Feature, func(*glstyle.Feature) string, error)
	// Failed reports whether a layer's source could not be read.
	Failed(id string) bool
}

// Picture is a drawn map.
type Picture struct {
	*paint.Page
	// Bounds is the longitude and latitude that were fitted, or that are around the view's centre.
	Bounds     geom.Box
	Zoom       float64
	Projection string
	Notes      note.List
	// Denominator is that of a fixed or round scale, or 0. Misfit is set if the subject does not fit at it.
	Denominator float64
	Misfit      error
	// Sheets is the number in its series, or 0.
	Sheets int
	// Dropped has a sentence for each layer that lost labels.
	Dropped []string
}

type drawing struct {
	*mapdoc.Map
	sources Sources
	scale   float64
	// inspecting says that layers which cannot be seen are worth a note.
	inspecting bool
	// labelsOnly leaves out the basemap and the rasters.
	labelsOnly bool
	dropped    []string
	// inDetail has the labels that an inset shows, each by its layer and its text.
	inDetail [][2]string
	missing  []rune
	notes    note.List
}

// omit notes something that the picture lacks, and what to do about it.
func (d *drawing) omit(what, remedy string) { d.notes.Add(note.NotDrawn, "%s: %s.", what, remedy) }

func (d *drawing) write(into *paint.Group, text *paint.Text) {
	for _, r := range text.Missing {
		if !slices.Contains(d.missing, r) {
			d.missing = append(d.missing, r)
		}
	}
	into.Add(text)
}

func (d *drawing) finish(page *paint.Page, f *frame, bounds geom.Box) *Picture {
	if d.missing != nil {
		d.omit(fmt.Sprintf("No font on this machine has %.20q, so boxes stand in", string(d.missing)),
			"install one, such as fonts-noto-cjk or fonts-noto-core, and start Alidade again")
	}
	page.Name, page.Scale = d.Title, d.scale
	for _, dropped := range d.dropped {
		d.omit(dropped, "a smaller label_size, a closer view or a larger paper makes some")
	}
	return &Picture{Page: page, Bounds: bounds, Zoom: f.Zoom, Projection: f.english, Notes: d.notes, Dropped: d.dropped}
}

// subject is what a view is about.
type subject struct {
	// fitted is what the view must hold, and is empty for a centre and zoom. data is all that is drawn.
	fitted, data Footprint
	extent       geom.Box
	grid         *crs.CRS
	// exact says that the view's edge is the subject's: a box, or a raster that holds the rest.
	exact bool
}

func findSubject(m *mapdoc.Map, view mapdoc.View, sources Sources) (s subject, err error) {
	pictures := geom.EmptyBox()
	for _, l := range m.Layers {
		shown := slices.Contains(m.Shown(), l)
		if !shown && l.ID != view.Layer && l.ID != m.Series.Layer {
			continue
		}
		footprint, system, err := sources.Footprint(l)
		if err != nil {
			return s, err
		}
		if !system.IsLonLat() {
			s.grid = cmp.Or(s.grid, system)
		}
		if shown {
			s.data = append(s.data, footprint...)
		}
		if l.ID == view.Layer || view.Layer == "" {
			s.fitted = append(s.fitted, footprint...)
			if !l.HasFeatures() && footprint != nil {
				pictures = pictures.Union(footprint.Extent())
			}
		}
	}
	switch {
	case view.Center != nil:
		across := 360.0 * 450 / 512 / math.Exp2(*view.Zoom)
		s.fitted = nil
		s.extent = geom.NewPoint(view.Center[0], view.Center[1]).Bounds().Expand(min(180, across),
			0.7*across*math.Cos(view.Center[1]*math.Pi/180))
		s.extent.MinY, s.extent.MaxY = max(-90, s.extent.MinY), min(90, s.extent.MaxY)
	case view.Box != nil:
		s.fitted = BoxFootprint(geom.Box{
			MinX: view.Box[0] + 1e-9,
			MinY: view.Box[1],
			MaxX: view.Box[2] - 1e-9,
			MaxY: view.Box[3],
		})
		s.extent = geom.NewLine(s.fitted...).Bounds()
		s.exact = true
	default:
		if s.fitted = s.fitted.padded(); isWorld(s.fitted.Extent()) {
			s.fitted = nil
		}
		s.extent = s.fitted.Extent()
		if s.fitted == nil {
			s.fitted = BoxFootprint(s.extent.Expand(-1e-6, 0))
		}
		s.exact = !pictures.IsEmpty() && pictures.Expand(span(pictures)/200, span(pictures)/200).Covers(s.extent)
	}
	return s, nil
}

// Extent is the longitude and latitude that a view without a centre must hold.
func Extent(m *mapdoc.Map, view mapdoc.View, sources Sources) (geom.Box, error) {
	s, err := findSubject(m, view, sources)
	return s.extent, err
}

// Camera is a web map's view.
type Camera struct {
	Longitude, Latitude, Zoom float64
	// Width and Height are CSS pixels, and Scale the image pixels in each.
	Width, Height, Scale float64
}

// Screen draws some layers as a web map does: in Web Mercator, and with no furniture.
func Screen(m *mapdoc.Map, layers []*mapdoc.Layer, camera Camera, sources Sources) (*Picture, error) {
	d := &drawing{Map: m, sources: sources, scale: camera.Scale}
	box := geom.Box{MaxX: camera.Width, MaxY: camera.Height}
	f := frameAt(plane{mercator(camera.Longitude), 0, 1}, box, []float64{camera.Longitude, camera.Latitude},
		camera.Zoom)
	f.Zoom = camera.Zoom
	drawn, err := d.drawMap(f, layers, box, drawOptions{})
	if err != nil {
		return nil, err
	}
	page := &paint.Page{Width: camera.Width, Height: camera.Height}
	page.Add(paint.NewShape(box.Polygon(), paint.White, paint.Pen{}), drawn)
	return d.finish(page, f, f.Box), nil
}

// Output says what a page is drawn for.
type Output struct {
	// Dots, if set, is the longer side of the picture. Otherwise the page's DPI decides.
	Pixels float64
	// Vector says that only rasters become pixels.
	Vector bool
	// Untitled leaves the title to a caption.
	Untitled bool
	// Resized says that the picture will not be printed at its own size, so that a stated scale would be false.
	Resized bool
	// LabelsOnly is for finding which labels have room.
	LabelsOnly bool
	// Sheet is that of a series, from 1. 0 is the first too.
	Sheet int
}

// maxPixels is A1 at 400 DPI, and takes about a gigabyte to draw.
const maxPixels = 125e6

func (o Output) scale(m *mapdoc.Map, page *paint.Page) (float64, error) {
	scale := cmp.Or(m.Page.DPI, 300) / 96 * max(1, page.Enlarge)
	switch pixels := page.Width * page.Height * scale * scale; {
	case o.Pixels > 0:
		return o.Pixels / max(page.Width, page.Height), nil
	case o.Vector:
		return scale * min(1, math.Sqrt(maxPixels/4/pixels)), nil
	case pixels > maxPixels:
		return 0, fault.New(fault.Limit, "The picture would have %.0f million pixels, and the limit is %.0f.",
			pixels/1e6, maxPixels/1e6).
			WithHint("Lower the page's dpi, or export to .pdf.")
	}
	return scale, nil
}
