package join

import (
	"cmp"
	"errors"
	"math"
	"runtime"
	"runtime/debug"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/alidade-gis/alidade/internal/base/memory"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// A file's points are seldom in any order on the ground, so each probe of a large index waits for memory. If all their
// coordinates are at hand, they are matched ahead of the query, place by place, and the query looks its rows up.

// Points are those of a whole column, by row. The coordinates of NULL are NaN.
type Points struct {
	Frame  spatial.Frame
	Extent geom.Box
	XY     [][2]float64
}

// matchedAhead has the matches of every row of some Points. Each slab of rows is one thread's work.
type matchedAhead struct {
	slabRows int
	slabs    []slab
}

type slab struct {
	// at has, for each row, the position in lists of the number of its matches, which follow that number.
	// Neighbours mostly have the same matches, and share a list.
	at    []uint32
	lists []int32
}

// maxListedPerRow bounds the memory of the lists. A join with more matches than that spends its time on those.
const maxListedPerRow = 6

var errTooManyMatches = errors.New("the points have too many matches to keep")

// MatchAhead finds the matches of all of some points, for MatchesOf. If it fails, the index is as good as new.
func (ix *Index) MatchAhead(session *spatial.Session, points Points, metres float64) error {
	const maxSlabRows = 4 << 20
	threads := runtime.GOMAXPROCS(0)
	ahead := &matchedAhead{slabRows: min(maxSlabRows, len(points.XY)/threads+1)}
	ahead.slabs = make([]slab, len(points.XY)/ahead.slabRows+1)
	var group errgroup.Group
	group.SetLimit(threads)
	for i := range ahead.slabs {
		part := points
		part.XY = points.XY[i*ahead.slabRows : min(len(points.XY), (i+1)*ahead.slabRows)]
		group.Go(func() error {
			return session.Evaluate(func(e *spatial.Evaluator) error {
				return ahead.slabs[i].fill(ix, e, part, metres)
			})
		})
	}
	if err := group.Wait(); err != nil {
		clear(ix.matches)
		ix.repeatedProbes.Store(0)
		return err
	}
	ix.ahead = ahead
	if len(points.XY) > maxSlabRows {
		// The orders of the slabs and what the index has outgrown are not to add to the memory of the query itself.
		debug.FreeOSMemory()
	}
	return nil
}

// MatchesOf gives what MatchAhead found for a row. ok is false if there is no such row.
func (ix *Index) MatchesOf(row int64) (matches []int32, ok bool) {
	number, within := int(row)/ix.ahead.slabRows, int(row)%ix.ahead.slabRows
	if row < 0 || number >= len(ix.ahead.slabs) || within >= len(ix.ahead.slabs[number].at) {
		return nil, false
	}
	s := &ix.ahead.slabs[number]
	list := s.lists[s.at[within]:]
	return list[1 : 1+list[0]], true
}

func (s *slab) fill(ix *Index, e *spatial.Evaluator, points Points, metres float64) (err error) {
	// A new prober sees whether the index has a faster form by now, so one serves as many points as in a query.
	const batch = 2048
	s.at, s.lists = memory.Array[uint32](len(points.XY)), []int32{0}
	header := spatial.Header(points.Frame, spatial.Unchecked)
	var decoder spatial.Decoder
	var places [batch][2]float64
	var positions [batch]uint32
	var recent [1 << 12]uint32
	var found []int32
	for rows := range slices.Chunk(byPlace(points), batch) {
		// In loops of their own, these reads and writes wait for memory side by side.
		for i, row := range rows {
			places[i] = points.XY[row]
		}
		prober := Prober{Index: ix, Evaluator: e}
		for i, place := range places[:len(rows)] {
			e.TrimCache()
			probe := decoder.Point(header, place[0], place[1])
			if found, err = prober.Match(found[:0], probe, metres, false); err != nil {
				return err
			}
			positions[i] = s.add(found, &recent)
		}
		prober.Done()
		for i, row := range rows {
			s.at[row] = positions[i]
		}
		if len(s.lists) > maxListedPerRow*len(s.at) {
			return errTooManyMatches
		}
	}
	return nil
}

// add gives the position of a list with some matches. recent has those of the latest lists, by a hash.
func (s *slab) add(matches []int32, recent *[1 << 12]uint32) uint32 {
	if len(matches) == 0 {
		return 0
	}
	var hash uint32
	for _, match := range matches {
		hash = 31*hash + uint32(match)
	}
	at := &recent[hash%uint32(len(recent))]
	if known := s.lists[*at:]; !slices.Equal(known[1:1+known[0]], matches) {
		*at = uint32(len(s.lists))
		s.lists = append(append(s.lists, int32(len(matches))), matches...)
	}
	return *at
}

// byPlace lists the rows that are not NULL, cell by cell of a grid, along a Hilbert curve.
func byPlace(points Points) []uint32 {
	const side = 128
	extent := points.Extent
	scaleX := side / max(extent.MaxX-extent.MinX, math.SmallestNonzeroFloat32)
	scaleY := side / max(extent.MaxY-extent.MinY, math.SmallestNonzeroFloat32)
	cellOf := func(xy [2]float64) int {
		column, row := int((xy[0]-extent.MinX)*scaleX), int((xy[1]-extent.MinY)*scaleY)
		return max(0, min(row, side-1))*side + max(0, min(column, side-1))
	}
	starts := make([]uint32, side*side)
	for _, xy := range points.XY {
		if !math.IsNaN(xy[0]) {
			starts[cellOf(xy)]++
		}
	}
	var total uint32
	for _, cell := range cellsAlongCurve(side) {
		starts[cell], total = total, total+starts[cell]
	}
	rows := memory.Array[uint32](int(total))
	for row, xy := range points.XY {
		if !math.IsNaN(xy[0]) {
			start := &starts[cellOf(xy)]
			rows[*start] = uint32(row)
			*start++
		}
	}
	return rows
}

// cellsAlongCurve lists the cells of a square grid, which are numbered row by row.
func cellsAlongCurve(side int) []int {
	curve := index.Hilbert(geom.Box{MaxX: float64(side), MaxY: float64(side)})
	cells, positions := make([]int, side*side), make([]int64, side*side)
	for cell := range cells {
		cells[cell], positions[cell] = cell, curve(float64(cell%side)+0.5, float64(cell/side)+0.5)
	}
	slices.SortFunc(cells, func(a, b int) int { return cmp.Compare(positions[a], positions[b]) })
	return cells
}
