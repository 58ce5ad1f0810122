package table

import (
	"strings"

	"github.com/alidade-gis/alidade/internal/formats/layer"
)

// A census counts the sorts of cell in one column.
type census struct {
	filled int
	// texts fit no type. codes are digits that a number would change.
	texts, failed                     example
	codes, truths, clocks, infinities int
	numbers                           numberCensus
	dates                             dateCensus

	bareNA           example
	quoted, quotedNA int
}

type numberCensus struct {
	count int
	// onlyPoint and onlyComma prove a decimal mark; ambiguous ones read differently with each.
	onlyPoint, onlyComma, ambiguous example
	// fractionalWithPoint and fractionalWithComma say that some value is no integer under that mark.
	fractionalWithPoint, fractionalWithComma bool
	// padded says that an ambiguous value ends in a zero, which a fraction beside plain integers would not.
	padded bool
	// typedFraction says that a spreadsheet holds a fraction in this column as a number.
	typedFraction        bool
	accounting, withUnit example
	unit                 rune
	mixedUnits           bool
	// all and recent sum the column under each mark; recent starts again after each subtotal.
	all, recent sums
}

type sums struct {
	point, comma float64
	terms        int
}

func (s *sums) add(point, comma float64) {
	s.point += point
	s.comma += comma
	s.terms++
}

type dateCensus struct {
	count, clocks, zones         int
	onlyDayFirst, onlyMonthFirst example
	// dotted counts the ambiguous dates written as 01.02.2024, which no one means month first.
	ambiguous example
	dotted    int
}

func (c *census) add(line int, v cell) {
	const surelyText = 64
	if v.empty() {
		return
	}
	switch {
	case v.isBareNA():
		c.bareNA.add(line, v.text)
	case v.text == "NA":
		c.quotedNA++
	case v.quoted:
		c.quoted++
	}
	if c.filled++; c.texts.count > surelyText && c.texts.count > c.numbers.count+c.dates.count {
		c.texts.count++
		return
	}
	if n := v.number(); n.code && !n.with('.').whole && strings.ContainsAny(v.text, ".,") {
		c.texts.add(line, v.text) // 08.5 may be a code or a padded number, which is worth a note.
	} else if n.code {
		c.codes++
	} else if n.ok() {
		c.numbers.add(line, v, n)
	} else if m := v.moment(); m.ok() {
		c.dates.add(line, v.text, m)
	} else {
		c.addWord(line, v)
	}
}

func (c *census) addWord(line int, v cell) {
	if _, ok := v.clock(); ok {
		c.clocks++
	} else if _, ok := v.truth(); ok {
		c.truths++
	} else if _, ok := v.infinity(); ok {
		c.infinities++
	} else if errorWords.has(v.text) {
		c.failed.add(line, v.text)
	} else if !missingWords.has(v.text) {
		c.texts.add(line, v.text)
	}
}

func (c *numberCensus) add(line int, v cell, n number) {
	c.count++
	switch {
	case !n.comma.ok:
		c.onlyPoint.add(line, v.text)
	case !n.point.ok:
		c.onlyComma.add(line, v.text)
	case n.ambiguous():
		c.ambiguous.add(line, v.text)
		c.padded = c.padded || strings.HasSuffix(v.text, "0")
	case !n.point.whole && v.value != nil:
		c.typedFraction = true
	}
	point, comma := n.with('.'), n.with(',')
	c.fractionalWithPoint = c.fractionalWithPoint || !point.whole
	c.fractionalWithComma = c.fractionalWithComma || !comma.whole
	if n.accounting {
		c.accounting.add(line, v.text)
	}
	if n.unit != 0 {
		c.mixedUnits = c.mixedUnits || c.unit != 0 && c.unit != n.unit
		c.unit = n.unit
		c.withUnit.add(line, v.text)
	}
	c.all.add(point.value, comma.value)
	c.recent.add(point.value, comma.value)
}

// provenMark is the decimal mark that the column's own values show, or 0.
func (c *numberCensus) provenMark() byte {
	return soleMark(c.onlyPoint.count > 0, c.onlyComma.count > 0)
}

func soleMark(point, comma bool) byte {
	switch {
	case point && !comma:
		return '.'
	case comma && !point:
		return ','
	}
	return 0
}

func (c *numberCensus) typeWith(mark byte) layer.Type {
	if mark == ',' && c.fractionalWithComma || mark != ',' && c.fractionalWithPoint {
		return layer.Float
	}
	return layer.Int
}

func (c *dateCensus) add(line int, text string, m moment) {
	c.count++
	switch {
	case !m.monthFirstOK:
		c.onlyDayFirst.add(line, text)
	case !m.dayFirstOK:
		c.onlyMonthFirst.add(line, text)
	case m.ambiguous():
		if c.ambiguous.add(line, text); strings.Contains(text[:3], ".") {
			c.dotted++
		}
	}
	if m.clock {
		c.clocks++
	}
	if m.zone {
		c.zones++
	}
}

func soleOrder(dayFirst, monthFirst bool) string {
	switch {
	case dayFirst && !monthFirst:
		return "dmy"
	case monthFirst && !dayFirst:
		return "mdy"
	}
	return ""
}

// setsNAApart reports whether the writer would have quoted an NA that is text, so that a bare one is no value.
func (c *census) setsNAApart() bool {
	return c.bareNA.count > 0 && (c.quotedNA > 0 || c.quoted > 0 && c.quoted+c.bareNA.count == c.filled)
}

// values counts the cells that are neither empty nor a word for missing.
func (c *census) values() int {
	return c.texts.count + c.codes + c.truths + c.clocks + c.infinities + c.numbers.count + c.dates.count
}

func (c *census) allNumbers() bool {
	return c.numbers.count > 0 && c.numbers.count+c.infinities == c.values()
}

func (c *census) allDates() bool { return c.dates.count > 0 && c.dates.count == c.values() }
