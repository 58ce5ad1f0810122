package query

import (
	"time"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/check"
)

// Unindexed is Plan without the join rewrite: the reference for it.
func (c *Compiled) Unindexed() (*Statement, error) {
	c.statement.makeReadable()
	return c.statement, nil
}

// Indexes is the number of indexes that the statement uses.
func (s *Statement) Indexes() int { return s.planner.Indexes }

// SortedCopies is the number of sorted copies that the statement reads.
func (s *Statement) SortedCopies() int { return s.planner.SortedCopies }

// Skips is the number of tables that the statement tests against a box or matches ahead.
func (s *Statement) Skips() int { return s.planner.Skips }

// MissSortedCopy asks for one, as a query does that would have read it.
func (e *Engine) MissSortedCopy(d *Dataset) { e.sortedView(d) }

// Aggregates lists the names of the aggregates in DuckDB's catalogue, but for those of its own optimizer.
func (e *Engine) Aggregates() ([][]any, error) {
	return e.db.All("SELECT DISTINCT function_name FROM duckdb_functions() " +
		"WHERE function_type = 'aggregate' AND NOT starts_with(function_name, '__')")
}

// CheckUnrun binds, traces and checks a query that DuckDB has not seen, with every probe failing, so that each
// suspicion goes on to its correction.
func (e *Engine) CheckUnrun(parsed *Parsed, datasets map[string]*Dataset) error {
	tables, err := tablesOf(parsed.Datasets, datasets)
	if err != nil {
		return err
	}
	bound := bind.Bind(parsed.tree, tables)
	bound.Reveal()
	check.Unordered(bound)
	columns := make([]duckdb.Column, len(bound.Root.Columns))
	described, err := e.db.Describe("SELECT 1 AS amount")
	if err != nil {
		return err
	}
	for i := range columns {
		columns[i] = described[0]
	}
	check.NewTrace(e.db, bound, columns, true)
	remember := func(_ []*Dataset, _ string, find func() ([]byte, error)) ([]byte, error) { return find() }
	// Its deadline has passed, so it runs nothing.
	late := &checking{Checks: &Checks{Remember: remember}, engine: e, query: bound, deadline: time.Unix(1, 0)}
	late.notes()
	return nil
}

// DB is the database behind the guard.
func (e *Engine) DB() *duckdb.DB { return e.db }
