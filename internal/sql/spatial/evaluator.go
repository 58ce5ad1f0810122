package spatial

import (
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// maxHeld bounds, roughly in bytes, what one evaluator keeps from earlier rows.
const maxHeld = 48 << 20

// Evaluator does the work of one thread, and remembers what it assumed.
type Evaluator struct {
	geos     *geos.Context
	shapes   map[*Value]*geos.Shape
	decoded  map[uint64]cachedValue
	cached   map[CacheKey]*Value
	held     int
	findings Findings
	contacts Contacts
}

func newEvaluator() *Evaluator {
	return &Evaluator{
		geos:     geos.NewContext(),
		shapes:   map[*Value]*geos.Shape{},
		decoded:  map[uint64]cachedValue{},
		cached:   map[CacheKey]*Value{},
		findings: NewFindings(),
	}
}

// TrimCache must be called between rows. It forgets earlier values once they take too much memory.
func (e *Evaluator) TrimCache() {
	if e.held > maxHeld {
		e.forget()
	}
}

// CacheKey names a value that a caller has derived. Owner is a pointer that keeps callers' names apart.
type CacheKey struct {
	Owner any
	Name  string
}

// Cache keeps a value until the query ends or TrimCache needs the room.
func (e *Evaluator) Cache(key CacheKey, v *Value) {
	e.cached[key] = v
	e.held += 256 + len(key.Name) + 16*v.Geometry.NumPoints()
}

// Cached gives what Cache has kept, or nil.
func (e *Evaluator) Cached(key CacheKey) *Value { return e.cached[key] }

func (e *Evaluator) forget() {
	for _, shape := range e.shapes {
		shape.Free()
	}
	clear(e.shapes)
	clear(e.decoded)
	clear(e.cached)
	e.held = 0
}

// Planar applies a GEOS operation to a geometry as it stands.
func Planar[T any](e *Evaluator, g geom.Geometry, operation func(*geos.Shape) (T, error)) (T, error) {
	g, _ = g.WellFormed()
	// Several operations of GEOS 3.11 crash on an empty member.
	shape, err := e.geos.Load(g.WithoutEmptyMembers())
	if err != nil {
		var none T
		return none, geosFault(err)
	}
	defer shape.Free()
	result, err := operation(shape)
	return result, geosFault(err)
}

func planarPair[T any](e *Evaluator, a, b geom.Geometry, operation func(a, b *geos.Shape) (T, error)) (T, error) {
	return Planar(e, a, func(first *geos.Shape) (T, error) {
		return Planar(e, b, func(second *geos.Shape) (T, error) { return operation(first, second) })
	})
}

// withShape is Planar for a valid value that may come again: GEOS keeps its copy and its index.
func withShape[T any](e *Evaluator, v *Value, operation func(*geos.Shape) (T, error)) (T, error) {
	shape := e.shapes[v]
	if shape == nil {
		size := 24 * v.Geometry.NumPoints()
		if size < worthCaching || v.decoder != nil {
			return Planar(e, v.Geometry, operation)
		}
		var err error
		if shape, err = e.geos.Load(v.Geometry.WithoutEmptyMembers()); err != nil {
			var none T
			return none, geosFault(err)
		}
		e.shapes[v] = shape
		e.held += 512 + 5*size
	}
	result, err := operation(shape)
	return result, geosFault(err)
}

func withShapes[T any](e *Evaluator, a, b *Value, operation func(a, b *geos.Shape) (T, error)) (T, error) {
	return withShape(e, a, func(first *geos.Shape) (T, error) {
		return withShape(e, b, func(second *geos.Shape) (T, error) { return operation(first, second) })
	})
}

func geosFault(err error) error {
	if err == nil || fault.From(err).Code != fault.Internal {
		return err
	}
	return fault.New(fault.InvalidArgument, "The geometry operation failed: %v.", err).
		WithHint("Check the geometry types with GeometryType, and their state with ST_IsValidReason.")
}
