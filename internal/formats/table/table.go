// Package table reads delimited text and Excel workbooks as people save them, and writes CSV and XLSX.
//
// A table is read three times: its head gives the layout, a scan of every row gives the types, and the last pass
// gives the rows. docs/reference/tables.md lists the guesses.
package table

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats/excel"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// Past these limits, reading or writing fails with fault.Limit.
const (
	// MaxColumns is the width of a table, which is also Excel's.
	MaxColumns = excel.MaxColumns
	// MaxRecordBytes is the length of one row of text.
	MaxRecordBytes = 64 << 20
)

// List names the tables in a file from a look at their first rows.
func List(path string, opts layer.ReadOptions) ([]layer.Entry, error) {
	if isWorkbook(path) {
		return listSheets(path)
	}
	text, err := sniffText(path, opts, sniffBytes)
	if err != nil {
		return nil, err
	}
	kind, err := kindOf(text.source())
	if err != nil {
		return nil, err
	}
	return []layer.Entry{{Kind: kind}}, nil
}

// Open reads a text table, or the sheet of a workbook that opts.Layer names.
func Open(path string, opts layer.ReadOptions) (layer.Reader, error) {
	if isWorkbook(path) {
		return openSheet(path, opts)
	}
	text, err := sniffText(path, opts, charset.WholeFile)
	if err != nil {
		return nil, err
	}
	return newReader(text.source(), opts)
}

// Split divides delimited text into rows at the separator that Open would take. It looks for no header and no types,
// and leaves out empty lines. name is for messages.
func Split(name, text string) (rows [][]string, separator string, err error) {
	if separator = declaredSeparator(text); separator != "" {
		text = text[pastBreak(text, lineEnd(text, 0)):]
	} else {
		separator = guessSeparator(text, true).separator
	}
	lines := splitter{name: name, separator: separator, text: text}
	for {
		r, err := lines.next()
		if errors.Is(err, io.EOF) {
			return rows, separator, nil
		} else if err != nil {
			return nil, "", err
		}
		if len(r.cells) == 1 && r.cells[0].Empty() {
			continue
		}
		row := make([]string, len(r.cells))
		for i, c := range r.cells {
			row[i] = c.Text
		}
		rows = append(rows, row)
	}
}

// Write creates a .csv or .xlsx file, and says what that format could not hold.
func Write(path string, out layer.Output) (note.List, error) {
	switch extension(path) {
	case ".csv":
		return writeCSV(path, out)
	case ".xlsx":
		return writeXLSX(path, out)
	}
	return nil, fault.New(fault.InvalidArgument, "%s is not a kind of table that can be written.", filepath.Base(path)).
		WithHint("End the name with .csv or .xlsx.")
}

func kindOf(src source) (layer.Kind, error) {
	layout, err := findLayout(src, layer.ReadOptions{})
	if err != nil {
		return "", err
	}
	if guessGeometry(layout, nil).found() {
		return layer.Vector, nil
	}
	return layer.Table, nil
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func isWorkbook(path string) bool {
	return slices.Contains([]string{".xlsx", ".xlsm", ".xls", ".ods"}, extension(path))
}
