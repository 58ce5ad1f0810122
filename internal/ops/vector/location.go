package vector

import (
	"fmt"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/ops"
)

var relations = map[string]string{
	"intersects": "ST_Intersects(a.geom, b.geom)",
	"overlaps":   "op_interiors_meet(a.geom, b.geom)",
	"within":     "ST_Within(a.geom, b.geom)",
	"contains":   "ST_Contains(a.geom, b.geom)",
	"touches":    "ST_Touches(a.geom, b.geom)",
	"crosses":    "ST_Crosses(a.geom, b.geom)",
	"center_in":  "ST_Intersects(" + insidePoint("a.geom") + ", b.geom)",
}

// spatialPredicate is SQL for how the geometry of a row a must lie to that of a row b.
func spatialPredicate(r *ops.Run, relation string, within ops.Distance) (string, error) {
	if within == 0 {
		return relations[relation], nil
	}
	if relation != "intersects" {
		return "", r.Refuse(
			"Leave relation out to match within a distance.",
			"distance does not go with the relation %s.",
			relation)
	}
	return "ST_DWithin(a.geom, b.geom, " + ops.Double(within) + ")", nil
}

func init() {
	ops.Define(Proximity, selectByLocation, ops.Operation{
		Name:   "select_by_location",
		Order:  5,
		ArcGIS: "Select Layer By Location",
		QGIS:   "Extract by location, Extract within distance",
		Summary: "Keep the whole features that meet, lie within or are near the features of another dataset, " +
			"each once and uncut.",
		Chinese: "按位置选择：选出与另一图层相交、位于其内或相距一定距离以内的完整要素，不切割。",
		Words: "which ones fall inside, touch, border, are crossed by or lie within metres of; find, " +
			"pick or filter by spatial relationship without cutting; not near any; 空间查询 空间筛选 落在范围内 哪些 公里内没有 米内有 相邻 " +
			"相接 穿过 涉及 附近 找出 挑出 整个保留",
		Example: `{"input": "schools", "overlay": "rivers", "distance": "500 m"}`,
	})
}

type selectByLocationParams struct {
	Input    *ops.Dataset `is:"geometry"`
	Overlay  *ops.Dataset `is:"geometry"`
	Relation string       `or:"intersects" one_of:"intersects overlaps within contains touches crosses center_in" doc:"Of an input row to any one overlay row. overlaps is intersects without those that only touch."`
	Distance ops.Distance `or:"" is:"positive" doc:"Match within this distance."`
	Invert   bool         `or:"false" doc:"Keep the rows that match nothing."`
}

func selectByLocation(r *ops.Run, p *selectByLocationParams) (ops.Output, error) {
	predicate, err := spatialPredicate(r, p.Relation, p.Distance)
	if err != nil {
		return nil, err
	}
	const matchingRows = "%s a WHERE EXISTS (FROM %s b WHERE %s)"
	matched, err := r.Materialize("SELECT a.__row AS n FROM "+matchingRows, p.Input, p.Overlay, predicate)
	if err != nil {
		return nil, err
	}
	if p.Relation == "intersects" && p.Distance == 0 && p.Overlay.Has(ops.Polygons) {
		overlapping, err := r.Count(matchingRows, p.Input, p.Overlay, relations["overlaps"])
		if err != nil {
			return nil, err
		}
		if touching := matched.Rows - overlapping; touching > 0 {
			r.Note(note.OnBoundary,
				"%s only {touches|touch} the outline of %s, and {counts|count} as meeting it. relation: "+
					`"overlaps" does not count a touch.`,
				ops.Plural(touching, "row"), p.Overlay.Name)
		}
	}
	if p.Relation == "within" && p.Overlay.Rows > 1 && !p.Input.HasOnly(ops.Points) {
		r.Note(note.OnBoundary,
			"A feature that lies across two polygons of %s is within neither. "+
				"Dissolve them first to test against the whole.",
			p.Overlay.Name)
	}
	return r.Materialize(`
		SELECT %s
		FROM %s a
		WHERE (a.__row IN (SELECT n FROM %s)) <> %t
		ORDER BY a.__row`,
		r.SelectList(p.Input.SelectAll("a")), p.Input, matched, p.Invert)
}

