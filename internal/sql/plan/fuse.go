package plan

import "github.com/alidade-gis/alidade/internal/sql/functions"

var fusions = []struct{ measure, of, fused string }{
	{"ST_Area", "ST_Intersection", functions.SharedArea},
	{"ST_Length", "ST_Intersection", functions.SharedLength},
	{"ST_Length", "ST_MakeLine", functions.Span},
}

// fuse spares building a geometry from two others when only its measure is wanted.
func (p *Planner) fuse(query node) {
	query.Walk(func(n node) bool {
		for _, f := range fusions {
			if isCall(n, f.measure, 1) && isCall(n.Args()[0], f.of, 2) {
				n.Become(spatialCall(f.fused, n.Args()[0].Args()...))
				p.fused = true
			}
		}
		return true
	})
}
