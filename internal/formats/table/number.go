package table

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// exactDigits is how many digits a float64, and Excel, keep. A longer integer is an identifier.
const exactDigits = 15

// A reading is a text's value under one choice of decimal mark.
type reading struct {
	value     float64
	ok, whole bool
}

// A number is a text that reads as a number with a decimal point, a decimal comma, or either.
type number struct {
	point, comma reading
	// code marks what would lose something as a number: 01001, an 18-digit identifier, +4930123456.
	code bool
	// accounting marks a negative written as (12) or 12-.
	accounting bool
	// unit is a percent or currency sign, or 0.
	unit rune
}

func (n number) ok() bool { return n.point.ok || n.comma.ok }

// ambiguous holds for 1.234 and 1,234.
func (n number) ambiguous() bool { return n.point.ok && n.comma.ok && n.point.value != n.comma.value }

// with reads the number with the decimal mark given, or with the other if only that makes sense.
func (n number) with(mark byte) reading {
	if mark == ',' && n.comma.ok || !n.point.ok {
		return n.comma
	}
	return n.point
}

// asDecimal takes the one mark in 11.575 or 11,575 for a decimal mark.
func (n number) asDecimal() reading {
	if n.point.whole && n.ambiguous() {
		return n.comma
	}
	return n.with('.')
}

func (c cell) number() number {
	if c.value == nil {
		return parseNumber(c.text)
	}
	v, ok := c.value.(float64)
	both := reading{value: v, ok: ok, whole: v == math.Trunc(v) && math.Abs(v) < 1e15}
	return number{point: both, comma: both}
}

func parseNumber(text string) number {
	if n, ok := parsePlain(text); ok {
		return n
	}
	const longest = 400
	if startsWithISODate(text) {
		return number{}
	}
	if first, _ := utf8.DecodeRuneInString(text); len(text) > longest || !strings.ContainsRune("0123456789+-.,($€£¥￥−–－＋０１２３４５６７８９", first) {
		return number{}
	}
	return parseDressed(plainForm(text))
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// parsePlain is the fast path for what programs write: -12 and 3.25.
func parsePlain(text string) (number, bool) {
	digits := strings.TrimPrefix(text, "-")
	var mantissa uint64
	point := -1
	for i := range len(digits) {
		if b := digits[i]; isDigit(b) {
			mantissa = mantissa*10 + uint64(b-'0')
		} else if b != '.' || point >= 0 {
			return number{}, false
		} else {
			point = i
		}
	}
	before, after := len(digits), 0
	if point >= 0 {
		before, after = point, len(digits)-point-1
	}
	if before == 0 || before > exactDigits || before > 1 && digits[0] == '0' || point >= 0 && after == 0 {
		return number{}, false
	}
	sign := 1.0
	if len(digits) < len(text) {
		sign = -1
	}
	var n number
	if before+after <= exactDigits {
		n.point = reading{value: sign * float64(mantissa) / powersOfTen[after], ok: true, whole: point < 0}
	} else {
		value, err := strconv.ParseFloat(text, 64)
		n.point = reading{value: value, ok: err == nil}
	}
	if point < 0 || after == 3 && before <= 3 && digits[0] != '0' {
		n.comma = reading{value: sign * float64(mantissa), ok: true, whole: true}
	}
	return n, true
}

var typography = strings.NewReplacer("−", "-", "–", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")

// plainForm turns full-width and typographic characters into ASCII.
func plainForm(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return typography.Replace(width.Fold.String(text))
		}
	}
	return text
}

func parseDressed(text string) (n number) {
	if inner, ok := strings.CutPrefix(text, "("); ok && strings.HasSuffix(inner, ")") {
		text, n.accounting = inner[:len(inner)-1], true
	} else if len(text) > 1 {
		text, n.accounting = strings.CutSuffix(text, "-")
	}
	text, sign := cutSign(text)
	if text, n.unit = cutUnit(text); sign == 0 {
		text, sign = cutSign(text)
	}
	if n.accounting && sign != 0 {
		return number{}
	}
	n.point, n.comma = readDigits(text, '.', ','), readDigits(text, ',', '.')
	if sign == '-' || n.accounting {
		n.point.value, n.comma.value = -n.point.value, -n.comma.value
	}
	n.code = n.ok() && isCode(text, sign)
	return n
}

func cutSign(text string) (string, byte) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0]
	}
	return text, 0
}

func cutUnit(text string) (rest string, unit rune) {
	const units = "%$€£¥"
	if last, size := utf8.DecodeLastRuneInString(text); strings.ContainsRune(units, last) {
		return strings.TrimSpace(text[:len(text)-size]), last
	}
	if first, size := utf8.DecodeRuneInString(text); strings.ContainsRune(units, first) {
		return strings.TrimSpace(text[size:]), first
	}
	return text, 0
}

func isCode(text string, sign byte) bool {
	const shortestPhone = 8
	if len(text) > 1 && text[0] == '0' && isDigit(text[1]) {
		return true
	}
	if allDigits(text) {
		return len(text) > exactDigits || sign == '+' && len(text) >= shortestPhone
	}
	if mantissa, exponent, ok := strings.Cut(text, "E"); ok {
		return allDigits(mantissa) && allDigits(exponent) // 12E3 is a room or a parcel; programs sign the exponent.
	}
	return isNetworkAddress(text)
}

func isNetworkAddress(text string) bool {
	for part := range strings.SplitSeq(text, ".") {
		if len(part) == 3 && part > "255" || !allDigits(part) {
			return false
		}
	}
	return strings.Count(text, ".") == 3
}

// readDigits reads an unsigned number with the given marks.
func readDigits(text string, decimal, thousands byte) reading {
	exponent := ""
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		text, exponent = text[:at], text[at:]
		if digits, _ := cutSign(exponent[1:]); !allDigits(digits) || strings.IndexByte(text, thousands) >= 0 {
			return reading{}
		}
	}
	integer, fraction, fractional := strings.Cut(text, string(rune(decimal)))
	if fractional && !allDigits(fraction) {
		return reading{} // "3." is a German ordinal.
	}
	if !allDigits(integer) && (integer != "" || !fractional) {
		if integer = ungroup(integer, thousands); integer == "" {
			return reading{}
		}
	}
	value, err := strconv.ParseFloat(integer+"."+fraction+exponent, 64)
	return reading{value: value, ok: err == nil, whole: !fractional && exponent == "" && len(integer) <= exactDigits}
}

// ungroup removes the marks from 1,234,567, 1 234 or the Indian 12,34,567. It returns "" for anything else.
func ungroup(text string, thousands byte) string {
	at := strings.IndexAny(text, " '"+string(rune(thousands)))
	if at < 1 || at > 3 || text[0] == '0' {
		return ""
	}
	groups := strings.Split(text, text[at:at+1])
	for i, group := range groups {
		indian := len(group) == 2 && text[at] == ',' && at <= 2 && i < len(groups)-1
		if !allDigits(group) || i > 0 && len(group) != 3 && !indian {
			return ""
		}
	}
	return strings.Join(groups, "")
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func allDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return text != ""
}
