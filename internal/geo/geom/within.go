package geom

import (
	"encoding/binary"
	"math"
)

// CountWithin counts the vertices of WKB without parsing it, if they all lie in a box. It gives 0 if one does not, and
// for anything but a line, a polygon or several of them, in little-endian ISO WKB and with no empty part.
func CountWithin(wkb []byte, box *Box) (kind Kind, layout Layout, vertices int) {
	if !IsStandardWKB(wkb) {
		return 0, 0, 0
	}
	code := binary.LittleEndian.Uint32(wkb[1:])
	kind, layout = Kind(code%1000), Layout(code/1000)
	c := vertexCounter{rest: wkb, box: box, vertexSize: 8 * layout.Stride()}
	ok := false
	switch kind {
	case LineString, Polygon:
		ok = c.single(code)
	case MultiLineString, MultiPolygon:
		c.rest = wkb[5:]
		members := c.count()
		for ok = members > 0; ok && members > 0; members-- {
			ok = c.single(code - uint32(MultiPoint-Point))
		}
	}
	if !ok {
		return 0, 0, 0
	}
	return kind, layout, c.vertices
}

type vertexCounter struct {
	rest                 []byte
	box                  *Box
	vertexSize, vertices int
}

// count gives 0 at the end of the bytes.
func (c *vertexCounter) count() int {
	if len(c.rest) < 4 {
		return 0
	}
	n := binary.LittleEndian.Uint32(c.rest)
	c.rest = c.rest[4:]
	return int(n)
}

// single passes over a line or a polygon, which must have the type code.
func (c *vertexCounter) single(code uint32) bool {
	if len(c.rest) < 5 || c.rest[0] != 1 || binary.LittleEndian.Uint32(c.rest[1:]) != code {
		return false
	}
	c.rest = c.rest[5:]
	paths := 1
	if Kind(code%1000) == Polygon {
		paths = c.count()
	}
	ok := paths > 0
	for ; ok && paths > 0; paths-- {
		ok = c.path()
	}
	return ok
}

func (c *vertexCounter) path() bool {
	count := c.count()
	if count == 0 || count*c.vertexSize > len(c.rest) {
		return false
	}
	box, size := *c.box, c.vertexSize
	for path := c.rest[:count*size]; len(path) >= 16; path = path[size:] {
		x := math.Float64frombits(binary.LittleEndian.Uint64(path))
		y := math.Float64frombits(binary.LittleEndian.Uint64(path[8:]))
		// NaN is inside no box.
		if inside := x >= box.MinX && x <= box.MaxX && y >= box.MinY && y <= box.MaxY; !inside {
			return false
		}
	}
	c.rest, c.vertices = c.rest[count*size:], c.vertices+count
	return true
}
