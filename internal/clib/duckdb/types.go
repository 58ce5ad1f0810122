package duckdb

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	ddb "github.com/duckdb/duckdb-go-bindings"
)

// Type is an SQL type.
type Type struct {
	id    ddb.Type
	alias string
	// Members are a list's element, a struct's fields, or a map's key and value.
	Members []Column
	// storage is how a decimal or enum is held.
	storage      ddb.Type
	width, scale int
	labels       []string
}

// The types that functions take and give.
var (
	Boolean = Type{id: ddb.TypeBoolean}
	Integer = Type{id: ddb.TypeInteger}
	BigInt  = Type{id: ddb.TypeBigInt}
	UBigInt = Type{id: ddb.TypeUBigInt}
	Double  = Type{id: ddb.TypeDouble}
	Float   = Type{id: ddb.TypeFloat}
	Varchar = Type{id: ddb.TypeVarchar}
	Blob    = Type{id: ddb.TypeBlob}

	Day         = Type{id: ddb.TypeDate}
	Clock       = Type{id: ddb.TypeTime}
	Timestamp   = Type{id: ddb.TypeTimestamp}
	TimestampTZ = Type{id: ddb.TypeTimestampTZ}
	Interval    = Type{id: ddb.TypeInterval}
	// TimestampTZNanos is how pandas writes a time with a zone to Parquet.
	TimestampTZNanos = Type{id: ddb.TypeTimestampTZNS}

	// WKB is DuckDB's own geometry type, which only Parquet files use here.
	WKB = Type{id: ddb.TypeGeometry}
	// Geometry is a blob under a name of its own, which DuckDB carries through every kind of query.
	Geometry = Type{id: ddb.TypeBlob, alias: "GEOM"}
)

// ListOf is the type of a list.
func ListOf(element Type) Type { return Type{id: ddb.TypeList, Members: []Column{{Type: element}}} }

// IsStruct reports whether the type is a struct.
func (t Type) IsStruct() bool { return t.id == ddb.TypeStruct }

// IsMap reports whether the type is a map.
func (t Type) IsMap() bool { return t.id == ddb.TypeMap }

// StructOf is the type of a struct.
func StructOf(fields ...Column) Type { return Type{id: ddb.TypeStruct, Members: fields} }

var typeNames = map[ddb.Type]string{
	ddb.TypeBoolean: "BOOLEAN", ddb.TypeTinyInt: "TINYINT", ddb.TypeSmallInt: "SMALLINT", ddb.TypeInteger: "INTEGER",
	ddb.TypeBigInt: "BIGINT", ddb.TypeHugeInt: "HUGEINT", ddb.TypeUTinyInt: "UTINYINT", ddb.TypeUSmallInt: "USMALLINT",
	ddb.TypeUInteger: "UINTEGER", ddb.TypeUBigInt: "UBIGINT", ddb.TypeFloat: "FLOAT", ddb.TypeDouble: "DOUBLE",
	ddb.TypeVarchar: "VARCHAR", ddb.TypeBlob: "BLOB", ddb.TypeDate: "DATE", ddb.TypeTime: "TIME",
	ddb.TypeInterval:  "INTERVAL",
	ddb.TypeTimestamp: "TIMESTAMP", ddb.TypeTimestampS: "TIMESTAMP_S", ddb.TypeTimestampMS: "TIMESTAMP_MS",
	ddb.TypeTimestampNS: "TIMESTAMP_NS", ddb.TypeTimestampTZ: "TIMESTAMPTZ", ddb.TypeUUID: "UUID", ddb.TypeEnum: "ENUM",
	ddb.TypeGeometry: "WKB", ddb.TypeSQLNull: "NULL",
}

// String is the type's name in SQL.
func (t Type) String() string {
	switch {
	case t.Is(Geometry):
		return "GEOMETRY"
	case t.Is(Zoned):
		return TimestampTZ.String()
	case t.id == ddb.TypeDecimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.width, t.scale)
	case t.id == ddb.TypeList, t.id == ddb.TypeArray:
		return t.Members[0].Type.String() + "[]"
	case t.id == ddb.TypeMap:
		return fmt.Sprintf("MAP(%s, %s)", t.Members[0].Type, t.Members[1].Type)
	case t.id == ddb.TypeStruct:
		fields := make([]string, len(t.Members))
		for i, field := range t.Members {
			fields[i] = field.Name + " " + field.Type.String()
		}
		return "STRUCT(" + strings.Join(fields, ", ") + ")"
	case typeNames[t.id] == "":
		return "OTHER"
	}
	return typeNames[t.id]
}

