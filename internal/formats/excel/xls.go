package excel

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/richardlehane/mscfb"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"

	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/base/fault"
)

// The BIFF8 records that describe a workbook.
const (
	biffBegin      = 0x0809
	biffEnd        = 0x000a
	biffContinue   = 0x003c
	biffPassword   = 0x002f
	biffDateMode   = 0x0022
	biffSheet      = 0x0085
	biffFormat     = 0x041e
	biffCellFormat = 0x00e0
	biffStrings    = 0x00fc
	biffCodePage   = 0x0042

	// The versions of Excel 5 and 95, and of Excel 97 to 2003.
	biff5, biff8 = 0x0500, 0x0600
)

const saveAsXLSXHint = "Open it in a spreadsheet program and save it as .xlsx or CSV, without a password."

// xlsFile is a workbook of Excel 5 to 2003: a stream of BIFF records ([MS-XLS]) inside a compound file.
type xlsFile struct {
	stream []byte
	// codePage is set for BIFF5, whose text is not Unicode.
	codePage encoding.Encoding
	shared   []string
	// customFormats are keyed by id, and formatIDs holds the id of each cell style.
	customFormats map[int]CellFormat
	formatIDs     []int
	// last is the sheet that was read last, since a table is read in several passes.
	last *xlsSheet
}

func openXLS(name string, file io.ReaderAt, size int64) (*Workbook, error) {
	signature := make([]byte, 4)
	if _, err := file.ReadAt(signature, 0); err != nil || string(signature) != "\xD0\xCF\x11\xE0" {
		return nil, fault.New(fault.Unreadable,
			"%s is not an Excel 95 to 2003 workbook; it may be HTML, text or .xlsx under that name.", name).
			WithHint(saveAsXLSXHint)
	}
	book := &Workbook{Name: name}
	stream, err := workbookStream(file, size)
	if err == nil {
		err = book.readBIFF(stream)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, fault.New(fault.Unreadable, "%s is encrypted, or older than Excel 5.", name).
			WithHint(saveAsXLSXHint)
	}
	if err != nil {
		return nil, readError(name, err)
	}
	return book, nil
}

func workbookStream(file io.ReaderAt, size int64) ([]byte, error) {
	document, err := mscfb.New(file)
	if err != nil {
		return nil, err
	}
	// A file that was saved for both Excel 97 and 95 has both.
	for _, name := range []string{"Workbook", "Book"} {
		for _, entry := range document.File {
			if !strings.EqualFold(entry.Name, name) || len(entry.Path) > 0 {
				continue
			}
			if entry.Size < 0 || entry.Size > size {
				return nil, io.ErrUnexpectedEOF
			}
			stream := make([]byte, entry.Size)
			_, err := io.ReadFull(entry, stream)
			return stream, err
		}
	}
	return nil, errors.ErrUnsupported
}

func (w *Workbook) readBIFF(stream []byte) error {
	file := &xlsFile{stream: stream, customFormats: map[int]CellFormat{}}
	w.format = file
	if err := file.eachRecord(0, func(id int, r *biffRecord) error { return file.readGlobal(w, id, r) }); err != nil {
		return err
	}
	if len(w.Sheets) == 0 {
		return errNoSheet
	}
	// Excel adds empty sheets to every new workbook.
	for i := len(w.Sheets) - 1; i >= 0 && len(w.Sheets) > 1; i-- {
		if file.isEmpty(w.Sheets[i]) {
			w.Sheets = slices.Delete(w.Sheets, i, i+1)
		}
	}
	return nil
}

// readGlobal reads one of the records that come before the first sheet.
func (x *xlsFile) readGlobal(book *Workbook, id int, r *biffRecord) error {
	switch id {
	case biffBegin:
		if version := r.number(2); version == biff5 {
			x.codePage = charmap.Windows1252
		} else if version != biff8 {
			return errors.ErrUnsupported
		}
	case biffCodePage:
		return x.setCodePage(r.number(2))
	case biffPassword:
		return errors.ErrUnsupported
	case biffDateMode:
		book.Date1904 = r.number(2) == 1
	case biffSheet:
		sheet := Sheet{offset: r.number(4)}
		sheet.Hidden = r.number(1)&3 != 0
		isWorksheet := r.number(1) == 0
		sheet.Name = x.text(r, r.number(1))
		if isWorksheet {
			book.Sheets = append(book.Sheets, sheet)
		}
	case biffFormat:
		formatID, lengthBytes := r.number(2), 2
		if x.codePage != nil {
			lengthBytes = 1
		}
		x.customFormats[formatID] = ParseFormat(x.text(r, r.number(lengthBytes)))
	case biffCellFormat:
		r.number(2) // the font
		x.formatIDs = append(x.formatIDs, r.number(2))
	case biffStrings:
		r.number(4) // how often they are used
		for count := r.number(4); count > 0 && !r.isEmpty(); count-- {
			x.shared = append(x.shared, r.text(r.number(2)))
		}
	}
	return nil
}

func (x *xlsFile) setCodePage(number int) (err error) {
	const ascii, macRoman, oldMacRoman, oldWindows = 367, 10000, 32768, 32769
	switch {
	case x.codePage == nil, number == ascii, number == oldWindows:
	case number == macRoman, number == oldMacRoman:
		x.codePage = charmap.Macintosh
	default:
		x.codePage, err = charset.Lookup(fmt.Sprint("cp", number))
	}
	return err
}

// text reads a string after its length, which in BIFF5 counts bytes.
func (x *xlsFile) text(r *biffRecord, length int) string {
	if x.codePage == nil {
		return r.text(length)
	}
	raw := make([]byte, length)
	for i := range raw {
		raw[i] = r.byte()
	}
	// A decoder replaces what it cannot read, and does not fail.
	text, _ := x.codePage.NewDecoder().Bytes(raw)
	return string(text)
}

func (x *xlsFile) formatOf(style int) CellFormat {
	if style >= len(x.formatIDs) {
		return CellFormat{}
	}
	if format, ok := x.customFormats[x.formatIDs[style]]; ok {
		return format
	}
	return builtinFormat(x.formatIDs[style])
}
