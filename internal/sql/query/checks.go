package query

import (
	"context"
	"fmt"
	"time"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/check"
)

// Checks is how a statement looks for traps. See package check.
type Checks struct {
	// Prepare readies a probe or a corrected query, over some of the statement's own datasets.
	// What it asks of a server must end with the context.
	Prepare func(context.Context, *Parsed, map[string]*Dataset) (*Statement, error)
	// Remember gives what find says of the present state of some datasets. It calls find only if it has to.
	Remember func(datasets []*Dataset, question string, find func() ([]byte, error)) ([]byte, error)
	// FieldsOnly and OnOverlap are as for check.Request.
	FieldsOnly bool
	OnOverlap  string

	// outer is set for the checks of a corrected query.
	outer *checking
}

// checking is the state of one statement's checks, and their check.Engine. A nil one does nothing.
type checking struct {
	*Checks
	engine   *Engine
	query    *bind.Query
	datasets map[string]*Dataset
	tables   map[string]*bind.Table

	started time.Time
	// given has the statement's first rows, and complete says that it has them all.
	given    check.Answer
	complete bool
	// deadline is zero until the statement has run to its end.
	deadline time.Time
	seen     check.Seen
	// nested has the notes of the corrected query that was checked last.
	nested note.List
}

const (
	// keptRows is how much of an answer is kept as it goes by. A longer one is run again if it has to be compared.
	keptRows = 500
	// The checks may take leastTime, or timesTheQuery as long as the query if that is more.
	leastTime     = 10 * time.Second
	timesTheQuery = 4
	// guardTime is for an operation's search for overlaps, whose statement does no work of its own.
	guardTime = 2 * time.Minute
)

func (c *checking) keep(chunk duckdb.Chunk, columns []duckdb.Column) {
	if c == nil {
		return
	}
	limit := keptRows
	if c.given.Count+int64(chunk.Rows) > keptRows {
		limit = 0
	}
	c.given.Add(chunk, columns, limit)
}

// finish takes what the run has shown. kept says that its rows went through keep.
func (c *checking) finish(s *Statement, kept bool) {
	if c == nil {
		return
	}
	c.given.Columns = s.Names()
	c.complete = kept && c.given.Count <= keptRows
	c.deadline = time.Now().Add(max(leastTime, timesTheQuery*time.Since(c.started)))
	if c.outer != nil {
		c.deadline = c.outer.deadline
	} else if c.OnOverlap != "" {
		c.deadline = time.Now().Add(guardTime)
	}
	if s.answer == "" {
		contacts := s.engine.session.Contacts()
		c.seen = check.Seen{
			Repeats:         s.planner.Repeats(),
			NoPointOnBorder: !contacts.PointOnBorder,
			NoneMayTouch:    !contacts.MayTouch,
			NoLineOnBorder:  !contacts.LineOnBorder,
			NoStrayCentroid: !contacts.StrayCentroid,
			Unions:          s.engine.session.Unions(),
		}
	}
}

func (c *checking) notes() note.List {
	if c == nil || c.deadline.IsZero() {
		return nil
	}
	for _, table := range c.tables {
		table.Survey = c.survey
	}
	notes := check.Notes(check.Request{
		Query:      c.query,
		DB:         c.engine.db,
		Engine:     c,
		Seen:       c.seen,
		Answer:     c.answer,
		FieldsOnly: c.FieldsOnly,
		OnOverlap:  c.OnOverlap,
		Nested:     c.outer != nil,
	})
	if c.outer != nil {
		c.outer.nested = notes
	}
	return notes
}

func (c *checking) answer() (*check.Answer, error) {
	if c.complete {
		return &c.given, nil
	}
	again, err := c.run(guard("", c.query.Edit().Tree))
	if err == nil {
		c.given, c.complete = *again, true
	}
	return again, err
}

// Run implements check.Engine.
func (c *checking) Run(sql string) (*check.Answer, error) { return c.run(c.engine.Parse(sql, nil)) }

// Check implements check.Engine.
func (c *checking) Check(sql string) (note.List, error) {
	parsed, err := c.engine.Parse(sql, nil)
	if err != nil {
		return nil, err
	}
	parsed.Checks = &Checks{Prepare: c.Prepare, Remember: c.Checks.Remember, outer: c}
	_, err = c.run(parsed, nil)
	return c.nested, err
}

func (c *checking) run(parsed *Parsed, err error) (*check.Answer, error) {
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithDeadline(context.Background(), c.deadline)
	defer cancel()
	answer := &check.Answer{}
	var statement *Statement
	if ctx.Err() == nil {
		c.engine.Interruptible(ctx, func() {
			if statement, err = c.Prepare(ctx, parsed, c.datasets); err != nil {
				return
			}
			answer.Columns = statement.Names()
			err = statement.Each(func(chunk duckdb.Chunk) error {
				answer.Add(chunk, statement.Columns, check.MaxRows)
				return nil
			})
		})
	}
	if statement != nil {
		statement.Close()
	}
	if ctx.Err() != nil && (err != nil || statement == nil) {
		return nil, fault.New(fault.Limit, "That would take several times as long as the query.")
	}
	return answer, err
}

// Remember implements check.Engine.
func (c *checking) Remember(tables []*bind.Table, question string, find func() ([]byte, error)) ([]byte, error) {
	datasets := make([]*Dataset, len(tables))
	for i, table := range tables {
		datasets[i] = c.datasets[table.SQLName]
	}
	return c.Checks.Remember(datasets, question, find)
}

// survey is for bind.Table.
func (c *checking) survey(field *bind.Field) error {
	// Readying a probe surveys the geometry that it names.
	_, err := c.Run(fmt.Sprintf("SELECT %s FROM %s LIMIT 0", duckdb.Name(field.Name), duckdb.Name(field.Table.SQLName)))
	d := c.datasets[field.Table.SQLName]
	for _, column := range d.Columns {
		if column.Name == field.Name {
			field.Shape = d.shapeOf(column.Geometry)
		}
	}
	return err
}

// Ends implements check.Engine.
func (c *checking) Ends(field *bind.Field) (least, greatest float64, known bool) {
	return c.engine.ends(c.datasets[field.Table.SQLName], field.Name)
}
