package catalog

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/project/history"
	"github.com/alidade-gis/alidade/internal/remote/featureservice"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// Ref is a dataset that has been found, but not yet read.
type Ref struct {
	// Label names it without doubt: its path and layer, or name@version.
	Label string
	Kind  layer.Kind
	// Title is what a service calls it, or "".
	Title string
	// Version is set for a saved dataset, Snapshot for a map's copy, Table for a source's, and File, the absolute path,
	// for any other.
	Table    LiveTable
	Version  *history.Version
	Snapshot *history.Snapshot
	File     string
	Layer    string

	// stamp is the state in which the file was read.
	stamp string
	// download is set when File is a private copy of what a URL gave.
	download *history.Input
	// served is set too when that was a feature service, and isSuperset when a selection is yet to be made from it.
	served     *featureservice.Result
	isSuperset bool
	// copied is set for a copy of a live table, and readings are the fingerprints of the parts that were read from one.
	copied   *query.Dataset
	readings []string
	// rival is the label of an upload that has the same short name as this file, and a weaker claim to it.
	rival string
}

var versioned = regexp.MustCompile(`^(.*)@(\d{1,9})$`)

// Latest after a name asks for the current version of the saved dataset, whatever else has that name.
const Latest = "@latest"

func checkName(name string) error {
	if strings.TrimSpace(name) == "" || len(name) > 4096 || strings.ContainsRune(name, 0) {
		return fault.New(fault.InvalidArgument, "%.60q is not the name of a dataset.", name).
			WithHint("list_data shows the names.")
	}
	if strings.Contains(name, "://") || strings.HasPrefix(name, "/vsi") {
		return fault.New(fault.Forbidden, "Datasets are files in the roots, not URLs.").
			WithHint("import_data saves what a URL gives as a dataset.")
	}
	return nil
}

// finder gives nil and no error if the name means nothing to it.
type finder func(name string) (*Ref, error)

// find resolves a saved name, a path, a table of a source or a short name, in that order. What an area has added
// comes last for everyone else.
func (c *Call) find(name string) (*Ref, error) {
	return c.findFirst(name, c.findSaved, c.unsaved(history.Exported), c.findSavedByArea,
		c.unsaved(history.OfAnotherArea))
}

func (c *Call) findFirst(name string, finders ...finder) (*Ref, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	for _, find := range finders {
		if ref, err := find(name); ref != nil || err != nil {
			return ref, err
		}
	}
	return nil, c.unknown(name)
}

