// Package schemaless reads the formats in which each feature names its own fields, as GeoJSON and KML do. A first pass
// finds the fields and their types, and a second gives the rows.
package schemaless

import (
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/typing"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// MaxFields is the most distinct properties that a GeoJSON or KML dataset may have.
const MaxFields = 10_000

var errStopped = errors.New("the reader was closed")

// Record is a feature of a format in which each feature names its own fields.
type Record struct {
	Properties []Property
	WKB        []byte
	Progress   float64
}

// Property is one named value of a Record.
type Property struct {
	Name string
	Cell typing.Cell
	// BuiltIn marks what the format itself gives a feature, such as an id, as against the user's own fields.
	BuiltIn bool
}

type propertyKey struct {
	name    string
	builtIn bool
}

// Walk passes every record of a file to visit, and may leave out the geometry unless asked for it.
type Walk func(withGeometry bool, visit func(Record) error) error

// Reader reads such a format twice: once for the fields and their types, and once for the rows.
type Reader struct {
	source *driver.Source
	schema layer.Schema
	// position is that of a property's field, or leftOutField.
	position map[propertyKey]int
	columns  []*typing.Column
	values   []any
	count    int
	progress float64
	next     func() (Record, bool)
	stop     func()
	err      error
}

const leftOutField = -1

type surveyedColumn struct {
	*typing.Column
	key propertyKey
	// needed is false for a built-in property that only ever repeats the user's field of the same name.
	needed bool
}

// NewReader puts prefix before the name of a built-in property where a field of the user's has that name.
// declared names the fields that there are even if there is no record.
func NewReader(s *driver.Source, prefix string, walk Walk, declared ...string) (*Reader, error) {
	r := &Reader{source: s, position: map[propertyKey]int{}}
	r.schema = layer.Schema{HasGeometry: true, Typed: true}
	columns, err := r.survey(walk, declared)
	if err != nil {
		return nil, s.ReadError(err)
	}
	if err := r.describe(columns, prefix); err != nil {
		return nil, err
	}
	r.next, r.stop = iter.Pull(func(yield func(Record) bool) {
		r.err = walk(true, func(rec Record) error {
			if !yield(rec) {
				return errStopped
			}
			return nil
		})
	})
	return r, nil
}

func (r *Reader) survey(walk Walk, declared []string) (columns []surveyedColumn, err error) {
	for i, name := range declared {
		key := propertyKey{name: name}
		r.position[key] = i
		columns = append(columns, surveyedColumn{typing.NewColumn(layer.Field{Name: name}), key, true})
	}
	count := 0
	err = walk(false, func(rec Record) error {
		count++
		for _, p := range rec.Properties {
			key := propertyKey{p.Name, p.BuiltIn}
			i, known := r.position[key]
			if !known {
				i, r.position[key] = len(columns), len(columns)
				columns = append(columns, surveyedColumn{Column: typing.NewColumn(layer.Field{Name: p.Name}), key: key})
			}
			columns[i].Observe(count, p.Cell)
			columns[i].needed = columns[i].needed || !p.BuiltIn ||
				!slices.ContainsFunc(rec.Properties, func(twin Property) bool {
					return !twin.BuiltIn && twin.Cell.String() == p.Cell.String() &&
						strings.EqualFold(twin.Name, p.Name)
				})
		}
		if len(columns) > MaxFields {
			return fault.New(fault.Limit, "%s has more than %d different properties.", r.source.Name, MaxFields).
				WithHint("Export it again with only the properties that you need.")
		}
		return nil
	})
	return columns, err
}

func (r *Reader) describe(columns []surveyedColumn, prefix string) error {
	taken := driver.NameSet{}
	for _, c := range columns {
		if !c.key.builtIn {
			taken.Claim(c.key.name)
		}
	}
	for _, c := range columns {
		r.position[c.key] = leftOutField
		if !c.needed {
			continue
		}
		if c.key.builtIn && taken.Has(c.key.name) {
			c.Field.Name = taken.Claim(prefix + strings.ToLower(c.key.name))
		}
		r.position[c.key] = len(r.columns)
		r.columns = append(r.columns, c.Column)
	}
	err := r.source.DecideTypes(r.columns)
	for _, c := range r.columns {
		r.schema.Fields = append(r.schema.Fields, c.Field)
	}
	r.values = make([]any, len(r.columns))
	return err
}

// SetCRS declares the CRS, which a file may name only after its features.
func (r *Reader) SetCRS(crs string) { r.schema.CRS = crs }

// Next implements layer.Reader.
func (r *Reader) Next() (layer.Row, error) {
	rec, ok := r.next()
	if !ok && r.err != nil {
		return layer.Row{}, r.source.ReadError(r.err)
	}
	if !ok {
		r.progress = 1
		return layer.Row{}, io.EOF
	}
	r.count++
	clear(r.values)
	for _, p := range rec.Properties {
		i, known := r.position[propertyKey{p.Name, p.BuiltIn}]
		if !known {
			return layer.Row{}, r.source.Damaged("it changed while it was being read")
		}
		if i != leftOutField {
			r.values[i] = r.columns[i].Value(r.count, p.Cell)
		}
	}
	r.progress = rec.Progress
	return layer.Row{Values: r.values, WKB: rec.WKB}, nil
}

// Schema implements layer.Reader.
func (r *Reader) Schema() layer.Schema { return r.schema }

// Progress implements layer.Reader.
func (r *Reader) Progress() float64 { return r.progress }

// Notes implements layer.Reader.
func (r *Reader) Notes() note.List { return typing.Unread(r.source.TypingSource(), r.columns) }

// Close implements layer.Reader.
func (r *Reader) Close() error {
	r.stop()
	return nil
}
