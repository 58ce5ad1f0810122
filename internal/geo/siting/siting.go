// Package siting chooses some of many candidate sites, so that the places they serve bear the least cost.
package siting

import (
	"math"
	"slices"
)

// Problem is that of the p-median. Most coverage is the same, with a cost of 0 within reach and of the weight beyond.
type Problem struct {
	// Costs has, for each candidate, what each place would bear if it were served from there.
	Costs [][]float64
	// Existing is what each place bears with no new site. It may be infinite.
	Existing []float64
}

// exhaustiveWork is the most costs that are looked at to try every choice. It takes a few seconds.
const exhaustiveWork = 2e9

// Solve gives the chosen candidates in order, and reports whether no other choice can be better.
func (p Problem) Solve(count int) (chosen []int, isOptimal bool) {
	// Partial choices are looked at too, and they are most numerous at half the candidates.
	work := float64(len(p.Existing))
	for i := range min(count, (len(p.Costs)+1)/2) {
		work *= float64(len(p.Costs)-i) / float64(i+1)
	}
	isOptimal = work <= exhaustiveWork || count == 1
	if isOptimal {
		chosen = p.tryAll(count)
	} else {
		chosen = p.exchange(p.addGreedily(count))
	}
	slices.Sort(chosen)
	return chosen, isOptimal
}

// with sets what each place bears once a site is added to what it has, and gives the total.
func (p Problem) with(site int, has, bears []float64) (total float64) {
	for place, cost := range p.Costs[site] {
		bears[place] = min(cost, has[place])
		total += bears[place]
	}
	return total
}

func (p Problem) tryAll(count int) (best []int) {
	borne := [][]float64{p.Existing}
	for range count {
		borne = append(borne, make([]float64, len(p.Existing)))
	}
	least, choice := math.Inf(1), make([]int, count)
	var extend func(depth, first int)
	extend = func(depth, first int) {
		for site := first; site <= len(p.Costs)-count+depth; site++ {
			choice[depth] = site
			total := p.with(site, borne[depth], borne[depth+1])
			if depth+1 < count {
				extend(depth+1, site+1)
			} else if total < least || best == nil {
				least, best = total, slices.Clone(choice)
			}
		}
	}
	extend(0, 0)
	return best
}

// bestAddition is the candidate that helps most beside some sites.
func (p Problem) bestAddition(sites []int) (best int, least float64) {
	has, bears := slices.Clone(p.Existing), make([]float64, len(p.Existing))
	for _, site := range sites {
		p.with(site, has, has)
	}
	best = -1
	for site := range p.Costs {
		if total := p.with(site, has, bears); (best < 0 || total < least) && !slices.Contains(sites, site) {
			best, least = site, total
		}
	}
	return best, least
}

func (p Problem) addGreedily(count int) (chosen []int) {
	for range count {
		site, _ := p.bestAddition(chosen)
		chosen = append(chosen, site)
	}
	return chosen
}

// exchange replaces one site at a time, until none can be bettered (Teitz and Bart 1968).
func (p Problem) exchange(chosen []int) []int {
	least := math.Inf(1)
	for unchanged := 0; unchanged < len(chosen); {
		site, total := p.bestAddition(chosen[1:])
		unchanged++
		if total < least*(1-1e-12) {
			least, unchanged = total, 0
		} else {
			site = chosen[0]
		}
		chosen = append(chosen[1:], site)
	}
	return chosen
}
