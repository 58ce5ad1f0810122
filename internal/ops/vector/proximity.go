package vector

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/ops"
)

func init() {
	ops.Define(Proximity, buffer, ops.Operation{
		Name:   "buffer",
		Order:  1,
		ArcGIS: "Buffer, Multiple Ring Buffer",
		QGIS:   "Buffer, Multi-ring buffer",
		Summary: "Draw the zone within a distance of each feature: one distance, one from a field, " +
			"or rings; apart or dissolved.",
		Chinese: "缓冲区：生成要素周围一定距离内的范围，可按字段取距离、生成多环，或融合为一体。",
		Words: "circle or radius around points; corridor, strip or setback on both sides of a road or river; " +
			"grow, expand, widen or shrink inwards by metres; catchment, " +
			"service or protection zone; concentric bands; 周边 半径 画圆 两侧 沿线 外扩 扩大 内缩 退让 退线 服务范围 影响范围 保护范围 防护距离 公里 米",
		Example: `{"input": "clinics", "distance": ["1 km", "3 km"], "dissolve": true}`,
	})
}

type bufferParams struct {
	Input     *ops.Dataset   `is:"geometry"`
	Distance  []ops.Distance `or:"" doc:"Several make rings that do not overlap. A negative one shrinks polygons."`
	Field     ops.Field      `or:"" is:"number" doc:"Holds each row's distance, in place of distance."`
	FieldUnit ops.LengthUnit `or:"m"`
	Dissolve  bool           `or:"false" doc:"Merge the buffers, so that ground counts once."`
	By        []ops.Field    `or:"" doc:"Merge the buffers that share these values."`
	Ends      string         `or:"round" one_of:"round flat square"`
	Side      string         `or:"both" one_of:"both left right outside" doc:"left and right are for lines. outside leaves out a polygon itself."`
}

func buffer(r *ops.Run, p *bufferParams) (ops.Output, error) {
	slices.Sort(p.Distance)
	p.Distance = slices.Compact(p.Distance)
	if err := p.check(r); err != nil {
		return nil, err
	}
	result, err := r.Materialize("%s", p.query(r))
	if err != nil {
		return nil, err
	}
	if lost := result.RowsWithoutGeometry(); lost > 0 {
		r.Note(note.Lossy,
			"%s came to nothing, for want of geometry or a distance, or by shrinking away, and {is|are} left out.",
			ops.Plural(lost, "buffer"))
		result, err = dropEmptyRows(r, result)
		if err != nil {
			return nil, err
		}
	}
	if !p.dissolves() {
		noteStaleMeasures(r, p.Input)
	}
	if !p.dissolves() || len(p.By) > 0 {
		err = r.NoteOverlaps(result,
			"a total of their areas, or of what lies in them, counts some twice. Pass dissolve: true, without by, "+
				"to count it once.")
	}
	return result, err
}

func (p *bufferParams) dissolves() bool { return p.Dissolve || len(p.By) > 0 }

func (p *bufferParams) check(r *ops.Run) error {
	switch {
	case p.Field.IsSet() == (len(p.Distance) > 0):
		return r.Refuse("", "buffer needs either distance or field.")
	case len(p.Distance) > 50 || len(p.Distance) > 1 && p.Distance[0] <= 0:
		return r.Refuse("Give up to 50 distances above 0.", "Rings cannot be made at these distances.")
	case len(p.Distance) == 1 && p.Distance[0] <= 0 && (p.Input.Has(ops.Points) || p.Input.Has(ops.Lines)):
		return r.Refuse(
			"Give a distance above 0.",
			"Only polygons can be shrunk, and %s has points or lines.",
			p.Input.Name)
	case (p.Side == "left" || p.Side == "right") && (p.Input.Has(ops.Points) || p.Input.Has(ops.Polygons)):
		return r.Refuse("Leave side out.", "Only lines have a %s side.", p.Side)
	}
	_, err := p.Input.RequireCRS()
	return err
}

// query has a row for each ring of each feature or group.
func (p *bufferParams) query(r *ops.Run) string {
	hasRings := len(p.Distance) > 1
	fields := p.Input.SelectFields("a")
	if p.dissolves() {
		fields = p.Input.SelectOnly("a", p.By)
	}
	dissolved := func(sql string) string {
		if p.dissolves() {
			return "ST_Union(" + sql + ")"
		}
		return sql
	}
	// 16 edges to the quarter keep a circle's area within 0.2 %.
	style := fmt.Sprintf("quad_segs=16 endcap=%s side=%s", p.Ends, strings.Replace(p.Side, "outside", "both", 1))
	within := func(metres string) string {
		return dissolved(fmt.Sprintf("ST_Buffer(a.geom, %s, %s)", metres, duckdb.Text(style)))
	}

	radius := "ring.to_m"
	if p.Field.IsSet() {
		radius = fmt.Sprintf("a.%s * %s", p.Field, ops.Double(p.FieldUnit.Size))
	} else if !hasRings {
		radius = ops.Double(p.Distance[0])
	}
	shape := within(radius)
	if p.Side == "outside" {
		shape = fmt.Sprintf("ST_Difference(%s, %s)", shape, dissolved("ST_CollectionExtract(a.geom, 3)"))
	}
	if !hasRings {
		groupBy := ops.GroupBy(ops.If(p.dissolves(), fields))
		return fmt.Sprintf("SELECT %s FROM %s a %s", r.SelectList(fields, ops.Geom(shape)), p.Input, groupBy)
	}

	var rings []string
	inner := ops.Double(0.0)
	for _, metres := range p.Distance {
		rings = append(rings, fmt.Sprintf("(%s, %s)", inner, ops.Double(metres)))
		inner = ops.Double(metres)
	}
	shape = fmt.Sprintf("CASE WHEN ring.from_m > 0 THEN ST_Difference(%s, %s) ELSE %s END",
		within(radius), within("nullif(ring.from_m, 0)"), shape)
	limits := slices.Concat(ops.Computed("from_m", "ring.from_m"), ops.Computed("to_m", "ring.to_m"))
	order := "ORDER BY ring.to_m, a.__row"
	if p.dissolves() {
		order = ops.GroupBy(slices.Concat(limits, fields))
	}
	return fmt.Sprintf("SELECT %s FROM %s a, (VALUES %s) ring(from_m, to_m) %s",
		r.SelectList(fields, limits, ops.Geom(shape)), p.Input, strings.Join(rings, ", "), order)
}

