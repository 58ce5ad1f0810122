package stats

import (
	"fmt"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/geo/siting"
	"github.com/alidade-gis/alidade/internal/ops"
)

func init() {
	ops.Define(Statistics, locateFacilities, ops.Operation{
		Name:   "locate_facilities",
		Order:  6,
		ArcGIS: "Location-Allocation",
		QGIS:   "p-median, Maximal Covering",
		Summary: "Choose the best few of some candidate sites: for the least weighted distance, or with within for the most " +
			"demand covered. Distances are straight lines between centres. Gives the chosen sites, with the demand that each serves.",
		Chinese: "设施选址（位置分配）：从候选点中选出若干个，使加权直线距离最小，或使指定距离内覆盖的需求最多。",
		Words:   "optimal siting; where to build new schools or stations; p-median; maximum coverage; 选址优化 布点 最大覆盖",
		Example: `{"demand": "villages", "weight": "residents", "candidates": "villages", "count": 2, "existing": "clinics"}`,
	})
}

type locateParams struct {
	Demand     *ops.Dataset `is:"geometry"`
	Candidates *ops.Dataset `is:"geometry"`
	Count      int          `range:"1 200" doc:"How many new sites."`
	Weight     ops.Field    `or:"" of:"demand" is:"number" doc:"Such as residents. By default each counts 1."`
	Within     ops.Distance `or:"" is:"positive" doc:"Cover the most demand within this distance of a site."`
	Existing   *ops.Dataset `or:"" is:"geometry" doc:"Sites that stay, and go on serving those nearest to them."`
}

const maxSitingPairs = 20_000_000

func locateFacilities(r *ops.Run, p *locateParams) (ops.Output, error) {
	demand, weights, err := readDemand(r, p)
	if err != nil {
		return nil, err
	}
	sites, err := r.Materialize(`
		SELECT __row AS n, ST_Centroid(geom) AS geom FROM %s WHERE NOT ST_IsEmpty(geom) ORDER BY __row`, p.Candidates)
	if err != nil {
		return nil, err
	}
	switch {
	case sites.Rows < int64(p.Count):
		return nil, r.Refuse("Give a smaller count.", "There are only %d candidates with a place.", sites.Rows)
	case sites.Rows*demand.Rows > maxSitingPairs:
		return nil, r.Refuse("Total the demand in a grid first, or use fewer candidates.",
			"There are %d pairs of demand and candidate, and the limit is %d.", sites.Rows*demand.Rows, maxSitingPairs)
	}
	metres, existing, err := measureSites(r, demand, sites, p.Existing)
	if err != nil {
		return nil, err
	}
	problem := siting.Problem{Existing: p.costs(existing, weights)}
	for _, fromSite := range metres {
		problem.Costs = append(problem.Costs, p.costs(fromSite, weights))
	}
	chosen, isOptimal := problem.Solve(p.Count)
	r.Values["optimal"] = isOptimal
	if !isOptimal {
		r.Note(
			note.Advisory,
			"There are too many choices to try them all. No exchange of one site improves on this one.",
		)
	}
	r.Note(
		note.Measure,
		"Distances are straight lines between centres. Each place goes to its nearest site, which has no limit of capacity.",
	)
	served := p.allocate(r, chosen, metres, existing, weights)
	rows := make([]layer.Row, len(chosen))
	for i, site := range chosen {
		rows[i].Values = []any{int64(site), served[i]}
	}
	picked, err := r.FromRows(ops.DeclareFields("site BIGINT", "served DOUBLE"), nil, rows)
	if err != nil {
		return nil, err
	}
	return r.Materialize(
		"SELECT %s FROM %s a JOIN %s s ON s.n = a.__row JOIN %s t ON t.site = s.__row ORDER BY a.__row",
		r.SelectList(p.Candidates.SelectAll("a"), ops.Computed("served", "t.served")),
		p.Candidates,
		sites,
		picked,
	)
}

