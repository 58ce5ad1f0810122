package paint

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/draw"
	"image/png"
	"io"
	"math"
	"runtime"
	"slices"
	"sync"

	scaling "golang.org/x/image/draw"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// PixelBounds is the place of a box in the page's image.
func PixelBounds(box geom.Box, scale float64) image.Rectangle {
	at := func(v float64) int { return int(math.Round(v * scale)) }
	return image.Rect(at(box.MinX), at(box.MinY), at(box.MaxX), at(box.MaxY))
}

// Image draws the page, in bands that the cores share.
func (p *Page) Image() *image.RGBA {
	out := image.NewRGBA(PixelBounds(geom.Box{MaxX: p.Width, MaxY: p.Height}, p.Scale))
	const maxRows = 400
	rows := min(maxRows, out.Rect.Dy()/(2*runtime.NumCPU())+1)
	var workers sync.WaitGroup
	turns := make(chan struct{}, runtime.NumCPU())
	for top := 0; top < out.Rect.Max.Y; top += rows {
		turns <- struct{}{}
		workers.Go(func() {
			(&band{
				coverage: newCoverage(image.Rect(0, top, out.Rect.Max.X, top+rows).Intersect(out.Rect)),
				image:    out,
				scale:    p.Scale,
			}).group(&p.Group)
			<-turns
		})
	}
	workers.Wait()
	return out
}

// PNG writes the page, with its resolution so that it prints at its size.
func (p *Page) PNG(w io.Writer) error {
	var file bytes.Buffer
	drawn, encoder := p.Image(), png.Encoder{}
	// On a large image the best compression takes longer than all the drawing, for a fifth of the size.
	if len(drawn.Pix) > 4*3e6 {
		encoder.CompressionLevel = png.BestSpeed
	}
	if err := encoder.Encode(&file, drawn); err != nil {
		return err
	}
	const afterHeader = 33
	perMetre := uint32(math.Round(p.inch() * p.Scale / 0.0254))
	chunk := append(binary.BigEndian.AppendUint32(
		binary.BigEndian.AppendUint32([]byte("\x00\x00\x00\x09pHYs"), perMetre), perMetre), 1)
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
	_, err := w.Write(slices.Insert(file.Bytes(), afterHeader, chunk...))
	return err
}

func unpremultiply(from *image.RGBA) *image.NRGBA {
	out := image.NewNRGBA(from.Rect)
	draw.Draw(out, out.Rect, from, from.Rect.Min, draw.Src)
	return out
}

// band draws some rows of the image.
type band struct {
	*coverage
	image *image.RGBA
	scale float64
}

func (b *band) group(g *Group) {
	outer := b.clip
	if g.Clip != nil {
		defer func() { b.clip = outer }()
		if b.clip = outer.Intersect(PixelBounds(*g.Clip, b.scale)); b.clip.Empty() {
			return
		}
	}
	if g.Seamless {
		b.seamless(g.Items)
		return
	}
	for _, item := range g.Items {
		switch item := item.(type) {
		case *Shape:
			b.shape(item)
		case *Circle:
			b.circle(item)
		case *Picture:
			b.picture(item)
		case *Text:
			b.text(item)
		case *Group:
			b.group(item)
		}
	}
}

func (b *band) sees(top, bottom float64) bool {
	return bottom*b.scale+1 > float64(b.clip.Min.Y) && top*b.scale-1 < float64(b.clip.Max.Y)
}

func (b *band) shape(s *Shape) {
	if !b.sees(s.Bounds.MinY-s.Pen.Width, s.Bounds.MaxY+s.Pen.Width) {
		return
	}
	if s.Fill.A > 0 {
		b.outline(s.Geometry)
		b.fill(s.Fill)
	}
	if !s.Pen.draws() {
		return
	}
	radius := s.Pen.Width * b.scale / 2
	for path := range s.Geometry.Paths() {
		if len(s.Pen.Dash) > 1 {
			dashes(path, s.Pen.Dash, func(xy []float64) { b.stroke(xy, b.scale, radius, false) })
		} else {
			b.stroke(path.Coords, b.scale, radius, true)
		}
	}
	b.fill(s.Pen.Color)
}

func (b *band) outline(g geom.Geometry) {
	for ring := range g.Paths() {
		b.ring(ring.Coords, b.scale)
	}
}

// fill paints what has been covered.
func (b *band) fill(c Color) {
	b.take(func(x, y int, shares []float32) {
		pixels := b.image.Pix[b.image.PixOffset(x, y):]
		for i, share := range shares {
			blend(pixels[4*i:4*i+4], c, share)
		}
	})
}

