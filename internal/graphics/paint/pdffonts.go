package paint

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/go-text/typesetting/font/opentype"
)

// A PDF holds the glyphs that it uses as fonts in the Compact Font Format (Adobe's Technical Notes 5176 and 5177).
// They are made from the outlines, so TrueType and OpenType fonts and collections are all embedded in one way.

// subset is up to glyphsInFont glyphs of one font. The code of each is its position, from 1.
type subset struct {
	font   string
	glyphs []*glyph
}

const glyphsInFont = 255

type glyphCode struct{ subset, code int }

func (d *PDF) codeOf(g *glyph) glyphCode {
	if code, isKnown := d.codes[g]; isKnown {
		return code
	}
	at := slices.IndexFunc(d.subsets, func(s *subset) bool { return s.font == g.font && len(s.glyphs) < glyphsInFont })
	if at < 0 {
		at = len(d.subsets)
		d.subsets = append(d.subsets, &subset{font: g.font})
	}
	d.subsets[at].glyphs = append(d.subsets[at].glyphs, g)
	d.codes[g] = glyphCode{at, len(d.subsets[at].glyphs)}
	return d.codes[g]
}

// fonts writes the subsets, and gives the entries that name them.
func (d *PDF) fonts() (resources string) {
	for number, s := range d.subsets {
		// Six capitals and a plus mark a subset.
		name := fmt.Sprintf("ALID%c%c+%s", 'A'+number/26%26, 'A'+number%26, s.font)
		var names, widths, meanings string
		for i, g := range s.glyphs {
			names += "/" + glyphName(i)
			widths += fmt.Sprintf("%.0f ", g.advance*1000)
			meanings += fmt.Sprintf("1 beginbfchar <%02X> <%s> endbfchar\n", i+1, hexUTF16(g.text))
		}
		unicode := d.stream("",
			[]byte("/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /Text def /CMapType 2 def\n"+
				"1 begincodespacerange <00> <FF> endcodespacerange\n"+meanings+
				"endcmap CMapName currentdict /CMap defineresource pop end end"))
		descriptor := d.object("<</Type/FontDescriptor /FontName/%s /Flags 4 /FontBBox [-500 -400 2000 1200] "+
			"/ItalicAngle 0 /Ascent 905 /Descent -212 /CapHeight 729 /StemV 80 /FontFile3 %d 0 R>>",
			name, d.stream("/Subtype/Type1C", s.compactFont(name)))
		font := d.object("<</Type/Font /Subtype/Type1 /BaseFont/%s /FontDescriptor %d 0 R /FirstChar 1 /LastChar %d "+
			"/Widths [%s] /Encoding <</Differences [1 %s]>> /ToUnicode %d 0 R>>",
			name, descriptor, len(s.glyphs), widths, names, unicode)
		resources += fmt.Sprintf("/T%d %d 0 R ", number, font)
	}
	return resources
}

func glyphName(i int) string { return fmt.Sprintf("g%d", i+1) }

// The operators of a font's dictionaries, and of its outlines.
const (
	boxKey, charsetKey, encodingKey, outlinesKey, privateKey, defaultWidthKey = 5, 15, 16, 17, 18, 20
	lineTo, curveTo, endGlyph, moveTo                                         = 5, 8, 14, 21
)

func (s *subset) compactFont(name string) []byte {
	// A font's own strings are numbered after the standard ones.
	const firstOwnString = 391
	outlines := [][]byte{{endGlyph}} // .notdef
	var names [][]byte
	charset, encoding := []byte{0}, []byte{0, byte(len(s.glyphs))}
	for i, g := range s.glyphs {
		outlines = append(outlines, g.charString())
		names = append(names, []byte(glyphName(i)))
		charset = binary.BigEndian.AppendUint16(charset, uint16(firstOwnString+i))
		encoding = append(encoding, byte(i+1))
	}
	shapes, private := index(outlines...), entry(defaultWidthKey, 0)
	head := func(charsetAt int) []byte {
		encodingAt := charsetAt + len(charset)
		shapesAt := encodingAt + len(encoding)
		top := slices.Concat(entry(boxKey, -500, -400, 2000, 1200), entry(charsetKey, charsetAt),
			entry(encodingKey, encodingAt), entry(outlinesKey, shapesAt),
			entry(privateKey, len(private), shapesAt+len(shapes)))
		return slices.Concat([]byte{1, 0, 4, 4}, index([]byte(name)), index(top), index(names...), index())
	}
	// Every number in the head has five bytes, so its length does not depend on the offsets in it.
	return slices.Concat(head(len(head(0))), charset, encoding, shapes, private)
}

func entry(key byte, numbers ...int) (out []byte) {
	const fourBytesFollow = 29
	for _, n := range numbers {
		out = binary.BigEndian.AppendUint32(append(out, fourBytesFollow), uint32(n))
	}
	return append(out, key)
}

// index is a count, offsets from 1, and the items.
func index(items ...[]byte) []byte {
	out := binary.BigEndian.AppendUint16(nil, uint16(len(items)))
	if len(items) == 0 {
		return out
	}
	const offsetBytes = 4
	offset := uint32(1)
	out = binary.BigEndian.AppendUint32(append(out, offsetBytes), offset)
	for _, item := range items {
		offset += uint32(len(item))
		out = binary.BigEndian.AppendUint32(out, offset)
	}
	return append(out, slices.Concat(items...)...)
}

// charString is the width, and then each point as a step from the last.
func (g *glyph) charString() (out []byte) {
	const twoBytesFollow = 28
	number := func(n float64) { out = binary.BigEndian.AppendUint16(append(out, twoBytesFollow), uint16(int16(n))) }
	var last opentype.SegmentPoint
	var x, y float64
	draw := func(operator byte, points ...opentype.SegmentPoint) {
		for _, last = range points {
			nextX, nextY := math.Round(float64(last.X)), math.Round(float64(last.Y))
			number(nextX - x)
			number(nextY - y)
			x, y = nextX, nextY
		}
		out = append(out, operator)
	}
	number(math.Round(g.advance * 1000))
	for _, s := range g.curves {
		switch s.Op {
		case opentype.SegmentOpMoveTo:
			draw(moveTo, s.Args[0])
		case opentype.SegmentOpLineTo:
			draw(lineTo, s.Args[0])
		case opentype.SegmentOpQuadTo:
			// The same curve as a cubic has its controls two thirds of the way to the quadratic's.
			towards := func(p opentype.SegmentPoint) opentype.SegmentPoint {
				return opentype.SegmentPoint{X: (p.X + 2*s.Args[0].X) / 3, Y: (p.Y + 2*s.Args[0].Y) / 3}
			}
			draw(curveTo, towards(last), towards(s.Args[1]), s.Args[1])
		case opentype.SegmentOpCubeTo:
			draw(curveTo, s.Args[:]...)
		}
	}
	return append(out, endGlyph)
}
