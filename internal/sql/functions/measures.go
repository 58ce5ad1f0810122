package functions

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

var measures = []Function{
	share,
	define("ST_Area", "geom geometry, use_spheroid? boolean -> double", "Area in square metres.",
		func(c *call) (any, error) { return c.Area(c.g[0]) }),
	define("ST_Length ST_Length2D", "geom geometry, use_spheroid? boolean -> double",
		"The length of lines in metres; 0 for polygons.",
		func(c *call) (any, error) { return c.Length(c.g[0], false) }),
	define("ST_3DLength", "geom geometry -> double", "Length in metres with heights, in the CRS's unit of height.",
		func(c *call) (any, error) { return c.Length(c.g[0], true) }),
	define("ST_Perimeter ST_Perimeter2D", "geom geometry, use_spheroid? boolean -> double",
		"The length of polygons' rings in metres.",
		func(c *call) (any, error) { return c.Perimeter(c.g[0], false) }),
	define("ST_3DPerimeter", "geom geometry -> double", "Perimeter in metres with heights.",
		func(c *call) (any, error) {
			return c.Perimeter(c.g[0], true)
		}),
	define("ST_Distance <->", pair+", use_spheroid? boolean -> double", "The least distance in metres.",
		func(c *call) (any, error) {
			return optional(c.Distance(c.g[0], c.g[1]))
		}),
	define("ST_DistanceSpheroid ST_DistanceSphere", pair+", spheroid? text -> double",
		"The least distance in metres, always on the ellipsoid.", func(c *call) (any, error) {
			both, err := c.onSpheroid(c.g[:2], 2)
			if err != nil {
				return nil, err
			}
			return optional(c.Distance(both[0], both[1]))
		}),
	define("ST_LengthSpheroid", "geom geometry, spheroid text -> double",
		"The length of lines and rings in metres, with heights, on an ellipsoid.", func(c *call) (any, error) {
			v, err := c.onSpheroid(c.g[:1], 1)
			if err != nil {
				return nil, err
			}
			border, _, err := c.Border(v[0])
			if err != nil {
				return nil, err
			}
			return c.Length(border.With(geom.Collect(slices.Collect(border.Geometry.Paths()))), true)
		}),
	define("ST_3DDistance", pair+" -> double", "The distance in metres between two points, with their heights.",
		func(c *call) (any, error) {
			if err := c.needPoints(); err != nil {
				return nil, err
			}
			return optional(c.Distance3D(c.g[0], c.g[1]))
		}),
	define("ST_MaxDistance", pair+" -> double", "The greatest distance in metres.", func(c *call) (any, error) {
		return optional(c.MaxDistance(c.g[0], c.g[1]))
	}),
	define("ST_HausdorffDistance", pair+" -> double",
		"The farthest, in metres, that a vertex of either lies from the other's outline.", func(c *call) (any, error) {
			return optional(c.HausdorffDistance(c.g[0], c.g[1]))
		}),
	define("ST_FrechetDistance", pair+", densifyFrac? double -> double",
		"How far apart, in metres, two walkers must get who pass the vertices of each in order. "+
			"densifyFrac first splits each edge into pieces of that share.", func(c *call) (any, error) {
			share, pieces := c.floatOr(2, 0), 1.0
			if share > 1 {
				return nil, c.invalid("needs a densifyFrac of at most 1").WithHint("0.25 splits each edge in four.")
			}
			if share > 0 {
				pieces = math.Round(1 / share)
			}
			return optional(c.FrechetDistance(c.g[0], c.g[1], pieces))
		}),
	define("ST_Angle", pair+", c? geometry, d? geometry -> double",
		"In radians clockwise: at point b from a to c, or from the way a-b to the way c-d, or from line a to line b.",
		angle),
	define("ST_Azimuth", pair+" -> double",
		"The direction from point a to point b, in radians clockwise from north (grid north on a true grid).",
		func(c *call) (any, error) {
			if err := c.needPoints(); err != nil {
				return nil, err
			}
			return optional(c.Azimuth(c.g[0], c.g[1]))
		}),
	define("ST_Project", "point geometry, metres double, azimuth double -> geometry",
		"The point reached by going that far along an azimuth in radians.", func(c *call) (any, error) {
			if err := c.need(0, geom.Point); err != nil {
				return nil, err
			}
			return c.Project(c.g[0], c.float(1), c.float(2))
		}),
	define("ST_ShortestLine", pair+" -> geometry", "The shortest line from a to b.", func(c *call) (any, error) {
		return c.ShortestLine(c.g[0], c.g[1])
	}),
	define("ST_LongestLine", pair+" -> geometry", "The longest line from a to b.", func(c *call) (any, error) {
		return c.LongestLine(c.g[0], c.g[1])
	}),
	define("ST_ClosestPoint", pair+" -> geometry", "The point of a that is nearest to b on the ground.",
		func(c *call) (any, error) {
			line, err := c.ShortestLine(c.g[0], c.g[1])
			if line == nil || err != nil {
				return nil, err
			}
			return line.With(line.Geometry.PointAt(0)), nil
		}),
}

