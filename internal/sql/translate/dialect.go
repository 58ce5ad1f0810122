package translate

import (
	"fmt"
	"strings"
)

// Dialect is what a server's SQL has of its own. The strings are formats for their operands.
type Dialect struct {
	double, text, timestamp string
	// binds says that values travel beside the statement. Otherwise they are written in hexadecimal.
	binds bool
	// byBytes makes text compare as it does locally.
	byBytes                     string
	quotient, array             string
	halfAway, halfEven, floor   string
	position                    string
	fromWKB, transform, union   string
	area, length, perimeter     string
	distance, segmentize, label string
	// sumOnce and avgOnce take each key's value once. Their operands are the value, the key, FILTER and the type.
	sumOnce, avgOnce string
	// needsIndex says that a join is slow unless it tests a stored column that has an index.
	needsIndex bool
}

// Sedona is Spark SQL in ANSI mode and in UTC, with Sedona's functions.
var Sedona = &Dialect{
	double:    "DOUBLE",
	text:      "STRING",
	timestamp: "TIMESTAMP_NTZ",
	byBytes:   "%s",
	quotient:  "(%s div %s)",
	array:     "array(%s)",
	halfAway:  "round(%s)",
	halfEven:  "rint(%s)",
	floor:     "(CASE WHEN rint(%[1]s) > %[1]s THEN rint(%[1]s) - 1 ELSE rint(%[1]s) END)",
	position:  "instr(%s, %s)",
	fromWKB:   "ST_SetSRID(ST_GeomFromWKB(%s), %d)",
	transform: "ST_Transform(%s, 'EPSG:%d', 'EPSG:%d')",
	union:     "ST_Union_Aggr(%s)",
	// Sedona's own spheroid measures run a polygon's rings together, and take an outline for a line.
	area: overMembers("ST_Polygon",
		"ST_AreaSpheroid(ST_MakePolygon(ST_ExteriorRing(m))) - "+overHoles("ST_AreaSpheroid(ST_MakePolygon(%s))")),
	perimeter: overMembers("ST_Polygon",
		"ST_LengthSpheroid(ST_ExteriorRing(m)) + "+overHoles("ST_LengthSpheroid(%s)")),
	length:     overMembers("ST_LineString", "ST_LengthSpheroid(m)"),
	distance:   "ST_DistanceSpheroid(%s, %s)",
	segmentize: "ST_Segmentize(%s, %s)",
	label:      "ST_SetSRID(%s, %d)",
	sumOnce:    sparkSumOnce,
	avgOnce:    "(" + sparkSumOnce + " / nullif(size(" + sparkPairs + "), 0))",
}

const (
	sparkPairs   = "collect_set(CASE WHEN %[1]s IS NOT NULL THEN named_struct('v', %[1]s, 'k', %[2]s) END)%[3]s"
	sparkSumOnce = "aggregate(" + sparkPairs +
		", CAST(NULL AS %[4]s), (total, pair) -> coalesce(total + pair.v, pair.v))"
	// The aggregate belongs to the enclosing query, since it reads only columns of that. The slice has the values.
	// A key there has at most 48 bits, which a double holds.
	postgresValues = "unnest((array_agg(DISTINCT ARRAY[%[1]s, CAST(%[2]s AS %[4]s)])%[3]s)[:][1:1]) v"
)

func overMembers(kind, measure string) string {
	return "aggregate(ST_Dump(%s), 0D, (total, m) -> total + CASE WHEN ST_GeometryType(m) = '" + kind +
		"' AND NOT ST_IsEmpty(m) THEN " + measure + " ELSE 0D END)"
}

func overHoles(measure string) string {
	return "aggregate(sequence(0, ST_NumInteriorRings(m)), 0D, (holes, i) -> holes + CASE WHEN i = 0 THEN 0D ELSE " +
		fmt.Sprintf(measure, "ST_InteriorRingN(m, i - 1)") + " END)"
}

// flatGeography has no heights, which PostGIS would count in a length.
const flatGeography = "ST_SetSRID(ST_Force2D(%s), 4326)::geography"

// PostGIS is PostgreSQL in UTF-8 and in its own time zone, with PostGIS's functions.
var PostGIS = &Dialect{
	double:     "float8",
	text:       "text",
	timestamp:  "timestamp",
	binds:      true,
	byBytes:    `(%s COLLATE "C")`,
	quotient:   "(%s / %s)",
	array:      "ARRAY[%s]",
	halfAway:   "(CASE WHEN abs(%[1]s - trunc(%[1]s)) = 0.5 THEN trunc(%[1]s) + sign(%[1]s) ELSE round(%[1]s) END)",
	halfEven:   "round(%s)",
	floor:      "floor(%s)",
	position:   "strpos(%s, %s)",
	fromWKB:    "ST_GeomFromWKB(%s, %d)",
	transform:  "ST_Transform(ST_SetSRID(%s, %d), %d)",
	union:      "ST_Union(%s)",
	area:       "ST_Area(" + flatGeography + ")",
	perimeter:  "ST_Perimeter(" + flatGeography + ")",
	length:     "ST_Length(" + flatGeography + ")",
	segmentize: "ST_Segmentize(%s, %s)",
	label:      "ST_SetSRID(%s, %d)",
	sumOnce:    "(SELECT sum(v) FROM " + postgresValues + ")",
	avgOnce:    "(SELECT avg(v) FROM " + postgresValues + ")",
	needsIndex: true,
}

// SparkText is a string literal in which no character can be taken for SQL, for an escape or for a variable.
func SparkText(text string) string { return fmt.Sprintf("CAST(X'%x' AS STRING)", text) }

// LikePattern is a pattern that has no escape character, for a server whose LIKE has the backslash.
func LikePattern(pattern string) string { return strings.ReplaceAll(pattern, `\`, `\\`) }

func (t *translator) bind(key, value any, kind string) string {
	// The same value has the same number, or GROUP BY would not recognise an expression of the select list.
	if t.places[key] == "" {
		t.Args = append(t.Args, value)
		t.places[key] = fmt.Sprintf("$%d::%s", len(t.Args), kind)
	}
	return t.places[key]
}

func (t *translator) textLiteral(text string) string {
	if t.Dialect.binds {
		return t.bind(text, text, "text")
	}
	return SparkText(text)
}

func (t *translator) bytesLiteral(data []byte) string {
	if t.Dialect.binds {
		return t.bind([1]string{string(data)}, data, "bytea")
	}
	return fmt.Sprintf("X'%x'", data)
}
