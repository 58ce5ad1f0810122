package tools

import (
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/pack"
	"github.com/alidade-gis/alidade/internal/project/history"
	"github.com/alidade-gis/alidade/internal/sql/query"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
	"github.com/alidade-gis/alidade/internal/tools/reply"
	"github.com/alidade-gis/alidade/internal/workflow"
	"github.com/alidade-gis/alidade/internal/workflow/runner"
)

// bound gives a dataset as a pack sees it.
func (w *Work) bound(b pack.Binding) (*query.Dataset, error) {
	ref, err := w.Catalog.FindBound(b.Consumer, b.Dataset)
	if err != nil {
		return nil, b.Missing(err)
	}
	d, err := w.Catalog.Open(ref)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, column := range d.Columns {
		names = append(names, column.Name)
	}
	if b, err = b.MatchColumns(names); err != nil {
		return nil, err
	}
	// What a reader says of values and layout may be about columns that the pack does not show.
	shown := *d
	shown.Notes = nil
	for _, n := range d.Notes {
		if n.Code != note.ValuesUnread && n.Code != note.LayoutGuessed && n.Code != note.FieldsRenamed {
			shown.Notes.Merge(n)
		} else if n.Code == note.ValuesUnread {
			shown.Notes.Add(n.Code, "Some of its values could not be read, and are NULL. The operator can see which.")
		}
	}
	return b.WithDomain(d.Columns).Apply(&shown), nil
}

// PackRowsIn names a pack's dataset, and the version of it that the server already holds.
type PackRowsIn struct {
	Binding pack.Binding
	Known   string
}

// PackRows reads all of a pack's dataset, for the server to search in memory.
var PackRows = inWorker(Tool{Name: "pack_rows", Effect: Reads}, func(w *Work, in PackRowsIn) (*pack.Stored, error) {
	in.Binding.ValidOnly = false
	d, err := w.bound(in.Binding)
	if err != nil {
		return nil, err
	}
	stored := &pack.Stored{Version: d.File}
	if d.File == in.Known {
		return stored, nil
	}
	if d.Rows > pack.MaxHeldRows {
		return nil, fault.New(fault.Limit, "%s has more than %d rows, which is the most that a pack holds of a file.",
			d.Name, pack.MaxHeldRows).
			WithHint("Load it into PostGIS.")
	}
	stored.Notes = d.Notes
	if d.Geometry() != nil {
		stored.CRS, stored.Extent = d.Geometry().CRS, d.Geometry().Extent
	}
	statement, err := w.Catalog.PrepareOver("FROM source", d)
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	rows, err := statement.All()
	for _, row := range rows {
		var wkb []byte
		if encoded, ok := row[len(row)-1].(duckdb.GeometryValue); ok {
			_, _, wkb, _ = spatial.Split(encoded)
		}
		stored.Values, stored.WKB = append(stored.Values, new(reply.Cells).Row(row[:len(in.Binding.Names)])),
			append(stored.WKB, wkb)
	}
	return stored, err
})

// VetIn is a pack's query, with blank values for its parameters.
type VetIn struct {
	SQL    string
	Values map[string]any
	// Columns are those of each of the pack's datasets.
	Columns map[string][]string
}

// VetOut names the datasets that the query reads.
type VetOut struct{ Datasets []string }

// VetSQL checks a pack's query on empty tables, when the pack is loaded.
var VetSQL = inWorker(Tool{Name: "pack_vet", Effect: Reads}, func(w *Work, in VetIn) (out VetOut, err error) {
	if out.Datasets, err = w.Catalog.Engine.Vet(in.SQL, in.Values); err != nil {
		return out, err
	}
	// The columns' types are not known yet, so of what goes wrong on empty tables only an unknown name counts.
	statement, err := w.planOnEmptyTables(in)
	if err == nil {
		statement.Close()
	} else if fault.Is(err, fault.NotFound) {
		return out, err
	}
	return out, nil
})

func (w *Work) planOnEmptyTables(in VetIn) (*query.Statement, error) {
	parsed, err := w.Catalog.Parse(in.SQL, in.Values)
	if err != nil {
		return nil, err
	}
	datasets := map[string]*query.Dataset{}
	for _, name := range parsed.Datasets {
		schema := layer.Schema{HasGeometry: true}
		for _, column := range in.Columns[strings.ToLower(name)] {
			schema.Fields = append(schema.Fields, layer.Field{Name: column, Type: layer.Text})
		}
		if schema.Fields == nil {
			return nil, fault.New(fault.InvalidArgument, "it is not one of the pack's")
		}
		d := &query.Dataset{Name: name}
		if d.File, err = w.Catalog.NewFile(); err != nil {
			return nil, err
		}
		d.Meta, err = w.Catalog.Engine.Ingest(layer.FromRows(schema, nil, nil), d.File,
			func(float64) {})
		if err != nil {
			return nil, err
		}
		datasets[name] = d
	}
	return w.Catalog.Plan(parsed, datasets)
}

