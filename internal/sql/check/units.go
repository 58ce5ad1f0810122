package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/functions"
)

// foot is the international foot in metres. The US survey foot is 2 millionths longer, which no tolerance here sees.
const foot = 0.3048

// fromFeet has the factors that turn feet, or square feet, into other units, by the power of the measure.
var fromFeet = map[int][]struct {
	factor float64
	unit   string
}{
	1: {{foot, "metres"}, {foot / 1000, "kilometres"}, {1. / 5280, "miles"}},
	2: {
		{foot * foot, "square metres"}, {foot * foot / 1e4, "hectares"}, {foot * foot / 1e6, "square kilometres"},
		{1. / 43560, "acres"}, {1. / (5280 * 5280), "square miles"},
	},
}

// isAbout allows for a constant that is rounded to three digits, as 3.28 and 0.093 are.
func isAbout(value, constant float64) bool { return math.Abs(value/constant-1) < 0.0012 }

// convertedTo names the unit that a measure would be in if it had been in feet, or gives "".
func convertedTo(unit bind.Unit) string {
	for _, conversion := range fromFeet[unit.Power] {
		if isAbout(unit.Scale, conversion.factor) {
			return conversion.unit
		}
	}
	return ""
}

// findFeet finds arithmetic that takes a measure for feet. In PostGIS it would be, on a State Plane grid.
func (c *checker) findFeet() (findings []finding) {
	for _, b := range c.Query.Blocks {
		// A product is judged as a whole, so its operands are passed over.
		var judged []*bind.Term
		b.Expressions(func(n node) {
			isProduct := n.Function() == "*" || n.Function() == "/"
			if !isProduct && n.Class() != "COMPARISON" && functions.Find(n.Function()) == nil {
				return
			}
			t := b.Rows().Term(n)
			var f *finding
			if isProduct {
				if !slices.ContainsFunc(judged, func(operand *bind.Term) bool { return operand.WrittenAs(n) }) {
					f = c.convertedFromFeet(t)
				}
				for _, operand := range t.Args {
					judged = append(judged, operand.Bare())
				}
			} else {
				f = c.givenInFeet(t)
			}
			if f != nil {
				f.proven = true
				findings = append(findings, *f)
			}
		})
	}
	return findings
}

func (c *checker) convertedFromFeet(t *bind.Term) *finding {
	product := t.Product()
	var measures []*bind.Term
	for _, operand := range slices.Concat(product.Factors, product.Divisors) {
		if operand.Unit().Power > 0 {
			measures = append(measures, operand)
		}
	}
	// A conversion that was made further in has been reported there.
	convertedBefore := slices.ContainsFunc(t.Args, func(operand *bind.Term) bool {
		return operand.Any(func(part *bind.Term) bool { return part.IsAlias() && convertedTo(part.Unit()) != "" })
	})
	if len(measures) != 1 || convertedBefore || convertedTo(measures[0].Unit()) != "" {
		return nil
	}
	unit := measures[0].Unit()
	divides := slices.Contains(product.Divisors, measures[0])
	correction := "$1 / $2"
	if divides {
		unit.Scale /= product.Scale
		correction = "$1 * $2"
	} else {
		unit.Scale *= product.Scale
	}
	target := convertedTo(unit)
	if target == "" {
		return nil
	}
	feet, metres, size := "feet", "lengths are metres", foot
	if unit.Power == 2 {
		feet, metres, size = "square feet", "areas are square metres", 0.09290304
	}
	return &finding{
		says: fmt.Sprintf("A measure is converted to %s as if it were in %s, but %s in every CRS.",
			target, feet, metres),
		advice: "It converts from those.",
		fix: func(e *bind.Edit) {
			e.Wrap(t, func(value node) node { return c.expression(correction, value, number(size)) })
		},
	}
}

// givenInFeet finds a distance that is passed to a function, or compared with a measure, and is evidently in feet.
func (c *checker) givenInFeet(t *bind.Term) *finding {
	var given *bind.Term
	power := 1
	if f := functions.Find(t.Name); f != nil {
		at := slices.IndexFunc(f.Forms[0].Params(), func(p functions.Param) bool { return p.Name == "metres" })
		if at >= 0 && at < len(t.Args) {
			given = t.Args[at]
		}
	} else if len(t.Args) == 2 {
		for i, operand := range t.Args {
			if unit := operand.Unit(); unit.Scale == 1 {
				given, power = t.Args[1-i], unit.Power
			}
		}
	}
	if given == nil {
		return nil
	}
	value, isNumber := given.Number()
	if !isNumber || !looksLikeFeet(given, value, power) {
		return nil
	}
	says := "The distance %s looks like feet, but distances are metres in every CRS."
	size := foot
	if power == 2 {
		says, size = "The area %s looks like square feet, but areas are square metres in every CRS.", 0.09290304
	}
	return &finding{
		says:   fmt.Sprintf(says, spell(value)),
		advice: "It converts that number.",
		fix: func(e *bind.Edit) {
			e.Wrap(given, func(feet node) node { return c.expression("$1 * $2", feet, number(size)) })
		},
	}
}

// looksLikeFeet reports whether a constant is some quarters of a mile or of an acre, or metres that were turned into
// feet.
func looksLikeFeet(constant *bind.Term, value float64, power int) bool {
	quarter := map[int]float64{1: 5280 / 4, 2: 43560 / 4}[power]
	// 33,000 and 66,000 are such multiples too, and are likelier to be round metres.
	if value > 0 && math.Mod(value, quarter) == 0 && math.Mod(value, 1000) != 0 {
		return true
	}
	if constant = constant.Bare(); power != 1 || !constant.Is("*", "/") || len(constant.Args) != 2 {
		return false
	}
	first, _ := constant.Args[0].Number()
	second, _ := constant.Args[1].Number()
	if constant.Is("/") {
		return isAbout(second, foot)
	}
	return isAbout(first, 1/foot) || isAbout(second, 1/foot)
}
