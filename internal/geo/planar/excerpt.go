package planar

import (
	"cmp"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// Excerpt gives a small geometry that can stand in for a large one, against anything that lies in a box. It is the
// same there, with every edge that meets the box whole, and it too reaches beyond the box. ok is false if it would not
// be much smaller, or is in doubt. The excerpt of an area is not valid where it has joined two rings that touch, so the
// caller must check it.
func (r *Prepared) Excerpt(box geom.Box) (_ geom.Geometry, ok bool) {
	near := r.near(nil, box)
	if len(near) > len(r.edges)/2 {
		return geom.Geometry{}, false
	}
	if r.dimension < 2 {
		return r.runsOf(near), true
	}
	frame := box
	for _, at := range near {
		frame = frame.Union(r.edges[at].bounds())
	}
	// An odd share keeps the frame off the vertices of data that lies on a lattice.
	margin := 0.0137*max(frame.MaxX-frame.MinX, frame.MaxY-frame.MinY) +
		1e-9*max(-r.bounds.MinX, r.bounds.MaxX, -r.bounds.MinY, r.bounds.MaxY)
	c := framing{frame: frame.Expand(margin, margin)}
	near = r.near(near[:0], c.frame)
	if len(near) > len(r.edges)/2 {
		return geom.Geometry{}, false
	}
	for len(near) > 0 {
		_, end := r.path(near[0])
		count, _ := slices.BinarySearch(near, end)
		ring := make([]Edge, count)
		for i, at := range near[:count] {
			ring[i] = r.edges[at]
		}
		if !c.addRing(ring) {
			return geom.Geometry{}, false
		}
		near = near[count:]
	}
	switch f := c.frame; {
	case len(c.chains) > 0:
		ok = c.joinChains()
	case r.Locate(f.MinX, f.MinY) == Inside:
		c.shells, ok = append(c.shells, f.Polygon().Parts[0]), true
	default:
		// A patch beyond the frame stands for all the rest.
		patch := geom.Box{MinX: f.MaxX, MinY: f.MaxY, MaxX: f.MaxX + margin, MaxY: f.MaxY + margin}
		c.shells, ok = append(c.shells, patch.Polygon().Parts[0]), true
	}
	area, nested := c.polygons()
	// An edge that grazes the frame could have turned it inside out.
	x, y := box.Centre()
	return area, ok && nested && Locate(area, x, y) == r.Locate(x, y)
}

// runsOf joins some edges into lines or points, with one more that stands for all the rest.
func (r *Prepared) runsOf(edges []int32) geom.Geometry {
	other := 0
	for other < len(edges) && int(edges[other]) == other {
		other++
	}
	edges = slices.Insert(edges, other, int32(other))
	var members []geom.Geometry
	var end int32
	for i, at := range edges {
		e := &r.edges[at]
		if r.dimension == 0 {
			members = append(members, geom.NewPoint(e.X1, e.Y1))
			continue
		}
		if at >= end || at != edges[i-1]+1 {
			_, end = r.path(at)
			members = append(members, geom.NewLine(e.X1, e.Y1))
		}
		line := &members[len(members)-1]
		line.Coords = append(line.Coords, e.X2, e.Y2)
	}
	return geom.Geometry{Kind: members[0].Kind + 3, Parts: members}
}

// framing cuts an area's rings to a frame.
type framing struct {
	frame geom.Box
	// chains are the stretches of rings that run from the frame to the frame, and gates are their ends.
	chains        [][]float64
	gates         []gate
	shells, holes []geom.Geometry
}

// gate is where a chain meets the frame. Sides are numbered anticlockwise from the south, and along rises that way.
type gate struct {
	side, chain int
	along       float64
	enters      bool
}

// addRing takes those edges of a ring that are near the frame. It gives false if a vertex may be on that.
func (c *framing) addRing(ring []Edge) bool {
	f := c.frame
	holds := func(x, y float64) bool { return x > f.MinX && x < f.MaxX && y > f.MinY && y < f.MaxY }
	first := slices.IndexFunc(ring, func(e Edge) bool { return !holds(e.X1, e.Y1) })
	if first < 0 {
		whole := geom.NewLine(ring[0].X1, ring[0].Y1)
		for _, e := range ring {
			whole.Coords = append(whole.Coords, e.X2, e.Y2)
		}
		if isAnticlockwise(ring) {
			c.shells = append(c.shells, whole)
		} else {
			c.holes = append(c.holes, whole)
		}
		return true
	}
	for i := range ring {
		e := &ring[(first+i)%len(ring)]
		if e.X1 == f.MinX || e.X1 == f.MaxX || e.Y1 == f.MinY || e.Y1 == f.MaxY {
			return false
		}
		startsIn, endsIn := holds(e.X1, e.Y1), holds(e.X2, e.Y2)
		from, entry, to, exit := c.span(e)
		if !startsIn && !endsIn && !(from < to) {
			continue
		}
		if !startsIn {
			c.chains = append(c.chains, nil)
			c.addGate(e, from, entry, true)
		}
		if endsIn {
			last := len(c.chains) - 1
			c.chains[last] = append(c.chains[last], e.X2, e.Y2)
		} else {
			c.addGate(e, to, exit, false)
		}
	}
	return true
}

// span gives the shares of an edge at which it enters and leaves the frame, and by which sides.
func (c *framing) span(e *Edge) (from float64, entry int, to float64, exit int) {
	f := c.frame
	from, to = math.Inf(-1), math.Inf(1)
	// These are how far each end is within each side.
	starts := [4]float64{e.Y1 - f.MinY, f.MaxX - e.X1, f.MaxY - e.Y1, e.X1 - f.MinX}
	ends := [4]float64{e.Y2 - f.MinY, f.MaxX - e.X2, f.MaxY - e.Y2, e.X2 - f.MinX}
	for side, start := range starts {
		share := start / (start - ends[side])
		if start < 0 && share > from {
			from, entry = share, side
		}
		if ends[side] <= 0 && share < to {
			to, exit = share, side
		}
	}
	return from, entry, to, exit
}

func (c *framing) addGate(e *Edge, share float64, side int, enters bool) {
	f, last := c.frame, len(c.chains)-1
	x := max(f.MinX, min(f.MaxX, e.X1+share*(e.X2-e.X1)))
	y := max(f.MinY, min(f.MaxY, e.Y1+share*(e.Y2-e.Y1)))
	x, y = [4]float64{x, f.MaxX, x, f.MinX}[side], [4]float64{f.MinY, y, f.MaxY, y}[side]
	c.chains[last] = append(c.chains[last], x, y)
	c.gates = append(c.gates, gate{side, last, [4]float64{x, y, -x, -y}[side], enters})
}

// joinChains makes shells, by going anticlockwise along the frame from where each chain leaves to where the next
// enters. It gives false if they do not take turns.
func (c *framing) joinChains() bool {
	slices.SortFunc(c.gates, func(a, b gate) int { return cmp.Or(a.side-b.side, cmp.Compare(a.along, b.along)) })
	f := c.frame
	endOfSide := [4][2]float64{{f.MaxX, f.MinY}, {f.MaxX, f.MaxY}, {f.MinX, f.MaxY}, {f.MinX, f.MinY}}
	next := make([]int, len(c.chains))
	for i, exit := range c.gates {
		entry := c.gates[(i+1)%len(c.gates)]
		if entry.enters == exit.enters || entry.side == exit.side && entry.along == exit.along {
			return false
		}
		if exit.enters {
			continue
		}
		if i == len(c.gates)-1 {
			entry.side += 4
		}
		for side := exit.side; side < entry.side; side++ {
			c.chains[exit.chain] = append(c.chains[exit.chain], endOfSide[side%4][:]...)
		}
		next[exit.chain] = entry.chain
	}
	for first := range c.chains {
		var coords []float64
		for i := first; c.chains[i] != nil; i = next[i] {
			coords = append(coords, c.chains[i]...)
			c.chains[i] = nil
		}
		if coords != nil {
			c.shells = append(c.shells, geom.NewLine(append(coords, coords[0], coords[1])...))
		}
	}
	return true
}

// polygons gives each hole to the smallest shell around it. ok is false if one has none.
func (c *framing) polygons() (_ geom.Geometry, ok bool) {
	area := geom.Geometry{Kind: geom.MultiPolygon}
	slices.SortFunc(c.shells, func(a, b geom.Geometry) int {
		return cmp.Compare(math.Abs(a.SignedArea()), math.Abs(b.SignedArea()))
	})
	for _, shell := range c.shells {
		area.Parts = append(area.Parts, geom.NewPolygon(shell))
	}
	for _, hole := range c.holes {
		at := slices.IndexFunc(c.shells, func(shell geom.Geometry) bool {
			where := Boundary
			for xy := hole.Coords; where == Boundary && len(xy) > 0; xy = xy[2:] {
				where = CrossPath(shell.Coords, 2, xy[0], xy[1])
			}
			return where == Inside
		})
		if at < 0 {
			return area, false
		}
		area.Parts[at].Parts = append(area.Parts[at].Parts, hole)
	}
	return area, true
}
