package mapsource

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapstore"
	"github.com/alidade-gis/alidade/internal/carto/render"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/query"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// Table is the rows of a layer that pass its filters. A feature's ID is its row's number in the dataset.
// A row without a place has an empty geometry, and one with a mixed collection has a feature for each dimension.
type Table struct {
	// Features are in longitude and latitude.
	Features []glstyle.Feature
	// Unplaced counts those of the Rows that have no place.
	Rows, Unplaced int64
	// System is the CRS that the dataset is kept in.
	System *crs.CRS
	Notes  note.List
	// Footprint and LabelPoints are worked out on first use.
	Footprint   func() render.Footprint
	LabelPoints func() []glstyle.Feature
}

// EachRow visits one feature of each row.
func (t *Table) EachRow(visit func(*glstyle.Feature)) {
	for i := range t.Features {
		if i == 0 || t.Features[i].ID != t.Features[i-1].ID {
			visit(&t.Features[i])
		}
	}
}

// Table reads a layer with the fields that its style needs.
func (s *Session) Table(l *mapdoc.Layer) (*Table, error) {
	return s.TableWith(l, l.Style.Fields())
}

// TableWith is Table with the given fields.
func (s *Session) TableWith(l *mapdoc.Layer, fields []string) (*Table, error) {
	d, err := s.Dataset(l)
	if err != nil {
		return nil, err
	}
	style, err := mapstore.WithFilters(s.Catalog.History, l.Style)
	if err != nil {
		return nil, err
	}
	label := cmp.Or(style.Label, &mapdoc.Label{})
	key, _ := json.Marshal([]any{d.File, style.Filter, style.Where, label.Filter, label.SQL, fields})
	t, err := s.memory.recall(string(key), func() (*Table, error) {
		s.Catalog.Report("Reading " + l.Name)
		return s.ReadFeatures(d, &style, fields)
	})
	if mapstore.FilterRefs(&l.Style) != nil {
		return withholdFilter(l, t, err)
	}
	return t, err
}

// RowNumber is the column that numbers a dataset's rows while they are read. In a layer's filter it counts from 0.
const RowNumber = `"(row number)"`

// IsNumeric reports whether a column can be graduated.
func IsNumeric(column query.Column) bool {
	name := string(column.Type)
	return column.Type == layer.Float || name == "FLOAT" || !strings.ContainsAny(name, "[ ") &&
		(strings.HasPrefix(name, "DECIMAL") || strings.HasSuffix(name, "INT") || strings.HasSuffix(name, "INTEGER"))
}

// SelectRows runs a query for the row number, the geometry, and those of the fields that the dataset has.
func (s *Session) SelectRows(
	d *query.Dataset, style *mapdoc.Style, fields []string,
) (statement *query.Statement, keys []string, err error) {
	items := []string{RowNumber, query.GeomColumn}
	for _, column := range d.Columns {
		if slices.Contains(fields, column.Name) && column.Geometry == nil {
			item := duckdb.Name(column.Name)
			if !IsNumeric(column) && column.Type != layer.Bool {
				item += "::VARCHAR"
			}
			items = append(items, item)
			keys = append(keys, column.Name)
		}
	}
	if style.Label != nil && style.Label.Filter != "" {
		items = append(items, "(\n"+style.Label.Filter+"\n)::BOOLEAN")
		keys = append(keys, mapdoc.LabelledField)
	}
	if style.Label != nil && style.Label.SQL != "" {
		items = append(items, "(\n"+style.Label.SQL+"\n)::VARCHAR")
		keys = append(keys, mapdoc.LabelField)
	}
	sql := fmt.Sprintf("SELECT %s FROM (SELECT *, row_number() OVER () - 1 AS %s FROM source) WHERE (\n%s\n)",
		strings.Join(items, ", "), RowNumber, cmp.Or(style.Filter, "true"))
	parsed, err := s.Catalog.Parse(sql, nil)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range parsed.Datasets {
		if name != "source" {
			return nil, nil, fault.New(fault.InvalidArgument,
				"A filter or a label reads only its own layer, and this one names %.100s.", name).
				WithHint("Select the rows with run_sql and save_as, and map those.")
		}
	}
	statement, err = s.Catalog.Plan(parsed, parsed.Only(d))
	return statement, keys, err
}

