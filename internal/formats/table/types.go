package table

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/fault"
	"github.com/alidade-gis/alidade/internal/formats/layer"
	"github.com/alidade-gis/alidade/internal/note"
)

var typeNames = map[string]layer.Type{
	"VARCHAR": layer.Text, "TEXT": layer.Text, "STRING": layer.Text,
	"BIGINT": layer.Int, "INTEGER": layer.Int, "INT": layer.Int,
	"DOUBLE": layer.Float, "FLOAT": layer.Float, "REAL": layer.Float, "NUMBER": layer.Float,
	"BOOLEAN": layer.Bool, "BOOL": layer.Bool,
	"DATE": layer.Date, "TIME": layer.Time, "TIMESTAMP": layer.Timestamp, "TIMESTAMPTZ": layer.TimestampTZ,
}

func chosenTypes(src source, shape *layout, given map[string]layer.Type) (map[int]layer.Type, error) {
	chosen := map[int]layer.Type{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		index, err := shape.find(src, "types", name)
		if err != nil {
			return nil, err
		}
		if chosen[index] = typeNames[strings.ToUpper(string(given[name]))]; chosen[index] == "" {
			return nil, fault.New(fault.InvalidArgument, "A table's column cannot have the type %q.", given[name]).
				WithHint("Use VARCHAR, BIGINT, DOUBLE, BOOLEAN, DATE, TIME, TIMESTAMP or TIMESTAMPTZ.")
		}
	}
	return chosen, nil
}

// A typist gives each column its type, from its own census and the habits of the whole file.
type typist struct {
	src  source
	opts layer.ReadOptions
	// fileMark and fileOrder are what the columns that leave no doubt agree on.
	fileMark  byte
	fileOrder string
	remarks   []remark
}

// A remark is one note about all the columns that share a doubt, with an example from the first.
type remark struct {
	code note.Code
	// format takes the file's name, the columns and the example.
	format  string
	columns []string
	example example
}

func newTypist(src source, opts layer.ReadOptions, columns []census) *typist {
	var point, comma, dayFirst, monthFirst bool
	for i := range columns {
		c := &columns[i]
		if c.allNumbers() {
			point, comma = point || c.numbers.onlyPoint.count > 0, comma || c.numbers.onlyComma.count > 0
		}
		if c.allDates() {
			dayFirst, monthFirst = dayFirst || c.dates.onlyDayFirst.count > 0, monthFirst || c.dates.onlyMonthFirst.count > 0
		}
	}
	return &typist{src: src, opts: opts, fileMark: soleMark(point, comma), fileOrder: soleOrder(dayFirst, monthFirst)}
}

func (t *typist) remark(code note.Code, col *column, e example, format string) {
	at := slices.IndexFunc(t.remarks, func(r remark) bool { return r.format == format })
	if at < 0 {
		at, t.remarks = len(t.remarks), append(t.remarks, remark{code: code, format: format, example: e})
	}
	t.remarks[at].columns = append(t.remarks[at].columns, col.field.Name)
}

func (t *typist) notes() (notes note.List) {
	for _, r := range t.remarks {
		notes.Add(r.code, r.format, t.src.name, fault.List(r.columns, 4), t.src.quote(r.example))
	}
	return notes
}

// settle fills in what the caller has not chosen of a column's type, decimal mark and date order.
func (t *typist) settle(col *column, c *census) {
	switch col.field.Type {
	case "":
		if col.field.Type = t.guess(col, c); col.field.Type == layer.Text && c.setsNAApart() {
			col.dropsBareNA = true
			t.remark(note.LayoutGuessed, col, c.bareNA, "%s puts the text of %s in quotes, so an NA without them is NULL, such as %s. import_data takes types.")
		}
	case layer.Int, layer.Float:
		t.settleMark(col, &c.numbers)
	case layer.Date, layer.Timestamp, layer.TimestampTZ:
		t.settleOrder(col, &c.dates)
	default:
	}
	if col.field.Type != layer.Text && c.failed.count > 0 {
		t.remark(note.ValuesUnread, col, c.failed, "In %s, spreadsheet errors in %s are NULL, such as %s.")
	}
}

func (t *typist) guess(col *column, c *census) layer.Type {
	values := c.values()
	switch {
	case values == 0 || c.codes > 0:
	case c.allNumbers():
		if kind := t.numberType(col, &c.numbers); kind != layer.Int || c.infinities == 0 {
			return kind
		}
		return layer.Float
	case c.allDates():
		return t.dateType(col, &c.dates)
	case c.truths == values:
		return layer.Bool
	case c.clocks == values:
		return layer.Time
	case c.texts.count > 0 && max(c.numbers.count, c.dates.count)*2 >= values:
		t.remark(note.LayoutGuessed, col, c.texts,
			"%s has words among the numbers or dates of %s, such as %s, so these are text and sort as text. import_data takes types.")
	}
	return layer.Text
}

