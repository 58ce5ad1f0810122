package cluster

import (
	"container/heap"
	"math"

	"github.com/alidade-gis/alidade/internal/geo/index"
)

// Site is a position with a weight above 0.
type Site struct {
	At     index.Vector
	Weight float64
}

const (
	// maxRounds ends Lloyd's algorithm on evenly spread sites, where centres drift for long and to little gain.
	maxRounds = 200
	// maxSeeding is the product of sites and clusters up to which farthest-first seeds, which take that many steps,
	// are tried as well.
	maxSeeding = 200_000_000
)

// KMeans labels each site with one of k clusters, or of fewer if there are fewer distinct sites. Clusters that reach
// farther than maxRadius from their centres are then split. They are numbered from 0 by their first site, and nothing
// is random.
func KMeans(sites []Site, k int, maxRadius float64) []int {
	if len(sites) == 0 {
		return nil
	}
	whole := newGroup(sites, everyOne(len(sites)))
	groups := lloyd(sites, centresOf(bisect(sites, []group{whole}, k)))
	if len(sites)*min(k, len(sites)) <= maxSeeding {
		// Bisecting may cut through a cluster that stands apart, and farthest-first seeds may be spent on outliers.
		if other := lloyd(sites, farthestFirst(sites, k)); totalCost(other) < totalCost(groups) {
			groups = other
		}
	}
	labels := make([]int, len(sites))
	for label := 0; len(groups) > 0; label++ {
		g := groups[0]
		groups = groups[1:]
		if g.radius > maxRadius {
			groups = append(groups, g.halves(sites)...)
			continue
		}
		for _, member := range g.members {
			labels[member] = label
		}
	}
	return renumber(labels)
}

func renumber(labels []int) []int {
	numbers := map[int]int{}
	for i, label := range labels {
		if _, known := numbers[label]; !known {
			numbers[label] = len(numbers)
		}
		labels[i] = numbers[label]
	}
	return labels
}

// group is a cluster that is not empty. Its cost is the weighted sum of squared distances from its centre.
type group struct {
	members      []int32
	centre       index.Vector
	cost, radius float64
	farthest     index.Vector
}

func newGroup(sites []Site, members []int32) group {
	// Offsets from one member keep the digits that large coordinates would lose, and make equal sites cost exactly 0.
	origin := sites[members[0]].At
	var sum index.Vector
	weight := 0.0
	for _, member := range members {
		site := sites[member]
		sum = sum.Plus(site.At.Minus(origin).Times(site.Weight))
		weight += site.Weight
	}
	g := group{members: members, centre: origin.Plus(sum.Times(1 / weight))}
	for _, member := range members {
		site := sites[member]
		distance := site.At.Minus(g.centre).Norm()
		g.cost += site.Weight * distance * distance
		if distance > g.radius {
			g.radius, g.farthest = distance, site.At
		}
	}
	return g
}

// halves cuts a group whose radius is above 0 through its centre, square to the way to its farthest member.
func (g group) halves(sites []Site) []group {
	axis := g.farthest.Minus(g.centre)
	var ahead, behind []int32
	for _, member := range g.members {
		if sites[member].At.Minus(g.centre).Dot(axis) > 0 {
			ahead = append(ahead, member)
		} else {
			behind = append(behind, member)
		}
	}
	if len(behind) == 0 {
		// Rounding has put the centre outside the members.
		ahead, behind = ahead[1:], ahead[:1]
	}
	return []group{newGroup(sites, ahead), newGroup(sites, behind)}
}

func centresOf(groups []group) []index.Vector {
	centres := make([]index.Vector, len(groups))
	for i, g := range groups {
		centres[i] = g.centre
	}
	return centres
}

func totalCost(groups []group) (total float64) {
	for _, g := range groups {
		total += g.cost
	}
	return total
}

// byCost is a heap with the costliest group on top.
type byCost []group

