package functions

import (
	"math"
	"strconv"

	"github.com/uber/h3-go/v4"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
	"github.com/alidade-gis/alidade/internal/geo/planar"
	"github.com/alidade-gis/alidade/internal/geo/tessellation"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

var hexagons = []Function{
	define("h3_lat_lng_to_cell h3_latlng_to_cell", "point geometry, resolution integer -> text",
		"The cell that holds a point.", func(c *call) (any, error) {
			if err := c.need(0, geom.Point); err != nil {
				return nil, err
			}
			v, err := c.InWGS84(c.g[0])
			if err != nil || v.IsEmpty() {
				return nil, err
			}
			return c.cellAt(v.Geometry.Coords[1], v.Geometry.Coords[0], 1)
		}).or("lat double, lng double, resolution integer -> text", func(c *call) (any, error) {
		return c.cellAt(c.float(0), c.float(1), 2)
	}),
	onCell("h3_cell_to_geometry h3_cell_to_lat_lng h3_cell_to_latlng", " -> geometry", "A cell's centre.",
		func(_ *call, cell h3.Cell) (any, error) {
			centre := cell.LatLng()
			return spatial.New(geom.NewPoint(centre.Lng, centre.Lat), spatial.Frame{CRS: crs.WGS84()}), nil
		}),
	onCell("h3_cell_to_boundary_geometry h3_cell_to_boundary", " -> geometry", "A cell's outline.",
		func(c *call, cell h3.Cell) (any, error) {
			var ring []float64
			for _, corner := range cell.Boundary() {
				ring = append(ring, corner.Lng, corner.Lat)
			}
			return c.FromRing(geom.NewLine(append(ring, ring[0], ring[1])...))
		}),
	onCell("h3_get_resolution", " -> integer", "A cell's resolution.", func(_ *call, cell h3.Cell) (any, error) {
		return cell.Resolution(), nil
	}),
	onCell("h3_cell_to_parent", ", resolution integer -> text", "The coarser cell that a cell belongs to.",
		func(c *call, cell h3.Cell) (any, error) {
			if c.int(1) < 0 || c.int(1) > cell.Resolution() {
				return nil, c.invalid("needs a resolution from 0 to the cell's own, %d", cell.Resolution()).
					WithHint("A parent has a lower resolution.")
			}
			return cell.Parent(c.int(1)).String(), nil
		}),
	onCell("h3_grid_disk", ", k? integer -> setof text", "The cells within k steps, 1 by default.",
		func(c *call, cell h3.Cell) (any, error) {
			if k := c.intOr(1, 1); k < 0 || k > 500 {
				return nil, c.invalid("needs k from 0 to 500").WithHint("Use a coarser resolution for a wider disk.")
			}
			return cellNames(cell.GridDisk(c.intOr(1, 1))), nil
		}),
	define("h3_polygon_to_cells", "geom geometry, resolution integer -> setof text",
		"The cells whose centres lie in a polygon.", polygonToCells),
}

// onCell declares a function of a cell, which files hold as hexadecimal text, as a number, or as that number's text.
func onCell(names, rest, doc string, run func(*call, h3.Cell) (any, error)) Function {
	read := func(c *call, text string) (any, error) {
		for _, base := range []int{16, 10} {
			number, err := strconv.ParseUint(text, base, 63)
			if cell := h3.Cell(number); err == nil && cell.IsValid() {
				return run(c, cell)
			}
		}
		return nil, c.invalid("was given %.40q, which is not an H3 cell", text).
			WithHint("A cell is 15 hexadecimal digits, such as '89a901291abffff', or the same as a number.")
	}
	readNumber := func(c *call) (any, error) { return read(c, strconv.Itoa(c.int(0))) }
	return define(names, "cell text"+rest, doc, func(c *call) (any, error) { return read(c, c.text(0)) }).
		or("cell integer"+rest, readNumber).or("cell ubigint"+rest, readNumber)
}

func (c *call) resolution(i int) (int, error) {
	if c.int(i) < 0 || c.int(i) > 15 {
		return 0, c.invalid("needs a resolution from 0 to 15").
			WithHint("Cells are about 5 km² at 7, 0.7 km² at 8 and 0.1 km² at 9.")
	}
	return c.int(i), nil
}

func (c *call) cellAt(lat, lng float64, resolutionAt int) (any, error) {
	resolution, err := c.resolution(resolutionAt)
	if err != nil {
		return nil, err
	}
	if math.Abs(lat) > 90 {
		return nil, c.invalid("was given the latitude %g", lat).
			WithHint("With numbers, latitude comes first. Or pass a point.")
	}
	return h3.LatLngToCell(h3.NewLatLng(lat, lng), resolution).String(), nil
}

func cellNames(cells []h3.Cell) []any {
	names := []any{}
	for _, cell := range cells {
		if cell != 0 {
			names = append(names, cell.String())
		}
	}
	return names
}

func polygonToCells(c *call) (any, error) {
	resolution, err := c.resolution(1)
	if err != nil {
		return nil, err
	}
	v, err := c.InWGS84(c.g[0])
	if err != nil {
		return nil, err
	}
	names := []any{}
	for _, polygon := range v.Geometry.Only(geom.Polygon).Parts {
		box, locator := polygon.Bounds(), index.NewLocator(polygon)
		if v.CRS.Ellipsoid.DrawnArea(box.Polygon())/
			h3.HexagonAreaAvgM2(resolution) > float64(tessellation.MaxCells-len(names)) {
			return nil, fault.New(fault.Limit, "The box around that polygon holds more than %d cells.",
				tessellation.MaxCells).
				WithHint("Use a coarser resolution.")
		}
		// H3's own filling misses cells at the poles and the antimeridian.
		var descend func(cells []h3.Cell, level int)
		descend = func(cells []h3.Cell, level int) {
			for _, cell := range cells {
				centre := cell.LatLng()
				if level == resolution && locator.Locate(centre.Lng, centre.Lat) != planar.Outside {
					names = append(names, cell.String())
				} else if level < resolution && mayReach(centre, level, box) {
					descend(cell.ImmediateChildren(), level+1)
				}
			}
		}
		descend(h3.Res0Cells(), 0)
	}
	return names, nil
}

// mayReach reports whether a descendant of a cell could have its centre in a box. All lie within two mean edges.
func mayReach(centre h3.LatLng, resolution int, box geom.Box) bool {
	reach := 2 * h3.HexagonEdgeLengthAvgM(resolution) / 110_000
	if centre.Lat+reach < box.MinY || centre.Lat-reach > box.MaxY {
		return false
	}
	poleward := math.Abs(centre.Lat) + reach
	middle, _ := box.Centre()
	return poleward >= 90 ||
		math.Abs(math.Remainder(centre.Lng-middle, 360)) <= box.MaxX-middle+reach/math.Cos(poleward*math.Pi/180)
}
