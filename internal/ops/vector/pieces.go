package vector

import (
	"fmt"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/ops"
)

// lowerDimension asks for pieces of the lower dimension of the two features that they come from.
const lowerDimension = -1

// overlayParts is a set of the parts of an overlay.
type overlayParts int

const (
	inBoth overlayParts = 1 << iota
	inFirstOnly
	inSecondOnly
)

// buildIndex readies a dataset for op_pieces and op_cut in the next statement, and gives the number that they take.
// With an index, a county's outline is not copied into the row of every parcel.
func buildIndex(r *ops.Run, d *ops.Dataset) (int, error) { return r.Catalog.Engine.Index(d.Dataset) }

// piecesSQL is a query of what each row a of one dataset shares with each row b of another. The smaller one is
// indexed, and the larger one is read in parallel.
func piecesSQL(r *ops.Run, a, b *ops.Dataset, dimension int) (string, error) {
	if a.Rows >= b.Rows {
		indexed, err := buildIndex(r, b)
		return fmt.Sprintf(`
			SELECT a, p.path[1] AS b, p.geom
			FROM (SELECT __row AS a, op_pieces(geom, %d, %d, false) AS p FROM %s)`,
			indexed, dimension, a), err
	}
	indexed, err := buildIndex(r, a)
	return fmt.Sprintf(`
		SELECT p.path[1] AS a, b, p.geom
		FROM (SELECT __row AS b, op_pieces(geom, %d, %d, true) AS p FROM %s)`,
		indexed, dimension, b), err
}

// differenceSQL is a query of the part of each row n of d that no polygon of mask covers. Rows without geometry stay.
func differenceSQL(r *ops.Run, d, mask *ops.Dataset) (string, error) {
	indexed, err := buildIndex(r, mask)
	return fmt.Sprintf(`
		SELECT __row AS n, op_cut(geom, %d, false) AS geom FROM %s WHERE NOT ST_IsEmpty(geom)
		UNION ALL
		SELECT __row, geom FROM %[2]s WHERE coalesce(ST_IsEmpty(geom), true)`,
		indexed, d), err
}

// isAmong is a condition for the rows that a column of the pieces names.
func isAmong(side string, pieces *ops.Dataset) string {
	return fmt.Sprintf("__row IN (SELECT %s FROM %s)", side, pieces)
}

// overlay cuts two datasets into the chosen parts, each with the fields of the rows that it comes from.
func overlay(r *ops.Run, a, b *ops.Dataset, parts overlayParts, dimension int) (*ops.Dataset, error) {
	pieces, err := cutPieces(r, a, b, parts, dimension)
	if err != nil {
		return nil, err
	}
	err = r.NoteOverlapsWhere(b, isAmong("b", pieces),
		"what lies under several of them is in the result once for each, and totals count it again. "+
			"Dissolve them first, or use clip or erase.")
	if err != nil {
		return nil, err
	}
	if a != b {
		err = r.NoteOverlapsWhere(a, isAmong("a", pieces),
			"the pieces overlap too, and a total of their areas counts that ground again. Dissolve them first.")
		if err != nil {
			return nil, err
		}
	}
	if err := noteSharedBorders(r, pieces, a, b); err != nil {
		return nil, err
	}
	result, err := r.Materialize(`
		SELECT %s
		FROM %s p
		LEFT JOIN %s a ON a.__row = p.a
		LEFT JOIN %s b ON b.__row = p.b
		ORDER BY p.a, p.b`,
		r.SelectList(a.SelectFields("a"), b.SelectFields("b"), ops.PieceOf("p.geom", "a", "b")), pieces, a, b)
	if err != nil {
		return nil, err
	}
	return result, notePieces(r, result, a, b)
}

// cutPieces gives the columns a, b and geom. a or b is NULL for a piece that lies outside that dataset.
func cutPieces(r *ops.Run, a, b *ops.Dataset, parts overlayParts, dimension int) (*ops.Dataset, error) {
	selects := []string{"SELECT NULL::BIGINT AS a, NULL::BIGINT AS b, NULL::GEOMETRY AS geom WHERE false"}
	if parts&inBoth != 0 {
		shared, err := piecesSQL(r, a, b, dimension)
		if err != nil {
			return nil, err
		}
		selects = append(selects, shared)
	}
	if parts&inFirstOnly != 0 {
		outside, err := differenceSQL(r, a, b)
		if err != nil {
			return nil, err
		}
		selects = append(selects, fmt.Sprintf("SELECT n, NULL, geom FROM (%s)", outside))
	}
	if parts&inSecondOnly != 0 {
		geometry, err := inCRSOf(r, a, b, "geom")
		if err != nil {
			return nil, err
		}
		outside, err := differenceSQL(r, b, a)
		if err != nil {
			return nil, err
		}
		selects = append(selects, fmt.Sprintf("SELECT NULL, n, %s FROM (%s)", geometry, outside))
	}
	return r.Materialize("%s", strings.Join(selects, " UNION ALL "))
}

// noteSharedBorders warns of points and lines that lie on the border between two polygons, and so are a piece of both.
func noteSharedBorders(r *ops.Run, pieces, a, b *ops.Dataset) error {
	if a.Has(ops.Polygons) == b.Has(ops.Polygons) || r.Notes.Has(note.Overlap) {
		return nil
	}
	cut := a
	feature, zone := "a", "b"
	if a.Has(ops.Polygons) {
		cut = b
		feature, zone = zone, feature
	}
	repeated, err := r.Count(`(
		SELECT DISTINCT p.%[1]s
		FROM %[2]s p JOIN %[2]s q ON p.%[1]s = q.%[1]s AND p.%[3]s < q.%[3]s
		WHERE CASE WHEN ST_Intersects(p.geom, q.geom)
			THEN ST_Relate(p.geom, q.geom)[1] = ST_Dimension(p.geom)::VARCHAR END)`,
		feature, pieces, zone)
	if err != nil {
		return err
	}
	if repeated > 0 {
		r.Note(note.OnBoundary,
			"%s of %s {lies|lie} on a border that two polygons share, and {is|are} in the result for both. "+
				"clip and count_points take it once.",
			ops.Plural(repeated, "row"), cut.Name)
	}
	return nil
}

// notePieces warns of slivers, which only swell a count, and that a cut feature's amounts are still those of the whole.
func notePieces(r *ops.Run, result *ops.Dataset, cut ...*ops.Dataset) error {
	if result.Has(ops.Polygons) && result.CRS() != nil {
		// Twice the area over the perimeter is the width of a thin strip.
		slivers, err := r.Count(
			"%s WHERE CASE WHEN ST_Area(geom) < 1000 THEN 2 * ST_Area(geom) < 0.1 * ST_Perimeter(geom) END",
			result)
		if err != nil {
			return err
		}
		if slivers > 0 {
			r.Note(note.Slivers,
				"%s {is|are} under 10 cm wide, as where two versions of one border differ. "+
					"Leave {it|them} out before counting rows.",
				ops.Plural(slivers, "piece"))
		}
	}
	var fields []ops.Field
	for _, d := range cut {
		if !d.HasOnly(ops.Points) {
			fields = append(fields, ops.Amounts(d.Attributes())...)
		}
	}
	if len(fields) > 0 && result.Rows > 0 {
		r.Note(note.Undivided,
			"Each piece keeps the values of its whole feature (%s). "+
				"Do not add up amounts such as stored areas or people: "+
				"measure the pieces with add_geometry_attributes, or share amounts out with apportion.",
			ops.ShortList(ops.Names(fields)))
	}
	return nil
}
