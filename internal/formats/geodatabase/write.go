package geodatabase

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/ogr"
	"github.com/alidade-gis/alidade/internal/formats/typing"
)

// defaultTextWidth is the width that ArcGIS gives a text field.
const defaultTextWidth = 255

var (
	notInName = regexp.MustCompile(`[^\w\x{80}-\x{10ffff}]`)
	keywords  = strings.Fields(`
		OBJECTID ADD ALTER AND AS ASC BETWEEN BY COLUMN CREATE DATE DELETE DESC DROP EXISTS
		FOR FROM IN INSERT INTO IS LIKE NOT NULL OR ORDER SELECT SET TABLE UPDATE VALUES WHERE GROUP`)
)

// Prepare makes the name valid before GDAL does, so that the same name finds the same layer to replace. It puts the
// layer in its feature dataset.
func Prepare(plan *ogr.Plan) error {
	plan.Name = validName(plan.Name)
	group := plan.Target.FeatureDataset
	switch {
	case group == "":
		return nil
	case !plan.HasGeometry:
		return fault.New(fault.InvalidArgument, "A feature dataset cannot hold a table without geometry.").
			WithHint("Leave %.100s out of the path.", group)
	case group != validName(group) || strings.EqualFold(group, plan.Name):
		return fault.New(fault.InvalidArgument, "A feature dataset cannot be called %.100q.", group).
			WithHint("Use letters, digits and _, with a letter first, and a name that no layer has.")
	}
	plan.Options = append(plan.Options, "FEATURE_DATASET="+group)
	return nil
}

func validName(name string) string {
	name = notInName.ReplaceAllString(name, "_")
	if typing.IsDigit(name[0]) {
		name = "_" + name
	}
	if slices.Contains(keywords, strings.ToUpper(name)) {
		name += "_"
	}
	return name
}

// ExplainCRS recognises GDAL's complaint that a layer does not suit its feature dataset.
func ExplainCRS(target *driver.Target, err error) error {
	if !strings.Contains(err.Error(), "feature dataset") || !strings.Contains(err.Error(), "CRS") {
		return err
	}
	return fault.New(fault.InvalidArgument, "The feature dataset %.100s is in another CRS, which all its layers share.",
		target.FeatureDataset).
		WithHint("Pass the crs of its other layers, or choose another feature dataset.")
}

// AdaptField keeps to the types that every ArcGIS since 10 reads.
func AdaptField(f *gdal.Field, p driver.FieldProfile) {
	ogr.AdaptToFlatGeobuf(f, p)
	switch {
	case f.Type == gdal.Bool:
		f.Type = gdal.Int16
	case f.Type == gdal.Int64 && p.Within(math.MaxInt32):
		f.Type = gdal.Int32
	case f.Type == gdal.Int64 && p.Within(typing.MaxExactInt):
		f.Type = gdal.Float64
	case f.Type == gdal.Int64:
		f.Type, f.Width = gdal.Text, p.Digits()
	case f.Type == gdal.Text && f.Width == 0:
		f.Width = max(defaultTextWidth, p.UTF16Units)
	}
}
