package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats/typing"
)

// maxTitleRows is how far below the first wide row a better header is looked for.
const maxTitleRows = 40

// A head is the first rows of a source, with what they show about its columns.
type head struct {
	rows []record
	// width is the most cells that a row fills.
	width int
	// valued lists the columns that hold numbers, dates or geometry, in which a word stands out as a name.
	valued []int
}

func newHead(rows []record) *head {
	const judgedRows = 20
	h := &head{rows: rows}
	for _, r := range rows {
		if !isComment(r) {
			h.width = max(h.width, r.filled())
		}
	}
	body := slices.DeleteFunc(slices.Clone(rows), func(r record) bool { return r.filled() < min(h.width, 2) })
	body = body[max(len(body)/2, len(body)-judgedRows):]
	var values, texts []int
	for _, r := range body {
		for len(values) < len(r.cells) {
			values, texts = append(values, 0), append(texts, 0)
		}
		for i, c := range r.cells {
			switch classify(c) {
			case classValue:
				values[i]++
			case classText:
				texts[i]++
			case classMissing:
			}
		}
	}
	for i := range values {
		if values[i] > 0 && values[i] >= texts[i] {
			h.valued = append(h.valued, i)
		}
	}
	return h
}

// count tallies a row's cells in the valued columns.
func (h *head) count(i int) (texts, values int) {
	for _, column := range h.valued {
		switch classify(h.rows[i].at(column)) {
		case classText:
			texts++
		case classValue:
			values++
		case classMissing:
		}
	}
	return texts, values
}

// labels reports whether a row names the valued columns instead of filling them.
func (h *head) labels(i int) bool {
	if i >= len(h.rows) {
		return false
	}
	texts, values := h.count(i)
	return texts > 0 && values == 0 && texts*2 >= len(h.valued) || values > 0 && h.periods(i)
}

// periods reports whether a row's only values are years, dates or 1, 2, 3 that head columns of something else.
func (h *head) periods(i int) bool {
	if i+1 >= len(h.rows) {
		return false
	}
	var seen []cell
	periodic, counting := true, true
	for column, c := range h.rows[i].cells {
		if classify(c) == classValue {
			periodic = periodic && isPeriod(c) && !slices.Contains(seen, c) && !h.holdsPeriods(column, i+1)
			counting = counting && c.Number().Point.Whole &&
				(len(seen) == 0 || c.Number().Point.Value == seen[len(seen)-1].Number().Point.Value+1)
			seen = append(seen, c)
		}
	}
	return len(seen) > 0 && periodic || len(seen) >= 3 && counting && len(seen) < len(h.rows[i].cells)
}

func (h *head) holdsPeriods(column, from int) bool {
	return !slices.ContainsFunc(h.rows[from:], func(r record) bool {
		return classify(r.at(column)) == classValue && !isPeriod(r.at(column))
	})
}

func isPeriod(c cell) bool {
	n := c.Number().Point
	return n.Whole && n.OK && math.Abs(n.Value-2000) <= 100 || c.IsDate()
}

// adjacent reports whether no blank line lies between a row and the one before it.
func (h *head) adjacent(i int) bool {
	if i < 1 || i >= len(h.rows) {
		return false
	}
	breaks := 0
	for _, c := range h.rows[i-1].cells {
		breaks += countBreaks(c.Text)
	}
	return h.rows[i].line <= h.rows[i-1].line+breaks+1
}

// firstRow finds the row that starts the table, past titles and export details.
func (h *head) firstRow() int {
	start := slices.IndexFunc(h.rows, func(r record) bool { return r.filled()*2 > h.width && !isDetail(r, h.width) })
	if start < 0 {
		return 0
	}
	// A header may name only some of the columns.
	r := h.rows[max(start-1, 0)]
	if h.adjacent(start) && !h.labels(start) && r.filled() > 1 && !hasValue(r) && !isDetail(r, h.width) {
		if texts, _ := h.count(start - 1); texts > 0 {
			return start - 1
		}
	}
	widest, dataRows := h.rows[start].filled(), 0
	for i := start + 1; i < min(len(h.rows)-1, start+maxTitleRows); i++ {
		filled := h.rows[i].filled()
		// Pairs of cells above a wider header are keys and values; longer rows under a header are a table of their own.
		preamble := dataRows == 0 || !h.labels(start)
		names := h.labels(i) || len(h.valued) == 0 && !h.adjacent(i) && i-start < len(h.rows)-i
		if preamble && names &&
			(filled > widest || filled == widest && !h.adjacent(i) && !h.labels(start) && len(h.valued) > 0) {
			return i
		}
		if widest = max(widest, filled); widest == h.width && widest > 2 {
			break
		}
		if _, values := h.count(i); values > 0 && filled > 2 {
			dataRows++
		}
	}
	return start
}

