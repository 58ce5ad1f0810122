package routing

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/formats/osmpbf"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/network"
	"github.com/alidade-gis/alidade/internal/ops"
)

// roadBuilder applies a mode's rules to the lines of a dataset.
type roadBuilder struct {
	roadFields
	travel travel
	mode   network.Mode
	source *ops.Dataset
	// system is that of the graph.
	system *crs.CRS

	ways  []network.Line
	turns []network.Restriction
	// strange has the values of the one-way field that say no direction.
	strange map[string]bool
	// These count lines. Each open one has its speed from the field, from a limit, or by assumption.
	open, oneWays, local, fromField, fromLimit, assumed int
}

func buildRoads(r *ops.Run, d *ops.Dataset, t travel, system *crs.CRS, space network.Space) (builtRoads, error) {
	r.Catalog.Report("Building the network")
	if network.Mode(t.Mode) != network.Drive {
		var err error
		d, err = withSquares(r, d)
		if err != nil {
			return builtRoads{}, err
		}
	}
	fields, err := findRoadFields(r, d, t)
	if err != nil {
		return builtRoads{}, err
	}
	records, err := readRoadRecords(r, d, fields, t.Where)
	if err != nil {
		return builtRoads{}, err
	}
	features, err := r.LoadFeatures(d)
	if err != nil {
		return builtRoads{}, err
	}
	b := &roadBuilder{
		roadFields: fields,
		travel:     t,
		mode:       network.Mode(t.Mode),
		source:     d,
		system:     system,
		strange:    map[string]bool{},
	}
	for i, row := range features.Rows {
		if record := records[row]; record != nil {
			if err := b.add(record, features.Values[i].Geometry); err != nil {
				return builtRoads{}, err
			}
		}
	}
	if len(b.strange) > 0 && !b.isOSM {
		values := ops.ShortList(slices.Sorted(maps.Keys(b.strange)))
		return builtRoads{}, fault.New(fault.InvalidArgument,
			"%s of %s has values that do not say a direction: %s.",
			b.oneway.Name, d.Name, values).
			WithHint("With calculate_fields, make a field that has yes for along the line, " +
				"-1 for against it and no for both, and pass it as oneway_field.")
	}
	joining := network.Joining{Exact: b.isOSM, Tolerance: float64(t.Tolerance), Crossings: t.JoinCrossings}
	graph := network.Build(b.ways, b.turns, space, joining)
	return builtRoads{Graph: graph, IsOSM: b.isOSM, Notes: b.notes(graph)}, nil
}

// withSquares adds to the lines of an OSM file the outlines of its squares and platforms, along which OSRM routes too.
// GDAL puts those among the polygons, and without them a path that ends at a square is a dead end.
func withSquares(r *ops.Run, d *ops.Dataset) (*ops.Dataset, error) {
	file, ok := strings.CutSuffix(d.Name, "/lines")
	if !ok || !formats.IsOSM(file) {
		return d, nil
	}
	ref, err := r.Catalog.Find(file + "/multipolygons")
	if err != nil {
		return nil, err
	}
	areas, err := r.LoadUnrecorded(ref)
	if err != nil {
		return nil, err
	}
	all, err := r.Materialize(`
		SELECT * EXCLUDE (__row) FROM %s
		UNION ALL BY NAME
		SELECT osm_way_id AS osm_id, name, other_tags ->> 'highway' AS highway, other_tags, ST_Boundary(geom) AS geom
		FROM %s
		WHERE (other_tags ->> 'highway') IS NOT NULL`,
		d, areas)
	if err != nil {
		return nil, err
	}
	all.Name = d.Name
	return all, nil
}

