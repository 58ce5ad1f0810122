// Package charts has the operation that draws a dataset as a chart.
package charts

import (
	"cmp"
	"io"
	"math"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/catalog/chartdata"
	"github.com/alidade-gis/alidade/internal/catalog/export"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/graphics/chart"
	"github.com/alidade-gis/alidade/internal/ops"
	"github.com/alidade-gis/alidade/internal/ops/rasters"
)

// Charts is the section of the reference that this package fills.
var Charts = &ops.Group{Title: "Charts"}

func init() {
	ops.Define(Charts, drawChart, ops.Operation{
		Name:   "chart",
		ArcGIS: "Create Chart, Profile Graph",
		QGIS:   "Plots, Elevation Profile",
		Summary: "Draw a chart of a dataset and look at it, or write it as PNG, SVG or PDF. " +
			"Each row is one bar or point, so total them first. A profile samples a raster along a line.",
		Chinese: "统计图表：绘制条形图、柱状图、折线图、饼图、散点图、直方图、箱线图或高程剖面图，可输出 PNG、SVG 或 PDF。",
		Words: "plot or graph; bar, column, line, pie, scatter with a trend, histogram, distribution, box plot, " +
			"time series, elevation profile, cross section; 图表 画图 剖面 纵断面 趋势线 分布图",
		Example: `{"input": "clinics", "kind": "histogram", "x": "beds"}`,
	})
}

type chartParams struct {
	Input  *ops.Dataset
	Kind   string      `one_of:"bar stacked column line pie scatter histogram box profile" doc:"bar and stacked run across the page."`
	X      ops.Field   `or:"" doc:"The labels, numbers or dates. A histogram's values, or a box plot's groups."`
	Y      []ops.Field `or:"" doc:"The numbers: one field for each series."`
	Raster *ops.Raster `or:"" doc:"For a profile along the one line of input, in place of x and y."`
	Title  string      `or:""`
	XTitle string      `name:"x_title" or:"" doc:"By default the field's alias or name."`
	YTitle string      `name:"y_title" or:"" doc:"Say the unit."`
	Bins   int         `or:"" doc:"Of a histogram. By default they have round edges."`
	Fit    bool        `or:"false" doc:"Add a least-squares line to a scatter."`
	Path   string      `or:"" doc:"Where in the project to write it, ending in .png, .svg or .pdf."`
}

func drawChart(r *ops.Run, p *chartParams) (ops.Output, error) {
	request := chart.Request{
		Kind: chart.Kind(p.Kind), X: p.X.Name, Y: ops.Names(p.Y),
		Title: p.Title, XTitle: p.XTitle, YTitle: p.YTitle, Bins: p.Bins, Fit: p.Fit,
	}
	if p.Input.Rows == 0 {
		return nil, r.Refuse("Check it with describe_data.", "%s has no rows to draw.", p.Input.Name)
	}
	var made chart.Chart
	var err error
	if p.Raster != nil {
		made, err = profile(r, p, request)
	} else {
		made, err = chartdata.Read(r.Catalog, &p.Input.Dataset, request, &r.Notes)
	}
	if err != nil {
		return nil, err
	}
	r.Picture = made.Page()
	describe(r, made)
	if p.Path == "" {
		return nil, nil
	}
	write := map[string]func(io.Writer) error{".png": r.Picture.PNG, ".svg": r.Picture.SVG, ".pdf": r.Picture.PDF}
	step := r.Step()
	step.Rows = p.Input.Rows
	err = export.File(r.Catalog, p.Path, []string{".png", ".svg", ".pdf"}, r.Call.Overwrite, &step, r.Refs(),
		write[formats.Extension(p.Path)])
	r.Values["path"] = step.Output
	return nil, err
}

// describe gives the figures that the chart worked out, which cannot be read off a picture.
func describe(r *ops.Run, made chart.Chart) {
	if made.Fit != nil {
		r.Values["fit"] = made.Fit
	}
	if made.Kind == chart.Histogram {
		r.Values["edges"], r.Values["counts"] = made.X.Values, made.Series[0].Values
		r.Note(note.Measure, "A bin holds its lower edge, and the last its upper one too.")
	}
	if made.Kind == chart.Box {
		boxes := map[string]chart.Summary{}
		for i, box := range made.Boxes {
			box.Outliers = nil
			boxes[cmp.Or(made.Categories[i], "all")] = box
		}
		r.Values["boxes"] = boxes
		r.Note(note.Measure, "Whiskers reach the last value within 1.5 times the distance between the quartiles.")
	}
}

// profileSteps are finer than a page can show.
const profileSteps = 1000

func profile(r *ops.Run, p *chartParams, request chart.Request) (made chart.Chart, err error) {
	if request.Kind != chart.Profile || request.X != "" || request.Y != nil || request.Bins != 0 {
		return made, r.Refuse("", "raster is for the kind profile, without x, y or bins.")
	}
	if p.Input.Rows != 1 || !p.Input.HasOnly(ops.Lines) {
		return made, r.Refuse("Select the line first, or dissolve its pieces.", "A profile needs an input of one line.")
	}
	heights, err := r.Band(p.Raster, "")
	if err = cmp.Or(err, p.Raster.CheckCRS()); err != nil {
		return made, err
	}
	line, err := r.Materialize(
		"SELECT (ST_Dump(CASE ST_NumGeometries(geom) WHEN 1 THEN geom ELSE ST_LineMerge(geom) END)).geom AS geom FROM %s",
		p.Input,
	)
	if err != nil {
		return made, err
	}
	if line.Rows != 1 {
		return made, r.Refuse("Join them, or select one.", "The line is in %d parts that do not meet.", line.Rows)
	}
	length, err := r.Number("SELECT ST_Length(geom) FROM %s", line)
	if err != nil {
		return made, err
	}
	points, err := r.Materialize(
		"SELECT ST_LineInterpolatePoint(geom, i / %d) AS geom FROM %s, range(%[1]d + 1) t(i) ORDER BY i",
		profileSteps,
		line,
	)
	if err != nil {
		return made, err
	}
	values, err := rasters.BlendedAt(r, heights, points)
	if err != nil {
		return made, err
	}
	isChinese := chart.IsChinese(request.Title)
	unit, table := 1.0, chart.Table{Columns: []string{"Distance (m)", "Height"}}
	if length > 5000 {
		unit, table.Columns[0] = 1000, "Distance (km)"
	}
	if isChinese {
		table.Columns = []string{map[float64]string{1: "距离（米）", 1000: "距离（千米）"}[unit], "高程"}
	}
	if heightUnit := heights.Bands[0].Unit; heightUnit != "" {
		table.Columns[1] += " (" + heightUnit + ")"
	}
	lowest, highest := math.Inf(1), math.Inf(-1)
	for i, height := range values {
		table.Rows = append(table.Rows, []any{length * float64(i) / profileSteps / unit, height})
		if !math.IsNaN(height) {
			lowest, highest = min(lowest, height), max(highest, height)
		}
	}
	made, missing, err := chart.Make(chart.Profile, table, 0)
	if err != nil {
		return made, err
	}
	if missing > 0 {
		r.Note(note.NoData, "%.0f %% of the line has no height, and is left blank.", 100*float64(missing)/profileSteps)
	}
	r.Values["length_m"], r.Values["lowest"], r.Values["highest"] = length, lowest, highest
	r.Note(note.Measure, "Heights are blended from the four nearest cells, at %d even steps.", profileSteps)
	return made, request.Finish(&made)
}
