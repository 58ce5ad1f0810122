package query

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/base/zone"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/clib/proj"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// geoFile is GeoParquet's own description of a file.
type geoFile struct {
	Primary string `json:"primary_column"`
	Columns map[string]geoColumn
}

type geoColumn struct {
	Encoding string
	// CRS is absent for lon/lat, and null for unknown.
	CRS      json.RawMessage
	Covering struct{ BBox struct{ XMin []string } }
}

func (c geoColumn) definition() string {
	var text string
	switch {
	case c.CRS == nil:
		return "EPSG:4326"
	case json.Unmarshal(c.CRS, &text) == nil:
		return text
	}
	return string(c.CRS)
}

// Adopt describes a private copy of a user's Parquet file. It rewrites the copy only when that is needed to read it,
// to give a column other values or another type, or to read it on several cores.
func (e *Engine) Adopt(file string, origin Origin) (Meta, error) {
	return e.AdoptParts([]Part{{File: file}}, origin, file)
}

// AdoptParts is Adopt for the parts of one dataset, which it writes into target.
func (e *Engine) AdoptParts(parts []Part, origin Origin, target string) (Meta, error) {
	meta, err := e.adopt(parts, origin, target)
	var failure duckdb.Error
	if errors.As(err, &failure) {
		if err = e.explain(err, nil); !fault.Is(err, fault.Limit) {
			reason := fault.From(err).Message
			// One part's path may be the start of a later one's.
			for _, part := range slices.Backward(parts) {
				reason = strings.ReplaceAll(reason, part.File, cmp.Or(part.Name, "the file"))
			}
			return meta, fault.New(fault.Unreadable,
				"It is not a whole Parquet file with simple-feature geometry: %s", reason).
				WithHint("Get a fresh copy, or export it again from its source.")
		}
	}
	return meta, err
}

// parquetFile is what the footer of a user's Parquet file says.
type parquetFile struct {
	// from is the SQL that reads it.
	from   string
	drafts []draft
	// converted says that some draft does not give its column as it is stored.
	converted bool
	// numbered says that rowNumber is not the name of one of its own columns.
	numbered     bool
	rows, groups int64
}

// readFooter takes the geometry and the zones of several parts from the first.
func (e *Engine) readFooter(parts []Part, notes *note.List) (p parquetFile, err error) {
	file := parts[0].File
	if p.from, err = e.scanOf(parts); err != nil {
		return p, err
	}
	columns, err := e.db.Describe("SELECT * FROM " + p.from)
	if err != nil {
		return p, err
	}
	p.numbered = !slices.ContainsFunc(columns, func(c duckdb.Column) bool {
		return strings.EqualFold(c.Name, rowNumber)
	})
	pairs, err := e.readMetadata(file)
	if err != nil {
		return p, err
	}
	geo, err := e.readGeo(file, columns, pairs)
	if err != nil {
		return p, err
	}
	counts, err := e.db.All(fmt.Sprintf("SELECT (SELECT count(*) FROM %s), num_row_groups::BIGINT "+
		"FROM parquet_file_metadata(%s)", p.from, duckdb.Text(file)))
	if err != nil {
		return p, err
	}
	p.rows, p.groups = counts[0][0].(int64), counts[0][1].(int64)
	p.drafts, p.converted, err = e.parquetDrafts(columns, geo, adoptZones(columns, pairs), notes)
	return p, err
}

// isDivided reports whether row groups are short enough to share the work on a geometry column between the cores.
func isDivided(rows, groups int64, g *Geometry) bool {
	if g == nil {
		return true
	}
	tolerance := int64(16)
	// Points are quick enough on one core. GeoPandas puts up to a million shapes in a group.
	if groups < int64(runtime.NumCPU()) && g.Vertices > rows {
		tolerance = 4
	}
	return rows/max(1, groups) <= tolerance*rowGroupSize(rows, g.Vertices)
}

