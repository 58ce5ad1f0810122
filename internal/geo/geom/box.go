package geom

import "math"

// Box is an axis-aligned rectangle.
type Box struct{ MinX, MinY, MaxX, MaxY float64 }

// EmptyBox contains nothing and meets nothing.
func EmptyBox() Box { return Box{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)} }

// Bounds is the smallest box around g.
func (g Geometry) Bounds() Box {
	box := EmptyBox()
	box.cover(&g)
	return box
}

func (b *Box) cover(g *Geometry) {
	xy, stride := g.Coords, g.Layout.Stride()
	// The least of two integers takes no branch and one cycle, and that of two floats about ten.
	minX, minY, maxX, maxY := rank(b.MinX), rank(b.MinY), rank(b.MaxX), rank(b.MaxY)
	for i := 0; i+1 < len(xy); i += stride {
		x, y := rank(xy[i]), rank(xy[i+1])
		minX, minY, maxX, maxY = min(minX, x), min(minY, y), max(maxX, x), max(maxY, y)
	}
	grown := Box{unrank(minX), unrank(minY), unrank(maxX), unrank(maxY)}
	// A NaN ranks past one of the infinities, and is then passed over one vertex at a time.
	if !math.IsNaN(grown.MinX) && !math.IsNaN(grown.MinY) && !math.IsNaN(grown.MaxX) && !math.IsNaN(grown.MaxY) {
		*b, xy = grown, nil
	}
	for i := 0; i+1 < len(xy); i += stride {
		b.Add(xy[i], xy[i+1])
	}
	for i := range g.Parts {
		b.cover(&g.Parts[i])
	}
}

// rank gives integers in the order of the floats. The bits of the negative ones are in the reverse order, so all but
// their sign are flipped.
func rank(value float64) int64 { return flipNegative(int64(math.Float64bits(value))) }

func unrank(ranked int64) float64 { return math.Float64frombits(uint64(flipNegative(ranked))) }

func flipNegative(bits int64) int64 { return bits ^ int64(uint64(bits>>63)>>1) }

// Holds reports whether a point is in the box or on its edge.
func (b Box) Holds(x, y float64) bool {
	// Four branches would take longer, where no processor can foresee them.
	return min(x-b.MinX, b.MaxX-x, y-b.MinY, b.MaxY-y) >= 0
}

// Add grows the box to hold a point.
func (b *Box) Add(x, y float64) {
	if x < b.MinX {
		b.MinX = x
	}
	if x > b.MaxX {
		b.MaxX = x
	}
	if y < b.MinY {
		b.MinY = y
	}
	if y > b.MaxY {
		b.MaxY = y
	}
}

// IsEmpty reports whether the box holds no point.
func (b Box) IsEmpty() bool { return b.MinX > b.MaxX || b.MinY > b.MaxY }

// Union is the smallest box around both.
func (b Box) Union(o Box) Box {
	return Box{min(b.MinX, o.MinX), min(b.MinY, o.MinY), max(b.MaxX, o.MaxX), max(b.MaxY, o.MaxY)}
}

// Intersects reports whether the boxes share a point.
func (b Box) Intersects(o Box) bool {
	return b.MinX <= o.MaxX && o.MinX <= b.MaxX && b.MinY <= o.MaxY && o.MinY <= b.MaxY
}

// Covers reports whether o lies wholly in b.
func (b Box) Covers(o Box) bool {
	return b.MinX <= o.MinX && o.MaxX <= b.MaxX && b.MinY <= o.MinY && o.MaxY <= b.MaxY
}

// Expand moves every side outwards.
func (b Box) Expand(dx, dy float64) Box {
	return Box{b.MinX - dx, b.MinY - dy, b.MaxX + dx, b.MaxY + dy}
}

// Centre is the middle of the box.
func (b Box) Centre() (x, y float64) { return (b.MinX + b.MaxX) / 2, (b.MinY + b.MaxY) / 2 }

// Distance is the gap between two boxes.
func (b Box) Distance(o Box) float64 {
	return math.Hypot(max(0, b.MinX-o.MaxX, o.MinX-b.MaxX), max(0, b.MinY-o.MaxY, o.MinY-b.MaxY))
}

// Polygon is the box's outline, clockwise from the lower left corner.
func (b Box) Polygon() Geometry {
	return NewPolygon(NewLine(b.MinX, b.MinY, b.MinX, b.MaxY, b.MaxX, b.MaxY, b.MaxX, b.MinY, b.MinX, b.MinY))
}

// Slice is xmin, ymin, xmax, ymax, or nil for an empty box.
func (b Box) Slice() []float64 {
	if b.IsEmpty() {
		return nil
	}
	return []float64{b.MinX, b.MinY, b.MaxX, b.MaxY}
}

// Intersection is what two boxes share, which may be empty.
func (b Box) Intersection(o Box) Box {
	return Box{max(b.MinX, o.MinX), max(b.MinY, o.MinY), min(b.MaxX, o.MaxX), min(b.MaxY, o.MaxY)}
}
