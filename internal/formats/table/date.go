package table

import (
	"strconv"
	"strings"
	"time"
)

const (
	timestampLayout = "2006-01-02 15:04:05.999999999"
	day             = 24 * time.Hour
)

// A moment is a text that reads as a date with the day first, the month first, or either.
type moment struct {
	dayFirst, monthFirst     time.Time
	dayFirstOK, monthFirstOK bool
	clock, zone              bool
}

func (m moment) ok() bool { return m.dayFirstOK || m.monthFirstOK }

func (m moment) ambiguous() bool {
	return m.dayFirstOK && m.monthFirstOK && !m.dayFirst.Equal(m.monthFirst)
}

func (m moment) in(order string) (time.Time, bool) {
	if order == "mdy" {
		return m.monthFirst, m.monthFirstOK
	}
	return m.dayFirst, m.dayFirstOK
}

func (c cell) moment() moment {
	if t, ok := c.value.(time.Time); ok {
		return moment{dayFirst: t, monthFirst: t, dayFirstOK: true, monthFirstOK: true, clock: !isMidnight(t)}
	}
	return parseMoment(c.text)
}

func (c cell) clock() (time.Duration, bool) {
	if d, ok := c.value.(time.Duration); ok {
		return d, true
	}
	// 1:25 may be a scale or a score, so a time has seconds or a two-digit hour.
	if len(c.text) < len("00:00") || !isDigit(c.text[0]) {
		return 0, false
	}
	d, rest, ok := cutClock(c.text)
	return d, ok && rest == ""
}

func isMidnight(t time.Time) bool { return t.Equal(t.Truncate(day)) }

func formatClock(d time.Duration) string { return time.Time{}.Add(d).Format("15:04:05.999999999") }

func parseMoment(text string) (m moment) {
	if len(text) < len("1/1/2024") || len(text) > 48 || !isDigit(text[0]) && monthNumber(text[:3]) == 0 {
		return m
	}
	var parts [3]string
	var rest string
	if startsWithISODate(text) {
		parts, rest = [3]string{text[:4], text[5:7], text[8:10]}, text[10:]
	} else {
		parts, rest = cutDateParts(text)
	}
	if m = dateOf(parts); !m.ok() || rest == "" {
		return m
	}
	clock, rest, ok := cutClock(strings.TrimLeft(rest, "T ,"))
	offset, zoned := parseZone(strings.TrimSpace(rest))
	if !ok || rest != "" && !zoned {
		return moment{}
	}
	m.dayFirst, m.monthFirst = m.dayFirst.Add(clock-offset), m.monthFirst.Add(clock-offset)
	m.clock, m.zone = true, zoned
	return m
}

// startsWithISODate is the fast path for what programs write.
func startsWithISODate(text string) bool {
	return len(text) >= len(time.DateOnly) && text[4] == '-' && text[7] == '-' && isDigit(text[9]) && (len(text) == 10 || !isDigit(text[10]))
}

// dateOfNumber reads 20240131, or a spreadsheet's count of days, in a column that the caller says holds dates.
func dateOfNumber(v float64) (time.Time, bool) {
	const firstSerial, lastSerial = 3_000, 80_000 // Smaller numbers may be years.
	if text := formatFloat(v); len(text) == len("20240131") && allDigits(text) {
		return makeDate(text[:4], text[4:6], text[6:])
	}
	if v < firstSerial || v > lastSerial {
		return time.Time{}, false
	}
	return dateOfSerial(v, false), true
}

