package excel

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/xuri/excelize/v2"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/base/zone"
	"github.com/alidade-gis/alidade/internal/formats/typing"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// maxCellChars is what a cell holds, in UTF-16 units.
const maxCellChars = 32_767

// Table is the content of a sheet to write.
type Table struct {
	Name   string
	Fields []layer.Field
	// Each yields every row, with a value for each field, and is called twice. Rows is how many there are.
	Each func(yield func(values []any) error) error
	Rows int64
	// StartsWithWKT says that the first column is geometry, which is left out where it would have to be cut.
	StartsWithWKT bool
	// Format, if set, is asked for each number. Without it every digit shows.
	Format func(column int, value float64) NumberFormat
	// Wrap breaks long texts into lines.
	Wrap bool
}

// Write makes an .xlsx file with a sheet for each table, and says what it could not hold. name is for messages.
// Text is stored as strings, which a spreadsheet never runs, so none needs an apostrophe.
func Write(file io.Writer, name string, tables []Table) (notes note.List, err error) {
	book := excelize.NewFile()
	defer book.Close() // This removes the temporary files of large sheets.
	if err := book.SetDocProps(&excelize.DocProperties{Creator: "Alidade"}); err != nil {
		return nil, err
	}
	styles := styleTable{book: book, ids: map[style]int{}}
	wanted := make([]string, len(tables))
	for i, table := range tables {
		wanted[i] = table.Name
	}
	for i, sheet := range SheetNames(wanted) {
		if i == 0 {
			err = book.SetSheetName(book.GetSheetName(0), sheet)
		} else {
			_, err = book.NewSheet(sheet)
		}
		if err != nil {
			return nil, err
		}
		w := &sheetWriter{file: name, table: tables[i], styles: styles}
		if err := w.write(book, sheet); err != nil {
			return nil, err
		}
		notes.Merge(w.losses()...)
	}
	return notes, book.Write(file)
}

// sheetWriter streams one sheet.
type sheetWriter struct {
	file   string
	table  Table
	styles styleTable
	stream *excelize.StreamWriter
	widths []int
	// row is the number of the last row that was written.
	row   int
	cells []any

	cutTexts, controlTexts, droppedGeometries, longIntegers, zonedTimes, datesAsText int
}

func (w *sheetWriter) write(book *excelize.File, sheet string) error {
	if w.table.Rows >= MaxRows {
		return w.tooManyRows()
	}
	if len(w.table.Fields) > MaxColumns {
		return fault.New(fault.Limit, "%s would have more than the %d columns that Excel holds.", w.file, MaxColumns).
			WithHint("Select fewer columns with run_sql.")
	}
	if err := w.start(book, sheet); err != nil {
		return err
	}
	header := make([]any, len(w.table.Fields))
	for i, field := range w.table.Fields {
		header[i] = field.Name
	}
	if err := w.writeRow(header); err != nil {
		return err
	}
	if err := w.table.Each(w.writeRow); err != nil {
		return err
	}
	return w.stream.Flush()
}

func (w *sheetWriter) tooManyRows() error {
	return fault.New(fault.Limit, "%s would have more than the %d rows of data that Excel holds.", w.file, MaxRows-1).
		WithHint("Export to .csv or .gpkg, or select fewer rows with run_sql.")
}

// start sets up a sheet that prints one A4 page wide, with a frozen header and columns that fit their values.
func (w *sheetWriter) start(book *excelize.File, sheet string) error {
	const a4, anyNumberOfPages = 9, 0
	err := errors.Join(
		book.SetSheetDimension(sheet, ""), // It would stay at A1, and some readers believe it.
		book.SetSheetProps(sheet, &excelize.SheetPropsOptions{FitToPage: new(true)}),
		book.SetPageLayout(sheet, &excelize.PageLayoutOptions{Size: new(a4), FitToHeight: new(anyNumberOfPages)}))
	if err != nil {
		return err
	}
	if w.widths, err = w.table.columnWidths(); err != nil {
		return err
	}
	if err := w.commentOnHeader(book, sheet); err != nil {
		return err
	}
	if w.stream, err = book.NewStreamWriter(sheet); err != nil {
		return err
	}
	// excelize lists the columns in the reverse of this order, and Excel wants them ascending. The time that it takes
	// grows with the cube of their number.
	const maxSizedColumns = 256
	for i, width := range slices.Backward(w.widths[:min(len(w.widths), maxSizedColumns)]) {
		if err := w.stream.SetColWidth(i+1, i+1, float64(width)); err != nil {
			return err
		}
	}
	return w.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})
}

