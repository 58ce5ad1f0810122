package geos

/*
#define GEOS_USE_ONLY_R_API
#include <geos_c.h>
*/
import "C"

import "github.com/alidade-gis/alidade/internal/geo/geom"

// Intersection is what both shapes cover.
func (s *Shape) Intersection(other *Shape) (geom.Geometry, error) {
	return s.ctx.take(C.GEOSIntersection_r(s.ctx.handle, s.ptr, other.ptr))
}

// Difference is what s covers and other does not.
func (s *Shape) Difference(other *Shape) (geom.Geometry, error) {
	return s.ctx.take(C.GEOSDifference_r(s.ctx.handle, s.ptr, other.ptr))
}

// SymDifference is what exactly one of the shapes covers.
func (s *Shape) SymDifference(other *Shape) (geom.Geometry, error) {
	return s.ctx.take(C.GEOSSymDifference_r(s.ctx.handle, s.ptr, other.ptr))
}

// Union is what either shape covers.
func (s *Shape) Union(other *Shape) (geom.Geometry, error) {
	return s.ctx.take(C.GEOSUnion_r(s.ctx.handle, s.ptr, other.ptr))
}

// UnaryUnion dissolves the members of a collection.
func (s *Shape) UnaryUnion() (geom.Geometry, error) {
	return s.ctx.take(C.GEOSUnaryUnion_r(s.ctx.handle, s.ptr))
}

// Snap moves the vertices and edges of s onto the nearby vertices of other.
func (s *Shape) Snap(other *Shape, tolerance float64) (geom.Geometry, error) {
	return s.ctx.take(C.GEOSSnap_r(s.ctx.handle, s.ptr, other.ptr, C.double(tolerance)))
}

// Centroid is the centre of mass.
func (s *Shape) Centroid() (geom.Geometry, error) {
	return s.ctx.take(C.GEOSGetCentroid_r(s.ctx.handle, s.ptr))
}

// PointOnSurface is a point that lies in the shape.
func (s *Shape) PointOnSurface() (geom.Geometry, error) {
	return s.ctx.take(C.GEOSPointOnSurface_r(s.ctx.handle, s.ptr))
}

// Boundary is the rings of polygons and the ends of lines.
func (s *Shape) Boundary() (geom.Geometry, error) {
	return s.ctx.take(C.GEOSBoundary_r(s.ctx.handle, s.ptr))
}

// Triangles is the Delaunay triangulation of the vertices, which keep their Z.
func (s *Shape) Triangles() (geom.Geometry, error) { return s.Delaunay(0, false) }

// Delaunay is Triangles in which vertices within tolerance count as one, and which may give only the edges.
func (s *Shape) Delaunay(tolerance float64, onlyEdges bool) (geom.Geometry, error) {
	return s.ctx.take(C.GEOSDelaunayTriangulation_r(s.ctx.handle, s.ptr, C.double(tolerance), flag(onlyEdges)))
}

// ConvexHull is the smallest convex geometry around the shape.
func (s *Shape) ConvexHull() (geom.Geometry, error) {
	return s.ctx.take(C.GEOSConvexHull_r(s.ctx.handle, s.ptr))
}

// ConcaveHull is tightest at ratio 0 and convex at 1. It holds the vertices, or with ofPolygons their whole area.
func (s *Shape) ConcaveHull(ratio float64, holes, ofPolygons bool) (geom.Geometry, error) {
	if ofPolygons {
		return s.ctx.take(C.GEOSConcaveHullOfPolygons_r(s.ctx.handle, s.ptr, C.double(ratio), 0, C.uint(flag(holes))))
	}
	return s.ctx.take(C.GEOSConcaveHull_r(s.ctx.handle, s.ptr, C.double(ratio), C.uint(flag(holes))))
}

// OrientedEnvelope is the narrowest rotated rectangle around the shape.
func (s *Shape) OrientedEnvelope() (geom.Geometry, error) {
	return s.ctx.take(C.GEOSMinimumRotatedRectangle_r(s.ctx.handle, s.ptr))
}

// BoundingCircle is the centre and radius of the smallest circle around a shape that is not empty.
func (s *Shape) BoundingCircle() (centre geom.Geometry, radius float64, err error) {
	var r C.double
	var middle *C.GEOSGeometry
	if _, err := s.ctx.take(C.GEOSMinimumBoundingCircle_r(s.ctx.handle, s.ptr, &r, &middle)); err != nil {
		return centre, 0, err
	}
	centre, err = s.ctx.take(middle)
	return centre, float64(r), err
}

// LineMerge joins lines that meet end to end.
func (s *Shape) LineMerge() (geom.Geometry, error) {
	return s.ctx.take(C.GEOSLineMerge_r(s.ctx.handle, s.ptr))
}

// Node splits lines where they cross.
func (s *Shape) Node() (geom.Geometry, error) { return s.ctx.take(C.GEOSNode_r(s.ctx.handle, s.ptr)) }

// Polygonize gives the faces that noded lines enclose.
func (s *Shape) Polygonize() (geom.Geometry, error) {
	lines := s.ptr
	return s.ctx.take(C.GEOSPolygonize_r(s.ctx.handle, &lines, 1))
}

