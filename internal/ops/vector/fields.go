package vector

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/ops"
)

func init() {
	ops.Define(Tables, calculateFields, ops.Operation{
		Name:    "calculate_fields",
		Order:   1,
		ArcGIS:  "Calculate Field, Add Field",
		QGIS:    "Field calculator, Add field to attributes table",
		Summary: "Add fields, or change their values, with SQL expressions.",
		Chinese: "字段计算：用 SQL 表达式新增字段，或重新给字段赋值。",
		Words: "compute, derive or fill in a new column from other columns with a formula; divide, multiply, " +
			"ratio, rate per 1000, density, percentage; convert units; 换算 单位; concatenate text; recode or set " +
			"values; 添加字段 加一列 新列 公式 除以 乘以 密度 比例 批量赋值 填充",
		Example: `{"input": "population", "fields": {"per_household": "residents / households"}}`,
	})
}

type calculateFieldsParams struct {
	Input  *ops.Dataset
	Fields ops.Object     `doc:"Name to expression. Each sees the old values, and the new fields before it. Text takes single quotes, and NULL::DOUBLE adds an empty field."`
	Where  ops.Expression `or:"" doc:"Other rows keep their values, or get NULL in a new field."`
}

func calculateFields(r *ops.Run, p *calculateFieldsParams) (ops.Output, error) {
	var calculated []ops.Column
	for _, m := range p.Fields {
		sql, err := calculation(r, p, m)
		if err != nil {
			return nil, err
		}
		calculated = append(calculated, ops.Computed(m.Name, sql)...)
	}
	columns := replaceOrAppend(p.Input.SelectAll("input"), calculated)
	result, err := r.Materialize("SELECT %s FROM %s input ORDER BY input.__row", r.SelectList(columns), p.Input)
	if err != nil {
		return nil, err
	}
	if result.Rows != p.Input.Rows {
		return nil, r.Refuse(
			"Use multipart_to_singlepart or run_sql for that.",
			"An expression changed the number of rows from %d to %d.",
			p.Input.Rows, result.Rows)
	}
	if p.Where != "" {
		r.Values["changed"], err = r.Count("%s input WHERE %s", p.Input, p.Where)
		if err != nil {
			return nil, err
		}
	}
	return nullNonFinite(r, result, calculated)
}

// calculation is SQL for one field's new value.
func calculation(r *ops.Run, p *calculateFieldsParams, m ops.Member) (string, error) {
	text := m.Text()
	if m.IsNull() {
		text = "NULL"
	}
	value, err := r.ParseExpression(text)
	if err != nil {
		return "", err
	}
	if p.Where == "" {
		return string(value), nil
	}
	old := "NULL"
	if f, exists := p.Input.FindField(m.Name); exists {
		old = "input." + f.String()
	} else if ops.SameName(m.Name, "geom") && p.Input.Geometry() != nil {
		old = "input.geom"
	}
	return fmt.Sprintf("CASE WHEN %s THEN %s ELSE %s END", p.Where, value, old), nil
}

// nullNonFinite replaces the infinities and NaNs of some columns with NULL.
func nullNonFinite(r *ops.Run, d *ops.Dataset, columns []ops.Column) (*ops.Dataset, error) {
	var cleaned []ops.Column
	for _, c := range columns {
		f, _ := d.FindField(c.Name)
		if f.Type != layer.Float {
			continue
		}
		count, err := r.Count("%s WHERE NOT isfinite(%s)", d, f)
		if err != nil {
			return nil, err
		}
		if count > 0 {
			r.Note(note.NotFinite,
				"%s is not a finite number in %s, as after a division by zero, and is NULL there.",
				f.Name, ops.Plural(count, "row"))
			finite := fmt.Sprintf("CASE WHEN isfinite(a.%[1]s) THEN a.%[1]s END", f)
			cleaned = append(cleaned, ops.Computed(f.Name, finite)...)
		}
	}
	if len(cleaned) == 0 {
		return d, nil
	}
	return r.Select(d, replaceOrAppend(d.SelectAll("a"), cleaned))
}

// replaceOrAppend puts new columns in the places of those that have their names, and the others at the end.
func replaceOrAppend(columns, added []ops.Column) []ops.Column {
	for _, c := range added {
		at := slices.IndexFunc(columns, func(old ops.Column) bool { return ops.SameName(old.Name, c.Name) })
		if at < 0 {
			columns = append(columns, c)
			continue
		}
		c.Name = columns[at].Name
		c.Alias = columns[at].Alias
		columns[at] = c
	}
	return columns
}

