package gdal

// #include "bridge.h"
import "C"

import "unsafe"

// Grid describes a raster.
type Grid struct {
	Width, Height int
	// Transform is GDAL's affine geotransform, valid if Georeferenced.
	Transform     [6]float64
	Georeferenced bool
	// CRS is as for a Layer.
	CRS   string
	Bands []Band
}

// Band describes one band.
type Band struct {
	Type, Description, Unit string
	NoData                  float64
	HasNoData               bool
	Scale, Offset           float64
	BlockWidth, BlockHeight int
	// SignedByte says that cells of type Byte are signed, which is how GDAL before 3.7 gives Int8.
	SignedByte bool
}

// Grid describes the dataset's raster.
func (d *Dataset) Grid() (grid Grid, err error) {
	err = d.call(func(text *cStrings) bool {
		grid.Width, grid.Height = int(C.GDALGetRasterXSize(d.handle)), int(C.GDALGetRasterYSize(d.handle))
		var transform [6]float64
		grid.Georeferenced = C.GDALGetGeoTransform(d.handle, (*C.double)(&transform[0])) == C.CE_None
		grid.Transform = transform
		grid.CRS = describeCRS(C.GDALGetSpatialRef(d.handle), text)
		for i := range C.GDALGetRasterCount(d.handle) {
			grid.Bands = append(grid.Bands, describeBand(C.GDALGetRasterBand(d.handle, i+1), text))
		}
		return true
	})
	return grid, err
}

func describeBand(band C.GDALRasterBandH, text *cStrings) Band {
	var hasNoData, blockWidth, blockHeight C.int
	noData := C.GDALGetRasterNoDataValue(band, &hasNoData)
	C.GDALGetBlockSize(band, &blockWidth, &blockHeight)
	pixelType := C.GDALGetMetadataItem(C.GDALMajorObjectH(band), text.of("PIXELTYPE"), text.of("IMAGE_STRUCTURE"))
	return Band{
		Type:        C.GoString(C.GDALGetDataTypeName(C.GDALGetRasterDataType(band))),
		Description: C.GoString(C.GDALGetDescription(C.GDALMajorObjectH(band))),
		Unit:        C.GoString(C.GDALGetRasterUnitType(band)),
		NoData:      float64(noData),
		HasNoData:   hasNoData != 0,
		Scale:       float64(C.GDALGetRasterScale(band, nil)),
		Offset:      float64(C.GDALGetRasterOffset(band, nil)),
		BlockWidth:  int(blockWidth),
		BlockHeight: int(blockHeight),
		SignedByte:  C.GoString(pixelType) == "SIGNEDBYTE",
	}
}

// Window is a rectangle of cells.
type Window struct{ X, Y, Width, Height int }

// ReadCells reads a window of a band, counted from 0, at full resolution. valid is 0 where a cell is nodata or masked.
func (d *Dataset) ReadCells(band int, w Window) (cells []float64, valid []byte, err error) {
	cells, valid = make([]float64, w.Width*w.Height), make([]byte, w.Width*w.Height)
	read := func(from C.GDALRasterBandH, into unsafe.Pointer, as C.GDALDataType) bool {
		width, height := C.int(w.Width), C.int(w.Height)
		return C.GDALRasterIO(from, C.GF_Read, C.int(w.X), C.int(w.Y), width, height, into, width, height, as, 0, 0) == C.CE_None
	}
	err = d.call(func(*cStrings) bool {
		handle := C.GDALGetRasterBand(d.handle, C.int(band+1))
		return read(handle, unsafe.Pointer(&cells[0]), C.GDT_Float64) &&
			read(C.GDALGetMaskBand(handle), unsafe.Pointer(&valid[0]), C.GDT_Byte)
	})
	return cells, valid, err
}

// Metadata is one item of the dataset's metadata, or empty.
func (d *Dataset) Metadata(domain, key string) (value string) {
	_ = d.call(func(text *cStrings) bool {
		value = C.GoString(C.GDALGetMetadataItem(C.GDALMajorObjectH(d.handle), text.of(key), text.of(domain)))
		return true
	})
	return value
}

// Files lists the files that the driver takes the dataset to be made of.
func (d *Dataset) Files() (files []string) {
	_ = d.call(func(*cStrings) bool {
		list := C.GDALGetFileList(d.handle)
		defer C.CSLDestroy(list)
		files = goStrings(list)
		return true
	})
	return files
}
