package vector

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/ops"
)

func init() {
	ops.Define(Shapes, dissolve, ops.Operation{
		Name:   "dissolve",
		Order:  1,
		ArcGIS: "Dissolve, Pairwise Dissolve",
		QGIS:   "Dissolve",
		Summary: "Merge the features that share the values of some fields, or all of them, into one shape each, " +
			"with a count and statistics.",
		Chinese: "融合：按字段把取值相同的要素合为一个，去掉内部边界，可同时汇总其他字段。",
		Words: "combine, fuse or roll up adjacent polygons with the same attribute into larger regions, " +
			"with totals; remove internal borders; 同类图斑合并 相同属性 村界合成乡镇界 归并 外轮廓 溶解",
		Example: `{"input": "parcels", "by": ["village"], "statistics": {"TBDLMJ": "sum"}}`,
	})
}

type dissolveParams struct {
	Input      *ops.Dataset   `is:"geometry"`
	By         []ops.Field    `or:""`
	Statistics ops.Statistics `or:""`
	SinglePart bool           `or:"false" doc:"Give each connected part a row of its own, without count or statistics."`
}

func dissolve(r *ops.Run, p *dissolveParams) (ops.Output, error) {
	if p.SinglePart && len(p.Statistics) > 0 {
		return nil, r.Refuse(
			"Dissolve first, then total with spatial_join or apportion.",
			"statistics do not go with single_part, since each part would repeat those of its group.")
	}
	geometry := "ST_Union(input.geom)"
	if p.Input.HasOnly(ops.Lines) && !p.Input.HasType("Collection") {
		geometry = "ST_LineMerge(" + geometry + ")"
	}
	by := p.Input.SelectOnly("input", p.By)
	columns := r.SelectList(by, ops.If(!p.SinglePart, ops.Computed("count", "count(*)")), p.Statistics.Columns(),
		ops.Geom(geometry))
	result, err := r.Materialize("SELECT %s FROM %s input %s", columns, p.Input, groupByOrAll(by))
	if err != nil {
		return nil, err
	}
	if p.SinglePart {
		return r.Select(result, result.SelectFields("a"), ops.Geom("(op_parts(a.geom)).geom"))
	}
	return result, nil
}

// groupByOrAll groups by some columns. Without any, all the rows are one group, and an empty input has no group.
func groupByOrAll(by []ops.Column) string { return cmp.Or(ops.GroupBy(by), "HAVING count(*) > 0") }

func init() {
	ops.Define(Shapes, featureToPoint, ops.Operation{
		Name:    "feature_to_point",
		Order:   2,
		ArcGIS:  "Feature To Point, Feature Vertices To Points",
		QGIS:    "Point on surface, Centroids, Extract vertices",
		Summary: "Replace each feature with a point that lies inside it, with its centroid, or with its vertices.",
		Chinese: "要素转点：把每个要素变成位于其内部的一个点，或取质心、各个折点。",
		Words: "centre, middle or midpoint of each polygon, building or line; one representative dot or label " +
			"point; corners; 面转点 中心点 几何中心 重心 标注点 拐点 顶点",
		Example: `{"input": "parcels"}`,
	})
}

type featureToPointParams struct {
	Input    *ops.Dataset `is:"geometry"`
	Location string       `or:"inside" one_of:"inside centroid vertices" doc:"A centroid may lie outside. vertices gives a row for each, numbered as vertex."`
}

func featureToPoint(r *ops.Run, p *featureToPointParams) (ops.Output, error) {
	switch p.Location {
	case "vertices":
		return verticesToPoints(r, p.Input)
	case "centroid":
		return r.Select(p.Input, p.Input.SelectFields("a"), ops.Geom("ST_Centroid(a.geom)"))
	}
	return r.Select(p.Input, p.Input.SelectFields("a"), ops.Geom(insidePoint("a.geom")))
}

// insidePoint is SQL for a point that lies in a geometry: a polygon's centroid where that does, and a line's middle.
func insidePoint(geometry string) string {
	return fmt.Sprintf(`CASE
		WHEN GeometryType(%[1]s) = 'POINT' THEN %[1]s
		WHEN ST_IsEmpty(%[1]s) THEN NULL
		WHEN ST_Dimension(%[1]s) = 1 AND op_count_parts(ST_CollectionExtract(%[1]s, 2)) = 1
			THEN ST_LineInterpolatePoint(ST_CollectionExtract(%[1]s, 2), 0.5)
		WHEN ST_Contains(%[1]s, ST_Centroid(%[1]s)) THEN ST_Centroid(%[1]s)
		ELSE ST_PointOnSurface(%[1]s) END`,
		geometry)
}

