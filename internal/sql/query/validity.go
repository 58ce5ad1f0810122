package query

import (
	"sync/atomic"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// validities has two bits for each row of a geometry column, so that a value is checked only if a query uses it, and
// only once. Any thread may use it.
type validities []atomic.Uint32

const (
	checkedBit = 1 << iota
	validBit

	rowsInWord = 16
)

func newValidities(rows int64) validities { return make(validities, rows/rowsInWord+1) }

// of reports whether a row's value is valid, as a survey would find.
func (v validities) of(row int64, wkb []byte, evaluator *spatial.Evaluator, buffer *geom.Buffer) bool {
	word, shift := &v[row/rowsInWord], row%rowsInWord*2
	state := word.Load() >> shift
	if state&checkedBit != 0 {
		return state&validBit != 0
	}
	state = checkedBit
	if g, err := buffer.ParseWKB(wkb); err == nil {
		if reason, err := evaluator.ValidReason(g); err == nil && reason == spatial.ValidGeometry {
			state |= validBit
		}
	}
	word.Or(state << shift)
	return state&validBit != 0
}

// loadChecking gives the same bytes as load would once the file is stored. Leaving the check to the functions would
// not do, since DISTINCT and EXCEPT compare a value's header too.
func (e *Engine) loadChecking(in duckdb.Chunk, out *duckdb.Vector) error {
	if in.Rows == 0 {
		return nil
	}
	column := e.column(&in.Vectors[1])
	valid, unchecked := spatial.Header(column.frame, spatial.Valid), spatial.Header(column.frame, spatial.Unchecked)
	return e.session.Evaluate(func(evaluator *spatial.Evaluator) error {
		var buffer geom.Buffer
		return eachValue(in, out, func(row int, wkb []byte) error {
			header, number := unchecked[:], *duckdb.At[int64](&in.Vectors[2], row)
			if uint64(number)/rowsInWord >= uint64(len(column.validity)) {
				return errMoreRows
			}
			if len(wkb) != geom.PointWKBSize && column.validity.of(number, wkb, evaluator, &buffer) {
				header = valid[:]
			}
			out.SetBytes(row, header, wkb)
			return nil
		})
	})
}