// readDemand gives the centres of the places that have a weight above 0, and those weights.
func readDemand(r *ops.Run, p *locateParams) (demand *ops.Dataset, weights []float64, err error) {
	weight := "1"
	if p.Weight.IsSet() {
		weight = "a." + p.Weight.String()
	}
	unusable, err := r.Count(
		"%s a WHERE (%s::DOUBLE >= 0 AND isfinite(%[2]s::DOUBLE) AND NOT ST_IsEmpty(geom)) IS NOT TRUE",
		p.Demand,
		weight,
	)
	if err != nil {
		return nil, nil, err
	}
	if unusable > 0 {
		r.Note(
			note.ValuesUnread,
			"%s of the demand {has|have} no place, or a weight that is missing or negative, and {is|are} left out.",
			ops.Plural(unusable, "row"),
		)
	}
	demand, err = r.Materialize(`
		SELECT %s::DOUBLE AS weight, ST_Centroid(geom) AS geom FROM %s a
		WHERE %[1]s::DOUBLE > 0 AND isfinite(%[1]s::DOUBLE) AND NOT ST_IsEmpty(geom) ORDER BY __row`, weight, p.Demand)
	if err != nil {
		return nil, nil, err
	}
	if demand.Rows == 0 {
		return nil, nil, r.Refuse(
			"Check it with describe_data.",
			"%s has no place with a weight above 0.",
			p.Demand.Name,
		)
	}
	err = r.ForEach(fmt.Sprintf("SELECT weight FROM %s ORDER BY __row", demand), func(row []any) error {
		weights = append(weights, ops.ToFloat(row[0]))
		return nil
	})
	return demand, weights, err
}

// measureSites gives the metres from each site to each place, and from each place to the nearest site that stays.
func measureSites(r *ops.Run, demand, sites, staying *ops.Dataset) (metres [][]float64, existing []float64, err error) {
	existing = slices.Repeat([]float64{math.Inf(1)}, int(demand.Rows))
	for range sites.Rows {
		metres = append(metres, make([]float64, demand.Rows))
	}
	sql := fmt.Sprintf("SELECT s.__row, d.__row, ST_Distance(d.geom, s.geom) FROM %s d, %s s", demand, sites)
	err = r.ForEach(sql, func(row []any) error {
		metres[row[0].(int64)][row[1].(int64)] = ops.ToFloat(row[2])
		return nil
	})
	if err != nil || staying == nil {
		return metres, existing, err
	}
	sql = fmt.Sprintf(`SELECT d.__row, min(ST_Distance(d.geom, ST_Centroid(e.geom)))
		FROM %s d, %s e WHERE NOT ST_IsEmpty(e.geom) GROUP BY 1`, demand, staying)
	err = r.ForEach(sql, func(row []any) error {
		existing[row[0].(int64)] = ops.ToFloat(row[1])
		return nil
	})
	return metres, existing, err
}

// costs are what the places bear at some distances.
func (p *locateParams) costs(metres, weights []float64) []float64 {
	costs := make([]float64, len(metres))
	for i, distance := range metres {
		if p.Within == 0 {
			costs[i] = weights[i] * distance
		} else if distance > float64(p.Within) {
			costs[i] = weights[i]
		}
	}
	return costs
}

// allocate gives the demand that each chosen site serves, and says how well all of it is served.
func (p *locateParams) allocate(r *ops.Run, chosen []int, metres [][]float64, existing, weights []float64) []float64 {
	served := make([]float64, len(chosen))
	var total, travelled, covered float64
	for place, weight := range weights {
		nearest, least := -1, existing[place]
		for i, site := range chosen {
			if metres[site][place] < least {
				nearest, least = i, metres[site][place]
			}
		}
		total, travelled = total+weight, travelled+weight*least
		if p.Within > 0 && least > float64(p.Within) {
			continue
		}
		covered += weight
		if nearest >= 0 {
			served[nearest] += weight
		}
	}
	r.Values["mean_distance_m"] = travelled / total
	r.Values["finding"] = fmt.Sprintf("With these sites, the mean distance to the nearest is %.0f m.", travelled/total)
	if p.Within > 0 {
		r.Values["covered_share"] = covered / total
		r.Values["finding"] = fmt.Sprintf("With these sites, %.1f %% of the demand is within %s m of one.",
			100*covered/total, ops.FormatNumber(p.Within))
	}
	return served
}
