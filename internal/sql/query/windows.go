package query

import (
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
)

// window is some boxes in the CRS of a geometry column. A dataset with no Hilbert-sorted copy is read in full, but its
// rows that meet none are dropped before they are made values. That spares the check of their validity too.
type window struct {
	lonLat bool
	held   *heldPoints
	// around is the box around them all. tree is nil if that is the only one.
	around geom.Box
	tree   *index.Tree
}

// addWindow gives the number by which the running query refers to a window.
func (e *Engine) addWindow(g *Geometry, boxes []geom.Box) (int, error) {
	system, err := g.System()
	w := &window{lonLat: system.IsLonLat(), held: g.held, around: geom.EmptyBox()}
	items := make([]index.Item, len(boxes))
	for i, box := range boxes {
		w.around, items[i].Box = w.around.Union(box), index.Flat(box)
	}
	if len(boxes) > 1 {
		w.tree = index.NewTree(items)
	}
	e.windows = append(e.windows, w)
	return len(e.windows) - 1, err
}

func (w *window) meets(box geom.Box) bool {
	if !w.around.Intersects(box) || w.tree == nil {
		return w.around.Intersects(box)
	}
	var found [16]int32
	query := index.Flat(box)
	return len(w.tree.Search(found[:0], &query)) > 0
}

// inWindow is plan.InWindow for WKB.
func (e *Engine) inWindow(in duckdb.Chunk, out *duckdb.Vector) error {
	if in.Rows == 0 {
		return nil
	}
	w := e.windows[*duckdb.At[int64](&in.Vectors[1], 0)]
	var buffer geom.Buffer
	return eachValue(in, out, func(row int, wkb []byte) error {
		box, err := covered(wkb, w.lonLat, &buffer)
		*duckdb.At[bool](out, row) = w.meets(box)
		return err
	})
}

// heldInWindow is plan.InWindow for the row numbers of held points, which are tested only against the outer box.
func (e *Engine) heldInWindow(in duckdb.Chunk, out *duckdb.Vector) error {
	if in.Rows == 0 {
		return nil
	}
	w := e.windows[*duckdb.At[int64](&in.Vectors[1], 0)]
	points, box := w.held.xy, w.around
	for row := range in.Rows {
		number := *duckdb.At[int64](&in.Vectors[0], row)
		if uint64(number) >= uint64(len(points)) {
			return errMoreRows
		}
		*duckdb.At[bool](out, row) = box.Holds(points[number][0], points[number][1])
	}
	return nil
}
