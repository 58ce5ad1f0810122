package functions

import (
	"fmt"

	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

var encodings = []Function{
	define("ST_GeomFromText ST_GeometryFromText ST_GeomFromEWKT ST_PointFromText ST_LineFromText ST_PolygonFromText",
		"wkt text, srid? integer -> geometry", "Reads WKT or EWKT.",
		func(c *call) (any, error) { return c.fromText() }),
	define("ST_GeogFromText ST_GeographyFromText", "wkt text -> geometry", "Reads WKT as a geography.",
		geographyFromText),
	define("ST_GeomFromWKB ST_GeomFromEWKB", "wkb blob, srid? integer -> geometry", "Reads WKB or EWKB.", fromWKB),
	define("ST_GeomFromGeoJSON", "json text -> geometry",
		"Reads a GeoJSON geometry, which is WGS 84 unless it says otherwise.", func(c *call) (any, error) {
			g, srid, err := geom.ParseGeoJSON(c.bytes(0))
			if err != nil {
				return nil, spatial.NotGeometry(err)
			}
			if srid == 0 {
				return c.Checked(spatial.New(g, spatial.Frame{CRS: crs.WGS84()})), nil
			}
			return spatial.WithSRID(spatial.New(g, spatial.Frame{}), srid)
		}),
	define("ST_AsText ST_AsWKT", "geom geometry, digits? integer -> text", "WKT.", func(c *call) (any, error) {
		return c.shape().RoundedWKT(c.intOr(1, -1)), nil
	}),
	define("ST_AsEWKT", "geom geometry, digits? integer -> text", "WKT that starts with its SRID.",
		func(c *call) (any, error) {
			wkt := c.shape().RoundedWKT(c.intOr(1, -1))
			if srid := c.g[0].CRS.SRID(); srid != 0 {
				return fmt.Sprintf("SRID=%d;%s", srid, wkt), nil
			}
			return wkt, nil
		}),
	define("ST_AsBinary ST_AsWKB", "geom geometry -> blob", "ISO WKB.", func(c *call) (any, error) {
		return c.shape().WKB(), nil
	}),
	define("ST_AsEWKB", "geom geometry -> blob", "WKB with its SRID.", func(c *call) (any, error) {
		return c.shape().EWKB(c.g[0].CRS.SRID()), nil
	}),
	define("ST_AsGeoJSON", "geom geometry, digits? integer, options? integer -> text",
		"A GeoJSON geometry. options adds up 1 for a bbox, 2 for a short crs member, 4 for a long one, "+
			"and 8, the default, for a short one unless it is WGS 84.", asGeoJSON).byDefault("digits", "9"),
	define("ST_AsEncodedPolyline", "geom geometry, digits? integer -> text",
		"A line or multipoint as an encoded polyline in WGS 84, with 5 digits by default.", asPolyline),
	define("ST_LineFromEncodedPolyline", "polyline text, digits? integer -> geometry",
		"Reads an encoded polyline, as WGS 84.", fromPolyline),
	fromGeohash("ST_GeomFromGeoHash ST_Box2dFromGeoHash",
		"The cell of a geohash, or of its first characters, in WGS 84.",
		geom.Box.Polygon),
	fromGeohash("ST_PointFromGeoHash", "The centre of that cell.", func(cell geom.Box) geom.Geometry {
		return geom.NewPoint(cell.Centre())
	}),
	define("ST_GeoHash", "geom geometry, length? integer -> text",
		"The geohash of its box's centre in WGS 84; without a length, the longest that holds all of it.", geohash),
}

var frames = []Function{
	define("ST_SRID", "geom geometry -> integer", "The EPSG code, or 0.", func(c *call) (any, error) {
		return c.g[0].CRS.SRID(), nil
	}),
	define("ST_SetSRID", "geom geometry, srid integer -> geometry",
		"States the CRS, and leaves the coordinates as they are.", func(c *call) (any, error) {
			return c.labelled(c.g[0], 1)
		}),
	define("ST_Transform", "geom geometry, srid integer -> geometry",
		"Moves the geometry to another CRS. Measures do not need it. `from` may be 'GCJ-02' or 'BD-09'.", transform).
		or("geom geometry, to text -> geometry", transform).
		or("geom geometry, from text, to text -> geometry", transform).
		or("geom geometry, from text, srid integer -> geometry", transform),
	define("geography", "geom geometry -> geometry",
		"The same as `::geography`: asks for the ellipsoid, and for geodesic edges.",
		func(c *call) (any, error) { return c.geography(c.g[0]) }).or("wkt text -> geometry", geographyFromText),
	define("geometry", "geom geometry -> geometry", "The same as `::geometry`.", func(c *call) (any, error) {
		if v := c.g[0]; v.Method == spatial.Geography {
			return v.Reframed(spatial.Frame{CRS: v.CRS}), nil
		}
		return c.g[0], nil
	}).or("wkt text -> geometry", func(c *call) (any, error) { return c.fromText() }).
		or("wkb blob -> geometry", fromWKB),
}

func (c *call) fromText() (*spatial.Value, error) {
	v, err := spatial.FromText(c.text(0))
	if err != nil {
		return nil, err
	}
	return c.labelled(v, 1)
}

func fromWKB(c *call) (any, error) {
	g, srid, err := geom.ParseEWKB(c.bytes(0))
	if err != nil {
		return nil, spatial.NotGeometry(err)
	}
	v, err := spatial.WithSRID(spatial.New(g, spatial.Frame{}), srid)
	if err != nil {
		return nil, err
	}
	return c.labelled(v, 1)
}

func geographyFromText(c *call) (any, error) {
	v, err := c.fromText()
	if err != nil {
		return nil, err
	}
	return c.geography(v)
}

func (c *call) geography(v *spatial.Value) (any, error) {
	v, err := c.Placed(v)
	if err != nil || v.CRS.IsLocal() {
		return v, err
	}
	return v.Reframed(spatial.Frame{CRS: v.CRS, Method: spatial.Geography}), nil
}

func (c *call) crs(i int) (*crs.CRS, error) {
	if c.types[i].IsWhole() {
		return crs.FromSRID(c.int(i))
	}
	return crs.Parse(c.text(i))
}

func transform(c *call) (any, error) {
	v := c.g[0]
	to, err := c.crs(len(c.types) - 1)
	if err != nil {
		return nil, err
	}
	if c.has(2) {
		if unshift := crs.Unshifter(c.text(1)); unshift != nil {
			return c.Transform(spatial.New(v.Geometry.MapVertices(unshift), v.In(crs.WGS84())), to)
		}
		from, err := c.crs(1)
		if err != nil {
			return nil, err
		}
		c.Relabelled(v.CRS, from)
		v = c.Checked(v.Reframed(v.In(from)))
	}
	return c.Transform(v, to)
}
