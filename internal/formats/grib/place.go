package grib

import (
	"math"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/crs"
)

// place corrects what GDAL makes of a grid, or says why it cannot be used.
func place(grid *gdal.Grid, definition string) (assumed bool, problem string) {
	system, _ := crs.Parse(grid.CRS)
	if system == nil || !grid.Georeferenced || system.IsLonLat() && strings.Contains(grid.CRS, "DERIVINGCONVERSION") {
		return false, "Its grid is rotated, or of a kind that GDAL cannot place. " + gridHint
	}
	if !system.IsLonLat() {
		return false, ""
	}
	grid.CRS = driver.WGS84
	// GDAL steps by the stated increments, which are rounded or on a Gaussian grid absent, and ends up to a cell off.
	if c, ok := readCorners(definition); ok && grid.Width > 1 && grid.Height > 1 {
		if c.east <= c.west {
			c.east += 360
		}
		across, down := (c.east-c.west)/float64(grid.Width-1), (c.north-c.south)/float64(grid.Height-1)
		grid.Transform = [6]float64{c.west - across/2, across, 0, c.north + down/2, 0, -down}
	}
	return system != crs.WGS84(), ""
}

// corners are the centres of the outermost cells.
type corners struct{ west, south, east, north float64 }

// cornerLayout says where a grid's definition has its type, first and last points, and order of scanning, counted from 0.
type cornerLayout struct {
	typeAt, lat1, lon1, lat2, lon2, scanAt int
	// gaussian is the type of such a grid. That of a plain one of longitude and latitude is 0.
	gaussian   byte
	angleBytes int
	unit       float64
}

var (
	grib1Corners = cornerLayout{0, 5, 8, 12, 15, 22, 4, 3, 1e3}
	grib2Corners = cornerLayout{13, 46, 50, 55, 59, 71, 40, 4, 1e6}
)

func readCorners(definition string) (_ corners, ok bool) {
	const westwards, basicAngleAt = 0x80, 38
	l := grib2Corners
	if len(definition) == grib1PlacingBytes {
		l = grib1Corners
	}
	if len(definition) <= l.scanAt || definition[l.typeAt] != 0 && definition[l.typeAt] != l.gaussian {
		return corners{}, false
	}
	// GRIB 2 may choose another unit, which GDAL knows.
	usualUnits := []string{"\x00\x00\x00\x00", "\xff\xff\xff\xff"}
	if l == grib2Corners && !slices.Contains(usualUnits, definition[basicAngleAt:basicAngleAt+4]) {
		return corners{}, false
	}
	// An angle is a sign bit and a magnitude.
	angle := func(at int) float64 {
		magnitude := int(definition[at] & 0x7f)
		for _, b := range []byte(definition[at+1 : at+l.angleBytes]) {
			magnitude = magnitude<<8 | int(b)
		}
		return math.Copysign(float64(magnitude)/l.unit, float64(int8(definition[at])))
	}
	c := corners{angle(l.lon1), min(angle(l.lat1), angle(l.lat2)), angle(l.lon2), max(angle(l.lat1), angle(l.lat2))}
	if definition[l.scanAt]&westwards != 0 {
		c.west, c.east = c.east, c.west
	}
	return c, true
}
