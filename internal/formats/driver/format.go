// Package driver is what the readers and writers of all formats share: the declaration of a Format, the Source that is
// being read with its sidecars and temporary files, the Target that is being written, and the wording of their errors.
package driver

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/geo/raster"
)

// Format declares a kind of file: how it is recognised, read and written, and what is said of it.
type Format struct {
	Name string
	// Chinese is the name in the Chinese workbench, where that differs.
	Chinese string
	// Extensions are in lower case. The first is the one that is exported.
	Extensions []string
	// MediaType names a download whose URL has no extension.
	MediaType string
	// IsFolder says that a dataset is a folder of files.
	IsFolder bool
	// Holds is set for a format of folders that have no telling name, and tells one by what is in it.
	Holds func(folder string, entries []fs.DirEntry) bool
	// Parts lists a dataset's files, where those are not simply its sidecars or what is in its folder.
	Parts func(*Source) ([]string, error)
	// Sniff is set for a format that shares its extension with another, and tells it by the file's content.
	Sniff func(path string) bool
	// Sidecars are the files that are read with it, by what follows its stem or its whole name.
	Sidecars []string
	// StaleSidecars lists, with spaces between them, the suffixes of the files that any program may keep under an
	// export's stem. They would describe the old data, so they are archived when the export is replaced.
	StaleSidecars string
	// GDALDriver is the short name of the GDAL driver that reads or writes it. No driver is loaded unless it is named
	// here.
	GDALDriver string
	// OtherDrivers are any more that it needs.
	OtherDrivers []string

	// Kind is what a file holds, if List is nil. layer.Raster also says that the format holds rasters only.
	Kind layer.Kind
	// Container says that a file can hold several named datasets.
	Container bool
	// Sheet says that a file is rows of cells, in which the reader looks for coordinates.
	Sheet bool
	// SkipInArchive says that a file is not read from inside a zip archive.
	SkipInArchive bool
	// Compresses says that a file holds one other, whose name is its own without the extension.
	Compresses bool
	// List names the datasets in a file. It is nil where a file is always one dataset.
	List func(*Source) ([]layer.Entry, error)
	// Open starts reading a vector or table dataset.
	Open func(*Source) (layer.Reader, error)
	// Scan, if set, opens such a dataset to be read in place. It gives layer.ErrIrregular for one that needs Open.
	Scan func(*Source) (layer.Scanner, error)
	// LocateRaster tells GDAL where to find one of the file's rasters.
	LocateRaster func(*Source, layer.Entry) (gdal.Source, error)
	// OpenCells takes the place of LocateRaster where GDAL's own raster will not do.
	OpenCells func(*Source) (Cells, error)
	// Unpack takes the place of Open and LocateRaster for an archive. It points the source at the member asked for.
	Unpack func(*Source) error
	// Unsupported is set for a format that is recognised but cannot be read, and says what to do about it.
	Unsupported string
	// Details is what docs/reference/formats.md says about reading it.
	Details string

	// Export is set if vectors and tables can be exported to it.
	Export *Export
	// ExportRaster is set if rasters can be.
	ExportRaster RasterWriter
}

// Cells is an open raster. A gdal.Dataset is one.
type Cells interface {
	Grid() (gdal.Grid, error)
	// ReadValues gives a window of a band, counted from 0, as it is stored. A cell without data may be NaN.
	ReadValues(band int, w gdal.Window) ([]float64, error)
	Close() error
}

// Export declares how vectors and tables are written in a format.
type Export struct {
	// Write writes the target's rows, and notes whatever the format changes.
	Write func(*Target) error
	// TakesLayers says that a layer can be added to an earlier export.
	TakesLayers bool
	// TakesFeatureDatasets and TakesGBK say that those members of layer.Output take effect.
	TakesFeatureDatasets, TakesGBK bool
	CRS                            CRSRule
	// Remark follows the extension in export_data's description.
	Remark string
	// Keeps and Changes are the format's row in docs/reference/formats.md.
	Keeps, Changes string
}

// RasterWriter writes a raster with any sidecars. It refuses one whose values the format would change.
type RasterWriter interface {
	Write(format *Format, work *raster.Work, r *raster.Raster, path string) (note.List, error)
}

// CRSRule says which CRS an export has.
type CRSRule int

// The rules for an export's CRS.
const (
	// AnyCRS is the dataset's own, unless another is asked for.
	AnyCRS CRSRule = iota
	// DefaultWGS84 is WGS 84, unless another is asked for.
	DefaultWGS84
	// OnlyWGS84 refuses any other.
	OnlyWGS84
)

// Registry is a list of formats.
type Registry []*Format

// Lookup tells a file's or folder's format from its name alone. It gives nil for a sidecar or an unknown name.
func (r Registry) Lookup(name string, isFolder bool) *Format {
	return r.find(name, isFolder, func(f *Format) bool { return f.Sniff == nil })
}

// ReadBy gives the first format that a GDAL driver reads.
func (r Registry) ReadBy(gdalDriver string) *Format {
	return r[slices.IndexFunc(r, func(f *Format) bool { return f.GDALDriver == gdalDriver })]
}

// Holder gives the format of a folder that is one dataset by what is in it, or nil.
func (r Registry) Holder(folder string, entries []fs.DirEntry) *Format {
	for _, f := range r {
		if f.Holds != nil && f.Holds(folder, entries) {
			return f
		}
	}
	return nil
}

// Detect is Lookup for a file or folder that exists, whose content decides where its name does not.
func (r Registry) Detect(path string, isFolder bool) *Format {
	if isFolder && r.Lookup(path, true) == nil {
		entries, _ := os.ReadDir(path)
		return r.Holder(path, entries)
	}
	if f := r.find(path, isFolder, func(f *Format) bool { return f.Sniff != nil && f.Sniff(path) }); f != nil {
		return f
	}
	return r.Lookup(path, isFolder)
}

func (r Registry) find(name string, isFolder bool, accept func(*Format) bool) *Format {
	// macOS keeps a file's attributes in "._" plus its name; ArcGIS keeps a raster's in .vat.dbf.
	base := strings.ToLower(filepath.Base(name))
	if strings.HasPrefix(base, "._") || strings.HasSuffix(base, ".vat.dbf") {
		return nil
	}
	ext := Extension(name)
	for _, f := range r {
		if f.IsFolder == isFolder && slices.Contains(f.Extensions, ext) && accept(f) {
			if f.Compresses && !r.canBeCompressed(Stem(name)) {
				return nil
			}
			return f
		}
	}
	return nil
}

// canBeCompressed reports whether a name is that of a file which can be read once it is expanded.
func (r Registry) canBeCompressed(name string) bool {
	f := r.Lookup(name, false)
	return f != nil && f.Unsupported == "" && !f.SkipInArchive
}

// Inner is a name without the extension of any compression.
func (r Registry) Inner(name string) string {
	if f := r.Lookup(name, false); f != nil && f.Compresses {
		return Stem(name)
	}
	return name
}

// Extension is a path's extension in lower case.
func Extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

// Stem is a path without its extension.
func Stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