func (e *Engine) adopt(parts []Part, origin Origin, file string) (Meta, error) {
	var notes note.List
	p, err := e.readFooter(parts, &notes)
	if err != nil {
		return Meta{}, err
	}
	drafts, from := p.drafts, p.from
	retyped, err := e.retype(drafts, from, &origin, &notes)
	if err != nil {
		return Meta{}, err
	}
	meta, err := e.inspect(drafts, from, &notes)
	if err != nil {
		return Meta{}, err
	}
	meta.Notes = notes
	if parts[0].File == file && isDivided(p.rows, p.groups, meta.Geometry()) && !p.converted && !retyped.changed {
		return meta, nil
	}
	for i := range meta.Columns {
		meta.Columns[i].Stored = ""
	}
	if err := e.write(drafts, meta, from, file+".new"); err != nil {
		return Meta{}, err
	}
	meta.Notes.Merge(retyped.unread()...)
	return meta, os.Rename(file+".new", file)
}

func (e *Engine) parquetDrafts(
	columns []duckdb.Column, geo geoFile, zones map[string]storedZone, notes *note.List,
) (drafts []draft, converted bool, err error) {
	for _, stored := range zones {
		columns = slices.DeleteFunc(columns, func(c duckdb.Column) bool { return c.Name == stored.Column })
	}
	for _, described := range geo.Columns {
		if box := described.Covering.BBox.XMin; len(box) > 0 {
			columns = slices.DeleteFunc(columns, func(c duckdb.Column) bool { return c.Name == box[0] })
		}
	}
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	for i, name := range uniqueNames(names, slices.Index(names, geo.Primary), notes) {
		column := columns[i]
		d := draft{
			Column: Column{Field: layer.Field{Name: name, Type: layer.Type(column.Type.String())}},
			sql:    duckdb.Name(column.Name),
		}
		if name != column.Name {
			d.Stored = column.Name
		}
		if column.Type.Is(duckdb.TimestampTZNanos) {
			d.Type, d.sql, converted = layer.TimestampTZ, d.sql+"::TIMESTAMPTZ", true
		}
		if stored := zones[column.Name]; stored.Column != "" {
			d.Zone, d.Zones, d.zones = zone.UTC, stored.Column, duckdb.Name(stored.Column)
		} else {
			d.Zone = stored.Zone
		}
		if described, ok := geo.Columns[column.Name]; ok {
			if !column.Type.Is(duckdb.Blob) && !column.Type.Is(duckdb.WKB) {
				if d.sql, err = e.nativeToWKB(column, described.Encoding); err != nil {
					return nil, false, err
				}
				converted = true
			}
			d.wkb, d.system = d.sql, declared(described.definition(), notes)
		}
		drafts = append(drafts, d)
	}
	return drafts, converted, nil
}

var logicalCRS = regexp.MustCompile(`(?s)^Geo\w+Type\(crs=(.*?)(?:, algorithm=.*)?\)$`)

// readMetadata gives a file's keys and values.
func (e *Engine) readMetadata(file string) (map[string][]byte, error) {
	rows, err := e.db.All(fmt.Sprintf("SELECT key, value FROM parquet_kv_metadata(%s)", duckdb.Text(file)))
	pairs := map[string][]byte{}
	for _, row := range rows {
		pairs[string(row[0].([]byte))], _ = row[1].([]byte)
	}
	return pairs, err
}

// readGeo reads the geo metadata. A column that has only Parquet's own geometry type is added to it.
func (e *Engine) readGeo(file string, columns []duckdb.Column, pairs map[string][]byte) (geoFile, error) {
	geo := geoFile{Columns: map[string]geoColumn{}}
	if text, ok := pairs["geo"]; ok && (json.Unmarshal(text, &geo) != nil || geo.Columns == nil) {
		return geo, fault.New(fault.Unreadable, "Its GeoParquet metadata is not valid.").
			WithHint("Export it again from its source.")
	}
	for _, column := range columns {
		if _, described := geo.Columns[column.Name]; !described && column.Type.Is(duckdb.WKB) {
			rows, err := e.db.All(fmt.Sprintf("SELECT logical_type FROM parquet_schema(%s) WHERE name = %s",
				duckdb.Text(file), duckdb.Text(column.Name)))
			if err != nil {
				return geo, err
			}
			geo.Columns[column.Name] = geoColumn{CRS: typeCRS(fmt.Sprint(rows[0][0]), pairs)}
		}
		if _, primary := geo.Columns[geo.Primary]; !primary {
			geo.Primary = column.Name
		}
	}
	if len(geo.Columns) == 0 {
		geo.Primary = ""
	}
	return geo, nil
}

