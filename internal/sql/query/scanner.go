package query

import (
	"fmt"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// rowNumber is the column in which read_parquet, and a mounted scanner, number the rows of a file.
const rowNumber = "file_row_number"

var scannedTypes = map[layer.Type]duckdb.Type{
	layer.Bool: duckdb.Boolean, layer.Int: duckdb.BigInt, layer.Float: duckdb.Double, layer.Text: duckdb.Varchar,
	layer.Date: duckdb.Day, layer.Time: duckdb.Clock, layer.Timestamp: duckdb.Timestamp,
	layer.TimestampTZ: duckdb.Zoned, layer.Blob: duckdb.Blob,
}

// IngestScanner is IngestFile for a file that can be scanned in place.
func (e *Engine) IngestScanner(scanner layer.Scanner, origin Origin, file string) (Meta, error) {
	var notes note.List
	drafts := sourceDrafts(scanner.Schema(), &notes)
	from, release := mount(scanner, drafts)
	defer release()
	if err := e.nestRings(&drafts[len(drafts)-1], origin.Options.Stop); err != nil {
		return Meta{}, err
	}
	return e.storeRead(drafts, from, &origin, notes, scanner.Notes(), file)
}

// mount makes a table of a scanner, whose columns are the SQL of its drafts and then rowNumber.
func mount(scanner layer.Scanner, drafts []draft) (from string, release func()) {
	table := &duckdb.Table{Rows: scanner.Rows()}
	for _, d := range drafts {
		table.Columns = append(table.Columns, duckdb.Column{Name: d.sql, Type: scannedTypes[d.Type]})
	}
	if loose, ok := scanner.(layer.LooseScanner); ok {
		drafts[len(drafts)-1].loose = loose.Loose()
	}
	numberAt := len(drafts)
	table.Columns = append(table.Columns, duckdb.Column{Name: rowNumber, Type: duckdb.BigInt})
	table.NewReader = func(columns []int) func(int64, duckdb.Chunk) error {
		cursor, sinks := scanner.NewCursor(), make([]layer.Sink, numberAt)
		return func(first int64, out duckdb.Chunk) error {
			for i, column := range columns {
				if column < numberAt {
					sinks[column] = &vectorSink{&out.Vectors[i], table.Columns[column].Type}
					continue
				}
				for row := range out.Rows {
					*duckdb.At[int64](&out.Vectors[i], row) = first + int64(row)
				}
			}
			return cursor.Read(first, out.Rows, sinks)
		}
	}
	return duckdb.Mount(table)
}

// nestRings tells the shells from the holes in a scanner's loose values, as draft.admit does in a reader's.
func (e *Engine) nestRings(d *draft, stop <-chan struct{}) error {
	if d.loose == nil {
		return nil
	}
	const valuesInPart = 64
	surveys, err := driver.InParts(len(d.loose), valuesInPart, stop, spatial.NewSurvey,
		func(survey *spatial.Survey, from, to int) error {
			return e.session.Evaluate(func(evaluator *spatial.Evaluator) (err error) {
				for i := from; i < to && err == nil; i++ {
					d.loose[i], err = survey.AddLoose(evaluator, d.loose[i], d.system)
				}
				return err
			})
		})
	for _, survey := range surveys {
		d.renested += survey.Renested
	}
	d.loose = nil
	return err
}

// vectorSink is a layer.Sink.
type vectorSink struct {
	vector *duckdb.Vector
	kind   duckdb.Type
}

func (s *vectorSink) Set(row int, value any) {
	if !s.vector.Set(s.kind, row, value) {
		panic(fmt.Sprintf("a %T was given for a column of %s", value, s.kind))
	}
}

func (s *vectorSink) SetInt(row int, value int64)     { *duckdb.At[int64](s.vector, row) = value }
func (s *vectorSink) SetFloat(row int, value float64) { *duckdb.At[float64](s.vector, row) = value }
func (s *vectorSink) SetBytes(row int, value []byte)  { s.vector.SetBytes(row, nil, value) }
