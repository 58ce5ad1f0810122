package vector

import (
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/ops"
)

type twoLayers struct {
	Input   *ops.Dataset `is:"geometry"`
	Overlay *ops.Dataset `is:"polygons"`
}

type twoPolygonLayers struct {
	Input   *ops.Dataset `is:"polygons"`
	Overlay *ops.Dataset `is:"polygons"`
}

func init() {
	ops.Define(Overlay, intersect, ops.Operation{
		Name:   "intersect",
		Order:  1,
		ArcGIS: "Intersect, Pairwise Intersect",
		QGIS:   "Intersection, Line intersections",
		Summary: "Keep what two datasets have in common, as one piece for each pair of features, " +
			"with the fields of both.",
		Chinese: "相交：求两个图层的公共部分，每对要素生成一块，并带上两边的属性。",
		Words: "where two layers overlap or coincide; common shared area; overlapping part with attributes from " +
			"both; split by zones and carry both attributes; where lines cross, " +
			"crossing points; 交集 重叠部分 叠加分析 叠置 套合 压占 压覆 重合 两边属性都保留 交叉点 交点",
		Example: `{"input": "parcels", "overlay": "project_boundary"}`,
	})
}

type intersectParams struct {
	Input   *ops.Dataset `is:"geometry"`
	Overlay *ops.Dataset `is:"geometry"`
	Output  string       `or:"" one_of:"points lines polygons" doc:"By default the lower kind of the two, so polygons that only touch give nothing. points gives where lines cross."`
}

func intersect(r *ops.Run, p *intersectParams) (ops.Output, error) {
	if p.Input.HasOnly(ops.Lines) && p.Overlay.HasOnly(ops.Lines) && p.Output == "" {
		r.WhyEmpty = `No lines run along each other. For the places where they cross, pass output: "points".`
	}
	dimension := lowerDimension
	if p.Output != "" {
		dimension = slices.Index(ops.DimensionNames, p.Output)
	}
	return overlay(r, p.Input, p.Overlay, inBoth, dimension)
}

func init() {
	ops.Define(Overlay, union, ops.Operation{
		Name:   "union",
		Order:  2,
		ArcGIS: "Union",
		QGIS:   "Union",
		Summary: "Cut two polygon datasets by each other and keep every piece of both, " +
			"with the fields of whichever covers it.",
		Chinese: "联合：把两个面图层相互切割，保留两者的全部范围，每块带上覆盖它的图层的属性。",
		Words: "full overlay of two polygon layers keeping everything, " +
			"overlapping or not; all areas from either layer split at every boundary; every combination; 并集 全部保留 叠加 " +
			"重叠和不重叠的部分都要 所有区域",
		Example: `{"input": "townships", "overlay": "project_boundary"}`,
	})
}

func union(r *ops.Run, p *twoPolygonLayers) (ops.Output, error) {
	return overlay(r, p.Input, p.Overlay, inBoth|inFirstOnly|inSecondOnly, lowerDimension)
}

func init() {
	ops.Define(Overlay, erase, ops.Operation{
		Name:    "erase",
		Order:   3,
		ArcGIS:  "Erase, Pairwise Erase",
		QGIS:    "Difference",
		Summary: "Remove the parts of features that polygons cover, keeping what lies outside them.",
		Chinese: "擦除：去掉要素中被另一面图层覆盖的部分，保留其余部分。",
		Words: "subtract, minus, exclude, take away, cut out or punch holes; what remains or is left, " +
			"not covered by; 差集 扣除 扣掉 挖掉 抠掉 减去 剔除 去除 排除 剩余 剩下 以外 未覆盖",
		Example: `{"input": "parcels", "overlay": "project_boundary"}`,
	})
}

func erase(r *ops.Run, p *twoLayers) (ops.Output, error) {
	r.WhyEmpty = "The overlay covers all of the input."
	outside, err := differenceSQL(r, p.Input, p.Overlay)
	if err != nil {
		return nil, err
	}
	result, err := r.Materialize("SELECT %s FROM (%s) p JOIN %s a ON a.__row = p.n ORDER BY p.n",
		r.SelectList(p.Input.SelectFields("a"), ops.PieceOf("p.geom", "a")), outside, p.Input)
	if err != nil {
		return nil, err
	}
	if gone := p.Input.Rows - result.Rows; gone > 0 && result.Rows > 0 {
		r.Note(note.Lossy,
			"%s of %s {is|are} wholly covered, and so not in the result.",
			ops.Plural(gone, "row"), p.Input.Name)
	}
	return result, notePieces(r, result, p.Input)
}

