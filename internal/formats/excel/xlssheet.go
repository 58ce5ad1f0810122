package excel

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
)

// The BIFF8 records that hold cells.
const (
	biffFormula       = 0x0006
	biffPackedNumbers = 0x00bd
	biffRichLabel     = 0x00d6
	biffMergeCells    = 0x00e5
	biffSharedLabel   = 0x00fd
	biffNumber        = 0x0203
	biffLabel         = 0x0204
	biffBoolOrError   = 0x0205
	biffFormulaText   = 0x0207
	biffPackedNumber  = 0x027e

	xlsColumns = 256
)

var errHasCells = errors.New("the sheet has cells")

var cellErrors = map[int]string{
	0:  "#NULL!",
	7:  "#DIV/0!",
	15: "#VALUE!",
	23: "#REF!",
	29: "#NAME?",
	36: "#NUM!",
	42: "#N/A",
}

func isCellRecord(id int) bool {
	switch id {
	case biffFormula, biffPackedNumbers, biffRichLabel, biffSharedLabel, biffNumber, biffLabel, biffBoolOrError,
		biffPackedNumber:
		return true
	}
	return false
}

func (x *xlsFile) isEmpty(sheet Sheet) bool {
	return x.eachRecord(sheet.offset, func(id int, _ *biffRecord) error {
		if isCellRecord(id) {
			return errHasCells
		}
		return nil
	}) == nil
}

// xlsSheet is the cells of one sheet. They are held as a list, so that memory follows the size of the file.
type xlsSheet struct {
	file   *xlsFile
	offset int
	// cells are sorted by row once the sheet has been read.
	cells  []placedCell
	merges []Range
	// row and column count from 0. They are those of the last cell, which a formula's text follows.
	row, column int
}

type placedCell struct {
	Cell
	row, column uint16
}

func (x *xlsFile) readSheet(offset int) (*xlsSheet, error) {
	if x.last != nil && x.last.offset == offset {
		return x.last, nil
	}
	sheet := &xlsSheet{file: x, offset: offset}
	if err := x.eachRecord(offset, sheet.readRecord); err != nil {
		return nil, err
	}
	slices.SortStableFunc(sheet.cells, func(a, b placedCell) int { return cmp.Compare(a.row, b.row) })
	x.last = sheet
	return sheet, nil
}

func (s *xlsSheet) readMerges(r *biffRecord) {
	for count := r.number(2); count > 0 && !r.short; count-- {
		var merge Range
		merge.Top = r.number(2) + 1
		merge.Bottom = r.number(2) + 1
		merge.Left = r.number(2)
		merge.Right = r.number(2)
		if merge.Top <= merge.Bottom && merge.Left <= merge.Right && merge.Left < xlsColumns {
			s.merges = append(s.merges, merge)
		}
	}
}

func (s *xlsSheet) readRecord(id int, r *biffRecord) error {
	switch {
	case id == biffFormulaText:
		s.add(textCell(s.file.text(r, r.number(2))))
	case id == biffMergeCells:
		s.readMerges(r)
	case isCellRecord(id):
		return s.readCell(id, r)
	}
	return nil
}

func (s *xlsSheet) readCell(id int, r *biffRecord) error {
	s.row = r.number(2)
	s.column = r.number(2)
	if s.column >= xlsColumns {
		return errors.New("it has a cell past the last column")
	}
	if id == biffPackedNumbers {
		for ; len(r.data) >= 6; s.column++ {
			style := r.number(2)
			s.addNumber(unpackNumber(uint32(r.bits(4))), style)
		}
		return nil
	}
	style := r.number(2)
	switch id {
	case biffNumber:
		s.addNumber(math.Float64frombits(r.bits(8)), style)
	case biffPackedNumber:
		s.addNumber(unpackNumber(uint32(r.bits(4))), style)
	case biffLabel, biffRichLabel:
		s.add(textCell(s.file.text(r, r.number(2))))
	case biffSharedLabel:
		index := r.number(4)
		if index >= len(s.file.shared) {
			return errMissingText
		}
		s.add(textCell(s.file.shared[index]))
	case biffBoolOrError:
		value := r.number(1)
		s.addBoolOrError(value, r.number(1) != 0)
	case biffFormula:
		// A result that is no number ends in FFFF. Its first byte is 1 for a Boolean and 2 for an error.
		switch result := r.bits(8); {
		case result>>48 != 0xffff:
			s.addNumber(math.Float64frombits(result), style)
		case result&0xff == 1, result&0xff == 2:
			s.addBoolOrError(int(result>>16&0xff), result&0xff == 2)
		}
	}
	return nil
}

// unpackNumber reads an RK value: two flags, and 30 bits of an integer or of the start of a double.
func unpackNumber(packed uint32) float64 {
	const hundredths, whole = 1, 2
	number := math.Float64frombits(uint64(packed&^3) << 32)
	if packed&whole != 0 {
		number = float64(int32(packed) >> 2)
	}
	if packed&hundredths != 0 {
		number /= 100
	}
	return number
}

func (s *xlsSheet) addBoolOrError(value int, isError bool) {
	if isError {
		s.add(textCell(cellErrors[value]))
	} else {
		s.add(Cell{Kind: Bool, Bool: value != 0})
	}
}

func (s *xlsSheet) addNumber(value float64, style int) {
	s.add(Cell{Kind: Number, Number: value, Format: s.file.formatOf(style)})
}

func (s *xlsSheet) add(cell Cell) {
	if cell.Kind != Empty && s.column < xlsColumns {
		s.cells = append(s.cells, placedCell{Cell: cell, row: uint16(s.row), column: uint16(s.column)})
	}
}

func (x *xlsFile) merges(sheet Sheet) ([]Range, error) {
	read, err := x.readSheet(sheet.offset)
	if err != nil {
		return nil, err
	}
	return read.merges, nil
}

func (x *xlsFile) rows(sheet Sheet) (rowSource, error) {
	read, err := x.readSheet(sheet.offset)
	if err != nil {
		return nil, err
	}
	return &xlsRows{cells: read.cells}, nil
}

// xlsRows gathers a sheet's cells into rows.
type xlsRows struct {
	cells []placedCell
	at    int
	row   Row
}

func (r *xlsRows) next() (Row, error) {
	if r.at == len(r.cells) {
		return Row{}, io.EOF
	}
	index := r.cells[r.at].row
	r.row = Row{Number: int(index) + 1, Cells: r.row.Cells[:0]}
	for ; r.at < len(r.cells) && r.cells[r.at].row == index; r.at++ {
		r.row.Cells = place(r.row.Cells, int(r.cells[r.at].column), r.cells[r.at].Cell)
	}
	return r.row, nil
}

func (r *xlsRows) progress() float64 { return float64(r.at) / float64(max(len(r.cells), 1)) }
func (r *xlsRows) close() error      { return nil }
