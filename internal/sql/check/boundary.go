package check

import (
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// pairing is a spatial test as it is written, with the sources that it reads.
type pairing struct {
	*bind.Test
	block   *bind.Block
	sources []*bind.Source
}

// pairings lists the query's calls of spatial predicates, wherever in a block they stand.
func (c *checker) pairings() (all []pairing) {
	for _, b := range c.Query.Blocks {
		b.Expressions(func(n node) {
			if f := functions.Find(n.Function()); f == nil || f.Join == nil {
				return
			}
			sources, known := b.SourcesOf(n)
			if test := b.Rows().Term(n).Test(); test != nil && known && len(sources) > 0 {
				all = append(all, pairing{test, b, sources})
			}
		})
	}
	return all
}

// rowsAmong gives a query over the rows of some sources that pass the block's conditions on them, but for a test.
// It is nil if they cannot stand alone.
func rowsAmong(e *bind.Edit, b *bind.Block, sources []*bind.Source, test node, items []node, where ...node) node {
	from, conditions, ok := e.Among(b, sources, test)
	if !ok {
		return nil
	}
	return e.Enclose(b, sqltree.Select(items, from, append(where, conditions...)...))
}

// findTouching finds ST_Intersects that takes in polygons or lines which only touch the other side.
func (c *checker) findTouching() (findings []finding) {
	if c.Seen.NoneMayTouch {
		return nil
	}
	for _, p := range c.pairings() {
		a, b := p.A.Dimensions(), p.B.Dimensions()
		// Within one dataset, ST_Intersects is the usual way to find neighbours.
		if p.Relation != bind.Intersects || a == bind.Points || b == bind.Points || !(a | b).Has(bind.Polygons) ||
			ofOneDataset(p.A, p.B) || c.measuresOnlyShared(p) {
			continue
		}
		touches := "ST_Touches($1, $2)"
		if (a | b).Has(bind.Points) || a != bind.Polygons && b != bind.Polygons {
			// A point on an outline is rightly taken, and so is a line that ends on another.
			touches += " AND ST_Dimension($1) + ST_Dimension($2) >= 3"
		}
		e := c.Query.Edit()
		only := c.expression(touches, e.Qualified(p.A.Ref), e.Qualified(p.B.Ref))
		found := c.sample(rowsAmong(e, p.block, p.sources, p.Call.Node, hit(only), e.Qualified(p.Call.Node)))
		if found.clears() {
			continue
		}
		findings = append(findings, finding{
			says: fmt.Sprintf("In %s of %s, the two only touch and share no ground, but ST_Intersects takes them.",
				found.of("pair"), p.label()),
			advice: "It leaves those out.",
			proven: found.known,
			fix: func(e *bind.Edit) {
				only := c.expression(touches, e.Copy(p.A.Ref), e.Copy(p.B.Ref))
				e.Wrap(p.Call, func(test node) node { return sqltree.And(test, sqltree.Not(only)) })
			},
		})
	}
	return findings
}

func (p pairing) label() string {
	if len(p.sources) == 1 {
		return p.sources[0].Label() + " and the zone"
	}
	return p.sources[0].Label() + " and " + p.sources[1].Label()
}

// measuresOnlyShared reports whether a test only feeds sums of what the two sides share, to which touching adds
// nothing.
func (c *checker) measuresOnlyShared(p pairing) bool {
	found := false
	for _, t := range c.totals {
		if !slices.ContainsFunc(t.allConditions(), func(condition bind.Condition) bool {
			return condition.WrittenAs(p.Call.Node)
		}) {
			continue
		}
		if t.function != "sum" ||
			!t.value.Any(func(part *bind.Term) bool { return part.Is("ST_Intersection", "ST_Share") }) {
			return false
		}
		found = true
	}
	return found
}

// findBorderPoints finds points on a border that a join loses, or gives to both sides.
func (c *checker) findBorderPoints() (findings []finding) {
	if c.Seen.NoPointOnBorder {
		return nil
	}
	for _, p := range c.pairings() {
		point, area := p.A, p.B
		if p.Relation == bind.Intersects && area.Dimensions() == bind.Points {
			point, area = area, point
		}
		points, _ := p.block.SourcesOf(point.Ref)
		zones, _ := p.block.SourcesOf(area.Ref)
		if !slices.Contains([]bind.Relation{bind.Intersects, bind.Within, bind.Covered}, p.Relation) ||
			point.Dimensions() != bind.Points || !area.Dimensions().Has(bind.Polygons) ||
			len(points) != 1 || len(zones) != 1 || points[0] == zones[0] || points[0].Lateral || zones[0].Lateral {
			continue
		}
		if f := c.borderPoints(borderJoin{p, point, area, points[0], zones[0]}); f != nil {
			findings = append(findings, *f)
		}
	}
	return findings
}

// borderJoin is a test of whether the points of one source are in the polygons of another.
type borderJoin struct {
	pairing
	point, area   *bind.Term
	points, zones *bind.Source
}

func (c *checker) borderPoints(j borderJoin) *finding {
	// The fix gives each point on a border the one polygon that is to have it. Any will do, so it is the least as WKB.
	affected := "borders > 1"
	says := "A border that polygons of %[3]s share runs through %[1]s of %[2]s, and %[4]s gives those to both sides."
	owner := "min(ST_AsBinary($2)) FILTER (WHERE ST_Touches($1, $2))"
	if j.Relation == bind.Within {
		affected = "borders = polygons"
		says = "A border of %[3]s runs through %[1]s of %[2]s, and %[4]s puts those in no polygon."
		owner = "CASE WHEN bool_and(ST_Touches($1, $2)) THEN " + owner + " END"
	}
	e := c.Query.Edit()
	id := e.RowOfSource(j.points)
	point, area := e.Qualified(j.point.Ref), e.Qualified(j.area.Ref)
	items := append(hit(c.expression("ST_Touches($1, $2)", point, area)), sqltree.As(id, "thing"))
	pairs := rowsAmong(e, j.block, j.sources, j.Call.Node, items, c.expression("ST_Intersects($1, $2)", point, area))
	found := tallyOf(c.ask(`SELECT count(*) FILTER (WHERE `+affected+`), count(*) FROM (
		SELECT count(*) FILTER (WHERE hit) AS borders, count(*) AS polygons FROM "$1" r GROUP BY thing) points`, pairs))
	if found.clears() {
		return nil
	}
	return &finding{
		says:   fmt.Sprintf(says, found.of("point"), j.points.Label(), j.zones.Label(), j.Call.Name),
		advice: "It gives each of them to one polygon.",
		proven: found.known,
		fix: func(e *bind.Edit) {
			point, area := e.Qualified(j.point.Ref), e.Qualified(j.area.Ref)
			_, conditions, _ := e.Among(j.block, j.sources, j.Call.Node)
			conditions = append(conditions, c.expression("ST_Intersects($1, $2)", point, area))
			choice := sqltree.Select([]node{c.expression(owner, point, area)}, e.Table(j.zones), conditions...)
			chosen := e.AddColumn(j.points, "border_zone", sqltree.Scalar(choice))
			e.At(j.Call.Node).Become(c.expression(
				"ST_Intersects($1, $2) AND (NOT ST_Touches($1, $2) OR ST_AsBinary($2) IS NOT DISTINCT FROM $3)",
				point, area, chosen))
		},
	}
}
