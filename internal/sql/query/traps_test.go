package query_test

import (
	"testing"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/testkit/traptest"
)

// newTown has the datasets of package traptest, and looks for traps.
func newTown(t testing.TB) *fixture {
	f := newFixture(t)
	save := func(name, sql string) { f.save(t, name, sql) }
	traptest.Tables(save)
	f.checked = true
	traptest.Results(save)
	return f
}

func TestTrapsAndTheirCleanTwins(t *testing.T) {
	f := newTown(t)
	for name, cases := range traptest.Cases {
		t.Run(name, func(t *testing.T) {
			for _, c := range cases {
				f.refused = nil
				c.Verify(t, func(sql string) note.List { return f.run(t, sql).notes })
				for _, problem := range f.refused {
					t.Errorf("%s\n  made the invalid SQL %s", c.SQL, problem)
				}
			}
		})
	}
}
