package rasterfile

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

const (
	// maxCells is how many cells, over all bands, are read for statistics. Larger rasters are sampled.
	maxCells    = 50_000_000
	windowCells = 1 << 16
	maxSide     = 2048
	// minWindows keeps a sample spread out, however many bands share it.
	minWindows = 8
)

type cellSummary struct {
	low, high, sum float64
	count          int64
}

// Describe gives the grid and the statistics of its bands. It reads cells at full resolution, and never overviews or
// stored statistics, which may be stale.
func (r *Raster) Describe() (layer.RasterInfo, error) {
	info := r.Info()
	bands := info.Bands
	if len(bands) == 0 {
		return info, nil
	}
	windows, sampled := chooseWindows(r.Bands, r.Whole(), maxCells)
	summaries := make([]cellSummary, len(bands))
	for _, window := range windows {
		for i := range bands {
			cells, err := r.ReadStored(i, window)
			if err != nil {
				return info, err
			}
			summaries[i].add(cells)
		}
	}
	for i, summary := range summaries {
		bands[i].Sampled = sampled
		if summary.count == 0 {
			continue
		}
		b := r.Bands[i]
		one, other := cellValue(b, summary.low)*b.Scale+b.Offset, cellValue(b, summary.high)*b.Scale+b.Offset
		low, high, mean := min(one, other), max(one, other), summary.sum/float64(summary.count)*b.Scale+b.Offset
		bands[i].Min, bands[i].Max = &low, &high
		if !math.IsInf(mean, 0) && !math.IsNaN(mean) {
			bands[i].Mean = &mean
		}
	}
	return info, nil
}

func (s *cellSummary) add(cells []float64) {
	for _, v := range cells {
		if math.IsNaN(v) {
			continue
		}
		if s.count == 0 || v < s.low {
			s.low = v
		}
		if s.count == 0 || v > s.high {
			s.high = v
		}
		s.sum += v
		s.count++
	}
}

// chooseWindows covers a window with blocks. Past the limit of cells over all bands, it takes a repeatable sample
// in file order. The last is always taken, since that is where a cut file fails.
func chooseWindows(bands []gdal.Band, within gdal.Window, limit int) (windows []gdal.Window, sampled bool) {
	block := bands[0]
	width := max(1, min(block.BlockWidth, maxSide*maxSide))
	height := max(1, min(block.BlockHeight, maxSide*maxSide/width))
	height *= max(1, windowCells/(width*height))
	across, down := (within.Width+width-1)/width, (within.Height+height-1)/height
	total := across * down
	wanted := total
	if area(within)*float64(len(bands)) > float64(limit) {
		wanted = min(total, max(minWindows, limit/(width*height*len(bands))))
	}
	random := rand.New(rand.NewPCG(1, 1))
	numbers := []int{total - 1}
	for i := range wanted - 1 {
		from, to := i*(total-1)/(wanted-1), (i+1)*(total-1)/(wanted-1)
		numbers = append(numbers, from+random.IntN(to-from))
	}
	slices.Sort(numbers)
	for _, n := range numbers {
		x, y := n%across*width, n/across*height
		windows = append(windows, gdal.Window{
			X: within.X + x, Y: within.Y + y, Width: min(width, within.Width-x), Height: min(height, within.Height-y),
		})
	}
	return windows, wanted < total
}