// verticesToPoints leaves out the end of a ring, which only repeats its start.
func verticesToPoints(r *ops.Run, d *ops.Dataset) (*ops.Dataset, error) {
	columns := r.SelectList(
		d.SelectFields("a"),
		ops.Computed("vertex", "row_number() OVER (PARTITION BY p.n ORDER BY p.v.path)"),
		ops.Geom("p.v.geom"),
	)
	result, err := r.Materialize(`
		SELECT %s
		FROM (
			FROM (SELECT __row AS n, ST_Dimension(geom) = 2 AS ring, ST_DumpPoints(geom) AS v FROM %s)
			QUALIFY NOT ring OR v.path[-1] < max(v.path[-1]) OVER (PARTITION BY n, v.path[:-2])
		) p
		JOIN %[2]s a ON a.__row = p.n
		ORDER BY p.n, p.v.path`,
		columns, d)
	if err != nil {
		return nil, err
	}
	noteRepeatedAmounts(r, result, d)
	return result, nil
}

// noteRepeatedAmounts warns that the parts of a feature each have all its amounts.
func noteRepeatedAmounts(r *ops.Run, result, input *ops.Dataset) {
	if fields := ops.Amounts(input.Attributes()); result.Rows > input.Rows && len(fields) > 0 {
		r.Note(note.JoinFanout,
			"%d rows became %d, and each part repeats the values of its feature, so a sum of %s counts them again.",
			input.Rows, result.Rows, ops.ShortList(ops.Names(fields)))
	}
}

func init() {
	ops.Define(Shapes, featureToLine, ops.Operation{
		Name:   "feature_to_line",
		Order:  3,
		ArcGIS: "Feature To Line, Polygon To Line",
		QGIS:   "Polygons to lines, Split with lines",
		Summary: "Turn polygons into their outlines, or split lines and outlines where they meet, " +
			"so that a shared border is there once.",
		Chinese: "要素转线：把面转成边界线，或在交点处打断线，使公共边只保留一条。",
		Words: "extract the borders, edges or boundary lines of areas as polylines; planarize, " +
			"node or break lines at intersections; 面转线 提取边界 边线 轮廓线 界线 打断相交线",
		Example: `{"input": "townships", "split": true}`,
	})
}

type featureToLineParams struct {
	Input *ops.Dataset `is:"lines or polygons"`
	Split bool         `or:"false" doc:"Give each stretch between junctions once, without fields."`
}

func featureToLine(r *ops.Run, p *featureToLineParams) (ops.Output, error) {
	outline := fmt.Sprintf(
		"CASE WHEN ST_Dimension(a.geom) = 2 THEN ST_Boundary(%s) ELSE ST_CollectionExtract(a.geom, 2) END",
		ops.MakeValid("ST_CollectionExtract(a.geom, 3)"))
	if p.Split {
		return r.Materialize(
			"SELECT d.path[1] AS line, d.geom FROM (SELECT op_lines(ST_Union(%s)) AS d FROM %s a)",
			outline, p.Input)
	}
	if p.Input.Has(ops.Polygons) {
		meeting, err := r.Count(`(
			FROM %s a
			WHERE EXISTS (FROM %[1]s b WHERE ST_Intersects(a.geom, b.geom) AND a.__row <> b.__row)
			LIMIT 1)`,
			p.Input)
		if err != nil {
			return nil, err
		}
		if meeting > 0 {
			r.Note(note.Overlap,
				"Polygons of %s meet, and a shared border is in the outline of both, "+
					"so a total length counts it twice. Pass split: true to have it once.",
				p.Input.Name)
		}
	}
	return r.Select(p.Input, p.Input.SelectFields("a"), ops.Geom(outline))
}

