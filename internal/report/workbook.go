package report

import (
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/catalog/export"
	"github.com/alidade-gis/alidade/internal/formats/excel"
	"github.com/alidade-gis/alidade/internal/formats/table"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/report/docx"
)

// MaxSheets bounds a workbook.
const MaxSheets = 100

func sheet(name string, fields []layer.Field, rows []layer.Row) layer.Output {
	return layer.Output{
		Name:   name,
		Schema: layer.Schema{Fields: fields},
		Rows:   int64(len(rows)),
		Each: func(yield func(layer.Row) error) error {
			for _, row := range rows {
				if err := yield(row); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

// writeWorkbook gives a sheet to each dataset, to each table and chart of the Markdown, and to the rest of its text.
func (c *composer) writeWorkbook(file io.Writer) error {
	if err := c.checkForWorkbook(); err != nil {
		return err
	}
	wanted := slices.DeleteFunc(slices.Clone(c.references), func(r *reference) bool {
		return r.kind != tableKind && !r.kind.isChart()
	})
	for _, dataset := range c.request.Datasets {
		wanted = append(wanted, &reference{kind: tableKind, body: dataset})
	}
	if len(wanted) == 0 || len(wanted) > MaxSheets {
		return invalid("Give datasets, or markdown with ```table blocks.", "A workbook has from 1 to %d sheets.",
			MaxSheets)
	}
	var sheets []table.Sheet
	for _, r := range wanted {
		d, err := c.dataset(r)
		if err != nil && r.line > 0 {
			return fault.AtLine(r.line, err)
		} else if err != nil {
			return err
		}
		name, err := c.sheetName(r)
		if err != nil {
			return err
		}
		c.chinese = c.chinese || c.Language == "" && hasChinese(name)
		s := table.Sheet{Output: export.Output(c.Maps.Catalog, d, name, &c.Maps.Notes)}
		if s.Format, err = numberFormats(s.Output); err != nil {
			return err
		}
		sheets = append(sheets, s)
	}
	text, err := c.textSheet()
	if err != nil {
		return err
	}
	if text.Rows > 0 {
		sheets = append(sheets, table.Sheet{Output: text, Wrap: true})
	}
	sources, err := c.sources(wanted, table.SheetNames(sheets))
	if err != nil {
		return err
	}
	sheets = append(sheets, table.Sheet{Output: sources, Wrap: true})
	if warning, name := c.staleWarning(), c.say("Out of date", "数据已过时"); warning != "" {
		sheets = slices.Insert(sheets, 0, table.Sheet{
			Output: sheet(name, []layer.Field{{Name: name, Type: layer.Text}}, []layer.Row{{Values: []any{warning}}}),
			Wrap:   true,
		})
	}
	notes, err := table.WriteWorkbook(file, path.Base(c.request.Path), sheets)
	c.Maps.Notes.Merge(notes...)
	return err
}

func hasChinese(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

// sheetName is the caption, or else comes from the dataset, or from the first that the query reads.
func (c *composer) sheetName(r *reference) (string, error) {
	stem := func(dataset string) string {
		name, _, _ := strings.Cut(path.Base(strings.Trim(dataset, `"`)), "@")
		return strings.TrimSuffix(name, path.Ext(name))
	}
	if r.heading != "" {
		caption, err := c.fill(r.heading, docx.Run{})
		return docx.TextOf(caption), err
	} else if r.query() != r.body {
		return stem(strings.TrimLeft(r.body, `"@`)), nil
	} else if inputs := c.traces[r].inputs; len(inputs) > 0 {
		name := stem(inputs[0].Label)
		if c.chinese || hasChinese(name) {
			return fmt.Sprintf("%.23s（查询）", name), nil
		}
		return fmt.Sprintf("%.23s (query)", name), nil
	}
	return c.say("Query", "查询"), nil
}

var unitColumn = regexp.MustCompile(`(?i)^(units?|单位)$`)

// numberFormats gives each column one format. Where each row has its own unit, each number has its own.
func numberFormats(out layer.Output) (func(int, float64) excel.NumberFormat, error) {
	fields := out.Schema.Fields
	if slices.ContainsFunc(fields, func(f layer.Field) bool { return unitColumn.MatchString(f.Name) }) {
		return func(column int, value float64) excel.NumberFormat {
			return formatFor(fields[column].Name, []any{value}).inExcel()
		}, nil
	}
	spreads := make([]columnStats, len(fields))
	formats := make([]excel.NumberFormat, len(fields))
	err := out.Each(func(row layer.Row) error {
		for i, value := range row.Values {
			spreads[i].add(value)
		}
		return nil
	})
	for i, s := range spreads {
		formats[i] = s.format(fields[i].Name).inExcel()
	}
	return func(column int, _ float64) excel.NumberFormat { return formats[column] }, err
}

// sources has a row for each sheet and figure, and then for each dataset and file that they rest on.
func (c *composer) sources(sheets []*reference, names []string) (layer.Output, error) {
	var fields []layer.Field
	for _, name := range []string{
		c.say("Sheet or dataset", "工作表或数据集"), c.say("Origin", "来源"), c.say("Data", "所用数据"), "SHA-256",
	} {
		fields = append(fields, layer.Field{Name: name, Type: layer.Text})
	}
	var rows []layer.Row
	for _, t := range c.order {
		data, err := c.datasetsOf(t)
		if err != nil {
			return layer.Output{}, err
		}
		var query any
		if c.showsSQL() {
			query = c.sourceOf(t)
		}
		name := fmt.Sprintf(c.say("The figure on line %d", "第 %d 行的数值"), t.line)
		if at := slices.Index(sheets, t.reference); at >= 0 {
			name = names[at]
		}
		rows = append(rows, layer.Row{Values: []any{name, query, data + c.trapsOf(t), nil}})
	}
	origins, err := c.origins()
	for _, o := range origins {
		rows = append(rows, layer.Row{Values: []any{o.name, o.how, nil, o.fingerprint}})
	}
	return sheet(c.say("Sources", "数据来源"), fields, rows), err
}
