package spatial

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/alidade-gis/alidade/internal/geom"
	"github.com/alidade-gis/alidade/internal/index"
)

// Condition is what an index tests between a probe and its rows.
type Condition struct {
	Relation Relation
	// ByDistance says that the relation can hold between values that do not meet.
	ByDistance bool
	// ByBoxes says that it holds wherever their boxes meet.
	ByBoxes bool
	// RowFirst says that the indexed value is the relation's first argument.
	RowFirst bool
	// RowDistances says that the distance comes with each row, and not with each probe.
	RowDistances bool
}

// Index is one side of a spatial join. It only narrows down the pairs: each is then tested by the code that an
// unindexed query runs. Rows are set from one goroutine; after that it is safe for concurrent use.
type Index struct {
	condition Condition
	rows      []indexRow
	groups    []*group
	// reach is the largest of the rows' own distances.
	reach float64

	repeatedProbes atomic.Int64
	// probedBeyondPoints and holdsBeyondPoints say whether a side has a line or polygon.
	probedBeyondPoints atomic.Bool
	holdsBeyondPoints  bool
}

type indexRow struct {
	value   atomic.Pointer[Value]
	matches atomic.Int32
	metres  float64
	encoded []byte
}

// class is all that decides where a value is compared with another, so one tree serves each pair of classes.
type class struct {
	Frame
	fitsLonLat, grid bool
}

func classOf(v *Value) class { return class{v.Frame, v.mayBeLonLat(), v.CRS != nil && v.onGrid()} }

// group is the rows of one class. A column nearly always has just one.
type group struct {
	class   class
	sample  *Value
	members []int32
	mutex   sync.Mutex
	trees   atomic.Pointer[[]*classTree]
}

// classTree holds a group's boxes in the space where they are compared with probes of one class.
type classTree struct {
	probe class
	*index.Tree
	// unit is the metres in a unit of a flat tree, and 0 for a tree around the globe.
	unit  float64
	empty []int32

	// areas are the rows as they are compared, if all are polygons and the condition suits a mosaic.
	areas []index.Area
	// pointsUntilMosaic counts down the probes after which a mosaic will have paid for itself.
	pointsUntilMosaic atomic.Int64
	mosaic            atomic.Pointer[index.Mosaic]
}

// NewIndex starts an index of that many rows, all NULL.
func NewIndex(condition Condition, rows int) *Index {
	return &Index{condition: condition, rows: make([]indexRow, rows)}
}

// Set gives a row its encoded value, which the index keeps, and its own distance if the condition has those.
func (ix *Index) Set(e *Evaluator, slot *Slot, row int32, encoded []byte, metres float64) error {
	ix.rows[row].encoded, ix.rows[row].metres = encoded, metres
	if metres > ix.reach {
		ix.reach = metres
	}
	v, err := ix.value(e, slot, row)
	if err != nil {
		return err
	}
	ix.holdsBeyondPoints = ix.holdsBeyondPoints || v.Geometry.Dimension() > 0
	kind := classOf(v)
	at := slices.IndexFunc(ix.groups, func(g *group) bool { return g.class == kind })
	if at < 0 {
		at, ix.groups = len(ix.groups), append(ix.groups, &group{class: kind})
	}
	g := ix.groups[at]
	if g.members = append(g.members, row); g.sample == nil {
		g.sample, err = Decode(encoded)
	}
	return err
}

// manyPoints is the size of index from which points are decoded on each use, to save memory.
const manyPoints = 200_000

func (ix *Index) value(e *Evaluator, slot *Slot, row int32) (*Value, error) {
	r := &ix.rows[row]
	if v := r.value.Load(); v != nil {
		return v, nil
	}
	if len(ix.rows) > manyPoints && len(r.encoded) == HeaderSize+geom.PointWKBSize {
		return slot.Decode(e, r.encoded)
	}
	v, err := Decode(r.encoded)
	r.value.Store(v)
	return v, err
}

func (g *group) knownTree(probe class) *classTree {
	if trees := g.trees.Load(); trees != nil {
		for _, t := range *trees {
			if t.probe == probe {
				return t
			}
		}
	}
	return nil
}

// aim finds the group's tree for a probe, and gives the probe as it is compared there.
func (ix *Index) aim(e *Evaluator, g *group, probe *Value) (*classTree, *Value, error) {
	met, sample, err := e.meet(probe, g.sample)
	if err != nil {
		return nil, nil, err
	}
	if ix.condition.ByDistance {
		// This notes the method, or fails for want of a CRS, even if no pair turns out to be near.
		if _, _, _, err := e.apart(met, sample); err != nil {
			return nil, nil, err
		}
	}
	t := g.knownTree(classOf(probe))
	if t == nil {
		t, err = ix.buildTree(e, g, probe, met)
	}
	return t, met, err
}

func (ix *Index) buildTree(e *Evaluator, g *group, probe, met *Value) (*classTree, error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	t := &classTree{probe: classOf(probe)}
	if known := g.knownTree(t.probe); known != nil {
		return known, nil
	}
	if !ix.condition.ByDistance {
		t.unit = 1
	} else if met.CRS.IsLocal() || t.probe.grid && g.class.grid && t.probe.CRS == g.class.CRS {
		t.unit = met.CRS.MetresPerUnit
	}
	items := make([]index.Item, 0, len(g.members))
	var slot Slot
	allAreas := !ix.condition.ByDistance && !ix.condition.ByBoxes
	for _, row := range g.members {
		item := index.Item{ID: row}
		v, err := ix.value(e, &slot, row)
		if err == nil {
			_, v, err = e.meet(probe, v)
		}
		if err == nil {
			err = t.place(e, v, &item.Box)
		}
		switch {
		case err != nil:
			return nil, err
		case v.IsEmpty():
			t.empty = append(t.empty, row)
		default:
			items = append(items, item)
			if allAreas = allAreas && v.isArea(); allAreas {
				t.areas = append(t.areas, index.Area{Geometry: &v.Geometry, Bounds: v.Bounds, ID: row})
				t.pointsUntilMosaic.Add(int64(v.Geometry.NumPoints()/32 + 4))
			}
		}
	}
	if !allAreas {
		t.areas = nil
	}
	t.Tree = index.NewTree(items)
	trees := []*classTree{t}
	if known := g.trees.Load(); known != nil {
		trees = append(trees, *known...)
	}
	g.trees.Store(&trees)
	return t, nil
}

func (t *classTree) place(e *Evaluator, v *Value, box *index.Box) error {
	if t.unit != 0 || v.IsEmpty() {
		*box = index.Flat(v.Bounds)
		return nil
	}
	v, err := e.onGlobe(v)
	if err == nil {
		*box = v.CRS.Ellipsoid.Enclose(v.Geometry, v.Bounds)
	}
	return err
}

// span is a distance in the tree's units, with room for rounding, and around the globe for a grid's scale error.
func (t *classTree) span(metres float64) float64 {
	if t.unit == 0 {
		return metres*1.01 + 1e-3
	}
	return metres/t.unit*(1+1e-9) + 1e-6
}
