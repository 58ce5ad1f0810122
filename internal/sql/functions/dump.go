package functions

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

type emitter func(g geom.Geometry, path []any)

// dumper declares a function that makes rows from each simple member of a geometry.
func dumper(name, doc string, split func(member geom.Geometry, path []any, emit emitter)) Function {
	return define(name, "geom geometry -> setof dump", doc, func(c *call) (any, error) {
		rows := []any{}
		emit := func(g geom.Geometry, path []any) { rows = append(rows, record{path, c.g[0].With(kept(g))}) }
		var walk func(g geom.Geometry, path []any)
		walk = func(g geom.Geometry, path []any) {
			if g.Kind.IsMulti() {
				for i, member := range g.Parts {
					walk(member, step(path, i+1))
				}
			} else if !g.IsEmpty() {
				split(g, path, emit)
			}
		}
		walk(c.shape(), []any{})
		return rows, nil
	})
}

func step(path []any, n int) []any { return append(slices.Clone(path), n) }

func dumpRings(g geom.Geometry, path []any, emit emitter) {
	for i, ring := range g.Parts {
		emit(geom.NewPolygon(ring), step(path, i))
	}
}

func dumpPoints(g geom.Geometry, path []any, emit emitter) {
	for i, ring := range g.Parts {
		dumpPoints(ring, step(path, i+1), emit)
	}
	for i := range g.Len() {
		emit(g.PointAt(i), step(path, i+1))
	}
}

func dumpSegments(g geom.Geometry, path []any, emit emitter) {
	for i, ring := range g.Parts {
		dumpSegments(ring, step(path, i+1), emit)
	}
	stride := g.Layout.Stride()
	for i := 1; i < g.Len(); i++ {
		segment := geom.Geometry{Kind: geom.LineString, Layout: g.Layout, Coords: g.Coords[(i-1)*stride : (i+1)*stride]}
		emit(segment, step(path, i))
	}
}
