// Package marks has the small drawings that symbols are made of: markers, hatches and diagrams. Each is described once,
// as outlines, which both the renderer and a browser draw.
package marks

import (
	"embed"
	"math"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// Image is a drawing in a square of Size pixels, whose middle is the origin. y runs down.
type Image struct {
	Size  float64 `json:"size"`
	Parts []Part  `json:"parts"`
	// Hatch names the pattern that it is one tile of.
	Hatch string `json:"hatch,omitempty"`
}

// Part is paths of x and y, which are filled by their winding and then stroked.
type Part struct {
	Paths  [][]float64 `json:"paths"`
	Fill   string      `json:"fill,omitempty"`
	Stroke string      `json:"stroke,omitempty"`
	Width  float64     `json:"width,omitempty"`
}

// Draw puts an image's middle at x, y, turned clockwise by some degrees.
func (im *Image) Draw(into *paint.Group, x, y, scale, degrees, opacity float64) {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	for _, part := range im.Parts {
		shape := geom.Geometry{Kind: geom.Polygon}
		for _, path := range part.Paths {
			shape.Parts = append(shape.Parts, geom.NewLine(path...).MapVertices(func(v []float64) {
				v[0], v[1] = x+scale*(v[0]*cos-v[1]*sin), y+scale*(v[0]*sin+v[1]*cos)
			}))
		}
		pen := paint.Pen{Color: paint.Fade(paint.ParseColor(part.Stroke), opacity), Width: part.Width * scale}
		into.Add(paint.NewShape(shape, paint.Fade(paint.ParseColor(part.Fill), opacity), pen))
	}
}

// Circle is the marker of a point that has no other.
const Circle = "circle"

// star has some tips at a radius of outer, and notches at inner between them. With none it is a regular polygon.
func star(tips int, outer, inner, turn float64) (ring []float64) {
	for i := range 2*tips + 1 {
		radius := []float64{outer, inner}[i%2]
		sin, cos := math.Sincos(turn + math.Pi*float64(i%(2*tips))/float64(tips))
		if radius > 0 {
			ring = append(ring, radius*sin, -radius*cos)
		}
	}
	return ring
}

func cross(turn float64) []float64 {
	const arm, half = 1.2, 0.36
	var ring []float64
	for quarter := range 4 {
		sin, cos := math.Sincos(turn + float64(quarter)*math.Pi/2)
		for _, p := range [][2]float64{{-half, -half}, {-half, -arm}, {half, -arm}} {
			ring = append(ring, p[0]*cos-p[1]*sin, p[0]*sin+p[1]*cos)
		}
	}
	return append(ring, ring[0], ring[1])
}

// shapes look about as heavy as a circle of radius 1.
var shapes = map[string][]float64{
	Circle:     star(32, 1, 0, 0),
	"square":   star(4, 1.25, 0, math.Pi/4),
	"diamond":  star(4, 1.3, 0, 0),
	"triangle": star(3, 1.45, 0, 0),
	"pentagon": star(5, 1.15, 0, 0),
	"hexagon":  star(6, 1.1, 0, 0),
	"star":     star(5, 1.55, 0.65, 0),
	"cross":    cross(0),
	"x":        cross(math.Pi / 4),
	"arrow":    {0, -1.5, 1.05, 1.2, 0, 0.6, -1.05, 1.2, 0, -1.5},
}

// Shapes lists the plain markers.
func Shapes() []string {
	return []string{Circle, "square", "diamond", "triangle", "pentagon", "hexagon", "star", "cross", "x", "arrow"}
}

// The icons are from Mapbox's Maki, which is in the public domain (CC0).
//
//go:embed icons
var icons embed.FS

// Icons lists the markers that are pictures.
func Icons() (names []string) {
	files, _ := icons.ReadDir("icons")
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".svg"))
	}
	return names
}

// IsShape reports whether a marker is one of Shapes, and not a picture.
func IsShape(name string) bool { return shapes[name] != nil }

// Look is how a marker is coloured and sized.
type Look struct {
	Fill, Outline        string
	Radius, OutlineWidth float64
}

// Marker makes a shape, an icon, or else the user's own drawing from ReadSVG.
func Marker(name string, own []Part, look Look) *Image {
	parts := own
	if shapes[name] != nil {
		parts = []Part{{Paths: [][]float64{shapes[name]}}}
	} else if file, err := icons.ReadFile("icons/" + name + ".svg"); err == nil {
		// The tests read every one.
		parts, _ = ReadSVG(file)
	}
	const reach = 1.6
	image := &Image{Size: 2 * math.Ceil(reach*look.Radius+look.OutlineWidth)}
	// The outline lies under all the parts, so that it only surrounds them.
	outline := Part{Stroke: look.Outline, Width: 2 * look.OutlineWidth}
	for _, part := range parts {
		scaled := Part{Fill: part.Fill}
		if part.Fill == "" {
			scaled.Fill = look.Fill
		}
		for _, path := range part.Paths {
			path = slices.Clone(path)
			for i := range path {
				path[i] = math.Round(100*path[i]*look.Radius) / 100
			}
			scaled.Paths = append(scaled.Paths, path)
		}
		outline.Paths = append(outline.Paths, scaled.Paths...)
		image.Parts = append(image.Parts, scaled)
	}
	if look.OutlineWidth > 0 {
		image.Parts = slices.Insert(image.Parts, 0, outline)
	}
	return image
}
