// Package geopackage reads and writes GeoPackages. SQLite checks a file before GDAL sees it, and supplies what GDAL
// leaves out or misreads.
package geopackage

import (
	"bytes"
	"database/sql"
	"encoding/binary"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	_ "modernc.org/sqlite" // lists a GeoPackage many times faster than GDAL opens one

	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/ogr"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

const sqliteHeaderSize = 100

var (
	virtualTable = regexp.MustCompile(`(?is)^\W*create(\s|/\*.*?\*/|--[^\n]*\n)+virtual\b`)
	// indexTable matches the virtual tables that read nothing outside the file.
	indexTable = regexp.MustCompile(`(?i)^CREATE VIRTUAL TABLE\s+("([^"]|"")*"|'([^']|'')*'|[\pL\pN_]+)\s+USING\s+` +
		`(rtree|rtree_i32|fts[345]|VirtualSpatialIndex|VirtualElementary|VirtualKNN2?)\s*\(`)
	internalTable = regexp.MustCompile(`(?i)^(layer_styles|qgis_projects|ogr_empty_table|gpkg_.*|gpkgext_.*)$`)
)

// geoPackage is a GeoPackage that has been checked, opened without GDAL.
type geoPackage struct {
	*sql.DB
	// path is the original, or a copy with its write-ahead log applied. It is a link where the name has a
	// percent sign, which GDAL hands to SQLite as part of a URI.
	path    string
	entries []layer.Entry
}

// List names the layers, tables and rasters.
func List(s *driver.Source) ([]layer.Entry, error) {
	g, err := inspect(s)
	if err != nil {
		return nil, err
	}
	defer driver.CloseQuietly(g)
	return g.entries, nil
}

func inspect(s *driver.Source) (*geoPackage, error) {
	return inspectWith(s, (*geoPackage).readContents)
}

// inspectWith checks a database, and has list find its entries.
func inspectWith(s *driver.Source, list func(*geoPackage) error) (*geoPackage, error) {
	if err := driver.RefuseVRT(s.Path, s.Name); err != nil {
		return nil, err
	}
	path, err := applyLog(s)
	if err != nil {
		return nil, err
	}
	if err := checkSQLiteLength(s, path); err != nil {
		return nil, err
	}
	if strings.Contains(path, "%") {
		dir, err := s.StageFiles(map[string]string{"linked.gpkg": path})
		if err != nil {
			return nil, err
		}
		path = filepath.Join(dir, "linked.gpkg")
	}
	// Even a read-only connection makes -shm and -wal files, unless it is immutable.
	db, err := openSQLite(path, "mode=ro&immutable=1")
	if err != nil {
		return nil, s.ReadError(err)
	}
	g := &geoPackage{DB: db, path: path}
	if err = g.refuseVirtualTables(s.Name); err == nil {
		err = list(g)
	}
	if err != nil {
		driver.CloseQuietly(db)
		return nil, s.ReadError(err)
	}
	return g, nil
}

func openSQLite(path, options string) (*sql.DB, error) {
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String())
}

// applyLog returns the path of the database with the edits that are still in its -wal, as when QGIS has it open.
func applyLog(s *driver.Source) (string, error) {
	sidecars, err := s.FindSidecars()
	if err != nil || sidecars["-wal"] == "" {
		return s.Path, err
	}
	dir, err := s.NewFolder()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, filepath.Base(s.Path))
	for _, suffix := range []string{"", "-wal"} {
		if err := copyFile(s.Path+suffix, path+suffix); err != nil {
			return "", s.ReadError(err)
		}
	}
	db, err := openSQLite(path, "")
	if err != nil {
		return "", s.ReadError(err)
	}
	defer driver.CloseQuietly(db)
	_, err = db.Exec("PRAGMA journal_mode = DELETE")
	return path, s.ReadError(err)
}

func copyFile(from, to string) error {
	file, _, err := driver.OpenSized(from)
	if err != nil {
		return err
	}
	defer driver.CloseQuietly(file)
	return driver.WriteFile(to, file)
}

