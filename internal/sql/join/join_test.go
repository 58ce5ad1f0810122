package join_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/join"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// place is where test data lies: the south-west corner of a lattice of 60 by 60 steps, each about 100 m.
type place struct {
	srid       int
	x, y, step float64
}

var (
	onGrid       = place{32651, 350_000, 3_450_000, 100}
	inLonLat     = place{4326, 121.42, 31.17, 0.001}
	antimeridian = place{4326, 179.97, -17, 0.001}
)

// scatter makes geometries with their vertices on the lattice, so that many touch or tie. Each is encoded.
func (p place) scatter(t *testing.T, random *rand.Rand, kind geom.Kind, count int) (all [][]byte) {
	t.Helper()
	system, err := crs.FromSRID(p.srid)
	if err != nil {
		t.Fatal(err)
	}
	frame := spatial.DatasetFrame(system, geom.Box{MinX: p.x, MinY: p.y, MaxX: p.x + 70*p.step, MaxY: p.y + 70*p.step})
	for range count {
		column, row := random.IntN(60), random.IntN(60)
		width, height := 1+random.IntN(12), 1+random.IntN(12)
		var xy []float64
		for _, corner := range [][2]int{{0, 0}, {width, 0}, {width / 2, height}, {0, 0}} {
			x := p.x + float64(column+corner[0])*p.step
			if system.IsLonLat() {
				x = math.Remainder(x, 360)
			}
			xy = append(xy, x, p.y+float64(row+corner[1])*p.step)
		}
		g := map[geom.Kind]geom.Geometry{
			geom.Point:      geom.NewPoint(xy[0], xy[1]),
			geom.LineString: geom.NewLine(xy[:6]...),
			geom.Polygon:    geom.NewPolygon(geom.NewLine(xy...)),
		}[kind]
		all = append(all, spatial.New(g, frame).Append(nil))
	}
	return all
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// withProber indexes some rows. A nil row is NULL, and metres may give each its own distance.
func withProber(t *testing.T, condition join.Condition, rows [][]byte, metres []float64, use func(*join.Prober)) {
	t.Helper()
	err := spatial.WithEvaluator(func(e *spatial.Evaluator) error {
		side := join.NewBuildSide(len(rows))
		// Threads add rows in any order.
		for row, encoded := range slices.Backward(rows) {
			entry := join.Entry{Row: int32(row), Encoded: encoded}
			if metres != nil {
				entry.Metres = metres[row]
			}
			if encoded == nil {
				continue
			}
			if err := side.Add(e, []join.Entry{entry}); err != nil {
				return err
			}
		}
		if err := side.Seal(); err != nil {
			return err
		}
		use(&join.Prober{Index: join.NewIndex(condition, side), Evaluator: e})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestMatchesAreThoseOfANestedLoop(t *testing.T) {
	intersects := join.Condition{Relation: spatial.Topological(geos.Intersects)}
	contains := join.Condition{Relation: spatial.Topological(geos.Contains), RowFirst: true}
	touches := join.Condition{Relation: spatial.Topological(geos.Touches)}
	boxes := join.Condition{Relation: spatial.BoxesMeet, ByBoxes: true}
	near := join.Condition{Relation: spatial.DWithin, ByDistance: true}
	closer := join.Condition{Relation: spatial.Closer, ByDistance: true}
	nearByRow := join.Condition{Relation: spatial.DWithin, ByDistance: true, RowDistances: true}
	// So many points take the filter through each of its structures.
	const crowd = 9000
	for name, c := range map[string]struct {
		condition          join.Condition
		rowsIn, probesIn   place
		rowKind, probeKind geom.Kind
		probes             int
	}{
		"points in polygons on a grid":       {intersects, onGrid, onGrid, geom.Polygon, geom.Point, crowd},
		"points strictly inside polygons":    {contains, inLonLat, inLonLat, geom.Polygon, geom.Point, crowd},
		"points on borders":                  {touches, onGrid, onGrid, geom.Polygon, geom.Point, crowd},
		"points in another CRS":              {intersects, onGrid, inLonLat, geom.Polygon, geom.Point, 500},
		"points in polygons across 180°":     {intersects, antimeridian, antimeridian, geom.Polygon, geom.Point, crowd},
		"lines and polygons":                 {intersects, inLonLat, inLonLat, geom.Polygon, geom.LineString, 200},
		"boxes":                              {boxes, onGrid, onGrid, geom.LineString, geom.Polygon, 200},
		"points at exactly the distance":     {near, onGrid, onGrid, geom.Point, geom.Point, 2000},
		"points near lines on the ellipsoid": {near, inLonLat, inLonLat, geom.LineString, geom.Point, 2000},
		"points near lines on a grid":        {near, onGrid, onGrid, geom.LineString, geom.Point, 3000},
		"points closer than the distance":    {closer, onGrid, onGrid, geom.LineString, geom.Point, 3000},
		"points near polygons on a grid":     {near, onGrid, onGrid, geom.Polygon, geom.Point, 3000},
		"points near polygons in lon/lat":    {near, inLonLat, inLonLat, geom.Polygon, geom.Point, 3000},
		"points near points across 180°":     {near, antimeridian, antimeridian, geom.Point, geom.Point, 2000},
		"polygons near lines in another CRS": {near, inLonLat, onGrid, geom.LineString, geom.Polygon, 200},
		"a distance for each row":            {nearByRow, onGrid, onGrid, geom.Point, geom.Point, 2000},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			rows := c.rowsIn.scatter(t, random, c.rowKind, 30)
			values := must(spatial.DecodeAll(rows))
			rows[7] = nil
			metres := slices.Repeat([]float64{500}, len(rows))
			for row := 0; c.condition.RowDistances && row < len(rows); row++ {
				metres[row] = float64(100 * (row % 9))
			}
			withProber(t, c.condition, rows, metres, func(p *join.Prober) {
				var decoder spatial.Decoder
				pairs := 0
				for _, encoded := range c.probesIn.scatter(t, random, c.probeKind, c.probes) {
					plain := must(spatial.Decode(encoded))
					var want []int32
					for row, value := range values {
						a, b := plain, value
						if c.condition.RowFirst {
							a, b = b, a
						}
						if rows[row] != nil && must(c.condition.Relation(p.Evaluator, a, b, metres[row])) {
							want = append(want, int32(row))
						}
					}
					probe := must(decoder.Decode(p.Evaluator, encoded))
					got := must(p.Match(nil, probe, 500, false))
					slices.Sort(got)
					if !slices.Equal(got, want) {
						t.Fatalf("%s matches %v, want %v", plain.Geometry.WKT(), got, want)
					}
					if first := must(p.Match(nil, probe, 500, true)); len(first) != min(1, len(want)) {
						t.Fatalf("%s: asked for the first of %v, and got %v", plain.Geometry.WKT(), want, first)
					}
					pairs += len(want)
				}
				if pairs < 30 {
					t.Errorf("only %d pairs match, which shows too little", pairs)
				}
			})
		})
	}
}

func TestNearestRowsAreThoseOfASort(t *testing.T) {
	for name, c := range map[string]struct {
		in      place
		rowKind geom.Kind
		k       int
		// nulls are further rows. With enough of them, points are stored as a large build side stores them.
		nulls int
	}{
		"the nearest point, with ties": {onGrid, geom.Point, 1, 0},
		"five lines on the ellipsoid":  {inLonLat, geom.LineString, 5, 0},
		"three polygons, some at 0":    {onGrid, geom.Polygon, 3, 0},
		"three points across 180°":     {antimeridian, geom.Point, 3, 0},
		"more rows than there are":     {onGrid, geom.Point, 81, 0},
		"a large side on a grid":       {onGrid, geom.Point, 2, 200_000},
		"a large side in lon/lat":      {inLonLat, geom.Point, 20, 200_000},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(3, 4))
			rows := c.in.scatter(t, random, c.rowKind, 80)
			values := must(spatial.DecodeAll(rows))
			padded := slices.Concat(rows, make([][]byte, c.nulls))
			withProber(t, join.Condition{ByDistance: true}, padded, nil, func(p *join.Prober) {
				for _, probe := range must(spatial.DecodeAll(c.in.scatter(t, random, geom.Point, 200))) {
					distances := make([]float64, len(rows))
					for row, value := range values {
						distances[row], _, _ = p.Evaluator.Distance(probe, value)
					}
					last := slices.Sorted(slices.Values(distances))[min(c.k, len(rows))-1]
					var want []int32
					for row, metres := range distances {
						if metres <= last {
							want = append(want, int32(row))
						}
					}
					got := must(p.Nearest(nil, probe, c.k))
					slices.Sort(got)
					if !slices.Equal(got, want) {
						t.Fatalf("nearest to %s are %v, want %v", probe.Geometry.WKT(), got, want)
					}
				}
			})
		})
	}
}

