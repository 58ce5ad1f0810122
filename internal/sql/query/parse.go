package query

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/plan"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// Parsed is one query that only reads, with its parameters filled in. It can be compiled once.
type Parsed struct {
	// Datasets are the names in FROM that are not CTEs, as they were written, each once.
	Datasets []string
	// Text is the SQL as the user wrote it.
	Text string
	// Checks, if set before Compile, has the statement look for traps when it is closed.
	Checks *Checks
	// Traced, if set before Compile, makes a statement that can only be stored, and whose result remembers which of its
	// values were cut or repeated.
	Traced bool

	tree sqltree.Node
}

// Parse checks SQL without any data. Each $name stands for one of the values: nil, a bool, an int64, a float64 or a
// string.
func (e *Engine) Parse(sql string, values map[string]any) (*Parsed, error) {
	tree, err := sqltree.Parse(e.db, sql)
	if err != nil {
		return nil, e.explain(err, nil)
	}
	sqltree.Bind(tree, values)
	return guard(sql, tree)
}

// Vet is Parse for SQL that declares its parameters, as a workflow's or a pack's does, so that its error names an
// undeclared one. It gives the datasets.
func (e *Engine) Vet(sql string, values map[string]any) (datasets []string, err error) {
	tree, err := sqltree.Parse(e.db, sql)
	if err != nil {
		return nil, err
	}
	sqltree.Bind(tree, values)
	tree.Walk(func(n sqltree.Node) bool {
		if n.Class() == "PARAMETER" {
			err = fault.New(fault.InvalidArgument, "The SQL has $%s, which is not one of its parameters.",
				n.Text("identifier"))
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	parsed, err := guard(sql, tree)
	if err != nil {
		return nil, err
	}
	return parsed.Datasets, nil
}

// guard is the only maker of a Parsed, so that nothing unguarded can be compiled.
func guard(text string, tree sqltree.Node) (*Parsed, error) {
	makesRows := func(name string) bool {
		f := functions.Find(name)
		return f != nil && f.MakesRows()
	}
	if err := sqltree.Guard(tree, makesRows); err != nil {
		return nil, err
	}
	sqltree.AliasByStems(tree)
	parsed := &Parsed{Text: text, tree: tree}
	for _, name := range plan.DatasetNames(tree) {
		if !slices.Contains(parsed.Datasets, name) {
			parsed.Datasets = append(parsed.Datasets, name)
		}
	}
	return parsed, nil
}

// Advise adds to the hint of an error about a name that has a full-width comma, a curly quote or their like.
func (p *Parsed) Advise(err error) error { return sqltree.Advise(p.Text, err) }

// Only lets every name in the query stand for one dataset.
func (p *Parsed) Only(d *Dataset) map[string]*Dataset {
	datasets := map[string]*Dataset{}
	for _, name := range p.Datasets {
		datasets[name] = d
	}
	return datasets
}

// Expression checks that a user's text is one SQL expression, and gives it in brackets that it cannot leave.
func (e *Engine) Expression(text string) (string, error) {
	tree, err := sqltree.Parse(e.db, "SELECT "+text)
	if err != nil {
		return "", err
	}
	items := tree.Children("select_list")
	if len(items) != 1 || items[0].Text("alias") != "" || items[0].Class() == "STAR" ||
		!tree.Child("from_table").IsTable("EMPTY") ||
		tree.Child("where_clause") != nil || len(tree.List("modifiers")) > 0 {
		return "", fault.New(fault.InvalidArgument, "%.200q is not one SQL expression.", text).
			WithHint("%s", sqltree.Advice(text, "Leave out SELECT, WHERE and AS."))
	}
	return "(" + text + "\n)", nil
}
