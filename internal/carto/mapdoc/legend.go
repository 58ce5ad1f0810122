package mapdoc

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	numerals "golang.org/x/text/number"

	"github.com/alidade-gis/alidade/internal/graphics/marks"
)

// Key is one block of the legend: entries, or a bar.
type Key struct {
	// Layer is the ID of the layer that it explains, if any.
	Layer string `json:"layer,omitempty"`
	// Group is the title that it stands under with its neighbours.
	Group   string  `json:"group,omitempty"`
	Title   string  `json:"title,omitempty"`
	Caption string  `json:"caption,omitempty"`
	Entries []Entry `json:"entries,omitempty"`
	Bar     *Bar    `json:"bar,omitempty"`
	Matrix  *Matrix `json:"matrix,omitempty"`
	// Images are those that the entries name.
	Images map[string]*marks.Image `json:"images,omitempty"`
}

// Entry is a symbol and what it means.
type Entry struct {
	Label string `json:"label"`
	Color string `json:"color"`
	// Count is of rows or cells, where they are known.
	Count *int64 `json:"count,omitempty"`
	// Shape is square, line or circle.
	Shape        string  `json:"shape"`
	Opacity      float64 `json:"opacity"`
	Outline      string  `json:"outline,omitempty"`
	OutlineWidth float64 `json:"outline_width,omitempty"`
	Size         float64 `json:"size,omitempty"`
	Dash         string  `json:"dash,omitempty"`
	Casing       string  `json:"casing,omitempty"`
	Band         string  `json:"band,omitempty"`
	// Image is a point's marker, a line's arrow, or a polygon's hatch. Unfilled says that Color is only that hatch's.
	Image    string `json:"image,omitempty"`
	Unfilled bool   `json:"unfilled,omitempty"`
}

// Bar is evenly spaced colours, with labels at shares of its length.
type Bar struct {
	Colors []string `json:"colors"`
	Ticks  []Tick   `json:"ticks"`
}

// Ramp is the bar's colours.
func (b *Bar) Ramp() Ramp {
	ramp, _ := ParseRamp(strings.Join(b.Colors, ","))
	return ramp
}

// Tick is a label on a Bar.
type Tick struct {
	At    float64 `json:"at"`
	Label string  `json:"label"`
}

// Keys is the legend for some layers, the top one first, and then the manual parts.
func (m *Map) Keys(layers []*Layer) (keys []Key) {
	if m.Legend.Position == "none" {
		return nil
	}
	ordered, groups := m.inLegendOrder(layers)
	for _, l := range ordered {
		for _, key := range m.LayerKeys(l) {
			key.Group = groups[l.ID]
			keys = append(keys, key)
		}
	}
	keys = withoutRepeats(keys, len(m.Sides()) > 1)
	var manual Key
	for _, item := range m.Legend.Items {
		manual.Entries = append(manual.Entries, Entry{
			Label:   item.Label,
			Color:   item.Color,
			Shape:   cmp.Or(item.Shape, "square"),
			Opacity: 1,
			Size:    map[string]float64{"line": 2, "circle": 4.5}[item.Shape],
		})
	}
	for _, c := range Preset(m.Legend.Preset, m.IsChinese()) {
		// Of China's classes, the dozen of the first level fit in a legend.
		if len(c.Value) < 4 {
			manual.Entries = append(manual.Entries, Entry{Label: c.Label, Color: c.Color, Shape: "square", Opacity: 1})
		}
	}
	if manual.Entries != nil {
		keys = append(keys, manual)
	}
	for _, bar := range m.Legend.Bars {
		keys = append(keys, Key{Title: bar.Title, Bar: m.bar(rampColors(bar.Ramp), bar.Min, bar.Max)})
	}
	return keys
}

// withoutRepeats drops a key that says nothing beyond another of the same title. Layers that are compared share a key
// under both titles.
func withoutRepeats(keys []Key, compared bool) []Key {
	for i := len(keys) - 1; i >= 0; i-- {
		for j, other := range keys {
			lacks := func(entry Entry) bool {
				return !slices.ContainsFunc(other.Entries, func(e Entry) bool {
					e.Count = entry.Count
					return e == entry
				})
			}
			key := keys[i]
			if i != j && key.Title != "" && (compared || key.Title == other.Title) && key.Entries != nil &&
				!slices.ContainsFunc(key.Entries, lacks) {
				if key.Title != other.Title {
					keys[j].Title = keys[max(i, j)].Title + " / " + keys[min(i, j)].Title
					keys[j].Caption = ""
				}
				keys = slices.Delete(keys, i, i+1)
				break
			}
		}
	}
	return keys
}

