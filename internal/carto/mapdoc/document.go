// Package mapdoc is the map document: what it holds, how values become classes and legends, and its MapLibre style.
// It reads no data. Documents are stored as JSON, so their members must stay readable.
package mapdoc

import (
	"slices"
	"strings"
	"unicode"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

// Map is one revision's content. Wherever it refers to a layer, it holds the layer's ID.
type Map struct {
	Title    string `json:"title,omitempty"`
	Subtitle string `json:"subtitle,omitempty"`
	Purpose  string `json:"purpose,omitempty"`
	// Credit is the map's own, such as its author. Layers have theirs.
	Credit string `json:"credit,omitempty"`
	// Basemap is a name from Basemaps, or the URL of a style.
	Basemap string `json:"basemap,omitempty"`
	// Layers go from the bottom up.
	Layers []*Layer `json:"layers,omitempty"`
	View   View     `json:"view,omitzero"`
	// Projection is empty for one that suits the extent, a name from Projections, or a CRS.
	Projection string `json:"projection,omitempty"`
	Globe      bool   `json:"globe,omitempty"`

	Page   Page   `json:"page,omitzero"`
	Legend Legend `json:"legend,omitzero"`
	// ScaleBar and NorthArrow are nil to be shown wherever they hold for the whole map.
	ScaleBar   *bool `json:"scale_bar,omitempty"`
	NorthArrow *bool `json:"north_arrow,omitempty"`
	// Scale is the denominator of a fixed one, or 0.
	Scale    float64  `json:"scale,omitempty"`
	Grid     Grid     `json:"grid,omitzero"`
	Insets   []Inset  `json:"insets,omitempty"`
	Series   Series   `json:"series,omitzero"`
	Sheet    Sheet    `json:"sheet,omitzero"`
	Contents Contents `json:"contents,omitzero"`

	Swipe       Swipe    `json:"swipe,omitzero"`
	Panes       []Pane   `json:"panes,omitempty"`
	Story       []Stop   `json:"story,omitempty"`
	Bookmarks   []Stop   `json:"bookmarks,omitempty"`
	ReviewItems []string `json:"review_items,omitempty"`

	// Renderer is the one that GeoLibre should use.
	Renderer string `json:"renderer,omitempty"`
	// Origin is the attachment that holds the GeoLibre project from which the map came.
	Origin int64 `json:"origin,omitempty"`
}

// View is a layer, a box, or a centre and zoom. With none of them it is all the visible data.
type View struct {
	Layer   string    `json:"layer,omitempty"`
	Box     []float64 `json:"bbox,omitempty"`
	Center  []float64 `json:"center,omitempty"`
	Zoom    *float64  `json:"zoom,omitempty"`
	Bearing float64   `json:"bearing,omitempty"`
	Pitch   float64   `json:"pitch,omitempty"`
}

// Page is the paper. Its zero value is trimmed to the map, at 300 dots to the inch.
type Page struct {
	Paper       string  `json:"paper,omitempty"`
	Orientation string  `json:"orientation,omitempty" jsonschema:"landscape or portrait"`
	DPI         float64 `json:"dpi,omitempty"`
}

// Legend places the legend, and adds to what the layers give it.
type Legend struct {
	Title    string     `json:"title,omitempty"`
	Position string     `json:"position,omitempty" jsonschema:"auto, right, bottom, top-left and other corners, or none"`
	Columns  int        `json:"columns,omitempty"`
	Groups   []Group    `json:"groups,omitempty" jsonschema:"Orders layers, under any titles."`
	Items    []Item     `json:"items,omitempty"`
	Bars     []ColorBar `json:"color_bars,omitempty"`
	Preset   string     `json:"preset,omitempty"`
}

// Item is an entry of a manual legend.
type Item struct {
	Label string `json:"label"`
	Color string `json:"color"`
	Shape string `json:"shape,omitempty" jsonschema:"square, line or circle"`
}

// ColorBar is a manual colour bar.
type ColorBar struct {
	Title string  `json:"title,omitempty"`
	Ramp  string  `json:"ramp"`
	Min   float64 `json:"min"`
	Max   float64 `json:"max"`
}

// Swipe shows some layers on one side of a divider only.
type Swipe struct {
	Left  []string `json:"left,omitempty"`
	Right []string `json:"right,omitempty"`
	// Position is the percentage of the map on the left, and 0 for half.
	Position float64 `json:"position,omitempty"`
	// Horizontal makes left the top.
	Horizontal bool `json:"horizontal,omitempty"`
}

// IsOn reports whether the map has a divider.
func (s Swipe) IsOn() bool { return len(s.Left)+len(s.Right) > 0 }

// Pane is one of several maps side by side, with the same view. A layer that no pane names is in all of them.
type Pane struct {
	Title  string   `json:"title,omitempty"`
	Layers []string `json:"layers,omitempty"`
}

// Stop is a story's chapter or a bookmark. With Layers, just those are shown there.
type Stop struct {
	// ID is set for one that came from GeoLibre.
	ID     string   `json:"id,omitempty"`
	Title  string   `json:"title"`
	Text   string   `json:"text,omitempty"`
	View   View     `json:"view,omitzero"`
	Layers []string `json:"layers,omitempty"`
}

// DropReview takes out what was written for the reviewer alone.
func (m *Map) DropReview() { m.Purpose, m.ReviewItems = "", nil }

// Layer finds a layer by its ID, its name, or its name in another case.
func (m *Map) Layer(name string) (*Layer, error) {
	var names []string
	for _, l := range m.Layers {
		names = append(names, l.Name)
	}
	for _, matches := range []func(*Layer) bool{
		func(l *Layer) bool { return l.ID == name },
		func(l *Layer) bool { return l.Name == name },
		func(l *Layer) bool { return strings.EqualFold(l.Name, name) },
	} {
		switch found := slices.DeleteFunc(slices.Clone(m.Layers),
			func(l *Layer) bool { return !matches(l) }); len(found) {
		case 0:
		case 1:
			return found[0], nil
		default:
			return nil, fault.New(fault.Ambiguous, "%d layers are called %s.", len(found), name).
				WithHint("Use an id, such as %s. describe_map lists them.", found[0].ID)
		}
	}
	return nil, fault.New(fault.NotFound, "The map has no layer %.200s.", name).
		WithHint("%s", fault.Suggest(name, names))
}

// Remove takes a layer out, with every mention of it.
func (m *Map) Remove(gone *Layer) {
	m.Layers = slices.DeleteFunc(m.Layers, func(l *Layer) bool { return l == gone })
	views, lists := m.mentions()
	for i := range m.Legend.Groups {
		lists = append(lists, &m.Legend.Groups[i].Layers)
	}
	for _, view := range views {
		if view.Layer == gone.ID {
			view.Layer = ""
		}
	}
	for _, list := range lists {
		*list = slices.DeleteFunc(*list, func(id string) bool { return id == gone.ID })
	}
	if m.Series.Layer == gone.ID {
		m.Series = Series{}
	}
	if m.Series.Layer == "" && (m.Sheet.Mask == "" || m.Sheet.Mask == gone.ID) {
		m.Sheet.MaskFade = 0
	}
	for _, id := range m.sheetMentions() {
		if *id == gone.ID {
			*id = ""
		}
	}
}

// mentions gives every place that may name layers.
func (m *Map) mentions() (views []*View, lists []*[]string) {
	views = []*View{&m.View}
	lists = []*[]string{&m.Swipe.Left, &m.Swipe.Right}
	for i := range m.Panes {
		lists = append(lists, &m.Panes[i].Layers)
	}
	for _, stops := range [][]Stop{m.Story, m.Bookmarks} {
		for i := range stops {
			views = append(views, &stops[i].View)
			lists = append(lists, &stops[i].Layers)
		}
	}
	return views, lists
}

// Sides gives the layers of each pane, or of each side of the swipe, or else the visible ones.
func (m *Map) Sides() (sides [][]*Layer) {
	var named [][]string
	for _, pane := range m.Panes {
		named = append(named, pane.Layers)
	}
	if m.Swipe.IsOn() {
		named = [][]string{m.Swipe.Left, m.Swipe.Right}
	} else if named == nil {
		named = [][]string{nil}
	}
	everywhere := slices.Concat(named...)
	for _, ids := range named {
		sides = append(sides, slices.DeleteFunc(slices.Clone(m.Layers), func(l *Layer) bool {
			return !slices.Contains(ids, l.ID) && (l.Hidden || slices.Contains(everywhere, l.ID))
		}))
	}
	return sides
}

// Shown lists the layers that a picture of the map has.
func (m *Map) Shown() []*Layer {
	shown := slices.Concat(m.Sides()...)
	return slices.DeleteFunc(slices.Clone(m.Layers), func(l *Layer) bool { return !slices.Contains(shown, l) })
}

// Used lists the layers that are shown at first, or in a chapter or a bookmark.
func (m *Map) Used() []*Layer {
	_, lists := m.mentions()
	return slices.DeleteFunc(slices.Clone(m.Layers), func(l *Layer) bool {
		return l.Hidden && !slices.ContainsFunc(lists, func(ids *[]string) bool { return slices.Contains(*ids, l.ID) })
	})
}

// IsChinese reports whether the map's own words, such as "No data", should be Chinese. Its title decides, or else its
// layers.
func (m *Map) IsChinese() bool {
	if m.Sheet.Template == Planning {
		return true
	}
	if m.Title != "" {
		return hasHan(m.Title)
	}
	return slices.ContainsFunc(m.Layers, func(l *Layer) bool { return hasHan(l.Name) })
}

func hasHan(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

// Say picks the word in the map's language.
func (m *Map) Say(english, chinese string) string {
	if m.IsChinese() {
		return chinese
	}
	return english
}
