package functions

import (
	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

var overlays = []Function{
	overlay("ST_Intersection", spatial.Intersection,
		"What both cover, in the CRS of a. Here and below, gridSize rounds the result to a grid of that many metres."),
	overlay("ST_Difference", spatial.Difference, "What a covers and b does not."),
	overlay("ST_SymDifference", spatial.SymDifference, "What exactly one of them covers."),
	overlay("ST_Union ST_Union_Agg ST_MemUnion", spatial.Union, "What any of them covers.").
		or("geoms geometry[], gridSize? double -> geometry",
			func(c *call) (any, error) {
				union, err := c.RoundedUnionAll(c.list, c.floatOr(1, 0))
				if err == nil {
					c.session.KeepUnion(union)
				}
				return union, err
			}).onEveryCore().gathering(),
	define("ST_UnaryUnion", "geom geometry, gridSize? double -> geometry", "Dissolves the members of one geometry.",
		func(c *call) (any, error) {
			// Overlapping members are what the caller means to dissolve, so they are no fault to report.
			members := []*spatial.Value{}
			for _, member := range c.shape().Simple() {
				members = append(members, c.g[0].With(member))
			}
			if len(members) == 0 {
				return c.g[0], nil
			}
			return c.RoundedUnionAll(members, c.floatOr(1, 0))
		}),
	define("ST_ClipByBox2D", "geom geometry, box geometry -> geometry",
		"The part of it in the box around another geometry. A polygon that only touches the box leaves nothing.",
		func(c *call) (any, error) {
			if c.g[1].IsEmpty() {
				return nil, nil
			}
			return c.ClipToBox(c.g[0].With(kept(c.shape())), c.g[1])
		}),
	define("ST_Extent ST_Extent_Agg", "geoms geometry[] -> geometry", "The bounding box of all of them, as a geometry.",
		func(c *call) (any, error) {
			members, frame, err := c.Unify(c.list)
			all := spatial.New(geom.Geometry{Kind: geom.Collection, Parts: members}, frame)
			if err != nil || all.IsEmpty() {
				return nil, err
			}
			return c.Envelope(all)
		}).gathering(),
	define("ST_Split", "geom geometry, blade geometry -> geometry",
		"Cuts lines or polygons with lines, or lines with points.", func(c *call) (any, error) {
			dimension := c.shape().WithoutEmptyMembers().Dimension()
			if dimension == 0 || dimension == 2 && c.g[1].Geometry.Dimension() != 1 {
				return nil, c.invalid("cannot cut a %s with a %s", c.shape().Kind, c.g[1].Geometry.Kind).
					WithHint("Cut polygons with lines, and lines with anything.")
			}
			return c.Split(c.g[0], c.g[1])
		}),
	define("ST_Polygonize", "geoms geometry[] -> geometry", "The faces that noded lines enclose.",
		func(c *call) (any, error) {
			members, frame, err := c.Unify(c.list)
			if err != nil {
				return nil, err
			}
			return c.inOnePiece(spatial.New(geom.Collect(members), frame), (*geos.Shape).Polygonize)
		}).gathering(),
}

func overlay(names string, op spatial.Overlay, doc string) Function {
	return define(names, pair+", gridSize? double -> geometry", doc, func(c *call) (any, error) {
		return c.RoundedOverlay(op, c.g[0], c.g[1], c.floatOr(2, 0))
	})
}