// unsaved finds sources' tables, and the files whose claim is no weaker than a rank.
func (c *Call) unsaved(weakest history.Rank) finder {
	return func(name string) (*Ref, error) {
		for _, spelling := range slices.Compact([]string{name, strings.ReplaceAll(name, `\`, "/")}) {
			if ref, err := c.findPath(spelling, weakest); ref != nil || err != nil {
				return ref, err
			}
		}
		if ref, err := c.findLive(name); ref != nil || err != nil {
			return ref, err
		}
		return c.findShort(name, weakest)
	}
}

// findSavedByArea gives an area's dataset a name that has never meant a dataset of the whole project. Deleting the
// county's dataset must not leave one township's in its place.
func (c *Call) findSavedByArea(name string) (*Ref, error) {
	all, err := c.History.SavedByAreas(name)
	if len(all) == 0 {
		return nil, err
	}
	versions, err := c.History.Versions(name)
	if err != nil || slices.ContainsFunc(versions, func(v history.Version) bool { return v.Scope == "" }) {
		return nil, err
	}
	if len(all) == 1 {
		return versionRef(&all[0]), nil
	}
	var labels []string
	for _, v := range all {
		labels = append(labels, `"`+v.String()+`"`)
	}
	return nil, fault.New(fault.Ambiguous, "%d areas have each saved a dataset called %s.", len(all), name).
		WithHint("Name one by its version: %s. lineage says who made it.", fault.List(labels, 20))
}

func (c *Call) findSaved(name string) (*Ref, error) {
	name = strings.TrimSuffix(name, Latest)
	var number int64
	if match := versioned.FindStringSubmatch(name); match != nil {
		name = match[1]
		number, _ = strconv.ParseInt(match[2], 10, 64)
		if name == "" {
			return c.findSnapshot(number)
		}
		all, err := c.History.Versions(name)
		if err != nil || len(all) == 0 {
			return nil, err
		}
		if number < 1 || number > int64(len(all)) {
			return nil, fault.New(fault.NotFound, "%s has no version %d.", name, number).
				WithHint("Its versions run from 1 to %d.", len(all))
		}
	}
	v, err := c.History.Version(name, number)
	if v == nil {
		return nil, err
	}
	return versionRef(v), nil
}

func versionRef(v *history.Version) *Ref {
	ref := &Ref{Label: v.String(), Kind: layer.Kind(v.Kind), Version: v}
	if ref.Kind == layer.Raster {
		ref.File = v.File
	}
	return ref
}

// findPath looks for a file, and takes the rest of the path as a layer in it.
func (c *Call) findPath(name string, weakest history.Rank) (*Ref, error) {
	for i, candidate := range c.Project.Roots.Candidates(name) {
		if _, err := c.Project.Roots.Confine(candidate); err != nil && i == 0 {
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
		known, _ := formats.Recognise(filepath.Base(file), info.IsDir())
		if known || file == candidate && formats.RecogniseAt(file, info.IsDir()) {
			claims, err := c.claims()
			if err != nil {
				return nil, err
			}
			// A further root may have an original at the same relative path.
			if claims.Of(file).Rank > weakest {
				continue
			}
			return c.pick(file, strings.TrimPrefix(candidate[len(file):], "/"))
		}
		if !info.IsDir() && strings.Contains(name, ".") {
			return nil, fault.New(fault.Unreadable, "%s is not of a kind that Alidade reads.",
				c.Project.Roots.Show(file)).
				WithHint("Name the main file, such as the .shp, or convert it to GeoPackage or CSV. " +
					"list_data shows what can be read.")
		}
	}
	return nil, nil
}

// pick finds a layer in a file. With no name it takes the only one, never the first of several.
func (c *Call) pick(file, name string) (*Ref, error) {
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
	matches := entries
	shown := label(layer.Entry{})
	if name != "" {
		if matches = filter(entries, func(e layer.Entry) bool { return e.Name == name }); len(matches) == 0 {
			matches = filter(entries, func(e layer.Entry) bool {
				// ArcGIS writes a feature dataset's name before that of a layer, which is unique without it.
				inDataset := formats.Extension(file) == ".gdb" && strings.EqualFold(e.Name, path.Base(name))
				return inDataset || strings.EqualFold(e.Name, name) || strings.EqualFold(shortName(e), name)
			})
		}
	}
	switch {
	case len(entries) == 0:
		return nil, fault.New(fault.Unreadable, "%s holds no data, or is a picture without georeferencing.", shown).
			WithHint("Check that it is the file that you meant.")
	case len(matches) == 0:
		return nil, fault.New(fault.NotFound, "%s has no layer %.200s.", shown, name).
			WithHint("%s", fault.Suggest(label(layer.Entry{Name: name}), names))
	case len(matches) > 1:
		return nil, fault.New(fault.Ambiguous, "%s holds %d datasets.", shown, len(entries)).
			WithHint("Name one: %s.", fault.List(names, 40))
	case matches[0].Problem != "":
		return nil, fault.New(fault.Unreadable, "%s cannot be read.", label(matches[0])).
			WithHint("%s", matches[0].Problem)
	}
	return &Ref{Label: label(matches[0]), Kind: matches[0].Kind, File: file, Layer: matches[0].Name}, nil
}

func filter[T any](all []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !test(item) })
}

func (c *Call) label(file string, entry layer.Entry) string {
	return strings.TrimSuffix(c.Project.Roots.Show(file)+"/"+entry.Name, "/")
}
