package functions

import (
	"math"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// mercatorWorld has the corners of the square that Web Mercator's tiles divide.
const mercatorWorld = "SRID=3857;LINESTRING(-20037508.342789244 -20037508.342789244," +
	"20037508.342789244 20037508.342789244)"

func tileEnvelope(c *call) (_ any, err error) {
	var world *spatial.Value
	if c.has(3) {
		world = c.g[3]
	} else if world, err = spatial.FromText(mercatorWorld); err != nil {
		return nil, err
	}
	all, margin := world.Bounds, c.floatOr(4, 0)
	x, y, across := float64(c.int(1)), float64(c.int(2)), math.Exp2(float64(c.int(0)))
	switch {
	case c.int(0) < 0 || c.int(0) > 31:
		return nil, c.invalid("needs a zoom from 0 to 31").WithHint("The arguments are zoom, x and y, in that order.")
	case min(x, y) < 0 || max(x, y) >= across:
		return nil, c.invalid("needs an x and a y from 0 to %.0f at zoom %d", across-1, c.int(0)).
			WithHint("The arguments are zoom, x and y, in that order.")
	case !(all.MinX < all.MaxX && all.MinY < all.MaxY):
		return nil, c.invalid("needs bounds with a width and a height").WithHint("Leave them out for Web Mercator.")
	case margin < -0.5:
		return nil, c.invalid("needs a margin of -0.5 or more").WithHint("It is a share of the tile's width.")
	}
	width, height := (all.MaxX-all.MinX)/across, (all.MaxY-all.MinY)/across
	tile := geom.Box{
		MinX: all.MinX + width*(x-margin), MinY: all.MaxY - height*(y+1+margin),
		MaxX: all.MinX + width*(x+1+margin), MaxY: all.MaxY - height*(y-margin),
	}
	return spatial.Rectangle(tile.Intersection(all), world.Frame), nil
}
