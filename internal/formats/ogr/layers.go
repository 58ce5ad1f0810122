package ogr

import (
	"errors"
	"io"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// OpenDataset opens a dataset with one of gdal's functions, and words its errors for the source.
func OpenDataset(
	s *driver.Source, from gdal.Source, open func(gdal.Source) (*gdal.Dataset, error),
) (*gdal.Dataset, error) {
	if !gdal.HasDriver(from.Driver) {
		return nil, MissingDriver(from.Driver)
	}
	dataset, err := open(from)
	return dataset, s.ReadError(err)
}

// MissingDriver is the error for a driver that the installed GDAL was built without.
func MissingDriver(driver string) error {
	return fault.New(fault.Unavailable, "The installed GDAL has no %s driver.", driver).
		WithHint("Install a full build of GDAL; `alidade doctor` lists what is missing.")
}

// ListLayers lists a format that usually has one layer, which then goes by the file's name.
func ListLayers(s *driver.Source, from gdal.Source) ([]layer.Entry, error) {
	dataset, err := OpenDataset(s, from, gdal.OpenVector)
	if err != nil {
		return nil, err
	}
	defer driver.CloseQuietly(dataset)
	return unnameSingle(EntriesOf(dataset)), nil
}

// EntriesOf lists a dataset's layers.
func EntriesOf(dataset *gdal.Dataset) []layer.Entry {
	var entries []layer.Entry
	for _, info := range dataset.Layers() {
		entry := layer.Entry{Name: info.Name, Kind: layer.Table}
		if info.HasGeometry {
			entry.Kind = layer.Vector
		}
		entries = append(entries, entry)
	}
	return entries
}

func unnameSingle(entries []layer.Entry) []layer.Entry {
	if len(entries) == 1 {
		entries[0].Name = ""
	}
	return entries
}

// EachFeature reads on while visit asks for more.
func EachFeature(l *gdal.Layer, visit func(gdal.Feature) (more bool)) error {
	for {
		feature, err := l.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil || !visit(feature) {
			return err
		}
	}
}
