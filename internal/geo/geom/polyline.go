package geom

import (
	"errors"
	"math"
)

// An encoded polyline is Google's format: the steps in latitude and then longitude, as whole multiples of 10^-digits.
// A step has its sign in the lowest bit, and is written five bits to a character, the lowest first.
const (
	polylineOffset = 63
	// polylineMore is set in each character of a number but its last.
	polylineMore = 0x20
)

// AppendPolyline appends the vertices of a geometry in lon/lat as an encoded polyline.
func (g Geometry) AppendPolyline(dst []byte, digits int) []byte {
	var last [2]int64
	g.MapVertices(func(v []float64) {
		for _, axis := range [2]int{1, 0} {
			whole := int64(math.Round(v[axis] * math.Pow10(digits)))
			step := whole - last[axis]
			last[axis] = whole
			bits := uint64(step<<1 ^ step>>63)
			for ; bits >= polylineMore; bits >>= 5 {
				dst = append(dst, byte(bits%polylineMore)+polylineMore+polylineOffset)
			}
			dst = append(dst, byte(bits)+polylineOffset)
		}
	})
	return dst
}

// ParsePolyline reads an encoded polyline as a line in lon/lat.
func ParsePolyline(text []byte, digits int) (Geometry, error) {
	line := NewLine()
	var position [2]int64
	var bits uint64
	axis, shift := 1, 0
	for _, char := range text {
		if char < polylineOffset || char >= polylineOffset+2*polylineMore || shift > 55 {
			return line, errors.New("it has a character that cannot be in that place")
		}
		group := uint64(char - polylineOffset)
		bits |= group % polylineMore << shift
		shift += 5
		if group >= polylineMore {
			continue
		}
		position[axis] += int64(bits>>1) ^ -int64(bits&1)
		if axis == 0 {
			scale := math.Pow10(digits)
			line.Coords = append(line.Coords, float64(position[0])/scale, float64(position[1])/scale)
		}
		axis, bits, shift = 1-axis, 0, 0
	}
	if axis == 0 || shift > 0 {
		return line, errors.New("it ends in the middle of a vertex")
	}
	return line, nil
}
