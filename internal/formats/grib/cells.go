package grib

import (
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
)

// cells reads one variable.
type cells struct {
	*file
	*variable
}

// OpenCells reads a quantity.
func OpenCells(s *driver.Source) (driver.Cells, error) {
	f, err := open(s)
	if err != nil {
		return nil, err
	}
	i, err := s.SelectEntry(f.entries())
	if err != nil {
		driver.CloseQuietly(f)
		return nil, err
	}
	if f.variables[i].assumed {
		s.Notes.Add(
			note.CRSAssumed,
			"The longitudes and latitudes of %s are taken as WGS 84, as weather models mean them.",
			s.Name,
		)
	}
	return cells{f, f.variables[i]}, nil
}

// Grid implements driver.Cells.
func (c cells) Grid() (gdal.Grid, error) {
	grid := c.grid
	grid.Bands, grid.Title = nil, c.title
	hasLevels := slices.ContainsFunc(c.fields, func(f field) bool { return f.level != c.fields[0].level })
	if !hasLevels && c.fields[0].level != "0" {
		grid.Title += " " + c.fields[0].level
	}
	runs, uses := map[string]map[string]bool{}, map[string]int{}
	for _, f := range c.fields {
		if runs[f.valid] == nil {
			runs[f.valid] = map[string]bool{}
		}
		runs[f.valid][f.run] = true
		uses[f.valid+f.level+f.run]++
	}
	seen := map[string]int{}
	for _, f := range c.fields {
		band := c.grid.Bands[f.band]
		band.Description, band.Unit = f.valid, f.unit
		if hasLevels {
			band.Description += ", level=" + f.level
		}
		if len(runs[f.valid]) > 1 {
			band.Description += ", run=" + f.run
		}
		// What remains alike is mostly the members of an ensemble.
		if key := f.valid + f.level + f.run; uses[key] > 1 {
			seen[key]++
			band.Description += fmt.Sprint(", #", seen[key])
		}
		grid.Bands = append(grid.Bands, band)
	}
	return grid, nil
}

// ReadValues implements driver.Cells.
func (c cells) ReadValues(band int, w gdal.Window) ([]float64, error) {
	return c.dataset.ReadValues(c.fields[band].band, w)
}
