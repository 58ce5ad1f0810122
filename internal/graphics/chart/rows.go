package chart

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
)

// The limits of a chart: its rows, the bars or boxes along its axis, and the points that it draws one by one.
const (
	MaxRows       = 1_000_000
	MaxCategories = 60
	MaxPoints     = 50_000
)

// Office counts days from epoch, and its count is right only from FirstSerialDay, 1 March 1900.
var epoch = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)

// FirstSerialDay is the first that Office's charts can place.
const FirstSerialDay = 61

const secondsInDay = 86400

// Position is where a value lies on an axis: a number as it is, and a time in Office's days.
func Position(value any) (at float64, scale Scale, ok bool) {
	days := func(t time.Time) float64 {
		_, offset := t.Zone()
		return (float64(t.Unix()+int64(offset)-epoch.Unix()) + float64(t.Nanosecond())/1e9) / secondsInDay
	}
	switch v := value.(type) {
	case duckdb.Date:
		return days(v.Time), Dates, true
	case duckdb.WallTime:
		return days(v.Time), Times, true
	case time.Time:
		return days(v), Times, true
	case time.Duration:
		return v.Seconds() / secondsInDay, Hours, true
	case int64:
		return float64(v), Numbers, true
	case *big.Int:
		at, _ = v.Float64()
		return at, Numbers, true
	case float64:
		return v, Numbers, !math.IsNaN(v) && !math.IsInf(v, 0)
	}
	return 0, Numbers, false
}

func timeAt(days float64) time.Time {
	return time.Unix(epoch.Unix()+int64(math.Round(days*secondsInDay)), 0).UTC()
}

// Table is what a chart is made from: the labels or positions first, and then a column of numbers for each series.
// A histogram has only its numbers, and so has a box plot without groups.
type Table struct {
	Columns []string
	Rows    [][]any
}

func invalid(hint, format string, args ...any) error {
	return fault.New(fault.InvalidArgument, format, args...).WithHint("%s", hint)
}

// numbers gives a column with NaN for NULL.
func (t Table) numbers(column int) (Values, error) {
	values := make(Values, len(t.Rows))
	for i, row := range t.Rows {
		number, scale, ok := Position(row[column])
		_, isFloat := row[column].(float64)
		switch {
		case ok && scale == Numbers:
			values[i] = number
		case row[column] == nil || isFloat:
			values[i] = math.NaN()
		default:
			return nil, invalid("Give a field of numbers.", "The column %.60s has %.40q, which cannot be drawn.",
				t.Columns[column], fmt.Sprint(row[column]))
		}
	}
	return values, nil
}

func labelOf(value any) string {
	switch at, scale, isPlaced := Position(value); {
	case value == nil:
		return "–"
	case isPlaced && scale == Numbers:
		return strconv.FormatFloat(at, 'f', -1, 64)
	case isPlaced && scale == Dates:
		return timeAt(at).Format(time.DateOnly)
	}
	return fmt.Sprint(value)
}

// Make builds a chart. bins is a histogram's, or 0 to choose. It also counts the rows that had no value to draw.
func Make(kind Kind, t Table, bins int) (c Chart, leftOut int, err error) {
	c = Chart{Kind: kind, Axis: t.Columns[0]}
	if len(t.Rows) == 0 {
		return c, 0, invalid("Check the dataset and any filter.", "There are no rows to draw.")
	}
	switch {
	case kind == Histogram && len(t.Columns) == 1:
		leftOut, err = c.countBins(t, bins)
		return c, leftOut, err
	case kind == Box && len(t.Columns) <= 2:
		leftOut, err = c.summarise(t)
		return c, leftOut, err
	case kind == Histogram || kind == Box || len(t.Columns) < 2 || len(t.Columns) > kind.maxSeries()+1:
		return c, 0, invalid(kind.shape(), "A %s chart cannot show %d columns.", kind, len(t.Columns))
	}
	isPlaced := slices.ContainsFunc(t.Rows, func(row []any) bool {
		_, _, ok := Position(row[0])
		return ok
	})
	rows := len(t.Rows)
	if kind == Scatter || kind == Profile || kind == Line && isPlaced {
		err = c.place(&t)
	} else {
		err = c.categorise(t)
	}
	for column := 1; column < len(t.Columns) && err == nil; column++ {
		series := Series{Name: t.Columns[column]}
		series.Values, err = t.numbers(column)
		c.Series = append(c.Series, series)
	}
	if err != nil {
		return c, 0, err
	}
	if lowest, _ := c.valueRange(); lowest < 0 && (kind == Pie || kind == Stacked) {
		return c, 0, invalid("Use a bar chart.", "A %s chart cannot show a value below 0.", kind)
	}
	leftOut = rows
	for i := range t.Rows {
		if slices.ContainsFunc(c.Series, func(s Series) bool { return !math.IsNaN(s.Values[i]) }) {
			leftOut--
		}
	}
	if leftOut == rows {
		return c, 0, invalid("Check the fields.", "No row has a value to draw.")
	}
	return c, leftOut, nil
}

func (k Kind) maxSeries() int {
	if k == Pie || k == Profile {
		return 1
	}
	return MaxSeries
}

func (k Kind) shape() string {
	switch k {
	case Histogram:
		return "Give one column of numbers."
	case Box:
		return "Give one column of numbers, perhaps after one that groups them."
	default:
		return fmt.Sprintf("Give the labels or positions first, then up to %d columns of numbers.", k.maxSeries())
	}
}

// categorise refuses a label that comes twice, since only the caller knows whether its values add up.
func (c *Chart) categorise(t Table) error {
	limit := MaxCategories
	if c.Kind == Pie {
		limit = MaxSeries
	}
	for _, row := range t.Rows {
		label := labelOf(row[0])
		if slices.Contains(c.Categories, label) {
			return invalid("Total or average the rows first, with summary_statistics or run_sql.",
				"%.60q is in more than one row of %.60s.", label, t.Columns[0])
		}
		c.Categories = append(c.Categories, label)
		if len(c.Categories) > limit {
			return invalid("Group or filter them.", "A %s chart shows up to %d rows, and there are %d.",
				c.Kind, limit, len(t.Rows))
		}
	}
	return nil
}

// place keeps the rows that have a position, in its order.
func (c *Chart) place(t *Table) error {
	t.Rows = slices.DeleteFunc(slices.Clone(t.Rows), func(row []any) bool {
		_, _, ok := Position(row[0])
		return !ok
	})
	if len(t.Rows) == 0 || len(t.Rows) > MaxPoints {
		return invalid("The first column must be numbers or times. Average or sample a long series first.",
			"A %s chart shows 1 to %d positions, and %.60s has %d.", c.Kind, MaxPoints, t.Columns[0], len(t.Rows))
	}
	slices.SortStableFunc(t.Rows, func(a, b []any) int {
		first, _, _ := Position(a[0])
		second, _, _ := Position(b[0])
		return cmp.Compare(first, second)
	})
	c.X = &Positions{}
	for i, row := range t.Rows {
		at, scale, _ := Position(row[0])
		if c.Kind == Line && i > 0 && at == c.X.Values[i-1] {
			return invalid("Average the rows first, or PIVOT them into a column for each line.",
				"%.60s is in more than one row of %.60s.", labelOf(row[0]), t.Columns[0])
		}
		c.X.Values, c.X.Scale = append(c.X.Values, at), scale
	}
	return nil
}
