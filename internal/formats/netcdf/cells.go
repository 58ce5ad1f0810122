package netcdf

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
)

const (
	// maxBands is the most that a GeoTIFF holds, and so a saved raster.
	maxBands = 65535
	// maxSlabCells bounds what is read ahead.
	maxSlabCells = 8 << 20
)

// cells reads a variable as a raster. Its other dimensions become the bands, with the last of them varying fastest.
type cells struct {
	*file
	variable variable
	packing  packing
	// others has the positions of those dimensions.
	others []int
	// slab is what was read last: some bands in a row, of one window.
	slab struct {
		window       gdal.Window
		first, count int
		values       []float64
		strides      []int
	}
}

func newCells(f *file, v variable) (driver.Cells, error) {
	c := &cells{file: f, variable: v, packing: f.packingOf(v.Array)}
	bands := 1.0
	for i, dimension := range v.Dimensions {
		if i != v.grid.x && i != v.grid.y {
			c.others = append(c.others, i)
			bands *= float64(dimension.Size)
		}
	}
	if bands > maxBands {
		return nil, fault.New(fault.Limit, "%s in %s has %.0f times and levels; the limit is %d.",
			v.name, f.source.Name, bands, maxBands).WithHint("Cut out the period that you need with `ncks` or `cdo`.")
	}
	if v.grid.assumed {
		f.source.Notes.Add(
			note.CRSAssumed,
			"%s names no datum for its longitudes and latitudes, so WGS 84 was assumed.",
			f.source.Name,
		)
	}
	f.notePacking(v, c.packing)
	return c, nil
}

func (f *file) notePacking(v variable, p packing) {
	if p.divided {
		f.source.Notes.Add(note.LayoutGuessed, "%s gives the scale of %s as %v, which MODIS means as a divisor. "+
			"The stored values were divided by it.", f.source.Name, v.name, math.Round(1/p.scale))
	}
}

func titleOf(v variable) string {
	return cmp.Or(v.Attributes["long_name"].Text, v.Attributes["standard_name"].Text, v.name)
}

// Grid implements driver.Cells.
func (c *cells) Grid() (gdal.Grid, error) {
	v, p, g := c.variable, c.packing, c.variable.grid
	band := gdal.Band{
		Type: v.Type, Unit: unitOf(v.Array), Scale: p.scale, Offset: p.offset, Classes: p.classesOf(v.Array),
		BlockWidth:  min(g.width, cmp.Or(v.Dimensions[g.x].Block, g.width)),
		BlockHeight: min(g.height, cmp.Or(v.Dimensions[g.y].Block, 1)),
	}
	if p.wrap > 0 && strings.HasPrefix(band.Type, "Int") {
		band.Type = "U" + band.Type
	}
	if p.missing != nil {
		band.NoData, band.HasNoData = p.missing[0], true
	}
	grid := gdal.Grid{
		Width:         g.width,
		Height:        g.height,
		Transform:     g.transform,
		Georeferenced: true,
		CRS:           g.crs,
		Title:         titleOf(v) + c.period(),
	}
	names, err := c.bandNames()
	for _, name := range names {
		band.Description = cmp.Or(name, v.name)
		grid.Bands = append(grid.Bands, band)
	}
	return grid, err
}

// bandNames leaves out a dimension that has one value and is not time, so that a band goes by its date alone.
func (c *cells) bandNames() ([]string, error) {
	var axes []*axis
	for _, at := range c.others {
		a, err := c.axisOf(c.variable.Dimensions[at])
		if err != nil {
			return nil, err
		}
		axes = append(axes, a)
	}
	if !slices.ContainsFunc(axes, func(a *axis) bool { return a.clock != nil }) {
		moment, err := c.scalarTime()
		if err != nil {
			return nil, err
		}
		axes = append(moment, axes...)
	}
	names := []string{""}
	for _, a := range axes {
		if a.size == 1 && a.clock == nil {
			continue
		}
		var longer []string
		for _, name := range names {
			for i := range a.size {
				longer = append(longer, strings.TrimPrefix(name+", "+a.label(i), ", "))
			}
		}
		names = longer
	}
	return names, nil
}

