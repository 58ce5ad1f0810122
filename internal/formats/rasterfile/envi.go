package rasterfile

import (
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// ENVIExtensions are those that the cells of an ENVI raster usually have. Only its header tells it.
var ENVIExtensions = []string{".dat", ".img", ".bsq", ".bil", ".bip", ".raw", ".bin", ".envi", ""}

var enviNumber = regexp.MustCompile(`(?im)^\s*([a-z ]+?)\s*=\s*(\d+)\s*$`)

// enviTypeBytes has the size of a cell, by the number of its type.
var enviTypeBytes = map[float64]float64{1: 1, 2: 2, 3: 4, 4: 4, 5: 8, 6: 8, 9: 16, 12: 2, 13: 4, 14: 8, 15: 8}

// HeaderNames gives the paths at which the header of a file of cells may lie.
func HeaderNames(path string) []string {
	return []string{path + ".hdr", driver.Stem(path) + ".hdr", path + ".HDR", driver.Stem(path) + ".HDR"}
}

// IsENVIHeader reads the start of a header.
func IsENVIHeader(header io.Reader) bool {
	start, _ := io.ReadAll(io.LimitReader(header, 16))
	return strings.HasPrefix(strings.TrimLeft(string(start), "\uFEFF \r\n"), "ENVI")
}

// IsENVI reports whether an ENVI header lies beside a file.
func IsENVI(path string) bool {
	return slices.ContainsFunc(HeaderNames(path), func(name string) bool {
		header, _, err := driver.OpenSized(name)
		if err != nil {
			return false
		}
		defer driver.CloseQuietly(header)
		return IsENVIHeader(header)
	})
}

// LocateENVI is Format.LocateRaster for such a file. GDAL would read what is missing from a cut one as zeros.
func LocateENVI(s *driver.Source, _ layer.Entry) (gdal.Source, error) {
	sidecars, err := s.FindSidecars()
	if err != nil {
		return gdal.Source{}, err
	}
	suffix := driver.Extension(s.Path) + ".hdr"
	if sidecars[suffix] == "" {
		suffix = ".hdr"
	}
	// Names of bands and classes are in the encoding of the computer that wrote them.
	plain, err := s.AsUTF8(sidecars[suffix], "")
	if err != nil {
		return gdal.Source{}, err
	}
	header, _, err := driver.ReadHead(plain, 1<<20)
	if err != nil {
		return gdal.Source{}, s.ReadError(err)
	}
	declared := map[string]float64{}
	for _, setting := range enviNumber.FindAllStringSubmatch(string(header), -1) {
		declared[strings.ToLower(setting[1])], _ = strconv.ParseFloat(setting[2], 64)
	}
	_, size, err := driver.ReadHead(s.Path, 0)
	cells := declared["samples"] * declared["lines"] * declared["bands"]
	switch {
	case err != nil:
		return gdal.Source{}, s.ReadError(err)
	case declared["file compression"] != 0:
		return gdal.Source{}, fault.New(fault.Unreadable, "%s is a compressed ENVI file.", s.Name).
			WithHint("Save it without compression, or as a GeoTIFF.")
	case float64(size) < declared["header offset"]+cells*enviTypeBytes[declared["data type"]]:
		return gdal.Source{}, s.Damaged("its %d bytes are not the %.0f cells that its header declares", size, cells)
	}
	return stageWith(s, map[string]string{driver.Extension(s.Path): s.Path, suffix: plain})
}
