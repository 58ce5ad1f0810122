package cluster

import "github.com/alidade-gis/alidade/internal/geo/index"

// Median finds the place whose weighted sum of distances to some sites is least, by Weiszfeld's iteration from their
// mean. It has converged once a step is no longer than tolerance.
func Median(sites []Site, tolerance float64, maxSteps int) (median index.Vector, converged bool) {
	mean := newGroup(sites, everyOne(len(sites))).centre
	var offset index.Vector
	for range maxSteps {
		// pull is the weighted sum of unit vectors to the sites, and held the weight of those at the place itself.
		var pull index.Vector
		var stiffness, held float64
		for _, site := range sites {
			way := site.At.Minus(mean).Minus(offset)
			if distance := way.Norm(); distance > 0 {
				pull = pull.Plus(way.Times(site.Weight / distance))
				stiffness += site.Weight / distance
			} else {
				held += site.Weight
			}
		}
		// A site that outweighs the pull of the others is the median. Otherwise it only shortens the step.
		if pull.Norm() <= held {
			return mean.Plus(offset), true
		}
		step := pull.Times((1 - held/pull.Norm()) / stiffness)
		offset = offset.Plus(step)
		if step.Norm() <= tolerance {
			return mean.Plus(offset), true
		}
	}
	return mean.Plus(offset), false
}