// commentOnHeader marks the columns that must not be added up, in the language of the sheet's own names. It comes
// before the stream starts, which takes the sheet's link to its comments as it is then.
func (w *sheetWriter) commentOnHeader(book *excelize.File, sheet string) error {
	names := sheet
	for _, field := range w.table.Fields {
		names += field.Name
	}
	text := "Do not add up this column. Its values are those of whole features that were cut or repeated, " +
		"so a total would be too large."
	if strings.ContainsFunc(names, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
		text = "请勿对此列求和。要素已被切分或重复，而此列仍是原要素的整体数值，合计会偏大。"
	}
	for i, field := range w.table.Fields {
		if !field.Undivided {
			continue
		}
		cell, err := excelize.CoordinatesToCellName(i+1, 1)
		if err != nil {
			return err
		}
		comment := excelize.Comment{Cell: cell, Author: "Alidade", Text: text, Width: 280, Height: 90}
		if err := book.AddComment(sheet, comment); err != nil {
			return err
		}
	}
	return nil
}

func (w *sheetWriter) writeRow(values []any) error {
	w.row++
	if w.row > MaxRows {
		return w.tooManyRows()
	}
	w.cells = w.cells[:0]
	for column, value := range values {
		stored, style := w.convert(column, value)
		if stored == nil {
			w.cells = append(w.cells, nil)
			continue
		}
		id, err := w.styles.id(style)
		if err != nil {
			return err
		}
		w.cells = append(w.cells, excelize.Cell{StyleID: id, Value: stored})
	}
	var options excelize.RowOpts
	if w.table.Wrap {
		options.Height = float64(rowHeight(values, w.widths))
	}
	return w.stream.SetRow("A"+strconv.Itoa(w.row), w.cells, options)
}

// convert gives what a cell stores for a value, or nil for no cell.
func (w *sheetWriter) convert(column int, value any) (any, style) {
	switch v := value.(type) {
	case string:
		return w.text(column, v)
	case bool:
		return v, style{}
	case int64:
		if v <= -1e15 || v >= 1e15 {
			w.longIntegers++
			return w.text(column, strconv.FormatInt(v, 10))
		}
		return v, w.numberStyle(column, float64(v), integerStyle)
	case float64:
		return rounded(v), w.numberStyle(column, v, style{})
	case time.Duration:
		return rounded(v.Hours() / 24), timeStyle
	case time.Time:
		return w.date(column, v)
	}
	return nil, style{}
}

// rounded keeps the 15 digits that Excel does. excelize would cut the others off, and so turn 0.29999999999999993
// into 0.299999999999999.
func rounded(v float64) float64 {
	var buffer [32]byte
	short, err := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], v, 'e', typing.ExactDigits-1, 64)), 64)
	if err != nil {
		return v // The largest doubles round to infinity.
	}
	return short
}

func (w *sheetWriter) numberStyle(column int, v float64, usual style) style {
	if w.table.Format == nil {
		return usual
	}
	return w.table.Format(column, v).style()
}

func (w *sheetWriter) text(column int, text string) (any, style) {
	text, isCut := cutTo(text, maxCellChars)
	if isCut && column == 0 && w.table.StartsWithWKT {
		w.droppedGeometries++
		return nil, style{}
	}
	if isCut {
		w.cutTexts++
	}
	if strings.ContainsFunc(text, isForbiddenInXML) {
		w.controlTexts++
	}
	switch {
	case w.row == 1:
		return text, headerStyle(w.table.Fields[column].Type)
	case w.table.Wrap:
		return text, wrappedStyle
	}
	return text, textStyle
}

func isForbiddenInXML(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
}

// date gives a serial number, which counts days from 1900.
func (w *sheetWriter) date(column int, t time.Time) (any, style) {
	// Programs agree on the count of days only from March 1900 on.
	const unixEpoch, firstAgreed = 25_569, 61
	kind := w.table.Fields[column].Type
	if kind == layer.TimestampTZ {
		w.zonedTimes++
		t = zone.Wall(t)
	}
	serial := float64(t.UnixMilli())/float64(24*time.Hour.Milliseconds()) + unixEpoch
	switch {
	case serial < firstAgreed || t.UTC().Year() > 9999:
		w.datesAsText++
		return w.text(column, typing.Cell{Value: t.UTC()}.String())
	case kind == layer.Date:
		return serial, dateStyle
	}
	return rounded(serial), timestampStyle
}

func (w *sheetWriter) losses() (notes note.List) {
	report := func(count int, noun, format string) {
		if count > 0 {
			notes.Add(note.Lossy, format, w.file, note.Count(count, noun))
		}
	}
	report(w.cutTexts, "text", "%s cuts %s to the 32,767 characters that a cell holds. CSV keeps them whole.")
	report(w.controlTexts, "text", "%s has � for the control characters in %s. CSV keeps them.")
	report(w.droppedGeometries, "geometry",
		"%s has empty cells for %s longer than the 32,767 characters that a cell holds. CSV and GeoPackage keep them.")
	report(w.longIntegers, "integer", "%s holds %s as text, because Excel keeps only 15 digits of a number.")
	report(w.zonedTimes, "time", "%s gives %s without the offset from UTC, because Excel stores no time zone.")
	report(w.datesAsText, "date", "%s holds %s as text, because Excel's calendar runs from 1900 to 9999.")
	return notes
}
