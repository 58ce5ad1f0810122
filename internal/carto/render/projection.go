package render

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/alidade-gis/alidade/internal/carto/tiles"
	"github.com/alidade-gis/alidade/internal/clib/proj"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// projection converts pairs of ordinates in place, between longitude and latitude and a plane whose y is up.
type projection struct {
	english, chinese string
	// meridian is the middle of the 360 degrees that it shows, and reach its greatest latitude.
	meridian, reach  float64
	forward, inverse func(xy []float64)
	// definition is that of a CRS that draws the same.
	definition string
	// system is set if it is a known CRS, and isTrue if that is true to scale where the map is.
	system *crs.CRS
	isTrue bool
}

func mercator(meridian float64) *projection {
	each := func(convert func([]float64)) func([]float64) {
		return func(xy []float64) {
			for vertex := range slices.Chunk(xy, 2) {
				convert(vertex)
			}
		}
	}
	return &projection{
		english:  "Web Mercator projection",
		chinese:  "网络墨卡托投影",
		meridian: meridian,
		reach:    tiles.MaxLatitude,
		forward: each(
			func(v []float64) { v[0] = math.Remainder(v[0]-meridian, 360); tiles.ToMercator(v); v[1] = -v[1] },
		),
		inverse:    each(func(v []float64) { v[1] = -v[1]; tiles.FromMercator(v); v[0] += meridian }),
		definition: "EPSG:3857",
	}
}

// transforms are kept, since PROJ is slow to make one.
var transforms sync.Map // definition → [2]*proj.Transform

func throughPROJ(english, chinese, definition string, meridian float64) (*projection, error) {
	pair, known := transforms.Load(definition)
	if !known {
		forward, err := proj.NewTransform(crs.WGS84().Definition, definition)
		if err != nil {
			return nil, err
		}
		inverse, err := proj.NewTransform(definition, crs.WGS84().Definition)
		if err != nil {
			return nil, err
		}
		pair, _ = transforms.LoadOrStore(definition, [2]*proj.Transform{forward, inverse})
	}
	both := pair.([2]*proj.Transform)
	return &projection{
		english: english, chinese: chinese, meridian: meridian, reach: 90, definition: definition,
		forward: func(xy []float64) { both[0].Apply(xy, 2) },
		inverse: func(xy []float64) { both[1].Apply(xy, 2) },
	}, nil
}

func ofCRS(system *crs.CRS, extent geom.Box) (*projection, error) {
	meridian, _ := extent.Centre()
	if isWorld(extent) {
		meridian = 0
	}
	made, err := throughPROJ(englishName(system), chineseName(system), system.Horizontal.Definition, meridian)
	if err == nil {
		made.system, made.isTrue = system, hasLowDistortion(system, extent)
	}
	return made, err
}

func englishName(system *crs.CRS) string {
	if system.Code == "" {
		return system.Name
	}
	return system.Name + " (" + system.Code + ")"
}

var (
	chineseDatums = map[string]string{
		"CGCS2000": "2000国家大地坐标系", "Xian 1980": "1980西安坐标系", "Beijing 1954": "1954北京坐标系",
		"WGS 84": "1984世界大地坐标系",
	}
	// The groups are the datum, the width of the zones, the projection, and the zone or its meridian.
	zoneName = regexp.MustCompile(`^(.+) / (3-degree )?(Gauss-Kruger|UTM) (?:zone (\d+)|CM (\d+)E)`)
)

// chineseName spells out the grids that are used in China, and gives any other by its code.
func chineseName(system *crs.CRS) string {
	parts := zoneName.FindStringSubmatch(system.Name)
	if parts == nil || chineseDatums[parts[1]] == "" {
		_, code, _ := strings.Cut(system.Code, ":")
		return strings.TrimSuffix("坐标系代码 "+code, "代码 ")
	}
	zone := "第" + parts[4] + "带"
	if parts[4] == "" {
		zone = "中央经线" + parts[5] + "°"
	}
	switch {
	case parts[3] == "UTM":
		return chineseDatums[parts[1]] + "，通用横轴墨卡托投影（" + zone + "）"
	case parts[2] == "":
		return chineseDatums[parts[1]] + "，高斯-克吕格投影（6度分带，" + zone + "）"
	}
	return chineseDatums[parts[1]] + "，高斯-克吕格投影（3度分带，" + zone + "）"
}

