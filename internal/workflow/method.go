package workflow

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var markup = regexp.MustCompile("[\\\\`*\\[\\]<>|#&]|\\b_|_\\b")

// plain keeps a user's words from being read as Markdown.
func plain(value any) string {
	return markup.ReplaceAllString(strings.Join(strings.Fields(fmt.Sprint(value)), " "), `\$0`)
}

// method is the page that explains a workflow to someone who does not read SQL.
func (g *Graph) method(proof *Proof, found map[string][]string) string {
	var page strings.Builder
	write := func(english, chinese string, args ...any) { fmt.Fprintf(&page, g.Say(english, chinese)+"\n", args...) }
	fmt.Fprintf(&page, "# %s\n\n", plain(cmp.Or(g.Title, g.Name)))
	if g.Description != "" {
		fmt.Fprintf(&page, "%s\n\n", plain(g.Description))
	}
	write("![The steps, and what each reads](%s)", "![各步骤及其输入](%s)", diagramFile)
	if inputs := g.Inputs(); inputs != nil {
		write("\n## Inputs\n\n| Input | Dataset | Read by | Fingerprint |\n|---|---|---|---|", "\n## 输入数据\n\n| 输入 | 数据集 | 用于 | 指纹 |\n|---|---|---|---|")
		for _, in := range inputs {
			read := cmp.Or(proof, &Proof{}).Inputs[in.Name]
			fmt.Fprintf(&page, "| %s | %s | %s | %.19s |\n", plain(in.Name), plain(cmp.Or(read.Dataset, in.Dataset)), plain(strings.Join(in.Steps, ", ")), read.Fingerprint)
		}
	}
	if len(g.Parameters) > 0 {
		write("\n## Parameters\n\n| Parameter | Value | Meaning |\n|---|---|---|", "\n## 参数\n\n| 参数 | 取值 | 含义 |\n|---|---|---|")
		for _, name := range slices.Sorted(maps.Keys(g.Parameters)) {
			value, ran := cmp.Or(proof, &Proof{}).Parameters[name]
			if !ran {
				value = g.Parameters[name].Default
			}
			text, _ := json.Marshal(value)
			fmt.Fprintf(&page, "| %s | %s | %s |\n", name, plain(string(text)), plain(g.Parameters[name].Description))
		}
	}
	write("\n## Steps", "\n## 步骤")
	for i, n := range g.Nodes {
		fmt.Fprintf(&page, "\n### %d. %s\n\n%s\n\n", i+1, plain(n.Name), plain(n.Description))
		g.tell(n, proof, found[n.Name], write)
	}
	write("\n## Running it\n\n```sh\nalidade run --root PROJECT THIS_FOLDER --verify\n```\n\n"+
		"`--verify` says whether the results equal those in %s. `--input NAME=DATASET` and `--param NAME=VALUE` run it on something else.",
		"\n## 运行\n\n```sh\nalidade run --root 项目文件夹 本文件夹 --verify\n```\n\n`--verify` 检查结果是否与 %s 中的记录一致；`--input 名称=数据集` 和 `--param 名称=取值` 可更换数据和参数。", ProofFile)
	return page.String()
}

func (g *Graph) tell(n *Node, proof *Proof, found []string, write func(english, chinese string, args ...any)) {
	if n.Reason != "" {
		write("- Why: %s", "- 原因：%s", plain(n.Reason))
	}
	var reads []string
	for _, name := range slices.Sorted(maps.Keys(n.Sources)) {
		if source := n.Sources[name]; source.From == nil {
			reads = append(reads, plain(source.Dataset))
		} else {
			reads = append(reads, fmt.Sprintf(g.Say("%s (step %d)", "%s（第 %d 步）"), plain(source.From.Name), slices.Index(g.Nodes, source.From)+1))
		}
	}
	if reads != nil {
		write("- Reads: %s", "- 输入：%s", strings.Join(slices.Compact(slices.Sorted(slices.Values(reads))), g.Say(", ", "、")))
	}
	if kind := n.Kind(); kind == Operation {
		write("- How: the operation %s, with %s", "- 方法：操作 %s，参数 %s", plain(n.Operation), plain(string(n.Params)))
	} else {
		write("- How: [%s](%[1]s)", "- 方法：[%s](%[1]s)", codeFile(n.Step, kind))
	}
	for _, output := range n.Declared() {
		if rows := cmp.Or(proof, &Proof{}).Results[n.Name+"."+output].Rows; rows != nil {
			write("- Makes: %s (rows: %d)", "- 成果：%s（%d 行）", plain(g.Dataset(n.Step, output)), *rows)
		} else {
			write("- Makes: %s", "- 成果：%s", plain(g.Dataset(n.Step, output)))
		}
	}
	for i, check := range n.Checks {
		if i < len(found) && found[i] != "" {
			write("- Check: %s. It passed, with %s.", "- 检查：%s。已通过，%s。", plain(strings.TrimRight(check.Name, ".。")), plain(found[i]))
		} else {
			write("- Check: %s", "- 检查：%s", plain(check.Name))
		}
	}
}

