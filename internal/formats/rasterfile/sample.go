package rasterfile

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/clib/gdal"
)

// maxStripCells bounds what is read at once for a sample.
const maxStripCells = 8 << 20

// pickCells reads a window onto a coarser grid, for a raster that GDAL does not have. It reads whole blocks of rows,
// and only those that it needs.
func (r *Raster) pickCells(band int, window gdal.Window, width, height int) ([]float64, error) {
	if width == window.Width && height == window.Height {
		return r.cells.ReadValues(band, window)
	}
	rows := max(1, min(r.Bands[band].BlockHeight, maxStripCells/window.Width))
	picked := slices.Grow([]float64(nil), width*height)
	strip := gdal.Window{X: window.X, Width: window.Width}
	var values []float64
	for i := range height {
		y := window.Y + (2*i+1)*window.Height/(2*height)
		if y >= strip.Y+strip.Height {
			strip.Y, strip.Height = y, min(rows-y%rows, window.Y+window.Height-y)
			var err error
			if values, err = r.cells.ReadValues(band, strip); err != nil {
				return nil, err
			}
		}
		for j := range width {
			picked = append(picked, values[(y-strip.Y)*strip.Width+(2*j+1)*window.Width/(2*width)])
		}
	}
	return picked, nil
}
