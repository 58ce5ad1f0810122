package render

import (
	"bytes"
	"cmp"
	"image"
	"image/draw"
	"image/png"

	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/marks"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// panel is something that stands in a corner of the frame or beside it: the legend, an inset, a text, a chart, a logo.
type panel struct {
	width, height float64
	// position is a corner or mapdoc.Beside. It is empty until one has been found.
	position string
	// padding is that of the white box that it gets over the map, or 0 for no box.
	padding float64
	draw    func(into *paint.Group, box geom.Box) error
	// box is where a layout put it, without the padding.
	box geom.Box
}

const pixelsInMillimetre = 96 / 25.4

// otherPanels are all but the legend, in the order in which they are stacked. width is that of a locator.
func (p *planner) otherPanels(width float64) (panels []*panel, err error) {
	if logo := p.logoPanel(); logo != nil {
		panels = append(panels, logo)
	}
	for _, wanted := range p.Insets {
		usual := width
		if wanted.Kind == mapdoc.Detail {
			usual *= 1.5
		}
		made, err := p.insetPanel(wanted, cmp.Or(wanted.Width*pixelsInMillimetre/p.enlarge, usual))
		if err != nil {
			return nil, err
		}
		panels = append(panels, made)
	}
	for i, data := range p.Contents.Charts[:min(len(p.Contents.Charts), len(p.Sheet.Charts))] {
		wide := max(170, width*1.2)
		panels = append(panels, &panel{
			width: wide, height: data.Height(wide), position: p.Sheet.Charts[i].Position, padding: legendPadding,
			draw: func(into *paint.Group, box geom.Box) error {
				into.Add(data.Draw(box, 9))
				return nil
			},
		})
	}
	for _, box := range p.Sheet.Texts {
		panels = append(panels, p.textPanel(box, max(width, entryWidth)))
	}
	return panels, nil
}

func (p *planner) textPanel(box mapdoc.TextBox, width float64) *panel {
	title := paragraph{paint.Wrap(p.named(box.Title), 11.5, true, width, 3), ink}
	text := paragraph{paint.Wrap(p.named(box.Text), 10, false, width, 200), ink}
	return &panel{
		width: max(title.width(), text.width()), height: title.height() + text.height(),
		position: box.Position, padding: legendPadding,
		draw: func(into *paint.Group, box geom.Box) error {
			p.setParagraph(into, text, box, 0, p.setParagraph(into, title, box, 0, box.MinY))
			return nil
		},
	}
}

// logoPanel gives nil if there is no logo.
func (p *planner) logoPanel() *panel {
	const height, widest = 56, 150
	if parts := p.Contents.LogoParts; parts != nil {
		logo := marks.Marker("", parts, marks.Look{Fill: paint.Hex(ink), Radius: height / 2})
		return &panel{width: height, height: height, draw: func(into *paint.Group, box geom.Box) error {
			x, y := box.Centre()
			logo.Draw(into, x, y, 1, 0, 1)
			return nil
		}}
	}
	decoded, err := png.Decode(bytes.NewReader(p.Contents.Logo))
	if err != nil {
		return nil
	}
	picture := image.NewNRGBA(decoded.Bounds())
	draw.Draw(picture, picture.Rect, decoded, picture.Rect.Min, draw.Src)
	aspect := float64(picture.Rect.Dx()) / float64(picture.Rect.Dy())
	width := min(widest, height*aspect)
	return &panel{width: width, height: width / aspect, draw: func(into *paint.Group, box geom.Box) error {
		into.Add(&paint.Picture{Image: picture, Box: box})
		return nil
	}}
}
