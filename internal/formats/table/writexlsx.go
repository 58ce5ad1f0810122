package table

import (
	"archive/zip"
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/alidade-gis/alidade/internal/fault"
	"github.com/alidade-gis/alidade/internal/formats/layer"
	"github.com/alidade-gis/alidade/internal/note"
)

const (
	// maxCellChars is what an Excel cell holds, in UTF-16 units.
	maxCellChars = 32_767
	// measuredRows decide the widths of the columns.
	measuredRows = 200
)

var errMeasured = errors.New("enough rows were measured")

// An xlsxWriter streams one sheet. It writes the XML itself because excelize cuts numbers to 15 digits.
// Text is stored as strings, which a spreadsheet never runs, so none needs an apostrophe.
type xlsxWriter struct {
	flat    *flatOutput
	output  *bufio.Writer
	letters []string
	rows    int64
	line    []byte

	cut, dropped, long, zoned, early int
}

func writeXLSX(path string, out layer.Output) (note.List, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	notes, err := WriteWorkbook(file, filepath.Base(path), []layer.Output{out})
	return notes, cmp.Or(err, file.Close())
}

// WriteWorkbook writes each output to a sheet. name is the file's, for notes.
func WriteWorkbook(file io.Writer, name string, sheets []layer.Output) (notes note.List, err error) {
	archive := zip.NewWriter(file)
	for _, part := range fixedParts(SheetNames(sheets)) {
		output, err := archive.Create(part.name)
		if err == nil {
			_, err = io.WriteString(output, xmlDeclaration+part.content)
		}
		if err != nil {
			return nil, err
		}
	}
	for i, out := range sheets {
		output, err := archive.Create("xl/" + sheetPart(i))
		if err != nil {
			return nil, err
		}
		lost, err := writeSheet(output, name, out)
		if notes.Merge(lost...); err != nil {
			return nil, err
		}
	}
	return notes, archive.Close()
}

func writeSheet(output io.Writer, name string, out layer.Output) (note.List, error) {
	if out.Rows >= MaxSheetRows {
		return nil, errTooManyRows(name)
	}
	flat, err := flatten(name, out)
	if err != nil {
		return nil, err
	}
	if len(flat.fields) > MaxColumns {
		return nil, fault.New(fault.Limit, "%s would have more than the %d columns that Excel holds.", flat.name, MaxColumns).WithHint("Select fewer columns with run_sql.")
	}
	w := &xlsxWriter{flat: flat, output: bufio.NewWriterSize(output, chunkBytes)}
	if err := w.writeSheet(); err != nil {
		return nil, err
	}
	flat.report(w.cut, "text", "%s cuts %s to the 32,767 characters that a cell holds. CSV keeps them whole.")
	flat.report(w.dropped, "geometry", "%s has empty cells for %s longer than the 32,767 characters that a cell holds. CSV and GeoPackage keep them.")
	flat.report(w.long, "integer", "%s holds %s as text, because Excel keeps only 15 digits of a number.")
	flat.report(w.zoned, "time", "%s gives %s in UTC, because Excel stores no time zone.")
	flat.report(w.early, "date", "%s holds %s as text, because Excel's calendar runs from 1900 to 9999.")
	return flat.losses(), nil
}

func errTooManyRows(name string) error {
	return fault.New(fault.Limit, "%s would have more than the %d rows of data that Excel holds.", name, MaxSheetRows-1).
		WithHint("Export to .csv or .gpkg, or select fewer rows with run_sql.")
}

func (w *xlsxWriter) writeSheet() error {
	widths, err := w.measure()
	if err != nil {
		return err
	}
	w.line = append(w.line, sheetStart+"<cols>"...)
	header := make([]any, len(widths))
	for i, width := range widths {
		w.line = fmt.Appendf(w.line, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, width)
		w.letters, header[i] = append(w.letters, columnLetters(i)), w.flat.fields[i].Name
	}
	w.line = append(w.line, "</cols><sheetData>"...)
	if err := w.writeRow(header); err != nil {
		return err
	}
	if err := w.flat.each(w.writeRow); err != nil {
		return err
	}
	if _, err := w.output.WriteString(`</sheetData><pageSetup paperSize="9" fitToHeight="0"/></worksheet>`); err != nil {
		return err
	}
	return w.output.Flush()
}

