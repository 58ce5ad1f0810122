package geom

import (
	"container/heap"
	"math"
	"slices"
)

// SimplifyByArea drops vertices by the Visvalingam-Whyatt method: always the one that makes the smallest triangle with
// its neighbours, while that is under area. A shell keeps four vertices, and a hole that collapses is dropped. The
// result may be invalid.
func (g Geometry) SimplifyByArea(area float64) Geometry {
	if g.Kind == LineString {
		return g.dropSmallCorners(area, 2)
	}
	parts := g.Parts
	g.Parts = nil
	for i, part := range parts {
		switch {
		case g.Kind != Polygon:
			g.Parts = append(g.Parts, part.SimplifyByArea(area))
		case i == 0:
			g.Parts = append(g.Parts, part.dropSmallCorners(area, 4))
		default:
			if hole := part.dropSmallCorners(area, 2); hole.Len() >= 4 {
				g.Parts = append(g.Parts, hole)
			}
		}
	}
	return g
}

// corner is a vertex with the area of its triangle when that was last worked out.
type corner struct {
	vertex int
	area   float64
}

// corners is a heap with the smallest on top, and of equal ones the first.
type corners []corner

func (h corners) Len() int      { return len(h) }
func (h corners) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *corners) Push(c any)   { *h = append(*h, c.(corner)) }

func (h corners) Less(i, j int) bool {
	return h[i].area < h[j].area || h[i].area == h[j].area && h[i].vertex < h[j].vertex
}

func (h *corners) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

func (g Geometry) dropSmallCorners(limit float64, least int) Geometry {
	count := g.Len()
	if count <= least {
		return g
	}
	before, after, areas := make([]int, count), make([]int, count), make([]float64, count)
	var queue corners
	measure := func(i int) {
		if i == 0 || i == count-1 {
			return
		}
		a, b, c := g.Vertex(before[i]), g.Vertex(i), g.Vertex(after[i])
		areas[i] = math.Abs((a[0]-b[0])*(c[1]-b[1])-(a[1]-b[1])*(c[0]-b[0])) / 2
		if areas[i] < limit {
			heap.Push(&queue, corner{i, areas[i]})
		}
	}
	for i := range count {
		before[i], after[i] = i-1, i+1
		measure(i)
	}
	for left := count; left > least && len(queue) > 0; {
		smallest := heap.Pop(&queue).(corner)
		i := smallest.vertex
		if isStale := areas[i] != smallest.area; isStale {
			continue
		}
		areas[i] = -1
		after[before[i]], before[after[i]] = after[i], before[i]
		measure(before[i])
		measure(after[i])
		left--
	}
	var coords []float64
	for i := 0; i < count; i = after[i] {
		coords = append(coords, g.Vertex(i)...)
	}
	g.Coords = slices.Clip(coords)
	return g
}
