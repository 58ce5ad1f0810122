package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// findOverlaps finds the sums that count ground twice because polygons overlap.
func (c *checker) findOverlaps() (findings []finding) {
	for _, t := range c.totalsAndKeyedSums() {
		if t.function != "sum" || t.counts() || !t.value.IsKnown() {
			continue
		}
		polygons, fix := c.groundOf(t)
		if polygons == nil {
			continue
		}
		if c.OnOverlap != "" {
			return c.guardOverlaps(t, polygons)
		}
		inputs := t.rows.Own(bind.Inputs(polygons))
		if len(inputs) == 0 || unitesToo(t, polygons) || c.isDisjoint(polygons, t) {
			continue
		}
		found := c.probeOverlaps(t, polygons, grain{inputs: inputs, stored: originOf(polygons)})
		if found.clears() {
			continue
		}
		f := finding{
			says:      overlapSentence(polygons, inputs, found, t.label()+" takes some ground more than once."),
			advice:    "It takes each piece of ground once.",
			fix:       fix,
			proven:    found.known,
			costly:    found.all == sampleRows,
			tolerance: groundTolerance,
		}
		findings = append(findings, t.limitLists(f, found.all, polygons))
	}
	return findings
}

func overlapSentence(polygons *bind.Term, inputs []*bind.Input, found tally, consequence string) string {
	among := "the polygons of"
	if len(inputs) > 1 {
		among = "the pieces from"
	} else if polygons.Bare().Is("ST_Buffer") {
		among = "the buffers of"
	}
	return fmt.Sprintf("Among %s %s, %s overlap another, so %s",
		among, grain{inputs: inputs}.label(), found.of("row"), consequence)
}

// guardedVertices is how much of a dataset an operation has searched, since it takes longer than a query anyway.
const guardedVertices = 10_000_000

// guardOverlaps is findOverlaps for an operation, whose total is of the polygons of one dataset.
func (c *checker) guardOverlaps(t *total, polygons *bind.Term) []finding {
	field, g := polygons.Field(), grain{inputs: bind.Inputs(polygons)}
	most := max(2, field.Table.Rows*guardedVertices/max(1, field.Shape.Vertices))
	// Where overlaps are common, as among buffers, the first few rows show that.
	found, cut := c.countOverlaps(t, polygons, g, min(glanceRows, most))
	if cut && found.hit == 0 {
		found, cut = c.countOverlaps(t, polygons, g, most)
	}
	switch {
	case !found.known:
		c.fail(fault.New(fault.Limit, "That takes too long for %s.", g.label()))
	case found.hit > 0:
		return []finding{{says: overlapSentence(polygons, g.inputs, found, c.OnOverlap), proven: true}}
	case cut:
		c.markSampled()
	}
	return nil
}

// unitesToo reports whether a total stands beside the union of its polygons, as when the overlap itself is measured.
func unitesToo(t *total, polygons *bind.Term) bool {
	return slices.ContainsFunc(t.rows.Terms(t.rows.Block.Aggregates), func(call *bind.Term) bool {
		return call.Is("ST_Union") && call.Args[0].Bare().Same(polygons.Bare())
	})
}

