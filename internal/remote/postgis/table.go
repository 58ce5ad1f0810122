package postgis

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/remote"
)

// Entry is a table or a view.
type Entry struct {
	// Name is schema.table.
	Name string
	Kind layer.Kind

	oid             uint32
	schema, table   string
	relation        string
	estimatedRows   float64
	storageIdentity string
	// wholeGrant says that the role may read the table, and not only some columns.
	wholeGrant bool
	// hasChildren says that some of its rows may be stored in partitions, or in tables that inherit from it.
	hasChildren bool
	// snapshot and serverZone are the session's, when the entry was listed.
	snapshot, serverZone string
}

func (e Entry) sql() string { return pgx.Identifier{e.schema, e.table}.Sanitize() }

// isStored is false for a view and a foreign table, which have no index of their own.
func (e Entry) isStored() bool { return e.relation != "v" && e.relation != "f" }

// List gives what the role may read, without the system's and the extensions' own tables, and without partitions.
func (s *Source) List(ctx context.Context) ([]Entry, error) { return s.list(ctx, "") }

func (s *Source) list(ctx context.Context, like string) (all []Entry, err error) {
	err = s.each(ctx, `
		SELECT c.oid, nspname::text, relname::text, relkind::text, reltuples::float8, c.xmin::text, EXISTS (
			SELECT FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped
				AND atttypid IN ('geometry'::regtype, 'geography'::regtype)),
			has_table_privilege(c.oid, 'SELECT'), relhassubclass,
			txid_current_snapshot()::text, current_setting('TimeZone')
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE relkind IN ('r', 'v', 'm', 'f', 'p') AND NOT relispartition
			AND nspname !~ '^pg_' AND nspname <> 'information_schema'
			AND (coalesce(cardinality($1::text[]), 0) = 0 OR nspname = ANY($1))
			AND ($2 = '' OR lower($2) IN (lower(nspname || '.' || relname), lower(relname::text)))
			AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
			AND NOT EXISTS (
				SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
		ORDER BY 2, 3`, []any{s.settings.Schemas, like}, func(row pgx.Rows) error {
		var e Entry
		var spatial bool
		err := row.Scan(&e.oid, &e.schema, &e.table, &e.relation, &e.estimatedRows, &e.storageIdentity, &spatial,
			&e.wholeGrant, &e.hasChildren, &e.snapshot, &e.serverZone)
		e.Name, e.Kind = e.schema+"."+e.table, layer.Table
		if spatial {
			e.Kind = layer.Vector
		}
		all = append(all, e)
		return err
	})
	return all, err
}

// Table is a table or view with its columns.
type Table struct {
	Entry
	// Label is its name as a dataset.
	Label string
	// Fields leave out the main geometry.
	Fields []layer.Field

	source *Source
	// values has the SQL that gives each field in its type.
	values []string
	shape  *shapeColumn
}

// shapeColumn is a table's main geometry.
type shapeColumn struct {
	name      string
	geography bool
	// kind and srid are what the column's type demands: Geometry and 0 if nothing.
	kind   string
	srid   int
	number int16
}

func (c *shapeColumn) sql() string {
	if c.geography {
		return "t." + pgx.Identifier{c.name}.Sanitize() + "::geometry"
	}
	return "t." + pgx.Identifier{c.name}.Sanitize()
}

// isPlain reports whether the column's type admits only points, only straight lines or only polygons.
func (c *shapeColumn) isPlain() bool {
	kind := strings.TrimPrefix(strings.TrimRight(c.kind, "ZM"), "Multi")
	return kind == "Point" || kind == "LineString" || kind == "Polygon"
}

// Table finds schema.table, or a table whose name is in one schema only. Case matters only where names differ by it
// alone.
func (s *Source) Table(ctx context.Context, name string) (*Table, error) {
	found, err := s.list(ctx, strings.ToValidUTF8(name, "?"))
	if at := slices.IndexFunc(found, func(e Entry) bool { return e.Name == name }); at >= 0 {
		found = found[at : at+1]
	}
	if err == nil && (len(found) == 0 || name == "") {
		found, err = s.List(ctx)
		if err == nil {
			err = fault.New(fault.NotFound, "The source %s has no table %.200s that its role may read.", s.Name, name).
				WithHint("%s", fault.Suggest(s.Name+"/"+name, s.labels(found)))
		}
	} else if len(found) > 1 {
		err = remote.AmbiguousTable(name, s.labels(found))
	}
	if err != nil {
		return nil, err
	}
	return s.describe(ctx, found[0])
}

func (s *Source) labels(entries []Entry) (labels []string) {
	for _, e := range entries {
		labels = append(labels, s.Name+"/"+e.Name)
	}
	return labels
}

func (s *Source) describe(ctx context.Context, e Entry) (*Table, error) {
	all, err := s.attributes(ctx, e)
	t := &Table{Entry: e, Label: s.Name + "/" + e.Name, source: s}
	main := slices.IndexFunc(all, func(a attribute) bool { return a.isShape() && a.name == "geom" })
	if main < 0 {
		main = slices.IndexFunc(all, attribute.isShape)
	}
	t.Kind = layer.Table
	for i, a := range all {
		if i == main {
			t.Kind, t.shape = layer.Vector, &shapeColumn{a.name, a.kind == "geography", a.shapeKind, a.srid, a.number}
			continue
		}
		field, value := a.field(e.serverZone)
		t.Fields = append(t.Fields, field)
		t.values = append(t.values, value)
	}
	return t, err
}

// Columns are the Fields themselves, which the caller may rename.
func (t *Table) Columns() []layer.Field { return t.Fields }

// HasOnlyPoints reports whether the column's type admits nothing but single points.
func (t *Table) HasOnlyPoints() bool {
	return t.shape != nil && strings.HasPrefix(t.shape.kind, "Point")
}
