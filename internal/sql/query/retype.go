package query

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/formats/typing"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// Origin is the user's file that rows come from, and how the caller wants it read.
type Origin struct {
	Name    string
	Options layer.ReadOptions
	// inPlace says that the drafts will not be written, so that it costs less to drop NaN than to look for it.
	inPlace bool
}

// A retyping takes the columns of a format that declares its types through the same typing step as any other.
// It works on stored columns, so that the file is read only once.
type retyping struct {
	engine *Engine
	source typing.Source
	// from is the table or file that the drafts select from.
	from string
	// texts are the text fields, and columns what observes each.
	texts   []*draft
	columns []*typing.Column
	// changed says that some draft no longer gives its column as it is stored.
	changed bool
	// converted says that one of those was text.
	converted bool
}

// retype makes NaN missing, and text that holds dates or quantities what it would be in a table.
// Without an origin it changes nothing.
func (e *Engine) retype(drafts []draft, from string, origin *Origin, notes *note.List) (*retyping, error) {
	if origin == nil {
		return &retyping{}, nil
	}
	r := &retyping{engine: e, source: typing.Source{Name: origin.Name, RowWord: "row"}, from: from}
	var numeric []*draft
	for i := range drafts {
		d := &drafts[i]
		chosen := slices.ContainsFunc(slices.Collect(maps.Keys(origin.Options.Types)), func(name string) bool {
			return strings.EqualFold(name, d.Name)
		})
		switch {
		case d.Type == layer.Text:
			r.texts, r.columns = append(r.texts, d), append(r.columns, typing.NewColumn(d.Field))
		case chosen:
			return nil, fault.New(fault.InvalidArgument, "%s declares %s as %s, and types applies to its text fields.",
				origin.Name, d.Name, d.Type).WithHint("Cast the column with run_sql.")
		case d.wkb == "":
			numeric = append(numeric, d)
		}
	}
	if err := cmp.Or(r.dropNaN(numeric, origin.inPlace), r.observe(origin.Options)); err != nil {
		return nil, err
	}
	guesses, err := typing.Decide(r.source, origin.Options, r.columns)
	notes.Merge(guesses...)
	for i := 0; i < len(r.texts) && err == nil; i++ {
		err = r.convert(r.texts[i], r.columns[i])
	}
	return r, err
}

// observe shows the text fields to their columns. Most prove to be words in the first rows, and are read no further.
func (r *retyping) observe(options layer.ReadOptions) error {
	trials := make([]*typing.Column, len(r.texts))
	for i, d := range r.texts {
		trials[i] = typing.NewColumn(d.Field)
	}
	const firstRows = " LIMIT 2048"
	if err := r.scan(r.texts, trials, firstRows); err != nil {
		return err
	}
	var drafts []*draft
	var columns []*typing.Column
	for i, trial := range trials {
		if trial.StaysText() && len(options.Types) == 0 {
			r.columns[i] = trial
		} else {
			drafts, columns = append(drafts, r.texts[i]), append(columns, r.columns[i])
		}
	}
	return r.scan(drafts, columns, "")
}

func (r *retyping) scan(drafts []*draft, columns []*typing.Column, limit string) error {
	if len(drafts) == 0 {
		return nil
	}
	rows, err := r.engine.db.Query(r.selecting(drafts) + limit)
	if err != nil {
		return err
	}
	before := 0
	return rows.Each(func(chunk duckdb.Chunk) error {
		for i, column := range columns {
			for row := range chunk.Rows {
				column.Observe(before+row+1, declaredCell(&chunk.Vectors[i], row))
			}
		}
		before += chunk.Rows
		return nil
	})
}

func (r *retyping) selecting(drafts []*draft) string {
	items := make([]string, len(drafts))
	for i, d := range drafts {
		items[i] = d.sql
	}
	return fmt.Sprintf("SELECT %s FROM %s", strings.Join(items, ", "), r.from)
}

func declaredCell(texts *duckdb.Vector, row int) typing.Cell {
	if texts.IsNull(row) {
		return typing.Cell{}
	}
	return typing.Cell{Kind: typing.Declared, Text: string(texts.Bytes(row))}
}

