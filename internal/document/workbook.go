package document

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/alidade-gis/alidade/internal/formats/layer"
	"github.com/alidade-gis/alidade/internal/formats/table"
)

// MostSheets bounds a workbook.
const MostSheets = 100

func sheet(name string, fields []layer.Field, rows []layer.Row) layer.Output {
	return layer.Output{Name: name, Schema: layer.Schema{Fields: fields}, Rows: int64(len(rows)), Each: func(yield func(layer.Row) error) error {
		for _, row := range rows {
			if err := yield(row); err != nil {
				return err
			}
		}
		return nil
	}}
}

// writeWorkbook gives a sheet to each dataset, and to each table and chart of the Markdown.
func (c *composer) writeWorkbook(file io.Writer) error {
	wanted := slices.DeleteFunc(slices.Clone(c.references), func(r *reference) bool { return r.kind != tableKind && !r.kind.isChart() })
	for _, dataset := range c.request.Datasets {
		r := &reference{kind: tableKind, body: dataset}
		if r.query() != dataset {
			r.heading = strings.TrimSuffix(path.Base(dataset), path.Ext(dataset))
		}
		wanted = append(wanted, r)
	}
	if len(wanted) == 0 || len(wanted) > MostSheets {
		return invalid("Give datasets, or markdown with ```table blocks.", "A workbook has from 1 to %d sheets.", MostSheets)
	}
	var sheets []layer.Output
	for i, r := range wanted {
		d, err := c.dataset(r)
		if err != nil && r.line > 0 {
			return atLine(r.line, err)
		} else if err != nil {
			return err
		}
		name := cmp.Or(strings.TrimSpace(marked.ReplaceAllString(r.heading, "")), fmt.Sprint("Sheet", i+1))
		c.chinese = c.chinese || c.Language == "" && strings.ContainsFunc(name, func(r rune) bool { return unicode.Is(unicode.Han, r) })
		sheets = append(sheets, c.Output(d, name, &c.Notes))
	}
	sources, err := c.sources(table.SheetNames(sheets))
	if err != nil {
		return err
	}
	notes, err := table.WriteWorkbook(file, path.Base(c.request.Path), append(sheets, sources))
	c.Notes.Merge(notes...)
	return err
}

// sources has a row for each sheet, and then for each dataset and file that they rest on.
func (c *composer) sources(names []string) (layer.Output, error) {
	var fields []layer.Field
	for _, name := range []string{c.say("Sheet or dataset", "工作表或数据集"), c.say("Origin", "来源"), c.say("Data", "所用数据"), "SHA-256"} {
		fields = append(fields, layer.Field{Name: name, Type: layer.Text})
	}
	var rows []layer.Row
	for i, t := range c.order {
		data, err := c.read(t)
		if err != nil {
			return layer.Output{}, err
		}
		rows = append(rows, layer.Row{Values: []any{names[i], strings.ReplaceAll(t.source, "\n", "; "), strings.ReplaceAll(data, "\n", ", "), nil}})
	}
	origins, err := c.origins()
	for _, o := range origins {
		rows = append(rows, layer.Row{Values: []any{strings.ReplaceAll(o.name, "\n", ", "), o.how, nil, o.fingerprint}})
	}
	return sheet(c.say("Sources", "数据来源"), fields, rows), err
}
