// Package layer is what every file format is read into and written from: a schema and a stream of rows.
package layer

import (
	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/base/note"
)

// Kind says what a dataset holds.
type Kind string

// The kinds of dataset.
const (
	Vector Kind = "vector"
	Table  Kind = "table"
	Raster Kind = "raster"
)

// Entry is one dataset inside a file.
type Entry struct {
	// Name is the layer or sheet. It is empty for formats that can hold only one dataset.
	Name string `json:"name,omitempty"`
	Kind Kind   `json:"kind"`
	// Problem says why the entry cannot be read, and the way forward.
	Problem string `json:"problem,omitempty"`
}

// Type is a field's SQL type. Its comment names the Go type of its values.
type Type string

// The types that readers give and writers take.
const (
	Bool        Type = "BOOLEAN"     // bool
	Int         Type = "BIGINT"      // int64
	Float       Type = "DOUBLE"      // float64
	Text        Type = "VARCHAR"     // string, valid UTF-8
	Date        Type = "DATE"        // time.Time at midnight UTC
	Time        Type = "TIME"        // time.Duration since midnight
	Timestamp   Type = "TIMESTAMP"   // time.Time whose UTC reading is the wall clock
	TimestampTZ Type = "TIMESTAMPTZ" // time.Time, an instant in the zone that its source shows it in
	Blob        Type = "BLOB"        // []byte
)

// Field is one attribute column.
type Field struct {
	Name      string  `json:"name"`
	Type      Type    `json:"type"`
	Alias     string  `json:"alias,omitempty"`
	Width     int     `json:"width,omitempty"`
	Precision int     `json:"precision,omitempty"`
	Domain    *Domain `json:"domain,omitempty"`
	// Subtype is the narrower type that the source declared, so that an export can keep it: int16, int32 or float32.
	// It may also be one of the subtypes below.
	Subtype string `json:"subtype,omitempty"`
	// Labels is a pointer so that fields can be compared.
	Labels *Labels `json:"labels,omitempty"`
	// Zone names the zone of a TimestampTZ's times. It is empty if they have none, and UTC if it varies.
	Zone string `json:"zone,omitempty"`
	// Undivided says that a cut or a join gave several rows, or a part of a feature, the amount of a whole one.
	Undivided bool `json:"undivided,omitempty"`
	// Unordered is set for text that stands for values which sort in another order, so that a query may not sort it.
	Unordered Unordered `json:"unordered,omitempty"`
}

// Unordered says what the text of a field stands for.
type Unordered string

// What text may stand for.
const (
	// Dates could not be read with certainty, such as 01/02/2024.
	Dates Unordered = "dates"
	// Durations are such as 36:00:00 and 100:00:00.
	Durations Unordered = "durations"
	// Numbers have words among them, such as "about 40".
	Numbers Unordered = "numbers"
	// Structures are a database's arrays, ranges, addresses or JSON.
	Structures Unordered = "structured values"
)

// The subtypes of fields whose values are strings that do not compare byte by byte.
const (
	// Citext ignores case.
	Citext = "citext"
	// Enum has the order of its Labels.
	Enum = "enum"
	// Padded is a char(n), without its trailing spaces.
	Padded = "char"
	// Spelled holds the text of values of the field's Type, which is one that has no Go form here.
	Spelled = "text"
)

// Labels are the values of an Enum, from the least to the greatest.
type Labels []string

// Domain is a field's list of allowed codes with their meanings.
type Domain struct {
	Name  string       `json:"name"`
	Codes []CodedValue `json:"codes"`
}

// CodedValue is one entry of a Domain.
type CodedValue struct {
	Code  string `json:"code"`
	Label string `json:"label"`
}

// Schema describes the rows of a vector or table dataset.
type Schema struct {
	// Fields are named as the file names them, and leave the geometry out.
	Fields      []Field
	HasGeometry bool
	// CRS is "EPSG:n" or WKT, and empty when the file declares none. x is always east.
	CRS string
	// Typed says that the reader had the package typing decide its fields. If not, they have their declared types.
	Typed bool
	// LonLat says that no CRS is declared, but the format or the columns' names mean longitude and latitude.
	LonLat bool
	// LooseRings says that the format stores a polygon as a list of rings, and tells holes only by their winding.
	LooseRings bool
}

// Width counts the fields and the geometry.
func (s Schema) Width() int {
	if s.HasGeometry {
		return len(s.Fields) + 1
	}
	return len(s.Fields)
}

// Row is one record. A Reader may reuse its slices on the next call.
type Row struct {
	// Values has one value for each field; nil is NULL.
	Values []any
	// WKB is little-endian ISO WKB without curves; nil is no geometry.
	WKB []byte
}

