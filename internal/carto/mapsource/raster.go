package mapsource

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/alidade-gis/alidade/internal/base/fetch"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/base/redact"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/render"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/rasterfile"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// Raster is an open raster layer.
type Raster struct {
	*rasterfile.Raster
	System *crs.CRS
	// remote is set for a COG.
	remote *fetch.Ranges
	style  *mapdoc.Style
	// Footprint covers the cells that have data with places on the earth.
	Footprint func() render.Footprint
}

// Sample also leaves out the style's nodata.
func (r *Raster) Sample(band int, window gdal.Window, width, height int) ([]float64, error) {
	cells, err := r.Raster.Sample(band, window, width, height)
	for i, v := range cells {
		if slices.Contains(r.style.NoData, v) {
			cells[i] = math.NaN()
		}
	}
	return cells, err
}

// OpenRaster opens a layer's dataset, or the cloud-optimised GeoTIFF at its URL. It must be closed.
func (s *Session) OpenRaster(l *mapdoc.Layer) (*Raster, error) {
	r := &Raster{style: &l.Style}
	r.Footprint = sync.OnceValue(r.findFootprint)
	var err error
	if l.Data != nil {
		ref, findErr := s.Catalog.Find(l.Data.Version)
		if err = findErr; err == nil {
			r.Raster, err = s.Catalog.OpenRaster(ref)
		}
	} else if r.remote, err = s.Remote.Fetcher.Open(context.Background(), l.URL); err == nil {
		r.Raster, err = rasterfile.OpenCOG(redact.URL(l.URL), r.remote, r.remote.Size)
	}
	if err != nil {
		return nil, err
	}
	r.System, _ = crs.Parse(r.CRS)
	t := r.Transform
	cell := [2]float64{math.Hypot(t[1], t[4]), math.Hypot(t[2], t[5])}
	if r.System == nil && r.Georeferenced && crs.CellsLookLonLat(r.outline().Bounds(), cell) {
		r.System = crs.WGS84()
		s.Notes.Add(note.CRSAssumed, "%s has no CRS, and was taken as WGS 84 longitude and latitude.", l.Name)
	}
	if r.System == nil || r.System.IsLocal() || !r.Georeferenced || len(r.Bands) == 0 {
		r.Close()
		return nil, NoPlace(l).WithHint("Georeference it in another program, and save it as a GeoTIFF.")
	}
	if r.remote != nil {
		if err := r.EstimateFills(); err != nil {
			r.Close()
			return nil, err
		}
	}
	s.Notes.Merge(r.Notes(l.Name)...)
	return r, nil
}

// toCRS takes a vertex from column and row to the raster's CRS.
func (r *Raster) toCRS(v []float64) {
	t := r.Transform
	v[0], v[1] = t[0]+v[0]*t[1]+v[1]*t[2], t[3]+v[0]*t[4]+v[1]*t[5]
}

func (r *Raster) outline() geom.Geometry {
	return geom.Box{MaxX: float64(r.Width), MaxY: float64(r.Height)}.Polygon().MapVertices(r.toCRS)
}

func (r *Raster) findFootprint() (footprint render.Footprint) {
	width := min(r.Width, 150)
	height := min(r.Height, 150)
	cells, _ := r.Sample(0, r.Whole(), width, height)
	var places []float64
	for i, v := range cells {
		for corner := 0; corner < 4 && !math.IsNaN(v); corner++ {
			places = append(places, float64((i%width+corner%2)*r.Width)/float64(width),
				float64((i/width+corner/2)*r.Height)/float64(height))
		}
	}
	// The sample may miss all of a sparse raster.
	if len(places) < len(cells) {
		places = render.BoxFootprint(geom.Box{MaxX: float64(r.Width), MaxY: float64(r.Height)})
	}
	places = geom.NewLine(places...).MapVertices(r.toCRS).Coords
	r.System.Move(places, crs.WGS84())
	for place := range slices.Chunk(places, 2) {
		if math.Abs(place[0]) <= 360 && math.Abs(place[1]) <= 91 {
			footprint = append(footprint, place[0], max(-90, min(90, place[1])))
		}
	}
	return footprint
}

// Locate takes longitudes and latitudes to columns and rows.
func (r *Raster) Locate(xy []float64) {
	crs.WGS84().Move(xy, r.System)
	t := r.Transform
	middle := []float64{float64(r.Width) / 2, float64(r.Height) / 2}
	r.toCRS(middle)
	for v := range slices.Chunk(xy, 2) {
		if r.System.IsLonLat() {
			v[0] = middle[0] + math.Remainder(v[0]-middle[0], 360)
		}
		x, y, area := v[0]-t[0], v[1]-t[3], t[1]*t[5]-t[2]*t[4]
		v[0] = (x*t[5] - y*t[2]) / area
		v[1] = (y*t[1] - x*t[4]) / area
	}
}

// maxSampled is how many cells of a band decide its classes and their counts.
const maxSampled = 9e6

// Numbers reads a band's values, and gives the cells that each stands for.
func (r *Raster) Numbers(band int) (numbers mapdoc.Numbers, weight float64, err error) {
	limit := maxSampled
	if r.remote != nil {
		limit /= 16
	}
	step := math.Ceil(math.Sqrt(float64(r.Width) * float64(r.Height) / limit))
	width := max(1, r.Width/int(step))
	height := max(1, r.Height/int(step))
	cells, err := r.Sample(band-1, r.Whole(), width, height)
	return mapdoc.NewNumbers(cells), float64(r.Width) / float64(width) * float64(r.Height) / float64(height), err
}
