package vector

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/ops"
)

func init() {
	ops.Define(Overlay, apportion, ops.Operation{
		Name:   "apportion",
		Order:  8,
		ArcGIS: "Apportion Polygon, Tabulate Intersection, Summarize Within",
		QGIS:   "Overlap analysis, Sum line lengths",
		Summary: "Share out amounts such as people or official area among zones, " +
			"in proportion to the area (or length) that lies in each. " +
			"Also gives the area inside each zone and the percent that it covers, by class if asked.",
		Chinese: "按面积分摊：把人口、图斑地类面积等数量按落入各区域的面积（或长度）比例分配，也可分类统计各区域内的面积。",
		Words: "area-weighted areal interpolation; estimate how many people live inside different boundaries; " +
			"reallocate, redistribute, transfer, split or prorate census population proportionally by overlap; how " +
			"much of each land use or road length is in each district; what percent or share of each zone is " +
			"covered; 覆盖率 面积加权 按比例 占比 估算人口 折算 平差 分配 交集制表 项目区各地类面积 TBDLMJ 土地分类面积汇总",
		Example: `{"input": "parcels", "overlay": "project_boundary", "areas": ["TBDLMJ"], "by": ["village", "land_use"], "area_unit": "亩"}`,
	})
}

type apportionParams struct {
	Input    *ops.Dataset `is:"lines or polygons" doc:"What holds the amounts."`
	Overlay  *ops.Dataset `is:"polygons" doc:"The zones. The result has a row for each."`
	Fields   []ops.Field  `or:"" is:"number" doc:"Amounts to share out and add up."`
	Areas    []ops.Field  `or:"" is:"number" doc:"Official areas in m², such as TBDLMJ, to share out and give in area_unit, as TBDLMJ_mu."`
	Averages []ops.Field  `or:"" is:"number" doc:"Rates and densities, to average by area."`
	By       []ops.Field  `or:"" doc:"Fields of input. The result then has a row for each zone and class that meet, shaped as that ground."`
	AreaUnit ops.AreaUnit `or:"m2" doc:"Such as ha or 亩, for areas and for the drawn area inside."`
}

func apportion(r *ops.Run, p *apportionParams) (ops.Output, error) {
	if len(p.Input.Dimensions()) > 1 {
		return nil, r.Refuse(
			"Keep one kind first, with select where ST_Dimension(geom) = 2.",
			"%s has both lines and polygons.",
			p.Input.Name)
	}
	const sizeInside = "coalesce(sum(p.size), 0)"
	measure := "ST_Length"
	inside := ops.Computed("length_m", sizeInside)
	if !p.Input.Has(ops.Lines) {
		measure = "ST_Area"
		inside = slices.Concat(
			p.AreaUnit.Convert("area", sizeInside),
			ops.Computed("percent", "round(100 * "+sizeInside+" / nullif(any_value(b.__area), 0), 4)"),
		)
	}
	shared, err := piecesSQL(r, p.Input, p.Overlay, lowerDimension)
	if err != nil {
		return nil, err
	}
	pieces, err := r.Materialize(`
		SELECT p.a, p.b, %s(p.geom) AS size, op_share(p.geom, a.geom) AS share, p.geom
		FROM (%s) p JOIN %s a ON a.__row = p.a
		WHERE size > 0`,
		measure, shared, p.Input)
	if err != nil {
		return nil, err
	}
	err = r.NoteOverlapsWhere(p.Overlay, isAmong("b", pieces),
		"what lies under several counts in each, and a total over the zones counts it again. "+
			"Dissolve them first for a total.")
	if err != nil {
		return nil, err
	}
	err = r.NoteOverlapsWhere(p.Input, isAmong("a", pieces), "the area inside a zone counts that ground again.")
	if err != nil {
		return nil, err
	}
	totals := apportionedColumns(r, p)
	if err := accountForAmounts(r, p, pieces); err != nil {
		return nil, err
	}

	by := p.Input.SelectOnly("a", p.By)
	zone := p.Overlay.SelectFields("b")
	for i := range zone {
		zone[i].SQL = "any_value(" + zone[i].SQL + ")"
	}
	join, geometry := "JOIN", "ST_Union(p.geom)"
	if len(by) == 0 {
		join, geometry = "LEFT JOIN", "any_value(b.geom)"
		empty, err := r.Count("%s WHERE __row NOT IN (SELECT b FROM %s)", p.Overlay, pieces)
		if err != nil {
			return nil, err
		}
		if empty > 0 {
			r.Note(note.Unmatched,
				"%s of %s met nothing of %s, and so got 0.",
				ops.Plural(empty, "zone"), p.Overlay.Name, p.Input.Name)
		}
	}
	columns := r.SelectList(zone, ops.WithLabels(by), totals, inside, ops.Geom(geometry))
	return r.Materialize(`
		SELECT %s
		FROM (SELECT *, ST_Area(geom) AS __area FROM %s) b
		%s %s p ON p.b = b.__row
		LEFT JOIN %s a ON a.__row = p.a
		GROUP BY %s ORDER BY %[6]s`,
		columns, p.Overlay, join, pieces, p.Input, ops.KeyList("b.__row", by))
}

