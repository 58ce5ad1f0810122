package driver

import (
	"math"
	"strconv"
	"strings"
)

// NameSet hands out names that differ in more than case.
type NameSet map[string]bool

// Has reports whether the name is taken, in any case.
func (n NameSet) Has(name string) bool { return n[strings.ToLower(name)] }

// Claim returns name, or name with a number.
func (n NameSet) Claim(name string) string { return n.claimWithin(name, math.MaxInt, Truncate) }

// claimWithin is Claim for names that truncate keeps to a number of bytes.
func (n NameSet) claimWithin(name string, limit int, truncate func(string, int) string) string {
	unique := truncate(name, limit)
	for i := 2; n.Has(unique); i++ {
		suffix := "_" + strconv.Itoa(i)
		unique = truncate(name, limit-len(suffix)) + suffix
	}
	n[strings.ToLower(unique)] = true
	return unique
}

// Truncate shortens text to at most limit bytes, between characters.
func Truncate(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "")
}
