package geopackage

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/ogr"
	"github.com/alidade-gis/alidade/internal/formats/schemaless"
	"github.com/alidade-gis/alidade/internal/formats/typing"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// A plain SQLite or SpatiaLite database is checked as a GeoPackage is. Its views are not read, since they run SQL.

// spatiaLiteTable matches what SQLite, SpatiaLite and QGIS keep for themselves.
var spatiaLiteTable = regexp.MustCompile(`(?i)^(sqlite_.*|(views_|virts_)?geometry_columns.*|spatial_ref_sys.*|` +
	`spatialite_history|sql_statements_log|data_licenses|idx_.*_(node|parent|rowid)|layer_styles|layer_statistics)$`)

func (g *geoPackage) readTables() error {
	spatial := map[string]bool{}
	var name string
	// Only a database with geometry has this table.
	_ = g.each(`SELECT lower(f_table_name) FROM geometry_columns`, func() error {
		spatial[name] = true
		return nil
	}, &name)
	var folded string
	return g.each(`SELECT name, lower(name) FROM sqlite_master WHERE type = 'table' AND rootpage > 0 ORDER BY rowid`,
		func() error {
			entry := layer.Entry{Name: name, Kind: layer.Table}
			if spatial[folded] {
				entry.Kind = layer.Vector
			}
			if !spatiaLiteTable.MatchString(name) {
				g.entries = append(g.entries, entry)
			}
			return nil
		}, &name, &folded)
}

// ListSQLite names the tables of a plain database.
func ListSQLite(s *driver.Source) ([]layer.Entry, error) {
	g, err := inspectWith(s, (*geoPackage).readTables)
	if err != nil {
		return nil, err
	}
	defer driver.CloseQuietly(g)
	return g.entries, nil
}

// OpenSQLite reads one of those. Any column of SQLite may hold any value, so the values decide its type.
func OpenSQLite(s *driver.Source) (_ layer.Reader, err error) {
	g, err := inspectWith(s, (*geoPackage).readTables)
	if err != nil {
		return nil, err
	}
	t := &plainTable{source: s, database: g}
	defer func() {
		if err != nil {
			driver.CloseQuietly(t)
		}
	}()
	entry, err := s.SelectLayer(g.entries)
	if err != nil {
		return nil, err
	}
	t.name = entry.Name
	if entry.Kind == layer.Vector {
		if err := t.openGeometry(); err != nil {
			return nil, err
		}
	}
	if err := t.readColumns(entry.Kind); err != nil {
		return nil, s.ReadError(err)
	}
	if t.Reader, err = schemaless.NewReader(s, "", t.walk, t.columns...); err != nil {
		return nil, err
	}
	return t, nil
}

// plainTable is a table being read.
type plainTable struct {
	*schemaless.Reader
	source   *driver.Source
	database *geoPackage
	name     string
	// columns leaves the geometry out. shapes is GDAL's reading of the same rows, or nil for a table with none.
	columns []string
	shapes  *ogr.Reader
}

func (t *plainTable) openGeometry() error {
	// GDAL cannot open a database as immutable, and SQLite might then write beside the original.
	dir, err := t.source.NewFolder()
	if err != nil {
		return err
	}
	from := gdal.Source{Path: filepath.Join(dir, "copy.sqlite"), Driver: gdal.SQLite}
	if err := copyFile(t.database.path, from.Path); err != nil {
		return t.source.ReadError(err)
	}
	t.shapes, err = ogr.OpenLayer(t.source, from, t.name, ogr.ReadRules{})
	return err
}

func (t *plainTable) readColumns(kind layer.Kind) error {
	query := "SELECT name FROM pragma_table_xinfo(" + quote(t.name, "'") + ")"
	if kind == layer.Vector {
		query += " WHERE lower(name) NOT IN (SELECT lower(f_geometry_column) FROM geometry_columns " +
			"WHERE lower(f_table_name) = lower(" + quote(t.name, "'") + "))"
	}
	var name string
	return t.database.each(query, func() error {
		t.columns = append(t.columns, name)
		return nil
	}, &name)
}

// walk goes through the rows in the order in which they are stored, as GDAL does.
func (t *plainTable) walk(withGeometry bool, visit func(schemaless.Record) error) error {
	items, values, targets := []string{"1"}, make([]any, len(t.columns)), []any{new(int)}
	for i, column := range t.columns {
		// The sign hides the declared type, by which the database's driver would convert the values.
		items, targets = append(items, "+"+quote(column, `"`)), append(targets, &values[i])
	}
	query := "SELECT " + strings.Join(items, ", ") + " FROM " + quote(t.name, `"`) + " NOT INDEXED"
	return t.database.each(query, func() error {
		var record schemaless.Record
		for i, value := range values {
			record.Properties = append(record.Properties, schemaless.Property{Name: t.columns[i], Cell: cellOf(value)})
		}
		if withGeometry && t.shapes != nil {
			row, err := t.shapes.Next()
			if err != nil {
				return err
			}
			record.WKB, record.Progress = row.WKB, t.shapes.Progress()
		}
		return visit(record)
	}, targets...)
}

func cellOf(value any) typing.Cell {
	switch value := value.(type) {
	case int64:
		return typing.Cell{Kind: typing.Numeral, Text: strconv.FormatInt(value, 10)}
	case float64:
		return typing.Cell{Value: value}
	case string:
		return typing.Cell{Kind: typing.Declared, Text: strings.ToValidUTF8(value, "\uFFFD")}
	case []byte:
		return typing.Cell{Kind: typing.Declared, Text: fmt.Sprintf(`\x%x`, value)}
	}
	return typing.Cell{}
}

func (t *plainTable) Schema() layer.Schema {
	schema := t.Reader.Schema()
	schema.HasGeometry = t.shapes != nil
	if schema.HasGeometry {
		schema.CRS = t.shapes.Schema().CRS
	}
	return schema
}

func (t *plainTable) Close() (err error) {
	if t.Reader != nil {
		err = t.Reader.Close()
	}
	if t.shapes != nil {
		err = errors.Join(err, t.shapes.Close())
	}
	return errors.Join(err, t.database.Close())
}
