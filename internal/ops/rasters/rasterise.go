package rasters

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/geo/raster"
	"github.com/alidade-gis/alidade/internal/ops"
)

func init() {
	ops.Define(Analysis, polygonToRaster, ops.Operation{
		Name:   "polygon_to_raster",
		Order:  12,
		ArcGIS: "Polygon to Raster, Feature to Raster",
		QGIS:   "Rasterize (vector to raster)",
		Summary: "Paint polygons, lines or points into cells, with a field's value. Text becomes named classes. " +
			"Where features share a cell the later row wins, or points are added up.",
		Chinese: "面转栅格：按字段值把面、线或点转为栅格；文本字段转为带名称的类别。",
		Words:   "rasterise or burn vector features into a grid of pixels or a GeoTIFF; 栅格化 矢量转栅格 要素转栅格",
		Example: `{"input": "parcels", "field": "land_use", "cell_size": 30}`,
	})
}

type polygonToRasterParams struct {
	Input      *ops.Dataset `is:"geometry"`
	Field      ops.Field    `or:"" doc:"By default every feature gives 1."`
	CellSize   ops.Distance `or:"" is:"positive" doc:"By default, a round size that gives some 500 to 1,000 cells across."`
	Like       *ops.Raster  `or:"" doc:"A raster whose grid to take, in place of cell_size."`
	AllTouched bool         `or:"false" doc:"Paint every cell that a feature meets, and not only those whose centres it holds."`
	Overlap    string       `or:"last" one_of:"last sum mean min max" doc:"For points that share a cell. sum keeps totals, and without a field counts the points."`
	Background *float64     `or:"" doc:"For the other cells; by default nodata."`
}

func polygonToRaster(r *ops.Run, p *polygonToRasterParams) (ops.Output, error) {
	grid, err := gridAround(r, p.Input, p.Like, p.CellSize, 0)
	if err != nil {
		return nil, err
	}
	band, byRow, err := burnValues(r, p.Input, p.Field)
	if err != nil {
		return nil, err
	}
	rows, all, err := featuresOnGrid(r, p.Input, grid)
	if err != nil {
		return nil, err
	}
	var shapes []geom.Geometry
	var values []float64
	small := 0
	for i, g := range all {
		v, ok := byRow[rows[i]]
		if !ok {
			continue
		}
		shapes = append(shapes, g)
		values = append(values, v)
		if g.Dimension() == ops.Polygons && g.Area() < 1 {
			small++
		}
	}
	if unpainted := len(all) - len(shapes); unpainted > 0 {
		r.Note(note.Unmatched,
			"%s {has|have} no %s, and {was|were} not painted.",
			ops.Plural(unpainted, "row"), p.Field.Name)
	}
	if small > 0 && !p.AllTouched {
		r.Note(note.Lossy,
			"%s {is|are} smaller than a cell, and may be missing. Smaller cells or all_touched keep them.",
			ops.Plural(small, "polygon"))
	}
	if p.Field.IsSet() && band.Classes == nil && layer.IsAmount(p.Field.Field) && p.Input.Has(ops.Polygons) {
		r.Note(note.Undivided, "Every cell of a polygon has its whole %s, so a sum of cells is no total.", p.Field.Name)
	}
	if p.Overlap != "last" && (!p.Input.HasOnly(ops.Points) || band.Classes != nil) {
		return nil, r.Refuse(
			"Share out polygons with square_grid and apportion, or make points with feature_to_point.",
			"overlap is for the numbers of points only.")
	}
	if p.Input.HasOnly(ops.Points) {
		var merged int
		shapes, values, merged = binPoints(shapes, values, p.Overlap)
		if merged > 0 && p.Overlap == "last" && p.Field.IsSet() {
			r.Note(note.Overlap,
				"%s {was|were} painted over by a later one in the same cell, so a sum of cells is no total. "+
					"overlap: sum adds them up.",
				ops.Plural(merged, "point"))
		}
	}
	if p.Overlap == "mean" {
		band.Type = raster.Float64
	} else if p.Field.IsSet() {
		if err := r.NoteOverlaps(p.Input, "the later row's value was painted there."); err != nil {
			return nil, err
		}
	}
	result := raster.Burn(grid, band, shapes, values, p.AllTouched)
	if p.Background != nil {
		result = fillNoData(result, *p.Background)
	}
	r.WhyEmpty = "The features hold the centre of no cell. Give smaller cells, or all_touched."
	return ops.NewRasterOutput(result), nil
}