func (c *call) needPoints() error { return cmp.Or(c.need(0, geom.Point), c.need(1, geom.Point)) }

func angle(c *call) (any, error) {
	kind := geom.Point
	if len(c.g) == 2 {
		kind = geom.LineString
	}
	var ends []*spatial.Value
	for i := range c.g {
		if err := c.need(i, kind); err != nil || c.g[i].IsEmpty() {
			return nil, err
		}
		v := c.g[i]
		ends = append(ends, v.With(v.Geometry.PointAt(0)))
		if kind == geom.LineString {
			ends = append(ends, v.With(v.Geometry.PointAt(v.Geometry.Len()-1)))
		}
	}
	if len(ends) == 3 {
		ends = []*spatial.Value{ends[1], ends[0], ends[1], ends[2]}
	}
	return optional(c.Angle(ends))
}

var spheroidText = regexp.MustCompile(`^(?i)\s*SPHEROID\s*[\[(]\s*"[^"]*"\s*,\s*([\d.]+)\s*,\s*([\d.]+)\s*[\])]\s*$`)

// onSpheroid gives values in lon/lat on the ellipsoid that an optional argument names, or else asks for their own.
func (c *call) onSpheroid(values []*spatial.Value, i int) ([]*spatial.Value, error) {
	first, err := c.Placed(values[0])
	if !c.has(i) {
		if err == nil && !first.CRS.IsLonLat() && !first.CRS.IsLocal() {
			values = []*spatial.Value{
				first.Reframed(spatial.Frame{CRS: first.CRS, Method: spatial.Geography}), values[1],
			}
		}
		return values, nil
	}
	if err != nil {
		return nil, err
	}
	numbers := spheroidText.FindStringSubmatch(c.text(i))
	if numbers == nil {
		return nil, c.invalid("was given %.60q, which is not a spheroid", c.text(i)).
			WithHint(`Write it as 'SPHEROID["WGS 84",6378137,298.257223563]'.`)
	}
	figure, err := crs.Parse("+proj=longlat +a=" + numbers[1] + " +rf=" + numbers[2])
	if err != nil {
		return nil, err
	}
	out := make([]*spatial.Value, len(values))
	for n, v := range values {
		if v, err = c.Into(v, cmp.Or(first.CRS.LonLat, crs.WGS84())); err != nil {
			return nil, err
		}
		out[n] = v.Reframed(v.In(figure))
	}
	return out, nil
}

var linear = []Function{
	define("ST_LineInterpolatePoint", "line geometry, fraction double -> geometry",
		"The point at a share of a line's length on the ground.",
		func(c *call) (any, error) { return c.substring(c.float(1), c.float(1)) }),
	define("ST_LineInterpolatePoints", "line geometry, fraction double, repeat? boolean -> geometry",
		"A point at every multiple of a share of a line's length.", func(c *call) (any, error) {
			if c.float(1) == 0 || c.float(1) > 0.5 || c.has(2) && !c.flag(2) {
				return c.substring(c.float(1), c.float(1))
			}
			if ok, err := c.needShares(c.float(1), 1); !ok {
				return nil, err
			}
			return c.PointsAlong(c.g[0], c.float(1))
		}),
	define("ST_LineSubstring", "line geometry, start double, end double -> geometry",
		"The part of a line between two shares of its length.",
		func(c *call) (any, error) { return c.substring(c.float(1), c.float(2)) }),
	define("ST_LineLocatePoint", "line geometry, point geometry -> double",
		"The share of a line's length at which it is nearest to a point.", func(c *call) (any, error) {
			err := cmp.Or(c.need(0, geom.LineString), c.need(1, geom.Point))
			if err != nil || c.g[0].IsEmpty() || c.g[1].IsEmpty() {
				return nil, err
			}
			return c.LocatePoint(c.g[0], c.g[1])
		}),
	define("ST_Segmentize", "geom geometry, metres double -> geometry",
		"Adds vertices until no edge is longer than that.", func(c *call) (any, error) {
			if c.float(1) <= 0 {
				return nil, c.invalid("needs a length above 0").WithHint("Give the longest edge allowed, in metres.")
			}
			return c.Segmentize(c.g[0], c.float(1))
		}),
}

// needShares checks a line and two places along it. ok is false too for an empty line.
func (c *call) needShares(from, to float64) (ok bool, err error) {
	if err := c.need(0, geom.LineString); err != nil || c.g[0].IsEmpty() {
		return false, err
	}
	if from < 0 || to > 1 || from > to {
		return false, c.invalid("needs shares from 0 to 1, in rising order").
			WithHint("Divide a distance by ST_Length(line), and cap it with least(1, ...).")
	}
	return true, nil
}

func (c *call) substring(from, to float64) (any, error) {
	if ok, err := c.needShares(from, to); !ok {
		return nil, err
	}
	return c.Substring(c.g[0], from, to)
}