// PackSQLIn is a pack's query, its parameters' values, and what its datasets are bound to.
type PackSQLIn struct {
	SQL    string
	Values map[string]any
	// Whole names the values that are integers, which JSON does not tell from others.
	Whole    []string
	Bindings map[string]pack.Binding
}

// PackSQL answers a pack's tool that is a query.
var PackSQL = inWorker(Tool{Name: "pack_sql", Effect: Reads}, func(w *Work, in PackSQLIn) (*pack.Answer, error) {
	for _, name := range in.Whole {
		in.Values[name] = int64(in.Values[name].(float64))
	}
	var notes note.List
	parsed, err := w.Catalog.Parse(in.SQL, in.Values)
	if err != nil {
		return nil, err
	}
	datasets := map[string]*query.Dataset{}
	for _, name := range parsed.Datasets {
		d, err := w.bound(in.Bindings[strings.ToLower(name)])
		if err != nil {
			return nil, err
		}
		for _, n := range d.Notes {
			notes.Merge(n.About(d.Name))
		}
		datasets[name] = d
	}
	parsed.Checks = w.Catalog.Checks()
	statement, err := w.Catalog.Plan(parsed, datasets)
	if err != nil {
		return nil, err
	}
	if err := statement.RefuseTextOrder(); err != nil {
		statement.Close()
		return nil, err
	}
	return packAnswer(statement, int(in.Values["limit"].(int64)), notes)
})

// packAnswer runs a statement, and closes it.
func packAnswer(statement *query.Statement, limit int, notes note.List) (*pack.Answer, error) {
	answer := &pack.Answer{Notes: notes}
	p, err := reply.ReadPage(statement, 0, limit)
	for _, n := range statement.Close() {
		// The caller of a fixed tool can run no SQL.
		n.SQL = ""
		answer.Notes.Merge(n)
	}
	// A pack's SQL is its operator's, and its caller can neither see it nor run any.
	for i := range answer.Notes {
		answer.Notes[i].SQL = ""
	}
	c := reply.Cells{MaxLength: 300}
	for _, values := range p.Rows {
		var record duckdb.Record
		for i, value := range values {
			record = append(record, duckdb.Entry{Key: p.Columns[i].Name, Value: c.Cell(value)})
		}
		answer.Results = append(answer.Results, record)
	}
	c.AddNotes(&answer.Notes)
	answer.More, answer.Notes = p.Total > int64(len(p.Rows)), reply.FitNotes(answer.Notes)
	return answer, err
}

// PackWorkflowIn is a pack's workflow, the output that is its answer, and its parameters' values.
type PackWorkflowIn struct {
	Workflow *workflow.Workflow
	Output   string
	Values   map[string]any
	Pack     history.Consumer
}

// PackWorkflow answers a pack's tool that is a workflow. Without Values it only checks the workflow.
var PackWorkflow = inRunner(Tool{Name: "pack_workflow", Effect: Reads},
	func(w *Work, r *runner.Runner, in PackWorkflowIn) (answer *pack.Answer, err error) {
		limit, wanted := in.Values["limit"].(float64)
		delete(in.Values, "limit")
		if !wanted {
			_, err := r.Connect(in.Workflow)
			return &pack.Answer{}, err
		}
		// The pack's author chose what it calls, whatever else its caller is allowed.
		w.Request.Allowed = nil
		r.Pack = &in.Pack
		err = r.Answer(in.Workflow, in.Output, runner.Request{Parameters: workflow.Raw(in.Values)},
			func(held *catalog.Call, dataset string, records []*runner.Record) error {
				q, err := held.Prepare("FROM " + duckdb.Name(dataset))
				if err != nil {
					return err
				}
				var notes note.List
				for _, record := range records {
					notes.Merge(record.Notes...)
				}
				answer, err = packAnswer(q.Statement, int(limit), notes)
				return err
			})
		if fault.Is(err, fault.CheckFailed) {
			err = fault.From(err).
				WithHint("The tool gives no answer that fails its checks. Try other arguments, or tell its operator.")
		}
		return answer, err
	})
