// Package formats lists, reads and writes files. registry.go declares every format once, and whatever else has to
// know the formats asks this package: the allowed GDAL drivers, export, the workbench's menu and
// docs/reference/formats.md.
//
// The code of a format is in a package below this one, and what they share is in driver. Parquet is only declared
// here, since the engine reads and writes it.
package formats

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/rasterfile"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// Extension is a path's extension in lower case.
func Extension(path string) string { return driver.Extension(path) }

// Stem is a file's name without its folder, its extension and that of any compression.
func Stem(path string) string { return driver.Stem(registry.Inner(filepath.Base(path))) }

// Recognise tells from a name alone whether it may be data, and whether it may hold several named datasets.
func Recognise(name string, isFolder bool) (known, container bool) {
	format := Lookup(registry.Inner(name), isFolder)
	return format != nil, format != nil && format.Container
}

// RecogniseAt is Recognise for a file or folder that exists, and may be known by its content or its header.
func RecogniseAt(path string, isFolder bool) bool { return registry.Detect(path, isFolder) != nil }

// IsDataset reports whether a folder with these entries is one dataset.
func IsDataset(folder string, entries []fs.DirEntry) bool {
	return registry.Holder(folder, entries) != nil
}

// IsParquetFolder reports whether a dataset is a folder of Parquet parts, which the engine reads.
func IsParquetFolder(path string) bool { return registry.Detect(path, true) == parquetFolder }

// IsParquet reports whether the engine reads the file itself.
func IsParquet(path string) bool { return slices.Contains(geoParquet.Extensions, Extension(path)) }

// IsSheet reports whether a file is rows of cells, in which the reader looks for coordinates.
func IsSheet(path string) bool {
	format := registry.Detect(registry.Inner(path), false)
	return format != nil && format.Sheet
}

// All lists every format, the unsupported ones too.
func All() driver.Registry { return registry }

// ExtensionOf gives the extension for a media type, or "" if that is not one of data.
func ExtensionOf(mediaType string) string {
	for _, f := range registry {
		if mediaType != "" && f.MediaType == mediaType {
			return f.Extensions[0]
		}
	}
	return ""
}

// Lookup tells a file's or folder's format from its name alone. It gives nil for a sidecar or an unknown name.
func Lookup(name string, isFolder bool) *driver.Format { return registry.Lookup(name, isFolder) }

// List names the datasets in a file. It is empty for a picture that has no world file.
// Of the options, only the encodings and Confine count.
func List(path string, options layer.ReadOptions) ([]layer.Entry, error) {
	return registry.List(path, options)
}

// Parts lists, sorted, every existing file that makes up the dataset at path. No other file is read.
func Parts(path string, options layer.ReadOptions) ([]string, error) {
	return registry.Parts(path, options)
}

// Open starts reading any vector or table dataset but Parquet.
func Open(path string, options layer.ReadOptions) (layer.Reader, error) {
	return registry.Open(path, options)
}

// HasScanner reports whether a file's name is that of a format which Scan reads.
func HasScanner(path string) bool {
	format := Lookup(filepath.Base(path), false)
	return format != nil && format.Scan != nil
}

// Scan opens a dataset to be read in place, or gives layer.ErrIrregular if it needs Open.
func Scan(path string, options layer.ReadOptions) (layer.Scanner, error) {
	return registry.Scan(path, options)
}

// OpenRaster opens a raster file.
func OpenRaster(path string, options layer.ReadOptions) (*rasterfile.Raster, error) {
	s, err := registry.NewSource(path, options)
	if err != nil {
		return nil, err
	}
	return rasterfile.Open(s)
}

var osmName = regexp.MustCompile(`(?i)\.(pbf|osm|osm\.gz|osm\.bz2)$`)

// IsOSM reports whether a file's name is that of OpenStreetMap's data.
func IsOSM(path string) bool { return osmName.MatchString(path) }