// LayerKeys is what explains one layer.
func (m *Map) LayerKeys(l *Layer) (keys []Key) {
	s := &l.Style
	key := Key{Layer: l.ID, Title: l.Heading()}
	if l.Title == "" && !strings.EqualFold(s.Caption, l.Name) {
		key.Caption = s.Caption
	}
	key.Matrix = m.matrixOf(s)
	// A field's name in Latin letters is no heading for a Chinese sheet, and a preset's classes need none.
	isForeign := m.IsChinese() && hasHan(key.Title) && !hasHan(key.Caption) && l.HasFeatures()
	isExplained := s.Caption == s.Column && s.Scheme == Categories &&
		!slices.ContainsFunc(s.Classes, func(c Class) bool { return c.Label == "" && c.Role == "" })
	if isForeign || isExplained || key.Matrix != nil || s.OthersHidden || s.Preset == HotSpots {
		key.Caption = ""
	}
	symbol := Entry{Shape: "square", Opacity: l.Opacity}
	if l.HasFeatures() {
		symbol = m.symbol(l, slices.Max(append([]int{0}, l.Dimensions()...)))
	}
	switch {
	case !l.IsDrawn():
	case s.Scheme == HeatMap && s.Peak > 0:
		// The kernel is a bell whose standard deviation is a third of the radius.
		key.Caption = strings.TrimSpace(s.Caption + " " + m.Say("per km²", "每平方公里"))
		deviation := s.Radius / 3 / 1000
		key.Bar = m.bar(s.HeatStops(), 0, s.Peak/(2*math.Pi*deviation*deviation))
		keys = append(keys, key)
	case s.Scheme == Stretch && len(s.Ranges) == 1:
		key.Bar = m.stretchBar(s)
		keys = append(keys, key)
	case s.IsClassed():
		for i, label := range m.classLabels(s) {
			symbol.Label = label
			if l.Data != nil && !l.Data.Sampled {
				symbol.Count = &s.Classes[i].Count
			}
			key.Entries = append(key.Entries, m.entryOf(l, s.Classes[i], symbol, &key))
		}
		keys = append(keys, key)
	case l.HasFeatures() && s.Expression == nil && s.SizeBy == nil && s.Diagram == nil:
		symbol.Label = l.Heading()
		if l.Data != nil && !l.Data.Sampled {
			symbol.Count = &l.Data.Rows
		}
		key = Key{Layer: l.ID}
		key.Entries = []Entry{m.entryOf(l, Class{Color: s.Color}, symbol, &key)}
		keys = append(keys, key)
	}
	if s.Diagram != nil && len(s.Diagram.Captions) > 0 {
		title := l.Heading()
		if keys != nil {
			title = ""
		}
		keys = append(keys, m.diagramKeys(l, title)...)
	}
	if s.SizeBy != nil && s.Scheme != HeatMap {
		sizes := Key{Layer: l.ID, Caption: s.SizeBy.Caption}
		sizes.Entries = m.sizes(l, &sizes)
		if keys == nil {
			sizes.Title = l.Heading()
			if l.Title != "" {
				sizes.Caption = ""
			}
		}
		keys = append(keys, sizes)
	}
	return keys
}

func (m *Map) symbol(l *Layer, dimension int) Entry {
	look := m.Symbolizer(l, dimension)
	entry := Entry{
		Color:   l.Style.Color,
		Shape:   []string{"circle", "line", "square"}[dimension],
		Opacity: look.Opacity,
		Size:    look.Size,
	}
	if dimension != 1 {
		entry.Outline = look.Outline
		entry.OutlineWidth = look.OutlineWidth
	}
	// The smallest dots and thinnest lines would not show their colour.
	entry.Size = max(entry.Size, []float64{3, 1.2, 0}[dimension])
	if l.Style.SizeBy != nil {
		entry.Size = []float64{5, 3, 0}[dimension]
	}
	return entry
}

func (m *Map) sizes(l *Layer, key *Key) (entries []Entry) {
	dimension, power, largest := 0, 0.5, l.Style.SizeBy.Largest
	if l.Has(1) && !l.Has(2) {
		dimension, power = 1, 1
	}
	symbol := m.symbol(l, dimension)
	if l.Has(2) {
		symbol.Color = SymbolColor
	} else if l.Style.IsClassed() {
		symbol.Color = otherColor
	}
	var values []float64
	for _, share := range []float64{1, 0.3, 0.06} {
		// No size is shown that is smaller than any on the map.
		low := max(largest*share*0.7, l.Style.SizeBy.Smallest)
		high := min(largest, max(largest*share, 1.4*low))
		values = append(values, roundest(low, high, high))
	}
	values = slices.Compact(values)
	for i, label := range m.Figures(values) {
		symbol.Label = label
		symbol.Size = m.Symbolizer(l, dimension).Size * math.Pow(values[i]/largest, power)
		entries = append(
			entries,
			m.entryOf(l, Class{Color: symbol.Color, Symbol: Symbol{Size: symbol.Size}}, symbol, key),
		)
	}
	return entries
}