var rateName = regexp.MustCompile(
	"(?i)(^|_)(rate|ratio|share|per|mean|avg|median)(_|$)|percent|pct|dens|率|密度|比例|平均|人均")

// apportionedColumns gives each zone's part of the amounts, areas and averages.
func apportionedColumns(r *ops.Run, p *apportionParams) []ops.Column {
	const sharedOut = "CASE WHEN count(p.a) = 0 THEN 0 ELSE fsum(a.%s * p.share) END"
	var columns []ops.Column
	for _, f := range p.Fields {
		columns = append(columns, ops.Computed(f.Name, fmt.Sprintf(sharedOut, f))...)
		if rateName.MatchString(f.Name) {
			r.Note(note.Undivided,
				"%s was shared out and added up as an amount. If it is a rate or a density, name it in averages.",
				f.Name)
		}
		if p.AreaUnit.Size != 1 {
			r.Note(note.Measure,
				"%s keeps its own unit, and area_%s is the drawn area. To convert an official area, name it in areas.",
				f.Name, p.AreaUnit.Suffix())
		}
	}
	for _, f := range p.Areas {
		columns = append(columns, p.AreaUnit.Convert(f.Name, fmt.Sprintf(sharedOut, f))...)
	}
	for _, f := range p.Averages {
		mean := fmt.Sprintf("fsum(a.%[1]s * p.size) / fsum(p.size) FILTER (a.%[1]s IS NOT NULL)", f)
		columns = append(columns, ops.Computed(f.Name, mean)...)
	}
	return columns
}

// accountForAmounts says where the amounts went, so that a total that falls short is explained.
func accountForAmounts(r *ops.Run, p *apportionParams, pieces *ops.Dataset) error {
	totals := slices.Concat(p.Fields, p.Areas)
	for i, f := range slices.Concat(totals, p.Averages) {
		sums, err := r.Numbers(`
			SELECT fsum(a.%[1]s),
				fsum(a.%[1]s * p.share),
				fsum(abs(a.%[1]s) * greatest(0, 1 - coalesce(p.share, 0))) / fsum(abs(a.%[1]s)),
				count(p.n) FILTER (a.%[1]s IS NULL)
			FROM %s a
			LEFT JOIN (SELECT a AS n, sum(share) AS share FROM %s GROUP BY 1) p ON p.n = a.__row`,
			f, p.Input, pieces)
		if err != nil {
			return err
		}
		total, apportioned, shareOutside, nulls := sums[0], sums[1], sums[2], int64(sums[3])
		if math.IsInf(total, 0) || math.IsNaN(total) {
			return r.Refuse(
				"Set them to NULL first, with calculate_fields.",
				"%s has values that are not finite numbers.",
				f.Name)
		}
		if nulls > 0 {
			r.Note(note.ValuesUnread,
				"%s is NULL in %s inside the zones, which {adds|add} nothing to it.",
				f.Name, ops.Plural(nulls, "row"))
		}
		if i >= len(totals) {
			continue
		}
		if f.Undivided {
			r.Note(note.Undivided,
				"%s is the amount of a whole feature that has been cut or repeated, so too much was shared out. "+
					"Apportion from the dataset that it came from.",
				f.Name)
		}
		r.Values[f.Name] = map[string]float64{"input": total, "apportioned": apportioned}
		if shareOutside > 1e-6 {
			r.Note(note.Unmatched,
				"The zones of %s hold %.6g %% of %s, and the rest lies outside them.",
				p.Overlay.Name, 100-100*shareOutside, f.Name)
		}
	}
	if len(totals) > 0 {
		r.Note(note.Measure, "Each amount is taken to be spread evenly over its feature.")
	}
	return nil
}
