package spatial

import (
	"math"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
)

// maxCouplings bounds the pairs of vertices in a Fréchet distance, all of which are looked at.
const maxCouplings = 1_000_000_000

// FrechetDistance is the discrete one in metres: the shortest leash with which two walkers can each pass all the
// vertices of a value in order. Each edge is first split into that many pieces. ok is false when a value is empty.
func (e *Evaluator) FrechetDistance(a, b *Value, pieces float64) (metres float64, ok bool, err error) {
	if a.IsEmpty() || b.IsEmpty() {
		return 0, false, nil
	}
	if a, err = e.Whole(a); err == nil {
		b, err = e.Whole(b)
	}
	if err == nil {
		a, b, err = e.adopt(a, b)
	}
	if err != nil {
		return 0, false, err
	}
	members, frame, err := e.Unify([]*Value{a, b})
	if err != nil {
		return 0, false, err
	}
	r, both, err := e.along(New(geom.Geometry{Kind: geom.Collection, Parts: members}, frame))
	if err != nil {
		return 0, false, err
	}
	stops := func(v *Value) float64 { return float64(v.Geometry.NumPoints()-1)*pieces + 1 }
	if stops(a)*stops(b) > maxCouplings || max(stops(a), stops(b)) > MaxVertices {
		return 0, false, fault.New(fault.Limit, "A Fréchet distance compares at most %d pairs of vertices.",
			maxCouplings).
			WithHint("Thin the lines with ST_Simplify, or densify them less.")
	}
	from, to := longestLeash(r.stops(both.Parts[0], pieces), r.stops(both.Parts[1], pieces))
	ends := make([]float64, 4)
	ends[0], ends[1] = r.surface().Locate(from)
	ends[2], ends[3] = r.surface().Locate(to)
	return r.length(ends[:2], ends[2:]), true, nil
}

// stops are the positions of all the vertices in order, with the way from each to the next in that many pieces.
func (r ruler) stops(g geom.Geometry, pieces float64) (stops []index.Vector) {
	surface := r.surface()
	var last []float64
	for _, point := range g.Points().Parts {
		for step := 1.0; last != nil && step < pieces; step++ {
			stops = append(stops, surface.Place(r.appendBetween(nil, last, point.Coords, step/pieces)))
		}
		stops = append(stops, surface.Place(point.Coords))
		last = point.Coords
	}
	return stops
}

// longestLeash gives the pair that decides the distance. It compares chords, which rank as their geodesics do.
func longestLeash(a, b []index.Vector) (from, to index.Vector) {
	type leash struct {
		squared float64
		i, j    int32
	}
	// row[j+1] is the best leash for a up to i and b up to j. row[0] is the start at first, and then out of reach.
	row := make([]leash, len(b)+1)
	for j := range b {
		row[j+1].squared = math.Inf(1)
	}
	for i := range a {
		diagonal := row[0]
		row[0].squared = math.Inf(1)
		for j := range b {
			best := diagonal
			diagonal = row[j+1]
			if row[j].squared < best.squared {
				best = row[j]
			}
			if diagonal.squared < best.squared {
				best = diagonal
			}
			if step := a[i].Minus(b[j]); step.Dot(step) >= best.squared {
				best = leash{step.Dot(step), int32(i), int32(j)}
			}
			row[j+1] = best
		}
	}
	return a[row[len(b)].i], b[row[len(b)].j]
}
