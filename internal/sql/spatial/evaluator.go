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
	seen     *[seenSlots]uint32
	cached   map[CacheKey]any
	held     int
	findings Findings
	contacts Contacts
	// huge is shared by the evaluators of a session.
	huge *hugeValues
}

func newEvaluator() *Evaluator {
	return &Evaluator{
		geos:     geos.NewContext(),
		shapes:   map[*Value]*geos.Shape{},
		decoded:  map[uint64]cachedValue{},
		cached:   map[CacheKey]any{},
		findings: NewFindings(),
		huge:     &hugeValues{},
	}
}

// TrimCache must be called between rows. It forgets earlier values once they take too much memory.
func (e *Evaluator) TrimCache() {
	if e.held > maxHeld {
		e.forget()
	}
}

// hold counts some bytes that are kept. One value may be more than all that is allowed, but then each row would make it
// again, so a few are let stay whatever their size.
func (e *Evaluator) hold(size int) { e.held += min(size, maxHeld/4) }

// CacheKey names a value that a caller has derived. Owner is comparable, and keeps callers' names apart.
type CacheKey struct {
	Owner any
	Name  string
}

// Cache keeps a result until the query ends or TrimCache needs the room. size is the bytes that this keeps alive, apart
// from those of a result that is a Value.
func (e *Evaluator) Cache(key CacheKey, result any, size int) {
	if v, ok := result.(*Value); ok && v != nil {
		size += 16 * v.vertices()
	}
	e.cached[key] = result
	e.hold(256 + len(key.Name) + size)
}

// Cached gives what Cache has kept.
func (e *Evaluator) Cached(key CacheKey) (result any, ok bool) {
	result, ok = e.cached[key]
	return result, ok
}

func (e *Evaluator) forget() {
	for _, shape := range e.shapes {
		shape.Free()
	}
	clear(e.shapes)
	clear(e.decoded)
	e.seen = nil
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
		size := 24 * v.vertices()
		if size < worthCaching || v.decoder != nil || v.passing {
			return Planar(e, v.Geometry, operation)
		}
		var err error
		if shape, err = e.geos.Load(v.Geometry.WithoutEmptyMembers()); err != nil {
			var none T
			return none, geosFault(err)
		}
		e.shapes[v] = shape
		e.hold(512 + 5*size)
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
