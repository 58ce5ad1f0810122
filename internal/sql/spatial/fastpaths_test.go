package spatial

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
	"github.com/alidade-gis/alidade/internal/geo/planar"
)

// lattice makes valid geometries on whole numbers, so that they share edges and have vertices on each other's edges.
// Its steps are powers of two, so that this survives the move to a map.
type lattice struct {
	*rand.Rand
	e          *Evaluator
	frame      Frame
	x, y, step float64
}

func eachLattice(t *testing.T, test func(t *testing.T, l lattice)) {
	t.Helper()
	grid := Frame{must(crs.FromSRID(32651)), Grid}
	for name, l := range map[string]lattice{
		"on a grid":  {frame: grid, x: 500_000, y: 3_400_000, step: 8},
		"in lon/lat": {frame: Frame{CRS: crs.WGS84()}, x: 121, y: 31, step: 1. / 8192},
	} {
		l.Rand, l.e = rand.New(rand.NewPCG(5, 6)), newEvaluator()
		t.Run(name, func(t *testing.T) { test(t, l) })
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (l lattice) value(g geom.Geometry) *Value {
	v := New(g.MapVertices(func(v []float64) { v[0], v[1] = l.x+v[0]*l.step, l.y+v[1]*l.step }), l.frame)
	return must(l.e.MakeValid(v))
}

// tiles unites some of the half squares of a block. That leaves holes, islands, and rings that touch.
func (l lattice) tiles(x, y float64, side int, size, share float64) geom.Geometry {
	var halves []geom.Geometry
	for i := 0; i < side*side || len(halves) == 0; i++ {
		west, south := x+float64(i%side)*size, y+float64(i/side)*size
		east, north := west+size, south+size
		for _, corner := range [][2]float64{{east, south}, {west, north}} {
			if l.Float64() < share {
				halves = append(halves,
					geom.NewPolygon(geom.NewLine(west, south, corner[0], corner[1], east, north, west, south)))
			}
		}
	}
	return must(l.e.dissolve(halves))
}

// small is a geometry of any kind within some steps of the origin. A loose one is off the lattice.
func (l lattice) small(within int, loose bool) *Value {
	x, y := float64(l.IntN(within)), float64(l.IntN(within))
	vertices := func(count int) (xy []float64) {
		for range count {
			xy = append(xy, x+float64(l.IntN(6)), y+float64(l.IntN(6)))
		}
		return xy
	}
	var g geom.Geometry
	switch l.IntN(9) {
	case 0:
		g = geom.NewLine(vertices(1 + l.IntN(4))...).Points()
	case 1:
		g = geom.NewPoint(x, y)
	case 2, 3:
		g = geom.NewLine(vertices(2 + l.IntN(4))...)
	case 4:
		g = geom.Collect([]geom.Geometry{geom.NewLine(vertices(2)...), geom.NewLine(vertices(3)...)})
	case 5:
		g = geom.NewPolygon(geom.NewLine(x, y, x+4, y+4, x+2, y+2+1./(1<<20), x, y))
	default:
		g = l.tiles(x, y, 1+l.IntN(3), float64(1+l.IntN(2)), 0.5+l.Float64()/2)
	}
	if g.Kind != geom.Point && g.Dimension() < 2 && g.AnyEdge(func(a, b []float64) bool { return !hasLength(a, b) }) {
		return l.small(within, loose)
	}
	if loose {
		dx, dy := l.Float64(), l.Float64()
		g = g.MapVertices(func(v []float64) { v[0], v[1] = v[0]+dx, v[1]+dy })
	}
	return l.value(g)
}

// huge gives values that are large enough for excerpts and strips.
func (l lattice) huge() map[string]*Value {
	var coast []float64
	for i := range index.HugeArea {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / index.HugeArea)
		radius := 17 + 4*math.Sin(float64(i)/130) + l.Float64()/8
		coast = append(coast, 20+radius*cos, 20+radius*sin)
	}
	lace := l.tiles(0, 0, 40, 1, 0.7)
	var lines []geom.Geometry
	for ring := range lace.Paths() {
		lines = append(lines, ring)
	}
	return map[string]*Value{
		"lace":   l.value(lace),
		"coast":  l.value(geom.NewPolygon(geom.NewLine(append(coast, coast[0], coast[1])...))),
		"lines":  l.value(geom.Collect(lines)),
		"points": l.value(lace.Points()),
		"level":  l.value(lace.WithLayout(geom.XYZ).MapVertices(func(v []float64) { v[2] = 7 })),
	}
}

var allPredicates = []geos.Predicate{
	geos.Intersects, geos.Contains, geos.Covers, geos.ContainsProperly, geos.Touches, geos.Crosses, geos.Overlaps,
	geos.Equals,
}

// checkPredicates holds every predicate, and the contacts that it notes, to GEOS's matrix. It gives the true ones.
func (l lattice) checkPredicates(t *testing.T, a, b *Value, held map[geos.Predicate]int) {
	t.Helper()
	matrix := must(planarPair(l.e, a.Geometry, b.Geometry, (*geos.Shape).Relate))
	if got := must(l.e.Relate(a, b)); got != matrix {
		t.Fatalf("the matrix of %.400s and %.400s is %s, want %s", a.Geometry.WKT(), b.Geometry.WKT(), got, matrix)
	}
	for range 2 {
		for _, p := range allPredicates {
			l.e.contacts = Contacts{}
			got, want := must(l.e.Test(p, a, b)), fromMatrix(p, matrix, a.Geometry.Dimension(), b.Geometry.Dimension())
			if got != want {
				t.Fatalf("predicate %d of %.400s and %.400s is %v, and the matrix is %s",
					p, a.Geometry.WKT(), b.Geometry.WKT(), got, matrix)
			}
			if got {
				held[p]++
			}
			noted := l.e.contacts.MayTouch
			if a.Geometry.Dimension() == 0 || b.Geometry.Dimension() == 0 {
				noted = noted || l.e.contacts.PointOnBorder
			}
			if p == geos.Intersects && got && matrix[0] == 'F' && !noted {
				t.Fatalf("%.400s and %.400s touch unnoted", a.Geometry.WKT(), b.Geometry.WKT())
			}
		}
		m := matrix
		a, b, matrix = b, a, string([]byte{m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8]})
	}
}

