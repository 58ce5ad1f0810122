package chart

import (
	_ "embed"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/xmltemplate"
)

//go:embed chart.xml
var chartXML string

var chartTemplate = xmltemplate.MustParse(chartXML)

// plot is every decision about a chart's look, for chart.xml.
type plot struct {
	Kind                Kind
	Scatter, Horizontal bool
	// Overlapping puts a category's bars on one line.
	Overlapping bool
	Categories  cells
	Series      []seriesCells
	Colours     []string
	HasLabels   bool
	LabelFormat string
	// Unlabelled are the points whose labels are taken off.
	Unlabelled     []int
	XAxis          xAxis
	ValueAxis      valueAxis
	LegendPosition string
	WorkbookID     string
}

// cells are a range of the chart's workbook.
type cells struct {
	// Type is str or num.
	Type, Range, Format string
	Values              []string
}

type seriesCells struct{ Name, Values cells }

type valueAxis struct {
	Title, Format           string
	StartsAtZero, EndsAt100 bool
}

// XML is the chart's part of an Office file. workbookID is that part's relationship to the Workbook.
func (c Chart) XML(workbookID string) []byte {
	p := plot{
		Kind:           c.Kind,
		Scatter:        c.isScatter(),
		Horizontal:     c.isHorizontal(),
		Overlapping:    c.Kind == Stacked || c.hasOneValueEach(),
		Categories:     cells{Type: "str", Range: c.columnRange('A'), Values: c.Categories},
		Colours:        c.colours(),
		HasLabels:      c.hasLabels(),
		LabelFormat:    c.Format,
		Unlabelled:     c.thinSlices(),
		XAxis:          c.xAxis(),
		ValueAxis:      c.valueAxis(),
		LegendPosition: c.legendPosition(),
		WorkbookID:     workbookID,
	}
	if c.X != nil {
		p.Categories = cells{Type: "num", Range: c.columnRange('A'), Format: c.X.format(), Values: numerals(c.X.Values)}
	}
	for i, s := range c.Series {
		column := rune('B' + i)
		p.Series = append(p.Series, seriesCells{
			Name:   cells{Type: "str", Range: fmt.Sprintf("%s!$%c$1", SheetName, column), Values: []string{s.Name}},
			Values: cells{Type: "num", Range: c.columnRange(column), Values: numerals(s.Values)},
		})
	}
	return chartTemplate.Fill(p)
}

// columnRange names the cells of a column under its header.
func (c Chart) columnRange(column rune) string {
	return fmt.Sprintf("%s!$%c$2:$%c$%d", SheetName, column, column, len(c.Categories)+1)
}

// numerals leaves NaN blank.
func numerals(values []float64) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		if !math.IsNaN(value) {
			texts[i] = strconv.FormatFloat(value, 'g', -1, 64)
		}
	}
	return texts
}

func (c Chart) legendPosition() string {
	switch {
	case c.Kind == Pie:
		return "r"
	case len(c.Series) > 1:
		return "b"
	}
	return ""
}

func (c Chart) valueAxis() valueAxis {
	lowest, _ := c.valueRange()
	axis := valueAxis{
		Format: c.tickFormat(),
		// A bar that does not start at zero misstates its value.
		StartsAtZero: c.Kind != Line && lowest == 0,
		EndsAt100:    c.Kind == Stacked && math.Abs(c.longestStack()-100) < 0.5,
	}
	if len(c.Series) == 1 {
		axis.Title = c.Series[0].Name
	}
	return axis
}

// tickFormat has the values' separators. Only a line's ticks may lie so close that they need decimals too.
func (c Chart) tickFormat() string {
	switch {
	case !strings.Contains(c.Format, ","):
		return "General"
	case c.Kind == Line:
		return c.Format
	}
	return "#,##0"
}

// hasLabels reports whether each value has room to be written out. Those over columns share one line.
func (c Chart) hasLabels() bool {
	const maxBars, lettersInLine = 30, 75
	bars := len(c.Categories) * len(c.Series)
	if c.Kind != Column {
		return c.Kind == Pie || c.Kind == Bar && bars <= maxBars
	}
	lowest, highest := c.valueRange()
	digits := len(strconv.FormatFloat(max(-lowest, highest), 'f', 0, 64))
	separators := digits / 4
	_, decimals, _ := strings.Cut(c.Format, ".")
	return bars*(digits+separators+len(decimals)+1) <= lettersInLine
}

// thinSlices are those of a pie whose labels would run into one number.
func (c Chart) thinSlices() (thin []int) {
	const thinnest = 0.06
	if c.Kind != Pie {
		return nil
	}
	total := 0.0
	for _, value := range c.Series[0].Values {
		if value > 0 {
			total += value
		}
	}
	for j, value := range c.Series[0].Values {
		if value < thinnest*total {
			thin = append(thin, j)
		}
	}
	return thin
}
