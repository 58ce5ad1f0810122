package tools_test

import (
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

func TestALinePlacesItsPointsByValue(t *testing.T) {
	f := newFlow(t)
	point := regexp.MustCompile(`<c:v>([^<]*)</c:v>`)
	// Office's day 36526 is 1 January 2000.
	for name, c := range map[string]struct{ x, axis, element, places, values string }{
		"years": {"[2020, 1990, 2000]", "valAx", "xVal", "1990 2000 2020", "2 3 1"},
		"dates": {"['2000-03-01', '2000-01-01', '2000-01-02']::DATE[]",
			"dateAx", "cat", "36526 36527 36586", "2 3 1"},
		"timestamps": {"['2000-01-01 06:00', '2000-01-01 12:00', '2000-01-03']::TIMESTAMP[]",
			"valAx", "xVal", "36526.25 36526.5 36528", "1 2 3"},
		"labels": {"['May', 'June', 'July']", "catAx", "cat", "May June July", "1 2 3"},
	} {
		t.Run(name, func(t *testing.T) {
			markdown := fence("line Growth", "SELECT unnest("+c.x+") AS x, unnest([1, 2, 3]) AS y")
			f.In(t).Call("write_document", args{"path": name + ".docx", "markdown": markdown})
			var chart string
			for name, part := range openWord(t, f.Path(name+".docx")) {
				if path.Dir(name) == "word/charts" {
					chart = part
				}
			}
			_, series, _ := strings.Cut(chart, "<c:"+c.element+">")
			var got []string
			for _, match := range point.FindAllStringSubmatch(series, -1) {
				got = append(got, match[1])
			}
			if want := c.places + " " + c.values; strings.Join(got, " ") != want {
				t.Errorf("the points are %v, want %s", got, want)
			}
			holdsAll(t, chart, "<c:"+c.axis+`><c:axId val="1"/>`)
		})
	}
}

func TestWhatADocumentCannotShowIsRefused(t *testing.T) {
	f := newFlow(t)
	table := fence("table Sales", "sales")
	for says, c := range map[string]struct{ path, markdown string }{
		"kind radar":        {"r.docx", fence("radar Sales", "SELECT amount, amount FROM sales")},
		"kind area":         {"r.docx", fence("Area", "sales")},
		"kind bar-chart":    {"r.docx", fence("bar-chart Sales", "sales")},
		"kind 柱状图":          {"r.xlsx", table + fence("柱状图 销量", "sales")},
		"no place on":       {"r.docx", fence("line L", "SELECT unnest([1, NULL]) AS x, 2 AS y")},
		"is for a number":   {"r.docx", "{{SELECT '0.5' | 0%}}"},
		"has the reference": {"r.docx", "---\ntitle: Of {{SELECT 1}} shops\n---\nText"},
		"takes no template": {"r.xlsx", "---\ntemplate: a.docx\n---\n" + table},
		"has no contents":   {"r.xlsx", "---\ncontents: true\n---\n" + table},
		"a map block":       {"r.xlsx", table + fence("map M", "m")},
	} {
		t.Run(says, func(t *testing.T) {
			document := args{"path": c.path, "markdown": c.markdown}
			f.In(t).Refuse(fault.InvalidArgument, "write_document", document).Says(says)
		})
	}
	markdown := "---\nsubtitle: Without a title\n---\n" + fence("sql", "SELECT 'as typed'")
	f.Call("write_document", args{"path": "r.docx", "markdown": markdown})
	holdsAll(t, openWord(t, f.Path("r.docx")).text(), "Without a title", "SELECT 'as typed'")
}

func TestAWorkbookKeepsItsText(t *testing.T) {
	f := newFlow(t)
	markdown := "---\ntitle: Shops\nauthor: Ann\n---\n# Sales\n\n" +
		"- They sold **{{SELECT sum(amount) FROM sales}}**.\n\n" +
		fence("table All {{SELECT count(*) FROM sales}}", "sales")
	f.Call("write_document", args{"path": "b.xlsx", "markdown": markdown})
	book, err := excelize.OpenFile(f.Path("b.xlsx"))
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	notes, _ := book.GetCols("Notes")
	sources, _ := book.GetCols("Sources")
	holdsAll(t, strings.Join(book.GetSheetList(), "|"), "All 3|Notes|Sources")
	holdsAll(t, strings.Join(notes[0], "|"), "Notes|Shops|Ann|Sales|They sold 35.")
	holdsAll(t, strings.Join(sources[0], "|"), "All 3|The figure on line 9|The figure on line 7")
}

func TestATemplatesFieldsAreFilledOrRefused(t *testing.T) {
	f := newFlow(t)
	paragraph := func(runs ...string) string {
		return "<w:p><w:r><w:t>" + strings.Join(runs, "</w:t></w:r><w:r><w:t>") + "</w:t></w:r></w:p>"
	}
	content := paragraph("{{content}}")
	report := args{
		"path":      "r.docx",
		"overwrite": true,
		"markdown":  "---\ntitle: Roads & <rails>\ndate: May\ntemplate: t.docx\n---\nText",
	}
	f.writeTemplate("t.docx", paragraph("关于 {", "{ ti", "tle }} only")+content, paragraph("Issued {{date}}"))
	f.Call("write_document", report)
	word := openWord(t, f.Path("r.docx"))
	holdsAll(t, word.text(), "关于 Roads & <rails> only\nMay\nText")
	holdsAll(t, word["word/header1.xml"], "Issued May")
	for says, c := range map[string]struct{ body, header string }{
		"{{client}}":    {paragraph("{{cli", "ent}}") + content, ""},
		"{{编号}}":        {content, paragraph("{{编号}}")},
		"has no author": {content + paragraph("{{author}}"), ""},
		"{{contents}}":  {paragraph("{{contents}}"), ""},
		"{{content}}, ": {content + content, ""},
	} {
		t.Run(says, func(t *testing.T) {
			f.writeTemplate("t.docx", c.body, c.header)
			f.In(t).Refuse(fault.InvalidArgument, "write_document", report).Says(says)
		})
	}
}
