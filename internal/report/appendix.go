package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/report/docx"
)

var leftAligned = []string{"left", "left", "left"}

func cells(texts ...string) (all [][]docx.Run) {
	for _, text := range texts {
		all = append(all, docx.Plain(text))
	}
	return all
}

// where names the place in the document that a trace is of.
func (c *composer) where(t *trace) docx.Run {
	if caption := c.captions[t.reference]; caption.Label != "" {
		return docx.Run{Text: caption.Name(), Cites: caption.Bookmark}
	} else if t.kind == quoteKind {
		return docx.Run{Text: c.say("Quotation", "引文")}
	}
	return docx.Run{Text: cmp.Or(strings.Join(t.sections, "; "), c.say("Text", "正文"))}
}

// withTraps is a trace's data, and under it in bold what was wrong with its query.
func (c *composer) withTraps(data string, t *trace) []docx.Run {
	runs := docx.Plain(data)
	if traps := c.trapsOf(t); traps != "" {
		runs = append(runs, docx.Run{Text: traps, Bold: true})
	}
	return runs
}

// traceTable has a row for each reference.
func (c *composer) traceTable() (docx.Table, error) {
	table := docx.Table{
		Header: cells(c.say("Shown as", "文中位置"), c.say("Query or source", "查询或出处"), c.say("Data", "所用数据")),
		Align:  leftAligned,
		Small:  true,
		Shares: []int{20, 51, 29},
	}
	for _, t := range c.order {
		data, err := c.datasetsOf(t)
		if err != nil {
			return table, err
		}
		where := []docx.Run{c.where(t)}
		where[0].Bold = true
		if t.kind == quoteKind {
			data = c.say("Found word for word", "已逐字核对")
		} else if t.values != nil {
			where = append(where, docx.Run{Text: "\n" + strings.Join(t.values, "\n")})
		}
		table.Rows = append(table.Rows, docx.Row{
			Cells:       [][]docx.Run{where, docx.Plain(c.sourceOf(t)), c.withTraps(data, t)},
			Bookmark:    t.bookmark(),
			Highlighted: c.trapsOf(t) != "",
		})
	}
	return table, nil
}

// shortTraceTable has no queries, and one row for all that reads the same data.
func (c *composer) shortTraceTable() (docx.Table, error) {
	table := docx.Table{
		Header: cells(c.say("Shown as", "文中位置"), c.say("Data", "所用数据")),
		Align:  leftAligned,
		Small:  true,
		Shares: []int{55, 45},
	}
	for _, t := range c.order {
		data, err := c.datasetsOf(t)
		if err != nil {
			return table, err
		} else if t.kind == mapKind {
			data = t.source + "\n" + data
		}
		data = cmp.Or(data, c.say("Given values", "给定值"))
		at := slices.IndexFunc(table.Rows, func(row docx.Row) bool {
			return !row.Highlighted && row.Cells[1][0].Text == data
		})
		where := c.where(t)
		if c.trapsOf(t) != "" {
			// A figure with a trap has a row of its own, which says how it reads in the text.
			shown := []docx.Run{where}
			if t.values != nil {
				shown = append(shown, docx.Run{Text: "\n" + strings.Join(t.values, "\n")})
			}
			table.Rows = append(table.Rows,
				docx.Row{Cells: [][]docx.Run{shown, c.withTraps(data, t)}, Highlighted: true})
		} else if at < 0 {
			table.Rows = append(table.Rows, docx.Row{Cells: [][]docx.Run{{where}, docx.Plain(data)}})
		} else if places := &table.Rows[at].Cells[0]; !slices.Contains(*places, where) {
			*places = append(*places, docx.Run{Text: c.say("; ", "；")}, where)
		}
	}
	return table, nil
}

func (c *composer) appendix() error {
	if len(c.order) == 0 {
		return nil
	}
	origins, err := c.origins()
	if err != nil {
		return err
	}
	traces := c.traceTable
	if !c.showsSQL() {
		traces = c.shortTraceTable
	}
	figures, err := traces()
	if err != nil {
		return err
	}
	data := docx.Table{
		Header: cells(c.say("Dataset or file", "数据集或文件"), c.say("Origin", "来源"), "SHA-256"),
		Align:  leftAligned,
		Small:  true,
		Shares: []int{28, 58, 14},
	}
	for _, o := range origins {
		data.Rows = append(data.Rows, docx.Row{Cells: cells(o.name, o.how, fmt.Sprintf("%.12s", o.fingerprint))})
	}
	c.word.Heading(1, docx.Plain(c.say("Appendix: where the figures come from", "附录　数据溯源")), true)
	c.word.Paragraph(docx.Body,
		docx.Plain(c.say("The figures, tables and maps below were taken from the data when this document was "+
			"written. A number after @ is a dataset's version.",
			"下列数字、表格和图件均在生成本文档时直接取自数据，@ 后的数字为数据集的版本号。")))
	c.word.Table(figures)
	if len(data.Rows) > 0 {
		c.word.Table(data)
	}
	return nil
}
