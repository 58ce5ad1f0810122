package query

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/alidade-gis/alidade/internal/crs"
	"github.com/alidade-gis/alidade/internal/fault"
	"github.com/alidade-gis/alidade/internal/formats/layer"
	"github.com/alidade-gis/alidade/internal/note"
)

// Ingest stores what a reader gives as a GeoParquet file. progress is told the share read so far.
func (e *Engine) Ingest(reader layer.Reader, file string, progress func(float64)) (Meta, error) {
	schema := reader.Schema()
	var notes note.List
	drafts := sourceDrafts(schema, &notes)
	if len(drafts) == 0 {
		return Meta{}, fault.New(fault.Unreadable, "The dataset has no fields and no geometry.").WithHint("Check that it is the file or layer that you meant.")
	}
	table := e.newName("source")
	defer e.drop(table)
	definitions := make([]string, len(drafts))
	for i, d := range drafts {
		definitions[i] = d.sql + " " + string(d.Type)
	}
	if err := e.db.Exec(fmt.Sprintf("CREATE TEMP TABLE %s (%s)", table, strings.Join(definitions, ", "))); err != nil {
		return Meta{}, e.explain(err, nil)
	}
	if err := e.fill(table, reader, progress); err != nil {
		return Meta{}, e.explain(err, nil)
	}
	notes.Merge(reader.Notes()...)
	meta, err := e.inspect(drafts, table, &notes)
	if err == nil {
		err = e.write(drafts, meta, table, file)
	}
	meta.Notes = notes
	return meta, e.explain(err, nil)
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
		drafts = append(drafts, draft{Column: Column{Field: layer.Field{Name: GeomColumn, Type: layer.Blob}}, sql: "wkb", wkb: "wkb", system: declared(schema.CRS, notes)})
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

func (e *Engine) fill(table string, reader layer.Reader, progress func(float64)) error {
	appender, err := e.db.Append(table)
	if err != nil {
		return err
	}
	hasGeometry := reader.Schema().HasGeometry
	var values []any
	for count := 1; err == nil; count++ {
		var row layer.Row
		if row, err = reader.Next(); err != nil {
			break
		}
		if values = append(values[:0], row.Values...); hasGeometry && row.WKB == nil {
			values = append(values, nil)
		} else if hasGeometry {
			values = append(values, row.WKB)
		}
		if err = appender.Add(values); count%4096 == 0 {
			progress(reader.Progress())
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return cmp.Or(err, appender.Close())
}
