package sqltree

import (
	"strings"
)

// DuckDB reads a PIVOT whose values are not listed as several statements, of which it gives no tree. So each such
// column gets a list in the text, which holds a marker. The tree of that text is then guarded as any other is.

// valuesMarker is called with nothing, or with the subquery of ON year IN (SELECT ...). The guard refuses the name, so
// a marker that lands anywhere but in a PIVOT's list cannot run.
const valuesMarker = reserved + "pivot_values"

// markPivots gives what makes a list of values for each PIVOT column that lacks one.
func markPivots(sql string) insertions {
	if !strings.Contains(Fold(sql), "pivot") {
		return nil
	}
	var marks insertions
	words := splitWords(sql)
	for i, w := range words {
		if w.is("pivot", "pivot_wider") && startsStatement(words, i) {
			for _, column := range onColumns(words[i+1:], w.depth) {
				marks = append(marks, markColumn(column)...)
			}
		}
	}
	return marks
}

// startsStatement tells PIVOT t ON ... from a name, and from the standard t PIVOT (sum(x) FOR year IN (...)).
func startsStatement(words []word, i int) bool {
	if i > 0 && !words[i-1].is("(", ")", "union", "except", "intersect", "all", "distinct", "name") {
		return false
	}
	for _, w := range words[min(i+2, len(words)):] {
		if w.depth <= words[i].depth {
			break
		}
		if w.depth == words[i].depth+1 && w.is("for") {
			return false
		}
	}
	return true
}

// onColumns takes the words after PIVOT, and gives those of each item after its ON.
func onColumns(words []word, depth int) (columns [][]word) {
	// joins counts those in the source that have yet to meet their own ON or USING.
	joins, start := 0, -1
	for i, w := range words {
		ends := w.depth < depth ||
			w.depth == depth && w.is(";", "group", "order", "limit", "offset", "union", "except", "intersect")
		switch {
		case w.depth > depth || i > 0 && words[i-1].is(".") && !ends:
		case start < 0 && ends:
			return nil
		case start >= 0 && (ends || w.is("using")):
			return append(columns, words[start:i])
		case start >= 0 && w.is(","):
			columns = append(columns, words[start:i])
			start = i + 1
		case w.is("join"):
			joins++
		case start < 0 && w.is("cross", "natural", "positional"), joins > 0 && w.is("on", "using"):
			joins--
		case w.is("on"):
			start = i + 1
		}
	}
	if start < 0 {
		return nil
	}
	return append(columns, words[start:])
}

func markColumn(column []word) insertions {
	if len(column) == 0 {
		return nil
	}
	first, last := column[0], column[len(column)-1]
	cases := 0
	for i, w := range column[:len(column)-1] {
		switch {
		case w.depth > first.depth:
		case w.is("case"):
			cases++
		case w.is("end"):
			cases--
		case w.is("in") && cases == 0:
			if i+2 < len(column) && column[i+2].is("select", "from", "with", "values") {
				return insertions{{column[i+1].at, "(" + valuesMarker + "("}, {last.end(), "))"}}
			}
			return nil
		}
	}
	return insertions{{first.at, "("}, {last.end(), ") IN (" + valuesMarker + "())"}}
}