// drawable gives a value in 2D, with its shells and holes as calculations take them.
func drawable(v *spatial.Value) (geom.Geometry, error) {
	g := v.Geometry.WithLayout(geom.XY)
	if v.Validity == spatial.Valid || g.Dimension() < 2 {
		return g, nil
	}
	err := spatial.WithEvaluator(func(e *spatial.Evaluator) (err error) {
		g, err = e.Nest(g, v.CRS)
		return err
	})
	return g, err
}

// ReadFeatures reads the rows that pass a style's filters. Unlike Table, it does not remember them.
func (s *Session) ReadFeatures(d *query.Dataset, style *mapdoc.Style, fields []string) (*Table, error) {
	t := &Table{}
	t.Footprint = sync.OnceValue(func() render.Footprint { return render.FootprintOf(t.Features) })
	t.LabelPoints = sync.OnceValue(func() []glstyle.Feature { return labelPoints(t.Features) })
	if d.Geometry() == nil {
		return t, nil
	}
	where := (&glstyle.Layer{Filter: style.Where}).At(0)
	passes := where.Filter()
	if where.Err != nil {
		return nil, fault.New(fault.InvalidArgument, "The filter of %s cannot be read: %v.", d.Name, where.Err).
			WithHint("Replace it with style_layer's filter.")
	}
	statement, keys, err := s.SelectRows(d, style, append(glstyle.Fields(glstyle.Modern(style.Where)), fields...))
	if err != nil {
		return nil, err
	}
	err = statement.Each(func(chunk duckdb.Chunk) error {
		if len(statement.Columns) != len(keys)+2 || !statement.Columns[1].Type.Is(duckdb.Geometry) {
			return fault.New(fault.InvalidArgument, "The filter is not one condition, or the label not one value.").
				WithHint("Write what would follow WHERE.")
		}
		for row := range chunk.Rows {
			values := chunk.Values(statement.Columns, row)
			where.Feature = &glstyle.Feature{Keys: keys, Values: StyleValues(values[2:])}
			where.Feature.ID, _ = values[0].(int64)
			if encoded, ok := values[1].(duckdb.GeometryValue); ok {
				v, err := spatial.Decode(encoded)
				if err != nil {
					return err
				}
				if where.Feature.Geometry, err = drawable(v); err != nil {
					return err
				}
			}
			if passes() {
				t.add(*where.Feature)
			}
		}
		return nil
	})
	t.Notes = statement.Close()
	if err != nil {
		return nil, err
	}
	// A window function in a label's filter reorders the rows.
	slices.SortStableFunc(t.Features, func(a, b glstyle.Feature) int { return cmp.Compare(a.ID, b.ID) })
	t.System, _ = d.Geometry().System()
	t.toLonLat()
	return t, nil
}

// StyleValues makes values those of a style. An integer that a float would round becomes text.
func StyleValues(values []any) []any {
	for i, value := range values {
		switch v := value.(type) {
		case int64:
			values[i] = float64(v)
			if max(v, -v) > 1<<53 {
				values[i] = strconv.FormatInt(v, 10)
			}
		case float64:
			if math.IsNaN(v) || math.IsInf(v, 0) {
				values[i] = nil
			}
		case fmt.Stringer:
			values[i] = v.String()
		}
	}
	return values
}

func (t *Table) add(f glstyle.Feature) {
	t.Rows++
	whole := f.Geometry
	if whole.Kind != geom.Collection || whole.IsEmpty() {
		t.Features = append(t.Features, f)
		return
	}
	for _, kind := range []geom.Kind{geom.Polygon, geom.LineString, geom.Point} {
		f.Geometry = whole.Only(kind)
		if !f.Geometry.IsEmpty() {
			t.Features = append(t.Features, f)
		}
	}
}

// Numbers lists a column's values that are numbers, one for each row.
func (t *Table) Numbers(column string) (all []float64) {
	t.EachRow(func(f *glstyle.Feature) {
		if v, ok := f.Get(column).(float64); ok {
			all = append(all, v)
		}
	})
	return all
}
