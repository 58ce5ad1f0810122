package spatial

import (
	"bytes"
	"hash/maphash"

	"github.com/alidade-gis/alidade/internal/geom"
)

// Slot decodes one argument row after row. A point costs no allocation, and a repeated value keeps what was derived from it.
// The value that it gives is good until its next use.
type Slot struct {
	point   Value
	xy      [2]float64
	encoded []byte
	last    *Value
}

// Decode is the package's Decode, through the slot and the evaluator's cache.
func (s *Slot) Decode(e *Evaluator, encoded []byte) (*Value, error) {
	if s.last != nil && bytes.Equal(encoded, s.encoded) {
		return s.last, nil
	}
	frame, _, wkb, _ := Split(encoded)
	if x, y, ok := geom.PointFromWKB(wkb); ok {
		s.xy = [2]float64{x, y}
		p := &s.point
		if p.Geometry.Kind == 0 {
			p.Geometry = geom.Geometry{Kind: geom.Point, Coords: s.xy[:]}
		}
		p.Frame, p.Validity, p.Bounds = frame, Valid, geom.Box{MinX: x, MinY: y, MaxX: x, MaxY: y}
		if p.derived.Load() != nil {
			p.derived.Store(nil)
		}
		s.last = p
	} else {
		var err error
		if s.last, err = e.decode(encoded); err != nil {
			return nil, err
		}
	}
	s.encoded = append(s.encoded[:0], encoded...)
	return s.last, nil
}

// worthCaching is the size from which decoding costs more than a look-up.
const worthCaching = 256

var hashSeed = maphash.MakeSeed()

type cachedValue struct {
	encoded []byte
	value   *Value
}

func (e *Evaluator) decode(encoded []byte) (*Value, error) {
	if len(encoded) < worthCaching {
		return Decode(encoded)
	}
	hash := maphash.Bytes(hashSeed, encoded)
	known, seen := e.decoded[hash]
	if bytes.Equal(known.encoded, encoded) {
		return known.value, nil
	}
	v, err := Decode(encoded)
	// A value is kept only when it comes a second time, so that a plain scan holds on to nothing.
	if seen && err == nil {
		known = cachedValue{bytes.Clone(encoded), v}
		e.held += 4 * len(encoded)
	}
	e.decoded[hash] = known
	e.held += 64
	return v, err
}
