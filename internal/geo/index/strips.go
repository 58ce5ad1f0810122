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
	for node := len(o.boxes) - 1; node > 0; node-- {
		var buffer [edgesPerLeaf]strip
		parts := buffer[:0]
		for _, edge := range o.leaf(node) {
			parts = append(parts, o.stripOf(edge))
		}
		for child := 2 * node; child < min(2*node+2, len(o.boxes)); child++ {
			if box := &o.boxes[child]; box.Min.X <= box.Max.X {
				parts = append(parts, o.strips[child])
			}
		}
		if len(parts) == 0 {
			continue
		}
		s := strip{from: parts[0].from, to: parts[len(parts)-1].to}
		for _, part := range parts {
			s.radius = max(s.radius, max(s.offChord(part.from), s.offChord(part.to))+part.radius+rounding)
		}
		o.strips[node] = s
	}
}

func (o *EdgeTree) stripOf(edge [2]Vector) strip {
	return strip{edge[0], edge[1], o.Surface.Sag(edge[1].Minus(edge[0]).Norm())}
}

func (s *strip) offChord(p Vector) float64 { return Plane{}.Foot(p, s.from, s.to).Minus(p).Norm() }

// gapTo is at most the distance from a point to anything in the strip.
func (s *strip) gapTo(p Vector) float64 { return s.offChord(p) - s.radius }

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
	return o.strips != nil && len(o.edges) > 8*len(other.edges)
}

// edgeByEdge searches b for each edge of a. It starts with a likely one, so that most others end at the root.
func (s *pairSearch) edgeByEdge() {
	likely, least := 0, math.Inf(1)
	if on, found := s.b.NearestTo(s.a.Start(), s.best); found {
		for i, edge := range s.a.edges {
			if off := (&strip{from: edge[0], to: edge[1]}).offChord(on); off < least {
				likely, least = i, off
			}
		}
	}
	search := func(edge [2]Vector) {
		own, box := s.a.stripOf(edge), Box{edge[0], edge[0]}
		box.Add(edge[1])
		box = box.Expand(own.radius)
		s.descendFor(&own, &box, 1)
	}
	search(s.a.edges[likely])
	for i, edge := range s.a.edges {
		if i != likely && s.best > 0 {
			search(edge)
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
		if gaps[child] = s.b.boxes[2*node+child].Gap(box); gaps[child] < s.best {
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
