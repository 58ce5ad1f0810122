package symbology

import (
	"cmp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// conventions say how the fields that operations make are read. A number that is only a name is not graduated.
var conventions = map[string]mapdoc.Classing{
	"gi_bin":     {Scheme: mapdoc.Categories, Preset: mapdoc.HotSpots},
	"gi_bin_fdr": {Scheme: mapdoc.Categories, Preset: mapdoc.HotSpots},
	// The limits of 90, 95 and 99 % confidence.
	"gi_z":     {Scheme: mapdoc.Manual, Ramp: "rdbu_r", Breaks: []float64{-2.58, -1.96, -1.65, 1.65, 1.96, 2.58}},
	"gi_p":     {Scheme: mapdoc.Manual, Ramp: "purples_r", Breaks: []float64{0.01, 0.05, 0.1}},
	"cluster":  {Scheme: mapdoc.Categories},
	"facility": {Scheme: mapdoc.Categories},
}

// chooseScheme gives a column the scheme that suits it, unless it was given one.
func chooseScheme(c *mapdoc.Classing, column query.Column) {
	usual, isKnown := conventions[strings.ToLower(column.Name)]
	isKnown = isKnown && mapsource.IsNumeric(column)
	isOpen := c.Scheme == "" && c.Count == 0 || c.Scheme == mapdoc.Categories && usual.Scheme == c.Scheme
	switch {
	case isKnown && isOpen && c.Categories == nil:
		c.Scheme, c.Breaks = usual.Scheme, slices.Clone(usual.Breaks)
		if c.Ramp == "" && c.Count == 0 {
			c.Preset = cmp.Or(c.Preset, usual.Preset)
		}
	case c.Scheme != "":
	case mapsource.IsNumeric(column) && column.Domain == nil:
		c.Scheme = mapdoc.NaturalBreaks
	default:
		c.Scheme = mapdoc.Categories
	}
}

// ResultColumn is the field that a result of an operation is about, or "".
func ResultColumn(d *query.Dataset) string {
	if slices.Contains(mapsource.ColumnNames(d.Columns), "gi_bin") {
		return "gi_bin"
	}
	return ""
}

// choosePalette gives a layer that names no ramp one that no other layer has, since the same colour would seem to mean
// the same thing. Layers that are classed alike are there to be compared, and share theirs.
func choosePalette(m *mapdoc.Map, l *mapdoc.Layer) {
	s := &l.Style
	candidates := []string{mapdoc.DefaultRamp, "ylorrd", "purples", "greens", "oranges", "blues", "reds"}
	switch usual := conventions[strings.ToLower(s.Column)]; {
	case s.Scheme == mapdoc.Categories && (l.Has(2) || l.Kind == mapdoc.Raster):
		candidates = []string{"pastel", "earth", "distinct"}
	case s.Scheme == mapdoc.Categories:
		candidates = []string{"distinct", "earth", "pastel"}
	case usual.Ramp != "":
		candidates = []string{usual.Ramp}
	case usual.Preset == mapdoc.HotSpots:
		candidates = []string{conventions["gi_z"].Ramp}
	}
	s.Palette = candidates[0]
	for _, other := range m.Layers {
		o := &other.Style
		if other == l || o.Preset != "" || !o.IsClassed() && o.Scheme != mapdoc.Stretch {
			continue
		}
		isAlike := s.Breaks != nil && slices.Equal(s.Breaks, o.Breaks) ||
			s.Scheme == o.Scheme && s.Column == o.Column && len(m.Sides()) > 1
		if isAlike && o.Ramp == "" {
			s.Palette = cmp.Or(o.Palette, s.Palette)
			return
		}
		taken := cmp.Or(o.Ramp, o.Palette, s.Palette)
		candidates = slices.DeleteFunc(candidates, func(name string) bool { return name == taken })
	}
	s.Palette = append(candidates, s.Palette)[0]
}
