// Package mdb reads Access databases and Esri's personal geodatabases, through the programs of mdbtools.
package mdb

import (
	"encoding/csv"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/formats/converter"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

const (
	copyName = "database.mdb"
	// null is what mdb-export is told to print for NULL, since a CSV reader cannot tell that from empty text.
	null = "\x01NULL\x01"
)

// database is a copy of a file, with its tables.
type database struct {
	source *driver.Source
	job    *converter.Job
	tables []table
}

type table struct {
	name    string
	columns []column
	// shape is the geometry column of a feature class, and srid its key in GDB_SpatialRefs.
	shape, srid string
}

type column struct{ name, accessType string }

var (
	tableLine  = regexp.MustCompile(`^CREATE TABLE \[(.*)\]`)
	columnLine = regexp.MustCompile(`^\t\[(.*)\]\t+([A-Za-z/ ]*[A-Za-z])`)
	// ownTable matches what a geodatabase keeps for itself.
	ownTable = regexp.MustCompile(`(?i)^(GDB_.*|.*_Shape_Index|Selections|SelectedObjects)$`)
)

func open(s *driver.Source) (*database, error) {
	const pageBytes = 2048
	head, size, err := driver.ReadHead(s.Path, 16)
	switch {
	case err != nil:
		return nil, s.ReadError(err)
	case !strings.Contains(string(head), "Standard "):
		return nil, s.Damaged("it does not begin as an Access database does")
	case size%pageBytes != 0:
		return nil, s.Damaged("it ends inside a page")
	}
	if err := converter.MDBSchema.Check(s); err != nil {
		return nil, err
	}
	d := &database{source: s}
	if d.job, err = converter.NewJob(s, copyName); err != nil {
		return nil, err
	}
	if err := d.readSchema(); err != nil {
		return nil, err
	}
	classes, err := d.readAll("GDB_GeomColumns")
	for _, class := range classes {
		if t := d.table(class["TableName"]); t != nil {
			t.shape, t.srid = class["FieldName"], class["SRID"]
		}
	}
	return d, err
}

// run takes any complaint for damage, since mdbtools goes on after a page that it cannot read.
func (d *database) run(p converter.Program, args ...string) (string, error) {
	path, said, err := d.job.Run(p, args...)
	if err == nil && said != "" {
		err = d.source.Damaged("%s", said)
	}
	return path, err
}

func (d *database) readSchema() error {
	path, err := d.run(converter.MDBSchema, "--no-indexes", "--no-relations", "--no-not-null", copyName, "access")
	if err != nil {
		return err
	}
	schema, err := os.ReadFile(path)
	for line := range strings.Lines(string(schema)) {
		if match := tableLine.FindStringSubmatch(line); match != nil {
			d.tables = append(d.tables, table{name: match[1]})
		}
		if match := columnLine.FindStringSubmatch(line); match != nil && d.tables != nil {
			last := &d.tables[len(d.tables)-1]
			last.columns = append(last.columns, column{match[1], match[2]})
		}
	}
	return d.source.ReadError(err)
}

func (d *database) table(name string) *table {
	if i := slices.IndexFunc(d.tables, func(t table) bool { return strings.EqualFold(t.name, name) }); i >= 0 {
		return &d.tables[i]
	}
	return nil
}

// rows is a table that has been exported.
type rows struct {
	*csv.Reader
	file *os.File
	size int64
}

func (d *database) export(t *table) (*rows, error) {
	const moment = "%Y-%m-%d %H:%M:%S"
	path, err := d.run(converter.MDBExport,
		"--no-header", "--bin=hex", "--null="+null, "--date-format="+moment, "--datetime-format="+moment,
		copyName, t.name)
	if err != nil {
		return nil, err
	}
	file, size, err := driver.OpenSized(path)
	if err != nil {
		return nil, fault.From(err)
	}
	r := &rows{Reader: csv.NewReader(file), file: file, size: size}
	r.FieldsPerRecord = len(t.columns)
	return r, nil
}

// readAll gives the rows of one of a geodatabase's own tables, which need not exist.
func (d *database) readAll(name string) (all []map[string]string, err error) {
	t := d.table(name)
	if t == nil {
		return nil, nil
	}
	r, err := d.export(t)
	if err != nil {
		return nil, err
	}
	defer driver.CloseQuietly(r.file)
	for {
		record, err := r.Read()
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err != nil {
			return nil, d.source.ReadError(err)
		}
		row := map[string]string{}
		for i, text := range record {
			row[t.columns[i].name] = strings.TrimPrefix(text, null)
		}
		all = append(all, row)
	}
}

func (d *database) entries() (entries []layer.Entry) {
	isGeodatabase := d.table("GDB_GeomColumns") != nil
	for _, t := range d.tables {
		switch {
		case isGeodatabase && ownTable.MatchString(t.name):
		case strings.HasPrefix(t.name, "-"):
			entries = append(entries, layer.Entry{
				Name:    t.name,
				Kind:    layer.Table,
				Problem: "mdbtools would take its name for an option. Rename it in Access.",
			})
		case t.shape != "":
			entries = append(entries, layer.Entry{Name: t.name, Kind: layer.Vector})
		default:
			entries = append(entries, layer.Entry{Name: t.name, Kind: layer.Table})
		}
	}
	return entries
}

// List names the feature classes and tables.
func List(s *driver.Source) ([]layer.Entry, error) {
	d, err := open(s)
	if err != nil {
		return nil, err
	}
	return d.entries(), nil
}
