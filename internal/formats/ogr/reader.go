// Package ogr reads and writes vector layers through GDAL's OGR drivers. It also has the formats that need little more
// than that: FlatGeobuf, GML and GPX.
package ogr

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/typing"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// ReadRules are the ways in which formats read through GDAL differ.
type ReadRules struct {
	// Counted says that the file's own count of features is reliable, so that fewer means damage.
	Counted bool
	// KeepFID makes the feature number a field.
	KeepFID bool
	// DropEmpty leaves out the fields that no feature fills.
	DropEmpty bool
	// without names fields that are no part of the data.
	without []string
	// inferTypes gives the fields, which must all be text in UTF-8, the type that their values have.
	inferTypes bool
	// LocalTimes says that the format has no time zones, whatever GDAL reports.
	LocalTimes bool
	// AnyEncoding says that the format does not promise UTF-8.
	AnyEncoding      bool
	DeclaredEncoding string
	// Fix may change a feature before it is converted.
	Fix func(*gdal.Feature)
}

// Reader reads one layer through GDAL.
type Reader struct {
	source  *driver.Source
	from    gdal.Source
	rules   ReadRules
	Dataset *gdal.Dataset
	Layer   *gdal.Layer
	schema  layer.Schema
	// origins holds each field's position among GDAL's, or fidOrigin.
	origins []int
	// columns is set if the types are inferred.
	columns      []*typing.Column
	values       []any
	encoding     *charset.Encoding
	count, total int64
	curved       int64
	finished     bool
	warning      string
	unread       []driver.UnreadValues
}

const fidOrigin = -1

// OpenSelected opens the layer that the options name, or the only one.
func OpenSelected(s *driver.Source, from gdal.Source, rules ReadRules) (layer.Reader, error) {
	r, err := OpenLayer(s, from, "", rules)
	if err != nil {
		return nil, err
	}
	return r, nil
}

// OpenLayer opens the layer of that name; without one it picks.
func OpenLayer(s *driver.Source, from gdal.Source, name string, rules ReadRules) (*Reader, error) {
	dataset, err := OpenDataset(s, from, gdal.OpenVector)
	if err != nil {
		return nil, err
	}
	r := &Reader{source: s, from: from, rules: rules, Dataset: dataset}
	if err := r.start(name); err != nil {
		driver.CloseQuietly(dataset)
		return nil, s.ReadError(err)
	}
	return r, nil
}

func (r *Reader) start(name string) (err error) {
	if name == "" {
		entry, err := r.source.SelectLayer(EntriesOf(r.Dataset))
		if err != nil {
			return err
		}
		name = entry.Name
	}
	if r.Layer, err = r.Dataset.Layer(name); err != nil {
		return err
	}
	r.total = r.Layer.Count()
	r.schema.HasGeometry = r.Layer.GeometryColumns > 0
	r.schema.LonLat = r.from.Driver == gdal.TopoJSON
	r.schema.LooseRings = slices.Contains([]string{gdal.Shapefile, gdal.Geodatabase, gdal.EsriJSON}, r.from.Driver)
	if r.schema.CRS, err = r.Layer.CRS(); err != nil {
		r.source.Notes.Add(note.CRSMissing, "The CRS of %s is not understood: %s.",
			r.source.Name, r.source.CleanMessage(err.Error()))
	}
	if r.Layer.GeometryColumns > 1 {
		r.source.Notes.Add(note.ValuesUnread, "%s has %d geometry columns, and only the first was read.",
			r.source.Name, r.Layer.GeometryColumns)
	}
	r.Dataset.TakeWarnings() // those of opening are about conformance, not about values
	return r.describeFields()
}

// Next implements layer.Reader.
func (r *Reader) Next() (layer.Row, error) {
	feature, err := r.Layer.Next()
	if warnings := r.Dataset.TakeWarnings(); len(warnings) > 0 && r.warning == "" {
		r.warning = warnings[0]
	}
	switch {
	case errors.Is(err, io.EOF) && r.rules.Counted && r.count < r.total:
		return layer.Row{}, r.source.Damaged("it declares %d features but holds %d", r.total, r.count)
	case errors.Is(err, io.EOF):
		r.finished = true
		return layer.Row{}, io.EOF
	case err != nil:
		return layer.Row{}, r.source.ReadError(err)
	}
	r.count++
	if r.rules.Fix != nil {
		r.rules.Fix(&feature)
	}
	for i, origin := range r.origins {
		if origin == fidOrigin {
			r.values[i] = feature.FID
		} else if r.values[i], err = r.convert(feature.Values[origin], i); err != nil {
			return layer.Row{}, r.source.ReadError(err)
		}
	}
	if len(feature.WKB) >= 5 && binary.LittleEndian.Uint32(feature.WKB[1:])%1000 >= uint32(geom.Collection) {
		var hadCurves bool
		if feature.WKB, hadCurves, err = gdal.Linearise(feature.WKB); err != nil {
			return layer.Row{}, r.source.Damaged("the geometry of feature %d is malformed", r.count)
		}
		if hadCurves {
			r.curved++
		}
	}
	return layer.Row{Values: r.values, WKB: feature.WKB}, nil
}

