package geopackage

import (
	"bytes"
	"encoding/binary"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/ogr"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// valueKind is what a column's values must be for a scanner to read them.
type valueKind int

const (
	otherKind valueKind = iota
	rowidKind
	integerKind
	booleanKind
	floatKind
	float32Kind
	textKind
	blobKind
	dateKind
	dateTimeKind
	geometryKind
)

var kindsByType = map[layer.Type]valueKind{
	layer.Int: integerKind, layer.Bool: booleanKind, layer.Float: floatKind, layer.Text: textKind,
	layer.Blob: blobKind, layer.Date: dateKind, layer.Timestamp: dateTimeKind,
}

func columnOf(field layer.Field, isRowid bool) tableColumn {
	column := tableColumn{kind: kindsByType[field.Type], least: math.MinInt64, most: math.MaxInt64}
	switch {
	case isRowid:
		column.kind = rowidKind
	case field.Subtype == ogr.Int16Subtype:
		column.least, column.most = math.MinInt16, math.MaxInt16
	case field.Subtype == ogr.Int32Subtype:
		column.least, column.most = math.MinInt32, math.MaxInt32
	case field.Subtype == ogr.Float32Subtype:
		column.kind = float32Kind
	}
	return column
}

// readValue gives a value to a sink, and reports whether it is of the column's kind.
func (c *cursor) readValue(
	column *tableColumn, serial serialType, value []byte, rowid int64, sink layer.Sink, row int,
) bool {
	switch kind := column.kind; {
	case kind == rowidKind:
		// A record has NULL in the place of the key that is its rowid.
		sink.SetInt(row, rowid)
		return serial == serialNull
	case serial == serialNull:
		sink.Set(row, nil)
	case kind == geometryKind && serial.isBlob():
		wkb := afterHeader(value)
		sink.SetBytes(row, wkb)
		return wkb != nil
	case kind == integerKind && serial.isInteger():
		n := serial.integer(value)
		sink.SetInt(row, n)
		return n >= column.least && n <= column.most
	case (kind == floatKind || kind == float32Kind) && serial == serialFloat:
		number := math.Float64frombits(binary.BigEndian.Uint64(value))
		if kind == float32Kind {
			number = driver.ShortestDecimal(number)
		}
		sink.SetFloat(row, number)
	case kind == floatKind && serial.isInteger():
		// SQLite stores a whole number in a column of reals as an integer, to save room.
		sink.SetFloat(row, float64(serial.integer(value)))
	case kind == float32Kind && serial.isInteger():
		sink.SetFloat(row, driver.ShortestDecimal(float64(serial.integer(value))))
	case kind == textKind && serial.isText(), kind == blobKind && serial.isBlob():
		sink.SetBytes(row, value)
	case kind == booleanKind && serial.isInteger():
		n := serial.integer(value)
		sink.Set(row, n == 1)
		return n == 0 || n == 1
	case kind == dateKind && serial.isText():
		day, err := time.Parse(time.DateOnly, string(value))
		sink.Set(row, day)
		return err == nil
	case kind == dateTimeKind && serial.isText():
		moment, zoned, ok := parseDateTime(string(value))
		c.zoned[column.sink] = c.zoned[column.sink] || zoned
		c.local[column.sink] = c.local[column.sink] || !zoned
		sink.Set(row, moment)
		return ok
	default:
		return false
	}
	return true
}

// parseDateTime reads ISO 8601 as far as GDAL keeps it exactly: to the millisecond, and to a quarter of an hour's
// offset.
func parseDateTime(text string) (moment time.Time, zoned, ok bool) {
	const clockEnd = len("2006-01-02T15:04:05")
	if len(text) < clockEnd || text[clockEnd-3] != ':' || strings.Contains(text, ",") {
		return moment, false, false
	}
	zoned = strings.ContainsAny(text[clockEnd:], "Z+-")
	if !zoned {
		text += "Z"
	}
	moment, err := time.Parse(time.RFC3339, text)
	_, offset := moment.Zone()
	ok = err == nil && moment.Nanosecond()%1e6 == 0 && offset%(15*60) == 0 && max(offset, -offset) <= 14*3600
	return moment.In(time.FixedZone("", offset)), zoned, ok
}

// isWellFormed makes the checks that need not be made again each time a value is read.
func isWellFormed(kind valueKind, serial serialType, value []byte) bool {
	switch {
	case serial == serialNull:
		return true
	case kind == textKind:
		return utf8.Valid(value) && bytes.IndexByte(value, 0) < 0
	case kind == geometryKind:
		rest, ok := skipGeometry(afterHeader(value))
		return ok && len(rest) == 0
	}
	return true
}

// envelopeSizes are in bytes, by the three bits of a geometry's flags that say what its envelope has.
var envelopeSizes = [...]int{0, 32, 48, 48, 64}

// afterHeader gives the WKB of a geometry blob, or nil if it is not a standard one. Clause 2.1.3 of the GeoPackage
// standard has the layout.
func afterHeader(blob []byte) []byte {
	const headerSize, extendedFlag = 8, 1 << 5
	if len(blob) < headerSize || string(blob[:3]) != "GP\x00" || blob[3]&extendedFlag != 0 {
		return nil
	}
	envelope := int(blob[3] >> 1 & 7)
	if envelope >= len(envelopeSizes) || headerSize+envelopeSizes[envelope] > len(blob) {
		return nil
	}
	return blob[headerSize+envelopeSizes[envelope]:]
}

// skipGeometry passes over little-endian ISO WKB that GDAL would give unchanged. Curves and collections are not that.
func skipGeometry(wkb []byte) (rest []byte, ok bool) {
	if !geom.IsStandardWKB(wkb) {
		return nil, false
	}
	code := binary.LittleEndian.Uint32(wkb[1:])
	kind, vertexSize := geom.Kind(code%1000), 8*geom.Layout(code/1000).Stride()
	count, rest := binary.LittleEndian.Uint32(wkb[5:]), wkb[9:]
	switch kind {
	case geom.Point:
		return skip(wkb[5:], int64(vertexSize))
	case geom.LineString:
		return skip(rest, int64(count)*int64(vertexSize))
	case geom.Collection:
		return nil, false
	}
	for ok = true; ok && count > 0; count-- {
		switch {
		case len(rest) < 5:
			return nil, false
		case kind == geom.Polygon:
			rest, ok = skip(rest[4:], int64(binary.LittleEndian.Uint32(rest))*int64(vertexSize))
		case binary.LittleEndian.Uint32(rest[1:]) == code-uint32(geom.MultiPoint-geom.Point):
			rest, ok = skipGeometry(rest)
		default:
			return nil, false
		}
	}
	return rest, ok
}

func skip(from []byte, size int64) (rest []byte, ok bool) {
	if size > int64(len(from)) {
		return nil, false
	}
	return from[size:], true
}
