package tools_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/testkit/apptest"
)

// Shop A has two visits, so a join with them adds its 1,000 twice: 2,500 for 1,500.
const repeatedSum = "SELECT sum(s.staff) AS staff FROM shops s JOIN visits v ON v.shop = s.shop"

func shopsAndVisits(t *testing.T) flow {
	f := newFlow(t)
	f.Write("shops.csv", "shop,staff,lon,lat\nA,1000,10,60\nB,500,11,60\n")
	f.Write("visits.csv", "shop,guest\nA,Ann\nA,Bo\nB,Ann\n")
	return f
}

// corrects checks that the first note is the correction of repeatedSum, and that its query gives its figure.
func (f flow) corrects(notes note.List, start string) {
	f.t.Helper()
	if len(notes) == 0 || notes[0].Code != note.JoinFanout || notes[0].Figure == nil || *notes[0].Figure != 1500 ||
		!strings.HasPrefix(notes[0].Message, start) {
		f.t.Fatalf("want a correction to 1500 that starts with %q, got %+v", start, notes)
	}
	f.SQL(notes[0].SQL).Rows("[[1500]]")
}

func TestAStepKeepsItsCorrection(t *testing.T) {
	f := shopsAndVisits(t)
	f.step("apart", args{"sql": "SELECT ST_Area(ST_Buffer(ST_Transform(geom, 32632), 5)) AS m2 FROM towns"})
	f.step("staff", args{"sql": repeatedSum})
	for _, state := range []string{"ran", "reused"} {
		notes := f.run("apart:" + state + " staff:" + state).Notes
		f.corrects(notes, "Step staff: ")
		if len(notes) != 2 || notes[0].Step != "staff" || !strings.Contains(notes[1].Message, "WGS 84 was assumed") {
			t.Errorf("%s: want the correction and the method, got %+v", state, notes)
		}
	}
	var lineage struct{ Steps []struct{ Notes note.List } }
	r := f.Call("lineage", args{"dataset": "w_staff"}).Says("the corrected figure is 1500")
	if err := json.Unmarshal([]byte(r.Text), &lineage); err != nil {
		t.Fatal(err)
	}
	f.corrects(lineage.Steps[0].Notes, "")
	f.Call("describe_workflow", args{"workflow": "w", "step": "staff"}).Says(`"figure":1500`)
}

func TestADocumentSaysWhichFigureFellIntoATrap(t *testing.T) {
	f := shopsAndVisits(t)
	f.Save("staff", repeatedSum)
	const text = "There are {{SELECT count(*) FROM shops}} shops.\n\nThey have {{" + repeatedSum +
		" | #,##0.0}} staff.\n"
	const english = "Warning: a join repeated rows. The corrected figure is 1,500"
	for name, c := range map[string]struct {
		markdown, start string
		has, lacks      []string
	}{
		"English": {text, "Line 3: ", []string{"2,500.0", "Corrected query: ", english + ".0."}, nil},
		"Chinese": {
			"---\nlanguage: zh\n---\n" + text, "Line 6: ",
			[]string{"更正后的查询：", "警告：连接造成重复计数。更正后的数值为 1,500.0。"}, []string{"Warning"},
		},
		"a short appendix": {"---\nappendix: short\n---\n" + text, "Line 6: ", []string{english}, []string{"SELECT"}},
		"a saved dataset":  {"They have {{FROM staff}} staff.", "staff@1 was made", []string{english}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			f := flow{f.In(t), t}
			f.corrects(f.Call("write_document", args{"path": name + ".docx", "markdown": c.markdown}).Notes, c.start)
			written := openWord(t, f.Path(name+".docx")).text()
			holdsAll(t, written, c.has...)
			holdsNone(t, written, c.lacks...)
		})
	}
	t.Run("a workbook", func(t *testing.T) {
		f := flow{f.In(t), t}
		r := f.Call("write_document", args{"path": "b.xlsx", "datasets": []string{"visits", repeatedSum}})
		f.corrects(r.Notes, "Sheet 2: ")
		rows, _ := openBook(t, f.Path("b.xlsx")).GetRows("Sources")
		holdsAll(t, strings.Join(rows[2], "|"), "Corrected query: ", english)
	})
}

func TestThePiesTotalIsChecked(t *testing.T) {
	f := shopsAndVisits(t)
	const rows = "SELECT v.guest, s.staff FROM shops s JOIN visits v ON v.shop = s.shop;"
	write := func(kind, query string) *apptest.Reply {
		return f.Call("write_document",
			args{"path": "r.docx", "overwrite": true, "markdown": fence(kind+" Staff", query)})
	}
	f.corrects(write("pie", rows).Notes, "Line 1: The pie ")
	holdsAll(t, openWord(t, f.Path("r.docx")).text(), "The corrected total is 1,500.")
	write("bar", rows).Noted(note.CRSAssumed)
	write("pie", "SELECT shop, staff FROM shops -- each once").Noted(note.CRSAssumed)
}

func openBook(t *testing.T, path string) *excelize.File {
	t.Helper()
	book, err := excelize.OpenFile(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = book.Close() })
	return book
}

func TestASpreadsheetSaysWhatNotToAddUp(t *testing.T) {
	f := newFlow(t)
	f.Write("block.geojson", collection(4547, [2]string{`{"name":"a","pop":400}`, square(500000, 3400000, 200)}))
	f.Write("site.geojson", collection(4547, [2]string{`{"site":"s"}`, square(500000, 3400000, 100)}))
	f.step("cut", args{
		"operation": "clip", "params": args{"input": "block", "overlay": "site"}, "deliver": true, "format": "csv",
	})
	f.run("cut:ran").Says("Step cut: Do not add up pop in deliverables/w_cut.csv")
	f.run("cut:reused").Says("Step cut: Do not add up pop in deliverables/w_cut.csv")
	f.Call("describe_data", args{"dataset": "w_cut@1", "fields": []string{"pop"}}).Says("The sum of pop is no total")
	for name, c := range map[string]struct {
		tool    string
		args    args
		isNoted bool
		// comment is the cell that has one and the start of its text.
		comment string
	}{
		"an export":    {"export_data", args{"dataset": "w_cut@1", "path": "a.xlsx"}, true, "C1 Do not add up"},
		"in Chinese":   {"export_data", args{"dataset": "w_cut@1", "path": "地块.xlsx"}, true, "C1 请勿对此列求和"},
		"a report":     {"write_document", args{"datasets": []string{"w_cut@1"}, "path": "b.xlsx"}, true, "B1 Do not"},
		"whole blocks": {"export_data", args{"dataset": "block", "path": "c.xlsx"}, false, ""},
		"a GeoPackage": {"export_data", args{"dataset": "w_cut@1", "path": "d.gpkg"}, true, ""},
	} {
		t.Run(name, func(t *testing.T) {
			if r := f.In(t).Call(c.tool, c.args); r.Notes.Has(note.Undivided) != c.isNoted {
				t.Errorf("the notes are %+v", r.Notes)
			}
			path := c.args["path"].(string)
			if !strings.HasSuffix(path, ".xlsx") {
				return
			}
			book := openBook(t, f.Path(path))
			comments, err := book.GetComments(book.GetSheetName(0))
			got := ""
			for _, comment := range comments {
				got += comment.Cell + " " + comment.Text
			}
			if err != nil || !strings.HasPrefix(got, c.comment) || len(comments) != min(1, len(c.comment)) {
				t.Errorf("the comments are %q, %v", got, err)
			}
		})
	}
}
