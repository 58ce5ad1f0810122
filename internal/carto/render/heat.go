package render

import (
	"image"
	"math"

	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// heat sums MapLibre's kernel: the weights are shared out on a grid, which is then blurred along each axis.
func (c *canvas) heat(p *glstyle.Properties, found features, into *paint.Group) {
	radius := max(1, p.Number("heatmap-radius", 30)())
	weight := p.Number("heatmap-weight", 1)
	cell := max(0.75, radius/30)
	area := c.box.Expand(radius, radius)
	reach := int(radius / cell)
	width := int((area.MaxX-area.MinX)/cell) + 2
	height := int((area.MaxY-area.MinY)/cell) + 2
	grid := make([]float64, width*height)
	points := 0
	for g := range found {
		for path := range g.Paths() {
			x := (path.Coords[0]-area.MinX)/cell - 0.5
			y := (path.Coords[1]-area.MinY)/cell - 0.5
			if x < 0 || y < 0 || int(x) >= width-1 || int(y) >= height-1 {
				continue
			}
			at := int(y)*width + int(x)
			right := x - math.Floor(x)
			down := y - math.Floor(y)
			w := weight()
			grid[at] += w * (1 - right) * (1 - down)
			grid[at+1] += w * right * (1 - down)
			grid[at+width] += w * (1 - right) * down
			grid[at+width+1] += w * right * down
			points++
		}
	}
	if points == 0 {
		return
	}
	kernel := make([]float64, 2*reach+1)
	for i := range kernel {
		kernel[i] = mapdoc.Kernel(float64(i-reach) * cell / radius)
	}
	grid = blurAndTurn(blurAndTurn(grid, width, height, kernel), height, width, kernel)

	var colors [1024]paint.Color
	color := p.Color("heatmap-color", paint.Color{})
	opacity := p.Number("heatmap-opacity", 1)()
	for i := range colors {
		p.Density = float64(i) / float64(len(colors)-1)
		colors[i] = paint.Fade(color(), opacity)
	}
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	gain := p.Number("heatmap-intensity", 1)() * mapdoc.KernelPeak * float64(len(colors)-1)
	for i, sum := range grid {
		picture.SetNRGBA(i%width, i/width, colors[int(max(0, min(float64(len(colors)-1), sum*gain)))])
	}
	into.Add(&paint.Picture{
		Image: picture,
		Box: geom.Box{
			MinX: area.MinX,
			MinY: area.MinY,
			MaxX: area.MinX + float64(width)*cell,
			MaxY: area.MinY + float64(height)*cell,
		},
	})
}

// blurAndTurn blurs each row, and writes it as a column.
func blurAndTurn(grid []float64, width, height int, kernel []float64) []float64 {
	out := make([]float64, len(grid))
	reach := len(kernel) / 2
	for i, value := range grid {
		x, y := i%width, i/width
		for to := max(0, x-reach); value != 0 && to <= min(width-1, x+reach); to++ {
			out[to*height+y] += value * kernel[to-x+reach]
		}
	}
	return out
}
