package index

import (
	"math"
	"sync/atomic"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/planar"
)

// PolygonIndex answers as a PolygonGrid does, for more areas than one could hold. It adds about a byte to each vertex.
type PolygonIndex struct {
	boxGrid  *BoxGrid
	polygons []indexedPolygon
	rings    []ringRuns
	runs     []run
	// spare counts down the vertices that may still be given a Locator.
	spare atomic.Int64
}

type indexedPolygon struct {
	// steps lays a fine grid over the area, in which the boxes of its runs are kept.
	steps grid
	rings band
	id    int32
	// untilLocator counts down the points after which a large area is given one. It is 0 for a small area.
	untilLocator atomic.Int32
	locator      atomic.Pointer[Locator]
	geometry     *geom.Geometry
}

type ringRuns struct {
	coords []float64
	runs   band
	stride int
}

// run is the box around edgesPerRun edges that follow each other.
type run struct{ minX, minY, maxX, maxY uint16 }

const (
	edgesPerRun = 8
	// largeArea is the vertices from which a Locator is faster than the runs, and maxLocated bounds their sum.
	largeArea, maxLocated = 400, 2_000_000
	// maxUntilLocator is about how many passes over an area's runs cost as much as its Locator.
	maxUntilLocator = 500
)

// NewPolygonIndex indexes at least one area.
func NewPolygonIndex(areas []Polygon) *PolygonIndex {
	a := &PolygonIndex{polygons: make([]indexedPolygon, len(areas))}
	boxes := make([]geom.Box, len(areas))
	a.spare.Store(maxLocated)
	for i, area := range areas {
		p := &a.polygons[i]
		boxes[i] = area.Bounds
		p.steps = newGrid(area.Bounds, math.MaxUint16)
		p.id = area.ID
		p.geometry = area.Geometry
		if vertices := area.Geometry.NumPoints(); vertices >= largeArea {
			p.untilLocator.Store(int32(min(vertices/4, maxUntilLocator)))
		}
		p.rings.from = int32(len(a.rings))
		for ring := range area.Geometry.Paths() {
			a.addRing(&p.steps, ring)
		}
		p.rings.to = int32(len(a.rings))
	}
	a.boxGrid = NewBoxGrid(boxes)
	return a
}

func (a *PolygonIndex) addRing(steps *grid, ring geom.Geometry) {
	r := ringRuns{ring.Coords, band{from: int32(len(a.runs))}, ring.Layout.Stride()}
	for i := range (ring.Len() + edgesPerRun - 2) / edgesPerRun {
		box := geom.Geometry{Layout: ring.Layout, Coords: r.run(i)}.Bounds()
		a.runs = append(a.runs, run{
			uint16(steps.column(box.MinX)), uint16(steps.row(box.MinY)), uint16(steps.column(box.MaxX)),
			uint16(steps.row(box.MaxY)),
		})
	}
	r.runs.to = int32(len(a.runs))
	a.rings = append(a.rings, r)
}

func (r *ringRuns) run(i int) []float64 {
	return r.coords[i*edgesPerRun*r.stride : min(len(r.coords), ((i+1)*edgesPerRun+1)*r.stride)]
}

// At is PolygonGrid.At.
func (a *PolygonIndex) At(ids []int32, x, y float64) (_ []int32, inside int) {
	ids = a.boxGrid.At(ids, x, y)
	kept := 0
	for _, at := range ids {
		p := &a.polygons[at]
		where := a.locate(p, x, y)
		if where != planar.Outside {
			ids[kept] = p.id
			kept++
		}
		if where == planar.Inside {
			ids[inside], ids[kept-1] = ids[kept-1], ids[inside]
			inside++
		}
	}
	return ids[:kept], inside
}

// Prefetch is PolygonGrid.Prefetch.
func (a *PolygonIndex) Prefetch(points [][2]float64) (sum float64) {
	sum = a.boxGrid.Prefetch(points)
	var buffer [4 * PrefetchBatch]int32
	found := buffer[:0]
	for _, p := range points {
		if len(found) < len(buffer)*3/4 {
			found = a.boxGrid.At(found, p[0], p[1])
		}
	}
	for i, at := range found {
		found[i] = a.polygons[at].rings.from
		sum += a.polygons[at].steps.bounds.MinX
	}
	for i, ring := range found {
		found[i] = a.rings[ring].runs.from
	}
	for _, first := range found {
		sum += float64(a.runs[first].minX) + float64(a.runs[min(int(first)+8, len(a.runs)-1)].minX)
	}
	return sum
}

func (a *PolygonIndex) locate(p *indexedPolygon, x, y float64) planar.Location {
	if locator := p.locator.Load(); locator != nil {
		return locator.Locate(x, y)
	}
	if p.untilLocator.Load() > 0 && p.untilLocator.Add(-1) == 0 && a.spare.Load() > 0 {
		a.spare.Add(-int64(p.geometry.NumPoints()))
		p.locator.Store(NewLocator(*p.geometry))
	}
	column, row, where := uint16(p.steps.column(x)), uint16(p.steps.row(y)), planar.Outside
	for r := p.rings.from; r < p.rings.to; r++ {
		ring := &a.rings[r]
		for i, box := range a.runs[ring.runs.from:ring.runs.to] {
			if bit(row >= box.minY)&bit(row <= box.maxY)&bit(column <= box.maxX) == 0 {
				continue
			}
			coords := ring.run(i)
			if column < box.minX {
				// All of it lies east, so the ray crosses it an odd number of times if its ends are on either side.
				where ^= planar.Location(bit(coords[1] > y) ^ bit(coords[len(coords)-ring.stride+1] > y))
				continue
			}
			crossed := planar.CrossPath(coords, ring.stride, x, y)
			if crossed == planar.Boundary {
				return planar.Boundary
			}
			where ^= crossed
		}
	}
	return where
}
