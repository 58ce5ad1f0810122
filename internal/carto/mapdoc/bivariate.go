package mapdoc

import (
	"cmp"
	"slices"
)

// Second is the other column of a bivariate layer.
type Second struct {
	Column  string `json:"column"`
	Caption string `json:"caption,omitempty"`
	// Titles, if given, name the two columns in the legend.
	Titles [2]string `json:"titles,omitzero"`
	// Breaks are the two inner limits of the first column's thirds, and those of the second's.
	Breaks [2][]float64 `json:"breaks,omitzero"`
}

// bivariateCorners are the colours of low and low, of a high first column, of a high second, and of both. The rest lie
// between them.
var bivariateCorners = [4]string{"#f3ecd9", "#3fa9c4", "#d8702f", "#594563"}

// Cross makes the nine classes of a bivariate layer from the thirds of each column. The first column runs fastest.
func (s *Style) Cross(first, second Numbers, m *Map) error {
	columns, captions := [2]string{s.Column, s.Second.Column}, s.axisTitles()
	for i, numbers := range []Numbers{first, second} {
		var edges []float64
		if len(numbers.Values) > 0 {
			edges = numbers.Edges(Quantile, 3)
		}
		if len(edges) != 4 {
			return invalid("Choose another column.", "%s has too few different values to be cut in thirds.", columns[i])
		}
		s.Second.Breaks[i] = edges[1:3]
	}
	low, _ := ParseRamp(bivariateCorners[0] + "," + bivariateCorners[1])
	high, _ := ParseRamp(bivariateCorners[2] + "," + bivariateCorners[3])
	s.Classes = nil
	for class := range 9 {
		thirds := [2]int{class % 3, class / 3}
		ramp, _ := ParseRamp(low.Spread(thirds[0], 3) + "," + high.Spread(thirds[0], 3))
		when := []any{"all"}
		var words []string
		for i, third := range thirds {
			value, breaks := []any{"get", columns[i]}, s.Second.Breaks[i]
			when = append(when, []any{"==", []any{"typeof", value}, "number"},
				[]any{"==", []any{"step", value, 0.0, breaks[0], 1.0, breaks[1], 2.0}, float64(third)})
			figures := m.EvenFigures(breaks)
			words = append(words, captions[i]+" "+
				[]string{Below + " " + figures[0], figures[0] + " – " + figures[1], Above + " " + figures[1]}[third])
		}
		s.Classes = append(s.Classes,
			Class{Label: words[0] + m.Say(", ", "，") + words[1], Color: ramp.Spread(thirds[1], 3), When: when})
	}
	return nil
}

func (s *Style) axisTitles() [2]string {
	return [2]string{cmp.Or(s.Second.Titles[0], s.Caption), cmp.Or(s.Second.Titles[1], s.Second.Caption)}
}

// Matrix is how a sheet lays out the first nine entries of a key: in rows from the bottom, with their limits.
type Matrix struct {
	Titles [2]string   `json:"titles"`
	Limits [2][]string `json:"limits"`
}

func (m *Map) matrixOf(s *Style) *Matrix {
	if s.Scheme != Bivariate || len(s.Classes) < 9 || slices.ContainsFunc(s.Second.Breaks[:], isNil) {
		return nil
	}
	return &Matrix{
		Titles: s.axisTitles(),
		Limits: [2][]string{m.EvenFigures(s.Second.Breaks[0]), m.EvenFigures(s.Second.Breaks[1])},
	}
}

func isNil(breaks []float64) bool { return breaks == nil }
