package gdal

// #include "bridge.h"
import "C"

import (
	"encoding/binary"
	"io"
	"math"
	"unsafe"
)

// FieldType is the type of a field's values.
type FieldType int

// The field types. Their values are int64, float64, string, []byte, Timestamp, or []any for a List.
const (
	Text FieldType = iota
	Bool
	Int16
	Int32
	Int64
	Float32
	Float64
	Date
	Time
	DateTime
	Binary
	List
)

type ogrType struct {
	main C.OGRFieldType
	sub  C.OGRFieldSubType
}

var ogrTypes = map[FieldType]ogrType{
	Text: {C.OFTString, C.OFSTNone}, Bool: {C.OFTInteger, C.OFSTBoolean}, Int16: {C.OFTInteger, C.OFSTInt16},
	Int32: {C.OFTInteger, C.OFSTNone}, Int64: {C.OFTInteger64, C.OFSTNone}, Float32: {C.OFTReal, C.OFSTFloat32},
	Float64: {C.OFTReal, C.OFSTNone}, Date: {C.OFTDate, C.OFSTNone}, Time: {C.OFTTime, C.OFSTNone},
	DateTime: {C.OFTDateTime, C.OFSTNone}, Binary: {C.OFTBinary, C.OFSTNone},
}

func fieldType(field C.OGRFieldDefnH) FieldType {
	main := C.OGR_Fld_GetType(field)
	for _, declared := range []ogrType{{main, C.OGR_Fld_GetSubType(field)}, {main, C.OFSTNone}} {
		for t, candidate := range ogrTypes {
			if candidate == declared {
				return t
			}
		}
	}
	return List
}

// Field is one attribute of a layer.
type Field struct {
	Name, Alias, Domain string
	Type                FieldType
	Width, Precision    int
}

// Timestamp is a date, a time of day, or both.
type Timestamp struct {
	Year, Month, Day, Hour, Minute int
	// Millisecond counts from the start of the minute.
	Millisecond int
	Zoned       bool
	// OffsetMinutes is east of UTC.
	OffsetMinutes int
}

// GDAL counts time zones in quarters of an hour from this flag; 0 and 1 say that none is known.
const utcFlag = 100

// NoFID lets the driver number a feature.
const NoFID = -1

// Feature is one record. Text is passed as the driver gives it, and may not be UTF-8.
type Feature struct {
	FID    int64
	Values []any
	// WKB is little-endian ISO WKB, curves included, or nil.
	WKB []byte
}

// Layer is one table of a Dataset.
type Layer struct {
	Name   string
	Fields []Field
	// FIDColumn is empty where feature numbers are only positions.
	FIDColumn string
	// GeometryColumns counts them; only the first is read.
	GeometryColumns int

	dataset *Dataset
	handle  C.OGRLayerH
	batch   C.batch
	unread  []byte
	values  []any
	pending []byte
}

// Layer opens a layer by name.
func (d *Dataset) Layer(name string) (*Layer, error) {
	l := &Layer{dataset: d}
	err := d.call(func(text *cStrings) bool {
		if l.handle = C.GDALDatasetGetLayerByName(d.handle, text.of(name)); l.handle != nil {
			l.describe()
		}
		return l.handle != nil
	})
	if err != nil {
		return nil, err
	}
	d.layers = append(d.layers, l)
	return l, nil
}

func (l *Layer) describe() {
	definition := C.OGR_L_GetLayerDefn(l.handle)
	l.Name = C.GoString(C.OGR_L_GetName(l.handle))
	l.FIDColumn = C.GoString(C.OGR_L_GetFIDColumn(l.handle))
	l.GeometryColumns = int(C.OGR_FD_GetGeomFieldCount(definition))
	for i := range C.OGR_FD_GetFieldCount(definition) {
		field := C.OGR_FD_GetFieldDefn(definition, i)
		l.Fields = append(l.Fields, Field{
			Name:      C.GoString(C.OGR_Fld_GetNameRef(field)),
			Alias:     C.GoString(C.OGR_Fld_GetAlternativeNameRef(field)),
			Domain:    C.GoString(C.OGR_Fld_GetDomainName(field)),
			Type:      fieldType(field),
			Width:     int(C.OGR_Fld_GetWidth(field)),
			Precision: int(C.OGR_Fld_GetPrecision(field)),
		})
	}
	l.values = make([]any, len(l.Fields))
}