func init() {
	ops.Define(Proximity, spatialJoin, ops.Operation{
		Name:   "spatial_join",
		Order:  4,
		ArcGIS: "Spatial Join",
		QGIS:   "Join attributes by location, Join attributes by location (summary)",
		Summary: "Give each feature the fields of what it lies in or meets in another dataset, " +
			"or statistics of all that it meets, without cutting it.",
		Chinese: "空间连接：按位置把另一图层的属性或汇总值挂到每个要素上，不切割图形。",
		Words: "tag, label or assign each point with the name of the district, " +
			"zone or polygon that it falls in or belongs to; attach, " +
			"copy or transfer attributes by location; 空间关联 空间挂接 按位置赋值 所在 所属 属于哪个 落在哪个 行政区名称 赋给",
		Example: `{"input": "schools", "join": "townships", "fields": ["name"]}`,
	})
}

type spatialJoinParams struct {
	Input         *ops.Dataset   `is:"geometry"`
	Join          *ops.Dataset   `is:"geometry"`
	Relation      string         `or:"intersects" one_of:"intersects overlaps within contains touches crosses center_in" doc:"Of an input row to a join row. overlaps is intersects without those that only touch."`
	Distance      ops.Distance   `or:"" is:"positive" doc:"Match within this distance."`
	Fields        []ops.Field    `or:"" of:"join" doc:"Its fields to add; by default all, or none with statistics."`
	Statistics    ops.Statistics `or:"" of:"join" doc:"Over all the matches."`
	Matches       string         `or:"one" one_of:"one all" doc:"one keeps each row once, with join_count and the match that shares most with it, or is nearest. all gives a row for each match."`
	KeepUnmatched bool           `or:"true"`
}

func spatialJoin(r *ops.Run, p *spatialJoinParams) (ops.Output, error) {
	if p.Matches == "all" && len(p.Statistics) > 0 {
		return nil, r.Refuse("Leave matches out.", `statistics do not go with matches: "all".`)
	}
	predicate, err := spatialPredicate(r, p.Relation, p.Distance)
	if err != nil {
		return nil, err
	}
	pairs, err := r.Materialize("SELECT a.__row AS a, b.__row AS b FROM %s a JOIN %s b ON %s",
		p.Input, p.Join, predicate)
	if err != nil {
		return nil, err
	}
	counts, err := r.Numbers(
		"SELECT count(*), count(*) FILTER (n > 1) FROM (SELECT count(*) AS n FROM %s GROUP BY a)",
		pairs)
	if err != nil {
		return nil, err
	}
	unmatched := p.Input.Rows - int64(counts[0])
	ambiguous := int64(counts[1])
	join, fate := joinKind(unmatched, p.KeepUnmatched)
	if unmatched > 0 {
		r.Note(note.Unmatched, "%s of %s {matches|match} nothing in %s, and "+fate,
			ops.Plural(unmatched, "row"), p.Input.Name, p.Join.Name)
	}
	pairedRows := fmt.Sprintf("%s p JOIN %s a ON a.__row = p.a JOIN %s b ON b.__row = p.b", pairs, p.Input, p.Join)
	if p.Relation == "intersects" && p.Distance == 0 && (p.Input.Has(ops.Polygons) || p.Join.Has(ops.Polygons)) {
		touching, err := r.Count("%s WHERE NOT op_interiors_meet(a.geom, b.geom)", pairedRows)
		if err != nil {
			return nil, err
		}
		if touching > 0 {
			r.Note(note.OnBoundary,
				`In %s, the features only touch at a border. relation: "overlaps" does not count those.`,
				ops.Plural(touching, "matched pair"))
		}
	}
	reused, err := r.Count("(SELECT b FROM %s GROUP BY b HAVING count(*) > 1)", pairs)
	if err != nil {
		return nil, err
	}
	joined := p.Join.SelectFields("b", p.Fields...)
	if p.Matches == "all" {
		if ambiguous > 0 {
			r.Note(note.JoinFanout,
				"%s of %s {matches|match} more than once and {is|are} repeated, "+
					"so a count or a sum over the result counts {it|them} again.",
				ops.Plural(ambiguous, "row"), p.Input.Name)
		}
		columns := r.SelectList(p.Input.SelectAll("a"), joined)
		return r.Materialize(joinThroughPairs, columns, p.Input, join, pairs, p.Join)
	}

	if len(p.Statistics) > 0 {
		joined = joined[:len(p.Fields)]
		if reused > 0 {
			r.Note(note.JoinFanout,
				"%s of %s {matches|match} several rows and {counts|count} wholly in each. "+
					"count_points counts a point once, and apportion shares amounts out.",
				ops.Plural(reused, "row"), p.Join.Name)
		}
	}
	best := fmt.Sprintf("SELECT a, min(b) AS b FROM %s GROUP BY 1", pairs)
	if ambiguous > 0 && len(joined) > 0 {
		order, rule := bestMatchOrder(p.Input, p.Join, p.Distance)
		r.Note(note.Overlap,
			"%s of %s {matches|match} more than one row of %s, and took the fields of %s. "+
				`join_count shows which; matches: "all" keeps every match.`,
			ops.Plural(ambiguous, "row"), p.Input.Name, p.Join.Name, rule)
		best += fmt.Sprintf(`
			HAVING count(*) = 1
			UNION ALL
			SELECT p.a, first(p.b ORDER BY %s, p.b)
			FROM %s
			WHERE p.a IN (SELECT a FROM %s GROUP BY 1 HAVING count(*) > 1)
			GROUP BY 1`,
			order, pairedRows, pairs)
	}
	columns := r.SelectList(
		p.Input.SelectAll("a"),
		ops.Computed("join_count", "coalesce(s.__n, 0)"),
		joined,
		p.Statistics.OuterColumns("s"),
	)
	return r.Materialize(`
		SELECT %s
		FROM %s a
		%s (
			SELECT p.__a, count(*) AS __n %s
			FROM (SELECT a AS __a, b AS __b FROM %s) p JOIN %s input ON input.__row = p.__b
			GROUP BY 1
		) s ON s.__a = a.__row
		LEFT JOIN (%s) best ON best.a = a.__row
		LEFT JOIN %[6]s b ON b.__row = best.b
		ORDER BY a.__row`,
		columns, p.Input, join, p.Statistics.InnerItems(), pairs, p.Join, best)
}

