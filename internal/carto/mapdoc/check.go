package mapdoc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/fetch"
	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/geo/crs"
)

// The limits of a document.
const (
	MaxLayers  = 100
	MaxClasses = 100
	maxPanes   = 16
	maxItems   = 100
	maxName    = 200
	maxText    = 4000
)

// Corners are the places inside the frame for a legend.
func Corners() []string { return []string{"bottom-right", "bottom-left", "top-left", "top-right"} }

// Choose finds a name among the known ones, whatever its case or separators. what says what they are names of.
func Choose[S ~string](what string, name S, known []S) (S, error) {
	plain := strings.NewReplacer("-", "", "_", "", " ", "")
	var names []string
	for _, candidate := range known {
		names = append(names, string(candidate))
		if strings.EqualFold(plain.Replace(string(name)), plain.Replace(string(candidate))) {
			return candidate, nil
		}
	}
	return name, fault.New(fault.NotFound, "There is no %s %.80q.", what, name).
		WithHint("%s", fault.Suggest(string(name), names))
}

// normalise is Choose in place, for a setting that may be empty.
func normalise(what string, name *string, known ...string) (err error) {
	if *name != "" {
		*name, err = Choose(what, *name, known)
	}
	return err
}

// CheckRange refuses a number outside a range.
func CheckRange(what string, value, low, high float64) error {
	if !(value >= low && value <= high) {
		return fault.New(fault.InvalidArgument, "%s is %g.", what, value).
			WithHint("Give a number from %g to %g.", low, high)
	}
	return nil
}

// CheckColor rewrites any CSS colour as hex. It may be empty.
func CheckColor(text *string) error {
	if *text == "" {
		return nil
	}
	c, ok := glstyle.ParseColor(strings.Replace(*text, "none", "transparent", 1))
	if !ok {
		return fault.New(fault.InvalidArgument, "%.60q is not a colour.", *text).
			WithHint("Give one as #rrggbb, by its CSS name, or as none.")
	}
	*text = Hex(c)
	return nil
}

func checkLength(what, text string, limit int) error {
	if len([]rune(text)) > limit {
		return fault.New(fault.Limit, "%s has more than %d characters.", what, limit).WithHint("Shorten it.")
	}
	return nil
}

func checkCount(what string, count, limit int) error {
	if count > limit {
		return fault.New(fault.Limit, "A map may have at most %d %s.", limit, what).
			WithHint("Use fewer, or make a second map.")
	}
	return nil
}

// Check refuses what cannot be drawn, and rewrites names as the document keeps them.
func (m *Map) Check() error {
	problems := []error{
		checkLength("The title", m.Title, maxName), checkLength("The subtitle", m.Subtitle, 2*maxName),
		checkLength("The purpose", m.Purpose, maxText), checkLength("The credit", m.Credit, 2*maxName),
		checkCount("layers", len(m.Layers), MaxLayers), checkCount("panes", len(m.Panes), maxPanes),
		checkCount("chapters", len(m.Story), maxItems),
		checkCount("bookmarks", len(m.Bookmarks), maxItems), checkCount("review items", len(m.ReviewItems), maxItems),
		m.checkBasemap(), m.checkProjection(), m.Page.check(), m.Legend.check(), m.checkSheet(),
		CheckRange("The swipe's position", m.Swipe.Position, 0, 100),
		normalise("renderer", &m.Renderer, "maplibre", "cesium", "mapbox", "arcgis"),
	}
	if m.Swipe.IsOn() && len(m.Panes) > 0 {
		return fault.New(fault.InvalidArgument, "A map has a swipe or panes, and not both.").
			WithHint("Clear one with swipe: {} or panes: [].")
	}
	for _, l := range m.Layers {
		problems = append(problems, checkLength("A layer's name", l.Name, maxName),
			checkLength("A layer's title", l.Title, maxName),
			checkLength("A layer's credit", l.Credit+l.License, 4*maxName),
			CheckRange("opacity", l.Opacity, 0, 1))
	}
	for _, stop := range slices.Concat(m.Story, m.Bookmarks) {
		problems = append(problems, checkLength("A chapter or bookmark", stop.Title+stop.Text, maxText))
	}
	for _, item := range m.ReviewItems {
		problems = append(problems, checkLength("A review item", item, maxText))
	}
	views, lists := m.mentions()
	for _, view := range views {
		problems = append(problems, m.CheckView(view))
	}
	for _, list := range lists {
		for i := range *list {
			problems = append(problems, m.toID(&(*list)[i]))
		}
	}
	return cmp.Or(problems...)
}

