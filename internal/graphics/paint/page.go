// Package paint holds a drawing as a list of shapes, pictures and text, and writes it as PNG, PDF or SVG.
// Its unit is the CSS pixel, 1/96 inch, and y runs down.
package paint

import (
	"image"
	"image/color"

	"github.com/mazznoer/csscolorparser"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// Color is not premultiplied. Its zero value draws nothing.
type Color = color.NRGBA

// White is the paper.
var White = Color{255, 255, 255, 255}

// Fade multiplies a colour's opacity.
func Fade(c Color, opacity float64) Color {
	c.A = uint8(float64(c.A)*max(0, min(1, opacity)) + 0.5)
	return c
}

// Pen draws lines with round joins.
type Pen struct {
	Color Color
	Width float64
	// Dash alternates lengths of line and gap.
	Dash []float64
}

func (p Pen) draws() bool { return p.Color.A > 0 && p.Width > 0 }

// Item is a *Shape, *Dot, *Picture, *Text or *Group.
type Item interface{ item() }

// Shape is 2D lines or polygons. A polygon's holes must wind against its shell.
type Shape struct {
	Geometry geom.Geometry
	Bounds   geom.Box
	Fill     Color
	Pen      Pen
}

// NewShape works out the bounds.
func NewShape(g geom.Geometry, fill Color, pen Pen) *Shape { return &Shape{g, g.Bounds(), fill, pen} }

// Circle is a circle with a rim outside its radius.
type Circle struct {
	X, Y, Radius, RimWidth float32
	Fill, Rim              Color
}

// Picture is an image stretched over a box.
type Picture struct {
	Image *image.NRGBA
	Box   geom.Box
}

// Text is one line, placed by the middle of its baseline and turned clockwise about that by Angle radians.
type Text struct {
	*Line
	X, Y, Angle float64
	Color       Color
	// Halo's width is how far it reaches beyond the letters.
	Halo Pen
}

// Group is items that belong together, such as a layer.
type Group struct {
	Name  string
	Items []Item
	// Clip, if set, hides what is outside it.
	Clip *geom.Box
	// Seamless says that the items are opaque fills, between which no background may show.
	Seamless bool
}

// Add appends items.
func (g *Group) Add(items ...Item) { g.Items = append(g.Items, items...) }

func (*Shape) item()   {}
func (*Circle) item()  {}
func (*Picture) item() {}
func (*Text) item()    {}
func (*Group) item()   {}

// Page is a whole drawing. Name is its title.
type Page struct {
	Group
	Width, Height float64
	// Scale is the image pixels in a CSS pixel, for whatever becomes an image.
	Scale float64
	// Enlarge is how much larger than a CSS pixel the page's pixel is on paper. 0 is 1.
	Enlarge float64
	// Place is nil unless the page is a map.
	Place *Georeference
}

// Georeference says where a box of the page lies on the earth.
type Georeference struct {
	Box geom.Box
	// WKT is the CRS in which the map is drawn. Transform takes the page's x and y into it, in the order of GDAL's.
	WKT       string
	Transform [6]float64
	// Corners are the longitude and latitude, on that CRS's datum, of the box's bottom left, top left, top right and
	// bottom right.
	Corners [4][2]float64
}

// inch is the pixels in an inch of paper.
func (p *Page) inch() float64 { return 96 / max(1, p.Enlarge) }

// Metres is the size of a pixel on paper.
func (p *Page) Metres() float64 { return 0.0254 / p.inch() }

// Rectangle is a filled or outlined box.
func Rectangle(box geom.Box, fill Color, pen Pen) *Shape { return NewShape(box.Polygon(), fill, pen) }

// Stroke is a line through some points.
func Stroke(pen Pen, xy ...float64) *Shape { return NewShape(geom.NewLine(xy...), Color{}, pen) }

// ParseColor reads any CSS colour, and gives one that draws nothing for other text.
func ParseColor(text string) Color {
	parsed, err := csscolorparser.Parse(text)
	if err != nil {
		return Color{}
	}
	r, g, b, a := parsed.RGBA255()
	return Color{r, g, b, a}
}

// maxVectorItems is how many items of one group a PDF or SVG holds before viewers choke on it.
const maxVectorItems = 250_000

// Flatten turns the groups that are too large for a vector file into pictures, and names them.
func (p *Page) Flatten() (names []string) {
	var visit func(g *Group)
	visit = func(g *Group) {
		if len(g.Items) > maxVectorItems {
			alone := Page{Group: *g, Width: p.Width, Height: p.Height, Scale: p.Scale}
			g.Items = []Item{
				&Picture{unpremultiply(alone.Image()), geom.Box{MaxX: p.Width, MaxY: p.Height}},
			}
			g.Seamless = false
			names = append(names, g.Name)
		}
		for _, item := range g.Items {
			if inner, ok := item.(*Group); ok {
				visit(inner)
			}
		}
	}
	visit(&p.Group)
	return names
}
