package query

import "github.com/alidade-gis/alidade/internal/sql/sqltree"

// ListPivots fills in the values of each PIVOT that does not list them, which must be done before Compile. prepare
// readies a query for those values, which reads no datasets but those of p.
func (p *Parsed) ListPivots(prepare func(values *Parsed) (*Statement, error)) error {
	for {
		unlisted, err := sqltree.NextUnlisted(p.tree)
		if unlisted == nil || err != nil {
			return err
		}
		values, err := guard(p.Text, unlisted.Values)
		if err != nil {
			return err
		}
		statement, err := prepare(values)
		if err != nil {
			return err
		}
		rows, err := statement.All()
		// The query itself reads the same source, and so gives the same notes.
		statement.Close()
		if err != nil {
			return err
		}
		if err := unlisted.List(rows); err != nil {
			return err
		}
	}
}

// LacksPivotValues reports whether ListPivots has any to read.
func (p *Parsed) LacksPivotValues() bool {
	unlisted, _ := sqltree.NextUnlisted(p.tree)
	return unlisted != nil
}
