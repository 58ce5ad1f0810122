package plan

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/join"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

const (
	// maxProbes bounds the rows of another table that narrow a large live one. maxNearProbes is for a small one, and
	// for a search of the nearest.
	maxProbes, maxNearProbes = 200_000, 2000
	// boxGrid is the side of the grid in which many boxes are merged.
	boxGrid = 24
)

// probe is a geometry that a live table's rows must be near. Its value is nil for NULL.
type probe struct {
	value  *spatial.Value
	metres float64
}

func isCall(n node, name string, args int) bool {
	return n.Function() == functions.Find(name).Internal() && len(n.Args()) == args
}

// other gives the argument of a call that is compared with the table's geometry, or nil.
func (u *Scan) other(call node) node {
	if own := slices.IndexFunc(call.Args()[:2], u.isGeometry); own >= 0 {
		return call.Args()[1-own]
	}
	return nil
}

func (u *Scan) isGeometry(n node) bool {
	for isCall(n, "geography", 1) || isCall(n, "geometry", 1) || isCall(n, "ST_Transform", 2) && u.Points {
		n = n.Args()[0]
	}
	return u.CRS != nil && sqltree.SameName(u.column(n), "geom")
}

// spatialTest reads a condition that holds only between geometries that are close, and gives its call, or nil.
func spatialTest(condition node) (node, *predicate) {
	pred := &predicate{distance: integer(0)}
	// Two empty geometries are equal, and have no box.
	f := functions.Find(condition.Function())
	if f != nil && f.Join != nil && f != functions.Find("ST_Equals") && len(condition.Args()) >= 2 {
		pred.condition = *f.Join
		if f.Join.ByDistance && len(condition.Args()) > 2 {
			pred.distance = condition.Args()[2]
		}
		return condition, pred
	}
	return pred.readComparison(condition), pred
}

// boxesOf gives boxes one of which a row must meet to pass a spatial condition.
func (p *Planner) boxesOf(u *Scan, condition node, in clause) ([]geom.Box, bool) {
	call, pred := spatialTest(condition)
	if call == nil {
		return nil, false
	}
	limit := maxNearProbes
	if u.Large {
		limit = maxProbes
	}
	probes, ok := p.probes(u, u.other(call), pred.distance, in, limit)
	if !ok {
		return nil, false
	}
	own := call.Args()[slices.IndexFunc(call.Args(), u.isGeometry)]
	probes = slices.DeleteFunc(probes, func(p probe) bool { return p.value == nil })
	boxes, ok := u.reaches(pred.condition, probes)
	if ok && len(boxes) > 0 && !own.Any(isTransform) {
		u.dryRuns = append(u.dryRuns, func() {
			p.dryRun(spatial.New(geom.NewPoint(boxes[0].Centre()), spatial.Frame{CRS: u.CRS}), own, pred.condition,
				probes[0])
		})
	}
	return boxes, ok
}

func isTransform(n node) bool { return isCall(n, "ST_Transform", 2) }

// dryRun tests a stand-in for a table's rows, so that the notes on units and CRSs are given even if no row is read.
// It reports whether that worked. own is the expression on the table's geometry.
func (p *Planner) dryRun(row *spatial.Value, own node, condition join.Condition, with probe) bool {
	if isCall(own, "geography", 1) {
		row.Method = spatial.Geography
	}
	err := p.Session.Evaluate(func(e *spatial.Evaluator) error {
		return condition.DryRun(e, row, with.value, with.metres)
	})
	_ = p.Session.TakeFailure()
	return err == nil
}

func (u *Scan) reaches(condition join.Condition, probes []probe) ([]geom.Box, bool) {
	// Boxes that meet in one CRS need not in another.
	if condition.ByBoxes && !u.Points && slices.ContainsFunc(probes, func(p probe) bool {
		return p.value != nil && crs.Common(u.CRS, p.value.CRS) != u.CRS
	}) {
		return nil, false
	}
	return reaches(probes, u.CRS)
}

