package ops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/query"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// Column is one item of a result's select list. The functions that make columns all give slices, so that
// [Run.SelectList] can take any mix of them.
type Column struct {
	layer.Field
	SQL string
	// From is the dataset that it passes through from, and empty for one that the operation computes.
	From string
}

// SelectAll passes through every field, and the geometry if there is one, from under an alias.
func (d *Dataset) SelectAll(alias string) []Column {
	return append(d.SelectFields(alias), d.SelectGeom(alias)...)
}

// SelectFields passes fields through from under an alias. With none chosen, it passes them all.
func (d *Dataset) SelectFields(alias string, chosen ...Field) []Column {
	if len(chosen) == 0 {
		chosen = d.Attributes()
	}
	return d.SelectOnly(alias, chosen)
}

// SelectOnly passes through the given fields, which may be none.
func (d *Dataset) SelectOnly(alias string, fields []Field) []Column {
	var columns []Column
	for _, f := range fields {
		columns = append(columns, Column{Field: f.Field, SQL: alias + "." + f.String(), From: d.Name})
	}
	return columns
}

// SelectGeom passes through the geometry, if there is one.
func (d *Dataset) SelectGeom(alias string) []Column {
	return If(d.Geometry() != nil, Geom(alias+".geom"))
}

// Computed is a column that the operation makes.
func Computed(name, sql string) []Column { return []Column{{Field: layer.Field{Name: name}, SQL: sql}} }

// ComputedFrom takes fields of a table that the operation made, from under an alias.
func ComputedFrom(alias string, fields []layer.Field) (columns []Column) {
	for _, f := range fields {
		columns = append(columns, Computed(f.Name, alias+"."+duckdb.Name(f.Name))...)
	}
	return columns
}

// Geom is the result's geometry.
func Geom(sql string) []Column { return Computed(query.GeomColumn, sql) }

// If gives the columns if a condition holds, and else none.
func If(condition bool, columns []Column) []Column {
	if condition {
		return columns
	}
	return nil
}

// PieceOf is the result's geometry, if that is a part of the geometry of the rows under some aliases. Their amounts
// are then stored with the share that each piece has, and any later sum of them is checked.
func PieceOf(sql string, aliases ...string) []Column {
	for _, alias := range aliases {
		sql += ", " + alias + ".geom"
	}
	return Geom(functions.Piece + "(" + sql + ")")
}

// WithLabels follows each coded field with one that has the meaning of its code.
func WithLabels(columns []Column) []Column {
	var all []Column
	for _, c := range columns {
		all = append(all, c)
		if c.Domain == nil || len(c.Domain.Codes) == 0 {
			continue
		}
		sql := "CASE " + c.SQL + "::VARCHAR"
		for _, coded := range c.Domain.Codes {
			sql += " WHEN " + duckdb.Text(coded.Code) + " THEN " + duckdb.Text(coded.Label)
		}
		all = append(all, Computed(c.Name+"_label", sql+" END")...)
	}
	return all
}

// Prefixed passes on the fields of a row that was found for another, under names that start alike.
func Prefixed(prefix string, columns []Column) []Column {
	for i := range columns {
		columns[i].Name = prefix + columns[i].Name
		columns[i].From = ""
	}
	return columns
}

// SelectList writes a select list in which every column has a name of its own, and the geometry is last. A computed
// column keeps its documented name, so that a later query cannot read an older field by mistake.
func (r *Run) SelectList(groups ...[]Column) string {
	var columns, geometry []Column
	// reserved has the names that a renamed column must avoid.
	reserved := map[string]bool{}
	for _, c := range slices.Concat(groups...) {
		reserved[sqltree.Fold(c.Name)] = true
		if c.Name == query.GeomColumn {
			geometry = append(geometry, c)
		} else {
			columns = append(columns, c)
		}
	}
	columns = append(columns, geometry...)

	items := make([]string, len(columns))
	holders := map[string]Column{}
	var renamed []string
	for _, computed := range []bool{true, false} {
		for i, c := range columns {
			if computed != (c.From == "") {
				continue
			}
			name := c.Name
			if holder, clash := holders[sqltree.Fold(name)]; clash {
				if holder.From == "" && !computed {
					name += "_old"
				}
				name = unreserved(name, reserved)
				renamed = append(renamed, fmt.Sprintf("%s of %s is %s", c.Name, cmp.Or(c.From, r.Operation.Name), name))
			}
			folded := sqltree.Fold(name)
			reserved[folded] = true
			holders[folded] = c
			r.origins[folded] = c.Field
			items[i] = c.SQL + " AS " + duckdb.Name(name)
		}
	}
	if len(renamed) > 0 {
		r.Note(note.FieldsRenamed, "Names clashed, so %s.", ShortList(renamed))
	}
	return strings.Join(items, ", ")
}

// unreserved numbers a name if it is reserved.
func unreserved(stem string, reserved map[string]bool) string {
	name := stem
	for n := 2; reserved[sqltree.Fold(name)]; n++ {
		name = fmt.Sprintf("%s_%d", stem, n)
	}
	return name
}

// KeyList lists the columns' SQL after a first key, for GROUP BY, ORDER BY and PARTITION BY.
func KeyList(first string, columns []Column) string {
	for _, c := range columns {
		first += ", " + c.SQL
	}
	return first
}

// GroupBy is the GROUP BY and ORDER BY for some columns, or nothing for none.
func GroupBy(columns []Column) string {
	if len(columns) == 0 {
		return ""
	}
	return fmt.Sprintf("GROUP BY %s ORDER BY %[1]s", KeyList(columns[0].SQL, columns[1:]))
}
