package docx_test

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"image"
	"image/png"
	"io"
	"maps"
	"math"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/graphics/chart"
	"github.com/alidade-gis/alidade/internal/report/docx"
)

const (
	mainPart      = "word/document.xml"
	relationships = "word/_rels/document.xml.rels"
	types         = "[Content_Types].xml"
	w             = `xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"`
)

// parts are the files of a Word file, by their names.
type parts map[string]string

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func body(blocks string) string {
	return `<w:document ` + w + `><w:body>` + blocks + `</w:body></w:document>`
}

func paragraph(runs ...string) string {
	return "<w:p><w:r><w:t>" + strings.Join(runs, "</w:t></w:r><w:r><w:t>") + "</w:t></w:r></w:p>"
}

// template packs the least that a .dotx has, with some parts added or replaced.
func template(t *testing.T, own parts) []byte {
	t.Helper()
	all := parts{
		types:         `<Types><Override PartName="/word/document.xml" ContentType="x.template.main+xml"/></Types>`,
		"_rels/.rels": `<Relationships><Relationship Id="a" Target="word/document.xml"/></Relationships>`,
		mainPart:      body(paragraph("{{content}}")),
	}
	maps.Copy(all, own)
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range all {
		entry, err := archive.Create(name)
		check(t, err)
		_, err = io.WriteString(entry, content)
		check(t, err)
	}
	check(t, archive.Close())
	return file.Bytes()
}

// write gives a document's parts, and checks that its XML is well formed and its relationships lead to parts.
func write(t *testing.T, options docx.Options, compose func(*docx.Document)) parts {
	t.Helper()
	d, err := docx.New(options)
	check(t, err)
	compose(d)
	var file bytes.Buffer
	check(t, d.Write(&file))
	archive, err := zip.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	check(t, err)
	written := parts{}
	for _, entry := range archive.File {
		input, err := entry.Open()
		check(t, err)
		content, err := io.ReadAll(input)
		check(t, err)
		if _, twice := written[entry.Name]; twice {
			t.Errorf("%s is in the file twice", entry.Name)
		}
		written[entry.Name] = string(content)
	}
	for name, content := range written {
		if path.Ext(name) != ".xml" && path.Ext(name) != ".rels" {
			continue
		}
		var list struct {
			Relationship []struct {
				Target string `xml:",attr"`
				Mode   string `xml:"TargetMode,attr"`
			}
		}
		if err := xml.Unmarshal([]byte(content), &list); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, r := range list.Relationship {
			if target := path.Join(name, "../..", r.Target); r.Mode != "External" && written[target] == "" {
				t.Errorf("%s leads to %s, which is missing", name, target)
			}
		}
	}
	return written
}

// text has a line for each paragraph.
func text(t *testing.T, part string) string {
	t.Helper()
	var out strings.Builder
	decoder := xml.NewDecoder(strings.NewReader(part))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return out.String()
		}
		check(t, err)
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "t" {
			var piece string
			check(t, decoder.DecodeElement(&piece, &start))
			out.WriteString(piece)
		} else if end, ok := token.(xml.EndElement); ok && end.Name.Local == "p" {
			out.WriteByte('\n')
		}
	}
}

func inOrder(t *testing.T, content string, pieces ...string) {
	t.Helper()
	rest := content
	for _, piece := range pieces {
		var found bool
		if _, rest, found = strings.Cut(rest, piece); !found {
			t.Fatalf("%s is missing or out of order in:\n%.3000s", piece, content)
		}
	}
}

func lacks(t *testing.T, content, piece string) {
	t.Helper()
	if strings.Contains(content, piece) {
		t.Errorf("%s is in:\n%.3000s", piece, content)
	}
}

func oneLine(d *docx.Document) { d.Paragraph(docx.Body, docx.Plain("Report")) }

