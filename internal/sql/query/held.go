package query

import (
	"encoding/binary"
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"github.com/alidade-gis/alidade/internal/base/memory"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// The survey of a file that is read in place goes through all of a geometry column. If that is points, it holds on to
// their coordinates, and queries take them from memory by row number. So the column is read once, and a query on one
// place makes values only of the points there.

// heldFunction makes a value from a row's number and the number of its storedColumn.
const heldFunction = functions.Prefix + "held"

// heldPoints has the x and y of each row of a column, which are NaN for NULL.
type heldPoints struct {
	rows     int64
	xy       [][2]float64
	allocate sync.Once
	// spoiled says that some value is no point of just an x and a y.
	spoiled atomic.Bool
}

const bytesPerHeldPoint = 16

var errMoreRows = errors.New("the file has more rows than it had")

// take records the points of a chunk's rows, whose numbers are in a vector. Any thread may call it.
func (h *heldPoints) take(points [][2]float64, numbers *duckdb.Vector) error {
	if h.spoiled.Load() {
		return nil
	}
	h.allocate.Do(func() { h.xy = memory.Array[[2]float64](int(h.rows)) })
	for row, point := range points {
		number := *duckdb.At[int64](numbers, row)
		if uint64(number) >= uint64(len(h.xy)) {
			return errMoreRows
		}
		h.xy[number] = point
	}
	return nil
}

// pointsIn appends the coordinates in each row of a chunk of WKB, which are NaN for NULL. ok is false if some value is
// no point of just an x and a y.
func pointsIn(points [][2]float64, in duckdb.Chunk) (_ [][2]float64, ok bool) {
	for row := range in.Rows {
		x, y := math.NaN(), math.NaN()
		if !in.Vectors[0].IsNull(row) {
			x, y, ok = geom.PointFromWKB(in.Vectors[0].Bytes(row))
			if !ok {
				return points, false
			}
		}
		points = append(points, [2]float64{x, y})
	}
	return points, true
}

// startHolding readies the next survey to hold a column's points, if there is room for them.
func (e *Engine) startHolding(rows int64) {
	e.holding = nil
	if e.heldBytes+rows*bytesPerHeldPoint <= e.maxKeptBytes() {
		e.holding = &heldPoints{rows: rows}
	}
}

// keepHeld gives a column the points that its survey has held, until the file is released.
func (e *Engine) keepHeld(g *Geometry, o *original) {
	held := e.holding
	e.holding = nil
	if held == nil || held.xy == nil || held.spoiled.Load() || !g.arePoints() {
		return
	}
	g.held = held
	e.heldBytes += held.rows * bytesPerHeldPoint
	o.releases = append(o.releases, func() {
		e.heldBytes -= held.rows * bytesPerHeldPoint
		// The views of the file outlive it.
		held.xy = nil
	})
}

// loadHeld gives the same bytes as load would once the file is stored.
func (e *Engine) loadHeld(in duckdb.Chunk, out *duckdb.Vector) error {
	if in.Rows == 0 {
		return nil
	}
	column := e.column(&in.Vectors[1])
	var buffer [duckdb.ChunkRows][2]float64
	points := buffer[:in.Rows]
	for row := range points {
		number := *duckdb.At[int64](&in.Vectors[0], row)
		if uint64(number) >= uint64(len(column.held.xy)) {
			return errMoreRows
		}
		points[row] = column.held.xy[number]
	}
	writePoints(out, column.frame, points)
	return nil
}

const encodedPointSize = spatial.HeaderSize + geom.PointWKBSize

type pointBlock [duckdb.ChunkRows * encodedPointSize]byte

var pointBlocks = sync.Pool{New: func() any { return new(pointBlock) }}

// writePoints makes each row of a vector the value of a point, or NULL if its x is NaN.
func writePoints(out *duckdb.Vector, frame spatial.Frame, points [][2]float64) {
	const start = encodedPointSize - 16
	header := spatial.Header(frame, spatial.Unchecked)
	prefix := [start]byte(geom.AppendPointWKB(header[:], 0, 0))
	block := pointBlocks.Get().(*pointBlock)
	defer pointBlocks.Put(block)
	for row, xy := range points {
		value := block[row*encodedPointSize:][:encodedPointSize]
		*(*[start]byte)(value) = prefix
		binary.LittleEndian.PutUint64(value[start:], math.Float64bits(xy[0]))
		binary.LittleEndian.PutUint64(value[start+8:], math.Float64bits(xy[1]))
		if math.IsNaN(xy[0]) {
			out.SetNull(row)
		}
	}
	out.SetBlock(block[:len(points)*encodedPointSize], encodedPointSize)
}
