package project

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/alidade-gis/alidade/internal/base/charset"
)

// asStored undoes charset.FileName for an absolute path, as far as the path exists.
func asStored(path string) string {
	if !strings.ContainsFunc(path, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return path
	}
	if _, err := os.Lstat(path); err == nil {
		return path
	}
	folder, name := asStored(filepath.Dir(path)), filepath.Base(path)
	if _, err := os.Lstat(filepath.Join(folder, name)); err != nil {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if charset.FileName(entry.Name()) == name {
				return filepath.Join(folder, entry.Name())
			}
		}
	}
	return filepath.Join(folder, name)
}
