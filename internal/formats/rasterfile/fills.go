package rasterfile

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
)

// Fill is a stored value that stands for nodata in a band, although the file does not declare it.
type Fill struct {
	Band  int
	Value float64
	Cells int64
}

// Fills are the fill values of a raster.
type Fills struct {
	Values []Fill
	// Estimated says that the counts come from a sample. Values then also has those that the sample may have missed.
	Estimated bool
	// Given says that the caller named the values.
	Given bool
}

const (
	// maxSurveyed is how many cells, over all bands, are searched for fill values. Larger rasters are sampled.
	maxSurveyed = 250_000_000
	// minFill is the size of the smallest of usualFills.
	minFill = 999
	// hugeFill is where any value is suspect: 1e20, netCDF's 9.97e36, Surfer's 1.7e38, and each rounding of a
	// float's limit.
	hugeFill = 0.999999e20
	// maxSuspects is more than a file has fill values. A band with more huge values than that measures something huge.
	maxSuspects = 40
	// manyValues is how far different values are counted.
	manyValues = 256
)

// usualFills are runs of nines, and the limits of the integer types. A byte has none, since 0 and 255 are
// everyday values of pictures, masks and classes.
var usualFills = []float64{
	-999, -999.9, -9999, -9999.9, -99999, -999999, 9999, 99999,
	-math.MaxInt16, math.MinInt16, math.MaxInt16, math.MaxUint16,
	-math.MaxInt32, math.MinInt32, math.MaxInt32, math.MaxUint32,
	1e20, -1e20, math.MaxFloat32, -math.MaxFloat32,
}

// stored gives a number as a band holds it.
func stored(b gdal.Band, v float64) float64 {
	if b.Type == "Float32" {
		return float64(float32(v))
	}
	return v
}

// fillSurvey divides the cells of one band into suspects, which are counted, and the rest.
type fillSurvey struct {
	usual    []float64
	suspects map[float64]int64
	// low and high bound the rest, and values has the first manyValues of them.
	low, high float64
	values    map[float64]bool
}

func newFillSurvey(b gdal.Band) *fillSurvey {
	s := &fillSurvey{suspects: map[float64]int64{}, low: math.Inf(1), high: math.Inf(-1), values: map[float64]bool{}}
	for _, v := range usualFills {
		s.usual = append(s.usual, stored(b, v))
	}
	return s
}

func (s *fillSurvey) add(cells []float64) {
	previous := math.NaN()
	for _, v := range cells {
		if math.IsNaN(v) || v == previous {
			continue
		}
		if math.Abs(v) >= minFill && s.isSuspect(v) {
			s.suspects[v]++
			continue
		}
		s.keep(v)
		previous = v
	}
}

func (s *fillSurvey) isSuspect(v float64) bool {
	if math.Abs(v) >= hugeFill {
		return len(s.suspects) < maxSuspects || s.suspects[v] > 0
	}
	return slices.Contains(s.usual, v)
}

// keep counts a value among the data.
func (s *fillSurvey) keep(v float64) {
	if v < s.low {
		s.low = v
	}
	if v > s.high {
		s.high = v
	}
	if len(s.values) < manyValues {
		s.values[v] = true
	}
}

// standsApart judges a suspect by the gap between it and the data.
func (s *fillSurvey) standsApart(v float64) bool {
	if len(s.values) == 0 {
		return true
	}
	gap, size := max(s.low-v, v-s.high), math.Abs(v)
	switch {
	case size >= hugeFill:
		return len(s.suspects) < maxSuspects && size > 1e6*max(-s.low, s.high)
	case v > 0 && s.low == 0 && s.high == 0:
		// A mask of 0 and the type's limit.
		return false
	case v == 9999 || v == 99999:
		// These are also the code for "other" in many lists of classes.
		return gap >= size/2 && s.holdsMeasurements()
	case gap >= size/2:
		return true
	}
	// Depths may reach most of the way to -9999. It is then a fill if it recurs, well clear of evenly spread data.
	// A positive value gets no such doubt, since that is how a saturated sensor looks.
	spacing := (s.high - s.low) / float64(max(1, len(s.values)-1))
	return v < 0 && s.suspects[v] > 1 && gap >= max(size/10, 10*spacing)
}

// holdsMeasurements reports whether the data has fractions, very many values, or an unbroken run of over 16.
func (s *fillSurvey) holdsMeasurements() bool {
	for v := range s.values {
		if v != math.Trunc(v) {
			return true
		}
	}
	count := len(s.values)
	return count == manyValues || count > 16 && s.low > 1 && s.high-s.low < float64(count)
}

// fills judges the suspects from the smallest up, since one that is data narrows the gap to the next.
// Each counted cell stands for weight cells.
func (s *fillSurvey) fills(band int, classes map[int64]string, weight float64) (fills []Fill) {
	suspects := slices.Collect(maps.Keys(s.suspects))
	if weight > 1 && len(s.values) > 0 {
		suspects = append(suspects, s.usual...)
	}
	slices.SortFunc(suspects, func(a, b float64) int {
		return cmp.Or(cmp.Compare(math.Abs(a), math.Abs(b)), cmp.Compare(a, b))
	})
	for _, v := range slices.Compact(suspects) {
		isClass := math.Abs(v) < hugeFill && classes[int64(v)] != ""
		if !isClass && s.standsApart(v) {
			fills = append(fills, Fill{Band: band, Value: v, Cells: int64(float64(s.suspects[v]) * weight)})
		} else if s.suspects[v] > 0 {
			s.keep(v)
		}
	}
	return fills
}

