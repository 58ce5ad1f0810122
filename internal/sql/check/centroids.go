package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/bind"
)

// findStrayCentroids finds joins that place a polygon by a centroid which is not in it, as that of an L or a ring is
// not. Such a join is right only by luck, so it is reported even if the answer is the same.
func (c *checker) findStrayCentroids() (findings []finding) {
	for _, p := range c.pairings() {
		if !slices.Contains([]bind.Relation{bind.Intersects, bind.Within, bind.Covered}, p.Relation) {
			continue
		}
		for _, sides := range [][2]*bind.Term{{p.A, p.B}, {p.B, p.A}} {
			point, area := sides[0].Bare(), sides[1]
			// A test of a centroid against its own polygon is a search for this very trap.
			if !area.Dimensions().Has(bind.Polygons) || point.Only() != nil && point.Only() == area.Only() {
				continue
			}
			if f := cmp.Or(c.strayInQuery(point), c.strayBefore(p, point)); f != nil {
				f.advice = "It takes a point inside each polygon."
				f.regardless = f.proven
				findings = append(findings, *f)
			}
		}
	}
	return findings
}

// polygonsOfCentroid gives the polygons of which a term is the centroid, or nil.
func polygonsOfCentroid(t *bind.Term) *bind.Term {
	t = t.Bare()
	if t.Is("ST_Centroid") && len(t.Args) > 0 && t.Args[0].Dimensions().Has(bind.Polygons) {
		return t.Args[0]
	}
	return nil
}

// liesOutside is the test of whether the centroid of $1 does.
const liesOutside = "ST_Dimension($1) = 2 AND NOT ST_Intersects($1, ST_Centroid($1))"

func (c *checker) strayInQuery(point *bind.Term) *finding {
	if definitions := point.Definitions(); len(definitions) == 1 {
		point = definitions[0].Bare()
	}
	polygons := polygonsOfCentroid(point)
	if polygons == nil || c.Seen.NoStrayCentroid ||
		polygons.Bare().Field() != nil && c.centroidsAreInside(polygons.Bare().Field()) {
		return nil
	}
	b := point.Frame.Block
	e := c.Query.Edit()
	outside := hit(c.expression(liesOutside, e.Qualified(polygons.Ref)))
	sources, _ := b.SourcesOf(point.Node)
	rows := rowsAmong(e, b, sources, point.Node, outside)
	if b.Grouped && polygons.Any(func(t *bind.Term) bool { return t.Is("ST_Union", "ST_Collect") }) {
		// The polygons are those of groups, so the block itself has to make them.
		e.Select(b, outside[0], "hit")
		rows = e.Enclose(b, e.At(b.Node))
	}
	found := c.sample(rows)
	if found.clears() {
		return nil
	}
	label := "the query"
	if inputs := bind.Inputs(polygons); len(inputs) > 0 {
		label = inputs[0].Label()
	}
	return &finding{
		says:   fmt.Sprintf(straySentence, found.of("polygon"), label),
		proven: found.known,
		fix: func(e *bind.Edit) {
			call := e.At(point.Node)
			call.Rename("ST_PointOnSurface")
			call.SetArgs(call.Args()[0])
			for _, column := range b.Columns {
				if point.WrittenAs(column.Expression) {
					call["alias"] = column.Name
				}
			}
		},
	}
}

const straySentence = "The centroid lies outside its own polygon for %s of %s, so the join may put those in a zone " +
	"that they are not in."

// centroidsAreInside reports whether it is known that every polygon of a dataset holds its centroid.
func (c *checker) centroidsAreInside(field *bind.Field) bool {
	if field.Table.Live || field.Table.Rows > sampleRows {
		return false
	}
	outside, ok := fact(c, "centroids "+field.Name, func() (int64, error) {
		found, err := c.row("SELECT count(*) FROM %s WHERE %s",
			valuesOf(field, 0), strings.ReplaceAll(liesOutside, "$1", "v"))
		if err != nil {
			return 0, err
		}
		return whole(found[0]), nil
	}, field.Table)
	return ok && outside == 0
}

// strayBefore finds a join by centroids that were saved.
func (c *checker) strayBefore(p pairing, point *bind.Term) *finding {
	field := point.Field()
	if field == nil || field.Inside == "" {
		return nil
	}
	source := point.Input.Source
	e := c.Query.Edit()
	inside := e.Qualified(point.Input.Column(field.Inside).Ref)
	found := c.sample(
		rowsAmong(e, source.Block, []*bind.Source{source}, p.Call.Node, hit(c.expression("$1 IS NOT NULL", inside))))
	if found.clears() {
		return nil
	}
	// The name is replaced where the dataset is read, since the hidden field can be named only there.
	written := new(*point)
	written.Ref, written.RefFrame = point.Node, point.Frame
	return &finding{
		says:   fmt.Sprintf(straySentence, found.of("row"), field.Table.Name),
		proven: found.known,
		fix: func(e *bind.Edit) {
			target := point
			inside := e.Lift(p.block.Rows(), point.Input.Column(field.Inside))
			if point.RefFrame.Parent != nil {
				target, inside = written, e.Qualified(point.Input.Column(field.Inside).Ref)
			}
			e.Wrap(target, func(centroid node) node { return c.expression("coalesce($1, $2)", inside, centroid) })
		},
	}
}
