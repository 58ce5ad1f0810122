package functions

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/join"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// call is one row's arguments. A row with a NULL argument gives NULL without a call.
type call struct {
	*spatial.Evaluator
	joins   *join.Registry
	session *spatial.Session
	name    string
	types   []duckdb.Type
	in      duckdb.Chunk
	row     int
	// seesNulls asks for a call even so, with nil for a NULL geometry.
	seesNulls bool
	decoders  []spatial.Decoder
	// geometries, lists and floats are the positions of the arguments of those types.
	geometries, lists, floats []int
	// g holds the geometry arguments, by position, and list the members of a geometry list that are not NULL.
	g    []*spatial.Value
	list []*spatial.Value
}

func newCall(e *spatial.Evaluator, name string, types []duckdb.Type, in duckdb.Chunk) *call {
	c := &call{
		Evaluator: e,
		name:      name,
		types:     types,
		in:        in,
		decoders:  make([]spatial.Decoder, len(types)),
		g:         make([]*spatial.Value, len(types)),
	}
	for i, t := range types {
		switch {
		case t.Is(duckdb.Geometry):
			c.geometries = append(c.geometries, i)
		case t.Holds(duckdb.Geometry):
			c.lists = append(c.lists, i)
		case t.Is(duckdb.Double):
			c.floats = append(c.floats, i)
		}
	}
	for i := range c.decoders {
		c.decoders[i].Paired = len(c.geometries) > 1
	}
	return c
}

func (c *call) each(form *Form, result duckdb.Type, out *duckdb.Vector) error {
	if form.ordinate > 0 && copyOrdinates(c.in, form.ordinate-1, out) {
		return nil
	}
	w := writer{out: out, t: result}
	// Such a result is written before the next row is read, and a list is not.
	isSingle := slices.ContainsFunc(plainTypes, result.Is)
	for _, i := range c.geometries {
		c.decoders[i].Transient = isSingle
		c.decoders[i].Paired = c.decoders[i].Paired && !form.transient
	}
	remembers := isSingle && c.canRemember()
	for c.row = range c.in.Rows {
		c.TrimCache()
		present, err := c.load()
		switch {
		case err != nil:
		case !present:
			w.set(c.row, nil)
		case remembers && c.recurs():
			err = c.remember(form.run, &w)
		default:
			var value any
			if value, err = form.run(c); err == nil {
				w.set(c.row, value)
			}
		}
		if err != nil {
			return err
		}
	}
	w.finish()
	return nil
}

// copyOrdinates gives false unless every row is NULL or a 2D point that is not empty.
func copyOrdinates(in duckdb.Chunk, position int, out *duckdb.Vector) bool {
	points := &in.Vectors[0]
	for row := range in.Rows {
		if points.IsNull(row) {
			out.SetNull(row)
			continue
		}
		encoded := points.Bytes(row)
		if !spatial.IsPointXY(encoded) {
			return false
		}
		value := math.Float64frombits(binary.LittleEndian.Uint64(encoded[len(encoded)-16+8*position:]))
		if math.IsNaN(value) {
			return false
		}
		*duckdb.At[float64](out, row) = value
	}
	return true
}

func (c *call) evaluate(run func(*call) (any, error)) (any, error) {
	c.TrimCache()
	if present, err := c.load(); !present || err != nil {
		return nil, err
	}
	return run(c)
}

// shareRows is each on every core, since DuckDB gives the few groups of an aggregate to one thread.
func shareRows(with func(func(*call) error) error, run func(*call) (any, error), rows int, w writer) error {
	var next atomic.Int64
	var group sync.WaitGroup
	values, problems := make([]any, rows), make([]error, min(rows, runtime.GOMAXPROCS(0)))
	for i := range problems {
		group.Go(func() {
			problems[i] = with(func(c *call) (err error) {
				for c.row = int(next.Add(1) - 1); c.row < rows && err == nil; c.row = int(next.Add(1) - 1) {
					values[c.row], err = c.evaluate(run)
				}
				return err
			})
		})
	}
	group.Wait()
	if cmp.Or(problems...) != nil {
		return cmp.Or(problems...)
	}
	for row, value := range values {
		w.set(row, value)
	}
	w.finish()
	return nil
}

