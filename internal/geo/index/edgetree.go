package index

import (
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/planar"
)

// Surface is where vertices lie and how edges run between them.
type Surface interface {
	Place(vertex []float64) Vector
	Locate(p Vector) (x, y float64)
	// Sag bounds how far an edge strays from its chord.
	Sag(chord float64) float64
	// Foot is the point of the edge ab that is nearest to p.
	Foot(p, a, b Vector) Vector
	// Crossing is the point where the edges ab and cd cross, if they do.
	Crossing(a, b, c, d Vector) (Vector, bool)
}

// Plane is the Surface of a map grid.
type Plane struct{}

// Place implements Surface.
func (Plane) Place(vertex []float64) Vector { return Vector{vertex[0], vertex[1], 0} }

// Locate implements Surface.
func (Plane) Locate(p Vector) (x, y float64) { return p.X, p.Y }

// Sag implements Surface.
func (Plane) Sag(float64) float64 { return 0 }

// Foot implements Surface.
func (Plane) Foot(p, a, b Vector) Vector {
	along := b.Minus(a)
	switch t := p.Minus(a).Dot(along); {
	case t <= 0:
		return a
	case t >= along.Dot(along):
		return b
	default:
		return a.Plus(along.Times(t / along.Dot(along)))
	}
}

// Crossing implements Surface.
func (Plane) Crossing(a, b, c, d Vector) (Vector, bool) {
	side := func(p, from, to Vector) float64 { return to.Minus(from).Cross(p.Minus(from)).Z }
	sideC, sideD := side(c, a, b), side(d, a, b)
	if sideC*sideD >= 0 || side(a, c, d)*side(b, c, d) >= 0 {
		return Vector{}, false
	}
	return c.Plus(d.Minus(c).Times(sideC / (sideC - sideD))), true
}

const edgesPerLeaf = 8

// EdgeTree is a geometry's points and edges, indexed for finding the nearest pair. It knows no inside.
type EdgeTree struct {
	Surface Surface
	// edges has both ends of each edge; a point is an edge of no length.
	edges [][2]Vector
	// boxes is a binary tree over runs of edges: node n has the children 2n and 2n+1.
	boxes []Box
	// strips has one for each box of a large tree.
	strips []strip
}

// NewEdgeTree indexes a geometry that is not empty.
func NewEdgeTree(g geom.Geometry, surface Surface) *EdgeTree {
	o := &EdgeTree{Surface: surface, edges: make([][2]Vector, 0, g.NumPoints())}
	isLarge := cap(o.edges) >= manyEdges
	if isLarge {
		o.addInOrder(slices.Collect(g.Paths()))
	} else {
		for path := range g.Paths() {
			o.addPath(path)
		}
	}
	leaves := 1
	for leaves*edgesPerLeaf < len(o.edges) {
		leaves *= 2
	}
	o.boxes = make([]Box, 2*leaves)
	for node := len(o.boxes) - 1; node > 0; node-- {
		box := EmptyBox()
		if node < leaves {
			box.Join(o.boxes[2*node])
			box.Join(o.boxes[2*node+1])
		}
		for _, edge := range o.leaf(node) {
			sag := surface.Sag(edge[1].Minus(edge[0]).Norm())
			box.Join(Box{edge[0], edge[0]}.Expand(sag))
			box.Join(Box{edge[1], edge[1]}.Expand(sag))
		}
		o.boxes[node] = box
	}
	if isLarge {
		o.addStrips()
	}
	return o
}

// addInOrder puts neighbours next to each other, since edges that follow each other share boxes. Long paths stay whole,
// which keeps their strips thin. Short ones are taken apart, as the boxes of a town's roads would all overlap.
func (o *EdgeTree) addInOrder(paths []geom.Geometry) {
	const shortPath = 64
	if cap(o.edges) > shortPath*len(paths) {
		start := func(i int32) (x, y float64) { return paths[i].Coords[0], paths[i].Coords[1] }
		for _, i := range planar.HilbertOrder(len(paths), start) {
			o.addPath(paths[i])
		}
		return
	}
	starts := make([][2]float64, 0, cap(o.edges))
	for _, path := range paths {
		o.addPath(path)
		for i := range len(o.edges) - len(starts) {
			starts = append(starts, [2]float64(path.Vertex(i)))
		}
	}
	start := func(i int32) (x, y float64) { return starts[i][0], starts[i][1] }
	sorted := make([][2]Vector, len(o.edges))
	for at, i := range planar.HilbertOrder(len(starts), start) {
		sorted[at] = o.edges[i]
	}
	o.edges = sorted
}

func (o *EdgeTree) addPath(path geom.Geometry) {
	from := o.Surface.Place(path.Vertex(0))
	if path.Len() == 1 {
		o.edges = append(o.edges, [2]Vector{from, from})
	}
	for i := 1; i < path.Len(); i++ {
		to := o.Surface.Place(path.Vertex(i))
		o.edges, from = append(o.edges, [2]Vector{from, to}), to
	}
}

func (o *EdgeTree) isLeaf(node int) bool { return node >= len(o.boxes)/2 }

func (o *EdgeTree) leaf(node int) [][2]Vector {
	if !o.isLeaf(node) {
		return nil
	}
	first := min((node-len(o.boxes)/2)*edgesPerLeaf, len(o.edges))
	return o.edges[first:min(first+edgesPerLeaf, len(o.edges))]
}

