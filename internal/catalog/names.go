package catalog

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/fault"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/formats/layer"
	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/query"
)

// Ref is a dataset that has been found, but not yet read.
type Ref struct {
	// Label names it without doubt: its path and layer, or name@version.
	Label string
	Kind  layer.Kind
	// Version is set for a saved dataset, Snapshot for a map's copy, Table for a source's, and File, the absolute path, for any other.
	Table    LiveTable
	Version  *project.Version
	Snapshot *project.Snapshot
	File     string
	Layer    string

	// stamp is the state in which the file was read.
	stamp string
	// download is set when File is a private copy of what a URL gave.
	download *project.Input
	// copied is set for a copy of a live table, and readings are the fingerprints of the parts that were read from one.
	copied   *query.Dataset
	readings []string
}

var versioned = regexp.MustCompile(`^(.*)@(\d{1,9})$`)

// find resolves a saved name, a path, a table of a source or a short name, in that order.
func (c *Catalog) find(name string) (*Ref, error) {
	if strings.TrimSpace(name) == "" || len(name) > 4096 || strings.ContainsRune(name, 0) {
		return nil, fault.New(fault.InvalidArgument, "%.60q is not the name of a dataset.", name).WithHint("list_data shows the names.")
	}
	if strings.Contains(name, "://") || strings.HasPrefix(name, "/vsi") {
		return nil, fault.New(fault.Forbidden, "Datasets are files in the roots, not URLs.").WithHint("import_data saves what a URL gives as a dataset.")
	}
	if ref, err := c.findSaved(name); ref != nil || err != nil {
		return ref, err
	}
	for _, spelling := range slices.Compact([]string{name, strings.ReplaceAll(name, `\`, "/")}) {
		if ref, err := c.findPath(spelling); ref != nil || err != nil {
			return ref, err
		}
	}
	if ref, err := c.findLive(name); ref != nil || err != nil {
		return ref, err
	}
	return c.findShort(name)
}

func (c *Catalog) findSaved(name string) (*Ref, error) {
	var number int64
	if match := versioned.FindStringSubmatch(name); match != nil {
		name = match[1]
		number, _ = strconv.ParseInt(match[2], 10, 64)
		if name == "" {
			return c.findSnapshot(number)
		}
		all, err := c.Versions(name)
		if err != nil || len(all) == 0 {
			return nil, err
		}
		if number < 1 || number > int64(len(all)) {
			return nil, fault.New(fault.NotFound, "%s has no version %d.", name, number).WithHint("Its versions run from 1 to %d.", len(all))
		}
	}
	v, err := c.Version(name, number)
	if v == nil {
		return nil, err
	}
	ref := &Ref{Label: v.String(), Kind: layer.Kind(v.Kind), Version: v}
	if ref.Kind == layer.Raster {
		ref.File = v.File
	}
	return ref, nil
}

// findPath looks for a file, and takes the rest of the path as a layer in it.
func (c *Catalog) findPath(name string) (*Ref, error) {
	for i, candidate := range c.Candidates(name) {
		if _, err := c.Confine(candidate); err != nil && i == 0 {
			return nil, err
		} else if err != nil {
			continue
		}
		file := candidate
		info, err := os.Stat(file)
		for err != nil {
			file = filepath.Dir(file)
			info, err = os.Stat(file)
		}
		if known, _ := formats.Recognise(filepath.Base(file), info.IsDir()); known {
			return c.pick(file, strings.TrimPrefix(candidate[len(file):], "/"))
		}
		if !info.IsDir() && strings.Contains(name, ".") {
			return nil, fault.New(fault.Unreadable, "%s is not of a kind that Alidade reads.", c.Show(file)).
				WithHint("Name the main file, such as the .shp, or convert it to GeoPackage or CSV. list_data shows what can be read.")
		}
	}
	return nil, nil
}

// pick finds a layer in a file. With no name it takes the only one, never the first of several.
func (c *Catalog) pick(file, name string) (*Ref, error) {
	l := c.listing(file)
	if l.Problem != nil {
		return nil, l.Problem
	}
	return pickAmong(l.Entries, file, name, func(entry layer.Entry) string { return c.label(file, entry) })
}

func pickAmong(entries []layer.Entry, file, name string, label func(layer.Entry) string) (*Ref, error) {
	var names []string
	for _, entry := range entries {
		names = append(names, label(entry))
	}
	matches, shown := entries, label(layer.Entry{})
	if name != "" {
		if matches = keep(entries, func(e layer.Entry) bool { return e.Name == name }); len(matches) == 0 {
			matches = keep(entries, func(e layer.Entry) bool {
				return strings.EqualFold(e.Name, name) || strings.EqualFold(shortName(e), name)
			})
		}
	}
	switch {
	case len(entries) == 0:
		return nil, fault.New(fault.Unreadable, "%s holds no data, or is a picture without georeferencing.", shown).WithHint("Check that it is the file that you meant.")
	case len(matches) == 0:
		return nil, fault.New(fault.NotFound, "%s has no layer %.200s.", shown, name).WithHint("%s", fault.Suggest(label(layer.Entry{Name: name}), names))
	case len(matches) > 1:
		return nil, fault.New(fault.Ambiguous, "%s holds %d datasets.", shown, len(entries)).WithHint("Name one: %s.", fault.List(names, 40))
	case matches[0].Problem != "":
		return nil, fault.New(fault.Unreadable, "%s cannot be read.", label(matches[0])).WithHint("%s", matches[0].Problem)
	}
	return &Ref{Label: label(matches[0]), Kind: matches[0].Kind, File: file, Layer: matches[0].Name}, nil
}

func keep[T any](all []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !test(item) })
}

func (c *Catalog) label(file string, entry layer.Entry) string {
	return strings.TrimSuffix(c.Show(file)+"/"+entry.Name, "/")
}

// shortName is a layer's name without the folders and extension that it has inside an archive.
func shortName(entry layer.Entry) string {
	name := path.Base(entry.Name)
	if known, _ := formats.Recognise(name, false); known {
		return stem(name)
	}
	return name
}

// place is a file, and a layer in it unless the whole file is meant.
type place struct{ file, layer string }

// shortNames maps each lower-case short name to the places that have it. Only containers are opened for this.
func (c *Catalog) shortNames() map[string][]place {
	names, containers := map[string][]place{}, c.containers()
	for _, f := range c.walk().files {
		whole, entries := strings.ToLower(stem(f.path)), containers[f.path].Entries
		names[whole] = append(names[whole], place{f.path, ""})
		for _, entry := range entries {
			if name := strings.ToLower(shortName(entry)); entry.Name != "" && (name != whole || len(entries) > 1) {
				names[name] = append(slices.DeleteFunc(names[name], func(p place) bool { return p == place{f.path, ""} }), place{f.path, entry.Name})
			}
		}
	}
	return names
}

// readable leaves out the places that hold no data, such as the notes.txt beside notes.shp, unless that leaves none.
func (c *Catalog) readable(places []place) []place {
	if len(places) < 2 {
		return places
	}
	if good := keep(places, func(p place) bool { return len(c.listing(p.file).Entries) > 0 }); len(good) > 0 {
		return good
	}
	return places[:1]
}

func (c *Catalog) findShort(name string) (*Ref, error) {
	names := c.shortNames()
	places := c.readable(names[strings.ToLower(name)])
	if len(places) == 0 {
		return nil, c.unknown(name, names)
	}
	if len(places) == 1 {
		return c.pick(places[0].file, places[0].layer)
	}
	var labels []string
	for _, p := range places {
		labels = append(labels, `"`+c.label(p.file, layer.Entry{Name: p.layer})+`"`)
	}
	return nil, fault.New(fault.Ambiguous, "%d datasets are called %s.", len(places), name).WithHint("Name one by its path: %s.", fault.List(labels, 20))
}

func (c *Catalog) unknown(name string, short map[string][]place) error {
	problem := fault.New(fault.NotFound, "There is no dataset %.200s.", name)
	if old, err := c.Versions(name); err == nil && len(old) > 0 && old[len(old)-1].Stage != project.Published {
		return problem.WithHint("It is a draft, or its run published nothing. %q reads it until it is cleared away.", old[len(old)-1].String())
	} else if len(old) > 0 {
		return problem.WithHint("It was deleted or undone. undo with target %q (and redo, if its save was undone) brings it back, and %q still reads it.", name, old[len(old)-1].String())
	}
	saved, err := c.Saved()
	if err != nil {
		return err
	}
	var candidates []string
	for _, v := range saved {
		candidates = append(candidates, v.Name)
	}
	for _, item := range c.liveItems(name) {
		if item.Problem == "" {
			return problem.WithHint("A source's table is named with its source, in SQL in double quotes: %q. list_data shows all the datasets.", item.Name)
		}
	}
	asPath := strings.ContainsAny(name, "./")
	for _, places := range short {
		for _, p := range places {
			if asPath {
				candidates = append(candidates, c.label(p.file, layer.Entry{Name: p.layer}))
			} else if p.layer == "" {
				candidates = append(candidates, stem(p.file))
			} else {
				candidates = append(candidates, shortName(layer.Entry{Name: p.layer}))
			}
		}
	}
	slices.SortFunc(candidates, cmp.Compare)
	return problem.WithHint("%s list_data shows all the datasets.", fault.Suggest(name, slices.Compact(candidates)))
}
