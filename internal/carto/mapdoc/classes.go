package mapdoc

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/alidade-gis/alidade/internal/carto/glstyle"
)

const (
	defaultClasses    = 5
	defaultCategories = 12
	// DefaultRamp is that of a map's first graduated layer.
	DefaultRamp = "ylgnbu"
	// The greys of values that have no class of their own, and of missing ones.
	otherColor, missingColor = "#a9adb3", "#dcdcdc"
)

// Graduate makes the classes of a graduated scheme. Their counts are still to be found.
// Manual breaks give the same colours whatever the numbers are, so that two layers can be compared, and need no
// numbers.
func (s *Style) Graduate(numbers Numbers) error {
	ramp, err := ParseRamp(cmp.Or(s.Ramp, s.Palette, DefaultRamp))
	if err != nil {
		return err
	}
	var edges []float64
	known := len(numbers.Values) > 0
	s.Classes = nil
	s.Whole = known && numbers.AreWhole()
	switch {
	case s.Scheme == Manual:
		edges = slices.Concat(s.Breaks[:1], s.Breaks, s.Breaks[len(s.Breaks)-1:])
	case known:
		edges = numbers.Edges(s.Scheme, cmp.Or(s.Count, defaultClasses))
	default:
		return nil
	}
	last := len(edges) - 2
	for i, color := range s.rangeColors(ramp, edges, numbers) {
		isEmptyEnd := known && s.Scheme == Manual &&
			(i == 0 && numbers.Min() >= edges[0] || i == last && numbers.Max() < edges[i])
		isGap := s.Scheme != Manual && i < last && len(numbers.between(edges[i], edges[i+1])) == 0 &&
			numbers.isDiscrete(edges)
		if isGap {
			// The class below takes in the gap, as it does in drawing.
			s.Classes[len(s.Classes)-1].To = edges[i+1]
		} else if !isEmptyEnd {
			var look ClassLook
			if i < len(s.Looks) {
				look = s.Looks[i]
			}
			s.Classes = append(s.Classes, Class{
				From: edges[i], To: edges[i+1], Open: s.openEnd(i, last),
				Label: look.Label, Color: cmp.Or(look.Color, color), Symbol: look.Symbol,
			})
		}
	}
	return nil
}

func (s *Style) openEnd(i, last int) string {
	if s.Scheme != Manual {
		return ""
	}
	return map[int]string{0: Below, last: Above}[i]
}

// Categorise makes a class for each value that was given or that a preset knows, and then for the commonest of the
// rest. counts are by each value's text, and domain is the field's coded values.
func (s *Style) Categorise(counts map[string]int64, domain []Category, chinese bool) error {
	ramp, err := ParseRamp(cmp.Or(s.Ramp, s.Palette, "distinct"))
	if err != nil {
		return err
	}
	s.Classes = nil
	left := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), naturally(a, b))
	})
	take := func(like Category, wanted func(string) bool) {
		class := Class{Label: like.Label, Color: like.Color, Symbol: like.Symbol}
		left = slices.DeleteFunc(left, func(value string) bool {
			if wanted(value) {
				class.Values = append(class.Values, value)
			}
			return wanted(value)
		})
		if class.Values != nil {
			s.Classes = append(s.Classes, class)
		}
	}
	for _, given := range s.Categories {
		take(given, func(value string) bool {
			alike := given
			alike.Value = value
			return value == given.Value || given.Label != "" && slices.Contains(s.Categories, alike)
		})
	}
	if s.Preset != "" {
		places := map[string]int{}
		for _, value := range left {
			places[value] = presetPlace(s.Preset, value)
		}
		for i, known := range Preset(s.Preset, chinese) {
			take(known, func(value string) bool { return places[value] == i })
		}
	} else if !s.OthersHidden && s.Others == nil {
		rest := left[:min(len(left), max(0, s.maxCategories(len(counts), domain)-len(s.Classes)))]
		s.Classes = append(s.Classes, inOrder(rest, domain)...)
	}
	s.Classes = s.Classes[:min(len(s.Classes), MaxClasses)]
	landColors := s.Ramp == "" && isLandUse(slices.Collect(maps.Keys(counts)))
	for i, color := range s.categoryColors(ramp) {
		class := &s.Classes[i]
		if known := slices.IndexFunc(domain, func(c Category) bool { return c.Value == class.Values[0] }); known >= 0 {
			class.Label = cmp.Or(class.Label, domain[known].Label)
			class.Color = cmp.Or(class.Color, domain[known].Color)
		}
		if landColors && class.Color == "" {
			class.Color = Preset(landUse, chinese)[presetPlace(landUse, class.Values[0])].Color
		}
		class.Color = cmp.Or(class.Color, color)
	}
	return nil
}

