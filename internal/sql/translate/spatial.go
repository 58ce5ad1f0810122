package translate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

var predicates = []string{
	"ST_Intersects", "ST_Contains", "ST_Within", "ST_Covers", "ST_CoveredBy", "ST_Touches", "ST_Crosses", "ST_Overlaps",
}

// widestBuffer is the distance in metres up to which a buffer stays on its grid.
const widestBuffer = 20_000

func (t *translator) spatial(name string, args []value) value {
	if len(args) == 2 && slices.Contains(predicates, name) {
		a, b := t.pair(args[0], args[1], name)
		t.link(a, b, func(e *spatial.Evaluator, a, b *spatial.Value) { _, _ = e.Test(geos.Intersects, a, b) })
		a, b = t.meet(a, b)
		return derive(Bool, name+"(%s, %s)", a, b)
	}
	switch fmt.Sprint(name, len(args)) {
	case "ST_Area1", "ST_Length1", "ST_Perimeter1":
		return t.measure(name, args[0])
	case "ST_Distance2", "ST_DWithin3":
		return t.distance(name, args)
	case "ST_Intersection2", "ST_Difference2":
		return t.overlay(name, args[0], args[1])
	case "ST_Buffer2":
		return t.buffer(args[0], args[1].number())
	case "ST_Centroid1":
		v := inOnePiece(t.makeValid(drawn(args[0], name), name), name)
		v.shape = Shape{
			Frame:   v.shape.Frame,
			Extent:  v.shape.Extent,
			Points:  true,
			Empties: v.shape.Empties,
			Heights: v.shape.Heights,
		}
		return reshape("ST_Centroid(%s)", v)
	case "ST_Transform2":
		return t.transform(t.placed(args[0], name), args[1])
	case "ST_X1", "ST_Y1":
		if !args[0].shape.Points {
			refuseFor("Take ST_Centroid first.", "%s of what may not be a point", name)
		}
		fallthrough
	case "ST_XMin1", "ST_XMax1", "ST_YMin1", "ST_YMax1":
		v := t.placed(args[0], name)
		if strings.HasPrefix(name, "ST_XM") {
			v = inOnePiece(v, name)
		}
		return unlessEmpty(derive(Float, name+"(%s)", v), v)
	case "ST_IsValid1", "ST_IsEmpty1":
		return derive(Bool, name+"(%s)", t.placed(args[0], name))
	case "ST_NPoints1":
		return derive(Int, name+"(%s)", t.placed(args[0], name))
	case "ST_NumGeometries1":
		return derive(Int, "(CASE WHEN ST_IsEmpty(%[1]s) THEN 0 ELSE ST_NumGeometries(%[1]s) END)",
			t.placed(args[0], name))
	case "ST_GeometryType1":
		return derive(Text, name+"(%s)", t.placed(args[0], name))
	}
	refuse("the function %s with these arguments", name)
	return value{}
}

func reshape(format string, v value) value {
	v.sql, v.constant, v.stored = fmt.Sprintf(format, v.sql), nil, false
	return v
}

func unlessEmpty(result value, of ...value) value {
	for _, v := range of {
		if v.shape.Empties {
			result = derive(result.kind, "(CASE WHEN NOT ST_IsEmpty(%s) THEN %s END)", v, result)
		}
	}
	return result
}

// link records that two values are tested against each other.
func (t *translator) link(a, b value, dryRun func(e *spatial.Evaluator, a, b *spatial.Value)) {
	unindexed := func(table *Table) bool { return !table.Searchable }
	if t.Dialect.needsIndex && a.constant == nil && b.constant == nil &&
		(!a.stored || !b.stored || slices.ContainsFunc(slices.Concat(a.tables, b.tables), unindexed)) {
		refuse("a spatial join without an index")
	}
	t.dryRuns = append(t.dryRuns, func(e *spatial.Evaluator) {
		dryRun(e, a.shape.standIn(), b.shape.standIn())
	})
}

func (t *translator) measure(name string, v value) value {
	v = t.placed(v, name)
	if name != "ST_Length" {
		v = t.makeValid(v, name)
	}
	if name == "ST_Perimeter" {
		v = inOnePiece(v, name)
	}
	shape := v.shape
	t.dryRuns = append(t.dryRuns, func(e *spatial.Evaluator) { _, _ = e.Area(shape.standIn()) })
	t.rely(v, Reliance{NoPolygons: name == "ST_Length" && v.stored})
	if name == "ST_Length" && shape.Polygons {
		refuseFor("ST_Perimeter measures an outline.", "ST_Length of polygons, which is 0")
	}
	if onGrid(shape, name) {
		unit := spatial.GridUnit(shape.CRS)
		if name == "ST_Area" {
			unit *= unit
		}
		return derive(Float, "("+name+"(%s) * "+t.number(unit)+")", v)
	}
	asDrawn := name != "ST_Length" && shape.Method != spatial.Geography
	v = t.onEllipsoid(v, asDrawn && name == "ST_Area", name)
	if asDrawn && shape.CRS.IsLonLat() {
		t.rely(v, Reliance{ShortEdges: true})
		if shape.LongEdges {
			refuseFor("::geography takes the edges as geodesics.",
				"%s of lon/lat polygons with edges of over %d degrees", name, LongEdge)
		}
	}
	return derive(Float, map[string]string{
		"ST_Area":      t.Dialect.area,
		"ST_Length":    t.Dialect.length,
		"ST_Perimeter": t.Dialect.perimeter,
	}[name], v)
}

