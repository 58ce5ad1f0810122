package render

import (
	"math"

	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/marks"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

func parse(color string, opacity float64) paint.Color {
	return paint.Fade(paint.ParseColor(color), opacity)
}

// dashed gives a pen a pattern, whose lengths are in its widths.
func dashed(pen paint.Pen, pattern []float64) paint.Pen {
	for _, share := range pattern {
		pen.Dash = append(pen.Dash, max(0.2, share*pen.Width))
	}
	return pen
}

// drawSwatch draws a legend's symbol from left to right, about a level. image is nil unless the entry names one.
func drawSwatch(into *paint.Group, entry mapdoc.Entry, image *marks.Image, left, right, level float64) {
	fill, middle := parse(entry.Color, entry.Opacity), (left+right)/2
	pen := dashed(paint.Pen{Color: parse(entry.Outline, 1), Width: entry.OutlineWidth}, mapdoc.DashOf(entry.Dash))
	band := paint.Pen{Color: parse(entry.Band, 0.45), Width: 5}
	switch {
	case entry.Shape == "circle" && image != nil:
		image.Draw(into, middle, level, 1, 0, entry.Opacity)
	case entry.Shape == "circle":
		into.Add(&paint.Circle{
			X: float32(middle), Y: float32(level), Radius: float32(entry.Size), RimWidth: float32(pen.Width),
			Fill: fill, Rim: pen.Color,
		})
	case entry.Shape == "line":
		line := []float64{left + entry.Size/2, level, right - entry.Size/2, level}
		casing := paint.Pen{Color: parse(entry.Casing, entry.Opacity), Width: entry.Size + 2*mapdoc.CasingWidth}
		into.Add(paint.Stroke(band, line...), paint.Stroke(casing, line...),
			paint.Stroke(dashed(paint.Pen{Color: fill, Width: entry.Size}, mapdoc.DashOf(entry.Dash)), line...))
		if image != nil {
			image.Draw(into, middle, level, 1, 90, entry.Opacity)
		}
	default:
		box := geom.Box{MinX: left, MinY: level - 6, MaxX: right, MaxY: level + 6}
		if entry.Band != "" {
			band.Width, box = 2.5, box.Expand(-2, -2)
			into.Add(paint.Rectangle(box.Expand(band.Width/2, band.Width/2), paint.Color{}, band))
		}
		if !entry.Unfilled {
			into.Add(paint.Rectangle(box, fill, paint.Pen{}))
		}
		if image != nil {
			image.Fill(into, box.Polygon(), 1)
		}
		into.Add(paint.Rectangle(box, paint.Color{}, pen))
	}
}

// matrixRow is the legend of a bivariate layer: nine squares, with the first column across and the second upwards.
func (d *drawing) matrixRow(key mapdoc.Key) row {
	const cell, size = 26, 9.5
	left := 0.0
	for _, limit := range key.Matrix.Limits[1] {
		left = max(left, paint.Set(limit, size, false).Width+4+1.5*size)
	}
	across := paint.Wrap(key.Matrix.Titles[0]+" →", size, false, entryWidth-left, 1)[0]
	upward := paint.Wrap(key.Matrix.Titles[1]+" →", size, false, 3*cell+2*size, 1)[0]
	r := row{width: left + max(3*cell, across.Width), height: 3*cell + 3.2*size}
	r.draw = func(into *paint.Group, x, y float64) {
		bottom := y + 3*cell
		for i, entry := range key.Entries[:9] {
			square := geom.NewPoint(x+left+(float64(i%3)+0.5)*cell, bottom-(float64(i/3)+0.5)*cell).Bounds()
			into.Add(paint.Rectangle(square.Expand(cell/2, cell/2), parse(entry.Color, entry.Opacity),
				paint.Pen{Color: paint.White, Width: 0.6}))
		}
		for i := range 2 {
			offset, limit := float64(i+1)*cell, paint.Set(key.Matrix.Limits[0][i], size, false)
			// Wide limits lean away from each other.
			shift := max(0, limit.Width/2-cell/2+2) * float64(2*i-1)
			d.write(
				into,
				&paint.Text{Line: limit, X: x + left + offset + shift, Y: bottom + 1.15*size, Color: faintInk},
			)
			limit = paint.Set(key.Matrix.Limits[1][i], size, false)
			d.write(into, &paint.Text{
				Line:  limit,
				X:     x + left - 3 - limit.Width/2,
				Y:     bottom - offset + middleToBaseline*size,
				Color: faintInk,
			})
		}
		d.write(into, &paint.Text{Line: across, X: x + left + across.Width/2, Y: bottom + 2.5*size, Color: ink})
		d.write(into, &paint.Text{
			Line: upward, X: x + size, Y: max(y+upward.Width/2, bottom-1.5*cell), Angle: -math.Pi / 2, Color: ink,
		})
	}
	return r
}
