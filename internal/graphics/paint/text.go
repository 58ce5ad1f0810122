package paint

import (
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/go-text/typesetting/di"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/segmenter"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/math/fixed"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// Line is shaped text.
type Line struct {
	Text        string
	Size, Width float64
	Bold        bool
	// Missing are its characters that no font has.
	Missing []rune

	glyphs []placedGlyph
}

// placedGlyph has its offset from the start of the baseline, in ems with y up.
type placedGlyph struct {
	*glyph
	x, y float64
}

// glyph is in ems with y up.
type glyph struct {
	text    string
	advance float64
	rings   [][]float64
	// font and curves, which are in thousandths of an em, are what a PDF embeds.
	font   string
	curves []opentype.Segment
}

type glyphKey struct {
	face *font.Face
	id   font.GID
	text string
}

// typesetter is one for the process, since fonts are slow to load. Its libraries are not safe for concurrent use.
var typesetter struct {
	sync.Mutex
	families  map[bool]*family
	glyphs    map[glyphKey]*glyph
	segmenter shaping.Segmenter
	shaper    shaping.HarfbuzzShaper
}

// Set shapes one line of text. Control characters and runs of space become one space.
func Set(text string, size float64, bold bool) *Line {
	text = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF
	}), " ")
	t := &typesetter
	t.Lock()
	defer t.Unlock()
	if t.families == nil {
		t.families = map[bool]*family{}
		t.glyphs = map[glyphKey]*glyph{}
	}
	if t.families[bold] == nil {
		t.families[bold] = newFamily(bold)
	}
	const em = 1000 << 6
	line := &Line{Text: text, Size: size, Bold: bold}
	if text == "" {
		return line
	}
	runes := []rune(text)
	x := 0.0
	for _, input := range visualOrder(
		t.segmenter.Split(shaping.Input{Text: runes, RunEnd: len(runes), Size: fixed.Int26_6(em)}, t.families[bold])) {
		for _, g := range t.shaper.Shape(input).Glyphs {
			cluster := runes[g.TextIndex():][:g.RunesCount()]
			if g.GlyphID == 0 {
				line.Missing = append(line.Missing, cluster...)
			}
			key := glyphKey{input.Face, g.GlyphID, string(cluster)}
			if t.glyphs[key] == nil {
				t.glyphs[key] = flattenGlyph(key)
				t.glyphs[key].font = t.families[bold].names[input.Face]
			}
			line.glyphs = append(line.glyphs,
				placedGlyph{t.glyphs[key], x + float64(g.XOffset)/em, float64(g.YOffset) / em})
			x += float64(g.Advance) / em
		}
	}
	line.Width = x * size
	return line
}

// Letter is one character of a line, and how far along the line its middle is.
type Letter struct {
	*Line
	At float64
}

// Letters takes a line apart, so that it can follow a curve. It gives nil for a script whose letters join or stack.
func (l *Line) Letters() (letters []Letter) {
	for _, g := range l.glyphs {
		isApart := func(r rune) bool {
			return unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Han, unicode.Hiragana,
				unicode.Katakana, unicode.Hangul, unicode.Common)
		}
		if g.advance == 0 || strings.ContainsFunc(g.text, func(r rune) bool { return !isApart(r) }) {
			return nil
		}
		alone := &Line{Text: g.text, Size: l.Size, Width: g.advance * l.Size, Bold: l.Bold, Missing: l.Missing}
		alone.glyphs = []placedGlyph{{glyph: g.glyph, y: g.y}}
		letters = append(letters, Letter{alone, g.x*l.Size + alone.Width/2})
	}
	return letters
}

// Resized is the same line in another size.
func (l *Line) Resized(size float64) *Line {
	resized := *l
	resized.Size, resized.Width = size, l.Width*size/l.Size
	return &resized
}

// visualOrder turns each sequence of right-to-left runs around.
func visualOrder(runs []shaping.Input) []shaping.Input {
	for from := 0; from < len(runs); from++ {
		to := from
		for to < len(runs) && runs[to].Direction == di.DirectionRTL {
			to++
		}
		slices.Reverse(runs[from:to])
		from = to
	}
	return runs
}

