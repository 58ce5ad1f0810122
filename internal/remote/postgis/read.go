package postgis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/base/zone"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/remote"
)

// Read streams the part of a table that a pushdown asks for, from one snapshot.
func (t *Table) Read(ctx context.Context, survey *remote.Survey, pushdown layer.Pushdown) (layer.Reader, error) {
	s := &statement{Table: t, survey: survey}
	r := &reader{table: t, survey: survey}
	var items []string
	for i := range t.Fields {
		if !pushdown.Only {
			pushdown.Fields = append(pushdown.Fields, i)
		}
	}
	for _, i := range pushdown.Fields {
		items = append(items, t.values[i])
		r.schema.Fields = append(r.schema.Fields, t.Fields[i])
	}
	for _, i := range pushdown.Fields {
		if t.Fields[i].Zone == zone.UTC {
			items = append(items, "date_part('timezone', "+t.values[i]+")")
		}
	}
	r.schema.HasGeometry = t.shape != nil && (pushdown.Geometry || !pushdown.Only)
	if r.schema.HasGeometry {
		items = append(items, "ST_AsEWKB("+t.plainShape()+", 'NDR')")
		if survey.CRS != nil {
			r.schema.CRS = survey.CRS.Definition
		}
	}
	from := t.sql() + " t"
	if pushdown.Scattered && t.isStored() && pushdown.Limit < survey.Rows {
		from += fmt.Sprintf(" TABLESAMPLE SYSTEM (%g) REPEATABLE (1)", 90*float64(pushdown.Limit)/float64(survey.Rows))
	}
	var err error
	if items == nil {
		r.schema.Fields = []layer.Field{{Name: "(row)", Type: layer.Bool}}
		r.blank, err = t.Count(ctx, survey, pushdown)
	} else {
		sql := s.selecting(strings.Join(items, ", "), from, pushdown)
		r.cursor, err = t.source.query(ctx, sql, s.args)
	}
	return r, err
}

// Count counts the rows that a pushdown asks for, on the server.
func (t *Table) Count(ctx context.Context, survey *remote.Survey, pushdown layer.Pushdown) (rows int64, err error) {
	s := &statement{Table: t, survey: survey}
	sql := "SELECT count(*) FROM (" + s.selecting("", t.sql()+" t", pushdown) + ") t"
	err = t.source.scan(ctx, sql, s.args, &rows)
	return rows, err
}

// plainShape is the geometry with its curves and surfaces made of straight edges.
func (t *Table) plainShape() string {
	g := t.shape.sql()
	if t.shape.isPlain() {
		return g
	}
	return fmt.Sprintf("CASE WHEN GeometryType(%s) ~ '^(MULTI)?(POINT|LINESTRING|POLYGON)M?$' THEN %[1]s WHEN "+
		"GeometryType(%[1]s) ~ '^(TIN|TRIANGLE|POLYHEDRAL)' THEN ST_ForceSFS(%[1]s) "+
		"ELSE ST_CurveToLine(%[1]s, 256) END", g)
}

type reader struct {
	table  *Table
	survey *remote.Survey
	schema layer.Schema
	cursor *cursor
	// blank counts the rows that are left when no column is wanted, and the server has only counted them.
	blank, read int64
	notes       note.List
}

func (r *reader) Schema() layer.Schema { return r.schema }
func (r *reader) Progress() float64    { return min(1, float64(r.read)/float64(max(1, r.survey.Rows))) }
func (r *reader) Notes() note.List     { return r.notes }

func (r *reader) Close() error {
	if r.cursor == nil {
		return nil
	}
	return r.cursor.close()
}

