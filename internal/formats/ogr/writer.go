package ogr

import (
	"math"

	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// Writer says what a format that is written through GDAL can hold. The zero value suits one that holds a single
// layer of any geometry and every type of field, which few do: set AdaptField, for which AdaptToGeoPackage is a good
// start. Whatever is lost is found by reading the file back.
type Writer struct {
	// Options are GDAL's layer creation options.
	Options []string
	// FIDColumn and GeometryColumn are the usual names in a format that takes layers.
	FIDColumn, GeometryColumn string
	MaxFID                    int64
	// MaxNameBytes limits the name of a field; 0 is no limit.
	MaxNameBytes int
	// WidthInBytes says that text is cut to its field's width.
	WidthInBytes bool
	// OneFamily says that a layer holds only points, only lines or only polygons.
	OneFamily bool
	// OneLayout says that all of a layer's vertices have Z, or none has, and likewise M.
	OneLayout bool
	// What the format can store.
	Aliases, Domains, EmptyGeometry bool
	// LocalTimes says that it has no time zones, so that a time is stored as its wall clock.
	LocalTimes bool

	// The hooks are optional.

	// AdaptField changes a field's type and width to what the format has.
	AdaptField func(*gdal.Field, driver.FieldProfile)
	// AdaptValue changes a value, which is not NULL, to what its field can hold.
	AdaptValue func(value any, from layer.Type, to gdal.Field) any
	// Prepare may change or refuse the plan of the layer.
	Prepare func(*Plan) error
	// Finish runs on the closed file, before it is read back.
	Finish func(*Plan) error
	// Explain may put an error of GDAL's in better words.
	Explain func(*driver.Target, error) error
}

// Plan is the layer that is to be made.
type Plan struct {
	gdal.LayerPlan
	Target  *driver.Target
	Profile *driver.Profile
	// SkipBlank says that rows without geometry are left out.
	SkipBlank bool
}

var gdalTypes = map[layer.Type]gdal.FieldType{
	layer.Bool:        gdal.Bool,
	layer.Int:         gdal.Int64,
	layer.Float:       gdal.Float64,
	layer.Text:        gdal.Text,
	layer.Date:        gdal.Date,
	layer.Time:        gdal.Time,
	layer.Timestamp:   gdal.DateTime,
	layer.TimestampTZ: gdal.DateTime,
	layer.Blob:        gdal.Binary,
}

// planField keeps a declared subtype and width only as far as the values fit them.
func (t Writer) planField(field layer.Field, p driver.FieldProfile) gdal.Field {
	planned := gdal.Field{Type: gdalTypes[field.Type], Width: field.Width, Precision: field.Precision}
	switch {
	case field.Type == layer.Int && field.Subtype == Int16Subtype && p.Within(math.MaxInt16):
		planned.Type = gdal.Int16
	case field.Type == layer.Int && field.Subtype != "" && p.Within(math.MaxInt32):
		planned.Type = gdal.Int32
	case field.Type == layer.Float && field.Subtype == Float32Subtype && !p.NotFloat32:
		planned.Type = gdal.Float32
	case field.Type == layer.Text && field.Width > 0:
		planned.Width = max(field.Width, p.UTF16Units)
	}
	if t.Aliases {
		planned.Alias = field.Alias
	}
	if t.AdaptField != nil {
		t.AdaptField(&planned, p)
	}
	return planned
}

// AdaptToGeoPackage keeps a width only for text, and makes text of a time of day.
func AdaptToGeoPackage(f *gdal.Field, _ driver.FieldProfile) {
	if f.Type != gdal.Text {
		f.Width, f.Precision = 0, 0
	}
	if f.Type == gdal.Time {
		f.Type = gdal.Text
	}
}

// AdaptToFlatGeobuf is AdaptToGeoPackage for a format that has no dates without a time either.
func AdaptToFlatGeobuf(f *gdal.Field, p driver.FieldProfile) {
	AdaptToGeoPackage(f, p)
	if f.Type == gdal.Date {
		f.Type = gdal.DateTime
	}
}
