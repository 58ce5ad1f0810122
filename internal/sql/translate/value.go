package translate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/functions"
)

// Kind is the class of a value's type.
type Kind string

// The kinds. Only a constant is a Decimal, and an Other can only be counted or tested for NULL.
// A Row is a rowid, and Rows are several. The server numbers rows its own way, so they only tell rows apart.
const (
	Null      Kind = "NULL"
	Bool      Kind = "a boolean"
	Int       Kind = "an integer"
	Decimal   Kind = "a decimal"
	Float     Kind = "a double"
	Text      Kind = "text"
	Date      Kind = "a date"
	Timestamp Kind = "a timestamp"
	Zoned     Kind = "a time in the server's zone"
	Geometry  Kind = "geometry"
	Row       Kind = "a rowid"
	Rows      Kind = "several rowids"
	Other     Kind = "a value of another type"
)

var kinds = map[string]Kind{
	"NULL": Null, `"NULL"`: Null, "BOOLEAN": Bool, "TINYINT": Int, "SMALLINT": Int, "INTEGER": Int, "BIGINT": Int,
	"HUGEINT": Int,
	"DECIMAL": Decimal, "DOUBLE": Float, "VARCHAR": Text, "DATE": Date, "TIMESTAMP": Timestamp,
	"TIMESTAMPTZ": Timestamp, "TIMESTAMP WITH TIME ZONE": Timestamp,
	"GEOM": Geometry, "GEOMETRY": Geometry,
}

// KindOf classes a DuckDB type.
func KindOf(duckType string) Kind {
	name, _, _ := strings.Cut(duckType, "(")
	if kind, known := kinds[name]; known && !strings.HasSuffix(duckType, "]") {
		return kind
	}
	return Other
}

// kindOfField is Other for a field whose SQL gives text that must not be compared as text.
func kindOfField(field layer.Field) Kind {
	switch {
	case field.Zone != "":
		return Zoned
	case slices.Contains([]string{layer.Citext, layer.Enum, layer.Spelled}, field.Subtype):
		return Other
	}
	return KindOf(string(field.Type))
}

// value is a translated expression.
type value struct {
	sql   string
	kind  Kind
	shape Shape
	// constant is set if the expression is one.
	constant *Constant
	// tables are those from whose geometry it is made.
	tables     []*Table
	aggregated bool
	// stored says that it is a table's geometry, unchanged.
	stored bool
	// implies is a further condition, with its AND, that holds unless the value is NULL.
	implies string
}

// derive makes a value from others. The format takes their SQL.
func derive(kind Kind, format string, from ...value) value {
	out, operands := value{kind: kind}, make([]any, len(from))
	for i, v := range from {
		operands[i], out.aggregated = v.sql, out.aggregated || v.aggregated
		out.tables = appendNew(out.tables, v.tables)
	}
	if out.sql = fmt.Sprintf(format, operands...); len(out.sql) > maxBytes {
		refuse("an expression of this size")
	}
	return out
}

func appendNew[T comparable](to, more []T) []T {
	for _, item := range more {
		if !slices.Contains(to, item) {
			to = append(slices.Clip(to), item)
		}
	}
	return to
}

// places is a format for a list of operands.
func places(count int, separator string) string {
	return strings.Join(slices.Repeat([]string{"%s"}, count), separator)
}

var foldedOperators = []string{"+", "-", "*", "/", "//", "%", "||", "^", "**", "pi", "pow", "power", "sqrt", "radians"}

// isConstant reports whether the local engine can work an expression out beforehand.
func isConstant(n node) bool {
	return !n.Any(func(inner node) bool {
		if inner.Class() == "FUNCTION" {
			f := functions.Find(inner.Function())
			return !slices.Contains(foldedOperators, inner.Function()) &&
				(f == nil || f.Aggregate || f.Window || f.MakesRows())
		}
		return !slices.Contains([]string{"", "CONSTANT", "CAST", "TYPE"}, inner.Class())
	})
}