func blend(pixel []uint8, c Color, share float32) {
	alpha := uint32(c.A)
	if share < 1 {
		alpha = uint32(share*float32(c.A) + 0.5)
	}
	switch rest := 255 - alpha; alpha {
	case 0:
	case 255:
		pixel[0], pixel[1], pixel[2], pixel[3] = c.R, c.G, c.B, 255
	default:
		pixel[0] = uint8((uint32(c.R)*alpha + uint32(pixel[0])*rest + 127) / 255)
		pixel[1] = uint8((uint32(c.G)*alpha + uint32(pixel[1])*rest + 127) / 255)
		pixel[2] = uint8((uint32(c.B)*alpha + uint32(pixel[2])*rest + 127) / 255)
		pixel[3] = uint8(alpha + (uint32(pixel[3])*rest+127)/255)
	}
}

// seamless adds up the fills from the top one down, until each pixel is full. Painted one over another, two halves of a
// pixel would leave a quarter of the background, and a map of small parcels would look washed out.
func (b *band) seamless(items []Item) {
	sums := make([][4]float32, b.clip.Dx()*b.clip.Dy())
	for _, item := range slices.Backward(items) {
		s := item.(*Shape)
		if !b.sees(s.Bounds.MinY, s.Bounds.MaxY) {
			continue
		}
		b.outline(s.Geometry)
		red := float32(s.Fill.R)
		green := float32(s.Fill.G)
		blue := float32(s.Fill.B)
		b.take(func(x, y int, shares []float32) {
			row := sums[(y-b.clip.Min.Y)*b.clip.Dx()+x-b.clip.Min.X:]
			for i, share := range shares {
				sum := &row[i]
				if room := 1 - sum[3]; share > room {
					share = room
				}
				*sum = [4]float32{sum[0] + share*red, sum[1] + share*green, sum[2] + share*blue, sum[3] + share}
			}
		})
	}
	for y := range b.clip.Dy() {
		pixels := b.image.Pix[b.image.PixOffset(b.clip.Min.X, b.clip.Min.Y+y):]
		for x, sum := range sums[y*b.clip.Dx():][:b.clip.Dx()] {
			if share := sum[3]; share > 0.002 {
				blend(pixels[4*x:4*x+4],
					Color{uint8(sum[0]/share + 0.4), uint8(sum[1]/share + 0.4), uint8(sum[2]/share + 0.4), 255}, share)
			}
		}
	}
}

func (b *band) circle(d *Circle) {
	if reach := d.Radius + d.RimWidth; !b.sees(float64(d.Y-reach), float64(d.Y+reach)) {
		return
	}
	scale := float32(b.scale)
	centreX := d.X * scale
	centreY := d.Y * scale
	inner := d.Radius * scale
	outer := (d.Radius + d.RimWidth) * scale
	area := image.Rect(int(centreX-outer-1), int(centreY-outer-1), int(centreX+outer+2), int(centreY+outer+2)).
		Intersect(b.clip)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		pixels := b.image.Pix[b.image.PixOffset(area.Min.X, y):]
		for i := range area.Dx() {
			dx := float32(area.Min.X+i) + 0.5 - centreX
			dy := float32(y) + 0.5 - centreY
			distance := float32(math.Sqrt(float64(dx*dx+dy*dy))) - 0.5
			if distance < outer {
				filled := max(0, min(1, 2*inner, inner-distance))
				blend(pixels[4*i:4*i+4], d.Rim, max(0, min(1, 2*outer, outer-distance)-filled))
				blend(pixels[4*i:4*i+4], d.Fill, filled)
			}
		}
	}
}

func (b *band) picture(p *Picture) {
	target := b.image.SubImage(b.clip).(*image.RGBA)
	place := PixelBounds(p.Box, b.scale)
	if place.Size() == p.Image.Rect.Size() {
		draw.Draw(target, place, p.Image, p.Image.Rect.Min, draw.Over)
		return
	}
	scaling.ApproxBiLinear.Scale(target, place, p.Image, p.Image.Rect, draw.Over, nil)
}

func (b *band) text(t *Text) {
	if reach := t.Width/2*math.Abs(math.Sin(t.Angle)) + 2*t.Size; !b.sees(t.Y-reach, t.Y+reach) {
		return
	}
	letters := t.outline()
	b.shape(NewShape(letters, Color{}, Pen{Color: t.Halo.Color, Width: 2 * t.Halo.Width}))
	b.outline(letters)
	b.fill(t.Color)
}
