package index_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/alidade-gis/alidade/internal/geom"
	"github.com/alidade-gis/alidade/internal/geos"
	"github.com/alidade-gis/alidade/internal/index"
)

// star is a valid polygon with a hole. With whole numbers, many test points fall on its edges and vertices.
func star(random *rand.Rand, x, y, unit float64) geom.Geometry {
	ring := func(corners int, least, most float64) geom.Geometry {
		var xy []float64
		for i := range corners {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(corners))
			radius := least + random.Float64()*(most-least)
			xy = append(xy, x+math.Round(radius*cos)*unit, y+math.Round(radius*sin)*unit)
		}
		return geom.NewLine(append(xy, xy[0], xy[1])...)
	}
	return geom.NewPolygon(ring(5+random.IntN(40), 30, 60), ring(4, 4, 9))
}

func TestPointsArePlacedAsGEOSPlacesThem(t *testing.T) {
	random, ctx := rand.New(rand.NewPCG(1, 2)), geos.NewContext()
	for name, c := range map[string]struct{ origin, unit float64 }{"whole numbers": {0, 1}, "tenths, which round": {0, 0.1}, "a false easting": {38_500_000, 0.001}} {
		t.Run(name, func(t *testing.T) {
			var areas []index.Area
			var locators []*index.Locator
			var shapes []*geos.Shape
			for id := range 12 {
				g := star(random, c.origin+float64(random.IntN(150))*c.unit, c.origin+float64(random.IntN(150))*c.unit, c.unit)
				shape, err := ctx.Load(g)
				if err != nil {
					t.Fatal(err)
				}
				defer shape.Free()
				areas, locators, shapes = append(areas, index.Area{Geometry: &g, Bounds: g.Bounds(), ID: int32(id)}), append(locators, index.NewLocator(g)), append(shapes, shape)
			}
			mosaic, seen := index.NewMosaic(areas), map[index.Location]int{}
			for range 20_000 {
				x, y := c.origin+float64(random.IntN(280)-65)*c.unit, c.origin+float64(random.IntN(280)-65)*c.unit
				point, _ := ctx.Load(geom.NewPoint(x, y))
				near, sure := mosaic.At(nil, x, y)
				for i, a := range areas {
					want := index.Outside
					if inside, _ := shapes[i].Test(geos.Contains, point); inside {
						want = index.Inside
					} else if meets, _ := shapes[i].Test(geos.Intersects, point); meets {
						want = index.Boundary
					}
					seen[want]++
					if plain, fast := index.Locate(*a.Geometry, x, y), locators[i].Locate(x, y); plain != want || fast != want {
						t.Fatalf("(%v %v) in %s: Locate %v, Locator %v, GEOS %v", x, y, a.Geometry.WKT(), plain, fast, want)
					}
					if at := slices.Index(near, a.ID); (at < 0) != (want == index.Outside) || (at >= 0 && at < sure) != (want == index.Inside) {
						t.Fatalf("(%v %v) in %s: the mosaic gives %v, sure of %d, and GEOS %v", x, y, a.Geometry.WKT(), near, sure, want)
					}
				}
				point.Free()
			}
			if seen[index.Inside] < 1000 || seen[index.Boundary] < 20 {
				t.Fatalf("too few telling points: %v", seen)
			}
		})
	}
}

func TestTreeFindsWhatAScanFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	box := func() index.Box {
		corner := index.Vector{float64(random.IntN(100)), float64(random.IntN(100)), float64(random.IntN(3))}
		return index.Box{Min: corner, Max: corner.Plus(index.Vector{float64(random.IntN(9)), float64(random.IntN(9)), 0})}
	}
	for _, size := range []int{0, 1, 8, 9, 64, 65, 3000} {
		items := make([]index.Item, size)
		for i := range items {
			items[i] = index.Item{Box: box(), ID: int32(i)}
		}
		tree := index.NewTree(slices.Clone(items))
		for range 50 {
			query := box()
			var meeting []int32
			var gaps, visited []float64
			for _, item := range items {
				if gaps = append(gaps, item.Box.Gap(&query)); item.Box.Gap(&query) == 0 {
					meeting = append(meeting, item.ID)
				}
			}
			if found := slices.Sorted(slices.Values(tree.Search(nil, &query))); !slices.Equal(found, meeting) {
				t.Fatalf("%d items: found %v, want %v", size, found, meeting)
			}
			tree.ByGap(&query, func(id int32) float64 {
				visited = append(visited, gaps[id])
				return math.Inf(1)
			})
			if slices.Sort(gaps); !slices.Equal(visited, gaps) {
				t.Fatalf("%d items are not visited from near to far", size)
			}
		}
	}
}
