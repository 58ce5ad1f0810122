package functions

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// writer fills a result vector. Lists are held back, since DuckDB needs their total length first.
type writer struct {
	out      *duckdb.Vector
	t        duckdb.Type
	buffer   []byte
	elements []any
	fields   []writer
	// shared has the row at which setShared first wrote each geometry.
	shared map[*spatial.Value]int
}

// record is the fields of a struct, in order.
type record []any

func (w *writer) set(row int, value any) {
	switch value := value.(type) {
	case bool:
		*duckdb.At[bool](w.out, row) = value
	case int:
		*duckdb.At[int64](w.out, row) = int64(value)
	case float64:
		*duckdb.At[float64](w.out, row) = value
	case string:
		w.buffer = append(w.buffer[:0], value...)
		w.out.SetBytes(row, nil, w.buffer)
	case []byte:
		w.out.SetBytes(row, nil, value)
	case *spatial.Value:
		if value == nil {
			w.out.SetNull(row)
			return
		}
		w.buffer = value.Append(w.buffer[:0])
		w.out.SetBytes(row, nil, w.buffer)
	case []any:
		*duckdb.At[duckdb.Span](w.out, row) = duckdb.Span{Offset: uint64(len(w.elements)), Length: uint64(len(value))}
		w.elements = append(w.elements, value...)
	case record:
		for i, field := range value {
			w.field(i).set(row, field)
		}
	default:
		w.out.SetNull(row)
		// DuckDB reads a field without looking whether its struct is NULL.
		for i := 0; w.t.IsStruct() && i < len(w.t.Members); i++ {
			w.field(i).set(row, nil)
		}
	}
}

// setShared is set for a result that many rows may have. They all point to one copy of a geometry.
func (w *writer) setShared(row int, value any) {
	v, _ := value.(*spatial.Value)
	if first, ok := w.shared[v]; ok {
		w.out.Repeat(row, first)
		return
	}
	w.set(row, value)
	if v != nil && w.shared == nil {
		w.shared = map[*spatial.Value]int{v: row}
	} else if v != nil {
		w.shared[v] = row
	}
}

func (w *writer) field(i int) *writer {
	for n := len(w.fields); n <= i; n++ {
		field := w.out.Field(n)
		w.fields = append(w.fields, writer{out: &field, t: w.t.Members[n].Type})
	}
	return &w.fields[i]
}

func (w *writer) finish() {
	if len(w.elements) > 0 {
		vector := w.out.GrowElements(len(w.elements))
		inner := writer{out: &vector, t: w.t.Members[0].Type}
		for i, element := range w.elements {
			inner.set(i, element)
		}
		inner.finish()
	}
	for i := range w.fields {
		w.fields[i].finish()
	}
	w.out.Flush()
}

// kept copies a geometry that must outlive its row, because a point argument's memory is reused.
func kept(g geom.Geometry) geom.Geometry {
	if g.Kind == geom.Point {
		g.Coords = slices.Clone(g.Coords)
	}
	return g
}
