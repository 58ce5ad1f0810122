package gis

import (
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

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
	// builtIn marks what the format itself gives a feature, such as an id, as against the user's own fields.
	builtIn bool
}

type propertyKey struct {
	name    string
	builtIn bool
}

// walkRecords passes every record of a file to visit, and may leave out the geometry unless asked for it.
type walkRecords func(withGeometry bool, visit func(record) error) error

// documentReader reads such a format twice: once for the fields and their types, and once for the rows.
type documentReader struct {
	source *source
	schema layer.Schema
	// position is that of a property's field, or leftOutField.
	position map[propertyKey]int
	values   []any
	progress float64
	next     func() (record, bool)
	stop     func()
	err      error
}

const leftOutField = -1

type documentColumn struct {
	column
	key propertyKey
	// needed is false for a built-in property that only ever repeats the user's field of the same name.
	needed bool
}

// newDocumentReader puts prefix before the name of a built-in property where a field of the user's has that name.
func newDocumentReader(s *source, prefix string, walk walkRecords) (*documentReader, error) {
	r := &documentReader{source: s, position: map[propertyKey]int{}, schema: layer.Schema{HasGeometry: true}}
	columns, err := r.survey(walk)
	if err != nil {
		return nil, s.failed(err)
	}
	r.describe(columns, prefix)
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

func (r *documentReader) survey(walk walkRecords) (columns []documentColumn, err error) {
	err = walk(false, func(rec record) error {
		for _, p := range rec.properties {
			key := propertyKey{p.name, p.builtIn}
			i, known := r.position[key]
			if !known {
				i, r.position[key] = len(columns), len(columns)
				columns = append(columns, documentColumn{key: key})
			}
			columns[i].observe(p.cell)
			columns[i].needed = columns[i].needed || !p.builtIn || !slices.ContainsFunc(rec.properties, func(twin property) bool {
				return !twin.builtIn && twin.text == p.text && strings.EqualFold(twin.name, p.name)
			})
		}
		if len(columns) > MaxFields {
			return fault.New(fault.Limit, "%s has more than %d different properties.", r.source.name, MaxFields).
				WithHint("Export it again with only the properties that you need.")
		}
		return nil
	})
	return columns, err
}

func (r *documentReader) describe(columns []documentColumn, prefix string) {
	taken := nameSet{}
	for _, c := range columns {
		if !c.key.builtIn {
			taken.claim(c.key.name, 0)
		}
	}
	var kept []column
	for _, c := range columns {
		if r.position[c.key] = leftOutField; !c.needed {
			continue
		}
		if c.name = c.key.name; c.key.builtIn && taken.has(c.name) {
			c.name = taken.claim(prefix+strings.ToLower(c.name), 0)
		}
		r.position[c.key] = len(kept)
		kept, r.schema.Fields = append(kept, c.column), append(r.schema.Fields, layer.Field{Name: c.name, Type: c.fieldType()})
	}
	r.values = make([]any, len(kept))
	r.source.noteColumns(kept)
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
		i, known := r.position[propertyKey{p.name, p.builtIn}]
		if !known {
			return layer.Row{}, r.source.damaged("it changed while it was being read")
		}
		if i != leftOutField {
			r.values[i] = p.value(r.schema.Fields[i].Type)
		}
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
