package chart

import (
	"cmp"
	"math"
	"slices"
)

// Summary is a box of a box plot, as Tukey drew it. Its whiskers reach the last values within one and a half times the
// box's height of it.
type Summary struct {
	Count    int       `json:"count"`
	Low      float64   `json:"low"`
	First    float64   `json:"first_quartile"`
	Median   float64   `json:"median"`
	Third    float64   `json:"third_quartile"`
	High     float64   `json:"high"`
	Outliers []float64 `json:"outliers,omitempty"`
}

// Fit is the least-squares line through a scatter.
type Fit struct {
	Slope     float64 `json:"slope"`
	Intercept float64 `json:"intercept"`
	RSquared  float64 `json:"r_squared"`
	Count     int     `json:"count"`
}

// quantile interpolates between sorted values, as SQL's quantile_cont does.
func quantile(sorted []float64, share float64) float64 {
	at, rest := math.Modf(share * float64(len(sorted)-1))
	low, high := sorted[int(at)], sorted[min(int(at)+1, len(sorted)-1)]
	return low + (high-low)*rest
}

func known(values Values) []float64 {
	return slices.Sorted(slices.Values(slices.DeleteFunc(values, math.IsNaN)))
}

const maxBins = 200

// countBins makes bins with round edges, each of which holds its lower edge. The last holds its upper one too.
func (c *Chart) countBins(t Table, bins int) (leftOut int, err error) {
	all, err := t.numbers(0)
	values := known(all)
	if err != nil || len(values) == 0 {
		return 0, cmp.Or(err, invalid("Check the field.", "No row has a value to draw."))
	}
	least, most := values[0], values[len(values)-1]
	start, step := least, cmp.Or(most-least, 1)/float64(min(maxBins, max(bins, 1)))
	if bins == 0 {
		// Rice's rule, within what a page can show. A step is rounded up, so it starts a little small.
		wanted := max(5, min(40, 2*math.Cbrt(float64(len(values)))))
		step = roundStep(cmp.Or(most-least, 1) / wanted / math.Sqrt2)
		isWhole := !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) })
		if isWhole {
			step = max(step, 1)
			most += 0.5 // so that the greatest value does not share the bin of the one before
		}
		start = math.Floor(least/step) * step
		bins = max(1, int(math.Ceil((most-start)/step-1e-9)))
	}
	bins = min(bins, maxBins)
	c.X = &Positions{}
	for i := range bins + 1 {
		c.X.Values = append(c.X.Values, tidy(start+float64(i)*step))
	}
	counts := make(Values, bins)
	for _, v := range values {
		at, isOnEdge := slices.BinarySearch(c.X.Values, v)
		if !isOnEdge {
			at--
		}
		counts[max(0, min(at, bins-1))]++
	}
	c.Series = []Series{{Values: counts}}
	return len(t.Rows) - len(values), nil
}

// summarise makes a box for each group, in the order in which they come.
func (c *Chart) summarise(t Table) (leftOut int, err error) {
	last := len(t.Columns) - 1
	all, err := t.numbers(last)
	if err != nil {
		return 0, err
	}
	groups := map[string]Values{}
	for i, row := range t.Rows {
		label := ""
		if last > 0 {
			label = labelOf(row[0])
		}
		if math.IsNaN(all[i]) {
			leftOut++
			continue
		}
		if groups[label] == nil {
			c.Categories = append(c.Categories, label)
		}
		groups[label] = append(groups[label], all[i])
	}
	if len(groups) == 0 || len(groups) > MaxCategories {
		return 0, invalid("Group by a field with fewer values.", "A box plot shows 1 to %d groups, and there are %d.",
			MaxCategories, len(groups))
	}
	for _, label := range c.Categories {
		c.Boxes = append(c.Boxes, summaryOf(known(groups[label])))
	}
	c.ValueAxis = t.Columns[last]
	if last == 0 {
		c.Axis = ""
	}
	return leftOut, nil
}

func summaryOf(sorted []float64) Summary {
	s := Summary{
		Count: len(sorted), First: quantile(sorted, 0.25), Median: quantile(sorted, 0.5), Third: quantile(sorted, 0.75),
	}
	reach := 1.5 * (s.Third - s.First)
	s.Low, s.High = s.First, s.Third
	for _, v := range sorted {
		if v < s.First-reach || v > s.Third+reach {
			s.Outliers = append(s.Outliers, v)
		} else {
			s.Low, s.High = min(s.Low, v), max(s.High, v)
		}
	}
	s.Outliers = slices.Compact(s.Outliers)
	return s
}

// AddFit fits a line to a scatter's one series.
func (c *Chart) AddFit() error {
	if c.Kind != Scatter || len(c.Series) != 1 || c.X.Scale != Numbers {
		return invalid("Leave fit out.", "A line is fitted to a scatter of one field of numbers against another.")
	}
	// Welford's updates keep their precision far from zero, as with eastings.
	var count, meanX, meanY, xx, xy, yy float64
	for i, y := range c.Series[0].Values {
		x := c.X.Values[i]
		if !math.IsNaN(y) {
			count++
			dx, dy := x-meanX, y-meanY
			meanX, meanY = meanX+dx/count, meanY+dy/count
			xx, xy, yy = xx+dx*(x-meanX), xy+dx*(y-meanY), yy+dy*(y-meanY)
		}
	}
	if count < 3 || xx == 0 || yy == 0 {
		return invalid("Leave fit out.", "A fit needs three points or more, which differ in both fields.")
	}
	c.Fit = &Fit{Slope: xy / xx, Intercept: meanY - xy/xx*meanX, RSquared: xy * xy / xx / yy, Count: int(count)}
	return nil
}
