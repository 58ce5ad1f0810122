package rasterfile

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

func describeGrid(grid gdal.Grid) layer.RasterInfo {
	info := layer.RasterInfo{Title: fmt.Sprintf("%.200s", grid.Title), Width: grid.Width, Height: grid.Height}
	t := grid.Transform
	if grid.Georeferenced {
		box := geom.EmptyBox()
		for _, column := range []float64{0, float64(grid.Width)} {
			for _, row := range []float64{0, float64(grid.Height)} {
				box.Add(t[0]+column*t[1]+row*t[2], t[3]+column*t[4]+row*t[5])
			}
		}
		info.CRS, info.Extent, info.CellSize = grid.CRS, box.Slice(),
			[2]float64{math.Hypot(t[1], t[4]), math.Hypot(t[2], t[5])}
	}
	for _, b := range grid.Bands {
		band := layer.Band{
			Type:        b.Type,
			Description: strings.ToValidUTF8(b.Description, "�"),
			Unit:        strings.ToValidUTF8(b.Unit, "�"),
		}
		if b.SignedByte {
			band.Type = "Int8"
		}
		if b.HasNoData {
			band.NoData = driver.FormatNumber(cellValue(b, b.NoData))
		}
		if b.Scale != 1 || b.Offset != 0 {
			band.Scale, band.Offset = b.Scale, b.Offset
		}
		for _, value := range slices.Sorted(maps.Keys(b.Classes)) {
			if band.Classes == nil {
				band.Classes = map[string]string{}
			}
			if name := b.Classes[value]; name != "" && len(band.Classes) < 40 {
				band.Classes[fmt.Sprint(value)] = fmt.Sprintf("%.60s", name)
			}
		}
		info.Bands = append(info.Bands, band)
	}
	return info
}

func cellValue(b gdal.Band, v float64) float64 {
	if b.Type == "Float32" {
		return driver.ShortestDecimal(v)
	}
	return v
}
