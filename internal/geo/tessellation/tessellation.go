// Package tessellation lays squares and hexagons on a plane, and picks the plane on which they are true.
package tessellation

import (
	"fmt"
	"iter"
	"math"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// MaxCells is the most cells that a grid may have.
const MaxCells = 2_000_000

// CheckCount refuses a grid of more than MaxCells.
func CheckCount(count float64, hint string) error {
	if !(count <= MaxCells) {
		return fault.New(fault.Limit, "That would be about %.0f cells, and the limit is %d.", count, MaxCells).
			WithHint("%s", hint)
	}
	return nil
}

// Grid is cells with sides of one length, numbered as in PostGIS by column i and row j. The square 0, 0 has its lower
// left corner at the origin, and the hexagon 0, 0 its centre. Hexagons have flat tops, and odd columns lie half a row
// higher.
type Grid struct {
	Side     float64
	Hexagons bool
}

// pitch is the distance from one column to the next, and from one row to the next.
func (g Grid) pitch() (x, y float64) {
	if g.Hexagons {
		return 1.5 * g.Side, math.Sqrt(3) * g.Side
	}
	return g.Side, g.Side
}

func (g Grid) columns(box geom.Box) (first, last float64) {
	width, _ := g.pitch()
	if g.Hexagons {
		// A hexagon reaches one side's length from its centre.
		return math.Ceil((box.MinX - g.Side) / width), math.Floor((box.MaxX + g.Side) / width)
	}
	return math.Floor(box.MinX / width), math.Floor(box.MaxX / width)
}

func (g Grid) rows(box geom.Box, column int) (first, last float64) {
	_, height := g.pitch()
	shift := 0.0
	if g.Hexagons && column%2 == 0 {
		shift = 0.5
	}
	return math.Floor(box.MinY/height + shift), math.Floor(box.MaxY/height + shift)
}

// Count is the number of Cells: exactly for squares, and to within a row for hexagons.
func (g Grid) Count(box geom.Box) float64 {
	west, east := g.columns(box)
	south, north := g.rows(box, 0)
	return (east - west + 1) * (north - south + 1)
}

// Cells yields the column and row of each cell whose own box meets a box, column by column.
func (g Grid) Cells(box geom.Box) iter.Seq2[int, int] {
	return func(yield func(i, j int) bool) {
		west, east := g.columns(box)
		for i := int(west); i <= int(east); i++ {
			south, north := g.rows(box, i)
			for j := int(south); j <= int(north); j++ {
				if !yield(i, j) {
					return
				}
			}
		}
	}
}

// Outline is a cell, with each side in as many pieces. With a power of two, neighbours share their vertices exactly,
// since all but the last multiplication is exact.
func (g Grid) Outline(i, j, pieces int) geom.Geometry {
	x, y := float64(i), float64(j)
	ring := geom.NewLine(x, y, x, y+1, x+1, y+1, x+1, y, x, y)
	if g.Hexagons {
		x, y = 1.5*x, y+0.5*float64(i&1)
		ring = geom.NewLine(x-1, y, x-0.5, y-0.5, x+0.5, y-0.5, x+1, y, x+0.5, y+0.5, x-0.5, y+0.5, x-1, y)
	}
	if pieces > 1 {
		ring = ring.Subdivide(func(coords, a, b []float64) []float64 {
			return geom.AppendSteps(coords, a, b, float64(pieces))
		})
	}
	_, height := g.pitch()
	for at := 0; at < len(ring.Coords); at += 2 {
		ring.Coords[at] *= g.Side
		ring.Coords[at+1] *= height
	}
	return geom.NewPolygon(ring)
}

// WorldSRID is that of the equal-area map which Plane picks for more than a continent. It ends at 180° and the poles.
const WorldSRID = 6933

// Plane picks a CRS for the cells over some vertices in WGS 84: a UTM zone if that is true over them all, and otherwise
// an equal-area projection.
func Plane(outline geom.Geometry) (system *crs.CRS, isTrue bool, err error) {
	lon, lat, reach := crs.WGS84().Ellipsoid.Middle(outline)
	code := 32601 + int(math.Mod(lon+540, 360)/6)
	if lat < 0 {
		code += 100
	}
	utm, err := crs.FromSRID(code)
	if err != nil {
		return nil, false, err
	}
	if moved, err := crs.WGS84().Transform(outline, utm); err == nil && reach < 2e6 && utm.TrueOver(moved.Bounds()) {
		return utm, true, nil
	}
	if reach > 7e6 {
		system, err = crs.FromSRID(WorldSRID)
		return system, false, err
	}
	system, err = crs.Parse(fmt.Sprintf("+proj=laea +lon_0=%.0f +lat_0=%.0f +datum=WGS84", lon, lat))
	return system, false, err
}
