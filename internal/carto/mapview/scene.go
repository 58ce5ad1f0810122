package mapview

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/base/redact"
	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/mapstore"
	"github.com/alidade-gis/alidade/internal/carto/tiles"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/project"
)

// Scene is a revision as a browser draws it, with every source served as tiles. web/src/workbench/types.ts has the same
// shape.
type Scene struct {
	Map        string `json:"map"`
	Revision   int64  `json:"revision"`
	ApprovedBy string `json:"approvedBy"`
	// Document has no credential in its URLs.
	Document *mapdoc.Map    `json:"document"`
	Style    *glstyle.Style `json:"style"`
	// Sides has the IDs of the layers in each pane, or on each side of the swipe.
	Sides [][]string `json:"sides"`
	// Keys has each layer's legend, hidden or not, and Legend the whole as it is printed.
	Keys    map[string][]mapdoc.Key `json:"keys"`
	Legend  []mapdoc.Key            `json:"legend"`
	Credits string                  `json:"credits"`
	// Terrain is the source of heights for each layer that could be them.
	Terrain map[string]string `json:"terrain"`
	// Problem says why the basemap is missing.
	Problem string `json:"problem,omitempty"`
	// Notes are about the live layers, and the viewer's area.
	Notes note.List `json:"notes,omitempty"`
	// Warnings are those of the notes that are shown over the map.
	Warnings note.List `json:"warnings,omitempty"`
}

// FeedKind is how a feed's tiles are made.
type FeedKind string

// The kinds. A worker makes a store for the first, and each tile of the next two.
const (
	FeatureFeed FeedKind = "features"
	PictureFeed FeedKind = "picture"
	TerrainFeed FeedKind = "terrain"
	LandFeed    FeedKind = "land"
	RemoteFeed  FeedKind = "remote"
)

// Feed is where one of a scene's sources gets its tiles.
type Feed struct {
	Kind FeedKind `json:"kind"`
	// Key changes with whatever the tiles depend on, and with nothing else, so a new colour reloads none.
	Key string `json:"key"`
	// Map is a revision that has the Source.
	Map    string `json:"map"`
	Source string `json:"source"`
	// Layer is set for features. It is as the viewer has it, which for a live table or an area is not as the revision
	// does.
	Layer *mapdoc.Layer `json:"layer,omitempty"`
	// Remote may hold a key.
	Remote *glstyle.Source `json:"-"`
}

// Stage reads no data. With basemap it fetches a remote style, and otherwise has the offline land in its place.
// undrawn are layers to leave blank, and publish gives the URL of a feed's TileJSON.
func Stage(
	remote *mapsource.Remote, d *mapstore.Revision, basemap bool, undrawn []string, publish func(Feed) string,
) *Scene {
	var notes note.List
	down := newOutages(d.Map, &notes)
	scene := &Scene{
		Map:        d.Name,
		Revision:   d.Number,
		ApprovedBy: d.ApprovedBy,
		Document:   d.Map,
		Keys:       map[string][]mapdoc.Key{},
		Legend:     d.Keys(d.Shown()),
		Credits:    d.Credits(d.Shown()),
		Terrain:    map[string]string{},
	}
	if basemap || d.Base().Style == "" {
		scene.Style = styleWithBasemap(remote, down, d.Layers)
	} else {
		scene.Style = d.Compile(d.Layers)
	}
	if len(notes) > 0 {
		scene.Problem = notes[0].Message
	}
	revision := fmt.Sprintf("%s@%d", d.Name, d.Number)
	for name, source := range scene.Style.Sources {
		if slices.Contains(undrawn, mapdoc.Owner(name)) {
			delete(scene.Style.Sources, name)
			continue
		}
		feed, served := feedOf(d.Map, name, source)
		feed.Map = revision
		served.URL, scene.Style.Sources[name] = publish(feed), served
	}
	scene.Style.Layers = slices.DeleteFunc(scene.Style.Layers, func(drawn *glstyle.Layer) bool {
		return slices.Contains(undrawn, mapdoc.Owner(drawn.Source)) ||
			!adapt(scene.Style, drawn, down.failed[mapdoc.BaseID])
	})
	for _, side := range d.Sides() {
		ids := []string{}
		for _, l := range side {
			ids = append(ids, l.ID)
		}
		scene.Sides = append(scene.Sides, ids)
	}
	for _, l := range d.Layers {
		scene.Keys[l.ID] = d.LayerKeys(l)
		if l.Kind == mapdoc.Raster && len(l.Style.Bands) == 1 && l.Style.Scheme != mapdoc.Categories &&
			l.Style.Scheme != mapdoc.Palette {
			scene.Terrain[l.ID] = publish(Feed{
				Kind:   TerrainFeed,
				Key:    keyOf(TerrainFeed, l.Data, l.URL, l.Style.Bands, l.Style.NoData),
				Map:    revision,
				Source: l.ID,
			})
		}
		l.URL = redact.URL(l.URL)
		// Its condition may name values that the viewer is not to see.
		l.Selection.Where = ""
		if l.Data != nil {
			// A feed shares the layer's Data, and reads only its Version.
			l.Data.Source = redact.URL(l.Data.Source)
		}
	}
	d.Basemap = redact.URL(d.Basemap)
	return scene
}

