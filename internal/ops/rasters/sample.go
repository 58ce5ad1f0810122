package rasters

import (
	"fmt"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/geo/raster"
	"github.com/alidade-gis/alidade/internal/ops"
)

func init() {
	ops.Define(Analysis, sampleRaster, ops.Operation{
		Name:   "sample_raster",
		Order:  2,
		ArcGIS: "Extract Values to Points, Extract Multi Values to Points",
		QGIS:   "Sample raster values",
		Summary: "Add to each point the raster's value there, as value; for several bands, as band_1, " +
			"band_2 and so on.",
		Chinese: "栅格值提取至点：读取每个点所在像元的值，如海拔、坡度或反射率。",
		Words: "elevation or height of each point; look up, read or pick the pixel or cell under a location; " +
			"drape on a DEM; 采样 取值 点的高程 海拔多少 像元值",
		Example: `{"raster": "dem", "points": "villages"}`,
	})
}

type sampleRasterParams struct {
	Raster *ops.Raster
	Points *ops.Dataset `is:"points"`
	Band   string       `or:"" doc:"Its number from 1, or its name. By default all."`
	Method string       `or:"nearest" one_of:"nearest bilinear" doc:"nearest is the cell's own value."`
}

func sampleRaster(r *ops.Run, p *sampleRasterParams) (ops.Output, error) {
	c := p.Raster
	err := c.CheckCRS()
	if err != nil {
		return nil, err
	}
	if p.Band != "" {
		c, err = r.Band(c, p.Band)
		if err != nil {
			return nil, err
		}
	}
	if err := checkBlending(r, c, p.Method); err != nil {
		return nil, err
	}
	blends := p.Method != raster.Nearest
	if blends {
		c = c.With(c.Floats())
	}
	pointRows, positions, err := pointsOnGrid(r, p.Points, c.Grid)
	if err != nil {
		return nil, err
	}
	rows := make([]layer.Row, len(pointRows))
	for i, row := range pointRows {
		rows[i].Values = []any{row}
	}
	var fields []layer.Field
	missing := p.Points.Rows
	for b, band := range c.Bands {
		values, err := c.Sample(b, positions, blends)
		if err != nil {
			return nil, err
		}
		for i, v := range values {
			if b == 0 && !math.IsNaN(v) {
				missing--
			}
			if len(c.Bands) == 1 {
				rows[i].Values = append(rows[i].Values, classValues(band, v)...)
			} else {
				rows[i].Values = append(rows[i].Values, cellValue(band, v))
			}
		}
		fields = append(fields, valueField(band, fmt.Sprint("band_", b+1))...)
	}
	if len(c.Bands) == 1 {
		fields = classFields(c.Bands[0])
	}
	if missing > 0 && missing == p.Points.Rows {
		r.Note(note.Unmatched, "No point is on a cell with data, so every value is NULL. %s", describeMiss(c, p.Points))
	} else if missing > 0 {
		r.Note(note.Unmatched,
			"%s {is|are} outside the raster or on nodata, and {has|have} a NULL value.",
			ops.Plural(missing, "point"))
	}
	samples, err := r.FromRows(append(ops.DeclareFields("point BIGINT"), fields...), nil, rows)
	if err != nil {
		return nil, err
	}
	return r.Materialize("SELECT %s FROM %s a LEFT JOIN %s t ON t.point = a.__row ORDER BY a.__row",
		r.SelectList(p.Points.SelectAll("a"), ops.ComputedFrom("t", fields)), p.Points, samples)
}

// BlendedAt gives the first band's value at each row of some points, blended from the four nearest cells, or NaN.
func BlendedAt(r *ops.Run, c *ops.Raster, points *ops.Dataset) ([]float64, error) {
	rows, positions, err := pointsOnGrid(r, points, c.Grid)
	if err != nil {
		return nil, err
	}
	found, err := c.Floats().Sample(0, positions, true)
	values := slices.Repeat([]float64{math.NaN()}, int(points.Rows))
	for i, value := range found {
		values[rows[i]] = value
	}
	return values, err
}