// distance is ST_Distance, or with a third argument ST_DWithin.
func (t *translator) distance(name string, args []value) value {
	a, b := t.pair(args[0], args[1], name)
	within, metres := len(args) == 3, 0.0
	if within && args[2].constant != nil {
		metres = args[2].number()
	}
	t.link(a, b, func(e *spatial.Evaluator, a, b *spatial.Value) { _, _ = spatial.DWithin(e, a, b, metres) })
	a, b = t.meet(a, b)
	grid := onGrid(a.shape, name) && onGrid(b.shape, name)
	var measured value
	switch unit := t.number(spatial.GridUnit(a.shape.CRS)); {
	case t.Dialect.needsIndex && (!grid || !within):
		refuse("a distance that the index cannot help with")
	case grid && within:
		measured = derive(Bool, "ST_DWithin(%s, %s, %s / "+unit+")", a, b, t.as(Float, args[2], name))
	case grid:
		return unlessEmpty(derive(Float, "(ST_Distance(%s, %s) * "+unit+")", a, b), a, b)
	case !a.shape.Points || !b.shape.Points:
		refuseFor("Store both in one grid, such as their UTM zone.",
			"%s on the ellipsoid for lines or polygons, which it measures between centroids", name)
	default:
		a, b = t.onEllipsoid(a, false, name), t.onEllipsoid(b, false, name)
		measured = unlessEmpty(derive(Float, t.Dialect.distance, a, b), a, b)
		// Sedona's join on this distance fails on a NULL that it is not kept from.
		measured.implies = fmt.Sprintf(" AND %s IS NOT NULL AND %s IS NOT NULL", a.sql, b.sql)
		if !within {
			return measured
		}
		return t.compare("<=", measured, t.as(Float, args[2], name))
	}
	for _, v := range []value{a, b} {
		if v.shape.Empties {
			measured = derive(Bool, "(%s AND NOT ST_IsEmpty(%s))", measured, v)
		}
	}
	return measured
}

func (t *translator) overlay(name string, a, b value) value {
	if a, b = t.pair(a, b, name); a.shape.CRS != b.shape.CRS {
		refuseFor("Bring one to the other's CRS with ST_Transform.", "%s of %s with %s", name, a.shape.CRS, b.shape.CRS)
	}
	out := derive(Geometry, name+"(%s, %s)", a, b)
	out.shape = Shape{
		Frame:       a.shape.Frame,
		Extent:      a.shape.Extent,
		Empties:     true,
		Collections: true,
		LongEdges:   a.shape.LongEdges || b.shape.LongEdges,
	}
	out.shape.Heights = a.shape.Heights || b.shape.Heights
	if out.shape.Method = max(a.shape.Method, b.shape.Method); out.shape.Method == spatial.Grid {
		out.shape.Method = min(a.shape.Method, b.shape.Method)
	}
	return out
}

func (t *translator) buffer(v value, metres float64) value {
	const name = "ST_Buffer"
	if v = t.makeValid(v, name); !onGrid(v.shape, name) || math.Abs(metres) >= widestBuffer {
		refuseFor("ST_DWithin finds what is near.", "%s on the ellipsoid, or of %d km or more", name, widestBuffer/1000)
	}
	shape, reach := v.shape, metres/spatial.GridUnit(v.shape.CRS)
	t.dryRuns = append(t.dryRuns, func(e *spatial.Evaluator) { _, _ = e.Area(shape.standIn()) })
	v.shape = Shape{
		Frame:    shape.Frame,
		Extent:   shape.Extent.Expand(max(0, reach), max(0, reach)),
		Polygons: true,
		Empties:  shape.Empties || metres <= 0,
	}
	return reshape("ST_Buffer(%s, "+t.number(reach)+")", v)
}

func (t *translator) transform(v, target value) value {
	if target.constant == nil || target.constant.Text == nil {
		refuse("ST_Transform to a CRS that is not a constant")
	}
	to, err := crs.Parse(*target.constant.Text)
	if err != nil {
		refuse("ST_Transform to %.40s", *target.constant.Text)
	}
	shape := v.shape
	t.dryRuns = append(t.dryRuns, func(e *spatial.Evaluator) { _, _ = e.Transform(shape.standIn(), to) })
	return t.move(v, to, false)
}
