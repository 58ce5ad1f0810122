package catalog

import (
	"github.com/alidade-gis/alidade/internal/sql/query"
	"github.com/alidade-gis/alidade/internal/sql/translate"
)

// compile is Engine.Compile for a query that may have a PIVOT whose values must be read first.
func (c *Call) compile(parsed *query.Parsed, datasets map[string]*query.Dataset) (*query.Compiled, error) {
	err := parsed.ListPivots(func(values *query.Parsed) (*query.Statement, error) { return c.Plan(values, datasets) })
	if err != nil {
		return nil, err
	}
	compiled, err := c.Engine.Compile(parsed, datasets)
	return compiled, parsed.Advise(err)
}

// refusePivot spares reading a PIVOT's values from a server that will then refuse the query.
func (c *Call) refusePivot(q *Query, parsed *query.Parsed) error {
	if !parsed.LacksPivotValues() {
		return nil
	}
	if server := c.serverFor(q, ""); server != nil {
		return server.refused(&translate.Refusal{
			What:    "PIVOT",
			Instead: "Use sum(x) FILTER (WHERE ...) for each value.",
		})
	}
	return nil
}
