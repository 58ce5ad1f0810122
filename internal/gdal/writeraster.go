package gdal

// #include "bridge.h"
import "C"

import (
	"cmp"
	"fmt"
	"unsafe"
)

// Surface is one band of measurements to write.
type Surface struct {
	Width, Height int
	// Transform is GDAL's affine geotransform.
	Transform [6]float64
	// CRS is "EPSG:n" or WKT.
	CRS               string
	Description, Unit string
	// Cells go row by row from the top.
	Cells []float32
}

// WriteGeoTIFF stores a surface as a tiled, compressed GeoTIFF. After an error the caller discards the file.
func WriteGeoTIFF(path string, s Surface) error {
	if s.Width < 1 || s.Height < 1 || len(s.Cells) != s.Width*s.Height {
		return fmt.Errorf("%d cells do not fill a raster of %d by %d", len(s.Cells), s.Width, s.Height)
	}
	d := &Dataset{}
	width, height, transform := C.int(s.Width), C.int(s.Height), s.Transform
	err := d.call(func(text *cStrings) bool {
		driver, srs := C.GDALGetDriverByName(text.of(GeoTIFF)), parseCRS(s.CRS, text)
		if srs == nil {
			return false
		}
		defer C.OSRRelease(srs)
		d.handle = C.GDALCreate(driver, text.of(path), width, height, 1, C.GDT_Float32, text.list("TILED=YES", "COMPRESS=DEFLATE", "PREDICTOR=3"))
		if d.handle == nil {
			return false
		}
		band := C.GDALGetRasterBand(d.handle, 1)
		C.GDALSetDescription(C.GDALMajorObjectH(band), text.of(s.Description))
		return C.GDALSetSpatialRef(d.handle, srs) == C.CE_None &&
			C.GDALSetGeoTransform(d.handle, (*C.double)(&transform[0])) == C.CE_None &&
			C.GDALSetRasterUnitType(band, text.of(s.Unit)) == C.CE_None &&
			C.GDALRasterIO(band, C.GF_Write, 0, 0, width, height, unsafe.Pointer(&s.Cells[0]), width, height, C.GDT_Float32, 0, 0) == C.CE_None
	})
	return cmp.Or(err, d.Close())
}
