package mapexport

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/base/redact"
	"github.com/alidade-gis/alidade/internal/carto/geolibre"
	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/mapview"
	"github.com/alidade-gis/alidade/internal/carto/render"
	"github.com/alidade-gis/alidade/internal/carto/tiles"
	"github.com/alidade-gis/alidade/web"
)

// WebPage is the data in an exported HTML page, which the viewer in web/src/viewer draws.
type WebPage struct {
	Title    string         `json:"title"`
	Subtitle string         `json:"subtitle"`
	Credits  string         `json:"credits"`
	Chinese  bool           `json:"chinese"`
	Globe    bool           `json:"globe"`
	Style    *glstyle.Style `json:"style"`
	// BaseStyle is fetched by the browser, if it can be.
	BaseStyle string              `json:"baseStyle,omitempty"`
	Embedded  map[string]embedded `json:"embedded"`
	Layers    []pageLayer         `json:"layers"`
	Keys      []mapdoc.Key        `json:"keys,omitempty"`
	Legend    string              `json:"legendTitle"`
	View      mapdoc.View         `json:"view"`
	Sides     []mapdoc.Pane       `json:"sides"`
	Swipe     mapdoc.Swipe        `json:"swipe,omitzero"`
	Story     []mapdoc.Stop       `json:"story,omitempty"`
	Bookmarks []mapdoc.Stop       `json:"bookmarks,omitempty"`

	blobs [][]byte
	held  []LayerFields
}

// embedded is a source's data: gzipped GeoJSON, a picture, or gzipped tiles one after another.
type embedded struct {
	Blob int `json:"blob"`
	// Tiles has the start and end of each.
	Tiles map[string][2]int `json:"tiles,omitempty"`
}

type pageLayer struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Fields are the popup's, and Rows the blob of their values by feature ID. Tiles from a server show what they have.
	Fields *[]string `json:"fields,omitempty"`
	Rows   *int      `json:"rows,omitempty"`
}

func (p *WebPage) add(blob []byte) int {
	p.blobs = append(p.blobs, blob)
	return len(p.blobs) - 1
}

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(data)
	_ = packer.Close()
	return packed.Bytes()
}

// writeHTML writes one file that needs no server. Hidden layers and rows, and fields that it does not show, stay out.
func writeHTML(s *mapsource.Session, m *mapdoc.Map, file io.Writer) ([]LayerFields, error) {
	src := mapview.NewSupplier(s, m, m.Used())
	defer src.Close()
	needsKey := func(template string) bool { return strings.Contains(template, mapdoc.KeyMark) }
	if slices.ContainsFunc(m.Base().Tiles, needsKey) {
		s.Notes.Add(note.CredentialsRemoved,
			"The basemap %s needs your key, so the page has the offline land instead. "+
				"A .pdf or .png has that basemap drawn in.", m.Basemap)
		m.Basemap = mapdoc.Land
	}
	notePrintLayout(s, m)
	layers := slices.DeleteFunc(m.Used(), func(l *mapdoc.Layer) bool { return !l.IsDrawn() })
	p := &WebPage{
		Title:     m.Title,
		Subtitle:  m.Subtitle,
		Credits:   m.Credits(layers),
		Chinese:   m.IsChinese(),
		Globe:     m.Globe,
		Style:     m.Compile(layers),
		BaseStyle: m.Base().Style,
		Embedded:  map[string]embedded{},
		Layers:    []pageLayer{},
		Keys:      m.Keys(layers),
		Legend:    m.Legend.Title,
		Swipe:     m.Swipe,
		Story:     m.Story,
		Bookmarks: m.Bookmarks,
	}
	if err := frameViews(src, p); err != nil {
		return nil, err
	}
	for _, l := range layers {
		if err := src.Tolerate(l.ID, embed(src, p, l)); err != nil {
			return nil, err
		}
		if src.Failed(l.ID) {
			p.Style.Layers = slices.DeleteFunc(p.Style.Layers, func(drawn *glstyle.Layer) bool {
				return mapdoc.Owner(drawn.ID) == l.ID
			})
		}
	}
	online := p.BaseStyle != ""
	p.BaseStyle = publicURL(s, "the basemap", p.BaseStyle)
	for name, source := range p.Style.Sources {
		if src.Failed(mapdoc.Owner(name)) {
			delete(p.Style.Sources, name)
		} else if _, inside := p.Embedded[name]; !inside {
			online = true
			owner := "the basemap"
			if l, err := m.Layer(mapdoc.Owner(name)); err == nil {
				owner = "the layer " + l.Name
			}
			for i, template := range source.Tiles {
				source.Tiles[i] = publicURL(s, owner, template)
			}
			source.URL = publicURL(s, owner, source.URL)
		}
	}
	if online {
		s.Notes.Add(note.NotDrawn,
			"Remote tiles are not in the file. They load when the reader is online, and the rest works without them.")
	}
	return p.held, p.write(file, online)
}

func publicURL(s *mapsource.Session, owner, address string) string {
	public, removed := redact.Explain(address)
	if removed != nil {
		noteRemoved(s, owner, removed)
	}
	return public
}

