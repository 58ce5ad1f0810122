package sqltree

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

// lookalike is a character that an input method or a word processor writes in the place of SQL's punctuation. DuckDB
// takes it for a letter, so it may fail in the parser, or only later, as part of a name that nothing has.
type lookalike struct{ name, meant string }

var lookalikes = map[rune]lookalike{
	'，': {"full-width comma", ","}, '、': {"ideographic comma", ","}, '；': {"full-width semicolon", ";"},
	'：': {"full-width colon", ":"}, '．': {"full-width full stop", "."}, '。': {"ideographic full stop", "."},
	'（': {"full-width bracket", "("}, '）': {"full-width bracket", ")"},
	'［': {"full-width bracket", "["}, '］': {"full-width bracket", "]"},
	'【': {"full-width bracket", "["}, '】': {"full-width bracket", "]"},
	'｛': {"full-width bracket", "{"}, '｝': {"full-width bracket", "}"},
	'‘': {"curly quote", "'"}, '’': {"curly quote", "'"}, '“': {"curly quote", `"`}, '”': {"curly quote", `"`},
	'＇': {"full-width quote", "'"}, '＂': {"full-width quote", `"`},
	'＝': {"full-width sign", "="}, '＜': {"full-width sign", "<"}, '＞': {"full-width sign", ">"},
	'＋': {"full-width sign", "+"}, '－': {"full-width sign", "-"}, '＊': {"full-width sign", "*"},
	'／': {"full-width sign", "/"}, '％': {"full-width sign", "%"}, '！': {"full-width sign", "!"},
}

func (l lookalike) isQuote() bool { return l.meant == "'" || l.meant == `"` }

// stray is a lookalike at a place where it may have been meant as punctuation.
type stray struct {
	char rune
	at   int
	in   word
}

// findStrays gives the lookalikes outside quotes and comments. Where a quote is left open, a curly one that seems to be
// inside quotes may be what was meant to close it.
func findStrays(sql string) []stray {
	words := splitWords(sql)
	leftOpen := slices.ContainsFunc(words, func(w word) bool { return w.is("'", `"`) })
	var strays []stray
	for _, w := range words {
		for i, char := range w.text {
			if l, found := lookalikes[char]; found && (!w.isQuoted() || leftOpen && l.isQuote()) {
				strays = append(strays, stray{char, w.at + i, w})
			}
		}
	}
	return strays
}

// hint names the character and its place, and what to write.
func (s stray) hint(sql string) string {
	l := lookalikes[s.char]
	before := sql[:s.at]
	line := 1 + strings.Count(before, "\n")
	column := 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	meant := l.meant
	if meant == `"` {
		meant = `' around text or " around a name`
	}
	return fmt.Sprintf("The SQL has the %s %c (U+%04X) at line %d, column %d, in %.40s. Write the half-width %s there "+
		"and wherever else it is punctuation（请改用半角符号）. A name that really has it goes in double quotes.",
		l.name, s.char, s.char, line, column, s.in.text, meant)
}

// Advice puts the first lookalike of punctuation in a text, if it has one, before a hint.
func Advice(sql, hint string) string { return adviceNear(sql, 0, hint) }

// adviceNear is Advice on the word that has a lookalike and is the last to start by the place of a syntax error.
func adviceNear(sql string, at int, hint string) string {
	strays := findStrays(sql)
	if len(strays) == 0 {
		return hint
	}
	blamed := strays[0]
	for _, s := range strays {
		if s.in.at <= at && s.in != blamed.in {
			blamed = s
		}
	}
	return blamed.hint(sql) + " " + hint
}

// Advise adds to the hint of an error whose message names a word of the SQL that has a lookalike of punctuation. Other
// errors stay as they are, since a column may well be called 面积（亩）.
func Advise(sql string, err error) error {
	if !fault.Is(err, fault.NotFound) && !fault.Is(err, fault.InvalidArgument) {
		return err
	}
	problem := fault.From(err)
	message := Fold(problem.Message)
	for _, s := range findStrays(sql) {
		if strings.Contains(message, Fold(s.in.text)) {
			return problem.WithHint("%s %s", s.hint(sql), problem.Hint)
		}
	}
	return err
}

// refuseSwallowedItems catches SELECT sum(x)，name and SELECT x AS a，b. Each would run, with one column too few.
func refuseSwallowedItems(sql string, query Node) error {
	if !strings.Contains(sql, "，") {
		return nil
	}
	aliases := map[string]bool{}
	query.Walk(func(n Node) bool {
		aliases[n.Text("alias")] = true
		return true
	})
	for _, s := range findStrays(sql) {
		before := sql[s.in.at:s.at]
		inBrackets := strings.Count(before, "（") > strings.Count(before, "）")
		if s.char == '，' && aliases[s.in.text] && !inBrackets {
			return fault.New(fault.InvalidArgument, "%.100s would be read as one alias.", s.in.text).
				WithHint("%s", s.hint(sql))
		}
	}
	return nil
}
