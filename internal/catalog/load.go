package catalog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/project/history"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// Load gives as much of a dataset as the caller may see, in the form that the engine reads.
func (c *Call) Load(ref *Ref) (*query.Dataset, error) {
	if ref.Table != nil {
		return c.ReadPart(ref, layer.Pushdown{})
	}
	d, err := c.loadWhole(ref)
	if err != nil {
		return nil, err
	}
	return c.filterToArea(d)
}

// LoadWith reads a file with options of the caller's, into a dataset that lasts until the end of the call.
func (c *Call) LoadWith(ref *Ref, options layer.ReadOptions) (*query.Dataset, error) {
	if c.area != nil {
		// Other columns as x and y would put any row inside the area.
		return nil, c.refuseInArea(ref.Label, "would be read in another way")
	}
	return c.convert(ref, options)
}

// loadWhole converts a file on first use, and again when it has changed.
func (c *Call) loadWhole(ref *Ref) (*query.Dataset, error) {
	d := &query.Dataset{Name: ref.Label}
	switch {
	case ref.copied != nil:
		return new(*ref.copied), nil
	case ref.Kind == layer.Raster || ref.download != nil:
		return c.convert(ref, layer.ReadOptions{})
	case ref.Version != nil:
		d.File = ref.Version.File
		return d, cmp.Or(checkKept(ref), checkStored(ref.Label, d.File), json.Unmarshal(ref.Version.Meta, &d.Meta))
	case ref.Snapshot != nil:
		d.File = ref.Snapshot.File
		return d, cmp.Or(checkStored(ref.Label, d.File), json.Unmarshal(ref.Snapshot.Meta, &d.Meta))
	}
	if err := c.checkReadable(ref); err != nil {
		return nil, err
	}
	d, converted := c.converted(ref)
	if converted {
		return d, nil
	}
	key := digest(ref.Label)
	fresh, err := c.convert(ref, layer.ReadOptions{})
	if err != nil {
		return nil, err
	}
	if stale := c.cacheEntry(key).Stamp; stale != "" && stale != ref.stamp {
		_ = os.Remove(c.convertedPath(ref, stale))
	}
	if err := os.Rename(fresh.File, d.File); err != nil {
		return nil, err
	}
	d.Meta = fresh.Meta
	return d, c.writeCache(key, ref.stamp, d.Meta)
}

// converted gives the dataset that a file is converted into in its present state, and whether that has been done.
func (c *Call) converted(ref *Ref) (*query.Dataset, bool) {
	d := &query.Dataset{Name: ref.Label, File: c.convertedPath(ref, ref.stamp)}
	info, err := os.Lstat(d.File)
	return d, err == nil && info.Mode().IsRegular() && c.readCache(digest(ref.Label), ref.stamp, &d.Meta)
}

func (c *Call) convertedPath(ref *Ref, stamp string) string {
	return filepath.Join(c.Project.Cache(), digest(ref.Label)+"-"+filepath.Base(stamp)+".parquet")
}

// smallBytes is the size of a file that converts in a moment.
const smallBytes = 8 << 20

// IsQuickToOpen reports whether Open will be quick.
func (c *Call) IsQuickToOpen(ref *Ref) bool {
	if ref.File == "" {
		return true
	}
	stamp, parts, err := c.stamp(ref.File)
	return err == nil && (totalSize(parts) <= smallBytes || c.cacheEntry(digest(ref.Label)).Stamp == stamp)
}

func totalSize(parts []string) (size int64) {
	for _, part := range parts {
		if info, err := os.Stat(part); err == nil {
			size += info.Size()
		}
	}
	return size
}

func checkKept(ref *Ref) error {
	if ref.Version != nil && ref.Version.Stage == history.Cleared {
		return fault.New(fault.NotFound, "The data of %s has been cleared away.", ref.Label).
			WithHint("Make it again: lineage shows how.")
	}
	return nil
}

func checkStored(label, file string) error {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return fault.New(fault.Unreadable, "The data of %s is missing from %s.", label, project.StateFolder).
			WithHint("Restore the folder from a backup, or make it again: lineage shows how.")
	}
	return nil
}

// DefaultEncoding is the project's setting for files that declare no encoding, or "".
func (c *Call) DefaultEncoding() string { return c.encoding() }

// readOptions are those for any file in the roots.
func (c *Call) readOptions() layer.ReadOptions {
	return layer.ReadOptions{DefaultEncoding: c.DefaultEncoding(), Confine: func(path string) error {
		_, err := c.Project.Roots.Confine(path)
		return err
	}}
}

