package featureservice

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// portable gives the conditions, or wider ones, that no server would take to mean fewer features than Alidade does.
//
// Servers differ in whether case and trailing blanks count, in how they take text that is not ASCII, in the zone of a
// time, and in whether empty text is NULL. So nothing is negated, and times get a day to spare.
func portable(conditions []layer.Condition, withTimes bool) (kept []layer.Condition) {
	for _, c := range conditions {
		if wider, ok := widen(c, withTimes); ok {
			kept = append(kept, wider)
		}
	}
	return kept
}

func widen(c layer.Condition, withTimes bool) (layer.Condition, bool) {
	switch c.Test {
	case layer.And, layer.Or:
		parts := portable(c.Parts, withTimes)
		isUsable := len(parts) == len(c.Parts) || c.Test == layer.And && len(parts) > 0
		if len(parts) == 1 {
			return parts[0], isUsable
		}
		return layer.Condition{Test: c.Test, Parts: parts}, isUsable
	case layer.Equal, layer.In:
		// A longer list would not fit in a URL.
		const mostValues = 20
		isOdd := func(value any) bool { return literal(value) == "" }
		return c, len(c.Values) <= mostValues && !slices.ContainsFunc(c.Values, isOdd)
	case layer.Less, layer.AtMost, layer.Greater, layer.AtLeast:
		moment, isTime := c.Values[0].(time.Time)
		if !isTime {
			return c, literal(c.Values[0]) != ""
		}
		days := 1
		if c.Test == layer.Greater || c.Test == layer.AtLeast {
			days = -1
		}
		c.Values = []any{moment.AddDate(0, 0, days)}
		return c, withTimes
	}
	return c, false
}

// literal writes a number or plain text. It gives "" for any other value.
func literal(value any) string {
	switch v := value.(type) {
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case string:
		isOdd := func(r rune) bool { return r < ' ' || r > '~' || r == '\\' }
		if len(v) <= 100 && v == strings.TrimSpace(v) && !strings.ContainsFunc(v, isOdd) {
			return v
		}
	}
	return ""
}

// paddedBox gives west, south, east and north of a box that is somewhat larger than the request's, or nil for no box.
// A server moves only the corners into its own CRS, and may shift the datum in another way.
func (r Request) paddedBox() []string {
	if r.Box == nil {
		return nil
	}
	// A parallel that spans d degrees bows from its chord by less than d²/450 degrees on a conic projection.
	const datumShift = 0.005
	span := max(r.Box.MaxX-r.Box.MinX, r.Box.MaxY-r.Box.MinY)
	margin := span*span/450 + span/50 + datumShift
	box := r.Box.Expand(margin, margin)
	box = geom.Box{
		MinX: max(box.MinX, -180),
		MinY: max(box.MinY, -90),
		MaxX: min(box.MaxX, 180),
		MaxY: min(box.MaxY, 90),
	}
	// The corners of a much larger box may have no place in the layer's CRS.
	const widest = 30
	if span > widest {
		return nil
	}
	var texts []string
	for _, degrees := range box.Slice() {
		texts = append(texts, strconv.FormatFloat(degrees, 'f', 6, 64))
	}
	return texts
}

// narrowings are the requests to try in turn, since a server may refuse a condition, or any filter at all.
func (r Request) narrowings() []Request {
	tries := []Request{r}
	if r.Conditions != nil {
		r.Conditions = nil
		tries = append(tries, r)
	}
	if r.Box != nil {
		r.Box = nil
		tries = append(tries, r)
	}
	return tries
}

// firstAccepted downloads with the narrowest of the requests that the server does not refuse. accept asks for little.
func firstAccepted(r Request, accept func(Request) error) (err error) {
	for _, try := range r.narrowings() {
		if err = accept(try); !isRefusal(err) {
			break
		}
	}
	return err
}
