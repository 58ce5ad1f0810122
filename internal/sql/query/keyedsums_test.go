package query_test

import (
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/testkit/traptest"
)

func TestTakingEachRowOnceHidesNoOtherTrap(t *testing.T) {
	f := newTown(t)
	const (
		once = "SELECT sum_distinct(people, t.rowid)"
		// The floods overlap, and together cover 60 % of the first tract, which has 1000 people.
		inFloods = " FROM tracts t JOIN floods f ON ST_Intersects(t.geom, f.geom)"
	)
	for name, c := range map[string]traptest.Case{
		"zones that overlap": {SQL: once + inFloods, Codes: "undivided", Figure: 600},
		"saved pieces":       {SQL: once + " FROM cut t", Codes: "undivided", Figure: 300},
		"areas that overlap": {
			SQL:    "SELECT sum_distinct(ST_Area(l.geom), l.rowid) FROM leases l, taps",
			Codes:  "overlap",
			Figure: 16000,
		},
		"stored areas": {
			SQL:    "SELECT sum_distinct(area_ha, l.rowid) FROM leases l, taps",
			Codes:  "overlap",
			Figure: 1.6,
		},
		"totals and parts": {
			SQL:    "SELECT sum_distinct(pop, r.rowid) FROM runs r, taps",
			Codes:  "layout_guessed",
			Figure: 100,
		},
		"areas that do not overlap": {SQL: "SELECT sum_distinct(ST_Area(t.geom), t.rowid) FROM tracts t, taps"},
		"whole features":            {SQL: once + " FROM tracts t JOIN whole w ON ST_Intersects(t.geom, w.geom)"},
		"points":                    {SQL: once + " FROM tracts t JOIN wells w ON ST_Within(w.geom, t.geom)"},
	} {
		t.Run(name, func(t *testing.T) {
			c.Verify(t, func(sql string) note.List { return f.run(t, sql).notes })
		})
	}
	t.Run("the correction of the repeat is not final", func(t *testing.T) {
		found := traptest.Warnings(f.run(t, "SELECT sum(people)"+inFloods).notes)
		if len(found) != 2 || found[0].Code != note.Undivided || !strings.Contains(found[1].Message, "not final") {
			t.Errorf("it gives %v", found)
		}
	})
}
