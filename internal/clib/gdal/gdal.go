// Package gdal is the one home of the calls into GDAL. It takes and gives plain Go values.
//
// GDAL starts on first use, with the allowed drivers only and no network. It prints nothing: what it reports comes
// back as errors and warnings, in its own words. A Dataset and its Layers belong to one goroutine at a time.
package gdal

/*
#cgo pkg-config: gdal
#include "bridge.h"
*/
import "C"

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// The short names of drivers. None can be used until it is given to Allow.
const (
	Shapefile   = "ESRI Shapefile"
	Geodatabase = "OpenFileGDB"
	GeoPackage  = "GPKG"
	SQLite      = "SQLite"
	FlatGeobuf  = "FlatGeobuf"
	EsriJSON    = "ESRIJSON"
	TopoJSON    = "TopoJSON"
	GPX         = "GPX"
	GML         = "GML"
	DXF         = "DXF"
	MapInfo     = "MapInfo File"
	OSM         = "OSM"
	GeoTIFF     = "GTiff"
	Imagine     = "HFA"
	ASCIIGrid   = "AAIGrid"
	RawGrid     = "EHdr"
	SRTM        = "SRTMHGT"
	JPEG2000    = "JP2OpenJPEG"
	PNG         = "PNG"
	JPEG        = "JPEG"
	ENVI        = "ENVI"
	ArcInfoGrid = "AIG"
	NetCDF      = "netCDF"
	HDF4        = "HDF4"
	HDF5        = "HDF5"
	GRIB        = "GRIB"
	MBTiles     = "MBTiles"
	VectorTiles = "MVT"
)

// allowedDrivers starts with those of the temporary files that raster operations make.
var allowedDrivers = []string{GeoTIFF, GeoPackage}

// Allow lets more drivers be used. It must be called from an init function, since GDAL drops all other drivers when
// it starts.
func Allow(drivers ...string) {
	for _, driver := range drivers {
		if !slices.Contains(allowedDrivers, driver) {
			allowedDrivers = append(allowedDrivers, driver)
		}
	}
}

// supportDrivers are what the allowed ones use inside: buffers, and a GeoPackage's tiles. COG only writes.
var supportDrivers = []string{"MEM", "Memory", "WEBP", COG}

var start = sync.OnceFunc(func() {
	C.install_handlers()
	C.install_reader()
	var text cStrings
	defer text.free()
	for key, value := range map[string]string{
		"CPL_TMPDIR":                   os.TempDir(), // the default is the current folder
		"GDAL_DISABLE_READDIR_ON_OPEN": "FALSE",
		"GDAL_CACHEMAX":                "32", // MB; the default is a share of the whole machine
		"GML_SKIP_RESOLVE_ELEMS":       "ALL",
		"GML_DOWNLOAD_WFS_SCHEMA":      "NO",
		"SHAPE_RESTORE_SHX":            "NO",
		"SPATIALITE_LOAD":              "NO",
		"OGR_ARC_STEPSIZE":             "0.5",
	} {
		C.CPLSetConfigOption(text.of(key), text.of(value))
	}
	// Drivers may be plug-ins, so they cannot be registered one by one.
	C.GDALAllRegister()
	for i := C.GDALGetDriverCount() - 1; i >= 0; i-- {
		driver := C.GDALGetDriver(i)
		name := C.GoString(C.GDALGetDriverShortName(driver))
		if !slices.Contains(allowedDrivers, name) && !slices.Contains(supportDrivers, name) {
			C.GDALDeregisterDriver(driver)
		}
	}
	C.OSRSetPROJEnableNetwork(0)
})

// Version is the release of the GDAL library in use, such as "3.6.2".
func Version() string {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var text cStrings
	defer text.free()
	return C.GoString(C.GDALVersionInfo(text.of("RELEASE_NAME")))
}

// AtLeast reports whether the library in use is that release or a later one.
func AtLeast(major, minor int) bool {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var text cStrings
	defer text.free()
	return int(C.atoi(C.GDALVersionInfo(text.of("VERSION_NUM")))) >= major*1_000_000+minor*10_000
}

// HasDriver reports whether the driver can be used.
func HasDriver(name string) bool {
	start()
	var text cStrings
	defer text.free()
	return C.GDALGetDriverByName(text.of(name)) != nil
}

// MissingDrivers lists the allowed drivers that this GDAL was built without.
func MissingDrivers() []string {
	return slices.DeleteFunc(slices.Clone(allowedDrivers), HasDriver)
}

// session runs calls under one configuration and keeps their warnings.
type session struct {
	config   []string
	warnings []string
}

// call runs work on one thread, since GDAL's reports and configuration belong to the thread.
// It fails when work says so, and also when GDAL reports a failure and carries on.
func (s *session) call(work func(text *cStrings) (ok bool)) error {
	start()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var text cStrings
	defer text.free()
	for _, option := range s.config {
		key, value, _ := strings.Cut(option, "=")
		C.CPLSetThreadLocalConfigOption(text.of(key), text.of(value))
	}
	defer C.CPLSetThreadLocalConfigOptions(nil)

	C.reports_clear()
	ok := work(&text)
	reports := C.reports_get()
	if reports.warnings > 0 {
		s.warnings = append(s.warnings, C.GoString(&reports.warning[0]))
	}
	switch {
	case reports.failures > 0:
		return errors.New(C.GoString(&reports.failure[0]))
	case ok:
		return nil
	case reports.warnings > 0:
		return errors.New(C.GoString(&reports.warning[0]))
	}
	return errors.New("GDAL gives no reason")
}

// cStrings owns the C copies of Go strings.
type cStrings []unsafe.Pointer

func (c *cStrings) of(s string) *C.char {
	copied := C.CString(s)
	*c = append(*c, unsafe.Pointer(copied))
	return copied
}

func (c *cStrings) list(items ...string) **C.char {
	array := (**C.char)(C.calloc(C.size_t(len(items)+1), C.size_t(unsafe.Sizeof(uintptr(0)))))
	*c = append(*c, unsafe.Pointer(array))
	for i, item := range items {
		unsafe.Slice(array, len(items))[i] = c.of(item)
	}
	return array
}

func (c *cStrings) free() {
	for _, p := range *c {
		C.free(p)
	}
}

func goStrings(list **C.char) []string {
	var items []string
	for _, item := range unsafe.Slice(list, C.CSLCount(list)) {
		items = append(items, C.GoString(item))
	}
	return items
}
