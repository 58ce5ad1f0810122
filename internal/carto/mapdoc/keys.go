package mapdoc

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/graphics/marks"
)

// inLegendOrder puts the layers of the groups first, and the rest from the top down. It gives each one's group.
func (m *Map) inLegendOrder(layers []*Layer) (ordered []*Layer, groups map[string]string) {
	groups = map[string]string{}
	for _, group := range m.Legend.Groups {
		for _, id := range group.Layers {
			at := slices.IndexFunc(layers, func(l *Layer) bool { return l.ID == id })
			if at >= 0 && !slices.Contains(ordered, layers[at]) {
				ordered, groups[id] = append(ordered, layers[at]), group.Title
			}
		}
	}
	for _, l := range slices.Backward(layers) {
		if !slices.Contains(ordered, l) {
			ordered = append(ordered, l)
		}
	}
	return ordered, groups
}

var latinWord = regexp.MustCompile(`[A-Za-z]{4}`)

// LatinInLegend lists the lines of a Chinese sheet's legend that are words in Latin letters.
func (m *Map) LatinInLegend() (lines []string) {
	if !m.IsChinese() {
		return nil
	}
	for _, key := range m.Keys(m.Shown()) {
		lines = append(lines, key.Title, key.Caption)
		for _, entry := range key.Entries {
			lines = append(lines, entry.Label)
		}
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return hasHan(line) || !latinWord.MatchString(line) })
	if len(lines) == 0 {
		return nil
	}
	return lines
}

// entryOf gives a layer's entry the symbol of one of its classes. The key gets any image that it needs.
func (m *Map) entryOf(l *Layer, c Class, entry Entry, key *Key) Entry {
	entry.Color = c.Color
	if !l.HasFeatures() {
		return entry
	}
	s, symbol := &l.Style, l.Style.SymbolOf(c)
	var image *marks.Image
	switch entry.Shape {
	case "circle":
		look := m.Symbolizer(l, 0)
		entry.Size = cmp.Or(symbol.Size, entry.Size)
		if s.HasMarkers() {
			if s.SizeBy != nil {
				look.Size = entry.Size
			}
			entry.Size = look.radiusOf(s, symbol)
			entry.Image, image = l.markerOf(c, look)
		}
	case "line":
		entry.Size, entry.Casing, entry.Dash, entry.Band = cmp.Or(
			symbol.Size,
			entry.Size,
		), symbol.Casing, symbol.Dash, s.Band
		if s.Arrows {
			entry.Image, image = l.arrowOf(c)
		}
	default:
		entry.Dash, entry.Band = symbol.Dash, s.Band
		entry.Image, image = l.hatchOf(c, m.Symbolizer(l, 2))
		entry.Unfilled = s.fillOf(c) != c.Color
	}
	if image != nil && key.Images == nil {
		key.Images = map[string]*marks.Image{}
	}
	if image != nil {
		key.Images[entry.Image] = image
	}
	return entry
}

// diagramKeys explain the colours of a layer's pies, bars or dots, and then their sizes.
func (m *Map) diagramKeys(l *Layer, title string) []Key {
	d := l.Style.Diagram
	colors := Key{Layer: l.ID, Title: title}
	for i, caption := range d.Captions {
		entry := Entry{Label: caption, Color: d.Colors[i], Shape: "square", Opacity: l.Opacity}
		if d.Kind == Dots {
			entry.Shape, entry.Size = "circle", max(2, l.dotRadius())
		}
		colors.Entries = append(colors.Entries, entry)
	}
	if d.Kind == Dots {
		colors.Caption = fmt.Sprintf(m.Say("1 dot = %s", "每点代表 %s"), m.Figures([]float64{d.PerDot})[0])
		return []Key{colors}
	}
	sizes := Key{Layer: l.ID, Images: map[string]*marks.Image{}}
	sample := l.diagram()
	sample.Colors = []string{otherColor}
	values := []float64{RoundDown(d.Largest)}
	if d.Kind == marks.Pie {
		values = append(values, RoundDown(values[0]/4))
	}
	for i, label := range m.Figures(values) {
		radius := sample.Radius * math.Sqrt(values[i]/d.Largest)
		image := sample.Image(values[i : i+1])
		if d.Kind == marks.Bars {
			// In the legend a bar is centred on its line.
			radius = sample.Radius * values[i] / d.Largest
			image.Size = 2*sample.Radius + 2
			for vertex := range slices.Chunk(image.Parts[0].Paths[0], 2) {
				vertex[1] += radius - marks.BarFoot*sample.Radius
			}
		}
		sizes.Images[label] = image
		sizes.Entries = append(sizes.Entries,
			Entry{Label: label, Color: otherColor, Shape: "circle", Opacity: l.Opacity, Size: radius, Image: label})
	}
	return []Key{colors, sizes}
}

// EvenFigures is Figures with the same decimals in each, as a column of them should have.
func (m *Map) EvenFigures(values []float64) []string {
	figures, most := m.Figures(values), 0
	for _, figure := range figures {
		if strings.Trim(figure, "0123456789.,−") != "" {
			return figures
		}
		_, decimals, _ := strings.Cut(figure, ".")
		most = max(most, len(decimals))
	}
	for i, figure := range figures {
		whole, decimals, _ := strings.Cut(figure, ".")
		if most > 0 {
			figures[i] = whole + "." + decimals + strings.Repeat("0", most-len(decimals))
		}
	}
	return figures
}

// evenlyRounded gives the ends of classes to the fewest decimals that keep three digits of the largest, and each class
// its own figures. It reports false where no one number of decimals suits them all.
func evenlyRounded(ends []float64) ([]float64, bool) {
	largest := max(-ends[0], ends[len(ends)-1])
	fewest := max(0, 2-int(math.Floor(math.Log10(cmp.Or(largest, 1)))))
	for decimals := fewest; decimals <= fewest+2; decimals++ {
		rounded := make([]float64, len(ends))
		isFaithful := true
		for i, v := range ends {
			rounded[i], _ = strconv.ParseFloat(strconv.FormatFloat(v, 'f', decimals, 64), 64)
			isFaithful = isFaithful && (rounded[i] != 0 || v == 0) &&
				(i == 0 || rounded[i] != rounded[i-1] || v == ends[i-1])
		}
		if isFaithful {
			return rounded, true
		}
	}
	return nil, false
}
