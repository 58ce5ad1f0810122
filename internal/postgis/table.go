package postgis

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/alidade-gis/alidade/internal/fault"
	"github.com/alidade-gis/alidade/internal/formats/layer"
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
}

func (e Entry) sql() string { return pgx.Identifier{e.schema, e.table}.Sanitize() }

// isStored is false for a view and a foreign table, which have no index of their own.
func (e Entry) isStored() bool { return e.relation != "v" && e.relation != "f" }

// List gives what the role may read, without the system's and the extensions' own tables, and without partitions.
func (s *Source) List(ctx context.Context) ([]Entry, error) { return s.list(ctx, "") }

func (s *Source) list(ctx context.Context, like string) (all []Entry, err error) {
	err = s.each(ctx, `
		SELECT c.oid, nspname::text, relname::text, relkind::text, reltuples::float8, c.xmin::text, EXISTS (
			SELECT FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped AND atttypid IN ('geometry'::regtype, 'geography'::regtype))
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE relkind IN ('r', 'v', 'm', 'f', 'p') AND NOT relispartition AND nspname !~ '^pg_' AND nspname <> 'information_schema'
			AND (coalesce(cardinality($1::text[]), 0) = 0 OR nspname = ANY($1)) AND ($2 = '' OR lower($2) IN (lower(nspname || '.' || relname), lower(relname::text)))
			AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
			AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
		ORDER BY 2, 3`, []any{s.settings.Schemas, like}, func(row pgx.Rows) error {
		var e Entry
		var spatial bool
		err := row.Scan(&e.oid, &e.schema, &e.table, &e.relation, &e.estimatedRows, &e.storageIdentity, &spatial)
		if e.Name, e.Kind = e.schema+"."+e.table, layer.Table; spatial {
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

// Table finds schema.table, or a table whose name is in one schema only. Case matters only where names differ by it alone.
func (s *Source) Table(ctx context.Context, name string) (*Table, error) {
	found, err := s.list(ctx, strings.ToValidUTF8(name, "?"))
	if at := slices.IndexFunc(found, func(e Entry) bool { return e.Name == name }); at >= 0 {
		found = found[at : at+1]
	}
	if err == nil && (len(found) == 0 || name == "") {
		found, err = s.List(ctx)
		if err == nil {
			err = fault.New(fault.NotFound, "The source %s has no table %.200s that its role may read.", s.Name, name).WithHint("%s", fault.Suggest(s.Name+"/"+name, s.labels(found)))
		}
	} else if len(found) > 1 {
		err = fault.New(fault.Ambiguous, "%d tables are called %.200s.", len(found), name).WithHint("Name one: %s.", fault.List(s.labels(found), 20))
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

type attribute struct {
	name, kind, comment string
	number              int16
	modifier            int32
	exactText           bool
	shapeKind           string
	srid                int
}

func (a attribute) isShape() bool { return a.kind == "geometry" || a.kind == "geography" }

func (s *Source) describe(ctx context.Context, e Entry) (*Table, error) {
	var all []attribute
	err := s.each(ctx, `
		SELECT attname::text, b.typname::text, coalesce(col_description(attrelid, attnum), ''), attnum, m, coalesce(collisdeterministic, true),
			CASE WHEN b.typname IN ('geometry', 'geography') THEN postgis_typmod_type(m) ELSE '' END,
			CASE WHEN b.typname IN ('geometry', 'geography') THEN postgis_typmod_srid(m) ELSE 0 END
		FROM pg_attribute JOIN pg_type d ON d.oid = atttypid JOIN pg_type b ON b.oid = coalesce(nullif(d.typbasetype, 0), d.oid)
			LEFT JOIN pg_collation c ON c.oid = attcollation, greatest(atttypmod, d.typtypmod) m
		WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped AND has_column_privilege(attrelid, attnum, 'SELECT') AND b.typname <> 'raster' ORDER BY attnum`,
		[]any{e.oid}, func(row pgx.Rows) error {
			var a attribute
			err := row.Scan(&a.name, &a.kind, &a.comment, &a.number, &a.modifier, &a.exactText, &a.shapeKind, &a.srid)
			all = append(all, a)
			return err
		})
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
		field, value := a.field()
		t.Fields, t.values = append(t.Fields, field), append(t.values, value)
	}
	return t, err
}

// field also gives the SQL for its value. Where that is the bare column, a condition on it can use an index.
func (a attribute) field() (layer.Field, string) {
	f, column := layer.Field{Name: a.name, Type: layer.Text, Alias: fmt.Sprintf("%.100s", a.comment)}, "t."+pgx.Identifier{a.name}.Sanitize()
	plain := map[string]layer.Type{"bool": layer.Bool, "int2": layer.Int, "int4": layer.Int, "int8": layer.Int, "float8": layer.Float,
		"date": layer.Date, "time": layer.Time, "timestamp": layer.Timestamp, "timestamptz": layer.TimestampTZ, "bytea": layer.Blob}
	digits, decimals := (a.modifier-4)>>16, (a.modifier-4)&0xFFFF
	switch {
	case plain[a.kind] != "":
		f.Type, f.Subtype = plain[a.kind], map[string]string{"int2": "int16", "int4": "int32"}[a.kind]
		return f, column
	case a.kind == "numeric" && a.modifier > 0 && decimals == 0 && digits <= 18:
		f.Type = layer.Int
		return f, column + "::int8"
	case a.kind == "numeric":
		f.Type = layer.Float
		return f, column + "::float8"
	case a.kind == "float4":
		// By way of text, 0.1 stays 0.1.
		f.Type = layer.Float
		return f, column + "::text::float8"
	case a.kind == "money":
		f.Type = layer.Float
		return f, column + "::numeric::float8"
	case a.isShape():
		return f, "ST_AsEWKT(" + column + ")"
	case !a.exactText:
		return f, "(" + column + `::text COLLATE "C")`
	case a.modifier > 4 && (a.kind == "varchar" || a.kind == "bpchar"):
		f.Width = int(a.modifier - 4)
	}
	return f, column + "::text"
}

// Columns are the Fields themselves, which the caller may rename.
func (t *Table) Columns() []layer.Field { return t.Fields }

// HasOnlyPoints reports whether the column's type admits nothing but single points.
func (t *Table) HasOnlyPoints() bool {
	return t.shape != nil && strings.HasPrefix(t.shape.kind, "Point")
}
