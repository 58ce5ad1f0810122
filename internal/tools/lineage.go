package tools

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/catalog/provenance"
	"github.com/alidade-gis/alidade/internal/project/history"
	"github.com/alidade-gis/alidade/internal/report"
	"github.com/alidade-gis/alidade/internal/tools/reply"
)

type lineageIn struct {
	Dataset    string `json:"dataset" jsonschema:"A saved dataset, a version, an exported file or an original."`
	Downstream bool   `json:"downstream,omitempty" jsonschema:"List what was made from it, instead of what it was made from."`
	Depth      int    `json:"depth,omitempty" jsonschema:"How many steps away to go. By default, all the way."`
	Detail     bool   `json:"detail,omitempty" jsonschema:"Add long SQL in full, whole fingerprints, each step's notes and library versions."`
	Offset     int    `json:"offset,omitempty" jsonschema:"next_offset from the previous page."`
}

type lineageOut struct {
	Dataset     string    `json:"dataset"`
	Explanation string    `json:"explanation"`
	Steps       []step    `json:"steps" jsonschema:"Oldest first."`
	NextOffset  int       `json:"next_offset,omitempty"`
	Notes       note.List `json:"notes,omitempty"`
}

type step struct {
	Output    string            `json:"output"`
	Rows      *int64            `json:"rows,omitempty"`
	Archived  bool              `json:"archived,omitempty" jsonschema:"The output has since been replaced, deleted or undone."`
	Tool      string            `json:"tool"`
	SQL       string            `json:"sql,omitempty"`
	Params    json.RawMessage   `json:"params,omitempty"`
	Inputs    []input           `json:"inputs,omitempty"`
	Run       *history.Origin   `json:"run,omitempty" jsonschema:"The run that made it, with its parameters and the results of its checks."`
	Names     map[string]string `json:"names,omitempty" jsonschema:"What the names in a workflow's code stood for."`
	Reason    string            `json:"reason,omitempty"`
	Caller    string            `json:"caller"`
	Time      string            `json:"time"`
	NoteCodes []note.Code       `json:"note_codes,omitempty"`
	Notes     note.List         `json:"notes,omitempty" jsonschema:"Those with a corrected query or figure; with detail, all."`
	Libraries map[string]string `json:"libraries,omitempty"`
}

type input struct {
	Dataset     string `json:"dataset"`
	Fingerprint string `json:"fingerprint"`
	Changed     bool   `json:"changed_since,omitempty" jsonschema:"The file is different now, or gone."`
}

// inputsShown keeps one step of very many inputs inside a reply.
const inputsShown = 20

var lineage = inWorker(Tool{
	Name:      "lineage",
	Title:     "Trace a dataset",
	OfferedTo: Agents,
	Effect:    Reads,
	Description: "Show how a saved dataset or exported file was made, back to the original files: " +
		"each step's SQL or parameters, inputs and their fingerprints, reason, caller and time, " +
		"and whether an input has changed since. With downstream, show what was made from a dataset.",
}, func(w *Work, in lineageIn) (*lineageOut, error) {
	if err := cmp.Or(notNegative("depth", in.Depth), notNegative("offset", in.Offset)); err != nil {
		return nil, err
	}
	l, err := provenance.Walk(w.Catalog, in.Dataset, in.Downstream, cmp.Or(in.Depth, -1))
	if err != nil {
		return nil, err
	}
	current, err := w.Catalog.History.CurrentSteps()
	if err != nil {
		return nil, err
	}
	out := &lineageOut{Dataset: l.Subject.Dataset, Steps: []step{}, Explanation: headline(l, in.Downstream)}
	if l.Hidden {
		out.Notes.Add(note.AreaLimited, "Steps that were not made within %s are left out.", w.Catalog.Area().Name)
	}
	changed := w.changedInputs(l, &out.Notes)
	room := reply.MaxResultBytes - reply.Size(out) - 100
	for i, recorded := range l.Steps[min(in.Offset, len(l.Steps)):] {
		s, sentence := showStep(recorded, in.Detail, changed), " "+tell(recorded)
		s.Archived = !current[recorded.ID]
		if i == 0 && reply.Size(s)+reply.Size(sentence)-len(s.SQL) > room {
			s.Notes = reply.FitNotesWithSQL(s.Notes, 0)
		}
		for longest := len(s.SQL) / 2; i == 0 && reply.Size(s)+reply.Size(sentence) > room &&
			longest > 0; longest /= 2 {
			s.SQL = reply.Clip(s.SQL, longest)
		}
		room -= reply.Size(s) + reply.Size(sentence)
		if room < 0 && i > 0 {
			out.NextOffset = in.Offset + i
			break
		}
		out.Steps, out.Explanation = append(out.Steps, s), out.Explanation+sentence
	}
	return withoutKeys(out), nil
})

func (w *Work) changedInputs(l *provenance.Lineage, notes *note.List) map[history.Input]bool {
	changed := map[history.Input]bool{}
	var names []string
	for _, s := range l.Steps {
		for _, in := range s.Inputs {
			if _, known := changed[in]; !known {
				if changed[in] = w.Catalog.Changed(in); changed[in] {
					names = append(names, in.Dataset)
				}
			}
		}
	}
	if len(names) > 0 {
		notes.Add(note.SourceChanged,
			"Changed or gone since it was read: %.600s. Results made from it may be out of date.",
			fault.List(names, 10))
	}
	return changed
}