// maxCategories lumps values together only when that saves more than a few lines.
func (s *Style) maxCategories(distinct int, domain []Category) int {
	if s.Count == 0 && (distinct <= 2*defaultCategories || distinct <= len(domain)) {
		return distinct
	}
	return cmp.Or(s.Count, defaultCategories)
}

// inOrder keeps text by how common it is, and puts codes and numbers in their own order.
func inOrder(values []string, domain []Category) (classes []Class) {
	values = slices.Clone(values)
	if domain != nil ||
		!slices.ContainsFunc(values, func(v string) bool { _, err := strconv.ParseFloat(v, 64); return err != nil }) {
		slices.SortFunc(values, naturally)
	}
	for _, value := range values {
		classes = append(classes, Class{Values: []string{value}})
	}
	return classes
}

func naturally(a, b string) int {
	x, _ := strconv.ParseFloat(a, 64)
	y, _ := strconv.ParseFloat(b, 64)
	return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
}

// withFallbacks is the classes, followed by the one for other values and the one for missing ones.
func (s *Style) withFallbacks() []Class {
	classes := slices.DeleteFunc(slices.Clone(s.Classes), func(c Class) bool { return c.Role != "" })
	for _, fallback := range []Class{{Role: Other, Color: otherColor}, {Role: Missing, Color: missingColor}} {
		if i := slices.IndexFunc(s.Classes, func(c Class) bool { return c.Role == fallback.Role }); i >= 0 {
			fallback = s.Classes[i]
		}
		// Every grey is like one of the nine colours.
		if s.Scheme == Bivariate {
			fallback.Color, fallback.Hatch = otherColor, "cross"
		}
		if s.Others != nil {
			fallback.Color, fallback.Symbol = s.Others.Color, s.Others.Symbol
		}
		if s.Others != nil && fallback.Role == Other {
			fallback.Label = s.Others.Label
		}
		if s.OthersHidden {
			fallback.Color, fallback.Symbol = Clear, Symbol{Casing: Clear, Hatch: NoHatch}
		}
		classes = append(classes, fallback)
	}
	return classes
}

// IsClassed reports whether features or cells take their colours from classes.
func (s *Style) IsClassed() bool {
	return s.Expression == nil && (s.Scheme.IsGraduated() || s.Scheme == Categories || s.hasRules())
}

func (s *Style) hasRules() bool { return s.Scheme == Rules || s.Scheme == Bivariate }

