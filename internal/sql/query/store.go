package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// draft is a column on its way into a file: what it is called, and the SQL that gives it.
type draft struct {
	Column
	sql string
	// wkb is the SQL that gives a geometry column as WKB, and system is its CRS if it has one.
	wkb    string
	system *crs.CRS
	// zones is the SQL that gives each row's time zone, if they differ.
	zones string
	// unplaced says that the values came from a file without a CRS, so fitting lon/lat would be chance.
	unplaced bool
	// saidLonLat says that coordinates which fit lon/lat need no further evidence, and looseRings is the schema's.
	saidLonLat, looseRings bool
	// survey is set if the geometry was surveyed as it was read.
	survey *spatial.Survey
	// loose has the values of a scanner whose rings have yet to be nested, and renested counts those that it changed.
	loose    [][]byte
	renested int64
}

// Store runs the statement into a GeoParquet file. Meta.Notes is left empty: what Store guessed comes back apart.
func (s *Statement) Store(file string) (Meta, note.List, error) {
	e := s.engine
	var notes note.List
	names := s.StoredNames(&notes)
	table := e.newName("result")
	defer e.drop(table)
	quoted := make([]string, len(names)+len(s.hidden))
	for i := range quoted {
		quoted[i] = fmt.Sprintf("c%d", i)
	}
	if err := e.db.Exec(
		fmt.Sprintf("CREATE TEMP TABLE %s (%s) AS %s", table, strings.Join(quoted, ", "), s.sql)); err != nil {
		return Meta{}, nil, e.explain(err, s.inputs)
	}
	drafts := make([]draft, len(names))
	for i, column := range s.Columns {
		drafts[i] = draft{Column: Column{Field: s.inherit(column)}, sql: quoted[i]}
		drafts[i].Name, drafts[i].system = names[i], s.likelyCRS()
		drafts[i].saidLonLat = !s.Unlabelled
		s.updateSubtype(&drafts[i].Field, i)
		if err := e.makeStorable(&drafts[i], column.Type, table); err != nil {
			return Meta{}, nil, e.explain(err, s.inputs)
		}
	}
	s.checking.finish(s, false)
	drafts, err := s.addFacts(drafts, table)
	if err != nil {
		return Meta{}, nil, e.explain(err, s.inputs)
	}
	meta, err := e.inspect(drafts, table, &notes)
	if err != nil {
		return Meta{}, nil, e.explain(err, s.inputs)
	}
	for _, column := range meta.Columns {
		if column.Geometry != nil {
			column.Geometry.Notes = nil
		}
	}
	err = e.write(drafts, meta, table, file)
	meta.Columns, meta.Hidden = meta.Columns[:len(names):len(names)], meta.Columns[len(names):]
	if s.trace != nil {
		meta.Counted = s.trace.Counted
	}
	return meta, notes, e.explain(err, s.inputs)
}

// MainGeometry is the position of the geometry column called geom, or else of the first one, or -1.
func (s *Statement) MainGeometry() int {
	isGeometry := func(c duckdb.Column) bool { return c.Type.Is(duckdb.Geometry) }
	at := slices.IndexFunc(s.Columns, func(c duckdb.Column) bool {
		return isGeometry(c) && sqltree.SameName(c.Name, GeomColumn)
	})
	if at >= 0 {
		return at
	}
	return slices.IndexFunc(s.Columns, isGeometry)
}

// Names lists the columns' names.
func (s *Statement) Names() []string {
	names := make([]string, len(s.Columns))
	for i, column := range s.Columns {
		names[i] = column.Name
	}
	return names
}

// StoredNames gives every column a name of its own, and calls the main geometry geom.
func (s *Statement) StoredNames(notes *note.List) []string {
	return uniqueNames(s.Names(), s.MainGeometry(), notes)
}

// uniqueNames makes names distinct whatever their case. The one at main, unless that is -1, becomes geom.
func uniqueNames(names []string, main int, notes *note.List) []string {
	out, taken := make([]string, len(names)), map[string]bool{GeomColumn: true}
	var changes []string
	for i, name := range names {
		if strings.TrimSpace(name) == "" {
			name = fmt.Sprintf("field_%d", i+1)
		}
		out[i] = name
		for n := 2; i != main && taken[sqltree.Fold(out[i])]; n++ {
			out[i] = fmt.Sprintf("%s_%d", name, n)
			if slices.ContainsFunc(names, func(other string) bool { return sqltree.SameName(other, out[i]) }) {
				out[i] = name
			}
		}
		if i == main {
			out[i] = GeomColumn
		} else if out[i] != names[i] {
			changes = append(changes, fmt.Sprintf("%q is %s", names[i], out[i]))
		}
		taken[sqltree.Fold(out[i])] = true
	}
	if len(changes) > 0 {
		notes.Add(note.FieldsRenamed, "Each column needs a name of its own, so %s.", fault.List(changes, 12))
	}
	return out
}

// inherit keeps the alias, domain and width of a field that passed through the query unchanged.
func (s *Statement) inherit(column duckdb.Column) layer.Field {
	field := layer.Field{Type: layer.Type(column.Type.String())}
	if column.Type.Labels() != nil {
		field.Type = layer.Text
	}
	if known, ok := s.Fields[sqltree.Fold(column.Name)]; ok {
		field.Alias = known.Alias
		if known.Type == field.Type {
			return known
		}
		return field
	}
	var sources []layer.Field
	for _, d := range s.inputs {
		for _, source := range d.Columns {
			if sqltree.SameName(source.Name, column.Name) && !slices.Contains(sources, source.Field) {
				sources = append(sources, source.Field)
			}
		}
	}
	if len(sources) == 1 && sources[0].Type == field.Type && !s.computed[sqltree.Fold(column.Name)] {
		return sources[0]
	}
	return field
}

