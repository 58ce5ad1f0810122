package note_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/note"
)

const (
	onGrid      = "Lengths are metres and areas square metres, measured on the grid of EPSG:4548."
	onEllipsoid = "Lengths are metres and areas square metres, geodesic on the ellipsoid of EPSG:"
	assumed     = "No CRS is given, and the coordinates fit longitude and latitude, so WGS 84 was assumed."
	shifted     = "If they come from Amap, Tencent or Baidu they are some 500 m off"
	remedy      = ": use import_data with crs GCJ-02 or BD-09."
)

func of(code note.Code, messages ...string) (notes note.List) {
	for _, message := range messages {
		notes.Add(code, "%s", message)
	}
	return notes
}

func TestJSONHasTheNotesRanked(t *testing.T) {
	for name, c := range map[string]struct {
		notes note.List
		want  string
	}{
		"corrections, warnings, unchecked, method": {
			note.List{
				{Code: note.CRSAssumed, Message: "a"},
				{Code: note.Measure, Message: "b"},
				{Code: note.Unchecked, Message: "c"},
				{Code: note.Overlap, Message: "d"},
				{Code: note.Lossy, Message: "e"},
				{Code: note.NoData, Message: "f", Figure: new(0.0)},
				{Code: note.JoinFanout, Message: "g", SQL: "FROM t"},
			},
			`[{"code":"nodata","message":"f","figure":0},{"code":"join_fanout","message":"g","sql":"FROM t"},` +
				`{"code":"overlap","message":"d"},{"code":"lossy","message":"e"},{"code":"unchecked","message":"c"},` +
				`{"code":"measure","message":"b"},{"code":"crs_assumed","message":"a"}]`,
		},
		"one note for a code of the method, with each sentence once": {
			of(note.EncodingGuessed, "a.csv is GBK. Look at it.", "b.csv is Big5. Look at it."),
			`[{"code":"encoding_guessed","message":"a.csv is GBK. Look at it. b.csv is Big5."}]`,
		},
		"warnings of one code stay apart": {
			of(note.Overlap, "a", "b"),
			`[{"code":"overlap","message":"a"},{"code":"overlap","message":"b"}]`,
		},
		"a figure that JSON cannot hold": {
			note.List{{Code: note.Overlap, Message: "a", SQL: "FROM t", Figure: new(math.Inf(1))}},
			`[{"code":"overlap","message":"a","sql":"FROM t"}]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			first := c.notes[0]
			got, err := json.Marshal(c.notes)
			if err != nil || string(got) != c.want {
				t.Errorf("got %s, %v", got, err)
			}
			if c.notes[0] != first {
				t.Errorf("the list itself now starts with %v", c.notes[0])
			}
		})
	}
}

func TestBriefTellsTheMethodOnce(t *testing.T) {
	measures := of(note.Measure, onGrid, onEllipsoid+"4326.", onEllipsoid+"4490.")
	moves := of(note.CRSTransformed, "Geometry in EPSG:4548 was transformed to EPSG:4490.",
		"Geometry in EPSG:32650 was transformed to EPSG:4490. The datum shift is good to about 1 m.")
	guesses := of(note.CRSAssumed, "a.csv: "+assumed+" "+shifted+remedy, "b.csv: "+assumed+" "+shifted+remedy)
	const (
		measured = "Lengths are metres and areas square metres, measured on the grid of EPSG:4548, " +
			"or geodesic on the ellipsoid of EPSG:4326 or EPSG:4490."
		moved = "Geometry in EPSG:4548 or EPSG:32650 was transformed to EPSG:4490. " +
			"The datum shift is good to about 1 m."
		guessed = "a.csv and b.csv: " + assumed + " " + shifted
		quoted  = `a.csv was read as GBK, which gives "No. 1". b.csv was read as GBK, which gives "St. 1".`
	)
	for name, c := range map[string]struct {
		lists []note.List
		code  note.Code
		want  string
	}{
		"ways of measuring":           {[]note.List{measures}, note.Measure, measured},
		"transformations":             {[]note.List{moves}, note.CRSTransformed, moved},
		"a short one has its remedy":  {[]note.List{guesses}, note.CRSAssumed, guessed + remedy},
		"a full stop inside a sample": {[]note.List{of(note.EncodingGuessed, quoted)}, note.EncodingGuessed, quoted},
		"a long one has no remedy": {
			[]note.List{guesses, moves, measures}, note.Measure, measured + " " + moved + " " + guessed + ".",
		},
		"a report's inside a workflow's": {
			[]note.List{measures.Brief(), moves.Brief(), measures, moves}, note.Measure, measured + " " + moved,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var notes note.List
			for _, list := range c.lists {
				notes.Merge(list...)
			}
			notes.Add(note.Overlap, "They overlap.")
			got := notes.Brief()
			if len(got) != 2 || got[0].Code != note.Overlap || got[1].Code != c.code || got[1].Message != c.want {
				t.Errorf("got %v\nwant %s", got, c.want)
			}
		})
	}
}
