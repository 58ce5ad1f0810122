package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/alidade-gis/alidade/internal/assistant"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/project/job"
	"github.com/alidade-gis/alidade/internal/tools/rowtext"
)

const rowsShown = 12

// printer shows a turn's events: the assistant's words on one writer, and its work on another.
type printer struct {
	words, work io.Writer
	// streamed says that the message in hand has been printed piece by piece.
	streamed bool
	// direct says that no model is involved, so a call's error is the turn's.
	direct bool
	bar    *bar
	noted  note.List
}

// printableLines keeps a model or a dataset from sending the terminal commands.
func printableLines(text, indent string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = rowtext.Printable(line)
	}
	return strings.Join(lines, "\n"+indent)
}

func (p *printer) aside(format string, args ...any) {
	fmt.Fprintf(p.work, "  %s\n", printableLines(fmt.Sprintf(format, args...), "    "))
}

func (p *printer) print(e assistant.Event) {
	if e.Kind == assistant.Progress {
		if p.bar == nil {
			p.bar = newBar(p.work)
		}
		p.bar.show(job.Status{Progress: e.Share, Message: e.Text})
		return
	}
	if p.bar != nil {
		p.bar.clear()
		p.bar = nil
	}
	switch e.Kind {
	case assistant.Start:
		p.direct = e.Model == ""
	case assistant.Delta:
		p.streamed = true
		fmt.Fprint(p.words, printableLines(e.Text, ""))
	case assistant.Message:
		if e.Agent != "" {
			p.aside("%s: %s", e.Agent, e.Text)
		} else if p.streamed {
			fmt.Fprintln(p.words)
		} else {
			fmt.Fprintln(p.words, printableLines(e.Text, ""))
		}
		p.streamed = false
	case assistant.ToolCall:
		p.printCall(e)
	case assistant.ToolResult:
		p.printResult(e.Result)
	case assistant.Notice:
		p.printWarnings(e.Note())
	case assistant.End:
		p.printMethod()
		if len(e.Changes) > 0 {
			p.aside("changed: %s", strings.Join(e.Changes, "; "))
		}
		if e.Error != nil {
			report(p.work, e.Error)
		}
	}
}

func (p *printer) printCall(e assistant.Event) {
	var arguments map[string]json.RawMessage
	var sql string
	_ = json.Unmarshal(e.Arguments, &arguments)
	line := strings.TrimPrefix(e.Agent+": "+e.Tool, ": ")
	if json.Unmarshal(arguments["sql"], &sql) == nil {
		delete(arguments, "sql")
	}
	if len(arguments) > 0 {
		line += " " + string(job.Encode(arguments))
	}
	p.aside("→ %s", strings.TrimSpace(line+"\n"+strings.TrimSpace(sql)+e.Text))
}

func (p *printer) printResult(body json.RawMessage) {
	var result struct {
		Error         *fault.Error
		Notes         note.List
		Columns       json.RawMessage
		Rows          json.RawMessage
		RowCount      *int64 `json:"row_count"`
		Picture, Path string
	}
	_ = json.Unmarshal(body, &result)
	switch {
	case result.Error != nil && p.direct:
	case result.Error != nil:
		p.aside("  error (%s): %s", result.Error.Code, result.Error.Message)
	case result.RowCount != nil && len(result.Rows) <= 200:
		p.aside("  %s: %s", note.Count(*result.RowCount, "row"), result.Rows)
	case result.RowCount != nil:
		var rows []json.RawMessage
		_ = json.Unmarshal(result.Rows, &rows)
		p.aside("  %s: %.200s", note.Count(*result.RowCount, "row"), result.Columns)
		for _, row := range rows[:min(len(rows), rowsShown)] {
			p.aside("    %.200s", row)
		}
	case result.Picture+result.Path != "":
		p.aside("  %s", result.Picture+result.Path)
	}
	p.printWarnings(result.Notes...)
}

// printWarnings gives each once, since the same one comes with every query on a dataset. The method waits for the end
// of the turn.
func (p *printer) printWarnings(notes ...note.Note) {
	known := len(p.noted)
	p.noted.Merge(notes...)
	for _, n := range p.noted[known:].Warnings() {
		p.aside("%s", noteLines(n))
	}
}

func (p *printer) printMethod() {
	for _, n := range p.noted.Brief() {
		if n.IsMethod() {
			p.aside("%s", noteLines(n))
		}
	}
	p.noted = nil
}

func printTranscript(out io.Writer, t *assistant.Transcript) {
	p := &printer{words: out, work: out}
	for i, e := range t.Events {
		if e.Kind == assistant.Start {
			fmt.Fprintf(out, "%s> %s\n", "\n"[:min(i, 1)], printableLines(e.Text, "  "))
			p.noted = nil
		}
		p.print(e)
	}
}
