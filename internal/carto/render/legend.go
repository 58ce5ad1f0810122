package render

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/marks"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

var (
	ink      = paint.Color{R: 31, G: 36, B: 44, A: 255}
	faintInk = paint.Color{R: 96, G: 104, B: 114, A: 255}
	rule     = paint.Color{R: 150, G: 157, B: 165, A: 255}
)

const (
	entrySize, entryWidth = 11, 190
	swatchWidth           = 20
	legendPadding         = 10
	columnGap             = 16
)

// row is a line of the legend, which is drawn once its place is known.
type row struct {
	width, height float64
	// gap goes above it, unless it starts a column. A heading stays with the row below.
	gap     float64
	heading bool
	draw    func(into *paint.Group, x, y float64)
}

// legend is rows set in columns.
type legend struct {
	width, height float64
	rows          []row
	// titled is the number of rows that stand above all the columns.
	titled int
	places [][2]float64
}

func (l *legend) draw(into *paint.Group, box geom.Box) error {
	group := &paint.Group{Name: "legend"}
	for i, r := range l.rows {
		r.draw(group, box.MinX+l.places[i][0], box.MinY+l.places[i][1])
	}
	into.Add(group)
	return nil
}

// layOutLegend makes the rows, which are yet to flow into columns. It gives nil when there is nothing to explain.
func (d *drawing) layOutLegend(keys []mapdoc.Key) *legend {
	if len(keys) == 0 {
		return nil
	}
	l := &legend{rows: d.textRows(cmp.Or(d.Legend.Title, d.Say("", "图例")), 13, true, ink)}
	l.titled = len(l.rows)
	for i, key := range keys {
		var rows []row
		startsGroup := key.Group != "" && (i == 0 || keys[i-1].Group != key.Group)
		if startsGroup {
			rows = d.textRows(key.Group, 11.5, true, ink)
		}
		// A layer's title is the lesser heading in a group.
		rows = slices.Concat(rows, d.textRows(key.Title, 11.5, key.Group == "", ink),
			d.textRows(key.Caption, 10.5, false, faintInk))
		first := len(rows)
		rows = append(rows, d.keyRows(key)...)
		if len(rows) == first {
			continue
		}
		rows[first].gap = 3
		rows[0].gap = 9
		if first == 0 && i > 0 && keys[i-1].Title+keys[i-1].Caption == "" && keys[i-1].Group == key.Group {
			rows[0].gap = 0
		}
		l.rows = append(l.rows, rows...)
	}
	return l
}

func (d *drawing) keyRows(key mapdoc.Key) (rows []row) {
	entries := key.Entries
	if key.Matrix != nil {
		rows, entries = []row{d.matrixRow(key)}, entries[9:]
	}
	widest := float64(swatchWidth)
	for _, entry := range entries {
		if entry.Shape == "circle" {
			widest = max(widest, 2*entry.Size+2)
		}
	}
	for _, entry := range entries {
		rows = append(rows, d.entryRow(entry, key.Images[entry.Image], widest))
	}
	if key.Bar != nil {
		rows = append(rows, d.barRow(key.Bar))
	}
	return rows
}

// flowIn makes up to some columns, about equally long.
func (l *legend) flowIn(columns int) {
	l.flowUntil(func(made int) bool { return made <= columns })
}

// flowAcross makes the legend as low as a width allows.
func (l *legend) flowAcross(width float64) {
	l.inOneLine()
	if l.width <= width {
		return
	}
	l.flowUntil(func(int) bool { return l.width <= width })
}

// inOneLine centres the rows on a line, below any title.
func (l *legend) inOneLine() {
	l.flow(math.Inf(1))
	if len(l.rows) == l.titled {
		return
	}
	x, top, height := 0.0, l.places[l.titled][1], 0.0
	for _, r := range l.rows[l.titled:] {
		height = max(height, r.height)
	}
	for i, r := range l.rows[l.titled:] {
		l.places[l.titled+i] = [2]float64{x, top + (height-r.height)/2}
		x += r.width + columnGap
	}
	l.width, l.height = max(l.width, x-columnGap), top+height
	// A colour bar or a matrix keeps its heading above it.
	if height > 3*entrySize {
		l.width = math.Inf(1)
	}
}

