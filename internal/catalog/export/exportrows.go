package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// writeRows streams a dataset to one of the formats' writers.
func writeRows(path string, rows layer.Output, result *Result) error {
	notes, err := formats.Write(path, rows)
	result.Notes.Merge(notes...)
	return err
}

// Output is a dataset's fields for a workbook's sheet. notes gets what is lost on the way, and what not to add up.
func Output(c *catalog.Call, d *query.Dataset, name string, notes *note.List) layer.Output {
	result := &Result{Path: name}
	out := output(c, d, "", name, result)
	notes.Merge(result.Notes...)
	noteUndivided(d, "the sheet "+name, notes)
	return out
}

// noteUndivided warns of the fields that must not be added up. In an exported file, no check will know of them.
func noteUndivided(d *query.Dataset, place string, notes *note.List) {
	var names []string
	for _, column := range d.Columns {
		if column.Undivided {
			names = append(names, column.Name)
		}
	}
	if len(names) > 0 {
		notes.Add(note.Undivided, "Do not add up %s in %s: the rows have the amounts of whole features that were cut "+
			"or repeated, so a total would be too large. Share them out with apportion first, or measure the pieces.",
			fault.List(names, 12), place)
	}
}

func output(c *catalog.Call, d *query.Dataset, geometry, name string, result *Result) layer.Output {
	out := layer.Output{Name: name, Rows: d.Rows, Geographic: result.CRS.IsLonLat()}
	var items, asText []string
	for _, column := range d.Columns {
		if column.Name == query.GeomColumn {
			continue
		}
		field, sql, lossy := flatten(column)
		out.Schema.Fields = append(out.Schema.Fields, field)
		items = append(items, sql)
		if lossy {
			asText = append(asText, column.Name)
		}
	}
	if len(asText) > 0 {
		result.Notes.Add(note.Lossy, "The format has no type for %s, so they are written as text.",
			fault.List(asText, 12))
	}
	if geometry != "" {
		out.Schema.HasGeometry = true
		out.GeometryTypes = d.Geometry().Types
		items = append(items, "ST_AsBinary("+geometry+")")
	}
	if result.CRS != nil {
		out.Schema.CRS = result.CRS.Definition
	}
	out.Each = func(yield func(layer.Row) error) error {
		statement, err := c.PrepareOver("SELECT "+strings.Join(items, ", ")+" FROM source", d)
		if err != nil {
			return err
		}
		defer func() { result.Notes.Merge(statement.Close()...) }()
		written := 0
		return statement.Each(func(chunk duckdb.Chunk) error {
			for i := range chunk.Rows {
				if err := yield(toRow(chunk.Values(statement.Columns, i), len(out.Schema.Fields))); err != nil {
					return err
				}
			}
			written += chunk.Rows
			c.ReportShare(float64(written)/float64(d.Rows), "Writing "+result.Path)
			return nil
		})
	}
	return out
}

// flatten gives a column one of the types that files have. lossy says that it had to become text.
func flatten(column query.Column) (field layer.Field, sql string, lossy bool) {
	field = column.Field
	sql = duckdb.Name(column.Name)
	name := string(field.Type)
	var digits, decimals int
	_, _ = fmt.Sscanf(name, "DECIMAL(%d,%d)", &digits, &decimals)
	switch {
	case column.Geometry != nil:
		return layer.Field{Name: field.Name, Type: layer.Text}, "ST_AsEWKT(" + sql + ")", true
	case strings.HasSuffix(name, "[]") || strings.HasPrefix(name, "STRUCT") || strings.HasPrefix(name, "MAP"):
		return layer.Field{
			Name:  field.Name,
			Alias: field.Alias,
			Type:  layer.Text,
		}, "to_json(" + sql + ")::VARCHAR", true
	case slices.Contains([]layer.Type{
		layer.Bool, layer.Int, layer.Float, layer.Text, layer.Date, layer.Time, layer.Timestamp, layer.TimestampTZ,
		layer.Blob,
	}, field.Type):
		return field, sql, false
	case field.Subtype == layer.Spelled:
		field.Type, lossy = layer.Text, digits > 0
	case name == "FLOAT":
		field.Type = layer.Float
		return field, sql, false
	case slices.Contains([]string{"TINYINT", "SMALLINT", "INTEGER", "UTINYINT", "USMALLINT", "UINTEGER"}, name),
		digits > 0 && digits <= 18 && decimals == 0:
		field.Type = layer.Int
	case decimals > 0:
		field.Type = layer.Float
	case strings.HasPrefix(name, "TIMESTAMP"):
		field.Type = layer.Timestamp
	default:
		field.Type, lossy = layer.Text, true
	}
	return field, sql + "::" + string(field.Type), lossy
}

func toRow(values []any, fields int) layer.Row {
	row := layer.Row{Values: values[:fields]}
	if len(values) > fields {
		row.WKB, _ = values[fields].([]byte)
	}
	for i, value := range row.Values {
		switch value := value.(type) {
		case duckdb.Date:
			row.Values[i] = value.Time
		case duckdb.WallTime:
			row.Values[i] = value.Time
		}
	}
	return row
}

// TemporaryCopy writes a dataset to a temporary file, for another program to read.
func TemporaryCopy(c *catalog.Call, d *query.Dataset, path string) error {
	out := &Result{Rows: d.Rows}
	geometry, err := out.chooseCRS(d, "", path)
	if err != nil {
		return err
	}
	return writeRows(path, output(c, d, geometry, baseName(path), out), out)
}

func writeParquet(c *catalog.Call, d *query.Dataset, geometry, path string, notes *note.List) error {
	sql := "FROM source"
	if geometry != "" {
		sql = fmt.Sprintf("SELECT * REPLACE (%s AS geom) FROM source", geometry)
	}
	statement, err := c.PrepareOver(sql, d)
	if err != nil {
		return err
	}
	_, _, err = statement.Store(path)
	notes.Merge(statement.Close()...)
	if slices.ContainsFunc(d.Columns, func(column query.Column) bool {
		return column.Alias != "" || column.Domain != nil
	}) {
		notes.Add(note.Lossy,
			"GeoParquet has no field aliases or coded domains. GeoPackage and File Geodatabase keep them.")
	}
	return err
}
