package stats

import (
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// linearFit is an ordinary least-squares fit. Its terms are the intercept, and then each predictor.
type linearFit struct {
	coefficients, errors []float64
	// inflation has each predictor's variance inflation factor.
	inflation []float64
	residuals []float64
	// unexplained and total are the sums of squares of the residuals, and of the deviations from the mean.
	unexplained, total float64
}

// maxCondition is where the predictors count as made of each other.
const maxCondition = 1e7

// fitLine reports false if a predictor is constant, or a sum of others. It works on standardised predictors, since
// coordinates or years would otherwise make a sound model look singular.
func fitLine(y []float64, predictors [][]float64) (f linearFit, ok bool) {
	n, k := len(y), len(predictors)
	design, means, sizes := mat.NewDense(n, k, nil), make([]float64, k), make([]float64, k)
	for j, values := range predictors {
		mean, deviation := stat.PopMeanStdDev(values, nil)
		if !(deviation > 1e-14*math.Abs(mean)) {
			return f, false
		}
		means[j], sizes[j] = mean, deviation*math.Sqrt(float64(n))
		for i, v := range values {
			design.Set(i, j, (v-mean)/sizes[j])
		}
	}
	meanY, centred := stat.Mean(y, nil), mat.NewVecDense(n, nil)
	for i, v := range y {
		centred.SetVec(i, v-meanY)
	}
	var svd mat.SVD
	if !svd.Factorize(design, mat.SVDThin) || !(svd.Cond() < maxCondition) {
		return f, false
	}
	var slopes, fitted mat.VecDense
	svd.SolveVecTo(&slopes, centred, k)
	fitted.MulVec(design, &slopes)
	fitted.SubVec(centred, &fitted)
	f.residuals, f.unexplained, f.total = fitted.RawVector().Data, mat.Dot(&fitted, &fitted), mat.Dot(centred, centred)

	// The slopes' covariance is the variance times root times its transpose.
	var root mat.Dense
	svd.VTo(&root)
	singular := svd.Values(nil)
	root.Apply(func(_, column int, v float64) float64 { return v / singular[column] }, &root)
	variance := f.unexplained / float64(n-k-1)
	f.coefficients, f.errors = []float64{meanY}, []float64{0}
	origin := mat.NewVecDense(k, nil)
	for j := range k {
		inflation := mat.Dot(root.RowView(j), root.RowView(j))
		f.inflation = append(f.inflation, inflation)
		f.coefficients = append(f.coefficients, slopes.AtVec(j)/sizes[j])
		f.errors = append(f.errors, math.Sqrt(variance*inflation)/sizes[j])
		f.coefficients[0] -= f.coefficients[j+1] * means[j]
		origin.SetVec(j, means[j]/sizes[j])
	}
	var leverage mat.VecDense
	leverage.MulVec(root.T(), origin)
	f.errors[0] = math.Sqrt(variance * (1/float64(n) + mat.Dot(&leverage, &leverage)))
	return f, true
}

func (f linearFit) rSquared() float64 { return 1 - f.unexplained/f.total }
