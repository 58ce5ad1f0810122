package paint

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"html"
	"image/png"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// SVG writes the page with a group for each layer, and text that can be edited.
func (p *Page) SVG(w io.Writer) error {
	s := &svg{Writer: bufio.NewWriter(w)}
	s.printf(`<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" `+
		`width="%.1fmm" height="%.1fmm" viewBox="0 0 %s %s" `+
		`font-family="%s" stroke-linejoin="round" stroke-linecap="round">`, p.Width*25.4/p.inch(),
		p.Height*25.4/p.inch(), short(p.Width), short(p.Height), svgFamilies)
	s.printf("<title>%s</title>", xmlText(p.Name))
	s.group(&p.Group)
	s.printf("</svg>")
	return s.Flush()
}

// svg leaves errors to the final Flush.
type svg struct {
	*bufio.Writer
	clips int
}

func (s *svg) printf(format string, args ...any) { _, _ = fmt.Fprintf(s, format+"\n", args...) }

func xmlText(text string) string {
	return html.EscapeString(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF {
			return ' '
		}
		return r
	}, text))
}

func short(v float64) string { return strconv.FormatFloat(math.Round(v*100)/100, 'f', -1, 64) }

// Hex is a colour as #rrggbb, without its opacity.
func Hex(c Color) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

func paintAttribute(name string, c Color) string {
	switch c.A {
	case 0:
		return name + `="none"`
	case 255:
		return name + `="` + Hex(c) + `"`
	}
	return fmt.Sprintf(`%s="%s" %[1]s-opacity="%[3]s"`, name, Hex(c), short(float64(c.A)/255))
}

func penAttributes(pen Pen) string {
	if !pen.draws() {
		return ""
	}
	text := fmt.Sprintf(` %s stroke-width="%s"`, paintAttribute("stroke", pen.Color), short(pen.Width))
	if len(pen.Dash) > 1 {
		text += ` stroke-linecap="butt" stroke-dasharray="` + numbers(pen.Dash...) + `"`
	}
	return text
}

func numbers(values ...float64) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = short(v)
	}
	return strings.Join(texts, " ")
}

func boxAttributes(b geom.Box) string {
	return fmt.Sprintf(`x="%s" y="%s" width="%s" height="%s"`, short(b.MinX), short(b.MinY), short(b.MaxX-b.MinX),
		short(b.MaxY-b.MinY))
}

// visible leaves out the vertices that not even a print would show.
func visible(path geom.Geometry) []float64 { return path.Simplify(0.04, true).Coords }

func (s *svg) group(g *Group) {
	clip := ""
	if g.Clip != nil {
		s.clips++
		s.printf(`<clipPath id="clip%d"><rect %s/></clipPath>`, s.clips, boxAttributes(*g.Clip))
		clip = fmt.Sprintf(` clip-path="url(#clip%d)"`, s.clips)
	}
	s.printf(`<g aria-label="%s"%s>`, xmlText(g.Name), clip)
	for _, item := range g.Items {
		switch item := item.(type) {
		case *Shape:
			s.shape(item)
		case *Circle:
			s.printf(`<circle cx="%s" cy="%s" r="%s" %s%s/>`, short(float64(item.X)), short(float64(item.Y)),
				short(float64(item.Radius+item.RimWidth/2)),
				paintAttribute("fill", item.Fill), penAttributes(Pen{Color: item.Rim, Width: float64(item.RimWidth)}))
		case *Picture:
			_, _ = fmt.Fprintf(s, `<image %s preserveAspectRatio="none" xlink:href="data:image/png;base64,`,
				boxAttributes(item.Box))
			encoded := base64.NewEncoder(base64.StdEncoding, s)
			_ = png.Encode(encoded, item.Image)
			_ = encoded.Close()
			s.printf(`"/>`)
		case *Text:
			s.text(item)
		case *Group:
			s.group(item)
		}
	}
	s.printf("</g>")
}

func (s *svg) shape(shape *Shape) {
	var data strings.Builder
	for path := range shape.Geometry.Paths() {
		if xy := visible(path); len(xy) >= 4 {
			data.WriteString("M" + numbers(xy...))
			if path.IsClosed() {
				data.WriteString("Z")
			}
		}
	}
	s.printf(`<path d="%s" %s%s/>`, &data, paintAttribute("fill", shape.Fill), penAttributes(shape.Pen))
}

// text has its halo as an element of its own, since not every editor knows paint-order.
func (s *svg) text(t *Text) {
	place := fmt.Sprintf(`transform="translate(%s) rotate(%s)" font-size="%s" text-anchor="middle"`, numbers(t.X, t.Y),
		short(t.Angle*180/math.Pi), short(t.Size))
	if t.Bold {
		place += ` font-weight="bold"`
	}
	if t.Halo.draws() {
		s.printf(`<text %s aria-hidden="true" fill="none"%s>%s</text>`, place,
			penAttributes(Pen{Color: t.Halo.Color, Width: 2 * t.Halo.Width}), xmlText(t.Text))
	}
	s.printf(`<text %s %s>%s</text>`, place, paintAttribute("fill", t.Color), xmlText(t.Text))
}
