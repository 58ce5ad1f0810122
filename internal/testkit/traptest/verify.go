package traptest

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/note"
)

// Warnings leaves out the notes that only describe the method.
func Warnings(notes note.List) (found note.List) {
	method := []note.Code{note.Measure, note.CRSAssumed, note.CRSTransformed, note.RanOnSource, note.AreaLimited}
	for _, n := range notes {
		if !slices.Contains(method, n.Code) {
			found = append(found, n)
		}
	}
	return found
}

// Verify holds the warnings and the figure of the case's query against those that it should have, and sees that the
// corrected query is free of the trap. run gives the notes of a query.
func (c Case) Verify(t *testing.T, run func(sql string) note.List) {
	t.Helper()
	found := Warnings(run(c.SQL))
	var codes []string
	for _, n := range found {
		codes = append(codes, string(n.Code))
	}
	want := strings.Fields(c.Codes)
	if !slices.Equal(slices.Sorted(slices.Values(codes)), slices.Sorted(slices.Values(want))) {
		t.Errorf("%s\n  should give %v, and gives %v", c.SQL, want, found)
		return
	}
	if len(want) == 0 {
		return
	}
	n := found[slices.Index(codes, want[0])]
	if testing.Verbose() {
		t.Logf("%s\n    %s\n    %s", c.SQL, n.Message, n.SQL)
	}
	if c.Figure != noFigure && (n.Figure == nil || math.Abs(*n.Figure-c.Figure) > 1e-6*math.Abs(c.Figure)) {
		t.Errorf("%s\n  should have the figure %v: %s", c.SQL, c.Figure, n.Message)
	}
	if n.SQL != "" && run(n.SQL).Has(n.Code) {
		t.Errorf("%s\n  is corrected to SQL with the same trap: %s", c.SQL, n.SQL)
	}
}
