package index_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
	"github.com/alidade-gis/alidade/internal/geo/planar"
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
	for name, c := range map[string]struct{ origin, unit float64 }{
		"whole numbers":       {0, 1},
		"tenths, which round": {0, 0.1},
		"a false easting":     {38_500_000, 0.001},
	} {
		t.Run(name, func(t *testing.T) {
			var areas []index.Polygon
			var locators []*index.Locator
			var shapes []*geos.Shape
			for id := range 12 {
				g := star(random, c.origin+float64(random.IntN(150))*c.unit,
					c.origin+float64(random.IntN(150))*c.unit, c.unit)
				shape, err := ctx.Load(g)
				if err != nil {
					t.Fatal(err)
				}
				defer shape.Free()
				areas, locators, shapes = append(areas, index.Polygon{Geometry: &g, Bounds: g.Bounds(), ID: int32(id)}),
					append(locators, index.NewLocator(g)), append(shapes, shape)
			}
			polygonGrid, polygonIndex, seen := index.NewPolygonGrid(areas), index.NewPolygonIndex(areas),
				map[planar.Location]int{}
			for range 20_000 {
				x, y := c.origin+float64(random.IntN(280)-65)*c.unit, c.origin+float64(random.IntN(280)-65)*c.unit
				point, _ := ctx.Load(geom.NewPoint(x, y))
				near, sure := polygonGrid.At(nil, x, y)
				others, inside := polygonIndex.At(nil, x, y)
				if inside != sure || !sameMembers(others, near) || !sameMembers(others[:inside], near[:sure]) {
					t.Fatalf("(%v %v): the index gives %v, sure of %d, and the grid %v, sure of %d",
						x, y, others, inside, near, sure)
				}
				for i, a := range areas {
					want := planar.Outside
					if inside, _ := shapes[i].Test(geos.Contains, point); inside {
						want = planar.Inside
					} else if meets, _ := shapes[i].Test(geos.Intersects, point); meets {
						want = planar.Boundary
					}
					seen[want]++
					plain, fast := planar.Locate(*a.Geometry, x, y), locators[i].Locate(x, y)
					if plain != want || fast != want {
						t.Fatalf("(%v %v) in %s: Locate %v, Locator %v, GEOS %v",
							x, y, a.Geometry.WKT(), plain, fast, want)
					}
					at := slices.Index(near, a.ID)
					if (at < 0) != (want == planar.Outside) || (at >= 0 && at < sure) != (want == planar.Inside) {
						t.Fatalf("(%v %v) in %s: the grid gives %v, sure of %d, and GEOS %v",
							x, y, a.Geometry.WKT(), near, sure, want)
					}
				}
				point.Free()
			}
			if seen[planar.Inside] < 1000 || seen[planar.Boundary] < 20 {
				t.Fatalf("too few telling points: %v", seen)
			}
		})
	}
}

func TestTreeFindsWhatAScanFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	box := func() index.Box {
		corner := index.Vector{float64(random.IntN(100)), float64(random.IntN(100)), float64(random.IntN(3))}
		return index.Box{
			Min: corner,
			Max: corner.Plus(index.Vector{float64(random.IntN(9)), float64(random.IntN(9)), 0}),
		}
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
				gaps = append(gaps, item.Box.Gap(&query))
				if item.Box.Gap(&query) == 0 {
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
			slices.Sort(gaps)
			if !slices.Equal(visited, gaps) {
				t.Fatalf("%d items are not visited from near to far", size)
			}
		}
	}
}

func TestPointTreeMissesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for name, place := range map[string]func(i int) index.Vector{
		"many in one place": func(int) index.Vector { return index.Vector{float64(random.IntN(9)), 3, 0} },
		"closer than a float32 resolves, with one far off": func(i int) index.Vector {
			near := index.Vector{38_500_000 + random.Float64()*30, 3_400_000 + random.Float64()*30, random.Float64()}
			return near.Times(float64(min(1, i)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			points, ids := make([]index.Vector, 3000), make([]int32, 3000)
			for i := range points {
				points[i], ids[i] = place(i), int32(i)
			}
			tree := index.NewPointTree(ids, func(id int32) (x, y float64) { return points[id].X, points[id].Y },
				func(id int32) index.Vector { return points[id] })
			for range 100 {
				from, to := place(1), points[random.IntN(len(points))]
				box, least := index.Box{Min: from, Max: from}, math.Inf(1)
				tree.ByGap(&box, func(id int32) float64 {
					least = min(least, points[id].Minus(from).Norm())
					return least
				})
				box.Add(to)
				found := tree.Search(nil, &box)
				slices.Sort(found)
				for id, p := range points {
					if p.Minus(from).Norm() < least {
						t.Fatalf("%v is nearer to %v than %v", p, from, least)
					}
					_, listed := slices.BinarySearch(found, int32(id))
					if !listed && box.Gap(&index.Box{Min: p, Max: p}) == 0 {
						t.Fatalf("%v was not found in %v", p, box)
					}
				}
			}
		})
	}
}

