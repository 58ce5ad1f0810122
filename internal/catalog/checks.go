package catalog

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/query"
)

// Checks has a statement that runs here look for traps.
func (c *Call) Checks() *query.Checks { return &query.Checks{Prepare: c.Plan, Remember: c.remember} }

// checksOf has a user's query look for traps. Its probes go to a server wherever the query itself could.
func (c *Call) checksOf(q *Query) *query.Checks {
	checks := c.Checks()
	checks.Prepare = func(parsed *query.Parsed, all map[string]*query.Dataset) (*query.Statement, error) {
		c.Report("Checking the answer")
		probe := &Query{}
		datasets := map[string]*query.Dataset{}
		for _, name := range parsed.Datasets {
			datasets[name] = all[name]
			at := slices.IndexFunc(q.inputs, func(ref *Ref) bool {
				return all[name] != nil && ref.Label == all[name].Name
			})
			if at >= 0 {
				probe.inputs = append(probe.inputs, q.inputs[at])
			}
		}
		// What a probe reads is no input of the result, and must not change its lineage.
		for _, ref := range q.inputs {
			defer func(readings []string) { ref.readings = readings }(ref.readings)
		}
		compiled, err := c.compile(parsed, datasets)
		if err != nil {
			return nil, err
		}
		if len(probe.inputs) == len(parsed.Datasets) {
			if statement, err := c.runOnServer(probe, compiled, datasets, ""); statement != nil || err != nil {
				return statement, err
			}
		}
		return c.planLocally(compiled)
	}
	return checks
}

// remember keeps a fact about some datasets for as long as they are in their present state.
func (c *Call) remember(datasets []*query.Dataset, question string, find func() ([]byte, error)) ([]byte, error) {
	for _, d := range datasets {
		if d.Live != nil || c.isTemporary(d.File) {
			return find()
		}
		question += d.Identity()
	}
	return derivedIn(c, "facts", datasets[0], question, find)
}
