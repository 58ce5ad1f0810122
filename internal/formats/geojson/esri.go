package geojson

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/ogr"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// GDAL reads Esri JSON but for its curves, its quantised coordinates and its dates. So it gets a copy without those.

// esriFile is a feature set.
type esriFile struct {
	source *driver.Source
	// members has all but the features.
	members   map[string]json.RawMessage
	transform *quantisation
	// dates has the fields of esriFieldTypeDate, and says whether each has a time of day.
	dates map[string]bool
	// wide has the fields of 64-bit integers, and described each field's alias and coded values.
	wide      []string
	described map[string]layer.Field
	// curved and flattened count the features with curves, and those that lost Z or M.
	curved, flattened int
}

func openEsriJSON(s *driver.Source) (layer.Reader, error) {
	path, err := s.AsUTF8(s.Path, charset.UTF8)
	if err != nil {
		return nil, err
	}
	f := &esriFile{
		source: s, members: map[string]json.RawMessage{}, dates: map[string]bool{},
		described: map[string]layer.Field{},
	}
	if err := f.readMembers(path); err != nil {
		return nil, s.ReadError(err)
	}
	plain, err := f.writePlain(path)
	if err != nil {
		return nil, s.ReadError(err)
	}
	if string(f.members[arcGISFlag]) == "true" {
		s.NotePage(0, 0)
	}
	if f.curved > 0 {
		s.Notes.Add(note.CurvesLinearised, "%s has curves in %s, which were replaced by short straight edges.",
			s.Name, note.Count(f.curved, "feature"))
	}
	if f.flattened > 0 {
		s.Notes.Add(
			note.ValuesUnread,
			"In %s, Z or M is unknown at some vertices of %s, and was dropped from those features.",
			s.Name,
			note.Count(f.flattened, "feature"),
		)
	}
	r, err := ogr.OpenLayer(s, gdal.Source{
		// The prefix spares GDAL its own guess from the first bytes.
		Path: gdal.EsriJSON + ":" + plain, Driver: gdal.EsriJSON,
		// The rings are first grouped by their winding, as a shapefile's are.
		Config:  []string{"OGR_ORGANIZE_POLYGONS=ONLY_CCW"},
		Options: []string{"FEATURE_SERVER_PAGING=NO"},
	}, "", ogr.ReadRules{})
	if err != nil {
		return nil, err
	}
	f.restoreFields(r)
	return r, nil
}

// walkMembers calls member before each value of a file's outermost object, which it must consume.
func walkMembers(path string, member func(d *decoder, key string)) error {
	file, _, err := driver.OpenSized(path)
	if err != nil {
		return err
	}
	defer driver.CloseQuietly(file)
	d := newDecoder(file)
	d.object(func(key string) { member(d, key) })
	return d.err
}

func (f *esriFile) readMembers(path string) error {
	err := walkMembers(path, func(d *decoder, key string) {
		if key == "features" {
			d.skip()
		} else {
			f.members[key] = json.RawMessage(d.value().Clone())
		}
	})
	if err == nil && f.members["transform"] != nil {
		err = json.Unmarshal(f.members["transform"], &f.transform)
	}
	if err != nil || f.members["fields"] == nil {
		return err
	}
	var fields []map[string]any
	if err := json.Unmarshal(f.members["fields"], &fields); err != nil {
		return err
	}
	for _, field := range fields {
		name, _ := field["name"].(string)
		alias, _ := field["alias"].(string)
		f.described[name] = layer.Field{Alias: alias, Domain: codedValues(field["domain"])}
		switch field["type"] {
		case "esriFieldTypeDate", "esriFieldTypeDateOnly", "esriFieldTypeTimestampOffset":
			f.dates[name] = false
		case "esriFieldTypeBigInteger":
			f.wide = append(f.wide, name)
		default:
			continue
		}
		// As text, every release of GDAL leaves the values alone.
		field["type"] = "esriFieldTypeString"
		delete(field, "length")
	}
	f.members["fields"], err = json.Marshal(fields)
	return err
}

