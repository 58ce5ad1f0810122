package check

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

// levels is a table in which rows that total others are looked for. Small numbers add up by chance, as 10, 20 and 30
// do, so each search also wants evidence from the labels or from the layout.
type levels struct {
	amounts []float64
	// labels has the text of each named column, row by row.
	names  []string
	labels [][]string
}

// newLevels takes rows of an amount and then the labels.
func newLevels(names []string, rows [][]any) *levels {
	l := &levels{names: names, labels: make([][]string, len(names))}
	for _, row := range rows {
		amount, _ := row[0].(float64)
		l.amounts = append(l.amounts, amount)
		for i := range names {
			text, _ := row[1+i].(string)
			l.labels[i] = append(l.labels[i], text)
		}
	}
	return l
}

// addsUp allows for amounts that were rounded before they were published.
func addsUp(total, sum float64) bool { return total > 0 && math.Abs(total-sum) <= 1e-4*total }

var (
	levelName  = regexp.MustCompile(`(?i)level|sumlev|geo_?type|tier|ebene|niveau|nivel|级`)
	parentName = regexp.MustCompile(`(?i)parent|^pid$|上级|父`)
)

func (l *levels) parents() parents {
	for column, name := range l.names {
		isParent := l.byCodes(l.labels[column])
		if isParent == nil {
			isParent = l.byTotalWord(l.labels[column])
		}
		if isParent == nil && levelName.MatchString(name) {
			isParent = l.byLevel(l.labels[column])
		}
		for ids := 0; isParent == nil && parentName.MatchString(name) && ids < len(l.names); ids++ {
			isParent = l.byReference(l.labels[ids], l.labels[column])
		}
		if isParent != nil {
			return l.describe(isParent)
		}
	}
	for _, step := range []int{1, -1} {
		if isParent := l.byRuns(step); isParent != nil {
			return l.describe(isParent)
		}
	}
	return parents{}
}

// sumsBy adds up the amounts for each label.
func (l *levels) sumsBy(labels []string) map[string]float64 {
	totals := map[string]float64{}
	for row, label := range labels {
		totals[label] += l.amounts[row]
	}
	return totals
}

func marks(labels []string, chosen map[string]bool) []bool {
	marked := make([]bool, len(labels))
	for row, label := range labels {
		marked[row] = chosen[label]
	}
	return marked
}

// byCodes finds codes that others start with: 01000 or 01 over 01001 and 01003.
func (l *levels) byCodes(labels []string) []bool {
	totals := l.sumsBy(labels)
	codes := slices.Sorted(maps.Keys(totals))
	stem := func(code string) int { return len(strings.TrimRight(code, "0")) }
	// The lowest parents come first, so that a higher one is compared with the leaves alone.
	candidates := slices.SortedStableFunc(slices.Values(codes), func(a, b string) int { return stem(b) - stem(a) })
	isParent, covered := map[string]bool{}, map[string]bool{}
	for _, code := range candidates {
		// A prefix of 10000 may be 10 as well as 1.
		for length := len(code); length >= stem(code) && code != "" && !isParent[code]; length-- {
			var leaves []string
			var sum float64
			first, _ := slices.BinarySearch(codes, code[:length])
			for _, other := range codes[first:] {
				if !strings.HasPrefix(other, code[:length]) || sum > 2*totals[code] {
					break
				}
				if other != code && !isParent[other] {
					leaves = append(leaves, other)
					sum += totals[other]
				}
			}
			isParent[code] = addsUp(totals[code], sum)
			for _, leaf := range leaves {
				covered[leaf] = covered[leaf] || isParent[code] && len(leaves) > 1
			}
		}
	}
	var leaves, explained int
	for _, code := range codes {
		if !isParent[code] {
			leaves++
		}
		if covered[code] {
			explained++
		}
	}
	if explained < 2 || 2*explained <= leaves {
		return nil
	}
	return marks(labels, isParent)
}

var totalWord = regexp.MustCompile(`(?i)total|\ball\b|gesamt|summe|[合总小]计`)

// byTotalWord finds rows that are called totals, if together they have all the others once or several times.
func (l *levels) byTotalWord(labels []string) []bool {
	isParent := map[string]bool{}
	var upper, lower float64
	for row, label := range labels {
		isParent[label] = totalWord.MatchString(label)
		if isParent[label] {
			upper += l.amounts[row]
		} else {
			lower += l.amounts[row]
		}
	}
	if times := math.Round(upper / lower); !(times >= 1 && times <= 4) || !addsUp(upper, times*lower) {
		return nil
	}
	return marks(labels, isParent)
}

