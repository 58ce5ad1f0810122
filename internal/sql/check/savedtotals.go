package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// A saved result may have only the subtotals of a join, or only the areas of its pieces. This file has what a Trace keeps
// of the rows behind those, and the checks that read it.

// maxRetracedRows bounds the datasets for which saving does a part of the query's work again.
const maxRetracedRows = 500_000

func (t *Trace) mayRetrace() bool {
	isLarge := func(input *bind.Input) bool {
		return input.Table() != nil && (input.Table().Large || input.Table().Rows > maxRetracedRows)
	}
	return t.ofUser && t.edit != nil && !slices.ContainsFunc(t.root.Rows().Inputs, isLarge)
}

// traceGround keeps the polygons that a column has the areas of, if the query made them, drops them, and they overlap.
func (t *Trace) traceGround(value *bind.Term) string {
	area := value.Product().Single()
	if area == nil || t.grouped {
		return ""
	}
	if field := area.Field(); field != nil && field.Ground != "" {
		key := hiddenKey{input: area.Input, kind: "ground", of: field.Ground}
		return t.add(key, someOverlap(), func() node { return t.lift(area.Input.Column(field.Ground)) })
	}
	if !area.Is("ST_Area") || len(area.Args) != 1 || !t.mayRetrace() {
		return ""
	}
	polygons := area.Args[0]
	inputs := bind.Inputs(polygons)
	if !polygons.Bare().Is("ST_Intersection", "ST_Buffer") || len(inputs) == 0 ||
		slices.ContainsFunc(t.selected(), polygons.Same) {
		return ""
	}
	key := hiddenKey{input: inputs[0], kind: "ground", of: polygons.Node.Location()}
	return t.add(key, someOverlap(), func() node { return t.lift(polygons) })
}

func someOverlap() string {
	return fmt.Sprintf("%s(list(%%[1]s) FILTER (WHERE rowid < %d)) > 0",
		functions.Find(functions.Overlapping).Internal(), sampleRows)
}

// traceSubtotal follows a column, at some position, that is a sum or a count for each group of a join.
func (t *Trace) traceSubtotal(facts *bind.Facts, value *bind.Term, position int) {
	b, call := t.root, value.Product().Single()
	if call == nil || len(b.GroupKeys()) == 0 || len(b.Node.List("group_sets")) > 1 || b.Node.Child("having") != nil ||
		b.Node.Modifier("LIMIT_MODIFIER") != nil || len(joined(b.Rows())) < 2 || !t.mayRetrace() ||
		!slices.ContainsFunc(b.Aggregates, call.WrittenAs) || call.Node.Flag("distinct") || len(call.Args) > 1 {
		return
	}
	inner := newTotal(b, call.Node)
	if inner == nil || inner.isWindow() || inner.function != "sum" && inner.function != "count" {
		return
	}
	if z := zoneCountsOf(b); z != nil {
		key := hiddenKey{input: b.Rows().Frames[0].Under(z.zones)[0], kind: "empty"}
		facts.Empty = t.add(key, "max(%[1]s) > 0", func() node {
			zones := z.unmatched(b.Query().Edit())
			return sqltree.Scalar(template(t.db, `SELECT count(*) FILTER (WHERE hit) FROM "$1" r`, zones))
		})
	}
	subject := subjectOfSubtotals(inner)
	if subject == nil || pairsName.MatchString(b.Columns[position].Name) {
		return
	}
	// Rounded subtotals never add up exactly, so it is the rows that are compared.
	key := hiddenKey{input: subject, kind: "total", of: call.Node.Location()}
	facts.From = subject.Label()
	facts.Total = t.add(key, "count(%[1]s) > 1", func() node {
		e, amount := b.Query().Edit(), number(1)
		if inner.function == "sum" {
			amount = e.Lift(inner.rows, inner.value)
		}
		thing := e.RowOf(subject)
		rows, keys := inner.rowsOf(e, []node{sqltree.As(amount, "amount"), sqltree.As(thing, "thing")}, notNull(thing))
		return sqltree.Scalar(template(t.db, fmt.Sprintf(`SELECT CASE WHEN max(groups) > 1 THEN sum(amount) * $2 END
			FROM (SELECT any_value(amount) AS amount, count(DISTINCT row(%s)) AS groups FROM "$1" r GROUP BY thing) things`,
			strings.Join(keys, ", ")), rows, number(value.Product().Scale)))
	})
}

// repeatedInSaved finds a sum of all the saved subtotals of a join, of which several have some one row.
func (c *checker) repeatedInSaved(t *total) *finding {
	if t.function != "sum" || len(t.keys) > 0 || len(t.rows.Inputs) > 1 || len(t.allConditions()) > 0 {
		return nil
	}
	product := t.value.Product()
	column := product.Single()
	if column == nil || column.Field() == nil || column.Field().Total == "" || t.input() == nil ||
		slices.ContainsFunc(t.rows.Frames[1:], func(f *bind.Frame) bool {
			return f.Block.Node.Modifier("LIMIT_MODIFIER") != nil || f.Block.Node.Child("qualify") != nil
		}) {
		return nil
	}
	return &finding{
		says: fmt.Sprintf(
			"Some rows of %s are in several of the subtotals of %s, and %s takes each as often as it comes.",
			column.Field().From,
			column.Input.Label(),
			t.label(),
		),
		advice: "It reads the total with each row once, which was saved with them.",
		proven: true,
		fix: func(e *bind.Edit) {
			once := t.recast(e, "any_value", t.lift(e, column.Input.Column(column.Field().Total)))
			t.become(e, c.scaled(once, product.Scale))
		},
	}
}

// findSavedZeros is findLeftOutZones for tallies that have been saved.
func (c *checker) findSavedZeros() (findings []finding) {
	var field *bind.Field
	isTally := func(t *bind.Term) bool {
		if t.Field() == nil || t.Field().Empty == "" {
			return false
		}
		field = t.Field()
		return true
	}
	for _, b := range c.Query.Blocks {
		// An outer join with the zones may have put the zeros back.
		if b.Node.Type() != "SELECT_NODE" || len(b.Rows().Inputs) > 1 || !zerosMatterTo(b, isTally) {
			continue
		}
		empty, err := c.row("SELECT max(%s) FROM %s", duckdb.Name(field.Empty), duckdb.Name(field.Table.SQLName))
		if err != nil {
			c.fail(err)
			continue
		}
		findings = append(findings, finding{
			says: fmt.Sprintf("The join that made %s left out %s with no match, so %s lacks their zeros.",
				field.Table.Name, note.Count(whole(empty[0]), "zone"), field.Name),
			advice: "Make it again with a LEFT JOIN from the zones.",
			proven: true,
		})
	}
	return findings
}
