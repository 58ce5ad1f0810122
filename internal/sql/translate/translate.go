// Package translate words a bound query as SQL for Sedona or PostGIS. It knows the type of every value and the
// frame of every geometry, and takes only what it can make give the local engine's answer. It refuses the rest by name.
package translate

import (
	"cmp"
	"fmt"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

type node = sqltree.Node

// Table is a dataset on a server.
type Table struct {
	Label string
	// From is the SQL that names it. The SQL of its fields and geometry calls it t.
	From   string
	Fields []layer.Field
	Values []string
	// Geometry is empty for a table without one.
	Geometry string
	Shape    Shape
	// Searchable says that a join can find its rows by place without reading all of them for each.
	Searchable bool
	Rows       int64
	// RowID is the SQL for a BIGINT that tells its rows apart. It is empty if there is no cheap one.
	RowID string
	// Numbered says that the query names bind.RowID.
	Numbered bool
}

// Shape is what holds for all the values of a geometry column or expression.
type Shape struct {
	spatial.Frame
	Extent geom.Box
	// Points says that they are all single points, and Polygons that some are known to be polygons.
	Points, Polygons bool
	// These say that there may be such values. LongEdges span over 2 degrees, and Wraps is past or over the
	// antimeridian.
	Empties, Collections, LongEdges, Wraps bool
	Invalid                                int64
	// Heights says that there may be values with z, and Misnested that a polygon's hole is larger than its shell.
	Heights, Misnested bool
	// Narrow says that no stored value is more than 180 degrees wide, however wide their Extent is.
	Narrow bool
}

// Constant is the value of an expression without columns: its DuckDB type, and its text or geometry unless it is NULL.
type Constant struct {
	Type     string
	Text     *string
	Geometry *spatial.Value
}

// Context is what the local engine supplies.
type Context struct {
	Dialect *Dialect
	// Tables go by the names that the tree has for them.
	Tables map[string]*Table
	Fold   func(expression sqltree.Node) (Constant, error)
}

// Column is a column of the result.
type Column struct {
	Kind  Kind
	Frame spatial.Frame
	// SQL gives it from Plan.From.
	SQL string
}

// Reliance is what a plan takes for granted of a table's geometry, beyond its being valid and no collection.
type Reliance struct{ ShortEdges, NoPolygons bool }

// Plan is a translated query. All of its statements take the same Args.
type Plan struct {
	From    string
	Columns []Column
	Args    []any
	// Reduces says that it aggregates, joins or keeps the first in an order, and Filters that it has a condition on
	// rows.
	Reduces, Filters bool
	// Unites says that it has the aggregate ST_Union, which holds all of a group's geometry in the server's memory.
	Unites bool
	Relies map[*Table]Reliance
	Notes  note.List
	// Zone is that of the tables' times, as a layer.Field has it.
	Zone string

	dialect *Dialect
	probes  []probe
	// dryRuns make the same calculations on stand-ins, so that the local engine words the notes.
	dryRuns []func(*spatial.Evaluator)
}

// Refusal names what has no exact translation.
type Refusal struct{ What, Instead string }

func (r *Refusal) Error() string { return r.What }

func refuse(format string, args ...any) { panic(&Refusal{What: fmt.Sprintf(format, args...)}) }

func refuseFor(instead, format string, args ...any) {
	panic(&Refusal{fmt.Sprintf(format, args...), instead})
}

// failure carries an error of the local engine out of the recursion.
type failure struct{ error }

// Inlining WITH and repeating operands can multiply a query's size.
const (
	maxTables = 200
	maxBytes  = 4 << 20
)

type translator struct {
	Context
	*Plan
	bound   *bind.Query
	aliases int
	// places has the placeholder of each argument.
	places map[any]string
}

// Query translates a query that DuckDB has accepted. Its error may be a *Refusal.
func Query(bound *bind.Query, c Context) (plan *Plan, err error) {
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case *Refusal:
			plan, err = nil, caught
		case failure:
			plan, err = nil, caught.error
		default:
			panic(caught)
		}
	}()
	t := &translator{
		Context: c,
		Plan:    &Plan{Relies: map[*Table]Reliance{}, dialect: c.Dialect},
		bound:   bound,
		places:  map[any]string{},
	}
	for _, table := range c.Tables {
		for _, field := range table.Fields {
			t.Zone = cmp.Or(t.Zone, field.Zone)
		}
	}
	result := t.query(bound.Root, nil)
	t.From = "(" + result.sql + ") result"
	for i, column := range result.columns {
		out := Column{Kind: column.kind, SQL: fmt.Sprintf("c%d", i)}
		switch column.kind {
		case Other, Row, Rows:
			refuseFor("Leave it out.", "column %d of the result, because of its type", i+1)
		case Geometry:
			out.Frame = column.shape.Frame
			t.rely(column, Reliance{})
		}
		t.Columns = append(t.Columns, out)
	}
	return t.Plan, nil
}

func (t *translator) alias() string {
	t.aliases++
	if t.aliases > maxTables {
		refuse("a query with over %d tables and subqueries", maxTables)
	}
	return fmt.Sprintf("t%d", t.aliases)
}
