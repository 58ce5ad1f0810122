package gis

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"
	"unicode/utf16"
)

// The BIFF8 records that hold cells.
const (
	biffFormula       = 0x0006
	biffPackedNumbers = 0x00bd
	biffRichLabel     = 0x00d6
	biffSharedLabel   = 0x00fd
	biffNumber        = 0x0203
	biffLabel         = 0x0204
	biffBoolOrError   = 0x0205
	biffFormulaText   = 0x0207
	biffPackedNumber  = 0x027e

	xlsColumns = 256
)

var cellErrors = map[int]string{0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}

// biffRecord reads a record and its continuations.
type biffRecord struct {
	data  []byte
	more  [][]byte
	short bool
}

func (r *biffRecord) isEmpty() bool { return len(r.data) == 0 && len(r.more) == 0 }

func (r *biffRecord) byte() byte {
	for len(r.data) == 0 {
		if r.short = len(r.more) == 0; r.short {
			return 0
		}
		r.data, r.more = r.more[0], r.more[1:]
	}
	b := r.data[0]
	r.data = r.data[1:]
	return b
}

func (r *biffRecord) bits(size int) uint64 {
	var raw [8]byte
	for i := range size {
		raw[i] = r.byte()
	}
	return binary.LittleEndian.Uint64(raw[:])
}

func (r *biffRecord) number(size int) int { return int(r.bits(size)) }

// text reads a string after its length. Where it runs into a continuation, it says anew how wide its characters are.
func (r *biffRecord) text(length int) string {
	const wide, phonetic, rich = 1, 4, 8
	flags, trailer := r.number(1), 0
	if flags&rich != 0 {
		trailer += 4 * r.number(2)
	}
	if flags&phonetic != 0 {
		trailer += r.number(4)
	}
	units := make([]uint16, 0, length)
	for len(units) < length && !r.short {
		if len(r.data) == 0 {
			flags = r.number(1)
		}
		units = append(units, uint16(r.number(1+flags&wide)))
	}
	for ; trailer > 0 && !r.short; trailer-- {
		r.byte()
	}
	return string(utf16.Decode(units))
}

func isCellRecord(id int) bool {
	switch id {
	case biffFormula, biffPackedNumbers, biffRichLabel, biffSharedLabel, biffNumber, biffLabel, biffBoolOrError, biffPackedNumber:
		return true
	}
	return false
}

func (b *workbook) isEmptySheet(offset int) bool {
	return b.eachRecord(offset, func(id int, _ *biffRecord) error {
		if isCellRecord(id) {
			return errStopped
		}
		return nil
	}) == nil
}

// sheetReader gathers the cells of one sheet.
type sheetReader struct {
	*workbook
	rows  [][]any
	width int
	// row and column are those of the last cell, which a formula's text follows.
	row, column int
	looks       map[int]cellLook
}

type cellLook struct {
	isDate bool
	digits int
}

func (b *workbook) readSheet(offset int) ([][]any, error) {
	s := &sheetReader{workbook: b, looks: map[int]cellLook{}}
	if err := b.eachRecord(offset, s.readRecord); err != nil {
		return nil, err
	}
	for i, row := range s.rows {
		s.rows[i] = append(row, make([]any, s.width-len(row))...)
	}
	return s.rows, nil
}

func (s *sheetReader) readRecord(id int, r *biffRecord) error {
	if id == biffFormulaText {
		s.set(r.text(r.number(2)))
	}
	if !isCellRecord(id) {
		return nil
	}
	if s.row, s.column = r.number(2), r.number(2); s.column >= xlsColumns {
		return errors.New("it has a cell past the last column")
	}
	if id == biffPackedNumbers {
		for ; len(r.data) >= 6; s.column++ {
			format := r.number(2)
			s.setNumber(unpackNumber(uint32(r.bits(4))), format)
		}
		return nil
	}
	switch format := r.number(2); id {
	case biffNumber:
		s.setNumber(math.Float64frombits(r.bits(8)), format)
	case biffPackedNumber:
		s.setNumber(unpackNumber(uint32(r.bits(4))), format)
	case biffLabel, biffRichLabel:
		s.set(r.text(r.number(2)))
	case biffSharedLabel:
		index := r.number(4)
		if index >= len(s.strings) {
			return errors.New("a cell refers to text that is missing")
		}
		s.set(s.strings[index])
	case biffBoolOrError:
		s.setBoolOrError(r.number(1), r.number(1) != 0)
	case biffFormula:
		switch result := r.bits(8); {
		case result>>48 != 0xffff:
			s.setNumber(math.Float64frombits(result), format)
		case result&0xff == 1, result&0xff == 2:
			s.setBoolOrError(int(result>>16&0xff), result&0xff == 2)
		}
	}
	return nil
}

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

func (s *sheetReader) setBoolOrError(value int, isError bool) {
	if isError {
		s.set(cellErrors[value])
	} else {
		s.set(value != 0)
	}
}

func (s *sheetReader) setNumber(number float64, format int) {
	look, known := s.looks[format]
	if !known {
		look.isDate, look.digits = s.formatOf(format)
		s.looks[format] = look
	}
	const lastDay = 2958466
	isWhole := number == math.Trunc(number) && math.Abs(number) <= maxExactInt
	switch {
	case look.isDate && number >= 0 && number < lastDay:
		s.set(s.dateOf(number))
	case isWhole && look.digits > 0 && number >= 0:
		s.set(fmt.Sprintf("%0*d", look.digits, int64(number)))
	case isWhole:
		s.set(int64(number))
	default:
		s.set(number)
	}
}

// dateOf allows for Excel's 29 February 1900. A time of day alone falls on 30 December 1899.
func (s *sheetReader) dateOf(serial float64) time.Time {
	days, fraction := math.Modf(serial)
	switch {
	case s.from1904 && days >= 1:
		days += 1462
	case days >= 1 && days < 61:
		days++
	}
	return time.Date(1899, 12, 30+int(days), 0, 0, 0, 0, time.UTC).Add(time.Duration(math.Round(fraction*86400e3)) * time.Millisecond)
}

func (s *sheetReader) set(value any) {
	if value == "" || s.column >= xlsColumns {
		return
	}
	for len(s.rows) <= s.row {
		s.rows = append(s.rows, nil)
	}
	for len(s.rows[s.row]) <= s.column {
		s.rows[s.row] = append(s.rows[s.row], nil)
	}
	s.rows[s.row][s.column], s.width = value, max(s.width, s.column+1)
}
