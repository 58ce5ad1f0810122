package render

import (
	"math"
	"path"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/marks"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// imageOf gives nil for one of a basemap's own sprites.
func (c *canvas) imageOf(name string) *marks.Image {
	prefix, list := path.Split(name)
	diagram, isDiagram := c.style.Metadata.Diagrams[prefix]
	if !isDiagram {
		return c.style.Metadata.Images[name]
	}
	var values []float64
	for text := range strings.SplitSeq(strings.TrimSuffix(list, ","), ",") {
		value, _ := strconv.ParseFloat(text, 64)
		values = append(values, value)
	}
	return diagram.Image(values)
}

// icons draws markers and diagrams at points, and arrows along lines.
func (c *canvas) icons(layer *glstyle.Layer, p *glstyle.Properties, found features, into *paint.Group) {
	name, size := p.Value("icon-image"), p.Number("icon-size", 1)
	rotation, opacity := p.Number("icon-rotate", 0), p.Number("icon-opacity", 1)
	spacing := p.Number("symbol-spacing", 250)()
	for g := range found {
		image := c.imageOf(glstyle.Text(name()))
		if image == nil || size() <= 0 {
			continue
		}
		for path := range g.Paths() {
			if path.Len() > 1 {
				arrowsAlong(newTrack(path), spacing, func(x, y, degrees float64) {
					image.Draw(into, x, y, size(), degrees+rotation(), opacity())
				})
				continue
			}
			x, y, turn := path.Coords[0], path.Coords[1], rotation()
			if layer.Layout["icon-rotation-alignment"] == "map" {
				turn += c.northAt(x, y) * 180 / math.Pi
			}
			before := len(into.Items)
			image.Draw(into, x, y, size(), turn, opacity())
			box := geom.EmptyBox()
			for _, item := range into.Items[before:] {
				box = box.Union(item.(*paint.Shape).Bounds)
			}
			if before < 3*maxAvoidedSymbols && !box.IsEmpty() {
				c.occupy(mapdoc.Owner(layer.ID), box)
			}
		}
	}
}

// arrowsAlong gives a line at least one, if it is long enough to show it.
func arrowsAlong(t *track, spacing float64, draw func(x, y, degrees float64)) {
	const shortest = 14
	count := max(1, math.Round(t.length()/spacing))
	for i := 0.0; i < count && t.length() >= shortest; i++ {
		along := (i + 0.5) * t.length() / count
		x, y := t.at(along)
		fromX, fromY := t.at(along - 3)
		toX, toY := t.at(along + 3)
		draw(x, y, math.Atan2(toY-fromY, toX-fromX)*180/math.Pi)
	}
}

// occupy records a symbol among those of its layer, and under "" among all.
func (c *canvas) occupy(owner string, box geom.Box) {
	for _, key := range []string{owner, ""} {
		if c.symbols[key] == nil {
			c.symbols[key] = newOccupancy()
		}
		c.symbols[key].add(box)
	}
}

func (c *canvas) hatches(p *glstyle.Properties, found features, into *paint.Group) {
	name, opacity := p.Value("fill-pattern"), p.Number("fill-opacity", 1)
	for g := range found {
		if image := c.imageOf(glstyle.Text(name())); image != nil && g.Dimension() == 2 {
			image.Fill(into, g, opacity())
		}
	}
}
