package tools_test

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"os"
	"os/exec"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/testkit/apptest"
)

// wordFile is the parts of a .docx.
type wordFile map[string]string

// openWord checks that every part is well formed, and that every relationship leads to a part.
func openWord(t *testing.T, file string) wordFile {
	t.Helper()
	archive, err := zip.OpenReader(file)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	parts := wordFile{}
	for _, entry := range archive.File {
		reader, _ := entry.Open()
		content, _ := io.ReadAll(reader)
		parts[entry.Name] = string(content)
		for decoder := xml.NewDecoder(bytes.NewReader(content)); err == nil &&
			strings.HasPrefix(string(content), "<?xml"); {
			_, err = decoder.Token()
		}
		if err != nil && !errors.Is(err, io.EOF) {
			t.Fatalf("%s: %v", entry.Name, err)
		}
		err = nil
	}
	for name, content := range parts {
		for _, match := range regexp.MustCompile(`Target="([^":]+)"`).FindAllStringSubmatch(content, -1) {
			target := path.Join(path.Dir(path.Dir(name)), match[1])
			if strings.HasSuffix(name, ".rels") && parts[target] == "" {
				t.Errorf("%s leads to %s, which is missing", name, target)
			}
		}
	}
	return parts
}

// text has a line for each paragraph or row, with | after each cell.
func (w wordFile) text() string {
	text := regexp.MustCompile(`<w:instrText.*?</w:instrText>`).ReplaceAllString(w["word/document.xml"], "")
	text = strings.NewReplacer("</w:p></w:tc>", "|", "</w:tr>", "\n", "</w:p>", "\n", "\u00a0", " ").Replace(text)
	return strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&", "&quot;", `"`).
		Replace(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(text, ""))
}

func holdsAll(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%.3000s", want, text)
		}
	}
}

func holdsNone(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, words := range unwanted {
		if strings.Contains(text, words) {
			t.Errorf("%q is in:\n%.3000s", words, text)
		}
	}
}

func fence(heading, body string) string { return "```" + heading + "\n" + body + "\n```\n\n" }

func TestAReportTakesItsFiguresFromTheData(t *testing.T) {
	f := newFlow(t)
	f.Write("odd.csv", "name,n\n\"**<b>{{SELECT 1}}</b>** & co\",1234567\n")
	f.Write("rules.md", "# Rules\n\n## Shops\n\nA shop must\nsell 15 things.\n\n<p>within 10<sup>4</sup> m</p>\n")
	f.Save("totals", "SELECT shop, sum(amount) AS total FROM sales GROUP BY 1 ORDER BY 1")
	f.Call("create_map", args{"map": "m", "basemap": "none"})
	f.Call("add_layer", args{"map": "m", "dataset": "towns", "credit": "us"})
	markdown := "# Shops\n\n## Sales\n\nThey sold **{{SELECT sum(amount) FROM sales}}**, " +
		"of which A had {{SELECT 30 / 35 | 0.0%}} ({{#t}}).\n" +
		"{{o.name}} has {{o.n}}, {{SELECT 2.675 | 0.00}}, {{SELECT 'a' || 'b'}}, {{SELECT 1 / 0}} and `{{code}}`. " +
		"We guess 42.5 in 2026.\n\n" +
		fence("values o", "FROM odd") + fence("table Totals {#t}", "totals") + "## Pictures\n\n1. One\n   - inner\n\n" +
		fence("column Sales", "FROM totals") + fence("map Towns", "m") + "## Rules\n\n" +
		fence("quote rules.md", "A shop must sell 15 things.")
	f.Call("write_document", args{"path": "out/r.docx", "markdown": markdown}).
		Is(`{"figures":7,"tables":1,"charts":1,"maps":1,"quotes":1}`).
		Says("does not trace them: 42.5.", "line 6 is NULL or not finite")
	word := openWord(t, f.Path("out/r.docx"))
	holdsAll(t, word.text(), "They sold 35, of which A had 85.7% (Table 1). "+
		"**<b>{{SELECT 1}}</b>** & co has 1,234,567, 2.68, ab, (missing) and {{code}}.",
		"Table 1. Totals\nshop|total|\nA|30|\nB|5|", "Figure 2. Towns", "Source: rules.md, Rules > Shops",
		"SELECT sum(amount) FROM sales|sales.csv|", "totals@1|Made by a query from sales.csv.",
		"Query: SELECT shop, sum(amount) AS total", "Map m, revision 2")
	holdsNone(t, word.text(), "Warning")
	holdsAll(t, word["word/document.xml"], `<w:pStyle w:val="Heading1"/>`, `TOC \o`, `SEQ Table`, `SEQ Figure`,
		"<w:tblHeader/>", "<w:numPr>")
	holdsAll(t, word["word/footerPages.xml"]+word["word/styles.xml"], " PAGE ", `w:eastAsia="宋体"`,
		`<w:name w:val="heading 1"/>`)
	f.Call("lineage", args{"dataset": "out/r.docx"}).Says("written from", "the original sales.csv", "rules.md")

	f.Write("sales.csv", sales+"B,65\n")
	f.Write("towns.csv", "name,lon,lat\nA,10,60\nB,11,60\nC,12,61\n")
	f.Call("write_document", args{"from": "out/r.docx"}).Says("totals@1 is stale")
	f.Refuse(fault.InvalidArgument, "write_document", args{"from": "rules.md"}).Says("path is missing")
	holdsAll(t, openWord(t, f.Path("out/r.docx")).text(), "\nWarning: some figures here are out of date",
		"these were made: totals@1. Make them again, and then rebuild this document.\nContents", "They sold 100,",
		"its sources have changed since", "Map m, revision 3")

	f.Call("write_document", args{
		"path": "out/s.docx",
		"markdown": "## 3.14 Shops\n\n35 shops sold **4512 t**.\n\n" + fence("quote rules.md", "within 10⁴ m") +
			fence("table T", "SELECT 'Lakes' AS highlight -- a note\n, 2 AS n"),
	}).Says("does not trace them: 35, 4512.")
	holdsAll(t, openWord(t, f.Path("out/s.docx")).text(), "highlight|n|\nLakes|2|")
	holdsNone(t, openWord(t, f.Path("out/s.docx")).text(), "a note , 2")

	f.step("report", args{
		"document":   `There are {{SELECT count(*) FROM "@all"}} over {{$least}}.`,
		"parameters": args{"least": 5},
		"inputs":     args{"@all": "sales"},
	})
	f.run("report:ran").Is(`{"delivered":["deliverables/w_report.docx"]}`)
	f.run("report:reused")
	f.run("report:ran", args{"parameters": args{"least": 6}})
	holdsAll(t, openWord(t, f.Path("deliverables/w_report.docx")).text(), "There are 4 over 6.")

	f.Write("alidade.toml", "[maps]\nrequire_review = true\n")
	for markdown, want := range map[string]struct {
		code fault.Code
		says string
	}{
		"a\n\n{{SELECT x FROM nothing}}": {fault.NotFound,
			"Line 3: There is no dataset nothing"},
		"{{SELECT amount FROM sales}}": {fault.InvalidArgument, "4 rows"},
		"{{total}}":                    {fault.NotFound, "is no SELECT"},
		"see {{#gone}}":                {fault.NotFound, "No caption"},
		"a {{SELECT 1":                 {fault.InvalidArgument, "not closed"},
		fence("bar x", "SELECT shop, shop FROM sales"):              {fault.InvalidArgument, "cannot be drawn"},
		fence("table x", "FROM range(3000)"):                        {fault.Limit, "2000 rows"},
		fence("quote rules.md", "A shop must sell 16 things."):      {fault.NotFound, "does not have the words"},
		fence("quote rules.md", "A shop must sell 1"):               {fault.NotFound, "does not have the words"},
		fence("quote rules.md", "5 things"):                         {fault.NotFound, "does not have the words"},
		fence("quote rules.md", "within 104 m"):                     {fault.NotFound, "does not have the words"},
		fence("values o", "FROM odd") + fence("values o", "totals"): {fault.InvalidArgument, "also named o"},
		fence("map x", "m"):                                         {fault.ReviewRequired, "has not been approved"},
		"---\ntemplate: rules.docx\n---\na":                         {fault.NotFound, "rules.docx"},
		"---\ntitle: a\ncolour: red\n---\na":                        {fault.InvalidArgument, "line 3"},
		"{{SELECT count(*) FROM read_csv('/etc/hostname')}} rows":   {fault.Forbidden, "Line 1"},
	} {
		f.Refuse(want.code, "write_document", args{"path": "bad.docx", "markdown": markdown}).Says(want.says)
	}
	if _, err := os.Stat(f.Path("bad.docx")); err == nil {
		t.Error("a broken document was left")
	}
}

func TestChartsCanBeReadAndTheAppendixCanBeShort(t *testing.T) {
	f := newFlow(t)
	f.Write("knowledge/rules.md", "Shops close at 6.")
	f.Call("run_sql", args{
		"sql":     "FROM (VALUES (0, 1500, 2030), (1, 15, 2030), (2, 1, 2030)) t(floors, homes, built)",
		"save_as": "d",
		"reason":  "To count floors",
	})
	markdown := "---\nappendix: short\n---\n" + fence("table T", "d") + fence("pie P", "SELECT floors, homes FROM d") +
		fence("column C", "SELECT floors, homes AS Other, homes FROM d") + fence("quote rules.md", "Shops close")
	f.Call("write_document", args{"path": "r.docx", "markdown": markdown})
	word, charts := openWord(t, f.Path("r.docx")), ""
	for name, part := range word {
		if path.Dir(name) == "word/charts" {
			charts += part
		}
	}
	holdsAll(t, word.text(), "0|1,500|2030|", "Table 1; Figure 1; Figure 2|d@1|", "Reason: To count floors",
		"Source: knowledge/rules.md")
	holdsNone(t, word.text(), "SELECT", "VALUES")
	holdsAll(t, charts, "floors = 1 (15)", `<c:dLbl><c:idx val="1"/><c:delete val="1"/>`, "<a:t>floors</a:t>",
		`<c:numFmt formatCode="#,##0" sourceLinked="0"/><c:majorTickMark`,
		`Other</c:v></c:pt></c:strCache></c:strRef></c:tx><c:spPr><a:solidFill><a:srgbClr val="BBBBBB"/>`)
	f.Write("old/rules.md", "Shops close at 5.")
	f.Refuse(fault.Ambiguous, "write_document", args{"from": "r.docx"}).Says("old/rules.md")
	f.step("again", args{"script": `write_document(**{"from": "r.docx"})`})
	f.Refuse(fault.Forbidden, "run_workflow", args{"workflow": "w"}).Says("rebuilds no document")
}

func (f flow) writeTemplate(name, body, header string) {
	const w = `xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"`
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for part, content := range map[string]string{
		"[Content_Types].xml":          `<Types><Override PartName="/word/document.xml" ContentType="template.main+xml"/></Types>`,
		"_rels/.rels":                  `<Relationships><Relationship Id="a" Target="word/document.xml"/></Relationships>`,
		"word/_rels/document.xml.rels": `<Relationships><Relationship Id="s" Target="styles.xml"/><Relationship Id="i" Type="x/image" Target="media/old.png"/></Relationships>`,
		"word/header1.xml":             `<w:hdr ` + w + `>` + header + `</w:hdr>`,
		"word/media/old.png":           "an earlier report's map",
		"word/styles.xml": `<w:styles ` + w +
			`><w:style w:type="paragraph" w:styleId="1"><w:name w:val="heading 1"/></w:style><w:style w:type="paragraph" w:styleId="a"><w:name w:val="Normal"/></w:style></w:styles>`,
		"word/document.xml": `<w:document ` + w + `><w:body>` + body +
			`<w:sectPr><w:pgSz w:w="16838" w:h="11906"/><w:pgMar w:top="1000" w:right="1000" w:bottom="1000" w:left="1000"/></w:sectPr></w:body></w:document>`,
	} {
		entry, _ := archive.Create(part)
		_, _ = io.WriteString(entry, `<?xml version="1.0"?>`+content)
	}
	_ = archive.Close()
	f.Write(name, file.String())
}

