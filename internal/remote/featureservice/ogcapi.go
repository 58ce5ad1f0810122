package featureservice

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// The groups are the path of the collections, the id of one, and what follows that.
var ogcAPIPath = regexp.MustCompile(`^(.*/collections)(?:\.json|\.html)?(?:/([^/]+?)(/items(?:\.json|\.html)?)?)?/?$`)

const (
	acceptGeoJSON = "application/geo+json, application/json;q=0.9"
	// ogcAPIPageSize is cut by a server to its own limit, though some refuse it.
	ogcAPIPageSize = 1000
)

func isOGCAPI(c *client) bool {
	format := strings.ToLower(c.param("f"))
	return ogcAPIPath.MatchString(c.base.Path) && !c.hasAny("offset", "startindex") &&
		slices.Contains([]string{"", "json", "geojson", "html"}, format)
}

type link struct{ Rel, Href, Type string }

// findLink gives the target of the first link to JSON whose relation ends so.
func findLink(links []link, rel string) string {
	for _, l := range links {
		hasRel := l.Rel == rel || strings.HasSuffix(l.Rel, "/"+rel)
		if hasRel && (l.Type == "" || strings.Contains(l.Type, "json") && !strings.Contains(l.Type, "ld+json")) {
			return l.Href
		}
	}
	return ""
}

type collection struct {
	ID, Title, ItemType string
	Links               []link
}

type ogcAPI struct {
	*client
	// path is that of the collections.
	path        string
	collections []collection
	// asked is the part of the user's query that is not kept in the link to the next page.
	asked url.Values
}

// connectOGCAPI gives nil if the answer is not a service's, since a plain file may have such a path too.
func connectOGCAPI(ctx context.Context, c *client) (Service, error) {
	match := ogcAPIPath.FindStringSubmatch(c.base.Path)
	s := &ogcAPI{client: c, path: match[1], asked: c.take("limit", "bbox", "bbox-crs", "datetime", "crs")}
	c.take("f")
	var answer struct {
		collection
		Collections []collection
	}
	if match[2] != "" && match[3] != "" {
		s.collections = []collection{{ID: match[2]}}
		return s, nil
	}
	path := strings.TrimSuffix(s.path+"/"+strings.TrimSuffix(match[2], ".html"), "/")
	if match[2] != "" && hasDataExtension(match[2]) || s.getJSON(ctx, s.address(path, asJSON), &answer) != nil {
		return nil, nil
	}
	s.collections = slices.DeleteFunc(answer.Collections, func(c collection) bool {
		return c.ItemType != "feature" && (c.ItemType != "" || c.Links != nil && findLink(c.Links, "items") == "")
	})
	if answer.ID != "" && answer.Links != nil {
		s.collections = []collection{answer.collection}
	}
	if s.collections == nil {
		return nil, nil
	}
	return s, nil
}

var hasDataExtension = regexp.MustCompile(`(?i)\.(geojson|csv|zip|gpkg|parquet|fgb|kml|kmz|xlsx|tiff?|gz)$`).MatchString

// asJSON is not in the standard, but servers that take no notice of the Accept header go by it.
var asJSON = url.Values{"f": {"json"}}

func (c *client) getJSON(ctx context.Context, address string, into any) error {
	body, _, err := c.get(ctx, address, "application/json")
	if err != nil {
		return err
	}
	return c.decode(body, into)
}

// discoverOGCAPI takes a landing page to its collections.
func discoverOGCAPI(ctx context.Context, c *client) (Service, error) {
	var landing struct{ Links []link }
	c.take("f")
	if c.getJSON(ctx, c.address(c.base.Path, asJSON), &landing) != nil || findLink(landing.Links, "data") == "" {
		return nil, nil
	}
	c.base.Path = strings.TrimSuffix(c.base.Path, "/") + "/collections"
	return connectOGCAPI(ctx, c)
}

func (s *ogcAPI) Layers() (entries []Entry) {
	for _, c := range s.collections {
		entries = append(entries, Entry{ID: c.ID, Title: c.Title})
	}
	return entries
}

type ogcAPILayer struct {
	service *ogcAPI
	path    string
	fields  []layer.Field
}

// reservedParameters cannot stand for a field.
var reservedParameters = []string{
	"bbox",
	"crs",
	"datetime",
	"f",
	"filter",
	"lang",
	"limit",
	"offset",
	"properties",
	"q",
	"sortby",
	"startindex",
	"type",
}

