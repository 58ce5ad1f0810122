// Package spatial is the measuring rule: geometry that knows its CRS, and operations on it whose lengths are metres.
package spatial

import (
	"encoding/binary"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
	"github.com/alidade-gis/alidade/internal/geo/planar"
)

// Method says how a value is measured.
type Method uint8

// The methods. Lon/lat values are always PerValue or Geography, since both are geodesic.
const (
	// PerValue is for literals and transformed values: the grid is used if it is true over the value's own extent.
	PerValue Method = iota
	// Grid is for a dataset whose grid is true over all of it.
	Grid
	// Geodesic is for a dataset whose grid is not.
	Geodesic
	// Geography asks for the ellipsoid, and for edges that are geodesics.
	Geography
	// Unplaced marks the values of a file that has no CRS, and shows no sign of being lon/lat.
	Unplaced
)

// Frame says what a value's coordinates mean. A nil CRS is a literal that was given none, unless Method is Unplaced.
type Frame struct {
	CRS    *crs.CRS
	Method Method
}

// DatasetFrame decides once how all the values of a dataset are measured.
func DatasetFrame(c *crs.CRS, extent geom.Box) Frame {
	switch {
	case c == nil:
		return Frame{Method: Unplaced}
	case c.IsLonLat():
		return Frame{CRS: c}
	case c.TrueOver(extent):
		return Frame{c, Grid}
	}
	return Frame{c, Geodesic}
}

// In is the frame of a value that has been moved to another CRS, or labelled with one.
func (f Frame) In(c *crs.CRS) Frame {
	switch {
	case f.CRS == c:
		return f
	case f.Method == Geography:
		return Frame{c, Geography}
	}
	return Frame{CRS: c}
}

// Validity is what is known of a value without checking it.
type Validity uint8

// The states of knowledge.
const (
	Unchecked Validity = iota
	Valid
)

// Value is a geometry in a frame. It never changes, and is safe for concurrent use.
type Value struct {
	Frame
	Geometry geom.Geometry
	Validity Validity
	// passing says that the value serves one row, so that nothing should be kept for it.
	passing bool
	Bounds  geom.Box

	derived atomic.Pointer[derived]
	// decoder is set for a value that lives in one, and so belongs to one thread and one row.
	decoder *Decoder
}

// derived is what has been worked out from a value, kept because joins meet the same value again and again.
type derived struct {
	valid, moved atomic.Pointer[Value]
	locator      atomic.Pointer[index.Locator]
	edgeTree     atomic.Pointer[index.EdgeTree]
	prepared     atomic.Pointer[planar.Prepared]
	dimensions   atomic.Pointer[[]*Value]
	height       atomic.Pointer[float64]
	// drawnSize is for Share.
	drawnSize  atomic.Pointer[float64]
	extent     atomic.Pointer[geom.Box]
	pacific    atomic.Pointer[pacificForm]
	pointTests atomic.Int32
	vertices   atomic.Int64
	// building keeps a second thread from building an index that the first is at work on.
	building sync.Mutex
	// grid is 0 until known, then 1 if the grid is true over the value and -1 if not.
	grid atomic.Int32
}

func (v *Value) memo() *derived {
	if d := v.derived.Load(); d != nil {
		return d
	}
	if v.isTransientShape() {
		v.decoder.ofShape = derived{}
		v.derived.Store(&v.decoder.ofShape)
	} else {
		v.derived.CompareAndSwap(nil, &derived{})
	}
	return v.derived.Load()
}

func (v *Value) isTransientShape() bool { return v.decoder != nil && v == &v.decoder.shape }

// once gives what is in one of a value's slots, and builds it if it is not there.
func once[T any](d *derived, slot *atomic.Pointer[T], build func() *T) *T {
	if known := slot.Load(); known != nil {
		return known
	}
	d.building.Lock()
	defer d.building.Unlock()
	if slot.Load() == nil {
		slot.Store(build())
	}
	return slot.Load()
}

// prepared is for a valid value that is neither empty nor a collection.
func (v *Value) prepared() *planar.Prepared {
	if v.isTransientShape() {
		return v.decoder.preparedShape()
	}
	memo := v.memo()
	return once(memo, &memo.prepared, func() *planar.Prepared { return planar.Prepare(v.Geometry) })
}

// vertices counts them, and only once if that takes going through many parts.
func (v *Value) vertices() int {
	if parts := v.Geometry.Parts; len(parts) == 0 || len(parts) == 1 && len(parts[0].Parts) <= 1 {
		return v.Geometry.NumPoints()
	}
	count := &v.memo().vertices
	if count.Load() == 0 {
		count.Store(int64(v.Geometry.NumPoints()))
	}
	return int(count.Load())
}

// New makes a value whose validity is not known.
func New(g geom.Geometry, frame Frame) *Value {
	return &Value{Frame: frame, Geometry: g, Bounds: g.Bounds()}
}

// With makes another geometry in the same frame.
func (v *Value) With(g geom.Geometry) *Value { return New(g, v.Frame) }

// WithValid is With for a geometry that is known to be valid.
func (v *Value) WithValid(g geom.Geometry) *Value {
	out := v.With(g)
	out.Validity = Valid
	return out
}

