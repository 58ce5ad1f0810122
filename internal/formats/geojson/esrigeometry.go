package geojson

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// quantisation is the transform of a service's answer whose coordinates are counts of cells.
type quantisation struct {
	OriginPosition   string
	Scale, Translate [2]float64
}

func (q *quantisation) place(column, row float64) (x, y float64) {
	if q.OriginPosition != "lowerLeft" && q.OriginPosition != "bottomLeft" {
		row = -row
	}
	return q.Translate[0] + column*q.Scale[0], q.Translate[1] + row*q.Scale[1]
}

var errCoordinates = errors.New("coordinates that make no geometry")

// makePlain changes the members of a geometry into ordinary coordinates. q may be nil.
func makePlain(geometry map[string]json.RawMessage, q *quantisation) error {
	for curved, plain := range map[string]string{"curveRings": "rings", "curvePaths": "paths"} {
		if geometry[curved] == nil {
			continue
		}
		if q != nil {
			return errors.New("curves in quantised coordinates")
		}
		paths, err := cutCurves(geometry[curved])
		if err != nil {
			return err
		}
		delete(geometry, curved)
		if geometry[plain], err = json.Marshal(paths); err != nil {
			return errCoordinates
		}
	}
	if q == nil {
		return nil
	}
	var column, row *float64
	if json.Unmarshal(geometry["x"], &column) == nil && json.Unmarshal(geometry["y"], &row) == nil &&
		column != nil && row != nil {
		x, y := q.place(*column, *row)
		geometry["x"], geometry["y"] = fmt.Append(nil, x), fmt.Append(nil, y)
	}
	for _, key := range pathKeys {
		if err := q.restore(geometry, key); err != nil {
			return err
		}
	}
	return nil
}

// restore works out one member, in which each position but a path's first is a step from the one before.
func (q *quantisation) restore(geometry map[string]json.RawMessage, key string) (err error) {
	if geometry[key] == nil {
		return nil
	}
	paths, member, err := pathsIn(geometry, key)
	if err != nil {
		return err
	}
	for _, path := range paths {
		var column, row float64
		for _, p := range path {
			column, row = column+p[0], row+p[1]
			p[0], p[1] = q.place(column, row)
		}
	}
	geometry[key], err = json.Marshal(member)
	return err
}

// curve is a step of a path. Each kind begins with where it ends.
type curve struct {
	// Circular has a point on the arc next, and Bezier its two control points.
	Circular []position `json:"c"`
	Bezier   []position `json:"b"`
	// Arc has the centre, whether it is the lesser arc and whether it is clockwise. For an ellipse there follow the
	// rotation of its major axis, half the length of that axis, and the ratio of the minor axis to it.
	Arc []json.RawMessage `json:"a"`
}

func cutCurves(text json.RawMessage) ([][]position, error) {
	var steps [][]json.RawMessage
	if json.Unmarshal(text, &steps) != nil {
		return nil, errCoordinates
	}
	paths := make([][]position, len(steps))
	for i := range steps {
		for _, step := range steps[i] {
			var end position
			if json.Unmarshal(step, &end) == nil && len(end) >= 2 {
				paths[i] = append(paths[i], end)
				continue
			}
			var c curve
			if json.Unmarshal(step, &c) != nil || len(paths[i]) == 0 {
				return nil, errCoordinates
			}
			start := paths[i][len(paths[i])-1]
			between, end, err := c.cut(start)
			if err != nil {
				return nil, err
			}
			for n, p := range between {
				// Z and M change evenly along a curve.
				for k := 2; k < min(len(start), len(end)); k++ {
					p = append(p, start[k]+(end[k]-start[k])*float64(n+1)/float64(len(between)+1))
				}
				paths[i] = append(paths[i], p)
			}
			paths[i] = append(paths[i], end)
		}
	}
	return paths, nil
}

// cut gives the x and y of the vertices between a curve's ends, and its end.
func (c curve) cut(start position) (between []position, end position, err error) {
	isShort := func(p position) bool { return len(p) < 2 }
	switch {
	case len(c.Circular) == 2 && !slices.ContainsFunc(c.Circular, isShort):
		between, err = cutCircular(start, c.Circular[1], c.Circular[0])
		return between, c.Circular[0], err
	case len(c.Bezier) == 3 && !slices.ContainsFunc(c.Bezier, isShort):
		return cutBezier(start, c.Bezier[1], c.Bezier[2], c.Bezier[0]), c.Bezier[0], nil
	case len(c.Arc) == 4 || len(c.Arc) == 7:
		a := arc{ratio: 1}
		var axis float64
		for i, item := range []any{&end, &a.centre, &a.minor, &a.clockwise, &a.rotation, &axis, &a.ratio}[:len(c.Arc)] {
			err = errors.Join(err, json.Unmarshal(c.Arc[i], item))
		}
		if err == nil && !isShort(end) && !isShort(a.centre) && a.ratio > 0 {
			between, err = a.cut(start, end)
			return between, end, err
		}
	}
	return nil, nil, errors.New("a curve of an unknown kind")
}

func cutCircular(start, through, end position) (between []position, err error) {
	wkb, err := gdal.LineariseWKT(fmt.Sprintf("CIRCULARSTRING(%v %v,%v %v,%v %v)",
		start[0], start[1], through[0], through[1], end[0], end[1]))
	if err != nil {
		return nil, errCoordinates
	}
	line, err := geom.ParseWKB(wkb)
	for i := 1; i < line.Len()-1; i++ {
		between = append(between, slices.Clone(line.Vertex(i)))
	}
	return between, err
}

func cutBezier(start, first, second, end position) (between []position) {
	const pieces = 256
	for i := 1.0; i < pieces; i++ {
		t, u := i/pieces, 1-i/pieces
		along := func(k int) float64 { return u*u*u*start[k] + 3*u*u*t*first[k] + 3*u*t*t*second[k] + t*t*t*end[k] }
		between = append(between, position{along(0), along(1)})
	}
	return between
}

// arc is a part of a circle or an ellipse. rotation is in radians, and anticlockwise.
type arc struct {
	centre                            position
	minor, clockwise, rotation, ratio float64
}

func (a arc) cut(start, end position) (between []position, err error) {
	const step = math.Pi / 360
	sin, cos := math.Sincos(a.rotation)
	// Turned back and stretched along its minor axis, an ellipse is a circle.
	onCircle := func(p position) (radius, angle float64) {
		x, y := p[0]-a.centre[0], p[1]-a.centre[1]
		along, across := x*cos+y*sin, (y*cos-x*sin)/a.ratio
		return math.Hypot(along, across), math.Atan2(across, along)
	}
	radius, from := onCircle(start)
	endRadius, to := onCircle(end)
	if !(math.Abs(endRadius-radius) <= 0.01*radius) || math.IsInf(radius, 0) {
		return nil, errors.New("an arc whose ends are not on one ellipse")
	}
	direction := 1.0
	if a.clockwise != 0 {
		direction = -1
	}
	sweep := math.Mod(direction*(to-from)+2*math.Pi, 2*math.Pi)
	if sweep == 0 && a.minor == 0 {
		sweep = 2 * math.Pi
	}
	pieces := math.Ceil(sweep / step)
	for i := 1.0; i < pieces; i++ {
		across, along := math.Sincos(from + direction*sweep*i/pieces)
		along, across = along*radius, across*radius*a.ratio
		between = append(between, position{a.centre[0] + along*cos - across*sin, a.centre[1] + along*sin + across*cos})
	}
	return between, nil
}
