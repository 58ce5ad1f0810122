package table

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/alidade-gis/alidade/internal/fault"
	"github.com/alidade-gis/alidade/internal/formats/layer"
	"github.com/alidade-gis/alidade/internal/note"
)

const (
	// maxCellChars is what an Excel cell holds, in UTF-16 units.
	maxCellChars      = 32_767
	maxSheetNameChars = 31
	// measuredRows decide the widths of the columns.
	measuredRows = 200
)

var errMeasured = errors.New("enough rows were measured")

// An xlsxWriter stores text as strings, which a spreadsheet never runs, so nothing needs an apostrophe.
type xlsxWriter struct {
	flat   *flatOutput
	stream *excelize.StreamWriter
	styles map[layer.Type]int
	rows   int

	cut, dropped, long, zoned, early int
}

func writeXLSX(path string, out layer.Output) (note.List, error) {
	if out.Rows >= MaxSheetRows {
		return nil, errTooManyRows(filepath.Base(path))
	}
	flat, err := flatten(path, out)
	if err != nil {
		return nil, err
	}
	if len(flat.fields) > MaxColumns {
		return nil, fault.New(fault.Limit, "%s would have more than the %d columns that Excel holds.", flat.name, MaxColumns).WithHint("Select fewer columns with run_sql.")
	}
	book := excelize.NewFile(excelize.Options{TmpDir: filepath.Dir(path)})
	w := &xlsxWriter{flat: flat}
	if err := errors.Join(w.write(book, path), book.Close()); err != nil {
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

func (w *xlsxWriter) write(book *excelize.File, path string) (err error) {
	name := sheetName(w.flat.out.Name)
	if err := book.SetSheetName(book.GetSheetName(0), name); err != nil {
		return err
	}
	if w.stream, err = book.NewStreamWriter(name); err != nil {
		return err
	}
	for _, step := range []func() error{
		func() error { return w.addStyles(book) },
		w.setWidths,
		func() error { return w.writeHeader(book) },
		func() error { return w.flat.each(w.writeRow) },
		w.stream.Flush,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	file, err := os.Create(path) //nolint:gosec // The caller chose a path in its staging folder.
	if err != nil {
		return err
	}
	return errors.Join(book.Write(file), file.Close())
}

func sheetName(name string) string {
	name = strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`:\/?*[]`, r) {
			return '_'
		}
		return r
	}, name)
	name, _ = cutTo(name, maxSheetNameChars)
	if name = strings.Trim(name, "' "); name == "" {
		return "Sheet1"
	}
	return name
}

// cutTo shortens text to so many UTF-16 units, which is how Excel counts.
func cutTo(text string, units int) (short string, cut bool) {
	if len(text) <= units {
		return text, false
	}
	for at, r := range text {
		if units -= utf16.RuneLen(r); units < 0 {
			return text[:at], true
		}
	}
	return text, false
}

func (w *xlsxWriter) addStyles(book *excelize.File) (err error) {
	w.styles = map[layer.Type]int{}
	for _, style := range []struct {
		kind   layer.Type
		format string
	}{{layer.Int, "0"}, {layer.Date, "yyyy-mm-dd"}, {layer.Time, "hh:mm:ss"}, {layer.Timestamp, "yyyy-mm-dd hh:mm:ss"}, {layer.Text, "@"}} {
		if w.styles[style.kind], err = book.NewStyle(&excelize.Style{CustomNumFmt: &style.format}); err != nil {
			return err
		}
	}
	w.styles[layer.TimestampTZ] = w.styles[layer.Timestamp]
	return nil
}

func (w *xlsxWriter) setWidths() error {
	const narrowest, widest, margin = 8, 50, 2
	widths := make([]int, len(w.flat.fields))
	for i, field := range w.flat.fields {
		widths[i] = displayWidth(field.Name, widest)
	}
	rows := 0
	err := w.flat.each(func(values []any) error {
		for i, value := range values {
			widths[i] = max(widths[i], displayWidth(gridCell(value).String(), widest))
		}
		if rows++; rows == measuredRows {
			return errMeasured
		}
		return nil
	})
	if err != nil && rows < measuredRows {
		return err
	}
	for i, width := range widths {
		if err := w.stream.SetColWidth(i+1, i+1, float64(max(width, narrowest)+margin)); err != nil {
			return err
		}
	}
	return nil
}

func displayWidth(text string, most int) (width int) {
	const firstWide = 0x2E80
	for _, r := range text {
		if width++; r >= firstWide {
			width++
		}
		if width >= most {
			return most
		}
	}
	return width
}

func (w *xlsxWriter) writeHeader(book *excelize.File) error {
	bold, err := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return err
	}
	if err := w.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	header := make([]any, len(w.flat.fields))
	for i, field := range w.flat.fields {
		header[i] = excelize.Cell{StyleID: bold, Value: field.Name}
	}
	w.rows = 1
	return w.stream.SetRow("A1", header)
}

func (w *xlsxWriter) writeRow(values []any) error {
	if w.rows++; w.rows > MaxSheetRows {
		return errTooManyRows(w.flat.name)
	}
	for i, value := range values {
		values[i] = w.cell(i, value)
	}
	return w.stream.SetRow("A"+strconv.Itoa(w.rows), values)
}

func (w *xlsxWriter) cell(column int, value any) any {
	kind := w.flat.fields[column].Type
	switch v := value.(type) {
	case string:
		return w.text(column, v)
	case int64:
		if v >= 1e15 || v <= -1e15 {
			w.long++
			return strconv.FormatInt(v, 10)
		}
	case time.Duration:
		value = float64(v) / float64(day)
	case time.Time:
		if kind == layer.TimestampTZ {
			w.zoned++
		}
		serial, ok := serialOf(v)
		if !ok {
			w.early++
			return cell{value: v.UTC()}.String()
		}
		value = serial
	default:
		return value
	}
	return excelize.Cell{StyleID: w.styles[kind], Value: value}
}

func (w *xlsxWriter) text(column int, text string) any {
	text, cut := cutTo(text, maxCellChars)
	switch {
	case cut && column == 0 && w.flat.form == asWKT:
		w.dropped++
		return nil
	case cut:
		w.cut++
	case runsAsFormula(text):
		// The text format keeps it from becoming a formula when someone edits the cell.
		return excelize.Cell{StyleID: w.styles[layer.Text], Value: text}
	}
	return text
}

// serialOf counts days as Excel does, from March 1900 on, where programs agree.
func serialOf(t time.Time) (float64, bool) {
	const unixEpoch, firstAgreed = 25_569, 61
	serial := float64(t.UnixMilli())/float64(day.Milliseconds()) + unixEpoch
	return serial, serial >= firstAgreed && t.UTC().Year() <= 9999
}
