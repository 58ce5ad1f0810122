package geom

import "slices"

// CutCorners is one round of Chaikin's smoothing: each corner gives way to the points a quarter of the way along its
// two edges. A line keeps its ends, and a ring its first vertex if keepStart is set.
func (g Geometry) CutCorners(keepStart bool) Geometry {
	if g.Kind == LineString {
		return g.cutPathCorners(true)
	}
	g.Parts = slices.Clone(g.Parts)
	for i, part := range g.Parts {
		if g.Kind == Polygon {
			g.Parts[i] = part.cutPathCorners(keepStart)
		} else {
			g.Parts[i] = part.CutCorners(keepStart)
		}
	}
	return g
}

func (g Geometry) cutPathCorners(keepEnds bool) Geometry {
	if g.Len() < 3 {
		return g
	}
	stride := g.Layout.Stride()
	coords := make([]float64, 0, 2*len(g.Coords))
	for i := 1; i < g.Len(); i++ {
		coords = AppendBetween(coords, g.Vertex(i-1), g.Vertex(i), 0.25)
		coords = AppendBetween(coords, g.Vertex(i-1), g.Vertex(i), 0.75)
	}
	if keepEnds {
		copy(coords, g.Vertex(0))
		copy(coords[len(coords)-stride:], g.Vertex(g.Len()-1))
	} else {
		coords = append(coords, coords[:stride]...)
	}
	g.Coords = coords
	return g
}
