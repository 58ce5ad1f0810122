package render

import (
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// inspect names the layers that a reader will not see, and why.
func (c *canvas) inspect(layers []*mapdoc.Layer) {
	if !c.inspecting || c.isInset {
		return
	}
	for _, l := range layers {
		switch {
		case !l.IsDrawn() || c.sources.Failed(l.ID):
		case l.Kind == mapdoc.Vector && l.Data != nil && l.Data.Rows == 0:
			c.omit(l.Name+" has no features", "check its dataset and its filter")
		case max(0, c.Zoom) < l.Style.MinZoom || l.Style.MaxZoom > 0 && c.Zoom >= l.Style.MaxZoom:
			c.omit(fmt.Sprintf("%s is not shown at zoom %.1f", l.Name, c.Zoom),
				"change its min_zoom or max_zoom with style_layer")
		case l.Opacity == 0:
			c.omit(l.Name+" has opacity 0", "raise it with update_layer")
		case c.groups[l.ID] == nil && (l.Style.Label == nil || l.Style.Color != "#00000000"):
			c.omit(l.Name+" is off screen",
				fmt.Sprintf("fit the view to it with view {layer: %q}, and check its CRS if it lies in the wrong place",
					l.Name))
		case l.Style.HeightColumn != "":
			c.omit("The heights of "+l.Name+" are not in a picture", "export to .html to see them")
		}
	}
	c.findHidden(slices.DeleteFunc(slices.Clone(layers), func(l *mapdoc.Layer) bool { return c.groups[l.ID] == nil }))
}

// findHidden draws each layer alone and small, from the top down, and sees how much of it the ones above let through.
func (c *canvas) findHidden(layers []*mapdoc.Layer) {
	if len(layers) < 2 {
		return
	}
	var cover []float32
	var thickest *mapdoc.Layer
	var maxInk float32
	for _, l := range slices.Backward(layers) {
		pixels := (&paint.Page{Group: *c.groups[l.ID], Width: c.box.MaxX, Height: c.box.MaxY, Scale: 0.3}).Image().Pix
		if cover == nil {
			cover = make([]float32, len(pixels)/4)
		}
		var ink, seen float32
		for i := range cover {
			own := float32(pixels[4*i+3]) / 255
			ink = ink + own
			seen = seen + own*(1-cover[i])
			cover[i] = cover[i] + own*(1-cover[i])
		}
		if seen < 0.1*ink {
			c.omit(fmt.Sprintf("%s is hidden beneath %s", l.Name, thickest.Name),
				"move it up with update_layer's index, or lower the opacity of what is above")
		}
		if ink > maxInk {
			thickest, maxInk = l, ink
		}
	}
}
