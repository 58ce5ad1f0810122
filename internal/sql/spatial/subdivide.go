package spatial

import "github.com/alidade-gis/alidade/internal/geo/geom"

// maxHalvings stops Subdivide where coordinates have no digits left to tell the halves apart.
const maxHalvings = 50

// Subdivide cuts a value into points, lines and polygons of at most that many vertices, on a grid of that many
// metres if those are above 0.
func (e *Evaluator) Subdivide(v *Value, most int, metres float64) ([]*Value, error) {
	v, err := e.MakeValid(v)
	if err != nil {
		return nil, err
	}
	p, err := e.precisionAround(v, metres)
	if err != nil {
		return nil, err
	}
	whole := v.Geometry
	if p.size > 0 && !v.IsEmpty() {
		if whole, err = e.dissolveOn(p, whole.Simple()); err != nil {
			return nil, err
		}
	}
	var pieces []*Value
	var divide func(g geom.Geometry, depth int) error
	divide = func(g geom.Geometry, depth int) error {
		for _, member := range g.Simple() {
			if member.NumPoints() <= most || depth == maxHalvings {
				pieces = append(pieces, v.With(member))
				continue
			}
			halves, err := e.halve(member, p)
			if err == nil {
				err = divide(halves, depth+1)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	err = divide(whole, 0)
	return pieces, err
}

// halve cuts a line at its middle vertex, and a polygon across its longer side.
func (e *Evaluator) halve(g geom.Geometry, grid precision) (geom.Geometry, error) {
	if g.Kind == geom.LineString {
		first, second, middle := g, g, g.Len()/2*g.Layout.Stride()
		first.Coords, second.Coords = g.Coords[:middle+g.Layout.Stride()], g.Coords[middle:]
		return geom.Collect([]geom.Geometry{first, second}), nil
	}
	low := g.Bounds()
	high, wide := low, low.MaxX-low.MinX > low.MaxY-low.MinY
	// A cut through a vertex near the middle leaves fewer corners than one beside it.
	axis, from, to := 1, &high.MinY, &low.MaxY
	if wide {
		axis, from, to = 0, &high.MinX, &low.MaxX
	}
	middle := (*from + *to) / 2
	cut, gap := middle, (*to-*from)/2
	g.MapVertices(func(p []float64) {
		if off := max(p[axis]-middle, middle-p[axis]); off < gap && p[axis] > *from && p[axis] < *to {
			cut, gap = p[axis], off
		}
	})
	*from, *to = cut, cut
	var halves []geom.Geometry
	for _, box := range []geom.Box{low, high} {
		half, err := e.overlayOn(grid, Intersection, g, box.Polygon())
		if err != nil {
			return g, err
		}
		halves = append(halves, half.Only(geom.Polygon))
	}
	return geom.Collect(halves), nil
}
