package table

import (
	"errors"
	"io"
	"slices"

	"github.com/alidade-gis/alidade/internal/fault"
	"github.com/alidade-gis/alidade/internal/formats/layer"
	"github.com/alidade-gis/alidade/internal/note"
)

// A reader is the last pass over a source, which gives the rows.
type reader struct {
	src      source
	pass     records
	schema   layer.Schema
	columns  []column
	geometry *geometry
	guesses  note.List

	dataLine int
	skipped  []int
	// remaining counts down the rows that the survey saw.
	remaining int
	values    []any
}

func newReader(src source, opts layer.ReadOptions) (layer.Reader, error) {
	r := &reader{src: src}
	if err := r.open(opts); err != nil {
		closeInput(r.Close)
		return nil, err
	}
	return r, nil
}

func checkOptions(opts layer.ReadOptions) error {
	invalid := func(message, hint string) error {
		return fault.New(fault.InvalidArgument, "%s", message).WithHint("%s", hint)
	}
	switch {
	case (opts.X == "") != (opts.Y == ""):
		return invalid("Only one of x and y is given.", "Name both columns, or the same column twice if it holds both coordinates.")
	case opts.X != "" && opts.WKT != "" || opts.NoGeometry && opts.X+opts.WKT != "":
		return invalid("The arguments ask for the geometry in more than one way.", "Give x and y, or wkt, or no_geometry.")
	case !slices.Contains([]string{"", ".", ","}, opts.Decimal):
		return invalid("The decimal mark "+quoted(opts.Decimal)+" is not known.", `Set decimal to "." or ",".`)
	case !slices.Contains([]string{"", "dmy", "mdy"}, opts.DateOrder):
		return invalid("The date order "+quoted(opts.DateOrder)+" is not known.", `Set date_order to "dmy" or "mdy". Dates that start with the year need neither.`)
	case opts.HeaderRow < -1:
		return invalid("The header row cannot be below -1.", "Count header_row from 1, or pass -1 if there is no header.")
	}
	return nil
}

func (r *reader) open(opts layer.ReadOptions) error {
	if err := checkOptions(opts); err != nil {
		return err
	}
	shape, err := findLayout(r.src, opts)
	if err != nil {
		return err
	}
	chosen, err := chosenTypes(r.src, shape, opts.Types)
	if err != nil {
		return err
	}
	if r.geometry, err = chooseGeometry(r.src, shape, opts); err != nil {
		return err
	}
	seen, err := runSurvey(r.src, shape, r.geometry)
	if err != nil {
		return err
	}
	if opts.HeaderRow == 0 && seen.long.count*2 > seen.rows {
		return fault.New(fault.Unreadable, "Most rows of %s have more cells than its header, first line %d, so the names may not belong to the columns.", r.src.name, seen.long.line).
			WithHint("Look for unquoted decimal commas or a missing name. import_data with header_row reads it as it stands.")
	}
	if r.schema.CRS, err = r.geometry.crs(r.src); err != nil {
		return err
	}
	types := newTypist(r.src, opts, seen.columns)
	for i := range seen.columns {
		unnamed := i >= len(shape.names) || shape.names[i] == ""
		if i != r.geometry.wkt && (!unnamed || seen.columns[i].filled > 0) {
			r.addColumn(column{index: i, field: layer.Field{Name: shape.name(i), Type: chosen[i]}}, types, &seen.columns[i])
		}
	}
	r.schema.HasGeometry = r.geometry.found()
	r.guesses = slices.Concat(shape.notes, seen.notes, types.notes())
	r.dataLine, r.skipped, r.remaining = shape.dataLine, seen.skipped, seen.rows
	r.values = make([]any, len(r.columns))
	pass, err := r.src.start()
	if err == nil {
		r.pass = pass
	}
	return err
}

func (r *reader) addColumn(col column, types *typist, counts *census) {
	for _, a := range []*axis{r.geometry.x, r.geometry.y} {
		if a == nil || a.index != col.index {
			continue
		}
		if !a.degrees {
			types.settleMark(&col, &counts.numbers)
			a.mark = col.mark
		}
		if col.field.Type == "" || col.field.Type == layer.Float {
			col.axis, col.field.Type = a, layer.Float
		}
	}
	if col.axis == nil {
		types.settle(&col, counts)
	}
	r.columns = append(r.columns, col)
	r.schema.Fields = append(r.schema.Fields, col.field)
}

func (r *reader) Schema() layer.Schema { return r.schema }

func (r *reader) Next() (layer.Row, error) {
	for {
		row, err := r.pass.next()
		switch {
		case errors.Is(err, io.EOF) && r.remaining != 0:
			return layer.Row{}, errChanged(r.src.name)
		case err != nil:
			return layer.Row{}, err
		case len(r.skipped) > 0 && r.skipped[0] == row.line:
			r.skipped = r.skipped[1:]
		case row.line >= r.dataLine && !row.blank():
			r.remaining--
			for i := range r.columns {
				r.values[i] = r.columns[i].value(row.line, row.at(r.columns[i].index))
			}
			return layer.Row{Values: r.values, WKB: r.geometry.wkb(row)}, nil
		}
	}
}

func (r *reader) Progress() float64 { return min(r.pass.progress(), 1) }

func (r *reader) Notes() note.List {
	notes := slices.Concat(r.guesses, r.geometry.notes(r.src))
	for _, c := range r.columns {
		if c.unread.count > 0 {
			notes.Add(note.ValuesUnread, "In %s, %s of %s could not be read as %s and became NULL, such as %s.",
				r.src.name, note.Count(c.unread.count, "value"), c.field.Name, c.field.Type, r.src.quote(c.unread))
		}
	}
	return notes
}

func (r *reader) Close() (err error) {
	if r.pass != nil {
		err = r.pass.close()
	}
	if r.src.release != nil {
		err = errors.Join(err, r.src.release())
	}
	return err
}