// period says what a band's date stands for, since a year's mean goes by the day in its middle.
func (c *cells) period() string {
	var facts []string
	if methods := c.variable.Attributes["cell_methods"].Text; methods != "" {
		facts = append(facts, fmt.Sprintf("%.100s", methods))
	}
	for _, at := range c.others {
		// bandNames reports any error.
		a, _ := c.axisOf(c.variable.Dimensions[at])
		if a == nil || a.clock == nil {
			continue
		}
		for _, array := range c.All {
			if path.Base(array.Path) != a.array.Attributes["bounds"].Text || len(array.Dimensions) != 2 {
				continue
			}
			if ends, _ := array.Read([]int{0, 0}, []int{1, 2}); len(ends) == 2 && ends[0] != ends[1] {
				facts = append(
					facts,
					"the first band runs from "+a.clock.format(ends[0])+" to "+a.clock.format(ends[1]),
				)
			}
		}
		if modelMonths[a.clock.calendar] != nil {
			facts = append(facts, "the calendar is "+a.clock.calendar)
		}
	}
	if facts == nil {
		return ""
	}
	return " (" + strings.Join(facts, "; ") + ")"
}

// scalarTime gives the one time of a variable that has no such dimension, or nothing.
func (c *cells) scalarTime() ([]*axis, error) {
	for _, array := range c.All {
		isTime := path.Base(array.Path) == "time" || array.Attributes["standard_name"].Text == "time"
		if isTime && len(array.Dimensions) == 0 && array.Type != "" {
			a, err := c.readAxis("time", 1, array)
			return []*axis{a}, err
		}
	}
	return nil, nil
}

// ReadValues implements driver.Cells.
func (c *cells) ReadValues(band int, w gdal.Window) ([]float64, error) {
	slab, g := &c.slab, c.variable.grid
	if slab.window != w || band < slab.first || band >= slab.first+slab.count {
		if err := c.readSlab(band, w); err != nil {
			return nil, err
		}
	}
	start := 0
	if band > slab.first {
		start = (band - slab.first) * slab.strides[c.innermost()]
	}
	values := make([]float64, 0, w.Width*w.Height)
	for row := range w.Height {
		for column := range w.Width {
			values = append(values, slab.values[start+row*slab.strides[g.y]+column*slab.strides[g.x]])
		}
	}
	c.packing.clear(values)
	return values, nil
}

// innermost is the dimension along which one band follows another.
func (c *cells) innermost() int {
	for _, at := range slices.Backward(c.others) {
		if c.variable.Dimensions[at].Size > 1 {
			return at
		}
	}
	return -1
}

// readSlab reads ahead when bands are asked for in turn. A chunk often spans many times, and would be expanded for each.
func (c *cells) readSlab(band int, w gdal.Window) (err error) {
	slab, v := &c.slab, c.variable
	start, count := make([]int, len(v.Dimensions)), slices.Repeat([]int{1}, len(v.Dimensions))
	start[v.grid.x], count[v.grid.x] = w.X, w.Width
	start[v.grid.y], count[v.grid.y] = w.Y, w.Height
	rest := band
	for _, at := range slices.Backward(c.others) {
		start[at], rest = rest%v.Dimensions[at].Size, rest/v.Dimensions[at].Size
	}
	bands := 1
	if at := c.innermost(); at >= 0 && slab.window == w && band == slab.first+slab.count {
		bands = max(1, min(v.Dimensions[at].Size-start[at], maxSlabCells/(w.Width*w.Height)))
		count[at] = bands
	}
	slab.count = 0
	if slab.values, err = v.Read(start, count); err != nil {
		return err
	}
	slab.window, slab.first, slab.count, slab.strides = w, band, bands, stridesOf(count)
	return nil
}

// stridesOf gives the distance between neighbours along each dimension of a box of values.
func stridesOf(sizes []int) []int {
	strides, stride := make([]int, len(sizes)), 1
	for i, size := range slices.Backward(sizes) {
		strides[i], stride = stride, stride*size
	}
	return strides
}
