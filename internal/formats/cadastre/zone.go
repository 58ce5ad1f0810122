// Package cadastre reads and writes the boundary-point text file (界址点坐标交换格式) of China's land administration.
package cadastre

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// Fields are those of a parcel's line, after its count of points and without its kind.
func Fields() []layer.Field {
	text := func(name, alias string) layer.Field { return layer.Field{Name: name, Type: layer.Text, Alias: alias} }
	return []layer.Field{
		{Name: "stated_ha", Type: layer.Float, Alias: "地块面积（公顷）"},
		text("parcel_id", "地块编号"),
		text("name", "地块名称"),
		text("map_sheet", "图幅号"),
		text("purpose", "地块用途"),
		text("land_class", "地类编码"),
	}
}

// datum has the first EPSG code of each run of Gauss-Krüger zones, for eastings with the zone in front and without.
type datum struct {
	name       string
	spelling   *regexp.Regexp
	three, six [2]int
}

var datums = []datum{
	{"2000国家大地坐标系", regexp.MustCompile(`2000`), [2]int{4513, 4534}, [2]int{4491, 4502}},
	{"1980西安坐标系", regexp.MustCompile(`80`), [2]int{2349, 2370}, [2]int{2327, 2338}},
	{"1954北京坐标系", regexp.MustCompile(`54`), [2]int{2401, 2422}, [2]int{21413, 21453}},
}

// code is the EPSG code of a zone, or 0. China's 6° zones are 13 to 23 and its 3° zones 25 to 45, so the number says
// which.
func (d datum) code(zone int, prefixed bool) int {
	run := 1
	if prefixed {
		run = 0
	}
	switch {
	case d.name == "":
	case zone >= 25 && zone <= 45:
		return d.three[run] + zone - 25
	case zone >= 13 && zone <= 23:
		return d.six[run] + zone - 13
	}
	return 0
}

// grid is a Gauss-Krüger zone.
type grid struct {
	datum
	zone     int
	prefixed bool
}

func (g grid) crs() string {
	if code := g.code(g.zone, g.prefixed); code != 0 {
		return fmt.Sprintf("EPSG:%d", code)
	}
	return ""
}

func (g grid) degrees() int {
	if g.zone < 25 {
		return 6
	}
	return 3
}

func gridOf(srid int) (grid, bool) {
	for _, d := range datums {
		for zone := 13; zone <= 45; zone++ {
			for _, prefixed := range []bool{true, false} {
				if srid != 0 && d.code(zone, prefixed) == srid {
					return grid{d, zone, prefixed}, true
				}
			}
		}
	}
	return grid{}, false
}

// IsGrid reports whether the file can be written in the CRS with an EPSG code.
func IsGrid(srid int) bool {
	_, ok := gridOf(srid)
	return ok
}

// GridAt is the 3° zone of CGCS2000 at a longitude, or "" outside China's zones.
func GridAt(longitude float64) string {
	if zone := int(longitude/3 + 0.5); zone >= 25 {
		return grid{datums[0], zone, true}.crs()
	}
	return ""
}

// ZonesOf names the CRSs of some coordinates in China whose eastings have their zone in front, or gives "".
func ZonesOf(box geom.Box) string {
	const perZone = 1e6
	var names []string
	for _, d := range datums {
		g := grid{datum: d, zone: int(box.MinX / perZone), prefixed: true}
		if system, err := crs.Parse(g.crs()); err == nil && system.Doubt(box) == "" {
			names = append(names, fmt.Sprintf("%s (%s)", g.crs(), d.name))
		}
	}
	return strings.Join(names, " or ")
}
