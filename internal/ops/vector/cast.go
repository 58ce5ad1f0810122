package vector

import (
	"fmt"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/ops"
)

// maxExamples is how many values a message quotes.
const maxExamples = 5

// losslessCast is SQL for a field in another type. It refuses if a value would be lost or rounded. Blank text is NULL.
func losslessCast(r *ops.Run, d *ops.Dataset, f ops.Field, to layer.Type, alias string) (string, error) {
	value := alias + "." + f.String()
	if f.Type == to {
		return value, nil
	}
	if f.Type == layer.Text {
		value = fmt.Sprintf("nullif(trim(%s), '')", value)
	}
	cast := fmt.Sprintf("TRY_CAST(%s AS %s)", value, to)
	isLost := cast + " IS NULL"
	if layer.IsNumeric(to) && (f.IsNumeric() || f.Type == layer.Text) {
		isLost += fmt.Sprintf(" OR %s::DOUBLE <> TRY_CAST(%s AS DOUBLE)", cast, value)
	}
	lostRows := fmt.Sprintf("%s %s WHERE %s IS NOT NULL AND (%s)", d, alias, value, isLost)
	lost, err := r.Count("%s", lostRows)
	if err != nil {
		return "", err
	}
	if lost == 0 {
		return cast, nil
	}
	examples, err := r.Examples(value, lostRows, maxExamples)
	if err != nil {
		return "", err
	}
	refusal := r.Refuse(
		"Mend them first with calculate_fields, using round(), replace() or TRY_CAST.",
		"%s of %s in %s cannot be %s without loss, such as %s.",
		ops.Plural(lost, "value"), f.Name, d.Name, to, examples)
	return "", fault.From(refusal).WithReason(fault.LossyConversion)
}

var fieldTypes = map[string]layer.Type{
	"text":      layer.Text,
	"string":    layer.Text,
	"varchar":   layer.Text,
	"integer":   layer.Int,
	"int":       layer.Int,
	"long":      layer.Int,
	"short":     layer.Int,
	"bigint":    layer.Int,
	"double":    layer.Float,
	"float":     layer.Float,
	"number":    layer.Float,
	"boolean":   layer.Bool,
	"date":      layer.Date,
	"timestamp": layer.Timestamp,
}

func parseFieldType(r *ops.Run, name string) (layer.Type, error) {
	t, ok := fieldTypes[strings.ToLower(name)]
	if !ok {
		return "", r.Refuse(
			"Use text, integer, double, boolean, date or timestamp.",
			"%.40q is not a type of field.",
			name)
	}
	return t, nil
}