func TestATemplateGivesItsStylesAndItsPages(t *testing.T) {
	f := newFlow(t)
	template := func(name, body string) { f.writeTemplate(name, body, "") }
	write := func(name string) wordFile {
		f.Call("write_document", args{
			"path":      "r.docx",
			"overwrite": true,
			"markdown": "---\ntitle: 报告\ntemplate: " + name + "\n---\n# 概况\n\n**结论：**良好。\n\n" +
				fence("table 销量", "sales"),
		})
		return openWord(t, f.Path("r.docx"))
	}
	template("plain.dotx", "<w:p><w:r><w:t>Old words</w:t></w:r></w:p>")
	word := write("plain.dotx")
	holdsAll(t, word["word/document.xml"]+word["[Content_Types].xml"], `<w:pStyle w:val="1"/>`, `<w:pStyle w:val="a"/>`,
		`<w:tblW w:w="14838"`, "document.main+xml")
	holdsAll(t, word.text(), "结论：良好。", "表 1　销量")
	if strings.Contains(word.text(), "Old words") || word["word/media/old.png"] != "" {
		t.Error("the template's own content is in the report")
	}
	template(
		"cover.docx",
		"<w:p><w:r><w:t>Cover</w:t></w:r></w:p><w:p><w:r><w:t>{{con</w:t></w:r><w:r><w:t>tent}}</w:t></w:r></w:p><w:p><w:r><w:t>Signed</w:t></w:r></w:p>",
	)
	holdsAll(t, write("cover.docx").text(), "Cover\n报告", "\nSigned")
	f.Write("locked.docx", "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1")
	f.Refuse(fault.Unreadable, "write_document",
		args{"path": "x.docx", "markdown": "---\ntemplate: locked.docx\n---\na"}).Says("encrypted")
}