// CRS is "EPSG:n", WKT2, or empty when the layer has none.
func (l *Layer) CRS() (crs string, err error) {
	err = l.dataset.call(func(text *cStrings) bool {
		crs = describeCRS(C.OGR_L_GetSpatialRef(l.handle), text)
		return true
	})
	return crs, err
}

// Count is the number of features that the file declares, or -1 if that takes reading them.
func (l *Layer) Count() int64 {
	count := int64(-1)
	_ = l.dataset.call(func(text *cStrings) bool {
		if C.OGR_L_TestCapability(l.handle, text.of("FastFeatureCount")) != 0 {
			count = int64(C.OGR_L_GetFeatureCount(l.handle, 0))
		}
		return true
	})
	return count
}

// StreamProgress is the share of an interleaved file read so far.
func (l *Layer) StreamProgress() float64 { return float64(l.batch.progress) }

// Rewind makes Next start again.
func (l *Layer) Rewind() error {
	l.unread, l.batch.finished = nil, 0
	return l.dataset.call(func(*cStrings) bool {
		C.OGR_L_ResetReading(l.handle)
		return true
	})
}

// Next returns io.EOF after the last feature. The feature's slices are valid until the next call.
func (l *Layer) Next() (Feature, error) {
	for len(l.unread) == 0 {
		if l.batch.finished != 0 || l.dataset.handle == nil {
			return Feature{}, io.EOF
		}
		if err := l.fetch(); err != nil {
			return Feature{}, err
		}
	}
	return l.takeFeature(), nil
}

// Feature reads the feature with a number, for a layer that is not being read with Next. Its WKB may be kept.
func (l *Layer) Feature(fid int64) (Feature, error) {
	err := l.fill(func(filled *C.batch) { C.read_feature(l.handle, C.GIntBig(fid), filled) })
	if err == nil && len(l.unread) == 0 {
		err = io.EOF
	}
	if err != nil {
		return Feature{}, err
	}
	return l.takeFeature(), nil
}

func (l *Layer) takeFeature() Feature {
	l.take(1)
	feature := Feature{FID: l.takeInt(), Values: l.values}
	for i := range l.values {
		l.values[i] = l.takeValue()
	}
	if l.take(1)[0] == C.TAG_BYTES {
		feature.WKB = l.take(l.takeInt())
	}
	return feature
}

func (l *Layer) fetch() error {
	var stream C.GDALDatasetH
	if l.dataset.interleaved {
		stream = l.dataset.handle
	}
	return l.fill(func(filled *C.batch) { C.read_batch(stream, l.handle, filled) })
}

func (l *Layer) fill(read func(*C.batch)) error {
	filled := l.batch
	err := l.dataset.call(func(*cStrings) bool {
		read(&filled)
		return true
	})
	l.batch = filled
	if err == nil {
		// A copy, so that a row that is kept never points into freed memory.
		l.unread = append(l.unread[:0:0], unsafe.Slice((*byte)(filled.data), filled.size)...)
	}
	return err
}

func (l *Layer) take(size int64) []byte {
	taken := l.unread[:size:size]
	l.unread = l.unread[size:]
	return taken
}

func (l *Layer) takeInt() int64 { return int64(binary.NativeEndian.Uint64(l.take(8))) }

func (l *Layer) takeValue() any {
	switch l.take(1)[0] {
	case C.TAG_INT:
		return l.takeInt()
	case C.TAG_REAL:
		return math.Float64frombits(uint64(l.takeInt()))
	case C.TAG_TEXT:
		return string(l.take(l.takeInt()))
	case C.TAG_BYTES:
		return l.take(l.takeInt())
	case C.TAG_MOMENT:
		var p [7]int
		for i := range p {
			p[i] = int(int32(binary.NativeEndian.Uint32(l.take(4))))
		}
		moment := Timestamp{Year: p[0], Month: p[1], Day: p[2], Hour: p[3], Minute: p[4], Millisecond: p[5]}
		if p[6] > 1 {
			moment.Zoned, moment.OffsetMinutes = true, (p[6]-utcFlag)*15
		}
		return moment
	case C.TAG_LIST:
		items := make([]any, l.takeInt())
		for i := range items {
			items[i] = l.takeValue()
		}
		return items
	}
	return nil
}
