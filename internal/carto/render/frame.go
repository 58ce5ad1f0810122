package render

import (
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/tiles"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// Window is what a frame needs from a source.
type Window struct {
	// Box is longitude and latitude, and may run past 180 degrees.
	Box geom.Box
	// Zoom is MapLibre's, and Scale the image pixels in a CSS pixel.
	Zoom, Scale float64
}

// plane is a projection turned to a bearing, with y down.
type plane struct {
	*projection
	sin, cos float64
}

func (p plane) flatten(xy []float64) {
	p.forward(xy)
	for i := 0; i < len(xy); i += 2 {
		xy[i], xy[i+1] = xy[i]*p.cos-xy[i+1]*p.sin, -xy[i]*p.sin-xy[i+1]*p.cos
	}
}

// bounds is the box around those of the places that the projection can show.
func (p plane) bounds(footprint Footprint) geom.Box {
	xy := slices.Clone(footprint)
	p.flatten(xy)
	return boundsOf(xy)
}

// boundsOf is the box around those of some places that are finite.
func boundsOf(xy []float64) geom.Box {
	box := geom.EmptyBox()
	for place := range slices.Chunk(xy, 2) {
		if isFinite(place) {
			box.Add(place[0], place[1])
		}
	}
	return box
}

func isFinite(place []float64) bool { return math.Abs(place[0])+math.Abs(place[1]) < math.MaxFloat64 }

// frame is a plane placed in a box of the page.
type frame struct {
	plane
	box geom.Box
	// The plane's origin is at x, y of the page, and its unit is size pixels.
	x, y, size float64
	Window
	// edgeOfWorld says that part of the box is off the map.
	edgeOfWorld bool
}

// fit places a box of the plane in the middle of a frame, as large as a padding allows.
func fit(p plane, content, box geom.Box, padding float64) *frame {
	size := min((box.MaxX-box.MinX-2*padding)/(content.MaxX-content.MinX),
		(box.MaxY-box.MinY-2*padding)/(content.MaxY-content.MinY))
	x, y := content.Centre()
	return place(p, box, x, y, size)
}

func place(p plane, box geom.Box, centreX, centreY, size float64) *frame {
	x, y := box.Centre()
	f := &frame{plane: p, box: box, x: x - centreX*size, y: y - centreY*size, size: size}
	f.findWindow()
	return f
}

// frameAt places a frame by a centre and a zoom.
func frameAt(p plane, box geom.Box, centre []float64, zoom float64) *frame {
	xy := []float64{centre[0], max(-89.9, min(89.9, centre[1])), centre[0] + 1e-4, max(-89.9, min(89.9, centre[1]))}
	p.flatten(xy)
	return place(p, box, xy[0], xy[1], 1e-4/360*512*math.Exp2(zoom)/geom.PlanarLength(xy[:2], xy[2:]))
}

func (f *frame) toPage(xy []float64) {
	f.flatten(xy)
	for i := 0; i < len(xy); i += 2 {
		xy[i], xy[i+1] = f.x+xy[i]*f.size, f.y+xy[i+1]*f.size
	}
}

// toPlane gives the projection's own coordinates.
func (f *frame) toPlane(xy []float64) {
	for i := 0; i < len(xy); i += 2 {
		x := (xy[i] - f.x) / f.size
		y := -(xy[i+1] - f.y) / f.size
		xy[i], xy[i+1] = x*f.cos+y*f.sin, y*f.cos-x*f.sin
	}
}

// toLonLat gives longitudes within half a turn of the meridian, and NaN off the map.
func (f *frame) toLonLat(xy []float64) {
	page := slices.Clone(xy)
	f.toPlane(xy)
	f.inverse(xy)
	back := slices.Clone(xy)
	f.toPage(back)
	for i := 0; i < len(xy); i += 2 {
		xy[i] = f.meridian + math.Remainder(xy[i]-f.meridian, 360)
		if !(math.Abs(back[i]-page[i])+math.Abs(back[i+1]-page[i+1]) < 2) || math.Abs(xy[i+1]) > f.reach {
			xy[i], xy[i+1] = math.NaN(), math.NaN()
		}
	}
}

// overhang is how far outside its box a frame looks, for symbols that reach in.
const overhang = 30

func (f *frame) world() geom.Box {
	return geom.Box{MinX: f.meridian - 179.999999, MinY: -f.reach, MaxX: f.meridian + 179.999999, MaxY: f.reach}
}

// findWindow finds the frame's window and zoom.
func (f *frame) findWindow() {
	places := BoxFootprint(f.box.Expand(overhang, overhang))
	seen := geom.EmptyBox()
	f.toLonLat(places)
	for place := range slices.Chunk(places, 2) {
		if isFinite(place) {
			seen.Add(place[0], place[1])
		} else {
			f.edgeOfWorld = true
		}
	}
	for _, pole := range []float64{-90, 90} {
		at := []float64{f.meridian, pole}
		f.toPage(at)
		if f.reach == 90 && isFinite(at) && f.box.Covers(geom.NewPoint(at[0], at[1]).Bounds()) {
			seen.Add(f.meridian-180, pole)
			seen.Add(f.meridian+180, pole)
		}
	}
	slack, world := 0.01, f.world()
	if f.edgeOfWorld {
		slack = 0.15
	}
	seen = seen.Expand(slack*(seen.MaxX-seen.MinX), slack*(seen.MaxY-seen.MinY))
	f.Box = world
	if !seen.IsEmpty() && isFinite([]float64{seen.MinX, seen.MinY}) {
		f.Box = geom.Box{
			MinX: max(seen.MinX, world.MinX),
			MinY: max(seen.MinY, world.MinY),
			MaxX: min(seen.MaxX, world.MaxX),
			MaxY: min(seen.MaxY, world.MaxY),
		}
	}
	if metres, latitude := f.metresInPixel(); metres > 0 {
		f.Zoom = math.Log2(tiles.Equator * math.Cos(min(80, math.Abs(latitude))*math.Pi/180) / 512 / metres)
	}
}

// metresInPixel is measured on the ellipsoid, across the middle of the frame.
func (f *frame) metresInPixel() (metres, latitude float64) {
	x, y := f.box.Centre()
	ends := []float64{x - 5, y, x + 5, y}
	f.toLonLat(ends)
	return crs.WGS84().Ellipsoid.Length(ends[:2], ends[2:]) / 10, (ends[1] + ends[3]) / 2
}

// project gives each feature's geometry on the page, or an empty one. With outlines, a polygon that a tile cut gives
// its true edges.
func (f *frame) project(features []glstyle.Feature, outlines bool) []geom.Geometry {
	const batch = 512
	out := make([]geom.Geometry, len(features))
	var workers sync.WaitGroup
	count := min(runtime.NumCPU(), len(features)/batch+1)
	for worker := range count {
		workers.Go(func() {
			for from := worker * batch; from < len(features); from += count * batch {
				to := min(len(features), from+batch)
				f.projectBatch(features[from:to], outlines, out[from:to])
			}
		})
	}
	workers.Wait()
	return out
}

// projectBatch moves all the vertices in one call, since a call into PROJ costs as much as several vertices.
func (f *frame) projectBatch(features []glstyle.Feature, outlines bool, out []geom.Geometry) {
	vertices := 0
	for i := range features {
		g := features[i].Geometry
		if outlines && features[i].Outline != nil {
			g = *features[i].Outline
		}
		out[i] = f.cut(g, features[i].Bounds)
		vertices += out[i].NumPoints()
	}
	all := make([]float64, 0, 2*vertices)
	for i := range out {
		out[i] = out[i].MapPaths(func(path geom.Geometry) geom.Geometry {
			all = append(all, path.Coords...)
			path.Coords = all[len(all)-len(path.Coords) : len(all) : len(all)]
			return path
		})
	}
	f.toPage(all)
	near := f.box.Expand(overhang, overhang)
	for i, g := range out {
		switch bounds := g.Bounds(); {
		case bounds.IsEmpty() || !near.Intersects(bounds) || !g.IsFinite():
			out[i] = geom.Geometry{}
			continue
		case !near.Covers(bounds):
			g = g.Clip(near)
		}
		out[i] = g
		if g.Dimension() == 2 && g.Kind != geom.Polygon || len(g.Parts) > 1 && g.Kind == geom.Polygon {
			out[i] = g.Orient(true)
		}
	}
}

// cut gives what lies in the window, with long edges divided so that they bend with the projection.
func (f *frame) cut(g geom.Geometry, bounds geom.Box) geom.Geometry {
	step := min(1, (f.Box.MaxY-f.Box.MinY)/16)
	var pieces []geom.Geometry
	for _, turn := range [3]float64{0, -360, 360} {
		window := f.Box
		window.MinX, window.MaxX = window.MinX+turn, window.MaxX+turn
		if !window.Intersects(bounds) {
			continue
		}
		piece := g
		if !window.Covers(bounds) {
			piece = g.Clip(window)
		}
		if bounds.MaxX-bounds.MinX > step || bounds.MaxY-bounds.MinY > step {
			piece = piece.Densify(step)
		}
		if window.Covers(bounds) {
			return piece
		}
		pieces = append(pieces, piece.Simple()...)
	}
	return geom.Collect(pieces)
}
