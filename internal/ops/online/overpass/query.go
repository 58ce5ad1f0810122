package overpass

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// Tag wants a key with one of some values, or with any if there are none.
type Tag struct {
	Key    string
	Values []string
}

// ParseTag reads key, key=*, key=value or key=one|other.
func ParseTag(text string) (tag Tag, ok bool) {
	key, values, hasValues := strings.Cut(text, "=")
	tag.Key = strings.TrimSpace(key)
	if hasValues && strings.TrimSpace(values) != "*" {
		for value := range strings.SplitSeq(values, "|") {
			tag.Values = append(tag.Values, strings.TrimSpace(value))
		}
	}
	// Those signs belong to Overpass's own filters, and a key with them would find nothing without a word.
	isKey := tag.Key != "" && !strings.ContainsAny(tag.Key, `!~[]"<>, `)
	return tag, isKey && !slices.Contains(tag.Values, "") && !strings.Contains(values, "=")
}

// Query wants the elements that have any of some tags, in a place or else in a box of degrees.
type Query struct {
	Tags  []Tag
	Place *Place
	// Box runs on past 180 across the antimeridian.
	Box geom.Box
}

// Matches reports whether an element's tags are wanted.
func (q Query) Matches(tags map[string]string) bool {
	return slices.ContainsFunc(q.Tags, func(wanted Tag) bool {
		value, has := tags[wanted.Key]
		return has && (wanted.Values == nil || slices.Contains(wanted.Values, value))
	})
}

// WantsRoads reports whether the answer may be routed over.
func (q Query) WantsRoads() bool {
	return slices.ContainsFunc(q.Tags, func(t Tag) bool { return t.Key == "highway" })
}

func (q Query) statements() string {
	var text strings.Builder
	if q.Place != nil {
		fmt.Fprintf(&text, "rel(%d);\nmap_to_area->.place;\n", q.Place.ID)
	}
	text.WriteString("(\n")
	for _, within := range q.regions() {
		for _, tag := range q.Tags {
			if tag.Values == nil {
				fmt.Fprintf(&text, "  nwr[%s](%s);\n", quote(tag.Key), within)
			}
			for _, value := range tag.Values {
				fmt.Fprintf(&text, "  nwr[%s=%s](%s);\n", quote(tag.Key), quote(value), within)
			}
		}
	}
	// The nodes and ways that the elements are made of come without their tags, so that none is taken for a match.
	text.WriteString(")->.found;\n.found out body;\n.found >;\nout skel qt;\n")
	if q.WantsRoads() {
		text.WriteString(`(node(w.found)["barrier"]; rel(bw.found)["type"~"^restriction"];);` + "\nout body;\n")
	}
	return text.String()
}

func (q Query) regions() []string {
	if q.Place != nil {
		return []string{"area.place"}
	}
	box := func(west, east float64) string {
		return fmt.Sprintf("%.7f,%.7f,%.7f,%.7f", q.Box.MinY, west, q.Box.MaxY, east)
	}
	if q.Box.MaxX > 180 {
		return []string{box(q.Box.MinX, 180), box(-180, q.Box.MaxX-360)}
	}
	return []string{box(q.Box.MinX, q.Box.MaxX)}
}

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`)

func quote(text string) string { return `"` + escapes.Replace(text) + `"` }
