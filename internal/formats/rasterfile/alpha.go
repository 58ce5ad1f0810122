package rasterfile

import (
	"math"

	"github.com/alidade-gis/alidade/internal/clib/gdal"
)

// Many programs label the fourth band of any image as alpha, although in aerial imagery it is near infrared.

// relabelAlpha takes such a band as data if it is mostly neither clear nor opaque.
func (r *Raster) relabelAlpha() error {
	last := len(r.Bands) - 1
	if last < 1 || r.Bands[last].Channel != "Alpha" || !r.Bands[0].MaskedByAlpha {
		return nil
	}
	const side, windows = 64, 5
	width, height := min(side, r.Width), min(side, r.Height)
	var partial, opaque int
	for i := range windows {
		// The windows lie along the diagonal, since the corners of an image are often clear.
		window := gdal.Window{
			X: (r.Width - width) * (i + 1) / (windows + 1), Y: (r.Height - height) * (i + 1) / (windows + 1),
			Width: width, Height: height,
		}
		cells, err := r.dataset.ReadValues(last, window)
		if err != nil {
			return r.failed(err)
		}
		for _, v := range cells {
			if v == math.MaxUint8 || v == math.MaxUint16 || v == math.MaxInt16 {
				opaque++
			} else if v != 0 {
				partial++
			}
		}
	}
	if partial > opaque {
		r.alphaIsData, r.Bands[last].Channel = true, "Undefined"
		for i := range r.Bands {
			r.Bands[i].Masked, r.Bands[i].MaskedByAlpha = false, false
		}
	}
	return nil
}
