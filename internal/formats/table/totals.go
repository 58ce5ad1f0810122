package table

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

var (
	// subtotalWords are never a category or a name, as "Total" can be.
	subtotalWords = words("subtotal subtotals sub-total zwischensumme sous-total 小计 小計")
	totalWords    = words("total totals totaal totale grandtotal sum summe gesamt gesamtsumme gesamtergebnis insgesamt zusammen " +
		"合计 总计 共计 总和 汇总 总数 合計 總計")
	meanWords     = words("average mean mittelwert durchschnitt 平均 平均值")
	totalPrefixes = []string{"total ", "summe ", "subtotal ", "合计", "总计", "小计"}
	totalSuffixes = []string{" total", " gesamt", " insgesamt", " ergebnis", "合计", "总计", "小计", "汇总"}
)

// totalLabel finds the cell among a row's first that calls it a total, or returns -1.
func totalLabel(r record) int {
	const searched, longest = 3, 48
	seen := 0
	for i, c := range r.cells {
		if c.empty() {
			continue
		}
		if len(c.text) <= longest && mayNameTotal(c.text) && isTotalLabel(c.text) {
			return i
		}
		if seen++; seen == searched {
			break
		}
	}
	return -1
}

// mayNameTotal spares most cells of a large file the full test: every label has one of these pairs of letters.
func mayNameTotal(text string) bool {
	for i := 1; i < len(text); i++ {
		if text[i] >= utf8.RuneSelf {
			return strings.ContainsAny(text, "计計总均")
		}
		switch [2]byte{text[i-1] | 0x20, text[i] | 0x20} {
		case [2]byte{'o', 't'}, [2]byte{'u', 'm'}, [2]byte{'a', 'm'}, [2]byte{'a', 'v'}, [2]byte{'e', 'a'}, [2]byte{'l', 'w'}, [2]byte{'h', 'n'}, [2]byte{'b', 'n'}:
			return true
		}
	}
	return false
}

func bareLabel(text string) string {
	return strings.Join(strings.Fields(strings.Trim(text, ":：*")), "")
}

func isPlainLabel(text string) bool {
	return totalWords.has(bareLabel(text)) || subtotalWords.has(bareLabel(text))
}

func isTotalLabel(text string) bool {
	lower := strings.ToLower(text)
	return isPlainLabel(text) || meanWords.has(bareLabel(text)) || hasAnyPrefix(lower, totalPrefixes) ||
		slices.ContainsFunc(totalSuffixes, func(suffix string) bool { return strings.HasSuffix(lower, suffix) })
}

// isTotal reports whether a labelled row can be left out without waiting to see what follows it.
func (s *survey) isTotal(r record, label int) bool {
	if s.rows == 0 {
		return s.isBareTotal(r, label) && s.exceedsSample(r)
	}
	if r.first() != r.cells[label] && !subtotalWords.has(bareLabel(r.cells[label].text)) && !s.isBareTotal(r, label) {
		return false // "Total" beside a region is a category that queries may ask for.
	}
	least := 2
	if s.isBareTotal(r, label) {
		least = 1
	}
	return s.addsUp(r, func(c *numberCensus, n number) bool {
		return c.all.terms >= least && c.all.equal(n, 1) || c.recent.terms >= least && c.recent.equal(n, 1)
	})
}

// isBareTotal holds for a row with nothing but a label and numbers, and no place: "Total" also runs petrol stations.
func (s *survey) isBareTotal(r record, label int) bool {
	for i, c := range r.cells {
		if i != label && sortOf(c) == sortText {
			return false
		}
	}
	// A mean is data in a table of statistics, and a summary only beside a total.
	text := r.cells[label].text
	summary := isPlainLabel(text) || meanWords.has(bareLabel(text)) && s.totals.count+len(s.waiting) > 0
	return summary && hasValue(r) && r.first() == r.cells[label] && s.keptTotals.count == 0 && !s.geometry.locates(r)
}

// exceedsSample reports whether a first row is larger than the rows below it in some column, as their total is.
func (s *survey) exceedsSample(r record) bool {
	for i, c := range r.cells {
		n := c.number().with('.')
		reaches := func(other record) bool {
			return other.line != r.line && other.at(i).number().with('.').value >= n.value
		}
		if n.ok && len(s.shape.sample) > 2 && !slices.ContainsFunc(s.shape.sample, reaches) {
			return true
		}
	}
	return false
}

// addsUp reports whether at least half of a row's numbers are sums; the rest may be means or shares.
func (s *survey) addsUp(r record, isSum func(*numberCensus, number) bool) bool {
	var numbers, matches int
	for i, c := range r.cells[:min(len(r.cells), len(s.columns))] {
		if n := c.number(); n.ok() && n.with('.').value != 0 {
			if numbers++; isSum(&s.columns[i].numbers, n) {
				matches++
			}
		}
	}
	return matches > 0 && matches*2 >= numbers
}

// equal reports whether the sum is so many times n, but for the rounding of a printed total.
func (s sums) equal(n number, times float64) bool {
	near := func(sum float64, r reading) bool {
		slack := math.Abs(sum) * 1e-9
		if sum != math.Trunc(sum) {
			slack = math.Abs(sum) * 1e-4
		}
		return r.ok && math.Abs(sum-times*r.value) <= slack
	}
	return near(s.point, n.point) || near(s.comma, n.comma)
}

// flagUnlabelledTotal notices a first or last row, such as the whole country, that equals all the others together.
func (s *survey) flagUnlabelledTotal() {
	// Few small numbers add up by chance.
	const leastRows, leastValue = 4, 50
	for _, r := range []record{s.last, s.first} {
		isSum := func(c *numberCensus, n number) bool {
			return c.all.terms >= leastRows && math.Abs(n.with('.').value) >= leastValue && c.all.equal(n, 2)
		}
		if s.keptTotals.count == 0 && s.addsUp(r, isSum) {
			s.keptTotals.add(r.line, r.first().String())
		}
	}
}
