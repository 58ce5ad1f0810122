package shapefile

import (
	"errors"
	"math"
	"path/filepath"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/ogr"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// The limits of a .dbf.
const (
	dbfTextBytes = 254
	dbfDecimals  = 30
	dbfMaxFields = 255
)

// Prepare sets the encoding, and refuses a dataset that has too many fields or whose .dbf would be too large.
func Prepare(plan *ogr.Plan) error {
	plan.Options = append(plan.Options, "ENCODING="+plan.Target.Encoding())
	if len(plan.Fields) > dbfMaxFields {
		return fault.New(fault.Limit, "A shapefile holds %d fields, and the dataset has %d.",
			dbfMaxFields, len(plan.Fields)).
			WithHint("Select fewer fields, or export to GeoPackage.")
	}
	recordBytes := int64(1) // the mark of deletion
	for _, field := range plan.Fields {
		recordBytes += int64(field.Width)
	}
	if recordBytes*plan.Profile.Rows > math.MaxInt32 {
		return tooLargeForShapefile(plan.Target.FileName)
	}
	return nil
}

// ExplainSize recognises GDAL's complaint that a file has grown too large.
func ExplainSize(target *driver.Target, err error) error {
	_, explained := errors.AsType[*fault.Error](err)
	message := driver.CleanMessage(err.Error(), filepath.Dir(target.Path))
	if !explained && (strings.Contains(message, "2GB") || strings.Contains(message, "4GB")) {
		return tooLargeForShapefile(target.FileName)
	}
	return err
}

// AdaptValue makes NULL of a number that is too long for its field.
func AdaptValue(value any, _ layer.Type, to gdal.Field) any {
	if !fitsDBF(value, to) {
		return nil
	}
	return value
}

// AdaptField gives a field one of dBASE's types, and a width that holds its values.
func AdaptField(f *gdal.Field, p driver.FieldProfile) {
	switch f.Type {
	case gdal.Bool:
		f.Type, f.Width, f.Precision = gdal.Int32, 1, 0
	case gdal.Int16, gdal.Int32, gdal.Int64:
		if f.Width == 0 {
			f.Width = 9 // the widest that other programs take for a 32-bit integer
		}
		f.Type, f.Width, f.Precision = gdal.Int64, max(f.Width, p.Digits()), 0
	case gdal.Float32, gdal.Float64:
		f.Type, f.Precision = gdal.Float64, min(dbfDecimals, max(1, f.Precision, p.Decimals))
		f.Width = min(dbfTextBytes, max(f.Width, max(1, p.WholeDigits)+1+f.Precision))
	case gdal.Date:
		f.Width, f.Precision = 0, 0
	default:
		f.Type, f.Width, f.Precision = gdal.Text, min(dbfTextBytes, max(1, f.Width, p.Bytes)), 0
	}
}

// fitsDBF is false for a number whose digits would be cut, making it another number.
func fitsDBF(value any, to gdal.Field) bool {
	v, isFloat := value.(float64)
	return !isFloat || math.Abs(v) < math.Pow10(dbfTextBytes-to.Precision-2)
}

func tooLargeForShapefile(file string) error {
	return fault.New(fault.Limit, "%s would pass the shapefile limit of 2 GB.", file).
		WithHint("Export to GeoPackage or GeoParquet.")
}
