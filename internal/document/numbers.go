package document

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/alidade-gis/alidade/internal/duck"
)

// format is how numbers are written.
type format struct {
	decimals         int
	grouped, percent bool
}

// readFormat reads a pattern such as 0.0, #,##0 or 0%.
func readFormat(pattern string) format {
	_, decimals, _ := strings.Cut(strings.TrimSuffix(pattern, "%"), ".")
	return format{len(decimals), strings.Contains(pattern, ","), strings.HasSuffix(pattern, "%")}
}

func (f format) pattern() string {
	return map[bool]string{true: "#,##"}[f.grouped] + strings.TrimSuffix("0."+strings.Repeat("0", f.decimals), ".")
}

func asNumber(value any) (float64, bool) {
	switch value := value.(type) {
	case float64:
		return value, !math.IsNaN(value) && !math.IsInf(value, 0)
	case int64:
		return float64(value), true
	case *big.Int:
		f, _ := value.Float64()
		return f, true
	}
	return 0, false
}

var identifier = regexp.MustCompile(`(?i)(^|[\W_])(f?id|objectid|code|no|zip)$|代码|编号|编码`)

// formatFor suits a column. What SQL has rounded keeps its decimals, and anything else gets two, or three significant digits.
func formatFor(name string, values []any) (f format) {
	largest := 0.0
	for _, value := range values {
		number, _ := asNumber(value)
		if math.IsNaN(number) || math.IsInf(number, 0) {
			continue
		}
		largest = max(largest, math.Abs(number))
		_, decimals, _ := strings.Cut(strconv.FormatFloat(significant(number), 'f', -1, 64), ".")
		f.decimals = max(f.decimals, len(decimals))
	}
	if f.decimals > 6 || f.decimals > 3 && largest >= 1000 {
		f.decimals = min(12, max(2, 2-int(math.Floor(math.Log10(largest)))))
	}
	f.grouped = largest >= 10_000 && !identifier.MatchString(name)
	return f
}

// significant drops the noise of binary fractions, so that 2.675 is rounded as it is written.
func significant(number float64) float64 {
	clean, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'e', 13, 64), 64)
	return clean
}

func (f format) write(value any) string {
	exact := new(big.Rat)
	if number, isFloat := value.(float64); isFloat {
		exact.SetString(strconv.FormatFloat(number, 'e', 14, 64))
	} else {
		exact.SetString(fmt.Sprint(value))
	}
	if f.percent {
		exact.Mul(exact, big.NewRat(100, 1))
	}
	digits, negative := strings.CutPrefix(exact.FloatString(f.decimals), "-")
	whole, fraction, hasFraction := strings.Cut(digits, ".")
	for at := len(whole) - 3; f.grouped && at > 0; at -= 3 {
		whole = whole[:at] + "," + whole[at:]
	}
	if hasFraction {
		whole += "." + fraction
	}
	if negative && strings.Trim(digits, "0.") != "" {
		whole = "−" + whole
	}
	return whole + map[bool]string{true: "%"}[f.percent]
}

// text writes any value. One that is missing, or not finite, is not ok.
func (c *composer) text(value any, f format) (text string, ok bool) {
	if _, isNumber := asNumber(value); isNumber {
		return f.write(value), true
	}
	switch value := value.(type) {
	case nil, float64:
		return "", false
	case bool:
		return map[bool]string{true: c.say("yes", "是"), false: c.say("no", "否")}[value], true
	case duck.Date:
		return value.Format(c.say(time.DateOnly, "2006年1月2日")), true
	case duck.WallTime:
		return value.Format(time.DateTime), true
	case time.Time:
		return value.Format(time.DateTime + " MST"), true
	case []any:
		var items []string
		for _, item := range value {
			if text, ok := c.text(item, formatFor("", []any{item})); ok {
				items = append(items, text)
			}
		}
		return strings.Join(items, c.say(", ", "、")), true
	}
	return fmt.Sprint(value), true
}
