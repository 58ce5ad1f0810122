// Package dbf reads dBASE tables. GDAL's reader is not used, because it settles on a type and an encoding before it has
// seen the values, and then changes them without a word.
package dbf

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

const (
	blockSize = 32
	dBASE7    = 4
)

// codePages maps the header's language byte to a code page. 87 says only "this computer's", so it is absent.
var codePages = map[byte]string{
	1: "cp437", 2: "cp850", 3: "cp1252", 8: "cp865", 9: "cp437", 10: "cp850", 11: "cp437", 13: "cp437", 14: "cp850",
	15: "cp437", 16: "cp850", 17: "cp437", 18: "cp850", 19: "cp932", 20: "cp850", 21: "cp437", 22: "cp850",
	23: "cp865", 24: "cp437", 25: "cp437", 26: "cp850", 27: "cp437", 28: "cp863", 29: "cp850", 31: "cp852",
	34: "cp852", 35: "cp852", 36: "cp860", 37: "cp850", 38: "cp866", 55: "cp850", 64: "cp852", 77: "cp936",
	78: "cp949", 79: "cp950", 80: "cp874", 88: "cp1252", 89: "cp1252", 100: "cp852", 101: "cp866", 102: "cp865",
	108: "cp863", 120: "cp950", 121: "cp949", 122: "cp936", 123: "cp932", 124: "cp874", 125: "cp1255", 126: "cp1256",
	135: "cp852", 200: "cp1250", 201: "cp1251", 202: "cp1254", 203: "cp1253", 204: "cp1257",
}

type dbfColumn struct {
	layer.Field
	rawName []byte
	code    byte
	offset  int
	unread  driver.UnreadValues
}

// Reader reads a dBASE table, alone or as a shapefile's attributes.
type Reader struct {
	source     *driver.Source
	file       *os.File
	records    *bufio.Reader
	columns    []dbfColumn
	headerSize int64
	// Count is the number of records, with the deleted ones.
	Count  int64
	at     int64
	record []byte
	values []any
	// undecoded says that some text was not valid in the encoding.
	undecoded bool
	encoding  charset.Encoding
}

// Open reads a table that stands alone.
func Open(s *driver.Source) (layer.Reader, error) {
	sidecars, err := s.FindSidecars()
	if err != nil {
		return nil, err
	}
	r, err := OpenFile(s, s.Path, sidecars[".cpg"])
	if err != nil {
		return nil, err
	}
	return r, nil
}

// OpenFile reads a table that is part of the source. cpgPath may be empty.
func OpenFile(s *driver.Source, path, cpgPath string) (*Reader, error) {
	file, size, err := driver.OpenSized(path)
	if err != nil {
		return nil, s.ReadError(err)
	}
	r := &Reader{source: s, file: file}
	declared, err := r.readHeader(size)
	if cpg, _ := driver.ReadTextHead(cpgPath, 64); len(bytes.TrimSpace(cpg)) > 0 {
		declared = strings.ToValidUTF8(string(bytes.TrimSpace(cpg)), "")
	}
	if err == nil {
		err = r.survey(declared)
	}
	if err != nil {
		driver.CloseQuietly(file)
		return nil, err
	}
	return r, nil
}

func (r *Reader) readHeader(size int64) (declared string, err error) {
	name := filepath.Base(r.file.Name())
	header := make([]byte, min(size, math.MaxUint16))
	if _, err := io.ReadFull(r.file, header); err != nil || len(header) < blockSize {
		return "", r.source.Damaged("%s ends inside its header", name)
	}
	r.Count = int64(binary.LittleEndian.Uint32(header[4:]))
	r.headerSize = int64(binary.LittleEndian.Uint16(header[8:]))
	r.record = make([]byte, binary.LittleEndian.Uint16(header[10:]))
	if r.headerSize < blockSize || r.headerSize > size || len(r.record) == 0 || header[2] > 12 && header[3] > 31 {
		return "", r.source.Damaged("%s has no dBASE header", name)
	}
	if held := (size - r.headerSize) / int64(len(r.record)); held < r.Count {
		return "", r.source.Damaged("%s declares %d records but holds %d", name, r.Count, held)
	}
	if header[0]&7 == dBASE7 {
		return "", fault.New(fault.Unreadable, "%s is a dBASE 7 table, which cannot be read.", name).
			WithHint("Save it as dBASE IV or as CSV.")
	}
	// Clipper and others put the high byte of a long text's width where the decimals go.
	descriptors := header[blockSize:r.headerSize]
	if r.layOut(descriptors, true) != len(r.record) && r.layOut(descriptors, false) > len(r.record) {
		return "", r.source.Damaged("the fields of %s are wider than its records", name)
	}
	extra := (size-r.headerSize-1)/int64(len(r.record)) - r.Count
	if extra > 0 && filepath.Base(r.source.Path) == name {
		r.source.Notes.Add(note.ValuesUnread, "%s has room for %s more than it declares, which were not read.",
			r.source.Name, note.Count(extra, "record"))
	}
	r.values = make([]any, len(r.columns))
	return codePages[header[29]], nil
}

