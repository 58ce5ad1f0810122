package ops

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/query"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// Field is a column of a dataset, other than its geometry.
type Field struct{ query.Column }

// String is the field's name in SQL.
func (f Field) String() string { return duckdb.Name(f.Name) }

// IsSet is false for an optional parameter that was left out.
func (f Field) IsSet() bool { return f.Name != "" }

// IsNumeric reports whether the field holds numbers.
func (f Field) IsNumeric() bool { return layer.IsNumeric(f.Type) }

// SameName compares the names of fields as SQL does.
func SameName(a, b string) bool { return sqltree.SameName(a, b) }

// Attributes lists every column but the geometry.
func (d *Dataset) Attributes() []Field {
	var all []Field
	for _, c := range d.Columns {
		if c.Name != query.GeomColumn {
			all = append(all, Field{c})
		}
	}
	return all
}

// FindField finds a field by its name, in any case.
func (d *Dataset) FindField(name string) (Field, bool) {
	for _, f := range d.Attributes() {
		if SameName(f.Name, name) {
			return f, true
		}
	}
	return Field{}, false
}

// Names lists the names of some fields.
func Names(fields []Field) (all []string) {
	for _, f := range fields {
		all = append(all, f.Name)
	}
	return all
}

// Without gives the fields that are not among the others.
func Without(fields, others []Field) []Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return slices.Contains(Names(others), f.Name) })
}

// Numeric gives the fields that hold numbers.
func Numeric(fields []Field) []Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return !f.IsNumeric() })
}

// Amounts gives the fields that someone might add up.
func Amounts(fields []Field) []Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return !layer.IsAmount(f.Field) })
}

// Field finds a field that the caller named: by its name, or else by an alias that only it has.
func (r *Run) Field(d *Dataset, name string) (Field, error) {
	if f, ok := d.FindField(name); ok {
		return f, nil
	}
	aliased := slices.DeleteFunc(d.Attributes(), func(f Field) bool { return f.Alias == "" || f.Alias != name })
	if len(aliased) == 1 {
		return aliased[0], nil
	}
	problem := fault.New(fault.NotFound, "%s has no field %.80q.", d.Name, name)
	return Field{}, r.withUsage(problem.WithHint("%s", fault.Suggest(name, Names(d.Attributes()))))
}

func (r *Run) resolveField(d *Dataset, name string, needsNumber bool) (Field, error) {
	f, err := r.Field(d, name)
	if err != nil {
		return Field{}, err
	}
	if needsNumber && !f.IsNumeric() {
		others := fault.List(Names(Numeric(d.Attributes())), 15)
		hint := "Convert it with alter_field, or choose another. Numeric fields: " + others + "."
		return Field{}, r.Refuse(hint, "%s in %s is %s, and must be a number.", f.Name, d.Name, f.Type)
	}
	return f, nil
}
