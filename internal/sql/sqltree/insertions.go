package sqltree

import (
	"encoding/json"
	"strconv"
	"strings"
)

// insertion is text to put before a byte of the SQL.
type insertion struct {
	at   int
	text string
}

// insertions are in the order of their places.
type insertions []insertion

func (marks insertions) apply(sql string) string {
	var marked strings.Builder
	done := 0
	for _, mark := range marks {
		marked.WriteString(sql[done:mark.at])
		marked.WriteString(mark.text)
		done = mark.at
	}
	return marked.String() + sql[done:]
}

// original gives the place in the user's text of a byte of the marked one.
func (marks insertions) original(at int) int {
	for _, mark := range marks {
		if at <= mark.at {
			break
		}
		at = max(mark.at, at-len(mark.text))
	}
	return at
}

// relocate makes the places in a tree those of the user's text.
func (marks insertions) relocate(query Node) {
	number := func(n Node, key string) (int, error) {
		text, _ := n[key].(json.Number)
		return strconv.Atoi(string(text))
	}
	query.Walk(func(n Node) bool {
		// A node that has no place has a number that is too large for an int.
		if at, err := number(n, "query_location"); err == nil {
			length, _ := number(n, "query_location_length")
			start, end := marks.original(at), marks.original(at+length)
			n["query_location"] = json.Number(strconv.Itoa(start))
			n["query_location_length"] = json.Number(strconv.Itoa(end - start))
		}
		return true
	})
}