func sameMembers(a, b []int32) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func TestBoxGridFindsWhatAScanFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	// Places crowd towards the origin at every scale, and some boxes are points or lines.
	place := func() (x, y, size float64) {
		scale := math.Pow(8, float64(random.IntN(5)))
		return float64(random.IntN(40)) * scale, float64(random.IntN(40)) * scale, float64(random.IntN(4)) * scale
	}
	for _, count := range []int{1, 2, 50, 3000} {
		boxes := make([]geom.Box, count)
		for i := range boxes {
			x, y, size := place()
			boxes[i] = geom.Box{MinX: x, MinY: y, MaxX: x + size, MaxY: y + size*float64(i%2)}
		}
		boxGrid := index.NewBoxGrid(boxes)
		for i := range 3000 {
			x, y, _ := place()
			if i < count {
				x, y = boxes[i].MaxX, boxes[i].MaxY
			}
			var want []int32
			for at, box := range boxes {
				if box.Covers(geom.Box{MinX: x, MinY: y, MaxX: x, MaxY: y}) {
					want = append(want, int32(at))
				}
			}
			if got := boxGrid.At(nil, x, y); !slices.Equal(got, want) {
				t.Fatalf("%d boxes at (%v %v): %v, want %v", count, x, y, got, want)
			}
		}
	}
}

func TestOverlapsAndHullsAgreeWithGEOS(t *testing.T) {
	random, ctx := rand.New(rand.NewPCG(7, 8)), geos.NewContext()
	summed, refused, apart := 0, 0, 0
	for i := range 1500 {
		// Whole numbers often touch, and a small star may lie in a large one or in its hole.
		unit := []float64{1, 1, 1.0137, 0.3, 0.02}[i%5]
		a, b := star(random, 0, 0, 1),
			star(random, float64(random.IntN(200)-100)*min(1, unit+0.01), float64(random.IntN(40)), unit)
		if i%2 == 0 {
			a = geom.Collect([]geom.Geometry{a.Orient(true), star(random, 125, 0, 1)})
		}
		first, _ := ctx.Load(a)
		second, _ := ctx.Load(b)
		shared, err := first.Intersection(second)
		if err != nil {
			t.Fatal(err)
		}
		area := 0.0
		switch clean := planar.Overlap(planar.Prepare(a), planar.Prepare(b), func(x1, y1, x2, y2 float64) {
			area += (x1 - x2) * (y1 + y2) / 2
		}); {
		case !clean:
			refused++
		case math.Abs(area-shared.Area()) > 1e-9:
			t.Fatalf("%s and %s share %v, and GEOS gives %v", a.WKT(), b.WKT(), area, shared.Area())
		case area == 0:
			apart++
		default:
			summed++
		}
		want, _ := first.ConvexHull()
		if hull, ok := planar.ConvexHull(a); !ok || hull.WKT() != want.WKT() {
			t.Fatalf("the hull of %s is %s, and GEOS gives %s", a.WKT(), hull.WKT(), want.WKT())
		}
		first.Free()
		second.Free()
	}
	if summed < 500 || refused < 50 || apart < 50 {
		t.Errorf("too few telling pairs: %d summed, %d refused, %d apart", summed, refused, apart)
	}
}

func TestHilbertStepsToANeighbour(t *testing.T) {
	const side = 32
	curve, cells := index.Hilbert(geom.Box{MaxX: side, MaxY: side}), make([][2]float64, side*side)
	for i := range cells {
		x, y := float64(i%side)+0.5, float64(i/side)+0.5
		cells[curve(x, y)/(1<<48/(side*side))] = [2]float64{x, y}
	}
	for i := 1; i < len(cells); i++ {
		if geom.PlanarLength(cells[i-1][:], cells[i][:]) != 1 {
			t.Fatalf("step %d goes from %v to %v", i, cells[i-1], cells[i])
		}
	}
}
