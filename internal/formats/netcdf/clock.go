package netcdf

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// clock reads times that are counted from an epoch, as in "days since 1850-01-01", in one of CF's calendars.
type clock struct {
	// One of these is the size of its unit.
	seconds, months float64
	// The epoch is a date, and the seconds from its midnight in UTC.
	year, month, day int
	daySeconds       float64
	calendar         string
}

const secondsInDay = 86400

var (
	timeUnits = regexp.MustCompile(`^(\w+?)s? since (\d{1,4})(?:-(\d\d?))?(?:-(\d\d?))?` +
		`(?:[ t]+(\d\d?)(?::(\d\d?))?(?::([\d.]+))?)? *(?:z|utc|gmt|([+-]?)(\d\d?)(?::?(\d\d))?)?$`)
	secondsIn = map[string]float64{
		"nanosecond": 1e-9, "microsecond": 1e-6, "millisecond": 1e-3, "second": 1, "sec": 1, "s": 1,
		"minute": 60, "min": 60, "hour": 3600, "hr": 3600, "h": 3600, "day": secondsInDay, "d": secondsInDay,
	}
	// modelMonths has the lengths of the months in the calendars whose years are all alike.
	modelMonths = map[string][]int{
		"noleap":   {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31},
		"all_leap": {31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31},
		"360_day":  {30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30},
	}
	calendarNames = map[string]string{
		"": "standard", "standard": "standard", "gregorian": "standard", "proleptic_gregorian": "proleptic_gregorian",
		"noleap": "noleap", "365_day": "noleap", "all_leap": "all_leap", "366_day": "all_leap",
		"360_day": "360_day", "360": "360_day", "julian": "julian",
	}
)

// parseClock gives nil for a unit that is not one of time since an epoch.
func parseClock(unit, calendar string) *clock {
	parts := timeUnits.FindStringSubmatch(strings.ToLower(strings.Join(strings.Fields(unit), " ")))
	calendar = calendarNames[strings.ToLower(strings.TrimSpace(calendar))]
	if parts == nil || calendar == "" {
		return nil
	}
	number := func(i int) float64 {
		value, _ := strconv.ParseFloat(parts[i], 64)
		return value
	}
	zone := number(9)*3600 + number(10)*60
	if parts[8] == "-" {
		zone = -zone
	}
	c := &clock{
		seconds: secondsIn[parts[1]], months: map[string]float64{"month": 1, "year": 12}[parts[1]],
		year: int(number(2)), month: max(1, int(number(3))), day: max(1, int(number(4))),
		daySeconds: number(5)*3600 + number(6)*60 + number(7) - zone, calendar: calendar,
	}
	if c.seconds == 0 && c.months == 0 || c.month > 12 {
		return nil
	}
	return c
}

// format gives a date, with the time in UTC unless that is midnight. A count of months gives the month alone.
func (c *clock) format(count float64) string {
	if math.IsNaN(count) {
		return ""
	}
	if c.months > 0 {
		month := c.year*12 + c.month - 1 + int(math.Floor(count*c.months))
		return fmt.Sprintf("%04d-%02d", month/12, month%12+1)
	}
	seconds := math.Round(c.daySeconds + count*c.seconds)
	days := math.Floor(seconds / secondsInDay)
	year, month, day := c.addDays(int(days))
	date := fmt.Sprintf("%04d-%02d-%02d", year, month, day)
	timeOfDay := time.Unix(int64(seconds-days*secondsInDay), 0).UTC().Format(" 15:04:05")
	return date + strings.TrimSuffix(strings.TrimSuffix(timeOfDay, ":00"), " 00:00")
}

// addDays gives the date that lies so many days after the epoch.
func (c *clock) addDays(days int) (year, month, day int) {
	if lengths := modelMonths[c.calendar]; lengths != nil {
		return c.addInCycle(days, lengths)
	}
	if c.calendar == "julian" {
		var fourYears []int
		for _, kind := range []string{"all_leap", "noleap", "noleap", "noleap"} {
			fourYears = append(fourYears, modelMonths[kind]...)
		}
		return c.addInCycle(days, fourYears)
	}
	if c.calendar == "standard" && c.year*10000+c.month*100+c.day < 15821015 {
		// Such an epoch is a Julian date, as in NCEP's "hours since 1-1-1". That calendar gains three days in 400 years.
		leapYear := c.year
		if c.month < 3 {
			leapYear--
		}
		days += leapYear/100 - leapYear/400 - 2
	}
	date := time.Date(c.year, time.Month(c.month), c.day+days, 0, 0, 0, 0, time.UTC)
	return date.Year(), int(date.Month()), date.Day()
}

// addInCycle is addDays in a calendar that repeats the same months from the year 0 on.
func (c *clock) addInCycle(days int, lengths []int) (year, month, day int) {
	cycleYears, cycleDays := len(lengths)/12, 0
	days += c.day - 1
	for i, length := range lengths {
		cycleDays += length
		if i < c.year%cycleYears*12+c.month-1 {
			days += length
		}
	}
	cycles := int(math.Floor(float64(days) / float64(cycleDays)))
	days -= cycles * cycleDays
	for ; days >= lengths[month]; month++ {
		days -= lengths[month]
	}
	return (c.year/cycleYears+cycles)*cycleYears + month/12, month%12 + 1, days + 1
}
