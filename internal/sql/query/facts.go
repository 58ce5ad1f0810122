package query

import (
	"fmt"

	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// addFacts gives the drafts of a traced result their facts, and adds a draft for each hidden column that those need.
// table has the result, with the columns c0, c1 and so on.
func (s *Statement) addFacts(drafts []draft, table string) ([]draft, error) {
	if s.trace == nil {
		return drafts, nil
	}
	var kept []string
	for _, hidden := range s.trace.Hidden {
		if !s.trace.Needs(hidden.Name) {
			continue
		}
		passed, err := s.engine.db.All(fmt.Sprintf("SELECT %s FROM %s", fmt.Sprintf(hidden.Test, hidden.Value), table))
		if err != nil {
			return nil, err
		}
		if passed[0][0] != true {
			continue
		}
		described, err := s.engine.db.Describe(fmt.Sprintf("SELECT %s FROM %s", hidden.Value, table))
		if err != nil {
			return nil, err
		}
		kind := described[0].Type
		d := draft{sql: hidden.Value, saidLonLat: true, system: s.likelyCRS()}
		d.Name, d.Type = hidden.Name, layer.Type(kind.String())
		if err := s.engine.makeStorable(&d, kind, table); err != nil {
			return nil, err
		}
		drafts, kept = append(drafts, d), append(kept, hidden.Name)
	}
	s.trace.Keep(kept)
	for i, traced := range s.trace.Columns {
		drafts[i].Facts, drafts[i].Undivided = traced.Facts, traced.Undivided
	}
	return drafts, nil
}
