package layer

import (
	"errors"

	"github.com/alidade-gis/alidade/internal/base/note"
)

// ErrIrregular says that a file has something which only its format's Reader can read, or can word an error for.
var ErrIrregular = errors.New("the file cannot be scanned in place")

// Scanner reads any rows and columns of a file where it lies, on any number of threads. It gives the same schema,
// values and notes as the format's Reader.
type Scanner interface {
	Schema() Schema
	Rows() int64
	Notes() note.List
	// NewCursor gives a cursor for one goroutine.
	NewCursor() Cursor
	Close() error
}

// LooseScanner is a Scanner whose schema has LooseRings.
type LooseScanner interface {
	// Loose gives the WKB of every value that may have several rings. Cursors give what the caller puts in its place.
	Loose() [][]byte
}

// Cursor reads some rows of a Scanner.
type Cursor interface {
	// Read gives the rows from first on to the sinks, which number them from 0. There is a sink for each field, and
	// then one for the WKB if there is geometry. Those of the columns that are not wanted are nil.
	Read(first int64, rows int, sinks []Sink) error
}

// Sink takes the values of one column.
type Sink interface {
	// Set takes any value that a Row may have. The others are faster.
	Set(row int, value any)
	SetInt(row int, value int64)
	SetFloat(row int, value float64)
	// SetBytes copies text, a blob or WKB.
	SetBytes(row int, value []byte)
}
