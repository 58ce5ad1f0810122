package document

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/document/docx"
	"github.com/alidade-gis/alidade/internal/fault"
	"github.com/alidade-gis/alidade/internal/job"
	"github.com/alidade-gis/alidade/internal/note"
	"github.com/alidade-gis/alidade/internal/project"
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

var parameter = regexp.MustCompile(`\$\w+`)

func (c *composer) newTrace(r *reference, inputs []*catalog.Ref, notes note.List) *trace {
	t := &trace{reference: r, number: len(c.order) + 1, source: strings.Join(strings.Fields(r.query()), " "), inputs: inputs, notes: notes}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(parameter.FindAllString(t.source, -1)))) {
		if value, bound := c.Engine.Ambient.Values[name[1:]]; bound {
			t.source += fmt.Sprintf("\n%s = %s", name, job.Encode(value))
		}
	}
	c.traces[r], c.order = t, append(c.order, t)
	for _, ref := range inputs {
		if !slices.ContainsFunc(c.inputs, func(known *catalog.Ref) bool { return known.Label == ref.Label }) {
			c.inputs = append(c.inputs, ref)
		}
	}
	c.Notes.Merge(notes...)
	return t
}

func (t *trace) bookmark() string { return fmt.Sprint("_Source", t.number) }

func (t *trace) show(section, column, text string) {
	if section != "" && !slices.Contains(t.sections, section) {
		t.sections = append(t.sections, section)
	}
	if text = fmt.Sprintf("%.120s", text); column != "" {
		text = column + " = " + text
	}
	if !slices.Contains(t.values, text) {
		t.values = append(t.values, text)
	}
}

// shown is a dataset's name without the host's folders.
func (c *composer) shown(label string) string {
	for _, root := range c.Listed() {
		if rest, inside := strings.CutPrefix(label, root+"/"); inside {
			return filepath.Base(root) + "/" + rest
		}
	}
	return label
}

// cautions are the notes that a reader of the figures should know of.
var cautions = map[note.Code][2]string{
	note.CRSAssumed: {"a CRS was assumed", "坐标系为推定"}, note.CRSSuspect: {"a CRS looks wrong", "坐标系可能有误"}, note.DatumUnknown: {"a datum shift is unknown", "缺少基准转换参数"},
	note.DegreesSuspect: {"degrees may have been taken for metres", "可能误用了度作单位"}, note.InvalidGeometry: {"invalid geometry was repaired", "已修复无效几何"},
	note.JoinFanout: {"a join repeated rows", "连接造成重复计数"}, note.Overlap: {"features overlap", "要素存在重叠"}, note.Unmatched: {"some rows found no match", "存在未匹配的记录"},
	note.Undivided: {"amounts were not divided", "数量未按面积分摊"}, note.ValuesUnread: {"some values could not be read", "部分值未能读取"},
	note.AreaLimited: {"it covers only a part of the area", "仅含授权范围内的数据"}, note.Disconnected: {"the network is not connected", "路网不连通"}, note.Sampled: {"it is a sample", "仅为样本"},
}

func (c *composer) cautionsOf(notes note.List) (words []string) {
	for _, code := range slices.Sorted(maps.Keys(cautions)) {
		if notes.Has(code) {
			words = append(words, c.say(cautions[code][0], cautions[code][1]))
		}
	}
	return words
}

// origin is a dataset or a file that the document rests on, directly or through others.
type origin struct {
	name, how, fingerprint string
}

// origins follows every input back to the originals, and says which are stale. What one step of a run made is told together.
func (c *composer) origins() (all []origin, err error) {
	var queue []project.Input
	for _, ref := range c.inputs {
		in, err := c.Input(ref)
		if queue = append(queue, in); err != nil {
			return nil, err
		}
	}
	var originals []origin
	var groups [][]*project.Step
	for seen := map[project.Input]bool{}; len(queue) > 0; queue = queue[1:] {
		in := queue[0]
		if seen[in] {
			continue
		}
		if seen[in] = true; in.Producer == 0 {
			originals = append(originals, origin{c.shown(in.Dataset), c.say("Original", "原始数据"), strings.TrimPrefix(in.Fingerprint, "sha256:")})
			continue
		}
		step, err := c.Step(in.Producer)
		if err != nil {
			return nil, err
		} else if c.Area != nil && step.Scope != c.Area.ID {
			all = append(all, origin{name: c.shown(in.Dataset), how: c.say("Made outside this area", "在授权范围之外生成")})
			continue
		}
		queue = append(queue, step.Inputs...)
		if at := slices.IndexFunc(groups, func(g []*project.Step) bool {
			return step.Origin.Workflow != "" && g[0].Origin.Run == step.Origin.Run && g[0].Origin.Step == step.Origin.Step
		}); at >= 0 {
			groups[at] = append(groups[at], step)
		} else {
			groups = append(groups, []*project.Step{step})
		}
	}
	slices.SortFunc(groups, func(a, b []*project.Step) int { return cmp.Compare(b[0].ID, a[0].ID) })
	for _, group := range groups {
		all = append(all, c.tell(group))
	}
	slices.SortFunc(originals, func(a, b origin) int { return cmp.Compare(a.name, b.name) })
	return append(all, originals...), nil
}

