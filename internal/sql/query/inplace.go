package query

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// Storing a large file takes much longer than most questions do, so until it has been stored they read it in place.
// The dataset then has the columns, values and notes that the stored one will have, but the work is put off:
//
//   - NaN is made NULL as it is read.
//   - A geometry column is surveyed when a query first uses it. Its extent decides how it is measured, so the survey
//     reads every value, and takes nothing from the file's own description.
//   - A line or a polygon is checked for validity when a query first loads it.
//
// So Geometry.Invalid is not known, and such a dataset is only for running SQL on.

// original is a user's file that is read in place.
type original struct {
	// scan is the SQL that reads the file, and drafts select the dataset's columns from that.
	scan   string
	drafts []draft
	// from gives the columns as a stored file would, with rowNumber.
	from string
	// standIn is the path by which DuckDB knows a Parquet file, and groups counts its row groups.
	standIn string
	groups  int64
	// surveys counts the columns that have been surveyed, each of which outdates the views.
	surveys int
	// missedSorted says that a query would have used a Hilbert-sorted copy.
	missedSorted bool
	releases     []func()
}

// OpenParquet makes a dataset that reads a user's Parquet file in place, until Release. Whatever error it gives, Adopt
// can either read the file or say what is wrong with it.
func (e *Engine) OpenParquet(path string, origin Origin) (*Dataset, error) {
	standIn, release, err := duckdb.Lend(path, e.scratch())
	if err != nil {
		return nil, err
	}
	var notes note.List
	p, err := e.readFooter([]Part{{File: standIn}}, &notes)
	if err == nil && !p.numbered {
		err = layer.ErrIrregular
	}
	if err != nil {
		release()
		return nil, e.explain(err, nil)
	}
	o := &original{scan: p.from, drafts: p.drafts, standIn: standIn, groups: p.groups, releases: []func(){release}}
	return e.openInPlace(o, origin, Meta{Rows: p.rows, Notes: notes})
}

// OpenScanner is OpenParquet for a scanner, which it closes in the end.
func (e *Engine) OpenScanner(scanner layer.Scanner, origin Origin) (*Dataset, error) {
	meta := Meta{Rows: scanner.Rows()}
	o := &original{drafts: sourceDrafts(scanner.Schema(), &meta.Notes)}
	meta.Notes.Merge(scanner.Notes()...)
	from, release := mount(scanner, o.drafts)
	o.scan, o.releases = from, []func(){release, func() { _ = scanner.Close() }}
	if err := e.splitAllZones(o.drafts, o.scan); err != nil {
		o.release()
		return nil, e.explain(err, nil)
	}
	return e.openInPlace(o, origin, meta)
}

func (e *Engine) openInPlace(o *original, origin Origin, meta Meta) (*Dataset, error) {
	origin.inPlace = true
	retyped, err := e.retype(o.drafts, o.scan, &origin, &meta.Notes)
	nameZones(o.drafts)
	d := &Dataset{Name: origin.Name, Meta: meta, original: o}
	for _, draft := range o.drafts {
		column := draft.Column
		column.Stored = ""
		if draft.wkb != "" {
			column.Field = layer.Field{Name: draft.Name, Type: GeometryType}
			column.Geometry = &Geometry{unsurveyed: true}
		}
		d.Columns = append(d.Columns, column)
	}
	// Text that stands for dates or numbers is parsed once and stored, and only then are its notes complete.
	if err == nil && (retyped.converted || d.numbering() == "") {
		err = layer.ErrIrregular
	}
	if err != nil {
		o.release()
		return nil, e.explain(err, nil)
	}
	items := storedItems(o.drafts) + ", " + rowNumber
	if d.hasFileIndex() {
		items += ", file_index"
	}
	o.from = fmt.Sprintf("(SELECT %s FROM %s)", items, o.scan)
	return d, nil
}

func (o *original) release() {
	for _, release := range o.releases {
		release()
	}
}

// Release lets go of the file that a dataset reads in place. stored, if not nil, is the dataset that replaces it.
func (e *Engine) Release(d, stored *Dataset) {
	d.original.release()
	if stored != nil && d.original.missedSorted {
		e.sortedView(stored)
	}
}