// writePlain gives the path of the copy.
func (f *esriFile) writePlain(path string) (string, error) {
	file, err := f.source.CreateTemp("features.json")
	if err != nil {
		return "", err
	}
	// The buffered writer keeps an error for its Flush.
	out := bufio.NewWriter(file)
	_ = out.WriteByte('{')
	for key, value := range f.members {
		_, _ = fmt.Fprintf(out, "%s:%s,", driver.AppendJSONString(nil, key), value)
	}
	_, _ = out.WriteString(`"features":[`)
	count := 0
	err = walkMembers(path, func(d *decoder, key string) {
		if key != "features" {
			d.skip()
			return
		}
		d.array(func() {
			count++
			if count > 1 {
				_ = out.WriteByte(',')
			}
			feature, err := f.plainFeature(d.value())
			if err != nil {
				d.fail(fmt.Errorf("feature %d has %w", count, err))
			}
			_, _ = out.Write(feature)
		})
	})
	_, _ = out.WriteString("]}")
	return file.Name(), errors.Join(err, out.Flush(), file.Close())
}

func (f *esriFile) plainFeature(text []byte) ([]byte, error) {
	hasZ, hasM := string(f.members["hasZ"]) == "true", string(f.members["hasM"]) == "true"
	isOdd := slices.ContainsFunc([]string{`"curve`, "null", "NaN"}, func(mark string) bool {
		return bytes.Contains(text, []byte(mark))
	})
	if !isOdd && !hasM && f.transform == nil && len(f.dates) == 0 {
		return text, nil
	}
	var feature struct {
		Attributes map[string]json.RawMessage `json:"attributes"`
		Geometry   map[string]json.RawMessage `json:"geometry,omitempty"`
	}
	if json.Unmarshal(text, &feature) != nil {
		return nil, errors.New("attributes or a geometry that are no objects")
	}
	for name := range f.dates {
		if moment, ok := esriTime(string(bytes.Trim(feature.Attributes[name], `"`))); ok {
			f.dates[name] = f.dates[name] || !moment.Equal(moment.Truncate(24*time.Hour))
		}
	}
	if feature.Geometry["curveRings"] != nil || feature.Geometry["curvePaths"] != nil {
		f.curved++
	}
	if err := makePlain(feature.Geometry, f.transform); err != nil {
		return nil, err
	}
	dropped, err := settleLayout(feature.Geometry, hasZ, hasM)
	if err != nil {
		return nil, err
	}
	if dropped {
		f.flattened++
	}
	return json.Marshal(feature)
}

// esriTime reads milliseconds since 1970 in UTC, or the text that some programs write in their place.
func esriTime(text string) (time.Time, bool) {
	const latest = 253402300799999 // the end of the year 9999
	if milliseconds, err := strconv.ParseFloat(text, 64); err == nil {
		moment := time.UnixMilli(int64(milliseconds)).UTC()
		return moment, milliseconds <= latest && moment.Year() >= 1
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, time.DateOnly} {
		if moment, err := time.Parse(layout, text); err == nil {
			return moment.UTC(), true
		}
	}
	return time.Time{}, false
}

// codedValues gives nil for a domain that is a range, and for none.
func codedValues(described any) *layer.Domain {
	members, _ := described.(map[string]any)
	values, _ := members["codedValues"].([]any)
	if len(values) == 0 {
		return nil
	}
	domain := &layer.Domain{}
	domain.Name, _ = members["name"].(string)
	for _, value := range values {
		pair, _ := value.(map[string]any)
		code, label := fmt.Sprint(pair["code"]), fmt.Sprint(pair["name"])
		if number, isNumber := pair["code"].(float64); isNumber {
			code = strconv.FormatFloat(number, 'f', -1, 64)
		}
		domain.Codes = append(domain.Codes, layer.CodedValue{Code: code, Label: label})
	}
	return domain
}

// restoreFields gives the fields what GDAL did not get, or did not read.
func (f *esriFile) restoreFields(r *ogr.Reader) {
	var converted []ogr.Column
	for _, c := range r.Columns() {
		c.Domain = f.described[c.Name].Domain
		if alias := f.described[c.Name].Alias; alias != c.Name {
			c.Alias = alias
		}
		switch hasTime, isDate := f.dates[c.Name]; {
		case hasTime:
			c.Type = layer.TimestampTZ
		case isDate:
			c.Type = layer.Date
		case slices.Contains(f.wide, c.Name):
			c.Type = layer.Int
		default:
			continue
		}
		converted = append(converted, c)
	}
	r.SetFix(func(feature *gdal.Feature) {
		for _, c := range converted {
			text, _ := feature.Values[c.Index].(string)
			feature.Values[c.Index] = nil
			if whole, err := strconv.ParseInt(text, 10, 64); err == nil && c.Type == layer.Int {
				feature.Values[c.Index] = whole
			} else if moment, ok := esriTime(text); ok && c.Type != layer.Int {
				feature.Values[c.Index] = moment
			} else if text != "" {
				c.Unread.Add(text)
			}
		}
	})
}
