package vrt

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/rasterfile"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/geo/raster"
)

// maxOpen bounds the sources that are open at once.
const maxOpen = 64

// mosaic reads a VRT's cells. Where no source has data there is none, although GDAL would give 0.
type mosaic struct {
	*document
	file *driver.Source
	open map[string]*rasterfile.Raster
}

// OpenCells reads a VRT.
func OpenCells(s *driver.Source) (driver.Cells, error) {
	d, err := read(s)
	if err != nil {
		return nil, err
	}
	// A band made of masks only says where the others have data, which they say themselves.
	d.Bands = slices.DeleteFunc(d.Bands, func(b band) bool {
		return b.ColorInterp == "Alpha" && slices.ContainsFunc(b.Sources, func(from source) bool {
			return strings.HasPrefix(from.SourceBand, "mask") || from.ScaleRatio != nil && *from.ScaleRatio == 0
		})
	})
	return &mosaic{document: d, file: s, open: map[string]*rasterfile.Raster{}}, nil
}

// Close implements driver.Cells.
func (m *mosaic) Close() error {
	for _, r := range m.open {
		r.Close()
	}
	clear(m.open)
	return nil
}

// openBand gives a source's raster, and its band counted from 0.
func (m *mosaic) openBand(from source) (*rasterfile.Raster, int, error) {
	if m.open[from.path] == nil {
		if len(m.open) == maxOpen {
			driver.CloseQuietly(m)
		}
		s, err := m.file.Formats.NewSource(from.path, layer.ReadOptions{})
		if err != nil {
			return nil, 0, err
		}
		r, err := rasterfile.Open(s)
		if err != nil {
			return nil, 0, err
		}
		m.open[from.path] = r
	}
	r := m.open[from.path]
	number, err := strconv.Atoi(cmp.Or(strings.TrimSpace(from.SourceBand), "1"))
	if err != nil || number < 1 || number > len(r.Bands) {
		return nil, 0, m.file.Damaged("%s has no band %s", from.File, from.SourceBand)
	}
	return r, number - 1, nil
}

// Grid implements driver.Cells.
func (m *mosaic) Grid() (grid gdal.Grid, err error) {
	grid = gdal.Grid{Width: m.Width, Height: m.Height, Transform: [6]float64{1: 1, 5: 1}}
	if numbers := strings.Split(m.GeoTransform, ","); len(numbers) == len(grid.Transform) {
		grid.Georeferenced = true
		for i, text := range numbers {
			if grid.Transform[i], err = strconv.ParseFloat(strings.TrimSpace(text), 64); err != nil {
				return grid, m.file.Damaged("its GeoTransform is not six numbers")
			}
		}
	}
	// A CRS that cannot be read is none, which the caller is told.
	grid.CRS, _ = gdal.NormaliseCRS(strings.TrimSpace(m.SRS))
	for _, b := range m.Bands {
		described := b.describe(m.document)
		if b.ColorInterp == "Alpha" && len(b.Sources) > 0 && len(grid.Bands) > 0 {
			// The source knows whether this band is really infrared.
			r, at, err := m.openBand(b.Sources[0])
			if err != nil {
				return grid, err
			}
			described.Channel = r.Bands[at].Channel
			grid.Bands[0].Masked = described.Channel == "Alpha"
		}
		grid.Bands = append(grid.Bands, described)
	}
	return grid, nil
}

func (b band) describe(d *document) gdal.Band {
	const block = 512
	described := gdal.Band{
		Type: cmp.Or(b.Type, raster.Byte), Description: b.Description, Unit: b.UnitType, Channel: b.ColorInterp,
		Scale: *cmp.Or(b.Scale, new(1.0)), Offset: b.Offset,
		BlockWidth: min(block, d.Width), BlockHeight: min(block, d.Height),
	}
	if b.NoDataValue != nil {
		described.NoData, described.HasNoData = *b.NoDataValue, true
	}
	for _, c := range b.Colors {
		described.Palette = append(described.Palette, color.NRGBA(c))
	}
	if b.Categories != nil {
		described.Classes = map[int64]string{}
	}
	for value, name := range b.Categories {
		if name != "" {
			described.Classes[int64(value)] = name
		}
	}
	return described
}

// ReadValues implements driver.Cells. Later sources lie over earlier ones.
func (m *mosaic) ReadValues(band int, w gdal.Window) ([]float64, error) {
	cells := raster.Blank(w)
	for _, from := range m.Bands[band].Sources {
		to := from.DstRect
		if to != nil && (to.X >= float64(w.X+w.Width) || to.X+to.Width <= float64(w.X) ||
			to.Y >= float64(w.Y+w.Height) || to.Y+to.Height <= float64(w.Y)) {
			continue
		}
		if err := m.paint(cells, w, from, m.Bands[band]); err != nil {
			return nil, err
		}
	}
	return cells, nil
}

// span maps the cells of a window along one axis to those of a source.
type span struct {
	// picks has the source's cell for each of the window's, or -1. first and last bound the others.
	picks       []int
	first, last int
}

func newSpan(start, count int, toStart, toSize, fromStart, fromSize float64, limit int) span {
	s := span{picks: slices.Repeat([]int{-1}, count), first: limit, last: -1}
	for i := range s.picks {
		share := (float64(start+i) + 0.5 - toStart) / toSize
		at := math.Floor(fromStart + share*fromSize)
		if share >= 0 && share < 1 && at >= 0 && at < float64(limit) {
			s.picks[i], s.first, s.last = int(at), min(s.first, int(at)), max(s.last, int(at))
		}
	}
	return s
}

func (m *mosaic) paint(cells []float64, w gdal.Window, from source, into band) error {
	r, at, err := m.openBand(from)
	if err != nil {
		return err
	}
	whole := &rectangle{Width: float64(r.Width), Height: float64(r.Height)}
	a, b := cmp.Or(from.SrcRect, whole), cmp.Or(from.DstRect, whole)
	across := newSpan(w.X, w.Width, b.X, b.Width, a.X, a.Width, r.Width)
	down := newSpan(w.Y, w.Height, b.Y, b.Height, a.Y, a.Height, r.Height)
	if across.last < 0 || down.last < 0 {
		return nil
	}
	part := gdal.Window{
		X:      across.first,
		Y:      down.first,
		Width:  across.last - across.first + 1,
		Height: down.last - down.first + 1,
	}
	values, err := r.ReadStored(at, part)
	if err != nil {
		return err
	}
	noData := raster.Band{Type: r.Bands[at].Type}.Round(*cmp.Or(from.NODATA, new(math.NaN())))
	ratio, stored := *cmp.Or(from.ScaleRatio, new(1.0)), raster.Band{Type: into.Type}
	for row, y := range down.picks {
		for column, x := range across.picks {
			if x < 0 || y < 0 {
				continue
			}
			if v := values[(y-part.Y)*part.Width+x-part.X]; v != noData && !math.IsNaN(v) {
				cells[row*w.Width+column] = stored.Hold(v*ratio + from.ScaleOffset)
			}
		}
	}
	return nil
}
