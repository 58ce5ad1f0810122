package functions

import (
	"cmp"
	"hash/fnv"
	"math"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

const single = "geom geometry -> geometry"

var processing = []Function{
	define("ST_Buffer", "geom geometry, metres double, style? text -> geometry",
		"Everything within that many metres, drawn with 8 edges to a quarter circle, "+
			"so a circle's area is 0.6 % short. "+
			"style takes quad_segs, endcap, join, mitre_limit and side. To select by distance, use ST_DWithin.",
		buffer).
		or("geom geometry, metres double, quad_segs integer -> geometry", buffer),
	define("ST_OffsetCurve", "line geometry, metres double, style? text -> geometry",
		"A line that many metres to the left, or to the right if negative. style takes quad_segs, "+
			"join and mitre_limit.", func(c *call) (any, error) {
			style, err := c.bufferStyle()
			if err = cmp.Or(err, c.need(0, geom.LineString)); err != nil {
				return nil, err
			}
			return c.OffsetCurve(c.g[0], c.float(1), style)
		}),
	define("ST_Expand", "geom geometry, metres double, north_metres? double -> geometry",
		"The bounding box, grown by at least that many metres.",
		func(c *call) (any, error) { return c.Expand(c.g[0], c.float(1), c.floatOr(2, c.float(1))) }),
	define("ST_Centroid", single,
		"The centre of mass in the geometry's coordinates, or on the ground for a geography. It may lie outside.",
		func(c *call) (any, error) { return c.Centroid(c.g[0]) }),
	define("ST_PointOnSurface", single, "A point that lies in the geometry.", func(c *call) (any, error) {
		return c.Derive(c.g[0], (*geos.Shape).PointOnSurface)
	}),
	define("ST_ConvexHull", single, "The smallest convex geometry around it.", func(c *call) (any, error) {
		return c.ConvexHull(c.g[0])
	}),
	define("ST_ConcaveHull", "geom geometry, ratio double, allow_holes? boolean -> geometry",
		"A hull that is tightest at ratio 0 and convex at 1.", func(c *call) (any, error) {
			v, err := c.MakeValid(c.g[0])
			if err != nil {
				return nil, err
			}
			return c.OnTheGround(v, func(s *geos.Shape) (geom.Geometry, error) {
				return s.ConcaveHull(c.float(1), c.flag(2),
					v.Geometry.Kind == geom.Polygon || v.Geometry.Kind == geom.MultiPolygon)
			})
		}),
	define("ST_OrientedEnvelope", single, "The narrowest rotated rectangle around it, on the ground.",
		func(c *call) (any, error) {
			return c.OnTheGround(c.g[0], (*geos.Shape).OrientedEnvelope)
		}),
	define("ST_MinimumBoundingCircle", single, "The smallest circle around it, on the ground.",
		func(c *call) (any, error) {
			if c.g[0].IsEmpty() {
				return c.g[0], nil
			}
			return c.OnTheGround(c.g[0], func(s *geos.Shape) (geom.Geometry, error) {
				centre, radius, err := s.BoundingCircle()
				if err != nil || radius == 0 {
					return centre, err
				}
				return geom.Circle(centre.Coords[0], centre.Coords[1], radius, 192), nil
			})
		}),
	define("ST_MaximumInscribedCircle", "geom geometry -> circle",
		"The largest circle in a polygon, to a thousandth of the polygon's size: "+
			"(ST_MaximumInscribedCircle(geom)).center, .nearest and .radius in metres.", inscribedCircle),
	define("ST_VoronoiPolygons", "geom geometry, metres? double, extend_to? geometry -> geometry",
		"For each vertex, the ground that is nearest to it. Vertices within that many metres count as one.",
		func(c *call) (any, error) {
			extent := c.g[0]
			if c.has(2) {
				extent = c.g[2]
			}
			return c.Voronoi(c.g[0], extent, c.floatOr(1, 0))
		}),
	define("ST_Subdivide", "geom geometry, max_vertices? integer, gridSize? double -> setof geometry",
		"A row for each piece of at most that many vertices, 256 by default.", func(c *call) (any, error) {
			if c.intOr(1, 256) < 5 {
				return nil, c.invalid("needs at least 5 vertices for a piece").WithHint("Leave the number out for 256.")
			}
			pieces, err := c.Subdivide(c.g[0].With(kept(c.shape())), c.intOr(1, 256), c.floatOr(2, 0))
			rows := make([]any, len(pieces))
			for i, piece := range pieces {
				rows[i] = piece
			}
			return rows, err
		}).byDefault("max_vertices", "256"),
	define("ST_DelaunayTriangles", "geom geometry, tolerance? double, flags? integer -> geometry",
		"The triangles between its vertices, or with flags 1 their edges. "+
			"Vertices within tolerance metres count as one.",
		func(c *call) (any, error) {
			if flags := c.intOr(2, 0); flags != 0 && flags != 1 || c.floatOr(1, 0) < 0 {
				return nil, c.invalid("needs a tolerance of 0 or more, and flags of 0 or 1").
					WithHint("0 gives polygons, and 1 lines. There is no TIN type.")
			}
			return c.Delaunay(c.g[0], c.floatOr(1, 0), c.intOr(2, 0) == 1)
		}).byDefault("tolerance", "0"),
	define("ST_GeneratePoints", "area geometry, npoints integer, seed? integer -> geometry",
		"Random points, spread evenly over the ground of polygons. Without a seed the polygon itself is the seed, "+
			"so a query always gives the same points.", generatePoints),
	define("ST_ChaikinSmoothing", "geom geometry, nIterations? integer, preserveEndPoints? boolean -> geometry",
		"Cuts every corner, 1 to 5 times. Lines keep their ends, and rings their first vertex if asked.", cutCorners).
		byDefault("nIterations", "1"),
	define("ST_SimplifyVW", "geom geometry, square_metres double -> geometry",
		"Drops the vertices whose triangle with their neighbours is smaller than that. The result may be invalid.",
		func(c *call) (any, error) {
			if c.float(1) < 0 {
				return nil, c.invalid("needs an area of 0 or more").WithHint("It is square metres in every CRS.")
			}
			return c.WithTolerance(c.g[0], math.Sqrt(c.float(1)), func(g geom.Geometry) (geom.Geometry, error) {
				return g.SimplifyByArea(c.float(1)), nil
			})
		}),
	define("ST_Simplify", "geom geometry, metres double, preserve_collapsed? boolean -> geometry",
		"Drops vertices within that many metres of the outline. The result may be invalid, "+
			"and is NULL if it collapses.", func(c *call) (any, error) {
			v, err := c.WithTolerance(c.g[0], c.float(1), func(g geom.Geometry) (geom.Geometry, error) {
				return g.Simplify(c.float(1), c.flag(2)), nil
			})
			return optional(v, err == nil && v.IsEmpty() == c.g[0].IsEmpty(), err)
		}),
	define("ST_SimplifyPreserveTopology", "geom geometry, metres double -> geometry",
		"Simplifies so that it stays valid. Neighbours may still drift apart.", func(c *call) (any, error) {
			v, err := c.MakeValid(c.g[0])
			if err != nil {
				return nil, err
			}
			return c.WithTolerance(v, c.float(1), func(g geom.Geometry) (geom.Geometry, error) {
				return spatial.Planar(c.Evaluator, g, func(s *geos.Shape) (geom.Geometry, error) {
					return s.Simplify(c.float(1))
				})
			})
		}),
	define("ST_Snap", pair+", metres double -> geometry",
		"Moves a onto the vertices of b that are within that many metres.", func(c *call) (any, error) {
			return c.Snap(c.g[0], c.g[1], c.float(2))
		}),
	define("ST_MakeValid", "geom geometry, params? text -> geometry",
		"Repairs it, keeping every edge. 'method=structure' is the repair that calculations use.",
		func(c *call) (any, error) {
			options := map[string]string{}
			if c.has(1) {
				options = parseOptions(c.text(1))
			}
			if reason, err := c.validReason(); err != nil || reason == spatial.ValidGeometry {
				return c.g[0], err
			}
			return c.InOnePiece(c.g[0], func(flat *spatial.Value) (*spatial.Value, error) {
				return c.makeValid(flat, options["method"] == "structure", options["keepcollapsed"] == "true")
			})
		}),
	asItStands("ST_LineMerge", "Joins lines that meet end to end.", (*geos.Shape).LineMerge),
	define("ST_Node", single, "Splits lines where they cross.", func(c *call) (any, error) {
		lines := c.shape().Only(geom.LineString)
		if lines.NumPoints() != c.shape().NumPoints() {
			return nil, c.invalid("needs lines, and was given a %s", c.shape().Kind).
				WithHint("Take the rings of polygons with ST_Boundary.")
		}
		return c.inOnePiece(c.g[0].With(lines.WithoutRepeats().DropCollapsed()), (*geos.Shape).Node)
	}),
	asItStands("ST_BuildArea", "The area that rings enclose, with inner rings as holes.", (*geos.Shape).BuildArea),
	define("ST_ReducePrecision", "geom geometry, metres double -> geometry",
		"Rounds vertices to a grid of that many metres, and stays valid.",
		func(c *call) (any, error) { return c.ReducePrecision(c.g[0], c.float(1)) }),
}

func asItStands(name, doc string, operation func(*geos.Shape) (geom.Geometry, error)) Function {
	return define(name, single, doc, func(c *call) (any, error) {
		if c.g[0].IsEmpty() {
			return c.g[0], nil
		}
		return c.inOnePiece(c.g[0], operation)
	})
}

func generatePoints(c *call) (any, error) {
	switch {
	case c.g[0].IsEmpty() || c.int(1) == 0:
		return nil, nil
	case c.shape().Dimension() < 2:
		return nil, c.invalid("needs a polygon, and was given a %s", c.shape().Kind).
			WithHint("For points along a line, use ST_LineInterpolatePoints.")
	case c.int(1) < 0:
		return nil, c.invalid("was asked for %d points", c.int(1)).WithHint("Use greatest(0, n).")
	}
	hash := fnv.New64a()
	_, _ = hash.Write(c.shape().WKB())
	return c.Scatter(c.g[0], c.int(1), uint64(c.intOr(2, int(hash.Sum64()))))
}

func cutCorners(c *call) (any, error) {
	rounds := c.intOr(1, 1)
	if rounds < 1 || rounds > 5 {
		return nil, c.invalid("needs from 1 to 5 iterations").WithHint("Each doubles the number of vertices.")
	}
	if c.shape().NumPoints()<<rounds > spatial.MaxVertices {
		return nil, spatial.TooManyVertices()
	}
	return c.InOnePiece(c.g[0], func(flat *spatial.Value) (*spatial.Value, error) {
		g := flat.Geometry
		for range rounds {
			g = g.CutCorners(c.flag(2))
		}
		return flat.With(g), nil
	})
}

func parseOptions(text string) map[string]string {
	options := map[string]string{}
	for field := range strings.FieldsSeq(strings.ToLower(text)) {
		name, value, _ := strings.Cut(field, "=")
		options[name] = value
	}
	return options
}

func inscribedCircle(c *call) (any, error) {
	v, err := c.MakeValid(c.g[0])
	if err != nil || v.IsEmpty() {
		return nil, err
	}
	if v.Geometry.Dimension() < 2 {
		return nil, c.invalid("needs a polygon, and was given a %s", v.Geometry.Kind).
			WithHint("Filter on ST_Dimension(geom) = 2.")
	}
	area := v.With(v.Geometry.Only(geom.Polygon))
	centre, err := c.OnTheGround(area, (*geos.Shape).InscribedCentre)
	if err != nil {
		return nil, err
	}
	border, _, err := c.Border(area)
	if err != nil {
		return nil, err
	}
	line, err := c.ShortestLine(centre, border.With(border.Geometry.Edges()))
	if err != nil {
		return nil, err
	}
	radius, err := c.Length(line, false)
	return record{centre, line.With(line.Geometry.PointAt(1)), radius}, err
}

func buffer(c *call) (any, error) {
	style, err := c.bufferStyle()
	if err != nil {
		return nil, err
	}
	return c.Buffer(c.g[0], c.float(1), style)
}

func (c *call) bufferStyle() (geos.BufferStyle, error) {
	style := geos.RoundBuffer()
	if c.has(2) && c.types[2].IsWhole() {
		style.QuarterSegments = c.int(2)
	} else if c.has(2) {
		for name, value := range parseOptions(c.text(2)) {
			if !setBufferOption(&style, name, value) {
				return style, c.invalid("does not know the style %s=%s", name, value).
					WithHint("Use quad_segs=n, endcap=round|flat|square, join=round|mitre|bevel, " +
						"mitre_limit=n and side=both|left|right, separated by spaces.")
			}
		}
	}
	if style.QuarterSegments < 1 || style.QuarterSegments > 1000 {
		return style, c.invalid("needs quad_segs from 1 to 1000").
			WithHint("8 is the default, and 32 is within 0.04 %% of a circle.")
	}
	return style, nil
}

func setBufferOption(style *geos.BufferStyle, name, value string) (ok bool) {
	number, err := strconv.ParseFloat(value, 64)
	switch name {
	case "quad_segs":
		style.QuarterSegments, ok = int(number), err == nil
	case "mitre_limit", "miter_limit":
		style.MitreLimit, ok = number, err == nil
	case "endcap":
		style.Cap, ok = map[string]int{
			"round":  geos.CapRound,
			"flat":   geos.CapFlat,
			"butt":   geos.CapFlat,
			"square": geos.CapSquare,
		}[value]
	case "join":
		style.Join, ok = map[string]int{
			"round": geos.JoinRound,
			"mitre": geos.JoinMitre,
			"miter": geos.JoinMitre,
			"bevel": geos.JoinBevel,
		}[value]
	case "side":
		style.Side, ok = map[string]float64{"both": 0, "left": 1, "right": -1}[value]
	}
	return ok
}

func (c *call) makeValid(v *spatial.Value, byStructure, keepCollapsed bool) (_ *spatial.Value, err error) {
	g := v.Geometry
	// The linework method needs no shells or holes: it fills by the even-odd rule.
	if byStructure {
		if g, err = c.Nest(g, v.CRS); err != nil {
			return nil, err
		}
	}
	g, err = spatial.Planar(c.Evaluator, g, func(s *geos.Shape) (geom.Geometry, error) {
		return s.MakeValid(byStructure, keepCollapsed)
	})
	if err != nil {
		return nil, err
	}
	if c.shape().Kind.IsMulti() && !g.Kind.IsMulti() {
		g = g.Only(g.Kind)
	}
	return v.With(g), nil
}
