package check

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/bind"
)

// This file tells a condition that drops an input's rows from one that only decides what an outer join finds for them.

// keeps reports whether the rows of an input stay whether or not they pass a condition.
func keeps(condition bind.Condition, input *bind.Input) bool {
	frame := condition.RefFrame
	for ; frame.Parent != nil && !slices.Contains(frame.Inputs(), input); frame = frame.Parent {
		if frame.Via.Nullable {
			return true
		}
	}
	if condition.Join == nil {
		return false
	}
	isAmong := func(sources []*bind.Source) bool {
		return slices.ContainsFunc(sources, func(s *bind.Source) bool { return slices.Contains(frame.Under(s), input) })
	}
	switch condition.Join.Kind {
	case "INNER", "SEMI":
		return false
	case "LEFT":
		return !isAmong(condition.Join.Right)
	case "RIGHT":
		return !isAmong(condition.Join.Left)
	}
	return true
}

// filtersOf lists the conditions that can drop a row of an input.
func filtersOf(input *bind.Input, conditions []bind.Condition) (filters []*bind.Term) {
	for _, condition := range conditions {
		if !keeps(condition, input) {
			filters = append(filters, condition.Term)
		}
	}
	return filters
}

// foundWith lists the inputs that an outer join finds for an input: those that an area is made of, and those that are
// joined to these in turn.
func foundWith(rows *bind.Rows, input *bind.Input, area *bind.Term) []*bind.Input {
	found := rows.Own(bind.Inputs(area))
	for known := 0; known < len(found); known++ {
		for _, condition := range rows.Conditions {
			read := rows.Own(bind.Inputs(condition.Term))
			if !slices.Contains(read, found[known]) || slices.Contains(read, input) {
				continue
			}
			for _, other := range read {
				if other.Nullable && !slices.Contains(found, other) {
					found = append(found, other)
				}
			}
		}
	}
	return found
}

// isNullWithout reports whether a term is NULL where an outer join finds none of some inputs. That is so of their
// columns, and of a constant that their subquery selects.
func isNullWithout(t *bind.Term, found []*bind.Input) bool {
	if t.Column != nil {
		return slices.Contains(found, t.Input)
	}
	if t.Frame == nil || t.Frame.Parent == nil || len(t.Args) > 0 {
		return false
	}
	inputs := t.Frame.Inputs()
	isOther := func(input *bind.Input) bool { return !slices.Contains(found, input) }
	return t.IsAlias() && len(inputs) > 0 && !slices.ContainsFunc(inputs, isOther)
}

// strictTests are never true of a NULL.
var strictTests = []string{
	"OPERATOR_IS_NOT_NULL", "COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_LESSTHAN", "COMPARE_GREATERTHAN",
	"COMPARE_LESSTHANOREQUALTO", "COMPARE_GREATERTHANOREQUALTO", "COMPARE_BETWEEN", "COMPARE_IN", "~~", "~~*",
}

// needsMatch reports whether some filters drop the rows in which an outer join finds none of some inputs, which makes
// it an inner join.
func needsMatch(filters []*bind.Term, found []*bind.Input) bool {
	return slices.ContainsFunc(filters, func(filter *bind.Term) bool {
		return filter.Is(strictTests...) && len(filter.Args) > 0 && isNullWithout(filter.Args[0].Bare(), found)
	})
}
