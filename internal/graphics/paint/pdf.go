package paint

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// PDF writes the page as vectors. Its text can be searched and copied, and needs no font on the reader's machine.
func (p *Page) PDF(w io.Writer) error {
	d := NewPDF()
	d.Add(p)
	return d.Write(w, p.Name)
}

// PDF is a file that pages are added to. It keeps none of them, but only what they are written as.
type PDF struct {
	objects []string
	pages   []string
	// content and images are those of the page that is being added.
	content   bytes.Buffer
	images    strings.Builder
	opacities map[uint8]bool
	subsets   []*subset
	codes     map[*glyph]glyphCode
}

// The objects that are written last, and that every page refers to.
const pagesObject, statesObject, fontsObject = 1, 2, 3

// NewPDF starts a file.
func NewPDF() *PDF {
	return &PDF{objects: make([]string, fontsObject), codes: map[*glyph]glyphCode{}, opacities: map[uint8]bool{}}
}

// Add appends a page.
func (d *PDF) Add(p *Page) {
	d.content.Reset()
	d.images.Reset()
	points := 72 / p.inch()
	d.printf("%g 0 0 %g 0 %g cm 1 j", points, -points, p.Height*points)
	d.group(&p.Group)
	page := d.object("<</Type/Page /Parent %d 0 R /MediaBox [0 0 %s] /Contents %d 0 R "+
		"/Resources <</ExtGState %d 0 R /XObject <<%s>> /Font %d 0 R>>%s>>",
		pagesObject, numbers(p.Width*points, p.Height*points), d.stream("", d.content.Bytes()),
		statesObject, &d.images, fontsObject, viewport(p, points))
	d.pages = append(d.pages, fmt.Sprintf("%d 0 R", page))
}

// viewport is the geospatial measure of ISO 32000-2, which Acrobat, GDAL and field apps read.
func viewport(p *Page, points float64) string {
	if p.Place == nil {
		return ""
	}
	var corners string
	for _, corner := range p.Place.Corners {
		corners += fmt.Sprintf("%.10f %.10f ", corner[1], corner[0])
	}
	box := p.Place.Box
	const square = "[0 0 0 1 1 1 1 0]"
	return fmt.Sprintf(" /VP [<</Type/Viewport /BBox [%.4f %.4f %.4f %.4f] /Measure <</Type/Measure /Subtype/GEO "+
		"/Bounds %s /LPTS %[5]s /GPTS [%s] /GCS <</Type/PROJCS /WKT <%X> >> >> >>]",
		box.MinX*points, (p.Height-box.MaxY)*points, box.MaxX*points, (p.Height-box.MinY)*points,
		square, corners, p.Place.WKT)
}

