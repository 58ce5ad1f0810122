package plan

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// scaledDistance is a value that never falls as a distance grows, such as round(ST_Distance(a, b) / 1000, 1).
type scaledDistance struct {
	call *bind.Term
	// steps lead from the value in to the distance.
	steps []distanceStep
}

// distanceStep is one operation on a distance: it is multiplied by scale, shifted, and then rounded.
type distanceStep struct {
	scale float64
	// shift is added, or else taken away. It may be nil.
	shift     *bind.Term
	subtracts bool
	// width is the most by which two values can differ and be rounded to the same.
	width float64
}

// constantOf works out a term of literals. A cast might round it.
func constantOf(t *bind.Term) (float64, bool) {
	value, isNumber := t.Number()
	return value, isNumber && !math.IsInf(value, 0) && !math.IsNaN(value) &&
		!t.Any(func(part *bind.Term) bool { return part.Is("OPERATOR_CAST") && !isFloatCast(part) })
}

func isFloatCast(t *bind.Term) bool {
	target := t.Node.Child("type_expr")
	return len(target.List("children")) == 0 &&
		slices.Contains([]string{"double", "decimal", "numeric", "float8"}, sqltree.Fold(target.Text("type_name")))
}

var numberTypes = strings.Fields("integer int int4 int8 bigint smallint hugeint decimal numeric float real float4")

// readDistance gives nil unless a term is such a value.
func readDistance(t *bind.Term) *scaledDistance {
	if t.Is("ST_Distance") && plainArguments(t.Node, 2) {
		return &scaledDistance{call: t}
	}
	for i, operand := range t.Args[:min(len(t.Args), 2)] {
		step, ok := stepOf(t, i)
		if !ok {
			continue
		}
		if inner := readDistance(operand); inner != nil {
			inner.steps = slices.Insert(inner.steps, 0, step)
			return inner
		}
	}
	return nil
}

// stepOf reads a term as a step on its operand number i.
func stepOf(t *bind.Term, i int) (step distanceStep, ok bool) {
	step.scale = 1
	if len(t.Args) == 1 {
		isCast := t.Is("OPERATOR_CAST")
		if isCast && isFloatCast(t) {
			return step, true
		}
		step.width = 1
		target := sqltree.Fold(t.Node.Child("type_expr").Text("type_name"))
		// TRY_CAST gives NULL for what is too large, which does not grow.
		return step, t.Is("round", "floor", "ceil", "ceiling", "trunc") ||
			isCast && slices.Contains(numberTypes, target) && !t.Node.Flag("try_cast")
	}
	other := t.Args[1-i]
	constant, isConstant := constantOf(other)
	switch {
	case len(t.Args) != 2:
		return step, false
	case t.Is("*"):
		step.scale = constant
	case t.Is("/") && i == 0:
		step.scale = 1 / constant
	case t.Is("round") && i == 0:
		step.width = math.Pow(10, -constant)
		return step, isConstant
	case t.Is("+"), t.Is("-") && i == 0:
		step.shift, step.subtracts = other, t.Is("-")
		return step, !other.Any(func(part *bind.Term) bool { return part.Is("ST_Distance") })
	default:
		return step, false
	}
	return step, isConstant && constant > 0
}

// slack is how many metres apart two distances can be, and give the same value. ok is false if the value is not in the
// order of the distance for all rows.
func (d *scaledDistance) slack() (metres float64, ok bool) {
	for _, step := range d.steps {
		if step.shift != nil {
			if _, isConstant := constantOf(step.shift); !isConstant {
				return 0, false
			}
		}
		metres = (metres + step.width) / step.scale
	}
	if len(d.steps) > 0 {
		// This covers the rounding of each step, and keeps a search's radius from looking like degrees.
		metres++
	}
	return metres, true
}

func float(value float64) node {
	return sqltree.Constant("NUMERIC", strconv.FormatFloat(value, 'e', -1, 64))
}

// metres is a distance that is a constant, or else an expression.
type metres struct {
	constant   float64
	expression node
}

func (m metres) node() node {
	if m.expression != nil {
		return m.expression
	}
	return float(m.constant)
}

// times and plus keep a constant one.
func (m metres) times(factor float64) metres {
	if m.expression == nil || factor == 1 {
		return metres{m.constant * factor, m.expression}
	}
	return metres{expression: sqltree.Call("*", m.expression, float(factor))}
}

func (m metres) plus(other metres) metres {
	if other.expression == nil && (m.expression == nil || other.constant == 0) {
		return metres{m.constant + other.constant, m.expression}
	}
	return metres{expression: sqltree.Call("+", m.node(), other.node())}
}

// metresOf spells a term for a frame.
func (n *normaliser) metresOf(t *bind.Term, f *bind.Frame) (metres, bool) {
	if constant, ok := constantOf(t); ok {
		return metres{constant: constant}, true
	}
	if _, isText := t.Node.Literal("STRING"); isText {
		return metres{}, false
	}
	spelled := n.spell(t, f)
	return metres{expression: spelled}, spelled != nil
}

// farthest gives a distance that no pair exceeds, if its value is at most a limit.
func (n *normaliser) farthest(d *scaledDistance, limit *bind.Term, f *bind.Frame) (metres, bool) {
	most, ok := n.metresOf(limit, f)
	for _, step := range d.steps {
		most = most.plus(metres{constant: step.width})
		if step.shift != nil {
			shift, known := n.metresOf(step.shift, f)
			if !step.subtracts {
				shift = shift.times(-1)
			}
			most, ok = most.plus(shift), ok && known
		}
		most = most.times(1 / step.scale)
	}
	if len(d.steps) > 0 {
		// This covers the rounding of each step, and keeps the bound from looking like a distance in degrees.
		most = most.times(1 + 1e-6).plus(metres{constant: 1})
	}
	return most, ok
}
