package bind

import (
	"cmp"
	"math"
	"strconv"

	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// The normal forms in this file let a reader of terms handle one wording of each idea.

// conjuncts splits a condition at its ANDs, also behind an alias, and drops each "= true".
func (t *Term) conjuncts() (parts []*Term) {
	switch {
	case t.Is("CONJUNCTION_AND"):
		for _, operand := range t.Args {
			parts = append(parts, operand.conjuncts()...)
		}
		return parts
	case t.Is("COMPARE_EQUAL", "COMPARE_NOT_DISTINCT_FROM") && len(t.Args) == 2:
		if text, _ := t.Args[1].Bare().Node.Literal("BOOLEAN"); text == "true" {
			return t.Args[0].Bare().conjuncts()
		}
	}
	return []*Term{t}
}

// restating are the functions whose result stands for the same place or number as their first argument.
var restating = []string{
	"OPERATOR_CAST", "geometry", "geography", "ST_Transform", "ST_SetSRID", "ST_MakeValid", "ST_Force2D", "ST_Multi",
}

// Bare strips casts, changes of CRS and repairs.
func (t *Term) Bare() *Term {
	for t.Is(restating...) && len(t.Args) > 0 {
		t = t.Args[0]
	}
	return t
}

// Number works out a term that is made of literals.
func (t *Term) Number() (float64, bool) {
	t = t.Bare()
	if text, ok := t.Node.Literal("INTEGER", "NUMERIC"); ok {
		value, err := strconv.ParseFloat(text, 64)
		return value, err == nil
	}
	if !t.Is("+", "-", "*", "/", "^", "**", "pow", "power") || len(t.Args) != 2 {
		return 0, false
	}
	a, isNumber := t.Args[0].Number()
	b, isAlsoNumber := t.Args[1].Number()
	switch t.Name {
	case "+":
		a += b
	case "-":
		a -= b
	case "*":
		a *= b
	case "/":
		a /= b
	default:
		a = math.Pow(a, b)
	}
	return a, isNumber && isAlsoNumber
}

// IsNull reports whether the term is the literal NULL.
func (t *Term) IsNull() bool {
	_, isNull := t.Bare().Node.Literal("NULL_LITERAL")
	return isNull
}

// Product is a term as a constant times some factors and over others.
type Product struct {
	Scale             float64
	Factors, Divisors []*Term
	// Guarded says that a divisor of 0 is made NULL.
	Guarded bool
}

// Product reads a term as one. Rounding, and the guards against NULL and division by 0, are passed over.
func (t *Term) Product() Product {
	p := Product{Scale: 1}
	p.add(t, false)
	return p
}

func (p *Product) add(t *Term, divides bool) {
	t = t.Bare()
	switch value, isNumber := t.Number(); {
	case isNumber && divides:
		p.Scale /= value
	case isNumber:
		p.Scale *= value
	case t.Is("*", "/") && len(t.Args) == 2:
		p.add(t.Args[0], divides)
		p.add(t.Args[1], divides != t.Is("/"))
	case t.Is("round") && len(t.Args) > 0, t.Is("OPERATOR_COALESCE", "ifnull", "nullif") && t.endsInZero():
		p.Guarded = p.Guarded || divides && t.Is("nullif")
		p.add(t.Args[0], divides)
	case divides:
		p.Divisors = append(p.Divisors, t)
	default:
		p.Factors = append(p.Factors, t)
	}
}

func (t *Term) endsInZero() bool {
	if len(t.Args) != 2 {
		return false
	}
	value, isNumber := t.Args[1].Number()
	return isNumber && value == 0
}

// Single gives the product's one factor, or nil if it has several or a divisor.
func (p Product) Single() *Term {
	if len(p.Factors) != 1 || len(p.Divisors) > 0 {
		return nil
	}
	return p.Factors[0]
}

// Guarded splits CASE WHEN condition THEN value, with no ELSE or with 0, which adds up as a filter does.
// Any other term is its own value, and has no condition.
func (t *Term) Guarded() (value, condition *Term) {
	if bare := t.Bare(); bare.Is("CASE_EXPR") && len(bare.Args) == 3 {
		if bare.Args[2].addsNothing() {
			return bare.Args[1], bare.Args[0]
		}
	}
	return t, nil
}

// GuardedByNot is Guarded for CASE WHEN condition THEN 0 ELSE value. The condition that it gives is written nowhere,
// and is for reading and for Edit.Lift.
func (t *Term) GuardedByNot() (value, condition *Term) {
	bare := t.Bare()
	if !bare.Is("CASE_EXPR") || len(bare.Args) != 3 || !bare.Args[1].addsNothing() {
		return t, nil
	}
	when := bare.Args[0]
	not := sqltree.Not(when.Ref)
	return bare.Args[2], &Term{
		Node: not, Frame: when.RefFrame, Ref: not, RefFrame: when.RefFrame,
		Name: not.Type(), Args: []*Term{when}, isElse: true,
	}
}

func (t *Term) addsNothing() bool {
	value, isNumber := t.Number()
	return t.IsNull() || isNumber && value == 0
}

// Conjuncts splits a condition at its ANDs. It gives none for nil.
func Conjuncts(condition *Term) []*Term {
	if condition == nil {
		return nil
	}
	return condition.conjuncts()
}

// Relation is a kind of spatial test.
type Relation int

// The kinds of spatial test.
const (
	// Intersects is ST_Intersects.
	Intersects Relation = iota + 1
	// Within says that A is in B and not only on its boundary, and Covered that no point of A is outside B.
	Within
	Covered
	// Overlapping says that they share more than boundary.
	Overlapping
	// Near says that they are no farther apart than Distance.
	Near
	// OtherRelation is any further test of two geometries.
	OtherRelation
)

// Test is a spatial test, with the contained geometry first.
type Test struct {
	Relation Relation
	A, B     *Term
	Distance *Term
	// Call is the function that takes the two geometries.
	Call *Term
}

// Test reads a term as a spatial test, or gives nil.
func (t *Term) Test() *Test {
	if len(t.Args) < 2 {
		return nil
	}
	a, b := t.Args[0], t.Args[1]
	switch t.Name {
	case "ST_Intersects":
		return &Test{Relation: Intersects, A: a, B: b, Call: t}
	case "ST_Within":
		return &Test{Relation: Within, A: a, B: b, Call: t}
	case "ST_Contains", "ST_ContainsProperly":
		return &Test{Relation: Within, A: b, B: a, Call: t}
	case "ST_CoveredBy":
		return &Test{Relation: Covered, A: a, B: b, Call: t}
	case "ST_Covers":
		return &Test{Relation: Covered, A: b, B: a, Call: t}
	case "ST_Overlaps", "ST_Crosses":
		return &Test{Relation: Overlapping, A: a, B: b, Call: t}
	case "ST_DWithin":
		if len(t.Args) > 2 {
			return &Test{Relation: Near, A: a, B: b, Distance: t.Args[2], Call: t}
		}
	case "COMPARE_LESSTHAN", "COMPARE_LESSTHANOREQUALTO":
		return cmp.Or(nearer(a, b), sharing(b, a))
	case "COMPARE_GREATERTHAN", "COMPARE_GREATERTHANOREQUALTO":
		return cmp.Or(nearer(b, a), sharing(a, b))
	}
	if f := functions.Find(t.Name); f != nil && f.Join != nil {
		return &Test{Relation: OtherRelation, A: a, B: b, Call: t}
	}
	return nil
}

func nearer(distance, limit *Term) *Test {
	call := distance.Bare()
	if !call.Is("ST_Distance") || len(call.Args) < 2 {
		return nil
	}
	return &Test{Relation: Near, A: call.Args[0], B: call.Args[1], Distance: limit, Call: call}
}

// sharing reads ST_Area(ST_Intersection(a, b)) > 0, and the same with a length or with a limit for slivers.
func sharing(size, limit *Term) *Test {
	_, isNumber := limit.Number()
	if a, b := size.SharedSize(); a != nil && isNumber {
		return &Test{Relation: Overlapping, A: a, B: b, Call: size.Bare().Args[0].Bare()}
	}
	return nil
}

// SharedSize reads a term as the area or the length of what two geometries share, and gives those. They are nil for
// any other term.
func (t *Term) SharedSize() (a, b *Term) {
	t = t.Bare()
	if !t.Is("ST_Area", "ST_Length") {
		return nil, nil
	}
	shared := t.argument(0).Bare()
	if !shared.Is("ST_Intersection") || len(shared.Args) < 2 {
		return nil, nil
	}
	return shared.Args[0], shared.Args[1]
}

// Dimensions gives the kinds of geometry that a term can be. It gives all if it cannot tell.
func (t *Term) Dimensions() Dimensions {
	t = t.Bare()
	if field := t.Field(); field != nil && field.Shape != nil {
		// If that fails it may be of any kind.
		_ = field.Survey()
		return field.Shape.Dimensions
	}
	var found Dimensions
	switch t.Name {
	case "ST_Point", "ST_MakePoint", "ST_Centroid", "ST_PointOnSurface", "ST_StartPoint", "ST_EndPoint",
		"ST_ClosestPoint", "ST_LineInterpolatePoint", "ST_GeneratePoints":
		return Points
	case "ST_MakeLine", "ST_ExteriorRing", "ST_ShortestLine":
		return Lines
	case "ST_Buffer", "ST_MakeEnvelope", "ST_Envelope", "ST_Expand", "ST_ConvexHull", "ST_ConcaveHull",
		"ST_MakePolygon":
		return Polygons
	case "ST_Boundary":
		return Points | Lines
	case "ST_Intersection":
		return lower(t.argument(0).Dimensions(), t.argument(1).Dimensions())
	case "ST_Union", "ST_Collect", "ST_UnaryUnion", "ST_Difference", "ST_Simplify", "ST_SimplifyPreserveTopology",
		"ST_CollectionExtract", "any_value", "first", "last":
		return t.argument(0).Dimensions()
	}
	for _, definition := range t.Definitions() {
		found |= definition.Dimensions()
	}
	return cmp.Or(found, AnyDimension)
}

// argument gives an unknown term for an argument that is missing, as in a query that DuckDB will refuse.
func (t *Term) argument(i int) *Term {
	if i < len(t.Args) {
		return t.Args[i]
	}
	return &Term{Opaque: true}
}

// lower gives the dimensions of an intersection, but for the slivers of a lower one where two things only touch.
func lower(a, b Dimensions) Dimensions {
	switch {
	case a == Polygons:
		return b
	case b == Polygons:
		return a
	case a == Points || b == Points:
		return Points
	}
	return a | b
}

// Unit gives the unit of a length or an area that was measured, through sums and products. Its Power is 0 for any
// other.
func (t *Term) Unit() Unit {
	product := t.Product()
	core := product.Single()
	if core == nil {
		return Unit{}
	}
	var unit Unit
	switch definitions := core.Definitions(); {
	case core.Is("ST_Area"):
		unit = Unit{Power: 2, Scale: 1}
	case core.Is("ST_Length", "ST_Perimeter", "ST_Distance", "ST_MaxDistance", "ST_HausdorffDistance"):
		unit = Unit{Power: 1, Scale: 1}
	case core.Is("sum", "fsum", "min", "max", "avg", "mean", "median", "any_value", "first") && len(core.Args) == 1:
		value, _ := core.Args[0].Guarded()
		unit = value.Unit()
	case core.Field() != nil:
		unit = core.Field().Unit
	case len(definitions) > 0:
		unit = definitions[0].Unit()
	}
	unit.Scale *= product.Scale
	if unit.Power == 0 || math.IsNaN(unit.Scale) || math.IsInf(unit.Scale, 0) {
		return Unit{}
	}
	return unit
}
