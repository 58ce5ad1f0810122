package query

import (
	"slices"
	"time"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/check"
	"github.com/alidade-gis/alidade/internal/sql/plan"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// Compiled is a query that DuckDB has accepted for its datasets' schemas. It ends with Plan, Answer.Statement or
// Abandon, and the engine compiles nothing else until then.
type Compiled struct {
	// statement is filled in as the phases go by.
	statement *Statement
	datasets  map[string]*Dataset
	// tables describes them to the binder, and shown has each with the hidden fields that the query names.
	tables map[string]*bind.Table
	shown  map[string]*Dataset
	// tree is the query for DuckDB. written is as the user wrote it, for a server with a dialect of its own.
	tree, written sqltree.Node
	// numbered has the datasets whose bind.RowID the query names as it was written.
	numbered map[*Dataset]bool
	// live has an entry for each place where the query reads a live table.
	live []*plan.Live
	// scans are those places that have yet to be supplied, in the order for reading. It is nil before NextRead.
	scans []*plan.Scan
}

// Compile takes a dataset for each of the query's names. It reads no rows, so a query that is wrong is refused before
// any database is asked.
func (e *Engine) Compile(parsed *Parsed, datasets map[string]*Dataset) (*Compiled, error) {
	e.forgetViews()
	c := &Compiled{
		statement: &Statement{
			engine:   e,
			planner:  &plan.Planner{DB: e.db, Session: e.session, Joins: e.joins, AheadFrom: e.config.AheadFrom},
			pushdown: &plan.Planner{DB: e.db, Session: e.session, Joins: e.joins, Stage: "early"},
		},
		datasets: datasets,
	}
	if err := c.compile(parsed); err != nil {
		return nil, c.Abandon(err)
	}
	return c, nil
}

func (c *Compiled) compile(parsed *Parsed) (err error) {
	s := c.statement
	if c.tables, err = tablesOf(parsed.Datasets, c.datasets); err != nil {
		return err
	}
	for _, name := range plan.DatasetNames(parsed.tree) {
		s.inputs = append(s.inputs, c.datasets[name])
	}
	bound := bind.Bind(parsed.tree, c.tables)
	var compared *bind.Field
	compared, s.sortedText = check.Unordered(bound)
	if compared != nil {
		return refuseUnordered(compared)
	}
	if err := c.rewrite(bound); err != nil {
		return err
	}
	c.written = bound.Edit().Tree
	c.numbered = map[*Dataset]bool{}
	for name, shown := range c.shown {
		c.numbered[c.datasets[name]] = shown.rowID
	}
	plan.Padding(c.written, s.inputFields())
	if parsed.Checks != nil {
		s.checking = &checking{
			Checks:   parsed.Checks,
			engine:   s.engine,
			query:    bound,
			datasets: c.datasets,
			tables:   c.tables,
			started:  time.Now(),
		}
	}
	if parsed.Traced {
		if bound, err = c.trace(bound, parsed.Checks == nil || !parsed.Checks.FieldsOnly); err != nil {
			return err
		}
	}
	return c.normalise(bound)
}

// normalise gives the planner a tree in which equivalent wordings of a join are alike. The statement's SQL stays the
// plain query, until a plan has been made.
func (c *Compiled) normalise(bound *bind.Query) error {
	normal := plan.Normalise(bound)
	if normal == nil {
		return nil
	}
	s := c.statement
	sql, columns := s.sql, s.Columns
	err := c.rewrite(bind.Bind(normal, c.tables))
	if err != nil {
		err = c.rewrite(bound)
	}
	s.sql, s.Columns = sql, columns
	return err
}

// resolveTables points each name in FROM at a view of its dataset.
func (c *Compiled) resolveTables(hidden map[*bind.Table][]string) error {
	engine := c.statement.engine
	views := map[string]plan.View{}
	c.shown = map[string]*Dataset{}
	for name, table := range c.tables {
		d := c.datasets[name].showing(hidden[table])
		viewName, err := engine.view(d)
		if err != nil {
			return err
		}
		view := plan.View{Name: viewName, Rows: d.Rows, Stored: engine.stored(d)}
		for _, column := range d.Columns {
			if column.Geometry != nil && column.Geometry.unsurveyed {
				view.Unread = append(view.Unread, sqltree.Fold(column.Name))
			}
		}
		if d.Live != nil {
			view.Live = &d.Live.Live
		}
		c.shown[name], views[name] = d, view
	}
	c.live = plan.Resolve(c.tree, views)
	return nil
}

// rewrite turns Alidade's SQL into DuckDB's, and finds the result's columns.
func (c *Compiled) rewrite(bound *bind.Query) (err error) {
	s := c.statement
	db := s.engine.db
	edit, hidden := bound.Reveal()
	plan.MarkStandalone(bound, edit)
	c.tree = edit.Tree
	if err := c.resolveTables(hidden); err != nil {
		return err
	}
	plan.Padding(c.tree, s.inputFields())
	if err := plan.Dialect(c.tree); err != nil {
		return err
	}
	s.computed = plan.Computed(c.tree)
	s.habits = plan.DegreeHabits(c.tree)
	if err := plan.Types(db, c.tree, s.inputFields()); err != nil {
		return err
	}
	if s.sql, err = sqltree.Print(db, c.tree); err != nil {
		return err
	}
	s.Columns, err = db.Describe(s.sql)
	return err
}

// trace adds the columns that a stored result needs to remember how its values were made, and gives the query
// that is to run.
func (c *Compiled) trace(bound *bind.Query, ofUser bool) (*bind.Query, error) {
	s := c.statement
	own := s.Columns
	s.trace = check.NewTrace(s.engine.db, bound, own, ofUser)
	if s.trace.Tree == nil {
		return bound, nil
	}
	traced := bind.Bind(s.trace.Tree, c.tables)
	err := c.rewrite(traced)
	if err != nil || len(s.Columns) != len(own)+len(s.trace.Hidden) {
		// The user's query is valid, and must not fail for what was added to it.
		s.trace = nil
		s.noteUntraced()
		return bound, c.rewrite(bound)
	}
	s.Columns, s.hidden = own, s.Columns[len(own):]
	return traced, nil
}

func (s *Statement) noteUntraced() {
	s.doubts.Add(note.Unchecked, "The result cannot remember which of its rows were cut or repeated, "+
		"so later totals of it are not checked for that.")
}

// Abandon frees a query that will not run, and gives the error that stopped it in words for the user.
func (c *Compiled) Abandon(err error) error {
	err = c.statement.engine.explain(err, c.statement.inputs)
	c.statement.Close()
	return err
}

// Plan builds the indexes for the query's spatial joins. Every live table must have been supplied.
func (c *Compiled) Plan() (*Statement, error) {
	if err := c.useSupplied(); err != nil {
		return nil, c.Abandon(err)
	}
	if err := c.statement.index(c.tree); err != nil {
		return nil, c.Abandon(err)
	}
	c.statement.makeReadable()
	return c.statement, nil
}

// index swaps in the indexed query, but only if it binds and has the same columns as the plain one.
func (s *Statement) index(tree sqltree.Node) error {
	db := s.engine.db
	err := s.planner.Plan(tree)
	if err == nil && !s.planner.Changed() {
		return nil
	}
	var sql string
	var columns []duckdb.Column
	if err == nil {
		sql, err = sqltree.Print(db, tree)
	}
	if err == nil {
		columns, err = db.Describe(sql)
	}
	if err != nil && !isBindError(err) {
		return err
	}
	if err == nil && slices.EqualFunc(columns, slices.Concat(s.Columns, s.hidden), func(a, b duckdb.Column) bool {
		return a.Type.String() == b.Type.String()
	}) {
		s.sql = sql
		return nil
	}
	s.planner.Close()
	s.planner = &plan.Planner{DB: db}
	return nil
}
