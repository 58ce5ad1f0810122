package catalog

import (
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/remote/sedona"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// Query is a statement with the datasets that it reads.
type Query struct {
	*query.Statement
	inputs []*Ref
	notes  note.List
	// kept is a result that was too large to come back, and that a cluster has.
	kept *sedona.Table
}

// NewQuery makes a query of a statement that reads datasets which have been loaded already.
func NewQuery(statement *query.Statement, inputs ...*Ref) *Query {
	return &Query{Statement: statement, inputs: inputs}
}

// Prepare readies a user's SQL.
func (c *Call) Prepare(sql string) (*Query, error) { return c.PrepareToSave(sql, "") }

// PrepareToSave is Prepare that lets a result which is too large to come back from a cluster stay there under a name.
// It goes through the phases that package query describes.
func (c *Call) PrepareToSave(sql, name string) (*Query, error) {
	parsed, err := c.Parse(sql, nil)
	if err != nil {
		return nil, err
	}
	q := &Query{}
	parsed.Traced = name != ""
	datasets, err := c.openInputs(q, parsed)
	if err == nil {
		err = c.refusePivot(q, parsed)
	}
	if err != nil {
		c.Engine.Reset()
		return nil, parsed.Advise(err)
	}
	parsed.Checks = c.Checks()
	compiled, err := c.compile(parsed, datasets)
	if err != nil {
		return nil, err
	}
	q.Statement, err = c.runOnServer(q, compiled, datasets, name)
	if err == nil && q.Statement == nil {
		q.Statement, err = c.planLocally(compiled)
	}
	if err != nil {
		return nil, err
	}
	if err := q.RefuseTextOrder(); err != nil {
		q.Close()
		return nil, err
	}
	if warning := q.Warning(); warning != "" {
		// Whoever waits for the job can then cancel it.
		c.Report(warning)
	}
	return q, nil
}

// Parse checks SQL, in which $name stands for one of the values or else for one of the call's parameters.
func (c *Call) Parse(sql string, values map[string]any) (*query.Parsed, error) {
	parsed, err := c.Engine.Parse(sql, c.WithParameters(values).Parameters())
	if err != nil || c.scope.Volatile == nil {
		return parsed, err
	}
	part, err := c.Engine.Volatile(parsed)
	if err == nil && part != "" {
		err = c.scope.Volatile(part)
	}
	return parsed, err
}

// Plan readies a parsed query to run here, on a dataset for each of its names.
func (c *Call) Plan(parsed *query.Parsed, datasets map[string]*query.Dataset) (*query.Statement, error) {
	compiled, err := c.compile(parsed, datasets)
	if err != nil {
		return nil, err
	}
	return c.planLocally(compiled)
}

// PrepareOver readies SQL in which every name in FROM means one dataset.
func (c *Call) PrepareOver(sql string, d *query.Dataset) (*query.Statement, error) {
	parsed, err := c.Parse(sql, nil)
	if err != nil {
		return nil, err
	}
	return c.Plan(parsed, parsed.Only(d))
}

// openInputs opens the dataset for each name, and records it in the query. Names that mean the same share one.
func (c *Call) openInputs(q *Query, parsed *query.Parsed) (map[string]*query.Dataset, error) {
	namesOf := map[string][]string{}
	for _, name := range parsed.Datasets {
		ref, err := c.Find(name)
		if err != nil {
			return nil, err
		}
		if namesOf[ref.Label] == nil {
			q.inputs = append(q.inputs, ref)
		}
		namesOf[ref.Label] = append(namesOf[ref.Label], name)
	}
	datasets := map[string]*query.Dataset{}
	for _, ref := range q.inputs {
		d, notes, err := c.openForSQL(ref, parsed.Uses(namesOf[ref.Label]...))
		if err != nil {
			return nil, err
		}
		for _, name := range namesOf[ref.Label] {
			datasets[name] = d
		}
		for _, n := range notes {
			q.notes.Merge(n.About(ref.Label))
		}
		c.NoteIfDoubtful(ref, &q.notes)
		c.Report("Running the query")
	}
	return datasets, nil
}

// planLocally reads what the query wants of its live tables, and then plans it.
func (c *Call) planLocally(compiled *query.Compiled) (*query.Statement, error) {
	return planWith(compiled, c.readWanted)
}

// planWith is planLocally with a way of its own to read.
func planWith(compiled *query.Compiled, supply func(*query.Read) (*query.Dataset, error)) (*query.Statement, error) {
	for read := compiled.NextRead(); read != nil; read = compiled.NextRead() {
		part, err := supply(read)
		if err == nil {
			err = compiled.Supply(part)
		}
		if err != nil {
			return nil, compiled.Abandon(err)
		}
	}
	return compiled.Plan()
}

// Inputs lists the datasets that it reads.
func (q *Query) Inputs() []*Ref { return q.inputs }

// Close ends the query, and gives its notes followed by those of its datasets. It may be called again.
func (q *Query) Close() note.List {
	if q.Statement != nil {
		own := q.Statement.Close()
		own.Merge(q.notes...)
		q.Statement, q.notes = nil, own
	}
	return q.notes
}
