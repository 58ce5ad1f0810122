package chart

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"
)

// axis is a range of values with its labelled places.
type axis struct {
	low, high float64
	ticks     []float64
	labels    []string
}

// share is how far along the axis a value lies.
func (a axis) share(v float64) float64 { return (v - a.low) / (a.high - a.low) }

// roundStep is the least of 1, 2 and 5 times a power of ten that is at least some length.
func roundStep(least float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(least))))
	steps := []float64{power, 2 * power, 5 * power, 10 * power, 20 * power}
	return steps[slices.IndexFunc(steps, func(step float64) bool { return step >= least })]
}

// tidy drops the noise that sums of decimal fractions have.
func tidy(v float64) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 13, 64), 64)
	return v + 0
}

func figure(v float64, decimals int) string {
	text := message.NewPrinter(language.English).Sprint(number.Decimal(v, number.Scale(decimals)))
	return strings.Replace(text, "-", "−", 1)
}

// figures writes the values of a chart with the same decimals: as many as they have, up to three digits of the largest.
func figures(series ...Series) func(float64) string {
	largest, decimals := 0.0, 0
	for _, s := range series {
		for _, v := range s.Values {
			if !math.IsNaN(v) {
				_, fraction, _ := strings.Cut(strconv.FormatFloat(tidy(v), 'f', -1, 64), ".")
				largest, decimals = max(largest, math.Abs(v)), max(decimals, len(fraction))
			}
		}
	}
	decimals = min(decimals, max(0, 2-int(math.Floor(math.Log10(cmp.Or(largest, 1))))))
	return func(v float64) string { return figure(v, decimals) }
}

// numberAxis has about some ticks. With widen, it ends at ticks.
func numberAxis(low, high, count float64, widen, isWhole bool) axis {
	if high-low <= 1e-11*math.Abs(high) {
		margin := cmp.Or(math.Abs(high)/10, 1)
		low, high = low-margin*min(1, math.Abs(low)), high+margin
	}
	step := roundStep((high - low) / max(2, count))
	if isWhole {
		step = max(step, 1)
	}
	a := axis{low: low, high: high}
	if widen {
		a.low, a.high = math.Floor(low/step+1e-9)*step, math.Ceil(high/step-1e-9)*step
	}
	areYears := isWhole && low >= 1600 && high <= 2200
	for i := math.Ceil(a.low/step - 1e-9); i*step <= a.high+step*1e-9; i++ {
		label := figure(tidy(i*step), max(0, int(math.Ceil(-math.Log10(step)-1e-9))))
		if areYears {
			label = strings.ReplaceAll(label, ",", "")
		}
		a.ticks, a.labels = append(a.ticks, i*step), append(a.labels, label)
	}
	return a
}

// timeAxis ticks at the starts of years, months, days, hours or minutes.
func timeAxis(low, high, count float64, scale Scale) axis {
	if low == high {
		low, high = low-1, high+1
	}
	a, least := axis{low: low, high: high}, (high-low)/max(2, count)
	add := func(at time.Time, layout string) {
		if days, _, _ := Position(at); days >= low-1e-9 && days <= high+1e-9 {
			a.ticks, a.labels = append(a.ticks, days), append(a.labels, at.Format(layout))
		}
	}
	const daysInMonth, daysInYear = 30.4, 365.25
	first, last := timeAt(low), timeAt(high)
	if least > 14 {
		months, layout := 12*int(roundStep(max(1, least/daysInYear))), "2006"
		for _, step := range []int{6, 3, 2, 1} {
			if float64(step)*daysInMonth >= least {
				months, layout = step, "2006-01"
			}
		}
		for month := first.Year() * 12 / months * months; month <= last.Year()*12+11; month += months {
			add(time.Date(month/12, time.Month(month%12+1), 1, 0, 0, 0, 0, time.UTC), layout)
		}
		return a
	}
	steps := []float64{1, 5, 15, 30, 60, 180, 360, 720, 1440, 2 * 1440, 7 * 1440, 14 * 1440}
	if scale == Dates {
		least = max(least, 1)
	}
	step := steps[slices.IndexFunc(steps, func(minutes float64) bool { return minutes/1440 >= least })] / 1440
	layout := time.DateOnly
	if scale == Hours {
		layout = "15:04"
	} else if step < 1 {
		layout = "01-02 15:04"
	}
	for i := math.Floor(low / step); i*step <= high+1e-9; i++ {
		add(timeAt(i*step), layout)
	}
	return a
}
