package raster

import (
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// span is the columns from first to last of the row that is down from a cell's.
type span struct{ down, first, last int }

// disc gives the cells whose centres lie within some metres of a cell's.
func (s Steps) disc(radius float64) (spans []span) {
	// A centre that is on the circle is in it, whatever the rounding.
	radius *= 1 + 1e-9
	across, mixed, along := s[0]*s[0]+s[1]*s[1], s[0]*s[2]+s[1]*s[3], s[2]*s[2]+s[3]*s[3]
	rows := int(radius * math.Sqrt(across) / s.Area())
	for down := -rows; down <= rows; down++ {
		y := float64(down)
		root := math.Sqrt(max(0, mixed*mixed*y*y-across*(along*y*y-radius*radius)))
		first, last := int(math.Ceil((-mixed*y-root)/across)), int(math.Floor((-mixed*y+root)/across))
		if first <= last {
			spans = append(spans, span{down, first, last})
		}
	}
	return spans
}

// Reach is the most cells that a radius spans from a centre, anywhere down the middle of a grid.
func (g Ground) Reach(radius float64) (cells float64) {
	for _, row := range []float64{0.5, float64(g.Height) / 2, float64(g.Height) - 0.5} {
		cells = max(cells, radius/math.Min(g.At(float64(g.Width)/2, row).Sides()))
	}
	return cells
}

// focalRules work on the values in a disc, of which there is at least one. They may reorder them.
var focalRules = map[string]func(values []float64) float64{
	"min":   slices.Min[[]float64],
	"max":   slices.Max[[]float64],
	"range": func(values []float64) float64 { return slices.Max(values) - slices.Min(values) },
	"std": func(values []float64) float64 {
		var mean, squares float64
		for i, v := range values {
			before := v - mean
			mean += before / float64(i+1)
			squares += before * (v - mean)
		}
		return math.Sqrt(squares / float64(len(values)))
	},
	"median": func(values []float64) float64 {
		slices.Sort(values)
		return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	},
	"variety": func(values []float64) float64 {
		slices.Sort(values)
		return float64(len(slices.Compact(values)))
	},
	"majority": func(values []float64) (commonest float64) {
		slices.Sort(values)
		for start, most := 0, 0; start < len(values); {
			end := start
			for end < len(values) && values[end] == values[start] {
				end++
			}
			if end-start > most {
				commonest, most = values[start], end-start
			}
			start = end
		}
		return commonest
	},
}

// IsRunningTotal reports whether a focal statistic takes time by the disc's height, and not by its area.
func IsRunningTotal(statistic string) bool { return focalRules[statistic] == nil }

// Focal gives each cell that has data a statistic of the first band's cells with data within a radius.
func (r *Raster) Focal(band Band, statistic string, radius float64) *Raster {
	ground := r.Ground()
	return &Raster{Grid: r.Grid, Bands: []Band{band}, read: func(_ int, w Window) ([]float64, error) {
		discs, margin := make([][]span, w.Height), 0
		for y := range discs {
			discs[y] = ground.At(float64(w.X)+float64(w.Width)/2, float64(w.Y+y)+0.5).disc(radius)
			for _, s := range discs[y] {
				margin = max(margin, s.down, s.last)
			}
		}
		around := Window{X: w.X - margin, Y: w.Y - margin, Width: w.Width + 2*margin, Height: w.Height + 2*margin}
		source, err := r.Read(0, around)
		if err != nil {
			return nil, err
		}
		n := &neighbourhood{cells: source, width: around.Width, statistic: statistic}
		if IsRunningTotal(statistic) {
			n.accumulate()
		}
		cells := Blank(w)
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for y, disc := range discs {
			group.Go(func() error {
				n.fill(cells[y*w.Width:(y+1)*w.Width], (y+margin)*n.width+margin, disc)
				return nil
			})
		}
		return cells, group.Wait()
	}}
}

// neighbourhood is a block of cells with its margin.
type neighbourhood struct {
	cells     []float64
	width     int
	statistic string
	// sums and counts run along each row, up to and with a cell.
	sums, counts []float64
}

func (n *neighbourhood) accumulate() {
	n.sums, n.counts = make([]float64, len(n.cells)), make([]float64, len(n.cells))
	var sum, count float64
	for i, v := range n.cells {
		if i%n.width == 0 {
			sum, count = 0, 0
		}
		if !math.IsNaN(v) {
			sum, count = sum+v, count+1
		}
		n.sums[i], n.counts[i] = sum, count
	}
}

// fill computes a row of results, whose first is at start in the block.
func (n *neighbourhood) fill(results []float64, start int, disc []span) {
	rule := focalRules[n.statistic]
	var values []float64
	for x := range results {
		if math.IsNaN(n.cells[start+x]) {
			continue
		}
		var sum, count float64
		values = values[:0]
		for _, s := range disc {
			first, last := start+x+s.down*n.width+s.first, start+x+s.down*n.width+s.last
			if rule != nil {
				values = append(values, n.cells[first:last+1]...)
				continue
			}
			sum, count = sum+n.sums[last]-n.sums[first], count+n.counts[last]-n.counts[first]
			if v := n.cells[first]; !math.IsNaN(v) {
				sum, count = sum+v, count+1
			}
		}
		switch {
		case rule != nil:
			results[x] = rule(slices.DeleteFunc(values, math.IsNaN))
		case n.statistic == "mean":
			results[x] = sum / count
		default:
			results[x] = sum
		}
	}
}
