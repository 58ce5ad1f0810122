package join

import (
	"math"

	"github.com/alidade-gis/alidade/internal/geo/index"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// pointIndex gives the rows that may match a point, faster than a tree does. The first sure of them have it inside,
// or clearly within the distance.
type pointIndex interface {
	At(rows []int32, x, y float64) (_ []int32, sure int)
	Prefetch(points [][2]float64) float64
}

// polygonLookup places points in a tree's polygons. It is a struct so that it can be swapped atomically.
type polygonLookup struct{ pointIndex }

// maxGridVertices bounds a PolygonGrid, which takes some 60 bytes for each.
const maxGridVertices = 2_000_000

// pointIndex gives one for the probe, once enough points have come to pay for it. unmoved says that the probe needed no
// moving.
func (p *Prober) pointIndex(t *classTree, compared *spatial.Value, metres float64, unmoved bool) pointIndex {
	switch {
	case !compared.IsPoint() || p.condition.ByBoxes || compared.ReachesSeam():
		return nil
	case t.areas != nil:
		return t.polygonLookupFor()
	case !t.byDistance || !unmoved || compared.CRS != p.groups[0].class.CRS || t.unit == 0 && !compared.CRS.IsLonLat():
		return nil
	case compared.Method == spatial.PerValue && !compared.CRS.IsLonLat():
		// The next point may be where the grid is not true.
		return nil
	}
	if v := p.distanceGrid.Load(); v != nil && v.tree == t && v.metres == metres && v.BoxGrid != nil {
		return v
	} else if v == nil && p.pointsNear.Add(1) == int64(p.size)+1000 {
		p.distanceGrid.Store(p.newDistanceGrid(t, metres))
	}
	return nil
}

// polygonLookupFor moves from the tree to a PolygonIndex, and then to a PolygonGrid, as the points
// mount up. Each threshold is a rough count of the points that repay building it.
func (t *classTree) polygonLookupFor() pointIndex {
	indexAt := t.vertices/1000 + int64(len(t.areas))/4 + 16
	gridAt := t.vertices/8 + 30*int64(len(t.areas))
	known := t.polygonLookup.Load()
	if known != nil {
		_, best := known.pointIndex.(*index.PolygonGrid)
		if best || t.vertices > min(maxGridVertices, index.HugeArea*int64(len(t.areas))) {
			return known.pointIndex
		}
	}
	// Once there is a PolygonIndex, a prober asks once for its whole chunk.
	step := int64(1)
	if known != nil {
		step = 1024
	}
	switch seen := t.points.Add(step); {
	case known == nil && seen == indexAt:
		t.polygonLookup.Store(&polygonLookup{index.NewPolygonIndex(t.areas)})
	case known != nil && seen >= gridAt && t.points.Swap(math.MinInt64) > 0:
		t.polygonLookup.Store(&polygonLookup{index.NewPolygonGrid(t.areas)})
	}
	if known == nil {
		return nil
	}
	return known.pointIndex
}
