package check

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// Trace is what a result has to remember when it is saved, so that a later query of it is checked as if the two were
// one. The saving query gets further columns: a key for the rows that a join may repeat, the share of each feature that
// was cut, and so on. Those that turn out to say something are stored as hidden fields.
type Trace struct {
	// Tree is the query with those columns after its own. It is nil if there are none.
	Tree node
	// Hidden describes them.
	Hidden []Hidden
	// Columns has an entry for each of the query's own columns.
	Columns []Traced
	// Counted is for bind.Table.
	Counted bind.Facts

	db   *duckdb.DB
	root *bind.Block
	edit *bind.Edit
	// ofUser is false for an operation's own statement, whose joins and counts are what the operation is for.
	ofUser bool
	// grouped says that the query has GROUP BY, or a DISTINCT that the edit words so.
	grouped bool
	// names has the name of each hidden column, by what it is of.
	names map[hiddenKey]string
}

// Traced is what is known of one column of a result.
type Traced struct {
	bind.Facts
	// Undivided is as for layer.Field.
	Undivided bool
	// isAmount says that it becomes Undivided if its rows turn out to be cut or repeated.
	isAmount bool
}

// Hidden is a column that tracing has added.
type Hidden struct {
	Name string
	// Value is the SQL for what is stored, over a table of the result whose columns are c0, c1 and so on.
	Value string
	// Test is an aggregate over the result, with %[1]s for the value, that is true if it is worth keeping.
	Test string
}

type hiddenKey struct {
	input  *bind.Input
	origin bind.Facts
	kind   string
	// of tells apart several of one kind.
	of string
}

// The tests of hidden columns.
const (
	someRepeat = "count(%[1]s) > count(DISTINCT %[1]s)"
	// Where a polygon was cut by lines no piece has any of its area, and its amounts cannot be shared out.
	somePartial = "min(%[1]s) < 0.999999 AND max(%[1]s) > 0"
	someStray   = "count(%[1]s) > 0"
)

// NewTrace plans one. columns are those that the query gives. ofUser is false for an operation's own statement.
func NewTrace(db *duckdb.DB, q *bind.Query, columns []duckdb.Column, ofUser bool) *Trace {
	t := &Trace{
		db:      db,
		root:    q.Root,
		ofUser:  ofUser,
		grouped: q.Root.Grouped,
		names:   map[hiddenKey]string{},
		Columns: make([]Traced, len(columns)),
	}
	if q.Root.Open || len(q.Root.Columns) != len(columns) {
		t.markByName(q, columns)
		return t
	}
	if q.Root.Extensible() {
		t.edit = q.Edit()
	} else if t.picksDistinctFeatures() {
		t.edit, t.grouped = q.Edit(), true
		t.edit.GroupByAll(q.Root)
	}
	for i, column := range q.Root.Columns {
		t.Columns[i] = t.trace(column, columns[i])
		if t.edit != nil && t.Columns[i].isAmount {
			value := q.Root.Rows().Term(column.Expression)
			t.Columns[i].Ground = t.traceGround(value)
			t.traceSubtotal(&t.Columns[i].Facts, value, i)
		}
	}
	if ofUser && t.edit != nil && !t.grouped {
		t.traceCounted()
	}
	if len(t.Hidden) > 0 {
		t.Tree = t.edit.Tree
	}
	return t
}

// markByName keeps the mark of a field that has the name of one that was read, for want of knowing where it is from.
func (t *Trace) markByName(q *bind.Query, columns []duckdb.Column) {
	for _, b := range q.Blocks {
		for _, s := range b.Sources {
			for i, column := range columns {
				if s.Table != nil && s.Table.Field(column.Name) != nil && s.Table.Field(column.Name).Undivided {
					t.Columns[i].Undivided = true
				}
			}
		}
	}
}