// probes works out every value that a geometry and a distance take: constants, or expressions on one other table.
func (p *Planner) probes(u *Scan, geometry, distance node, in clause, most int) (all []probe, ok bool) {
	if geometry == nil {
		return nil, false
	}
	query, scope := p.probeQuery(u, []node{geometry, distance}, in)
	if query == nil {
		return nil, false
	}
	query["select_list"] = []any{
		spatialCall("geometry", geometry.Detach()),
		sqltree.Call("+", distance.Detach(), sqltree.Constant("NUMERIC", "0e0")),
	}
	sql, err := p.print(query, scope)
	var rows *duckdb.Rows
	if err == nil {
		rows, err = p.DB.Query(fmt.Sprintf("FROM (%s) LIMIT %d", sql, most+1))
	}
	if err == nil {
		err = rows.Each(func(chunk duckdb.Chunk) error {
			return p.Session.Evaluate(func(e *spatial.Evaluator) (err error) {
				for row := 0; row < chunk.Rows && err == nil; row++ {
					var next probe
					if !chunk.Vectors[0].IsNull(row) && !chunk.Vectors[1].IsNull(row) {
						next.metres = *duckdb.At[float64](&chunk.Vectors[1], row)
						next.value, err = placed(e, bytes.Clone(chunk.Vectors[0].Bytes(row)), u.CRS)
					}
					all = append(all, next)
				}
				return err
			})
		})
	}
	// Whatever is wrong with it, the query itself will say.
	_ = p.Session.TakeFailure()
	return all, err == nil && len(all) <= most
}

// placed is a value as it is compared with those of a CRS, or nil if it is empty.
func placed(e *spatial.Evaluator, encoded []byte, beside *crs.CRS) (*spatial.Value, error) {
	v, err := spatial.Decode(encoded)
	if err != nil || v.IsEmpty() {
		return nil, err
	}
	return e.Beside(v, beside)
}

// probeQuery gives the FROM and WHERE that the expressions need, or nil if they cannot be worked out beforehand.
func (p *Planner) probeQuery(u *Scan, expressions []node, in clause) (node, sqltree.Scope) {
	b, both := u.leaf.block, node{"list": []any{expressions[0], expressions[1]}}
	for _, expression := range expressions {
		p.fixSubqueries(expression, b.scope)
	}
	leaves, ok := uses(both, b, u.outer)
	if isConstant(both) {
		return sqltree.Select(nil, nil), b.scope
	} else if !ok || len(leaves) != 1 || leaves[0] == u.leaf || leaves[0].columns == nil {
		return nil, nil
	}
	o, depth := leaves[0], 0
	filters := o.filters()
	if o.block == b && in.join >= 0 {
		if depth = 1 + slices.IndexFunc(o.above, func(step branch) bool { return step.join == in.join }); depth == 0 {
			return nil, nil
		}
		filters = append(filters,
			slices.DeleteFunc(slices.Clone(in.conditions), func(c node) bool { return !usesOnly(c, o) })...)
	}
	if o.nullable(depth) || !p.fix(o) {
		return nil, nil
	}
	return sqltree.Select(nil, o.self(), filters...), o.block.scope
}

// constantKey marks a subquery that has been run once, and is now a read of its result.
const constantKey = "@constant"

func isConstant(n node) bool {
	constant := true
	n.Walk(func(n node) bool {
		constant = constant &&
			(n.Flag(constantKey) || !slices.Contains([]string{"COLUMN_REF", "SUBQUERY", "LAMBDA", "WINDOW", "STAR"},
				n.Class()) && !slices.Contains(volatile, n.Function()))
		return !n.Flag(constantKey)
	})
	return constant
}

// canRunEarly is false for a query that reads an unfetched table, or has a spatial join, which gets its index later.
func canRunEarly(query node, scope sqltree.Scope) bool {
	query = scope.Enclose(query)
	return query != nil && !query.Any(isPending) && !query.Any(relatesTwo)
}

// fixSubqueries runs each scalar subquery that stands alone once, since with a tie under its LIMIT a second run could
// differ.
func (p *Planner) fixSubqueries(expression node, scope sqltree.Scope) {
	expression.Walk(func(n node) bool {
		if n.Class() != "SUBQUERY" {
			return true
		}
		if n.Text("subquery_type") != "SCALAR" || n.Flag(constantKey) || !canRunEarly(n.Subquery(), scope) ||
			p.fixCTE(&leaf{block: &block{scope: scope}, table: n.Subquery()}) != nil {
			return false
		}
		if sql, err := p.print(n.Subquery(), scope); err == nil {
			if table, _, err := p.create(sql); err == nil {
				n.Child("subquery")["node"], n[constantKey] = sqltree.SelectAll(sqltree.Table(table, "")), true
			}
		}
		return false
	})
}

