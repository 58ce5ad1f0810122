package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/bind"
)

// tablesOf describes some datasets to the binder. Names that mean one dataset get one table.
func tablesOf(names []string, datasets map[string]*Dataset) (map[string]*bind.Table, error) {
	tables := map[string]*bind.Table{}
	described := map[*Dataset]*bind.Table{}
	for _, name := range names {
		d := datasets[name]
		if d == nil {
			return nil, fault.New(fault.NotFound, "There is no dataset %s.", name)
		}
		if described[d] == nil {
			described[d] = d.table(name)
		}
		tables[name] = described[d]
	}
	return tables, nil
}

func (d *Dataset) table(sqlName string) *bind.Table {
	t := &bind.Table{
		Name:    d.Name,
		SQLName: sqlName,
		Rows:    d.Rows,
		Live:    d.Live != nil,
		Large:   d.Live != nil && d.Live.Large,
		Interim: d.Interim,
		Counted: d.Counted,
	}
	for i, column := range slices.Concat(d.Columns, d.Hidden) {
		field := &bind.Field{Field: column.Field, Facts: column.Facts, Table: t, Hidden: i >= len(d.Columns)}
		if column.Geometry != nil {
			field.Shape = d.shapeOf(column.Geometry)
		}
		t.Fields = append(t.Fields, field)
	}
	if d.Numbered {
		t.Fields = append(t.Fields, &bind.Field{Field: layer.Field{Name: RowColumn}, Table: t})
	}
	if t.Field(bind.RowID) == nil {
		t.Fields = append(t.Fields, &bind.Field{Field: layer.Field{Name: bind.RowID}, Table: t, Hidden: true})
	}
	return t
}

func (d *Dataset) shapeOf(g *Geometry) *bind.Shape {
	system, _ := g.System()
	shape := &bind.Shape{
		Extent:     g.Bounds(),
		LonLat:     system != nil && system.IsLonLat(),
		Unplaced:   system == nil,
		Vertices:   g.Vertices,
		CRS:        g.CRS,
		Unsurveyed: g.unsurveyed,
	}
	types := g.Types
	if d.Live != nil {
		shape.Extent = (&Geometry{Extent: g.Whole}).Bounds()
		types = d.Live.Types
	}
	for _, name := range types {
		switch {
		case strings.Contains(name, "Point"):
			shape.Dimensions |= bind.Points
		case strings.Contains(name, "LineString"):
			shape.Dimensions |= bind.Lines
		case strings.Contains(name, "Polygon"):
			shape.Dimensions |= bind.Polygons
		default:
			shape.Dimensions = bind.AnyDimension
		}
	}
	shape.Dimensions = cmp.Or(shape.Dimensions, bind.AnyDimension)
	return shape
}

// showing gives the dataset with some of its hidden fields as columns.
func (d *Dataset) showing(hidden []string) *Dataset {
	if len(hidden) == 0 {
		return d
	}
	shown := *d
	shown.rowID = slices.Contains(hidden, bind.RowID)
	for _, column := range d.Hidden {
		if slices.Contains(hidden, column.Name) {
			shown.Columns = append(slices.Clip(shown.Columns), column)
			shown.revealing = true
		}
	}
	return &shown
}
