package spatial

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/coverage"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
)

// OverlapVisitor gets the indexes of two features, the lower first, and what they share. It returns false to stop.
type OverlapVisitor func(a, b int, shared *Value) (more bool)

// VisitOverlaps visits each pair of polygons that share more than a hairline.
//
// In a clean coverage every inner edge has a partner that runs the other way, so only the polygons with an unpaired
// edge are intersected with their neighbours.
//
// tolerance is a hairline in the units of the values, which must be valid, not empty, and in one CRS.
func (e *Evaluator) VisitOverlaps(values []*Value, tolerance float64, visit OverlapVisitor) error {
	items := make([]index.Item, len(values))
	for i, v := range values {
		items[i] = index.Item{Box: index.Flat(v.Bounds), ID: int32(i)}
	}
	search := &overlapSearch{values: values, tree: index.NewTree(items), tested: make([]bool, len(items)), visit: visit}
	// A sample finds common overlaps, as of buffers, before their edges are all matched up.
	for i := 0; i < len(items); i += max(1, len(items)/20) {
		if more, err := search.follow(e, i); !more {
			return err
		}
	}
	for i, suspect := range search.suspects(tolerance) {
		if !suspect {
			continue
		}
		if more, err := search.follow(e, i); !more {
			return err
		}
	}
	return nil
}

// EnoughOverlaps is where CountOverlapping stops, since buffers can each overlap thousands of others.
const EnoughOverlaps = 100

// leastOverlap is the share of the smaller polygon under which an overlap is an accident of digitising.
const leastOverlap = 1e-4

// overlapShare is how much of the smaller of two polygons the ground that they share is.
func overlapShare(shared, a, b *Value) float64 {
	return shared.Geometry.Area() / min(a.Geometry.Area(), b.Geometry.Area())
}

// CountOverlapping counts the polygons among some values that overlap another.
func (e *Evaluator) CountOverlapping(values []*Value) (int, error) {
	var polygons []*Value
	for _, v := range values {
		v, err := e.MakeValid(v)
		if err == nil && len(polygons) > 0 {
			_, v, err = e.InCommonCRS(polygons[0], v)
		}
		if err != nil {
			return 0, err
		}
		if v = OfDimension(v, 2, false); v != nil && !v.IsEmpty() {
			polygons = append(polygons, v)
		}
	}
	if len(polygons) < 2 {
		return 0, nil
	}
	overlapping := map[int]bool{}
	err := e.VisitOverlaps(polygons, hairlineOf(polygons[0]), func(a, b int, shared *Value) bool {
		if overlapShare(shared, polygons[a], polygons[b]) > leastOverlap {
			overlapping[a], overlapping[b] = true, true
		}
		return len(overlapping) < EnoughOverlaps
	})
	return len(overlapping), err
}

type overlapSearch struct {
	values []*Value
	tree   *index.Tree
	tested []bool
	visit  OverlapVisitor
}

// neighbours lists the features whose boxes share some area with that of one.
func (s *overlapSearch) neighbours(i int) []int32 {
	own := s.values[i].Bounds
	box := index.Flat(own)
	found := slices.DeleteFunc(s.tree.Search(nil, &box), func(j int32) bool {
		b := s.values[j].Bounds
		return int(j) == i || b.MinX >= own.MaxX || b.MaxX <= own.MinX || b.MinY >= own.MaxY || b.MaxY <= own.MinY
	})
	slices.Sort(found)
	return found
}

// follow traces an overlap from polygon to polygon, since those deep inside it may have no exposed edge.
func (s *overlapSearch) follow(e *Evaluator, start int) (more bool, err error) {
	for pending := []int32{int32(start)}; len(pending) > 0; pending = pending[1:] {
		i := int(pending[0])
		if s.tested[i] {
			continue
		}
		s.tested[i] = true
		others := s.neighbours(i)
		found := false
		for _, j := range others {
			e.TrimCache()
			if s.tested[j] {
				continue
			}
			shared, err := e.Shared(s.values[i], s.values[j], 2)
			if err != nil {
				return false, err
			}
			if shared == nil {
				continue
			}
			found = true
			if !s.visit(min(i, int(j)), max(i, int(j)), shared) {
				return false, nil
			}
		}
		if found {
			pending = append(pending, others...)
		}
	}
	return true, nil
}

// suspects marks the features that have an unpaired edge and a neighbour.
func (s *overlapSearch) suspects(tolerance float64) []bool {
	geometries := make([]geom.Geometry, len(s.values))
	for i, v := range s.values {
		geometries[i] = v.Geometry
	}
	suspect, _ := coverage.Unpaired(geometries, tolerance)
	var crowd, around []int32
	for i, v := range s.values {
		if !suspect[i] {
			continue
		}
		box := index.Flat(v.Bounds)
		if around = s.tree.Search(around[:0], &box); len(around) > 1 {
			crowd = append(crowd, around...)
		} else {
			suspect[i] = false
		}
	}
	slices.Sort(crowd)
	crowd = slices.Compact(crowd)
	if len(crowd) <= 5000 {
		return suspect
	}
	// Where many are in doubt, welding them to their neighbours clears most, sooner than testing would.
	shapes := make([]geom.Geometry, len(crowd))
	for k, i := range crowd {
		shapes[k] = s.values[i].Geometry.Only(geom.Polygon).Orient(false)
	}
	for k, exposed := range coverage.Weld(shapes, tolerance).Exposed() {
		suspect[crowd[k]] = suspect[crowd[k]] && exposed
	}
	return suspect
}