func init() {
	ops.Define(Shapes, minimumBoundingGeometry, ops.Operation{
		Name:   "minimum_bounding_geometry",
		Order:  4,
		ArcGIS: "Minimum Bounding Geometry",
		QGIS:   "Minimum bounding geometry, Convex hull, Bounding boxes",
		Summary: "Draw the smallest hull, box, rotated rectangle or circle around each feature, each group, " +
			"or all of them.",
		Chinese: "最小边界几何：为每个要素、每组或全部要素生成凸包、外接矩形或外接圆。",
		Words: "wrap, enclose or surround a set of points with one polygon, like a rubber band; extent, " +
			"envelope, home range, footprint; 包络 包围盒 四至范围 圈起来 包住 外包 凹包",
		Example: `{"input": "villages", "by": ["township_code"]}`,
	})
}

type minimumBoundingGeometryParams struct {
	Input *ops.Dataset `is:"geometry"`
	Shape string       `or:"convex_hull" one_of:"convex_hull concave_hull envelope rectangle circle" doc:"An envelope is upright, and a rectangle is turned to be narrowest."`
	By    []ops.Field  `or:"" doc:"One shape for each group."`
	All   bool         `or:"false" doc:"One shape for everything, which is the default for points."`
}

func minimumBoundingGeometry(r *ops.Run, p *minimumBoundingGeometryParams) (ops.Output, error) {
	columns := p.Input.SelectFields("a")
	enclosed := "a.geom"
	groupBy := ""
	hasSinglePoints := p.Input.HasOnly(ops.Points) && !p.Input.HasType("Multi")
	if p.All || len(p.By) > 0 || hasSinglePoints {
		by := p.Input.SelectOnly("a", p.By)
		columns = slices.Concat(by, ops.Computed("count", "count(*)"))
		groupBy = groupByOrAll(by)
		enclosed = "ST_Collect(ST_Points(a.geom))"
		if p.Shape == "concave_hull" {
			enclosed = "ST_Union(a.geom)"
		}
	}
	geometry := fmt.Sprintf(boundingShapes[p.Shape], enclosed)
	result, err := r.Materialize("SELECT %s FROM %s a %s", r.SelectList(columns, ops.Geom(geometry)), p.Input, groupBy)
	if err != nil {
		return nil, err
	}
	degenerate, err := r.Count("%s WHERE ST_Dimension(geom) < 2 AND NOT ST_IsEmpty(geom)", result)
	if err != nil {
		return nil, err
	}
	if degenerate > 0 {
		r.Note(note.Lossy,
			"%s came out as a point or a line, since what {it holds|they hold} has no width. "+
				"buffer makes polygons of such.",
			ops.Plural(degenerate, "shape"))
	}
	return result, nil
}

var boundingShapes = map[string]string{
	"convex_hull":  "ST_ConvexHull(%s)",
	"concave_hull": "ST_ConcaveHull(ST_UnaryUnion(%s), 0.3)",
	"envelope":     "ST_Envelope(%s)",
	"rectangle":    "ST_OrientedEnvelope(%s)",
	"circle":       "ST_MinimumBoundingCircle(%s)",
}

func init() {
	ops.Define(Shapes, multipartToSinglepart, ops.Operation{
		Name:    "multipart_to_singlepart",
		Order:   5,
		ArcGIS:  "Multipart To Singlepart",
		QGIS:    "Multipart to singleparts",
		Summary: "Give each separate part of a feature a row of its own, numbered as part.",
		Chinese: "多部件转单部件：把由多块组成的要素拆成各自独立的记录。",
		Words: "explode, ungroup, break apart or split multipolygons so that each island or disconnected piece is " +
			"an individual record; 炸开 打散 拆分 分解 飞地 不相连 单独",
		Example: `{"input": "townships"}`,
	})
}

type multipartToSinglepartParams struct {
	Input *ops.Dataset `is:"geometry"`
}

func multipartToSinglepart(r *ops.Run, p *multipartToSinglepartParams) (ops.Output, error) {
	columns := r.SelectList(
		p.Input.SelectFields("a"),
		ops.Computed("part", "row_number() OVER (PARTITION BY a.__row ORDER BY p.d.path)"),
		ops.PieceOf("p.d.geom", "a"),
	)
	result, err := r.Materialize(`
		SELECT %s
		FROM %s a LEFT JOIN (SELECT __row AS n, op_parts(%s) AS d FROM %[2]s) p ON p.n = a.__row
		ORDER BY a.__row, p.d.path`,
		columns, p.Input, ops.MakeValid("geom"))
	if err != nil {
		return nil, err
	}
	r.NoteRepairs()
	noteRepeatedAmounts(r, result, p.Input)
	return result, nil
}
