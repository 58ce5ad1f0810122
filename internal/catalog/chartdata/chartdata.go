// Package chartdata makes a chart of a dataset's fields, for the operation chart and for a map's sheet.
package chartdata

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/graphics/chart"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// Read gives the chart, with the fields' aliases and the meanings of their codes.
func Read(c *catalog.Call, d *query.Dataset, request chart.Request, notes *note.List) (chart.Chart, error) {
	if err := check(request, d); err != nil {
		return chart.Chart{}, err
	}
	names := request.Y
	if request.X != "" {
		names = slices.Concat([]string{request.X}, names)
	}
	var table chart.Table
	var items []string
	for i, name := range names {
		at := slices.IndexFunc(d.Columns, func(c query.Column) bool { return strings.EqualFold(c.Name, name) })
		if at < 0 || d.Columns[at].Geometry != nil {
			return chart.Chart{}, fault.New(fault.NotFound, "%s has no field %.200s.", d.Name, name).
				WithHint("describe_data lists its fields.")
		}
		column := d.Columns[at]
		isLabel := i == 0 && request.X != "" && request.Kind != chart.Histogram
		table.Columns = append(table.Columns, cmp.Or(column.Alias, column.Name))
		items = append(items, valueSQL(column, isLabel && request.Kind != chart.Scatter))
		if column.Undivided && !isLabel {
			notes.Add(note.Undivided, "%s has the amounts of whole features that were cut or repeated, "+
				"so the chart overstates them. Share them out with apportion first.", column.Name)
		}
	}
	statement, err := c.PrepareOver("SELECT "+strings.Join(items, ", ")+" FROM source", d)
	if err != nil {
		return chart.Chart{}, err
	}
	defer statement.Close()
	if table.Rows, err = statement.All(); err != nil {
		return chart.Chart{}, err
	}
	made, leftOut, err := chart.Make(request.Kind, table, request.Bins)
	if err != nil {
		return made, err
	}
	if leftOut > 0 {
		notes.Add(note.LeftOut, "The chart lacks %s without a value.", note.Count(leftOut, "row"))
	}
	return made, request.Finish(&made)
}

func check(r chart.Request, d *query.Dataset) error {
	isSummary := r.Kind == chart.Histogram || r.Kind == chart.Box
	switch {
	case !slices.Contains(chart.Kinds(), r.Kind):
		return fault.New(fault.InvalidArgument, "There is no kind of chart %.40q.", r.Kind).
			WithHint("Choose one of %v.", chart.Kinds())
	case r.X == "" && len(r.Y) == 0 || !isSummary && (r.X == "" || len(r.Y) == 0):
		return fault.New(fault.InvalidArgument, "A %s chart needs its fields.", r.Kind).
			WithHint("x has the labels or positions, and y the numbers. A histogram takes only x, and a box plot " +
				"y with any x to group by.")
	case r.Bins != 0 && (r.Kind != chart.Histogram || r.Bins < 0 || r.Bins > 200):
		return fault.New(
			fault.InvalidArgument,
			"bins is for a histogram, and runs from 1 to 200.",
		).WithHint(
			"Leave it out.",
		)
	case r.XTitle != "" && slices.Contains([]chart.Kind{chart.Bar, chart.Stacked, chart.Pie}, r.Kind),
		r.YTitle != "" && r.Kind == chart.Pie:
		return fault.New(fault.InvalidArgument, "A %s chart has no place for that axis's title.", r.Kind).
			WithHint("Leave it out. y_title names the numbers of a bar chart.")
	case d.Rows > chart.MaxRows:
		return fault.New(fault.Limit, "%s has %d rows, and a chart takes up to %d.", d.Name, d.Rows, chart.MaxRows).
			WithHint("Group or sample them with run_sql first.")
	}
	return nil
}

func valueSQL(column query.Column, isLabel bool) string {
	name := duckdb.Name(column.Name)
	if isLabel && column.Domain != nil && len(column.Domain.Codes) > 0 {
		meanings := ""
		for _, code := range column.Domain.Codes {
			meanings += fmt.Sprintf(" WHEN %s THEN %s", duckdb.Text(code.Code), duckdb.Text(code.Label))
		}
		return fmt.Sprintf("CASE %s::VARCHAR%s ELSE %[1]s::VARCHAR END", name, meanings)
	}
	if layer.IsNumeric(column.Type) {
		return name + "::DOUBLE"
	}
	return name
}