func (m *Map) toID(name *string) error {
	l, err := m.Layer(*name)
	if err == nil {
		*name = l.ID
	}
	return err
}

func (m *Map) checkBasemap() error {
	if m.Basemap = cmp.Or(m.Basemap, Land); fetch.IsURL(m.Basemap) {
		_, err := fetch.Parse(m.Basemap)
		return err
	}
	var names []string
	for _, b := range Basemaps() {
		names = append(names, b.Name)
	}
	return normalise("basemap", &m.Basemap, names...)
}

func (m *Map) checkProjection() error {
	if strings.ContainsAny(m.Projection, ":+[0123456789") {
		system, err := crs.Parse(m.Projection)
		if system.IsLocal() {
			return fault.New(fault.InvalidArgument, "A local grid has no place on the earth.").
				WithHint("Give a projected CRS, or auto.")
		}
		return err
	}
	err := normalise("projection", &m.Projection, append(Projections(), "auto")...)
	m.Projection = strings.TrimSuffix(m.Projection, "auto")
	return err
}

func (p *Page) check() error {
	var names []string
	for _, paper := range Papers() {
		names = append(names, paper.Name)
	}
	return cmp.Or(normalise("paper", &p.Paper, names...),
		normalise("orientation", &p.Orientation, "landscape", "portrait"),
		CheckRange("dpi", cmp.Or(p.DPI, 300), 48, 1200))
}

func (l *Legend) check() error {
	problems := []error{
		normalise("legend position", &l.Position, append(Corners(), "auto", Beside, Beneath, "none")...),
		normalise("preset", &l.Preset, PresetNames()...),
		checkLength("The legend's title", l.Title, maxName),
		checkCount("legend items", len(l.Items)+len(l.Bars), maxItems),
	}
	for i := range l.Items {
		problems = append(problems, CheckColor(&l.Items[i].Color),
			normalise("shape", &l.Items[i].Shape, "square", "line", "circle"),
			checkLength("A legend item", l.Items[i].Label, maxName))
	}
	for _, bar := range l.Bars {
		_, err := ParseRamp(bar.Ramp)
		problems = append(problems, err)
		if bar.Min >= bar.Max {
			return fault.New(fault.InvalidArgument, "A colour bar's min must be less than its max.").
				WithHint("Add _r to the ramp's name to reverse it.")
		}
	}
	return cmp.Or(problems...)
}

// CheckView refuses a view that is not on the earth, and rewrites its layer as an ID.
func (m *Map) CheckView(v *View) error {
	wrong := func(what string) error {
		return fault.New(fault.InvalidArgument, "The view %s.", what).
			WithHint("Give one of: layer; bbox [west, south, east, north] in degrees; center [longitude, " +
				"latitude] with zoom. {} fits all the data.")
	}
	isPlace := func(longitude, latitude float64) bool {
		return longitude >= -360 && longitude <= 360 && latitude >= -90 && latitude <= 90
	}
	switch b := v.Box; {
	case min(1, len(v.Layer))+min(1, len(b))+min(1, len(v.Center)) > 1:
		return wrong("is given in more than one way")
	case b != nil && (len(b) != 4 || !isPlace(b[0], b[1]) || !isPlace(b[2], b[3]) || b[1] >= b[3] || b[0] == b[2] ||
		b[2]-b[0] > 360):
		return wrong("has a bbox that is not a box of longitude and latitude")
	case v.Center != nil && (len(v.Center) != 2 || !isPlace(v.Center[0], v.Center[1])):
		return wrong("has a center that is not a longitude and a latitude")
	case (v.Center == nil) != (v.Zoom == nil):
		return wrong("needs center and zoom together")
	case v.Zoom != nil && (*v.Zoom < -2 || *v.Zoom > 24):
		return CheckRange("zoom", *v.Zoom, 0, 24)
	case v.Layer != "":
		if err := m.toID(&v.Layer); err != nil {
			return err
		}
	}
	return cmp.Or(CheckRange("bearing", v.Bearing, -360, 360), CheckRange("pitch", v.Pitch, 0, 85))
}