func (c *composer) tell(steps []*project.Step) origin {
	var made, from []string
	var notes note.List
	isStale := false
	for _, step := range steps {
		// An operation that gives several rows for one means to. Adding those up is what would get a note.
		notes = append(notes, slices.DeleteFunc(step.Notes, func(n note.Note) bool { return n.Code == note.JoinFanout && step.Tool == "run_operation" })...)
		if made = append(made, step.Output); c.Stale(step.ID) != "" {
			c.Notes.Add(note.SourceChanged, "%s is stale: %s. Make it again, and then the document.", step.Output, c.Stale(step.ID))
			isStale = true
		}
		for _, in := range step.Inputs {
			from = append(from, c.shown(in.Dataset))
		}
	}
	from = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(from))), func(name string) bool { return slices.Contains(made, name) })
	step := steps[0]
	var call struct{ Operation string }
	_ = json.Unmarshal(step.Params, &call)
	means := cmp.Or(call.Operation, map[string]string{"run_sql": c.say("a query", "查询"), "script": c.say("a script", "脚本")}[step.Tool], step.Tool)
	if step.Origin.Workflow != "" {
		means = fmt.Sprintf(c.say("the step %s of %s", "工作流 %[2]s 的步骤 %[1]s "), step.Origin.Step, step.Origin.Workflow)
	}
	how := fmt.Sprintf(c.say("Made by %s from %s.", "由%s生成，来源：%s。"), means, cmp.Or(fault.List(from, 20), c.say("given values", "给定值")))
	if checks := len(step.Origin.Checks); checks > 0 && !slices.ContainsFunc(step.Origin.Checks, func(c project.Checked) bool { return !c.Passed }) {
		how += c.say(" Passed "+note.Count(checks, "check")+".", fmt.Sprintf("通过 %d 项检查。", checks))
	}
	words := c.cautionsOf(notes)
	if isStale {
		words = append(words, c.say("its sources have changed since", "此后来源数据已变化"))
	}
	if words != nil {
		how += c.say(" Note: "+strings.Join(words, "; ")+".", "注："+strings.Join(words, "；")+"。")
	}
	return origin{name: strings.Join(made, "\n"), how: how}
}

// read lists the datasets of one trace, with what was doubtful in reading them.
func (c *composer) read(t *trace) (string, error) {
	var names []string
	for _, ref := range t.inputs {
		in, err := c.Input(ref)
		if err != nil {
			return "", err
		} else if name := c.shown(in.Dataset); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if words := c.cautionsOf(t.notes); words != nil {
		names = append(names, "("+strings.Join(words, "; ")+")")
	}
	return strings.Join(names, "\n"), nil
}

func (c *composer) appendix() error {
	if len(c.order) == 0 {
		return nil
	}
	origins, err := c.origins()
	if err != nil {
		return err
	}
	header := func(names ...string) (cells [][]docx.Run) {
		for _, name := range names {
			cells = append(cells, docx.Plain(name))
		}
		return cells
	}
	align := []string{"left", "left", "left"}
	figures := docx.Table{Header: header(c.say("Shown as", "文中位置"), c.say("Query or source", "查询或出处"), c.say("Data", "所用数据")), Align: align, Small: true, Shares: []int{20, 51, 29}}
	for _, t := range c.order {
		data, err := c.read(t)
		if err != nil {
			return err
		}
		where := []docx.Run{{Text: c.captions[t.reference].Name(), Cites: c.captions[t.reference].Bookmark, Bold: true}}
		if t.kind == quoteKind {
			where, data = []docx.Run{{Text: c.say("Quotation", "引文"), Bold: true}}, c.say("Found word for word", "已逐字核对")
		} else if t.values != nil {
			where = []docx.Run{{Text: cmp.Or(strings.Join(t.sections, "; "), c.say("Text", "正文")), Bold: true}, {Text: "\n" + strings.Join(t.values, "\n")}}
		}
		figures.Rows = append(figures.Rows, docx.Row{Cells: [][]docx.Run{where, docx.Plain(t.source), docx.Plain(data)}, Bookmark: t.bookmark()})
	}
	data := docx.Table{Header: header(c.say("Dataset or file", "数据集或文件"), c.say("Origin", "来源"), "SHA-256"), Align: align, Small: true, Shares: []int{34, 52, 14}}
	for _, o := range origins {
		data.Rows = append(data.Rows, docx.Row{Cells: header(o.name, o.how, fmt.Sprintf("%.12s", o.fingerprint))})
	}
	c.word.Heading(1, docx.Plain(c.say("Appendix: where the figures come from", "附录　数据溯源")), true)
	c.word.Paragraph(docx.Body, docx.Plain(c.say("The figures, tables and maps below were taken from the data when this document was written. A number after @ is a dataset's version.",
		"下列数字、表格和图件均在生成本文档时直接取自数据，@ 后的数字为数据集的版本号。")))
	if c.word.Table(figures); len(data.Rows) > 0 {
		c.word.Table(data)
	}
	return nil
}
