package paint

import (
	"image"
	"math"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// coverage finds how much of each pixel an outline covers. Each edge leaves in a row's cells the change that it makes,
// and a running sum gives the share. Only the cells that an outline touched are visited, so a small shape costs little
// however large the image is.
type coverage struct {
	// area is the pixels that it has cells for, and clip those that may be drawn.
	area, clip image.Rectangle
	cells      []float32
	// spans are the touched columns of each row, and top and bottom the touched rows.
	spans       [][2]int
	top, bottom int
}

func newCoverage(area image.Rectangle) *coverage {
	c := &coverage{
		area:  area,
		clip:  area,
		cells: make([]float32, (area.Max.X+2)*area.Dy()),
		spans: make([][2]int, area.Dy()),
		top:   area.Max.Y,
	}
	for i := range c.spans {
		c.spans[i] = [2]int{area.Max.X, 0}
	}
	return c
}

func (c *coverage) row(y int) []float32 {
	stride := c.area.Max.X + 2
	return c.cells[(y-c.area.Min.Y)*stride:][:stride]
}

func (c *coverage) edge(x0, y0, x1, y1 float64) {
	winding := 1.0
	if y0 > y1 {
		x0, y0, x1, y1, winding = x1, y1, x0, y0, -1
	}
	from := max(y0, float64(c.clip.Min.Y))
	to := min(y1, float64(c.clip.Max.Y))
	slope := (x1 - x0) / (y1 - y0)
	if !(from < to) || math.IsNaN(slope) || math.IsInf(slope, 0) {
		return
	}
	c.top = min(c.top, int(from))
	c.bottom = max(c.bottom, int(math.Ceil(to)))
	left := float64(c.clip.Min.X)
	right := float64(c.clip.Max.X)
	x := x0 + (from-y0)*slope
	for y := int(from); float64(y) < to; y++ {
		height := min(float64(y+1), to) - max(float64(y), from)
		next := x + slope*height
		c.cross(y, max(left, min(right, x, next)), min(right, max(left, x, next)), height*winding)
		x = next
	}
}

// cross shares out an edge's height in one row among the cells from a to b.
func (c *coverage) cross(y int, a, b, height float64) {
	cells := c.row(y)
	first := int(a)
	span := &c.spans[y-c.area.Min.Y]
	span[0], span[1] = min(span[0], first), max(span[1], int(b)+2)
	if b <= float64(first+1) {
		beyond := height * ((a+b)/2 - float64(first))
		cells[first] += float32(height - beyond)
		cells[first+1] += float32(beyond)
		return
	}
	rate := height / (b - a)
	for x := first; float64(x) < b; x++ {
		from := max(a, float64(x))
		to := min(b, float64(x+1))
		part := rate * (to - from)
		beyond := part * ((from+to)/2 - float64(x))
		cells[x] += float32(part - beyond)
		cells[x+1] += float32(beyond)
	}
}

// take passes on each touched row's shares, from the column x, and starts afresh.
func (c *coverage) take(visit func(x, y int, shares []float32)) {
	for y := c.top; y < c.bottom; y++ {
		span := &c.spans[y-c.area.Min.Y]
		if span[0] >= span[1] {
			continue
		}
		cells := c.row(y)[span[0]:span[1]]
		sum := float32(0)
		for i, change := range cells {
			sum += change
			if sum < 0 {
				cells[i] = -sum
			} else {
				cells[i] = sum
			}
		}
		visit(span[0], y, cells[:min(span[1], c.clip.Max.X)-span[0]])
		clear(cells)
		*span = [2]int{c.area.Max.X, 0}
	}
	c.top, c.bottom = c.area.Max.Y, 0
}

func (c *coverage) ring(xy []float64, scale float64) {
	for i, last := 0, len(xy)-2; i < len(xy); i, last = i+2, i {
		c.edge(xy[last]*scale, xy[last+1]*scale, xy[i]*scale, xy[i+1]*scale)
	}
}

// stroke covers a line as a strip for each segment and a fan for each turn, all wound the same way.
func (c *coverage) stroke(xy []float64, scale, radius float64, roundEnds bool) {
	if len(xy) < 4 {
		return
	}
	// Thinner lines look the same without joins.
	joins := radius > 0.7
	closed := xy[0] == xy[len(xy)-2] && xy[1] == xy[len(xy)-1]
	top := float64(c.clip.Min.Y) - radius
	bottom := float64(c.clip.Max.Y) + radius
	var firstX, firstY, lastX, lastY float64
	x, y, started := xy[0]*scale, xy[1]*scale, false
	for i := 2; i < len(xy); i += 2 {
		toX, toY := xy[i]*scale, xy[i+1]*scale
		length := math.Sqrt((toX-x)*(toX-x) + (toY-y)*(toY-y))
		if length < 0.4 && i+2 < len(xy) || length == 0 {
			continue
		}
		sideX := (y - toY) / length * radius
		sideY := (toX - x) / length * radius
		if !started {
			firstX = sideX
			firstY = sideY
			lastX = sideX
			lastY = sideY
			started = true
		}
		if max(y, toY) > top && min(y, toY) < bottom {
			c.ring([]float64{
				x - sideX, y - sideY, toX - sideX, toY - sideY, toX + sideX, toY + sideY, x + sideX, y + sideY,
			}, 1)
			if joins {
				c.join(x, y, lastX, lastY, sideX, sideY)
			}
		}
		x, y, lastX, lastY = toX, toY, sideX, sideY
	}
	switch {
	case !joins || !started:
	case closed:
		c.join(x, y, lastX, lastY, firstX, firstY)
	case roundEnds:
		c.fan(xy[0]*scale, xy[1]*scale, firstX, firstY, math.Pi)
		c.fan(x, y, -lastX, -lastY, math.Pi)
	}
}

// join fills the gap on the outside of a turn, between two strips' sides.
func (c *coverage) join(x, y, fromX, fromY, toX, toY float64) {
	if turn := math.Atan2(fromX*toY-fromY*toX, fromX*toX+fromY*toY); turn > 0 {
		c.fan(x, y, -fromX, -fromY, turn)
	} else if turn < 0 {
		c.fan(x, y, toX, toY, -turn)
	}
}

func (c *coverage) fan(x, y, armX, armY, angle float64) {
	steps := int(angle/0.45) + 1
	sin, cos := math.Sincos(angle / float64(steps))
	c.edge(x, y, x+armX, y+armY)
	for range steps {
		nextX, nextY := armX*cos-armY*sin, armX*sin+armY*cos
		c.edge(x+armX, y+armY, x+nextX, y+nextY)
		armX, armY = nextX, nextY
	}
	c.edge(x+armX, y+armY, x, y)
}

// dashes cuts a line into the pieces that a pattern draws.
func dashes(line geom.Geometry, pattern []float64, visit func(xy []float64)) {
	step := 0
	left := pattern[0]
	piece := []float64{line.Coords[0], line.Coords[1]}
	for i := 1; i < line.Len(); i++ {
		a, b := line.Vertex(i-1), line.Vertex(i)
		length, done := geom.PlanarLength(a, b), 0.0
		for length-done > left {
			done += left
			piece = geom.AppendBetween(piece, a, b, done/length)
			if step%2 == 0 {
				visit(piece)
			}
			step++
			piece = append(piece[:0], piece[len(piece)-2:]...)
			left = max(0.1, pattern[step%len(pattern)])
		}
		piece = append(piece, b...)
		left = left - (length - done)
	}
	if step%2 == 0 {
		visit(piece)
	}
}
