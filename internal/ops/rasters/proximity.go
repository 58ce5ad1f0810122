package rasters

import (
	"cmp"
	"math"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/geo/raster"
	"github.com/alidade-gis/alidade/internal/ops"
)

func init() {
	ops.Define(Terrain, distanceRaster, ops.Operation{
		Name:   "distance_raster",
		Order:  8,
		ArcGIS: "Euclidean Distance, Euclidean Allocation",
		QGIS:   "Proximity (Raster Distance)",
		Summary: "Give each cell the metres from its centre to the nearest feature, which is 0 inside a polygon. " +
			"Features outside the grid count too.",
		Chinese: "欧氏距离：计算每个像元中心到最近要素的直线距离（米），并可输出最近要素的属性（欧氏分配）。",
		Words:   "straight-line distance surface; proximity grid for a suitability model; 距离栅格 距离表面 欧式距离",
		Example: `{"input": "rivers", "cell_size": 100}`,
	})
}

type distanceRasterParams struct {
	Input       *ops.Dataset `is:"geometry"`
	Like        *ops.Raster  `or:"" doc:"A raster whose grid to take, in place of cell_size."`
	CellSize    ops.Distance `or:"" is:"positive" doc:"By default, a round size that gives some 500 to 1,000 cells across."`
	MaxDistance ops.Distance `or:"" is:"positive" doc:"Cells farther away are nodata. Without like, the grid reaches this far around the input."`
	Field       ops.Field    `or:"" doc:"Also saves the nearest feature's value of this, as NAME_nearest."`
}

func distanceRaster(r *ops.Run, p *distanceRasterParams) (ops.Output, error) {
	grid, err := gridAround(r, p.Input, p.Like, p.CellSize, p.MaxDistance)
	if err != nil {
		return nil, err
	}
	sources, rows, err := readSources(r, p.Input, grid)
	if err != nil {
		return nil, err
	}
	_, shapes, err := featuresOnGrid(r, p.Input, grid)
	if err != nil {
		return nil, err
	}
	var polygons []geom.Geometry
	var numbers []float64
	for i, shape := range shapes {
		if polygon := shape.Only(geom.Polygon); !polygon.IsEmpty() {
			polygons, numbers = append(polygons, polygon), append(numbers, float64(i))
		}
	}
	inside := raster.Burn(grid, raster.Band{Type: raster.Int32}, polygons, numbers, false)
	reach := cmp.Or(float64(p.MaxDistance), math.Inf(1))
	if p.Field.IsSet() {
		band, values, err := burnValues(r, p.Input, p.Field)
		if err != nil {
			return nil, err
		}
		nearest := sources.Measure(band, inside, func(feature int, metres float64) float64 {
			if value, isKnown := values[rows[feature]]; isKnown && metres <= reach {
				return value
			}
			return math.NaN()
		})
		r.ExtraOutputs["nearest"] = ops.NewRasterOutput(nearest)
	}
	band := raster.Band{Type: raster.Float32, Description: "distance", Unit: "m"}
	return ops.NewRasterOutput(sources.Measure(band, inside, func(_ int, metres float64) float64 {
		if metres > reach {
			return math.NaN()
		}
		return metres
	})), nil
}

// readSources measures on the grid only if that is true to scale out to the farthest feature. It gives each one's row.
func readSources(r *ops.Run, d *ops.Dataset, grid raster.Grid) (*raster.Sources, []int64, error) {
	system, err := d.RequireCRS()
	if err != nil {
		return nil, nil, err
	}
	if system.IsLocal() != grid.CRS.IsLocal() {
		return nil, nil, r.Refuse(
			"Check both with describe_data.",
			"Only one of %s and the grid has a place on the earth.",
			d.Name,
		)
	}
	if d.RowsWithGeometry() == 0 {
		return nil, nil, r.Refuse("Check it with describe_data.", "%s has no geometry to measure from.", d.Name)
	}
	// An edge of a kilometre is straight in any CRS, to within centimetres.
	short, err := r.Materialize("SELECT ST_Force2D(ST_Segmentize(geom, 1000)) AS geom FROM %s ORDER BY __row", d)
	if err != nil {
		return nil, nil, err
	}
	features, err := r.LoadFeatures(short)
	if err != nil {
		return nil, nil, err
	}
	ground, all := grid.Ground(), geom.Geometry{Kind: geom.Collection, Parts: features.Geometries()}
	moved, err := system.Transform(all, grid.CRS)
	ground.Flat = ground.Flat && err == nil && grid.CRS.TrueOver(moved.Bounds().Union(grid.Bounds()))
	if !ground.Flat {
		if moved, err = system.Transform(all, grid.CRS.LonLat); err != nil {
			return nil, nil, err
		}
		r.Note(note.Measure, "Distances are in metres over the earth's surface.")
	}
	return raster.NewSources(ground, moved.Parts), features.Rows, nil
}