func (t *Trace) trace(column *bind.Column, result duckdb.Column) (traced Traced) {
	definitions := t.root.Definitions(column)
	if len(definitions) == 0 {
		return traced
	}
	traced.TellsZone = t.tellsZone(definitions[0])
	isGeometry := result.Type.Is(duckdb.Geometry)
	traced.isAmount = layer.IsAmount(layer.Field{Name: result.Name, Type: layer.Type(result.Type.String())})
	if !isGeometry && !traced.isAmount {
		return traced
	}
	traced.Unit = definitions[0].Unit()
	value := t.rowValue(definitions[0])
	if t.edit == nil || value == nil || value.Only() == nil || value.Only().Dependent() {
		traced.Undivided = traced.isAmount && slices.ContainsFunc(definitions, t.keepsMark)
		return traced
	}
	input, origin := value.Only(), originOf(value)
	traced.From = cmp.Or(origin.From, input.Label())
	switch {
	case isGeometry:
		traced.Inside = t.traceCentroid(value)
		if value.Bare().Column != nil {
			traced.Key = t.traceKey(input, origin)
		}
	case isAmount(value):
		traced.Undivided = origin.Key == "" && origin.Share == "" && t.keepsMark(value)
		t.traceAmount(&traced.Facts, value, origin)
	default:
		traced.Key = t.traceKey(input, origin)
	}
	return traced
}

// rowValue gives the term of the rows before grouping that a column hands on, or nil if it sums up several.
func (t *Trace) rowValue(value *bind.Term) *bind.Term {
	switch {
	case !t.root.Grouped:
		return value
	case value.Is("any_value", "first") && len(value.Args) == 1:
		return value.Args[0]
	case len(t.root.Node.List("group_sets")) <= 1 &&
		slices.ContainsFunc(t.root.Rows().Terms(t.root.GroupKeys()), value.Same):
		return value
	}
	return nil
}

// keepsMark reports whether a column is a multiple of a field that is marked as undivided, and still is so.
func (t *Trace) keepsMark(value *bind.Term) bool {
	core := value.Product().Single()
	return core != nil && slices.ContainsFunc(core.Fields(), func(field *bind.Field) bool {
		// DISTINCT is the usual way to undo a repeat.
		return field.Undivided && (field.Cut || field.Key == "" || !t.root.IsDistinct())
	})
}

// add gives the name of a hidden column, which it adds if it is new.
func (t *Trace) add(key hiddenKey, test string, value func() node) string {
	if t.names[key] == "" {
		stem, _, _ := strings.Cut(path.Base(cmp.Or(key.origin.From, key.input.Label())), "@")
		name := t.edit.NewName(strings.TrimSuffix(stem, path.Ext(stem)) + "_" + key.kind)
		expression := value()
		if !expression.Any(func(n node) bool { return n.Function() == functions.SumApportioned }) {
			expression = t.once(expression)
		}
		t.edit.Select(t.root, expression, name)
		t.names[key] = name
		t.Hidden = append(t.Hidden, Hidden{name, fmt.Sprint("c", len(t.Columns)+len(t.Hidden)), test})
	}
	return t.names[key]
}

// once gives a value for a row of the result, of one for each row before grouping.
func (t *Trace) once(value node) node {
	if t.grouped {
		return sqltree.Call("any_value", value)
	}
	return value
}

func (t *Trace) lift(term *bind.Term) node { return t.edit.Lift(t.root.Rows(), term) }

func (t *Trace) mayRepeat(origin bind.Facts) bool {
	return origin.Key != "" || len(joined(t.root.Rows())) > 1
}

func (t *Trace) traceKey(input *bind.Input, origin bind.Facts) string {
	if !t.mayRepeat(origin) {
		return ""
	}
	return t.add(hiddenKey{input: input, origin: origin, kind: "row"}, someRepeat, func() node {
		return grain{inputs: []*bind.Input{input}, stored: origin}.key(t.edit, t.root.Rows())
	})
}

