package check

import (
	"fmt"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// Statistical tables often list each state and then its counties, in one column of amounts. A sum of that column counts
// everyone twice.

// parents says how to know the rows that total others: their Column has one of Values, or else ends in Suffix.
type parents struct {
	Column string
	Values []string
	Suffix string
	// Rows counts them, and Example is one's key.
	Rows    int64
	Example string
}

// findParentRows finds sums that take rows together with those that total them.
func (c *checker) findParentRows() (findings []finding) {
	for _, t := range c.totalsAndKeyedSums() {
		input := t.input()
		if t.function != "sum" || input == nil || !isUsers(input) {
			continue
		}
		core := t.value.Product().Single()
		if core == nil || core.Field() == nil {
			continue
		}
		found := c.parentsOf(core.Field())
		if found.Rows == 0 {
			continue
		}
		isParent := func(e *bind.Edit) node { return c.parentTest(found, e.Lift(t.rows, input.Column(found.Column))) }
		// A query may take the parents alone, or group by their level.
		e := c.Query.Edit()
		rows, groups := t.rowsOf(e, hit(isParent(e)))
		mixed := tallyOf(c.ask(`SELECT sum(parents) FILTER (WHERE parents < n), sum(n) FROM (
			SELECT count(*) FILTER (WHERE hit) AS parents, count(*) AS n FROM "$1" r`+groupBy(groups...)+`) groups`,
			rows))
		if mixed.clears() {
			continue
		}
		says := fmt.Sprintf(
			"In %s, %s, such as that with %s %q, are totals of other rows, so %s takes the same amounts again.",
			input.Label(), mixed.of("row"), found.Column, found.Example, t.label())
		if c.FieldsOnly {
			says += " Select one level first."
		}
		findings = append(findings, finding{
			says:   says,
			advice: "It takes the lowest level alone.",
			proven: mixed.known,
			fix: func(e *bind.Edit) {
				t.become(e, t.over(e, e.Copy(t.call.Args()[0]), sqltree.Not(isParent(e))))
			},
		})
	}
	return findings
}

func (c *checker) parentTest(p parents, column node) node {
	text := c.expression("coalesce(CAST($1 AS VARCHAR), '')", column)
	if p.Suffix != "" {
		return c.expression("$1 LIKE $2", text, sqltree.Constant("STRING", "%"+p.Suffix))
	}
	operands := []any{text}
	for _, value := range p.Values {
		operands = append(operands, sqltree.Constant("STRING", value))
	}
	return node{"class": "OPERATOR", "type": "COMPARE_IN", "children": operands}
}

const (
	// glanceRows is how many rows of a long table must show parents before more are read.
	glanceRows = 4000
	// maxLabels bounds the columns that are searched for codes and levels.
	maxLabels = 12
)

// parentsOf finds the rows whose amount in a field is the sum of other rows'. Only tables and polygons have any.
func (c *checker) parentsOf(field *bind.Field) parents {
	table := field.Table
	shape := table.Field("geom")
	if !layer.IsAmount(field.Field) || field.Hidden || table.Large ||
		shape != nil && shape.Shape != nil && !shape.Shape.Dimensions.Has(bind.Polygons) {
		return parents{}
	}
	var names []string
	items := duckdb.Name(field.Name)
	for _, label := range table.Fields {
		if label != field && !label.Hidden && len(names) < maxLabels &&
			(label.Type == layer.Text || label.Type == layer.Int) {
			names = append(names, label.Name)
			items += fmt.Sprintf(", CAST(%s AS VARCHAR)", duckdb.Name(label.Name))
		}
	}
	if len(names) == 0 {
		return parents{}
	}
	found, _ := fact(c, "parents "+field.Name, func() (found parents, err error) {
		for _, limit := range []int{glanceRows, MaxRows} {
			answer, err := c.Engine.Run(
				fmt.Sprintf("SELECT %s FROM %s LIMIT %d", items, duckdb.Name(table.SQLName), limit))
			if err != nil {
				return found, err
			}
			found = newLevels(names, answer.Rows).parents()
			if found.Rows == 0 || len(answer.Rows) < limit {
				break
			}
		}
		return found, nil
	}, table)
	// Unsurveyed geometry may be of any kind, and costs more to read than the labels do.
	if found.Rows > 0 && c.hasShape(shape) && !shape.Shape.Dimensions.Has(bind.Polygons) {
		return parents{}
	}
	return found
}