// FindFills looks in a window for fill values that stand far apart from the other cells, and makes them nodata.
func (r *Raster) FindFills(within gdal.Window) error {
	if !r.mayHaveFills() {
		return nil
	}
	surveys := r.newFillSurveys()
	windows, sampled := chooseWindows(r.Bands, within, maxSurveyed)
	seen := 0.0
	for _, window := range windows {
		seen += area(window)
		for band, survey := range surveys {
			cells, err := r.ReadStored(band, window)
			if err != nil {
				return err
			}
			survey.add(cells)
		}
	}
	weight := 1.0
	if sampled {
		weight = area(within) / seen
	}
	r.judge(surveys, weight)
	return nil
}

// EstimateFills is FindFills from a thumbnail, for a raster that is slow to fetch.
func (r *Raster) EstimateFills() error {
	if !r.mayHaveFills() {
		return nil
	}
	const side = 150
	width, height := min(r.Width, side), min(r.Height, side)
	surveys := r.newFillSurveys()
	for band, survey := range surveys {
		cells, err := r.sampleStored(band, r.Whole(), width, height)
		if err != nil {
			return err
		}
		survey.add(cells)
	}
	r.judge(surveys, area(r.Whole())/float64(width*height))
	return nil
}

func area(w gdal.Window) float64 { return float64(w.Width) * float64(w.Height) }

func (r *Raster) mayHaveFills() bool {
	isWide := func(b gdal.Band) bool { return b.Type != "Byte" && b.Type != "Int8" }
	return !r.NoDataComplete && slices.ContainsFunc(r.Bands, isWide)
}

func (r *Raster) newFillSurveys() (surveys []*fillSurvey) {
	for _, b := range r.Bands {
		surveys = append(surveys, newFillSurvey(b))
	}
	return surveys
}

func (r *Raster) judge(surveys []*fillSurvey, weight float64) {
	r.Fills = Fills{Estimated: weight > 1}
	isPicture := r.Bands[0].Channel == "Red"
	for band, survey := range surveys {
		if r.Bands[band].Channel == "Alpha" {
			continue
		}
		for _, fill := range survey.fills(band, r.Bands[band].Classes, weight) {
			// A picture's fill is in all of its colours, and a highlight saturates some before others.
			differs := func(other *fillSurvey) bool { return other.suspects[fill.Value] != survey.suspects[fill.Value] }
			if isPicture && fill.Value > 0 && slices.ContainsFunc(surveys[:min(3, len(surveys))], differs) {
				continue
			}
			r.Fills.Values = append(r.Fills.Values, fill)
		}
	}
}

// SetFills makes some stored values nodata in every band, and counts their cells.
func (r *Raster) SetFills(values []float64) error {
	r.Fills = Fills{Given: true}
	if len(values) == 0 || len(r.Bands) == 0 {
		return nil
	}
	windows, _ := chooseWindows(r.Bands, r.Whole(), math.MaxInt)
	for band, b := range r.Bands {
		counts := map[float64]int64{}
		for _, v := range values {
			counts[stored(b, v)] = 0
		}
		for _, window := range windows {
			cells, err := r.ReadStored(band, window)
			if err != nil {
				return err
			}
			for _, v := range cells {
				if _, named := counts[v]; named {
					counts[v]++
				}
			}
		}
		for _, v := range slices.Sorted(maps.Keys(counts)) {
			r.Fills.Values = append(r.Fills.Values, Fill{Band: band, Value: v, Cells: counts[v]})
		}
	}
	return nil
}

// clear makes NaN of the cells of a band that hold a fill value.
func (f Fills) clear(band int, cells []float64) {
	var values []float64
	least := math.Inf(1)
	for _, fill := range f.Values {
		if fill.Band == band {
			values = append(values, fill.Value)
			least = min(least, math.Abs(fill.Value))
		}
	}
	if values == nil {
		return
	}
	for i, v := range cells {
		if math.Abs(v) >= least && slices.Contains(values, v) {
			cells[i] = math.NaN()
		}
	}
}

// fillNotes says how many cells of each fill value are nodata. label names the raster.
func (r *Raster) fillNotes(label string) (notes note.List) {
	counts := map[float64]int64{}
	for _, fill := range r.Fills.Values {
		counts[cellValue(r.Bands[fill.Band], fill.Value)] += fill.Cells
	}
	for _, v := range slices.Sorted(maps.Keys(counts)) {
		cells := note.Count(counts[v], "cell") + " of " + driver.FormatNumber(v)
		if r.Fills.Estimated {
			cells = "about " + cells
		}
		if len(r.Bands) > 1 {
			cells += " over all its bands"
		}
		if r.Fills.Given {
			notes.Add(note.NoData, "%s has %s, made nodata as asked.", label, cells)
		} else if counts[v] > 0 {
			notes.Add(note.NoData, "%s has %s, an undeclared fill value far from its other values, read as nodata. "+
				"If that is data, use import_data with nodata: [].", label, cells)
		}
	}
	return notes
}