// test is the MapLibre expression that gives the output of a feature's class. Drawing and counting both go through it.
func (s *Style) test(output func(i int, c Class) any) any {
	classes := s.withFallbacks()
	count := len(classes) - 2
	value := []any{"get", s.Column}
	other := output(count, classes[count])
	missing := output(count+1, classes[count+1])
	var pairs []any
	for i, c := range classes[:count] {
		var values []any
		for _, v := range c.Values {
			values = append(values, v)
		}
		pairs = append(
			pairs,
			map[Scheme]any{Categories: values, Rules: c.When, Bivariate: c.When}[s.Scheme],
			output(i, c),
		)
		if s.Scheme.IsGraduated() {
			pairs[2*i] = c.From
		}
	}
	switch {
	case s.Scheme == Bivariate && count > 0:
		return slices.Concat([]any{"case"}, pairs, []any{missing})
	case count == 0 && s.hasRules():
		return other
	case count == 0:
		return []any{"case", []any{"==", value, nil}, missing, other}
	case s.Scheme == Rules:
		return slices.Concat([]any{"case"}, pairs, []any{other})
	case s.Scheme == Categories:
		return []any{
			"case", []any{"==", value, nil}, missing,
			slices.Concat([]any{"match", []any{"to-string", value}}, pairs, []any{other}),
		}
	case count == 1:
		return []any{"case", []any{"==", []any{"typeof", value}, "number"}, pairs[1], missing}
	}
	return []any{
		"case", []any{"==", []any{"typeof", value}, "number"}, append([]any{"step", value}, pairs[1:]...), missing,
	}
}

// ColorExpression is the MapLibre expression for a feature's colour.
func (s *Style) ColorExpression() any {
	switch {
	case s.Expression != nil:
		return s.Expression
	case s.IsClassed():
		return s.test(func(_ int, c Class) any { return c.Color })
	}
	return s.Color
}

// Classifier gives the classes with both fallbacks, and a function that finds a feature's place among them.
func (s *Style) Classifier() ([]Class, func(*glstyle.Feature) int, error) {
	classes := s.withFallbacks()
	context := &glstyle.Context{}
	expression, err := glstyle.Compile(s.test(func(i int, _ Class) any { return float64(i) }))
	return classes, func(f *glstyle.Feature) int {
		context.Feature = f
		if i, ok := expression(context).(float64); ok {
			return int(i)
		}
		return len(classes) - 1
	}, err
}

// Tally counts the rows of each class, and finds the values that each range holds.
// rows calls add with each feature, and the number of rows that are like it.
func (s *Style) Tally(rows func(add func(*glstyle.Feature, int64))) error {
	classes, classOf, err := s.Classifier()
	if err != nil {
		return err
	}
	for i := range classes {
		classes[i].Count, classes[i].Held = 0, nil
	}
	rows(func(f *glstyle.Feature, count int64) {
		class := &classes[classOf(f)]
		class.Count += count
		if v, isNumber := f.Get(s.Column).(float64); isNumber && s.Scheme.IsGraduated() {
			class.hold(v)
		}
	})
	s.Classes = slices.DeleteFunc(
		classes,
		func(c Class) bool { return c.Role != "" && (c.Count == 0 || s.OthersHidden) },
	)
	return nil
}

func (c *Class) hold(v float64) {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return
	}
	if c.Held == nil {
		c.Held = &[2]float64{v, v}
	}
	c.Held[0], c.Held[1] = min(c.Held[0], v), max(c.Held[1], v)
}

// Fields lists the columns that drawing reads.
func (s *Style) Fields() []string {
	return distinct(slices.Concat(s.SymbolFields(), s.LabelFields(), glstyle.Fields(glstyle.Modern(s.Where))))
}

// SymbolFields lists the columns that decide a feature's colour, size and height.
func (s *Style) SymbolFields() []string {
	fields := append(glstyle.Fields(s.ColorExpression()), s.Column, s.HeightColumn, s.RotationColumn)
	if s.Second != nil {
		fields = append(fields, s.Second.Column)
	}
	if s.Diagram != nil {
		fields = append(fields, s.Diagram.Columns...)
	}
	if s.SizeBy != nil {
		fields = append(fields, s.SizeBy.Column)
	}
	return distinct(fields)
}

// LabelFields lists the columns that labels are written from.
func (s *Style) LabelFields() []string {
	if s.Label == nil {
		return nil
	}
	return distinct(append(glstyle.Fields(s.Label.Expression()), s.Label.Priority))
}

func distinct(fields []string) []string {
	slices.Sort(fields)
	return slices.DeleteFunc(slices.Compact(fields), func(name string) bool { return name == "" })
}
