package spatial

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/coverage"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// Overlay is a set operation on two geometries.
type Overlay uint8

// The set operations.
const (
	Intersection Overlay = iota
	Difference
	SymDifference
	Union
)

var overlays = [...]func(a, b *geos.Shape) (geom.Geometry, error){
	(*geos.Shape).Intersection, (*geos.Shape).Difference, (*geos.Shape).SymDifference, (*geos.Shape).Union,
}

// Overlay combines two values. The result is in the CRS of the first.
func (e *Evaluator) Overlay(op Overlay, a, b *Value) (*Value, error) {
	overlay := func(a, b *Value) (geom.Geometry, error) {
		switch op {
		case Intersection:
			if inner, ok := e.whollyInside(a, b); ok {
				return inner, nil
			}
			a, b = e.excerpt(a, b), e.excerpt(b, a)
		case Difference:
			if rest, ok := whollyApart(a, b); ok {
				return rest, nil
			}
			b = e.excerpt(b, a)
		}
		if a.Geometry.Kind == geom.Collection || b.Geometry.Kind == geom.Collection {
			return e.overlayMixed(precision{}, op, a.Geometry, b.Geometry)
		}
		result, err := withShapes(e, a, b, overlays[op])
		if op == Intersection {
			e.noteLineOnBorder(result, a, b)
		}
		return result, err
	}
	return e.together(a, b, func(a, b *Value) (geom.Geometry, error) {
		if a.ReachesSeam() && b.ReachesSeam() {
			return e.buildAcrossSeam(a, b, overlay)
		}
		return overlay(a, b)
	})
}

// ClipToBox is the part of a value in the box around another, without the lines and points where it only touches that.
func (e *Evaluator) ClipToBox(v, around *Value) (*Value, error) {
	box, err := e.Envelope(around)
	if err != nil {
		return nil, err
	}
	if v, err = e.MakeValid(v); err != nil {
		return nil, err
	}
	var pieces []geom.Geometry
	for _, members := range byDimension(v.Geometry) {
		inside, err := e.Overlay(Intersection, v.WithValid(members), box)
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, inside.Geometry.Only(members.Parts[0].Kind).Parts...)
	}
	if len(pieces) == 1 {
		return v.With(pieces[0]), nil
	}
	return v.With(geom.Collect(pieces)), nil
}

// whollyInside spares the overlay for a small polygon inside a large one, which is most pairs of a join.
func (e *Evaluator) whollyInside(a, b *Value) (geom.Geometry, bool) {
	if a.Bounds.Covers(b.Bounds) {
		a, b = b, a
	}
	if a.Geometry.Kind != geom.Polygon || !b.IsArea() || a.Geometry.Layout|b.Geometry.Layout != geom.XY {
		return geom.Geometry{}, false
	}
	inside, err := e.test(geos.ContainsProperly, b, a)
	return a.Geometry, inside && err == nil
}

// together makes a valid geometry from two valid values in one CRS, and gives it the CRS of the first.
func (e *Evaluator) together(a, b *Value, build func(a, b *Value) (geom.Geometry, error)) (*Value, error) {
	a, b, err := e.adopt(a, b)
	if err != nil {
		return nil, err
	}
	home := a.Frame
	if a.CRS == b.CRS {
		home.Method = combine(a.Method, b.Method)
	} else if survives(b, a.CRS) {
		// Working in the first one's own CRS leaves its vertices as they are.
		if b, err = e.MakeValid(b); err == nil {
			b, err = e.moveValid(b, a.CRS)
		}
		if err != nil {
			return nil, err
		}
	}
	if a, b, err = e.InCommonCRS(a, b); err != nil {
		return nil, err
	}
	g, err := build(a, b)
	if err != nil {
		return nil, err
	}
	out, err := e.carry(a.WithValid(g), home.CRS)
	if err != nil {
		return nil, err
	}
	if home.Method == Grid && !out.IsEmpty() && !a.Bounds.Covers(out.Bounds) && b.Method != Grid {
		home.Method = PerValue
	}
	return out.Reframed(home), nil
}

// survives reports whether a value can go to a CRS and come back, which it cannot far outside a grid's zone.
func survives(v *Value, c *crs.CRS) bool {
	if c.IsLonLat() || v.IsEmpty() {
		return true
	}
	frame := v.Bounds.Polygon()
	frame = frame.Densify(max(frame.SumEdges(geom.PlanarLength)/12, 1e-9))
	there, err := v.CRS.Transform(frame, c)
	if err != nil {
		return false
	}
	back, err := c.Transform(there, v.CRS)
	// About 10 cm, on a grid or in degrees. Inside its zone a projection comes back far closer, and outside far worse.
	slack := 0.1
	if v.CRS.MetresPerUnit == 0 {
		slack = 1e-6
	}
	return err == nil && v.Bounds.MaxX-v.Bounds.MinX < 6e7*slack &&
		slices.EqualFunc(frame.Parts[0].Coords, back.Parts[0].Coords,
			func(a, b float64) bool { return math.Abs(a-b) < slack })
}