// Reframed is the same coordinates with another meaning.
func (v *Value) Reframed(frame Frame) *Value {
	if frame == v.Frame {
		return v
	}
	return &Value{Frame: frame, Geometry: v.Geometry, Validity: v.Validity, Bounds: v.Bounds}
}

// IsEmpty reports whether the value has no vertex.
func (v *Value) IsEmpty() bool { return v.Bounds.IsEmpty() }

// IsPoint reports whether the value is one point that is not empty.
func (v *Value) IsPoint() bool { return v.Geometry.Kind == geom.Point && len(v.Geometry.Coords) > 0 }

// IsArea reports whether the value is a polygon or a multipolygon.
func (v *Value) IsArea() bool {
	return v.Geometry.Kind == geom.Polygon || v.Geometry.Kind == geom.MultiPolygon
}

// In SQL a value is a header, then WKB. The first byte starts no text, so that a string literal can be told from it.
const (
	magic = 0xA1
	// HeaderSize is the number of bytes before the WKB.
	HeaderSize = 4
)

// Header encodes a frame and a validity.
func Header(frame Frame, validity Validity) [HeaderSize]byte {
	header := [HeaderSize]byte{magic, byte(frame.Method) | byte(validity)<<4}
	if frame.CRS != nil {
		binary.LittleEndian.PutUint16(header[2:], frame.CRS.ID)
	}
	return header
}

// Split takes an encoded value apart. ok is false for the text of a string literal.
func Split(encoded []byte) (frame Frame, validity Validity, wkb []byte, ok bool) {
	if len(encoded) < HeaderSize || encoded[0] != magic {
		return Frame{}, Unchecked, nil, false
	}
	frame = Frame{crs.FromID(binary.LittleEndian.Uint16(encoded[2:])), Method(encoded[1] & 15)}
	return frame, Validity(encoded[1] >> 4), encoded[HeaderSize:], true
}

// IsPointXY reports whether an encoded value is a 2D point, which may be empty, whose last bytes are its x and y in
// little-endian order.
func IsPointXY(encoded []byte) bool {
	return len(encoded) == HeaderSize+geom.PointWKBSize && encoded[0] == magic && encoded[HeaderSize] == 1 &&
		binary.LittleEndian.Uint32(encoded[HeaderSize+1:]) == uint32(geom.Point)
}

// Append appends the encoded value.
func (v *Value) Append(dst []byte) []byte {
	validity := v.Validity
	if v.Geometry.Dimension() == 0 {
		validity = Unchecked // so that equal points are equal bytes, for DISTINCT and GROUP BY
	}
	header := Header(v.Frame, validity)
	return v.Geometry.AppendWKB(append(dst, header[:]...))
}

// Decode reads an encoded value, or the text of a literal.
func Decode(encoded []byte) (*Value, error) {
	frame, validity, wkb, ok := Split(encoded)
	if !ok {
		return FromText(string(encoded))
	}
	g, err := geom.ParseWKB(wkb)
	if err != nil {
		return nil, NotGeometry(err)
	}
	v := New(g, frame)
	v.Validity = validity
	return v, nil
}

// DecodeAll is Decode for many values, with one allocation for all the points.
func DecodeAll(encoded [][]byte) (values []*Value, err error) {
	type point struct {
		Value
		xy [2]float64
	}
	var points []point
	values = make([]*Value, len(encoded))
	for i, one := range encoded {
		frame, validity, wkb, _ := Split(one)
		if x, y, ok := geom.PointFromWKB(wkb); ok {
			if points == nil {
				points = make([]point, len(encoded))
			}
			p := &points[i]
			p.xy = [2]float64{x, y}
			p.Frame = frame
			p.Validity = validity
			p.Bounds = geom.Box{MinX: x, MinY: y, MaxX: x, MaxY: y}
			p.Geometry = geom.Geometry{Kind: geom.Point, Coords: p.xy[:]}
			values[i] = &p.Value
		} else if values[i], err = Decode(one); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// FromText reads WKT, EWKT, hexadecimal WKB or GeoJSON.
func FromText(text string) (*Value, error) {
	g, srid, err := geom.ParseText(text)
	if err != nil {
		return nil, NotGeometry(err)
	}
	return WithSRID(New(g, Frame{}), srid)
}

// WithSRID labels a value with a CRS, or with none for 0.
func WithSRID(v *Value, srid int) (*Value, error) {
	if srid <= 0 {
		return v.Reframed(v.In(nil)), nil
	}
	c, err := crs.FromSRID(srid)
	if err != nil {
		return nil, err
	}
	return v.Reframed(v.In(c)), nil
}

// NotGeometry words a parser's error for the caller.
func NotGeometry(err error) error {
	problem := fault.New(fault.InvalidArgument, "That is not a geometry: %v.", err)
	if errors.Is(err, geom.ErrCurved) {
		return problem.WithHint("Curves are linearised when a file is read; in SQL write them as lines or polygons.")
	}
	return problem.WithHint(
		"Write WKT with x (longitude) first, such as 'POINT(121.47 31.23)' or 'SRID=4547;POINT(500000 3400000)'.")
}
