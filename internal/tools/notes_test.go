package tools_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/tools/reply"
)

func TestACorrectedQueryIsWholeOrLeftOut(t *testing.T) {
	query := func(bytes int) string { return "SELECT 1" + strings.Repeat(" ", bytes) }
	var crowd note.List
	for i := range 40 {
		crowd.Add(note.Lossy, "%d %s", i, strings.Repeat("x", 800))
	}
	for name, c := range map[string]struct {
		others note.List
		sizes  []int
		kept   []bool
	}{
		"one that fits":                {nil, []int{3000}, []bool{true}},
		"one that is too long":         {nil, []int{20_000}, []bool{false}},
		"the first of two":             {nil, []int{3000, 3000}, []bool{true, false}},
		"a short one after a long one": {nil, []int{9000, 50}, []bool{false, true}},
		"behind many other warnings":   {crowd, []int{3000}, []bool{true}},
	} {
		t.Run(name, func(t *testing.T) {
			var notes note.List
			notes.Merge(c.others...)
			for i, size := range c.sizes {
				notes.Merge(note.Note{Code: note.Overlap, Message: fmt.Sprint(i), SQL: query(size), Figure: new(7.0)})
			}
			got := reply.FitNotes(notes)
			isAnyLeftOut := false
			for i, isKept := range c.kept {
				want := ""
				if isKept {
					want = query(c.sizes[i])
				}
				isAnyLeftOut = isAnyLeftOut || !isKept
				if got[i].SQL != want || got[i].Figure == nil {
					t.Errorf("note %d has %d bytes of SQL, and the figure %v", i, len(got[i].SQL), got[i].Figure)
				}
			}
			if says := strings.Contains(fmt.Sprint(got), "(overlap) did not fit"); says != isAnyLeftOut {
				t.Errorf("says that one is left out: %t", says)
			}
			if size := reply.Size(got); size > 10_000 {
				t.Errorf("the notes have %d bytes", size)
			}
		})
	}
}

func TestRedactedNotesHaveNoCorrection(t *testing.T) {
	for _, code := range []note.Code{note.CRSSuspect, note.Sampled} {
		t.Run(string(code), func(t *testing.T) {
			got := catalog.RedactNotes(note.List{{Code: code, Message: "m", SQL: "FROM t", Figure: new(7.0)}})
			if len(got) != 1 || got[0].IsCorrection() {
				t.Errorf("got %+v", got)
			}
		})
	}
}