// joinThroughPairs takes a select list, a dataset a, a kind of join, a table of pairs (a, b), and a dataset b.
const joinThroughPairs = `
	SELECT %s
	FROM %s a
	%s %s p ON p.a = a.__row
	LEFT JOIN %s b ON b.__row = p.b
	ORDER BY a.__row, p.b`

// joinKind gives the SQL of a join, and the end of a sentence about the rows that have no match.
func joinKind(unmatched int64, keepUnmatched bool) (join, fate string) {
	if unmatched > 0 && !keepUnmatched {
		return "JOIN", "{is|are} left out."
	}
	return "LEFT JOIN", "{has|have} NULL in the joined fields."
}

// bestMatchOrder is SQL that orders the matches b of a row a, the best first. It also words the rule.
func bestMatchOrder(a, b *ops.Dataset, within ops.Distance) (order, rule string) {
	switch {
	case within > 0:
		return "ST_Distance(a.geom, b.geom)", "the nearest"
	case a.HasOnly(ops.Points) || b.HasOnly(ops.Points) || a.CRS() == nil:
		return "NOT op_interiors_meet(a.geom, b.geom)", "the first"
	case a.Has(ops.Polygons) && b.Has(ops.Polygons):
		return "-ST_Area(ST_Intersection(a.geom, b.geom))", "the one that shares most area"
	}
	return "-ST_Length(ST_CollectionExtract(ST_Intersection(a.geom, b.geom), 2))", "the one that shares most length"
}

// explodePoints gives a dataset with one point in each row.
func explodePoints(r *ops.Run, d *ops.Dataset) (*ops.Dataset, error) {
	if !d.HasType("Multi") && !d.HasType("Collection") {
		return d, nil
	}
	parts, err := r.Select(d, d.SelectFields("a"), ops.Geom("(ST_Dump(ST_CollectionExtract(a.geom, 1))).geom"))
	if err != nil {
		return nil, err
	}
	parts.Name = d.Name
	if parts.Rows > d.RowsWithGeometry() {
		r.Note(note.JoinFanout,
			"Rows of %s hold several points. Each of the %d points counts, with all the values of its row.",
			d.Name, parts.Rows)
	}
	return parts, nil
}

