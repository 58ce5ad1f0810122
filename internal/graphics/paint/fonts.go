package paint

import (
	"bytes"
	"cmp"
	"io"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/fontscan"
)

// Latin, Greek and Cyrillic come from a font in the binary, so a map looks the same on every machine. It has Arial's
// widths, so text in an SVG keeps its place too. Other scripts come from the system.
const svgFamilies = "Liberation Sans, Arial, Noto Sans CJK SC, Source Han Sans SC, PingFang SC, Microsoft YaHei, " +
	"sans-serif"

// preferred orders the system's fonts. Simplified Chinese forms come first, since one code point has several.
var preferred = []string{
	"notosanscjksc", "sourcehansanssc", "notosanssc", "pingfangsc", "hiraginosansgb", "microsoftyahei", "wenquanyi",
	"heitisc", "notosans", "dejavusans", "droidsans",
}

var systemFonts = sync.OnceValue(func() []fontscan.Footprint {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	found, _ := fontscan.SystemFonts(log.New(io.Discard, "", 0), filepath.Join(cache, "alidade"))
	return found
})

// family finds the font for each character at one weight.
type family struct {
	bold   bool
	faces  []*font.Face
	absent map[rune]bool
	// names has what a PDF calls each face.
	names map[*font.Face]string
}

var notInFontName = regexp.MustCompile(`[^A-Za-z0-9]`)

func (f *family) add(face *font.Face, name string) {
	f.faces = append(f.faces, face)
	f.names[face] = notInFontName.ReplaceAllString(name, "") + map[bool]string{true: "-Bold"}[f.bold]
}

func newFamily(bold bool) *family {
	data := liberationsansregular.TTF
	if bold {
		data = liberationsansbold.TTF
	}
	face, err := font.ParseTTF(bytes.NewReader(data))
	if err != nil {
		panic(err)
	}
	f := &family{bold: bold, absent: map[rune]bool{}, names: map[*font.Face]string{}}
	f.add(face, "Liberation Sans")
	return f
}

// ResolveFace implements shaping.Fontmap.
func (f *family) ResolveFace(r rune) *font.Face {
	for _, face := range f.faces {
		if _, ok := face.NominalGlyph(r); ok {
			return face
		}
	}
	if !f.absent[r] && !unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
		for _, candidate := range f.candidates(r) {
			if face := load(candidate.Location, r); face != nil {
				f.add(face, cmp.Or(face.Describe().Family, candidate.Family))
				return face
			}
		}
		f.absent[r] = true
	}
	return f.faces[0]
}

func (f *family) candidates(r rune) []fontscan.Footprint {
	rank := func(p fontscan.Footprint) int {
		order := slices.IndexFunc(preferred, func(name string) bool { return strings.HasPrefix(p.Family, name) })
		if order < 0 {
			order = len(preferred)
		}
		weight := font.WeightNormal
		if f.bold {
			weight = font.WeightBold
		}
		return order*10_000 + int(p.Aspect.Style)*1000 + int(max(p.Aspect.Weight-weight, weight-p.Aspect.Weight)) +
			len(p.Family)
	}
	var found []fontscan.Footprint
	for _, p := range systemFonts() {
		if p.Runes.Contains(r) {
			found = append(found, p)
		}
	}
	slices.SortFunc(found, func(a, b fontscan.Footprint) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Location.File, b.Location.File))
	})
	return found
}

// load gives nil for a font that is damaged, or that has the character only as a bitmap.
func load(location fontscan.Location, r rune) *font.Face {
	file, err := os.Open(location.File)
	if err != nil {
		return nil
	}
	defer file.Close()
	loaders, err := opentype.NewLoaders(file)
	if err != nil || int(location.Index) >= len(loaders) {
		return nil
	}
	loaded, err := font.NewFont(loaders[location.Index])
	if err != nil {
		return nil
	}
	face := font.NewFace(loaded)
	id, _ := face.NominalGlyph(r)
	if _, ok := face.GlyphDataOutline(id); !ok {
		return nil
	}
	return face
}
