package query

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"github.com/alidade-gis/alidade/internal/base/memory"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/plan"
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
			if x, y, ok = geom.PointFromWKB(in.Vectors[0].Bytes(row)); !ok {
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

func (e *Engine) registerHeld() error {
	boxTest := func(place duckdb.Type, run func(duckdb.Chunk, *duckdb.Vector) error) duckdb.Overload {
		params := []duckdb.Type{place, duckdb.BigInt, duckdb.Double, duckdb.Double, duckdb.Double, duckdb.Double}
		return duckdb.Overload{Params: params, Result: duckdb.Boolean, Run: run}
	}
	return cmp.Or(
		e.db.Register(heldFunction, duckdb.Overload{
			Params: []duckdb.Type{duckdb.BigInt, duckdb.BigInt}, Result: duckdb.Geometry, Run: e.loadHeld,
		}),
		e.db.Register(plan.MeetsBox,
			boxTest(duckdb.BigInt, e.heldMeetsBox), boxTest(duckdb.Blob, e.meetsBox), boxTest(duckdb.WKB, e.meetsBox)),
	)
}

// loadHeld gives the same bytes as load would once the file is stored.
func (e *Engine) loadHeld(in duckdb.Chunk, out *duckdb.Vector) error {
	if in.Rows == 0 {
		return nil
	}
	column := e.column(&in.Vectors[1])
	header, points := spatial.Header(column.frame, spatial.Unchecked), column.held.xy
	value := geom.AppendPointWKB(header[:], 0, 0)
	x, y := value[len(value)-16:], value[len(value)-8:]
	for row := range in.Rows {
		number := *duckdb.At[int64](&in.Vectors[0], row)
		switch {
		case uint64(number) >= uint64(len(points)):
			return errMoreRows
		case math.IsNaN(points[number][0]):
			out.SetNull(row)
		default:
			binary.LittleEndian.PutUint64(x, math.Float64bits(points[number][0]))
			binary.LittleEndian.PutUint64(y, math.Float64bits(points[number][1]))
			out.SetBytes(row, nil, value)
		}
	}
	return nil
}

// boxIn reads the box of a call of plan.MeetsBox, which is the same in every row.
func boxIn(in duckdb.Chunk) geom.Box {
	side := func(i int) float64 { return *duckdb.At[float64](&in.Vectors[2+i], 0) }
	return geom.Box{MinX: side(0), MinY: side(1), MaxX: side(2), MaxY: side(3)}
}

func (e *Engine) heldMeetsBox(in duckdb.Chunk, out *duckdb.Vector) error {
	if in.Rows == 0 {
		return nil
	}
	points, box := e.column(&in.Vectors[1]).held.xy, boxIn(in)
	for row := range in.Rows {
		number := *duckdb.At[int64](&in.Vectors[0], row)
		if uint64(number) >= uint64(len(points)) {
			return errMoreRows
		}
		*duckdb.At[bool](out, row) = box.Holds(points[number][0], points[number][1])
	}
	return nil
}

// meetsBox tests WKB before it is made a value, which spares the check of its validity too.
func (e *Engine) meetsBox(in duckdb.Chunk, out *duckdb.Vector) error {
	if in.Rows == 0 {
		return nil
	}
	lonLat, box := e.column(&in.Vectors[1]).frame.CRS.IsLonLat(), boxIn(in)
	var buffer geom.Buffer
	return eachValue(in, out, func(row int, wkb []byte) error {
		around, err := covered(wkb, lonLat, &buffer)
		*duckdb.At[bool](out, row) = around.Intersects(box)
		return err
	})
}