func readDefaultEncoding(roots project.Roots) string {
	settings, err := project.ReadSettings(roots)
	if err != nil {
		return "" // Broken settings are reported at the start. Until they are mended, encodings are guessed.
	}
	return settings.Files.Encoding
}

// convert reads a file into a dataset that lasts until the end of the call.
func (c *Call) convert(ref *Ref, options layer.ReadOptions) (d *query.Dataset, err error) {
	if ref.Kind == layer.Raster {
		return nil, fault.New(fault.InvalidArgument, "%s is a raster, and this takes a vector or a table.", ref.Label).
			WithHint("Use an operation for rasters, such as zonal_statistics, sample_raster, " +
				"raster_calculator or extract_by_mask. raster_to_point makes its cells rows.")
	}
	if err := c.checkReadable(ref); err != nil {
		return nil, err
	}
	if options.Scratch, err = c.NewFolder(); err != nil {
		return nil, err
	}
	options.Layer, options.Stop = ref.Layer, c.stop
	options.DefaultEncoding = c.DefaultEncoding()
	d = &query.Dataset{Name: ref.Label, File: filepath.Join(options.Scratch, "converted.parquet")}
	c.progress(0, "Reading "+ref.Label)
	d.Meta, err = c.read(ref, options, d.File)
	// A file that changed meanwhile may well have looked broken.
	if ref.download == nil {
		err = cmp.Or(c.unchanged(ref.File, ref.stamp), err)
	} else if err == nil {
		err = ref.checkServed(&d.Meta)
	}
	return d, err
}

func (c *Call) read(ref *Ref, options layer.ReadOptions, target string) (query.Meta, error) {
	origin := query.Origin{Name: ref.Label, Options: options}
	if formats.IsParquet(ref.File) || formats.IsParquetFolder(ref.File) {
		meta, err := c.readParquet(ref, origin, target)
		if fault.Is(err, fault.Unreadable) {
			err = fault.New(fault.Unreadable, "%s cannot be read. %v", ref.Label, err).
				WithHint("%s", fault.From(err).Hint)
		}
		return meta, err
	}
	if formats.HasScanner(ref.File) && c.isLarge(ref) {
		scanner, err := formats.Scan(ref.File, options)
		if err == nil {
			defer scanner.Close()
			return c.Engine.IngestScanner(scanner, origin, target)
		}
		if !errors.Is(err, layer.ErrIrregular) {
			return query.Meta{}, err
		}
	}
	reader, err := formats.Open(ref.File, options)
	if err != nil {
		return query.Meta{}, err
	}
	defer reader.Close()
	return c.Engine.IngestFile(reader, origin, target, func(share float64) { c.progress(share, "Reading "+ref.Label) })
}

// readParquet gives the engine copies, since it can reach no file of the user's.
func (c *Call) readParquet(ref *Ref, origin query.Origin, target string) (query.Meta, error) {
	if !formats.IsParquetFolder(ref.File) {
		if err := project.CopyUntil(c.stop, ref.File, target); err != nil {
			return query.Meta{}, err
		}
		return c.Engine.Adopt(target, origin)
	}
	_, files, err := c.stamp(ref.File)
	if err != nil {
		return query.Meta{}, err
	}
	parts := make([]query.Part, len(files))
	for i, file := range files {
		parts[i] = query.Part{Name: strings.TrimPrefix(file, ref.File+"/"), File: fmt.Sprint(target, ".part", i)}
		if err := project.CopyUntil(c.stop, file, parts[i].File); err != nil {
			return query.Meta{}, err
		}
	}
	return c.Engine.AdoptParts(parts, origin, target)
}

// checkReadable checks a file that is about to be read, and notes its state.
func (c *Call) checkReadable(ref *Ref) (err error) {
	switch {
	case ref.Kind == layer.Raster && c.area != nil:
		err = c.refuseInArea(ref.Label, "is a raster")
	case ref.Snapshot != nil || ref.Version != nil && ref.Kind == layer.Raster:
		err = cmp.Or(checkKept(ref), checkStored(ref.Label, ref.File))
	case ref.download == nil && ref.File != "":
		ref.stamp, _, err = c.stamp(ref.File)
	}
	return err
}

// IsAboutCRS reports whether a note says that a CRS is assumed, suspect or missing.
func IsAboutCRS(n note.Note) bool {
	return n.Code == note.CRSAssumed || n.Code == note.CRSSuspect || n.Code == note.CRSMissing
}
