package index

import "math"

// strip is all that lies within a radius of a chord. Around a slanting stretch of outline a box is as wide as it is
// long, so from afar many boxes seem as near as the nearest, and more of them as the outline gets finer. A strip is as
// thin as the stretch is straight.
type strip struct {
	from, to Vector
	radius   float64
}

// manyEdges is the size from which an EdgeTree has strips.
const manyEdges = 512

func (o *EdgeTree) addStrips() {
	o.strips = make([]strip, len(o.boxes))
	// This is some fifty times what the coordinates resolve.
	rounding := 1e-14 * (o.boxes[1].Min.Norm() + o.boxes[1].Max.Norm())
	o.fitStrips(1, o.edges, len(o.boxes)/2*edgesPerLeaf, rounding)
}

// fitStrips fits those of a node and all below it. The node has room for that many edges, and has at least one.
// It gives the most by which one of them may stray from its chord, with rounding.
func (o *EdgeTree) fitStrips(node int, edges [][2]Vector, room int, rounding float64) (sag float64) {
	if o.isLeaf(node) {
		for _, edge := range edges {
			sag = max(sag, o.stripOf(edge).radius+rounding)
		}
	} else {
		sag = o.fitStrips(2*node, edges[:min(len(edges), room/2)], room/2, rounding)
		if len(edges) > room/2 {
			sag = max(sag, o.fitStrips(2*node+1, edges[room/2:], room/2, rounding))
		}
	}
	o.strips[node] = fitStrip(edges)
	o.strips[node].radius += sag
	return sag
}

// fitStrip lays a strip through the means of the two halves of some chords. One through their ends would be tilted by
// every wiggle of a coast.
func fitStrip(edges [][2]Vector) strip {
	origin, half := edges[0][0], (len(edges)+1)/2
	var first, second Vector
	for i := range half {
		first = first.Plus(edges[i][0].Minus(origin))
		second = second.Plus(edges[len(edges)-1-i][1].Minus(origin))
	}
	middle, way := origin.Plus(first.Plus(second).Times(0.5/float64(half))), Vector{X: 1}
	if length := second.Minus(first).Norm(); length > 1e-100 {
		way = second.Minus(first).Times(1 / length)
	}
	var back, forth, radius2 float64
	for i := range edges {
		for end := range 2 {
			offset := edges[i][end].Minus(middle)
			along := offset.Dot(way)
			aside := offset.Minus(way.Times(along))
			back, forth, radius2 = min(back, along), max(forth, along), max(radius2, aside.Dot(aside))
		}
	}
	return strip{middle.Plus(way.Times(back)), middle.Plus(way.Times(forth)), math.Sqrt(radius2)}
}

func (o *EdgeTree) stripOf(edge [2]Vector) strip {
	return strip{edge[0], edge[1], o.Surface.Sag(edge[1].Minus(edge[0]).Norm())}
}

// gapTo is at most the distance from a point to anything in the strip.
func (s *strip) gapTo(p Vector) float64 {
	return Plane{}.Foot(p, s.from, s.to).Minus(p).Norm() - s.radius
}

// gap is at most the distance between anything in two strips. It is their gap along one direction, which is a bound
// whatever the direction, and is tight for that between their nearest points.
func (s *strip) gap(o *strip) float64 {
	own, other, between := s.to.Minus(s.from), o.to.Minus(o.from), o.from.Minus(s.from)
	share, normal := 0.0, own.Cross(other)
	if size := normal.Dot(normal); size > 0 {
		share = max(0, min(1, between.Cross(other).Dot(normal)/size))
	}
	q := Plane{}.Foot(s.from.Plus(own.Times(share)), o.from, o.to)
	way := q.Minus(Plane{}.Foot(q, s.from, s.to))
	length := way.Norm()
	if length == 0 {
		return 0
	}
	return (between.Dot(way)+min(0, other.Dot(way))-max(0, own.Dot(way)))/length - s.radius - o.radius
}

// dwarfs reports whether the tree is so much the larger that the other's edges are best looked up in it one by one.
func (o *EdgeTree) dwarfs(other *EdgeTree) bool {
	return o.strips != nil && len(o.edges) > 8*len(other.edges) && other.strips == nil
}

// descendWhole searches a node of b for all of a, which it dwarfs, and from where it is no larger for each edge of a.
func (s *pairSearch) descendWhole(node int) {
	if s.b.isLeaf(node) || diagonal(&s.b.boxes[node]) < diagonal(&s.a.boxes[1]) {
		s.edgeByEdge(node)
		return
	}
	var gaps [2]float64
	for child := range gaps {
		gaps[child] = s.b.boxes[2*node+child].Gap(&s.a.boxes[1])
		if gaps[child] < s.best {
			gaps[child] = max(gaps[child], s.a.gap(&s.b.strips[2*node+child]))
		}
	}
	nearer := int(bit(gaps[1] < gaps[0]))
	for _, child := range [2]int{nearer, 1 - nearer} {
		if gaps[child] < s.best {
			s.descendWhole(2*node + child)
		}
	}
}

// gap is at most the distance from a strip to any edge. It is their gap along the way from the middle to the strip.
func (o *EdgeTree) gap(s *strip) float64 {
	middle := o.boxes[1].Min.Plus(o.boxes[1].Max).Times(0.5)
	way := Plane{}.Foot(middle, s.from, s.to).Minus(middle)
	length, reach := way.Norm(), math.Inf(-1)
	if length == 0 {
		return 0
	}
	for i := range o.edges {
		for end := range 2 {
			if along := o.edges[i][end].Minus(middle).Dot(way); along > reach {
				reach = along
			}
		}
	}
	nearest := min(s.from.Minus(middle).Dot(way), s.to.Minus(middle).Dot(way))
	return (nearest-reach)/length - s.radius - o.Surface.Sag(diagonal(&o.boxes[1]))
}

// edgeByEdge searches a node of b for each edge of a. It starts with the likeliest, so that most others end at once.
func (s *pairSearch) edgeByEdge(node int) {
	gaps, likeliest := make([]float64, 0, 64), 0
	for i, edge := range s.a.edges {
		own := s.a.stripOf(edge)
		gaps = append(gaps, own.gap(&s.b.strips[node]))
		if gaps[i] < gaps[likeliest] {
			likeliest = i
		}
	}
	for step := range gaps {
		if i := (likeliest + step) % len(gaps); max(0, gaps[i]) < s.best {
			edge := s.a.edges[i]
			own, box := s.a.stripOf(edge), Box{edge[0], edge[0]}
			box.Add(edge[1])
			box = box.Expand(own.radius)
			s.descendFor(&own, &box, node)
		}
	}
}

func (s *pairSearch) descendFor(edge *strip, box *Box, node int) {
	if s.b.isLeaf(node) {
		for _, other := range s.b.leaf(node) {
			s.compare([2]Vector{edge.from, edge.to}, other)
		}
		return
	}
	var gaps [2]float64
	for child := range gaps {
		gaps[child] = s.b.boxes[2*node+child].Gap(box)
		if gaps[child] < s.best {
			gaps[child] = max(gaps[child], edge.gap(&s.b.strips[2*node+child]))
		}
	}
	nearer := int(bit(gaps[1] < gaps[0]))
	for _, child := range [2]int{nearer, 1 - nearer} {
		if gaps[child] < s.best {
			s.descendFor(edge, box, 2*node+child)
		}
	}
}