// layOut places the columns, and returns the length of a record that holds them.
func (r *Reader) layOut(descriptors []byte, longText bool) int {
	r.columns = nil
	offset := 1
	for rest := descriptors; len(rest) >= blockSize && rest[0] != '\r'; rest = rest[blockSize:] {
		column := dbfColumn{rawName: bytes.TrimSpace(beforeNUL(rest[:11])), code: rest[11], offset: offset}
		column.declare(int(rest[16]), int(rest[17]))
		if longText && column.code == 'C' {
			column.Width += int(rest[17]) << 8
		}
		offset += column.Width
		// Type 0 is FoxPro's own flags.
		if column.code != '0' {
			r.columns = append(r.columns, column)
		}
	}
	return offset
}

func (c *dbfColumn) declare(width, decimals int) {
	c.Type, c.Width = layer.Text, width
	switch {
	case c.code == 'N' && decimals == 0, c.code == 'I' && width == 4:
		c.Type = layer.Int
	case c.code == 'N', c.code == 'F', c.code == 'B' && width == 8, c.code == 'Y' && width == 8:
		c.Type, c.Precision = layer.Float, decimals
	case c.code == 'D':
		c.Type = layer.Date
	case c.code == 'L':
		c.Type = layer.Bool
	}
}

func beforeNUL(raw []byte) []byte {
	before, _, _ := bytes.Cut(raw, []byte{0})
	return before
}

func (c *dbfColumn) cell(record []byte) []byte {
	// Most of a table is padding, which goes eight bytes at a time.
	const spaces = 0x2020202020202020
	cell := beforeNUL(record[c.offset : c.offset+c.Width])
	for len(cell) >= 8 && binary.LittleEndian.Uint64(cell[len(cell)-8:]) == spaces {
		cell = cell[:len(cell)-8]
	}
	for len(cell) >= 8 && binary.LittleEndian.Uint64(cell) == spaces {
		cell = cell[8:]
	}
	for len(cell) > 0 && cell[0] == ' ' {
		cell = cell[1:]
	}
	for len(cell) > 0 && cell[len(cell)-1] == ' ' {
		cell = cell[:len(cell)-1]
	}
	return cell
}

// survey reads the whole table once, for its encoding and for whole-number fields that hold other numbers.
func (r *Reader) survey(declared string) error {
	var sample charset.Sample
	add := func(text []byte, fillsField bool) {
		if fillsField {
			sample.AddTruncated(text)
		} else {
			sample.Add(text)
		}
	}
	for _, c := range r.columns {
		add(c.rawName, len(c.rawName) >= 10)
	}
	for r.rewind(); r.at < r.Count; {
		deleted, err := r.Advance()
		if err != nil {
			return err
		}
		for i := 0; i < len(r.columns) && !deleted; i++ {
			c := &r.columns[i]
			switch cell := c.cell(r.record); {
			case c.code == 'C':
				add(cell, len(cell) == c.Width)
			case c.code == 'N' && c.Precision == 0:
				c.widenFor(cell)
			}
		}
	}
	r.rewind()
	from, err := r.source.ResolveEncoding(&sample, declared)
	if err != nil {
		return err
	}
	r.encoding = from
	for i := range r.columns {
		r.columns[i].Name = r.text(r.columns[i].rawName, len(r.columns[i].rawName) >= 10)
	}
	return nil
}

func (c *dbfColumn) widenFor(cell []byte) {
	if _, err := strconv.ParseInt(string(cell), 10, 64); c.Type != layer.Int || len(cell) == 0 || err == nil {
		return
	}
	if number, ok := parseNumber(cell); ok && !math.IsNaN(number) {
		c.Type = layer.Float
	}
}

