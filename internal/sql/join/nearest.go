package join

import (
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

type neighbour struct {
	row    int32
	metres float64
}

// Nearest appends the k rows nearest to a probe, and any that tie with the last. When fewer have a distance it
// appends every row, because SQL sorts NULL distances last and still returns them. probe may be nil.
func (p *Prober) Nearest(found []int32, probe *spatial.Value, k int) ([]int32, error) {
	best := p.neighbours[:0]
	defer func() { p.neighbours = best }()
	limit := math.Inf(1)
	for _, g := range p.groups {
		if probe == nil || probe.IsEmpty() {
			break
		}
		t, compared, err := p.treeFor(p.Evaluator, g, probe)
		if err == nil {
			err = t.place(p.Evaluator, compared, &p.box)
		}
		if err != nil {
			return found, err
		}
		t.ByGap(&p.box, func(row int32) float64 {
			var metres float64
			if metres, err = p.distance(probe, row, limit); err != nil {
				return -1
			}
			if metres <= limit && !math.IsInf(metres, 1) {
				at := len(best)
				for at > 0 && best[at-1].metres > metres {
					at--
				}
				best = slices.Insert(best, at, neighbour{row, metres})
				if len(best) >= k {
					limit = best[k-1].metres
				}
				for best[len(best)-1].metres > limit {
					best = best[:len(best)-1]
				}
			}
			return t.span(limit)
		})
		if err != nil {
			return found, err
		}
	}
	if len(best) < k {
		for row := range p.size {
			wanted := !p.condition.AnyTie || row < k ||
				slices.ContainsFunc(best, func(n neighbour) bool { return int(n.row) == row })
			if wanted {
				found = append(found, int32(row))
			} else if len(best) == 0 {
				break
			}
		}
		return found, nil
	}
	if p.condition.Slack > 0 {
		return p.Match(found, probe, limit+p.condition.Slack, false)
	}
	for _, n := range best {
		found = append(found, n.row)
	}
	return found, nil
}

// Distances appends the distance of each row that Nearest has just found, which is NaN for one that has none.
func (p *Prober) Distances(metres []float64, rows []int32) []float64 {
	for i, row := range rows {
		// They are in the same order, unless too few rows had a distance.
		if i >= len(p.neighbours) || p.neighbours[i].row != row {
			i = slices.IndexFunc(p.neighbours, func(n neighbour) bool { return n.row == row })
		}
		if i < 0 {
			metres = append(metres, math.NaN())
		} else {
			metres = append(metres, p.neighbours[i].metres)
		}
	}
	return metres
}

func (p *Prober) distance(probe *spatial.Value, row int32, limit float64) (float64, error) {
	v := p.value(&p.decoder, row)
	if p.condition.RowFirst {
		return p.Evaluator.DistanceUpTo(v, probe, 0, limit)
	}
	return p.Evaluator.DistanceUpTo(probe, v, 0, limit)
}
