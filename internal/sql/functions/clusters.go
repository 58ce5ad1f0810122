package functions

import (
	"bytes"
	"math"

	"github.com/alidade-gis/alidade/internal/geo/cluster"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/tessellation"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// Gather is the aggregate that holds a window's partition, given each row's geometry and a key to sort it by. Its
// result is the last argument of a window function's internal form.
const Gather = Prefix + "partition"

var clusters = []Function{
	define("ST_ClusterDBSCAN", "geom geometry, eps double, minpoints integer -> integer",
		"The row's cluster, from 0, or NULL for noise. A geometry with minpoints within eps metres, itself included, "+
			"is the core of a cluster.", clusterByDensity).overWindow(),
	define("ST_ClusterKMeans", "geom geometry, k integer, max_radius? double -> integer",
		"Which of k clusters the row's centroid is in, from 0. A point's M is its weight. More clusters are made "+
			"until none reaches over max_radius metres from its centre.", clusterByMeans).overWindow().seeingNulls(),
	define("ST_GeometricMedian",
		"geom geometry, tolerance? double, max_iter? integer, fail_if_not_converged? boolean -> geometry",
		"The point with the least sum of distances to the points of a multipoint, in 2D. M is a weight, "+
			"and tolerance is metres.", geometricMedian).
		seeingNulls().byDefault("tolerance", "1e-8").byDefault("max_iter", "10000"),
	gridOf("ST_SquareGrid", "squares", false),
	gridOf("ST_HexagonGrid", "hexagons", true),
}

// labelOfRow has the row's partition labelled, unless that has been done, and gives the row's label.
func (c *call) labelOfRow(settings any, label func([]*spatial.Value) ([]int, error)) (any, error) {
	if c.g[0].IsEmpty() {
		return nil, nil
	}
	labels, used, err := c.session.Partition(c.int(len(c.types))).Labels(settings, label)
	if err != nil {
		return nil, err
	}
	if used != settings {
		return nil, c.invalid("was given different numbers for rows of one partition").
			WithHint("Use constants, or PARTITION BY what they depend on.")
	}
	found, ok := labels[string(c.bytes(0))]
	if !ok {
		return nil, c.invalid("was given geometry that changes each time it is worked out").
			WithHint("Make the geometry in a subquery, and cluster its column.")
	}
	return optional(found, found != cluster.Noise, nil)
}

func clusterByDensity(c *call) (any, error) {
	metres, minPoints := c.float(1), c.int(2)
	if metres < 0 || minPoints < 0 {
		return nil, c.invalid("needs an eps and a minpoints of 0 or more").WithHint("eps is metres in every CRS.")
	}
	return c.labelOfRow([2]any{metres, minPoints}, func(values []*spatial.Value) ([]int, error) {
		return c.DBSCAN(values, metres, minPoints)
	})
}

func clusterByMeans(c *call) (any, error) {
	if !c.given(0) || !c.given(1) {
		return nil, nil
	}
	k, maxRadius := c.int(1), c.floatOr(2, math.Inf(1))
	if k < 1 || maxRadius <= 0 {
		return nil, c.invalid("needs a k and a max_radius above 0").
			WithHint("max_radius is metres, and may be left out.")
	}
	return c.labelOfRow([2]any{k, maxRadius}, func(values []*spatial.Value) ([]int, error) {
		return c.KMeans(values, k, maxRadius)
	})
}

func geometricMedian(c *call) (any, error) {
	if !c.given(0) {
		return nil, nil
	}
	metres, maxSteps := c.floatOr(1, 1e-8), c.intOr(2, 10_000)
	switch kind := c.shape().Kind; {
	case kind != geom.Point && kind != geom.MultiPoint:
		return nil, c.invalid("needs points, and was given a %s", kind).
			WithHint("Gather them with ST_Collect(ST_Centroid(geom)), or take the vertices with ST_Points.")
	case metres < 0 || maxSteps < 0:
		return nil, c.invalid("needs a tolerance and a max_iter of 0 or more").WithHint("Both may be left out.")
	case c.g[0].IsEmpty():
		return c.like(geom.Geometry{Kind: geom.Point})
	}
	median, converged, err := c.GeometricMedian(c.g[0], metres, maxSteps)
	if err == nil && !converged && c.flag(3) {
		return nil, c.invalid("did not come within %g m in %d steps", metres, maxSteps).
			WithHint("Raise tolerance or max_iter.")
	}
	return median, err
}

func gridOf(name, shapes string, hexagons bool) Function {
	doc := "A row (geom, i, j) for each of the " + shapes +
		" with sides of size metres that cover the box around bounds."
	return define(name, "size double, bounds geometry -> setof cell", doc, func(c *call) (any, error) {
		if c.float(0) <= 0 {
			return nil, c.invalid("needs a size above 0").WithHint("Give the side of a cell, in metres.")
		}
		rows := []any{}
		var encoded []byte
		grid := tessellation.Grid{Side: c.float(0), Hexagons: hexagons}
		err := c.Cells(c.g[1], grid, func(cell *spatial.Value, i, j int) {
			// Encoded, a cell takes a third of the memory.
			encoded = cell.Append(encoded[:0])
			rows = append(rows, record{bytes.Clone(encoded), i, j})
		})
		return rows, err
	})
}
