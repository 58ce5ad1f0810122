// Package index holds the search structures behind spatial joins, distances and point-in-polygon tests.
//
//   - Tree is a packed R-tree: which boxes meet a box, and which are nearest.
//   - PointTree does the same for millions of points.
//   - BoxGrid is a grid index: which boxes hold a point.
//   - Locator places many points in one polygon.
//   - PolygonIndex and PolygonGrid place many points among many polygons. The first is small, and the second faster.
//   - EdgeTree finds the nearest points of two geometries.
//
// A Tree's boxes have three axes, so that one structure serves map grids (z is 0) and earth-centred space.
package index

import (
	"math"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// Vector is a position or direction in space. It is a struct, because Go keeps no array in registers.
type Vector struct{ X, Y, Z float64 }

// Plus adds.
func (v Vector) Plus(o Vector) Vector { return Vector{v.X + o.X, v.Y + o.Y, v.Z + o.Z} }

// Minus subtracts.
func (v Vector) Minus(o Vector) Vector { return Vector{v.X - o.X, v.Y - o.Y, v.Z - o.Z} }

// Times scales.
func (v Vector) Times(k float64) Vector { return Vector{v.X * k, v.Y * k, v.Z * k} }

// Dot is the scalar product.
func (v Vector) Dot(o Vector) float64 { return v.X*o.X + v.Y*o.Y + v.Z*o.Z }

// Cross is the vector product.
func (v Vector) Cross(o Vector) Vector {
	return Vector{v.Y*o.Z - v.Z*o.Y, v.Z*o.X - v.X*o.Z, v.X*o.Y - v.Y*o.X}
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
func Flat(b geom.Box) Box { return Box{Vector{b.MinX, b.MinY, 0}, Vector{b.MaxX, b.MaxY, 0}} }

// Add grows the box to hold a point.
func (b *Box) Add(p Vector) { b.Join(Box{p, p}) }

// Join grows the box to hold another.
func (b *Box) Join(o Box) {
	b.Min = Vector{min(b.Min.X, o.Min.X), min(b.Min.Y, o.Min.Y), min(b.Min.Z, o.Min.Z)}
	b.Max = Vector{max(b.Max.X, o.Max.X), max(b.Max.Y, o.Max.Y), max(b.Max.Z, o.Max.Z)}
}

// Expand moves every face outwards.
func (b Box) Expand(by float64) Box {
	return Box{b.Min.Minus(Vector{by, by, by}), b.Max.Plus(Vector{by, by, by})}
}

func (b *Box) meets(o *Box) bool {
	return b.Min.X <= o.Max.X && o.Min.X <= b.Max.X && b.Min.Y <= o.Max.Y && o.Min.Y <= b.Max.Y &&
		b.Min.Z <= o.Max.Z && o.Min.Z <= b.Max.Z
}

// Gap is the least distance between two boxes.
func (b *Box) Gap(o *Box) float64 {
	x, y, z := outside(b.Min.X-o.Max.X, o.Min.X-b.Max.X), outside(b.Min.Y-o.Max.Y, o.Min.Y-b.Max.Y),
		outside(b.Min.Z-o.Max.Z, o.Min.Z-b.Max.Z)
	return math.Sqrt(x*x + y*y + z*z)
}

// outside is the one of two gaps that is positive, or 0. It is faster than max, which looks after NaN.
func outside(before, after float64) float64 {
	positive := func(gap float64) float64 {
		bits := math.Float64bits(gap)
		return math.Float64frombits(bits &^ uint64(int64(bits)>>63))
	}
	return positive(before) + positive(after)
}

// middle is twice the middle along an axis.
func (b *Box) middle(axis int) float64 {
	switch axis {
	case 0:
		return b.Min.X + b.Max.X
	case 1:
		return b.Min.Y + b.Max.Y
	}
	return b.Min.Z + b.Max.Z
}