// flattenGlyph makes a glyph's curves into edges that stay within a thousandth of an em of them.
func flattenGlyph(key glyphKey) *glyph {
	unit := 1 / float64(key.face.Upem())
	g := &glyph{text: key.text, advance: float64(key.face.HorizontalAdvance(key.id)) * unit}
	outline, _ := key.face.GlyphDataOutline(key.id)
	for _, segment := range outline.Segments {
		scaled := segment
		for i, p := range scaled.Args {
			scaled.Args[i] = opentype.SegmentPoint{X: p.X * float32(1000*unit), Y: p.Y * float32(1000*unit)}
		}
		g.curves = append(g.curves, scaled)
		if segment.Op == opentype.SegmentOpMoveTo || g.rings == nil {
			g.rings = append(g.rings, nil)
		}
		ring := &g.rings[len(g.rings)-1]
		controls := slices.Clone((*ring)[max(0, len(*ring)-2):])
		for _, p := range segment.ArgsSlice() {
			controls = append(controls, float64(p.X)*unit, float64(p.Y)*unit)
		}
		steps := 1.0
		if len(controls) > 4 {
			steps = math.Ceil(1 + 14*math.Sqrt(geom.NewLine(controls...).SumEdges(geom.PlanarLength)))
		}
		for step := 1.0; step <= steps; step++ {
			points := slices.Clone(controls)
			for ; len(points) > 2; points = points[:len(points)-2] {
				for i := range len(points) - 2 {
					points[i] += (points[i+2] - points[i]) * step / steps
				}
			}
			*ring = append(*ring, points...)
		}
	}
	for i, ring := range g.rings {
		g.rings[i] = append(ring, ring[0], ring[1])
	}
	return g
}

// place takes ems from the start of the baseline to the page.
func (t *Text) place(x, y float64) (float64, float64) {
	sin, cos := math.Sincos(t.Angle)
	x, y = x*t.Size-t.Width/2, -y*t.Size
	return t.X + x*cos - y*sin, t.Y + x*sin + y*cos
}

func (t *Text) outline() geom.Geometry {
	out := geom.Geometry{Kind: geom.Polygon}
	for _, g := range t.glyphs {
		for _, ring := range g.rings {
			placed := make([]float64, len(ring))
			for i := 0; i < len(ring); i += 2 {
				placed[i], placed[i+1] = t.place(g.x+ring[i], g.y+ring[i+1])
			}
			out.Parts = append(out.Parts, geom.NewLine(placed...))
		}
	}
	return out
}

// HaloAlone is a text's halo as a shape, which can lie under other texts too.
func (t *Text) HaloAlone() *Shape {
	return NewShape(t.outline(), Color{}, Pen{Color: t.Halo.Color, Width: 2 * t.Halo.Width})
}

// Wrap breaks text into lines where its script allows. What does not fit in maxLines ends in an ellipsis.
// A word is cut only if it is twice as wide as a line.
func Wrap(text string, size float64, bold bool, width float64, maxLines int) (lines []*Line) {
	runes := []rune(strings.TrimSpace(text))
	var breaks segmenter.Segmenter
	breaks.Init(runes[:min(len(runes), 2000)])
	current := ""
	for words := breaks.LineIterator(); words.Next(); {
		word := string(words.Line().Text)
		if current != "" && (strings.HasSuffix(current, "\n") || Set(current+word, size, bold).Width > width) {
			if len(lines) == maxLines-1 {
				return append(lines, shorten(current+word, size, bold, width))
			}
			lines = append(lines, fit(current, size, bold, width))
			current = ""
		}
		current += word
	}
	if current == "" {
		return lines
	}
	return append(lines, fit(current, size, bold, width))
}

func fit(text string, size float64, bold bool, width float64) *Line {
	if line := Set(text, size, bold); line.Width <= 2*width {
		return line
	}
	return shorten(text, size, bold, width)
}

func shorten(text string, size float64, bold bool, width float64) *Line {
	runes := []rune(strings.TrimSpace(text))
	for keep := len(runes); ; keep = min(keep-1, keep*19/20) {
		if line := Set(strings.TrimSpace(string(runes[:keep]))+"…", size, bold); line.Width <= width || keep == 0 {
			return line
		}
	}
}