func keyOf(parts ...any) string {
	text, _ := json.Marshal(append(parts, catalog.Build()))
	return fmt.Sprintf("%.12x", sha256.Sum256(text))
}

// rowsOf is what decides which rows a layer has.
func rowsOf(l *mapdoc.Layer) []any {
	if l.Data == nil {
		// A file that is not pinned is fetched again each day.
		return []any{l.URL, l.Style.Filter, l.Style.Where, project.Now()[:len("2006-01-02")]}
	}
	return []any{l.Data.Version, l.Style.Filter, l.Style.Where, mapstore.FilterRefs(&l.Style)}
}

func feedOf(m *mapdoc.Map, name string, source *glstyle.Source) (Feed, *glstyle.Source) {
	l, _ := m.Layer(mapdoc.Owner(name))
	switch {
	case name == mapdoc.LandSource:
		return Feed{Kind: LandFeed, Key: keyOf(LandFeed)}, &glstyle.Source{Type: "vector"}
	case source.Type == "geojson":
		style, label := l.Style, cmp.Or(l.Style.Label, &mapdoc.Label{})
		dots := cmp.Or(style.Diagram, &mapdoc.Diagram{})
		key := keyOf(
			rowsOf(l),
			strings.TrimPrefix(name, l.ID),
			style.Fields(),
			label.Filter,
			label.SQL,
			dots.Columns,
			dots.PerDot,
			style.Scheme == mapdoc.HeatMap,
			cmp.Or(style.SizeBy, &mapdoc.Proportion{}).Column,
			map[bool]string{true: style.Column}[style.Scheme == mapdoc.HeatMap],
		)
		return Feed{Kind: FeatureFeed, Key: key, Source: name, Layer: new(*l)}, &glstyle.Source{Type: "vector"}
	case source.Type == "image":
		return Feed{
			Kind:   PictureFeed,
			Key:    keyOf(rowsOf(l), l.Style, l.Service),
			Source: name,
		}, &glstyle.Source{Type: "raster", TileSize: pictureTile}
	}
	return Feed{
		Kind:   RemoteFeed,
		Key:    keyOf(source),
		Remote: source,
	}, &glstyle.Source{Type: source.Type, TileSize: source.TileSize}
}

// adapt fits a style's layer to tiles, and reports whether it can be drawn without fetching anything else.
func adapt(style *glstyle.Style, drawn *glstyle.Layer, noBasemap bool) bool {
	source := style.Sources[drawn.Source]
	if drawn.Type == "background" {
		drawn.Source = ""
	} else if source == nil || noBasemap && strings.HasPrefix(drawn.ID, mapdoc.BaseID+"/tiles") {
		return false
	} else if source.Type == "vector" && drawn.SourceLayer == "" {
		drawn.SourceLayer = tiles.StoreLayer
		if drawn.Type == "heatmap" {
			drawn.Paint["heatmap-weight"] = []any{"get", tiles.WeightField}
		}
	}
	if mapdoc.Owner(drawn.ID) != mapdoc.BaseID {
		return true
	}
	// A basemap's images are in a sprite sheet, which is not fetched.
	delete(drawn.Layout, "icon-image")
	return drawn.Paint[drawn.Type+"-pattern"] == nil
}

// Focus gives the layers of large tables their rows in a box, for a browser. It lists those that cannot be drawn.
func Focus(s *mapsource.Session, m *mapdoc.Map, box []float64) (undrawn []string) {
	for _, l := range m.Layers {
		if !l.IsLive() {
			continue
		}
		var part *mapdoc.Layer
		_, err := s.Catalog.Find(l.Data.Version)
		if err == nil && l.Data.Sampled && (len(box) != 4 || l.Hidden) {
			undrawn = append(undrawn, l.ID)
			continue
		} else if err == nil && l.Data.Sampled {
			part, err = s.LiveRowsIn(l,
				geom.Box{MinX: box[0], MinY: box[1], MaxX: box[2], MaxY: box[3]})
			if err == nil {
				l.Data.Version = part.Data.Version
			}
		}
		if err != nil {
			undrawn = append(undrawn, l.ID)
			s.Notes.Add(note.NotDrawn, "%s %s", fault.From(err).Message, fault.From(err).Hint)
		}
	}
	return undrawn
}
