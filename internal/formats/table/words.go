package table

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// A wordSet matches without regard to case.
type wordSet map[string]bool

func words(list string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

func (s wordSet) has(text string) bool {
	const longest = 24
	return len(text) <= longest && s[strings.ToLower(text)]
}

var (
	// missingWords stand for no value in a column of numbers, dates or truth values.
	missingWords = words(`na n/a n.a. n.a #n/a #nv <na> nan -nan nat null <null> (null) none nil \n - -- --- – — —— － . .. ... … / ? k.a. n.d. n/d 无 暂无`)
	// errorWords are what a spreadsheet shows where a formula failed.
	errorWords    = words("#div/0! #value! #ref! #name? #num! #null! #spill! #calc! #error! #wert! #bezug! #zahl!")
	trueWords     = words("true wahr")
	falseWords    = words("false falsch")
	infinityWords = words("inf +inf -inf infinity +infinity -infinity")
)

func (c cell) missing() bool { return c.empty() || missingWords.has(c.text) || errorWords.has(c.text) }

func (c cell) truth() (value, ok bool) {
	if value, ok = c.value.(bool); ok {
		return value, true
	}
	value = trueWords.has(c.text)
	return value, value || falseWords.has(c.text)
}

func (c cell) infinity() (float64, bool) {
	if !infinityWords.has(c.text) {
		return 0, false
	}
	if c.text[0] == '-' {
		return math.Inf(-1), true
	}
	return math.Inf(1), true
}

// A sort is as much of a cell's type as finding the header needs.
type sort int

const (
	sortMissing sort = iota
	sortText
	sortValue
)

func sortOf(c cell) sort {
	if c.value != nil || c.number().ok() {
		return sortValue
	}
	if c.missing() {
		return sortMissing
	}
	_, isTruth := c.truth()
	_, isClock := c.clock()
	if isTruth || isClock || c.moment().ok() || looksLikeGeometry(c.text) || strings.ContainsAny(c.text, "°度") && parseAngle(c.text).ok {
		return sortValue
	}
	return sortText
}

func hasValue(r record) bool {
	return slices.ContainsFunc(r.cells, func(c cell) bool { return sortOf(c) == sortValue })
}

// isComment tells "# exported today" from a column that is named "#" or "#id".
func isComment(r record) bool {
	first := r.at(0).text
	return strings.HasPrefix(first, "#") && len(first) > 1 && !r.at(0).missing() || strings.HasPrefix(first, "```")
}

// tokens splits a column name into lower-case words, at case changes too. Digits and punctuation only separate.
func tokens(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range composed(plainForm(name)) {
		if unicode.IsUpper(r) && unicode.IsLower(previous) || unicode.Is(unicode.Han, r) != unicode.Is(unicode.Han, previous) {
			spaced.WriteByte(' ')
		}
		if previous = r; !unicode.IsLetter(r) {
			r = ' '
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.Fields(spaced.String())
}
