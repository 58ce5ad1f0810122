package featureservice

import (
	"context"
	"encoding/json"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

var (
	// The groups are the service's path, and the layer's number.
	arcGISPath = regexp.MustCompile(
		`^((?i:.*/services/.+/(?:feature|map)server)|.*/(?:Feature|Map)Server)(?:/(\d+)(?i:/query)?)?/?$`)
	arcGISFolder = regexp.MustCompile(`(?i)^(.*/rest/services)(/[^/.]+)?/?$`)
)

// queryParameters are those of a query that a user may have put in the URL, and that hold for every page.
var queryParameters = []string{
	"where",
	"objectIds",
	"time",
	"geometry",
	"geometryType",
	"inSR",
	"spatialRel",
	"relationParam",
	"distance",
	"units",
	"outFields",
	"outSR",
	"returnGeometry",
	"returnZ",
	"returnM",
	"maxAllowableOffset",
	"geometryPrecision",
	"datumTransformation",
	"gdbVersion",
	"historicMoment",
}

func isArcGIS(c *client) bool {
	isSet := func(name string) bool { return strings.EqualFold(c.param(name), "true") }
	isOtherAnswer := c.hasAny("resultOffset", "resultRecordCount", "outStatistics", "orderByFields") ||
		isSet("returnDistinctValues") || isSet("returnCountOnly") || isSet("returnIdsOnly") ||
		strings.EqualFold(c.param("f"), "kmz")
	return arcGISPath.MatchString(c.base.Path) && !isOtherAnswer
}

type arcGIS struct {
	*client
	path    string
	entries []Entry
	// asked is the user's own query.
	asked url.Values
}

func connectArcGIS(ctx context.Context, c *client) (Service, error) {
	match := arcGISPath.FindStringSubmatch(c.base.Path)
	s := &arcGIS{client: c, path: match[1], asked: c.take(queryParameters...)}
	format := c.take("f").Get("f")
	if strings.EqualFold(format, "geojson") && !s.asked.Has("outSR") {
		s.asked.Set("outSR", "4326")
	}
	if match[2] != "" {
		s.entries = []Entry{{ID: match[2]}}
		return s, nil
	}
	type listed struct {
		ID          int
		Name, Type  string
		SubLayerIDs []int
	}
	var described struct{ Layers, Tables []listed }
	if err := c.askArcGIS(ctx, s.path, &described); err != nil {
		return nil, err
	}
	for _, l := range append(described.Layers, described.Tables...) {
		if len(l.SubLayerIDs) == 0 && l.Type != "Raster Layer" {
			s.entries = append(s.entries, Entry{ID: strconv.Itoa(l.ID), Title: l.Name})
		}
	}
	return s, nil
}

// askArcGIS reads a resource. ArcGIS reports an error with the status 200.
func (c *client) askArcGIS(ctx context.Context, path string, into any, params ...url.Values) error {
	body, _, err := c.get(ctx, c.address(path, append(params, url.Values{"f": {"json"}})...), "application/json")
	if err != nil {
		return err
	}
	var answer struct {
		Error *struct {
			Code    int
			Message string
			Details any
		}
	}
	if err := c.decode(body, &answer); err != nil {
		return err
	}
	if answer.Error == nil {
		return c.decode(body, into)
	}
	words := answer.Error.Message
	details, _ := answer.Error.Details.([]any)
	for _, detail := range details {
		if text, _ := detail.(string); !strings.Contains(words, text) {
			words += " " + text
		}
	}
	return c.refused(answer.Error.Code, words)
}

// listArcGISFolder gives the error that names a folder's services, or nil if it is not a folder.
func listArcGISFolder(ctx context.Context, c *client) error {
	var folder struct {
		Folders  []string
		Services []struct{ Name, Type string }
	}
	if err := c.askArcGIS(ctx, c.base.Path, &folder); err != nil {
		return err
	}
	names := folder.Folders
	for _, service := range folder.Services {
		if service.Type == "FeatureServer" || service.Type == "MapServer" {
			names = append(names, clip(service.Name, 100)+"/"+service.Type)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return fault.New(fault.Ambiguous, "This is a folder of services on %s.", c.base.Host).
		WithHint("Put one of these after /rest/services/ in the URL: %s.", fault.List(names, 60))
}

func (s *arcGIS) Layers() []Entry { return s.entries }

// arcGISLayer is a layer's description.
type arcGISLayer struct {
	service *arcGIS
	path    string
	// fields are those of Described that can be tested.
	fields []layer.Field

	Name, Type, GeometryType string
	Described                []map[string]any `json:"fields"`
	ObjectIDField            string
	MaxRecordCount           int
	HasZ, HasM               bool
	Extent                   struct{ SpatialReference json.RawMessage }
}

// testableTypes leaves out singles, which are not the number that they are written as.
var testableTypes = map[string]layer.Type{
	"esriFieldTypeOID": layer.Int, "esriFieldTypeSmallInteger": layer.Int, "esriFieldTypeInteger": layer.Int,
	"esriFieldTypeBigInteger": layer.Int, "esriFieldTypeDouble": layer.Float, "esriFieldTypeString": layer.Text,
	"esriFieldTypeDate": layer.Timestamp,
}

var plainName = regexp.MustCompile(`^[A-Za-z_][\w.]*$`)

func (s *arcGIS) Open(ctx context.Context, id string) (Layer, error) {
	l := &arcGISLayer{service: s, path: s.path + "/" + id}
	if err := s.askArcGIS(ctx, l.path, l); err != nil {
		return nil, err
	}
	if l.Type == "Group Layer" || l.Type == "Raster Layer" {
		return nil, fault.New(fault.InvalidArgument, "%.100q is a %s, which has no features of its own.",
			l.Name, strings.ToLower(l.Type)).
			WithHint("Leave the number out of the URL, to list the layers that have.")
	}
	for _, field := range l.Described {
		name, _ := field["name"].(string)
		kind, _ := field["type"].(string)
		if kind == "esriFieldTypeOID" && l.ObjectIDField == "" {
			l.ObjectIDField = name
		}
		if testableTypes[kind] != "" && plainName.MatchString(name) {
			l.fields = append(l.fields, layer.Field{Name: name, Type: testableTypes[kind]})
		}
	}
	return l, nil
}

func (l *arcGISLayer) Fields() []layer.Field { return l.fields }
