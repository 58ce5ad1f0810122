package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alidade-gis/alidade/internal/fault"
	"github.com/alidade-gis/alidade/internal/formats/layer"
	"github.com/alidade-gis/alidade/internal/note"
)

const (
	headRows  = 100
	headBytes = 256 << 10
	// leastHeadRows are read however long they are.
	leastHeadRows = 4
	// mostTitleRows is how far below the first wide row a better header is looked for.
	mostTitleRows = 40
)

// A layout says where the table lies in its source, and what its columns are called.
type layout struct {
	// names has one name for each header cell; it is empty for a column that has none.
	names []string
	// headers are the rows that gave the names or units, to know them when they are repeated.
	headers []record
	// dataLine is the first line that may hold data.
	dataLine int
	// sample is the first rows of data.
	sample []record
	notes  note.List
}

func (l *layout) name(column int) string {
	if column < len(l.names) && l.names[column] != "" {
		return l.names[column]
	}
	return fmt.Sprintf("column%d", column+1)
}

// width is the number of columns that the head shows.
func (l *layout) width() int {
	width := len(l.names)
	for _, r := range l.sample {
		width = max(width, len(r.cells))
	}
	return width
}

// find gives the column that an argument of import_data names.
func (l *layout) find(src source, argument, name string) (int, error) {
	names := make([]string, l.width())
	for i := range names {
		names[i] = l.name(i)
	}
	column := slices.Index(names, name)
	if column < 0 {
		column = slices.IndexFunc(names, func(have string) bool { return strings.EqualFold(have, cleanName(name)) })
	}
	if column < 0 {
		return 0, fault.New(fault.NotFound, "%s has no column %q, which %s names.", src.name, name, argument).WithHint("%s", fault.Suggest(name, names))
	}
	return column, nil
}

func findLayout(src source, opts layer.ReadOptions) (*layout, error) {
	rows, err := readHead(src, opts.HeaderRow)
	switch {
	case err != nil:
		return nil, err
	case opts.HeaderRow > 0 && (len(rows) == 0 || rows[0].line != opts.HeaderRow):
		return nil, fault.New(fault.InvalidArgument, "%s has nothing in %s %d, which header_row names.", src.name, src.rowWord(), opts.HeaderRow).
			WithHint("Count from 1, empty %ss included, or pass -1 if there is no header.", src.rowWord())
	case len(rows) == 0:
		return nil, errEmpty(src.name)
	case opts.HeaderRow < 0:
		return &layout{sample: rows}, nil
	case opts.HeaderRow > 0:
		return &layout{names: headerNames(record{}, rows[0]), headers: rows[:1], dataLine: rows[0].line + 1, sample: rows[1:]}, nil
	}
	return newHead(rows).layout(src), nil
}

// readHead returns the first rows that are not blank, from a line on.
func readHead(src source, fromLine int) ([]record, error) {
	pass, err := src.start()
	if err != nil {
		return nil, err
	}
	defer pass.close() //nolint:errcheck // Nothing was written.
	var rows []record
	for size := 0; len(rows) < headRows && (size < headBytes || len(rows) < leastHeadRows); {
		r, err := pass.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if r.line >= fromLine && !r.blank() {
			rows = append(rows, r.clone())
			for _, c := range r.cells {
				size += len(c.text) + 1
			}
		}
	}
	return rows, nil
}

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
			switch sortOf(c) {
			case sortValue:
				values[i]++
			case sortText:
				texts[i]++
			case sortMissing:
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
		switch sortOf(h.rows[i].at(column)) {
		case sortText:
			texts++
		case sortValue:
			values++
		case sortMissing:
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
		if sortOf(c) == sortValue {
			periodic = periodic && isPeriod(c) && !slices.Contains(seen, c) && !h.holdsPeriods(column, i+1)
			counting = counting && c.number().point.whole && (len(seen) == 0 || c.number().point.value == seen[len(seen)-1].number().point.value+1)
			seen = append(seen, c)
		}
	}
	return len(seen) > 0 && periodic || len(seen) >= 3 && counting && len(seen) < len(h.rows[i].cells)
}

func (h *head) holdsPeriods(column, from int) bool {
	return !slices.ContainsFunc(h.rows[from:], func(r record) bool { return sortOf(r.at(column)) == sortValue && !isPeriod(r.at(column)) })
}

func isPeriod(c cell) bool {
	n := c.number().point
	return n.whole && n.ok && math.Abs(n.value-2000) <= 100 || c.moment().ok()
}