// convert makes a draft give the values of its column.
func (r *retyping) convert(d *draft, column *typing.Column) (err error) {
	d.Field = column.Field
	if d.Type == layer.Text {
		return nil
	}
	text, uncounted := d.sql, *column
	r.changed, r.converted = true, true
	if d.sql, err = r.converter(d, text, column); err != nil || d.Type != layer.TimestampTZ {
		return err
	}
	again, err := r.converter(d, text, &uncounted)
	if err != nil {
		return err
	}
	return r.engine.splitZones(d, again, r.from)
}

// converter gives the SQL that makes a column's values from that for its text.
func (r *retyping) converter(d *draft, text string, column *typing.Column) (string, error) {
	described, err := r.engine.db.Describe("SELECT NULL::" + appendedType(d.Field))
	if err != nil {
		return "", err
	}
	result := described[0].Type
	var counting sync.Mutex // The column counts the cells that it cannot read.
	run := func(in duckdb.Chunk, out *duckdb.Vector) error {
		counting.Lock()
		defer counting.Unlock()
		for row := range in.Rows {
			if value := column.Value(0, declaredCell(&in.Vectors[0], row)); !out.Set(result, row, value) {
				return fmt.Errorf("a %T was given for %s, which is %s", value, d.Name, result)
			}
		}
		return nil
	}
	name := r.engine.newName("typed")
	err = r.engine.db.Register(name, duckdb.Overload{Params: []duckdb.Type{duckdb.Varchar}, Result: result, Run: run})
	return fmt.Sprintf("%s(%s)", name, text), err
}

// unread is complete once the drafts have been written.
func (r *retyping) unread() note.List { return typing.Unread(r.source, r.columns) }

// dropNaN changes the drafts that hold a NaN at any depth, or with unseen all that could. The engine would take it for
// the largest of all numbers.
func (r *retyping) dropNaN(drafts []*draft, unseen bool) error {
	if len(drafts) == 0 {
		return nil
	}
	described, err := r.engine.db.Describe(r.selecting(drafts))
	if err != nil {
		return err
	}
	tests := make([]string, len(drafts))
	for i, d := range drafts {
		tests[i] = "false"
		if mended := withoutNaN(d.sql, described[i].Type); mended != d.sql {
			tests[i] = fmt.Sprintf("bool_or(%s IS DISTINCT FROM %s)", d.sql, mended)
		}
	}
	var found [][]any
	if !unseen {
		found, err = r.engine.db.All(fmt.Sprintf("SELECT %s, count(*) FROM %s", strings.Join(tests, ", "), r.from))
		if err != nil {
			return err
		}
	}
	for i, d := range drafts {
		if unseen || found[0][i] == true {
			d.sql, r.changed = withoutNaN(d.sql, described[i].Type), true
		}
		if described[i].Type.Is(duckdb.Float) {
			// Other formats give a float32 as the shortest decimal that it stands for: 0.1, not 0.10000000149.
			d.Type, d.Subtype = layer.Float, "float32"
			d.sql, r.changed = d.sql+"::VARCHAR::DOUBLE", true
		}
	}
	return nil
}

// withoutNaN gives the SQL for a value with NULL in the place of each NaN.
func withoutNaN(value string, t duckdb.Type) string {
	switch {
	case t.Is(duckdb.Double) || t.Is(duckdb.Float):
		return fmt.Sprintf("(CASE WHEN NOT isnan(%s) THEN %[1]s END)", value)
	case !t.Holds(duckdb.Double) && !t.Holds(duckdb.Float):
		return value
	case t.IsStruct():
		fields := make([]string, len(t.Members))
		for i, member := range t.Members {
			field := fmt.Sprintf("struct_extract(%s, %s)", value, duckdb.Text(member.Name))
			fields[i] = duckdb.Name(member.Name) + " := " + withoutNaN(field, member.Type)
		}
		return fmt.Sprintf("(CASE WHEN %s IS NOT NULL THEN struct_pack(%s) END)", value, strings.Join(fields, ", "))
	case t.IsMap():
		values := withoutNaN("map_values("+value+")", duckdb.ListOf(t.Members[1].Type))
		return fmt.Sprintf("map(map_keys(%s), %s)", value, values)
	}
	return fmt.Sprintf("list_transform(%s, lambda item: %s)", value, withoutNaN("item", t.Members[0].Type))
}
