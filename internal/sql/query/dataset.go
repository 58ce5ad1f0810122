package query

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/plan"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// GeomColumn is the name of a dataset's main geometry.
const GeomColumn = "geom"

// GeometryType is the type of a geometry column.
const GeometryType layer.Type = "GEOMETRY"

// Meta describes a stored dataset. It is kept as JSON beside each version, so its members must stay readable.
type Meta struct {
	Rows    int64    `json:"rows"`
	Columns []Column `json:"columns"`
	// Notes say what was guessed when the data was read. They go with every use of it.
	Notes note.List `json:"notes,omitempty"`
	// Area identifies the area to which its rows were limited, if they were.
	Area string `json:"area,omitempty"`
	// Hidden are the file's further columns, which the facts of others name. A query sees one only if it names it.
	Hidden []Column `json:"hidden,omitempty"`
	// Counted is as for bind.Table.
	Counted bind.Facts `json:"counted,omitzero"`
}

// Column is a field or a geometry of a stored dataset.
type Column struct {
	layer.Field
	// Stored is the column's name in the file, if that differs.
	Stored   string    `json:"stored,omitempty"`
	Geometry *Geometry `json:"geometry,omitempty"`
	// Zones is the file's column that has each row's time zone, if they differ.
	Zones string `json:"zones,omitempty"`
	// Facts are what a query or an operation knew of its values when it saved them.
	Facts bind.Facts `json:"facts,omitzero"`
	// blank is for a column that no file has, and that is always NULL.
	blank bool
	// decoding, if set, is the SQL that turns the stored codes into words.
	decoding string
}

// Geometry is what was found in a geometry column when it was stored.
type Geometry struct {
	// CRS is a definition that crs.Parse reads, or empty for none.
	CRS      string    `json:"crs,omitempty"`
	Extent   []float64 `json:"extent,omitempty"`
	Types    []string  `json:"types"`
	Vertices int64     `json:"vertices"`
	Missing  int64     `json:"missing,omitempty"`
	Empty    int64     `json:"empty,omitempty"`
	Invalid  int64     `json:"invalid,omitempty"`
	// Whole is the extent of the dataset that these rows are a part of, which decides how they are measured.
	Whole []float64 `json:"whole,omitempty"`
	// Suspects are the hashes of the invalid values. If there are too many to list, every value is checked on use.
	Suspects []uint64 `json:"suspects,omitempty"`
	// Notes are those of the dataset's that the survey of this column gave.
	Notes note.List `json:"notes,omitempty"`
	// unsurveyed is for a column of a file that is read in place, of which nothing is known until a query uses it.
	unsurveyed bool
	// validity is set for a surveyed column of such a file, unless it has only points.
	validity validities
	// held may be set if it has only points.
	held *heldPoints
}

// Geometry describes the main geometry, or gives nil for a table.
func (m *Meta) Geometry() *Geometry {
	for _, column := range m.Columns {
		if column.Name == GeomColumn {
			return column.Geometry
		}
	}
	return nil
}

// Kind is vector or table.
func (m *Meta) Kind() layer.Kind {
	if m.Geometry() == nil {
		return layer.Table
	}
	return layer.Vector
}

// System parses the CRS, and gives nil for none.
func (g *Geometry) System() (*crs.CRS, error) {
	if g.CRS == "" {
		return nil, nil
	}
	return crs.Parse(g.CRS)
}

// Bounds is the extent as a box.
func (g *Geometry) Bounds() geom.Box {
	if len(g.Extent) != 4 {
		return geom.EmptyBox()
	}
	return geom.Box{MinX: g.Extent[0], MinY: g.Extent[1], MaxX: g.Extent[2], MaxY: g.Extent[3]}
}

// Dataset is a stored Parquet file, which never changes, and what is known of it.
type Dataset struct {
	// Name is how notes refer to it.
	Name string
	File string
	Meta
	// Numbered adds RowColumn to what SQL sees.
	Numbered bool
	// Live is set in place of File for a table whose rows have yet to be read.
	Live *Live
	// Unchanged is for a dataset that is read in place, whose File is yet to be written. It is called after each
	// statement, and gives an error if the user's file is no longer as it was.
	Unchanged func() error
	// Stamp, if set, is the state of the user's file of which this is the whole, in place or stored. What has been
	// found out about the one then holds for the other.
	Stamp string
	// original is set for such a dataset.
	original *original
	// Interim says that it is a step in an operation's work, which no user has seen.
	Interim bool
	// rowID adds bind.RowID to what SQL sees, and revealing says that some of Columns are hidden ones.
	rowID, revealing bool
	// validOnly hides the rows whose geometry is invalid.
	validOnly bool
	// positioned adds plan.RowNumber and plan.Place.
	positioned bool
}

// numbering is the SQL that numbers the rows of the file on any number of threads. It is "" if the file has a column of
// that name.
func (d *Dataset) numbering() string {
	if d.stores(rowNumber) {
		return ""
	}
	return rowNumber
}

// hasFileIndex reports whether read_parquet gives its column file_index beside the dataset's.
func (d *Dataset) hasFileIndex() bool {
	isParquet := d.Live == nil && (d.original == nil || d.original.standIn != "")
	return isParquet && d.numbering() != "" && !d.stores("file_index")
}

// stores reports whether the file has a column with a name.
func (d *Dataset) stores(name string) bool {
	return slices.ContainsFunc(d.Columns, func(c Column) bool {
		return strings.EqualFold(cmp.Or(c.Stored, c.Name), name)
	})
}

