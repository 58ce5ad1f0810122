package spatial

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math"
	"slices"
	"sync"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
	"github.com/alidade-gis/alidade/internal/geo/planar"
)

// Decoder decodes one argument row after row. A point costs no allocation, and a repeated value keeps what was derived
// from it. The value that it gives is good until its next use.
type Decoder struct {
	// Paired says that the values meet others, as after a join, so that even small ones are likely to come again.
	Paired bool
	// Transient says that nothing made from a value outlasts its row, so that a small one of any kind costs no
	// allocation.
	Transient bool

	point Value
	xy    [2]float64
	// header is that of the point, and position is good if placed.
	header   [HeaderSize]byte
	position index.Vector
	placed   bool

	encoded []byte
	last    *Value
	recurs  bool
	// large has the large values that have come, and largeBytes is their size.
	large      map[address]*Value
	largeBytes int
	shape      Value
	// ofShape is the memory for what is derived from shape.
	ofShape derived
	// prepared is that of shape, if isPrepared.
	prepared   planar.Prepared
	isPrepared bool
	buffer     geom.Buffer
}

// Decode is the package's Decode, through the decoder and the evaluator's cache. The bytes must stay as they are while
// the decoder is used, so that a value that DuckDB repeats is known by its address.
func (s *Decoder) Decode(e *Evaluator, encoded []byte) (v *Value, err error) {
	if IsPointXY(encoded) {
		x := math.Float64frombits(binary.LittleEndian.Uint64(encoded[len(encoded)-16:]))
		y := math.Float64frombits(binary.LittleEndian.Uint64(encoded[len(encoded)-8:]))
		if math.Abs(x) <= math.MaxFloat64 && math.Abs(y) <= math.MaxFloat64 {
			return s.Point([HeaderSize]byte(encoded), x, y), nil
		}
	}
	if s.last != nil && len(encoded) == len(s.encoded) &&
		(&encoded[0] == &s.encoded[0] || bytes.Equal(encoded, s.encoded)) {
		s.encoded, s.recurs = encoded, true
		return s.last, nil
	}
	s.encoded, s.recurs = encoded, false
	switch {
	case len(encoded) >= smallShape:
		s.last, err = s.decodeLarge(e, encoded)
	case len(encoded) < smallShape && s.Transient && (!s.Paired || !e.hasSeen(encoded)) && s.setShape(encoded):
		s.last = &s.shape
	default:
		s.last, _, err = e.decode(encoded, s.Paired)
	}
	return s.last, err
}

// Recurs reports whether the last value that was no point has come before.
func (s *Decoder) Recurs() bool { return s.recurs }

// address is where some bytes are.
type address struct {
	first  *byte
	length int
}

// decodeLarge reads a large value's bytes once, however its rows are mixed with those of others.
func (s *Decoder) decodeLarge(e *Evaluator, encoded []byte) (v *Value, err error) {
	at := address{&encoded[0], len(encoded)}
	if known := s.large[at]; known != nil {
		s.recurs = true
		return known, nil
	}
	if len(encoded) >= hugeBytes {
		v, s.recurs, err = e.decodeHuge(encoded)
	} else {
		v, s.recurs, err = e.decode(encoded, true)
	}
	if !s.recurs {
		return v, err
	}
	if s.large == nil || s.largeBytes > maxHeld {
		s.large, s.largeBytes = map[address]*Value{}, 0
	}
	s.large[at] = v
	s.largeBytes += len(encoded)
	return v, err
}

// Point is Decode for the parts of an encoded point.
func (s *Decoder) Point(header [HeaderSize]byte, x, y float64) *Value {
	p := &s.point
	if header != s.header {
		s.header = header
		p.Geometry = geom.Geometry{Kind: geom.Point, Coords: s.xy[:]}
		p.Validity = Valid
		p.decoder = s
		p.Frame, _, _, _ = Split(header[:])
	} else if math.Float64bits(x) == math.Float64bits(s.xy[0]) && math.Float64bits(y) == math.Float64bits(s.xy[1]) {
		return p
	}
	s.xy = [2]float64{x, y}
	s.placed = false
	p.Bounds = geom.Box{MinX: x, MinY: y, MaxX: x, MaxY: y}
	if p.derived.Load() != nil {
		p.derived.Store(nil)
	}
	return p
}

