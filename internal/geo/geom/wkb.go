package geom

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unsafe"
)

// ErrCurved is returned for circular arcs and surfaces, which must be linearised first.
var ErrCurved = errors.New("curves and surfaces are not simple features")

var errShortWKB = errors.New("the WKB ends early")

const (
	maxNesting = 32
	// PointWKBSize is the length of a 2D point in WKB.
	PointWKBSize = 21

	ewkbZ, ewkbM, ewkbSRID = 0x80000000, 0x40000000, 0x20000000
)

// ParseWKB reads ISO or extended WKB in either byte order.
func ParseWKB(wkb []byte) (Geometry, error) {
	g, _, err := ParseEWKB(wkb)
	return g, err
}

// Buffer parses one geometry after another into the same memory.
type Buffer struct {
	coords []float64
	parts  []Geometry
}

// ParseWKB gives a geometry that is good until the buffer's next use.
func (b *Buffer) ParseWKB(wkb []byte) (Geometry, error) {
	b.coords, b.parts = b.coords[:0], b.parts[:0]
	r := wkbReader{rest: wkb, buffer: b}
	g := r.geometry(0)
	return g, r.err
}

// claim takes the next n items of an array, and starts a larger one when that is full.
func claim[T any](array *[]T, n int) []T {
	if len(*array)+n > cap(*array) {
		*array = make([]T, 0, 2*(cap(*array)+n))
	}
	*array = (*array)[:len(*array)+n]
	return (*array)[len(*array)-n : len(*array) : len(*array)]
}

// ParseEWKB is ParseWKB that also returns the SRID, or 0.
func ParseEWKB(wkb []byte) (Geometry, int, error) {
	r := wkbReader{rest: wkb}
	g := r.geometry(0)
	if r.err != nil {
		return Geometry{}, 0, r.err
	}
	return g, r.srid, nil
}

// SRIDOfEWKB reads only the SRID, and gives 0 if there is none.
func SRIDOfEWKB(wkb []byte) int {
	r := wkbReader{rest: wkb}
	r.header()
	return r.srid
}

// PointFromWKB reads a non-empty little-endian 2D point without allocating.
func PointFromWKB(wkb []byte) (x, y float64, ok bool) {
	if len(wkb) != PointWKBSize || wkb[0] != 1 || binary.LittleEndian.Uint32(wkb[1:]) != uint32(Point) {
		return 0, 0, false
	}
	x = math.Float64frombits(binary.LittleEndian.Uint64(wkb[5:]))
	y = math.Float64frombits(binary.LittleEndian.Uint64(wkb[13:]))
	return x, y, math.Abs(x) <= math.MaxFloat64 && math.Abs(y) <= math.MaxFloat64
}

// IsStandardWKB reports whether wkb starts as WKB that this package writes does.
func IsStandardWKB(wkb []byte) bool {
	if len(wkb) < 9 || wkb[0] != 1 {
		return false
	}
	code := binary.LittleEndian.Uint32(wkb[1:])
	return code < 4000 && code%1000 >= uint32(Point) && code%1000 <= uint32(Collection)
}

type wkbReader struct {
	rest      []byte
	bigEndian bool
	srid      int
	err       error
	buffer    *Buffer
}

func (r *wkbReader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.rest = nil
}

func (r *wkbReader) uint32() uint32 {
	if len(r.rest) < 4 {
		r.fail(errShortWKB)
		return 0
	}
	word := r.rest[:4]
	r.rest = r.rest[4:]
	if r.bigEndian {
		return binary.BigEndian.Uint32(word)
	}
	return binary.LittleEndian.Uint32(word)
}

// count reads a number of items, refusing one that the remaining bytes cannot hold.
func (r *wkbReader) count(leastBytesEach int) int {
	n := int(r.uint32())
	if n*leastBytesEach > len(r.rest) {
		r.fail(errShortWKB)
		return 0
	}
	return n
}

func (r *wkbReader) floats(n int) []float64 {
	if len(r.rest) < 8*n {
		r.fail(errShortWKB)
	}
	if n == 0 || r.err != nil {
		return nil
	}
	var out []float64
	if r.buffer != nil {
		out = claim(&r.buffer.coords, n)
	} else {
		out = make([]float64, n)
	}
	data := r.rest[:8*n]
	// DuckDB is built only for little-endian machines.
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&out[0])), 8*n), data)
	for i := 0; r.bigEndian && i < n; i++ {
		out[i] = math.Float64frombits(binary.BigEndian.Uint64(data[8*i:]))
	}
	r.rest = r.rest[8*n:]
	return out
}

func (r *wkbReader) header() Geometry {
	if len(r.rest) == 0 || r.rest[0] > 1 {
		r.fail(errors.New("the bytes are not WKB"))
		return Geometry{}
	}
	r.bigEndian, r.rest = r.rest[0] == 0, r.rest[1:]
	word := r.uint32()
	code := word &^ (ewkbZ | ewkbM | ewkbSRID)
	switch kind := code % 1000; {
	case code < 4000 && kind > uint32(Collection) && kind <= 17:
		r.fail(ErrCurved)
	case code >= 4000 || kind == 0 || kind > uint32(Collection):
		r.fail(fmt.Errorf("%d is not a WKB geometry type", code))
	}
	g := Geometry{Kind: Kind(code % 1000), Layout: Layout(code / 1000)}
	if word&ewkbZ != 0 {
		g.Layout |= XYZ
	}
	if word&ewkbM != 0 {
		g.Layout |= XYM
	}
	if word&ewkbSRID != 0 {
		r.srid = int(r.uint32())
	}
	return g
}

