package formats

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// A folder is one dataset only where a program split it up. Files that a person named, such as roads_2020 and
// roads_2021, may hold the same things twice.

// partName matches what Spark, Dask, Arrow, DuckDB and Hive call their parts.
var partName = regexp.MustCompile(`(?i)^(part([-._]\d.*|\d+)|data_\d+|[0-9a-f]{32}-\d+|\d{6}_\d+)\.(geo)?parquet$`)

// isMarker reports whether a name is such as _SUCCESS or .part-0.crc, which are no data.
func isMarker(entry fs.DirEntry) bool { return strings.ContainsAny(entry.Name()[:1], "._") }

func isPartition(entry fs.DirEntry) bool {
	return entry.IsDir() && strings.Index(entry.Name(), "=") > 0
}

// isOtherData reports whether a file would be hidden if its folder were taken for one dataset.
func isOtherData(name string) bool {
	return !slices.Contains([]string{"", ".txt", ".md", ".json", ".crc", ".pdf", ".ini"}, Extension(name))
}

func holdsParquetParts(folder string, entries []fs.DirEntry) bool {
	isNamed := IsParquet(folder) || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return entry.Name() == "_SUCCESS" || entry.Name() == "_metadata"
	})
	found := false
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case isMarker(entry):
		case isPartition(entry):
			if !found {
				inside, _ := os.ReadDir(filepath.Join(folder, name))
				found = holdsParquetParts(filepath.Join(folder, name), inside)
			}
		case entry.IsDir():
			return false
		case partName.MatchString(name), isNamed && IsParquet(name):
			found = true
		case isOtherData(name):
			return false
		}
	}
	return found
}

func parquetParts(s *driver.Source) (parts []string, err error) {
	err = filepath.WalkDir(s.Path+"/", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == s.Path+"/":
			return err
		case entry.Name() == "_delta_log":
			return fault.New(fault.Unreadable, "%s is a Delta Lake table, whose parts include deleted rows.", s.Name).
				WithHint("Export its current version as Parquet.")
		case entry.IsDir() && !isPartition(entry):
			return fs.SkipDir
		case !entry.IsDir() && !isMarker(entry) && IsParquet(path):
			parts = append(parts, path)
		}
		return nil
	})
	return parts, err
}

func listParquetFolder(s *driver.Source) ([]layer.Entry, error) {
	parts, err := parquetParts(s)
	if len(parts) == 0 || err != nil {
		return nil, s.ReadError(err)
	}
	return listParquet(&driver.Source{Path: parts[0], Name: filepath.Base(parts[0]) + " in " + s.Name})
}
