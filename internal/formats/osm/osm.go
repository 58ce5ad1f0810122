// Package osm reads OpenStreetMap's PBF and XML files, with the barriers and turn restrictions of their roads.
package osm

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/ogr"
	"github.com/alidade-gis/alidade/internal/formats/osmpbf"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// GDAL's fast index needs sorted ids, which large extracts have and edited files may not.
const smallestSortedPBF = 50 << 20

var (
	osmLayers      = []string{"points", "lines", "multilinestrings", "multipolygons", "other_relations"}
	hstorePair     = regexp.MustCompile(`(?s)"((?:[^"\\]|\\.)*)"=>"((?:[^"\\]|\\.)*)"`)
	unescapeHstore = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
)

var xmlRoot = regexp.MustCompile(`<osm[\s>]`)

func isXML(s *driver.Source) bool { return driver.Extension(s.Path) == ".osm" }

// plainXML gives the path of a copy of an XML file, in the order that GDAL needs.
func plainXML(s *driver.Source) (string, error) {
	const remark = "<remark"
	path, counts, err := s.NormaliseXML(s.Path, remark)
	if err != nil {
		return "", err
	}
	if counts[remark] > 0 {
		s.Notes.Add(note.ValuesUnread, "%s has a remark from Overpass, whose answer may have been cut short.", s.Name)
	}
	file, size, err := driver.OpenSized(path)
	if err != nil {
		return "", s.ReadError(err)
	}
	defer driver.CloseQuietly(file)
	ordered, err := s.CreateTemp("ordered.osm")
	if err != nil {
		return "", err
	}
	broken, err := osmpbf.OrderXML(io.NewSectionReader(file, 0, size), ordered)
	if broken > 0 {
		s.Notes.Add(note.ValuesUnread, "%s lacks nodes of %s, which are shortened or missing. "+
			"Ask Overpass for the nodes too, as with `out geom`.", s.Name, note.Count(broken, "way"))
	}
	return ordered.Name(), s.ReadError(errors.Join(err, ordered.Close()))
}

// List names the layers that GDAL makes of any OpenStreetMap file.
func List(s *driver.Source) ([]layer.Entry, error) {
	head, err := driver.ReadTextHead(s.Path, 1<<12)
	if err != nil {
		return nil, s.ReadError(err)
	}
	if isXML(s) && !xmlRoot.Match(head) {
		return nil, fault.New(fault.Unreadable, "%s is not OpenStreetMap XML.", s.Name).
			WithHint("Download it again, as .osm or .osm.pbf.")
	}
	if !isXML(s) && !bytes.Contains(head, []byte("OSMHeader")) {
		return nil, fault.New(fault.Unreadable, "%s is not an OpenStreetMap PBF file.", s.Name).
			WithHint("If it is a vector tile, convert it with `ogr2ogr out.gpkg FILE`.")
	}
	entries := make([]layer.Entry, len(osmLayers))
	for i, name := range osmLayers {
		entries[i] = layer.Entry{Name: name, Kind: layer.Vector}
	}
	return entries, nil
}

// Open reads one of those layers.
func Open(s *driver.Source) (layer.Reader, error) {
	entries, err := List(s)
	if err != nil {
		return nil, err
	}
	entry, err := s.SelectLayer(entries)
	if err != nil {
		return nil, err
	}
	path := s.Path
	if isXML(s) {
		if path, err = plainXML(s); err != nil {
			return nil, err
		}
	}
	file, size, err := driver.OpenSized(path)
	if err != nil {
		return nil, s.ReadError(err)
	}
	defer driver.CloseQuietly(file)
	var rules osmpbf.Rules
	switch {
	case isXML(s):
		rules, err = osmpbf.ReadXMLRules(io.NewSectionReader(file, 0, size))
	case entry.Name == "lines":
		rules, err = osmpbf.ReadRules(io.NewSectionReader(file, 0, size))
	default:
		err = osmpbf.Check(io.NewSectionReader(file, 0, size))
	}
	if err != nil {
		return nil, s.ReadError(err)
	}
	dir, err := s.NewFolder()
	if err != nil {
		return nil, err
	}
	from := gdal.Source{Path: path, Driver: gdal.OSM, Config: []string{"CPL_TMPDIR=" + dir}}
	if size < smallestSortedPBF || isXML(s) {
		from.Options = []string{"USE_CUSTOM_INDEXING=NO"}
	}
	r, err := ogr.OpenLayer(s, from, entry.Name, ogr.ReadRules{LocalTimes: true})
	if err != nil {
		return nil, err
	}
	if err := r.Dataset.Execute("SET interest_layers = " + entry.Name); err != nil {
		driver.CloseQuietly(r)
		return nil, s.ReadError(err)
	}
	tagsAt := slices.IndexFunc(r.Layer.Fields, func(f gdal.Field) bool { return f.Name == "other_tags" })
	if tagsAt >= 0 {
		r.SetFix(func(feature *gdal.Feature) {
			if tags, ok := feature.Values[tagsAt].(string); ok && strings.HasPrefix(tags, `"`) {
				feature.Values[tagsAt] = hstoreToJSON(tags)
			}
		})
	}
	if entry.Name == "lines" {
		return withRoadRules(r, rules), nil
	}
	return r, nil
}

// hstoreToJSON makes the tags something that SQL can look into.
func hstoreToJSON(tags string) string {
	text := []byte{'{'}
	for i, pair := range hstorePair.FindAllStringSubmatch(tags, -1) {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(driver.AppendJSONString(text, unescapeHstore.Replace(pair[1])), ':')
		text = driver.AppendJSONString(text, unescapeHstore.Replace(pair[2]))
	}
	return string(append(text, '}'))
}
