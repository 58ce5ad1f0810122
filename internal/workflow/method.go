package workflow

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var markup = regexp.MustCompile("[\\\\`*\\[\\]<>|#&]|\\b_|_\\b")

// escapeMarkdown keeps a user's words from being read as Markdown.
func escapeMarkdown(value any) string {
	return markup.ReplaceAllString(strings.Join(strings.Fields(fmt.Sprint(value)), " "), `\$0`)
}

// method is the page that explains a workflow to someone who does not read SQL.
func (g *Graph) method(fingerprints *Fingerprints, summaries map[string]*StepSummary) string {
	var page strings.Builder
	write := func(english, chinese string, args ...any) { fmt.Fprintf(&page, g.Say(english, chinese)+"\n", args...) }
	fmt.Fprintf(&page, "# %s\n\n", escapeMarkdown(cmp.Or(g.Title, g.Name)))
	if g.Description != "" {
		fmt.Fprintf(&page, "%s\n\n", escapeMarkdown(g.Description))
	}
	write("![The steps, and what each reads](%s)", "![各步骤及其输入](%s)", diagramFile)
	if inputs := g.Inputs(); inputs != nil {
		write("\n## Inputs\n\n| Input | Dataset | Read by | Fingerprint |\n|---|---|---|---|",
			"\n## 输入数据\n\n| 输入 | 数据集 | 用于 | 指纹 |\n|---|---|---|---|")
		for _, in := range inputs {
			read := cmp.Or(fingerprints, &Fingerprints{}).Inputs[in.Name]
			fmt.Fprintf(&page, "| %s | %s | %s | %.19s |\n",
				escapeMarkdown(in.Name), escapeMarkdown(in.Dataset), escapeMarkdown(strings.Join(in.Steps, ", ")),
				read.Fingerprint)
		}
	}
	if len(g.Parameters) > 0 {
		write("\n## Parameters\n\n| Parameter | Value | Meaning |\n|---|---|---|",
			"\n## 参数\n\n| 参数 | 取值 | 含义 |\n|---|---|---|")
		for _, name := range slices.Sorted(maps.Keys(g.Parameters)) {
			text, _ := json.Marshal(g.Parameters[name].Default)
			fmt.Fprintf(&page, "| %s | %s | %s |\n", name, escapeMarkdown(string(text)),
				escapeMarkdown(g.Parameters[name].Description))
		}
	}
	write("\n## Steps", "\n## 步骤")
	for i, n := range g.Nodes {
		fmt.Fprintf(&page, "\n### %d. %s\n\n%s\n\n", i+1, escapeMarkdown(n.Name), escapeMarkdown(n.Description))
		g.describeStep(n, summaries[n.Name], write)
	}
	write("\n## Running it\n\n```sh\nalidade run --root PROJECT THIS_FOLDER --verify\n```\n\n"+
		"`--verify` says whether the results equal those in %s. `--input NAME=DATASET` and `--param NAME=VALUE` run "+
		"it on something else.",
		"\n## 运行\n\n```sh\nalidade run --root 项目文件夹 本文件夹 --verify\n```\n\n"+
			"`--verify` 检查结果是否与 %s 中的记录一致；`--input 名称=数据集` 和 `--param 名称=取值` 可更换数据和参数。", FingerprintsFile)
	return page.String()
}

func (g *Graph) describeStep(n *Node, summary *StepSummary, write func(english, chinese string, args ...any)) {
	if n.Reason != "" {
		write("- Why: %s", "- 原因：%s", escapeMarkdown(n.Reason))
	}
	var reads []string
	for _, name := range slices.Sorted(maps.Keys(n.Sources)) {
		if source := n.Sources[name]; source.From == nil {
			reads = append(reads, escapeMarkdown(source.Dataset))
		} else {
			reads = append(reads, fmt.Sprintf(g.Say("%s (step %d)", "%s（第 %d 步）"), escapeMarkdown(source.From.Name),
				slices.Index(g.Nodes, source.From)+1))
		}
	}
	if reads != nil {
		write("- Reads: %s", "- 输入：%s",
			strings.Join(slices.Compact(slices.Sorted(slices.Values(reads))), g.Say(", ", "、")))
	}
	if kind := n.Kind(); kind == Operation {
		write("- How: the operation %s, with %s", "- 方法：操作 %s，参数 %s",
			escapeMarkdown(n.Operation), escapeMarkdown(string(n.Params)))
	} else {
		write("- How: [%s](%[1]s)", "- 方法：[%s](%[1]s)", codeFile(n.Step, kind))
	}
	for i, check := range n.Checks {
		switch name := escapeMarkdown(strings.TrimRight(check.Name, ".。")); {
		case summary == nil:
			write("- Check: %s.", "- 检查：%s。", name)
		case summary.Found[i] == "":
			write("- Check: %s. It passed.", "- 检查：%s。已通过。", name)
		default:
			write("- Check: %s. It passed, with %s.", "- 检查：%s。已通过，%s。", name, escapeMarkdown(summary.Found[i]))
		}
	}
	if summary != nil && summary.Makes != nil {
		write("- Makes: %s", "- 成果：%s", escapeMarkdown(strings.Join(summary.Makes, g.Say(", ", "、"))))
	}
	for _, message := range cmp.Or(summary, &StepSummary{}).Notes {
		write("- Note: %s", "- 注意：%s", escapeMarkdown(message))
	}
}
