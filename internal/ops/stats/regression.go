package stats

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/ops"
)

func init() {
	ops.Define(Statistics, regression, ops.Operation{
		Name:   "regression",
		Order:  5,
		ArcGIS: "Ordinary Least Squares (OLS)",
		QGIS:   "Multiple linear regression",
		Summary: "Explain a field by others, by ordinary least squares. Gives the coefficients and their tests, and checks " +
			"for collinearity, unequal variance and clustered residuals. Adds predicted and residual.",
		Chinese: "回归分析（普通最小二乘法）：用若干解释变量拟合一个字段，给出系数、显著性、共线性和残差的空间自相关。",
		Words:   "linear model; which factors explain or predict a variable; R squared; 多元线性回归 影响因素 拟合",
		Example: `{"input": "population", "field": "over_64", "predictors": ["residents"]}`,
	})
}

type regressionParams struct {
	Input      *ops.Dataset
	Field      ops.Field   `is:"number" doc:"What is to be explained."`
	Predictors []ops.Field `is:"number"`
}

// highInflation is the factor above which ArcGIS advises dropping a predictor.
const highInflation = 7.5

func regression(r *ops.Run, p *regressionParams) (ops.Output, error) {
	names := slices.Concat([]string{"intercept"}, ops.Names(p.Predictors))
	if len(p.Predictors) == 0 || slices.Contains(names[1:], p.Field.Name) || slices.Contains(names[1:], names[0]) {
		return nil, r.Refuse("", "Give at least one predictor, which is not the field itself or called intercept.")
	}
	used, columns, err := readComplete(r, p.Input, slices.Concat([]ops.Field{p.Field}, p.Predictors))
	if err != nil {
		return nil, err
	}
	y, predictors := columns[0], columns[1:]
	n, k := float64(len(y)), float64(len(names))
	if n <= k || slices.Min(y) == slices.Max(y) {
		return nil, r.Refuse("Use fewer predictors, or more rows.",
			"The model needs more than %.0f complete rows, and values of %s that differ.", k, p.Field.Name)
	}
	fit, ok := fitLine(y, predictors)
	if !ok {
		return nil, r.Refuse("Leave one out. Of shares that add up to a whole, one must go.",
			"A predictor is constant, or follows from the others.")
	}
	maps.Copy(r.Values, map[string]any{"n": n, "r2": fit.rSquared(), "adjusted_r2": 1 - (1-fit.rSquared())*(n-1)/(n-k)})
	describeTerms(r, p, names, fit)
	if fit.unexplained > 1e-20*fit.total {
		r.Values["aic"] = n*(math.Log(2*math.Pi*fit.unexplained/n)+1) + 2*k
		checkVariance(r, fit, predictors)
		if err := checkResiduals(r, used, fit); err != nil {
			return nil, err
		}
	}
	rows := make([]layer.Row, len(y))
	for i, residual := range fit.residuals {
		rows[i].Values = []any{y[i] - residual, residual}
	}
	return addFields(r, p.Input, used, ops.DeclareFields("predicted DOUBLE", "residual DOUBLE"), rows)
}

// readComplete gives the rows that have a number in every field, and their values by field.
func readComplete(r *ops.Run, d *ops.Dataset, fields []ops.Field) (*ops.Dataset, [][]float64, error) {
	var items, tests, names []string
	for i, field := range fields {
		items = append(items, fmt.Sprintf("a.%s::DOUBLE AS v%d", field, i))
		tests = append(tests, fmt.Sprintf("isfinite(a.%s::DOUBLE)", field))
		names = append(names, fmt.Sprint("v", i))
	}
	if d.Geometry() != nil {
		items = append(items, "a.geom")
	}
	used, err := r.Materialize("SELECT __row AS n, %s FROM %s a WHERE %s ORDER BY __row",
		strings.Join(items, ", "), d, strings.Join(tests, " AND "))
	if err != nil {
		return nil, nil, err
	}
	if left := d.Rows - used.Rows; left > 0 {
		r.Note(note.ValuesUnread, "%s without a value in every field {is|are} left out.", ops.Plural(left, "row"))
	}
	columns := make([][]float64, len(fields))
	err = r.ForEach(
		fmt.Sprintf("SELECT %s FROM %s ORDER BY __row", strings.Join(names, ", "), used),
		func(row []any) error {
			for i, value := range row {
				columns[i] = append(columns[i], ops.ToFloat(value))
			}
			return nil
		},
	)
	return used, columns, err
}

