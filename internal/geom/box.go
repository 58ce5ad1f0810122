package geom

import "math"

// Box is an axis-aligned rectangle.
type Box struct{ MinX, MinY, MaxX, MaxY float64 }

// EmptyBox contains nothing and meets nothing.
func EmptyBox() Box { return Box{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)} }

// Bounds is the smallest box around g.
func (g Geometry) Bounds() Box {
	box := EmptyBox()
	for i, stride := 0, g.Layout.Stride(); i < len(g.Coords); i += stride {
		box.Add(g.Coords[i], g.Coords[i+1])
	}
	for _, part := range g.Parts {
		box = box.Union(part.Bounds())
	}
	return box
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
