// Package grib reads the weather fields of GRIB 1 and 2 files. GDAL gives every field as a band of one raster. Here each
// quantity is a raster of its own, with a band for each time and level, in the file's own unit.
package grib

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/ogr"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

const gridHint = "Put it on a regular grid, as with `cdo setgridtype,regular` or `cdo remapbil`."

// file is an open file.
type file struct {
	*os.File
	source    *driver.Source
	variables []*variable
	releases  []func()
}

// variable is the fields of one quantity on one grid.
type variable struct {
	// names are ever longer. The first that no other variable has is used.
	names   []string
	title   string
	problem string
	dataset *gdal.Dataset
	grid    gdal.Grid
	// assumed says that the file's sphere was replaced by WGS 84.
	assumed bool
	fields  []field
}

// field is one band of GDAL's.
type field struct {
	band int
	// valid is the time that it describes, and run the start of its forecast.
	valid, run, level, unit string
}

func open(s *driver.Source) (*file, error) {
	content, size, err := driver.OpenSized(s.Path)
	if err != nil {
		return nil, s.ReadError(err)
	}
	f := &file{File: content, source: s}
	if err := f.readGrids(size); err != nil {
		driver.CloseQuietly(f)
		return nil, s.ReadError(err)
	}
	return f, nil
}

// Close releases the file.
func (f *file) Close() error {
	for _, release := range slices.Backward(f.releases) {
		release()
	}
	return f.File.Close()
}

func (f *file) readGrids(size int64) error {
	grids, err := splitByGrid(f, size)
	if err != nil {
		return err
	}
	for i, onGrid := range grids {
		err := f.addGrid(onGrid, i+1)
		if fault.Is(err, fault.Unreadable) {
			f.variables = append(f.variables, &variable{
				names:   []string{fmt.Sprint("grid", i+1)},
				problem: "Its grid is reduced, spectral or damaged. " + gridHint,
			})
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (f *file) addGrid(onGrid *messages, number int) error {
	path, unmount := gdal.Mount(onGrid, onGrid.size())
	f.releases = append(f.releases, unmount)
	dataset, err := ogr.OpenDataset(f.source, gdal.Source{Path: path, Driver: gdal.GRIB, Config: []string{
		// GDAL would otherwise turn kelvins into degrees Celsius, in some temperatures and not in others.
		"GRIB_NORMALIZE_UNITS=NO",
		"GRIB_ADJUST_LONGITUDE_RANGE=NO", "GDAL_PAM_ENABLED=NO", "GDAL_DISABLE_READDIR_ON_OPEN=EMPTY_DIR",
	}}, gdal.OpenRaster)
	if err != nil {
		return err
	}
	f.releases = append(f.releases, func() { driver.CloseQuietly(dataset) })
	return f.source.ReadError(f.addVariables(dataset, onGrid.definition, number))
}

var (
	// comment matches such as "Temperature [K]", and levelText `850[hPa] ISBL (Isobaric surface)`.
	comment   = regexp.MustCompile(`^(.*?)\s*\[(.*)\]$`)
	levelText = regexp.MustCompile(`^(\S*)\[(.*?)\] (\w*)\W*(.*?)[")]?$`)
	notInName = regexp.MustCompile(`[^\w.]+`)
)

// Product templates from 8 to 15 are statistics over a period, such as its mean or its total.
const firstOverPeriod, lastOverPeriod = 8, 15

func partsOf(pattern *regexp.Regexp, text string) []string {
	if parts := pattern.FindStringSubmatch(text); parts != nil {
		return parts
	}
	return append([]string{text, text}, make([]string, pattern.NumSubexp())...)
}

func (f *file) addVariables(dataset *gdal.Dataset, definition string, gridNumber int) error {
	grid, err := dataset.Grid()
	if err != nil {
		return err
	}
	assumed, problem := place(&grid, definition)
	known := map[string]*variable{}
	for i, band := range grid.Bands {
		about := dataset.BandMetadata(i)
		quantity, level := partsOf(comment, about["GRIB_COMMENT"]), partsOf(levelText, band.Description)
		template, _ := strconv.Atoi(about["GRIB_PDS_PDTN"])
		moment := "instant"
		if template >= firstOverPeriod && template <= lastOverPeriod {
			moment = "period"
		}
		names := []string{notInName.ReplaceAllString(about["GRIB_ELEMENT"], "_")}
		for _, detail := range []string{level[3], moment, fmt.Sprint("grid", gridNumber)} {
			names = append(names, names[len(names)-1]+"_"+detail)
		}
		key := names[len(names)-1] + about["GRIB_COMMENT"]
		if known[key] == nil {
			known[key] = &variable{
				names: names, title: quantity[1] + ", at: " + level[4], problem: problem,
				dataset: dataset, grid: grid, assumed: assumed,
			}
			f.variables = append(f.variables, known[key])
		}
		known[key].fields = append(known[key].fields, field{
			band: i, valid: formatTime(about["GRIB_VALID_TIME"]), run: formatTime(about["GRIB_REF_TIME"]),
			level: strings.TrimSuffix(level[1]+" "+level[2], " -"), unit: strings.TrimPrefix(quantity[2], "-"),
		})
	}
	return nil
}

// formatTime reads seconds since 1970, which older releases of GDAL follow with words.
func formatTime(text string) string {
	var seconds int64
	if _, err := fmt.Sscan(text, &seconds); err != nil {
		return ""
	}
	return strings.TrimSuffix(time.Unix(seconds, 0).UTC().Format("2006-01-02 15:04"), " 00:00")
}

func (f *file) entries() (entries []layer.Entry) {
	uses := map[string]int{}
	for _, v := range f.variables {
		for _, name := range v.names {
			uses[strings.ToLower(name)]++
		}
	}
	taken := driver.NameSet{}
	for _, v := range f.variables {
		name := v.names[0]
		for _, name = range v.names {
			if uses[strings.ToLower(name)] == 1 {
				break
			}
		}
		if uses[strings.ToLower(name)] > 1 {
			name = v.names[0]
		}
		entries = append(entries, layer.Entry{Name: taken.Claim(name), Kind: layer.Raster, Problem: v.problem})
	}
	return entries
}

// List names the quantities.
func List(s *driver.Source) ([]layer.Entry, error) {
	f, err := open(s)
	if err != nil {
		return nil, err
	}
	defer driver.CloseQuietly(f)
	return f.entries(), nil
}
