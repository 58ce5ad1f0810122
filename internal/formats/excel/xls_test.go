package excel

import (
	"bytes"
	"errors"
	"io"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

const sampleXLS = "testdata/cells.xls"

func contentOf(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// storedValues gives the rows of a sheet by their numbers.
func storedValues(book *Workbook, sheet Sheet) (map[int][]any, error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	values := map[int][]any{}
	for {
		row, err := rows.Next()
		if errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, err
		}
		for _, cell := range row.Cells {
			value := map[Kind]any{Text: cell.Text, Number: cell.Number, Bool: cell.Bool}[cell.Kind]
			values[row.Number] = append(values[row.Number], value)
		}
	}
}

func readSheets(book *Workbook) (map[string]map[int][]any, error) {
	sheets := map[string]map[int][]any{}
	for _, sheet := range book.Sheets {
		_, err := book.Merges(sheet)
		if err == nil {
			sheets[sheet.Name], err = storedValues(book, sheet)
		}
		if err != nil {
			return nil, err
		}
	}
	return sheets, nil
}

func readXLS(content []byte) (map[string]map[int][]any, error) {
	book, err := openXLS("a.xls", bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, err
	}
	return readSheets(book)
}

func TestXLS(t *testing.T) {
	want := map[string]map[int][]any{
		"地块": {
			1: {"Title"},
			3: {"007", 12.0, 1.234, true, "白云村", -3.5, 1e10},
			4: {45323.0, 45323 + 37815.0/86400, 42.0, 2.5, "#N/A"},
		},
		// These texts run over several records.
		"Long": {1: {strings.Repeat("é", 3000), strings.Repeat("地", 3000), "end"}},
	}
	if got, err := readXLS(contentOf(t, sampleXLS)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %.40v, %v", got, err)
	}
}

func TestCutXLS(t *testing.T) {
	content := contentOf(t, sampleXLS)
	for i := range 23 {
		size := len(content) * i / 23
		if _, err := readXLS(content[:size]); !fault.Is(err, fault.Unreadable) {
			t.Errorf("cut to %d bytes: got %v, want an unreadable file", size, err)
		}
	}
}

func record(id int, data string) string {
	return string([]byte{byte(id), byte(id >> 8), byte(len(data)), 0}) + data
}

var formulaResults = record(biffBegin, "") +
	record(biffFormula, "\x00\x00\x00\x00\x00\x00"+"\x00\x00\x00\x00\x00\x00\x04\x40") +
	record(biffFormula, "\x00\x00\x01\x00\x00\x00"+"\x00\x00\x00\x00\x00\x00\xff\xff") +
	record(biffFormulaText, "\x02\x00\x00ok") +
	record(biffFormula, "\x00\x00\x02\x00\x00\x00"+"\x02\x00\x07\x00\x00\x00\xff\xff") +
	record(biffEnd, "")

func TestXLSFormulaResults(t *testing.T) {
	got, err := storedValues(&Workbook{format: &xlsFile{stream: []byte(formulaResults)}}, Sheet{})
	if want := []any{2.5, "ok", "#DIV/0!"}; err != nil || !reflect.DeepEqual(got[1], want) {
		t.Errorf("got %v, %v", got, err)
	}
}

// smallStream is a workbook of one sheet, short enough for a fuzzer to reach each of its records.
func smallStream() []byte {
	globals := func(offset byte) string {
		return record(biffBegin, "\x00\x06") +
			record(biffFormat, "\xa4\x00\x02\x00\x00yy") +
			record(biffCellFormat, "\x00\x00\xa4\x00") +
			record(biffStrings, "\x01\x00\x00\x00\x01\x00\x00\x00\x02\x00\x00a") + record(biffContinue, "\x00b") +
			record(biffSheet, string([]byte{offset})+"\x00\x00\x00\x00\x00\x01\x00S") +
			record(biffEnd, "")
	}
	return []byte(globals(byte(len(globals(0)))) + strings.TrimSuffix(formulaResults, record(biffEnd, "")) +
		record(biffSharedLabel, "\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00") +
		record(biffPackedNumbers, "\x02\x00\x00\x00"+"\x00\x00\x06\x00\x00\x00"+"\x00\x00") +
		record(biffMergeCells, "\x01\x00\x00\x00\x01\x00\x00\x00\x00\x00") +
		record(biffEnd, ""))
}

// FuzzBIFF reaches the records directly, which few changes to a whole file would leave readable.
func FuzzBIFF(f *testing.F) {
	f.Add(smallStream())
	f.Fuzz(func(t *testing.T, stream []byte) {
		book := &Workbook{}
		if book.readBIFF(stream) != nil {
			return
		}
		if _, err := readSheets(book); err != nil && !fault.Is(err, fault.Unreadable) {
			t.Errorf("unclear error: %v", err)
		}
	})
}

// FuzzXLS overwrites two places in a real file, and so reaches the compound file around the records.
func FuzzXLS(f *testing.F) {
	original := contentOf(f, sampleXLS)
	// The header's counts of directory, mini FAT and DIFAT sectors, and the directory at the end of the file.
	for _, at := range []int{40, 64, 72, len(original) - 512 + 76, len(original) - 384 + 120} {
		f.Add(uint16(at), []byte{0xff, 0xff, 0xff, 0x7f}, uint16(at-4), []byte{0, 0, 0, 0})
	}
	f.Fuzz(func(t *testing.T, at uint16, patch []byte, secondAt uint16, secondPatch []byte) {
		content := slices.Clone(original)
		copy(content[int(at)%len(content):], patch)
		copy(content[int(secondAt)%len(content):], secondPatch)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if _, err := readXLS(content); err != nil && !fault.Is(err, fault.Unreadable) {
			t.Errorf("unclear error: %v", err)
		}
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 64<<20 {
			t.Errorf("a file of %d bytes took %d MB", len(content), allocated>>20)
		}
	})
}

func TestExcel95HasTextInItsCodePage(t *testing.T) {
	globals := func(sheetAt int) string {
		return record(biffBegin, "\x00\x05\x05\x00") + record(biffCodePage, "\xa8\x03") +
			record(biffSheet, string([]byte{byte(sheetAt), 0, 0, 0, 0, 0, 4})+"\xb5\xd8\xbf\xe9") + record(biffEnd, "")
	}
	stream := globals(len(globals(0))) + record(biffBegin, "\x00\x05\x10\x00") +
		record(biffLabel, "\x00\x00\x00\x00\x00\x00\x04\x00\xb9\xe6\xbb\xae") + record(biffEnd, "")
	book := &Workbook{}
	if err := book.readBIFF([]byte(stream)); err != nil {
		t.Fatal(err)
	}
	got, err := readSheets(book)
	if want := map[string]map[int][]any{"地块": {1: {"规划"}}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v (%v), want %v", got, err, want)
	}
}
