package carto_test

import (
	"fmt"
	"strings"
	"testing"
)

// addPoints adds the layer points, whose column v has some values.
func (b board) addPoints(values string) {
	b.t.Helper()
	rows := "v,lon,lat\n"
	for i, value := range strings.Fields(values) {
		rows += fmt.Sprintf("%s,%d.5,0.5\n", value, 10+i)
	}
	b.Write("points.csv", rows)
	b.do("add_layer", `"dataset": "points"`)
}

// legendOf is a reply's legend, with one member of each entry. Their values are between bars.
func legendOf(member, values string) string {
	var entries []string
	for value := range strings.SplitSeq(values, "|") {
		entries = append(entries, fmt.Sprintf("{%q:%q}", member, value))
	}
	return `{"legend":[` + strings.Join(entries, ",") + `]}`
}

func TestALegendInventsNoRanges(t *testing.T) {
	for name, c := range map[string]struct{ values, edit, labels string }{
		"natural breaks":   {"3 6 9 9", `"scheme": "natural-breaks"`, "3|6|9"},
		"quantiles":        {"3 6 9 9", `"scheme": "quantile"`, "3|6|9"},
		"equal intervals":  {"3 6 9 9", `"scheme": "equal-interval"`, "3|6|9"},
		"fractions":        {"0.25 0.5 7.125", `"classes": 3`, "0.25|0.50|7.12"},
		"large numbers":    {"3000 6000 9000", `"classes": 3`, "3,000|6,000|9,000"},
		"one value":        {"2.5 2.5", `"scheme": "equal-interval"`, "2.5"},
		"groups":           {"1 2 40 43 900", `"classes": 3`, "1 – 2|40 – 43|900"},
		"long fractions":   {"1.234567 2.345678 87.654321 91.5", `"classes": 2`, "1.2 – 2.3|87.7 – 91.5"},
		"close values":     {"1000.001 1000.002 1000.003", `"classes": 3`, "1,000.001|1,000.002|1,000.003"},
		"true intervals":   {"0 1 30", `"scheme": "equal-interval", "classes": 3`, "0 – 9|10 – 19|20 – 30"},
		"the caller's own": {"3 6 9", `"breaks": [5, 8]`, "< 5|5 – 7|≥ 8"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBoard(t)
			b.addPoints(c.values)
			b.do("style_layer", `"layer": "points", "column": "v", %s`, c.edit).Is(legendOf("label", c.labels))
		})
	}
	t.Run("rasters", func(t *testing.T) {
		b := newBoard(t)
		b.addGrid("rings.tif", "3 3 6 9 / 3 6 6 -9")
		b.do("add_layer", `"dataset": "rings"`)
		for _, scheme := range []string{"natural-breaks", "quantile", "equal-interval", "categories"} {
			b.do("style_layer", `"layer": "rings", "scheme": %q`, scheme).
				Is(`{"legend":[{"label":"3","count":3},{"label":"6","count":3},{"label":"9","count":1}]}`)
		}
		b.addGrid("flat.tif", "5 5 5 5 / 5 5 5 5")
		b.do("add_layer", `"dataset": "flat"`).Is(legendOf("label", "5"))
		b.do("show_map", ``)
	})
}

func TestADivergingRampIsCentredOnZero(t *testing.T) {
	// ColorBrewer's RdBu in 9 classes is b2182b d6604d f4a582 fddbc7 f7f7f7 d1e5f0 92c5de 4393c3 2166ac.
	const oneLoss = "#fddbc7|#f7f7f7|#d1e5f0|#92c5de|#4393c3|#2166ac"
	for name, c := range map[string]struct{ values, edit, colors string }{
		"natural breaks":  {"-1 0 10 20 30 40", `"classes": 6`, oneLoss},
		"categories":      {"-1 0 10 20 30 40", `"scheme": "categories"`, oneLoss},
		"quantiles":       {"-9 -8 1 2 3 4", `"scheme": "quantile", "classes": 3`, "#f4a582|#92c5de|#2166ac"},
		"equal intervals": {"-5 1 12 25", `"scheme": "equal-interval", "classes": 3`, "#f7f7f7|#92c5de|#2166ac"},
		"breaks":          {"-5 1 12", `"breaks": [0, 10]`, "#f4a582|#92c5de|#2166ac"},
		"one sign":        {"1 2 3", `"classes": 3`, "#b2182b|#f7f7f7|#2166ac"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBoard(t)
			b.addPoints(c.values)
			b.do("style_layer", `"layer": "points", "column": "v", "ramp": "rdbu", %s`, c.edit).
				Is(legendOf("color", c.colors))
		})
	}
	t.Run("a stretch", func(t *testing.T) {
		b := newBoard(t)
		b.addGrid("change.tif", "-10 0 20 40 / -10 0 20 40")
		b.do("add_layer", `"dataset": "change"`)
		b.do("style_layer", `"layer": "change", "ramp": "rdbu"`).Says(`{"label":"0","color":"#f7f7f7"}`)
		for i, color := range []string{"#fddbc7", "#f7f7f7", "#92c5de", "#2166ac"} {
			b.wantColor(color, 10.5+float64(i), 1, 9)
		}
		b.do("style_layer", `"layer": "change", "range": [-10, 20]`).Is(legendOf("label", "−10|0|20"))
		for i, color := range []string{"#b2182b", "#f7f7f7", "#2166ac"} {
			b.wantColor(color, 10.5+float64(i), 1, 9)
		}
	})
}
