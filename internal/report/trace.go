package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/base/redact"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/project/history"
	"github.com/alidade-gis/alidade/internal/project/job"
)

// trace is where something in a document came from.
type trace struct {
	*reference
	number int
	// source is its query, its map or the place of its words.
	source string
	inputs []*catalog.Ref
	notes  note.List
	result *result
	// sections and values say where its single figures are, and what they read.
	sections, values []string
}

var (
	parameter = regexp.MustCompile(`\$\w+`)
	newline   = regexp.MustCompile(`\s*\n\s*`)
)

// withValues is a query on one line, and under it what its parameters stood for.
func withValues(sql string, values map[string]any) string {
	// A comment would swallow the lines after it.
	if sql = strings.TrimSpace(sql); !strings.Contains(sql, "--") {
		sql = newline.ReplaceAllString(sql, " ")
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(parameter.FindAllString(sql, -1)))) {
		if value, bound := values[name[1:]]; bound {
			sql += fmt.Sprintf("\n%s = %s", name, job.Encode(value))
		}
	}
	return sql
}

func (c *composer) newTrace(r *reference, inputs []*catalog.Ref, notes note.List) *trace {
	// origins tells what is stale, however far back.
	notes = slices.DeleteFunc(notes, func(n note.Note) bool { return n.Code == note.SourceChanged })
	t := &trace{
		reference: r,
		number:    len(c.order) + 1,
		source:    withValues(r.query(), c.Maps.Catalog.Parameters()),
		inputs:    inputs,
		notes:     notes,
	}
	c.traces[r] = t
	c.order = append(c.order, t)
	for _, ref := range inputs {
		if !slices.ContainsFunc(c.inputs, func(known *catalog.Ref) bool { return known.Label == ref.Label }) {
			c.inputs = append(c.inputs, ref)
		}
	}
	c.tell(t, notes)
	return t
}

func (t *trace) bookmark() string { return fmt.Sprint("_Source", t.number) }

func (t *trace) show(section, column, text string) {
	if section != "" && !slices.Contains(t.sections, section) {
		t.sections = append(t.sections, section)
	}
	text = fmt.Sprintf("%.120s", text)
	if column != "" {
		text = column + " = " + text
	}
	if !slices.Contains(t.values, text) {
		t.values = append(t.values, text)
	}
}

// displayPath is a dataset's name without the host's folders.
func (c *composer) displayPath(label string) string {
	for _, root := range c.Maps.Catalog.Project.Roots.Listed() {
		if rest, inside := strings.CutPrefix(label, root+"/"); inside {
			return filepath.Base(root) + "/" + rest
		}
	}
	return redact.URL(label)
}

// origin is a dataset or a file that the document rests on, directly or through others.
type origin struct {
	name, how, fingerprint string
}

// origins follows every input back to the originals, and says which are stale. What one step of a run made is told
// together.
func (c *composer) origins() (all []origin, err error) {
	var queue []history.Input
	for _, ref := range c.inputs {
		in, err := c.Maps.Catalog.Input(ref)
		queue = append(queue, in)
		if err != nil {
			return nil, err
		}
	}
	var originals []origin
	var groups [][]*history.Step
	for seen := map[history.Input]bool{}; len(queue) > 0; queue = queue[1:] {
		in := queue[0]
		if seen[in] {
			continue
		}
		seen[in] = true
		if in.Producer == 0 {
			originals = append(originals,
				origin{
					c.displayPath(in.Dataset), c.say("Original", "原始数据"), strings.TrimPrefix(in.Fingerprint, "sha256:"),
				})
			continue
		}
		step, err := c.Maps.Catalog.History.Step(in.Producer)
		if err != nil {
			return nil, err
		} else if c.Maps.Catalog.Area() != nil && step.Scope != c.Maps.Catalog.Area().ID {
			all = append(all,
				origin{name: c.displayPath(in.Dataset), how: c.say("Made outside this area", "在授权范围之外生成")})
			continue
		}
		queue = append(queue, step.Inputs...)
		at := slices.IndexFunc(groups, func(g []*history.Step) bool {
			return step.Origin.Workflow != "" && g[0].Origin.Run == step.Origin.Run &&
				g[0].Origin.Step == step.Origin.Step
		})
		if at >= 0 {
			groups[at] = append(groups[at], step)
		} else {
			groups = append(groups, []*history.Step{step})
		}
	}
	slices.SortFunc(groups, func(a, b []*history.Step) int { return cmp.Compare(b[0].ID, a[0].ID) })
	for _, group := range groups {
		all = append(all, c.describeOrigin(group))
	}
	slices.SortFunc(originals, func(a, b origin) int { return cmp.Compare(a.name, b.name) })
	return append(all, originals...), nil
}

