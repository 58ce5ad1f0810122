package rasterfile

import (
	"encoding/binary"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// ArcInfoHeader is the file by which the folder of an ArcInfo binary grid is known.
const ArcInfoHeader = "hdr.adf"

// HoldsFile makes a Format.Holds for folders that have a file of one of these names, in any case.
func HoldsFile(names ...string) func(string, []fs.DirEntry) bool {
	return func(_ string, entries []fs.DirEntry) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
			return !entry.IsDir() && slices.Contains(names, strings.ToLower(entry.Name()))
		})
	}
}

// LocateArcInfo is Format.LocateRaster for such a folder. GDAL sees none of the folders around it.
func LocateArcInfo(s *driver.Source, _ layer.Entry) (gdal.Source, error) {
	parts, err := s.FolderParts()
	if err != nil {
		return gdal.Source{}, err
	}
	files := map[string]string{}
	for _, part := range parts {
		if driver.Extension(part) == ".adf" {
			files[strings.ToLower(filepath.Base(part))] = part
		}
	}
	// GDAL reads a tile that is missing or cut short as nodata.
	for _, name := range []string{"w001001.adf", "w001001x.adf"} {
		const lengthAt, headerBytes = 24, 100
		header, size, err := driver.ReadHead(files[name], headerBytes)
		if err != nil || len(header) < headerBytes || size < 2*int64(binary.BigEndian.Uint32(header[lengthAt:])) {
			return gdal.Source{}, s.Damaged("its %s is missing or cut short", name)
		}
	}
	dir, err := s.StageFiles(files)
	return gdal.Source{
		Path: filepath.Join(dir, ArcInfoHeader), Driver: gdal.ArcInfoGrid, Config: []string{"GDAL_PAM_ENABLED=NO"},
	}, err
}