// traceAmount follows a value that a part of its feature has only a share of.
func (t *Trace) traceAmount(facts *bind.Facts, amount *bind.Term, origin bind.Facts) {
	input := amount.Only()
	facts.Key = t.traceKey(input, origin)
	p := t.partOf(amount)
	if p != nil && p.divided && origin.Share != "" && !origin.Divided {
		// The earlier share matters to every sum, and this one only to some.
		p = nil
	}
	if p == nil && origin.Share == "" {
		return
	}
	stored := func(name string) node { return t.lift(input.Column(name)) }
	facts.Cut = p == nil && origin.Cut || p != nil && p.column != ""
	facts.Divided = p != nil && p.divided ||
		p == nil && origin.Divided && !readsZone(filtersOf(input, t.root.Rows().Conditions))
	key := func(kind string) hiddenKey { return hiddenKey{input: input, origin: origin, kind: kind} }
	facts.Share = t.add(key("share"), somePartial, func() node {
		switch {
		case p == nil:
			return stored(origin.Share)
		case origin.Cut:
			return expression(t.db, "$1 * $2", t.once(stored(origin.Share)), p.share())
		}
		return p.share()
	})
	if origin.Whole != "" {
		facts.Whole = t.add(key("whole"), someRepeat, func() node { return stored(origin.Whole) })
	}
	if facts.Key == "" {
		return
	}
	known := len(t.Hidden)
	facts.Part = t.add(key("part"), someRepeat, func() node {
		switch {
		case p != nil:
			return sqltree.Call("row", append(p.zones(), number(0))...)
		case origin.Part != "":
			return stored(origin.Part)
		}
		return t.edit.RowOf(input)
	})
	if len(t.Hidden) > known && p != nil {
		// Two different parts of one feature are no repeat of it.
		which := cmp.Or(p.column, t.valueOf(facts.Part))
		t.Hidden[known].Value = fmt.Sprintf(
			"CASE WHEN %[1]s BETWEEN 1e-12 AND 0.999999 THEN hash(%[2]s, "+
				"%[3]s) WHEN %[2]s IS NOT NULL THEN hash(%[2]s) END",
			t.valueOf(facts.Share), t.valueOf(facts.Key), which)
	}
	if facts.Cut {
		facts.Key, facts.Whole = facts.Part, cmp.Or(facts.Whole, facts.Key)
	}
}

func (t *Trace) valueOf(name string) string {
	return t.Hidden[slices.IndexFunc(t.Hidden, func(h Hidden) bool { return h.Name == name })].Value
}

// traceCentroid keeps a point inside each polygon whose centroid is outside it.
func (t *Trace) traceCentroid(value *bind.Term) string {
	key := hiddenKey{input: value.Only(), kind: "inside"}
	if field := value.Bare().Field(); field != nil && field.Inside != "" {
		return t.add(key, someStray, func() node { return t.lift(key.input.Column(field.Inside)) })
	}
	polygons := polygonsOfCentroid(value)
	if polygons == nil {
		return ""
	}
	return t.add(key, someStray, func() node {
		return expression(t.db, "CASE WHEN "+liesOutside+" THEN ST_PointOnSurface($1) END", t.lift(polygons))
	})
}

// traceCounted keeps a key for points that are joined by place to one other table, since a count is then one of them.
func (t *Trace) traceCounted() {
	rows := t.root.Rows()
	inputs := joined(rows)
	if len(inputs) == 1 && inputs[0].Table() != nil {
		if origin := inputs[0].Table().Counted; origin.Key != "" {
			t.Counted = bind.Facts{From: origin.From, Key: t.traceKey(inputs[0], origin)}
		}
		return
	}
	for _, condition := range rows.Conditions {
		points := pointsIn(condition.Test())
		if points == nil || len(inputs) != 2 || points.Only() == nil || points.Only().Dependent() {
			continue
		}
		t.Counted = bind.Facts{From: points.Only().Label(), Key: t.traceKey(points.Only(), bind.Facts{})}
	}
}

// Needs reports whether any fact rests on a hidden column.
func (t *Trace) Needs(name string) bool {
	return t.Counted.Key == name || slices.ContainsFunc(t.Columns, func(column Traced) bool {
		return slices.ContainsFunc(namesIn(&column.Facts), func(own *string) bool { return *own == name })
	})
}

// namesIn lists the facts that name a hidden column.
func namesIn(f *bind.Facts) []*string {
	return []*string{&f.Key, &f.Share, &f.Part, &f.Whole, &f.Inside, &f.Ground, &f.Total, &f.Empty}
}

// Keep takes the names of the hidden columns that passed their tests, and drops every fact that rests on another.
func (t *Trace) Keep(kept []string) {
	settle := func(facts *bind.Facts) {
		for _, name := range namesIn(facts) {
			if !slices.Contains(kept, *name) {
				*name = ""
			}
		}
		facts.Cut = facts.Cut && facts.Share != ""
		facts.Divided = facts.Divided && facts.Share != ""
		if facts.Key == "" && facts.Share == "" && facts.Total == "" {
			facts.From = ""
		}
	}
	settle(&t.Counted)
	for i := range t.Columns {
		column := &t.Columns[i]
		settle(&column.Facts)
		column.Undivided = column.Undivided || column.isAmount && (column.Key != "" || column.Cut)
	}
}