func (w *xlsxWriter) measure() ([]int, error) {
	widths := make([]int, len(w.flat.fields))
	for i, field := range w.flat.fields {
		widths[i] = columnWidth(field.Name)
	}
	rows := 0
	err := w.flat.each(func(values []any) error {
		for i, value := range values {
			text := gridCell(value).String()
			if t, ok := value.(time.Time); ok {
				text = formatTime(t.Truncate(time.Second), w.flat.fields[i].Type)
			}
			widths[i] = max(widths[i], columnWidth(text))
		}
		if rows++; rows == measuredRows {
			return errMeasured
		}
		return nil
	})
	if rows == measuredRows {
		err = nil
	}
	return widths, err
}

func columnWidth(text string) int {
	const narrowest, widest, margin, firstWideRune = 10, 50, 2, 0x2E80
	width := margin
	for _, r := range text {
		if width++; r >= firstWideRune {
			width++
		}
		if width >= widest {
			return widest
		}
	}
	return max(width, narrowest)
}

func (w *xlsxWriter) writeRow(values []any) error {
	if w.rows++; w.rows > MaxSheetRows {
		return errTooManyRows(w.flat.name)
	}
	w.line = fmt.Appendf(w.line, `<row r="%d">`, w.rows)
	for i, value := range values {
		w.appendValue(i, value)
	}
	w.line = append(w.line, "</row>"...)
	_, err := w.output.Write(w.line)
	w.line = w.line[:0]
	return err
}

func (w *xlsxWriter) appendValue(column int, value any) {
	switch v := value.(type) {
	case string:
		w.appendText(column, v)
	case bool:
		if w.startCell(column, stylePlain); v {
			w.line = append(w.line, ` t="b"><v>1</v></c>`...)
		} else {
			w.line = append(w.line, ` t="b"><v>0</v></c>`...)
		}
	case int64:
		if v > -1e15 && v < 1e15 {
			w.appendNumber(column, styleInteger, float64(v))
		} else {
			w.long++
			w.appendText(column, strconv.FormatInt(v, 10))
		}
	case float64:
		w.appendNumber(column, stylePlain, v)
	case time.Duration:
		w.appendNumber(column, styleTime, float64(v)/float64(day))
	case time.Time:
		w.appendTime(column, v)
	}
}

func (w *xlsxWriter) startCell(column int, style cellStyle) {
	w.line = strconv.AppendInt(append(append(w.line, `<c r="`...), w.letters[column]...), w.rows, 10)
	w.line = append(strconv.AppendInt(append(w.line, `" s="`...), int64(style), 10), '"')
}

func (w *xlsxWriter) appendNumber(column int, style cellStyle, v float64) {
	w.startCell(column, style)
	w.line = append(strconv.AppendFloat(append(w.line, "><v>"...), v, 'G', -1, 64), "</v></c>"...)
}

// appendText uses the text format, so that editing a cell turns it into neither a number nor a formula.
func (w *xlsxWriter) appendText(column int, text string) {
	text, cut := cutTo(text, maxCellChars)
	if cut && column == 0 && w.flat.form == asWKT {
		w.dropped++
		return
	} else if cut {
		w.cut++
	}
	style := styleText
	if w.rows == 1 {
		style = styleHeader
	}
	w.startCell(column, style)
	w.line = append(appendEscaped(append(w.line, ` t="inlineStr"><is><t xml:space="preserve">`...), text), "</t></is></c>"...)
}

func (w *xlsxWriter) appendTime(column int, t time.Time) {
	// Programs agree on the count of days only from March 1900 on.
	const unixEpoch, firstAgreed = 25_569, 61
	kind := w.flat.fields[column].Type
	if kind == layer.TimestampTZ {
		w.zoned++
	}
	switch serial := float64(t.UnixMilli())/float64(day.Milliseconds()) + unixEpoch; {
	case serial < firstAgreed || t.UTC().Year() > 9999:
		w.early++
		w.appendText(column, gridCell(t).String())
	case kind == layer.Date:
		w.appendNumber(column, styleDate, serial)
	default:
		w.appendNumber(column, styleTimestamp, serial)
	}
}
