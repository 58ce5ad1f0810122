package geos

/*
#define GEOS_USE_ONLY_R_API
#include <geos_c.h>
*/
import "C"

import "github.com/alidade-gis/alidade/internal/geo/geom"

// These overlays work by snap rounding: every vertex of the result is a node of a grid of that size.

// RoundedIntersection is Intersection on a grid.
func (s *Shape) RoundedIntersection(other *Shape, size float64) (geom.Geometry, error) {
	return s.ctx.take(C.GEOSIntersectionPrec_r(s.ctx.handle, s.ptr, other.ptr, C.double(size)))
}

// RoundedDifference is Difference on a grid.
func (s *Shape) RoundedDifference(other *Shape, size float64) (geom.Geometry, error) {
	return s.ctx.take(C.GEOSDifferencePrec_r(s.ctx.handle, s.ptr, other.ptr, C.double(size)))
}

// RoundedSymDifference is SymDifference on a grid.
func (s *Shape) RoundedSymDifference(other *Shape, size float64) (geom.Geometry, error) {
	return s.ctx.take(C.GEOSSymDifferencePrec_r(s.ctx.handle, s.ptr, other.ptr, C.double(size)))
}

// RoundedUnion is Union on a grid.
func (s *Shape) RoundedUnion(other *Shape, size float64) (geom.Geometry, error) {
	return s.ctx.take(C.GEOSUnionPrec_r(s.ctx.handle, s.ptr, other.ptr, C.double(size)))
}

// RoundedUnaryUnion is UnaryUnion on a grid.
func (s *Shape) RoundedUnaryUnion(size float64) (geom.Geometry, error) {
	return s.ctx.take(C.GEOSUnaryUnionPrec_r(s.ctx.handle, s.ptr, C.double(size)))
}
