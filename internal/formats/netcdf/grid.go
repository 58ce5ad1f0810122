package netcdf

import (
	"cmp"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/crs"
)

// grid says where the cells of a variable lie.
type grid struct {
	// x and y are positions among its dimensions.
	x, y          int
	width, height int
	transform     [6]float64
	crs           string
	// assumed says that longitudes and latitudes came without a datum.
	assumed bool
}

// maxUneven is how far a coordinate may lie from its place on an even axis, in cells. The latitudes of a Gaussian grid,
// which most climate models use, are up to 0.02 off.
const maxUneven = 0.05

// metresIn has the units of length that an axis may have.
var metresIn = map[string]float64{
	"m": 1, "meter": 1, "meters": 1, "metre": 1, "metres": 1,
	"km": 1000, "kilometer": 1000, "kilometers": 1000, "kilometre": 1000, "kilometres": 1000,
}

var epsgCode = regexp.MustCompile(`(?i)^(?:\+init=)?(EPSG:\d+)$`)

// findGrid gives nil for an array that has no two even axes.
func (f *file) findGrid(array *gdal.Array) (*grid, error) {
	if g := f.eosGridOf(array); g != nil {
		return g, nil
	}
	x, across, err := f.findAxis(array, longitude, easting)
	if across == nil {
		return nil, err
	}
	y, down, err := f.findAxis(array, latitude, northing)
	if down == nil || x == y {
		return nil, err
	}
	g := &grid{x: x, y: y, width: across.size, height: down.size, crs: f.crsOf(array)}
	scale, ok := g.settleCRS(across, down)
	xStep, xIsEven := evenStep(across)
	yStep, yIsEven := evenStep(down)
	if !ok || !xIsEven || !yIsEven || xStep == 0 && yStep == 0 {
		return nil, nil
	}
	// The cells of a single row or column are taken to be square.
	xStep, yStep = cmp.Or(xStep, math.Abs(yStep)), cmp.Or(yStep, -math.Abs(xStep))
	if across.kind == longitude && math.Abs(xStep*float64(g.width-1)-360) < xStep*maxUneven {
		g.width-- // the last column is the first one again
	}
	if across.kind == longitude && math.Abs(xStep*float64(g.width)-360) < xStep*maxUneven {
		// Rounded coordinates would leave a crack in the globe.
		xStep = 360 / float64(g.width)
	}
	g.transform = [6]float64{
		(across.values[0] - xStep/2) * scale, xStep * scale, 0,
		(down.values[0] - yStep/2) * scale, 0, yStep * scale,
	}
	return g, nil
}

// findAxis gives the dimension of an array that is of one of two kinds, and its position.
func (f *file) findAxis(array *gdal.Array, kinds ...axisKind) (int, *axis, error) {
	for i, dimension := range array.Dimensions {
		a, err := f.axisOf(dimension)
		if err != nil || slices.Contains(kinds, a.kind) {
			return i, a, err
		}
	}
	// The coordinates need not have their dimension's name.
	for _, other := range f.nearby(array) {
		at := positionsIn(other, array)
		if len(at) == 1 && slices.Contains(kinds, kindOf(other)) {
			a, err := f.readAxis(path.Base(other.Path), other.Dimensions[0].Size, other)
			return at[0], a, err
		}
	}
	return 0, nil, nil
}

// crsOf also knows the attributes in which programs keep a CRS beside or in place of CF's parameters.
func (f *file) crsOf(array *gdal.Array) string {
	if definition := array.CRS(); definition != "" {
		return definition
	}
	texts := []string{array.Attributes["crs"].Text, f.Attributes["crs"].Text, array.Attributes["esri_pe_string"].Text}
	for _, other := range f.All {
		if name := path.Base(other.Path); name == array.Attributes["grid_mapping"].Text || name == "spatial_ref" {
			texts = append(texts, other.Attributes["crs_wkt"].Text, other.Attributes["spatial_ref"].Text)
		}
	}
	for _, text := range texts {
		if definition, err := gdal.NormaliseCRS(epsgCode.ReplaceAllString(text, "$1")); err == nil && definition != "" {
			return definition
		}
	}
	return ""
}

// settleCRS makes the CRS agree with the axes, and gives the factor that takes them to its unit.
func (g *grid) settleCRS(across, down *axis) (scale float64, ok bool) {
	system, _ := crs.Parse(g.crs)
	isLonLat := across.kind == longitude && down.kind == latitude
	if !isLonLat && (strings.Contains(g.crs, "DERIVINGCONVERSION") && system != nil && system.IsLonLat() ||
		across.array.Attributes["standard_name"].Text == "grid_longitude") {
		return 0, false // These are degrees about a rotated pole.
	}
	isLonLat = isLonLat || system != nil && system.IsLonLat()
	switch {
	case isLonLat && !fitsDegrees(across.values, 720) || isLonLat && !fitsDegrees(down.values, 91):
		// GDAL calls the axes of a raster without a CRS lon and lat.
		if system == nil || system.IsLonLat() {
			g.crs = ""
		}
		return 1, true
	case isLonLat && (system == nil || !system.IsLonLat() || system.Code == "" || namesNoDatum(system)):
		// A model's sphere is no datum: its places are those of the maps that it was fed.
		g.crs, g.assumed = driver.WGS84, true
		return 1, true
	case system == nil:
		g.crs = ""
		return 1, true
	case isLonLat:
		return 1, true
	}
	unit := strings.ToLower(unitOf(across.array))
	if metres := metresIn[unit]; metres > 0 {
		return metres / system.MetresPerUnit, true
	}
	// A geostationary satellite's axes are angles.
	return 1, !strings.Contains(unit, "rad") && !strings.HasPrefix(unit, "deg")
}

func namesNoDatum(system *crs.CRS) bool { return strings.HasPrefix(system.Name, "Unknown datum") }

func fitsDegrees(values []float64, limit float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.Abs(v) > limit })
}

// evenStep gives 0 for an axis of one value.
func evenStep(a *axis) (step float64, isEven bool) {
	values := a.values
	if len(values) < 2 {
		return 0, len(values) == 1
	}
	if a.kind == longitude && fitsDegrees(values, 720) {
		// Across the antimeridian, or Greenwich, the values jump by a turn.
		values = slices.Clone(values)
		for i := 1; i < len(values); i++ {
			if jump := values[i] - values[i-1]; math.Abs(jump) > 180 {
				values[i] -= 360 * math.Round(jump/360)
			}
		}
	}
	step = (values[len(values)-1] - values[0]) / float64(len(values)-1)
	tolerance := maxUneven * math.Abs(step)
	if a.array.Type == "Float32" {
		// Such a float has 24 bits, which is too few to hold a fine grid far from zero.
		tolerance += max(math.Abs(values[0]), math.Abs(values[len(values)-1])) / (1 << 23)
	}
	for i, v := range values {
		if off := math.Abs(v - values[0] - float64(i)*step); off > tolerance || math.IsNaN(off) {
			return 0, false
		}
	}
	return step, step != 0
}