func TestText(t *testing.T) {
	for name, c := range map[string]struct{ given, want string }{
		"markup is escaped":            {`a < b & "c" </w:t>`, `a < b & "c" </w:t>`},
		"control characters are gone":  {"a\x00b\x1bc\uFFFF", "abc"},
		"invalid UTF-8 is marked":      {"a\xffb", "a\uFFFDb"},
		"spaces at the ends are there": {"  东  ", "  东  "},
	} {
		t.Run(name, func(t *testing.T) {
			file := write(t, docx.Options{Title: c.given}, func(d *docx.Document) {
				d.Paragraph(docx.Body, docx.Plain(c.given))
			})
			if got := text(t, file[mainPart]); got != c.want+"\n" {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestBlocks(t *testing.T) {
	var tall bytes.Buffer
	check(t, png.Encode(&tall, image.NewGray(image.Rect(0, 0, 10, 20))))
	row := [][]docx.Run{docx.Plain("a"), docx.Plain("b")}
	for name, c := range map[string]struct {
		compose func(*docx.Document)
		part    string
		want    []string
	}{
		"breaks and tabs are elements": {
			func(d *docx.Document) { d.Paragraph(docx.Code, docx.Plain("a\nb\tc")) },
			mainPart, []string{">a<", "<w:br/>", ">b<", "<w:tab/>", ">c<"},
		},
		"a link is an external relationship": {
			func(d *docx.Document) { d.Paragraph(docx.Body, []docx.Run{{Text: "x", Link: "https://a.test/?b&c"}}) },
			relationships, []string{`Target="https://a.test/?b&amp;c" TargetMode="External"`},
		},
		"contents list the later headings of two levels": {
			func(d *docx.Document) {
				d.Contents()
				d.Heading(1, docx.Plain("One"), false)
				d.Heading(3, docx.Plain("Deep"), false)
				d.Heading(2, docx.Plain("Two"), false)
			},
			mainPart, []string{"TOC ", ">One<", "PAGEREF", ">Two<", "PAGEREF", "Heading1", ">Deep<", "Heading2"},
		},
		"a warning goes where its place was kept": {
			func(d *docx.Document) {
				d.PlaceWarning()
				oneLine(d)
				d.Warning = "Stale"
			},
			mainPart, []string{">Stale<", ">Report<"},
		},
		"each list counts from its own start": {
			func(d *docx.Document) {
				d.Item(d.List(7), 0, docx.Plain("a"))
				d.Item(d.List(-1), 0, docx.Plain("b"))
			},
			"word/numbering.xml", []string{`<w:start w:val="7"/>`, `"bullet"`, "<w:num ", "<w:num "},
		},
		"a table is under its caption and repeats its header": {
			func(d *docx.Document) {
				d.Table(docx.Table{
					Caption: docx.Caption{Label: "Table", Number: 3},
					Header:  row,
					Rows:    []docx.Row{{Cells: row, Highlighted: true}},
					Align:   []string{"left", "right"},
				})
			},
			// A4 less margins of 25 mm is 9,070 twips, which two like columns share.
			mainPart, []string{"SEQ Table", ">3<", `"4535"`, `"4535"`, "<w:tblHeader/>", "<w:b/>", "</w:tr>", "FCEBE3"},
		},
		"a tall picture keeps its shape on part of a page": {
			func(d *docx.Document) { check(t, d.Picture(docx.Caption{}, tall.Bytes())) },
			// 44 % of 14,002 twips, at 635 EMUs each.
			mainPart, []string{`<wp:extent cx="1956079" cy="3912159"/>`},
		},
	} {
		t.Run(name, func(t *testing.T) { inOrder(t, write(t, docx.Options{}, c.compose)[c.part], c.want...) })
	}
}

func TestCharts(t *testing.T) {
	positions := func(scale chart.Scale, values ...float64) *chart.Positions {
		return &chart.Positions{Scale: scale, Values: values, Format: "0"}
	}
	for name, c := range map[string]struct {
		kind chart.Kind
		x    *chart.Positions
		want []string
	}{
		"bars start at zero": {chart.Bar, nil, []string{`<c:barDir val="bar"/>`, "<c:valAx>", `<c:min val="0"/>`}},
		"a missing value is a gap": {
			chart.Column, nil, []string{"<c:val>", "$B$2:$B$4", `"0"><c:v>98</c:v></c:pt><c:pt idx="2"><c:v>2<`},
		},
		"a pie has a grey Other, and no label on a thin slice": {
			chart.Pie, nil, []string{"4477AA", "BBBBBB", "D55E00", `<c:dLbl><c:idx val="2"/>`, "R&amp;D"},
		},
		"years do not start at zero": {
			chart.Line, positions(chart.Numbers, 1990, 2000, 2021),
			[]string{"<c:scatterChart>", `<c:max val="2025"/><c:min val="1990"/>`, `<c:majorUnit val="5"/>`},
		},
		"days have a date axis": {
			chart.Line, positions(chart.Dates, 46023, 46024, 46100),
			[]string{"<c:lineChart>", "<c:v>46023</c:v>", "<c:dateAx>", "yyyy-mm-dd"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			file := write(t, docx.Options{}, func(d *docx.Document) {
				d.Chart(docx.Caption{}, chart.Chart{
					Kind:       c.kind,
					X:          c.x,
					Categories: []string{"R&D", "Other", "Parks"},
					Series:     []chart.Series{{Name: "ha", Values: []float64{98, math.NaN(), 2}}},
					Workbook:   []byte("a workbook"),
				})
			})
			name := regexp.MustCompile(`charts/\w+\.xml`).FindString(file[relationships])
			inOrder(t, file["word/"+name], c.want...)
		})
	}
}

func TestTemplates(t *testing.T) {
	from := func(t *testing.T, own parts, compose func(*docx.Document)) parts {
		t.Helper()
		return write(t, docx.Options{Title: "R&D", Date: "today", Template: template(t, own)}, compose)
	}
	t.Run("what is not understood survives", func(t *testing.T) {
		const (
			root    = `<w:document ` + w + ` xmlns:x="urn:x" x:ignorable="x"`
			cover   = `<!-- note --><x:odd x:a="1&#xA;2"> <x:b>&lt;</x:b></x:odd>`
			setting = `<x:setting x:on="1"/>`
			header  = "<?xml version='1.0'?>\r\n<w:hdr " + w + "><w:p ></w:p></w:hdr>"
		)
		file := from(t, parts{
			mainPart: "\uFEFF<?xml version=\"1.0\"?>" + root + "><w:background/><w:body>" + cover +
				paragraph("{{content}}") + "<x:end/></w:body></w:document>",
			"word/settings.xml": `<w:settings ` + w + ` xmlns:x="urn:x">` + setting + `</w:settings>`,
			"word/header1.xml":  header,
			"custom/item.bin":   "\x00\xff",
		}, oneLine)
		inOrder(t, file[mainPart], root, "<w:background/>", cover, ">Report<", "<x:end/>", "<w:sectPr>")
		inOrder(t, file["word/settings.xml"], setting)
		inOrder(t, file[types], "x.document.main+xml")
		if file["word/header1.xml"] != header || file["custom/item.bin"] != "\x00\xff" {
			t.Error("a part that needed no change was changed")
		}
	})
	t.Run("placeholders are found across runs and in reading order", func(t *testing.T) {
		split := `<w:p><w:ins><w:r><w:t>A {{ti</w:t></w:r></w:ins><w:r><w:t>tle}}, {{ Date }}.</w:t></w:r></w:p>`
		file := from(t, parts{
			mainPart:           body(split + paragraph("{{con", "tent}}") + paragraph("Signed")),
			"word/footer1.xml": `<w:ftr ` + w + `>` + paragraph("{", "{title}}") + `</w:ftr>`,
		}, oneLine)
		got := text(t, file[mainPart]) + text(t, file["word/footer1.xml"])
		if want := "A R&D, today.\nReport\nSigned\nR&D\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
	t.Run("the content may be in a cell", func(t *testing.T) {
		cell := "<w:tbl><w:tr><w:tc>" + paragraph("{{content}}") + "</w:tc></w:tr></w:tbl>"
		inOrder(t, from(t, parts{mainPart: body(cell)}, oneLine)[mainPart], "<w:tc>", ">Report<", "</w:tc>")
	})
	t.Run("styles are matched by name, however their XML is spelled", func(t *testing.T) {
		styles := `<w:styles ` + w + `>
			<w:style w:styleId='a' w:type='paragraph'><w:name w:val='Normal'/></w:style>
			<w:style w:styleId='1'> <!-- c --> <w:name w:val='Heading 1'/></w:style>
			<w:style w:styleId='Title'><w:name w:val='Their own'/></w:style></w:styles>`
		file := from(t, parts{"word/styles.xml": styles}, func(d *docx.Document) {
			d.Paragraph(docx.Title, nil)
			d.Heading(1, nil, false)
			oneLine(d)
		})
		inOrder(t, file[mainPart], `w:val="Title1"`, `w:val="1"`, `w:val="a"`)
		inOrder(t, file["word/styles.xml"], "Their own", `"Title1"><w:name w:val="Title"/><w:basedOn w:val="a"/>`)
		lacks(t, file["word/styles.xml"], "docDefaults")
	})
	t.Run("additions keep the schema's order", func(t *testing.T) {
		file := from(t, parts{
			"word/settings.xml":  `<w:settings ` + w + `><w:zoom/><w:rsids/></w:settings>`,
			"word/numbering.xml": `<w:numbering ` + w + `><w:abstractNum/><w:num w:numId="1"/></w:numbering>`,
		}, func(d *docx.Document) {
			d.Contents()
			d.Item(d.List(1), 0, nil)
		})
		inOrder(t, file["word/settings.xml"], "<w:zoom/>", "<w:updateFields", "<w:rsids/>")
		inOrder(t, file["word/numbering.xml"], "<w:abstractNum/>", "<w:abstractNum ", `<w:num w:numId="1"/>`)
	})
	t.Run("its own footer replaces the page numbers", func(t *testing.T) {
		file := from(t, parts{mainPart: body("<w:sectPr><w:footerReference/></w:sectPr>")}, oneLine)
		lacks(t, file[relationships], "footer")
	})
	t.Run("an earlier report's text and charts go, and its logo stays", func(t *testing.T) {
		list := func(items string) string { return "<Relationships>" + items + "</Relationships>" }
		const logo = `<Relationship Id="l" Type="x/image" Target="media/logo.png"/>`
		file := from(t, parts{
			mainPart:                       body(paragraph("Old words")),
			relationships:                  list(logo + `<Relationship Type="x/chart" Target="/word/charts/c.xml"/>`),
			"word/_rels/header1.xml.rels":  list(logo),
			"word/charts/_rels/c.xml.rels": list(`<Relationship Type="x/package" Target="../old.xlsx"/>`),
			"word/charts/c.xml":            "<old/>",
			"word/old.xlsx":                "old figures",
			"word/media/logo.png":          "logo",
		}, oneLine)
		lacks(t, file[mainPart], "Old words")
		if left := file["word/charts/c.xml"] + file["word/old.xlsx"] + file["word/media/logo.png"]; left != "logo" {
			t.Errorf("what is left is %q", left)
		}
	})
}

func TestTemplatesThatAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		own  parts
		code fault.Code
		says string
	}{
		"macros": {
			parts{types: `<Types><Override ContentType="x.macroEnabled.main+xml"/></Types>`},
			fault.Unreadable, "macros",
		},
		"malformed XML":            {parts{"word/styles.xml": "<w:styles><a></w:styles>"}, fault.Unreadable, "damaged"},
		"another kind of document": {parts{mainPart: "<workbook/>"}, fault.Unreadable, "not an ordinary"},
		"too large": {
			parts{"big": strings.Repeat("x", docx.MaxTemplateBytes+1)}, fault.Limit, "64 MB",
		},
		"an unknown placeholder": {
			parts{mainPart: body(paragraph("{{client}}") + paragraph("{{content}}"))}, fault.InvalidArgument,
			"{{client}}",
		},
		"a placeholder without a value": {
			parts{mainPart: body(paragraph("{{author}}") + paragraph("{{content}}"))}, fault.InvalidArgument,
			"no author",
		},
		"a placeholder in text that is dropped": {
			parts{mainPart: body(paragraph("{{title}}"))}, fault.InvalidArgument, "dropped",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := docx.New(docx.Options{Title: "T", Template: template(t, c.own)})
			if !fault.Is(err, c.code) || !strings.Contains(err.Error(), c.says) {
				t.Errorf("got %v, want %s that says %q", err, c.code, c.says)
			}
		})
	}
}
