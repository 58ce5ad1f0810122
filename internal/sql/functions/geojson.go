package functions

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/geo/crs"
)

// The options of ST_AsGeoJSON, which add up.
const (
	withBox = 1 << iota
	withShortCRS
	withLongCRS
	withCRSUnlessWGS84
)

func asGeoJSON(c *call) (any, error) {
	digits, options := c.intOr(1, 9), c.intOr(2, withCRSUnlessWGS84)
	if options < 0 || options >= 2*withCRSUnlessWGS84 {
		return nil, c.invalid("was given the options %d", options).
			WithHint("Add up 1 for a bbox, 2 for a short crs, 4 for a long one, and 8 for a short one unless WGS 84.")
	}
	kind, rest, _ := bytes.Cut(c.shape().AppendGeoJSON(nil, digits), []byte(","))
	members := []string{string(kind)}
	if name := crsName(c.g[0].CRS, options); name != "" {
		members = append(members, fmt.Sprintf(`"crs":{"type":"name","properties":{"name":%q}}`, name))
	}
	if options&withBox != 0 && !c.g[0].IsEmpty() {
		members = append(members, `"bbox":[`+strings.Join(c.geoJSONBox(digits), ",")+"]")
	}
	return strings.Join(append(members, string(rest)), ","), nil
}

func crsName(system *crs.CRS, options int) string {
	switch {
	case system.SRID() == 0:
		return ""
	case options&withLongCRS != 0:
		return "urn:ogc:def:crs:" + strings.Replace(system.Code, ":", "::", 1)
	case options&withShortCRS != 0, options&withCRSUnlessWGS84 != 0 && system != crs.WGS84():
		return system.Code
	}
	return ""
}

// geoJSONBox has its west greater than its east across the antimeridian, as RFC 7946 asks.
func (c *call) geoJSONBox(digits int) (numbers []string) {
	box, _ := c.Extent(c.g[0])
	if box.MaxX > c.g[0].Bounds.MaxX {
		box.MaxX -= 360
	}
	ordinates := []float64{box.MinX, box.MinY, box.MaxX, box.MaxY}
	if g := c.shape(); g.Layout.HasZ() {
		low, high := math.Inf(1), math.Inf(-1)
		g.MapVertices(func(v []float64) { low, high = min(low, v[2]), max(high, v[2]) })
		ordinates = []float64{box.MinX, box.MinY, low, box.MaxX, box.MaxY, high}
	}
	for _, ordinate := range ordinates {
		numbers = append(numbers, strconv.FormatFloat(ordinate, 'f', min(digits, 17), 64))
	}
	return numbers
}
