package query_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/query"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// fixture is a real engine with datasets made from SQL.
type fixture struct {
	*query.Engine
	folder   string
	datasets map[string]*query.Dataset
	files    int
	// checked has queries look for traps, and tracing has saved results remember how they were made.
	checked, tracing bool
	facts            map[string][]byte
	// probes has the SQL that the checks have run, and refused those of them that were not valid.
	probes, refused []string
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func newFixture(t testing.TB) *fixture {
	t.Helper()
	folder := t.TempDir()
	engine, err := query.Open(query.Config{
		Folders:  []string{folder},
		Cache:    folder,
		Spill:    filepath.Join(folder, "spill"),
		MaxSpill: 1 << 30,
		Memory:   1 << 30,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(engine.Close)
	return &fixture{Engine: engine, folder: folder, datasets: map[string]*query.Dataset{}, facts: map[string][]byte{}}
}

func (f *fixture) compile(sql string, datasets map[string]*query.Dataset) (*query.Compiled, error) {
	parsed, err := f.Parse(sql, nil)
	if err != nil {
		return nil, err
	}
	err = parsed.ListPivots(func(values *query.Parsed) (*query.Statement, error) {
		compiled, err := f.Compile(values, datasets)
		if err != nil {
			return nil, err
		}
		return compiled.Plan()
	})
	if err != nil {
		return nil, err
	}
	if f.checked {
		parsed.Checks = &query.Checks{Prepare: f.probe, Remember: f.remember}
	}
	parsed.Traced = f.tracing
	return f.Compile(parsed, datasets)
}

func (f *fixture) probe(
	_ context.Context, parsed *query.Parsed, datasets map[string]*query.Dataset,
) (*query.Statement, error) {
	f.probes = append(f.probes, parsed.Text)
	compiled, err := f.Compile(parsed, datasets)
	if err != nil {
		f.refused = append(f.refused, fmt.Sprintf("%s: %v", parsed.Text, err))
		return nil, err
	}
	return compiled.Plan()
}

func (f *fixture) remember(datasets []*query.Dataset, question string, find func() ([]byte, error)) ([]byte, error) {
	for _, d := range datasets {
		question += d.Identity()
	}
	var err error
	if f.facts[question] == nil {
		f.facts[question], err = find()
	}
	return f.facts[question], err
}

func (f *fixture) prepare(sql string, datasets map[string]*query.Dataset) (*query.Statement, error) {
	compiled, err := f.compile(sql, datasets)
	if err != nil {
		return nil, err
	}
	return compiled.Plan()
}

func (f *fixture) prepareUnindexed(sql string) (*query.Statement, error) {
	compiled, err := f.compile(sql, f.datasets)
	if err != nil {
		return nil, err
	}
	return compiled.Unindexed()
}

func (f *fixture) save(t failer, name, sql string) *query.Dataset {
	t.Helper()
	f.tracing = f.checked
	statement, err := f.prepare(sql, f.datasets)
	f.tracing = false
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	defer statement.Close()
	f.files++
	d := &query.Dataset{Name: name, File: filepath.Join(f.folder, fmt.Sprintf("%d.parquet", f.files))}
	if d.Meta, d.Notes, err = statement.Store(d.File); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	f.datasets[name] = d
	return d
}

type result struct {
	columns []string
	// rows are printed, with geometry as WKT and numbers to nine digits.
	rows                   []string
	notes                  note.List
	indexes, copies, skips int
}

func (r result) sorted() []string { return slices.Sorted(slices.Values(r.rows)) }

func finish(statement *query.Statement, err error) (result, error) {
	if err != nil {
		return result{}, err
	}
	rows, err := statement.All()
	r := result{
		columns: statement.Names(),
		indexes: statement.Indexes(),
		copies:  statement.SortedCopies(),
		skips:   statement.Skips(),
		notes:   statement.Close(),
	}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, value := range row {
			switch value := value.(type) {
			case duckdb.GeometryValue:
				v, _ := spatial.Decode(value)
				cells[i] = v.Geometry.WKT()
			case float64:
				cells[i] = fmt.Sprintf("%.9g", value)
			default:
				cells[i] = fmt.Sprint(value)
			}
		}
		r.rows = append(r.rows, strings.Join(cells, "|"))
	}
	return r, err
}

func (f *fixture) try(sql string) (result, error) { return finish(f.prepare(sql, f.datasets)) }

func (f *fixture) run(t failer, sql string) result {
	t.Helper()
	r, err := f.try(sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return r
}