func headline(l *provenance.Lineage, downstream bool) string {
	name, steps, more := l.Subject.Dataset, note.Count(len(l.Steps), "step"), ""
	if l.Deeper {
		more = " There are more beyond this depth."
	}
	switch {
	case l.Hidden && len(l.Steps) == 0:
		return "None of the steps of " + name + " can be shown to this token."
	case !downstream && len(l.Steps) == 0 && l.Subject.Fingerprint == "":
		return name + " is a live table of a source. It has no versions, and Alidade never writes to it."
	case downstream && len(l.Steps) == 0:
		return "Nothing has been saved or exported from " + name + "."
	case downstream:
		return fmt.Sprintf("%s went into %s.%s", name, steps, more)
	case len(l.Steps) == 0:
		return fmt.Sprintf(
			"%s is an original: Alidade did not make it, or it has been changed since. Its fingerprint is %s.",
			name, l.Subject.Fingerprint)
	}
	return fmt.Sprintf("%s was made in %s.%s", name, steps, more)
}

func tell(s *history.Step) string {
	var sources []string
	for _, in := range s.Inputs {
		if in.Producer == 0 {
			in.Dataset = "the original " + in.Dataset
		}
		sources = append(sources, in.Dataset)
	}
	verb := "made"
	if t := Find(s.Tool); t != nil {
		verb = cmp.Or(t.Verb, verb)
	}
	if call := (operationCall{}); s.Tool == runOperation.Name && json.Unmarshal(s.Params, &call) == nil {
		verb = "made with " + call.Operation
	}
	size := note.Count(s.Rows, "row")
	if s.Rows == history.NoRows {
		size = "a raster"
	}
	switch s.Tool {
	case report.Tool:
		size = note.Count(s.Rows, "reference")
	case exportWorkflow.Name:
		size, sources = note.Count(s.Rows, "step"), []string{"a workflow"}
	}
	sentence := fmt.Sprintf("%s (%s) was %s from %.600s by %s on %.10s",
		s.Output, size, verb, cmp.Or(fault.List(sources, 5), "literal values"), s.Caller, s.Time)
	if s.Origin.Workflow != "" {
		sentence += fmt.Sprintf(" in the step %s of the workflow %s", s.Origin.Step, s.Origin.Workflow)
	}
	if failed := slices.ContainsFunc(s.Origin.Checks, func(c history.Checked) bool { return !c.Passed }); failed {
		sentence += ", and failed a check"
	} else if len(s.Origin.Checks) > 0 {
		sentence += ", and passed " + note.Count(len(s.Origin.Checks), "check")
	}
	if s.Reason != "" {
		sentence += ": " + reply.Clip(strings.TrimRight(s.Reason, ".。"), 150)
	}
	var told note.List
	for _, n := range s.Notes.Ranked() {
		// An assumed CRS is the one part of the method that can put a result in the wrong place.
		if told.Has(n.Code) || n.IsMethod() && n.Code != note.CRSAssumed {
			continue
		}
		told.Merge(n)
		sentence += fmt.Sprintf(", with the warning %s", n.Code)
		if n.Figure != nil {
			sentence += fmt.Sprintf(" (the corrected figure is %.10g)", *n.Figure)
		}
	}
	return sentence + "."
}

func rowsOf(count int64) *int64 {
	if count == history.NoRows {
		return nil
	}
	return &count
}

func showStep(s *history.Step, detail bool, changed map[history.Input]bool) step {
	out := step{
		Output: s.Output,
		Rows:   rowsOf(s.Rows),
		Tool:   s.Tool,
		SQL:    s.SQL,
		Reason: reply.Clip(s.Reason, 500),
		Caller: s.Caller,
		Time:   s.Time,
	}
	if len(s.Params) > len("null") && len(s.Params) < 3000 {
		out.Params = s.Params
	}
	if origin := s.Origin; origin.Run != 0 {
		origin.Key, out.Run = "", &origin
		if !detail || reply.Size(origin) > 3000 {
			origin.Checks = verdicts(origin.Checks)
		}
		if reply.Size(s.Names) < 1500 {
			out.Names = s.Names
		}
	}
	for _, in := range s.Inputs[:min(len(s.Inputs), inputsShown)] {
		shown := input{reply.Clip(in.Dataset, 200), in.Fingerprint, changed[in]}
		if !detail {
			shown.Fingerprint = fmt.Sprintf("%.19s", in.Fingerprint)
		}
		out.Inputs = append(out.Inputs, shown)
	}
	if more := len(s.Inputs) - inputsShown; more > 0 {
		out.Inputs = append(out.Inputs, input{Dataset: fmt.Sprintf("… and %d more", more)})
	}
	if detail {
		out.Notes, out.Libraries = reply.FitNotes(s.Notes), s.Libraries
		return out
	}
	out.SQL = reply.Clip(s.SQL, 1200)
	for _, n := range s.Notes.Ranked() {
		if !slices.Contains(out.NoteCodes, n.Code) {
			out.NoteCodes = append(out.NoteCodes, n.Code)
		}
		if n.IsCorrection() {
			out.Notes.Merge(n)
		}
	}
	out.Notes = reply.FitNotes(out.Notes)
	return out
}
