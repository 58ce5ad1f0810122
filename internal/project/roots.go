// Package project is the folder that Alidade works in. Roots says which paths may be touched. Project is the open
// .alidade folder: its database, its files, and transactions that cover both. Package history records in it.
package project

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/settings"
)

// StateFolder is the folder inside a project that Alidade owns.
const StateFolder = ".alidade"

// Roots are the folders that may be read, as real absolute paths.
type Roots struct {
	// Project is the one folder that is written to. It is First, or inside it after use_project.
	Project string `json:"project"`
	First   string `json:"first"`
	// Further roots are read-only.
	Further []string `json:"further,omitempty"`
	// Temporary, if set, holds StateFolder in the project's place, so that looking at a folder leaves nothing in it.
	Temporary string `json:"temporary,omitempty"`
}

// StateParent is the folder that holds StateFolder.
func (r Roots) StateParent() string { return cmp.Or(r.Temporary, r.Project) }

// NewRoots checks the folders given with --root. None means the current folder.
func NewRoots(folders []string) (Roots, error) {
	if len(folders) == 0 {
		folders = []string{"."}
	}
	var all []string
	for _, folder := range folders {
		real, err := filepath.Abs(FromWindows(folder))
		if err == nil {
			real, err = filepath.EvalSymlinks(real)
		}
		if err != nil || !isFolder(real) {
			return Roots{}, fault.New(fault.NotFound, "The root %s is not a folder.", folder).
				WithHint("Give --root a folder that exists; `alidade demo DIR` makes a sample one.")
		}
		if !slices.Contains(all, real) {
			all = append(all, real)
		}
	}
	return Roots{Project: all[0], First: all[0], Further: all[1:]}, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Listed are the folders whose datasets are listed and have short names.
func (r Roots) Listed() []string { return append([]string{r.Project}, r.Further...) }

func within(folder, path string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

// Show is a path as callers see it: relative inside the project, and absolute elsewhere.
func (r Roots) Show(path string) string {
	if relative, err := filepath.Rel(r.Project, path); err == nil && within(r.Project, path) {
		return charset.FileName(relative)
	}
	return charset.FileName(path)
}

// RootAlias stands for one of the Listed folders at the start of a path, for callers who are not told the host's own
// paths.
func RootAlias(index int) string { return "$ROOT" + strconv.Itoa(index+1) }

// Aliases gives, for each of the host's paths that a reply may hold, what such callers see in its place.
func (r Roots) Aliases() map[string]string {
	home, _ := os.UserHomeDir()
	aliases := map[string]string{filepath.Dir(settings.Path()): "$SETTINGS", home: "$HOME"}
	for i, root := range r.Listed() {
		aliases[root] = RootAlias(i)
	}
	return aliases
}

// Candidates are the absolute paths that a caller's path may mean, the project's first.
func (r Roots) Candidates(path string) []string {
	if path = FromWindows(path); filepath.IsAbs(path) {
		return []string{asStored(filepath.Clean(path))}
	}
	var paths []string
	for i, root := range r.Listed() {
		if rest, ok := strings.CutPrefix(path+"/", RootAlias(i)+"/"); ok {
			return []string{asStored(filepath.Join(root, rest))}
		}
		paths = append(paths, asStored(filepath.Join(root, path)))
	}
	return paths
}

// Confine follows the links in an absolute path, as far as it exists, and refuses it unless it ends inside the roots.
func (r Roots) Confine(path string) (string, error) {
	real, err := follow(path, 0)
	if err != nil || !slices.ContainsFunc(append([]string{r.First}, r.Further...),
		func(root string) bool { return within(root, real) }) {
		return "", fault.New(fault.OutsideRoot,
			"%.300s is outside the folders that Alidade may use, or is a link out of them.", r.showOutside(path)).
			WithHint("Copy the file into the project, or have the user start Alidade with another --root. " +
				"status shows the roots.")
	}
	if slices.ContainsFunc(strings.Split(r.Show(real), "/"), func(name string) bool {
		return strings.EqualFold(name, StateFolder)
	}) {
		return "", fault.New(fault.Forbidden, "The folder %s is Alidade's own.", StateFolder).
			WithHint("Use a saved dataset by its name, or name@2 for a version.")
	}
	return real, nil
}

// showOutside is Show that does not spell out the folders above the roots, which "../x" would reveal.
func (r Roots) showOutside(path string) string {
	if slices.ContainsFunc(r.Listed(), func(root string) bool { return within(root, path) }) {
		return r.Show(path)
	}
	return "…/" + filepath.Base(path)
}

// follow is EvalSymlinks for a path whose end may not exist. A dangling link is followed too, since a write would.
func follow(path string, links int) (string, error) {
	real, err := filepath.EvalSymlinks(path)
	if err == nil || links > 40 || filepath.Dir(path) == path {
		return real, err
	}
	parent, err := follow(filepath.Dir(path), links)
	if err != nil {
		return "", err
	}
	path = filepath.Join(parent, filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil {
		return path, nil // It is no link, so it is a name that does not exist yet.
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(parent, target)
	}
	return follow(target, links+1)
}

// Writable resolves a caller's path, which must be in the project and in no read-only root.
func (r Roots) Writable(path string) (string, error) { return r.writableIn(r.Project, path) }

func (r Roots) writableIn(folder, path string) (string, error) {
	real, err := r.Confine(r.Candidates(path)[0])
	if err != nil {
		return "", err
	}
	if !within(folder, real) ||
		slices.ContainsFunc(r.Further, func(root string) bool { return within(root, real) && !within(root, folder) }) {
		return "", fault.New(fault.ReadOnly, "%.300s is in a read-only root.", path).
			WithHint("Use a path inside %s.", folder)
	}
	return real, nil
}

// Move makes a folder inside the first root the project.
func (r Roots) Move(folder string) (Roots, error) {
	folder = FromWindows(folder)
	if _, err := os.Stat(r.Candidates(folder)[0]); errors.Is(err, fs.ErrNotExist) && !filepath.IsAbs(folder) {
		folder = filepath.Join(r.First, folder)
	}
	real, err := r.writableIn(r.First, folder)
	if err != nil {
		return r, err
	}
	if !isFolder(real) {
		var names []string
		entries, _ := os.ReadDir(filepath.Dir(real))
		for _, entry := range entries {
			if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
				names = append(names, entry.Name())
			}
		}
		return r, fault.New(fault.NotFound, "There is no folder %.300s.", folder).
			WithHint("%s", fault.Suggest(filepath.Base(real), names))
	}
	r.Project = real
	return r, nil
}
