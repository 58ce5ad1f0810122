package netcdf

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
)

type axisKind int

const (
	otherAxis axisKind = iota
	longitude
	latitude
	// easting and northing are the axes of any other grid, a rotated one too.
	easting
	northing
)

// maxAxisLength is the most coordinates that are held in memory.
const maxAxisLength = 10_000_000

// axisSigns are tried in order. The standard name comes first, since a rotated grid may give its unit as degrees east.
var axisSigns = []struct {
	// attribute is "" for the array's name.
	attribute string
	pattern   *regexp.Regexp
	kind      axisKind
}{
	{"standard_name", regexp.MustCompile(`^(projection_x_coordinate|grid_longitude)$`), easting},
	{"standard_name", regexp.MustCompile(`^(projection_y_coordinate|grid_latitude)$`), northing},
	{"standard_name", regexp.MustCompile(`^longitude$`), longitude},
	{"standard_name", regexp.MustCompile(`^latitude$`), latitude},
	{"units", regexp.MustCompile(`(?i)^degrees?[_ ]?e(ast)?$`), longitude},
	{"units", regexp.MustCompile(`(?i)^degrees?[_ ]?n(orth)?$`), latitude},
	{"", regexp.MustCompile(`(?i)^(lons?|long|longitude|xlong)$`), longitude},
	{"", regexp.MustCompile(`(?i)^(lats?|latitude|xlat)$`), latitude},
	{"axis", regexp.MustCompile(`^X$`), easting},
	{"axis", regexp.MustCompile(`^Y$`), northing},
	{"", regexp.MustCompile(`(?i)^(x|xdim|easting)$`), easting},
	{"", regexp.MustCompile(`(?i)^(y|ydim|northing)$`), northing},
}

func kindOf(array *gdal.Array) axisKind {
	for _, sign := range axisSigns {
		text := strings.TrimSpace(array.Attributes[sign.attribute].Text)
		if sign.attribute == "" {
			text = path.Base(array.Path)
		}
		if sign.pattern.MatchString(text) {
			return sign.kind
		}
	}
	return otherAxis
}

func unitOf(array *gdal.Array) string {
	return strings.TrimSpace(cmp.Or(array.Attributes["units"].Text, array.Attributes["Units"].Text))
}

// axis is a dimension with its coordinates.
type axis struct {
	name string
	kind axisKind
	size int
	// array is nil for a dimension without coordinates. Otherwise it has given either values or texts.
	array  *gdal.Array
	values []float64
	texts  []string
	// clock is set if the values are times.
	clock *clock
}

// axisOf reads a dimension's coordinates once.
func (f *file) axisOf(dimension gdal.Dimension) (*axis, error) {
	dimension.Block = 0
	if known := f.axes[dimension]; known != nil {
		return known, nil
	}
	var coordinates *gdal.Array
	for _, array := range f.All {
		if array.Path == dimension.Path && len(array.Dimensions) == 1 && array.Dimensions[0].Size == dimension.Size {
			coordinates = array
		}
	}
	a, err := f.readAxis(path.Base(dimension.Path), dimension.Size, coordinates)
	if err == nil {
		f.axes[dimension] = a
	}
	return a, err
}

func (f *file) readAxis(name string, size int, coordinates *gdal.Array) (a *axis, err error) {
	a = &axis{name: name, size: size, array: coordinates}
	switch {
	case coordinates == nil:
		return a, nil
	case size > maxAxisLength:
		return nil, fault.New(fault.Limit, "%s has %d values of %s; the limit is %d.",
			f.source.Name, size, name, maxAxisLength).WithHint("Cut out the part that you need with `ncks` or `cdo`.")
	case coordinates.Type == "":
		a.texts, err = coordinates.Texts()
		return a, err
	}
	a.kind, a.clock = kindOf(coordinates), parseClock(unitOf(coordinates), coordinates.Attributes["calendar"].Text)
	a.values, err = f.readAll(coordinates)
	if coordinates.Type == "Float32" && a.clock == nil {
		for i, v := range a.values {
			a.values[i] = driver.ShortestDecimal(v)
		}
	}
	return a, err
}

// readAll gives an array's real values.
func (f *file) readAll(array *gdal.Array) ([]float64, error) {
	var sizes []int
	for _, dimension := range array.Dimensions {
		sizes = append(sizes, dimension.Size)
	}
	values, err := array.Read(make([]int, len(sizes)), sizes)
	f.packingOf(array).unpack(values)
	return values, err
}

// label names a position along the axis, such as "2020-07-01" or "level=850 hPa".
func (a *axis) label(i int) string {
	switch {
	case a.clock != nil:
		return a.clock.format(a.values[i])
	case a.texts != nil:
		return a.texts[i]
	case a.values != nil:
		return strings.TrimSpace(a.name + "=" + strconv.FormatFloat(a.values[i], 'f', -1, 64) + " " + unitOf(a.array))
	}
	return fmt.Sprintf("%s=%d", a.name, i+1)
}

// nearby lists the arrays that may describe one: those that it names, then those of its group, then of the groups above.
func (f *file) nearby(array *gdal.Array) []*gdal.Array {
	named := strings.Fields(array.Attributes["coordinates"].Text)
	rank := func(other *gdal.Array) int {
		isNamed := slices.ContainsFunc(
			named,
			func(name string) bool { return path.Base(name) == path.Base(other.Path) },
		)
		group, _ := path.Split(other.Path)
		switch isAbove := strings.HasPrefix(array.Path, group); {
		case isAbove && isNamed:
			return 1000 + len(group)
		case isAbove:
			return 2 + len(group)
		case isNamed, path.Dir(path.Dir(other.Path)) == path.Dir(path.Dir(array.Path)):
			// A swath keeps its places in a group beside that of its data.
			return 1
		}
		return 0
	}
	found := slices.DeleteFunc(slices.Clone(f.All), func(other *gdal.Array) bool {
		return other.Type == "" || kindOf(other) == otherAxis || rank(other) == 0
	})
	slices.SortStableFunc(found, func(a, b *gdal.Array) int { return rank(b) - rank(a) })
	return found
}

// madeUpName matches what the libraries call a dimension that the file does not name.
var madeUpName = regexp.MustCompile(`^(dim\d+|phony_dim_\d+|fakeDim\d+)$`)

// positionsIn finds each of an array's dimensions among those of another, or gives nil. Dimensions without names are
// matched by their sizes, if those leave no doubt or the arrays have one shape.
func positionsIn(array, other *gdal.Array) (positions []int) {
	sameSize := func(a, b gdal.Dimension) bool { return a.Size == b.Size }
	for i, own := range array.Dimensions {
		var matches []int
		for j, candidate := range other.Dimensions {
			isUnnamed := madeUpName.MatchString(path.Base(own.Path)) ||
				madeUpName.MatchString(path.Base(candidate.Path))
			if sameSize(own, candidate) && (isUnnamed || path.Base(own.Path) == path.Base(candidate.Path)) {
				matches = append(matches, j)
			}
		}
		if len(matches) > 1 && slices.EqualFunc(array.Dimensions, other.Dimensions, sameSize) {
			matches = []int{i}
		}
		if len(matches) != 1 {
			return nil
		}
		positions = append(positions, matches[0])
	}
	return positions
}
