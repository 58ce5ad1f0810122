package catalog

import (
	"context"
	"runtime/debug"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

const (
	// inPlaceBytes is the size from which SQL reads a file in place, until it has been converted between calls.
	inPlaceBytes = 1 << 20
	// maxInPlace bounds the files that stay open from one call to the next.
	maxInPlace = 32
)

// inPlace is a file that SQL reads where it lies.
type inPlace struct {
	ref     Ref
	dataset *query.Dataset
	// unconvertible says that converting it has failed, and is not to be tried again between calls.
	unconvertible bool
}

// openForSQL is Open for a user's query, which also gives the dataset's notes that the query's reply is to have. A
// large file may be read in place, and then nothing is known of the geometry that the query does not use. So its notes
// on that are left out, at first and ever after.
func (c *Call) openForSQL(ref *Ref, uses func(column string) bool) (*query.Dataset, note.List, error) {
	if !c.mayReadInPlace(ref) {
		d, err := c.Open(ref)
		if err != nil {
			return nil, nil, err
		}
		return d, d.Notes, nil
	}
	if err := c.checkReadable(ref); err != nil {
		return nil, nil, err
	}
	d, err := c.openInPlace(ref, uses)
	if err != nil && !fault.Is(err, fault.Conflict) {
		// Converting the file either copes with what went wrong, or says what it is.
		d, err = c.loadWhole(ref)
	}
	if err != nil {
		return nil, nil, err
	}
	d.Stamp = ref.stamp
	return d, d.NotesOn(uses), nil
}

func (c *Call) mayReadInPlace(ref *Ref) bool {
	isFile := ref.File != "" && ref.Version == nil && ref.Snapshot == nil && ref.download == nil
	return isFile && c.area == nil && ref.Kind != layer.Raster &&
		(formats.IsParquet(ref.File) || formats.HasScanner(ref.File)) && !formats.IsParquetFolder(ref.File) &&
		c.isLarge(ref)
}

func (c *Call) isLarge(ref *Ref) bool {
	_, parts, err := c.stamp(ref.File)
	return err == nil && totalSize(parts) >= inPlaceBytes
}

// openInPlace gives the converted dataset if there is one already.
func (c *Call) openInPlace(ref *Ref, uses func(column string) bool) (*query.Dataset, error) {
	stored, converted := c.converted(ref)
	open := c.catalog.inPlace[ref.Label]
	if converted {
		c.catalog.release(ref.Label, stored)
		return stored, nil
	}
	if open == nil || open.ref.stamp != ref.stamp {
		c.catalog.release(ref.Label, nil)
		c.progress(0, "Reading "+ref.Label)
		d, err := c.openOriginal(ref)
		if err != nil {
			return nil, err
		}
		d.File = stored.File
		open = &inPlace{ref: *ref, dataset: d}
		c.catalog.inPlace[ref.Label] = open
	}
	d := *open.dataset
	d.Unchanged = func() error { return c.unchanged(open.ref.File, open.ref.stamp) }
	if err := c.survey(&d, uses); err != nil {
		c.catalog.release(ref.Label, nil)
		return nil, err
	}
	return &d, nil
}

func (c *Call) openOriginal(ref *Ref) (*query.Dataset, error) {
	origin := query.Origin{Name: ref.Label}
	if formats.IsParquet(ref.File) {
		return c.Engine.OpenParquet(ref.File, origin)
	}
	scanner, err := formats.Scan(ref.File,
		layer.ReadOptions{Layer: ref.Layer, DefaultEncoding: c.DefaultEncoding(), Scratch: c.Project.Scratch()})
	if err != nil {
		return nil, err
	}
	return c.Engine.OpenScanner(scanner, origin)
}

func (c *Call) survey(d *query.Dataset, uses func(column string) bool) error {
	return c.Engine.Survey(d, uses, func(question string, find func() ([]byte, error)) ([]byte, error) {
		return derivedIn(c, factsFolder, d, question, find)
	})
}

// release closes a file if it is being read in place. stored, if not nil, is what it has been converted into.
func (c *Catalog) release(label string, stored *query.Dataset) {
	if open := c.inPlace[label]; open != nil {
		c.engine.Release(open.dataset, stored)
		delete(c.inPlace, label)
	}
}

func (c *Catalog) releaseAll() {
	for label := range c.inPlace {
		c.release(label, nil)
	}
}

// Rest does the work that calls have put off: it converts the files that they read in place, and then makes the
// Hilbert-sorted copies that they missed. It gives up at once when the context ends, and starts afresh the next time.
func (c *Catalog) Rest(ctx context.Context) {
	if len(c.inPlace) > 0 {
		// This work is not to come on top of what the last query has left.
		ReleaseMemory()
	}
	for label, open := range c.inPlace {
		if open.unconvertible || ctx.Err() != nil {
			continue
		}
		stored, err := c.convertAtRest(ctx, open.ref)
		if err == nil || fault.Is(err, fault.Conflict) {
			c.release(label, stored)
			ReleaseMemory()
		} else if ctx.Err() == nil {
			open.unconvertible = true
		}
	}
	c.engine.WriteSortedCopies(ctx)
}

// ReleaseMemory gives the system what is no longer used.
func ReleaseMemory() {
	duckdb.ReleaseMemory()
	debug.FreeOSMemory()
}

func (c *Catalog) convertAtRest(ctx context.Context, ref Ref) (stored *query.Dataset, err error) {
	call := c.Begin(Request{})
	defer call.End()
	call.stop = ctx.Done()
	// A file that has changed since is left until someone asks for it.
	if stamp, _, _ := call.stamp(ref.File); stamp != ref.stamp {
		return nil, nil
	}
	c.engine.Interruptible(ctx, func() { stored, err = call.loadWhole(&ref) })
	c.engine.Reset()
	if err != nil {
		return nil, err
	}
	return stored, nil
}
