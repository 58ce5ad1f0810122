package functions

import (
	"math"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// The functions that the checks write into queries.
const (
	// Piece is its first argument. It tells the checks that that is a part of each further one.
	Piece = "op_piece"
	// Portion is how much of a whole a piece is, and PortionIn is ST_Share. They give NULL where they would fail,
	// since they are added to a query that must not fail for them.
	Portion   = "op_portion"
	PortionIn = "op_portion_in"
	// Overlapping counts the polygons of a list that overlap another.
	Overlapping = "op_overlapping"
	// Apportioned is what SumApportioned becomes. It takes a list of each feature and then its zone, and for each
	// such pair an amount and a key.
	Apportioned = "op_apportioned"
)

// The aggregates that take each row of one table once, however often a join has repeated it. plan rewrites them.
const (
	// DistinctSuffix makes sum_distinct(value, key) and its like of an aggregate's name.
	DistinctSuffix = "_distinct"
	// SumApportioned is sum_apportioned(amount, geom, zone, key).
	SumApportioned = "sum_apportioned"
)

var keyed = strings.Fields("sum avg mean median stddev stddev_samp stddev_pop variance var_samp var_pop")

// DistinctAggregates lists sum_distinct and its like.
func DistinctAggregates() (names []string) {
	for _, stem := range keyed {
		names = append(names, stem+DistinctSuffix)
	}
	return names
}

// IsKeyedAggregate reports whether a lower-case name is that of one of those aggregates.
func IsKeyedAggregate(name string) bool {
	stem, isDistinct := strings.CutSuffix(name, DistinctSuffix)
	return name == SumApportioned || isDistinct && slices.Contains(keyed, stem)
}

var share = define("ST_Share", "geom geometry, zone geometry -> double",
	"How much of its area or length is in the zone, from 0 to 1. PostGIS does not have it.",
	func(c *call) (any, error) { return c.ShareIn(c.g[0], c.g[1]) })

var forChecks = []Function{
	define(Piece, "piece geometry, whole geometry, other? geometry -> geometry", "", func(c *call) (any, error) {
		return c.g[0], nil
	}).seeingNulls(),
	define(Portion, "piece geometry, whole geometry -> double", "", func(c *call) (any, error) {
		return orNull(c.Portion(c.g[0], c.g[1]))
	}).costly(),
	define(PortionIn, "geom geometry, zone geometry -> double", "", func(c *call) (any, error) {
		return orNull(c.ShareIn(c.g[0], c.g[1]))
	}).costly(),
	define(Overlapping, "geoms geometry[] -> integer", "", func(c *call) (any, error) {
		return c.CountOverlapping(c.list)
	}).onEveryCore(),
	define(Apportioned, "pairs geometry[], amounts double[], keys integer[] -> double", "", (*call).apportioned),
}

func orNull(value float64, err error) (any, error) {
	return optional(value, err == nil && !math.IsNaN(value), nil)
}

// apportioned adds up each feature's amount times its share in the union of its zones.
func (c *call) apportioned() (any, error) {
	amounts, keys := numbersIn[float64](c, 1), numbersIn[int64](c, 2)
	if len(c.list) != 2*len(keys) || len(amounts) != len(keys) {
		return nil, c.invalid("needs a feature, a zone and an amount for each key")
	}
	zones := map[int64][]*spatial.Value{}
	for i, key := range keys {
		zones[key] = append(zones[key], c.list[2*i+1])
	}
	var sum float64
	for i, key := range keys {
		if zones[key] == nil {
			continue
		}
		c.TrimCache()
		ground, err := c.UnionAll(zones[key])
		if err != nil {
			return nil, err
		}
		share, err := c.ShareIn(c.list[2*i], ground)
		if err != nil {
			return nil, err
		}
		sum += amounts[i] * share
		delete(zones, key)
	}
	return sum, nil
}

// numbersIn reads an argument that is a list without NULLs.
func numbersIn[N int64 | float64](c *call, i int) []N {
	span, elements := *duckdb.At[duckdb.Span](&c.in.Vectors[i], c.row), c.in.Vectors[i].Elements()
	numbers := make([]N, span.Length)
	for at := range numbers {
		numbers[at] = *duckdb.At[N](&elements, int(span.Offset)+at)
	}
	return numbers
}
