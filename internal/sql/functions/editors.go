package functions

import (
	"cmp"
	"slices"

	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

var editors = []Function{
	editor("ST_Force2D", "Drops heights and measures.", func(g geom.Geometry) geom.Geometry {
		return g.WithLayout(geom.XY)
	}),
	define("ST_Force3D ST_Force3DZ", "geom geometry, z? double -> geometry",
		"Gives it heights if it has none, and drops measures.", func(c *call) (any, error) {
			g := c.shape().WithLayout(geom.XYZ)
			if !c.shape().Layout.HasZ() {
				g = g.MapVertices(func(v []float64) { v[2] = c.floatOr(1, 0) })
			}
			return c.like(g)
		}),
	editor("ST_Reverse", "Turns lines and rings round.", geom.Geometry.Reverse),
	editor("ST_FlipCoordinates", "Swaps x and y.", func(g geom.Geometry) geom.Geometry {
		return g.MapVertices(func(v []float64) { v[0], v[1] = v[1], v[0] })
	}),
	orienter("ST_ForcePolygonCW ST_ForceRHR", "Turns shells clockwise.", true),
	orienter("ST_ForcePolygonCCW", "Turns shells anticlockwise.", false),
	editor("ST_RemoveRepeatedPoints", "Drops a vertex that repeats the one before it, and the repeats in a multipoint.",
		func(g geom.Geometry) geom.Geometry {
			if g.Kind != geom.MultiPoint {
				return g.WithoutRepeats()
			}
			seen := map[geom.Box]bool{}
			g.Parts = slices.DeleteFunc(slices.Clone(g.Parts), func(point geom.Geometry) bool {
				repeat := seen[point.Bounds()]
				seen[point.Bounds()] = true
				return repeat
			})
			return g
		}),
	define("ST_Normalize", single, "Puts members and vertices in a canonical order.", func(c *call) (any, error) {
		if c.g[0].IsEmpty() {
			return c.g[0], nil
		}
		g, err := spatial.Planar(c.Evaluator, c.shape(), (*geos.Shape).Normalize)
		return c.g[0].With(g), err
	}),
	define("ST_Translate", "geom geometry, east_metres double, north_metres double -> geometry",
		"Moves every vertex that many metres east and north, which on a true grid are along x and y.",
		func(c *call) (any, error) {
			v, err := c.Translate(c.g[0], c.float(1), c.float(2))
			if err != nil {
				return nil, err
			}
			c.g[0] = c.g[0].Reframed(v.Frame)
			return c.moved(v.Geometry)
		}),
	define("ST_Scale", "geom geometry, x_factor double, y_factor double -> geometry", "Multiplies the coordinates.",
		func(c *call) (any, error) {
			return c.moved(c.shape().MapVertices(func(v []float64) { v[0], v[1] = v[0]*c.float(1), v[1]*c.float(2) }))
		}),
	define("ST_Rotate", "geom geometry, radians double, origin geometry -> geometry",
		"Turns it anticlockwise about a point, keeping its shape on the ground.", func(c *call) (any, error) {
			if err := c.need(2, geom.Point); err != nil || c.g[2].IsEmpty() {
				return nil, err
			}
			return c.Rotate(c.g[0], c.float(1), c.g[2])
		}).or("geom geometry, radians double, x double, y double -> geometry", func(c *call) (any, error) {
		return c.Rotate(c.g[0], c.float(1), c.g[0].With(geom.NewPoint(c.float(2), c.float(3))))
	}),
	define("ST_SnapToGrid", "geom geometry, metres double, north_metres? double -> geometry",
		"Rounds vertices to a grid of that many metres. To round degrees for display, use ST_AsText(geom, digits).",
		func(c *call) (any, error) {
			v, err := c.SnapToGrid(c.g[0], c.float(1), c.floatOr(2, c.float(1)))
			if err != nil {
				return nil, err
			}
			return v.With(v.Geometry.WithoutRepeats().DropCollapsed()), nil
		}),
	define("ST_CollectionExtract", "geom geometry, type? integer -> geometry",
		"Its points (1), lines (2) or polygons (3); by default those of the highest dimension.",
		func(c *call) (any, error) {
			g := c.shape()
			kind := c.intOr(1, g.Dimension()+1)
			switch {
			case kind < 1 || kind > 3:
				return nil, c.invalid("was given the type %d", kind).
					WithHint("Use 1 for points, 2 for lines or 3 for polygons.")
			case g.Kind == geom.Kind(kind):
				return c.g[0], nil
			case !g.Kind.IsMulti():
				return c.like(geom.Geometry{Kind: geom.Kind(kind), Layout: g.Layout})
			}
			return c.like(g.Only(geom.Kind(kind)))
		}),
	define("ST_AddPoint", "line geometry, point geometry, position? integer -> geometry",
		"Adds a vertex at the end, or before a position that counts from 0.", func(c *call) (any, error) {
			if err := cmp.Or(c.need(0, geom.LineString), c.need(1, geom.Point)); err != nil {
				return nil, err
			}
			both, frame, err := c.Unify(c.g[:2])
			if err != nil {
				return nil, err
			}
			line, at := both[0], c.intOr(2, -1)
			if at == -1 {
				at = line.Len()
			}
			if at < 0 || at > line.Len() {
				return nil, c.invalid("was given position %d in a line of %d vertices", at, line.Len()).
					WithHint("Leave the position out to add at the end.")
			}
			line.Coords = slices.Insert(slices.Clone(line.Coords), at*line.Layout.Stride(),
				both[1].WithLayout(line.Layout).Coords...)
			return spatial.New(line, frame), nil
		}),
	define("ST_SetPoint", "line geometry, position integer, point geometry -> geometry",
		"Replaces the vertex at a position that counts from 0, or back from -1.", func(c *call) (any, error) {
			if err := cmp.Or(c.need(0, geom.LineString), c.need(2, geom.Point)); err != nil || c.g[2].IsEmpty() {
				return nil, err
			}
			both, frame, err := c.Unify([]*spatial.Value{c.g[0], c.g[2]})
			if err != nil {
				return nil, err
			}
			line, at := both[0], c.int(1)
			if at < 0 {
				at += line.Len()
			}
			if at < 0 || at >= line.Len() {
				return nil, c.noVertex()
			}
			line.Coords = slices.Clone(line.Coords)
			copy(line.Vertex(at), both[1].WithLayout(line.Layout).Coords)
			return spatial.New(line, frame), nil
		}),
	define("ST_RemovePoint", "line geometry, position integer -> geometry",
		"Drops the vertex at a position that counts from 0.", func(c *call) (any, error) {
			if err := c.need(0, geom.LineString); err != nil {
				return nil, err
			}
			line, at, stride := c.shape(), c.int(1), c.shape().Layout.Stride()
			if at < 0 || at >= line.Len() {
				return nil, c.noVertex()
			}
			if line.Len() < 3 {
				return nil, c.invalid("would leave a line of one vertex").WithHint("Filter on ST_NPoints(geom) > 2.")
			}
			line.Coords = slices.Concat(line.Coords[:at*stride], line.Coords[(at+1)*stride:])
			return c.like(line)
		}),
}

func (c *call) noVertex() error {
	return c.invalid("was given position %d in a line of %d vertices", c.int(1), c.shape().Len()).
		WithHint("The first is 0, and the last ST_NPoints(line) - 1.")
}

// orientationTest declares a function that asks whether all shells turn one way and all holes the other.
func orientationTest(name, doc string, clockwise bool) Function {
	return define(name, "geom geometry -> boolean", doc, func(c *call) (any, error) {
		g, _ := c.g[0].WithoutJumps()
		for _, polygon := range g.Only(geom.Polygon).Parts {
			for i, ring := range polygon.Parts {
				isShell, area := i == 0, ring.SignedArea()
				if area == 0 || (area < 0) != (isShell == clockwise) {
					return false, nil
				}
			}
		}
		return true, nil
	})
}

func editor(names, doc string, edit func(geom.Geometry) geom.Geometry) Function {
	return define(names, single, doc, func(c *call) (any, error) { return c.moved(edit(c.shape())) })
}

// moved is like for a geometry that may have left the extent for which its dataset's method was chosen.
func (c *call) moved(g geom.Geometry) (any, error) {
	v := c.g[0].With(g)
	if v.Bounds != c.g[0].Bounds && (v.Method == spatial.Grid || v.Method == spatial.Geodesic) {
		v.Method = spatial.PerValue
	}
	return v, nil
}

// orienter declares a function that turns rings, which it must see as they lie on the ground.
func orienter(names, doc string, clockwise bool) Function {
	return define(names, single, doc, func(c *call) (any, error) {
		g, jumped := c.g[0].WithoutJumps()
		g = g.Orient(clockwise)
		if jumped {
			g = geodesy.WithinRange(g)
		}
		return c.like(g)
	})
}
