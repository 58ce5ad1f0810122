// Package chart is the one model of a chart. It draws one as a picture, and writes the plainer kinds as DrawingML,
// Office's own form, which a reader can restyle.
package chart

import (
	"encoding/json"
	"math"
	"regexp"
	"slices"
)

// Kind is the form of a chart.
type Kind string

// The forms. Bars are horizontal, and Stacked is bars that lie end to end.
const (
	Bar     Kind = "bar"
	Stacked Kind = "stacked"
	Column  Kind = "column"
	Line    Kind = "line"
	Pie     Kind = "pie"

	Scatter   Kind = "scatter"
	Histogram Kind = "histogram"
	Box       Kind = "box"
	// Profile is the ground along a line.
	Profile Kind = "profile"
)

// Kinds lists them all.
func Kinds() []Kind { return []Kind{Bar, Stacked, Column, Line, Pie, Scatter, Histogram, Box, Profile} }

// IsInOffice reports whether XML can write the kind.
func (k Kind) IsInOffice() bool { return slices.Contains([]Kind{Bar, Stacked, Column, Line, Pie}, k) }

// Chart is the data of one chart. A map stores it as JSON.
type Chart struct {
	Kind       Kind     `json:"kind"`
	Title      string   `json:"title,omitempty"`
	Categories []string `json:"categories,omitempty"`
	// X places the points by their values, in place of Categories, or has the edges of a histogram's bins, or is nil.
	X *Positions `json:"x,omitempty"`
	// Axis says what the categories are, and ValueAxis what the values are. Either may be empty.
	Axis      string   `json:"axis,omitempty"`
	ValueAxis string   `json:"value_axis,omitempty"`
	Series    []Series `json:"series,omitempty"`
	// Boxes has one for each category of a box plot, in place of Series.
	Boxes []Summary `json:"boxes,omitempty"`
	Fit   *Fit      `json:"fit,omitempty"`
	// Format is Excel's, for the values.
	Format string `json:"-"`
	// Workbook has the same data on a sheet called SheetName: a header, the categories in column A, and then a column
	// for each series.
	Workbook []byte `json:"-"`
}

// SheetName is where a chart looks for its data.
const SheetName = "Data"

// Series has a value for each category, or NaN.
type Series struct {
	Name   string `json:"name"`
	Values Values `json:"values"`
}

// Values are NaN where they are missing, which JSON has as null.
type Values []float64

// MarshalJSON implements json.Marshaler.
func (v Values) MarshalJSON() ([]byte, error) {
	given := make([]*float64, len(v))
	for i := range v {
		if !math.IsNaN(v[i]) {
			given[i] = &v[i]
		}
	}
	return json.Marshal(given)
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *Values) UnmarshalJSON(text []byte) error {
	var given []*float64
	err := json.Unmarshal(text, &given)
	*v = slices.Repeat(Values{math.NaN()}, len(given))
	for i, value := range given {
		if value != nil {
			(*v)[i] = *value
		}
	}
	return err
}

// MaxSeries is how many colours there are.
const MaxSeries = len(palette)

// palette is from Tol, and Okabe and Ito, whose colours the colour-blind can tell apart. The last is grey.
var palette = [...]string{
	"4477AA", "D55E00", "44AA99", "DDAA33", "882255", "88CCEE",
	"117733", "CC79A7", "332288", "999933", "AA4499", "BBBBBB",
}

var otherCategory = regexp.MustCompile(`(?i)^(others?|其他|其它)( \(.*\)|（.*）)?$`)

// colours gives one to each series, or to each slice of a pie. What is called Other is grey.
func (c Chart) colours() []string {
	var names []string
	for _, s := range c.Series {
		names = append(names, s.Name)
	}
	if c.Kind == Pie {
		names = c.Categories
	}
	chosen := slices.Clone(palette[:len(names)])
	if at := slices.IndexFunc(names, otherCategory.MatchString); at >= 0 {
		return slices.Insert(chosen[:len(names)-1], at, palette[MaxSeries-1])
	}
	return chosen
}

func (c Chart) isHorizontal() bool { return c.Kind == Bar || c.Kind == Stacked }

// AspectRatio is the width over the height. A chart of horizontal bars grows downwards with their number.
func (c Chart) AspectRatio() float64 {
	if !c.isHorizontal() {
		return 2
	}
	rows := len(c.Categories)
	if c.Kind == Bar && !c.hasOneValueEach() {
		rows = rows * (len(c.Series) + 1) / 2
	}
	// The sizes are about centimetres on an A4 page.
	const width, axisHeight, rowHeight, legendLineHeight, tallest = 16, 2.2, 0.66, 0.6, 1.05
	legendLines := len(c.Series) / 3
	return max(tallest, width/(axisHeight+rowHeight*float64(rows)+legendLineHeight*float64(legendLines)))
}

// hasOneValueEach reports whether no category has two values, so that the series only colour the bars.
func (c Chart) hasOneValueEach() bool {
	for j := range c.Categories {
		values := 0
		for _, s := range c.Series {
			if !math.IsNaN(s.Values[j]) {
				values++
			}
		}
		if values > 1 {
			return false
		}
	}
	return true
}

// valueRange always includes zero.
func (c Chart) valueRange() (lowest, highest float64) {
	for _, s := range c.Series {
		for _, value := range s.Values {
			if !math.IsNaN(value) {
				lowest = min(lowest, value)
				highest = max(highest, value)
			}
		}
	}
	return lowest, highest
}

func (c Chart) longestStack() (longest float64) {
	for j := range c.Categories {
		total := 0.0
		for _, s := range c.Series {
			if s.Values[j] > 0 {
				total += s.Values[j]
			}
		}
		longest = max(longest, total)
	}
	return longest
}