func (t *translator) constant(n node) value {
	c := Constant{Type: "VARCHAR"}
	// A long list of IN would otherwise be a query for each member.
	if text, ok := n.Literal("STRING", "INTEGER"); ok && n.Class() == "CONSTANT" && len(text) < 18 {
		if _, whole := n.Literal("INTEGER"); whole {
			c.Type = "BIGINT"
		}
		c.Text = &text
	} else {
		var err error
		if c, err = t.Fold(n.Detach().Clone()); err != nil {
			panic(failure{err})
		}
	}
	v := value{kind: KindOf(c.Type), constant: &c}
	switch {
	case c.Geometry != nil:
		return t.literalGeometry(c.Geometry)
	case v.kind == Other || v.kind == Geometry, c.Type == string(layer.TimestampTZ) && t.Zone != "":
		refuse("a constant of the type %s", c.Type)
	case c.Text == nil:
		v.sql, v.constant = t.null(v.kind), nil
	case v.kind == Text:
		v.sql = t.textLiteral(*c.Text)
	case v.kind == Float:
		v.sql = t.number(v.number())
	case v.kind == Int:
		if _, err := strconv.ParseInt(*c.Text, 10, 64); err != nil {
			refuse("the integer %.40s", *c.Text)
		}
		v.sql = "CAST('" + *c.Text + "' AS BIGINT)"
	case v.kind == Date || v.kind == Timestamp:
		v.sql = fmt.Sprintf("CAST(%s AS %s)", t.textLiteral(strings.TrimSuffix(*c.Text, "+00")), t.typeName(v.kind))
	default:
		v.sql = "(" + *c.Text + ")"
	}
	return v
}

func (t *translator) typeName(kind Kind) string {
	return map[Kind]string{Bool: "BOOLEAN", Int: "BIGINT", Decimal: "DECIMAL", Float: t.Dialect.double,
		Text: t.Dialect.text, Date: "DATE", Timestamp: t.Dialect.timestamp, Zoned: "timestamptz"}[kind]
}

func (t *translator) null(kind Kind) string {
	if kind == Null {
		return "NULL"
	}
	return "CAST(NULL AS " + t.typeName(kind) + ")"
}

func (t *translator) number(x float64) string {
	text := strings.NewReplacer("+Inf", "Infinity", "-Inf", "-Infinity").Replace(strconv.FormatFloat(x, 'g', -1, 64))
	return fmt.Sprintf("CAST('%s' AS %s)", text, t.Dialect.double)
}

// number is that of a numeric constant.
func (v value) number() float64 {
	if v.constant == nil || v.constant.Text == nil || !v.isNumber() {
		refuse("a distance, a position or a number of digits that is not a constant number")
	}
	x, _ := strconv.ParseFloat(strings.Replace(*v.constant.Text, "-nan", "nan", 1), 64)
	return x
}

func (v value) isNumber() bool { return v.kind == Int || v.kind == Decimal || v.kind == Float }

func (v value) isRow() bool { return v.kind == Row || v.kind == Rows }

// IsDated reports whether a kind is a date, with or without a time of day.
func (k Kind) IsDated() bool { return k == Date || k == Timestamp || k == Zoned }

func (v value) isDated() bool { return v.kind.IsDated() }

// as converts a value only where the local engine would do so unasked, and exactly.
func (t *translator) as(kind Kind, v value, in string) value {
	switch {
	case v.kind == kind:
		return v
	case v.kind == Null && kind != Geometry:
		return value{sql: t.null(kind), kind: kind}
	case kind == Float && v.isNumber(), kind == Timestamp && v.kind == Date,
		kind == Zoned && (v.kind == Date || v.kind == Timestamp):
		return derive(kind, "CAST(%s AS "+t.typeName(kind)+")", v)
	}
	refuseFor("Cast it, as in x::DOUBLE.", "%s of %s where %s is needed", in, v.kind, kind)
	return v
}

// alike gives values one kind.
func (t *translator) alike(in string, values ...value) []value {
	kind := Null
	for _, v := range values {
		if kind == Null || v.kind == Float || v.kind == Zoned || v.kind == Timestamp && kind != Zoned {
			kind = v.kind
		}
	}
	if kind == Geometry || kind == Other || kind == Decimal || kind == Row || kind == Rows {
		refuse("%s of %s", in, kind)
	}
	out := make([]value, len(values))
	for i, v := range values {
		out[i] = t.as(kind, v, in)
	}
	return out
}

// ordered is a value that sorts as it does locally.
func (t *translator) ordered(v value, in string) value {
	switch v.kind {
	case Geometry, Other:
		refuse("%s of %s", in, v.kind)
	case Text:
		return derive(Text, t.Dialect.byBytes, v)
	}
	return v
}