func (l lattice) byGEOS(op Overlay, a, b *Value) *Value {
	return a.WithValid(must(planarPair(l.e, a.Geometry, b.Geometry, overlays[op])))
}

func isClose(got, want float64) bool {
	return math.Abs(got-want) <= 1e-6*(1+want) && (got == 0) == (want == 0)
}

func TestPredicatesAreThoseOfGEOS(t *testing.T) {
	eachLattice(t, func(t *testing.T, l lattice) {
		held := map[geos.Predicate]int{}
		for i := range 2500 {
			l.checkPredicates(t, l.small(3, false), l.small(3, i%10 == 0), held)
		}
		for _, p := range allPredicates {
			if held[p] < 10 {
				t.Errorf("predicate %d held for only %d pairs, which shows too little", p, held[p])
			}
		}
	})
}

func TestSharedMeasuresAreThoseOfAnOverlay(t *testing.T) {
	eachLattice(t, func(t *testing.T, l lattice) {
		clipped := 0
		for i := range 1500 {
			area, other := l.value(l.tiles(0, 0, 3, 2, 0.7)), l.small(4, i%3 > 0)
			shared := l.byGEOS(Intersection, area, other)
			length, size := must(l.e.SharedLength(other, area)), must(l.e.SharedArea(other, area))
			if !isClose(length, must(l.e.Length(shared, false))) || !isClose(size, must(l.e.Area(shared))) {
				t.Fatalf("%s and %s share %v m and %v m², and GEOS gives %s",
					area.Geometry.WKT(), other.Geometry.WKT(), length, size, shared.Geometry.WKT())
			}
			if other.Geometry.Dimension() == 1 && length > 0 &&
				planar.Clip(other.prepared(), area.prepared(), func(_, _, _, _ float64) {}) {
				clipped++
			}
		}
		if clipped < 100 {
			t.Errorf("only %d lines were clipped without GEOS", clipped)
		}
	})
}

func TestCentroidsAreThoseOfGEOS(t *testing.T) {
	eachLattice(t, func(t *testing.T, l lattice) {
		for i := range 1000 {
			v := l.small(3, true)
			v = v.WithValid(v.Geometry.Orient(i%2 == 0))
			got, want := must(l.e.Centroid(v)).Geometry, must(Planar(l.e, v.Geometry, (*geos.Shape).Centroid))
			// A build of GEOS that fuses multiplications and additions differs in the last digits.
			if geom.PlanarLength(got.Coords, want.Coords) > 1e-15*l.y {
				t.Fatalf("the centroid of %s is %v, and GEOS gives %v", v.Geometry.WKT(), got.Coords, want.Coords)
			}
		}
	})
}