func describeTerms(r *ops.Run, p *regressionParams, names []string, fit linearFit) {
	coefficients, errors, pValues, inflation := map[string]float64{}, map[string]float64{}, map[string]float64{}, map[string]float64{}
	t := distuv.StudentsT{Sigma: 1, Nu: float64(len(fit.residuals) - len(names))}
	finding := fmt.Sprintf("The model explains %.0f %% of the variation in %s.", 100*fit.rSquared(), p.Field.Name)
	for i, name := range names {
		coefficients[name], errors[name] = fit.coefficients[i], fit.errors[i]
		if fit.errors[i] > 0 {
			pValues[name] = 2 * t.Survival(math.Abs(fit.coefficients[i]/fit.errors[i]))
		}
		if i == 0 {
			continue
		}
		inflation[name] = fit.inflation[i-1]
		if inflation[name] > highInflation {
			r.Note(
				note.Advisory,
				"%s is nearly explained by the other predictors, so its coefficient is unsteady.",
				name,
			)
		}
		if pValues[name] < 0.05 {
			finding += fmt.Sprintf(
				" With the rest equal, one more of %s goes with a change of %+.3g.",
				name,
				fit.coefficients[i],
			)
		}
	}
	maps.Copy(r.Values, map[string]any{
		"coefficients": coefficients, "standard_errors": errors, "p": pValues, "vif": inflation, "finding": finding,
	})
}

// checkVariance is Koenker's form of the Breusch-Pagan test.
func checkVariance(r *ops.Run, fit linearFit, predictors [][]float64) {
	squares := make([]float64, len(fit.residuals))
	for i, residual := range fit.residuals {
		squares[i] = residual * residual
	}
	second, ok := fitLine(squares, predictors)
	if !ok || !(second.total > 0) {
		return
	}
	pValue := distuv.ChiSquared{K: float64(len(predictors))}.Survival(float64(len(squares)) * max(0, second.rSquared()))
	r.Values["koenker_p"] = pValue
	if pValue < 0.05 {
		r.Note(note.Advisory, "The residuals' size changes with the predictors, so the p-values cannot be trusted. "+
			"Try rates or logarithms in place of counts.")
	}
}

// checkResiduals gives their Moran's I, where every row has a place and there are enough for it to tell anything.
func checkResiduals(r *ops.Run, used *ops.Dataset, fit linearFit) (err error) {
	const fewest = 12
	if used.Geometry() == nil || used.CRS() == nil || used.RowsWithoutGeometry() > 0 || used.Rows < fewest {
		r.Note(
			note.Measure,
			"The residuals are not tested for clustering, which takes %d rows that all have a place.",
			fewest,
		)
		return nil
	}
	around := neighbourhood{Input: used}
	if !around.byContiguity() {
		if used, err = r.Materialize("SELECT ST_Centroid(geom) AS geom FROM %s ORDER BY __row", used); err != nil {
			return err
		}
	}
	pairs, rule := around.pairs(used)
	s := &sample{deviations: fit.residuals, sumOfSquares: fit.unexplained}
	if s.neighbours, err = readNeighbours(r, used, pairs); err != nil {
		return err
	}
	observed, expected, variance := s.moran()
	if !(variance > 1e-15) {
		r.Note(note.Measure, "The residuals are not tested for clustering, since the polygons do not touch.")
		return nil
	}
	pValue := twoSidedP((observed - expected) / math.Sqrt(variance))
	maps.Copy(r.Values, map[string]any{"residual_morans_i": observed, "residual_p": pValue, "neighbours": rule})
	if pValue < 0.05 && observed > expected {
		r.Note(note.Advisory, "The residuals are clustered, so a predictor is missing, and the p-values are too small.")
	}
	return nil
}