func (r *Reader) convert(value any, position int) (any, error) {
	if r.rules.inferTypes {
		return r.columns[position].Value(int(r.count), untypedCell(value)), nil
	}
	field := &r.schema.Fields[position]
	switch v := value.(type) {
	case int64:
		if field.Type == layer.Bool {
			return v != 0, nil
		}
	case float64:
		if field.Subtype == Float32Subtype {
			return driver.ShortestDecimal(v), nil
		}
	case string:
		if r.rules.AnyEncoding && !driver.IsASCII(v) || !utf8.ValidString(v) {
			return r.decode(v)
		}
	case gdal.Timestamp:
		converted, ok := TimeOf(v, field.Type)
		if !ok {
			r.unread[position].Add(fmt.Sprintf("%04d-%02d-%02d", v.Year, v.Month, v.Day))
		}
		return converted, nil
	case []any:
		return listText(v), nil
	}
	return value, nil
}

// decode is for text that may not be UTF-8. The first such value has the whole layer sampled, through a second handle.
func (r *Reader) decode(raw string) (string, error) {
	if r.encoding == nil {
		sample, err := r.sampleText()
		if err != nil {
			return "", err
		}
		declared := charset.UTF8
		if r.rules.AnyEncoding {
			declared = r.rules.DeclaredEncoding
		}
		from, err := r.source.ResolveEncoding(&sample, declared)
		if err != nil {
			return "", err
		}
		r.encoding = &from
	}
	return r.encoding.Decode(raw), nil
}

func (r *Reader) sampleText() (sample charset.Sample, err error) {
	dataset, err := gdal.OpenVector(r.from)
	if err != nil {
		return sample, err
	}
	defer driver.CloseQuietly(dataset)
	again, err := dataset.Layer(r.Layer.Name)
	if err != nil {
		return sample, err
	}
	add := func(text string) {
		if r.rules.AnyEncoding || !utf8.ValidString(text) {
			sample.Add([]byte(text))
		}
	}
	for _, field := range again.Fields {
		add(field.Name)
	}
	err = EachFeature(again, func(feature gdal.Feature) bool {
		for _, value := range feature.Values {
			if text, ok := value.(string); ok {
				add(text)
			}
		}
		return !sample.IsFull()
	})
	return sample, err
}

// Expect makes it an error for the layer to end before so many features.
func (r *Reader) Expect(features int64) {
	r.total = features
	r.rules.Counted = true
}

// SetFix sets the rules' fix, for one that depends on the opened layer.
func (r *Reader) SetFix(fix func(*gdal.Feature)) { r.rules.Fix = fix }

// Column is a field of the reader's schema, for a format's own code to correct before the rows are read.
type Column struct {
	*layer.Field
	// Index is its position among a feature's values.
	Index  int
	Unread *driver.UnreadValues
}

// Columns lists the fields, without the feature number.
func (r *Reader) Columns() []Column {
	var columns []Column
	for i, origin := range r.origins {
		if origin != fidOrigin {
			columns = append(columns, Column{Field: &r.schema.Fields[i], Index: origin, Unread: &r.unread[i]})
		}
	}
	return columns
}

// Schema implements layer.Reader.
func (r *Reader) Schema() layer.Schema { return r.schema }

// Progress implements layer.Reader.
func (r *Reader) Progress() float64 {
	if r.finished {
		return 1
	}
	return max(driver.Fraction(r.count, r.total), min(1, r.Layer.StreamProgress()))
}

// Notes implements layer.Reader.
func (r *Reader) Notes() note.List {
	notes := r.source.CurveNotes(r.curved)
	if r.warning != "" {
		notes.Add(note.ValuesUnread,
			"Some values of %s may not have been read as they were meant. GDAL's first warning: %s.",
			r.source.Name, r.source.CleanMessage(r.warning))
	}
	for i, unread := range r.unread {
		unread.Report(&notes, r.source.Name, r.schema.Fields[i])
	}
	return append(notes, typing.Unread(r.source.TypingSource(), r.columns)...)
}

// Close implements layer.Reader.
func (r *Reader) Close() error { return r.source.ReadError(r.Dataset.Close()) }

// Open reads a file that needs nothing but its format's GDAL driver. GDAL sees the file and its sidecars only.
func Open(s *driver.Source) (layer.Reader, error) {
	sidecars, err := s.FindSidecars()
	if err != nil {
		return nil, err
	}
	base := filepath.Base(s.Path)
	files := map[string]string{base: s.Path}
	for suffix, path := range sidecars {
		files[driver.Stem(base)+suffix] = path
	}
	dir, err := s.StageFiles(files)
	if err != nil {
		return nil, err
	}
	from := gdal.Source{Path: filepath.Join(dir, base), Driver: s.Format.GDALDriver}
	return OpenSelected(s, from, ReadRules{Counted: true})
}
