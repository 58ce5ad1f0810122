package netcdf

import (
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
)

// NASA's products describe their grids in a text called StructMetadata. GDAL reads it in HDF4, and this in HDF5. It
// counts before any arrays of longitude and latitude, which in some products are the cells' corners.

// eosGrid has the settings of one grid, by their names.
type eosGrid map[string]string

var (
	eosGridGroup = regexp.MustCompile(`(?s)\bGROUP=GRID_\d+\b(.*?)END_GROUP=GRID_\d+`)
	eosSetting   = regexp.MustCompile(`(\w+)="?([^"\r\n]*)`)
)

func (f *file) readEOSGrids() (grids []eosGrid) {
	var text string
	for _, array := range f.All {
		if path.Base(array.Path) == "StructMetadata.0" {
			// A file whose text cannot be read is placed by its coordinates.
			texts, _ := array.Texts()
			text = strings.Join(texts, "")
		}
	}
	for _, group := range eosGridGroup.FindAllStringSubmatch(text, -1) {
		settings := eosGrid{}
		for _, setting := range eosSetting.FindAllStringSubmatch(group[1], -1) {
			settings[setting[1]] = strings.TrimPrefix(strings.TrimSpace(setting[2]), "HE5_")
		}
		grids = append(grids, settings)
	}
	return grids
}

// numbers reads a setting such as (1.5,2). It is padded with zeros.
func (e eosGrid) numbers(key string) (numbers [13]float64) {
	for i, text := range strings.SplitN(strings.Trim(e[key], "()"), ",", len(numbers)) {
		numbers[i], _ = strconv.ParseFloat(strings.TrimSpace(text), 64)
	}
	return numbers
}

// unpackDegrees reads an angle that is written DDDMMMSSS.SS.
func unpackDegrees(packed float64) float64 {
	degrees, minutes := math.Trunc(packed/1e6), math.Trunc(math.Mod(packed, 1e6)/1e3)
	return degrees + minutes/60 + math.Mod(packed, 1e3)/3600
}

// eosGridOf gives nil unless the array is on a geographic or sinusoidal grid that starts at its upper left.
func (f *file) eosGridOf(array *gdal.Array) *grid {
	at := slices.IndexFunc(f.eos, func(e eosGrid) bool { return strings.Contains(array.Path, "/"+e["GridName"]+"/") })
	if at < 0 {
		return nil
	}
	e := f.eos[at]
	g := &grid{width: int(e.numbers("XDim")[0]), height: int(e.numbers("YDim")[0]), y: -1}
	for i := range len(array.Dimensions) - 1 {
		if array.Dimensions[i].Size == g.height && array.Dimensions[i+1].Size == g.width {
			g.y, g.x = i, i+1
		}
	}
	first, last := e.numbers("UpperLeftPointMtrs"), e.numbers("LowerRightMtrs")
	corners := []float64{first[0], first[1], last[0], last[1]}
	parameters := e.numbers("ProjParams")
	switch {
	case g.y < 0 || first == last || e["GridOrigin"] != "" && e["GridOrigin"] != "HDFE_GD_UL":
		return nil
	case e["Projection"] == "GCTP_SNSOID" && parameters[0] > 0:
		g.crs = fmt.Sprintf("+proj=sinu +R=%v +lon_0=%v +x_0=%v +y_0=%v +units=m +type=crs",
			parameters[0], unpackDegrees(parameters[4]), parameters[6], parameters[7])
	case e["Projection"] != "GCTP_GEO":
		return nil
	case fitsDegrees(corners, 360):
		g.crs, g.assumed = driver.WGS84, true
	default:
		g.crs, g.assumed = driver.WGS84, true
		for i, packed := range corners {
			corners[i] = unpackDegrees(packed)
		}
	}
	g.transform = [6]float64{
		corners[0], (corners[2] - corners[0]) / float64(g.width), 0,
		corners[1], 0, (corners[3] - corners[1]) / float64(g.height),
	}
	return g
}
