package functions

import (
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/geom"
	"github.com/alidade-gis/alidade/internal/geos"
	"github.com/alidade-gis/alidade/internal/query/spatial"
)

const single = "geom geometry -> geometry"

var processing = []Function{
	define("ST_Buffer", "geom geometry, metres double, style? text -> geometry",
		"Everything within that many metres, drawn with 8 edges to a quarter circle, so a circle's area is 0.6 % short. "+
			"style takes quad_segs, endcap, join, mitre_limit and side. To select by distance, use ST_DWithin.", buffer).
		or("geom geometry, metres double, quad_segs integer -> geometry", buffer),
	define("ST_Expand", "geom geometry, metres double, north_metres? double -> geometry", "The bounding box, grown by at least that many metres.",
		func(c *call) (any, error) { return c.Expand(c.g[0], c.float(1), c.floatOr(2, c.float(1))) }),
	define("ST_Centroid", single, "The centre of mass in the geometry's coordinates, or on the ground for a geography. It may lie outside.", func(c *call) (any, error) {
		if c.g[0].Method == spatial.Geography {
			return c.OnTheGround(c.g[0], (*geos.Shape).Centroid)
		}
		return c.Derive(c.g[0], (*geos.Shape).Centroid)
	}),
	define("ST_PointOnSurface", single, "A point that lies in the geometry.", func(c *call) (any, error) { return c.Derive(c.g[0], (*geos.Shape).PointOnSurface) }),
	asItStands("ST_ConvexHull", "The smallest convex geometry around it.", (*geos.Shape).ConvexHull),
	define("ST_ConcaveHull", "geom geometry, ratio double, allow_holes? boolean -> geometry", "A hull that is tightest at ratio 0 and convex at 1.", func(c *call) (any, error) {
		return c.OnTheGround(c.g[0], func(s *geos.Shape) (geom.Geometry, error) {
			return s.ConcaveHull(c.float(1), c.flag(2), c.g[0].Geometry.Dimension() == 2)
		})
	}),
	define("ST_OrientedEnvelope", single, "The narrowest rotated rectangle around it, on the ground.", func(c *call) (any, error) {
		return c.OnTheGround(c.g[0], (*geos.Shape).OrientedEnvelope)
	}),
	define("ST_MinimumBoundingCircle", single, "The smallest circle around it, on the ground.", func(c *call) (any, error) {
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
	define("ST_Simplify", "geom geometry, metres double, preserve_collapsed? boolean -> geometry",
		"Drops vertices within that many metres of the outline. The result may be invalid, and is NULL if it collapses.", func(c *call) (any, error) {
			v, err := c.WithTolerance(c.g[0], c.float(1), func(g geom.Geometry) (geom.Geometry, error) { return g.Simplify(c.float(1), c.flag(2)), nil })
			return optional(v, err == nil && v.IsEmpty() == c.g[0].IsEmpty(), err)
		}),
	define("ST_SimplifyPreserveTopology", "geom geometry, metres double -> geometry", "Simplifies so that it stays valid. Neighbours may still drift apart.", func(c *call) (any, error) {
		v, err := c.Sound(c.g[0])
		if err != nil {
			return nil, err
		}
		return c.WithTolerance(v, c.float(1), func(g geom.Geometry) (geom.Geometry, error) {
			return spatial.Planar(c.Evaluator, g, func(s *geos.Shape) (geom.Geometry, error) { return s.Simplify(c.float(1)) })
		})
	}),
	define("ST_Snap", pair+", metres double -> geometry", "Moves a onto the vertices of b that are within that many metres.", func(c *call) (any, error) {
		return c.Snap(c.g[0], c.g[1], c.float(2))
	}),
	define("ST_MakeValid", "geom geometry, params? text -> geometry",
		"Repairs it, keeping every edge. 'method=structure keepcollapsed=false' is the repair that calculations use.", func(c *call) (any, error) {
			options := map[string]string{}
			if c.has(1) {
				options = parseOptions(c.text(1))
			}
			if reason, err := c.validReason(); err != nil || reason == spatial.ValidGeometry {
				return c.g[0], err
			}
			return c.planar(func(s *geos.Shape) (geom.Geometry, error) {
				return s.MakeValid(options["method"] == "structure", options["keepcollapsed"] != "false")
			})
		}),
	asItStands("ST_LineMerge", "Joins lines that meet end to end.", (*geos.Shape).LineMerge),
	asItStands("ST_Node", "Splits lines where they cross.", (*geos.Shape).Node),
	asItStands("ST_BuildArea", "The area that rings enclose, with inner rings as holes.", (*geos.Shape).BuildArea),
	define("ST_ReducePrecision", "geom geometry, size double -> geometry", "Rounds coordinates to a grid in the units of the CRS, and stays valid.", func(c *call) (any, error) {
		return c.Derive(c.g[0], func(s *geos.Shape) (geom.Geometry, error) { return s.ReducePrecision(c.float(1)) })
	}),
}

func asItStands(name, doc string, operation func(*geos.Shape) (geom.Geometry, error)) Function {
	return define(name, single, doc, func(c *call) (any, error) {
		if c.g[0].IsEmpty() {
			return c.g[0], nil
		}
		return c.planar(operation)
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

func buffer(c *call) (any, error) {
	style := geos.RoundBuffer()
	if c.has(2) && c.types[2].IsWhole() {
		style.QuarterSegments = c.int(2)
	} else if c.has(2) {
		for name, value := range parseOptions(c.text(2)) {
			if !setBufferOption(&style, name, value) {
				return nil, c.invalid("does not know the style %s=%s", name, value).
					WithHint("Use quad_segs=n, endcap=round|flat|square, join=round|mitre|bevel, mitre_limit=n and side=both|left|right, separated by spaces.")
			}
		}
	}
	if style.QuarterSegments < 1 || style.QuarterSegments > 1000 {
		return nil, c.invalid("needs quad_segs from 1 to 1000").WithHint("8 is the default, and 32 is within 0.04 %% of a circle.")
	}
	return c.Buffer(c.g[0], c.float(1), style)
}

func setBufferOption(style *geos.BufferStyle, name, value string) (ok bool) {
	number, err := strconv.ParseFloat(value, 64)
	switch name {
	case "quad_segs":
		style.QuarterSegments, ok = int(number), err == nil
	case "mitre_limit", "miter_limit":
		style.MitreLimit, ok = number, err == nil
	case "endcap":
		style.Cap, ok = map[string]int{"round": geos.CapRound, "flat": geos.CapFlat, "butt": geos.CapFlat, "square": geos.CapSquare}[value]
	case "join":
		style.Join, ok = map[string]int{"round": geos.JoinRound, "mitre": geos.JoinMitre, "miter": geos.JoinMitre, "bevel": geos.JoinBevel}[value]
	case "side":
		style.Side, ok = map[string]float64{"both": 0, "left": 1, "right": -1}[value]
	}
	return ok
}