// likelyCRS is for a column with no value to carry one: that of the datasets, if they agree and the query leaves it
// alone.
func (s *Statement) likelyCRS() *crs.CRS {
	var definitions []string
	for _, d := range s.inputs {
		if g := d.Geometry(); g != nil && !slices.Contains(definitions, g.CRS) {
			definitions = append(definitions, g.CRS)
		}
	}
	if len(definitions) != 1 || strings.Contains(s.sql, functions.Prefix+"st_transform") ||
		strings.Contains(s.sql, functions.Prefix+"st_setsrid") {
		return nil
	}
	system, _ := (&Geometry{CRS: definitions[0]}).System()
	return system
}

// makeStorable gives a result column the form that a file can hold: one CRS for geometry, and 64 bits for sums.
func (e *Engine) makeStorable(d *draft, t duckdb.Type, table string) error {
	switch {
	case t.Is(duckdb.Geometry):
		found, err := e.db.All(
			fmt.Sprintf("SELECT %s(%s) AS id FROM %s WHERE id IS NOT NULL GROUP BY id ORDER BY id <= 0, min(rowid)",
				crsFunction, d.sql, table))
		if err != nil {
			return err
		}
		if len(found) > 0 {
			d.system = crs.FromID(uint16(max(0, found[0][0].(int64))))
		}
		if d.system != nil && len(found) > 1 {
			d.sql = fmt.Sprintf("%s(%s, %d)", alignFunction, d.sql, d.system.ID)
		}
		d.wkb = fmt.Sprintf("%s(%s)", wkbFunction, d.sql)
		d.unplaced = slices.ContainsFunc(found, func(row []any) bool { return row[0] == int64(unplacedID) })
	case t.Holds(duckdb.Geometry):
		return fault.New(fault.InvalidArgument,
			"The column %s has geometry inside a list or struct, which cannot be saved.", d.Name).
			WithHint("Take the geometry out, as in (ST_Dump(geom)).geom, or gather a list with ST_Collect.")
	case t.Is(duckdb.Zoned):
		return e.splitZones(d, d.sql, table)
	case t.Holds(duckdb.Zoned):
		d.Type = layer.Type(strings.ReplaceAll(string(d.Type), string(layer.TimestampTZ), string(layer.Text)))
		d.sql += "::" + t.WithZonedAsText()
	case t.Is(duckdb.Interval):
		return e.storableInterval(d, table)
	case d.Type == "HUGEINT":
		fits, err := e.db.All(fmt.Sprintf("SELECT count(%s) = count(TRY_CAST(%[1]s AS BIGINT)) FROM %s", d.sql, table))
		if err != nil {
			return err
		}
		d.Type = layer.Int
		if fits[0][0] != true {
			d.Type = "DECIMAL(38,0)"
		}
		d.sql += "::" + string(d.Type)
	case d.Type == "NULL" || d.Subtype == layer.Enum:
		d.Type, d.sql = layer.Text, d.sql+"::VARCHAR"
	}
	return nil
}

// maxSuspects bounds the hashes kept in a dataset's description.
const maxSuspects = 20_000

// inspect counts the rows, surveys each geometry column, and decides on its CRS.
func (e *Engine) inspect(drafts []draft, from string, notes *note.List) (Meta, error) {
	counted, err := e.db.All("SELECT count(*) FROM " + from)
	if err != nil {
		return Meta{}, err
	}
	meta := Meta{Rows: counted[0][0].(int64)}
	nameZones(drafts)
	for _, d := range drafts {
		if d.wkb != "" {
			if err := e.describeGeometry(&d, from, meta.Rows, spatial.CheckAll); err != nil {
				return Meta{}, err
			}
			notes.Merge(d.Geometry.Notes...)
		}
		meta.Columns = append(meta.Columns, d.Column)
	}
	return meta, nil
}

// describeGeometry gives a draft its Geometry, from a survey of the column unless it was surveyed as it was read.
func (e *Engine) describeGeometry(d *draft, from string, rows int64, checks spatial.Checks) error {
	s := d.survey
	if s == nil {
		s = spatial.NewSurvey()
		s.Checks, s.Renested, e.survey = checks, d.renested, s
		args := d.sql
		if e.holding != nil {
			args += ", " + rowNumber
		}
		if _, err := e.db.All(fmt.Sprintf("SELECT count(%s(%s)) FROM %s", surveyFunction, args, from)); err != nil {
			return err
		}
	}
	d.Field = layer.Field{Name: d.Name, Type: GeometryType}
	d.Geometry = &Geometry{
		Extent:   s.Extent.Slice(),
		Types:    s.Types(),
		Vertices: s.Vertices,
		Missing:  rows - s.Values,
		Empty:    s.Empty,
		Invalid:  s.Invalid,
		Suspects: slices.Sorted(slices.Values(s.Suspects)),
	}
	if s.Invalid > maxSuspects {
		d.Geometry.Suspects = nil
	}
	if s.Renested > 0 {
		d.Geometry.Notes.Add(note.LayoutGuessed, "The rings of %s are wound against the format's rule, "+
			"so shells and holes were told apart by which lies inside which.",
			note.Count(s.Renested, "polygon"))
	}
	return e.assignCRS(d, s, from, &d.Geometry.Notes)
}
