package query

import (
	"cmp"
	"maps"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// FieldMap shows some fields of a dataset under other names, and its geometry.
type FieldMap struct {
	// Names are the new names, and Sources the dataset's own for each. "" stands for a field that is always NULL.
	Names, Sources []string
	ValidOnly      bool
	// Codes give, by a new name, the word that each stored value stands for. Such a column is text.
	Codes map[string]map[string]string
}

// decoded gives the column with its codes as words. A value that is no code stays, as text.
func (c Column) decoded(codes map[string]string) Column {
	text := "trim(" + c.source() + "::VARCHAR)"
	// A code that is stored as 1.0 is 1.
	key := `regexp_replace(` + text + `, '^(-?\d+)\.0+$', '\1')`
	sql := "CASE " + key
	for _, code := range slices.Sorted(maps.Keys(codes)) {
		sql += " WHEN " + duckdb.Text(code) + " THEN " + duckdb.Text(codes[code])
	}
	c.Field, c.decoding = layer.Field{Name: c.Name, Type: layer.Text}, sql+" ELSE "+text+" END"
	return c
}

// Apply gives the dataset as the field map shows it. A source that the dataset lacks is left out.
func (f FieldMap) Apply(d *Dataset) *Dataset {
	shown := &Dataset{Name: d.Name, File: d.File, Meta: d.Meta, validOnly: f.ValidOnly && d.Geometry() != nil}
	shown.Columns, shown.Notes = nil, slices.Clone(d.Notes)
	var positions []int
	for i, name := range f.Names {
		at := slices.IndexFunc(d.Columns, func(c Column) bool { return c.Name == f.Sources[i] })
		column := Column{Field: layer.Field{Type: layer.Text}, blank: true}
		if at >= 0 {
			column = d.Columns[at]
			column.Stored = cmp.Or(column.Stored, column.Name)
		} else if f.Sources[i] != "" {
			continue
		}
		if codes := f.Codes[name]; len(codes) > 0 {
			column = column.decoded(codes)
		}
		column.Name, positions = name, append(positions, at)
		shown.Columns = append(shown.Columns, column)
	}
	if at := slices.IndexFunc(d.Columns, func(c Column) bool { return c.Name == GeomColumn }); at >= 0 {
		shown.Columns = append(shown.Columns, d.Columns[at])
	}
	if shown.validOnly && d.Geometry().Invalid > 0 {
		shown.Notes.Add(note.InvalidGeometry, "Rows with invalid geometry were left out: %d.", d.Geometry().Invalid)
	}
	if d.Live != nil {
		shown.Live = f.applyLive(d.Live, shown, positions)
	}
	return shown
}

// applyLive takes for each shown column its position in the table, or -1.
func (f FieldMap) applyLive(whole *Live, shown *Dataset, positions []int) *Live {
	live := &Live{Live: whole.Live, Types: whole.Types, Origin: whole.Origin, fieldMap: &f}
	live.Unfiltered = whole.Unfiltered && !f.ValidOnly
	// Hidden fields keep their positions, under a name that no query can use.
	live.Fields = slices.Repeat([]layer.Field{{Name: "\x00"}}, len(whole.Fields))
	for i, at := range positions {
		if at < 0 {
			continue
		}
		live.mapped = append(live.mapped, at)
		// A condition on words must not be sent to a table that has codes.
		if shown.Columns[i].decoding == "" {
			live.Fields[at] = shown.Columns[i].Field
		}
	}
	slices.Sort(live.mapped)
	live.mapped = slices.Compact(live.mapped)
	return live
}

// TablePushdown gives what to ask of the table itself. Through a field map, that is every column that the map shows.
func (l *Live) TablePushdown(pushdown layer.Pushdown) layer.Pushdown {
	if l.fieldMap != nil {
		pushdown.Only = true
		pushdown.Geometry = true
		pushdown.Fields = slices.Clone(l.mapped)
	}
	return pushdown
}

// Shown gives rows that were read from the table itself as the query sees them.
func (l *Live) Shown(part *Dataset) *Dataset {
	if l.fieldMap == nil {
		return part
	}
	return l.fieldMap.Apply(part)
}
