package stylefiles

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// rule gives a symbol to some values of a column, or to those from low up to but without high. One without a column
// is for every feature, or for those that no other rule takes.
type rule struct {
	label, column string
	values        []string
	low, high     float64
	symbol        symbol
}

func newRule(label string) rule { return rule{label: label, low: math.Inf(-1), high: math.Inf(1)} }

// justAbove turns a limit that is inside its range into the least one that is not.
func justAbove(v float64) float64 { return math.Nextafter(v, math.Inf(1)) }

// compare narrows a rule by one comparison, and reports whether it could. Equalities are alternatives, and limits
// must all hold: isEither says how the comparisons were joined.
func (r *rule) compare(column, operator, value string, isEither bool) bool {
	if column == "" || r.column != "" && (r.column != column || isEither != (operator == "=")) {
		return false
	}
	isFirst := r.column == ""
	r.column = column
	if operator == "=" {
		r.values = append(r.values, value)
		return isFirst || len(r.values) > 1
	}
	limit, err := strconv.ParseFloat(value, 64)
	switch operator {
	case ">":
		r.low = justAbove(limit)
	case ">=":
		r.low = limit
	case "<":
		r.high = limit
	case "<=":
		r.high = justAbove(limit)
	default:
		return false
	}
	return err == nil && r.values == nil
}

const literalPattern = `'(?:[^']|'')*'|-?[0-9.]+(?:[eE][-+]?\d+)?`

var (
	literal    = regexp.MustCompile(literalPattern)
	comparison = regexp.MustCompile(`(?i)^[\s(]*("[^"]+"|[\pL_][\pL\d_]*)\s*(<=|>=|=|<|>|\bIN\s*\()\s*((?:` +
		literalPattern + `)(?:\s*,\s*(?:` + literalPattern + `))*)[\s)]*(AND\b|OR\b|$)`)
)

// readCondition takes the SQL of a range or of a list of values, and reports false for any other.
func (r *rule) readCondition(text string) bool {
	for joint := ""; strings.TrimSpace(text) != ""; {
		parts := comparison.FindStringSubmatch(text)
		if parts == nil {
			return false
		}
		column, operator := strings.Trim(parts[1], `"`), parts[2]
		for i, value := range literal.FindAllString(parts[3], -1) {
			if strings.HasSuffix(operator, "(") {
				operator = "="
			}
			if !r.compare(column, operator, unquoted(value), i > 0 || strings.EqualFold(joint, "OR")) {
				return false
			}
		}
		text, joint = text[len(parts[0]):], parts[4]
	}
	return true
}

// unquoted writes a literal as a feature's value is written.
func unquoted(value string) string {
	if text, isText := strings.CutPrefix(value, "'"); isText {
		return strings.ReplaceAll(strings.TrimSuffix(text, "'"), "''", "'")
	}
	return strconv.FormatFloat(number(value), 'f', -1, 64)
}

// number is 0 for text that is none.
func number(text string) float64 {
	v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0
	}
	return v
}

var plainField = regexp.MustCompile(
	`^\s*(?:"([^"]+)"|\[([^\]]+)\]|\$feature\.([\pL\d_]+)|\$feature\[['"]([^'"]+)['"]\]|([\pL\d_]+))\s*$`,
)

// fieldIn gives the field that an expression is no more than, or "".
func fieldIn(expression string) string {
	if parts := plainField.FindStringSubmatch(expression); parts != nil {
		return strings.Join(parts[1:], "")
	}
	return ""
}
