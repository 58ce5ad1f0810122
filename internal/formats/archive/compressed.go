package archive

import (
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// listedBytes is enough of a text table to tell whether it has geometry.
const listedBytes = 1 << 20

// ListCompressed names the datasets in a .gz or .bz2 file. It expands no more of it than that takes.
func ListCompressed(s *driver.Source) ([]layer.Entry, error) {
	inner := s.Formats.Lookup(driver.Stem(s.Path), false)
	if inner.List == nil {
		return []layer.Entry{{Kind: inner.Kind}}, nil
	}
	if err := expand(s, inner.Sheet && !inner.Container); err != nil {
		return nil, err
	}
	return s.Entries()
}

// Decompress turns s into the source of the file that it holds.
func Decompress(s *driver.Source) error { return expand(s, false) }

func expand(s *driver.Source, onlyHead bool) error {
	file, size, err := driver.OpenSized(s.Path)
	if err != nil {
		return s.ReadError(err)
	}
	defer driver.CloseQuietly(file)
	content := bzip2.NewReader(file)
	if driver.Extension(s.Path) == ".gz" {
		if content, err = gzip.NewReader(file); err != nil {
			return s.ReadError(err)
		}
	}
	if onlyHead {
		if content, err = firstLines(content); err != nil {
			return s.ReadError(err)
		}
	}
	// Neither format declares a size that can be trusted.
	most := driver.MaxExpanded(size)
	path, err := s.WriteTemp(driver.Stem(filepath.Base(s.Path)), io.LimitReader(content, most+1))
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return s.ReadError(err)
	}
	if info.Size() > most {
		return fault.New(fault.Limit, "%s expands to more than %d times its size, or to more than %d GB.",
			s.Name, driver.MaxArchiveRatio, driver.MaxArchiveBytes>>30).WithHint(unpackHint)
	}
	return s.SwitchTo(path, false)
}

func firstLines(content io.Reader) (io.Reader, error) {
	head, err := io.ReadAll(io.LimitReader(content, listedBytes))
	if end := bytes.LastIndexByte(head, '\n'); end > 0 && len(head) == listedBytes {
		head = head[:end+1]
	}
	return bytes.NewReader(head), err
}