func (r *Reader) text(cell []byte, full bool) string {
	if driver.IsASCII(cell) {
		return string(cell)
	}
	text := r.encoding.Decode(string(cell))
	if full {
		text = strings.TrimRight(text, "�")
	}
	if strings.Contains(text, "�") && !bytes.Contains(cell, []byte("�")) {
		r.undecoded = true
	}
	return text
}

func (r *Reader) rewind() {
	r.at = 0
	r.records = bufio.NewReaderSize(io.NewSectionReader(r.file, r.headerSize, r.Count*int64(len(r.record))), 1<<16)
}

// Advance moves to the next record, deleted or not, for a caller that pairs records with shapes.
func (r *Reader) Advance() (deleted bool, err error) {
	r.at++
	_, err = io.ReadFull(r.records, r.record)
	return r.record[0] == '*', r.source.ReadError(err)
}

// Parse gives the values of the current record.
func (r *Reader) Parse() []any {
	for i := range r.columns {
		c := &r.columns[i]
		value, ok := r.value(c)
		if !ok {
			value = nil
			c.unread.Add(r.text(c.cell(r.record), false))
		}
		r.values[i] = value
	}
	return r.values
}

func (r *Reader) value(c *dbfColumn) (any, bool) {
	switch raw := r.record[c.offset:]; {
	case c.code == 'I' && c.Type == layer.Int:
		return int64(int32(binary.LittleEndian.Uint32(raw))), true
	case c.code == 'B' && c.Type == layer.Float:
		return math.Float64frombits(binary.LittleEndian.Uint64(raw)), true
	case c.code == 'Y' && c.Type == layer.Float:
		return float64(int64(binary.LittleEndian.Uint64(raw))) / 1e4, true
	}
	cell := c.cell(r.record)
	switch {
	case len(cell) == 0:
		return nil, true
	case c.code == 'C':
		return r.text(cell, len(cell) == c.Width), true
	case cell[0] == '*' || cell[0] == '?' || bytes.EqualFold(bytes.TrimPrefix(cell, []byte("-")), []byte("nan")):
		return nil, true
	case c.Type == layer.Int:
		n, err := strconv.ParseInt(string(cell), 10, 64)
		return n, err == nil
	case c.Type == layer.Float:
		return parseNumber(cell)
	case c.Type == layer.Bool:
		return strings.IndexByte("TtYy1", cell[0]) >= 0, strings.IndexByte("TtYy1FfNn0", cell[0]) >= 0
	case c.Type == layer.Date && len(bytes.Trim(cell, "0")) == 0:
		return nil, true
	case c.Type == layer.Date:
		day, err := time.Parse("20060102", string(cell))
		return day, err == nil
	}
	return nil, false
}

// parseNumber takes a decimal comma too: the format has no thousands separator.
func parseNumber(cell []byte) (float64, bool) {
	number, err := strconv.ParseFloat(strings.Replace(string(cell), ",", ".", 1), 64)
	return number, err == nil
}

// Schema implements layer.Reader.
func (r *Reader) Schema() layer.Schema {
	var schema layer.Schema
	for _, c := range r.columns {
		if c.code != 'C' && c.code != 'N' && c.code != 'F' {
			c.Width = 0
		}
		schema.Fields = append(schema.Fields, c.Field)
	}
	return schema
}

// Next implements layer.Reader.
func (r *Reader) Next() (layer.Row, error) {
	for r.at < r.Count {
		deleted, err := r.Advance()
		if err != nil {
			return layer.Row{}, err
		}
		if !deleted {
			return layer.Row{Values: r.Parse()}, nil
		}
	}
	return layer.Row{}, io.EOF
}

// Progress implements layer.Reader.
func (r *Reader) Progress() float64 { return driver.Fraction(r.at, r.Count) }

// Notes implements layer.Reader.
func (r *Reader) Notes() (notes note.List) {
	for _, c := range r.columns {
		c.unread.Report(&notes, r.source.Name, c.Field)
	}
	if r.undecoded {
		notes.Add(note.ValuesUnread, "%s has bytes that are not valid %s; each reads as �.",
			r.source.Name, r.encoding.Name)
	}
	return notes
}

// Close implements layer.Reader.
func (r *Reader) Close() error { return r.file.Close() }