func TestAWorkbookHasTypedCellsAndItsSources(t *testing.T) {
	f := newFlow(t)
	f.Call("write_document", args{
		"path": "b.xlsx",
		"datasets": []string{
			"towns", `SELECT '=1+1' AS "@a", DATE '2026-01-02' AS d, 10000 / 3 AS n, '007' AS code`, "towns.csv",
			"SELECT shop FROM sales",
		},
	}).Noted(note.CRSAssumed)
	book, err := excelize.OpenFile(f.Path("b.xlsx"))
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	rows, _ := book.GetRows("Query")
	sources, _ := book.GetRows("Sources")
	formula, _ := book.GetCellFormula("Query", "A2")
	kind, _ := book.GetCellType("Query", "C2")
	panes, _ := book.GetPanes("towns 2")
	got := strings.Join(rows[1], " ")
	if got != "=1+1 2026-01-02 3,333.33 007" || formula != "" || kind != excelize.CellTypeUnset || !panes.Freeze {
		t.Errorf("the row is %s, with the formula %q, the type %v and the panes %v", got, formula, kind, panes)
	}
	if last := sources[len(sources)-1]; len(sources) != 7 || last[0] != "towns.csv" || len(last[3]) != 64 {
		t.Errorf("the sources are %v", sources)
	}
	alignment := func(sheet, cell string) excelize.Alignment {
		id, _ := book.GetCellStyle(sheet, cell)
		style, _ := book.GetStyle(id)
		return *cmp.Or(style.Alignment, &excelize.Alignment{})
	}
	kept, _ := book.GetCellValue("Query", "C2", excelize.Options{RawCellValue: true})
	if kept != "3333.33333333333" || alignment("Query", "C1").Horizontal != "right" ||
		!alignment("Sources", "B2").WrapText {
		t.Errorf("the number is %s under a header with %v, and the sources have %v",
			kept, alignment("Query", "C1"), alignment("Sources", "B2"))
	}
	holdsAll(t, strings.Join(book.GetSheetList(), "|"), "towns|Query|towns 2|sales (query)|Sources")
}

