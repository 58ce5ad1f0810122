// Package index holds the search structures behind spatial joins, distances and point-in-polygon tests.
// Its boxes have three axes, so that one structure serves map grids (z is 0) and earth-centred space.
package index

import (
	"math"

	"github.com/alidade-gis/alidade/internal/geom"
)

// Vector is a position or direction in space.
type Vector [3]float64

// Plus adds.
func (v Vector) Plus(o Vector) Vector { return Vector{v[0] + o[0], v[1] + o[1], v[2] + o[2]} }

// Minus subtracts.
func (v Vector) Minus(o Vector) Vector { return Vector{v[0] - o[0], v[1] - o[1], v[2] - o[2]} }

// Times scales.
func (v Vector) Times(k float64) Vector { return Vector{v[0] * k, v[1] * k, v[2] * k} }

// Dot is the scalar product.
func (v Vector) Dot(o Vector) float64 { return v[0]*o[0] + v[1]*o[1] + v[2]*o[2] }

// Cross is the vector product.
func (v Vector) Cross(o Vector) Vector {
	return Vector{v[1]*o[2] - v[2]*o[1], v[2]*o[0] - v[0]*o[2], v[0]*o[1] - v[1]*o[0]}
}

// Norm is the length.
func (v Vector) Norm() float64 { return math.Sqrt(v.Dot(v)) }

// Box is an axis-aligned box in space.
type Box struct{ Min, Max Vector }

// EmptyBox contains nothing and meets nothing.
func EmptyBox() Box {
	inf := math.Inf(1)
	return Box{Vector{inf, inf, inf}, Vector{-inf, -inf, -inf}}
}

// Flat places a rectangle at z = 0.
func Flat(b geom.Box) Box { return Box{Vector{b.MinX, b.MinY}, Vector{b.MaxX, b.MaxY}} }

// Add grows the box to hold a point.
func (b *Box) Add(p Vector) { b.Join(Box{p, p}) }

// Join grows the box to hold another.
func (b *Box) Join(o Box) {
	for axis := range 3 {
		b.Min[axis], b.Max[axis] = min(b.Min[axis], o.Min[axis]), max(b.Max[axis], o.Max[axis])
	}
}

// Expand moves every face outwards.
func (b Box) Expand(by float64) Box {
	return Box{b.Min.Minus(Vector{by, by, by}), b.Max.Plus(Vector{by, by, by})}
}

func (b *Box) meets(o *Box) bool {
	return b.Min[0] <= o.Max[0] && o.Min[0] <= b.Max[0] && b.Min[1] <= o.Max[1] && o.Min[1] <= b.Max[1] &&
		b.Min[2] <= o.Max[2] && o.Min[2] <= b.Max[2]
}

// Gap is the least distance between two boxes.
func (b *Box) Gap(o *Box) float64 {
	sum := 0.0
	for axis := range 3 {
		if d := b.Min[axis] - o.Max[axis]; d > 0 {
			sum += d * d
		} else if d := o.Min[axis] - b.Max[axis]; d > 0 {
			sum += d * d
		}
	}
	return math.Sqrt(sum)
}
