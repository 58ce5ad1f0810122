package check

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// MaxRows is how many rows of an answer are kept for comparing.
const MaxRows = 50_000

// Answer is a query's result, in a form that can be compared.
type Answer struct {
	Columns []string
	// Rows has the first MaxRows. Each cell is nil, a float64 or a string.
	Rows [][]any
	// Count is the number of all rows.
	Count int64
}

// Add takes the rows of a chunk, until it has limit of them.
func (a *Answer) Add(chunk duckdb.Chunk, columns []duckdb.Column, limit int) {
	a.Count += int64(chunk.Rows)
	for row := 0; row < chunk.Rows && len(a.Rows) < limit; row++ {
		values := chunk.Values(columns, row)
		for i, value := range values {
			values[i] = cellOf(value)
		}
		a.Rows = append(a.Rows, values)
	}
}

func (a *Answer) isCut() bool { return a.Count > int64(len(a.Rows)) }

// geometryMark starts the text that stands for a geometry.
const geometryMark = "geometry of "

func cellOf(value any) any {
	switch value := value.(type) {
	case nil, float64, string:
		return value
	case int64:
		return float64(value)
	case *big.Int:
		nearest, _ := value.Float64()
		return nearest
	case duckdb.GeometryValue:
		// The order of a union's members varies from run to run, so its bytes would differ.
		if v, err := spatial.Decode(value); err == nil {
			return fmt.Sprintf(geometryMark+"%d %.10g", v.Geometry.NumPoints(), v.Bounds.Slice())
		}
	}
	return fmt.Sprint(value)
}

// change is how a corrected answer differs from the one that was given.
type change struct {
	differs  bool
	sentence string
	// figure is set if the answer is one number, or one row in which only one number changes.
	figure *float64
}

// rounding is the relative difference that the order of a sum of doubles can make, with room to spare.
const rounding = 1e-9

func compare(given, corrected *Answer, ordered bool, tolerance float64) *change {
	switch {
	case given.Count != corrected.Count:
		sentence := fmt.Sprintf("The corrected query gives %s in place of %d.",
			note.Count(corrected.Count, "row"), given.Count)
		return &change{differs: true, sentence: sentence, figure: onlyNumber(corrected)}
	case given.isCut() || corrected.isCut():
		return &change{sentence: "The result is too long to say by how much that changes it."}
	}
	before, after := given.Rows, corrected.Rows
	if !ordered {
		before, after = sortedRows(before), sortedRows(after)
	}
	var changedRows int
	var cells []changedCell
	for i := range before {
		known := len(cells)
		for j := range before[i] {
			if !sameCell(before[i][j], after[i][j], max(tolerance, rounding)) {
				column := nameOfColumn(given.Columns, j)
				cells = append(cells, changedCell{column, labelOf(before[i]), before[i][j], after[i][j]})
			}
		}
		if len(cells) > known {
			changedRows++
		}
	}
	switch {
	case len(cells) == 0:
		return &change{sentence: "The answer happens to be the same.", figure: onlyNumber(corrected)}
	case given.Count == 1:
		return describeRow(cells, len(given.Columns))
	}
	sentence := fmt.Sprintf("The corrected query changes %d of the %s", changedRows, note.Count(given.Count, "row"))
	// Once a label has changed, rows that stand in the same place are no longer about the same thing.
	if !slices.ContainsFunc(cells, changedCell.isLabel) {
		largest := slices.MaxFunc(cells, func(a, b changedCell) int { return cmp.Compare(a.size(), b.size()) })
		sentence += fmt.Sprintf(". The largest change%s is to %s", largest.row, largest.describe(true))
	}
	return &change{differs: true, sentence: sentence + "."}
}

// nameOfColumn gives its position for a column that is named after a long expression.
func nameOfColumn(names []string, at int) string {
	if utf8.RuneCountInString(names[at]) > 40 {
		return fmt.Sprint("column ", at+1)
	}
	return names[at]
}

// labelOf words which row it is, if it has any text.
func labelOf(row []any) string {
	for _, cell := range row {
		if text, isText := cell.(string); isText && !strings.HasPrefix(text, geometryMark) {
			return ", for " + spell(cell) + ","
		}
	}
	return ""
}