// Nearest finds the closest pair of points of two outlines on one surface, if their chord is below limit.
func Nearest(a, b *EdgeTree, limit float64) (onA, onB Vector, found bool) {
	s := pairSearch{a: a, b: b, best: limit}
	switch {
	case a.boxes[1].Gap(&b.boxes[1]) >= limit:
	case a.dwarfs(b):
		onB, onA, found = Nearest(b, a, limit)
		return onA, onB, found
	case b.dwarfs(a):
		s.descendWhole(1)
	default:
		s.descend(1, 1)
	}
	return s.onA, s.onB, s.best < limit
}

// Start is one of the vertices.
func (o *EdgeTree) Start() Vector { return o.edges[0][0] }

// NearestTo is Nearest for a point.
func (o *EdgeTree) NearestTo(p Vector, limit float64) (on Vector, found bool) {
	s := pointSearch{o, Box{p, p}, limit, Vector{}}
	if o.boxes[1].Gap(&s.point) < limit {
		s.descend(1)
	}
	return s.on, s.best < limit
}

// NearestOnPath is NearestTo on the Plane for a line that has no tree.
func NearestOnPath(line geom.Geometry, p Vector, limit float64) (on Vector, found bool) {
	best := limit
	for xy, stride := line.Coords, line.Layout.Stride(); len(xy) > stride+1; xy = xy[stride:] {
		foot := Plane{}.Foot(p, Vector{xy[0], xy[1], 0}, Vector{xy[stride], xy[stride+1], 0})
		if chord := foot.Minus(p).Norm(); chord < best {
			best, on = chord, foot
		}
	}
	return on, best < limit
}

// GapToChain is the distance from a point to the chords between some vertices, or to the only one. It may stop at any
// that is nearer than enough.
func GapToChain(p Vector, chain []Vector, enough float64) float64 {
	from := chain[0].Minus(p)
	least, enough2 := from.Dot(from), max(0, enough)*enough
	for _, vertex := range chain[1:] {
		if least < enough2 {
			break
		}
		to := vertex.Minus(p)
		along, nearest := to.Minus(from), to
		if before := -from.Dot(along); before > 0 && to.Dot(along) > 0 {
			nearest = from.Plus(along.Times(before / along.Dot(along)))
		}
		least, from = min(least, nearest.Dot(nearest)), to
	}
	return math.Sqrt(least)
}

type pointSearch struct {
	*EdgeTree
	point Box
	best  float64
	on    Vector
}

func (s *pointSearch) descend(node int) {
	if s.isLeaf(node) {
		edges := s.leaf(node)
		for i := range edges {
			foot := s.Surface.Foot(s.point.Min, edges[i][0], edges[i][1])
			if chord := foot.Minus(s.point.Min).Norm(); chord < s.best {
				s.best, s.on = chord, foot
			}
		}
		return
	}
	gaps, nearer := [2]float64{s.boxes[2*node].Gap(&s.point), s.boxes[2*node+1].Gap(&s.point)}, 0
	for child := 0; child < 2 && s.strips != nil; child++ {
		if gaps[child] < s.best {
			gaps[child] = max(gaps[child], s.strips[2*node+child].gapTo(s.point.Min))
		}
	}
	if gaps[1] < gaps[0] {
		nearer = 1
	}
	for _, child := range [2]int{nearer, 1 - nearer} {
		if gaps[child] < s.best {
			s.descend(2*node + child)
		}
	}
}

type pairSearch struct {
	a, b     *EdgeTree
	best     float64
	onA, onB Vector
}

func (s *pairSearch) descend(nodeA, nodeB int) {
	var next [2][2]int
	switch leafA, leafB := s.a.isLeaf(nodeA), s.b.isLeaf(nodeB); {
	case leafA && leafB:
		for _, edgeA := range s.a.leaf(nodeA) {
			for _, edgeB := range s.b.leaf(nodeB) {
				s.compare(edgeA, edgeB)
			}
		}
		return
	case leafB || !leafA && diagonal(&s.a.boxes[nodeA]) > diagonal(&s.b.boxes[nodeB]):
		next = [2][2]int{{2 * nodeA, nodeB}, {2*nodeA + 1, nodeB}}
	default:
		next = [2][2]int{{nodeA, 2 * nodeB}, {nodeA, 2*nodeB + 1}}
	}
	var gaps [2]float64
	for i, pair := range next {
		gaps[i] = s.a.boxes[pair[0]].Gap(&s.b.boxes[pair[1]])
	}
	if gaps[1] < gaps[0] {
		next, gaps = [2][2]int{next[1], next[0]}, [2]float64{gaps[1], gaps[0]}
	}
	for i, pair := range next {
		if gaps[i] < s.best {
			s.descend(pair[0], pair[1])
		}
	}
}

func diagonal(b *Box) float64 {
	return math.Abs(b.Max.X-b.Min.X) + math.Abs(b.Max.Y-b.Min.Y) + math.Abs(b.Max.Z-b.Min.Z)
}

func (s *pairSearch) compare(a, b [2]Vector) {
	surface := s.a.Surface
	switch {
	case a[0] == a[1]:
		s.offer(a[0], surface.Foot(a[0], b[0], b[1]))
	case b[0] == b[1]:
		s.offer(surface.Foot(b[0], a[0], a[1]), b[0])
	default:
		if p, ok := surface.Crossing(a[0], a[1], b[0], b[1]); ok {
			s.offer(p, p)
			return
		}
		for end := range 2 {
			s.offer(a[end], surface.Foot(a[end], b[0], b[1]))
			s.offer(surface.Foot(b[end], a[0], a[1]), b[end])
		}
	}
}

func (s *pairSearch) offer(onA, onB Vector) {
	if chord := onA.Minus(onB).Norm(); chord < s.best {
		s.best, s.onA, s.onB = chord, onA, onB
	}
}
