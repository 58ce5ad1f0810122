package functions

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/geo/index"
	"github.com/alidade-gis/alidade/internal/sql/join"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// The functions that only rewritten queries call. Each probe takes an index's number, a geometry and a number.
const (
	// Matches lists the rows that meet the index's condition at a distance.
	Matches = Prefix + "matches"
	// MatchesOrNone is Matches that gives row -1 in place of an empty list, so that an outer join keeps the probe.
	MatchesOrNone = Prefix + "matches_or_none"
	// MatchesAndOthers is Matches with a row of each kind that does not match.
	MatchesAndOthers = Prefix + "matches_and_others"
	// MatchesAny is whether Matches would list anything.
	MatchesAny = Prefix + "matches_any"
	// Nearest lists that many nearest rows.
	Nearest = Prefix + "nearest"
	// Neighbours is Nearest with the distance of each, as structs of a row and metres.
	Neighbours = Prefix + "neighbours"
	// MatchesOf is Matches for a row that was matched ahead. It takes the row's position and, in place of the number,
	// whether to be MatchesOrNone.
	MatchesOf = Prefix + "matches_of"
	// Fill adds a row's number, geometry and distance to the build side that is being filled.
	Fill = Prefix + "fill"
	// SharedArea is the ST_Area of an ST_Intersection.
	SharedArea = "op_shared_area"
	// SharedLength is the ST_Length of an ST_Intersection.
	SharedLength = "op_shared_length"
	// UnionToMeasure is an ST_Union to which only distances are measured.
	UnionToMeasure = "op_union_to_measure"
	// Span is the ST_Length of an ST_MakeLine.
	Span = "op_span"
	// Hull is the ST_ConvexHull of an ST_Collect.
	Hull = "op_hull"
	// Comparable is a geometry without what has been learnt about it, for the = operator.
	Comparable = Prefix + "comparable"
)

// search appends the rows that a probe finds. probe is nil when it or its number is NULL.
type search func(p *join.Prober, found []int32, probe *spatial.Value, number float64) ([]int32, error)

func matching(firstOnly bool) search {
	return func(p *join.Prober, found []int32, probe *spatial.Value, metres float64) ([]int32, error) {
		if probe == nil {
			return found, nil
		}
		return p.Match(found, probe, metres, firstOnly)
	}
}

func nearest(p *join.Prober, found []int32, probe *spatial.Value, k float64) ([]int32, error) {
	return p.Nearest(found, probe, int(k))
}

var neighbourList = duckdb.ListOf(duckdb.StructOf(
	duckdb.Column{Name: "row", Type: duckdb.BigInt}, duckdb.Column{Name: "metres", Type: duckdb.Double}))

func registerJoins(db *duckdb.DB, session *spatial.Session, joins *join.Registry) error {
	all := matching(false)
	for name, overload := range map[string]duckdb.Overload{
		Fill:       filling(session, joins),
		Matches:    probing(session, joins, duckdb.ListOf(duckdb.BigInt), all),
		MatchesAny: probing(session, joins, duckdb.Boolean, matching(true)),
		MatchesOrNone: probing(session, joins, duckdb.ListOf(duckdb.BigInt),
			func(p *join.Prober, found []int32, probe *spatial.Value, metres float64) ([]int32, error) {
				more, err := all(p, found, probe, metres)
				if len(more) == len(found) {
					more = append(more, -1)
				}
				return more, err
			}),
		MatchesAndOthers: probing(session, joins, duckdb.ListOf(duckdb.BigInt), (*join.Prober).MatchAndOthers),
		MatchesOf:        lookingUp(joins),
		Nearest:          probing(session, joins, duckdb.ListOf(duckdb.BigInt), nearest),
		Neighbours:       probing(session, joins, neighbourList, nearest),
	} {
		if err := db.Register(name, overload); err != nil {
			return err
		}
	}
	key := define("=", "geom geometry -> blob", "", func(c *call) (any, error) {
		system := c.g[0].CRS
		if system == nil && geodesy.Fits(c.g[0].Bounds) {
			system = crs.WGS84()
		}
		return binary.LittleEndian.AppendUint32(c.shape().WKB(), uint32(system.SRID())), nil
	})
	return db.Register(Comparable, key.overloads(session, joins)...)
}

// entryBuffers spares a large build side garbage that would be twice its own size.
var entryBuffers = sync.Pool{New: func() any { return new([]join.Entry) }}

