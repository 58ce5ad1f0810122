package catalog

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/formats/layer"
)

// Item is a line of the catalogue.
type Item struct {
	// Name is the shortest name that means this dataset and no other.
	Name string     `json:"name"`
	Path string     `json:"path"`
	Kind layer.Kind `json:"kind"`
	// Saved marks a dataset that Alidade made. Its path is name@version.
	Saved bool `json:"saved,omitempty"`
	// Stale marks a saved dataset whose sources have changed since it was made.
	Stale bool `json:"stale,omitempty"`
	// Live marks a table of a source.
	Live bool `json:"live,omitempty"`
	// Problem says why it cannot be read, and the way forward.
	Problem string `json:"-"`
}

// List yields the saved datasets, the files and then the sources' tables whose path holds the filter, in any case. It opens a
// single-dataset file only when its turn comes. complete is false if the roots hold more than MostEntries.
func (c *Catalog) List(filter string) (items iter.Seq[Item], complete bool, err error) {
	saved, err := c.Saved()
	if err != nil {
		return nil, false, err
	}
	wanted := func(path string) bool { return strings.Contains(strings.ToLower(path), strings.ToLower(filter)) }
	short := c.shortNames()
	files := slices.SortedFunc(slices.Values(c.walk().files), func(a, b file) int { return cmp.Compare(a.path, b.path) })
	return func(yield func(Item) bool) {
		for _, v := range saved {
			delete(short, strings.ToLower(v.Name))
			if wanted(v.Name) && !yield(Item{Name: v.Name, Path: v.String(), Kind: layer.Kind(v.Kind), Saved: true, Stale: c.Stale(v.Step) != ""}) {
				return
			}
		}
		for _, f := range files {
			if !f.container && !wanted(c.Show(f.path)) {
				continue
			}
			for _, item := range c.items(f.path, short) {
				if wanted(item.Path) && !yield(item) {
					return
				}
			}
		}
		for _, item := range c.liveItems(filter) {
			if !yield(item) {
				return
			}
		}
	}, c.walk().entries <= MostEntries, nil
}

func (c *Catalog) items(file string, short map[string][]place) []Item {
	l := c.listing(file)
	if l.Problem != nil {
		return []Item{{Path: c.Show(file), Problem: l.Problem.Message + " " + l.Problem.Hint}}
	}
	items := make([]Item, len(l.Entries))
	for i, entry := range l.Entries {
		items[i] = Item{Path: c.label(file, entry), Kind: entry.Kind, Problem: entry.Problem}
		name := shortName(entry)
		if len(l.Entries) == 1 {
			name = stem(file)
		}
		if items[i].Name = name; len(c.readable(short[strings.ToLower(name)])) != 1 {
			items[i].Name = items[i].Path
		}
	}
	return items
}

// Shadowed gives the path of a file's dataset whose short name is the given one, or "".
func (c *Catalog) Shadowed(name string) string {
	if ref, err := c.findShort(name); err == nil {
		return ref.Label
	}
	return ""
}
