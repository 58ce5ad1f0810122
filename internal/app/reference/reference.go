// Package reference writes the files that are made from the code: the manual's reference pages, and the types of the
// JSON that the web pages use.
package reference

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/assistant"
	"github.com/alidade-gis/alidade/internal/ops"
	"github.com/alidade-gis/alidade/internal/ops/toolbox"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/tools"
	"github.com/alidade-gis/alidade/internal/tools/schema"
)

const generated = "<!-- Made from the code by `make docs`. -->\n\n"

// Tools is docs/reference/tools.md: what a model is told, word for word.
func Tools() string {
	var page strings.Builder
	fmt.Fprintf(&page, generated+"# Tools\n\nThis is what a model is told. `?` marks an optional argument, "+
		"and [notes.md](notes.md) has the codes in replies.\n\n## Instructions\n\n%s\n", prose(tools.Instructions))
	for _, t := range tools.For(tools.Agents) {
		writeTool(&page, t)
	}
	page.WriteString("\n# The assistant's own tools\n\n[The assistant](../guides/assistant.md) has these too, " +
		"and lacks `use_project`, `get_job` and `cancel_job`.\n")
	for _, t := range assistant.OwnTools() {
		writeTool(&page, t)
	}
	return page.String()
}

func writeTool(page *strings.Builder, t *tools.Tool) {
	in, out := t.Input(), t.Output()
	fmt.Fprintf(page, "\n## %s\n\n%s\n\n", t.Name, prose(t.Description))
	if t.LocalOnly {
		page.WriteString("It is not offered over HTTP.\n\n")
	}
	page.WriteString("| Argument | Type | Meaning |\n|---|---|---|\n")
	for _, name := range in.PropertyOrder {
		mark := "?"
		if slices.Contains(in.Required, name) {
			mark = ""
		}
		fmt.Fprintf(page, "| `%s%s` | %s | %s |\n", name, mark, schema.TypeName(in.Properties[name]),
			cell(in.Properties[name].Description))
	}
	fields := slices.DeleteFunc(slices.Clone(out.PropertyOrder), func(name string) bool {
		return name == "error" || name == "next" ||
			out.Properties["result"] == nil && (name == "job_id" || name == "state")
	})
	fmt.Fprintf(page, "\nResult: `%s`.\n", strings.Join(fields, "`, `"))
}

// Functions is docs/reference/functions.md.
func Functions() string {
	var page strings.Builder
	page.WriteString(
		generated + "# Spatial functions\n\n`?` marks an optional argument, and a NULL argument gives NULL. " +
			"[sql.md](../guides/sql.md) has the measuring rule and the differences from PostGIS.\n")
	for _, section := range functions.Sections() {
		fmt.Fprintf(&page, "\n## %s\n\n| Function | Does |\n|---|---|\n", section.Title)
		for _, f := range section.Functions {
			doc := cell(f.Doc)
			if len(f.Aliases) > 0 {
				doc += " Also `" + strings.Join(f.Aliases, "`, `") + "`."
			}
			fmt.Fprintf(&page, "| `%s` | %s |\n", strings.Join(f.Usage(), "`<br>`"), doc)
		}
	}
	page.WriteString(keyedAggregates())
	return page.String()
}

// keyedAggregates is the section on the aggregates that the planner rewrites, and that no functions.Section has.
func keyedAggregates() string {
	return "\n## Aggregates with a key\n\nThese take each row of one table once, " +
		"however often a join has repeated it. " +
		"The key tells that table's rows apart, as `t.rowid` does. " +
		"[checks.md](../guides/checks.md#functions-for-corrections) has examples. PostGIS does not have them.\n\n" +
		"| Function | Does |\n|---|---|\n" +
		"| `" + strings.Join(functions.DistinctAggregates(), "(value, key)`<br>`") + "(value, key)` | " +
		"The aggregate of that name, over each key's value once. |\n" +
		"| `" + functions.SumApportioned + "(amount, geom, zone, key)` | " +
		"The sum of each feature's amount times its `ST_Share` in the union of its zones. |\n"
}

// Operations is docs/reference/operations.md.
func Operations() string {
	var page strings.Builder
	fmt.Fprintf(&page, generated+"# Operations\n\n[geoprocessing.md](../guides/geoprocessing.md) says how to run one. "+
		"`?` marks an optional parameter, and one value serves as a list of one. "+
		"The examples run on the demo.\n\n%s\n", ops.TypesHelp(toolbox.All()))
	for _, group := range toolbox.Groups() {
		fmt.Fprintf(&page, "\n## %s\n", group.Title)
		for _, o := range group.Operations {
			fmt.Fprintf(&page, "\n### %s\n\n%s\n\n%s\n\nArcGIS: %s. QGIS: %s. Example: `%s`\n\n"+
				"| Parameter | Type | Meaning |\n|---|---|---|\n",
				o.Name, prose(o.Summary), prose(o.Chinese), prose(o.ArcGIS), o.QGIS, o.Example)
			for _, p := range o.Params() {
				if p.Optional {
					p.Name += "?"
				}
				if len(p.OneOf) > 0 {
					p.Type += ": " + strings.Join(p.OneOf, ", ")
				}
				if p.Default != "" && p.Default != "false" {
					p.Meaning += " Default: " + p.Default + "."
				}
				fmt.Fprintf(&page, "| `%s` | %s | %s |\n", p.Name, p.Type, cell(strings.TrimSpace(p.Meaning)))
			}
		}
	}
	return page.String()
}

func prose(text string) string { return strings.NewReplacer("<", "&lt;", "*", `\*`).Replace(text) }

func cell(text string) string { return strings.ReplaceAll(prose(text), "|", `\|`) }