func TestTheHealthCheckAgreesWithGeoPandas(t *testing.T) {
	t.Parallel()
	app := county(t)
	app.Write("knowledge/survey.pdf", "%PDF-1.4 cut short")
	app.Write("knowledge/survey.md", "| indicator | district | value |\n|---|---|---|\n| Made up | Meridian | 1 |\n")
	app.Write("knowledge/more.md", "| district | Noise (dB) | Tap water 自来水普及率 |\n|---|---|---|\n| target | ≤55 | |\n"+
		"| 子午埠镇 | 61 | 50 |\n| Heron Ferry | 1,5 | |\n| Atlantis | 40 | |\n")
	app.Call("run_workflow", args{"workflow": "health-check", "parameters": args{"road_target": 0.5}}).
		Says("survey.pdf").Untrapped()
	state := app.Call("describe_workflow", args{"workflow": "health-check"}).Text
	if strings.Contains(state, `"stale"`) {
		t.Errorf("nothing has changed, and a step is stale: %s", state)
	}
	report := app.Path("deliverables/health_check_report_en.docx")
	text := openWord(t, report).text()

	printed, err := exec.Command("../../.tools/python/bin/python", "testdata/health_check.py", app.Root).Output()
	var expected map[string]map[string]float64
	if err != nil || json.Unmarshal(printed, &expected) != nil || len(expected) != 6 {
		t.Fatalf("GeoPandas failed (make test installs it): %v", err)
	}
	for indicator, values := range expected {
		_, table, _ := strings.Cut(text, map[bool]string{
			false: indicator + ", by district\n",
			true:  "Land use over the whole area\n",
		}[indicator == "Land use"])
		for name, want := range values {
			_, row, _ := strings.Cut(table, "\n"+name+"|")
			cell := strings.Split(row, "|")[map[bool]int{true: 1}[indicator == "Land use"]]
			_, decimals, _ := strings.Cut(cell, ".")
			// Half of the last digit, and a little for the ellipsoid against the grid.
			if got, err := strconv.ParseFloat(cell, 64); err != nil ||
				math.Abs(got-want) > 0.5*math.Pow10(-len(decimals))+want*1e-4 {
				t.Errorf("%s in %s is %q, and GeoPandas gives %v", indicator, name, cell, want)
			}
		}
	}
	holdsAll(t, text, "survey.pdf|Could not be read", "survey.md|Ignored: derived from – survey.pdf",
		"Cloud Stair|–|≥ 80|Missing|", "Meridian|61|≤ 55|Falls short|more.md|",
		"Road density|≥ 0.5|Set for this run|", "Meridian|The reports disagree",
		"Heron Ferry|Not usable as written: 1,5", "Atlantis|Not a known district",
		"within 500 m of a primary school.\nSource: knowledge/service-standards.md")
	holdsNone(t, text, "Made up", "Warning", "Cloud Stair|–|≤ 55|", "in this quotation differs from the one")
	if _, err := exec.LookPath("soffice"); err == nil {
		folder := t.TempDir()
		_ = exec.Command("soffice", "-env:UserInstallation=file://"+folder, "--headless", "--convert-to", "pdf",
			"--outdir", folder, report).Run()
		first, _ := exec.Command("pdftotext", "-layout", "-l", "1", folder+"/health_check_report_en.pdf", "-").Output()
		if !regexp.MustCompile(`1 Summary\.+ ?2\n`).Match(first) {
			t.Errorf("LibreOffice shows no table of contents:\n%s", first)
		}
	}
}

func TestTheHealthCheckSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	app := apptest.New(t, map[string]string{
		"wards.geojson": collection(4547, [2]string{`{"name":"**甲**"}`, square(500000, 3400000, 1000)}),
	})
	run := args{"workflow": "health-check", "inputs": args{"districts": "wards"}, "parameters": args{"language": "zh"}}
	app.Refuse(fault.InvalidArgument, "run_workflow", run).Says("No indicator could be computed or read")
	app.Write("knowledge/scan.pdf", "%PDF-1.4 cut short")
	app.Refuse(fault.InvalidArgument, "run_workflow", run).Says("None of the materials could be read", "scan.pdf")
	app.Write("knowledge/表.csv", "指标,区县,数值,目标\n{{SELECT 1}}率,**甲**,85%,90\n")
	app.Call("run_workflow", run)
	holdsAll(t, openWord(t, app.Path("deliverables/health_check_report_zh.docx")).text(), "该指标缺失。需要补充住宅和学校数据",
		"2.7 {{SELECT 1}}率", "**甲**|85|≥ 90（方向为推定）|未达标|表.csv|")

	// The second home is 400 m from the school, and 700 m along the road. The first is 50 m off the road, and 400 m
	// along it.
	point := func(x, y int) string {
		return `{"type":"Point","coordinates":[` + strconv.Itoa(500000+x) + "," + strconv.Itoa(3400000+y) + "]}"
	}
	app.Write("homes.geojson",
		collection(4547, [2]string{`{"dwellings":1}`, point(200, 350)}, [2]string{`{"dwellings":3}`, point(100, 500)}))
	app.Write("schools.geojson", collection(4547, [2]string{`{"kind":"primary"}`, point(100, 100)}))
	app.Write("roads.geojson",
		collection(4547, [2]string{
			`{}`,
			`{"type":"LineString","coordinates":[[500100,3400100],[500250,3400100],[500250,3400500],[500100,3400500]]}`,
		}))
	run["step"] = "indicators"
	for distance, want := range map[string]string{"straight": "100", "network": "25"} {
		run["parameters"] = args{"distance": distance}
		app.Call("run_workflow", run)
		app.SQL("SELECT value FROM health_check_indicators WHERE number = 1 AND id = 1").Rows("[[" + want + "]]")
	}
}

