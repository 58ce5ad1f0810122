package query

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// Ingest stores what a reader gives as a GeoParquet file. progress is told the share read so far.
func (e *Engine) Ingest(reader layer.Reader, file string, progress func(float64)) (Meta, error) {
	return e.ingest(reader, nil, file, progress)
}

// IngestFile is Ingest for a user's file, whose columns go through the typing step unless the reader has seen to that.
func (e *Engine) IngestFile(reader layer.Reader, origin Origin, file string, progress func(float64)) (Meta, error) {
	if reader.Schema().Typed {
		return e.ingest(reader, nil, file, progress)
	}
	return e.ingest(reader, &origin, file, progress)
}

func (e *Engine) ingest(reader layer.Reader, untyped *Origin, file string, progress func(float64)) (Meta, error) {
	schema := reader.Schema()
	var notes note.List
	drafts := sourceDrafts(schema, &notes)
	if len(drafts) == 0 {
		return Meta{}, fault.New(fault.Unreadable, "The dataset has no fields and no geometry.").
			WithHint("Check that it is the file or layer that you meant.")
	}
	table := e.newName("source")
	defer e.drop(table)
	definitions := make([]string, len(drafts))
	for i, d := range drafts {
		definitions[i] = d.sql + " " + appendedType(d.Field)
	}
	if err := e.db.Exec(fmt.Sprintf("CREATE TEMP TABLE %s (%s)", table, strings.Join(definitions, ", "))); err != nil {
		return Meta{}, e.explain(err, nil)
	}
	if err := e.fill(table, reader, &drafts[len(drafts)-1], progress); err != nil {
		return Meta{}, e.explain(err, nil)
	}
	return e.storeRead(drafts, table, untyped, notes, reader.Notes(), file)
}

// storeRead writes the rows that a reader or a scanner has put in a table.
func (e *Engine) storeRead(
	drafts []draft, table string, untyped *Origin, notes, readerNotes note.List, file string,
) (Meta, error) {
	if err := e.splitAllZones(drafts, table); err != nil {
		return Meta{}, e.explain(err, nil)
	}
	notes.Merge(readerNotes...)
	retyped, err := e.retype(drafts, table, untyped, &notes)
	if err != nil {
		return Meta{}, e.explain(err, nil)
	}
	meta, err := e.inspect(drafts, table, &notes)
	if err == nil {
		err = e.write(drafts, meta, table, file)
	}
	notes.Merge(retyped.unread()...)
	meta.Notes = notes
	return meta, e.explain(err, nil)
}

func (e *Engine) splitAllZones(drafts []draft, table string) error {
	for i, d := range drafts {
		if d.Type != layer.TimestampTZ {
			continue
		}
		if err := e.splitZones(&drafts[i], d.sql, table); err != nil {
			return err
		}
	}
	return nil
}

func sourceDrafts(schema layer.Schema, notes *note.List) []draft {
	names := make([]string, len(schema.Fields))
	for i, field := range schema.Fields {
		names[i] = strings.ReplaceAll(strings.ToValidUTF8(field.Name, "\uFFFD"), "\x00", "")
	}
	var drafts []draft
	for i, name := range uniqueNames(names, -1, notes) {
		d := draft{Column: Column{Field: schema.Fields[i]}, sql: fmt.Sprintf("c%d", i)}
		d.Name = name
		drafts = append(drafts, d)
	}
	if schema.HasGeometry {
		drafts = append(drafts, draft{
			Column: Column{Field: layer.Field{Name: GeomColumn, Type: layer.Blob}}, sql: "wkb", wkb: "wkb",
			system: declared(schema.CRS, notes), saidLonLat: schema.LonLat, looseRings: schema.LooseRings,
		})
	}
	return drafts
}

// declared reads the CRS that a file claims. One that PROJ cannot read is as good as none.
func declared(definition string, notes *note.List) *crs.CRS {
	if definition == "" {
		return nil
	}
	system, err := crs.Parse(definition)
	if err != nil {
		notes.Add(note.CRSSuspect, "The file's CRS was ignored: %v", err)
	}
	return system
}

// batchRows and batchBytes bound what the reader hands over at once.
const batchRows, batchBytes = 2048, 4 << 20

// batch is rows that no longer depend on the reader's memory.
type batch struct {
	values []any
	// ends has the end in wkb of each row's geometry, or -1 if it has none.
	wkb  []byte
	ends []int
}

func (b *batch) add(row layer.Row) {
	for _, value := range row.Values {
		if blob, ok := value.([]byte); ok {
			value = bytes.Clone(blob)
		}
		b.values = append(b.values, value)
	}
	b.wkb, b.ends = append(b.wkb, row.WKB...), append(b.ends, -1)
	if row.WKB != nil {
		b.ends[len(b.ends)-1] = len(b.wkb)
	}
}

// fill reads on one core, while another stores the rows and surveys the geometry, which is the last column if there is
// any.
func (e *Engine) fill(table string, reader layer.Reader, last *draft, progress func(float64)) error {
	appender, err := e.db.Append(table)
	if err != nil {
		return err
	}
	if last.wkb != "" {
		last.survey = spatial.NewSurvey()
	}
	full, free, stored := make(chan *batch, 4), make(chan *batch, 4), make(chan error, 1)
	for range cap(free) {
		free <- &batch{}
	}
	go func() {
		defer close(free)
		stored <- e.session.Evaluate(func(evaluator *spatial.Evaluator) error {
			for b := range full {
				if err := b.store(appender, evaluator, last); err != nil {
					return err
				}
				free <- b
			}
			return nil
		})
	}()
	for b := range free {
		b.values, b.wkb, b.ends = b.values[:0], b.wkb[:0], b.ends[:0]
		for err == nil && len(b.ends) < batchRows && len(b.wkb) < batchBytes {
			var row layer.Row
			if row, err = reader.Next(); err == nil {
				b.add(row)
			}
		}
		full <- b
		if err != nil {
			break
		}
		progress(reader.Progress())
	}
	close(full)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	err = cmp.Or(<-stored, err)
	return cmp.Or(err, appender.Close())
}

// admit surveys a geometry, and gives it as it is to be stored.
func (d *draft) admit(evaluator *spatial.Evaluator, wkb []byte) ([]byte, error) {
	if d.looseRings {
		return d.survey.AddLoose(evaluator, wkb, d.system)
	}
	return wkb, d.survey.Add(evaluator, wkb)
}

func (b *batch) store(appender *duckdb.Appender, evaluator *spatial.Evaluator, last *draft) error {
	var values []any
	start := 0
	for row, end := range b.ends {
		width := len(b.values) / len(b.ends)
		values = append(values[:0], b.values[row*width:(row+1)*width]...)
		if last.survey != nil && end < 0 {
			values = append(values, nil)
		} else if last.survey != nil {
			wkb, err := last.admit(evaluator, b.wkb[start:end])
			if err != nil {
				return err
			}
			values, start = append(values, wkb), end
		}
		if err := appender.Add(values); err != nil {
			return err
		}
	}
	return nil
}
