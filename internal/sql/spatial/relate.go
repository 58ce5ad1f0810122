package spatial

import (
	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
	"github.com/alidade-gis/alidade/internal/geo/planar"
)

// Relation is a test of two values that an index can speed up. Those without a distance ignore it.
type Relation func(e *Evaluator, a, b *Value, metres float64) (bool, error)

// Topological is the Relation for one of GEOS's predicates.
func Topological(p geos.Predicate) Relation {
	return func(e *Evaluator, a, b *Value, _ float64) (bool, error) { return e.Test(p, a, b) }
}

// BoxesMeet is the Relation of the && operator.
func BoxesMeet(e *Evaluator, a, b *Value, _ float64) (bool, error) {
	a, b, err := e.InCommonCRS(a, b)
	return err == nil && extentsMeet(a, b), err
}

// Test answers a topological predicate.
func (e *Evaluator) Test(p geos.Predicate, a, b *Value) (bool, error) {
	a, b, err := e.InCommonCRS(a, b)
	if err != nil {
		return false, err
	}
	return e.test(p, a, b)
}

func (e *Evaluator) test(p geos.Predicate, a, b *Value) (bool, error) {
	if a.ReachesSeam() && b.ReachesSeam() {
		var err error
		if a, b, err = e.acrossSeam(a, b); err != nil {
			return false, err
		}
	}
	switch p {
	case geos.Within:
		p, a, b = geos.Contains, b, a
	case geos.CoveredBy:
		p, a, b = geos.Covers, b, a
	}
	encloses := p == geos.Contains || p == geos.Covers || p == geos.ContainsProperly
	switch {
	case !a.Bounds.Intersects(b.Bounds):
		return p == geos.Equals && a.IsEmpty() && b.IsEmpty(), nil
	case encloses && !a.Bounds.Covers(b.Bounds):
		return false, nil
	case a.IsArea() && b.IsPoint():
		return pointTest(p, e.locate(b, a)), nil
	case a.IsPoint() && b.IsArea():
		return !encloses && pointTest(p, e.locate(a, b)), nil
	case a.IsPoint() && b.IsPoint():
		return encloses || p == geos.Intersects || p == geos.Equals, nil
	case a.Geometry.Kind == geom.Collection || b.Geometry.Kind == geom.Collection:
		e.contacts.PointOnBorder, e.contacts.MayTouch = true, true
		return e.testMixed(p, a, b)
	}
	if !encloses && a.vertices() < b.vertices() {
		a, b = b, a
	}
	if holds, sure := e.testPrepared(p, a, b); sure {
		return holds, nil
	}
	a, b = e.excerpt(a, b), e.excerpt(b, a)
	return withShapes(e, a, b, func(a, b *geos.Shape) (bool, error) { return a.Test(p, b) })
}

// testPrepared answers a predicate without GEOS, where it can. If the predicate is not symmetric, a encloses b.
func (e *Evaluator) testPrepared(p geos.Predicate, a, b *Value) (holds, sure bool) {
	encloses := p == geos.Contains || p == geos.Covers || p == geos.ContainsProperly
	if !a.IsArea() && !b.IsArea() {
		meet := edgesMeet(a, b)
		e.contacts.MayTouch = e.contacts.MayTouch || meet && p == geos.Intersects
		return meet, !meet || p == geos.Intersects
	}
	if !a.IsArea() {
		if encloses {
			return false, true
		}
		a, b = b, a
	}
	// Most small things lie well inside a large area or well outside it, and are then as a point is.
	if a.Bounds.MaxY-a.Bounds.MinY > 2*(b.Bounds.MaxY-b.Bounds.MinY) {
		if where := a.prepared().LocateBox(b.Bounds); where != planar.Boundary {
			return pointTest(p, where), true
		}
	}
	var enough planar.Relation
	switch {
	case b.Geometry.Dimension() == 0:
		// Every point is placed, so that none on the outline goes unnoted.
	case p == geos.Intersects && e.contacts.MayTouch:
		enough = planar.InteriorsMeet | planar.OnOutline
	case p == geos.Intersects || p == geos.Touches:
		enough = planar.InteriorsMeet
	case encloses || p == geos.Equals:
		enough = planar.OtherSticksOut
	}
	facts, sure := planar.Relate(a.prepared(), b.prepared(), enough)
	onOutline, interiorsMeet := facts.Has(planar.OnOutline), facts.Has(planar.InteriorsMeet)
	e.contacts.PointOnBorder = e.contacts.PointOnBorder || onOutline && b.Geometry.Dimension() == 0
	meet, covers := onOutline || interiorsMeet, !facts.Has(planar.OtherSticksOut)
	switch p {
	case geos.Intersects:
		e.contacts.MayTouch = e.contacts.MayTouch || meet && (!sure || !interiorsMeet)
		return meet, true
	case geos.Touches:
		return meet && !interiorsMeet, sure
	case geos.Covers:
		return covers, sure
	case geos.Contains:
		return covers && interiorsMeet, sure
	case geos.ContainsProperly:
		return covers && !onOutline, sure || onOutline
	case geos.Crosses:
		return !b.IsArea() && interiorsMeet && !covers, sure
	case geos.Overlaps:
		return b.IsArea() && interiorsMeet && !covers && facts.Has(planar.AreaSticksOut), sure
	default:
		return covers && !facts.Has(planar.AreaSticksOut), sure
	}
}