func init() {
	ops.Define(Terrain, costDistance, ops.Operation{
		Name:   "cost_distance",
		Order:  9,
		ArcGIS: "Cost Distance, Cost Path",
		QGIS:   "r.cost, Least Cost Path",
		Summary: "Give each cell the least cost of reaching a source across a raster, moving to the eight neighbours. " +
			"With destinations it also saves their cheapest paths. The sum of two such rasters is a corridor.",
		Chinese: "成本距离：计算每个像元穿越成本栅格到达最近源的最小累积成本，并可生成最小成本路径。",
		Words:   "least-cost path; accumulated friction or resistance surface; wildlife corridor; cross-country; 阻力面 累积阻力 生态廊道 耗费距离",
		Example: `{"cost": "dem", "sources": "clinics"}`,
	})
}

type costDistanceParams struct {
	Cost         *ops.Raster  `doc:"The cost of each metre. Nodata cannot be crossed."`
	Sources      *ops.Dataset `is:"geometry" doc:"Every cell that they touch has a cost of 0."`
	Destinations *ops.Dataset `or:"" is:"points" doc:"Their paths are saved as NAME_paths, with their fields and cost."`
	MaxCost      float64      `or:"" range:"0 1e300" doc:"Cells that cost more are nodata."`
}

func costDistance(r *ops.Run, p *costDistanceParams) (ops.Output, error) {
	cost, err := r.Band(p.Cost, "")
	if err != nil {
		return nil, err
	}
	if err := noteCellMeasure(r, cost); err != nil {
		return nil, err
	}
	_, shapes, err := featuresOnGrid(r, p.Sources, cost.Grid)
	if err != nil {
		return nil, err
	}
	marks := raster.Burn(cost.Grid, raster.Band{Type: raster.Byte}, shapes, make([]float64, len(shapes)), true)
	travel, err := raster.Spread(cost.Raster, marks, cmp.Or(p.MaxCost, math.MaxFloat64))
	if err != nil {
		return nil, err
	}
	if travel.Sources == 0 {
		return nil, r.Refuse(
			describeMiss(cost, p.Sources),
			"No source lies on a cell of %s that has a cost.",
			cost.Name,
		)
	}
	r.Values["source_cells"] = travel.Sources
	r.Note(note.Measure, "A step costs its metres times the mean of its two cells. "+
		"Steps go in eight directions, so on even ground a cost is up to 8 %% over that of a straight line.")
	if p.Destinations != nil {
		paths, err := cheapestPaths(r, travel, cost.Grid, p.Destinations)
		if err != nil {
			return nil, err
		}
		r.ExtraOutputs["paths"] = paths
	}
	return ops.NewRasterOutput(travel.Totals(raster.Band{Type: raster.Float32, Description: "cost"})), nil
}

func cheapestPaths(
	r *ops.Run,
	travel *raster.Travel,
	grid raster.Grid,
	destinations *ops.Dataset,
) (*ops.Dataset, error) {
	numbers, positions, err := pointsOnGrid(r, destinations, grid)
	if err != nil {
		return nil, err
	}
	var rows []layer.Row
	for i, position := range positions {
		if xy, total := travel.PathFrom(position); xy != nil {
			rows = append(rows, layer.Row{Values: []any{numbers[i], total}, WKB: geom.NewLine(xy...).WKB()})
		}
	}
	if lost := destinations.Rows - int64(len(rows)); lost > 0 {
		r.Note(note.Disconnected, "%s {has|have} no path: off the raster, cut off by nodata, or beyond max_cost.",
			ops.Plural(lost, "destination"))
	}
	paths, err := r.FromRows(ops.DeclareFields("n BIGINT", "cost DOUBLE"), ops.Definition(grid.CRS), rows)
	if err != nil {
		return nil, err
	}
	columns := r.SelectList(destinations.SelectFields("a"), ops.Computed("cost", "t.cost"), ops.Geom("t.geom"))
	return r.Materialize(
		"SELECT %s FROM %s a JOIN %s t ON t.n = a.__row ORDER BY a.__row",
		columns,
		destinations,
		paths,
	)
}
