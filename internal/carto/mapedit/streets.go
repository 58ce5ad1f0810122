package mapedit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
)

// roadClass is the values of OpenStreetMap's key highway that are drawn alike. Each also stands for its _link.
type roadClass struct {
	values, english, chinese, color string
	symbol                          mapdoc.Symbol
}

var roadClasses = []roadClass{
	{"motorway", "Motorway", "高速公路", "#ef9a78", mapdoc.Symbol{Size: 5.5, Casing: "#b9603f"}},
	{"trunk", "Trunk road", "快速路", "#f6b680", mapdoc.Symbol{Size: 5.2, Casing: "#bd7a42"}},
	{"primary", "Primary road", "主干路", "#fbd38b", mapdoc.Symbol{Size: 5, Casing: "#bf9442"}},
	{"secondary", "Secondary road", "次干路", "#fdf0ae", mapdoc.Symbol{Size: 4.2, Casing: "#b5a55a"}},
	{"tertiary", "Tertiary road", "支路", "#ffffff", mapdoc.Symbol{Size: 2.9, Casing: "#98958c"}},
	{"residential unclassified living_street road busway", "Street", "街巷", "#ffffff",
		mapdoc.Symbol{Size: 2, Casing: "#b5b2a9"}},
	{"pedestrian", "Pedestrian street", "步行街", "#e7e5ee", mapdoc.Symbol{Size: 1.6, Casing: "#b7b5c0"}},
	{"service track", "Service road or track", "内部道路", "#c4c1b8", mapdoc.Symbol{Size: 0.7}},
	{"footway path cycleway steps bridleway", "Path", "人行道、小路", "#c3b2a4", mapdoc.Symbol{Size: 0.5, Dash: "dashed"}},
}

// areaPreset picks features by their tags, as far as a dataset has columns for those.
type areaPreset struct {
	color, outline string
	// tags has the values of each key. None means any but no.
	tags map[string]string
}

const roadPreset = "osm-roads"

var areaPresets = map[string]areaPreset{
	"osm-buildings": {"#dbd4cb", "#c2b9ad", map[string]string{"building": ""}},
	"osm-water": {"#b3d4e8", "#93bcd6", map[string]string{
		"natural": "water bay", "landuse": "reservoir basin", "waterway": "river riverbank canal stream dock",
	}},
	"osm-green": {"#cfe5bd", "#cfe5bd", map[string]string{
		"leisure": "park garden pitch golf_course", "natural": "wood scrub grassland heath",
		"landuse": "forest grass meadow cemetery village_green recreation_ground",
	}},
}

// PresetNames lists those that style a layer.
func PresetNames() []string {
	return slices.Concat(mapdoc.PresetNames(), []string{roadPreset}, slices.Sorted(maps.Keys(areaPresets)))
}

// streetEdit gives the edit that a street map's preset stands for, or nil for any other preset.
func streetEdit(s *mapsource.Session, m *mapdoc.Map, l *mapdoc.Layer, e StyleEdit) (*StyleEdit, error) {
	name := *cmp.Or(e.Preset, new(""))
	area, isArea := areaPresets[name]
	if !isArea && name != roadPreset {
		return nil, nil
	}
	if l.Kind != mapdoc.Vector || !l.Has(1) && (!isArea || !l.Has(2)) {
		return nil, fault.New(fault.InvalidArgument, "%s has no features of the kind that %s draws.", l.Name, name).
			WithHint("Roads are a dataset of lines, and the others mostly polygons.")
	}
	d, err := s.Dataset(l)
	if err != nil {
		return nil, err
	}
	has := func(column string) bool {
		_, missing := mapsource.FindColumn(d, &column, false)
		return missing == nil
	}
	if isArea {
		return area.edit(l, has), nil
	}
	edit := &StyleEdit{Column: cmp.Or(e.Column, new("highway")), More: map[string]any{"hide_others": true}}
	// Geofabrik's shapefiles have that key's values under another name.
	if e.Column == nil && !has("highway") && has("fclass") {
		edit.Column = new("fclass")
	}
	if has("name") && l.Style.Label == nil {
		// A cycleway's or a ramp's name would seem to be that of the road beside it.
		kind := duckdb.Name(*edit.Column) + "::VARCHAR"
		edit.Label, edit.LabelFilter = new("name"), new(kind+" <> 'cycleway' AND NOT ends_with("+kind+", '_link')")
	}
	for _, class := range roadClasses {
		for value := range strings.FieldsSeq(class.values) {
			category := mapdoc.Category{value, m.Say(class.english, class.chinese), class.color, class.symbol}
			link := category
			link.Value += "_link"
			edit.Categories = append(edit.Categories, category, link)
		}
	}
	return edit, nil
}

func (p areaPreset) edit(l *mapdoc.Layer, has func(column string) bool) *StyleEdit {
	edit := &StyleEdit{Color: &p.outline}
	if l.Has(2) {
		edit = &StyleEdit{Color: &p.color, Outline: &p.outline, OutlineWidth: new(0.3), FillOpacity: new(1.0)}
	}
	var tests []string
	for _, key := range slices.Sorted(maps.Keys(p.tags)) {
		test := " <> 'no'"
		if p.tags[key] != "" {
			test = " IN ('" + strings.ReplaceAll(p.tags[key], " ", "', '") + "')"
		}
		if has(key) {
			tests = append(tests, duckdb.Name(key)+"::VARCHAR"+test)
		}
	}
	if tests != nil && l.Style.Filter == "" && l.Style.Where == nil && l.Style.FilterOf == nil {
		edit.Filter = new(strings.Join(tests, " OR "))
	}
	return edit
}