// fix makes sure that a leaf has the same rows now as when the query runs.
func (p *Planner) fix(l *leaf) bool {
	if !canRunEarly(sqltree.SelectAll(l.self()), l.block.scope) || p.fixCTE(l) != nil {
		return false
	}
	if l.table.IsTable("BASE_TABLE") && l.table.Child("sample") == nil {
		return true
	}
	sql, err := p.print(sqltree.Select([]node{l.readable()}, l.self()), l.block.scope)
	if err != nil {
		return false
	}
	table, rows, err := p.create(sql)
	if err == nil {
		l.rows = rows
		l.become(sqltree.Table(table, ""))
	}
	return err == nil
}

// reaches bounds the surroundings of the probes in a CRS, by a few hundred boxes at most.
func reaches(probes []probe, to *crs.CRS) ([]geom.Box, bool) {
	probes = slices.DeleteFunc(probes, func(p probe) bool { return p.value == nil })
	extents := map[*crs.CRS]geom.Box{}
	for _, p := range probes {
		if known, ok := extents[p.value.CRS]; ok {
			extents[p.value.CRS] = known.Union(p.value.Bounds)
		} else {
			extents[p.value.CRS] = p.value.Bounds
		}
	}
	type cell struct {
		system *crs.CRS
		x, y   int
	}
	type cluster struct {
		system *crs.CRS
		box    geom.Box
		metres float64
	}
	var clusters []*cluster
	inCell := map[cell]*cluster{}
	for i, p := range probes {
		at := cell{p.value.CRS, i, 0}
		all := extents[at.system]
		if len(probes) > boxGrid*boxGrid {
			// The 1e-9 only keeps probes in one row or column from dividing by 0.
			x, y := p.value.Bounds.Centre()
			at.x, at.y = int(boxGrid*(x-all.MinX)/max(all.MaxX-all.MinX, 1e-9)),
				int(boxGrid*(y-all.MinY)/max(all.MaxY-all.MinY, 1e-9))
		}
		if inCell[at] == nil {
			inCell[at] = &cluster{at.system, geom.EmptyBox(), 0}
			clusters = append(clusters, inCell[at])
		}
		inCell[at].box, inCell[at].metres = inCell[at].box.Union(p.value.Bounds), max(inCell[at].metres, p.metres)
	}
	boxes := []geom.Box{}
	for _, c := range clusters {
		box, ok := c.system.Reach(c.box, c.metres, to)
		boxes = append(boxes, box)
		if !ok {
			return nil, false
		}
	}
	return boxes, true
}

// Nearest asks a live table for up to K geometries close to each place. They need not be the closest: any K rows show
// how far off the K nearest can be.
type Nearest struct {
	// Places are points in the table's CRS.
	Places []geom.Geometry
	K      int64

	system *crs.CRS
	probes []probe
}

// nearest gives the search for a block that wants its k nearest rows, or nil if none would help.
func (p *Planner) nearest(u *Scan, distance node, k int64) *Nearest {
	probes, ok := p.probes(u, u.other(distance), integer(0), clause{join: -1}, maxNearProbes)
	// To NULL every row is as near as any other.
	if !ok || !u.Large || k*int64(len(probes)) > maxProbes ||
		slices.ContainsFunc(probes, func(p probe) bool { return p.value == nil }) {
		return nil
	}
	search := &Nearest{K: k, system: u.CRS, probes: probes}
	for _, probe := range probes {
		place, err := probe.value.CRS.Transform(geom.NewPoint(probe.value.Bounds.Centre()), u.CRS)
		if err != nil {
			return nil // The query itself will say what is wrong.
		}
		search.Places = append(search.Places, place)
	}
	return search
}

// Narrow takes the geometries that were found for each place, and limits a pushdown to the rows that are no farther.
func (n *Nearest) Narrow(pushdown layer.Pushdown, found [][]geom.Geometry) layer.Pushdown {
	probes := slices.Clone(n.probes)
	// An evaluator of its own keeps these trial measures out of the notes.
	_ = spatial.WithEvaluator(func(e *spatial.Evaluator) error {
		for i, candidates := range found {
			if int64(len(candidates)) < n.K {
				probes[i].metres = math.Inf(1)
			}
			for _, g := range candidates {
				metres, ok, _ := e.Distance(probes[i].value, spatial.New(g, spatial.Frame{CRS: n.system}))
				if !ok {
					metres = math.Inf(1)
				}
				probes[i].metres = max(probes[i].metres, metres)
			}
		}
		return nil
	})
	if boxes, ok := reaches(probes, n.system); ok {
		pushdown.Boxes = append(pushdown.Boxes, boxes)
	}
	return pushdown
}
