package driver

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// Parts lists, sorted, every existing file that makes up the dataset at path. No other file is read.
func (r Registry) Parts(path string, options layer.ReadOptions) ([]string, error) {
	s := &Source{Formats: r, Path: path, Name: filepath.Base(path), Options: options}
	defer s.CleanUp()
	info, err := os.Stat(path)
	if err != nil {
		return nil, s.ReadError(err)
	}
	s.Format = r.Detect(path, info.IsDir())
	if s.Format != nil && s.Format.Parts != nil {
		parts, err := s.Format.Parts(s)
		return slices.Compact(slices.Sorted(slices.Values(parts))), s.ReadError(err)
	}
	if info.IsDir() {
		return s.FolderParts()
	}
	sidecars, err := s.FindSidecars()
	if err != nil {
		return nil, err
	}
	parts := []string{path}
	for _, found := range sidecars {
		parts = append(parts, found)
	}
	slices.Sort(parts)
	return parts, nil
}

// FolderParts lists the files in a dataset that is a folder.
func (s *Source) FolderParts() ([]string, error) {
	entries, err := os.ReadDir(s.Path)
	if err != nil {
		return nil, s.ReadError(err)
	}
	var parts []string
	for _, entry := range entries {
		// ArcGIS makes and removes locks whenever it looks at a geodatabase.
		if !entry.IsDir() && Extension(entry.Name()) != ".lock" {
			parts = append(parts, filepath.Join(s.Path, entry.Name()))
		}
	}
	return parts, nil
}

// FindSidecars maps what follows the stem, in lower case, to the path of that file.
func (s *Source) FindSidecars() (map[string]string, error) {
	found := map[string]string{}
	if s.Format == nil || len(s.Format.Sidecars) == 0 {
		return found, nil
	}
	if slices.Contains(s.Format.Sidecars, "-wal") {
		// SQLite looks for this exact name. An empty log is no part of the data.
		if info, err := os.Lstat(s.Path + "-wal"); err == nil && info.Size() > 0 {
			found["-wal"] = s.Path + "-wal"
		}
		return found, nil
	}
	dir, base := filepath.Split(s.Path)
	names, err := namesStarting(filepath.Clean(dir), Stem(base))
	if err != nil {
		return nil, s.ReadError(err)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return s.Format.SidecarSuffix(base, name) == "" })
	slices.Sort(names)
	for _, name := range names {
		// Roads.dbf belongs to roads.shp only where there is no roads.dbf, and no Roads.shp.
		exact := strings.HasPrefix(name, Stem(base))
		suffix := s.Format.SidecarSuffix(base, name)
		if exact || (found[suffix] == "" && !hasOtherOwner(s.Path, dir+name[:len(Stem(base))]+filepath.Ext(base))) {
			found[suffix] = dir + name
		}
	}
	return found, nil
}

func hasOtherOwner(path, rival string) bool {
	own, _ := os.Stat(path)
	other, err := os.Stat(rival)
	return err == nil && !os.SameFile(own, other)
}

// SidecarSuffix is what follows the stem of base in name, if name is one of its sidecars.
func (f *Format) SidecarSuffix(base, name string) string {
	prefix := Stem(base)
	if len(name) <= len(prefix) || !strings.EqualFold(name[:len(prefix)], prefix) {
		return ""
	}
	suffix := strings.ToLower(name[len(prefix):])
	if slices.Contains(f.Sidecars, suffix) || slices.Contains(f.Sidecars, strings.TrimPrefix(suffix, Extension(base))) {
		return suffix
	}
	return ""
}

// IsWorldFile reports whether a sidecar's suffix is that of a world file.
func IsWorldFile(suffix string) bool {
	return strings.HasSuffix(suffix, "w") || strings.HasSuffix(suffix, ".wld")
}
