package geopackage

import (
	"path/filepath"
	"regexp"

	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/ogr"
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

// OpenSQLite reads one of those.
func OpenSQLite(s *driver.Source) (layer.Reader, error) {
	g, err := inspectWith(s, (*geoPackage).readTables)
	if err != nil {
		return nil, err
	}
	defer driver.CloseQuietly(g)
	entry, err := s.SelectLayer(g.entries)
	if err != nil {
		return nil, err
	}
	// GDAL cannot open it as immutable, and SQLite might then write beside the original.
	dir, err := s.NewFolder()
	if err != nil {
		return nil, err
	}
	from := gdal.Source{Path: filepath.Join(dir, "copy.sqlite"), Driver: gdal.SQLite}
	from.Options = []string{"LIST_ALL_TABLES=YES"}
	if err := copyFile(g.path, from.Path); err != nil {
		return nil, s.ReadError(err)
	}
	r, err := ogr.OpenLayer(s, from, entry.Name, ogr.ReadRules{KeepFID: true})
	if err != nil {
		return nil, err
	}
	if err := g.fixMistypedValues(r); err != nil {
		driver.CloseQuietly(r)
		return nil, s.ReadError(err)
	}
	return r, nil
}
