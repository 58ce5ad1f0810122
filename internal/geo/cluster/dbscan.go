// Package cluster finds groups and centres among places. It knows nothing of CRSs: a place is a position or a box in a
// space where straight lines measure distance.
package cluster

import "github.com/alidade-gis/alidade/internal/geo/index"

// Noise is the label of an item that is in no cluster.
const Noise = -1

// DBSCAN labels each item with its cluster, from 0. An item with minPoints neighbours, itself included, is a core, and
// a cluster is the cores that reach each other, with their neighbours. Clusters are numbered by their first core, and
// an item at the border of two joins that of the first core that is its neighbour, as in PostGIS.
//
// near decides whether two items are neighbours, and is asked only if their boxes are within reach. No list of pairs is
// made: counting stops at minPoints, and an item leaves the index when it gets its label.
func DBSCAN(boxes []index.Box, reach float64, minPoints int, near func(a, b int32) bool) []int {
	labels := make([]int, len(boxes))
	for i := range labels {
		labels[i] = Noise
	}
	cores, others := findCores(boxes, reach, minPoints, near)
	// spread gives a core's label to those of its neighbours that are still in a pool, and appends them to reached.
	spread := func(reached []int32, core int32, pool *index.Pool) []int32 {
		pool.Take(&boxes[core], reach, func(other int32) bool {
			if other == core {
				return true
			}
			if !near(core, other) {
				return false
			}
			labels[other] = labels[core]
			reached = append(reached, other)
			return true
		})
		return reached
	}
	corePool, otherPool := treeOf(boxes, cores).Pool(), treeOf(boxes, others).Pool()
	count := 0
	for _, core := range cores {
		if labels[core] == Noise {
			labels[core] = count
			count++
			for queue := []int32{core}; len(queue) > 0; {
				queue = spread(queue[1:], queue[0], corePool)
			}
		}
		spread(nil, core, otherPool)
	}
	return labels
}

func findCores(boxes []index.Box, reach float64, minPoints int, near func(a, b int32) bool) (cores, others []int32) {
	all := everyOne(len(boxes))
	if minPoints > len(boxes) {
		return nil, all
	}
	tree := treeOf(boxes, all)
	for _, item := range all {
		count := 0
		tree.Within(&boxes[item], reach, func(other int32) bool {
			if other == item || near(item, other) {
				count++
			}
			return count < minPoints
		})
		if count >= minPoints {
			cores = append(cores, item)
		} else {
			others = append(others, item)
		}
	}
	return cores, others
}

func treeOf(boxes []index.Box, ids []int32) *index.Tree {
	items := make([]index.Item, len(ids))
	for i, id := range ids {
		items[i] = index.Item{Box: boxes[id], ID: id}
	}
	return index.NewTree(items)
}

// everyOne lists the numbers below count.
func everyOne(count int) []int32 {
	all := make([]int32, count)
	for i := range all {
		all[i] = int32(i)
	}
	return all
}
