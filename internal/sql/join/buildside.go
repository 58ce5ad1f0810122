package join

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// BuildSide is the values on one side of a spatial join, and the trees over them. It can serve many queries.
// Rows are added from any goroutine, then it is sealed, and after that it is safe for concurrent use.
type BuildSide struct {
	size int
	// values has each row's, or nil. In a large build side, points stand in for those that are points, to save memory.
	// metres has each row's own distance. Each is made when the first row needs it.
	values                                []atomic.Pointer[spatial.Value]
	points                                []point
	metres                                []float64
	makeValues, makePoints, makeDistances sync.Once

	groups []*group
	// reach is the largest of the rows' own distances.
	reach float64

	mutex sync.Mutex
	// findings came from making the values valid. A value remembers its valid form, so later queries would not find
	// them again.
	findings spatial.Findings
}

// point is an encoded point in 20 bytes. It has no float64, which would pad it to 24. Without a header it is none.
type point struct {
	header [spatial.HeaderSize]byte
	xy     [16]byte
}

func (p *point) place() (x, y float64) {
	return math.Float64frombits(binary.LittleEndian.Uint64(p.xy[:])),
		math.Float64frombits(binary.LittleEndian.Uint64(p.xy[8:]))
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
	// hasShapes says that some member is other than a point that can be indexed just where it says it is.
	hasShapes bool
	mutex     sync.Mutex
	trees     atomic.Pointer[[]*classTree]
}

// manyPoints is the number of rows from which points are decoded on each use.
const manyPoints = 200_000

// Bytes is roughly the memory that a build side takes with its indexes.
func Bytes(rows, vertices int64, arePoints bool) int64 {
	if arePoints && rows > manyPoints {
		return 48 * rows
	}
	return 20*vertices + 500*rows
}

// NewBuildSide starts with that many rows, all NULL.
func NewBuildSide(rows int) *BuildSide {
	return &BuildSide{size: rows, findings: spatial.NewFindings()}
}

// Size is the number of its rows.
func (s *BuildSide) Size() int { return s.size }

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
	found, err := e.Collect(func() error {
		for _, entry := range entries {
			if entry.Metres != 0 {
				s.makeDistances.Do(func() { s.metres = make([]float64, s.size) })
				s.metres[entry.Row] = entry.Metres
			}
			if entry.Metres > reach {
				reach = entry.Metres
			}
			v, err := s.keep(&decoder, entry)
			if err != nil {
				return err
			}
			g := groupOf(&groups, classOf(v))
			g.members = append(g.members, entry.Row)
			g.hasShapes = g.hasShapes || !v.IsPoint() || v.CRS == nil || !v.Geometry.IsFinite() ||
				v.CRS.IsLonLat() && (v.ReachesSeam() || !geodesy.Fits(v.Bounds))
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
		g.hasShapes = g.hasShapes || part.hasShapes
	}
	return err
}

// keep stores a row, and gives its value.
func (s *BuildSide) keep(decoder *spatial.Decoder, entry Entry) (*spatial.Value, error) {
	_, _, wkb, _ := spatial.Split(entry.Encoded)
	if x, y, isPoint := geom.PointFromWKB(wkb); isPoint && s.size > manyPoints {
		s.makePoints.Do(func() { s.points = make([]point, s.size) })
		p := &s.points[entry.Row]
		p.header, p.xy = [spatial.HeaderSize]byte(entry.Encoded), [16]byte(wkb[geom.PointWKBSize-16:])
		return decoder.Point(p.header, x, y), nil
	}
	v, err := spatial.Decode(entry.Encoded)
	s.makeValues.Do(func() { s.values = make([]atomic.Pointer[spatial.Value], s.size) })
	s.values[entry.Row].Store(v)
	return v, err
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
func (s *BuildSide) Seal() error {
	isMember := make([]bool, s.size)
	for _, g := range s.groups {
		for _, row := range g.members {
			isMember[row] = true
		}
		g.members = make([]int32, 0, len(g.members))
		for row := range isMember {
			if isMember[row] {
				g.members, isMember[row] = append(g.members, int32(row)), false
			}
		}
		g.sample = s.value(&spatial.Decoder{}, g.members[0])
		if g.sample.IsPoint() {
			// A point in a decoder belongs to one thread.
			g.sample = g.sample.With(g.sample.Geometry)
		}
	}
	slices.SortFunc(s.groups, func(a, b *group) int { return int(a.members[0] - b.members[0]) })
	return nil
}

// value is nil for a NULL. A point may live in the decoder.
func (s *BuildSide) value(decoder *spatial.Decoder, row int32) *spatial.Value {
	if s.points != nil && s.points[row].header[0] != 0 {
		x, y := s.points[row].place()
		return decoder.Point(s.points[row].header, x, y)
	}
	if s.values == nil {
		return nil
	}
	return s.values[row].Load()
}

// placeOf is where a row that is a point lies.
func (s *BuildSide) placeOf(row int32) (x, y float64) {
	if s.points != nil && s.points[row].header[0] != 0 {
		return s.points[row].place()
	}
	bounds := &s.values[row].Load().Bounds
	return bounds.MinX, bounds.MinY
}

// distanceOf is a row's own.
func (s *BuildSide) distanceOf(row int32) float64 {
	if s.metres == nil {
		return 0
	}
	return s.metres[row]
}

// PointBoxes gives a box in a CRS around all that is within some distance of each row. ok is false unless all rows are
// points, and those boxes are sure.
func (s *BuildSide) PointBoxes(metres float64, to *crs.CRS) (boxes []geom.Box, ok bool) {
	for _, g := range s.groups {
		if g.hasShapes {
			return nil, false
		}
		for _, row := range g.members {
			x, y := s.placeOf(row)
			box, sure := g.class.CRS.Reach(geom.Box{MinX: x, MinY: y, MaxX: x, MaxY: y}, metres, to)
			if !sure {
				return nil, false
			}
			boxes = append(boxes, box)
		}
	}
	return boxes, true
}

// Extents gives a box for each CRS, as a value, and the largest of the rows' own distances. ok is false if a row has no
// place.
func (s *BuildSide) Extents() (boxes []*spatial.Value, metres float64, ok bool) {
	for _, g := range s.groups {
		if g.hasEmpty || g.class.CRS == nil {
			return nil, 0, false
		}
		// A polygon with no area would be repaired, and a note would say so.
		box, b := g.bounds.Polygon(), g.bounds
		switch {
		case b.MinX == b.MaxX && b.MinY == b.MaxY:
			box = geom.NewPoint(b.MinX, b.MinY)
		case b.MinX == b.MaxX || b.MinY == b.MaxY:
			box = geom.NewLine(b.MinX, b.MinY, b.MaxX, b.MaxY)
		}
		boxes = append(boxes, spatial.New(box, g.class.Frame))
	}
	return boxes, s.reach, true
}