// Is reports whether t is the same plain type as other.
func (t Type) Is(other Type) bool { return t.id == other.id && t.alias == other.alias }

// Holds reports whether t is the plain type other, or has it inside.
func (t Type) Holds(other Type) bool {
	return t.Is(other) || slices.ContainsFunc(t.Members, func(m Column) bool { return m.Type.Holds(other) })
}

// IsReadable reports whether Vector.Value can decode the type. Others must be cast to text first.
func (t Type) IsReadable() bool {
	return t.String() != "OTHER" && !slices.ContainsFunc(t.Members, func(m Column) bool { return !m.Type.IsReadable() })
}

// IsWhole reports whether the type is an integer of any size.
func (t Type) IsWhole() bool {
	return t.id != ddb.TypeInterval && len(t.Members) == 0 && strings.Contains(typeNames[t.id], "INT")
}

// IsNumber reports whether the type is numeric.
func (t Type) IsNumber() bool {
	return t.IsWhole() || t.id == ddb.TypeFloat || t.id == ddb.TypeDouble || t.id == ddb.TypeDecimal
}

// takeType reads a logical type and frees it.
func takeType(logical ddb.LogicalType) Type {
	defer ddb.DestroyLogicalType(&logical)
	t := Type{id: ddb.GetTypeId(logical)}
	switch t.id {
	case ddb.TypeBlob, ddb.TypeInterval:
		t.alias = ddb.LogicalTypeGetAlias(logical)
	case ddb.TypeDecimal:
		t.storage, t.width, t.scale = ddb.DecimalInternalType(logical), int(ddb.DecimalWidth(logical)),
			int(ddb.DecimalScale(logical))
	case ddb.TypeEnum:
		t.storage = ddb.EnumInternalType(logical)
		for i := range ddb.EnumDictionarySize(logical) {
			t.labels = append(t.labels, ddb.EnumDictionaryValue(logical, ddb.IdxT(i)))
		}
	case ddb.TypeList:
		t.Members = []Column{{Type: takeType(ddb.ListTypeChildType(logical))}}
	case ddb.TypeArray:
		t.width, t.Members = int(ddb.ArrayTypeArraySize(logical)), []Column{
			{Type: takeType(ddb.ArrayTypeChildType(logical))},
		}
	case ddb.TypeMap:
		t.Members = []Column{
			{"key", takeType(ddb.MapTypeKeyType(logical))},
			{"value", takeType(ddb.MapTypeValueType(logical))},
		}
	case ddb.TypeStruct:
		for i := range ddb.StructTypeChildCount(logical) {
			t.Members = append(t.Members,
				Column{ddb.StructTypeChildName(logical, i), takeType(ddb.StructTypeChildType(logical, i))})
		}
	}
	return t
}

// withLogical lends use the C form of some types.
func withLogical(types []Type, use func([]ddb.LogicalType)) {
	logicals := make([]ddb.LogicalType, len(types))
	for i, t := range types {
		names, members := make([]string, len(t.Members)), make([]Type, len(t.Members))
		for j, member := range t.Members {
			names[j], members[j] = member.Name, member.Type
		}
		switch t.id {
		case ddb.TypeList:
			withLogical(members, func(inner []ddb.LogicalType) { logicals[i] = ddb.CreateListType(inner[0]) })
		case ddb.TypeStruct:
			withLogical(members, func(inner []ddb.LogicalType) { logicals[i] = ddb.CreateStructType(inner, names) })
		default:
			logicals[i] = ddb.CreateLogicalType(t.id)
		}
		if t.alias != "" {
			ddb.LogicalTypeSetAlias(logicals[i], t.alias)
		}
		defer ddb.DestroyLogicalType(&logicals[i])
	}
	use(logicals)
}

// EnumOf is the SQL for an enum with labels in that order.
func EnumOf(labels []string) string {
	quoted := make([]string, len(labels))
	for i, label := range labels {
		quoted[i] = Text(label)
	}
	return "ENUM(" + strings.Join(quoted, ", ") + ")"
}

// Labels are an enum's values in their order, and nil for any other type.
func (t Type) Labels() []string { return t.labels }

// RegisterType makes Geometry or Zoned known by name.
func (d *DB) RegisterType(t Type) (err error) {
	withLogical([]Type{t}, func(logical []ddb.LogicalType) {
		if ddb.RegisterLogicalType(d.conn, logical[0], ddb.CreateTypeInfo{}) == ddb.StateError {
			err = errors.New("DuckDB refused the type " + t.alias)
		}
	})
	return err
}