func init() {
	ops.Define(Tables, deleteField, ops.Operation{
		Name:    "delete_field",
		Order:   2,
		ArcGIS:  "Delete Field",
		QGIS:    "Drop field(s), Retain fields",
		Summary: "Make a copy without some fields, or with only some.",
		Chinese: "删除字段：生成一份去掉指定字段、或只保留指定字段的副本。",
		Words: "remove, drop, strip or get rid of unneeded columns or attributes; keep only these columns; 删掉 去掉 " +
			"多余 无用 几列 属性列 脱敏",
		Example: `{"input": "roads", "fields": ["ref", "name_zh"]}`,
	})
}

type deleteFieldParams struct {
	Input  *ops.Dataset
	Fields []string    `or:"" doc:"The fields to drop. Without geom, the result is a table."`
	Keep   []ops.Field `or:"" doc:"Or the fields to keep, in this order."`
}

func deleteField(r *ops.Run, p *deleteFieldParams) (ops.Output, error) {
	if (len(p.Fields) == 0) == (len(p.Keep) == 0) {
		return nil, r.Refuse("", "delete_field needs either fields or keep.")
	}
	geometry := p.Input.SelectGeom("a")
	kept := p.Keep
	if len(kept) == 0 {
		kept = p.Input.Attributes()
	}
	for _, name := range p.Fields {
		if ops.SameName(name, "geom") {
			geometry = nil
			continue
		}
		dropped, err := r.Field(p.Input, name)
		if err != nil {
			return nil, err
		}
		kept = ops.Without(kept, []ops.Field{dropped})
	}
	if len(kept) == 0 && geometry == nil {
		return nil, r.Refuse("Keep at least one.", "That is every field of %s.", p.Input.Name)
	}
	return r.Select(p.Input, p.Input.SelectOnly("a", kept), geometry)
}

func init() {
	ops.Define(Tables, alterField, ops.Operation{
		Name:    "alter_field",
		Order:   3,
		ArcGIS:  "Alter Field",
		QGIS:    "Rename field, Refactor fields",
		Summary: "Change a field's name, alias or type. A change of type that would lose a value is refused.",
		Chinese: "修改字段：更改字段的名称、别名或类型；会丢失数值的类型转换将被拒绝。",
		Words: "rename or relabel a column or header, call it something else; convert a text column to numbers or " +
			"dates, data type; 重命名 改名 列名 字段名 改成 文本转数字 数据类型",
		Example: `{"input": "roads", "field": "ref", "name": "road_number", "alias": "道路编号"}`,
	})
}

type alterFieldParams struct {
	Input *ops.Dataset
	Field ops.Field
	Name  string `or:""`
	Alias string `or:""`
	Type  string `or:"" doc:"text, integer, double, boolean, date or timestamp."`
}

func alterField(r *ops.Run, p *alterFieldParams) (ops.Output, error) {
	if p.Name+p.Alias+p.Type == "" {
		return nil, r.Refuse("", "alter_field needs a name, an alias or a type.")
	}
	other, taken := p.Input.FindField(p.Name)
	if taken && other.Name != p.Field.Name || ops.SameName(p.Name, "geom") || strings.ContainsRune(p.Name, 0) {
		return nil, r.Refuse(
			"Choose another name, or drop that field first with delete_field.",
			"A field of %s cannot be called %.80q.",
			p.Input.Name, p.Name)
	}
	columns := p.Input.SelectAll("a")
	altered := &columns[slices.Index(ops.Names(p.Input.Attributes()), p.Field.Name)]
	altered.Name = cmp.Or(p.Name, altered.Name)
	altered.Alias = cmp.Or(p.Alias, altered.Alias)
	if p.Type == "" {
		return r.Select(p.Input, columns)
	}
	to, err := parseFieldType(r, p.Type)
	if err != nil {
		return nil, err
	}
	altered.SQL, err = losslessCast(r, p.Input, p.Field, to, "a")
	if err != nil {
		return nil, err
	}
	if p.Field.Type == layer.Text && layer.IsNumeric(to) {
		padded, err := r.Count(`%s WHERE regexp_matches(%s, '^\s*0\d')`, p.Input, p.Field)
		if err != nil {
			return nil, err
		}
		if padded > 0 {
			r.Note(note.Lossy,
				"%s of %s lost {its|their} leading zeros. Codes should stay text.",
				ops.Plural(padded, "value"), p.Field.Name)
		}
	}
	return r.Select(p.Input, columns)
}