// adjacent reports whether no blank line lies between a row and the one before it.
func (h *head) adjacent(i int) bool {
	if i < 1 || i >= len(h.rows) {
		return false
	}
	breaks := 0
	for _, c := range h.rows[i-1].cells {
		breaks += countBreaks(c.text)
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
	if r := h.rows[max(start-1, 0)]; h.adjacent(start) && !h.labels(start) && r.filled() > 1 && !hasValue(r) && !isDetail(r, h.width) {
		if texts, _ := h.count(start - 1); texts > 0 {
			return start - 1
		}
	}
	widest, dataRows := h.rows[start].filled(), 0
	for i := start + 1; i < min(len(h.rows)-1, start+mostTitleRows); i++ {
		filled := h.rows[i].filled()
		// Two columns above a wider header are keys and values; more are a table of their own.
		preamble := widest <= 2 || dataRows == 0 || !h.labels(start)
		names := h.labels(i) || len(h.valued) == 0 && !h.adjacent(i) && i-start < len(h.rows)-i
		if preamble && names && (filled > widest || filled == widest && !h.adjacent(i) && !h.labels(start) && len(h.valued) > 0) {
			return i
		}
		if widest = max(widest, filled); widest == h.width && widest > 2 {
			break
		}
		if _, values := h.count(i); values > 0 {
			dataRows++
		}
	}
	return start
}

// isDetail recognises a comment, or a line such as "Exported:,2024-01-31".
func isDetail(r record, width int) bool {
	if isComment(r) {
		return r.filled() != width || width == 1 && strings.Contains(r.at(0).text, " ") || strings.HasPrefix(r.at(0).text, "```")
	}
	isKey := func(c cell) bool { return strings.HasSuffix(c.text, ":") || strings.HasSuffix(c.text, "：") }
	return r.filled() == 2 && isKey(r.first()) && !slices.ContainsFunc(r.cells, func(c cell) bool { return !c.empty() && c != r.first() && isKey(c) })
}

func (h *head) layout(src source) *layout {
	at, l := h.firstRow(), &layout{}
	if texts, values := h.count(at); texts == 0 && values > 0 && !h.periods(at) {
		l.dataLine, l.sample = h.rows[at].line, h.rows[at:]
		l.notes.Add(note.LayoutGuessed, "%s seems to have no header: data starts in %s %d, and the columns are named column1, column2 and so on. import_data takes header_row.",
			src.name, src.rowWord(), l.dataLine)
		return l
	}
	var groups record
	for h.adjacent(at+1) && h.labels(at+1) && at+2 < len(h.rows) && h.isGroupRow(at) {
		at++
	}
	if h.adjacent(at) && (h.rows[at-1].filled() > 1 || h.rows[at-1].at(0).empty()) && !isComment(h.rows[at-1]) {
		groups = h.rows[at-1]
		l.headers = append(l.headers, groups)
	}
	l.names = headerNames(groups, h.rows[at])
	l.headers = append(l.headers, h.rows[at])
	if at > 0 {
		l.notes.Add(note.LayoutGuessed, "The header of %s is taken from %s %d, and nothing above it is data. import_data takes header_row.",
			src.name, src.rowWord(), h.rows[at].line)
	}
	if h.describesColumns(at + 1) {
		at++
		l.headers = append(l.headers, h.rows[at])
		l.notes.Add(note.LayoutGuessed, "In %s, %s %d (%s) was left out as units or a second header. import_data with header_row keeps it.",
			src.name, src.rowWord(), h.rows[at].line, quoted(h.rows[at].at(h.valued[len(h.valued)-1]).String()))
	}
	l.dataLine, l.sample = h.rows[at].line+1, h.rows[at+1:]
	return l
}

// isGroupRow reports whether a row leaves out or repeats names that the next row gives.
func (h *head) isGroupRow(i int) bool {
	upper := h.rows[i]
	for column, below := range h.rows[i+1].cells {
		above := upper.at(column)
		if column > 0 && !below.empty() && (above.empty() || above == upper.at(column-1)) {
			return true
		}
	}
	return false
}

var unitWords = words("m km cm mm ft mi ha kg g t l s h d a min sec deg degree degrees grad % ‰ ° °c °f m2 m3 km2 m² m³ km² kw kwh mw w v " +
	"eur usd cny rmb € $ ¥ pcs count unit units persons people years 米 千米 公里 平方米 平方公里 公顷 亩 万亩 人 万人 元 万元 亿元 度 个 户 吨")

// describesColumns tells a row of units or of translated names from a first row of data that has words for numbers.
func (h *head) describesColumns(i int) bool {
	if i+1 >= len(h.rows) || hasValue(h.rows[i]) {
		return false
	}
	var units, others, wordy int
	distinct := map[string]bool{}
	for _, column := range h.valued {
		c := h.rows[i].at(column)
		switch {
		case sortOf(c) != sortText:
		case isUnit(c.text):
			units++
		case !strings.ContainsAny(c.text, "0123456789"):
			wordy++
			distinct[c.text] = true
		default:
			others++
		}
	}
	onlyInValued := h.rows[i].filled() == units+wordy
	return units > 0 && units >= wordy+others || others == 0 && wordy > 0 && onlyInValued && h.rows[i].at(0).empty() ||
		len(distinct) > 1 && units+len(distinct) == len(h.valued)
}

func isUnit(text string) bool {
	text = plainForm(text)
	bracketed := strings.ContainsAny(text[:1], "([") && strings.ContainsAny(text[len(text)-1:], ")]")
	top, _, ratio := strings.Cut(text, "/")
	return bracketed || unitWords.has(top) || ratio && utf8.RuneCountInString(text) <= 8 && !strings.ContainsAny(top, "0123456789")
}
