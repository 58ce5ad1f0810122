package query

import (
	"cmp"
	"errors"
	"slices"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/plan"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// The functions that move geometry between files and SQL.
const (
	// loadFunction makes a value from WKB and the number of its storedColumn.
	loadFunction = functions.Prefix + "load"
	// checkFunction is loadFunction for a file that is read in place. It also takes the row's number.
	checkFunction = functions.Prefix + "load_checking"
	// wkbFunction gives a value's WKB.
	wkbFunction = functions.Prefix + "wkb"
	// crsFunction gives the ID of a value's CRS: 0 for a literal without one, and -1 for a file's value without one.
	crsFunction = functions.Prefix + "crs"
	// alignFunction brings a value into the CRS with an ID.
	alignFunction = functions.Prefix + "align"
	// surveyFunction adds a value or WKB to the engine's survey. Given the row's number too, it holds a point.
	surveyFunction = functions.Prefix + "survey"
)

func (e *Engine) registerStorage() error {
	overload := func(
		run func(duckdb.Chunk, *duckdb.Vector) error, result duckdb.Type, params ...duckdb.Type,
	) duckdb.Overload {
		return duckdb.Overload{Params: params, Result: result, Run: run}
	}
	var surveys []duckdb.Overload
	for _, t := range []duckdb.Type{duckdb.Blob, duckdb.WKB, duckdb.Geometry} {
		holding := overload(e.surveyChunk, duckdb.Boolean, t, duckdb.BigInt)
		holding.SeesNulls = true
		surveys = append(surveys, overload(e.surveyChunk, duckdb.Boolean, t), holding)
	}
	return cmp.Or(
		e.db.Register(loadFunction, overload(e.load, duckdb.Geometry, duckdb.Blob, duckdb.BigInt),
			overload(e.load, duckdb.Geometry, duckdb.WKB, duckdb.BigInt)),
		e.db.Register(checkFunction,
			overload(e.loadChecking, duckdb.Geometry, duckdb.Blob, duckdb.BigInt, duckdb.BigInt),
			overload(e.loadChecking, duckdb.Geometry, duckdb.WKB, duckdb.BigInt, duckdb.BigInt)),
		e.db.Register(wkbFunction, overload(toWKB, duckdb.Blob, duckdb.Geometry)),
		e.db.Register(crsFunction, overload(crsIDs, duckdb.BigInt, duckdb.Geometry)),
		e.db.Register(alignFunction, overload(e.align, duckdb.Geometry, duckdb.Geometry, duckdb.BigInt)),
		e.db.Register(areaFunction, overload(filterChunk, duckdb.Geometry, duckdb.Geometry, duckdb.BigInt)),
		e.db.Register(surveyFunction, surveys...),
		e.registerSorting(),
		e.db.Register(heldFunction, overload(e.loadHeld, duckdb.Geometry, duckdb.BigInt, duckdb.BigInt)),
		e.db.Register(plan.InWindow, overload(e.heldInWindow, duckdb.Boolean, duckdb.BigInt, duckdb.BigInt),
			overload(e.inWindow, duckdb.Boolean, duckdb.Blob, duckdb.BigInt),
			overload(e.inWindow, duckdb.Boolean, duckdb.WKB, duckdb.BigInt)),
	)
}

// eachValue visits the rows whose first argument is not NULL, and makes the others NULL.
func eachValue(in duckdb.Chunk, out *duckdb.Vector, visit func(row int, value []byte) error) error {
	for row := range in.Rows {
		if in.Vectors[0].IsNull(row) {
			out.SetNull(row)
		} else if err := visit(row, in.Vectors[0].Bytes(row)); err != nil {
			return err
		}
	}
	return nil
}

func (e *Engine) load(in duckdb.Chunk, out *duckdb.Vector) error {
	if in.Rows == 0 {
		return nil
	}
	column := e.column(&in.Vectors[1])
	if column.unsurveyed {
		return errors.New("a geometry column was read before it was surveyed")
	}
	valid, unchecked := spatial.Header(column.frame, spatial.Valid), spatial.Header(column.frame, spatial.Unchecked)
	return eachValue(in, out, func(row int, wkb []byte) error {
		header := valid[:]
		if column.checkAll || len(wkb) == geom.PointWKBSize {
			header = unchecked[:]
		} else if len(column.suspects) > 0 {
			if _, suspect := slices.BinarySearch(column.suspects, spatial.Hash(wkb)); suspect {
				header = unchecked[:]
			}
		}
		out.SetBytes(row, header, wkb)
		return nil
	})
}

// parts is spatial.Split that also reads the text of a literal, which a CASE or UNION can let through.
func parts(encoded []byte) (spatial.Frame, []byte, error) {
	if frame, _, wkb, ok := spatial.Split(encoded); ok && geom.IsStandardWKB(wkb) {
		return frame, wkb, nil
	}
	v, err := spatial.Decode(encoded)
	if err != nil {
		return spatial.Frame{}, nil, err
	}
	return v.Frame, v.Geometry.WKB(), nil
}

func toWKB(in duckdb.Chunk, out *duckdb.Vector) error {
	return eachValue(in, out, func(row int, encoded []byte) error {
		_, wkb, err := parts(encoded)
		out.SetBytes(row, nil, wkb)
		return err
	})
}

const unplacedID = -1

func crsIDs(in duckdb.Chunk, out *duckdb.Vector) error {
	return eachValue(in, out, func(row int, encoded []byte) error {
		frame, _, err := parts(encoded)
		id := int64(0)
		if frame.CRS != nil {
			id = int64(frame.CRS.ID)
		} else if frame.Method == spatial.Unplaced {
			id = unplacedID
		}
		*duckdb.At[int64](out, row) = id
		return err
	})
}

func (e *Engine) align(in duckdb.Chunk, out *duckdb.Vector) error {
	return e.session.Evaluate(func(evaluator *spatial.Evaluator) error {
		return eachValue(in, out, func(row int, encoded []byte) error {
			v, err := spatial.Decode(encoded)
			if err == nil {
				v, err = evaluator.Into(v, crs.FromID(uint16(*duckdb.At[int64](&in.Vectors[1], row))))
			}
			if err == nil {
				out.SetBytes(row, nil, v.Append(nil))
			}
			return err
		})
	})
}

func (e *Engine) surveyChunk(in duckdb.Chunk, out *duckdb.Vector) error {
	var buffer [duckdb.ChunkRows][2]float64
	points, arePoints := pointsIn(buffer[:0], in)
	if len(in.Vectors) > 1 && !arePoints {
		e.holding.spoiled.Store(true)
	} else if len(in.Vectors) > 1 {
		if err := e.holding.take(points, &in.Vectors[1]); err != nil {
			return err
		}
	}
	survey := spatial.NewSurvey()
	if arePoints {
		survey.AddPoints(points)
	}
	for row := range in.Rows {
		*duckdb.At[bool](out, row) = true
	}
	return e.session.Evaluate(func(evaluator *spatial.Evaluator) (err error) {
		if !arePoints {
			e.mutex.Lock()
			survey.Checks, survey.Extent = e.survey.Checks, e.survey.Extent
			e.mutex.Unlock()
			err = eachValue(in, out, func(_ int, value []byte) error { return survey.Add(evaluator, value) })
		}
		e.mutex.Lock()
		defer e.mutex.Unlock()
		e.survey.Merge(survey)
		return err
	})
}
