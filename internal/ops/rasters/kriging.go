package rasters

import (
	"cmp"
	"encoding/json"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/raster"
	"github.com/alidade-gis/alidade/internal/ops"
)

// maxKrigingNeighbours bounds the equations that each cell solves.
const maxKrigingNeighbours = 200

// krige gives the estimates and how far they miss, and saves their variance.
func krige(
	r *ops.Run, samples *raster.Scatter, band raster.Band, given ops.Object, how raster.Weighting,
) (*raster.Raster, float64, error) {
	if how.Neighbours > maxKrigingNeighbours {
		return nil, 0, r.Refuse("Farther points get almost no weight.",
			"Kriging takes at most %d neighbours.", maxKrigingNeighbours)
	}
	variogram, err := readVariogram(r, given)
	if err != nil {
		return nil, 0, err
	}
	if variogram.Range == 0 {
		fitted, ok := samples.FitVariogram(variogram.Model)
		if !ok {
			return nil, 0, r.Refuse("Give variogram with its partial_sill and range, or use idw.",
				"No variogram can be fitted: the points are too few, or their values all alike.")
		}
		variogram = fitted
		r.Note(note.Measure, "A %s variogram was fitted. Values are related up to %s m apart, "+
			"and %.0f %% of their variance is noise from point to point.", fitted.Model, ops.FormatNumber(fitted.Range),
			100*fitted.Nugget/(fitted.Nugget+fitted.PartialSill))
	}
	r.Values["variogram"] = variogram
	r.Note(note.Measure, "Ordinary kriging from the %d nearest points. It assumes no trend, and no favoured direction.",
		how.Neighbours)
	variance := samples.Kriged(raster.Band{Type: raster.Float32, Description: "variance"}, variogram, how, true)
	r.ExtraOutputs["variance"] = ops.NewRasterOutput(variance)
	return samples.Kriged(band, variogram, how, false), samples.KrigingError(variogram, how), nil
}

// readVariogram gives one without a range if it is to be fitted.
func readVariogram(r *ops.Run, given ops.Object) (v raster.Variogram, err error) {
	members := map[string]any{"model": &v.Model, "partial_sill": &v.PartialSill, "range": &v.Range, "nugget": &v.Nugget}
	const hint = "Give model alone to have it fitted: spherical, exponential or gaussian. " +
		"Or add partial_sill, range in metres, and any nugget."
	hasNumbers := false
	for _, member := range given {
		if members[member.Name] == nil || json.Unmarshal(member.Value, members[member.Name]) != nil {
			return v, r.Refuse(hint, "The variogram's %.40s cannot be read.", member.Name)
		}
		hasNumbers = hasNumbers || member.Name != "model"
	}
	v.Model = cmp.Or(v.Model, "spherical")
	if raster.VariogramModels[v.Model] == nil || hasNumbers && (v.PartialSill <= 0 || v.Range <= 0 || v.Nugget < 0) {
		return v, r.Refuse(hint, "The variogram has an unknown model, or lacks a positive partial_sill and range.")
	}
	return v, nil
}