func rampColors(name string) (colors []string) {
	ramp, _ := ParseRamp(name)
	for _, stop := range ramp.Stops {
		colors = append(colors, Hex(stop))
	}
	return colors
}

func (m *Map) bar(colors []string, low, high float64) *Bar {
	bar := &Bar{Colors: colors}
	step := RoundDown((high - low) / 2.6)
	var values []float64
	for i := math.Ceil(low/step - 1e-9); i*step <= high+step*1e-9 && len(values) < 12; i++ {
		v, _ := strconv.ParseFloat(strconv.FormatFloat(i*step+0, 'g', 12, 64), 64)
		values = append(values, v)
	}
	for i, label := range m.EvenFigures(values) {
		bar.Ticks = append(bar.Ticks, Tick{(values[i] - low) / (high - low), label})
	}
	return bar
}

// stretchBar has one colour for a raster of one value.
func (m *Map) stretchBar(s *Style) *Bar {
	stretcher := s.Stretcher(0)
	bar := &Bar{Colors: rampColors(s.Ramp)}
	values := slices.Compact(shortened([]float64{stretcher.Low, 0, 0, stretcher.High}))
	switch {
	case stretcher.Low == stretcher.High:
		color := Hex(bar.Ramp().At(0.5))
		bar.Colors = []string{color, color}
		values = shortened([]float64{stretcher.Low, stretcher.Low})[:1]
	case !stretcher.Centred || stretcher.Low == -stretcher.High:
		return m.bar(bar.Colors, stretcher.Low, stretcher.High)
	}
	for i, label := range m.Figures(values) {
		bar.Ticks = append(bar.Ticks, Tick{stretcher.Share(values[i]), label})
	}
	return bar
}

// RoundDown is the greatest number that is 1, 2 or 5 times a power of ten, and no more than v.
func RoundDown(v float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(v))))
	for _, step := range []float64{5, 2} {
		if v >= step*power {
			return step * power
		}
	}
	return power
}

// Figures writes numbers that stand together, exactly. Large ones get the words of the map's language.
func (m *Map) Figures(values []float64) []string {
	type unit struct {
		power int
		word  string
	}
	units := []unit{{12, " tn"}, {9, " bn"}, {6, " M"}}
	if m.IsChinese() {
		units = []unit{{12, "万亿"}, {8, "亿"}, {4, "万"}}
	}
	largest, areYears := 0.0, true
	for _, v := range values {
		largest = max(largest, math.Abs(v))
		areYears = areYears && v >= 1600 && v <= 2100
	}
	figures := make([]string, len(values))
	for i, v := range values {
		word := ""
		at := slices.IndexFunc(units, func(u unit) bool { return math.Abs(v) >= math.Pow10(u.power) })
		if at >= 0 && largest >= 1e6 {
			v = v / math.Pow10(units[at].power)
			word = units[at].word
		}
		v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 15, 64), 64)
		_, decimals, _ := strings.Cut(strconv.FormatFloat(v, 'f', -1, 64), ".")
		switch {
		case v == 0:
			figures[i] = "0"
		case areYears || len(decimals) > 12:
			figures[i] = strconv.FormatFloat(v, 'g', -1, 64)
		default:
			figures[i] = message.NewPrinter(language.English).
				Sprint(numerals.Decimal(v, numerals.Scale(len(decimals)))) + word
		}
		figures[i] = strings.Replace(figures[i], "-", "−", 1)
	}
	return figures
}

// OSMCredit is what OpenStreetMap's licence asks for.
const OSMCredit = "© OpenStreetMap contributors"

// Credits is the line that names the sources of some layers.
func (m *Map) Credits(layers []*Layer) string {
	var sources []string
	for _, l := range layers {
		credit := l.Credit
		if credit == OSMCredit {
			credit = m.Say(credit, "© OpenStreetMap 贡献者")
		}
		if l.License != "" {
			credit = cmp.Or(credit, l.Name) + " (" + l.License + ")"
		}
		if credit != "" && l.IsDrawn() && !slices.Contains(sources, credit) {
			sources = append(sources, credit)
		}
	}
	parts := []string{m.Credit, "", m.Base().Credit}
	if sources != nil {
		parts[1] = m.Say("Data: ", "数据来源：") + strings.Join(sources, m.Say("; ", "；"))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}
