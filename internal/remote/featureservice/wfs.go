package featureservice

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

const wfsPageSize = 5000

// wfsFilters are the parameters by which a user's URL may have narrowed the features. A server takes only one.
var wfsFilters = []string{"BBOX", "FILTER", "CQL_FILTER", "FEATUREID", "RESOURCEID"}

func isWFS(c *client) bool {
	service, format := strings.ToUpper(c.param("service")), strings.ToLower(c.param("outputFormat"))
	isNamed := service == "WFS" ||
		service == "" && slices.Contains([]string{"wfs", "wfsserver", "ows"}, strings.ToLower(path.Base(c.base.Path)))
	isPaged := format == "" || strings.Contains(format, "gml") || strings.Contains(format, "json")
	return isNamed && isPaged && !c.hasAny("count", "maxFeatures", "startIndex", "storedQuery_id")
}

type capabilities struct {
	Version string `xml:"version,attr"`
	Types   []struct {
		Name, Title            string
		DefaultCRS, DefaultSRS string
	} `xml:"FeatureTypeList>FeatureType"`
	Constraints      []constraint `xml:"OperationsMetadata>Constraint"`
	OfEachOperations []constraint `xml:"OperationsMetadata>Operation>Constraint"`
}

type constraint struct {
	Name         string `xml:"name,attr"`
	DefaultValue string
	Value        string
}

// limit is the most features that the server says it gives at once, or 0.
func (c *capabilities) limit() int64 {
	for _, stated := range slices.Concat(c.Constraints, c.OfEachOperations) {
		if stated.Name == "CountDefault" || stated.Name == "DefaultMaxFeatures" {
			limit, _ := strconv.ParseInt(strings.TrimSpace(cmp.Or(stated.DefaultValue, stated.Value)), 10, 64)
			return limit
		}
	}
	return 0
}

type wfs struct {
	*client
	capabilities
	// named is the layer that the URL names, and asked the rest of the user's own request.
	named string
	asked url.Values
}

func connectWFS(ctx context.Context, c *client) (Service, error) {
	s := &wfs{client: c, asked: c.take(append(wfsFilters, "OUTPUTFORMAT", "SRSNAME", "PROPERTYNAME", "SORTBY")...)}
	own := c.take("SERVICE", "REQUEST", "VERSION", "ACCEPTVERSIONS", "TYPENAME", "TYPENAMES", "RESULTTYPE")
	s.named = cmp.Or(own.Get("TYPENAMES"), own.Get("TYPENAME"))
	// Only 2.0 is sure to have pages. But the version decides what the user's own filter means.
	wanted := url.Values{"ACCEPTVERSIONS": {"2.0.0,1.1.0,1.0.0"}}
	if own.Has("VERSION") && slices.ContainsFunc(wfsFilters, s.asked.Has) {
		wanted = url.Values{"VERSION": {own.Get("VERSION")}}
	}
	document, err := s.getXML(ctx, url.Values{"REQUEST": {"GetCapabilities"}}, wanted)
	if err != nil {
		return nil, err
	}
	if xml.Unmarshal(document, &s.capabilities) != nil || s.Version == "" {
		return nil, c.unreadable("something other than the capabilities of a WFS")
	}
	if s.named == "" {
		return s, nil
	}
	entry, err := Choose(&wfs{capabilities: s.capabilities}, c.base.Host, s.named)
	s.named = entry.ID
	return s, err
}

func (s *wfs) Layers() (entries []Entry) {
	for _, t := range s.Types {
		if name := strings.TrimSpace(t.Name); s.named == "" || name == s.named {
			entries = append(entries, Entry{ID: name, Title: strings.TrimSpace(t.Title)})
		}
	}
	return entries
}

func (s *wfs) isVersion2() bool { return strings.HasPrefix(s.Version, "2.") }

type wfsLayer struct {
	service *wfs
	// names has the parameters that say which layer is meant.
	names url.Values
	// schema is its .xsd, or nil. geometry names the property that a box is tested against.
	schema   []byte
	geometry string
	fields   []layer.Field
	system   string
}

var testableXMLTypes = map[string]layer.Type{
	"string": layer.Text, "int": layer.Int, "integer": layer.Int, "long": layer.Int, "short": layer.Int,
	"double": layer.Float, "decimal": layer.Float,
}

func (s *wfs) Open(ctx context.Context, id string) (Layer, error) {
	l := &wfsLayer{service: s, names: url.Values{"VERSION": {s.Version}, "TYPENAME": {id}}}
	if s.isVersion2() {
		// DescribeFeatureType has the singular in one part of the standard, and the plural in another.
		l.names.Set("TYPENAMES", id)
	}
	for _, t := range s.Types {
		if strings.TrimSpace(t.Name) == id {
			l.system = strings.TrimSpace(cmp.Or(t.DefaultCRS, t.DefaultSRS))
		}
	}
	schema, err := s.getXML(ctx, url.Values{"REQUEST": {"DescribeFeatureType"}}, l.names)
	if isRefusal(err) {
		return l, nil
	}
	var described struct {
		Elements []struct {
			Name        string `xml:"name,attr"`
			Type        string `xml:"type,attr"`
			Restriction struct {
				Base string `xml:"base,attr"`
			} `xml:"simpleType>restriction"`
		} `xml:"complexType>complexContent>extension>sequence>element"`
	}
	if err != nil || xml.Unmarshal(schema, &described) != nil || described.Elements == nil {
		return l, err
	}
	l.schema = schema
	for _, e := range described.Elements {
		kind := cmp.Or(e.Type, e.Restriction.Base)
		if strings.HasSuffix(kind, "PropertyType") && strings.HasPrefix(kind, "gml") {
			l.geometry = cmp.Or(l.geometry, e.Name)
		} else if testableXMLTypes[localName(kind)] != "" && plainName.MatchString(e.Name) {
			l.fields = append(l.fields, layer.Field{Name: e.Name, Type: testableXMLTypes[localName(kind)]})
		}
	}
	return l, nil
}

