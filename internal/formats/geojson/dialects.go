package geojson

import (
	"bytes"
	"io"
	"path/filepath"
	"regexp"

	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/ogr"
	"github.com/alidade-gis/alidade/internal/formats/table"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

const jsonHeadBytes = 1 << 16

type jsonDialect int

const (
	otherJSON jsonDialect = iota
	geoJSON
	esriJSON
	topoJSON
	records
)

// dialectOf looks at the outermost members only, since other JSON often has GeoJSON somewhere inside.
func dialectOf(head []byte) jsonDialect {
	j := newDecoder(bytes.NewReader(head))
	dialect := otherJSON
	var look func(inFeature bool)
	look = func(inFeature bool) {
		j.object(func(key string) {
			switch {
			case key == "type" && j.peek() == '"':
				if name := j.token().String(); name == "Topology" {
					dialect = topoJSON
				} else if isGeoJSONType(name) {
					dialect = geoJSON
				}
			case key == "attributes" && inFeature, key == "geometryType" && !inFeature, key == "fieldAliases":
				dialect = esriJSON
			case key == "geometry" && inFeature && j.peek() == '{':
				look(false)
			case key == "coordinates" && j.tokens.StackDepth() > 1:
				dialect = geoJSON
			case key == "arcs" && j.tokens.StackDepth() == 1:
				dialect = topoJSON
			case key == "features" && j.peek() == '[':
				j.array(func() { look(true) })
			default:
				j.skip()
			}
			if dialect != otherJSON {
				j.fail(io.EOF)
			}
		})
	}
	isList := j.peek() == '['
	if isList {
		j.token()
	}
	look(isList)
	if dialect == otherJSON && j.err != nil && geometryFirst.Match(head) {
		return geoJSON
	}
	return dialect
}

// geometryFirst matches GeoJSON with sorted keys, whose type comes after any number of coordinates.
var geometryFirst = regexp.MustCompile(
	`^[\s\x1e]*\{\s*("bbox"\s*:[^]]*\]\s*,\s*)?("geometry"\s*:\s*\{\s*)?"coordinates"\s*:\s*\[\s*\[`)

func detectDialect(s *driver.Source) (jsonDialect, error) {
	head, err := driver.ReadTextHead(s.Path, jsonHeadBytes)
	if err != nil {
		return otherJSON, s.ReadError(err)
	}
	dialect := dialectOf(head)
	switch {
	case dialect == otherJSON && s.Format.List == nil:
		return geoJSON, nil // the extension says so
	case dialect == otherJSON && isRecords(newDecoder(bytes.NewReader(head))):
		return records, nil
	case dialect == otherJSON:
		return otherJSON, notGeoJSON(s)
	}
	return dialect, nil
}

func notGeoJSON(s *driver.Source) error {
	return fault.New(fault.Unreadable, "%s is not GeoJSON, Esri JSON, TopoJSON or a list of records.", s.Name).
		WithHint("Save the data as a GeoJSON FeatureCollection, or as CSV. " +
			"A GeoLibre project is opened by create_map's source.")
}

// List names the objects of a TopoJSON file. Any other is one dataset.
func List(s *driver.Source) ([]layer.Entry, error) {
	dialect, err := detectDialect(s)
	if err != nil {
		return nil, err
	}
	if dialect == records {
		path, options, err := recordsAsCSV(s)
		if err != nil {
			return nil, err
		}
		return table.List(path, options)
	}
	if dialect != topoJSON {
		return []layer.Entry{{Kind: layer.Vector}}, nil
	}
	from, err := stageTopoJSON(s)
	if err != nil {
		return nil, err
	}
	return ogr.ListLayers(s, from)
}

// Open reads GeoJSON, Esri JSON, TopoJSON or records, as the content shows.
func Open(s *driver.Source) (layer.Reader, error) {
	dialect, err := detectDialect(s)
	if err != nil {
		return nil, err
	}
	if dialect == topoJSON {
		return openTopoJSON(s)
	}
	if _, err := s.SelectEntry([]layer.Entry{{Kind: layer.Vector}}); err != nil {
		return nil, err
	}
	if dialect == records {
		path, options, err := recordsAsCSV(s)
		if err != nil {
			return nil, err
		}
		return table.Open(path, options)
	}
	if dialect == esriJSON {
		return openEsriJSON(s)
	}
	return openGeoJSON(s)
}

func stageTopoJSON(s *driver.Source) (gdal.Source, error) {
	path, err := s.AsUTF8(s.Path, charset.UTF8)
	if err != nil {
		return gdal.Source{}, err
	}
	dir, err := s.StageFiles(map[string]string{"features.json": path})
	// The prefix spares GDAL its own guess from the first bytes.
	return gdal.Source{Path: gdal.TopoJSON + ":" + filepath.Join(dir, "features.json"), Driver: gdal.TopoJSON}, err
}

func openTopoJSON(s *driver.Source) (layer.Reader, error) {
	from, err := stageTopoJSON(s)
	if err != nil {
		return nil, err
	}
	return ogr.OpenSelected(s, from, ogr.ReadRules{})
}