// groundOf gives the polygons whose overlaps would swell a sum, and the fix that takes that ground once.
// They are nil if it is no sum over ground.
func (c *checker) groundOf(t *total) (polygons *bind.Term, fix func(*bind.Edit)) {
	product := t.value.Product()
	switch core := product.Single(); {
	case core == nil:
	case core.Is("ST_Area") && len(core.Args) > 0 && isRemainder(t, core.Args[0].Bare()):
		// What each zone leaves of a feature has in it what the others take, so a union would put that back.
		feature, zone := core.Args[0].Bare().Args[0], core.Args[0].Bare().Args[1]
		return core.Args[0], func(e *bind.Edit) {
			shapes, key, conditions := t.lift(e, feature, zone), e.RowOf(feature.Only()), t.caseConditions(e)
			area := c.expression("ST_Area($1)", shapes[0])
			left := c.expression("$1 - coalesce($2, 0)", t.recast(e, keyedSum, []node{area, key}, conditions...),
				t.recast(e, functions.SumApportioned, []node{area, shapes[0], shapes[1], key}, conditions...))
			t.become(e, c.scaled(left, product.Scale))
		}
	case core.Is("ST_Area") && len(core.Args) > 0 && core.Args[0].Dimensions().Has(bind.Polygons):
		return core.Args[0], func(e *bind.Edit) {
			covered := c.expression("ST_Area($1)",
				t.recast(e, "ST_Union", t.lift(e, core.Args[0]), t.caseConditions(e)...))
			t.become(e, c.scaled(covered, product.Scale))
		}
	case core.Field() != nil && (core.Field().Ground != "" || c.holdsArea(core.Field())):
		polygons = core.Input.Column(cmp.Or(core.Field().Ground, "geom"))
		return polygons, func(e *bind.Edit) {
			shapes, conditions := t.lift(e, polygons), t.caseConditions(e)
			drawn := t.over(e, c.expression("ST_Area($1)", shapes[0]), conditions...)
			union := t.recast(e, "ST_Union", shapes, conditions...)
			t.become(e, c.expression("$1 * ST_Area($2) / $3", e.At(t.call).Detach(), union, drawn))
		}
	}
	return c.zonesOfShares(t, product)
}

// isRemainder reports whether a geometry is what is left of one input's feature by the zone of another.
func isRemainder(t *total, geometry *bind.Term) bool {
	if !geometry.Is("ST_Difference") || len(geometry.Args) != 2 {
		return false
	}
	feature, zones := geometry.Args[0].Only(), t.rows.Own(bind.Inputs(geometry.Args[1]))
	return feature != nil && !feature.Dependent() && feature.Frame.Rows == t.rows && len(zones) > 0 &&
		!slices.Contains(zones, feature)
}

func (c *checker) scaled(value node, scale float64) node {
	// Dividing by 10000 reads better than multiplying by its rounded inverse.
	switch divisor, _ := strconv.ParseFloat(strconv.FormatFloat(1/scale, 'g', 14, 64), 64); {
	case scale == 1:
		return value
	case scale < 1 && scale != 0:
		return c.expression("$1 / $2", value, number(divisor))
	}
	return c.expression("$1 * $2", value, number(scale))
}

// zonesOfShares is groundOf for a sum of what features have inside zones: their length there, or a share of an amount.
func (c *checker) zonesOfShares(t *total, product bind.Product) (polygons *bind.Term, fix func(*bind.Edit)) {
	for at, factor := range product.Factors {
		a, b := factor.SharedSize()
		if factor.Is("ST_Share") && len(factor.Args) == 2 {
			a, b = factor.Args[0], factor.Args[1]
		}
		if a == nil {
			continue
		}
		others := slices.Delete(slices.Clone(product.Factors), at, at+1)
		read := t.rows.Own(bind.Inputs(slices.Concat(others, product.Divisors)...))
		for _, sides := range [][2]*bind.Term{{a, b}, {b, a}} {
			feature, area := sides[0], sides[1]
			input := feature.Only()
			if input == nil || input.Dependent() || input.Frame.Rows != t.rows || area.Dimensions() != bind.Polygons ||
				factor.Is("ST_Share") && feature != a {
				continue
			}
			// The amounts may be in a table that is joined to the features.
			tables := slices.DeleteFunc(slices.Clone(read), func(other *bind.Input) bool { return other == input })
			if len(tables) > 1 || len(tables) == 1 && c.ownerOf(t.rows, tables[0]) != input {
				continue
			}
			if len(tables) == 1 {
				input = tables[0]
			}
			return area, func(e *bind.Edit) {
				// The amount is the term as it would be for a feature that lay wholly in the zone.
				factors := t.lift(e, others...)
				if !factor.Is("ST_Share") {
					factors = append(factors, sqltree.Call(factor.Name, e.Lift(t.rows, feature)))
				}
				amount := c.multiply(factors, t.lift(e, product.Divisors...), product.Scale)
				args := []node{amount, e.Lift(t.rows, feature), e.Lift(t.rows, area), e.RowOf(input)}
				t.become(e, t.recast(e, functions.SumApportioned, args, t.caseConditions(e)...))
			}
		}
	}
	return nil, nil
}