// typeCRS reads the CRS of Parquet's geometry type, in the form that the geo metadata would have it.
func typeCRS(logicalType string, pairs map[string][]byte) json.RawMessage {
	match := logicalCRS.FindStringSubmatch(logicalType)
	if match == nil {
		return json.RawMessage("null")
	}
	if match[1] == "<null>" || match[1] == "" {
		return nil
	}
	if key, ok := strings.CutPrefix(match[1], "projjson:"); ok {
		match[1] = string(pairs[key])
	}
	text, _ := json.Marshal(strings.TrimPrefix(strings.TrimPrefix(match[1], "srid:0"), "srid:"))
	return text
}

// write copies the columns into a GeoParquet 1.1 file.
func (e *Engine) write(drafts []draft, meta Meta, from, file string) error {
	var vertices int64
	for i, d := range drafts {
		if d.wkb != "" {
			vertices += meta.Columns[i].Geometry.Vertices
		}
	}
	var pairs []string
	if zones := zonesMetadata(drafts); zones != "" {
		pairs = append(pairs, duckdb.Text(zonesKey)+": "+duckdb.Text(zones))
	}
	options := fmt.Sprintf("FORMAT parquet, GEOPARQUET_VERSION 'NONE', ROW_GROUP_SIZE %d",
		rowGroupSize(meta.Rows, vertices))
	if meta.Geometry() != nil {
		geo, err := geoMetadata(meta)
		if err != nil {
			return err
		}
		pairs = append(pairs, "geo: "+duckdb.Text(geo))
	}
	if pairs != nil {
		options += ", KV_METADATA {" + strings.Join(pairs, ", ") + "}"
	}
	return e.db.Exec(
		fmt.Sprintf("COPY (SELECT %s FROM %s) TO %s (%s)", storedItems(drafts), from, duckdb.Text(file), options))
}

// storedItems is the select list that gives the columns as a stored file has them.
func storedItems(drafts []draft) string {
	var items []string
	for _, d := range drafts {
		items = append(items, cmp.Or(d.wkb, d.sql)+" AS "+duckdb.Name(d.Name))
		if d.Zones != "" {
			items = append(items, d.zones+" AS "+duckdb.Name(d.Zones))
		}
	}
	return strings.Join(items, ", ")
}

// rowGroupSize keeps groups of large geometries short, because DuckDB gives a whole group to one thread.
func rowGroupSize(rows, vertices int64) int64 {
	const verticesInGroup, chunk = 122_880, 2048
	return max(1, verticesInGroup/max(1, vertices/max(1, rows))/chunk) * chunk
}

func geoMetadata(meta Meta) (string, error) {
	columns := map[string]any{}
	for _, column := range meta.Columns {
		g := column.Geometry
		if g == nil {
			continue
		}
		entry := map[string]any{"encoding": "WKB", "geometry_types": g.Types, "crs": nil}
		// GeoParquet 1.1 has no names for types with measures; an empty list says that the types are unknown.
		if slices.ContainsFunc(g.Types, func(name string) bool { return strings.HasSuffix(name, "M") }) {
			entry["geometry_types"] = []string{}
		}
		if g.Extent != nil {
			entry["bbox"] = g.Extent
		}
		if g.CRS != "" {
			text, err := proj.JSON(g.CRS)
			if err != nil {
				return "", err
			}
			entry["crs"] = json.RawMessage(text)
		}
		columns[column.Name] = entry
	}
	text, err := json.Marshal(map[string]any{"version": "1.1.0", "primary_column": GeomColumn, "columns": columns})
	return string(text), err
}
