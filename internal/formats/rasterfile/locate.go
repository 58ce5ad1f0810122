package rasterfile

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// ListPicture tries the likely names, since reading a folder of photographs once for each would be slow.
func ListPicture(s *driver.Source) ([]layer.Entry, error) {
	for _, suffix := range s.Format.Sidecars {
		if !driver.IsWorldFile(suffix) {
			continue
		}
		for _, spelling := range []string{suffix, strings.ToUpper(suffix)} {
			if _, err := os.Stat(driver.Stem(s.Path) + spelling); err == nil {
				return []layer.Entry{{Kind: layer.Raster}}, nil
			}
		}
	}
	return nil, nil
}

func namesOtherFiles(dataset *gdal.Dataset, dir string) bool {
	return dataset.Metadata("OVERVIEWS", "OVERVIEW_FILE") != "" ||
		slices.ContainsFunc(dataset.Files(), func(file string) bool { return filepath.Dir(file) != dir && file != dir })
}

func rasterSource(s *driver.Source) (gdal.Source, error) {
	entries, err := s.Entries()
	if err != nil {
		return gdal.Source{}, err
	}
	if s.Format.Kind == layer.Raster && len(entries) == 0 {
		return gdal.Source{}, fault.New(fault.Unreadable,
			"%s is a picture with no world file, so it has no place on the map.", s.Name).
			WithHint("Put its world file beside it, or georeference it and save it as GeoTIFF.")
	}
	i, err := s.SelectEntry(entries)
	switch {
	case err != nil:
		return gdal.Source{}, err
	case entries[i].Kind != layer.Raster:
		return gdal.Source{}, fault.New(fault.InvalidArgument, "%s is not a raster.",
			strings.TrimSuffix(s.Name+"/"+entries[i].Name, "/")).
			WithHint("Query it with run_sql.")
	}
	return s.Format.LocateRaster(s, entries[i])
}

// Locate is Format.LocateRaster for a file that GDAL reads as it is.
func Locate(s *driver.Source, _ layer.Entry) (gdal.Source, error) { return stageRaster(s, s.Path) }

// LocateASCIIGrid is Format.LocateRaster for an Esri or GRASS grid.
func LocateASCIIGrid(s *driver.Source, _ layer.Entry) (gdal.Source, error) {
	plain, dataType, err := rewriteASCIIGrid(s)
	if err != nil {
		return gdal.Source{}, err
	}
	from, err := stageRaster(s, plain)
	from.Options = []string{"DATATYPE=" + dataType}
	return from, err
}

// stageRaster puts the file that has the cells beside the source's sidecars.
func stageRaster(s *driver.Source, cells string) (gdal.Source, error) {
	return stageWith(s, map[string]string{driver.Extension(s.Path): cells})
}

// stageWith is stageRaster for any files that replace the source's own, by their suffixes.
func stageWith(s *driver.Source, replaced map[string]string) (gdal.Source, error) {
	sidecars, err := s.FindSidecars()
	if err != nil {
		return gdal.Source{}, err
	}
	name := driver.Stem(filepath.Base(s.Path))
	files := map[string]string{}
	for suffix, path := range sidecars {
		if err := driver.RefuseVRT(path, filepath.Base(path)); err != nil {
			return gdal.Source{}, err
		}
		// Overviews are not needed, and may be stale.
		if !strings.HasSuffix(suffix, ".ovr") {
			files[name+suffix] = path
		}
	}
	for suffix, path := range replaced {
		files[name+suffix] = path
	}
	dir, err := s.StageFiles(files)
	return gdal.Source{
		Path: filepath.Join(dir, name+driver.Extension(s.Path)), Driver: s.Format.GDALDriver,
		Config: []string{"GDAL_ERROR_ON_LIBJPEG_WARNING=TRUE"}, // a cut JPEG is otherwise filled with grey
	}, err
}

// checkRawLength is for a header that gives no size of a cell. GDAL then takes that from the length of the file, and
// would read one that is cut short as cells of another type.
func checkRawLength(s *driver.Source, header []byte) error {
	declared := map[string]int64{"NBANDS": 1}
	for line := range strings.Lines(strings.ToUpper(string(header))) {
		if words := strings.Fields(line); len(words) > 1 {
			declared[words[0]], _ = strconv.ParseInt(words[1], 10, 32)
		}
	}
	_, size, err := driver.ReadHead(s.Path, 0)
	if err != nil || declared["NBITS"] > 0 {
		return s.ReadError(err)
	}
	cells, cellBytes := declared["NROWS"]*declared["NCOLS"]*declared["NBANDS"], []int64{1, 2, 4}
	if driver.Extension(s.Path) == ".flt" {
		cellBytes = []int64{4}
	}
	if !slices.ContainsFunc(cellBytes, func(bytes int64) bool { return size == declared["SKIPBYTES"]+cells*bytes }) {
		return s.Damaged("its %d bytes are not the %d cells that its header declares", size, cells)
	}
	return nil
}

// LocateRaw is Format.LocateRaster for bare cells that an Esri .hdr describes.
func LocateRaw(s *driver.Source, _ layer.Entry) (gdal.Source, error) {
	sidecars, err := s.FindSidecars()
	if err != nil {
		return gdal.Source{}, err
	}
	if sidecars[".hdr"] == "" {
		return gdal.Source{}, fault.New(fault.Unreadable, "%s has no .hdr, which says how its cells are laid out.",
			s.Name).WithHint("Put the .hdr of the same name beside it.")
	}
	header, err := driver.ReadTextHead(sidecars[".hdr"], 1<<16)
	if err != nil {
		return gdal.Source{}, s.ReadError(err)
	}
	if err := checkRawLength(s, header); err != nil {
		return gdal.Source{}, err
	}
	return stageRaster(s, s.Path)
}