func (h byCost) Len() int           { return len(h) }
func (h byCost) Less(i, j int) bool { return h[i].cost > h[j].cost }
func (h byCost) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *byCost) Push(g any)        { *h = append(*h, g.(group)) }

func (h *byCost) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// bisect halves the costliest group until there are k, which takes about n log k steps.
func bisect(sites []Site, groups byCost, k int) []group {
	heap.Init(&groups)
	for len(groups) < k && groups[0].cost > 0 {
		for _, half := range heap.Pop(&groups).(group).halves(sites) {
			heap.Push(&groups, half)
		}
	}
	return groups
}

// farthestFirst takes as each seed the site that is farthest from the seeds before it.
func farthestFirst(sites []Site, k int) []index.Vector {
	seeds := []index.Vector{sites[0].At}
	gaps := make([]float64, len(sites))
	for len(seeds) < k {
		farthest := 0
		for i, site := range sites {
			if gap := site.At.Minus(seeds[len(seeds)-1]).Norm(); len(seeds) == 1 || gap < gaps[i] {
				gaps[i] = gap
			}
			if gaps[i] > gaps[farthest] {
				farthest = i
			}
		}
		if gaps[farthest] == 0 {
			break
		}
		seeds = append(seeds, sites[farthest].At)
	}
	return seeds
}

// lloyd gives each site to its nearest centre and moves each centre to the mean of its sites, until nothing changes.
func lloyd(sites []Site, centres []index.Vector) []group {
	labels := make([]int32, len(sites))
	members := make([][]int32, len(centres))
	for round := range maxRounds {
		changed := assign(sites, centres, labels, round == 0)
		if !changed && round > 0 {
			break
		}
		for label := range members {
			members[label] = members[label][:0]
		}
		for i, label := range labels {
			members[label] = append(members[label], int32(i))
		}
		for label, own := range members {
			if len(own) > 0 {
				centres[label] = newGroup(sites, own).centre
			}
		}
	}
	var groups []group
	for _, own := range members {
		if len(own) > 0 {
			groups = append(groups, newGroup(sites, own))
		}
	}
	// A centre may have lost all its sites.
	return bisect(sites, groups, len(centres))
}

// rivalCount is how many of a centre's nearest others are listed. On a plane a cell has six neighbours on average.
const rivalCount = 12

// rival is another centre, and how far off it is.
type rival struct {
	label    int32
	distance float64
}

// assign labels each site with its nearest centre. A centre that is over twice as far from a site's own centre as the
// site is cannot be nearer to it, so most sites try a few rivals only, whatever k is.
func assign(sites []Site, centres []index.Vector, labels []int32, isFirst bool) (changed bool) {
	items := make([]index.Item, len(centres))
	for i, centre := range centres {
		items[i] = index.Item{Box: index.Box{Min: centre, Max: centre}, ID: int32(i)}
	}
	tree := index.NewTree(items)
	nearest := func(to index.Vector, count int) (found []rival) {
		tree.ByGap(&index.Box{Min: to, Max: to}, func(id int32) float64 {
			found = append(found, rival{id, centres[id].Minus(to).Norm()})
			if len(found) == count {
				return -1
			}
			return math.Inf(1)
		})
		return found
	}
	rivals := make([][]rival, len(centres))
	for i, centre := range centres {
		rivals[i] = nearest(centre, rivalCount+1)
	}
	for i, site := range sites {
		own := site.At.Minus(centres[labels[i]]).Norm()
		best, listed := rival{labels[i], own}, rivals[labels[i]]
		if isFirst || len(listed) < len(centres) && listed[len(listed)-1].distance < 2*own {
			listed = nearest(site.At, 1)
			listed[0].distance = 0
		}
		for _, other := range listed {
			if other.distance >= 2*own {
				break
			}
			if distance := site.At.Minus(centres[other.label]).Norm(); distance < best.distance {
				best = rival{other.label, distance}
			}
		}
		changed = changed || best.label != labels[i]
		labels[i] = best.label
	}
	return changed
}
