package catalog

import "github.com/alidade-gis/alidade/internal/sql/query"

// compile is Engine.Compile for a query that may have a PIVOT whose values must be read first.
func (c *Call) compile(parsed *query.Parsed, datasets map[string]*query.Dataset) (*query.Compiled, error) {
	err := parsed.ListPivots(func(values *query.Parsed) (*query.Statement, error) { return c.Plan(values, datasets) })
	if err != nil {
		return nil, err
	}
	compiled, err := c.Engine.Compile(parsed, datasets)
	return compiled, parsed.Advise(err)
}