func init() {
	ops.Define(Tables, addGeometryAttributes, ops.Operation{
		Name:   "add_geometry_attributes",
		Order:  4,
		ArcGIS: "Calculate Geometry Attributes, Add XY Coordinates",
		QGIS:   "Add geometry attributes, Add X/Y fields to layer",
		Summary: "Add each feature's area, perimeter, length or coordinates as fields, " +
			"in units such as hectares or 亩.",
		Chinese: "计算几何属性：把每个要素的面积（平方米、公顷、亩）、周长、长度或坐标写入字段。",
		Words: "measure how big, large or long each one is; size in acres or square kilometres; latitude and " +
			"longitude columns in the attribute table; 算面积 多少亩 亩数 多大 多长 量算 椭球面积 经纬度字段 添加坐标",
		Example: `{"input": "parcels", "attributes": ["area"], "area_unit": "亩", "ellipsoid": true}`,
	})
}

type addGeometryAttributesParams struct {
	Input      *ops.Dataset   `is:"geometry"`
	Attributes []string       `or:"" one_of:"area perimeter length xy lonlat z extent parts vertices" doc:"By default, what suits the geometry. xy and lonlat are of a point inside, in the dataset's CRS and in WGS 84."`
	AreaUnit   []ops.AreaUnit `or:"m2" doc:"Such as ha, 亩 or km2. The field is named after it, as area_ha."`
	LengthUnit ops.LengthUnit `or:"m"`
	Ellipsoid  bool           `or:"false" doc:"Measure on the ellipsoid even where the grid is true, as China's land survey does."`
}

func addGeometryAttributes(r *ops.Run, p *addGeometryAttributesParams) (ops.Output, error) {
	attributes := p.Attributes
	if len(attributes) == 0 {
		for _, dimension := range p.Input.Dimensions() {
			attributes = append(attributes, defaultAttributes[dimension]...)
		}
	}
	measured := "a.geom"
	if p.Ellipsoid {
		measured += "::geography"
	}
	inside := insidePoint("a.geom")
	var added []ops.Column
	add := func(name, sql string) { added = append(added, ops.Computed(name, sql)...) }
	for _, name := range attributes {
		needed, isMeasure := measuredDimension[name]
		if isMeasure && len(p.Input.Dimensions()) > 0 && !p.Input.Has(needed) {
			return nil, r.Refuse(
				"Polygons have area and perimeter, and lines length.",
				"%s has no %s, and so no %s.",
				p.Input.Name, ops.DimensionNames[needed], name)
		}
		switch name {
		case "area":
			for _, u := range p.AreaUnit {
				added = append(added, u.Convert(name, "ST_Area("+measured+")")...)
			}
		case "perimeter":
			added = append(added, p.LengthUnit.Convert(name, "ST_Perimeter("+measured+")")...)
		case "length":
			added = append(added, p.LengthUnit.Convert(name, "ST_Length("+measured+")")...)
		case "xy":
			add("x", "ST_X("+inside+")")
			add("y", "ST_Y("+inside+")")
		case "lonlat":
			add("lon", "ST_X(ST_Transform("+inside+", 4326))")
			add("lat", "ST_Y(ST_Transform("+inside+", 4326))")
		case "z":
			add("z_min", "CASE WHEN ST_HasZ(a.geom) THEN ST_ZMin(a.geom) END")
			add("z_max", "CASE WHEN ST_HasZ(a.geom) THEN ST_ZMax(a.geom) END")
		case "extent":
			for _, side := range []string{"xmin", "ymin", "xmax", "ymax"} {
				add(side, "ST_"+side+"(a.geom)")
			}
		case "parts":
			add(name, "op_count_parts(a.geom)")
		case "vertices":
			add(name, "ST_NPoints(a.geom)")
		}
	}
	return r.Select(p.Input, p.Input.SelectAll("a"), added)
}

var (
	defaultAttributes = map[int][]string{ops.Points: {"xy"}, ops.Lines: {"length"}, ops.Polygons: {"area", "perimeter"}}
	measuredDimension = map[string]int{"area": ops.Polygons, "perimeter": ops.Polygons, "length": ops.Lines}
)
