package planar

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// Scatter gives random points, spread evenly over valid polygons that have an area. density is the ground that a unit
// of area covers at some y, in any unit, and is taken as linear over at most step.
//
// A point's y is drawn from the polygons' width, which is linear between the ys of vertices, and its x from the
// stretches inside them at that y. No point is thrown away, so a sliver costs no more than a square.
func Scatter(
	area geom.Geometry, count int, random *rand.Rand, density func(y float64) float64, step float64,
) geom.Geometry {
	edges, levels := slopesOf(area, step)
	// widths has those at the bottom and the top of each slab between two levels, and below the areas up to its top.
	widths, below := make([][2]float64, len(levels)-1), make([]float64, len(levels)-1)
	total := 0.0
	sweep(edges, levels, func(slab int, crossing []slope) {
		for side, y := range levels[slab : slab+2] {
			width := 0.0
			for _, edge := range crossing {
				width += edge.sign * (edge.at(y) - crossing[0].x)
			}
			widths[slab][side] = math.Abs(width) * density(y)
		}
		total += (widths[slab][0] + widths[slab][1]) * (levels[slab+1] - levels[slab])
		below[slab] = total
	})
	counts := make([]int, len(below))
	for range count {
		slab, _ := slices.BinarySearch(below, (1-random.Float64())*total)
		counts[slab]++
	}
	points := make([]geom.Geometry, 0, count)
	sweep(edges, levels, func(slab int, crossing []slope) {
		if counts[slab] == 0 {
			return
		}
		bottom, height := levels[slab], levels[slab+1]-levels[slab]
		slices.SortFunc(crossing, func(a, b slope) int {
			return cmp.Compare(a.at(bottom+height/2), b.at(bottom+height/2))
		})
		for range counts[slab] {
			y := bottom + height*linearShare(widths[slab][0], widths[slab][1], 1-random.Float64())
			points = append(points, geom.NewPoint(insideAt(crossing, y, random.Float64()), y))
		}
	})
	random.Shuffle(len(points), func(i, j int) { points[i], points[j] = points[j], points[i] })
	return geom.Geometry{Kind: geom.MultiPoint, Parts: points}
}

// slope is an edge that is not level. It rises from x, bottom, and its sign says on which side the inside is.
type slope struct{ x, bottom, top, run, sign float64 }

func (s slope) at(y float64) float64 { return s.x + s.run*((y-s.bottom)/(s.top-s.bottom)) }

// slopesOf gives the edges from the lowest up, and in order the ys of all vertices with others at most step apart.
func slopesOf(area geom.Geometry, step float64) (edges []slope, levels []float64) {
	area.Orient(true).SumEdges(func(a, b []float64) float64 {
		sign := 1.0
		if a[1] > b[1] {
			a, b, sign = b, a, -1
		}
		if a[1] < b[1] {
			edges = append(edges, slope{a[0], a[1], b[1], b[0] - a[0], sign})
			levels = append(levels, a[1], b[1])
		}
		return 0
	})
	box := area.Bounds()
	for y := box.MinY + step; y < box.MaxY; y += step {
		levels = append(levels, y)
	}
	slices.Sort(levels)
	slices.SortFunc(edges, func(a, b slope) int { return cmp.Compare(a.bottom, b.bottom) })
	return edges, slices.Compact(levels)
}

// sweep visits each slab between two levels with the edges that cross it.
func sweep(edges []slope, levels []float64, visit func(slab int, crossing []slope)) {
	var crossing []slope
	for slab, bottom := range levels[:len(levels)-1] {
		crossing = slices.DeleteFunc(crossing, func(edge slope) bool { return edge.top <= bottom })
		for ; len(edges) > 0 && edges[0].bottom <= bottom; edges = edges[1:] {
			crossing = append(crossing, edges[0])
		}
		visit(slab, crossing)
	}
}

// linearShare is the t below which lies the share u of a density that runs from a at 0 to b at 1. It is the root of
// 2at + (b-a)t² = u(a+b), in the form that holds for a = b too.
func linearShare(a, b, u float64) float64 { return u * (a + b) / (a + math.Sqrt(a*a+u*(b*b-a*a))) }

// insideAt is the x that lies a share of the way along the stretches between pairs of edges, which are in order.
func insideAt(crossing []slope, y, share float64) float64 {
	left := 0.0
	for i := 0; i+1 < len(crossing); i += 2 {
		left += share * (crossing[i+1].at(y) - crossing[i].at(y))
	}
	for ; len(crossing) > 2; crossing = crossing[2:] {
		width := crossing[1].at(y) - crossing[0].at(y)
		if left < width {
			break
		}
		left -= width
	}
	return crossing[0].at(y) + left
}