func filling(session *spatial.Session, joins *join.Registry) duckdb.Overload {
	return duckdb.Overload{
		Params:    []duckdb.Type{duckdb.BigInt, duckdb.Geometry, duckdb.Double},
		Result:    duckdb.Boolean,
		SeesNulls: true,
		Run: func(in duckdb.Chunk, out *duckdb.Vector) error {
			numbers, geometries, distances := &in.Vectors[0], &in.Vectors[1], &in.Vectors[2]
			buffer := entryBuffers.Get().(*[]join.Entry)
			defer entryBuffers.Put(buffer)
			*buffer = slices.Grow((*buffer)[:0], in.Rows)
			entries := *buffer
			// They point into DuckDB's memory.
			defer clear(entries[:in.Rows])
			for row := range in.Rows {
				*duckdb.At[bool](out, row) = true
				if geometries.IsNull(row) {
					continue
				}
				entry := join.Entry{
					Row:     int32(*duckdb.At[int64](numbers, row)),
					Encoded: geometries.Bytes(row),
					Metres:  math.NaN(),
				}
				if !distances.IsNull(row) {
					entry.Metres = *duckdb.At[float64](distances, row)
				}
				entries = append(entries, entry)
			}
			return session.Evaluate(func(e *spatial.Evaluator) error { return joins.Filling.Add(e, entries) })
		},
	}
}

func lookingUp(joins *join.Registry) duckdb.Overload {
	return duckdb.Overload{
		Params: []duckdb.Type{duckdb.BigInt, duckdb.BigInt, duckdb.Boolean},
		Result: duckdb.ListOf(duckdb.BigInt),
		Run: func(in duckdb.Chunk, out *duckdb.Vector) error {
			if in.Rows == 0 {
				return nil
			}
			ix := joins.Index(int(*duckdb.At[int64](&in.Vectors[0], 0)))
			keepsProbes := *duckdb.At[bool](&in.Vectors[2], 0)
			found := make([]int32, 0, 2*in.Rows)
			for row := range in.Rows {
				matches, ok := ix.MatchesOf(*duckdb.At[int64](&in.Vectors[1], row))
				if !ok {
					return errors.New("the file has more rows than it had")
				}
				before := len(found)
				found = append(found, matches...)
				if len(matches) == 0 && keepsProbes {
					found = append(found, -1)
				}
				*duckdb.At[duckdb.Span](out, row) = duckdb.Span{
					Offset: uint64(before),
					Length: uint64(len(found) - before),
				}
			}
			writeRows(out, found, nil)
			return nil
		},
	}
}

// writeRows fills in the elements of a vector of lists: rows, or if there are distances, structs of both.
func writeRows(out *duckdb.Vector, rows []int32, distances []float64) {
	numbers := out.GrowElements(len(rows))
	if len(distances) > 0 {
		metres := numbers.Field(1)
		for i, distance := range distances {
			*duckdb.At[float64](&metres, i) = distance
			if math.IsNaN(distance) {
				metres.SetNull(i)
			}
		}
		numbers = numbers.Field(0)
	}
	for i, row := range rows {
		*duckdb.At[int64](&numbers, i) = int64(row)
	}
}

func probing(session *spatial.Session, joins *join.Registry, result duckdb.Type, find search) duckdb.Overload {
	run := func(e *spatial.Evaluator, in duckdb.Chunk, out *duckdb.Vector) error {
		prober := join.Prober{Index: joins.Index(int(*duckdb.At[int64](&in.Vectors[0], 0))), Evaluator: e}
		defer prober.Done()
		geometries, numbers, asList := &in.Vectors[1], &in.Vectors[2], !result.Is(duckdb.Boolean)
		found := make([]int32, 0, in.Rows)
		decoder := spatial.Decoder{Transient: true}
		withDistances := asList && result.Members[0].Type.IsStruct()
		var distances []float64
		for row := range in.Rows {
			if row%index.PrefetchBatch == 0 {
				prober.Expect(in.Rows-row, func(i int) []byte {
					if geometries.IsNull(row + i) {
						return nil
					}
					return geometries.Bytes(row + i)
				})
			}
			e.TrimCache()
			var probe *spatial.Value
			var err error
			if !geometries.IsNull(row) && !numbers.IsNull(row) {
				if probe, err = decoder.Decode(e, geometries.Bytes(row)); err != nil {
					return err
				}
			}
			before := len(found)
			if found, err = find(&prober, found, probe, *duckdb.At[float64](numbers, row)); err != nil {
				return err
			}
			if withDistances {
				distances = prober.Distances(distances, found[before:])
			}
			if asList {
				*duckdb.At[duckdb.Span](out, row) = duckdb.Span{
					Offset: uint64(before),
					Length: uint64(len(found) - before),
				}
			} else {
				*duckdb.At[bool](out, row) = len(found) > before
			}
		}
		if asList {
			writeRows(out, found, distances)
		}
		return nil
	}
	return duckdb.Overload{
		Params:    []duckdb.Type{duckdb.BigInt, duckdb.Geometry, duckdb.Double},
		Result:    result,
		SeesNulls: true,
		Run: func(in duckdb.Chunk, out *duckdb.Vector) error {
			if in.Rows == 0 {
				return nil
			}
			return session.Evaluate(func(e *spatial.Evaluator) error { return run(e, in, out) })
		},
	}
}