// Survey readies the geometry that a query uses, if its dataset is read in place. remember gives what find says of
// the file as it is now, and calls find only if it has to.
func (e *Engine) Survey(
	d *Dataset, uses func(column string) bool,
	remember func(question string, find func() ([]byte, error)) ([]byte, error),
) error {
	for i, column := range d.Columns {
		g := column.Geometry
		if g == nil || !g.unsurveyed || !uses(column.Name) {
			continue
		}
		o := d.original
		if err := e.nestRings(&o.drafts[i], nil); err != nil {
			return err
		}
		e.startHolding(d.Rows)
		found, err := remember("survey "+column.Name, func() ([]byte, error) {
			surveyed := o.drafts[i]
			err := e.describeGeometry(&surveyed, o.scan, d.Rows, spatial.CheckPoints)
			if err := e.explain(err, []*Dataset{d}); err != nil {
				return nil, err
			}
			return json.Marshal(surveyed.Geometry)
		})
		if err == nil {
			err = json.Unmarshal(found, g)
		}
		if err != nil {
			e.holding = nil
			return err
		}
		e.keepHeld(g, o)
		g.unsurveyed = false
		if !g.arePoints() {
			g.validity = newValidities(d.Rows)
		}
		o.surveys++
		if column.Name == GeomColumn && o.standIn != "" && !isDivided(d.Rows, o.groups, g) {
			if err := e.explain(e.divide(d), []*Dataset{d}); err != nil {
				return err
			}
		}
	}
	return nil
}

// divide has a dataset read a plain copy of its file in short row groups, if the file has too few to keep every core
// at work.
func (e *Engine) divide(d *Dataset) error {
	o := d.original
	if o.groups >= 2*int64(runtime.NumCPU()) {
		return nil
	}
	file := filepath.Join(e.scratch(), e.newName("divided")+".parquet")
	o.releases = append(o.releases, func() { _ = os.Remove(file) })
	err := e.db.Exec(fmt.Sprintf("COPY (SELECT %s FROM %s) TO %s (FORMAT parquet, GEOPARQUET_VERSION 'NONE', "+
		"COMPRESSION uncompressed, ROW_GROUP_SIZE %d)",
		storedItems(o.drafts), o.scan, duckdb.Text(file), rowGroupSize(d.Rows, d.Geometry().Vertices)))
	if err == nil {
		o.from = readParquet(file)
	}
	return err
}

// NotesOn gives a dataset's notes without those on the geometry columns that a query does not use. They are the same
// whether it is read in place or has been stored.
func (d *Dataset) NotesOn(uses func(column string) bool) note.List {
	notes := slices.Clone(d.Notes)
	var used note.List
	for _, column := range d.Columns {
		if column.Geometry == nil {
			continue
		}
		for _, own := range column.Geometry.Notes {
			// Stored notes on the method are joined into one for each code.
			notes = slices.DeleteFunc(notes, func(n note.Note) bool {
				return n == own || n.IsMethod() && n.Code == own.Code
			})
		}
		if uses(column.Name) {
			used.Merge(column.Geometry.Notes...)
		}
	}
	return append(notes, used...)
}

// damagedPage matches what DuckDB says of a Parquet page's header that it cannot read. That names no file.
var damagedPage = regexp.MustCompile(`^Invalid Error: (don't know what type|TProtocolException)`)

// explainInPlace gives an error if a file that a statement read in place has changed, or else proved to be damaged.
func explainInPlace(err error, inputs []*Dataset) error {
	var damaged []string
	var message string
	if err != nil {
		message = err.Error()
	}
	for _, d := range inputs {
		if d == nil || d.original == nil {
			continue
		}
		if changed := d.Unchanged(); changed != nil {
			return changed
		}
		standIn := d.original.standIn
		if standIn != "" && (strings.Contains(message, standIn) || damagedPage.MatchString(message)) &&
			!slices.Contains(damaged, d.Name) {
			damaged, message = append(damaged, d.Name), strings.ReplaceAll(message, standIn, d.Name)
		}
	}
	if damaged == nil {
		return nil
	}
	return fault.New(fault.Unreadable, "%s cannot be read. It is not a whole Parquet file: %.300s",
		strings.Join(damaged, " or "), message).WithHint("Get a fresh copy, or export it again from its source.")
}

// scratch is the folder for the engine's own temporary files.
func (e *Engine) scratch() string { return filepath.Dir(e.config.Spill) }