func (l *legend) flowUntil(suits func(columns int) bool) {
	for height := 8.0; ; height += 4 {
		if columns := l.flow(height); columns == 1 || suits(columns) && l.height <= height {
			return
		}
	}
}

func (l *legend) flow(maxHeight float64) (columns int) {
	l.width, l.height, l.places = 0, 0, nil
	// A column starts at top, or at indent if it goes on with the entries under a heading.
	var x, y, top, indent float64
	for i, r := range l.rows {
		needed := r.gap + r.height
		for next := i; l.rows[next].heading && next+1 < len(l.rows); next++ {
			needed += l.rows[next+1].gap + l.rows[next+1].height
		}
		if y > 0 && y+needed > maxHeight && !l.rows[i-1].heading {
			x, y, columns = l.width+columnGap, top, columns+1
			if !r.heading {
				y = max(top, indent)
			}
		} else if y > 0 {
			y += r.gap
		}
		if i == l.titled {
			top = y
		}
		if !r.heading && indent == 0 {
			indent = max(y, 1e-9)
		}
		l.places = append(l.places, [2]float64{x, y})
		y += r.height
		l.width = max(l.width, x+r.width)
		l.height = max(l.height, y)
	}
	return columns + 1
}

func (d *drawing) textRows(text string, size float64, bold bool, color paint.Color) (rows []row) {
	for _, line := range paint.Wrap(text, size, bold, entryWidth, 3) {
		rows = append(rows,
			row{width: line.Width, height: size * 1.3, heading: true, draw: func(into *paint.Group, x, y float64) {
				d.write(into, &paint.Text{Line: line, X: x + line.Width/2, Y: y + size, Color: color})
			}})
	}
	return rows
}

func (d *drawing) entryRow(entry mapdoc.Entry, image *marks.Image, swatch float64) row {
	lines := paint.Wrap(entry.Label, entrySize, false, entryWidth, 2)
	r := row{height: max(1, float64(len(lines)))*entrySize*1.2 + 3.5}
	if entry.Shape == "circle" {
		r.height = max(r.height, 2*entry.Size+4)
	}
	for _, line := range lines {
		r.width = max(r.width, swatch+7+line.Width)
	}
	r.draw = func(into *paint.Group, x, y float64) {
		middle := y + r.height/2
		drawSwatch(into, entry, image, x, x+swatch, middle)
		for i, line := range lines {
			d.write(into, &paint.Text{
				Line:  line,
				X:     x + swatch + 7 + line.Width/2,
				Y:     middle + ((float64(i)-float64(len(lines)-1)/2)*1.2+middleToBaseline)*entrySize,
				Color: ink,
			})
		}
	}
	return r
}

// barRow is an upright colour bar, with the least value at the bottom.
func (d *drawing) barRow(bar *mapdoc.Bar) row {
	const length, thickness, margin = 120, 14, 6
	ramp := bar.Ramp()
	colors := image.NewNRGBA(image.Rect(0, 0, 2, 256))
	for i := range 512 {
		colors.SetNRGBA(i%2, i/2, ramp.At(1-float64(i/2)/255))
	}
	r := row{height: length + 2*margin}
	labels := make([]*paint.Line, len(bar.Ticks))
	for i, tick := range bar.Ticks {
		labels[i] = paint.Set(tick.Label, entrySize, false)
		r.width = max(r.width, thickness+8+labels[i].Width)
	}
	r.draw = func(into *paint.Group, x, y float64) {
		box := geom.Box{
			MinX: x,
			MinY: y + margin,
			MaxX: x + thickness,
			MaxY: y + margin + length,
		}
		pen := paint.Pen{Color: faintInk, Width: 0.6}
		into.Add(&paint.Picture{Image: colors, Box: box}, paint.NewShape(box.Polygon(), paint.Color{}, pen))
		for i, tick := range bar.Ticks {
			level := box.MaxY - tick.At*length
			into.Add(paint.NewShape(geom.NewLine(box.MaxX, level, box.MaxX+4, level), paint.Color{}, pen))
			d.write(into, &paint.Text{
				Line:  labels[i],
				X:     box.MaxX + 8 + labels[i].Width/2,
				Y:     level + middleToBaseline*entrySize,
				Color: ink,
			})
		}
	}
	return r
}
