package gis

import (
	"errors"
	"io"
	"iter"

	"github.com/alidade-gis/alidade/internal/fault"
	"github.com/alidade-gis/alidade/internal/formats/layer"
	"github.com/alidade-gis/alidade/internal/note"
)

// MaxFields is the most distinct properties that a GeoJSON or KML dataset may have.
const MaxFields = 10_000

var errStopped = errors.New("the reader was closed")

// record is a feature of a format in which each feature names its own fields.
type record struct {
	properties []property
	wkb        []byte
	progress   float64
}

type property struct {
	name string
	cell
}

// walkRecords passes every record of a file to visit, and may leave out the geometry unless asked for it.
type walkRecords func(withGeometry bool, visit func(record) error) error

// documentReader reads such a format twice: once for the fields and their types, and once for the rows.
type documentReader struct {
	source   *source
	schema   layer.Schema
	position map[string]int
	values   []any
	progress float64
	next     func() (record, bool)
	stop     func()
	err      error
}

func newDocumentReader(s *source, walk walkRecords) (*documentReader, error) {
	r := &documentReader{source: s, position: map[string]int{}, schema: layer.Schema{HasGeometry: true}}
	var columns []column
	err := walk(false, func(rec record) error {
		for _, p := range rec.properties {
			i, known := r.position[p.name]
			if !known {
				i, r.position[p.name] = len(columns), len(columns)
				columns = append(columns, column{name: p.name})
			}
			columns[i].observe(p.cell)
		}
		if len(columns) > MaxFields {
			return fault.New(fault.Limit, "%s has more than %d different properties.", s.name, MaxFields).
				WithHint("Export it again with only the properties that you need.")
		}
		return nil
	})
	if err != nil {
		return nil, s.failed(err)
	}
	for _, c := range columns {
		r.schema.Fields = append(r.schema.Fields, layer.Field{Name: c.name, Type: c.fieldType()})
		c.report(&s.notes, s.name)
	}
	r.values = make([]any, len(columns))
	r.next, r.stop = iter.Pull(func(yield func(record) bool) {
		r.err = walk(true, func(rec record) error {
			if !yield(rec) {
				return errStopped
			}
			return nil
		})
	})
	return r, nil
}

func (r *documentReader) Next() (layer.Row, error) {
	rec, ok := r.next()
	if !ok && r.err != nil {
		return layer.Row{}, r.source.failed(r.err)
	}
	if !ok {
		r.progress = 1
		return layer.Row{}, io.EOF
	}
	clear(r.values)
	for _, p := range rec.properties {
		i, known := r.position[p.name]
		if !known {
			return layer.Row{}, r.source.damaged("it changed while it was being read")
		}
		r.values[i] = p.value(r.schema.Fields[i].Type)
	}
	r.progress = rec.progress
	return layer.Row{Values: r.values, WKB: rec.wkb}, nil
}

func (r *documentReader) Schema() layer.Schema { return r.schema }
func (r *documentReader) Progress() float64    { return r.progress }
func (r *documentReader) Notes() note.List     { return nil }

func (r *documentReader) Close() error {
	r.stop()
	return nil
}