// cutDateParts takes the three runs of digits or letters that make a date. They are empty if there are none such.
func cutDateParts(text string) (parts [3]string, rest string) {
	spaced := false
	for i, after := range [...]string{"年", "月", "日"} {
		end := 0
		for end < len(text) && isDigit(text[end]) {
			end++
		}
		if end == 0 {
			end = len(text) - len(strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZä"))
		}
		parts[i], text = text[:end], strings.TrimPrefix(text[end:], after)
		if i < 2 {
			spaced = spaced || strings.HasPrefix(text, " ") || strings.HasPrefix(text, ",")
			text = strings.TrimLeft(text, "-/., ")
		}
	}
	if spaced && allDigits(parts[0]) && allDigits(parts[1]) {
		return [3]string{}, "" // A list of three numbers.
	}
	return parts, text
}

func dateOf(parts [3]string) (m moment) {
	a, b, c := parts[0], parts[1], parts[2]
	switch {
	case len(a) == 4 && allDigits(a):
		m.dayFirst, m.dayFirstOK = makeDate(a, b, c)
	case !allDigits(a):
		m.dayFirst, m.dayFirstOK = makeDate(c, a, b)
	case !allDigits(b):
		m.dayFirst, m.dayFirstOK = makeDate(c, b, a)
	default:
		m.dayFirst, m.dayFirstOK = makeDate(c, b, a)
		m.monthFirst, m.monthFirstOK = makeDate(c, a, b)
		return m
	}
	m.monthFirst, m.monthFirstOK = m.dayFirst, m.dayFirstOK
	return m
}

func makeDate(yearText, monthText, dayText string) (time.Time, bool) {
	if len(yearText) != 4 || !allDigits(yearText) || len(dayText) > 2 || !allDigits(dayText) {
		return time.Time{}, false
	}
	year, month, dayOfMonth := atoi(yearText), monthNumber(monthText), atoi(dayText)
	t := time.Date(year, time.Month(month), dayOfMonth, 0, 0, 0, 0, time.UTC)
	// Years outside this range are parcel and serial numbers, but for the placeholders that databases use.
	plausible := year >= 1000 && year <= 2999 || year == 9999 || year == 1
	return t, plausible && month >= 1 && month <= 12 && dayOfMonth > 0 && (dayOfMonth <= 28 || t.Day() == dayOfMonth)
}

var monthNames = [...][2]string{
	{"january", "januar"}, {"february", "februar"}, {"march", "märz"}, {"april"}, {"may", "mai"}, {"june", "juni"},
	{"july", "juli"}, {"august"}, {"september"}, {"october", "oktober"}, {"november"}, {"december", "dezember"},
}

func monthNumber(text string) int {
	if len(text) < 3 {
		return atoi(text)
	}
	for i, names := range monthNames {
		for _, name := range names {
			if len(text) <= len(name) && strings.EqualFold(text, name[:len(text)]) {
				return i + 1
			}
		}
	}
	return 0
}

// atoi returns 0 for what is not a number.
func atoi(text string) int {
	if text == "" {
		return 0
	}
	n, _ := strconv.Atoi(text)
	return n
}

// cutClock reads 9:05, 09:05:30.25 or 9:05 PM from the start of text.
func cutClock(text string) (clock time.Duration, rest string, ok bool) {
	rest = strings.TrimLeft(text, "0123456789:.")
	hourText, tail, _ := strings.Cut(text[:len(text)-len(rest)], ":")
	minuteText, secondText, hasSeconds := strings.Cut(tail, ":")
	secondText, fraction, fractional := strings.Cut(secondText, ".")
	if !allDigits(hourText) || len(hourText) > 2 || !isSixtieth(minuteText) || hasSeconds && !isSixtieth(secondText) || fractional && !allDigits(fraction) {
		return 0, "", false
	}
	hour := atoi(hourText)
	if half := strings.ToUpper(strings.TrimSpace(rest)); (half == "AM" || half == "PM") && hour <= 12 {
		if hour, rest = hour%12, ""; half == "PM" {
			hour += 12
		}
	}
	clock = time.Duration(hour*3600+atoi(minuteText)*60+atoi(secondText)) * time.Second
	if fractional {
		clock += time.Duration(atoi((fraction + "00000000")[:9]))
	}
	return clock, rest, hour < 24
}

func isSixtieth(text string) bool { return len(text) == 2 && allDigits(text) && text[0] < '6' }

func parseZone(text string) (offset time.Duration, ok bool) {
	if text == "Z" || text == "UTC" || text == "GMT" {
		return 0, true
	}
	digits, sign := cutSign(text)
	digits = strings.Replace(digits, ":", "", 1)
	if sign == 0 || !allDigits(digits) || len(digits) != 2 && len(digits) != 4 {
		return 0, false
	}
	offset = time.Duration(atoi(digits[:2])*60+atoi(digits[2:])) * time.Minute
	if sign == '-' {
		offset = -offset
	}
	return offset, true
}
