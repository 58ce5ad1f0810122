package ops

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// attach lets the run's SQL read a dataset. It adds nothing to the lineage.
func (r *Run) attach(d query.Dataset) (*Dataset, error) {
	d.Numbered = true
	attached := &Dataset{Dataset: d, table: fmt.Sprintf("operation table %d", len(r.tables))}
	if g := d.Geometry(); g != nil {
		var err error
		attached.system, err = g.System()
		if err != nil {
			return nil, err
		}
	}
	r.tables[attached.table] = attached
	return attached, nil
}

// prepare compiles a statement, which must be given to finish. A user's SQL may name further datasets.
func (r *Run) prepare(sql string, toStore bool) (*query.Statement, error) {
	return r.prepareChecked(sql, toStore, r.Catalog.Checks())
}

func (r *Run) prepareChecked(sql string, toStore bool, checks *query.Checks) (*query.Statement, error) {
	r.Catalog.Report("Running " + r.Operation.Name)
	parsed, err := r.Catalog.Parse(sql, nil)
	if err != nil {
		return nil, err
	}
	datasets := map[string]*query.Dataset{}
	for _, name := range parsed.Datasets {
		if known := r.tables[name]; known != nil {
			datasets[name] = &known.Dataset
			continue
		}
		loaded, err := r.load(name)
		if err != nil {
			return nil, err
		}
		plain := loaded.Dataset
		plain.Numbered = false
		datasets[name] = &plain
	}
	parsed.Traced = toStore
	parsed.Checks = checks
	parsed.Checks.FieldsOnly = true
	return r.Catalog.Plan(parsed, datasets)
}

// finish closes a statement, and keeps its notes.
func (r *Run) finish(statement *query.Statement) { r.keepNotes(statement.Close()) }

// Materialize runs a query into a file that lasts until the end of the call.
func (r *Run) Materialize(format string, args ...any) (*Dataset, error) {
	statement, err := r.prepare(fmt.Sprintf(format, args...), true)
	if err != nil {
		return nil, err
	}
	defer r.finish(statement)
	statement.Fields = r.origins
	statement.Unlabelled = r.Unlabelled
	file, err := r.Catalog.NewFile()
	if err != nil {
		return nil, err
	}
	meta, guesses, err := statement.Store(file)
	if err != nil {
		return nil, err
	}
	meta.Notes = guesses
	return r.attach(query.Dataset{Name: "the result", File: file, Meta: meta, Interim: true})
}

// Select materializes some columns for every row of a dataset, which they call a.
func (r *Run) Select(from *Dataset, columns ...[]Column) (*Dataset, error) {
	return r.Materialize("SELECT %s FROM %s a", r.SelectList(columns...), from)
}

// ForEach visits the rows of a query, until visit returns an error.
func (r *Run) ForEach(sql string, visit func(row []any) error) error {
	statement, err := r.prepare(sql, false)
	if err != nil {
		return err
	}
	defer r.finish(statement)
	return statement.Each(func(chunk duckdb.Chunk) error {
		for row := range chunk.Rows {
			if err := visit(chunk.Values(statement.Columns, row)); err != nil {
				return fault.From(err)
			}
		}
		return nil
	})
}

// Numbers gives the one row of a query, with 0 for NULL.
func (r *Run) Numbers(format string, args ...any) ([]float64, error) {
	var values []float64
	err := r.ForEach(fmt.Sprintf(format, args...), func(row []any) error {
		for _, value := range row {
			values = append(values, ToFloat(value))
		}
		return nil
	})
	return values, err
}

// Number gives the one value of a query, or 0 for NULL.
func (r *Run) Number(format string, args ...any) (float64, error) {
	values, err := r.Numbers(format, args...)
	if err != nil {
		return 0, err
	}
	return values[0], nil
}

// Count gives the number of rows of a FROM clause.
func (r *Run) Count(from string, args ...any) (int64, error) {
	count, err := r.Number("SELECT count(*) FROM "+from, args...)
	return int64(count), err
}

// Examples quotes the first distinct values of an expression over a FROM clause, up to a limit.
func (r *Run) Examples(sql, from string, limit int) (string, error) {
	var values []string
	distinct := fmt.Sprintf(
		"SELECT DISTINCT coalesce((%s)::VARCHAR, 'NULL') FROM %s ORDER BY 1 LIMIT %d",
		sql, from, limit)
	err := r.ForEach(distinct, func(row []any) error {
		values = append(values, fmt.Sprintf("%.60q", row[0]))
		return nil
	})
	return strings.Join(values, ", "), err
}

// ToFloat converts a number of a query's row. Anything else gives 0.
func ToFloat(value any) (f float64) {
	switch value := value.(type) {
	case float64:
		f = value
	case int64:
		f = float64(value)
	case *big.Int:
		f, _ = value.Float64()
	}
	return f
}

// Double writes a DOUBLE in SQL.
func Double[N ~float64](value N) string {
	return "(" + strconv.FormatFloat(float64(value), 'e', -1, 64) + ")"
}

// MakeValid is SQL for the repair that calculations use: it keeps all the ground inside the shells, and no stray lines.
func MakeValid(sql string) string { return "ST_MakeValid(" + sql + ", 'method=structure')" }

// Transform is SQL that moves geometry into a CRS.
func Transform(sql string, to *crs.CRS) string {
	return fmt.Sprintf("ST_Transform(%s, %s)", sql, duckdb.Text(to.Definition))
}
