package rasters

import (
	"math"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/raster"
	"github.com/alidade-gis/alidade/internal/ops"
)

func init() {
	ops.Define(Analysis, focalStatistics, ops.Operation{
		Name:    "focal_statistics",
		Order:   20,
		ArcGIS:  "Focal Statistics",
		QGIS:    "r.neighbors",
		Summary: "Give each cell a statistic of the cells whose centres lie within a radius of its own.",
		Chinese: "焦点统计（邻域分析）：统计每个像元周围指定半径内的像元值，可求地形起伏度或做众数滤波。",
		Words:   "moving window; neighbourhood mean; low-pass or majority filter; local relief; 滑动窗口 邻域统计 起伏度",
		Example: `{"raster": "dem", "radius": 200, "statistic": "range"}`,
	})
}

type focalParams struct {
	Raster    *ops.Raster
	Radius    ops.Distance `is:"positive"`
	Statistic string       `or:"mean" one_of:"mean sum min max range std median majority variety" doc:"A tied majority goes to the lowest value."`
	Band      string       `or:"" doc:"Its number or name. By default the first."`
}

func focalStatistics(r *ops.Run, p *focalParams) (ops.Output, error) {
	cells, err := r.Band(p.Raster, p.Band)
	if err != nil {
		return nil, err
	}
	if err := noteCellMeasure(r, cells); err != nil {
		return nil, err
	}
	source, ground, radius := cells.Bands[0], cells.Ground(), float64(p.Radius)
	most := 50.0
	if raster.IsRunningTotal(p.Statistic) {
		most = 1000
	}
	switch isCounting := p.Statistic == "majority" || p.Statistic == "variety"; {
	case (source.Classes != nil || source.IsDirection()) && !isCounting:
		return nil, r.Refuse("Use majority or variety. For a class's share, first make a raster of 1 and 0.",
			"%s holds classes or directions, whose %s means nothing.", cells.Name, p.Statistic)
	case radius*(1+1e-9) < math.Min(ground.Middle().Sides()):
		return nil, r.Refuse("The radius is in metres, and not in cells.",
			"A radius of %s m reaches no other cell, since they are %s m apart.",
			ops.FormatNumber(radius), ops.FormatNumber(math.Min(ground.Middle().Sides())))
	case !(ground.Reach(radius) <= most):
		return nil, r.Refuse("Resample to larger cells first, or leave out the ground near a pole.",
			"The radius spans up to %.0f cells, and the limit for %s is %.0f.", ground.Reach(radius), p.Statistic, most)
	}
	band := raster.Band{Type: raster.Float64, Description: p.Statistic, Unit: source.Unit}
	switch p.Statistic {
	case "min", "max", "majority":
		band = source
	case "variety":
		band.Type, band.Unit = raster.Int32, ""
	case "mean", "std", "median":
		band.Type = source.Fractional().Type
	}
	r.Note(
		note.Measure,
		"Nodata stays nodata. Beside it and at the edge, a statistic is of the fewer cells that have data.",
	)
	return ops.NewRasterOutput(cells.Focal(band, p.Statistic, radius)), nil
}
