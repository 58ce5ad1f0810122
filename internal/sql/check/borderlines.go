package check

import (
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// findBorderLines finds the sums of what lines have in zones that take a stretch along a border for both sides, as
// where a river or a road is the border.
func (c *checker) findBorderLines() (findings []finding) {
	if c.Seen.NoLineOnBorder {
		return nil
	}
	for _, t := range c.totals {
		if t.function != "sum" || !t.value.IsKnown() {
			continue
		}
		for at, factor := range t.value.Product().Factors {
			if line, area := lineInArea(factor); line != nil {
				findings = append(findings, c.borderLines(t, at, line, area)...)
			}
		}
	}
	return findings
}

// lineInArea reads a term as the length or the share of a line in a polygon. Both are nil for any other.
func lineInArea(measure *bind.Term) (line, area *bind.Term) {
	line, area = measure.SharedSize()
	if measure.Is("ST_Share") && len(measure.Args) == 2 {
		line, area = measure.Args[0], measure.Args[1]
	}
	if line == nil || measure.Is("ST_Area") {
		return nil, nil
	}
	if line.Dimensions() == bind.Polygons && measure.Is("ST_Length") {
		line, area = area, line
	}
	if line.Dimensions() != bind.Lines || area.Dimensions() != bind.Polygons || onlyInput([]*bind.Term{line}) == nil ||
		onlyInput([]*bind.Term{area}) == nil || line.Only() == area.Only() {
		return nil, nil
	}
	return line, area
}

// borderLines checks the factor of a sum at some position, which measures a line in an area.
func (c *checker) borderLines(t *total, at int, line, area *bind.Term) []finding {
	frame := area.RefFrame
	zones, known := frame.Block.SourcesOf(area.Ref)
	if !known || len(zones) != 1 || zones[0].Lateral || line.Only().Frame.Rows != t.rows {
		return nil
	}
	e := c.Query.Edit()
	along := c.expression("ST_CollectionExtract(ST_Intersection($1, ST_Boundary($2)), 2)",
		e.Lift(t.rows, line), e.Lift(t.rows, area))
	rows, _ := t.rowsOf(e, []node{
		sqltree.As(along, "along"),
		sqltree.As(e.RowOf(line.Only()), "thing"),
		sqltree.As(c.expression("hash($1)", e.Lift(t.rows, area)), "zone"),
	})
	found := tallyOf(c.ask(`SELECT count(*) FILTER (WHERE hit), count(*) FROM (
		SELECT sum(ST_Length(along)) > 1.000001 * ST_Length(ST_Union(along)) AS hit
		FROM (SELECT thing, zone, first(along) AS along FROM "$1" r GROUP BY ALL) pairs GROUP BY thing) lines`, rows))
	if found.clears() {
		return nil
	}
	return []finding{{
		says: fmt.Sprintf("A border that polygons of %s share runs along %s of %s, and %s gives that stretch to both "+
			"sides.", zones[0].Label(), found.of("line"), line.Only().Label(), t.label()),
		advice:    "It gives each such stretch to one polygon.",
		proven:    found.known,
		tolerance: groundTolerance,
		fix: func(e *bind.Edit) {
			ceded := e.Carry(frame, "ceded_border", c.addCededBorder(e, zones[0], area))
			product := t.value.Product()
			measure := "$1 - coalesce(ST_Length(ST_Intersection($2, $3)), 0)"
			if product.Factors[at].Is("ST_Share") {
				measure = "$1 - coalesce(ST_Share($2, $3), 0)"
			}
			factors := t.lift(e, product.Factors...)
			factors = slices.Replace(factors, at, at+1, c.expression(measure, factors[at], e.Lift(t.rows, line), ceded))
			value := c.multiply(factors, t.lift(e, product.Divisors...), product.Scale)
			t.become(e, t.recast(e, "sum", []node{value}, t.caseConditions(e)...))
		},
	}}
}

// addCededBorder gives each zone a column with the part of its outline that a neighbour is to have. Either side will
// do, so it is the lesser as WKB.
func (c *checker) addCededBorder(e *bind.Edit, zones *bind.Source, area *bind.Term) node {
	own, other := e.Qualified(area.Ref), e.NewName("neighbour")
	from, conditions, _ := e.Among(zones.Block, []*bind.Source{zones}, nil)
	neighbours := sqltree.Select([]node{sqltree.As(own.Clone(), other)}, from, conditions...)
	union := sqltree.Select([]node{c.expression("ST_Union($1)", sqltree.Column(other))},
		sqltree.Derived(neighbours, e.NewName("others")),
		c.expression("ST_Touches($1, $2)", sqltree.Column(other), own),
		c.expression("ST_AsBinary($1) < ST_AsBinary($2)", sqltree.Column(other), own))
	return e.AddColumn(zones, "ceded_border",
		c.expression("ST_CollectionExtract(ST_Intersection($1, $2), 2)", own, sqltree.Scalar(union)))
}
