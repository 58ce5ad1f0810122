package mdb

import (
	"cmp"
	"encoding/hex"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// fieldTypes is by mdb-schema's names. Any other type is text.
var fieldTypes = map[string]layer.Type{
	"Boolean": layer.Bool, "Byte": layer.Int, "Integer": layer.Int, "Long Integer": layer.Int,
	"Currency": layer.Float, "Single": layer.Float, "Double": layer.Float, "Numeric": layer.Float,
	"DateTime": layer.Timestamp, "Binary": layer.Blob, "OLE": layer.Blob,
}

type reader struct {
	*rows
	source *driver.Source
	schema layer.Schema
	// shapeAt is the position of the geometry among the columns, or -1.
	shapeAt       int
	values        []any
	unread        []driver.UnreadValues
	count, curved int64
}

// Open reads a feature class or a table.
func Open(s *driver.Source) (layer.Reader, error) {
	d, err := open(s)
	if err != nil {
		return nil, err
	}
	entry, err := s.SelectLayer(d.entries())
	if err != nil {
		return nil, err
	}
	t := d.table(entry.Name)
	r := &reader{source: s, shapeAt: -1, schema: layer.Schema{LooseRings: true}}
	for i, c := range t.columns {
		if strings.EqualFold(c.name, t.shape) {
			r.shapeAt, r.schema.HasGeometry = i, true
		} else {
			r.schema.Fields = append(
				r.schema.Fields,
				layer.Field{Name: c.name, Type: cmp.Or(fieldTypes[c.accessType], layer.Text)},
			)
		}
	}
	r.unread = make([]driver.UnreadValues, len(r.schema.Fields))
	if r.schema.CRS, err = d.crsOf(t); err != nil {
		return nil, err
	}
	if err := d.describeFields(t, r.schema.Fields); err != nil {
		return nil, err
	}
	if r.rows, err = d.export(t); err != nil {
		return nil, err
	}
	return r, nil
}

// Next implements layer.Reader.
func (r *reader) Next() (row layer.Row, err error) {
	record, err := r.Read()
	if errors.Is(err, io.EOF) {
		return row, io.EOF
	}
	if err != nil {
		return row, r.source.ReadError(err)
	}
	r.count++
	r.values = r.values[:0]
	for i, text := range record {
		if i != r.shapeAt {
			r.values = append(r.values, r.convert(text, len(r.values)))
		} else if row.WKB, err = r.geometry(text); err != nil {
			return row, r.source.Damaged("the geometry of row %d is malformed", r.count)
		}
	}
	row.Values = r.values
	return row, nil
}

func (r *reader) convert(text string, field int) (value any) {
	if text == null {
		return nil
	}
	var err error
	switch r.schema.Fields[field].Type {
	case layer.Bool:
		value, err = strconv.ParseBool(text)
	case layer.Int:
		value, err = strconv.ParseInt(text, 10, 64)
	case layer.Float:
		value, err = strconv.ParseFloat(text, 64)
	case layer.Timestamp:
		// mdbtools prints every date before 1899-12-30 as the day 0 of January 1900.
		value, err = time.Parse(time.DateTime, text)
	case layer.Blob:
		value, err = hex.DecodeString(text)
	default:
		value = strings.ToValidUTF8(text, "�")
	}
	if err != nil {
		r.unread[field].Add(text)
		return nil
	}
	return value
}

func (r *reader) geometry(text string) ([]byte, error) {
	if text == null || text == "" {
		return nil, nil
	}
	shape, err := hex.DecodeString(text)
	if err != nil {
		return nil, err
	}
	wkb, err := gdal.ShapeBufferToWKB(shape)
	if wkb == nil || err != nil {
		return nil, err
	}
	wkb, hadCurves, err := gdal.Linearise(wkb)
	if hadCurves {
		r.curved++
	}
	return wkb, err
}

// Schema implements layer.Reader.
func (r *reader) Schema() layer.Schema { return r.schema }

// Progress implements layer.Reader.
func (r *reader) Progress() float64 { return driver.Fraction(r.InputOffset(), r.size) }

// Notes implements layer.Reader.
func (r *reader) Notes() note.List {
	notes := r.source.CurveNotes(r.curved)
	for i, unread := range r.unread {
		unread.Report(&notes, r.source.Name, r.schema.Fields[i])
	}
	return notes
}

// Close implements layer.Reader.
func (r *reader) Close() error { return r.file.Close() }