// isDetail recognises a comment, or a line such as "Exported:,2024-01-31".
func isDetail(r record, width int) bool {
	if isComment(r) {
		return r.filled() != width || width == 1 && strings.Contains(r.at(0).Text, " ") ||
			strings.HasPrefix(r.at(0).Text, "```")
	}
	isKey := func(c cell) bool { return strings.HasSuffix(c.Text, ":") || strings.HasSuffix(c.Text, "：") }
	return r.filled() == 2 && isKey(r.first()) &&
		!slices.ContainsFunc(r.cells, func(c cell) bool { return !c.Empty() && c != r.first() && isKey(c) })
}

func (h *head) layout(src source) *tableLayout {
	at, l := h.firstRow(), &tableLayout{}
	if texts, values := h.count(at); texts == 0 && values > 0 && !h.periods(at) {
		l.dataLine, l.sample = h.rows[at].line, h.rows[at:]
		l.notes.Add(note.LayoutGuessed, "%s seems to have no header: data starts in %s %d, "+
			"and the columns are named column1, column2 and so on. import_data takes header_row.",
			src.name, src.rowWord(), l.dataLine)
		return l
	}
	var groups record
	for h.adjacent(at+1) && at+2 < len(h.rows) && (h.isGroupRow(at) || h.isDatedTitle(at)) {
		at++
	}
	if h.adjacent(at) && (h.rows[at-1].filled() > 1 || h.rows[at-1].at(0).Empty()) && !isComment(h.rows[at-1]) {
		groups = h.rows[at-1]
		l.headers = append(l.headers, groups)
	}
	l.names = headerNames(groups, h.rows[at])
	l.headers = append(l.headers, h.rows[at])
	if at > 0 || slices.ContainsFunc(h.rows[at].cells, func(c cell) bool { return c.Number().OK() && !isPeriod(c) }) {
		l.notes.Add(note.LayoutGuessed,
			"The header of %s is taken from %s %d, and nothing above it is data%s. import_data takes header_row.",
			src.name, src.rowWord(), h.rows[at].line, unitNotice(h.rows[:at]))
	}
	// Labels, units and the columns' numbers may each have a row.
	var leftOut []string
	for len(leftOut) < 3 && h.describesColumns(at+1) {
		at++
		l.headers = append(l.headers, h.rows[at])
		example := typing.Quote(h.rows[at].at(h.valued[len(h.valued)-1]).String())
		leftOut = append(leftOut, fmt.Sprintf("%s %d (%s)", src.rowWord(), h.rows[at].line, example))
	}
	if leftOut != nil {
		verb := "was"
		if len(leftOut) > 1 {
			verb = "were"
		}
		l.notes.Add(note.LayoutGuessed,
			"In %s, %s %s left out as units or a second header. import_data with header_row keeps it.",
			src.name, strings.Join(leftOut, " and "), verb)
	}
	l.dataLine, l.sample = h.rows[at].line+1, h.rows[at+1:]
	return l
}

// isDatedTitle tells "Report,2024-01-31" above a header from a header that names periods.
func (h *head) isDatedTitle(i int) bool {
	below := h.rows[i+1]
	return hasValue(h.rows[i]) && !hasValue(below) && h.labels(i+1) && below.filled() == h.width && h.width == 2
}

// isGroupRow reports whether a row leaves out or repeats names that the next row gives.
func (h *head) isGroupRow(i int) bool {
	upper := h.rows[i]
	for column, below := range h.rows[i+1].cells {
		above := upper.at(column)
		if column > 0 && !below.Missing() && (above.Empty() || above == upper.at(column-1)) {
			if h.labels(i+1) || slices.Contains(h.valued, column) && !hasValue(h.rows[i+1]) {
				return true
			}
		}
	}
	return false
}
