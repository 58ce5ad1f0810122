package check

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/bind"
)

// ArcGIS keeps Shape_Area and Shape_Length in the units of the CRS, which for longitude and latitude are degrees.

// degreeField is a kind of field that may hold a measure in degrees.
type degreeField struct {
	name *regexp.Regexp
	// measure is the SQL for the same in metres, of the geometry $1.
	measure, unit string
	// least and most bound the field's value over that measure. A degree is 111 km of latitude, and 19 km of longitude
	// at 80°.
	least, most float64
}

var degreeFields = []degreeField{
	{regexp.MustCompile(`(?i)area`), "ST_Area($1)", "square degrees", 7e-11, 5e-10},
	{regexp.MustCompile(`(?i)leng|perimeter`), "ST_Length($1) + ST_Perimeter($1)", "degrees", 8.5e-6, 5.2e-5},
}

// findDegrees finds the totals of a stored length or area that is in degrees.
func (c *checker) findDegrees() (findings []finding) {
	for _, t := range c.totalsAndKeyedSums() {
		if t.counts() {
			continue
		}
		for _, column := range t.value.Product().Factors {
			kind := c.degreesIn(column.Field())
			if kind == nil {
				continue
			}
			findings = append(findings, finding{
				says: fmt.Sprintf("%s of %s is in %s, which are no measure on the ground.",
					column.Field().Name, column.Input.Label(), kind.unit),
				advice: "It measures the geometry, in metres or square metres.",
				proven: true,
				fix: func(e *bind.Edit) {
					product := t.value.Product()
					factors := t.lift(e, product.Factors...)
					for i, factor := range product.Factors {
						if factor.Same(column) {
							factors[i] = c.expression(kind.measure, e.Lift(t.rows, column.Input.Column("geom")))
						}
					}
					value := c.multiply(factors, t.lift(e, product.Divisors...), product.Scale)
					t.become(e, t.over(e, value, t.caseConditions(e)...))
				},
			})
		}
	}
	return findings
}

// degreesIn gives the kind of a field that holds its own geometry's measure in degrees, or nil.
func (c *checker) degreesIn(field *bind.Field) *degreeField {
	if field == nil || field.Type != layer.Float || field.Unit.Power != 0 || field.Share != "" {
		return nil
	}
	for _, kind := range degreeFields {
		shape := field.Table.Field("geom")
		if !kind.name.MatchString(field.Name) || !c.hasShape(shape) || shape.Shape.Unplaced {
			continue
		}
		holds, _ := fact(c, "degrees "+field.Name, func() (bool, error) {
			found, err := c.row(`SELECT avg((ratio BETWEEN %g AND %g)::INT) > 0.9
				FROM (SELECT v / nullif(%s, 0) AS ratio FROM (SELECT %s AS v, geom FROM %s LIMIT 200) t) ratios`,
				kind.least, kind.most, strings.ReplaceAll(kind.measure, "$1", "geom"),
				duckdb.Name(field.Name), duckdb.Name(field.Table.SQLName))
			return err == nil && found[0] == "true", err
		}, field.Table)
		if holds {
			return &kind
		}
	}
	return nil
}