func init() {
	ops.Define(Proximity, countPoints, ops.Operation{
		Name:   "count_points",
		Order:  6,
		ArcGIS: "Aggregate Points, Summarize Within",
		QGIS:   "Count points in polygon",
		Summary: "Count the points in each polygon, and add up their fields if asked. Empty polygons get 0, " +
			"and a point on a shared border counts once.",
		Chinese: "统计面内点数：计算每个面里有多少个点，也可汇总点的字段；落在公共边界上的点只计一次。",
		Words: "how many incidents, schools, shops or trees fall in each district, township, county, " +
			"zone or neighbourhood; number of points per area or square kilometre; how many each has; tally; 每平方公里 " +
			"每个区域 各区 各街道 有多少个 数量 个数 几个 计数 点位",
		Example: `{"input": "townships", "points": "schools", "statistics": {"pupils": "sum"}}`,
	})
}

type countPointsParams struct {
	Input      *ops.Dataset   `is:"polygons" doc:"The zones."`
	Points     *ops.Dataset   `is:"points"`
	Name       string         `or:"count" doc:"For the field of counts."`
	Statistics ops.Statistics `or:"" of:"points"`
	Density    bool           `or:"false" doc:"Also give the count for each km², as per_km2."`
}

func countPoints(r *ops.Run, p *countPointsParams) (ops.Output, error) {
	zones := p.Input
	sites, err := explodePoints(r, p.Points)
	if err != nil {
		return nil, err
	}
	onBorder, err := pointsOnBorders(r, sites, zones)
	if err != nil {
		return nil, err
	}
	totals, err := r.Materialize(`
		SELECT __zone, count(*) AS __n %s
		FROM (
			SELECT d.*, z.__row AS __zone FROM %s d JOIN %s z ON ST_Contains(z.geom, d.geom)
			UNION ALL
			SELECT d.*, e.zone FROM %s e JOIN %[2]s d ON d.__row = e.site
		) input
		GROUP BY 1`,
		p.Statistics.InnerItems(), sites, zones, onBorder)
	if err != nil {
		return nil, err
	}
	counted, err := r.Number("SELECT sum(__n) FROM %s", totals)
	if err != nil {
		return nil, err
	}
	inside, err := r.Count("%s d WHERE EXISTS (FROM %s z WHERE ST_Intersects(z.geom, d.geom))", sites, zones)
	if err != nil {
		return nil, err
	}
	if onBorder.Rows > 0 {
		r.Note(note.OnBoundary,
			"%s exactly on a border counted once, in the first zone that has that border.",
			ops.Plural(onBorder.Rows, "point"))
	}
	if int64(counted) > inside {
		r.Note(note.Overlap,
			"Zones of %s overlap, and a point counts in each that holds it. The counts add up to %d, for %d points.",
			zones.Name, int64(counted), inside)
	}
	if outside := sites.RowsWithGeometry() - inside; outside > 0 {
		r.Note(note.Unmatched, "%s of %s fell in no zone.", ops.Plural(outside, "point"), sites.Name)
	}
	r.Values["points_in_zones"] = inside
	columns := r.SelectList(
		zones.SelectAll("a"),
		ops.Computed(p.Name, "coalesce(s.__n, 0)"),
		ops.If(p.Density, ops.Computed("per_km2", "coalesce(s.__n, 0) * 1e6 / nullif(ST_Area(a.geom), 0)")),
		p.Statistics.OuterColumns("s"),
	)
	return r.Materialize("SELECT %s FROM %s a LEFT JOIN %s s ON s.__zone = a.__row ORDER BY a.__row",
		columns, zones, totals)
}

// pointsOnBorders pairs each site that is inside no zone with the first zone that it touches, if any.
func pointsOnBorders(r *ops.Run, sites, zones *ops.Dataset) (*ops.Dataset, error) {
	touching, err := r.Materialize(`
		SELECT d.__row AS site, min(z.__row) AS zone
		FROM %s d JOIN %s z ON ST_Touches(z.geom, d.geom)
		GROUP BY 1`,
		sites, zones)
	if err != nil || touching.Rows == 0 {
		return touching, err
	}
	return r.Materialize(`
		SELECT site, zone
		FROM (SELECT e.site, e.zone, d.geom FROM %s e JOIN %s d ON d.__row = e.site) e
		WHERE NOT EXISTS (FROM %s z WHERE ST_Contains(z.geom, e.geom))`,
		touching, sites, zones)
}
