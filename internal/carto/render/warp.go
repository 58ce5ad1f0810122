package render

import (
	"image"
	"math"
	"runtime"
	"sync"

	"github.com/alidade-gis/alidade/internal/carto/tiles"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// GeoImage is a picture with a place on the earth.
type GeoImage struct {
	Image *image.NRGBA
	// Locate turns pairs of longitude and latitude into the picture's own x and y, in place. It is safe for concurrent
	// use.
	Locate func(xy []float64)
}

// tileSide is that of the squares of pixels across which a projection is taken as even, if its middle bears that out.
const tileSide = 16

// warp draws an image in the frame's projection.
func (f *frame) warp(located *GeoImage, opacity float64, smooth bool) *paint.Picture {
	area := paint.PixelBounds(f.box, f.Scale)
	out := image.NewNRGBA(image.Rectangle{Max: area.Size()})
	locate := func(xy []float64) {
		for i := 0; i < len(xy); i += 2 {
			xy[i], xy[i+1] = (xy[i]+float64(area.Min.X))/f.Scale, (xy[i+1]+float64(area.Min.Y))/f.Scale
		}
		f.toLonLat(xy)
		located.Locate(xy)
	}
	var workers sync.WaitGroup
	for worker := range runtime.NumCPU() {
		workers.Go(func() {
			places := make([]float64, 2*tileSide*tileSide)
			for top := worker * tileSide; top < area.Dy(); top += runtime.NumCPU() * tileSide {
				for left := 0; left < area.Dx(); left += tileSide {
					if !locateBlock(places, float64(left), float64(top), locate) {
						continue
					}
					for i := range tileSide * tileSide {
						out.SetNRGBA(left+i%tileSide, top+i/tileSide,
							paint.Fade(sample(located.Image, places[2*i], places[2*i+1], smooth), opacity))
					}
				}
			}
		})
	}
	workers.Wait()
	return &paint.Picture{
		Image: out,
		Box: geom.Box{
			MinX: float64(area.Min.X) / f.Scale,
			MinY: float64(area.Min.Y) / f.Scale,
			MaxX: float64(area.Max.X) / f.Scale,
			MaxY: float64(area.Max.Y) / f.Scale,
		},
	}
}

// locateBlock finds the place in the image of each pixel's middle. It reports false for a block that is off the map.
func locateBlock(places []float64, left, top float64, locate func([]float64)) bool {
	c := []float64{
		left,
		top,
		left + tileSide,
		top,
		left,
		top + tileSide,
		left + tileSide,
		top + tileSide,
		left + tileSide/2,
		top + tileSide/2,
	}
	locate(c)
	if !isFinite(c) && !isFinite(c[2:]) && !isFinite(c[4:]) && !isFinite(c[6:]) {
		return false
	}
	even := math.Abs((c[0]+c[2]+c[4]+c[6])/4-c[8])+math.Abs((c[1]+c[3]+c[5]+c[7])/4-c[9]) < 0.25
	for i := range tileSide * tileSide {
		across := (float64(i%tileSide) + 0.5) / tileSide
		down := (float64(i/tileSide) + 0.5) / tileSide
		for axis := range 2 {
			places[2*i+axis] = (c[axis]*(1-across)+c[2+axis]*across)*(1-down) +
				(c[4+axis]*(1-across)+c[6+axis]*across)*down
		}
		if !even {
			places[2*i], places[2*i+1] = left+across*tileSide, top+down*tileSide
		}
	}
	if !even {
		locate(places)
	}
	return true
}

// sample blends the four nearest pixels if smooth, each by its opacity, so that nodata adds no colour to an edge.
func sample(from *image.NRGBA, x, y float64, smooth bool) paint.Color {
	size := from.Rect.Max
	if !(x >= 0 && y >= 0 && x < float64(size.X) && y < float64(size.Y)) {
		return paint.Color{}
	}
	if !smooth {
		return from.NRGBAAt(int(x), int(y))
	}
	column, row := int(x+0.5), int(y+0.5)
	right := x + 0.5 - float64(column)
	down := y + 0.5 - float64(row)
	var red, green, blue, alpha float64
	for corner, share := range [4]float64{
		(1 - right) * (1 - down), right * (1 - down), (1 - right) * down, right * down,
	} {
		pixel := from.Pix[max(0, min(size.Y-1, row-1+corner/2))*from.Stride+
			4*max(0, min(size.X-1, column-1+corner%2)):][:4]
		share *= float64(pixel[3])
		red = red + share*float64(pixel[0])
		green = green + share*float64(pixel[1])
		blue = blue + share*float64(pixel[2])
		alpha = alpha + share
	}
	if alpha < 0.5 {
		return paint.Color{}
	}
	return paint.Color{
		R: uint8(red/alpha + 0.5),
		G: uint8(green/alpha + 0.5),
		B: uint8(blue/alpha + 0.5),
		A: uint8(alpha + 0.5),
	}
}

// Mercator draws an image as a web map shows it, at most so many pixels across. The box is longitude and latitude.
func Mercator(located *GeoImage, box geom.Box, pixels float64, smooth bool) *image.NRGBA {
	meridian, _ := box.Centre()
	p := plane{mercator(meridian), 0, 1}
	content := p.bounds(BoxFootprint(box.Expand(-1e-9, 0)))
	size := pixels / max(content.MaxX-content.MinX, content.MaxY-content.MinY)
	f := fit(p, content, geom.Box{
		MaxX: math.Ceil((content.MaxX - content.MinX) * size),
		MaxY: math.Ceil((content.MaxY - content.MinY) * size),
	}, 0)
	f.Scale = 1
	return f.warp(located, 1, smooth).Image
}

// Tile draws an image as one tile of a web map.
func Tile(located *GeoImage, id tiles.ID, pixels float64, smooth bool) *image.NRGBA {
	centre := make([]float64, 2)
	centre[0], centre[1] = id.Box().Centre()
	tiles.FromMercator(centre)
	f := frameAt(plane{mercator(centre[0]), 0, 1}, geom.Box{MaxX: pixels, MaxY: pixels}, centre,
		float64(id.Z)+math.Log2(pixels/512))
	f.Scale = 1
	return f.warp(located, 1, smooth).Image
}
