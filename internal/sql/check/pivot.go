package check

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// checkPivots checks each PIVOT as the GROUP BY that has the same figures, with a row for each of its cells.
func (c *checker) checkPivots(notes *note.List) {
	c.trap = trap{what: "the traps in a PIVOT"}
	for _, b := range c.Query.Blocks {
		for _, s := range b.Sources {
			if !s.Node.IsTable("PIVOT") || len(s.Node.List("aggregates")) == 0 {
				continue
			}
			found, err := c.checkPivot(b, s.Node)
			if err != nil {
				c.fail(err)
			}
			for _, n := range found {
				n.Message = "In the PIVOT, taken as a GROUP BY with a row for each cell: " + n.Message
				n.Figure = nil
				notes.Merge(n)
			}
		}
	}
}

func (c *checker) checkPivot(b *bind.Block, pivot node) (note.List, error) {
	e := c.Query.Edit()
	pivot = e.At(pivot)
	source := pivot.Child("source")
	groups := pivot.Texts("groups")
	if len(groups) == 0 {
		var err error
		if groups, err = c.unusedColumns(e.Enclose(b, sqltree.SelectAll(source, sqltree.Constant("BOOLEAN", "false"))),
			pivot); err != nil {
			return nil, err
		}
	}
	var items []node
	for _, name := range groups {
		items = append(items, sqltree.Column(name))
	}
	for _, column := range pivot.Children("pivots") {
		items = append(items, column.Children("pivot_expressions")...)
	}
	grouped := sqltree.Select(append(items, pivot.Children("aggregates")...), source)
	grouped["aggregate_handling"] = "FORCE_AGGREGATES"
	sql, err := c.print(e.Enclose(b, grouped))
	if err != nil {
		return nil, err
	}
	return c.Engine.Check(sql)
}

// unusedColumns lists the columns of a query that a PIVOT over it does not name, which are then its groups.
func (c *checker) unusedColumns(query, pivot node) ([]string, error) {
	sql, err := c.print(query)
	if err != nil {
		return nil, err
	}
	answer, err := c.Engine.Run(sql)
	if err != nil {
		return nil, err
	}
	used := node{"pivots": pivot["pivots"], "aggregates": pivot["aggregates"]}
	return slices.DeleteFunc(answer.Columns, func(name string) bool {
		return used.Any(func(n node) bool {
			return slices.ContainsFunc(n.Texts("column_names"), func(part string) bool {
				return sqltree.SameName(part, name)
			})
		})
	}), nil
}

func (c *checker) print(query node) (string, error) {
	if query == nil {
		return "", fault.New(fault.Limit, "It is inside a recursion.")
	}
	return sqltree.Print(c.DB, query)
}
