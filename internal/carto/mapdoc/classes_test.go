package mapdoc_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
)

func TestLandUseGetsItsStandardColours(t *testing.T) {
	standard := mapdoc.Preset("gbt21010", false)
	for values, want := range map[string]bool{
		"0101 0201 0301 1101":   true,
		"1001 1002 1003 1004":   false,
		"0101 0201 0301 1101 x": false,
	} {
		counts, style := map[string]int64{}, mapdoc.Style{}
		for value := range strings.FieldsSeq(values) {
			counts[value] = 1
		}
		err := style.Categorise(counts, nil, false)
		first := style.Classes[0]
		got := slices.ContainsFunc(standard, func(c mapdoc.Category) bool {
			return c.Value == first.Values[0] && c.Color == first.Color
		})
		if err != nil || got != want || first.Label != "" {
			t.Errorf("%s: %+v, %v", values, first, err)
		}
	}
}
