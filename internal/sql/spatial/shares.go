package spatial

import "github.com/alidade-gis/alidade/internal/geo/geom"

// ShareIn is how much of a value's area or length is in a zone. For points it is their number.
func (e *Evaluator) ShareIn(v, zone *Value) (float64, error) {
	if inside, err := e.LiesInside(v, zone); inside || err != nil {
		return 1, err
	}
	piece, err := e.Shared(v, zone, v.Geometry.Dimension())
	if err != nil || piece == nil {
		return 0, err
	}
	return e.Portion(piece, v)
}

// Portion is Share for any piece. One of a lower dimension than its whole, such as the edge that two polygons have in
// common, is nothing of it.
func (e *Evaluator) Portion(piece, whole *Value) (float64, error) {
	dimension := whole.Geometry.Dimension()
	piece = OfDimension(piece, dimension, false)
	switch {
	case piece == nil || piece.IsEmpty():
		return 0, nil
	case dimension == 0:
		return float64(piece.Geometry.NumPoints()) / float64(whole.Geometry.NumPoints()), nil
	case whole.CRS == nil && dimension == 2:
		return min(1, piece.Geometry.Area()/whole.Geometry.Area()), nil
	case whole.CRS == nil:
		return min(1, piece.Geometry.SumEdges(geom.PlanarLength)/whole.Geometry.SumEdges(geom.PlanarLength)), nil
	}
	piece, err := e.Into(piece, whole.CRS)
	if err != nil {
		return 0, err
	}
	return e.Share(piece, whole)
}
