package spatial

import (
	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/planar"
)

// SharedArea is the Area of an Intersection. Where two outlines cross cleanly it is summed along them, and no polygon
// is built.
func (e *Evaluator) SharedArea(a, b *Value) (float64, error) {
	a, b = e.checkedValid(a), e.checkedValid(b)
	if a.IsArea() && b.IsArea() && arePlain(a, b) {
		if b.Bounds.Covers(a.Bounds) {
			a, b = b, a
		}
		if a.Bounds.Covers(b.Bounds) && a.prepared().LocateBox(b.Bounds) == planar.Inside {
			return e.Area(b)
		}
		if area, ok := overlapArea(a, b); ok {
			e.noteMeasure(a.Frame, a.Method == Grid)
			return area, nil
		}
		// Outlines that run together are mostly those of neighbours, or of a parcel at the edge of its village.
		facts, sure := planar.Relate(a.prepared(), b.prepared(), 0)
		switch {
		case sure && !facts.Has(planar.InteriorsMeet):
			e.noteMeasure(a.Frame, a.Method == Grid)
			return 0, nil
		case sure && !facts.Has(planar.OtherSticksOut) && a.Method == Grid:
			return e.Area(b)
		}
	}
	shared, err := e.Overlay(Intersection, a, b)
	if err != nil {
		return 0, err
	}
	return e.Area(shared)
}

// SharedLength is the Length of an Intersection. Where lines cross an area's outline cleanly, nothing is built.
func (e *Evaluator) SharedLength(a, b *Value) (float64, error) {
	a, b = e.checkedValid(a), e.checkedValid(b)
	lines, area := a, b
	if a.IsArea() {
		lines, area = b, a
	}
	if kind := lines.Geometry.Kind; (kind == geom.LineString || kind == geom.MultiLineString) && area.IsArea() &&
		arePlain(a, b) {
		r, metres := ruler{a.CRS, a.Method == Grid}, 0.0
		ends := make([]float64, 4)
		clean := planar.Clip(lines.prepared(), area.prepared(), func(x1, y1, x2, y2 float64) {
			ends[0], ends[1], ends[2], ends[3] = x1, y1, x2, y2
			metres += r.length(ends[:2], ends[2:])
		})
		if clean {
			e.noteMeasure(a.Frame, r.grid)
			return metres, nil
		}
	}
	shared, err := e.Overlay(Intersection, a, b)
	if err != nil {
		return 0, err
	}
	return e.Length(shared, false)
}

// checkedValid gives the valid form of a value that has a CRS. If there is none, the overlay will say why.
func (e *Evaluator) checkedValid(v *Value) *Value {
	if v.Validity == Valid || v.CRS == nil {
		return v
	}
	if valid, err := e.MakeValid(v); err == nil {
		return valid
	}
	return v
}

// arePlain reports whether two values can be compared and measured in their coordinates as they stand.
func arePlain(a, b *Value) bool {
	return a.Frame == b.Frame && a.CRS != nil && (a.Method == Grid || a.Method == PerValue && a.CRS.IsLonLat()) &&
		a.isPlain() && b.isPlain() && (!a.ReachesSeam() || !b.ReachesSeam())
}

// isPlain reports whether a value is valid, not empty, and in one piece on its map.
func (v *Value) isPlain() bool {
	return v.Validity == Valid && !v.IsEmpty() &&
		(!v.CRS.IsLonLat() || geodesy.Fits(v.Bounds) && v.Bounds.MaxX-v.Bounds.MinX <= 180)
}

func overlapArea(a, b *Value) (area float64, ok bool) {
	window := a.Bounds.Intersection(b.Bounds)
	if window.IsEmpty() {
		return 0, true
	}
	geodesic, edges := geodesy.AreaSum{Ellipsoid: a.CRS.Ellipsoid}, 0
	ok = planar.Overlap(a.prepared(), b.prepared(), func(x1, y1, x2, y2 float64) {
		edges++
		area += (x1 - x2) * (y1 - window.MinY + (y2 - window.MinY)) / 2
		if a.Method != Grid {
			geodesic.Add(x1, y1, x2, y2)
		}
	})
	// Rounding could decide whether a sliver is there at all, so GEOS decides. Each term of the sum is rounded to
	// about 1e-16 of the window's area, so an area over 1e-6 of that keeps some ten digits.
	ok = ok && (edges == 0 || area > 1e-6*(window.MaxX-window.MinX)*(window.MaxY-window.MinY))
	if a.Method != Grid {
		return geodesic.Area, ok && !geodesic.Long
	}
	return area * a.CRS.MetresPerUnit * a.CRS.MetresPerUnit, ok
}

// ConvexHull is that of the vertices, whether or not the value is valid.
func (e *Evaluator) ConvexHull(v *Value) (*Value, error) { return e.InOnePiece(v, e.planarHull) }

// HullOfPoints is the ConvexHull of some points of one dataset that lie close together. It is nil for anything else.
func (e *Evaluator) HullOfPoints(values []*Value) *Value {
	first, xy := values[0], make([]float64, 0, 2*len(values))
	for _, v := range values {
		if !v.IsPoint() || v.Frame != first.Frame || v.Geometry.Layout != geom.XY {
			return nil
		}
		xy = append(xy, v.Geometry.Coords...)
	}
	all := first.With(geom.NewLine(xy...))
	if first.CRS == nil || all.inDegrees() != nil || !all.Geometry.IsFinite() {
		return nil
	}
	if hull, ok := planar.ConvexHull(all.Geometry); ok {
		return first.WithValid(hull)
	}
	return nil
}

func (e *Evaluator) planarHull(v *Value) (*Value, error) {
	if v.IsEmpty() {
		return v, nil
	}
	if v.Geometry.Layout == geom.XY && v.Geometry.IsFinite() && (v.Validity == Valid || v.Geometry.Dimension() < 2) {
		if hull, ok := planar.ConvexHull(v.Geometry); ok {
			return wideOutline(v.WithValid(hull)), nil
		}
	}
	g, err := Planar(e, v.Geometry, (*geos.Shape).ConvexHull)
	return wideOutline(v.With(g)), err
}
