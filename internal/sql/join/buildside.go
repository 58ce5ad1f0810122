package join

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// BuildSide is the values on one side of a spatial join, and the trees over them. It can serve many queries.
// Rows are added from any goroutine, then it is sealed, and after that it is safe for concurrent use.
type BuildSide struct {
	rows   []buildRow
	groups []*group
	// reach is the largest of the rows' own distances.
	reach float64

	mutex sync.Mutex
	// findings came from making the values valid. A value remembers its valid form, so later queries would not find
	// them again.
	findings spatial.Findings
}

type buildRow struct {
	value  atomic.Pointer[spatial.Value]
	metres float64
	// point stands in for the value in a large build side, to save memory.
	point *[spatial.HeaderSize + geom.PointWKBSize]byte
}

// class is all that decides where a value is compared with another, so one tree serves each pair of classes.
type class struct {
	spatial.Frame
	fitsLonLat, grid bool
}

func classOf(v *spatial.Value) class {
	return class{v.Frame, v.MayBeLonLat(), v.CRS != nil && v.OnGrid()}
}

// group is the rows of one class. A column nearly always has just one.
type group struct {
	class   class
	sample  *spatial.Value
	members []int32
	// bounds is around the valid forms of the members, and hasEmpty says that one has none.
	bounds   geom.Box
	hasEmpty bool
	mutex    sync.Mutex
	trees    atomic.Pointer[[]*classTree]
}

// manyPoints is the number of rows from which points are decoded on each use.
const manyPoints = 200_000

// NewBuildSide starts with that many rows, all NULL.
func NewBuildSide(rows int) *BuildSide {
	return &BuildSide{rows: make([]buildRow, rows), findings: spatial.NewFindings()}
}

// Entry is a row's encoded value, and its own distance if the join has those.
type Entry struct {
	Row     int32
	Encoded []byte
	Metres  float64
}

// Add decodes some rows.
func (s *BuildSide) Add(e *spatial.Evaluator, entries []Entry) error {
	var decoder spatial.Decoder
	var groups []*group
	reach := 0.0
	found, err := e.Collect(func() (err error) {
		for _, entry := range entries {
			r := &s.rows[entry.Row]
			r.metres = entry.Metres
			if entry.Metres > reach {
				reach = entry.Metres
			}
			var v *spatial.Value
			if len(s.rows) > manyPoints && len(entry.Encoded) == len(r.point) {
				r.point = (*[len(r.point)]byte)(bytes.Clone(entry.Encoded))
				v, err = decoder.Decode(e, entry.Encoded)
			} else {
				v, err = spatial.Decode(entry.Encoded)
				r.value.Store(v)
			}
			if err != nil {
				return err
			}
			g := groupOf(&groups, classOf(v))
			g.members = append(g.members, entry.Row)
			// A value that cannot be made valid fails when it is compared.
			if v.CRS != nil {
				if valid, err := e.MakeValid(v); err == nil {
					v = valid
				}
			}
			g.bounds = g.bounds.Union(v.Bounds)
			g.hasEmpty = g.hasEmpty || v.IsEmpty()
		}
		return nil
	})
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.findings.Merge(&found)
	s.reach = max(s.reach, reach)
	for _, part := range groups {
		g := groupOf(&s.groups, part.class)
		g.members = append(g.members, part.members...)
		g.bounds = g.bounds.Union(part.bounds)
		g.hasEmpty = g.hasEmpty || part.hasEmpty
	}
	return err
}

func groupOf(groups *[]*group, kind class) *group {
	for _, g := range *groups {
		if g.class == kind {
			return g
		}
	}
	*groups = append(*groups, &group{class: kind, bounds: geom.EmptyBox()})
	return (*groups)[len(*groups)-1]
}

// Seal puts the rows in order, so that matches come the same way however the threads ran.
func (s *BuildSide) Seal() (err error) {
	for _, g := range s.groups {
		slices.Sort(g.members)
		if r := &s.rows[g.members[0]]; r.point == nil {
			g.sample = r.value.Load()
		} else if g.sample, err = spatial.Decode(r.point[:]); err != nil {
			return err
		}
	}
	slices.SortFunc(s.groups, func(a, b *group) int { return int(a.members[0] - b.members[0]) })
	return nil
}

func (s *BuildSide) value(e *spatial.Evaluator, decoder *spatial.Decoder, row int32) (*spatial.Value, error) {
	if point := s.rows[row].point; point != nil {
		return decoder.Decode(e, point[:])
	}
	return s.rows[row].value.Load(), nil
}

// Extents gives a box for each CRS, as a value, and the largest of the rows' own distances. ok is false if a row has no
// place.
func (s *BuildSide) Extents() (boxes []*spatial.Value, metres float64, ok bool) {
	for _, g := range s.groups {
		if g.hasEmpty || g.class.CRS == nil {
			return nil, 0, false
		}
		boxes = append(boxes, spatial.New(g.bounds.Polygon(), g.class.Frame))
	}
	return boxes, s.reach, true
}
