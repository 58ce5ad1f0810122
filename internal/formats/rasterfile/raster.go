// Package rasterfile opens raster files, reads their cells as real values, and writes rasters in the formats that GDAL
// has.
package rasterfile

import (
	"cmp"
	"io"
	"math"
	"path/filepath"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/ogr"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/geo/raster"
)

// Raster is an open raster. It belongs to one goroutine at a time.
type Raster struct {
	gdal.Grid
	// Attributes is the first band's attribute table, or nil.
	Attributes *gdal.Attributes
	// Fills are read as nodata.
	Fills Fills
	cells driver.Cells
	// dataset is cells again if GDAL reads the raster as it is, and otherwise nil.
	dataset *gdal.Dataset
	// notes are those of opening it.
	notes   note.List
	failed  func(error) error
	release func()
	// alphaIsData says that a band is wrongly labelled alpha, and masks nothing.
	alphaIsData bool
	// conflict says how a sidecar and the file disagree on where it lies, or is empty.
	conflict string
}

// Open opens the raster that a source names. Closing the raster cleans the source up.
func Open(s *driver.Source) (_ *Raster, err error) {
	r := &Raster{failed: s.ReadError, release: s.CleanUp}
	if err = s.Unpack(); err == nil {
		err = checkPlacement(s)
	}
	if err == nil && s.Format.OpenCells != nil {
		r.cells, err = s.Format.OpenCells(s)
		r.notes = s.Notes
		return r.start(err, false)
	}
	var from gdal.Source
	if err == nil {
		from, err = r.openDataset(s)
	}
	r.notes = s.Notes
	// A PNG can hold nothing but a picture.
	if r, err = r.start(err, from.Driver != gdal.PNG); err != nil {
		return nil, err
	}
	if err := r.comparePlaces(s, from); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Raster) openDataset(s *driver.Source) (from gdal.Source, err error) {
	if from, err = rasterSource(s); err != nil {
		return from, err
	}
	if r.dataset, err = ogr.OpenDataset(s, placedAsTold(s, from), gdal.OpenRaster); err != nil {
		return from, err
	}
	if s.Format.Kind != layer.Raster {
		return from, nil
	}
	if namesOtherFiles(r.dataset, filepath.Dir(from.Path)) {
		return from, driver.RefersElsewhere(
			s.Name,
			"keeps cells or overviews in a file that is not one of its sidecars",
		)
	}
	r.Attributes, err = readVAT(s)
	return from, err
}

// OpenCOG opens a GeoTIFF of which only the parts that are needed are read.
func OpenCOG(name string, file io.ReaderAt, size int64) (*Raster, error) {
	path, release := gdal.Mount(file, size)
	r := &Raster{release: release, failed: func(err error) error {
		if err == nil {
			return nil
		}
		// The network's own error says more than what GDAL made of it.
		if remote, ok := file.(interface{ Failure() error }); ok && remote.Failure() != nil {
			return remote.Failure()
		}
		return fault.New(fault.Unreadable, "%s is not a whole GeoTIFF.", name).WithHint("Check the URL.")
	}}
	var err error
	r.dataset, err = gdal.OpenRaster(gdal.Source{
		Path:   path,
		Driver: gdal.GeoTIFF,
		Config: []string{"GDAL_DISABLE_READDIR_ON_OPEN=EMPTY_DIR", "GDAL_PAM_ENABLED=NO"},
	})
	if err = r.failed(err); err == nil && r.dataset.Metadata("OVERVIEWS", "OVERVIEW_FILE") != "" {
		err = driver.RefersElsewhere(name, "keeps overviews in another file")
	}
	return r.start(err, true)
}

