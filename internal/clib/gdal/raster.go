package gdal

// #include "bridge.h"
import "C"

import (
	"cmp"
	"image/color"
	"strings"
	"unsafe"
)

// Grid describes a raster.
type Grid struct {
	Width, Height int
	// Transform is GDAL's affine geotransform, valid if Georeferenced.
	Transform     [6]float64
	Georeferenced bool
	// CRS is as for a Layer.
	CRS   string
	Bands []Band
	// Title says what the values are, if the file does.
	Title string
	// NoDataComplete says that all nodata is declared, so that any other value is data, however odd.
	NoDataComplete bool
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
	// Channel is what the band is in a picture, such as Red, Gray or Alpha.
	Channel string
	// Palette is the colour of each value, if the band has a colour table.
	Palette []color.NRGBA
	// Classes is not nil if the values are known to stand for classes, and has the names that those have.
	Classes map[int64]string
	// Masked says that something other than NoData tells which cells have data.
	Masked bool
	// MaskedByAlpha says that this is an alpha band.
	MaskedByAlpha bool
}

// Grid describes the dataset's raster.
func (d *Dataset) Grid() (grid Grid, err error) {
	err = d.call(func(text *cStrings) bool {
		grid.Width, grid.Height = int(C.GDALGetRasterXSize(d.handle)), int(C.GDALGetRasterYSize(d.handle))
		var transform [6]float64
		grid.Georeferenced = C.GDALGetGeoTransform(d.handle, (*C.double)(&transform[0])) == C.CE_None
		grid.Transform = transform
		grid.CRS = describeCRS(C.GDALGetSpatialRef(d.handle), text)
		kept := C.GDALGetMetadataItem(C.GDALMajorObjectH(d.handle), text.of(crsItem), nil)
		if grid.CRS == "" {
			grid.CRS = C.GoString(kept)
		}
		grid.NoDataComplete = C.GDALGetMetadataItem(C.GDALMajorObjectH(d.handle), text.of(completeItem), nil) != nil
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
	var palette []color.NRGBA
	if table := C.GDALGetRasterColorTable(band); table != nil {
		for i := range C.GDALGetColorEntryCount(table) {
			entry := C.GDALGetColorEntry(table, i)
			palette = append(palette, color.NRGBA{uint8(entry.c1), uint8(entry.c2), uint8(entry.c3), uint8(entry.c4)})
		}
	}
	return Band{
		Channel: C.GoString(C.GDALGetColorInterpretationName(C.GDALGetRasterColorInterpretation(band))),
		Palette: palette,
		Classes: readClasses(band, text),
		Masked: C.GDALGetMaskFlags(band)&(C.GMF_ALL_VALID|C.GMF_NODATA) == 0 ||
			C.GDALGetMaskFlags(band)&C.GMF_PER_DATASET != 0,
		MaskedByAlpha: C.GDALGetMaskFlags(band)&C.GMF_ALPHA != 0,
		Type:          C.GoString(C.GDALGetDataTypeName(C.GDALGetRasterDataType(band))),
		Description:   C.GoString(C.GDALGetDescription(C.GDALMajorObjectH(band))),
		Unit:          C.GoString(C.GDALGetRasterUnitType(band)),
		NoData:        float64(noData),
		HasNoData:     hasNoData != 0,
		Scale:         float64(C.GDALGetRasterScale(band, nil)),
		Offset:        float64(C.GDALGetRasterOffset(band, nil)),
		BlockWidth:    int(blockWidth),
		BlockHeight:   int(blockHeight),
		SignedByte:    C.GoString(pixelType) == "SIGNEDBYTE",
	}
}

// GrowCache gives GDAL's cache of blocks more bytes, up to a gigabyte in all, until restore is called.
func GrowCache(bytes int64) (restore func()) {
	before := C.GDALGetCacheMax64()
	C.GDALSetCacheMax64(min(1<<30, before+C.GIntBig(bytes)))
	return func() { C.GDALSetCacheMax64(before) }
}

// RowBytes is the size of the blocks that some rows across the whole raster touch.
func (g Grid) RowBytes(rows int) (bytes int64) {
	var text cStrings
	defer text.free()
	for _, b := range g.Bands {
		bytes += int64(g.Width) * int64(max(rows, b.BlockHeight)) *
			int64(C.GDALGetDataTypeSizeBytes(C.GDALGetDataTypeByName(text.of(b.Type))))
	}
	return bytes
}

// Window is a rectangle of cells.
type Window struct{ X, Y, Width, Height int }

// ReadValues reads a window of a band, counted from 0, at full resolution.
func (d *Dataset) ReadValues(band int, w Window) ([]float64, error) {
	cells := make([]float64, w.Width*w.Height)
	return cells, d.call(func(*cStrings) bool {
		return C.GDALRasterIO(C.GDALGetRasterBand(d.handle, C.int(band+1)), C.GF_Read, C.int(w.X), C.int(w.Y),
			C.int(w.Width), C.int(w.Height),
			unsafe.Pointer(&cells[0]), C.int(w.Width), C.int(w.Height), C.GDT_Float64, 0, 0) == C.CE_None
	})
}

// SampleCells is ReadValues onto a grid that may be coarser. Each value is that of one cell, perhaps from an overview.
// valid is 0 where a cell is nodata or masked.
func (d *Dataset) SampleCells(band int, w Window, width, height int) (cells []float64, valid []byte, err error) {
	cells, valid = make([]float64, width*height), make([]byte, width*height)
	read := func(from C.GDALRasterBandH, into unsafe.Pointer, as C.GDALDataType) bool {
		return C.GDALRasterIO(from, C.GF_Read, C.int(w.X), C.int(w.Y), C.int(w.Width), C.int(w.Height), into,
			C.int(width), C.int(height), as, 0, 0) == C.CE_None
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

// BandMetadata gives the metadata of a band, counted from 0.
func (d *Dataset) BandMetadata(band int) map[string]string {
	items := map[string]string{}
	_ = d.call(func(*cStrings) bool {
		handle := C.GDALMajorObjectH(C.GDALGetRasterBand(d.handle, C.int(band+1)))
		for _, item := range goStrings(C.GDALGetMetadata(handle, nil)) {
			key, value, _ := strings.Cut(item, "=")
			items[key] = value
		}
		return true
	})
	return items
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

// CopyToGeoTIFF writes the raster as one tiled file with overviews. After an error the caller discards the file.
func (d *Dataset) CopyToGeoTIFF(path string, classes map[int64]string) error {
	copied := &Dataset{session: session{config: append([]string{"GDAL_TIFF_INTERNAL_MASK=YES"}, d.config...)}}
	err := copied.call(func(text *cStrings) bool {
		copied.handle = C.GDALCreateCopy(C.GDALGetDriverByName(text.of(GeoTIFF)), text.of(path), d.handle, 0,
			text.list("TILED=YES", "COMPRESS=DEFLATE", "ZLEVEL=1", "BIGTIFF=IF_SAFER"), nil, nil)
		if copied.handle != nil {
			nameClasses(C.GDALGetRasterBand(copied.handle, 1), classes, text)
		}
		var factors []C.int
		for factor := C.int(2); max(C.GDALGetRasterXSize(d.handle), C.GDALGetRasterYSize(d.handle))/
			factor > 1024; factor *= 2 {
			factors = append(factors, factor)
		}
		// Averages would invent classes that the raster does not have.
		return copied.handle != nil &&
			(factors == nil || C.GDALBuildOverviews(copied.handle, text.of("NEAREST"), C.int(len(factors)), &factors[0],
				0, nil, nil, nil) == C.CE_None)
	})
	return cmp.Or(err, copied.Close())
}