func TestHugeValuesAnswerAsTheirWholesDo(t *testing.T) {
	const rounds = 24
	eachLattice(t, func(t *testing.T, l lattice) {
		huge := l.huge()
		for _, name := range slices.Sorted(maps.Keys(huge)) {
			t.Run(name, func(t *testing.T) {
				whole, excerpts := huge[name], 0
				for i := range rounds {
					small := l.small(40, i%2 == 0)
					l.checkPredicates(t, whole, small, map[geos.Predicate]int{})
					if l.e.excerpt(whole, small) != whole {
						excerpts++
					}
					for _, op := range []Overlay{Intersection, Difference} {
						got, want := must(l.e.Overlay(op, small, whole)), l.byGEOS(op, small, whole)
						if !slices.Equal(sortedVertices(got), sortedVertices(want)) ||
							!isClose(must(l.e.Area(got)), must(l.e.Area(want))) ||
							!isClose(must(l.e.Length(got, false)), must(l.e.Length(want, false))) {
							t.Fatalf("overlay %d of %s gives %s, and GEOS %s",
								op, small.Geometry.WKT(), got.Geometry.WKT(), want.Geometry.WKT())
						}
					}
					l.checkDistance(t, small, whole)
				}
				if excerpts < rounds*9/10 {
					t.Errorf("only %d excerpts were used", excerpts)
				}
			})
		}
	})
}

func TestAHugeCollectionAnswersAsItsMembersDo(t *testing.T) {
	eachLattice(t, func(t *testing.T, l lattice) {
		coast, road := l.huge()["coast"], l.value(geom.NewLine(0, 0, 9, 2, 0, 4))
		both := must(l.e.MakeValid(coast.With(geom.Collect([]geom.Geometry{coast.Geometry, road.Geometry}))))
		for range 60 {
			small := l.small(12, true)
			distance := func(to *Value) float64 { return must(l.e.DistanceUpTo(small, to, 0, math.Inf(1))) }
			if got, want := distance(both), min(distance(coast), distance(road)); !isClose(got, want) {
				t.Fatalf("%s is %v m away, want %v", small.Geometry.WKT(), got, want)
			}
			got := must(l.e.Overlay(Intersection, small, both))
			want := small.With(must(l.e.overlayMixed(precision{}, Intersection, small.Geometry, both.Geometry)))
			if !slices.Equal(sortedVertices(got), sortedVertices(want)) {
				t.Fatalf("%s shares %s, want %s", small.Geometry.WKT(), got.Geometry.WKT(), want.Geometry.WKT())
			}
		}
	})
}

// sortedVertices lists each once.
func sortedVertices(v *Value) (all [][3]float64) {
	v.Geometry.MapVertices(func(vertex []float64) { all = append(all, [3]float64(append(slices.Clip(vertex), 0))) })
	slices.SortFunc(all, func(a, b [3]float64) int { return slices.Compare(a[:], b[:]) })
	return slices.Compact(all)
}

// checkDistance holds a search of a huge value to the least distance from any short stretch of it.
func (l lattice) checkDistance(t *testing.T, small, whole *Value) {
	t.Helper()
	want := 0.0
	if !must(l.e.Test(geos.Intersects, small, whole)) {
		want = math.Inf(1)
		for path := range whole.Geometry.Paths() {
			for at := 0; at == 0 || at+2 < len(path.Coords); at += 200 {
				stretch := path
				stretch.Coords = path.Coords[at:min(len(path.Coords), at+202)]
				want = min(want, must(l.e.DistanceUpTo(small, whole.WithValid(stretch), 0, want)))
			}
		}
	}
	got := must(l.e.DistanceUpTo(small, whole, 0, math.Inf(1)))
	line := must(l.e.Length(must(l.e.ShortestLine(whole, small)), false))
	// In lon/lat a vertex on a drawn edge is a little off the geodesic.
	if math.Abs(got-want) > 1e-6 || math.Abs(line-want) > 1e-3 {
		t.Fatalf("%s is %v m away, or %v m by the shortest line, want %v", small.Geometry.WKT(), got, line, want)
	}
}

func TestPointsArePlacedInHugeAreasAsAScanPlacesThem(t *testing.T) {
	eachLattice(t, func(t *testing.T, l lattice) {
		huge := l.huge()
		for _, area := range []*Value{huge["lace"], huge["coast"]} {
			for i := range 3000 {
				x, y := l.x+float64(l.IntN(160))/4*l.step, l.y+float64(l.IntN(160))/4*l.step
				if i%10 == 0 {
					ring := slices.Collect(area.Geometry.Paths())[0]
					vertex := ring.Vertex(l.IntN(ring.Len()))
					x, y = math.Nextafter(vertex[0], vertex[0]+float64(l.IntN(3)-1)), vertex[1]
				}
				want := planar.Locate(area.Geometry, x, y)
				if area.prepared().Locate(x, y) != want || area.locate([]float64{x, y}) != want {
					t.Fatalf("(%v, %v) is misplaced, want %v", x, y, want)
				}
			}
		}
	})
}