func describeRow(cells []changedCell, columns int) *change {
	var parts []string
	for _, cell := range cells[:min(len(cells), 4)] {
		parts = append(parts, cell.describe(columns > 1))
	}
	found := &change{differs: true, sentence: "The corrected query gives " + strings.Join(parts, ", and ") + "."}
	if value, isNumber := cells[0].after.(float64); isNumber && len(cells) == 1 && isFinite(value) {
		found.figure = &value
	}
	return found
}

func onlyNumber(a *Answer) *float64 {
	if a.Count != 1 || len(a.Columns) != 1 {
		return nil
	}
	if value, isNumber := a.Rows[0][0].(float64); isNumber && isFinite(value) {
		return &value
	}
	return nil
}

func isFinite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

// sortedRows puts rows in an order that keeps those with the same labels in the same places in both answers.
func sortedRows(rows [][]any) [][]any {
	return slices.SortedFunc(slices.Values(rows), func(a, b []any) int {
		for i := range a {
			_, isText := a[i].(string)
			_, isAlsoText := b[i].(string)
			if order := compareCells(a[i], b[i]); order != 0 && (isText || isAlsoText) {
				return order
			}
		}
		return slices.CompareFunc(a, b, compareCells)
	})
}

func compareCells(a, b any) int {
	x, isNumber := a.(float64)
	y, isAlsoNumber := b.(float64)
	if isNumber && isAlsoNumber {
		return cmp.Compare(x, y)
	}
	s, _ := a.(string)
	t, _ := b.(string)
	if a != nil && b != nil {
		return cmp.Compare(s, t)
	}
	return cmp.Compare(fmt.Sprint(a == nil), fmt.Sprint(b == nil))
}

func sameCell(a, b any, tolerance float64) bool {
	x, isNumber := asNumber(a, b)
	y, isAlsoNumber := asNumber(b, a)
	if !isNumber || !isAlsoNumber {
		return a == b
	}
	return x == y || math.IsNaN(x) && math.IsNaN(y) || math.Abs(x-y) <= tolerance*min(math.Abs(x), math.Abs(y))
}

// asNumber reads a cell as a number. Text is one only beside a number, as when a correction has cast it.
func asNumber(cell, other any) (float64, bool) {
	_, besideNumber := other.(float64)
	if text, isText := cell.(string); isText && besideNumber {
		value, err := strconv.ParseFloat(text, 64)
		return value, err == nil
	}
	value, isNumber := cell.(float64)
	return value, isNumber
}

type changedCell struct {
	column, row   string
	before, after any
}

func (c changedCell) isLabel() bool {
	_, isText := c.before.(string)
	_, isStillText := c.after.(string)
	return isText || isStillText
}

// size is the amount by which a number changes.
func (c changedCell) size() float64 {
	before, _ := c.before.(float64)
	after, _ := c.after.(float64)
	return math.Abs(after - before)
}

// describe gives, for example, "300 in place of 1000 (70 % less)".
func (c changedCell) describe(named bool) string {
	text := fmt.Sprintf("%s in place of %s", spell(c.after), spell(c.before))
	if named {
		text = c.column + " = " + text
	}
	before, isNumber := c.before.(float64)
	after, isStillNumber := c.after.(float64)
	percent := 100 * (after - before) / before
	if !isNumber || !isStillNumber || before <= 0 || after < 0 || !(percent < 1000) {
		return text
	}
	direction := "more"
	if percent < 0 {
		direction = "less"
	}
	digits := 2
	if percent < -99 && after > 0 {
		// Some is left, so it is not 100 % less.
		digits = 5
	}
	return fmt.Sprintf("%s (%s %% %s)", text, spellTo(math.Abs(percent), digits), direction)
}

func spell(cell any) string {
	switch cell := cell.(type) {
	case nil:
		return "NULL"
	case float64:
		return spellTo(cell, 6)
	}
	if text, _ := cell.(string); strings.HasPrefix(text, geometryMark) {
		points, _, _ := strings.Cut(strings.TrimPrefix(text, geometryMark), " ")
		return "a geometry of " + points + " vertices"
	}
	return fmt.Sprintf("%.40q", cell)
}

// spellTo writes a number to some significant digits, or whole if it has more, and with an exponent only if it is huge.
func spellTo(value float64, digits int) string {
	switch size := math.Abs(value); {
	case size >= 1e15 || !isFinite(value):
		return strconv.FormatFloat(value, 'g', digits, 64)
	case size >= math.Pow10(digits-1):
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
