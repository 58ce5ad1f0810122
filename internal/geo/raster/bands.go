package raster

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

var startsWithDate = regexp.MustCompile(`^\d{4}-\d\d`)

// IsDated reports whether a band's description is that of one time of a series.
func IsDated(description string) bool { return startsWithDate.MatchString(description) }

// bandsIn gives the bands that lie in a year, a month or a day, numbered from 0.
func (r *Raster) bandsIn(period string) (bands []int) {
	for i, b := range r.Bands {
		rest, isIn := strings.CutPrefix(b.Description, period)
		if isIn && IsDated(b.Description) && len(period) >= 4 && (rest == "" || strings.ContainsAny(rest[:1], "- ,:")) {
			bands = append(bands, i)
		}
	}
	return bands
}

// FindBand takes a description, a period that has one band, or a number from 1. It gives a number from 0.
// In a series that has the year 2000, "2000" is never the two thousandth band.
func (r *Raster) FindBand(which string) (band int, ok bool) {
	number, err := strconv.Atoi(which)
	named := slices.IndexFunc(
		r.Bands,
		func(b Band) bool { return which != "" && strings.EqualFold(b.Description, which) },
	)
	switch dated := r.bandsIn(which); {
	case named >= 0 && err != nil:
		return named, true
	case len(dated) > 0:
		return dated[0], len(dated) == 1
	}
	return number - 1, err == nil && number >= 1 && number <= len(r.Bands)
}

// ListBands is a sentence for a hint. It has only those of the period that was asked for, if there are any.
func (r *Raster) ListBands(asked string) string {
	const mostListed = 20
	inPeriod := r.bandsIn(asked)
	var names []string
	for i, b := range r.Bands {
		if _, isIn := slices.BinarySearch(inPeriod, i); isIn || inPeriod == nil {
			names = append(names, strings.TrimSpace(fmt.Sprintf("%d %.40s", i+1, b.Description)))
		}
	}
	list := fault.List(names, mostListed)
	if len(names) > mostListed {
		list += ", up to " + names[len(names)-1]
	}
	if inPeriod != nil {
		return "Its bands of " + asked + " are " + list + "."
	}
	return "Its bands are " + list + "."
}
