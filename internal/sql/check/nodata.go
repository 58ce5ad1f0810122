package check

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/bind"
)

// missingCodes are numbers that stand for no value. The six of nine digits are the American Community Survey's
// annotation values, and -32768 and -2147483648 are the least that 16 and 32 bits hold.
var missingCodes = []float64{
	-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -9999.9, -9999.99, -99999, -999999, -9999999, -99999999,
	-9998, -8888, -32767, -32768, -2147483647, -2147483648,
	-222222222, -333333333, -555555555, -666666666, -888888888, -999999999,
	9999, 99999, 999999, 9999999, 99999999, 999999999, 999.9, 9999.9,
}

// hugeFill is less than the fills that rasters bring with them, such as 3.4e38 and 9.97e36, and more than any quantity.
const hugeFill = 1e30

// missing is the codes that a field holds.
type missing struct {
	Codes    []float64
	Rows, Of int64
}

// missingIn finds the codes among a field's values. A number is one only if it lies far beyond all the others, since
// -999 is also a depth, and 9999 a population.
func (c *checker) missingIn(field *bind.Field) missing {
	found, _ := fact(c, "missing "+field.Name, func() (found missing, err error) {
		if least, greatest, known := c.Engine.Ends(field); known && !isCode(least) && !isCode(greatest) {
			return found, nil
		}
		values := valuesOf(field, 0)
		ends, err := c.row("SELECT min(v), max(v) FROM %s", values)
		if err != nil || !slices.ContainsFunc(ends, isCode) {
			return found, err
		}
		var codes []string
		for _, code := range missingCodes {
			codes = append(codes, strconv.FormatFloat(code, 'e', -1, 64))
		}
		isListed := fmt.Sprintf("(v IN (%s) OR abs(CAST(v AS DOUBLE)) BETWEEN %g AND 1.8e307)",
			strings.Join(codes, ", "), hugeFill)
		answer, err := c.Engine.Run(fmt.Sprintf(`SELECT CASE WHEN %s THEN v END, count(*), min(v), max(v)
			FROM %s GROUP BY 1 ORDER BY 1 NULLS FIRST`, isListed, values))
		if err != nil {
			return found, err
		}
		return farCodes(answer.Rows), nil
	}, field.Table)
	if field.Table.Large && len(found.Codes) == 0 {
		c.markSampled()
	}
	return found
}

func isCode(cell any) bool {
	value, isNumber := cell.(float64)
	return isNumber && isFinite(value) && (slices.Contains(missingCodes, value) || math.Abs(value) >= hugeFill)
}

// farCodes takes rows of a code, a count, a minimum and a maximum. The one with no code, if any, is first, and has all
// other values.
func farCodes(rows [][]any) (found missing) {
	var least, most float64
	for _, row := range rows {
		found.Of += whole(row[1])
		code, isCode := row[0].(float64)
		if !isCode {
			least, _ = row[2].(float64)
			most, _ = row[3].(float64)
			continue
		}
		// One large number is more often real than one negative number is.
		isFar := code < 0 && least > code/2 || code > 0 && most < code/10 && (whole(row[1]) > 1 || most < code/50)
		if isFar || math.Abs(code) >= hugeFill {
			found.Codes = append(found.Codes, code)
			found.Rows += whole(row[1])
		}
	}
	return found
}

// blind are the aggregates and operators that take a value as it is, or test it for being one value.
// A code is no quantity there, and may be just what the query is looking for.
var blind = strings.Fields(`count count_if countif approx_count_distinct list array_agg string_agg any_value first last
	histogram mode nullif COMPARE_EQUAL COMPARE_NOTEQUAL COMPARE_IN COMPARE_NOT_IN OPERATOR_IS_NULL OPERATOR_IS_NOT_NULL
	COMPARE_DISTINCT_FROM COMPARE_NOT_DISTINCT_FROM`)

// quantity is a place where a field's values are taken as numbers.
type quantity struct {
	value *bind.Term
	// limits are the constants that it is compared with.
	limits []float64
}

// quantities lists the columns that a query aggregates, calculates with, compares or ranks.
func quantities(q *bind.Query) (all []quantity) {
	var gather func(t *bind.Term, limits []float64)
	gather = func(t *bind.Term, limits []float64) {
		switch {
		case t.Column != nil:
			all = append(all, quantity{t, limits})
		case !t.Is(blind...) && !comparesSizes(t.Node) && t.Subquery() == nil:
			for _, operand := range t.Args {
				gather(operand, limits)
			}
		}
	}
	for _, o := range orderings(q) {
		var limits []float64
		for _, other := range o.against {
			if limit, isNumber := other.Number(); isNumber {
				limits = append(limits, limit)
			}
		}
		if !o.listing {
			gather(o.value, limits)
		}
	}
	for _, b := range q.Blocks {
		b.Expressions(func(n node) {
			if name := n.Function(); bind.IsAggregateName(name) && firstOrdered[name] == 0 ||
				slices.Contains([]string{"+", "-", "*", "/"}, name) {
				gather(b.Rows().Term(n), nil)
			}
		})
	}
	return all
}

// findMissingCodes finds codes for a missing value, such as -9999, that a query takes for quantities.
func (c *checker) findMissingCodes() (findings []finding) {
	places := map[*bind.Field][]*bind.Term{}
	var fields []*bind.Field
	for _, use := range quantities(c.Query) {
		for _, field := range use.value.Fields() {
			if !layer.IsAmount(field.Field) || field.Hidden || field.Table.Interim {
				continue
			}
			codes := c.missingIn(field).Codes
			// A limit out among the codes, as in elev > -9000, is there to tell them from the real values.
			knowing := slices.ContainsFunc(use.limits, func(limit float64) bool {
				return slices.ContainsFunc(codes, func(code float64) bool {
					return limit/code > 0.05 && code < 0 || limit/code > 0.5
				})
			})
			if len(codes) == 0 || knowing {
				continue
			}
			if places[field] == nil {
				fields = append(fields, field)
			}
			places[field] = append(places[field], use.value)
		}
	}
	for _, field := range fields {
		findings = append(findings, c.missingFinding(field, places[field]))
	}
	return findings
}

func (c *checker) missingFinding(field *bind.Field, places []*bind.Term) finding {
	found := c.missingIn(field)
	var codes []string
	for _, code := range found.Codes {
		codes = append(codes, spell(code))
	}
	rows := tally{hit: found.Rows, all: found.Of, known: true, partial: field.Table.Large}
	says := fmt.Sprintf("%s of %s is %s in %s. That stands for a missing value, but was taken as a number.",
		field.Name, field.Table.Name, strings.Join(codes, " or "), rows.of("row"))
	if c.FieldsOnly {
		says += " Make it NULL first, with nullif in calculate_field."
	}
	return finding{says: says, advice: "It leaves those values out.", proven: !c.FieldsOnly, fix: func(e *bind.Edit) {
		for _, value := range places {
			e.Wrap(value, func(inner node) node {
				for _, code := range found.Codes {
					if math.Abs(code) >= hugeFill {
						inner = c.expression("CASE WHEN abs($1) < $2 THEN $1 END", inner, number(hugeFill))
					} else {
						inner = c.expression("nullif($1, $2)", inner, number(code))
					}
				}
				return inner
			})
		}
	}}
}
