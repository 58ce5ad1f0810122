package plan

import "github.com/alidade-gis/alidade/internal/sql/functions"

var fusions = []struct{ measure, of, fused string }{
	{"ST_Area", "ST_Intersection", functions.SharedArea},
	{"ST_Length", "ST_Intersection", functions.SharedLength},
	{"ST_Length", "ST_MakeLine", functions.Span},
}

// fuse spares building a geometry from others when only a measure of it is wanted.
func (p *Planner) fuse(query node) {
	query.Walk(func(n node) bool {
		for _, f := range fusions {
			if isCall(n, f.measure, 1) && isCall(n.Args()[0], f.of, 2) {
				n.Become(spatialCall(f.fused, n.Args()[0].Args()...))
				p.fused = true
			}
		}
		if isCall(n, "ST_ConvexHull", 1) && isCall(n.Args()[0], "ST_Collect", 1) && isList(n.Args()[0].Args()[0]) {
			n.Become(spatialCall(functions.Hull, n.Args()[0].Args()...))
			p.fused = true
		}
		if isDistance(n) {
			for _, arg := range n.Args()[:2] {
				if union := unionOfRows(arg); union != nil {
					union.Rename(functions.Find(functions.UnionToMeasure).Internal())
					p.fused = true
				}
			}
		}
		return true
	})
}

// unionOfRows finds the call in ST_Union(geom) or (SELECT ST_Union(geom) FROM ...), if nothing else reads its result.
func unionOfRows(n node) node {
	if query := n.Subquery(); n.Text("subquery_type") == "SCALAR" && len(query.List("select_list")) == 1 &&
		len(query.List("modifiers")) == 0 && query.Child("having") == nil && query.Child("qualify") == nil {
		n = query.Children("select_list")[0]
	}
	if isCall(n, "ST_Union", 1) {
		return n
	}
	return nil
}
