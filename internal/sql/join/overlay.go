package join

import (
	"encoding/binary"
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// Piece is what a probe shares with one row of an index.
type Piece struct {
	Row int32
	*spatial.Value
}

// Pieces intersects a probe with each row that it meets. They are in the CRS of the rows if rowFirst.
func (p *Prober) Pieces(probe *spatial.Value, dimension int, rowFirst bool) ([]Piece, error) {
	rows, err := p.Match(nil, probe, 0, false)
	var pieces []Piece
	for _, row := range rows {
		var b, shared *spatial.Value
		if err == nil {
			b, err = p.mask([]int32{row})
		}
		if err == nil && rowFirst {
			shared, err = p.Evaluator.Shared(b, probe, dimension)
		} else if err == nil {
			shared, err = p.Evaluator.Shared(probe, b, dimension)
		}
		if shared != nil && shared.IsPoint() {
			// A probe's memory is reused for the next point.
			shared = shared.With(shared.Geometry.MapVertices(func([]float64) {}))
		}
		if shared != nil {
			pieces = append(pieces, Piece{row, shared})
		}
	}
	return pieces, err
}

// Cut gives the part of a probe that is inside any polygon of the index, or else outside them all. It is nil for
// nothing.
func (p *Prober) Cut(probe *spatial.Value, keepInside bool) (*spatial.Value, error) {
	e, dimension := p.Evaluator, probe.Geometry.Dimension()
	rows, err := p.Match(nil, probe, 0, probe.IsPoint())
	if err != nil {
		return nil, err
	}
	inside := false
	for _, row := range rows {
		if inside, err = e.LiesInside(probe, p.value(&p.decoder, row)); err != nil {
			return nil, err
		}
		if inside {
			break
		}
	}
	if inside || len(rows) == 0 {
		if inside != keepInside {
			return nil, nil
		}
		probe, err = e.MakeValid(probe)
		return spatial.OfDimension(probe, dimension, false), err
	}
	mask, err := p.mask(rows)
	if err != nil {
		return nil, err
	}
	if keepInside {
		return e.Shared(probe, mask, dimension)
	}
	rest, err := e.Overlay(spatial.Difference, probe, mask)
	return spatial.OfDimension(rest, dimension, true), err
}

// mask is the union of some rows. It is kept, since every parcel along a border asks for the same two counties.
func (p *Prober) mask(rows []int32) (*spatial.Value, error) {
	e := p.Evaluator
	slices.Sort(rows)
	values := make([]*spatial.Value, len(rows))
	var numbers []byte
	for i, row := range rows {
		v := p.value(&p.decoder, row)
		if len(rows) == 1 && v.IsPoint() {
			return v, nil
		}
		values[i], numbers = v, binary.LittleEndian.AppendUint32(numbers, uint32(row))
	}
	key := spatial.CacheKey{Owner: p.Index, Name: string(numbers)}
	if known, ok := e.Cached(key); ok {
		return known.(*spatial.Value), nil
	}
	union, err := e.MakeValid(values[0])
	if len(values) > 1 {
		union, err = e.UnionAll(values)
	}
	if err != nil {
		return nil, err
	}
	// A value of its own remembers its move into the probes' CRS, while the index moves the row to another.
	mask := union.WithValid(union.Geometry)
	e.Cache(key, mask, 0)
	return mask, nil
}
