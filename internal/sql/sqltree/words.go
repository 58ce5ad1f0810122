package sqltree

import (
	"regexp"
	"slices"
)

// word is a piece of SQL text: a name, a keyword, a number, something in quotes, or one symbol.
type word struct {
	text string
	// at is where it starts, in bytes.
	at int
	// depth counts the brackets around it. A bracket is outside itself.
	depth int
}

// wordPattern takes every character outside ASCII for a letter, as DuckDB does, unless it is a space. A quote that is
// never closed is a symbol.
var wordPattern = regexp.MustCompile(`(?s)(--[^\n]*|/\*.*?\*/)|[eE]'(?:[^'\\]|\\.)*'|'[^']*'|"[^"]*"|\$\$.*?\$\$|` +
	`(?:\w|[^\x00-\x7f\p{Z}])+|[^\s\p{Z}]`)

// splitWords is for the little that must be known of a text that has no tree. It leaves out the comments.
func splitWords(sql string) []word {
	var words []word
	depth := 0
	for _, match := range wordPattern.FindAllStringSubmatchIndex(sql, -1) {
		if isComment := match[2] >= 0; isComment {
			continue
		}
		w := word{text: sql[match[0]:match[1]], at: match[0]}
		if w.is(")", "]", "}") {
			depth--
		}
		w.depth = depth
		if w.is("(", "[", "{") {
			depth++
		}
		words = append(words, w)
	}
	return words
}

// is reports whether the word is one of some symbols or lower-case keywords.
func (w word) is(texts ...string) bool { return slices.Contains(texts, Fold(w.text)) }

func (w word) end() int { return w.at + len(w.text) }

func (w word) isQuoted() bool {
	last := w.text[len(w.text)-1]
	return len(w.text) > 1 && (last == '\'' || last == '"' || last == '$')
}