func (c *composer) describeOrigin(steps []*history.Step) origin {
	var made, from []string
	var notes note.List
	isStale := false
	for _, step := range steps {
		// An operation that gives several rows for one means to. Adding those up is what would get a note.
		notes = append(notes, slices.DeleteFunc(step.Notes, func(n note.Note) bool {
			return n.Code == note.JoinFanout && step.Tool == "run_operation" && !n.IsCorrection()
		})...)
		c.tellOfOrigin(step)
		made = append(made, step.Output)
		if c.Maps.Catalog.Stale(step.ID) != "" {
			c.Maps.Notes.Add(note.SourceChanged, "%s is stale: %s. Make it again, and then the document.",
				step.Output, c.Maps.Catalog.Stale(step.ID))
			isStale = true
			c.stale = append(c.stale, step.Output)
		}
		for _, in := range step.Inputs {
			from = append(from, c.displayPath(in.Dataset))
		}
	}
	from = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(from))), func(name string) bool {
		return slices.Contains(made, name)
	})
	step := steps[0]
	var call struct{ Operation string }
	_ = json.Unmarshal(step.Params, &call)
	means := cmp.Or(call.Operation,
		map[string]string{"run_sql": c.say("a query", "查询"), "script": c.say("a script", "脚本")}[step.Tool], step.Tool)
	if step.Origin.Workflow != "" {
		means = fmt.Sprintf(c.say("the step %s of %s", "工作流 %[2]s 的步骤 %[1]s "), step.Origin.Step, step.Origin.Workflow)
	}
	how := fmt.Sprintf(c.say("Made by %s from %s.", "由%s生成，来源：%s。"), means,
		cmp.Or(fault.List(from, 20), c.say("given values", "给定值")))
	checks := len(step.Origin.Checks)
	if checks > 0 && !slices.ContainsFunc(step.Origin.Checks, func(c history.Checked) bool { return !c.Passed }) {
		how += c.say(" Passed "+note.Count(checks, "check")+".", fmt.Sprintf("通过 %d 项检查。", checks))
	}
	words := c.cautionsOf(notes)
	if isStale {
		words = append(words, c.say("its sources have changed since", "此后来源数据已变化"))
	}
	if words != nil {
		how += c.say(" Note: "+strings.Join(words, "; ")+".", "注："+strings.Join(words, "；")+"。")
	}
	for _, line := range c.warningsOf(notes, "") {
		how += "\n" + line
	}
	// A workflow that is written in English may report in Chinese.
	if step.Reason != "" && (step.Origin.Workflow == "" || !c.chinese || hasChinese(step.Reason)) {
		how += c.say("\nReason: ", "\n理由：") + step.Reason
	}
	if len(steps) == 1 && step.Tool == "run_sql" && c.showsSQL() {
		how += c.say("\nQuery: ", "\n查询：") + withValues(step.SQL, step.Origin.Values)
		how += c.correctedQueries(notes)
	}
	return origin{name: strings.Join(made, "\n"), how: redact.Text(how)}
}

// tellOfOrigin warns that a dataset was saved from a query with a trap, which a query on it can no longer show.
// A run tells of its own steps.
func (c *composer) tellOfOrigin(step *history.Step) {
	if step.Origin.Workflow != "" && c.Maps.Catalog.InWorkflow() {
		return
	}
	for _, n := range corrections(step.Notes) {
		n.Message = fmt.Sprintf("%s was made with this warning: %s", step.Output, n.Message)
		n.SQL = redact.Text(n.SQL)
		c.Maps.Notes.Merge(n)
	}
}

// staleWarning is for the top of the document, once its origins are known.
func (c *composer) staleWarning() string {
	if len(c.stale) == 0 {
		return ""
	}
	return fmt.Sprintf(c.say("Warning: some figures here are out of date, and may disagree with the rest. "+
		"The data has changed since these were made: %s. Make them again, and then rebuild this document.",
		"注意：本文档的部分数字已过时，可能与其余数字不一致。以下内容生成之后，其来源数据已变化：%s。请先重新生成这些内容，再重建本文档。"),
		fault.List(slices.Compact(slices.Sorted(slices.Values(c.stale))), 10))
}

// datasetsOf lists the datasets of one trace, with what was doubtful in reading them.
func (c *composer) datasetsOf(t *trace) (string, error) {
	var names []string
	for _, ref := range t.inputs {
		in, err := c.Maps.Catalog.Input(ref)
		if err != nil {
			return "", err
		} else if name := c.displayPath(in.Dataset); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if words := c.cautionsOf(t.notes); words != nil {
		names = append(names, "("+strings.Join(words, "; ")+")")
	}
	return strings.Join(names, "\n"), nil
}

// sourceOf is a trace's query or source, with any corrected query under it.
func (c *composer) sourceOf(t *trace) string {
	return t.source + c.correctedQueries(t.notes)
}

// trapsOf has a line, after a line break, for each trap that a trace's query fell into.
func (c *composer) trapsOf(t *trace) (text string) {
	for _, line := range c.warningsOf(t.notes, t.format) {
		text += "\n" + line
	}
	return text
}