// chinasZone is the 3° Gauss-Krüger zone of CGCS2000 that a plan of some place is drawn in, or nil outside China.
func chinasZone(extent geom.Box) *crs.CRS {
	const firstCode, firstMeridian = 4534, 75
	longitude, latitude := extent.Centre()
	if !(geom.Box{MinX: 73.6, MinY: 3, MaxX: 136.4, MaxY: 54}).Holds(longitude, latitude) {
		return nil
	}
	zone, _ := crs.Parse(fmt.Sprintf("EPSG:%.0f", firstCode+math.Round((longitude-firstMeridian)/3)))
	return zone
}

// span is the larger side of an extent, in degrees of a great circle.
func span(extent geom.Box) float64 {
	_, latitude := extent.Centre()
	return max((extent.MaxX-extent.MinX)*math.Cos(latitude*math.Pi/180), extent.MaxY-extent.MinY)
}

func isPolar(extent geom.Box) bool {
	return extent.MaxX-extent.MinX > 200 && (extent.MinY > 40 || extent.MaxY < -40)
}

func isWorld(extent geom.Box) bool { return extent.MaxX-extent.MinX > 200 && !isPolar(extent) }

// choose gives the projection that was asked for, or else one that keeps areas true and suits the extent.
// grid is the data's own CRS, which is best wherever it is true to scale.
func choose(name string, extent geom.Box, grid *crs.CRS) (*projection, error) {
	longitude, latitude := extent.Centre()
	longitude = math.Round(longitude*20) / 20
	latitude = math.Round(latitude*20) / 20
	if isPolar(extent) {
		longitude = 0
		latitude = math.Copysign(90, latitude)
	} else if isWorld(extent) && extent.MinX >= -180 && extent.MaxX <= 180 {
		longitude = 0
	}
	size := span(extent)
	if name == "" {
		switch name = "azimuthal"; {
		case isPolar(extent):
		case isWorld(extent) || size > 110:
			name = "equal-earth"
		case size < 12 && grid != nil && hasLowDistortion(grid, extent):
			return ofCRS(grid, extent)
		case size > 12 && math.Abs(latitude) > 22 && math.Abs(latitude) < 68 && size > extent.MaxY-extent.MinY:
			name = "albers"
		}
	}
	define := func(english, chinese, parameters string) (*projection, error) {
		return throughPROJ(english, chinese, fmt.Sprintf("%s +lon_0=%g +datum=WGS84 +type=crs", parameters, longitude),
			longitude)
	}
	switch sixth := (extent.MaxY - extent.MinY) / 6; name {
	case "mercator":
		return mercator(longitude), nil
	case "equal-earth":
		return define("Equal Earth projection", "等积地球投影", "+proj=eqearth")
	case "azimuthal":
		return define("Lambert azimuthal equal-area projection", "兰勃特等积方位投影",
			fmt.Sprintf("+proj=laea +lat_0=%g", latitude))
	case "albers":
		// Parallels that mirror each other make no cone.
		return define("Albers equal-area projection", "阿尔伯斯等积圆锥投影",
			fmt.Sprintf("+proj=aea +lat_1=%.1f +lat_2=%.2f",
				extent.MinY+sixth, math.Round(10*(extent.MaxY-sixth))/10+0.05))
	}
	system, err := crs.Parse(name)
	if err != nil {
		return nil, err
	}
	return ofCRS(system, extent)
}

func hasLowDistortion(grid *crs.CRS, extent geom.Box) bool {
	outline, err := crs.WGS84().Transform(extent.Polygon(), grid)
	return err == nil && grid.Kind == proj.Projected && grid.TrueOver(outline.Bounds())
}
