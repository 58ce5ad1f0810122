package functions

import (
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

func (c *call) polylineDigits() (int, error) {
	digits := c.intOr(1, 5)
	if digits < 0 || digits > 12 {
		return 0, c.invalid("needs digits from 0 to 12").WithHint("Leave them out for 5. Some routers use 6.")
	}
	return digits, nil
}

func fromPolyline(c *call) (any, error) {
	digits, err := c.polylineDigits()
	if err != nil {
		return nil, err
	}
	line, err := geom.ParsePolyline(c.bytes(0), digits)
	if err != nil {
		return nil, c.invalid("was given %.40q, which is no encoded polyline: %v", c.text(0), err).
			WithHint(`Text that was copied out of JSON has \\ where the polyline has \.`)
	}
	if !line.IsEmpty() && !crs.IsOnEarth(line.Bounds()) {
		return nil, c.invalid("read a line that is not on the earth, with %d digits", digits).
			WithHint("Give the number of digits that it was encoded with, such as 6.")
	}
	return spatial.New(line, spatial.Frame{CRS: crs.WGS84()}), nil
}

func asPolyline(c *call) (any, error) {
	digits, err := c.polylineDigits()
	if err == nil && c.shape().Kind != geom.MultiPoint {
		err = c.need(0, geom.LineString)
	}
	if err != nil {
		return nil, err
	}
	v, err := c.onEarthInWGS84()
	if err != nil {
		return nil, err
	}
	return string(geodesy.WithinRange(v.Geometry).AppendPolyline(nil, digits)), nil
}
