package functions

import (
	"math"
	"strings"

	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

const (
	geohashDigits  = "0123456789bcdefghjkmnpqrstuvwxyz"
	longestGeohash = 20
)

// onEarthInWGS84 gives the first argument's vertices as longitudes and latitudes.
func (c *call) onEarthInWGS84() (*spatial.Value, error) {
	v, err := c.Into(c.g[0], crs.WGS84())
	if err == nil && !v.IsEmpty() && !crs.IsOnEarth(v.Bounds) {
		return nil, c.invalid("needs longitudes within 360 and latitudes within 90").
			WithHint("x is longitude. ST_FlipCoordinates swaps x and y.")
	}
	return v, err
}

func geohash(c *call) (any, error) {
	v, err := c.onEarthInWGS84()
	if err != nil || v.IsEmpty() {
		return nil, err
	}
	box, _ := c.Extent(v)
	x, y := box.Centre()
	if length := c.intOr(1, 0); length > 0 {
		return geohashAt(x, y, min(length, longestGeohash)), nil
	}
	low, high := geohashAt(box.MinX, box.MinY, longestGeohash), geohashAt(box.MaxX, box.MaxY, longestGeohash)
	shared := 0
	for shared < longestGeohash && low[shared] == high[shared] {
		shared++
	}
	return low[:shared], nil
}

func geohashAt(lon, lat float64, length int) string {
	point, ranges := [2]float64{math.Remainder(lon, 360), lat}, [2][2]float64{{-180, 180}, {-90, 90}}
	hash := make([]byte, length)
	for bit := range 5 * length {
		span := &ranges[bit%2]
		hash[bit/5] <<= 1
		if middle := (span[0] + span[1]) / 2; point[bit%2] >= middle {
			span[0] = middle
			hash[bit/5]++
		} else {
			span[1] = middle
		}
	}
	for i, digit := range hash {
		hash[i] = geohashDigits[digit]
	}
	return string(hash)
}

// fromGeohash declares a function that makes a geometry of a geohash's cell.
func fromGeohash(names, doc string, shape func(cell geom.Box) geom.Geometry) Function {
	return define(names, "geohash text, precision? integer -> geometry", doc, func(c *call) (any, error) {
		if !c.given(0) {
			return nil, nil
		}
		hash := strings.ToLower(c.text(0))
		if hash == "" || strings.Trim(hash, geohashDigits) != "" {
			return nil, c.invalid("was given %.40q, which is not a geohash", c.text(0)).
				WithHint("A geohash has digits and letters other than a, i, l and o, such as 'wtw3sj'.")
		}
		if length := c.intOr(1, -1); length >= 0 {
			hash = hash[:min(length, len(hash))]
		}
		return spatial.New(shape(geohashCell(hash)), spatial.Frame{CRS: crs.WGS84()}), nil
	}).seeingNulls()
}

func geohashCell(hash string) geom.Box {
	ranges := [2][2]float64{{-180, 180}, {-90, 90}}
	for bit := range 5 * len(hash) {
		span := &ranges[bit%2]
		isUpper := strings.IndexByte(geohashDigits, hash[bit/5]) >> (4 - bit%5) & 1
		span[1-isUpper] = (span[0] + span[1]) / 2
	}
	return geom.Box{MinX: ranges[0][0], MinY: ranges[1][0], MaxX: ranges[0][1], MaxY: ranges[1][1]}
}
