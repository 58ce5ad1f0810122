package gis

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/alidade-gis/alidade/internal/formats/layer"
	"github.com/alidade-gis/alidade/internal/gdal"
)

const (
	// mostCells is how many cells, over all bands, are read for statistics. Larger rasters are sampled.
	mostCells   = 50_000_000
	windowCells = 1 << 16
	mostSide    = 2048
	// fewestWindows keeps a sample spread out, however many bands share it.
	fewestWindows = 8
)

type cellSummary struct {
	low, high, sum float64
	count          int64
}

// addStatistics reads cells at full resolution, and never overviews or stored statistics, which may be stale.
func addStatistics(dataset *gdal.Dataset, grid gdal.Grid, bands []layer.Band) error {
	if len(bands) == 0 {
		return nil
	}
	windows, sampled := chooseWindows(grid)
	summaries := make([]cellSummary, len(bands))
	for _, window := range windows {
		for i, band := range grid.Bands {
			cells, valid, err := dataset.ReadCells(i, window)
			if err != nil {
				return err
			}
			summaries[i].add(band, cells, valid)
		}
	}
	for i, summary := range summaries {
		if bands[i].Sampled = sampled; summary.count == 0 {
			continue
		}
		b := grid.Bands[i]
		one, other := cellValue(b, summary.low)*b.Scale+b.Offset, cellValue(b, summary.high)*b.Scale+b.Offset
		low, high, mean := min(one, other), max(one, other), summary.sum/float64(summary.count)*b.Scale+b.Offset
		bands[i].Min, bands[i].Max = &low, &high
		if !math.IsInf(mean, 0) && !math.IsNaN(mean) {
			bands[i].Mean = &mean
		}
	}
	return nil
}

// rawValue is a cell before scale and offset, and whether it holds data.
func rawValue(band gdal.Band, v float64, valid byte) (float64, bool) {
	if band.SignedByte && v > math.MaxInt8 {
		v -= 256
	}
	return v, valid != 0 && !math.IsNaN(v) && !math.IsInf(v, 0) && (!band.HasNoData || v != band.NoData)
}

func (s *cellSummary) add(band gdal.Band, cells []float64, valid []byte) {
	for i, v := range cells {
		v, ok := rawValue(band, v, valid[i])
		if !ok {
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

// chooseWindows covers the raster with whole blocks, or takes a repeatable sample of them in file order.
// The last is always taken, since that is where a cut file fails.
func chooseWindows(grid gdal.Grid) (windows []gdal.Window, sampled bool) {
	block := grid.Bands[0]
	width := max(1, min(block.BlockWidth, mostSide*mostSide))
	height := max(1, min(block.BlockHeight, mostSide*mostSide/width))
	height *= max(1, windowCells/(width*height))
	across, down := (grid.Width+width-1)/width, (grid.Height+height-1)/height
	total := across * down
	wanted := total
	if float64(grid.Width)*float64(grid.Height)*float64(len(grid.Bands)) > mostCells {
		wanted = min(total, max(fewestWindows, mostCells/(width*height*len(grid.Bands))))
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
		windows = append(windows, gdal.Window{X: x, Y: y, Width: min(width, grid.Width-x), Height: min(height, grid.Height-y)})
	}
	return windows, wanted < total
}
