package mapdoc

import (
	_ "embed"
	"encoding/csv"
	"slices"
	"strings"
	"sync"
)

//go:embed presets.csv
var presetTable string

var presetRows = sync.OnceValue(func() [][]string {
	rows, err := csv.NewReader(strings.NewReader(presetTable)).ReadAll()
	if err != nil {
		panic(err)
	}
	return rows[1:]
})

// PresetNames lists the legend presets.
func PresetNames() (names []string) {
	for _, row := range presetRows() {
		names = append(names, row[0])
	}
	return slices.Compact(names)
}

// Preset gives a published classification's codes, in order.
func Preset(name string, chinese bool) (categories []Category) {
	for _, row := range presetRows() {
		label := row[3]
		if row[0] == name {
			if chinese {
				label = row[4]
			}
			categories = append(categories, Category{Value: row[1], Color: "#" + row[2], Label: label})
		}
	}
	return categories
}

// presetPlace finds a value in a preset by its code, with or without leading zeros, or by its name in either language.
func presetPlace(name, value string) int {
	rows := slices.DeleteFunc(slices.Clone(presetRows()), func(row []string) bool { return row[0] != name })
	exact := slices.IndexFunc(rows, func(row []string) bool {
		return row[1] == value || row[4] == value || strings.EqualFold(row[3], value)
	})
	if exact >= 0 {
		return exact
	}
	// China's survey marks land that could be farmed again with a K after its code.
	value = strings.TrimSuffix(value, "K")
	return slices.IndexFunc(rows, func(row []string) bool { return row[1] == value || row[1] == "0"+value })
}

// HotSpots is the preset for the bins of the operation hot_spots.
const HotSpots = "hot-spots"

const landUse = "gbt21010"

// isLandUse reports whether values are all classes of China's land survey, from so many of its groups that this is no
// chance.
func isLandUse(values []string) bool {
	classes := Preset(landUse, false)
	groups := map[string]bool{}
	for _, value := range values {
		place := presetPlace(landUse, value)
		if place < 0 || len(value) < 4 {
			return false
		}
		groups[classes[place].Value[:2]] = true
	}
	return len(groups) >= 4
}
