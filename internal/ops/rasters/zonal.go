package rasters

import (
	"math"
	"runtime/debug"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/geo/raster"
	"github.com/alidade-gis/alidade/internal/ops"
)

const maxClassRows = 5_000_000

func init() {
	ops.Define(Analysis, zonalStatistics, ops.Operation{
		Name:   "zonal_statistics",
		Order:  1,
		ArcGIS: "Zonal Statistics as Table, Tabulate Area, Zonal Histogram",
		QGIS:   "Zonal statistics, Zonal histogram",
		Summary: "Sum up a raster within each polygon, by the exact share of each cell: count, sum, mean, min, " +
			"max and std, or the area of each class.",
		Chinese: "分区统计：按像元被覆盖的精确比例，统计每个面内栅格的总和、均值、极值，或各类别的面积。",
		Words: "average elevation, slope, rainfall, temperature or NDVI in each district; total population of a " +
			"grid per county; land cover pixels by region; highest and lowest cell; mean around each point, " +
			"after buffer; 栅格 像元 区域统计 面积制表 平均高程 平均坡度 最高海拔 人口栅格 各地类面积",
		Example: `{"raster": "dem", "zones": "townships"}`,
	})
}

type zonalStatisticsParams struct {
	Raster     *ops.Raster
	Zones      *ops.Dataset `is:"polygons"`
	Band       string       `or:"" doc:"Its number from 1, or its name."`
	Statistics string       `or:"auto" one_of:"auto basic ranks classes" doc:"ranks adds median, majority, minority and variety. classes gives a row for each value in each zone, with its area. auto is classes for a raster that names or colours them, and else basic."`
}

func zonalStatistics(r *ops.Run, p *zonalStatisticsParams) (ops.Output, error) {
	c, err := r.Band(p.Raster, p.Band)
	if err != nil {
		return nil, err
	}
	if err := noteCellMeasure(r, c); err != nil {
		return nil, err
	}
	if err := noteCollar(r, c); err != nil {
		return nil, err
	}
	if err := r.NoteOverlaps(p.Zones, "the cells there count for each of them."); err != nil {
		return nil, err
	}
	debug.FreeOSMemory()
	z := &zonalTable{
		band:      c.Bands[0],
		byClass:   p.Statistics == "classes" || p.Statistics == "auto" && hasClassBand(c),
		withRanks: p.Statistics == "ranks",
	}
	totals, err := z.compute(r, c, p.Zones)
	if err != nil {
		return nil, err
	}
	covered, err := r.Materialize(`
		SELECT a.__row AS zone,
			least(1, round(CASE
				WHEN t.covered IS NULL THEN 0
				WHEN t.part IS NULL THEN t.covered / ST_Area(a.geom)
				ELSE t.part END, 3)) AS coverage
		FROM %s a LEFT JOIN (SELECT DISTINCT zone, covered, part FROM %s) t ON t.zone = a.__row`,
		p.Zones, totals)
	if err != nil {
		return nil, err
	}
	if err := noteCoverage(r, c, p.Zones, covered, totals); err != nil {
		return nil, err
	}
	if z.band.IsDirection() && !z.byClass {
		r.Note(note.Advisory,
			"Directions have no sum or mean, since 1° and 359° are both north. "+
				"Put them in classes with reclassify, and sum that up.")
	} else if z.weightingMatters && !hasClassBand(c) {
		r.Note(note.Measure,
			"mean counts every cell alike, although they differ in size within a zone. "+
				"For an average over the ground, use area_weighted_mean.")
	}
	zone := p.Zones.SelectAll("a")
	order := "a.__row"
	if z.byClass {
		zone = p.Zones.SelectFields("a")
		order += ", t.value"
	}
	columns := r.SelectList(zone, ops.ComputedFrom("t", z.meaningfulFields()), ops.Computed("coverage", "c.coverage"))
	return r.Materialize(`
		SELECT %s
		FROM %s a
		JOIN %s c ON c.zone = a.__row
		LEFT JOIN %s t ON t.zone = a.__row
		ORDER BY %s`,
		columns, p.Zones, covered, totals, order)
}

// zonalTable has a row for each zone with data, or for each class in each zone.
type zonalTable struct {
	band               raster.Band
	byClass, withRanks bool

	rows []layer.Row
	// weightingMatters says that in some zone the mean by area differs from the mean of the cells.
	weightingMatters bool
}

