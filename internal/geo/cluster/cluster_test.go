package cluster_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/alidade-gis/alidade/internal/geo/cluster"
	"github.com/alidade-gis/alidade/internal/geo/index"
)

func randomSites(count int) []cluster.Site {
	random := rand.New(rand.NewPCG(1, 2))
	sites := make([]cluster.Site, count)
	for i := range sites {
		sites[i] = cluster.Site{At: index.Vector{X: random.Float64(), Y: random.Float64()}, Weight: 1}
	}
	return sites
}

func TestDBSCANAsksAboutFewPairs(t *testing.T) {
	sites := randomSites(50_000)
	boxes := make([]index.Box, len(sites))
	for i, site := range sites {
		boxes[i] = index.Box{Min: site.At, Max: site.At}
	}
	for _, reach := range []float64{0.001, 0.01, 0.3, 2} {
		t.Run(fmt.Sprint("within ", reach), func(t *testing.T) {
			asked := 0
			cluster.DBSCAN(boxes, reach, 5, func(a, b int32) bool {
				asked++
				return sites[a].At.Minus(sites[b].At).Norm() <= reach
			})
			if asked > 12*len(sites) {
				t.Errorf("%d pairs were measured for %d points", asked, len(sites))
			}
		})
	}
}

// means gives each cluster's centre.
func means(sites []cluster.Site, labels []int) map[int]index.Vector {
	sums, counts := map[int]index.Vector{}, map[int]float64{}
	for i, label := range labels {
		sums[label] = sums[label].Plus(sites[i].At)
		counts[label]++
	}
	for label, sum := range sums {
		sums[label] = sum.Times(1 / counts[label])
	}
	return sums
}

func TestKMeans(t *testing.T) {
	sites := randomSites(2000)
	for _, k := range []int{1, 7, 150, 2000} {
		t.Run(fmt.Sprint("each site is nearest to its own of ", k), func(t *testing.T) {
			labels := cluster.KMeans(sites, k, math.Inf(1))
			centres := means(sites, labels)
			if len(centres) != k {
				t.Fatalf("there are %d clusters", len(centres))
			}
			for i, site := range sites {
				own := site.At.Minus(centres[labels[i]]).Norm()
				for label, centre := range centres {
					if site.At.Minus(centre).Norm() < own-1e-12 {
						t.Fatalf("site %d is in %d, and nearer to %d", i, labels[i], label)
					}
				}
			}
		})
	}
	t.Run("no site is past the radius", func(t *testing.T) {
		labels := cluster.KMeans(sites, 2, 0.1)
		centres := means(sites, labels)
		for i, site := range sites {
			if distance := site.At.Minus(centres[labels[i]]).Norm(); distance > 0.1 {
				t.Fatalf("site %d is %g from its centre", i, distance)
			}
		}
	})
}
