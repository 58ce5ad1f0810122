package functions

import (
	"math"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

var accessors = []Function{
	ordinate("ST_X", "A point's x, in the units of its CRS.", func(geom.Layout) int { return 0 }),
	ordinate("ST_Y", "A point's y, in the units of its CRS.", func(geom.Layout) int { return 1 }),
	ordinate("ST_Z", "A point's height, or NULL.", func(l geom.Layout) int { return positionIf(l.HasZ(), 2) }),
	ordinate("ST_M", "A point's measure, or NULL.", func(l geom.Layout) int {
		return positionIf(l.HasM(), l.Stride()-1)
	}),
	side("ST_XMin", "The least x, which is the west side of its envelope.",
		func(box geom.Box) float64 { return box.MinX }),
	bound("ST_YMin", "The least y.", func(v *spatial.Value) float64 { return v.Bounds.MinY }),
	side("ST_XMax", "The greatest x, which is the east side of its envelope: above 180 across the antimeridian.",
		func(box geom.Box) float64 { return box.MaxX }),
	bound("ST_YMax", "The greatest y.", func(v *spatial.Value) float64 { return v.Bounds.MaxY }),
	bound("ST_ZMin", "The least height, or 0 without heights.", func(v *spatial.Value) float64 {
		return extremeHeight(v.Geometry, math.Inf(1), math.Min)
	}),
	bound("ST_ZMax", "The greatest height, or 0 without heights.", func(v *spatial.Value) float64 {
		return extremeHeight(v.Geometry, math.Inf(-1), math.Max)
	}),
	property("GeometryType", "text", "The type, such as 'MULTIPOLYGON'.", func(g geom.Geometry) any {
		if g.Layout == geom.XYM {
			return strings.ToUpper(g.Kind.String()) + "M"
		}
		return strings.ToUpper(g.Kind.String())
	}),
	property("ST_GeometryType", "text", "The type, such as 'ST_MultiPolygon'.", func(g geom.Geometry) any {
		return "ST_" + g.Kind.String()
	}),
	property("ST_Dimension", "integer", "0 for points, 1 for lines, 2 for polygons.",
		func(g geom.Geometry) any { return g.Dimension() }),
	property("ST_NDims ST_CoordDim", "integer", "The number of ordinates in a vertex.",
		func(g geom.Geometry) any { return g.Layout.Stride() }),
	property("ST_HasZ", "boolean", "Whether vertices have heights.",
		func(g geom.Geometry) any { return g.Layout.HasZ() }),
	property("ST_HasM", "boolean", "Whether vertices have measures.",
		func(g geom.Geometry) any { return g.Layout.HasM() }),
	property("ST_IsEmpty", "boolean", "Whether there is no vertex.", func(g geom.Geometry) any { return g.IsEmpty() }),
	property("ST_IsCollection", "boolean", "Whether the type is a multi type or a collection.",
		func(g geom.Geometry) any { return g.Kind.IsMulti() }),
	define("ST_IsClosed", "geom geometry -> boolean", "Whether every line ends where it starts.",
		func(c *call) (any, error) {
			return c.testInOnePiece(func(g geom.Geometry) (bool, error) { return isClosed(g), nil })
		}),
	orientationTest("ST_IsPolygonCW", "Whether every shell runs clockwise, and every hole anticlockwise.", true),
	orientationTest("ST_IsPolygonCCW", "Whether every shell runs anticlockwise, and every hole clockwise.", false),
	property("ST_NPoints", "integer", "The number of vertices.", func(g geom.Geometry) any { return g.NumPoints() }),
	property("ST_NRings", "integer", "The number of rings, shells included.", func(g geom.Geometry) any {
		rings := 0
		for _, polygon := range g.Only(geom.Polygon).Parts {
			rings += len(polygon.Parts)
		}
		return rings
	}),
	property("ST_NumGeometries", "integer", "The number of members; 1 for a single geometry.",
		func(g geom.Geometry) any { return len(members(g)) }),
	define("ST_GeometryN", "geom geometry, n integer -> geometry", "Member n, counting from 1.",
		func(c *call) (any, error) {
			return c.nth(members(c.shape()), c.int(1))
		}),
	part("ST_NumPoints", "geom geometry -> integer", "The number of vertices of a line.", geom.LineString,
		func(_ *call, line geom.Geometry) (any, error) { return line.Len(), nil }),
	part("ST_PointN", "geom geometry, n integer -> geometry",
		"Vertex n of a line, counting from 1, or from -1 at the end.", geom.LineString,
		func(c *call, line geom.Geometry) (any, error) { return c.vertex(line, c.int(1)) }),
	define("ST_StartPoint", "geom geometry -> geometry", "The first vertex.", func(c *call) (any, error) {
		for path := range c.shape().Paths() {
			return c.vertex(path, 1)
		}
		return nil, nil
	}),
	part("ST_EndPoint", "geom geometry -> geometry", "The last vertex of a line.", geom.LineString,
		func(c *call, line geom.Geometry) (any, error) { return c.vertex(line, -1) }),
	part("ST_ExteriorRing", "geom geometry -> geometry", "A polygon's shell.", geom.Polygon,
		func(c *call, polygon geom.Geometry) (any, error) {
			if polygon.IsEmpty() {
				return c.like(geom.Geometry{Kind: geom.LineString, Layout: polygon.Layout})
			}
			return c.like(polygon.Parts[0])
		}),
	part("ST_NumInteriorRings ST_NumInteriorRing", "geom geometry -> integer", "The number of a polygon's holes.",
		geom.Polygon,
		func(_ *call, polygon geom.Geometry) (any, error) { return max(0, len(polygon.Parts)-1), nil }),
	part("ST_InteriorRingN", "geom geometry, n integer -> geometry", "A polygon's hole n, counting from 1.",
		geom.Polygon,
		func(c *call, polygon geom.Geometry) (any, error) {
			return c.nth(polygon.Parts[min(1, len(polygon.Parts)):], c.int(1))
		}),
	define("ST_Envelope Box2D", "geom geometry -> geometry", "The bounding box.", func(c *call) (any, error) {
		if c.g[0].IsEmpty() {
			return c.g[0], nil
		}
		return c.Envelope(c.g[0])
	}),
	define("ST_Boundary", "geom geometry -> geometry", "The rings of polygons, or the ends of lines.",
		func(c *call) (any, error) {
			return c.boundary(c.g[0])
		}),
	define("ST_IsSimple", "geom geometry -> boolean", "Whether it never touches itself.", func(c *call) (any, error) {
		return c.testInOnePiece(c.isSimple)
	}),
	define("ST_IsRing", "geom geometry -> boolean", "Whether a line is closed and simple.", func(c *call) (any, error) {
		if err := c.need(0, geom.LineString); err != nil {
			return false, err
		}
		return c.testInOnePiece(func(line geom.Geometry) (bool, error) {
			if !line.IsClosed() {
				return false, nil
			}
			return c.isSimple(line)
		})
	}),
	dumper("ST_Dump", "A row for each point, line and polygon, with the columns path and geom.",
		func(g geom.Geometry, path []any, emit emitter) { emit(g, path) }),
	dumper("ST_DumpSegments", "A row for each edge of its lines and rings.", dumpSegments),
	dumper("ST_DumpRings", "A row for each ring, as a polygon. A shell's path ends in 0.", dumpRings),
	dumper("ST_DumpPoints", "A row for each vertex.", dumpPoints),
}

func positionIf(present bool, position int) int {
	if present {
		return position
	}
	return -1
}

func ordinate(name, doc string, position func(geom.Layout) int) Function {
	f := define(name, "point geometry -> double", doc, func(c *call) (any, error) {
		if err := c.need(0, geom.Point); err != nil {
			return nil, err
		}
		if point := &c.g[0].Geometry; len(point.Coords) > 0 && position(point.Layout) >= 0 {
			return point.Coords[position(point.Layout)], nil
		}
		return nil, nil
	})
	f.Forms[0].ordinate = position(geom.XY) + 1
	return f
}

func bound(name, doc string, get func(*spatial.Value) float64) Function {
	return define(name, "geom geometry -> double", doc, func(c *call) (any, error) {
		return optional(get(c.g[0]), !c.g[0].IsEmpty(), nil)
	})
}

func side(name, doc string, get func(geom.Box) float64) Function {
	return define(name, "geom geometry -> double", doc, func(c *call) (any, error) {
		box, _ := c.Extent(c.g[0])
		return optional(get(box), !box.IsEmpty(), nil)
	})
}

func extremeHeight(g geom.Geometry, extreme float64, pick func(a, b float64) float64) float64 {
	g.MapVertices(func(v []float64) { extreme = pick(extreme, g.Layout.Z(v)) })
	return extreme
}

func property(names, result, doc string, get func(geom.Geometry) any) Function {
	return define(names, "geom geometry -> "+result, doc, func(c *call) (any, error) { return get(c.shape()), nil })
}

// part declares an accessor that is NULL for any other kind.
func part(names, signature, doc string, kind geom.Kind, get func(*call, geom.Geometry) (any, error)) Function {
	return define(names, signature, doc, func(c *call) (any, error) {
		if ok, err := c.single(0, kind); !ok {
			return nil, err
		}
		return get(c, c.shape())
	})
}

func isClosed(g geom.Geometry) bool {
	return !g.IsEmpty() && !slices.ContainsFunc(g.Only(geom.LineString).Parts, func(line geom.Geometry) bool {
		return !line.IsClosed() || line.Layout.Z(line.Vertex(0)) != line.Layout.Z(line.Vertex(line.Len()-1))
	})
}

func members(g geom.Geometry) []geom.Geometry {
	switch {
	case g.IsEmpty():
		return nil
	case g.Kind.IsMulti():
		return g.Parts
	}
	return []geom.Geometry{g}
}

func (c *call) nth(parts []geom.Geometry, n int) (any, error) {
	if n < 1 || n > len(parts) {
		return nil, nil
	}
	return c.like(parts[n-1])
}

func (c *call) vertex(line geom.Geometry, n int) (any, error) {
	if n < 0 {
		n += line.Len() + 1
	}
	if n < 1 || n > line.Len() {
		return nil, nil
	}
	return c.like(line.PointAt(n - 1))
}
