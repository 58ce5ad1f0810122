package spatial

import (
	"hash/fnv"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// Survey is what one pass over a column finds. It is made once, when a dataset is stored.
type Survey struct {
	// Checks says which values count towards Invalid and Suspects.
	Checks Checks

	Extent   geom.Box
	Values   int64
	Vertices int64
	Empty    int64
	Invalid  int64
	// NotLonLat counts the values that lie outside ±180 and ±90.
	NotLonLat int64
	// Suspects are the hashes of the invalid values, so that queries need check only those.
	Suspects []uint64
	// SRIDs are those that values in EWKB name.
	SRIDs []int
	// Renested counts the values that AddLoose changed.
	Renested int64

	buffer geom.Buffer
	types  [geom.Collection + 1][geom.XYZM + 1]bool
}

// Checks says whose validity a survey checks.
type Checks uint8

// CheckPoints leaves lines and polygons to be checked when they are used, since that is most of a survey's work.
const (
	CheckAll Checks = iota
	CheckPoints
)

// NewSurvey starts a survey.
func NewSurvey() *Survey { return &Survey{Extent: geom.EmptyBox()} }

// Hash identifies WKB in Survey.Suspects. It is stored, so it must never change.
func Hash(wkb []byte) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(wkb)
	return hash.Sum64()
}

// Add surveys one value, which is encoded or plain WKB.
func (s *Survey) Add(e *Evaluator, wkb []byte) error {
	s.Values++
	validity := Unchecked
	if len(wkb) >= HeaderSize && wkb[0] == magic {
		_, validity, wkb, _ = Split(wkb)
	}
	if x, y, ok := geom.PointFromWKB(wkb); ok {
		s.Vertices++
		s.types[geom.Point][geom.XY] = true
		s.addBounds(geom.Box{MinX: x, MinY: y, MaxX: x, MaxY: y})
		return nil
	}
	if s.Checks == CheckPoints && s.addInside(wkb) {
		return nil
	}
	s.addSRID(geom.SRIDOfEWKB(wkb))
	g, err := s.buffer.ParseWKB(wkb)
	if err != nil {
		return NotGeometry(err)
	}
	s.types[g.Kind][g.Layout] = true
	s.Vertices += int64(g.NumPoints())
	if g.IsEmpty() {
		s.Empty++
	} else if g.IsFinite() {
		s.addBounds(g.Bounds())
	}
	if validity == Valid || s.Checks == CheckPoints && g.Kind != geom.Point {
		return nil
	}
	if reason, err := e.ValidReason(g); err != nil || reason != ValidGeometry {
		s.Suspects = append(s.Suspects, Hash(wkb))
		if !e.isValidTheShortWay(g) {
			s.Invalid++
		}
	}
	return nil
}

// AddPoints is Add for the finite x and y of some points. It passes over those that are NaN.
func (s *Survey) AddPoints(points [][2]float64) {
	for _, p := range points {
		if math.IsNaN(p[0]) {
			continue
		}
		s.Values++
		s.Vertices++
		s.types[geom.Point][geom.XY] = true
		s.Extent.Add(p[0], p[1])
		if !geodesy.Fits(geom.Box{MinX: p[0], MinY: p[1], MaxX: p[0], MaxY: p[1]}) {
			s.NotLonLat++
		}
	}
}

// addInside counts a value that lies in the extent so far, as nearly all do, and reports whether this one does.
func (s *Survey) addInside(wkb []byte) bool {
	kind, layout, vertices := geom.CountWithin(wkb, &s.Extent)
	if vertices == 0 {
		return false
	}
	if !geodesy.Fits(s.Extent) {
		// Of all the places in the extent, this one fits longitude and latitude if any does.
		x, y := min(max(0, s.Extent.MinX), s.Extent.MaxX), min(max(0, s.Extent.MinY), s.Extent.MaxY)
		if geodesy.Fits(geom.Box{MinX: x, MinY: y, MaxX: x, MaxY: y}) {
			return false
		}
		s.NotLonLat++
	}
	s.types[kind][layout] = true
	s.Vertices += int64(vertices)
	return true
}

// AddLoose is Add for a format that tells shells from holes only by their winding, which writers often get wrong.
// It gives the WKB to store.
func (s *Survey) AddLoose(e *Evaluator, wkb []byte, c *crs.CRS) ([]byte, error) {
	before := *s
	if err := s.Add(e, wkb); err != nil || s.Invalid == before.Invalid {
		return wkb, err
	}
	g, err := geom.ParseWKB(wkb)
	if err != nil {
		return nil, err
	}
	g, changed, err := e.nestLoose(g, c)
	if err != nil || !changed {
		return wkb, err
	}
	*s = before
	s.Renested++
	wkb = g.WKB()
	return wkb, s.Add(e, wkb)
}

func (s *Survey) addSRID(srid int) {
	// Two are enough to refuse the column.
	if srid > 0 && len(s.SRIDs) < 2 && !slices.Contains(s.SRIDs, srid) {
		s.SRIDs = append(s.SRIDs, srid)
	}
}

// isValidTheShortWay reports whether a geometry only seems invalid because its edges jump the antimeridian.
func (e *Evaluator) isValidTheShortWay(g geom.Geometry) bool {
	g, jumped := New(g, Frame{}).WithoutJumps()
	if !jumped {
		return false
	}
	reason, err := e.ValidReason(g)
	return err == nil && reason == ValidGeometry
}

func (s *Survey) addBounds(box geom.Box) {
	s.Extent.Add(box.MinX, box.MinY)
	s.Extent.Add(box.MaxX, box.MaxY)
	if !geodesy.Fits(box) {
		s.NotLonLat++
	}
}

// Merge adds another survey's findings.
func (s *Survey) Merge(other *Survey) {
	s.Extent = s.Extent.Union(other.Extent)
	s.Values += other.Values
	s.Vertices += other.Vertices
	s.Empty += other.Empty
	s.Invalid += other.Invalid
	s.NotLonLat += other.NotLonLat
	s.Suspects = append(s.Suspects, other.Suspects...)
	for _, srid := range other.SRIDs {
		s.addSRID(srid)
	}
	for kind, layouts := range other.types {
		for layout, seen := range layouts {
			s.types[kind][layout] = s.types[kind][layout] || seen
		}
	}
}

// Types lists the geometry types found, named as in GeoParquet.
func (s *Survey) Types() []string {
	names := []string{}
	for kind, layouts := range s.types {
		for layout, seen := range layouts {
			if seen {
				names = append(names, geom.Geometry{Kind: geom.Kind(kind), Layout: geom.Layout(layout)}.TypeName())
			}
		}
	}
	return names
}
