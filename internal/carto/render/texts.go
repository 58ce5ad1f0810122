package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// texts are what stands above the frame and below it.
type texts struct {
	plan, title, subtitle       paragraph
	signLeft, signRight, number paragraph
	footnote                    paragraph
	// band is the padding of the dark band that a poster's title has, or 0.
	band float64
}

const footGap = 6

// setTexts wraps them, and gives the height that they take.
func (p *planner) setTexts(l *layout, width float64) float64 {
	set := func(text string, size float64, bold bool, width float64, color paint.Color) paragraph {
		return paragraph{paint.Wrap(p.named(text), size, bold, width, 3), color}
	}
	sheet, size, titleInk, subtitleInk := p.Sheet, 20.0, ink, faintInk
	l.texts = texts{}
	switch sheet.Template {
	case mapdoc.Report, mapdoc.Journal:
		size = 14
	case mapdoc.Poster:
		size, titleInk, subtitleInk, l.band = 44, paint.White, paint.Fade(paint.White, 0.85), 18
	case mapdoc.Planning:
		size = 26
	}
	titleWidth := width - 2*l.band
	if sheet.Plan != "" {
		l.plan = set(sheet.Plan, size*0.8, true, titleWidth*0.6, titleInk)
		titleWidth -= l.plan.width() + 20
	}
	// A journal has the title in its caption.
	if !p.output.Untitled && sheet.Template != mapdoc.Journal {
		l.title = set(p.Title, size, true, titleWidth, titleInk)
	}
	l.subtitle = set(p.Subtitle, max(10.5, min(size*0.625, 18)), false, titleWidth, subtitleInk)
	l.signLeft = set(sheet.SignLeft, 12, false, width*0.48, ink)
	l.signRight = set(sheet.SignRight, 12, false, width*0.48, ink)
	if p.count > 0 {
		number := fmt.Sprintf(p.Say("Sheet %d of %d", "第 %d 幅，共 %d 幅"), p.number, p.count)
		l.number = set(number, 10, false, width, ink)
	}
	facts := []string{p.Credits(p.Shown()), p.Say(p.english, p.chinese)}
	if system := p.gridSystem(); p.Grid.Kind == mapdoc.CoordinateGrid && system != p.system {
		facts = append(facts, p.Say("Grid: "+englishName(system), "坐标格网："+chineseName(system)))
	}
	footnote := strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · ")
	l.footnote = paragraph{paint.Wrap(footnote, 9, false, width-1.2*l.number.width(), 12), faintInk}
	return l.headHeight() + footGap + max(l.signLeft.height(), l.signRight.height()) + l.footnote.height()
}

func (t *texts) headHeight() float64 {
	if height := max(t.plan.height(), t.title.height()+t.subtitle.height()); height > 0 {
		return height + 9 + 2*t.band
	}
	return 0
}

func (p *planner) writeTexts(l *layout, into *paint.Group) {
	head, align := l.area, 0.0
	if p.IsChinese() {
		align = 0.5
	}
	isWide := max(l.title.width(), l.subtitle.width()) > head.MaxX-head.MinX
	if isWide || l.band > 0 || p.Sheet.Frame == mapdoc.DoubleFrame || l.plan.lines != nil {
		head = l.content.Expand(-l.band, 0)
	}
	top := l.content.MinY + l.band
	if l.band > 0 && l.headHeight() > 0 {
		band := l.content
		band.MaxY = l.body.MinY - 9
		into.Add(paint.Rectangle(band, paint.Color{R: 28, G: 45, B: 66, A: 255}, paint.Pen{}))
	}
	if l.plan.lines != nil {
		align = 1
		p.setParagraph(into, l.plan, head, 0, top+max(0, l.title.height()-l.plan.height())*0.75)
	}
	p.setParagraph(into, l.subtitle, head, align, p.setParagraph(into, l.title, head, align, top))
	foot, below := l.body.MaxY+footGap, l.content
	if p.Sheet.Frame != mapdoc.DoubleFrame && l.footnote.width()+1.2*l.number.width() < below.MaxX-l.area.MinX {
		below.MinX = l.area.MinX
	}
	foot = max(p.setParagraph(into, l.signLeft, below, 0, foot), p.setParagraph(into, l.signRight, below, 1, foot))
	p.setParagraph(into, l.footnote, below, 0, foot)
	p.setParagraph(into, l.number, below, 1, foot)
}

// paragraph is lines of text of one colour.
type paragraph struct {
	lines []*paint.Line
	color paint.Color
}

func (p paragraph) width() float64 { return block(p.lines).width() }

func (p paragraph) height() (total float64) {
	for _, line := range p.lines {
		total += line.Size * 1.35
	}
	return total
}

// setParagraph aligns the lines at a share of the way across a box: 0 is left. It gives the y below them.
func (d *drawing) setParagraph(into *paint.Group, p paragraph, box geom.Box, align, y float64) float64 {
	for _, line := range p.lines {
		d.write(into, &paint.Text{
			Line:  line,
			X:     box.MinX + align*(box.MaxX-box.MinX-line.Width) + line.Width/2,
			Y:     y + line.Size,
			Color: p.color,
		})
		y += line.Size * 1.35
	}
	return y
}
