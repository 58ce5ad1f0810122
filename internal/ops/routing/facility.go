package routing

import (
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/geo/network"
	"github.com/alidade-gis/alidade/internal/ops"
)

func init() {
	ops.Define(Networks, closestFacility, ops.Operation{
		Name:   "closest_facility",
		Order:  2,
		ArcGIS: "Closest Facility, Find Closest Facilities",
		QGIS:   "Shortest path (layer to point)",
		Summary: "Find for each point the facility that is nearest along roads, and add length_m, " +
			"minutes and its fields as facility_….",
		Chinese: "最近设施：沿道路网为每个点找出最近的设施，给出路程、用时和设施属性。",
		Words: "nearest hospital, school or fire station by road, " +
			"driving or walking and not as the crow flies; travel time or response time to the closest; people " +
			"within so many minutes; accessibility; 路网距离 车程 步行时间 最快到达 就医 出警 可达性",
		Example: `{"network": "roads", "input": "villages", "facilities": "clinics", "fields": ["name"]}`,
	})
}

type closestFacilityParams struct {
	roadsIn
	Input      *ops.Dataset `is:"points"`
	Facilities *ops.Dataset `is:"points"`
	Fields     []ops.Field  `or:"" of:"facilities" doc:"Its fields to add; by default all."`
	Count      int          `or:"1" range:"1 100" doc:"More than 1 gives a row for each, with rank."`
	Direction  string       `or:"to" one_of:"to from" doc:"Whether travel is to the facility or from it."`
	Routes     bool         `or:"false" doc:"Give the routes as the geometry, in place of the points."`
	DoorToDoor bool         `or:"false" doc:"The nearest has the least length_m plus facility_snap_m."`
	minimising
	travel
}

func closestFacility(r *ops.Run, p *closestFacilityParams) (ops.Output, error) {
	// For one each, a single search from all the facilities is enough.
	atOnce := p.Count == 1 && p.Input != p.Facilities
	if p.DoorToDoor && (!atOnce || p.cost() != network.Distance) {
		return nil, r.Refuse("",
			"door_to_door needs a count of 1, minimise: distance, and facilities other than the input.")
	}
	n, err := openRoads(r, p.Network, p.travel)
	if err != nil {
		return nil, err
	}
	demand, err := n.snapPoints(r, p.Input)
	if err != nil {
		return nil, err
	}
	facilities, err := n.snapPoints(r, p.Facilities)
	if err != nil {
		return nil, err
	}
	f := &facilitySearch{
		params:     p,
		roads:      n,
		demand:     demand,
		facilities: facilities,
		found:      make([][]layer.Row, len(demand.all)),
	}
	backward := atOnce == (p.Direction == "to")
	router := n.Graph.Router(slices.Concat(demand.all, facilities.all), p.cost(), backward)
	if atOnce {
		f.fromAllFacilities(router)
	} else {
		f.fromEachPoint(router)
	}
	stranded := 0
	for point, rows := range f.found {
		if rows == nil && demand.all[point].IsOn() {
			stranded++
		}
	}
	if stranded > 0 {
		r.Note(note.Disconnected,
			"%s of %s {has|have} no way to any facility, and NULL for length_m and minutes, "+
				"which averages leave out. %s",
			ops.Plural(stranded, "point"), p.Input.Name, n.whyDisconnected())
	}
	if p.Count > 1 {
		r.Note(note.JoinFanout,
			"Each row of %s comes once for each of its %d nearest. Filter on rank before adding up its fields.",
			p.Input.Name, p.Count)
	}

	measures := ops.DeclareFields("length_m DOUBLE", "minutes DOUBLE", "snap_m DOUBLE", "facility_snap_m DOUBLE")
	fields := append(ops.DeclareFields("point BIGINT", "facility BIGINT", "rank BIGINT"), measures...)
	ways, err := r.FromRows(fields, ops.Definition(n.system), slices.Concat(f.found...))
	if err != nil {
		return nil, err
	}
	geometry := "a.geom"
	if p.Routes {
		geometry = "t.geom"
	}
	columns := r.SelectList(
		p.Input.SelectFields("a"),
		ops.If(p.Count > 1, ops.Computed("rank", "t.rank")),
		ops.ComputedFrom("t", measures),
		ops.Prefixed("facility_", p.Facilities.SelectFields("b", p.Fields...)),
		ops.Geom(geometry),
	)
	return r.Materialize(`
		SELECT %s
		FROM %s a
		LEFT JOIN %s t ON t.point = a.__row
		LEFT JOIN %s b ON b.__row = t.facility
		ORDER BY a.__row, t.rank`,
		columns, p.Input, ways, p.Facilities)
}

// facilitySearch finds the nearest facilities. Its router's stops are the demand points, and then the facilities.
type facilitySearch struct {
	params             *closestFacilityParams
	roads              *roads
	demand, facilities stops
	// found has the rows of each demand point, the nearest facility first.
	found [][]layer.Row
}

func (f *facilitySearch) fromAllFacilities(router *network.Router) {
	first := len(f.demand.all)
	search := router.Search()
	if f.params.DoorToDoor {
		search.Handicap = func(stop int) float64 { return f.facilities.all[stop-first].Snap }
	}
	search.Run(numbersFrom(first, len(f.facilities.all)), math.Inf(1), nil)
	for point := range f.demand.all {
		if way, ok := search.To(point); ok {
			f.add(search, way, point, way.Start-first)
		}
	}
}

func (f *facilitySearch) fromEachPoint(router *network.Router) {
	first := len(f.demand.all)
	facilitiesAt := router.StopsAt(first)
	searchEach(router, len(f.demand.all), func(search *network.Search, point int) {
		var nearest []int
		search.Run([]int{point}, math.Inf(1), func(node int32) bool {
			for _, stop := range facilitiesAt[node] {
				isItself := f.params.Input == f.params.Facilities && stop-first == point
				if len(nearest) < f.params.Count && !isItself && !slices.Contains(nearest, stop) {
					nearest = append(nearest, stop)
				}
			}
			return len(nearest) < f.params.Count
		})
		for _, stop := range nearest {
			way, _ := search.To(stop)
			f.add(search, way, point, stop-first)
		}
	})
}

func (f *facilitySearch) add(search *network.Search, way network.Way, point, facility int) {
	rank := int64(len(f.found[point]) + 1)
	row := layer.Row{Values: []any{
		f.demand.rows[point], f.facilities.rows[facility], rank,
		way.Metres, way.Seconds / 60, snapOf(f.demand.all[point]), snapOf(f.facilities.all[facility]),
	}}
	if f.params.Routes {
		row.WKB = f.roads.lineWKB(search.Line(way))
	}
	f.found[point] = append(f.found[point], row)
}