func (c *call) load() (present bool, err error) {
	for i := range c.types {
		if c.in.Vectors[i].IsNull(c.row) && !c.seesNulls {
			return false, nil
		}
	}
	for _, i := range c.geometries {
		if vector := &c.in.Vectors[i]; vector.IsNull(c.row) {
			c.g[i] = nil
		} else if c.g[i], err = c.decoders[i].Decode(c.Evaluator, vector.Bytes(c.row)); err != nil {
			return false, err
		}
	}
	for _, i := range c.lists {
		if c.in.Vectors[i].IsNull(c.row) {
			continue
		}
		if c.list, err = c.loadList(i); err != nil || len(c.list) == 0 && i == 0 {
			return false, err
		}
	}
	for _, i := range c.floats {
		if !c.in.Vectors[i].IsNull(c.row) && !(math.Abs(c.float(i)) <= math.MaxFloat64) {
			return false, c.invalid("was given %v, which is not a finite number", c.float(i)).
				WithHint("Look for a division by zero, or filter with isfinite(x).")
		}
	}
	return true, nil
}

func (c *call) loadList(i int) ([]*spatial.Value, error) {
	span, elements := *duckdb.At[duckdb.Span](&c.in.Vectors[i], c.row), c.in.Vectors[i].Elements()
	members := make([][]byte, 0, span.Length)
	for at := int(span.Offset); at < int(span.Offset+span.Length); at++ {
		if !elements.IsNull(at) {
			members = append(members, elements.Bytes(at))
		}
	}
	return spatial.DecodeAll(members)
}

func (c *call) has(i int) bool       { return i < len(c.types) }
func (c *call) float(i int) float64  { return *duckdb.At[float64](&c.in.Vectors[i], c.row) }
func (c *call) int(i int) int        { return int(*duckdb.At[int64](&c.in.Vectors[i], c.row)) }
func (c *call) bytes(i int) []byte   { return c.in.Vectors[i].Bytes(c.row) }
func (c *call) text(i int) string    { return string(c.bytes(i)) }
func (c *call) flag(i int) bool      { return c.given(i) && *duckdb.At[bool](&c.in.Vectors[i], c.row) }
func (c *call) shape() geom.Geometry { return c.g[0].Geometry }

// given is has for a form that sees NULLs, where one stands for the default.
func (c *call) given(i int) bool { return c.has(i) && !c.in.Vectors[i].IsNull(c.row) }

func (c *call) intOr(i, otherwise int) int {
	if c.given(i) {
		return c.int(i)
	}
	return otherwise
}

func (c *call) floatOr(i int, otherwise float64) float64 {
	if c.given(i) {
		return c.float(i)
	}
	return otherwise
}

// like gives a geometry the frame of the first argument.
func (c *call) like(g geom.Geometry) (any, error) { return c.g[0].With(g), nil }

func (c *call) invalid(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidArgument, "%s %s.", c.name, fmt.Sprintf(format, args...))
}

// single reports whether a geometry argument is of a simple kind. Files often wrap one part in a multi type, or cut it
// in two at the antimeridian, and the argument then becomes that part.
func (c *call) single(i int, kind geom.Kind) (ok bool, err error) {
	if g := c.g[i].Geometry; g.Kind == kind+3 && len(g.Parts) == 1 {
		c.g[i] = c.g[i].With(g.Parts[0])
	} else if g.Kind == kind+3 {
		c.g[i], err = c.Whole(c.g[i])
	}
	return err == nil && c.g[i].Geometry.Kind == kind, err
}

// need refuses a geometry argument that is not single.
func (c *call) need(i int, kind geom.Kind) error {
	ok, err := c.single(i, kind)
	if !ok && err == nil {
		hint := "Take the parts one by one with (ST_Dump(geom)).geom, or filter on GeometryType(geom)."
		if kind == geom.Point {
			hint = "Make a point first with ST_Centroid or ST_PointOnSurface, " +
				"or take the parts with (ST_Dump(geom)).geom."
		}
		return c.invalid("needs a %s, and was given a %s", kind, c.g[i].Geometry.Kind).WithHint("%s", hint)
	}
	return err
}

// optional turns a value that may be absent into a result.
func optional[T any](value T, ok bool, err error) (any, error) {
	if !ok {
		return nil, err
	}
	return value, err
}
