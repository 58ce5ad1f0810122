package raster

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/alidade-gis/alidade/internal/geo/index"
)

// Variogram says how values differ with distance. Range is in metres: where a spherical model reaches its sill, and
// the others 95 % of it.
type Variogram struct {
	Model       string  `json:"model"`
	PartialSill float64 `json:"partial_sill"`
	Range       float64 `json:"range"`
	Nugget      float64 `json:"nugget"`
}

// VariogramModels are shapes from 0 to 1, by the distance as a share of the range.
var VariogramModels = map[string]func(share float64) float64{
	"spherical": func(share float64) float64 {
		share = min(1, share)
		return 1.5*share - 0.5*share*share*share
	},
	"exponential": func(share float64) float64 { return 1 - math.Exp(-3*share) },
	"gaussian":    func(share float64) float64 { return 1 - math.Exp(-3*share*share) },
}

// lag is the pairs of points that are about equally far apart.
type lag struct{ pairs, metres, semivariance float64 }

// lags reach to half the diagonal of the points' box. They come from a sample, where there are many.
func (s *Scatter) lags() []lag {
	const count, mostPoints = 15, 3000
	box := index.EmptyBox()
	for _, p := range s.places {
		box.Add(p)
	}
	width, stride := box.Max.Minus(box.Min).Norm()/2/count, 1+len(s.places)/mostPoints
	lags := make([]lag, count)
	for i := 0; i < len(s.places); i += stride {
		for j := 0; j < i; j += stride {
			metres, difference := s.places[i].Minus(s.places[j]).Norm(), s.values[i]-s.values[j]
			if at := int(metres / width); at >= 0 && at < count {
				lags[at] = lag{
					lags[at].pairs + 1,
					lags[at].metres + metres,
					lags[at].semivariance + difference*difference/2,
				}
			}
		}
	}
	lags = slices.DeleteFunc(lags, func(l lag) bool { return l.pairs == 0 })
	for i, l := range lags {
		lags[i] = lag{l.pairs, l.metres / l.pairs, l.semivariance / l.pairs}
	}
	return lags
}

// FitVariogram fits a model by least squares, in which a lag weighs its pairs over its distance squared. It reports
// false if the points are too few, or their values all alike.
func (s *Scatter) FitVariogram(model string) (best Variogram, ok bool) {
	const fewestLags, ranges = 4, 200
	lags, shape, least := s.lags(), VariogramModels[model], math.Inf(1)
	for step := 1.0; step <= ranges && len(lags) >= fewestLags; step++ {
		reach := 2 * lags[len(lags)-1].metres * step / ranges
		// At one range the model is linear in the nugget and the sill.
		var w, x, y, xx, xy float64
		for _, l := range lags {
			weight, f := l.pairs/(l.metres*l.metres), shape(l.metres/reach)
			w, x, y = w+weight, x+weight*f, y+weight*l.semivariance
			xx, xy = xx+weight*f*f, xy+weight*f*l.semivariance
		}
		sill := (w*xy - x*y) / (w*xx - x*x)
		for _, v := range []Variogram{{model, sill, reach, (y - sill*x) / w}, {model, xy / xx, reach, 0}} {
			miss := 0.0
			for _, l := range lags {
				off := v.Nugget + v.PartialSill*shape(l.metres/reach) - l.semivariance
				miss += l.pairs / (l.metres * l.metres) * off * off
			}
			if miss < least && v.PartialSill > 0 && v.Nugget >= 0 {
				best, least, ok = v, miss, true
			}
		}
	}
	return best, ok
}

// kriger makes one estimate after another, and keeps its factors for as long as the neighbours stay the same.
type kriger struct {
	*Scatter
	Variogram
	how             Weighting
	shape           func(float64) float64
	near, factored  []int32
	factors         mat.LU
	target, weights mat.VecDense
}

func (s *Scatter) kriger(v Variogram, how Weighting) *kriger {
	return &kriger{Scatter: s, Variogram: v, how: how, shape: VariogramModels[v.Model]}
}

// semivariance is a share of the sill, which keeps the equations well scaled in any unit.
func (k *kriger) semivariance(a, b index.Vector) float64 {
	// A Gaussian model without any nugget makes them singular.
	const leastNugget = 1e-8
	metres := a.Minus(b).Norm()
	if metres < 1e-6 {
		return 0
	}
	return leastNugget + (k.Nugget+k.PartialSill*k.shape(metres/k.Range))/(k.Nugget+k.PartialSill)
}

// estimate is ordinary kriging. It leaves out one point, or for -1 none, and gives NaN if none is within reach.
func (k *kriger) estimate(at index.Vector, without int32) (value, variance float64) {
	k.near = k.near[:0]
	k.tree.ByGap(&index.Box{Min: at, Max: at}, func(id int32) float64 {
		if id != without && len(k.near) < k.how.Neighbours && at.Minus(k.places[id]).Norm() <= k.how.Reach {
			k.near = append(k.near, id)
		}
		if len(k.near) == k.how.Neighbours {
			return -1
		}
		return k.how.Reach
	})
	if len(k.near) == 0 {
		return math.NaN(), math.NaN()
	}
	slices.Sort(k.near)
	if !slices.Equal(k.near, k.factored) {
		k.factorise()
	}
	for i, id := range k.near {
		k.target.SetVec(i, k.semivariance(at, k.places[id]))
	}
	if k.factors.SolveVecTo(&k.weights, false, &k.target) != nil {
		return math.NaN(), math.NaN()
	}
	for i, id := range k.near {
		value += k.weights.AtVec(i) * k.values[id]
	}
	return value, max(0, mat.Dot(&k.weights, &k.target)) * (k.Nugget + k.PartialSill)
}

// factorise has a last row and column that make the weights add up to 1.
func (k *kriger) factorise() {
	n := len(k.near)
	system := mat.NewDense(n+1, n+1, nil)
	for i, a := range k.near {
		for j, b := range k.near {
			system.Set(i, j, k.semivariance(k.places[a], k.places[b]))
		}
		system.Set(i, n, 1)
		system.Set(n, i, 1)
	}
	k.factors.Reset()
	k.factors.Factorize(system)
	k.factored = append(k.factored[:0], k.near...)
	k.target, k.weights = *mat.NewVecDense(n+1, nil), *mat.NewVecDense(n+1, nil)
	k.target.SetVec(n, 1)
}

// Kriged gives each cell its estimate, or else the variance of that.
func (s *Scatter) Kriged(band Band, v Variogram, how Weighting, wantsVariance bool) *Raster {
	return s.ground.surface(band, func(centres []index.Vector, cells []float64) {
		k := s.kriger(v, how)
		for i, centre := range centres {
			value, variance := k.estimate(centre, -1)
			cells[i] = value
			if wantsVariance {
				cells[i] = variance
			}
		}
	})
}

// KrigingError is Error for Kriged.
func (s *Scatter) KrigingError(v Variogram, how Weighting) float64 {
	k := s.kriger(v, how)
	return s.leaveOneOut(func(at index.Vector, without int32) float64 {
		value, _ := k.estimate(at, without)
		return value
	})
}
