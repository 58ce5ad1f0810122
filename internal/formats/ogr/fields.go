package ogr

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/typing"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// The subtypes of numbers that are narrower than their type.
const (
	Int16Subtype   = "int16"
	Int32Subtype   = "int32"
	Float32Subtype = "float32"
)

var fieldsByGDALType = map[gdal.FieldType]layer.Field{
	gdal.Text:     {Type: layer.Text},
	gdal.List:     {Type: layer.Text},
	gdal.Bool:     {Type: layer.Bool},
	gdal.Int16:    {Type: layer.Int, Subtype: Int16Subtype},
	gdal.Int32:    {Type: layer.Int, Subtype: Int32Subtype},
	gdal.Int64:    {Type: layer.Int},
	gdal.Float32:  {Type: layer.Float, Subtype: Float32Subtype},
	gdal.Float64:  {Type: layer.Float},
	gdal.Date:     {Type: layer.Date},
	gdal.Time:     {Type: layer.Time},
	gdal.DateTime: {Type: layer.Timestamp},
	gdal.Binary:   {Type: layer.Blob},
}

// fieldSurvey is what a pass over the features shows of one field.
type fieldSurvey struct {
	// column observes the values if the type is to come from them.
	column               *typing.Column
	filled, zoned, local bool
}

func (r *Reader) describeFields() error {
	surveys, err := r.survey()
	if err != nil {
		return err
	}
	fid := r.Layer.FIDColumn
	if r.rules.KeepFID && fid != "" &&
		!slices.ContainsFunc(r.Layer.Fields, func(f gdal.Field) bool { return f.Name == fid }) {
		r.schema.Fields, r.origins = []layer.Field{{Name: fid, Type: layer.Int}}, []int{fidOrigin}
	}
	for i, declared := range r.Layer.Fields {
		if r.rules.DropEmpty && !surveys[i].filled || slices.Contains(r.rules.without, declared.Name) {
			continue
		}
		field, err := r.describeField(declared, surveys[i])
		if err != nil {
			return err
		}
		r.schema.Fields, r.origins = append(r.schema.Fields, field), append(r.origins, i)
		if r.rules.inferTypes {
			surveys[i].column.Field.Name = field.Name
			r.columns = append(r.columns, surveys[i].column)
		}
	}
	r.values, r.unread = make([]any, len(r.origins)), make([]driver.UnreadValues, len(r.origins))
	if !r.rules.inferTypes {
		return nil
	}
	err = r.source.DecideTypes(r.columns)
	for i, column := range r.columns {
		r.schema.Fields[i] = column.Field
	}
	r.schema.Typed = true
	return err
}

func (r *Reader) describeField(declared gdal.Field, survey fieldSurvey) (field layer.Field, err error) {
	field = fieldsByGDALType[declared.Type]
	field.Name, field.Width, field.Precision = declared.Name, declared.Width, declared.Precision
	if declared.Alias != declared.Name && utf8.ValidString(declared.Alias) {
		field.Alias = declared.Alias
	}
	if r.rules.AnyEncoding && !driver.IsASCII(field.Name) || !utf8.ValidString(field.Name) {
		if field.Name, err = r.decode(field.Name); err != nil {
			return field, err
		}
	}
	if declared.Domain != "" {
		codes, _ := r.Dataset.Domain(declared.Domain)
		field.Domain = domainOf(declared.Domain, codes)
	}
	if survey.zoned {
		field.Type = layer.TimestampTZ
	}
	if survey.zoned && survey.local {
		r.source.Notes.Add(note.LayoutGuessed,
			"The field %s of %s has times with and without a time zone; those without were taken as UTC.",
			field.Name, r.source.Name)
	}
	return field, nil
}

func domainOf(name string, codes []gdal.Code) *layer.Domain {
	if len(codes) == 0 {
		return nil
	}
	domain := &layer.Domain{Name: name}
	for _, code := range codes {
		domain.Codes = append(domain.Codes, layer.CodedValue{Code: code.Value, Label: code.Label})
	}
	return domain
}

// untypedCell takes a value of a layer that GDAL was told to give as text. A repeated element comes as a list.
func untypedCell(value any) typing.Cell {
	switch v := value.(type) {
	case nil:
		return typing.Cell{}
	case []any:
		return typing.Cell{Kind: typing.Declared, Text: listText(v)}
	}
	return typing.TextCell(fmt.Sprint(value))
}

// survey reads the layer once where its fields' types depend on their values.
func (r *Reader) survey() ([]fieldSurvey, error) {
	surveys := make([]fieldSurvey, len(r.Layer.Fields))
	zonesMatter := !r.rules.LocalTimes &&
		slices.ContainsFunc(r.Layer.Fields, func(f gdal.Field) bool { return f.Type == gdal.DateTime })
	if !zonesMatter && !r.rules.DropEmpty && !r.rules.inferTypes {
		return surveys, nil
	}
	for i, field := range r.Layer.Fields {
		surveys[i].column = typing.NewColumn(layer.Field{Name: field.Name})
	}
	r.total = max(r.total, 0)
	var count int64
	err := EachFeature(r.Layer, func(feature gdal.Feature) bool {
		count++
		for i, value := range feature.Values {
			survey := &surveys[i]
			survey.filled = survey.filled || value != nil
			if r.rules.inferTypes {
				survey.column.Observe(int(count), untypedCell(value))
			}
			if moment, ok := value.(gdal.Timestamp); ok && zonesMatter && r.Layer.Fields[i].Type == gdal.DateTime {
				survey.zoned, survey.local = survey.zoned || moment.Zoned, survey.local || !moment.Zoned
			}
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	r.total = max(r.total, count)
	return surveys, r.Layer.Rewind()
}
