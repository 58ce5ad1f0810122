package catalog

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/formats"
)

// MaxEntries is how many files and folders are looked at in the roots. Beyond that, datasets are reached by path
// alone.
const MaxEntries = 200_000

// file is a file or folder that may be data.
type file struct {
	path      string
	container bool
}

func stem(path string) string { return charset.FileName(formats.Stem(path)) }

type walk struct {
	files   []file
	entries int
	seen    map[string]bool
	// shortNames is filled in when it is first needed.
	shortNames map[string][]place
}

func walkRoots(roots []string) *walk {
	w := &walk{seen: map[string]bool{}}
	// Going level by level finds the files near the top of a tree that is too large to finish.
	for folders := roots; len(folders) > 0 && w.entries <= MaxEntries; folders = folders[1:] {
		folders = append(folders, w.read(folders[0], slices.Contains(roots, folders[0]))...)
	}
	return w
}

// read adds a folder's files, and gives its subfolders. Links to folders are not followed, so no walk can loop.
func (w *walk) read(folder string, isRoot bool) (subfolders []string) {
	if w.seen[folder] {
		return nil
	}
	w.seen[folder] = true
	entries, _ := os.ReadDir(folder)
	w.entries += len(entries)
	if !isRoot && formats.IsDataset(folder, entries) {
		w.files = append(w.files, file{path: folder})
		return nil
	}
	ownTables, hasHeaders := map[string]bool{}, false
	for _, entry := range entries {
		extension := formats.Extension(entry.Name())
		if extension == ".shp" || extension == ".tab" {
			ownTables[strings.ToLower(stem(entry.Name()))] = true
		}
		hasHeaders = hasHeaders || extension == ".hdr"
	}
	for _, entry := range entries {
		name := entry.Name()
		isLink := entry.Type()&fs.ModeSymlink != 0
		if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || name == "node_modules" ||
			name == "__MACOSX" ||
			formats.Extension(name) == ".dbf" && ownTables[strings.ToLower(stem(name))] {
			continue
		}
		known, container := formats.Recognise(name, entry.IsDir() || isLink && formats.Extension(name) == ".gdb")
		if !known && hasHeaders && !entry.IsDir() {
			known = formats.RecogniseAt(filepath.Join(folder, name), false)
		}
		if known && (entry.IsDir() || isLink || entry.Type().IsRegular()) {
			w.files = append(w.files, file{filepath.Join(folder, name), container})
		} else if entry.IsDir() {
			subfolders = append(subfolders, filepath.Join(folder, name))
		}
	}
	return subfolders
}
