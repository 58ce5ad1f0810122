package gis

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/alidade-gis/alidade/internal/fault"
	"github.com/alidade-gis/alidade/internal/formats/layer"
	"github.com/alidade-gis/alidade/internal/note"
)

// maxExactInt is the last whole number up to which a double holds them all.
const maxExactInt = 1 << 53

// cellKind is what a file says of one value.
type cellKind uint8

const (
	nullCell cellKind = iota
	boolCell
	numberCell
	stringCell
	// untypedCell is XML text, which is a number if it is spelled as one.
	untypedCell
)

// cell is a value in a format whose columns have no declared type.
type cell struct {
	kind cellKind
	text string
}

// column finds the one type that holds all of a field's cells without loss.
type column struct {
	name string
	// The rest count cells. moment is the type of the first date or timestamp, and moments counts those like it.
	bools, numbers, quotedNumbers, fractions, hugeInts int
	moment                                             layer.Type
	moments, looseDates, blanks, wording               int
}

func (c *column) observe(v cell) {
	switch {
	case v.kind == nullCell:
	case v.kind == boolCell:
		c.bools++
	case v.kind == numberCell:
		c.numbers++
		c.observeNumber(v.text)
	case v.text == "":
		c.blanks++
	case isPlainNumber(v.text):
		if c.observeNumber(v.text); v.kind == untypedCell {
			c.numbers++
		} else {
			c.quotedNumbers++
		}
	default:
		c.observeText(v.text)
	}
}

// looseDate matches dates that are ambiguous, or that would lose their offset or their precision as a timestamp.
var looseDate = regexp.MustCompile(`^(\d{1,4}[-./]\d{1,2}[-./]\d{1,4}([ T].*)?|\d{1,2}[ -]\pL{3,9}[ -]\d{4}|\pL{3,9}\.? \d{1,2}, \d{4})$`)

func (c *column) observeText(text string) {
	if c.wording > 0 {
		return
	}
	switch _, t := parseMoment(text); {
	case t != "" && (c.moment == "" || c.moment == t):
		c.moment = t
		c.moments++
	case looseDate.MatchString(text):
		c.looseDates++
	default:
		c.wording++
	}
}

func (c *column) observeNumber(text string) {
	n, err := strconv.ParseInt(text, 10, 64)
	switch {
	case strings.ContainsAny(text, ".eE"):
		c.fractions++
	case err != nil:
		c.hugeInts++
		c.fractions++
	case n > maxExactInt || n < -maxExactInt:
		c.hugeInts++
	}
}