func init() {
	ops.Define(Overlay, clip, ops.Operation{
		Name:   "clip",
		Order:  4,
		ArcGIS: "Clip, Pairwise Clip",
		QGIS:   "Clip",
		Summary: "Cut features to an outline, keeping the parts inside it and only their own fields. " +
			"Masks that overlap count once.",
		Chinese: "裁剪：用范围面切割要素，只保留范围以内的部分，属性不变。",
		Words: "trim crop cookie cutter; cut down to the study area, " +
			"boundary or city limits; chop off and discard what is outside or sticks out; mask; 裁切 剪裁 截取 切出 按范围 按边界 " +
			"研究区 红线内 范围外的不要 切掉外面",
		Example: `{"input": "roads", "overlay": "project_boundary"}`,
	})
}

func clip(r *ops.Run, p *twoLayers) (ops.Output, error) {
	mask, err := buildIndex(r, p.Overlay)
	if err != nil {
		return nil, err
	}
	inside := fmt.Sprintf("op_cut(a.geom, %d, true)", mask)
	result, err := r.Select(p.Input, p.Input.SelectFields("a"), ops.PieceOf(inside, "a"))
	if err != nil {
		return nil, err
	}
	return result, notePieces(r, result, p.Input)
}

func init() {
	ops.Define(Overlay, identity, ops.Operation{
		Name:   "identity",
		Order:  5,
		ArcGIS: "Identity",
		QGIS:   "Intersection with Difference",
		Summary: "Keep all of the input, split where polygons of an overlay cover it, " +
			"and give those parts the overlay's fields.",
		Chinese: "标识：保留输入图层的全部要素，按叠加图层的边界切开，重叠部分赋上叠加图层的属性。",
		Words: "stamp tag mark the covered parts and keep the rest; split at zone boundaries keeping the whole " +
			"first layer, also parts outside; 识别 打断 切分 标记 打上属性 范围外的也保留 不重叠的保持原样",
		Example: `{"input": "roads", "overlay": "project_boundary"}`,
	})
}

func identity(r *ops.Run, p *twoLayers) (ops.Output, error) {
	return overlay(r, p.Input, p.Overlay, inBoth|inFirstOnly, lowerDimension)
}

func init() {
	ops.Define(Overlay, symmetricalDifference, ops.Operation{
		Name:    "symmetrical_difference",
		Order:   6,
		ArcGIS:  "Symmetrical Difference",
		QGIS:    "Symmetrical difference",
		Summary: "Keep the ground that one of two polygon datasets covers and the other does not.",
		Chinese: "交集取反：保留只属于两个面图层之一的部分，去掉它们的公共部分。",
		Words: "xor, in either layer but not both; where two versions or years differ, " +
			"disagree or do not overlap; gained and lost, changed extent; 对称差 异或 不重叠的部分 不一致 差异 两期 变化 新增和减少 各自独有",
		Example: `{"input": "townships", "overlay": "project_boundary"}`,
	})
}

func symmetricalDifference(r *ops.Run, p *twoPolygonLayers) (ops.Output, error) {
	return overlay(r, p.Input, p.Overlay, inFirstOnly|inSecondOnly, lowerDimension)
}

func init() {
	ops.Define(Overlay, updateFeatures, ops.Operation{
		Name:   "update_features",
		Order:  7,
		ArcGIS: "Update",
		QGIS:   "Difference with Merge vector layers",
		Summary: "Replace the ground that newer polygons cover with those polygons, and keep the rest. " +
			"Fields are matched by name.",
		Chinese: "更新：用新的面替换原图层中被它们覆盖的部分，其余不变，字段按名称对应。",
		Words: "patch, overwrite, paste or burn in revised, corrected or resurveyed polygons over the old layer; " +
			"apply changes; 变更图斑 覆盖 替换 最新 年度变更 补丁 旧数据 新数据",
		Example: `{"input": "parcels", "overlay": "project_boundary"}`,
	})
}

func updateFeatures(r *ops.Run, p *twoPolygonLayers) (ops.Output, error) {
	newColumns, err := conform(r, p.Overlay, p.Input, nil)
	if err != nil {
		return nil, err
	}
	if err := r.NoteOverlaps(p.Overlay, "the result has overlaps too."); err != nil {
		return nil, err
	}
	outside, err := differenceSQL(r, p.Input, p.Overlay)
	if err != nil {
		return nil, err
	}
	old, err := r.Materialize("SELECT %s FROM (%s) p JOIN %s a ON a.__row = p.n ORDER BY p.n",
		r.SelectList(p.Input.SelectFields("a"), ops.PieceOf("p.geom", "a")), outside, p.Input)
	if err != nil {
		return nil, err
	}
	result, err := r.Materialize(`
		SELECT * EXCLUDE (__part, __n)
		FROM (
			SELECT %s, 0 AS __part, a.__row AS __n FROM %s a
			UNION ALL
			SELECT %s, 1, b.__row FROM %s b
		)
		ORDER BY __part, __n`,
		r.SelectList(old.SelectAll("a")), old, newColumns, p.Overlay)
	if err != nil {
		return nil, err
	}
	return result, notePieces(r, result, p.Input)
}
