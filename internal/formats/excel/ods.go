package excel

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/formats/opc"
)

// An OpenDocument spreadsheet has all its sheets in one part, and writes equal neighbours once, with a count.
const odsContent = "content.xml"

// maxODSCells bounds the filled cells that those counts may stand for.
const maxODSCells = 200_000_000

type odsFormat struct {
	parts *opc.Package
	// merged has each sheet's ranges, by its name.
	merged map[string][]Range
}

// openODS goes through the whole file, since only that finds the sheets.
func openODS(name string, parts *opc.Package) (*Workbook, error) {
	f := &odsFormat{parts: parts, merged: map[string][]Range{}}
	book := &Workbook{Name: name, format: f}
	pass, err := f.start()
	if err != nil {
		return nil, readError(name, err)
	}
	defer func() { _ = pass.close() }()
	for {
		sheet, err := pass.nextSheet()
		if errors.Is(err, io.EOF) {
			return book, nil
		}
		for err == nil {
			_, err = pass.next()
		}
		if !errors.Is(err, io.EOF) {
			return nil, readError(name, err)
		}
		book.Sheets, f.merged[sheet] = append(book.Sheets, Sheet{Name: sheet}), pass.merged
	}
}

func (f *odsFormat) start() (*odsRows, error) {
	content, size, err := f.parts.Stream(odsContent, maxSheetBytes)
	if err != nil {
		return nil, err
	}
	return &odsRows{content: content, size: size, tokens: xml.NewDecoder(content)}, nil
}

func (f *odsFormat) merges(sheet Sheet) ([]Range, error) { return f.merged[sheet.Name], nil }

func (f *odsFormat) rows(sheet Sheet) (rowSource, error) {
	pass, err := f.start()
	if err != nil {
		return nil, err
	}
	for {
		name, err := pass.nextSheet()
		if err != nil {
			return nil, errors.Join(err, pass.close())
		}
		if name == sheet.Name {
			return pass, nil
		}
	}
}

// odsRows is one pass over the sheets.
type odsRows struct {
	content io.ReadCloser
	size    int64
	tokens  *xml.Decoder
	row     Row
	// repeats is how often the row is still to come, and given counts the cells so far.
	repeats, given int
	merged         []Range
}

func (r *odsRows) progress() float64 {
	return float64(r.tokens.InputOffset()) / float64(max(1, r.size))
}
func (r *odsRows) close() error { return r.content.Close() }

func attributeOf(element xml.StartElement, name string) string {
	for _, attribute := range element.Attr {
		// LibreOffice's extension has a value-type of its own.
		if attribute.Name.Local == name && strings.HasPrefix(attribute.Name.Space, "urn:oasis:") {
			return attribute.Value
		}
	}
	return ""
}

func countOf(element xml.StartElement, name string) int {
	count, _ := strconv.ParseInt(attributeOf(element, name), 10, 32)
	return max(1, int(count))
}

// nextSheet moves to the start of a sheet, and gives its name.
func (r *odsRows) nextSheet() (string, error) {
	for {
		token, err := r.tokens.Token()
		if err != nil {
			return "", err
		}
		if element, ok := token.(xml.StartElement); ok && element.Name.Local == "table" {
			r.row.Number, r.merged = 0, nil
			return attributeOf(element, "name"), nil
		}
	}
}

func (r *odsRows) next() (Row, error) {
	for r.repeats == 0 {
		token, err := r.tokens.Token()
		if err != nil {
			return Row{}, err
		}
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "table" {
			return Row{}, io.EOF
		}
		element, ok := token.(xml.StartElement)
		if !ok || element.Name.Local != "table-row" {
			continue
		}
		if err := r.readCells(); err != nil {
			return Row{}, err
		}
		count := countOf(element, "number-rows-repeated")
		if len(r.row.Cells) == 0 {
			r.row.Number += count
		} else {
			r.repeats, r.given = count, r.given+count*len(r.row.Cells)
		}
		if r.given > maxODSCells {
			return Row{}, errTooManyCells
		}
	}
	r.repeats--
	r.row.Number++
	return r.row, nil
}