// compute stores the table. Before the statistics come the zone's row, the area that has data, and the share of the
// zone that this is, where that is known.
func (z *zonalTable) compute(r *ops.Run, c *ops.Raster, zones *ops.Dataset) (*ops.Dataset, error) {
	zoneRows, shapes, err := featuresOnGrid(r, zones, c.Grid)
	if err != nil {
		return nil, err
	}
	err = r.Catalog.Work.Zonal(c.Raster, shapes, z.byClass || z.withRanks, func(zone int, s *raster.Summary) {
		if s.Count == 0 || len(z.rows) > maxClassRows {
			return
		}
		// A zone that lies within the grid need not be measured again.
		var share any
		if raster.BoxOf(c.Whole()).Covers(shapes[zone].Bounds()) {
			share = s.Count / shapes[zone].Area()
		}
		z.add([]any{zoneRows[zone], s.Area, share}, s)
	})
	if err != nil {
		return nil, err
	}
	if len(z.rows) > maxClassRows {
		return nil, fault.New(fault.Limit, "The table would have more than %d rows.", maxClassRows).
			WithHint("Put the values in classes with reclassify first.")
	}
	return r.FromRows(append(ops.DeclareFields("zone BIGINT", "covered DOUBLE", "part DOUBLE"), z.statisticFields()...),
		nil, z.rows)
}

func (z *zonalTable) add(zone []any, s *raster.Summary) {
	if z.byClass {
		for _, v := range s.Sorted() {
			class := s.Values[v]
			values := slices.Concat(zone, classValues(z.band, v), []any{class.Count, class.Area, class.Area / s.Area})
			z.rows = append(z.rows, layer.Row{Values: values})
		}
		return
	}
	if math.Abs(s.MeanByArea()-s.Mean()) > 0.002*max(math.Abs(s.Mean()), s.Deviation()) {
		z.weightingMatters = true
	}
	least, most := cellValue(z.band, s.Min), cellValue(z.band, s.Max)
	values := slices.Concat(zone, []any{s.Count, s.Sum(), s.Mean(), least, most, s.Deviation(), s.MeanByArea()})
	if s.Values != nil {
		median, majority, minority := s.Ranks()
		values = append(values,
			z.band.Shortest(median), cellValue(z.band, majority), cellValue(z.band, minority), int64(len(s.Values)))
	}
	z.rows = append(z.rows, layer.Row{Values: values})
}

func (z *zonalTable) statisticFields() []layer.Field {
	if z.byClass {
		return append(classFields(z.band), ops.DeclareFields("count DOUBLE", "area_m2 DOUBLE", "share DOUBLE")...)
	}
	fields := slices.Concat(
		ops.DeclareFields("count DOUBLE", "sum DOUBLE", "mean DOUBLE"),
		valueField(z.band, "min"),
		valueField(z.band, "max"),
		ops.DeclareFields("std DOUBLE", "area_weighted_mean DOUBLE"),
	)
	if !z.withRanks {
		return fields
	}
	return slices.Concat(
		fields,
		ops.DeclareFields("median DOUBLE"),
		valueField(z.band, "majority"),
		valueField(z.band, "minority"),
		ops.DeclareFields("variety BIGINT"),
	)
}

// meaningfulFields leaves out arithmetic on classes and directions, and a weighted mean that adds nothing.
func (z *zonalTable) meaningfulFields() []layer.Field {
	var dropped []string
	if z.band.Classes != nil || z.band.IsDirection() {
		dropped = []string{"sum", "mean", "std", "area_weighted_mean", "median"}
	} else if !z.weightingMatters {
		dropped = []string{"area_weighted_mean"}
	}
	return slices.DeleteFunc(z.statisticFields(), func(f layer.Field) bool { return slices.Contains(dropped, f.Name) })
}

func noteCoverage(r *ops.Run, c *ops.Raster, zones, covered, totals *ops.Dataset) error {
	withData, err := r.Count("(SELECT DISTINCT zone FROM %s)", totals)
	if err != nil {
		return err
	}
	if withData == 0 && zones.Rows > 0 {
		r.Note(note.Unmatched, "No zone has any cell with data, so every figure is NULL. %s", describeMiss(c, zones))
	} else if missed := zones.Rows - withData; missed > 0 {
		r.Note(note.Unmatched,
			"%s {has|have} no cell with data, and so NULL for every figure.",
			ops.Plural(missed, "zone"))
	}
	partly, err := r.Count("%s WHERE coverage < 0.99 AND zone IN (SELECT zone FROM %s)", covered, totals)
	if err != nil {
		return err
	}
	if partly > 0 {
		r.Note(note.NoData,
			"%s {is|are} partly outside the raster or on nodata, and the figures are for the rest. "+
				"coverage gives that share.",
			ops.Plural(partly, "zone"))
	}
	return nil
}