func (c *checker) multiply(factors, divisors []node, scale float64) node {
	result := number(1)
	for i, factor := range factors {
		if i == 0 {
			result = factor
		} else {
			result = c.expression("$1 * $2", result, factor)
		}
	}
	for _, divisor := range divisors {
		result = c.expression("$1 / nullif($2, 0)", result, divisor)
	}
	return c.scaled(result, scale)
}

// probeOverlaps counts the polygons that overlap another of their group. A row that a join repeated is one polygon.
func (c *checker) probeOverlaps(t *total, polygons *bind.Term, g grain) tally {
	found, cut := c.countOverlaps(t, polygons, g, sampleRows)
	if cut && found.hit == 0 {
		c.markSampled()
	}
	return found
}

// countOverlaps is probeOverlaps for the first rows, up to a limit. cut says that there may be more.
func (c *checker) countOverlaps(t *total, polygons *bind.Term, g grain, limit int64) (found tally, cut bool) {
	e := c.Query.Edit()
	items := []node{sqltree.As(e.Lift(t.rows, polygons), "shape")}
	distinct := "SELECT * FROM sample"
	mayRepeat := len(t.rows.Inputs) > 1 || g.stored.Key != ""
	if mayRepeat && !slices.ContainsFunc(g.inputs, (*bind.Input).Dependent) {
		items = append(items, sqltree.As(g.key(e, t.rows), "thing"))
		distinct = "SELECT first(shape) AS shape, * EXCLUDE (shape) FROM sample GROUP BY ALL"
	}
	rows, groups := t.rowsOf(e, items)
	row := c.ask(fmt.Sprintf(`WITH sample AS MATERIALIZED (SELECT * FROM "$1" r LIMIT %d)
		SELECT sum(hit), sum(n), (SELECT count(*) FROM sample), max(hit)
		FROM (SELECT %s(list(shape)) AS hit, count(shape) AS n FROM (%s)%s)`,
		limit, functions.Overlapping, distinct, groupBy(groups...)), rows)
	found = tallyOf(row)
	if !found.known {
		return found, false
	}
	cut = whole(row[2]) == limit
	found.partial = cut || whole(row[3]) >= spatial.EnoughOverlaps
	if cut {
		found.all = limit
	}
	return found, cut
}

// isDisjoint reports whether it is known that the values of a geometry overlap for no two rows of its inputs.
// If a total is given, the rows need only be those of one of its groups.
func (c *checker) isDisjoint(polygons *bind.Term, t *total) bool {
	polygons = polygons.Bare()
	if c.isConstant(polygons, t) {
		return true
	}
	switch definitions := polygons.Definitions(); {
	case polygons.Field() != nil:
		return c.hasNoOverlaps(polygons.Field(), t)
	case polygons.Is("ST_Intersection") && len(polygons.Args) >= 2:
		return c.isDisjoint(polygons.Args[0], t) && c.isDisjoint(polygons.Args[1], t)
	case polygons.Is("ST_Difference", "ST_CollectionExtract") && len(polygons.Args) == 2:
		return c.isDisjoint(polygons.Args[0], t) && c.isConstant(polygons.Args[1], t)
	case polygons.Is("ST_Union") && len(polygons.Args) == 1:
		return c.Seen.Unions.AreDisjoint() || c.isDisjoint(polygons.Args[0], nil)
	case len(definitions) == 1:
		// Any further input there could put one polygon into several groups.
		inner := definitions[0].RefFrame.Rows
		return len(joined(inner)) == len(bind.Inputs(definitions[0])) &&
			len(inner.Block.Node.List("group_sets")) <= 1 && c.isDisjoint(definitions[0], nil)
	}
	return false
}