// byLevel finds levels that have the same total as the one with the most rows.
func (l *levels) byLevel(labels []string) []bool {
	rows := map[string]int{}
	for _, label := range labels {
		rows[label]++
	}
	if len(rows) < 2 {
		return nil
	}
	totals := l.sumsBy(labels)
	lowest := slices.MaxFunc(slices.Sorted(maps.Keys(rows)), func(a, b string) int { return rows[a] - rows[b] })
	isParent := map[string]bool{}
	for level, total := range totals {
		if rows[level] < rows[lowest] && addsUp(total, totals[lowest]) {
			isParent[level] = true
		}
	}
	if len(isParent) == 0 {
		return nil
	}
	return marks(labels, isParent)
}

// byReference finds rows that others name as their parent, if most of them are the sum of those.
func (l *levels) byReference(ids, references []string) []bool {
	own, below := l.sumsBy(ids), l.sumsBy(references)
	isParent := map[string]bool{}
	agree := 0
	for id, sum := range below {
		if _, exists := own[id]; exists && id != "" {
			isParent[id] = true
			if addsUp(own[id], sum) {
				agree++
			}
		}
	}
	if slices.Equal(ids, references) || 2*agree <= len(isParent) {
		return nil
	}
	return marks(ids, isParent)
}

// byRuns finds a table that consists of a total and then its rows, again and again. With a step of -1 each total is
// last.
func (l *levels) byRuns(step int) []bool {
	isParent := make([]bool, len(l.amounts))
	totals := map[float64]bool{}
	row := 0
	if step < 0 {
		row = len(l.amounts) - 1
	}
	inside := func() bool { return row >= 0 && row < len(l.amounts) }
	for inside() {
		total := l.amounts[row]
		isParent[row] = true
		row += step
		var sum float64
		members := 0
		for ; inside() && (!addsUp(total, sum) && sum < total || l.amounts[row] == 0); row += step {
			sum += l.amounts[row]
			members++
		}
		if !addsUp(total, sum) {
			return nil
		}
		// Totals under 10 come about by chance, and equal ones in a pattern that repeats.
		if members > 1 && total >= 10 {
			totals[total] = true
		}
	}
	if len(totals) < 2 {
		return nil
	}
	return isParent
}

// startsWithRuns reports whether the first rows of a longer table are as byRuns would have them.
func (l *levels) startsWithRuns() bool {
	const enough = 3
	for _, totalIsFirst := range []bool{true, false} {
		rest, runs := l.amounts, 0
		for ; runs < enough; runs++ {
			length := runLength(rest, totalIsFirst)
			if length == 0 {
				break
			}
			rest = rest[length:]
		}
		if runs == enough {
			return true
		}
	}
	return false
}

// runLength counts the first amounts that are a total of 10 or more and its several parts. It is 0 if there are none.
func runLength(amounts []float64, totalIsFirst bool) int {
	var sum float64
	for i, amount := range amounts {
		sum += amount
		total := amount
		if totalIsFirst {
			total = amounts[0]
		}
		if i >= 2 && total >= 10 && addsUp(total, sum-total) {
			return i + 1
		}
	}
	return 0
}

// isHigherCode reports whether a code is shorter than nine in ten others, or ends in zeros where those do not.
func isHigherCode(code string, others []string) bool {
	if code == "" || strings.Trim(code, "0123456789") != "" {
		return false
	}
	lengths := map[int]int{}
	for _, other := range others {
		if !strings.HasSuffix(other, "00") {
			lengths[len(other)]++
		}
	}
	for length, count := range lengths {
		if 10*count >= 9*len(others) {
			return len(code) < length || len(code) == length && strings.HasSuffix(code, "00")
		}
	}
	return false
}

// maxListed bounds the values that a corrected query lists.
const maxListed = 300

// describe finds the column that tells some rows from the others with the fewest values.
func (l *levels) describe(isParent []bool) (best parents) {
	for column, labels := range l.labels {
		upper, lower := map[string]bool{}, map[string]bool{}
		found := parents{Column: l.names[column]}
		for row, label := range labels {
			if !isParent[row] {
				lower[label] = true
				continue
			}
			upper[label] = true
			found.Rows++
			found.Example = cmp.Or(found.Example, label)
		}
		found.Values = slices.Sorted(maps.Keys(upper))
		if slices.ContainsFunc(found.Values, func(value string) bool { return lower[value] }) {
			continue
		}
		if found.Suffix = zerosOf(found.Values, lower); found.Suffix != "" {
			found.Values = nil
		}
		if len(found.Values) <= maxListed && (best.Rows == 0 || len(found.Values) < len(best.Values)) {
			best = found
		}
	}
	return best
}

// zerosOf gives the zeros that some codes all end in, if no other code does.
func zerosOf(codes []string, others map[string]bool) string {
	zeros := strings.Repeat("0", 12)
	for _, code := range codes {
		zeros = zeros[:min(len(zeros), len(code)-len(strings.TrimRight(code, "0")))]
	}
	for other := range others {
		if strings.HasSuffix(other, zeros) {
			return ""
		}
	}
	return zeros
}