// Write ends the file.
func (d *PDF) Write(w io.Writer, title string) error {
	var states strings.Builder
	for _, alpha := range slices.Sorted(maps.Keys(d.opacities)) {
		fmt.Fprintf(&states, "/f%[1]d <</ca %.3[2]f>> /S%[1]d <</CA %.3[2]f>> ", alpha, float64(alpha)/255)
	}
	fonts := d.fonts()
	d.objects[pagesObject-1] = fmt.Sprintf("<</Type/Pages /Kids %v /Count %d>>", d.pages, len(d.pages))
	d.objects[statesObject-1] = "<<" + states.String() + ">>"
	d.objects[fontsObject-1] = "<<" + fonts + ">>"
	root := d.object("<</Type/Catalog /Pages %d 0 R>>", pagesObject)
	info := d.object("<</Title <FEFF%s> /Producer (Alidade)>>", hexUTF16(title))

	file := bytes.NewBufferString("%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")
	table := fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(d.objects)+1)
	for i, object := range d.objects {
		table = fmt.Appendf(table, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(file, "%strailer\n<</Size %d /Root %d 0 R /Info %d 0 R>>\nstartxref\n%d\n%%%%EOF\n",
		table, len(d.objects)+1, root, info, file.Len())
	_, err := file.WriteTo(w)
	return err
}

func (d *PDF) printf(format string, args ...any) { fmt.Fprintf(&d.content, format+"\n", args...) }

// object adds an object, and gives its number.
func (d *PDF) object(format string, args ...any) int {
	d.objects = append(d.objects, fmt.Sprintf(format, args...))
	return len(d.objects)
}

func (d *PDF) stream(entries string, data []byte) int {
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	_, _ = packer.Write(data)
	_ = packer.Close()
	return d.object("<<%s /Filter/FlateDecode /Length %d>>\nstream\n%s\nendstream", entries, packed.Len(), &packed)
}

func hexUTF16(text string) (hex string) {
	for _, unit := range utf16.Encode([]rune(text)) {
		hex += fmt.Sprintf("%04X", unit)
	}
	return hex
}

func (d *PDF) group(g *Group) {
	d.printf("q")
	if g.Clip != nil {
		d.printf("%s re W n", numbers(g.Clip.MinX, g.Clip.MinY, g.Clip.MaxX-g.Clip.MinX, g.Clip.MaxY-g.Clip.MinY))
	}
	for _, item := range g.Items {
		switch item := item.(type) {
		case *Shape:
			d.draw(outlineOf(item.Geometry), item.Fill, item.Pen)
		case *Circle:
			d.draw(circle(float64(item.X), float64(item.Y), float64(item.Radius+item.RimWidth/2)), item.Fill,
				Pen{Color: item.Rim, Width: float64(item.RimWidth)})
		case *Picture:
			d.picture(item)
		case *Text:
			d.text(item)
		case *Group:
			d.group(item)
		}
	}
	d.printf("Q")
}

func pathOf(xy []float64, closed bool) string {
	var path strings.Builder
	for i := 0; i < len(xy); i += 2 {
		path.WriteString(numbers(xy[i], xy[i+1]) + [2]string{" m ", " l "}[min(i, 1)])
	}
	if closed && len(xy) > 0 {
		path.WriteString("h ")
	}
	return path.String()
}

func outlineOf(g geom.Geometry) string {
	var paths strings.Builder
	for path := range g.Paths() {
		paths.WriteString(pathOf(visible(path), path.IsClosed()))
	}
	return paths.String()
}

func circle(x, y, r float64) string {
	k := r * 4 * (math.Sqrt2 - 1) / 3
	return fmt.Sprintf("%s m %s c %s c %s c %s c h ",
		numbers(x+r, y), numbers(x+r, y+k, x+k, y+r, x, y+r), numbers(x-k, y+r, x-r, y+k, x-r, y),
		numbers(x-r, y-k, x-k, y-r, x, y-r), numbers(x+k, y-r, x+r, y-k, x+r, y))
}

// use sets the colour and opacity of the operator f or S.
func (d *PDF) use(c Color, operator string) {
	d.opacities[c.A] = true
	d.printf("/%s%d gs %.3f %.3f %.3f %s", operator, c.A, float64(c.R)/255, float64(c.G)/255, float64(c.B)/255,
		map[string]string{"f": "rg", "S": "RG"}[operator])
}

func (d *PDF) draw(path string, fill Color, pen Pen) {
	if path != "" && fill.A > 0 {
		d.use(fill, "f")
		d.printf("%sf", path)
	}
	if path != "" && pen.draws() {
		d.use(pen.Color, "S")
		d.printf("%s w [%s] 0 d %d J %sS", short(max(0.01, pen.Width)), numbers(pen.Dash...),
			1-min(1, len(pen.Dash)), path)
	}
}

func (d *PDF) picture(p *Picture) {
	size := p.Image.Rect.Size()
	colours := make([]byte, 0, 3*size.X*size.Y)
	alphas := make([]byte, 0, size.X*size.Y)
	for pixel := range slices.Chunk(p.Image.Pix, 4) {
		colours = append(colours, pixel[:3]...)
		alphas = append(alphas, pixel[3])
	}
	image := fmt.Sprintf("/Type/XObject /Subtype/Image /Width %d /Height %d /BitsPerComponent 8 /ColorSpace",
		size.X, size.Y)
	number := d.stream(fmt.Sprintf("%s/DeviceRGB /SMask %d 0 R", image, d.stream(image+"/DeviceGray", alphas)), colours)
	fmt.Fprintf(&d.images, "/I%[1]d %[1]d 0 R ", number)
	d.use(White, "f")
	d.printf("q %s cm /I%d Do Q",
		numbers(p.Box.MaxX-p.Box.MinX, 0, 0, p.Box.MinY-p.Box.MaxY, p.Box.MinX, p.Box.MaxY), number)
}

func (d *PDF) text(t *Text) {
	if t.Halo.draws() {
		d.draw(outlineOf(t.outline()), Color{}, Pen{Color: t.Halo.Color, Width: 2 * t.Halo.Width})
	}
	d.use(t.Color, "f")
	d.printf("BT")
	sin, cos := math.Sincos(t.Angle)
	for _, g := range t.glyphs {
		code := d.codeOf(g.glyph)
		d.printf("/T%d %s Tf %.4f %.4f %.4f %.4f %s Tm <%02X> Tj",
			code.subset, short(t.Size), cos, sin, sin, -cos, numbers(t.place(g.x, g.y)), code.code)
	}
	d.printf("ET")
}