func checkSQLiteLength(s *driver.Source, path string) error {
	header, size, err := driver.ReadHead(path, sqliteHeaderSize)
	if err != nil {
		return s.ReadError(err)
	}
	if len(header) < sqliteHeaderSize || !bytes.HasPrefix(header, []byte("SQLite format 3\x00")) {
		return s.Damaged("it is not an SQLite database")
	}
	pageSize := int64(pageSizeOf(header))
	countIsCurrent := bytes.Equal(header[24:28], header[92:96])
	if declared := pageSize * int64(binary.BigEndian.Uint32(header[28:])); countIsCurrent && declared > size {
		return s.Damaged("it declares %d bytes but has %d", declared, size)
	}
	return nil
}

// each scans every row of a query into the targets, and calls visit.
func (g *geoPackage) each(query string, visit func() error, targets ...any) error {
	rows, err := g.Query(query)
	if err != nil {
		return err
	}
	defer driver.CloseQuietly(rows)
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (g *geoPackage) refuseVirtualTables(file string) error {
	var name, definition string
	return g.each(`SELECT name, sql FROM sqlite_master WHERE sql LIKE '%virtual%'`, func() error {
		if virtualTable.MatchString(definition) && !indexTable.MatchString(definition) {
			return driver.RefersElsewhere(file,
				fmt.Sprintf("has the virtual table %.60q, which can refer to other files", name))
		}
		return nil
	}, &name, &definition)
}

func (g *geoPackage) readContents() error {
	var name, dataType string
	return g.each(`SELECT table_name, lower(data_type) FROM gpkg_contents
		WHERE lower(table_name) IN (SELECT lower(name) FROM sqlite_master) ORDER BY rowid`, func() error {
		entry := layer.Entry{Name: name, Kind: layer.Table}
		switch dataType {
		case "features":
			entry.Kind = layer.Vector
		case "tiles", "2d-gridded-coverage":
			entry.Kind = layer.Raster
		case "attributes", "aspatial":
		default:
			entry.Problem = fmt.Sprintf(
				"It holds data of the type %q. Export it as features with the program that made it.", dataType)
		}
		if !internalTable.MatchString(name) {
			g.entries = append(g.entries, entry)
		}
		return nil
	}, &name, &dataType)
}

// gdalSource opens the file so that nothing is made beside it, and no sidecar is read.
func (g *geoPackage) gdalSource(options ...string) gdal.Source {
	return gdal.Source{
		Path: g.path, Driver: gdal.GeoPackage, Options: append(options, "IMMUTABLE=YES"),
		Config: []string{"GDAL_PAM_ENABLED=NO", "GDAL_DISABLE_READDIR_ON_OPEN=EMPTY_DIR"},
	}
}

// openLayer opens the chosen layer in GDAL, and gives its fields their aliases.
func (g *geoPackage) openLayer(s *driver.Source, rules ogr.ReadRules) (*ogr.Reader, error) {
	entry, err := s.SelectLayer(g.entries)
	if err != nil {
		return nil, err
	}
	r, err := ogr.OpenLayer(s, g.gdalSource(), entry.Name, rules)
	if err != nil {
		return nil, err
	}
	g.addAliases(entry.Name, r.Schema().Fields)
	return r, nil
}

// Open reads a layer or a table.
func Open(s *driver.Source) (layer.Reader, error) {
	g, err := inspect(s)
	if err != nil {
		return nil, err
	}
	defer driver.CloseQuietly(g)
	r, err := g.openLayer(s, ogr.ReadRules{KeepFID: true})
	if err != nil {
		return nil, err
	}
	if err := g.fixMistypedValues(r); err != nil {
		driver.CloseQuietly(r)
		return nil, s.ReadError(err)
	}
	return r, nil
}

// addAliases reads what GDAL reads only from 3.7 on. Most files have no such table.
func (g *geoPackage) addAliases(table string, fields []layer.Field) {
	var column, alias string
	_ = g.each(`SELECT column_name, name FROM gpkg_data_columns WHERE name <> column_name AND table_name = `+
		quote(table, "'"), func() error {
		for i := range fields {
			if fields[i].Name == column {
				fields[i].Alias = alias
			}
		}
		return nil
	}, &column, &alias)
}

func quote(text, mark string) string { return mark + strings.ReplaceAll(text, mark, mark+mark) + mark }

// LocateRaster tells GDAL where to find one of a GeoPackage's rasters.
func LocateRaster(s *driver.Source, entry layer.Entry) (gdal.Source, error) {
	g, err := inspect(s)
	if err != nil {
		return gdal.Source{}, err
	}
	defer driver.CloseQuietly(g)
	return g.gdalSource("TABLE=" + entry.Name), nil
}