func (r *Raster) start(err error, doubtsAlpha bool) (*Raster, error) {
	if r.dataset != nil {
		r.cells = r.dataset
	}
	if err == nil {
		r.Grid, err = r.cells.Grid()
		err = r.failed(err)
	}
	if t := &r.Transform; r.dataset == nil && r.CRS == driver.WGS84 && t[0]+t[1]/2 >= 180 {
		t[0] -= 360 // A grid of the western half that is given from 180 to 360.
	}
	if err == nil && doubtsAlpha {
		err = r.relabelAlpha()
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	if r.Attributes == nil && r.dataset != nil {
		r.Attributes = r.dataset.Attributes()
	}
	if r.Attributes != nil && len(r.Bands) > 0 && r.Bands[0].Classes == nil {
		r.Bands[0].Classes = classNames(r.Attributes)
	}
	return r, nil
}

// Close releases the raster.
func (r *Raster) Close() {
	if r.cells != nil {
		driver.CloseQuietly(r.cells)
	}
	r.release()
}

// Info describes the raster without reading its cells.
func (r *Raster) Info() layer.RasterInfo { return describeGrid(r.Grid) }

// CanCopy reports whether CopyTo can be used.
func (r *Raster) CanCopy() bool { return r.dataset != nil }

// CopyTo writes the raster as one GeoTIFF that is quick to draw.
func (r *Raster) CopyTo(path string) error {
	var classes map[int64]string
	if len(r.Bands) > 0 {
		classes = r.Bands[0].Classes
	}
	return r.failed(r.dataset.CopyToGeoTIFF(path, classes))
}

// Whole is the window of all the cells.
func (r *Raster) Whole() gdal.Window { return gdal.Window{Width: r.Width, Height: r.Height} }

// Read is Sample at full resolution.
func (r *Raster) Read(band int, window gdal.Window) ([]float64, error) {
	cells, err := r.ReadStored(band, window)
	return r.unpack(band, cells), err
}

// Sample reads a window of a band, counted from 0, onto a grid. Scale and offset are applied, and nodata is NaN.
func (r *Raster) Sample(band int, window gdal.Window, width, height int) ([]float64, error) {
	cells, err := r.sampleStored(band, window, width, height)
	return r.unpack(band, cells), err
}

func (r *Raster) unpack(band int, cells []float64) []float64 {
	if b := r.Bands[band]; b.Scale != 1 || b.Offset != 0 {
		for i, v := range cells {
			cells[i] = v*b.Scale + b.Offset
		}
	}
	return cells
}

// ReadStored is Read before scale and offset. It does without GDAL's mask where it can, which reads the cells again.
func (r *Raster) ReadStored(band int, window gdal.Window) ([]float64, error) {
	// The mask also knows the roundings of the largest float that stand for nodata.
	if b := r.Bands[band]; b.Masked || math.Abs(b.NoData) > 1e38 {
		return r.sampleStored(band, window, window.Width, window.Height)
	}
	cells, err := r.cells.ReadValues(band, window)
	r.clearNoData(band, cells)
	return cells, r.failed(err)
}

func (r *Raster) sampleStored(band int, window gdal.Window, width, height int) ([]float64, error) {
	if r.dataset == nil {
		cells, err := r.pickCells(band, window, width, height)
		r.clearNoData(band, cells)
		return cells, r.failed(err)
	}
	cells, valid, err := r.dataset.SampleCells(band, window, width, height)
	for i := range cells {
		if valid[i] == 0 && !r.alphaIsData {
			cells[i] = math.NaN()
		}
	}
	r.clearNoData(band, cells)
	return cells, r.failed(err)
}

// clearNoData makes NaN of the declared nodata, of infinities and of fill values. Every cell that is read passes here.
func (r *Raster) clearNoData(band int, cells []float64) {
	b, noData := r.Bands[band], math.NaN()
	if b.HasNoData {
		noData = stored(b, b.NoData)
	}
	for i, v := range cells {
		if b.SignedByte && v > math.MaxInt8 {
			v -= 256
			cells[i] = v
		}
		if v == noData || v-v != 0 {
			cells[i] = math.NaN()
		}
	}
	r.Fills.clear(band, cells)
}

// Cells reads the file as real values in a CRS, which may be nil. An alpha band only masks the others.
func (r *Raster) Cells(system *crs.CRS) *raster.Raster {
	var bands []raster.Band
	for i, b := range r.Bands {
		if i > 0 && i == len(r.Bands)-1 && b.Channel == "Alpha" && r.Bands[0].Masked {
			break
		}
		band := raster.Band{
			Type:        b.Type,
			Description: strings.ToValidUTF8(b.Description, "�"),
			Unit:        strings.ToValidUTF8(b.Unit, "�"),
			Channel:     b.Channel,
			Classes:     b.Classes,
			Palette:     b.Palette,
		}
		if b.SignedByte || b.Type == "Int8" {
			band.Type = "Int16"
		}
		if b.Palette != nil && b.Classes == nil {
			band.Classes = map[int64]string{}
		}
		if b.Scale != 1 || b.Offset != 0 || !band.IsWhole() {
			band = band.Fractional()
			if b.HasNoData {
				band.NoData = new(math.NaN())
			}
		} else if b.HasNoData {
			band.NoData = &b.NoData
		}
		for _, fill := range r.Fills.Values {
			if fill.Band == i && fill.Cells > 0 && band.NoData == nil && band.IsWhole() {
				band.NoData = &fill.Value
			}
		}
		bands = append(bands, band)
	}
	grid := raster.Grid{Width: r.Width, Height: r.Height, Transform: r.Transform, CRS: system}
	if system != nil && system != system.Horizontal {
		grid.CRS = system.Horizontal
		bands[0].Unit = cmp.Or(bands[0].Unit, system.Heights.Unit)
	}
	return raster.FromReader(grid, bands, r.Attributes, r.Read)
}
