package cad

import (
	"bufio"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// Drawings are written as Release 12, which every CAD program opens, and which needs no handles or dictionaries.

// The flags of a POLYLINE, and that of a VERTEX in a 3D one.
const closedFlag, polyline3DFlag, vertex3DFlag = 1, 8, 32

// longestName bounds a layer's name and a text, once their letters are escaped.
const longestName = 255

type writer struct {
	*driver.Target
	out *bufio.Writer
	// layerAt and textAt are the positions of the fields Layer and Text, or -1.
	layerAt, textAt int
	// layers are in the order in which they come, and names has the name in the drawing for each value.
	layers []string
	names  map[string]string
	taken  driver.NameSet
	extent geom.Box
	losses driver.TextLosses
	// isChinese has the drawing written in GBK, with a font that has the characters.
	isChinese bool
	// These count the rows with no geometry, the polygons with holes, and the texts that were cut.
	unplaced, holed, cut int
}

// WriteDXF writes each row on the layer that its field Layer names, with its field Text as a label.
func WriteDXF(target *driver.Target) error {
	if err := target.RequireGeometry(); err != nil {
		return err
	}
	if target.Geographic {
		return fault.New(fault.InvalidArgument, "A drawing in degrees cannot be measured in a CAD program.").
			WithHint("Give export_data the crs of the project's grid, such as its UTM or Gauss-Krüger zone.")
	}
	field := func(name string) int {
		return slices.IndexFunc(
			target.Schema.Fields,
			func(f layer.Field) bool { return strings.EqualFold(f.Name, name) },
		)
	}
	w := &writer{
		Target: target, layerAt: field("Layer"), textAt: field("Text"),
		names: map[string]string{}, taken: driver.NameSet{}, extent: geom.EmptyBox(),
	}
	if err := target.Each(w.survey); err != nil {
		return err
	}
	return target.WriteText(func(out *bufio.Writer) error {
		w.out = out
		w.writeHead()
		if err := target.Each(w.writeRow); err != nil {
			return err
		}
		w.put(0, "ENDSEC", 0, "EOF")
		w.noteLosses()
		return nil
	})
}

func (w *writer) textOf(row layer.Row, at int) string {
	if at < 0 || row.Values[at] == nil {
		return ""
	}
	return driver.TextOf(row.Values[at], w.Schema.Fields[at].Type)
}

func (w *writer) layerOf(row layer.Row) string {
	if w.layerAt < 0 {
		return w.Name
	}
	return w.textOf(row, w.layerAt)
}

func (w *writer) survey(row layer.Row) error {
	if row.WKB == nil {
		return nil
	}
	g, err := geom.ParseWKB(row.WKB)
	if err != nil || g.IsEmpty() {
		return err
	}
	w.extent = w.extent.Union(g.Bounds())
	w.isChinese = w.isChinese || driver.HasChinese(w.layerOf(row)+w.textOf(row, w.textAt))
	if value := w.layerOf(row); w.names[value] == "" {
		const roomForNumber = 8
		name, _ := escape(strings.Map(allowedInName, cmp.Or(strings.TrimSpace(value), "0")), longestName-roomForNumber)
		w.names[value] = w.taken.Claim(name)
		w.layers = append(w.layers, value)
	}
	return nil
}

func allowedInName(r rune) rune {
	if strings.ContainsRune("<>/\\\":;?*|,=`", r) {
		return '_'
	}
	return r
}

// escape makes text fit on one line of ASCII, of at most limit bytes. It reports whether all of it did.
func escape(text string, limit int) (escaped string, whole bool) {
	var out strings.Builder
	for i, r := range text {
		spelled := string(r)
		switch {
		case unicode.IsControl(r):
			spelled = " "
		// In a text, these would begin a code for another character.
		case r > unicode.MaxASCII, r == '\\', r == '^', strings.HasPrefix(text[i:], "%%"):
			spelled = ""
			for _, unit := range utf16.AppendRune(nil, r) {
				spelled += fmt.Sprintf(`\U+%04X`, unit)
			}
		}
		if out.Len()+len(spelled) > limit {
			return out.String(), false
		}
		out.WriteString(spelled)
	}
	return out.String(), true
}

// put writes codes and their values in turn. The buffered writer keeps an error for its Flush.
func (w *writer) put(items ...any) {
	for _, item := range items {
		if number, isNumber := item.(float64); isNumber {
			item = driver.FormatNumber(number)
		} else if text, isText := item.(string); isText && w.isChinese {
			item = oneEscape.ReplaceAllStringFunc(text, inGBK)
		}
		_, _ = fmt.Fprintf(w.out, "%v\r\n", item)
	}
}

var oneEscape = regexp.MustCompile(`\\U\+[0-9A-F]{4}`)

// inGBK writes an escaped letter as its two bytes, if it has them. Many programs show an escape in a name as it stands.
func inGBK(escaped string) string {
	encoded, err := simplifiedchinese.GBK.NewEncoder().String(unescape(escaped))
	if err != nil || len(encoded) != 2 {
		return escaped
	}
	return encoded
}

func (w *writer) writeHead() {
	codePage, bigFont := "ANSI_1252", ""
	if w.isChinese {
		codePage, bigFont = "ANSI_936", "gbcbig.shx"
	}
	w.put(0, "SECTION", 2, "HEADER", 9, "$ACADVER", 1, "AC1009", 9, "$DWGCODEPAGE", 3, codePage)
	if system, err := crs.Parse(w.Schema.CRS); err == nil && system.MetresPerUnit == 1 {
		w.put(9, "$INSUNITS", 70, metres)
	}
	if !w.extent.IsEmpty() {
		w.put(9, "$EXTMIN", 10, w.extent.MinX, 20, w.extent.MinY, 30, 0)
		w.put(9, "$EXTMAX", 10, w.extent.MaxX, 20, w.extent.MaxY, 30, 0)
	}
	w.put(0, "ENDSEC", 0, "SECTION", 2, "TABLES")
	w.put(0, "TABLE", 2, "LTYPE", 70, 1)
	w.put(0, "LTYPE", 2, "CONTINUOUS", 70, 0, 3, "Solid line", 72, 65, 73, 0, 40, 0, 0, "ENDTAB")
	w.put(0, "TABLE", 2, "STYLE", 70, 1)
	w.put(0, "STYLE", 2, "STANDARD", 70, 0, 40, 0, 41, 1, 50, 0, 71, 0, 42, 1, 3, "txt", 4, bigFont, 0, "ENDTAB")
	w.put(0, "TABLE", 2, "LAYER", 70, len(w.layers))
	for i, value := range w.layers {
		// The first seven colours are the plain ones, and the seventh is that of ink.
		const colours = 7
		w.put(0, "LAYER", 2, w.names[value], 70, 0, 62, (i+colours-1)%colours+1, 6, "CONTINUOUS")
	}
	w.put(0, "ENDTAB", 0, "ENDSEC", 0, "SECTION", 2, "ENTITIES")
}

func (w *writer) putVertex(vertex []float64) {
	w.put(10, vertex[0], 20, vertex[1])
	if len(vertex) > 2 {
		w.put(30, vertex[2])
	}
}

func (w *writer) writeRow(row layer.Row) error {
	var g geom.Geometry
	if row.WKB != nil {
		var err error
		if g, err = w.losses.Parse(row.WKB, w.FileName); err != nil {
			return err
		}
	}
	if g.IsEmpty() {
		w.unplaced++
		return nil
	}
	name := w.names[w.layerOf(row)]
	for _, part := range g.Simple() {
		switch {
		case part.IsEmpty():
		case part.Kind == geom.Point:
			w.put(0, "POINT", 8, name)
			w.putVertex(part.Coords)
		case part.Kind == geom.LineString:
			w.writePolyline(name, part, false)
		default:
			w.holed += min(1, len(part.Parts)-1)
			for _, ring := range part.Parts {
				w.writePolyline(name, ring, true)
			}
		}
	}
	if text := w.textOf(row, w.textAt); text != "" {
		w.writeLabel(name, text, g)
	}
	return nil
}

func (w *writer) writePolyline(name string, path geom.Geometry, closed bool) {
	count, flags, vertexFlags := path.Len(), 0, 0
	if closed {
		count, flags = count-1, closedFlag
	}
	if path.Layout.HasZ() {
		flags, vertexFlags = flags|polyline3DFlag, vertex3DFlag
	}
	w.put(0, "POLYLINE", 8, name, 66, 1, 10, 0, 20, 0, 30, 0, 70, flags)
	for i := range count {
		w.put(0, "VERTEX", 8, name, 70, vertexFlags)
		w.putVertex(path.Vertex(i))
	}
	w.put(0, "SEQEND", 8, name)
}

func (w *writer) writeLabel(name, text string, g geom.Geometry) {
	// That is about 2.5 mm on a sheet of A1 that shows the whole drawing. A parcel's label is sized to the parcel.
	const linesAcross, linesInPolygon, mostGrowth, leading, centred, middle = 300, 15, 5, 1.5, 1, 2
	height := cmp.Or(sizeOf(w.extent)/linesAcross, 1)
	if size := math.Sqrt(g.Area()); size > 0 {
		height = min(mostGrowth*height, size/linesInPolygon)
	}
	x, y := g.WithLayout(geom.XY).Middle()
	// Release 12 has no text of several lines.
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	y += leading * height * float64(len(lines)-1) / 2
	for _, line := range lines {
		escaped, whole := escape(line, longestName)
		if !whole {
			w.cut++
		}
		w.put(0, "TEXT", 8, name, 10, x, 20, y, 40, height, 1, escaped, 72, centred, 11, x, 21, y, 73, middle)
		y -= leading * height
	}
}

func (w *writer) noteLosses() {
	w.NoteFields("cannot hold the fields", func(i int, _ layer.Field) bool { return i != w.layerAt && i != w.textAt })
	if w.textAt < 0 {
		w.Notes.Add(
			note.Lossy,
			"%s has no labels. A field called Text gives them, and one called Layer each row's layer.",
			w.FileName,
		)
	}
	if system, err := crs.Parse(w.Schema.CRS); err == nil && !system.IsLocal() {
		w.Notes.Add(note.Lossy, "%s cannot name its CRS, which is %s.", w.FileName, system)
	}
	if w.holed > 0 {
		w.Notes.Add(note.Lossy, "In %s a hole is an outline of its own, so the areas of outlines overstate %s.",
			w.FileName, note.Count(w.holed, "polygon"))
	}
	if w.unplaced > 0 {
		w.Notes.Add(note.Lossy, "%s lacks %s with no geometry.", w.FileName, note.Count(w.unplaced, "row"))
	}
	if w.cut > 0 {
		w.Notes.Add(note.Lossy, "In %s, the end of %s was too long to keep.", w.FileName, note.Count(w.cut, "label"))
	}
	w.losses.ReportMeasures(w.Target)
	var renamed []string
	for _, value := range w.layers {
		if name := unescape(w.names[value]); name != value && value != "" {
			renamed = append(renamed, value+" → "+name)
		}
	}
	if len(renamed) > 0 {
		w.Notes.Add(note.Lossy, "Layers were renamed to suit %s: %s.", w.FileName, fault.List(renamed, 20))
	}
}