func (l *wfsLayer) Fields() []layer.Field { return l.fields }

func (l *wfsLayer) isGeoJSON() bool {
	return strings.Contains(strings.ToLower(l.service.asked.Get("OUTPUTFORMAT")), "json")
}

// Download pages by startIndex, and asks a server that cannot page for everything at once.
func (l *wfsLayer) Download(ctx context.Context, request Request, folder string) (*Result, error) {
	request.Conditions = portable(request.Conditions, false)
	name := "download.gml"
	if l.isGeoJSON() {
		name = "download.geojson"
	} else if l.schema != nil && !l.service.asked.Has("PROPERTYNAME") {
		if err := os.WriteFile(filepath.Join(folder, "download.xsd"), l.schema, 0o644); err != nil {
			return nil, err
		}
	}
	query, count, err := l.count(ctx, request)
	if err != nil {
		return nil, err
	}
	download := func(read func(context.Context, url.Values, *collector) error) (*Result, error) {
		return l.service.collect(request, folder, name, func(all *collector) error {
			if err := all.expect(count); err != nil {
				return err
			}
			return read(ctx, query, all)
		})
	}
	result, err := download(l.readPages)
	if errors.Is(err, errNoPaging) {
		return download(l.readWhole)
	}
	return result, err
}

// count gives the narrowest query that the server takes, and the number of its features or unknownCount.
func (l *wfsLayer) count(ctx context.Context, request Request) (query url.Values, count int64, err error) {
	count = unknownCount
	if l.service.Version == "1.0.0" {
		// It has no counts, and its boxes are in the layer's own CRS.
		return l.query(Request{}), count, nil
	}
	err = firstAccepted(request, func(try Request) error {
		query = l.query(try)
		hits := maps.Clone(query)
		hits.Del("OUTPUTFORMAT")
		hits.Set("RESULTTYPE", "hits")
		document, err := l.service.getXML(ctx, hits)
		if err != nil {
			return err
		}
		count, err = l.service.readHits(document)
		return err
	})
	if isRefusal(err) {
		return query, unknownCount, nil
	}
	return query, count, err
}

func (l *wfsLayer) query(request Request) url.Values {
	s := l.service
	query := url.Values{"REQUEST": {"GetFeature"}}
	maps.Copy(query, l.names)
	if s.isVersion2() {
		query.Del("TYPENAME")
	}
	maps.Copy(query, s.asked)
	// Only as a URN does a CRS leave no doubt about the order of its axes. In 1.0 and in GeoJSON, x is always first.
	code, isShort := strings.CutPrefix(strings.ToUpper(cmp.Or(query.Get("SRSNAME"), l.system)), "EPSG:")
	if isShort && !l.isGeoJSON() && s.Version != "1.0.0" {
		query.Set("SRSNAME", "urn:ogc:def:crs:EPSG::"+code)
	}
	if filter := l.filter(request); filter != "" && !slices.ContainsFunc(wfsFilters, query.Has) {
		query.Set("FILTER", filter)
	}
	return query
}

var errNoPaging = errors.New("the server does not page")

// readPages goes on until a page is empty, since a server's limit may hold for its count too.
func (l *wfsLayer) readPages(ctx context.Context, query url.Values, all *collector) error {
	size := "MAXFEATURES"
	if l.service.isVersion2() {
		size = "COUNT"
	}
	for start := 0; ; {
		paging := url.Values{"STARTINDEX": {strconv.Itoa(start)}, size: {strconv.Itoa(wfsPageSize)}}
		p, err := l.readPage(ctx, query, paging)
		isWhole := start > 0 && all.expected >= 0 && !all.isShort() && all.features != l.service.limit()
		switch {
		case isRefusal(err) && isWhole:
			return nil
		case isRefusal(err) && start == 0:
			// GeoServer cannot page a table that has no primary key.
			return errNoPaging
		case err != nil:
			return err
		}
		added, err := all.add(p)
		if err != nil || len(p.features) == 0 || added == 0 && isWhole && all.features < wfsPageSize {
			return err
		}
		if added == 0 {
			return errNoPaging
		}
		start += len(p.features)
	}
}

func (l *wfsLayer) readWhole(ctx context.Context, query url.Values, all *collector) error {
	p, err := l.readPage(ctx, query)
	if err != nil {
		return err
	}
	if _, err := all.add(p); err != nil {
		return err
	}
	if limit := l.service.limit(); limit > 0 && all.features == limit && !all.isShort() {
		return fault.New(fault.Limit, "%s gives at most %d features, and has no pages.", all.host, limit).
			WithHint("Nothing was saved. Ask for smaller parts with bbox or where.")
	}
	return nil
}

func (l *wfsLayer) readPage(ctx context.Context, params ...url.Values) (*page, error) {
	s := l.service
	if !l.isGeoJSON() {
		document, err := s.getXML(ctx, params...)
		if err != nil {
			return nil, err
		}
		return s.readGML(document)
	}
	body, _, err := s.get(ctx, s.request(params...), acceptGeoJSON)
	if err != nil {
		return nil, err
	}
	p, _, err := s.readGeoJSON(body, "")
	return p, err
}

func (s *wfs) request(params ...url.Values) string {
	return s.address(s.base.Path, append(params, url.Values{"SERVICE": {"WFS"}})...)
}