// diagram draws the steps from the top down, with the inputs beside the steps that read them.
func (g *Graph) diagram() string {
	const width, height, across, down, margin = 190, 44, 210, 76, 12
	type box struct{ x, y int }
	var shapes, arrows strings.Builder
	boxes, filled, size := map[string]box{}, map[int]int{}, box{}
	draw := func(key, name, detail, style string, row int) {
		b := box{margin + filled[row]*across, margin + row*down}
		boxes[key], size = b, box{max(size.x, b.x+width+margin), max(size.y, b.y+height+margin)}
		filled[row]++
		fmt.Fprintf(&shapes, `<g transform="translate(%d %d)"><rect width="%d" height="%d" %s/><text x="%d" y="19" font-weight="600">%s</text><text x="%[6]d" y="35" font-size="11" fill="#566170">%[8]s</text></g>`+"\n",
			b.x, b.y, width, height, style, width/2, html.EscapeString(fmt.Sprintf("%.26s", name)), html.EscapeString(detail))
	}
	rows := map[*Node]int{}
	for _, n := range g.Nodes {
		rows[n] = 1
		for _, from := range n.After() {
			rows[n] = max(rows[n], rows[from]+1)
		}
		detail := cmp.Or(n.Operation, string(n.Kind()))
		if len(n.Checks) > 0 {
			detail += fmt.Sprintf(g.Say(" · checks: %d", " · %d 项检查"), len(n.Checks))
		}
		draw("@"+n.Name, n.Name, detail, `rx="6" fill="#e4f0fa" stroke="#14639e"`, rows[n])
	}
	// An arrow that passes a row bends aside, so that it does not seem to come from the box there.
	arrow := func(from, to box) {
		x1, y1, x2, y2 := from.x+width/2, from.y+height, to.x+width/2, to.y
		if bend := (y2 - y1) / down; bend > 0 {
			lane := max(from.x, to.x) + width + 4 + 3*min(bend, 4)
			size.x = max(size.x, lane+margin)
			fmt.Fprintf(&arrows, `<path d="M%d %dQ%d %d %[3]d %[5]dV%dQ%[3]d %[7]d %d %d"/>`+"\n", x1+50, y1, lane, y1+10, y1+32, y2-32, y2-16, x2+50, y2-2)
			return
		}
		fmt.Fprintf(&arrows, `<path d="M%d %dC%[1]d %[3]d %d %d %[4]d %[6]d"/>`+"\n", x1, y1, y1+18, x2, y2-20, y2-1)
	}
	for _, in := range g.Inputs() {
		first := slices.MinFunc(in.Steps, func(a, b string) int { return boxes["@"+a].y - boxes["@"+b].y })
		draw(in.Name, in.Name, g.Say("input", "输入数据"), `rx="22" fill="#f4f6f8" stroke="#8a94a3"`, (boxes["@"+first].y-margin)/down-1)
		for _, step := range in.Steps {
			arrow(boxes[in.Name], boxes["@"+step])
		}
	}
	for _, n := range g.Nodes {
		for _, from := range n.After() {
			arrow(boxes["@"+from.Name], boxes["@"+n.Name])
		}
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13" text-anchor="middle" fill="#1c232d">
<marker id="tip" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z" fill="#566170"/></marker>
<rect width="100%%" height="100%%" fill="#fff"/>
<g fill="none" stroke="#566170" stroke-width="1.2" marker-end="url(#tip)">
%s</g>
%s</svg>
`, size.x, size.y, arrows.String(), shapes.String())
}