// isConstant reports whether a term has one value for all the rows of a total's group, or for all rows.
func (c *checker) isConstant(term *bind.Term, t *total) bool {
	inputs := bind.Inputs(term)
	if len(inputs) == 0 || t == nil || !term.IsKnown() {
		return len(inputs) == 0 && term.IsKnown()
	}
	free := c.undetermined(t.rows, nil, t.keys)
	return !slices.ContainsFunc(inputs, func(input *bind.Input) bool { return slices.Contains(free, input) })
}

// surveyedVertices is how much of a dataset is searched for overlaps. That takes about a second.
const surveyedVertices = 500_000

// hasNoOverlaps reports whether no two polygons of a dataset overlap. Of a large one only the first are looked at.
func (c *checker) hasNoOverlaps(field *bind.Field, t *total) bool {
	table := field.Table
	if !c.hasShape(field) || table.Large {
		return false
	}
	// Fetching a long table once is worth it only for a query that takes most of it.
	if table.Live && table.Rows > glanceRows && (t == nil || isSelective(t)) {
		return false
	}
	limit := table.Rows
	if field.Shape.Vertices > surveyedVertices {
		limit = max(2, table.Rows*surveyedVertices/field.Shape.Vertices)
		// The rows that a query picks may be few, and then they can all be probed.
		if t == nil || isSelective(t) {
			return false
		}
	}
	overlapping, ok := fact(c, "overlaps "+field.Name, func() (int64, error) {
		found, err := c.row("SELECT %s(list(v)) FROM %s", functions.Overlapping, valuesOf(field, int(limit)))
		if err != nil {
			return 0, err
		}
		return whole(found[0]), nil
	}, table)
	if ok && overlapping == 0 && limit < table.Rows {
		c.markSampled()
	}
	return ok && overlapping == 0
}

// isSelective guesses whether a total takes only a small part of its largest dataset.
func isSelective(t *total) bool {
	const fewZones = 100
	isSmall := func(input *bind.Input) bool { return input.Table() == nil || input.Table().Rows <= fewZones }
	isFilter := func(condition bind.Condition) bool { return len(bind.Inputs(condition.Term)) == 1 }
	return slices.ContainsFunc(t.allConditions(), isFilter) || slices.ContainsFunc(t.rows.Inputs, isSmall)
}

var areaName = regexp.MustCompile(`(?i)area|acre|hectare|(^|_)(ha|m2|km2|sqm|sqkm|mu)$|mj$|面积|fl(ä|ae)che|superfici`)

// holdsArea reports whether a field is the area of its row's polygon, in any unit. A floor area is not.
func (c *checker) holdsArea(field *bind.Field) bool {
	shape := field.Table.Field("geom")
	if field.Unit.Power != 2 && !areaName.MatchString(field.Name) || field.Share != "" || field.Hidden ||
		!c.hasShape(shape) || !shape.Shape.Dimensions.Has(bind.Polygons) || shape.Shape.Unplaced {
		return false
	}
	holds, _ := fact(c, "area "+field.Name, func() (bool, error) {
		// An official area is rounded, and may be on the ellipsoid where the grid is measured.
		found, err := c.row(`SELECT mad(ratio) < 0.02 * median(ratio) FROM (SELECT %s / ST_Area(geom) AS ratio
			FROM (SELECT %[1]s, geom FROM %s LIMIT 200) t WHERE ST_Area(geom) > 0)`,
			duckdb.Name(field.Name), duckdb.Name(field.Table.SQLName))
		return err == nil && found[0] == "true", err
	}, field.Table)
	return holds
}