// edgesMeet reports whether two values made of lines or points intersect. a is the larger.
func edgesMeet(a, b *Value) bool {
	switch x, y := b.Bounds.MinX, b.Bounds.MinY; {
	case !b.IsPoint():
		return planar.EdgesMeet(a.prepared(), b.prepared())
	case a.isShortLine():
		return planar.CrossPath(a.Geometry.Coords, a.Geometry.Layout.Stride(), x, y) == planar.Boundary
	default:
		return a.prepared().Locate(x, y) == planar.Boundary
	}
}

// Contacts says what kinds of pair a query's tests may have met. Noting that costs nothing, and spares most queries a
// search for such pairs afterwards.
type Contacts struct {
	// PointOnBorder is a point on the outline of a polygon.
	PointOnBorder bool
	// MayTouch is a pair that intersects, and whose interiors were not seen to meet.
	MayTouch bool
	// LineOnBorder is a line whose piece in a polygon has an edge with both ends on the outline.
	LineOnBorder bool
	// StrayCentroid is a centroid that was not seen to lie in its own polygon.
	StrayCentroid bool
}

// noteLineOnBorder looks at the piece that two values have in common.
func (e *Evaluator) noteLineOnBorder(piece geom.Geometry, a, b *Value) {
	if a.IsArea() == b.IsArea() || e.contacts.LineOnBorder {
		return
	}
	if b.IsArea() {
		a = b
	}
	e.contacts.LineOnBorder = piece.Only(geom.LineString).AnyEdge(func(from, to []float64) bool {
		return a.locate(from) == planar.Boundary && a.locate(to) == planar.Boundary
	})
}

// locate says where a point is in an area.
func (e *Evaluator) locate(point, area *Value) planar.Location {
	where := area.locate(point.Geometry.Coords)
	if where == planar.Boundary {
		e.contacts.PointOnBorder = true
	}
	return where
}

// testMixed reads a predicate off the matrix, since GEOS 3.11's prepared tests mishandle collections of several
// dimensions.
func (e *Evaluator) testMixed(p geos.Predicate, a, b *Value) (bool, error) {
	// Most things are far from most of a huge collection, which its parts' indexes can tell.
	for _, pair := range [][2]*Value{{a, b}, {b, a}} {
		if pair[0].Geometry.Kind != geom.Collection || pair[0].vertices() < hugeVertices {
			continue
		}
		meet := false
		for _, part := range pair[0].byDimension() {
			meetsPart, err := e.test(geos.Intersects, part, pair[1])
			if err != nil {
				return false, err
			}
			meet = meet || meetsPart
		}
		if !meet || p == geos.Intersects {
			return meet, nil
		}
	}
	matrix, err := withShapes(e, a, b, (*geos.Shape).Relate)
	if err != nil {
		return false, err
	}
	return fromMatrix(p, matrix, a.Geometry.Dimension(), b.Geometry.Dimension()), nil
}

// fromMatrix answers any predicate but Within and CoveredBy, for values of two dimensions.
func fromMatrix(p geos.Predicate, matrix string, dimA, dimB int) bool {
	meets := !Matches(matrix, "FF*FF****")
	switch p {
	case geos.Intersects:
		return meets
	case geos.Contains:
		return Matches(matrix, "T*****FF*")
	case geos.Covers:
		return meets && Matches(matrix, "******FF*")
	case geos.ContainsProperly:
		return Matches(matrix, "T**FF*FF*")
	case geos.Touches:
		return meets && matrix[0] == 'F'
	case geos.Crosses:
		return dimA < dimB && Matches(matrix, "T*T******") || dimA > dimB && Matches(matrix, "T*****T**") ||
			dimA == 1 && dimB == 1 && matrix[0] == '0'
	case geos.Overlaps:
		return dimA == dimB && Matches(matrix, "T*T***T**") && (dimA != 1 || matrix[0] == '1')
	default:
		return Matches(matrix, "T*F**FFF*")
	}
}

// Matches reports whether a DE-9IM matrix fits a pattern of the same length.
func Matches(matrix, pattern string) bool {
	for i := range pattern {
		if want := pattern[i]; want != '*' && want != matrix[i] && (want != 'T' || matrix[i] == 'F') {
			return false
		}
	}
	return true
}

func pointTest(p geos.Predicate, where planar.Location) bool {
	switch p {
	case geos.Intersects, geos.Covers:
		return where != planar.Outside
	case geos.Contains, geos.ContainsProperly:
		return where == planar.Inside
	}
	return p == geos.Touches && where == planar.Boundary
}

// worthLocator is the number of points after which a locator has paid for itself.
const worthLocator = 100

func (v *Value) locate(point []float64) planar.Location {
	if locator := v.locator(); locator != nil {
		return locator.Locate(point[0], point[1])
	}
	return planar.Locate(v.Geometry, point[0], point[1])
}

// locator is nil until it has been asked for often enough.
func (v *Value) locator() *index.Locator {
	memo := v.memo()
	if memo.locator.Load() == nil && memo.pointTests.Add(1) == worthLocator {
		memo.locator.Store(index.NewLocator(v.Geometry))
	}
	return memo.locator.Load()
}

// Relate gives the DE-9IM matrix.
func (e *Evaluator) Relate(a, b *Value) (string, error) {
	a, b, err := e.InCommonCRS(a, b)
	// The matrix also tells of the boundary that the other value does not meet.
	if err == nil && (a.ReachesSeam() || b.ReachesSeam()) {
		a, b, err = e.acrossSeam(a, b)
	}
	if err != nil {
		return "", err
	}
	// An excerpt of lines has ends of its own, which the matrix would show.
	if a.IsArea() {
		a = e.excerpt(a, b)
	}
	if b.IsArea() {
		b = e.excerpt(b, a)
	}
	return withShapes(e, a, b, (*geos.Shape).Relate)
}
