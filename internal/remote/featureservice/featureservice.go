// Package featureservice downloads a layer of a web service: ArcGIS's FeatureServer and MapServer, WFS, and
// OGC API Features.
//
// It follows the pages and joins them into one file in the service's own format, which the readers of package formats
// then open as they would a user's. GDAL has drivers for these services, but its requests would pass by the guarded
// fetcher.
package featureservice

import (
	"context"
	"net/url"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/fetch"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// MaxFeatures and MaxBytes bound one download.
const (
	MaxFeatures = 1_000_000
	MaxBytes    = 2 << 30
)

// Entry is a layer as its service lists it.
type Entry struct {
	// ID is what a request names it by, and Title what people call it.
	ID, Title string
}

// Service is a server's list of layers.
type Service interface {
	// Layers has only one if the URL names it.
	Layers() []Entry
	Open(ctx context.Context, id string) (Layer, error)
}

// Layer is one layer or table of a service.
type Layer interface {
	// Fields are those that a request's conditions may test.
	Fields() []layer.Field
	// Download writes every feature that is asked for into a folder, and perhaps others. It fails if it got fewer than
	// the service counts.
	Download(ctx context.Context, request Request, folder string) (*Result, error)
}

// Request narrows a download. It only spares traffic: the caller tests each feature again.
type Request struct {
	// Box is in degrees of WGS 84, or nil.
	Box *geom.Box
	// Conditions must all hold. They number the fields as Layer.Fields does.
	Conditions []layer.Condition
	// Progress is told how many features have come. total is unknownCount if the service does not say.
	Progress func(features, total int64)
}

// Result is a finished download.
type Result struct {
	// File is empty if there are no features.
	File string
	// Title is set if the list of layers may lack it.
	Title    string
	Features int64
	Pages    int
	// Counted says that the service gave a count, which the features were checked against.
	Counted bool
}

const unknownCount = -1

// Connect gives nil and no error unless the URL has the form of a service's. A URL that asks for one page, for
// statistics or for a file format is left to be downloaded as it is.
func Connect(ctx context.Context, fetcher *fetch.Fetcher, address *url.URL) (Service, error) {
	c := newClient(fetcher, address)
	switch {
	case isWFS(c):
		return connectWFS(ctx, c)
	case isArcGIS(c):
		return connectArcGIS(ctx, c)
	case isOGCAPI(c):
		return connectOGCAPI(ctx, c)
	}
	return nil, nil
}

// Discover asks a URL that gave no data whether it is the front page of a service. It gives nil and no error if not.
func Discover(ctx context.Context, fetcher *fetch.Fetcher, address *url.URL) (Service, error) {
	c := newClient(fetcher, address)
	if arcGISFolder.MatchString(c.base.Path) {
		return nil, listArcGISFolder(ctx, c)
	}
	return discoverOGCAPI(ctx, c)
}

// Choose finds a layer by its id, its title, or its id without the namespace. An empty name means the only one.
func Choose(service Service, shown, name string) (Entry, error) {
	entries := service.Layers()
	tests := []func(Entry) bool{
		func(e Entry) bool { return name == "" || e.ID == name },
		func(e Entry) bool { return strings.EqualFold(e.ID, name) || strings.EqualFold(localName(e.ID), name) },
		func(e Entry) bool { return strings.EqualFold(e.Title, name) },
	}
	var matches []Entry
	for i := 0; i < len(tests) && matches == nil; i++ {
		for _, e := range entries {
			if tests[i](e) {
				matches = append(matches, e)
			}
		}
	}
	switch {
	case len(entries) == 0:
		return Entry{}, fault.New(fault.NotFound, "%.200s has no layer of features.", shown).
			WithHint("If it serves pictures, add its tiles or its WMS to a map with add_layer.")
	case len(matches) == 0:
		return Entry{}, fault.New(fault.NotFound, "%.200s has no layer %.100q.", shown, name).
			WithHint("Put one of these after the URL: %s.", listLayers(likeliest(entries, name)))
	case len(matches) > 1:
		return Entry{}, fault.New(fault.Ambiguous, "%.200s has %d layers.", shown, len(matches)).
			WithHint("Put one of these after the URL: %s.", listLayers(matches))
	}
	return matches[0], nil
}

// likeliest gives the layers that have a word in their names, so that a long list can be searched, or else all.
func likeliest(entries []Entry, word string) []Entry {
	var found []Entry
	for _, e := range entries {
		if strings.Contains(strings.ToLower(e.ID+" "+e.Title), strings.ToLower(word)) {
			found = append(found, e)
		}
	}
	if found == nil {
		return entries
	}
	return found
}

func listLayers(entries []Entry) string {
	const mostListed = 60
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = "#" + clip(e.ID, 100)
		if e.Title != "" && !strings.EqualFold(e.Title, localName(e.ID)) {
			names[i] += " (" + clip(e.Title, 60) + ")"
		}
	}
	if len(names) > mostListed {
		return fault.List(names, mostListed) + ". A word after # lists those that have it"
	}
	return fault.List(names, mostListed)
}

func localName(name string) string { return name[strings.LastIndex(name, ":")+1:] }