func TestTheHealthCheckGivesNoVerdictThatItCannotStandBy(t *testing.T) {
	t.Parallel()
	at := func(x int) string { return `{"type":"Point","coordinates":[` + strconv.Itoa(500000+x) + ",3400100]}" }
	app := apptest.New(t, map[string]string{
		"wards.geojson": collection(4547, [2]string{`{"name":"A"}`, square(500000, 3400000, 1000)}),
		"homes.geojson": collection(4547, [2]string{`{"people":79996}`, at(100)},
			[2]string{`{"people":20004}`, at(900)}, [2]string{`{"people":25000}`, at(5000)}),
		"schools.geojson": collection(4547, [2]string{`{"level":"primary"}`, at(100)}),
		"knowledge/rules.txt": "A primary school has a yard.\n\n2.1 Primary school\n" +
			"At least 95% of homes lie within 800 m of a primary school, and 80% near a shop.\n",
		"knowledge/wide.md": "| district | Noise (dB) | Dust |\n|---|---|---|\n| A | 55 | 0.034 |\n" +
			"| target | <55 dB | 0.025 |\n| direction | | Lower is better |\n",
		"knowledge/long.csv": "indicator,district,value,unit,target,direction\nFloods,A,1200,个,10,越低越好\n" +
			"Fruit,A,20,,10,banana\nTorn,A,20,,≤10,at least\nTrees,A,3,,2,\n" +
			"Park within reach,A,90,%,about 95,\nWater,A,90,%,95%以上,\nFires,,,,,lower\nFires,A,3,,2,\n",
	})
	run := args{"workflow": "health-check", "inputs": args{"districts": "wards"}}
	app.Refuse(fault.InvalidArgument, "run_workflow", run).Says("homes has no field dwellings",
		"schools has no field kind", "--param dwellings_field= to").Lacks("geom", "script", "line")
	parameters := args{"dwellings_field": "people", "school_field": "level"}
	run["parameters"] = parameters
	app.Call("run_workflow", run).Says("--param school_target=NUMBER", "--param school_target=95",
		"--param school_m=800", "banana", "for: Trees").Lacks(`"empty"`)
	text := openWord(t, app.Path("deliverables/health_check_report_en.docx")).text()
	holdsAll(t, text, "A|1,200|≤ 10|Falls short|", "A|0.034|≤ 0.025|Falls short|", "A|55|< 55|Falls short|",
		"A|90|≥ 95|Falls short|", "A|3|≤ 2|Falls short|",
		"A|3|≥ 2 (direction assumed)|Meets it|", "more is assumed to be better", "A|20|–|Not judged|",
		"A|90|–|Not judged|",
		"Fruit|–|The direction “banana” is not understood", "Torn|–|The materials give both directions",
		"The target “about 95” cannot be used",
		"Primary school within reach|%|79.996|≥ 80 (placeholder)|", "a placeholder of at least 80% is used",
		"say:\nAt least 95% of homes",
		"differs from the target that the results here are judged against, which is 80% (placeholder)",
		"differs from the one that is used here, which is 500 m")
	holdsNone(t, text, "20|≥", "Source: knowledge/wide.md")
	if strings.Count(text, "20.0% of the dwellings") != 2 {
		t.Errorf("the summary and the method do not both tell of the homes outside:\n%.3000s", text)
	}
	parameters["school_target"], run["step"] = 70, "indicators"
	app.Call("run_workflow", run).Lacks("placeholder")
	app.SQL("SELECT shown, short FROM health_check_indicators WHERE number = 1 AND id = 1").Rows(`[["80.0",false]]`)
}