// overlayMixed works one dimension at a time, since GEOS 3.11 cannot overlay collections of several.
func (e *Evaluator) overlayMixed(p precision, op Overlay, a, b geom.Geometry) (geom.Geometry, error) {
	var pieces []geom.Geometry
	var err error
	keep := func(g geom.Geometry, problem error) geom.Geometry {
		if problem != nil {
			err = problem
			return geom.Geometry{Kind: geom.Polygon}
		}
		return g
	}
	subtract := func(from, other geom.Geometry) {
		for _, piece := range byDimension(from) {
			for _, cut := range byDimension(other) {
				piece = keep(e.overlayOn(p, Difference, piece, cut))
			}
			pieces = append(pieces, piece)
		}
	}
	switch op {
	case Union:
		pieces = append(a.Simple(), b.Simple()...)
	case SymDifference:
		subtract(a, b)
		subtract(b, a)
	case Difference:
		subtract(a, b)
	case Intersection:
		for _, first := range byDimension(a) {
			for _, second := range byDimension(b) {
				pieces = append(pieces, keep(e.overlayOn(p, Intersection, first, second)))
			}
		}
	}
	if err != nil {
		return a, err
	}
	return e.dissolveOn(p, pieces)
}

func byDimension(g geom.Geometry) []geom.Geometry {
	return slices.DeleteFunc([]geom.Geometry{g.Only(geom.Point), g.Only(geom.LineString), g.Only(geom.Polygon)},
		geom.Geometry.IsEmpty)
}

// UnionAll dissolves values into one.
func (e *Evaluator) UnionAll(values []*Value) (*Value, error) { return e.RoundedUnionAll(values, 0) }

// RoundedUnionAll is UnionAll by snap rounding to a grid of that many metres, or exactly if that is not above 0.
func (e *Evaluator) RoundedUnionAll(values []*Value, metres float64) (*Value, error) {
	members, frame, err := e.Unify(values)
	if err != nil {
		return nil, err
	}
	for i, v := range values {
		if v.CRS != frame.CRS {
			v = New(members[i], frame)
		}
		if v, err = e.MakeValid(v); err != nil {
			return nil, err
		}
		members[i] = v.Geometry
	}
	var g geom.Geometry
	var p precision
	if metres <= 0 {
		g, err = e.dissolveMany(members)
	} else if p, err = e.precisionAround(New(geom.Collect(members), frame), metres); err == nil {
		g, err = e.dissolveOn(p, members)
	}
	if err != nil {
		return nil, err
	}
	return e.uniteAlongSeam((&Value{Frame: frame}).WithValid(g))
}

var spareEvaluators = sync.Pool{New: func() any { return newEvaluator() }}

// dissolveMany splits a large union into strips for the cores, since DuckDB gives one group to one thread.
func (e *Evaluator) dissolveMany(members []geom.Geometry) (geom.Geometry, error) {
	if union, ok := e.dissolveCoverage(members); ok {
		return union, nil
	}
	strips := min(runtime.GOMAXPROCS(0), len(members)/2000)
	// GEOS nodes lines all at once, so strips of those would only be noded twice.
	if strips < 2 || !slices.ContainsFunc(members, func(g geom.Geometry) bool { return g.Dimension() == 2 }) {
		return e.dissolve(members)
	}
	members = slices.DeleteFunc(members, geom.Geometry.IsEmpty)
	firstX := func(g geom.Geometry) float64 {
		for path := range g.Paths() {
			return path.Coords[0]
		}
		return 0
	}
	slices.SortStableFunc(members, func(a, b geom.Geometry) int { return cmp.Compare(firstX(a), firstX(b)) })
	pieces, problems := make([]geom.Geometry, strips), make([]error, strips)
	var group sync.WaitGroup
	for i := range strips {
		group.Go(func() {
			helper := spareEvaluators.Get().(*Evaluator)
			defer spareEvaluators.Put(helper)
			pieces[i], problems[i] = helper.dissolve(members[i*len(members)/strips : (i+1)*len(members)/strips])
		})
	}
	group.Wait()
	if err := cmp.Or(problems...); err != nil {
		return geom.Geometry{}, err
	}
	return e.dissolve(pieces)
}

// dissolveCoverage is many times as fast as an overlay, where polygons meet vertex for vertex or not at all.
func (e *Evaluator) dissolveCoverage(members []geom.Geometry) (geom.Geometry, bool) {
	all := geom.Geometry{Kind: geom.Collection, Parts: members}
	// Polygons with more area than their box must overlap. The 0.1 % is for rounding, and bears on speed alone.
	if len(members) < 8 || all.Area() > 1.001*all.Bounds().Polygon().Area() {
		return all, false
	}
	union, ok := coverage.Union(members)
	if ok {
		ok, _ = Planar(e, union, (*geos.Shape).IsValid)
	}
	return union, ok
}

// Derive applies a planar construction to the valid form of a value, in one piece.
func (e *Evaluator) Derive(v *Value, build func(*geos.Shape) (geom.Geometry, error)) (*Value, error) {
	flat, err := v, error(nil)
	if v.Method == Geography {
		flat, err = e.MakeValid(v)
	}
	if err == nil {
		flat, err = e.Unwrapped(flat)
	}
	if err != nil {
		return nil, err
	}
	valid := flat
	if flat.CRS.IsLonLat() && !geodesy.Fits(flat.Bounds) {
		// As plain coordinates, it is repaired without being cut again.
		valid = flat.Reframed(Frame{Method: Unplaced})
	}
	if valid, err = e.MakeValid(valid); err != nil {
		return nil, err
	}
	g, err := Planar(e, valid.Geometry, build)
	if err != nil {
		return nil, err
	}
	return e.Rewrapped(flat.With(g), v)
}