func (s *ogcAPI) Open(ctx context.Context, id string) (Layer, error) {
	l := &ogcAPILayer{service: s, path: s.path + "/" + id}
	var queryables struct {
		Properties map[string]struct{ Type, Format any }
	}
	// They are optional.
	_ = s.getJSON(ctx, s.address(l.path+"/queryables", asJSON), &queryables)
	for _, name := range slices.Sorted(maps.Keys(queryables.Properties)) {
		// A server may compare a number as text, so only text is tested.
		property := queryables.Properties[name]
		if property.Type == "string" && property.Format == nil && plainName.MatchString(name) &&
			!slices.Contains(reservedParameters, strings.ToLower(name)) {
			l.fields = append(l.fields, layer.Field{Name: name, Type: layer.Text})
		}
	}
	return l, nil
}

func (l *ogcAPILayer) Fields() []layer.Field { return l.fields }

// Download follows the link to the next page until there is none.
func (l *ogcAPILayer) Download(ctx context.Context, request Request, folder string) (*Result, error) {
	request.Conditions = slices.DeleteFunc(portable(request.Conditions, false), func(c layer.Condition) bool {
		return c.Test != layer.Equal || strings.ContainsAny(literal(c.Values[0]), "*,")
	})
	return l.service.collect(request, folder, "download.geojson", func(all *collector) error {
		var p *page
		var next string
		err := firstAccepted(request, func(try Request) (err error) {
			p, next, err = l.readFirstPage(ctx, try)
			return err
		})
		for ; err == nil; p, next, err = l.readPage(ctx, next) {
			added, err := all.add(p)
			if err != nil || next == "" || len(p.features) == 0 {
				return err
			}
			if added == 0 {
				return l.service.unreadable("the same page twice")
			}
		}
		return err
	})
}

func (l *ogcAPILayer) readFirstPage(ctx context.Context, request Request) (*page, string, error) {
	s := l.service
	query := url.Values{}
	if box := request.paddedBox(); box != nil && !s.asked.Has("bbox") {
		query.Set("bbox", strings.Join(box, ","))
	}
	for _, c := range request.Conditions {
		if name := l.fields[c.Field].Name; s.param(name) == "" {
			query.Set(name, literal(c.Values[0]))
		}
	}
	limit := url.Values{"limit": {strconv.Itoa(ogcAPIPageSize)}}
	p, next, err := l.readPage(ctx, s.address(l.path+"/items", asJSON, limit, s.asked, query))
	if isRefusal(err) {
		return l.readPage(ctx, s.address(l.path+"/items", s.asked, query))
	}
	return p, next, err
}

// readPage also gives the address of the next page, or "".
func (l *ogcAPILayer) readPage(ctx context.Context, address string) (p *page, next string, err error) {
	body, headers, err := l.service.get(ctx, address, acceptGeoJSON)
	if err != nil {
		return nil, "", err
	}
	var links []link
	if p, links, err = l.service.readGeoJSON(body, headers.Get("Content-Crs")); err != nil {
		return nil, "", err
	}
	if next = findLink(links, "next"); next != "" {
		next, err = l.service.follow(address, next)
	}
	return p, next, err
}

// readGeoJSON takes a feature collection apart. system is the CRS that its headers name, if any.
func (c *client) readGeoJSON(body []byte, system string) (*page, []link, error) {
	var answer struct {
		Features      *[]json.RawMessage
		CRS           json.RawMessage
		NumberMatched any
		Links         []link
	}
	if err := c.decode(body, &answer); err != nil {
		return nil, nil, err
	}
	if answer.Features == nil {
		return nil, nil, c.unreadable(cmp.Or(clip(explanation(body), 200), "no list of features"))
	}
	members := map[string]json.RawMessage{"type": json.RawMessage(`"FeatureCollection"`), "crs": answer.CRS}
	if system = strings.Trim(system, "<> "); system != "" && !strings.Contains(system, "CRS84") {
		return nil, nil, c.otherCRS(system)
	}
	var features []feature
	for _, text := range *answer.Features {
		var identified struct{ ID any }
		_ = json.Unmarshal(text, &identified)
		features = append(features, feature{text: text, hasID: identified.ID != nil})
	}
	p := jsonPage(members, features)
	if matched, isNumber := answer.NumberMatched.(float64); isNumber {
		p.matched = int64(matched)
	}
	return p, answer.Links, nil
}

// otherCRS refuses GeoJSON whose axes follow the order of a CRS that only a header names.
func (c *client) otherCRS(system string) error {
	return fault.New(fault.InvalidArgument, "%s answered in %.100s, and not in longitude and latitude.",
		c.base.Host, system).
		WithHint("Leave crs out of the URL. ST_Transform or export_data moves the saved dataset into that CRS.")
}
