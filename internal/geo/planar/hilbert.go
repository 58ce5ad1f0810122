package planar

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// Hilbert gives a cell's position along a Hilbert curve through a grid whose side is 2 to the power of bits, which is
// a multiple of 4. Neighbours on the curve are close on the ground.
func Hilbert(column, row uint32, bits int) (position uint64) {
	var step uint16
	for shift := bits - 4; shift >= 0; shift -= 4 {
		step = hilbertSteps[step&0x300|uint16(column>>shift&15<<4|row>>shift&15)]
		position = position<<8 | uint64(step&0xff)
	}
	return position
}

// hilbertSteps takes the curve down four levels at once. An index is how the square is mirrored, and four bits each of
// column and row. An entry is how the next square is mirrored, and eight bits of position.
var hilbertSteps = func() (steps [1024]uint16) {
	for i := range steps {
		swapped, inverted, position := i>>8&1, i>>9, 0
		for level := 3; level >= 0; level-- {
			east, north := i>>(4+level)&1^inverted, i>>level&1^inverted
			if swapped == 1 {
				east, north = north, east
			}
			position = position<<2 | (3*east ^ north)
			// A southern quarter is the whole, mirrored in one of its diagonals.
			if north == 0 {
				swapped, inverted = swapped^1, inverted^east
			}
		}
		steps[i] = uint16(inverted<<9 | swapped<<8 | position)
	}
	return steps
}()

// HilbertOrder lists the numbers below count in the order in which a Hilbert curve passes their places.
func HilbertOrder(count int, place func(i int32) (x, y float64)) []int32 {
	order := make([]int32, count)
	for i := range order {
		order[i] = int32(i)
	}
	sortAlongCurve(order, make([]uint64, count), make([]uint64, count), place, 0)
	return order
}

const (
	// curveBits gives positions of 24 bits, which two passes of a radix sort put in order.
	curveBits = 12
	// A cell with more than crowdedCell places gets a curve of its own, up to maxCurveDepth times over.
	crowdedCell, maxCurveDepth = 32, 6
)

// sortAlongCurve needs keys and spare as long as order, and overwrites them.
func sortAlongCurve(order []int32, keys, spare []uint64, place func(int32) (x, y float64), depth int) {
	bounds := geom.EmptyBox()
	for _, i := range order {
		bounds.Add(place(i))
	}
	side := max(bounds.MaxX-bounds.MinX, bounds.MaxY-bounds.MinY)
	if !(side > 0) {
		return
	}
	scale := (1<<curveBits - 1) / side
	for at, i := range order {
		x, y := place(i)
		keys[at] = Hilbert(uint32((x-bounds.MinX)*scale), uint32((y-bounds.MinY)*scale), curveBits)<<32 | uint64(i)
	}
	if len(keys) < 1<<curveBits/4 {
		slices.Sort(keys)
	} else {
		sortByDigit(spare, keys, 32)
		sortByDigit(keys, spare, 32+curveBits)
	}
	for at, key := range keys {
		order[at] = int32(key)
	}
	for from, to := 0, 0; from < len(keys) && depth < maxCurveDepth; from = to {
		for to < len(keys) && keys[to]>>32 == keys[from]>>32 {
			to++
		}
		if to-from > crowdedCell {
			sortAlongCurve(order[from:to], keys[from:to], spare[from:to], place, depth+1)
		}
	}
}

// sortByDigit is one stable pass of a radix sort.
func sortByDigit(to, from []uint64, shift uint) {
	const mask = 1<<curveBits - 1
	var starts [mask + 1]int32
	for _, key := range from {
		starts[key>>shift&mask]++
	}
	var total int32
	for digit, count := range starts {
		starts[digit] = total
		total += count
	}
	for _, key := range from {
		to[starts[key>>shift&mask]] = key
		starts[key>>shift&mask]++
	}
}