// smallShape is the size in bytes up to which working on a value again costs little.
const smallShape = 1024

func (s *Decoder) setShape(encoded []byte) bool {
	frame, validity, wkb, _ := Split(encoded)
	if validity != Valid {
		return false
	}
	g, err := s.buffer.ParseWKB(wkb)
	v := &s.shape
	v.Frame = frame
	v.Geometry = g
	v.Validity = Valid
	v.Bounds = g.Bounds()
	v.decoder, s.isPrepared = s, false
	if v.derived.Load() != nil {
		v.derived.Store(nil)
	}
	return err == nil && g.Kind != geom.Point
}

func (s *Decoder) preparedShape() *planar.Prepared {
	if !s.isPrepared {
		s.prepared.Reset(s.shape.Geometry)
		s.isPrepared = true
	}
	return &s.prepared
}

// worthCaching is the size from which decoding costs more than a look-up.
const worthCaching = 256

var hashSeed = maphash.MakeSeed()

type cachedValue struct {
	encoded []byte
	value   *Value
}

// seenSlots is how many hashes of values an evaluator remembers, at most.
const seenSlots = 1 << 16

// see notes a value's hash, and reports whether it has come lately.
func (e *Evaluator) see(hash uint64) (seen bool) {
	if e.seen == nil {
		e.seen = new([seenSlots]uint32)
	}
	slot := &e.seen[hash%seenSlots]
	seen, *slot = *slot == uint32(hash>>32), uint32(hash>>32)
	return seen
}

// hasSeen is see for an encoded value.
func (e *Evaluator) hasSeen(encoded []byte) bool { return e.see(sampleHash(encoded)) }

// sampleHash reads only some stretches of a large value. Two that agree in those take turns in the cache.
func sampleHash(encoded []byte) uint64 {
	const stretch = 64
	if len(encoded) < smallShape {
		return maphash.Bytes(hashSeed, encoded)
	}
	hash := uint64(len(encoded))
	for _, at := range []int{0, len(encoded) / 3, 2 * len(encoded) / 3, len(encoded) - stretch} {
		hash = 31*hash + maphash.Bytes(hashSeed, encoded[at:at+stretch])
	}
	return hash
}

// decode also says whether the value has come before, and so is kept.
func (e *Evaluator) decode(encoded []byte, evenSmall bool) (v *Value, kept bool, err error) {
	if len(encoded) < worthCaching && !evenSmall {
		v, err = Decode(encoded)
		return v, false, err
	}
	hash := sampleHash(encoded)
	known, seen := e.decoded[hash], e.see(hash)
	if known.value != nil && bytes.Equal(known.encoded, encoded) {
		return known.value, true, nil
	}
	v, err = Decode(encoded)
	// A value is kept only when it comes a second time, so that a plain scan holds on to nothing.
	if seen && err == nil {
		e.decoded[hash] = cachedValue{bytes.Clone(encoded), v}
		e.hold(512 + 4*len(encoded))
	}
	return v, seen, err
}

// hugeBytes is the size from which a value is decoded and indexed once for all threads, and maxHugeValues is how many
// such are kept whatever their size.
const hugeBytes, maxHugeValues = 256 << 10, 4

// hugeValues are the last few huge values of a query, the latest first.
type hugeValues struct {
	mutex  sync.Mutex
	recent []cachedValue
}

func (e *Evaluator) decodeHuge(encoded []byte) (v *Value, seen bool, err error) {
	isIt := func(known cachedValue) bool { return bytes.Equal(known.encoded, encoded) }
	h := e.huge
	h.mutex.Lock()
	recent := h.recent
	h.mutex.Unlock()
	if at := slices.IndexFunc(recent, isIt); at >= 0 {
		return recent[at].value, true, nil
	}
	if v, seen, err = e.decode(encoded, true); err != nil {
		return nil, false, err
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	// Another thread may have met it meanwhile.
	if at := slices.IndexFunc(h.recent, isIt); at >= 0 {
		return h.recent[at].value, true, nil
	}
	h.recent = append([]cachedValue{{bytes.Clone(encoded), v}}, h.recent[:min(len(h.recent), maxHugeValues-1)]...)
	return v, seen, nil
}