// BuildArea gives the area that rings enclose, with inner rings as holes.
func (s *Shape) BuildArea() (geom.Geometry, error) {
	return s.ctx.take(C.GEOSBuildArea_r(s.ctx.handle, s.ptr))
}

// Normalize puts rings, members and vertices in a canonical order. It changes s.
func (s *Shape) Normalize() (geom.Geometry, error) {
	if C.GEOSNormalize_r(s.ctx.handle, s.ptr) != 0 {
		return geom.Geometry{}, s.ctx.lastError()
	}
	return s.ctx.take(C.GEOSGeom_clone_r(s.ctx.handle, s.ptr))
}

// Simplify drops vertices within tolerance, and never makes rings cross or vanish.
func (s *Shape) Simplify(tolerance float64) (geom.Geometry, error) {
	return s.ctx.take(C.GEOSTopologyPreserveSimplify_r(s.ctx.handle, s.ptr, C.double(tolerance)))
}

// ReducePrecision rounds coordinates to a grid and keeps the result valid.
func (s *Shape) ReducePrecision(size float64) (geom.Geometry, error) {
	return s.ctx.take(C.GEOSGeom_setPrecision_r(s.ctx.handle, s.ptr, C.double(size), 0))
}

// MakeValid repairs a shape. By structure it unites shells and takes holes away; otherwise it keeps every edge.
func (s *Shape) MakeValid(byStructure, keepCollapsed bool) (geom.Geometry, error) {
	h := s.ctx.handle
	params := C.GEOSMakeValidParams_create_r(h)
	defer C.GEOSMakeValidParams_destroy_r(h, params)
	if byStructure {
		C.GEOSMakeValidParams_setMethod_r(h, params, C.GEOS_MAKE_VALID_STRUCTURE)
	}
	C.GEOSMakeValidParams_setKeepCollapsed_r(h, params, flag(keepCollapsed))
	return s.ctx.take(C.GEOSMakeValidWithParams_r(h, s.ptr, params))
}

// BufferStyle shapes a buffer's ends and corners.
type BufferStyle struct {
	QuarterSegments int
	Cap, Join       int
	MitreLimit      float64
	// Side is 1 for the left of a line alone, -1 for the right, and 0 for both.
	Side float64
}

// The values of BufferStyle's Cap and Join.
const (
	CapRound  = C.GEOSBUF_CAP_ROUND
	CapFlat   = C.GEOSBUF_CAP_FLAT
	CapSquare = C.GEOSBUF_CAP_SQUARE
	JoinRound = C.GEOSBUF_JOIN_ROUND
	JoinMitre = C.GEOSBUF_JOIN_MITRE
	JoinBevel = C.GEOSBUF_JOIN_BEVEL
)

// RoundBuffer is PostGIS's default style.
func RoundBuffer() BufferStyle {
	return BufferStyle{QuarterSegments: 8, Cap: CapRound, Join: JoinRound, MitreLimit: 5}
}

// Buffer is everything within a distance of the shape.
func (s *Shape) Buffer(distance float64, style BufferStyle) (geom.Geometry, error) {
	h := s.ctx.handle
	params := C.GEOSBufferParams_create_r(h)
	defer C.GEOSBufferParams_destroy_r(h, params)
	C.GEOSBufferParams_setQuadrantSegments_r(h, params, C.int(style.QuarterSegments))
	C.GEOSBufferParams_setEndCapStyle_r(h, params, C.int(style.Cap))
	C.GEOSBufferParams_setJoinStyle_r(h, params, C.int(style.Join))
	C.GEOSBufferParams_setMitreLimit_r(h, params, C.double(style.MitreLimit))
	if style.Side != 0 {
		C.GEOSBufferParams_setSingleSided_r(h, params, 1)
		distance *= style.Side
	}
	return s.ctx.take(C.GEOSBufferWithParams_r(h, s.ptr, params, C.double(distance)))
}

// OffsetCurve runs beside a line: on its left, or for a negative distance on its right.
func (s *Shape) OffsetCurve(distance float64, style BufferStyle) (geom.Geometry, error) {
	return s.ctx.take(C.GEOSOffsetCurve_r(s.ctx.handle, s.ptr, C.double(distance), C.int(style.QuarterSegments),
		C.int(style.Join), C.double(style.MitreLimit)))
}

// InscribedCentre is that of the largest circle inside polygons that are not empty, to a thousandth of their size.
func (s *Shape) InscribedCentre() (geom.Geometry, error) {
	var west, south, east, north C.double
	C.GEOSGeom_getExtent_r(s.ctx.handle, s.ptr, &west, &south, &east, &north)
	radius, err := s.ctx.take(C.GEOSMaximumInscribedCircle_r(s.ctx.handle, s.ptr, max(east-west, north-south)/1000))
	if err != nil {
		return radius, err
	}
	return radius.PointAt(0), nil
}

// Voronoi gives each vertex the area that is nearest to it, at least as far as the box around extent.
func (s *Shape) Voronoi(extent *Shape, tolerance float64) (geom.Geometry, error) {
	return s.ctx.take(C.GEOSVoronoiDiagram_r(s.ctx.handle, s.ptr, extent.ptr, C.double(tolerance), 0))
}