func (r *reader) Next() (row layer.Row, err error) {
	r.read++
	if r.cursor == nil && r.read <= r.blank {
		return layer.Row{Values: []any{nil}}, nil
	} else if r.cursor == nil || !r.cursor.more {
		return row, cmp.Or(r.Close(), io.EOF)
	}
	if row.Values, err = r.cursor.Values(); err != nil {
		return row, err
	}
	r.cursor.more = r.cursor.Next()
	// The fields are followed by the offsets of those whose zone has no name, and then by the geometry.
	rest := row.Values[len(r.schema.Fields):]
	row.Values = row.Values[:len(r.schema.Fields)]
	for i, field := range r.schema.Fields {
		location := time.UTC
		if field.Zone == zone.UTC {
			offset, _ := rest[0].(float64)
			location, rest = time.FixedZone("", int(offset)), rest[1:]
		} else if field.Zone != "" {
			id, _ := zone.Find(field.Zone)
			location = zone.FromID(id)
		}
		row.Values[i] = r.convert(row.Values[i], field, location)
	}
	if r.schema.HasGeometry && rest[0] != nil {
		row.WKB, err = r.plainWKB(rest[0].([]byte))
	}
	return row, err
}

func (r *reader) convert(value any, field layer.Field, location *time.Location) any {
	switch v := value.(type) {
	case int16:
		return int64(v)
	case int32:
		return int64(v)
	case float64:
		if math.Abs(v) > 1<<53 && math.Abs(v) < 1e39 {
			r.notes.Add(note.Lossy, "%s has numbers of more than 15 digits, whose last digits are not kept. "+
				"If they are codes, read a view that has them as text.", field.Name)
		}
	case time.Time:
		return v.In(location)
	case pgtype.Time:
		return time.Duration(v.Microseconds) * time.Microsecond
	case pgtype.InfinityModifier:
		if v == pgtype.Infinity {
			return time.Date(9999, 12, 31, 0, 0, 0, 0, location)
		}
		return time.Date(1, 1, 1, 0, 0, 0, 0, location)
	}
	return value
}

func (r *reader) plainWKB(ewkb []byte) ([]byte, error) {
	g, srid, err := geom.ParseEWKB(ewkb)
	if err != nil {
		return nil, fault.New(fault.Unreadable, "%s has a geometry that cannot be read: %v.", r.table.Label, err).
			WithHint("Read a view that leaves it out.")
	}
	if srid != r.survey.SRID && !g.IsEmpty() {
		r.table.source.scans.Clear()
		return nil, r.table.mixed([]int{r.survey.SRID, srid})
	}
	return g.WKB(), nil
}

// Each calls visit with every row that a pushdown asks for.
func (t *Table) Each(
	ctx context.Context, survey *remote.Survey, pushdown layer.Pushdown, visit func(layer.Row) error,
) error {
	r, err := t.Read(ctx, survey, pushdown)
	if err != nil {
		return err
	}
	defer r.Close()
	for err == nil {
		var row layer.Row
		if row, err = r.Next(); err == nil {
			err = visit(row)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Near gives, for each place, up to k geometries that the index has close to it. They need not be the nearest on the
// ground.
func (t *Table) Near(
	ctx context.Context, survey *remote.Survey, pushdown layer.Pushdown, places []geom.Geometry, k int64,
) ([][]geom.Geometry, error) {
	s := &statement{Table: t, survey: survey}
	found := make([][]geom.Geometry, len(places))
	column, kind := s.indexed()
	sql := fmt.Sprintf(`SELECT i - 1, g FROM unnest(%s::geometry[]::%s[]) WITH ORDINALITY p(place, i),
		LATERAL (SELECT ST_AsEWKB(%s, 'NDR') AS g FROM %s t WHERE %s AND NOT ST_IsEmpty(%s)
		ORDER BY %s <-> p.place LIMIT %d) n`,
		s.shapes(places), kind, t.plainShape(), t.sql(), s.where(pushdown), t.shape.sql(), column, k)
	err := t.source.each(ctx, sql, s.args, func(row pgx.Rows) error {
		var i int
		var ewkb []byte
		if err := row.Scan(&i, &ewkb); err != nil {
			return err
		}
		g, _, err := geom.ParseEWKB(ewkb)
		found[i] = append(found[i], g)
		return err
	})
	return found, err
}
