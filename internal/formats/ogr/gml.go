package ogr

import (
	"encoding/xml"
	"errors"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

var schemaInclude = regexp.MustCompile(`<(\w+:)?(include|redefine)\s`)

// These mark what MapServer wrote.
const (
	mapServerNamespace = "http://mapserver.gis.umn.edu/mapserver"
	mapServerGeometry  = ":msGeometry"
)

// ListGML names the feature types.
func ListGML(s *driver.Source) ([]layer.Entry, error) {
	from, _, err := stageGML(s)
	if err != nil {
		return nil, err
	}
	return ListLayers(s, from)
}

// OpenGML reads a feature type, with the field types of its .xsd or else those that the values have.
func OpenGML(s *driver.Source) (layer.Reader, error) {
	from, hasSchema, err := stageGML(s)
	if err != nil {
		return nil, err
	}
	var rules ReadRules
	if !hasSchema {
		// Later releases of GDAL take a feature's bounding box for two fields.
		rules = ReadRules{inferTypes: true, without: []string{"lowerCorner", "upperCorner"}}
	}
	r, err := OpenLayer(s, from, "", rules)
	if err != nil {
		return nil, err
	}
	if r.schema.CRS == "" {
		r.schema.CRS, err = namedCRS(from.Path)
	}
	if err = errors.Join(err, noteWFSPage(s, from.Path)); err != nil {
		driver.CloseQuietly(r)
		return nil, s.ReadError(err)
	}
	return r, nil
}

// advCRSs has the names that Germany's surveying authorities (AdV) give their grids. A state's own variant or a
// height system may follow one.
var advCRSs = map[string]string{
	"ETRS89_UTM31": "EPSG:25831", "ETRS89_UTM32": "EPSG:25832", "ETRS89_UTM33": "EPSG:25833",
	"DE_DHDN_3GK2": "EPSG:31466", "DE_DHDN_3GK3": "EPSG:31467", "DE_DHDN_3GK4": "EPSG:31468",
	"DE_DHDN_3GK5": "EPSG:31469",
}

var (
	srsName  = regexp.MustCompile(`srsName\s*=\s*["']([^"']*)`)
	advName  = regexp.MustCompile(`^urn:adv:crs:(ETRS89_UTM\d\d|DE_DHDN_3GK\d)`)
	epsgName = regexp.MustCompile(`^(?:EPSG:|http://www.opengis.net/gml/srs/epsg.xml#)(\d+)$`)
)

// namedCRS gives the CRS that a file's geometry is in, or "" for none or several. GDAL does not know the German names,
// and does not look for any where a schema describes GML 2.
func namedCRS(path string) (string, error) {
	named := map[string]bool{}
	var last string
	err := driver.EachChunk(path, ">", func(chunk []byte) {
		for _, match := range srsName.FindAllSubmatch(chunk, -1) {
			if german := advName.FindSubmatch(match[1]); german != nil {
				last = advCRSs[string(german[1])]
			} else if code := epsgName.FindSubmatch(match[1]); code != nil {
				last = "EPSG:" + string(code[1])
			} else {
				continue
			}
			named[last] = true
		}
	})
	if len(named) != 1 {
		return "", err
	}
	return last, err
}

// noteWFSPage says so if the root element is that of one page of a WFS 2 answer.
func noteWFSPage(s *driver.Source, path string) error {
	file, _, err := driver.OpenSized(path)
	if err != nil {
		return err
	}
	defer driver.CloseQuietly(file)
	for tokens := xml.NewDecoder(file); ; {
		token, err := tokens.RawToken()
		if err != nil {
			return err
		}
		root, isElement := token.(xml.StartElement)
		if !isElement {
			continue
		}
		attributes := map[string]string{}
		for _, attribute := range root.Attr {
			attributes[attribute.Name.Local] = attribute.Value
		}
		// The number matched may be "unknown".
		matched, _ := strconv.ParseInt(attributes["numberMatched"], 10, 64)
		returned, _ := strconv.ParseInt(attributes["numberReturned"], 10, 64)
		if returned > 0 && matched > returned || matched == 0 && attributes["next"] != "" {
			s.NotePage(returned, matched)
		}
		return nil
	}
}

// stageGML leaves any .gfs out: it holds GDAL's earlier guesses, which take 007 for a number.
func stageGML(s *driver.Source) (from gdal.Source, hasSchema bool, err error) {
	path, counts, err := s.NormaliseXML(s.Path, ":href=", mapServerNamespace, mapServerGeometry, "<gml:pos")
	if err != nil {
		return from, false, err
	}
	if links := counts[":href="]; links > 0 {
		s.Notes.Add(note.ValuesUnread,
			"%s has %s. They were not followed, so values and geometry given only by a link are missing.",
			s.Name, note.Count(links, "xlink"))
	}
	schema, err := gmlSchema(s)
	if err != nil {
		return from, false, err
	}
	dir, err := s.StageFiles(map[string]string{"features.gml": path, "features.xsd": schema})
	from = gdal.Source{
		Path: filepath.Join(dir, "features.gml"), Driver: gdal.GML,
		Options: []string{"WRITE_GFS=NO", "DOWNLOAD_SCHEMA=NO"},
		Config:  []string{"GML_FIELDTYPES=ALWAYS_STRING"},
	}
	if counts[mapServerNamespace]+counts[mapServerGeometry] > 0 && counts["<gml:pos"] > 0 {
		// In GML 3 it writes the axes in the order of the CRS, even under a short name such as EPSG:4326.
		from.Options = append(from.Options, "CONSIDER_EPSG_AS_URN=YES")
	}
	if err != nil || schema == "" {
		return from, false, err
	}
	return from, true, nil
}

// gmlSchema is the path of the .xsd, if there is one that stands alone.
func gmlSchema(s *driver.Source) (string, error) {
	sidecars, err := s.FindSidecars()
	if err != nil || sidecars[".xsd"] == "" {
		return "", err
	}
	path, _, err := s.NormaliseXML(sidecars[".xsd"])
	if err != nil {
		return "", err
	}
	includes := false
	if err := driver.EachChunk(path, ">", func(chunk []byte) {
		includes = includes || schemaInclude.Match(chunk)
	}); err != nil {
		return "", s.ReadError(err)
	}
	if includes {
		s.Notes.Add(note.LayoutGuessed,
			"The .xsd of %s includes other files, so it was not used. Field types were taken from the values.", s.Name)
		return "", nil
	}
	return path, nil
}
