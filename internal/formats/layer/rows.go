package layer

import (
	"io"

	"github.com/alidade-gis/alidade/internal/note"
)

// FromRows is a Reader of rows that are in memory.
func FromRows(schema Schema, rows []Row, notes note.List) Reader {
	return &rowReader{schema: schema, rows: rows, notes: notes}
}

type rowReader struct {
	schema Schema
	rows   []Row
	notes  note.List
	next   int
}

func (r *rowReader) Schema() Schema    { return r.schema }
func (r *rowReader) Progress() float64 { return float64(r.next) / float64(max(1, len(r.rows))) }
func (r *rowReader) Notes() note.List  { return r.notes }
func (r *rowReader) Close() error      { return nil }

func (r *rowReader) Next() (Row, error) {
	if r.next == len(r.rows) {
		return Row{}, io.EOF
	}
	r.next++
	return r.rows[r.next-1], nil
}