// Reader streams a dataset.
type Reader interface {
	Schema() Schema
	// Next returns io.EOF after the last row. A file that ends early is an error, never a shorter dataset.
	Next() (Row, error)
	// Progress is the share read so far, from 0 to 1.
	Progress() float64
	// Notes lists what was guessed or changed. It is complete once Next has returned io.EOF.
	Notes() note.List
	Close() error
}

// ReadOptions picks a dataset in a file and overrides guesses. The zero value guesses everything.
type ReadOptions struct {
	// Layer is an Entry's Name.
	Layer    string `json:"layer,omitempty"`
	Encoding string `json:"encoding,omitempty"`
	// DefaultEncoding is the project's setting for files that declare none.
	DefaultEncoding string `json:"-"`

	// Decimal is "." or ",".
	Decimal string `json:"decimal,omitempty"`
	// DateOrder is "dmy", "mdy" or "ymd".
	DateOrder string          `json:"date_order,omitempty"`
	Types     map[string]Type `json:"types,omitempty"`

	// The rest applies to tables.
	X         string `json:"x,omitempty"`
	Y         string `json:"y,omitempty"`
	WKT       string `json:"wkt,omitempty"`
	Separator string `json:"separator,omitempty"`
	// HeaderRow counts from 1; -1 says that there is no header.
	HeaderRow  int  `json:"header_row,omitempty"`
	NoGeometry bool `json:"no_geometry,omitempty"`
	// CRS is the projected CRS that the coordinates are said to be in, whose axes tell what a column named X is.
	CRS string `json:"-"`

	// LineariseWKT turns WKT with curves into WKB without.
	LineariseWKT func(string) ([]byte, error) `json:"-"`
	// Placement says which of a raster's file, .aux.xml and world file places it. By default the first that can does.
	Placement string `json:"-"`
	// Confine refuses a path that may not be read. Without it, a file that refers to others is refused.
	Confine func(path string) error `json:"-"`
	// Scratch is a folder for temporary files, which the caller empties.
	Scratch string `json:"-"`
	// Stop, once it is closed, makes the opening of a Scanner give up.
	Stop <-chan struct{} `json:"-"`
}

// EncodingLabels is all that is said about the encoding of a file, given what the file itself declares.
func (o ReadOptions) EncodingLabels(declared string) charset.Labels {
	return charset.Labels{Given: o.Encoding, Declared: declared, Default: o.DefaultEncoding}
}

// Output is a dataset to write.
type Output struct {
	// Name is the layer or sheet to create.
	Name string
	// FeatureDataset is the group of a geodatabase to put it in, or "".
	FeatureDataset string
	// InGBK asks a shapefile for that encoding in place of UTF-8.
	InGBK  bool
	Schema Schema
	Rows   int64
	// GeometryTypes are the distinct types present, named as GeoParquet does: "Point", "MultiPolygon Z", "LineString
	// ZM".
	GeometryTypes []string
	// Geographic says that x and y are longitude and latitude.
	Geographic bool
	// Each calls yield for every row, in order. A writer may call it more than once, to measure before it writes.
	Each func(yield func(Row) error) error
}

// RasterInfo describes a raster without its cells.
type RasterInfo struct {
	// Title says what the values are, if the file does.
	Title  string `json:"title,omitempty"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	// CellSize is the width and height of a cell in the CRS's units.
	CellSize [2]float64 `json:"cell_size"`
	Bands    []Band     `json:"bands"`
	// CRS is as in Schema.
	CRS string `json:"-"`
	// Extent is xmin, ymin, xmax, ymax, and nil when the raster is not georeferenced.
	Extent []float64 `json:"-"`
}

// Band describes one band of a raster. Min, Max and Mean have scale and offset applied, and leave nodata out.
type Band struct {
	Type        string `json:"type"`
	Description string `json:"description,omitempty"`
	Unit        string `json:"unit,omitempty"`
	// NoData is text because it is often NaN.
	NoData string   `json:"nodata,omitempty"`
	Scale  float64  `json:"scale,omitempty"`
	Offset float64  `json:"offset,omitempty"`
	Min    *float64 `json:"min,omitempty"`
	Max    *float64 `json:"max,omitempty"`
	Mean   *float64 `json:"mean,omitempty"`
	// Classes names some of the values, if they stand for classes.
	Classes map[string]string `json:"classes,omitempty"`
	// Sampled says that the statistics come from a sample of the cells.
	Sampled bool `json:"sampled,omitempty"`
}
