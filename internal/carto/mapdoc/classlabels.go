package mapdoc

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// labelsByValues reports whether ranges are named by the values that they hold, and not by their limits. Natural breaks
// and quantiles only group values, and a limit anywhere in the gap between two groups would be made up. The limits of
// equal intervals are what was asked for, unless each class is one value.
func (s *Style) labelsByValues(isDiscrete bool) bool {
	return s.Scheme != Manual && (isDiscrete || s.Scheme != EqualInterval && !s.Sampled)
}

func (m *Map) classLabels(s *Style) []string {
	var ranges []string
	if s.Scheme.IsGraduated() {
		ranges = m.rangeLabels(s)
	}
	labels := make([]string, len(s.Classes))
	for i, c := range s.Classes {
		switch {
		case c.Label != "":
			labels[i] = c.Label
		case c.Role == Other:
			labels[i] = m.Say("Other", "其他")
		case c.Role == Missing:
			labels[i] = m.Say("No data", "无数据")
		case s.Scheme.IsGraduated():
			labels[i] = ranges[i]
		default:
			labels[i] = cmp.Or(strings.TrimSpace(strings.Join(c.Values, ", ")), m.Say("(blank)", "（空）"))
		}
	}
	return labels
}

func (m *Map) rangeLabels(s *Style) (labels []string) {
	classes := slices.DeleteFunc(slices.Clone(s.Classes), func(c Class) bool { return c.Role != "" })
	if len(classes) == 0 {
		return nil
	}
	isDiscrete := !slices.ContainsFunc(classes, func(c Class) bool { return c.Held == nil || c.Held[0] < c.Held[1] })
	var ends []float64
	// A live table may have emptied a class.
	if s.labelsByValues(isDiscrete) && !slices.ContainsFunc(classes, func(c Class) bool { return c.Held == nil }) {
		for _, c := range classes {
			ends = append(ends, c.Held[:]...)
		}
		// Large numbers need no decimals, but may have digits to spare.
		even, isEven := evenlyRounded(ends)
		if !isEven || max(-ends[0], ends[len(ends)-1]) >= 1e5 {
			even = shortened(ends)
		}
		ends = even
	} else {
		s.openOuterClasses(classes)
		ends = s.limits(classes)
	}
	figures := m.EvenFigures(ends)
	for i, c := range classes {
		switch {
		case c.Open != "":
			labels = append(labels, c.Open+" "+figures[2*i])
		case ends[2*i] == ends[2*i+1]:
			labels = append(labels, figures[2*i])
		default:
			labels = append(labels, figures[2*i]+" – "+figures[2*i+1])
		}
	}
	return labels
}

// openOuterClasses drops an outer limit that values lie beyond, or that values outside a sample may.
func (s *Style) openOuterClasses(classes []Class) {
	if len(classes) < 2 {
		return
	}
	first := &classes[0]
	last := &classes[len(classes)-1]
	if first.Open == "" && (s.Sampled || first.Held != nil && first.Held[0] < first.From) {
		first.Open, first.From = Below, first.To
	}
	if last.Open == "" && (s.Sampled || last.Held != nil && last.Held[1] > last.To) {
		last.Open, last.To = Above, last.From
	}
}

// limits gives the two ends of each class. Small whole numbers read better as 1 – 4, 5 – 9 than as 1 – 5, 5 – 10.
func (s *Style) limits(classes []Class) (ends []float64) {
	isSmall := s.Whole && max(-classes[0].From, classes[len(classes)-1].To) < 1000
	for i, c := range classes {
		from := math.Ceil(c.From)
		to := math.Ceil(c.To) - 1
		switch {
		case isSmall && i == len(classes)-1 && s.Scheme != Manual:
			ends = append(ends, min(from, c.To), c.To)
		case isSmall && from <= to:
			ends = append(ends, from, to)
		default:
			ends = append(ends, c.From, c.To)
		}
	}
	return ends
}

// shortened rounds those ends of classes that have many digits, as far as leaves each class its own figures.
func shortened(ends []float64) []float64 {
	const minDigits, longestKept, maxDigits = 4, 5, 15
	round := func(v float64, digits int) float64 {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
		return rounded
	}
	// No end moves by more than a hundredth of the whole range.
	maxError := (ends[len(ends)-1] - ends[0]) / 100
	for digits := minDigits; digits <= maxDigits; digits++ {
		short := slices.Clone(ends)
		isFaithful := true
		for i, v := range ends {
			if round(v, longestKept) != v {
				short[i] = round(v, digits)
			}
			collapses := i%2 == 1 && short[i] == short[i-1] && v != ends[i-1]
			repeats := i >= 2 && short[i] == short[i-2]
			if collapses || repeats || maxError > 0 && math.Abs(short[i]-v) > maxError {
				isFaithful = false
			}
		}
		if isFaithful && slices.IsSorted(short) {
			return short
		}
	}
	return ends
}
