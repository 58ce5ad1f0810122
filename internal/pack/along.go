package pack

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/crs"
	"github.com/alidade-gis/alidade/internal/duck"
	"github.com/alidade-gis/alidade/internal/geom"
	"github.com/alidade-gis/alidade/internal/network"
	"github.com/alidade-gis/alidade/internal/note"
	"github.com/alidade-gis/alidade/internal/query/spatial"
)

// roadTolerance is how far in metres the end of a surveyed road may be from the one that it joins.
const roadTolerance = 1

// roadsAround reads the roads within a radius, which no shorter way can leave.
func (c *call) roadsAround(ctx context.Context, along *Along, place *spatial.Value, radius float64) ([]candidate, error) {
	t, err := c.open(ctx, along.Dataset)
	if err != nil {
		return nil, err
	}
	roads, err := c.gather(ctx, nil, t, place, radius)
	slices.SortFunc(roads, func(a, b candidate) int { return tieBreak(a.row, b.row) })
	return roads, err
}

func (c *call) graphOf(along *Along, roads []candidate) (*network.Graph, error) {
	var lines []network.Line
	closed := 0
	for _, road := range roads {
		seen := c.visible(road.shape)
		if seen == nil || !c.admit(road.table, road.row) {
			continue
		}
		if slices.ContainsFunc(road.table.Columns, func(column string) bool {
			return slices.Contains(along.Closed[column], fmt.Sprint(road.values[slices.Index(road.table.Columns, column)]))
		}) {
			closed++
			continue
		}
		moved, err := seen.CRS.Transform(seen.Geometry.WithLayout(geom.XY), crs.WGS84())
		if err != nil {
			return nil, err
		}
		for _, part := range moved.Only(geom.LineString).Parts {
			lines = append(lines, network.Line{XY: part.Coords, Forward: 1, Backward: 1})
		}
	}
	if closed > 0 {
		c.Notes.Add(note.Disconnected, "%s", c.Say("Roads that are recorded as closed were not used.", "台账中记为不可通行的道路未参与计算。"))
	}
	return network.Build(lines, network.Space{Ellipsoid: crs.WGS84().Ellipsoid}, network.Joining{Tolerance: roadTolerance, Crossings: along.JoinCrossings}), nil
}

// listAlong ranks what is near by the way to a road, along the roads, and from them.
func (c *call) listAlong(near *Near, all, roads []candidate, place *spatial.Value, radius float64) error {
	graph, err := c.graphOf(near.Along, roads)
	if err != nil {
		return err
	}
	stops := []network.Stop{graph.Snap(place.Geometry.Coords[0], place.Geometry.Coords[1], near.Along.OffRoad, false)}
	if !stops[0].IsOn() {
		c.Notes.Add(note.Empty, c.Say("No open road is within %v m of the position. Search by straight line instead.", "该位置 %v 米内没有可用的道路，请改按直线距离查找。"), near.Along.OffRoad)
		return nil
	}
	var within []candidate
	for _, next := range all {
		if next.seen = c.visible(next.shape); next.seen == nil {
			continue
		}
		metres, ok, err := c.Distance(next.place, next.seen)
		if next.metres = metres; err == nil && ok && metres <= radius && c.admit(next.table, next.row) {
			at := geom.NewPoint(next.seen.Geometry.WithLayout(geom.XY).Middle()).Coords
			next.seen.CRS.Move(at, crs.WGS84())
			within, stops = append(within, next), append(stops, graph.Snap(at[0], at[1], near.Along.OffRoad, false))
		}
	}
	search := graph.Router(stops, network.Distance, false).Search()
	search.Run([]int{0}, radius, nil)
	type ranked struct {
		candidate
		road, last, total float64
	}
	var reached []ranked
	nearestMissed := math.Inf(1)
	for i, next := range within {
		if way, ok := search.To(i + 1); ok && stops[0].Snap+way.Metres+stops[i+1].Snap <= radius {
			reached = append(reached, ranked{next, way.Metres, stops[i+1].Snap, stops[0].Snap + way.Metres + stops[i+1].Snap})
		} else {
			nearestMissed = min(nearestMissed, next.metres)
		}
	}
	slices.SortFunc(reached, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(math.Round(a.total*10), math.Round(b.total*10)), tieBreak(a.row, b.row))
	})
	c.More = len(reached) > c.limit
	for _, next := range reached[:min(len(reached), c.limit)] {
		record, err := c.describe(next.candidate, near.Show, place)
		if err != nil {
			return err
		}
		c.Results = append(c.Results, append(record, duck.Entry{Key: "total_m", Value: math.Round(next.total)}, duck.Entry{Key: "to_road_m", Value: math.Round(stops[0].Snap)},
			duck.Entry{Key: "along_roads_m", Value: math.Round(next.road)}, duck.Entry{Key: "from_road_m", Value: math.Round(next.last)}))
	}
	if missed := len(within) - len(reached); missed > 0 {
		c.Notes.Add(note.Disconnected, c.Say("Records within the radius in a straight line, but not along the roads: %d, the nearest %.0f m away.", "另有 %d 条记录在直线半径内，但沿道路在该半径内到不了，其中最近的直线距离 %.0f 米。"), missed, nearestMissed)
	}
	c.Notes.Add(note.Measure, "%s", c.Say("They are ranked by total_m: a straight line to the nearest road, the way along the roads, and a straight line from them. Bearings are of straight_line_m.",
		"按 total_m 排序：到最近道路的直线距离、沿道路的距离与离开道路后的直线距离之和（米）；方位是直线方向。"))
	return nil
}
