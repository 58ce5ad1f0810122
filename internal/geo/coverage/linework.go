package coverage

import (
	"cmp"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
)

// Linework is noded lines as a graph, in which the gaps that keep them from enclosing an area can be found and closed.
// No vertex is moved: a gap gets a new edge.
type Linework struct {
	scale  Scale
	nodes  []node
	number map[point]int32
	// edges are those of the lines, and tree finds them. bridges are those that were added.
	edges   []cutEdge
	tree    *index.Tree
	bridges []link
}

type node struct {
	at         point
	neighbours []int32
}

type cutEdge struct {
	link
	// cuts are the nodes at which bridges meet it.
	cuts []int32
}

// detour tells a gap from a corner. Two places are apart if the way between them along the lines is more than this many
// times the straight one, as it is across an angle of under 39°.
const detour = 3

// NewLinework takes lines that meet only at their vertices.
func NewLinework(noded geom.Geometry, scale Scale) *Linework {
	w := &Linework{scale: scale, number: map[point]int32{}}
	var items []index.Item
	for line := range noded.Paths() {
		for i := 1; i < line.Len(); i++ {
			from, to := point(line.Vertex(i-1)), point(line.Vertex(i))
			if from == to {
				continue
			}
			items = append(items, index.Item{Box: index.Flat(boxOf(from, to)), ID: int32(len(w.edges))})
			w.edges = append(w.edges, cutEdge{link: w.join(w.nodeAt(from), w.nodeAt(to))})
		}
	}
	w.tree = index.NewTree(items)
	return w
}

func (w *Linework) nodeAt(p point) int32 {
	n, isKnown := w.number[p]
	if !isKnown {
		n = int32(len(w.nodes))
		w.number[p] = n
		w.nodes = append(w.nodes, node{at: p})
	}
	return n
}

func (w *Linework) join(a, b int32) link {
	w.nodes[a].neighbours = append(w.nodes[a].neighbours, b)
	w.nodes[b].neighbours = append(w.nodes[b].neighbours, a)
	return link{a, b}
}

// Close bridges each gap of up to so many metres at the end of a line, and of up to hairline at any other vertex. It
// gives the widths of those that are wider than hairline.
func (w *Linework) Close(ends [][2]float64, metres, hairline float64) (widths []float64) {
	closeAt := func(n int32, reach float64) {
		gap, found := w.nearestApart(n, reach)
		if !found {
			return
		}
		target := w.nodeAt(gap.to)
		if e := &w.edges[gap.edge]; target != e.link[0] && target != e.link[1] {
			e.cuts = append(e.cuts, target)
			w.join(target, e.link[0])
			w.join(target, e.link[1])
		}
		if target != n {
			w.bridges = append(w.bridges, w.join(n, target))
		}
		if gap.metres > hairline {
			widths = append(widths, gap.metres)
		}
	}
	for n := range int32(len(w.nodes)) {
		closeAt(n, min(metres, hairline))
	}
	for _, end := range ends {
		if n, isKnown := w.number[end]; isKnown && metres > hairline {
			closeAt(n, metres)
		}
	}
	return widths
}

// Lines gives the edges with the bridges, which may cross each other.
func (w *Linework) Lines() geom.Geometry {
	var lines []geom.Geometry
	add := func(nodes ...int32) {
		var coords []float64
		for _, n := range nodes {
			coords = append(coords, w.nodes[n].at[:]...)
		}
		lines = append(lines, geom.NewLine(coords...))
	}
	for _, e := range w.edges {
		start := w.nodes[e.link[0]].at
		slices.SortFunc(e.cuts, func(a, b int32) int {
			return cmp.Compare(w.metres(start, w.nodes[a].at), w.metres(start, w.nodes[b].at))
		})
		add(slices.Concat(e.link[:1], e.cuts, e.link[1:])...)
	}
	for _, bridge := range w.bridges {
		add(bridge[:]...)
	}
	return geom.Collect(lines)
}

