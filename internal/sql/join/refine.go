package join

import "github.com/alidade-gis/alidade/internal/sql/spatial"

// Match appends the rows for which the index's condition holds, stopping at the first if that is enough.
func (p *Prober) Match(found []int32, probe *spatial.Value, metres float64, firstOnly bool) ([]int32, error) {
	start := len(found)
	if p.condition.RowDistances {
		metres = p.reach
	}
	for _, g := range p.groups {
		sure, err := p.filter(g, probe, metres)
		if err != nil {
			return found, err
		}
		for i, row := range p.candidates {
			// A relation has one answer for every point strictly inside a polygon, or clearly within the distance, so
			// one such pair is tested for all.
			holds := p.inside
			if i >= sure || !p.knowsInside {
				if holds, err = p.refine(probe, row, metres); err != nil {
					return found, err
				}
				if i < sure {
					p.inside, p.knowsInside = holds, true
				}
			}
			if holds {
				found = append(found, row)
				if firstOnly {
					return found, nil
				}
			}
		}
	}
	p.count(found[start:])
	return found, nil
}

// refine tests one candidate exactly.
func (p *Prober) refine(probe *spatial.Value, row int32, metres float64) (bool, error) {
	v := p.value(&p.decoder, row)
	if p.condition.RowDistances {
		metres = p.distanceOf(row)
	}
	if p.condition.RowFirst {
		return p.condition.Relation(p.Evaluator, v, probe, metres)
	}
	return p.condition.Relation(p.Evaluator, probe, v, metres)
}

func (p *Prober) count(matched []int32) {
	if len(matched) > 1 {
		p.repeated++
	}
	for _, row := range matched {
		if matches := &p.matches[row]; matches.Load() < 2 {
			matches.Add(1)
		}
	}
}

// Done adds what the prober has counted to the index. Counting there at once would have the threads fight over one
// word.
func (p *Prober) Done() { p.repeatedProbes.Add(p.repeated) }

// Repeats reports, once a join has run, whether any row of the index matched more than once, and whether any probe did.
func (ix *Index) Repeats() (indexed, probing bool) {
	for i := range ix.matches {
		indexed = indexed || ix.matches[i].Load() > 1
	}
	return indexed, ix.repeatedProbes.Load() > 0
}
