// Package netcdf reads the variables of NetCDF, HDF4 and HDF5 files, by the CF conventions and those of HDF-EOS. One on
// a regular grid is a raster with a band for each time and level. One at stations or on a curved grid is points.
//
// GDAL only fetches the arrays. Its own rasters of these files turn a variable that is stored by longitude first on its
// side, keep a second missing value, and misplace uneven axes.
package netcdf

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/ogr"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// file is an open file.
type file struct {
	*gdal.Arrays
	source *driver.Source
	isHDF4 bool
	// axes has the dimensions that have been looked at, by their paths and sizes.
	axes map[gdal.Dimension]*axis
	eos  []eosGrid
}

// variable is an array that lies somewhere on the earth. It has one of grid and places.
type variable struct {
	*gdal.Array
	name   string
	grid   *grid
	places *places
}

func open(s *driver.Source) (*file, error) {
	// The NetCDF library reads parts of a path as options, or as a URL.
	name := "variables" + driver.Extension(s.Path)
	dir, err := s.StageFiles(map[string]string{name: s.Path})
	if err != nil {
		return nil, err
	}
	from := gdal.Source{Path: filepath.Join(dir, name), Config: []string{"GDAL_PAM_ENABLED=NO"}}
	if from.Driver, err = checkFile(s); err != nil {
		return nil, err
	}
	if !gdal.HasDriver(from.Driver) {
		return nil, ogr.MissingDriver(from.Driver)
	}
	if from.Driver == gdal.NetCDF {
		// Without the prefix, GDAL does not know the classic format with 64-bit sizes.
		from.Path = "NETCDF:" + from.Path
	}
	arrays, err := gdal.OpenArrays(from)
	if err != nil {
		return nil, s.ReadError(err)
	}
	f := &file{Arrays: arrays, source: s, isHDF4: from.Driver == gdal.HDF4, axes: map[gdal.Dimension]*axis{}}
	f.eos = f.readEOSGrids()
	return f, nil
}

// variables leaves out the arrays that only describe others.
func (f *file) variables() ([]variable, error) {
	var found []variable
	var unplaced []string
	auxiliary := f.auxiliaryNames()
	for _, array := range f.All {
		name := path.Base(array.Path)
		isEmpty := slices.ContainsFunc(array.Dimensions, func(d gdal.Dimension) bool { return d.Size == 0 })
		if !holdsNumbers(array) || isEmpty || auxiliary[name] || kindOf(array) != otherAxis {
			continue
		}
		v := variable{Array: array, name: name}
		if err := f.place(&v); err != nil {
			return nil, f.source.ReadError(err)
		}
		if v.grid != nil || v.places != nil {
			found = append(found, v)
		} else {
			unplaced = append(unplaced, name)
		}
	}
	if len(found) == 0 {
		return nil, fault.New(fault.Unreadable, "%s has no values with longitudes and latitudes, or with x and y in a "+
			"CRS that can be used. Its variables are: %s.", f.source.Name, cmp.Or(fault.List(unplaced, 12), "none")).
			WithHint("Look at it with `gdalmdiminfo FILE`. `cdo remapbil` puts a rotated grid on a regular one.")
	}
	uses := map[string]int{}
	for _, v := range found {
		uses[strings.ToLower(v.name)]++
	}
	for i, v := range found {
		if uses[strings.ToLower(v.name)] > 1 {
			found[i].name = v.Path
		}
	}
	return found, nil
}

// letterDimension matches the names under which classic NetCDF lays text out letter by letter.
var letterDimension = regexp.MustCompile(`(?i)string|str_?len|char|name_?len`)

// holdsNumbers is false for a scalar too. GDAL gives letters as bytes.
func holdsNumbers(array *gdal.Array) bool {
	count := len(array.Dimensions)
	return array.Type != "" && count > 0 &&
		(array.Type != "Byte" || !letterDimension.MatchString(array.Dimensions[count-1].Path))
}

func (f *file) auxiliaryNames() map[string]bool {
	names := map[string]bool{}
	for _, array := range f.All {
		for _, key := range []string{"bounds", "climatology", "coordinates"} {
			for _, name := range strings.Fields(array.Attributes[key].Text) {
				names[path.Base(name)] = true
			}
		}
		for _, dimension := range array.Dimensions {
			names[path.Base(dimension.Path)] = true
		}
	}
	return names
}

// place prefers a grid, unless that has no CRS and the cells' longitudes and latitudes are given too.
func (f *file) place(v *variable) (err error) {
	if v.grid, err = f.findGrid(v.Array); err != nil || v.grid != nil && v.grid.crs != "" {
		return err
	}
	v.places = f.findPlaces(v.Array)
	if v.places != nil {
		v.grid = nil
	}
	return nil
}

func entriesOf(variables []variable) (entries []layer.Entry) {
	for _, v := range variables {
		entry := layer.Entry{Name: v.name, Kind: layer.Raster}
		if v.grid == nil {
			entry.Kind = layer.Vector
		}
		entries = append(entries, entry)
	}
	return entries
}

// List names the variables.
func List(s *driver.Source) ([]layer.Entry, error) {
	f, err := open(s)
	if err != nil {
		return nil, err
	}
	defer driver.CloseQuietly(f)
	variables, err := f.variables()
	return entriesOf(variables), err
}

// openVariable gives use the variable that was asked for. What use makes of it closes the file.
func openVariable[T any](s *driver.Source, use func(*file, variable) (T, error)) (opened T, err error) {
	f, err := open(s)
	if err != nil {
		return opened, err
	}
	defer func() {
		if err != nil {
			driver.CloseQuietly(f)
		}
	}()
	variables, err := f.variables()
	if err != nil {
		return opened, err
	}
	i, err := s.SelectEntry(entriesOf(variables))
	if err != nil {
		return opened, err
	}
	opened, err = use(f, variables[i])
	return opened, s.ReadError(err)
}

// OpenCells reads a variable that is a raster.
func OpenCells(s *driver.Source) (driver.Cells, error) { return openVariable(s, newCells) }

// Open reads a variable that is points.
func Open(s *driver.Source) (layer.Reader, error) { return openVariable(s, newPoints) }
