package catalog

import (
	"fmt"
	"maps"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// listing is what a file holds, or why it cannot be read.
type listing struct {
	Stamp   string
	Entries []layer.Entry `json:",omitempty"`
	Problem *fault.Error  `json:",omitempty"`
}

// listings remembers them across calls and processes, since a short name may be that of a layer in any file.
type listings struct {
	mutex  sync.Mutex
	byPath map[string]listing
	fresh  int
}

const listingsKey = "listings"

func (c *Call) listing(path string) listing {
	stamp, _, err := c.stamp(path)
	if err != nil {
		return listing{Problem: fault.From(err)}
	}
	l := &c.catalog.listings
	l.mutex.Lock()
	if l.byPath == nil {
		var saved map[string]listing
		l.byPath = map[string]listing{}
		if c.readCache(listingsKey, listingsKey, &saved) {
			maps.Copy(l.byPath, saved)
		}
	}
	known := l.byPath[path]
	l.mutex.Unlock()
	if known.Stamp == stamp {
		return known
	}
	known = listing{Stamp: stamp}
	if known.Entries, err = formats.List(path, c.readOptions()); err != nil {
		known.Problem = fault.From(err)
	}
	if fault.Is(err, fault.Unavailable) {
		return known // The program that it needs may be installed at any moment.
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.byPath[path] = known
	l.fresh++
	return known
}

// worthSaving is the number of new listings from which writing them all down is cheaper than making them again.
const worthSaving = 8

// containers lists every container in the roots, on all cores.
func (c *Call) containers() map[string]listing {
	files := c.walk().files
	found := make([]listing, len(files))
	var next atomic.Int64
	var group sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(files); i = int(next.Add(1)) - 1 {
				if files[i].container {
					found[i] = c.listing(files[i].path)
				}
				if i%500 == 499 {
					c.progress(float64(i)/float64(len(files)), fmt.Sprintf("Looking into %d files", len(files)))
				}
			}
		})
	}
	group.Wait()
	byPath := map[string]listing{}
	present := map[string]bool{}
	for i, f := range files {
		present[f.path] = true
		if f.container {
			byPath[f.path] = found[i]
		}
	}
	if l := &c.catalog.listings; l.fresh >= worthSaving {
		maps.DeleteFunc(l.byPath, func(path string, _ listing) bool { return !present[path] })
		// A cache that cannot be written only makes the next process slower.
		_ = c.writeCache(listingsKey, listingsKey, l.byPath)
		l.fresh = 0
	}
	return byPath
}
