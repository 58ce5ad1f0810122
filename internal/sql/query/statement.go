package query

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/check"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/plan"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// Statement is a checked query that is ready to run once. It must be closed before the engine's next use.
type Statement struct {
	Columns []duckdb.Column
	// Fields may say, by folded name, which field a column comes from, so that Store need not guess.
	Fields map[string]layer.Field
	// Unlabelled says that geometry without a CRS is data and no literal, so that Store judges it as it does a file's.
	Unlabelled bool

	engine   *Engine
	sql      string
	inputs   []*Dataset
	computed map[string]bool
	// sortedText is a field that the query sorts by, although its text stands for other values.
	sortedText *bind.Field
	// checking is nil unless traps are to be looked for.
	checking *checking
	// trace is nil unless the result is to remember how it was made. hidden are the columns that it adds to the SQL.
	trace  *check.Trace
	hidden []duckdb.Column
	// habits hold only if lon/lat data is measured, and doubts in any case.
	habits, doubts note.List
	planner        *plan.Planner
	// pushdown holds what was worked out to narrow the reading of live tables.
	pushdown *plan.Planner
	// answer is the table that holds the result, if a server ran the query.
	answer string
}

var internalName = regexp.MustCompile(`"?\b` + functions.Prefix + `(st_|geo|h3_|comparable)(\w*)"?`)

// makeReadable tidies the generated column names, and casts to text the rare types that have no Go form.
func (s *Statement) makeReadable() {
	items, casts := make([]string, len(s.Columns)), false
	for i := range s.Columns {
		column := &s.Columns[i]
		column.Name = generatedName.ReplaceAllString(internalName.ReplaceAllString(column.Name, "$1$2"), "dataset")
		items[i] = fmt.Sprintf("#%d", i+1)
		if !column.Type.IsReadable() {
			items[i], column.Type, casts = items[i]+"::VARCHAR", duckdb.Varchar, true
		}
	}
	if casts {
		for i := range s.hidden {
			items = append(items, fmt.Sprintf("#%d", len(s.Columns)+i+1))
		}
		s.sql = fmt.Sprintf("SELECT %s FROM (%s)", strings.Join(items, ", "), s.sql)
	}
}

// Warning says that the statement compares every pair of two large tables, if it does, and how to word it better.
func (s *Statement) Warning() string {
	for _, n := range s.planner.Notes() {
		return n.Message
	}
	return ""
}

// Each runs the statement, and calls visit with each chunk of its result.
func (s *Statement) Each(visit func(duckdb.Chunk) error) error {
	rows, err := s.engine.db.Query(s.sql)
	if err == nil {
		for i := range s.Columns {
			s.Columns[i].Type = rows.Columns[i].Type
		}
		err = rows.Each(func(chunk duckdb.Chunk) error {
			s.checking.keep(chunk, s.Columns)
			return visit(chunk)
		})
	}
	if err == nil {
		s.checking.finish(s, true)
	}
	return s.engine.explain(err, s.inputs)
}

// All runs a statement that has few rows.
func (s *Statement) All() ([][]any, error) {
	var all [][]any
	err := s.Each(func(chunk duckdb.Chunk) error {
		for row := range chunk.Rows {
			all = append(all, chunk.Values(s.Columns, row))
		}
		return nil
	})
	return all, err
}

// In gives a geometry of the result in a CRS.
func (s *Statement) In(encoded duckdb.GeometryValue, system *crs.CRS) (g geom.Geometry, err error) {
	err = s.engine.session.Evaluate(func(e *spatial.Evaluator) error {
		v, err := spatial.Decode(encoded)
		if err == nil {
			v, err = e.Placed(v)
		}
		if err == nil {
			v, err = e.Into(v, system)
		}
		if err == nil {
			g = v.Geometry
		}
		return err
	})
	return g, err
}

// Close frees the statement, and gives the notes on what it assumed. If it ran to its end, it is then checked.
func (s *Statement) Close() note.List {
	assumed := s.free()
	notes := s.checking.notes()
	s.checking = nil
	notes.Merge(assumed...)
	return notes
}

func (s *Statement) free() note.List {
	notes := s.doubts
	if s.engine.session.MeasuredLonLat() {
		notes.Merge(s.habits...)
	}
	notes.Merge(s.planner.Notes()...)
	s.planner.Close()
	s.pushdown.Close()
	s.dropAnswer()
	for _, n := range s.engine.finish() {
		if n.Code != note.DegreesSuspect || !notes.Has(n.Code) {
			notes.Merge(n)
		}
	}
	return notes
}
