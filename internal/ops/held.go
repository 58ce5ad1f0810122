package ops

import (
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/coverage"
	"github.com/alidade-gis/alidade/internal/duck"
	"github.com/alidade-gis/alidade/internal/fault"
	"github.com/alidade-gis/alidade/internal/geom"
	"github.com/alidade-gis/alidade/internal/index"
	"github.com/alidade-gis/alidade/internal/note"
	"github.com/alidade-gis/alidade/internal/query/spatial"
)

// mostVertices bounds what an operation holds in memory at once, with its edges.
const mostVertices = 20_000_000

// held is geometry in memory: valid, not empty, and in the order of its rows.
type held struct {
	rows   []int64
	values []*spatial.Value
}

// hold loads the geometry of the rows of a source that pass a condition.
func (r *run) hold(s *source, condition string) (h held) {
	if count := r.vertices(s, condition); count > mostVertices {
		panic(fault.New(fault.Limit, "%s has %d vertices, and %s takes at most %d.", s.Name, count, r.operation.Name, mostVertices).
			WithHint("Work on one region at a time: select it first."))
	}
	r.each(func(row []any) {
		if encoded, ok := row[1].(duck.GeometryValue); ok {
			if v := must(spatial.Decode(encoded)); !v.IsEmpty() {
				h.rows, h.values = append(h.rows, row[0].(int64)), append(h.values, v)
			}
		}
	}, "SELECT __row, geom FROM %s WHERE %s ORDER BY __row", s, condition)
	r.evaluate(func(e *spatial.Evaluator) {
		for i, v := range h.values {
			h.values[i] = must(e.Sound(v))
		}
	})
	return h
}

// vertices counts those of the rows that pass a condition, or of all rows where that is few enough.
func (r *run) vertices(s *source, condition string) int64 {
	if s.Geometry().Vertices <= mostVertices/2 {
		return s.Geometry().Vertices
	}
	return int64(r.numbers("SELECT sum(ST_NPoints(geom)) FROM %s WHERE %s", s, condition)[0])
}

func (r *run) evaluate(work func(*spatial.Evaluator)) {
	r.keepNotes(must(r.catalog.Engine.Evaluate(func(e *spatial.Evaluator) (err error) {
		defer recovered(&err)
		work(e)
		return nil
	})))
}

func (h held) shapes() []geom.Geometry {
	shapes := make([]geom.Geometry, len(h.values))
	for i, v := range h.values {
		shapes[i] = v.Geometry
	}
	return shapes
}

// scale gives the size of a unit of the source's coordinates, by the measuring rule. Without a CRS it is 1.
func (s *source) scale() coverage.Scale {
	system, size := s.system(), 1.0
	if system != nil && !system.TrueOver(s.Geometry().Bounds()) {
		return func(box geom.Box) (x, y float64) {
			_, most := system.UnitSize(box)
			return most[0], most[1]
		}
	}
	if system != nil {
		size = system.MetresPerUnit
	}
	return func(geom.Box) (x, y float64) { return size, size }
}

// inUnits is a length in the source's coordinates that is nowhere more than metres on the ground.
func (s *source) inUnits(metres float64) float64 {
	if s.Geometry().Bounds().IsEmpty() {
		return metres
	}
	return metres / math.Max(s.scale()(s.Geometry().Bounds()))
}

// overlaps visits each pair of polygons that share more than a hairline, with what they share, until visit says no more.
func (r *run) overlaps(s *source, h held, visit func(a, b int, shared *spatial.Value) (more bool)) {
	items := make([]index.Item, len(h.values))
	for i, v := range h.values {
		items[i] = index.Item{Box: index.Flat(v.Bounds), ID: int32(i)}
	}
	tree := index.NewTree(items)
	beside := func(i int) []int32 {
		own := h.values[i].Bounds
		box := index.Flat(own)
		found := slices.DeleteFunc(tree.Search(nil, &box), func(j int32) bool {
			b := h.values[j].Bounds
			return int(j) == i || b.MinX >= own.MaxX || b.MaxX <= own.MinX || b.MinY >= own.MaxY || b.MaxY <= own.MinY
		})
		slices.Sort(found)
		return found
	}
	tested := make([]bool, len(h.values))
	r.evaluate(func(e *spatial.Evaluator) {
		// test follows an overlap from polygon to polygon, since those deep inside it may have no exposed edge.
		test := func(pending ...int32) bool {
			for ; len(pending) > 0; pending = pending[1:] {
				i := int(pending[0])
				if tested[i] {
					continue
				}
				tested[i] = true
				others, found := beside(i), false
				for _, j := range others {
					e.Tidy()
					if tested[j] {
						continue
					}
					shared := must(e.Shared(h.values[i], h.values[j], polygons))
					if shared == nil {
						continue
					}
					if found = true; !visit(min(i, int(j)), max(i, int(j)), shared) {
						return false
					}
				}
				if found {
					pending = append(pending, others...)
				}
			}
			return true
		}
		// A sample finds common overlaps, as of buffers, before their edges are all matched up.
		for i := 0; i < len(tested); i += max(1, len(tested)/50) {
			if !test(int32(i)) {
				return
			}
		}
		// Welding is slow, so it is kept for those that a quick look leaves in doubt, and their neighbours.
		doubtful, _ := coverage.Unpaired(h.shapes(), s.inUnits(spatial.Hairline))
		var crowded []int32
		for i, v := range h.values {
			if box := index.Flat(v.Bounds); doubtful[i] {
				if around := tree.Search(nil, &box); len(around) > 1 {
					crowded = append(crowded, around...)
				}
			}
		}
		slices.Sort(crowded)
		crowded = slices.Compact(crowded)
		shapes := make([]geom.Geometry, len(crowded))
		for k, i := range crowded {
			shapes[k] = h.values[i].Geometry.Only(geom.Polygon).Orient(false)
		}
		for k, exposed := range coverage.Weld(shapes, s.inUnits(spatial.Hairline)).Exposed() {
			if exposed && doubtful[crowded[k]] && !test(crowded[k]) {
				return
			}
		}
	})
}

// noteOverlaps warns if the polygons of a source overlap, among the rows that pass a condition. so says what follows.
func (r *run) noteOverlaps(s *source, condition, so string) {
	if !s.has(polygons) || s.Rows < 2 {
		return
	}
	// Where overlaps are common, as among buffers, the first few rows show one.
	if s.Rows > 20_000 && r.noteOverlapsAmong(s, "__row < 4000 AND "+condition, so) {
		return
	}
	if r.vertices(s, condition) > mostVertices/2 {
		r.note(note.Overlap, "%s is too large to check for overlaps. If it has any, %s", s.Name, so)
		return
	}
	r.noteOverlapsAmong(s, condition, so)
}

func (r *run) noteOverlapsAmong(s *source, condition, so string) bool {
	h, most, pair, seen := r.hold(s, condition), 0.0, [2]int{}, 0
	r.overlaps(s, h, func(a, b int, shared *spatial.Value) bool {
		if share := shared.Geometry.Area() / min(h.values[a].Geometry.Area(), h.values[b].Geometry.Area()); share > most {
			most, pair = share, [2]int{a, b}
		}
		seen++
		return most < 0.01 && seen < 20_000
	})
	if most > 1e-4 {
		r.note(note.Overlap, "Polygons of %s overlap (rows %d and %d share %.3g %% of the smaller), so %s", s.Name, h.rows[pair[0]]+1, h.rows[pair[1]]+1, 100*most, so)
	}
	return most > 1e-4
}
