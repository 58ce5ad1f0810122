package driver

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// Source is a file being read, with the temporary files and the notes that come of it.
type Source struct {
	Format *Format
	// Formats is where the members of an archive are looked up.
	Formats Registry
	Path    string
	// Name is what messages call the file.
	Name    string
	Options layer.ReadOptions
	Notes   note.List
	tempDir string
}

// NewSource detects the format of a file. The caller calls CleanUp when it has finished with the file.
func (r Registry) NewSource(path string, opts layer.ReadOptions) (*Source, error) {
	// To GDAL a relative path could be a connection string, and a path that does not exist a URL.
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, fault.From(err)
	}
	s := &Source{Formats: r, Path: path, Name: charset.FileName(filepath.Base(path)), Options: opts}
	info, err := os.Stat(path)
	if err != nil {
		return nil, s.ReadError(err)
	}
	if err := s.SwitchTo(path, info.IsDir()); err != nil {
		return nil, err
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return nil, fault.New(fault.Unreadable, "%s is not an ordinary file.", s.Name).
			WithHint("Save the data to a file first.")
	}
	return s, nil
}

// SwitchTo makes s read the file at path, which may have been unpacked from the one that it began with.
func (s *Source) SwitchTo(path string, isDir bool) error {
	if path != s.Path {
		// What comes out of an archive has no say in which other files are read.
		s.Options.Confine = nil
	}
	s.Path = path
	s.Format = s.Formats.Detect(path, isDir)
	switch {
	case s.Format == nil:
		return fault.New(fault.Unreadable, "%s is not in a known GIS format.", s.Name).
			WithHint("Convert it to GeoPackage or GeoTIFF.")
	case Extension(path) == ".vrt" && s.Options.Confine == nil:
		return RefersElsewhere(s.Name, "is a VRT, which refers to other files")
	case s.Format.Unsupported != "":
		return fault.New(fault.Unreadable, "%s is in a format that cannot be read (%s).", s.Name, s.Format.Name).
			WithHint("%s", s.Format.Unsupported)
	}
	return nil
}

// NewFolder makes an empty temporary folder that lasts until CleanUp.
func (s *Source) NewFolder() (string, error) {
	if s.tempDir == "" {
		parent := s.Options.Scratch
		if strings.Contains(parent, "%") {
			// GDAL hands a GeoPackage's path to SQLite as part of a URI, where the sign would be an escape.
			parent = ""
		}
		dir, err := os.MkdirTemp(parent, "alidade-")
		if err == nil {
			s.tempDir, err = filepath.Abs(dir)
		}
		if err != nil {
			return "", fault.From(err)
		}
	}
	dir, err := os.MkdirTemp(s.tempDir, "")
	if err != nil {
		return "", fault.From(err)
	}
	return dir, nil
}

// StageFiles links files, keyed by their new names, into a folder of their own. GDAL then sees these files and no
// others, and whatever it writes beside them lands there. Empty paths are left out.
func (s *Source) StageFiles(files map[string]string) (string, error) {
	dir, err := s.NewFolder()
	if err != nil {
		return "", err
	}
	for name, path := range files {
		if path == "" {
			continue
		}
		if err := os.Symlink(path, filepath.Join(dir, name)); err != nil {
			return "", fault.From(err)
		}
	}
	return dir, nil
}

// WriteTemp makes a temporary file and returns its path.
func (s *Source) WriteTemp(name string, content io.Reader) (string, error) {
	dir, err := s.NewFolder()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	return path, s.ReadError(WriteFile(path, content))
}

// CreateTemp makes an empty temporary file, which the caller fills and closes.
func (s *Source) CreateTemp(name string) (*os.File, error) {
	dir, err := s.NewFolder()
	if err != nil {
		return nil, err
	}
	file, err := os.Create(filepath.Join(dir, name))
	if err != nil {
		return nil, fault.From(err)
	}
	return file, nil
}

// CleanUp removes the temporary files.
func (s *Source) CleanUp() {
	if s.tempDir != "" {
		_ = os.RemoveAll(s.tempDir)
	}
}

// ReplaceHead copies a file with other text in place of its first bytes.
func (s *Source) ReplaceHead(path string, length int, head string) (string, error) {
	file, size, err := OpenSized(path)
	if err != nil {
		return "", s.ReadError(err)
	}
	defer CloseQuietly(file)
	return s.WriteTemp(filepath.Base(path),
		io.MultiReader(strings.NewReader(head), io.NewSectionReader(file, int64(length), size)))
}