// frameViews leaves each view a box or a centre, since the size of the window is not known. It also embeds the land,
// finest near the main view.
func frameViews(s *mapview.Supplier, p *WebPage) error {
	for i, side := range s.Map.Sides() {
		pane := mapdoc.Pane{}
		if i < len(s.Map.Panes) {
			pane.Title = s.Map.Panes[i].Title
		}
		for _, l := range side {
			pane.Layers = append(pane.Layers, l.ID)
		}
		p.Sides = append(p.Sides, pane)
	}
	p.View = s.Map.View
	if p.View.Pitch == 0 &&
		slices.ContainsFunc(s.Map.Shown(), func(l *mapdoc.Layer) bool { return l.Style.HeightColumn != "" }) {
		p.View.Pitch = 50
	}
	main, err := render.Extent(s.Map, s.Map.View, s)
	if err != nil {
		return err
	}
	if aimed, err := s.Camera(s.Map.View, 1024, 768); err == nil && p.Style.Sources[mapdoc.LandSource] != nil {
		const coarse = 0.15
		near := main.Expand(main.MaxX-main.MinX+1, main.MaxY-main.MinY+1)
		p.Embedded[mapdoc.LandSource] = embedded{
			Blob: p.add(gzipped(mapsource.FeatureCollection(mapsource.LandAt(near, *aimed.Zoom+1.5, coarse), 3))),
		}
	}
	views := []*mapdoc.View{&p.View}
	for _, stops := range [][]mapdoc.Stop{p.Story, p.Bookmarks} {
		for i := range stops {
			stops[i].View, views = viewOr(stops[i].View, p.View), append(views, &stops[i].View)
		}
	}
	for _, view := range views {
		extent, err := render.Extent(s.Map, *view, s)
		if err != nil {
			return err
		}
		if view.Box == nil {
			extent = extent.Expand((extent.MaxX-extent.MinX)*0.04, (extent.MaxY-extent.MinY)*0.04)
		}
		if view.Center == nil {
			view.Layer = ""
			view.Box = mapview.MercatorView(extent)
		}
	}
	return nil
}

func embed(s *mapview.Supplier, p *WebPage, l *mapdoc.Layer) (err error) {
	s.Session.Catalog.Report("Packing " + l.Name)
	described := pageLayer{ID: l.ID, Name: l.Name, Fields: l.Style.Popup}
	var picture []byte
	switch {
	case s.Failed(l.ID):
		return nil
	case l.Kind == mapdoc.Image:
		picture, err = s.Session.ReadPicture(l)
	case l.Kind == mapdoc.Raster:
		picture, p.Style.Sources[l.ID].Coordinates, err = webPicture(s, l)
	case l.Kind == mapdoc.Vector:
		err = embedFeatures(s, p, l, &described)
	}
	if picture != nil {
		p.Embedded[l.ID] = embedded{Blob: p.add(picture)}
	}
	if err == nil {
		p.Layers = append(p.Layers, described)
	}
	return err
}

// embedSource cuts tiles when a browser would be slow to take the features whole.
func (p *WebPage) embedSource(l *mapdoc.Layer, name string, features []glstyle.Feature) {
	const manyFeatures, manyVertices, sublayer = 20_000, 500_000, "features"
	vertices := 0
	for i := range features {
		vertices += features[i].Geometry.NumPoints()
	}
	if len(features) <= manyFeatures && vertices <= manyVertices {
		p.Embedded[name] = embedded{Blob: p.add(gzipped(mapsource.FeatureCollection(features, 7)))}
		return
	}
	var all []byte
	places := map[string][2]int{}
	deepest := tiles.Pyramid(
		sublayer,
		features,
		l.Style.Scheme == mapdoc.HeatMap || l.Style.SizeBy != nil || l.Style.Diagram != nil,
		func(id tiles.ID, tile []byte) {
			start := len(all)
			all = append(all, gzipped(tile)...)
			places[id.String()] = [2]int{start, len(all)}
		},
	)
	p.Embedded[name] = embedded{p.add(all), places}
	p.Style.Sources[name] = &glstyle.Source{Type: "vector", MaxZoom: new(float64(deepest))}
	for _, drawn := range p.Style.Layers {
		if drawn.Source == name {
			drawn.SourceLayer = sublayer
		}
	}
}

// write relies on encoding/json, which escapes < and so can stand in a script element. Unless the map has remote tiles,
// its content policy allows no request at all.
func (p *WebPage) write(file io.Writer, online bool) error {
	data, err := json.Marshal(p)
	if err != nil {
		return err
	}
	reach, language := "data: blob:", "en"
	if online {
		reach += " https: http:"
	}
	if p.Chinese {
		language = "zh-CN"
	}
	policy := "default-src 'none'; script-src 'unsafe-inline' data: blob:; style-src 'unsafe-inline'; " +
		"img-src " + reach + "; connect-src " + reach
	var out bytes.Buffer
	fmt.Fprintf(&out, `<!doctype html>
<html lang="%s">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="%s">
<title>%s</title>
<style>%s</style>
<body>
<script type="application/json" id="page">%s</script>
`, language, policy, html.EscapeString(cmp.Or(p.Title, "Map")), web.ViewerStyle, data)
	for i, blob := range p.blobs {
		fmt.Fprintf(&out, "<script type=\"application/octet-stream\" id=\"blob-%d\">%s</script>\n",
			i, base64.StdEncoding.EncodeToString(blob))
		if out.Len() > geolibre.MaxBytes {
			return geolibre.TooLarge("The page")
		}
	}
	fmt.Fprintf(&out, "<script>%s</script>\n</html>\n", web.Viewer)
	_, err = out.WriteTo(file)
	return err
}