// isPlainNumber is false for what is more likely a code: 007, +49, 1E5, or more digits than a double keeps.
func isPlainNumber(text string) bool {
	digits := func(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
	mantissa, exponent, scientific := strings.Cut(strings.ToLower(text), "e")
	whole, fraction, hasPoint := strings.Cut(strings.TrimPrefix(mantissa, "-"), ".")
	if scientific && (len(exponent) < 2 || len(exponent) > 4 || !strings.ContainsAny(exponent[:1], "+-") || !digits(exponent[1:])) {
		return false
	}
	return digits(whole) && (whole == "0" || whole[0] != '0') && (digits(fraction) || !hasPoint && len(whole) <= 15)
}

// parseMoment reads the ISO forms that a SQL type holds without loss. For other text the type is empty.
func parseMoment(text string) (time.Time, layer.Type) {
	if len(text) < len(time.DateOnly) || text[4] != '-' {
		return time.Time{}, ""
	}
	layout, t := time.DateOnly, layer.Date
	if len(text) >= len(time.DateTime) {
		layout, t = "2006-01-02T15:04:05", layer.Timestamp
		if text = strings.Replace(text, " ", "T", 1); strings.HasSuffix(text, "Z") {
			layout, t = time.RFC3339, layer.TimestampTZ
		}
	}
	moment, err := time.Parse(layout, text)
	if err != nil || moment.Nanosecond()%1000 != 0 {
		return time.Time{}, ""
	}
	return moment, t
}

func (c *column) fieldType() layer.Type {
	numeric := c.numbers + c.quotedNumbers
	switch {
	case c.wording+c.looseDates > 0:
	case c.numbers > 0 && c.bools+c.moments == 0 && c.fractions == 0:
		return layer.Int
	case c.numbers > 0 && c.bools+c.moments == 0 && c.hugeInts == 0:
		return layer.Float
	case c.bools > 0 && numeric+c.moments+c.blanks == 0:
		return layer.Bool
	case c.moments > 0 && numeric+c.bools+c.blanks == 0:
		return c.moment
	}
	return layer.Text
}

// noteColumns warns of text that looks like numbers or dates, since max() and ORDER BY on it give a wrong answer.
func (s *source) noteColumns(columns []column) {
	var mixed, lookalike, unquoted []string
	for _, c := range columns {
		switch isText := c.fieldType() == layer.Text; {
		case isText && c.numbers+c.bools > 0:
			mixed = append(mixed, c.name)
		case isText && c.wording == 0 && c.quotedNumbers+c.moments+c.looseDates > 0:
			lookalike = append(lookalike, c.name)
		case !isText && c.quotedNumbers+c.blanks > 0:
			unquoted = append(unquoted, c.name)
		}
	}
	report := func(names []string, what string) {
		if len(names) > 0 {
			s.notes.Add(note.LayoutGuessed, "In %s, these fields %s: %s.", s.name, what, fault.List(names, 12))
		}
	}
	report(mixed, "have values that no one type holds, so they are text and sort as text (use TRY_CAST to calculate)")
	report(lookalike, "are text that looks like numbers or dates, and sort as text unless they are cast")
	report(unquoted, "have numbers of which some are quoted or empty, and were read as numbers with NULL for the empty ones")
}

// value converts a cell that a column of type t has observed.
func (v cell) value(t layer.Type) any {
	switch {
	case v.kind == nullCell:
		return nil
	case t == layer.Text:
		return v.text
	case v.text == "":
		return nil
	case t == layer.Bool:
		return v.text == "true"
	case t == layer.Int:
		n, _ := strconv.ParseInt(v.text, 10, 64)
		return n
	case t == layer.Float:
		number, _ := strconv.ParseFloat(v.text, 64)
		return number
	}
	moment, _ := parseMoment(v.text)
	return moment
}

// unreadValues counts the values of a field that are not of its type.
type unreadValues struct {
	count   int
	example string
}

func (u *unreadValues) add(text string) {
	if u.count++; u.count == 1 {
		u.example = text
	}
}

func (u unreadValues) report(notes *note.List, file string, field layer.Field) {
	if u.count > 0 {
		notes.Add(note.ValuesUnread, "In %s, the %s field %s is NULL for %s that could not be read, such as %.40q.",
			file, field.Type, field.Name, note.Count(u.count, "value"), u.example)
	}
}

// typedDecimal is the double nearest to the shortest decimal that gives this float32: 0.1, not 0.10000000149.
func typedDecimal(v float64) float64 {
	if math.IsNaN(v) || math.IsInf(v, 0) || float64(float32(v)) != v {
		return v
	}
	decimal, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', -1, 32), 64)
	return decimal
}

func share(done, total int64) float64 {
	if total <= 0 {
		return 0
	}
	return min(1, float64(done)/float64(total))
}

// nameSet hands out names that differ in more than case.
type nameSet map[string]bool

func (n nameSet) has(name string) bool { return n[strings.ToLower(name)] }

// claim returns name, or name with a number, in at most limit bytes; 0 is no limit.
func (n nameSet) claim(name string, limit int) string {
	if limit == 0 {
		limit = math.MaxInt
	}
	unique := cutText(name, limit)
	for i := 2; n.has(unique); i++ {
		suffix := "_" + strconv.Itoa(i)
		unique = cutText(name, limit-len(suffix)) + suffix
	}
	n[strings.ToLower(unique)] = true
	return unique
}

// cutText shortens text to at most limit bytes, between characters.
func cutText(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "")
}
