package functions

import (
	"cmp"
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

var constructors = []Function{
	define("ST_Point", "x double, y double, srid? integer -> geometry", "A point. x is east or longitude.",
		pointMaker(geom.XY)),
	define("ST_PointZ", "x double, y double, z double, srid? integer -> geometry", "A point with a height.",
		pointMaker(geom.XYZ)),
	define("ST_PointM ST_MakePointM", "x double, y double, m double, srid? integer -> geometry",
		"A point with a measure.", pointMaker(geom.XYM)),
	define("ST_MakePoint", "x double, y double, z? double, m? double -> geometry", "A point without a CRS.",
		func(c *call) (any, error) {
			return pointMaker([]geom.Layout{geom.XY, geom.XYZ, geom.XYZM}[len(c.types)-2])(c)
		}),
	define("ST_MakeEnvelope", "xmin double, ymin double, xmax double, ymax double, srid? integer -> geometry",
		"A rectangle. In lon/lat, xmin 170 and xmax -170 cross the antimeridian.", func(c *call) (any, error) {
			box := geom.Box{MinX: c.float(0), MinY: c.float(1), MaxX: c.float(2), MaxY: c.float(3)}
			v, err := c.labelled(spatial.New(box.Polygon(), spatial.Frame{}), 4)
			if err == nil && box.MinX-box.MaxX > 180 && geodesy.Fits(v.Bounds) && (v.CRS == nil || v.CRS.IsLonLat()) {
				box.MaxX += 360
				v, err = c.Placed(v)
			}
			if err != nil || box.IsEmpty() {
				return v, err
			}
			return spatial.Rectangle(box, v.Frame), nil
		}),
	define("ST_MakeBox2D", pair+" -> geometry", "The box that has two points as corners.", func(c *call) (any, error) {
		if err := c.needPoints(); err != nil || c.g[0].IsEmpty() || c.g[1].IsEmpty() {
			return nil, err
		}
		corners, frame, err := c.Unify(c.g)
		if err != nil {
			return nil, err
		}
		return c.Envelope(spatial.New(geom.Collect(corners), frame))
	}),
	define("ST_TileEnvelope", "zoom integer, x integer, y integer, bounds? geometry, margin? double -> geometry",
		"The square of an XYZ tile, in Web Mercator or in other bounds. margin is a share of its width.", tileEnvelope).
		byDefault("bounds", mercatorWorld),
	define("ST_MakeLine", "a geometry, b geometry -> geometry",
		"A line through points or lines. As an aggregate, give it an ORDER BY.",
		func(c *call) (any, error) { return c.makeLine(c.g) }).
		or("geoms geometry[] -> geometry", func(c *call) (any, error) { return c.makeLine(c.list) }).gathering(),
	define("ST_MakePolygon", "shell geometry, holes? geometry[] -> geometry", "A polygon from closed lines.",
		func(c *call) (any, error) {
			rings, frame, err := c.Unify(append([]*spatial.Value{c.g[0]}, c.list...))
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(rings, func(ring geom.Geometry) bool {
				return ring.Kind != geom.LineString || ring.Len() < 4 || !ring.IsClosed()
			}) {
				return nil, c.invalid("needs closed lines of at least four points").
					WithHint("Close a line with ST_AddPoint(line, ST_StartPoint(line)).")
			}
			polygon := geom.Collect(rings)
			polygon.Kind = geom.Polygon
			return spatial.New(polygon, frame), nil
		}),
	define("ST_Collect", "a geometry, b geometry -> geometry", "Gathers geometries without dissolving them.",
		func(c *call) (any, error) {
			if slices.Contains(c.g, nil) {
				return cmp.Or(c.g...), nil
			}
			return c.collect(c.g)
		}).seeingNulls().
		or("geoms geometry[] -> geometry", func(c *call) (any, error) { return c.collect(c.list) }).gathering(),
	define("ST_Multi", "geom geometry -> geometry", "The geometry as a multi type.", func(c *call) (any, error) {
		if g := c.shape(); !g.Kind.IsMulti() {
			return c.like(g.Only(g.Kind))
		}
		return c.g[0], nil
	}),
	define("ST_Points", "geom geometry -> geometry", "All the vertices, as a multipoint.", func(c *call) (any, error) {
		return c.like(c.shape().Points())
	}),
}

func pointMaker(layout geom.Layout) func(*call) (any, error) {
	return func(c *call) (any, error) {
		point := geom.Geometry{Kind: geom.Point, Layout: layout, Coords: make([]float64, layout.Stride())}
		for i := range point.Coords {
			point.Coords[i] = c.float(i)
		}
		return c.labelled(spatial.New(point, spatial.Frame{}), len(point.Coords))
	}
}

// labelled gives a value the SRID in an optional argument.
func (c *call) labelled(v *spatial.Value, srid int) (labelled *spatial.Value, err error) {
	if c.has(srid) {
		own := v.CRS
		if v, err = spatial.WithSRID(v, c.int(srid)); err != nil {
			return nil, err
		}
		c.Relabelled(own, v.CRS)
	}
	return c.Checked(v), nil
}

func (c *call) collect(values []*spatial.Value) (any, error) {
	members, frame, err := c.Unify(values)
	return spatial.New(geom.Collect(members), frame), err
}

func (c *call) makeLine(values []*spatial.Value) (any, error) {
	members, frame, err := c.Unify(values)
	if err != nil {
		return nil, err
	}
	all := geom.Collect(members)
	if all.Dimension() == 2 {
		return nil, c.invalid("needs points or lines, and was given a polygon").
			WithHint("Make points first with ST_Centroid or ST_PointOnSurface.")
	}
	line := geom.Geometry{Kind: geom.LineString, Layout: all.Layout}
	for i, member := range all.Parts {
		if member.Kind != geom.MultiLineString {
			continue
		}
		whole, err := c.Whole(spatial.New(member, frame))
		if err != nil {
			return nil, err
		}
		all.Parts[i] = whole.Geometry
	}
	for path := range all.Paths() {
		coords := path.Coords
		if path.Kind == geom.LineString && line.Len() > 0 && slices.Equal(line.Vertex(line.Len() - 1)[:2], coords[:2]) {
			coords = coords[line.Layout.Stride():]
		}
		line.Coords = append(line.Coords, coords...)
	}
	return spatial.New(line, frame), nil
}