func (r *wkbReader) geometry(depth int) Geometry {
	g := r.header()
	if depth > maxNesting {
		r.fail(errors.New("collections are nested too deeply"))
	}
	if r.err != nil {
		return Geometry{}
	}
	stride := g.Layout.Stride()
	switch g.Kind {
	case Point:
		if g.Coords = r.floats(stride); r.err == nil && math.IsNaN(g.Coords[0]) && math.IsNaN(g.Coords[1]) {
			g.Coords = nil
		}
	case LineString:
		g.Coords = r.floats(r.count(8*stride) * stride)
	case Polygon:
		if rings := r.count(4); r.buffer != nil && rings > 0 {
			g.Parts = claim(&r.buffer.parts, rings)
		} else if rings > 0 {
			g.Parts = make([]Geometry, rings)
		}
		for i := range g.Parts {
			g.Parts[i] = Geometry{Kind: LineString, Layout: g.Layout, Coords: r.floats(r.count(8*stride) * stride)}
		}
	default:
		count := r.count(9)
		if g.Kind == MultiPoint && g.Layout == XY && r.plainPoints(&g, count) {
			break
		}
		for range count {
			member := r.geometry(depth + 1)
			if r.err == nil && g.Kind != Collection && member.Kind != g.Kind-3 {
				r.fail(fmt.Errorf("a %s holds a %s", g.Kind, member.Kind))
			}
			if r.err != nil {
				break
			}
			g.Parts = append(g.Parts, member.WithLayout(g.Layout))
		}
	}
	return g
}

// plainPoints reads the members of a MultiPoint into one array, or nothing unless PointFromWKB reads them all.
func (r *wkbReader) plainPoints(g *Geometry, count int) bool {
	if count == 0 || len(r.rest) < count*PointWKBSize {
		return false
	}
	parts, xy := make([]Geometry, count), make([]float64, 2*count)
	for i := range parts {
		var ok bool
		if xy[2*i], xy[2*i+1], ok = PointFromWKB(r.rest[i*PointWKBSize:][:PointWKBSize]); !ok {
			return false
		}
		parts[i].Kind, parts[i].Coords = Point, xy[2*i:2*i+2:2*i+2]
	}
	g.Parts, r.rest = parts, r.rest[count*PointWKBSize:]
	return true
}

// WKB encodes g as little-endian ISO WKB.
func (g Geometry) WKB() []byte {
	return g.AppendWKB(make([]byte, 0, 16+8*g.Layout.Stride()*g.NumPoints()+13*len(g.Parts)))
}

// AppendWKB appends little-endian ISO WKB.
func (g Geometry) AppendWKB(dst []byte) []byte { return g.appendBinary(dst, false, 0) }

// EWKB encodes g in PostGIS's extended WKB, with the SRID unless that is 0.
func (g Geometry) EWKB(srid int) []byte { return g.appendBinary(nil, true, srid) }

// AppendPointWKB appends a 2D point without building a Geometry.
func AppendPointWKB(dst []byte, x, y float64) []byte {
	return appendFloats(append(dst, 1, byte(Point), 0, 0, 0), []float64{x, y})
}

func (g Geometry) appendBinary(dst []byte, extended bool, srid int) []byte {
	code := uint32(g.Kind) + 1000*uint32(g.Layout)
	if extended {
		code = uint32(g.Kind) | [...]uint32{0, ewkbZ, ewkbM, ewkbZ | ewkbM}[g.Layout]
	}
	if srid != 0 {
		dst = appendCount(binary.LittleEndian.AppendUint32(append(dst, 1), code|ewkbSRID), srid)
	} else {
		dst = binary.LittleEndian.AppendUint32(append(dst, 1), code)
	}
	switch g.Kind {
	case Point:
		if len(g.Coords) == 0 {
			for range g.Layout.Stride() {
				dst = binary.LittleEndian.AppendUint64(dst, 0x7FF8000000000000)
			}
		}
		return appendFloats(dst, g.Coords)
	case LineString:
		return appendFloats(appendCount(dst, g.Len()), g.Coords)
	}
	dst = appendCount(dst, len(g.Parts))
	for _, part := range g.Parts {
		if g.Kind == Polygon {
			dst = appendFloats(appendCount(dst, part.Len()), part.Coords)
		} else {
			dst = part.appendBinary(dst, extended, 0)
		}
	}
	return dst
}

func appendCount(dst []byte, n int) []byte { return binary.LittleEndian.AppendUint32(dst, uint32(n)) }

func appendFloats(dst []byte, values []float64) []byte {
	// DuckDB is built only for little-endian machines.
	return append(dst, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 8*len(values))...)
}