// add takes in one row, if it is open.
func (b *roadBuilder) add(record *roadRecord, g geom.Geometry) error {
	line, open := b.rules(record)
	if !open {
		return nil
	}
	line.ID, _ = strconv.ParseInt(strings.TrimSuffix(record.id, ".0"), 10, 64)
	barriers, err := decodeList[osmpbf.Barrier](b, b.barriers, record.barriers)
	if err != nil {
		return err
	}
	for _, barrier := range barriers {
		if b.mode.IsBarrier(barrier.Tags) {
			crs.WGS84().Move(barrier.LonLat[:], b.system)
			line.Barriers = append(line.Barriers, barrier.LonLat)
		}
	}
	turns, err := decodeList[osmpbf.Restriction](b, b.restrictions, record.restrictions)
	if err != nil {
		return err
	}
	for _, turn := range turns {
		b.addTurn(line.ID, turn)
	}
	own, err := b.source.RequireCRS()
	if err != nil {
		return err
	}
	moved, err := own.Transform(g.WithLayout(geom.XY), b.system)
	if err != nil {
		return err
	}
	parts := moved.Only(geom.LineString).Parts
	for i, part := range parts {
		line.XY = part.Coords
		if b.endLevels[0].IsSet() {
			// The level changes in the last part.
			start := wholeNumber(record.startLevel)
			line.EndLevels = &[2]int{start, start}
			if i == len(parts)-1 {
				line.EndLevels[1] = wholeNumber(record.endLevel)
			}
		}
		b.ways = append(b.ways, line)
	}
	return nil
}

func (b *roadBuilder) addTurn(from int64, turn osmpbf.Restriction) {
	binds, only := b.mode.Restricts(turn.Tags)
	if !binds || turn.ViaNode != nil && len(turn.ViaNode) != 2 {
		return
	}
	if turn.ViaNode != nil {
		crs.WGS84().Move(turn.ViaNode, b.system)
	}
	b.turns = append(b.turns, network.Restriction{
		From:    from,
		ViaNode: turn.ViaNode,
		ViaWays: turn.ViaWays,
		To:      turn.To,
		Only:    only,
	})
}

func decodeList[T any](b *roadBuilder, f ops.Field, text string) ([]T, error) {
	var list []T
	if text != "" && json.Unmarshal([]byte(text), &list) != nil {
		return nil, fault.New(fault.InvalidArgument,
			"%s of %s has a value that is cut short or changed: %.80s.",
			f.Name, b.source.Name, text).
			WithHint("Use the OSM file itself, or a copy of its lines in a format without a limit on text.")
	}
	return list, nil
}

// rules gives a line its level and its speeds, and reports whether it is open either way.
func (b *roadBuilder) rules(record *roadRecord) (line network.Line, open bool) {
	access, usual := [2]network.Access{network.Open, network.Open}, b.mode.Speed()
	if b.isOSM || network.IsRoadClass(record.tags["highway"]) {
		access[network.Forward] = b.mode.Access(record.tags, network.Forward)
		access[network.Backward] = b.mode.Access(record.tags, network.Backward)
		usual = b.mode.ClassSpeed(record.tags)
	}
	if access == [2]network.Access{network.Closed, network.Closed} {
		return line, false
	}
	var speeds [2]float64
	var counter *int
	for d, allowed := range b.directions(record.tags) {
		if !allowed || access[d] == network.Closed {
			continue
		}
		kmh, from := b.speedOf(record, network.Direction(d), usual)
		speeds[d], line.Local[d] = kmh/3.6, access[d] == network.Local
		if counter != &b.assumed {
			counter = from
		}
	}
	if counter == nil {
		return line, false
	}
	*counter++
	b.open++
	if min(speeds[0], speeds[1]) == 0 {
		b.oneWays++
	}
	if line.Local[0] || line.Local[1] {
		b.local++
	}
	line.Level, line.Forward, line.Backward = levelOf(record.tags), speeds[network.Forward], speeds[network.Backward]
	return line, true
}

