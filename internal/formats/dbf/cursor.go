package dbf

import (
	"slices"
	"strconv"

	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// Cursor reads any records of a table, on a goroutine of its own. It gives layer.ErrIrregular for a record that is
// deleted, and for a value that would need a note.
type Cursor struct {
	reader  Reader
	records []byte
}

// NewCursor gives a cursor, which lasts until the reader is closed.
func (r *Reader) NewCursor() *Cursor { return &Cursor{reader: *r} }

// Read is as for layer.Cursor, with a sink for each field. Without any sinks it only vets the records.
func (c *Cursor) Read(first int64, rows int, sinks []layer.Sink) error {
	r, width := &c.reader, len(c.reader.record)
	// A record may take 64 KB, so not all the rows are read at once.
	step := max(1, (256<<10)/width)
	for start := 0; start < rows; start += step {
		size := min(step, rows-start) * width
		c.records = slices.Grow(c.records[:0], size)[:size]
		if _, err := r.file.ReadAt(c.records, r.headerSize+(first+int64(start))*int64(width)); err != nil {
			return layer.ErrIrregular
		}
		for i := range size / width {
			r.record = c.records[i*width:][:width]
			if r.record[0] == '*' || !r.give(start+i, sinks) {
				return layer.ErrIrregular
			}
		}
	}
	return nil
}

// give passes the current record to the sinks, and reports whether all its values could be read.
func (r *Reader) give(row int, sinks []layer.Sink) bool {
	for i := range r.columns {
		var sink layer.Sink
		if sinks != nil {
			sink = sinks[i]
			if sink == nil {
				continue
			}
		}
		if givePlain(&r.columns[i], r.record, sink, row) {
			continue
		}
		value, ok := r.value(&r.columns[i])
		if !ok || r.undecoded {
			return false
		}
		if sink != nil {
			sink.Set(row, value)
		}
	}
	return true
}

// givePlain is a short cut for ASCII text and plain numbers, and reports whether the cell is one. sink may be nil.
func givePlain(c *dbfColumn, record []byte, sink layer.Sink, row int) bool {
	if c.code != 'C' && c.code != 'N' && c.code != 'F' {
		return false
	}
	cell := c.cell(record)
	if c.code == 'C' {
		plain := len(cell) > 0 && driver.IsASCII(cell)
		if plain && sink != nil {
			sink.SetBytes(row, cell)
		}
		return plain
	}
	if c.Type == layer.Int {
		n, err := strconv.ParseInt(string(cell), 10, 64)
		if err == nil && sink != nil {
			sink.SetInt(row, n)
		}
		return err == nil
	}
	if !isDecimal(cell) {
		return false
	}
	if sink != nil {
		// A cell has at most 255 digits, so the number is in range.
		number, _ := strconv.ParseFloat(string(cell), 64)
		sink.SetFloat(row, number)
	}
	return true
}

// isDecimal reports whether a cell is digits, perhaps with a minus sign before them and a point among them.
func isDecimal(cell []byte) bool {
	digits, points := 0, 0
	for i, b := range cell {
		switch {
		case b >= '0' && b <= '9':
			digits++
		case b == '.':
			points++
		case b != '-' || i > 0:
			return false
		}
	}
	return digits > 0 && points <= 1
}
