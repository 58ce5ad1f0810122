// Package excel reads the cells of .xlsx, .xls and .ods workbooks, and writes .xlsx.
//
// Writing is excelize's. Reading is not, because its streaming reader gives neither a cell's type nor its number
// format, and its other reader holds the whole sheet in memory. bench/workbooks measures both.
package excel

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/formats/opc"
)

// The size of a sheet in Excel.
const (
	MaxRows    = 1_048_576
	MaxColumns = 16_384
)

// Workbook is an open file. It is for one goroutine.
type Workbook struct {
	// Name is the file's, for messages.
	Name   string
	Sheets []Sheet
	// ChartSheets have a chart in place of cells. Only those of an .xlsx file are listed.
	ChartSheets []Sheet
	// Date1904 says that dates count days from 1904, and not from 1900.
	Date1904 bool

	format fileFormat
	// file is nil unless the workbook has one to close.
	file *os.File
}

// fileFormat is what differs between .xlsx, .xls and .ods.
type fileFormat interface {
	rows(Sheet) (rowSource, error)
	merges(Sheet) ([]Range, error)
}

type rowSource interface {
	// next gives io.EOF only after the last row.
	next() (Row, error)
	progress() float64
	close() error
}

// Sheet is one tab of a workbook.
type Sheet struct {
	Name   string
	Hidden bool
	// Part is its name in the package of an .xlsx file.
	Part string
	// offset is where it begins in the stream of an .xls file.
	offset int
}

// Row has a cell for each column up to its last value.
type Row struct {
	// Number counts from 1.
	Number int
	Cells  []Cell
}

// Kind is the type that a cell is stored with. A formula has that of its stored result.
type Kind uint8

// The kinds of cell.
const (
	Empty Kind = iota
	// Text includes errors such as #N/A, and integers with more digits than a number holds.
	Text
	// Number includes dates and times, which only their Format tells apart.
	Number
	Bool
	// Uncomputed is a formula without a stored result.
	Uncomputed
)

// Cell is one stored value, in the field that its Kind names.
type Cell struct {
	Kind   Kind
	Bool   bool
	Format CellFormat
	Number float64
	Text   string
}

func textCell(text string) Cell {
	if text == "" {
		return Cell{}
	}
	return Cell{Kind: Text, Text: text}
}

// place puts a cell in its column, after as many empty ones as that takes.
func place(cells []Cell, column int, cell Cell) []Cell {
	if column >= len(cells) {
		cells = append(cells, make([]Cell, column+1-len(cells))...)
	}
	cells[column] = cell
	return cells
}

// Open reads a workbook's list of sheets. Its extension says which format it is in.
func Open(path string) (*Workbook, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	book, err := openFile(file)
	if err != nil {
		_ = file.Close() // Nothing was written.
		return nil, err
	}
	book.file = file
	return book, nil
}

func openFile(file *os.File) (*Workbook, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	name := info.Name()
	switch {
	case info.Size() == 0:
		return nil, fault.New(fault.Unreadable, "%s is empty.", name).WithHint("Export or copy it again.")
	case strings.EqualFold(filepath.Ext(name), ".xls"):
		return openXLS(name, file, info.Size())
	}
	parts, err := opc.Open(file, info.Size())
	if err != nil {
		return nil, readError(name, err)
	}
	if strings.EqualFold(filepath.Ext(name), ".ods") {
		return openODS(name, parts)
	}
	return OpenPackage(name, parts)
}

// Close closes the file that Open opened.
func (w *Workbook) Close() error {
	if w.file == nil {
		return nil
	}
	return w.file.Close()
}

// Find gives the sheet of a name, in any case. The only sheet needs none.
func (w *Workbook) Find(name string) (Sheet, error) {
	var names []string
	for _, sheet := range w.Sheets {
		if strings.EqualFold(sheet.Name, name) || name == "" && len(w.Sheets) == 1 {
			return sheet, nil
		}
		names = append(names, sheet.Name)
	}
	if name == "" {
		return Sheet{}, fault.New(fault.Ambiguous, "%s has %d sheets.", w.Name, len(names)).
			WithHint("Name one of them: %s.", fault.List(names, 20))
	}
	return Sheet{}, fault.New(fault.NotFound, "%s has no sheet %q.", w.Name, name).
		WithHint("%s", fault.Suggest(name, names))
}

// Merges lists a sheet's merged cells, whose value is in their top left cell.
func (w *Workbook) Merges(sheet Sheet) ([]Range, error) {
	merges, err := w.format.merges(sheet)
	return merges, readError(w.Name, err)
}

// Rows is one pass over a sheet, from the top. Rows that the file leaves out are skipped.
type Rows struct {
	name   string
	source rowSource
}

// Rows starts a pass over a sheet, which must be closed.
func (w *Workbook) Rows(sheet Sheet) (*Rows, error) {
	source, err := w.format.rows(sheet)
	if err != nil {
		return nil, readError(w.Name, err)
	}
	return &Rows{name: w.Name, source: source}, nil
}

// Next gives a row whose cells are valid until the next call, or io.EOF.
func (r *Rows) Next() (Row, error) {
	row, err := r.source.next()
	if errors.Is(err, io.EOF) {
		return row, io.EOF
	}
	return row, readError(r.name, err)
}

// Progress is the share of the sheet that has been read.
func (r *Rows) Progress() float64 { return r.source.progress() }

// Close ends the pass.
func (r *Rows) Close() error { return r.source.close() }
