package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/base/zone"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/plan"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
	"github.com/alidade-gis/alidade/internal/sql/translate"
)

// Translate words the whole query for a server. tables has each of the query's names as that server knows it. The error
// is a *translate.Refusal if the server would not give exactly the local answer.
func (c *Compiled) Translate(dialect *translate.Dialect, tables map[string]*translate.Table) (*translate.Plan, error) {
	s := c.statement
	for _, name := range plan.DatasetNames(c.written) {
		tables[name].Numbered = c.numbered[c.datasets[name]]
	}
	context := translate.Context{Dialect: dialect, Tables: tables, Fold: s.engine.fold}
	remote, err := translate.Query(bind.Bind(c.written, c.tables), context)
	if err != nil {
		return nil, err
	}
	if !slices.EqualFunc(remote.Columns, s.Columns, sameType) {
		return nil, &translate.Refusal{
			What:    "a column whose type would differ there",
			Instead: "Cast it to BIGINT, DOUBLE or VARCHAR.",
		}
	}
	return remote, nil
}

// IsTraced reports whether the result is to remember which rows were cut or repeated. A server's answer cannot.
func (c *Compiled) IsTraced() bool { return len(c.statement.hidden) > 0 }

func sameType(there translate.Column, here duckdb.Column) bool {
	if here.Type.Is(duckdb.Zoned) {
		return there.Kind == translate.Zoned
	}
	return there.Kind == translate.KindOf(here.Type.String()) || there.Kind == translate.Null
}

// fold works out an expression that has no columns.
func (e *Engine) fold(expression sqltree.Node) (c translate.Constant, err error) {
	tree := sqltree.Select([]sqltree.Node{sqltree.As(expression, "folded")}, nil)
	if err := plan.Dialect(tree); err != nil {
		return c, err
	}
	sql, err := sqltree.Print(e.db, tree)
	if err != nil {
		return c, err
	}
	columns, err := e.db.Describe(sql)
	if err != nil {
		return c, err
	}
	c.Type = columns[0].Type.String()
	if !columns[0].Type.Holds(duckdb.Geometry) {
		sql = "SELECT folded::VARCHAR FROM (" + sql + ")"
	}
	rows, err := e.db.All(sql)
	if err != nil {
		return c, err
	}
	switch value := rows[0][0].(type) {
	case nil:
		if _, bare := expression.Literal("NULL_LITERAL"); bare {
			c.Type = "NULL"
		}
	case string:
		c.Text = &value
	case duckdb.GeometryValue:
		c.Geometry, err = spatial.Decode(value)
	}
	return c, err
}

// Answer collects a server's result in a temporary table. It ends with Statement or Discard.
type Answer struct {
	compiled *Compiled
	remote   *translate.Plan
	appender *duckdb.Appender
	// items read the table's columns in the types that they would have had if the query had run here.
	items []string
	row   []any
	rows  int64
}

// NewAnswer makes room for the result of a translated query.
func (c *Compiled) NewAnswer(remote *translate.Plan) (*Answer, error) {
	s := c.statement
	a := &Answer{compiled: c, remote: remote, row: make([]any, len(remote.Columns))}
	var definitions []string
	for i, column := range remote.Columns {
		name := fmt.Sprint("c", i)
		definition := name + " VARCHAR"
		item := fmt.Sprintf("%s::%s", name, s.Columns[i].Type)
		switch {
		case column.Kind == translate.Geometry:
			definition, item = name+" GEOM", name
		case column.Kind == translate.Zoned && remote.Zone == zone.UTC:
			item = fmt.Sprintf("%s(%s, %s)", functions.AsWritten, item, name)
		case column.Kind == translate.Zoned:
			item = fmt.Sprintf("%s(%s::TIMESTAMPTZ, %s)", functions.WithZone, name, duckdb.Text(remote.Zone))
		case column.Kind == translate.Null:
			item = "NULL"
		}
		definitions = append(definitions, definition)
		a.items = append(a.items, item)
	}
	s.answer = s.engine.newName("answer")
	err := s.engine.db.Exec(fmt.Sprintf("CREATE TEMP TABLE %s (%s)", s.answer, strings.Join(definitions, ", ")))
	if err != nil {
		return nil, err
	}
	a.appender, err = s.engine.db.Append(s.answer)
	return a, err
}

// Names are those that the columns would have in a stored result.
func (a *Answer) Names() []string {
	readable := Statement{Columns: slices.Clone(a.compiled.statement.Columns)}
	readable.makeReadable()
	return readable.StoredNames(new(note.List))
}

// Add takes a row as translate.Ask gives it.
func (a *Answer) Add(cells [][]byte) (err error) {
	for i, column := range a.remote.Columns {
		if a.row[i], err = received(cells[i], column); err != nil {
			return err
		}
	}
	a.rows++
	return a.appender.Add(a.row)
}

// Rows counts those that have been added.
func (a *Answer) Rows() int64 { return a.rows }

// Discard drops the rows. The compiled query can still be run here.
func (a *Answer) Discard() {
	_ = a.appender.Close()
	a.compiled.statement.dropAnswer()
}

// Statement ends the compiled query as one that reads the answer. notes are the server's.
func (a *Answer) Statement(notes note.List) (*Statement, error) {
	if err := a.appender.Close(); err != nil {
		return nil, a.compiled.Abandon(err)
	}
	s := a.compiled.statement
	if a.compiled.IsTraced() {
		// The server ran the query as it was written.
		s.hidden = nil
		s.trace.Hidden = nil
		s.noteUntraced()
	}
	s.sql = "SELECT " + strings.Join(a.items, ", ") + " FROM " + s.answer
	s.doubts.Merge(slices.Concat(notes, a.remote.Notes)...)
	_ = s.engine.session.Evaluate(func(evaluator *spatial.Evaluator) error {
		a.remote.DryRun(evaluator)
		return nil
	})
	s.makeReadable()
	return s, nil
}

func received(cell []byte, column translate.Column) (any, error) {
	if cell == nil {
		return nil, nil
	} else if column.Kind != translate.Geometry {
		return strings.ToValidUTF8(string(cell), "\uFFFD"), nil
	}
	g, _, err := geom.ParseEWKB(cell)
	if err != nil {
		return nil, fault.New(fault.Unreadable, "The source sent a geometry that cannot be read: %v.", err).
			WithHint("Leave the geometry out.")
	}
	return spatial.New(g, column.Frame).Append(nil), nil
}

func (s *Statement) dropAnswer() {
	if s.answer != "" {
		s.engine.drop(s.answer)
		s.answer = ""
	}
}
