package ops

import (
	"github.com/alidade-gis/alidade/internal/base/note"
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
	// Where overlaps are common, as among buffers, the first few rows show one.
	if d.Rows > 20_000 {
		found, err := r.noteWorstOverlap(d, "__row < 4000 AND "+condition, consequence)
		if found || err != nil {
			return err
		}
	}
	vertices, err := r.countVertices(d, condition)
	if err != nil {
		return err
	}
	if vertices > MaxVertices/2 {
		r.Note(note.Overlap, "%s is too large to check for overlaps. If it has any, %s", d.Name, consequence)
		return nil
	}
	_, err = r.noteWorstOverlap(d, condition, consequence)
	return err
}

func (r *Run) noteWorstOverlap(d *Dataset, condition, consequence string) (found bool, err error) {
	features, err := r.loadFeaturesWhere(d, condition)
	if err != nil {
		return false, err
	}
	var worst float64
	var first, second, seen int
	err = r.VisitOverlaps(d, features, func(a, b int, shared *spatial.Value) bool {
		if share := spatial.OverlapShare(shared, features.Values[a], features.Values[b]); share > worst {
			worst = share
			first, second = a, b
		}
		seen++
		return worst < 0.01 && seen < 20_000
	})
	if err != nil || worst <= spatial.LeastOverlap {
		return false, err
	}
	r.Note(note.Overlap,
		"Polygons of %s overlap (rows %d and %d share %.3g %% of the smaller), so %s",
		d.Name, features.Rows[first]+1, features.Rows[second]+1, 100*worst, consequence)
	return true, nil
}
