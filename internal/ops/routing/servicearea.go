package routing

import (
	"cmp"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/geo/network"
	"github.com/alidade-gis/alidade/internal/ops"
)

func init() {
	ops.Define(Networks, serviceArea, ops.Operation{
		Name:   "service_area",
		Order:  4,
		ArcGIS: "Service Area, Generate Service Areas",
		QGIS:   "Service area (from layer)",
		Summary: "Draw the ground, or the roads, that can be reached from facilities within some minutes or a " +
			"distance along roads.",
		Chinese: "服务区：沿道路网求出从设施出发、在给定时间或路程内可到达的范围或道路。",
		Words: "isochrone; 15-minute walk; drive-time polygon; walkshed; how far can I get; reachable; 等时圈 生活圈 " +
			"可达范围 15分钟步行 车程圈 覆盖",
		Example: `{"network": "roads", "facilities": "clinics", "minutes": [5, 10]}`,
	})
}

type serviceAreaParams struct {
	roadsIn
	Facilities *ops.Dataset   `is:"points"`
	Minutes    []float64      `or:"" range:"0.01 1e5" doc:"Several make rings that do not overlap."`
	Distance   []ops.Distance `or:"" is:"positive" doc:"In place of minutes."`
	Direction  string         `or:"from" one_of:"from to" doc:"Whether travel is from the facility or to it."`
	Dissolve   bool           `or:"true" doc:"One area for all the facilities, so that ground counts once."`
	Output     string         `or:"polygons" one_of:"polygons lines"`
	OffRoad    ops.Distance   `or:"100" is:"positive" doc:"How far from a road the ground counts as reached. That last stretch is part of the time or distance."`
	travel
}

func serviceArea(r *ops.Run, p *serviceAreaParams) (ops.Output, error) {
	if (p.Minutes == nil) == (p.Distance == nil) || len(p.Minutes)+len(p.Distance) > 20 {
		return nil, r.Refuse("", "service_area needs either minutes or distance, and at most 20.")
	}
	n, err := openRoads(r, p.Network, p.travel)
	if err != nil {
		return nil, err
	}
	facilities, err := n.snapPoints(r, p.Facilities)
	if err != nil {
		return nil, err
	}
	cutOff := 0
	for _, stop := range facilities.all {
		if stop.OnScrap {
			cutOff++
		}
	}
	if cutOff > 0 {
		r.Note(note.Disconnected,
			"%s {is|are} on a line that is cut off from most of the network one way or both, "+
				"so the area may be too small. %s",
			ops.Plural(cutOff, "facility"), n.whyDisconnected())
	}
	limits := p.cutoffs()
	bands, err := reachedBands(r, p, n, facilities, limits)
	if err != nil {
		return nil, err
	}
	snaps, err := stopTable(r, p.Facilities, ops.Field{}, facilities)
	if err != nil {
		return nil, err
	}
	columns := r.SelectList(
		ops.If(!p.Dissolve, p.Facilities.SelectFields("a")),
		ops.If(!p.Dissolve, ops.Computed("snap_m", "s.snap")),
		ops.Computed("from_"+limits.suffix, "t.start"),
		ops.Computed("to_"+limits.suffix, "t.reach"),
		ops.Geom("t.geom"),
	)
	result, err := r.Materialize(`
		SELECT %s
		FROM %s t
		JOIN %s a ON a.__row = t.facility
		JOIN %s s ON s.row = t.facility
		ORDER BY t.facility, t.reach`,
		columns, bands, p.Facilities, snaps)
	if err != nil {
		return nil, err
	}
	r.WhyEmpty = "One-way streets may close every way."
	if !p.Dissolve {
		err = r.NoteOverlaps(result,
			"a total of their areas, or of what lies in them, counts some twice. dissolve: true counts it once.")
	}
	return result, err
}

// cutoffs are the outer limits of a service area's rings.
type cutoffs struct {
	// values rise, and are in the unit that suffix names.
	values []float64
	suffix string
	cost   network.Cost
	// costPerUnit converts the values, and costPerMetre a stretch off the roads.
	costPerUnit, costPerMetre float64
}

func (p *serviceAreaParams) cutoffs() cutoffs {
	c := cutoffs{suffix: "m", cost: network.Distance, costPerUnit: 1, costPerMetre: 1}
	if p.Minutes != nil {
		kmh := cmp.Or(p.Speed, network.Mode(p.Mode).Speed())
		c = cutoffs{values: p.Minutes, suffix: "minutes", cost: network.Time, costPerUnit: 60, costPerMetre: 3.6 / kmh}
	}
	for _, metres := range p.Distance {
		c.values = append(c.values, float64(metres))
	}
	slices.Sort(c.values)
	c.values = slices.Compact(c.values)
	return c
}

// reachedBands gives each ring's facility, start, reach and geom.
func reachedBands(r *ops.Run, p *serviceAreaParams, n *roads, facilities stops, limits cutoffs) (*ops.Dataset, error) {
	groups := [][]int{numbersFrom(0, len(facilities.all))}
	if !p.Dissolve {
		groups = slices.Collect(slices.Chunk(groups[0], 1))
	}
	// The roads stop short by what the stretch off them costs, so that the outline is no farther than the limit.
	width := 0.0
	if p.Output == "polygons" {
		width = min(float64(p.OffRoad), limits.values[0]*limits.costPerUnit/limits.costPerMetre/2)
	}
	offRoadCost := width * limits.costPerMetre
	search := n.Graph.Router(facilities.all, limits.cost, p.Direction == "to").Search()
	fields := ops.DeclareFields("facility BIGINT", "start DOUBLE", "reach DOUBLE")
	reached, err := r.FromBatches(fields, ops.Definition(n.system), len(groups), func(group int) ([]layer.Row, error) {
		search.Run(groups[group], slices.Max(limits.values)*limits.costPerUnit, nil)
		facility := facilities.rows[groups[group][0]]
		var rows []layer.Row
		start := 0.0
		for _, limit := range limits.values {
			least := max(0, start*limits.costPerUnit-offRoadCost)
			most := limit*limits.costPerUnit - offRoadCost
			for _, line := range search.Reached(least, most) {
				rows = append(rows, layer.Row{Values: []any{facility, start, limit}, WKB: line.WKB()})
			}
			start = limit
		}
		return rows, nil
	})
	if err != nil {
		return nil, err
	}
	const byRing = "SELECT facility, start, reach, %s AS geom FROM %s GROUP BY 1, 2, 3"
	if p.Output == "lines" {
		return r.Materialize(byRing, "ST_Collect(geom)", reached)
	}
	r.Note(note.Measure,
		"The area takes in all ground up to %s m from a road that is reached, even across a barrier. "+
			"closest_facility goes by each point's nearest road, so its counts differ: say which was used.",
		ops.FormatNumber(width))
	bands, err := r.Materialize(byRing, "ST_Union(ST_Buffer(geom, "+ops.Double(width)+", 'quad_segs=4'))", reached)
	if err != nil || len(limits.values) == 1 {
		return bands, err
	}
	// Each ring gives way to those inside it.
	return r.Materialize(`
		SELECT a.facility, a.start, a.reach, coalesce(ST_Difference(a.geom, b.geom), a.geom) AS geom
		FROM %s a
		LEFT JOIN (
			SELECT x.__row AS own, ST_Union(y.geom) AS geom
			FROM %[1]s x JOIN %[1]s y ON y.facility = x.facility AND y.reach < x.reach
			GROUP BY 1
		) b ON b.own = a.__row`,
		bands)
}
