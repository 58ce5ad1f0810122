package tools

import (
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/report"
	"github.com/alidade-gis/alidade/internal/tools/reply"
)

type writeDocumentIn struct {
	Path      string   `json:"path,omitempty" jsonschema:".docx or .xlsx"`
	Markdown  string   `json:"markdown,omitempty"`
	Datasets  []string `json:"datasets,omitempty" jsonschema:"For .xlsx: a sheet for each name or SELECT."`
	From      string   `json:"from,omitempty" jsonschema:"A .md file, or an earlier document to rebuild, in place if no path."`
	Overwrite bool     `json:"overwrite,omitempty"`
	Reason    string   `json:"reason,omitempty"`
}

type writeDocumentOut struct {
	report.Written
	Notes note.List `json:"notes,omitempty"`
}

var writeDocument = onMaps(Tool{
	Name:      report.Tool,
	Title:     "Write a report",
	OfferedTo: Agents | Scripts,
	Effect:    Removes,
	Verb:      "written",
	Fetches:   true,
	Description: "Write a Word report from Markdown, or datasets to Excel, with an appendix that traces each figure. " +
		"Never type a result: write {{SELECT sum(x) FROM d}}, " +
		"optionally with a format, {{SELECT … | 0.0%}}. Captioned items are fenced blocks:\n```table Caption {#id}\n" +
		"SELECT … or a dataset\n```\n" +
		"Likewise bar, column, stacked, line, pie, scatter and box (x first, then series), histogram, map (a map's name), " +
		"and `quote FILE` (words from search_knowledge, which are checked). {{#id}} gives \"Table 1\". " +
		"YAML front matter may set title, subtitle, author, template (a Word file) and appendix: short.",
}, func(w *Work, s *mapsource.Session, in writeDocumentIn) (*writeDocumentOut, error) {
	request := report.Request{Markdown: in.Markdown, Datasets: in.Datasets}
	if in.From != "" && (in.Markdown != "" || in.Datasets != nil) {
		return nil, fault.New(fault.InvalidArgument, "from takes the place of markdown and datasets.").
			WithHint("Give one or the other. A Word template goes in the front matter.")
	} else if in.From != "" {
		var err error
		if request, err = report.ReadRequest(w.Catalog, in.From, &s.Notes); err != nil {
			return nil, err
		}
	}
	request.Path, request.Overwrite = in.Path, in.Overwrite
	if request.Refresh && (in.Path == "" || in.Path == in.From) {
		// Recall has found the file as it was written, so nobody's edits are lost.
		request.Path, request.Overwrite = in.From, true
	} else if in.Path == "" {
		return nil, fault.New(fault.InvalidArgument, "path is missing.").
			WithHint(`Add the file to write, such as "path": "out/report.docx".`)
	}
	written, err := report.Write(s, request, w.step(in.Reason))
	if err != nil {
		return nil, err
	}
	return &writeDocumentOut{*written, reply.FitNotes(s.Notes.Brief())}, nil
})