func (b *roadBuilder) directions(tags network.Tags) [2]bool {
	value := b.mode.OneWay(tags)
	// A field that the caller names is not overruled by tags.
	if b.travel.OnewayField.IsSet() && b.mode != network.Walk && !ops.SameName(b.oneway.Name, "oneway") {
		value = cmp.Or(tags["oneway"], value)
	}
	if b.isEsri && strings.EqualFold(value, "N") {
		value = "closed"
	}
	forward, backward, known := network.Directions(value, b.lettered)
	if !known {
		b.strange[value] = true
		return [2]bool{true, true}
	}
	return [2]bool{forward, backward}
}

// speedOf also gives the counter of where the speed is from.
func (b *roadBuilder) speedOf(record *roadRecord, d network.Direction, usual float64) (kmh float64, counter *int) {
	if b.mode == network.Drive {
		if kmh := network.ParseSpeed(record.speed, b.mph); kmh > 0 {
			return kmh, &b.fromField
		}
		if kmh := network.SpeedLimit(record.tags, d, b.limitsInMph()); kmh > 0 {
			return kmh, &b.fromLimit
		}
	}
	return cmp.Or(b.travel.Speed, usual), &b.assumed
}

func (b *roadBuilder) limitsInMph() bool { return b.mph && ops.SameName(b.speed.Name, "maxspeed") }

func (b *roadBuilder) notes(graph *network.Graph) (notes note.List) {
	if b.mode == network.Drive {
		notes.Add(note.SpeedAssumed, "Of the %s open to cars, %d are one-way. %s Traffic and lights are not counted.",
			note.Count(b.open, "line"), b.oneWays, b.describeSpeeds())
	} else {
		notes.Add(note.SpeedAssumed, "Times are at %s km/h on all of the %s that are open, whatever the slope.",
			ops.FormatNumber(cmp.Or(b.travel.Speed, b.mode.Speed())), note.Count(b.open, "line"))
	}
	if graph.Barriers+graph.Restrictions+b.local > 0 {
		notes.Add(note.Measure, "Routes obey %s, %s, and %s closed to through traffic.",
			note.Count(graph.Barriers, "barrier"), note.Count(graph.Restrictions, "turn restriction"),
			note.Count(b.local, "line"))
	}
	if b.isOSM && (!b.barriers.IsSet() || !b.restrictions.IsSet()) {
		notes.Add(note.Measure, "%s lacks the fields %s and %s, so gates, bollards and banned turns are not known. "+
			"The lines of an .osm.pbf file have them.", b.source.Name, osmpbf.BarriersField, osmpbf.RestrictionsField)
	}
	if b.endLevels[0].IsSet() {
		notes.Add(note.Measure, "Lines join only where their levels in %s and %s are equal.",
			b.endLevels[0].Name, b.endLevels[1].Name)
	}
	return notes
}

func (b *roadBuilder) describeSpeeds() string {
	units := map[bool]string{false: "km/h", true: "mph"}
	var sources []string
	if b.fromField > 0 {
		sources = append(sources, fmt.Sprintf("%d from the field %s, read as %s",
			b.fromField, b.speed.Name, units[b.mph]))
	}
	if b.fromLimit > 0 {
		sources = append(sources, fmt.Sprintf("%d from maxspeed, read as %s where it names no unit",
			b.fromLimit, units[b.limitsInMph()]))
	}
	if b.assumed > 0 {
		speed := ops.FormatNumber(cmp.Or(b.travel.Speed, b.mode.Speed())) + " km/h"
		if b.class.IsSet() && b.travel.Speed == 0 {
			speed = "a usual speed for their class"
		}
		sources = append(sources, fmt.Sprintf("%d have no speed of their own, and got %s", b.assumed, speed))
	}
	text := "Speeds: " + strings.Join(sources, "; ") + "."
	if b.speed.IsSet() && b.assumed < b.open && !b.mph && b.travel.SpeedUnit == "" {
		text += " If " + b.speed.Name + ` is in miles an hour, pass speed_unit: "mph".`
	}
	return text
}
