package functions

import (
	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/sql/join"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// toolbox is what the operations call beyond PostGIS's functions. It is not in the reference, and may change.
// An index is the number that the engine gave a dataset.
var toolbox = append([]Function{
	define("op_pieces", "geom geometry, index integer, dimension integer, row_first boolean -> setof dump",
		"What it shares with each row of the index, whose number is the path.", func(c *call) (any, error) {
			prober, err := c.prober()
			if err != nil {
				return nil, err
			}
			pieces, err := prober.Pieces(c.g[0], c.int(2), c.flag(3))
			rows := make([]any, len(pieces))
			for i, piece := range pieces {
				rows[i] = record{[]any{int(piece.Row)}, piece.Value}
			}
			return rows, err
		}),
	define("op_cut", "geom geometry, index integer, inside boolean -> setof geometry",
		"The part of it that is inside the index's polygons, or outside them.", func(c *call) (any, error) {
			prober, err := c.prober()
			if err != nil {
				return nil, err
			}
			part, err := prober.Cut(c.g[0], c.flag(2))
			if part == nil {
				return []any{}, err
			}
			if part.Geometry.Dimension() == 0 {
				part = part.With(part.Geometry.MapVertices(func([]float64) {}))
			}
			return []any{part}, err
		}),
	define("op_parts", "geom geometry -> setof dump",
		"Its connected parts. One that was cut at the antimeridian is a multi geometry.",
		func(c *call) (any, error) { return c.connectedParts(true) }),
	define("op_whole_parts", "geom geometry -> setof dump",
		"Its connected parts. One that was cut at the antimeridian runs on past 180.",
		func(c *call) (any, error) { return c.connectedParts(false) }),
	define("op_lines", "geom geometry -> setof dump",
		"Each stretch of noded lines between junctions, of which the antimeridian is none.", (*call).stretches),
	define("op_count_parts", "geom geometry -> integer", "The number of its connected parts.",
		func(c *call) (any, error) {
			parts, err := c.Parts(c.g[0])
			return len(parts), err
		}),
	define(SharedArea, pair+" -> double", "The area of their intersection.", func(c *call) (any, error) {
		return c.SharedArea(c.g[0], c.g[1])
	}).costly().transient(),
	define(SharedLength, pair+" -> double", "The length of their intersection.", func(c *call) (any, error) {
		return c.SharedLength(c.g[0], c.g[1])
	}).costly().transient(),
	define(UnionToMeasure, "geoms geometry[] -> geometry",
		"What any of them covers, with lines not cut where they cross.",
		func(c *call) (any, error) { return c.UnionToMeasure(c.list) }).onEveryCore(),
	define(Hull, "geoms geometry[] -> geometry", "The convex hull of them all.", func(c *call) (any, error) {
		if hull := c.HullOfPoints(c.list); hull != nil {
			return hull, nil
		}
		all, err := c.collect(c.list)
		if err != nil {
			return nil, err
		}
		return c.ConvexHull(all.(*spatial.Value))
	}),
	define(Span, pair+" -> double", "The length of the line that they make.", func(c *call) (any, error) {
		if metres, ok := c.Span(c.g[0], c.g[1]); ok {
			return metres, nil
		}
		line, err := c.makeLine(c.g)
		if err != nil {
			return nil, err
		}
		return c.Length(line.(*spatial.Value), false)
	}).costly(),
	define("op_share", "piece geometry, whole geometry -> double", "How much of the whole the piece is.",
		func(c *call) (any, error) {
			return c.Share(c.g[0], c.g[1])
		}),
	func() Function {
		f := define("op_interiors_meet", pair+" -> boolean", "Whether they share more than boundary.",
			func(c *call) (any, error) {
				return interiorsMeet(c.Evaluator, c.g[0], c.g[1], 0)
			})
		f.Join = &join.Condition{Relation: interiorsMeet}
		return f
	}(),
}, forChecks...)

func interiorsMeet(e *spatial.Evaluator, a, b *spatial.Value, _ float64) (bool, error) {
	if meet, err := e.Test(geos.Intersects, a, b); !meet || err != nil {
		return false, err
	}
	if a.Geometry.Dimension() == 2 && b.Geometry.Dimension() == 2 {
		shared, err := e.Shared(a, b, 2)
		return shared != nil, err
	}
	for _, pair := range [][2]*spatial.Value{{a, b}, {b, a}} {
		if inside, err := e.Test(geos.ContainsProperly, pair[0], pair[1]); inside || err != nil {
			return inside, err
		}
	}
	touches, err := e.Test(geos.Touches, a, b)
	return !touches, err
}

func (c *call) prober() (*join.Prober, error) {
	ix := c.joins.Index(c.int(1))
	if ix == nil {
		return nil, c.invalid("is for operations only").WithHint("Use run_operation.")
	}
	return &join.Prober{Index: ix, Evaluator: c.Evaluator}, nil
}
