package check

import (
	"fmt"
	"math"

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
	// Partial says that the table may have some, and is longer than what was searched.
	Partial bool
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
		if found.Rows == 0 && found.Partial {
			c.markSampled()
		}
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
		f := finding{
			says:   says,
			advice: "It takes the lowest level alone.",
			proven: mixed.known,
			fix: func(e *bind.Edit) {
				t.become(e, t.over(e, e.Copy(t.call.Args()[0]), sqltree.Not(isParent(e))))
			},
		}
		if found.Partial && int64(len(found.Values)) == found.Rows {
			// A list of their keys would lack those in the later rows.
			f.withheld, f.advice = true, "The table is too long to list them all. Select one level with WHERE."
		}
		findings = append(findings, f)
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
	// glanceRows is how many rows of a long table are read at first.
	glanceRows = 4000
	// maxLabels bounds the columns that are searched for codes and levels.
	maxLabels = 12
)

// parentsOf finds the rows whose amount in a field is the sum of other rows'. Only tables and polygons have any.
func (c *checker) parentsOf(field *bind.Field) parents {
	table := field.Table
	shape := table.Field("geom")
	if !layer.IsAmount(field.Field) || field.Hidden ||
		shape != nil && shape.Shape != nil && !shape.Shape.Dimensions.Has(bind.Polygons) {
		return parents{}
	}
	var names []string
	for _, label := range table.Fields {
		if label != field && !label.Hidden && len(names) < maxLabels &&
			(label.Type == layer.Text || label.Type == layer.Int) {
			names = append(names, label.Name)
		}
	}
	if len(names) == 0 || table.Large {
		return parents{Partial: len(names) > 0}
	}
	found, _ := fact(c, "parents "+field.Name, func() (parents, error) { return c.searchParents(field, names) }, table)
	// Unsurveyed geometry may be of any kind, and costs more to read than the labels do.
	if (found.Rows > 0 || found.Partial) && c.hasShape(shape) && !shape.Shape.Dimensions.Has(bind.Polygons) {
		return parents{}
	}
	return found
}

// searchParents reads more than the first rows of a table only if it has a sign of parents.
func (c *checker) searchParents(field *bind.Field, labels []string) (parents, error) {
	first, err := c.readLevels(field, labels, fmt.Sprint("LIMIT ", glanceRows))
	if err != nil {
		return parents{}, err
	}
	found := first.parents()
	if len(first.amounts) < glanceRows {
		return found, nil
	}
	if found.Rows == 0 && !first.startsWithRuns() {
		if isTotal, err := c.greatestMayBeTotal(field, first); !isTotal {
			return parents{}, err
		}
	}
	all, err := c.readLevels(field, labels, fmt.Sprint("LIMIT ", MaxRows))
	if err != nil {
		return parents{}, err
	}
	found = all.parents()
	found.Partial = len(all.amounts) == MaxRows
	return found, nil
}

// readLevels reads a field and its labels, of the rows that some clauses pick.
func (c *checker) readLevels(field *bind.Field, labels []string, clauses string) (*levels, error) {
	items := duckdb.Name(field.Name)
	for _, label := range labels {
		items += fmt.Sprintf(", CAST(%s AS VARCHAR)", duckdb.Name(label))
	}
	answer, err := c.Engine.Run(fmt.Sprintf("SELECT %s FROM %s %s", items, duckdb.Name(field.Table.SQLName), clauses))
	if err != nil {
		return nil, err
	}
	return newLevels(labels, answer.Rows), nil
}

// greatestMayBeTotal looks at the row with the greatest amount, which is a parent if any row is.
func (c *checker) greatestMayBeTotal(field *bind.Field, first *levels) (bool, error) {
	amount, table := duckdb.Name(field.Name), duckdb.Name(field.Table.SQLName)
	clauses := fmt.Sprintf("ORDER BY %s DESC NULLS LAST LIMIT 1", amount)
	if _, greatest, known := c.Engine.Ends(field); known && isFinite(greatest) {
		// The file's statistics then spare reading all but one group of rows.
		clauses = fmt.Sprintf("WHERE %s >= %e LIMIT 1", amount, greatest-1e-5*math.Abs(greatest))
	}
	top, err := c.readLevels(field, first.names, clauses)
	if err != nil || len(top.amounts) == 0 {
		return false, err
	}
	for column, name := range first.names {
		label := top.labels[column][0]
		if totalWord.MatchString(label) || parentName.MatchString(name) || isHigherCode(label, first.labels[column]) {
			return true, nil
		}
		if !levelName.MatchString(name) {
			continue
		}
		totals, err := c.row("SELECT sum(%s) FILTER (WHERE CAST(%s AS VARCHAR) = %s), sum(%[1]s) FROM %[4]s",
			amount, duckdb.Name(name), duckdb.Text(label), table)
		if err != nil {
			return false, err
		}
		ofLevel, _ := totals[0].(float64)
		ofAll, _ := totals[1].(float64)
		if levels := math.Round(ofAll / ofLevel); levels >= 2 && addsUp(ofAll, levels*ofLevel) {
			return true, nil
		}
	}
	return false, nil
}
