package catalog

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"os"
	"path/filepath"
	"time"

	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

const derivedLife = 30 * 24 * time.Hour

// Derived gives what build makes of one state of a dataset under some settings, from the cache if it has been made
// before. The cache only saves time, so its failures are passed over.
func Derived[T any](c *Call, d *query.Dataset, settings string, build func() (T, error)) (T, error) {
	return derivedIn(c, "derived", d, settings, build)
}

// derivedIn is Derived with a folder of the cache to keep it in.
func derivedIn[T any](c *Call, kind string, d *query.Dataset, settings string, build func() (T, error)) (T, error) {
	if c.isTemporary(d.File) {
		return build()
	}
	folder := filepath.Join(c.Project.Cache(), kind)
	path := filepath.Join(folder, digest(d.File+settings+Build()))
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		var cached T
		if gob.NewDecoder(bufio.NewReader(file)).Decode(&cached) == nil {
			return cached, nil
		}
	}
	value, err := build()
	if err != nil {
		return value, err
	}
	var encoded bytes.Buffer
	project.Prune(folder, derivedLife)
	staged, err := c.NewFile()
	if err == nil && gob.NewEncoder(&encoded).Encode(value) == nil &&
		os.WriteFile(staged, encoded.Bytes(), 0o644) == nil {
		_ = os.Rename(staged, path)
	}
	return value, nil
}
