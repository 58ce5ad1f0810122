package ops

import (
	"fmt"
	"math"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/coverage"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// MaxVertices bounds the geometry that an operation holds in memory at once, with its edges.
const MaxVertices = 20_000_000

// Features is geometry in memory: valid, not empty, and in the order of its rows.
type Features struct {
	// Rows has the __row of each of Values.
	Rows   []int64
	Values []*spatial.Value
}

// LoadFeatures loads the geometry of a dataset.
func (r *Run) LoadFeatures(d *Dataset) (Features, error) {
	if vertices := d.Geometry().Vertices; vertices > MaxVertices {
		return Features{}, fault.New(fault.Limit,
			"%s has %d vertices, and %s takes at most %d.",
			d.Name, vertices, r.Operation.Name, MaxVertices).
			WithHint("Work on one region at a time: select it first.")
	}
	var features Features
	sql := fmt.Sprintf("SELECT __row, geom FROM %s ORDER BY __row", d)
	err := r.ForEach(sql, func(row []any) error {
		encoded, ok := row[1].(duckdb.GeometryValue)
		if !ok {
			return nil
		}
		v, err := spatial.Decode(encoded)
		if err != nil {
			return err
		}
		if !v.IsEmpty() {
			features.Rows = append(features.Rows, row[0].(int64))
			features.Values = append(features.Values, v)
		}
		return nil
	})
	if err != nil {
		return Features{}, err
	}
	err = r.Evaluate(func(e *spatial.Evaluator) error {
		for i, v := range features.Values {
			valid, err := e.MakeValid(v)
			if err != nil {
				return err
			}
			features.Values[i] = valid
		}
		return nil
	})
	return features, err
}

// Geometries gives the features as plain values.
func (f Features) Geometries() []geom.Geometry {
	shapes := make([]geom.Geometry, len(f.Values))
	for i, v := range f.Values {
		shapes[i] = v.Geometry
	}
	return shapes
}

// Evaluate calculates with geometry outside SQL, and keeps the engine's notes.
func (r *Run) Evaluate(work func(*spatial.Evaluator) error) error {
	notes, err := r.Catalog.Engine.Evaluate(work)
	if err != nil {
		return err
	}
	r.keepNotes(notes)
	return nil
}

// NoteTransform says what the engine would of a transformation that is made outside it. Its only error is for a
// transformation that a CRS rules out: coordinates that fail are left to the transformation itself.
func (r *Run) NoteTransform(from *crs.CRS, bounds geom.Box, to *crs.CRS) error {
	return r.Evaluate(func(e *spatial.Evaluator) error {
		centre := spatial.New(geom.NewPoint(bounds.Centre()), spatial.Frame{CRS: from})
		if _, err := e.Into(centre, to); fault.Is(err, fault.CRSMissing) {
			return err
		}
		return nil
	})
}

// SinglePoint gives the one point of a feature of a dataset, and false if it has none.
func (r *Run) SinglePoint(d *Dataset, g geom.Geometry) ([2]float64, bool, error) {
	switch parts := g.Simple(); len(parts) {
	case 0:
		return [2]float64{}, false, nil
	case 1:
		return [2]float64(parts[0].Coords), true, nil
	}
	return [2]float64{}, false, r.Refuse(
		"Split them with multipart_to_singlepart.",
		"Some rows of %s have several points.",
		d.Name)
}

// Extent is the box around a dataset in its CRS. In lon/lat across the antimeridian it runs on past 180.
func (r *Run) Extent(d *Dataset) (geom.Box, error) {
	if !d.CRS().IsLonLat() {
		return d.Bounds(), nil
	}
	return r.LonLatExtent(d)
}

// LonLatExtent is the box around a dataset in the lon/lat of its CRS. Across the antimeridian it runs on past 180.
func (r *Run) LonLatExtent(d *Dataset) (geom.Box, error) {
	return r.Catalog.Engine.LonLatExtent(&d.Dataset)
}

// Scale gives the size in metres of a unit of the coordinates, by the measuring rule. Without a CRS it is 1.
func (d *Dataset) Scale() coverage.Scale {
	if d.system != nil && !d.system.TrueOver(d.Bounds()) {
		return func(box geom.Box) (x, y float64) {
			_, most := d.system.UnitSize(box)
			return most[0], most[1]
		}
	}
	size := 1.0
	if d.system != nil {
		size = d.system.MetresPerUnit
	}
	return func(geom.Box) (x, y float64) { return size, size }
}

// ToCRSUnits gives a length in the dataset's coordinates that is nowhere more than metres on the ground.
func (d *Dataset) ToCRSUnits(metres float64) float64 {
	if d.Bounds().IsEmpty() {
		return metres
	}
	return metres / math.Max(d.Scale()(d.Bounds()))
}
