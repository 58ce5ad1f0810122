package query

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/plan"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// Live describes a table in a database, which is read afresh for each query.
type Live struct {
	plan.Live
	// Types has the kinds of geometry that it may hold. It is empty if it may hold any.
	Types []string
	// Origin is how whoever loaded the schema finds the table again. The engine does not look at it.
	Origin any

	// fieldMap is set if the table is seen through one, and mapped has the positions of the fields that it shows.
	fieldMap *FieldMap
	mapped   []int
}

// IsMapped reports whether the table is seen through a field map, and so not as its server has it.
func (l *Live) IsMapped() bool { return l.fieldMap != nil }

// FieldNames makes the names of fields those that they have in a dataset.
func FieldNames(fields []layer.Field, notes *note.List) {
	for i, d := range sourceDrafts(layer.Schema{Fields: fields}, notes) {
		fields[i].Name = d.Name
	}
}

// noRows is a table with these columns, as a file would have them.
func noRows(columns []Column) string {
	items := make([]string, len(columns))
	for i, column := range columns {
		if column.Geometry != nil {
			column.Type = layer.Blob
		} else if column.Subtype == layer.Spelled {
			column.Type = layer.Text
		}
		items[i] = fmt.Sprintf("NULL::%s AS %s", column.Type, duckdb.Name(cmp.Or(column.Stored, column.Name)))
	}
	return "(SELECT " + strings.Join(items, ", ") + " WHERE false)"
}

// Read is the part of a live table that a query wants at one place.
type Read struct {
	Dataset  *Dataset
	Pushdown layer.Pushdown
	// Nearest is set if only the rows nearest to some places are wanted. Answering it narrows Pushdown further.
	Nearest *plan.Nearest
}

// NextRead says what to supply next, or gives nil when the query has all its rows.
func (c *Compiled) NextRead() *Read {
	if c.live == nil {
		return nil
	}
	planner := c.statement.pushdown
	if c.scans == nil {
		c.scans = planner.Scans(c.tree, c.live)
	}
	if len(c.scans) == 0 {
		return nil
	}
	read := &Read{Dataset: c.datasets[c.scans[0].Name]}
	if !c.comparesRows(read.Dataset) {
		read.Pushdown, read.Nearest = planner.Pushdown(c.scans[0])
	}
	return read
}

// comparesRows reports whether the query may hold the rowid of a live table at one place against that at another.
// Each part is numbered by itself, so the numbers agree only if both are the whole table.
func (c *Compiled) comparesRows(d *Dataset) bool {
	places := 0
	for _, input := range c.statement.inputs {
		if input == d {
			places++
		}
	}
	qualifiers := map[string]bool{}
	named := 0
	c.written.Walk(func(n sqltree.Node) bool {
		path := n.Texts("column_names")
		if len(path) == 2 && sqltree.SameName(path[1], bind.RowID) {
			qualifiers[sqltree.Fold(path[0])] = true
		} else if len(path) == 1 && sqltree.SameName(path[0], bind.RowID) {
			named++
		}
		return true
	})
	return places > 1 && named+len(qualifiers) > 1 && c.numbered[d]
}

// Supply takes the rows for the last NextRead, as a stored dataset. More rows than were asked for do no harm.
func (c *Compiled) Supply(part *Dataset) error {
	s := c.statement
	scan := c.scans[0]
	for _, n := range part.Notes {
		s.doubts.Merge(n.About(c.datasets[scan.Name].Name))
	}
	shown := *part
	shown.rowID = c.shown[scan.Name].rowID
	view, err := s.engine.view(&shown)
	if err != nil {
		return err
	}
	scan.Supply(plan.View{Name: view, Rows: part.Rows})
	c.scans = c.scans[1:]
	return nil
}

// useSupplied makes the statement read the parts in place of the live tables' empty views.
func (c *Compiled) useSupplied() (err error) {
	if c.live == nil {
		return nil
	}
	// An empty view would give a plausible, wrong answer.
	if c.scans == nil || len(c.scans) > 0 {
		return fault.New(fault.Internal, "A query was planned before its live tables were read.")
	}
	c.statement.sql, err = sqltree.Print(c.statement.engine.db, c.tree)
	return err
}
