package ops

import (
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// FromRows stores rows that were made in Go. If system is not nil they have geometry, in that CRS or for "" in none.
func (r *Run) FromRows(fields []layer.Field, system *string, rows []layer.Row) (*Dataset, error) {
	return r.FromBatches(fields, system, 1, func(int) ([]layer.Row, error) { return rows, nil })
}

// FromBatches is FromRows for rows that are made one batch at a time.
func (r *Run) FromBatches(
	fields []layer.Field, system *string, batches int, batch func(n int) ([]layer.Row, error),
) (*Dataset, error) {
	schema := layer.Schema{Fields: fields, HasGeometry: system != nil}
	if system != nil {
		schema.CRS = *system
	}
	return r.FromReader(layer.FromBatches(schema, batches, batch))
}

// FromReader stores the rows of a reader.
func (r *Run) FromReader(reader layer.Reader) (*Dataset, error) {
	file, err := r.Catalog.NewFile()
	if err != nil {
		return nil, err
	}
	meta, err := r.Catalog.Engine.Ingest(reader, file, r.Catalog.Work.Progress)
	if err != nil {
		return nil, err
	}
	return r.attach(query.Dataset{Name: "the result", File: file, Meta: meta, Interim: true})
}

// FromFile stores a file that this call made, and whose CRS it therefore knows. That may be nil.
func (r *Run) FromFile(path string, system *crs.CRS) (*Dataset, error) {
	scratch, err := r.Catalog.NewFolder()
	if err != nil {
		return nil, err
	}
	reader, err := formats.Open(path, layer.ReadOptions{Scratch: scratch})
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return r.FromReader(readerInCRS{reader, *Definition(system)})
}

// readerInCRS overrides the CRS that a file states, and drops the reader's doubts.
type readerInCRS struct {
	layer.Reader
	system string
}

func (l readerInCRS) Schema() layer.Schema {
	schema := l.Reader.Schema()
	schema.CRS = l.system
	return schema
}

func (readerInCRS) Notes() note.List { return nil }

// DeclareFields makes fields from texts of the form "name TYPE".
func DeclareFields(declarations ...string) (fields []layer.Field) {
	for _, text := range declarations {
		name, kind, _ := strings.Cut(text, " ")
		fields = append(fields, layer.Field{Name: name, Type: layer.Type(kind)})
	}
	return fields
}

// Definition gives a CRS, which may be nil, as FromRows takes it for rows that have geometry.
func Definition(system *crs.CRS) *string {
	if system == nil {
		return new("")
	}
	return &system.Definition
}
