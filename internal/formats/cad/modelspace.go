package cad

import (
	"bufio"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/schemaless"
	"github.com/alidade-gis/alidade/internal/formats/typing"
)

// GDAL works out the geometry of entities, but does not say which of its features belong together. So it gets a copy
// of the drawing that has only what is on the ground, and in which each entity's handle is its position in a list.

// entity is one thing in model space.
type entity struct {
	kind, handle string
	// block and attributes are those of an INSERT. isSymbol says that it stands for its insertion point.
	block      string
	attributes []schemaless.Property
	isSymbol   bool
}

// drawing is what a DXF file says besides geometry.
type drawing struct {
	header   record
	entities []entity
	// uses counts the insertions of each block.
	uses               map[string]int
	onPaper, symbols   int
	curved, hasOutside bool
}

// followers are the records that belong to the entity before them.
var followers = []string{"VERTEX", "ATTRIB", "SEQEND"}

// copyModelSpace reads a drawing, and gives the path of the copy for GDAL.
func copyModelSpace(s *driver.Source, path string) (*drawing, string, error) {
	d := &drawing{uses: map[string]int{}}
	if err := eachRecord(s, path, d.survey); err != nil {
		return nil, "", err
	}
	file, err := s.CreateTemp("model.dxf")
	if err != nil {
		return nil, "", err
	}
	out := bufio.NewWriter(file)
	var keepsFollowers, inModel bool
	err = eachRecord(s, path, func(section string, r record) {
		switch {
		case section != "ENTITIES" || r.kind() == "SECTION" || r.kind() == "ENDSEC":
			r.writeTo(out)
		case !slices.Contains(followers, r.kind()):
			inModel = r.number(codePaperSpace) == 0
			keepsFollowers = inModel && r.kind() == "POLYLINE"
			if inModel {
				d.add(r).writeTo(out)
			}
		case keepsFollowers:
			r.writeTo(out)
		case inModel && r.kind() == "ATTRIB":
			last := &d.entities[len(d.entities)-1]
			last.attributes = append(last.attributes, schemaless.Property{
				Name: unescape(r.text(codeName)), Cell: typing.TextCell(unescape(r.text(codeText))),
			})
		}
	})
	return d, file.Name(), s.ReadError(errors.Join(err, out.Flush(), file.Close()))
}

func (d *drawing) survey(section string, r record) {
	isBulge := func(g group) bool { return g.code == codeBulge && (record{g}).number(codeBulge) != 0 }
	switch kind := r.kind(); {
	case section == "HEADER" && kind == "SECTION":
		d.header = slices.Clone(r)
	case kind == "BLOCK":
		d.hasOutside = d.hasOutside || driver.Extension(r.text(codeText)) == ".dwg"
	case section != "ENTITIES":
	case r.number(codePaperSpace) != 0:
		if !slices.Contains(followers, kind) && kind != "VIEWPORT" {
			d.onPaper++
		}
	case kind == "INSERT":
		d.uses[r.text(codeName)]++
	case kind == "LWPOLYLINE", kind == "VERTEX":
		d.curved = d.curved || slices.ContainsFunc(r, isBulge)
	default:
		d.curved = d.curved || slices.Contains([]string{"ARC", "CIRCLE", "ELLIPSE", "SPLINE"}, kind)
	}
}

// placing are the codes of an INSERT's line type, layer, place and plane, which mean the same in a TEXT.
var placing = []int{6, 8, 10, 20, 30, 210, 220, 230}

// stacked matches a fraction in an MTEXT. GDAL drops its bar, which would make 112 of 1 1/2.
var stacked = regexp.MustCompile(`\\S([^;/#^]+)[/#]([^;]+);`)

// add lists an entity, and gives its record for the copy.
func (d *drawing) add(r record) record {
	e := entity{kind: r.kind(), handle: r.text(codeHandle)}
	copied := record{r[0], {codeHandle, strconv.Itoa(len(d.entities))}}
	if e.kind == "INSERT" {
		e.block = unescape(r.text(codeName))
		// A block that comes once with no attributes is a part of the plan, such as a survey that was pasted in.
		isArray := r.number(codeColumnCount) > 1 || r.number(codeRowCount) > 1
		e.isSymbol = !isArray && (r.number(codeHasAttribs) != 0 || d.uses[r.text(codeName)] > 1)
	}
	if e.isSymbol {
		// GDAL gives a TEXT as a point. Unlike a POINT it lies in its own plane, as a mirrored INSERT does.
		copied[0].value = "TEXT"
		d.symbols++
	}
	if e.kind == "SPLINE" && r.text(codeX) == "" {
		// GDAL fails on a spline with no control points. Under another name it passes over it, which is reported.
		copied[0].value = "FITTED_SPLINE"
	}
	for _, g := range r[1:] {
		if e.kind == "MTEXT" && (g.code == codeText || g.code == codeMoreText) {
			g.value = stacked.ReplaceAllString(g.value, " $1/$2")
		}
		if e.isSymbol && slices.Contains(placing, g.code) ||
			!e.isSymbol && g.code != codeHandle && (e.kind != "INSERT" || g.code != codeHasAttribs) {
			copied = append(copied, g)
		}
	}
	d.entities = append(d.entities, e)
	return copied
}

var escapedLetter = regexp.MustCompile(`(\\U\+[0-9A-Fa-f]{4})+`)

// unescape reads the letters that are not in a drawing's code page, which it writes as \U+4E2D.
func unescape(text string) string {
	return escapedLetter.ReplaceAllStringFunc(text, func(escape string) string {
		var units []uint16
		for _, digits := range strings.Split(escape, `\U+`)[1:] {
			unit, _ := strconv.ParseUint(digits, 16, 16)
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