var measureName = regexp.MustCompile(`(?i)area|shape_leng|perimeter|length|_(m2|ha|mu|km2)$|mj$|面积|周长`)

// noteStaleMeasures names the stored measures that no longer fit the shapes.
func noteStaleMeasures(r *ops.Run, d *ops.Dataset) {
	var stale []string
	for _, f := range ops.Numeric(d.Attributes()) {
		if measureName.MatchString(f.Name) {
			stale = append(stale, f.Name)
		}
	}
	if len(stale) > 0 {
		r.Note(note.Undivided,
			"The values of %s are still those of the original shapes. add_geometry_attributes measures the new ones.",
			ops.ShortList(stale))
	}
}

func init() {
	ops.Define(Proximity, near, ops.Operation{
		Name:   "near",
		Order:  2,
		ArcGIS: "Near, Generate Near Table",
		QGIS:   "Join attributes by nearest, Distance to nearest hub",
		Summary: "Find the nearest feature of another dataset for each row, and add distance_m, " +
			"in a straight line, and its fields as near_….",
		Chinese: "近邻分析：为每个要素找出另一图层中最近的要素，给出直线距离和它的属性。",
		Words: "how far is the closest; which one is closest; nearest neighbour; shortest distance to; k nearest; " +
			"proximity; 离得多远 最近距离 最短距离 最邻近 就近 哪个最近",
		Example: `{"input": "villages", "near": "clinics", "fields": ["name"]}`,
	})
}

type nearParams struct {
	Input       *ops.Dataset `is:"geometry"`
	Near        *ops.Dataset `is:"geometry" doc:"If it is the input itself, a row does not find itself."`
	Fields      []ops.Field  `or:"" of:"near" doc:"Its fields to add; by default all."`
	Count       int          `or:"1" range:"1 100" doc:"More than 1 gives a row for each, with near_rank."`
	MaxDistance ops.Distance `or:"" is:"positive" doc:"Rows with nothing so near get NULL."`
}

func near(r *ops.Run, p *nearParams) (ops.Output, error) {
	isOther := "true"
	if p.Input == p.Near {
		isOther = "a.__row <> b.__row"
	}
	isInReach := "true"
	if p.MaxDistance > 0 {
		isInReach = "n.metres <= " + ops.Double(p.MaxDistance)
	}
	pairs, err := r.Materialize(`
		SELECT a.__row AS a, n.b, n.metres
		FROM (FROM %s WHERE NOT ST_IsEmpty(geom)) a
		CROSS JOIN LATERAL (
			SELECT b.__row AS b, ST_Distance(a.geom, b.geom) AS metres
			FROM %s b
			WHERE NOT ST_IsEmpty(b.geom) AND %s
			ORDER BY metres, b.__row
			LIMIT %d
		) n
		WHERE %s`,
		p.Input, p.Near, isOther, p.Count, isInReach)
	if err != nil {
		return nil, err
	}
	unmatched, err := r.Count("%s WHERE __row NOT IN (SELECT a FROM %s)", p.Input, pairs)
	if err != nil {
		return nil, err
	}
	if unmatched > 0 {
		r.Note(note.Unmatched,
			"%s of %s found nothing, and {has|have} a NULL distance_m, which averages leave out.",
			ops.Plural(unmatched, "row"), p.Input.Name)
	}
	if p.Count > 1 {
		r.Note(note.JoinFanout,
			"Each row of %s comes once for each of its %d nearest. Filter on near_rank before adding up its fields.",
			p.Input.Name, p.Count)
	}
	const rank = "CASE WHEN n.b IS NOT NULL THEN row_number() OVER (PARTITION BY a.__row ORDER BY n.metres, n.b) END"
	columns := r.SelectList(
		p.Input.SelectAll("a"),
		ops.Computed("distance_m", "n.metres"),
		ops.If(p.Count > 1, ops.Computed("near_rank", rank)),
		ops.Prefixed("near_", p.Near.SelectFields("b", p.Fields...)),
	)
	return r.Materialize(`
		SELECT %s
		FROM %s a
		LEFT JOIN %s n ON n.a = a.__row
		LEFT JOIN %s b ON b.__row = n.b
		ORDER BY a.__row, n.metres, n.b`,
		columns, p.Input, pairs, p.Near)
}
