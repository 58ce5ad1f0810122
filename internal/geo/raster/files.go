package raster

import (
	"cmp"
	"errors"
	"math"
	"path/filepath"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// Work holds the temporary files of one call.
type Work struct {
	// Folder makes an empty folder that lasts until the end of the call.
	Folder   func() (string, error)
	Progress func(share float64)
	closers  []func()
}

// Defer has something released by Close.
func (k *Work) Defer(release func()) { k.closers = append(k.closers, release) }

// Close releases every open file.
func (k *Work) Close() {
	for _, release := range slices.Backward(k.closers) {
		release()
	}
	k.closers = nil
}

// storage is a type of cell: its range, the nodata that it has by default, and the type to try if it is too narrow.
type storage struct {
	least, most, noData float64
	next                string
}

var storages = map[string]storage{
	Byte:     {0, 255, 255, "UInt16"},
	"UInt16": {0, 65535, 65535, Int32},
	"Int16":  {-32768, 32767, -32768, Int32},
	Int32:    {math.MinInt32, math.MaxInt32, math.MinInt32, Float64},
	"UInt32": {0, math.MaxUint32, math.MaxUint32, Float64},
	Float32:  {-math.MaxFloat32, math.MaxFloat32, math.NaN(), Float64},
	Float64:  {-math.MaxFloat64, math.MaxFloat64, math.NaN(), Float64},
}

// Hold gives a number as GDAL would store it in the band: rounded, and within the range of its type.
func (b Band) Hold(v float64) float64 {
	if !b.IsWhole() {
		return b.Round(v)
	}
	if s, known := storages[b.Type]; known {
		v = max(s.least, min(s.most, v))
	}
	return math.Round(v)
}

var errMisfit = errors.New("a value does not fit the type")

// Stored is a raster in a temporary GeoTIFF.
type Stored struct {
	*gdal.Dataset
	Info layer.RasterInfo
	// Cells counts those with data in the first band, and Sum adds them up.
	Cells int64
	Sum   float64
}

func failed(err error) error {
	if _, known := errors.AsType[*fault.Error](err); known || err == nil {
		return err
	}
	return fault.New(fault.Internal, "GDAL could not finish the raster: %.300s.", err).
		WithHint("Check that the disk has room, and that the CRSs fit the data.")
}

func (k *Work) create(grid Grid, bands []gdal.Band) (*gdal.Dataset, error) {
	cells := float64(grid.Width) * float64(grid.Height) * float64(len(bands))
	if cells > MaxCells {
		return nil, tooLarge(cells)
	}
	folder, err := k.Folder()
	if err != nil {
		return nil, err
	}
	options, definition := []string{"TILED=YES", "INTERLEAVE=BAND", "SPARSE_OK=YES", "BIGTIFF=IF_SAFER"}, ""
	if cells > 1.5e8 {
		options = append(options, "COMPRESS=DEFLATE", "ZLEVEL=1", "NUM_THREADS=ALL_CPUS")
	}
	if bands[0].Channel != "Red" && bands[0].Palette == nil {
		options = append(options, "PHOTOMETRIC=MINISBLACK")
	}
	if grid.CRS != nil {
		// With a vertical CRS, GDAL would change the values as it warps. The band names their unit instead.
		definition = grid.CRS.Horizontal.Definition
	}
	d, err := gdal.CreateRaster(filepath.Join(folder, "cells.tif"), gdal.Grid{
		Width: grid.Width, Height: grid.Height, Transform: grid.Transform, CRS: definition,
		Bands: bands, NoDataComplete: true,
	}, options...)
	if err == nil {
		k.Defer(func() { _ = d.Close() })
	}
	return d, failed(err)
}

// Store computes a raster into a file, in the narrowest type that holds every value apart from nodata.
func (k *Work) Store(r *Raster) (*Stored, error) {
	kind, noData := r.Bands[0].Type, r.Bands[0].NoData
	for _, b := range r.Bands {
		if !b.IsWhole() && (b.Type == Float64 || kind != Float64) {
			kind, noData = b.Type, b.NoData
		}
	}
	// A picture uses all 256 values, and must stay in bytes to be shown as one.
	masked := kind == Byte && len(r.Bands) >= 3 && noData == nil
	for {
		if _, known := storages[kind]; !known {
			kind = Float64
		}
		s := storages[kind]
		if noData != nil && *noData >= s.least && *noData <= s.most && *noData == math.Trunc(*noData) {
			s.noData = *noData
		}
		stored, err := k.store(r, kind, s, masked)
		if !errors.Is(err, errMisfit) {
			return stored, failed(err)
		}
		kind, noData, masked = s.next, nil, false
	}
}

func (k *Work) store(r *Raster, kind string, s storage, masked bool) (stored *Stored, err error) {
	stored = &Stored{Info: layer.RasterInfo{Width: r.Width, Height: r.Height, Extent: r.Bounds().Slice()}}
	stored.Info.CellSize[0], stored.Info.CellSize[1] = r.CellSize()
	var bands []gdal.Band
	for _, b := range r.Bands {
		if kind != Byte && kind != "UInt16" || len(r.Bands) > 1 {
			b.Palette = nil
		}
		bands = append(bands, gdal.Band{
			Type:        kind,
			NoData:      s.noData,
			HasNoData:   !masked,
			Description: b.Description,
			Unit:        b.Unit,
			Channel:     b.Channel,
			Palette:     b.Palette,
			Classes:     b.Classes,
		})
	}
	if stored.Dataset, err = k.create(r.Grid, bands); err != nil {
		return nil, err
	}
	blocks, totals, band := r.Blocks(), make([]Summary, len(bands)), Band{Type: kind}
	whole := band.IsWhole()
	for n, w := range blocks {
		k.Progress(float64(n) / float64(len(blocks)))
		mask := make([]float64, w.Width*w.Height)
		for b := range bands {
			cells, err := r.read(b, w)
			if err != nil {
				return nil, err
			}
			for i, v := range cells {
				switch {
				case v-v != 0:
					cells[i] = s.noData
				case v < s.least || v > s.most || !masked && v == s.noData || whole && v != math.Trunc(v):
					return nil, cmp.Or(stored.Close(), errMisfit)
				default:
					mask[i] = 255
					totals[b].add(v, 1, 0)
				}
			}
			if err := stored.WriteCells(b, w, cells); err != nil {
				return nil, err
			}
		}
		if masked {
			if err := stored.WriteCells(gdal.Mask, w, mask); err != nil {
				return nil, err
			}
		}
	}
	for b, total := range totals {
		info := layer.Band{Type: kind, Description: bands[b].Description, Unit: bands[b].Unit}
		if mean := total.Mean(); total.Count > 0 && mean-mean == 0 {
			info.Min, info.Max, info.Mean = new(band.Shortest(total.Min)), new(band.Shortest(total.Max)), &mean
		}
		stored.Info.Bands = append(stored.Info.Bands, info)
	}
	stored.Cells, stored.Sum = int64(totals[0].Count), totals[0].Sum()
	return stored, nil
}

// SaveCOG writes a cloud-optimised GeoTIFF. Its overviews pick cells, since averages would invent classes.
func (s *Stored) SaveCOG(path string, sidecars bool) error {
	to := gdal.Source{
		Path:   path,
		Driver: gdal.COG,
		Options: []string{
			"COMPRESS=DEFLATE", "LEVEL=3", "PREDICTOR=YES", "RESAMPLING=NEAREST", "BIGTIFF=IF_SAFER",
			"NUM_THREADS=ALL_CPUS",
		},
	}
	if !sidecars {
		to.Config = []string{"GDAL_PAM_ENABLED=NO"}
	}
	return failed(s.CopyAs(to))
}

// SaveAs writes the raster with another driver, and closes it.
func (s *Stored) SaveAs(to gdal.Source) error { return failed(cmp.Or(s.CopyAs(to), s.Close())) }

// WithNoData gives the raster as floats whose nodata is a number, for programs that cannot take NaN.
func (r *Raster) WithNoData(value float64) *Raster {
	out := r.Floats()
	for i := range out.Bands {
		out.Bands[i].NoData = &value
	}
	return out
}

// Floats gives the raster in a type that holds fractions.
func (r *Raster) Floats() *Raster {
	out := *r
	out.Bands = nil
	for _, b := range r.Bands {
		out.Bands = append(out.Bands, b.Fractional())
	}
	return &out
}
