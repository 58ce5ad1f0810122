package raster

import (
	"container/heap"
	"math"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

// MaxCostCells bounds a cost surface, which takes 13 bytes for each.
const MaxCostCells = 120e6

// moves are the eight steps to a neighbour. Each one's opposite is four places on.
var moves = [8][2]int{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}

// noMove marks a source, or a cell that was not reached.
const noMove = 0

// Travel is the least cost of reaching each cell from the nearest of some sources.
type Travel struct {
	ground Ground
	totals []float64
	// arrivals has, counted from 1, the move by which each cell is reached.
	arrivals []uint8
	// lengths are those of the moves in metres, for patches of the grid that are alike in scale.
	lengths map[[2]int]*[4]float64
	// Sources counts those that lie on a cell that can be crossed.
	Sources int
}

// frontier is a heap of the cells that have been reached and not yet left.
type frontier []reached

type reached struct {
	total float64
	cell  int
}

func (f *frontier) Len() int           { return len(*f) }
func (f *frontier) Less(i, j int) bool { return (*f)[i].total < (*f)[j].total }
func (f *frontier) Swap(i, j int)      { (*f)[i], (*f)[j] = (*f)[j], (*f)[i] }
func (f *frontier) Push(r any)         { *f = append(*f, r.(reached)) }

func (f *frontier) Pop() any {
	*f = (*f)[:len(*f)-1]
	return nil
}

// Spread runs Dijkstra's search from the cells where sources has data. A step costs its metres times the mean of its
// two cells' costs. Nodata cannot be crossed, and neither can a diagonal line of it.
func Spread(cost, sources *Raster, limit float64) (*Travel, error) {
	if cells := float64(cost.Width) * float64(cost.Height); cells > MaxCostCells {
		return nil, fault.New(
			fault.Limit,
			"The cost raster has %.3g cells, and the limit is %.3g.",
			cells,
			MaxCostCells,
		).
			WithHint(
				"Cut it with extract_by_mask, or resample it to larger cells.",
			)
	}
	t := &Travel{ground: cost.Ground(), totals: Blank(cost.Whole()), lengths: map[[2]int]*[4]float64{}}
	t.arrivals = make([]uint8, len(t.totals))
	costs, open, err := t.load(cost, sources)
	if err != nil {
		return nil, err
	}
	isBarrier := func(cell int) bool { return math.IsNaN(float64(costs[cell])) }
	for len(open) > 0 {
		from := open[0]
		heap.Pop(&open)
		if from.total > t.totals[from.cell] {
			continue
		}
		x, y := from.cell%cost.Width, from.cell/cost.Width
		lengths := t.lengthsAt(x, y)
		for i, move := range moves {
			toX, toY := x+move[0], y+move[1]
			if toX < 0 || toY < 0 || toX >= cost.Width || toY >= cost.Height {
				continue
			}
			to := toY*cost.Width + toX
			total := from.total + lengths[i%4]*(float64(costs[from.cell])+float64(costs[to]))/2
			if !(total <= limit) || total >= t.totals[to] ||
				isBarrier(y*cost.Width+toX) && isBarrier(toY*cost.Width+x) {
				continue
			}
			t.totals[to], t.arrivals[to] = total, uint8(i+1)
			open = append(open, reached{total, to})
			heap.Fix(&open, len(open)-1)
		}
	}
	return t, nil
}

// load reads the costs, and gives the sources as the first frontier.
func (t *Travel) load(cost, sources *Raster) (costs []float32, open frontier, err error) {
	costs = make([]float32, len(t.totals))
	for _, w := range cost.Blocks() {
		values, err := cost.Read(0, w)
		if err != nil {
			return nil, nil, err
		}
		marks, err := sources.Read(0, w)
		if err != nil {
			return nil, nil, err
		}
		for i, v := range values {
			if v < 0 {
				return nil, nil, fault.New(
					fault.InvalidArgument,
					"A cell has the cost %g, and none may be negative.",
					v,
				).
					WithHint(
						"Make such cells nodata with raster_calculator, if they cannot be crossed.",
					)
			}
			cell := (w.Y+i/w.Width)*cost.Width + w.X + i%w.Width
			costs[cell] = float32(v)
			if !math.IsNaN(marks[i]) && !math.IsNaN(v) {
				t.totals[cell], open = 0, append(open, reached{0, cell})
			}
		}
	}
	t.Sources = len(open)
	return costs, open, nil
}

func (t *Travel) lengthsAt(x, y int) *[4]float64 {
	const patch = 16
	key, column, row := [2]int{x / patch, y / patch}, float64(x/patch*patch+patch/2), float64(y/patch*patch+patch/2)
	if t.ground.Flat {
		key = [2]int{}
	} else if t.ground.CRS.IsLonLat() {
		key, row = [2]int{0, y}, float64(y)+0.5
	}
	if t.lengths[key] == nil {
		s := t.ground.At(column, row)
		t.lengths[key] = &[4]float64{}
		for i, move := range moves[:4] {
			dx, dy := float64(move[0]), float64(move[1])
			t.lengths[key][i] = math.Hypot(dx*s[0]+dy*s[2], dx*s[1]+dy*s[3])
		}
	}
	return t.lengths[key]
}

// Totals has nodata where no source can be reached.
func (t *Travel) Totals(band Band) *Raster {
	return &Raster{Grid: t.ground.Grid, Bands: []Band{band}, read: func(_ int, w Window) ([]float64, error) {
		cells := make([]float64, 0, w.Width*w.Height)
		for y := w.Y; y < w.Y+w.Height; y++ {
			cells = append(cells, t.totals[y*t.ground.Width+w.X:][:w.Width]...)
		}
		return cells, nil
	}}
}

// PathFrom gives the cheapest way from a column and row to a source, as cells' centres in the CRS. It is nil if there
// is none.
func (t *Travel) PathFrom(position [2]float64) (xy []float64, total float64) {
	x, y := int(math.Floor(position[0])), int(math.Floor(position[1]))
	if x < 0 || y < 0 || x >= t.ground.Width || y >= t.ground.Height || math.IsNaN(t.totals[y*t.ground.Width+x]) {
		return nil, 0
	}
	total = t.totals[y*t.ground.Width+x]
	for last := uint8(noMove); ; {
		arrival := t.arrivals[y*t.ground.Width+x]
		if arrival != last || xy == nil {
			xy = append(xy, float64(x)+0.5, float64(y)+0.5)
			t.ground.ToCRS(xy[len(xy)-2:])
		}
		if arrival == noMove {
			break
		}
		x, y, last = x-moves[arrival-1][0], y-moves[arrival-1][1], arrival
	}
	// From a source's own cell the way has no length.
	if len(xy) == 2 {
		xy = append(xy, xy...)
	}
	return xy, total
}
