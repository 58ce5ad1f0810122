package chart

import (
	"math"
	"strings"
)

// Scale is what the positions on an axis are.
type Scale int

// The scales. All but Numbers are in Office's days: whole ones, with a time, or a time of day alone.
const (
	Numbers Scale = iota
	Dates
	Times
	Hours
)

// Positions place a line's points along its axis. They rise.
type Positions struct {
	Values []float64 `json:"values"`
	Scale  Scale     `json:"scale,omitempty"`
	// Format is Excel's, for Numbers.
	Format string `json:"-"`
}

// isScatter reports whether the chart has to be a scatter chart with lines. Word spaces a line chart's points evenly,
// unless they are whole days.
func (c Chart) isScatter() bool { return c.X != nil && c.X.Scale != Dates }

func (x *Positions) format() string {
	return [...]string{Numbers: x.Format, Dates: "yyyy-mm-dd", Times: "yyyy-mm-dd hh:mm", Hours: "hh:mm"}[x.Scale]
}

// step is a round distance between ticks, and no finer than their labels can show.
func (x *Positions) step() float64 {
	span := x.Values[len(x.Values)-1] - x.Values[0]
	maxTicks := 8.0
	if x.Scale == Times {
		maxTicks = 4
	}
	least := span / maxTicks
	if x.Scale == Numbers {
		_, decimals, _ := strings.Cut(x.Format, ".")
		least = max(least, math.Pow10(-len(decimals)))
	} else {
		for _, minutes := range []float64{1, 5, 15, 30, 60, 180, 360, 720, 1440} {
			if minutes/1440 >= least {
				return minutes / 1440
			}
		}
	}
	return roundStep(least)
}

// xAxis is the axis that has the categories or the positions.
type xAxis struct {
	// Element is DrawingML's name for the type of axis.
	Element       string
	Title, Format string
	// These are for a scatter chart, where Word would start an axis of years or days at 0.
	Min, Max, Step float64
}

func (c Chart) xAxis() xAxis {
	if c.X == nil {
		return xAxis{Element: "catAx", Title: c.Axis}
	}
	if !c.isScatter() {
		return xAxis{Element: "dateAx", Title: c.Axis, Format: c.X.format()}
	}
	step := c.X.step()
	low := math.Floor(c.X.Values[0]/step) * step
	high := max(low+step, math.Ceil(c.X.Values[len(c.X.Values)-1]/step)*step)
	return xAxis{Element: "valAx", Title: c.Axis, Format: c.X.format(), Min: low, Max: high, Step: step}
}