func fillNoData(in *raster.Raster, fill float64) *raster.Raster {
	return in.Map(in.Bands, func(_ raster.Window, values []float64) error {
		for i, v := range values {
			if math.IsNaN(v) {
				values[i] = fill
			}
		}
		return nil
	})
}

// binPoints leaves one point in each cell, with what a rule makes of the values there. merged counts the points that
// found their cell taken.
func binPoints(
	shapes []geom.Geometry, values []float64, rule string,
) (centres []geom.Geometry, binned []float64, merged int) {
	indexOf := map[[2]float64]int{}
	var counts []float64
	for i, g := range shapes {
		v := values[i]
		for part := range g.Paths() {
			cell := [2]float64{math.Floor(part.Coords[0]), math.Floor(part.Coords[1])}
			at, known := indexOf[cell]
			if !known {
				indexOf[cell] = len(centres)
				centres = append(centres, geom.NewPoint(cell[0]+0.5, cell[1]+0.5))
				binned = append(binned, v)
				counts = append(counts, 1)
				continue
			}
			counts[at]++
			merged++
			switch rule {
			case "last":
				binned[at] = v
			case "sum":
				binned[at] += v
			case "mean":
				binned[at] += (v - binned[at]) / counts[at]
			case "min":
				binned[at] = min(binned[at], v)
			case "max":
				binned[at] = max(binned[at], v)
			}
		}
	}
	return centres, binned, merged
}

// burnValues gives the value of each row that has one, and a band that can hold them. Without a field each has 1.
func burnValues(r *ops.Run, d *ops.Dataset, f ops.Field) (raster.Band, map[int64]float64, error) {
	if f.IsSet() && !f.IsNumeric() {
		return classCodes(r, d, f)
	}
	value := "1"
	if f.IsSet() {
		value = f.String()
	}
	band := raster.Band{Type: raster.Byte, Description: f.Name}
	byRow := map[int64]float64{}
	sql := fmt.Sprintf("SELECT __row, %s::DOUBLE FROM %s WHERE %[1]s IS NOT NULL", value, d)
	err := r.ForEach(sql, func(row []any) error {
		v := ops.ToFloat(row[1])
		byRow[row[0].(int64)] = v
		if v != math.Trunc(v) || f.Type == layer.Float {
			band.Type = raster.Float64
		} else if label := domainLabel(f, fmt.Sprint(int64(v))); label != "" {
			if band.Classes == nil {
				band.Classes = map[int64]string{}
			}
			band.Classes[int64(v)] = label
		}
		return nil
	})
	return band, byRow, err
}

// classCodes is burnValues for texts, which it numbers from 1 in their order.
func classCodes(r *ops.Run, d *ops.Dataset, f ops.Field) (raster.Band, map[int64]float64, error) {
	texts := map[int64]string{}
	codes := map[string]float64{}
	sql := fmt.Sprintf("SELECT __row, %s::VARCHAR FROM %s WHERE %[1]s IS NOT NULL", f, d)
	err := r.ForEach(sql, func(row []any) error {
		text := row[1].(string)
		texts[row[0].(int64)] = text
		codes[text] = 0
		return nil
	})
	if err != nil {
		return raster.Band{}, nil, err
	}
	if len(codes) > maxClasses {
		return raster.Band{}, nil, fault.New(fault.Limit,
			"%s has %d different texts, and at most %d become classes.",
			f.Name, len(codes), maxClasses).
			WithHint("Paint a numeric field.")
	}
	band := raster.Band{Type: raster.Byte, Description: f.Name, Classes: map[int64]string{}}
	for i, text := range slices.Sorted(maps.Keys(codes)) {
		codes[text] = float64(i + 1)
		band.Classes[int64(i+1)] = cmp.Or(domainLabel(f, text), text)
	}
	byRow := map[int64]float64{}
	for row, text := range texts {
		byRow[row] = codes[text]
	}
	return band, byRow, nil
}

// domainLabel is what a field's coded domain says of a value, or "".
func domainLabel(f ops.Field, code string) string {
	if f.Domain == nil {
		return ""
	}
	for _, coded := range f.Domain.Codes {
		if coded.Code == code {
			return coded.Label
		}
	}
	return ""
}
