package join

import (
	"sync"
	"sync/atomic"

	"github.com/alidade-gis/alidade/internal/geo/index"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// Condition is what an index tests between a probe and its rows.
type Condition struct {
	Relation spatial.Relation
	// ByDistance says that the relation can hold between values that do not meet.
	ByDistance bool
	// ByBoxes says that it holds wherever their boxes meet.
	ByBoxes bool
	// RowFirst says that the indexed value is the relation's first argument.
	RowFirst bool
	// RowDistances says that the distance comes with each row, and not with each probe.
	RowDistances bool
	// AnyTie says, for a search of the nearest, that any rows will do among those that have no distance.
	AnyTie bool
	// Slack is how much farther than the k-th nearest a row may be and still be wanted, as when distances are rounded.
	Slack float64
}

// Index is a build side as one join uses it. It only narrows down the pairs: each is then tested by the code that an
// unindexed query runs. It is safe for concurrent use.
type Index struct {
	*BuildSide
	condition Condition

	// matches counts up to 2 for each row.
	matches        []atomic.Int32
	repeatedProbes atomic.Int64
	// pointsNear counts the points that have asked what is within a distance, until a distanceGrid will pay for itself.
	pointsNear   atomic.Int64
	distanceGrid atomic.Pointer[distanceGrid]
	// blanks are the first row without geometry and the first with an empty one, if there are such.
	blanks     []int32
	findBlanks sync.Once
	// ahead is set by MatchAhead.
	ahead *matchedAhead
}

// NewIndex starts a join with a sealed build side.
func NewIndex(condition Condition, side *BuildSide) *Index {
	return &Index{BuildSide: side, condition: condition, matches: make([]atomic.Int32, side.size)}
}

// classTree holds a group's boxes in the space where they are compared with probes of one class.
type classTree struct {
	treeKind
	searcher
	// unit is the metres in a unit of a flat tree, and 0 for a tree around the globe.
	unit  float64
	empty []int32
	// findings are what a query would find in building it.
	findings spatial.Findings

	// areas are the rows as they are compared, if all are polygons and the tree is not for distances.
	areas    []index.Polygon
	vertices int64
	// points counts the points that have probed those, until a polygon index will pay for itself.
	points        atomic.Int64
	polygonLookup atomic.Pointer[polygonLookup]
}

// searcher is an index.Tree or an index.PointTree.
type searcher interface {
	Search(found []int32, query *index.Box) []int32
	ByGap(query *index.Box, visit func(id int32) (limit float64))
}

type treeKind struct {
	probe      class
	byDistance bool
}

func (g *group) knownTree(kind treeKind) *classTree {
	if trees := g.trees.Load(); trees != nil {
		for _, t := range *trees {
			if t.treeKind == kind {
				return t
			}
		}
	}
	return nil
}

// treeFor finds the group's tree for a probe, and gives the probe as it is compared there.
func (ix *Index) treeFor(e *spatial.Evaluator, g *group, probe *spatial.Value) (*classTree, *spatial.Value, error) {
	compared, sample, err := e.InCommonCRS(probe, g.sample)
	if err != nil {
		return nil, nil, err
	}
	if ix.condition.ByDistance {
		// This notes the method, or fails for want of a CRS, even if no pair turns out to be near.
		if err := e.CheckMeasurable(compared, sample); err != nil {
			return nil, nil, err
		}
	}
	kind := treeKind{classOf(probe), ix.condition.ByDistance}
	t := g.knownTree(kind)
	if t == nil {
		if t, err = ix.buildTree(e, g, kind, probe, sample); err != nil {
			return nil, nil, err
		}
	}
	e.Adopt(&t.findings)
	return t, compared, nil
}

func (s *BuildSide) buildTree(
	e *spatial.Evaluator, g *group, kind treeKind, probe, sample *spatial.Value,
) (t *classTree, err error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if known := g.knownTree(kind); known != nil {
		return known, nil
	}
	t = &classTree{treeKind: kind}
	if !kind.byDistance {
		t.unit = 1
	} else if sample.CRS.IsLocal() || t.probe.grid && g.class.grid && t.probe.CRS == g.class.CRS {
		t.unit = sample.CRS.MetresPerUnit
	}
	if !g.hasShapes && sample.CRS == g.class.CRS && (t.unit != 0 || sample.CRS.IsLonLat()) {
		t.searcher, t.findings = s.pointTree(g, t.unit == 0), spatial.NewFindings()
	} else if t.findings, err = e.Collect(func() error { return s.fill(e, t, g, probe) }); err != nil {
		return nil, err
	}
	t.findings.Merge(&s.findings)
	trees := []*classTree{t}
	if known := g.trees.Load(); known != nil {
		trees = append(trees, *known...)
	}
	g.trees.Store(&trees)
	return t, nil
}

// pointTree indexes a group of points that need not be moved.
func (s *BuildSide) pointTree(g *group, aroundGlobe bool) *index.PointTree {
	return index.NewPointTree(g.members, s.placeOf, func(row int32) index.Vector {
		x, y := s.placeOf(row)
		if aroundGlobe {
			return g.class.CRS.Ellipsoid.Place([]float64{x, y})
		}
		return index.Vector{X: x, Y: y}
	})
}

func (s *BuildSide) fill(e *spatial.Evaluator, t *classTree, g *group, probe *spatial.Value) error {
	items := make([]index.Item, 0, len(g.members))
	var decoder spatial.Decoder
	allAreas := !t.byDistance
	for _, row := range g.members {
		item := index.Item{ID: row}
		_, v, err := e.InCommonCRS(probe, s.value(&decoder, row))
		if err == nil {
			err = t.place(e, v, &item.Box)
		}
		switch {
		case err != nil:
			return err
		case v.IsEmpty():
			t.empty = append(t.empty, row)
		default:
			items = append(items, item)
			allAreas = allAreas && v.IsArea()
			if allAreas {
				t.areas = append(t.areas, index.Polygon{Geometry: &v.Geometry, Bounds: v.Bounds, ID: row})
				t.vertices += int64(v.Geometry.NumPoints())
			}
		}
	}
	if !allAreas {
		t.areas = nil
	}
	t.searcher = index.NewTree(items)
	return nil
}

func (t *classTree) place(e *spatial.Evaluator, v *spatial.Value, box *index.Box) error {
	if t.unit != 0 || v.IsEmpty() {
		*box = index.Flat(v.SearchBox())
		return nil
	}
	v, err := e.InLonLat(v)
	if err == nil {
		*box = v.CRS.Ellipsoid.Enclose(v.Geometry, v.Bounds)
	}
	return err
}

// span is a distance in the tree's units, with room for rounding, and around the globe for a grid's scale error.
// A chord is never longer than its geodesic, but a pair may be measured on a grid, which is up to crs.Tolerance short.
// The 1 % is twice that, and the millimetre is for rounding.
func (t *classTree) span(metres float64) float64 {
	if t.unit == 0 {
		return metres*1.01 + 1e-3
	}
	return spatial.WithRounding(metres / t.unit)
}

// DryRun leaves with the evaluator the notes that testing two values would, and fails as that would.
func (c Condition) DryRun(e *spatial.Evaluator, a, b *spatial.Value, metres float64) error {
	if !c.ByDistance {
		_, _, err := e.InCommonCRS(a, b)
		return err
	}
	e.SuspectDistance(metres, a, b)
	return e.CheckMeasurable(a, b)
}
