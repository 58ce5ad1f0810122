package rasters

import (
	"cmp"
	"math"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/raster"
	"github.com/alidade-gis/alidade/internal/ops"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

func init() {
	ops.Define(Terrain, kernelDensity, ops.Operation{
		Name:   "kernel_density",
		Order:  6,
		ArcGIS: "Kernel Density",
		QGIS:   "Heatmap (Kernel Density Estimation)",
		Summary: "Spread points over a radius into a smooth raster of points, or of a field's amount, " +
			"for each km². It uses the quartic kernel.",
		Chinese: "核密度：把点按搜索半径平滑为连续的密度栅格，单位为每平方公里。",
		Words:   "heat map surface; KDE; smooth concentration or intensity of incidents; 热力图 密度分布 密度面 带宽",
		Example: `{"input": "schools", "radius": "2 km"}`,
	})
}

type kernelDensityParams struct {
	Input    *ops.Dataset `is:"points"`
	Radius   ops.Distance `is:"positive"`
	Field    ops.Field    `or:"" is:"number" doc:"What each point counts for; by default 1."`
	CellSize ops.Distance `or:"" is:"positive" doc:"At most half the radius. By default, a round size that gives some 500 to 1,000 cells across."`
	Like     *ops.Raster  `or:"" doc:"A raster whose grid to take, in place of cell_size."`
}

func kernelDensity(r *ops.Run, p *kernelDensityParams) (ops.Output, error) {
	grid, err := gridAround(r, p.Input, p.Like, p.CellSize, p.Radius)
	if err != nil {
		return nil, err
	}
	if size := math.Max(grid.Ground().Middle().Sides()); size > float64(p.Radius)/1.99 {
		return nil, r.Refuse(
			"Give smaller cells or a larger radius.",
			"Cells of %s m would miss much of a kernel whose radius is %s m.",
			ops.FormatNumber(size), ops.FormatNumber(p.Radius))
	}
	xy, values, err := readSamples(r, p.Input, p.Field, grid)
	if err != nil {
		return nil, err
	}
	r.Note(note.Measure, "Values are amounts for each km², so a sum of cells is no total.")
	return ops.NewRasterOutput(raster.NewScatter(grid, xy, values).Density(float64(p.Radius))), nil
}

func init() {
	ops.Define(Terrain, interpolate, ops.Operation{
		Name:   "interpolate",
		Order:  7,
		ArcGIS: "IDW, Kriging, TIN to Raster",
		QGIS:   "IDW interpolation, TIN interpolation",
		Summary: "Estimate a raster from measurements at points: by inverse distance, linearly on triangles, " +
			"from the nearest, or by ordinary kriging, which also saves NAME_variance.",
		Chinese: "空间插值：由采样点的观测值估计连续栅格，可用反距离权重、普通克里金、三角网线性插值或最近点。",
		Words: "continuous surface from stations, samples, wells or spot heights; rainfall, " +
			"temperature or pollution between measurements; make a DEM from points; 反距离加权 IDW 站点 降雨 气温 高程点生成DEM 克里金",
		Example: `{"input": "schools", "field": "pupils"}`,
	})
}

type interpolateParams struct {
	Input       *ops.Dataset `is:"points"`
	Field       ops.Field    `is:"number"`
	Method      string       `or:"idw" one_of:"idw linear nearest kriging" doc:"linear gives nodata outside the points' hull."`
	CellSize    ops.Distance `or:"" is:"positive" doc:"By default, a round size that gives some 500 to 1,000 cells across."`
	Like        *ops.Raster  `or:"" doc:"A raster whose grid to take, in place of cell_size."`
	Power       float64      `or:"2" range:"0.1 10" doc:"For idw."`
	Neighbours  int          `or:"12" range:"1 1000" doc:"For idw and kriging."`
	Variogram   ops.Object   `or:"" doc:"For kriging: model (spherical, exponential or gaussian), partial_sill, range in metres, and nugget. Without the numbers it is fitted."`
	MaxDistance ops.Distance `or:"" is:"positive" doc:"For all but linear. A cell with no point so near is nodata."`
}

func interpolate(r *ops.Run, p *interpolateParams) (ops.Output, error) {
	if p.Variogram != nil && p.Method != "kriging" {
		return nil, r.Refuse("", "variogram is for the method kriging.")
	}
	grid, err := gridAround(r, p.Input, p.Like, p.CellSize, 0)
	if err != nil {
		return nil, err
	}
	allXY, allValues, err := readSamples(r, p.Input, p.Field, grid)
	if err != nil {
		return nil, err
	}
	xy, values := averageCoincident(allXY, allValues)
	if repeats := len(allValues) - len(values); repeats > 0 {
		r.Note(note.Overlap,
			"%s {is|are} in the same place as another, and their values were averaged.",
			ops.Plural(repeats, "point"))
	}
	band := raster.Band{Type: raster.Float32, Description: p.Field.Name}
	if p.Method == "linear" {
		triangles, err := triangulate(r, grid, xy, values)
		if err != nil {
			return nil, err
		}
		r.WhyEmpty = "The points must be at least three, and not in a line."
		return ops.NewRasterOutput(raster.Facets(grid, band, triangles)), nil
	}
	weighting := raster.Weighting{
		Neighbours: p.Neighbours,
		Power:      p.Power,
		Reach:      cmp.Or(float64(p.MaxDistance), math.Inf(1)),
	}
	if p.Method == "nearest" {
		weighting.Neighbours = 1
	}
	samples := raster.NewScatter(grid, xy, values)
	var surface *raster.Raster
	var rmse float64
	if p.Method != "kriging" {
		surface, rmse = samples.Weighted(band, weighting), samples.Error(weighting)
	} else if surface, rmse, err = krige(r, samples, band, p.Variogram, weighting); err != nil {
		return nil, err
	}
	if !math.IsNaN(rmse) {
		r.Values["leave_one_out_rmse"] = rmse
		r.Note(note.Advisory,
			"The cells are estimates. Predicting each point from the others misses its %s by about %s.",
			p.Field.Name, ops.FormatNumber(rmse))
	}
	return ops.NewRasterOutput(surface), nil
}

// readSamples gives the points that have a finite value, in a grid's CRS. Without a field each has 1.
func readSamples(r *ops.Run, d *ops.Dataset, f ops.Field, grid raster.Grid) (xy, values []float64, err error) {
	_, byRow, err := burnValues(r, d, f)
	if err != nil {
		return nil, nil, err
	}
	features, err := r.LoadFeatures(d)
	if err != nil {
		return nil, nil, err
	}
	for i, v := range features.Values {
		value, ok := byRow[features.Rows[i]]
		if !ok || math.IsNaN(value) || math.IsInf(value, 0) {
			continue
		}
		position, _, err := r.SinglePoint(d, v.Geometry)
		if err != nil {
			return nil, nil, err
		}
		xy = append(xy, position[:]...)
		values = append(values, value)
	}
	if values == nil {
		return nil, nil, r.Refuse("Check it with describe_data.", "%s has no point with a value.", d.Name)
	}
	if left := len(features.Rows) - len(values); left > 0 {
		r.Note(note.Unmatched, "%s {has|have} no %s, and {was|were} left out.", ops.Plural(left, "point"), f.Name)
	}
	system, err := d.RequireCRS()
	if err != nil {
		return nil, nil, err
	}
	if err := r.NoteTransform(system, d.Bounds(), grid.CRS); err != nil {
		return nil, nil, err
	}
	moved, err := system.Transform(geom.NewLine(xy...), grid.CRS)
	if err != nil {
		return nil, nil, err
	}
	return moved.MapVertices(grid.Near()).Coords, values, nil
}

// averageCoincident averages the values that share a position.
func averageCoincident(xy, values []float64) (distinctXY, means []float64) {
	indexOf := map[[2]float64]int{}
	var counts []float64
	for i, v := range values {
		position := [2]float64(xy[2*i:])
		at, known := indexOf[position]
		if !known {
			at = len(means)
			indexOf[position] = at
			distinctXY = append(distinctXY, position[:]...)
			means = append(means, 0)
			counts = append(counts, 0)
		}
		counts[at]++
		means[at] += (v - means[at]) / counts[at]
	}
	return distinctXY, means
}

// triangulate gives the triangles that are Delaunay's on the ground, with a column, a row and a value at each corner.
func triangulate(r *ops.Run, grid raster.Grid, xy, values []float64) ([]geom.Geometry, error) {
	dx, dy := grid.Ground().Middle().Sides()
	corners := geom.Geometry{Kind: geom.MultiPoint, Layout: geom.XYZ}
	for i, value := range values {
		position := xy[2*i : 2*i+2]
		grid.ToCells(position)
		coords := []float64{position[0] * dx, position[1] * dy, value}
		corners.Parts = append(corners.Parts, geom.Geometry{Kind: geom.Point, Layout: geom.XYZ, Coords: coords})
	}
	var mesh geom.Geometry
	err := r.Evaluate(func(e *spatial.Evaluator) (err error) {
		mesh, err = spatial.Planar(e, corners, (*geos.Shape).Triangles)
		return err
	})
	if err != nil {
		return nil, err
	}
	inCells := mesh.MapVertices(func(v []float64) {
		v[0] /= dx
		v[1] /= dy
	})
	return inCells.Simple(), nil
}
