package ops

import (
	"fmt"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// VisitOverlaps visits each pair of a dataset's polygons that share more than a hairline.
func (r *Run) VisitOverlaps(d *Dataset, features Features, visit spatial.OverlapVisitor) error {
	return r.Evaluate(func(e *spatial.Evaluator) error {
		return e.VisitOverlaps(features.Values, d.ToCRSUnits(spatial.Hairline), visit)
	})
}

// NoteOverlaps warns if the polygons of a dataset overlap. consequence ends the note's sentence.
func (r *Run) NoteOverlaps(d *Dataset, consequence string) error {
	return r.NoteOverlapsWhere(d, "true", consequence)
}

// NoteOverlapsWhere is NoteOverlaps among the rows that pass a condition.
func (r *Run) NoteOverlapsWhere(d *Dataset, condition, consequence string) error {
	if !d.Has(Polygons) || d.Rows < 2 {
		return nil
	}
	checks := r.Catalog.Checks()
	checks.OnOverlap = consequence
	// The checks look at the rows that a sum would take. The sum itself is not wanted.
	sql := fmt.Sprintf("SELECT sum(ST_Area(geom)) FROM %s WHERE %s LIMIT 0", d, condition)
	statement, err := r.prepareChecked(sql, false, checks)
	if err != nil {
		return err
	}
	defer r.finish(statement)
	return statement.Each(func(duckdb.Chunk) error { return nil })
}
