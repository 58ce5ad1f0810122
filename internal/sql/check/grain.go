package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/bind"
)

// The grain of some rows is what one of them stands for. After a join on a unique key, a row still stands for one
// row of the other table. This file works out which inputs still have that property, from facts alone.

// joined lists the inputs that rows are made of.
func joined(rows *bind.Rows) []*bind.Input {
	return slices.DeleteFunc(slices.Clone(rows.Inputs), func(input *bind.Input) bool { return input.Filtering })
}

// onceEach reports whether it is certain that no two rows of a group have the same rows of some inputs.
func (c *checker) onceEach(rows *bind.Rows, inputs []*bind.Input, keys []*bind.Term) bool {
	return len(c.undetermined(rows, inputs, keys)) == 0
}

// undetermined lists the inputs whose row may still vary, once the rows of others and the values of keys are given.
func (c *checker) undetermined(rows *bind.Rows, given []*bind.Input, keys []*bind.Term) []*bind.Input {
	d := &dependencies{checker: c, rows: rows, keys: keys}
	d.free = slices.DeleteFunc(joined(rows), func(input *bind.Input) bool { return slices.Contains(given, input) })
	for {
		// Whether a key is unique may cost a scan, so that is asked last.
		at := slices.IndexFunc(d.free, d.isSingle)
		if at < 0 {
			at = slices.IndexFunc(d.free, d.hasUniqueKey)
		}
		if at < 0 {
			return d.free
		}
		d.free = slices.Delete(d.free, at, at+1)
	}
}

// dependencies is the state of one search for what determines what.
type dependencies struct {
	*checker
	rows *bind.Rows
	keys []*bind.Term
	// free are the inputs that are not known to be determined.
	free []*bind.Input
}

func (d *dependencies) anyFree(inputs []*bind.Input) bool {
	return slices.ContainsFunc(inputs, func(input *bind.Input) bool {
		return input.Filtering || slices.Contains(d.free, input)
	})
}

func (d *dependencies) isDetermined(t *bind.Term) bool {
	return t.IsKnown() && !d.anyFree(bind.Inputs(t)) || slices.ContainsFunc(d.keys, t.Same)
}

// isSingle reports whether an input has only one row to offer to those that are determined.
func (d *dependencies) isSingle(input *bind.Input) bool {
	if table := input.Table(); table != nil && table.Rows <= 1 && !table.Live {
		return true
	}
	if input.Source != nil && input.Source.Query != nil && input.Source.Query.HasOneRow() {
		return true
	}
	for f := input.Frame; f.Parent != nil; f = f.Parent {
		var outer []*bind.Term
		for _, ref := range f.Block.OuterRefs {
			outer = append(outer, f.Term(ref))
		}
		if f.Block.HasOneRow() && !d.anyFree(bind.Inputs(outer...)) {
			return true
		}
	}
	return slices.ContainsFunc(d.rows.Conditions, func(condition bind.Condition) bool {
		return d.matchedOnce(condition.Test(), input)
	})
}

// matchedOnce reports whether a test's index saw no row of a determined source match two of the input's source.
func (d *dependencies) matchedOnce(test *bind.Test, input *bind.Input) bool {
	if test == nil {
		return false
	}
	call := test.Call
	repeats, seen := d.Seen.Repeats[call.Node.Location()]
	if !seen {
		return false
	}
	var sides [2][]*bind.Input
	for i := range sides {
		sources, ok := call.Frame.Block.SourcesOf(call.Node.Args()[i])
		if !ok || len(sources) != 1 {
			return false
		}
		sides[i] = call.Frame.Under(sources[0])
	}
	return !repeats[0] && !d.anyFree(sides[0]) && slices.Contains(sides[1], input) ||
		!repeats[1] && !d.anyFree(sides[1]) && slices.Contains(sides[0], input)
}

// hasUniqueKey reports whether the columns of an input that are determined tell its rows apart.
func (d *dependencies) hasUniqueKey(input *bind.Input) bool {
	var columns []*bind.Term
	add := func(t *bind.Term) {
		if t.Input == input && t.Column != nil && !slices.ContainsFunc(columns, t.Same) {
			columns = append(columns, t)
		}
	}
	for _, key := range d.keys {
		add(key)
	}
	for _, condition := range d.rows.Conditions {
		// An outer join keeps the rows of one side whether or not they pass its ON.
		holds := condition.Join == nil || condition.Join.Kind == "INNER" ||
			input.Nullable && condition.Join.Kind != "FULL"
		for i := 0; holds && condition.Is("COMPARE_EQUAL") && i < 2; i++ {
			if d.isDetermined(condition.Args[1-i]) {
				add(condition.Args[i])
			}
		}
	}
	if len(columns) == 0 {
		return false
	}
	if input.Table() == nil {
		return input.Source.Query != nil && coversGroupKeys(input.Source.Query, columns)
	}
	var fields []*bind.Field
	for _, column := range columns {
		if field := column.Field(); field != nil && field.Shape == nil {
			fields = append(fields, field)
		}
	}
	return len(fields) > 0 && d.isUnique(fields)
}

// coversGroupKeys reports whether some columns of a grouped query have all of its keys.
func coversGroupKeys(b *bind.Block, columns []*bind.Term) bool {
	if b.IsDistinct() && !b.Open && len(columns) == len(b.Columns) {
		return true
	}
	if !b.Grouped || len(b.Node.List("group_sets")) > 1 || b.Open {
		return false
	}
	var given []*bind.Term
	for _, column := range columns {
		given = append(given, column.Definitions()...)
	}
	return !slices.ContainsFunc(b.Rows().Terms(b.GroupKeys()), func(key *bind.Term) bool {
		return !slices.ContainsFunc(given, key.Same)
	})
}

// isUnique reports whether it is known that no two rows of a dataset agree in some fields.
func (c *checker) isUnique(fields []*bind.Field) bool {
	table := fields[0].Table
	var names []string
	for _, field := range fields {
		if field.Hidden && field.Name == bind.RowID {
			return true
		}
		names = append(names, duckdb.Name(field.Name))
	}
	if table.Large {
		return false
	}
	slices.Sort(names)
	list := strings.Join(names, ", ")
	unique, _ := fact(c, "unique "+list, func() (bool, error) {
		// A field that is no key nearly always shows that in its first rows.
		for _, limit := range []string{fmt.Sprint(" LIMIT ", sampleRows), ""} {
			found, err := c.row("SELECT count(*) FROM (SELECT 1 AS one FROM (SELECT %s FROM %s%s) t "+
				"GROUP BY %[1]s HAVING count(*) > 1) repeated", list, duckdb.Name(table.SQLName), limit)
			if err != nil || whole(found[0]) > 0 {
				return false, err
			}
			if table.Rows < sampleRows && !table.Live {
				break
			}
		}
		return true, nil
	}, table)
	return unique
}
