package join

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// MatchAndOthers is Match that also appends one row of each kind that fails: with a shape, with an empty one, and with
// none. An aggregate to which failing rows add nothing cannot tell those few from all of them. probe may be nil.
func (p *Prober) MatchAndOthers(found []int32, probe *spatial.Value, metres float64) (_ []int32, err error) {
	start := len(found)
	if probe != nil {
		if found, err = p.Match(found, probe, metres, false); err != nil {
			return found, err
		}
	}
	matched := found[start:]
	slices.Sort(matched)
	fails := func(row int32) bool {
		_, matches := slices.BinarySearch(matched, row)
		return !matches
	}
	for row := range int32(p.size) {
		if isNull, isEmpty := p.isBlank(row); !isNull && !isEmpty && fails(row) {
			found = append(found, row)
			break
		}
	}
	p.findBlanks.Do(func() { p.blanks = p.firstBlanks() })
	for _, row := range p.blanks {
		if fails(row) {
			found = append(found, row)
		}
	}
	return found, nil
}

func (p *Prober) isBlank(row int32) (isNull, isEmpty bool) {
	v := p.value(&p.decoder, row)
	return v == nil, v != nil && v.IsEmpty()
}

func (p *Prober) firstBlanks() (rows []int32) {
	var seenNull, seenEmpty bool
	for row := range int32(p.size) {
		isNull, isEmpty := p.isBlank(row)
		if isNull && !seenNull || isEmpty && !seenEmpty {
			rows = append(rows, row)
		}
		seenNull, seenEmpty = seenNull || isNull, seenEmpty || isEmpty
	}
	return rows
}
