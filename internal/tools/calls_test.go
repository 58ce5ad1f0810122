package tools_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/catalog/save"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/project/access"
	"github.com/alidade-gis/alidade/internal/project/history"
)

// openCatalog has the towns A at 10° E and B at 11° E.
func openCatalog(t *testing.T) *catalog.Catalog {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "towns.csv"), []byte(towns), 0o644); err != nil {
		t.Fatal(err)
	}
	return openFolder(t, folder)
}

// beginAround begins a call that is limited to the surroundings of the town at a longitude.
func beginAround(c *catalog.Catalog, longitude float64) *catalog.Call {
	polygon := geom.NewPoint(longitude, 60).Bounds().Expand(0.25, 0.25).Polygon()
	return c.Begin(catalog.Request{Area: access.NewArea(fmt.Sprint(longitude), "EPSG:4326", polygon.WKB())})
}

func wantTowns(t *testing.T, call *catalog.Call, dataset string, want ...string) {
	t.Helper()
	q, err := call.Prepare("SELECT name FROM " + dataset + " ORDER BY name")
	if err != nil {
		t.Fatal(err)
	}
	defer q.Close()
	rows, err := q.All()
	var got []string
	for _, row := range rows {
		got = append(got, fmt.Sprint(row[0]))
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%s has %v, %v, want %v", dataset, got, err, want)
	}
}

func wantUnknown(t *testing.T, call *catalog.Call, dataset string) {
	t.Helper()
	if _, err := call.Find(dataset); !fault.Is(err, fault.NotFound) {
		t.Errorf("looking for %s gave %v, want not_found", dataset, err)
	}
}

func saveTowns(t *testing.T, call *catalog.Call, name string) {
	t.Helper()
	q, err := call.Prepare("FROM towns")
	if err == nil {
		_, err = save.Query(call, q, name, false, history.Step{})
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestInterleavedCallsKeepTheirOwnState(t *testing.T) {
	c := openCatalog(t)
	west := beginAround(c, 10)
	defer west.End()
	east := beginAround(c, 11)
	defer east.End()
	whole := c.Begin(catalog.Request{})
	defer whole.End()

	t.Run("rows", func(t *testing.T) {
		// The second round reads each area's part from the cache.
		for range 2 {
			wantTowns(t, west, "towns", "A")
			wantTowns(t, whole, "towns", "A", "B")
			wantTowns(t, east, "towns", "B")
		}
	})
	t.Run("saved datasets", func(t *testing.T) {
		saveTowns(t, west, "mine")
		wantUnknown(t, east, "mine")
		saveTowns(t, east, "mine")
		wantTowns(t, west, "mine", "A")
		wantTowns(t, east, "mine", "B")
	})
	t.Run("a step's names", func(t *testing.T) {
		step := west.Step("")
		defer step.End()
		scoped := step.WithScope(catalog.Scope{Aliases: map[string]string{"places": "towns"}})
		wantTowns(t, scoped, "places", "A")
		for _, other := range []*catalog.Call{step, west, east} {
			wantUnknown(t, other, "places")
		}
	})
	t.Run("held changes", func(t *testing.T) {
		held := west.Held()
		saveTowns(t, held, "pending")
		wantTowns(t, held, "pending", "A")
		wantUnknown(t, west, "pending")
		wantUnknown(t, whole, "pending")
	})
	t.Run("temporary files", func(t *testing.T) {
		kept, err := west.NewFolder()
		if err != nil {
			t.Fatal(err)
		}
		for _, other := range []*catalog.Call{west.Step(""), beginAround(c, 11)} {
			own, err := other.NewFolder()
			other.End()
			if _, missing := os.Stat(own); err != nil || missing == nil {
				t.Errorf("a call's folder outlived it: %v", err)
			}
			if _, err := os.Stat(kept); err != nil {
				t.Errorf("the end of another call removed a folder: %v", err)
			}
		}
	})
}