var errTooManyCells = overLimit("it has more than %d cells", maxODSCells)

func (r *odsRows) readCells() error {
	r.row.Cells = r.row.Cells[:0]
	for column := 0; ; {
		token, err := r.tokens.Token()
		if _, isEnd := token.(xml.EndElement); isEnd || err != nil {
			return err
		}
		element, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		shown, err := r.readText()
		if err != nil {
			return err
		}
		if rows := countOf(element, "number-rows-spanned"); rows > 1 && column < MaxColumns {
			top, right := r.row.Number+1, column+countOf(element, "number-columns-spanned")-1
			r.merged = append(r.merged, Range{Left: column, Right: right, Top: top, Bottom: top + rows - 1})
		}
		count := countOf(element, "number-columns-repeated")
		// A cell that a merged one covers may keep a value that nobody sees.
		if cell := odsCell(element, shown); cell.Kind != Empty && element.Name.Local == "table-cell" {
			if column+count > MaxColumns {
				return overLimit("a row has more than %d columns", MaxColumns)
			}
			for i := range count {
				r.row.Cells = place(r.row.Cells, column+i, cell)
			}
		}
		column += count
	}
}

// readText reads to the end of a cell, and gives its paragraphs without any comment or drawing.
func (r *odsRows) readText() (string, error) {
	var text strings.Builder
	for depth, paragraphs := 0, 0; depth >= 0; {
		token, err := r.tokens.Token()
		if err != nil {
			return "", err
		}
		switch token := token.(type) {
		case xml.CharData:
			if depth > 0 {
				text.Write(token)
			}
		case xml.EndElement:
			depth--
		case xml.StartElement:
			if depth == 0 && token.Name.Local != "p" {
				if err := r.tokens.Skip(); err != nil {
					return "", err
				}
				continue
			}
			depth++
			switch token.Name.Local {
			case "p":
				paragraphs++
				if paragraphs > 1 {
					text.WriteByte('\n')
				}
			case "line-break":
				text.WriteByte('\n')
			case "tab":
				text.WriteByte('\t')
			case "s":
				const mostSpaces = 100
				text.WriteString(strings.Repeat(" ", min(countOf(token, "c"), mostSpaces)))
			}
		}
	}
	return text.String(), nil
}

var (
	odsDuration = regexp.MustCompile(`^PT(\d+)H(\d+)M([\d.]+)S$`)
	paddedCode  = regexp.MustCompile(`^0\d{1,14}$`)
)

func odsCell(element xml.StartElement, shown string) Cell {
	switch attributeOf(element, "value-type") {
	case "float", "percentage", "currency":
		if number, err := strconv.ParseFloat(
			attributeOf(element, "value"),
			64,
		); err == nil &&
			!strings.HasPrefix(shown, "#") {
			cell := Cell{Kind: Number, Number: number}
			if paddedCode.MatchString(shown) {
				cell.Format.Digits = uint8(len(shown))
			}
			return cell
		}
	case "boolean":
		return Cell{Kind: Bool, Bool: attributeOf(element, "boolean-value") == "true"}
	case "date":
		return textCell(attributeOf(element, "date-value"))
	case "time":
		if parts := odsDuration.FindStringSubmatch(attributeOf(element, "time-value")); parts != nil {
			var days float64
			for i, perDay := range []float64{24, 24 * 60, 24 * 60 * 60} {
				count, _ := strconv.ParseFloat(parts[i+1], 64)
				days += count / perDay
			}
			return Cell{Kind: Number, Number: days, Format: CellFormat{Time: true, Elapsed: days >= 1}}
		}
	case "":
		if shown == "" && attributeOf(element, "formula") != "" {
			return Cell{Kind: Uncomputed}
		}
	}
	return textCell(shown)
}
