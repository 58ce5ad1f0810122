package vector

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/geo/coverage"
	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/ops"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

func init() {
	ops.Define(Shapes, linesToPolygons, ops.Operation{
		Name:   "lines_to_polygons",
		ArcGIS: "Feature To Polygon",
		QGIS:   "Polygonize",
		Summary: "Make a polygon of each area that lines enclose, with fields from the labels inside it. " +
			"Ends that do not close are listed with their gaps, and saved as NAME_unclosed.",
		Chinese: "线转面：用线围成的区域构面，从面内的注记取属性，并列出未闭合的线头和缺口。",
		Words: "build parcels or plots from CAD boundary lines, linework or polylines; close gaps; dangles; " +
			"要素转面 构面 造区 拓扑构面 闭合 悬挂点 宗地线 注记赋值",
		Example: `{"input": "roads", "tolerance": "0.05 m"}`,
	})
}

type linesToPolygonsParams struct {
	Input     *ops.Dataset   `is:"geometry" doc:"Lines. The outlines of any polygons count too."`
	Where     ops.Expression `or:"" doc:"Which rows are boundaries, such as Layer = 'JZX'."`
	Tolerance ops.Distance   `or:"0.001" doc:"A gap up to this wide is closed."`
	Labels    *ops.Dataset   `or:"" is:"points" doc:"By default the points of input, such as a drawing's text."`
}

const (
	// gapReach is how many metres from a loose end its gap is looked for, and the most that tolerance may be.
	gapReach = 10.0
	// longestOvershoot is how many metres a line may run past a junction, and not be taken for an open outline.
	longestOvershoot = 1.0
)

