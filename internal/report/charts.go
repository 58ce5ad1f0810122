package report

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats/table"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/graphics/chart"
	"github.com/alidade-gis/alidade/internal/report/docx"
)

const chartShape = "Select the labels first, then one column of numbers for each series."

func checkChart(kind chart.Kind, found *result) error {
	maxRows, maxSeries := MaxCategories, chart.MaxSeries
	switch kind {
	case chart.Pie:
		maxRows, maxSeries = chart.MaxSeries, 1
	case chart.Line:
		maxRows = MaxRows
	default:
	}
	if len(found.columns) < 2 || len(found.columns) > maxSeries+1 {
		return invalid(chartShape, "A %s chart cannot show %s.", kind, note.Count(len(found.columns), "column"))
	}
	if len(found.rows) == 0 || len(found.rows) > maxRows {
		return invalid("Group or filter them.", "A %s chart shows from 1 to %d rows, and the query gives %d.",
			kind, maxRows, len(found.rows))
	}
	return nil
}

func (c *composer) chart(r *reference, caption docx.Caption) error {
	found, t, err := c.run(r)
	if err != nil {
		return err
	}
	data := chart.Chart{Kind: chart.Kind(r.kind)}
	if !data.Kind.IsInOffice() {
		return c.chartPicture(data.Kind, found, caption)
	}
	if err := checkChart(data.Kind, found); err != nil {
		return err
	}
	if data.Kind == chart.Line {
		found, data.X, err = placeByValue(found)
		if err != nil {
			return err
		}
	}
	data.Categories, data.Axis = c.categories(data.Kind, found)
	var all []any
	for at := 1; at < len(found.columns); at++ {
		series, err := seriesOf(data.Kind, found.columns[at], found.column(at))
		if err != nil {
			return err
		}
		data.Series = append(data.Series, series)
		all = append(all, found.column(at)...)
	}
	if data.Kind == chart.Pie {
		c.checkTotal(t, found.columns[1])
	}
	data.Format = formatFor("", all).inExcel().Pattern()
	data.Workbook, err = chartWorkbook(data, found.columns[0])
	if err != nil {
		return err
	}
	c.word.Chart(caption, data)
	return nil
}

// chartPicture is for the kinds that Word has no chart for. A scatter gets a fitted line where one can be had.
func (c *composer) chartPicture(kind chart.Kind, found *result, caption docx.Caption) error {
	table := chart.Table{Columns: found.columns}
	for _, row := range found.rows {
		table.Rows = append(table.Rows, slices.Clone(row))
		for i, value := range row {
			if number, isNumber := asNumber(value); isNumber {
				table.Rows[len(table.Rows)-1][i] = number
			}
		}
	}
	data, _, err := chart.Make(kind, table, 0)
	if err != nil {
		return err
	}
	_ = data.AddFit()
	var picture bytes.Buffer
	if err := data.Page().PNG(&picture); err != nil {
		return err
	}
	return c.word.Picture(caption, picture.Bytes())
}

func seriesOf(kind chart.Kind, name string, values []any) (chart.Series, error) {
	series := chart.Series{Name: name}
	for _, value := range values {
		number, ok := asNumber(value)
		if _, isFloat := value.(float64); !ok && !isFloat && value != nil || number < 0 && kind == chart.Pie {
			return series, invalid(chartShape+" A pie takes none below 0.",
				"The column %.60s has %.40q, which cannot be drawn.", name, fmt.Sprint(value))
		}
		if !ok {
			number = math.NaN()
		}
		series.Values = append(series.Values, number)
	}
	return series, nil
}

// chartWorkbook holds the data that Word opens for editing.
func chartWorkbook(data chart.Chart, firstColumn string) ([]byte, error) {
	fields := []layer.Field{{Name: firstColumn, Type: layer.Text}}
	rows := make([]layer.Row, len(data.Categories))
	for i, text := range data.Categories {
		rows[i].Values = []any{text}
		if data.X != nil {
			fields[0].Type, rows[i].Values[0] = layer.Float, data.X.Values[i]
		}
	}
	for _, series := range data.Series {
		fields = append(fields, layer.Field{Name: series.Name, Type: layer.Float})
		for i, number := range series.Values {
			var value any
			if !math.IsNaN(number) {
				value = number
			}
			rows[i].Values = append(rows[i].Values, value)
		}
	}
	var book bytes.Buffer
	_, err := table.WriteWorkbook(&book, "the chart", []table.Sheet{{Output: sheet(chart.SheetName, fields, rows)}})
	return book.Bytes(), err
}

const daysInYear = 365.2425

func position(value any) (at float64, scale chart.Scale, ok bool) {
	if at, scale, ok = chart.Position(value); ok {
		return at, scale, true
	}
	at, ok = asNumber(value)
	return at, chart.Numbers, ok
}

// placeByValue sorts a line's rows along an x of numbers or times. Labels stay as they are, and get no positions.
func placeByValue(found *result) (*result, *chart.Positions, error) {
	isPlaced := func(row []any) bool {
		_, _, ok := position(row[0])
		return ok
	}
	if !slices.ContainsFunc(found.rows, isPlaced) {
		return found, nil, nil
	}
	sorted := &result{found.columns, slices.Clone(found.rows)}
	slices.SortStableFunc(sorted.rows, func(a, b []any) int {
		first, _, _ := position(a[0])
		second, _, _ := position(b[0])
		return cmp.Compare(first, second)
	})
	x := &chart.Positions{Format: formatFor(found.columns[0], found.column(0)).inExcel().Pattern()}
	for _, row := range sorted.rows {
		at, scale, ok := position(row[0])
		if !ok {
			return nil, nil, invalid("Filter those rows out.",
				"The column %.60s is NULL or not finite in a row, which has no place on the line.", found.columns[0])
		}
		x.Values = append(x.Values, at)
		x.Scale = scale
	}
	isCalendar := x.Scale == chart.Dates || x.Scale == chart.Times
	switch {
	case isCalendar && x.Values[0] < chart.FirstSerialDay:
		// Day 2 is the first of 1900.
		for i, day := range x.Values {
			x.Values[i] = 1900 + (day-2)/daysInYear
		}
		x.Scale, x.Format = chart.Numbers, "0"
	case isCalendar && !slices.ContainsFunc(x.Values, func(day float64) bool { return day != math.Trunc(day) }):
		x.Scale = chart.Dates
	}
	return sorted, x, nil
}

// categories gives a chart's labels, and the title of their axis.
// A pie's legend has the values, since thin slices have no room for them.
func (c *composer) categories(kind chart.Kind, found *result) (labels []string, axis string) {
	name := found.columns[0]
	own := formatFor(name, found.column(0))
	amounts := formatFor("", found.column(1))
	for _, row := range found.rows {
		text, _ := c.text(row[0], own)
		text = cmp.Or(text, "–")
		_, isNumber := asNumber(row[0])
		amount, ok := c.text(row[1], amounts)
		if kind == chart.Pie {
			if isNumber {
				text = name + " = " + text
			}
			if !ok {
				amount = "–"
			}
			text = fmt.Sprintf(c.say("%s (%s)", "%s（%s）"), text, amount)
		} else if isNumber || kind == chart.Column || kind == chart.Line {
			axis = name
		}
		labels = append(labels, text)
	}
	return labels, axis
}