func TestTwoOverlappingSquares(t *testing.T) {
	value := func(wkt string) *spatial.Value { return must(spatial.FromText("SRID=32651;" + wkt)) }
	rows := [][]byte{
		value("POLYGON((500000 0, 500010 0, 500010 10, 500000 10, 500000 0))").Append(nil),
		value("POLYGON((500006 0, 500016 0, 500016 10, 500006 10, 500006 0))").Append(nil),
	}
	intersects := join.Condition{Relation: spatial.Topological(geos.Intersects)}
	line := value("LINESTRING(499997 5, 500020 5)")

	t.Run("repeats are counted on each side", func(t *testing.T) {
		withProber(t, intersects, rows, nil, func(p *join.Prober) {
			// The first is in one square, and the second in both.
			must(p.Match(nil, value("POINT(500001 5)"), 0, false))
			must(p.Match(nil, value("POINT(500008 5)"), 0, false))
			p.Done()
			indexed, probing := p.Repeats()
			if !indexed || !probing {
				t.Errorf("got %+v and %+v", indexed, probing)
			}
		})
	})
	for name, c := range map[string]struct {
		inside bool
		metres float64
	}{"a line inside counts the overlap once": {true, 16}, "a line outside keeps both ends": {false, 3 + 4}} {
		t.Run(name, func(t *testing.T) {
			withProber(t, intersects, rows, nil, func(p *join.Prober) {
				if got := must(p.Evaluator.Length(must(p.Cut(line, c.inside)), false)); got != c.metres {
					t.Errorf("got %v m, want %v", got, c.metres)
				}
			})
		})
	}
}
