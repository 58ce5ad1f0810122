package bind

import (
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// Table is a dataset, with what is known of it before any query.
type Table struct {
	// Name is how notes refer to it.
	Name string
	// SQLName is what the query calls it.
	SQLName string
	Rows    int64
	// Live says that it is on a server, and Large that it is too long to read from there for a check.
	Live, Large bool
	// Interim says that it is a step in an operation's work, which no user has seen.
	Interim bool
	// Counted has From and Key if a join repeated the things that a count of its rows would be taken for.
	Counted Facts
	// Fields are its columns. The hidden ones are left out of *, and can be read by name.
	Fields []*Field
	// Survey, if set, fills in the Shape of a field that is Unsurveyed.
	Survey func(*Field) error
}

// RowID is the hidden field that numbers a dataset's rows.
const RowID = "rowid"

// Field is a column of a dataset.
type Field struct {
	layer.Field
	Facts
	Table  *Table
	Hidden bool
	// Shape is nil unless it is geometry.
	Shape *Shape
}

// Survey makes the Shape of a geometry field known. That may take reading all of it, if the query did not use it.
func (f *Field) Survey() error {
	if !f.Shape.Unsurveyed || f.Table.Survey == nil {
		return nil
	}
	return f.Table.Survey(f)
}

// Shape describes the values of a geometry field.
type Shape struct {
	Dimensions Dimensions
	Extent     geom.Box
	// CRS is its definition, which is the same text for the same CRS.
	CRS string
	// LonLat says that it is in degrees, and Unplaced that it has no CRS.
	LonLat, Unplaced bool
	// Vertices is 0 if they have not been counted.
	Vertices int64
	// Unsurveyed says that nothing is known of them yet. That is never so of a field that the query names.
	Unsurveyed bool
}

// Dimensions is a set of the kinds of geometry.
type Dimensions uint8

// The kinds of geometry.
const (
	Points Dimensions = 1 << iota
	Lines
	Polygons
	AnyDimension = Points | Lines | Polygons
)

// Has reports whether the set has any of the others.
func (d Dimensions) Has(others Dimensions) bool { return d&others != 0 }

// Facts are what a saved version remembers of how a field was made. They are stored as JSON. Each name in them is that
// of a hidden field.
type Facts struct {
	// From names the dataset whose values these are, if Key or Share is set.
	From string `json:"from,omitempty"`
	// Key is set if a join repeated the values. Rows with the same key hold one value of From.
	Key string `json:"key,omitempty"`
	// Share is set if the values are those of whole features, and gives how much of its feature a row stands for.
	Share string `json:"share,omitempty"`
	// Part is set if some rows stand for the same part of one feature. Rows with the same value do.
	Part string `json:"part,omitempty"`
	// Whole is set if a feature was cut into several rows. Rows with the same value are pieces of one.
	Whole string `json:"whole,omitempty"`
	// Cut says that the row's geometry is that share. Otherwise the geometry is whole, and lay partly in a zone.
	Cut bool `json:"cut,omitempty"`
	// Divided says that the zones left no feature out, as in an outer join. Share then matters only to a query that
	// tells the rows apart by a field with TellsZone set, which says what zone a feature meets.
	Divided   bool `json:"divided,omitempty"`
	TellsZone bool `json:"tells_zone,omitempty"`
	// Inside is set for centroids, and gives a point in the polygon for each that lies outside its own.
	Inside string `json:"inside,omitempty"`
	// Ground is set for the areas of polygons that overlap and were not saved, and gives those.
	Ground string `json:"ground,omitempty"`
	// Total is set for subtotals of which several have some one row of From, and gives their sum with each row once.
	Total string `json:"total,omitempty"`
	// Empty is set for the counts or sums of zones, and gives the number of zones that had no match and were left out.
	Empty string `json:"empty,omitempty"`
	// Unit is set for a length or an area that Alidade measured.
	Unit Unit `json:"unit,omitzero"`
}

// Unit says that a number is Scale times some metres raised to Power. Hectares are {2, 0.0001}.
type Unit struct {
	Power int     `json:"power"`
	Scale float64 `json:"scale"`
}

// Field finds a field by its name, or gives nil.
func (t *Table) Field(name string) *Field {
	for _, f := range t.Fields {
		if sqltree.SameName(f.Name, name) {
			return f
		}
	}
	return nil
}