// state tells the file from another that has taken its place in the cache.
func (d *Dataset) state() string {
	info, err := os.Stat(d.File)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// Identity is a text that differs for any two stored datasets in which a query could see different values.
func (d *Dataset) Identity() string {
	if d.Stamp != "" {
		return d.File + d.Stamp
	}
	return d.File + d.state() + d.columnKey()
}

func (d *Dataset) columnKey() (key string) {
	for _, column := range d.Columns {
		key += column.value() + duckdb.Name(column.Name)
	}
	return key
}

// source is the SQL that reads the column from its file.
func (c Column) source() string {
	if c.blank {
		return "NULL::VARCHAR"
	}
	return cmp.Or(c.decoding, duckdb.Name(cmp.Or(c.Stored, c.Name)))
}

// value is the SQL that gives a field in its type.
func (c Column) value() string { return c.typed(c.source(), duckdb.Name(c.Zones)) }

func (g *Geometry) frame() (spatial.Frame, error) {
	system, err := g.System()
	return spatial.DatasetFrame(system, g.Bounds().Union((&Geometry{Extent: g.Whole}).Bounds())), err
}

// arePoints reports whether every value is an x and a y.
func (g *Geometry) arePoints() bool {
	return slices.Equal(g.Types, []string{"Point"}) && g.Empty == 0 && g.Invalid == 0
}

// storedColumn is what turns a file's WKB into values.
type storedColumn struct {
	frame    spatial.Frame
	extent   geom.Box
	checkAll bool
	suspects []uint64
	// These are as in Geometry.
	unsurveyed bool
	validity   validities
	held       *heldPoints
}

// loading is the SQL that makes values of the column's WKB, given the number of its storedColumn and the SQL for that
// of a row.
func (g *Geometry) loading(wkb string, number int, row string) string {
	if g.held != nil {
		return fmt.Sprintf("%s(%s, %d)", heldFunction, row, number)
	}
	if g.validity != nil {
		return fmt.Sprintf("%s(%s, %d, %s)", checkFunction, wkb, number, rowNumber)
	}
	return fmt.Sprintf("%s(%s, %d)", loadFunction, wkb, number)
}

// addColumn gives the number by which SQL refers to a storedColumn.
func (e *Engine) addColumn(g *Geometry) (int, error) {
	frame, err := g.frame()
	stored := &storedColumn{
		frame:      frame,
		extent:     g.Bounds(),
		checkAll:   g.Invalid > int64(len(g.Suspects)),
		suspects:   slices.Sorted(slices.Values(g.Suspects)),
		unsurveyed: g.unsurveyed,
		validity:   g.validity,
		held:       g.held,
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.columns = append(e.columns, stored)
	return len(e.columns) - 1, err
}

func (e *Engine) column(numbers *duckdb.Vector) *storedColumn {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return e.columns[*duckdb.At[int64](numbers, 0)]
}

type viewKey struct {
	file, columns                          string
	numbered, validOnly, positioned, rowID bool
}

// maxViews bounds the views that a long-lived engine keeps.
const maxViews = 500

// view names a view of a dataset in which geometry knows its frame.
func (e *Engine) view(d *Dataset) (string, error) {
	key, from := viewKey{d.File, d.columnKey(), d.Numbered, d.validOnly, d.positioned, d.rowID}, readParquet(d.File)
	if d.Live != nil {
		from = noRows(d.Columns)
		key.file = fmt.Sprint(from, d.Geometry())
	}
	if d.original != nil {
		from = d.original.from
		key.file = fmt.Sprint(from, d.original.surveys)
	}
	if name, ok := e.views[key]; ok {
		return name, nil
	}
	number := "(" + cmp.Or(d.numbering(), "row_number() OVER () - 1") + ")::BIGINT"
	if d.Live != nil {
		number = "0::BIGINT"
	}
	// DuckDB 2.0 fails if a filter on the row number reaches the scan under ORDER BY with a LIMIT. It does not push
	// down a filter on two columns, and the number of the one file is 0.
	filterable := number
	if d.hasFileIndex() {
		filterable += " + file_index::BIGINT"
	}
	items := make([]string, len(d.Columns))
	var place string
	for i, column := range d.Columns {
		items[i] = column.value()
		if column.Geometry != nil {
			number, err := e.addColumn(column.Geometry)
			if err != nil {
				return "", err
			}
			if column.Name == GeomColumn {
				place = items[i]
				if column.Geometry.held != nil {
					place = filterable
				}
			}
			items[i] = column.Geometry.loading(items[i], number, filterable)
		}
		items[i] += " AS " + duckdb.Name(column.Name)
	}
	if d.Numbered {
		items = append(items, number+" AS "+RowColumn)
	}
	if d.rowID {
		items = append(items, filterable+" AS "+bind.RowID)
	}
	if d.positioned {
		items = append(items, d.numbering()+" AS "+plan.RowNumber, place+" AS "+plan.Place)
	}
	name, sql := e.newName("view"), "SELECT "+strings.Join(items, ", ")+" FROM "+from
	if d.validOnly {
		sql = fmt.Sprintf("FROM (%s) WHERE %s(geom) IS NOT false", sql, functions.Find("ST_IsValid").Internal())
	}
	if err := e.db.Exec("CREATE TEMP VIEW " + name + " AS " + sql); err != nil {
		return "", err
	}
	e.views[key] = name
	return name, nil
}

// forgetViews must be called between statements.
func (e *Engine) forgetViews() {
	if len(e.views) < maxViews {
		return
	}
	for _, name := range e.views {
		_ = e.db.Exec("DROP VIEW " + name)
	}
	clear(e.views)
	e.columns, e.keptSides = nil, nil
}

func readParquet(file string) string {
	return "read_parquet(" + duckdb.Text(file) + ", hive_partitioning = false)"
}