// Dangle is the end of a line that meets no other.
type Dangle struct {
	At [2]float64
	// Gap is the metres to the nearest line that would close an area, or +Inf if none is within reach.
	Gap float64
	// Length is the metres back to the last junction, or +Inf if the line has none.
	Length float64
}

// Dangles looks so many metres for each one's gap.
func (w *Linework) Dangles(reach float64) (dangles []Dangle) {
	for n, end := range w.nodes {
		if len(end.neighbours) != 1 {
			continue
		}
		dangle := Dangle{At: end.at, Gap: math.Inf(1), Length: w.lengthToJunction(int32(n))}
		if gap, found := w.nearestApart(int32(n), reach); found {
			dangle.Gap = gap.metres
		}
		dangles = append(dangles, dangle)
	}
	return dangles
}

func (w *Linework) lengthToJunction(end int32) (length float64) {
	for last, n := end, w.nodes[end].neighbours[0]; ; {
		length += w.metres(w.nodes[last].at, w.nodes[n].at)
		switch next := w.nodes[n].neighbours; {
		case len(next) == 1:
			return math.Inf(1)
		case len(next) > 2:
			return length
		case next[0] == last:
			last, n = n, next[1]
		default:
			last, n = n, next[0]
		}
	}
}

type gap struct {
	edge   int32
	to     point
	metres float64
}

// nearestApart finds the nearest place on an edge that is apart from a node, and within reach of it.
func (w *Linework) nearestApart(n int32, reach float64) (nearest gap, found bool) {
	p := w.nodes[n].at
	sx, sy := w.scale(boxOf(p, p))
	around := index.Flat(boxOf(p, p).Expand(reach/sx, reach/sy))
	var along map[int32]float64
	for _, id := range w.tree.Search(nil, &around) {
		e := w.edges[id]
		if e.link[0] == n || e.link[1] == n {
			continue
		}
		foot := footOn(w.nodes[e.link[0]].at, w.nodes[e.link[1]].at, p, sx, sy)
		straight := w.metres(p, foot)
		if straight > reach || found && straight >= nearest.metres {
			continue
		}
		if along == nil {
			along = w.distancesAlong(n, detour*reach)
		}
		isNear := slices.ContainsFunc(append(e.link[:], e.cuts...), func(via int32) bool {
			metres, isReached := along[via]
			return isReached && metres+w.metres(w.nodes[via].at, foot) <= detour*straight
		})
		if !isNear {
			nearest, found = gap{edge: id, to: foot, metres: straight}, true
		}
	}
	return nearest, found
}

// distancesAlong gives the metres along the lines to each node within a limit. Those are few, so they need no heap.
func (w *Linework) distancesAlong(from int32, limit float64) map[int32]float64 {
	metres := map[int32]float64{from: 0}
	for queue := []int32{from}; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		for _, next := range w.nodes[n].neighbours {
			total := metres[n] + w.metres(w.nodes[n].at, w.nodes[next].at)
			if known, isReached := metres[next]; total <= limit && (!isReached || total < known) {
				metres[next] = total
				queue = append(queue, next)
			}
		}
	}
	return metres
}

func (w *Linework) metres(a, b point) float64 {
	sx, sy := w.scale(boxOf(a, b))
	return math.Hypot((b[0]-a[0])*sx, (b[1]-a[1])*sy)
}

// footOn gives the point of the edge from a to b that is nearest to p, where a unit of x is sx long and one of y sy.
func footOn(a, b, p point, sx, sy float64) point {
	dx, dy := (b[0]-a[0])*sx, (b[1]-a[1])*sy
	share := ((p[0]-a[0])*sx*dx + (p[1]-a[1])*sy*dy) / (dx*dx + dy*dy)
	switch {
	case share <= 0:
		return a
	case share >= 1:
		return b
	}
	return point{a[0] + share*(b[0]-a[0]), a[1] + share*(b[1]-a[1])}
}