func (t *typist) numberType(col *column, n *numberCensus) layer.Type {
	if n.accounting.count == n.count && !n.fractionalWithPoint {
		return layer.Text // (1), (2), (3) number the rows.
	}
	if n.mixedUnits || n.unit == '%' && n.withUnit.count < n.count {
		t.remark(note.LayoutGuessed, col, n.withUnit, "%s mixes units in %s, such as %s, so these are text. import_data takes types.")
		return layer.Text
	}
	if misfit := n.misfit(t.opts.Decimal); misfit.count > 0 {
		t.remark(note.LayoutGuessed, col, misfit, "%s mixes decimal points and commas in %s, such as %s, so these are text. import_data takes decimal and types.")
		return layer.Text
	}
	t.settleMark(col, n)
	if n.accounting.count > 0 {
		t.remark(note.LayoutGuessed, col, n.accounting, "In %s, values of %s such as %s are read as negative. import_data takes types.")
	}
	if n.unit != 0 {
		t.remark(note.LayoutGuessed, col, n.withUnit, "In %s, values of %s such as %s are the number as written, without its unit.")
	}
	return n.typeWith(col.mark)
}

// misfit finds the values that keep a column with both marks from being read with certainty.
func (c *numberCensus) misfit(decimal string) example {
	switch {
	case c.ambiguous.count == 0:
	case decimal == ".":
		return c.onlyComma
	case decimal == ",":
		return c.onlyPoint
	case c.onlyPoint.count > 0 && c.onlyComma.count > 0:
		return c.ambiguous
	}
	return example{}
}

func (t *typist) settleMark(col *column, n *numberCensus) {
	if t.opts.Decimal != "" {
		col.mark, col.strict = t.opts.Decimal[0], n.ambiguous.count > 0
		return
	}
	col.mark = n.provenMark()
	if n.ambiguous.count == 0 || col.mark != 0 {
		// Among commas that separate, 1,2 may as well be a list.
		if n.onlyComma.count > 0 && (t.src.separator == "," || n.onlyPoint.count > 0) {
			t.remark(note.LayoutGuessed, col, n.onlyComma, "In %s, values of %s such as %s are read with a decimal comma. import_data takes types.")
		}
		return
	}
	written, other := byte('.'), byte(',')
	if strings.ContainsAny(n.ambiguous.text, ",，") {
		written, other = other, written
	}
	decimal, sure := t.isDecimalMark(written, n)
	if col.mark = written; !decimal {
		col.mark = other
		t.remark(note.LayoutGuessed, col, n.ambiguous, markRemark("a thousands separator", written))
	} else if !sure {
		t.remark(note.LayoutGuessed, col, n.ambiguous, markRemark("a decimal mark", other))
	}
}

// isDecimalMark judges a column whose only marks are those of values like 1.234, by the rest of the file.
func (t *typist) isDecimalMark(written byte, n *numberCensus) (decimal, sure bool) {
	// Semicolons suggest a country that writes decimal commas and groups thousands with points.
	continental := t.src.separator == ";"
	besideIntegers := n.ambiguous.count < n.count
	grouped := besideIntegers && (n.padded || continental && written == '.')
	switch {
	case n.typedFraction:
		return true, false
	case t.fileMark == written:
		return true, !grouped && (written == ',' || !continental)
	case t.fileMark != 0 || grouped:
		return false, false
	}
	return written == '.' || continental, false
}

func markRemark(taken string, otherwise byte) string {
	return fmt.Sprintf(`In %%s, values of %%s such as %%s are read as having %s. If that is wrong, call import_data with decimal "%c".`, taken, otherwise)
}

func (t *typist) dateType(col *column, d *dateCensus) layer.Type {
	switch {
	case !t.settleOrder(col, d) || d.zones > 0 && d.zones < d.count:
		return layer.Text
	case d.zones > 0:
		return layer.TimestampTZ
	case d.clocks > 0:
		return layer.Timestamp
	}
	return layer.Date
}

// settleOrder reports whether one order of day and month reads every date with certainty.
func (t *typist) settleOrder(col *column, d *dateCensus) bool {
	col.order = cmp.Or(t.opts.DateOrder, soleOrder(d.onlyDayFirst.count > 0, d.onlyMonthFirst.count > 0))
	misfit := d.onlyMonthFirst
	if col.order == "mdy" {
		misfit = d.onlyDayFirst
	}
	switch {
	case misfit.count > 0:
		t.remark(note.LayoutGuessed, col, misfit, "In %s, the dates of %s do not all fit one order of day and month, such as %s. import_data takes date_order and types.")
		return false
	case col.order != "" || d.ambiguous.count == 0:
	case d.dotted == d.ambiguous.count:
		col.order = "dmy"
	case t.fileOrder != "":
		col.order = t.fileOrder
		t.remark(note.LayoutGuessed, col, d.ambiguous, "In %s, dates of %s such as %s are read as "+col.order+", like its other dates. import_data takes date_order.")
	default:
		t.remark(note.LayoutGuessed, col, d.ambiguous,
			`In %s, dates of %s such as %s are not read as dates, since the day or the month may come first. Call import_data with date_order "dmy" or "mdy".`)
		return false
	}
	return true
}
