package stats

import (
	"math"
	"math/rand/v2"
	"runtime"
	"sync"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/ops"
)

func init() {
	ops.Define(Statistics, localMoransI, ops.Operation{
		Name:   "local_morans_i",
		Order:  4,
		ArcGIS: "Cluster and Outlier Analysis (Anselin Local Moran's I)",
		QGIS:   "LISA",
		Summary: "Find features that are like or unlike their neighbours, by local Moran's I. Adds local_i, local_p and " +
			"local_type: High-High, Low-Low, High-Low, Low-High or Not significant. local_type_fdr allows for the many tests.",
		Chinese: "局部莫兰指数（聚类和异常值分析）：找出高-高、低-低聚集区以及高-低、低-高异常值。",
		Words:   "spatial outliers; a high value surrounded by low ones; 局部空间自相关 高高 低低",
		Example: `{"input": "villages", "field": "residents"}`,
	})
}

type localMoranParams struct {
	neighbourhood
	Permutations int `or:"999" range:"99 99999" doc:"The least p is 2 over one more than this."`
	Seed         int `or:"1" range:"0 1e9"`
}

const notSignificant = "Not significant"

func localMoransI(r *ops.Run, p *localMoranParams) (ops.Output, error) {
	s, err := readSample(r, &p.neighbourhood)
	if err != nil {
		return nil, err
	}
	lags, pValues := s.permuteLags(p.Permutations, uint64(p.Seed))
	fdrLevel := benjaminiHochberg(pValues, []float64{0.05})[0]
	rows, counts, surviving := make([]layer.Row, len(lags)), map[string]int{}, 0
	for i, z := range s.deviations {
		if len(s.neighbours[i]) == 0 {
			rows[i].Values = []any{nil, nil, nil, nil}
			continue
		}
		kind, fdrKind := quadrant(z, lags[i], pValues[i] <= 0.05), quadrant(z, lags[i], pValues[i] <= fdrLevel)
		// Anselin (1995), with the variance over n - 1, as PySAL has it.
		rows[i].Values = []any{float64(len(lags)-1) * z * lags[i] / s.sumOfSquares, pValues[i], kind, fdrKind}
		counts[kind]++
		if fdrKind != notSignificant {
			surviving++
		}
	}
	r.Values["types"], r.Values["significant_fdr"] = counts, surviving
	r.Values["finding"] = ops.Sentence(
		"At 95 %% confidence, %d features lie in clusters of high %s and %d in clusters of low, "+
			"and %d are unlike their neighbours. %d remain after allowing for the many tests.",
		counts["High-High"],
		p.Field.Name,
		counts["Low-Low"],
		counts["High-Low"]+counts["Low-High"],
		surviving,
	)
	r.Note(
		note.Measure,
		"Weights are row-standardised. p is two-sided, from %d conditional permutations.",
		p.Permutations,
	)
	fields := ops.DeclareFields("local_i DOUBLE", "local_p DOUBLE", "local_type VARCHAR", "local_type_fdr VARCHAR")
	return addFields(r, p.Input, s.rows, fields, rows)
}

func quadrant(own, around float64, isSignificant bool) string {
	if !isSignificant {
		return notSignificant
	}
	names := map[bool]string{true: "High", false: "Low"}
	return names[own > 0] + "-" + names[around > 0]
}

// permuteLags gives the mean of each feature's neighbours, and how rarely as many others drawn at random are as extreme.
// Each feature has its own stream of chance, so the number of cores makes no difference.
func (s *sample) permuteLags(permutations int, seed uint64) (lags, pValues []float64) {
	n, cores := len(s.deviations), runtime.GOMAXPROCS(0)
	lags, pValues = make([]float64, n), make([]float64, n)
	// A sum that equals the observed one must count as a tie, in whatever order it was added.
	tie := 1e-10 * s.spread()
	var workers sync.WaitGroup
	for core := range cores {
		workers.Go(func() {
			// drawnIn has the last draw that each feature was part of.
			drawnIn, draw := make([]int, n), 0
			for i := core; i < n; i += cores {
				count, observed := len(s.neighbours[i]), 0.0
				for _, other := range s.neighbours[i] {
					observed += s.deviations[other]
				}
				random, above, below := rand.New(rand.NewPCG(seed, uint64(i))), 1, 1
				for range permutations {
					draw++
					drawnIn[i] = draw
					sum := 0.0
					for taken := 0; taken < count; {
						if other := random.IntN(n); drawnIn[other] != draw {
							drawnIn[other], sum, taken = draw, sum+s.deviations[other], taken+1
						}
					}
					if sum >= observed-tie {
						above++
					}
					if sum <= observed+tie {
						below++
					}
				}
				lags[i] = observed / float64(max(1, count))
				pValues[i] = min(1, 2*float64(min(above, below))/float64(permutations+1))
			}
		})
	}
	workers.Wait()
	return lags, pValues
}

// spread is the standard deviation.
func (s *sample) spread() float64 { return math.Sqrt(s.sumOfSquares / float64(len(s.deviations))) }
