package table

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/alidade-gis/alidade/internal/note"
)

// A cell is trimmed text, or else a value that a spreadsheet typed: float64, bool, time.Time or time.Duration.
type cell struct {
	text   string
	value  any
	quoted bool
}

// isBareNA reports whether it is written as R writes a missing value.
func (c cell) isBareNA() bool { return c.text == "NA" && !c.quoted }

// A record is one row of the file, before anything is known about it.
type record struct {
	// line counts from 1, as an editor or a spreadsheet shows it.
	line  int
	cells []cell
	// unended says that the text stops without a line break.
	unended bool
}

// records is one pass over a source. The cells of a record are valid until the next call.
type records interface {
	next() (record, error)
	progress() float64
	// notes is complete once next has returned io.EOF.
	notes() note.List
	close() error
}

// A source can be read from its start any number of times.
type source struct {
	name  string
	start func() (records, error)
	// separator is empty for sheets, whose cells cannot slip into the wrong column.
	separator string
	// release frees what the passes share. It may be nil.
	release func() error
}

func (s source) delimited() bool { return s.separator != "" }

// rowWord is what the user's program calls a record.
func (s source) rowWord() string {
	if s.delimited() {
		return "line"
	}
	return "row"
}

func (s source) quote(e example) string {
	return fmt.Sprintf("%s in %s %d", quoted(e.text), s.rowWord(), e.line)
}

// An example counts the cells or rows of one sort, and remembers the first for a message.
type example struct {
	count int
	line  int
	text  string
}

func (e *example) add(line int, text string) {
	if e.count++; e.count == 1 {
		e.line, e.text = line, strings.Clone(text)
	}
}

func quoted(text string) string {
	const most = 40
	if utf8.RuneCountInString(text) > most {
		text = fmt.Sprintf("%.*s…", most, text)
	}
	return strconv.Quote(text)
}

func textCell(text string) cell {
	if text == "" || isInk(text[0]) && isInk(text[len(text)-1]) {
		return cell{text: text}
	}
	return cell{text: strings.TrimFunc(text, isPadding)}
}

func isInk(b byte) bool { return b > ' ' && b < utf8.RuneSelf }

// isPadding includes the NULs of fixed-width exports, the marks of joined files and the end-of-file byte of DOS.
func isPadding(r rune) bool {
	return unicode.IsSpace(r) || r == 0 || r == '\uFEFF' || r == '\u200B' || r == 0x1A
}

func (c cell) empty() bool { return c.text == "" && c.value == nil }

// String writes the cell so that reading the text gives the same value.
func (c cell) String() string {
	switch v := c.value.(type) {
	case float64:
		return formatFloat(v)
	case bool:
		return strconv.FormatBool(v)
	case time.Time:
		if isMidnight(v) {
			return v.Format(time.DateOnly)
		}
		return v.Format(timestampLayout)
	case time.Duration:
		return formatClock(v)
	}
	return c.text
}

func formatFloat(v float64) string {
	if size := math.Abs(v); size != 0 && (size < 1e-7 || size >= 1e21) {
		return strconv.FormatFloat(v, 'e', -1, 64)
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

func (r record) at(column int) cell {
	if column >= 0 && column < len(r.cells) {
		return r.cells[column]
	}
	return cell{}
}

// first returns the leftmost filled cell.
func (r record) first() cell {
	return r.at(slices.IndexFunc(r.cells, func(c cell) bool { return !c.empty() }))
}

func (r record) filled() (n int) {
	for _, c := range r.cells {
		if !c.empty() {
			n++
		}
	}
	return n
}

// blank also holds for a rule drawn with dashes.
func (r record) blank() bool {
	for _, c := range r.cells {
		if !c.empty() && (len(c.text) < 3 || strings.Trim(c.text, "-=+:") != "") {
			return false
		}
	}
	return true
}

func (r record) clone() record {
	r.cells = slices.Clone(r.cells)
	return r
}

type gridRecords struct {
	grid  [][]any
	line  int
	cells []cell
}

func (g *gridRecords) next() (record, error) {
	if g.line == len(g.grid) {
		return record{}, io.EOF
	}
	g.cells = g.cells[:0]
	for _, value := range g.grid[g.line] {
		g.cells = append(g.cells, gridCell(value))
	}
	g.line++
	return record{line: g.line, cells: g.cells}, nil
}

func gridCell(value any) cell {
	switch v := value.(type) {
	case nil:
		return cell{}
	case string:
		return textCell(strings.ToValidUTF8(v, "\uFFFD"))
	case float64:
		if math.IsNaN(v) {
			return cell{}
		}
		return cell{value: v}
	case time.Time:
		return cell{value: v.UTC()}
	case bool, time.Duration:
		return cell{value: v}
	}
	return cell{text: fmt.Sprint(value)}
}

func (g *gridRecords) progress() float64 { return float64(g.line) / float64(max(len(g.grid), 1)) }
func (g *gridRecords) notes() note.List  { return nil }
func (g *gridRecords) close() error      { return nil }

// closeInput closes what was only read, where a failure loses nothing.
func closeInput(closer func() error) { _ = closer() }