func linesToPolygons(r *ops.Run, p *linesToPolygonsParams) (ops.Output, error) {
	tolerance := float64(p.Tolerance)
	if tolerance < 0 || tolerance > gapReach {
		return nil, r.Refuse("", "tolerance must be from 0 to %g m.", gapReach)
	}
	boundaries, err := r.Materialize("SELECT %s FROM %s input WHERE ST_Dimension(geom) > 0 AND %s",
		r.SelectList(p.Input.SelectAll("input")), p.Input, cmp.Or(string(p.Where), "true"))
	if err != nil {
		return nil, err
	}
	lines, ends, err := loadBoundaries(r, boundaries)
	if err != nil {
		return nil, err
	}
	if len(lines) == 0 {
		return nil, r.Refuse("Check where, and the dataset's geometry with describe_data.",
			"%s has no lines to make polygons of.", p.Input.Name)
	}
	if err := noteMixedLayers(r, boundaries, p.Where); err != nil {
		return nil, err
	}
	if p.Input.CRS() == nil {
		r.Note(note.UnitAssumed, "%s has no CRS, so its coordinates were taken as metres.", p.Input.Name)
	}
	var faces geom.Geometry
	var linework *coverage.Linework
	err = r.Evaluate(func(e *spatial.Evaluator) error {
		noded, err := spatial.Planar(e, geom.Collect(lines), (*geos.Shape).UnaryUnion)
		if err != nil {
			return err
		}
		linework = coverage.NewLinework(noded, p.Input.Scale())
		if widths := linework.Close(ends.places, tolerance, spatial.Hairline); len(widths) > 0 {
			r.Note(note.Snapped, "%s {was|were} closed, the widest of %.3g m.",
				ops.Plural(len(widths), "gap"), slices.Max(widths))
		}
		if noded, err = spatial.Planar(e, linework.Lines(), (*geos.Shape).UnaryUnion); err != nil {
			return err
		}
		faces, err = spatial.Planar(e, noded, (*geos.Shape).Polygonize)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := reportDangles(r, boundaries, linework.Dangles(gapReach), ends.rows); err != nil {
		return nil, err
	}
	polygons, err := storeFaces(r, p.Input, faces, tolerance)
	if err != nil {
		return nil, err
	}
	r.WhyEmpty = "The lines enclose nothing. Raise tolerance to close their gaps."
	return withLabels(r, polygons, cmp.Or(p.Labels, p.Input))
}

// noteMixedLayers warns that a drawing's roads and cables may have cut its plots.
func noteMixedLayers(r *ops.Run, boundaries *ops.Dataset, where ops.Expression) error {
	field, hasLayers := boundaries.FindField("Layer")
	if where != "" || !hasLayers {
		return nil
	}
	count, err := r.Number("SELECT count(DISTINCT %s) FROM %s", field, boundaries)
	if err != nil || count < 2 {
		return err
	}
	names, err := r.Examples(field.String(), boundaries.String(), 20)
	r.Note(
		note.LayoutGuessed,
		"The lines of %.0f layers were all taken as boundaries: %s. Choose among them with where.",
		count,
		names,
	)
	return err
}

// lineEnds are the first and last vertices of some lines, with the row that each belongs to.
type lineEnds struct {
	places [][2]float64
	rows   map[[2]float64]int64
}

func loadBoundaries(r *ops.Run, d *ops.Dataset) (lines []geom.Geometry, ends lineEnds, err error) {
	features, err := r.LoadFeatures(d)
	if err != nil || len(features.Rows) == 0 {
		return nil, ends, err
	}
	shapes, err := inOnePiece(r, d, features)
	ends.rows = map[[2]float64]int64{}
	for i, g := range shapes {
		for path := range g.WithLayout(geom.XY).Paths() {
			if path.Len() < 2 {
				continue
			}
			lines = append(lines, geom.NewLine(path.Coords...))
			for _, vertex := range []int{0, path.Len() - 1} {
				end := [2]float64(path.Vertex(vertex))
				ends.places = append(ends.places, end)
				ends.rows[end] = features.Rows[i]
			}
		}
	}
	return lines, ends, err
}

// inOnePiece lets longitudes run on past 180 where the features lie across the antimeridian.
func inOnePiece(r *ops.Run, d *ops.Dataset, features ops.Features) ([]geom.Geometry, error) {
	shapes := features.Geometries()
	extent, err := r.Extent(d)
	if err != nil || !d.CRS().IsLonLat() || extent.MaxX <= 180 {
		return shapes, err
	}
	middle, _ := extent.Centre()
	return shapes, r.Evaluate(func(e *spatial.Evaluator) error {
		for i, v := range features.Values {
			whole, err := e.Unwrapped(v)
			if err != nil {
				return err
			}
			shapes[i] = geodesy.Around(whole.Geometry, middle)
		}
		return nil
	})
}

// storeShapes undoes inOnePiece. values has those of each shape's row.
func storeShapes(
	r *ops.Run, like *ops.Dataset, fields []layer.Field, shapes []geom.Geometry, values func(i int) []any,
) (*ops.Dataset, error) {
	var rows []layer.Row
	err := r.Evaluate(func(e *spatial.Evaluator) error {
		for i, shape := range shapes {
			made := spatial.New(shape, spatial.Frame{CRS: like.CRS()})
			cut, err := e.Rewrapped(made, made)
			if err != nil {
				return err
			}
			rows = append(rows, layer.Row{Values: values(i), WKB: cut.Geometry.WKB()})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return r.FromRows(fields, &like.Geometry().CRS, rows)
}

// storeFaces numbers the faces from the north-west, without those that lie between two drawings of one line.
func storeFaces(r *ops.Run, input *ops.Dataset, faces geom.Geometry, tolerance float64) (*ops.Dataset, error) {
	scale := input.Scale()
	slivers, sliverArea := 0, 0.0
	kept := slices.DeleteFunc(faces.Simple(), func(face geom.Geometry) bool {
		sx, sy := scale(face.Bounds())
		area := face.Area() * sx * sy
		perimeter := face.SumEdges(func(a, b []float64) float64 { return math.Hypot((b[0]-a[0])*sx, (b[1]-a[1])*sy) })
		isSliver := 2*area/perimeter < tolerance
		if isSliver {
			slivers++
			sliverArea += area
		}
		return isSliver
	})
	if slivers > 0 {
		r.Note(note.Slivers, "%s narrower than the tolerance {was|were} left out, of %.3g m² in all.",
			ops.Plural(slivers, "sliver"), sliverArea)
	}
	slices.SortFunc(kept, func(a, b geom.Geometry) int {
		first, second := a.Bounds(), b.Bounds()
		return cmp.Or(cmp.Compare(second.MaxY, first.MaxY), cmp.Compare(first.MinX, second.MinX))
	})
	return storeShapes(
		r,
		input,
		ops.DeclareFields("polygon BIGINT"),
		kept,
		func(i int) []any { return []any{int64(i + 1)} },
	)
}

// reportDangles names the ends that may have cost a polygon, or merged two, the narrowest gap first.
func reportDangles(r *ops.Run, lines *ops.Dataset, dangles []coverage.Dangle, rowOf map[[2]float64]int64) error {
	dangles = slices.DeleteFunc(
		dangles,
		func(d coverage.Dangle) bool { return d.Length < min(d.Gap, longestOvershoot) },
	)
	r.Values["unclosed_ends"] = len(dangles)
	if len(dangles) == 0 {
		return nil
	}
	slices.SortStableFunc(dangles, func(a, b coverage.Dangle) int { return cmp.Compare(a.Gap, b.Gap) })
	var places []geom.Geometry
	var values [][]any
	var examples []string
	for _, d := range dangles {
		var gap any
		example := fmt.Sprintf("over %g m", gapReach)
		if !math.IsInf(d.Gap, 1) {
			gap, example = d.Gap, fmt.Sprintf("%.3g m", d.Gap)
		}
		examples = append(examples, fmt.Sprintf("%s at (%.10g %.10g)", example, d.At[0], d.At[1]))
		places = append(places, geom.NewPoint(d.At[0], d.At[1]))
		values = append(values, []any{gap, rowOf[d.At]})
	}
	fields := ops.DeclareFields("gap_m DOUBLE", "line BIGINT")
	points, err := storeShapes(r, lines, fields, places, func(i int) []any { return values[i] })
	if err != nil {
		return err
	}
	r.Note(note.Disconnected, "%s {meets|meet} no other line, so a polygon is missing there, or two are one. "+
		"The gaps are %s. Raise tolerance, or correct the lines.",
		ops.Plural(len(dangles), "end"), ops.ShortList(examples))
	columns := r.SelectList(ops.Computed("gap_m", "p.gap_m"), lines.SelectFields("a"), ops.Geom("p.geom"))
	r.ExtraOutputs["unclosed"], err = r.Materialize(
		"SELECT %s FROM %s p JOIN %s a ON a.__row = p.line ORDER BY p.__row", columns, points, lines)
	return err
}
