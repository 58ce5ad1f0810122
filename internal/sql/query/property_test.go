package query_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/testkit/traptest"
)

var (
	trapSeed   = flag.Uint64("trapseed", 1, "the seed of the random questions that are checked for traps")
	trapRounds = flag.Int("traprounds", 12, "how many questions of each kind are checked for traps")
)

// figuresOf reads rows of a group and a number.
func figuresOf(r result) figures {
	found := figures{}
	for _, row := range r.rows {
		label, value, _ := strings.Cut(strings.ReplaceAll(row, "<nil>", "0"), "|")
		found[label], _ = strconv.ParseFloat(value, 64)
	}
	return found
}

// outcome is whether a question that could fall into a trap did.
type outcome struct {
	code note.Code
	fell bool
}

func TestANoteAppearsExactlyWhenBruteForceDiffers(t *testing.T) {
	f := newFixture(t)
	outcomes := map[outcome]int{}
	for i, name := range slices.Sorted(maps.Keys(scenarios)) {
		t.Run(name, func(t *testing.T) {
			for round := range *trapRounds {
				d := dice{rand.New(rand.NewPCG(*trapSeed, uint64(i<<32+round)))}
				q := d.question(scenarios[name])
				for name, sql := range q.tables() {
					f.save(t, name, sql)
				}
				for range 2 {
					w := d.word(q)
					if faults := f.judge(t, q, w, outcomes); len(faults) > 0 {
						t.Errorf("round %d: %s\n  saved: %s\n  %s\n  data: %v",
							round, w.sql, w.saved, strings.Join(faults, "\n  "), q.tables())
					}
				}
			}
		})
	}
	t.Log(outcomes)
	for _, code := range []note.Code{
		note.JoinFanout, note.Undivided, note.Overlap, note.OnBoundary, note.Unmatched, note.NoData,
	} {
		if fell, clean := outcomes[outcome{code, true}],
			outcomes[outcome{code, false}]; min(fell, clean) < *trapRounds/3 {
			t.Errorf("%d questions fell into %s and %d did not, which is too few to show much", fell, code, clean)
		}
	}
}

// judge asks a question, and lists the ways in which the reply differs from brute force.
func (f *fixture) judge(t *testing.T, q *question, w wording, outcomes map[outcome]int) (faults []string) {
	f.refused = nil
	var plain result
	if w.saved != "" {
		plain = f.run(t, w.saved)
	}
	f.checked = true
	if w.saved != "" {
		f.save(t, "j", w.saved)
		stored := f.run(t, "FROM j")
		if !slices.Equal(stored.columns, plain.columns) || !slices.Equal(stored.sorted(), plain.sorted()) {
			faults = append(faults, fmt.Sprintf("saves %v %v in place of %v", stored.columns, stored.rows, plain.rows))
		}
	}
	given, err := f.try(w.sql)
	f.checked = false
	written := q.asWritten()
	if err != nil || !figuresOf(given).equal(written) {
		return append(faults, fmt.Sprintf("gives %v, %v in place of %v", given.rows, err, written))
	}
	for _, problem := range f.refused {
		faults = append(faults, "made the invalid SQL "+problem)
	}
	expected := map[note.Code]figures{}
	for code, without := range q.traps {
		right := without(q)
		if right != nil && !right.equal(written) {
			expected[code] = right
			if !given.notes.Has(code) {
				faults = append(faults, fmt.Sprintf("has no %s, though %v should be %v", code, written, right))
			}
		}
		outcomes[outcome{code, expected[code] != nil}]++
	}
	for _, n := range traptest.Warnings(given.notes) {
		right := expected[n.Code]
		if right == nil {
			faults = append(faults, fmt.Sprintf("has the false alarm %s: %s %s", n.Code, n.Message, n.SQL))
			continue
		}
		corrected, err := f.try(n.SQL)
		if err != nil || !figuresOf(corrected).equal(right) || len(corrected.rows) != len(right) {
			faults = append(faults,
				fmt.Sprintf("corrects to %v, %v in place of %v: %v", corrected.rows, err, right, n))
		}
		if n.Figure != nil && !(figures{slices.Collect(maps.Keys(right))[0]: *n.Figure}).equal(right) {
			faults = append(faults, fmt.Sprintf("has the figure %v in place of %v", *n.Figure, right))
		}
	}
	return faults
}
