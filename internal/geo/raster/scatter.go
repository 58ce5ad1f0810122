package raster

import (
	"cmp"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
)

// Scatter is values at points, from which surfaces are made.
type Scatter struct {
	ground Ground
	places []index.Vector
	values []float64
	tree   *index.Tree
}

// NewScatter takes pairs of ordinates in the grid's CRS.
func NewScatter(grid Grid, xy, values []float64) *Scatter {
	s := &Scatter{ground: grid.Ground(), values: values}
	s.places = s.ground.Places(slices.Clone(xy))
	items := make([]index.Item, len(values))
	for i, p := range s.places {
		items[i] = index.Item{Box: index.Box{Min: p, Max: p}, ID: int32(i)}
	}
	s.tree = index.NewTree(items)
	return s
}

// surface computes short runs of cells on every core.
func (g Ground) surface(band Band, fill func(centres []index.Vector, cells []float64)) *Raster {
	return &Raster{Grid: g.Grid, Bands: []Band{band}, read: func(_ int, w Window) ([]float64, error) {
		const run = 16
		cells, centres := make([]float64, w.Width*w.Height), g.centres(w)
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for y := range w.Height {
			group.Go(func() error {
				for x := 0; x < w.Width; x += run {
					from, to := y*w.Width+x, y*w.Width+min(x+run, w.Width)
					fill(centres[from:to], cells[from:to])
				}
				return nil
			})
		}
		return cells, group.Wait()
	}}
}

// Density spreads each value over a radius with the quartic kernel, and gives amounts for each square kilometre.
func (s *Scatter) Density(radius float64) *Raster {
	peak := 3 / (math.Pi * radius * radius) * 1e6
	return s.ground.surface(Band{Type: Float32, Description: "density", Unit: "per km²"},
		func(centres []index.Vector, cells []float64) {
			box := index.EmptyBox()
			for _, c := range centres {
				box.Add(c)
			}
			for _, id := range s.tree.Search(nil, new(box.Expand(radius))) {
				for i, c := range centres {
					d := c.Minus(s.places[id])
					if near := 1 - d.Dot(d)/(radius*radius); near > 0 {
						cells[i] += s.values[id] * peak * near * near
					}
				}
			}
		})
}

// Weighting is how inverse distance weighting picks and weighs points.
type Weighting struct {
	Neighbours   int
	Power, Reach float64
}

// estimate leaves out one point, or for -1 none.
func (s *Scatter) estimate(at index.Vector, how Weighting, without int32) float64 {
	var sum, weights float64
	found := 0
	s.tree.ByGap(&index.Box{Min: at, Max: at}, func(id int32) float64 {
		metres := at.Minus(s.places[id]).Norm()
		if id != without && metres <= how.Reach && found < how.Neighbours {
			weight := math.Pow(metres, -how.Power)
			sum, weights, found = sum+weight*s.values[id], weights+weight, found+1
			// Within a micrometre the place is the sample's own, whose weight would be infinite.
			if metres < 1e-6 {
				sum, weights, found = s.values[id], 1, how.Neighbours
			}
		}
		if found == how.Neighbours {
			return -1
		}
		return how.Reach
	})
	return sum / weights
}

// Weighted gives each cell the mean of the nearest values, weighted by inverse distance.
func (s *Scatter) Weighted(band Band, how Weighting) *Raster {
	return s.ground.surface(band, func(centres []index.Vector, cells []float64) {
		for i, c := range centres {
			cells[i] = s.estimate(c, how, -1)
		}
	})
}

// Error is the root mean square of how far Weighted misses each value when that is left out, or NaN.
func (s *Scatter) Error(how Weighting) float64 {
	return s.leaveOneOut(func(at index.Vector, without int32) float64 { return s.estimate(at, how, without) })
}

func (s *Scatter) leaveOneOut(estimate func(at index.Vector, without int32) float64) float64 {
	var squares, count float64
	for i, p := range s.places {
		if miss := estimate(p, int32(i)) - s.values[i]; !math.IsNaN(miss) {
			squares, count = squares+miss*miss, count+1
		}
	}
	return math.Sqrt(squares / count)
}

// Facets gives each cell the height of the triangle that holds its centre. Their vertices are a column, a row and a
// value.
func Facets(grid Grid, band Band, triangles []geom.Geometry) *Raster {
	items := make([]index.Item, len(triangles))
	for i, t := range triangles {
		items[i] = index.Item{Box: index.Flat(t.Bounds()), ID: int32(i)}
	}
	tree := index.NewTree(items)
	return &Raster{Grid: grid, Bands: []Band{band}, read: func(_ int, w Window) ([]float64, error) {
		cells := Blank(w)
		for _, id := range slices.SortedFunc(slices.Values(tree.Search(nil, new(index.Flat(BoxOf(w))))), cmp.Compare) {
			ring, part := triangles[id].Parts[0], overlap(w, Around(triangles[id].Bounds()))
			a, b, c := ring.Vertex(0), ring.Vertex(1), ring.Vertex(2)
			ab, ac := [2]float64{b[0] - a[0], b[1] - a[1]}, [2]float64{c[0] - a[0], c[1] - a[1]}
			for i := range part.Width * part.Height {
				x, y := part.X+i%part.Width, part.Y+i/part.Width
				p := [2]float64{float64(x) + 0.5 - a[0], float64(y) + 0.5 - a[1]}
				// The 1e-9 of a triangle keeps a centre on a shared edge from being rounded out of both.
				if u, v := cross(p, ac)/cross(ab, ac), cross(ab, p)/cross(ab, ac); min(u, v, 1-u-v) >= -1e-9 {
					cells[(y-w.Y)*w.Width+x-w.X] = a[2] + u*(b[2]-a[2]) + v*(c[2]-a[2])
				}
			}
		}
		return cells, nil
	}}
}
