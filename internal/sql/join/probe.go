package join

import (
	"math"

	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// Prober searches an index from one thread.
type Prober struct {
	*Index
	Evaluator  *spatial.Evaluator
	decoder    spatial.Decoder
	box        index.Box
	candidates []int32
	neighbours []neighbour
	// inside is the condition's answer for a point inside a row, once one has been tested.
	inside, knowsInside bool
	expected            [index.PrefetchBatch][2]float64
	prefetched          float64
	repeated            int64
	// direct is where the points of directFrame are looked up as they are, at directMetres.
	direct       pointIndex
	directFrame  spatial.Frame
	directMetres float64
	// lastX and lastY are where the candidates were found there.
	lastX, lastY float64
	lastSure     int
}

// Expect says which encoded probes come next, so that what they need can be fetched from memory at once.
// It looks at the first index.PrefetchBatch of them.
func (p *Prober) Expect(count int, encoded func(i int) []byte) {
	if p.direct == nil {
		return
	}
	points := p.expected[:0]
	for i := range min(count, len(p.expected)) {
		if value := encoded(i); len(value) > spatial.HeaderSize {
			x, y, _ := geom.PointFromWKB(value[spatial.HeaderSize:])
			points = append(points, [2]float64{x, y})
		}
	}
	p.prefetched = p.direct.Prefetch(points)
}

// filter fills candidates with the rows of a group that may match. The first sure of them have the probe inside.
func (p *Prober) filter(g *group, probe *spatial.Value, metres float64) (sure int, err error) {
	if p.direct != nil && probe.Frame == p.directFrame && metres == p.directMetres && probe.Validity == spatial.Valid &&
		probe.IsPoint() &&
		(math.Abs(probe.Bounds.MinX) < geodesy.Seam && geodesy.Fits(probe.Bounds) || !probe.CRS.IsLonLat()) {
		// After one join, a row probes the next once for each of its matches.
		if x, y := probe.Bounds.MinX, probe.Bounds.MinY; x != p.lastX || y != p.lastY {
			p.candidates, p.lastSure = p.direct.At(p.candidates[:0], x, y)
			p.lastX, p.lastY = x, y
		}
		return p.lastSure, nil
	}
	p.lastX = math.NaN()
	t, compared, err := p.treeFor(p.Evaluator, g, probe)
	if err != nil {
		return 0, err
	}
	if compared.IsEmpty() {
		p.candidates = append(p.candidates[:0], t.empty...)
		return 0, nil
	}
	if p.condition.ByDistance {
		p.Evaluator.SuspectDistance(metres, probe, g.sample)
	}
	unmoved := compared == probe && probe.CRS != nil && len(p.groups) == 1
	if points := p.pointIndex(t, compared, metres, unmoved); points != nil {
		if unmoved {
			p.direct, p.directFrame, p.directMetres = points, probe.Frame, metres
		}
		p.candidates, sure = points.At(p.candidates[:0], compared.Bounds.MinX, compared.Bounds.MinY)
		return sure, nil
	}
	if err := t.place(p.Evaluator, compared, &p.box); err != nil {
		return 0, err
	}
	if p.condition.ByDistance {
		p.box = p.box.Expand(t.span(metres))
	}
	p.candidates = t.Search(p.candidates[:0], &p.box)
	return 0, nil
}
